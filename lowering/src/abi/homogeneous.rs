//! Homogeneous aggregates, which both Arm conventions pass in vector registers (AAPCS64 5.10.5, AAPCS 5.3.5).

use vcc_frontend::hir;
use vcc_frontend::target::Target;

use crate::ir;
use crate::representation::{size_of, value_type};

/// One to four floats or short vectors of one size, with no padding. A lone float or short vector counts too.
#[derive(Clone, Copy)]
pub struct Homogeneous {
    pub member: ir::Type,
    pub member_size: u32,
    pub count: u32,
}

impl Homogeneous {
    pub fn of(ty: &hir::Type, target: &Target) -> Option<Homogeneous> {
        let hir::Type::Aggregate(aggregate) = ty else { return Homogeneous::of_leaf(ty, target) };
        let first = Homogeneous::of_leaf(&aggregate.leaves.first()?.ty, target)?;
        let count = aggregate.size as u32 / first.member_size;
        if aggregate.has_flexible_array || count > 4 {
            return None;
        }
        let mut filled = 0_u32;
        for leaf in &aggregate.leaves {
            let other = Homogeneous::of_leaf(&leaf.ty, target)?;
            let is_alike =
                other.member_size == first.member_size && other.member.is_vector() == first.member.is_vector();
            if !is_alike || leaf.offset % first.member_size != 0 {
                return None;
            }
            filled |= ((1 << other.count) - 1) << (leaf.offset / first.member_size);
        }
        let is_full = filled.count_ones() * first.member_size == aggregate.size as u32;
        is_full.then_some(Homogeneous { count, ..first })
    }

    fn of_leaf(ty: &hir::Type, target: &Target) -> Option<Homogeneous> {
        let (member, count) = match *ty {
            hir::Type::Float(_) => (value_type(ty, target), 1),
            hir::Type::Complex(hir::Scalar::Float(part)) => (value_type(&hir::Type::Float(part), target), 2),
            hir::Type::Vector { lanes, .. } => match size_of(ty, target) {
                8 | 16 if lanes.is_power_of_two() => (value_type(ty, target), 1),
                size @ (8 | 16) => (ir::Type::Vector(ir::Scalar::I32, size as u16 / 4), 1),
                _ => return None,
            },
            _ => return None,
        };
        Some(Homogeneous { member, member_size: size_of(ty, target) as u32 / count, count })
    }
}
