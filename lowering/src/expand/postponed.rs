//! Checks and expands the intrinsic calls whose immediates came through the parameters of inline functions.

use vcc_frontend::intrinsics::{self, ImmediateCall, ImmediateError, IntrinsicId};

use super::{expand_intrinsic, ir_type};
use crate::Name;
use crate::flatten::flatten_tuples;
use crate::ir::{Cursor, Function, Inst, Op, Origin, Replacements, Type, Values};
use crate::target::Target;

/// An immediate that inlining left out of range, or not constant.
pub struct BadImmediate {
    pub intrinsic: IntrinsicId,
    /// The function in which the call is written.
    pub origin: Name,
    pub site: Origin,
    pub error: ImmediateError,
}

pub fn has_postponed_calls(function: &Function) -> bool {
    function.has_op(|op| matches!(op, Op::Intrinsic { .. }))
}

pub fn bad_immediates(function: &Function, target: &Target) -> Vec<BadImmediate> {
    let check = |call: &Inst| {
        let Op::Intrinsic { id, origin } = call.op else { return None };
        let (mut position, mut values) = (0, Vec::new());
        for parameter in id.signature().parameters {
            values.extend(parameter.immediate.map(|_| function.as_signed(call.args[position])));
            position += if let Some(Type::Tuple(_, count)) = ir_type(&parameter.ty, target) { count.into() } else { 1 };
        }
        let error = intrinsics::check_immediates(&ImmediateCall { intrinsic: id, values }).err()?;
        Some(BadImmediate { intrinsic: id, origin, site: call.origin, error })
    };
    function.listed_insts().filter_map(check).collect()
}

/// The function has no tuples, before or after.
pub fn expand_postponed_calls(function: &mut Function, target: &Target) -> Result<(), BadImmediate> {
    bad_immediates(function, target).into_iter().next().map_or(Ok(()), Err)?;
    let mut replacements = Replacements::default();
    for block in function.blocks.indices() {
        for inst in std::mem::take(&mut function.blocks[block].insts) {
            let Op::Intrinsic { id, .. } = function.insts[inst].op else {
                function.blocks[block].insts.push(inst);
                continue;
            };
            let call = function.insts[inst].clone();
            function.origin = call.origin;
            let results = expand_flat_call(&mut function.at(block), target, id, &call);
            call.results().zip(results).for_each(|(old, new)| replacements.set(old, new));
        }
    }
    function.origin = Origin::NONE;
    replacements.apply(function);
    flatten_tuples(function);
    Ok(())
}

/// Gathers the members of each tuple argument again, and takes a tuple result apart.
fn expand_flat_call(cursor: &mut Cursor, target: &Target, id: IntrinsicId, call: &Inst) -> Values {
    let (mut rest, mut arguments) = (&call.args[..], Values::new());
    for parameter in id.signature().parameters {
        let (argument, count) = match ir_type(&parameter.ty, target) {
            Some(ty @ Type::Tuple(_, count)) => (cursor.value(Op::TupleMake, &rest[..count.into()], ty), count),
            _ => (rest[0], 1),
        };
        rest = &rest[count.into()..];
        arguments.push(argument);
    }
    let Some(result) = expand_intrinsic(cursor, target, id, &arguments) else { return Values::new() };
    match cursor.ty(result) {
        Type::Tuple(part, count) => {
            (0..count).map(|index| cursor.value(Op::TupleGet(index), &[result], part.into())).collect()
        }
        _ => Values::from_slice(&[result]),
    }
}
