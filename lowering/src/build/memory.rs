//! Stack slots, and reading and writing memory.

use vcc_frontend::hir::{self, Part, Type};

use super::{Address, Builder, Operand};
use crate::ir::{self, Access, BinaryOp, Constant, Exposure, Op, Size, Slot, ValueId};
use crate::opt;
use crate::representation::{is_one_value, is_signed, lane_type};

/// A place whose address has been computed.
#[derive(Clone, Copy)]
pub(super) enum Location {
    Whole(Address),
    Atomic(ValueId),
    BitField(Address, hir::BitField),
    /// A lane of a vector of the given type. The vector is read and written whole, so that it can live in a register.
    Lane(Address, ir::Type, u16),
}

impl Builder<'_> {
    pub(super) fn slot(&mut self, slot: Slot) -> Address {
        let id = self.function.slots.push(slot);
        Address::new(self.pointer_constant(Constant::Slot(id)), slot.align)
    }

    pub(super) fn slot_for(&mut self, ty: &Type, align: u32) -> Address {
        let is_scalable = is_one_value(ty) && self.value_type(ty).fixed_size().is_none();
        let size = if is_scalable { Size::Scalable } else { Size::Fixed }(self.size_of(ty));
        let exposure = match if let Type::Aggregate(aggregate) = ty { aggregate.buffer } else { None } {
            None => Exposure::None,
            Some(hir::Buffer::Small) => Exposure::SmallArray,
            Some(hir::Buffer::Large) => Exposure::LargeArray,
        };
        self.slot(Slot { exposure, ..Slot::new(size, align) })
    }

    pub(super) fn temporary(&mut self, ty: &Type) -> Address {
        self.slot_for(ty, self.alignment_of(ty))
    }

    pub(super) fn local(&mut self, id: hir::LocalId) -> Address {
        let local = &self.hir.locals[id];
        if let Some(pointer) = self.locals[id] {
            return Address::new(pointer, local.align);
        }
        let pointer = self.slot_for(&local.ty, local.align).pointer;
        if local.is_named {
            self.name_slot(pointer, id, false);
        }
        self.locals[id] = Some(pointer);
        Address::new(pointer, local.align)
    }

    /// A new temporary that holds the operand.
    pub(super) fn copy_of(&mut self, operand: Operand, ty: &Type) -> Address {
        let copy = self.temporary(ty);
        self.store(copy, operand, ty);
        copy
    }

    /// Memory that holds the operand, and that must not be written.
    pub(super) fn in_memory(&mut self, operand: Operand, ty: &Type) -> Address {
        if let Operand::InMemory(address) = operand { address } else { self.copy_of(operand, ty) }
    }

    pub(super) fn add_to_pointer(&mut self, pointer: ValueId, bytes: ValueId) -> ValueId {
        self.emit(Op::PtrAdd, &[pointer, bytes], self.pointer_type())
    }

    pub(super) fn offset_pointer(&mut self, pointer: ValueId, bytes: i64) -> ValueId {
        if bytes == 0 {
            return pointer;
        }
        let (bytes, ty) = (self.word(bytes), self.pointer_type());
        let constant = self
            .function
            .is_constant(pointer)
            .then(|| opt::fold(&mut self.function, self.target, &Op::PtrAdd, &[pointer, bytes], ty));
        constant.flatten().unwrap_or_else(|| self.add_to_pointer(pointer, bytes))
    }

    pub(super) fn offset(&mut self, Address { pointer, access }: Address, bytes: u32) -> Address {
        let align = 1 << (access.align | bytes).trailing_zeros();
        Address { pointer: self.offset_pointer(pointer, bytes.into()), access: Access { align, ..access } }
    }

    /// `pointer + index * scale`.
    pub(super) fn element(&mut self, pointer: ValueId, index: hir::ExprId, scale: i64) -> ValueId {
        let number = self.value(index);
        let number = self.resize(number, self.word_type(), is_signed(&self.hir.exprs[index].ty));
        if let Some(constant) = self.function.as_signed(number) {
            return self.offset_pointer(pointer, (constant as i64).wrapping_mul(scale));
        }
        let bytes = match u64::try_from(scale) {
            Ok(scale) if scale.is_power_of_two() => self.shift(BinaryOp::Shl, number, scale.ilog2()),
            _ => self.binary_with(BinaryOp::Mul, number, scale),
        };
        self.add_to_pointer(pointer, bytes)
    }

    #[inline(always)]
    pub(super) fn load_value(&mut self, address: Address, ty: ir::Type) -> ValueId {
        self.emit(Op::Load(address.access), &[address.pointer], ty)
    }

    pub(super) fn store_value(&mut self, address: Address, value: ValueId) {
        self.effect(Op::Store(address.access), &[address.pointer, value]);
    }

    pub(super) fn load(&mut self, address: Address, ty: &Type) -> Operand {
        match ty {
            Type::Void => Operand::Void,
            Type::Aggregate(_) => Operand::InMemory(address),
            Type::Complex(part) => {
                let parts = [address, self.offset(address, part.size())];
                let [real, imaginary] = parts.map(|address| self.load_value(address, lane_type(*part).into()));
                Operand::Complex(real, imaginary)
            }
            _ => Operand::Value(self.load_value(address, self.value_type(ty))),
        }
    }

    pub(super) fn store(&mut self, address: Address, operand: Operand, ty: &Type) {
        match operand {
            Operand::Void => {}
            Operand::Value(value) => self.store_value(address, value),
            Operand::Complex(real, imaginary) => {
                self.store_value(address, real);
                let address = self.offset(address, self.ty(real).lane().bytes());
                self.store_value(address, imaginary);
            }
            Operand::InMemory(source) => self.copy(address, source, self.size_of(ty)),
        }
    }

    pub(super) fn copy(&mut self, destination: Address, source: Address, size: u64) {
        if size > 0 {
            let volatile = destination.access.volatile || source.access.volatile;
            let access = Access { volatile, ..Access::aligned(destination.access.align.min(source.access.align)) };
            let size = self.word(size);
            self.effect(Op::MemCopy(access), &[destination.pointer, source.pointer, size]);
        }
    }

    pub(super) fn clear(&mut self, address: Address, size: u64) {
        if size > 0 {
            let arguments = [address.pointer, self.int(ir::Type::I8, 0), self.word(size)];
            self.effect(Op::MemSet(address.access), &arguments);
        }
    }

    /// The address of a place that holds a `ty`, whatever part of the memory there it is.
    #[inline(always)]
    pub(super) fn place_address(&mut self, place: &hir::Place, ty: &Type) -> Address {
        let is_typed = matches!(ty, Type::Int(hir::IntType { bits: 16.., .. }) | Type::Float(_) | Type::Pointer)
            && place.part == Part::Whole
            && !place.may_alias
            && !self.options.code.no_strict_aliasing;
        let effective_type = is_typed.then(|| self.value_type(ty).lane());
        let access = Access { align: place.align, volatile: place.is_volatile, effective_type };
        Address { pointer: self.value(place.address), access }
    }

    pub(super) fn locate(&mut self, place: &hir::Place, ty: &Type) -> Location {
        let address = self.place_address(place, ty);
        match place.part {
            Part::Whole if place.is_atomic => Location::Atomic(address.pointer),
            Part::Whole => Location::Whole(address),
            Part::BitField(field) => Location::BitField(address, field),
            Part::Lane { index, lanes } => match self.constant_lane(index, lanes) {
                Some(lane) => Location::Lane(address, ir::Type::Vector(self.value_type(ty).lane(), lanes), lane),
                None => Location::Whole(self.lane_address(address, index, ty)),
            },
        }
    }

    pub(super) fn constant_lane(&self, index: hir::ExprId, lanes: u16) -> Option<u16> {
        match self.hir.exprs[index].kind {
            hir::ExprKind::Constant(lane) if lane < lanes.into() => Some(lane as u16),
            _ => None,
        }
    }

    pub(super) fn lane_address(&mut self, vector: Address, index: hir::ExprId, lane: &Type) -> Address {
        let size = self.size_of(lane) as u32;
        let pointer = self.element(vector.pointer, index, size.into());
        Address { pointer, access: Access { align: vector.access.align.min(size), ..vector.access } }
    }

    pub(super) fn read(&mut self, location: Location, ty: &Type) -> Operand {
        match location {
            Location::Whole(address) => self.load(address, ty),
            Location::Atomic(pointer) => self.atomic_load(pointer, ty, ir::Ordering::Sequential),
            Location::BitField(address, field) => Operand::Value(self.read_bit_field(address, field, ty)),
            Location::Lane(address, vector_type, lane) => {
                let vector = self.load_value(address, vector_type);
                Operand::Value(self.extract(vector, lane))
            }
        }
    }

    /// Returns what the place then holds.
    pub(super) fn write(&mut self, location: Location, operand: Operand, ty: &Type) -> Operand {
        match location {
            Location::Whole(address) => self.store(address, operand, ty),
            Location::Atomic(pointer) => self.atomic_store(pointer, operand, ty, ir::Ordering::Sequential),
            Location::BitField(address, field) => {
                return Operand::Value(self.write_bit_field(address, field, operand.value(), ty));
            }
            Location::Lane(address, vector_type, lane) => {
                let vector = self.load_value(address, vector_type);
                let vector = self.emit(Op::Insert(lane), &[vector, operand.value()], vector_type);
                self.store_value(address, vector);
            }
        }
        operand
    }
}
