//! Declaration specifiers: storage classes, qualifiers and the words that spell a type (C17 6.7.1 to 6.7.5).

use crate::options::Standard;
use crate::sema::attributes::Attributes;
use crate::sema::environment::Entity;
use crate::sema::{Checker, Reported, Result};
use crate::source::Span;
use crate::syntax::{Keyword, Specifiers, TypeOrExpr, TypeSpecifier};
use crate::target::Arch;
use crate::types::{FloatKind, IntKind, Qualifiers, Type, TypeKind};

/// What the specifiers of a declaration say.
pub(in crate::sema) struct Specified {
    /// Missing when it is to be deduced from an initialiser.
    pub ty: Option<Type>,
    pub qualifiers: Qualifiers,
    pub storage: Option<Keyword>,
    pub thread_local: bool,
    pub constexpr: bool,
    pub inline: bool,
    pub noreturn: bool,
    pub alignas: Option<u32>,
    pub language: Option<crate::syntax::Language>,
    pub attributes: Attributes,
}

/// The keywords that spell a basic type.
#[derive(Default)]
struct Words {
    base: Option<Keyword>,
    sign: Option<Keyword>,
    short: bool,
    longs: u8,
    complex: bool,
}

pub(super) fn qualifier(keyword: Keyword) -> Qualifiers {
    match keyword {
        Keyword::Const => Qualifiers::CONST,
        Keyword::Volatile => Qualifiers::VOLATILE,
        Keyword::Restrict => Qualifiers::RESTRICT,
        Keyword::Atomic => Qualifiers::ATOMIC,
        _ => Qualifiers::NONE,
    }
}

fn spelling(keyword: Keyword) -> String {
    match keyword {
        Keyword::Bool | Keyword::Float16 | Keyword::Complex => format!("_{keyword:?}"),
        Keyword::Int128 | Keyword::Fp16 | Keyword::Float128 => format!("__{keyword:?}").to_lowercase(),
        Keyword::BFloat16 => "__bf16".into(),
        Keyword::AutoType => "__auto_type".into(),
        _ => format!("{keyword:?}").to_lowercase(),
    }
}

impl Words {
    /// Adds a word, or returns the earlier one that it cannot be combined with.
    fn add(&mut self, keyword: Keyword) -> Option<Keyword> {
        match keyword {
            Keyword::Short | Keyword::Long if self.short => return Some(Keyword::Short),
            Keyword::Short if self.longs > 0 => return Some(Keyword::Long),
            Keyword::Long if self.longs == 2 => return Some(Keyword::Long),
            Keyword::Short => self.short = true,
            Keyword::Long => self.longs += 1,
            Keyword::Complex => self.complex = true,
            Keyword::Signed | Keyword::Unsigned => return self.sign.replace(keyword).filter(|&old| old != keyword),
            _ => return self.base.replace(keyword),
        }
        None
    }

    fn has_modifiers(&self) -> bool {
        self.sign.is_some() || self.short || self.longs > 0 || self.complex
    }
}

impl Checker<'_> {
    pub(in crate::sema) fn specifiers(&mut self, specifiers: &Specifiers) -> Specified {
        let mut specified = Specified {
            ty: None,
            qualifiers: Qualifiers::NONE,
            storage: None,
            thread_local: false,
            constexpr: false,
            inline: false,
            noreturn: false,
            alignas: None,
            language: specifiers.language,
            attributes: Attributes::default(),
        };
        let mut words = Words::default();
        let mut auto = false;
        for &(keyword, span) in &specifiers.keywords {
            let mut conflict = None;
            match keyword {
                Keyword::Auto if self.is_cxx() || self.standard() >= Standard::C23 => auto = true,
                Keyword::Typedef | Keyword::Extern | Keyword::Static | Keyword::Auto | Keyword::Register => {
                    conflict = specified.storage.replace(keyword).filter(|&old| old != keyword);
                }
                Keyword::ThreadLocal => specified.thread_local = true,
                Keyword::Constexpr => specified.constexpr = true,
                Keyword::Inline => specified.inline = true,
                Keyword::Noreturn => specified.noreturn = true,
                Keyword::Const | Keyword::Volatile | Keyword::Restrict | Keyword::Atomic => {
                    if specified.qualifiers.contains(qualifier(keyword)) {
                        warning!(
                            self,
                            DuplicateDeclSpecifier,
                            span,
                            "duplicate '{}' declaration specifier",
                            spelling(keyword)
                        );
                    }
                    specified.qualifiers = specified.qualifiers | qualifier(keyword);
                }
                _ => conflict = words.add(keyword),
            }
            if let Some(previous) = conflict {
                self.error(
                    span,
                    format!("cannot combine with previous '{}' declaration specifier", spelling(previous)),
                );
            }
        }
        self.read_attributes(&specifiers.attributes, &mut specified.attributes);
        for operand in &specifiers.alignments {
            specified.alignas = specified.alignas.max(self.alignment(operand).unwrap_or(None));
        }
        if specified.alignas.is_some() || specified.noreturn {
            specified.attributes.aligned = specified.attributes.aligned.max(specified.alignas);
            specified.attributes.usage.noreturn |= specified.noreturn;
        }
        let span = specifiers.span;
        let ty = match &specifiers.named {
            Some(TypeSpecifier::Error) => Err(Reported),
            Some(_) if words.base.is_some() || words.has_modifiers() => {
                Err(self.error(span, "cannot combine with previous 'type-name' declaration specifier"))
            }
            Some(named) => self.named_type(named, span),
            None if words.base == Some(Keyword::AutoType) => return specified,
            None if words.base.is_some() || words.has_modifiers() => self.basic_type(&words, span),
            None if auto => return specified,
            None => self.implicit_int(span),
        };
        specified.ty = Some(ty.and_then(|ty| self.qualify(ty, specified.qualifiers, span)).unwrap_or(Type::ERROR));
        specified
    }

    pub(in crate::sema) fn implicit_int(&mut self, span: Span) -> Result<Type> {
        if self.is_cxx() || self.standard() >= Standard::C23 {
            bail!(self, span, "a type specifier is required for all declarations");
        } else if self.standard() >= Standard::C99 {
            let reason = "ISO C99 and later do not support implicit int";
            warning!(self, ImplicitInt, span, "type specifier missing, defaults to 'int'; {reason}");
        }
        Ok(Type::INT)
    }

    pub(super) fn qualify(&mut self, ty: Type, qualifiers: Qualifiers, span: Span) -> Result<Type> {
        if qualifiers.is_empty() || ty.is_error() {
            return Ok(ty);
        }
        let element = ty.innermost_element();
        if qualifiers.contains(Qualifiers::RESTRICT) && !element.is_pointer() && element.referent().is_none() {
            bail!(self, span, "restrict requires a pointer or reference ({ty} is invalid)");
        }
        if qualifiers.contains(Qualifiers::ATOMIC) {
            let kind = match ty.kind() {
                TypeKind::Array(..) => "array",
                TypeKind::Function(_) => "function",
                TypeKind::Scalable(_) => "sizeless",
                _ if !self.is_complete(ty) => "incomplete",
                _ => return Ok(ty.qualified(qualifiers)),
            };
            bail!(self, span, "_Atomic cannot be applied to {kind} type {ty}");
        }
        Ok(ty.qualified(qualifiers))
    }

    fn basic_type(&mut self, words: &Words, span: Span) -> Result<Type> {
        use Keyword as K;
        let base = words.base.unwrap_or(if words.complex && words.sign.is_none() && !words.short && words.longs == 0 {
            K::Double
        } else {
            K::Int
        });
        if words.sign.is_some() && !matches!(base, K::Char | K::Int | K::Int128) {
            bail!(self, span, "'{}' cannot be signed or unsigned", spelling(base));
        }
        let ty = match (base, words.short, words.longs) {
            (K::Int, true, _) => Type::int(IntKind::Short),
            (K::Int, _, 0) => Type::INT,
            (K::Int, _, 1) => Type::int(IntKind::Long),
            (K::Int, ..) => Type::int(IntKind::LongLong),
            (K::Double, _, 1) => Type::float(FloatKind::LongDouble),
            (_, true, _) => bail!(self, span, "'short {}' is invalid", spelling(base)),
            (_, _, 1..) => bail!(self, span, "'{}{}' is invalid", "long ".repeat(words.longs.into()), spelling(base)),
            (K::Void, ..) => Type::VOID,
            (K::Bool, ..) => Type::BOOL,
            (K::Char, ..) => Type::int(if words.sign.is_some() { IntKind::SignedChar } else { IntKind::Char }),
            (K::Int128, ..) if self.model.target.has_int128() => Type::int(IntKind::Int128),
            (K::Float, ..) => Type::FLOAT,
            (K::Double, ..) => Type::DOUBLE,
            (K::Float16, ..) => Type::float(FloatKind::Float16),
            (K::Fp16, ..) => Type::float(FloatKind::Fp16),
            (K::BFloat16, ..) => Type::float(FloatKind::BFloat16),
            (K::Float128, ..) if self.model.target.arch == Arch::X86_64 => Type::float(FloatKind::Float128),
            _ => bail!(self, span, "{} is not supported on this target", spelling(base)),
        };
        if words.complex && (!ty.is_real() || ty.is_bool()) {
            bail!(self, span, "'_Complex {}' is invalid", ty.spelling());
        }
        let ty =
            ty.int_kind().filter(|_| words.sign == Some(K::Unsigned)).map_or(ty, |kind| Type::int(kind.to_unsigned()));
        Ok(if words.complex { ty.complex() } else { ty })
    }

    fn named_type(&mut self, named: &TypeSpecifier, span: Span) -> Result<Type> {
        match named {
            TypeSpecifier::Name(name) => match self.find(name.name) {
                Some(Entity::Typedef(ty)) => Ok(self.completed(ty)),
                Some(Entity::Invalid) => Err(Reported),
                _ => bail!(self, name.span, "unknown type name '{}'", name.name),
            },
            TypeSpecifier::Record(record) => self.record_specifier(record),
            TypeSpecifier::Enum(enumeration) => self.enum_specifier(enumeration),
            TypeSpecifier::Typeof { operand, unqualified } => {
                let ty = match &**operand {
                    TypeOrExpr::Type(name) => self.type_name(name)?,
                    TypeOrExpr::Expr(operand) => {
                        let value = self.unevaluated(operand)?;
                        if value.ty.is_variably_modified() && self.function.is_some() {
                            let evaluation = self.body.stmts.push(crate::hir::Stmt::Expr(value.id));
                            self.body.lengths.push(evaluation);
                        }
                        value.ty
                    }
                };
                Ok(if *unqualified { ty.unqualified() } else { ty })
            }
            TypeSpecifier::Atomic(name) => {
                let ty = self.type_name(name)?;
                if !ty.qualifiers().is_empty() {
                    bail!(self, span, "_Atomic cannot be applied to qualified type {ty}");
                }
                self.qualify(ty, Qualifiers::ATOMIC, span)
            }
            TypeSpecifier::Error => Err(Reported),
        }
    }
}
