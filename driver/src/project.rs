//! All that one command line builds: it runs each unit, writes the outputs, links, and says how it went.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use vcc_frontend::diagnostics::Report;
use vcc_frontend::source::FileSystem;
use vcc_frontend::target::Arch;

use crate::arguments::{Input, Invocation, Source, Stage};
use crate::database::{Interrupt, Logging};
use crate::files::Files;
use crate::monitor::Monitor;
use crate::output::{self, Mode};
use crate::render::printable;
use crate::toolchain::Scratch;
use crate::unit::{Outcome, Unit};
use crate::{Error, heap, link, verify};

/// How many recompiled functions a line for people names.
const NAMES_SHOWN: usize = 8;

pub struct Project {
    invocation: Invocation,
    files: Files,
    interrupt: Interrupt,
    /// One for each source, with whether its last build succeeded.
    units: Vec<(Unit, bool)>,
}

impl Project {
    pub fn new(invocation: Invocation) -> Result<Project, Error> {
        let logging = match (invocation.print_queries, invocation.watch || invocation.json) {
            (true, _) => Logging::ExecutionsAndReuse,
            (false, true) => Logging::Executions,
            (false, false) => Logging::Off,
        };
        let files = if invocation.watch { Files::default() } else { Files::for_one_build() };
        let units = invocation.sources().map(|source| (Unit::new(source.clone(), logging), false)).collect();
        let project = Project { invocation, files, interrupt: Interrupt::default(), units };
        let inputs = project.invocation.inputs.iter().map(|input| match input {
            Input::Source(source) => source.path.as_path(),
            Input::Linker(argument) => Path::new(argument),
        });
        let outputs = project.invocation.sources().filter_map(|source| project.output_path(source));
        outputs
            .chain(project.invocation.output.clone())
            .try_for_each(|path| output::check_distinct(&path, inputs.clone()))?;
        Ok(project)
    }

    /// Builds every unit. Returns whether all went well.
    pub fn build_all(&mut self) -> Result<bool, Error> {
        self.build(None)
    }

    /// Builds now and after every save, until something other than a build fails.
    pub fn watch(&mut self) -> Result<std::convert::Infallible, Error> {
        let mut monitor = Monitor::new(self.interrupt.clone())?;
        monitor.follow(self.dependencies())?;
        self.build(None)?;
        loop {
            let newly_followed = monitor.follow(self.dependencies())?;
            let touched = if newly_followed.is_empty() { monitor.next_save()? } else { newly_followed };
            self.build(Some(&touched))?;
        }
    }

    fn dependencies(&self) -> impl Iterator<Item = &Path> {
        self.units.iter().flat_map(|(unit, _)| unit.dependencies()).map(|file| file.path.as_path())
    }

    /// Builds the units that read a touched path, or all of them.
    fn build(&mut self, touched: Option<&[PathBuf]>) -> Result<bool, Error> {
        let start = Instant::now();
        let mut outcomes = Vec::new();
        for index in 0..self.units.len() {
            let unit = &mut self.units[index].0;
            let is_read =
                |path: &&PathBuf| unit.dependencies().iter().any(|file| file.path.as_os_str() == path.as_os_str());
            let relevant: Vec<PathBuf> = touched.into_iter().flatten().filter(is_read).cloned().collect();
            if touched.is_some() && relevant.is_empty() && !unit.is_unfinished() {
                continue;
            }
            let Some(mut outcome) = unit.build(&self.invocation, &self.files, &relevant, &self.interrupt) else {
                continue;
            };
            self.finish(&self.units[index].0, &mut outcome);
            self.units[index].1 = outcome.is_ok();
            self.invocation.presentation.show(&outcome.reports);
            outcomes.push((index, outcome));
        }
        let mut linked = Outcome::default();
        let are_units_ok = self.units.iter().all(|(unit, is_ok)| *is_ok && !unit.is_unfinished());
        let links = self.invocation.stage == Stage::Link;
        if links && are_units_ok && (touched.is_none() || !outcomes.is_empty()) {
            linked.record(self.link());
            self.invocation.presentation.show(&linked.reports);
        }
        let is_ok = are_units_ok && linked.is_ok();
        for (index, outcome) in &outcomes {
            let is_in_place = if links { is_ok } else { outcome.is_ok() };
            self.announce(&self.units[*index].0.source, outcome, is_in_place, start.elapsed())?;
        }
        if self.invocation.watch && outcomes.iter().any(|(_, outcome)| outcome.read_whole_unit) {
            heap::trim();
        }
        Ok(is_ok)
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
        if let (Some(prefixes), Ok(text)) = (&self.invocation.verify, self.files.read(&unit.source.path)) {
            outcome.reports = verify::mismatches(&unit.source.path, &text, prefixes, &outcome.reports);
        }
        if compiled {
            outcome.record(self.write_outputs(unit));
        }
    }

    fn write_outputs(&self, unit: &Unit) -> Result<(), Error> {
        let Invocation { stage, depfile, output, .. } = &self.invocation;
        let path = self.output_path(&unit.source);
        if depfile.wanted {
            let named = output.clone().filter(|_| *stage > Stage::Preprocess);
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
            Input::Linker(argument) => Ok(argument.clone()),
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

    /// Says what a build did, once its output is in place.
    fn announce(&self, source: &Source, outcome: &Outcome, is_ok: bool, elapsed: Duration) -> Result<(), Error> {
        _ = io::stderr().write_all(outcome.queries.as_bytes());
        let milliseconds = elapsed.as_micros() as f64 / 1000.0;
        if self.invocation.json {
            let errors = outcome.reports.iter().filter(|report| Report::is_error(report)).count();
            let line = serde_json::json!({
                "event": "built",
                "ok": is_ok,
                "recompiled": outcome.recompiled,
                "file": source.path.to_string_lossy(),
                "output": self.output_path(source).map(|path| path.to_string_lossy().into_owned()),
                "errors": errors,
                "warnings": outcome.reports.len() - errors,
                "milliseconds": milliseconds,
            });
            output::write(Path::new("-"), format!("{line}\n").as_bytes(), Mode::Data)?;
        } else if self.invocation.watch {
            let names = &outcome.recompiled;
            let summary = match names.len() {
                _ if !is_ok => "failed".into(),
                0 => "nothing to recompile".into(),
                1..=NAMES_SHOWN => format!("recompiled {}", names.join(", ")),
                count => format!("recompiled {} and {} more", names[..NAMES_SHOWN].join(", "), count - NAMES_SHOWN),
            };
            let line = format!("{}: {summary} ({milliseconds:.1} ms)", source.path.display());
            _ = writeln!(io::stderr(), "{}", printable(line.as_bytes()));
        }
        Ok(())
    }
}
