//! How LLVM spells names, types, constants and features.

use vcc_lowering::Name;
use vcc_lowering::ir::{AddressSpace, LabelId, Linkage, Scalar, Symbol, SymbolKind, Type, Visibility};
use vcc_lowering::target::{Arch, Feature, Features};

pub const SHARED_SPACE: u8 = 3;

pub fn quoted(bytes: &[u8]) -> String {
    let escaped = |&byte: &u8| match byte {
        b' '..=b'~' if byte != b'"' && byte != b'\\' => char::from(byte).to_string(),
        _ => format!("\\{byte:02X}"),
    };
    format!("\"{}\"", bytes.iter().map(escaped).collect::<String>())
}

pub fn global(name: Name) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_.$".contains(&byte);
    let is_bare = name.bytes().all(is_plain) && !name.starts_with(|first: char| first.is_ascii_digit());
    if is_bare { format!("@{name}") } else { format!("@{}", quoted(name.as_bytes())) }
}

/// The words before `define` or `global` that say how a definition binds.
pub fn linkage(symbol: &Symbol) -> String {
    let linkage = match symbol.linkage {
        Linkage::Internal if symbol.name.starts_with(".L") => return "private ".into(),
        Linkage::Internal => return "internal ".into(),
        Linkage::External | Linkage::InlineOnly => "",
        Linkage::Weak => "weak ",
        Linkage::Common => "common ",
        Linkage::LinkOnce => "linkonce_odr ",
    };
    let visibility = match symbol.visibility {
        Visibility::Default if symbol.binds_locally => "dso_local ",
        Visibility::Default => "",
        Visibility::Protected => "protected ",
        Visibility::Hidden => "hidden ",
    };
    format!("{linkage}{visibility}")
}

/// LLVM moves a generic variable to a GPU's global memory by itself.
pub fn address_space(symbol: &Symbol) -> u8 {
    match symbol.kind {
        SymbolKind::Data(AddressSpace::Shared) => SHARED_SPACE,
        SymbolKind::Data(AddressSpace::Constant) => 4,
        _ => 0,
    }
}

pub fn storage(symbol: &Symbol) -> String {
    match (symbol.kind, address_space(symbol)) {
        (SymbolKind::ThreadLocal(_), _) => "thread_local ".into(),
        (_, 0) => String::new(),
        (_, space) => format!("addrspace({space}) "),
    }
}

pub fn address(symbol: &Symbol, offset: i64) -> String {
    let start = match address_space(symbol) {
        0 => global(symbol.name),
        space => format!("addrspacecast (ptr addrspace({space}) {} to ptr)", global(symbol.name)),
    };
    if offset == 0 { start } else { format!("getelementptr (i8, ptr {start}, i64 {offset})") }
}

pub fn label_address(function: Name, label: LabelId) -> String {
    format!("blockaddress({}, %label{})", global(function), label.index())
}

/// An LLVM type: a scalar, or a vector of a fixed or scalable number of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ty {
    Scalar(Scalar),
    Vector(Scalar, u32),
    Scalable(Scalar, u32),
    Counter,
}

impl Ty {
    pub const PREDICATE: Ty = Ty::Scalable(Scalar::Bool, 16);
    pub const POINTER: Ty = Ty::Scalar(Scalar::Ptr64);

    /// The same shape with another lane type.
    pub fn with_lane(self, lane: Scalar) -> Ty {
        match self {
            Ty::Vector(_, count) => Ty::Vector(lane, count),
            Ty::Scalable(_, count) => Ty::Scalable(lane, count),
            Ty::Scalar(_) | Ty::Counter => Ty::Scalar(lane),
        }
    }

    /// The type's part in the name of an overloaded intrinsic.
    pub fn mangled(self) -> String {
        match self {
            Ty::Scalar(Scalar::Bf16) => "bf16".into(),
            Ty::Scalar(lane) if lane.is_pointer() => "p0".into(),
            Ty::Scalar(lane) => format!("{}{}", if lane.is_float() { 'f' } else { 'i' }, lane.bits()),
            Ty::Vector(lane, count) => format!("v{count}{}", Ty::Scalar(lane).mangled()),
            Ty::Scalable(lane, count) => format!("nxv{count}{}", Ty::Scalar(lane).mangled()),
            Ty::Counter => "taarch64.svcountt".into(),
        }
    }
}

impl From<Type> for Ty {
    fn from(ty: Type) -> Ty {
        match ty {
            Type::Scalar(scalar) => Ty::Scalar(scalar),
            Type::Vector(lane, count) => Ty::Vector(lane, count.into()),
            Type::Scalable(lane) => Ty::Scalable(lane, 128 / lane.bits()),
            Type::Predicate => Ty::PREDICATE,
            Type::Counter => Ty::Counter,
            Type::Tuple(..) => unreachable!("tuples are flattened before they are printed"),
        }
    }
}

impl std::fmt::Display for Ty {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match *self {
            Ty::Scalar(Scalar::F16) => f.write_str("half"),
            Ty::Scalar(Scalar::Bf16) => f.write_str("bfloat"),
            Ty::Scalar(Scalar::F32) => f.write_str("float"),
            Ty::Scalar(Scalar::F64) => f.write_str("double"),
            Ty::Scalar(Scalar::F80) => f.write_str("x86_fp80"),
            Ty::Scalar(Scalar::F128) => f.write_str("fp128"),
            Ty::Scalar(Scalar::Ptr32 | Scalar::Ptr64) => f.write_str("ptr"),
            Ty::Scalar(int) => write!(f, "i{}", int.bits()),
            Ty::Vector(lane, count) => write!(f, "<{count} x {}>", Ty::Scalar(lane)),
            Ty::Scalable(lane, count) => write!(f, "<vscale x {count} x {}>", Ty::Scalar(lane)),
            Ty::Counter => f.write_str("target(\"aarch64.svcount\")"),
        }
    }
}

/// The type of a function that returns all of these.
pub fn result_type(types: &[Ty]) -> String {
    match types {
        [] => "void".into(),
        [only] => only.to_string(),
        _ => format!("{{ {} }}", types.iter().map(Ty::to_string).collect::<Vec<_>>().join(", ")),
    }
}

pub fn literal(scalar: Scalar, bits: u128) -> String {
    match scalar {
        Scalar::Bool => (bits != 0).to_string(),
        Scalar::F16 => format!("0xH{bits:04X}"),
        Scalar::Bf16 => format!("0xR{bits:04X}"),
        // A float is written as the double of the same value. Widening by hand keeps a NaN's payload.
        Scalar::F32 if f32::from_bits(bits as u32).is_nan() => {
            format!("0x{:016X}", bits >> 31 << 63 | 0x7ff << 52 | (bits & 0x7f_ffff) << 29)
        }
        Scalar::F32 => format!("0x{:016X}", f64::from(f32::from_bits(bits as u32)).to_bits()),
        Scalar::F64 => format!("0x{bits:016X}"),
        Scalar::F80 => format!("0xK{bits:020X}"),
        Scalar::F128 => format!("0xL{:016X}{:016X}", bits as u64, bits >> 64),
        Scalar::Ptr32 | Scalar::Ptr64 if bits == 0 => "null".into(),
        Scalar::Ptr32 | Scalar::Ptr64 => format!("inttoptr (i64 {} to ptr)", bits as i64),
        _ => scalar.signed(bits).to_string(),
    }
}

/// The value of the `target-features` attribute.
pub fn features(features: Features, arch: Arch) -> String {
    let name = |feature: Feature| {
        Some(match (feature, arch) {
            (Feature::Fp16, _) => "fullfp16",
            (Feature::HalfConvert, _) => "fp16",
            (Feature::FrintTs, _) => "fptoint",
            (Feature::Fcma | Feature::Rdm, Arch::Arm) => return None,
            (Feature::Fcma, _) => "complxnum",
            (Feature::V8, Arch::AArch64) => "v8a",
            (Feature::Vfp3, _) => "vfp3d16",
            (Feature::Vfp4, _) => "vfp4d16",
            (Feature::FpArmv8, _) => "fp-armv8d16",
            _ => feature.name(),
        })
    };
    features.iter().filter_map(name).map(|name| format!("+{name}")).collect::<Vec<_>>().join(",")
}
