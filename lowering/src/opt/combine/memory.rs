//! Remembers what memory holds, so that loads reuse earlier loads and stores, and overwritten stores go.
//!
//! The knowledge flows along forward edges. A loop starts with none: hoisting brings its invariant loads out.

use std::ops::Range;

use index_vec::{IndexVec, index_vec};
use smallvec::{SmallVec, smallvec};

use super::Combiner;
use crate::Options;
use crate::ir::{
    Access, BlockId, CastOp, Cfg, Constant, DataPiece, Function, InstId, Linkage, Op, Type, ValueId, Values,
};
use crate::opt::alias::{Aliases, Footprint, Location};
use crate::opt::fold::constant_from_bytes;

/// How many locations are remembered, and across a join of how many edges.
const CONTENT_LIMIT: usize = 32;
const JOIN_LIMIT: usize = 8;

#[derive(Clone, Copy)]
struct Content {
    location: Location,
    value: ValueId,
    /// The store of this block that put the value there, while nothing can have read it.
    unread_store: Option<InstId>,
}

pub(super) struct Memory {
    aliases: Aliases,
    contents: Vec<Content>,
    /// Which of `saved` held at the end of each block.
    at_end: IndexVec<BlockId, Range<usize>>,
    saved: Vec<Content>,
    overwritten: Vec<InstId>,
}

impl Memory {
    pub fn new(function: &Function, cfg: &Cfg, options: &Options) -> Memory {
        let (aliases, at_end) = (Aliases::new(function, cfg, options), index_vec![0..0; function.blocks.len()]);
        let (contents, saved) = (Vec::with_capacity(CONTENT_LIMIT), Vec::with_capacity(2 * cfg.order.len()));
        Memory { aliases, contents, at_end, saved, overwritten: Vec::new() }
    }

    fn remember(&mut self, content: Content) {
        if self.contents.len() == CONTENT_LIMIT {
            self.contents.remove(0);
        }
        self.contents.push(content);
    }

    fn read(&mut self, footprint: &Footprint) {
        for content in self.contents.iter_mut().filter(|content| content.unread_store.is_some()) {
            if self.aliases.overlap(footprint, &Footprint::At(content.location)) {
                content.unread_store = None;
            }
        }
    }

    fn write(&mut self, footprint: &Footprint) {
        self.contents.retain(|content| !self.aliases.overlap(footprint, &Footprint::At(content.location)));
    }
}

impl Combiner<'_> {
    /// Starts a block with what all its predecessors know. Different values meet in a new parameter.
    pub(super) fn enter_memory(&mut self, incoming: &[(BlockId, u32)]) {
        let (Some(memory), Some((&(first, _), others))) = (&mut self.memory, incoming.split_first()) else { return };
        if incoming.len() > JOIN_LIMIT {
            return;
        }
        let at_end = |block: BlockId| &memory.saved[memory.at_end[block].clone()];
        if others.is_empty() {
            return memory
                .contents
                .extend(at_end(first).iter().map(|&content| Content { unread_store: None, ..content }));
        }
        'contents: for mut content in at_end(first).iter().copied() {
            let (mut values, ty): (Values, _) = (smallvec![content.value], self.function.ty(content.value));
            for &(from, _) in others {
                let is_same =
                    |other: &&Content| other.location.is_same(&content.location) && self.function.ty(other.value) == ty;
                let Some(other) = at_end(from).iter().find(is_same) else { continue 'contents };
                content.location = content.location.merged(&other.location);
                values.push(other.value);
            }
            if values.iter().any(|&value| value != content.value) {
                content.value = self.function.add_param(self.block, ty);
                for (&(from, edge), value) in incoming.iter().zip(values) {
                    self.function.blocks[from].terminator.edges_mut()[edge as usize].args.push(value);
                }
            }
            memory.contents.push(Content { unread_store: None, ..content });
        }
    }

    pub(super) fn leave_memory(&mut self) {
        let Some(memory) = &mut self.memory else { return };
        memory.at_end[self.block] = memory.saved.len()..memory.saved.len() + memory.contents.len();
        memory.saved.append(&mut memory.contents);
        if !memory.overwritten.is_empty() {
            memory.overwritten.sort_unstable();
            self.function.blocks[self.block].insts.retain(|inst| memory.overwritten.binary_search(inst).is_err());
            memory
                .overwritten
                .drain(..)
                .for_each(|store| self.function.disown_memory(self.function.insts[store].args[0]));
        }
    }

    /// Places an instruction that is not pure, or returns the values that stand for its results.
    pub(super) fn process_effect(&mut self, id: InstId) -> Option<Values> {
        self.bound_alignment(id);
        let inst = &self.function.insts[id];
        let simpler = match (&inst.op, &inst.args[..]) {
            _ if self.memory.is_none() => None,
            (&Op::Load(access), &[address]) if !access.volatile => {
                return self.load(id, access, address).map(|value| smallvec![value]);
            }
            (&Op::Store(access), &[address, value]) if !access.volatile => {
                return self.store(id, access, address, value);
            }
            (&Op::MemCopy(access) | &Op::MemSet(access), &[to, source, bytes]) if !access.volatile => {
                self.small_block_operation(access, to, source, bytes)
            }
            _ => None,
        };
        if simpler.is_none() {
            if let Some(memory) = &mut self.memory {
                let (reads, writes) = memory.aliases.footprints(self.function, &self.function.insts[id]);
                // A callee may never return, and a volatile access may be watched.
                memory.read(if reads == Footprint::Nothing { &reads } else { &Footprint::Everything });
                memory.write(&writes);
            }
            self.place(id);
        }
        simpler
    }

    /// A pointer to a packed member can claim an alignment that its offset in a symbol belies.
    fn bound_alignment(&mut self, id: InstId) {
        let address = self.function.insts[id].args.first().and_then(|&address| self.function.as_constant(address));
        if let Some(&Constant::Address(_, offset)) = address
            && let Op::Load(access) | Op::Store(access) = &mut self.function.insts[id].op
        {
            *access = access.at_offset(offset.cast_unsigned());
        }
    }

    /// Whether an access through the pointer has already succeeded.
    pub(super) fn was_dereferenced(&self, pointer: ValueId) -> bool {
        let is_through =
            |content: &Content| content.location.is_based_on(pointer) && (0..4096).contains(&content.location.offset);
        self.memory.as_ref().is_some_and(|memory| memory.contents.iter().any(is_through))
            && !self.context.is_gpu()
            && !self.context.options.code.keeps_null_checks
    }

    /// A copy or fill of one register's worth as a store.
    fn small_block_operation(
        &mut self,
        access: Access,
        to: ValueId,
        source: ValueId,
        bytes: ValueId,
    ) -> Option<Values> {
        let bytes = self.function.as_bits(bytes).filter(|&bytes| matches!(bytes, 0 | 1 | 2 | 4 | 8))?;
        if bytes != 0 && to != source {
            let (ty, access) = (Type::int(8 * bytes as u32), Access::aligned(access.align));
            let value = match self.ty(source) {
                Type::I8 => self.function.bits(ty, u128::MAX / 255 * self.function.as_bits(source)?),
                _ => self.value(Op::Load(access), &[source], ty),
            };
            let store = self.function.create_inst(Op::Store(access), &[to, value], &[]);
            self.store(store, access, to, value);
        }
        Some(Values::new())
    }

    fn load(&mut self, id: InstId, access: Access, address: ValueId) -> Option<ValueId> {
        let result = self.function.insts[id].result();
        let ty = self.ty(result);
        if let Some(constant) = self.read_only_value(address, ty) {
            return Some(constant);
        }
        let memory = self.memory.as_mut()?;
        let location = memory.aliases.location(self.function, address, ty, access);
        let is_convertible =
            |from: Type| from == ty || ![from, ty].iter().any(|ty| ty.lane().is_pointer() || *ty == Type::F80);
        let is_known =
            |content: &&Content| content.location.is_same(&location) && is_convertible(self.function.ty(content.value));
        if let Some(&Content { value, .. }) = memory.contents.iter().rfind(is_known) {
            if let Some(count) = self.use_counts.get_mut(value) {
                *count += 1;
            }
            return Some(self.cast(CastOp::Bitcast, value, ty));
        }
        memory.read(&Footprint::At(location));
        memory.remember(Content { location, value: result, unread_store: None });
        self.place(id);
        None
    }

    fn store(&mut self, id: InstId, access: Access, address: ValueId, mut value: ValueId) -> Option<Values> {
        if self.function.is_undefined(value) {
            return Some(Values::new());
        }
        if let Some(source) = self
            .function
            .cast_operand(CastOp::Bitcast, value)
            .filter(|&source| self.ty(source) != Type::F80 && !self.ty(source).lane().is_pointer())
        {
            value = source;
            self.function.insts[id].args[1] = source;
        }
        let memory = self.memory.as_mut()?;
        let location = memory.aliases.location(self.function, address, self.function.ty(value), access);
        for content in memory.contents.iter().filter(|content| content.location.is_same(&location)) {
            // A store of another type may have reused the memory since, which a typed content does not notice.
            if content.value == value && content.location == location && access.effective_type.is_none() {
                return Some(Values::new());
            }
            memory.overwritten.extend(content.unread_store.filter(|_| self.function.ty(value) != Type::F80));
        }
        memory.write(&Footprint::At(location));
        memory.remember(Content { location, value, unread_store: Some(id) });
        self.place(id);
        None
    }

    /// The value at an address within a constant object whose definition cannot be replaced.
    fn read_only_value(&mut self, address: ValueId, ty: Type) -> Option<ValueId> {
        let &Constant::Address(symbol, offset) = self.function.as_constant(address)? else { return None };
        let (start, size) = (u64::try_from(offset).ok()?, ty.fixed_size()?);
        let data = self
            .context
            .unit
            .filter(|_| symbol.binds_locally && symbol.linkage != Linkage::Weak)?
            .read_only_data(symbol)?;
        if start + size > data.size {
            return None;
        }
        let target = &self.context.options.target;
        let mut bytes: SmallVec<[u8; 32]> = smallvec![0; size as usize];
        let first = data.pieces.partition_point(|piece| piece.0 <= start).saturating_sub(1);
        for (at, piece) in data.pieces[first..].iter().take_while(|piece| piece.0 < start + size) {
            match piece {
                DataPiece::Bytes(source) => {
                    let overlap = start.max(*at)..(start + size).min(at + source.len() as u64);
                    overlap.for_each(|position| bytes[(position - start) as usize] = source[(position - at) as usize]);
                }
                _ if at + u64::from(target.pointer_size()) <= start => {}
                &DataPiece::Address(symbol, offset)
                    if *at == start && ty.lane().is_pointer() && (offset == 0 || symbol.binds_locally) =>
                {
                    return Some(self.function.constant(ty, Constant::Address(symbol, offset)));
                }
                _ => return None,
            }
        }
        constant_from_bytes(self.function, target, ty, &bytes)
    }

    /// One load in place of neighbouring ones that memory still matches, given the source of each byte from the lowest.
    /// Also returns whether its bytes are in the opposite order.
    pub(super) fn load_bytes_together(&mut self, bytes: &[(ValueId, u32)]) -> Option<(ValueId, bool)> {
        let (memory, big_endian) = (self.memory.as_ref()?, self.context.options.target.big_endian);
        let position = |&(value, index): &(ValueId, u32)| {
            let load = self.function.defining_inst(value).filter(|inst| matches!(inst.op, Op::Load(_)))?;
            let content = memory.contents.iter().find(|content| content.value == value)?;
            let Footprint::At(location) = memory.aliases.footprints(self.function, load).0 else { return None };
            let index = if big_endian { self.ty(value).lane().bytes() - 1 - index } else { index };
            location.is_same(&content.location).then_some((location, location.offset + i64::from(index), load.args[0]))
        };
        let positions = bytes.iter().map(position).collect::<Option<SmallVec<[_; 8]>>>()?;
        let &(base, lowest, address) = positions.iter().min_by_key(|position| position.1)?;
        let offsets = || positions.iter().map(|position| position.1 - lowest);
        let is_ascending = offsets().eq(0..bytes.len() as i64);
        let is_run = is_ascending || offsets().rev().eq(0..bytes.len() as i64);
        // A GPU cannot load from a misaligned address.
        if !is_run
            || lowest != base.offset
            || !positions.iter().all(|position| position.0.has_base_of(&base))
            || self.context.is_gpu()
        {
            return None;
        }
        Some((
            self.value(Op::Load(Access::aligned(1)), &[address], Type::int(8 * bytes.len() as u32)),
            is_ascending == big_endian,
        ))
    }
}
