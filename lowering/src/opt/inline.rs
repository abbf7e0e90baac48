//! Replaces calls with the callee's simplified body.
//!
//! The decision reads only the callee's [`Summary`], so a caller depends on the bodies that it takes and on no others.

use std::borrow::Cow;

use index_vec::IndexVec;
use smallvec::SmallVec;

use super::{Context, Unit};
use crate::ir::{
    Access, BlockId, Cfg, Constant, Convention, Edge, Function, Import, Inlining, Inst, InstId, Linkage, Location,
    Loops, Op, Origin, Param, Replacements, Role, Size, Slot, Symbol, Terminator, Trace, Type, ValueId,
};
use crate::options::Optimization;
use crate::target::{Arch, Features};
use crate::{Name, Options, exceptions};

/// The costs up to which a function is inlined: anywhere; in a loop; if it is declared `inline`.
const TINY: u32 = 10;
const SMALL: u32 = 24;
const HINTED: u32 = 128;
/// An `inline` function may be this many times as large in a loop or with a constant argument, and so may any function
/// in a loop if it calls no other.
const BONUS: u32 = 2;
/// How often calls are inlined and the result cleaned up, and how often that includes functions that may stay calls.
pub const ROUNDS: u32 = 32;
const OPTIONAL_ROUNDS: u32 = 4;
/// The most bytes that a function which is not `always_inline` may add to its caller's frame.
const FRAME_LIMIT: u64 = 1024;
/// A caller of this many instructions takes only tiny and `always_inline` functions, and the second takes none.
const CALLER_LIMIT: usize = 6_000;
const RUNAWAY_LIMIT: usize = 2_000_000;
/// How deep optional inlining goes, and how many levels a function counts for if it is also compiled by itself. In a
/// long chain of tiny functions, each would otherwise take in all the rest.
const DEPTH_LIMIT: u32 = 64;
const EXTERNAL_DEPTH: u32 = 16;

/// What a caller needs to know to decide on inlining a function. It is coarse, so that most edits leave it equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Summary {
    /// Rounded up to a threshold; zero for `always_inline`, and `None` if no call is inlined.
    cost: Option<u32>,
    is_hinted: bool,
    is_leaf: bool,
    features: Features,
}

impl Summary {
    pub fn may_be_inlined(&self) -> bool {
        self.cost.is_some()
    }
}

/// Describes a simplified function to its callers.
pub fn summarize(function: &Function, options: &Options) -> Summary {
    let inlining = function.attributes.inlining;
    let cost = match inlining {
        Inlining::Always => Some(0),
        Inlining::Never => None,
        _ if options.code.optimization == Optimization::None || !is_worth_considering(function) => None,
        _ => {
            let (cost, limit) = (cost(function), largest_cost(function, options));
            [TINY, SMALL, SMALL * BONUS, HINTED, HINTED * BONUS]
                .into_iter()
                .find(|&threshold| cost <= threshold && threshold <= limit)
        }
    };
    let cost = cost.filter(|_| can_inline(function));
    let is_leaf = cost.is_some() && !function.listed_insts().any(|inst| matches!(inst.op, Op::Call(_)));
    Summary { cost, is_hinted: inlining == Inlining::Hinted, is_leaf, features: function.attributes.features }
}

/// Beyond this, no call takes the function unless it must.
pub fn largest_cost(function: &Function, options: &Options) -> u32 {
    let is_favoured = function.attributes.inlining == Inlining::Hinted || options.target.arch == Arch::Nvptx64;
    BONUS * if is_favoured { HINTED } else { SMALL }
}

fn can_inline(function: &Function) -> bool {
    let needs_own_frame = |inst: &Inst| match &inst.op {
        Op::Call(signature) => {
            signature.returns_twice || callee(function, inst).is_some_and(|callee| callee.name == function.symbol.name)
        }
        Op::FrameAddress | Op::ReturnAddress => function.attributes.inlining != Inlining::Always,
        op => matches!(op, Op::VaStart | Op::StackArguments),
    };
    function.address_taken.is_empty()
        && function.signature.convention != Convention::Kernel
        && !function.listed_insts().any(needs_own_frame)
}

fn is_worth_considering(function: &Function) -> bool {
    let is_final = match function.symbol.linkage {
        Linkage::Internal | Linkage::InlineOnly | Linkage::LinkOnce => true,
        Linkage::External => function.symbol.binds_locally,
        Linkage::Weak | Linkage::Common => false,
    };
    let frame: u64 = function.slots.iter().map(|slot| super::slots::extent(slot.size)).sum();
    is_final && frame <= FRAME_LIMIT && !function.attributes.cold && !allocates_dynamically(function)
}

fn allocates_dynamically(function: &Function) -> bool {
    function.has_op(|op| matches!(op, Op::DynamicAlloc { .. }))
}

/// About how many machine instructions the body is.
fn cost(function: &Function) -> u32 {
    let branches = function.blocks.iter().map(|block| block.terminator.edges().len().saturating_sub(1) as u32);
    function.listed_insts().map(|inst| super::size(function, inst)).chain(branches).sum()
}

fn callee(function: &Function, inst: &Inst) -> Option<Symbol> {
    match (&inst.op, function.as_constant(*inst.args.first()?)?) {
        (Op::Call(_), &Constant::Address(symbol, 0)) => Some(symbol),
        _ => None,
    }
}

/// A block to search for calls, with the callees that it came from.
struct Site {
    block: BlockId,
    is_in_loop: bool,
    ancestors: SmallVec<[Name; 4]>,
    /// Towards [`DEPTH_LIMIT`].
    depth: u32,
}

/// Inlines the calls, and those that arrive with them unless cleaning up first may remove them.
/// Returns whether anything was inlined, and advances `round`.
pub fn inline_calls(function: &mut Function, context: &Context, unit: &dyn Unit, round: &mut u32) -> bool {
    let replacements = Replacements::default();
    let mut inliner = Inliner { context, unit, round: *round, replacements, has_inlined: false };
    let mut pending = inliner.sites(function, Function::ENTRY, false, &[function.symbol.name], 0);
    *round += 1;
    while let Some(site) = pending.pop() {
        if site.depth >= DEPTH_LIMIT {
            *round = OPTIONAL_ROUNDS.max(*round);
        }
        inliner.visit(function, &site, &mut pending);
    }
    inliner.replacements.apply(function);
    inliner.has_inlined
}

struct Inliner<'a> {
    context: &'a Context<'a>,
    unit: &'a dyn Unit,
    round: u32,
    replacements: Replacements,
    has_inlined: bool,
}

impl<'a> Inliner<'a> {
    /// The blocks of `source` that may have a call to inline, last first, as numbered in a copy that starts at `first`.
    fn sites(&self, source: &Function, first: BlockId, is_in_loop: bool, ancestors: &[Name], depth: u32) -> Vec<Site> {
        let is_inlinable = |&inst: &InstId| {
            callee(source, &source.insts[inst]).and_then(|symbol| self.unit.summary(symbol)?.cost).is_some()
        };
        let blocks: Vec<BlockId> = source
            .blocks
            .indices()
            .rev()
            .filter(|&block| source.blocks[block].insts.iter().any(is_inlinable))
            .collect();
        let loops = (!blocks.is_empty() && !is_in_loop && source.blocks.len() > 1)
            .then(|| Cfg::new(source))
            .filter(Cfg::has_cycle);
        let loops = loops.map(|cfg| Loops::new(&cfg, cfg.dominators()));
        let site = |block: BlockId| {
            let is_in_loop = is_in_loop || loops.as_ref().is_some_and(|loops| loops.depth(block) > 0);
            Site { block: first + block.index(), is_in_loop, ancestors: ancestors.into(), depth }
        };
        blocks.into_iter().map(site).collect()
    }

    fn visit(&mut self, function: &mut Function, site: &Site, pending: &mut Vec<Site>) {
        let original = function.take_insts(site.block);
        let terminator = std::mem::take(&mut function.blocks[site.block].terminator);
        let (mut block, exit) = (site.block, std::mem::take(&mut function.blocks[site.block].exit));
        let keeps_jump = std::mem::take(&mut function.blocks[site.block].keeps_jump);
        for id in original {
            let Some(body) = self.choose(function, &function.insts[id], site, terminator == Terminator::Unreachable)
            else {
                function.blocks[block].insts.push(id);
                continue;
            };
            let has_constant = function.insts[id].args[1..].iter().any(|&arg| function.as_bits(arg).is_some());
            let first = function.blocks.next_idx();
            block = self.expand(function, block, id, &body);
            if body.blocks.len() == 1 || !has_constant {
                let ancestors = [&site.ancestors[..], &[body.symbol.name]].concat();
                let levels = match (body.attributes.inlining, body.symbol.linkage) {
                    (Inlining::Always, _) => 0,
                    (_, Linkage::External) => EXTERNAL_DEPTH,
                    _ => 1,
                };
                pending.extend(self.sites(&body, first, site.is_in_loop, &ancestors, site.depth + levels));
            }
            self.has_inlined = true;
        }
        (function.blocks[block].terminator, function.blocks[block].exit) = (terminator, exit);
        function.blocks[block].keeps_jump = keeps_jump;
    }

    fn choose(&self, function: &Function, call: &Inst, site: &Site, is_cold: bool) -> Option<Cow<'a, Function>> {
        let (symbol, Op::Call(signature)) = (callee(function, call)?, &call.op) else { return None };
        let summary = self.unit.summary(symbol).filter(|_| !site.ancestors.contains(&symbol.name))?;
        if summary.cost? > self.threshold(function, call, &summary, site, is_cold)
            || !function.attributes.features.contains(summary.features)
            || function.insts.len() > RUNAWAY_LIMIT
        {
            return None;
        }
        let mut body = Cow::Borrowed(self.unit.simplified(symbol)?);
        if let Some(&exception) = signature.results.last().filter(|_| exceptions::is_caught(signature)) {
            body = Cow::Owned(exceptions::returning_exceptions(&body, exception));
        }
        let agree = |passed: &[Param], expected: &[Param]| {
            passed
                .iter()
                .map(|param| (param.ty, param.location))
                .eq(expected.iter().map(|param| (param.ty, param.location)))
        };
        let named =
            if body.signature.variadic.is_some() { body.signature.params.len() } else { signature.params.len() };
        (agree(signature.params.get(..named)?, &body.signature.params)
            && agree(&signature.results, &body.signature.results))
        .then_some(body)
    }

    fn threshold(&self, function: &Function, call: &Inst, summary: &Summary, site: &Site, is_cold: bool) -> u32 {
        if self.round >= OPTIONAL_ROUNDS || site.depth >= DEPTH_LIMIT || !self.context.optimizes {
            return 0;
        }
        if is_cold
            || function.attributes.cold
            || function.insts.len() > CALLER_LIMIT
            || self.context.options.code.optimization == Optimization::Size
        {
            return TINY;
        }
        if self.context.is_gpu() {
            return HINTED * BONUS;
        }
        let is_informative = |&arg: &ValueId| {
            let base =
                function.defining_inst(arg).filter(|inst| inst.op == Op::PtrAdd).map_or(arg, |inst| inst.args[0]);
            matches!(function.as_constant(base), Some(Constant::Slot(_) | Constant::Bits(_)))
        };
        let has_informative_argument = call.args[1..].iter().any(is_informative);
        match (summary.is_hinted, summary.is_leaf) {
            (true, _) if site.is_in_loop || has_informative_argument => HINTED * BONUS,
            (true, _) => HINTED,
            (false, true) if site.is_in_loop => SMALL * BONUS,
            (false, true) if has_informative_argument => SMALL,
            // What arrives with another body was not counted in its cost.
            (false, false) if site.is_in_loop && self.round == 0 && site.ancestors.len() == 1 => SMALL,
            _ => TINY,
        }
    }

    /// Ends `block` with a jump into a copy of the body, and returns the block that its returns lead to.
    fn expand(&mut self, function: &mut Function, block: BlockId, call: InstId, body: &Function) -> BlockId {
        let mut import = Import::new(body);
        let args = function.insts[call].args.clone();
        for ((&param, &arg), passing) in
            body.blocks[Function::ENTRY].params.iter().zip(&args[1..]).zip(&body.signature.params)
        {
            let arg = self.replacements.resolve(arg);
            import.define(param, copy_argument(function, block, arg, passing));
        }
        let stack = allocates_dynamically(body)
            .then(|| function.at(block).value(Op::StackSave, &[], Type::pointer(&self.context.options.target)));

        let copies: IndexVec<BlockId, BlockId> = body.blocks.iter().map(|_| function.add_block()).collect();
        let after = function.add_block();
        for result in function.insts[call].results() {
            self.replacements.set(result, function.add_param(after, function.ty(result)));
        }
        function.blocks[block].terminator = Terminator::Jump(copies[Function::ENTRY].into());
        for (id, source) in body.blocks.iter_enumerated() {
            for &param in source.params.iter().filter(|_| id != Function::ENTRY) {
                import.define(param, function.add_param(copies[id], body.ty(param)));
            }
            let insts = source.insts.iter().map(|&inst| import.inst(body, inst, function)).collect();
            let mut terminator = source.terminator.clone();
            terminator.for_each_use_mut(|value| *value = import.value(body, *value, function));
            terminator.edges_mut().iter_mut().for_each(|edge| edge.target = copies[edge.target]);
            if let Terminator::Return(args) = terminator {
                terminator = Terminator::Jump(Edge { target: after, args });
            }
            let copy = &mut function.blocks[copies[id]];
            (copy.insts, copy.terminator, copy.unroll) = (insts, terminator, source.unroll);
        }
        trace_body(function, body, &import, &copies.raw, function.insts[call].origin);
        if let Some(stack) = stack {
            function.at(after).inst(Op::StackRestore, &[stack], &[]);
        }
        after
    }
}

/// Gives the copies of a body's blocks their origins. A body that has none is all part of the call.
fn trace_body(function: &mut Function, body: &Function, import: &Import, copies: &[BlockId], call: Origin) {
    let translate =
        function.trace.as_mut().zip(body.trace.as_ref().filter(|_| call != Origin::NONE)).map(|(trace, inner)| {
            let mut inner = Trace::clone(inner);
            import.renumber(&mut inner);
            trace.absorb(inner, call)
        });
    let origin = |old| translate.as_ref().map_or(call, |translate| translate(old));
    for (&copy, source) in copies.iter().zip(&body.blocks) {
        function.blocks[copy].exit = origin(source.exit);
        for &inst in &function.blocks[copy].insts {
            function.insts[inst].origin = origin(function.insts[inst].origin);
        }
    }
}

/// What the callee receives: the argument itself, or the address of a copy of what it points to.
fn copy_argument(function: &mut Function, block: BlockId, source: ValueId, passing: &Param) -> ValueId {
    let Role::ByValue { size, align } = passing.role else { return source };
    let source_align = if passing.location == Location::Parameter { align } else { 1 };
    let pointer = function.ty(source);
    let slot = function.slots.push(Slot::new(Size::Fixed(size.into()), align));
    let (copy, bytes) = (function.constant(pointer, Constant::Slot(slot)), function.int(pointer.as_int(), size));
    function.at(block).inst(Op::MemCopy(Access::aligned(source_align)), &[copy, source, bytes], &[]);
    copy
}
