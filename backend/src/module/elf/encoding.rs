//! The records of an ELF file, in the target's word size and byte order.
//!
//! The `object` crate's own writers hash and sort every name, which costs more than the rest of an edit does, so only
//! its record types are used.

use object::elf::{self, Ident};
use object::{Endianness, I64, U16, U32, U64, bytes_of};
use vcc_lowering::target::{Arch, FloatAbi, Target};

use crate::code::FixupKind;

#[derive(Clone, Copy)]
pub struct Encoding {
    pub arch: Arch,
    pub big_endian: bool,
}

#[derive(Clone, Copy, Default)]
pub struct SectionHeader {
    pub name: u32,
    pub elf_type: u32,
    pub flags: u32,
    pub offset: u64,
    pub size: u64,
    pub link: u32,
    pub info: u32,
    pub alignment: u32,
    pub entry_size: u32,
}

impl SectionHeader {
    pub fn of_type(elf_type: u32, alignment: u32) -> SectionHeader {
        SectionHeader { elf_type, alignment, ..SectionHeader::default() }
    }
}

#[derive(Clone, Copy, Default)]
pub struct SymbolEntry {
    pub name: u32,
    pub binding: u8,
    pub elf_type: u8,
    pub other: u8,
    pub section: SymbolSection,
    pub value: u64,
    pub size: u64,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum SymbolSection {
    #[default]
    Undefined,
    Absolute,
    Common,
    Header(u32),
}

pub struct StringTable(Vec<u8>);

impl StringTable {
    pub fn new() -> StringTable {
        StringTable(vec![0])
    }

    /// Adds the string that `parts` spell together, and returns its offset.
    pub fn add(&mut self, parts: &[&[u8]]) -> u32 {
        let offset = self.0.len() as u32;
        parts.iter().for_each(|part| self.0.extend_from_slice(part));
        self.0.push(0);
        offset
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }
}

/// Appends one of two records whose fields have the same names and differ only in width.
macro_rules! put_record {
    ($encoding:ident, $out:expr, $narrow:ident | $wide:ident { $($field:ident: $value:expr,)* ; $($word:ident: $number:expr,)* }) => {
        let order = $encoding.endianness();
        if $encoding.is_64_bit() {
            $out.extend_from_slice(bytes_of(&elf::$wide { $($field: $value,)* $($word: U64::new(order, $number),)* }));
        } else {
            $out.extend_from_slice(bytes_of(&elf::$narrow { $($field: $value,)* $($word: U32::new(order, $number as u32),)* }));
        }
    };
}

impl Encoding {
    pub fn new(target: &Target) -> Encoding {
        Encoding { arch: target.arch, big_endian: target.big_endian }
    }

    fn is_64_bit(self) -> bool {
        self.arch != Arch::Arm
    }

    /// Whether relocation entries hold their addends. On 32-bit ARM the relocated field does.
    pub fn has_addends(self) -> bool {
        self.is_64_bit()
    }

    pub fn endianness(self) -> Endianness {
        if self.big_endian { Endianness::Big } else { Endianness::Little }
    }

    pub fn word_size(self) -> u32 {
        if self.is_64_bit() { 8 } else { 4 }
    }

    pub fn max_address(self) -> u64 {
        if self.is_64_bit() { i64::MAX as u64 } else { u32::MAX.into() }
    }

    pub fn file_header_size(self) -> u16 {
        if self.is_64_bit() { 64 } else { 52 }
    }

    pub fn relocation_size(self) -> u32 {
        if self.is_64_bit() { 24 } else { 8 }
    }

    pub fn symbol_size(self) -> u32 {
        if self.is_64_bit() { 24 } else { 16 }
    }

    pub fn pointer_kind(self) -> FixupKind {
        match self.arch {
            Arch::X86_64 => FixupKind::X86Absolute64,
            Arch::AArch64 => FixupKind::A64Absolute64,
            _ => FixupKind::ArmAbsolute32,
        }
    }

    fn half(self, value: u16) -> U16<Endianness> {
        U16::new(self.endianness(), value)
    }

    pub fn word(self, value: u32) -> U32<Endianness> {
        U32::new(self.endianness(), value)
    }

    pub fn put_relocation(self, out: &mut Vec<u8>, offset: u64, kind: FixupKind, symbol: u32, addend: i64) {
        let order = self.endianness();
        if self.has_addends() {
            let r_info = elf::Rela64::r_info(order, false, symbol, kind.elf_type());
            let entry = elf::Rela64 { r_offset: U64::new(order, offset), r_info, r_addend: I64::new(order, addend) };
            out.extend_from_slice(bytes_of(&entry));
        } else {
            let r_info = elf::Rel32::r_info(order, symbol, kind.elf_type() as u8);
            out.extend_from_slice(bytes_of(&elf::Rel32 { r_offset: self.word(offset as u32), r_info }));
        }
    }

    pub fn put_symbol(self, out: &mut Vec<u8>, entry: &SymbolEntry) {
        let section = match entry.section {
            SymbolSection::Undefined => elf::SHN_UNDEF,
            SymbolSection::Absolute => elf::SHN_ABS,
            SymbolSection::Common => elf::SHN_COMMON,
            SymbolSection::Header(index) => short_index(index).unwrap_or(elf::SHN_XINDEX),
        };
        let encoding = self;
        put_record!(encoding, out, Sym32 | Sym64 {
            st_name: self.word(entry.name),
            st_info: entry.binding << 4 | entry.elf_type,
            st_other: entry.other,
            st_shndx: self.half(section),;
            st_value: entry.value,
            st_size: entry.size,
        });
    }

    /// Appends the section headers, of which the last is that of their names, and fills in the file header.
    pub fn finish_file(self, out: &mut Vec<u8>, headers: &mut [SectionHeader], target: &Target) {
        let (encoding, start, count) = (self, out.len(), headers.len() as u32);
        // Numbers too large for the file header go in the null section header (gABI, "Sections").
        if short_index(count).is_none() {
            headers[0].size = count.into();
        }
        if short_index(count - 1).is_none() {
            headers[0].link = count - 1;
        }
        for header in headers.iter() {
            put_record!(encoding, out, SectionHeader32 | SectionHeader64 {
                sh_name: self.word(header.name),
                sh_type: self.word(header.elf_type),
                sh_link: self.word(header.link),
                sh_info: self.word(header.info),;
                sh_flags: u64::from(header.flags),
                sh_addr: 0_u64,
                sh_offset: header.offset,
                sh_size: header.size,
                sh_addralign: u64::from(header.alignment),
                sh_entsize: u64::from(header.entry_size),
            });
        }
        let (machine, flags) = match (self.arch, target.float_abi) {
            (Arch::X86_64, _) => (elf::EM_X86_64, 0),
            (Arch::AArch64, _) => (elf::EM_AARCH64, 0),
            (_, FloatAbi::Hard) => (elf::EM_ARM, elf::EF_ARM_EABI_VER5 | elf::EF_ARM_VFP_FLOAT),
            (_, FloatAbi::SoftFp) => (elf::EM_ARM, elf::EF_ARM_EABI_VER5 | elf::EF_ARM_SOFT_FLOAT),
        };
        let e_ident = Ident {
            magic: elf::ELFMAG,
            class: if self.is_64_bit() { elf::ELFCLASS64 } else { elf::ELFCLASS32 },
            data: if self.big_endian { elf::ELFDATA2MSB } else { elf::ELFDATA2LSB },
            version: elf::EV_CURRENT,
            os_abi: elf::ELFOSABI_NONE,
            abi_version: 0,
            padding: [0; 7],
        };
        let mut file_header = Vec::new();
        put_record!(encoding, file_header, FileHeader32 | FileHeader64 {
            e_ident: e_ident,
            e_type: self.half(elf::ET_REL),
            e_machine: self.half(machine),
            e_version: self.word(elf::EV_CURRENT.into()),
            e_flags: self.word(flags),
            e_ehsize: self.half(self.file_header_size()),
            e_phentsize: self.half(0),
            e_phnum: self.half(0),
            e_shentsize: self.half(((out.len() - start) / headers.len()) as u16),
            e_shnum: self.half(short_index(count).unwrap_or(0)),
            e_shstrndx: self.half(short_index(count - 1).unwrap_or(elf::SHN_XINDEX)),;
            e_entry: 0_u64,
            e_phoff: 0_u64,
            e_shoff: start as u64,
        });
        out[..file_header.len()].copy_from_slice(&file_header);
    }
}

/// A section index, if a 16-bit field can hold it.
pub fn short_index(index: u32) -> Option<u16> {
    u16::try_from(index).ok().filter(|&index| index < elf::SHN_LORESERVE)
}
