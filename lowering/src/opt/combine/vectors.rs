//! Rules for moving lanes.
//!
//! Two shuffles merge only when one of them just takes or joins halves: a programmer who wrote two cheap shuffles must
//! not get one that the target has to build lane by lane.

use std::sync::Arc;

use super::Combiner;
use crate::ir::{CastOp, Op, ShuffleLane, Type, ValueId};
use crate::opt::fold::{lane_value, trace_lane};

impl Combiner<'_> {
    pub(super) fn combine_lanes(&mut self, op: &Op, args: &[ValueId], ty: Type) -> Option<ValueId> {
        match *op {
            Op::Extract(index) => self.combine_extract(args[0], index, ty),
            Op::Insert(index) if ty.is_vector() => self.combine_insert(args[0], index, args[1]),
            Op::Build => self.combine_build(args, ty),
            Op::Shuffle(ref mask) => self.combine_shuffle(mask, args[0], args[1], ty),
            _ => None,
        }
    }

    fn combine_extract(&mut self, vector: ValueId, index: u16, ty: Type) -> Option<ValueId> {
        let (source, lane) = trace_lane(self.function, vector, index);
        // A lane of a half is easier to reach than the same lane of a register twice as long.
        let is_closer = self.ty(source).fixed_size() <= self.ty(vector).fixed_size();
        if source != vector && is_closer {
            return Some(self.value(Op::Extract(lane), &[source], ty));
        }
        let source = self.function.cast_operand(CastOp::Bitcast, vector)?;
        if self.ty(source).lane_count() != self.ty(vector).lane_count() || !self.ty(vector).is_vector() {
            return None;
        }
        let scalar = if self.ty(source).is_scalar() { source } else { lane_value(self.function, source, index)? };
        (!self.ty(scalar).lane().is_pointer()).then(|| self.cast(CastOp::Bitcast, scalar, ty))
    }

    /// The insertion that completes a vector builds it from its scalars.
    fn combine_insert(&mut self, vector: ValueId, index: u16, scalar: ValueId) -> Option<ValueId> {
        let ty = self.ty(vector);
        let mut lanes = vec![None; ty.lane_count() as usize];
        lanes[usize::from(index)] = Some(scalar);
        let mut source = vector;
        for _ in 1..lanes.len() {
            let inst = self.function.defining_inst(source)?;
            let Op::Insert(lane) = inst.op else { return None };
            lanes[usize::from(lane)].get_or_insert(inst.args[1]);
            source = inst.args[0];
        }
        let lanes = lanes.into_iter().collect::<Option<Vec<_>>>()?;
        Some(self.value(Op::Build, &lanes, ty))
    }

    fn combine_build(&mut self, lanes: &[ValueId], ty: Type) -> Option<ValueId> {
        let extracted =
            |&lane: &ValueId| match self.function.defining_inst(lane).map(|inst| (&inst.op, inst.args.first())) {
                Some((&Op::Extract(index), Some(&vector))) if self.ty(vector).is_vector() => Some((vector, index)),
                _ => None,
            };
        let sources = lanes.iter().map(extracted).collect::<Option<Vec<_>>>();
        if let Some(&(vector, _)) = sources.as_ref().and_then(|sources| sources.first())
            && self.ty(vector) == ty
            && sources.iter().flatten().zip(0..).all(|(&source, index)| source == (vector, index))
        {
            return Some(vector);
        }
        if lanes.len() > 1 && lanes.iter().all(|&lane| lane == lanes[0]) {
            return Some(self.value(Op::Splat, &lanes[..1], ty));
        }
        let sources = sources?;
        let a = sources[0].0;
        let b = sources.iter().map(|source| source.0).find(|&vector| vector != a).unwrap_or(a);
        if self.ty(a) != ty || self.ty(b) != ty || sources.iter().any(|source| source.0 != a && source.0 != b) {
            return None;
        }
        let mask =
            sources.iter().map(|&(vector, lane)| Some(if vector == a { lane } else { lane + lanes.len() as u16 }));
        Some(self.value(Op::Shuffle(mask.collect()), &[a, b], ty))
    }

    fn combine_shuffle(&mut self, mask: &Arc<[ShuffleLane]>, a: ValueId, b: ValueId, ty: Type) -> Option<ValueId> {
        let source = self.ty(a);
        let count = source.lane_count() as u16;
        let is_defined = |&lane: &u16| !self.function.is_undefined(if lane < count { a } else { b });
        let mut lanes: Vec<ShuffleLane> = mask
            .iter()
            .map(|lane| lane.filter(is_defined).map(|lane| if a == b { lane % count } else { lane }))
            .collect();
        let first = *lanes.iter().flatten().next()?;
        let (a, mut b) = if first < count { (a, b) } else { (b, a) };
        if first >= count {
            lanes.iter_mut().flatten().for_each(|lane| *lane = (*lane + count) % (2 * count));
        }
        let reads_one = lanes.iter().flatten().all(|&lane| lane < count);
        let was_canonical = lanes[..] == mask[..] && (!reads_one || self.function.is_undefined(b));
        if reads_one {
            b = self.function.undefined(source);
        }
        if !was_canonical {
            return Some(self.value(Op::Shuffle(lanes.into()), &[a, b], ty));
        }

        let is_uniform = reads_one && self.function.defining_inst(a).is_some_and(|inst| inst.op == Op::Splat);
        if is_uniform || lanes.len() > 1 && lanes.iter().all(|&lane| lane == Some(first)) {
            let scalar = self.value(Op::Extract(first), &[a], ty.lane().into());
            return Some(self.value(Op::Splat, &[scalar], ty));
        }
        let inst = self.function.defining_inst(a).filter(|_| reads_one)?;
        if inst.op == Op::Build && self.has_one_use(a) {
            let scalars = inst.args.clone();
            let undefined = self.function.undefined(ty.lane().into());
            let picked: Vec<ValueId> =
                lanes.iter().map(|lane| lane.map_or(undefined, |lane| scalars[usize::from(lane)])).collect();
            return Some(self.value(Op::Build, &picked, ty));
        }
        let Op::Shuffle(inner) = &inst.op else { return None };
        let (x, y) = (inst.args[0], inst.args[1]);
        // A part of a concatenation, or a part of a part.
        let is_run = |mask: &[ShuffleLane]| {
            mask[0].is_some_and(|start| mask.iter().zip(start..).all(|(&lane, next)| lane == Some(next)))
        };
        let is_resize = inner.len() != self.ty(x).lane_count() as usize;
        (is_resize && is_run(inner) && is_run(&lanes))
            .then(|| lanes.iter().map(|lane| inner[usize::from((*lane)?)]).collect::<Arc<[_]>>())
            .map(|merged| self.value(Op::Shuffle(merged), &[x, y], ty))
    }
}
