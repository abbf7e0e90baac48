//! Random changes to text, mostly by whole tokens so that they get past the first check.

use bstr::ByteSlice;
use fastrand::Rng;

/// Words that can stand for each other, with spaces between them. `~` is a space within a word.
pub type Class = &'static str;

pub const NUMBERS: Class = "0 1 2 3 7 8 15 16 31 32 33 63 64 65 127 128 255 256 4095 4096 65535 65536 -1 -128 \
    2147483647 2147483648 -2147483648 4294967295 4294967296 9223372036854775807 0x8000000000000000 \
    (-9223372036854775807-1) 18446744073709551615 18446744073709551616 0x 08 0b2 1e999 0x1p-1080 0.0 1.5f";

const ODD_BYTES: &[u8] = b"\0\x1b\x07\r\n\t\x0c\x7f\x80\xc2\x9b\xe9\xff\\\"'%#@$";

pub fn pick<'a, T>(random: &mut Rng, choices: &'a [T]) -> &'a T {
    &choices[random.usize(..choices.len())]
}

pub fn word(random: &mut Rng, class: Class) -> String {
    pick(random, &class.split_whitespace().collect::<Vec<_>>()).replace('~', " ")
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// Words, runs of spaces, runs of operator characters and other single bytes.
pub fn split(text: &[u8]) -> Vec<&[u8]> {
    let is_operator = |byte| b"+-<>=&|#.".contains(&byte);
    text.chunk_by(|&a, &b| is_in_word(a) && is_in_word(b) || is_operator(a) && is_operator(b) || a == b' ' && b == b' ')
        .collect()
}

/// Makes a few changes, with words from the classes and pieces of the donor.
pub fn mutate(random: &mut Rng, text: &[u8], donor: &[u8], classes: &[Class]) -> Vec<u8> {
    let changes = *pick(random, &[1, 1, 1, 1, 2, 2, 3, 5, 12]);
    (0..changes).fold(text.to_vec(), |text, _| change(random, &text, donor, classes))
}

fn change(random: &mut Rng, text: &[u8], donor: &[u8], classes: &[Class]) -> Vec<u8> {
    let by_lines = random.u8(..7) == 0;
    let [pieces, donated] =
        [text, donor].map(|text| if by_lines { text.lines_with_terminator().collect() } else { split(text) });
    let visible: Vec<usize> = (0..pieces.len()).filter(|&index| !pieces[index].trim_ascii().is_empty()).collect();
    let class = *pick(random, classes);
    if visible.is_empty() {
        return word(random, class).into();
    }
    let some_of = |random: &mut Rng, pieces: &[&[u8]]| -> Vec<u8> {
        let start = random.usize(..=pieces.len());
        pieces[start..pieces.len().min(start + random.usize(1..=8))].concat()
    };
    let is_like = |a: &[u8], b: &[u8]| {
        let sort = |text: &[u8]| (is_in_word(text[0]), text[0].is_ascii_digit());
        sort(a) == sort(b)
    };
    let mut at = *pick(random, &visible);
    let (removed, inserted) = match random.u8(if by_lines { 0..4 } else { 0..20 }) {
        0 => (random.usize(1..=3), Vec::new()),
        1 => (0, some_of(random, &pieces)),
        2 => (random.usize(..3), some_of(random, &donated)),
        3 => (0, pieces[at].repeat(*pick(random, &[1, 1, 2, 40, 300]))),
        4 if random.u8(..4) == 0 => (pieces.len(), Vec::new()),
        4 => (0, vec![*pick(random, ODD_BYTES)]),
        5..8 => (random.usize(..2), format!("{} ", word(random, class)).into()),
        8..11 => {
            let alike: Vec<_> = visible.iter().filter(|&&other| is_like(pieces[other], pieces[at])).collect();
            (1, pieces[**pick(random, &alike)].to_vec())
        }
        _ => {
            let is_member = |piece: &[u8]| {
                class == NUMBERS && piece[0].is_ascii_digit() || class.split(' ').any(|word| word.as_bytes() == piece)
            };
            let first = random.usize(..visible.len());
            let member = visible.iter().cycle().skip(first).take(200).find(|&&index| is_member(pieces[index]));
            at = member.copied().unwrap_or(at);
            (usize::from(member.is_some()), word(random, class).into())
        }
    };
    [pieces[..at].concat(), inserted, pieces[pieces.len().min(at + removed)..].concat()].concat()
}
