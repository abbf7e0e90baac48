//! `cargo xtask fuzz`.

use std::ffi::OsString;

use anyhow::Result;

use crate::differential::{Generator, Programs};
use crate::mutation::{Campaign, Subject};
use crate::process::{cargo, run};

#[derive(clap::Subcommand)]
pub enum Fuzz {
    /// Compare Csmith's programs with clang.
    Csmith(Programs),
    /// Pass random types between functions built by vcc and by clang.
    Calls(Programs),
    /// Compare programs of vector operators and intrinsics with clang.
    Vectors(Programs),
    /// Damage directives and macros.
    Preprocessor(Campaign),
    /// Damage the test cases, and compile them.
    Parser(Campaign),
    /// Damage the text, constraints and operands of `asm` statements.
    Assembler(Campaign),
    /// Damage arguments and response files.
    CommandLine(Campaign),
    /// Damage the tables and buffers that --decode-printf reads.
    Printf(Campaign),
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
            Fuzz::Csmith(programs) => programs.run(Generator::Csmith),
            Fuzz::Calls(programs) => programs.run(Generator::Calls),
            Fuzz::Vectors(programs) => programs.run(Generator::Vectors),
            Fuzz::Preprocessor(campaign) => campaign.run(Subject::Preprocessor),
            Fuzz::Parser(campaign) => campaign.run(Subject::Parser),
            Fuzz::Assembler(campaign) => campaign.run(Subject::Assembler),
            Fuzz::CommandLine(campaign) => campaign.run(Subject::CommandLine),
            Fuzz::Printf(campaign) => campaign.run(Subject::Printf),
            Fuzz::Edits { arguments } => run(cargo()
                .args(["run", "--release", "--package=vcc-testsuite", "--example=fuzz-edits", "--"])
                .args(arguments)),
        }
    }
}
