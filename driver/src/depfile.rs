//! Dependencies in make's syntax.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use vcc_frontend::source::Dependency;

use crate::Error;

#[derive(Debug, Default)]
pub struct DepfileOptions {
    pub wanted: bool,
    pub omit_system_headers: bool,
    /// Adds an empty rule for each header, so that deleting one does not stop make.
    pub phony_targets: bool,
    pub path: Option<PathBuf>,
    /// Already quoted.
    pub targets: Vec<Vec<u8>>,
}

/// A path as one word for make.
pub fn quoted(path: &Path) -> Result<Vec<u8>, Error> {
    let mut word = Vec::new();
    for &byte in path.as_os_str().as_bytes() {
        match byte {
            b'\n' => return Err(Error::new(format!("a depfile cannot name {path:?}, which has a line break"))),
            b' ' | b'\t' | b'#' | b':' => {
                let backslashes = word.iter().rev().take_while(|&&byte| byte == b'\\').count();
                word.extend(std::iter::repeat_n(b'\\', backslashes + 1));
            }
            b'$' => word.push(b'$'),
            _ => {}
        }
        word.push(byte);
    }
    Ok(word)
}

impl DepfileOptions {
    /// The rule that makes `default_target` from the files that were read, of which the first is the source.
    pub fn rule(&self, default_target: &Path, dependencies: &[Dependency]) -> Result<Vec<u8>, Error> {
        let listed = dependencies.iter().filter(|file| file.exists && !(file.is_system && self.omit_system_headers));
        let words = listed
            .map(|file| quoted(file.path.strip_prefix(".").unwrap_or(&file.path)))
            .collect::<Result<Vec<_>, _>>()?;
        let mut text = if self.targets.is_empty() { quoted(default_target)? } else { self.targets.join(&b' ') };
        text.extend(b": ");
        text.extend(words.iter().filter(|word| *word != b"-").cloned().collect::<Vec<_>>().join(&b" \\\n  "[..]));
        text.push(b'\n');
        for header in words.iter().skip(1).filter(|_| self.phony_targets) {
            text.extend([header, &b":\n"[..]].concat());
        }
        Ok(text)
    }
}
