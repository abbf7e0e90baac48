//! Takes selected machine IR to bytes: allocation, the frame, block order, expansion and encoding.

use index_vec::{IndexVec, index_vec};

use crate::code::{CodeBuffer, Label, Referent, UnwindStep};
use crate::cpu::{Arrival, CpuTarget, Expansion};
use crate::frame::{Frame, FrameShape, Frameless, PROBE_INTERVAL};
use crate::mir::{Block, BlockId, Cfg, Function, Inst, Kind, Opcode, Operand, UnwindId};
use crate::{CodegenError, block_layout, regalloc};

/// Every target can reach this far from a register with a 32-bit offset, with room for what lies above.
const LARGEST_FRAME: u64 = i32::MAX as u64 - 0xffff;

/// A function's final instructions, in order, with physical registers only.
#[derive(Debug)]
pub struct Code {
    /// The constants, jump tables and inline assembly that the instructions name. Its blocks are empty.
    pub function: Function,
    pub insts: Vec<Inst>,
    unwind: IndexVec<UnwindId, UnwindStep>,
    local_label_count: u32,
}

/// Compiles `function` into `buffer`, which must be empty.
pub fn emit_function(
    mut function: Function,
    target: &dyn CpuTarget,
    buffer: &mut CodeBuffer,
) -> Result<(), CodegenError> {
    let mut cfg = Cfg::normalize(&mut function);
    let shape = FrameShape::of(&function, target.stack_alignment());
    let mut frameless = Frameless::choose(&mut function, &mut cfg, shape);
    let first_spill = function.slots.next_idx();
    if clobbers_frame_register(&function, shape, target) {
        return Err(CodegenError::new(
            "inline assembly clobbers a register that holds the address of this function's frame",
        ));
    }
    let may_realign = shape.may_realign_for_spills(&function)
        && !clobbers_frame_register(&function, shape.with_aligned_spills(), target);
    let registers = target.register_file(&function, if may_realign { shape.with_aligned_spills() } else { shape });
    let written = regalloc::allocate(&mut function, &cfg, &frameless, target, &registers)?;
    let shape = if may_realign { shape.align_spills(&mut function.slots[first_spill..].raw) } else { shape };
    let saves = target.save_area(&function, shape, written & registers.callee_saved);
    let frame = Frame::new(&function, shape, saves, target.stack_alignment());
    if frame.fixed_bytes > LARGEST_FRAME {
        return Err(CodegenError(format!("stack frame size ({}) exceeds limit ({LARGEST_FRAME})", frame.fixed_bytes)));
    }

    // A prologue that probes the stack may need a register that only the function's entry leaves free.
    if frame.fixed_bytes >= PROBE_INTERVAL || !frameless.is_kept(&function, saves.saved) {
        frameless = Frameless::default();
    }

    let mut out = Expansion::default();
    target.prologue(&frame, &mut out);
    let mut prologue = std::mem::take(&mut out.insts);
    if !prologue.is_empty() {
        function.blocks[frameless.entrance()].insts.insert(0, Inst::new(Opcode::Prologue, []));
    }
    let tables: IndexVec<BlockId, _> = function.blocks.iter().map(Block::jump_table).collect();
    let order = block_layout::lay_out(&mut function, &cfg, &frameless, target, prologue.is_empty());
    let mut insts = Vec::with_capacity(function.blocks.iter().map(|block| block.insts.len() + 1).sum::<usize>() + 16);
    insts.extend(target.landing_pad(Arrival::Call));
    let mut labels = block_labels(&function, &cfg, &order, target);
    for (position, &block) in order.iter().enumerate() {
        insts.append(&mut labels[block]);
        for inst in std::mem::take(&mut function.blocks[block].insts) {
            match inst.opcode {
                Opcode::Prologue => out.insts.append(&mut prologue),
                _ if inst.kind == Kind::Exit && frameless.contains(block) => out.push(inst),
                _ => expand(inst, position + 1 == order.len(), &frame, target, &mut out),
            }
        }
        target.combine(&mut out.insts);
        insts.append(&mut out.insts);
        insts.extend(tables[block].map(|table| Inst::new(Opcode::Label, [Operand::JumpTable(table)])));
    }
    target.encode(&Code { function, insts, unwind: out.unwind, local_label_count: out.label_count }, buffer)
}

/// Whether inline assembly destroys a frame or base pointer that `shape` needs.
fn clobbers_frame_register(function: &Function, shape: FrameShape, target: &dyn CpuTarget) -> bool {
    let allocatable = |shape| target.register_file(function, shape).allocatable;
    let plain = FrameShape { frame_pointer: false, dynamic: false, realign: None, ..shape };
    !function.inline_asm.is_empty()
        && function.clobbers.iter().any(|clobbers| clobbers.whole.overlaps(allocatable(plain) & !allocatable(shape)))
}

/// The labels and any landing pad to place before each block: none if it is only fallen into.
fn block_labels(
    function: &Function,
    cfg: &Cfg,
    order: &[BlockId],
    target: &dyn CpuTarget,
) -> IndexVec<BlockId, Vec<Inst>> {
    let mut labels: IndexVec<BlockId, Vec<Inst>> = index_vec![Vec::new(); function.blocks.len()];
    let insts = order.iter().flat_map(|&block| function.blocks[block].insts.iter());
    let listed = function.jump_tables.iter().flatten().chain(&function.address_taken).copied();
    for block in insts.filter_map(Inst::target).chain(listed) {
        labels[block].resize(1, Inst::new(Opcode::Label, [Operand::Block(block)]));
    }
    if let Some(alignment) = target.loop_alignment() {
        let mut wants_alignment = index_vec![false; cfg.loops.len()];
        cfg.innermost_loops().for_each(|id| wants_alignment[id] = true);
        for &block in order.iter().filter(|&&block| !cfg.cold[block]) {
            if cfg.loop_of[block].is_some_and(|id| std::mem::take(&mut wants_alignment[id])) {
                labels[block].iter_mut().for_each(|label| label.operands.push(Operand::Imm(alignment.into())));
            }
        }
    }
    for (label, &block) in function.address_taken.iter_enumerated() {
        labels[block].push(Inst::new(Opcode::Label, [Operand::BlockAddress(label)]));
    }
    let listed = function.jump_tables.iter().flatten().map(|&block| (block, Arrival::JumpTable));
    for (block, arrival) in listed.chain(function.address_taken.iter().map(|&block| (block, Arrival::Jump))) {
        if labels[block].last().is_some_and(|last| last.opcode == Opcode::Label) {
            labels[block].extend(target.landing_pad(arrival));
        }
    }
    labels
}

fn expand(inst: Inst, is_in_last_block: bool, frame: &Frame, target: &dyn CpuTarget, out: &mut Expansion) {
    let (start, origin) = (out.insts.len(), inst.origin);
    let names_slot = inst.operands.iter().any(|operand| matches!(operand, Operand::Slot { .. }));
    if inst.kind == Kind::Exit {
        let steps = out.unwind.len();
        target.epilogue(frame, inst, out);
        if out.unwind.len() > steps && !is_in_last_block {
            out.unwind(UnwindStep::Remember);
            out.insts[start..].rotate_right(1);
            out.unwind(UnwindStep::Recall);
        }
    } else if inst.kind == Kind::CallReturningTwice {
        if names_slot {
            target.expand(inst, frame, out)
        } else {
            out.push(inst)
        }
        out.insts.extend(target.landing_pad(Arrival::Jump));
    } else if names_slot || matches!(inst.opcode, Opcode::Expand(_) | Opcode::Jump) {
        target.expand(inst, frame, out);
    } else {
        return out.push(inst);
    }
    out.insts[start..].iter_mut().for_each(|inst| inst.origin = origin);
}

impl Code {
    /// Places labels, unwind steps and jump tables, and calls `encode` for each form and inline assembly statement.
    pub fn write(
        &self,
        buffer: &mut CodeBuffer,
        mut encode: impl FnMut(&Inst, &mut CodeBuffer) -> Result<(), CodegenError>,
    ) -> Result<(), CodegenError> {
        for _ in 0..self.first_local_label() + self.local_label_count as usize {
            buffer.new_label();
        }
        for inst in &self.insts {
            match (inst.opcode, inst.operands.first()) {
                (Opcode::Label, Some(&Operand::BlockAddress(label))) => {
                    buffer.export_label(label.raw(), self.label(inst.operands[0]));
                }
                (Opcode::Label, Some(&Operand::JumpTable(table))) => {
                    let targets = self.function.jump_tables[table].iter().map(|block| Label::new(block.index()));
                    buffer.jump_table(self.label(inst.operands[0]), &targets.collect::<Vec<_>>());
                }
                (Opcode::Label, Some(&label)) => {
                    if let Some(alignment) = inst.operands.get(1) {
                        buffer.align(alignment.imm() as u32);
                    }
                    buffer.bind(self.label(label));
                }
                (Opcode::Unwind(step), _) => buffer.unwind(self.unwind[step].clone()),
                _ => encode(inst, buffer)?,
            }
        }
        Ok(())
    }

    /// What a block, label, jump table, symbol, constant or line operand refers to, and the offset from it.
    pub fn referent(&self, operand: Operand, buffer: &mut CodeBuffer) -> (Referent, i64) {
        match operand {
            Operand::Symbol { symbol, addend } => (Referent::Symbol(self.function.symbols[symbol]), addend),
            Operand::Constant(constant) => {
                let constant = &self.function.constants[constant];
                (buffer.constant(&constant.bytes, constant.align), 0)
            }
            Operand::Line { function, index } => (Referent::Line { function, index }, 0),
            _ => (Referent::Label(self.label(operand)), 0),
        }
    }

    /// Labels are numbered blocks first, then jump tables, then the local labels of expansions.
    fn label(&self, operand: Operand) -> Label {
        Label::new(match operand {
            Operand::Block(block) => block.index(),
            Operand::BlockAddress(label) => self.function.address_taken[label].index(),
            Operand::JumpTable(table) => self.function.blocks.len() + table.index(),
            Operand::Label(label) => self.first_local_label() + label as usize,
            _ => panic!("{operand:?} is not a label"),
        })
    }

    fn first_local_label(&self) -> usize {
        self.function.blocks.len() + self.function.jump_tables.len()
    }
}
