//! Moves stack slots into SSA values, one for each member or element that is accessed.
//!
//! A slot is cut into pieces at both ends of every access, except within a vector, which stays whole and has its lanes
//! inserted and extracted. An access that spans several pieces goes through an integer.

use index_vec::IndexVec;
use smallvec::SmallVec;

use super::assignments::Assignments;
use super::slots::{Shape, Shapes, SlotUses, extent, split_block_operations};
use super::variables::{Variable, Variables};
use crate::ir::{
    BinaryOp, CastOp, Cfg, Cursor, Function, Op, Origin, Piece, Replacements, Scalar, Slot, SlotId, Type, ValueId,
};
use crate::target::Target;

type Pieces = SmallVec<[(Shape, Variable); 1]>;

/// What becomes of the slots that a debugger shows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NamedSlots {
    Promoted,
    /// They are still written, but not read.
    Mirrored,
    Kept,
}

#[derive(Clone, Copy, Default)]
pub struct Promotion {
    pub has_promoted: bool,
    /// Some slots are still used, and might follow once more is known.
    pub has_leftovers: bool,
}

pub fn promote_slots(function: &mut Function, cfg: &Cfg, target: &Target, named: NamedSlots) -> Promotion {
    let may_leave = |slot: &Slot| !slot.is_named || named != NamedSlots::Kept;
    let mut uses = SlotUses::new(function, cfg, may_leave);
    if !uses.block_operations.is_empty() && split_block_operations(function, cfg, &mut uses) {
        uses = SlotUses::new(function, cfg, may_leave);
    }
    for operation in std::mem::take(&mut uses.block_operations) {
        function.insts[operation].args.iter().for_each(|&address| uses.escape(address));
    }

    let mut variables = Variables::default();
    let mut declare = |shapes: &Option<Shapes>| {
        let pieces = cut(shapes.as_ref()?, target)?;
        Some(pieces.into_iter().map(|shape| (shape, variables.declare(shape.ty))).collect())
    };
    let pieces: IndexVec<SlotId, Pieces> =
        uses.shapes.iter().map(|shapes| declare(shapes).unwrap_or_default()).collect();
    let stays = |(shapes, pieces): (&Option<Shapes>, &Pieces)| {
        pieces.is_empty() && shapes.as_ref().is_none_or(|shapes| !shapes.is_empty())
    };
    let has_leftovers = uses.shapes.iter().zip(&pieces).any(stays);
    if pieces.iter().all(Pieces::is_empty) {
        return Promotion { has_promoted: false, has_leftovers };
    }

    let mut replacements = Replacements::default();
    let mut assignments = if named == NamedSlots::Promoted { watch(function, &pieces) } else { Assignments::default() };
    let mut waiting = Vec::new();
    for &block in &cfg.order {
        waiting.append(&mut function.blocks[block].insts);
        for id in waiting.drain(..) {
            let inst = &function.insts[id];
            let place = matches!(inst.op, Op::Load(_) | Op::Store(_)).then(|| uses.place(inst.args[0])).flatten();
            let Some(place) = place.filter(|place| !pieces[place.slot].is_empty()) else {
                function.blocks[block].insts.push(id);
                continue;
            };
            let (is_store, value) = inst.args.get(1).map_or_else(|| (false, inst.result()), |&stored| (true, stored));
            let shape = Shape { offset: place.offset, ty: function.ty(value) };
            let pieces = &pieces[place.slot];
            let pieces = &pieces[pieces.partition_point(|piece| piece.0.end() <= shape.offset)
                ..pieces.partition_point(|piece| piece.0.offset < shape.end())];
            function.origin = inst.origin;
            if is_store && named == NamedSlots::Mirrored && function.slots[place.slot].is_named {
                function.blocks[block].insts.push(id);
            }
            let (variables, assignments) = (&mut variables, &mut assignments);
            let mut access =
                PieceAccess { cursor: function.at(block), variables, assignments, big_endian: target.big_endian };
            match *pieces {
                _ if is_store => access.write(pieces, shape, value),
                [(piece, variable)] if piece == shape => access.variables.read_into(block, variable, value),
                _ => replacements.set(value, access.read(pieces, shape)),
            }
        }
    }
    function.origin = Origin::NONE;
    variables.resolve(function, cfg, replacements, assignments);
    Promotion { has_promoted: true, has_leftovers }
}

/// Has the trace follow the pieces of each variable that leaves memory.
fn watch(function: &mut Function, pieces: &IndexVec<SlotId, Pieces>) -> Assignments {
    let mut assignments = Assignments::default();
    let Some(trace) = &mut function.trace else { return assignments };
    for (slot, home) in trace.homes.extract_if(.., |home| !pieces[home.0].is_empty()) {
        for &(shape, variable) in &pieces[slot] {
            let piece = Piece { offset: home.offset + shape.offset, size: size(shape), ..home };
            assignments.watch(variable, trace.keys.push(Some(piece)));
        }
    }
    assignments
}

fn size(shape: Shape) -> u64 {
    extent(shape.ty.size())
}

fn is_divisible(ty: Type) -> bool {
    ty.is_scalar() && ty != Type::F80
}

/// The pieces of a slot in order of offset, unless its accesses overlap in a way that needs memory.
fn cut(shapes: &[Shape], target: &Target) -> Option<Shapes> {
    if shapes.len() <= 1 {
        return Some(Shapes::from_slice(shapes));
    }
    let mut wholes: Vec<Shape> = shapes.iter().copied().filter(|shape| !is_divisible(shape.ty)).collect();
    wholes.sort_by_key(|shape| (shape.offset, u64::MAX - shape.end()));
    wholes.dedup_by(|later, earlier| later.end() <= earlier.end());
    let overlap = |a: Shape, b: Shape| a.offset < b.end() && b.offset < a.end();
    if !wholes.iter().all(|&whole| shapes.iter().all(|&shape| !overlap(whole, shape) || is_accessible(whole, shape))) {
        return None;
    }

    let scalars: Vec<Shape> =
        shapes.iter().copied().filter(|&shape| !wholes.iter().any(|&whole| overlap(whole, shape))).collect();
    let mut bounds: Vec<u64> = scalars.iter().flat_map(|shape| [shape.offset, shape.end()]).collect();
    bounds.sort_unstable();
    bounds.dedup();
    let mut pieces = wholes;
    for (mut offset, end) in bounds.iter().copied().zip(bounds.iter().copied().skip(1)) {
        let exact = scalars.iter().filter(|shape| shape.offset == offset && shape.end() == end);
        if let Some(&shape) = exact.min_by_key(|shape| shape.ty.lane().is_int()) {
            pieces.push(shape);
            continue;
        }
        while offset < end && scalars.iter().any(|shape| shape.offset <= offset && offset < shape.end()) {
            let bytes = (1 << (end - offset).ilog2()).min(u64::from(target.pointer_size()));
            pieces.push(Shape { offset, ty: Type::int(8 * bytes as u32) });
            offset += bytes;
        }
    }
    pieces.sort_by_key(|piece| piece.offset);
    Some(pieces.into())
}

/// Whether `part` is all of `whole`, or one of the equal parts that a fixed vector divides into.
fn is_accessible(whole: Shape, part: Shape) -> bool {
    let is_plain = |ty: Type| !matches!(ty.lane(), Scalar::F80 | Scalar::Bool);
    if part.offset < whole.offset || part.end() > whole.end() || !is_plain(whole.ty) || !is_plain(part.ty) {
        return part == whole;
    }
    let divides = size(whole).is_multiple_of(size(part)) && (part.offset - whole.offset).is_multiple_of(size(part));
    size(part) == size(whole) || divides && part.ty.lane().bits() <= 64
}

/// Reads or writes the pieces that one access touches.
struct PieceAccess<'a> {
    cursor: Cursor<'a>,
    variables: &'a mut Variables,
    assignments: &'a mut Assignments,
    big_endian: bool,
}

impl PieceAccess<'_> {
    fn bitcast(&mut self, value: ValueId, ty: Type) -> ValueId {
        self.cursor.cast(CastOp::Bitcast, value, ty)
    }

    fn current(&mut self, variable: Variable) -> ValueId {
        self.variables.read(self.cursor.function, self.cursor.block, variable)
    }

    /// A vector piece as lanes of the access's type, and the first of them that it touches.
    fn lanes(&mut self, (piece, variable): (Shape, Variable), shape: Shape) -> (ValueId, u16) {
        let lane = if shape.ty.lane().is_pointer() { shape.ty.as_int().lane() } else { shape.ty.lane() };
        let (whole, bytes) = (self.current(variable), u64::from(lane.bytes()));
        (
            self.bitcast(whole, Type::Vector(lane, (size(piece) / bytes) as u16)),
            ((shape.offset - piece.offset) / bytes) as u16,
        )
    }

    /// How far a piece is from the low end of the integer that spans it, as a shift count.
    fn position(&mut self, piece: Shape, shape: Shape) -> ValueId {
        let bytes = if self.big_endian { shape.end() - piece.end() } else { piece.offset - shape.offset };
        self.cursor.int(shape.ty.as_int(), 8 * bytes)
    }

    fn shuffle(&mut self, a: ValueId, b: Option<ValueId>, mask: impl Iterator<Item = Option<u16>>) -> ValueId {
        let (mask, ty): (std::sync::Arc<[_]>, _) = (mask.collect(), self.cursor.ty(a));
        let (b, result) = (b.unwrap_or_else(|| self.cursor.undefined(ty)), Type::Vector(ty.lane(), mask.len() as u16));
        self.cursor.value(Op::Shuffle(mask), &[a, b], result)
    }

    fn read(&mut self, pieces: &[(Shape, Variable)], shape: Shape) -> ValueId {
        let value = match *pieces {
            [(piece, variable)] if size(piece) == size(shape) => self.current(variable),
            [vector] => match (self.lanes(vector, shape), shape.ty) {
                ((lanes, first), Type::Vector(_, count)) => self.shuffle(lanes, None, (first..first + count).map(Some)),
                ((lanes, lane), _) => {
                    self.cursor.value(Op::Extract(lane), &[lanes], self.cursor.ty(lanes).lane().into())
                }
            },
            _ => pieces.iter().fold(self.cursor.int(shape.ty.as_int(), 0), |whole, &(piece, variable)| {
                let (part, position) = (self.current(variable), self.position(piece, shape));
                let part = self.bitcast(part, piece.ty.as_int());
                let part = self.cursor.cast(CastOp::ZExt, part, shape.ty.as_int());
                let part = self.cursor.binary(BinaryOp::Shl, part, position);
                self.cursor.binary(BinaryOp::Or, whole, part)
            }),
        };
        self.bitcast(value, shape.ty)
    }

    fn write(&mut self, pieces: &[(Shape, Variable)], shape: Shape, value: ValueId) {
        for &(piece, variable) in pieces {
            let part = if size(piece) == size(shape) {
                value
            } else if size(piece) > size(shape) {
                let (lanes, first) = self.lanes((piece, variable), shape);
                self.replace_lanes(lanes, first, value)
            } else {
                let (whole, position) = (self.bitcast(value, shape.ty.as_int()), self.position(piece, shape));
                let part = self.cursor.binary(BinaryOp::LShr, whole, position);
                self.cursor.cast(CastOp::Trunc, part, piece.ty.as_int())
            };
            let part = self.bitcast(part, piece.ty);
            let block = self.cursor.block;
            self.variables.write(block, variable, part);
            if let Some(key) = self.assignments.key(variable) {
                self.assignments.write(block, self.cursor.blocks[block].insts.len(), key, part);
            }
        }
    }

    fn replace_lanes(&mut self, vector: ValueId, first: u16, value: ValueId) -> ValueId {
        let ty = self.cursor.ty(vector);
        let Type::Vector(_, count) = self.cursor.ty(value) else {
            let scalar = self.bitcast(value, ty.lane().into());
            return self.cursor.value(Op::Insert(first), &[vector, scalar], ty);
        };
        let total = ty.lane_count() as u16;
        if total == 2 * count {
            let kept = self.shuffle(vector, None, (count - first..total - first).map(Some));
            let (low, high) = if first == 0 { (value, kept) } else { (kept, value) };
            return self.shuffle(low, Some(high), (0..total).map(Some));
        }
        let padded = self.shuffle(value, None, (0..total).map(|lane| (lane < count).then_some(lane)));
        let source = |lane: u16| Some(if (first..first + count).contains(&lane) { total + lane - first } else { lane });
        self.shuffle(vector, Some(padded), (0..total).map(source))
    }
}
