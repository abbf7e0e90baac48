//! One source file on its way to one output. A single build and every rebuild take the same path through here.

use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use salsa::Database as _;
use serde::{Deserialize, Serialize};
use vcc_backend::queries::{self as backend, Failure, Format, Rewriter};
use vcc_frontend::diagnostics::{Report, Severity};
use vcc_frontend::options::Language;
use vcc_frontend::queries::{Builds, Engine, Function, declaration, function_hir};
use vcc_frontend::source::{Dependency, FileSystem};
use vcc_frontend::target::Arch;
use vcc_frontend::{Name, preprocess};
use vcc_lowering::queries::{flatten_results, is_declared_inline, may_be_inlined, optimized_ir, simplified_ir};

use crate::arguments::{Invocation, Source, SourceKind, Stage};
use crate::database::{Database, Interrupt, Interrupted, Logging};
use crate::files::Files;
use crate::heap::with_recycling;
use crate::inspect::{self, Change, Inspector};
use crate::render::unplaced;
use crate::timing::{Step, Timings};
use crate::toolchain::with_line_marker;
use crate::{Error, bad_immediates, internal_error};

/// Syntax trees are dropped after this many functions are checked, so that the next ones reuse their memory.
const CHECKING_BATCH: usize = 512;

pub struct Unit {
    pub source: Source,
    /// The output of the last build, if it succeeded. Its memory serves every build.
    pub output: Vec<u8>,
    logging: Logging,
    /// Missing until the first build, and for sources that are only preprocessed or assembled.
    memory: Option<Memory>,
    /// What a source without an engine read.
    read: Vec<Dependency>,
}

struct Memory {
    db: Database,
    engine: Engine,
    timings: Timings,
    /// Whether there may be another build.
    is_resident: bool,
    rewriter: Option<Rewriter>,
    inspector: Option<Inspector>,
    /// Whether the last build ran to its end.
    is_finished: bool,
    /// The assembly text that made the last build leave its object to the system's assembler.
    beyond_tables: Option<String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Outcome {
    pub reports: Vec<Report>,
    pub recompiled: Vec<String>,
    /// Whether the edit was not confined to a body, so that much memory was used for a moment.
    pub read_whole_unit: bool,
    /// The text of `--print-queries` and `-ftime-report`.
    pub queries: String,
    /// What `--show-asm` shows.
    #[serde(skip)]
    pub changes: Vec<Change>,
    /// Whether the output is assembly or PTX, whatever the command line asks for.
    is_text: bool,
    /// What made it so, if that was the source.
    beyond_tables: Option<String>,
}

impl Outcome {
    pub fn is_ok(&self) -> bool {
        !self.reports.iter().any(Report::is_error)
    }

    /// The outcome of the next build, if no file has changed.
    pub fn repeated(self) -> Outcome {
        Outcome { recompiled: Vec::new(), read_whole_unit: false, queries: String::new(), ..self }
    }

    pub fn record(&mut self, result: Result<(), Error>) {
        self.reports.extend(result.err().map(|error| unplaced(Severity::Error, error)));
    }
}

impl Unit {
    pub fn new(source: Source, logging: Logging) -> Unit {
        let read = vec![Dependency { path: source.path.clone(), exists: true, is_system: false }];
        Unit { source, output: Vec::new(), logging, memory: None, read }
    }

    /// The files that the last build read, the source first, and the paths where it found nothing.
    pub fn dependencies(&self) -> &[Dependency] {
        self.memory.as_ref().map_or(&self.read, |memory| memory.engine.paths())
    }

    /// Whether the last build was interrupted, so that the next must run even if no file of this unit is touched.
    pub fn is_unfinished(&self) -> bool {
        self.memory.as_ref().is_some_and(|memory| !memory.is_finished)
    }

    /// Whether a build leaves results that a later one could reuse.
    pub fn memoizes(&self, invocation: &Invocation) -> bool {
        let is_compiled = matches!(self.source.kind, SourceKind::Preprocessable(it) if it != Language::Assembly);
        is_compiled && invocation.stage > Stage::Preprocess
    }

    /// Whether it holds such results. An internal error drops them.
    pub fn has_memory(&self) -> bool {
        self.memory.is_some()
    }

    /// Takes what another process got from [`Unit::compile`].
    pub fn adopt(&mut self, output: Vec<u8>, dependencies: Vec<Dependency>) {
        (self.output, self.read) = (output, dependencies);
    }

    /// Builds after the `touched` paths were saved, as far as needs no other program; [`Unit::assemble`] does the rest.
    /// Returns nothing if interrupted, or if no file has really changed.
    pub fn compile(
        &mut self,
        invocation: &Invocation,
        files: &Files,
        touched: &[PathBuf],
        interrupt: &Interrupt,
    ) -> Option<Outcome> {
        let work = || {
            let built =
                panic::catch_unwind(AssertUnwindSafe(|| self.compile_here(invocation, files, touched, interrupt)));
            built.unwrap_or_else(|_| {
                let culprit = self.memory.as_ref().and_then(|memory| memory.culprit(invocation));
                // The next build starts afresh, and still follows the same files.
                self.read = self.dependencies().to_vec();
                self.memory = None;
                Some(Outcome {
                    reports: vec![internal_error::report(Some(&self.source.path), culprit)],
                    ..Outcome::default()
                })
            })
        };
        stacker::grow(invocation.options.stack_size(), || with_recycling(work))
    }

    fn compile_here(
        &mut self,
        invocation: &Invocation,
        files: &Files,
        touched: &[PathBuf],
        interrupt: &Interrupt,
    ) -> Option<Outcome> {
        let mut outcome = Outcome::default();
        let path = self.source.path.clone();
        outcome.is_text = match self.source.kind {
            SourceKind::Assembly => {
                let text = files.read(&path).map_err(|error| Error::io("read", &path, &error));
                outcome.record(text.map(|text| self.output = with_line_marker(&path, &text)));
                true
            }
            SourceKind::Preprocessable(_) if !self.memoizes(invocation) => {
                let preprocessed = preprocess(files, &invocation.options_for(&self.source), &path, invocation.listing);
                (self.output, self.read, outcome.reports) =
                    (preprocessed.text, preprocessed.paths, preprocessed.reports);
                true
            }
            SourceKind::Preprocessable(_) => {
                if let Some(Memory { db, engine, is_finished, timings, .. }) = &mut self.memory {
                    (timings.measure(Step::Skeleton, || engine.update(db, files, touched)) || !*is_finished)
                        .then_some(())?;
                }
                let open = |traces| Memory::open(invocation, &self.source, files, self.logging, traces);
                let memory = self.memory.get_or_insert_with(|| open(inspect::is_requested(invocation)));
                // Only the source can tell whether a pragma turns the warning about spills on.
                if memory.inspector.is_none() && inspect::reports_spills(invocation, &memory.engine) {
                    *memory = open(true);
                }
                let compiled = memory.compile(invocation, files, interrupt, &mut self.output, &mut outcome);
                memory.is_finished = compiled.is_ok();
                outcome.beyond_tables.clone_from(&memory.beyond_tables);
                compiled.ok()?
            }
        };
        Some(outcome)
    }

    /// Makes an object of the output, if one is wanted and the output is still text.
    pub fn assemble(&mut self, invocation: &Invocation, outcome: &mut Outcome) {
        if !outcome.is_text || !outcome.is_ok() || invocation.stage < Stage::Object {
            return;
        }
        let toolchain = &invocation.toolchain;
        let object = match toolchain.target.arch {
            Arch::Nvptx64 => toolchain.assemble_ptx(&self.output),
            _ => toolchain.assemble(&self.output, &self.source.path, &invocation.assembler_arguments),
        };
        outcome.record(object.map(|object| self.output = object).map_err(|error| match &outcome.beyond_tables {
            Some(cause) => Error::new(format!("{cause} needs the system's assembler, but {error}")),
            None => error,
        }));
    }
}

impl Memory {
    fn open(invocation: &Invocation, source: &Source, files: &Files, logging: Logging, is_inspected: bool) -> Memory {
        let (mut db, timings, mut options) =
            (Database::new(logging), Timings::default(), invocation.options_for(source));
        options.debug.traces |= is_inspected;
        let builds = if files.may_map && !is_inspected { Builds::One } else { Builds::Many };
        let open = || Engine::open(&mut db, files, &options, &source.path, builds);
        let mut engine = timings.measure(Step::Skeleton, open);
        engine.blames_macros = invocation.print_queries;
        Memory {
            db,
            engine,
            timings,
            is_resident: !files.may_map,
            rewriter: None,
            inspector: is_inspected.then(Inspector::default),
            is_finished: false,
            beyond_tables: None,
        }
    }

    /// After a panic, the function that causes it.
    fn culprit(&self, invocation: &Invocation) -> Option<Name> {
        let (db, format) = (&self.db, format_of(invocation));
        let functions: Vec<_> =
            self.engine.unit().functions(db).iter().copied().filter(|it| !it.is_bundled(db)).collect();
        // The earlier steps come first, since a caller's last step takes those of its callees.
        internal_error::culprit(db, &functions, |function| _ = function_hir(db, function))
            .or_else(|| internal_error::culprit(db, &functions, |function| _ = simplified_ir(db, function)))
            .or_else(|| internal_error::culprit(db, &functions, |it| backend::prepare_function(db, it, format)))
    }

    /// Checks the unit and, if it has no errors, generates its code. Returns whether the output is text.
    fn compile(
        &mut self,
        invocation: &Invocation,
        files: &Files,
        interrupt: &Interrupt,
        output: &mut Vec<u8>,
        outcome: &mut Outcome,
    ) -> Result<bool, Interrupted> {
        let unit = self.engine.unit();
        if self.is_resident || invocation.stage <= Stage::Check || self.engine.has_invalid_declarations() {
            self.check(interrupt)?;
        } else {
            self.check_and_compile_ahead(invocation, interrupt);
        }
        outcome.reports = self.engine.reports(&self.db);

        let format = format_of(invocation);
        if outcome.is_ok() {
            let generates = invocation.stage > Stage::Check;
            let mut failures = if generates { self.generate(invocation, interrupt, output)? } else { Vec::new() };
            if !generates || !failures.is_empty() {
                failures = bad_immediates::find(&self.db, &self.engine, files).unwrap_or(failures);
            } else if let Some(inspector) = &mut self.inspector {
                (outcome.changes, failures) = inspector.inspect(&self.db, &self.engine, invocation, interrupt)?;
            }
            outcome.reports.extend(failures);
        }

        let Memory { db, engine, .. } = self;
        let (log, passes) = (db.take_log(), engine.take_recent_passes());
        outcome.read_whole_unit = passes > 0;
        outcome.recompiled = log.recompiled(db);
        if invocation.print_queries {
            outcome.queries = log.describe(db, unit);
            if passes > 0 {
                outcome.queries += &format!("skeleton_pass: ran {passes}, reused 0\n");
            }
            if !engine.reasons().is_empty() {
                outcome.queries += &log.explain(db, unit, engine.reasons());
                // Explaining runs queries of its own.
                db.take_log();
            }
        }
        if outcome.is_ok() {
            engine.clear_reasons();
        }
        if invocation.time_report {
            outcome.queries += &self.timings.take_report();
        }
        Ok(format != Format::Object || self.beyond_tables.is_some())
    }

    fn check(&mut self, interrupt: &Interrupt) -> Result<(), Interrupted> {
        let Memory { db, engine, timings, .. } = self;
        for batch in engine.unchecked_functions().chunks(CHECKING_BATCH) {
            db.spread(batch, interrupt, |db, function| _ = timings.measure(Step::Check, || function_hir(db, function)));
            interrupt.check()?;
            db.trigger_lru_eviction();
        }
        Ok(())
    }

    /// Takes each function as far as it is likely to be needed, until one has an error.
    ///
    /// The compiler's own code is larger than a core's cache, so a batch of functions goes through one step at a time.
    fn check_and_compile_ahead(&self, invocation: &Invocation, interrupt: &Interrupt) {
        let (timings, has_failed) = (&self.timings, AtomicBool::new(false));
        self.db.spread_batches(&self.engine.unchecked_functions(), interrupt, |db, batch| {
            timings.measure(Step::Check, || {
                let invalid = batch.iter().filter(|&&function| declaration(db, function).is_none());
                invalid.for_each(|_| has_failed.store(true, Ordering::Relaxed));
            });
            if has_failed.load(Ordering::Relaxed) {
                return;
            }
            let mut batch: Vec<_> = batch.iter().copied().filter(|&it| !is_declared_inline(db, it)).collect();
            simplify(db, &batch, timings);
            // The optimiser would check the callees that come later, and their time would count as its own.
            batch.retain(|&function| !may_be_inlined(db, function) && !invocation.time_report);
            generate_code(db, &batch, format_of(invocation), timings);
        });
    }

    /// Writes the output of a unit that has no errors, or says why not.
    fn generate(
        &mut self,
        invocation: &Invocation,
        interrupt: &Interrupt,
        output: &mut Vec<u8>,
    ) -> Result<Vec<Report>, Interrupted> {
        let (db, unit, format) = (&self.db, self.engine.unit(), format_of(invocation));
        let timings = &self.timings;
        let prepare = |functions: &[Function]| {
            db.spread_batches(functions, interrupt, |db, batch| generate_code(db, batch, format, timings));
            interrupt.check()
        };
        if invocation.time_report {
            // Otherwise a function is lowered when its first caller is optimised, and counted there.
            let own: Vec<_> = unit.functions(db).iter().copied().filter(|function| !function.is_bundled(db)).collect();
            db.spread_batches(&own, interrupt, |db, batch| simplify(db, batch, timings));
        }
        let edited = self.engine.edited_bodies(db);
        if let Some(affected) =
            self.rewriter.as_ref().zip(edited).and_then(|(rewriter, edited)| rewriter.affected(db, &edited))
        {
            prepare(&affected)?;
            self.rewriter = self
                .rewriter
                .take()
                .and_then(|rewriter| timings.measure(Step::Write, || rewriter.write(db, &affected, output)));
            if self.rewriter.is_some() {
                return Ok(Vec::new());
            }
        }
        self.rewriter = None;
        backend::reach_in_waves(db, unit, prepare)?;
        match timings.measure(Step::Write, || backend::write_unit(db, unit, format, output)) {
            Ok(cause) => self.beyond_tables = cause,
            Err(failures) => return Ok(failures.into_iter().map(|failure| describe(db, failure)).collect()),
        }
        // `--print-queries` is to show what salsa finds for every function.
        if self.is_resident && self.beyond_tables.is_none() && !invocation.print_queries {
            self.rewriter = Rewriter::new(db, unit, format);
        }
        Ok(Vec::new())
    }
}

fn simplify(db: &Database, batch: &[Function], timings: &Timings) {
    timings.measure(Step::Lower, || batch.iter().for_each(|&function| _ = flatten_results(db, function)));
    timings.measure(Step::Simplify, || batch.iter().for_each(|&function| _ = simplified_ir(db, function)));
}

fn generate_code(db: &Database, batch: &[Function], format: Format, timings: &Timings) {
    timings.measure(Step::Optimize, || batch.iter().for_each(|&function| _ = optimized_ir(db, function)));
    if matches!(format, Format::Object | Format::Assembly) {
        timings.measure(Step::Select, || batch.iter().for_each(|&it| _ = backend::select_instructions(db, it)));
    }
    timings.measure(Step::Emit, || batch.iter().for_each(|&function| backend::prepare_function(db, function, format)));
}

fn format_of(invocation: &Invocation) -> Format {
    match (invocation.options.target.arch, invocation.stage) {
        _ if invocation.emit_ir => Format::Ir,
        _ if invocation.emit_llvm => Format::Llvm,
        (Arch::Nvptx64, _) => Format::Ptx,
        (_, Stage::Assembly) => Format::Assembly,
        _ => Format::Object,
    }
}

fn describe(db: &Database, (function, error): Failure) -> Report {
    let place = function.map(|function| format!("in function '{}': ", function.name(db)));
    unplaced(Severity::Error, format!("{}{error}", place.unwrap_or_default()))
}
