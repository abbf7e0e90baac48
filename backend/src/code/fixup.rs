//! The fields of instructions and data that hold an address, an offset or a line number.

use object::elf::*;

/// Defines [`FixupKind`] with each kind's ELF relocation type.
macro_rules! fixup_kinds {
    ($($(#[$comment:meta])* $kind:ident = $elf_type:ident,)*) => {
        /// Which bits a fixup fills in, and with what. Each kind is one ELF relocation type and has its meaning.
        ///
        /// The fixup's offset is that of the field on x86-64 and that of the instruction on Arm. The addend is the
        /// ELF addend: a relative field that ends an x86-64 instruction needs -4, and an A32 branch -8.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum FixupKind {
            $($(#[$comment])* $kind,)*
        }

        impl FixupKind {
            pub fn elf_type(self) -> u32 {
                match self {
                    $(FixupKind::$kind => $elf_type,)*
                }
            }
        }
    };
}

fixup_kinds! {
    /// The displacement of a two-byte `jmp` or `jcc` to a label. The buffer widens the jump if it must.
    X86Jump8 = R_X86_64_PC8,
    X86Absolute32 = R_X86_64_32,
    X86Absolute32Signed = R_X86_64_32S,
    X86Absolute64 = R_X86_64_64,
    X86Relative32 = R_X86_64_PC32,
    X86Call = R_X86_64_PLT32,
    X86Got = R_X86_64_GOTPCREL,
    /// [`FixupKind::X86Got`] in a `call` or `jmp` that the linker may rewrite.
    X86GotRelaxable = R_X86_64_GOTPCRELX,
    /// [`FixupKind::X86Got`] in a `mov` with a REX prefix that the linker may rewrite.
    X86GotRelaxableRex = R_X86_64_REX_GOTPCRELX,
    X86TlsGeneralDynamic = R_X86_64_TLSGD,
    X86TlsModuleOffset = R_X86_64_DTPOFF32,
    X86TlsInitialExec = R_X86_64_GOTTPOFF,
    X86TlsLocalExec = R_X86_64_TPOFF32,

    A64Absolute32 = R_AARCH64_ABS32,
    A64Absolute64 = R_AARCH64_ABS64,
    A64Relative32 = R_AARCH64_PREL32,
    A64Call = R_AARCH64_CALL26,
    A64Jump26 = R_AARCH64_JUMP26,
    /// `b.cond`, `cbz` and `cbnz`. The buffer extends their reach if it must.
    A64Branch19 = R_AARCH64_CONDBR19,
    /// `tbz` and `tbnz`. The buffer extends their reach if it must.
    A64Branch14 = R_AARCH64_TSTBR14,
    A64Adr = R_AARCH64_ADR_PREL_LO21,
    A64Page = R_AARCH64_ADR_PREL_PG_HI21,
    A64AddLow12 = R_AARCH64_ADD_ABS_LO12_NC,
    A64Access8Low12 = R_AARCH64_LDST8_ABS_LO12_NC,
    A64Access16Low12 = R_AARCH64_LDST16_ABS_LO12_NC,
    A64Access32Low12 = R_AARCH64_LDST32_ABS_LO12_NC,
    A64Access64Low12 = R_AARCH64_LDST64_ABS_LO12_NC,
    A64Access128Low12 = R_AARCH64_LDST128_ABS_LO12_NC,
    /// Bits 0 to 15 in a `movz` or `movk`.
    A64MoveLow16 = R_AARCH64_MOVW_UABS_G0_NC,
    /// Bits 16 to 31 in a `movz` or `movk`.
    A64MoveHigh16 = R_AARCH64_MOVW_UABS_G1_NC,
    A64GotPage = R_AARCH64_ADR_GOT_PAGE,
    A64GotLow12 = R_AARCH64_LD64_GOT_LO12_NC,
    A64TlsDescriptorPage = R_AARCH64_TLSDESC_ADR_PAGE21,
    A64TlsDescriptorLoad = R_AARCH64_TLSDESC_LD64_LO12,
    A64TlsDescriptorAdd = R_AARCH64_TLSDESC_ADD_LO12,
    A64TlsDescriptorCall = R_AARCH64_TLSDESC_CALL,
    A64TlsInitialExecPage = R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21,
    A64TlsInitialExecLow12 = R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC,
    A64TlsLocalExecHigh12 = R_AARCH64_TLSLE_ADD_TPREL_HI12,
    A64TlsLocalExecLow12 = R_AARCH64_TLSLE_ADD_TPREL_LO12_NC,

    ArmAbsolute32 = R_ARM_ABS32,
    ArmRelative32 = R_ARM_REL32,
    ArmRelative31 = R_ARM_PREL31,
    /// Fills in nothing, but makes the linker bring in the symbol's definition.
    ArmDependency = R_ARM_NONE,
    ArmCall = R_ARM_CALL,
    ArmJump = R_ARM_JUMP24,
    /// The offset and direction of an `ldr` from a label.
    ArmLiteral12 = R_ARM_PC13,
    /// The offset and direction of a `vldr` from a label.
    ArmLiteral8 = R_ARM_LDC_PC_G0,
    ArmMoveLow16 = R_ARM_MOVW_ABS_NC,
    ArmMoveHigh16 = R_ARM_MOVT_ABS,
    ArmMoveLow16Relative = R_ARM_MOVW_PREL_NC,
    ArmMoveHigh16Relative = R_ARM_MOVT_PREL,
    ArmGot = R_ARM_GOT_PREL,
    ArmTlsGeneralDynamic = R_ARM_TLS_GD32,
    ArmTlsModuleOffset = R_ARM_TLS_LDO32,
    ArmTlsInitialExec = R_ARM_TLS_IE32,
    ArmTlsLocalExec = R_ARM_TLS_LE32,
}

/// A value does not fit its field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OutOfRange;

impl FixupKind {
    /// Whether the field holds the plain distance from itself to its referent, which for a label needs no linker.
    pub fn is_distance(self) -> bool {
        use FixupKind::*;
        matches!(
            self,
            X86Jump8
                | X86Relative32
                | X86Call
                | A64Relative32
                | A64Call
                | A64Jump26
                | A64Branch19
                | A64Branch14
                | A64Adr
                | ArmRelative32
                | ArmCall
                | ArmJump
                | ArmLiteral12
                | ArmLiteral8
                | ArmMoveLow16Relative
                | ArmMoveHigh16Relative
        )
    }

    /// How far after an Arm instruction is the address that its distance counts from. A32's program counter reads two
    /// instructions ahead, and a relative `movw` and `movt` precede the `add` that reads it.
    pub fn distance_to_origin(self) -> i64 {
        use FixupKind::*;
        match self {
            ArmCall | ArmJump | ArmLiteral8 | ArmLiteral12 => 8,
            ArmMoveHigh16Relative => 12,
            ArmMoveLow16Relative => 16,
            _ => 0,
        }
    }

    /// Whether a branch with this field reaches `distance`. Only asked of the kinds that the buffer can widen.
    pub(super) fn reaches(self, distance: i64) -> bool {
        match self {
            FixupKind::X86Jump8 => signed(distance, 8).is_ok(),
            FixupKind::A64Branch14 => signed(distance, 16).is_ok(),
            _ => signed(distance, 21).is_ok(),
        }
    }

    /// Stores the final `value` in the field that starts `bytes`. The field's bits must be clear.
    pub fn apply(self, bytes: &mut [u8], value: i64, big_endian: bool) -> Result<(), OutOfRange> {
        use FixupKind::*;
        let direction = u32::from(value >= 0) << 23;
        let bits = match self {
            X86Jump8 => {
                bytes[0] = signed(value, 8)? as u8;
                return Ok(());
            }
            X86Absolute64 | A64Absolute64 => {
                bytes[..8].copy_from_slice(&value.to_le_bytes());
                return Ok(());
            }
            A64Call | A64Jump26 => signed(value >> 2, 26)?,
            A64Branch19 => signed(value >> 2, 19)? << 5,
            A64Branch14 => signed(value >> 2, 14)? << 5,
            A64Adr => signed(value >> 2, 19)? << 5 | (value as u32 & 3) << 29,
            A64MoveLow16 => (value as u32 & 0xffff) << 5,
            A64MoveHigh16 => (value as u32 >> 16) << 5,
            ArmCall | ArmJump => signed(value >> 2, 24)?,
            ArmLiteral12 => magnitude(value, 12)? | direction,
            ArmLiteral8 => magnitude(value, 10)? >> 2 | direction,
            ArmMoveLow16 | ArmMoveLow16Relative => arm_halfword(value as u32),
            ArmMoveHigh16 | ArmMoveHigh16Relative => arm_halfword(value as u32 >> 16),
            _ => value as u32,
        };
        let bits = if big_endian { bits.to_be_bytes() } else { bits.to_le_bytes() };
        bytes.iter_mut().zip(bits).for_each(|(byte, bits)| *byte |= bits);
        Ok(())
    }

    /// Stores an addend in the field itself, as 32-bit ARM's `REL` relocations require.
    pub fn store_addend(self, bytes: &mut [u8], addend: i64, big_endian: bool) -> Result<(), OutOfRange> {
        use FixupKind::*;
        match self {
            // Both halves carry the whole addend (AAELF32 5.6.1.1).
            ArmMoveLow16 | ArmMoveHigh16 | ArmMoveLow16Relative | ArmMoveHigh16Relative => {
                ArmMoveLow16.apply(bytes, signed(addend, 16)?.into(), big_endian)
            }
            _ => self.apply(bytes, addend, big_endian),
        }
    }

    /// What assembly text writes before and after the referent.
    pub fn syntax(self) -> (&'static str, &'static str) {
        use FixupKind::*;
        match self {
            X86Call => ("", "@PLT"),
            X86Got | X86GotRelaxable | X86GotRelaxableRex => ("", "@GOTPCREL"),
            X86TlsGeneralDynamic => ("", "@TLSGD"),
            X86TlsModuleOffset => ("", "@DTPOFF"),
            X86TlsInitialExec => ("", "@GOTTPOFF"),
            X86TlsLocalExec => ("", "@TPOFF"),
            A64AddLow12 | A64Access8Low12 | A64Access16Low12 | A64Access32Low12 | A64Access64Low12
            | A64Access128Low12 => (":lo12:", ""),
            A64GotPage => (":got:", ""),
            A64GotLow12 => (":got_lo12:", ""),
            A64TlsDescriptorPage => (":tlsdesc:", ""),
            A64TlsDescriptorLoad | A64TlsDescriptorAdd => (":tlsdesc_lo12:", ""),
            A64TlsInitialExecPage => (":gottprel:", ""),
            A64TlsInitialExecLow12 => (":gottprel_lo12:", ""),
            A64TlsLocalExecHigh12 => (":tprel_hi12:", ""),
            A64TlsLocalExecLow12 => (":tprel_lo12_nc:", ""),
            ArmGot => ("", "(GOT_PREL)"),
            ArmTlsGeneralDynamic => ("", "(TLSGD)"),
            ArmTlsInitialExec => ("", "(GOTTPOFF)"),
            ArmTlsLocalExec => ("", "(TPOFF)"),
            _ => ("", ""),
        }
    }
}

fn signed(value: i64, width: u32) -> Result<u32, OutOfRange> {
    let limit = 1 << (width - 1);
    if (-limit..limit).contains(&value) { Ok(value as u32 & ((1 << width) - 1)) } else { Err(OutOfRange) }
}

fn magnitude(value: i64, width: u32) -> Result<u32, OutOfRange> {
    if value.unsigned_abs() >> width == 0 { Ok(value.unsigned_abs() as u32) } else { Err(OutOfRange) }
}

/// The immediate of `movw` and `movt`.
fn arm_halfword(value: u32) -> u32 {
    (value & 0xf000) << 4 | value & 0xfff
}
