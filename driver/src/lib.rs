//! vcc is an incremental C compiler for SIMD and GPU kernels. [`Compilation`] embeds it in another program.

mod arguments;
mod bad_immediates;
mod command;
mod database;
mod depfile;
mod describe;
mod embedding;
mod error;
mod files;
mod heap;
mod inspect;
mod internal_error;
mod json_lines;
mod link;
mod monitor;
mod output;
mod printf_decoder;
mod project;
mod questions;
mod render;
mod server;
mod signals;
mod timing;
mod toolchain;
mod unit;
mod verify;
mod watch;

#[doc(hidden)]
pub use command::run;
pub use embedding::{Build, Compilation};
pub use error::Error;
#[doc(hidden)]
pub use heap::Heap;
