//! Keeps the salsa inputs of one [`Unit`] in step with its files, setting only those that differ.

use std::path::{Path, PathBuf};

use salsa::Database;

use super::{Function, Unit};
use crate::{Options, diagnostics::Report, source::FileSystem};

pub struct Engine {
    unit: Unit,
}

impl Engine {
    /// Preprocesses the file and checks its file-scope declarations. Needs a stack of [`crate::STACK_SIZE`].
    pub fn open(_db: &mut dyn Database, _files: &dyn FileSystem, _options: &Options, _main: &Path) -> Self {
        todo!()
    }

    /// Reads these paths again, which are among [`Self::paths`]. Returns whether any of them really changed.
    pub fn update(&mut self, _db: &mut dyn Database, _files: &dyn FileSystem, _changed: &[PathBuf]) -> bool {
        todo!()
    }

    pub fn unit(&self) -> Unit {
        self.unit
    }

    /// The functions whose check may have to run for the next [`Self::reports`]. Asking for their
    /// [`super::function_hir`] on several threads first makes that call quick.
    pub fn unchecked_functions(&self) -> Vec<Function> {
        todo!()
    }

    /// Every diagnostic to show, in source order. The unit may be compiled if none is an error.
    pub fn reports(&mut self, _db: &dyn Database) -> Vec<Report> {
        todo!()
    }

    /// The files that were read, the main file first, and the paths that were tried and missing.
    pub fn paths(&self) -> &[crate::source::Dependency] {
        todo!()
    }
}
