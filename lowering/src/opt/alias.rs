//! Which accesses can touch the same memory.
//!
//! Each pointer has an origin. A slot or a `restrict` parameter whose address stays within the function's own address
//! arithmetic can be reached by no pointer of another origin, and by no callee.

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashSet;

use crate::ir::{Access, Cfg, Constant, Effects, Function, Inst, Linkage, Op, Role, Scalar, SlotId, Type, ValueId};
use crate::target::Arch;
use crate::{Name, Options};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Origin {
    Slot(SlotId),
    Restricted(ValueId),
    Symbol(Name),
    /// Another parameter, which the caller made before the slots existed.
    Parameter,
    /// Anything but an object whose address has not escaped.
    Escaped,
    /// A value that the analysis has not seen.
    Any,
}

impl Origin {
    fn of(function: &Function, constant: &Constant) -> Origin {
        match *constant {
            Constant::Slot(slot) => Origin::Slot(slot),
            // A weak symbol may be another name for any other.
            Constant::Address(symbol, _) if symbol.linkage != Linkage::Weak && !function.attributes.sees_aliases => {
                Origin::Symbol(symbol.name)
            }
            _ => Origin::Escaped,
        }
    }
}

/// Some bytes of memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Location {
    origin: Origin,
    /// What the offset counts from, if not from the start of the slot or symbol.
    base: Option<ValueId>,
    pub offset: i64,
    /// `None` is anywhere in the object.
    pub size: Option<u64>,
    effective_type: Option<Scalar>,
}

impl Location {
    pub fn has_base_of(&self, other: &Location) -> bool {
        self.base == other.base && self.origin == other.origin
    }

    pub fn is_based_on(&self, pointer: ValueId) -> bool {
        self.base == Some(pointer)
    }

    pub fn is_same(&self, other: &Location) -> bool {
        self.offset == other.offset && self.has_base_of(other) && self.size == other.size && self.size.is_some()
    }

    /// What is true of both of two equal locations.
    pub fn merged(self, other: &Location) -> Location {
        Location { effective_type: self.effective_type.filter(|_| self.effective_type == other.effective_type), ..self }
    }

    /// Whether an access can never fault.
    pub fn is_within_slot(&self, function: &Function) -> bool {
        let (Origin::Slot(slot), None, Some(size), Ok(offset)) =
            (self.origin, self.base, self.size, u64::try_from(self.offset))
        else {
            return false;
        };
        offset + size <= super::slots::extent(function.slots[slot].size)
    }
}

/// The memory that an instruction reads, or that it writes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Footprint {
    Nothing,
    At(Location),
    /// Whatever a callee can reach.
    Escaped,
    Everything,
}

pub struct Aliases {
    /// What is not a pointer counts as escaped.
    origins: IndexVec<ValueId, Origin>,
    escaped: FxHashSet<Origin>,
    uses_types: bool,
    /// Other threads write to `restrict` memory between barriers, which may be in a callee.
    is_gpu: bool,
}

impl Aliases {
    pub fn new(function: &Function, cfg: &Cfg, options: &Options) -> Aliases {
        let mut aliases = Aliases {
            origins: index_vec![Origin::Escaped; function.values.len()],
            escaped: FxHashSet::default(),
            uses_types: !options.code.no_strict_aliasing,
            is_gpu: options.target.arch == Arch::Nvptx64,
        };
        for (&value, param) in function.blocks[Function::ENTRY].params.iter().zip(&function.signature.params) {
            aliases.origins[value] =
                if param.role == Role::NoAlias { Origin::Restricted(value) } else { Origin::Parameter };
        }
        for &param in cfg.order[1..].iter().flat_map(|&block| &function.blocks[block].params) {
            if function.ty(param).lane().is_pointer() {
                aliases.origins[param] = Origin::Any;
            }
        }
        function.constants().for_each(|(value, constant)| aliases.origins[value] = Origin::of(function, constant));
        while aliases.propagate(function, cfg) {}
        aliases
    }

    /// One pass over the function. Returns whether an origin changed after it had been used.
    fn propagate(&mut self, function: &Function, cfg: &Cfg) -> bool {
        let is_pointer = |value: ValueId| function.ty(value).lane().is_pointer();
        let mut again = false;
        for &id in &cfg.order {
            let block = &function.blocks[id];
            for inst in block.insts.iter().map(|&inst| &function.insts[inst]) {
                match (&inst.op, &inst.args[..]) {
                    (Op::PtrAdd, &[base, _]) => self.origins[inst.result()] = self.origins[base],
                    (Op::Select, &[_, a, b]) => {
                        self.origins[inst.result()] = self.meet(self.origins[a], self.origins[b]);
                    }
                    (Op::Load(_) | Op::IntCompare(_) | Op::MemCopy(_) | Op::MemSet(_) | Op::Prefetch { .. }, _) => {}
                    (Op::Store(_), &[_, value]) => self.escape(self.origins[value]),
                    (Op::Target(..), args) if !inst.results().any(is_pointer) => {
                        let stored = args.iter().filter(|&&arg| is_pointer(arg)).skip(1);
                        stored.for_each(|&pointer| self.escape(self.origins[pointer]));
                    }
                    (_, args) => args.iter().for_each(|&arg| self.escape(self.origins[arg])),
                }
            }
            block.terminator.operands().iter().for_each(|&operand| self.escape(self.origins[operand]));
            for edge in block.terminator.edges().iter().filter(|edge| !edge.args.is_empty()) {
                for (&arg, &param) in edge.args.iter().zip(&function.blocks[edge.target].params) {
                    let (known, brought) = (self.origins[param], self.origins[arg]);
                    self.origins[param] = if known == Origin::Any { brought } else { self.meet(known, brought) };
                    again |= self.origins[param] != known && cfg.position(edge.target) <= cfg.position(id);
                }
            }
        }
        again
    }

    /// The origin of a pointer that can have either of two.
    #[inline]
    fn meet(&mut self, a: Origin, b: Origin) -> Origin {
        if a == b {
            return a;
        }
        self.escape(a);
        self.escape(b);
        Origin::Escaped
    }

    #[inline]
    fn escape(&mut self, origin: Origin) {
        if matches!(origin, Origin::Slot(_) | Origin::Restricted(_)) {
            self.escaped.insert(origin);
        }
    }

    fn origin(&self, function: &Function, pointer: ValueId) -> Origin {
        let of_newer = || function.as_constant(pointer).map_or(Origin::Any, |constant| Origin::of(function, constant));
        self.origins.get(pointer).copied().unwrap_or_else(of_newer)
    }

    fn is_private(&self, origin: Origin) -> bool {
        matches!(origin, Origin::Slot(_) | Origin::Restricted(_)) && !self.escaped.contains(&origin)
    }

    fn locate(
        &self,
        function: &Function,
        address: ValueId,
        size: Option<u64>,
        effective_type: Option<Scalar>,
    ) -> Location {
        let step = |pointer| {
            function
                .defining_inst(pointer)
                .filter(|inst| inst.op == Op::PtrAdd)
                .map(|inst| (inst.args[0], inst.args[1]))
        };
        let constant_step = step(address).and_then(|(base, offset)| Some((base, function.as_signed(offset)? as i64)));
        let (base, offset) = constant_step.unwrap_or((address, 0));
        let bases = std::iter::successors(Some(base), |&pointer| Some(step(pointer)?.0)).take(8);
        let origin = bases.map(|pointer| self.origin(function, pointer)).find(|&origin| origin != Origin::Any);
        let (base, offset) = match function.as_constant(base) {
            Some(Constant::Slot(_)) => (None, offset),
            Some(Constant::Address(_, start)) => (None, offset.wrapping_add(*start)),
            _ => (Some(base), offset),
        };
        Location { origin: origin.unwrap_or(Origin::Any), base, offset, size, effective_type }
    }

    pub fn location(&self, function: &Function, address: ValueId, ty: Type, access: Access) -> Location {
        self.locate(function, address, ty.fixed_size(), access.effective_type.filter(|_| self.uses_types))
    }

    /// What an instruction reads, and what it writes.
    pub fn footprints(&self, function: &Function, inst: &Inst) -> (Footprint, Footprint) {
        use Footprint::*;
        let region = |address, bytes| {
            At(self.locate(
                function,
                address,
                function.as_bits(bytes).and_then(|bytes| u32::try_from(bytes).ok()).map(u64::from),
                None,
            ))
        };
        match (&inst.op, &inst.args[..]) {
            (op, _) if op.effects() == Effects::Pure => (Nothing, Nothing),
            (&Op::Load(access), &[address]) => {
                (At(self.location(function, address, function.ty(inst.result()), access)), Nothing)
            }
            (&Op::Store(access), &[address, value]) => {
                (Nothing, At(self.location(function, address, function.ty(value), access)))
            }
            (Op::MemCopy(_), &[to, from, bytes]) => (region(from, bytes), region(to, bytes)),
            (Op::MemSet(_), &[to, _, bytes]) => (Nothing, region(to, bytes)),
            (Op::Prefetch { .. }, _) => (Nothing, Nothing),
            (Op::InlineAsm(asm), _) if !asm.clobbers_memory && !asm.inputs.iter().any(|input| input.is_address) => {
                (Nothing, Nothing)
            }
            (Op::Call(_), _) if !self.is_gpu => (Escaped, Escaped),
            (&Op::Target(_, effects), args) => {
                let mut pointers = args.iter().filter(|&&arg| function.ty(arg).lane().is_pointer());
                let touched = match (pointers.next(), pointers.next()) {
                    // One with results that also writes may be an atomic operation, which orders other accesses.
                    (Some(&address), None)
                        if effects == Effects::Reads
                            || effects == Effects::Writes && inst.results().len() == 0 && !self.is_gpu =>
                    {
                        At(self.locate(function, address, None, None))
                    }
                    _ => Everything,
                };
                (touched, if effects == Effects::Reads { Nothing } else { touched })
            }
            _ => (Everything, Everything),
        }
    }

    pub fn overlap(&self, a: &Footprint, b: &Footprint) -> bool {
        match (a, b) {
            (Footprint::Nothing, _) | (_, Footprint::Nothing) => false,
            (Footprint::At(a), Footprint::At(b)) => self.may_alias(a, b),
            (Footprint::At(location), Footprint::Escaped) | (Footprint::Escaped, Footprint::At(location)) => {
                !self.is_private(location.origin)
            }
            _ => true,
        }
    }

    fn may_alias(&self, a: &Location, b: &Location) -> bool {
        if a.has_base_of(b) {
            let ends_before = |first: &Location, second: &Location| {
                i128::from(first.offset) + i128::from(first.size.unwrap_or(0)) <= second.offset.into()
            };
            return a.size.is_none() || b.size.is_none() || !ends_before(a, b) && !ends_before(b, a);
        }
        if a.effective_type.zip(b.effective_type).is_some_and(|(a, b)| a != b) {
            return false;
        }
        match (a.origin, b.origin) {
            (Origin::Any, _) | (_, Origin::Any) => true,
            (Origin::Escaped, other) | (other, Origin::Escaped) => !self.is_private(other),
            (Origin::Parameter, Origin::Symbol(_)) | (Origin::Symbol(_), Origin::Parameter) => true,
            (a, b) => a == b,
        }
    }
}
