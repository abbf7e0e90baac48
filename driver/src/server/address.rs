//! Where a server listens: a socket in a folder of the user's alone, named after all that it must share with its clients.

use std::fs::{self, DirBuilder, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::{env, io};

use rustix::net::sockopt::socket_peercred;
use rustix::process::{getegid, geteuid, getgroups};

pub struct Address {
    folder: PathBuf,
    pub socket: PathBuf,
}

impl Address {
    /// The address for this build of vcc, this user and this view of the file system. Makes its folder.
    pub fn find() -> io::Result<Address> {
        let base = env::var_os("XDG_RUNTIME_DIR").filter(|folder| !folder.is_empty());
        let folder = base.map_or_else(env::temp_dir, PathBuf::from).join(format!("vcc-{}", geteuid().as_raw()));
        let folder = std::path::absolute(folder)?;
        let in_folder = |error: io::Error| io::Error::new(error.kind(), format!("'{}': {error}", folder.display()));
        make_private(&folder).map_err(in_folder)?;
        Ok(Address { socket: folder.join(socket_name()?), folder })
    }

    /// Held while a socket is made or removed, so that racing clients start one server.
    pub fn lock(&self) -> io::Result<File> {
        let folder = File::open(&self.folder)?;
        folder.lock().map(|()| folder)
    }

    pub fn connect(&self) -> io::Result<UnixStream> {
        UnixStream::connect(&self.socket).and_then(of_same_user)
    }

    /// The address of a server that was handed this socket, unless a different build made it.
    pub fn of(socket: &Path) -> io::Result<Address> {
        match socket.parent() {
            Some(folder) if socket.ends_with(socket_name()?) => {
                Ok(Address { folder: folder.into(), socket: socket.into() })
            }
            _ => Err(io::Error::other("the socket is not this build's")),
        }
    }
}

fn make_private(folder: &Path) -> io::Result<()> {
    match DirBuilder::new().mode(0o700).create(folder) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => return Err(error),
        _ => {}
    }
    let metadata = fs::symlink_metadata(folder)?;
    if metadata.is_dir() && metadata.uid() == geteuid().as_raw() && metadata.mode() & 0o077 == 0 {
        Ok(())
    } else {
        Err(io::Error::other("it must be a folder of yours that nobody else can enter"))
    }
}

/// A client in a container, a chroot or other groups could see other files than the server does.
fn socket_name() -> io::Result<String> {
    let (program, root) = (fs::metadata("/proc/self/exe")?, fs::metadata("/")?);
    let mut hasher = DefaultHasher::new();
    (program.dev(), program.ino(), program.len(), program.modified()?).hash(&mut hasher);
    (root.dev(), root.ino(), fs::read_link("/proc/self/ns/mnt")?, getegid(), getgroups()?).hash(&mut hasher);
    Ok(format!("{:016x}.socket", hasher.finish()))
}

/// Both ends check this, since the folder's own folder may not be the user's.
pub fn of_same_user(stream: UnixStream) -> io::Result<UnixStream> {
    if socket_peercred(&stream)?.uid == geteuid() {
        Ok(stream)
    } else {
        Err(io::Error::new(io::ErrorKind::PermissionDenied, "the socket's other end is another user's"))
    }
}
