//! What a session says between builds: progress, one line for each build, and how the command of `--run` fares.

use std::ffi::OsStr;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Stdio};
use std::time::{Duration, Instant};

use console::{Style, Term, measure_text_width};
use indicatif::{ProgressBar, ProgressStyle};
use rustc_hash::{FxHashMap, FxHashSet};
use vcc_frontend::diagnostics::{Report, Severity};

use super::compile_commands::{Entry, Skip};
use super::job::{self, Job};
use crate::arguments::Invocation;
use crate::inspect::{Change, Detail, View};
use crate::output::{self, Mode};
use crate::project::Built;
use crate::render::{Presentation, counted, printable, unplaced};
use crate::{Error, json_lines};

/// How many recompiled functions a line names, and `--show-asm` draws.
const NAMES_SHOWN: usize = 8;
/// After this many rows, a save draws no further function. A header may reach hundreds of them.
const ROWS_SHOWN: usize = 450;

pub struct Reporter {
    presentation: Presentation,
    is_json: bool,
    /// Whether the jobs come from a database, so that they are many, and their paths need respelling.
    is_project: bool,
    keeps_watching: bool,
    home: PathBuf,
    /// The function that `--show-asm` names.
    followed: Option<String>,
    has_found_function: bool,
    /// The lines that are not to be said twice.
    said: FxHashSet<String>,
    /// The skipped entries that are still to be listed.
    skipped: Vec<String>,
    round: Round,
    /// When the build of new entries began, until it is complete, and how many of them it has built.
    first_build: Option<(Instant, usize)>,
}

/// What is gathered while the stale jobs are built.
#[derive(Default)]
struct Round {
    bar: Option<ProgressBar>,
    /// The places and messages of its diagnostics: entries that share a file often share these too.
    diagnostics: FxHashSet<(PathBuf, u32, u32, String)>,
    drawings: FxHashSet<String>,
    /// Whether each recompiled function was drawn for some entry.
    is_drawn: FxHashMap<String, bool>,
    /// The lines of the builds that changed no function.
    uneventful: Vec<String>,
}

impl Reporter {
    pub fn new(invocation: &Invocation, home: &Path) -> Reporter {
        Reporter {
            presentation: invocation.presentation,
            is_json: invocation.json,
            is_project: invocation.compile_commands.is_some(),
            keeps_watching: invocation.watch,
            home: home.to_owned(),
            followed: invocation.show_asm.clone().filter(|name| !name.is_empty()),
            has_found_function: false,
            said: invocation.warnings.iter().cloned().collect(),
            skipped: Vec::new(),
            round: Round::default(),
            first_build: None,
        }
    }

    fn style(&self) -> Style {
        Style::new().force_styling(self.presentation.colors(io::stderr()))
    }

    /// Prints with the progress bar out of the way.
    fn aside<T>(&self, print: impl FnOnce() -> T) -> T {
        match &self.round.bar {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }

    /// If standard error is closed, nobody is left to tell.
    fn say(&self, line: impl std::fmt::Display) {
        self.aside(|| _ = io::stderr().write_all(format!("{line}\n").as_bytes()));
    }

    /// A job's path as it is best spelt from where vcc was started.
    fn respelt(&self, directory: &Path, path: &Path) -> PathBuf {
        if !self.is_project {
            return path.to_owned();
        }
        let absolute = job::resolve(directory, path);
        absolute.strip_prefix(&self.home).map(Path::to_owned).unwrap_or(absolute)
    }

    fn shown(&self, directory: &Path, path: &Path) -> String {
        printable(self.respelt(directory, path).as_os_str().as_encoded_bytes())
    }

    pub fn error(&self, error: &Error) {
        self.presentation.show(&[unplaced(Severity::Error, error)]);
    }

    pub fn warn_once(&mut self, warning: &str) {
        if self.said.insert(warning.into()) {
            self.presentation.show(&[unplaced(Severity::Warning, warning)]);
        }
    }

    pub fn skipped(&mut self, entry: &Entry, Skip(reason): &Skip) {
        let line = format!("skipped {}: {}", self.shown(&entry.directory, &entry.file), printable(reason.as_bytes()));
        self.skipped.extend(self.said.insert(line.clone()).then_some(line));
    }

    pub fn list_skipped(&mut self) {
        std::mem::take(&mut self.skipped).iter().for_each(|line| self.say(self.style().dim().apply_to(line)));
    }

    /// Reports an entry whose command cannot be run.
    pub fn refused(&mut self, entry: &Entry, error: &Error) -> Result<(), Error> {
        let mut built = Built { file: entry.file.clone(), ..Built::default() };
        let file = self.shown(&entry.directory, &entry.file);
        built.outcome.record(Err(Error::new(format!("in the command for '{file}': {error}"))));
        self.presentation.show(&built.outcome.reports);
        if self.is_json { json_lines::print(&built, &entry.directory) } else { Ok(()) }
    }

    /// Starts a round, in which this many jobs have their first build.
    pub fn begin(&mut self, new_jobs: usize) {
        if self.is_project && new_jobs > 0 {
            let built = self.first_build.get_or_insert((Instant::now(), 0)).1;
            let bar = if self.presentation.colors(io::stderr()) { "{bar:24.green}" } else { "{bar:24}" };
            let style = ProgressStyle::with_template(&format!("building [{bar}] {{pos}}/{{len}} {{wide_msg}}"));
            let style = style.expect("the template is valid").progress_chars("=> ");
            let bar = ProgressBar::new((built + new_jobs) as u64).with_style(style).with_position(built as u64);
            bar.tick();
            self.round.bar = Some(bar).filter(|bar| !bar.is_hidden());
        }
    }

    pub fn built(&mut self, job: &Job, was_new: bool, builds: Vec<Built>) -> Result<(), Error> {
        if let Some((_, count)) = self.first_build.as_mut().filter(|_| was_new) {
            *count += 1;
            self.round.bar.iter().for_each(|bar| bar.inc(1));
        }
        for built in builds {
            let tag = job.tag.as_ref().map_or(String::new(), |tag| format!(" [{}]", printable(tag.as_bytes())));
            let label = format!("{}{tag}", self.shown(&job.directory, &built.file));
            self.show_diagnostics(job, &built.outcome.reports);
            self.aside(|| _ = io::stderr().write_all(built.outcome.queries.as_bytes()));
            let line = self.line(&label, &built);
            let drawing = self.draw(&built.outcome.changes, was_new);
            let is_routine = built.is_ok && drawing.is_empty();
            match &self.round.bar {
                _ if self.is_json => self.aside(|| json_lines::print(&built, &job.directory))?,
                _ if !self.keeps_watching && !self.is_project => {}
                Some(bar) if is_routine => bar.set_message(label),
                _ if is_routine && built.outcome.recompiled.is_empty() => self.round.uneventful.push(line),
                _ => self.say(line),
            }
            self.aside(|| output::write(Path::new("-"), drawing.as_bytes(), Mode::Data))?;
        }
        Ok(())
    }

    /// What `--show-asm` prints for one build.
    fn draw(&mut self, changes: &[Change], is_first: bool) -> String {
        self.has_found_function |= !changes.is_empty();
        let detail = match self.followed {
            _ if self.is_json || changes.is_empty() => return String::new(),
            Some(_) => Detail::Whole,
            None if !self.keeps_watching => Detail::Whole,
            None if is_first && self.is_project => return String::new(),
            None if is_first => Detail::Figures,
            None => Detail::Excerpt,
        };
        let (view, mut text) = (View::for_standard_output(self.presentation), String::new());
        let Round { drawings, is_drawn, .. } = &mut self.round;
        let mut changes: Vec<&Change> = changes.iter().collect();
        changes.sort_by_cached_key(|change| change.is_same_code());
        for (index, change) in changes.into_iter().enumerate() {
            let rows = || drawings.iter().map(|drawing| drawing.lines().count()).sum::<usize>();
            let has_room = detail == Detail::Whole || index < NAMES_SHOWN && rows() < ROWS_SHOWN;
            *is_drawn.entry(change.name.clone()).or_default() |= has_room;
            // A static and a shared library are often built from the same sources, to the same code.
            let drawing = has_room.then(|| view.draw(change, detail) + "\n");
            text.extend(drawing.filter(|drawing| drawings.insert(drawing.clone())));
        }
        text
    }

    fn show_diagnostics(&mut self, job: &Job, reports: &[Report]) {
        let mut reports = reports.to_vec();
        if self.is_project {
            let paths = reports.iter_mut().flat_map(|Report { place, included_from, expansions, notes, .. }| {
                let places = expansions.iter_mut().chain(notes).flat_map(|note| &mut note.place).chain(place);
                places.map(|place| &mut place.path).chain(included_from.iter_mut().map(|site| &mut site.path))
            });
            paths.for_each(|path| *path = self.respelt(&job.directory, path));
            let key = |report: &Report| {
                report
                    .place
                    .as_ref()
                    .map(|place| (place.path.clone(), place.line, place.column, report.message.clone()))
            };
            reports.retain(|report| key(report).is_none_or(|key| !self.round.diagnostics.contains(&key)));
            self.round.diagnostics.extend(reports.iter().filter_map(key));
        }
        self.aside(|| job.project.invocation.presentation.show(&reports));
    }

    fn line(&self, label: &str, built: &Built) -> String {
        let (style, recompiled) = (self.style(), &built.outcome.recompiled);
        let mut words = vec![format!("{}:", style.clone().bold().apply_to(label))];
        if !built.is_ok {
            words.push(style.clone().red().bold().apply_to("failed").to_string());
        } else if recompiled.is_empty() {
            words.push("nothing to recompile".into());
        } else {
            let (shown, rest) = recompiled.split_at(recompiled.len().min(NAMES_SHOWN));
            let comma = |index| if index + 1 < shown.len() { "," } else { "" };
            words.push(style.clone().green().apply_to("recompiled").to_string());
            words.extend(shown.iter().enumerate().map(|(index, name)| printable(name.as_bytes()) + comma(index)));
            words.extend((!rest.is_empty()).then(|| format!("and {} more", rest.len())));
        }
        words.push(style.dim().apply_to(format!("({})", duration(built.elapsed))).to_string());
        fill(&words, Term::stderr().size_checked().map_or(usize::MAX, |(_, columns)| columns.into()))
    }

    /// Ends a round. It is given the jobs unless a save cut it short.
    pub fn end(&mut self, jobs: Option<&[Job]>) {
        let Round { bar, uneventful, is_drawn, .. } = std::mem::take(&mut self.round);
        bar.inspect(|bar| bar.finish_and_clear());
        match &uneventful[..] {
            [] => {}
            [line] => self.say(line),
            lines if self.is_project => self.say(format!("nothing to recompile in {} entries", lines.len())),
            lines => lines.iter().for_each(|line| self.say(line)),
        }
        if let hidden @ 1.. = is_drawn.values().filter(|&&is_drawn| !is_drawn).count() {
            let hidden = counted(hidden, "more function is", "more functions are");
            self.say(self.style().dim().apply_to(format!("{hidden} not shown; --show-asm=NAME follows one")));
        }
        if let Some(name) = self.followed.as_ref().filter(|_| !self.has_found_function)
            && jobs.is_some_and(|jobs| jobs.iter().all(|job| job.project.is_ok()))
        {
            self.warn_once(&format!("--show-asm found no code for a function named '{name}'"));
        }
        let Some((jobs, (start, count))) = jobs.and_then(|jobs| Some((jobs, self.first_build.take()?))) else { return };
        let failures = match jobs.iter().filter(|job| !job.project.is_ok()).count() {
            0 => String::new(),
            count => format!(", {}", self.style().red().bold().apply_to(format!("{count} failed"))),
        };
        let next = if self.keeps_watching { "; watching for saves" } else { "" };
        let (verb, count) = (self.style().green().bold().apply_to("built"), counted(count, "entry", "entries"));
        self.say(format!("{verb} {count} in {}{failures}{next}", duration(start.elapsed())));
    }

    fn command_prefix(&self) -> String {
        format!("{}:", self.style().bold().apply_to("run"))
    }

    /// Returns where the command's standard output is to go, and what to call when it ends.
    pub fn command_starts(&self, command: &OsStr) -> (Stdio, impl FnOnce(ExitStatus, Duration) + Send + use<>) {
        let (prefix, style) = (self.command_prefix(), self.style());
        self.say(format!("{prefix} {}", printable(command.as_encoded_bytes())));
        let on_exit = move |status: ExitStatus, elapsed| {
            let verdict = match status.success() {
                true => style.clone().green().apply_to("succeeded".into()),
                false => style.clone().red().bold().apply_to(format!("failed with {status}")),
            };
            let time = style.dim().apply_to(format!("({})", duration(elapsed)));
            _ = io::stderr().write_all(format!("{prefix} {verdict} {time}\n").as_bytes());
        };
        (if self.is_json { io::stderr().into() } else { Stdio::inherit() }, on_exit)
    }

    pub fn command_stopped(&self) {
        self.say(format!("{} {}", self.command_prefix(), self.style().yellow().apply_to("stopped by a newer save")));
    }

    pub fn command_withheld(&self, failures: usize) {
        if self.is_project {
            self.say(format!("{} waiting, as {} failed", self.command_prefix(), counted(failures, "entry", "entries")));
        }
    }
}

/// Joins words, going on to an indented row where the next would not fit.
fn fill(words: &[String], width: usize) -> String {
    let append = |text: String, word: String| {
        let used = measure_text_width(text.rsplit('\n').next().unwrap_or_default());
        text + if used + measure_text_width(&word) < width { " " } else { "\n  " } + &word
    };
    words.iter().cloned().reduce(append).unwrap_or_default()
}

fn duration(elapsed: Duration) -> String {
    match elapsed.as_secs_f64() {
        seconds @ 1.0.. => format!("{seconds:.1} s"),
        seconds => format!("{:.1} ms", seconds * 1e3),
    }
}
