//! Functions, blocks, instructions and values.
//!
//! The arenas only grow: an instruction is part of the function while a block lists it.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use index_vec::{IndexVec, define_index_type};
use indexmap::map::Entry;
use smallvec::SmallVec;

use super::{
    AddressTaken, BinaryOp, CastOp, LabelId, Op, Origin, Placement, Signature, Size, Symbol, Trace, Type, UnaryOp,
};
use crate::Name;
use crate::target::Features;

define_index_type! { pub struct BlockId = u32; DISPLAY_FORMAT = "b{}"; }
define_index_type! { pub struct InstId = u32; }
define_index_type! { pub struct ValueId = u32; DISPLAY_FORMAT = "v{}"; }
define_index_type! { pub struct ConstantId = u32; }
define_index_type! { pub struct SlotId = u32; DISPLAY_FORMAT = "s{}"; }

const TYPICAL_BLOCK_LENGTH: usize = 12;

pub type Values = SmallVec<[ValueId; 4]>;

/// A copy of some values. For the usual few, this is much quicker than the `memcpy` that `SmallVec` would call.
#[inline(always)]
pub fn values(source: &[ValueId]) -> Values {
    if source.len() > 4 {
        return Values::from_slice(source);
    }
    let item = |index| source.get(index).copied().unwrap_or(ValueId::from_raw_unchecked(0));
    Values::from_buf_and_len([item(0), item(1), item(2), item(3)], source.len())
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Function {
    pub symbol: Symbol,
    pub signature: Arc<Signature>,
    pub attributes: Attributes,
    /// The first is the entry. Its parameters are the function's, and no edge leads to it.
    pub blocks: IndexVec<BlockId, Block>,
    pub insts: IndexVec<InstId, Inst>,
    pub values: IndexVec<ValueId, Value>,
    pub slots: IndexVec<SlotId, Slot>,
    pub address_taken: AddressTaken,
    /// Present if the options trace the source.
    pub trace: Option<Box<Trace>>,
    /// What new instructions are given. Between passes, it is [`Origin::NONE`].
    pub origin: Origin,
    /// Each constant once, so equal constants are the same value.
    constants: indexmap::IndexMap<(Type, Constant), ValueId, rustc_hash::FxBuildHasher>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Attributes {
    pub features: Features,
    pub inlining: Inlining,
    pub cold: bool,
    pub no_stack_protector: bool,
    /// The unit gives some object a second name, so two symbols are not sure to be two objects.
    pub sees_aliases: bool,
    pub align: Option<u32>,
    pub placement: Placement,
    /// `__launch_bounds__`: the most threads per block, and the fewest blocks per multiprocessor.
    pub launch_bounds: Option<(u32, Option<u32>)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Inlining {
    Never,
    #[default]
    Allowed,
    /// Declared `inline`.
    Hinted,
    Always,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Block {
    pub params: Values,
    pub insts: Vec<InstId>,
    pub terminator: Terminator,
    /// The terminator's origin.
    pub exit: Origin,
    /// The terminator is a `break`, `continue` or `goto` that a debugger must be able to stop at.
    pub keeps_jump: bool,
    /// On a loop's header: what a pragma asked for.
    pub unroll: Option<Unroll>,
}

impl Block {
    pub fn is_blank(&self) -> bool {
        self.params.is_empty() && self.insts.is_empty() && matches!(self.terminator, Terminator::Unreachable)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unroll {
    Full,
    /// One forbids unrolling.
    Times(u32),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Inst {
    pub op: Op,
    pub args: Values,
    /// Signed overflow is undefined behaviour, so it may be assumed not to happen.
    pub no_signed_wrap: bool,
    pub origin: Origin,
    pub(super) first_result: ValueId,
    pub(super) result_count: u8,
}

impl Inst {
    pub fn results(&self) -> impl ExactSizeIterator<Item = ValueId> + DoubleEndedIterator + Clone + use<> {
        let first = self.first_result.index();
        (first..first + usize::from(self.result_count)).map(ValueId::new)
    }

    /// The result of an instruction that has exactly one.
    pub fn result(&self) -> ValueId {
        debug_assert_eq!(self.result_count, 1, "{:?} does not have one result", self.op);
        self.first_result
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value {
    pub ty: Type,
    pub definition: Definition,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Definition {
    Param(BlockId),
    Result(InstId),
    Constant(ConstantId),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Constant {
    /// Any value, perhaps another at each use.
    Undefined,
    /// A scalar's bit pattern, zero-extended; for a fixed or scalable vector, that of every lane.
    Bits(u128),
    /// The bit patterns of a fixed vector's lanes, when they are not all equal.
    Lanes(Arc<[u64]>),
    /// A symbol's address plus a number of bytes.
    Address(Symbol, i64),
    Slot(SlotId),
    Label(LabelId),
    /// An `i32` that is known only when the module is written: the value of that function's `index`th `__LINE__`.
    Line {
        function: Name,
        index: u32,
    },
}

/// Only what mostly tells two constants apart.
impl Hash for Constant {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Constant::Undefined => {}
            Constant::Bits(bits) => bits.hash(state),
            Constant::Lanes(lanes) => lanes.hash(state),
            Constant::Address(symbol, offset) => (symbol.name, offset).hash(state),
            Constant::Slot(slot) => slot.hash(state),
            Constant::Label(label) => label.hash(state),
            Constant::Line { index, .. } => index.hash(state),
        }
    }
}

/// Stack memory that lasts as long as the function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slot {
    pub size: Size,
    pub align: u32,
    pub exposure: Exposure,
    /// It holds a variable that stays in memory for a debugger's sake.
    pub is_named: bool,
}

impl Slot {
    pub fn new(size: Size, align: u32) -> Slot {
        Slot { size, align, exposure: Exposure::None, is_named: false }
    }
}

/// How likely a slot is to overflow, as far as the stack protector in force cares. The likelier lie nearer its guard.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Exposure {
    None,
    AddressTaken,
    SmallArray,
    LargeArray,
    /// The guard itself.
    Guard,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Edge {
    pub target: BlockId,
    pub args: Values,
}

/// `SmallVec` itself would clone item by item.
impl Clone for Edge {
    fn clone(&self) -> Edge {
        Edge { target: self.target, args: values(&self.args) }
    }
}

impl From<BlockId> for Edge {
    fn from(target: BlockId) -> Edge {
        Edge { target, args: Values::new() }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Terminator {
    Jump(Edge),
    /// The first edge is taken if the `Bool` is true. `expected` is what `__builtin_expect` said of it.
    Branch {
        condition: ValueId,
        edges: [Edge; 2],
        expected: Option<bool>,
    },
    /// Each case, a zero-extended bit pattern, has the index of its edge. The first edge is the default.
    Switch {
        value: ValueId,
        cases: Vec<(u128, u32)>,
        edges: Vec<Edge>,
    },
    /// To the label whose address is given, which one of the edges leads to. These edges carry no arguments.
    IndirectJump {
        address: ValueId,
        edges: Vec<Edge>,
    },
    Return(Values),
    #[default]
    Unreachable,
}

impl Terminator {
    pub fn edges(&self) -> &[Edge] {
        match self {
            Terminator::Jump(edge) => std::slice::from_ref(edge),
            Terminator::Branch { edges, .. } => edges,
            Terminator::Switch { edges, .. } | Terminator::IndirectJump { edges, .. } => edges,
            Terminator::Return(_) | Terminator::Unreachable => &[],
        }
    }

    pub fn edges_mut(&mut self) -> &mut [Edge] {
        self.parts_mut().1
    }

    pub fn successors(&self) -> impl DoubleEndedIterator<Item = BlockId> {
        self.edges().iter().map(|edge| edge.target)
    }

    /// The values that the terminator itself reads, without its edges' arguments.
    pub fn operands(&self) -> &[ValueId] {
        match self {
            Terminator::Branch { condition: value, .. }
            | Terminator::Switch { value, .. }
            | Terminator::IndirectJump { address: value, .. } => std::slice::from_ref(value),
            Terminator::Return(values) => values,
            Terminator::Jump(_) | Terminator::Unreachable => &[],
        }
    }

    /// The operands, then the edges' arguments.
    pub fn uses(&self) -> impl Iterator<Item = ValueId> {
        self.operands().iter().chain(self.edges().iter().flat_map(|edge| &edge.args)).copied()
    }

    /// As [`Terminator::uses`], and faster.
    pub fn for_each_use(&self, mut visit: impl FnMut(ValueId)) {
        self.operands().iter().for_each(|&value| visit(value));
        self.edges().iter().for_each(|edge| edge.args.iter().for_each(|&value| visit(value)));
    }

    pub fn for_each_use_mut(&mut self, mut visit: impl FnMut(&mut ValueId)) {
        let (operands, edges) = self.parts_mut();
        operands.iter_mut().for_each(&mut visit);
        edges.iter_mut().for_each(|edge| edge.args.iter_mut().for_each(&mut visit));
    }

    pub fn uses_mut(&mut self) -> impl Iterator<Item = &mut ValueId> {
        let (operands, edges) = self.parts_mut();
        operands.iter_mut().chain(edges.iter_mut().flat_map(|edge| &mut edge.args))
    }

    fn parts_mut(&mut self) -> (&mut [ValueId], &mut [Edge]) {
        match self {
            Terminator::Jump(edge) => (&mut [], std::slice::from_mut(edge)),
            Terminator::Branch { condition, edges, .. } => (std::slice::from_mut(condition), edges),
            Terminator::Switch { value, edges, .. } | Terminator::IndirectJump { address: value, edges } => {
                (std::slice::from_mut(value), edges)
            }
            Terminator::Return(values) => (values, &mut []),
            Terminator::Unreachable => (&mut [], &mut []),
        }
    }
}

impl Function {
    pub const ENTRY: BlockId = BlockId::from_raw_unchecked(0);

    /// A function with only an entry block, which has the signature's parameters.
    pub fn new(symbol: Symbol, signature: Arc<Signature>, attributes: Attributes) -> Function {
        let mut function = Function {
            symbol,
            signature: signature.clone(),
            attributes,
            blocks: index_vec::index_vec![Block::default()],
            insts: IndexVec::new(),
            values: IndexVec::new(),
            slots: IndexVec::new(),
            address_taken: IndexVec::new(),
            trace: None,
            origin: Origin::NONE,
            constants: Default::default(),
        };
        for param in &signature.params {
            function.add_param(Function::ENTRY, param.ty);
        }
        function
    }

    /// Makes room for about this many more instructions, with the values and constants that usually come with them.
    pub fn reserve(&mut self, insts: usize) {
        self.insts.reserve(insts);
        self.values.reserve(insts + insts / 2);
        self.constants.reserve(insts / 4 + 4);
    }

    /// Gives back the room that is only of use while the function changes.
    pub fn shrink_to_fit(&mut self) {
        self.blocks.iter_mut().for_each(|block| block.insts.shrink_to_fit());
        self.blocks.shrink_to_fit();
        self.insts.shrink_to_fit();
        self.values.shrink_to_fit();
        self.constants.shrink_to_fit();
    }

    pub fn ty(&self, value: ValueId) -> Type {
        self.values[value].ty
    }

    /// The instruction that computes a value.
    pub fn defining_inst(&self, value: ValueId) -> Option<&Inst> {
        if let Definition::Result(inst) = self.values[value].definition { Some(&self.insts[inst]) } else { None }
    }

    #[inline]
    pub fn as_constant(&self, value: ValueId) -> Option<&Constant> {
        let Definition::Constant(id) = self.values[value].definition else { return None };
        self.constants.get_index(id.index()).map(|((_, constant), _)| constant)
    }

    /// The bit pattern of a constant scalar, or of every lane of a uniform constant vector.
    pub fn as_bits(&self, value: ValueId) -> Option<u128> {
        if let Some(Constant::Bits(bits)) = self.as_constant(value) { Some(*bits) } else { None }
    }

    /// As [`Function::as_bits`], read as a signed number.
    #[inline]
    pub fn as_signed(&self, value: ValueId) -> Option<i128> {
        self.as_bits(value).map(|bits| self.ty(value).lane().signed(bits))
    }

    pub fn constants(&self) -> impl Iterator<Item = (ValueId, &Constant)> {
        self.constants.iter().map(|((_, constant), &value)| (value, constant))
    }

    pub fn is_constant(&self, value: ValueId) -> bool {
        matches!(self.values[value].definition, Definition::Constant(_))
    }

    pub fn is_undefined(&self, value: ValueId) -> bool {
        matches!(self.as_constant(value), Some(Constant::Undefined))
    }

    /// The bit pattern of one lane of a constant.
    pub fn lane_bits(&self, value: ValueId, lane: usize) -> Option<u128> {
        match self.as_constant(value)? {
            Constant::Bits(bits) => Some(*bits),
            Constant::Lanes(lanes) => Some(lanes[lane].into()),
            _ => None,
        }
    }

    /// The operation and operands, if a binary operation computes the value.
    pub fn as_binary(&self, value: ValueId) -> Option<(BinaryOp, ValueId, ValueId)> {
        let inst = self.defining_inst(value)?;
        if let Op::Binary(op) = inst.op { Some((op, inst.args[0], inst.args[1])) } else { None }
    }

    /// The operands, if `op` computes the value.
    pub fn operands_of(&self, op: BinaryOp, value: ValueId) -> Option<(ValueId, ValueId)> {
        self.as_binary(value).filter(|found| found.0 == op).map(|(_, left, right)| (left, right))
    }

    /// The left operand and the bits of the right, if `op` computes the value with a constant on the right.
    pub fn with_constant(&self, op: BinaryOp, value: ValueId) -> Option<(ValueId, u128)> {
        let (left, right) = self.operands_of(op, value)?;
        Some((left, self.as_bits(right)?))
    }

    /// The operand, if `op` computes the value.
    pub fn unary_operand(&self, op: UnaryOp, value: ValueId) -> Option<ValueId> {
        self.defining_inst(value)
            .filter(|inst| matches!(inst.op, Op::Unary(found) if found == op))
            .map(|inst| inst.args[0])
    }

    /// The operation and operand, if a cast computes the value.
    pub fn as_cast(&self, value: ValueId) -> Option<(CastOp, ValueId)> {
        let inst = self.defining_inst(value)?;
        if let Op::Cast(op) = inst.op { Some((op, inst.args[0])) } else { None }
    }

    /// The operand, if the cast `op` computes the value.
    pub fn cast_operand(&self, op: CastOp, value: ValueId) -> Option<ValueId> {
        self.as_cast(value).filter(|found| found.0 == op).map(|found| found.1)
    }

    /// The instructions that the blocks list.
    pub fn listed_insts(&self) -> impl Iterator<Item = &Inst> {
        self.blocks.iter().flat_map(|block| &block.insts).map(|&inst| &self.insts[inst])
    }

    /// Whether a block lists such an operation. Meant for rare ones, which a straight run through the arena rules out.
    #[inline]
    pub fn has_op(&self, is_wanted: impl Fn(&Op) -> bool) -> bool {
        self.insts.iter().any(|inst| is_wanted(&inst.op)) && self.listed_insts().any(|inst| is_wanted(&inst.op))
    }

    pub fn undefined(&mut self, ty: Type) -> ValueId {
        self.constant(ty, Constant::Undefined)
    }

    /// The constant with these bits in every lane.
    pub fn bits(&mut self, ty: Type, bits: u128) -> ValueId {
        self.constant(ty, Constant::Bits(bits))
    }

    #[inline]
    pub fn constant(&mut self, ty: Type, mut constant: Constant) -> ValueId {
        match &mut constant {
            Constant::Bits(bits) => *bits &= ty.lane().mask(),
            Constant::Lanes(lanes) if lanes.iter().all(|&lane| lane == lanes[0]) => {
                constant = Constant::Bits(lanes[0].into());
            }
            _ => {}
        }
        let definition = Definition::Constant(ConstantId::new(self.constants.len()));
        match self.constants.entry((ty, constant)) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(place) => *place.insert(self.values.push(Value { ty, definition })),
        }
    }

    /// An integer, wrapped to the type and repeated in every lane.
    pub fn int(&mut self, ty: Type, number: impl Into<i128>) -> ValueId {
        self.constant(ty, Constant::Bits(number.into() as u128))
    }

    pub fn add_block(&mut self) -> BlockId {
        self.blocks.push(Block::default())
    }

    pub fn add_param(&mut self, block: BlockId, ty: Type) -> ValueId {
        let value = self.values.push(Value { ty, definition: Definition::Param(block) });
        self.blocks[block].params.push(value);
        value
    }

    /// A value that nothing defines, to be replaced before the pass that asks for it ends.
    pub fn placeholder(&mut self, ty: Type) -> ValueId {
        self.values.push(Value { ty, definition: Definition::Param(Function::ENTRY) })
    }

    /// Makes an instruction that no block lists yet.
    #[inline(always)]
    pub fn create_inst(&mut self, op: Op, args: &[ValueId], result_types: &[Type]) -> InstId {
        let definition = Definition::Result(self.insts.next_idx());
        let first_result = self.values.next_idx();
        result_types.iter().for_each(|&ty| _ = self.values.push(Value { ty, definition }));
        let result_count = result_types.len().try_into().expect("an instruction has few results");
        let (args, origin) = (values(args), self.origin);
        self.insts.push(Inst { op, args, no_signed_wrap: false, origin, first_result, result_count })
    }

    /// Appends instructions to a block.
    pub fn at(&mut self, block: BlockId) -> Cursor<'_> {
        Cursor { function: self, block }
    }
}

/// The end of a block, where instructions are added.
pub struct Cursor<'a> {
    pub function: &'a mut Function,
    pub block: BlockId,
}

impl Cursor<'_> {
    #[inline(always)]
    pub fn inst(&mut self, op: Op, args: &[ValueId], result_types: &[Type]) -> InstId {
        let inst = self.function.create_inst(op, args, result_types);
        let insts = &mut self.function.blocks[self.block].insts;
        if insts.capacity() == 0 {
            *insts = Vec::with_capacity(TYPICAL_BLOCK_LENGTH);
        }
        insts.push(inst);
        inst
    }

    /// Adds an instruction with one result.
    #[inline]
    pub fn value(&mut self, op: Op, args: &[ValueId], ty: Type) -> ValueId {
        let result = self.function.values.next_idx();
        self.inst(op, args, &[ty]);
        result
    }

    pub fn unary(&mut self, op: UnaryOp, operand: ValueId) -> ValueId {
        self.value(Op::Unary(op), &[operand], self.function.ty(operand))
    }

    pub fn binary(&mut self, op: BinaryOp, left: ValueId, right: ValueId) -> ValueId {
        self.value(Op::Binary(op), &[left, right], self.function.ty(left))
    }

    /// Returns the operand itself if it already has the type.
    pub fn cast(&mut self, op: CastOp, operand: ValueId, ty: Type) -> ValueId {
        if self.function.ty(operand) == ty { operand } else { self.value(Op::Cast(op), &[operand], ty) }
    }
}

impl std::ops::Deref for Cursor<'_> {
    type Target = Function;

    fn deref(&self) -> &Function {
        self.function
    }
}

impl std::ops::DerefMut for Cursor<'_> {
    fn deref_mut(&mut self) -> &mut Function {
        self.function
    }
}
