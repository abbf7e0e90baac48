//! The machine that code is compiled for: its architecture, byte order, features and the sizes of its C types.

mod cpus;
mod features;
mod macros;
mod select;

use serde::{Deserialize, Serialize};

pub use cpus::{fpu_names, processor_names};
pub use features::{Feature, Features};
pub use macros::predefined_macros;
pub use select::{TRIPLES, suggestion};

/// The release of clang that vcc presents itself as. Libraries choose their code paths by it.
pub const CLANG_VERSION: &str = "18.1.8";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Arch {
    X86_64,
    AArch64,
    Arm,
    Nvptx64,
}

/// How 32-bit ARM passes floating-point values. Every other architecture is `Hard`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum FloatAbi {
    Hard,
    SoftFp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LongDouble {
    Double,
    X87,
    Binary128,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Target {
    pub arch: Arch,
    pub big_endian: bool,
    pub float_abi: FloatAbi,
    /// The features of the command line. A function's `target(…)` attribute changes them for that function.
    pub features: Features,
    /// The 90 of `sm_90`; zero for a CPU.
    pub compute_capability: u16,
}

impl Target {
    /// The little-endian target with the CPU that clang assumes for `arch` on Linux.
    pub fn baseline(arch: Arch) -> Target {
        let (features, compute_capability): (&[Feature], _) = match arch {
            Arch::X86_64 => (&[Feature::Mmx, Feature::Sse2], 0),
            Arch::AArch64 => (&[Feature::V8, Feature::Neon], 0),
            Arch::Arm => (&[Feature::Vfp3], 0),
            Arch::Nvptx64 => (&[], 75),
        };
        let features = features.iter().fold(Features::NONE, |all, &feature| all.enable(feature, arch));
        Target { arch, big_endian: false, float_abi: FloatAbi::Hard, features, compute_capability }
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.features.has(feature)
    }

    /// The size in bytes of a pointer, `long` and `size_t`.
    pub fn pointer_size(&self) -> u8 {
        if self.arch == Arch::Arm { 4 } else { 8 }
    }

    pub fn char_is_signed(&self) -> bool {
        matches!(self.arch, Arch::X86_64 | Arch::Nvptx64)
    }

    /// `wchar_t` is `int` or `unsigned int`.
    pub fn wchar_is_signed(&self) -> bool {
        self.char_is_signed()
    }

    pub fn has_int128(&self) -> bool {
        self.arch != Arch::Arm
    }

    pub fn long_double(&self) -> LongDouble {
        match self.arch {
            Arch::X86_64 => LongDouble::X87,
            Arch::AArch64 => LongDouble::Binary128,
            Arch::Arm | Arch::Nvptx64 => LongDouble::Double,
        }
    }

    /// The alignment of `__attribute__((aligned))`, and of the stack at a call.
    pub fn biggest_alignment(&self) -> u32 {
        if self.arch == Arch::Arm { 8 } else { 16 }
    }

    /// The natural alignment of a vector of `size` bytes.
    pub fn vector_alignment(&self, size: u64) -> u64 {
        match self.arch {
            Arch::Arm | Arch::AArch64 => size.min(self.biggest_alignment().into()),
            Arch::X86_64 | Arch::Nvptx64 => size,
        }
    }

    /// Debian's name for the target, as in `/usr/aarch64-linux-gnu`.
    pub fn multiarch(&self) -> &'static str {
        match (self.arch, self.big_endian, self.float_abi) {
            (Arch::X86_64, ..) => "x86_64-linux-gnu",
            (Arch::AArch64, ..) => "aarch64-linux-gnu",
            (Arch::Arm, false, FloatAbi::Hard) => "arm-linux-gnueabihf",
            (Arch::Arm, false, FloatAbi::SoftFp) => "arm-linux-gnueabi",
            (Arch::Arm, true, FloatAbi::Hard) => "armeb-linux-gnueabihf",
            (Arch::Arm, true, FloatAbi::SoftFp) => "armeb-linux-gnueabi",
            (Arch::Nvptx64, ..) => "nvptx64-nvidia-cuda",
        }
    }
}

impl Default for Target {
    /// The machine that vcc runs on.
    fn default() -> Target {
        Target::baseline(match std::env::consts::ARCH {
            "aarch64" => Arch::AArch64,
            "arm" => Arch::Arm,
            _ => Arch::X86_64,
        })
    }
}
