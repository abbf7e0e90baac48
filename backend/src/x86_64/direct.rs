//! Selects what most unoptimised code consists of, without a search of the patterns: integer loads, stores, sums,
//! comparisons and constants. Each method that declines has emitted nothing, and the tables then decide.

use vcc_lowering::ir::{self, BinaryOp, CastOp, IntCondition, Op, Scalar, Type, ValueId};

use super::address::Address;
use super::forms::*;
use crate::mir::{BlockId, FormId, Inst, Kind, Operand, VReg};
use crate::select::Selector;

/// The forms for integers of one width. Those of a memory operand end in `_memory`.
struct Width {
    /// A load that clears the rest of the register, and loads that extend the sign to 32 and to 64 bits.
    load: FormId,
    signed_loads: [FormId; 2],
    store: FormId,
    store_number: FormId,
    compare: FormId,
    compare_memory: FormId,
    compare_number: FormId,
    compare_number_memory: FormId,
    /// With a register and with a number.
    add: [FormId; 2],
}

macro_rules! widths {
    ($($load:ident $to_l:ident $to_q:ident $store:ident $store_number:ident $compare:ident $compare_memory:ident
       $compare_number:ident $compare_number_memory:ident $add:ident $add_number:ident;)*) => {
        [$(Width {
            load: $load,
            signed_loads: [$to_l, $to_q],
            store: $store,
            store_number: $store_number,
            compare: $compare,
            compare_memory: $compare_memory,
            compare_number: $compare_number,
            compare_number_memory: $compare_number_memory,
            add: [$add, $add_number],
        }),*]
    };
}

static WIDTHS: [Width; 4] = widths! {
    MOVZBL_M MOVSBL_M MOVSBQ_M MOV_B_M STORE_B_IMM CMP_B CMP_B_M CMP_B_IMM CMP_B_IMM_M ADD_B ADD_B_IMM;
    MOVZWL_M MOVSWL_M MOVSWQ_M MOV_W_M STORE_W_IMM CMP_W CMP_W_M CMP_W_IMM CMP_W_IMM_M ADD_W ADD_W_IMM;
    LOAD_L   LOAD_L   MOVSLQ_M MOV_L_M STORE_L_IMM CMP_L CMP_L_M CMP_L_IMM CMP_L_IMM_M ADD_L ADD_L_IMM;
    LOAD_Q   LOAD_Q   LOAD_Q   MOV_Q_M STORE_Q_IMM CMP_Q CMP_Q_M CMP_Q_IMM CMP_Q_IMM_M ADD_Q ADD_Q_IMM;
};

#[inline]
fn width(ty: Type) -> Option<&'static Width> {
    let Type::Scalar(lane @ (Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::I64)) = ty else { return None };
    Some(&WIDTHS[lane as usize - Scalar::I8 as usize])
}

/// The encoding of the condition that holds after `cmp` (Intel SDM volume 1, appendix B).
fn condition_code(condition: IntCondition) -> i64 {
    use IntCondition::*;
    match condition {
        ULt => 2,
        UGe => 3,
        Eq => 4,
        Ne => 5,
        ULe => 6,
        UGt => 7,
        SLt => 12,
        SGe => 13,
        SLe => 14,
        SGt => 15,
    }
}

/// A constant that any instruction of its width can hold.
#[inline]
fn number(selector: &Selector, value: ValueId) -> Option<i32> {
    selector.ir.as_signed(value)?.try_into().ok()
}

/// The address of a load that the current instruction can do itself.
#[inline]
fn loaded_from(selector: &Selector, value: ValueId) -> Option<ValueId> {
    selector.ir.defining_inst(value).filter(|inst| matches!(inst.op, Op::Load(_)))?;
    Some(selector.foldable(value)?.args[0])
}

fn read(selector: &mut Selector, form: FormId, address: ValueId, to: VReg) {
    let [base, index, scale, displacement] = Address::of(selector, address).operands();
    selector.push(Inst::form(form, [base, index, scale, displacement, to.def().into()]));
}

fn with_memory(selector: &mut Selector, form: FormId, source: Operand, address: ValueId) {
    let [base, index, scale, displacement] = Address::of(selector, address).operands();
    selector.push(Inst::form(form, [source, base, index, scale, displacement]));
}

fn register(selector: &mut Selector, value: ValueId) -> Operand {
    selector.register(value).read().into()
}

pub(super) fn select(selector: &mut Selector, inst: &ir::Inst) -> Option<()> {
    let function = selector.ir;
    match (&inst.op, &inst.args[..]) {
        (Op::Load(_), &[address]) => {
            let (form, to) = (width(function.ty(inst.result()))?.load, selector.register(inst.result()));
            read(selector, form, address, to);
        }
        (&Op::Cast(cast @ (CastOp::ZExt | CastOp::SExt)), &[narrow]) => {
            let (width, address) = (width(function.ty(narrow))?, loaded_from(selector, narrow)?);
            let signed = width.signed_loads[usize::from(function.ty(inst.result()) == Type::I64)];
            let to = selector.register(inst.result());
            read(selector, if cast == CastOp::SExt { signed } else { width.load }, address, to);
        }
        (Op::Store(_), &[address, value]) => {
            let width = width(function.ty(value))?;
            if let Some(number) = number(selector, value) {
                with_memory(selector, width.store_number, Operand::Imm(number.into()), address);
            } else {
                (!updates_in_place(function, address, value)).then_some(())?;
                let source = selector.private_register(value).read().into();
                with_memory(selector, width.store, source, address);
            }
        }
        (Op::Binary(BinaryOp::Add), &[left, right]) => {
            let [with_register, with_number] = width(function.ty(left))?.add;
            let (form, source) = match number(selector, right) {
                Some(number) => (with_number, Operand::Imm(number.into())),
                None => (with_register, register(selector, right)),
            };
            let (to, from) = (selector.register(inst.result()), selector.private_register(left));
            selector.push(Inst::form(form, [source, to.def().tied(2).into(), from.read().into()]));
        }
        _ => return None,
    }
    Some(())
}

/// Whether a stored value is computed straight from what its address held, which the tables do in one instruction.
fn updates_in_place(function: &ir::Function, address: ValueId, value: ValueId) -> bool {
    let old = function.as_binary(value).and_then(|(_, left, _)| function.defining_inst(left));
    old.is_some_and(|old| matches!(old.op, Op::Load(_)) && old.args[0] == address)
}

pub(super) fn branch(selector: &mut Selector, condition: ValueId, target: BlockId) -> Option<()> {
    let test = selector.ir.defining_inst(condition)?;
    let (&Op::IntCompare(condition), &[left, right]) = (&test.op, &test.args[..]) else { return None };
    let width = width(selector.ir.ty(left))?;
    let (source, [of_register, of_memory]) = match number(selector, right) {
        Some(number) => (Operand::Imm(number.into()), [width.compare_number, width.compare_number_memory]),
        None => (register(selector, right), [width.compare, width.compare_memory]),
    };
    if let Some(address) = loaded_from(selector, left) {
        with_memory(selector, of_memory, source, address);
    } else if let (Operand::Imm(0..128), IntCondition::Eq | IntCondition::Ne) = (source, condition)
        && let Some(address) = extended_byte(selector, left)
    {
        with_memory(selector, CMP_B_IMM_M, source, address);
    } else {
        let left = register(selector, left);
        selector.push(Inst::form(of_register, [source, left]));
    }
    selector.push(Inst::form(JUMP_IF, [condition_code(condition).into(), Operand::Block(target)]));
    Some(())
}

/// The address of the byte that a value extends, if the current instruction can read that itself.
fn extended_byte(selector: &Selector, value: ValueId) -> Option<ValueId> {
    let (CastOp::ZExt | CastOp::SExt, byte) = selector.ir.as_cast(value)? else { return None };
    (selector.ir.ty(byte) == Type::I8 && selector.is_used_once(value)).then(|| loaded_from(selector, byte))?
}

pub(super) fn constant(selector: &mut Selector, value: ValueId, to: VReg) -> Option<()> {
    width(selector.ir.ty(value))?;
    let inst = match selector.frame_address(value) {
        Some(slot) => Inst::form(LEA_Q, Address::of_slot(slot).operands().into_iter().chain([to.def().into()])),
        None => {
            let bits = i32::try_from(selector.ir.as_bits(value)?).ok()?;
            Inst::form(MOV_L_IMM, [Operand::Imm(bits.into()), to.def().into()])
        }
    };
    selector.push(inst.with_kind(Kind::Rematerializable));
    Some(())
}
