//! Runs a C++ `constexpr` function on constant arguments. It follows scalar variables, control flow and calls of other
//! such functions; anything else makes the call not a constant.

use index_vec::{IndexVec, index_vec};

use super::{arithmetic, compare, convert, integer, is_zero, negate};
use crate::hir::{Call, ExprId, ExprKind, Function, LocalId, Part, Place, Scalar, Stmt, StmtId, Switch, Type, UnaryOp};
use crate::sema::{Binding, Checker, Key};
use crate::with_stack_room;

/// clang's default limits.
const MOST_STEPS: u32 = 1 << 20;
const DEEPEST_CALL: u32 = 512;

/// How a statement ends.
#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Next,
    Break,
    Continue,
    Return(u128),
}

struct Frame<'f, 'a> {
    checker: &'f Checker<'a>,
    function: &'f Function,
    locals: IndexVec<LocalId, Option<u128>>,
    /// The old value and the operand of the update in progress.
    update: [u128; 2],
    steps: &'f mut u32,
    depth: u32,
}

impl Checker<'_> {
    pub(super) fn call_constant(&self, call: &Call) -> Option<u128> {
        let ExprKind::SymbolAddress(callee) = self.body.exprs[call.callee].kind else { return None };
        if !self.is_cxx() {
            return None;
        }
        let arguments = call.arguments.iter().map(|&argument| self.bits(argument)).collect::<Option<_>>()?;
        self.interpret(callee.name, arguments, &mut 0, 0)
    }

    fn interpret(&self, callee: crate::Name, arguments: Vec<u128>, steps: &mut u32, depth: u32) -> Option<u128> {
        let Some(Binding::Body(function)) = self.lookup(Key::Body(callee)).filter(|_| depth < DEEPEST_CALL) else {
            return None;
        };
        let mut locals = index_vec![None; function.locals.len()];
        function.parameters.iter().zip(arguments).for_each(|(&parameter, value)| locals[parameter] = Some(value));
        let mut frame = Frame { checker: self, function: &function, locals, update: [0; 2], steps, depth };
        if let Outcome::Return(value) = frame.statement(function.body)? { Some(value) } else { None }
    }
}

impl Frame<'_, '_> {
    fn statement(&mut self, id: StmtId) -> Option<Outcome> {
        *self.steps = Some(*self.steps + 1).filter(|&steps| steps < MOST_STEPS)?;
        Some(match &self.function.stmts[id] {
            Stmt::Expr(expr) => self.value(*expr).map(|_| Outcome::Next)?,
            Stmt::Block(list) | Stmt::Sequence(list) => self.statements(list)?,
            Stmt::If { condition, then, otherwise } => {
                match if self.truth(*condition)? { Some(*then) } else { *otherwise } {
                    Some(branch) => self.statement(branch)?,
                    None => Outcome::Next,
                }
            }
            Stmt::Loop(repeated) => {
                let mut tests = repeated.tests_first;
                while repeated.condition.filter(|_| tests).map_or(Some(true), |condition| self.truth(condition))? {
                    match self.statement(repeated.body)? {
                        Outcome::Break => break,
                        result @ Outcome::Return(_) => return Some(result),
                        Outcome::Next | Outcome::Continue => repeated.step.map_or(Some(0), |step| self.value(step))?,
                    };
                    tests = true;
                }
                Outcome::Next
            }
            Stmt::Switch(switch) => {
                Some(self.switch(switch)?).filter(|&outcome| outcome != Outcome::Break).unwrap_or(Outcome::Next)
            }
            Stmt::Label(_) => Outcome::Next,
            Stmt::Break => Outcome::Break,
            Stmt::Continue => Outcome::Continue,
            Stmt::Return(value) => Outcome::Return(self.value((*value)?)?),
            _ => return None,
        })
    }

    fn statements(&mut self, list: &[StmtId]) -> Option<Outcome> {
        list.iter()
            .map(|&next| self.statement(next))
            .find(|&outcome| outcome != Some(Outcome::Next))
            .unwrap_or(Some(Outcome::Next))
    }

    /// Finds single cases among the statements of the switch's own block.
    fn switch(&mut self, switch: &Switch) -> Option<Outcome> {
        let (value, stmts) = (self.value(switch.value)?, &self.function.stmts);
        let (Stmt::Block(list), true) = (&stmts[switch.body], switch.cases.iter().all(|case| case.low == case.high))
        else {
            return None;
        };
        let Some(label) = switch.cases.iter().find(|case| case.low == value).map(|case| case.label).or(switch.default)
        else {
            return Some(Outcome::Next);
        };
        let is_target = |&id: &StmtId| stmts[id] == Stmt::Label(label);
        let start = list
            .iter()
            .position(|&id| matches!(&stmts[id], Stmt::Sequence(labeled) if labeled.iter().any(is_target)))?;
        self.statements(&list[start..])
    }

    fn element(&self, id: ExprId) -> Option<Scalar> {
        let ty = &self.function.exprs[id].ty;
        self.checker.element(ty).filter(|_| matches!(ty, Type::Bool | Type::Int(_) | Type::Float(_)))
    }

    fn truth(&mut self, id: ExprId) -> Option<bool> {
        Some(!is_zero(self.element(id)?, self.value(id)?))
    }

    fn variable(&mut self, place: Place) -> Option<&mut Option<u128>> {
        match self.function.exprs[place.address].kind {
            ExprKind::LocalAddress(local)
                if place.part == Part::Whole && !matches!(self.function.locals[local].ty, Type::Aggregate(_)) =>
            {
                Some(&mut self.locals[local])
            }
            _ => None,
        }
    }

    fn value(&mut self, id: ExprId) -> Option<u128> {
        with_stack_room(|| self.compute(id))
    }

    fn compute(&mut self, id: ExprId) -> Option<u128> {
        let node = &self.function.exprs[id];
        let element = self.element(id)?;
        Some(match node.kind {
            ExprKind::Constant(bits) => bits,
            ExprKind::Load(place) => (*self.variable(place)?)?,
            ExprKind::Store(place, value) => {
                let value = self.value(value)?;
                *self.variable(place)?.insert(value)
            }
            ExprKind::Update(ref update) => {
                let operand = update.operand.map_or(Some(0), |operand| self.value(operand))?;
                let old = (*self.variable(update.place)?)?;
                self.update = [old, operand];
                let new = self.value(update.compute)?;
                *self.variable(update.place)? = Some(new);
                if update.yields_old { old } else { new }
            }
            ExprKind::UpdateOld => self.update[0],
            ExprKind::UpdateOperand => self.update[1],
            ExprKind::Convert(operand) if node.ty == Type::Bool => self.truth(operand)?.into(),
            ExprKind::Convert(operand) => convert(self.value(operand)?, self.element(operand)?, element),
            ExprKind::Unary(UnaryOp::Negate, operand) => negate(element, self.value(operand)?),
            ExprKind::Unary(UnaryOp::Complement, operand) if let Scalar::Int(int) = element => {
                integer::wrap(!self.value(operand)?, int)
            }
            ExprKind::Binary(op, left, right) => arithmetic(op, element, self.value(left)?, self.value(right)?)?,
            ExprKind::Compare(op, left, right) => {
                compare(op, self.element(left)?, self.value(left)?, self.value(right)?).into()
            }
            ExprKind::Not(operand) => (!self.truth(operand)?).into(),
            ExprKind::And(left, right) => (self.truth(left)? && self.truth(right)?).into(),
            ExprKind::Or(left, right) => (self.truth(left)? || self.truth(right)?).into(),
            ExprKind::Conditional { condition, then, otherwise } => {
                let chosen = if self.truth(condition)? { then } else { otherwise };
                self.value(chosen)?
            }
            ExprKind::Comma(first, second) => self.value(first).and_then(|_| self.value(second))?,
            ExprKind::Builtin(builtin, ref arguments) => {
                let values = arguments.iter().map(|&argument| self.value(argument)).collect::<Option<Vec<_>>>()?;
                super::builtin(builtin, self.element(*arguments.last()?)?, element, &values)?
            }
            ExprKind::Call(ref call) if let ExprKind::SymbolAddress(callee) = self.function.exprs[call.callee].kind => {
                let arguments = call.arguments.iter().map(|&argument| self.value(argument)).collect::<Option<_>>()?;
                self.checker.interpret(callee.name, arguments, self.steps, self.depth + 1)?
            }
            _ => return None,
        })
    }
}
