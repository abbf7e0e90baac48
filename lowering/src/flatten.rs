//! Replaces every tuple with separate SSA values, one for each member.
//!
//! An operation that gave a tuple gets several results, and one that took a tuple several arguments; so do calls,
//! blocks and the function itself. Making a tuple and taking a member then cost nothing, and no later stage sees one.

use std::sync::Arc;

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use crate::ir::{
    Access, BinaryOp, Constant, Cursor, Function, InstId, Location, Op, Origin, Param, Piece, Role, Signature, Size,
    Slot, SlotId, Terminator, Type, ValueId, Values,
};

/// Whether [`flatten_tuples`] has anything to do.
pub fn has_tuples(function: &Function) -> bool {
    let results = function.signature.results.iter().map(|result| result.ty);
    function.values.iter().map(|value| value.ty).chain(results).any(is_tuple)
}

pub fn flatten_tuples(function: &mut Function) {
    if !has_tuples(function) {
        return;
    }
    let member_slots = split_slots(function);
    let mut flattener = Flattener { member_slots, members: FxHashMap::default(), aliases: FxHashMap::default() };
    for block in function.blocks.indices() {
        let mut cursor = function.at(block);
        flattener.split_params(&mut cursor);
        for inst in std::mem::take(&mut cursor.blocks[block].insts) {
            flattener.split_inst(&mut cursor, inst);
        }
    }
    function.origin = Origin::NONE;
    flattener.rewrite_uses(function);
    function.signature = flat_signature(&function.signature);
}

fn is_tuple(ty: Type) -> bool {
    matches!(ty, Type::Tuple(..))
}

/// The members of a tuple, or any other type alone.
fn member_types(ty: Type) -> SmallVec<[Type; 4]> {
    if let Type::Tuple(member, count) = ty { smallvec![member.into(); count.into()] } else { smallvec![ty] }
}

/// The type that a load or store moves.
fn accessed_type(function: &Function, inst: InstId) -> Option<Type> {
    let inst = &function.insts[inst];
    match inst.op {
        Op::Load(_) => Some(function.ty(inst.result())),
        Op::Store(_) => Some(function.ty(inst.args[1])),
        _ => None,
    }
}

/// Gives each member a slot of its own wherever a slot is only loaded and stored whole, as one type of tuple. The
/// optimiser could not do so later, since the offsets of scalable members are not constants.
fn split_slots(function: &mut Function) -> FxHashMap<ValueId, Values> {
    #[derive(Clone, Copy, PartialEq)]
    enum Usage {
        Unused,
        Whole(ValueId, Type),
        Other,
    }
    let mut usages: IndexVec<SlotId, Usage> = index_vec![Usage::Unused; function.slots.len()];
    let mut record = |address: ValueId, accessed: Option<Type>| {
        let Some(&Constant::Slot(slot)) = function.as_constant(address) else { return };
        let usage = accessed.filter(|&ty| is_tuple(ty)).map_or(Usage::Other, |ty| Usage::Whole(address, ty));
        usages[slot] = if usages[slot] == Usage::Unused || usages[slot] == usage { usage } else { Usage::Other };
    };
    for block in &function.blocks {
        for &inst in &block.insts {
            for (position, &argument) in function.insts[inst].args.iter().enumerate() {
                record(argument, accessed_type(function, inst).filter(|_| position == 0));
            }
        }
        block.terminator.uses().for_each(|value| record(value, None));
    }
    let mut member_slots = FxHashMap::default();
    for (slot, usage) in usages.into_iter_enumerated() {
        let (Usage::Whole(address, ty), false) = (usage, function.slots[slot].is_named) else { continue };
        let addresses = member_types(ty).into_iter().zip(0..).map(|(member, index)| {
            let member_slot = function.slots.push(Slot { size: member.size(), ..function.slots[slot] });
            if let Some(trace) = &mut function.trace
                && let Some(whole) = trace.home(slot)
            {
                let (Size::Fixed(size) | Size::Scalable(size)) = member.size();
                trace.homes.push((member_slot, Piece { offset: index * size, size, ..whole }));
            }
            function.constant(function.ty(address), Constant::Slot(member_slot))
        });
        member_slots.insert(address, addresses.collect());
    }
    member_slots
}

struct Flattener {
    /// For the address of a slot that was split, the addresses of its members' slots.
    member_slots: FxHashMap<ValueId, Values>,
    /// What each replaced value has become: a tuple's members, or one value. They may have been replaced in turn.
    members: FxHashMap<ValueId, Values>,
    /// Values that are a member of a tuple, whose definition may not have been seen yet.
    aliases: FxHashMap<ValueId, (ValueId, u8)>,
}

impl Flattener {
    fn split_params(&mut self, cursor: &mut Cursor) {
        let block = cursor.block;
        for param in std::mem::take(&mut cursor.blocks[block].params) {
            let ty = cursor.ty(param);
            if is_tuple(ty) {
                self.members.insert(param, member_types(ty).iter().map(|&ty| cursor.add_param(block, ty)).collect());
            } else {
                cursor.blocks[block].params.push(param);
            }
        }
    }

    /// Appends the instruction, or what replaces it. Arguments that are tuples are left to `rewrite_uses`.
    fn split_inst(&mut self, cursor: &mut Cursor, id: InstId) {
        let inst = &cursor.insts[id];
        let gives_tuple = inst.results().any(|result| is_tuple(cursor.ty(result)));
        if !gives_tuple && !matches!(inst.op, Op::TupleGet(_)) && !accessed_type(cursor, id).is_some_and(is_tuple) {
            let block = cursor.block;
            return cursor.blocks[block].insts.push(id);
        }
        let inst = inst.clone();
        cursor.origin = inst.origin;
        let types: Vec<Type> = inst.results().flat_map(|result| member_types(cursor.ty(result))).collect();
        let results: Values = match inst.op {
            Op::TupleGet(index) => {
                self.aliases.insert(inst.result(), (inst.args[0], index));
                return;
            }
            Op::TupleMake => inst.args.clone(),
            Op::Load(access) => (0..types.len())
                .map(|index| {
                    let (address, access) = self.member_address(cursor, inst.args[0], access, types[0], index);
                    cursor.value(Op::Load(access), &[address], types[0])
                })
                .collect(),
            Op::Store(access) => {
                for (index, ty) in member_types(cursor.ty(inst.args[1])).into_iter().enumerate() {
                    let (address, access) = self.member_address(cursor, inst.args[0], access, ty, index);
                    let member = self.member(cursor, inst.args[1], index);
                    cursor.inst(Op::Store(access), &[address, member], &[]);
                }
                return;
            }
            Op::Select => (0..types.len())
                .map(|index| {
                    let [yes, no] = [1, 2].map(|position| self.member(cursor, inst.args[position], index));
                    cursor.value(Op::Select, &[inst.args[0], yes, no], types[0])
                })
                .collect(),
            _ => {
                let flat = cursor.inst(inst.op.clone(), &inst.args, &types);
                cursor.insts[flat].results().collect()
            }
        };
        let mut results = results.into_iter();
        for result in inst.results() {
            self.members.insert(result, results.by_ref().take(member_types(cursor.ty(result)).len()).collect());
        }
    }

    /// A stand-in for one member, which no block defines and `rewrite_uses` resolves.
    fn member(&mut self, function: &mut Function, tuple: ValueId, index: usize) -> ValueId {
        let stand_in =
            function.create_inst(Op::TupleGet(index as u8), &[tuple], &member_types(function.ty(tuple))[..1]);
        let value = function.insts[stand_in].result();
        self.aliases.insert(value, (tuple, index as u8));
        value
    }

    fn member_address(
        &self,
        cursor: &mut Cursor,
        base: ValueId,
        access: Access,
        ty: Type,
        index: usize,
    ) -> (ValueId, Access) {
        let (Size::Fixed(bytes) | Size::Scalable(bytes)) = ty.size();
        let access = Access { align: access.align.min(bytes as u32), ..access };
        if let Some(addresses) = self.member_slots.get(&base) {
            return (addresses[index], access);
        }
        if index == 0 {
            return (base, access);
        }
        let pointer = cursor.ty(base);
        let mut offset = cursor.int(Type::int(pointer.lane().bits()), bytes * index as u64);
        if ty.fixed_size().is_none() {
            let scale = cursor.value(Op::VectorScale, &[], Type::I64);
            offset = cursor.binary(BinaryOp::Mul, scale, offset);
        }
        (cursor.value(Op::PtrAdd, &[base, offset], pointer), access)
    }

    fn rewrite_uses(&self, function: &mut Function) {
        for block in function.blocks.indices() {
            for position in 0..function.blocks[block].insts.len() {
                let inst = function.blocks[block].insts[position];
                let arguments = std::mem::take(&mut function.insts[inst].args);
                function.insts[inst].args = self.flat_values(function, &arguments);
                if let Op::Call(signature) = &mut function.insts[inst].op {
                    *signature = flat_signature(signature);
                }
            }
            let mut terminator = std::mem::take(&mut function.blocks[block].terminator);
            for edge in terminator.edges_mut() {
                edge.args = self.flat_values(function, &edge.args);
            }
            match &mut terminator {
                Terminator::Return(values) => *values = self.flat_values(function, values),
                other => other.uses_mut().for_each(|value| *value = self.resolve(function, *value)),
            }
            function.blocks[block].terminator = terminator;
        }
    }

    fn flat_values(&self, function: &mut Function, values: &[ValueId]) -> Values {
        let mut flat = Values::new();
        for &value in values {
            for index in 0..member_types(function.ty(value)).len() {
                let member = self.replacement(function, value, index);
                flat.push(self.resolve(function, member));
            }
        }
        flat
    }

    /// What stands for one member of a tuple, or for a whole value of any other type.
    fn replacement(&self, function: &mut Function, value: ValueId, index: usize) -> ValueId {
        match (self.members.get(&value), function.ty(value)) {
            (Some(members), _) => members[index],
            (None, Type::Tuple(member, _)) => {
                let constant = function.as_constant(value).expect("every other tuple was replaced").clone();
                function.constant(member.into(), constant)
            }
            (None, _) => value,
        }
    }

    fn resolve(&self, function: &mut Function, mut value: ValueId) -> ValueId {
        while let Some(&(tuple, index)) = self.aliases.get(&value) {
            value = self.replacement(function, tuple, index.into());
        }
        self.replacement(function, value, 0)
    }
}

fn flat_signature(signature: &Arc<Signature>) -> Arc<Signature> {
    if !signature.params.iter().chain(&signature.results).any(|param| is_tuple(param.ty)) {
        return signature.clone();
    }
    let mut flat = Signature::clone(signature);
    flat.params = flat_params(&signature.params);
    flat.results = flat_params(&signature.results);
    if let Some(variadic) = &mut flat.variadic {
        variadic.named_params = flat_params(&signature.params[..variadic.named_params as usize]).len() as u32;
    }
    Arc::new(flat)
}

/// The members of a tuple travel in consecutive registers.
fn flat_params(params: &[Param]) -> Vec<Param> {
    let mut flat = Vec::new();
    for &param in params {
        let Type::Tuple(member, count) = param.ty else {
            flat.push(param);
            continue;
        };
        flat.extend((0..count).map(|index| Param {
            ty: member.into(),
            location: match param.location {
                Location::Vector(first) => Location::Vector(first + index),
                Location::Predicate(first) => Location::Predicate(first + index),
                other => panic!("a tuple cannot be passed in {other:?}"),
            },
            role: if index == 0 { Role::TupleStart(count) } else { Role::Plain },
        }));
    }
    flat
}
