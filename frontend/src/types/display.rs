//! Types spelt as clang spells them in diagnostics.

use std::fmt;

use super::{FloatKind, IntKind, Length, Qualifiers, ScalableElement, ScalableType, TagId, TagKind, Type, TypeKind};
use super::{VectorFlavor, VectorType};

/// Without its typedefs, a type can be exponentially long in its depth.
const DEEPEST_SPELT_OUT: usize = 12;

/// Prints the type in quotes, followed by `(aka '…')` when typedefs hide something.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let written = self.spelling();
        write!(f, "'{written}'")?;
        if let Some(VectorType { element, lanes, .. }) = self.as_vector() {
            return write!(f, " (vector of {lanes} {element} value{})", if lanes == 1 { "" } else { "s" });
        }
        if self.depth() > DEEPEST_SPELT_OUT {
            return Ok(());
        }
        let unnamed = self.tag().is_some_and(|tag| tag.name.is_none());
        let canonical = self.canonical().spelling();
        if canonical == written || unnamed || canonical.contains("(unnamed)") || canonical.contains("__attribute__") {
            return Ok(());
        }
        write!(f, " (aka '{canonical}')")
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spelling())
    }
}

impl Type {
    pub fn spelling(self) -> String {
        self.declaring("")
    }

    /// The declaration of `inner`, which is a name or a partial declarator, with this type.
    pub fn declaring(self, inner: &str) -> String {
        let qualifiers = self.qualifiers().without(Qualifiers::ATOMIC).spelling();
        let base = match self.kind() {
            _ if self.is_atomic() && !self.is_array() => format!("_Atomic({})", self.unqualified().spelling()),
            _ if let Some(alias) = self.alias() => alias.to_string(),
            TypeKind::Pointer(target) | TypeKind::Reference(target) => {
                let sigil = if self.is_pointer() { '*' } else { '&' };
                let gap = if qualifiers.is_empty() || inner.is_empty() { "" } else { " " };
                let inner = format!("{sigil}{qualifiers}{gap}{inner}");
                let binds_tighter = target.alias().is_none() && (target.is_array() || target.is_function());
                return target.declaring(&if binds_tighter { format!("({inner})") } else { inner });
            }
            TypeKind::Array(element, length) => {
                return element.declaring(&match length {
                    Length::Unknown => format!("{inner}[]"),
                    Length::Fixed(count) => format!("{inner}[{count}]"),
                    Length::Variable(_) | Length::Star => format!("{inner}[*]"),
                });
            }
            TypeKind::Function(function) => {
                let mut parts: Vec<_> = function.parameters.iter().map(|ty| ty.spelling()).collect();
                if !function.prototyped {
                    parts.clear();
                } else if function.variadic || parts.is_empty() {
                    parts.push(if function.variadic { "..." } else { "void" }.into());
                }
                return function.result.declaring(&format!("{inner}({})", parts.join(", ")));
            }
            TypeKind::Error => "int".into(),
            TypeKind::Void => "void".into(),
            TypeKind::Nullptr => "nullptr_t".into(),
            TypeKind::Int(kind) => kind.spelling().into(),
            TypeKind::Float(kind) => kind.spelling().into(),
            TypeKind::Complex(part) => format!("_Complex {}", part.spelling()),
            TypeKind::Enum(tag, _) | TypeKind::Record(tag) => tag.to_string(),
            TypeKind::Scalable(scalable) => scalable.builtin_name(),
            TypeKind::Vector(VectorType { element, lanes, flavor }) => {
                let element = element.spelling();
                let attribute = match flavor {
                    VectorFlavor::Neon => format!("neon_vector_type({lanes})"),
                    VectorFlavor::NeonPolynomial => format!("neon_polyvector_type({lanes})"),
                    VectorFlavor::Extended => format!("ext_vector_type({lanes})"),
                    _ => format!("__vector_size__({lanes} * sizeof({element}))"),
                };
                format!("__attribute__(({attribute})) {element}")
            }
        };
        let before = if qualifiers.is_empty() { "" } else { " " };
        let after = if inner.is_empty() || inner.starts_with('[') { "" } else { " " };
        format!("{qualifiers}{before}{base}{after}{inner}")
    }
}

impl Qualifiers {
    pub fn spelling(self) -> String {
        let words = [(Self::CONST, "const"), (Self::VOLATILE, "volatile"), (Self::RESTRICT, "restrict")];
        words.iter().filter(|(qualifier, _)| self.contains(*qualifier)).map(|pair| pair.1).collect::<Vec<_>>().join(" ")
    }
}

impl TagKind {
    pub fn spelling(self) -> &'static str {
        match self {
            Self::Struct => "struct",
            Self::Union => "union",
            Self::Enum => "enum",
        }
    }
}

impl fmt::Display for TagId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name {
            Some(name) => write!(f, "{} {name}", self.kind.spelling()),
            None => write!(f, "{} (unnamed)", self.kind.spelling()),
        }
    }
}

impl IntKind {
    fn spelling(self) -> &'static str {
        match self {
            Self::Bool => "_Bool",
            Self::Char => "char",
            Self::SignedChar => "signed char",
            Self::UnsignedChar => "unsigned char",
            Self::Short => "short",
            Self::UnsignedShort => "unsigned short",
            Self::Int => "int",
            Self::UnsignedInt => "unsigned int",
            Self::Long => "long",
            Self::UnsignedLong => "unsigned long",
            Self::LongLong => "long long",
            Self::UnsignedLongLong => "unsigned long long",
            Self::Int128 => "__int128",
            Self::UnsignedInt128 => "unsigned __int128",
        }
    }
}

impl FloatKind {
    fn spelling(self) -> &'static str {
        match self {
            Self::BFloat16 => "__bf16",
            Self::Float16 => "_Float16",
            Self::Fp16 => "__fp16",
            Self::Float => "float",
            Self::Double => "double",
            Self::LongDouble => "long double",
            Self::Float128 => "__float128",
        }
    }
}

impl ScalableType {
    /// The stem of the ACLE name, such as `int32` in `svint32x2_t`.
    pub fn stem(self) -> String {
        match self.element {
            ScalableElement::Predicate => "bool".into(),
            ScalableElement::Counter => "count".into(),
            ScalableElement::Int { bits, signed } => format!("{}int{bits}", if signed { "" } else { "u" }),
            ScalableElement::Float(FloatKind::BFloat16) => "bfloat16".into(),
            ScalableElement::Float(FloatKind::Float) => "float32".into(),
            ScalableElement::Float(FloatKind::Double) => "float64".into(),
            ScalableElement::Float(_) => "float16".into(),
        }
    }

    /// `__SVInt32_t`, or `__clang_svint32x2_t` for a tuple.
    pub fn builtin_name(self) -> String {
        let stem = self.stem();
        match self.count {
            1 => format!("__SV{}{}_t", stem[..1].to_uppercase(), &stem[1..]),
            count => format!("__clang_sv{stem}x{count}_t"),
        }
    }

    pub fn from_builtin_name(name: &str) -> Option<Self> {
        let name = name.strip_suffix("_t")?;
        let (stem, count) = match name.strip_prefix("__SV") {
            Some(stem) => (stem.to_lowercase(), 1),
            None => {
                let (stem, count) = name.strip_prefix("__clang_sv")?.rsplit_once('x')?;
                (stem.to_owned(), count.parse().ok().filter(|count| (2..=4).contains(count))?)
            }
        };
        let integers = [8, 16, 32, 64]
            .into_iter()
            .flat_map(|bits| [true, false].map(|signed| ScalableElement::Int { bits, signed }));
        let floats = [FloatKind::BFloat16, FloatKind::Fp16, FloatKind::Float, FloatKind::Double];
        let elements = integers.chain(floats.map(ScalableElement::Float));
        elements
            .chain([ScalableElement::Predicate, ScalableElement::Counter])
            .map(|element| Self { element, count })
            .find(|candidate| candidate.stem() == stem)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn declarators_nest_as_in_c() {
        let text = Type::CHAR.qualified(Qualifiers::CONST).pointer();
        assert_eq!(Type::INT.function(&[text], true).pointer().spelling(), "int (*)(const char *, ...)");
        assert_eq!(text.array(Length::Fixed(3)).spelling(), "const char *[3]");
        assert_eq!(Type::INT.array(Length::Fixed(3)).pointer().spelling(), "int (*)[3]");
    }

    #[test]
    fn scalable_names_round_trip() {
        for name in ["__SVBool_t", "__SVBfloat16_t", "__SVUint8_t", "__clang_svfloat64x3_t"] {
            assert_eq!(ScalableType::from_builtin_name(name).map(ScalableType::builtin_name).as_deref(), Some(name));
        }
    }
}
