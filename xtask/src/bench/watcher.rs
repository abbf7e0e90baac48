//! A `vcc --watch` process, timed from outside.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

pub struct Watcher {
    process: Child,
    lines: BufReader<ChildStdout>,
    folder: TempDir,
    /// How long the first build took.
    pub cold: Duration,
}

pub struct Rebuild {
    pub time: Duration,
    pub is_ok: bool,
    pub recompiled: usize,
}

impl Watcher {
    pub fn start(vcc: &Path, flags: &[&str], text: &str) -> Result<Watcher> {
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join("input.c"), text)?;
        let mut command = Command::new(vcc);
        command.args(["--watch", "--message-format=json", "input.c"]).args(flags).current_dir(&folder);
        let start = Instant::now();
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let lines = BufReader::new(process.stdout.take().expect("the output is piped"));
        let mut watcher = Watcher { process, lines, folder, cold: Duration::ZERO };
        let first = watcher.next_build(start)?;
        ensure!(first.is_ok, "the first build failed");
        watcher.cold = first.time;
        Ok(watcher)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn next_build(&mut self, start: Instant) -> Result<Rebuild> {
        let mut line = String::new();
        ensure!(self.lines.read_line(&mut line)? > 0, "the watcher exited");
        let time = start.elapsed();
        let report: serde_json::Value = serde_json::from_str(&line)?;
        Ok(Rebuild {
            time,
            is_ok: report["ok"] == true,
            recompiled: report["recompiled"].as_array().map_or(0, Vec::len),
        })
    }

    /// Saves a text that differs from the last one by a rename, as editors do, and waits for the output.
    pub fn save(&mut self, text: &str) -> Result<Rebuild> {
        fs::write(self.path("input.tmp"), text)?;
        let start = Instant::now();
        fs::rename(self.path("input.tmp"), self.path("input.c"))?;
        self.next_build(start)
    }

    pub fn resident_megabytes(&self) -> Result<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.process.id()))?;
        let kilobytes = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.split_whitespace().next());
        Ok(kilobytes.context("the kernel gives no resident size")?.parse::<f64>()? / 1024.0)
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}
