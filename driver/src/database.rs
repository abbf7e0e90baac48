//! The salsa database, the log of what it ran, and the threads that share it.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;

use rustc_hash::FxHashMap;
use salsa::plumbing::{AsId, FromId};
use salsa::{Database as _, DatabaseKeyIndex, Event, EventKind};
use vcc_backend::queries::CODE_GENERATION_QUERIES;
use vcc_frontend::queries::{Function, Unit};
use vcc_frontend::{Name, STACK_SIZE};

/// Fewer functions than this are not worth a thread.
const FUNCTIONS_PER_THREAD: usize = 2;

/// Which of salsa's events are kept. Listening slows validation, so the least that is needed is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Logging {
    Off,
    Executions,
    ExecutionsAndReuse,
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

    /// Runs `work` on each function, on all cores. Results stay in the database, so their order cannot matter.
    pub fn spread(&self, functions: &[Function], work: impl Fn(&Database, Function) + Sync) {
        let next = AtomicUsize::new(0);
        let drain = |db: &Database| {
            while let Some(&function) = functions.get(next.fetch_add(1, Ordering::Relaxed)) {
                work(db, function);
            }
        };
        let wanted = functions.len() / FUNCTIONS_PER_THREAD;
        let threads = if wanted < 2 { 1 } else { thread::available_parallelism().map_or(1, usize::from).min(wanted) };
        thread::scope(|scope| {
            for db in std::iter::repeat_with(|| self.clone()).take(threads - 1) {
                // If the system has no thread to spare, this one does the work.
                _ = thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, move || drain(&db));
            }
            drain(self);
        });
    }
}

impl QueryLog {
    /// The functions whose code was generated again, in order of name.
    pub fn recompiled(&self, db: &Database) -> Vec<String> {
        let generates_code = |key: &&DatabaseKeyIndex| CODE_GENERATION_QUERIES.contains(&&*db.ingredient_debug_name(key.ingredient_index()));
        let mut names: Vec<Name> = self.ran.iter().filter(generates_code).map(|key| Function::from_id(key.key_index()).name(db)).collect();
        names.sort_unstable();
        names.iter().map(Name::to_string).collect()
    }

    /// One line for each query: how often it ran, for which functions, and how often an earlier result was reused.
    pub fn describe(&self, db: &Database, unit: Unit) -> String {
        let names: FxHashMap<_, _> = unit.functions(db).iter().map(|function| (function.as_id(), function.name(db))).collect();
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
