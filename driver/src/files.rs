//! Reading sources.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::SystemTime;

use memmap2::Mmap;
use rustc_hash::FxHashMap;
use vcc_frontend::source::{FileSystem, SourceBytes};

/// Below this size a read is quicker than a mapping.
const MAPPING_THRESHOLD: u64 = 256 << 10;
/// Also ends the reading of an endless file.
const MAX_SOURCE_SIZE: u64 = 1 << 30;

/// The disk, under any files that were set from memory.
#[derive(Debug, Default)]
pub struct Files {
    /// Only a process that builds once may map a source: a mapping shows later writes, and faults once it is truncated.
    pub may_map: bool,
    pub in_memory: FxHashMap<PathBuf, SourceBytes>,
    standard_input: OnceLock<SourceBytes>,
}

impl Files {
    pub fn for_one_build() -> Files {
        Files { may_map: true, ..Files::default() }
    }
}

impl FileSystem for Files {
    fn read(&self, path: &Path) -> io::Result<SourceBytes> {
        if let Some(bytes) = self.in_memory.get(path) {
            return Ok(bytes.clone());
        }
        if path == Path::new("-") {
            let bytes = self.standard_input.get().cloned().map_or_else(|| read_all(io::stdin(), 0), Ok)?;
            return Ok(self.standard_input.get_or_init(|| bytes).clone());
        }
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        if self.may_map && (MAPPING_THRESHOLD..=MAX_SOURCE_SIZE).contains(&size) {
            // SAFETY: the bytes change only if another process writes the source during this one build.
            return Ok(SourceBytes::new(unsafe { Mmap::map(&file) }?));
        }
        read_all(file, size)
    }

    fn identity(&self, path: &Path) -> PathBuf {
        path.canonicalize().unwrap_or_else(|_| path.to_owned())
    }

    fn now(&self) -> u64 {
        let reproducible = std::env::var("SOURCE_DATE_EPOCH").ok().and_then(|seconds| seconds.parse().ok());
        reproducible.unwrap_or_else(|| SystemTime::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_secs()))
    }
}

fn read_all(reader: impl Read, expected_size: u64) -> io::Result<SourceBytes> {
    let mut bytes = Vec::with_capacity(expected_size.min(MAX_SOURCE_SIZE) as usize + 1);
    if reader.take(MAX_SOURCE_SIZE + 1).read_to_end(&mut bytes)? as u64 > MAX_SOURCE_SIZE {
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, "a source file may hold at most 1 GiB"));
    }
    Ok(SourceBytes::new(bytes))
}
