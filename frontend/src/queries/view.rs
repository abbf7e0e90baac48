//! A function's window on the file scope, which remembers what was seen through it.
//!
//! The file scope is rebuilt whole by any declaration edit. If salsa tracked it as one input, every body would be
//! checked again; if it tracked each name, every edit would walk millions of edges. So the engine does this one piece
//! of validation itself: when the new scope gives each recorded look-up the same answer, no query can tell the two
//! apart, and the view is pointed at it without salsa's knowledge. Otherwise the function is given a new view.

use std::{
    cell::{Cell, RefCell},
    sync::{Arc, Mutex, MutexGuard},
};

use rustc_hash::FxHashMap;
use salsa::Database;

use super::{Function, intrinsics::Memoized};
use crate::{
    intrinsics::Judge,
    sema::{Binding, Environment, FileScope, Key, Position},
};

#[derive(Debug)]
pub struct View(Mutex<Seen>);

#[derive(Debug)]
struct Seen {
    scope: Arc<FileScope>,
    position: Position,
    /// For each reader, the look-ups behind its memoized result.
    reads: [Vec<(Key, Option<Binding>)>; 2],
    /// Whether a check has ever needed the value of a `__LINE__`.
    needs_lines: bool,
}

/// The queries that look through a view.
#[derive(Clone, Copy)]
pub enum Reader {
    Parser,
    Checker,
}

struct Recorder<'db> {
    judge: Memoized<'db>,
    function: Function,
    scope: Arc<FileScope>,
    position: Position,
    /// Missing if the scope will never change.
    reads: Option<RefCell<FxHashMap<Key, Option<Binding>>>>,
    needs_lines: Cell<bool>,
}

impl View {
    pub fn new(scope: Arc<FileScope>, position: Position) -> Self {
        Self(Mutex::new(Seen { scope, position, reads: Default::default(), needs_lines: false }))
    }

    fn seen(&self) -> MutexGuard<'_, Seen> {
        self.0.lock().expect("nothing panics while a view is locked")
    }

    /// Runs the body of a query. Its look-ups replace the reader's earlier ones only once it has finished.
    pub fn read<T>(
        &self,
        db: &dyn Database,
        function: Function,
        reader: Reader,
        run: impl FnOnce(&dyn Environment) -> T,
    ) -> T {
        let (scope, position) = {
            let seen = self.seen();
            (seen.scope.clone(), seen.position)
        };
        let recorder = Recorder {
            judge: Memoized(db),
            function,
            scope,
            position,
            reads: (!function.unit(db).is_built_once(db)).then(RefCell::default),
            needs_lines: Cell::new(false),
        };
        let result = run(&recorder);
        let mut seen = self.seen();
        seen.needs_lines |= recorder.needs_lines.get();
        seen.reads[reader as usize] =
            recorder.reads.map(|reads| Vec::from_iter(reads.into_inner())).unwrap_or_default();
        result
    }

    /// Points the view at another scope, and returns the recorded keys that mean something else there. Unless there
    /// are none, the view must not be used again.
    pub fn redirect(&self, scope: &Arc<FileScope>, position: Position) -> Vec<Key> {
        let mut seen = self.seen();
        (seen.scope, seen.position) = (scope.clone(), position);
        // Taking the new binding even where it is equal lets the old scope's memory go.
        let has_changed = |(key, binding): &mut (Key, Option<Binding>)| {
            (std::mem::replace(binding, scope.lookup(*key, position)) != *binding).then_some(*key)
        };
        seen.reads.iter_mut().flatten().filter_map(has_changed).collect()
    }

    pub fn needs_lines(&self) -> bool {
        self.seen().needs_lines
    }

    /// Lets go of the scope while the function is out of the unit.
    pub fn release(&self) {
        self.seen().scope = Arc::default();
    }
}

impl Environment for Recorder<'_> {
    fn lookup(&self, key: Key) -> Option<Binding> {
        let find = || self.scope.lookup(key, self.position);
        self.reads.as_ref().map_or_else(find, |reads| reads.borrow_mut().entry(key).or_insert_with(find).clone())
    }

    fn line(&self, index: u32) -> u32 {
        self.needs_lines.set(true);
        self.function.lines(self.judge.0)[index as usize]
    }

    fn judge(&self) -> &dyn Judge {
        &self.judge
    }
}
