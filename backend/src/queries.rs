//! The back end's salsa queries, and the entry that writes a whole unit for a CPU.

use rustc_hash::FxHashSet;
use salsa::Database;
use vcc_lowering::queries::{self as lowering, Function, Initializer, Unit, function_named, optimized_ir};
use vcc_lowering::{LoweringError, Name};

use crate::CodegenError;
use crate::module::{self, CompiledFunction, Hook, HookTime, Module};
use crate::pipeline::{self, SelectedFunction};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Object,
    Assembly,
}

/// The queries that run when a function's code is generated again.
pub const CODE_GENERATION_QUERIES: &[&str] = &["select_instructions", "emit_function", "emit_function_text"];

/// An error, with the function that has it.
pub type Failure = (Option<Function>, CodegenError);

/// Legalises a function and chooses its instructions.
#[salsa::tracked]
pub fn select_instructions(db: &dyn Database, function: Function) -> Result<SelectedFunction, CodegenError> {
    let code = optimized_ir(db, function).as_ref().map_err(|error| CodegenError::new(&error.message))?;
    pipeline::select(code, function.unit(db).options(db))
}

/// Allocates a function's registers, builds its frame and encodes it.
#[salsa::tracked]
pub fn emit_function(db: &dyn Database, function: Function) -> Result<CompiledFunction, CodegenError> {
    emit(db, function, Format::Object)
}

/// As [`emit_function`], and prints it too.
#[salsa::tracked]
pub fn emit_function_text(db: &dyn Database, function: Function) -> Result<CompiledFunction, CodegenError> {
    emit(db, function, Format::Assembly)
}

fn emit(db: &dyn Database, function: Function, format: Format) -> Result<CompiledFunction, CodegenError> {
    let selected = select_instructions(db, function).as_ref().map_err(Clone::clone)?;
    pipeline::emit(selected, function.unit(db).options(db), format == Format::Assembly)
}

/// Gives `prepare` every function that the output is sure to hold, in batches. Each batch is found from the optimised
/// code of the one before, so `prepare` should compile its functions on several threads.
pub fn reach_in_waves(db: &dyn Database, unit: Unit, mut prepare: impl FnMut(&[Function])) {
    let mut wave = lowering::roots(db, unit);
    let mut reached: FxHashSet<Function> = wave.iter().copied().collect();
    while !wave.is_empty() {
        prepare(&wave);
        let callees = wave.iter().flat_map(|&function| lowering::callees(db, function));
        wave = callees.filter(|&callee| reached.insert(callee)).collect();
    }
}

/// Asks what [`write_unit`] will ask of a function. Doing so on several threads first makes that call quick.
pub fn prepare_function(db: &dyn Database, function: Function, format: Format) {
    compile_function(db, function, format);
}

fn compile_function(db: &dyn Database, function: Function, format: Format) -> &Result<CompiledFunction, CodegenError> {
    match format {
        Format::Object => emit_function(db, function),
        Format::Assembly => emit_function_text(db, function),
    }
}

/// Replaces the contents of `out` with a unit that has no errors, and returns the format written. That is assembly,
/// for the system's assembler to finish, if the unit holds assembly text that the form tables do not cover.
pub fn write_unit(db: &dyn Database, unit: Unit, format: Format, out: &mut Vec<u8>) -> Result<Format, Vec<Failure>> {
    let blame = |error: &LoweringError| (function_named(db, unit, error.function), CodegenError::new(&error.message));
    let reachable = lowering::module(db, unit).as_ref().map_err(|error| vec![blame(error)])?;
    let (mut functions, mut failures) = (Vec::with_capacity(reachable.functions.len()), Vec::new());
    for &function in &reachable.functions {
        match compile_function(db, function, format) {
            Ok(compiled) => functions.push(compiled),
            Err(error) => failures.push((Some(function), error.clone())),
        }
    }
    if !failures.is_empty() {
        return Err(failures);
    }
    let line_number = |function: Name, index: u32| {
        function_named(db, unit, function).expect("a line belongs to a function of the unit").lines(db)[index as usize]
    };
    let module = Module {
        options: unit.options(db),
        source_name: unit.file_name(db),
        functions,
        data: &reachable.data,
        aliases: &reachable.aliases,
        undefined: &reachable.undefined,
        hooks: hooks(&reachable.constructors, HookTime::Start).chain(hooks(&reachable.destructors, HookTime::Exit)).collect(),
        assembly: unit.assembly(db),
        line_number: &line_number,
    };
    let written = match format {
        Format::Object if module.needs_assembler() => return write_unit(db, unit, Format::Assembly, out),
        Format::Object => module::write_object(&module, out),
        Format::Assembly => module::write_assembly(&module, out),
    };
    written.map(|()| format).map_err(|error| vec![(None, error)])
}

fn hooks(initializers: &[Initializer], time: HookTime) -> impl Iterator<Item = Hook> {
    initializers.iter().map(move |&Initializer { function, priority }| Hook { function, time, priority })
}
