//! The procedure call standard for AArch64 (AAPCS64 6.8 and 6.9), with SVE.

use vcc_frontend::hir::{Leaf, Type};
use vcc_frontend::target::Target;

use super::homogeneous::Homogeneous;
use super::{Allocator, Passing, Piece, Usage, integer_piece, passed_size, plain, result_address, stack_pieces};
use crate::ir::{self, Location, Param};
use crate::representation::{is_one_value, natural_alignment, value_type};

const REGISTERS: u8 = 8;
const PREDICATE_REGISTERS: u8 = 4;
const RESULT_ADDRESS: Location = Location::Integer(8);

pub struct Aapcs64<'a> {
    target: &'a Target,
    usage: Usage,
    predicates: u8,
}

impl<'a> Aapcs64<'a> {
    pub fn new(target: &'a Target) -> Self {
        Aapcs64 { target, usage: Usage::default(), predicates: 0 }
    }

    fn word(&mut self, ty: ir::Type) -> Param {
        if self.usage.integer_registers == REGISTERS {
            return plain(ty, Location::Stack(self.usage.take_stack(8, 8, 8)));
        }
        self.usage.integer_registers += 1;
        plain(ty, Location::Integer(self.usage.integer_registers - 1))
    }

    fn by_reference(&mut self) -> Passing {
        Passing::Indirect(self.word(ir::Type::pointer(self.target)))
    }

    fn on_stack(&mut self, ty: &Type) -> Passing {
        let align = natural_alignment(ty, self.target).min(16);
        let offset = self.usage.take_stack(passed_size(ty, self.target), align, 8);
        if is_one_value(ty) {
            Passing::Whole(plain(value_type(ty, self.target), Location::Stack(offset)))
        } else {
            Passing::Pieces(stack_pieces(ty, 0, offset, align, self.target))
        }
    }

    /// Rules C.7 and C.8.
    fn scalable(&mut self, ty: &Type, count: u8, is_named: bool) -> Passing {
        let (next, limit, location): (_, _, fn(u8) -> Location) = match ty {
            Type::Scalable { .. } => (&mut self.usage.vector_registers, REGISTERS, Location::Vector),
            _ => (&mut self.predicates, PREDICATE_REGISTERS, Location::Predicate),
        };
        if !is_named || *next + count > limit {
            return self.by_reference();
        }
        *next += count;
        Passing::Whole(plain(value_type(ty, self.target), location(*next - count)))
    }

    /// Rules C.7 and C.8 for a Pure Scalable Type, whose members get registers only if they all do.
    fn scalable_members(&mut self, members: &[Leaf], is_named: bool) -> Passing {
        let before = (self.usage, self.predicates);
        let piece = |member: &Leaf| match self.scalable(&member.ty, 1, is_named) {
            Passing::Whole(param) => Some(Piece { offset: member.offset, param }),
            _ => None,
        };
        members.iter().map(piece).collect::<Option<_>>().map(Passing::Pieces).unwrap_or_else(|| {
            (self.usage, self.predicates) = before;
            self.by_reference()
        })
    }

    /// Rules C.1 to C.6.
    fn floating(&mut self, ty: &Type, Homogeneous { member, member_size, count }: Homogeneous) -> Passing {
        let first = self.usage.vector_registers;
        self.usage.vector_registers = REGISTERS.min(first + count as u8);
        if first + count as u8 > REGISTERS {
            return self.on_stack(ty);
        }
        let param = |index| plain(member, Location::Vector(first + index as u8));
        if is_one_value(ty) {
            return Passing::Whole(param(0));
        }
        Passing::Pieces((0..count).map(|index| Piece { offset: index * member_size, param: param(index) }).collect())
    }

    /// Rules C.10 to C.16, for at most sixteen bytes.
    fn words(&mut self, ty: &Type) -> Passing {
        let count = passed_size(ty, self.target).div_ceil(8) as u8;
        let alignment = if natural_alignment(ty, self.target) >= 16 { 2 } else { 1 };
        let first = self.usage.integer_registers.next_multiple_of(alignment);
        self.usage.integer_registers = REGISTERS.min(first + count);
        if first + count > REGISTERS {
            return self.on_stack(ty);
        }
        if let Type::Int(_) = ty {
            return Passing::Whole(plain(ir::Type::I128, Location::IntegerPair(first, first + 1)));
        }
        let piece = |index| integer_piece(ty, u32::from(index) * 8, Location::Integer(first + index), self.target);
        Passing::Pieces((0..count).map(piece).collect())
    }
}

impl Allocator for Aapcs64<'_> {
    fn result(&mut self, ty: &Type) -> Passing {
        match Aapcs64::new(self.target).argument(ty, true) {
            Passing::Indirect(_) => result_address(ty, RESULT_ADDRESS, self.target),
            in_registers => in_registers,
        }
    }

    fn argument(&mut self, ty: &Type, is_named: bool) -> Passing {
        if let Some(homogeneous) = Homogeneous::of(ty, self.target) {
            return self.floating(ty, homogeneous);
        }
        match *ty {
            Type::Scalable { count, .. } | Type::Predicate { count } => self.scalable(ty, count, is_named),
            Type::PredicateCounter => self.scalable(ty, 1, is_named),
            Type::Aggregate(ref aggregate) if aggregate.is_pure_scalable => {
                self.scalable_members(&aggregate.leaves, is_named)
            }
            _ => match passed_size(ty, self.target) {
                0 => Passing::NOTHING,
                17.. => self.by_reference(),
                ..=8 if matches!(ty, Type::Bool | Type::Int(_) | Type::Pointer) => {
                    Passing::Whole(self.word(value_type(ty, self.target)))
                }
                _ => self.words(ty),
            },
        }
    }

    fn usage(&self) -> Usage {
        self.usage
    }
}
