//! `--watch` and `-p`: keeps one command line, or every entry of a compilation database, current.
//!
//! A command's paths are relative to its own directory, so the process enters that to build it. Everything here that
//! outlives a build holds absolute paths.

mod compile_commands;
mod entries;
mod job;
mod reporter;
mod runner;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::mpsc::channel;
use std::thread;

use self::entries::Entries;
use self::job::Job;
use self::reporter::Reporter;
use self::runner::Run;
use crate::arguments::Invocation;
use crate::database::Interrupt;
use crate::monitor::Monitor;
use crate::project::{Built, Project};
use crate::{Error, heap};

/// Each job spreads its functions over all cores, so a few at once are enough to fill the gaps that they leave.
const JOBS_AT_ONCE: usize = 4;

struct Session {
    /// Where vcc was started.
    home: PathBuf,
    jobs: Vec<Job>,
    entries: Option<Entries>,
    interrupt: Interrupt,
    reporter: Reporter,
    command: Option<OsString>,
    run: Option<Run>,
    /// Whether anything was built since the command last had its turn.
    has_news: bool,
}

/// Builds, and with `--watch` goes on until something other than a build fails. Returns whether all went well.
pub fn run(invocation: Invocation) -> Result<bool, Error> {
    let keeps_watching = invocation.watch;
    // The process ends next, so freeing the memoized results would only cost time.
    let mut session = std::mem::ManuallyDrop::new(Session::new(invocation)?);
    if keeps_watching {
        return session.watch().map(|never| match never {});
    }
    session.load()?;
    session.build()?;
    Ok(session.failures() == 0)
}

impl Session {
    fn new(invocation: Invocation) -> Result<Session, Error> {
        let home = std::env::current_dir().map_err(|error| Error::io("find", Path::new("."), &error))?;
        let database = invocation.compile_commands.as_ref().map(|path| home.join(path));
        let entries = database.map(|path| Entries::new(&path, &invocation)).transpose()?;
        let (interrupt, command) = (Interrupt::default(), invocation.run.clone());
        let reporter = Reporter::new(&invocation, &home);
        let jobs = match entries {
            Some(_) => Vec::new(),
            None => vec![Job::new(home.clone(), Project::new(invocation)?.interrupted_by(interrupt.clone()))],
        };
        Ok(Session { home, jobs, entries, interrupt, reporter, command, run: None, has_news: false })
    }

    fn load(&mut self) -> Result<(), Error> {
        let Some(entries) = &mut self.entries else { return Ok(()) };
        entries.load(&mut self.jobs, &self.interrupt, &mut self.reporter)?;
        self.reporter.list_skipped();
        if self.jobs.is_empty() && entries.refused == 0 {
            self.reporter.warn_once(&format!("'{}' has no entry for vcc to build", entries.paths[0].display()));
        }
        Ok(())
    }

    fn database_paths(&self) -> impl Iterator<Item = &Path> {
        self.entries.iter().flat_map(|entries| &entries.paths).map(PathBuf::as_path)
    }

    fn watch(&mut self) -> Result<std::convert::Infallible, Error> {
        let mut monitor = Monitor::new(self.interrupt.clone())?;
        monitor.follow(self.database_paths())?;
        self.load()?;
        loop {
            monitor.follow(self.database_paths())?;
            let mut touched = Vec::new();
            for job in &mut self.jobs {
                touched.extend(job.follow(&mut monitor)?);
            }
            let has_work = self.jobs.iter().any(Job::is_stale) && self.interrupt.check().is_ok();
            if touched.is_empty() && !has_work {
                self.start_command()?;
                touched = monitor.next_save()?;
            }
            self.jobs.iter_mut().for_each(|job| job.touch(&touched));
            if self.database_paths().any(|path| touched.iter().any(|touched| touched == path)) {
                self.load().unwrap_or_else(|error| self.reporter.error(&error));
                // The entry that held the command back may be gone.
                self.has_news |= self.run.is_none();
            }
            self.build()?;
        }
    }

    /// Builds the stale jobs until a save interrupts it.
    fn build(&mut self) -> Result<(), Error> {
        let Session { jobs, entries, interrupt, reporter, run, has_news, .. } = self;
        let mut stale: Vec<&mut Job> = jobs.iter_mut().filter(|job| job.is_stale()).collect();
        stale.sort_by(|left, right| left.directory.cmp(&right.directory));
        reporter.begin(stale.iter().filter(|job| job.is_new()).count());
        let (mut has_garbage, mut lost) = (false, Vec::new());
        for neighbours in stale.chunk_by_mut(|left, right| left.directory == right.directory) {
            if let Some(entries) = entries
                && let Err(error) = job::enter(&neighbours[0].directory)
            {
                reporter.error(&error);
                entries.refused += neighbours.len();
                lost.push(neighbours[0].directory.clone());
                continue;
            }
            build_in_order(neighbours, interrupt, |job, was_new, builds| {
                if !builds.is_empty() {
                    *has_news = true;
                    if run.take().is_some_and(Run::stop) {
                        reporter.command_stopped();
                    }
                }
                has_garbage |= builds.iter().any(|built| built.outcome.read_whole_unit);
                reporter.built(job, was_new, builds)
            })?;
        }
        // They come back when the database is written again.
        jobs.retain(|job| !lost.contains(&job.directory));
        let is_complete = !jobs.iter().any(Job::is_stale);
        reporter.end(is_complete.then_some(jobs));
        if has_garbage {
            heap::trim();
        }
        Ok(())
    }

    fn failures(&self) -> usize {
        let refused = self.entries.as_ref().map_or(0, |entries| entries.refused);
        refused + self.jobs.iter().filter(|job| !job.project.is_ok()).count()
    }

    fn start_command(&mut self) -> Result<(), Error> {
        let Some(command) = &self.command else { return Ok(()) };
        if self.jobs.iter().any(Job::is_stale) || !std::mem::take(&mut self.has_news) {
            return Ok(());
        }
        match self.failures() {
            0 => {
                let (output, on_exit) = self.reporter.command_starts(command);
                self.run = Some(Run::start(command, &self.home, output, on_exit)?);
            }
            failures => self.reporter.command_withheld(failures),
        }
        Ok(())
    }
}

/// Builds jobs of the current directory, several at once, and reports them in order with whether each was new.
fn build_in_order(
    jobs: &mut [&mut Job],
    interrupt: &Interrupt,
    mut report: impl FnMut(&Job, bool, Vec<Built>) -> Result<(), Error>,
) -> Result<(), Error> {
    if let [job] = jobs {
        let (was_new, builds) = (job.is_new(), job.build());
        return report(job, was_new, builds);
    }
    let (senders, results): (Vec<_>, Vec<_>) = jobs.iter().map(|_| channel()).unzip();
    let queue = Mutex::new(jobs.iter_mut().zip(senders));
    let next = || queue.lock().expect("no holder of the lock panics").next();
    let work = || {
        while let Some((job, sender)) = next() {
            if interrupt.check().is_ok() {
                let (was_new, builds) = (job.is_new(), job.build());
                _ = sender.send((job, was_new, builds));
            }
        }
    };
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from).min(JOBS_AT_ONCE) {
            let started = thread::Builder::new().spawn_scoped(scope, work);
            started.map_err(|error| Error::new(format!("cannot start a thread: {error}")))?;
        }
        let mut finished = results.iter().filter_map(|result| result.recv().ok());
        finished.try_for_each(|(job, was_new, builds)| report(job, was_new, builds))
    })
}
