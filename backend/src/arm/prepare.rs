//! Rewrites legal IR into the shapes that the form tables match, where that takes more than one tree to see.

use rustc_hash::FxHashMap;
use vcc_lowering::Name;
use vcc_lowering::ir::{CastOp, Cursor, Effects, Function, InstId, Op, Type, ValueId, Values};

use super::byte_order::Reversals;
use super::{products, shuffle};

/// Appends instructions to a block, each distinct one once.
pub struct Builder<'a> {
    pub cursor: Cursor<'a>,
    known: FxHashMap<(Op, Values, Type), InstId>,
}

impl Builder<'_> {
    /// The `index`th of `count` results of one type.
    fn result(&mut self, op: Op, args: &[ValueId], ty: Type, count: usize, index: usize) -> ValueId {
        let key = (op.clone(), Values::from_slice(args), ty);
        let inst = *self.known.entry(key).or_insert_with(|| self.cursor.inst(op, args, &[ty; 2][..count]));
        self.cursor.insts[inst].results().nth(index).expect("the instruction has that result")
    }

    pub fn value(&mut self, op: Op, args: &[ValueId], ty: Type) -> ValueId {
        self.result(op, args, ty, 1, 0)
    }

    pub fn target(&mut self, name: Name, args: &[ValueId], ty: Type) -> ValueId {
        self.value(Op::Target(name, Effects::Pure), args, ty)
    }

    /// One result of an operation that rewrites both of its operands.
    pub fn paired(&mut self, name: Name, operands: [ValueId; 2], index: usize) -> ValueId {
        self.result(Op::Target(name, Effects::Pure), &operands, self.cursor.ty(operands[0]), 2, index)
    }

    /// The same register under another type.
    pub fn rename(&mut self, value: ValueId, ty: Type) -> ValueId {
        if self.cursor.ty(value) == ty { value } else { self.value(Op::Cast(CastOp::Bitcast), &[value], ty) }
    }

    pub fn number(&mut self, number: u32) -> ValueId {
        self.cursor.function.int(Type::I32, number)
    }
}

pub fn prepare(function: &mut Function, big_endian: bool) {
    let mut replacements = FxHashMap::default();
    let mut reversals = big_endian.then(Reversals::default);
    let replace =
        |value: &mut ValueId, replacements: &FxHashMap<_, _>| *value = *replacements.get(value).unwrap_or(value);
    for block in function.blocks.indices() {
        let insts = std::mem::take(&mut function.blocks[block].insts);
        let mut builder = Builder { cursor: function.at(block), known: FxHashMap::default() };
        if let Some(reversals) = reversals.as_mut().filter(|_| block == Function::ENTRY) {
            replacements.extend(reversals.parameters(&mut builder));
        }
        for id in insts {
            builder.cursor.origin = builder.cursor.insts[id].origin;
            builder.cursor.insts[id].args.iter_mut().for_each(|argument| replace(argument, &replacements));
            if let Some(value) = rewrite(&mut builder, id, reversals.as_mut()) {
                replacements.insert(builder.cursor.insts[id].result(), value);
                continue;
            }
            products::expose(&mut builder, id);
            match &mut reversals {
                Some(reversals) if matches!(builder.cursor.insts[id].op, Op::Call(_)) => {
                    replacements.extend(reversals.call(&mut builder, id));
                }
                _ => builder.cursor.blocks[block].insts.push(id),
            }
        }
        builder.cursor.origin = vcc_lowering::ir::Origin::NONE;
        builder.cursor.blocks[block].terminator.uses_mut().for_each(|value| replace(value, &replacements));
        if let Some(reversals) = &mut reversals {
            reversals.results(&mut builder);
        }
    }
    function.trace_values(|value| *replacements.get(&value).unwrap_or(&value));
}

/// What to use in place of an instruction's only result, if anything.
fn rewrite(builder: &mut Builder, id: InstId, reversals: Option<&mut Reversals>) -> Option<ValueId> {
    let inst = &builder.cursor.insts[id];
    match &inst.op {
        Op::Shuffle(mask) => Some(shuffle::lower(builder, [inst.args[0], inst.args[1]], &mask.clone())),
        Op::Cast(CastOp::Bitcast) => reversals?.cast(builder, inst.args[0], builder.cursor.ty(inst.result())),
        _ => None,
    }
}
