//! The rules by which an unwinder finds a caller's frame, as assembler directives and as DWARF (version 5, 6.4.2).

use std::fmt;

use gimli::leb128::write::Leb128;
use vcc_lowering::Options;
use vcc_lowering::options::DebugLevel;
use vcc_lowering::target::Arch;

use super::ArmUnwindStep;

const ADVANCE: u8 = 0x40;
const ADVANCE_1: u8 = 0x02;
const ADVANCE_4: u8 = 0x04;
const OFFSET: u8 = 0x80;
const OFFSET_EXTENDED: u8 = 0x05;
const RESTORE_EXTENDED: u8 = 0x06;
const REMEMBER_STATE: u8 = 0x0a;
const RESTORE_STATE: u8 = 0x0b;
const DEF_CFA: u8 = 0x0c;
const DEF_CFA_OFFSET: u8 = 0x0e;
const NEGATE_RETURN_ADDRESS_STATE: u8 = 0x2d;

/// The section that holds DWARF's rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameSection {
    /// `.eh_frame`, which is loaded with the program.
    Loaded,
    /// `.debug_frame`.
    Debugging,
}

/// The tables that a unit is to have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct UnwindTables {
    pub frames: Option<FrameSection>,
    /// Whether `.ARM.exidx` tells how to unwind each function, rather than only that it cannot be done.
    pub arm_instructions: bool,
}

impl UnwindTables {
    pub fn of(options: &Options) -> UnwindTables {
        let (is_arm, at_run_time) = (options.target.arch == Arch::Arm, options.has_unwind_tables());
        let frames = (at_run_time && !is_arm).then_some(FrameSection::Loaded);
        let frames = frames.or((options.debug.level != DebugLevel::None).then_some(FrameSection::Debugging));
        UnwindTables { frames, arm_instructions: at_run_time && is_arm }
    }

    pub(super) fn wants(self, step: &UnwindStep) -> bool {
        if matches!(step, UnwindStep::Arm(_)) { self.arm_instructions } else { self.frames.is_some() }
    }
}

/// One change to the rules for finding the caller's frame. Registers have their DWARF numbers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum UnwindStep {
    /// The canonical frame address is `register + offset`.
    FrameAddress { register: u16, offset: u32 },
    /// The canonical frame address is this far above the same register as before.
    FrameOffset(u32),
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
    /// The return address has gained its authentication code, or lost it again.
    ToggleSigned,
    /// No rule: two of these mark where a call returns to, and where an exception from it lands.
    CallSite,
    /// Not for DWARF's tables.
    Arm(ArmUnwindStep),
}

/// Encodes steps, each with the code offset from which it holds. Registers are saved in 4-byte units below the frame address.
pub(super) fn encode(steps: impl Iterator<Item = (u32, UnwindStep)>, big_endian: bool) -> Vec<u8> {
    let mut out = Vec::new();
    let mut position = 0;
    for (offset, step) in steps.filter(|(_, step)| !matches!(step, UnwindStep::Arm(_))) {
        match offset - std::mem::replace(&mut position, offset) {
            0 => {}
            distance @ ..64 => out.push(ADVANCE | distance as u8),
            distance @ ..256 => out.extend([ADVANCE_1, distance as u8]),
            distance if big_endian => out.extend([ADVANCE_4].into_iter().chain(distance.to_be_bytes())),
            distance => out.extend([ADVANCE_4].into_iter().chain(distance.to_le_bytes())),
        }
        match step {
            UnwindStep::FrameAddress { register, offset } => put(&mut out, DEF_CFA, &[register.into(), offset]),
            UnwindStep::FrameOffset(offset) => put(&mut out, DEF_CFA_OFFSET, &[offset]),
            UnwindStep::Saved { register: register @ ..64, offset } => {
                put(&mut out, OFFSET | register as u8, &[offset.unsigned_abs() / 4]);
            }
            UnwindStep::Saved { register, offset } => {
                put(&mut out, OFFSET_EXTENDED, &[register.into(), offset.unsigned_abs() / 4]);
            }
            UnwindStep::Restored { register } => put(&mut out, RESTORE_EXTENDED, &[register.into()]),
            UnwindStep::Remember => out.push(REMEMBER_STATE),
            UnwindStep::Recall => out.push(RESTORE_STATE),
            UnwindStep::Encoded(bytes) => out.extend(bytes),
            UnwindStep::ToggleSigned => out.push(NEGATE_RETURN_ADDRESS_STATE),
            UnwindStep::CallSite | UnwindStep::Arm(_) => {}
        }
    }
    out
}

/// Appends an instruction with unsigned LEB128 operands.
pub(super) fn put(out: &mut Vec<u8>, opcode: u8, operands: &[u32]) {
    out.push(opcode);
    operands.iter().for_each(|&operand| out.extend(Leb128::unsigned(operand.into()).bytes()));
}

impl fmt::Display for UnwindStep {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            UnwindStep::FrameAddress { register, offset } => write!(formatter, ".cfi_def_cfa {register}, {offset}"),
            UnwindStep::Saved { register, offset } => write!(formatter, ".cfi_offset {register}, {offset}"),
            UnwindStep::Restored { register } => write!(formatter, ".cfi_restore {register}"),
            UnwindStep::FrameOffset(offset) => write!(formatter, ".cfi_def_cfa_offset {offset}"),
            UnwindStep::ToggleSigned => formatter.write_str(".cfi_negate_ra_state"),
            UnwindStep::CallSite => Ok(()),
            UnwindStep::Arm(step) => step.fmt(formatter),
            UnwindStep::Remember => formatter.write_str(".cfi_remember_state"),
            UnwindStep::Recall => formatter.write_str(".cfi_restore_state"),
            UnwindStep::Encoded(bytes) => {
                let bytes: Vec<String> = bytes.iter().map(|byte| format!("{byte:#04x}")).collect();
                write!(formatter, ".cfi_escape {}", bytes.join(", "))
            }
        }
    }
}
