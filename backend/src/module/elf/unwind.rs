//! Builds the unwind tables from each function's encoded steps: `.eh_frame` (LSB Core, "Exception Frames"),
//! `.debug_frame` (DWARF 5, 6.4.1), and `.ARM.exidx` with `.ARM.extab` (EHABI32 6 and 7).

use gimli::leb128::write::Leb128;
use index_vec::IndexVec;
use object::{bytes_of, elf};
use vcc_lowering::exceptions::PERSONALITY;
use vcc_lowering::ir::Symbol;
use vcc_lowering::target::Arch;
use vcc_lowering::{Name, name};

use super::encoding::Encoding;
use super::tables::{Referent, Table};
use crate::code::{EmittedFunction, FixupKind, FrameSection, UnwindTables};
use crate::module::section::{SectionId, Sections};
use crate::module::{CALL_SITE_SIZE, CALL_SITES_HEADER, Module};

/// The code and data factors 1 and -4, which [`UnwindStep`](crate::code::UnwindStep)'s encoding assumes.
const FACTORS: &[u8] = b"\x01\x7c";
/// The encodings of an address as a signed 32-bit distance, and as such a distance to a word that holds it.
const RELATIVE: u8 = 0x1b;
const INDIRECT: u8 = 0x80 | RELATIVE;

const CANNOT_UNWIND: usize = 1;
const FINISH: u8 = 0xb0;

pub fn tables(module: &Module, sections: &mut Sections, encoding: Encoding) -> Vec<Table> {
    let wanted = UnwindTables::of(module.options);
    let mut tables = match encoding.arch {
        Arch::Arm => arm_tables(module, sections, wanted.arm_instructions, encoding),
        _ => Vec::new(),
    };
    let frames = wanted.frames.filter(|_| !module.functions.is_empty());
    tables.extend(frames.into_iter().flat_map(|kind| frame_tables(module, sections, kind, encoding)));
    tables
}

fn frame_tables(module: &Module, sections: &mut Sections, kind: FrameSection, encoding: Encoding) -> Vec<Table> {
    match kind {
        FrameSection::Loaded => loaded_frames(module, sections, encoding),
        FrameSection::Debugging => vec![debugging_frames(module, sections, encoding)],
    }
}

/// The register of the return address, and the rules that hold on entry: the frame address is `rsp + 8` with the return
/// address just below it, or it is `sp`.
fn entry_rules(arch: Arch) -> (u8, &'static [u8]) {
    match arch {
        Arch::X86_64 => (16, b"\x0c\x07\x08\x90\x02"),
        Arch::AArch64 => (30, b"\x0c\x1f\0"),
        _ => (14, b"\x0c\x0d\0"),
    }
}

fn put_word(table: &mut Table, encoding: Encoding, value: usize) {
    table.bytes.extend_from_slice(bytes_of(&encoding.word(value as u32)));
}

/// Appends a word that the linker fills in.
fn put_field(table: &mut Table, kind: FixupKind, referent: Referent, addend: usize) {
    table.refer(kind, referent, addend as i64);
    table.bytes.extend([0; 4]);
}

fn personality() -> Referent {
    Referent::Symbol(Symbol::runtime_function(Name::new(PERSONALITY)))
}

/// `.eh_frame`, and if a function has cleanups, its call sites and the address of the personality routine.
fn loaded_frames(module: &Module, sections: &mut Sections, encoding: Encoding) -> Vec<Table> {
    let (elf_type, relative) = match encoding.arch {
        Arch::X86_64 => (elf::SHT_X86_64_UNWIND, FixupKind::X86Relative32),
        _ => (elf::SHT_PROGBITS, FixupKind::A64Relative32),
    };
    let (return_register, on_entry) = entry_rules(encoding.arch);
    let with_b_key = module.options.code.hardening.return_signing.is_some_and(|signing| signing.with_b_key);
    let put_common_entry = |table: &mut Table, personality: Option<SectionId>| {
        put_entry(table, encoding, |table| {
            table.bytes.extend(if personality.is_some() { &b"\0\0\0\0\x01zPLR"[..] } else { b"\0\0\0\0\x01zR" });
            table.bytes.extend([if with_b_key { &b"B\0"[..] } else { b"\0" }, FACTORS, &[return_register]].concat());
            if let Some(section) = personality {
                table.bytes.extend([7, INDIRECT]);
                put_field(table, relative, Referent::Section(section), 0);
                table.bytes.extend([RELATIVE, RELATIVE]);
            } else {
                table.bytes.extend([1, RELATIVE]);
            }
            table.bytes.extend(on_entry);
        });
    };
    let mut frames = Table::new(sections.add(".eh_frame", elf_type, elf::SHF_ALLOC), 8);
    put_common_entry(&mut frames, None);
    let (mut others, entry_with_cleanups) = (Vec::new(), frames.bytes.len());
    if module.functions.iter().any(|function| !function.emitted.call_sites.is_empty()) {
        let mut address =
            Table::new(sections.add(".data.rel.ro.personality", elf::SHT_PROGBITS, elf::SHF_ALLOC | elf::SHF_WRITE), 8);
        address.refer(encoding.pointer_kind(), personality(), 0);
        address.bytes.extend([0; 8]);
        put_common_entry(&mut frames, Some(address.section));
        others = vec![Table::new(sections.add(".gcc_except_table", elf::SHT_PROGBITS, elf::SHF_ALLOC), 1), address];
    }
    for (index, function) in module.functions.iter().enumerate() {
        let emitted = &function.emitted;
        let sites = others.first_mut().filter(|_| !emitted.call_sites.is_empty());
        put_entry(&mut frames, encoding, |table| {
            let common_entry = if sites.is_some() { entry_with_cleanups } else { 0 };
            put_word(table, encoding, table.bytes.len() - common_entry);
            put_field(table, relative, Referent::Function(index), 0);
            put_word(table, encoding, emitted.code.len());
            table.bytes.push(if sites.is_some() { 4 } else { 0 });
            if let Some(sites) = sites {
                put_field(table, relative, Referent::Section(sites.section), sites.bytes.len());
                put_call_sites(sites, emitted, encoding);
            }
            table.bytes.extend_from_slice(&emitted.unwind);
        });
    }
    others.push(frames);
    others
}

fn debugging_frames(module: &Module, sections: &mut Sections, encoding: Encoding) -> Table {
    let section_offset = match encoding.arch {
        Arch::X86_64 => FixupKind::X86Absolute32,
        Arch::AArch64 => FixupKind::A64Absolute32,
        _ => FixupKind::ArmAbsolute32,
    };
    let (return_register, on_entry) = entry_rules(encoding.arch);
    let mut frames = Table::new(sections.add(".debug_frame", elf::SHT_PROGBITS, 0), encoding.word_size());
    put_entry(&mut frames, encoding, |table| {
        table.bytes.extend([b"\xff\xff\xff\xff\x01\0", FACTORS, &[return_register], on_entry].concat());
    });
    for (index, function) in module.functions.iter().enumerate() {
        put_entry(&mut frames, encoding, |table| {
            put_field(table, section_offset, Referent::Section(table.section), 0);
            table.refer(encoding.pointer_kind(), Referent::Function(index), 0);
            for value in [0, function.emitted.code.len()] {
                put_word(table, encoding, value);
                // The 64-bit targets are little-endian.
                table.bytes.extend(&[0; 4][..encoding.word_size() as usize - 4]);
            }
            table.bytes.extend_from_slice(&function.emitted.unwind);
        });
    }
    frames
}

/// The personality routine looks for the last byte of each call.
fn put_call_sites(table: &mut Table, function: &EmittedFunction, encoding: Encoding) {
    let sites = function.call_sites.as_chunks().0;
    table.bytes.extend(CALL_SITES_HEADER);
    table.bytes.extend(Leb128::unsigned((CALL_SITE_SIZE * sites.len()) as u64).bytes());
    for &[(_, returned), (_, landing)] in sites {
        [returned - 1, 1, landing].into_iter().for_each(|value| put_word(table, encoding, value as usize));
        table.bytes.push(0);
    }
}

/// Appends a length and what `contents` adds, padded with `DW_CFA_nop`.
fn put_entry(table: &mut Table, encoding: Encoding, contents: impl FnOnce(&mut Table)) {
    let start = table.bytes.len();
    table.bytes.extend([0; 4]);
    contents(table);
    let end = table.bytes.len().next_multiple_of(table.alignment as usize);
    table.bytes.resize(end, 0);
    table.bytes[start..][..4].copy_from_slice(bytes_of(&encoding.word((end - start - 4) as u32)));
}

/// An index for each section of code. An entry holds up to three instructions itself, and else points to them.
fn arm_tables(module: &Module, sections: &mut Sections, has_instructions: bool, encoding: Encoding) -> Vec<Table> {
    let put_instructions = |table: &mut Table, header: &[u8], instructions: &[u8]| {
        let mut bytes = [header, instructions].concat();
        bytes.resize(bytes.len().next_multiple_of(4), FINISH);
        bytes.as_chunks().0.iter().for_each(|&word| put_word(table, encoding, u32::from_be_bytes(word) as usize));
    };
    let depend_on = |table: &mut Table, routine| {
        table.refer(FixupKind::ArmDependency, Referent::Symbol(Symbol::runtime_function(routine)), 0);
    };
    let mut indexes: IndexVec<SectionId, Option<Table>> = sections.list.iter().map(|_| None).collect();
    let mut long_entries: Option<Table> = None;
    for (position, function) in module.functions.iter().enumerate() {
        let code = sections.of_functions[position].0;
        let index = indexes[code].get_or_insert_with(|| Table::new(index_section(sections, code), 4));
        let (instructions, has_cleanups) = (&function.emitted.arm_unwind, !function.emitted.call_sites.is_empty());
        let is_short = instructions.len() <= 3 && !has_cleanups;
        if has_instructions && !has_cleanups {
            depend_on(index, if is_short { name!("__aeabi_unwind_cpp_pr0") } else { name!("__aeabi_unwind_cpp_pr1") });
        }
        put_field(index, FixupKind::ArmRelative31, Referent::Function(position), 0);
        if !has_instructions {
            put_word(index, encoding, CANNOT_UNWIND);
            continue;
        } else if is_short {
            put_instructions(index, &[0x80], instructions);
            continue;
        }
        let table = long_entries
            .get_or_insert_with(|| Table::new(sections.add(".ARM.extab", elf::SHT_PROGBITS, elf::SHF_ALLOC), 4));
        put_field(index, FixupKind::ArmRelative31, Referent::Section(table.section), table.bytes.len());
        // Each header counts the words that follow its own.
        if has_cleanups {
            put_field(table, FixupKind::ArmRelative31, personality(), 0);
            put_instructions(table, &[(instructions.len() / 4) as u8], instructions);
            put_call_sites(table, &function.emitted, encoding);
            table.bytes.resize(table.bytes.len().next_multiple_of(4), 0);
        } else {
            put_instructions(table, &[0x81, ((instructions.len() + 1) / 4) as u8], instructions);
            // The end of an empty list of handlers.
            put_word(table, encoding, 0);
        }
    }
    indexes.into_iter().flatten().chain(long_entries).collect()
}

fn index_section(sections: &mut Sections, code: SectionId) -> SectionId {
    let suffix = Some(sections.list[code].name.as_str()).filter(|&name| name != ".text").unwrap_or("");
    let index = sections.add(&format!(".ARM.exidx{suffix}"), elf::SHT_ARM_EXIDX, elf::SHF_ALLOC | elf::SHF_LINK_ORDER);
    sections.list[index].link = Some(code);
    index
}
