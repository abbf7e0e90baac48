//! Instructions that the source names: CUDA's built-in functions and inline PTX.

use vcc_lowering::ir::{AsmConstraint, AsmPiece, CastOp, InlineAsm, Inst, Scalar, Type, ValueId};
use vcc_lowering::printf_buffer::FORMAT_ID_OPERATION;

use super::memory::Place;
use super::printer::{Printed, Printer, emit};
use super::spaces::Space;
use super::syntax::{Class, ascii};
use crate::CodegenError;

impl Printer<'_> {
    /// A target operation's name is its PTX opcode, or `sreg.` and a special register. The results come before the
    /// operands, and a pointer is an address: in global memory if the opcode says so, and else wherever it points.
    pub(super) fn target_operation(&mut self, inst: &Inst, name: &str) {
        let mut operands: Vec<String> = inst.results().map(|result| self.braced(result)).collect();
        if let Some(register) = name.strip_prefix("sreg.") {
            return emit!(self, "mov.u{} {}, %{register}", self.function.ty(inst.result()).lane().bits(), operands[0]);
        }
        if name == FORMAT_ID_OPERATION {
            let id = self.lane(inst.args[1], 0);
            return self.copy(Scalar::I32, &operands[0], &id);
        }
        let mut opcode = name.to_owned();
        for &argument in &inst.args {
            let operand = match self.spaces.of(argument) {
                // A pair of halves has no literal.
                _ if name.ends_with("16x2") && self.function.ty(argument) == Type::I32 => {
                    let pair = self.braced(argument);
                    self.in_register(Scalar::I32, pair)
                }
                _ if !self.function.ty(argument).lane().is_pointer() => self.braced(argument),
                Space::Global if name.contains(".global") => self.place(argument, false).operand(),
                space @ (Space::Global | Space::Shared) if !name.contains(".global") => {
                    opcode = name.replacen('.', &format!("{}.", space.suffix()), 1);
                    self.place(argument, false).operand()
                }
                _ => {
                    let generic = self.lanes(argument).remove(0);
                    let mut address = self.in_register(Scalar::Ptr64, generic);
                    if name.contains(".global") {
                        address = self.compute(Scalar::Ptr64, "cvta.to.global.u64", &[&address]);
                    }
                    Place::named(Space::Generic, address).operand()
                }
            };
            operands.push(operand);
        }
        emit!(self, "{}", format!("{opcode} {}", operands.join(", ")).trim_end());
    }

    /// A scalar, or the lanes of a vector in braces.
    fn braced(&mut self, value: ValueId) -> String {
        let (mut lanes, ty) = (self.lanes(value), self.function.ty(value));
        if !ty.is_vector() {
            return lanes.remove(0);
        }
        let registers: Vec<String> = lanes.into_iter().map(|lane| self.in_register(ty.lane(), lane)).collect();
        format!("{{{}}}", registers.join(", "))
    }

    pub(super) fn inline_asm(&mut self, inst: &Inst, asm: &InlineAsm) -> Printed {
        let mut outputs = Vec::new();
        for (output, result) in asm.outputs.iter().zip(inst.results()) {
            let scalar = self.constraint_type(&output.constraint, result)?;
            outputs.push((self.temporary(scalar), scalar));
        }
        let mut inputs = Vec::new();
        for (input, &value) in asm.inputs.iter().zip(&inst.args) {
            let (lanes, from) = (self.lanes(value), self.function.ty(value).lane());
            inputs.push(match &input.constraint {
                AsmConstraint::Letters(letters) if letters == "n" || letters == "i" => {
                    let needs_constant = || CodegenError::new(format!("the constraint '{letters}' needs a constant"));
                    self.function.as_signed(value).ok_or_else(needs_constant)?.to_string()
                }
                &AsmConstraint::Tied(output) => {
                    let (register, scalar) = &outputs[usize::from(output)];
                    let operand = self.resized(lanes, from, *scalar);
                    self.copy(*scalar, register, &operand);
                    register.clone()
                }
                constraint => {
                    let scalar = self.constraint_type(constraint, value)?;
                    let operand = self.resized(lanes, from, scalar);
                    self.in_register(scalar, operand)
                }
            });
        }
        let unique = self.new_label().replace("$L", "");
        self.text.push('\t');
        for piece in &asm.template {
            self.text += match *piece {
                AsmPiece::Text(ref text) => ascii(text)?,
                AsmPiece::Output(index, None) => &outputs[usize::from(index)].0,
                AsmPiece::Input(index, None) => &inputs[usize::from(index)],
                AsmPiece::UniqueNumber => &unique,
                _ => return Err(CodegenError::new("inline PTX has no operand modifiers")),
            };
        }
        self.text.push('\n');
        for ((register, scalar), result) in outputs.into_iter().zip(inst.results()) {
            let ty = self.function.ty(result);
            let lanes = if ty.is_vector() {
                self.regrouped(vec![register], scalar, ty.lane())
            } else {
                vec![self.resized(vec![register], scalar, ty.lane())]
            };
            self.define(result, lanes);
        }
        Ok(())
    }

    /// The type of register that a constraint asks for, which must be wide enough for the operand.
    fn constraint_type(&self, constraint: &AsmConstraint, operand: ValueId) -> Printed<Scalar> {
        let letters =
            if let AsmConstraint::Letters(letters) = constraint { letters.as_str() } else { "register variable" };
        let scalar = match letters {
            "h" => Scalar::I16,
            "r" => Scalar::I32,
            "l" => Scalar::I64,
            "f" => Scalar::F32,
            "d" => Scalar::F64,
            _ => {
                return Err(CodegenError::new(format!(
                    "invalid constraint '{letters}' in inline PTX; use h, r, l, f, d or n"
                )));
            }
        };
        let ty = self.function.ty(operand);
        let bits = ty.lane().bits() * ty.lane_count();
        if bits == scalar.bits() || bits < scalar.bits() && ty.is_scalar() && ty.lane().is_int() && scalar.is_int() {
            return Ok(scalar);
        }
        Err(CodegenError::new(format!(
            "a {bits}-bit operand does not fit the .{} register of '{letters}'",
            Class::of(scalar).ty()
        )))
    }

    /// The same bits as one scalar, or an integer at another width.
    fn resized(&mut self, mut lanes: Vec<String>, from: Scalar, to: Scalar) -> String {
        if lanes.len() as u32 * from.bits() == to.bits() {
            self.regrouped(lanes, from, to).remove(0)
        } else {
            self.cast(CastOp::ZExt, from, to, lanes.remove(0))
        }
    }
}
