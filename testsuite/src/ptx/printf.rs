//! The `vprintf` system call. The C library does the formatting, as it does in the CUDA driver.

use std::ffi::CString;

use super::Result;

/// Appends the text to `output` and returns the number of arguments. `load` reads that many bytes at a generic address.
pub fn vprintf(
    format: u64,
    mut buffer: u64,
    mut load: impl FnMut(u64, usize) -> Result<u64>,
    output: &mut Vec<u8>,
) -> Result<u32> {
    let format = string(format, usize::MAX, &mut load)?;
    let (mut rest, mut count) = (format.as_bytes(), 0);
    while let Some(start) = rest.iter().position(|&byte| byte == b'%') {
        output.extend(&rest[..start]);
        let length = rest[start + 1..]
            .iter()
            .position(|byte| b"diouxXcspaAeEfFgG%".contains(byte))
            .ok_or("the format is not modelled")?;
        let specification;
        (specification, rest) = rest[start..].split_at(length + 2);
        let conversion = specification[length + 1];
        if conversion == b'%' {
            output.push(b'%');
            continue;
        }
        let mut argument = |size: usize| {
            count += 1;
            buffer = buffer.next_multiple_of(size as u64) + size as u64;
            load(buffer - size as u64, size)
        };
        let mut text = Vec::new();
        for &byte in specification {
            match byte {
                b'*' => text.extend((argument(4)? as i32).to_string().bytes()),
                b'v' | b'n' | b'L' | b'$' | b'z' | b'j' | b't' => return Err("the format is not modelled".into()),
                b'h' if text.ends_with(b"h") => return Err("the driver misreads the arguments after `hh`".into()),
                _ => text.push(byte),
            }
        }
        let is_wide = b"spaAeEfFgG".contains(&conversion) || specification.contains(&b'l');
        let value = argument(if is_wide { 8 } else { 4 })?;
        let precision = text[..text.len() - 1]
            .split(|&byte| byte == b'.')
            .nth(1)
            .and_then(|digits| str::from_utf8(digits).ok()?.parse().ok());
        let pointee = if conversion == b's' && value != 0 {
            string(value, precision.unwrap_or(usize::MAX), &mut load)?
        } else {
            c"(null)".into()
        };
        let text = CString::new(text).map_err(|error| error.to_string())?;
        let mut printed = [0_u8; 1024];
        let (to, room) = (printed.as_mut_ptr().cast(), printed.len());
        // SAFETY: `text` has one conversion, and each call passes the class of argument that it takes.
        let length = unsafe {
            match conversion {
                b's' => libc::snprintf(to, room, text.as_ptr(), pointee.as_ptr()),
                _ if b"aAeEfFgG".contains(&conversion) => {
                    libc::snprintf(to, room, text.as_ptr(), f64::from_bits(value))
                }
                _ => libc::snprintf(to, room, text.as_ptr(), value),
            }
        };
        output.extend(printed.get(..length as usize).ok_or("a field this wide is not modelled")?);
    }
    output.extend(rest);
    Ok(count)
}

fn string(start: u64, limit: usize, load: &mut impl FnMut(u64, usize) -> Result<u64>) -> Result<CString> {
    let bytes =
        (start..).take(limit).map(|address| load(address, 1).map(|byte| byte as u8)).take_while(|byte| *byte != Ok(0));
    CString::new(bytes.collect::<Result<Vec<u8>>>()?).map_err(|error| error.to_string())
}
