//! PTX parameters: each C value is one `.param`. Unnamed arguments never get here: the caller packs them in a buffer.

use smallvec::smallvec;
use vcc_frontend::hir::Type;
use vcc_frontend::target::Target;

use super::{Allocator, Passing, Piece, Usage, extended, passed_size, result_address};
use crate::ir::{self, Location, Param, Role};
use crate::representation::{alignment_of, is_one_value};

pub struct Parameters<'a> {
    target: &'a Target,
}

impl<'a> Parameters<'a> {
    pub fn new(target: &'a Target) -> Self {
        Parameters { target }
    }
}

impl Allocator for Parameters<'_> {
    fn result(&mut self, ty: &Type) -> Passing {
        match self.argument(ty, true) {
            Passing::Pieces(pieces) if !pieces.is_empty() => result_address(ty, Location::Parameter, self.target),
            passing => passing,
        }
    }

    fn argument(&mut self, ty: &Type, _is_named: bool) -> Passing {
        let size = passed_size(ty, self.target);
        if size == 0 {
            return Passing::NOTHING;
        }
        if is_one_value(ty) && size <= 8 && !matches!(ty, Type::Vector { .. }) {
            return Passing::Whole(extended(ty, Location::Parameter, self.target));
        }
        let role = Role::ByValue { size, align: alignment_of(ty, self.target) };
        let param = Param { ty: ir::Type::pointer(self.target), location: Location::Parameter, role };
        Passing::Pieces(smallvec![Piece { offset: 0, param }])
    }

    fn usage(&self) -> Usage {
        Usage::default()
    }
}
