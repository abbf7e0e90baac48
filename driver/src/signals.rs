//! Ends the process cleanly on a signal: with a message, and with no temporary file left behind.

use std::sync::atomic::{AtomicI32, AtomicUsize, Ordering::SeqCst};

use libc::c_int;

/// How many [`Deferral`]s exist.
static DEFERRALS: AtomicUsize = AtomicUsize::new(0);
/// A signal that arrived during one, or zero.
static PENDING: AtomicI32 = AtomicI32::new(0);

/// Holds off Ctrl-C and its kin until it is dropped. Declare it so that it outlives a temporary file.
pub struct Deferral(());

impl Deferral {
    pub fn new() -> Deferral {
        DEFERRALS.fetch_add(1, SeqCst);
        Deferral(())
    }
}

impl Drop for Deferral {
    fn drop(&mut self) {
        if DEFERRALS.fetch_sub(1, SeqCst) == 1 && PENDING.load(SeqCst) != 0 {
            interrupted(PENDING.load(SeqCst));
        }
    }
}

fn say(message: &str) {
    // SAFETY: `write` may be called in a signal handler, and the buffer is valid.
    unsafe { libc::write(libc::STDERR_FILENO, message.as_ptr().cast(), message.len()) };
}

extern "C" fn interrupted(signal: c_int) {
    PENDING.store(signal, SeqCst);
    if DEFERRALS.load(SeqCst) == 0 {
        say("vcc: interrupted\n");
        // SAFETY: both may be called in a signal handler. Dying of the signal tells `make` and the shell to stop too.
        unsafe {
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
    }
}

extern "C" fn truncated(_: c_int) {
    say("vcc: error: a source file was truncated while it was being read\n");
    // SAFETY: `_exit` may be called in a signal handler. No temporary file exists while sources are read.
    unsafe { libc::_exit(1) }
}

/// Lets the write that passed the limit on file sizes fail with an error instead.
extern "C" fn file_too_large(_: c_int) {}

pub fn install() {
    let handlers: [(c_int, extern "C" fn(c_int)); 5] = [
        (libc::SIGINT, interrupted),
        (libc::SIGTERM, interrupted),
        (libc::SIGHUP, interrupted),
        (libc::SIGBUS, truncated),
        (libc::SIGXFSZ, file_too_large),
    ];
    for (signal, handler) in handlers {
        // SAFETY: the handlers touch only atomics and make only calls that are safe in one.
        unsafe {
            if libc::signal(signal, handler as libc::sighandler_t) == libc::SIG_IGN {
                libc::signal(signal, libc::SIG_IGN);
            }
        }
    }
}
