//! Wraps one intrinsic in a function, to see what it becomes without any C source.

use std::sync::Arc;

use vcc_frontend::intrinsics::{Immediate, IntrinsicId};

use super::{expand_intrinsic, ir_type};
use crate::Name;
use crate::ir::{Attributes, Function, Location, Param, Role, Scalar, Signature, Symbol, Terminator, Type, Values};
use crate::target::{Arch, Target};

/// A function that passes its parameters to the intrinsic and returns the result. Immediates take their highest value.
pub fn sample_call(id: IntrinsicId, target: &Target) -> Function {
    sample_call_with(id, target, Immediate::highest)
}

/// As [`sample_call`], with the immediates that `choose` picks.
pub fn sample_call_with(id: IntrinsicId, target: &Target, choose: impl Fn(&Immediate) -> i64) -> Function {
    let signature = id.signature();
    let variables = signature.parameters.iter().filter(|parameter| parameter.immediate.is_none());
    let params = in_registers(variables.filter_map(|parameter| ir_type(&parameter.ty, target)), target);
    let results = in_registers(ir_type(&signature.result, target).into_iter(), target);
    let ir_signature = Arc::new(Signature { params, results, ..Signature::default() });
    let features = id.features(target.arch).fold(target.features, |all, feature| all.enable(feature, target.arch));
    let attributes = Attributes { features, ..Attributes::default() };
    let mut function = Function::new(Symbol::runtime_function(Name::new(id.name())), ir_signature, attributes);

    let mut variables = function.blocks[Function::ENTRY].params.clone().into_iter();
    let mut arguments = Values::new();
    for parameter in &signature.parameters {
        let chosen = parameter.immediate.as_ref().map(&choose);
        let constant = chosen.zip(ir_type(&parameter.ty, target)).map(|(chosen, ty)| function.int(ty, chosen));
        arguments.extend(constant.or_else(|| variables.next()));
    }
    let result = expand_intrinsic(&mut function.at(Function::ENTRY), target, id, &arguments);
    function.blocks[Function::ENTRY].terminator = Terminator::Return(Values::from_iter(result));
    function
}

/// Gives each value the next register of its kind, which is close to every convention without being one.
fn in_registers(types: impl Iterator<Item = Type>, target: &Target) -> Vec<Param> {
    let word_bits = u32::from(target.pointer_size()) * 8;
    let (mut integers, mut vectors, mut predicates) = (0, 0, 0);
    let take = |next: &mut u8, count: u8| std::mem::replace(next, *next + count);
    let param = |ty: Type| {
        let count = if let Type::Tuple(_, count) = ty { count } else { 1 };
        let location = match ty {
            _ if target.arch == Arch::Nvptx64 => Location::Parameter,
            Type::Scalar(scalar) if scalar.is_int() && scalar.bits() > word_bits => {
                Location::IntegerPair(take(&mut integers, 1), take(&mut integers, 1))
            }
            Type::Scalar(scalar) if !scalar.is_float() => Location::Integer(take(&mut integers, 1)),
            _ if ty.lane() == Scalar::Bool => Location::Predicate(take(&mut predicates, count)),
            // On 32-bit ARM the number counts registers of the value's own size, and each value starts a Q register.
            _ if target.arch == Arch::Arm => {
                let bytes = ty.fixed_size().map_or(16, |bytes| bytes as u8).max(4);
                Location::Vector(take(&mut vectors, bytes.div_ceil(16)) * (16 * count / bytes))
            }
            _ => Location::Vector(take(&mut vectors, count)),
        };
        Param { ty, location, role: Role::Plain }
    };
    types.map(param).collect()
}
