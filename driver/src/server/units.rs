//! The units that a server holds, and the forgetting of the least recently used.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};
use std::{fs, io, mem};

use super::protocol::{Compiled, Job, decode};
use crate::arguments::{Invocation, Source};
use crate::database::{Interrupt, Logging};
use crate::files::Files;
use crate::unit::{Outcome, Unit};
use crate::{heap, render};

/// The latest is last. A unit is taken out while it is built.
#[derive(Default)]
pub struct Units(Mutex<VecDeque<Held>>);

struct Held {
    job: Job,
    invocation: Invocation,
    unit: Unit,
    last: Outcome,
}

impl Units {
    fn held(&self) -> MutexGuard<'_, VecDeque<Held>> {
        self.0.lock().expect("no holder of the lock panics")
    }

    fn take(&self, job: &Job) -> Option<Held> {
        let mut held = self.held();
        held.iter().rposition(|held| held.job == *job).and_then(|position| held.remove(position))
    }

    /// Two clients may have asked for the same job at once, and then the later result stays.
    fn put(&self, latest: Held) {
        let mut held = self.held();
        held.retain(|other| other.job != latest.job);
        held.push_back(latest);
    }

    /// Reads every file of the unit again, since timestamps can miss an edit. Fails where the client should compile.
    pub fn compile(&self, job: Job, now: u64, interrupt: &Interrupt) -> io::Result<(Compiled, Vec<u8>)> {
        let files = Files::for_client(job.directory.clone().into(), now);
        let mut held = self.take(&job).map_or_else(|| Held::new(job), Ok)?;
        let paths: Vec<PathBuf> = held.unit.dependencies().iter().map(|file| file.path.clone()).collect();
        let outcome = held.unit.compile(&held.invocation, &files, &paths, interrupt);
        if files.met_private_file() || !held.unit.has_memory() {
            return Err(io::Error::other("only the client can build this unit"));
        }
        held.last = outcome.unwrap_or_else(|| mem::take(&mut held.last).repeated());
        held.last.reports.iter_mut().for_each(render::keep_only_excerpts);
        let compiled = Compiled { outcome: held.last.clone(), dependencies: held.unit.dependencies().to_vec() };
        let result = (!held.unit.is_unfinished()).then(|| (compiled, held.unit.output.clone()));
        self.put(held);
        result.ok_or_else(|| io::ErrorKind::Interrupted.into())
    }

    /// Forgets units until the process fits in this many bytes.
    pub fn evict(&self, limit: u64) {
        let is_too_large = || resident_size().is_ok_and(|size| size > limit);
        if is_too_large() {
            heap::trim();
        }
        while is_too_large() {
            let Some(oldest) = self.held().pop_front() else { break };
            drop(oldest);
            heap::trim();
        }
    }

    pub fn sources(&self) -> Vec<PathBuf> {
        self.held().iter().map(|held| Path::new(&held.job.directory).join(&held.unit.source.path)).collect()
    }
}

impl Held {
    fn new(job: Job) -> io::Result<Held> {
        let (source, invocation): (Source, Invocation) = decode(&job.command)?;
        let logging = if invocation.print_queries { Logging::ExecutionsAndReuse } else { Logging::Executions };
        Ok(Held { job, invocation, unit: Unit::new(source, logging), last: Outcome::default() })
    }
}

/// How many bytes of this process are in memory.
pub fn resident_size() -> io::Result<u64> {
    let pages = fs::read_to_string("/proc/self/statm")?.split(' ').nth(1).and_then(|pages| pages.parse::<u64>().ok());
    Ok(pages.ok_or(io::ErrorKind::InvalidData)? * rustix::param::page_size() as u64)
}
