//! The interface for programs that keep a compilation open themselves.

use std::ffi::OsString;
use std::path::PathBuf;

use vcc_frontend::source::SourceBytes;

use crate::Error;
use crate::arguments::{Invocation, Stage};
use crate::database::{Interrupt, Logging};
use crate::files::Files;
use crate::unit::{Outcome, Unit};

/// One source file, compiled again after each change at a cost that follows the change.
///
/// ```
/// let mut compilation = vcc::Compilation::open(["--target=aarch64-linux-gnu", "-O2", "-S", "two.c"])?;
/// compilation.set_file("two.c", "int f(void) { return 1; }\nint g(void) { return 2; }\n");
/// assert_eq!(compilation.build().recompiled(), ["f", "g"]);
///
/// compilation.set_file("two.c", "int f(void) { return 1; }\nint g(void) { return 3; }\n");
/// let build = compilation.build();
/// assert_eq!(build.recompiled(), ["g"]);
/// assert!(build.output().is_some() && build.diagnostics().is_empty());
/// # Ok::<(), vcc::Error>(())
/// ```
pub struct Compilation {
    invocation: Invocation,
    files: Files,
    unit: Unit,
    touched: Vec<PathBuf>,
    last: Outcome,
}

impl Compilation {
    /// Takes vcc's command line, without the program's name, for one source and no linking. Writes no file.
    pub fn open(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> Result<Compilation, Error> {
        let invocation = Invocation::parse(arguments.into_iter().map(Into::into).collect())?;
        let source =
            invocation.sources().next().filter(|_| invocation.inputs.len() == 1 && invocation.stage != Stage::Link);
        let source =
            source.ok_or_else(|| Error::new("a compilation needs one source, and -c, -S, -E or -fsyntax-only"))?;
        let logging = if invocation.print_queries { Logging::ExecutionsAndReuse } else { Logging::Executions };
        let unit = Unit::new(source.clone(), logging);
        Ok(Compilation { invocation, files: Files::default(), unit, touched: Vec::new(), last: Outcome::default() })
    }

    /// Gives a source or header these bytes, whatever the disk holds. The path is spelt as diagnostics would spell it.
    pub fn set_file(&mut self, path: impl Into<PathBuf>, bytes: impl Into<Vec<u8>>) {
        let path = path.into();
        self.files.in_memory.insert(path.clone(), SourceBytes::new(bytes.into()));
        self.touched.push(path);
    }

    /// Makes the next build read a file from the disk again, where it may now be different or missing.
    pub fn reload_file(&mut self, path: impl Into<PathBuf>) {
        let path = path.into();
        self.files.in_memory.remove(&path);
        self.touched.push(path);
    }

    /// Brings the output up to date. It is always what a new compilation of the same files would give.
    pub fn build(&mut self) -> Build<'_> {
        let touched = std::mem::take(&mut self.touched);
        self.last = match self.unit.compile(&self.invocation, &self.files, &touched, &Interrupt::default()) {
            Some(mut outcome) => {
                self.unit.assemble(&self.invocation, &mut outcome);
                outcome
            }
            None => std::mem::take(&mut self.last).repeated(),
        };
        Build(self)
    }
}

/// The result of [`Compilation::build`].
pub struct Build<'a>(&'a Compilation);

impl<'a> Build<'a> {
    /// What the command line would have written, unless there was an error.
    pub fn output(&self) -> Option<&'a [u8]> {
        self.0.last.is_ok().then_some(&self.0.unit.output)
    }

    /// The errors and warnings, as the command line prints them.
    pub fn diagnostics(&self) -> String {
        self.0.invocation.presentation.render(&self.0.last.reports)
    }

    /// The functions whose code this build generated, in order of name.
    pub fn recompiled(&self) -> &'a [String] {
        &self.0.last.recompiled
    }

    /// What `--print-queries` prints, if it was among the arguments.
    pub fn queries(&self) -> &'a str {
        &self.0.last.queries
    }
}
