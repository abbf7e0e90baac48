//! `-cc1 -verify`: compares the diagnostics with the `expected-error {{…}}` comments in the source.

use std::path::Path;

use bstr::ByteSlice;
use vcc_frontend::diagnostics::{Place, Report, Severity};

use crate::render::unplaced;

struct Expectation {
    kind: &'static str,
    /// `None` for `@*`, which matches in any file.
    line: Option<u32>,
    text: String,
    count: usize,
    or_more: bool,
}

/// One error for each diagnostic that was not expected, and for each that was expected and not seen.
pub fn mismatches(path: &Path, source: &[u8], prefixes: &[String], reports: &[Report]) -> Vec<Report> {
    let complaint = |line: Option<u32>, message: String| {
        let line = line.map_or("*".into(), |line| line.to_string());
        unplaced(Severity::Error, format!("{}:{line}: {message}", path.display()))
    };
    let source = source.to_str_lossy();
    let (mut expectations, mut complaints, mut expects_none) = (Vec::new(), Vec::new(), false);
    for (text, line) in source.lines().zip(1..) {
        let directives = prefixes.iter().flat_map(|prefix| text.match_indices(prefix.as_str()));
        for (start, prefix) in directives {
            let is_word_start = !text[..start].ends_with(|c: char| c.is_alphanumeric() || "-_".contains(c));
            let Some(rest) = text[start + prefix.len()..].strip_prefix('-').filter(|_| is_word_start) else { continue };
            expects_none |= rest.starts_with("no-diagnostics");
            if let Some(kind) = ["error", "warning", "note"].into_iter().find(|kind| rest.starts_with(kind)) {
                match parse(kind, &rest[kind.len()..], line) {
                    Some(expectation) => expectations.push(expectation),
                    None => complaints
                        .push(complaint(Some(line), format!("write {prefix}-{kind}[@LINE] [COUNT] {{{{TEXT}}}}"))),
                }
            }
        }
    }
    if expectations.is_empty() && complaints.is_empty() && !expects_none {
        complaints
            .push(complaint(None, "no expected directives found: consider use of 'expected-no-diagnostics'".into()));
    }

    let mut seen: Vec<(&str, Option<&Place>, &str)> = Vec::new();
    for report in reports {
        seen.push((if report.is_error() { "error" } else { "warning" }, report.place.as_ref(), &report.message));
        seen.extend(report.notes.iter().map(|note| ("note", note.place.as_ref(), note.message.as_str())));
    }
    for Expectation { kind, line, text, count, or_more } in expectations {
        let is_here =
            |place: Option<&Place>| line.is_none_or(|line| place.is_some_and(|at| at.line == line && at.path == path));
        let matches = seen.extract_if(.., |&mut (seen_kind, place, message)| {
            seen_kind == kind && is_here(place) && message.contains(&text)
        });
        if matches.take(if or_more { usize::MAX } else { count }).count() < count {
            complaints.push(complaint(line, format!("{kind} expected but not seen: {text}")));
        }
    }
    let unexpected = seen.into_iter().map(|(kind, place, message)| {
        complaint(place.map(|place| place.line), format!("{kind} seen but not expected: {message}"))
    });
    complaints.into_iter().chain(unexpected).collect()
}

/// Reads what follows `expected-error` on a line.
fn parse(kind: &'static str, rest: &str, here: u32) -> Option<Expectation> {
    let (head, tail) = rest.split_once("{{")?;
    let (line, count) = match head.strip_prefix('@').map(|head| head.split_once(' ').unwrap_or((head, ""))) {
        None => (Some(here), head),
        Some(("*" | "*:*", count)) => (None, count),
        Some((offset, count)) if offset.starts_with(['+', '-']) => {
            (Some(here.checked_add_signed(offset.parse().ok()?)?), count)
        }
        Some((line, count)) => (Some(line.parse().ok()?), count),
    };
    let (number, or_more) = count.trim().strip_suffix('+').map_or((count.trim(), false), |number| (number, true));
    let count = if number.is_empty() { 1 } else { number.parse().ok()? };
    Some(Expectation { kind, line, text: tail.split_once("}}")?.0.trim().into(), count, or_more })
}
