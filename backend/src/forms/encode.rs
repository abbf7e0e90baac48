//! Turns a form and its operands into bytes, for both Arm instruction sets here and for x86-64 next door.

use vcc_lowering::target::Arch;

use super::records::{NONE, PieceTag};
use super::{FormSet, OperandRecord, OperandTag};
use crate::CodegenError;
use crate::code::{CodeBuffer, Referent};
use crate::emit::Code;
use crate::mir::{FormId, Inst, Opcode, Operand};

/// Says what a label, symbol or constant operand refers to, and the offset from that.
pub type Resolver<'a> = &'a dyn Fn(Operand, &mut CodeBuffer) -> (Referent, i64);

impl FormSet {
    /// Prints and encodes one of `code`'s forms or inline assembly statements.
    #[inline]
    pub fn write(&self, inst: &Inst, code: &Code, buffer: &mut CodeBuffer) -> Result<(), CodegenError> {
        match inst.opcode {
            Opcode::Form(form) => {
                self.write_form(form, &inst.operands, &|operand, buffer| code.referent(operand, buffer), buffer)
            }
            Opcode::InlineAsm(id) => crate::asm::write(self, id, &inst.operands, code, buffer),
            opcode => panic!("{opcode:?} was not expanded"),
        }
    }

    #[inline]
    pub fn write_form(
        &self,
        form: FormId,
        operands: &[Operand],
        resolve: Resolver,
        buffer: &mut CodeBuffer,
    ) -> Result<(), CodegenError> {
        if self.arch == Arch::X86_64
            && let Some(commuted) = self.commuted_for_short_vex(form, operands)
        {
            return self.write_form(form, &commuted, resolve, buffer);
        }
        if buffer.has_listing() {
            self.print(form, operands, resolve, buffer);
        }
        self.encode(form, operands, resolve, buffer)
    }

    /// Fails if an immediate is out of range.
    pub fn encode(
        &self,
        form: FormId,
        operands: &[Operand],
        resolve: Resolver,
        buffer: &mut CodeBuffer,
    ) -> Result<(), CodegenError> {
        if self.arch == Arch::X86_64 {
            return self.encode_x86(form, operands, resolve, buffer);
        }
        let mut fields = [0; 24];
        for (index, (record, operand)) in self.operands(form).iter().zip(operands).enumerate() {
            fields[index] = match (record.tag, *operand) {
                (OperandTag::Register, Operand::Reg(reg)) => {
                    i64::from(reg.number * self.register_kind(record.kind).scale)
                }
                (OperandTag::Immediate, Operand::Imm(value)) => self.immediate_field(form, record, value)?,
                (OperandTag::Register | OperandTag::Immediate, _) => {
                    panic!("{operand:?} is no operand for '{}'", self.describe(form))
                }
                _ => continue,
            };
        }
        self.encode_arm(form, operands, &fields, resolve, buffer);
        Ok(())
    }

    #[inline]
    pub(super) fn immediate_field(&self, form: FormId, record: OperandRecord, value: i64) -> Result<i64, CodegenError> {
        self.immediate_kind(record.kind).field(value).ok_or_else(|| self.out_of_range(form, value))
    }

    #[cold]
    fn out_of_range(&self, form: FormId, value: i64) -> CodegenError {
        CodegenError(format!("the immediate {value} is out of range for '{}'", self.describe(form)))
    }

    fn encode_arm(
        &self,
        form: FormId,
        operands: &[Operand],
        fields: &[i64],
        resolve: Resolver,
        buffer: &mut CodeBuffer,
    ) {
        let record = self.record(form);
        let term = |operand: u8, factor: i16| {
            if operand == NONE { 0 } else { fields[usize::from(operand)] * i64::from(factor) }
        };
        let mut word = None;
        for piece in self.arm_pieces.slice(record.bits, record.bits_count).iter() {
            match piece.tag {
                PieceTag::Word => word.replace(piece.constant).into_iter().for_each(|word| buffer.put_u32(word)),
                PieceTag::Field => {
                    let value = i64::from(piece.constant as i32)
                        + term(piece.first, piece.first_factor)
                        + term(piece.second, piece.second_factor);
                    let bits = (value >> piece.low & ((1 << piece.width) - 1)) as u32;
                    word = word.map(|word| word | bits << piece.position);
                }
                PieceTag::Fixup => {
                    let kind = self.fixups[piece.constant as usize];
                    let (referent, offset) = resolve(operands[usize::from(piece.first)], buffer);
                    buffer.fixup(kind, referent, offset - kind.distance_to_origin());
                }
            }
        }
        buffer.put_u32(word.expect("a pseudo-form is expanded before it is encoded"));
    }
}
