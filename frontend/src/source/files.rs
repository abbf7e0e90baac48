//! The front end's only view of the outside world.

use std::{
    fmt, io,
    ops::Deref,
    path::{Path, PathBuf},
    sync::Arc,
};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The shared, immutable bytes of a file: owned, mapped or built in.
#[derive(Clone)]
pub struct SourceBytes(Arc<dyn AsRef<[u8]> + Send + Sync>);

impl SourceBytes {
    pub fn new(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Self {
        Self(Arc::new(bytes))
    }
}

impl Deref for SourceBytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        (*self.0).as_ref()
    }
}

impl PartialEq for SourceBytes {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || **self == **other
    }
}

impl Eq for SourceBytes {}

impl Serialize for SourceBytes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (**self).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for SourceBytes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::<u8>::deserialize(deserializer).map(Self::new)
    }
}

impl fmt::Debug for SourceBytes {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "[{} bytes]", self.len())
    }
}

/// Whether a failure to read means only that there is no such file, which sends an include search on.
pub fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory | io::ErrorKind::IsADirectory)
}

/// Supplies source files. Paths are as the user wrote them, joined to include directories, and not normalised.
pub trait FileSystem {
    /// Reads a whole file. `NotFound`, `NotADirectory` and `IsADirectory` send an include search on to the next
    /// directory; any other error is reported.
    fn read(&self, path: &Path) -> io::Result<SourceBytes>;

    /// A path that is the same for every way of naming one file, which is what `#pragma once` compares.
    fn identity(&self, path: &Path) -> PathBuf {
        path.to_owned()
    }

    /// Seconds since 1970 for `__DATE__` and `__TIME__`.
    fn now(&self) -> u64 {
        0
    }
}

/// Files held in memory.
#[derive(Clone, Debug, Default)]
pub struct MemoryFileSystem(pub FxHashMap<PathBuf, SourceBytes>);

impl MemoryFileSystem {
    pub fn set(&mut self, path: impl Into<PathBuf>, bytes: impl Into<Vec<u8>>) {
        self.0.insert(path.into(), SourceBytes::new(bytes.into()));
    }
}

impl FileSystem for MemoryFileSystem {
    fn read(&self, path: &Path) -> io::Result<SourceBytes> {
        self.0.get(path).cloned().ok_or_else(|| io::ErrorKind::NotFound.into())
    }
}

/// A path whose contents, or absence, the compilation depends on. Bundled headers are not among them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dependency {
    pub path: PathBuf,
    pub exists: bool,
    pub is_system: bool,
}
