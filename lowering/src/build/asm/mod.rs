//! Inline assembly: operands become the inputs and outputs of one instruction, and the template is split at them.
//!
//! Back ends see neither flag outputs nor `asm goto`. Both become a register output that a few added instructions set.

mod staged;

use std::sync::Arc;

use vcc_frontend::hir::{self, AsmValue, Type};
use vcc_frontend::target::Arch;

use self::staged::Staged;
use super::memory::Location;
use super::{Builder, Operand};
use crate::ir::{self, AsmConstraint, AsmInput, AsmOutput, AsmPiece, InlineAsm, Op, Terminator, ValueId, Values};
use crate::representation::{is_one_value, is_signed};

/// An instruction being put together.
struct Statement<'a> {
    asm: InlineAsm,
    arguments: Values,
    result_types: Vec<ir::Type>,
    /// Where each register output goes afterwards.
    destinations: Vec<(Location, &'a Type)>,
    /// What each `%n` stands for, without a modifier.
    operands: Vec<AsmPiece>,
    /// Instructions to run after the user's.
    epilogue: Vec<AsmPiece>,
    staged: Vec<Staged<'a>>,
}

impl Statement<'_> {
    fn input(&mut self, constraint: AsmConstraint, value: ValueId, is_address: bool) -> AsmPiece {
        self.asm.inputs.push(AsmInput { constraint, is_address });
        self.arguments.push(value);
        AsmPiece::Input(self.arguments.len() as u8 - 1, None)
    }

    fn output(&mut self, constraint: AsmConstraint, ty: ir::Type, early_clobber: bool) -> u8 {
        self.asm.outputs.push(AsmOutput { constraint, early_clobber });
        self.result_types.push(ty);
        self.result_types.len() as u8 - 1
    }
}

fn text(text: impl Into<String>) -> AsmPiece {
    AsmPiece::Text(text.into().into_bytes())
}

/// The first alternative of a constraint, without its modifiers.
fn letters(constraint: &str) -> String {
    constraint.chars().take_while(|&letter| letter != ',').filter(|letter| !"=+&%*?! \t".contains(*letter)).collect()
}

fn is_memory_only(letters: &str, arch: Arch) -> bool {
    match arch {
        Arch::Arm | Arch::AArch64 if letters == "Q" => true,
        Arch::Arm | Arch::AArch64 if letters.starts_with('U') => {
            !letters.starts_with("Up") && !letters.starts_with("Uc")
        }
        _ => !letters.is_empty() && letters.chars().all(|letter| "moV<>".contains(letter)),
    }
}

/// The local label that the `index`th label of an `asm goto` is reached through; one more ends the statement.
fn goto_label(index: usize) -> [AsmPiece; 3] {
    [text(".Lasm_goto"), AsmPiece::UniqueNumber, text(format!("_{index}"))]
}

impl<'a> Builder<'a> {
    fn empty_asm(&mut self) -> InlineAsm {
        self.asm_count += 1;
        InlineAsm {
            template: Vec::new(),
            outputs: Vec::new(),
            inputs: Vec::new(),
            clobbers: Vec::new(),
            clobbers_memory: true,
            volatile: true,
            origin: (self.hir.symbol.name, self.asm_count - 1),
        }
    }

    /// An instruction without operands that no memory access moves across.
    pub(super) fn volatile_asm(&mut self, instruction: &str) {
        let asm = InlineAsm { template: vec![text(instruction)], ..self.empty_asm() };
        self.asm_count -= 1;
        self.effect(Op::InlineAsm(Arc::new(asm)), &[]);
    }

    pub(super) fn inline_asm(&mut self, source: &'a hir::Asm) {
        if let Err(message) = self.try_inline_asm(source) {
            self.error.get_or_insert(message);
        }
    }

    fn try_inline_asm(&mut self, source: &'a hir::Asm) -> Result<(), String> {
        let clobbers = source.clobbers.iter().map(|name| name.to_string());
        let asm = InlineAsm {
            clobbers: clobbers.clone().filter(|name| name != "memory" && name != "cc").collect(),
            clobbers_memory: clobbers.into_iter().any(|name| name == "memory"),
            volatile: source.is_volatile || !source.labels.is_empty(),
            ..self.empty_asm()
        };
        let mut statement = Statement {
            asm,
            arguments: Values::new(),
            result_types: Vec::new(),
            destinations: Vec::new(),
            operands: Vec::new(),
            epilogue: Vec::new(),
            staged: Vec::new(),
        };
        if source.operands.len() + source.labels.len() > 30 {
            return Err("more than 30 operands in asm".into());
        }
        for operand in &source.operands {
            let is_staged = self.stage_asm_operand(&mut statement, source)?;
            let piece = if is_staged { text("") } else { self.asm_operand(&mut statement, operand)? };
            statement.operands.push(piece);
        }
        statement.asm.template = self.split_template(source, &statement)?;
        statement.asm.template.append(&mut statement.epilogue);
        self.surround_with_staging(&mut statement);
        if !source.labels.is_empty() {
            if !statement.staged.is_empty() {
                return Err("'asm goto' does not support operands on the x87 stack or in register pairs".into());
            }
            self.record_goto_choice(&mut statement, source.labels.len())?;
        }

        let Statement { asm, arguments, result_types, destinations, staged, .. } = statement;
        let inst = self.cursor().inst(Op::InlineAsm(Arc::new(asm)), &arguments, &result_types);
        let mut results = self.function.insts[inst].results();
        for ((location, ty), value) in destinations.into_iter().zip(&mut results) {
            let operand = if is_one_value(ty) {
                Operand::Value(self.reinterpret(value, self.value_type(ty), false))
            } else {
                let copy = self.copy_of(Operand::Value(value), ty);
                self.load(copy, ty)
            };
            self.write(location, operand, ty);
        }
        for Staged { copy, ty, destination, .. } in staged {
            if let Some(location) = destination {
                let operand = self.load(copy, ty);
                self.write(location, operand, ty);
            }
        }
        if let Some(choice) = results.next() {
            self.follow_goto_choice(choice, &source.labels);
        }
        Ok(())
    }

    fn asm_operand(&mut self, statement: &mut Statement<'a>, operand: &'a hir::AsmOperand) -> Result<AsmPiece, String> {
        let letters = letters(&operand.constraint);
        let is_output = operand.constraint.contains(['=', '+']);
        let is_memory = is_memory_only(&letters, self.target.arch);
        let constraint = match operand.register {
            Some(register) if !is_memory => AsmConstraint::Register(register.to_string()),
            _ => AsmConstraint::Letters(letters.clone()),
        };
        let (value, ty) = match &operand.value {
            AsmValue::Place(place, ty) if is_memory => {
                let address = self.place_address(place, ty);
                return Ok(statement.input(constraint, address.pointer, true));
            }
            AsmValue::Place(place, ty) => {
                let location = self.locate(place, ty);
                if is_output {
                    statement.destinations.push((location, ty));
                    return self.asm_output(statement, &operand.constraint, constraint, location, ty);
                }
                (self.read(location, ty), ty)
            }
            AsmValue::Value(id) => (self.operand(*id), &self.hir.exprs[*id].ty),
        };
        if is_memory {
            let address = self.in_memory(value, ty);
            return Ok(statement.input(constraint, address.pointer, true));
        }
        let value = self.register_value(value, ty)?;
        let Ok(tied) = letters.parse::<usize>() else { return Ok(statement.input(constraint, value, false)) };
        let Some(&AsmPiece::Output(output, _)) = statement.operands.get(tied) else {
            return Err(format!("invalid input constraint '{letters}' in asm"));
        };
        // Operands that share a register have one type, the wider of the two.
        let shared = &mut statement.result_types[usize::from(output)];
        let is_small = |ty: ir::Type| ty.fixed_size().is_some_and(|size| size <= 8);
        if self.ty(value).size() != shared.size() && !(is_small(self.ty(value)) && is_small(*shared)) {
            return Err("unsupported inline asm: an input's type does not match that of its output".into());
        }
        if self.ty(value).fixed_size() > shared.fixed_size() {
            *shared = self.ty(value);
        }
        let value = self.reinterpret(value, *shared, is_signed(ty));
        Ok(statement.input(AsmConstraint::Tied(output), value, false))
    }

    fn asm_operand_type(&self, operand: &'a hir::AsmOperand) -> &'a Type {
        match &operand.value {
            AsmValue::Place(_, ty) => ty,
            AsmValue::Value(id) => &self.hir.exprs[*id].ty,
        }
    }

    fn asm_output(
        &mut self,
        statement: &mut Statement,
        written: &str,
        constraint: AsmConstraint,
        location: Location,
        ty: &Type,
    ) -> Result<AsmPiece, String> {
        if let Some(condition) = written.strip_prefix("=@cc") {
            if !matches!(ty, Type::Bool | Type::Int(_) | Type::Pointer) {
                return Err(format!("the flag output '{written}' of an asm must be an integer"));
            }
            let (letter, register_type) =
                if self.target.arch == Arch::X86_64 { ("q", ir::Type::I8) } else { ("r", ir::Type::I32) };
            let output = statement.output(AsmConstraint::Letters(letter.into()), register_type, false);
            let register = |modifier| AsmPiece::Output(output, modifier);
            statement.epilogue.extend(match self.target.arch {
                Arch::X86_64 => vec![text(format!("\n\tset{condition} ")), register(Some('b'))],
                Arch::AArch64 => vec![text("\n\tcset "), register(Some('w')), text(format!(", {condition}"))],
                _ => return Err(format!("invalid output constraint '{written}' in asm")),
            });
            return Ok(register(None));
        }
        let output = statement.output(constraint, self.register_type(ty)?, written.contains('&'));
        if written.contains('+') {
            let old = self.read(location, ty);
            statement.input(AsmConstraint::Tied(output), self.register_value(old, ty)?, false);
        }
        Ok(AsmPiece::Output(output, None))
    }

    fn register_type(&self, ty: &Type) -> Result<ir::Type, String> {
        match self.size_of(ty) {
            _ if is_one_value(ty) => Ok(self.value_type(ty)),
            size @ (1 | 2 | 4 | 8) => Ok(ir::Type::int(size as u32 * 8)),
            size => Err(format!("an asm operand of {size} bytes does not fit a register")),
        }
    }

    fn register_value(&mut self, operand: Operand, ty: &Type) -> Result<ValueId, String> {
        let register_type = self.register_type(ty)?;
        if let Operand::Value(value) = operand {
            return Ok(value);
        }
        let address = self.in_memory(operand, ty);
        Ok(self.load_value(address, register_type))
    }

    /// Adds an output that tells how an `asm goto` ended: 0 by falling through, else the label's number from 1.
    fn record_goto_choice(&self, statement: &mut Statement, label_count: usize) -> Result<(), String> {
        let output = statement.output(AsmConstraint::Letters("r".into()), ir::Type::I32, false);
        let template = &mut statement.asm.template;
        for choice in 0..=label_count {
            if choice > 0 {
                template.push(text(if self.target.arch == Arch::X86_64 { "\n\tjmp " } else { "\n\tb " }));
                template.extend(goto_label(label_count));
                template.push(text("\n"));
                template.extend(goto_label(choice - 1));
                template.push(text(":"));
            }
            let register = |modifier| AsmPiece::Output(output, modifier);
            template.extend(match self.target.arch {
                Arch::X86_64 => vec![text(format!("\n\tmovl ${choice}, ")), register(None)],
                Arch::AArch64 => vec![text("\n\tmov "), register(Some('w')), text(format!(", #{choice}"))],
                Arch::Arm => vec![text("\n\tmov "), register(None), text(format!(", #{choice}"))],
                Arch::Nvptx64 => return Err("'asm goto' is not supported in device code".into()),
            });
        }
        template.push(text("\n"));
        template.extend(goto_label(label_count));
        template.push(text(":"));
        Ok(())
    }

    fn follow_goto_choice(&mut self, choice: ValueId, labels: &[hir::LabelId]) {
        let blocks: Vec<_> = (0..=labels.len()).map(|_| self.new_block()).collect();
        let cases = (1..=labels.len() as u32).map(|number| (number.into(), number)).collect();
        self.leave(Terminator::Switch {
            value: choice,
            cases,
            edges: blocks.iter().map(|&block| block.into()).collect(),
        });
        for (&block, &label) in blocks[1..].iter().zip(labels) {
            self.block = block;
            self.goto(label);
        }
        self.block = blocks[0];
    }

    /// Splits a template at its `%` references. On x86, `{att|intel}` keeps the first dialect, and `%z` is a size suffix.
    fn split_template(&self, source: &'a hir::Asm, statement: &Statement) -> Result<Vec<AsmPiece>, String> {
        let (operands, arch) = (&statement.operands, self.target.arch);
        let mut pieces = Vec::new();
        let push_byte = |pieces: &mut Vec<AsmPiece>, byte| match pieces.last_mut() {
            Some(AsmPiece::Text(text)) => text.push(byte),
            _ => pieces.push(AsmPiece::Text(vec![byte])),
        };
        let mut bytes = source.template.iter().copied().peekable();
        let mut in_dialects = false;
        while let Some(byte) = bytes.next() {
            match byte {
                b'{' if arch == Arch::X86_64 => in_dialects = true,
                b'}' if in_dialects => in_dialects = false,
                b'|' if in_dialects => while bytes.next_if(|&byte| byte != b'}').is_some() {},
                b'%' if let Some(escaped) = bytes.next_if(|byte| b"%{|}".contains(byte)) => {
                    push_byte(&mut pieces, escaped)
                }
                b'%' if bytes.next_if_eq(&b'=').is_some() => pieces.push(AsmPiece::UniqueNumber),
                b'%' => {
                    let modifier = bytes.next_if(u8::is_ascii_alphabetic).map(char::from);
                    let digits: String =
                        std::iter::from_fn(|| bytes.next_if(u8::is_ascii_digit)).map(char::from).collect();
                    let number: usize = digits.parse().map_err(|_| "invalid % escape in inline assembly string")?;
                    match operands.get(number) {
                        Some(_) if (arch, modifier) == (Arch::X86_64, Some('z')) => {
                            let suffix = [(1, b'b'), (2, b'w'), (4, b'l'), (8, b'q')]
                                .into_iter()
                                .find(|size| size.0 == self.size_of(self.asm_operand_type(&source.operands[number])));
                            push_byte(&mut pieces, suffix.ok_or("invalid operand size for '%z' in inline asm")?.1);
                        }
                        _ if let Some(staged) = statement.staged.iter().find(|staged| staged.number == number) => {
                            pieces.push(text(staged.place.name(modifier, self.target.big_endian)));
                        }
                        Some(&AsmPiece::Output(index, _)) => pieces.push(AsmPiece::Output(index, modifier)),
                        Some(&AsmPiece::Input(index, _)) => pieces.push(AsmPiece::Input(index, modifier)),
                        _ if number - operands.len() < source.labels.len() => {
                            pieces.extend(goto_label(number - operands.len()))
                        }
                        _ => return Err("invalid operand number in inline asm string".into()),
                    }
                }
                _ => push_byte(&mut pieces, byte),
            }
        }
        Ok(pieces)
    }
}
