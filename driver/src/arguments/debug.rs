//! The options that ask for debug information, and those that change the paths which the output records.

use std::env;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;

use vcc_frontend::Options;
use vcc_frontend::options::{DebugLevel, DebugOptions, DwarfVersion};

use super::Uses;
use super::ignored::{DEBUG_DETAILS, listed};
use super::settings::choose;
use crate::Error;

const PREFIX_MAPS: [&str; 3] = ["file-prefix-map=", "debug-prefix-map=", "macro-prefix-map="];
const DIRECTORIES: [&str; 2] = ["debug-compilation-dir=", "file-compilation-dir="];

/// Whether [`apply`] understands what follows `-f`.
pub fn is_setting(name: &str) -> bool {
    PREFIX_MAPS.iter().chain(&DIRECTORIES).any(|prefix| name.starts_with(prefix))
}

pub fn apply(options: &mut Options, uses: &Uses) -> Result<(), Error> {
    let mut directory = None;
    for (option, value) in uses {
        let after = |prefix: &str| value.as_bytes().strip_prefix(prefix.as_bytes());
        match *option {
            "-g" => choose_level(options, &value.to_string_lossy())?,
            "-fdebug-compilation-dir" => directory = Some(PathBuf::from(value)),
            "-f" if let Some(path) = DIRECTORIES.into_iter().find_map(after) => {
                directory = Some(OsStr::from_bytes(path).into());
            }
            "-f" if let Some((name, map)) = PREFIX_MAPS.into_iter().find_map(|name| Some((name, after(name)?))) => {
                map_prefix(options, name, map)?;
            }
            _ => {}
        }
    }
    if options.debug.level != DebugLevel::None {
        options.debug.directory = directory.map_or_else(working_directory, Ok)?;
    }
    Ok(())
}

/// What makes the system's assembler describe the lines of an assembly source, with paths as C would have them.
pub fn assembler_arguments(debug: &DebugOptions) -> Result<Vec<OsString>, Error> {
    if debug.level == DebugLevel::None {
        return Ok(Vec::new());
    }
    let map = |old: &[u8], new: &[u8]| OsString::from_vec([b"--debug-prefix-map=", old, b"=", new].concat());
    let (actual, recorded) = (working_directory()?, debug.directory.as_os_str().as_bytes());
    let mut arguments = vec![format!("--gdwarf-{}", debug.version as u8).into()];
    arguments.extend(debug.prefix_map.0.iter().map(|(old, new)| map(old, new)));
    if actual != debug.directory {
        arguments.push(map(actual.as_os_str().as_bytes(), &debug.prefix_map.apply(recorded)));
    }
    Ok(arguments)
}

/// As the shell spells it, perhaps through a link, so that `-ffile-prefix-map=$PWD=.` applies.
fn working_directory() -> Result<PathBuf, Error> {
    let actual = env::current_dir().map_err(|error| Error::new(format!("no current directory: {error}")))?;
    let is_current = |path: &PathBuf| path.is_absolute() && path.canonicalize().is_ok_and(|path| path == actual);
    Ok(env::var_os("PWD").map(PathBuf::from).filter(is_current).unwrap_or(actual))
}

fn choose_level(options: &mut Options, suffix: &str) -> Result<(), Error> {
    let debug = &mut options.debug;
    debug.level = match suffix.strip_prefix("gdb").unwrap_or(suffix) {
        "0" => DebugLevel::None,
        "1" | "line-tables-only" | "mlt" | "line-directives-only" => DebugLevel::Lines,
        "" | "2" | "3" | "lldb" | "dwarf" => DebugLevel::Full,
        _ if listed(DEBUG_DETAILS, suffix) => debug.level,
        _ if let Some(version) = suffix.strip_prefix("dwarf-") => {
            debug.version = choose("-gdwarf-", version, &[("4", DwarfVersion::Four), ("5", DwarfVersion::Five)])?;
            DebugLevel::Full
        }
        _ => return Err(Error::new(format!("unsupported option '-g{suffix}'"))),
    };
    Ok(())
}

fn map_prefix(options: &mut Options, name: &str, map: &[u8]) -> Result<(), Error> {
    let Some(equals) = map.iter().position(|&byte| byte == b'=') else {
        let (map, name) = (String::from_utf8_lossy(map), name.trim_end_matches('='));
        return Err(Error::new(format!("invalid argument '{map}' to -f{name}")));
    };
    let pair = || (map[..equals].to_vec(), map[equals + 1..].to_vec());
    options.debug.prefix_map.0.extend((!name.starts_with("macro")).then(pair));
    options.preprocessor.prefix_map.0.extend((!name.starts_with("debug")).then(pair));
    Ok(())
}
