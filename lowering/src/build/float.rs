//! Classifying and rounding floats.

use vcc_frontend::hir::{self, FloatTest, FloatType, Rounding};
use vcc_frontend::target::LongDouble;

use super::{Builder, Operand};
use crate::ir::{BinaryOp, FloatCondition, IntCondition, Op, Scalar, Type, UnaryOp, ValueId, Values};

/// The bits of the smallest normal number and of infinity.
fn normal_range(float: Scalar) -> [u128; 2] {
    let fraction_bits = match float {
        Scalar::Bf16 => 7,
        Scalar::F16 => 10,
        Scalar::F32 => 23,
        Scalar::F64 => 52,
        Scalar::F80 => 64,
        _ => 112,
    };
    let explicit_one = if float == Scalar::F80 { 1 << 63 } else { 0 };
    [1 << fraction_bits | explicit_one, float.mask() >> 1 >> fraction_bits << fraction_bits | explicit_one]
}

impl Builder<'_> {
    /// Gives a `Bool`, or an `i32` for `InfinitySign`.
    pub(super) fn float_test(&mut self, test: FloatTest, value: ValueId) -> ValueId {
        let ty = self.ty(value);
        let [smallest, infinity] = normal_range(ty.lane()).map(|bits| self.bits(ty, bits));
        let magnitude = self.unary(UnaryOp::FAbs, value);
        match test {
            FloatTest::IsNan => self.float_compare(FloatCondition::Unordered, value, value),
            FloatTest::IsInfinite => self.float_compare(FloatCondition::OEq, magnitude, infinity),
            FloatTest::IsFinite => self.float_compare(FloatCondition::OLt, magnitude, infinity),
            FloatTest::IsNormal => {
                let is_finite = self.float_test(FloatTest::IsFinite, value);
                let is_large_enough = self.float_compare(FloatCondition::OGe, magnitude, smallest);
                self.binary(BinaryOp::And, is_finite, is_large_enough)
            }
            FloatTest::InfinitySign => {
                let [minus_one, zero, one] = [-1, 0, 1].map(|number| self.int(Type::I32, number));
                let is_negative = self.float_test(FloatTest::SignBit, value);
                let sign = self.select(is_negative, minus_one, one);
                let is_infinite = self.float_test(FloatTest::IsInfinite, value);
                self.select(is_infinite, sign, zero)
            }
            FloatTest::SignBit => {
                let top = if ty == Type::F80 {
                    let copy = self.copy_of(Operand::Value(value), &hir::Type::Float(FloatType::F80));
                    let exponent = self.offset(copy, 8);
                    self.load_value(exponent, Type::I16)
                } else {
                    self.reinterpret(value, ty.as_int(), false)
                };
                self.compare_with(IntCondition::SLt, top, 0)
            }
        }
    }

    /// `classes` are the results for a NaN, an infinity, a normal number, a subnormal one and zero.
    pub(super) fn classify_float(&mut self, classes: &[ValueId], value: ValueId) -> ValueId {
        let is_nonzero = self.is_nonzero(Operand::Value(value));
        let tiny = self.select(is_nonzero, classes[3], classes[4]);
        let tests = [FloatTest::IsNan, FloatTest::IsInfinite, FloatTest::IsNormal];
        tests.into_iter().zip(classes).fold(tiny, |otherwise, (test, &class)| {
            let holds = self.float_test(test, value);
            self.select(holds, class, otherwise)
        })
    }

    pub(super) fn round(&mut self, rounding: Rounding, value: ValueId) -> ValueId {
        match rounding {
            Rounding::Floor => self.unary(UnaryOp::Floor, value),
            Rounding::Ceil => self.unary(UnaryOp::Ceil, value),
            Rounding::Trunc => self.unary(UnaryOp::RoundToZero, value),
            Rounding::RoundEven => self.unary(UnaryOp::RoundToEven, value),
            Rounding::Round => self.call_math("round", value),
            Rounding::Rint => self.call_math("rint", value),
            Rounding::NearbyInt => self.call_math("nearbyint", value),
        }
    }

    /// Applies the C library's function of the right type to a float, or to each lane.
    fn call_math(&mut self, stem: &str, value: ValueId) -> ValueId {
        let ty = self.ty(value);
        if let Type::Vector(_, count) = ty {
            let lanes: Values = (0..count).map(|lane| self.extract(value, lane)).collect();
            let lanes: Values = lanes.into_iter().map(|lane| self.call_math(stem, lane)).collect();
            return self.emit(Op::Build, &lanes, ty);
        }
        let (float, suffix) = match ty.lane() {
            Scalar::F64 => (FloatType::F64, ""),
            Scalar::F80 => (FloatType::F80, "l"),
            Scalar::F128 if self.target.long_double() == LongDouble::Binary128 => (FloatType::F128, "l"),
            Scalar::F128 => (FloatType::F128, "f128"),
            _ => (FloatType::F32, "f"),
        };
        let float = hir::Type::Float(float);
        let argument = self.convert_value(value, self.value_type(&float), [false; 2]);
        let result = self.call_library(&format!("{stem}{suffix}"), &[(argument, &float)], &float).value();
        self.convert_value(result, ty, [false; 2])
    }
}
