//! The time of a whole `vcc -c` command that the compile server answers.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::edits::{HEADING, call_sites, flip_digit, print_row};
use crate::crates;
use crate::process::run;

const ARGUMENTS: [&str; 4] = ["-O2", "-w", "-c", "input.c"];

pub fn sqlite(vcc: &Path, edits: usize) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let command = |program: &Path| {
        let mut command = Command::new(program);
        command.current_dir(&folder).env("XDG_RUNTIME_DIR", folder.path()).env_remove("VCC_SERVER");
        command
    };
    let timed = |command: &mut Command| -> Result<(Duration, bool)> {
        let start = Instant::now();
        let status = command.args(ARGUMENTS).output()?.status;
        Ok((start.elapsed(), status.success()))
    };
    let served = || timed(command(vcc).env("VCC_SERVER", "1").env("VCC_SERVER_IDLE", "60"));
    let (source, object) = (folder.path().join("input.c"), folder.path().join("input.o"));
    let mut text = fs::read_to_string(crates::sqlite()?)?;
    fs::write(&source, &text)?;
    let (clang, _) = timed(&mut command(Path::new("clang-22")))?;
    ensure!(served()?.1, "the first build failed");

    let sites = call_sites(&text, 0..text.len());
    let (mut times, mut output) = (Vec::new(), fs::read(&object)?);
    for attempt in 0..edits * 10 {
        let at = *sites.get(attempt * 7919 % sites.len().max(1)).context("there is no call to edit")?;
        flip_digit(&mut text, at);
        fs::write(&source, &text)?;
        match served()? {
            (time, true) => {
                // An edit to code that `#if` leaves out changes nothing, and is not counted.
                let previous = std::mem::replace(&mut output, fs::read(&object)?);
                times.extend((previous != output).then_some(time));
            }
            // The argument was a null pointer.
            (_, false) => flip_digit(&mut text, at),
        }
        if times.len() == edits {
            break;
        }
    }
    run(command(vcc).arg("--server-stop"))?;
    fs::write(&source, &text)?;
    ensure!(timed(&mut command(vcc))?.1 && fs::read(&object)? == output, "a cold build gives other bytes");

    println!("\nsqlite3.c through the server: clang {} ms.\n\n{HEADING}", clang.as_millis());
    print_row("One call's argument", times, clang)
}
