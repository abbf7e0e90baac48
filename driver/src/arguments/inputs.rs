//! The files on the command line, and what is in each.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use vcc_frontend::options::Language;

use super::settings::choose;
use crate::Error;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    Source(Source),
    /// An object, a library or an option that the linker gets in this position.
    Linker(OsString),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    pub path: PathBuf,
    pub kind: SourceKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SourceKind {
    Preprocessable(Language),
    Assembly,
}

use SourceKind::{Assembly, Preprocessable};

/// The kind that `-x` names; `none` goes back to file extensions.
pub fn kind_named(name: &str) -> Result<Option<SourceKind>, Error> {
    let choices = [
        ("c", Some(Preprocessable(Language::C))),
        ("cpp-output", Some(Preprocessable(Language::C))),
        ("c++", Some(Preprocessable(Language::Cxx))),
        ("cuda", Some(Preprocessable(Language::Cuda))),
        ("assembler-with-cpp", Some(Preprocessable(Language::Assembly))),
        ("assembler", Some(Assembly)),
        ("none", None),
    ];
    choose("-x ", name, &choices)
}

pub fn kind_by_extension(path: &Path) -> Option<SourceKind> {
    Some(match path.extension()?.to_str()? {
        "c" | "i" | "h" => Preprocessable(Language::C),
        "cc" | "cpp" | "cxx" | "C" | "ii" => Preprocessable(Language::Cxx),
        "cu" => Preprocessable(Language::Cuda),
        "S" | "sx" => Preprocessable(Language::Assembly),
        "s" => Assembly,
        _ => return None,
    })
}

impl Source {
    /// The name of an output made from this source, in the working directory.
    pub fn with_extension(&self, extension: &str) -> PathBuf {
        Path::new(self.path.file_name().unwrap_or_default()).with_extension(extension)
    }
}
