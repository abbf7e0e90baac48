//! Encodes a function, with the words that it loads in islands among its instructions.
//!
//! An island goes where control cannot fall into it, or else behind a branch just before the oldest load would lose
//! its reach. Nothing of unknown size comes between a load and its literal, so their distance is known at once.

use vcc_lowering::ir::{Symbol, SymbolKind, TlsModel};

use super::forms::{self, FORMS};
use crate::CodegenError;
use crate::code::{CodeBuffer, FixupKind, Label, Referent};
use crate::emit::Code;
use crate::mir::{ConstantId, FormId, Inst, Kind, Opcode, Operand};

/// How far after `vldr` an island may end: the instruction's reach, less room for one more form and its literal.
const REACH: u32 = 1020 - 32;

#[derive(Clone, Copy, PartialEq)]
enum Literal {
    Number(ConstantId),
    /// The symbol's offset from the thread pointer, or the distance to its GOT entry from the program counter
    /// as read at the code offset `origin`.
    Symbol {
        symbol: Symbol,
        origin: u32,
    },
}

#[derive(Default)]
struct Island {
    literals: Vec<(Label, Literal)>,
    size: u32,
    /// The offset of the first load.
    opened: u32,
}

pub fn encode(code: &Code, buffer: &mut CodeBuffer) -> Result<(), CodegenError> {
    let mut island = Island::default();
    code.write(buffer, |inst, buffer| {
        let is_far =
            |island: &Island, buffer: &CodeBuffer, reach| buffer.offset() + island.size - island.opened > reach;
        // A jump table directly follows its dispatch, and may be longer than a load reaches.
        let starts_table = inst.opcode == Opcode::Form(forms::DISPATCH);
        if starts_table || is_far(&island, buffer, REACH) || has_unknown_size(inst, code) {
            island.jump_over(code, buffer)?;
        }
        match inst.opcode {
            Opcode::Form(form) if loads_literal(form) => island.load(form, inst, code, buffer)?,
            _ => FORMS.write(inst, code, buffer)?,
        }
        let is_dead_end = inst.kind == Kind::Exit || matches!(inst.opcode, Opcode::Form(forms::B | forms::BX));
        if is_dead_end && is_far(&island, buffer, REACH / 2) {
            island.place(code, buffer);
        }
        Ok(())
    })?;
    island.place(code, buffer);
    Ok(())
}

fn loads_literal(form: FormId) -> bool {
    matches!(
        form,
        forms::VLDR_S_LITERAL | forms::VLDR_D_LITERAL | forms::LDR_LITERAL | forms::GOT_ADDRESS | forms::GOT_ENTRY
    )
}

fn has_unknown_size(inst: &Inst, code: &Code) -> bool {
    matches!(inst.opcode, Opcode::InlineAsm(asm) if !code.function.inline_asm[asm].source.template.is_empty())
}

impl Island {
    fn load(&mut self, form: FormId, inst: &Inst, code: &Code, buffer: &mut CodeBuffer) -> Result<(), CodegenError> {
        let (literal, size) = match inst.operands[1] {
            Operand::Constant(constant) => (Literal::Number(constant), code.function.constants[constant].bytes.len()),
            Operand::Symbol { symbol, .. } => {
                (Literal::Symbol { symbol: code.function.symbols[symbol], origin: buffer.offset() + 12 }, 4)
            }
            operand => unreachable!("{operand:?} is no literal"),
        };
        if self.literals.is_empty() {
            self.opened = buffer.offset();
        }
        let known = self.literals.iter().find(|(_, known)| *known == literal).map(|&(label, _)| label);
        let label = known.unwrap_or_else(|| {
            let label = buffer.new_label();
            self.literals.push((label, literal));
            self.size += size as u32;
            label
        });
        FORMS.write_form(form, &inst.operands, &|_, _| (Referent::Label(label), 0), buffer)
    }

    fn jump_over(&mut self, code: &Code, buffer: &mut CodeBuffer) -> Result<(), CodegenError> {
        if !self.literals.is_empty() {
            let beyond = buffer.new_label();
            FORMS.write_form(forms::B, &[Operand::None], &|_, _| (Referent::Label(beyond), 0), buffer)?;
            self.place(code, buffer);
            buffer.bind(beyond);
        }
        Ok(())
    }

    fn place(&mut self, code: &Code, buffer: &mut CodeBuffer) {
        if self.literals.is_empty() {
            return;
        }
        buffer.mark_data(std::mem::take(&mut self.size));
        for (label, literal) in self.literals.drain(..) {
            buffer.bind(label);
            match literal {
                Literal::Number(constant) => buffer.put_words(&code.function.constants[constant].bytes),
                Literal::Symbol { symbol, origin } => {
                    let distance = i64::from(buffer.offset()) - i64::from(origin);
                    let (kind, addend) = match symbol.kind {
                        SymbolKind::ThreadLocal(TlsModel::LocalExec) => (FixupKind::ArmTlsLocalExec, 0),
                        SymbolKind::ThreadLocal(TlsModel::InitialExec) => (FixupKind::ArmTlsInitialExec, distance),
                        SymbolKind::ThreadLocal(_) => (FixupKind::ArmTlsGeneralDynamic, distance),
                        _ => (FixupKind::ArmGot, distance),
                    };
                    buffer.print(format_args!("\t.long\t"));
                    buffer.print_referent(kind, Referent::Symbol(symbol), addend);
                    buffer.print(format_args!("\n"));
                    buffer.fixup(kind, Referent::Symbol(symbol), addend);
                    buffer.put_u32(0);
                }
            }
        }
    }
}
