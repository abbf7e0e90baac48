//! The instructions that become part of another: a constant offset of an address, and the extension of an index.

use index_vec::{IndexVec, index_vec};
use vcc_lowering::ir::{BinaryOp, Block, CastOp, Constant, Function, Inst, Op, SlotId, Symbol, Type, ValueId, Values};

/// An address as something unknown plus a number of bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Address {
    pub base: Base,
    pub offset: i64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Base {
    Value(ValueId),
    Symbol(Symbol),
    Slot(SlotId),
}

impl Address {
    pub fn of(function: &Function, pointer: ValueId) -> Address {
        let sum = function.defining_inst(pointer).filter(|inst| inst.op == Op::PtrAdd);
        let small = |inst: &Inst| Some((inst.args[0], i32::try_from(function.as_signed(inst.args[1])?).ok()?));
        let (base, offset) = sum.and_then(small).map_or((pointer, 0), |(base, offset)| (base, offset.into()));
        match function.as_constant(base) {
            Some(&Constant::Address(symbol, start)) => {
                Address { base: Base::Symbol(symbol), offset: start.wrapping_add(offset) }
            }
            Some(&Constant::Slot(slot)) => Address { base: Base::Slot(slot), offset },
            _ => Address { base: Base::Value(base), offset },
        }
    }
}

/// A 32-bit index times an element's size, which is one `mul.wide`.
pub struct WideProduct {
    pub index: ValueId,
    pub is_signed: bool,
    pub factor: u128,
}

impl WideProduct {
    pub fn of(function: &Function, inst: &Inst) -> Option<WideProduct> {
        let Op::Binary(op) = inst.op else { return None };
        let factor = match (op, function.ty(inst.result()), function.as_bits(inst.args[1])?) {
            (BinaryOp::Shl, Type::I64, count @ ..31) => 1 << count,
            (BinaryOp::Mul, Type::I64, factor @ ..0x8000_0000) => factor,
            _ => return None,
        };
        let extension = function.defining_inst(inst.args[0])?;
        let Op::Cast(cast @ (CastOp::SExt | CastOp::ZExt)) = extension.op else { return None };
        let index = extension.args[0];
        (function.ty(index) == Type::I32).then_some(WideProduct { index, is_signed: cast == CastOp::SExt, factor })
    }
}

/// The values that an instruction reads as it is printed.
pub fn operands(function: &Function, inst: &Inst) -> Values {
    let mut operands = inst.args.clone();
    if let Some(product) = WideProduct::of(function, inst) {
        operands[0] = product.index;
    } else if let Op::Load(_) | Op::Store(_) = inst.op
        && let Base::Value(base) = Address::of(function, operands[0]).base
    {
        operands[0] = base;
    }
    operands
}

/// The values that a block's printed instructions read.
pub fn reads<'a>(function: &'a Function, block: &'a Block) -> impl Iterator<Item = ValueId> + 'a {
    block.insts.iter().flat_map(|&inst| operands(function, &function.insts[inst])).chain(block.terminator.uses())
}

pub fn values_read(function: &Function) -> IndexVec<ValueId, bool> {
    let mut is_read = index_vec![false; function.values.len()];
    function.blocks.iter().flat_map(|block| reads(function, block)).for_each(|value| is_read[value] = true);
    is_read
}
