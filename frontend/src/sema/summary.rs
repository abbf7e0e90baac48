//! What copying and passing a structure, union or array need to know of it.

use std::sync::Arc;

use super::Checker;
use crate::hir::{self, Aggregate, Buffer, FloatType, Leaf, Union};
use crate::options::StackProtector;
use crate::target::Arch;
use crate::types::{Field, Layout, Length, TagKind, Type};

impl Checker<'_> {
    pub(super) fn aggregate(&mut self, ty: Type) -> Arc<Aggregate> {
        let ty = ty.plain();
        if let Some(aggregate) = self.aggregates.get(&ty) {
            return aggregate.clone();
        }
        let layout = self.layout(ty);
        let Layout { size, align } = layout.unwrap_or(Layout { size: 0, align: 1 });
        let record = self.record_of(ty);
        let mut leaves = Vec::new();
        let is_pure_scalable = self.options.language.sve_bits.is_some()
            && matches!(self.scalable_members(ty), Some(1..=Aggregate::SCALABLE_LEAF_LIMIT));
        if size <= Aggregate::LEAF_LIMIT || is_pure_scalable {
            self.collect_leaves(ty, 0, &mut leaves);
        }
        let natural_align = record.as_ref().map_or(align, |record| record.natural_align);
        let has_flexible_array = record.is_some_and(|record| record.has_flexible_array);
        let buffer = self.buffer(ty);
        let is_x87 = |leaf: &Leaf| leaf.ty == hir::Type::Float(FloatType::F80);
        let is_shared = size == 16 && leaves.len() > 1 && leaves.iter().any(is_x87);
        let x87_unions = if is_shared { self.x87_unions(ty) } else { Vec::new() };
        let aggregate = Arc::new(Aggregate {
            size,
            align,
            natural_align,
            has_flexible_array,
            is_pure_scalable,
            buffer,
            leaves,
            x87_unions,
        });
        if layout.is_some() {
            self.aggregates.insert(ty, aggregate.clone());
        }
        aggregate
    }

    fn as_aggregate(&mut self, ty: Type) -> Option<Arc<Aggregate>> {
        (ty.is_record() || ty.is_array()).then(|| self.aggregate(ty))
    }

    /// How many fixed-length SVE vectors and predicates make up a type, if nothing else does.
    fn scalable_members(&mut self, ty: Type) -> Option<u64> {
        if let Some((element, length)) = ty.as_array() {
            let Length::Fixed(count) = length else { return None };
            return if count == 0 { Some(0) } else { self.scalable_members(element)?.checked_mul(count) };
        }
        let Some(tag) = ty.as_record() else { return self.passed_type(ty).is_sizeless().then_some(1) };
        let record = self.record(tag)?;
        if tag.kind == TagKind::Union && record.layout.size > 0 {
            return None;
        }
        let mut members = record.fields.iter().filter(|field| !field.is_padding());
        members.try_fold(0, |count, field| self.scalable_members(field.ty)?.checked_add(count))
    }

    fn buffer(&mut self, ty: Type) -> Option<Buffer> {
        let hardening = self.options.code.hardening;
        if hardening.stack_protector == StackProtector::None {
            return None;
        }
        let within = |checker: &mut Self, member| checker.as_aggregate(member)?.buffer;
        let Some((mut element, _)) = ty.as_array() else {
            return self.record_of(ty)?.fields.iter().filter_map(|field| within(self, field.ty)).max();
        };
        while let Some((inner, _)) = element.as_array() {
            element = inner;
        }
        let is_large = self.size_of(ty) >= hardening.large_buffer.unwrap_or(8).into();
        match (hardening.stack_protector >= StackProtector::Strong, is_large) {
            (true, true) => Some(Buffer::Large),
            (true, false) => Some(Buffer::Small),
            (false, true) if self.width(element) == 8 => Some(Buffer::Large),
            (false, _) => within(self, element),
        }
    }

    /// Takes a member's leaves from its own representation, and each only once, since unions of unions multiply them.
    fn add_leaves(&mut self, member: Type, offset: u64, leaves: &mut Vec<Leaf>) {
        if !member.is_record() {
            return self.collect_leaves(member, offset, leaves);
        }
        for leaf in &self.aggregate(member).leaves {
            let leaf = Leaf { offset: leaf.offset + offset as u32, ty: leaf.ty.clone() };
            if !leaves.contains(&leaf) {
                leaves.push(leaf);
            }
        }
    }

    fn collect_leaves(&mut self, ty: Type, offset: u64, leaves: &mut Vec<Leaf>) {
        if let Some((element, length)) = ty.as_array() {
            let size = self.size_of(element);
            if let (Length::Fixed(count), 1..) = (length, size) {
                (0..count).for_each(|index| self.add_leaves(element, offset + index * size, leaves));
            }
        } else if ty.is_record() {
            for field in self.record_of(ty).iter().flat_map(|record| &record.fields) {
                self.add_field_leaves(field, offset, leaves);
            }
        } else {
            let ty = self.passed_type(ty);
            leaves.push(Leaf { offset: offset as u32, ty: self.represent(ty) });
        }
    }

    fn add_field_leaves(&mut self, field: &Field, offset: u64, leaves: &mut Vec<Leaf>) {
        let offset = offset + field.offset;
        let Some(bits) = field.bits else { return self.add_leaves(field.ty, offset, leaves) };
        // System V ignores unnamed bit-fields; to the Arm conventions they are members like any other.
        if bits.width > 0 && !(field.is_padding() && self.model.target.arch == Arch::X86_64) {
            let bytes = u32::from(bits.offset) / 8..(u32::from(bits.offset) + u32::from(bits.width)).div_ceil(8);
            leaves.extend(bytes.map(|byte| Leaf { offset: offset as u32 + byte, ty: hir::Type::int(8, false) }));
        }
    }

    fn x87_unions(&mut self, ty: Type) -> Vec<Union> {
        let within =
            |checker: &mut Self, member| checker.as_aggregate(member).map_or(Vec::new(), |it| it.x87_unions.clone());
        let Some(record) = self.record_of(ty) else {
            return ty.as_array().map_or(Vec::new(), |(element, _)| within(self, element));
        };
        let (mut unions, mut arms) = (Vec::new(), Vec::new());
        for field in &record.fields {
            let mut leaves = Vec::new();
            self.add_field_leaves(field, 0, &mut leaves);
            if leaves.is_empty() {
                continue;
            }
            arms.push(leaves);
            for inner in within(self, field.ty) {
                if !unions.contains(&inner) {
                    unions.push(inner);
                }
            }
        }
        unions.extend((arms.len() > 1).then_some(Union { arms }));
        unions
    }
}
