//! Reading sources.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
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
    client: Option<Client>,
}

/// The process that the server reads files for.
#[derive(Debug)]
struct Client {
    directory: PathBuf,
    now: u64,
    met_private_file: AtomicBool,
}

impl Client {
    /// Pipes, devices and the names of descriptors give this process something else than they would give the client.
    fn locate(&self, path: &Path) -> io::Result<PathBuf> {
        let located = self.directory.join(path);
        let is_special = located.metadata().is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir());
        if is_special || path == Path::new("-") || ["/dev/fd", "/proc"].iter().any(|it| located.starts_with(it)) {
            self.met_private_file.store(true, Ordering::Relaxed);
            return Err(io::ErrorKind::Unsupported.into());
        }
        Ok(located)
    }
}

impl Files {
    pub fn for_one_build() -> Files {
        Files { may_map: true, ..Files::default() }
    }

    /// The disk as a process in this directory sees it, at this time.
    pub fn for_client(directory: PathBuf, now: u64) -> Files {
        Files { client: Some(Client { directory, now, met_private_file: false.into() }), ..Files::default() }
    }

    /// Whether a file was asked for that only the client can read.
    pub fn met_private_file(&self) -> bool {
        self.client.as_ref().is_some_and(|client| client.met_private_file.load(Ordering::Relaxed))
    }

    fn locate<'a>(&self, path: &'a Path) -> io::Result<Cow<'a, Path>> {
        self.client.as_ref().map_or(Ok(path.into()), |client| client.locate(path).map(Cow::from))
    }
}

impl FileSystem for Files {
    fn read(&self, path: &Path) -> io::Result<SourceBytes> {
        if let Some(bytes) = self.in_memory.get(path) {
            return Ok(bytes.clone());
        }
        let path = self.locate(path)?;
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
        self.locate(path).and_then(|path| path.canonicalize()).unwrap_or_else(|_| path.to_owned())
    }

    fn now(&self) -> u64 {
        if let Some(client) = &self.client {
            return client.now;
        }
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
