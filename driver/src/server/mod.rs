//! The resident process that keeps memoized results between runs of `vcc` under `VCC_SERVER=1`.
//!
//! The server only reads files and compiles. Its client parses the command line, runs the assembler, writes every file and
//! shows every message. So the result is a plain run's, and a client that gets no answer has nothing to undo.

mod address;
mod client;
mod protocol;
mod resident;
mod units;

pub use client::{compile, is_wanted, status, stop};
pub use resident::serve;
