//! Finds the best pattern for an instruction or a constant. It only reads the function.

use rustc_hash::FxHashMap;
use vcc_lowering::ir::{
    self, BinaryOp, CastOp, Constant, Definition, Effects, InstId, Op, Scalar, Type, UnaryOp, ValueId,
};

use super::Input;
use crate::forms::records::*;
use crate::forms::{Configuration, FormSet};
use crate::mir::{Operand, SlotId};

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

pub(super) const UNBOUND: Variables = [None; VARIABLE_LIMIT];

#[derive(Clone, Copy)]
pub(super) struct Matcher<'a> {
    pub forms: &'static FormSet,
    pub configuration: Configuration,
    pub function: &'a ir::Function,
    /// The codes of target operations, as far as they are known.
    pub target_operations: &'a FxHashMap<vcc_lowering::Name, u16>,
}

impl Matcher<'_> {
    /// The best of the patterns that match and are not `declined`, with its index. Sets the `variables` that it binds.
    pub fn best(
        &self,
        root: Root,
        folding: &dyn Folding,
        declined: &[usize],
        variables: &mut Variables,
    ) -> Option<(usize, Pattern)> {
        let (operation, ty) = self.key(root);
        let traits = |index: usize| root.arguments().get(index).map_or(u32::MAX, |&argument| self.traits(argument));
        let (first, second) = (traits(0), traits(1));
        let (mut best, mut best_score, mut last_walked) = (None, i16::MIN, 0);
        let mut walk = Walk { matcher: self, folding, variables, bound: 0, next: 0, score: 0 };
        for group in self.forms.pattern_groups(operation, ty) {
            let Some(group) = group else { continue };
            let patterns = self.forms.patterns.slice(group.first, group.count);
            for (index, pattern) in (group.first as usize..).zip(patterns.iter()) {
                if pattern.first_demand & !first | pattern.second_demand & !second != 0 {
                    continue;
                } else if pattern.score <= best_score {
                    break;
                } else if !self.forms.needs[usize::from(pattern.needs)].is_met(&self.configuration)
                    || declined.contains(&index)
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
        let (index, pattern) = best.map(|index| (index, self.forms.patterns.get(index)))?;
        if last_walked != index {
            walk.pattern(pattern, root);
        }
        Some((index, pattern))
    }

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

    fn operation(&self, op: &Op) -> u16 {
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

fn type_code(ty: Type) -> u16 {
    let shape = match ty {
        Type::Scalar(_) => SCALAR_SHAPE,
        Type::Vector(_, count) => count.min(SCALABLE_SHAPE - 1),
        Type::Scalable(_) => SCALABLE_SHAPE,
        Type::Predicate => PREDICATE_SHAPE,
        Type::Counter | Type::Tuple(..) => COUNTER_SHAPE,
    };
    shape << 4 | ty.lane() as u16
}

/// The numbers that are part of an operation, which a pattern lists after its arguments.
fn parameter(op: &Op, index: usize) -> Option<i64> {
    Some(match (op, index) {
        (Op::Extract(lane) | Op::Insert(lane), 0) => (*lane).into(),
        (Op::AtomicLoad(ordering) | Op::AtomicStore(ordering) | Op::AtomicUpdate(_, ordering), 0) => *ordering as i64,
        (Op::CompareExchange(ordering) | Op::Fence(ordering), 0) => *ordering as i64,
        (Op::Load(access) | Op::Store(access), 0) => access.align.into(),
        (Op::DynamicAlloc { align }, 0) => (*align).into(),
        (Op::Prefetch { write, .. }, 0) => (*write).into(),
        (Op::Prefetch { locality, .. }, 1) => (*locality).into(),
        _ => return None,
    })
}

/// The slot and offset of an address in the frame. The slot after the function's own holds its stack arguments.
pub(super) fn frame_address(function: &ir::Function, value: ValueId) -> Option<(SlotId, i32)> {
    let Some(inst) = function.defining_inst(value) else {
        let Constant::Slot(slot) = function.as_constant(value)? else { return None };
        return Some((SlotId::new(slot.index()), 0));
    };
    match inst.op {
        Op::StackArguments => Some((SlotId::new(function.slots.len()), 0)),
        Op::Binary(BinaryOp::Add) => {
            let offset = i32::try_from(function.as_signed(inst.args[1])?)
                .ok()
                .filter(|offset| offset.unsigned_abs() < 1 << 30)?;
            let is_root = function.defining_inst(inst.args[0]).is_none_or(|base| base.op == Op::StackArguments);
            is_root.then(|| frame_address(function, inst.args[0])).flatten().map(|(slot, _)| (slot, offset))
        }
        _ => None,
    }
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

/// One attempt to lay a pattern over a root.
struct Walk<'a> {
    matcher: &'a Matcher<'a>,
    folding: &'a dyn Folding,
    variables: &'a mut Variables,
    /// Which variables this attempt has set, as bits. The others hold what earlier attempts left.
    bound: u32,
    /// The index of the next node.
    next: usize,
    score: i16,
}

impl Walk<'_> {
    #[inline(always)]
    fn take(&mut self) -> Node {
        let node = self.matcher.forms.nodes.get(self.next);
        self.next += 1;
        self.score += node.tag.score();
        node
    }

    fn bind(&mut self, node: Node, input: Input) -> bool {
        let (variable, bit) = (&mut self.variables[usize::from(node.variable)], 1 << node.variable);
        if self.bound & bit != 0 {
            return *variable == Some(input);
        }
        (*variable, self.bound) = (Some(input), self.bound | bit);
        true
    }

    fn pattern(&mut self, pattern: Pattern, root: Root) -> bool {
        (self.next, self.score, self.bound) = (pattern.nodes as usize, pattern.weight, 0);
        let node = self.take();
        match root {
            // The pattern was filed under its root's operation.
            Root::Inst(inst) => {
                (node.tag == NodeTag::Operation || self.is_operation(node, inst)) && self.children(node, inst, false)
            }
            Root::Constant(value) if node.tag == NodeTag::At => {
                frame_address(self.matcher.function, value).is_some() && self.leaf(node, value)
            }
            // A lone variable is a condition to test, never a way to build a constant.
            Root::Constant(value) => node.tag != NodeTag::Value && self.leaf(node, value),
            Root::Pool(value) => self.bind(node, Input::Pool(value)),
            Root::Branch(condition, target) => {
                self.value(condition, false) && {
                    let label = self.take();
                    self.bind(label, Operand::Block(target).into())
                }
            }
        }
    }

    fn is_operation(&self, node: Node, inst: &ir::Inst) -> bool {
        match (node.tag, &inst.op) {
            (NodeTag::Shuffle, Op::Shuffle(mask)) => {
                let literal = |index: usize| self.matcher.forms.literals.get(usize::from(node.value) + index);
                let agrees =
                    |(index, lane): (usize, &Option<u16>)| lane.is_none_or(|lane| literal(index + 1) == lane.into());
                literal(0) == mask.len() as i64 && mask.iter().enumerate().all(agrees)
            }
            (NodeTag::Operation, op) => self.matcher.operation(op) == node.value,
            _ => false,
        }
    }

    fn children(&mut self, node: Node, inst: &ir::Inst, shared: bool) -> bool {
        let Some(parameter_count) = usize::from(node.arity).checked_sub(inst.args.len()) else { return false };
        inst.args.iter().all(|&argument| self.value(argument, shared))
            && (0..parameter_count).all(|index| parameter(&inst.op, index).is_some_and(|number| self.number(number)))
    }

    fn value(&mut self, value: ValueId, shared: bool) -> bool {
        let function = self.matcher.function;
        let node = self.take();
        if node.ty != ANY_TYPE && node.ty != type_code(function.ty(value)) {
            return false;
        }
        match node.tag {
            NodeTag::Operation | NodeTag::Shuffle => {
                let Definition::Result(id) = function.values[value].definition else { return false };
                let inst = &function.insts[id];
                self.is_operation(node, inst)
                    && inst.results().len() == 1
                    && self.folding.may_fold(value, id, shared)
                    && self.children(node, inst, shared || self.folding.is_shared(value))
            }
            NodeTag::FoldedLoad | NodeTag::AlignedFoldedLoad => self.folded_load(node, value, shared),
            _ => self.leaf(node, value),
        }
    }

    /// x86 memory that stands for a register. Reading fewer bytes than were loaded gives the low part.
    fn folded_load(&mut self, node: Node, value: ValueId, shared: bool) -> bool {
        let function = self.matcher.function;
        let ty = function.ty(value);
        if ty.fixed_size().is_none_or(|size| size < node.value.into()) {
            return false;
        }
        match function.values[value].definition {
            Definition::Result(id) => {
                let inst = &function.insts[id];
                if let (Op::Cast(CastOp::Bitcast), &[low]) | (Op::Insert(0), &[_, low]) = (&inst.op, &inst.args[..]) {
                    return self.folded_load(node, low, shared || self.folding.is_shared(value));
                }
                matches!(inst.op, Op::Load(access) if node.tag == NodeTag::FoldedLoad || access.align >= 16)
                    && self.folding.may_fold(value, id, shared)
                    && self.bind(node, Input::Value(inst.args[0]))
            }
            _ => {
                let is_data = matches!(function.as_constant(value), Some(Constant::Bits(1..) | Constant::Lanes(_)));
                is_data
                    && (ty.is_vector() || ty.lane().is_float())
                    && self.folding.prefers_pool()
                    && self.bind(node, Input::Pool(value))
            }
        }
    }

    fn leaf(&mut self, node: Node, value: ValueId) -> bool {
        let function = self.matcher.function;
        let lane = function.ty(value).lane();
        match node.tag {
            NodeTag::Any => true,
            NodeTag::Value => self.bind(node, value.into()),
            NodeTag::TiedValue => {
                self.score += self.folding.fitness_to_overwrite(value) - node.tag.score();
                self.bind(node, value.into())
            }
            NodeTag::Undefined => function.as_constant(value) == Some(&Constant::Undefined),
            NodeTag::Integer => {
                let literal = self.matcher.forms.literals.get(node.value.into());
                function.as_bits(value) == Some(literal as u128 & lane.mask())
            }
            NodeTag::Float => {
                let literal = f64::from_bits(self.matcher.forms.literals.get(node.value.into()) as u64);
                float_bits(literal, lane).is_some_and(|bits| function.as_bits(value) == Some(bits.into()))
            }
            NodeTag::Symbol | NodeTag::GotSymbol => {
                let is_direct = match function.as_constant(value) {
                    Some(Constant::Address(symbol, _)) if matches!(symbol.kind, ir::SymbolKind::ThreadLocal(_)) => {
                        return false;
                    }
                    Some(Constant::Address(symbol, addend))
                        if symbol.binds_locally && addend.unsigned_abs() < 1 << 20 =>
                    {
                        true
                    }
                    Some(Constant::Address(symbol, 0)) if !symbol.binds_locally => false,
                    Some(Constant::Label(_)) => true,
                    _ => return false,
                };
                is_direct == (node.tag == NodeTag::Symbol) && self.bind(node, value.into())
            }
            NodeTag::At => self.address(value),
            _ => function.as_bits(value).is_some_and(|bits| self.immediate(node, bits, lane)),
        }
    }

    /// The children of an `at`.
    fn address(&mut self, value: ValueId) -> bool {
        let function = self.matcher.function;
        let score = self.score;
        let (base, offset) = (self.take(), self.take());
        self.score = score;
        if let Some((slot, offset_in_slot)) = frame_address(function, value) {
            return self.bind(base, Operand::Slot { slot, offset: offset_in_slot }.into()) && self.number_as(offset, 0);
        }
        if let Some(sum) = function.defining_inst(value).filter(|inst| inst.op == Op::Binary(BinaryOp::Add))
            && function.as_signed(sum.args[1]).is_some_and(|number| self.number_as(offset, number as i64))
        {
            return self.bind(base, sum.args[0].into());
        }
        self.score -= NodeTag::At.score();
        self.bind(base, value.into()) && self.number_as(offset, 0)
    }

    fn number(&mut self, number: i64) -> bool {
        let node = self.take();
        self.number_as(node, number)
    }

    fn number_as(&mut self, node: Node, number: i64) -> bool {
        match node.tag {
            NodeTag::Any => true,
            NodeTag::Integer => self.matcher.forms.literals.get(node.value.into()) == number,
            _ => self.immediate(node, u128::from(number as u64), Scalar::I64),
        }
    }

    fn immediate(&mut self, node: Node, bits: u128, lane: Scalar) -> bool {
        let bits = match node.tag {
            NodeTag::Immediate => bits,
            NodeTag::Negated => bits.wrapping_neg() & lane.mask(),
            NodeTag::Inverted => !bits & lane.mask(),
            NodeTag::PowerOfTwo if bits.is_power_of_two() => bits.trailing_zeros().into(),
            _ => return false,
        };
        let kind = self.matcher.forms.immediate_kind(node.value);
        let readings = [lane.signed(bits), bits as i128].into_iter().filter_map(|number| i64::try_from(number).ok());
        readings
            .into_iter()
            .find(|&number| kind.field(number).is_some())
            .is_some_and(|number| self.bind(node, number.into()))
    }
}

/// The bit pattern of a pattern's literal, which is zero or a normal number of every format.
fn float_bits(literal: f64, lane: Scalar) -> Option<u64> {
    let single = (literal as f32).to_bits();
    Some(match lane {
        Scalar::F64 => literal.to_bits(),
        Scalar::F32 => single.into(),
        Scalar::Bf16 => (single >> 16).into(),
        Scalar::F16 => (single >> 31 << 15 | ((single & 0x7fff_ffff) >> 13).saturating_sub((127 - 15) << 10)).into(),
        _ => return None,
    })
}
