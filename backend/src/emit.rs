//! Takes selected machine IR to bytes: allocation, the frame, block order, expansion and encoding.

use index_vec::{IndexVec, index_vec};
use vcc_lowering::ir;

use crate::code::{CodeBuffer, Label, Referent, UnwindStep};
use crate::cpu::{Arrival, CpuTarget, Expansion, RegisterFile};
use crate::debug::Tracker;
use crate::frame::{Frame, FrameShape, Frameless, PROBE_INTERVAL};
use crate::mir::{Block, BlockId, Cfg, Function, Inst, Kind, Opcode, Operand, Units, UnwindId};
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
    let mut tracker = Tracker::new(&mut function);
    let shape = FrameShape::of(&function, target.stack_alignment());
    let first_spill = function.slots.next_idx();
    if clobbers_frame_register(&function, shape, target) {
        return Err(CodegenError::new(
            "inline assembly clobbers a register that holds the address of this function's frame",
        ));
    }
    let may_realign = shape.may_realign_for_spills(&function)
        && !clobbers_frame_register(&function, shape.with_aligned_spills(), target);
    let registers = target.register_file(&function, if may_realign { shape.with_aligned_spills() } else { shape });
    let (cfg, mut frameless, written) = allocate(&mut function, shape, target, &registers, buffer)?;
    buffer.survey(|survey| survey.after_allocation(&function, first_spill));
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

    let mut out = Expansion { insts: Vec::with_capacity(32), ..Expansion::default() };
    target.prologue(&frame, &mut out);
    let mut prologue = out.insts.split_off(0);
    if !prologue.is_empty() {
        function.blocks[frameless.entrance()].insts.insert(0, Inst::new(Opcode::Prologue, []));
    }
    if let Some(tracker) = &mut tracker {
        let edges = Cfg::without_estimates(&mut function);
        tracker.allocated(&mut function, &edges, &frame, &frameless, target);
    }
    let tables: IndexVec<BlockId, _> = function.blocks.iter().map(Block::jump_table).collect();
    let order = block_layout::lay_out(&mut function, cfg.as_ref(), &frameless, target, prologue.is_empty());
    let mut insts = Vec::with_capacity(function.blocks.iter().map(|block| block.insts.len() + 1).sum::<usize>() + 16);
    insts.extend(target.landing_pad(Arrival::Call));
    let entrances = Entrances::new(&function, cfg.as_ref(), &order, target);
    for (position, &block) in order.iter().enumerate() {
        buffer.survey(|survey| survey.block_starts(block, insts.len()));
        entrances.place(block, target, &mut insts);
        let mut selected = std::mem::take(&mut function.blocks[block].insts);
        let expanded = if !selected.iter().any(has_surroundings) && target.expand_in_place(&mut selected, &frame) {
            &mut selected
        } else {
            for inst in selected {
                match inst.opcode {
                    Opcode::Prologue => {
                        out.insts.extend(prologue.drain(..).map(|step| Inst { origin: inst.origin, ..step }))
                    }
                    _ if inst.kind == Kind::Exit && frameless.contains(block) => out.push(inst),
                    _ => expand(inst, position + 1 == order.len(), &frame, target, &mut out),
                }
            }
            &mut out.insts
        };
        match &mut tracker {
            _ if !function.is_optimized => {}
            Some(tracker) => tracker.improving(expanded, |insts| target.combine(insts)),
            None => target.combine(expanded),
        }
        target.complete(expanded);
        insts.append(expanded);
        if let Some(table) = tables[block] {
            insts.push(Inst::new(Opcode::Label, [Operand::JumpTable(table)]));
        }
    }
    tracker.iter_mut().for_each(|tracker| tracker.laid_out(&mut insts));
    buffer.tracker = tracker;
    target.encode(&Code { function, insts, unwind: out.unwind, local_label_count: out.label_count }, buffer)
}

/// Assigns registers. Returns the control flow if that took any analysis, the blocks that may go without a frame, and
/// the units written.
fn allocate(
    function: &mut Function,
    shape: FrameShape,
    target: &dyn CpuTarget,
    registers: &RegisterFile,
    buffer: &mut CodeBuffer,
) -> Result<(Option<Cfg>, Frameless, Units), CodegenError> {
    if !function.is_optimized {
        buffer.survey(|survey| {
            let edges = Cfg::without_estimates(function);
            survey.before_allocation(function, &edges, registers)
        });
        if let Some(written) = regalloc::allocate_locally(function, target, registers) {
            return Ok((None, Frameless::default(), written));
        }
    }
    let mut cfg = Cfg::normalize(function);
    let mut frameless =
        if function.is_optimized { Frameless::choose(function, &mut cfg, shape) } else { Frameless::default() };
    buffer.survey(|survey| survey.before_allocation(function, &cfg, registers));
    let written = regalloc::allocate(function, &cfg, &frameless, target, registers).or_else(|_| {
        // An instruction may need more registers than are free before the prologue has saved any.
        frameless = Frameless::default();
        regalloc::allocate(function, &cfg, &frameless, target, registers)
    })?;
    Ok((Some(cfg), frameless, written))
}

/// Whether inline assembly destroys a frame or base pointer that `shape` needs.
fn clobbers_frame_register(function: &Function, shape: FrameShape, target: &dyn CpuTarget) -> bool {
    let allocatable = |shape| target.register_file(function, shape).allocatable;
    let plain = FrameShape { frame_pointer: false, dynamic: false, realign: None, ..shape };
    !function.inline_asm.is_empty()
        && function.clobbers.iter().any(|clobbers| clobbers.whole.overlaps(allocatable(plain) & !allocatable(shape)))
}

/// How control reaches a block, other than by falling into it.
#[derive(Clone, Copy, Default)]
struct Entrance {
    has_label: bool,
    alignment: Option<u32>,
    arrival: Option<Arrival>,
}

struct Entrances {
    blocks: IndexVec<BlockId, Entrance>,
    /// The labels whose addresses are taken, in order of their blocks.
    addresses: Vec<(BlockId, ir::LabelId)>,
}

impl Entrances {
    fn new(function: &Function, cfg: Option<&Cfg>, order: &[BlockId], target: &dyn CpuTarget) -> Entrances {
        let mut blocks = index_vec![Entrance::default(); function.blocks.len()];
        for &block in order {
            let ending = block_layout::ending(&function.blocks[block]).iter();
            ending.filter_map(Inst::target).for_each(|block| blocks[block].has_label = true);
        }
        let computed = function.address_taken.iter().map(|&block| (block, Arrival::Jump));
        let listed = function.jump_tables.iter().flatten().map(|&block| (block, Arrival::JumpTable));
        for (block, arrival) in computed.chain(listed) {
            blocks[block] = Entrance { has_label: true, alignment: None, arrival: Some(arrival) };
        }
        if let Some(cfg) = cfg.filter(|cfg| !cfg.loops.is_empty()) {
            let mut wants_alignment = index_vec![false; cfg.loops.len()];
            cfg.innermost_loops().for_each(|id| wants_alignment[id] = true);
            for &block in order.iter().filter(|&&block| !cfg.cold[block]) {
                if cfg.loop_of[block].is_some_and(|id| std::mem::take(&mut wants_alignment[id])) {
                    blocks[block].alignment = target.loop_alignment();
                }
            }
        }
        let mut addresses: Vec<_> =
            function.address_taken.iter_enumerated().map(|(label, &block)| (block, label)).collect();
        addresses.sort_unstable();
        Entrances { blocks, addresses }
    }

    /// Appends the block's labels and any landing pad.
    fn place(&self, block: BlockId, target: &dyn CpuTarget, insts: &mut Vec<Inst>) {
        let Entrance { has_label: true, alignment, arrival } = self.blocks[block] else { return };
        let mut label = Inst::new(Opcode::Label, [Operand::Block(block)]);
        alignment.into_iter().for_each(|bytes| label.operands.push(Operand::Imm(bytes.into())));
        insts.push(label);
        let addresses = &self.addresses[self.addresses.partition_point(|&(other, _)| other < block)..];
        for &(_, label) in addresses.iter().take_while(|&&(other, _)| other == block) {
            insts.push(Inst::new(Opcode::Label, [Operand::BlockAddress(label)]));
        }
        if let Some(pad) = arrival.and_then(|arrival| target.landing_pad(arrival)) {
            insts.push(pad);
        }
    }
}

/// Whether code is added around the instruction, or in its place, whatever the target.
fn has_surroundings(inst: &Inst) -> bool {
    matches!(inst.opcode, Opcode::Prologue)
        || matches!(inst.kind, Kind::Exit | Kind::CallReturningTwice | Kind::CallCatching)
}

#[inline]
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
    } else if let kind @ (Kind::CallReturningTwice | Kind::CallCatching) = inst.kind {
        if names_slot {
            target.expand(inst, frame, out)
        } else {
            out.push(inst)
        }
        if kind == Kind::CallCatching {
            catch_exception(frame, target, out)
        } else {
            out.insts.extend(target.landing_pad(Arrival::Jump))
        }
    } else if names_slot || matches!(inst.opcode, Opcode::Expand(_) | Opcode::Jump) {
        target.expand(inst, frame, out);
    } else {
        return out.push(inst);
    }
    out.insts[start..].iter_mut().for_each(|inst| inst.origin = origin);
}

/// Follows a call with the place where the unwinder lands, and joins the two ways out of it.
fn catch_exception(frame: &Frame, target: &dyn CpuTarget, out: &mut Expansion) {
    let ([returned, unwound], joined) = (target.exception_moves(), out.new_label());
    out.unwind(UnwindStep::CallSite);
    out.push(returned);
    target.expand(Inst::new(Opcode::Jump, [joined]), frame, out);
    out.unwind(UnwindStep::CallSite);
    out.insts.extend(target.landing_pad(Arrival::Jump));
    out.push(unwound);
    out.place(joined);
}

impl Code {
    /// Places labels, unwind steps and jump tables, and calls `encode` for each form and inline assembly statement.
    pub fn write(
        &self,
        buffer: &mut CodeBuffer,
        mut encode: impl FnMut(&Inst, &mut CodeBuffer) -> Result<(), CodegenError>,
    ) -> Result<(), CodegenError> {
        buffer.start(self.first_local_label() + self.local_label_count as usize, self.insts.len());
        for (index, inst) in self.insts.iter().enumerate() {
            buffer.mark(inst.origin);
            if let Some(position) = buffer.text().map(|text| text.len()) {
                buffer.survey(|survey| survey.instruction_starts(index, inst, position));
            }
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
