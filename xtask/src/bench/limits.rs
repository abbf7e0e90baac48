//! Generated inputs of a size that people do not write, each at a tenth of its size and in full.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::cpu::Cpu;
use crate::process::{capped, output, workspace};

/// Each input's shape in `huge.awk`, its full size, and what that counts.
const INPUTS: &[(&str, usize, &str)] = &[
    ("sum", 100_000, "terms in a sum"),
    ("condition", 100_000, "terms in a condition"),
    ("else-if", 10_000, "`else if` arms"),
    ("dense-switch", 100_000, "dense cases"),
    ("sparse-switch", 100_000, "sparse cases"),
    ("falling-switch", 100_000, "cases that fall through"),
    ("interpreter", 100_000, "cases in a loop"),
    ("initialiser", 1_000_000, "numbers in an initialiser"),
    ("strings", 1_000_000, "strings in an initialiser"),
    ("last-byte", 64 << 20, "bytes with only the last set"),
    ("macro", 1_000_000, "elements from one macro"),
    ("functions", 100_000, "functions"),
    ("caller", 100_000, "functions with one caller"),
    ("call-chain", 100_000, "functions that each call the last"),
    ("live", 10_000, "integers live across a call"),
    ("live-vectors", 10_000, "vectors live across a call"),
    ("live-branches", 10_000, "integers live across as many branches"),
];

const CPU_SECONDS: u64 = 100;
const FAILED: &str = "failed";

fn generate(folder: &Path, shape: &str, size: usize) -> Result<()> {
    let mut awk = Command::new("awk");
    awk.args(["-v", &format!("shape={shape}"), "-v", &format!("n={size}"), "-f"]);
    let text = output(awk.arg(workspace().join("testsuite/cases/limits/Inputs/huge.awk")))?;
    Ok(fs::write(folder.join("input.c"), text)?)
}

/// The seconds and peak megabytes of one build, by GNU time.
fn build(vcc: &Path, folder: &Path, triple: &str) -> Result<String> {
    let mut command = Command::new("time");
    command.args(["--format=%e %M", "--output=usage"]).arg(vcc).args(["-O2", "input.c", "--target", triple]);
    command.arg(if triple.starts_with("nvptx") { "-S" } else { "-c" }).current_dir(folder).stderr(Stdio::null());
    if !capped(&mut command, CPU_SECONDS).status().context("cannot run GNU time")?.success() {
        return Ok(FAILED.into());
    }
    let usage = fs::read_to_string(folder.join("usage"))?;
    let (seconds, kilobytes) = usage.trim().split_once(' ').context("GNU time gave no figures")?;
    Ok(format!("{seconds} s, {} MB", kilobytes.parse::<u64>()? / 1024))
}

pub fn measure(vcc: &Path) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let triples = [Cpu::X86_64.triple(), Cpu::AArch64.triple(), Cpu::Arm.triple(), "nvptx64-nvidia-cuda"];
    let mut all_compile = true;
    println!("\n| Input at `-O2` | A tenth, for x86-64 | x86-64 | AArch64 | ARM | PTX |\n|---|---|---|---|---|---|");
    for &(shape, size, description) in INPUTS {
        generate(folder.path(), shape, size / 10)?;
        let mut cells = vec![build(vcc, folder.path(), triples[0])?];
        generate(folder.path(), shape, size)?;
        for triple in triples {
            cells.push(build(vcc, folder.path(), triple)?);
        }
        println!("| {size} {description} | {} |", cells.join(" | "));
        all_compile &= cells.iter().all(|cell| cell != FAILED);
    }
    ensure!(all_compile, "an input does not compile in 4 GB");
    Ok(())
}
