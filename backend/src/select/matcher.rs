//! Finds the best pattern for an instruction or a constant. It only reads the function.

use rustc_hash::FxHashMap;
use vcc_lowering::ir::{self, BinaryOp, CastOp, Constant, Definition, Effects, InstId, Op, Type, UnaryOp, ValueId};

use super::Input;
use super::walk::Walk;
use crate::forms::records::*;
use crate::forms::{Configuration, FormSet};
use crate::mir::SlotId;

/// Which instructions a tree may swallow.
pub(super) trait Folding {
    /// Whether the instruction that computes `value` may be repeated at the root. `shared` says that a node above it
    /// has other uses.
    fn may_fold(&self, value: ValueId, inst: InstId, shared: bool) -> bool;

    fn is_shared(&self, _value: ValueId) -> bool {
        false
    }

    /// 1 if the root is the last to need `value`, and 2 if a loop also carries it, as it probably will the result.
    fn fitness_to_overwrite(&self, _value: ValueId) -> i16 {
        0
    }

    /// Whether a constant is better read from the pool at the root than kept in a register.
    fn prefers_pool(&self) -> bool {
        false
    }
}

/// Folds whatever has no effect, wherever it is and whatever else uses it.
pub(super) struct Everything<'a>(pub &'a ir::Function);

impl Folding for Everything<'_> {
    fn may_fold(&self, _: ValueId, inst: InstId, _: bool) -> bool {
        self.0.insts[inst].op.effects() == Effects::Pure
    }
}

/// What a pattern is sought for.
#[derive(Clone, Copy)]
pub(super) enum Root<'a> {
    Inst(&'a ir::Inst),
    Constant(ValueId),
    /// A constant that nothing but a load can produce.
    Pool(ValueId),
    Branch(ValueId, crate::mir::BlockId),
}

impl Root<'_> {
    fn arguments(&self) -> &[ValueId] {
        match self {
            Root::Inst(inst) => &inst.args,
            Root::Branch(condition, _) => std::slice::from_ref(condition),
            Root::Constant(_) | Root::Pool(_) => &[],
        }
    }
}

pub(super) type Variables = [Option<Input>; VARIABLE_LIMIT];

#[derive(Clone, Copy)]
pub(super) struct Matcher<'a> {
    pub forms: &'static FormSet,
    pub configuration: Configuration,
    pub function: &'a ir::Function,
    /// The codes of target operations, as far as they are known.
    pub target_operations: &'a FxHashMap<vcc_lowering::Name, u16>,
}

impl Matcher<'_> {
    /// The index of the best pattern that matches and is not `declined`. Sets the `variables` that it binds.
    pub fn best(
        &self,
        root: Root,
        folding: &dyn Folding,
        declined: &[usize],
        variables: &mut Variables,
    ) -> Option<usize> {
        let (operation, ty) = self.key(root);
        let lacking = match *root.arguments() {
            [] => 0,
            [first] => u64::from(!self.traits(first)),
            [first, second, ..] => u64::from(!self.traits(first)) | u64::from(!self.traits(second)) << 32,
        };
        let is_possible = |pattern: &Pattern| {
            (u64::from(pattern.first_demand) | u64::from(pattern.second_demand) << 32) & lacking == 0
        };
        let (mut best, mut best_score, mut last_walked) = (None, i16::MIN, 0);
        let mut walk = Walk::new(self, folding, variables);
        for group in &self.forms.pattern_groups(operation, ty) {
            let Some(group) = group else { continue };
            let mut rest = self.forms.patterns.slice(group.first, group.count).iter();
            let mut next = group.first as usize;
            while let Some(skipped) = rest.position(|pattern| is_possible(&pattern)) {
                let (index, pattern) = (next + skipped, self.forms.patterns.get(next + skipped));
                next = index + 1;
                if pattern.score <= best_score {
                    break;
                } else if !self.forms.needs[usize::from(pattern.needs)].is_met(&self.configuration)
                    || !declined.is_empty() && declined.contains(&index)
                {
                    continue;
                }
                last_walked = index;
                if walk.pattern(pattern, root) && walk.score > best_score && self.predicate_holds(pattern, root) {
                    (best, best_score) = (Some(index), walk.score);
                    if walk.score == pattern.score {
                        break;
                    }
                }
            }
        }
        if let Some(index) = best.filter(|&index| index != last_walked) {
            walk.pattern(self.forms.patterns.get(index), root);
        }
        best
    }

    #[inline]
    fn traits(&self, value: ValueId) -> u32 {
        let ir::Value { ty, definition } = self.function.values[value];
        let source = match definition {
            Definition::Param(_) => 0,
            Definition::Constant(_) => traits::CONSTANT | traits::IN_MEMORY,
            Definition::Result(inst) => match &self.function.insts[inst].op {
                op @ (Op::Load(_) | Op::Cast(CastOp::Bitcast) | Op::Insert(0)) => {
                    traits::of_operation(generic_operation(op)) | traits::IN_MEMORY
                }
                op => traits::of_operation(generic_operation(op)),
            },
        };
        source | traits::of_type(type_code(ty))
    }

    fn predicate_holds(&self, pattern: Pattern, root: Root) -> bool {
        pattern.predicate == NONE
            || matches!(root, Root::Inst(inst) if self.forms.predicates[usize::from(pattern.predicate)](self.function, inst))
    }

    /// The operation and type under which the root's patterns are filed.
    fn key(&self, root: Root) -> (u16, u16) {
        let code = |value| type_code(self.function.ty(value));
        match root {
            Root::Constant(value) => (const { operation("constant") }, code(value)),
            Root::Pool(value) => (const { operation("pool") }, code(value)),
            Root::Branch(..) => (const { operation("branch") }, ANY_TYPE),
            Root::Inst(inst) => {
                let result = inst.results().next().filter(|&result| self.function.ty(result) != Type::BOOL);
                let subject = match inst.op {
                    Op::Store(_) => Some(inst.args[1]),
                    Op::IntCompare(_) | Op::FloatCompare(_) => result.or(Some(inst.args[0])),
                    _ => result,
                };
                (self.operation(&inst.op), subject.map_or(ANY_TYPE, code))
            }
        }
    }

    pub fn operation(&self, op: &Op) -> u16 {
        let Op::Target(name, _) = op else { return generic_operation(op) };
        let code = self.target_operations.get(name).copied().or_else(|| self.forms.target_operation(name));
        code.unwrap_or(const { operation("other") })
    }
}

/// The code of an operation, where every target operation is `other`.
#[inline]
fn generic_operation(op: &Op) -> u16 {
    macro_rules! code {
        ($name:literal) => {
            const { operation($name) }
        };
    }
    match op {
        Op::Unary(op) => code!("neg") + *op as u16,
        Op::Binary(op) => code!("add") + *op as u16,
        Op::Cast(op) => code!("trunc") + *op as u16,
        Op::IntCompare(condition) => code!("eq") + *condition as u16,
        Op::FloatCompare(condition) => code!("foeq") + *condition as u16,
        Op::AtomicUpdate(op, _) => code!("atomicexchange") + *op as u16,
        Op::Fma => code!("fma"),
        Op::Select => code!("select"),
        Op::Splat => code!("splat"),
        Op::Build => code!("build"),
        Op::Extract(_) => code!("extract"),
        Op::Insert(_) => code!("insert"),
        Op::Shuffle(_) => code!("shuffle"),
        Op::VectorScale => code!("vectorscale"),
        Op::Load(_) => code!("load"),
        Op::Store(_) => code!("store"),
        Op::AtomicLoad(_) => code!("atomicload"),
        Op::AtomicStore(_) => code!("atomicstore"),
        Op::CompareExchange(_) => code!("compareexchange"),
        Op::Fence(_) => code!("fence"),
        Op::Prefetch { .. } => code!("prefetch"),
        Op::DynamicAlloc { .. } => code!("dynamicalloc"),
        Op::StackSave => code!("stacksave"),
        Op::StackRestore => code!("stackrestore"),
        Op::FrameAddress => code!("frameaddress"),
        Op::ReturnAddress => code!("returnaddress"),
        Op::ThreadPointer => code!("threadpointer"),
        Op::Trap => code!("trap"),
        _ => code!("other"),
    }
}

pub(super) fn type_code(ty: Type) -> u16 {
    let shape = match ty {
        Type::Scalar(_) => SCALAR_SHAPE,
        Type::Vector(_, count) => count.min(SCALABLE_SHAPE - 1),
        Type::Scalable(_) => SCALABLE_SHAPE,
        Type::Predicate => PREDICATE_SHAPE,
        Type::Counter | Type::Tuple(..) => COUNTER_SHAPE,
    };
    shape << 4 | ty.lane() as u16
}

/// The slot and offset of an address in the frame. The slot after the function's own holds its stack arguments.
#[inline(always)]
pub(super) fn frame_address(function: &ir::Function, value: ValueId) -> Option<(SlotId, i32)> {
    match function.defining_inst(value) {
        Some(inst @ ir::Inst { op: Op::StackArguments | Op::Binary(BinaryOp::Add), .. }) => {
            computed_frame_address(function, inst)
        }
        Some(_) => None,
        None => {
            let Constant::Slot(slot) = function.as_constant(value)? else { return None };
            Some((SlotId::new(slot.index()), 0))
        }
    }
}

#[inline(never)]
fn computed_frame_address(function: &ir::Function, inst: &ir::Inst) -> Option<(SlotId, i32)> {
    if matches!(inst.op, Op::StackArguments) {
        return Some((SlotId::new(function.slots.len()), 0));
    }
    let base = function.defining_inst(inst.args[0]);
    base.is_none_or(|base| matches!(base.op, Op::StackArguments)).then_some(())?;
    let (slot, _) = frame_address(function, inst.args[0])?;
    let offset = i32::try_from(function.as_signed(inst.args[1])?).ok()?;
    (offset.unsigned_abs() < 1 << 30).then_some((slot, offset))
}

/// Whether repeating an operation in each of its users costs nothing, as the instructions that absorb it do it free.
pub(super) fn is_cheap(function: &ir::Function, inst: &ir::Inst) -> bool {
    match inst.op {
        Op::Splat | Op::Extract(_) | Op::Shuffle(_) | Op::VectorScale | Op::Unary(UnaryOp::Not | UnaryOp::FNeg) => true,
        Op::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::SExt | CastOp::Bitcast) => true,
        Op::Binary(BinaryOp::Shl) => function.as_bits(inst.args[1]).is_some(),
        Op::Binary(BinaryOp::Mul) => {
            function.defining_inst(inst.args[0]).is_some_and(|left| left.op == Op::VectorScale)
        }
        Op::Target(..) => inst.args.iter().all(|&argument| function.as_constant(argument).is_some()),
        _ => false,
    }
}
