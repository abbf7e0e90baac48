//! Emits what a match selects, and forms in general.

use smallvec::SmallVec;
use vcc_lowering::ir::{self, CastOp, Constant, Definition, Op, Type, ValueId};

use super::matcher::{Everything, Root, Variables};
use super::{Input, Selector};
use crate::forms::records::{Argument, ArgumentTag, NONE, Placement, Step, StepTag};
use crate::forms::{Direction, OperandRecord, OperandTag, Property};
use crate::mir::{Bank, Constraint, FormId, Inst, Kind, Opcode, Operand, Operands, Reg, RegClass, Role, VReg, Virtual};

type Registers = SmallVec<[VReg; 4]>;

impl Selector<'_> {
    /// Emits a form with the given inputs, in the form's order, and returns its first result.
    pub fn emit(&mut self, form: FormId, inputs: &[Input]) -> VReg {
        self.emit_to(form, &[], inputs)[0]
    }

    /// Ends a hook with a form whose first result is the instruction's, and returns true.
    pub fn finish_with(&mut self, inst: &ir::Inst, form: FormId, inputs: &[Input]) -> bool {
        let result = self.register(inst.result());
        self.emit_to(form, &[result], inputs);
        true
    }

    /// Emits a form that defines `results`, and new registers for any further ones. Returns them all.
    pub fn emit_to(&mut self, form: FormId, results: &[VReg], inputs: &[Input]) -> Registers {
        let forms = self.matcher.forms;
        let records = forms.operands(form);
        let mut inputs = inputs.iter().copied();
        let mut next = || inputs.next().unwrap_or_else(|| panic!("too few inputs for '{}'", forms.describe(form)));
        let (mut operands, mut defined) = (Operands::new(), Registers::new());
        let (mut condition, mut tied) = (None, 0u32);
        for (index, record) in records.iter().enumerate() {
            if index < operands.len() {
                continue;
            } else if record.direction != Direction::Read {
                if record.placement == Placement::Tied {
                    tied |= 1 << record.argument;
                }
                let class = forms.register_kind(record.kind).class;
                let vreg = results.get(defined.len()).copied().unwrap_or_else(|| self.temporary(class));
                let role = if record.direction == Direction::Written { Role::Def } else { Role::EarlyDef };
                defined.push(vreg);
                operands.push(self.constrain(Virtual::new(vreg, role), record));
            } else {
                match (record.tag, next()) {
                    (OperandTag::Register, input) => {
                        operands.push(self.register_input(input, record, tied >> index & 1 != 0))
                    }
                    (OperandTag::Memory, Input::Value(address)) => {
                        self.address(address).into_iter().for_each(|part| operands.push(part))
                    }
                    (OperandTag::Memory, Input::Pool(value)) => {
                        operands.extend([Operand::None, Operand::None, Operand::Imm(1), self.pool(value)]);
                    }
                    (_, Input::Operand(operand)) => operands.push(operand),
                    (_, Input::Pool(value)) => operands.push(self.pool(value)),
                    (OperandTag::Immediate, Input::Value(value)) => {
                        condition = Some((index, value));
                        operands.push(Operand::None);
                    }
                    (_, Input::Value(value)) => operands.push(self.symbol(value)),
                }
            }
        }
        if let Some((index, value)) = condition {
            operands[index] = Operand::Imm(self.test(value));
        }

        let has = |property| forms.has(form, property);
        let kind = match () {
            () if has(Property::Cheap) && operands.iter().filter_map(|operand| operand.as_virtual()).count() == 1 => {
                Kind::Rematerializable
            }
            () if has(Property::Call) => Kind::Call,
            () if has(Property::Return) => Kind::Exit,
            () => Kind::Plain,
        };
        let opcode = if has(Property::Pseudo) { Opcode::Expand(form.0) } else { Opcode::Form(form) };
        self.push(Inst { opcode, kind, origin: self.origin, operands });
        defined
    }

    #[inline]
    fn register_input(&mut self, input: Input, record: OperandRecord, is_tied: bool) -> Operand {
        let kind = self.matcher.forms.register_kind(record.kind);
        let is_free = !is_tied && record.placement == Placement::Allowed;
        let operand = match input {
            Input::Operand(Operand::Virtual(operand)) => operand,
            Input::Operand(operand) => return operand,
            Input::Value(value) | Input::Pool(value) => match kind.zero {
                Some(zero) if is_free && record.argument == u32::MAX && self.ir.as_bits(value) == Some(0) => {
                    return Reg::new(kind.class, zero).into();
                }
                _ if !is_free && kind.class == RegClass::General => self.private_register(value).read(),
                _ => self.register(value).read(),
            },
        };
        self.constrain(operand, record)
    }

    #[inline]
    fn constrain(&self, operand: Virtual, record: OperandRecord) -> Operand {
        let class = self.matcher.forms.register_kind(record.kind).class;
        let constraint = match record.placement {
            Placement::Allowed => Constraint::allowing(record.argument),
            Placement::Fixed => Constraint::Fixed(record.argument as u8),
            Placement::Tied => Constraint::Tied(record.argument as u8),
            Placement::Follows => Constraint::Follows(record.argument as u8),
        };
        debug_assert_eq!(class.bank(), operand.class.bank(), "a form's operand is in its value's bank");
        let class = if class.width() == operand.class.width() { operand.class } else { class };
        Virtual { class, constraint, ..operand }.into()
    }

    /// The operand that names a constant address, label or line.
    pub fn symbol(&mut self, value: ValueId) -> Operand {
        match self.ir.as_constant(value) {
            Some(&Constant::Address(symbol, addend)) => self.mir.symbol_operand(symbol, addend),
            Some(&Constant::Label(label)) => Operand::BlockAddress(label),
            Some(&Constant::Line { function, index }) => Operand::Line { function, index },
            constant => panic!("{constant:?} is not a symbol"),
        }
    }

    /// Sets the flags from a `Bool`, and returns the condition that holds if it is true.
    pub fn test(&mut self, value: ValueId) -> i64 {
        let Definition::Result(id) = self.ir.values[value].definition else {
            panic!("a Bool comes from an instruction")
        };
        let inst = &self.ir.insts[id];
        self.tested = Some(id);
        let results = self.registers_of(inst.results().skip(1));
        let condition = self.select_root(Root::Inst(inst), &results);
        if condition.is_none() {
            self.refuse(inst);
        }
        condition.map_or(0, i64::from)
    }

    /// Selects an instruction by the tables.
    pub(super) fn select_inst(&mut self, inst: &ir::Inst) {
        if inst.results().any(|result| self.ir.ty(result) == Type::BOOL) {
            return self.refuse(inst);
        }
        let results = self.registers_of(inst.results());
        if self.select_root(Root::Inst(inst), &results).is_none() {
            if !self.is_renaming(inst) {
                return self.refuse(inst);
            }
            let from = self.register(inst.args[0]);
            self.copy(results[0], from);
        }
    }

    #[inline]
    fn registers_of(&mut self, results: impl Iterator<Item = ValueId>) -> Registers {
        let mut registers = Registers::new();
        results.for_each(|result| registers.push(self.result(result)));
        registers
    }

    fn is_renaming(&self, inst: &ir::Inst) -> bool {
        let Op::Cast(cast) = inst.op else { return false };
        let (from, to) = (inst.args[0], inst.result());
        let bank = self.class_of(from).bank();
        let keeps_lanes =
            !self.options.target.big_endian || self.ir.ty(from).lane().bits() == self.ir.ty(to).lane().bits();
        bank == self.class_of(to).bank()
            && ((cast == CastOp::Bitcast && keeps_lanes) || (cast == CastOp::Trunc && bank == Bank::General))
    }

    fn refuse(&mut self, inst: &ir::Inst) {
        let types = |values: &mut dyn Iterator<Item = ValueId>| {
            values.map(|value| format!("{:?}", self.ir.ty(value))).collect::<Vec<_>>().join(", ")
        };
        let (arguments, results) = (types(&mut inst.args.iter().copied()), types(&mut inst.results()));
        self.fail(format!("no instruction of this target computes {:?} from ({arguments}) to ({results})", inst.op));
    }

    /// Emits the best match, if there is one, and returns its condition.
    pub(super) fn select_root(&mut self, root: Root, results: &[VReg]) -> Option<u8> {
        let mut declined = SmallVec::<[usize; 4]>::new();
        let mut variables = [None; _];
        loop {
            let found = self.matcher.best(root, self, &declined, &mut variables);
            let index = found.or_else(|| self.matcher.best(root, &Everything(self.ir), &declined, &mut variables))?;
            let pattern = self.matcher.forms.patterns.get(index);
            let steps = self.matcher.forms.steps.slice(pattern.steps, pattern.step_count);
            if steps.iter().all(|step| self.step(step, root, results, &mut variables)) {
                return Some(pattern.condition);
            }
            declined.push(index);
        }
    }

    /// Returns false if a hook declines.
    fn step(&mut self, step: Step, root: Root, root_results: &[VReg], variables: &mut Variables) -> bool {
        let forms = self.matcher.forms;
        let results = if step.results == NONE { root_results } else { &[] };
        let arguments = forms.arguments.slice(step.arguments, step.argument_count);
        let mut inputs: SmallVec<[Input; 8]> = SmallVec::new();
        for (index, argument) in arguments.iter().enumerate() {
            let bound = variables.get(usize::from(argument.variable)).copied().flatten();
            inputs.push(match (argument.tag, bound) {
                (ArgumentTag::Variable, Some(Input::Value(value))) if self.ir.ty(value) != Type::BOOL => value.into(),
                _ => self.argument(argument, step, index, variables),
            });
        }
        let defined = match step.tag {
            StepTag::Hook => {
                return matches!(root, Root::Inst(inst) if forms.hooks[usize::from(step.subject)](self, inst));
            }
            StepTag::Form => self.emit_to(FormId(step.subject), results, &inputs),
            StepTag::Yield => {
                for (&to, &from) in results.iter().zip(&inputs) {
                    let from = self.virtual_input(from);
                    self.push(Inst::new(Opcode::Copy, [to.def().into(), from.into()]));
                }
                return true;
            }
            StepTag::Part | StepTag::Combine | StepTag::Undefined => {
                let class = forms.register_kind(step.subject).class;
                let to = results.first().copied().unwrap_or_else(|| self.temporary(class));
                self.rearrange(step.tag, class, to, &inputs);
                Registers::from_slice(&[to])
            }
        };
        if step.results != NONE {
            for (variable, vreg) in variables[usize::from(step.results)..].iter_mut().zip(defined) {
                *variable = Some(vreg.into());
            }
        }
        true
    }

    /// Emits `part`, `combine` or `undefined`.
    fn rearrange(&mut self, tag: StepTag, class: RegClass, to: VReg, inputs: &[Input]) {
        let mut inst = Inst::new(Opcode::Undefined, [to.def().into()]);
        if let (StepTag::Part, &[whole, Input::Operand(index)]) = (tag, inputs) {
            inst.opcode = Opcode::Copy;
            inst.operands.push(self.virtual_input(whole).view(class, index.imm() as u8).into());
        } else if tag == StepTag::Combine {
            inst.opcode = Opcode::Combine;
            for &part in inputs {
                let is_absent = part == Input::Operand(Operand::None);
                inst.operands.push(if is_absent { Operand::None } else { self.virtual_input(part).into() });
            }
        }
        self.push(inst);
    }

    fn virtual_input(&mut self, input: Input) -> Virtual {
        match input {
            Input::Value(value) => self.register(value).read(),
            Input::Operand(Operand::Virtual(operand)) => operand,
            _ => panic!("a rule uses {input:?} as a virtual register"),
        }
    }

    fn argument(&mut self, argument: Argument, step: Step, index: usize, variables: &mut Variables) -> Input {
        let forms = self.matcher.forms;
        let bound = variables.get(usize::from(argument.variable)).copied().flatten();
        match (argument.tag, bound) {
            (ArgumentTag::Register, _) => Reg::new(forms.register_kind(argument.value).class, argument.variable).into(),
            (ArgumentTag::Undefined, _) if step.tag != StepTag::Form => Operand::None.into(),
            (ArgumentTag::Undefined, _) => {
                let is_input = |record: &OperandRecord| {
                    record.direction == Direction::Read && record.tag != OperandTag::AddressPart
                };
                let record = forms.operands(FormId(step.subject)).iter().filter(is_input).nth(index);
                self.undefined(forms.register_kind(record.expect("a call has the form's inputs").kind).class).into()
            }
            (ArgumentTag::Linear, Some(Input::Operand(Operand::Imm(number)))) => {
                (forms.literals.get(argument.value.into()).wrapping_add(number.wrapping_mul(argument.factor.into())))
                    .into()
            }
            (ArgumentTag::Linear, _) => forms.literals.get(argument.value.into()).into(),
            // The first step that needs a condition tests it, and later ones find the flags still set.
            (_, Some(Input::Value(value))) if self.ir.ty(value) == Type::BOOL => {
                variables[usize::from(argument.variable)] = Some(self.test(value).into());
                self.argument(argument, step, index, variables)
            }
            (ArgumentTag::Opposite, Some(Input::Operand(Operand::Imm(condition)))) => (condition ^ 1).into(),
            (_, bound) => bound.expect("the tables bind each variable that they use"),
        }
    }
}
