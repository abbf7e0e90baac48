//! The target's C library and the three outside programs that vcc runs: the linker, the assembler and ptxas.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use vcc_frontend::target::{Arch, Feature, FloatAbi, Target};

use crate::Error;
use crate::signals::Deferral;

#[derive(Clone, Debug, Default)]
pub struct Toolchain {
    pub target: Target,
    pub sysroot: Option<PathBuf>,
    /// Prints each command before running it.
    pub verbose: bool,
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
        let gcc = self.gcc_folder().or_else(|| Toolchain { sysroot: None, ..*self }.gcc_folder());
        gcc.into_iter().chain(self.existing(&folders)).collect()
    }

    pub fn find_library(&self, name: &str) -> Option<PathBuf> {
        self.library_folders().iter().map(|folder| folder.join(name)).find(|path| path.exists())
    }

    /// The newest GCC for the target. Distributions differ in the vendor part of its folder's name.
    fn gcc_folder(&self) -> Option<PathBuf> {
        let children = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let name = |folder: &Path| folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let roots = self.existing(&["usr/lib/gcc", "usr/lib/gcc-cross", "usr/lib64/gcc"].map(String::from));
        let is_ours = |folder: &PathBuf| {
            let triple = name(folder).replace("-redhat-", "-").replace("-suse-", "-");
            Target::from_triple(&triple).is_ok_and(|target| target.multiarch() == self.target.multiarch())
        };
        let versions = roots.into_iter().flat_map(children).filter(is_ours).flat_map(children);
        let major = |folder: &PathBuf| name(folder).split('.').next().and_then(|major| major.parse::<u32>().ok());
        versions.filter(|folder| folder.join("crtbegin.o").exists()).max_by_key(major)
    }

    /// The Debian packages that make the target's C run time available.
    pub fn runtime_packages(&self) -> String {
        if self.is_native() {
            "libc6-dev and gcc".into()
        } else {
            format!("gcc-{} and its libc6-dev-*-cross", self.target.multiarch())
        }
    }

    /// One of binutils' programs for the target.
    pub fn binutil(&self, name: &str) -> Tool {
        let triple = self.target.multiarch().replace("armeb", "arm");
        let (program, package) = if self.is_native() {
            (name.into(), "binutils".into())
        } else {
            (format!("{triple}-{name}"), format!("binutils-{triple}"))
        };
        self.tool(&program, &package)
    }

    pub fn tool(&self, program: &str, package: &str) -> Tool {
        Tool { command: Command::new(program), package: package.into(), verbose: self.verbose }
    }

    /// Assembles text that vcc did not write. `folder` is where `.include` looks.
    pub fn assemble(&self, text: &[u8], folder: &Path, arguments: &[OsString]) -> Result<Vec<u8>, Error> {
        let mut assembler = self.binutil("as");
        if self.target.arch == Arch::Arm {
            let has = |feature| self.target.has(feature);
            assembler.command.args([
                if self.target.big_endian { "-EB" } else { "-EL" },
                if self.target.float_abi == FloatAbi::Hard { "-mfloat-abi=hard" } else { "-mfloat-abi=softfp" },
                if has(Feature::V8) { "-march=armv8-a" } else { "-march=armv7-a" },
                if has(Feature::Neon) { "-mfpu=neon-vfpv4" } else { "-mfpu=vfpv3" },
            ]);
        }
        assembler.command.arg("-I").arg(folder).args(arguments);
        assembler.translate(text, "input.s")
    }

    pub fn assemble_ptx(&self, text: &[u8]) -> Result<Vec<u8>, Error> {
        let mut ptxas = self.tool("ptxas", "the CUDA toolkit, or use -S");
        ptxas.command.arg(format!("-arch=sm_{}", self.target.compute_capability));
        ptxas.translate(text, "input.ptx")
    }
}

/// An outside program that takes `-o`.
pub struct Tool {
    pub command: Command,
    /// What to install if it is missing.
    package: String,
    verbose: bool,
}

/// A private folder for the files that pass between vcc and a [`Tool`].
pub struct Scratch {
    folder: tempfile::TempDir,
    _until_removed: Deferral,
}

impl Scratch {
    pub fn new() -> Result<Scratch, Error> {
        let deferral = Deferral::new();
        let folder = tempfile::Builder::new().prefix("vcc").tempdir();
        let folder = folder.map_err(|error| Error::io("make a folder in", &std::env::temp_dir(), &error))?;
        Ok(Scratch { folder, _until_removed: deferral })
    }

    pub fn add(&self, name: &Path, bytes: &[u8]) -> Result<PathBuf, Error> {
        let path = self.folder.path().join(name);
        fs::write(&path, bytes).map_err(|error| Error::io("write", &path, &error))?;
        Ok(path)
    }
}

impl Tool {
    fn translate(mut self, input: &[u8], name: &str) -> Result<Vec<u8>, Error> {
        let scratch = Scratch::new()?;
        self.command.arg(scratch.add(Path::new(name), input)?);
        self.run(&scratch)?.ok_or_else(|| Error::new("the assembler wrote no output"))
    }

    /// Runs the program and returns what it wrote, which is nothing if it was only asked for its version.
    pub fn run(mut self, scratch: &Scratch) -> Result<Option<Vec<u8>>, Error> {
        let output = scratch.folder.path().join("output");
        self.command.arg("-o").arg(&output);
        if self.verbose {
            eprintln!(" {:?}", self.command);
        }
        let program = PathBuf::from(self.command.get_program());
        match self.command.status() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                Err(Error::new(format!("'{}' is not on the PATH; install {}", program.display(), self.package)))
            }
            Err(error) => Err(Error::io("run", &program, &error)),
            Ok(status) if !status.success() => Err(Error::new(format!("'{}' failed ({status})", program.display()))),
            Ok(_) => output
                .exists()
                .then(|| fs::read(&output))
                .transpose()
                .map_err(|error| Error::io("read", &output, &error)),
        }
    }
}
