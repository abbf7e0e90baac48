//! A PTX interpreter, so that device code can be run without a GPU.
//!
//! It follows NVIDIA's PTX manual and shares nothing with the back end. Whatever it does not model is an error, as is
//! an access out of bounds or alignment, and a barrier that some thread never reaches. Memory is sequentially
//! consistent, and the approximate instructions give correctly rounded results.

mod floats;
mod integers;
mod machine;
mod memory;
mod parse;
mod printf;
mod program;
mod thread;
mod warp;

pub use machine::Interpreter;

type Result<T> = std::result::Result<T, String>;
