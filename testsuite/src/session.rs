//! A compilation under edit whose every build is compared with a cold one.

use std::collections::BTreeMap;
use std::fmt;

use vcc::Compilation;

/// Files held in memory, and a warm compilation of them.
pub struct Session {
    arguments: Vec<String>,
    files: BTreeMap<String, Vec<u8>>,
    warm: Compilation,
}

/// What a build did, once it is known to equal a cold one.
#[derive(Debug)]
pub struct Rebuild {
    pub output: Option<Vec<u8>>,
    pub diagnostics: String,
    pub recompiled: Vec<String>,
    /// The text of `--print-queries`, if it was asked for.
    pub queries: String,
}

#[derive(Debug)]
pub enum Fault {
    StaleOutput,
    StaleDiagnostics { warm: String, cold: String },
    InternalError(String),
}

fn open(arguments: &[String]) -> Compilation {
    Compilation::open(arguments).expect("the test's command line is valid")
}

impl Session {
    /// Takes a command line that names one source.
    pub fn new(arguments: impl IntoIterator<Item = impl Into<String>>) -> Session {
        let arguments: Vec<String> = arguments.into_iter().map(Into::into).collect();
        Session { warm: open(&arguments), arguments, files: BTreeMap::new() }
    }

    pub fn files(&self) -> &BTreeMap<String, Vec<u8>> {
        &self.files
    }

    pub fn set(&mut self, path: &str, text: impl Into<Vec<u8>>) {
        let text = text.into();
        self.warm.set_file(path, text.clone());
        self.files.insert(path.into(), text);
    }

    pub fn remove(&mut self, path: &str) {
        self.warm.reload_file(path);
        self.files.remove(path);
    }

    /// Builds without comparing, so that several edits can lie between two comparisons.
    pub fn build_warm(&mut self) -> Result<Rebuild, Fault> {
        let build = self.warm.build();
        let (output, diagnostics) = (build.output().map(<[u8]>::to_vec), build.diagnostics());
        if diagnostics.contains("error: internal error") {
            return Err(Fault::InternalError(diagnostics));
        }
        Ok(Rebuild { output, diagnostics, recompiled: build.recompiled().to_vec(), queries: build.queries().into() })
    }

    pub fn build(&mut self) -> Result<Rebuild, Fault> {
        let warm = self.build_warm()?;
        let mut cold = open(&self.arguments);
        self.files.iter().for_each(|(path, text)| cold.set_file(path, text.clone()));
        let cold = cold.build();
        if warm.diagnostics != cold.diagnostics() {
            Err(Fault::StaleDiagnostics { warm: warm.diagnostics, cold: cold.diagnostics() })
        } else if warm.output.as_deref() != cold.output() {
            Err(Fault::StaleOutput)
        } else {
            Ok(warm)
        }
    }
}

impl Rebuild {
    fn line(&self, prefix: &str) -> Option<&str> {
        self.queries.lines().find_map(|line| line.strip_prefix(prefix))
    }

    /// How often a query ran.
    pub fn runs(&self, query: &str) -> usize {
        let count = self.line(&format!("{query}: ran ")).and_then(|line| line.split([' ', ',']).next());
        count.map_or(0, |count| count.parse().expect("a count follows 'ran'"))
    }

    /// The functions that a query ran for, in order of name.
    pub fn ran(&self, query: &str) -> Vec<&str> {
        let names = self.line(&format!("{query}: ran ")).and_then(|line| line.split(['(', ')']).nth(1));
        names.map_or(Vec::new(), |names| names.split(", ").collect())
    }

    pub fn why(&self, function: &str) -> Option<&str> {
        self.line(&format!("why {function}: "))
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Fault::StaleOutput => write!(formatter, "the output differs from a cold build's"),
            Fault::StaleDiagnostics { warm, cold } => {
                write!(formatter, "the diagnostics are\n{warm}but a cold build gives\n{cold}")
            }
            Fault::InternalError(diagnostics) => write!(formatter, "{diagnostics}"),
        }
    }
}
