//! Tests the crates of `testsuite/crates` as their users would, with `CC=vcc cargo test`. rustc links through vcc too.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::cpu::Cpu;
use crate::process::{cargo, run, workspace};
use crate::tools;

pub fn check(vcc: &Path, cpu: Cpu, level: &str) -> Result<()> {
    // Cargo cannot tell that the C compiler has changed, so nothing is kept between runs.
    let scratch = tempfile::tempdir()?;
    let linker = scratch.path().join(format!("{}-vcc", cpu.triple()));
    std::os::unix::fs::symlink(vcc, &linker)?;
    let target = format!("{}-unknown-linux-gnu", cpu.name());
    let setting = |name| format!("CARGO_TARGET_{}_{name}", target.to_uppercase().replace('-', "_"));
    let test = |arguments: &[&str]| {
        let mut command = cargo();
        if cpu != Cpu::X86_64 {
            let programs = tools::cross_rust()?;
            command = Command::new(programs.join("cargo"));
            command.env("RUSTC", programs.join("rustc")).env(setting("RUNNER"), cpu.emulator().join(" "));
        }
        command.current_dir(workspace().join("testsuite/crates"));
        command.env("CC", vcc).env(setting("LINKER"), &linker).env("CARGO_PROFILE_DEV_OPT_LEVEL", level);
        command.args(["test", "--quiet", "--locked", "--target", &target, "--target-dir"]).arg(scratch.path());
        run(command.args(arguments))
    };
    test(&[])?;
    test(&["--features=zstd-without-assembly", "zstd"])
}
