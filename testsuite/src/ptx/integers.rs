//! Integer and bit instructions, as functions of their source operands.

use super::Result;
use super::program::{Instruction, Kind};

/// Whether an ordering satisfies the comparison of a `setp`.
pub fn satisfies(comparison: &str, order: std::cmp::Ordering) -> Option<bool> {
    Some(match comparison {
        "eq" => order.is_eq(),
        "ne" => order.is_ne(),
        "lt" | "lo" => order.is_lt(),
        "le" | "ls" => order.is_le(),
        "gt" | "hi" => order.is_gt(),
        "ge" | "hs" => order.is_ge(),
        _ => return None,
    })
}

pub fn evaluate(inst: &Instruction, sources: &[u64]) -> Result<u64> {
    let Some(&ty) = inst.types.first() else { return inst.unmodelled() };
    let raw = |index: usize| sources.get(index).copied().unwrap_or(0);
    let ([a, b, c], width) = ([0, 1, 2].map(|index| ty.read(raw(index))), ty.bits);
    let count = raw(1) as u32;
    let modifiers: Vec<&str> = inst.modifiers.iter().map(String::as_str).collect();
    let unsigned = (raw(0) << (64 - width)) >> (64 - width);
    let result: i128 = match (inst.opcode.as_str(), &modifiers[..]) {
        ("add", []) => a + b,
        ("sub", []) => a - b,
        ("mul" | "mad", ["lo"]) => a.wrapping_mul(b).wrapping_add(c),
        ("mul" | "mad", ["hi"]) => (a.wrapping_mul(b) >> width) + c,
        ("mul" | "mad", ["wide"]) => return Ok(((a * b) as u64).wrapping_add(raw(2))),
        ("mul24", ["lo"]) => {
            [a, b].map(|x| if ty.kind == Kind::Signed { x << 104 >> 104 } else { x & 0xff_ffff }).iter().product()
        }
        // The hardware does not trap; what it gives is unspecified.
        ("div", []) => a.checked_div(b).unwrap_or(-1),
        ("rem", []) => a.checked_rem(b).unwrap_or(-1),
        ("sad", []) => (a - b).abs() + c,
        ("abs", []) => a.abs(),
        ("neg", []) => -a,
        ("min", []) => a.min(b),
        ("max", []) => a.max(b),
        ("and", []) => a & b,
        ("or", []) => a | b,
        ("xor", []) => a ^ b,
        ("not", []) => !a,
        ("shl", []) => a << count.min(64),
        ("shr", []) => a >> count.min(64),
        ("popc", []) => unsigned.count_ones().into(),
        ("clz", []) => (unsigned.leading_zeros() - (64 - width)).into(),
        ("brev", []) => (unsigned.reverse_bits() >> (64 - width)).into(),
        ("bfe", []) if ty.kind == Kind::Unsigned => {
            a >> (count & 255).min(64) & ((1_i128 << (raw(2) & 255).min(64)) - 1)
        }
        ("bfi", []) => {
            let (start, length) = ((raw(2) & 255).min(64), (raw(3) & 255).min(63));
            let field = ((1 << length) - 1) << start;
            b & !field | a << start & field
        }
        ("shf", [side, mode]) => {
            let count = if *mode == "clamp" { c.min(32) } else { c & 31 };
            if *side == "l" { (b << 32 | a) << count >> 32 } else { (b << 32 | a) >> count }
        }
        ("prmt", []) => {
            let pick = |selector: i128| {
                let byte = (b << 32 | a) >> (8 * (selector & 7)) & 255;
                if selector & 8 == 0 { byte } else { (byte >> 7) * 255 }
            };
            (0..4).map(|index| pick(c >> (4 * index)) << (8 * index)).sum()
        }
        ("dp4a", []) if inst.types[1] == ty => {
            let byte = |x: i128, index: u32| {
                if ty.kind == Kind::Signed { i128::from((x >> (8 * index)) as i8) } else { x >> (8 * index) & 0xff }
            };
            c + (0..4).map(|index| byte(a, index) * byte(b, index)).sum::<i128>()
        }
        ("setp", [comparison]) => {
            return satisfies(comparison, a.cmp(&b)).map_or_else(|| inst.unmodelled(), |holds| Ok(holds.into()));
        }
        ("cvt", []) => inst.types[1].read(raw(0)),
        _ => return inst.unmodelled(),
    };
    Ok(ty.read(result as u64) as u64)
}
