//! How 32-bit ARM's unwinder undoes a prologue, as assembler directives and as its own instructions (EHABI32 10.3).

use std::fmt;

use super::UnwindStep;
use super::unwind::put;

const LOWER_STACK: u8 = 0x40;
const POP_MASK: u8 = 0x80;
const STACK_FROM_FRAME_POINTER: u8 = 0x9b;
const POP_RANGE_AND_LINK: u8 = 0xa8;
const RAISE_STACK_FAR: u8 = 0xb2;
const POP_DOUBLES: u8 = 0xc9;

/// One thing that a prologue does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArmUnwindStep {
    /// Pushes the registers from r4 up whose bits are set.
    Save(u16),
    SaveDoubles {
        first: u8,
        count: u8,
    },
    /// Lowers the stack pointer by this many bytes.
    Pad(u32),
    /// Points r11 this many bytes above the stack pointer. Only saves follow.
    SetFramePointer(u32),
}

/// The instructions for a prologue's steps, in the order that they run.
pub(super) fn encode<'a>(steps: impl DoubleEndedIterator<Item = &'a UnwindStep> + Clone) -> Vec<u8> {
    use ArmUnwindStep::*;
    let steps = steps.rev().filter_map(|step| if let UnwindStep::Arm(step) = step { Some(*step) } else { None });
    let mut out = Vec::new();
    let mut below_frame_pointer = 0;
    for step in steps.clone() {
        match step {
            SaveDoubles { count, .. } => below_frame_pointer += 8 * u32::from(count),
            SetFramePointer(offset) => {
                out.push(STACK_FROM_FRAME_POINTER);
                out.extend(((below_frame_pointer + offset) / 4).checked_sub(1).map(|words| LOWER_STACK | words as u8));
            }
            Save(_) | Pad(_) => {}
        }
    }
    for step in steps {
        match step {
            Save(mask)
                if let count @ 1..=8 = (mask >> 4).trailing_ones()
                    && mask >> (4 + count) << (4 + count) == 1 << 14 =>
            {
                out.push(POP_RANGE_AND_LINK | (count - 1) as u8);
            }
            Save(mask) => out.extend([POP_MASK | (mask >> 12) as u8, (mask >> 4) as u8]),
            SaveDoubles { first, count } => out.extend([POP_DOUBLES, first << 4 | (count - 1)]),
            Pad(0) | SetFramePointer(_) => {}
            Pad(bytes @ ..=0x100) => out.push((bytes / 4 - 1) as u8),
            Pad(bytes @ ..=0x200) => out.extend([((bytes - 0x104) / 4) as u8, 0x3f]),
            Pad(bytes) => put(&mut out, RAISE_STACK_FAR, &[(bytes - 0x204) / 4]),
        }
    }
    out
}

impl fmt::Display for ArmUnwindStep {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Save(mask) => {
                let names: Vec<_> = (0..16).filter(|bit| mask >> bit & 1 == 1).map(|bit| format!("r{bit}")).collect();
                write!(formatter, ".save\t{{{}}}", names.join(", "))
            }
            Self::SaveDoubles { first, count: 1 } => write!(formatter, ".vsave\t{{d{first}}}"),
            Self::SaveDoubles { first, count } => write!(formatter, ".vsave\t{{d{first}-d{}}}", first + count - 1),
            Self::Pad(bytes) => write!(formatter, ".pad\t#{bytes}"),
            Self::SetFramePointer(offset) => write!(formatter, ".setfp\tr11, sp, #{offset}"),
        }
    }
}
