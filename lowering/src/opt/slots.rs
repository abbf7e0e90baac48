//! Finds the stack slots that are only ever accessed at known offsets, and splits their copies into loads and stores.

use index_vec::{IndexVec, index_vec};
use smallvec::SmallVec;

use crate::ir::{
    Access, BinaryOp, Cfg, Constant, Cursor, Function, Inst, InstId, Op, Origin, Scalar, Size, Slot, SlotId, Type,
    ValueId,
};

/// The most loads or stores that one copy may become, and the most of them that no other access asks for.
const TILE_LIMIT: usize = 64;
const FILLER_LIMIT: usize = 16;
/// The most ways in which one slot may be accessed.
const SHAPE_LIMIT: usize = 256;

/// A place in a slot. In a scalable slot, offsets and sizes are bytes for each 128 bits of the vector length.
#[derive(Clone, Copy)]
pub struct Place {
    pub slot: SlotId,
    pub offset: u64,
}

/// A load or store within a slot.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Shape {
    pub offset: u64,
    pub ty: Type,
}

pub type Shapes = SmallVec<[Shape; 1]>;

pub fn extent(size: Size) -> u64 {
    let (Size::Fixed(bytes) | Size::Scalable(bytes)) = size;
    bytes
}

impl Shape {
    pub fn end(self) -> u64 {
        self.offset + extent(self.ty.size())
    }
}

pub struct SlotUses {
    places: IndexVec<ValueId, Option<Place>>,
    /// Each way in which a slot is loaded or stored; `None` if it has to stay in memory.
    pub shapes: IndexVec<SlotId, Option<Shapes>>,
    /// The copies and fills that touch a slot.
    pub block_operations: Vec<InstId>,
}

impl SlotUses {
    /// Only the slots that `may_leave` memory are considered.
    pub fn new(function: &Function, cfg: &Cfg, may_leave: impl Fn(&Slot) -> bool) -> SlotUses {
        let mut places = index_vec![None; function.values.len()];
        for (value, constant) in function.constants() {
            if let &Constant::Slot(slot) = constant {
                places[value] = Some(Place { slot, offset: 0 });
            }
        }
        let mut uses = SlotUses {
            places,
            shapes: function.slots.iter().map(|slot| may_leave(slot).then(Shapes::new)).collect(),
            block_operations: Vec::new(),
        };
        for block in cfg.order.iter().map(|&block| &function.blocks[block]) {
            block.insts.iter().for_each(|&inst| uses.visit(function, inst));
            block.terminator.for_each_use(|value| uses.escape(value));
        }
        uses
    }

    /// Where an address points, if that is in a slot which can leave memory.
    pub fn place(&self, address: ValueId) -> Option<Place> {
        self.places.get(address).copied().flatten().filter(|place| self.shapes[place.slot].is_some())
    }

    pub fn escape(&mut self, value: ValueId) {
        if let Some(place) = self.places[value] {
            self.shapes[place.slot] = None;
        }
    }

    fn visit(&mut self, function: &Function, id: InstId) {
        let inst = &function.insts[id];
        if inst.args.iter().all(|&arg| self.places[arg].is_none()) {
            return;
        }
        match (&inst.op, &inst.args[..]) {
            (Op::PtrAdd, &[base, offset]) => {
                match self.place(base).and_then(|place| advance(function, place, offset)) {
                    Some(place) => self.places[inst.result()] = Some(place),
                    None => self.escape(base),
                }
            }
            (Op::Load(access), &[address]) if !access.volatile => {
                self.access(function, address, function.ty(inst.result()))
            }
            (Op::Store(access), &[address, value]) if !access.volatile => {
                self.escape(value);
                self.access(function, address, function.ty(value));
            }
            (Op::MemCopy(access) | Op::MemSet(access), &[to, source, bytes]) if !access.volatile => {
                let is_constant_fill = matches!(inst.op, Op::MemCopy(_)) || function.as_bits(source).is_some();
                let bytes =
                    function.as_bits(bytes).and_then(|bytes| u64::try_from(bytes).ok()).filter(|_| is_constant_fill);
                for address in [to, source] {
                    if !bytes.is_some_and(|bytes| self.fits(function, address, Size::Fixed(bytes))) {
                        self.escape(address);
                    }
                }
                self.block_operations.push(id);
            }
            _ => inst.args.iter().for_each(|&arg| self.escape(arg)),
        }
    }

    fn fits(&self, function: &Function, address: ValueId, size: Size) -> bool {
        self.place(address).is_some_and(|place| match (size, function.slots[place.slot].size) {
            (Size::Fixed(bytes), Size::Fixed(room)) | (Size::Scalable(bytes), Size::Scalable(room)) => {
                bytes <= room - place.offset
            }
            _ => false,
        })
    }

    fn access(&mut self, function: &Function, address: ValueId, ty: Type) {
        match self.place(address).filter(|_| self.fits(function, address, ty.size())) {
            Some(place) => _ = self.add_shape(place.slot, Shape { offset: place.offset, ty }),
            None => self.escape(address),
        }
    }

    /// Whether the shape is new.
    fn add_shape(&mut self, slot: SlotId, shape: Shape) -> bool {
        let Some(shapes) = self.shapes[slot].as_mut().filter(|shapes| !shapes.contains(&shape)) else { return false };
        shapes.push(shape);
        if shapes.len() > SHAPE_LIMIT {
            self.shapes[slot] = None;
        }
        true
    }

    /// The shapes within `bytes` of an address, with offsets from there.
    fn shapes_at(&self, address: ValueId, bytes: u64) -> Vec<Shape> {
        let Some(Place { slot, offset }) = self.place(address) else { return Vec::new() };
        let within =
            self.shapes[slot].iter().flatten().filter(|shape| shape.offset >= offset && shape.end() <= offset + bytes);
        within.map(|shape| Shape { offset: shape.offset - offset, ..*shape }).collect()
    }

    /// Lets each side of a copy know how the other is accessed, and returns whether that was news.
    fn share_shapes(&mut self, function: &Function, copy: &Inst) -> bool {
        let (Op::MemCopy(_), Some(bytes)) = (&copy.op, function.as_bits(copy.args[2])) else { return false };
        let mut is_news = false;
        for (from, to) in [(copy.args[0], copy.args[1]), (copy.args[1], copy.args[0])] {
            let Some(place) = self.place(to) else { continue };
            for shape in self.shapes_at(from, bytes as u64) {
                is_news |= self.add_shape(place.slot, Shape { offset: place.offset + shape.offset, ..shape });
            }
        }
        is_news
    }

    /// Accesses that cover a copy or fill without overlap, as far as possible those that the slots already have.
    fn tiles(&self, function: &Function, inst: &Inst) -> Option<Vec<Shape>> {
        let place = self.place(inst.args[0]).or(self.place(inst.args[1]))?;
        let (bytes, word) =
            (function.as_bits(inst.args[2])? as u64, u64::from(function.ty(inst.args[0]).lane().bytes()));
        let mut shapes = [0, 1].map(|side| self.shapes_at(inst.args[side], bytes)).concat();
        // An x87 load and store would drop the padding, which another member of a union may use.
        if shapes.iter().any(|shape| shape.ty == Type::F80) {
            return None;
        }
        // Vectors stay whole; among scalars the smallest wins, since a larger one is usually the ABI's view of several.
        let rank = |shape: &Shape| if shape.ty.is_vector() { (0, u64::MAX - shape.end()) } else { (1, shape.end()) };
        let starts: Vec<u64> = shapes.iter().map(|shape| shape.offset).collect();
        shapes.retain(|shape| {
            shape.ty.is_vector() || !starts.iter().any(|&start| shape.offset < start && start < shape.end())
        });
        shapes.sort_by_key(|shape| (shape.offset, rank(shape), shape.ty.lane().is_int()));

        let (mut tiles, mut offset, mut fillers) = (Vec::new(), 0, 0);
        let mut shapes = shapes.into_iter().peekable();
        while offset < bytes {
            while shapes.next_if(|shape| shape.offset < offset).is_some() {}
            let next = shapes.peek().map_or(bytes, |shape| shape.offset);
            let tile = shapes.next_if(|_| next == offset).unwrap_or_else(|| {
                fillers += 1;
                let size =
                    word.min(1 << (next - offset).ilog2()).min(1 << (place.offset + offset).trailing_zeros().min(3));
                Shape { offset, ty: Type::int(8 * size as u32) }
            });
            offset = tile.end();
            tiles.push(tile);
            if tiles.len() > TILE_LIMIT || fillers > FILLER_LIMIT {
                return None;
            }
        }
        Some(tiles)
    }
}

/// The place at a constant distance, which for a scalable slot is a multiple of the vector length.
fn advance(function: &Function, place: Place, distance: ValueId) -> Option<Place> {
    let size = function.slots[place.slot].size;
    let scaled = |op| {
        function
            .with_constant(op, distance)
            .filter(|&(scale, _)| function.defining_inst(scale).is_some_and(|inst| inst.op == Op::VectorScale))
    };
    let distance = match size {
        Size::Fixed(_) => function.as_signed(distance)?,
        Size::Scalable(_) => match scaled(BinaryOp::Mul) {
            Some((_, factor)) => factor as i128,
            None => 1 << scaled(BinaryOp::Shl)?.1.min(64),
        },
    };
    let offset = u64::try_from(i128::from(place.offset) + distance).ok().filter(|&offset| offset <= extent(size))?;
    Some(Place { offset, ..place })
}

/// Replaces the copies and fills that are all that keeps a slot in memory. Returns whether there were any.
pub fn split_block_operations(function: &mut Function, cfg: &Cfg, uses: &mut SlotUses) -> bool {
    let is_in_slot = |&id: &InstId| function.insts[id].args.iter().any(|&address| uses.place(address).is_some());
    if !uses.block_operations.iter().any(is_in_slot) {
        return false;
    }
    let mut operations = uses.block_operations.clone();
    for _ in 0..6 {
        if operations.iter().filter(|&&copy| uses.share_shapes(function, &function.insts[copy])).count() == 0 {
            break;
        }
        operations.reverse();
    }
    for &operation in &operations {
        let inst = &function.insts[operation];
        if uses.tiles(function, inst).is_none() {
            inst.args.iter().for_each(|&address| uses.escape(address));
        }
    }

    let mut has_split = false;
    for &block in &cfg.order {
        let is_block_operation = |&id: &InstId| matches!(function.insts[id].op, Op::MemCopy(_) | Op::MemSet(_));
        if !function.blocks[block].insts.iter().any(is_block_operation) {
            continue;
        }
        for id in function.take_insts(block) {
            let inst = &function.insts[id];
            let (Op::MemCopy(access) | Op::MemSet(access)) = inst.op else {
                function.blocks[block].insts.push(id);
                continue;
            };
            let (to, source) = (inst.args[0], inst.args[1]);
            let Some(tiles) = uses.tiles(function, inst) else {
                function.blocks[block].insts.push(id);
                continue;
            };
            function.origin = inst.origin;
            tiles.into_iter().for_each(|tile| transfer(&mut function.at(block), access, to, source, tile));
            function.origin = Origin::NONE;
            has_split = true;
        }
    }
    has_split
}

/// Copies one tile from the address `source`, or fills it with the byte `source`.
fn transfer(cursor: &mut Cursor, access: Access, to: ValueId, source: ValueId, tile: Shape) {
    let access = Access { effective_type: None, ..access.at_offset(tile.offset) };
    let pointer = cursor.ty(to);
    let offset = cursor.int(pointer.as_int(), tile.offset);
    let address = |cursor: &mut Cursor, base| {
        if tile.offset == 0 { base } else { cursor.value(Op::PtrAdd, &[base, offset], pointer) }
    };
    let value = if cursor.ty(source).lane() == Scalar::I8 {
        let byte = cursor.as_bits(source).expect("only constant fills are split");
        cursor.bits(tile.ty, u128::MAX / 255 * byte)
    } else {
        let from = address(cursor, source);
        cursor.value(Op::Load(access), &[from], tile.ty)
    };
    let to = address(cursor, to);
    cursor.inst(Op::Store(access), &[to, value], &[]);
}
