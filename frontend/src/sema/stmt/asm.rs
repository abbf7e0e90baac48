//! GNU inline assembly: operands, and the names in templates and constraints. What a constraint letter means is the
//! back end's business.

use crate::Name;
use crate::hir::{self, AsmValue, ExprKind, Part};
use crate::sema::expr::Value;
use crate::sema::{Checker, Result};
use crate::source::Span;
use crate::syntax::{self, AsmOperand, AsmStatement};
use crate::target::Arch;

/// Whether every alternative of a constraint is a memory operand.
fn allows_only_memory(constraint: &str, arch: Arch) -> bool {
    let letters = constraint.trim_start_matches(['=', '+', '&', '%']);
    let is_arm = matches!(arch, Arch::Arm | Arch::AArch64);
    let is_memory = |letter| matches!(letter, 'm' | 'o' | 'V' | '<' | '>' | ',') || is_arm && letter == 'Q';
    !letters.is_empty() && letters.chars().all(is_memory) || arch == Arch::Arm && letters.starts_with('U')
}

/// The name in a clobber list. A number stands for one of the general registers, in GCC's order.
fn clobbered(arch: Arch, written: &[u8]) -> Name {
    const X86: [&str; 8] = ["rax", "rdx", "rcx", "rbx", "rsi", "rdi", "rbp", "rsp"];
    let written = String::from_utf8_lossy(written);
    match (arch, written.parse::<usize>()) {
        (Arch::X86_64, Ok(number @ ..8)) => Name::new(X86[number]),
        (Arch::AArch64, Ok(number @ ..31)) => Name::new(&format!("x{number}")),
        (Arch::Arm, Ok(number @ ..16)) => Name::new(&format!("r{number}")),
        _ => Name::new(&written),
    }
}

impl Checker<'_> {
    pub(super) fn asm_statement(&mut self, asm: &AsmStatement, span: Span) -> Result<hir::Asm> {
        let operand_names = asm.outputs.iter().chain(&asm.inputs).map(|operand| operand.name);
        let names: Vec<Option<Name>> =
            operand_names.chain(asm.labels.iter().copied().map(Some)).map(|name| Some(name?.name)).collect();
        let mut operands = Vec::with_capacity(names.len());
        for operand in &asm.outputs {
            operands.push(self.asm_output(operand)?);
        }
        for operand in &asm.inputs {
            operands.push(self.asm_input(operand, &names[..asm.outputs.len()])?);
        }
        let template = if asm.extended {
            let read_and_written = operands.iter().filter(|operand| operand.constraint.starts_with('+')).count();
            self.asm_template(&asm.template.bytes, &names, operands.len(), read_and_written, span)?
        } else {
            asm.template.bytes.split(|&byte| byte == b'%').collect::<Vec<_>>().join(&b"%%"[..])
        };
        let clobbers = asm.clobbers.iter().map(|clobber| clobbered(self.model.target.arch, &clobber.bytes)).collect();
        let labels = asm.labels.iter().map(|&label| self.jump_to(label, span)).collect();
        let is_volatile = asm.volatile || asm.outputs.is_empty() || !asm.labels.is_empty();
        Ok(hir::Asm { template, operands, clobbers, labels, is_volatile })
    }

    fn asm_output(&mut self, operand: &AsmOperand) -> Result<hir::AsmOperand> {
        let (constraint, span) = (String::from_utf8_lossy(&operand.constraint.bytes), operand.value.start());
        if !constraint.starts_with(['=', '+']) || constraint.len() < 2 {
            bail!(self, span, "invalid output constraint '{constraint}' in asm");
        }
        let value = self.expr(&operand.value)?;
        if !value.is_lvalue() || value.ty.is_function() || value.ty.is_const() {
            bail!(self, span, "invalid lvalue in asm output");
        }
        let register = self.named_register(&operand.value);
        Ok(hir::AsmOperand { constraint: constraint.into(), register, value: self.asm_place(value) })
    }

    fn asm_input(&mut self, operand: &AsmOperand, outputs: &[Option<Name>]) -> Result<hir::AsmOperand> {
        let (mut constraint, span) =
            (String::from_utf8_lossy(&operand.constraint.bytes).into_owned(), operand.value.start());
        let named = |name| outputs.iter().position(|output| output.is_some_and(|output| output.as_str() == name));
        if let Some(index) = constraint.strip_prefix('[').and_then(|rest| named(rest.strip_suffix(']')?)) {
            constraint = index.to_string();
        }
        let tied = constraint.trim_start_matches('%').parse::<usize>();
        if constraint.is_empty() || constraint.contains(['=', '+', '[']) || tied.is_ok_and(|to| to >= outputs.len()) {
            bail!(self, span, "invalid input constraint '{constraint}' in asm");
        }
        let value = self.expr(&operand.value)?;
        let value = if allows_only_memory(&constraint, self.model.target.arch) {
            if !value.is_lvalue() || value.place.is_some_and(|place| place.part != Part::Whole) {
                bail!(self, span, "invalid lvalue in asm input for constraint '{constraint}'");
            }
            self.asm_place(value)
        } else {
            let value = self.read(value)?;
            if value.ty.is_void() {
                bail!(self, span, "invalid type 'void' in asm input for constraint '{constraint}'");
            }
            let folded =
                self.integer_value(value).map(|bits| self.make(ExprKind::Constant(bits as u128), value.ty, span));
            AsmValue::Value(folded.unwrap_or(value).id)
        };
        Ok(hir::AsmOperand { constraint, register: self.named_register(&operand.value), value })
    }

    fn asm_place(&mut self, value: Value) -> AsmValue {
        AsmValue::Place(self.place(value), self.represent(value.ty))
    }

    fn named_register(&self, operand: &syntax::Expr) -> Option<Name> {
        self.named_variable(operand)?.register
    }

    /// Replaces `%[name]` by numbers, and checks those that are written as numbers. GCC counts each `+` operand twice
    /// when it numbers labels; the checked tree does not.
    fn asm_template(
        &mut self,
        mut text: &[u8],
        names: &[Option<Name>],
        operands: usize,
        hidden: usize,
        span: Span,
    ) -> Result<Vec<u8>> {
        let mut template = Vec::with_capacity(text.len());
        while let Some(percent) = memchr::memchr(b'%', text) {
            let kept = match text.get(percent + 1) {
                None => bail!(self, span, "invalid % escape in inline assembly string"),
                Some(b'[' | b'0'..=b'9') => percent + 1,
                Some(_) => percent + 2,
            };
            let is_operand = kept == percent + 1 || text[percent + 1].is_ascii_alphabetic();
            template.extend_from_slice(&text[..kept]);
            text = &text[kept..];
            if !is_operand {
                continue;
            }
            let digits = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
            let (index, length) = if let Some(rest) = text.strip_prefix(b"[") {
                let name = rest.split(|&byte| byte == b']').next().unwrap_or(rest);
                match names.iter().position(|known| known.is_some_and(|known| known.as_bytes() == name)) {
                    Some(index) if name.len() < rest.len() => (index, name.len() + 2),
                    _ => bail!(self, span, "unknown symbolic operand name in inline assembly string"),
                }
            } else {
                match String::from_utf8_lossy(&text[..digits]).parse::<usize>() {
                    Ok(index) if index < operands => (index, digits),
                    Ok(index) if (operands + hidden..names.len() + hidden).contains(&index) => (index - hidden, digits),
                    _ if digits == 0 => bail!(self, span, "invalid % escape in inline assembly string"),
                    _ => bail!(self, span, "invalid operand number in inline asm string"),
                }
            };
            template.extend_from_slice(index.to_string().as_bytes());
            text = &text[length..];
        }
        template.extend_from_slice(text);
        Ok(template)
    }
}
