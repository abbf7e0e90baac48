//! The preprocessor.

use std::path::Path;

use crate::{
    Options,
    diagnostics::Report,
    source::{Dependency, FileSystem},
};

/// What `-E` prints.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Listing {
    #[default]
    WithLineMarkers,
    /// `-P`.
    Plain,
    /// `-dM`: the macros defined at the end of the file.
    Macros,
}

#[derive(Debug)]
pub struct Preprocessed {
    pub text: Vec<u8>,
    pub reports: Vec<Report>,
    pub paths: Vec<Dependency>,
}

/// Runs the preprocessor alone.
pub fn preprocess(_files: &dyn FileSystem, _options: &Options, _main: &Path, _listing: Listing) -> Preprocessed {
    todo!()
}
