//! Chooses the intrinsic that a call names, by the types of its arguments if several share the name.
//!
//! The choice follows C++ overloading: the winner fits every argument at least as well as each rival does.

use super::{Class, Element, IntrinsicId, Scope, Signature, Type};
use crate::name::Name;

/// All that resolution depends on.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    pub name: Name,
    pub scope: Scope,
    /// The types of the arguments after arrays decay, without promotions. `None` is a type that no signature has.
    /// A pointer to such a type is a pointer to `void`.
    pub arguments: Vec<Option<Type>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ResolveError {
    pub message: String,
    /// The argument that did not fit, if one is to blame.
    pub argument: Option<usize>,
    pub note: Option<String>,
}

/// How well an argument fits a parameter; better is less.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Exact,
    /// The same representation, or a pointer that gains `const`.
    Equivalent,
    Promotion,
    Conversion,
    /// A pointer conversion that C allows only from `void *`, or with a warning.
    Loose,
}

/// A name with one meaning resolves whatever its arguments: the checker converts and counts them as in any call.
pub fn resolve(call: &Call) -> Result<IntrinsicId, ResolveError> {
    let name = call.name.as_str();
    let candidates: Vec<_> = call.scope.candidates(name).collect();
    if let [only] = candidates[..] {
        return Ok(only);
    }
    let candidates: Vec<_> = candidates.into_iter().map(|id| (id, id.signature())).collect();
    let viable: Vec<(IntrinsicId, Vec<Fit>)> = candidates
        .iter()
        .filter(|(_, signature)| signature.parameters.len() == call.arguments.len())
        .filter_map(|(id, signature)| Some((*id, fits(call, signature).collect::<Option<_>>()?)))
        .collect();
    let beats = |fits: &[Fit], rival: &[Fit]| fits != rival && fits.iter().zip(rival).all(|(own, other)| own <= other);
    let mut best = viable.iter().filter(|(_, fits)| !viable.iter().any(|(_, rival)| beats(rival, fits)));
    match (best.next(), best.next()) {
        (Some((id, _)), None) => Ok(*id),
        (Some((first, _)), Some((second, _))) => Err(ResolveError {
            message: format!("call to '{name}' is ambiguous"),
            argument: None,
            note: Some(format!("it could be '{}' or '{}'", first.prototype(), second.prototype())),
        }),
        (None, _) => Err(mismatch(call, &candidates)),
    }
}

fn fits(call: &Call, signature: &Signature) -> impl Iterator<Item = Option<Fit>> {
    call.arguments.iter().zip(&signature.parameters).map(|(argument, parameter)| fit(argument.as_ref()?, &parameter.ty))
}

fn fit(argument: &Type, parameter: &Type) -> Option<Fit> {
    match (argument, parameter) {
        _ if argument == parameter => Some(Fit::Exact),
        (Type::Record(from, _), Type::Record(to, _)) if from == to => Some(Fit::Exact),
        (&Type::Scalar(from), &Type::Scalar(to)) => Some(match (from, to) {
            _ if same_representation(from, to) => Fit::Equivalent,
            (_, Element::S32) if from.bits() < 32 && !from.is_float() => Fit::Promotion,
            (Element::F32, Element::F64) => Fit::Promotion,
            _ => Fit::Conversion,
        }),
        (&Type::Vector(from, lanes), &Type::Vector(to, wanted)) if lanes == wanted && same_representation(from, to) => {
            Some(Fit::Equivalent)
        }
        (Type::Pointer { pointee: from, is_const: was_const }, Type::Pointer { pointee: to, is_const }) => {
            let fit = match (&**from, &**to) {
                (_, Type::Void) => Fit::Conversion,
                (Type::Void, _) => Fit::Loose,
                (from, to) => fit(from, to).filter(|&fit| fit <= Fit::Equivalent).map(|_| Fit::Equivalent)?,
            };
            Some(if *was_const && !is_const { Fit::Loose } else { fit })
        }
        _ => None,
    }
}

fn same_representation(first: Element, second: Element) -> bool {
    let class = |element: Element| match element.class() {
        Class::Polynomial => Class::Unsigned,
        class => class,
    };
    first.bits() == second.bits() && class(first) == class(second)
}

/// Blames the argument at which the most promising candidates fail, and lists what they would take there.
fn mismatch(call: &Call, candidates: &[(IntrinsicId, Signature)]) -> ResolveError {
    let message = format!("no matching function for call to '{}'", call.name.as_str());
    let failures: Vec<(usize, &Signature)> = candidates
        .iter()
        .filter(|(_, signature)| signature.parameters.len() == call.arguments.len())
        .filter_map(|(_, signature)| Some((fits(call, signature).position(|fit| fit.is_none())?, signature)))
        .collect();
    let Some(argument) = failures.iter().map(|&(argument, _)| argument).max() else {
        let counts = alternatives(candidates.iter().map(|(_, signature)| signature.parameters.len().to_string()));
        let note = format!("it takes {counts} arguments, not {}", call.arguments.len());
        return ResolveError { message, argument: None, note: Some(note) };
    };
    let closest = failures.iter().filter(|&&(failure, _)| failure == argument);
    let wanted = alternatives(closest.map(|(_, signature)| format!("'{}'", signature.parameters[argument].ty)));
    let found = call.arguments[argument].as_ref().map_or(String::new(), |ty| format!(", not '{ty}'"));
    let note = format!("argument {} must be {wanted}{found}", argument + 1);
    ResolveError { message, argument: Some(argument), note: Some(note) }
}

/// `a, b or c`, without repeats.
fn alternatives(items: impl Iterator<Item = String>) -> String {
    let mut distinct = Vec::new();
    for item in items {
        if !distinct.contains(&item) {
            distinct.push(item);
        }
    }
    match distinct.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} or {last}", rest.join(", ")),
        _ => distinct.concat(),
    }
}
