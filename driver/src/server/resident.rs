//! The server's process: it answers each connection on a thread, and ends when it is idle, stopped or out of date.

use std::convert::Infallible;
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::SeqCst};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use std::{env, fs, io, process, thread};

use super::address::{Address, of_same_user};
use super::protocol::{HEARTBEAT, Job, PATIENCE, Request, decode, encode, receive, send};
use super::units::{Units, resident_size};
use crate::database::Interrupt;
use crate::render::printable;
use crate::{Error, heap};

const MEGABYTE: u64 = 1 << 20;
/// How often the server asks itself whether it should end.
const TICK: Duration = Duration::from_secs(1);

pub struct Limits {
    memory: u64,
    idle: Duration,
}

impl Limits {
    pub fn from_environment() -> Result<Limits, Error> {
        let number = |name: &str, unit: &str, default: u32| {
            let Some(value) = env::var_os(name) else { return Ok(u64::from(default)) };
            let number = value.to_string_lossy().parse::<u32>();
            number.map(u64::from).map_err(|_| Error::new(format!("{name} must be a number of {unit}")))
        };
        Ok(Limits {
            memory: number("VCC_SERVER_MEMORY", "megabytes", 2048)? * MEGABYTE,
            idle: Duration::from_secs(number("VCC_SERVER_IDLE", "seconds", 1800)?),
        })
    }
}

struct Server {
    address: Address,
    /// Tells its socket from a later one at the same path.
    inode: u64,
    limits: Limits,
    units: Units,
    builds: AtomicU64,
    builds_in_hand: AtomicUsize,
    last_build: Mutex<Instant>,
}

/// Serves the socket that is its standard input.
pub fn serve() -> Result<Infallible, Error> {
    // SAFETY: nothing here owns a descriptor yet. Those of the build, such as make's job pipe, must not stay open.
    unsafe { libc::syscall(libc::SYS_close_range, 3, libc::c_uint::MAX, 0) };
    let limits = Limits::from_environment()?;
    listen(limits).map_err(|error| Error::new(format!("cannot serve: {error}; VCC_SERVER=1 starts the server")))
}

fn listen(limits: Limits) -> io::Result<Infallible> {
    let listener = UnixListener::from(io::stdin().as_fd().try_clone_to_owned()?);
    let address = Address::of(listener.local_addr()?.as_pathname().unwrap_or(Path::new("")))?;
    let server = Arc::new(Server {
        inode: fs::metadata(&address.socket)?.ino(),
        address,
        limits,
        units: Units::default(),
        builds: AtomicU64::new(0),
        builds_in_hand: AtomicUsize::new(0),
        last_build: Mutex::new(Instant::now()),
    });
    let watched = server.clone();
    thread::Builder::new().spawn(move || watched.end_when_unneeded())?;
    loop {
        // A client that is turned away compiles by itself.
        let (stream, server) = (listener.accept()?.0, server.clone());
        _ = thread::Builder::new().spawn(move || server.answer(&of_same_user(stream)?));
    }
}

impl Server {
    fn answer(&self, stream: &UnixStream) -> io::Result<()> {
        stream.set_write_timeout(Some(PATIENCE))?;
        match decode(&receive(stream)?)? {
            Request::Compile { job, now } => {
                self.builds_in_hand.fetch_add(1, SeqCst);
                let compiled = self.compile(stream, job, now);
                self.units.evict(self.limits.memory);
                *self.last_build.lock().expect("no holder of the lock panics") = Instant::now();
                self.builds_in_hand.fetch_sub(1, SeqCst);
                compiled
            }
            Request::Status => send(stream, &encode(&self.status()?)?),
            Request::Stop => self.end(),
        }
    }

    fn compile(&self, stream: &UnixStream, job: Job, now: u64) -> io::Result<()> {
        let (interrupt, (finished, wait)) = (&Interrupt::default(), channel::<()>());
        let (compiled, output) = thread::scope(|scope| {
            thread::Builder::new().spawn_scoped(scope, move || {
                while wait.recv_timeout(HEARTBEAT) == Err(RecvTimeoutError::Timeout) {
                    interrupt.set(send(stream, &[]).is_err());
                }
            })?;
            let _until_compiled = finished;
            self.units.compile(job, now, interrupt)
        })?;
        let answer = encode(&compiled)?;
        self.builds.fetch_add(1, SeqCst);
        send(stream, &answer)?;
        send(stream, &output)?;
        if compiled.outcome.read_whole_unit {
            heap::trim();
        }
        Ok(())
    }

    fn status(&self) -> io::Result<String> {
        let lines = [
            format!("process: {}", process::id()),
            format!("socket: {}", self.address.socket.display()),
            format!("builds: {} done, {} running", self.builds.load(SeqCst), self.builds_in_hand.load(SeqCst)),
            format!("memory: {} MB of {} MB", resident_size()? / MEGABYTE, self.limits.memory / MEGABYTE),
            format!("exits when idle for: {} s", self.limits.idle.as_secs()),
        ];
        let sources = self.units.sources().into_iter().map(|path| format!("holds: {}", path.display()));
        Ok(lines.into_iter().chain(sources).map(|line| format!("{}\n", printable(line.as_bytes()))).collect())
    }

    fn has_its_socket(&self) -> bool {
        fs::metadata(&self.address.socket).is_ok_and(|socket| socket.ino() == self.inode)
    }

    /// No client can come once the socket or the program has been replaced.
    fn end_when_unneeded(&self) -> ! {
        loop {
            thread::sleep(TICK);
            let idle = self.last_build.lock().expect("no holder of the lock panics").elapsed();
            let is_reachable = self.has_its_socket() && env::current_exe().is_ok_and(|program| program.exists());
            if self.builds_in_hand.load(SeqCst) == 0 && (idle >= self.limits.idle || !is_reachable) {
                self.end()
            }
        }
    }

    fn end(&self) -> ! {
        let _until_the_end = self.address.lock();
        if self.has_its_socket() {
            _ = fs::remove_file(&self.address.socket);
        }
        process::exit(0)
    }
}
