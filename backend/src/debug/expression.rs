//! Location descriptions (DWARF 5, 2.6), and the numbers that the processors' supplements give to registers.

use gimli::constants::*;
use gimli::leb128::write::Leb128;
use smallvec::SmallVec;
use vcc_lowering::ir::{Constant, Piece, Type};
use vcc_lowering::target::{Arch, Target};

use crate::frame::FrameAddress;
use crate::mir::{Bank, Reg, RegClass};

/// AArch64's count of the 64-bit granules in a scalable vector.
const VECTOR_GRANULES: u64 = 46;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Expression {
    pub bytes: SmallVec<[u8; 16]>,
    pub has_pieces: bool,
    /// It computes the address of the whole.
    pub is_in_memory: bool,
}

/// How to get a value. Each number is added to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location<'a> {
    Register(Reg, i64),
    Memory(FrameAddress, i64),
    /// The address is itself the value.
    Address(FrameAddress),
    Constant(Type, &'a Constant, i64),
}

pub fn register_number(arch: Arch, reg: Reg) -> u16 {
    let number = u16::from(reg.number);
    match (arch, reg.class.bank()) {
        (Arch::X86_64, Bank::General) => [0, 2, 1, 3, 7, 6, 4, 5].get(usize::from(number)).copied().unwrap_or(number),
        (_, Bank::General) => number,
        (Arch::X86_64, Bank::Vector) => number + if number < 16 { 17 } else { 67 - 16 },
        (Arch::X86_64, Bank::Predicate) => 118 + number,
        // Only the D registers have numbers: this is the one that the register starts in.
        (Arch::Arm, _) => 256 + number * u16::from(reg.class.width()) / 2,
        (_, Bank::Vector) => number + if reg.class.is_scalable() { 96 } else { 64 },
        (_, Bank::Predicate) => 48 + number,
    }
}

/// Describes a variable by those of its pieces that are known, in order of offset.
pub fn of_variable<'a>(pieces: impl Iterator<Item = (Piece, Location<'a>)>, target: &Target) -> Option<Expression> {
    let (mut whole, mut end, mut extent) = (Expression { has_pieces: true, ..Expression::default() }, 0, 0);
    for (piece, location) in pieces {
        let mut part = Expression::default();
        if piece.is_address {
            part.number(location, piece.size, target).filter(|()| piece.size == piece.extent)?;
            return Some(part);
        }
        let Some(is_terminated) = part.value(location, piece.size, target).filter(|_| piece.offset >= end) else {
            continue;
        };
        if piece.size == piece.extent {
            return Some(Expression { is_in_memory: matches!(location, Location::Memory(_, 0)), ..part });
        }
        whole.gap(piece.offset - end);
        whole.bytes.extend(part.bytes);
        if !is_terminated {
            whole.unsigned(DW_OP_piece, piece.size);
        }
        (end, extent) = (piece.offset + piece.size, piece.extent);
    }
    whole.gap(extent.saturating_sub(end));
    Some(whole).filter(|whole| !whole.bytes.is_empty())
}

impl Expression {
    pub fn op(&mut self, op: DwOp) -> &mut Self {
        self.bytes.push(op.0);
        self
    }

    pub fn unsigned(&mut self, op: DwOp, operand: u64) -> &mut Self {
        self.op(op).bytes.extend_from_slice(Leb128::unsigned(operand).bytes());
        self
    }

    fn signed(&mut self, op: DwOp, operand: i64) -> &mut Self {
        self.op(op).bytes.extend_from_slice(Leb128::signed(operand).bytes());
        self
    }

    /// Pushes a number for each 64 bits of the vector length.
    pub fn per_granule(&mut self, number: i64) -> &mut Self {
        self.unsigned(DW_OP_bregx, VECTOR_GRANULES).bytes.push(0);
        self.signed(DW_OP_consts, number).op(DW_OP_mul)
    }

    /// A value that is nowhere in the program.
    pub fn implicit(&mut self, bytes: &[u8]) -> &mut Self {
        self.unsigned(DW_OP_implicit_value, bytes.len() as u64).bytes.extend_from_slice(bytes);
        self
    }

    fn gap(&mut self, bytes: u64) {
        if bytes != 0 {
            self.unsigned(DW_OP_piece, bytes);
        }
    }

    fn sum(&mut self, reg: Reg, offset: i64, target: &Target) -> &mut Self {
        self.signed(DwOp(DW_OP_breg0.0 + register_number(target.arch, reg) as u8), offset)
    }

    fn address(&mut self, address: FrameAddress, target: &Target) -> &mut Self {
        self.sum(address.base, address.offset, target);
        if address.scalable == 0 { self } else { self.per_granule(address.scalable / 2).op(DW_OP_plus) }
    }

    fn register(&mut self, number: u16) -> &mut Self {
        if number < 32 { self.op(DwOp(DW_OP_reg0.0 + number as u8)) } else { self.unsigned(DW_OP_regx, number.into()) }
    }

    /// Pushes a value that is no wider than an address.
    fn number(&mut self, location: Location, size: u64, target: &Target) -> Option<()> {
        match location {
            _ if size > target.pointer_size().into() => return None,
            Location::Register(reg, addend) if reg.class == RegClass::General => self.sum(reg, addend, target),
            Location::Memory(address, 0) => self.address(address, target).unsigned(DW_OP_deref_size, size),
            Location::Memory(address, addend) => self
                .address(address, target)
                .unsigned(DW_OP_deref_size, size)
                .signed(DW_OP_consts, addend)
                .op(DW_OP_plus),
            Location::Address(address) => self.address(address, target),
            Location::Register(..) | Location::Constant(..) => return None,
        };
        Some(())
    }

    /// Says where a value is, and returns whether that took pieces which already add up to its size.
    fn value(&mut self, location: Location, size: u64, target: &Target) -> Option<bool> {
        match location {
            Location::Register(reg, 0) => {
                let number = register_number(target.arch, reg);
                match reg.class {
                    RegClass::Single => {
                        self.register(number).unsigned(DW_OP_bit_piece, 8 * size).bytes.push(32 * (reg.number % 2))
                    }
                    RegClass::Quad => (0..2).for_each(|half| _ = self.register(number + half).unsigned(DW_OP_piece, 8)),
                    _ => _ = self.register(number),
                }
                return Some(matches!(reg.class, RegClass::Single | RegClass::Quad));
            }
            Location::Memory(address, 0) => _ = self.address(address, target),
            Location::Constant(ty, constant, addend) => {
                self.implicit(&constant_bytes(ty, constant, addend, size as usize, target)?);
            }
            _ => {
                self.number(location, size, target)?;
                self.op(DW_OP_stack_value);
            }
        }
        Some(false)
    }
}

/// The low `size` bytes of a constant, as they would be in memory.
fn constant_bytes(ty: Type, constant: &Constant, addend: i64, size: usize, target: &Target) -> Option<Vec<u8>> {
    ty.fixed_size().filter(|&bytes| bytes as usize >= size)?;
    let lane_size = size.min(ty.lane().bytes() as usize);
    let mut bytes = Vec::with_capacity(size);
    for lane in 0..size / lane_size {
        let bits = match constant {
            Constant::Bits(bits) => bits.wrapping_add_signed(addend.into()),
            Constant::Lanes(lanes) => lanes.get(lane).copied().unwrap_or(0).into(),
            _ => return None,
        };
        bytes.extend_from_slice(&bits.to_le_bytes()[..lane_size]);
        if target.big_endian {
            bytes[lane * lane_size..].reverse();
        }
    }
    Some(bytes)
}
