//! Running other programs.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

pub fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the workspace")
}

/// The cargo that is running this task, at the top of the workspace.
pub fn cargo() -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    command.current_dir(workspace());
    command
}

/// Runs a command on this terminal, and fails if it does.
pub fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("cannot run {:?}", command.get_program()))?;
    ensure!(status.success(), "{command:?} failed ({status})");
    Ok(())
}

/// What a command prints, or an error with the most telling line of its complaint.
pub fn output(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.output().with_context(|| format!("cannot run {:?}", command.get_program()))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    let line = complaint.lines().find(|line| line.contains("error") || line.contains("panicked")).unwrap_or_default();
    ensure!(output.status.success(), "{} {line}", output.status);
    Ok(output.stdout)
}

/// Holds a command to 4 GB of memory and so many seconds of work. One that only waits is given sixty times as long.
pub fn capped(command: &mut Command, seconds: u64) -> &mut Command {
    let caps = [(libc::RLIMIT_CPU, seconds), (libc::RLIMIT_AS, 4 << 30), (libc::RLIMIT_CORE, 0)];
    let apply = move || {
        for (resource, cap) in caps {
            // SAFETY: the structure outlives the call.
            if unsafe { libc::setrlimit(resource, &libc::rlimit { rlim_cur: cap, rlim_max: cap }) } != 0 {
                return Err(io::Error::last_os_error());
            }
        }
        // SAFETY: it only sets a timer, which the new program inherits.
        unsafe { libc::alarm(60 * seconds as u32) };
        Ok(())
    };
    // SAFETY: `apply` makes only system calls.
    unsafe { command.pre_exec(apply) }
}

/// The compiler that was asked for, or else a fresh release build.
pub fn compiler(asked: Option<PathBuf>) -> Result<PathBuf> {
    match asked {
        Some(vcc) => Ok(std::path::absolute(vcc)?),
        None => {
            run(cargo().args(["build", "--release", "--package=vcc"])).map(|()| workspace().join("target/release/vcc"))
        }
    }
}
