//! Line information: the `.file` and `.loc` directives, from which ptxas makes a line table.

use std::fmt::Write;

use vcc_lowering::source::{Places, TokenPlace};

use crate::debug::Files;
use crate::printed::PrintedFunction;

/// Appends a function, with a `.loc` wherever its statements move to another place in the source.
pub fn write_function(text: &mut String, function: &PrintedFunction, places: &Places, files: &mut Files) {
    let (mut written, mut latest) = (0, None);
    for mark in &function.marks {
        let place @ TokenPlace { file, line, column } = places.functions[&mark.function].of(mark.token);
        if latest.replace(place) != Some(place) {
            *text += &function.text[std::mem::replace(&mut written, mark.position)..mark.position];
            let _ = writeln!(text, "\t.loc {} {line} {column}", files.index(file) + 1);
        }
    }
    *text += &function.text[written..];
}

/// PTX has no directory to start from, so paths are whole. It is ASCII and has no escapes either, so the bytes that a
/// string cannot hold are written as in a URL.
pub fn write_files(text: &mut String, files: &Files) {
    let directory = [&files.directory()[..], b"/"].concat();
    for (number, path) in (1..).zip(&files.paths) {
        let start = if path.starts_with(b"/") { &[] } else { &directory[..] };
        let _ = write!(text, ".file {number} \"");
        for &byte in start.iter().chain(path) {
            let _ = match byte {
                b'"' | b'\\' | ..b' ' | 0x7f.. => write!(text, "%{byte:02X}"),
                _ => text.write_char(byte.into()),
            };
        }
        *text += "\"\n";
    }
}
