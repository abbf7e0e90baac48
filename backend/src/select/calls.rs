//! Parameters, calls and returns. The IR gives each value's location, so this only moves values there.

use rustc_hash::FxHashMap;
use vcc_lowering::ir::{
    self, Access, BinaryOp, Constant, Location, Op, Param, Signature, Size, SymbolKind, Terminator, Type, ValueId,
};
use vcc_lowering::options::Optimization;

use super::{Input, Selector};
use crate::mir::{Clobbers, FormId, Inst, Kind, Opcode, Operand, Operands, Slot};

/// A call whose arguments are in place.
pub struct Call<'a> {
    pub inst: &'a ir::Inst,
    pub signature: &'a Signature,
    /// The arguments and needed results that have allocatable registers, each fixed.
    pub operands: Operands,
    /// One of the kinds of call, or `Exit` for a tail call.
    pub kind: Kind,
}

impl Call<'_> {
    pub fn callee(&self) -> ValueId {
        self.inst.args[0]
    }
}

/// A CPU's instructions for a call and then for a tail call, which take the callee as their only operand.
pub struct CallForms {
    pub direct: [FormId; 2],
    pub indirect: [FormId; 2],
    /// The register for the callee of an indirect tail call, which no argument uses and no epilogue restores.
    pub tail_callee: u8,
}

/// Stores stack arguments in a new slot, which is returned.
pub(super) fn store_stack_arguments(function: &mut ir::Function, word: Type) -> Option<ir::SlotId> {
    let mut outgoing = None;
    for block in function.blocks.indices() {
        let passes_on_stack =
            |&inst: &ir::InstId| matches!(&function.insts[inst].op, Op::Call(signature) if signature.stack_size > 0);
        if !function.blocks[block].insts.iter().any(passes_on_stack) {
            continue;
        }
        let slot = *outgoing.get_or_insert_with(|| function.slots.push(ir::Slot::new(Size::Fixed(0), 1)));
        let base = function.constant(word, Constant::Slot(slot));
        for id in std::mem::take(&mut function.blocks[block].insts) {
            let inst = function.insts[id].clone();
            if let Op::Call(signature) = &inst.op {
                for (param, &argument) in signature.params.iter().zip(&inst.args[1..]) {
                    let mut cursor = function.at(block);
                    if let Some((address, access)) = stack_address(&mut cursor, base, param) {
                        cursor.inst(Op::Store(access), &[address, argument], &[]);
                    }
                }
            }
            function.blocks[block].insts.push(id);
        }
    }
    outgoing
}

/// Loads each stack parameter at the entry, and notes in `loaded` the value that replaces it.
pub(super) fn load_stack_parameters(function: &mut ir::Function, word: Type, loaded: &mut FxHashMap<ValueId, ValueId>) {
    let (entry, signature) = (ir::Function::ENTRY, function.signature.clone());
    if !signature.params.iter().any(|param| matches!(param.location, Location::Stack(_))) {
        return;
    }
    let body = std::mem::take(&mut function.blocks[entry].insts);
    let base = function.at(entry).value(Op::StackArguments, &[], word);
    for (param, value) in signature.params.iter().zip(function.blocks[entry].params.clone()) {
        let mut cursor = function.at(entry);
        if let Some((address, access)) = stack_address(&mut cursor, base, param) {
            loaded.insert(value, cursor.value(Op::Load(access), &[address], cursor.ty(value)));
        }
    }
    function.blocks[entry].insts.extend(body);
}

fn stack_address(cursor: &mut ir::Cursor, base: ValueId, param: &Param) -> Option<(ValueId, Access)> {
    let Location::Stack(offset) = param.location else { return None };
    let distance = cursor.function.int(cursor.ty(base), offset);
    Some((cursor.binary(BinaryOp::Add, base, distance), Access::aligned(1 << offset.trailing_zeros().min(3))))
}

fn register_number(param: &Param) -> Option<u8> {
    match param.location {
        Location::Integer(number) | Location::Vector(number) | Location::Predicate(number) => Some(number),
        _ => None,
    }
}

impl<'a> Selector<'a> {
    fn fixed_uses(&mut self, params: &[Param], values: &[ValueId]) -> Operands {
        let mut operands = Operands::new();
        for (param, &value) in params.iter().zip(values) {
            if let Some(number) = register_number(param) {
                operands.push(self.private_register(value).read().fixed(number).into());
            }
        }
        operands
    }

    fn add_fixed_definitions(&self, params: &[Param], values: impl Iterator<Item = ValueId>, operands: &mut Operands) {
        for (param, value) in params.iter().zip(values) {
            if let (Some(vreg), Some(number)) = (self.registers[value], register_number(param)) {
                operands.push(vreg.def().fixed(number).into());
            }
        }
    }

    pub(super) fn parameters(&self) -> Inst {
        let mut inst = Inst::new(Opcode::Parameters, []);
        let values = self.ir.blocks[ir::Function::ENTRY].params.iter().copied();
        self.add_fixed_definitions(&self.ir.signature.params, values, &mut inst.operands);
        inst
    }

    /// Whether one of the function's parameters is in a register that also returns a result.
    pub(super) fn arrives_where_results_leave(&self, value: ValueId) -> bool {
        let Signature { params, results, .. } = &*self.ir.signature;
        let mut params = self.ir.blocks[ir::Function::ENTRY].params.iter().zip(params);
        params.any(|(&own, param)| own == value && results.iter().any(|result| result.location == param.location))
    }

    pub(super) fn select_call(&mut self, inst: &'a ir::Inst, signature: &'a Signature, is_tail: bool) {
        self.constants.calls_after += 1;
        self.mir.frame.outgoing_bytes = self.mir.frame.outgoing_bytes.max(signature.stack_size);
        let mut operands = self.fixed_uses(&signature.params, &inst.args[1..]);
        self.add_fixed_definitions(&signature.results, inst.results(), &mut operands);
        let kind = match () {
            () if is_tail => Kind::Exit,
            () if signature.returns_twice => Kind::CallReturningTwice,
            () if vcc_lowering::exceptions::is_caught(signature) => Kind::CallCatching,
            () => Kind::Call,
        };
        self.target.call(self, Call { inst, signature, operands, kind });
    }

    /// Emits one of the `forms`, with all that a call has besides its callee.
    pub fn emit_call(&mut self, call: Call, forms: &CallForms, clobbers: Clobbers) {
        let (value, is_tail) = (call.callee(), call.kind == Kind::Exit);
        let (choices, callee) = match self.ir.as_constant(value) {
            Some(Constant::Address(symbol, 0)) if symbol.kind == SymbolKind::Function => {
                (forms.direct, self.symbol(value))
            }
            _ if is_tail => (forms.indirect, self.register(value).read().fixed(forms.tail_callee).into()),
            _ => (forms.indirect, self.register(value).read().into()),
        };
        let clobbers = (!is_tail).then(|| self.mir.clobbers_operand(clobbers));
        let operands = [callee].into_iter().chain(call.operands).chain(clobbers);
        self.push(Inst::form(choices[usize::from(is_tail)], operands).with_kind(call.kind));
    }

    /// Defines the result of a `DynamicAlloc` that has just lowered the stack pointer. `address` is the form that gives a
    /// slot's address, and `rest` its inputs after the slot.
    pub fn define_allocation(&mut self, inst: &ir::Inst, address: FormId, rest: &[Input]) {
        let slot = Operand::Slot { slot: self.mir.slots.push(Slot::Dynamic), offset: 0 };
        self.finish_with(inst, address, &[&[slot.into()], rest].concat());
        // It follows the stack pointer, so it cannot be computed again later.
        self.last().kind = Kind::Plain;
    }

    pub(super) fn select_return(&mut self, values: &[ValueId]) {
        let operands = self.fixed_uses(&self.ir.signature.results, values);
        self.target.ret(self, values, operands);
    }

    /// Whether nothing in the function needs its frame to outlive a call.
    pub(super) fn allows_tail_calls(&self) -> bool {
        let pins_frame = |inst: &ir::Inst| match &inst.op {
            Op::Call(signature) => signature.returns_twice,
            op => matches!(op, Op::DynamicAlloc { .. } | Op::StackArguments | Op::FrameAddress | Op::InlineAsm(_)),
        };
        let mut insts = self.ir.blocks.iter().flat_map(|block| &block.insts);
        self.options.code.optimization != Optimization::None
            && self.ir.slots.iter().all(|slot| slot.size == Size::Fixed(0))
            && !insts.any(|&inst| pins_frame(&self.ir.insts[inst]))
    }

    /// Whether the block ends by returning just what its last instruction, a call, returns.
    pub(super) fn ends_in_tail_call(&self, block: &ir::Block) -> bool {
        let Some(inst) = block.insts.last().map(|&inst| &self.ir.insts[inst]) else { return false };
        let Op::Call(signature) = &inst.op else { return false };
        let returned = match &block.terminator {
            Terminator::Return(values) => values,
            Terminator::Jump(edge) => match &self.ir.blocks[edge.target] {
                ir::Block { params, insts, terminator: Terminator::Return(values), .. }
                    if insts.is_empty() && params == values =>
                {
                    &edge.args
                }
                _ => return false,
            },
            _ => return false,
        };
        let own = &self.ir.signature;
        let same_places = own.results.iter().zip(&signature.results).all(|(own, other)| own.location == other.location);
        returned.iter().copied().eq(inst.results().take(returned.len()))
            && same_places
            && signature.results.iter().all(|result| register_number(result).is_some())
            && signature.stack_size == 0
            && signature.convention == own.convention
            && self.target.can_tail_call(self.ir, inst)
    }
}
