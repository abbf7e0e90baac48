//! Large results that pass from one query to the next.
//!
//! A function's trees and code are megabytes for each thousand functions at every step. A rebuild compares against
//! them, but a single build would only pay for the pages. So there the last reader takes the result out of its memo,
//! changes it in place or frees it, and the next function reuses memory that is still in the cache.

use std::sync::{Mutex, MutexGuard};

use salsa::Database;

use super::Function;

/// A query's result for a function, which is cheap to clone. Reading one that has been taken is slow but never wrong:
/// it is made again.
pub struct Handoff<T> {
    value: Mutex<Option<T>>,
    function: Function,
    is_kept: bool,
    make: fn(&dyn Database, Function) -> T,
}

impl<T: Clone> Handoff<T> {
    pub fn new(db: &dyn Database, function: Function, make: fn(&dyn Database, Function) -> T) -> Self {
        Self::holding(db, function, make(db, function), make)
    }

    /// For a `value` that `make` would give, and that was made along with something else.
    pub fn holding(db: &dyn Database, function: Function, value: T, make: fn(&dyn Database, Function) -> T) -> Self {
        let is_kept = !function.unit(db).is_built_once(db);
        Self { value: Mutex::new(Some(value)), function, is_kept, make }
    }

    /// The result, which others will read too.
    pub fn get(&self, db: &dyn Database) -> T {
        let value = self.value().clone();
        value.unwrap_or_else(|| (self.make)(db, self.function))
    }

    /// The result, for its last reader.
    pub fn take(&self, db: &dyn Database) -> T {
        let value = if self.is_kept { self.value().clone() } else { self.value().take() };
        value.unwrap_or_else(|| (self.make)(db, self.function))
    }
}

impl<T> Handoff<T> {
    fn value(&self) -> MutexGuard<'_, Option<T>> {
        self.value.lock().expect("nothing panics while a result is locked")
    }
}

impl<T: PartialEq> PartialEq for Handoff<T> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other) || matches!((&*self.value(), &*other.value()), (Some(a), Some(b)) if a == b)
    }
}
