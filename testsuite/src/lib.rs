//! What the test cases run on.
//!
//! This crate is internal to vcc: its items may change in any release.

pub mod case;
pub mod cuda;
pub mod device;
pub mod edits;
pub mod gpu;
pub mod intrinsic_calls;
pub mod ptx;
pub mod ptx_run;
pub mod session;
