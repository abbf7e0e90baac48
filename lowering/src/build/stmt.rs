//! Statements, scopes and jumps.

use index_vec::{IndexVec, index_vec};
use vcc_frontend::hir::{self, ExprId, LabelId, Stmt, StmtId, Type};
use vcc_frontend::target::Arch;

use super::{Address, Builder, Operand};
use crate::exceptions;
use crate::ir::{self, BinaryOp, BlockId, Edge, IntCondition, Op, Terminator};

/// A `case` range with more values than this is tested by comparison instead of listed.
const LONGEST_LISTED_RANGE: u128 = 64;

/// What must happen when a scope is left.
#[derive(Clone, Copy)]
enum Cleanup {
    /// With the handler that is in force outside its scope.
    Evaluate(ExprId, Option<BlockId>),
    /// Frees a variable-length array, by the stack pointer saved here.
    RestoreStack(Address),
}

/// Where a jump goes, and how many cleanups are pending there.
#[derive(Clone, Copy)]
struct Destination {
    block: BlockId,
    depth: usize,
}

/// A `goto` from where cleanups were pending. Which of them it runs is known once its label has been seen.
struct PendingGoto {
    from: BlockId,
    cleanups: Vec<Cleanup>,
    label: LabelId,
}

#[derive(Default)]
pub(super) struct Control {
    /// The block that runs the pending cleanups for an exception, which is its parameter.
    pub(super) handler: Option<BlockId>,
    cleanups: Vec<Cleanup>,
    breaks: Vec<Destination>,
    continues: Vec<Destination>,
    labels: IndexVec<LabelId, Option<Destination>>,
    gotos: Vec<PendingGoto>,
    taken_labels: IndexVec<LabelId, Option<ir::LabelId>>,
    /// The block that every computed `goto` passes its address to, which keeps the number of edges linear.
    dispatch: Option<BlockId>,
}

impl Control {
    pub(super) fn new(label_count: u32) -> Control {
        let count = label_count as usize;
        Control { labels: index_vec![None; count], taken_labels: index_vec![None; count], ..Control::default() }
    }
}

impl Builder<'_> {
    pub(super) fn statement(&mut self, id: StmtId) {
        let outer = self.move_to_statement(id);
        match self.hir.stmts[id] {
            Stmt::Expr(expr) => _ = self.operand(expr),
            Stmt::Block(ref statements) => _ = self.scope(statements, None),
            Stmt::Sequence(ref statements) => statements.iter().for_each(|&statement| self.statement(statement)),
            Stmt::If { .. } => self.if_chain(id),
            Stmt::Loop(ref looping) => self.looping(looping),
            Stmt::Switch(ref switch) => self.switch(switch),
            Stmt::Break => self.exit_to(*self.control.breaks.last().expect("`break` is in a loop or a switch")),
            Stmt::Continue => self.exit_to(*self.control.continues.last().expect("`continue` is in a loop")),
            Stmt::Label(label) => {
                let block = self.label_block(label);
                self.control.labels[label] = Some(self.destination(block));
                self.enter_repeatable(block);
            }
            Stmt::Goto(label) => self.goto(label),
            Stmt::ComputedGoto(address) => {
                let address = self.value(address);
                let dispatch = *self.control.dispatch.get_or_insert_with(|| self.function.add_block());
                self.leave(Terminator::Jump(Edge { target: dispatch, args: [address].into_iter().collect() }));
            }
            Stmt::Return(value) => {
                let operand = value.map(|value| self.value_past_cleanups(value, 0));
                self.run_cleanups(0);
                self.return_value(operand);
            }
            Stmt::AllocateArray { pointer, size, align } => {
                let size = self.value(size);
                let stack = self.emit(Op::StackSave, &[], self.pointer_type());
                let saved = self.copy_of(Operand::Value(stack), &Type::Pointer);
                self.control.cleanups.push(Cleanup::RestoreStack(saved));
                let array = self.emit(Op::DynamicAlloc { align }, &[size], self.pointer_type());
                let home = self.local(pointer);
                if self.hir.locals[pointer].is_named {
                    self.name_slot(home.pointer, pointer, true);
                }
                self.store_value(home, array);
            }
            Stmt::Cleanup(expr) => self.add_cleanup(expr),
            Stmt::Asm(ref asm) => self.inline_asm(asm),
        }
        self.function.origin = outer;
    }

    pub(super) fn scope(&mut self, statements: &[StmtId], value: Option<ExprId>) -> Operand {
        let (depth, handler) = (self.control.cleanups.len(), self.control.handler);
        statements.iter().for_each(|&statement| self.statement(statement));
        let operand = value.map_or(Operand::Void, |value| self.value_past_cleanups(value, depth));
        self.run_cleanups(depth);
        self.control.cleanups.truncate(depth);
        self.control.handler = handler;
        operand
    }

    fn add_cleanup(&mut self, expr: ExprId) {
        let outer = self.control.handler;
        self.control.cleanups.push(Cleanup::Evaluate(expr, outer));
        if !self.options.code.unwinding.exceptions || self.target.arch == Arch::Nvptx64 {
            return;
        }
        let (handler, pointer) = (self.new_block(), self.pointer_type());
        let exception = self.function.add_param(handler, pointer);
        let resumed = std::mem::replace(&mut self.block, handler);
        self.operand(expr);
        if let Some(outer) = outer {
            self.jump(outer, &[exception], resumed);
        } else {
            self.call_library(exceptions::RESUME, &[(exception, &Type::Pointer)], &Type::Void);
            self.end_block(Terminator::Unreachable, resumed);
        }
        self.control.handler = Some(handler);
    }

    /// Evaluates an expression so that the cleanups above `depth` cannot change its value.
    fn value_past_cleanups(&mut self, id: ExprId, depth: usize) -> Operand {
        match self.operand(id) {
            aggregate @ Operand::InMemory(_) if self.control.cleanups.len() > depth => {
                Operand::InMemory(self.copy_of(aggregate, &self.hir.exprs[id].ty))
            }
            operand => operand,
        }
    }

    fn run_cleanups(&mut self, depth: usize) {
        for index in (depth..self.control.cleanups.len()).rev() {
            match self.control.cleanups[index] {
                Cleanup::Evaluate(expr, outer) => {
                    let handler = std::mem::replace(&mut self.control.handler, outer);
                    self.operand(expr);
                    self.control.handler = handler;
                }
                Cleanup::RestoreStack(saved) => {
                    let stack = self.load_value(saved, self.pointer_type());
                    self.effect(Op::StackRestore, &[stack]);
                }
            }
        }
    }

    fn destination(&self, block: BlockId) -> Destination {
        Destination { block, depth: self.control.cleanups.len() }
    }

    fn exit_to(&mut self, destination: Destination) {
        self.run_cleanups(destination.depth);
        self.leave(Terminator::Jump(destination.block.into()));
    }

    fn label_block(&mut self, label: LabelId) -> BlockId {
        self.control.labels[label]
            .get_or_insert_with(|| Destination { block: self.function.add_block(), depth: 0 })
            .block
    }

    pub(super) fn goto(&mut self, label: LabelId) {
        let block = self.label_block(label);
        if !self.control.cleanups.is_empty() {
            self.control.gotos.push(PendingGoto { from: self.block, cleanups: self.control.cleanups.clone(), label });
        }
        self.leave(Terminator::Jump(block.into()));
    }

    /// The address of a label is that of a block which only the dispatch reaches, so that it never needs parameters.
    pub(super) fn address_taken(&mut self, label: LabelId) -> ir::LabelId {
        if let Some(taken) = self.control.taken_labels[label] {
            return taken;
        }
        let landing = self.new_block();
        self.function.blocks[landing].terminator = Terminator::Jump(self.label_block(label).into());
        *self.control.taken_labels[label].insert(self.function.address_taken.push(landing))
    }

    /// Completes the jumps that needed every label to be known.
    pub(super) fn finish_jumps(&mut self) {
        for PendingGoto { from, cleanups, label } in std::mem::take(&mut self.control.gotos) {
            (self.block, self.control.cleanups) = (from, cleanups);
            self.exit_to(self.control.labels[label].expect("`goto` made the label's block"));
        }
        if let Some(dispatch) = self.control.dispatch {
            let address = self.function.add_param(dispatch, self.pointer_type());
            let edges: Vec<Edge> = self.function.address_taken.iter().map(|&block| block.into()).collect();
            if !edges.is_empty() {
                self.function.blocks[dispatch].terminator = Terminator::IndirectJump { address, edges };
            }
        }
    }

    /// A breakpoint on the function needs an instruction after the prologue that runs only once.
    fn enter_repeatable(&mut self, block: BlockId) {
        if self.block == ir::Function::ENTRY && crate::opt::is_for_debugging(self.options) {
            let entry = &mut self.function.blocks[self.block];
            (entry.exit, entry.keeps_jump) = (self.function.origin, true);
        }
        self.fall_into(block);
    }

    /// An `if` with all its `else if`s.
    fn if_chain(&mut self, first: StmtId) {
        let join = self.new_block();
        let mut rest = Some(first);
        while let Some(&Stmt::If { condition, then, otherwise }) = rest.map(|id| &self.hir.stmts[id]) {
            let if_true = self.new_block();
            let if_false = if otherwise.is_some() { self.new_block() } else { join };
            self.condition(condition, [if_true, if_false], None, if_true);
            self.statement(then);
            self.jump(join, &[], if_false);
            rest = otherwise;
        }
        if let Some(otherwise) = rest {
            self.statement(otherwise);
            self.fall_into(join);
        }
    }

    fn looping(&mut self, looping: &hir::Loop) {
        let [header, latch, exit] = [(); 3].map(|()| self.new_block());
        self.function.blocks[header].unroll = looping.hints.unroll.map(|unroll| match unroll {
            hir::Unroll::Never => ir::Unroll::Times(1),
            hir::Unroll::Full => ir::Unroll::Full,
            hir::Unroll::By(count) => ir::Unroll::Times(count),
        });
        self.enter_repeatable(header);
        self.control.breaks.push(self.destination(exit));
        self.control.continues.push(self.destination(latch));
        if let Some(condition) = looping.condition.filter(|_| looping.tests_first) {
            let body = self.new_block();
            self.condition(condition, [body, exit], None, body);
        }
        self.statement(looping.body);
        self.fall_into(latch);
        if let Some(step) = looping.step {
            self.operand(step);
        }
        match looping.condition.filter(|_| !looping.tests_first) {
            Some(condition) => self.condition(condition, [header, exit], None, exit),
            None => self.jump(header, &[], exit),
        }
        self.control.breaks.pop();
        self.control.continues.pop();
    }

    fn switch(&mut self, switch: &hir::Switch) {
        let value = self.value(switch.value);
        let mask = self.ty(value).lane().mask();
        let exit = self.new_block();
        let mut edges = vec![Edge::from(switch.default.map_or(exit, |label| self.label_block(label)))];
        if let Some(bits) = self.function.as_bits(value) {
            let holds =
                |case: &&hir::Case| bits.wrapping_sub(case.low) & mask <= case.high.wrapping_sub(case.low) & mask;
            let target = switch.cases.iter().find(holds).map_or(edges[0].target, |case| self.label_block(case.label));
            self.leave(Terminator::Jump(target.into()));
            return self.switch_body(switch.body, exit);
        }
        let mut cases = Vec::with_capacity(switch.cases.len());
        for &hir::Case { low, high, label } in &switch.cases {
            let (target, span) = (self.label_block(label), high.wrapping_sub(low) & mask);
            if span < LONGEST_LISTED_RANGE {
                cases.extend((0..=span).map(|step| (low.wrapping_add(step) & mask, edges.len() as u32)));
                edges.push(target.into());
            } else {
                let offset = self.binary_with(BinaryOp::Sub, value, low as i128);
                let is_inside = self.compare_with(IntCondition::ULe, offset, span as i128);
                let outside = self.new_block();
                self.branch(is_inside, [target, outside], outside);
            }
        }
        self.leave(Terminator::Switch { value, cases, edges });
        self.switch_body(switch.body, exit);
    }

    fn switch_body(&mut self, body: StmtId, exit: BlockId) {
        self.control.breaks.push(self.destination(exit));
        self.statement(body);
        self.control.breaks.pop();
        self.fall_into(exit);
    }
}
