//! Lays one pattern's tree over an instruction or a constant.

use vcc_lowering::ir::{self, BinaryOp, CastOp, Constant, Definition, Op, Scalar, ValueId};

use super::Input;
use super::matcher::{Folding, Matcher, Root, Variables, frame_address, type_code};
use crate::forms::records::{ANY_TYPE, Node, NodeTag, Pattern};
use crate::mir::Operand;

/// One attempt to lay a pattern over a root.
pub(super) struct Walk<'a> {
    matcher: &'a Matcher<'a>,
    folding: &'a dyn Folding,
    variables: &'a mut Variables,
    /// Which variables this attempt has set, as bits. The others hold what earlier attempts left.
    bound: u32,
    /// The index of the next node.
    next: usize,
    pub score: i16,
}

impl<'a> Walk<'a> {
    pub fn new(matcher: &'a Matcher<'a>, folding: &'a dyn Folding, variables: &'a mut Variables) -> Self {
        Walk { matcher, folding, variables, bound: 0, next: 0, score: 0 }
    }

    #[inline(always)]
    fn take(&mut self) -> Node {
        let node = self.matcher.forms.nodes.get(self.next);
        self.next += 1;
        self.score += node.tag.score();
        node
    }

    #[inline]
    fn bind(&mut self, node: Node, input: Input) -> bool {
        let (variable, bit) = (&mut self.variables[usize::from(node.variable)], 1 << node.variable);
        if self.bound & bit != 0 {
            return *variable == Some(input);
        }
        (*variable, self.bound) = (Some(input), self.bound | bit);
        true
    }

    /// Whether the pattern matches. If so, its variables are bound and `score` is its score.
    pub fn pattern(&mut self, pattern: Pattern, root: Root) -> bool {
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

    #[inline]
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
            NodeTag::Value => self.bind(node, value.into()),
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
        if let Some(sum) = function.defining_inst(value).filter(|inst| matches!(inst.op, Op::Binary(BinaryOp::Add)))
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
