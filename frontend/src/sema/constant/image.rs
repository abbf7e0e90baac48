//! Constants as bytes in the target's order, with the addresses among them kept symbolic.

use std::ops::Range;

use super::{Constant, integer};
use crate::hir::{BitField, ExprId, Initializer, Piece, PieceValue, Scalar, Type};
use crate::sema::Checker;

/// A gap of zeros up to this long is filled in rather than starting a new piece.
const LONGEST_FILLED_GAP: u64 = 32;

/// An [`Initializer`] under construction. Writes in increasing order are cheap; a later write replaces an earlier one.
pub(in crate::sema) struct Image {
    pieces: Initializer,
    pointer_size: u64,
    big_endian: bool,
}

fn extent(piece: &Piece, pointer_size: u64) -> Range<u64> {
    let size = match &piece.value {
        PieceValue::Bytes(bytes) => bytes.len() as u64,
        PieceValue::Address { .. } | PieceValue::LabelAddress(_) => pointer_size,
        PieceValue::LabelDifference { size, .. } => (*size).into(),
    };
    piece.offset..piece.offset + size
}

/// The pieces within `range`, cut to fit. An address that the range cuts is left out.
fn clip(pieces: &[Piece], range: Range<u64>, pointer_size: u64) -> impl Iterator<Item = Piece> {
    let first = pieces.partition_point(|piece| extent(piece, pointer_size).end <= range.start);
    pieces[first..].iter().take_while(move |piece| piece.offset < range.end).filter_map(move |piece| {
        let own = extent(piece, pointer_size);
        let kept = own.start.max(range.start)..own.end.min(range.end);
        match &piece.value {
            _ if kept == own => Some(piece.clone()),
            PieceValue::Bytes(bytes) if !kept.is_empty() => {
                let bytes = bytes[(kept.start - own.start) as usize..(kept.end - own.start) as usize].to_vec();
                Some(Piece { offset: kept.start, value: PieceValue::Bytes(bytes) })
            }
            _ => None,
        }
    })
}

/// The bytes in `range`, unless part of an address lies there.
fn read_bytes(pieces: &[Piece], range: Range<u64>, pointer_size: u64) -> Option<Vec<u8>> {
    let mut bytes = vec![0; (range.end - range.start) as usize];
    let first = pieces.partition_point(|piece| extent(piece, pointer_size).end <= range.start);
    for piece in pieces[first..].iter().take_while(|piece| piece.offset < range.end) {
        let PieceValue::Bytes(own) = &piece.value else { return None };
        let (start, end) = (piece.offset.max(range.start), extent(piece, pointer_size).end.min(range.end));
        let source = &own[(start - piece.offset) as usize..(end - piece.offset) as usize];
        bytes[(start - range.start) as usize..][..source.len()].copy_from_slice(source);
    }
    Some(bytes)
}

impl Image {
    pub fn write_bytes(&mut self, offset: u64, bytes: &[u8]) {
        if let Some(Piece { offset: start, value: PieceValue::Bytes(last) }) = self.pieces.last_mut()
            && (*start..=*start + last.len() as u64 + LONGEST_FILLED_GAP).contains(&offset)
        {
            let at = (offset - *start) as usize;
            last.resize(last.len().max(at + bytes.len()), 0);
            last[at..][..bytes.len()].copy_from_slice(bytes);
        } else if !bytes.is_empty() {
            self.write_piece(Piece { offset, value: PieceValue::Bytes(bytes.to_vec()) });
        }
    }

    fn write_piece(&mut self, piece: Piece) {
        let (range, size) = (extent(&piece, self.pointer_size), self.pointer_size);
        let first = self.pieces.partition_point(|other| extent(other, size).end <= range.start);
        let overlapped = self.pieces.split_off(first);
        self.pieces.extend(clip(&overlapped, 0..range.start, size));
        self.pieces.push(piece);
        self.pieces.extend(clip(&overlapped, range.end..u64::MAX, size));
    }

    fn write_scalar(&mut self, offset: u64, bits: u128, size: u32) {
        let size = size as usize;
        match self.big_endian {
            true => self.write_bytes(offset, &bits.to_be_bytes()[16 - size..]),
            false => self.write_bytes(offset, &bits.to_le_bytes()[..size]),
        }
    }

    pub fn write_bit_field(&mut self, offset: u64, field: BitField, value: u128) -> Option<()> {
        let mut bytes = read_bytes(&self.pieces, offset..offset + u64::from(field.size), self.pointer_size)?;
        for index in 0..usize::from(field.width) {
            let position = usize::from(field.offset) + index;
            let (source, target) = match self.big_endian {
                true => (usize::from(field.width) - 1 - index, 7 - position % 8),
                false => (index, position % 8),
            };
            let byte = &mut bytes[position / 8];
            *byte = *byte & !(1 << target) | ((value >> source) as u8 & 1) << target;
        }
        self.write_bytes(offset, &bytes);
        Some(())
    }

    pub fn finish(mut self) -> Initializer {
        let is_zero =
            |piece: &Piece| matches!(&piece.value, PieceValue::Bytes(bytes) if bytes.iter().all(|&byte| byte == 0));
        self.pieces.retain(|piece| !is_zero(piece));
        self.pieces
    }
}

impl Checker<'_> {
    pub(in crate::sema) fn new_image(&self) -> Image {
        let target = self.model.target;
        Image { pieces: Vec::new(), pointer_size: target.pointer_size().into(), big_endian: target.big_endian }
    }

    /// Writes the value of an expression, if it is constant.
    pub(in crate::sema) fn write_constant(&self, image: &mut Image, offset: u64, id: ExprId) -> Option<()> {
        let size = self.element(self.type_at(id)).map_or(0, Scalar::size);
        let mut write = |value| image.write_piece(Piece { offset, value });
        match self.evaluate(id)? {
            Constant::Address(symbol, addend) => write(PieceValue::Address { symbol, addend }),
            Constant::Label(label) => write(PieceValue::LabelAddress(label)),
            Constant::LabelDifference(label, base) => {
                write(PieceValue::LabelDifference { label, base, size: size as u8 })
            }
            Constant::Bits(bits) => image.write_scalar(offset, bits, size),
            Constant::Lanes(lanes) => {
                (0..)
                    .zip(lanes)
                    .for_each(|(lane, bits)| image.write_scalar(offset + lane * u64::from(size), bits, size));
            }
            Constant::Aggregate(pieces) => {
                pieces
                    .into_iter()
                    .for_each(|piece| image.write_piece(Piece { offset: offset + piece.offset, ..piece }));
            }
        }
        Some(())
    }

    pub(super) fn image_of(&self, id: ExprId) -> Option<Initializer> {
        let mut image = self.new_image();
        self.write_constant(&mut image, 0, id)?;
        Some(image.finish())
    }

    pub(super) fn read_image(&self, pieces: &Initializer, offset: u64, ty: &Type) -> Option<Constant> {
        let pointer_size = u64::from(self.model.target.pointer_size());
        if let Type::Aggregate(aggregate) = ty {
            let inside = clip(pieces, offset..offset + aggregate.size, pointer_size);
            return Some(Constant::Aggregate(
                inside.map(|piece| Piece { offset: piece.offset - offset, ..piece }).collect(),
            ));
        }
        let element = self.element(ty)?;
        let size = u64::from(element.size());
        let lane = |index: u64| {
            let mut bytes = read_bytes(pieces, offset + index * size..offset + (index + 1) * size, pointer_size)?;
            if !self.model.target.big_endian {
                bytes.reverse();
            }
            let bits = bytes.into_iter().fold(0, |bits, byte| bits << 8 | u128::from(byte));
            Some(if let Scalar::Int(int) = element { integer::wrap(bits, int) } else { bits })
        };
        let count = match *ty {
            Type::Complex(_) => 2,
            Type::Vector { lanes, .. } => lanes.into(),
            _ => {
                return match clip(pieces, offset..offset + size, pointer_size).next() {
                    Some(Piece { value: PieceValue::Address { symbol, addend }, .. }) if size == pointer_size => {
                        Some(Constant::Address(symbol, addend))
                    }
                    _ => lane(0).map(Constant::Bits),
                };
            }
        };
        (0..count).map(lane).collect::<Option<_>>().map(Constant::Lanes)
    }

    /// The bytes, up to the first zero, of the constant string that a pointer points into.
    pub(in crate::sema) fn constant_string(&self, pointer: ExprId) -> Option<Vec<u8>> {
        let Constant::Address(symbol, offset) = self.evaluate(pointer)? else { return None };
        let (contents, offset) = (self.contents(symbol)?, u64::try_from(offset).ok()?);
        let pointer_size = u64::from(self.model.target.pointer_size());
        match clip(&contents, offset..u64::MAX, pointer_size).next() {
            Some(Piece { offset: start, value: PieceValue::Bytes(bytes) }) if start == offset => {
                Some(bytes.into_iter().take_while(|&byte| byte != 0).collect())
            }
            Some(Piece { offset: start, .. }) if start == offset => None,
            _ => Some(Vec::new()),
        }
    }
}
