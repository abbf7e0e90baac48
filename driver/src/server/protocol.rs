//! What a client and its server say. Both are the same build, so none of this is a stored or public format.
//!
//! A connection carries one request and its answer, as frames that start with their length. Empty frames are heartbeats.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use vcc_frontend::source::Dependency;

use crate::unit::Outcome;

/// How often a busy server shows that it is alive, and learns whether its client is.
pub const HEARTBEAT: Duration = Duration::from_millis(250);
/// How long either end waits for a frame.
pub const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Answered with a [`Compiled`] and a frame that holds the output, or not at all. `now` is the time for `__TIME__`.
    Compile { job: Job, now: u64 },
    /// Answered with lines for people.
    Status,
    /// Answered by the end of the process.
    Stop,
}

/// All that decides a unit's output, other than the files that it reads.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Job {
    pub directory: OsString,
    /// The source and its invocation, encoded.
    pub command: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
pub struct Compiled {
    pub outcome: Outcome,
    pub dependencies: Vec<Dependency>,
}

pub fn encode(message: &impl Serialize) -> io::Result<Vec<u8>> {
    postcard::to_stdvec(message).map_err(io::Error::other)
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> io::Result<T> {
    postcard::from_bytes(bytes).map_err(io::Error::other)
}

pub fn send(mut stream: &UnixStream, frame: &[u8]) -> io::Result<()> {
    stream.write_all(&(frame.len() as u64).to_le_bytes())?;
    stream.write_all(frame)
}

pub fn receive(mut stream: &UnixStream) -> io::Result<Vec<u8>> {
    let (mut length, mut frame) = ([0; 8], Vec::new());
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.read_exact(&mut length)?;
    let length = u64::from_le_bytes(length);
    frame.try_reserve_exact(length as usize)?;
    if stream.take(length).read_to_end(&mut frame)? as u64 == length {
        Ok(frame)
    } else {
        Err(io::ErrorKind::UnexpectedEof.into())
    }
}

/// The next frame that is not a heartbeat.
pub fn receive_answer(stream: &UnixStream) -> io::Result<Vec<u8>> {
    loop {
        let frame = receive(stream)?;
        if !frame.is_empty() {
            return Ok(frame);
        }
    }
}
