//! Writes a module as a relocatable ELF file.
//!
//! A first pass gives every definition its place and its symbol. A second copies each straight to where it belongs
//! in the file and relocates it there. The tables follow the contents.

mod debug;
mod encoding;
mod symbols;
mod tables;
mod unwind;

use index_vec::IndexVec;
use object::elf;
use object::write::elf::AttributesWriter;
use vcc_lowering::Name;
use vcc_lowering::ir::{Data, DataPiece, LabelId, Symbol};
use vcc_lowering::target::Arch;

use self::encoding::{Encoding, SectionHeader, StringTable};
use self::symbols::{Place, Reference, SymbolTable};
use super::section::{SectionId, Sections};
use super::{CompiledFunction, Module, arm_attributes, properties};
use crate::CodegenError;
use crate::code::{FixupKind, Referent};

/// No linker for these targets takes more, and the file is built in memory.
const MAX_FILE_SIZE: u64 = u32::MAX as u64;

/// The `st_other` bit of a function with a variant calling convention (AAELF64 5.5).
const STO_AARCH64_VARIANT_PCS: u8 = 0x80;

/// Replaces the contents of `out` with the module, which must not [need an assembler](Module::needs_assembler).
pub fn write_object(module: &Module, out: &mut Vec<u8>) -> Result<(), CodegenError> {
    let mut sections = Sections::of(module)?;
    let encoding = Encoding::new(&module.options.target);
    let mut tables = unwind::tables(module, &mut sections, encoding);
    tables.append(&mut debug::tables(module, &mut sections, encoding));
    let mut writer = Writer {
        module,
        sections: &sections,
        encoding,
        contents: sections.list.iter().map(|_| Contents { alignment: 1, ..Contents::default() }).collect(),
        symbols: SymbolTable::new(module, &sections, encoding),
        out,
    };
    let places = writer.place_definitions()?;
    for table in &tables {
        writer.allocate(table.section, table.bytes.len() as u64, table.alignment);
    }
    writer.reserve_contents()?;
    for (function, &(code, pool)) in module.functions.iter().zip(&places.functions) {
        writer.copy_function(function, code, pool)?;
    }
    for (data, place) in module.data.iter().zip(&places.data) {
        if let Some(place) = place.filter(|place| sections.list[place.section].occupies_file()) {
            writer.copy_data(data, place, &places)?;
        }
    }
    for (hook, &place) in module.hooks.iter().zip(&places.hooks) {
        writer.relocate_to_symbol(place, encoding.pointer_kind(), &hook.function, 0)?;
    }
    tables.iter().try_for_each(|table| writer.copy_table(table, &places))?;
    writer.finish();
    Ok(())
}

/// One section's extent and relocations.
#[derive(Default)]
struct Contents {
    size: u64,
    alignment: u32,
    file_offset: usize,
    /// Encoded entries.
    relocations: Vec<u8>,
    /// Whether the last mapping symbol announced instructions.
    maps_code: Option<bool>,
}

/// Where the module's definitions are, in its order.
struct Places {
    /// Each function's code, and the way to refer to its pool.
    functions: Vec<(Place, Option<Reference>)>,
    data: Vec<Option<Place>>,
    hooks: Vec<Place>,
}

struct Writer<'a> {
    module: &'a Module<'a>,
    sections: &'a Sections,
    encoding: Encoding,
    contents: IndexVec<SectionId, Contents>,
    symbols: SymbolTable<'a>,
    out: &'a mut Vec<u8>,
}

impl Writer<'_> {
    fn place_definitions(&mut self) -> Result<Places, CodegenError> {
        let (module, sections) = (self.module, self.sections);
        let functions = module.functions.iter().zip(&sections.of_functions);
        let functions = functions.map(|(function, &(code, pool))| self.place_function(function, code, pool)).collect();
        let data = module.data.iter().zip(&sections.of_data).map(|(data, &section)| {
            let place = section.map(|section| self.allocate(section, data.size, data.align));
            match place {
                Some(place) => {
                    self.map(place, false);
                    self.symbols.define(&data.symbol, place, data.size, 0);
                }
                None => self.symbols.define_common(data),
            }
            place
        });
        let data = data.collect();
        let pointer_size = module.options.target.pointer_size();
        let hooks =
            sections.of_hooks.iter().map(|&section| self.allocate(section, pointer_size.into(), pointer_size.into()));
        let hooks = hooks.collect();
        self.symbols.define_aliases(module.aliases)?;
        Ok(Places { functions, data, hooks })
    }

    fn place_function(
        &mut self,
        function: &CompiledFunction,
        code: SectionId,
        pool: Option<SectionId>,
    ) -> (Place, Option<Reference>) {
        let emitted = &function.emitted;
        let size = emitted.code.len() as u64;
        let start = self.allocate(code, size, function.alignment);
        self.map(start, true);
        for &(first, end) in &emitted.data_runs {
            self.map(start.plus(first.into()), false);
            if u64::from(end) < size {
                self.map(start.plus(end.into()), true);
            }
        }
        let marks = if function.variant_convention { STO_AARCH64_VARIANT_PCS } else { 0 };
        self.symbols.define(&function.symbol, start, size, marks);
        let pool = pool.map(|pool| self.allocate(pool, emitted.pool.len() as u64, emitted.pool_alignment));
        (start, pool.map(|pool| self.symbols.define_private(".Lpool", pool)))
    }

    fn allocate(&mut self, section: SectionId, size: u64, alignment: u32) -> Place {
        let contents = &mut self.contents[section];
        let offset = contents.size.checked_next_multiple_of(alignment.into()).unwrap_or(u64::MAX);
        contents.size = offset.saturating_add(size);
        contents.alignment = contents.alignment.max(alignment);
        Place { section, offset }
    }

    /// Says where an Arm code section turns from instructions to data or back (AAELF32 5.5.5).
    fn map(&mut self, place: Place, is_code: bool) {
        let name = match self.encoding.arch {
            Arch::X86_64 => return,
            _ if !is_code => "$d",
            Arch::Arm => "$a",
            _ => "$x",
        };
        if self.sections.list[place.section].has(elf::SHF_EXECINSTR)
            && self.contents[place.section].maps_code.replace(is_code) != Some(is_code)
        {
            self.symbols.mark(name, place);
        }
    }

    /// Sizes the file for its header and the sections' contents, all zero.
    fn reserve_contents(&mut self) -> Result<(), CodegenError> {
        let mut end = self.encoding.file_header_size() as u64;
        for (section, contents) in self.sections.list.iter().zip(&mut self.contents) {
            let offset = end.next_multiple_of(contents.alignment.into());
            contents.file_offset = offset as usize;
            end = if section.occupies_file() { offset.saturating_add(contents.size) } else { end };
            let limit = if end > MAX_FILE_SIZE { MAX_FILE_SIZE } else { self.encoding.max_address() };
            if end.max(contents.size) > limit {
                let name = &section.name;
                return Err(CodegenError(format!("section '{name}' is too large: the limit is {limit} bytes")));
            }
        }
        self.out.clear();
        let no_room = |_| CodegenError(format!("there is not enough memory for an object file of {end} bytes"));
        self.out.try_reserve(end as usize).map_err(no_room)?;
        self.out.resize(end as usize, 0);
        Ok(())
    }

    fn bytes_at(&mut self, place: Place) -> &mut [u8] {
        &mut self.out[self.contents[place.section].file_offset + place.offset as usize..]
    }

    fn copy(&mut self, place: Place, bytes: &[u8]) {
        self.bytes_at(place)[..bytes.len()].copy_from_slice(bytes);
    }

    fn copy_function(
        &mut self,
        function: &CompiledFunction,
        start: Place,
        pool: Option<Reference>,
    ) -> Result<(), CodegenError> {
        let emitted = &function.emitted;
        self.copy(start, &emitted.code);
        if self.encoding.arch == Arch::X86_64 {
            // The gap before the next function holds `int3`, which keeps disassemblers in step.
            let end = start.plus(emitted.code.len() as u64);
            let gap = end.offset.next_multiple_of(64).min(self.contents[end.section].size) - end.offset;
            self.bytes_at(end)[..gap as usize * usize::from(function.section.is_none())].fill(0xcc);
        }
        if let Some(place) = pool.and_then(|pool| pool.place) {
            self.copy(place, &emitted.pool);
            for table in &emitted.pooled_tables {
                for (entry, &(_, target)) in (0..).step_by(4).zip(&table.targets) {
                    let site = place.plus((table.offset + entry).into());
                    self.relocate(
                        site,
                        FixupKind::X86Relative32,
                        Reference::in_section(start),
                        (target + entry).into(),
                    )?;
                }
            }
        }
        for relocation in &emitted.relocations {
            let (site, kind, addend) = (start.plus(relocation.offset.into()), relocation.kind, relocation.addend);
            match &relocation.referent {
                Referent::Symbol(symbol) => self.relocate_to_symbol(site, kind, symbol, addend)?,
                Referent::Label(_) => self.relocate(site, kind, Reference::in_section(start), addend)?,
                Referent::Pool(offset) => {
                    let pool = pool.expect("code that refers to its pool has one");
                    self.relocate(site, kind, pool, addend + i64::from(*offset))?;
                }
                Referent::Line { function, index } => {
                    let line = (self.module.line_number)(*function, *index);
                    self.apply(site, kind, i64::from(line) + addend)?;
                }
            }
        }
        Ok(())
    }

    fn copy_data(&mut self, data: &Data, start: Place, places: &Places) -> Result<(), CodegenError> {
        let kind = self.encoding.pointer_kind();
        let mut owner = None;
        let mut locate = |writer: &Self, label: &LabelId| {
            let owner = *owner.get_or_insert_with(|| writer.function_index(data.symbol.owner));
            let labels = &writer.module.functions[owner].emitted.exported_labels;
            let (_, offset) = labels.iter().find(|(number, _)| *number == label.raw()).expect("labels are exported");
            (places.functions[owner].0, i64::from(*offset))
        };
        for (offset, piece) in &data.pieces {
            let site = start.plus(*offset);
            match piece {
                DataPiece::Bytes(bytes) => self.copy(site, bytes),
                DataPiece::Address(symbol, addend) => self.relocate_to_symbol(site, kind, symbol, *addend)?,
                DataPiece::Label(label) => {
                    let (function, offset) = locate(self, label);
                    self.relocate(site, kind, Reference::in_section(function), offset)?;
                }
                DataPiece::LabelDistance { label, base, size } => {
                    let distance = locate(self, label).1 - locate(self, base).1;
                    let bytes = &mut distance.to_le_bytes()[..usize::from(*size)];
                    if self.module.options.target.big_endian {
                        bytes.reverse();
                    }
                    self.copy(site, bytes);
                }
            }
        }
        Ok(())
    }

    fn function_index(&self, name: Option<Name>) -> usize {
        let index = self.module.functions.iter().position(|function| Some(function.symbol.name) == name);
        index.expect("data that holds a label keeps its function in the module")
    }

    fn relocate_to_symbol(
        &mut self,
        site: Place,
        kind: FixupKind,
        symbol: &Symbol,
        addend: i64,
    ) -> Result<(), CodegenError> {
        let reference = self.symbols.reference(symbol);
        self.relocate(site, kind, reference, addend)
    }

    fn relocate(
        &mut self,
        site: Place,
        kind: FixupKind,
        reference: Reference,
        addend: i64,
    ) -> Result<(), CodegenError> {
        if let Some(place) = reference.place.filter(|place| place.section == site.section && kind.is_distance()) {
            return self.apply(site, kind, place.offset as i64 + addend - site.offset as i64);
        }
        let (symbol, offset) = self.symbols.index_and_offset(reference);
        let (encoding, addend) = (self.encoding, addend + offset);
        if !encoding.has_addends() {
            kind.store_addend(self.bytes_at(site), addend, encoding.big_endian).map_err(|_| out_of_range())?;
        }
        encoding.put_relocation(&mut self.contents[site.section].relocations, site.offset, kind, symbol, addend);
        Ok(())
    }

    fn apply(&mut self, site: Place, kind: FixupKind, value: i64) -> Result<(), CodegenError> {
        let big_endian = self.encoding.big_endian;
        kind.apply(self.bytes_at(site), value, big_endian).map_err(|_| out_of_range())
    }

    /// Appends everything but the definitions' own sections, then writes the file header.
    fn finish(self) {
        let Writer { module, sections, encoding, contents, symbols, out } = self;
        let mut table =
            SectionTable { encoding, out, headers: vec![SectionHeader::default()], names: StringTable::new() };
        for (section, contents) in sections.list.iter().zip(&contents) {
            let header = SectionHeader {
                name: table.names.add(&[section.name.as_bytes()]),
                elf_type: section.elf_type,
                flags: section.flags,
                offset: contents.file_offset as u64,
                size: contents.size,
                alignment: contents.alignment,
                entry_size: section.has(elf::SHF_MERGE).into(),
                link: section.link.map_or(0, header_index),
                ..SectionHeader::default()
            };
            table.headers.push(header);
        }
        let symbol_table = symbols.write(&mut table);
        for ((id, section), contents) in sections.list.iter_enumerated().zip(&contents) {
            table.add_relocations(&section.name, header_index(id), symbol_table, &contents.relocations);
        }
        if encoding.arch == Arch::Arm {
            table.add(
                &[b".ARM.attributes"],
                SectionHeader::of_type(elf::SHT_ARM_ATTRIBUTES, 1),
                &arm_attributes(module, encoding),
            );
        }
        if let Some(note) = properties::note(module.options) {
            let header = SectionHeader { flags: elf::SHF_ALLOC, ..SectionHeader::of_type(elf::SHT_NOTE, 8) };
            table.add(&[properties::SECTION.as_bytes()], header, &note);
        }
        table.add(&[b".note.GNU-stack"], SectionHeader::of_type(elf::SHT_PROGBITS, 1), &[]);
        table.finish(module);
    }
}

fn out_of_range() -> CodegenError {
    CodegenError::new("the module is too large: a symbol is out of an instruction's range")
}

/// The definitions' sections come first in the section header table, after the null entry.
fn header_index(section: SectionId) -> u32 {
    section.raw() + 1
}

fn arm_attributes(module: &Module, encoding: Encoding) -> Vec<u8> {
    let mut writer = AttributesWriter::new(encoding.endianness());
    writer.start_subsection(b"aeabi");
    writer.start_subsubsection(elf::Tag_File);
    for (tag, value) in arm_attributes::attributes(&module.options.target) {
        writer.write_attribute_tag(tag.into());
        writer.write_attribute_integer(value.into());
    }
    writer.end_subsubsection();
    writer.end_subsection();
    writer.data()
}

/// The section headers so far, and the file that their contents are appended to.
struct SectionTable<'a> {
    encoding: Encoding,
    out: &'a mut Vec<u8>,
    headers: Vec<SectionHeader>,
    names: StringTable,
}

impl SectionTable<'_> {
    /// Appends a section and returns its index.
    fn add(&mut self, name: &[&[u8]], header: SectionHeader, contents: &[u8]) -> u32 {
        let name = self.names.add(name);
        self.append(SectionHeader { name, ..header }, contents)
    }

    fn append(&mut self, header: SectionHeader, contents: &[u8]) -> u32 {
        let offset = self.align(header.alignment);
        self.out.extend_from_slice(contents);
        self.headers.push(SectionHeader { offset, size: contents.len() as u64, ..header });
        self.headers.len() as u32 - 1
    }

    fn align(&mut self, alignment: u32) -> u64 {
        self.out.resize(self.out.len().next_multiple_of(alignment as usize), 0);
        self.out.len() as u64
    }

    fn add_relocations(&mut self, section_name: &str, section: u32, symbol_table: u32, entries: &[u8]) {
        if entries.is_empty() {
            return;
        }
        let (prefix, elf_type) =
            if self.encoding.has_addends() { (".rela", elf::SHT_RELA) } else { (".rel", elf::SHT_REL) };
        let header = SectionHeader {
            flags: elf::SHF_INFO_LINK,
            link: symbol_table,
            info: section,
            entry_size: self.encoding.relocation_size(),
            ..SectionHeader::of_type(elf_type, self.encoding.word_size())
        };
        self.add(&[prefix.as_bytes(), section_name.as_bytes()], header, entries);
    }

    fn finish(mut self, module: &Module) {
        let name = self.names.add(&[b".shstrtab"]);
        let names = std::mem::replace(&mut self.names, StringTable::new());
        self.append(SectionHeader { name, ..SectionHeader::of_type(elf::SHT_STRTAB, 1) }, names.bytes());
        self.align(self.encoding.word_size());
        self.encoding.finish_file(self.out, &mut self.headers, &module.options.target);
    }
}
