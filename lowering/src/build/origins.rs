//! Gives instructions their origins and variables their homes, if the tree has tokens.

use vcc_frontend::hir::{self, ExprId, StmtId};
use vcc_frontend::source::Span;

use super::Builder;
use crate::ir::{Constant, FrameId, Origin, Piece, Site, Size, StateId, ValueId};
use crate::opt::is_for_debugging;
use crate::options::{DebugLevel, DebugOptions};

impl Builder<'_> {
    /// Makes what follows come from a token, and returns the origin to go back to.
    #[inline]
    pub(super) fn move_to(&mut self, token: impl FnOnce(&hir::Tokens) -> Option<Span>) -> Origin {
        let outer = self.function.origin;
        if let Some(token) = self.hir.tokens.as_deref().and_then(token) {
            self.move_to_token(token);
        }
        outer
    }

    #[inline(never)]
    fn move_to_token(&mut self, token: Span) {
        let Some(trace) = &mut self.function.trace else { return };
        let site = Site { frame: FrameId::OUTERMOST, token, state: StateId::EMPTY };
        self.function.origin = *self.origins.entry(token).or_insert_with(|| trace.sites.push(site));
    }

    pub(super) fn move_to_expr(&mut self, id: ExprId) -> Origin {
        self.move_to(|tokens| *tokens.exprs.get(id)?)
    }

    pub(super) fn move_to_statement(&mut self, id: StmtId) -> Origin {
        self.move_to(|tokens| *tokens.stmts.get(id)?)
    }

    /// Without optimisation, even a variable that nothing mentions can be looked at.
    pub(super) fn place_unused_variables(&mut self) {
        for (id, local) in self.hir.locals.iter_enumerated() {
            if local.is_named && is_for_debugging(self.options) {
                self.local(id);
            }
        }
    }

    /// Says that a slot holds a variable, or its address.
    pub(super) fn name_slot(&mut self, pointer: ValueId, local: hir::LocalId, is_address: bool) {
        let Some(&Constant::Slot(slot)) = self.function.as_constant(pointer) else { return };
        self.function.slots[slot].is_named = is_for_debugging(self.options);
        let DebugOptions { level, traces, .. } = self.options.debug;
        if let Some(trace) = self.function.trace.as_mut().filter(|_| traces || level == DebugLevel::Full) {
            trace.homes.pop_if(|home| home.0 == slot);
            let (Size::Fixed(size) | Size::Scalable(size)) = self.function.slots[slot].size;
            trace
                .homes
                .push((slot, Piece { frame: FrameId::OUTERMOST, local, offset: 0, size, extent: size, is_address }));
        }
    }
}
