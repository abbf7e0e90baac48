//! The optimiser: passes from IR to equivalent IR, and the order in which they run.
//!
//! Both entry points leave every block reachable and after its dominators. At `-O0` that is all that happens to scalar
//! code. Any other function ends compact, so that equal code compares equal. After [`optimize`] it has these forms:
//!
//! - A constant is the right operand of a commutative operation or a comparison.
//! - `x - c` is `x + -c`, `0 - x` is `neg`, `x ^ -1` is `not`, and a scalar multiplication by a power of two is `shl`.
//! - A comparison with a constant is `eq`, `ne` or strict (`x <= 3` is `x < 4`), unless the constant is zero.
//! - The constant part of an address is added last: `ptradd(ptradd(p, i), 8)`. A symbol absorbs it.
//! - A vector of constants is a constant, and one of a single value is `splat`; of one lane, `splat(extract(v))`.
//! - A shuffle reads its first operand first. If it reads only that one, the second is undefined.

mod alias;
mod assignments;
mod branches;
mod combine;
mod control_flow;
mod dead_code;
mod duplicate;
mod evaluate;
mod fold;
mod hoist;
mod induction;
mod inline;
mod known_bits;
mod loops;
mod promised_length;
mod promote;
mod rotate;
mod search;
mod sink;
mod slots;
#[cfg(test)]
mod tests;
mod thread;
mod unroll;
mod variables;

pub use dead_code::remove_dead_code;
pub use evaluate::float_bits;
pub use fold::fold;
pub use inline::{Summary, summarize};
pub use known_bits::{is_non_negative, possible_bits, signed_width};

use self::promote::{NamedSlots, Promotion};
use crate::Options;
use crate::ir::{
    BlockId, CastOp, Cfg, Constant, Data, Effects, Function, Inlining, Inst, Op, Symbol, SymbolKind, debug_verify,
};
use crate::options::Optimization;
use crate::target::Arch;

/// How often promotion and combination may enable each other.
const CLEANING_ROUNDS: u32 = 4;
/// Combination is not expected to make a function this many times smaller.
const SHRINKAGE: usize = 3;

/// The rest of the translation unit. The optimiser asks for as little as it can, since an answer ties it to an edit.
pub trait Unit {
    /// The [`summarize`] of a function that the unit defines.
    fn summary(&self, symbol: Symbol) -> Option<Summary>;

    /// That function after [`simplify`].
    fn simplified(&self, symbol: Symbol) -> Option<&Function>;

    /// An object that the unit defines, if it is read-only.
    fn read_only_data(&self, symbol: Symbol) -> Option<&Data>;
}

/// What every pass may know besides the function.
struct Context<'a> {
    options: &'a Options,
    unit: Option<&'a dyn Unit>,
    /// Whether to do more than keep values in registers and fold them.
    optimizes: bool,
    /// A `longjmp` may arrive from any call, along an edge that the graph does not have, so locals stay in memory.
    calls_setjmp: bool,
    /// The function reads or sets the rounding mode or the exception flags, so its arithmetic stays where it is.
    accesses_float_status: bool,
    named_slots: NamedSlots,
}

impl<'a> Context<'a> {
    fn new(function: &Function, options: &'a Options, unit: Option<&'a dyn Unit>) -> Context<'a> {
        let calls_setjmp = function.has_op(|op| matches!(op, Op::Call(signature) if signature.returns_twice));
        let accesses_float_status = function.has_op(|op| match op {
            Op::Target(name, Effects::Writes | Effects::Reads) => matches!(name.as_str(), "ldmxcsr" | "stmxcsr"),
            _ => false,
        });
        let may_need_immediates = || function.has_op(|op| matches!(op, Op::Intrinsic { .. } | Op::InlineAsm(_)));
        let optimizes = options.code.optimization != Optimization::None && !calls_setjmp;
        let named_slots = match is_for_debugging(options) {
            false => NamedSlots::Promoted,
            true if may_need_immediates() => NamedSlots::Mirrored,
            true => NamedSlots::Kept,
        };
        Context { options, unit, optimizes, calls_setjmp, accesses_float_status, named_slots }
    }

    /// Whether a pure instruction must be neither folded, merged nor moved.
    fn is_pinned(&self, function: &Function, inst: &Inst) -> bool {
        self.accesses_float_status
            && (inst.op.is_lanewise() || matches!(inst.op, Op::Target(..)))
            && inst.args.iter().copied().chain(inst.results()).any(|value| function.ty(value).lane().is_float())
    }

    fn is_gpu(&self) -> bool {
        self.options.target.arch == Arch::Nvptx64
    }

    fn prefers_size(&self) -> bool {
        self.options.code.optimization == Optimization::Size
    }

    /// Whether some paths may run a copy of the block instead. Threads that met in it would then no longer meet.
    fn can_duplicate(&self, function: &Function, block: BlockId) -> bool {
        let is_convergent = |op: &Op| op.effects() == Effects::Convergent || self.is_gpu() && matches!(op, Op::Call(_));
        // Assembly may define a label.
        !function.blocks[block]
            .insts
            .iter()
            .map(|&inst| &function.insts[inst].op)
            .any(|op| is_convergent(op) || matches!(op, Op::InlineAsm(_)))
    }
}

/// Whether each variable stays in memory and each jump where it was written, as a debugger wants.
pub fn is_for_debugging(options: &Options) -> bool {
    options.code.optimization == Optimization::None && options.target.arch != Arch::Nvptx64
}

/// Whether a function has nothing whose selection depends on folding, and is not itself to be inlined.
fn is_plain_scalar_code(function: &Function) -> bool {
    function.attributes.inlining != Inlining::Always
        && function.values.iter().all(|value| value.ty.is_scalar())
        && !function.has_op(|op| matches!(op, Op::Target(..) | Op::Intrinsic { .. } | Op::InlineAsm(_)))
}

/// About how many machine instructions one becomes.
fn size(function: &Function, inst: &Inst) -> u32 {
    match inst.op {
        Op::Cast(CastOp::Bitcast | CastOp::Trunc | CastOp::ZExt) => 0,
        Op::PtrAdd if function.is_constant(inst.args[1]) => 0,
        Op::Call(_) | Op::MemCopy(_) | Op::MemSet(_) => 1 + inst.args.len() as u32,
        _ => 1,
    }
}

fn block_size(function: &Function, block: BlockId) -> u32 {
    function.blocks[block].insts.iter().map(|&inst| size(function, &function.insts[inst])).sum()
}

/// Whether an instruction can run where it was not asked for.
fn can_speculate(function: &Function, inst: &Inst) -> bool {
    match inst.op {
        Op::Binary(op) if op.is_division() => function.as_signed(inst.args[1]).is_some_and(|divisor| divisor > 0),
        Op::Target(..) | Op::InlineAsm(_) => false,
        _ => inst.op.effects() == Effects::Pure,
    }
}

/// Cleans up a function without looking at any other.
pub fn simplify(function: &mut Function, options: &Options) {
    debug_verify(function, "lowering");
    control_flow::isolate_labels(function);
    if is_for_debugging(options) && is_plain_scalar_code(function) {
        return control_flow::arrange_blocks(function);
    }
    let context = Context::new(function, options, None);
    let (mut cfg, _) = control_flow::simplify_control_flow(function);
    let promotion = promote(function, &cfg, &context);
    if !is_combined_late(function, &cfg.order, &context) {
        cfg = settle(function, cfg, &context, promotion.has_leftovers);
        if context.optimizes && branches::join_range_tests(function, &cfg, &context) {
            cfg = refine(function, &context);
        }
    }
    function.reorder(&cfg.order);
}

/// Whether [`simplify`] stops at promotion. No caller will take this function, so once after inlining is enough.
fn is_combined_late(function: &Function, blocks: &[BlockId], context: &Context) -> bool {
    let inst_count: usize = blocks.iter().map(|&block| function.blocks[block].insts.len()).sum();
    context.optimizes
        && inst_count > SHRINKAGE * inline::largest_cost(function, context.options) as usize
        && is_plain_scalar_code(function)
}

/// Whether [`optimize`] could change a simplified function.
pub fn has_work(function: &Function, options: &Options, unit: &dyn Unit) -> bool {
    let is_inlined = |(_, constant): (_, &Constant)| match *constant {
        Constant::Address(symbol, 0) if symbol.kind == SymbolKind::Function => {
            unit.summary(symbol).is_some_and(|summary| summary.may_be_inlined())
        }
        _ => false,
    };
    options.code.optimization != Optimization::None || function.constants().any(is_inlined)
}

/// Inlines calls in a simplified function, and optimises the result.
pub fn optimize(function: &mut Function, options: &Options, unit: &dyn Unit) {
    let mut context = Context::new(function, options, Some(unit));
    let (mut cleaned, mut round) = (None, 0);
    while round < inline::ROUNDS && inline::inline_calls(function, &context, unit, &mut round) {
        debug_verify(function, "inlining");
        context = Context::new(function, options, Some(unit));
        cleaned = Some(clean(function, &context));
    }
    let has_inlined = cleaned.is_some();
    if context.optimizes {
        let mut cfg = cleaned.unwrap_or_else(|| {
            let cfg = Cfg::new(function);
            let may_fold = is_combined_late(function, &cfg.order, &context)
                || function.listed_insts().any(|inst| reads_constant(function, inst, unit));
            if may_fold { settle(function, cfg, &context, true) } else { cfg }
        });
        if function.blocks.len() > 1 {
            cfg = improve_control_flow(function, cfg, &context);
        }
        if promised_length::use_scalable_registers(function, &cfg, &context) {
            debug_verify(function, "moving vectors to SVE");
            remove_dead_code(function, &cfg);
            cfg = clean(function, &context);
        }
        sink::sink_instructions(function, &cfg, &context);
        debug_verify(function, "sinking");
    }
    if context.optimizes || has_inlined {
        function.compact();
    }
}

/// Whether this is a load that only knowledge of the unit can fold.
fn reads_constant(function: &Function, inst: &Inst, unit: &dyn Unit) -> bool {
    matches!(inst.op, Op::Load(_))
        && matches!(function.as_constant(inst.args[0]), Some(&Constant::Address(symbol, _)) if unit.read_only_data(symbol).is_some())
}

fn improve_control_flow(function: &mut Function, mut cfg: Cfg, context: &Context) -> Cfg {
    let has_loops = cfg.has_cycle();
    // Repeats a pass while it finds work, with a clean-up after each time. Returns whether it found any.
    let mut run = |name: &str,
                   rounds: usize,
                   pass: fn(&mut Function, &Cfg, &Context) -> bool,
                   clean_up: fn(&mut Function, &Context) -> Cfg| {
        let finds_work = |_: &usize| {
            let has_changed = pass(function, &cfg, context);
            debug_verify(function, name);
            has_changed.then(|| cfg = clean_up(function, context)).is_some()
        };
        (0..rounds).take_while(finds_work).count() > 0
    };
    let mut needs_cleaning = run("jump threading", 2, thread::thread_jumps, tidy);
    if has_loops {
        needs_cleaning &= !run("unrolling", 4, unroll::unroll_loops, refine);
    }
    needs_cleaning |= run("branch removal", 2, branches::remove_branches, tidy);
    needs_cleaning |= has_loops && rotate::rotate_loops(function, &cfg, context);
    if needs_cleaning {
        cfg = refine(function, context);
    }
    if has_loops { improve_loops(function, cfg, context) } else { cfg }
}

fn improve_loops(function: &mut Function, mut cfg: Cfg, context: &Context) -> Cfg {
    if loops::add_preheaders(function, &cfg) {
        cfg = Cfg::new(function);
    }
    let needs_cleaning = loops::LoopForest::new(function, &cfg).is_some_and(|forest| {
        let has_hoisted = hoist::hoist_invariants(function, &forest, context);
        debug_verify(function, "hoisting");
        let has_reduced = induction::reduce_inductions(function, &forest, context);
        debug_verify(function, "induction");
        has_hoisted || has_reduced
    });
    if needs_cleaning { refine(function, context) } else { control_flow::simplify_control_flow(function).0 }
}

/// The cheap part of [`clean`].
fn tidy(function: &mut Function, _: &Context) -> Cfg {
    let (cfg, _) = control_flow::simplify_control_flow(function);
    remove_dead_code(function, &cfg);
    cfg
}

/// Promotes, combines and removes what is dead, until little is left to gain.
fn clean(function: &mut Function, context: &Context) -> Cfg {
    let (cfg, _) = control_flow::simplify_control_flow(function);
    let promotion = promote(function, &cfg, context);
    settle(function, cfg, context, promotion.has_leftovers)
}

/// As [`clean`], after a pass that frees no slot by itself.
fn refine(function: &mut Function, context: &Context) -> Cfg {
    let (cfg, _) = control_flow::simplify_control_flow(function);
    settle(function, cfg, context, true)
}

fn promote(function: &mut Function, cfg: &Cfg, context: &Context) -> Promotion {
    if function.slots.is_empty() || context.calls_setjmp {
        return Promotion::default();
    }
    let promotion = promote::promote_slots(function, cfg, &context.options.target, context.named_slots);
    debug_verify(function, "promotion");
    promotion
}

/// The rest of [`clean`], from combination on.
fn settle(function: &mut Function, mut cfg: Cfg, context: &Context, mut may_promote: bool) -> Cfg {
    for round in 1..=CLEANING_ROUNDS {
        combine::combine(function, &cfg, context);
        debug_verify(function, "combination");
        remove_dead_code(function, &cfg);
        let has_new_constants;
        (cfg, has_new_constants) = control_flow::simplify_control_flow(function);
        debug_verify(function, "control-flow simplification");
        let is_tried = may_promote && round < CLEANING_ROUNDS;
        let promotion = if is_tried { promote(function, &cfg, context) } else { Promotion::default() };
        may_promote = promotion.has_leftovers;
        if !promotion.has_promoted && !has_new_constants {
            break;
        }
    }
    // Each pass has tables as long as the arenas.
    let listed: usize = cfg.order.iter().map(|&block| function.blocks[block].insts.len() + 1).sum();
    if context.unit.is_some() && function.insts.len() + function.blocks.len() > 2 * listed {
        function.reorder(&cfg.order);
        cfg = Cfg::new(function);
    }
    cfg
}
