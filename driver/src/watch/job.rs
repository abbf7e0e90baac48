//! One command line that is kept current, in the directory that its paths are relative to.

use std::path::{Component, Path, PathBuf};

use rustc_hash::FxHashMap;

use crate::Error;
use crate::monitor::Monitor;
use crate::project::{Built, Project};

pub struct Job {
    pub directory: PathBuf,
    pub project: Project,
    /// What tells it from the other jobs that compile the same file.
    pub tag: Option<String>,
    /// The ways in which the project spells each absolute path that it reads.
    spellings: FxHashMap<PathBuf, Vec<PathBuf>>,
    /// The paths that were saved since the last build, unless there has been none.
    touched: Option<Vec<PathBuf>>,
    /// Whether `spellings` is older than the last build.
    has_built: bool,
}

impl Job {
    pub fn new(directory: PathBuf, project: Project) -> Job {
        Job { directory, project, tag: None, spellings: FxHashMap::default(), touched: None, has_built: true }
    }

    pub fn is_new(&self) -> bool {
        self.touched.is_none()
    }

    pub fn is_stale(&self) -> bool {
        self.touched.as_ref().is_none_or(|touched| !touched.is_empty()) || self.project.is_unfinished()
    }

    /// Notes that these absolute paths may have changed.
    pub fn touch(&mut self, paths: &[PathBuf]) {
        if let Some(touched) = &mut self.touched {
            touched.extend(paths.iter().filter_map(|path| self.spellings.get(path)).flatten().cloned());
        }
    }

    /// Builds what is stale. The process must be in the job's directory.
    pub fn build(&mut self) -> Vec<Built> {
        self.has_built = true;
        let touched = self.touched.replace(Vec::new());
        self.project.compile(touched.as_deref(), |_| {})
    }

    /// Follows what the last build read. Returns the paths that were not followed yet, and so may have changed unseen.
    pub fn follow(&mut self, monitor: &mut Monitor) -> Result<Vec<PathBuf>, Error> {
        if !std::mem::take(&mut self.has_built) {
            return Ok(Vec::new());
        }
        self.spellings.clear();
        for path in self.project.dependencies() {
            self.spellings.entry(self.directory.join(path)).or_default().push(path.to_owned());
        }
        monitor.follow(self.spellings.keys().map(PathBuf::as_path))
    }

    /// The absolute path of the first source.
    pub fn file(&self) -> Option<PathBuf> {
        self.project.invocation.sources().next().map(|source| resolve(&self.directory, &source.path))
    }

    /// The absolute path of the first output.
    pub fn output(&self) -> Option<PathBuf> {
        self.project.outputs().next().map(|path| resolve(&self.directory, &path))
    }
}

/// Joins the two, without the `..` steps that only undo the one before.
pub fn resolve(directory: &Path, path: &Path) -> PathBuf {
    let mut absolute = PathBuf::new();
    for component in directory.join(path).components() {
        match component {
            Component::ParentDir if !absolute.is_symlink() && absolute.file_name().is_some() => _ = absolute.pop(),
            _ => absolute.push(component),
        }
    }
    absolute
}

pub fn enter(directory: &Path) -> Result<(), Error> {
    std::env::set_current_dir(directory).map_err(|error| Error::io("enter", directory, &error))
}

/// Tags the jobs that share a file: by their target, or failing that by the part of their output's path that differs.
pub fn assign_tags(jobs: &mut [Job]) {
    let mut by_file = FxHashMap::<_, Vec<usize>>::default();
    jobs.iter().enumerate().for_each(|(index, job)| by_file.entry(job.file()).or_default().push(index));
    for group in by_file.values() {
        let arch = |index: usize| jobs[index].project.invocation.options.target.multiarch().split('-').next();
        let outputs: Vec<PathBuf> = group.iter().map(|&index| jobs[index].output().unwrap_or_default()).collect();
        let tag = |(&index, output): (&usize, &PathBuf)| {
            if group.iter().all(|&other| other == index || arch(other) != arch(index)) {
                return arch(index).filter(|_| group.len() > 1).map(String::from);
            }
            let shared = |other: &PathBuf| output.iter().zip(other).take_while(|(left, right)| left == right).count();
            let depth = outputs.iter().filter(|&other| other != output).map(shared).max()?;
            output.iter().nth(depth).map(|part| part.to_string_lossy().into_owned())
        };
        let tags: Vec<_> = group.iter().zip(&outputs).map(tag).collect();
        group.iter().zip(tags).for_each(|(&index, tag)| jobs[index].tag = tag);
    }
}
