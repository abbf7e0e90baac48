//! LLVM IR text.
use crate::{CodegenError, printed::*};
use vcc_lowering::{Options, ir::Function, queries::Module};

pub fn print_function(_: &Function, _: &Options, _: LineNumbers) -> Result<PrintedFunction, CodegenError> {
    todo!()
}
pub fn write_module(_: &Module, _: &[&PrintedFunction], _: &[Vec<u8>], _: &Options) -> Result<String, CodegenError> {
    todo!()
}
