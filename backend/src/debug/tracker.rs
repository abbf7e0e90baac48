//! Follows a function's instructions through allocation, layout and the last improvements.
//!
//! Those stages keep an instruction's origin and otherwise ignore it, so the tracker borrows the field to number the
//! instructions: once as selected, and again as allocated. It then works out what each allocated instruction does by
//! comparing it with the selected one, and needs no help from the allocator.

use std::sync::Arc;

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use vcc_lowering::ir::{FrameId, Origin};
use vcc_lowering::target::{Arch, Target};

use super::contents::{Effect, Flow, Place, View};
use super::variables::{self, Addresses};
use super::{CodeTrace, Stretch};
use crate::code::Mark;
use crate::cpu::CpuTarget;
use crate::frame::{Frame, Frameless};
use crate::mir::{
    self, Bank, Cfg, Clobbers, Constraint, FormId, Function, Inst, Kind, Opcode, Operand, Operands, Reg, Units, VReg,
    Virtual,
};

pub struct Tracker {
    trace: Arc<mir::Trace>,
    /// Each selected instruction, with its true origin.
    selected: IndexVec<Origin, Inst>,
    /// For each jump, the parameters of its target.
    params: FxHashMap<Origin, SmallVec<[VReg; 2]>>,
    /// The registers that are only other names for part of another.
    aliases: FxHashMap<VReg, View>,
    /// The first register that each repeatable instruction defines, by the instruction without its result.
    constants: FxHashMap<(Opcode, Operands), VReg>,
    steps: IndexVec<Origin, Step>,
    flow: Flow,
    addresses: Addresses,
    is_optimized: bool,
}

/// An allocated instruction, which may become several or none.
#[derive(Clone, Default)]
pub(super) struct Step {
    pub origin: Origin,
    pub effect: Effect,
    form: Option<FormId>,
    pub is_prologue: bool,
    /// Whether the frame's slots can be reached and are up to date.
    pub has_frame: bool,
    pub names_slot: bool,
    pub is_exit: bool,
    /// Whether the program can stop inside it, as it does in every caller.
    pub is_compound: bool,
    /// The registers that an improvement has left with other contents than the effects say.
    pub unreliable: Units,
}

impl Tracker {
    /// Numbers a selected function's instructions, if it has a trace.
    pub fn new(function: &mut Function) -> Option<Tracker> {
        let mut tracker = Tracker {
            trace: function.trace.clone()?,
            selected: index_vec![Inst::new(Opcode::Unreachable, [])],
            params: FxHashMap::default(),
            aliases: FxHashMap::default(),
            constants: FxHashMap::default(),
            steps: index_vec![Step::default()],
            flow: Flow::default(),
            addresses: Addresses::default(),
            is_optimized: function.is_optimized,
        };
        for block in function.blocks.indices() {
            let mut insts = std::mem::take(&mut function.blocks[block].insts);
            spread_origins(&mut insts);
            for inst in &mut insts {
                inst.origin = tracker.selected.push(inst.clone());
                tracker.note(inst, function);
            }
            function.blocks[block].insts = insts;
        }
        Some(tracker)
    }

    fn note(&mut self, inst: &Inst, function: &Function) {
        match (inst.opcode, &inst.operands[..]) {
            (Opcode::Jump, &[Operand::Block(target), _, ..]) => {
                self.params.insert(inst.origin, function.blocks[target].params.clone());
            }
            (Opcode::Copy, &[Operand::Virtual(to), Operand::Virtual(from)])
                if to.class.width() <= from.class.width() =>
            {
                self.aliases.insert(to.vreg, View { vreg: from.vreg, part: from.part });
            }
            (Opcode::Undefined, &[Operand::Virtual(result)]) => _ = self.flow.undefined.insert(result.vreg),
            (Opcode::Parameters, _) => {
                let arrival = |(_, operand): (usize, Virtual)| match operand.constraint {
                    Constraint::Fixed(number) => Some((operand.vreg, Reg::new(operand.class, number))),
                    _ => None,
                };
                self.flow.parameters = inst.virtuals().filter_map(arrival).collect();
            }
            _ if inst.kind == Kind::Rematerializable => {
                let Some((index, result)) = inst.virtuals().next() else { return };
                let first = *self.constants.entry(recipe(inst, index)).or_insert(result.vreg);
                if first != result.vreg && first.class() == result.vreg.class() {
                    self.aliases.insert(result.vreg, View { vreg: first, part: 0 });
                }
            }
            _ => {}
        }
    }

    fn view(&self, mut view: View) -> View {
        while let Some(source) = self.aliases.get(&view.vreg) {
            view = View { vreg: source.vreg, part: view.part + source.part };
        }
        view
    }

    /// Numbers the instructions again once they have registers and a frame, and before the blocks are laid out.
    pub fn allocated(
        &mut self,
        function: &mut Function,
        cfg: &Cfg,
        frame: &Frame,
        frameless: &Frameless,
        target: &dyn CpuTarget,
    ) {
        self.addresses = Addresses::new(function, frame, target);
        for (id, block) in function.blocks.iter_mut_enumerated() {
            let first = self.steps.next_idx();
            for (index, inst) in block.insts.iter().enumerate() {
                // What the allocator adds comes before the instruction whose number it shares.
                let is_last = block.insts.get(index + 1).is_none_or(|next| next.origin != inst.origin);
                let is_selected = is_last && self.selected[inst.origin].opcode == inst.opcode;
                let is_prologue = inst.opcode == Opcode::Prologue;
                let numbered = if is_prologue { block.insts.get(index + 1).unwrap_or(inst) } else { inst };
                self.steps.push(Step {
                    origin: self.selected[numbered.origin].origin,
                    effect: self.effect(inst, is_selected, &function.clobbers.raw, target),
                    form: if let Opcode::Form(form) = inst.opcode { Some(form) } else { None },
                    is_prologue,
                    has_frame: !frameless.contains(id) && !is_prologue,
                    names_slot: inst.operands.iter().any(|operand| matches!(operand, Operand::Slot { .. })),
                    is_exit: inst.kind == Kind::Exit,
                    is_compound: inst.is_call() || matches!(inst.opcode, Opcode::InlineAsm(_) | Opcode::Expand(_)),
                    unreliable: Units::EMPTY,
                });
            }
            block.insts.iter_mut().zip(0..).for_each(|(inst, index)| inst.origin = first + index);
            self.flow.blocks.push((first..self.steps.next_idx(), cfg.successors[id].iter().copied().collect()));
        }
    }

    fn effect(&self, inst: &Inst, is_selected: bool, clobbers: &[Clobbers], target: &dyn CpuTarget) -> Effect {
        let mut registers = inst.operands.iter().enumerate().filter_map(|(index, operand)| match *operand {
            Operand::Reg(reg) => Some((index, reg)),
            _ => None,
        });
        let slot = inst.operands.iter().find_map(|operand| match *operand {
            Operand::Slot { slot, offset } => Some(Place::Slot(slot, (offset / 4) as u8)),
            _ => None,
        });
        let selected = &self.selected[inst.origin];
        let Some((index, reg)) = registers
            .next()
            .filter(|_| !is_selected || inst.kind != selected.kind || inst.kind == Kind::Rematerializable)
        else {
            return if is_selected { self.selected_effect(inst, clobbers) } else { Effect::default() };
        };
        let (unit, class) = (Place::Unit(reg.first_unit()), reg.class);
        // The halves of a register change places in big-endian memory.
        let slot = slot.filter(|_| !target.is_big_endian() || class.bank() == Bank::General);
        match (inst.kind, slot, registers.next()) {
            (Kind::Spill, Some(slot), _) => Effect::Move { to: slot, from: unit, class },
            (Kind::Reload, Some(slot), _) => Effect::Move { to: unit, from: slot, class },
            (Kind::Rematerializable, ..) if let Some(&vreg) = self.constants.get(&recipe(inst, index)) => {
                Effect::Repeat(vreg, reg)
            }
            (Kind::Plain, None, Some((_, other))) if class == other.class => {
                let is_copy = |(to, from)| Inst { origin: inst.origin, ..target.copy(to, from) } == *inst;
                let copy = [(reg, other), (other, reg)].into_iter().find(|&pair| is_copy(pair));
                let moved = |(to, from): (Reg, Reg)| Effect::Move {
                    to: Place::Unit(to.first_unit()),
                    from: Place::Unit(from.first_unit()),
                    class,
                };
                copy.map_or_else(|| Effect::destroying(mentioned(inst)), moved)
            }
            _ => Effect::destroying(mentioned(inst)),
        }
    }

    fn selected_effect(&self, inst: &Inst, clobbers: &[Clobbers]) -> Effect {
        let selected = &self.selected[inst.origin];
        if let Some(params) = self.params.get(&inst.origin) {
            let arguments = selected.virtuals().map(|(_, it)| self.view(View { vreg: it.vreg, part: it.part }));
            return Effect::Pass(params.iter().copied().zip(arguments).collect());
        }
        let (mut results, mut destroyed) = (SmallVec::new(), Clobbers::default());
        for operands in selected.operands.iter().zip(&inst.operands) {
            match operands {
                (Operand::Virtual(result), Operand::Reg(reg)) if result.is_def() => {
                    let whole = Reg::at_unit(result.vreg.class(), reg.first_unit() - result.part);
                    destroyed.whole |= whole.units() | reg.units();
                    results.push((result.vreg, whole));
                }
                (Operand::Clobbers(id), _) => {
                    destroyed.whole |= clobbers[id.index()].whole;
                    destroyed.upper |= clobbers[id.index()].upper;
                }
                _ => {}
            }
        }
        Effect::Compute { results, destroyed }
    }

    /// Runs `improve` on a block's final instructions, and notes where their effects are no longer what they were.
    /// It may drop a copy that nothing reads, and merge a later instruction into an earlier one or a store into a later.
    pub fn improving(&mut self, insts: &mut Vec<Inst>, improve: impl FnOnce(&mut Vec<Inst>)) {
        let old = insts.clone();
        improve(insts);
        if old == *insts {
            return;
        }
        let same_step = |a: &Inst, b: &Inst| a.origin == b.origin;
        let new: FxHashMap<Origin, &[Inst]> = insts.chunk_by(same_step).map(|run| (run[0].origin, run)).collect();
        let runs: Vec<&[Inst]> = old.chunk_by(same_step).filter(|run| run[0].origin != Origin::NONE).collect();
        let mut removed_later = vec![Units::EMPTY; runs.len() + 1];
        for (index, run) in runs.iter().enumerate().rev() {
            let is_removed = !new.contains_key(&run[0].origin);
            let written = if is_removed { self.steps[run[0].origin].effect.written().whole } else { Units::EMPTY };
            removed_later[index] = removed_later[index + 1] | written;
        }
        let (mut written_early, mut unwritten, mut owes_store) = (Units::EMPTY, Units::EMPTY, false);
        for (index, run) in runs.into_iter().enumerate() {
            let step = &mut self.steps[run[0].origin];
            let written = step.effect.written().whole;
            step.unreliable |= written_early | unwritten;
            step.has_frame &= !owes_store;
            match new.get(&run[0].origin) {
                None => {
                    written_early = written_early & !written;
                    unwritten |= if matches!(step.effect, Effect::Move { .. }) { written } else { Units::EMPTY };
                    owes_store |= step.names_slot && written.is_empty();
                }
                Some(&now) => {
                    unwritten = unwritten & !written;
                    if now != run {
                        now.iter().for_each(|inst| written_early |= mentioned(inst) & removed_later[index]);
                        owes_store &= !(step.names_slot && written.is_empty());
                    }
                }
            }
        }
    }

    /// Gives a number to each of the function's final instructions that takes up room.
    pub fn laid_out(&mut self, insts: &mut [Inst]) {
        let mut next = Origin::NONE;
        for inst in insts.iter_mut().rev() {
            match inst.opcode {
                // Padding may run, and is no place for a breakpoint.
                Opcode::Label if inst.operands.len() > 1 => {
                    inst.origin = self.steps.push(Step { has_frame: self.steps[next].has_frame, ..Step::default() });
                }
                Opcode::Label | Opcode::Unwind(_) => inst.origin = Origin::NONE,
                _ if inst.origin == Origin::NONE || inst.origin == next => {
                    inst.origin = next;
                    self.steps[next].is_compound = true;
                }
                _ => next = inst.origin,
            }
        }
    }

    /// `marks` say where each step's code starts, and `size` where the last one's ends.
    pub fn finish(mut self, marks: &[Mark], size: u32, target: &Target) -> CodeTrace {
        let forms = match target.arch {
            Arch::AArch64 => &crate::aarch64::forms::FORMS,
            Arch::Arm => &crate::arm::forms::FORMS,
            _ => &crate::x86_64::forms::FORMS,
        };
        self.steps.iter_mut().for_each(|step| step.is_compound |= step.form.is_some_and(|it| forms.is_sequence(it)));
        let source = &self.trace.source;
        let head = Some((FrameId::OUTERMOST, source.frames[FrameId::OUTERMOST].head));
        let mut stretches = vec![Stretch { offset: 0, token: head }];
        for mark in marks {
            let step = &self.steps[mark.origin];
            let site = (step.origin != Origin::NONE).then(|| source.sites[step.origin]);
            let token = site.map(|site| (site.frame, site.token));
            if stretches.len() == 1 && (step.is_prologue || token == head || token.is_none()) {
                continue;
            }
            if stretches.last().is_some_and(|last| last.token != token) {
                stretches.push(Stretch { offset: mark.offset, token });
            }
        }
        let views = self.trace.registers.iter().zip(&self.trace.alternatives).map(|(own, other)| {
            let choices = own.map(|vreg| (vreg, 0)).into_iter().chain(*other);
            choices.map(|(vreg, addend)| (self.view(View { vreg, part: 0 }), addend)).collect()
        });
        let code = variables::Code {
            source,
            views: views.collect(),
            steps: &self.steps,
            flow: &self.flow,
            addresses: &self.addresses,
            is_optimized: self.is_optimized,
            target,
        };
        CodeTrace { frames: source.frames.clone(), stretches, variables: code.locate(marks, size) }
    }
}

/// Gives each instruction without an origin that of the next in its block, or else of the one before.
fn spread_origins(insts: &mut [Inst]) {
    let mut origins = insts.iter().rev().map(|inst| inst.origin);
    let mut next = origins.find(|&origin| origin != Origin::NONE).unwrap_or(Origin::NONE);
    for inst in insts.iter_mut().rev() {
        next = if inst.origin == Origin::NONE { next } else { inst.origin };
        inst.origin = next;
    }
}

/// What decides the value of a repeatable instruction, whose result is the operand at `result`.
fn recipe(inst: &Inst, result: usize) -> (Opcode, Operands) {
    let mut operands = inst.operands.clone();
    operands[result] = Operand::None;
    (inst.opcode, operands)
}

fn mentioned(inst: &Inst) -> Units {
    let units = |operand: &Operand| if let Operand::Reg(reg) = operand { reg.units() } else { Units::EMPTY };
    inst.operands.iter().map(units).fold(Units::EMPTY, Units::union)
}
