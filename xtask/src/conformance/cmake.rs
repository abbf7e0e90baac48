//! Builds zstd through its own CMake project, natively or from a toolchain file, and runs a driver on both libraries.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::libraries::{Library, check_output};
use crate::cpu::Cpu;
use crate::process::{output, workspace};

pub fn check_zstd(vcc: &Path, cpu: Cpu) -> Result<()> {
    let driver = workspace().join("testsuite/libraries/zstd.c");
    let library = Library::read(&driver, cpu)?;
    let scratch = tempfile::tempdir()?;
    let (build, program) = (scratch.path().join("build"), scratch.path().join("program"));

    let mut configure = Command::new("cmake");
    configure.arg("-S").arg(library.root.join("zstd/build/cmake")).arg("-B").arg(&build);
    configure.args(["-GNinja", "-DZSTD_BUILD_PROGRAMS=OFF"]).env("CC", vcc).env("ASM", vcc);
    if cpu != Cpu::X86_64 {
        let (file, processor, triple) = (scratch.path().join("toolchain.cmake"), cpu.name(), cpu.triple());
        let settings = [
            ("SYSTEM_NAME", "Linux"),
            ("SYSTEM_PROCESSOR", processor),
            ("C_COMPILER", "$ENV{CC}"),
            ("C_COMPILER_TARGET", triple),
            ("ASM_COMPILER_TARGET", triple),
        ];
        fs::write(&file, settings.map(|(name, value)| format!("set(CMAKE_{name} \"{value}\")\n")).concat())?;
        configure.arg("--toolchain").arg(file);
    }
    output(&mut configure)?;
    output(Command::new("cmake").arg("--build").arg(&build))?;

    let folder = build.join("lib");
    for name in ["libzstd.a", "libzstd.so"] {
        let mut link = cpu.compile(vcc);
        link.args(&library.flags).arg(&driver).arg(folder.join(name)).arg("-Wl,-rpath").arg("-Xlinker").arg(&folder);
        output(link.arg("-o").arg(&program))?;
        check_output(&driver, cpu, &program)?;
    }
    Ok(())
}
