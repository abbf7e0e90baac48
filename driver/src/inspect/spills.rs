//! `-Rpass-missed=regalloc` and `-Wloop-spill`: which variables a loop spills, and where it needs the most registers.

use vcc_backend::inspect::{Frames, Inspection, Loop, Pressure, Spilled};
use vcc_frontend::Name;
use vcc_frontend::diagnostics::{Diagnostic, DiagnosticKind, Report, ReportNote, Severity, Warning, WarningState};
use vcc_frontend::queries::{Function, Locator, function_description, function_named};
use vcc_frontend::source::Span;

use crate::database::Database;
use crate::render::{counted, printable};

/// How many variables a message names.
const NAMES_SHOWN: usize = 24;
/// How many of the values that have no name get a note.
const TEMPORARIES_SHOWN: usize = 3;

/// One report for each loop that spills: a warning where that is on, or else a remark if those are.
pub fn reports(
    db: &Database,
    function: Function,
    inspection: &Inspection,
    locator: &Locator,
    remarks: bool,
) -> Vec<Report> {
    let explain = |found| Explainer { db, function, locator, found }.report(remarks);
    let spills = |found: &&Loop| found.figures.traffic.is_some_and(|traffic| traffic != Default::default());
    let mut reports: Vec<Report> = inspection.loops.iter().filter(spills).filter_map(explain).collect();
    reports.dedup();
    reports
}

struct Explainer<'a> {
    db: &'a Database,
    function: Function,
    locator: &'a Locator<'a>,
    found: &'a Loop,
}

impl Explainer<'_> {
    fn report(&self, remarks: bool) -> Option<Report> {
        let pressure = self.tightest()?;
        let (written_in, token) = self.in_loop(&pressure.frames);
        let message = self.message(pressure);
        let placed = self.locator.report(written_in, Diagnostic::error(token, message))?;
        let mut report = match self.warning((written_in, token)) {
            Some(Report { severity, group, promoted, .. }) => Report { severity, group, promoted, ..placed },
            None => remarks.then_some(Report { severity: Severity::Remark, ..placed })?,
        };

        let mut note = |(function, token), message: String| {
            report.notes.push(ReportNote { message, place: self.locator.place(function, token) });
        };
        let (peak, bank, available) = (pressure.peak, pressure.bank.name(), pressure.available?);
        let demand = format!(
            "this loop needs {} at once",
            counted(peak as usize, &format!("{bank} register"), &format!("{bank} registers"))
        );
        note(self.in_loop(&self.found.frames), format!("{demand}, and there are {available}"));
        if let Some(call) = self.found.call.as_ref().filter(|_| peak <= available) {
            note(self.in_loop(call), "values that live across this call have fewer registers to choose from".into());
        }
        let temporaries = self.found.spilled.iter().filter(|value| self.name(value).is_none());
        let mut places: Vec<_> = temporaries.filter_map(|value| value.frames.first().copied()).collect();
        places.dedup();
        for &place in places.iter().take(TEMPORARIES_SHOWN) {
            note(place, "a spilled temporary is computed here".into());
        }
        for &call in self.found.frames.iter().skip(1) {
            note(call, format!("the loop is inlined into '{}' here", call.0));
        }
        Some(report)
    }

    /// An empty warning, if that is on at `place`. A pragma around a kernel also guards the loops that are inlined there.
    fn warning(&self, place: (Name, Span)) -> Option<Report> {
        let at = |(function, token)| self.locator.report(function, Diagnostic::warning(Warning::LoopSpill, token, ""));
        let options = &self.function.unit(self.db).options(self.db).warnings;
        let by_flags = WarningState::new(&options.flags, options.suppress_all);
        let usual = by_flags.severity(DiagnosticKind::Warning(Warning::LoopSpill), false).map(|found| found.0);
        let guards = self.found.frames.iter().skip(1).copied().filter_map(at).filter(|it| Some(it.severity) > usual);
        guards.chain(at(place)).max_by_key(|report| report.severity)
    }

    /// The pressure of the bank that is shortest of registers, among those that spill.
    fn tightest(&self) -> Option<&Pressure> {
        let rank = |pressure: &&Pressure| {
            let spills = self.found.spilled.iter().any(|value| value.bank == pressure.bank);
            (spills, i64::from(pressure.peak) - i64::from(pressure.available.unwrap_or(0)))
        };
        self.found.figures.pressure.iter().max_by_key(rank)
    }

    /// The function in which the loop is written.
    fn home(&self) -> Name {
        self.found.frames.first().map_or(self.function.name(self.db), |frame| frame.0)
    }

    /// The frame that is in the loop's own text, rather than in a helper that it calls.
    fn in_loop(&self, frames: &Frames) -> (Name, Span) {
        let own = frames.iter().find(|frame| frame.0 == self.home());
        own.or(frames.first()).or(self.found.frames.first()).copied().unwrap_or((self.home(), Span::default()))
    }

    fn message(&self, pressure: &Pressure) -> String {
        let mut names: Vec<(Rank, String)> = self.found.spilled.iter().filter_map(|value| self.name(value)).collect();
        let temporaries = self.found.spilled.len() - names.len();
        names.sort();
        names.dedup_by(|left, right| left.1 == right.1);
        let mut items: Vec<String> = names.iter().take(NAMES_SHOWN).map(|(_, name)| format!("'{name}'")).collect();
        items.extend((names.len() > NAMES_SHOWN).then(|| format!("{} more", names.len() - NAMES_SHOWN)));
        items.extend((temporaries > 0).then(|| counted(temporaries, "temporary", "temporaries")));
        let values = match &items[..] {
            [] => "a temporary".into(),
            [only] => only.clone(),
            [first @ .., last] => format!("{} and {last}", first.join(", ")),
        };
        let traffic = self.found.figures.traffic.unwrap_or_default();
        format!(
            "loop spills {values} ({}, {}); pressure on {} registers peaks here",
            counted(traffic.spills as usize, "spill", "spills"),
            counted(traffic.reloads as usize, "reload", "reloads"),
            pressure.bank.name(),
        )
    }

    /// A value often is in several variables. One of the loop's own function says most, and of those the oldest.
    fn name(&self, value: &Spilled) -> Option<(Rank, String)> {
        let unit = self.function.unit(self.db);
        let names = value.variables.iter().filter_map(|&(function, local, offset)| {
            let description = function_description(self.db, function_named(self.db, unit, function)?)?;
            let name = description.spell(local, offset, unit.description(self.db), unit.options(self.db))?;
            Some(((function != self.home(), local.index(), offset), printable(name.as_bytes())))
        });
        names.min()
    }
}

/// Orders variables as they are declared.
type Rank = (bool, usize, u64);
