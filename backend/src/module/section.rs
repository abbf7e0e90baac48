//! Decides which section holds each definition, and each section's type and flags.

use object::elf;
use rustc_hash::FxHashMap;
use vcc_lowering::Name;
use vcc_lowering::ir::{Data, DataPiece, Linkage, SymbolKind};
use vcc_lowering::options::{CodeOptions, Relocation};

use super::{CompiledFunction, Hook, HookTime, Module, is_private};
use crate::CodegenError;

index_vec::define_index_type! { pub struct SectionId = u32; }

pub struct Section {
    pub name: String,
    pub elf_type: u32,
    pub flags: u32,
    /// With `SHF_LINK_ORDER`, the section that it describes.
    pub link: Option<SectionId>,
}

impl Section {
    pub fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    pub fn occupies_file(&self) -> bool {
        self.elf_type != elf::SHT_NOBITS
    }
}

/// The standard sections.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Text,
    ReadOnly,
    /// Literals that the linker may merge.
    Strings,
    /// Constant once the dynamic linker has relocated it.
    Relocated,
    Data,
    Zeroed,
    ThreadData,
    ThreadZeroed,
}

const WRITABLE: u32 = elf::SHF_ALLOC | elf::SHF_WRITE;

/// The name and flags of each [`Kind`].
const STANDARD: [(&str, u32); 8] = [
    (".text", elf::SHF_ALLOC | elf::SHF_EXECINSTR),
    (".rodata", elf::SHF_ALLOC),
    (".rodata.str1.1", elf::SHF_ALLOC | elf::SHF_MERGE | elf::SHF_STRINGS),
    (".data.rel.ro", WRITABLE),
    (".data", WRITABLE),
    (".bss", WRITABLE),
    (".tdata", WRITABLE | elf::SHF_TLS),
    (".tbss", WRITABLE | elf::SHF_TLS),
];

/// The section types that names imply (gABI, "Special Sections").
const TYPE_BY_NAME: [(&str, u32); 6] = [
    (".bss", elf::SHT_NOBITS),
    (".tbss", elf::SHT_NOBITS),
    (".init_array", elf::SHT_INIT_ARRAY),
    (".fini_array", elf::SHT_FINI_ARRAY),
    (".preinit_array", elf::SHT_PREINIT_ARRAY),
    (".note", elf::SHT_NOTE),
];

/// A module's sections, and the section of each definition in the module's order.
pub struct Sections {
    pub list: index_vec::IndexVec<SectionId, Section>,
    /// The section of each function's code, and of its constant pool if it has one.
    pub of_functions: Vec<(SectionId, Option<SectionId>)>,
    /// A common symbol is in no section.
    pub of_data: Vec<Option<SectionId>>,
    pub of_hooks: Vec<SectionId>,
    standard: [Option<SectionId>; STANDARD.len()],
    by_name: FxHashMap<String, SectionId>,
}

impl Sections {
    pub fn of(module: &Module) -> Result<Sections, CodegenError> {
        let options = &module.options.code;
        let mut sections = Sections {
            list: Default::default(),
            of_functions: Vec::with_capacity(module.functions.len()),
            of_data: Vec::with_capacity(module.data.len()),
            of_hooks: Vec::new(),
            standard: Default::default(),
            by_name: FxHashMap::default(),
        };
        sections.standard(Kind::Text, None);
        module.functions.iter().for_each(|function| sections.place_function(function, options));
        module.data.iter().try_for_each(|data| sections.place_data(data, options))?;
        module.hooks.iter().for_each(|hook| sections.place_hook(hook));
        Ok(sections)
    }

    fn place_function(&mut self, function: &CompiledFunction, options: &CodeOptions) {
        let suffix = options.function_sections.then_some(function.symbol.name);
        let code = match function.section {
            Some(name) => self.named(&name, STANDARD[Kind::Text as usize].1),
            None => self.standard(Kind::Text, suffix),
        };
        let pool = (!function.emitted.pool.is_empty()).then(|| self.standard(Kind::ReadOnly, suffix));
        self.of_functions.push((code, pool));
    }

    fn place_data(&mut self, data: &Data, options: &CodeOptions) -> Result<(), CodegenError> {
        let kind = kind_of(data, options);
        let section = match data.placement.section {
            Some(name) => {
                let section = self.named(&name, STANDARD[kind as usize].1);
                if !self.list[section].occupies_file() && !is_zero(data) {
                    let object = data.symbol.name;
                    return Err(CodegenError(format!(
                        "'{object}' has a non-zero initializer, but is in section '{name}'"
                    )));
                }
                Some(section)
            }
            None if data.symbol.linkage == Linkage::Common => None,
            None => {
                let apart = options.data_sections && kind != Kind::Strings;
                Some(self.standard(kind, apart.then_some(data.symbol.name)))
            }
        };
        self.of_data.push(section);
        Ok(())
    }

    fn place_hook(&mut self, hook: &Hook) {
        let array = if hook.time == HookTime::Start { ".init_array" } else { ".fini_array" };
        let name = if hook.priority == u16::MAX { array.into() } else { format!("{array}.{:05}", hook.priority) };
        let section = self.named(&name, WRITABLE);
        self.of_hooks.push(section);
    }

    /// The standard section, or a section like it for one symbol alone.
    fn standard(&mut self, kind: Kind, symbol: Option<Name>) -> SectionId {
        let (name, flags) = STANDARD[kind as usize];
        if let Some(symbol) = symbol {
            return self.named(&[name, ".", &symbol].concat(), flags);
        }
        let section = self.standard[kind as usize].unwrap_or_else(|| self.named(name, flags));
        *self.standard[kind as usize].insert(section)
    }

    /// Adds a section for a table that only an object file has.
    pub fn add(&mut self, name: &str, elf_type: u32, flags: u32) -> SectionId {
        self.list.push(Section { name: name.into(), elf_type, flags, link: None })
    }

    /// A section has every permission that any of its contents needs.
    fn named(&mut self, name: &str, flags: u32) -> SectionId {
        if let Some(&section) = self.by_name.get(name) {
            self.list[section].flags |= flags;
            return section;
        }
        let is_under = |prefix| name.strip_prefix(prefix).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
        let elf_type = TYPE_BY_NAME.iter().find(|(prefix, _)| is_under(prefix)).map_or(elf::SHT_PROGBITS, |row| row.1);
        let section = self.list.push(Section { name: name.into(), elf_type, flags, link: None });
        self.by_name.insert(name.into(), section);
        section
    }
}

fn kind_of(data: &Data, options: &CodeOptions) -> Kind {
    let has_addresses = || data.pieces.iter().any(|(_, piece)| !matches!(piece, DataPiece::Bytes(_)));
    match data.symbol.kind {
        SymbolKind::ThreadLocal(_) if is_zero(data) => Kind::ThreadZeroed,
        SymbolKind::ThreadLocal(_) => Kind::ThreadData,
        _ if !data.read_only && is_zero(data) => Kind::Zeroed,
        _ if !data.read_only => Kind::Data,
        _ if is_string_literal(data) => Kind::Strings,
        _ if options.relocation != Relocation::Static && has_addresses() => Kind::Relocated,
        _ => Kind::ReadOnly,
    }
}

fn is_zero(data: &Data) -> bool {
    data.pieces.iter().all(|(_, piece)| matches!(piece, DataPiece::Bytes(bytes) if bytes.iter().all(|&byte| byte == 0)))
}

/// Whether this is an unnamed array of bytes whose only zero is its last.
fn is_string_literal(data: &Data) -> bool {
    let [(0, DataPiece::Bytes(bytes))] = data.pieces.as_slice() else { return false };
    let text = bytes.strip_suffix(&[0]).unwrap_or(bytes);
    data.align == 1
        && data.placement.section.is_none()
        && text.len() as u64 + 1 == data.size
        && is_private(data.symbol.name)
        && !text.contains(&0)
}
