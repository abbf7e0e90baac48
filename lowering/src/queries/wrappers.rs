//! Finds the inline functions that hand a parameter on to an intrinsic's immediate, and so must always be inlined.

use rustc_hash::FxHashSet;
use salsa::Database;

use super::{Function, flatten_results, function_named, is_declared_inline};
use crate::expand::{BadImmediate, has_postponed_calls};
use crate::ir::{Constant, Op};
use crate::{LoweringError, Name};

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
pub(super) fn blame(db: &dyn Database, function: Function, error: &BadImmediate) -> LoweringError {
    let chain = call_chain(db, function, |callee| callee.name(db) == error.origin);
    let names =
        chain.map_or(vec![error.origin, function.name(db)], |chain| chain.iter().map(|link| link.name(db)).collect());
    let callers: Vec<String> = names.iter().map(|name| format!("'{name}'")).collect();
    let (intrinsic, callers) = (error.intrinsic.name(), callers.join(", called from "));
    LoweringError {
        function: function.name(db),
        message: format!("{} (for '{intrinsic}' in {callers})", error.message),
    }
}
