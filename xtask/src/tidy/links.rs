//! The manual's links: each leads somewhere, and some link leads to each page.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use pulldown_cmark::{Event, Parser, Tag};

use super::Document;
use crate::process::workspace;

pub(super) fn check(pages: &[Document]) -> Vec<String> {
    let (mut problems, mut reached) = (Vec::new(), HashSet::new());
    for page in pages {
        for link in links(&page.text).filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').map_or((&*link, None), |(file, anchor)| (file, Some(anchor)));
            let here = workspace().join(&page.path);
            let target = if file.is_empty() { here } else { here.with_file_name(file) };
            let has_heading =
                |anchor| fs::read_to_string(&target).is_ok_and(|text| anchors(&text).any(|it| it == anchor));
            if !target.exists() || !anchor.is_none_or(has_heading) {
                problems.push(format!("{}: the link to {link} leads nowhere", page.path.display()));
            }
            reached.extend(target.canonicalize());
        }
    }
    let is_reached = |path: &Path| workspace().join(path).canonicalize().is_ok_and(|path| reached.contains(&path));
    let lost = pages.iter().filter(|page| page.path != Path::new("README.md") && !is_reached(&page.path));
    problems.extend(lost.map(|page| format!("{}: no page links to it", page.path.display())));
    problems
}

fn links(text: &str) -> impl Iterator<Item = String> {
    Parser::new(text).filter_map(|event| match event {
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => Some(dest_url.into_string()),
        _ => None,
    })
}

/// The names that GitHub gives a page's headings.
fn anchors(text: &str) -> impl Iterator<Item = String> {
    let headings =
        Parser::new(text).into_offset_iter().filter(|(event, _)| matches!(event, Event::Start(Tag::Heading { .. })));
    headings.map(|(_, range)| {
        let title = text[range].trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        title.chars().filter(|&character| character.is_alphanumeric() || matches!(character, '-' | '_')).collect()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_file_or_heading_is_reported() {
        let text = "[a](docs/limits.md#faults) [b](docs/limits.md#nothing) [c](docs/nothing.md)".into();
        let problems = check(&[Document { path: "README.md".into(), text }]);
        assert!(matches!(&problems[..], [b, c] if b.contains("#nothing") && c.contains("nothing.md")), "{problems:?}");
    }
}
