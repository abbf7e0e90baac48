//! Attributes. Each one that vcc knows is implemented, or is a hint that may be dropped, or is refused.

use std::ops::{Deref, DerefMut};
use std::sync::LazyLock;

use super::{Checker, Result};
use crate::Name;
use crate::hir::{Convention, FunctionAttributes, Inlining};
use crate::source::Span;
use crate::symbol::{AddressSpace, TlsModel, Visibility};
use crate::syntax::{Attribute, Expr, ExprKind, Identifier};
use crate::target::{Arch, Features};
use crate::types::{FloatKind, Type, VectorFlavor};

const IMPLEMENTED: &str = "aarch64_vector_pcs alias aligned always_inline arm_sve_vector_bits cleanup cold common \
    constant constructor deprecated destructor device ext_vector_type fallthrough format global gnu_inline host \
    launch_bounds may_alias maybe_unused mode neon_polyvector_type neon_vector_type nocommon nodiscard noinline \
    no_stack_protector noreturn _Noreturn optnone overloadable packed pcs returns_twice section shared target tls_model \
    transparent_union unavailable unused used vector_size visibility warn_unused_result weak weakref";

/// Promises and requests that cannot change what a correct program does.
const HINTS: &str = "access align_value alloc_align alloc_size analyzer_noreturn annotate artificial assume_aligned \
    cdecl const convergent counted_by designated_init diagnose_if enum_extensibility error externally_visible \
    flag_enum flatten format_arg grid_constant hot leaf likely malloc min_vector_width minsize \
    no_address_safety_analysis no_builtin no_instrument_function no_profile_instrument_function no_sanitize \
    no_sanitize_address no_sanitize_memory no_sanitize_thread no_split_stack noclone nodebug \
    noduplicate noescape nomerge nonnull nonstring not_tail_called nothrow pure reproducible returns_nonnull \
    sentinel sysv_abi uninitialized unlikely unsequenced warning";

/// These change behaviour in ways that vcc does not implement.
const REFUSED: &str = "aarch64_sve_pcs address_space cmse_nonsecure_call cmse_nonsecure_entry cpu_dispatch \
    cpu_specific enable_if force_align_arg_pointer ifunc interrupt managed matrix_type ms_abi ms_struct musttail \
    naked no_caller_saved_registers pass_object_size patchable_function_entry preserve_all preserve_most regcall \
    retain scalar_storage_order swiftcall symver target_clones target_version vectorcall";

fn listed(list: &str, name: &str) -> bool {
    list.as_bytes().split(|&byte| byte == b' ').any(|word| word == name.as_bytes())
}

/// The value of `__has_attribute(name)`.
pub fn has_attribute(name: &str) -> bool {
    let name = name.strip_prefix("__").and_then(|name| name.strip_suffix("__")).unwrap_or(name);
    listed(IMPLEMENTED, name) || listed(HINTS, name)
}

/// The attributes of one declaration, checked. Most have none, so there is nothing to copy until one is set.
#[derive(Clone, Default)]
pub(super) struct Attributes(Option<Box<AttributeValues>>);

impl Deref for Attributes {
    type Target = AttributeValues;

    #[inline]
    fn deref(&self) -> &AttributeValues {
        static NONE: LazyLock<AttributeValues> = LazyLock::new(AttributeValues::default);
        self.0.as_deref().unwrap_or_else(|| &NONE)
    }
}

impl DerefMut for Attributes {
    fn deref_mut(&mut self) -> &mut AttributeValues {
        self.0.get_or_insert_default()
    }
}

#[derive(Clone, Default)]
pub(super) struct AttributeValues {
    pub aligned: Option<u32>,
    pub packed: bool,
    pub may_alias: bool,
    pub transparent_union: bool,
    pub mode: Option<Identifier>,
    /// The operand is a size in bytes for `Gnu` and in bits for `FixedSve`, and otherwise a number of lanes.
    pub vector: Option<(VectorFlavor, u64, Span)>,
    pub convention: Option<Convention>,
    pub unused: bool,
    pub overloadable: bool,
    pub gnu_inline: bool,
    pub cleanup: Option<Identifier>,
    pub link: LinkAttributes,
    pub function: FunctionAttributes,
    pub usage: Usage,
}

/// What the linker is told.
#[derive(Clone, Copy, Default)]
pub(super) struct LinkAttributes {
    pub weak: bool,
    /// The declaration is another, weak, name for a symbol rather than a definition.
    pub weak_reference: bool,
    pub alias: Option<Name>,
    pub visibility: Option<Visibility>,
    pub tls_model: Option<TlsModel>,
    pub common: Option<bool>,
    pub space: Option<AddressSpace>,
}

/// The attributes that matter where a function or object is used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub noreturn: bool,
    pub returns_twice: bool,
    pub must_use_result: bool,
    /// With the message, which may be empty.
    pub deprecated: Option<Name>,
    pub unavailable: Option<Name>,
    pub format: Option<Format>,
    /// Those of its `target` attribute.
    pub features: Option<Features>,
    pub always_inline: bool,
    /// Whether CUDA device code may use it.
    pub on_device: bool,
}

/// `format(printf, …)` or `format(scanf, …)`, with positions counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub scans: bool,
    pub string: usize,
    /// Missing when the arguments come as a `va_list`.
    pub first_argument: Option<usize>,
}

impl Usage {
    pub(super) fn merged(self, earlier: Usage) -> Usage {
        Usage {
            noreturn: self.noreturn || earlier.noreturn,
            returns_twice: self.returns_twice || earlier.returns_twice,
            must_use_result: self.must_use_result || earlier.must_use_result,
            deprecated: self.deprecated.or(earlier.deprecated),
            unavailable: self.unavailable.or(earlier.unavailable),
            format: self.format.or(earlier.format),
            features: self.features.or(earlier.features),
            always_inline: self.always_inline || earlier.always_inline,
            on_device: self.on_device || earlier.on_device,
        }
    }
}

impl LinkAttributes {
    pub fn merged(self, earlier: LinkAttributes) -> LinkAttributes {
        LinkAttributes {
            weak: self.weak || earlier.weak,
            weak_reference: self.weak_reference || earlier.weak_reference,
            alias: self.alias.or(earlier.alias),
            visibility: earlier.visibility.or(self.visibility),
            tls_model: self.tls_model.or(earlier.tls_model),
            common: self.common.or(earlier.common),
            space: self.space.or(earlier.space),
        }
    }
}

/// Adds what a later declaration says about a function, or about an object's section and retention.
pub(super) fn merge_function_attributes(into: &mut FunctionAttributes, later: &FunctionAttributes) {
    if into.inlining == Inlining::Default || matches!(later.inlining, Inlining::Always | Inlining::Never) {
        into.inlining = later.inlining;
    }
    into.features = later.features.or(into.features);
    into.section = later.section.or(into.section);
    into.is_used |= later.is_used;
    into.is_cold |= later.is_cold;
    into.no_stack_protector |= later.no_stack_protector;
    into.constructor = later.constructor.or(into.constructor);
    into.destructor = later.destructor.or(into.destructor);
    into.launch_bounds = later.launch_bounds.or(into.launch_bounds);
}

pub(super) fn visibility_named(name: &str) -> Option<Visibility> {
    match name {
        "default" => Some(Visibility::Default),
        "protected" => Some(Visibility::Protected),
        "hidden" | "internal" => Some(Visibility::Hidden),
        _ => None,
    }
}

impl Checker<'_> {
    pub(super) fn read_attributes(&mut self, written: &[Attribute], into: &mut Attributes) {
        for attribute in written {
            // A faulty attribute has been reported, and the declaration is still worth checking.
            self.read_attribute(attribute, into).ok();
        }
    }

    fn read_attribute(&mut self, attribute: &Attribute, into: &mut AttributeValues) -> Result<()> {
        let Identifier { name, span } = attribute.name;
        let (arch, count) = (self.model.target.arch, attribute.arguments.len());
        match name.as_str() {
            // glibc puts these on nearly every function, so they are spared the search of `HINTS`.
            "nothrow" | "leaf" | "nonnull" | "const" | "pure" | "fallthrough" => {}
            "aligned" => {
                let align = match attribute.arguments.first() {
                    Some(argument) => self.alignment(argument)?,
                    None => Some(self.model.target.biggest_alignment()),
                };
                into.aligned = into.aligned.max(align);
            }
            "may_alias" => into.may_alias = true,
            "packed" => into.packed = true,
            "transparent_union" => into.transparent_union = true,
            "mode" => into.mode = Some(self.word_argument(attribute)?),
            "vector_size" => into.vector = Some((VectorFlavor::Gnu, self.number_argument(attribute, 0)?, span)),
            "ext_vector_type" => {
                into.vector = Some((VectorFlavor::Extended, self.number_argument(attribute, 0)?, span))
            }
            "neon_vector_type" => into.vector = Some((VectorFlavor::Neon, self.number_argument(attribute, 0)?, span)),
            "arm_sve_vector_bits" => {
                into.vector = Some((VectorFlavor::FixedSve, self.number_argument(attribute, 0)?, span))
            }
            "neon_polyvector_type" => {
                into.vector = Some((VectorFlavor::NeonPolynomial, self.number_argument(attribute, 0)?, span));
            }
            "aarch64_vector_pcs" if arch == Arch::AArch64 => into.convention = Some(Convention::VectorPcs),
            "pcs" if arch == Arch::Arm => {
                into.convention = Some(match self.text_argument(attribute)?.as_str() {
                    "aapcs" => Convention::SoftFloat,
                    "aapcs-vfp" if self.model.target.float_abi == crate::target::FloatAbi::Hard => Convention::C,
                    _ => bail!(self, span, "invalid PCS type"),
                });
            }
            "aarch64_vector_pcs" | "pcs" | "stdcall" | "fastcall" | "regparm" => {
                warning!(self, IgnoredAttributes, span, "'{name}' calling convention is not supported for this target");
            }
            "unused" | "maybe_unused" => into.unused = true,
            "overloadable" => into.overloadable = true,
            "gnu_inline" => into.gnu_inline = true,
            "cleanup" => into.cleanup = Some(self.word_argument(attribute)?),
            "weak" => into.link.weak = true,
            "weakref" | "alias" => {
                into.link.weak_reference |= &*name == "weakref";
                if count > 0 || &*name == "alias" {
                    into.link.alias = Some(self.text_argument(attribute)?);
                }
            }
            "visibility" => {
                let text = self.text_argument(attribute)?;
                into.link.visibility = visibility_named(&text);
                if into.link.visibility.is_none() {
                    warning!(self, IgnoredAttributes, span, "'visibility' attribute argument not supported: '{text}'");
                }
            }
            "tls_model" => into.link.tls_model = Some(self.tls_model_argument(attribute)?),
            "common" | "nocommon" => into.link.common = Some(&*name == "common"),
            "section" => into.function.section = Some(self.text_argument(attribute)?),
            "used" => into.function.is_used = true,
            "no_stack_protector" => into.function.no_stack_protector = true,
            "cold" => into.function.is_cold = true,
            "always_inline" if into.function.inlining == Inlining::Never => {}
            "always_inline" => into.function.inlining = Inlining::Always,
            "noinline" | "optnone" => into.function.inlining = Inlining::Never,
            "constructor" => into.function.constructor = Some(self.priority_argument(attribute)?),
            "destructor" => into.function.destructor = Some(self.priority_argument(attribute)?),
            "target" => {
                let text = self.text_argument(attribute)?;
                let features = self.model.target.features_with_attribute(&text).map_err(|why| self.error(span, why))?;
                into.function.features = Some(into.function.features.map_or(features, |other| other.union(features)));
            }
            "noreturn" | "_Noreturn" => into.usage.noreturn = true,
            "returns_twice" => into.usage.returns_twice = true,
            "warn_unused_result" | "nodiscard" => into.usage.must_use_result = true,
            "deprecated" => into.usage.deprecated = Some(self.message_argument(attribute)?),
            "unavailable" => into.usage.unavailable = Some(self.message_argument(attribute)?),
            "format" => into.usage.format = self.format_arguments(attribute)?,
            "global" | "device" | "host" | "shared" | "constant" | "launch_bounds" if self.is_cuda() => {
                self.read_cuda_attribute(attribute, into)?;
            }
            "global" | "device" | "host" | "shared" | "constant" | "launch_bounds" => {
                warning!(self, IgnoredAttributes, span, "'{name}' attribute ignored");
            }
            text if listed(HINTS, text) => {}
            text if listed(REFUSED, text) => bail!(self, span, "vcc does not support the '{name}' attribute"),
            _ => warning!(self, UnknownAttributes, span, "unknown attribute '{name}' ignored"),
        }
        Ok(())
    }

    fn read_cuda_attribute(&mut self, attribute: &Attribute, into: &mut AttributeValues) -> Result<()> {
        match attribute.name.name.as_str() {
            "host" => return Ok(()),
            "global" => into.convention = Some(Convention::Kernel),
            "shared" => into.link.space = Some(AddressSpace::Shared),
            "constant" => into.link.space = Some(AddressSpace::Constant),
            "launch_bounds" => {
                let threads = self.number_argument(attribute, 0)? as u32;
                let blocks = (attribute.arguments.len() > 1).then(|| self.number_argument(attribute, 1)).transpose()?;
                into.function.launch_bounds = Some((threads, blocks.map(|blocks| blocks as u32)));
                return Ok(());
            }
            _ => {}
        }
        into.usage.on_device = true;
        Ok(())
    }

    /// The operand of `aligned` or `_Alignas`, where 0 asks for nothing.
    pub(super) fn alignment(&mut self, operand: &Expr) -> Result<Option<u32>> {
        match self.integer_constant(operand)? {
            0 => Ok(None),
            value if value.count_ones() != 1 => bail!(self, operand.start(), "requested alignment is not a power of 2"),
            value if value > 1 << 28 => {
                bail!(self, operand.start(), "requested alignment must be {} bytes or smaller", 1 << 28)
            }
            value => Ok(Some(value as u32)),
        }
    }

    fn argument<'e>(&mut self, attribute: &'e Attribute, index: usize) -> Result<&'e Expr> {
        let Identifier { name, span } = attribute.name;
        match attribute.arguments.get(index) {
            Some(argument) => Ok(argument),
            None if index == 0 => bail!(self, span, "'{name}' attribute takes one argument"),
            None => bail!(self, span, "'{name}' attribute takes at least {} arguments", index + 1),
        }
    }

    fn number_argument(&mut self, attribute: &Attribute, index: usize) -> Result<u64> {
        let argument = self.argument(attribute, index)?;
        let Ok(value) = u32::try_from(self.integer_constant(argument)?) else {
            let name = attribute.name.name;
            bail!(self, argument.start(), "'{name}' attribute requires a non-negative 32-bit integer constant");
        };
        Ok(value.into())
    }

    fn word_argument(&mut self, attribute: &Attribute) -> Result<Identifier> {
        match self.argument(attribute, 0)?.kind {
            ExprKind::Identifier(word) => Ok(word),
            _ => bail!(self, attribute.name.span, "'{}' attribute requires an identifier", attribute.name.name),
        }
    }

    fn text_argument(&mut self, attribute: &Attribute) -> Result<Name> {
        let argument = self.argument(attribute, 0)?;
        match &argument.without_parentheses().kind {
            ExprKind::String(literal) => Ok(Name::new(&String::from_utf8_lossy(&literal.bytes))),
            _ => bail!(
                self,
                argument.start(),
                "expected string literal as argument of '{}' attribute",
                attribute.name.name
            ),
        }
    }

    fn message_argument(&mut self, attribute: &Attribute) -> Result<Name> {
        if attribute.arguments.is_empty() { Ok(Name::new("")) } else { self.text_argument(attribute) }
    }

    fn priority_argument(&mut self, attribute: &Attribute) -> Result<u16> {
        if attribute.arguments.is_empty() {
            return Ok(u16::MAX);
        }
        let priority = u16::try_from(self.number_argument(attribute, 0)?);
        priority.map_err(|_| self.error(attribute.name.span, "priority must be between 0 and 65535"))
    }

    fn tls_model_argument(&mut self, attribute: &Attribute) -> Result<TlsModel> {
        Ok(match self.text_argument(attribute)?.as_str() {
            "global-dynamic" => TlsModel::GeneralDynamic,
            "local-dynamic" => TlsModel::LocalDynamic,
            "initial-exec" => TlsModel::InitialExec,
            "local-exec" => TlsModel::LocalExec,
            _ => bail!(
                self,
                attribute.name.span,
                r#"tls_model must be "global-dynamic", "local-dynamic", "initial-exec" or "local-exec""#
            ),
        })
    }

    fn format_arguments(&mut self, attribute: &Attribute) -> Result<Option<Format>> {
        let scans = match self.word_argument(attribute)?.name.trim_matches('_') {
            "printf" => false,
            "scanf" => true,
            _ => return Ok(None),
        };
        let string = (self.number_argument(attribute, 1)? as usize).checked_sub(1);
        let first_argument = (self.number_argument(attribute, 2)? as usize).checked_sub(1);
        Ok(string.map(|string| Format { scans, string, first_argument }))
    }

    /// Applies `mode` and the vector attributes to the type that the specifiers name.
    pub(super) fn apply_type_attributes(&mut self, mut ty: Type, attributes: &Attributes) -> Result<Type> {
        if ty.is_error() {
            return Ok(ty);
        }
        if attributes.may_alias {
            ty = ty.aliasing();
        }
        if let Some(mode) = attributes.mode {
            ty = self.type_with_mode(ty, mode)?.qualified(ty.qualifiers());
        }
        let Some((flavor, operand, span)) = attributes.vector else { return Ok(ty) };
        if flavor == VectorFlavor::FixedSve {
            return self.fixed_length_type(ty, operand, span);
        } else if !ty.is_real() || ty.is_bool() || ty.tag().is_some() {
            bail!(self, span, "invalid vector element type {ty}");
        }
        let size = self.size_of(ty);
        let lanes = if flavor == VectorFlavor::Gnu { operand / size } else { operand };
        if operand == 0 {
            bail!(self, span, "zero vector size");
        } else if flavor == VectorFlavor::Gnu && operand % size != 0 {
            bail!(self, span, "vector size not an integral multiple of component size");
        } else if lanes > 1024 {
            bail!(self, span, "vector size too large");
        } else if matches!(flavor, VectorFlavor::Neon | VectorFlavor::NeonPolynomial) && !matches!(lanes * size, 8 | 16)
        {
            bail!(self, span, "Neon vector size must be 64 or 128 bits");
        }
        Ok(ty.vector(lanes as u32, flavor).qualified(ty.qualifiers()))
    }

    fn type_with_mode(&mut self, ty: Type, mode: Identifier) -> Result<Type> {
        let text = mode.name.trim_matches('_');
        let integer_bits = match text {
            "QI" | "byte" => Some(8),
            "HI" => Some(16),
            "SI" => Some(32),
            "DI" => Some(64),
            "TI" if self.model.target.has_int128() => Some(128),
            "word" | "pointer" | "unwind_word" => Some(u32::from(self.model.target.pointer_size()) * 8),
            _ => None,
        };
        let float = match (text, self.model.target.arch) {
            ("HF" | "HC", _) => Some(FloatKind::Float16),
            ("SF" | "SC", _) => Some(FloatKind::Float),
            ("DF" | "DC", _) => Some(FloatKind::Double),
            ("XF" | "XC", Arch::X86_64) | ("TF" | "TC", Arch::AArch64) => Some(FloatKind::LongDouble),
            ("TF" | "TC", Arch::X86_64) => Some(FloatKind::Float128),
            _ => None,
        };
        match (integer_bits.and_then(|bits| self.model.int_of_width(bits, self.is_signed(ty))), float) {
            (Some(kind), _) if ty.is_integer() => Ok(Type::int(kind)),
            (_, Some(kind)) if ty.is_float() && text.ends_with('F') => Ok(Type::float(kind)),
            (_, Some(kind)) if ty.is_complex() && text.ends_with('C') => Ok(Type::float(kind).complex()),
            (None, None) => bail!(self, mode.span, "unknown machine mode '{}'", mode.name),
            _ => bail!(self, mode.span, "type of machine mode does not match type of base type"),
        }
    }
}
