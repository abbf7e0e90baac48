//! The note that tells the linker and the loader which of the CPU's checks on branches the code passes.

use object::elf;
use vcc_lowering::Options;
use vcc_lowering::target::Arch;

pub const SECTION: &str = ".note.gnu.property";

/// The contents of the section, if the unit needs one.
pub fn note(options: &Options) -> Option<Vec<u8>> {
    let hardening = options.code.hardening;
    // The features are listed from the lowest bit up.
    let (property, features) = match options.target.arch {
        Arch::X86_64 => (elf::GNU_PROPERTY_X86_FEATURE_1_AND, [hardening.landing_pads, hardening.shadow_stack, false]),
        _ => (
            elf::GNU_PROPERTY_AARCH64_FEATURE_1_AND,
            [hardening.landing_pads, hardening.return_signing.is_some(), hardening.shadow_stack],
        ),
    };
    let bits = features.iter().rfold(0, |bits, &has| bits << 1 | u32::from(has));
    let header = [4, 16, elf::NT_GNU_PROPERTY_TYPE_0, u32::from_le_bytes(*b"GNU\0")];
    (bits != 0)
        .then(|| [header, [property, 4, bits, 0]].as_flattened().iter().flat_map(|word| word.to_le_bytes()).collect())
}
