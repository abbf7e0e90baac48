//! Recognises an edit that changes only skipped lines, or the comments and blank space between two lines of tokens.
//!
//! Such an edit changes no token anywhere, so nothing needs preprocessing. Whatever is in doubt counts as a real edit.

use super::Record;
use crate::{
    lex::{self, Dialect},
    source::{Edit, FileId},
    token::{Punctuator, TokenKind},
};

impl Record {
    /// `anchor` is the start of the file or of a token before the edit that is outside any directive.
    pub fn changes_no_token(&self, file: FileId, anchor: usize, edit: Edit, new: &[u8]) -> bool {
        let old = self.sources.text(file);
        self.lies_in_skipped_group(file, edit, new)
            .or_else(|| lies_between_lines(old, new, anchor, edit, self.dialect))
            .is_some()
    }

    fn lies_in_skipped_group(&self, file: FileId, edit: Edit, new: &[u8]) -> Option<()> {
        let groups = self.skipped_groups.get(&self.sole_inclusion(file)?)?;
        let offset = |location| self.sources.position(location).1;
        let [start, end] =
            groups[..groups.partition_point(|&[start, _]| offset(start) < edit.start)].last()?.map(offset);
        (edit.old_end < end && lex::skipped_group_end(new, start, self.dialect) == Ok(edit.apply(end))).then_some(())
    }
}

fn lies_between_lines(old: &[u8], new: &[u8], anchor: usize, edit: Edit, dialect: Dialect) -> Option<()> {
    let (mut token, mut in_directive) = (anchor..anchor, false);
    let gap = loop {
        let gap = lex::skip_gap(old, token.end, false);
        if gap.end >= edit.start {
            break gap;
        }
        let lexeme = lex::scan(old, gap.end, dialect);
        if gap.has_newline || token.end == 0 {
            in_directive = lexeme.kind == Punctuator::Hash.into();
        }
        token = gap.end..lexeme.end;
        // These read differently in a skipped group, in a header name, or as a byte order mark.
        let is_ambiguous = match lexeme.kind {
            TokenKind::Unknown => token.start == 0,
            TokenKind::Character => token.start > 0 && old[token.start - 1].is_ascii_alphanumeric(),
            TokenKind::Number => lexeme.spelling.contains(&b'\''),
            TokenKind::String => lexeme.spelling[0] != b'"',
            TokenKind::Punctuator(Punctuator::Less) if in_directive => {
                let mut name = old[token.end..].iter().take_while(|byte| !matches!(byte, b'>' | b'\n'));
                name.any(|byte| matches!(byte, b'*' | b'"' | b'\''))
            }
            _ => false,
        };
        (!is_ambiguous && token.end <= edit.start).then_some(())?;
    };
    let new_gap = lex::skip_gap(new, token.end, false);
    let is_within_gap =
        edit.old_end <= gap.end && new_gap.end == edit.apply(gap.end) && !old[gap.end..].starts_with(b"\xef");
    let keeps_lines_apart = token.end == 0 || gap.has_newline && new_gap.has_newline;
    let keeps_last_token = token.is_empty() || lex::scan(new, token.start, dialect).end == token.end;
    let keeps_directive = !in_directive || lex::skip_gap(old, token.end, true).end < edit.start;
    let closes_comments = gap.open_comment.is_none() && new_gap.open_comment.is_none();
    (is_within_gap && keeps_lines_apart && keeps_last_token && keeps_directive && closes_comments).then_some(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::options::LanguageOptions;

    fn is_layout(old: &str, new: &str) -> bool {
        let (old, new) = (old.as_bytes(), new.as_bytes());
        lies_between_lines(old, new, 0, Edit::between(old, new).unwrap(), Dialect::new(&LanguageOptions::default()))
            .is_some()
    }

    #[test]
    fn comments_and_blank_lines_are_layout() {
        assert!(is_layout("/* a */\nint x;", "/* b */\n\n/* a */\nint x;"));
        assert!(is_layout("#define A 1\nint x;\n", "#define A 1\n// note\nint x;\n"));
        assert!(is_layout("int x; // a\nint y;", "int x; // b\n  int y;"));
    }

    #[test]
    fn what_could_change_a_token_is_not() {
        assert!(!is_layout("#define A 1\nint x;", "#define A 1\\\nint x;"));
        assert!(!is_layout("int x; // a\nint y;\nint z;", "int x; // a\\\nint y;\nint z;"));
        assert!(!is_layout("int x; /* a */\nint y; /* b */", "int x; /* a \nint y; /* b */"));
        assert!(!is_layout("#error a /* b */\n", "#error a /* c */\n"));
        assert!(!is_layout("char *s = \"/* a */\";\n", "char *s = \"/* b */\";\n"));
        assert!(!is_layout("int x; #define A\n", "int x;\n#define A\n"));
    }
}
