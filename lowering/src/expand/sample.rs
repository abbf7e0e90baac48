//! Wraps one intrinsic in a function, to see what it becomes without any C source.

use std::sync::Arc;

use vcc_frontend::intrinsics::{Immediate, IntrinsicId};

use super::{expand_intrinsic, ir_type};
use crate::Name;
use crate::ir::{Attributes, Function, Location, Param, Role, Signature, Symbol, Terminator, Type, Values};
use crate::target::Target;

/// A function that passes its parameters to the intrinsic and returns the result. Immediates take their highest value.
/// The parameters' locations follow no calling convention.
pub fn sample_call(id: IntrinsicId, target: &Target) -> Function {
    let signature = id.signature();
    let param = |ty: Type| {
        let location = match ty {
            Type::Scalar(scalar) if !scalar.is_float() => Location::Integer(0),
            _ if ty.lane() == Type::Predicate.lane() => Location::Predicate(0),
            _ => Location::Vector(0),
        };
        Param { ty, location, role: Role::Plain }
    };
    let params = signature.parameters.iter().filter_map(|parameter| ir_type(&parameter.ty, target)).map(param).collect();
    let results = ir_type(&signature.result, target).map(param).into_iter().collect();
    let ir_signature = Arc::new(Signature { params, results, ..Signature::default() });
    let attributes = Attributes { features: target.features, ..Attributes::default() };
    let mut function = Function::new(Symbol::runtime_function(Name::new(id.name())), ir_signature, attributes);

    let mut arguments = function.blocks[Function::ENTRY].params.clone();
    for (argument, parameter) in arguments.iter_mut().zip(&signature.parameters) {
        let highest = match &parameter.immediate {
            None => continue,
            Some(Immediate::Any) => 0,
            Some(Immediate::Range { high, .. }) => *high,
            Some(Immediate::OneOf(values)) => values[values.len() - 1],
        };
        *argument = function.int(function.ty(*argument), highest);
    }
    let result = expand_intrinsic(&mut function.at(Function::ENTRY), target, id, &arguments);
    function.blocks[Function::ENTRY].terminator = Terminator::Return(Values::from_iter(result));
    function
}
