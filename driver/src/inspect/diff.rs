//! Compares two listings of a function, in which the numbers of labels and of virtual registers mean nothing.
//!
//! A first comparison leaves those names out. The lines that it pairs tell which old name became which new one, and a
//! second comparison uses that. So a branch that goes somewhere else still shows, and a renumbered one does not.

use std::sync::LazyLock;

use regex_lite::{Captures, Regex};
use rustc_hash::{FxHashMap, FxHashSet};
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices, group_diff_ops};
use vcc_backend::inspect::LineKind;

use super::listing::Row;
use super::{Change, Listing};

/// How many unchanged lines stand on each side of a change.
const CONTEXT: usize = 3;

static LABEL: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\.L[\w.]+(\+\d+)?").expect("the pattern is valid"));
static PTX_NAME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(\$[A-Za-z]+|%(r|rs|rd|h|f|fd|p))\d+\b").expect("the pattern is valid"));

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Both,
    Old,
    New,
}

pub struct DiffRow<'a> {
    pub side: Side,
    /// An old row's text has the new names.
    pub text: String,
    pub row: &'a Row,
}

impl Side {
    pub fn sign(self) -> char {
        match self {
            Side::Both => ' ',
            Side::Old => '-',
            Side::New => '+',
        }
    }
}

impl Change {
    /// The runs of changed rows with their context, or the whole of a function that is new.
    pub fn hunks(&self) -> Vec<Vec<DiffRow<'_>>> {
        match &self.old {
            Some(old) => hunks(old, &self.new),
            None => vec![
                self.new.rows.iter().map(|row| DiffRow { side: Side::Both, text: row.text.clone(), row }).collect(),
            ],
        }
    }
}

fn compare<T: std::hash::Hash + Ord>(old: &[T], new: &[T]) -> Vec<DiffOp> {
    capture_diff_slices(Algorithm::Patience, old, new)
}

fn hunks<'a>(old: &'a Listing, new: &'a Listing) -> Vec<Vec<DiffRow<'a>>> {
    let names: &Regex = if new.has_virtual_registers() { &PTX_NAME } else { &LABEL };
    let renamed = renaming(&old.rows, &new.rows, names);
    // A name that has no successor must not match a new one that happens to have its number.
    let respell = |row: &Row, unmatched: &str| {
        let name =
            |found: &Captures| renamed.get(&found[0]).map_or(format!("{}{unmatched}", &found[0]), |it| it.to_string());
        names.replace_all(&row.text, name).into_owned()
    };
    let old_keys: Vec<String> = old.rows.iter().map(|row| respell(row, "\n")).collect();
    let new_keys: Vec<String> = new.rows.iter().map(|row| row.text.clone()).collect();
    let rows_of = |operation: &DiffOp| {
        let (tag, old_range, new_range) = operation.as_tag_tuple();
        let removed = old.rows[old_range].iter().filter(move |_| tag != DiffTag::Equal);
        let side = if tag == DiffTag::Equal { Side::Both } else { Side::New };
        let added = new.rows[new_range].iter().map(move |row| DiffRow { side, text: row.text.clone(), row });
        removed.map(|row| DiffRow { side: Side::Old, text: respell(row, ""), row }).chain(added)
    };
    let groups = group_diff_ops(compare(&old_keys, &new_keys), CONTEXT);
    groups.iter().map(|group| group.iter().flat_map(rows_of).collect()).collect()
}

/// The new name of each old one that has a successor.
fn renaming<'a>(old: &'a [Row], new: &'a [Row], names: &Regex) -> FxHashMap<&'a str, &'a str> {
    let nameless =
        |rows: &[Row]| -> Vec<String> { rows.iter().map(|row| names.replace_all(&row.text, "").into()).collect() };
    let operations = compare(&nameless(old), &nameless(new));
    let equal = operations.iter().filter(|operation| operation.tag() == DiffTag::Equal);
    let mut pairs: Vec<(&Row, &Row)> =
        equal.flat_map(|it| old[it.old_range()].iter().zip(&new[it.new_range()])).collect();
    // A label is known by where it stands, and anything else by its first mention.
    pairs.sort_by_key(|(row, _)| row.kind != LineKind::Label);
    let (mut renamed, mut taken) = (FxHashMap::default(), FxHashSet::default());
    for (old, new) in pairs {
        for (from, to) in names.find_iter(&old.text).zip(names.find_iter(&new.text)) {
            if !renamed.contains_key(from.as_str()) && taken.insert(to.as_str()) {
                renamed.insert(from.as_str(), to.as_str());
            }
        }
    }
    renamed
}

#[cfg(test)]
mod tests {
    use vcc_backend::inspect::{Figures, Traffic};

    use super::*;

    /// Lines are separated by semicolons.
    fn check(old: &str, new: &str, expected: &[&str]) {
        let listing = |text: &str| {
            let kind = |line: &str| if line.ends_with(':') { LineKind::Label } else { LineKind::Instruction };
            let rows = text.split("; ").map(|line| Row { text: line.into(), kind: kind(line), source: None });
            let traffic = (!text.contains('%')).then(Traffic::default);
            let figures = Figures { instructions: 0, traffic, pressure: Vec::new() };
            Listing { path: None, rows: rows.collect(), figures, loops: Vec::new() }
        };
        let (old, new) = (listing(old), listing(new));
        let changed = hunks(&old, &new).into_iter().flatten().filter(|row| row.side != Side::Both);
        assert_eq!(changed.map(|row| format!("{}{}", row.side.sign(), row.text)).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn a_renumbered_label_is_no_change() {
        check("cbz .L2; .L1:; add; b .L1; .L2:; ret", "nop; cbz .L3; .L2:; add; b .L2; .L3:; ret", &["+nop"]);
    }

    #[test]
    fn a_branch_to_another_label_is_a_change() {
        check("b .L1; .L1:; add; .L2:; ret", "b .L4; .L3:; add; .L4:; ret", &["-b .L3", "+b .L4"]);
    }

    #[test]
    fn a_renumbered_virtual_register_is_no_change() {
        check(
            "ld %r0; ld %r1; add %r2, %r0, %r1; st %r2",
            "ld %r0; neg %r1, %r0; ld %r2; add %r3, %r1, %r2; st %r3",
            &["+neg %r1, %r0", "-add %r3, %r0, %r2", "+add %r3, %r1, %r2"],
        );
    }
}
