//! `-ftime-report`: how long each stage of one build took, summed over the threads.

use std::fmt::Write;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

#[derive(Clone, Copy)]
pub enum Step {
    Skeleton,
    Check,
    Lower,
    Simplify,
    Optimize,
    Select,
    Emit,
    Write,
}

/// In the order of [`Step`].
const NAMES: [&str; 8] = [
    "preprocessing and declarations",
    "parsing and checking bodies",
    "lowering",
    "local optimisation",
    "inlining and optimisation",
    "instruction selection",
    "register allocation and emission",
    "writing the module",
];

/// Nanoseconds for each [`Step`].
#[derive(Default)]
pub struct Timings([AtomicU64; NAMES.len()]);

impl Timings {
    pub fn measure<T>(&self, step: Step, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        self.0[step as usize].fetch_add(start.elapsed().as_nanos() as u64, Relaxed);
        result
    }

    /// The table of what has been measured since the last one.
    pub fn take_report(&self) -> String {
        let milliseconds = self.0.each_ref().map(|nanoseconds| nanoseconds.swap(0, Relaxed) as f64 / 1e6);
        let total: f64 = milliseconds.iter().sum();
        let mut report = String::new();
        for (name, time) in NAMES.into_iter().zip(milliseconds).chain([("total", total)]) {
            _ = writeln!(report, "{time:10.2} ms {:5.1}%  {name}", 100.0 * time / total);
        }
        report
    }
}
