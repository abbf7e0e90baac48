//! The System V convention for x86-64 (psABI 3.2.3). Where it leaves GCC and clang room to differ, this follows clang.

use smallvec::{SmallVec, smallvec};
use vcc_frontend::hir::{FloatType, Leaf, Scalar, Type, Union};
use vcc_frontend::target::{Feature, Target};

use super::{
    Allocator, Passing, Piece, Pieces, Usage, extended, integer_piece, passed_size, plain, result_address, stack_pieces,
};
use crate::ir::{self, Location};
use crate::representation::{alignment_of, is_one_value, value_type};

/// rdi, rsi, rdx, rcx, r8 and r9.
const ARGUMENT_REGISTERS: &[u8] = &[7, 6, 2, 1, 8, 9];
/// rax and rdx.
const RESULT_REGISTERS: &[u8] = &[0, 2];
const VECTOR_REGISTERS: u8 = 8;

/// The class of an eightbyte.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Padding,
    Integer,
    Sse,
    SseUp,
    X87,
    X87Up,
    /// Both x87 and another class. It means memory, unless the same member of a union puts an integer there too.
    Clash,
    Memory,
}

impl Class {
    fn merge(self, other: Class) -> Class {
        use Class::*;
        match (self, other) {
            _ if self == other => self,
            (Padding, class) | (class, Padding) => class,
            (Memory, _) | (_, Memory) => Memory,
            (Integer, _) | (_, Integer) => Integer,
            (X87 | X87Up | Clash, _) | (_, X87 | X87Up | Clash) => Clash,
            _ => Sse,
        }
    }
}

type Classes = SmallVec<[Class; 4]>;

pub struct SystemV<'a> {
    target: &'a Target,
    usage: Usage,
    integer_registers: &'static [u8],
}

impl<'a> SystemV<'a> {
    pub fn new(target: &'a Target) -> Self {
        SystemV { target, usage: Usage::default(), integer_registers: ARGUMENT_REGISTERS }
    }

    fn widest_vector(&self) -> u32 {
        if self.target.has(Feature::Avx) { 32 } else { 16 }
    }

    /// The class of each eightbyte, or `None` for a value in memory.
    fn classify(&self, ty: &Type, is_named: bool) -> Option<Classes> {
        let size = passed_size(ty, self.target);
        if size > if is_named { self.widest_vector() } else { 16 } {
            return None;
        }
        let mut classes: Classes = smallvec![Class::Padding; size.div_ceil(8) as usize];
        match ty {
            Type::Aggregate(aggregate) if aggregate.has_flexible_array => return None,
            Type::Aggregate(aggregate) if aggregate.x87_unions.iter().any(|it| self.needs_memory(it)) => return None,
            Type::Aggregate(aggregate) => {
                aggregate.leaves.iter().for_each(|leaf| self.classify_leaf(&leaf.ty, leaf.offset, &mut classes));
            }
            _ => self.classify_leaf(ty, 0, &mut classes),
        }
        if classes.len() > 2 && (classes[0] != Class::Sse || classes[1..].iter().any(|&class| class != Class::SseUp)) {
            return None;
        }
        if matches!(classes[..], [first, Class::SseUp] if first != Class::Sse) {
            classes[1] = Class::Sse;
        }
        (!classes.contains(&Class::Memory)).then_some(classes)
    }

    /// Whether a union that holds a `long double` goes in memory, and so takes whatever holds it there too.
    fn needs_memory(&self, union: &Union) -> bool {
        let mut classes = [Class::Padding; 2];
        let clashes = union.arms.iter().any(|arm| {
            arm.iter().for_each(|leaf| self.classify_leaf(&leaf.ty, leaf.offset, &mut classes));
            classes.contains(&Class::Clash)
        });
        clashes || matches!(classes, [first, Class::X87Up] if first != Class::X87)
    }

    fn classify_leaf(&self, ty: &Type, offset: u32, classes: &mut [Class]) {
        let size = passed_size(ty, self.target);
        let (first, rest) = match ty {
            _ if !offset.is_multiple_of(alignment_of(ty, self.target)) => (Class::Memory, Class::Memory),
            Type::Float(FloatType::F80) => (Class::X87, Class::X87Up),
            Type::Vector { element: Scalar::Float(FloatType::F64), lanes: 1 } => (Class::Memory, Class::Memory),
            Type::Vector { .. } if size <= 4 => (Class::Integer, Class::Integer),
            Type::Float(_) | Type::Vector { .. } => (Class::Sse, Class::SseUp),
            Type::Complex(Scalar::Float(_)) => (Class::Sse, Class::Sse),
            _ => (Class::Integer, Class::Integer),
        };
        for (index, eightbyte) in (offset / 8..(offset + size).div_ceil(8)).enumerate() {
            let class = &mut classes[eightbyte as usize];
            *class = class.merge(if index == 0 { first } else { rest });
        }
    }

    /// Takes registers for every eightbyte, or for none.
    fn in_registers(&mut self, ty: &Type, classes: &[Class]) -> Option<Passing> {
        let count = |wanted| classes.iter().filter(|&&class| class == wanted).count();
        if usize::from(self.usage.integer_registers) + count(Class::Integer) > self.integer_registers.len()
            || self.usage.vector_registers + count(Class::Sse) as u8 > VECTOR_REGISTERS
        {
            return None;
        }
        if let (Type::Int(_), [_, _]) = (ty, classes) {
            let location = Location::IntegerPair(self.next_integer(), self.next_integer());
            return Some(Passing::Whole(plain(ir::Type::I128, location)));
        }
        let mut pieces = Pieces::new();
        for (&class, offset) in classes.iter().zip((0..).step_by(8)) {
            pieces.push(match class {
                Class::Integer => integer_piece(ty, offset, Location::Integer(self.next_integer()), self.target),
                Class::Sse => {
                    let carrier = self.vector_carrier(ty, offset, count(Class::SseUp) > 0);
                    self.usage.vector_registers += 1;
                    Piece { offset, param: plain(carrier, Location::Vector(self.usage.vector_registers - 1)) }
                }
                Class::X87 => Piece { offset, param: plain(ir::Type::F80, Location::X87(0)) },
                Class::Padding | Class::SseUp | Class::X87Up | Class::Clash | Class::Memory => continue,
            });
        }
        Some(match ty {
            Type::Vector { .. } => Passing::Whole(pieces[0].param),
            _ if is_one_value(ty) => Passing::Whole(extended(ty, pieces[0].param.location, self.target)),
            _ => Passing::Pieces(pieces),
        })
    }

    fn next_integer(&mut self) -> u8 {
        self.usage.integer_registers += 1;
        self.integer_registers[usize::from(self.usage.integer_registers) - 1]
    }

    /// The type in which the bytes at `offset` sit in a vector register.
    fn vector_carrier(&self, ty: &Type, offset: u32, is_wide: bool) -> ir::Type {
        let size = passed_size(ty, self.target);
        let only_member = match ty {
            Type::Aggregate(aggregate) => {
                let overlaps = |leaf: &&Leaf| {
                    leaf.offset < offset + 8 && offset < leaf.offset + passed_size(&leaf.ty, self.target)
                };
                let mut leaves = aggregate.leaves.iter().filter(|leaf| is_wide || overlaps(leaf));
                leaves.next().filter(|leaf| leaf.offset == offset && leaves.next().is_none()).map(|leaf| &leaf.ty)
            }
            _ => Some(ty),
        };
        match only_member {
            Some(member @ Type::Float(_)) => value_type(member, self.target),
            Some(member @ Type::Vector { lanes, .. }) if is_wide && lanes.is_power_of_two() && *lanes > 1 => {
                value_type(member, self.target)
            }
            _ if is_wide => ir::Type::Vector(ir::Scalar::I64, size as u16 / 8),
            _ if size - offset <= 4 => ir::Type::F32,
            _ => ir::Type::F64,
        }
    }

    fn on_stack(&mut self, ty: &Type) -> Passing {
        let align = alignment_of(ty, self.target);
        let offset = self.usage.take_stack(passed_size(ty, self.target), align, 8);
        match ty {
            Type::Bool | Type::Int(_) | Type::Float(_) | Type::Pointer => {
                Passing::Whole(extended(ty, Location::Stack(offset), self.target))
            }
            _ => Passing::Pieces(stack_pieces(ty, 0, offset, align, self.target)),
        }
    }
}

/// Whether the type is one eightbyte of the integer class, as most are, so that it need not be classified.
fn is_one_word(ty: &Type) -> bool {
    matches!(ty, Type::Pointer | Type::Bool) || matches!(ty, Type::Int(int) if int.bits <= 64)
}

impl Allocator for SystemV<'_> {
    fn result(&mut self, ty: &Type) -> Passing {
        if is_one_word(ty) {
            return Passing::Whole(plain(value_type(ty, self.target), Location::Integer(RESULT_REGISTERS[0])));
        }
        let (size, widest) = (passed_size(ty, self.target), self.widest_vector());
        let split = |part, part_size: u32, location: fn(u8) -> Location| {
            let piece = |index| Piece { offset: index * part_size, param: plain(part, location(index as u8)) };
            Passing::Pieces((0..size / part_size).map(piece).collect())
        };
        match ty {
            Type::Complex(Scalar::Float(FloatType::F80)) => return split(ir::Type::F80, 16, Location::X87),
            Type::Vector { .. } if size > widest && size <= 4 * widest => {
                return split(ir::Type::Vector(ir::Scalar::I64, widest as u16 / 8), widest, Location::Vector);
            }
            _ => {}
        }
        let mut registers = SystemV { integer_registers: RESULT_REGISTERS, ..*self };
        match self.classify(ty, true).and_then(|classes| registers.in_registers(ty, &classes)) {
            // GCC leaves the upper bits of a narrow result unspecified, so nothing may count on them.
            Some(Passing::Whole(param)) => Passing::Whole(plain(param.ty, param.location)),
            Some(pieces) => pieces,
            None => result_address(ty, Location::Integer(self.next_integer()), self.target),
        }
    }

    fn argument(&mut self, ty: &Type, is_named: bool) -> Passing {
        if is_one_word(ty) && usize::from(self.usage.integer_registers) < self.integer_registers.len() {
            return Passing::Whole(extended(ty, Location::Integer(self.next_integer()), self.target));
        }
        let classes = self.classify(ty, is_named).filter(|classes| !classes.contains(&Class::X87));
        classes.and_then(|classes| self.in_registers(ty, &classes)).unwrap_or_else(|| self.on_stack(ty))
    }

    fn usage(&self) -> Usage {
        self.usage
    }
}
