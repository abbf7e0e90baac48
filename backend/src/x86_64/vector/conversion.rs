//! Conversions between vectors. One side may be shorter than a register, and is then the low lanes of one.

use vcc_lowering::ir::{BinaryOp, CastOp, Scalar, Type, ValueId};
use vcc_lowering::target::Feature;
use vcc_lowering::{Name, name};

use super::{BLOCK, Expander, has_register, size, vector};

impl Expander<'_, '_> {
    pub(super) fn convert(&mut self, op: CastOp, source: ValueId, ty: Type) -> Option<ValueId> {
        let from = self.ty(source);
        let register = size(from).max(size(ty)).max(BLOCK);
        if !from.is_vector() || !has_register(vector(Scalar::I8, register), self.cursor.attributes.features) {
            return None;
        }
        let has_halves = self.has(Feature::F16c);
        let converted = match (op, from.lane(), ty.lane()) {
            (CastOp::ZExt | CastOp::SExt, narrow, wide) if self.has(Feature::Sse41) && wide.bytes() <= 8 => {
                let widths = [narrow, wide].map(|lane| lane.bytes() as usize);
                let low = self.padded(source, BLOCK);
                self.extend_low_lanes(low, op == CastOp::SExt, widths, register)
            }
            (CastOp::SExt, narrow, wide) if wide.bytes() <= 4 => {
                let low = self.padded(source, BLOCK);
                let unpacks = &[name!("punpcklbw"), name!("punpcklwd")];
                let unpacks = &unpacks[narrow.bytes().ilog2() as usize..wide.bytes().ilog2() as usize];
                let repeated =
                    unpacks.iter().fold(low, |it, &name| self.instruction(name, Scalar::I64, &[it, it], None));
                self.binary_with(BinaryOp::AShr, wide, repeated, (wide.bits() - narrow.bits()).into())
            }
            (CastOp::Trunc, wide, Scalar::I8) if wide.bytes() <= 8 && !self.has(Feature::Ssse3) => {
                let whole = self.padded(source, BLOCK);
                let bytes = self.binary_with(BinaryOp::And, wide, whole, 0xff);
                let packs = 0..wide.bytes().ilog2();
                packs.fold(bytes, |it, _| self.instruction(name!("packuswb"), Scalar::I64, &[it, it], None))
            }
            (CastOp::Trunc, wide, narrow) if wide.bytes() <= 8 => {
                let (whole, step) = (self.padded(source, register), (wide.bytes() / narrow.bytes()) as u16);
                let parts = self.view(whole, narrow);
                return Some(self.permute(parts, (0..ty.lane_count() as u16).map(|lane| Some(lane * step))));
            }
            (CastOp::UToF, Scalar::I32, Scalar::F32) if from == vector(Scalar::I32, register) => {
                self.unsigned_to_float(source, ty)
            }
            (CastOp::SToF | CastOp::UToF, Scalar::I8 | Scalar::I16, Scalar::F32 | Scalar::F64) => {
                let extension = if op == CastOp::SToF { CastOp::SExt } else { CastOp::ZExt };
                let doublewords = self.cursor.cast(extension, source, from.with_lane(Scalar::I32));
                return Some(self.cursor.cast(CastOp::SToF, doublewords, ty));
            }
            (CastOp::FToS | CastOp::FToU, Scalar::F32 | Scalar::F64, Scalar::I8 | Scalar::I16) => {
                let doublewords = self.cursor.cast(CastOp::FToS, source, from.with_lane(Scalar::I32));
                return Some(self.cursor.cast(CastOp::Trunc, doublewords, ty));
            }
            (CastOp::UToF, Scalar::I32 | Scalar::I64, Scalar::F64) if size(ty) == register => {
                self.unsigned_to_double(source, ty)
            }
            (CastOp::FToU, Scalar::F32 | Scalar::F64, Scalar::I32) => {
                let whole = self.padded(source, register);
                self.float_to_unsigned(whole)
            }
            (CastOp::SToF, Scalar::I32, Scalar::F64) => {
                self.widening(name!("cvtdq2pd"), source, vector(Scalar::F64, register))
            }
            (CastOp::FExt, Scalar::F32, Scalar::F64) => {
                self.widening(name!("cvtps2pd"), source, vector(Scalar::F64, register))
            }
            (CastOp::FExt, Scalar::F16, Scalar::F32) if has_halves => {
                self.widening(name!("cvtph2ps"), source, vector(Scalar::F32, register))
            }
            (CastOp::FToS, Scalar::F64, Scalar::I32) => {
                let whole = self.padded(source, register);
                self.target(name!("cvttpd2dq"), &[whole], vector(Scalar::I64, BLOCK))
            }
            (CastOp::FTrunc, Scalar::F64, Scalar::F32) => {
                let whole = self.padded(source, register);
                self.target(name!("cvtpd2ps"), &[whole], vector(Scalar::F32, BLOCK))
            }
            (CastOp::FTrunc, Scalar::F32, Scalar::F16) if has_halves => {
                const CURRENT_ROUNDING: usize = 4;
                let args = [self.padded(source, register), self.immediate(CURRENT_ROUNDING)];
                self.target(name!("cvtps2ph"), &args, vector(Scalar::I64, BLOCK))
            }
            _ => return None,
        };
        let lanes = self.view(converted, ty.lane());
        Some(if self.ty(lanes) == ty { lanes } else { self.permute(lanes, (0..ty.lane_count() as u16).map(Some)) })
    }

    /// The vector, lengthened to this many bytes.
    fn padded(&mut self, source: ValueId, bytes: usize) -> ValueId {
        let (ty, count) = (self.ty(source), self.ty(source).lane_count() as u16);
        let wanted = vector(ty.lane(), bytes).lane_count() as u16;
        if count == wanted {
            source
        } else {
            self.permute(source, (0..wanted).map(|lane| (lane < count).then_some(lane)))
        }
    }

    fn widening(&mut self, name: Name, source: ValueId, ty: Type) -> ValueId {
        let low = self.padded(source, BLOCK);
        self.target(name, &[low], ty)
    }

    /// Extends a block's lowest lanes, from and to the given bytes, to fill `bytes`.
    pub(super) fn extend_low_lanes(
        &mut self,
        source: ValueId,
        is_signed: bool,
        widths: [usize; 2],
        bytes: usize,
    ) -> ValueId {
        if !self.has_integers(bytes) {
            let consumed = BLOCK * widths[0] / widths[1];
            let rest = self.instruction(name!("psrldq"), Scalar::I64, &[source], Some(consumed));
            let [low, high] = [source, rest].map(|part| self.extend_low_lanes(part, is_signed, widths, BLOCK));
            return self.join(low, high);
        }
        let [from, to] = widths.map(|width| ['b', 'w', 'd', 'q'][width.ilog2() as usize]);
        let name = Name::new(&format!("pmov{}x{from}{to}", if is_signed { 's' } else { 'z' }));
        self.target(name, &[source], vector(Scalar::I64, bytes))
    }

    /// Each 32-bit half is put in the fraction of a power of two, which is then subtracted. Only the sum is rounded.
    fn unsigned_to_double(&mut self, source: ValueId, ty: Type) -> ValueId {
        let [low_base, high_base] = [52, 84].map(|exponent| 2_f64.powi(exponent));
        let quadwords = self.cursor.cast(CastOp::ZExt, source, ty.as_int());
        if quadwords != source {
            let biased = self.binary_with(BinaryOp::Or, Scalar::I64, quadwords, low_base.to_bits());
            return self.binary_with(BinaryOp::FSub, Scalar::F64, biased, low_base.to_bits());
        }
        let halves = [(BinaryOp::And, u32::MAX.into(), low_base), (BinaryOp::LShr, 32, high_base)];
        let [low, high] = halves.map(|(op, number, base)| {
            let half = self.binary_with(op, Scalar::I64, source, number);
            self.binary_with(BinaryOp::Or, Scalar::I64, half, base.to_bits())
        });
        let high = self.binary_with(BinaryOp::FSub, Scalar::F64, high, (high_base + low_base).to_bits());
        self.binary(BinaryOp::FAdd, Scalar::F64, high, low)
    }

    /// The signed conversion gives only the top bit from 2^31 on, and there the rest comes from converting 2^31 less.
    fn float_to_unsigned(&mut self, source: ValueId) -> ValueId {
        let lane = self.ty(source).lane();
        let (name, limit, bytes) = match lane {
            Scalar::F32 => (name!("cvttps2dq"), 2_f32.powi(31).to_bits().into(), self.size(source)),
            _ => (name!("cvttpd2dq"), 2_f64.powi(31).to_bits(), BLOCK),
        };
        let excess = self.binary_with(BinaryOp::FSub, lane, source, limit);
        let [small, large] = [source, excess].map(|it| self.target(name, &[it], vector(Scalar::I64, bytes)));
        let is_large = self.binary_with(BinaryOp::AShr, Scalar::I32, small, 31);
        let rest = self.binary(BinaryOp::And, Scalar::I32, large, is_large);
        self.binary(BinaryOp::Or, Scalar::I32, small, rest)
    }

    /// Both 16-bit halves convert exactly, and so does scaling the upper one, so only the sum is rounded.
    fn unsigned_to_float(&mut self, source: ValueId, ty: Type) -> ValueId {
        let halves = [(BinaryOp::LShr, 16), (BinaryOp::And, 0xffff)]
            .map(|(op, number)| self.binary_with(op, Scalar::I32, source, number));
        let [high, low] = halves.map(|half| self.cursor.cast(CastOp::SToF, half, ty));
        let high = self.binary_with(BinaryOp::FMul, Scalar::F32, high, 65536_f32.to_bits().into());
        self.cursor.binary(BinaryOp::FAdd, high, low)
    }
}
