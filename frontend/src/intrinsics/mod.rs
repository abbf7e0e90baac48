//! The vendor intrinsics: which names exist, what a call to one means, and whether it is allowed.
//!
//! The build script compiles the family tables in `frontend/tables/` into one static index, so an intrinsic costs
//! nothing until it is named. Nothing here knows C types, positions or IR.

mod catalogue;
mod codec;
mod headers;
mod immediates;
mod meaning;
mod resolve;
#[cfg(test)]
mod tests;
mod types;

pub use catalogue::{Catalogues, IntrinsicId, Scope};
pub use headers::bundled_header;
pub use immediates::{ImmediateCall, ImmediateError, check_immediates};
pub use meaning::{Effects, Formula, Meaning};
pub use resolve::{Call, ResolveError, resolve};
pub use types::{Class, Element, Immediate, Parameter, Signature, Type};

/// How the checker asks about a call, so that it need not know whether the answers are memoized.
pub trait Judge {
    fn resolve(&self, call: Call) -> Result<IntrinsicId, ResolveError>;
    fn check_immediates(&self, call: ImmediateCall) -> Result<(), ImmediateError>;
}

/// Works every answer out afresh.
pub struct Direct;

impl Judge for Direct {
    fn resolve(&self, call: Call) -> Result<IntrinsicId, ResolveError> {
        resolve(&call)
    }

    fn check_immediates(&self, call: ImmediateCall) -> Result<(), ImmediateError> {
        check_immediates(&call)
    }
}
