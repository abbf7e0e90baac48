//! Objects with static storage.

use vcc_frontend::hir::{self, PieceValue};

use super::Builder;
use crate::ir::{Data, DataPiece, Placement};

/// A file-scope object, and then the literals that it owns.
pub fn lower_data(data: &hir::Data) -> Vec<Data> {
    let outside_functions = |_| panic!("only an object inside a function refers to a label");
    std::iter::once(data).chain(&data.literals).map(|data| lower(data, outside_functions)).collect()
}

fn lower(data: &hir::Data, mut label: impl FnMut(hir::LabelId) -> crate::ir::LabelId) -> Data {
    let mut piece = |value: &PieceValue| match *value {
        PieceValue::Bytes(ref bytes) => DataPiece::Bytes(bytes.clone()),
        PieceValue::Address { symbol, addend } => DataPiece::Address(symbol, addend),
        PieceValue::LabelAddress(target) => DataPiece::Label(label(target)),
        PieceValue::LabelDifference { label: target, base, size } => {
            DataPiece::LabelDistance { label: label(target), base: label(base), size }
        }
    };
    // Programs reach packed members through plain pointers, and AArch64 cannot link an access that is misaligned.
    let is_movable = data.section.is_none() && !data.is_constant;
    let natural_align = if is_movable { 1 << data.size.clamp(1, 8).ilog2() } else { 1 };
    Data {
        symbol: data.symbol,
        size: data.size,
        align: data.align.max(natural_align),
        read_only: data.is_constant,
        pieces: data.initializer.iter().map(|it| (it.offset, piece(&it.value))).collect(),
        placement: Placement { section: data.section, used: data.is_used },
    }
}

impl Builder<'_> {
    pub(super) fn owned_data(&mut self, data: &hir::Data) -> Data {
        lower(data, |label| self.address_taken(label))
    }
}
