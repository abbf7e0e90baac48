//! `cargo xtask dist`: an archive that unpacks into a prefix such as `/usr/local`.
//!
//! The manual page is made from `vcc --help` and the completions ask `vcc --autocomplete=`, so both follow the one table of
//! options. clap's own generators would spell `-march=` with two dashes.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use roff::{Roff, bold, italic, roman};

use crate::process::{compiler, output, run, workspace};

/// Each file or folder of the workspace that is packed as it is, and where it goes.
const COPIED: [(&str, &str); 5] = [
    ("driver/completions/vcc.bash", "share/bash-completion/completions/vcc"),
    ("driver/completions/vcc.zsh", "share/zsh/site-functions/_vcc"),
    ("driver/completions/vcc.fish", "share/fish/vendor_completions.d/vcc.fish"),
    ("README.md", "share/doc/vcc/README.md"),
    ("docs", "share/doc/vcc/docs"),
];

const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(clap::Args)]
pub struct Dist {
    /// Pack this compiler instead of building one.
    #[arg(long)]
    vcc: Option<PathBuf>,
}

impl Dist {
    pub fn run(self) -> Result<()> {
        let vcc = compiler(self.vcc)?;
        let name = format!("vcc-{VERSION}-{}-linux", std::env::consts::ARCH);
        let scratch = tempfile::tempdir()?;
        let place = |path: &str| -> Result<PathBuf> {
            let path = scratch.path().join(&name).join(path);
            fs::create_dir_all(path.parent().context("every file is in a folder")?)?;
            Ok(path)
        };
        fs::copy(&vcc, place("bin/vcc")?)?;
        fs::write(place("share/man/man1/vcc.1")?, manual_page(&vcc)?)?;
        for (from, to) in COPIED {
            run(Command::new("cp").arg("-R").arg(workspace().join(from)).arg(place(to)?))?;
        }

        let folder = workspace().join("target/dist");
        fs::create_dir_all(&folder)?;
        let archive = folder.join(format!("{name}.tar.gz"));
        let mut tar = Command::new("tar");
        tar.args(["--create", "--gzip", "--sort=name", "--owner=0", "--group=0", "--mode=go=u,go-w", "--file"]);
        run(tar.arg(&archive).arg("--directory").arg(scratch.path()).arg(&name))?;
        println!("{}", archive.display());
        Ok(())
    }
}

fn manual_page(vcc: &Path) -> Result<String> {
    let help = String::from_utf8(output(Command::new(vcc).arg("--help"))?)?;
    let mut paragraphs = help.split("\n\n");
    let summary = paragraphs.next().unwrap_or_default().trim_end_matches('.');
    let usage = paragraphs.next().and_then(|line| line.strip_prefix("Usage: vcc")).context("--help has no usage")?;

    let mut page = Roff::new();
    page.control("TH", ["VCC", "1", "\"\"", &format!("vcc {VERSION}")]);
    page.control("SH", ["NAME"]).text([roman(format!("vcc - {summary}"))]);
    page.control("SH", ["SYNOPSIS"]).text([bold("vcc"), roman(usage)]);
    page.control("SH", ["DESCRIPTION"]).text([roman(
        "vcc compiles C for AArch64, ARM and x86-64, and CUDA device code for NVIDIA GPUs. It takes clang's command line, \
         so that a project needs only CC=vcc. Its headers are inside it. Linking uses the system's linker and C library.",
    )]);
    page.control("SH", ["OPTIONS"]);
    for line in paragraphs.flat_map(str::lines) {
        match line.strip_prefix("  ").map(|row| row.split_once("  ").context("an option in --help has no description"))
        {
            Some(row) => {
                let (option, description) = row?;
                page.control("TP", []).text([bold(option)]).text([roman(description.trim())])
            }
            None => page.control("SS", [line.trim_end_matches(':')]),
        };
    }
    page.control("SH", ["EXIT STATUS"]).text([roman("0, or 1 after any error.")]);
    page.control("SH", ["SEE ALSO"]).text([
        roman("The full manual is installed in "),
        italic("share/doc/vcc"),
        roman("; every option is in "),
        italic("docs/command-line.md"),
        roman(" there."),
    ]);
    Ok(page.render())
}
