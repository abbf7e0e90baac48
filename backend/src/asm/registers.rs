//! Registers by the names that people write.

use vcc_lowering::target::Arch;

use crate::forms::FormSet;
use crate::mir::Reg;

/// The name that the tables use for one that the assembler also accepts.
pub(super) fn canonical(arch: Arch, name: &str) -> &str {
    match (arch, name) {
        (Arch::AArch64, "fp") => "x29",
        (Arch::AArch64, "lr") => "x30",
        (Arch::Arm, "sb") => "r9",
        (Arch::Arm, "sl") => "r10",
        (Arch::Arm, "fp") => "r11",
        (Arch::Arm, "ip") => "r12",
        (Arch::Arm, "r13") => "sp",
        (Arch::Arm, "r14") => "lr",
        (Arch::Arm, "r15") => "pc",
        _ => name,
    }
}

/// The register in a clobber list or of a register variable.
pub(super) fn find(forms: &FormSet, name: &str) -> Option<Reg> {
    let name = name.trim_start_matches(['%', '#']).to_ascii_lowercase();
    let name = match (forms.arch, name.as_bytes()) {
        (Arch::X86_64, &[letter @ b'a'..=b'd', b'h']) => format!("{}l", char::from(letter)),
        (Arch::AArch64, [b'r', b'0'..=b'9', ..]) => name.replacen('r', "x", 1),
        _ => canonical(forms.arch, &name).to_owned(),
    };
    forms.registers.iter().find_map(|kind| {
        let number = kind.names().position(|known| known.trim_start_matches('%') == name)?;
        Some(Reg::new(kind.class, number as u8))
    })
}

/// Whether a clobber names state in which vcc keeps nothing.
pub(super) fn is_never_allocated(arch: Arch, name: &str) -> bool {
    let name = name.trim_start_matches('%');
    match arch {
        Arch::X86_64 => {
            name.starts_with("st")
                || name.starts_with("mm")
                || matches!(name, "flags" | "fpsr" | "fpcr" | "dirflag" | "mxcsr")
        }
        _ => matches!(name, "ffr" | "nzcv" | "fpcr" | "fpsr" | "fpscr" | "vfpcc"),
    }
}

/// The name of a register in the series that starts with `first`, such as `%eax`.
pub(super) fn name_in_series(forms: &FormSet, first: &str, number: u8) -> Option<&'static str> {
    forms.registers.iter().find(|kind| kind.name(0) == Some(first))?.name(number)
}
