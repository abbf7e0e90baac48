//! Overload resolution, for C++ and for C's `overloadable` attribute.

use std::sync::Arc;

use crate::sema::decl::decayed;
use crate::sema::environment::Global;
use crate::sema::expr::Value;
use crate::sema::{Checker, Result};
use crate::syntax::Identifier;
use crate::types::{FloatKind, IntKind, Type, TypeKind};

/// How well an argument fits a parameter; better is less.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Exact,
    Qualification,
    Promotion,
    Conversion,
    /// A pointer to `bool`, or a conversion that only C or lax vectors allow.
    Loose,
    Ellipsis,
}

impl Checker<'_> {
    /// The candidate that fits every argument at least as well as each other one does, and one argument better.
    pub(in crate::sema) fn resolve_overload(
        &mut self,
        name: Identifier,
        candidates: &[Arc<Global>],
        arguments: &[Value],
    ) -> Result<Arc<Global>> {
        let viable: Vec<(&Arc<Global>, Vec<Rank>)> =
            candidates.iter().filter_map(|candidate| Some((candidate, self.ranks(candidate, arguments)?))).collect();
        // In CUDA, a host function is a candidate only when no device function is.
        let wants_device = viable.iter().any(|(candidate, _)| candidate.usage.on_device);
        let viable: Vec<_> = viable.iter().filter(|(candidate, _)| candidate.usage.on_device == wants_device).collect();
        let beats =
            |own: &[Rank], rival: &[Rank]| own != rival && own.iter().zip(rival).all(|(own, other)| own <= other);
        let mut best = viable.iter().filter(|(_, own)| !viable.iter().any(|(_, rival)| beats(rival, own)));
        let problem = match (best.next(), best.next()) {
            (Some((winner, _)), None) => return Ok((*winner).clone()),
            (Some(_), Some(_)) => format!("call to '{}' is ambiguous", name.name),
            (None, _) => format!("no matching function for call to '{}'", name.name),
        };
        Err(self.error(name.span, problem))
    }

    fn ranks(&mut self, candidate: &Global, arguments: &[Value]) -> Option<Vec<Rank>> {
        let function = candidate.ty.as_function()?;
        if arguments.len() + candidate.defaults.len() < function.parameters.len() {
            return None;
        }
        let rank = |(index, &argument)| match function.parameters.get(index) {
            Some(&parameter) => self.rank(argument, parameter),
            None => function.variadic.then_some(Rank::Ellipsis),
        };
        arguments.iter().enumerate().map(rank).collect()
    }

    fn rank(&mut self, argument: Value, parameter: Type) -> Option<Rank> {
        if let Some(referent) = parameter.referent() {
            let adds = referent.qualifiers().contains(argument.ty.qualifiers());
            return match referent.plain() == argument.ty.plain() && argument.is_lvalue() {
                true if referent.qualifiers() == argument.ty.qualifiers() => Some(Rank::Exact),
                true if adds => Some(Rank::Qualification),
                false if referent.is_const() => self.rank(argument, referent),
                _ => None,
            };
        }
        let (from, to) = (decayed(argument.ty).plain(), parameter.plain());
        let only_in_c = (!self.is_cxx()).then_some(Rank::Loose);
        match (from.kind(), to.kind()) {
            _ if from == to => Some(Rank::Exact),
            (_, TypeKind::Enum(..)) if from.is_arithmetic() => only_in_c,
            (TypeKind::Enum(_, Some(underlying)), TypeKind::Int(kind)) if underlying.max(&IntKind::Int) == kind => {
                Some(Rank::Promotion)
            }
            (TypeKind::Int(kind), TypeKind::Int(IntKind::Int)) if *kind < IntKind::Int => Some(Rank::Promotion),
            (TypeKind::Float(FloatKind::Float), TypeKind::Float(FloatKind::Double)) => Some(Rank::Promotion),
            _ if from.is_arithmetic() && to.is_arithmetic() => Some(Rank::Conversion),
            (TypeKind::Pointer(from), TypeKind::Pointer(to)) if !to.qualifiers().contains(from.qualifiers()) => {
                only_in_c
            }
            (TypeKind::Pointer(from), TypeKind::Pointer(to)) if from.plain() == to.plain() => Some(Rank::Qualification),
            (TypeKind::Pointer(_), TypeKind::Pointer(to)) if to.is_void() => Some(Rank::Conversion),
            (_, TypeKind::Pointer(_)) if self.is_null_pointer_constant(argument) => Some(Rank::Conversion),
            (TypeKind::Pointer(_), TypeKind::Pointer(_)) => only_in_c,
            (TypeKind::Pointer(_), TypeKind::Int(IntKind::Bool)) => Some(Rank::Loose),
            (TypeKind::Vector(own), TypeKind::Vector(wanted)) if self.size_of(from) == self.size_of(to) => {
                Some(if own.element == wanted.element { Rank::Conversion } else { Rank::Loose })
            }
            _ => None,
        }
    }
}
