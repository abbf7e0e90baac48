//! Makes one `ldrd` or `strd` of the two halves of a 64-bit access.

use rustc_hash::FxHashMap;
use vcc_lowering::ir::{BinaryOp, Constant, Effects, Function, InstId, Op, Type, ValueId};
use vcc_lowering::name;

/// An aligned load or store of a word outside the frame. Those inside are paired when their registers happen to suit.
#[derive(Clone, Copy)]
struct Word {
    inst: InstId,
    base: ValueId,
    offset: i128,
    align: u32,
    stored: Option<ValueId>,
}

fn as_word(function: &Function, id: InstId) -> Option<Word> {
    let inst = &function.insts[id];
    let (Op::Load(access) | Op::Store(access)) = inst.op else { return None };
    let stored = inst.args.get(1).copied();
    let sum = function.defining_inst(inst.args[0]).filter(|sum| sum.op == Op::Binary(BinaryOp::Add));
    let (base, offset) =
        sum.and_then(|sum| Some((sum.args[0], function.as_signed(sum.args[1])?))).unwrap_or((inst.args[0], 0));
    let is_in_frame = matches!(function.as_constant(base), Some(Constant::Slot(_)))
        || function.defining_inst(base).is_some_and(|source| source.op == Op::StackArguments);
    let is_word =
        function.ty(stored.unwrap_or_else(|| inst.result())) == Type::I32 && access.align >= 4 && !access.volatile;
    (is_word && !is_in_frame && (-252..256).contains(&offset)).then_some(Word {
        inst: id,
        base,
        offset,
        align: access.align,
        stored,
    })
}

/// Merges the pairs among a block's instructions, and records the values that replace the loaded ones.
pub fn merge(
    function: &mut Function,
    insts: Vec<InstId>,
    replacements: &mut FxHashMap<ValueId, ValueId>,
) -> Vec<InstId> {
    let mut merged = Vec::with_capacity(insts.len());
    let mut previous: Option<(usize, Word)> = None;
    for id in insts {
        let word = as_word(function, id);
        let pair = previous
            .zip(word)
            .and_then(|((position, first), second)| Some((position, paired(function, first, second, replacements)?)));
        if let Some((position, pair)) = pair {
            merged.remove(position);
            merged.push(pair);
            previous = None;
            continue;
        }
        let is_next_address = |&(_, first): &(usize, Word)| {
            function.insts[id].op == Op::Binary(BinaryOp::Add)
                && function.insts[id].args[0] == first.base
                && function.as_bits(function.insts[id].args[1]).is_some()
        };
        previous = word.map(|word| (merged.len(), word)).or(previous.filter(is_next_address));
        merged.push(id);
    }
    merged
}

fn paired(
    function: &mut Function,
    first: Word,
    second: Word,
    replacements: &mut FxHashMap<ValueId, ValueId>,
) -> Option<InstId> {
    let (low, high) = if first.offset < second.offset { (first, second) } else { (second, first) };
    if low.base != high.base || low.offset + 4 != high.offset || low.align < 8 {
        return None;
    }
    let address = function.insts[low.inst].args[0];
    match (low.stored, high.stored) {
        (None, None) => {
            let pair = function.create_inst(Op::Target(name!("ldrd"), Effects::Reads), &[address], &[Type::I32; 2]);
            let halves = [low, high].map(|word| function.insts[word.inst].result());
            replacements.extend(halves.into_iter().zip(function.insts[pair].results()));
            Some(pair)
        }
        (Some(low), Some(high)) if low != high => {
            Some(function.create_inst(Op::Target(name!("strd"), Effects::Writes), &[address, low, high], &[]))
        }
        _ => None,
    }
}
