//! Reads `compile_commands.json`, and turns each entry's command, whichever compiler it was for, into vcc's arguments.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde_json::Value;
use vcc_frontend::target::Target;

use crate::Error;
use crate::output::folder_of;

/// Programs that stand in front of the compiler and run it.
const LAUNCHERS: [&str; 7] = ["ccache", "sccache", "buildcache", "distcc", "icecc", "env", "time"];

pub struct Entry {
    /// Absolute. Every other path of the entry is relative to it.
    pub directory: PathBuf,
    pub file: PathBuf,
    /// What follows the program's name, or why vcc leaves the entry alone.
    pub arguments: Result<Vec<OsString>, Skip>,
}

/// What an entry is, if it is not for vcc.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Skip(pub String);

/// The database that `-p` names, by itself or by its folder.
pub fn locate(named: &Path) -> PathBuf {
    if named.is_file() { named.to_owned() } else { named.join("compile_commands.json") }
}

/// Reads the database at an absolute path.
pub fn read(path: &Path) -> Result<Vec<Entry>, Error> {
    let text = std::fs::read(path).map_err(|error| Error::io("read", path, &error))?;
    let invalid = |cause: String| Error::new(format!("'{}' is not a compilation database: {cause}", path.display()));
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text);
    let objects: Vec<Value> = serde_json::from_slice(text).map_err(|error| invalid(error.to_string()))?;
    let entries = objects.iter().zip(1..).map(|(object, number)| {
        entry(object, folder_of(path)).map_err(|cause| invalid(format!("entry {number} {cause}")))
    });
    entries.collect()
}

fn entry(object: &Value, folder: &Path) -> Result<Entry, String> {
    let text = |key: &str| object[key].as_str().ok_or_else(|| format!("needs a string for \"{key}\""));
    let (directory, file) = (folder.join(text("directory")?), text("file")?);
    let words = match &object["arguments"] {
        Value::Null => shlex::split(text("command")?).ok_or("has an unclosed quote in its \"command\"")?,
        list => serde_json::from_value(list.clone()).map_err(|_| "needs a list of strings for \"arguments\"")?,
    };
    if words.is_empty() {
        return Err("has an empty command".into());
    }
    let arguments = translate(&words, Path::new(file), object["output"].as_str());
    Ok(Entry { directory: directory.components().collect(), file: file.into(), arguments })
}

/// What a compiler's name implies, as in `aarch64-linux-gnu-g++-14`.
#[derive(Debug, PartialEq, Eq)]
struct Compiler<'a> {
    triple: Option<&'a str>,
    name: &'a str,
}

impl Compiler<'_> {
    fn named(program: &str) -> Compiler<'_> {
        let unversioned = file_name(program).trim_end_matches(|c: char| c.is_ascii_digit() || c == '.' || c == '-');
        match unversioned.rsplit_once('-') {
            Some((prefix, name)) => Compiler { triple: prefix.contains('-').then_some(prefix), name },
            None => Compiler { triple: None, name: unversioned },
        }
    }
}

fn file_name(program: &str) -> &str {
    program.rsplit('/').next().unwrap_or(program)
}

fn translate(words: &[String], file: &Path, output: Option<&str>) -> Result<Vec<OsString>, Skip> {
    let is_assignment = |word: &str| word.split_once('=').is_some_and(|(name, _)| !name.contains(['/', '-']));
    let launchers = words.iter().take_while(|word| LAUNCHERS.contains(&file_name(word)) || is_assignment(word));
    let (compiler, flags) = match &words[launchers.count()..] {
        [program, flags @ ..] if !program.starts_with('-') => (Compiler::named(program), flags),
        // distcc and icecc stand for `cc` if they are given no compiler.
        flags => (Compiler::named("cc"), flags),
    };
    let triple = value_of(flags, &["--target", "-target"]).or(compiler.triple);
    check_language(&compiler, flags, file, triple)?;
    if let Some(triple) = triple.filter(|triple| Target::from_triple(triple).is_err()) {
        return Err(Skip(format!("code for {triple}")));
    }

    // The entry's own options come later, and so win.
    let implied = [compiler.triple.map(|triple| format!("--target={triple}")), output.map(|path| format!("-o{path}"))];
    let lenience = (compiler.name != "vcc").then(|| "-Wno-unknown-warning-option".into());
    Ok(implied.into_iter().flatten().chain(flags.iter().cloned()).chain(lenience).map(OsString::from).collect())
}

/// Only C, and CUDA that is compiled for the device alone, are vcc's to write.
fn check_language(compiler: &Compiler, flags: &[String], file: &Path, triple: Option<&str>) -> Result<(), Skip> {
    let is_for_device = triple.map_or(compiler.name == "vcc", |triple| triple.starts_with("nvptx64"))
        || flags.iter().any(|flag| flag == "--cuda-device-only");
    let by_extension = match file.extension().and_then(|extension| extension.to_str()) {
        Some("c" | "i") if compiler.name.ends_with("++") => "c++",
        Some("c" | "i") => "c",
        Some("cc" | "cp" | "cpp" | "cxx" | "c++" | "C" | "ii") => "c++",
        Some("cu") => "cuda",
        Some("s" | "S" | "sx" | "asm") => "assembler",
        _ => "",
    };
    let kind = match value_of(flags, &["-x"]).filter(|&language| language != "none").unwrap_or(by_extension) {
        "c" | "cpp-output" => return Ok(()),
        "cuda" | "cu" if is_for_device => return Ok(()),
        "cuda" | "cu" => "CUDA with a host side",
        "c++" => "C++",
        "assembler" | "assembler-with-cpp" => "assembly",
        _ => "neither C nor CUDA",
    };
    Err(Skip(kind.into()))
}

/// The value of the last of these options, joined to it or following it.
fn value_of<'a>(flags: &'a [String], options: &[&str]) -> Option<&'a str> {
    flags.iter().enumerate().rev().find_map(|(index, flag)| {
        match options.iter().find_map(|option| flag.strip_prefix(option))? {
            "" => flags.get(index + 1).map(String::as_str),
            joined => Some(joined.strip_prefix('=').unwrap_or(joined)),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(command: &str, expected: Result<&str, &str>) {
        let words = shlex::split(command).unwrap();
        let found = translate(&words, Path::new(words.last().unwrap()), None);
        let found = found.map(|words| words.join(" ".as_ref()).into_string().unwrap()).map_err(|skip| skip.0);
        let found = found.as_deref().map(|text| text.trim_end_matches(" -Wno-unknown-warning-option"));
        assert_eq!(found.map_err(String::as_str), expected, "{command}");
    }

    #[test]
    fn launchers_are_dropped_and_a_cross_compiler_implies_its_target() {
        check("env CCACHE_DIR=/x /usr/bin/ccache distcc gcc-14 -c a.c", Ok("-c a.c"));
        check("distcc -c a.c", Ok("-c a.c"));
        check("/opt/a=b/musl-gcc -c a.c", Ok("-c a.c"));
        check("sccache /bin/aarch64-linux-gnu-gcc-12.2 -c a.c", Ok("--target=aarch64-linux-gnu -c a.c"));
    }

    #[test]
    fn only_c_and_device_code_for_known_targets_are_taken() {
        check("riscv64-linux-gnu-gcc -c a.c", Err("code for riscv64-linux-gnu"));
        check("clang -target wasm32 -c a.c", Err("code for wasm32"));
        check("g++ -c a.c", Err("C++"));
        check("cc -xc++ -c a.c", Err("C++"));
        check("c++ -x c -c a.cpp", Ok("-x c -c a.cpp"));
        check("cc -c a.S", Err("assembly"));
        check("cc -x c-header a.h", Err("neither C nor CUDA"));
        check("nvcc -x cu -c a.cu", Err("CUDA with a host side"));
        check("clang --cuda-gpu-arch=sm_90 -c a.cu", Err("CUDA with a host side"));
        check("clang --cuda-device-only -S a.cu", Ok("--cuda-device-only -S a.cu"));
        check("clang++ --target=nvptx64-nvidia-cuda -S a.cu", Ok("--target=nvptx64-nvidia-cuda -S a.cu"));
        check("vcc -S a.cu", Ok("-S a.cu"));
    }
}
