//! The rules by which an unwinder finds a caller's frame, as assembler directives and as DWARF (version 5, 6.4.2).

use std::fmt;

const ADVANCE: u8 = 0x40;
const ADVANCE_1: u8 = 0x02;
const ADVANCE_4: u8 = 0x04;
const OFFSET: u8 = 0x80;
const OFFSET_EXTENDED: u8 = 0x05;
const RESTORE_EXTENDED: u8 = 0x06;
const REMEMBER_STATE: u8 = 0x0a;
const RESTORE_STATE: u8 = 0x0b;
const DEF_CFA: u8 = 0x0c;

/// One change to the rules for finding the caller's frame. Registers have their DWARF numbers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum UnwindStep {
    /// The canonical frame address is `register + offset`.
    FrameAddress { register: u16, offset: u32 },
    /// The caller's `register` is at `offset` from the canonical frame address.
    Saved { register: u16, offset: i32 },
    /// `register` holds the caller's value again.
    Restored { register: u16 },
    /// Pushes the current rules, ahead of an epilogue.
    Remember,
    /// Pops the rules, after an epilogue.
    Recall,
    /// Encoded call frame instructions, for rules that need an expression.
    Encoded(Box<[u8]>),
}

/// Encodes steps, each with the code offset from which it holds. Registers are saved in 8-byte units below the frame address.
pub(super) fn encode(steps: impl Iterator<Item = (u32, UnwindStep)>) -> Vec<u8> {
    let mut out = Vec::new();
    let mut position = 0;
    for (offset, step) in steps {
        match offset - std::mem::replace(&mut position, offset) {
            0 => {}
            distance @ ..64 => out.push(ADVANCE | distance as u8),
            distance @ ..256 => out.extend([ADVANCE_1, distance as u8]),
            distance => out.extend([ADVANCE_4].into_iter().chain(distance.to_le_bytes())),
        }
        match step {
            UnwindStep::FrameAddress { register, offset } => put(&mut out, DEF_CFA, &[register.into(), offset]),
            UnwindStep::Saved { register: register @ ..64, offset } => {
                put(&mut out, OFFSET | register as u8, &[offset.unsigned_abs() / 8]);
            }
            UnwindStep::Saved { register, offset } => {
                put(&mut out, OFFSET_EXTENDED, &[register.into(), offset.unsigned_abs() / 8]);
            }
            UnwindStep::Restored { register } => put(&mut out, RESTORE_EXTENDED, &[register.into()]),
            UnwindStep::Remember => out.push(REMEMBER_STATE),
            UnwindStep::Recall => out.push(RESTORE_STATE),
            UnwindStep::Encoded(bytes) => out.extend(bytes),
        }
    }
    out
}

/// Appends an instruction with unsigned LEB128 operands.
fn put(out: &mut Vec<u8>, opcode: u8, operands: &[u32]) {
    out.push(opcode);
    for mut operand in operands.iter().copied() {
        while operand >= 0x80 {
            out.push(operand as u8 | 0x80);
            operand >>= 7;
        }
        out.push(operand as u8);
    }
}

impl fmt::Display for UnwindStep {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            UnwindStep::FrameAddress { register, offset } => write!(formatter, ".cfi_def_cfa {register}, {offset}"),
            UnwindStep::Saved { register, offset } => write!(formatter, ".cfi_offset {register}, {offset}"),
            UnwindStep::Restored { register } => write!(formatter, ".cfi_restore {register}"),
            UnwindStep::Remember => formatter.write_str(".cfi_remember_state"),
            UnwindStep::Recall => formatter.write_str(".cfi_restore_state"),
            UnwindStep::Encoded(bytes) => {
                let bytes: Vec<String> = bytes.iter().map(|byte| format!("{byte:#04x}")).collect();
                write!(formatter, ".cfi_escape {}", bytes.join(", "))
            }
        }
    }
}
