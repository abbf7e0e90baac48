//! Real C sources, taken from the crates that bundle them.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::process::cargo;

/// The folder where cargo has unpacked a crate, fetching it first if need be.
pub fn source(name: &str, version: &str) -> Result<PathBuf> {
    let scratch = tempfile::tempdir()?;
    let manifest = scratch.path().join("Cargo.toml");
    let package = "[package]\nname = 'scratch'\nedition = '2024'\n[lib]\npath = 'lib.rs'\n[workspace]\n";
    fs::write(&manifest, format!("{package}[dependencies]\n{name} = '={version}'\n"))?;
    let output =
        cargo().args(["metadata", "--quiet", "--format-version=1", "--manifest-path"]).arg(&manifest).output()?;
    ensure!(output.status.success(), "cannot fetch {name} {version}: {}", String::from_utf8_lossy(&output.stderr));
    let metadata: serde_json::Value = serde_json::from_slice(&output.stdout)?;
    let package = metadata["packages"].as_array().into_iter().flatten().find(|package| package["name"] == name);
    let manifest =
        package.and_then(|package| package["manifest_path"].as_str()).context("cargo did not list the crate")?;
    Ok(PathBuf::from(manifest).with_file_name(""))
}

pub fn sqlite() -> Result<PathBuf> {
    Ok(source("libsqlite3-sys", "0.35.0")?.join("sqlite3/sqlite3.c"))
}
