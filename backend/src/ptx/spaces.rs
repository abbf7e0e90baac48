//! Finds the state space that each pointer is sure to point into.
//!
//! Such a pointer's register holds an address within that space, and is made generic only where it escapes.

use index_vec::{IndexVec, index_vec};
use vcc_lowering::ir::{
    AddressSpace, Constant, Convention, Definition, Function, Op, Role, Symbol, SymbolKind, ValueId,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Generic,
    Global,
    Shared,
    Constant,
    Local,
    /// A kernel's aggregate parameter that is only ever read.
    Parameter,
}

impl Space {
    pub fn of_symbol(symbol: &Symbol) -> Space {
        match symbol.kind {
            SymbolKind::Data(AddressSpace::Global) => Space::Global,
            SymbolKind::Data(AddressSpace::Shared) => Space::Shared,
            SymbolKind::Data(AddressSpace::Constant) => Space::Constant,
            SymbolKind::Function | SymbolKind::ThreadLocal(_) => Space::Generic,
        }
    }

    pub fn suffix(self) -> &'static str {
        ["", ".global", ".shared", ".const", ".local", ".param"][self as usize]
    }
}

pub struct Spaces {
    origins: IndexVec<ValueId, Option<Origin>>,
    /// For each parameter, whether a pointer derived from it is used for anything but loading.
    is_exposed: Vec<bool>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Origin {
    space: Space,
    /// The one parameter that the pointer is derived from.
    parameter: Option<usize>,
}

const UNKNOWN: Origin = Origin { space: Space::Generic, parameter: None };

impl Spaces {
    pub fn infer(function: &Function) -> Spaces {
        let params = &function.signature.params;
        let is_kernel = function.signature.convention == Convention::Kernel;
        let mut spaces =
            Spaces { origins: index_vec![None; function.values.len()], is_exposed: vec![false; params.len()] };
        for (value, info) in function.values.iter_enumerated() {
            let space = match (info.definition, function.as_constant(value)) {
                _ if !info.ty.lane().is_pointer() => Some(Space::Generic),
                (_, Some(Constant::Address(symbol, _))) => Some(Space::of_symbol(symbol)),
                (_, Some(Constant::Slot(_))) => Some(Space::Local),
                (Definition::Result(inst), _) if matches!(function.insts[inst].op, Op::PtrAdd | Op::Select) => None,
                (Definition::Param(_), _) => None,
                _ => Some(Space::Generic),
            };
            spaces.origins[value] = space.map(|space| Origin { space, parameter: None });
        }
        for (index, &value) in function.blocks[Function::ENTRY].params.iter().enumerate() {
            let space = match params[index].role {
                Role::ByValue { .. } => Space::Local,
                // A kernel can be given only global memory.
                _ if is_kernel && params[index].ty.lane().is_pointer() => Space::Global,
                _ => Space::Generic,
            };
            spaces.origins[value] = Some(Origin { space, parameter: Some(index) });
        }
        while spaces.propagate(function) {}
        spaces.find_exposed(function);
        for origin in spaces.origins.iter_mut().flatten() {
            if is_kernel
                && origin.space == Space::Local
                && origin.parameter.is_some_and(|index| !spaces.is_exposed[index])
            {
                origin.space = Space::Parameter;
            }
        }
        spaces
    }

    /// Each pair of a pointer and one that is computed from it.
    fn derivations(function: &Function) -> impl Iterator<Item = (ValueId, ValueId)> {
        let insts = function.blocks.iter().flat_map(|block| &block.insts).map(|&inst| &function.insts[inst]);
        let computed = insts.flat_map(|inst| {
            let sources = match inst.op {
                Op::PtrAdd => &inst.args[..1],
                Op::Select => &inst.args[1..],
                _ => &[],
            };
            sources.iter().map(|&source| (source, inst.result()))
        });
        let edges = function.blocks.iter().flat_map(|block| block.terminator.edges());
        computed.chain(
            edges.flat_map(|edge| edge.args.iter().copied().zip(function.blocks[edge.target].params.iter().copied())),
        )
    }

    /// Returns whether anything changed.
    fn propagate(&mut self, function: &Function) -> bool {
        let mut changed = false;
        for (source, derived) in Spaces::derivations(function) {
            let merged = match (self.origins[source], self.origins[derived]) {
                (Some(new), Some(old)) if new.space != old.space => Some(UNKNOWN),
                (Some(new), Some(old)) if new != old => Some(Origin { parameter: None, ..old }),
                (new, old) => new.or(old),
            };
            changed |= std::mem::replace(&mut self.origins[derived], merged) != merged;
        }
        changed
    }

    fn find_exposed(&mut self, function: &Function) {
        let merged =
            Spaces::derivations(function).filter(|&(source, derived)| self.origins[source] != self.origins[derived]);
        let mut exposed: Vec<ValueId> = merged.map(|(source, _)| source).collect();
        for block in &function.blocks {
            exposed.extend(block.terminator.operands());
            for inst in block.insts.iter().map(|&inst| &function.insts[inst]) {
                match inst.op {
                    Op::PtrAdd | Op::Select => {}
                    Op::Load(access) if !access.volatile => {}
                    Op::MemCopy(access) if !access.volatile => exposed.push(inst.args[0]),
                    _ => exposed.extend(&inst.args),
                }
            }
        }
        for index in exposed.into_iter().filter_map(|value| self.origins[value]?.parameter) {
            self.is_exposed[index] = true;
        }
    }

    pub fn of(&self, pointer: ValueId) -> Space {
        self.origins[pointer].map_or(Space::Generic, |origin| origin.space)
    }

    /// Whether nothing can write this global memory while the kernel runs: it is only read, through a `restrict` pointer.
    pub fn is_invariant(&self, function: &Function, pointer: ValueId) -> bool {
        let Some(Origin { space: Space::Global, parameter: Some(index) }) = self.origins[pointer] else { return false };
        !self.is_exposed[index] && function.signature.params[index].role == Role::NoAlias
    }
}
