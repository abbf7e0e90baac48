//! Finds the inline functions that hand a parameter on to an intrinsic's immediate, and so must always be inlined.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use salsa::Database;
use vcc_frontend::intrinsics::Immediate;

use super::{Definitions, Function, flatten_results, function_named, is_declared_inline, simplified_ir};
use crate::expand::{BadImmediate, bad_immediates, has_postponed_calls};
use crate::ir::{Constant, Op, Span};
use crate::{LoweringError, Name, opt};

/// What a search for postponed intrinsic calls needs of one function. Most edits leave it equal.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Links {
    has_postponed_calls: bool,
    callees: Vec<Name>,
}

#[salsa::tracked]
pub(super) fn immediate_links(db: &dyn Database, function: Function) -> Links {
    let Ok(ir) = flatten_results(db, function).get(db) else { return Links::default() };
    let calls = ir.listed_insts().filter(|inst| matches!(inst.op, Op::Call(_)));
    let callee = |call: &crate::ir::Inst| match ir.as_constant(call.args[0])? {
        Constant::Address(symbol, 0) => Some(symbol.name),
        _ => None,
    };
    Links { has_postponed_calls: has_postponed_calls(&ir), callees: calls.filter_map(callee).collect() }
}

/// A chain of calls of inline functions from `start` to one that `is_goal` accepts, both ends included.
fn call_chain(db: &dyn Database, start: Function, is_goal: impl Fn(Function) -> bool) -> Option<Vec<Function>> {
    let mut seen = FxHashSet::from_iter([start]);
    // Breadth first; each entry has the position of its caller.
    let mut reached = vec![(start, None)];
    let mut next = 0;
    while let Some(&(function, _)) = reached.get(next) {
        if is_goal(function) {
            let positions = std::iter::successors(Some(next), |&position| reached[position].1);
            return Some(positions.map(|position| reached[position].0).collect());
        }
        let callees =
            immediate_links(db, function).callees.iter().filter_map(|&name| function_named(db, start.unit(db), name));
        let inline_callees = callees.filter(|&callee| seen.insert(callee) && is_declared_inline(db, callee));
        reached.extend(inline_callees.map(|callee| (callee, Some(next))));
        next += 1;
    }
    None
}

#[salsa::tracked(returns(copy))]
pub(super) fn passes_immediates(db: &dyn Database, function: Function) -> bool {
    call_chain(db, function, |function| immediate_links(db, function).has_postponed_calls).is_some()
}

/// The error for `function`, into which the intrinsic call was inlined.
pub(super) fn blame(db: &dyn Database, function: Function, bad: &BadImmediate) -> LoweringError {
    LoweringError { function: function.name(db), message: message(db, function, bad, &[]) }
}

/// An intrinsic call that a wrapper's caller has given a bad immediate.
#[derive(PartialEq, Eq)]
pub struct BadCall {
    pub message: String,
    /// What the intrinsic accepts.
    pub requirement: String,
    /// The intrinsic's call and then each wrapper's, as far as the options trace the source.
    pub frames: Vec<(Name, Span)>,
}

/// Every such call that keeps a function from being optimised.
pub fn bad_calls(db: &dyn Database, function: Function) -> Vec<BadCall> {
    let (unit, Ok(ir)) = (function.unit(db), simplified_ir(db, function).ir.get(db)) else { return Vec::new() };
    let mut ir = Arc::unwrap_or_clone(ir);
    opt::optimize(&mut ir, unit.options(db), &Definitions::new(db, function));
    let describe = |bad: &BadImmediate| {
        let frames: Vec<_> = ir.trace.iter().flat_map(|trace| trace.frames_at(bad.site)).collect();
        let (position, name) = (bad.error.argument, bad.intrinsic.name());
        let values = bad.intrinsic.signature().parameters.swap_remove(position).immediate.unwrap_or(Immediate::Any);
        let requirement = format!("argument {} of '{name}' is an immediate: {values}", position + 1);
        BadCall { message: message(db, function, bad, &frames), requirement, frames }
    };
    let mut calls: Vec<BadCall> = bad_immediates(&ir, &unit.options(db).target).iter().map(describe).collect();
    calls.sort_by_key(|call| call.frames.last().map(|frame| frame.1));
    // One wrong argument often reaches several intrinsics.
    calls.dedup_by(|later, earlier| later.frames.last() == earlier.frames.last());
    calls
}

fn message(db: &dyn Database, function: Function, bad: &BadImmediate, frames: &[(Name, Span)]) -> String {
    let names: Vec<Name> = match frames {
        [(first, _), ..] if *first == bad.origin => frames.iter().map(|frame| frame.0).collect(),
        _ => match call_chain(db, function, |callee| callee.name(db) == bad.origin) {
            Some(chain) => chain.iter().map(|link| link.name(db)).collect(),
            None => vec![bad.origin, function.name(db)],
        },
    };
    let callers: Vec<String> = names.iter().map(|name| format!("'{name}'")).collect();
    format!("{} (for '{}' in {})", bad.error.message, bad.intrinsic.name(), callers.join(", called from "))
}
