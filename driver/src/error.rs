//! Failures that have no place in a source file.

use std::path::Path;
use std::{fmt, io};

/// Why a command line or a build step failed, in words for the user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(String);

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Error {
        Error(message.into())
    }

    pub(crate) fn io(action: &str, path: &Path, error: &io::Error) -> Error {
        Error(format!("cannot {action} '{}': {error}", path.display()))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}
