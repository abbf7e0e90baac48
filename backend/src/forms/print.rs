//! Prints a form by filling in its template.

use super::encode_x86::Address;
use super::records::PLACEHOLDER;
use super::{FormSet, OperandTag, Resolver};
use crate::code::CodeBuffer;
use crate::mir::{FormId, Operand};

impl FormSet {
    /// Appends the instruction's lines to the listing, if there is one.
    pub fn print(&self, form: FormId, operands: &[Operand], resolve: Resolver, buffer: &mut CodeBuffer) {
        let mut template = self.template(form);
        buffer.print(format_args!("\t"));
        while let Some(out) = buffer.text() {
            match *template {
                [] => return out.push(b'\n'),
                [PLACEHOLDER, index, low, high, ref rest @ ..] => {
                    let tag = self.operands(form).get(index.into()).tag;
                    self.print_operand(
                        tag,
                        u16::from_le_bytes([low, high]),
                        &operands[index.into()..],
                        resolve,
                        buffer,
                    );
                    template = rest;
                }
                [byte, ref rest @ ..] => {
                    out.push(byte);
                    if byte == b'\n' {
                        out.push(b'\t');
                    }
                    template = rest;
                }
            }
        }
    }

    /// Prints the operand that `operands` starts with.
    fn print_operand(
        &self,
        tag: OperandTag,
        kind: u16,
        operands: &[Operand],
        resolve: Resolver,
        buffer: &mut CodeBuffer,
    ) {
        let Some(out) = buffer.text() else { return };
        match tag {
            OperandTag::Register => {
                out.extend(self.register_kind(kind).name(operands[0].reg().number).unwrap_or("?").bytes())
            }
            OperandTag::Immediate => self.immediate_kind(kind).print(operands[0].imm(), out),
            OperandTag::Label | OperandTag::Symbol => {
                let (referent, offset) = resolve(operands[0], buffer);
                buffer.print_referent(self.fixups[usize::from(kind)], referent, offset);
            }
            OperandTag::Memory | OperandTag::AddressPart => Address::new(operands).print(resolve, buffer),
        }
    }

    /// The template, with a bare [`PLACEHOLDER`] for each operand.
    fn outline(&self, form: FormId) -> impl Iterator<Item = u8> {
        let mut template = self.template(form);
        std::iter::from_fn(move || {
            let (&byte, rest) = template.split_first()?;
            template = if byte == PLACEHOLDER { &rest[3..] } else { rest };
            Some(byte)
        })
    }

    /// The template with each operand as `…`, for messages.
    pub fn describe(&self, form: FormId) -> String {
        let shown = |byte| match byte {
            PLACEHOLDER => '…',
            b'\t' | b'\n' => ' ',
            _ => char::from(byte),
        };
        self.outline(form).map(shown).collect()
    }

    /// Whether the form is more than one instruction.
    pub fn is_sequence(&self, form: FormId) -> bool {
        self.outline(form).any(|byte| byte == b'\n')
    }
}
