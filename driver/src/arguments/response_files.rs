//! Replaces each `@FILE` argument with the words in that file.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

use vcc_frontend::source::FileSystem;

use crate::Error;
use crate::files::Files;

const MAX_DEPTH: usize = 32;

pub fn expand(arguments: Vec<OsString>, depth: usize) -> Result<Vec<OsString>, Error> {
    let mut expanded = Vec::new();
    for argument in arguments {
        let Some(path) = argument.as_bytes().strip_prefix(b"@").map(|path| Path::new(OsStr::from_bytes(path))) else {
            expanded.push(argument);
            continue;
        };
        if depth == MAX_DEPTH {
            return Err(Error::new(format!("response files nest more than {MAX_DEPTH} deep at '{}'", path.display())));
        }
        let text = Files::default().read(path).map_err(|error| Error::io("read", path, &error))?;
        if text.contains(&0) {
            return Err(Error::new(format!("the response file '{}' holds a null byte; is it UTF-16?", path.display())));
        }
        expanded.extend(expand(words(text.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&text)), depth + 1)?);
    }
    Ok(expanded)
}

/// Splits as GCC does, which is not as a shell does: a backslash escapes inside either kind of quotes, and `#` is plain.
fn words(text: &[u8]) -> Vec<OsString> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<Vec<u8>>, None);
    let mut bytes = text.iter().copied();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => word.get_or_insert_default().extend(bytes.next()),
            _ if quote == Some(byte) => quote = None,
            b'"' | b'\'' if quote.is_none() => {
                quote = Some(byte);
                word.get_or_insert_default();
            }
            _ if quote.is_none() && byte.is_ascii_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(byte),
        }
    }
    words.into_iter().chain(word).map(OsString::from_vec).collect()
}
