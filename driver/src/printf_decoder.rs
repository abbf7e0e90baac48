//! `--decode-printf`: prints the records that kernels left in a buffer, by the table in their module.

use std::path::Path;

use bstr::ByteSlice;
use fish_printf::{Arg, printf_c_locale};
use rustc_hash::FxHashMap;
use vcc_frontend::diagnostics::Severity;
use vcc_frontend::format::{Conversion, conversions};
use vcc_frontend::source::FileSystem;
use vcc_lowering::printf_buffer::{self as layout, Entry};

use crate::Error;
use crate::arguments::{Input, Invocation};
use crate::files::Files;
use crate::output::{self, Mode};
use crate::render::unplaced;

/// Follows a string that did not fit its field.
const TRUNCATION_MARK: &[u8] = b"[...]";
/// No width or precision is honoured beyond this, so that a damaged record cannot ask for gigabytes.
const MAX_WIDTH: i64 = 1 << 16;

pub fn run(invocation: &Invocation) -> Result<(), Error> {
    let [Input::Linker(module), Input::Linker(buffer)] = &invocation.inputs[..] else {
        return Err(Error::new("--decode-printf needs two files: the PTX or cubin, and the buffer"));
    };
    let read = |path: &Path| Files::default().read(path).map_err(|error| Error::io("read", path, &error));
    let blame = |path: &Path, message: String| Error::new(format!("{}: {message}", path.display()));
    let (module, buffer) = (Path::new(module), Path::new(buffer));
    let table = read_table(&read(module)?).map_err(|message| blame(module, message))?;
    let mut text = Vec::new();
    let outcome = decode(&table, &read(buffer)?, &mut text);
    output::write(invocation.output.as_deref().unwrap_or(Path::new("-")), &text, Mode::Data)?;
    let dropped = outcome.map_err(|message| blame(buffer, message))?;
    if dropped > 0 {
        let message = format!("{}: the buffer was full, and {dropped} records were dropped", buffer.display());
        invocation.presentation.show(&[unplaced(Severity::Warning, message)]);
    }
    Ok(())
}

type Table = FxHashMap<u32, Entry>;

/// A cubin holds the table's bytes as they are, and PTX as a list of numbers.
fn read_table(module: &[u8]) -> Result<Table, String> {
    let listed = || {
        let (_, rest) = module.split_once_str(&format!("{}[", layout::TABLE_NAME))?;
        let numbers = rest.split_once_str("{")?.1.split_once_str("}")?.0.to_str().ok()?;
        numbers.split(',').map(|number| number.trim().parse().ok()).collect::<Option<Vec<u8>>>()
    };
    let listed = listed();
    let found = listed.as_deref().unwrap_or(module).split_once_str(layout::TABLE_MAGIC);
    let (_, table) = found.ok_or("it has no table of printf formats; was it built with -mprintf-kind=buffered?")?;
    let mut lines = table.split(|&byte| byte == 0);
    let version = lines.next().unwrap_or_default();
    if version != layout::VERSION.to_string().as_bytes() {
        return Err(format!("its table of printf formats has the unknown version {}", version.escape_ascii()));
    }
    let entries =
        lines.take_while(|line| !line.is_empty()).map(|line| Entry::decode(line).map(|entry| (entry.id(), entry)));
    entries.collect::<Option<_>>().ok_or_else(|| "its table of printf formats is damaged".into())
}

fn number(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte))
}

/// Appends the text of each record up to any that is damaged. Returns how many were dropped.
fn decode(table: &Table, buffer: &[u8], text: &mut Vec<u8>) -> Result<u64, String> {
    let (header, records) =
        buffer.split_at_checked(layout::HEADER_SIZE as usize).ok_or("it is shorter than a printf buffer's header")?;
    let field = |offset: u32, size| number(&header[offset as usize..][..size]);
    let (version, capacity) = (field(layout::VERSION_OFFSET, 4), field(layout::CAPACITY_OFFSET, 4));
    let (dropped, reserved) = (field(layout::DROPPED_OFFSET, 4), field(layout::RESERVED_OFFSET, 8));
    if version != u64::from(layout::VERSION) {
        return Err(format!("it is not a printf buffer, or has the unknown version {version}"));
    }
    let (mut position, end) = (0, reserved.min(capacity) as usize);
    while position < end {
        let damaged = |reason: &str| {
            format!("the record at byte {} is damaged: {reason}", layout::HEADER_SIZE as usize + position)
        };
        let rest = records.get(position..end.min(records.len())).unwrap_or_default();
        // The first record that did not fit left the end of the buffer as the host cleared it.
        if reserved > capacity && rest.len() == end - position && rest.iter().all(|&byte| byte == 0) {
            break;
        }
        let id = number(rest.get(..4).ok_or_else(|| damaged("it is cut short"))?) as u32;
        let entry = table.get(&id).ok_or_else(|| damaged(&format!("the module has no format {id}")))?;
        let record = rest.get(4..entry.record_size() as usize).ok_or_else(|| damaged("it is cut short"))?;
        text.extend(print_record(entry, record).ok_or_else(|| damaged("its arguments do not suit its format"))?);
        position += 4 + record.len();
    }
    Ok(dropped)
}

fn print_record(entry: &Entry, mut record: &[u8]) -> Option<Vec<u8>> {
    let mut fields = entry.sizes.iter().map_while(|&size| record.split_off(..size as usize));
    let (mut text, mut copied) = (Vec::new(), 0);
    for specification in conversions(&entry.format, false)? {
        text.extend(entry.format[copied..specification.range.start].replace("%%", "%"));
        copied = specification.range.end;
        let mut options = String::new();
        for &byte in specification.options {
            match byte {
                b'*' => options += &i64::from(number(fields.next()?) as i32).clamp(-MAX_WIDTH, MAX_WIDTH).to_string(),
                _ => options.push(byte.into()),
            }
        }
        // A negative precision is none.
        let options = options.split_once(".-").map_or(options.as_str(), |(rest, _)| rest);
        let (field, lanes) = (fields.next()?, specification.lanes.unwrap_or(1) as usize);
        let lane_size = Some(field.len() / lanes.next_power_of_two()).filter(|&size| size > 0)?;
        let printed = field.chunks(lane_size).take(lanes).map(|lane| print_value(&specification, options, lane));
        text.extend(printed.collect::<Option<Vec<_>>>()?.join(&b','));
    }
    text.extend(entry.format[copied..].replace("%%", "%"));
    Some(text)
}

fn print_value(specification: &Conversion, options: &str, field: &[u8]) -> Option<Vec<u8>> {
    let letter = specification.letter?;
    let bits = match specification.length {
        b"hh" => 8,
        b"h" => 16,
        _ => field.len().min(8) as u32 * 8,
    };
    let unsigned = number(&field[..field.len().min(8)]) << (64 - bits) >> (64 - bits);
    let string = match field.split_once_str("\0") {
        _ if letter == b'c' => field[..1].to_vec(),
        Some((string, _)) => string.to_vec(),
        None => [&field[..field.len() - 1], TRUNCATION_MARK].concat(),
    };
    let (letter, argument) = match letter {
        // A string is bytes, not text, so the formatter lays out a null in place of each.
        b's' | b'c' => ('s', Arg::String("\0".repeat(string.len()))),
        b'p' if unsigned == 0 => ('s', Arg::Str("(nil)")),
        b'p' => ('s', Arg::String(format!("{unsigned:#x}"))),
        b'd' | b'i' => ('d', Arg::SInt((unsigned << (64 - bits)) as i64 >> (64 - bits), 64)),
        b'o' | b'u' | b'x' | b'X' => (letter.into(), Arg::UInt(unsigned)),
        _ if field.len() == 4 => (letter.into(), Arg::Float(f32::from_bits(number(field) as u32).into())),
        _ => (letter.into(), Arg::Float(f64::from_bits(number(field)))),
    };
    let is_modest = |digits: &str| digits.is_empty() || digits.parse().is_ok_and(|size: i64| size <= MAX_WIDTH);
    options.split(|character: char| !character.is_ascii_digit()).all(is_modest).then_some(())?;
    let mut text = String::new();
    printf_c_locale(&mut text, format!("%{options}{letter}").as_str(), &mut [argument]).ok()?;
    let mut string = string.into_iter();
    text.bytes().map(|byte| if byte == 0 { string.next() } else { Some(byte) }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The bytes are spelt out, since buffers and modules of version 1 must stay readable.
    fn sample() -> (Table, Vec<u8>) {
        let entry = Entry { sizes: vec![4, 4, 4], format: b"%hd%% %.1f %4s\n".into() };
        let table = read_table(&[&b"junk vcc-printf-table 1\0"[..], &entry.encode(), b"\0"].concat()).unwrap();
        let header = [1, 64, 0, 0, 16, 0].map(u32::to_le_bytes).concat();
        (
            table,
            [&header[..], &entry.id().to_le_bytes(), &(-7_i32).to_le_bytes(), &2.5_f32.to_le_bytes(), b"\xe9t\0\0"]
                .concat(),
        )
    }

    #[test]
    fn a_record_prints_as_c_prints_it() {
        let ((table, buffer), mut text) = (sample(), Vec::new());
        assert_eq!(decode(&table, &buffer, &mut text), Ok(0));
        assert_eq!(text, b"-7% 2.5   \xe9t\n");
    }

    #[test]
    fn every_truncation_and_every_changed_id_is_reported() {
        let (table, buffer) = sample();
        for length in 0..buffer.len() {
            assert!(decode(&table, &buffer[..length], &mut Vec::new()).is_err(), "cut at {length}");
        }
        for (index, byte) in (24..28).flat_map(|index| (1..=255).map(move |byte| (index, byte))) {
            let mut changed = buffer.clone();
            changed[index] ^= byte;
            assert!(decode(&table, &changed, &mut Vec::new()).unwrap_err().contains("at byte 24 is damaged"));
        }
    }
}
