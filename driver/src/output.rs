//! Writing results, so that nobody ever reads half of one.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crate::Error;
use crate::signals::Deferral;

/// The permissions of a new file, before the umask.
#[derive(Clone, Copy)]
pub enum Mode {
    Data = 0o666,
    Executable = 0o777,
}

/// Replaces a regular file atomically. `-`, pipes and devices are written in place.
pub fn write(path: &Path, bytes: &[u8], mode: Mode) -> Result<(), Error> {
    let result = if path == Path::new("-") {
        io::stdout().write_all(bytes).and_then(|()| io::stdout().flush())
    } else if let Some(file) = regular_file(path) {
        replace(&file, bytes, mode)
    } else {
        File::options().append(true).open(path).and_then(|mut file| file.write_all(bytes))
    };
    result.map_err(|error| Error::io("write", path, &error))
}

/// The regular file, existing or not, that a path leads to through any symbolic links.
fn regular_file(path: &Path) -> Option<PathBuf> {
    let Ok(metadata) = fs::symlink_metadata(path) else { return Some(path.to_owned()) };
    if !metadata.is_symlink() {
        return metadata.is_file().then(|| path.to_owned());
    }
    // `/dev/stdout` and its kin stand for a descriptor that is already open, whatever it leads to.
    let folder = folder_of(path).canonicalize().ok()?;
    let is_loop = fs::metadata(path).is_err_and(|error| error.kind() != io::ErrorKind::NotFound);
    if folder.starts_with("/proc") || is_loop { None } else { regular_file(&folder.join(fs::read_link(path).ok()?)) }
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn replace(path: &Path, bytes: &[u8], mode: Mode) -> io::Result<()> {
    let _until_renamed_or_removed = Deferral::new();
    let permissions = Permissions::from_mode(mode as u32);
    let created = tempfile::Builder::new().prefix(".vcc").permissions(permissions).tempfile_in(folder_of(path));
    // The error's own text would name the temporary file.
    let mut file = created.map_err(|error| io::Error::from(error.kind()))?;
    file.as_file_mut().write_all(bytes)?;
    file.persist(path)?;
    Ok(())
}

/// Refuses an output that would overwrite one of the inputs.
pub fn check_distinct<'a>(output: &Path, mut inputs: impl Iterator<Item = &'a Path>) -> Result<(), Error> {
    use std::os::unix::fs::MetadataExt;
    let identity = |path| fs::metadata(path).ok().filter(fs::Metadata::is_file).map(|file| (file.dev(), file.ino()));
    let Some(existing) = identity(output.to_owned()) else { return Ok(()) };
    match inputs.find(|input| identity(input.to_path_buf()) == Some(existing)) {
        Some(input) => Err(Error::new(format!("the output '{}' is the input '{}'", output.display(), input.display()))),
        None => Ok(()),
    }
}
