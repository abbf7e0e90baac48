//! Atomic operations, as exclusive loads and stores between barriers.
//!
//! A loop stays one pseudo-instruction until registers are allocated, since a spill inside it would clear the
//! exclusive monitor every time round.

use vcc_lowering::ir::{self, AtomicOp, Op, Ordering, ValueId};

use super::{EQUAL, NOT_EQUAL, forms, inst};
use crate::cpu::Expansion;
use crate::inputs;
use crate::mir::{FormId, Operand, VReg};
use crate::select::Selector;

/// The `ish` option of `dmb`.
const INNER_SHAREABLE: i64 = 11;

/// Emits the operation between the barriers that its ordering needs.
fn ordered(selector: &mut Selector, inst: &ir::Inst, emit: impl FnOnce(&mut Selector)) -> bool {
    use Ordering::*;
    let (before, after) = match inst.op {
        Op::AtomicLoad(ordering) => (false, ordering != Relaxed),
        Op::AtomicStore(ordering) => (ordering != Relaxed, ordering == Sequential),
        Op::AtomicUpdate(_, ordering) | Op::CompareExchange(ordering) => {
            (!matches!(ordering, Relaxed | Acquire), !matches!(ordering, Relaxed | Release))
        }
        _ => return false,
    };
    let barrier = |selector: &mut Selector, is_needed: bool| {
        if is_needed {
            selector.push(inst!(forms::DMB, INNER_SHAREABLE));
        }
    };
    barrier(selector, before);
    emit(selector);
    barrier(selector, after);
    true
}

fn size_of(selector: &Selector, value: ValueId) -> i64 {
    selector.ir.ty(value).lane().bytes().into()
}

fn by_size(bytes: i64, [byte, halfword, word]: [FormId; 3]) -> FormId {
    match bytes {
        1 => byte,
        2 => halfword,
        _ => word,
    }
}

/// The registers of one word, or of two in the order of their addresses.
fn in_memory_order(selector: &mut Selector, words: impl Iterator<Item = ValueId>) -> Vec<VReg> {
    let mut registers: Vec<VReg> = words.map(|word| selector.register(word)).collect();
    if selector.options.target.big_endian {
        registers.reverse();
    }
    registers
}

pub fn atomic_load(selector: &mut Selector, inst: &ir::Inst) -> bool {
    ordered(selector, inst, |selector| {
        let results = in_memory_order(selector, inst.results());
        if results.len() == 2 {
            selector.emit_to(forms::LDREXD, &results, inputs![inst.args[0]]);
            selector.push(inst!(forms::CLREX));
        } else {
            let form = by_size(size_of(selector, inst.result()), [forms::LDRB, forms::LDRH, forms::LDR]);
            selector.emit_to(form, &results, inputs![inst.args[0], 0]);
        }
    })
}

pub fn atomic_store(selector: &mut Selector, inst: &ir::Inst) -> bool {
    ordered(selector, inst, |selector| {
        let form = by_size(size_of(selector, inst.args[1]), [forms::STRB, forms::STRH, forms::STR]);
        selector.emit_to(form, &[], inputs![inst.args[1], inst.args[0], 0]);
    })
}

/// An update's operand is its index here.
const UPDATES: [AtomicOp; 7] =
    [AtomicOp::Exchange, AtomicOp::Add, AtomicOp::Sub, AtomicOp::And, AtomicOp::Nand, AtomicOp::Or, AtomicOp::Xor];

pub fn atomic_update(selector: &mut Selector, inst: &ir::Inst) -> bool {
    let Op::AtomicUpdate(operation, _) = inst.op else { return false };
    let Some(operation) = UPDATES.iter().position(|&known| known == operation) else { return false };
    ordered(selector, inst, |selector| {
        let (old, bytes) = (selector.register(inst.result()), size_of(selector, inst.result()));
        selector.emit_to(forms::UPDATE_LOOP, &[old], inputs![inst.args[0], inst.args[1], operation as i64, bytes]);
    })
}

pub fn compare_exchange(selector: &mut Selector, inst: &ir::Inst) -> bool {
    ordered(selector, inst, |selector| {
        let (address, old) = (inst.args[0], in_memory_order(selector, inst.results()));
        let (expected, new) = inst.args[1..].split_at(old.len());
        let bytes = size_of(selector, new[0]);
        let [expected, new] = [expected, new].map(|words| in_memory_order(selector, words.iter().copied()));
        if old.len() == 2 {
            selector.emit_to(
                forms::EXCHANGE_PAIR_LOOP,
                &old,
                inputs![address, expected[0], expected[1], new[0], new[1]],
            );
        } else {
            let extension = by_size(bytes, [forms::UXTB, forms::UXTH, forms::MOV_REGISTER]);
            let expected = if bytes < 4 { selector.emit(extension, inputs![expected[0]]) } else { expected[0] };
            selector.emit_to(forms::EXCHANGE_LOOP, &old, inputs![address, expected, new[0], bytes]);
        }
    })
}

/// Appends the instructions of one of the three loops.
pub fn expand_loop(form: FormId, operands: &[Operand], out: &mut Expansion) {
    let load = |bytes: Operand| by_size(bytes.imm(), [forms::LDREXB, forms::LDREXH, forms::LDREX]);
    let store = |bytes: Operand| by_size(bytes.imm(), [forms::STREXB, forms::STREXH, forms::STREX]);
    let (retry, done) = (out.new_label(), out.new_label());
    out.place(retry);
    let status = match (form, operands) {
        (forms::UPDATE_LOOP, &[old, mut new, status, address, operand, operation, bytes]) => {
            out.push(inst!(load(bytes), old, address));
            let operation = UPDATES[operation.imm() as usize];
            match operation {
                AtomicOp::Exchange => new = operand,
                AtomicOp::Add => out.push(inst!(forms::ADD_REGISTER, new, old, operand)),
                AtomicOp::Sub => out.push(inst!(forms::SUB_REGISTER, new, old, operand)),
                AtomicOp::And | AtomicOp::Nand => out.push(inst!(forms::AND_REGISTER, new, old, operand)),
                AtomicOp::Or => out.push(inst!(forms::ORR_REGISTER, new, old, operand)),
                AtomicOp::Xor => out.push(inst!(forms::EOR_REGISTER, new, old, operand)),
            }
            if operation == AtomicOp::Nand {
                out.push(inst!(forms::MVN_REGISTER, new, new));
            }
            out.push(inst!(store(bytes), status, new, address));
            status
        }
        (forms::EXCHANGE_LOOP, &[old, status, address, expected, new, bytes]) => {
            out.push(inst!(load(bytes), old, address));
            out.push(inst!(forms::CMP_REGISTER, old, expected));
            out.push(inst!(forms::B_IF, NOT_EQUAL, done));
            out.push(inst!(store(bytes), status, new, address));
            status
        }
        (_, &[old, old_second, status, address, expected, expected_second, new, new_second]) => {
            out.push(inst!(forms::LDREXD, old, old_second, address));
            out.push(inst!(forms::CMP_REGISTER, old, expected));
            out.push(inst!(forms::CMP_REGISTER_IF, EQUAL, old_second, expected_second));
            out.push(inst!(forms::B_IF, NOT_EQUAL, done));
            out.push(inst!(forms::STREXD, status, new, new_second, address));
            status
        }
        _ => unreachable!("an atomic loop has its form's operands"),
    };
    out.push(inst!(forms::CMP_IMMEDIATE, status, 0));
    out.push(inst!(forms::B_IF, NOT_EQUAL, retry));
    out.place(done);
}
