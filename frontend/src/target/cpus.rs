//! The names of architecture versions, processors and floating-point units, with the features that vcc uses of each.

use super::Arch;

/// Names, then their features. A feature that is itself a name in the table stands for that row.
type Table = &'static [(&'static str, &'static str)];

const X86_64: Table = &[
    ("x86-64 generic k8 opteron athlon64", "mmx sse2"),
    ("nocona", "x86-64 sse3 cx16"),
    ("core2", "nocona ssse3"),
    ("penryn", "core2 sse4.1"),
    ("x86-64-v2 nehalem corei7", "penryn sse4.2"),
    ("westmere", "nehalem pclmul"),
    ("sandybridge corei7-avx", "westmere avx"),
    ("ivybridge core-avx-i", "sandybridge f16c rdrnd"),
    ("x86-64-v3", "x86-64-v2 avx2 bmi bmi2 f16c fma lzcnt movbe"),
    ("haswell core-avx2", "x86-64-v3 ivybridge"),
    ("broadwell", "haswell adx rdseed prfchw"),
    ("skylake", "broadwell aes"),
    ("znver1 znver2", "skylake sha"),
    ("znver3", "znver2 vaes vpclmulqdq"),
    ("alderlake raptorlake meteorlake", "znver3 avxvnni"),
];

/// These have AVX-512.
pub(super) const X86_64_REFUSED: &str =
    "x86-64-v4 skylake-avx512 cascadelake icelake-client icelake-server tigerlake sapphirerapids znver4 znver5";

const AARCH64: Table = &[
    ("armv8-a generic", "v8 neon"),
    ("armv8.1-a", "armv8-a v8.1a crc lse rdm"),
    ("armv8.2-a", "armv8.1-a v8.2a"),
    ("armv8.3-a", "armv8.2-a v8.3a fcma rcpc"),
    ("armv8.4-a", "armv8.3-a v8.4a dotprod"),
    ("armv8.5-a", "armv8.4-a v8.5a frintts"),
    ("armv8.6-a armv8.7-a armv8.8-a armv8.9-a", "armv8.5-a v8.6a bf16 i8mm"),
    ("armv9-a", "armv8.5-a v9a sve2"),
    ("armv9.1-a armv9.2-a armv9.3-a", "armv9-a armv8.6-a"),
    ("armv9.4-a armv9.5-a armv9.6-a", "armv9.3-a sve2p1"),
    ("cortex-a35 cortex-a53 cortex-a57 cortex-a72 cortex-a73", "armv8-a crc aes sha2"),
    ("cortex-a55 cortex-a75 cortex-a76 cortex-a77 cortex-a78", "armv8.2-a aes sha2 fp16 dotprod rcpc"),
    ("cortex-a65 cortex-a76ae cortex-a78ae cortex-a78c cortex-x1 cortex-x1c neoverse-e1 neoverse-n1", "cortex-a76"),
    ("thunderx2t99", "armv8.1-a aes sha2"),
    ("tsv110", "armv8.2-a aes sha2 fp16fml dotprod fcma"),
    ("ampere1", "armv8.6-a aes sha3 fp16"),
    ("ampere1a ampere1b", "ampere1 sm4"),
    ("a64fx", "armv8.2-a aes sha2 sve fcma"),
    ("neoverse-v1 neoverse-512tvb", "armv8.4-a aes sha3 sm4 sve fp16fml bf16 i8mm"),
    ("cortex-a510 cortex-a710 cortex-a715 cortex-x2 cortex-x3", "armv9-a sve2-bitperm fp16fml bf16 i8mm"),
    ("neoverse-n2 neoverse-v2 cobalt-100", "cortex-a710"),
    ("grace", "neoverse-v2 sve2-aes sve2-sha3 sve2-sm4"),
    ("cortex-a520 cortex-a720 cortex-a725 cortex-x4 cortex-x925 neoverse-n3 neoverse-v3", "cortex-a710 armv9.2-a"),
    ("apple-m1", "armv8.4-a aes sha3 fp16fml frintts"),
    ("apple-m2 apple-m3 apple-m4", "apple-m1 armv8.6-a"),
];

/// Extensions that may be named, but whose instructions vcc neither chooses nor has intrinsics for.
pub(super) const AARCH64_UNUSED: &str =
    "bti cssc flagm gcs hbc jscvt ls64 lse128 memtag mops pauth pmuv3 predres profile ras rcpc3 rng sb ssbs wfxt";

const ARM: Table = &[
    ("armv7-a armv7 generic", "vfp3"),
    ("armv7ve", "armv7-a hwdiv-arm"),
    ("armv8-a", "v8 fp-armv8 neon crc"),
    ("armv8.1-a", "armv8-a v8.1a rdm"),
    ("armv8.2-a", "armv8.1-a v8.2a"),
    ("armv8.3-a", "armv8.2-a v8.3a fcma"),
    ("armv8.4-a", "armv8.3-a v8.4a dotprod"),
    ("armv8.5-a", "armv8.4-a v8.5a"),
    ("armv8.6-a", "armv8.5-a v8.6a bf16 i8mm"),
    ("cortex-a8", "armv7-a neon"),
    ("cortex-a9", "cortex-a8 fp16conv"),
    ("cortex-a5", "cortex-a8 vfp4"),
    ("cortex-a7 cortex-a12 cortex-a15 cortex-a17", "armv7ve neon vfp4"),
    ("cortex-a32 cortex-a35 cortex-a53 cortex-a57 cortex-a72 cortex-a73", "armv8-a aes sha2"),
    ("cortex-a55 cortex-a75 cortex-a76 cortex-a77 cortex-a78", "armv8.2-a aes sha2 fp16 dotprod"),
];

pub(super) const FPUS: Table = &[
    ("vfpv3-d16", "vfp3"),
    ("vfpv3-d16-fp16", "fp16conv"),
    ("vfpv3", "d32"),
    ("vfpv3-fp16", "d32 fp16conv"),
    ("vfpv4-d16", "vfp4"),
    ("vfpv4", "vfp4 d32"),
    ("fp-armv8", "fp-armv8 d32"),
    ("neon neon-vfpv3", "neon"),
    ("neon-fp16", "neon fp16conv"),
    ("neon-vfpv4", "neon vfp4"),
    ("neon-fp-armv8", "neon fp-armv8"),
    ("crypto-neon-fp-armv8", "fp-armv8 aes sha2"),
];

pub(super) const COMPUTE_CAPABILITIES: &[u16] = &[75, 80, 86, 87, 89, 90, 100, 120];

/// What `-march=` and `-mcpu=` take.
pub(super) fn processors(arch: Arch) -> Table {
    match arch {
        Arch::X86_64 => X86_64,
        Arch::AArch64 => AARCH64,
        Arch::Arm => ARM,
        Arch::Nvptx64 => &[],
    }
}

pub(super) fn names(table: Table) -> impl Iterator<Item = &'static str> {
    table.iter().flat_map(|(names, _)| names.split(' '))
}

pub(super) fn gpu_names() -> impl Iterator<Item = String> {
    COMPUTE_CAPABILITIES.iter().map(|number| format!("sm_{number}"))
}

/// What `-march=` and `-mcpu=` take for any target.
pub fn processor_names() -> impl Iterator<Item = String> {
    [X86_64, AARCH64, ARM].into_iter().flat_map(names).chain(["native"]).map(String::from).chain(gpu_names())
}

pub fn fpu_names() -> impl Iterator<Item = &'static str> {
    names(FPUS)
}

pub(super) fn features(table: Table, name: &str) -> Option<std::str::Split<'static, char>> {
    table.iter().find(|(names, _)| names.split(' ').any(|known| known == name)).map(|(_, list)| list.split(' '))
}

/// The features of the x86-64 processor that vcc runs on, or `None` on any other.
pub(super) fn native_x86_64() -> Option<Vec<&'static str>> {
    #[cfg(target_arch = "x86_64")]
    {
        macro_rules! detected {
            ($($ours:literal = $rusts:tt)*) => { [$(($ours, is_x86_feature_detected!($rusts))),*] };
        }
        let all = detected!(
            "mmx" = "mmx" "sse2" = "sse2" "sse3" = "sse3" "ssse3" = "ssse3" "sse4.1" = "sse4.1" "sse4.2" = "sse4.2"
            "avx" = "avx" "avx2" = "avx2" "avxvnni" = "avxvnni" "fma" = "fma" "f16c" = "f16c" "bmi" = "bmi1"
            "bmi2" = "bmi2" "lzcnt" = "lzcnt" "popcnt" = "popcnt" "adx" = "adx" "movbe" = "movbe" "cx16" = "cmpxchg16b"
            "rdrnd" = "rdrand" "rdseed" = "rdseed" "aes" = "aes" "vaes" = "vaes" "pclmul" = "pclmulqdq"
            "vpclmulqdq" = "vpclmulqdq" "sha" = "sha"
        );
        Some(all.into_iter().filter_map(|(name, present)| present.then_some(name)).collect())
    }
    #[cfg(not(target_arch = "x86_64"))]
    None
}
