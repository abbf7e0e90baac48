//! Instruction selection for the CPUs: legal IR to machine IR, by the patterns of the form tables.
//!
//! Blocks and their instructions are visited last to first. An instruction without effects is selected only if
//! something has asked for the register of a result, so whatever a pattern swallows simply disappears. All that is
//! emitted for one IR instruction stays together, which lets a comparison pass the flags to its user.

mod blocks;
mod calls;
mod constants;
mod matcher;
mod order;
mod slot_loads;
mod steps;
mod walk;

use index_vec::IndexVec;
use rustc_hash::FxHashMap;
use vcc_lowering::Options;
use vcc_lowering::ir::{self, CastOp, Definition, Effects, InstId, Op, Type, ValueId};

pub use self::blocks::select_function;
pub use self::calls::{Call, CallForms};
use self::constants::Constants;
use self::matcher::{Everything, Folding, Matcher, Root};
use self::slot_loads::SlotLoads;
use crate::CodegenError;
use crate::forms::{Configuration, FormSet};
use crate::mir::{self, Inst, Opcode, Operand, Operands, Reg, RegClass, SlotId, VReg};

/// What a CPU adds to its tables. Each method emits through the selector, and reports failure with [`Selector::fail`].
pub trait SelectTarget {
    fn forms(&self) -> &'static FormSet;

    /// The class of the register that holds a value of a legal type.
    fn class(&self, ty: Type) -> RegClass;

    /// Without optimisation, this and the next two may select without the tables. To decline, they emit nothing.
    fn select_directly(&self, _selector: &mut Selector, _inst: &ir::Inst) -> bool {
        false
    }

    fn branch_directly(&self, _selector: &mut Selector, _condition: ValueId, _target: mir::BlockId) -> bool {
        false
    }

    fn build_directly(&self, _selector: &mut Selector, _constant: ValueId, _to: VReg) -> bool {
        false
    }

    /// Puts in `to` a constant that no pattern matches, without changing the flags: a wide integer, a thread-local or
    /// interposable address, a line number. On false, the `pool(s)` patterns are tried.
    fn constant(&self, selector: &mut Selector, value: ValueId, to: VReg) -> bool;

    /// Emits the call instruction, with `call.operands` and the clobbers after its own operands.
    fn call(&self, selector: &mut Selector, call: Call);

    /// Whether [`SelectTarget::call`] can make this call, which has no stack arguments, a tail call.
    fn can_tail_call(&self, _function: &ir::Function, _call: &ir::Inst) -> bool {
        true
    }

    /// Emits the return, of `Kind::Exit`. `operands` fix those of the `values` that have allocatable registers.
    fn ret(&self, selector: &mut Selector, values: &[ValueId], operands: Operands);

    /// Jumps to the block at `index`, which is in range, of a table of 32-bit distances from the table's start.
    fn jump_table(&self, selector: &mut Selector, index: VReg, table: Operand);

    /// Emits a jump of `Kind::IndirectJump`.
    fn indirect_jump(&self, selector: &mut Selector, address: VReg);

    /// The base, index, scale and displacement of an x86 memory operand.
    fn address(&self, selector: &mut Selector, address: ValueId) -> [Operand; 4] {
        [selector.register(address).read().into(), Operand::None, Operand::Imm(1), Operand::Imm(0)]
    }
}

/// What is given for one input of a form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    /// By the operand's kind: the value's register, the memory at it, its symbol, or the condition that it is true.
    Value(ValueId),
    /// A constant's place in the pool, for a memory or symbol operand.
    Pool(ValueId),
    /// Taken as it is, except that a virtual register gets the form's constraint. x86 memory takes four.
    Operand(Operand),
}

impl From<ValueId> for Input {
    fn from(value: ValueId) -> Input {
        Input::Value(value)
    }
}

impl From<Operand> for Input {
    fn from(operand: Operand) -> Input {
        Input::Operand(operand)
    }
}

impl From<VReg> for Input {
    fn from(vreg: VReg) -> Input {
        Input::Operand(vreg.read().into())
    }
}

impl From<Reg> for Input {
    fn from(reg: Reg) -> Input {
        Input::Operand(reg.into())
    }
}

impl From<i64> for Input {
    fn from(value: i64) -> Input {
        Input::Operand(value.into())
    }
}

/// A slice of [`Input`]s from values, registers, numbers and operands.
#[macro_export]
macro_rules! inputs {
    ($($input:expr),* $(,)?) => {
        &[$($crate::select::Input::from($input)),*]
    };
}

/// Whether a pattern matches `inst` when it may swallow anything pure. A hook counts as a match.
pub fn selects(forms: &'static FormSet, options: &Options, function: &ir::Function, inst: InstId) -> bool {
    // A pattern for one word would take the second word for an ordering. Only ARM's hooks handle pairs.
    let ir::Inst { op, args, .. } = &function.insts[inst];
    let is_pair = match op {
        ir::Op::AtomicLoad(_) => function.insts[inst].results().len() > 1,
        ir::Op::AtomicStore(_) | ir::Op::AtomicUpdate(..) => args.len() > 2,
        _ => false,
    };
    if is_pair && forms.arch != vcc_lowering::target::Arch::Arm {
        return false;
    }
    let configuration = Configuration::new(function.attributes.features, options);
    let matcher = Matcher { forms, configuration, function, target_operations: &FxHashMap::default() };
    matcher.best(Root::Inst(&function.insts[inst]), &Everything(function), &[], &mut [None; _]).is_some()
}

/// For the tables' `when`: whether the two shifts that `join` takes have constant counts that add up to a lane's width.
pub fn shifts_fill_lane(function: &ir::Function, join: &ir::Inst) -> bool {
    let count = |&shift| function.as_bits(function.defining_inst(shift)?.args[1]);
    join.args.iter().map(count).sum::<Option<u128>>() == Some(function.ty(join.result()).lane().bits().into())
}

/// Where an instruction is.
#[derive(Clone, Copy)]
struct Position {
    block: ir::BlockId,
    /// The index in the block; the terminator's is the number of instructions.
    index: u32,
    /// How many earlier instructions of the block write memory.
    writes_before: u32,
}

/// The state of selection for one function.
pub struct Selector<'a> {
    pub ir: &'a ir::Function,
    pub options: &'a Options,
    pub mir: mir::Function,
    target: &'a dyn SelectTarget,
    matcher: Matcher<'a>,
    /// The register of each value that has been asked for.
    registers: IndexVec<ValueId, Option<VReg>>,
    use_counts: IndexVec<ValueId, u32>,
    /// For the argument of a jump, the parameter that receives it.
    passed_to: IndexVec<ValueId, Option<ValueId>>,
    positions: IndexVec<InstId, Position>,
    /// That of the instruction being selected.
    here: Position,
    origin: ir::Origin,
    /// A comparison with effects that its user has already emitted.
    tested: Option<InstId>,
    constants: Constants,
    slot_loads: SlotLoads,
    scratch_slot: Option<SlotId>,
    /// What has been emitted for the block: the code of each IR instruction in order, that of the last first.
    out: Vec<Inst>,
    error: Option<CodegenError>,
}

impl<'a> Selector<'a> {
    pub fn has(&self, feature: vcc_lowering::target::Feature) -> bool {
        self.ir.attributes.features.has(feature)
    }

    /// Refuses the function. Selection goes on, and its result is dropped.
    pub fn fail(&mut self, message: impl Into<String>) {
        self.error.get_or_insert_with(|| CodegenError::new(message));
    }

    pub fn temporary(&mut self, class: RegClass) -> VReg {
        self.mir.new_vreg(class)
    }

    pub fn class_of(&self, value: ValueId) -> RegClass {
        self.target.class(self.ir.ty(value))
    }

    /// The register that holds `value`, to read or, for a result of the current instruction, to define.
    /// Asking is what makes the value be computed.
    #[inline]
    pub fn register(&mut self, value: ValueId) -> VReg {
        if self.is_constant(value) { self.shared_constant(value) } else { self.result(value) }
    }

    #[inline]
    fn result(&mut self, value: ValueId) -> VReg {
        *self.registers[value].get_or_insert_with(|| self.mir.new_vreg(self.target.class(self.ir.ty(value))))
    }

    /// Whether a later instruction has asked for the value's register.
    pub fn is_needed(&self, value: ValueId) -> bool {
        self.registers[value].is_some()
    }

    pub fn is_used_once(&self, value: ValueId) -> bool {
        self.use_counts[value] == 1
    }

    /// The instruction that computes `value`, if it is safe and worthwhile to do that as part of the current one.
    pub fn foldable(&self, value: ValueId) -> Option<&'a ir::Inst> {
        let Definition::Result(inst) = self.ir.values[value].definition else { return None };
        self.may_fold(value, inst, false).then(|| &self.ir.insts[inst])
    }

    /// Whether `value` is computed in the current block.
    pub fn is_local(&self, value: ValueId) -> bool {
        match self.ir.values[value].definition {
            Definition::Result(inst) => self.positions[inst].block == self.here.block,
            Definition::Param(block) => block == self.here.block,
            Definition::Constant(_) => false,
        }
    }

    /// The `Operand::Slot` of an address in the frame.
    #[inline(always)]
    pub fn frame_address(&self, value: ValueId) -> Option<Operand> {
        matcher::frame_address(self.ir, value).map(|(slot, offset)| Operand::Slot { slot, offset })
    }

    /// The four operands of x86 memory at an address.
    pub fn address(&mut self, address: ValueId) -> [Operand; 4] {
        self.target.address(self, address)
    }

    /// The slot of the function's stack arguments.
    pub fn incoming_slot(&self) -> SlotId {
        SlotId::new(self.ir.slots.len())
    }

    /// Sixteen aligned bytes of the frame, which keep nothing from one IR instruction to the next.
    pub fn scratch_slot(&mut self) -> SlotId {
        *self.scratch_slot.get_or_insert_with(|| self.mir.slots.push(mir::Slot::Fixed { size: 16, align: 16 }))
    }

    #[inline(always)]
    pub fn push(&mut self, inst: Inst) {
        self.out.push(Inst { origin: self.origin, ..inst });
    }

    /// The instruction that was emitted last, to add operands to.
    pub fn last(&mut self) -> &mut Inst {
        self.out.last_mut().expect("an instruction was emitted")
    }

    /// Makes `to` another name for `from`, which is in the same bank.
    pub fn copy(&mut self, to: VReg, from: VReg) {
        self.push(Inst::new(Opcode::Copy, [to.def().into(), from.read().into()]));
    }

    /// Says that `from` holds `result`.
    pub fn define(&mut self, result: ValueId, from: VReg) {
        let to = self.result(result);
        self.copy(to, from);
    }

    /// Whether `inst` converts a load that nothing else uses. Its users should then not ask for the load as well.
    fn may_absorb_load(&self, inst: &ir::Inst) -> bool {
        let is_private_load = |source| {
            self.use_counts[source] == 1
                && matches!(self.ir.defining_inst(source), Some(ir::Inst { op: Op::Load(_), .. }))
        };
        matches!(inst.op, Op::Cast(CastOp::ZExt | CastOp::SExt))
            && self.ir.ty(inst.args[0]).is_scalar()
            && is_private_load(inst.args[0])
    }

    pub fn undefined(&mut self, class: RegClass) -> VReg {
        let vreg = self.temporary(class);
        self.push(Inst::new(Opcode::Undefined, [vreg.def().into()]));
        vreg
    }
}

impl Selector<'_> {
    /// Whether `value` is a sum in this block that the root, a predicated access, can compute for free. One that a loop
    /// carries is left alone, as its operand would then outlive it.
    fn is_sve_address(&self, value: ValueId, sum: InstId) -> bool {
        let root =
            self.ir.blocks[self.here.block].insts.get(self.here.index as usize).map(|&root| &self.ir.insts[root]);
        self.ir.insts[sum].op == ir::Op::Binary(ir::BinaryOp::Add)
            && self.positions[sum].block == self.here.block
            && self.passed_to[value].is_none()
            && root.is_some_and(|root| {
                root.args.get(1) == Some(&value) && matches!(self.ir.ty(root.args[0]), Type::Predicate | Type::Counter)
            })
    }
}

impl Folding for Selector<'_> {
    fn may_fold(&self, value: ValueId, id: InstId, shared: bool) -> bool {
        let (inst, position) = (&self.ir.insts[id], self.positions[id]);
        let is_private = self.use_counts[value] == 1 && position.block == self.here.block;
        match inst.op.effects() {
            Effects::Pure => {
                is_private
                    || self.is_sve_address(value, id)
                    || (matcher::is_cheap(self.ir, inst) && !self.may_absorb_load(inst))
            }
            Effects::Reads => is_private && !shared && position.writes_before == self.here.writes_before,
            Effects::Writes | Effects::Convergent => false,
        }
    }

    fn is_shared(&self, value: ValueId) -> bool {
        self.use_counts[value] > 1
    }

    fn fitness_to_overwrite(&self, value: ValueId) -> i16 {
        let mut results = self.ir.blocks[self.here.block]
            .insts
            .get(self.here.index as usize)
            .into_iter()
            .flat_map(|&inst| self.ir.insts[inst].results());
        if results.any(|result| self.passed_to[result] == Some(value)) {
            return 2;
        }
        let (block, fitness) = match self.ir.values[value].definition {
            Definition::Result(inst) => (self.positions[inst].block, 1),
            Definition::Param(ir::Function::ENTRY) if !self.arrives_where_results_leave(value) => {
                (ir::Function::ENTRY, 1)
            }
            Definition::Param(block) => (block, 2),
            Definition::Constant(_) => return 0,
        };
        if !self.is_needed(value) && self.constants.share_a_loop(block, self.here.block) { fitness } else { 0 }
    }

    fn prefers_pool(&self) -> bool {
        self.constants.home(self.here.block) == self.here.block
    }
}
