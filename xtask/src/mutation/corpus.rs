//! The sources that the fuzzers start from: the test cases, each with the target that its `RUN:` lines name.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use bstr::ByteSlice;
use fastrand::Rng;

use super::tokens::pick;
use crate::cpu::Cpu;
use crate::process::workspace;

/// A larger file is slow, and says nothing that a small one does not.
const MAX_SIZE: usize = 24 << 10;

pub struct Corpus(Vec<Sample>);

pub struct Sample {
    pub path: PathBuf,
    /// Without the lines that are only comments.
    pub text: Vec<u8>,
    commands: String,
}

impl Corpus {
    pub fn read(more: &[PathBuf]) -> Result<Corpus> {
        let mut samples = Vec::new();
        for folder in [workspace().join("testsuite/cases")].iter().chain(more) {
            for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
                let path = entry?.into_path();
                if path.extension().is_some_and(|extension| ["c", "cu", "cpp"].iter().any(|known| extension == *known))
                {
                    let whole = fs::read(&path)?;
                    let (comments, code): (Vec<_>, Vec<_>) =
                        whole.lines_with_terminator().partition(|line| line.trim_ascii_start().starts_with(b"//"));
                    let commands = comments.iter().filter(|line| line.contains_str("RUN:"));
                    let commands = commands.map(|line| line.to_str_lossy()).collect();
                    samples.push(Sample { path, text: code.concat(), commands });
                }
            }
        }
        samples.retain(|sample| sample.text.len() <= MAX_SIZE);
        Ok(Corpus(samples))
    }

    pub fn pick(&self, random: &mut Rng, is_wanted: impl Fn(&Sample) -> bool) -> &Sample {
        let wanted: Vec<&Sample> = self.0.iter().filter(|sample| is_wanted(sample)).collect();
        wanted[random.usize(..wanted.len())]
    }
}

impl Sample {
    pub fn is_cuda(&self) -> bool {
        self.file_name() == "input.cu"
    }

    pub fn file_name(&self) -> &'static str {
        match self.path.extension().and_then(|extension| extension.to_str()) {
            Some("cu") => "input.cu",
            Some("cpp") => "input.cpp",
            _ => "input.c",
        }
    }

    /// One of the CPUs that the case names, or any if it names none.
    pub fn cpu(&self, random: &mut Rng) -> Cpu {
        let all = Cpu::chosen(&[]);
        let is_named =
            |cpu: &Cpu| ["-", "=", " "].iter().any(|lead| self.commands.contains(&format!("{lead}{}", cpu.name())));
        let named: Vec<Cpu> = all.iter().copied().filter(is_named).collect();
        *pick(random, if named.is_empty() || self.commands.contains("-all ") { all } else { &named })
    }

    /// The flags under which the undamaged text has the best chance of compiling.
    pub fn flags(&self, cpu: Cpu) -> String {
        let is_setting = |word: &&str| word.starts_with("-std=") || word.starts_with("-msve-vector-bits=");
        let setting = self.commands.split_whitespace().find(is_setting).filter(|word| !word.contains('$'));
        let target = if self.is_cuda() { "-march=sm_90".into() } else { flags_with_every_feature(cpu) };
        format!("{target} {}", setting.unwrap_or_default())
    }
}

pub fn flags_with_every_feature(cpu: Cpu) -> String {
    let features = match cpu {
        Cpu::X86_64 => "-march=x86-64-v3 -maes -mpclmul",
        Cpu::AArch64 => "-march=armv9.2-a+sve2p1+crypto",
        Cpu::Arm => "-march=armv8.6-a+crypto -mfpu=crypto-neon-fp-armv8",
    };
    format!("--target={} {features}", cpu.triple())
}
