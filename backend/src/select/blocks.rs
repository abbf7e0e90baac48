//! The walk over a function's blocks, and their terminators.

use std::sync::Arc;

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;
use vcc_lowering::ir::{self, Constant, Effects, InstId, Op, Size, Terminator, Type, ValueId};
use vcc_lowering::options::Optimization;
use vcc_lowering::{Name, Options};

use super::calls::{load_stack_parameters, store_stack_arguments};
use super::constants::{Constants, Pending};
use super::matcher::{Matcher, Root};
use super::order::delay_steps;
use super::{Position, SelectTarget, Selector};
use crate::CodegenError;
use crate::forms::{Configuration, FormSet};
use crate::mir::{self, Inst, Operand, RegClass, Slot};

/// Selects a legalised function. Its blocks keep their numbers, and its slots too.
pub fn select_function(
    mut function: ir::Function,
    options: &Options,
    target: &dyn SelectTarget,
) -> Result<mir::Function, CodegenError> {
    let forms = target.forms();
    let contents = Contents::of(&function, forms);
    let outgoing = prepare(&mut function, &contents, forms, options);
    let (function, target_operations) = (&function, contents.target_operations);
    let configuration = Configuration::new(function.attributes.features, options);
    let nowhere = Position { block: ir::BlockId::new(function.blocks.len()), index: 0, writes_before: 0 };
    let mut selector = Selector {
        ir: function,
        options,
        mir: empty_function(function, outgoing, options),
        target,
        matcher: Matcher { forms, configuration, function, target_operations: &target_operations },
        registers: index_vec![None; function.values.len()],
        use_counts: index_vec![0; function.values.len()],
        passed_to: index_vec![None; function.values.len()],
        positions: index_vec![nowhere; function.insts.len()],
        here: nowhere,
        origin: ir::Origin::NONE,
        tested: None,
        constants: Constants::new(function, options.code.optimization != Optimization::None),
        slot_loads: Default::default(),
        scratch_slot: None,
        out: Vec::with_capacity(32),
        error: None,
    };
    let ends = selector.survey();
    let mut walk =
        BlockWalk { allows_tail_calls: selector.allows_tail_calls(), dispatch: None, groups: Vec::with_capacity(32) };
    for &end in ends.iter().rev() {
        selector.select_block(end, &mut walk);
    }
    selector.mir.trace = function.trace.as_ref().map(|trace| {
        Arc::new(mir::Trace::new(trace, function, options.target.big_endian, |value| selector.registers[value]))
    });
    selector.error.map_or(Ok(selector.mir), Err)
}

/// The rarer things that a function may hold.
#[derive(Default)]
struct Contents {
    /// With their codes.
    target_operations: FxHashMap<Name, u16>,
    has_inline_asm: bool,
    has_stack_arguments: bool,
}

impl Contents {
    fn of(function: &ir::Function, forms: &FormSet) -> Contents {
        let mut contents = Contents::default();
        for inst in &function.insts {
            match &inst.op {
                Op::Target(name, _) if !contents.target_operations.contains_key(name) => {
                    contents.target_operations.extend(forms.target_operation(name).map(|code| (*name, code)));
                }
                Op::InlineAsm(_) => contents.has_inline_asm = true,
                Op::Call(signature) => contents.has_stack_arguments |= signature.stack_size > 0,
                _ => {}
            }
        }
        contents
    }
}

/// Spells out in IR the moves that patterns can select. Returns the slot for stack arguments, if any call has them.
fn prepare(function: &mut ir::Function, contents: &Contents, forms: &FormSet, options: &Options) -> Option<ir::SlotId> {
    let word = Type::int(8 * u32::from(options.target.pointer_size()));
    let mut replacements = FxHashMap::default();
    load_stack_parameters(function, word, &mut replacements);
    if contents.has_inline_asm {
        crate::asm::convert_across_banks(forms, function, &mut replacements);
    }
    if !replacements.is_empty() {
        let arguments = function.insts.iter_mut().flat_map(|inst| &mut inst.args);
        for used in arguments.chain(function.blocks.iter_mut().flat_map(|block| block.terminator.uses_mut())) {
            *used = replacements.get(used).copied().unwrap_or(*used);
        }
        function.trace_values(|value| *replacements.get(&value).unwrap_or(&value));
    }
    if options.code.optimization != Optimization::None {
        delay_steps(function);
    }
    if contents.has_stack_arguments { store_stack_arguments(function, word) } else { None }
}

/// The machine function with its blocks, slots and frame, but no instructions.
fn empty_function(function: &ir::Function, outgoing: Option<ir::SlotId>, options: &Options) -> mir::Function {
    let mut mir = mir::Function::default();
    let slot = |(id, slot): (ir::SlotId, &ir::Slot)| match slot.size {
        _ if Some(id) == outgoing => Slot::Outgoing,
        Size::Fixed(size) => Slot::Fixed { size, align: slot.align },
        Size::Scalable(size) => Slot::Scalable { size: size as u32 },
    };
    mir.blocks.raw.reserve(function.blocks.len());
    mir.slots = function.slots.iter_enumerated().map(slot).chain([Slot::Incoming]).collect();
    mir.address_taken = function.address_taken.iter().map(|&block| machine_block(block)).collect();
    mir.frame.frame_pointer = options.code.keep_frame_pointer;
    mir.exposures = function.slots.iter().map(|slot| slot.exposure).collect();
    mir.frame.hardening = options.code.hardening;
    mir.is_optimized = options.code.optimization != Optimization::None;
    mir.frame.convention = function.signature.convention;

    let mut entries: IndexVec<ir::BlockId, u32> = index_vec![0; function.blocks.len()];
    for block in &function.blocks {
        mir.blocks.push(mir::Block {
            cold: matches!(block.terminator, Terminator::Unreachable),
            keeps_jump: block.keeps_jump,
            ..mir::Block::default()
        });
        let successors = block.terminator.successors().enumerate();
        let expected = if let Terminator::Branch { expected, .. } = block.terminator { expected } else { None };
        let is_unlikely = |index| expected.is_some_and(|expected| index == usize::from(expected));
        successors
            .for_each(|(index, successor)| entries[successor] |= if is_unlikely(index) { UNLIKELY } else { LIKELY });
    }
    for (block, entries) in mir.blocks.iter_mut().zip(entries) {
        block.cold = entries == UNLIKELY || (block.cold && entries != 0);
    }
    mir
}

/// The ways in which a block is entered, as bits.
const LIKELY: u32 = 1;
const UNLIKELY: u32 = 2;

fn machine_block(block: ir::BlockId) -> mir::BlockId {
    mir::BlockId::new(block.index())
}

struct BlockWalk {
    allows_tail_calls: bool,
    /// The one block that makes computed jumps.
    dispatch: Option<mir::BlockId>,
    /// For each IR instruction of the block that was selected, last first: its index, and where its code starts.
    groups: Vec<(u32, usize)>,
}

impl<'a> Selector<'a> {
    /// Counts uses and places instructions. Returns the position of each terminator.
    fn survey(&mut self) -> Vec<Position> {
        let mut ends = Vec::with_capacity(self.ir.blocks.len());
        for (id, block) in self.ir.blocks.iter_enumerated() {
            let mut position = Position { block: id, index: 0, writes_before: 0 };
            for &id in &block.insts {
                let inst = &self.ir.insts[id];
                inst.args.iter().for_each(|&argument| self.use_counts[argument] += 1);
                self.positions[id] = position;
                position.index += 1;
                position.writes_before += u32::from(inst.op.effects() >= Effects::Writes);
            }
            block.terminator.for_each_use(|value| self.use_counts[value] += 1);
            if let Terminator::Jump(edge) = &block.terminator {
                edge.args
                    .iter()
                    .zip(&self.ir.blocks[edge.target].params)
                    .for_each(|(&argument, &param)| self.passed_to[argument] = Some(param));
            }
            ends.push(position);
        }
        ends
    }

    fn select_block(&mut self, end: Position, walk: &mut BlockWalk) {
        let block = &self.ir.blocks[end.block];
        let mut is_tail = walk.allows_tail_calls && self.ends_in_tail_call(block);
        (self.here, self.origin) = (end, block.exit);
        if !is_tail {
            walk.groups.push((end.index, 0));
            self.select_terminator(&block.terminator, walk);
        }
        for &id in block.insts.iter().rev() {
            let inst = &self.ir.insts[id];
            let is_wanted = inst.op.effects() >= Effects::Writes || inst.results().any(|result| self.is_needed(result));
            if is_wanted && self.tested != Some(id) {
                (self.here, self.origin) = (self.positions[id], inst.origin);
                walk.groups.push((self.here.index, self.out.len()));
                self.select(id, std::mem::take(&mut is_tail));
            }
        }

        let constants = self.constants.finish_block(end.block);
        let mut insts = Vec::with_capacity(self.out.len() + constants.len() + 1);
        let mut params = smallvec::SmallVec::new();
        if end.block == ir::Function::ENTRY {
            insts.push(self.parameters());
        } else {
            block.params.iter().for_each(|&param| params.push(self.result(param)));
        }
        let mut constants = constants.into_iter().peekable();
        let built =
            |constant: Pending| constant.insts.into_iter().map(|inst| Inst { origin: ir::Origin::NONE, ..inst });
        while let Some((index, start)) = walk.groups.pop() {
            while let Some(constant) = constants.next_if(|constant| constant.before <= index) {
                insts.extend(built(constant));
            }
            match self.out.len() - start {
                1 => insts.extend(self.out.pop()),
                _ => insts.extend(self.out.drain(start..)),
            }
        }
        constants.for_each(|constant| insts.extend(built(constant)));
        let selected = &mut self.mir.blocks[machine_block(end.block)];
        (selected.insts, selected.params) = (insts, params);
    }

    fn select(&mut self, id: InstId, is_tail: bool) {
        let inst = &self.ir.insts[id];
        match &inst.op {
            Op::Call(signature) => return self.select_call(inst, signature, is_tail),
            Op::InlineAsm(asm) => {
                return crate::asm::select(self, self.matcher.forms, inst, asm)
                    .unwrap_or_else(|message| self.fail(message));
            }
            Op::DynamicAlloc { .. } | Op::StackRestore => self.mir.frame.dynamic = true,
            Op::Load(access) | Op::Store(access) => self.mir.has_volatile_access |= access.volatile,
            Op::AtomicLoad(_) | Op::AtomicStore(_) => self.mir.has_volatile_access = true,
            Op::FrameAddress => self.mir.frame.frame_pointer = true,
            _ => {}
        }
        if !self.mir.is_optimized && self.target.select_directly(self, inst) {
            return;
        }
        match inst.op {
            Op::Load(access) if let Some(&Constant::Slot(slot)) = self.ir.as_constant(inst.args[0]) => {
                self.select_slot_load(inst, access, slot)
            }
            _ => self.select_inst(inst),
        }
    }

    fn select_terminator(&mut self, terminator: &Terminator, walk: &mut BlockWalk) {
        match terminator {
            Terminator::Jump(edge) => self.jump(machine_block(edge.target), &edge.args),
            Terminator::Branch { condition, edges: [taken, other], .. } => {
                let taken = machine_block(taken.target);
                if (self.mir.is_optimized || !self.target.branch_directly(self, *condition, taken))
                    && self.select_root(Root::Branch(*condition, taken), &[]).is_none()
                {
                    self.fail("no instruction of this target branches on a condition");
                }
                debug_assert!(
                    self.out.iter().rev().skip(1).all(|inst| inst.target().is_none()),
                    "a rule branches early"
                );
                self.jump(machine_block(other.target), &[]);
            }
            Terminator::Switch { value, cases, edges } => {
                let target = |&(_, edge): &(u128, u32)| machine_block(edges[edge as usize].target);
                let table = self.mir.jump_tables.push(cases.iter().map(target).collect());
                let index = self.register(*value);
                self.target.jump_table(self, index, Operand::JumpTable(table));
            }
            Terminator::IndirectJump { address, .. } => self.indirect_jump(*address, walk),
            Terminator::Return(values) => self.select_return(values),
            Terminator::Unreachable => {}
        }
    }

    fn jump(&mut self, target: mir::BlockId, arguments: &[ValueId]) {
        if arguments.is_empty() {
            return self.push(Inst::jump(target));
        }
        let mut jump = Inst::jump(target);
        jump.operands.reserve_exact(arguments.len());
        arguments.iter().for_each(|&argument| jump.operands.push(self.private_register(argument).read().into()));
        self.push(jump);
    }

    fn indirect_jump(&mut self, address: ValueId, walk: &mut BlockWalk) {
        let dispatch = *walk.dispatch.get_or_insert_with(|| {
            let (param, start) = (self.temporary(RegClass::General), self.out.len());
            self.target.indirect_jump(self, param);
            self.mir.blocks.push(mir::Block {
                params: [param].into_iter().collect(),
                insts: self.out.split_off(start),
                ..mir::Block::default()
            })
        });
        self.jump(dispatch, &[address]);
    }
}
