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
                let repeated = unpacks.iter().fold(low, |it, &name| self.instruction(name, Scalar::I64, &[it, it], None));
                self.binary_with(BinaryOp::AShr, wide, repeated, (wide.bits() - narrow.bits()).into())
            }
            (CastOp::Trunc, wide, narrow) if wide.bytes() <= 8 => {
                let (whole, step) = (self.padded(source, register), (wide.bytes() / narrow.bytes()) as u16);
                let parts = self.view(whole, narrow);
                return Some(self.permute(parts, (0..ty.lane_count() as u16).map(|lane| Some(lane * step))));
            }
            (CastOp::UToF, Scalar::I32, Scalar::F32) if from == vector(Scalar::I32, register) => {
                self.unsigned_to_float(source, ty)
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

    /// Both 16-bit halves convert exactly, and so does scaling the upper one, so only the sum is rounded.
    fn unsigned_to_float(&mut self, source: ValueId, ty: Type) -> ValueId {
        let halves = [(BinaryOp::LShr, 16), (BinaryOp::And, 0xffff)]
            .map(|(op, number)| self.binary_with(op, Scalar::I32, source, number));
        let [high, low] = halves.map(|half| self.cursor.cast(CastOp::SToF, half, ty));
        let high = self.binary_with(BinaryOp::FMul, Scalar::F32, high, 65536_f32.to_bits().into());
        self.cursor.binary(BinaryOp::FAdd, high, low)
    }
}
