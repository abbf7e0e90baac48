//! An object file's symbol table, and how relocations name each symbol.
//!
//! Local symbols precede global ones, so no index is handed out until every definition is in.

use object::{bytes_of, elf};
use rustc_hash::FxHashMap;
use vcc_lowering::Name;
use vcc_lowering::ir::{Data, Linkage, Symbol, SymbolKind, Visibility};

use super::encoding::{Encoding, SectionHeader, StringTable, SymbolEntry, SymbolSection, short_index};
use super::{SectionTable, header_index};
use crate::CodegenError;
use crate::module::section::{SectionId, Sections};
use crate::module::{Module, is_private};

#[derive(Clone, Copy)]
pub struct Place {
    pub section: SectionId,
    pub offset: u64,
}

impl Place {
    pub fn plus(self, bytes: u64) -> Place {
        Place { offset: self.offset + bytes, ..self }
    }
}

#[derive(Clone, Copy)]
pub struct Reference {
    /// Set if no other definition can take this one's place.
    pub place: Option<Place>,
    /// Without an entry of its own, a definition is an offset from its section's symbol.
    entry: Option<Entry>,
}

impl Reference {
    pub fn in_section(place: Place) -> Reference {
        Reference { place: Some(place), entry: None }
    }
}

#[derive(Clone, Copy)]
enum Entry {
    Local(u32),
    Global(u32),
}

/// The sections' symbols follow the null symbol and the file's.
pub fn section_symbol(section: SectionId) -> u32 {
    section.raw() + 2
}

pub struct SymbolTable<'a> {
    encoding: Encoding,
    sections: &'a Sections,
    locals: Vec<SymbolEntry>,
    globals: Vec<SymbolEntry>,
    names: StringTable,
    by_name: FxHashMap<Name, Reference>,
}

impl<'a> SymbolTable<'a> {
    pub fn new(module: &Module, sections: &'a Sections, encoding: Encoding) -> Self {
        let mut names = StringTable::new();
        let null = SymbolEntry::default();
        let name = names.add(&[module.file_symbol()]);
        let mut locals =
            vec![null, SymbolEntry { name, elf_type: elf::STT_FILE, section: SymbolSection::Absolute, ..null }];
        locals.extend(sections.list.indices().map(|section| SymbolEntry {
            elf_type: elf::STT_SECTION,
            section: SymbolSection::Header(header_index(section)),
            ..null
        }));
        let by_name =
            FxHashMap::with_capacity_and_hasher(module.functions.len() + module.data.len() + 64, Default::default());
        SymbolTable { encoding, sections, locals, globals: Vec::new(), names, by_name }
    }

    /// Adds a local symbol with no type that nothing refers to by name.
    pub fn mark(&mut self, name: &str, place: Place) -> u32 {
        let (name, section) = (self.names.add(&[name.as_bytes()]), SymbolSection::Header(header_index(place.section)));
        self.locals.push(SymbolEntry { name, section, value: place.offset, ..SymbolEntry::default() });
        self.locals.len() as u32 - 1
    }

    /// Gives a private definition an entry only if an offset from its section's symbol would not do: the linker moves
    /// merged strings apart, and a `REL` field has little room for an addend.
    pub fn define_private(&mut self, name: &str, place: Place) -> Reference {
        let needs_entry = self.sections.list[place.section].has(elf::SHF_MERGE) || !self.encoding.has_addends();
        Reference { place: Some(place), entry: needs_entry.then(|| Entry::Local(self.mark(name, place))) }
    }

    /// `marks` holds processor-specific bits of `st_other`.
    pub fn define(&mut self, symbol: &Symbol, place: Place, size: u64, marks: u8) {
        if is_private(symbol.name) && !matches!(symbol.kind, SymbolKind::ThreadLocal(_)) {
            let reference = self.define_private(&symbol.name, place);
            self.by_name.insert(symbol.name, reference);
            return;
        }
        let section = SymbolSection::Header(header_index(place.section));
        self.add(symbol, SymbolEntry { section, value: place.offset, size, other: marks, ..SymbolEntry::default() });
    }

    pub fn define_common(&mut self, data: &Data) {
        let (value, size) = (data.align.into(), data.size.max(1));
        self.add(&data.symbol, SymbolEntry { section: SymbolSection::Common, value, size, ..SymbolEntry::default() });
    }

    /// Defines the aliases, which may name each other in any order.
    pub fn define_aliases(&mut self, aliases: &[(Symbol, Name)]) -> Result<(), CodegenError> {
        let targets: FxHashMap<Name, Name> = aliases.iter().map(|(alias, target)| (alias.name, *target)).collect();
        for (alias, target) in aliases {
            let chain = std::iter::successors(Some(*target), |name| targets.get(name).copied());
            let entry = chain.take(aliases.len()).find_map(|name| self.by_name.get(&name)?.entry);
            let entry = entry.map(|entry| match entry {
                Entry::Local(index) => self.locals[index as usize],
                Entry::Global(index) => self.globals[index as usize],
            });
            let Some(entry) = entry.filter(|entry| entry.section != SymbolSection::Common) else {
                return Err(CodegenError(format!(
                    "alias '{}' must point to a defined variable or function",
                    alias.name
                )));
            };
            self.add(alias, SymbolEntry { other: entry.other & !3, ..entry });
        }
        Ok(())
    }

    /// How to refer to a symbol, which becomes an undefined one if the module lacks it.
    pub fn reference(&mut self, symbol: &Symbol) -> Reference {
        match self.by_name.get(&symbol.name) {
            Some(reference) => *reference,
            None => self.add(symbol, SymbolEntry::default()),
        }
    }

    /// Completes `entry`, which says where the symbol is, with its name, type, binding and visibility.
    fn add(&mut self, symbol: &Symbol, mut entry: SymbolEntry) -> Reference {
        let is_defined = entry.section != SymbolSection::Undefined;
        entry.name = self.names.add(&[symbol.name.as_bytes()]);
        entry.elf_type = match symbol.kind {
            SymbolKind::ThreadLocal(_) => elf::STT_TLS,
            _ if !is_defined => elf::STT_NOTYPE,
            SymbolKind::Function => elf::STT_FUNC,
            SymbolKind::Data(_) => elf::STT_OBJECT,
        };
        let reference = match entry.section {
            SymbolSection::Header(index) if symbol.linkage == Linkage::Internal => {
                self.locals.push(SymbolEntry { binding: elf::STB_LOCAL, ..entry });
                let place = Place { section: SectionId::from_raw(index - 1), offset: entry.value };
                Reference { place: Some(place), entry: Some(Entry::Local(self.locals.len() as u32 - 1)) }
            }
            _ => {
                let is_weak = symbol.linkage == Linkage::Weak || symbol.linkage == Linkage::LinkOnce && is_defined;
                entry.binding = if is_weak { elf::STB_WEAK } else { elf::STB_GLOBAL };
                entry.other |= match symbol.visibility {
                    Visibility::Default => elf::STV_DEFAULT,
                    Visibility::Protected => elf::STV_PROTECTED,
                    Visibility::Hidden => elf::STV_HIDDEN,
                };
                self.globals.push(entry);
                Reference { place: None, entry: Some(Entry::Global(self.globals.len() as u32 - 1)) }
            }
        };
        self.by_name.insert(symbol.name, reference);
        reference
    }

    /// The symbol index for a relocation, and what to add to its addend.
    pub fn index_and_offset(&self, reference: Reference) -> (u32, i64) {
        match (reference.entry, reference.place) {
            (Some(Entry::Local(index)), _) => (index, 0),
            (Some(Entry::Global(index)), _) => (self.locals.len() as u32 + index, 0),
            (None, Some(place)) => (section_symbol(place.section), place.offset as i64),
            (None, None) => unreachable!("a reference has an entry or a place"),
        }
    }

    /// Appends the table and its companions, and returns the index of its section.
    pub fn write(self, table: &mut SectionTable) -> u32 {
        let encoding = self.encoding;
        let entries = || self.locals.iter().chain(&self.globals);
        let mut bytes = Vec::with_capacity((self.locals.len() + self.globals.len()) * encoding.symbol_size() as usize);
        entries().for_each(|entry| encoding.put_symbol(&mut bytes, entry));
        let header = SectionHeader {
            link: table.add(&[b".strtab"], SectionHeader::of_type(elf::SHT_STRTAB, 1), self.names.bytes()),
            info: self.locals.len() as u32,
            entry_size: encoding.symbol_size(),
            ..SectionHeader::of_type(elf::SHT_SYMTAB, encoding.word_size())
        };
        let link = table.add(&[b".symtab"], header, &bytes);
        if short_index(self.sections.list.len() as u32).is_none() {
            bytes.clear();
            for entry in entries() {
                let index = if let SymbolSection::Header(index) = entry.section { index } else { 0 };
                bytes.extend_from_slice(bytes_of(&encoding.word(short_index(index).map_or(index, |_| 0))));
            }
            let header = SectionHeader { link, entry_size: 4, ..SectionHeader::of_type(elf::SHT_SYMTAB_SHNDX, 4) };
            table.add(&[b".symtab_shndx"], header, &bytes);
        }
        link
    }
}
