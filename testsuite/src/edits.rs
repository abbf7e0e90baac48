//! The edit fuzzer: random edits of real sources, valid or not, each compared with a cold build.
//!
//! Most random edits break the program, and a broken program exercises only the front end. So an edit that breaks it
//! is soon undone, and edits that keep it valid accumulate.

use std::collections::BTreeMap;
use std::ops::Range;

use bstr::ByteSlice;
use fastrand::Rng;

use crate::session::{Fault, Session};

/// Lines that mean something between the statements of a body, and often at file scope too.
const LINES: &[&str] = &[
    "",
    "/* a comment */",
    "/* a comment\n   on two lines */",
    "// a comment \\",
    ";",
    "{ static int counted; counted += __COUNTER__; }",
    "{ volatile int here = __LINE__; (void)here; }",
    "{ static volatile int here = __LINE__; here++; }",
    "{ volatile char room[__LINE__ % 7 + 1]; room[0] = sizeof room; }",
    "{ const char *volatile text = FUZZ_TEXT(__LINE__); (void)text; }",
    "{ volatile int value = FUZZ_VALUE; (void)value; }",
    "{ volatile int size = sizeof(struct fuzz_pair); (void)size; }",
    "{ volatile int called = fuzz_helper(3); (void)called; }",
    "{ int unused; }",
    "{ int *wrong = (long *)0; (void)wrong; }",
    "#undef FUZZ_VALUE\n#define FUZZ_VALUE 2",
    "#define FUZZ_VALUE __LINE__",
    "#undef FUZZ_VALUE",
    "#if __LINE__ % 2\n#undef FUZZ_VALUE\n#define FUZZ_VALUE 3\n#endif",
    "#if 0\n}\n#endif",
    "#if __has_include(\"fuzz.h\")\n#include \"fuzz.h\"\n#endif",
    "#pragma push_macro(\"FUZZ_VALUE\")",
    "#pragma pop_macro(\"FUZZ_VALUE\")",
    "#pragma pack(1)",
    "#pragma pack()",
    "#pragma clang diagnostic ignored \"-Wunused-variable\"",
    "#pragma clang diagnostic warning \"-Wunused-variable\"",
    "#pragma clang diagnostic push",
    "#pragma clang diagnostic pop",
    "#define FUZZ_LOCAL 4\n{ volatile int local = FUZZ_LOCAL; (void)local; }\n#undef FUZZ_LOCAL",
    "FUZZ_FUNCTION(fuzz_made, 6 + __LINE__)",
    "#line 5000",
    "#warning noted",
    "static int fuzz_added(void) { return __LINE__ + FUZZ_VALUE; } int (*fuzz_pointer)(void) = fuzz_added;",
    "int fuzz_line = __LINE__;",
    "typedef short fuzz_word;",
];

/// What breaks a program in ways that reach far.
const BREAKERS: &[&str] = &[
    "{",
    "}",
    "(",
    ")",
    "/*",
    "*/",
    "\"",
    "'",
    "\\",
    ";",
    ",",
    "#",
    "\n#if 0\n",
    "\n#else\n",
    "\n#endif\n",
    "FUZZ_TEXT(",
    "typedef ",
    "struct ",
    "static ",
    "\0",
    "\u{e9}",
    "\r",
    "_Pragma(\"pack(2)\")",
    "\n#include \"absent.h\"\n",
    "##",
    "...",
    "__VA_OPT__",
    "defined",
    "[[",
    "::",
    "R\"(",
    "0x.",
    "__attribute__",
    "\n#define ",
    "\n#pragma ",
    "\n#line ",
];

/// Goes on top of the main file, where edits reach it as they do the rest.
const PREAMBLE: &str = "#define FUZZ_VALUE 1
#define FUZZ_QUOTE(x) #x
#define FUZZ_TEXT(x) FUZZ_QUOTE(x)
#define FUZZ_FUNCTION(name, value) int name(void) { return value; }
struct fuzz_pair { char first; int second[2]; };
static inline int fuzz_helper(int x) { return x * 5 + FUZZ_VALUE; }
";

const OPERATORS: &[&[&str]] =
    &[&[" + ", " - ", " * ", " | ", " & "], &[" == ", " != ", " < ", " >= "], &["int ", "long ", "short "]];

/// How many builds gave output and how many gave errors.
#[derive(Debug, Default)]
pub struct Tally {
    pub valid: usize,
    pub invalid: usize,
}

/// A fault, and the files as they were before the edit that showed it. The session holds them as they are after it.
pub struct Finding {
    pub edit: usize,
    pub fault: Fault,
    pub before: BTreeMap<String, Vec<u8>>,
}

pub struct Fuzzer {
    random: Rng,
    /// Where the last edit was, since people edit near where they just did.
    last: (String, usize),
    /// The most edits in one save. Many make noise for the preprocessor and the parser, rather than a likely history.
    pub burst: u32,
}

impl Fuzzer {
    /// Prepares to edit the session's files, of which `main` is the source.
    pub fn new(session: &mut Session, main: &str, seed: u64) -> Fuzzer {
        session.set(main, [PREAMBLE.as_bytes(), &session.files()[main]].concat());
        Fuzzer { random: Rng::with_seed(seed), last: (main.into(), 0), burst: 1 }
    }

    /// Makes `edits` edits and builds after each, comparing with a cold build after every `stride`.
    pub fn run(&mut self, session: &mut Session, edits: usize, stride: usize) -> Result<Tally, Box<Finding>> {
        let mut tally = Tally::default();
        let mut last_valid = session.files().clone();
        let mut is_valid = true;
        for edit in 0..=edits {
            let before = session.files().clone();
            if !is_valid && self.random.u32(..4) > 0 {
                before.keys().filter(|path| !last_valid.contains_key(*path)).for_each(|path| session.remove(path));
                last_valid
                    .iter()
                    .filter(|&(path, text)| before.get(path) != Some(text))
                    .for_each(|(path, text)| session.set(path, text.clone()));
            } else if edit > 0 {
                // Now and then one save holds several edits, as a checkout does.
                (0..if self.random.u32(..12) == 0 { 3 } else { self.random.u32(1..=self.burst) })
                    .for_each(|_| self.edit(session));
            }
            let built = if edit % stride == 0 { session.build() } else { session.build_warm() };
            is_valid = built.map_err(|fault| Box::new(Finding { edit, fault, before }))?.output.is_some();
            if is_valid {
                last_valid = session.files().clone();
            }
            *(if is_valid { &mut tally.valid } else { &mut tally.invalid }) += 1;
        }
        Ok(tally)
    }

    fn edit(&mut self, session: &mut Session) {
        if self.random.u32(..40) == 0 {
            return self.toggle_header(session);
        }
        if self.random.bool() || !session.files().contains_key(&self.last.0) {
            let (path, text) = self.random.choice(session.files()).expect("there is a main file");
            self.last = (path.clone(), self.random.usize(..=text.len()));
        }
        let mut text = session.files()[&self.last.0].clone();
        let at = (self.last.1 + self.random.usize(..200)).saturating_sub(100).min(text.len());
        let (range, replacement) = self.choose(&text, at);
        self.last.1 = range.start;
        text.splice(range, replacement);
        session.set(&self.last.0, text);
    }

    /// Creates or removes the header that one of the inserted lines looks for.
    fn toggle_header(&mut self, session: &mut Session) {
        let folder = self.last.0.rfind('/').map_or("", |slash| &self.last.0[..=slash]);
        let path = format!("{folder}fuzz.h");
        if session.files().contains_key(&path) {
            session.remove(&path);
        } else {
            session.set(&path, format!("#undef FUZZ_VALUE\n#define FUZZ_VALUE {}\n", self.random.u32(..9)));
        }
    }

    fn pick(&mut self, options: &[&str]) -> Vec<u8> {
        options[self.random.usize(..options.len())].into()
    }

    /// A range of `text` at or soon after `at`, and what replaces it.
    fn choose(&mut self, text: &[u8], at: usize) -> (Range<usize>, Vec<u8>) {
        let after = |needle: &str| text[at..].find(needle).map_or(text.len(), |offset| at + offset + needle.len());
        let line_start = after(if self.random.bool() { ";\n" } else { "\n" });
        let line = line_start..text[line_start..].find_byte(b'\n').map_or(text.len(), |offset| line_start + offset + 1);
        match self.random.u32(..20) {
            0..=4 => (next_word(text, at, |word| word[0].is_ascii_digit()), self.random.u32(..9).to_string().into()),
            5..=10 => (line_start..line_start, [self.pick(LINES), b"\n".into()].concat()),
            11 => (line, Vec::new()),
            12 => (line_start..line_start, text[line].into()),
            13 | 14 => {
                let family = OPERATORS[self.random.usize(..OPERATORS.len())];
                let found = family.iter().filter_map(|old| Some((text[at..].find(old)?, old.len()))).min();
                found.map_or((at..at, Vec::new()), |(offset, length)| {
                    (at + offset..at + offset + length, self.pick(family))
                })
            }
            15 => (next_word(text, at, |_| true), text[next_word(text, at.saturating_sub(60), |_| true)].into()),
            16 => (after(" ")..after(" "), self.pick(&[" ", "\n", "\\\n", "/**/"])),
            17 => (at..(at + self.random.usize(..30)).min(text.len()), Vec::new()),
            18 if self.random.bool() => {
                let from = self.random.usize(..=text.len());
                (at..at, text[from..text.len().min(from + self.random.usize(..40))].into())
            }
            _ => (at..at, self.pick(BREAKERS)),
        }
    }
}

/// The first whole word after `at` that is `wanted`, or the end of the text.
fn next_word(text: &[u8], at: usize, wanted: impl Fn(&[u8]) -> bool) -> Range<usize> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let mut start = at;
    for run in text[at..].chunk_by(|a, b| is_word(a) == is_word(b)) {
        if start > at && is_word(&run[0]) && wanted(run) {
            return start..start + run.len();
        }
        start += run.len();
    }
    text.len()..text.len()
}
