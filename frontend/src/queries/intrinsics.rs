//! The queries about one intrinsic call.
//!
//! Their keys are the call's content and they read no input, so each distinct call is judged once in the life of the
//! database, however its function moves or changes.

use salsa::Database;

use crate::intrinsics::{self, Call, ImmediateCall, ImmediateError, IntrinsicId, ResolveError};

#[salsa::interned(debug, revisions = usize::MAX)]
pub struct CallKey<'db> {
    pub call: Call,
}

#[salsa::interned(debug, revisions = usize::MAX)]
pub struct ImmediatesKey<'db> {
    pub call: ImmediateCall,
}

#[salsa::tracked]
pub fn resolve_intrinsic<'db>(db: &'db dyn Database, key: CallKey<'db>) -> Result<IntrinsicId, ResolveError> {
    intrinsics::resolve(key.call(db))
}

#[salsa::tracked]
pub fn check_immediates<'db>(db: &'db dyn Database, key: ImmediatesKey<'db>) -> Result<(), ImmediateError> {
    intrinsics::check_immediates(key.call(db))
}

/// Answers the checker's questions from the queries.
#[derive(Clone, Copy)]
pub struct Memoized<'db>(pub &'db dyn Database);

impl intrinsics::Judge for Memoized<'_> {
    fn resolve(&self, call: Call) -> Result<IntrinsicId, ResolveError> {
        resolve_intrinsic(self.0, CallKey::new(self.0, call)).clone()
    }

    fn check_immediates(&self, call: ImmediateCall) -> Result<(), ImmediateError> {
        check_immediates(self.0, ImmediatesKey::new(self.0, call)).clone()
    }
}
