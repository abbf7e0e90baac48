//! The system's assembler, for text that vcc did not write, and ptxas.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use vcc_frontend::target::{Arch, Feature, FloatAbi, Target};

use super::Toolchain;
use crate::Error;
use crate::output::folder_of;

impl Toolchain {
    /// Assembles text that came from `source`, beside which `.include` looks first.
    pub fn assemble(&self, text: &[u8], source: &Path, arguments: &[OsString]) -> Result<Vec<u8>, Error> {
        let mut assembler = self.binutil("as");
        assembler.command.args(machine_options(&self.target).split_whitespace());
        assembler.command.arg("-I").arg(folder_of(source)).args(arguments);
        assembler.translate(text, "input.s")
    }

    pub fn assemble_ptx(&self, text: &[u8]) -> Result<Vec<u8>, Error> {
        let mut ptxas = self.tool("ptxas", "the CUDA toolkit, or use -S");
        ptxas.command.arg(format!("-arch=sm_{}", self.target.compute_capability));
        ptxas.translate(text, "input.ptx")
    }
}

/// The text of a `.s` file after a line marker, so that the assembler's messages name the file and not vcc's copy.
pub fn with_line_marker(source: &Path, text: &[u8]) -> Vec<u8> {
    let name = source.as_os_str().as_bytes().iter().flat_map(|&byte| match byte {
        b'"' | b'\\' | ..b' ' => format!("\\{byte:03o}").into_bytes(),
        _ => vec![byte],
    });
    [&b"# 1 \""[..], &name.collect::<Vec<u8>>(), b"\"\n", text].concat()
}

/// On ARM the options become the object's attributes, so they say no more than the target has.
fn machine_options(target: &Target) -> String {
    use Feature::*;
    match target.arch {
        Arch::X86_64 | Arch::Nvptx64 => String::new(),
        Arch::AArch64 => "-march=all".into(),
        Arch::Arm => {
            let best = |choices: &[(Feature, &'static str)], otherwise| {
                choices.iter().find(|(feature, _)| target.has(*feature)).map_or(otherwise, |choice| choice.1)
            };
            let versions =
                [(V86, "8.6-a"), (V83, "8.3-a"), (V82, "8.2-a"), (V81, "8.1-a"), (V8, "8-a+crc"), (Idiv, "7ve")];
            let extensions = [(Fp16, "+fp16"), (Fp16Fml, "+fp16fml"), (DotProd, "+dotprod")];
            let extensions = extensions.map(|extension| if target.has(V82) { best(&[extension], "") } else { "" });
            let fpu = if target.has(Neon) {
                best(&[(Aes, "crypto-neon-fp-armv8"), (FpArmv8, "neon-fp-armv8")], "neon-vfpv4")
            } else {
                best(&[(FpArmv8, "fp-armv8"), (Vfp4, "vfpv4")], "vfpv3")
            };
            let order = if target.big_endian { "-EB" } else { "-EL" };
            let abi = if target.float_abi == FloatAbi::Hard { "hard" } else { "softfp" };
            format!(
                "{order} -mfloat-abi={abi} -march=armv{}{} -mfpu={fpu}",
                best(&versions, "7-a"),
                extensions.concat()
            )
        }
    }
}
