//! Gives vcc damaged input, and keeps what makes it crash, hang or break a promise about its outputs.
//!
//! A seed and the files in `testsuite/cases` decide an input, so a finding can be repeated.

mod assembler;
mod command_line;
mod corpus;
mod printf;
mod sources;
mod tokens;
mod trial;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use fastrand::Rng;

use self::corpus::Corpus;
use self::trial::Trial;
use crate::process::{compiler, workspace};

#[derive(Clone, Copy, Debug)]
pub enum Subject {
    Preprocessor,
    Parser,
    Assembler,
    CommandLine,
    Printf,
}

#[derive(clap::Args)]
pub struct Campaign {
    /// The first seed; each input has its own.
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How many inputs to try.
    #[arg(long, default_value_t = 1000)]
    count: u64,
    /// Go on for this long instead.
    #[arg(long, conflicts_with = "count")]
    minutes: Option<u64>,
    /// A folder of more C files to start from.
    #[arg(long)]
    corpus: Vec<PathBuf>,
    /// Test this compiler instead of building one.
    #[arg(long)]
    vcc: Option<PathBuf>,
}

impl Campaign {
    pub fn run(self, subject: Subject) -> Result<()> {
        let vcc = compiler(self.vcc)?;
        let corpus = Corpus::read(&self.corpus)?;
        let mut instructions = assembler::Instructions::new(&vcc);
        let (start, mut tried, mut accepted) = (Instant::now(), 0, 0);
        let mut findings = BTreeMap::<String, u64>::new();
        while self.minutes.map_or(tried < self.count, |minutes| start.elapsed() < Duration::from_secs(minutes * 60)) {
            let seed = self.seed + tried;
            let random = &mut Rng::with_seed(seed);
            let trial = match subject {
                Subject::Preprocessor => sources::for_preprocessor(&corpus, random),
                Subject::Parser => sources::for_parser(&corpus, random),
                Subject::Assembler => assembler::trial(&corpus, &mut instructions, random),
                Subject::CommandLine => command_line::trial(random),
                Subject::Printf => printf::trial(random),
            };
            tried += 1;
            match trial.run(&vcc)? {
                trial::Verdict::Accepted => accepted += 1,
                trial::Verdict::Refused => {}
                trial::Verdict::Fault(kind) => {
                    if !findings.contains_key(&kind) {
                        keep(trial.reduced(&vcc, &kind)?, &format!("{subject:?}-{seed}").to_lowercase(), &kind)?;
                    }
                    *findings.entry(kind).or_default() += 1;
                }
            }
        }
        for (kind, count) in &findings {
            println!("{count:6} times: {kind}");
        }
        let (seconds, busy, kinds) = (start.elapsed().as_secs(), trial::cpu_seconds(), findings.len());
        println!("{tried} inputs in {seconds} s ({busy} s of CPU), {accepted} accepted, {kinds} kinds of fault");
        ensure!(findings.is_empty(), "vcc mishandled some input");
        Ok(())
    }
}

fn keep(trial: Trial, name: &str, kind: &str) -> Result<()> {
    let folder = workspace().join("target/fuzz").join(name);
    std::fs::create_dir_all(&folder)?;
    trial.write_files(&folder)?;
    std::fs::write(folder.join("repeat.sh"), trial.script())?;
    println!("{}: {kind}", folder.display());
    Ok(())
}
