//! Calls that catch exceptions. LLVM's `invoke` ends a block, so its two ways out are joined again in a new one.

use vcc_lowering::Name;
use vcc_lowering::exceptions::{self, PERSONALITY};
use vcc_lowering::ir::{Op, ValueId};

use super::printer::{Operand, Printer};
use super::syntax::{Ty, result_type};

/// What a landing pad receives: the exception, and a selector that cleanups ignore.
const DELIVERED: &str = "{ ptr, i32 }";

impl Printer<'_> {
    /// The end of the heading of a function that catches exceptions.
    pub(super) fn personality(&mut self) -> Option<String> {
        let mut insts = self.function.listed_insts();
        insts.find(|inst| matches!(&inst.op, Op::Call(signature) if exceptions::is_caught(signature)))?;
        self.declarations.push((Name::new(PERSONALITY), format!("declare i32 @{PERSONALITY}(...)\n")));
        Some(format!(" personality ptr @{PERSONALITY}"))
    }

    /// Makes a call and defines `exception`. Returns the name of the other `results`, if there are any.
    pub(super) fn catching(&mut self, results: &[Ty], call: &str, exception: ValueId) -> String {
        let [returned, unwound, joined] = ["returned", "unwound", "joined"].map(|place| format!("{place}.{exception}"));
        let whole = self.perform(results, format!("invoke {call} to label %{returned} unwind label %{unwound}"));
        self.start_block(returned.clone());
        self.statement(format_args!("br label %{joined}"));
        self.start_block(unwound.clone());
        let delivered = self.named(format_args!("landingpad {DELIVERED} cleanup"));
        let caught = self.named(format_args!("extractvalue {DELIVERED} {delivered}, 0"));
        self.statement(format_args!("br label %{joined}"));
        self.start_block(joined);
        let merged = self.named(format_args!("phi ptr [ null, %{returned} ], [ {caught}, %{unwound} ]"));
        self.define(exception, Operand::new(self.function.ty(exception), merged));
        if results.is_empty() {
            return whole;
        }
        self.named(format_args!("phi {} [ {whole}, %{returned} ], [ undef, %{unwound} ]", result_type(results)))
    }

    /// Goes on unwinding. What the IR has after this call becomes a block that nothing reaches.
    pub(super) fn resume(&mut self, exception: ValueId) {
        let exception = self.operand(exception);
        let delivered = self.named(format_args!("insertvalue {DELIVERED} zeroinitializer, {exception}, 0"));
        self.statement(format_args!("resume {DELIVERED} {delivered}"));
        self.start_block(format!("resumed.{}", &delivered[1..]));
    }
}
