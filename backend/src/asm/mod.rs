//! Inline assembly for the three CPUs.
//!
//! Selection turns constraints into operands. After allocation the operands are written into the template, and that
//! text goes to the listing unchanged. For the object file it is assembled by matching the form tables' templates; if
//! any of it is beyond them, the whole module is left to the system's assembler.

mod constraints;
mod expression;
mod instruction;
mod registers;
mod statements;
mod template;

pub(crate) use self::constraints::{convert_across_banks, select};
use self::statements::{Program, Statement};
use crate::CodegenError;
use crate::code::{CodeBuffer, Label, Referent};
use crate::emit::Code;
use crate::forms::FormSet;
use crate::mir::{AsmId, FormId, Operand, Operands};

impl FormSet {
    /// The form and operands that spell one instruction without labels or symbols.
    pub fn parse(&self, text: &str) -> Option<(FormId, Operands)> {
        let scope = expression::Scope::default();
        instruction::parse(self, text.trim(), &scope, 0).filter(|_| scope.symbols.borrow().is_empty())
    }
}

/// Prints and encodes one statement whose operands have been allocated.
pub(crate) fn write(
    forms: &FormSet,
    id: AsmId,
    operands: &[Operand],
    code: &Code,
    buffer: &mut CodeBuffer,
) -> Result<(), CodegenError> {
    let filled = template::fill(forms, id, operands, &code.function, buffer.function())?;
    if filled.text.trim_ascii().is_empty() {
        return Ok(());
    }
    if let Some(listing) = buffer.text() {
        listing.push(b'\t');
        listing.extend_from_slice(&filled.text);
        listing.push(b'\n');
    }
    match Program::parse(forms, &filled) {
        Ok(program) => buffer.unlisted(|buffer| encode(forms, &program, buffer)),
        Err(line) => {
            // Only the reach of nearby branches depends on this guess: an instruction has at least four characters.
            buffer.put_unassembled(line, 4 * filled.text.len().div_ceil(4) as u32);
            Ok(())
        }
    }
}

fn encode(forms: &FormSet, program: &Program, buffer: &mut CodeBuffer) -> Result<(), CodegenError> {
    let labels: Vec<Label> = program.scope.labels.iter().map(|_| buffer.new_label()).collect();
    let resolve = |operand, _: &mut CodeBuffer| match operand {
        Operand::Label(label) => (Referent::Label(labels[label as usize]), 0),
        Operand::Symbol { symbol, addend } => {
            (Referent::Symbol(program.scope.symbols.borrow()[symbol.index()]), addend)
        }
        _ => panic!("{operand:?} is not a symbol of inline assembly"),
    };
    for statement in &program.statements {
        match statement {
            Statement::Label(label) => buffer.bind(labels[*label]),
            Statement::Instruction(form, operands) => forms.encode(*form, operands, &resolve, buffer)?,
            Statement::Word(word) => buffer.put_u32(*word),
            Statement::Data { value, bytes } => buffer.put_data(*value as u64, *bytes),
            Statement::Align(alignment) => buffer.align(*alignment),
        }
    }
    Ok(())
}
