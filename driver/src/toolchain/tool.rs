//! Running an outside program, with the files that pass between it and vcc.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::{env, fs, io};

use crate::Error;
use crate::render::show_lines;
use crate::signals::Deferral;

/// The bytes of arguments beyond which they go in a response file. Linux allows at least twice as many.
const LONGEST_COMMAND: usize = 64 << 10;

/// An outside program that takes `-o`.
pub struct Tool {
    pub command: Command,
    /// What to install if it is missing.
    pub(super) package: String,
    pub(super) verbose: bool,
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
        let folder = folder.map_err(|error| Error::io("make a folder in", &env::temp_dir(), &error))?;
        Ok(Scratch { folder, _until_removed: deferral })
    }

    pub fn add(&self, name: &Path, bytes: &[u8]) -> Result<PathBuf, Error> {
        let path = self.folder.path().join(name);
        fs::write(&path, bytes).map_err(|error| Error::io("write", &path, &error))?;
        Ok(path)
    }
}

/// One line with each word quoted as clang does it, which a shell and a response file both read back.
pub fn command_line<'a>(words: impl IntoIterator<Item = &'a OsStr>) -> Vec<u8> {
    let mut line = Vec::new();
    for word in words {
        line.extend(b" \"");
        for &byte in word.as_bytes() {
            line.extend(b"\"\\$`".contains(&byte).then_some(b'\\'));
            line.push(byte);
        }
        line.push(b'"');
    }
    line.push(b'\n');
    line
}

impl Tool {
    /// What `-v` and `-###` print. CMake recognises a linker there only by a path with a folder.
    pub fn line(&self, output: &Path) -> Vec<u8> {
        let program = self.command.get_program();
        let search_path = env::var_os("PATH").unwrap_or_default();
        let found = env::split_paths(&search_path).map(|folder| folder.join(program)).find(|path| path.is_file());
        let program = found.as_deref().map_or(program, Path::as_os_str);
        command_line([program].into_iter().chain(self.command.get_args()).chain(["-o".as_ref(), output.as_os_str()]))
    }

    pub(super) fn translate(mut self, input: &[u8], name: &str) -> Result<Vec<u8>, Error> {
        let scratch = Scratch::new()?;
        self.command.arg(scratch.add(Path::new(name), input)?);
        self.run(&scratch)?.ok_or_else(|| Error::new("the assembler wrote no output"))
    }

    /// Runs the program and returns what it wrote, which is nothing if it was only asked for its version.
    pub fn run(mut self, scratch: &Scratch) -> Result<Option<Vec<u8>>, Error> {
        let output = scratch.folder.path().join("output");
        if self.verbose {
            show_lines(&self.line(&output));
        }
        let program = PathBuf::from(self.command.get_program());
        let arguments = command_line(self.command.get_args());
        if arguments.len() > LONGEST_COMMAND {
            let file = scratch.add(Path::new("arguments"), &arguments)?;
            self.command = Command::new(&program);
            self.command.arg(OsString::from_iter(["@".as_ref(), file.as_os_str()]));
        }
        self.command.arg("-o").arg(&output).stdin(Stdio::inherit()).stdout(Stdio::inherit());
        // Its messages quote the user's source and symbols.
        let relay = |ended: Output| {
            show_lines(&ended.stderr);
            ended.status
        };
        match self.command.output().map(relay) {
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
