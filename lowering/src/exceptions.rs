//! Under `-fexceptions`, a call that an exception may leave has one more result: the exception, or null if it returned.
//!
//! The unwinder restores the same registers as a return does, so to the optimiser and the allocator this is an
//! ordinary call followed by a branch. The other results are then unspecified.

use std::sync::Arc;

use crate::ir::{
    BlockId, Constant, Edge, Function, Inst, IntCondition, Location, Op, Param, Replacements, Role, Signature,
    Terminator, Type, ValueId, Values,
};
use crate::target::{Arch, Target};

/// The function that goes on unwinding once the cleanups have run.
pub(crate) const RESUME: &str = "_Unwind_Resume";

/// The routine that finds a C function's cleanups for an unwinder.
pub const PERSONALITY: &str = "__gcc_personality_v0";

/// The number of a register that no call preserves and no result uses.
pub fn register(arch: Arch) -> u8 {
    match arch {
        Arch::X86_64 => 11,
        Arch::Arm => 12,
        _ => 9,
    }
}

pub(crate) fn result(target: &Target) -> Param {
    Param { ty: Type::pointer(target), location: Location::Integer(register(target.arch)), role: Role::Exception }
}

pub fn is_caught(call: &Signature) -> bool {
    call.results.last().is_some_and(|result| result.role == Role::Exception)
}

/// Ends `block` by passing an exception to `handler`, and returns the block that runs if there is none.
pub(crate) fn branch_on(function: &mut Function, block: BlockId, exception: ValueId, handler: BlockId) -> BlockId {
    let null = function.constant(function.ty(exception), Constant::Bits(0));
    let condition = function.at(block).value(Op::IntCompare(IntCondition::Eq), &[exception, null], Type::BOOL);
    let returned = function.add_block();
    let edges = [returned.into(), Edge { target: handler, args: Values::from_slice(&[exception]) }];
    function.blocks[block].terminator = Terminator::Branch { condition, edges, expected: Some(true) };
    returned
}

/// A copy of a function that returns any exception as its last result, to stand in for a call that catches it.
pub(crate) fn returning_exceptions(original: &Function, result: Param) -> Function {
    let mut function = original.clone();
    let with_result = |signature: &Signature| {
        Arc::new(Signature { results: [&signature.results[..], &[result]].concat(), ..signature.clone() })
    };
    function.signature = with_result(&original.signature);
    let handler = function.add_block();
    let results = original.signature.results.iter();
    let mut values: Values = results.map(|param| function.constant(param.ty, Constant::Undefined)).collect();
    values.push(function.add_param(handler, result.ty));
    function.blocks[handler].terminator = Terminator::Return(values);

    let mut replacements = Replacements::default();
    for (first, source) in original.blocks.iter_enumerated() {
        let (mut block, mut terminator) = (first, source.terminator.clone());
        if let Terminator::Return(values) = &mut terminator {
            values.push(function.constant(result.ty, Constant::Bits(0)));
        }
        function.blocks[first].insts.clear();
        for &id in &source.insts {
            let inst = &original.insts[id];
            function.origin = inst.origin;
            match &inst.op {
                Op::Call(_) if resumes(original, inst) => {
                    terminator = Terminator::Jump(Edge { target: handler, args: Values::from_slice(&inst.args[1..]) });
                }
                Op::Call(signature) if !is_caught(signature) => {
                    let signature = with_result(signature);
                    let types: Vec<Type> = signature.results.iter().map(|param| param.ty).collect();
                    let call = function.at(block).inst(Op::Call(signature), &inst.args, &types);
                    let mut results = function.insts[call].results();
                    let exception = results.next_back().expect("the exception is a result");
                    inst.results().zip(results).for_each(|(old, new)| replacements.set(old, new));
                    block = branch_on(&mut function, block, exception, handler);
                }
                _ => function.blocks[block].insts.push(id),
            }
        }
        (function.blocks[block].terminator, function.blocks[block].exit) = (terminator, source.exit);
    }
    replacements.apply(&mut function);
    function.compact();
    function
}

/// Whether a call is the end of a function's own cleanups. ARM's unwinder would go on with the next frame.
pub fn resumes(function: &Function, call: &Inst) -> bool {
    let is_resume =
        matches!(function.as_constant(call.args[0]), Some(Constant::Address(symbol, 0)) if &*symbol.name == RESUME);
    is_resume && call.args.len() == 2 && call.results().len() == 0
}
