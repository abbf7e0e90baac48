//! Values that do not fill a machine access: bit-fields, and the odd-sized ends of aggregates.
//!
//! No access reaches outside the bytes that the value may touch, since a neighbour may belong to another thread or page.

use smallvec::SmallVec;
use vcc_frontend::hir::{self, BitField};

use super::{Address, Builder};
use crate::ir::{BinaryOp, Type, ValueId};
use crate::representation::is_signed;

/// One access, and the bits of it that belong to the value.
#[derive(Clone, Copy)]
struct Chunk {
    offset: u32,
    bits: u32,
    width: u32,
    /// Where those bits start in the access, and in the value, from the low end.
    position: u32,
    value_position: u32,
}

fn chunks(field: BitField, word: u32, big_endian: bool) -> SmallVec<[Chunk; 2]> {
    let (start, end) = (u32::from(field.offset), u32::from(field.offset) + u32::from(field.width));
    let mut chunks = SmallVec::new();
    let mut offset = 0;
    while offset < u32::from(field.size) {
        let bits = 8 << (u32::from(field.size) - offset).min(word).ilog2();
        let (first, last) = (start.max(offset * 8), end.min(offset * 8 + bits));
        if first < last {
            let (position, value_position) =
                if big_endian { (offset * 8 + bits - last, end - last) } else { (first - offset * 8, first - start) };
            chunks.push(Chunk { offset, bits, width: last - first, position, value_position });
        }
        offset += bits / 8;
    }
    chunks
}

fn low_bits(width: u32) -> i128 {
    (u128::MAX >> (128 - width)) as i128
}

impl Builder<'_> {
    fn chunks(&self, field: BitField) -> SmallVec<[Chunk; 2]> {
        chunks(field, self.target.pointer_size().into(), self.target.big_endian)
    }

    /// The `width` bits of `value` from `position` on, extended to its whole type.
    fn extract_bits(&mut self, value: ValueId, position: u32, width: u32, is_signed: bool) -> ValueId {
        let bits = self.ty(value).lane().bits();
        if is_signed {
            let at_top = self.shift(BinaryOp::Shl, value, bits - position - width);
            return self.shift(BinaryOp::AShr, at_top, bits - width);
        }
        let at_bottom = self.shift(BinaryOp::LShr, value, position);
        if position + width == bits { at_bottom } else { self.binary_with(BinaryOp::And, at_bottom, low_bits(width)) }
    }

    fn load_bits(&mut self, address: Address, field: BitField, ty: Type, is_signed: bool) -> ValueId {
        let mut value = None;
        for chunk in self.chunks(field) {
            let is_signed = is_signed && chunk.value_position + chunk.width == field.width.into();
            let address = self.offset(address, chunk.offset);
            let unit = self.load_value(address, Type::int(chunk.bits));
            let unit = self.resize(unit, Type::int(chunk.bits.max(32)), false);
            let part = self.extract_bits(unit, chunk.position, chunk.width, is_signed);
            let part = self.resize(part, ty, is_signed);
            let part = self.shift(BinaryOp::Shl, part, chunk.value_position);
            value = Some(value.map_or(part, |others| self.binary(BinaryOp::Or, others, part)));
        }
        value.expect("a bit-field that is read has bits")
    }

    fn store_bits(&mut self, address: Address, field: BitField, value: ValueId) {
        for chunk in self.chunks(field) {
            let address = self.offset(address, chunk.offset);
            let part = self.shift(BinaryOp::LShr, value, chunk.value_position);
            let mut unit = self.resize(part, Type::int(chunk.bits), false);
            if chunk.width < chunk.bits {
                let part = self.binary_with(BinaryOp::And, unit, low_bits(chunk.width));
                let part = self.shift(BinaryOp::Shl, part, chunk.position);
                let old = self.load_value(address, Type::int(chunk.bits));
                let others = self.binary_with(BinaryOp::And, old, !(low_bits(chunk.width) << chunk.position));
                unit = self.binary(BinaryOp::Or, others, part);
            }
            self.store_value(address, unit);
        }
    }

    pub(super) fn read_bit_field(&mut self, address: Address, field: BitField, ty: &hir::Type) -> ValueId {
        self.load_bits(address, field, self.value_type(ty), is_signed(ty))
    }

    /// Returns the value as the field holds it.
    pub(super) fn write_bit_field(
        &mut self,
        address: Address,
        field: BitField,
        value: ValueId,
        ty: &hir::Type,
    ) -> ValueId {
        self.store_bits(address, field, value);
        self.extract_bits(value, 0, field.width.into(), is_signed(ty))
    }

    /// The bits of an integer of type `ty` that its first `size` bytes in memory hold, and the position of the lowest.
    fn leading_bytes(&self, ty: Type, size: u64) -> Option<(BitField, u32)> {
        let missing = ty.fixed_size()?.checked_sub(size).filter(|&missing| missing > 0)?;
        let field = BitField { size: size as u8, offset: 0, width: size as u8 * 8 };
        Some((field, if self.target.big_endian { missing as u32 * 8 } else { 0 }))
    }

    /// Loads a value of which only the first `available` bytes may exist.
    pub(super) fn load_partial(&mut self, address: Address, ty: Type, available: u64) -> ValueId {
        let Some((field, position)) = self.leading_bytes(ty, available) else { return self.load_value(address, ty) };
        let bits = self.load_bits(address, field, ty.as_int(), false);
        let bits = self.shift(BinaryOp::Shl, bits, position);
        self.reinterpret(bits, ty, false)
    }

    /// Stores at most the first `available` bytes of a value.
    pub(super) fn store_partial(&mut self, address: Address, value: ValueId, available: u64) {
        let ty = self.ty(value);
        let Some((field, position)) = self.leading_bytes(ty, available) else {
            return self.store_value(address, value);
        };
        let bits = self.reinterpret(value, ty.as_int(), false);
        let bits = self.shift(BinaryOp::LShr, bits, position);
        self.store_bits(address, field, bits);
    }
}
