//! `cargo xtask test`.

use anyhow::Result;

use crate::process::{cargo, run};
use crate::tools;

#[derive(clap::Args)]
pub struct Test {
    /// Run only the tests whose name contains this.
    filter: Option<String>,
    /// Run only the cases in testsuite/cases.
    #[arg(long)]
    cases: bool,
    /// First install any outside tool that is missing.
    #[arg(long)]
    install_tools: bool,
}

impl Test {
    pub fn run(self) -> Result<()> {
        if self.install_tools {
            tools::install()?;
        }
        let selection: &[&str] = if self.cases { &["--test", "cases"] } else { &[] };
        run(cargo().args(["test", "--workspace", "--no-fail-fast"]).args(selection).args(self.filter))
    }
}
