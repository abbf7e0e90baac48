//! Conversions between scalar types, and between vectors with different numbers of lanes.

use vcc_lowering::ir::{CastOp, Scalar, ValueId};

use super::printer::{Printer, emit};
use super::syntax::{Class, float_type, int_type, literal};

impl Printer<'_> {
    /// For integers, `Trunc` and `ZExt` both convert in whichever direction the widths ask.
    pub(super) fn cast(&mut self, op: CastOp, from: Scalar, to: Scalar, operand: String) -> String {
        use CastOp::*;
        let signed = matches!(op, SExt | SToF | FToS);
        let has_bfloat = self.options.target.compute_capability >= 90;
        if from == to || op == Bitcast && Class::of(from) == Class::of(to) {
            return operand;
        }
        if let (Trunc | ZExt | SExt, Ok(number)) = (op, operand.parse::<i128>())
            && to != Scalar::Bool
        {
            return literal(to, if signed { number as u128 } else { number as u128 & from.mask() } & to.mask());
        }
        let operand = self.in_register(from, operand);
        let opcode = match op {
            _ if from == Scalar::Bool => {
                let int = if to.is_float() { Scalar::I32 } else { to };
                let number = self.compute(
                    int,
                    format_args!("selp.{}", Class::of(int).ty()),
                    &[if signed { "-1" } else { "1" }, "0", &operand],
                );
                return self.cast(op, int, to, number);
            }
            _ if to == Scalar::Bool => {
                let ty = Class::of(from).ty();
                let bit = self.compute(from, format_args!("and.{ty}"), &[&operand, "1"]);
                return self.compute(to, format_args!("setp.ne.{ty}"), &[&bit, "0"]);
            }
            _ if from == Scalar::Bf16 && op != Bitcast => {
                let zero = self.in_register(Scalar::I16, "0".into());
                let single = self.compute(Scalar::F32, "mov.b32", &[&format!("{{{zero}, {operand}}}")]);
                return self.cast(if to == Scalar::F16 { FTrunc } else { op }, Scalar::F32, to, single);
            }
            _ if to == Scalar::Bf16 && op != Bitcast && (!has_bfloat || from.bits() < 32) => {
                return self.round_to_bfloat(op, from, operand);
            }
            Bitcast => format!("mov.b{}", to.bits()),
            Trunc | ZExt | SExt => format!("cvt.{}.{}", int_type(to.max(Scalar::I16), signed), int_type(from, signed)),
            FExt => format!("cvt.{}.{}", float_type(to), float_type(from)),
            FTrunc => format!("cvt.rn.{}.{}", float_type(to), float_type(from)),
            FToS | FToU => format!("cvt.rzi.{}.{}", int_type(to.max(Scalar::I16), signed), float_type(from)),
            SToF | UToF => format!("cvt.rn.{}.{}", float_type(to), int_type(from, signed)),
        };
        self.compute(to, opcode, &[&operand])
    }

    /// Goes through a float. A wider source is rounded to odd on the way, so that it is rounded to nearest only once.
    fn round_to_bfloat(&mut self, op: CastOp, from: Scalar, operand: String) -> String {
        let mut single = match from {
            Scalar::F16 | Scalar::F32 => self.cast(CastOp::FExt, from, Scalar::F32, operand),
            _ => {
                let source = if from.is_float() { float_type(from).into() } else { int_type(from, op == CastOp::SToF) };
                self.rounded_to_odd("cvt", &format!("f32.{source}"), &[&operand])
            }
        };
        if self.options.target.compute_capability >= 80 {
            return self.compute(Scalar::Bf16, "cvt.rn.bf16.f32", &[&single]);
        }
        let is_nan = self.compute(Scalar::Bool, "setp.nan.f32", &[&single, &single]);
        single = self.compute(Scalar::I32, "mov.b32", &[&single]);
        let is_odd = self.compute(Scalar::I32, "bfe.u32", &[&single, "16", "1"]);
        let bias = self.compute(Scalar::I32, "add.s32", &[&is_odd, "0x7FFF"]);
        let rounded = self.compute(Scalar::I32, "add.s32", &[&single, &bias]);
        let [_, high] = self.split(rounded, Scalar::I16);
        self.compute(Scalar::Bf16, "selp.b16", &["0x7FFF", &high, &is_nan])
    }

    /// An instruction's result as a float whose last bit is set if it is inexact.
    pub(super) fn rounded_to_odd(&mut self, opcode: &str, types: &str, operands: &[&str]) -> String {
        let [down, up, inward] =
            ["rm", "rp", "rz"].map(|mode| self.compute(Scalar::F32, format_args!("{opcode}.{mode}.{types}"), operands));
        let is_inexact = self.compute(Scalar::Bool, "setp.ne.f32", &[&down, &up]);
        emit!(self, "@{is_inexact} or.b32 {inward}, {inward}, 1");
        inward
    }

    /// The low and high halves of a number.
    pub(super) fn split(&mut self, whole: String, half: Scalar) -> [String; 2] {
        let whole = self.in_register(Scalar::int(half.bits() * 2), whole);
        if half == Scalar::I8 {
            return [whole.clone(), self.compute(half, "shr.u16", &[&whole, "8"])];
        }
        let [low, high] = [self.temporary(half), self.temporary(half)];
        emit!(self, "mov.b{} {{{low}, {high}}}, {whole}", half.bits() * 2);
        [low, high]
    }

    fn join(&mut self, low: &str, high: &str, half: Scalar) -> String {
        if half == Scalar::I8 {
            let low = self.compute(half, "and.b16", &[low, "255"]);
            let high = self.compute(half, "shl.b16", &[high, "8"]);
            return self.compute(Scalar::I16, "or.b16", &[&low, &high]);
        }
        self.compute(
            Scalar::int(half.bits() * 2),
            format_args!("mov.b{}", half.bits() * 2),
            &[&format!("{{{low}, {high}}}")],
        )
    }

    /// The same bits as lanes of another type.
    pub(super) fn regrouped(&mut self, lanes: Vec<String>, from: Scalar, to: Scalar) -> Vec<String> {
        if from == to {
            return lanes;
        }
        let mut width = Scalar::int(from.bits());
        let as_int = |lane| {
            let bits = self.cast(CastOp::Bitcast, from, width, lane);
            self.in_register(width, bits)
        };
        let mut lanes: Vec<String> = lanes.into_iter().map(as_int).collect();
        while width.bits() > to.bits() {
            width = Scalar::int(width.bits() / 2);
            lanes = lanes.into_iter().flat_map(|lane| self.split(lane, width)).collect();
        }
        while width.bits() < to.bits() {
            lanes = lanes.chunks(2).map(|pair| self.join(&pair[0], &pair[1], width)).collect();
            width = Scalar::int(width.bits() * 2);
        }
        lanes.into_iter().map(|lane| self.cast(CastOp::Bitcast, width, to, lane)).collect()
    }

    pub(super) fn regroup_lanes(&mut self, source: ValueId, result: ValueId) {
        let (lanes, scalar) = (self.lanes(source), self.function.ty(result).lane());
        let lanes = self.regrouped(lanes, self.function.ty(source).lane(), scalar);
        self.define(result, lanes);
    }
}
