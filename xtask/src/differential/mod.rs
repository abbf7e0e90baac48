//! Builds generated programs with vcc and with clang, and keeps those whose output differs.
//!
//! A seed decides the program, the optimisation level and the CPU's features, so a finding can be repeated.

mod calls;
mod vectors;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use fastrand::Rng;

use crate::cpu::Cpu;
use crate::process::{compiler, output, workspace};

const CLANG: &str = "clang-22";

#[derive(Clone, Copy, Debug)]
pub enum Generator {
    Csmith,
    Calls,
    Vectors,
}

#[derive(clap::Args)]
pub struct Programs {
    /// The first seed.
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How many programs to try on each CPU.
    #[arg(long, default_value_t = 100)]
    count: u64,
    /// By default, all three.
    #[arg(long)]
    cpu: Vec<Cpu>,
    /// The optimisation levels to take in turn.
    #[arg(long, default_values = ["2", "0", "2", "1", "2", "s"])]
    level: Vec<String>,
    /// Test this compiler instead of building one.
    #[arg(long)]
    vcc: Option<PathBuf>,
}

enum Verdict {
    Same,
    /// clang's build does not finish in time, so there is nothing to compare with.
    Endless,
    Different(String),
}

impl Programs {
    pub fn run(self, generator: Generator) -> Result<()> {
        let vcc = compiler(self.vcc)?;
        let kept = workspace().join("target/fuzz");
        fs::create_dir_all(&kept)?;
        let (mut same, mut endless, mut different) = (0, 0, 0);
        for seed in self.seed..self.seed + self.count {
            let scratch = tempfile::tempdir()?;
            let source = scratch.path().join("program.c");
            fs::write(&source, generator.program(seed, scratch.path())?)?;
            let mut earlier = None;
            for &cpu in Cpu::chosen(&self.cpu) {
                let level = format!("-O{}", self.level[seed as usize % self.level.len()]);
                let flags = [generator.flags(), features(generator, cpu, seed)].concat();
                let trial = Trial { vcc: &vcc, cpu, level: &level, flags: &flags, source: &source };
                match if matches!(generator, Generator::Calls) {
                    trial.interoperate()
                } else {
                    trial.compare(&mut earlier)
                }? {
                    Verdict::Same => same += 1,
                    Verdict::Endless => endless += 1,
                    Verdict::Different(how) => {
                        let copy = kept.join(format!("{generator:?}-{seed}.c").to_lowercase());
                        fs::copy(&source, &copy)?;
                        println!("{} on {} with {level} {}: {how}", copy.display(), cpu.name(), flags.join(" "));
                        different += 1;
                    }
                }
            }
        }
        println!("{same} the same, {different} different, {endless} skipped as too slow");
        ensure!(different == 0, "vcc and clang disagree");
        Ok(())
    }
}

impl Generator {
    fn program(self, seed: u64, folder: &Path) -> Result<Vec<u8>> {
        match self {
            Generator::Csmith => output(Command::new("csmith").current_dir(folder).args([
                "--max-funcs",
                "5",
                "--seed",
                &seed.to_string(),
            ])),
            Generator::Calls => Ok(calls::program(&mut Rng::with_seed(seed)).into()),
            Generator::Vectors => Ok(vectors::program(&mut Rng::with_seed(seed)).into()),
        }
    }

    fn flags(self) -> &'static [&'static str] {
        match self {
            Generator::Csmith => &["-w", "-I/usr/include/csmith"],
            Generator::Calls | Generator::Vectors => &["-w", "-ffp-contract=off"],
        }
    }
}

fn features(generator: Generator, cpu: Cpu, seed: u64) -> &'static [&'static str] {
    let choices: &[&[&str]] = match cpu {
        Cpu::X86_64 => &[&[], &["-msse4.2"], &["-mavx2", "-mbmi", "-mbmi2", "-mlzcnt"]],
        Cpu::AArch64 => &[&[], &["-march=armv9-a"]],
        // Without NEON, clang passes vectors in its own way instead of as the procedure call standard says.
        Cpu::Arm if matches!(generator, Generator::Calls) => &[&["-mfpu=neon"]],
        Cpu::Arm => &[&[], &["-mfpu=neon"], &["-march=armv8-a", "-mfpu=neon-fp-armv8"]],
    };
    choices[Rng::with_seed(seed).usize(..choices.len())]
}

struct Trial<'a> {
    vcc: &'a Path,
    cpu: Cpu,
    level: &'a str,
    flags: &'a [&'a str],
    source: &'a Path,
}

impl Trial<'_> {
    fn build(&self, compiler: &Path, arguments: &[&str], name: &str) -> Result<PathBuf> {
        let file = self.source.with_file_name(name);
        // Clang's default selector for AArch64 at -O0 stacks packed vectors where its optimised code does not look.
        let level: &[&str] = if compiler == self.vcc { &[self.level] } else { &["-O0", "-fno-global-isel"] };
        let mut command = self.cpu.compile(compiler);
        command
            .current_dir(self.source.with_file_name(""))
            .args(level)
            .args(self.flags)
            .arg(self.source)
            .args(arguments);
        output(command.arg("-o").arg(&file)).map(|_| file)
    }

    fn verdict(&self, arguments: &[&str], expected: &[u8]) -> Verdict {
        match self.build(self.vcc, arguments, "ours").and_then(|program| output(&mut self.cpu.execute(&program, 30))) {
            Ok(printed) if printed == expected => Verdict::Same,
            Ok(printed) => {
                let mut lines = printed.split(|&byte| byte == b'\n').zip(expected.split(|&byte| byte == b'\n'));
                let line = lines.find(|(ours, theirs)| ours != theirs).map_or(&[][..], |lines| lines.0);
                Verdict::Different(format!("wrong output '{}'", line.escape_ascii()))
            }
            Err(error) => Verdict::Different(error.to_string()),
        }
    }

    /// Most programs print the same on every CPU, so clang is asked again only if its answer for another does not fit.
    fn compare(&self, earlier: &mut Option<Option<Vec<u8>>>) -> Result<Verdict> {
        match earlier {
            Some(None) => return Ok(Verdict::Endless),
            Some(Some(expected)) if matches!(self.verdict(&[], expected), Verdict::Same) => return Ok(Verdict::Same),
            _ => {}
        }
        let theirs = self.build(Path::new(CLANG), &[], "theirs")?;
        let expected = earlier.insert(output(&mut self.cpu.execute(&theirs, 1)).ok());
        Ok(expected.as_ref().map_or(Verdict::Endless, |expected| self.verdict(&[], expected)))
    }

    /// Builds the callers with one compiler and the callees with the other. The program prints only what goes wrong.
    fn interoperate(&self) -> Result<Verdict> {
        for (ours, theirs) in [("-DCALLER_ONLY", "-DCALLEE_ONLY"), ("-DCALLEE_ONLY", "-DCALLER_ONLY")] {
            self.build(Path::new(CLANG), &[theirs, "-c"], "theirs.o")?;
            if let Verdict::Different(how) = self.verdict(&[ours, "theirs.o"], b"") {
                return Ok(Verdict::Different(format!("{ours}: {how}")));
            }
        }
        Ok(Verdict::Same)
    }
}

fn pick<T: Clone>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())].clone()
}
