//! Diagnostics as text: clang's first line, then the source as codespan-reporting draws it.
//!
//! This is the only place where source bytes are decoded. No control character of the user's reaches the terminal.

use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::num::NonZero;

use bstr::ByteSlice;
use codespan_reporting::diagnostic::{LabelStyle, Severity as Style};
use codespan_reporting::term::termcolor::{Buffer, ColorSpec, WriteColor};
use codespan_reporting::term::{Chars, Config, Renderer, Styles};
use vcc_frontend::diagnostics::{Place, Report, Severity};
use vcc_frontend::source::SourceBytes;

/// How many bytes of a long line are shown on each side of the place.
const CONTEXT: usize = 160;

#[derive(Clone, Copy, Debug)]
pub struct Presentation {
    /// `None` colours a terminal, unless `NO_COLOR` is set.
    pub color: Option<bool>,
    pub error_limit: Option<NonZero<usize>>,
}

impl Default for Presentation {
    fn default() -> Presentation {
        Presentation { color: None, error_limit: NonZero::new(19) }
    }
}

/// A report that has no place in a source.
pub fn unplaced(severity: Severity, message: impl ToString) -> Report {
    Report::unplaced(severity, message.to_string())
}

impl Presentation {
    /// Whether text for this stream is to be coloured.
    pub fn colors(self, stream: impl IsTerminal) -> bool {
        let is_set = |name, unwanted: fn(OsString) -> bool| std::env::var_os(name).is_some_and(unwanted);
        self.color.unwrap_or_else(|| {
            stream.is_terminal() && !is_set("NO_COLOR", |value| !value.is_empty()) && !is_set("TERM", |it| it == "dumb")
        })
    }

    /// Writes to standard error. If that is closed, nobody is left to tell.
    pub fn show(self, reports: &[Report]) {
        if !reports.is_empty() {
            let color = Some(self.colors(io::stderr()));
            _ = io::stderr().write_all(Presentation { color, ..self }.render(reports).as_bytes());
        }
    }

    pub fn render(self, reports: &[Report]) -> String {
        let mut text = if self.color == Some(true) { Buffer::ansi() } else { Buffer::no_color() };
        self.write(&mut text, reports).expect("a buffer accepts any text");
        String::from_utf8_lossy(text.as_slice()).into_owned()
    }

    fn write(self, out: &mut Buffer, reports: &[Report]) -> io::Result<()> {
        let (mut errors, mut warnings) = (0, 0);
        for report in reports {
            if report.is_error() && self.error_limit.is_some_and(|limit| errors == limit.get()) {
                errors += 1;
                write_message(
                    out,
                    None,
                    Style::Error,
                    "fatal error",
                    "too many errors emitted, stopping now [-ferror-limit=]",
                )?;
                break;
            }
            errors += usize::from(report.is_error());
            warnings += usize::from(report.severity == Severity::Warning);
            write_report(out, report)?;
        }
        let counts = [(warnings, "warning"), (errors, "error")].into_iter().filter(|&(count, _)| count > 0);
        let counts: Vec<String> = counts.map(|(count, noun)| counted(count, noun, &format!("{noun}s"))).collect();
        if !counts.is_empty() && reports.iter().any(|report| report.place.is_some()) {
            writeln!(out, "{} generated.", counts.join(" and "))?;
        }
        Ok(())
    }
}

fn write_report(out: &mut Buffer, report: &Report) -> io::Result<()> {
    for site in &report.included_from {
        writeln!(out, "In file included from {}:{}:", printable(site.path.as_os_str().as_encoded_bytes()), site.line)?;
    }
    let (style, label) = match report.severity {
        Severity::Remark => (Style::Help, "remark"),
        Severity::Warning => (Style::Warning, "warning"),
        Severity::Fatal if report.place.is_some() => (Style::Error, "fatal error"),
        Severity::Error | Severity::Fatal => (Style::Error, "error"),
    };
    let flag = report.flag().map(|flag| format!(" [{flag}]")).unwrap_or_default();
    write_message(out, report.place.as_ref(), style, label, &format!("{}{flag}", report.message))?;
    let mut notes = report.expansions.iter().chain(&report.notes);
    notes.try_for_each(|note| write_message(out, note.place.as_ref(), Style::Note, "note", &note.message))
}

fn write_message(out: &mut Buffer, place: Option<&Place>, style: Style, label: &str, message: &str) -> io::Result<()> {
    let bold = ColorSpec::new().set_bold(true).clone();
    out.set_color(&bold)?;
    match place {
        Some(place) => {
            write!(out, "{}:{}:{}: ", printable(place.path.as_os_str().as_encoded_bytes()), place.line, place.column)?
        }
        None => write!(out, "vcc: ")?,
    }
    out.set_color(Styles::default().header(style))?;
    write!(out, "{label}: ")?;
    out.set_color(&bold)?;
    write!(out, "{}", printable(message.as_bytes()))?;
    out.reset()?;
    writeln!(out)?;
    place.map_or(Ok(()), |place| write_snippet(out, place, style))
}

fn write_snippet(out: &mut Buffer, place: &Place, style: Style) -> io::Result<()> {
    let (before, rest) = place.text.split_at(place.range.start.min(place.text.len()));
    let before = &before[before.len().saturating_sub(CONTEXT)..];
    let before = before.rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
    let rest = rest[..rest.len().min(CONTEXT)].lines().next().unwrap_or_default();
    let (token, after) = rest.split_at(place.range.len().min(rest.len()));
    let [before, token, after] =
        [before.strip_prefix("\u{feff}".as_bytes()).unwrap_or(before), token, after].map(printable);
    let label = (LabelStyle::Primary, before.len()..before.len() + token.len(), "");
    let config = Config { chars: Chars::ascii(), ..Config::default() };
    let line = [before, token, after].concat();
    Renderer::new(out, &config)
        .render_snippet_source(5, place.line as usize, &line, style, &[label], 0, &[])
        .map_err(io::Error::other)
}

pub fn counted(count: usize, singular: &str, plural: &str) -> String {
    format!("{count} {}", if count == 1 { singular } else { plural })
}

/// Cuts the text of each place down to what could be shown of it, so that the report is cheap to send.
pub fn keep_only_excerpts(report: &mut Report) {
    let notes = report.expansions.iter_mut().chain(&mut report.notes);
    for Place { text, range, .. } in notes.filter_map(|note| note.place.as_mut()).chain(&mut report.place) {
        let start = range.start.min(text.len());
        let (from, to) = (start.saturating_sub(CONTEXT), text.len().min(start + CONTEXT));
        (*text, *range) = (SourceBytes::new(text[from..to].to_vec()), start - from..start - from + range.len());
    }
}

/// Writes lines to standard error, each made [`printable`].
pub fn show_lines(bytes: &[u8]) {
    let text: String = bytes.lines().map(|line| printable(line) + "\n").collect();
    _ = io::stderr().write_all(text.as_bytes());
}

/// Decodes text, showing control characters and the marks that reverse text as their code points.
pub fn printable(bytes: &[u8]) -> String {
    let mut text = String::new();
    for character in bytes.chars() {
        if character.is_control() && character != '\t'
            || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        {
            text += &format!("<U+{:04X}>", u32::from(character));
        } else {
            text.push(character);
        }
    }
    text
}
