//! Generated inputs of a size that people do not write, each at a tenth of its size and in full.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};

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

/// The time in which each input must compile, summed over all cores.
const CPU_SECONDS: u64 = 10;
const PTX: &str = "nvptx64-nvidia-cuda";
const FAILED: &str = "failed";

fn generate(folder: &Path, shape: &str, size: usize) -> Result<()> {
    let mut awk = Command::new("awk");
    awk.args(["-v", &format!("shape={shape}"), "-v", &format!("n={size}"), "-f"]);
    let text = output(awk.arg(workspace().join("testsuite/cases/limits/Inputs/huge.awk")))?;
    Ok(fs::write(folder.join("input.c"), text)?)
}

/// The CPU seconds and peak megabytes of one build, by GNU time.
fn build(vcc: &Path, folder: &Path, triple: &str, flags: &[&str]) -> Result<String> {
    let mut command = Command::new("time");
    command.args(["--format=%U %S %M", "--output=usage"]).arg(vcc).args(flags).args(["input.c", "--target", triple]);
    command.arg(if triple == PTX { "-S" } else { "-c" }).current_dir(folder).stderr(Stdio::null());
    if !capped(&mut command, CPU_SECONDS).status().context("cannot run GNU time")?.success() {
        return Ok(FAILED.into());
    }
    let usage = fs::read_to_string(folder.join("usage"))?;
    let figures = usage.split_whitespace().map(str::parse).collect::<Result<Vec<f64>, _>>()?;
    let [user, system, kilobytes] = figures[..] else { bail!("GNU time printed '{usage}'") };
    Ok(format!("{:.2} s, {:.0} MB", user + system, kilobytes / 1024.0))
}

/// Builds for x86-64, and checks that the program computes what it should.
fn build_and_run(vcc: &Path, folder: &Path, flags: &[&str]) -> Result<String> {
    let figures = build(vcc, folder, Cpu::X86_64.triple(), flags)?;
    if figures != FAILED {
        output(Command::new(vcc).args(["input.o", "-o", "program"]).current_dir(folder))?;
        output(&mut Command::new(folder.join("program")))?;
    }
    Ok(figures)
}

pub fn measure(vcc: &Path) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let (folder, mut all_compile) = (scratch.path(), true);
    println!("\n| Input | A tenth, x86-64 `-O2` | x86-64 `-O2` | `-O0` | `-O2 -g` | AArch64 `-O2` | ARM | PTX |");
    println!("|---|---|---|---|---|---|---|---|");
    for &(shape, size, description) in INPUTS {
        generate(folder, shape, size / 10)?;
        let mut cells = vec![build(vcc, folder, Cpu::X86_64.triple(), &["-O2"])?];
        generate(folder, shape, size)?;
        for flags in [&["-O2"][..], &["-O0"], &["-O2", "-g"]] {
            cells.push(build_and_run(vcc, folder, flags).with_context(|| format!("in '{shape}' with {flags:?}"))?);
        }
        for triple in [Cpu::AArch64.triple(), Cpu::Arm.triple(), PTX] {
            cells.push(build(vcc, folder, triple, &["-O2"])?);
        }
        println!("| {size} {description} | {} |", cells.join(" | "));
        all_compile &= cells.iter().all(|cell| cell != FAILED);
    }
    ensure!(all_compile, "an input does not compile in 4 GB and {CPU_SECONDS} seconds");
    Ok(())
}
