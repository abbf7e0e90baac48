//! The instruction-set extensions that vcc implements, and what each implies.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Arch;

struct Row {
    feature: Feature,
    name: &'static str,
    arches: &'static [Arch],
    implies: &'static [Feature],
    /// Macros defined as 1 while the feature is on.
    macros: &'static str,
}

const X86: &[Arch] = &[Arch::X86_64];
const A64: &[Arch] = &[Arch::AArch64];
const A32: &[Arch] = &[Arch::Arm];
const ARM: &[Arch] = &[Arch::AArch64, Arch::Arm];

macro_rules! features {
    ($($feature:ident $name:literal $arches:ident [$($implies:ident)*] $macros:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Feature { $($feature),* }

        const ROWS: &[Row] = &[$(Row {
            feature: Feature::$feature,
            name: $name,
            arches: $arches,
            implies: &[$(Feature::$implies),*],
            macros: $macros,
        }),*];
    };
}

// A name is unique within its architecture. An implied feature that the architecture lacks is passed over.
features! {
    Mmx         "mmx"          X86 []               "__MMX__"
    Sse         "sse"          X86 []               "__SSE__ __SSE_MATH__"
    Sse2        "sse2"         X86 [Sse]            "__SSE2__ __SSE2_MATH__"
    Sse3        "sse3"         X86 [Sse2]           "__SSE3__"
    Ssse3       "ssse3"        X86 [Sse3]           "__SSSE3__"
    Sse41       "sse4.1"       X86 [Ssse3]          "__SSE4_1__"
    Sse42       "sse4.2"       X86 [Sse41 Crc32 Popcnt] "__SSE4_2__"
    Avx         "avx"          X86 [Sse42 Xsave]    "__AVX__"
    Avx2        "avx2"         X86 [Avx]            "__AVX2__"
    AvxVnni     "avxvnni"      X86 [Avx2]           "__AVXVNNI__"
    Fma         "fma"          X86 [Avx]            "__FMA__"
    F16c        "f16c"         X86 [Avx]            "__F16C__"
    Bmi         "bmi"          X86 []               "__BMI__"
    Bmi2        "bmi2"         X86 []               "__BMI2__"
    Lzcnt       "lzcnt"        X86 []               "__LZCNT__"
    Popcnt      "popcnt"       X86 []               "__POPCNT__"
    Crc32       "crc32"        X86 []               "__CRC32__"
    Adx         "adx"          X86 []               "__ADX__"
    Movbe       "movbe"        X86 []               "__MOVBE__"
    Cx16        "cx16"         X86 []               ""
    Xsave       "xsave"        X86 []               "__XSAVE__"
    Rdrnd       "rdrnd"        X86 []               "__RDRND__"
    Rdseed      "rdseed"       X86 []               "__RDSEED__"
    Prfchw      "prfchw"       X86 []               "__PRFCHW__"
    AesNi       "aes"          X86 [Sse2]           "__AES__"
    Vaes        "vaes"         X86 [AesNi Avx2]     "__VAES__"
    Pclmul      "pclmul"       X86 [Sse2]           "__PCLMUL__"
    Vpclmulqdq  "vpclmulqdq"   X86 [Pclmul Avx]     "__VPCLMULQDQ__"
    Sha         "sha"          X86 [Sse2]           "__SHA__"

    Vfp3        "vfp3"         A32 []               "__ARM_VFPV2__ __ARM_VFPV3__"
    D32         "d32"          A32 [Vfp3]           ""
    HalfConvert "fp16conv"     A32 [Vfp3]           ""
    Vfp4        "vfp4"         A32 [HalfConvert]    "__ARM_VFPV4__ __ARM_FEATURE_FMA"
    FpArmv8     "fp-armv8"     A32 [Vfp4]           "__ARM_FPV5__ __ARM_FEATURE_NUMERIC_MAXMIN __ARM_FEATURE_DIRECTED_ROUNDING"
    Idiv        "hwdiv-arm"    A32 []               "__ARM_FEATURE_IDIV __ARM_ARCH_EXT_IDIV__"
    V8          "v8"           ARM [Idiv]           ""
    V81         "v8.1a"        ARM [V8]             ""
    V82         "v8.2a"        ARM [V81]            ""
    V83         "v8.3a"        ARM [V82]            ""
    V84         "v8.4a"        ARM [V83]            ""
    V85         "v8.5a"        ARM [V84]            ""
    V86         "v8.6a"        ARM [V85]            ""
    V9          "v9a"          ARM [V85]            ""
    Neon        "neon"         ARM [D32]            "__ARM_NEON"
    Crc         "crc"          ARM []               "__ARM_FEATURE_CRC32"
    Aes         "aes"          ARM [Neon]           "__ARM_FEATURE_AES"
    Sha2        "sha2"         ARM [Neon]           "__ARM_FEATURE_SHA2"
    Rdm         "rdm"          ARM []               "__ARM_FEATURE_QRDMX"
    Fp16        "fp16"         ARM [FpArmv8]        "__ARM_FEATURE_FP16_SCALAR_ARITHMETIC __ARM_FEATURE_FP16_VECTOR_ARITHMETIC"
    Fp16Fml     "fp16fml"      ARM [Fp16]           "__ARM_FEATURE_FP16_FML"
    DotProd     "dotprod"      ARM [Neon]           "__ARM_FEATURE_DOTPROD"
    Fcma        "fcma"         ARM []               "__ARM_FEATURE_COMPLEX"
    I8mm        "i8mm"         ARM [Neon]           "__ARM_FEATURE_MATMUL_INT8"
    Bf16        "bf16"         ARM [Neon]           "__ARM_FEATURE_BF16 __ARM_FEATURE_BF16_VECTOR_ARITHMETIC"
    Sha3        "sha3"         A64 [Sha2]           "__ARM_FEATURE_SHA3 __ARM_FEATURE_SHA512"
    Sm4         "sm4"          A64 [Neon]           "__ARM_FEATURE_SM3 __ARM_FEATURE_SM4"
    Lse         "lse"          A64 []               "__ARM_FEATURE_ATOMICS"
    Rcpc        "rcpc"         A64 []               "__ARM_FEATURE_RCPC"
    FrintTs     "frintts"      A64 []               "__ARM_FEATURE_FRINT"
    Sve         "sve"          A64 [Neon Fp16]      "__ARM_FEATURE_SVE"
    F32mm       "f32mm"        A64 [Sve]            "__ARM_FEATURE_SVE_MATMUL_FP32"
    F64mm       "f64mm"        A64 [Sve]            "__ARM_FEATURE_SVE_MATMUL_FP64"
    Sve2        "sve2"         A64 [Sve]            "__ARM_FEATURE_SVE2"
    Sve2Aes     "sve2-aes"     A64 [Sve2 Aes]       "__ARM_FEATURE_SVE2_AES"
    Sve2Sha3    "sve2-sha3"    A64 [Sve2 Sha3]      "__ARM_FEATURE_SVE2_SHA3"
    Sve2Sm4     "sve2-sm4"     A64 [Sve2 Sm4]       "__ARM_FEATURE_SVE2_SM4"
    Sve2BitPerm "sve2-bitperm" A64 [Sve2]           "__ARM_FEATURE_SVE2_BITPERM"
    Sve2p1      "sve2p1"       A64 [Sve2]           "__ARM_FEATURE_SVE2p1"
    SveB16b16   "sve-b16b16"   A64 [Sve2]           "__ARM_FEATURE_SVE_B16B16"
}

impl Feature {
    fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }

    /// The features that `arch` can have.
    pub fn all(arch: Arch) -> impl Iterator<Item = Feature> {
        ROWS.iter().filter(move |row| row.arches.contains(&arch)).map(|row| row.feature)
    }

    /// A `const fn`, so that names in instruction tables are checked when vcc is built.
    pub const fn from_name(name: &str, arch: Arch) -> Option<Feature> {
        let mut rows = ROWS;
        while let [row, later_rows @ ..] = rows {
            let (mut known, mut wanted, mut arches) = (row.name.as_bytes(), name.as_bytes(), row.arches);
            while let ([one, known_rest @ ..], [other, wanted_rest @ ..]) = (known, wanted)
                && *one == *other
            {
                (known, wanted) = (known_rest, wanted_rest);
            }
            while let ([], [], [first, rest @ ..]) = (known, wanted, arches) {
                if *first as u8 == arch as u8 {
                    return Some(row.feature);
                }
                arches = rest;
            }
            rows = later_rows;
        }
        None
    }

    /// The spelling in `-m<name>`, `-march=…+<name>` and `target("<name>")`.
    pub fn name(self) -> &'static str {
        self.row().name
    }

    pub(super) fn macros(self) -> impl Iterator<Item = &'static str> {
        self.row().macros.split_whitespace()
    }

    /// The command-line flag that switches this feature on, for diagnostics.
    pub fn enabling_flag(self, arch: Arch) -> String {
        let name = self.name();
        match (arch, self) {
            (Arch::X86_64, _) => format!("-m{name}"),
            (Arch::Arm, Feature::Neon | Feature::D32 | Feature::Vfp3) => "-mfpu=neon".into(),
            (Arch::Arm, Feature::HalfConvert | Feature::Vfp4) => "-mfpu=neon-vfpv4".into(),
            (_, Feature::FpArmv8 | Feature::V8) => "-march=armv8-a".into(),
            (_, Feature::Idiv) => "-march=armv7ve".into(),
            (_, Feature::Rdm) => "-march=armv8.1-a".into(),
            (_, Feature::Fcma) => "-march=armv8.3-a".into(),
            (_, Feature::FrintTs) => "-march=armv8.5-a".into(),
            (_, Feature::Crc | Feature::Aes | Feature::Sha2) => format!("-march=armv8-a+{name}"),
            _ if name.starts_with('v') => format!("-march=arm{}-a", name.trim_end_matches('a')),
            _ if name.starts_with("sve2") => format!("-march=armv9-a+{name}"),
            _ => format!("-march=armv8.2-a+{name}"),
        }
    }
}

/// A set of features.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Features([u64; 2]);

impl Features {
    pub const NONE: Features = Features([0; 2]);

    /// Exactly these features, without what they imply: for stating requirements.
    pub const fn of(mut features: &[Feature]) -> Features {
        let mut set = Features::NONE;
        while let [feature, rest @ ..] = features {
            set.0[*feature as usize / 64] |= 1 << (*feature as usize % 64);
            features = rest;
        }
        set
    }

    pub fn has(self, feature: Feature) -> bool {
        self.0[feature as usize / 64] >> (feature as usize % 64) & 1 != 0
    }

    pub fn contains(self, other: Features) -> bool {
        self.union(other) == self
    }

    pub const fn union(self, other: Features) -> Features {
        Features([self.0[0] | other.0[0], self.0[1] | other.0[1]])
    }

    pub fn without(self, other: Features) -> Features {
        Features([self.0[0] & !other.0[0], self.0[1] & !other.0[1]])
    }

    pub fn iter(self) -> impl Iterator<Item = Feature> {
        ROWS.iter().map(|row| row.feature).filter(move |&feature| self.has(feature))
    }

    /// Adds a feature and all that it implies.
    pub fn enable(self, feature: Feature, arch: Arch) -> Features {
        let row = feature.row();
        if !row.arches.contains(&arch) {
            return self;
        }
        row.implies.iter().fold(self.union(Features::of(&[feature])), |set, &implied| set.enable(implied, arch))
    }

    /// Removes a feature and all that need it. SSE4.2 brings POPCNT along, and AVX XSAVE, without needing them.
    pub fn disable(self, feature: Feature) -> Features {
        let rest = self.without(Features::of(&[feature]));
        if matches!(feature, Feature::Popcnt | Feature::Crc32 | Feature::Xsave) {
            return rest;
        }
        rest.iter().filter(|other| other.row().implies.contains(&feature)).fold(rest, Features::disable)
    }
}

impl fmt::Debug for Features {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_set().entries(self.iter().map(Feature::name)).finish()
    }
}
