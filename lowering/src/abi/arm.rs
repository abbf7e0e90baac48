//! The procedure call standard for 32-bit Arm (AAPCS 6.4 and 6.5) and its VFP variant (7.1), in either byte order.

use vcc_frontend::hir::{self, Type};
use vcc_frontend::target::{Feature, FloatAbi, Target};

use super::homogeneous::Homogeneous;
use super::{
    Allocator, Passing, Piece, Pieces, Prototype, Usage, extended, integer_piece, passed_size, plain, result_address,
    stack_pieces,
};
use crate::ir::{self, Location};
use crate::representation::{is_one_value, natural_alignment};

const CORE_REGISTERS: u8 = 4;

pub struct Aapcs<'a> {
    target: &'a Target,
    usage: Usage,
    uses_vfp: bool,
    /// One bit for each of s0 to s15 that is taken.
    taken_singles: u32,
}

impl<'a> Aapcs<'a> {
    pub fn new(target: &'a Target, prototype: &Prototype) -> Self {
        let uses_vfp = target.float_abi == FloatAbi::Hard
            && prototype.named.is_none()
            && prototype.convention != hir::Convention::SoftFloat;
        Aapcs { target, usage: Usage::default(), uses_vfp, taken_singles: 0 }
    }

    fn alignment(&self, ty: &Type) -> u32 {
        natural_alignment(ty, self.target).clamp(4, 8)
    }

    /// A co-processor register candidate. As in clang, an aggregate of half floats is not one.
    fn candidate(&self, ty: &Type) -> Option<Homogeneous> {
        Homogeneous::of(ty, self.target).filter(|it| self.uses_vfp && (it.member_size > 2 || is_one_value(ty)))
    }

    /// Rules C.1.vfp and C.2.vfp: the lowest free registers, which may be a gap that an earlier double left.
    fn floating(&mut self, ty: &Type, Homogeneous { member, member_size, count }: Homogeneous) -> Passing {
        let singles = member_size.div_ceil(4);
        let wanted = (1 << (singles * count)) - 1;
        let mut starts = (0..=16 - singles * count).step_by(singles as usize);
        let Some(first) = starts.find(|start| self.taken_singles & (wanted << start) == 0) else {
            self.taken_singles = u32::MAX;
            return self.on_stack(ty);
        };
        self.taken_singles |= wanted << first;

        // A vector travels as `vldm` would load it, which on big-endian targets is not the order of its own lanes.
        let (carrier, carrier_size) = match member {
            ir::Type::Vector(..) if !self.target.has(Feature::Neon) => (ir::Type::F64, 8),
            ir::Type::Vector(..) if self.target.big_endian => {
                (ir::Type::Vector(ir::Scalar::I64, member_size as u16 / 8), member_size)
            }
            _ if member_size == 2 => (ir::Type::F32, 4),
            _ => (member, member_size),
        };
        let param = |offset: u32| plain(carrier, Location::Vector(((first * 4 + offset) / carrier_size) as u8));
        if is_one_value(ty) && carrier_size >= member_size {
            return Passing::Whole(param(0));
        }
        let offsets = (0..member_size * count).step_by(carrier_size as usize);
        Passing::Pieces(offsets.map(|offset| Piece { offset, param: param(offset) }).collect())
    }

    fn on_stack(&mut self, ty: &Type) -> Passing {
        let (size, align) = (passed_size(ty, self.target), self.alignment(ty));
        let offset = self.usage.take_stack(size, align, 4);
        match ty {
            Type::Float(_) if size < 4 => Passing::Whole(plain(ir::Type::I32, Location::Stack(offset))),
            _ if is_scalar(ty) => Passing::Whole(extended(ty, Location::Stack(offset), self.target)),
            _ => Passing::Pieces(stack_pieces(ty, 0, offset, align, self.target)),
        }
    }

    /// Rules C.3 to C.8. Only the first value to reach the stack may be split.
    fn core(&mut self, ty: &Type) -> Passing {
        let size = passed_size(ty, self.target);
        let first = self.usage.integer_registers.next_multiple_of(self.alignment(ty) as u8 / 4);
        let in_registers = size.min(u32::from(CORE_REGISTERS - first) * 4);
        if in_registers == 0 || (in_registers < size && self.usage.stack_bytes > 0) {
            self.usage.integer_registers = CORE_REGISTERS;
            return self.on_stack(ty);
        }
        self.usage.integer_registers = first + in_registers.div_ceil(4) as u8;
        if is_scalar(ty) {
            return Passing::Whole(match ty {
                _ if size == 8 => plain(ir::Type::I64, Location::IntegerPair(first, first + 1)),
                Type::Float(_) => plain(ir::Type::I32, Location::Integer(first)),
                _ => extended(ty, Location::Integer(first), self.target),
            });
        }
        let piece = |offset| integer_piece(ty, offset, Location::Integer(first + (offset / 4) as u8), self.target);
        let mut pieces: Pieces = (0..in_registers).step_by(4).map(piece).collect();
        if in_registers < size {
            let offset = self.usage.take_stack(size - in_registers, 4, 4);
            pieces.extend(stack_pieces(ty, in_registers, offset, 4, self.target));
        }
        Passing::Pieces(pieces)
    }
}

fn is_scalar(ty: &Type) -> bool {
    matches!(ty, Type::Bool | Type::Int(_) | Type::Float(_) | Type::Pointer)
}

impl Allocator for Aapcs<'_> {
    fn result(&mut self, ty: &Type) -> Passing {
        let limit = if is_one_value(ty) { 16 } else { 4 };
        if self.candidate(ty).is_none() && passed_size(ty, self.target) > limit {
            self.usage.integer_registers = 1;
            return result_address(ty, Location::Integer(0), self.target);
        }
        Aapcs { ..*self }.argument(ty, true)
    }

    fn argument(&mut self, ty: &Type, _is_named: bool) -> Passing {
        match self.candidate(ty) {
            Some(homogeneous) => self.floating(ty, homogeneous),
            None if passed_size(ty, self.target) == 0 => Passing::NOTHING,
            None => self.core(ty),
        }
    }

    fn usage(&self) -> Usage {
        self.usage
    }
}
