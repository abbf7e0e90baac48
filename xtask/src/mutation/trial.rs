//! One run of vcc in a folder of its own, under caps on time and memory, and the promises that it must keep.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::{fs, io};

use anyhow::{Context, Result};
use bstr::ByteSlice;

use super::tokens;
use crate::process::capped;

const CPU_SECONDS: u64 = 10;
/// How many runs may be spent on making a finding smaller.
const REDUCTION_RUNS: usize = 250;
const TOO_SLOW: &str = "it did not finish in time";
/// How the back end says that it cannot compile what the front end accepted.
const GAPS: [&str; 2] = ["the target has no instruction for", "no instruction of this target"];

#[derive(Clone)]
pub struct Trial {
    /// The first is the damaged one.
    pub files: Vec<(&'static str, Vec<u8>)>,
    pub arguments: Vec<Vec<u8>>,
    /// The file that must exist exactly if vcc succeeds.
    pub output: Option<&'static str>,
}

#[derive(PartialEq, Eq)]
pub enum Verdict {
    Accepted,
    Refused,
    /// What went wrong, in words that are the same for faults of one kind.
    Fault(String),
}

impl Trial {
    /// Compiles one source, given flags with spaces between them.
    pub fn compile(name: &'static str, text: Vec<u8>, flags: &str) -> Trial {
        let arguments = flags.split_whitespace().chain([name, "-o", "output"]).map(Vec::from).collect();
        Trial { files: vec![(name, text)], arguments, output: Some("output") }
    }

    pub fn write_files(&self, folder: &Path) -> io::Result<()> {
        self.files.iter().try_for_each(|(name, bytes)| fs::write(folder.join(name), bytes))
    }

    /// A shell script that repeats the run with `$VCC`.
    pub fn script(&self) -> Vec<u8> {
        let quoted = self.arguments.iter().map(|word| [&b" '"[..], &word.replace("'", r"'\''"), b"'"].concat());
        br#"cd "$(dirname "$0")" && PATH=none "$VCC""#.iter().copied().chain(quoted.flatten()).chain(*b"\n").collect()
    }

    /// vcc inherits no environment and finds no other program, so it touches nothing outside its folder.
    pub fn run(&self, vcc: &Path) -> Result<Verdict> {
        let scratch = tempfile::tempdir()?;
        let folder = scratch.path();
        self.write_files(folder)?;
        let mut command = Command::new(vcc);
        command.args(self.arguments.iter().map(|word| OsStr::from_bytes(word))).current_dir(folder);
        command.env_clear().env("PATH", folder.join("no programs")).env("TMPDIR", folder).env("HOME", folder);
        capped(&mut command, CPU_SECONDS);
        let ended = command.stdin(Stdio::null()).stdout(Stdio::null()).output().context("cannot run vcc")?;
        Ok(match crash(&ended).or(self.broken_promise(&ended, folder)?.map(String::from)) {
            Some(kind) => Verdict::Fault(kind),
            None if ended.status.success() => Verdict::Accepted,
            None => Verdict::Refused,
        })
    }

    fn broken_promise(&self, ended: &Output, folder: &Path) -> Result<Option<&'static str>> {
        let mentions = |word| self.arguments.iter().chain([&self.files[0].1]).any(|text| text.contains_str(word));
        let is_temporary = |name: &[u8]| name.starts_with(b".vcc") || name.starts_with(b"vcc");
        let has_output = self.output.map(|name| folder.join(name).exists());
        let is_control = |character: char| character.is_control() && !matches!(character, '\n' | '\t');
        let is_changed = |(name, bytes): &(_, Vec<u8>)| fs::read(folder.join(name)).ok().as_ref() != Some(bytes);
        Ok(if fs::read_dir(folder)?.flatten().any(|entry| is_temporary(entry.file_name().as_bytes())) {
            Some("it left a temporary file")
        } else if has_output.is_some_and(|exists| exists != ended.status.success()) {
            Some("its output and its exit status disagree")
        } else if !ended.status.success() && !ended.stderr.contains_str("error") {
            Some("it failed without saying why")
        } else if ended.stderr.chars().any(is_control) && !mentions("color") {
            Some("it sent a control character to the terminal")
        } else if self.output.is_some() && self.files.iter().any(is_changed) {
            Some("it changed an input")
        } else {
            None
        })
    }

    /// The same fault from fewer lines and tokens of the damaged file.
    pub fn reduced(mut self, vcc: &Path, kind: &str) -> Result<Trial> {
        let mut runs_left = if kind == TOO_SLOW { 0 } else { REDUCTION_RUNS };
        for by_lines in [true, false] {
            let text = self.files[0].1.clone();
            let mut pieces = if by_lines { text.lines_with_terminator().collect() } else { tokens::split(&text) };
            let (mut width, mut start) = (pieces.len() / 2, 0);
            while width > 0 && runs_left > 0 {
                let rest = [&pieces[..start], &pieces[pieces.len().min(start + width)..]].concat();
                self.files[0].1 = rest.concat();
                runs_left -= 1;
                if self.run(vcc)? == Verdict::Fault(kind.into()) {
                    pieces = rest
                } else {
                    start += width
                }
                if start >= pieces.len() {
                    (width, start) = (width / 2, 0);
                }
            }
            self.files[0].1 = pieces.concat();
        }
        Ok(self)
    }
}

fn crash(ended: &Output) -> Option<String> {
    let said = &ended.stderr;
    if let Some((_, rest)) = said.split_once_str("panicked at ") {
        return Some(format!(
            "a panic at {}",
            rest.split_str(" ").next().and_then(|word| word.lines().next()).unwrap_or_default().as_bstr()
        ));
    }
    match (ended.status.code(), ended.status.signal()) {
        _ if said.contains_str("overflowed its stack") => Some("it overflowed its stack".into()),
        _ if said.contains_str("memory allocation of") || said.contains_str("out of memory") => {
            Some("it ran out of memory".into())
        }
        _ if let Some((_, gap)) = GAPS.iter().find_map(|gap| said.split_once_str(gap)) => {
            let operation = gap.split(|byte| b"(\n".contains(byte)).next().unwrap_or_default();
            Some(format!("no instruction: {}", operation.trim_ascii().as_bstr()))
        }
        _ if said.contains_str("internal error") => Some("an internal error".into()),
        (Some(0 | 1), _) => None,
        (_, Some(libc::SIGKILL | libc::SIGXCPU | libc::SIGALRM)) => Some(TOO_SLOW.into()),
        _ => Some(format!("it ended with {}", ended.status)),
    }
}

/// The CPU time of all the runs so far.
pub fn cpu_seconds() -> i64 {
    // SAFETY: zeros are a valid `rusage`, and it outlives the call.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage);
        usage
    };
    usage.ru_utime.tv_sec + usage.ru_stime.tv_sec
}
