//! Writes a statement's operands into its template, as GCC's operand modifiers say.

use std::hash::BuildHasher;

use vcc_lowering::Name;
use vcc_lowering::ir::{AsmPiece, Symbol, Type};
use vcc_lowering::target::Arch;

use super::registers::name_in_series;
use crate::CodegenError;
use crate::code::write_symbol;
use crate::forms::FormSet;
use crate::mir::{AsmId, Bank, Function, Operand, Reg, RegClass};

pub(super) struct Filled {
    pub text: Vec<u8>,
    /// The symbols that operands put in the text.
    pub symbols: Vec<Symbol>,
    /// What `%=` became, if the template has it.
    pub unique_number: Option<String>,
}

/// `owner` is the function being emitted.
pub(super) fn fill(
    forms: &FormSet,
    id: AsmId,
    operands: &[Operand],
    function: &Function,
    owner: Name,
) -> Result<Filled, CodegenError> {
    let asm = &function.inline_asm[id];
    let mut writer = Writer { forms, function, symbols: Vec::new() };
    let (mut text, mut unique_number) = (Vec::new(), None);
    for piece in &asm.source.template {
        let (index, modifier, is_address) = match *piece {
            AsmPiece::Text(ref literal) => {
                text.extend_from_slice(literal);
                continue;
            }
            AsmPiece::UniqueNumber => {
                // Functions are compiled apart, so the name is all that can tell their statements apart.
                let number = || (rustc_hash::FxBuildHasher.hash_one((owner.as_bytes(), id.raw())) >> 2).to_string();
                text.extend_from_slice(unique_number.get_or_insert_with(number).as_bytes());
                continue;
            }
            AsmPiece::Output(index, modifier) => (usize::from(index), modifier, false),
            AsmPiece::Input(index, modifier) => (
                asm.source.outputs.len() + usize::from(index),
                modifier,
                asm.source.inputs[usize::from(index)].is_address,
            ),
        };
        let (first, ty) = asm.operands[index];
        let operands = &operands[usize::from(first)..];
        let written =
            if is_address { writer.memory(operands, modifier) } else { writer.value(operands[0], ty, modifier) };
        let invalid =
            || CodegenError(format!("invalid operand in inline asm: '%{}{index}'", String::from_iter(modifier)));
        text.extend_from_slice(written.ok_or_else(invalid)?.as_bytes());
    }
    Ok(Filled { text, symbols: writer.symbols, unique_number })
}

struct Writer<'a> {
    forms: &'a FormSet,
    function: &'a Function,
    symbols: Vec<Symbol>,
}

impl Writer<'_> {
    /// A number or a symbol, plus `offset`.
    fn constant(&mut self, operand: Operand, offset: i64) -> Option<String> {
        match operand {
            Operand::Imm(number) => Some((number + offset).to_string()),
            Operand::Symbol { symbol, addend } => {
                let symbol = self.function.symbols[symbol];
                self.symbols.push(symbol);
                let mut name = Vec::new();
                write_symbol(&mut name, &[symbol.name.as_bytes()]);
                let name = String::from_utf8(name).ok()?;
                Some(if addend + offset == 0 { name } else { format!("{name}{:+}", addend + offset) })
            }
            _ => None,
        }
    }

    fn memory(&mut self, operands: &[Operand], modifier: Option<char>) -> Option<String> {
        if self.forms.arch != Arch::X86_64 {
            let base = self.value(operands[0], Type::I64, None)?;
            return Some(if modifier == Some('m') { base } else { format!("[{base}]") });
        }
        let displacement = self.constant(operands[3], if modifier == Some('H') { 8 } else { 0 })?;
        let [base, index] = [0, 1].map(|part| self.value(operands[part], Type::I64, None));
        Some(match (base, index) {
            (base, Some(index)) => {
                format!("{displacement}({},{index},{})", base.unwrap_or_default(), operands[2].imm())
            }
            (Some(base), None) if displacement == "0" => format!("({base})"),
            (Some(base), None) => format!("{displacement}({base})"),
            (None, None) if matches!(operands[3], Operand::Imm(_)) || modifier == Some('P') => displacement,
            (None, None) => format!("{displacement}(%rip)"),
        })
    }

    fn value(&mut self, operand: Operand, ty: Type, modifier: Option<char>) -> Option<String> {
        let arch = self.forms.arch;
        match (operand, arch, modifier) {
            (Operand::Reg(reg), Arch::X86_64, _) => self.x86_register(reg, ty, modifier),
            (Operand::Reg(reg), Arch::AArch64, _) => a64_register(reg, ty, modifier),
            (Operand::Reg(reg), ..) => self.a32_register(reg, modifier),
            (Operand::Imm(number), _, Some('n')) => Some(number.wrapping_neg().to_string()),
            (Operand::Imm(0), Arch::AArch64, Some(size @ ('w' | 'x'))) => Some(format!("{size}zr")),
            (Operand::Imm(number), Arch::Arm, Some('B')) => Some((!number).to_string()),
            (Operand::Imm(number), Arch::Arm, Some('L')) => Some((number & 0xFFFF).to_string()),
            (Operand::Symbol { .. }, Arch::X86_64, Some('a')) => Some(format!("{}(%rip)", self.constant(operand, 0)?)),
            (_, _, Some('c' | 'a'))
            | (_, Arch::X86_64, Some('P' | 'p'))
            | (_, Arch::AArch64, _)
            | (Operand::Symbol { .. }, Arch::Arm, _) => self.constant(operand, 0),
            _ => Some(format!("{}{}", if arch == Arch::Arm { '#' } else { '$' }, self.constant(operand, 0)?)),
        }
    }

    fn x86_register(&self, reg: Reg, ty: Type, modifier: Option<char>) -> Option<String> {
        let series = match (reg.class.bank(), modifier, ty.fixed_size()?) {
            (Bank::General, Some('h'), _) => {
                return ["%ah", "%ch", "%dh", "%bh"].get(usize::from(reg.number)).map(|&name| name.into());
            }
            (Bank::General, Some('b'), _) | (Bank::General, None, 1) => "%al",
            (Bank::General, Some('w'), _) | (Bank::General, None, 2) => "%ax",
            (Bank::General, Some('k'), _) | (Bank::General, None, 4) => "%eax",
            (Bank::General, Some('q' | 'a' | 'A' | 'V' | 'P') | None, _) => "%rax",
            (Bank::Vector, Some('t'), _) | (Bank::Vector, None, 32) => "%ymm0",
            (Bank::Vector, Some('x') | None, _) => "%xmm0",
            _ => return None,
        };
        let name = name_in_series(self.forms, series, reg.number)?;
        Some(match modifier {
            Some('a') => format!("({name})"),
            Some('A') => format!("*{name}"),
            Some('V') => name[1..].into(),
            _ => name.into(),
        })
    }

    fn a32_register(&self, Reg { class, number }: Reg, modifier: Option<char>) -> Option<String> {
        Some(match (class, modifier) {
            (RegClass::General, None) => name_in_series(self.forms, "r0", number)?.into(),
            (RegClass::General, Some('a')) => format!("[{}]", name_in_series(self.forms, "r0", number)?),
            (RegClass::Single, None) => format!("s{number}"),
            (RegClass::Single, Some('y')) => format!("d{}[{}]", number / 2, number % 2),
            (RegClass::Double, None | Some('P')) => format!("d{number}"),
            (RegClass::Quad, None | Some('q')) => format!("q{number}"),
            (RegClass::Quad, Some(half @ ('e' | 'f'))) => format!("d{}", 2 * number + u8::from(half == 'f')),
            _ => return None,
        })
    }
}

fn a64_register(Reg { class, number }: Reg, ty: Type, modifier: Option<char>) -> Option<String> {
    Some(match (class.bank(), modifier) {
        (Bank::General, None) => format!("x{number}"),
        (Bank::General, Some('a')) => format!("[x{number}]"),
        (Bank::General, Some(size @ ('w' | 'x')))
        | (Bank::Vector, Some(size @ ('b' | 'h' | 's' | 'd' | 'q' | 'z'))) => format!("{size}{number}"),
        (Bank::Vector, None) if class.is_scalable() => format!("z{number}"),
        (Bank::Vector, None) => format!("v{number}"),
        (Bank::Predicate, None) if ty == Type::Counter => format!("pn{number}"),
        (Bank::Predicate, None) => format!("p{number}"),
        _ => return None,
    })
}
