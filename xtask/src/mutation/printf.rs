//! Damaged format tables and buffers for `--decode-printf`, laid out as `docs/cuda.md` describes.

use fastrand::Rng;

use super::tokens::{Class, NUMBERS, mutate, pick, word};
use super::trial::Trial;

/// Conversions, and the sizes of the fields that each reads.
const CONVERSIONS: &[(&str, &[u32])] = &[
    ("%d", &[4]),
    ("%+05hhd", &[4]),
    ("%#llx", &[8]),
    ("%-*.*u", &[4, 4, 4]),
    ("%#.3o", &[4]),
    ("%c", &[4]),
    ("%p", &[8]),
    ("%10.4s", &[8]),
    ("%s", &[128]),
    ("%f", &[4]),
    ("%.*e", &[4, 8]),
    ("%#12.0g", &[8]),
    ("% .20a", &[8]),
    ("%.1v4hlf", &[16]),
    ("%v3hhd", &[16]),
    ("%v2hf", &[16]),
    ("text 100%%\n", &[]),
];
const PIECES: Class = "% %% * . - + # 0 ' $ 1$ h hh hl l ll L z j t v v0 v2 v16 d i u x X c s p n f F e g G a A";
const SIZES: &[u32] = &[0, 1, 2, 3, 4, 7, 8, 16, 32, 128, 65536, u32::MAX];
const WORDS: &[u32] = &[0, 0, 1, 24, 65536, 65537, 0x7ff0_0000, 0x7f80_0000, 0x7fff_ffff, 0x8000_0000, u32::MAX];

pub fn trial(random: &mut Rng) -> Trial {
    let (mut table, mut records) = (b"vcc-printf-table 1\0".to_vec(), Vec::new());
    for _ in 0..random.usize(1..4) {
        let (description, sizes) = entry(random);
        let id =
            description.iter().fold(0x811c_9dc5_u32, |hash, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
        table.extend([format!("{id}:").as_bytes(), &description, b"\0"].concat());
        let size = sizes.iter().map(|&size| size.min(65536) as usize).sum();
        for _ in 0..random.usize(1..4) {
            records.extend(id.to_le_bytes());
            let word = || if random.bool() { random.u32(..) } else { *pick(random, WORDS) };
            records.extend(std::iter::repeat_with(word).flat_map(u32::to_le_bytes).take(size));
        }
    }
    table.push(0);
    if random.bool() {
        let numbers: Vec<String> = table.iter().map(u8::to_string).collect();
        table = format!(".global .b8 __vcc_printf_formats[{}] = {{{}}};\n", table.len(), numbers.join(", ")).into();
    }
    let mut header = [1, records.len() as u32, 0, 0, records.len() as u32, 0];
    match random.u8(..8) {
        0 => table = mutate(random, &table, b"", &[PIECES, NUMBERS]),
        1 => records = mutate(random, &records, &table, &[NUMBERS]),
        2 | 3 => header[random.usize(..6)] = *pick(random, WORDS),
        _ => {}
    }
    let mut buffer = [header.map(u32::to_le_bytes).concat(), records].concat();
    if random.u8(..10) == 0 {
        buffer.truncate(random.usize(..buffer.len()));
    }
    let arguments = ["--decode-printf", "module", "buffer"].map(Vec::from).into();
    Trial { files: vec![("module", table), ("buffer", buffer)], arguments, output: None }
}

/// `SIZES:FORMAT`, and the sizes.
fn entry(random: &mut Rng) -> (Vec<u8>, Vec<u32>) {
    let (mut format, mut sizes) = (Vec::new(), Vec::new());
    for _ in 0..random.usize(1..4) {
        let (text, fields) = pick(random, CONVERSIONS);
        format.extend(text.bytes());
        sizes.extend(fields.iter().map(|&size| if random.u8(..12) == 0 { *pick(random, SIZES) } else { size }));
    }
    match random.u8(..4) {
        0 => format = mutate(random, &format, b"", &[PIECES, PIECES, NUMBERS]),
        1 => format.insert(random.usize(..format.len()), word(random, PIECES).as_bytes()[0]),
        _ => {}
    }
    let listed: Vec<String> = sizes.iter().map(u32::to_string).collect();
    ([listed.join(",").as_bytes(), b":", &format].concat(), sizes)
}
