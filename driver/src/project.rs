//! All that one command line builds: it runs each unit, writes the outputs and links.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use vcc_frontend::diagnostics::{Report, Severity};
use vcc_frontend::source::FileSystem;
use vcc_frontend::target::Arch;

use crate::arguments::{Input, Invocation, Source, Stage};
use crate::database::{Interrupt, Logging};
use crate::files::Files;
use crate::output::{self, Mode};
use crate::render::unplaced;
use crate::toolchain::Scratch;
use crate::unit::{Outcome, Unit};
use crate::{Error, json_lines, link, server, verify};

pub struct Project {
    pub invocation: Invocation,
    files: Files,
    interrupt: Interrupt,
    /// One for each source, with whether its last build succeeded.
    units: Vec<(Unit, bool)>,
    has_link_failed: bool,
    uses_server: bool,
}

/// What became of one source in one build.
#[derive(Default)]
pub struct Built {
    pub file: PathBuf,
    pub output: Option<PathBuf>,
    /// Whether the output is in place.
    pub is_ok: bool,
    pub outcome: Outcome,
    pub elapsed: Duration,
}

impl Project {
    pub fn new(invocation: Invocation) -> Result<Project, Error> {
        let logging = match (
            invocation.print_queries,
            invocation.watch || invocation.json || invocation.compile_commands.is_some(),
        ) {
            (true, _) => Logging::ExecutionsAndReuse,
            (false, true) => Logging::Executions,
            (false, false) => Logging::Off,
        };
        let files = if invocation.watch { Files::default() } else { Files::for_one_build() };
        let units = invocation.sources().map(|source| (Unit::new(source.clone(), logging), false)).collect();
        let uses_server = !invocation.watch && invocation.show_asm.is_none() && server::is_wanted()?;
        let interrupt = Interrupt::default();
        let project = Project { invocation, files, interrupt, units, has_link_failed: false, uses_server };
        let inputs = project.invocation.inputs.iter().filter_map(|input| match input {
            Input::Source(source) => Some(source.path.as_path()),
            Input::Linker(file) => Some(Path::new(file)),
            Input::LinkerOption(_) => None,
        });
        project
            .outputs()
            .chain(project.invocation.output.clone())
            .try_for_each(|path| output::check_distinct(&path, inputs.clone()))?;
        Ok(project)
    }

    pub fn interrupted_by(self, interrupt: Interrupt) -> Project {
        Project { interrupt, ..self }
    }

    pub fn dependencies(&self) -> impl Iterator<Item = &Path> {
        self.units.iter().flat_map(|(unit, _)| unit.dependencies()).map(|file| file.path.as_path())
    }

    pub fn outputs(&self) -> impl Iterator<Item = PathBuf> {
        self.invocation.sources().filter_map(|source| self.output_path(source))
    }

    /// Whether the last build was interrupted.
    pub fn is_unfinished(&self) -> bool {
        self.units.iter().any(|(unit, _)| unit.is_unfinished())
    }

    /// Whether every output is in place and current.
    pub fn is_ok(&self) -> bool {
        !self.has_link_failed && !self.is_unfinished() && self.units.iter().all(|&(_, is_ok)| is_ok)
    }

    /// Builds every unit, and prints what a single build prints. Returns whether all went well.
    pub fn build_all(&mut self) -> Result<bool, Error> {
        let presentation = self.invocation.presentation;
        for built in self.compile(None, |reports| presentation.show(reports)) {
            _ = io::stderr().write_all(built.outcome.queries.as_bytes());
            if self.invocation.json {
                json_lines::print(&built, &std::env::current_dir().unwrap_or_default())?;
            }
        }
        Ok(self.is_ok())
    }

    /// Builds the units that read a touched path, or all of them. `on_reports` gets diagnostics as soon as they are known.
    pub fn compile(&mut self, touched: Option<&[PathBuf]>, mut on_reports: impl FnMut(&[Report])) -> Vec<Built> {
        let start = Instant::now();
        let mut builds = Vec::new();
        for index in 0..self.units.len() {
            let unit = &mut self.units[index].0;
            let is_read =
                |path: &&PathBuf| unit.dependencies().iter().any(|file| file.path.as_os_str() == path.as_os_str());
            let relevant: Vec<PathBuf> = touched.into_iter().flatten().filter(is_read).cloned().collect();
            if touched.is_some() && relevant.is_empty() && !unit.is_unfinished() {
                continue;
            }
            let (invocation, files, interrupt) = (&self.invocation, &self.files, &self.interrupt);
            let served = self.uses_server.then(|| server::compile(unit, invocation, files)).flatten();
            let Some(mut outcome) = served.or_else(|| unit.compile(invocation, files, &relevant, interrupt)) else {
                continue;
            };
            unit.assemble(invocation, &mut outcome);
            invocation.toolchain.explain_missing_header(&mut outcome.reports);
            self.finish(&self.units[index].0, &mut outcome);
            self.units[index].1 = outcome.is_ok();
            on_reports(&outcome.reports);
            let source = &self.units[index].0.source;
            let (file, output) = (source.path.clone(), self.output_path(source));
            builds.push(Built { file, output, is_ok: outcome.is_ok(), outcome, elapsed: start.elapsed() });
        }
        if self.invocation.stage == Stage::Link && (touched.is_none() || !builds.is_empty()) {
            self.has_link_failed = false;
            if self.is_ok()
                && let Err(error) = self.link()
            {
                self.has_link_failed = true;
                let report = unplaced(Severity::Error, error);
                on_reports(std::slice::from_ref(&report));
                builds.last_mut().into_iter().for_each(|built| built.outcome.reports.push(report.clone()));
            }
            builds.iter_mut().for_each(|built| (built.is_ok, built.elapsed) = (self.is_ok(), start.elapsed()));
        }
        builds
    }

    /// Where the result of compiling a source ends up.
    fn output_path(&self, source: &Source) -> Option<PathBuf> {
        let invocation = &self.invocation;
        let default = match invocation.stage {
            Stage::Check => return None,
            Stage::Dependencies | Stage::Preprocess => "-".into(),
            Stage::Assembly if invocation.emit_ir || source.path == Path::new("-") => "-".into(),
            Stage::Assembly => source.with_extension(if invocation.emit_llvm { "ll" } else { "s" }),
            Stage::Object if invocation.options.target.arch == Arch::Nvptx64 => source.with_extension("cubin"),
            Stage::Object => source.with_extension("o"),
            Stage::Link => "a.out".into(),
        };
        Some(invocation.output.clone().unwrap_or(default))
    }

    /// Writes a unit's files, unless it failed: then the last good ones stay.
    fn finish(&self, unit: &Unit, outcome: &mut Outcome) {
        let compiled = outcome.is_ok();
        if let Some(prefixes) = &self.invocation.verify
            && let Ok(text) = self.files.read(&unit.source.path)
        {
            outcome.reports = verify::mismatches(&unit.source.path, &text, prefixes, &outcome.reports);
        }
        if compiled {
            outcome.record(self.write_outputs(unit));
        }
    }

    fn write_outputs(&self, unit: &Unit) -> Result<(), Error> {
        let Invocation { stage, depfile, output, .. } = &self.invocation;
        let path = self.output_path(&unit.source);
        let read = || unit.dependencies().iter().filter(|file| file.exists && !file.is_system).map(|file| &*file.path);
        [&path, &depfile.path].into_iter().flatten().try_for_each(|path| output::check_distinct(path, read()))?;
        if depfile.wanted {
            let named = output.clone().filter(|_| *stage > Stage::Dependencies);
            let target = named.unwrap_or_else(|| unit.source.with_extension("o"));
            let default =
                path.clone().filter(|_| *stage == Stage::Dependencies).unwrap_or_else(|| target.with_extension("d"));
            output::write(
                depfile.path.as_ref().unwrap_or(&default),
                &depfile.rule(&target, unit.dependencies())?,
                Mode::Data,
            )?;
        }
        match path {
            Some(path) if ![Stage::Dependencies, Stage::Link].contains(stage) => {
                output::write(&path, &unit.output, Mode::Data)
            }
            _ => Ok(()),
        }
    }

    fn link(&self) -> Result<(), Error> {
        let scratch = Scratch::new()?;
        let mut units = self.units.iter().enumerate();
        let inputs = self.invocation.inputs.iter().map(|input| match input {
            Input::Linker(argument) | Input::LinkerOption(argument) => Ok(argument.clone()),
            Input::Source(source) => {
                let (number, (unit, _)) = units.next().expect("each source has a unit");
                scratch.add(&source.with_extension(&format!("{number}.o")), &unit.output).map(OsString::from)
            }
        });
        let inputs = inputs.collect::<Result<Vec<_>, _>>()?;
        let linked = link::link(&self.invocation.toolchain, &self.invocation.link, &inputs, &scratch)?;
        let path = self.invocation.output.as_deref().unwrap_or(Path::new("a.out"));
        linked.map_or(Ok(()), |bytes| output::write(path, &bytes, Mode::Executable))
    }
}
