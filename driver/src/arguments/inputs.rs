//! The files on the command line, and what is in each.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use vcc_frontend::options::Language;

use super::ignored::listed;
use super::settings::choose;
use crate::Error;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    Source(Source),
    /// An object or a library.
    Linker(OsString),
    /// A word that the linker gets in this position.
    LinkerOption(OsString),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    pub path: PathBuf,
    pub kind: SourceKind,
    /// Whether it is what `-E` printed.
    pub is_preprocessed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SourceKind {
    Preprocessable(Language),
    Assembly,
}

use SourceKind::{Assembly, Preprocessable};

/// A name for `-x`, the extensions that imply it, the kind of source, and whether that is what `-E` printed.
#[derive(Clone, Copy)]
pub struct SourceType(&'static str, &'static str, SourceKind, bool);

pub const C: SourceType = SourceType("c", "c h", Preprocessable(Language::C), false);

const TYPES: [SourceType; 8] = [
    C,
    SourceType("cpp-output", "i", Preprocessable(Language::C), true),
    SourceType("c++", "cc cpp cxx C", Preprocessable(Language::Cxx), false),
    SourceType("c++-cpp-output", "ii", Preprocessable(Language::Cxx), true),
    SourceType("cuda", "cu", Preprocessable(Language::Cuda), false),
    SourceType("cuda-cpp-output", "cui", Preprocessable(Language::Cuda), true),
    SourceType("assembler-with-cpp", "S sx", Preprocessable(Language::Assembly), false),
    SourceType("assembler", "s", Assembly, false),
];

impl SourceType {
    /// The type that `-x` names; `none` goes back to file extensions.
    pub fn named(name: &str) -> Result<Option<SourceType>, Error> {
        let choices: Vec<_> = TYPES.iter().map(|&it| (it.0, Some(it))).chain([("none", None)]).collect();
        choose("-x ", name, &choices)
    }

    pub fn by_extension(path: &Path) -> Option<SourceType> {
        let extension = path.extension()?.to_str()?;
        TYPES.into_iter().find(|it| listed(it.1, extension))
    }
}

impl Source {
    pub fn new(path: PathBuf, SourceType(_, _, kind, is_preprocessed): SourceType) -> Source {
        Source { path, kind, is_preprocessed }
    }

    pub fn is_assembly(&self) -> bool {
        matches!(self.kind, Assembly | Preprocessable(Language::Assembly))
    }

    /// What `-x` calls its type.
    pub fn language_name(&self) -> &'static str {
        TYPES.iter().find(|it| (it.2, it.3) == (self.kind, self.is_preprocessed)).map_or("none", |it| it.0)
    }

    /// The name of an output made from this source, in the working directory.
    pub fn with_extension(&self, extension: &str) -> PathBuf {
        Path::new(self.path.file_name().unwrap_or_default()).with_extension(extension)
    }
}
