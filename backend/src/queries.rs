//! The back end's salsa queries, and the entry that writes a whole unit.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use salsa::Database;
use vcc_lowering::options::DebugLevel;
use vcc_lowering::queries::{
    self as lowering, Function, Handoff, Influence, Initializer, Unit, function_description, function_named,
    optimized_ir,
};
use vcc_lowering::target::Arch;
use vcc_lowering::{LoweringError, Name, ir};

use crate::debug::{FunctionEntries, Source};
use crate::inspect::Inspection;
use crate::module::{self, CompiledFunction, Hook, HookTime, Module};
use crate::pipeline::{self, SelectedFunction};
use crate::printed::PrintedFunction;
use crate::{CodegenError, llvm, ptx};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Object,
    Assembly,
    Ptx,
    Llvm,
    /// The optimised functions, as the IR prints them.
    Ir,
}

/// The queries that run when a function's code is generated again.
pub const CODE_GENERATION_QUERIES: &[&str] =
    &["select_instructions", "emit_function", "emit_function_text", "emit_ptx_function", "emit_llvm_function"];

/// An error, with the function that has it.
pub type Failure = (Option<Function>, CodegenError);

/// Legalises a function and chooses its instructions.
#[salsa::tracked]
pub fn select_instructions(
    db: &dyn Database,
    function: Function,
) -> Handoff<Result<Arc<SelectedFunction>, CodegenError>> {
    Handoff::new(db, function, |db, function| {
        pipeline::select(Arc::unwrap_or_clone(code_of(db, function)?), function.unit(db).options(db)).map(Arc::new)
    })
}

fn code_of(db: &dyn Database, function: Function) -> Result<Arc<ir::Function>, CodegenError> {
    optimized_ir(db, function).ir.take(db).map_err(|error| CodegenError::new(&error.message))
}

/// Allocates a function's registers, builds its frame and encodes it.
#[salsa::tracked]
pub fn emit_function(db: &dyn Database, function: Function) -> Result<Arc<CompiledFunction>, CodegenError> {
    emit(db, function, Format::Object)
}

/// As [`emit_function`], and prints it too.
#[salsa::tracked]
pub fn emit_function_text(db: &dyn Database, function: Function) -> Result<Arc<CompiledFunction>, CodegenError> {
    emit(db, function, Format::Assembly)
}

fn emit(db: &dyn Database, function: Function, format: Format) -> Result<Arc<CompiledFunction>, CodegenError> {
    let selected = Arc::unwrap_or_clone(select_instructions(db, function).take(db)?);
    pipeline::emit(selected, function.unit(db).options(db), format == Format::Assembly).map(Arc::new)
}

/// A function's part of the debug information, for assembly text or for an object file.
#[salsa::tracked]
fn debug_entries(db: &dyn Database, function: Function, is_text: bool) -> Option<Arc<FunctionEntries>> {
    let unit = function.unit(db);
    let describe = |name| {
        let description = function_named(db, unit, name).and_then(|function| function_description(db, function));
        description.expect("a traced function is described")
    };
    let code = if is_text { emit_function_text(db, function) } else { emit_function(db, function) };
    FunctionEntries::new(code.as_ref().ok()?, unit.options(db), &describe).map(Arc::new)
}

#[salsa::tracked]
pub fn emit_ptx_function(db: &dyn Database, function: Function) -> Result<PrintedFunction, CodegenError> {
    let unit = function.unit(db);
    ptx::print_function(&*code_of(db, function)?, unit.options(db), &|function, index| {
        line_number(db, unit, function, index)
    })
}

#[salsa::tracked]
pub fn emit_llvm_function(db: &dyn Database, function: Function) -> Result<PrintedFunction, CodegenError> {
    let unit = function.unit(db);
    llvm::print_function(&*code_of(db, function)?, unit.options(db), &|function, index| {
        line_number(db, unit, function, index)
    })
}

/// Compiles a function once more, as a person would study it. The options should trace the source.
#[salsa::tracked]
pub fn inspect_function(db: &dyn Database, function: Function) -> Result<Arc<Inspection>, CodegenError> {
    let (unit, options) = (function.unit(db), function.unit(db).options(db));
    let inspection = if options.target.arch == Arch::Nvptx64 {
        ptx::inspect_function(&*code_of(db, function)?, options, &|name, index| line_number(db, unit, name, index))
    } else {
        pipeline::inspect(Arc::unwrap_or_clone(select_instructions(db, function).get(db)?), options)
    };
    inspection.map(Arc::new)
}

fn line_number(db: &dyn Database, unit: Unit, function: Name, index: u32) -> u32 {
    function_named(db, unit, function).expect("a line belongs to a function of the unit").lines(db)[index as usize]
}

/// Gives `prepare` every function that the output is sure to hold, in batches. Each batch is found from the optimised
/// code of the one before, so `prepare` should compile its functions on several threads. Its error ends the walk.
pub fn reach_in_waves<E>(
    db: &dyn Database,
    unit: Unit,
    mut prepare: impl FnMut(&[Function]) -> Result<(), E>,
) -> Result<(), E> {
    let mut wave = lowering::roots(db, unit);
    let mut reached: FxHashSet<Function> = wave.iter().copied().collect();
    while !wave.is_empty() {
        prepare(&wave)?;
        let callees = wave.iter().flat_map(|&function| lowering::callees(db, function));
        wave = callees.filter(|&callee| reached.insert(callee)).collect();
    }
    Ok(())
}

/// Asks what [`write_unit`] will ask of a function. Doing so on several threads first makes that call quick.
pub fn prepare_function(db: &dyn Database, function: Function, format: Format) {
    match format {
        Format::Object | Format::Assembly => _ = machine_code(db, function, format),
        Format::Ptx => _ = emit_ptx_function(db, function),
        Format::Ir => _ = optimized_ir(db, function),
        Format::Llvm => _ = emit_llvm_function(db, function),
    }
}

/// The result of a query for each function, or every failure.
fn gather<'db, T>(
    functions: &[Function],
    query: impl Fn(Function) -> Result<T, &'db CodegenError>,
) -> Result<Vec<T>, Vec<Failure>> {
    let (mut results, mut failures) = (Vec::with_capacity(functions.len()), Vec::new());
    for &function in functions {
        match query(function) {
            Ok(result) => results.push(result),
            Err(error) => failures.push((Some(function), error.clone())),
        }
    }
    if failures.is_empty() { Ok(results) } else { Err(failures) }
}

/// Replaces the contents of `out` with a unit that has no errors. If an object was asked for but the form tables do not
/// cover the unit's assembly text, this writes assembly for the system's assembler to finish, and says what needs it.
pub fn write_unit(
    db: &dyn Database,
    unit: Unit,
    format: Format,
    out: &mut Vec<u8>,
) -> Result<Option<String>, Vec<Failure>> {
    let blame = |error: &LoweringError| (function_named(db, unit, error.function), CodegenError::new(&error.message));
    let reachable = lowering::module(db, unit).as_ref().map_err(|error| vec![blame(error)])?;
    let (all, options) = (&reachable.functions, unit.options(db));
    let text = match format {
        Format::Object | Format::Assembly => {
            let code = gather(all, |function| machine_code(db, function, format))?;
            return write_machine_code(db, unit, reachable, &code, format, out);
        }
        Format::Ptx => ptx::write_module(
            reachable,
            &gather(all, |function| emit_ptx_function(db, function).as_ref())?,
            unit.assembly(db),
            options,
            (options.debug.level != DebugLevel::None).then(|| (&unit.file_name(db)[..], unit.places(db))),
        ),
        Format::Ir => all.iter().map(|&function| Ok(format!("{}\n", code_of(db, function)?))).collect(),
        Format::Llvm => llvm::write_module(
            reachable,
            &gather(all, |function| emit_llvm_function(db, function).as_ref())?,
            unit.assembly(db),
            options,
        ),
    };
    *out = text.map_err(|error| vec![(None, error)])?.into_bytes();
    Ok(None)
}

/// All that a module holds of one function.
struct MachineCode {
    function: Arc<CompiledFunction>,
    entries: Option<Arc<FunctionEntries>>,
}

fn machine_code(db: &dyn Database, function: Function, format: Format) -> Result<MachineCode, &CodegenError> {
    let is_text = format != Format::Object;
    let code = if is_text { emit_function_text(db, function) } else { emit_function(db, function) }.as_ref()?;
    let is_described = function.unit(db).options(db).debug.level != DebugLevel::None;
    let entries = is_described.then(|| debug_entries(db, function, is_text).clone()).flatten();
    Ok(MachineCode { function: code.clone(), entries })
}

fn write_machine_code(
    db: &dyn Database,
    unit: Unit,
    reachable: &lowering::Module,
    code: &[MachineCode],
    format: Format,
    out: &mut Vec<u8>,
) -> Result<Option<String>, Vec<Failure>> {
    let module = Module {
        options: unit.options(db),
        source_name: unit.file_name(db),
        functions: code.iter().map(|code| &*code.function).collect(),
        data: &reachable.data,
        aliases: &reachable.aliases,
        undefined: &reachable.undefined,
        hooks: hooks(&reachable.constructors, HookTime::Start)
            .chain(hooks(&reachable.destructors, HookTime::Exit))
            .collect(),
        assembly: unit.assembly(db),
        line_number: &|function, index| line_number(db, unit, function, index),
        source: (unit.options(db).debug.level != DebugLevel::None).then(|| Source {
            unit: unit.description(db),
            places: unit.places(db),
            omitted: &reachable.omitted,
            functions: code.iter().map(|code| code.entries.as_deref()).collect(),
        }),
    };
    let written = match format {
        Format::Object if let cause @ Some(_) = module.needs_assembler() => {
            return write_unit(db, unit, Format::Assembly, out).map(|_| cause);
        }
        Format::Object => module::write_object(&module, out),
        _ => module::write_assembly(&module, out),
    };
    written.map(|()| None).map_err(|error| vec![(None, error)])
}

/// Writes a unit's machine code again after edits of its bodies, asking only about the functions that they can reach.
pub struct Rewriter {
    unit: Unit,
    format: Format,
    module: Arc<lowering::Module>,
    influence: Influence,
    /// The code of the module's functions, and where each one's is.
    code: Vec<MachineCode>,
    positions: FxHashMap<Function, usize>,
}

impl Rewriter {
    /// Remembers what [`write_unit`] has just written, if that was machine code.
    pub fn new(db: &dyn Database, unit: Unit, format: Format) -> Option<Rewriter> {
        matches!(format, Format::Object | Format::Assembly).then_some(())?;
        let module = lowering::module(db, unit).clone().ok()?;
        let code =
            module.functions.iter().map(|&function| machine_code(db, function, format).ok()).collect::<Option<_>>()?;
        let positions = module.functions.iter().copied().zip(0..).collect();
        Some(Rewriter { unit, format, influence: Influence::new(db, unit, &module)?, module, code, positions })
    }

    /// The functions to compile if only these bodies have changed, unless the edits may change more than code.
    pub fn affected(&self, db: &dyn Database, edited: &[Function]) -> Option<Vec<Function>> {
        self.influence.affected(db, edited)
    }

    /// Does what [`write_unit`] would. If it returns nothing, that must be called after all.
    pub fn write(mut self, db: &dyn Database, affected: &[Function], out: &mut Vec<u8>) -> Option<Rewriter> {
        for &function in affected {
            self.influence.refresh(db, function).then_some(())?;
            self.code[self.positions[&function]] = machine_code(db, function, self.format).ok()?;
        }
        let written = write_machine_code(db, self.unit, &self.module, &self.code, self.format, out);
        matches!(written, Ok(None)).then_some(self)
    }
}

fn hooks(initializers: &[Initializer], time: HookTime) -> impl Iterator<Item = Hook> {
    initializers.iter().map(move |&Initializer { function, priority }| Hook { function, time, priority })
}
