//! The two halves of compiling a function for a CPU, and the choice of the back end that does them.

use vcc_lowering::Options;
use vcc_lowering::ir::{self, Convention, Symbol};
use vcc_lowering::options::{DebugLevel, Optimization};
use vcc_lowering::target::{Arch, Target};

use crate::code::{CodeBuffer, UnwindTables};
use crate::inspect::{Inspection, Survey};
use crate::module::CompiledFunction;
use crate::{CodegenError, mir, x86_64};

/// A function's machine instructions over virtual registers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SelectedFunction {
    symbol: Symbol,
    attributes: ir::Attributes,
    code: mir::Function,
}

pub fn select(mut function: ir::Function, options: &Options) -> Result<SelectedFunction, CodegenError> {
    crate::harden::harden(&mut function, options);
    let (symbol, attributes) = (function.symbol, function.attributes);
    let code = match options.target.arch {
        Arch::AArch64 => crate::aarch64::select(function, options)?,
        Arch::Arm => crate::arm::select(function, options)?,
        Arch::X86_64 => x86_64::select(function, options)?,
        _ => return Err(no_machine_code(&options.target)),
    };
    Ok(SelectedFunction { symbol, attributes, code })
}

pub fn emit(
    function: SelectedFunction,
    options: &Options,
    with_listing: bool,
) -> Result<CompiledFunction, CodegenError> {
    let SelectedFunction { symbol, attributes, mut code } = function;
    code.trace.take_if(|_| options.debug.level == DebugLevel::None);
    let variant_convention = matches!(code.frame.convention, Convention::AArch64Vector | Convention::Sve);
    let target = Target { features: attributes.features, ..options.target };
    let mut buffer = assemble(code, symbol, &target, options, with_listing, None)?;
    let tracker = buffer.tracker.take();
    let mut emitted = buffer.finish()?;
    let trace = tracker.map(|tracker| tracker.finish(&emitted.marks, emitted.code.len() as u32, &target));
    if emitted.listing.is_none() {
        emitted.marks = Vec::new();
    }
    let is_compact = attributes.cold || options.code.optimization == Optimization::Size;
    let natural_alignment = if target.arch == Arch::X86_64 && !is_compact { 16 } else { 4 };
    Ok(CompiledFunction {
        symbol,
        section: attributes.placement.section,
        alignment: attributes.align.unwrap_or(1).max(natural_alignment).max(emitted.alignment),
        features: attributes.features,
        variant_convention,
        emitted,
        trace,
    })
}

pub fn inspect(function: SelectedFunction, options: &Options) -> Result<Inspection, CodegenError> {
    let SelectedFunction { symbol, attributes, mut code } = function;
    let (survey, target) = (Survey::of(&mut code), Target { features: attributes.features, ..options.target });
    Ok(assemble(code, symbol, &target, options, true, Some(Box::new(survey)))?.finish_survey())
}

fn assemble(
    code: mir::Function,
    symbol: Symbol,
    target: &Target,
    options: &Options,
    with_listing: bool,
    survey: Option<Box<Survey>>,
) -> Result<CodeBuffer, CodegenError> {
    let mut buffer =
        CodeBuffer::new(symbol.name, target.arch, target.big_endian, UnwindTables::of(options), with_listing);
    buffer.survey = survey;
    match target.arch {
        Arch::AArch64 => crate::aarch64::emit(code, &mut buffer)?,
        Arch::Arm => crate::arm::emit(code, target, &mut buffer)?,
        Arch::X86_64 => x86_64::emit(code, target.features, options, &mut buffer)?,
        _ => return Err(no_machine_code(target)),
    }
    Ok(buffer)
}

fn no_machine_code(target: &Target) -> CodegenError {
    CodegenError(format!("vcc writes no machine code for {}", target.multiarch()))
}
