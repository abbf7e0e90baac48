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
        PieceValue::Bytes(ref bytes) => Some(DataPiece::Bytes(bytes.clone())),
        PieceValue::Address { symbol, addend } => Some(DataPiece::Address(symbol, addend)),
        PieceValue::LabelAddress(target) => Some(DataPiece::Label(label(target))),
        PieceValue::LabelDifference { .. } => None,
    };
    Data {
        symbol: data.symbol,
        size: data.size,
        align: data.align,
        read_only: data.is_constant,
        pieces: data.initializer.iter().filter_map(|it| Some((it.offset, piece(&it.value)?))).collect(),
        placement: Placement { section: data.section, used: data.is_used },
    }
}

impl Builder<'_> {
    pub(super) fn owned_data(&mut self, data: &hir::Data) -> Data {
        if data.initializer.iter().any(|piece| matches!(piece.value, PieceValue::LabelDifference { .. })) {
            self.refuse("a difference of label addresses in a static initializer is not supported");
        }
        lower(data, |label| self.address_taken(label))
    }
}
