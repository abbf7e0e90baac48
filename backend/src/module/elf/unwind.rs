//! Builds the unwind tables from each function's encoded steps: `.eh_frame` (LSB Core, "Exception Frames"),
//! `.debug_frame` (DWARF 5, 6.4.1), and `.ARM.exidx` with `.ARM.extab` (EHABI32 6 and 7).

use index_vec::IndexVec;
use object::{bytes_of, elf};
use vcc_lowering::ir::Symbol;
use vcc_lowering::name;
use vcc_lowering::target::Arch;

use super::encoding::Encoding;
use super::tables::{Referent, Table};
use crate::code::{FixupKind, FrameSection, UnwindTables};
use crate::module::Module;
use crate::module::section::{SectionId, Sections};

/// The code and data factors 1 and -4, which [`UnwindStep`](crate::code::UnwindStep)'s encoding assumes.
const FACTORS: &[u8] = b"\x01\x7c";
/// One byte of augmentation: addresses are signed 32-bit distances.
const AUGMENTATION: &[u8] = b"\x01\x1b";

const CANNOT_UNWIND: u32 = 1;
const FINISH: u8 = 0xb0;

pub fn tables(module: &Module, sections: &mut Sections, encoding: Encoding) -> Vec<Table> {
    let wanted = UnwindTables::of(module.options);
    let mut tables = match encoding.arch {
        Arch::Arm => arm_tables(module, sections, wanted.arm_instructions, encoding),
        _ => Vec::new(),
    };
    let frames = wanted.frames.filter(|_| !module.functions.is_empty());
    tables.extend(frames.map(|kind| frame_table(module, sections, kind, encoding)));
    tables
}

fn frame_table(module: &Module, sections: &mut Sections, kind: FrameSection, encoding: Encoding) -> Table {
    use FixupKind::*;
    // On entry the frame address is `rsp + 8`, with the return address just below it; or it is `sp`.
    let (relative, absolute, return_register, on_entry): (_, _, u8, &[u8]) = match encoding.arch {
        Arch::X86_64 => (X86Relative32, X86Absolute32, 16, b"\x0c\x07\x08\x90\x02"),
        Arch::AArch64 => (A64Relative32, A64Absolute32, 30, b"\x0c\x1f\0"),
        _ => (ArmRelative32, ArmAbsolute32, 14, b"\x0c\x0d\0"),
    };
    let is_loaded = kind == FrameSection::Loaded;
    let section = match encoding.arch {
        _ if !is_loaded => sections.add(".debug_frame", elf::SHT_PROGBITS, 0),
        Arch::X86_64 => sections.add(".eh_frame", elf::SHT_X86_64_UNWIND, elf::SHF_ALLOC),
        _ => sections.add(".eh_frame", elf::SHT_PROGBITS, elf::SHF_ALLOC),
    };
    let mut table = Table::new(section, encoding.word_size());
    // The common entry's identifier, version and augmentation string.
    let (start, augmentation): (&[u8], _) = match module.options.code.hardening.return_signing {
        _ if !is_loaded => (b"\xff\xff\xff\xff\x01\0", &[][..]),
        Some(signing) if signing.with_b_key => (b"\0\0\0\0\x01zRB\0", AUGMENTATION),
        _ => (b"\0\0\0\0\x01zR\0", AUGMENTATION),
    };
    put_entry(&mut table, encoding, |table| {
        table.bytes.extend([start, FACTORS, &[return_register], augmentation, on_entry].concat());
    });
    let put_word = |table: &mut Table, value: usize| table.bytes.extend(bytes_of(&encoding.word(value as u32)));
    for (index, function) in module.functions.iter().enumerate() {
        put_entry(&mut table, encoding, |table| {
            if is_loaded {
                put_word(table, table.bytes.len());
                table.refer(relative, Referent::Function(index), 0);
                put_word(table, 0);
                put_word(table, function.emitted.code.len());
                table.bytes.push(0);
            } else {
                table.refer(absolute, Referent::Section(section), 0);
                put_word(table, 0);
                table.refer(encoding.pointer_kind(), Referent::Function(index), 0);
                for value in [0, function.emitted.code.len()] {
                    put_word(table, value);
                    // The 64-bit targets are little-endian.
                    table.bytes.extend(&[0; 4][..encoding.word_size() as usize - 4]);
                }
            }
            table.bytes.extend_from_slice(&function.emitted.unwind);
        });
    }
    table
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
    let put_word = |table: &mut Table, value: u32| table.bytes.extend(bytes_of(&encoding.word(value)));
    let mut indexes: IndexVec<SectionId, Option<Table>> = sections.list.iter().map(|_| None).collect();
    let mut long_entries: Option<Table> = None;
    for (position, function) in module.functions.iter().enumerate() {
        let code = sections.of_functions[position].0;
        let index = indexes[code].get_or_insert_with(|| Table::new(index_section(sections, code), 4));
        let instructions = &function.emitted.arm_unwind;
        let is_short = instructions.len() <= 3;
        if has_instructions {
            let personality = if is_short { name!("__aeabi_unwind_cpp_pr0") } else { name!("__aeabi_unwind_cpp_pr1") };
            index.refer(FixupKind::ArmDependency, Referent::Symbol(Symbol::runtime_function(personality)), 0);
        }
        index.refer(FixupKind::ArmRelative31, Referent::Function(position), 0);
        put_word(index, 0);
        if !has_instructions {
            put_word(index, CANNOT_UNWIND);
            continue;
        }
        let header: &[u8] = if is_short { &[0x80] } else { &[0x81, ((instructions.len() + 1) / 4) as u8] };
        let mut bytes = [header, instructions].concat();
        bytes.resize(bytes.len().next_multiple_of(4), FINISH);
        let words = bytes.as_chunks().0.iter().map(|&word| u32::from_be_bytes(word));
        if is_short {
            words.for_each(|word| put_word(index, word));
            continue;
        }
        let table = long_entries
            .get_or_insert_with(|| Table::new(sections.add(".ARM.extab", elf::SHT_PROGBITS, elf::SHF_ALLOC), 4));
        index.refer(FixupKind::ArmRelative31, Referent::Section(table.section), table.bytes.len() as i64);
        put_word(index, 0);
        // A zero ends the empty list of handlers.
        words.chain([0]).for_each(|word| put_word(table, word));
    }
    indexes.into_iter().flatten().chain(long_entries).collect()
}

fn index_section(sections: &mut Sections, code: SectionId) -> SectionId {
    let suffix = Some(sections.list[code].name.as_str()).filter(|&name| name != ".text").unwrap_or("");
    let index = sections.add(&format!(".ARM.exidx{suffix}"), elf::SHT_ARM_EXIDX, elf::SHF_ALLOC | elf::SHF_LINK_ORDER);
    sections.list[index].link = Some(code);
    index
}
