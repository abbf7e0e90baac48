//! `-p`: keeps one [`Job`] for each entry of a compilation database that is vcc's to build.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::compile_commands::{self, Entry, Skip};
use super::job::{self, Job};
use super::reporter::Reporter;
use crate::Error;
use crate::arguments::{Invocation, Stage};
use crate::database::Interrupt;
use crate::output::folder_of;
use crate::project::Project;

pub struct Entries {
    /// The absolute paths of the database and then of the response files that its commands name.
    pub paths: Vec<PathBuf>,
    /// vcc's own command line, which is added to every entry's.
    added_arguments: Vec<OsString>,
    /// How many entries have a command that vcc refuses.
    pub refused: usize,
}

impl Entries {
    pub fn new(database: &Path, invocation: &Invocation) -> Result<Entries, Error> {
        if invocation.sources().next().is_some() || invocation.output.is_some() {
            return Err(Error::new("-p takes its sources and outputs from compile_commands.json; name none beside it"));
        }
        let paths = vec![compile_commands::locate(database)];
        Ok(Entries { paths, added_arguments: invocation.arguments.clone(), refused: 0 })
    }

    /// Reads the database and makes `jobs` match it. A job whose command is unchanged keeps what it has compiled.
    pub fn load(&mut self, jobs: &mut Vec<Job>, interrupt: &Interrupt, reporter: &mut Reporter) -> Result<(), Error> {
        let entries = compile_commands::read(&self.paths[0])?;
        self.paths.truncate(1);
        self.refused = 0;
        let key = |job: &Job| (job.directory.clone(), job.project.invocation.arguments.clone());
        let mut previous: FxHashMap<_, Job> = jobs.drain(..).map(|job| (key(&job), job)).collect();
        let mut outputs = FxHashSet::default();
        for entry in entries {
            match self.open(&entry, interrupt) {
                Ok(Ok(job)) if job.output().is_some_and(|output| !outputs.insert(output)) => {
                    reporter.skipped(&entry, &Skip("an earlier entry has the same output".into()));
                }
                Ok(Ok(job)) => {
                    job.project.invocation.warnings.iter().for_each(|warning| reporter.warn_once(warning));
                    let has_output = |kept: &Job| kept.output().is_none_or(|output| output.exists());
                    jobs.push(previous.remove(&key(&job)).filter(has_output).unwrap_or(job));
                }
                Ok(Err(skip)) => reporter.skipped(&entry, &skip),
                Err(error) => {
                    self.refused += 1;
                    reporter.refused(&entry, &error)?;
                }
            }
        }
        job::assign_tags(jobs);
        Ok(())
    }

    fn open(&mut self, entry: &Entry, interrupt: &Interrupt) -> Result<Result<Job, Skip>, Error> {
        let arguments = match &entry.arguments {
            Ok(arguments) => arguments,
            Err(skip) => return Ok(Err(skip.clone())),
        };
        let response_files = arguments.iter().filter_map(|argument| argument.as_bytes().strip_prefix(b"@"));
        self.paths.extend(response_files.map(|path| entry.directory.join(OsString::from_vec(path.into()))));
        job::enter(&entry.directory)?;
        let invocation = Invocation::parse([&arguments[..], &self.added_arguments].concat())?;
        if invocation.sources().next().is_none() {
            return Err(Error::new("the command names no source"));
        }
        let project = Project::new(invocation)?.interrupted_by(interrupt.clone());
        if project.invocation.stage <= Stage::Preprocess && project.invocation.output.is_none() {
            return Ok(Err(Skip("only preprocessed".into())));
        }
        // Build tools make these folders only when they first need them.
        for path in project.outputs().chain(project.invocation.depfile.path.clone()) {
            let folder = folder_of(&path);
            std::fs::create_dir_all(folder).map_err(|error| Error::io("make the folder", folder, &error))?;
        }
        Ok(Ok(Job::new(entry.directory.clone(), project)))
    }
}
