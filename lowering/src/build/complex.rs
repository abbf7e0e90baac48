//! Complex arithmetic. The run-time library handles infinities and scaling (C17 annex G).

use vcc_frontend::hir::{self, BinaryOp, FloatType, Scalar};
use vcc_frontend::target::Arch;

use super::{Builder, Operand};
use crate::ir::{Edge, FloatCondition, Terminator, ValueId, Values};
use crate::representation::{is_signed, lane_type};

impl Builder<'_> {
    /// A real operand has no imaginary part rather than a zero one, which keeps the signs of zeros.
    pub(super) fn complex_arithmetic(&mut self, op: BinaryOp, operands: [Operand; 2], part: Scalar) -> Operand {
        let is_signed = is_signed(&part.into());
        let apply = |builder: &mut Self, op, left, right| builder.arithmetic(op, left, right, is_signed);
        let [(a, b), (c, d)] = operands.map(|operand| match operand {
            Operand::Complex(real, imaginary) => (real, Some(imaginary)),
            real => (real.value(), None),
        });
        let zero = self.bits(lane_type(part).into(), 0);
        let imaginary = match (op, b, d) {
            (BinaryOp::Multiply, Some(b), Some(d)) => return self.complex_product([a, b, c, d], part),
            (BinaryOp::Divide, b, Some(d)) => return self.complex_quotient([a, b.unwrap_or(zero), c, d], part),
            (_, Some(b), Some(d)) => apply(self, op, b, d),
            (BinaryOp::Multiply | BinaryOp::Divide, Some(b), None) => apply(self, op, b, c),
            (BinaryOp::Multiply, None, Some(d)) => apply(self, op, a, d),
            (BinaryOp::Subtract, None, Some(d)) => self.negate(d),
            (_, b, d) => b.or(d).unwrap_or(zero),
        };
        Operand::Complex(apply(self, op, a, c), imaginary)
    }

    /// `a * b op c * d`.
    fn combine_products(&mut self, op: BinaryOp, [a, b, c, d]: [ValueId; 4]) -> ValueId {
        let left = self.arithmetic(BinaryOp::Multiply, a, b, false);
        let right = self.arithmetic(BinaryOp::Multiply, c, d, false);
        self.arithmetic(op, left, right, false)
    }

    fn complex_product(&mut self, parts @ [a, b, c, d]: [ValueId; 4], part: Scalar) -> Operand {
        let real = self.combine_products(BinaryOp::Subtract, [a, c, b, d]);
        let imaginary = self.combine_products(BinaryOp::Add, [a, d, b, c]);
        let Some(float) = self.library_type(part) else { return Operand::Complex(real, imaginary) };

        let [careful, join] = [(); 2].map(|()| self.new_block());
        let condition = self.float_compare(FloatCondition::Unordered, real, imaginary);
        let edges = [careful.into(), Edge { target: join, args: Values::from_slice(&[real, imaginary]) }];
        self.end_block(Terminator::Branch { condition, edges, expected: Some(false) }, careful);
        let product = self.complex_library_call("mul", parts, float);
        self.jump(join, &product, join);
        let [real, imaginary] = [(); 2].map(|()| self.function.add_param(join, lane_type(part).into()));
        Operand::Complex(real, imaginary)
    }

    fn complex_quotient(&mut self, parts @ [a, b, c, d]: [ValueId; 4], part: Scalar) -> Operand {
        let [real, imaginary] = if let Some(float) = self.library_type(part) {
            self.complex_library_call("div", parts, float)
        } else {
            let norm = self.combine_products(BinaryOp::Add, [c, c, d, d]);
            let real = self.combine_products(BinaryOp::Add, [a, c, b, d]);
            let imaginary = self.combine_products(BinaryOp::Subtract, [b, c, a, d]);
            [real, imaginary].map(|it| self.arithmetic(BinaryOp::Divide, it, norm, is_signed(&part.into())))
        };
        Operand::Complex(real, imaginary)
    }

    /// The type in which the run-time library works on these parts, if it does.
    fn library_type(&self, part: Scalar) -> Option<FloatType> {
        match part {
            _ if self.target.arch == Arch::Nvptx64 => None,
            Scalar::Int(_) => None,
            Scalar::Float(FloatType::F16 | FloatType::BF16) => Some(FloatType::F32),
            Scalar::Float(float) => Some(float),
        }
    }

    fn complex_library_call(&mut self, operation: &str, parts: [ValueId; 4], float: FloatType) -> [ValueId; 2] {
        let mode = match float {
            FloatType::F64 => 'd',
            FloatType::F80 => 'x',
            FloatType::F128 => 't',
            _ => 's',
        };
        let (part_type, real) = (self.ty(parts[0]), hir::Type::Float(float));
        let arguments = parts.map(|part| (self.convert_value(part, self.value_type(&real), [false; 2]), &real));
        let result = hir::Type::Complex(Scalar::Float(float));
        let Operand::Complex(real, imaginary) =
            self.call_library(&format!("__{operation}{mode}c3"), &arguments, &result)
        else {
            panic!("a complex result has two parts")
        };
        [real, imaginary].map(|part| self.convert_value(part, part_type, [false; 2]))
    }
}
