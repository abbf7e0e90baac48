//! Builds SQLite with debug information, which must be valid and must leave the code as it is.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::cpu::Cpu;
use crate::crates;
use crate::process::output;

pub fn check_sqlite(vcc: &Path, cpu: Cpu, level: &str) -> Result<()> {
    let (scratch, source) = (tempfile::tempdir()?, crates::sqlite()?);
    let object = scratch.path().join("sqlite3.o");
    let contents = |debug_level: &str| {
        output(cpu.compile(vcc).args([&format!("-O{level}"), debug_level, "-c", "-o"]).args([&object, &source]))?;
        output(Command::new("llvm-objdump-22").args(["-r", "-s", "-j.text", "-j.data", "-j.rodata"]).arg(&object))
    };
    ensure!(contents("-g0")? == contents("-g")?, "-g changes the code");
    output(Command::new("llvm-dwarfdump-22").args(["--verify", "--quiet"]).arg(&object)).map(drop)
}
