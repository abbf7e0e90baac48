//! Expresses floating-point operations through wider types, integers and run-time calls.

use vcc_lowering::ir::{BinaryOp, CastOp, FloatCondition, IntCondition, Op, Scalar, Type, UnaryOp, ValueId, Values};
use vcc_lowering::opt::float_bits;
use vcc_lowering::target::Arch;

use super::rewriter::Legalizer;

fn is_half(ty: Type) -> bool {
    matches!(ty.lane(), Scalar::F16 | Scalar::Bf16)
}

/// The integer type that holds a float's bytes.
fn bits_type(ty: Type) -> Type {
    ty.with_lane(Scalar::int(8 * ty.lane().bytes()))
}

impl Legalizer<'_> {
    pub fn multiply_add(&mut self, args: &[ValueId]) -> ValueId {
        let ty = self.ty(args[0]);
        let sample = self.function.placeholder(if self.is_split(ty) { self.part_layout(ty).0 } else { ty });
        // On 32-bit ARM the fused instruction is the slower one, and clang does not contract.
        if self.target.arch != Arch::Arm && self.selects(Op::Fma, &[sample; 3], self.ty(sample)) {
            return self.value(Op::Fma, args, ty);
        }
        let product = self.binary(BinaryOp::FMul, args[0], args[1]);
        self.binary(BinaryOp::FAdd, product, args[2])
    }

    fn float(&mut self, ty: Type, number: f64) -> ValueId {
        self.function.bits(ty, float_bits(ty.lane(), number))
    }

    fn float_compare(&mut self, condition: FloatCondition, a: ValueId, b: ValueId) -> ValueId {
        self.value(Op::FloatCompare(condition), &[a, b], self.ty(a).comparison())
    }

    pub fn expand_float(&mut self, op: &Op, args: &[ValueId]) -> Option<ValueId> {
        let ty = self.ty(args[0]);
        match *op {
            Op::Unary(UnaryOp::FNeg | UnaryOp::FAbs) | Op::Binary(BinaryOp::CopySign) => {
                Some(self.change_sign(op, args))
            }
            _ if matches!(ty, Type::Scalable(_)) => None,
            Op::FloatCompare(condition) => self.expand_float_compare(condition, args[0], args[1]),
            _ if is_half(ty) => {
                // Twice the precision and two bits more make the second rounding harmless.
                let wider = ty.with_lane(if *op == Op::Fma { Scalar::F64 } else { Scalar::F32 });
                let args: Values = args.iter().map(|&arg| self.cast(CastOp::FExt, arg, wider)).collect();
                let result = self.value(op.clone(), &args, wider);
                Some(self.cast(CastOp::FTrunc, result, ty))
            }
            _ if ty.is_scalar() => self.compute_at_run_time(op, args),
            _ => None,
        }
    }

    fn change_sign(&mut self, op: &Op, args: &[ValueId]) -> ValueId {
        let ty = self.ty(args[0]);
        let sign = ty.lane().sign_bit();
        let bits = self.bitcast(args[0], bits_type(ty));
        let mut result = match op {
            Op::Unary(UnaryOp::FNeg) => self.with(BinaryOp::Xor, bits, sign),
            _ => self.with(BinaryOp::And, bits, sign - 1),
        };
        if let Some(&source) = args.get(1) {
            let source = self.bitcast(source, bits_type(ty));
            let sign = self.with(BinaryOp::And, source, sign);
            result = self.binary(BinaryOp::Or, result, sign);
        }
        self.bitcast(result, ty)
    }

    fn expand_float_compare(&mut self, condition: FloatCondition, a: ValueId, b: ValueId) -> Option<ValueId> {
        use FloatCondition::*;
        let ty = self.ty(a);
        for (is_negated, condition) in [(false, condition), (true, condition.negated())] {
            for (condition, args) in [(condition, [a, b]), (condition.swapped(), [b, a])] {
                if let Some(result) = self.emit_if_selected(Op::FloatCompare(condition), &args, &[ty.comparison()]) {
                    return Some(if is_negated { self.unary(UnaryOp::Not, result[0]) } else { result[0] });
                }
            }
        }
        if is_half(ty) && ty.is_scalar() {
            let [a, b] = [a, b].map(|x| self.cast(CastOp::FExt, x, Type::F32));
            return Some(self.float_compare(condition, a, b));
        }
        let mut combine = |op, tests: [(FloatCondition, ValueId, ValueId); 2]| {
            let [first, second] = tests.map(|(condition, a, b)| self.float_compare(condition, a, b));
            Some(self.binary(op, first, second))
        };
        match condition {
            ONe => combine(BinaryOp::Or, [(OLt, a, b), (OGt, a, b)]),
            UEq => combine(BinaryOp::And, [(UGe, a, b), (ULe, a, b)]),
            _ if ty == Type::F128 => Some(self.compare_at_run_time(condition, a, b)),
            Ordered => combine(BinaryOp::And, [(OEq, a, a), (OEq, b, b)]),
            Unordered => combine(BinaryOp::Or, [(UNe, a, a), (UNe, b, b)]),
            OEq if ty.is_scalar() => combine(BinaryOp::And, [(OGe, a, b), (OLe, a, b)]),
            UNe if ty.is_scalar() => combine(BinaryOp::Or, [(ULt, a, b), (UGt, a, b)]),
            _ => None,
        }
    }

    /// Converts to, from or between floats.
    pub fn expand_conversion(&mut self, op: CastOp, x: ValueId, ty: Type) -> Option<ValueId> {
        use CastOp::*;
        let from = self.ty(x);
        if !ty.is_scalar() {
            return self.convert_lanes(op, x, ty);
        }
        let is_native = |this: &mut Self, op, from, to| {
            let sample = this.function.placeholder(from);
            this.selects(Op::Cast(op), &[sample], to)
        };
        Some(match op {
            FExt if from == Type::BF16 && ty == Type::F32 => {
                let bits = self.bitcast(x, Type::I16);
                let bits = self.cast(ZExt, bits, Type::I32);
                let bits = self.with(BinaryOp::Shl, bits, 16u8);
                self.bitcast(bits, ty)
            }
            FExt | FToS | FToU if is_half(from) && ty != Type::F32 => {
                let single = self.cast(FExt, x, Type::F32);
                self.cast(op, single, ty)
            }
            FTrunc if ty == Type::BF16 => self.round_to_bfloat(x),
            // An integer too long for a single is too large for a half.
            SToF | UToF if is_half(ty) => {
                let exact = self.cast(op, x, if ty == Type::F16 { Type::F32 } else { Type::F64 });
                self.cast(FTrunc, exact, ty)
            }
            UToF if from == Type::I32 && is_native(self, SToF, Type::I64, ty) => {
                let long = self.cast(ZExt, x, Type::I64);
                self.cast(SToF, long, ty)
            }
            FToU if ty == Type::I32 && is_native(self, FToS, from, Type::I64) => {
                let long = self.cast(FToS, x, Type::I64);
                self.cast(Trunc, long, ty)
            }
            UToF if is_native(self, SToF, from, ty) => self.unsigned_to_float(x, ty),
            FToU if is_native(self, FToS, from, ty) => self.float_to_unsigned(x, ty),
            _ => self.convert_at_run_time(op, x, ty),
        })
    }

    fn convert_lanes(&mut self, op: CastOp, x: ValueId, ty: Type) -> Option<ValueId> {
        let from = self.ty(x);
        let (from_bits, to_bits) = (from.lane().bits(), ty.lane().bits());
        match op {
            _ if !ty.is_vector() => None,
            CastOp::SToF | CastOp::UToF if from_bits < to_bits => {
                let longer = self.cast(if op == CastOp::SToF { CastOp::SExt } else { CastOp::ZExt }, x, ty.as_int());
                Some(self.cast(CastOp::SToF, longer, ty))
            }
            CastOp::FToS | CastOp::FToU if from_bits > to_bits => {
                let longer = self.cast(CastOp::FToS, x, from.as_int());
                Some(self.cast(CastOp::Trunc, longer, ty))
            }
            _ => None,
        }
    }

    fn unsigned_to_float(&mut self, x: ValueId, ty: Type) -> ValueId {
        let width = self.ty(x).lane().bits();
        let (is_large, as_signed) = (self.compare_with(IntCondition::SLt, x, 0u8), self.cast(CastOp::SToF, x, ty));
        let large = if ty == Type::F80 || ty.lane().bits() > width {
            let range = self.float(ty, 2_f64.powi(width as i32));
            self.binary(BinaryOp::FAdd, as_signed, range)
        } else {
            // Halves the number, keeping its last bit so that it still rounds the same way.
            let (half, last) = (self.with(BinaryOp::LShr, x, 1u8), self.with(BinaryOp::And, x, 1u8));
            let half = self.binary(BinaryOp::Or, half, last);
            let half = self.cast(CastOp::SToF, half, ty);
            self.binary(BinaryOp::FAdd, half, half)
        };
        self.choose(is_large, large, as_signed)
    }

    fn float_to_unsigned(&mut self, x: ValueId, ty: Type) -> ValueId {
        let threshold = self.float(self.ty(x), ty.lane().sign_bit() as f64);
        let reduced = self.binary(BinaryOp::FSub, x, threshold);
        let [small, large] = [x, reduced].map(|x| self.cast(CastOp::FToS, x, ty));
        let large = self.with(BinaryOp::Xor, large, ty.lane().sign_bit());
        let is_large = self.float_compare(FloatCondition::OGe, x, threshold);
        self.choose(is_large, large, small)
    }

    fn round_to_bfloat(&mut self, x: ValueId) -> ValueId {
        use BinaryOp::*;
        let bits = self.single_rounded_to_odd(x);
        let upper = self.with(LShr, bits, 16u8);
        let (last, biased) = (self.with(And, upper, 1u8), self.with(Add, bits, 0x7fffu32));
        let biased = self.binary(Add, biased, last);
        let (rounded, quiet) = (self.with(LShr, biased, 16u8), self.with(Or, upper, 0x40u8));
        let magnitude = self.with(And, bits, 0x7fff_ffffu32);
        let is_nan = self.compare_with(IntCondition::UGt, magnitude, 0x7f80_0000u32);
        let result = self.choose(is_nan, quiet, rounded);
        let result = self.cast(CastOp::Trunc, result, Type::I16);
        self.bitcast(result, Type::BF16)
    }

    /// The bits of a single whose last bit records any inexactness, so that rounding it again is correct.
    fn single_rounded_to_odd(&mut self, x: ValueId) -> ValueId {
        let single = self.cast(CastOp::FTrunc, x, Type::F32);
        let bits = self.bitcast(single, Type::I32);
        if single == x {
            return bits;
        }
        let back = self.cast(CastOp::FExt, single, self.ty(x));
        let [rounded, exact] = [back, x].map(|x| self.unary(UnaryOp::FAbs, x));
        let [grew, shrank] = [FloatCondition::OGt, FloatCondition::OLt].map(|condition| {
            let holds = self.float_compare(condition, rounded, exact);
            self.cast(CastOp::ZExt, holds, Type::I32)
        });
        let (toward_zero, inexact) = (self.binary(BinaryOp::Sub, bits, grew), self.binary(BinaryOp::Or, grew, shrank));
        self.binary(BinaryOp::Or, toward_zero, inexact)
    }
}
