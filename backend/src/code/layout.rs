//! Turns a filled [`CodeBuffer`] into an [`EmittedFunction`]: widens branches, pads, and resolves labels.
//!
//! Branches start short and only ever grow, so the search for a layout ends.

use rustc_hash::FxHashMap;
use vcc_lowering::target::Arch;

use super::buffer::{Place, Stretch, StretchKind};
use super::{
    CodeBuffer, EmittedFunction, FixupKind, Label, Listing, Mark, PooledTable, Referent, Relocation, arm_unwind, unwind,
};
use crate::CodegenError;

const X86_SHORT_JUMP: u8 = 0xeb;
const A64_JUMP: u32 = 0x1400_0000;

/// The recommended no-ops of one to ten bytes (Intel SDM, `NOP`).
const X86_NO_OPS: [&[u8]; 10] = [
    b"\x90",
    b"\x66\x90",
    b"\x0f\x1f\0",
    b"\x0f\x1f\x40\0",
    b"\x0f\x1f\x44\0\0",
    b"\x66\x0f\x1f\x44\0\0",
    b"\x0f\x1f\x80\0\0\0\0",
    b"\x0f\x1f\x84\0\0\0\0\0",
    b"\x66\x0f\x1f\x84\0\0\0\0\0",
    b"\x66\x2e\x0f\x1f\x84\0\0\0\0\0",
];

/// The size that each stretch was given.
struct Layout {
    /// `growth[n]` is the number of bytes that the first `n` stretches add.
    growth: Vec<u32>,
}

impl Layout {
    fn offset(&self, place: Place) -> u32 {
        place.offset + self.growth[place.stretches as usize]
    }

    fn added_by(&self, stretch: usize) -> u32 {
        self.growth[stretch + 1] - self.growth[stretch]
    }
}

impl CodeBuffer {
    pub fn finish(mut self) -> Result<EmittedFunction, CodegenError> {
        let layout = self.choose_layout();
        let mut relocations = Vec::with_capacity(self.fixups.len() + self.stretches.len());
        let placed = self.fixups.iter().map(|&(place, fixup)| Relocation { offset: layout.offset(place), ..fixup });
        relocations.extend(placed);
        self.emitted.relocations.reserve_exact(self.fixups.len());
        let mut code = self.stretched_code(&layout, &mut relocations);
        let tables = self.place_pooled_tables(&layout);
        for relocation in relocations {
            let Relocation { offset, kind, referent: Referent::Label(label), addend } = relocation else {
                self.emitted.relocations.push(relocation);
                continue;
            };
            if let Some(&start) = tables.get(&label) {
                self.emitted.relocations.push(Relocation { referent: Referent::Pool(start), ..relocation });
                continue;
            }
            let addend = addend + i64::from(layout.offset(self.place(label)));
            if kind.is_distance() {
                kind.apply(&mut code[offset as usize..], addend - i64::from(offset), self.big_endian).map_err(
                    |_| CodegenError::new("function is too large: a label is out of an instruction's range"),
                )?;
            } else {
                self.emitted.relocations.push(Relocation { addend, ..relocation });
            }
        }
        let mut marks: Vec<Mark> =
            self.marks.iter().map(|&(place, mark)| Mark { offset: layout.offset(place), ..mark }).collect();
        if let Some(mut listing) = self.emitted.listing.take() {
            self.widen_in_text(&mut listing, &mut marks, &layout);
            self.emitted.listing = Some(listing);
        }
        self.emitted.marks = marks;
        let exported = self.exported_labels.iter().map(|&(number, label)| (number, layout.offset(self.place(label))));
        let exported_labels = exported.collect();
        let call_sites = self.emitted.call_sites.iter().map(|&(label, _)| (label, layout.offset(self.place(label))));
        let call_sites = call_sites.collect();
        let mut data_runs: Vec<(u32, u32)> = Vec::new();
        for (place, size) in self.data_runs {
            let start = layout.offset(place);
            match data_runs.last_mut() {
                Some((_, end)) if *end == start => *end += size,
                _ => data_runs.push((start, start + size)),
            }
        }
        let arm_unwind = arm_unwind::encode(self.unwind.iter().map(|(_, step)| step));
        let steps = self.unwind.into_iter().map(|(place, step)| (layout.offset(place), step));
        let unwind = unwind::encode(steps, self.big_endian);
        code.shrink_to_fit();
        Ok(EmittedFunction { code, data_runs, unwind, arm_unwind, call_sites, exported_labels, ..self.emitted })
    }

    /// Makes room for the jump tables after the constants, and returns where each starts.
    fn place_pooled_tables(&mut self, layout: &Layout) -> FxHashMap<Label, u32> {
        for (label, targets) in std::mem::take(&mut self.pooled_tables) {
            let targets: Vec<_> =
                targets.into_iter().map(|target| (target, layout.offset(self.place(target)))).collect();
            let offset = self.emitted.pool.len().next_multiple_of(4);
            self.emitted.pool.resize(offset + 4 * targets.len(), 0);
            self.emitted.pool_alignment = self.emitted.pool_alignment.max(4);
            self.emitted.pooled_tables.push(PooledTable { label, offset: offset as u32, targets });
        }
        self.emitted.pooled_tables.iter().map(|table| (table.label, table.offset)).collect()
    }

    fn place(&self, label: Label) -> Place {
        self.labels[label].expect("every label that is used is bound")
    }

    fn choose_layout(&self) -> Layout {
        let mut wide = vec![false; self.stretches.len()];
        let mut layout = Layout { growth: vec![0; self.stretches.len() + 1] };
        loop {
            for (index, stretch) in self.stretches.iter().enumerate() {
                let offset = stretch.offset + layout.growth[index];
                let added = match stretch.kind {
                    StretchKind::Padding { alignment } => offset.next_multiple_of(alignment) - offset,
                    StretchKind::Branch { .. } if !wide[index] => 0,
                    StretchKind::Branch { kind: FixupKind::X86Jump8, .. } => {
                        if self.emitted.code[stretch.offset as usize - 1] == X86_SHORT_JUMP { 3 } else { 4 }
                    }
                    StretchKind::Branch { .. } => 8,
                };
                layout.growth[index + 1] = layout.growth[index] + added;
            }
            let mut settled = true;
            for (index, stretch) in self.stretches.iter().enumerate() {
                let StretchKind::Branch { kind, label, .. } = stretch.kind else { continue };
                let origin = stretch.offset + layout.growth[index] + u32::from(kind == FixupKind::X86Jump8);
                if !wide[index] && !kind.reaches(i64::from(layout.offset(self.place(label))) - i64::from(origin)) {
                    wide[index] = true;
                    settled = false;
                }
            }
            if settled {
                return layout;
            }
        }
    }

    /// The bytes with every stretch at its final size. The branches' fields join `relocations`.
    fn stretched_code(&self, layout: &Layout, relocations: &mut Vec<Relocation>) -> Vec<u8> {
        let source = &self.emitted.code;
        let mut code = Vec::with_capacity(source.len() + layout.growth[self.stretches.len()] as usize);
        let mut copied = 0;
        for (index, stretch) in self.stretches.iter().enumerate() {
            code.extend_from_slice(&source[copied..stretch.offset as usize]);
            copied = stretch.offset as usize;
            let added = layout.added_by(index);
            let StretchKind::Branch { kind, label, .. } = stretch.kind else {
                self.pad(&mut code, added as usize);
                continue;
            };
            let mut refer = |offset: usize, kind, addend| {
                relocations.push(Relocation { offset: offset as u32, kind, referent: Referent::Label(label), addend });
            };
            match kind {
                FixupKind::X86Jump8 if added == 0 => refer(code.len(), kind, -1),
                _ if added == 0 => refer(code.len(), kind, 0),
                FixupKind::X86Jump8 => {
                    match code.pop().expect("an opcode precedes its displacement") {
                        X86_SHORT_JUMP => code.push(0xe9),
                        condition => code.extend([0x0f, condition + 0x10]),
                    }
                    refer(code.len(), FixupKind::X86Relative32, -4);
                    code.extend([0; 3]);
                }
                // Taken, the branch hops over a jump to the next instruction and lands on one to its label.
                _ => {
                    let branch = u32::from_le_bytes(*source[copied..].first_chunk().expect("the branch was put"));
                    copied += 4;
                    code.extend((branch | 2 << 5).to_le_bytes());
                    code.extend((A64_JUMP | 2).to_le_bytes());
                    refer(code.len(), FixupKind::A64Jump26, 0);
                    code.extend(A64_JUMP.to_le_bytes());
                }
            }
        }
        code.extend_from_slice(&source[copied..]);
        code
    }

    fn pad(&self, code: &mut Vec<u8>, size: usize) {
        let end = code.len() + size;
        let no_op = match self.arch {
            Arch::X86_64 => {
                while code.len() < end {
                    code.extend_from_slice(X86_NO_OPS[(end - code.len()).min(X86_NO_OPS.len()) - 1]);
                }
                return;
            }
            Arch::AArch64 => 0xd503_201f_u32,
            _ => 0xe320_f000,
        };
        code.resize(code.len() + size % 4, 0);
        while code.len() < end {
            code.extend(if self.big_endian { no_op.to_be_bytes() } else { no_op.to_le_bytes() });
        }
    }

    /// Writes out the widened AArch64 branches. An x86-64 assembler widens its own.
    fn widen_in_text(&self, listing: &mut Listing, marks: &mut [Mark], layout: &Layout) {
        const DETOUR: &[u8] = b".+8\n\tb\t.+8\n\tb\t";
        let widened = self.stretches.iter().enumerate().filter_map(|(index, Stretch { kind, .. })| match *kind {
            StretchKind::Branch { operand, .. } if layout.added_by(index) == 8 => Some(operand),
            _ => None,
        });
        let operands: Vec<u32> = widened.collect();
        if operands.is_empty() {
            return;
        }
        let (mut text, mut copied) = (Vec::new(), 0);
        for &operand in &operands {
            text.extend_from_slice(&listing.text[copied..operand as usize]);
            text.extend_from_slice(DETOUR);
            copied = operand as usize;
        }
        text.extend_from_slice(&listing.text[copied..]);
        listing.text = text;
        let holes = listing.line_holes.iter_mut().map(|hole| &mut hole.position);
        for position in holes.chain(marks.iter_mut().map(|mark| &mut mark.position)) {
            *position += (DETOUR.len() * operands.partition_point(|operand| operand < position)) as u32;
        }
    }
}
