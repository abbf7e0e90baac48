//! `cargo xtask tidy`: checks that the code keeps to its architecture, and that the manual works as written.

mod commands;
mod dependencies;
mod links;

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use walkdir::WalkDir;

use crate::process::{compiler, workspace};

#[derive(clap::Args)]
pub struct Tidy {
    /// Run the manual's commands with this compiler instead of building one.
    #[arg(long)]
    vcc: Option<PathBuf>,
}

/// A file of the workspace.
struct Document {
    /// From the top of the workspace.
    path: PathBuf,
    text: String,
}

/// The files with this extension at or under these paths.
fn documents(roots: &[&str], extension: &str) -> Result<Vec<Document>> {
    let mut found = Vec::new();
    for entry in roots.iter().flat_map(|root| WalkDir::new(workspace().join(root)).sort_by_file_name()) {
        let path = entry?.into_path();
        if path.extension().is_some_and(|it| it == extension) {
            found.push(Document { text: fs::read_to_string(&path)?, path: path.strip_prefix(workspace())?.into() });
        }
    }
    Ok(found)
}

impl Tidy {
    pub fn run(self) -> Result<()> {
        let vcc = compiler(self.vcc)?;
        let pages = documents(&["README.md", "docs", "testsuite/README.md"], "md")?;
        let mut problems = dependencies::check()?;
        problems.extend(links::check(&pages));
        for page in &pages {
            problems.extend(commands::check(page, &vcc)?);
        }
        problems.iter().for_each(|problem| println!("{problem}"));
        ensure!(problems.is_empty(), "the workspace is not tidy");
        Ok(())
    }
}
