//! The salsa database, the log of what it ran, and the threads that share it.

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex};
use std::thread;

use rustc_hash::{FxHashMap, FxHashSet};
use rustix::process::{Resource, getrlimit};
use salsa::plumbing::{AsId, FromId};
use salsa::{Database as _, DatabaseKeyIndex, Event, EventKind};
use vcc_backend::queries::CODE_GENERATION_QUERIES;
use vcc_frontend::Name;
use vcc_frontend::hir::ExprKind;
use vcc_frontend::queries::{Function, Reason, Unit, function_hir, function_named};

use crate::heap::with_recycling;

/// Fewer tokens than this are not worth a thread.
const TOKENS_PER_THREAD: usize = 1000;
/// About as many as have trees that fit in a core's cache.
const TOKENS_PER_BATCH: usize = 5000;
/// With fewer, the threads would not finish together.
const BATCHES_PER_THREAD: usize = 8;

static CORES: LazyLock<usize> = LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));

/// Which of salsa's events are kept. Listening slows validation, so the least that is needed is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Logging {
    Off,
    Executions,
    ExecutionsAndReuse,
}

/// Raised when a newer save makes the build in progress pointless.
#[derive(Clone, Debug, Default)]
pub struct Interrupt(Arc<AtomicBool>);

/// The build stopped early. What it had finished stays memoized.
pub struct Interrupted;

impl Interrupt {
    pub fn set(&self, is_raised: bool) {
        self.0.store(is_raised, Ordering::Relaxed);
    }

    pub fn check(&self) -> Result<(), Interrupted> {
        if self.0.load(Ordering::Relaxed) { Err(Interrupted) } else { Ok(()) }
    }
}

#[derive(Default)]
pub struct QueryLog {
    ran: Vec<DatabaseKeyIndex>,
    reused: Vec<DatabaseKeyIndex>,
}

#[salsa::db]
#[derive(Clone)]
pub struct Database {
    storage: salsa::Storage<Self>,
    log: Arc<Mutex<QueryLog>>,
}

#[salsa::db]
impl salsa::Database for Database {}

impl Database {
    pub fn new(logging: Logging) -> Database {
        let log = Arc::new(Mutex::new(QueryLog::default()));
        let shared = log.clone();
        let listener = move |event: Event| {
            let log = || shared.lock().expect("logging does not panic");
            match event.kind {
                EventKind::WillExecute { database_key } => log().ran.push(database_key),
                EventKind::DidValidateMemoizedValue { database_key } if logging == Logging::ExecutionsAndReuse => {
                    log().reused.push(database_key);
                }
                _ => {}
            }
        };
        Database { storage: salsa::Storage::new((logging != Logging::Off).then(|| Box::new(listener) as _)), log }
    }

    /// What happened since the last call.
    pub fn take_log(&self) -> QueryLog {
        std::mem::take(&mut self.log.lock().expect("logging does not panic"))
    }

    fn batches<'a>(&self, mut functions: &'a [Function], tokens: usize) -> Vec<&'a [Function]> {
        let threads = if tokens < 2 * TOKENS_PER_THREAD { 0 } else { *CORES };
        let limit = TOKENS_PER_BATCH.min(tokens.checked_div(BATCHES_PER_THREAD * threads).unwrap_or(tokens));
        let next = || {
            let mut size = 0;
            let fits = |function: &&Function| {
                size += function.token_count(self);
                size <= limit
            };
            functions.split_off(..functions.iter().take_while(fits).count().max(1))
        };
        std::iter::from_fn(next).collect()
    }

    /// Runs `work` on each function, on all cores, until interrupted. Results stay in the database, so their order cannot matter.
    pub fn spread(&self, functions: &[Function], interrupt: &Interrupt, work: impl Fn(&Database, Function) + Sync) {
        self.spread_batches(functions, interrupt, |db, batch| batch.iter().for_each(|&function| work(db, function)));
    }

    /// As [`Database::spread`], on runs of neighbouring functions.
    pub fn spread_batches(
        &self,
        functions: &[Function],
        interrupt: &Interrupt,
        work: impl Fn(&Database, &[Function]) + Sync,
    ) {
        let tokens: usize = functions.iter().map(|function| function.token_count(self)).sum();
        let (next, batches) = (AtomicUsize::new(0), self.batches(functions, tokens));
        let drain = |db: &Database| {
            while let Some(batch) = batches.get(next.fetch_add(1, Ordering::Relaxed))
                && interrupt.check().is_ok()
            {
                work(db, batch);
            }
        };
        let wanted = functions.len().min(tokens / TOKENS_PER_THREAD);
        if wanted < 2 {
            return drain(self);
        }
        let stack_size = functions[0].unit(self).options(self).stack_size();
        // Under `ulimit -v`, the stacks of many threads would leave no room for the heap, so they get a quarter of it.
        let affordable = getrlimit(Resource::As).current.map_or(usize::MAX, |bytes| bytes as usize / 4 / stack_size);
        let threads = wanted.min(*CORES).min(affordable).max(1);
        thread::scope(|scope| {
            for db in std::iter::repeat_with(|| self.clone()).take(threads - 1) {
                // If the system has no thread to spare, this one does the work.
                _ = thread::Builder::new()
                    .stack_size(stack_size)
                    .spawn_scoped(scope, move || with_recycling(|| drain(&db)));
            }
            drain(self);
        });
    }
}

/// The nearest function that this one calls, directly or not, and that has a reason of its own to be rebuilt.
fn changed_callee(db: &Database, caller: Function, reasons: &FxHashMap<Name, Reason>) -> Option<Name> {
    let (mut pending, mut seen) = (VecDeque::from([caller]), FxHashSet::default());
    while let Some(function) = pending.pop_front() {
        for expr in function_hir(db, function).get(db).iter().flat_map(|hir| &hir.exprs) {
            let ExprKind::SymbolAddress(symbol) = expr.kind else { continue };
            if reasons.contains_key(&symbol.name) {
                return Some(symbol.name);
            }
            if seen.insert(symbol.name) {
                pending.extend(function_named(db, caller.unit(db), symbol.name));
            }
        }
    }
    None
}

impl QueryLog {
    /// The functions whose code was generated again, in order of name.
    pub fn recompiled(&self, db: &Database) -> Vec<String> {
        let generates_code = |key: &&DatabaseKeyIndex| {
            CODE_GENERATION_QUERIES.contains(&&*db.ingredient_debug_name(key.ingredient_index()))
        };
        let mut names: Vec<Name> =
            self.ran.iter().filter(generates_code).map(|key| Function::from_id(key.key_index()).name(db)).collect();
        names.sort_unstable();
        names.dedup();
        names.iter().map(Name::to_string).collect()
    }

    /// One line for each function that was checked or compiled again, with what made that necessary.
    pub fn explain(&self, db: &Database, unit: Unit, reasons: &FxHashMap<Name, Reason>) -> String {
        let executed = |query: &str| -> FxHashSet<salsa::Id> {
            let keys = self.ran.iter().filter(|key| db.ingredient_debug_name(key.ingredient_index()) == query);
            keys.map(|key| key.key_index()).collect()
        };
        let (checked, optimized) = (executed("check_function"), executed("optimized_ir"));
        let line = |function: &Function| {
            let (name, id) = (function.name(db), function.as_id());
            let reason = match reasons.get(&name) {
                Some(reason) if checked.contains(&id) || optimized.contains(&id) => reason.to_string(),
                _ if optimized.contains(&id) => match changed_callee(db, *function, reasons) {
                    Some(callee) => format!("callee '{callee}' changed"),
                    None if checked.contains(&id) => return None,
                    None => "it is newly reachable, or constant data that it reads changed".into(),
                },
                _ => return None,
            };
            Some(format!("why {name}: {reason}\n"))
        };
        unit.functions(db).iter().filter_map(line).collect()
    }

    /// One line for each query: how often it ran, for which functions, and how often an earlier result was reused.
    pub fn describe(&self, db: &Database, unit: Unit) -> String {
        let names: FxHashMap<_, _> =
            unit.functions(db).iter().map(|function| (function.as_id(), function.name(db))).collect();
        let mut queries = BTreeMap::<_, (usize, Vec<&str>, usize)>::new();
        for key in &self.ran {
            let (ran, functions, _) = queries.entry(db.ingredient_debug_name(key.ingredient_index())).or_default();
            *ran += 1;
            functions.extend(names.get(&key.key_index()).map(|name| name.as_str()));
        }
        for key in &self.reused {
            queries.entry(db.ingredient_debug_name(key.ingredient_index())).or_default().2 += 1;
        }
        let lines = queries.into_iter().map(|(query, (ran, mut functions, reused))| {
            functions.sort_unstable();
            let functions = if functions.is_empty() { String::new() } else { format!(" ({})", functions.join(", ")) };
            format!("{query}: ran {ran}{functions}, reused {reused}\n")
        });
        lines.collect()
    }
}
