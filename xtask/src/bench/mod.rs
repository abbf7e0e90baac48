//! `cargo xtask bench`. It prints Markdown tables, and asserts nothing about speed.

mod code;
mod edits;
mod limits;
mod server;
mod watcher;

use std::path::PathBuf;

use anyhow::Result;

use crate::process::{cargo, compiler, run};

#[derive(clap::Args)]
pub struct Bench {
    /// What to measure; by default, everything.
    #[arg(value_enum)]
    suites: Vec<Suite>,
    /// Measure this compiler instead of building one.
    #[arg(long)]
    vcc: Option<PathBuf>,
    /// How many edits of each kind to time.
    #[arg(long, default_value = "40")]
    edits: std::num::NonZeroUsize,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Suite {
    /// Save-to-output time in sqlite3.c, by kind of edit, beside clang.
    Sqlite,
    /// The same with debug information.
    Debug,
    /// The same in a file of 1,000 SVE kernels.
    Kernels,
    /// A whole `vcc -c sqlite3.c` after an edit, through the compile server.
    Server,
    /// The watcher's memory over 10,000 different edits.
    Memory,
    /// Time and memory on huge generated inputs, at two sizes.
    Limits,
    /// Compile time, memory, code size and run time of real libraries, beside clang and GCC.
    Libraries,
    /// Compile time and memory of sqlite3.c at -O0, beside clang.
    Unoptimised,
    /// Run time and code size of SIMD and scalar kernels, beside clang and GCC.
    Code,
    /// Run time of CUDA kernels beside nvcc, if there is a GPU.
    Gpu,
}

impl Bench {
    pub fn run(self) -> Result<()> {
        let vcc = compiler(self.vcc)?;
        let suites = if self.suites.is_empty() { <Suite as clap::ValueEnum>::value_variants() } else { &self.suites };
        suites.iter().try_for_each(|suite| match suite {
            Suite::Sqlite => edits::sqlite(&vcc, &["-O2", "-c"], self.edits.get()),
            Suite::Debug => edits::sqlite(&vcc, &["-O2", "-g", "-c"], self.edits.get()),
            Suite::Kernels => edits::kernels(&vcc, self.edits.get()),
            Suite::Server => server::sqlite(&vcc, self.edits.get()),
            Suite::Memory => edits::memory(&vcc),
            Suite::Libraries => code::libraries(&vcc),
            Suite::Unoptimised => code::unoptimised(&vcc),
            Suite::Code => code::kernels(&vcc),
            Suite::Gpu => run(cargo().args(["run", "--release", "--package=vcc-testsuite", "--example=time-kernels"])),
            Suite::Limits => limits::measure(&vcc),
        })
    }
}
