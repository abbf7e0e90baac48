//! The line table: its rows, and the program that an object file holds them in (DWARF 5, 6.2).

use gimli::write::{Address, DebugLine, LineProgram, LineString, LineStringTable, StringTable};
use gimli::{Encoding, LineEncoding};
use vcc_lowering::source::Places;

use super::{CodeTrace, Files, Section};
use crate::module::CompiledFunction;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Row {
    pub offset: u32,
    /// An index into [`Files::paths`].
    pub file: u32,
    /// Zero for code that belongs to no line.
    pub line: u32,
    pub column: u32,
    pub ends_prologue: bool,
}

pub fn rows(trace: &CodeTrace, places: &Places, files: &mut Files, mut visit: impl FnMut(Row)) {
    let (mut frame, mut function) = (None, None);
    let mut last = Row { offset: 0, file: 0, line: 0, column: 0, ends_prologue: false };
    for (index, stretch) in trace.stretches.iter().enumerate() {
        let mut row = Row { offset: stretch.offset, line: 0, column: 0, ends_prologue: index == 1, ..last };
        if let Some((own, token)) = stretch.token {
            if frame.replace(own) != Some(own) {
                function = places.functions.get(&trace.frames[own].function);
            }
            let place = function.expect("a traced function has places").of(token);
            (row.file, row.line, row.column) = (files.index(place.file), place.line, place.column);
        }
        if row.ends_prologue || (row.file, row.line, row.column) != (last.file, last.line, last.column) {
            visit(row);
        }
        last = row;
    }
}

/// Every file that the rest of the unit mentions must have been numbered.
pub(super) fn write(
    functions: &[&CompiledFunction],
    places: &Places,
    files: &mut Files,
    encoding: Encoding,
    section: Section,
) -> Section {
    let path = |files: &Files, index: usize| LineString::String(files.paths[index].clone());
    let line_encoding = LineEncoding { line_base: -5, line_range: 14, ..LineEncoding::default() };
    let directory = LineString::String(files.directory());
    let mut program = LineProgram::new(encoding, line_encoding, directory, None, path(files, 0), None);
    let (mut ids, mut own) = (Vec::new(), Vec::new());
    let add_files = |program: &mut LineProgram, files: &Files, ids: &mut Vec<_>| {
        let directory = program.default_directory();
        ids.extend((ids.len()..files.paths.len()).map(|index| program.add_file(path(files, index), directory, None)));
    };
    add_files(&mut program, files, &mut ids);
    for (index, function) in functions.iter().enumerate() {
        let Some(trace) = &function.trace else { continue };
        rows(trace, places, files, |row| own.push(row));
        add_files(&mut program, files, &mut ids);
        program.begin_sequence(Some(Address::Symbol { symbol: index, addend: 0 }));
        for row in own.drain(..) {
            let next = program.row();
            (next.address_offset, next.prologue_end) = (row.offset.into(), row.ends_prologue);
            (next.file, next.line, next.column) = (ids[row.file as usize], row.line.into(), row.column.into());
            program.generate_row();
        }
        program.end_sequence(function.emitted.code.len() as u64);
    }
    let mut section = DebugLine(section);
    let (mut line_strings, mut strings) = (LineStringTable::default(), StringTable::default());
    program.write(&mut section, encoding, &mut line_strings, &mut strings).expect("the version and size are valid");
    section.0
}
