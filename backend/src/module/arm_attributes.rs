//! What a 32-bit ARM object tells the linker about its architecture and ABI (Addenda32, "Build Attributes").

use vcc_lowering::target::{Feature, Features, FloatAbi, Target};

const CPU_ARCH: u8 = 6;
const CPU_ARCH_PROFILE: u8 = 7;
const ARM_ISA_USE: u8 = 8;
const THUMB_ISA_USE: u8 = 9;
const FP_ARCH: u8 = 10;
const ADVANCED_SIMD_ARCH: u8 = 12;
const ABI_PCS_WCHAR_T: u8 = 18;
const ABI_FP_DENORMAL: u8 = 20;
const ABI_FP_NUMBER_MODEL: u8 = 23;
const ABI_ALIGN_NEEDED: u8 = 24;
const ABI_ALIGN_PRESERVED: u8 = 25;
const ABI_ENUM_SIZE: u8 = 26;
const ABI_VFP_ARGS: u8 = 28;
const CPU_UNALIGNED_ACCESS: u8 = 34;
const FP_HP_EXTENSION: u8 = 36;
const ABI_FP_16BIT_FORMAT: u8 = 38;
const DIV_USE: u8 = 44;

/// Each tag with its value, in order. A tag whose value is the default of zero is left out.
pub fn attributes(target: &Target) -> impl Iterator<Item = (u8, u8)> {
    let has = |feature| target.has(feature);
    let first_of = |choices: &[(Feature, u8)]| choices.iter().find(|choice| has(choice.0)).map_or(0, |choice| choice.1);
    let floating_point = first_of(&[(Feature::FpArmv8, 7), (Feature::Vfp4, 5), (Feature::Vfp3, 3)]);
    let simd = first_of(&[(Feature::Rdm, 4), (Feature::FpArmv8, 3), (Feature::Vfp4, 2), (Feature::Neon, 1)]);
    let all = [
        (CPU_ARCH, if has(Feature::V8) { 14 } else { 10 }),
        (CPU_ARCH_PROFILE, b'A'),
        (ARM_ISA_USE, 1),
        (THUMB_ISA_USE, 2),
        (FP_ARCH, floating_point + u8::from(floating_point != 0 && !has(Feature::D32))),
        (ADVANCED_SIMD_ARCH, if has(Feature::Neon) { simd } else { 0 }),
        (ABI_PCS_WCHAR_T, 4),
        (ABI_FP_DENORMAL, 1),
        (ABI_FP_NUMBER_MODEL, 3),
        (ABI_ALIGN_NEEDED, 1),
        (ABI_ALIGN_PRESERVED, 1),
        (ABI_ENUM_SIZE, 2),
        (ABI_VFP_ARGS, u8::from(target.float_abi == FloatAbi::Hard)),
        (CPU_UNALIGNED_ACCESS, 1),
        (FP_HP_EXTENSION, u8::from(has(Feature::HalfConvert))),
        (ABI_FP_16BIT_FORMAT, 1),
        (DIV_USE, if has(Feature::Idiv) && !has(Feature::V8) { 2 } else { 0 }),
    ];
    all.into_iter().filter(|&(_, value)| value != 0)
}

/// The operand of the `.fpu` directive that admits the floating-point and SIMD instructions of `features`.
pub fn fpu_name(features: Features) -> &'static str {
    use Feature::*;
    const UNITS: [(&[Feature], &str); 13] = [
        (&[Aes], "crypto-neon-fp-armv8"),
        (&[Sha2], "crypto-neon-fp-armv8"),
        (&[Neon, FpArmv8], "neon-fp-armv8"),
        (&[Neon, Vfp4], "neon-vfpv4"),
        (&[Neon, HalfConvert], "neon-fp16"),
        (&[Neon], "neon"),
        (&[D32, FpArmv8], "fp-armv8"),
        (&[FpArmv8], "fpv5-d16"),
        (&[D32, Vfp4], "vfpv4"),
        (&[Vfp4], "vfpv4-d16"),
        (&[D32, HalfConvert], "vfpv3-fp16"),
        (&[HalfConvert], "vfpv3-d16-fp16"),
        (&[D32], "vfpv3"),
    ];
    UNITS.iter().find(|(needs, _)| features.contains(Features::of(needs))).map_or("vfpv3-d16", |unit| unit.1)
}
