//! `cargo xtask fuzz`.

use std::ffi::OsString;

use anyhow::Result;

use crate::process::{cargo, run};

#[derive(clap::Subcommand)]
pub enum Fuzz {
    /// Edit sources at random, and compare each rebuild with a cold build.
    #[command(disable_help_flag = true)]
    Edits {
        #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
        arguments: Vec<OsString>,
    },
}

impl Fuzz {
    pub fn run(self) -> Result<()> {
        match self {
            Fuzz::Edits { arguments } => {
                run(cargo().args(["run", "--release", "--package=vcc-testsuite", "--example=fuzz-edits", "--"]).args(arguments))
            }
        }
    }
}
