//! Builds a real library with its driver, runs that, and compares what it prints.
//!
//! The first lines of a driver in `testsuite/libraries` name the crate that bundles the library, its sources and its
//! flags; `flags.arm:` holds for one CPU. The `.expected` file beside it is what clang's build prints.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::ValueEnum;

use crate::cpu::Cpu;
use crate::crates;
use crate::process::output;

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Link {
    Static,
    Pie,
    /// The library is a shared object.
    Shared,
}

/// The files that a path names. It may end in `*.c`.
pub fn sources(root: &Path, pattern: &str) -> Result<Vec<PathBuf>> {
    let Some(folder) = pattern.strip_suffix("*.c") else { return Ok(vec![root.join(pattern)]) };
    let mut files = fs::read_dir(root.join(folder))?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "c"));
    files.sort();
    Ok(files)
}

pub struct Library {
    driver: PathBuf,
    /// Where its crate is unpacked.
    pub root: PathBuf,
    sources: Vec<PathBuf>,
    pub flags: Vec<String>,
}

impl Library {
    pub fn read(driver: &Path, cpu: Cpu) -> Result<Library> {
        let text = fs::read_to_string(driver)?;
        let setting = |key: &str| -> Vec<&str> {
            let prefixes = [format!("// {key}:"), format!("// {key}.{}:", cpu.name())];
            let values = text.lines().filter_map(|line| prefixes.iter().find_map(|prefix| line.strip_prefix(prefix)));
            values.flat_map(str::split_whitespace).collect()
        };
        let root =
            if let [name, version] = setting("crate")[..] { crates::source(name, version)? } else { PathBuf::new() };
        let sources =
            setting("sources").into_iter().map(|pattern| sources(&root, pattern)).collect::<Result<Vec<_>>>()?.concat();
        let flags = setting("flags").into_iter().map(|flag| flag.replace("{crate}", &root.to_string_lossy())).collect();
        Ok(Library { driver: driver.into(), root, sources, flags })
    }

    pub fn files(&self) -> Vec<PathBuf> {
        [std::slice::from_ref(&self.driver), &self.sources].concat()
    }

    pub fn check(&self, vcc: &Path, cpu: Cpu, level: &str, link: Link) -> Result<()> {
        let scratch = tempfile::tempdir()?;
        let (program, shared) = (scratch.path().join("program"), scratch.path().join("library.so"));
        let build = |flags: &[&str], inputs: &[PathBuf], file: &Path| {
            output(
                cpu.compile(vcc)
                    .arg(format!("-O{level}"))
                    .args(&self.flags)
                    .args(flags)
                    .args(inputs)
                    .args(["-lm", "-o"])
                    .arg(file),
            )
        };
        let everything = self.files();
        match link {
            Link::Static => build(&["-static"], &everything, &program)?,
            Link::Pie => build(&[], &everything, &program)?,
            Link::Shared => {
                build(&["-fPIC", "-shared"], &everything, &shared)?;
                build(&[], std::slice::from_ref(&shared), &program)?
            }
        };
        check_output(&self.driver, cpu, &program)
    }
}

/// Runs the program that was built from a driver.
pub fn check_output(driver: &Path, cpu: Cpu, program: &Path) -> Result<()> {
    let printed = output(&mut cpu.execute(program, 900))?;
    ensure!(printed == fs::read(driver.with_extension("expected"))?, "wrong output");
    Ok(())
}
