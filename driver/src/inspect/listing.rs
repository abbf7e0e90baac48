//! A function's code with the text of its source lines, which outlives the save that it came from.

use std::path::PathBuf;
use std::sync::Arc;

use bstr::ByteSlice;
use rustc_hash::FxHashMap;
use vcc_backend::inspect::{Figures, Frames, Inspection, LineKind};
use vcc_frontend::Name;
use vcc_frontend::diagnostics::Place;
use vcc_frontend::queries::Locator;
use vcc_frontend::source::Span;

use crate::render::printable;

/// How many bytes of a long source line are kept on each side of the token.
const CONTEXT: usize = 200;

pub struct Listing {
    /// The file in which the function is written.
    pub path: Option<PathBuf>,
    pub rows: Vec<Row>,
    pub figures: Figures,
    /// The innermost ones.
    pub loops: Vec<Loop>,
}

pub struct Row {
    pub text: String,
    pub kind: LineKind,
    pub source: Option<Arc<SourceLine>>,
}

pub struct Loop {
    pub source: Option<Arc<SourceLine>>,
    /// The line of the function's own call that brought it in, if it is written in another.
    pub inlined_at: Option<u32>,
    pub figures: Figures,
}

#[derive(PartialEq, Eq, Hash)]
pub struct SourceLine {
    pub path: PathBuf,
    pub number: u32,
    pub text: String,
}

impl Listing {
    pub fn new(function: Name, inspection: &Inspection, locator: &Locator) -> Listing {
        let mut sources = FxHashMap::default();
        let mut source = |frames: &Frames| {
            let &(function, token) = frames.first()?;
            let find = || locator.place(function, token).map(|place| Arc::new(SourceLine::at(place)));
            sources.entry((function, token)).or_insert_with(find).clone()
        };
        // The function's name only makes its own labels longer.
        let label_prefix = [b".L", function.as_bytes(), b"."].concat();
        let rows = inspection.lines.iter().map(|line| Row {
            text: tidy(&line.text.replace(&label_prefix, ".L")).trim_end_matches(';').into(),
            kind: line.kind,
            source: source(&line.frames),
        });
        let rows = rows.collect();
        let loops = inspection.loops.iter().filter(|found| found.is_innermost);
        let loops = loops.map(|found| {
            let call =
                found.frames.iter().skip(1).next_back().and_then(|&(caller, token)| locator.place(caller, token));
            Loop { source: source(&found.frames), inlined_at: call.map(|it| it.line), figures: found.figures.clone() }
        });
        let loops = loops.collect();
        let path = locator.place(function, Span::default()).map(|place| place.path);
        Listing { path, rows, figures: inspection.figures.clone(), loops }
    }

    /// The nearest line here that reads as one of an earlier listing does.
    pub fn counterpart(&self, old: &SourceLine) -> Option<&SourceLine> {
        let lines = self.rows.iter().filter_map(|row| row.source.as_deref());
        let alike = lines.filter(|line| line.text == old.text && line.path == old.path);
        alike.min_by_key(|line| line.number.abs_diff(old.number))
    }

    /// Whether the registers are virtual, as PTX's are.
    pub fn has_virtual_registers(&self) -> bool {
        self.figures.traffic.is_none()
    }
}

impl SourceLine {
    fn at(place: Place) -> SourceLine {
        let (before, rest) = place.text.split_at(place.range.start);
        let before = before[before.len().saturating_sub(CONTEXT)..].rsplit_str("\n").next().unwrap_or_default();
        let rest = rest[..rest.len().min(CONTEXT)].lines().next().unwrap_or_default();
        let text = tidy(&[before.strip_prefix("\u{feff}".as_bytes()).unwrap_or(before), rest].concat());
        SourceLine { path: place.path, number: place.line, text }
    }
}

/// Makes text printable, with one space between its words.
fn tidy(text: &[u8]) -> String {
    printable(text).split_ascii_whitespace().collect::<Vec<_>>().join(" ")
}
