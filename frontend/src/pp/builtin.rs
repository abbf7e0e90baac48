//! The macros whose value is computed: `__LINE__`, `__has_include` and their like.

use std::os::unix::ffi::OsStrExt;

use super::{Preprocessor, expand::push_escaped, symbols::PpToken};
use crate::{
    Options,
    diagnostics::is_known_warning_flag,
    literal,
    options::Standard,
    sema,
    token::{Punctuator, TokenKind},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    Line,
    File,
    FileName,
    BaseFile,
    IncludeLevel,
    Counter,
    Date,
    Time,
    Timestamp,
    Pragma,
    Query(Query),
}

/// The operators that take an operand in parentheses and give a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Query {
    Include,
    IncludeNext,
    Embed,
    Attribute,
    StandardAttribute,
    Declspec,
    Builtin,
    Feature,
    Extension,
    Warning,
    IsIdentifier,
}

impl Builtin {
    pub fn all(options: &Options) -> impl Iterator<Item = (&'static str, Self)> {
        let standard_attribute =
            if options.language.language.is_cxx() { "__has_cpp_attribute" } else { "__has_c_attribute" };
        [
            ("__LINE__", Self::Line),
            ("__FILE__", Self::File),
            ("__FILE_NAME__", Self::FileName),
            ("__BASE_FILE__", Self::BaseFile),
            ("__INCLUDE_LEVEL__", Self::IncludeLevel),
            ("__COUNTER__", Self::Counter),
            ("__DATE__", Self::Date),
            ("__TIME__", Self::Time),
            ("__TIMESTAMP__", Self::Timestamp),
            ("_Pragma", Self::Pragma),
            ("__has_include", Self::Query(Query::Include)),
            ("__has_include_next", Self::Query(Query::IncludeNext)),
            ("__has_embed", Self::Query(Query::Embed)),
            ("__has_attribute", Self::Query(Query::Attribute)),
            (standard_attribute, Self::Query(Query::StandardAttribute)),
            ("__has_declspec_attribute", Self::Query(Query::Declspec)),
            ("__has_builtin", Self::Query(Query::Builtin)),
            ("__has_feature", Self::Query(Query::Feature)),
            ("__has_extension", Self::Query(Query::Extension)),
            ("__has_warning", Self::Query(Query::Warning)),
            ("__is_identifier", Self::Query(Query::IsIdentifier)),
        ]
        .into_iter()
    }
}

const SECONDS_IN_DAY: u64 = 86_400;

/// When the unit first asked for the date or the time.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Time {
    seconds: u64,
    /// Whether more than the date was used.
    is_exact: bool,
}

impl super::Record {
    /// Whether a macro that was used would now give another date or time.
    pub fn time_has_changed(&self, files: &dyn crate::source::FileSystem) -> bool {
        self.time.is_some_and(|Time { seconds, is_exact }| {
            let unit = if is_exact { 1 } else { SECONDS_IN_DAY };
            files.now() / unit != seconds / unit
        })
    }
}

/// The year, month (from 0) and day of a count of days since 1970.
fn civil_date(mut days: u64) -> (u64, usize, u64) {
    let (mut year, mut month) = (1970, 0);
    loop {
        let is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
        let length = [31, 28 + u64::from(is_leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month];
        if days < length {
            return (year, month, days + 1);
        }
        days -= length;
        (year, month) = if month == 11 { (year + 1, 0) } else { (year, month + 1) };
    }
}

fn format_time(builtin: Builtin, seconds: u64) -> String {
    const LAST_SECOND_OF_9999: u64 = 253_402_300_799;
    let seconds = seconds.min(LAST_SECOND_OF_9999);
    let days = seconds / SECONDS_IN_DAY;
    let (year, month, day) = civil_date(days);
    let month = &"JanFebMarAprMayJunJulAugSepOctNovDec"[month * 3..][..3];
    let weekday = &"ThuFriSatSunMonTueWed"[(days % 7) as usize * 3..][..3];
    let time = format!("{:02}:{:02}:{:02}", seconds / 3600 % 24, seconds / 60 % 60, seconds % 60);
    match builtin {
        Builtin::Date => format!("{month} {day:2} {year}"),
        Builtin::Time => time,
        _ => format!("{weekday} {month} {day:2} {time} {year}"),
    }
}

fn has_feature(name: &str, options: &Options, as_extension: bool) -> bool {
    let is_cxx = options.language.language.is_cxx();
    match name {
        "c_alignas" | "c_alignof" | "c_atomic" | "c_generic_selections" | "c_static_assert" | "c_thread_local" => {
            as_extension || !is_cxx && options.language.standard >= Standard::C11
        }
        "cxx_alignas"
        | "cxx_alignof"
        | "cxx_attributes"
        | "cxx_auto_type"
        | "cxx_constexpr"
        | "cxx_decltype"
        | "cxx_noexcept"
        | "cxx_nullptr"
        | "cxx_raw_string_literals"
        | "cxx_static_assert" => is_cxx,
        "attribute_deprecated_with_message" | "enumerator_attributes" | "tls" => true,
        "c_attributes" | "gnu_asm" | "statement_attributes_with_gnu_syntax" => as_extension,
        _ => false,
    }
}

fn standard_attribute_version(name: &str) -> u32 {
    match name {
        "deprecated" => 201_904,
        "fallthrough" => 201_910,
        "nodiscard" => 202_003,
        "maybe_unused" => 202_106,
        "noreturn" | "_Noreturn" => 202_202,
        _ => 0,
    }
}

fn without_underscores(name: &str) -> &str {
    name.strip_prefix("__").and_then(|name| name.strip_suffix("__")).unwrap_or(name)
}

impl Preprocessor<'_> {
    /// Makes the value of a builtin macro the next token. Returns false if `name` is to be left as it is.
    pub(super) fn expand_builtin(&mut self, builtin: Builtin, name: PpToken) -> bool {
        let sources = &self.record.sources;
        let number = |value: u32| (TokenKind::Number, value.to_string().into_bytes());
        let string = |bytes: &[u8]| {
            let mut text = vec![b'"'];
            push_escaped(&mut text, bytes);
            text.push(b'"');
            (TokenKind::String, text)
        };
        let path = || sources.presumed(sources.use_site(name.origin)).path;
        let prefix_map = &self.record.options.preprocessor.prefix_map;
        let mapped = |path: &std::path::Path| string(&prefix_map.apply(path.as_os_str().as_bytes()));
        let (kind, spelling) = match builtin {
            Builtin::Line => (TokenKind::Line, number(sources.line(name.origin)).1),
            Builtin::File => mapped(path()),
            Builtin::FileName => string(path().file_name().unwrap_or_default().as_bytes()),
            Builtin::BaseFile => mapped(&self.record.dependencies()[0].path),
            Builtin::IncludeLevel => {
                self.note_unrepeatable_effect();
                number(self.includers.len() as u32)
            }
            Builtin::Counter => {
                self.counter += 1;
                number(self.counter - 1)
            }
            Builtin::Date | Builtin::Time | Builtin::Timestamp => {
                let time = self.record.time.get_or_insert_with(|| Time { seconds: self.files.now(), is_exact: false });
                time.is_exact |= !matches!(builtin, Builtin::Date);
                string(format_time(builtin, time.seconds).as_bytes())
            }
            // In a macro's argument it waits until the replacement is read, so that it acts where it lands.
            Builtin::Pragma if self.is_isolated() => return false,
            Builtin::Pragma => {
                self.pragma_operator(name);
                return true;
            }
            Builtin::Query(query) => {
                let operand = self.parenthesized_operand(name);
                number(operand.and_then(|operand| self.answer(query, name, operand)).unwrap_or(0))
            }
        };
        let token = self.make_token(kind, &spelling, name.origin).spaced_like(name);
        self.push_tokens(&[token]);
        true
    }

    /// Reads the unexpanded tokens between the parentheses after `operator`.
    pub(super) fn parenthesized_operand(&mut self, operator: PpToken) -> Option<Vec<PpToken>> {
        if !self.next_is_open_paren() {
            self.error(operator.origin, format!("missing '(' after '{}'", self.text(operator)));
            return None;
        }
        self.next_unexpanded(true);
        let (mut tokens, mut depth) = (Vec::new(), 0_usize);
        loop {
            let token = self.next_unexpanded(true);
            match token.kind {
                TokenKind::End => {
                    self.push_tokens(&[token][..usize::from(self.is_isolated())]);
                    self.error(operator.origin, format!("missing ')' after '{}'", self.text(operator)));
                    return None;
                }
                TokenKind::Punctuator(Punctuator::CloseParen) if depth == 0 => return Some(tokens),
                TokenKind::Punctuator(Punctuator::CloseParen) => depth -= 1,
                TokenKind::Punctuator(Punctuator::OpenParen) if self.refuses_nesting(depth, token.origin) => {
                    return None;
                }
                TokenKind::Punctuator(Punctuator::OpenParen) => depth += 1,
                _ => {}
            }
            tokens.push(PpToken { flags: token.flags & !PpToken::DIRECT, ..token });
        }
    }

    fn answer(&mut self, query: Query, operator: PpToken, mut operand: Vec<PpToken>) -> Option<u32> {
        let is_expanded = match query {
            Query::Include | Query::IncludeNext | Query::Embed => !operand.first()?.is(Punctuator::Less),
            Query::Attribute | Query::StandardAttribute => true,
            _ => false,
        };
        if is_expanded {
            operand = self.expand_isolated(&operand);
        }
        if matches!(query, Query::Include | Query::IncludeNext | Query::Embed) {
            let (header, rest) = self.header_name(&operand, operator.origin)?;
            return Some(match query {
                Query::Embed => self.has_embed(&header, rest),
                _ => self.find(&header, query == Query::IncludeNext).is_some().into(),
            });
        }
        let options = &self.record.options;
        let words: Vec<&str> = operand.iter().map(|&token| without_underscores(self.text(token))).collect();
        let truth = match (query, &words[..]) {
            (Query::StandardAttribute, [name]) => return Some(standard_attribute_version(name)),
            (Query::StandardAttribute, [vendor, "::", name]) => {
                matches!(*vendor, "gnu" | "clang" | "_Clang") && sema::has_attribute(name)
            }
            (Query::Attribute, [name]) => sema::has_attribute(name),
            (Query::Declspec, [_]) => false,
            (Query::Builtin, [_]) => {
                let is_keyword = self.record.symbols[operand[0].symbol].word_kind != TokenKind::Identifier;
                let name = self.text(operand[0]);
                is_keyword && name.starts_with("__builtin_") || sema::has_builtin(name, options)
            }
            (Query::Feature | Query::Extension, [name]) => has_feature(name, options, query == Query::Extension),
            (Query::IsIdentifier, [_]) => {
                operand[0].kind == TokenKind::Identifier
                    && self.record.symbols[operand[0].symbol].word_kind == TokenKind::Identifier
            }
            (Query::Warning, [_]) => {
                let flag = literal::plain_string(self.spelling(operand[0])).unwrap_or_default();
                String::from_utf8_lossy(&flag).strip_prefix("-W").is_some_and(is_known_warning_flag)
            }
            _ => {
                self.error(operator.origin, "builtin feature check macro requires a parenthesized identifier");
                return None;
            }
        };
        Some(truth.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_follow_the_calendar() {
        assert_eq!(format_time(Builtin::Date, 0), "Jan  1 1970");
        assert_eq!(format_time(Builtin::Timestamp, 1_709_210_096), "Thu Feb 29 12:34:56 2024");
    }
}
