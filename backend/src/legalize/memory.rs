//! Copies and fills memory with loads and stores or by a call, and passes values through stack slots.

use smallvec::SmallVec;
use vcc_lowering::ir::{Access, BinaryOp, CastOp, Constant, Op, Scalar, Size, Slot, Type, ValueId};
use vcc_lowering::options::Optimization;

use super::rewriter::Legalizer;

impl Legalizer<'_> {
    pub fn offset_address(&mut self, address: ValueId, offset: u64) -> ValueId {
        let (base, known) =
            self.function.with_constant(BinaryOp::Add, address).filter(|_| offset != 0).unwrap_or((address, 0));
        self.with(BinaryOp::Add, base, known + u128::from(offset))
    }

    pub fn load_at(&mut self, access: Access, address: ValueId, offset: u64, ty: Type) -> ValueId {
        let address = self.offset_address(address, offset);
        self.value(Op::Load(access.at_offset(offset)), &[address], ty)
    }

    pub fn store_at(&mut self, access: Access, address: ValueId, offset: u64, value: ValueId) {
        let address = self.offset_address(address, offset);
        self.emit(Op::Store(access.at_offset(offset)), &[address, value], &[]);
    }

    /// The address of a new slot, and how to access it.
    pub fn temporary(&mut self, bytes: u64) -> (ValueId, Access) {
        let align = bytes.next_power_of_two().min(self.target.biggest_alignment().into()) as u32;
        let slot = self.function.slots.push(Slot::new(Size::Fixed(bytes), align));
        (self.function.constant(self.word, Constant::Slot(slot)), Access::aligned(align))
    }

    /// Stores a value of fixed size in a new slot.
    pub fn spill(&mut self, value: ValueId) -> Option<(ValueId, Access)> {
        let (slot, access) = self.temporary(self.ty(value).fixed_size()?);
        self.store_at(access, slot, 0, value);
        Some((slot, access))
    }

    pub fn bitcast_in_memory(&mut self, value: ValueId, ty: Type) -> Option<ValueId> {
        let (slot, access) = self.spill(value)?;
        Some(self.load_at(access, slot, 0, ty))
    }

    /// The offsets and types of few enough accesses that cover a constant number of bytes. The last may overlap.
    fn chunks(&self, access: Access, bytes: ValueId) -> Option<SmallVec<[(u64, Type); 8]>> {
        let bytes = u64::try_from(self.function.as_bits(bytes)?).ok()?;
        let vectors = [32, 16]
            .map(|count| Type::Vector(Scalar::I8, count))
            .into_iter()
            .filter(|&ty| self.machine.has_register(ty));
        let scalars = [Type::I64, Type::I32, Type::I16, Type::I8].into_iter().filter(|&ty| !self.is_wide(ty));
        let types: SmallVec<[(Type, u64); 6]> =
            vectors.chain(scalars).filter_map(|ty| Some((ty, ty.fixed_size()?))).collect();
        let limit = if self.optimization == Optimization::Size { 4 } else { 8 };

        let (mut chunks, mut offset) = (SmallVec::new(), 0);
        while offset < bytes {
            let left = bytes - offset;
            let overlapping =
                types.iter().rfind(|&&(_, size)| size >= left).filter(|&&(_, size)| size <= bytes && !access.volatile);
            let &(ty, size) = overlapping.or_else(|| types.iter().find(|&&(_, size)| size <= left))?;
            chunks.push((offset.min(bytes - size), ty));
            offset += size;
            if chunks.len() > limit {
                return None;
            }
        }
        Some(chunks)
    }

    pub fn copy_memory(&mut self, access: Access, to: ValueId, from: ValueId, bytes: ValueId) {
        let Some(chunks) = self.chunks(access, bytes) else {
            let bytes = self.resize(CastOp::ZExt, bytes, self.word);
            self.call_runtime("memcpy", &[to, from, bytes], &[]);
            return;
        };
        // In pairs, which some machines load and store with one instruction.
        for pair in chunks.chunks(2) {
            let values: SmallVec<[ValueId; 2]> =
                pair.iter().map(|&(offset, ty)| self.load_at(access, from, offset, ty)).collect();
            pair.iter().zip(values).for_each(|(&(offset, _), value)| self.store_at(access, to, offset, value));
        }
    }

    pub fn set_memory(&mut self, access: Access, to: ValueId, byte: ValueId, bytes: ValueId) {
        let Some(chunks) = self.chunks(access, bytes) else {
            let (byte, bytes) = (self.cast(CastOp::ZExt, byte, Type::I32), self.resize(CastOp::ZExt, bytes, self.word));
            self.call_runtime("memset", &[to, byte, bytes], &[]);
            return;
        };
        for (offset, ty) in chunks {
            let filler = if ty.is_vector() {
                self.value(Op::Splat, &[byte], ty)
            } else {
                let number = self.cast(CastOp::ZExt, byte, ty);
                self.with(BinaryOp::Mul, number, u128::MAX / 255)
            };
            self.store_at(access, to, offset, filler);
        }
    }
}
