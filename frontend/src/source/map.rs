//! From the 32-bit locations that tokens carry to files, lines and macro backtraces.
//!
//! Each stretch of text that the lexer reads gets a range of locations of its own. An edit rewrites no location: it
//! joins its file's log, and a location is carried through the edits made since it was issued when it is looked up.

use std::{
    cell::OnceCell,
    path::{Path, PathBuf},
};

use index_vec::IndexVec;
use memchr::memchr_iter;

use super::{Edit, SourceBytes};
use crate::Name;

index_vec::define_index_type! {
    pub struct FileId = u32;
}

index_vec::define_index_type! {
    pub struct InclusionId = u32;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Location(pub u32);

/// Where a token is spelt and, if that is in a macro's definition, which use of the macro produced it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    pub location: Location,
    /// One more than an index into the expansions, or zero.
    expansion: u32,
}

/// One use of a macro.
#[derive(Clone, Copy, Debug)]
pub struct Expansion {
    pub name: Name,
    /// The macro's name at the use.
    pub call: Origin,
    /// The last token of the outermost use, whose line is the value of `__LINE__`.
    pub end: Location,
}

/// One reading of a file from its start.
#[derive(Debug)]
pub struct Inclusion {
    pub file: FileId,
    pub included_from: Option<Location>,
    pub is_system: bool,
    /// In the order of the text.
    pub line_directives: Vec<LineDirective>,
}

/// `#line`, a line marker or `#pragma GCC system_header`: what to call the lines after `location`.
#[derive(Debug)]
pub struct LineDirective {
    pub location: Location,
    pub next_line: u32,
    pub path: PathBuf,
    pub is_system: bool,
}

/// A location as the user is told it.
#[derive(Clone, Copy, Debug)]
pub struct Presumed<'a> {
    pub path: &'a Path,
    pub line: u32,
    pub column: u32,
    pub is_system: bool,
}

#[derive(Debug)]
struct File {
    path: PathBuf,
    text: SourceBytes,
    /// The offset after each newline.
    line_starts: OnceCell<Vec<u32>>,
    edits: Vec<Edit>,
}

#[derive(Debug)]
struct Region {
    first: Location,
    inclusion: InclusionId,
    /// The offset of `first` in the file as it was after `edit_count` edits.
    offset: usize,
    edit_count: usize,
}

#[derive(Debug, Default)]
pub struct SourceMap {
    files: IndexVec<FileId, File>,
    pub inclusions: IndexVec<InclusionId, Inclusion>,
    regions: Vec<Region>,
    next_location: u32,
    expansions: Vec<Expansion>,
}

impl From<Location> for Origin {
    fn from(location: Location) -> Self {
        Self { location, expansion: 0 }
    }
}

impl Origin {
    pub fn is_in_macro(self) -> bool {
        self.expansion != 0
    }
}

fn line_starts(text: &[u8], base: usize) -> impl Iterator<Item = u32> {
    memchr_iter(b'\n', text).map(move |newline| (base + newline + 1) as u32)
}

impl File {
    /// The line and column of an offset, both from 1.
    fn line_and_column(&self, offset: usize) -> (u32, u32) {
        let starts = self.line_starts.get_or_init(|| line_starts(&self.text, 0).collect());
        let earlier_lines = starts.partition_point(|&start| start as usize <= offset);
        let start = earlier_lines.checked_sub(1).map_or(0, |line| starts[line]);
        (earlier_lines as u32 + 1, offset as u32 - start + 1)
    }
}

impl SourceMap {
    pub fn add_file(&mut self, path: PathBuf, text: SourceBytes) -> FileId {
        self.files.push(File { path, text, line_starts: OnceCell::new(), edits: Vec::new() })
    }

    pub fn expansion_count(&self) -> usize {
        self.expansions.len()
    }

    pub fn path(&self, file: FileId) -> &Path {
        &self.files[file].path
    }

    pub fn text(&self, file: FileId) -> &SourceBytes {
        &self.files[file].text
    }

    /// Issues locations for `length` bytes from `offset` and for their end, unless the locations have run out.
    pub fn add_region(&mut self, inclusion: InclusionId, offset: usize, length: usize) -> Option<Location> {
        let first = Location(self.next_location);
        self.next_location = u32::try_from(length + 1).ok()?.checked_add(first.0)?;
        let edit_count = self.files[self.inclusions[inclusion].file].edits.len();
        self.regions.push(Region { first, inclusion, offset, edit_count });
        Some(first)
    }

    /// Records a use of a macro, and returns what gives its definition's tokens their origins.
    pub fn add_expansion(&mut self, expansion: Expansion) -> impl Fn(Location) -> Origin + Copy + use<> {
        self.expansions.push(expansion);
        let expansion = self.expansions.len() as u32;
        move |location| Origin { location, expansion }
    }

    /// Replaces a file's text. Returns whether the lines after the edit have moved.
    pub fn edit(&mut self, file: FileId, edit: Edit, text: SourceBytes) -> bool {
        let file = &mut self.files[file];
        let added: Vec<u32> = line_starts(&text[edit.start..edit.new_end], edit.start).collect();
        let lines_moved = added.len() != memchr_iter(b'\n', &file.text[edit.start..edit.old_end]).count();
        if let Some(starts) = file.line_starts.get_mut() {
            let [first, last] = [edit.start, edit.old_end].map(|end| starts.partition_point(|&at| at as usize <= end));
            let shift = (edit.new_end as u32).wrapping_sub(edit.old_end as u32);
            starts[last..].iter_mut().for_each(|start| *start = start.wrapping_add(shift));
            starts.splice(first..last, added);
        }
        file.text = text;
        file.edits.push(edit);
        lines_moved
    }

    /// The inclusion that a location is in, and its offset in the file's present text.
    pub fn position(&self, location: Location) -> (InclusionId, usize) {
        let region = &self.regions[self.regions.partition_point(|region| region.first.0 <= location.0) - 1];
        let edits = &self.files[self.inclusions[region.inclusion].file].edits[region.edit_count..];
        let offset = region.offset + (location.0 - region.first.0) as usize;
        (region.inclusion, edits.iter().fold(offset, |offset, edit| edit.apply(offset)))
    }

    /// Whether two tokens are now spelt at the same place in the same file, and came there through the same macro uses.
    pub fn are_alike(&self, first: Origin, second: Origin) -> bool {
        let place = |location| {
            let (inclusion, offset) = self.position(location);
            (self.inclusions[inclusion].file, offset)
        };
        let uses = |origin| self.backtrace(origin).map(|(_, it)| (it.name, place(it.call.location), place(it.end)));
        place(first.location) == place(second.location) && uses(first).eq(uses(second))
    }

    pub fn presumed(&self, location: Location) -> Presumed<'_> {
        let (inclusion, offset) = self.position(location);
        self.presumed_at(inclusion, offset)
    }

    pub fn presumed_at(&self, inclusion: InclusionId, offset: usize) -> Presumed<'_> {
        let Inclusion { file, is_system, line_directives, .. } = &self.inclusions[inclusion];
        let file = &self.files[*file];
        let (line, column) = file.line_and_column(offset);
        let earlier = line_directives.partition_point(|directive| self.position(directive.location).1 < offset);
        let Some(directive) = line_directives[..earlier].last() else {
            return Presumed { path: &file.path, line, column, is_system: *is_system };
        };
        let lines_below = line - file.line_and_column(self.position(directive.location).1).0;
        let line = directive.next_line.wrapping_add(lines_below).wrapping_sub(1);
        Presumed { path: &directive.path, line, column, is_system: directive.is_system }
    }

    /// The macro uses that produced a token, innermost first, each with the place in its definition.
    pub fn backtrace(&self, mut origin: Origin) -> impl Iterator<Item = (Location, &Expansion)> {
        std::iter::from_fn(move || {
            let expansion = &self.expansions[origin.expansion.checked_sub(1)? as usize];
            Some((std::mem::replace(&mut origin, expansion.call).location, expansion))
        })
    }

    /// Where the token, or the outermost macro use that produced it, is written.
    pub fn use_site(&self, origin: Origin) -> Location {
        self.backtrace(origin).last().map_or(origin.location, |(_, outermost)| outermost.call.location)
    }

    /// Where the token, or the outermost macro use that produced it, ends.
    pub fn use_end(&self, origin: Origin) -> Location {
        self.backtrace(origin).next().map_or(origin.location, |(_, innermost)| innermost.end)
    }

    /// The value of a `__LINE__` with this origin.
    pub fn line(&self, origin: Origin) -> u32 {
        self.presumed(self.use_end(origin)).line
    }
}
