//! The x86-64 instruction format (Intel SDM volume 2, chapter 2), and its memory operands.

use super::records::{NONE, X86Encoding};
use super::{FormSet, OperandTag, Resolver};
use crate::CodegenError;
use crate::code::{CodeBuffer, FixupKind};
use crate::mir::{FormId, Operand, Operands, Reg, RegClass};

const NAMES: [&str; 16] =
    ["rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15"];

/// After `0F`: `pcmpeq`, `padd`, `pmul`, `pmaddwd`, `psadbw`, `pand`, `por`, `pxor`, `pmin`, `pmax` and `pavg`.
const COMMUTATIVE_INTEGER_OPCODES: [u8; 26] = [
    0x74, 0x75, 0x76, 0xFC, 0xFD, 0xFE, 0xD4, 0xEC, 0xED, 0xDC, 0xDD, 0xD5, 0xE4, 0xE5, 0xF4, 0xF5, 0xF6, 0xDB, 0xEB,
    0xEF, 0xDA, 0xEA, 0xDE, 0xEE, 0xE0, 0xE3,
];

/// The bytes of one instruction, which are at most fifteen, on their way to the buffer.
struct Bytes<'a> {
    buffer: &'a mut CodeBuffer,
    /// With room for a whole word after the last byte.
    pending: [u8; 24],
    count: usize,
}

impl Bytes<'_> {
    /// Appends the low `count` bytes of a number.
    #[inline]
    fn put(&mut self, number: u64, count: u8) {
        self.pending[self.count % 16..][..8].copy_from_slice(&number.to_le_bytes());
        self.count += usize::from(count);
    }

    #[inline]
    fn put_u8(&mut self, byte: u8) {
        self.put(byte.into(), 1);
    }

    /// Leaves the buffer at the next byte.
    #[inline]
    fn flush(&mut self) -> &mut CodeBuffer {
        self.buffer.put_prefix(&self.pending, std::mem::take(&mut self.count));
        self.buffer
    }

    /// Makes the next field refer to `operand`, less `bias`.
    fn refer(&mut self, kind: FixupKind, operand: Operand, bias: i64, resolve: Resolver) {
        let buffer = self.flush();
        let (referent, offset) = resolve(operand, buffer);
        buffer.fixup(kind, referent, offset - bias);
    }
}

/// A memory operand after allocation. A symbolic displacement without registers is relative to `rip`.
pub(super) struct Address {
    base: Option<u8>,
    index: Option<Reg>,
    scale: i64,
    displacement: Operand,
    fixup: FixupKind,
}

impl Address {
    /// From the base, index, scale and displacement that `operands` starts with.
    #[inline(always)]
    pub(super) fn new(operands: &[Operand]) -> Address {
        let register = |operand: Operand| (!matches!(operand, Operand::None)).then(|| operand.reg());
        let (base, index) = (register(operands[0]).map(|reg| reg.number), register(operands[1]));
        let fixup =
            if base.is_none() && index.is_none() { FixupKind::X86Relative32 } else { FixupKind::X86Absolute32Signed };
        Address { base, index, scale: operands[2].imm(), displacement: operands[3], fixup }
    }

    fn is_relative(&self) -> bool {
        self.base.is_none() && self.index.is_none() && !matches!(self.displacement, Operand::Imm(_))
    }

    pub(super) fn print(&self, resolve: Resolver, buffer: &mut CodeBuffer) {
        match self.displacement {
            Operand::Imm(0) if self.base.is_some() => {}
            Operand::Imm(displacement) => buffer.print(format_args!("{displacement}")),
            symbol => {
                let (referent, offset) = resolve(symbol, buffer);
                buffer.print_referent(self.fixup, referent, offset);
            }
        }
        let (sigil, base) = self.base.map_or(("", ""), |base| ("%", NAMES[usize::from(base)]));
        let scale = self.scale;
        match self.index.map(|index| (index.class, usize::from(index.number))) {
            Some((RegClass::General, index)) => buffer.print(format_args!("({sigil}{base},%{},{scale})", NAMES[index])),
            Some((RegClass::Vector256, index)) => buffer.print(format_args!("({sigil}{base},%ymm{index},{scale})")),
            Some((_, index)) => buffer.print(format_args!("({sigil}{base},%xmm{index},{scale})")),
            None if self.is_relative() => buffer.print(format_args!("(%rip)")),
            None if self.base.is_some() => buffer.print(format_args!("(%{base})")),
            None => {}
        }
    }

    /// Puts ModRM, SIB and the displacement. `trailing` bytes of the instruction follow them.
    #[inline]
    fn encode(&self, reg: u8, trailing: u8, resolve: Resolver, bytes: &mut Bytes) {
        let mode = match (self.base, self.displacement) {
            (None, _) => 0,
            // With mode 0, rbp and r13 would mean that there is no base.
            (Some(base), Operand::Imm(0)) if base & 7 != 5 => 0,
            (_, Operand::Imm(-128..=127)) => 1,
            _ => 2,
        };
        let base = self.base.map_or(5, |base| base & 7);
        if self.index.is_some() || base == 4 || (self.base.is_none() && !self.is_relative()) {
            let (scale, index) =
                self.index.map_or((0, 4), |index| (self.scale.trailing_zeros() as u8, index.number & 7));
            bytes.put_u8(mode << 6 | (reg & 7) << 3 | 4);
            bytes.put_u8(scale << 6 | index << 3 | base);
        } else {
            bytes.put_u8(mode << 6 | (reg & 7) << 3 | base);
        }
        match self.displacement {
            Operand::Imm(displacement) => {
                bytes.put(displacement as u64, if self.base.is_none() { 4 } else { [0, 1, 4][usize::from(mode)] });
            }
            symbol => {
                bytes.refer(self.fixup, symbol, if self.is_relative() { 4 + i64::from(trailing) } else { 0 }, resolve);
                bytes.put(0, 4);
            }
        }
    }
}

impl FormSet {
    /// The operands with the two sources exchanged, if they commute and the VEX prefix then takes two bytes, not three.
    #[inline(always)]
    pub(super) fn commuted_for_short_vex(&self, form: FormId, operands: &[Operand]) -> Option<Operands> {
        let encoding = self.x86_encodings.get(self.record(form).bits as usize);
        if encoding.vvvv == NONE {
            return None;
        }
        let (rm, vvvv) = (usize::from(encoding.rm), usize::from(encoding.vvvv));
        let (&Operand::Reg(second), &Operand::Reg(first)) = (operands.get(rm)?, operands.get(vvvv)?) else {
            return None;
        };
        let commutes = match encoding.opcode.to_le_bytes() {
            // The scalar forms of these take their upper lanes from the first source.
            [0x0F, 0x54 | 0x56..=0x59, 0, 0] => matches!(encoding.prefixes, 0 | 0x66),
            [0x0F, opcode, 0, 0] => COMMUTATIVE_INTEGER_OPCODES.contains(&opcode),
            _ => false,
        };
        (commutes && second.number > 7 && first.number <= 7 && self.operands(form).get(rm).tag == OperandTag::Register)
            .then(|| {
                let mut operands = Operands::from_slice(operands);
                operands.swap(rm, vvvv);
                operands
            })
    }

    /// The encoding that assemblers choose when the operands allow a shorter one: a byte for an immediate, the
    /// accumulator without ModRM, a shift by one, or a vector copy written as a store for a two-byte VEX prefix.
    fn shortest(encoding: X86Encoding, operands: &[Operand], rm_is_register: bool) -> X86Encoding {
        let register = |operand: u8| register_number(operands, operand);
        let is_extended = |operand: u8| register(operand) > Some(7);
        if encoding.vex != 0
            && matches!(encoding.opcode, 0x280F | 0x6F0F)
            && rm_is_register
            && is_extended(encoding.rm)
            && !is_extended(encoding.reg)
        {
            let opcode = if encoding.opcode == 0x280F { 0x290F } else { 0x7F0F };
            return X86Encoding { opcode, reg: encoding.rm, rm: encoding.reg, ..encoding };
        }
        let (1, Some(&Operand::Imm(immediate))) =
            (encoding.opcode_length, operands.get(usize::from(encoding.immediate)))
        else {
            return encoding;
        };
        let unused = 64 - 8 * u32::from(encoding.immediate_bytes);
        let immediate = immediate << unused >> unused;
        let is_accumulator = rm_is_register && register(encoding.rm) == Some(0);
        let with_accumulator =
            |opcode: u32| X86Encoding { opcode: opcode | encoding.opcode & 1, rm: NONE, extension: 0, ..encoding };
        match encoding.opcode {
            0x68 | 0x69 | 0x81 if i8::try_from(immediate).is_ok() => {
                X86Encoding { opcode: encoding.opcode + 2, immediate_bytes: 1, ..encoding }
            }
            0x80 | 0x81 if is_accumulator => with_accumulator(u32::from(encoding.extension) << 3 | 4),
            0xF6 | 0xF7 if is_accumulator => with_accumulator(0xA8),
            0xC0 | 0xC1 if immediate == 1 => {
                X86Encoding { opcode: encoding.opcode + 0x10, immediate: NONE, immediate_bytes: 0, ..encoding }
            }
            _ => encoding,
        }
    }

    #[inline]
    pub(super) fn encode_x86(
        &self,
        form: FormId,
        operands: &[Operand],
        resolve: Resolver,
        buffer: &mut CodeBuffer,
    ) -> Result<(), CodegenError> {
        let (record, records) = (self.record(form), self.operands(form));
        let register = |operand: u8| register_number(operands, operand).unwrap_or(0);
        let field = |operand: u8| match operands.get(usize::from(operand)) {
            Some(&Operand::Imm(value)) => self.immediate_field(form, records.get(operand.into()), value),
            _ => Ok(register(operand).into()),
        };
        // Without a REX prefix, the byte registers 4 to 7 are ah, ch, dh and bh.
        let needs_rex = |operand: u8| {
            matches!(register(operand), 4..=7) && {
                let record = records.get(operand.into());
                record.tag == OperandTag::Register && self.register_kind(record.kind).has_name(4, "%spl")
            }
        };
        let mut bytes = Bytes { buffer, pending: [0; _], count: 0 };
        for encoding in self.x86_encodings.slice(record.bits, record.bits_count).iter() {
            let rm = (encoding.rm != NONE).then(|| records.get(encoding.rm.into()));
            let address = rm.and_then(|record| {
                let operands = &operands[usize::from(encoding.rm)..];
                match record.tag {
                    OperandTag::Memory => Some(Address::new(operands)),
                    OperandTag::Symbol | OperandTag::Label => {
                        let fixup = self.fixups[usize::from(record.kind)];
                        Some(Address { base: None, index: None, scale: 1, displacement: operands[0], fixup })
                    }
                    _ => None,
                }
            });
            let immediate = field(encoding.immediate)?;
            let may_shrink = encoding.vex != 0 || encoding.immediate != NONE && encoding.opcode_length == 1;
            let encoding = if may_shrink { Self::shortest(encoding, operands, address.is_none()) } else { encoding };
            let reg = register(encoding.reg) | encoding.extension;
            let mut added = field(encoding.added_to_opcode)? as u8;
            let (mut base, mut index) = (register(encoding.rm), 0);
            if let Some(address) = &address {
                (base, index) = (address.base.unwrap_or(0), address.index.map_or(0, |index| index.number));
            } else if added > 7 && records.get(encoding.added_to_opcode.into()).tag == OperandTag::Register {
                (base, added) = (added, added & 7);
            }

            let extensions = (reg >> 3) << 2 | (index >> 3) << 1 | base >> 3;
            let opcode = encoding.opcode + (u32::from(added) << (8 * (encoding.opcode_length - 1)));
            if encoding.vex == 0 {
                bytes.put(encoding.prefixes.into(), 4 - encoding.prefixes.leading_zeros() as u8 / 8);
                let rex = encoding.wide << 3 | extensions;
                let has_rex = rex != 0
                    || (reg | added | if address.is_some() { 0 } else { base }) & 4 != 0
                        && [encoding.reg, encoding.rm, encoding.added_to_opcode].into_iter().any(needs_rex);
                bytes.put(u64::from(0x40 | rex), has_rex.into());
                bytes.put(opcode.into(), encoding.opcode_length);
            } else {
                put_vex(&encoding, opcode, extensions, register(encoding.vvvv), &mut bytes);
            }

            match &address {
                Some(address) => address.encode(reg, encoding.immediate_bytes, resolve, &mut bytes),
                None if encoding.rm != NONE => bytes.put_u8(0xC0 | (reg & 7) << 3 | base & 7),
                None => {}
            }
            if encoding.immediate != NONE {
                let index = usize::from(encoding.immediate);
                let record = records.get(index);
                if matches!(record.tag, OperandTag::Label | OperandTag::Symbol) {
                    let kind = self.fixups[usize::from(record.kind)];
                    let bias = if kind.is_distance() { encoding.immediate_bytes.into() } else { 0 };
                    bytes.refer(kind, operands[index], bias, resolve);
                }
                let value = immediate << if record.tag == OperandTag::Register { 4 } else { 0 };
                bytes.put(value as u64, encoding.immediate_bytes);
            }
            bytes.flush();
        }
        Ok(())
    }
}

/// The number of the register at this index of the operands, which may be [`NONE`].
#[inline(always)]
fn register_number(operands: &[Operand], index: u8) -> Option<u8> {
    if let Some(Operand::Reg(reg)) = operands.get(usize::from(index)) { Some(reg.number) } else { None }
}

/// Puts the VEX prefix, which takes in the opcode's escape bytes, and then the rest of the opcode.
fn put_vex(encoding: &X86Encoding, opcode: u32, extensions: u8, vvvv: u8, bytes: &mut Bytes) {
    let (map, escapes) = match opcode.to_le_bytes() {
        [0x0F, 0x38, ..] => (2, 2),
        [0x0F, 0x3A, ..] => (3, 2),
        _ => (1, 1),
    };
    let prefix = [0, 0x66, 0xF3, 0xF2].iter().position(|&prefix| prefix == encoding.prefixes).unwrap_or(0) as u8;
    let last = (!vvvv & 15) << 3 | (encoding.vex - 1) << 2 | prefix;
    let vex: &[u8] = if map == 1 && encoding.wide == 0 && extensions & 3 == 0 {
        &[0xC5, (!extensions & 4) << 5 | last]
    } else {
        &[0xC4, (!extensions & 7) << 5 | map, encoding.wide << 7 | last]
    };
    vex.iter().for_each(|&byte| bytes.put_u8(byte));
    bytes.put((opcode >> (8 * escapes)).into(), encoding.opcode_length - escapes);
}
