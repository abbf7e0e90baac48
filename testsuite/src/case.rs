//! One file under `cases/`: its `RUN:` lines as a shell script, and the outside tools that they need.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, io};

/// The shell functions that every case can use.
const PRELUDE: &str = include_str!("prelude.sh");
const TIME_LIMIT: &str = "300s";
/// For a run that takes every intrinsic rather than a sample.
const LONG_TIME_LIMIT: &str = "3600s";

/// Each substitution, in the order applied. The variables are set by [`Case::run`], so no path needs quoting.
const SUBSTITUTIONS: &[(&str, &str)] = &[
    ("%%", "\0"),
    ("%clang_cc1", "vcc -cc1"),
    ("%vcc", "vcc"),
    ("%execute-ptx", "execute_ptx"),
    ("%execute-", "execute "),
    ("%interoperate-", "interoperate "),
    ("%debug-", "debug "),
    ("%compare-values-", "compare_values "),
    ("%run-", "run "),
    ("%s", "\"$SOURCE\""),
    ("%S", "\"$SOURCE_FOLDER\""),
    ("%t", "\"$SCRATCH\"/t"),
    ("\0", "%"),
];

const AARCH64: &str = "aarch64-linux-gnu-gcc qemu-execve-aarch64";
const ARM: &str = "arm-linux-gnueabihf-gcc qemu-arm";

/// Programs that a command may name, and the programs behind the words of the prelude.
const TOOLS: &str = "FileCheck split-file clang-22 ld.lld llvm-as llvm-mc llvm-nm llvm-objcopy llvm-objdump llvm-readelf \
    llvm-dwarfdump ptxas csmith qemu-arm qemu-armeb aarch64-linux-gnu-gcc arm-linux-gnueabihf-gcc make cmake gdb \
    gdb-multiarch ninja meson autoreconf ccache sccache distccd";
const TOOLS_BY_WORD: &[(&str, &[&str])] = &[
    ("-aarch64", &[AARCH64]),
    ("-arm", &[ARM]),
    ("-all", &[AARCH64, ARM]),
    ("%execute-ptx", &["ptxas"]),
    ("%debug", &["gdb-multiarch", "FileCheck"]),
    ("%compare-values", &["gdb-multiarch"]),
    ("%interoperate", &["clang-22"]),
    ("--target=aarch64", &["aarch64-linux-gnu-gcc"]),
    ("aarch64-none-linux-gnu", &["aarch64-linux-gnu-gcc"]),
    ("--target=arm-", &["arm-linux-gnueabihf-gcc"]),
];

pub struct Case {
    /// The path under `cases/`.
    pub name: String,
    path: PathBuf,
    commands: Vec<String>,
}

/// The cases under `root`, in order of name. Folders named `Inputs` hold files that cases read.
pub fn discover(root: &Path) -> io::Result<Vec<Case>> {
    let (mut cases, mut folders) = (Vec::new(), vec![root.to_owned()]);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder)? {
            let path = entry?.path();
            if !path.is_dir() {
                cases.push(Case::read(root, path)?);
            } else if !path.ends_with("Inputs") {
                folders.push(path);
            }
        }
    }
    cases.sort_by(|left, right| left.name.cmp(&right.name));
    Ok(cases)
}

impl Case {
    fn read(root: &Path, path: PathBuf) -> io::Result<Case> {
        let mut commands: Vec<String> = Vec::new();
        for (_, command) in
            String::from_utf8_lossy(&fs::read(&path)?).lines().filter_map(|line| line.split_once("RUN:"))
        {
            match commands.pop_if(|previous| previous.ends_with('\\')) {
                Some(start) => commands.push(format!("{} {}", start.trim_end_matches('\\'), command.trim())),
                None => commands.push(command.trim().into()),
            }
        }
        Ok(Case { name: path.strip_prefix(root).unwrap_or(&path).display().to_string(), path, commands })
    }

    /// The first outside tool that the case needs and `search_path` lacks.
    pub fn missing_tool(&self, search_path: &OsStr) -> Option<&'static str> {
        let words: Vec<&str> = self.commands.iter().flat_map(|command| command.split_whitespace()).collect();
        let is_used =
            |key: &str| words.iter().any(|word| word.starts_with(key) || word.starts_with('%') && word.ends_with(key));
        let implied = TOOLS_BY_WORD
            .iter()
            .filter(|(key, _)| is_used(key))
            .flat_map(|(_, lists)| lists.iter().flat_map(|list| list.split(' ')));
        let named = TOOLS.split(' ').filter(|tool| words.contains(tool));
        named.chain(implied).find(|tool| !env::split_paths(search_path).any(|folder| folder.join(tool).is_file()))
    }

    /// Runs the commands in a fresh folder. The error is their transcript.
    pub fn run(&self, search_path: &OsStr) -> Result<(), String> {
        if self.commands.is_empty() {
            return Err("the case has no RUN: line".into());
        }
        let mut script = String::from(PRELUDE);
        for command in &self.commands {
            let expanded = SUBSTITUTIONS.iter().fold(command.clone(), |text, (from, to)| text.replace(from, to));
            // `set -e` passes over a failure to the left of `&&`, so each line is tested by itself.
            script += &format!("echo 'RUN: {}' >&2\n{{ {expanded}\n}} || exit\n", command.replace('\'', r"'\''"));
        }
        let scratch = tempfile::tempdir().map_err(|error| error.to_string())?;
        let mut shell = Command::new("timeout");
        let limit = if crate::intrinsic_calls::takes_every_intrinsic() { LONG_TIME_LIMIT } else { TIME_LIMIT };
        shell.args([limit, "bash", "-c", &script]).current_dir(&scratch).stdin(Stdio::null());
        shell.env("PATH", search_path).env("SCRATCH", scratch.path()).env("SOURCE", &self.path);
        shell.env("SOURCE_FOLDER", self.path.parent().expect("a case is in a folder"));
        let output = shell.output().map_err(|error| format!("cannot run bash: {error}"))?;
        let transcript = [output.stdout, output.stderr].concat();
        if output.status.success() {
            Ok(())
        } else {
            Err(format!("{}{}", String::from_utf8_lossy(&transcript), output.status))
        }
    }
}
