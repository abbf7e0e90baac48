//! The options that ask for debug information, and those that change the paths which the output records.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use vcc_frontend::Options;
use vcc_frontend::options::{DebugLevel, DwarfVersion};

use super::Uses;
use super::settings::choose;
use crate::Error;

const PREFIX_MAPS: [&str; 3] = ["file-prefix-map=", "debug-prefix-map=", "macro-prefix-map="];
const DIRECTORIES: [&str; 2] = ["debug-compilation-dir=", "file-compilation-dir="];

/// What may follow `-g` and changes nothing: vcc does so anyway, or a debugger does not need it.
const HARMLESS: &str = "column-info no-column-info record-command-line no-record-command-line record-gcc-switches \
    no-record-gcc-switches strict-dwarf no-strict-dwarf no-split-dwarf dwarf32 dwarf-aranges pubnames no-pubnames \
    gnu-pubnames no-gnu-pubnames z=none";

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
        let current = || std::env::current_dir().map_err(|error| Error::new(format!("no current directory: {error}")));
        options.debug.directory = directory.map_or_else(current, Ok)?;
    }
    Ok(())
}

fn choose_level(options: &mut Options, suffix: &str) -> Result<(), Error> {
    let debug = &mut options.debug;
    debug.level = match suffix.strip_prefix("gdb").unwrap_or(suffix) {
        "0" => DebugLevel::None,
        "1" | "line-tables-only" | "mlt" | "line-directives-only" => DebugLevel::Lines,
        "" | "2" | "3" | "lldb" | "dwarf" => DebugLevel::Full,
        _ if HARMLESS.split_whitespace().any(|harmless| harmless == suffix) => debug.level,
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
