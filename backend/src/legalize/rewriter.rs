//! The walk over a function, and the means by which a rewrite adds instructions.
//!
//! Whatever a rewrite adds is legalised at once, so it may use any operation on any type that is simpler than the one
//! it replaces. A comparison is not placed where it stands, but just before each use.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use vcc_lowering::ir::{
    BinaryOp, BlockId, CastOp, Cfg, Constant, Definition, Effects, Function, Inst, InstId, IntCondition, Op, Origin,
    Replacements, Scalar, Terminator, Type, UnaryOp, ValueId, Values, values,
};
use vcc_lowering::options::Optimization;
use vcc_lowering::target::Target;
use vcc_lowering::{Name, Options, opt};

use super::Machine;
use super::layout::is_in_order;
use super::narrow::{Extension, is_narrow};
use crate::CodegenError;

pub(super) type Types = SmallVec<[Type; 4]>;

/// No chain of rewrites is this long unless two of them need each other.
const DEPTH_LIMIT: u32 = 48;

pub(super) struct Legalizer<'a> {
    pub function: Function,
    pub machine: &'a dyn Machine,
    /// With the function's features.
    pub target: Target,
    pub optimization: Optimization,
    pub word: Type,
    /// Where instructions are added.
    pub block: BlockId,
    /// The parts of each value whose type has no register.
    pub parts: FxHashMap<ValueId, Values>,
    /// For a narrow integer or a `Bool`, an `i32` that is known to be its zero extension.
    pub zero_extended: FxHashMap<ValueId, ValueId>,
    /// Where a variadic function keeps its unnamed argument registers.
    pub register_save_area: Option<ValueId>,
    replacements: Replacements,
    /// What rewrites have computed in this block.
    pub computed: FxHashMap<(Op, Values, Type), ValueId>,
    depth: u32,
    error: Option<CodegenError>,
}

/// What becomes of an instruction.
pub(super) enum Outcome {
    Keep,
    Replace(Values),
    /// It has no results, and others have done its work.
    Done,
    Impossible,
}

impl From<ValueId> for Outcome {
    fn from(value: ValueId) -> Outcome {
        Outcome::Replace(smallvec![value])
    }
}

impl From<Option<ValueId>> for Outcome {
    fn from(value: Option<ValueId>) -> Outcome {
        value.map_or(Outcome::Impossible, Outcome::from)
    }
}

fn is_required_binary(op: BinaryOp) -> bool {
    use BinaryOp::*;
    matches!(op, Add | Sub | Mul | And | Or | Xor | Shl | LShr | AShr)
}

impl<'a> Legalizer<'a> {
    pub fn new(function: Function, options: &Options, machine: &'a dyn Machine) -> Legalizer<'a> {
        Legalizer {
            target: Target { features: function.attributes.features, ..options.target },
            function,
            machine,
            optimization: options.code.optimization,
            word: Type::pointer(&options.target).as_int(),
            block: Function::ENTRY,
            parts: FxHashMap::default(),
            zero_extended: FxHashMap::default(),
            register_save_area: None,
            replacements: Replacements::default(),
            computed: FxHashMap::default(),
            depth: 0,
            error: None,
        }
    }

    pub fn run(mut self) -> Result<Function, CodegenError> {
        self.replace_pointers();
        let starts_arguments = self.function.signature.variadic.is_some()
            && self.function.listed_insts().any(|inst| inst.op == Op::VaStart);
        let order = match is_in_order(&self.function) {
            true => self.function.blocks.indices().collect(),
            false => Cfg::new(&self.function).order,
        };
        let mut insts = Vec::new();
        for id in order {
            let block = &mut self.function.blocks[id];
            insts.clear();
            insts.append(&mut block.insts);
            let (params, terminator) = (values(&block.params), std::mem::take(&mut block.terminator));
            let (exit, keeps_jump) = (block.exit, std::mem::take(&mut block.keeps_jump));
            let entered = if id == Function::ENTRY { self.enter_function(starts_arguments) } else { self.enter(id) };
            for (&param, &value) in params.iter().zip(&entered).filter(|(param, value)| param != value) {
                self.replacements.set(param, value);
            }
            for &inst in &insts {
                self.function.origin = self.function.insts[inst].origin;
                self.visit(inst);
            }
            self.function.origin = exit;
            self.visit_terminator(terminator);
            self.function.blocks[self.block].keeps_jump = keeps_jump;
            self.function.origin = Origin::NONE;
        }
        self.function.trace_replacements(&mut self.replacements);
        self.trace_halves();
        self.finish_signature();
        self.error.map_or(Ok(self.function), Err)
    }

    /// Tells the trace of the integers that are two words, low first, and the vectors that are two registers.
    fn trace_halves(&mut self) {
        let Some(mut trace) = self.function.trace.take() else { return };
        trace.halve(&self.function, |value| {
            let (ty, &[first, second]) = (self.ty(value), &self.parts.get(&value)?[..]) else { return None };
            let is_exact = self.ty(first).fixed_size()? * 2 == ty.fixed_size()?;
            match (self.target.big_endian, ty.is_vector()) {
                (false, _) => is_exact.then_some([first, second]),
                (true, is_vector) => (!is_vector).then_some([second, first]),
            }
        });
        self.function.trace = Some(trace);
    }

    /// A constant pointer that is a number joins the equal word.
    fn replace_pointers(&mut self) {
        for value in self.function.values.indices() {
            if self.ty(value).lane().is_pointer() {
                match self.function.as_constant(value) {
                    Some(&Constant::Bits(bits)) => self.replacements.set(value, self.function.bits(self.word, bits)),
                    _ => self.function.values[value].ty = self.word,
                }
            }
        }
    }

    #[inline(always)]
    fn visit(&mut self, id: InstId) {
        let inst = &mut self.function.insts[id];
        inst.args.iter_mut().for_each(|arg| *arg = self.replacements.resolve(*arg));
        if matches!(inst.op, Op::PtrAdd) {
            inst.op = Op::Binary(BinaryOp::Add);
        }
        if self.depth == 0 && (self.is_plain(id) || self.adapt_plain_call(id)) {
            // A comparison waits for its uses.
            if !matches!(self.function.insts[id].op, Op::IntCompare(_)) {
                self.function.blocks[self.block].insts.push(id);
            }
        } else {
            self.replace(id);
        }
    }

    #[inline(never)]
    fn replace(&mut self, id: InstId) {
        let values = self.legalize(id).unwrap_or_default();
        self.function.insts[id].results().zip(values).for_each(|(result, value)| self.replacements.set(result, value));
    }

    /// A quick test for the commonest instructions that stay as they are: scalar accesses and arithmetic on words.
    #[inline(always)]
    fn is_plain(&self, id: InstId) -> bool {
        let inst = &self.function.insts[id];
        let is_word = |value| self.ty(value) == Type::I32 || self.ty(value) == self.word;
        let is_small = |value| matches!(self.ty(value), Type::Scalar(Scalar::I8 | Scalar::I16));
        let fits = |value| self.ty(value).is_scalar() && self.ty(value) != Type::BOOL && !self.is_wide(self.ty(value));
        let is_loaded = |value| matches!(self.function.defining_inst(value), Some(Inst { op: Op::Load(_), .. }));
        match (&inst.op, &inst.args[..]) {
            (Op::Load(_), _) => fits(inst.result()),
            (Op::Store(_), &[_, value]) => fits(value),
            (&Op::Binary(op), &[left, right]) => is_required_binary(op) && is_word(left) && is_word(right),
            (Op::IntCompare(_), &[left, _]) => is_word(left),
            (Op::Cast(CastOp::Trunc), &[from]) => is_word(from) && (is_word(inst.result()) || is_small(inst.result())),
            (Op::Cast(CastOp::ZExt | CastOp::SExt), &[from]) => {
                is_word(inst.result()) && (is_word(from) || is_small(from) && is_loaded(from))
            }
            _ => false,
        }
    }

    fn visit_terminator(&mut self, mut terminator: Terminator) {
        terminator.for_each_use_mut(|value| *value = self.replacements.resolve(*value));
        match terminator {
            Terminator::Jump(edge) => self.jump(edge),
            Terminator::Branch { condition, edges, expected } => self.branch(condition, edges, expected),
            Terminator::Switch { value, cases, edges } => self.lower_switch(value, cases, edges),
            Terminator::Return(values) => self.leave_function(&values),
            other => self.terminate(other),
        }
    }

    /// Places an instruction, or returns the values that stand for its results.
    fn legalize(&mut self, id: InstId) -> Option<Values> {
        self.depth += 1;
        let outcome =
            if self.depth > DEPTH_LIMIT || self.error.is_some() { Outcome::Impossible } else { self.rewrite(id) };
        self.depth -= 1;
        match outcome {
            Outcome::Keep => {
                self.place(id);
                None
            }
            Outcome::Replace(values) => Some(values),
            Outcome::Done => Some(Values::new()),
            Outcome::Impossible => Some(self.refuse(id)),
        }
    }

    fn rewrite(&mut self, id: InstId) -> Outcome {
        let inst = &self.function.insts[id];
        let (op, args) = (inst.op.clone(), values(&inst.args));
        let types: Types = inst.results().map(|result| self.ty(result)).collect();
        if let [ty] = types[..]
            && (self.depth > 1 || matches!(op, Op::Cast(CastOp::Bitcast)))
            && let Some(value) = opt::fold(&mut self.function, &self.target, &op, &args, ty)
        {
            return value.into();
        }
        if let Some(outcome) = self.rewrite_for_types(id, &op, &args, &types) {
            return outcome;
        }
        if let Op::Binary(op) = op
            && op.is_division()
            && let Some(value) = self.divide_by_constant(op, args[0], args[1])
        {
            return value.into();
        }
        if self.is_required(&op, &args, &types) || self.machine.selects(&self.function, id) {
            return Outcome::Keep;
        }
        self.expand_by_machine(id).map_or_else(|| self.expand(&op, &args, &types), Outcome::Replace)
    }

    /// Rewrites what no selector sees, whatever the machine selects.
    fn rewrite_for_types(&mut self, id: InstId, op: &Op, args: &[ValueId], types: &[Type]) -> Option<Outcome> {
        match op {
            &Op::DynamicAlloc { align } => return Some(self.allocate_stack(args[0], align).into()),
            Op::Call(signature) => return Some(Outcome::Replace(self.call(signature, args[0], &args[1..]))),
            Op::InlineAsm(_) => return Some(self.inline_asm(op, args, types)),
            Op::VaStart => return Some(self.va_start(args[0])),
            Op::MemCopy(access) => {
                self.copy_memory(*access, args[0], args[1], args[2]);
                return Some(Outcome::Done);
            }
            Op::MemSet(access) => {
                self.set_memory(*access, args[0], args[1], args[2]);
                return Some(Outcome::Done);
            }
            Op::MulAdd => return Some(self.multiply_add(args).into()),
            _ => {}
        }
        let mut all_types = args.iter().map(|&arg| self.ty(arg)).chain(types.iter().copied());
        let (has_split_vector, has_wide, has_narrow) = all_types.by_ref().fold((false, false, false), |found, ty| {
            (found.0 || self.is_split_vector(ty), found.1 || self.is_wide(ty), found.2 || is_narrow(ty))
        });
        if has_split_vector {
            Some(self.split_vectors(id, op, args, types))
        } else if has_wide {
            Some(self.split_wide(op, args, types))
        } else if has_narrow {
            self.promote(op, args, types)
        } else {
            None
        }
    }

    /// Whether this is one of the operations that every machine selects.
    fn is_required(&self, op: &Op, args: &[ValueId], types: &[Type]) -> bool {
        let is_int = |ty: Type| ty.is_scalar() && ty.lane().is_int();
        match op {
            Op::Binary(op) => is_required_binary(*op) && is_int(types[0]),
            Op::Select => is_int(types[0]),
            Op::IntCompare(_) | Op::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::SExt) => is_int(self.ty(args[0])),
            Op::Cast(CastOp::Bitcast) => {
                let (from, to) = (self.ty(args[0]), types[0]);
                !from.is_scalar()
                    && !to.is_scalar()
                    && (!self.target.big_endian || from.lane().bits() == to.lane().bits())
            }
            Op::Load(_) | Op::Store(_) | Op::Fence(_) | Op::Trap => true,
            Op::StackSave | Op::StackRestore | Op::StackArguments => true,
            _ => false,
        }
    }

    pub fn expand_by_machine(&mut self, id: InstId) -> Option<Values> {
        let start = self.function.blocks[self.block].insts.len();
        let values = self.machine.expand(&mut self.function.at(self.block), id)?;
        self.depth += 1;
        self.function.blocks[self.block].insts.split_off(start).into_iter().for_each(|added| self.visit(added));
        self.depth -= 1;
        Some(values.into_iter().map(|value| self.replacements.resolve(value)).collect())
    }

    /// The generic expansion of an operation on types that have registers.
    fn expand(&mut self, op: &Op, args: &[ValueId], types: &[Type]) -> Outcome {
        match op {
            Op::Select => self.select_by_branch(args[0], args[1], args[2]).into(),
            Op::Prefetch { .. } => Outcome::Done,
            Op::Cast(CastOp::Bitcast) => self.bitcast_in_memory(args[0], types[0]).into(),
            Op::Splat | Op::Build | Op::Extract(_) | Op::Insert(_) | Op::Shuffle(_) => {
                self.expand_lanes(op, args, types[0]).into()
            }
            Op::AtomicLoad(_) | Op::AtomicStore(_) | Op::AtomicUpdate(..) => self.expand_atomic(op, args, types),
            _ if op.is_lanewise() => self.expand_lanewise(op, args, types[0]).into(),
            _ => Outcome::Impossible,
        }
    }

    fn refuse(&mut self, id: InstId) -> Values {
        if self.error.is_none() {
            let inst = &self.function.insts[id];
            let list = |values: &mut dyn Iterator<Item = ValueId>| {
                values.map(|value| self.ty(value).to_string()).collect::<Vec<_>>().join(", ")
            };
            let (args, results) = (list(&mut inst.args.iter().copied()), list(&mut inst.results()));
            let message = match inst.op {
                Op::InlineAsm(_) => format!("an asm operand does not fit a register: ({args}) -> ({results})"),
                _ => format!("the target has no instruction for '{}({args}) -> ({results})'", inst.op),
            };
            self.error = Some(CodegenError::new(message));
        }
        self.function.insts[id].results().map(|result| self.function.undefined(self.function.ty(result))).collect()
    }

    pub fn ty(&self, value: ValueId) -> Type {
        self.function.ty(value)
    }

    /// Adds a legal instruction to the block.
    pub fn place(&mut self, id: InstId) {
        if self.is_floating(id) {
            return;
        }
        let inst = &self.function.insts[id];
        if matches!(inst.op, Op::Select | Op::Cast(CastOp::ZExt)) && self.ty(inst.args[0]) == Type::BOOL {
            self.function.insts[id].args[0] = self.place_condition(inst.args[0]);
        }
        self.function.blocks[self.block].insts.push(id);
        for result in self.function.insts[id].results() {
            if self.ty(result) == Type::BOOL {
                let number = self.function.at(self.block).cast(CastOp::ZExt, result, Type::I32);
                self.zero_extended.insert(result, number);
            }
        }
    }

    /// Whether the instruction is a test, which is repeated before each use.
    fn is_floating(&self, id: InstId) -> bool {
        let inst = &self.function.insts[id];
        inst.results().len() == 1 && self.ty(inst.result()) == Type::BOOL && inst.op.effects() == Effects::Pure
    }

    /// Computes a `Bool` at the end of the block, for the one use that must follow.
    pub fn place_condition(&mut self, condition: ValueId) -> ValueId {
        let (op, args) = match self.function.values[condition].definition {
            Definition::Result(id) if self.is_floating(id) => {
                (self.function.insts[id].op.clone(), values(&self.function.insts[id].args))
            }
            _ => (
                Op::IntCompare(IntCondition::Ne),
                smallvec![self.widen(condition, Extension::Zero), self.int(Type::I32, 0)],
            ),
        };
        self.function.at(self.block).value(op, &args, Type::BOOL)
    }

    // Adding instructions.

    pub fn emit(&mut self, op: Op, args: &[ValueId], types: &[Type]) -> Values {
        let id = self.function.create_inst(op, args, types);
        self.depth += 1;
        let values = self.legalize(id);
        self.depth -= 1;
        values.unwrap_or_else(|| self.function.insts[id].results().collect())
    }

    pub fn value(&mut self, op: Op, args: &[ValueId], ty: Type) -> ValueId {
        if op.effects() != Effects::Pure {
            return self.emit(op, args, &[ty])[0];
        }
        let key = (op, values(args), ty);
        if let Some(&known) = self.computed.get(&key) {
            return known;
        }
        let value = self.emit(key.0.clone(), args, &[ty])[0];
        self.computed.insert(key, value);
        value
    }

    /// Adds the instruction only if the machine selects it as it is.
    pub fn emit_if_selected(&mut self, op: Op, args: &[ValueId], types: &[Type]) -> Option<Values> {
        let id = self.selected(op, args, types)?;
        self.place(id);
        Some(self.function.insts[id].results().collect())
    }

    /// Adds an optional target operation, if the machine has it.
    pub fn target_op(&mut self, name: Name, args: &[ValueId], types: &[Type]) -> Option<Values> {
        self.emit_if_selected(Op::Target(name, Effects::Pure), args, types)
    }

    pub fn selects(&mut self, op: Op, args: &[ValueId], ty: Type) -> bool {
        self.selected(op, args, &[ty]).is_some()
    }

    fn selected(&mut self, op: Op, args: &[ValueId], types: &[Type]) -> Option<InstId> {
        if args.iter().map(|&arg| self.ty(arg)).chain(types.iter().copied()).any(|ty| self.is_split(ty)) {
            return None;
        }
        let is_required = self.is_required(&op, args, types);
        let id = self.function.create_inst(op, args, types);
        (is_required || self.machine.selects(&self.function, id)).then_some(id)
    }

    pub fn int(&mut self, ty: Type, number: impl Into<i128>) -> ValueId {
        self.function.int(ty, number)
    }

    pub fn unary(&mut self, op: UnaryOp, operand: ValueId) -> ValueId {
        self.value(Op::Unary(op), &[operand], self.ty(operand))
    }

    pub fn binary(&mut self, op: BinaryOp, left: ValueId, right: ValueId) -> ValueId {
        self.value(Op::Binary(op), &[left, right], self.ty(left))
    }

    /// A binary operation with a constant on the right.
    pub fn with(&mut self, op: BinaryOp, left: ValueId, right: impl Into<u128>) -> ValueId {
        let right = self.function.bits(self.ty(left), right.into());
        self.binary(op, left, right)
    }

    pub fn cast(&mut self, op: CastOp, operand: ValueId, ty: Type) -> ValueId {
        if self.ty(operand) == ty { operand } else { self.value(Op::Cast(op), &[operand], ty) }
    }

    pub fn bitcast(&mut self, operand: ValueId, ty: Type) -> ValueId {
        let operand = self
            .function
            .cast_operand(CastOp::Bitcast, operand)
            .filter(|&source| !ty.is_scalar() && !self.ty(source).is_scalar())
            .unwrap_or(operand);
        self.cast(CastOp::Bitcast, operand, ty)
    }

    /// Truncates an integer, or extends it by `extension`.
    pub fn resize(&mut self, extension: CastOp, operand: ValueId, ty: Type) -> ValueId {
        self.cast(if ty.lane() < self.ty(operand).lane() { CastOp::Trunc } else { extension }, operand, ty)
    }

    pub fn compare(&mut self, condition: IntCondition, left: ValueId, right: ValueId) -> ValueId {
        self.value(Op::IntCompare(condition), &[left, right], self.ty(left).comparison())
    }

    pub fn compare_with(&mut self, condition: IntCondition, left: ValueId, right: impl Into<u128>) -> ValueId {
        let right = self.function.bits(self.ty(left), right.into());
        self.compare(condition, left, right)
    }

    /// Chooses by the result of a scalar or a fixed vector comparison.
    pub fn choose(&mut self, condition: ValueId, if_true: ValueId, if_false: ValueId) -> ValueId {
        let (ty, mask_ty) = (self.ty(if_true), self.ty(condition));
        if mask_ty.lane() == Scalar::Bool {
            return self.value(Op::Select, &[condition, if_true, if_false], ty);
        }
        let (if_true, if_false) = (self.bitcast(if_true, mask_ty), self.bitcast(if_false, mask_ty));
        let inverse = self.unary(UnaryOp::Not, condition);
        let (taken, other) =
            (self.binary(BinaryOp::And, condition, if_true), self.binary(BinaryOp::And, inverse, if_false));
        let merged = self.binary(BinaryOp::Or, taken, other);
        self.bitcast(merged, ty)
    }
}
