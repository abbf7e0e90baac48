//! Builds `.eh_frame` from each function's encoded unwind steps (LSB Core, "Exception Frames").

use vcc_lowering::target::Arch;

use super::encoding::Encoding;
use super::symbols::{Place, section_symbol};
use crate::code::{EmittedFunction, FixupKind};

/// The start of the common entry: its identifier, version 1, the augmentation `zR`, and the code and data factors 1
/// and -8, which [`UnwindStep`](crate::code::UnwindStep)'s encoding assumes.
const COMMON_START: &[u8] = b"\0\0\0\0\x01zR\0\x01\x78";
/// One byte of augmentation: addresses are signed 32-bit distances.
const AUGMENTATION: &[u8] = b"\x01\x1b";

/// The section's contents and its encoded relocations.
pub fn frame_table<'a>(
    functions: impl ExactSizeIterator<Item = (&'a EmittedFunction, Place)>,
    encoding: Encoding,
) -> (Vec<u8>, Vec<u8>) {
    // On entry the frame address is `rsp + 8`, with the return address just below it; or it is `sp`.
    let (kind, return_register, on_entry): (_, u8, &[u8]) = match encoding.arch {
        Arch::X86_64 => (FixupKind::X86Relative32, 16, b"\x0c\x07\x08\x90\x01"),
        _ => (FixupKind::A64Relative32, 30, b"\x0c\x1f\0"),
    };
    let mut table = Vec::with_capacity(64 * functions.len());
    let mut relocations = Vec::with_capacity(functions.len() * encoding.relocation_size() as usize);
    put_entry(&mut table, &[COMMON_START, &[return_register], AUGMENTATION, on_entry]);
    for (function, place) in functions {
        let start = table.len() as u32;
        let (common_distance, size) = (start + 4, function.code.len() as u32);
        put_entry(&mut table, &[&common_distance.to_le_bytes(), &[0; 4], &size.to_le_bytes(), &[0], &function.unwind]);
        encoding.put_relocation(
            &mut relocations,
            (start + 8).into(),
            kind,
            section_symbol(place.section),
            place.offset as i64,
        );
    }
    (table, relocations)
}

/// Appends a length and `parts`, padded with `DW_CFA_nop`.
fn put_entry(table: &mut Vec<u8>, parts: &[&[u8]]) {
    let size = (4 + parts.iter().map(|part| part.len()).sum::<usize>()).next_multiple_of(8);
    let end = table.len() + size;
    table.extend((size as u32 - 4).to_le_bytes());
    parts.iter().for_each(|part| table.extend_from_slice(part));
    table.resize(end, 0);
}
