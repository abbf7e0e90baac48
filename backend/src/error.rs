//! The one way a back end refuses its input.

use std::fmt;

/// Why a function or a module cannot be compiled, in words for the user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CodegenError(pub String);

impl CodegenError {
    pub fn new(message: impl Into<String>) -> Self {
        CodegenError(message.into())
    }
}

impl fmt::Display for CodegenError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for CodegenError {}
