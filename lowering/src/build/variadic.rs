//! `va_start`, `va_arg` and `va_copy` for each convention's `va_list`.

use vcc_frontend::hir::Type;
use vcc_frontend::target::Arch;

use super::{Address, Builder, Operand};
use crate::abi::{self, Passing};
use crate::ir::{self, BinaryOp, CastOp, IntCondition, Location, Op, Size, ValueId, Values};
use crate::representation::natural_alignment;

/// The offsets of the members of `va_list` in the x86-64 psABI, figure 3.34, and the ends of the saved registers.
mod system_v {
    pub const GP_OFFSET: u32 = 0;
    pub const FP_OFFSET: u32 = 4;
    pub const OVERFLOW_AREA: u32 = 8;
    pub const SAVE_AREA: u32 = 16;
    pub const SIZE: u64 = 24;
    pub const GP_END: u32 = 6 * 8;
    pub const FP_END: u32 = GP_END + 8 * 16;
}

/// The offsets of the members of `va_list` in AAPCS64 10.1.5.
mod aapcs64 {
    pub const STACK: u32 = 0;
    pub const GR_TOP: u32 = 8;
    pub const VR_TOP: u32 = 16;
    pub const GR_OFFSET: u32 = 24;
    pub const VR_OFFSET: u32 = 28;
    pub const SIZE: u64 = 32;
}

/// The bytes of saved integer and vector registers that an argument takes.
fn saved_bytes(passing: &Passing) -> [u32; 2] {
    passing.params().fold([0, 0], |[integer, vector], param| match param.location {
        Location::Integer(_) => [integer + 8, vector],
        Location::IntegerPair(..) => [integer + 16, vector],
        Location::Vector(_) => [integer, vector + 16],
        _ => [integer, vector],
    })
}

impl Builder<'_> {
    fn list_at(&self, pointer: ValueId) -> Address {
        Address::new(pointer, self.target.pointer_size().into())
    }

    pub(super) fn va_start(&mut self, list: ValueId) {
        match self.function.blocks[ir::Function::ENTRY].params.last() {
            Some(&buffer) if self.target.arch == Arch::Nvptx64 => self.store_value(self.list_at(list), buffer),
            _ => self.effect(Op::VaStart, &[list]),
        }
    }

    pub(super) fn va_copy(&mut self, destination: ValueId, source: ValueId) {
        let size = match self.target.arch {
            Arch::X86_64 => system_v::SIZE,
            Arch::AArch64 => aapcs64::SIZE,
            Arch::Arm | Arch::Nvptx64 => self.target.pointer_size().into(),
        };
        self.copy(self.list_at(destination), self.list_at(source), size);
    }

    pub(super) fn va_arg(&mut self, list: ValueId, ty: &Type) -> Operand {
        let list = self.list_at(list);
        let natural_alignment = natural_alignment(ty, self.target);
        let argument = self.temporary(ty);
        match self.target.arch {
            _ if self.size_of(ty) == 0 => {}
            Arch::X86_64 => self.system_v_argument(list, argument, ty),
            Arch::AArch64 => self.aapcs64_argument(list, argument, ty),
            Arch::Arm => self.stack_argument(list, argument, ty, natural_alignment.min(8), 4),
            Arch::Nvptx64 => self.stack_argument(list, argument, ty, self.alignment_of(ty), 1),
        }
        self.load(argument, ty)
    }

    /// Lays out a GPU call's unnamed arguments as the members of a structure, and gives its address.
    pub(super) fn pack_arguments(&mut self, arguments: &[(Operand, &Type)]) -> ValueId {
        if arguments.is_empty() {
            return self.bits(self.pointer_type(), 0);
        }
        let (mut size, mut align) = (0_u64, 8);
        let mut offsets = Vec::new();
        for (_, ty) in arguments {
            let offset = size.next_multiple_of(self.alignment_of(ty).into());
            offsets.push(offset as u32);
            (size, align) = (offset + self.size_of(ty), align.max(self.alignment_of(ty)));
        }
        let buffer = self.slot(ir::Slot::new(Size::Fixed(size), align));
        for (&(operand, ty), offset) in arguments.iter().zip(offsets) {
            let address = self.offset(buffer, offset);
            self.store(address, operand, ty);
        }
        buffer.pointer
    }

    fn load_member(&mut self, list: Address, offset: u32, ty: ir::Type) -> ValueId {
        let member = self.offset(list, offset);
        self.load_value(member, ty)
    }

    fn store_member(&mut self, list: Address, offset: u32, value: ValueId) {
        let member = self.offset(list, offset);
        self.store_value(member, value);
    }

    fn round_up(&mut self, value: ValueId, multiple: u32) -> ValueId {
        let beyond = self.binary_with(BinaryOp::Add, value, multiple - 1);
        self.binary_with(BinaryOp::And, beyond, -i64::from(multiple))
    }

    /// Copies the argument that the pointer at `next` has reached, and moves that pointer on by whole slots.
    fn stack_argument(&mut self, next: Address, destination: Address, ty: &Type, align: u32, slot: u32) {
        let mut pointer = self.load_value(next, self.pointer_type());
        if align > slot {
            let number = self.cast(CastOp::Bitcast, pointer, self.word_type());
            let number = self.round_up(number, align);
            pointer = self.cast(CastOp::Bitcast, number, self.pointer_type());
        }
        let following = self.offset_pointer(pointer, self.size_of(ty).next_multiple_of(slot.into()) as i64);
        self.store_value(next, following);
        let operand = self.load(Address::new(pointer, align.max(slot)), ty);
        self.store(destination, operand, ty);
    }

    /// Copies an argument from saved registers. `areas` point to the next integer and the next vector register.
    fn register_argument(&mut self, areas: [ValueId; 2], destination: Address, passing: &Passing, ty: &Type) {
        let mut used = [0, 0];
        let mut values = Values::new();
        for param in passing.params() {
            let class = usize::from(matches!(param.location, Location::Vector(_)));
            values.push(self.load_member(Address::new(areas[class], 8), used[class], param.ty));
            used[class] += 8 << class;
        }
        let operand = self.receive(passing, &values, ty);
        self.store(destination, operand, ty);
    }

    fn saved_register(&mut self, list: Address, area_member: u32, offset: ValueId) -> ValueId {
        let area = self.load_member(list, area_member, self.pointer_type());
        let offset = self.resize(offset, ir::Type::I64, true);
        self.add_to_pointer(area, offset)
    }

    /// Goes on in a new block if the condition holds, and else goes to `otherwise`.
    fn require(&mut self, condition: ValueId, otherwise: ir::BlockId) {
        let next = self.new_block();
        self.branch(condition, [next, otherwise], next);
    }

    /// The x86-64 psABI, 3.5.7.
    fn system_v_argument(&mut self, list: Address, destination: Address, ty: &Type) {
        use system_v::*;
        let passing = abi::unnamed_argument(ty, self.target);
        let needed = saved_bytes(&passing);
        let [on_stack, done] = [(); 2].map(|()| self.new_block());
        if needed == [0, 0] {
            self.fall_into(on_stack);
        } else {
            let members = [GP_OFFSET, FP_OFFSET];
            let offsets = members.map(|member| self.load_member(list, member, ir::Type::I32));
            let classes = (0..2).filter(|&class| needed[class] > 0);
            for class in classes.clone() {
                let fits =
                    self.compare_with(IntCondition::ULe, offsets[class], [GP_END, FP_END][class] - needed[class]);
                self.require(fits, on_stack);
            }
            let areas = offsets.map(|offset| self.saved_register(list, SAVE_AREA, offset));
            for class in classes {
                let next = self.binary_with(BinaryOp::Add, offsets[class], needed[class]);
                self.store_member(list, members[class], next);
            }
            self.register_argument(areas, destination, &passing, ty);
            self.jump(done, &[], on_stack);
        }
        let next = self.offset(list, OVERFLOW_AREA);
        self.stack_argument(next, destination, ty, self.alignment_of(ty), 8);
        self.fall_into(done);
    }

    /// AAPCS64 14.4.
    fn aapcs64_argument(&mut self, list: Address, destination: Address, ty: &Type) {
        use aapcs64::*;
        let passing = abi::unnamed_argument(ty, self.target);
        if let Passing::Indirect(_) = passing {
            let pointer = self.va_arg(list.pointer, &Type::Pointer).value();
            let operand = self.receive(&passing, &[pointer], ty);
            return self.store(destination, operand, ty);
        }
        let align = natural_alignment(ty, self.target).min(16);
        let (top, member, needed) = match saved_bytes(&passing) {
            [0, vector] => (VR_TOP, VR_OFFSET, vector),
            [integer, _] => (GR_TOP, GR_OFFSET, integer),
        };
        let [on_stack, done] = [(); 2].map(|()| self.new_block());
        let mut offset = self.load_member(list, member, ir::Type::I32);
        let has_registers = self.compare_with(IntCondition::SLt, offset, 0);
        self.require(has_registers, on_stack);
        if member == GR_OFFSET && align > 8 {
            offset = self.round_up(offset, align);
        }
        let next = self.binary_with(BinaryOp::Add, offset, needed);
        self.store_member(list, member, next);
        let fits = self.compare_with(IntCondition::SLe, next, 0);
        self.require(fits, on_stack);
        let area = self.saved_register(list, top, offset);
        self.register_argument([area; 2], destination, &passing, ty);
        self.jump(done, &[], on_stack);
        let next = self.offset(list, STACK);
        self.stack_argument(next, destination, ty, align, 8);
        self.fall_into(done);
    }
}
