//! `--run`: a shell command in a process group of its own, so that stopping it stops all that it started.

use std::ffi::OsStr;
use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc::{Receiver, channel};
use std::thread;
use std::time::{Duration, Instant};

use crate::Error;

/// How long a command may take to clean up after `SIGTERM`.
const GRACE: Duration = Duration::from_millis(250);
/// Waits in the command's group for its input to close, as it does however vcc ends, and then kills the group.
const KEEPER: &str = "trap '' TERM INT HUP; read line; kill -KILL 0";

/// A command that was started. Dropping it kills whatever is left of it.
pub struct Run {
    group: libc::pid_t,
    keeper: Child,
    /// Raised by whichever comes first: the command's own end, or [`Run::stop`].
    is_over: Arc<AtomicBool>,
    /// Disconnects once the shell has ended, and its end has been reported.
    ended: Receiver<()>,
}

impl Run {
    /// Calls `on_exit` from another thread, unless the command is stopped first.
    pub fn start(
        command: &OsStr,
        directory: &Path,
        output: Stdio,
        on_exit: impl FnOnce(ExitStatus, Duration) + Send + 'static,
    ) -> Result<Run, Error> {
        let failure = |error: io::Error| Error::io("run", Path::new(command), &error);
        let start = Instant::now();
        // Outside the foreground group, a read of the terminal would only suspend it.
        let mut shell = (shell_command(command, 0).current_dir(directory).stdin(Stdio::null()).stdout(output))
            .spawn()
            .map_err(failure)?;
        let group = shell.id() as libc::pid_t;
        let keeper = (shell_command(KEEPER.as_ref(), group).stdin(Stdio::piped()).stdout(Stdio::null()))
            .spawn()
            .inspect_err(|_| signal(group, libc::SIGKILL))
            .map_err(failure)?;
        let (is_over, (running, ended)) = (Arc::new(AtomicBool::new(false)), channel());
        let run = Run { group, keeper, is_over: is_over.clone(), ended };
        let wait = move || {
            if let Ok(status) = shell.wait()
                && !is_over.swap(true, SeqCst)
            {
                on_exit(status, start.elapsed());
            }
            drop(running);
        };
        thread::Builder::new().spawn(wait).map_err(failure)?;
        Ok(run)
    }

    /// Returns whether the command was still running.
    pub fn stop(self) -> bool {
        !self.is_over.swap(true, SeqCst)
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        self.is_over.store(true, SeqCst);
        // The keeper is reaped last, so until then the group's number cannot pass to another process.
        signal(self.group, libc::SIGTERM);
        _ = self.ended.recv_timeout(GRACE);
        signal(self.group, libc::SIGKILL);
        _ = self.keeper.wait();
    }
}

fn shell_command(script: &OsStr, group: libc::pid_t) -> Command {
    let mut command = Command::new("/bin/sh");
    command.arg("-c").arg(script).process_group(group);
    command
}

fn signal(group: libc::pid_t, signal: libc::c_int) {
    // SAFETY: this only sends a signal, and only to a group that vcc made.
    unsafe { libc::killpg(group, signal) };
}
