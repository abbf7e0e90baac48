//! `cargo xtask conformance`: builds real libraries, directly and through their own build systems, and runs them.

mod cargo_crates;
mod cmake;
mod debugging;
mod libraries;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::ValueEnum;

use self::libraries::Link;
pub use self::libraries::{Library, sources};
use crate::cpu::Cpu;
use crate::process::{cargo, compiler, run, workspace};

#[derive(clap::Args)]
pub struct Conformance {
    /// Only the checks whose name contains this: a library, `crates`, `cmake`, `dwarf` or `intrinsics`.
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

impl Conformance {
    pub fn run(self) -> Result<()> {
        let vcc = compiler(self.vcc)?;
        let links = if self.link.is_empty() { Link::value_variants() } else { &self.link };
        let drivers = sources(&workspace().join("testsuite/libraries"), "*.c")?;
        let (mut count, mut failures) = (0, 0);
        let mut check = |name: &str, variant: &str, work: &dyn Fn() -> Result<()>| {
            if name.contains(&self.filter) {
                let result = work();
                count += 1;
                failures += usize::from(result.is_err());
                println!("{name} {variant}: {}", result.map_or_else(|error| format!("{error:#}"), |()| "ok".into()));
            }
        };
        for &cpu in Cpu::chosen(&self.cpu) {
            for level in &self.level {
                let variant = format!("{} -O{level}", cpu.name());
                for (driver, &link) in drivers.iter().flat_map(|driver| links.iter().map(move |link| (driver, link))) {
                    let name = driver.file_stem().unwrap_or_default().to_string_lossy();
                    let work = || Library::read(driver, cpu)?.check(&vcc, cpu, level, link);
                    check(&name, &format!("{variant} {link:?}"), &work);
                }
                check("dwarf", &variant, &|| debugging::check_sqlite(&vcc, cpu, level));
                // conda-forge has no Rust library for 32-bit ARM.
                if cpu != Cpu::Arm {
                    check("crates", &variant, &|| cargo_crates::check(&vcc, cpu, level));
                }
            }
            check("cmake", cpu.name(), &|| cmake::check_zstd(&vcc, cpu));
        }
        check("intrinsics", "against clang", &|| {
            let mut tests = cargo();
            tests.args(["test", "--workspace", "--test", "intrinsics", "--test", "cases", "intrinsics"]);
            run(tests.env("VCC_EVERY_INTRINSIC", "1"))
        });
        ensure!(count > 0, "no check's name contains '{}'", self.filter);
        ensure!(failures == 0, "{failures} of {count} checks failed");
        Ok(())
    }
}
