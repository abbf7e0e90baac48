//! The side of an ordinary run of `vcc`: it finds or starts the server, and asks.

use std::os::fd::OwnedFd;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::{env, fs, io};

use vcc_frontend::source::FileSystem;

use super::address::Address;
use super::protocol::{Compiled, Job, Request, decode, encode, receive, receive_answer, send};
use super::resident::Limits;
use crate::Error;
use crate::arguments::Invocation;
use crate::files::Files;
use crate::unit::{Outcome, Unit};

const NO_SERVER: &str = "no server is running\n";

/// Whether the environment asks for the server, and its settings for it are sound.
pub fn is_wanted() -> Result<bool, Error> {
    match env::var_os("VCC_SERVER") {
        Some(value) if !value.is_empty() && value != "0" => Limits::from_environment().map(|_| true),
        _ => Ok(false),
    }
}

/// Has the server do what [`Unit::compile`] would. If it does not, for whatever reason, nothing has happened.
pub fn compile(unit: &mut Unit, invocation: &Invocation, files: &Files) -> Option<Outcome> {
    unit.memoizes(invocation).then(|| request_build(unit, invocation, files).ok())?
}

fn request_build(unit: &mut Unit, invocation: &Invocation, files: &Files) -> io::Result<Outcome> {
    let job = Job { directory: env::current_dir()?.into(), command: encode(&(&unit.source, invocation))? };
    let address = Address::find()?;
    let stream = address.connect().or_else(|_| start(&address))?;
    send(&stream, &encode(&Request::Compile { job, now: files.now() })?)?;
    let Compiled { outcome, dependencies } = decode(&receive_answer(&stream)?)?;
    unit.adopt(receive(&stream)?, dependencies);
    Ok(outcome)
}

/// The client makes the socket and hands it over, so that it can connect at once.
fn start(address: &Address) -> io::Result<UnixStream> {
    let _until_it_listens = address.lock()?;
    match address.connect() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {}
        // What a killed server leaves.
        Err(error) if error.kind() == io::ErrorKind::ConnectionRefused => fs::remove_file(&address.socket)?,
        connected => return connected,
    }
    let listener = UnixListener::bind(&address.socket)?;
    fs::set_permissions(&address.socket, fs::Permissions::from_mode(0o600))?;
    let mut server = Command::new(env::current_exe()?);
    server.arg0("vcc").arg("--server-serve").current_dir("/");
    server.stdin(OwnedFd::from(listener)).stdout(Stdio::null()).stderr(Stdio::null());
    // SAFETY: `setsid` may be called between `fork` and `exec`. In a session of its own, the build's Ctrl-C misses it.
    unsafe { server.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
    server.spawn()?;
    address.connect()
}

/// Asks a running server, and never starts one.
fn ask(request: &Request, answer: impl FnOnce(&UnixStream) -> io::Result<String>) -> Result<String, Error> {
    let asked = Address::find().and_then(|address| match address.connect() {
        Ok(stream) => send(&stream, &encode(request)?).and_then(|()| answer(&stream)),
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::ConnectionRefused) => {
            Ok(NO_SERVER.into())
        }
        Err(error) => Err(error),
    });
    asked.map_err(|error| Error::new(format!("cannot reach the server: {error}")))
}

pub fn status() -> Result<String, Error> {
    ask(&Request::Status, |stream| decode(&receive(stream)?))
}

pub fn stop() -> Result<String, Error> {
    ask(&Request::Stop, |stream| match receive(stream) {
        Err(error) if error.kind() != io::ErrorKind::UnexpectedEof => Err(error),
        _ => Ok("the server has stopped\n".into()),
    })
}
