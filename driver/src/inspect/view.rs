//! Draws a change: the assembly on the left, its source on the right, and the figures beneath.

use std::io;

use console::{Alignment, Style, Term, measure_text_width, pad_str, truncate_str};
use rustc_hash::FxHashSet;
use textwrap::core::Word;
use textwrap::{WordSeparator, WordSplitter};
use vcc_backend::inspect::LineKind;

use super::diff::DiffRow;
use super::listing::SourceLine;
use super::{Change, Listing, Side};
use crate::render::{Presentation, printable};

/// The width of output that does not go to a terminal.
const DEFAULT_WIDTH: usize = 80;
const NARROWEST: usize = 40;
/// Over how many rows a source line may be wrapped, if its instructions take fewer.
const SOURCE_ROWS: usize = 3;
/// How many rows of one function [`Detail::Excerpt`] shows.
const EXCERPT_ROWS: usize = 120;

pub struct View {
    pub(super) width: usize,
    pub(super) style: Style,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    Figures,
    Excerpt,
    Whole,
}

impl View {
    pub fn for_standard_output(presentation: Presentation) -> View {
        let width = Term::stdout().size_checked().map_or(DEFAULT_WIDTH, |(_, columns)| columns.into());
        View { width: width.max(NARROWEST), style: Style::new().force_styling(presentation.colors(io::stdout())) }
    }

    pub fn draw(&self, change: &Change, detail: Detail) -> String {
        let name = printable(change.name.as_bytes());
        let name = truncate_str(&name, self.width - 8, "...");
        let rule = self.style.clone().dim().apply_to("-".repeat(self.width - 4 - measure_text_width(&name)));
        let mut lines = vec![format!("{} {} {rule}", self.dim("--"), self.style.clone().bold().cyan().apply_to(name))];
        if detail != Detail::Figures {
            let mut code = self.code(change);
            if detail == Detail::Excerpt && code.len() > EXCERPT_ROWS {
                let hidden = code.drain(EXCERPT_ROWS..).count();
                code.push(self.dim(&format!("  ... {hidden} more rows; --show-asm=NAME shows them all")));
            }
            lines.extend(code.into_iter().chain([String::new()]));
        }
        lines.extend(self.table(change));
        lines.iter().map(|line| format!("{}\n", line.trim_end())).collect()
    }

    pub(super) fn dim(&self, text: &str) -> String {
        self.style.clone().dim().apply_to(text).to_string()
    }

    fn code(&self, change: &Change) -> Vec<String> {
        let hunks = change.hunks();
        let Some(longest) = hunks.iter().flatten().map(|row| measure_text_width(&assembly(row))).max() else {
            return vec![self.dim("  the same code as before")];
        };
        let sources = hunks.iter().flatten().flat_map(|row| &row.row.source);
        let digits = sources.map(|source| source.number.to_string().len()).max().unwrap_or(1);
        let left = longest.min(self.width / 2);
        // Besides the columns there are the sign, the bar and three spaces.
        let right = self.width.saturating_sub(left + digits + 5).max(1);
        let mut columns = Columns { view: self, left, digits, right, listing: &change.new, lines: Vec::new() };
        for (index, hunk) in hunks.iter().enumerate() {
            columns.lines.extend((index > 0).then(|| self.dim("  ...")));
            let mut shown = FxHashSet::default();
            let text = |row: &DiffRow| row.row.source.as_ref().map(|source| source.text.clone());
            for run in hunk.chunk_by(|left, right| text(left) == text(right)) {
                columns.add(run, shown.insert(text(&run[0])));
            }
        }
        columns.lines
    }
}

fn assembly(row: &DiffRow) -> String {
    match row.row.kind {
        LineKind::Label => row.text.clone(),
        LineKind::Spill => format!("  {} (spill)", row.text),
        LineKind::Reload => format!("  {} (reload)", row.text),
        LineKind::Instruction | LineKind::Data => format!("  {}", row.text),
    }
}

/// Calls of intrinsics nest without a space, so a line may also break after a parenthesis.
fn words_of_c(line: &str) -> Box<dyn Iterator<Item = Word<'_>> + '_> {
    Box::new(line.split_inclusive([' ', '(']).map(Word::from))
}

struct Columns<'a> {
    view: &'a View,
    left: usize,
    digits: usize,
    right: usize,
    listing: &'a Listing,
    lines: Vec<String>,
}

impl Columns<'_> {
    /// Adds rows that have one source line. That gets rows of its own only the first time that it is shown.
    fn add(&mut self, run: &[DiffRow], is_first: bool) {
        let style = |side| match side {
            Side::Both => self.view.style.clone(),
            Side::Old => self.view.style.clone().red(),
            Side::New => self.view.style.clone().green(),
        };
        let mut left = Vec::new();
        for row in run {
            let text = assembly(row);
            for piece in textwrap::wrap(&text, textwrap::Options::new(self.left).subsequent_indent("      ")) {
                let padded = pad_str(&piece, self.left, Alignment::Left, None);
                left.push(style(row.side).apply_to(format!("{}{padded}", row.side.sign())).to_string());
            }
        }
        // An old line's number may be another's by now.
        let old = run[0].row.source.as_deref();
        let current = match run.iter().find(|row| row.side != Side::Old) {
            Some(kept) => kept.row.source.as_deref(),
            None => old.and_then(|old| self.listing.counterpart(old)),
        };
        let source = current.or(old);
        let rows = left.len().max(if is_first { SOURCE_ROWS } else { 1 });
        let right = source.map(|source| self.source(source, rows)).unwrap_or_default();
        let is_changed = run.iter().any(|row| row.side != Side::Both);
        let blank = " ".repeat(self.left + 1);
        for index in 0..left.len().max(right.len()) {
            let number = source.filter(|_| index == 0).map(|_| current.map_or("-".into(), |it| it.number.to_string()));
            let gutter = self.view.dim(&format!("| {:>1$}", number.unwrap_or_default(), self.digits));
            let text = right.get(index).map(|text| if is_changed { text.clone() } else { self.view.dim(text) });
            self.lines.push(format!("{} {gutter} {}", left.get(index).unwrap_or(&blank), text.unwrap_or_default()));
        }
    }

    fn source(&self, source: &SourceLine, rows: usize) -> Vec<String> {
        let text = match source.path.file_name().filter(|_| Some(&source.path) != self.listing.path.as_ref()) {
            Some(file) => format!("{}: {}", printable(file.as_encoded_bytes()), source.text),
            None => source.text.clone(),
        };
        let options = textwrap::Options::new(self.right).subsequent_indent("  ");
        let options =
            options.word_separator(WordSeparator::Custom(words_of_c)).word_splitter(WordSplitter::NoHyphenation);
        let mut pieces: Vec<String> = textwrap::wrap(&text, options).into_iter().map(String::from).collect();
        if pieces.len() > rows {
            let rest = format!("{} {}", pieces[rows - 1], pieces[rows].trim_start());
            pieces.truncate(rows - 1);
            pieces.push(format!("{}...", truncate_str(&rest, self.right.saturating_sub(3), "")));
        }
        pieces
    }
}
