//! Debug information in assembly text: `.file` and `.loc` for the line table, and the other sections as data.
//!
//! Places in the code are labels, so the result stays right whatever sizes the assembler gives to instructions.

use std::io::Write;

use gimli::SectionId;
use vcc_lowering::target::Arch;

use super::Module;
use crate::code::{write_string, write_symbol};
use crate::debug::{self, Referent, Row, Section, Source};

pub struct DebugText<'a> {
    module: &'a Module<'a>,
    sections: Vec<Section>,
    first_file: u32,
    /// For each function, last first: its rows, and the offsets that need labels.
    rows: Vec<Vec<Row>>,
    labels: Vec<Vec<u32>>,
}

impl<'a> DebugText<'a> {
    /// Appends the directives that name the files.
    pub fn start(module: &'a Module<'a>, source: &'a Source<'a>, out: &mut Vec<u8>) -> DebugText<'a> {
        let mut files = module.files(source);
        let sections = debug::sections(module, source, &mut files, true);
        let per_function = module.functions.len();
        let mut text = DebugText {
            module,
            sections,
            first_file: files.first_number(),
            rows: vec![Vec::new(); per_function],
            labels: vec![Vec::new(); per_function],
        };
        for (function, rows) in module.functions.iter().zip(&mut text.rows) {
            function.trace.iter().for_each(|trace| debug::rows(trace, source.places, &mut files, |row| rows.push(row)));
            rows.reverse();
        }
        for field in text.sections.iter().flat_map(|section| &section.fields) {
            if let Referent::Code(function) = field.referent {
                let label = text.label_before(function, field.addend);
                text.labels[function as usize].push(label);
            }
        }
        for labels in &mut text.labels {
            labels.sort_unstable_by(|a, b| b.cmp(a));
            labels.dedup();
        }
        for (number, path) in (text.first_file..).zip(&files.paths) {
            let _ = write!(out, "\t.file\t{number} ");
            if number == 0 {
                write_string(out, &files.directory());
                out.push(b' ');
            }
            write_string(out, path);
            out.push(b'\n');
        }
        text
    }

    /// The last offset up to this one at which an instruction starts or the function ends.
    fn label_before(&self, function: u32, offset: u32) -> u32 {
        let emitted = &self.module.functions[function as usize].emitted;
        let earlier = &emitted.marks[..emitted.marks.partition_point(|mark| mark.offset <= offset)];
        earlier.last().filter(|_| offset as usize != emitted.code.len()).map_or(offset, |mark| mark.offset)
    }

    fn label(&self, out: &mut Vec<u8>, function: usize, offset: u32) {
        let name = self.module.functions[function].symbol.name;
        write_symbol(out, &[b".L", name.as_bytes(), format!(".at{offset}").as_bytes()]);
    }

    /// Appends whatever belongs before the code at `offset`, or at the function's end.
    pub fn reach(&mut self, out: &mut Vec<u8>, function: usize, offset: u32) {
        while let Some(label) = self.labels[function].pop_if(|label| *label <= offset) {
            self.label(out, function, label);
            out.extend_from_slice(b":\n");
        }
        while let Some(Row { file, line, column, ends_prologue, .. }) =
            self.rows[function].pop_if(|row| row.offset <= offset)
        {
            let flag = if ends_prologue { " prologue_end" } else { "" };
            let _ = writeln!(out, "\t.loc\t{} {line} {column}{flag}", self.first_file + file);
        }
    }

    pub fn finish(self, out: &mut Vec<u8>) {
        let is_arm = self.module.options.target.arch == Arch::Arm;
        let start = |id: SectionId| format!(".L{}", id.name());
        for section in &self.sections {
            let _ = writeln!(out, "\n\t.section\t{},\"\",%progbits\n{}:", section.id.name(), start(section.id));
            let mut written = 0;
            for field in &section.fields {
                write_bytes(out, &section.bytes.slice()[written..field.offset as usize]);
                let is_short = is_arm || matches!(field.referent, Referent::ThreadLocal(_) | Referent::Section(_));
                out.extend_from_slice(if is_short { b"\t.long\t" } else { b"\t.quad\t" });
                written = field.offset as usize + if is_short { 4 } else { 8 };
                let mut addend = field.addend;
                match field.referent {
                    Referent::Code(function) => {
                        let label = self.label_before(function, addend);
                        self.label(out, function as usize, label);
                        addend -= label;
                    }
                    Referent::Object(index) | Referent::ThreadLocal(index) => {
                        write_symbol(out, &[self.module.data[index as usize].symbol.name.as_bytes()]);
                    }
                    Referent::Section(id) => out.extend_from_slice(start(id).as_bytes()),
                }
                let _ = match field.referent {
                    Referent::ThreadLocal(_) => writeln!(out, "{}", if is_arm { "(tlsldo)" } else { "@dtpoff" }),
                    _ if addend == 0 => writeln!(out),
                    _ => writeln!(out, "+{addend}"),
                };
            }
            write_bytes(out, &section.bytes.slice()[written..]);
        }
    }
}

fn write_bytes(out: &mut Vec<u8>, bytes: &[u8]) {
    for line in bytes.chunks(48) {
        out.extend_from_slice(b"\t.ascii\t");
        write_string(out, line);
        out.push(b'\n');
    }
}
