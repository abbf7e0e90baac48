//! The conversion specifications of `printf` and `scanf` formats.

use std::ops::Range;

/// One conversion specification.
#[derive(Debug, Default, PartialEq)]
pub struct Conversion<'t> {
    /// Where it is in the format, from its `%`.
    pub range: Range<usize>,
    /// Its flags, width and precision.
    pub options: &'t [u8],
    /// How many `*`s it has: each is an `int` argument when printing, and suppresses assignment when scanning.
    pub stars: usize,
    /// OpenCL's `vN`.
    pub lanes: Option<u32>,
    pub length: &'t [u8],
    /// Missing if the format ends first.
    pub letter: Option<u8>,
}

/// The conversions of a format, or nothing if it numbers its arguments.
pub fn conversions(format: &[u8], scans: bool) -> Option<Vec<Conversion<'_>>> {
    fn take<'t>(text: &mut &'t [u8], set: &[u8]) -> &'t [u8] {
        let (taken, rest) = text.split_at(text.iter().take_while(|byte| set.contains(byte)).count());
        *text = rest;
        taken
    }
    let (mut found, mut text) = (Vec::new(), format);
    while let Some(percent) = memchr::memchr(b'%', text) {
        let start = format.len() - text.len() + percent;
        text = &text[percent + 1..];
        let options = take(&mut text, b"-+ #'I0123456789.*");
        let stars = options.iter().filter(|&&byte| byte == b'*').count();
        let lanes = text.strip_prefix(b"v").and_then(|rest| {
            text = rest;
            str::from_utf8(take(&mut text, b"0123456789")).ok()?.parse().ok()
        });
        let length = take(&mut text, if scans { b"hlLqjztm" } else { b"hlLqjzZt" });
        let letter = text.split_off_first().copied();
        match letter {
            Some(b'$') => return None,
            Some(b'%' | b'm') => continue,
            Some(b'[') if scans => {
                let members = text.strip_prefix(b"^").unwrap_or(text).get(1..).unwrap_or_default();
                text = memchr::memchr(b']', members).map_or(&[][..], |end| &members[end + 1..]);
            }
            _ => {}
        }
        found.push(Conversion { range: start..format.len() - text.len(), options, stars, lanes, length, letter });
    }
    Some(found)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn conversions_are_found_between_text() {
        let found = conversions(b"100%% %-*.*lld and %v4hlf%", false).unwrap();
        assert_eq!(
            found[0],
            Conversion { range: 6..14, options: b"-*.*", stars: 2, lanes: None, length: b"ll", letter: Some(b'd') }
        );
        assert_eq!(
            found[1],
            Conversion { range: 19..25, options: b"", stars: 0, lanes: Some(4), length: b"hl", letter: Some(b'f') }
        );
        assert_eq!(found[2..], [Conversion { range: 25..26, ..Conversion::default() }]);
    }

    #[test]
    fn a_scan_set_may_hold_a_bracket_and_a_percent_sign() {
        assert_eq!(conversions(b"%[^]%]%d", true).unwrap().len(), 2);
    }
}
