//! Finds the target's C library and the three outside programs that vcc runs: the linker, the assembler and ptxas.

mod assemblers;
mod tool;

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use vcc_frontend::diagnostics::{Report, ReportNote};
use vcc_frontend::target::{Arch, FloatAbi, Target};

pub use self::assemblers::with_line_marker;
pub use self::tool::{Scratch, Tool, command_line};

#[derive(Clone, Debug, Default)]
pub struct Toolchain {
    pub target: Target,
    pub sysroot: Option<PathBuf>,
    /// `--gcc-toolchain=`: the prefix that GCC is installed in.
    pub gcc_prefix: Option<PathBuf>,
    /// `-B`: searched first for programs and start files.
    pub first_folders: Vec<PathBuf>,
    /// Prints each command before running it.
    pub verbose: bool,
}

/// The folder that stands for vcc's own headers on a command line. They are inside the program, so it is below that.
pub fn bundled_header_folder() -> PathBuf {
    program().join("include")
}

/// The running vcc.
pub fn program() -> PathBuf {
    std::env::current_exe().unwrap_or_else(|_| "vcc".into())
}

impl Toolchain {
    fn is_native(&self) -> bool {
        self.target.multiarch() == Target::default().multiarch()
    }

    fn existing(&self, folders: &[String]) -> Vec<PathBuf> {
        let root = self.sysroot.as_deref().unwrap_or(Path::new("/"));
        folders.iter().map(|folder| root.join(folder)).filter(|folder| folder.is_dir()).collect()
    }

    /// Where the C library's headers are: in a native, multiarch or Debian cross installation.
    pub fn header_folders(&self) -> Vec<PathBuf> {
        let triple = self.target.multiarch();
        if self.target.arch == Arch::Nvptx64 {
            return Vec::new();
        }
        let local = "usr/local/include".into();
        self.existing(&[local, format!("usr/{triple}/include"), format!("usr/include/{triple}"), "usr/include".into()])
    }

    /// Where the C library and GCC's run-time library are.
    pub fn library_folders(&self) -> Vec<PathBuf> {
        let triple = self.target.multiarch();
        let mut folders = vec![format!("usr/{triple}/lib"), format!("lib/{triple}"), format!("usr/lib/{triple}")];
        if self.is_native() || self.sysroot.is_some() {
            folders.extend(["lib64", "usr/lib64", "lib", "usr/lib"].map(String::from));
        }
        let gcc = match &self.gcc_prefix {
            Some(prefix) => self.gcc_folder(prefix),
            None => self
                .sysroot
                .iter()
                .map(|root| root.join("usr"))
                .chain(["/usr".into()])
                .find_map(|prefix| self.gcc_folder(&prefix)),
        };
        self.first_folders.iter().cloned().chain(gcc).chain(self.existing(&folders)).collect()
    }

    /// The newest GCC for the target. Distributions differ in the vendor part of its folder's name.
    fn gcc_folder(&self, prefix: &Path) -> Option<PathBuf> {
        let children = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let name = |folder: &Path| folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let roots = ["lib/gcc", "lib/gcc-cross", "lib64/gcc"].map(|folder| prefix.join(folder));
        let is_ours = |folder: &PathBuf| {
            let triple = ["-redhat-", "-suse-", "-conda-"]
                .iter()
                .fold(name(folder), |triple, vendor| triple.replace(vendor, "-"));
            Target::from_triple(&triple).is_ok_and(|target| target.multiarch() == self.target.multiarch())
        };
        let versions = roots.into_iter().flat_map(children).filter(is_ours).flat_map(children);
        let major = |folder: &PathBuf| name(folder).split('.').next().and_then(|major| major.parse::<u32>().ok());
        versions.filter(|folder| folder.join("crtbegin.o").exists()).max_by_key(major)
    }

    /// What to do about a missing C library or GCC run-time library, in terms of Debian's packages.
    pub fn runtime_advice(&self) -> String {
        let architecture = match (self.target.arch, self.target.float_abi) {
            _ if self.is_native() => return "install libc6-dev and gcc, or use --sysroot".into(),
            _ if self.target.big_endian => return "use --sysroot, since Debian packages none".into(),
            (Arch::Arm, FloatAbi::Hard) => "armhf",
            (Arch::Arm, FloatAbi::SoftFp) => "armel",
            (Arch::AArch64, _) => "arm64",
            (Arch::X86_64 | Arch::Nvptx64, _) => "amd64",
        };
        format!("install libc6-dev-{architecture}-cross and gcc-{}, or use --sysroot", self.package_suffix())
    }

    fn package_suffix(&self) -> String {
        self.target.multiarch().replace("armeb", "arm").replace('_', "-")
    }

    /// If a header was not found and the target has no C library here, adds a note that says how to get one.
    pub fn explain_missing_header(&self, reports: &mut [Report]) {
        let Some(report) = reports.iter_mut().find(|report| report.message.ends_with("' file not found")) else {
            return;
        };
        if self.target.arch != Arch::Nvptx64 && find_file(&self.header_folders(), "bits/types.h").is_none() {
            let message = format!("found no C library for {}; {}", self.target.multiarch(), self.runtime_advice());
            report.notes.push(ReportNote { message, place: None });
        }
    }

    /// One of binutils' programs for the target.
    pub fn binutil(&self, name: &str) -> Tool {
        if self.is_native() {
            return self.tool(name, "binutils");
        }
        let prefixed = format!("{}-{name}", self.target.multiarch().replace("armeb", "arm"));
        let is_plain =
            find_file(&self.first_folders, &prefixed).is_none() && find_file(&self.first_folders, name).is_some();
        self.tool(if is_plain { name } else { &prefixed }, &format!("binutils-{}", self.package_suffix()))
    }

    pub fn tool(&self, program: impl AsRef<OsStr>, package: &str) -> Tool {
        let program = find_file(&self.first_folders, program.as_ref()).unwrap_or_else(|| program.as_ref().into());
        Tool { command: Command::new(program), package: package.into(), verbose: self.verbose }
    }
}

pub fn find_file(folders: &[PathBuf], name: impl AsRef<Path>) -> Option<PathBuf> {
    folders.iter().map(|folder| folder.join(&name)).find(|path| path.exists())
}
