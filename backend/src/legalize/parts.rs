//! Values whose type has no register. Such a value is never computed: it names its parts.

use vcc_lowering::ir::{Op, Type, ValueId, Values};

use super::rewriter::{Legalizer, Types};

impl Legalizer<'_> {
    pub fn is_split(&self, ty: Type) -> bool {
        self.is_wide(ty) || self.is_split_vector(ty)
    }

    /// The type of each part of a value that has no register, and how many there are.
    pub fn part_layout(&self, ty: Type) -> (Type, usize) {
        if ty.is_vector() { self.vector_layout(ty) } else { (Type::int(ty.lane().bits() / 2), 2) }
    }

    pub fn compose(&mut self, ty: Type, parts: &[ValueId]) -> ValueId {
        let value = self.function.placeholder(ty);
        self.parts.insert(value, Values::from_slice(parts));
        value
    }

    pub fn parts_of(&mut self, value: ValueId) -> Values {
        match self.parts.get(&value) {
            Some(parts) => parts.clone(),
            None if self.ty(value).is_vector() => self.constant_vector_parts(value),
            None => self.constant_halves(value).into_iter().collect(),
        }
    }

    /// Appends the registers that hold a value.
    pub fn push_leaves(&mut self, value: ValueId, leaves: &mut Values) {
        if self.is_split(self.ty(value)) {
            self.parts_of(value).into_iter().for_each(|part| self.push_leaves(part, leaves));
        } else {
            leaves.push(value);
        }
    }

    /// The inverse of [`Legalizer::push_leaves`]: asks for a value of each type that has a register.
    pub fn assemble(&mut self, ty: Type, leaf: &mut dyn FnMut(&mut Self, Type) -> ValueId) -> ValueId {
        if !self.is_split(ty) {
            return leaf(self, ty);
        }
        let (part, count) = self.part_layout(ty);
        let parts: Values = (0..count).map(|_| self.assemble(part, leaf)).collect();
        self.compose(ty, &parts)
    }

    /// Applies an operation that the legaliser cannot see into to the registers that hold its operands.
    pub fn emit_on_leaves(
        &mut self,
        op: &Op,
        args: &[ValueId],
        types: &[Type],
        only_if_selected: bool,
    ) -> Option<Values> {
        let (mut leaves, mut leaf_types) = (Values::new(), Types::new());
        args.iter().for_each(|&arg| self.push_leaves(arg, &mut leaves));
        for &ty in types {
            self.assemble(ty, &mut |this, leaf| {
                leaf_types.push(leaf);
                this.function.undefined(leaf)
            });
        }
        let results = match only_if_selected {
            true => self.emit_if_selected(op.clone(), &leaves, &leaf_types)?,
            false => self.emit(op.clone(), &leaves, &leaf_types),
        };
        let mut results = results.into_iter();
        Some(
            types
                .iter()
                .map(|&ty| self.assemble(ty, &mut |_, _| results.next().expect("one result for each leaf")))
                .collect(),
        )
    }
}
