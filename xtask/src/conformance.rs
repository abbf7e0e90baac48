//! `cargo xtask conformance`: builds real libraries, runs a driver on each, and compares what it prints.
//!
//! The first lines of a driver in `testsuite/libraries` name the crate that bundles the library, its sources and its
//! flags; `flags.arm:` holds for one CPU. The `.expected` file beside it is what clang's build prints.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::ValueEnum;

use crate::cpu::Cpu;
use crate::crates;
use crate::process::{cargo, compiler, output, run, workspace};

#[derive(clap::Args)]
pub struct Conformance {
    /// Only the libraries whose name contains this. `intrinsics` compares every intrinsic with clang.
    #[arg(default_value = "")]
    filter: String,
    /// By default, all three.
    #[arg(long)]
    cpu: Vec<Cpu>,
    /// The optimisation levels.
    #[arg(long, default_values = ["0", "2"])]
    level: Vec<String>,
    /// By default, all three.
    #[arg(long)]
    link: Vec<Link>,
    /// Test this compiler instead of building one.
    #[arg(long)]
    vcc: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Link {
    Static,
    Pie,
    /// The library is a shared object.
    Shared,
}

impl Conformance {
    pub fn run(self) -> Result<()> {
        let vcc = compiler(self.vcc)?;
        let links = if self.link.is_empty() { Link::value_variants() } else { &self.link };
        let (mut count, mut failures) = (0, 0);
        for driver in sources(&workspace().join("testsuite/libraries"), "*.c")? {
            let name = driver.file_stem().unwrap_or_default().to_string_lossy();
            for &cpu in Cpu::chosen(&self.cpu).iter().filter(|_| name.contains(&self.filter)) {
                let library = Library::read(&driver, cpu)?;
                for (level, &link) in self.level.iter().flat_map(|level| links.iter().map(move |link| (level, link))) {
                    let result = library.check(&vcc, cpu, level, link);
                    println!(
                        "{name} {} -O{level} {link:?}: {}",
                        cpu.name(),
                        result.as_ref().map_or_else(ToString::to_string, |()| "ok".into())
                    );
                    count += 1;
                    failures += usize::from(result.is_err());
                }
            }
        }
        if "intrinsics".contains(&self.filter) {
            let mut tests = cargo();
            tests.args(["test", "--workspace", "--test", "intrinsics", "--test", "cases", "intrinsics"]);
            count += 1;
            failures += usize::from(run(tests.env("VCC_EVERY_INTRINSIC", "1")).is_err());
        }
        ensure!(count > 0, "no library's name contains '{}'", self.filter);
        ensure!(failures == 0, "{failures} of {count} builds failed");
        Ok(())
    }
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
        Ok(Library { driver: driver.into(), sources, flags })
    }

    pub fn files(&self) -> Vec<PathBuf> {
        [std::slice::from_ref(&self.driver), &self.sources].concat()
    }

    fn check(&self, vcc: &Path, cpu: Cpu, level: &str, link: Link) -> Result<()> {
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
        let printed = output(&mut cpu.execute(&program, 900))?;
        ensure!(printed == fs::read(self.driver.with_extension("expected"))?, "wrong output");
        Ok(())
    }
}
