//! The notation's functions and properties that make and measure types.

use crate::Result;
use crate::evaluate::{Value, binary};
use crate::shared::meaning::Operator;
use crate::shared::types::{Class, ELEMENTS, Element, Immediate, Parameter, Type};

pub fn is_function(name: &str) -> bool {
    let types = ["vec", "scalable", "tuple", "record", "ptr", "const_ptr", "element"];
    types.contains(&name) || ["imm", "one_of", "any_imm", "min", "max", "join"].contains(&name)
}

pub fn function(name: &str, arguments: Vec<Value>) -> Result<Value> {
    let argument = |position: usize| arguments.get(position).cloned().ok_or("too few arguments");
    let ty = |position| argument(position)?.into_type();
    let number = |position| argument(position)?.into_number();
    let immediate = |immediate| Ok(Value::Immediate(Parameter { ty: ty(0)?, immediate: Some(immediate) }));
    Ok(Value::Type(match name {
        "vec" => {
            let element = element(&ty(0)?)?;
            Type::Vector(element, (number(1)? / i64::from(element.bits())) as u8)
        }
        "scalable" => Type::Scalable(element(&ty(0)?)?),
        "tuple" if number(1)? == 1 => ty(0)?,
        "tuple" => Type::Tuple(ty(0)?.into(), number(1)? as u8),
        "record" => Type::Record(argument(0)?.spelling()?.into(), ty(1)?.into()),
        "ptr" | "const_ptr" => Type::Pointer { pointee: ty(0)?.into(), is_const: name == "const_ptr" },
        "element" => Type::Scalar(named_element(&argument(0)?.spelling()?, number(1)? as u32)?),
        "min" => return binary(Operator::Minimum, argument(0)?, argument(1)?),
        "max" => return binary(Operator::Maximum, argument(0)?, argument(1)?),
        "any_imm" => return immediate(Immediate::Any),
        "join" => return Ok(Value::Word(arguments.into_iter().map(|word| word.spelling()).collect::<Result<_>>()?)),
        "one_of" => return immediate(Immediate::OneOf((1..arguments.len()).map(number).collect::<Result<_>>()?)),
        _ => {
            let step = if arguments.len() > 3 { number(3)? } else { 1 };
            return immediate(Immediate::Range { low: number(1)?, high: number(2)?, step });
        }
    }))
}

pub fn property(owner: Value, name: &str) -> Result<Value> {
    let (Value::Type(ty) | Value::Computed(_, ty)) = owner else { return Err(format!("{owner:?} has no `.{name}`")) };
    let converted = |sign: &str, bits: u32| Ok(Value::Type(with_element(&ty, named_element(sign, bits)?)));
    match (name, &ty) {
        ("type", _) => return Ok(Value::Type(ty)),
        ("member", _) => return part(&ty).map(Value::Type),
        ("lanes", &Type::Vector(_, count)) | ("count", &Type::Tuple(_, count)) => return Ok(Value::number(count)),
        ("lanes", Type::Scalar(_)) => return Ok(Value::number(1)),
        ("width", _) => return width(&ty).map(Value::number).ok_or_else(|| format!("{ty} has no fixed width")),
        _ => {}
    }
    let element = element(&ty)?;
    let bits = element.bits();
    match name {
        "element" => Ok(Value::Type(Type::Scalar(element))),
        "bits" => Ok(Value::number(bits)),
        "bytes" => Ok(Value::number(bits / 8)),
        "is_float" => Ok(Value::number(element.is_float())),
        "is_signed" => Ok(Value::number(element.class() == Class::Signed)),
        "is_unsigned" => Ok(Value::number(element.class() == Class::Unsigned)),
        "sign" => Ok(Value::Word(sign(element).into())),
        "wide" => converted(if element == Element::Bf16 { "f" } else { sign(element) }, bits * 2),
        "narrow" => converted(sign(element), bits / 2),
        "signed" => converted("s", bits),
        "unsigned" => converted("u", bits),
        "float" => converted("f", bits),
        _ => Err(format!("{ty} has no `.{name}`")),
    }
}

fn sign(element: Element) -> &'static str {
    match element.class() {
        Class::Bool => "b",
        Class::Signed => "s",
        Class::Unsigned => "u",
        Class::Polynomial => "p",
        Class::Float => "f",
        Class::BrainFloat => "bf",
    }
}

pub fn named_element(class: &str, bits: u32) -> Result<Element> {
    let mut elements = ELEMENTS.iter().map(|row| row.0);
    elements
        .find(|&element| element.bits() == bits && sign(element) == class)
        .ok_or_else(|| format!("there is no {class}{bits}"))
}

pub fn element(ty: &Type) -> Result<Element> {
    match ty {
        Type::Scalar(element) | Type::Vector(element, _) | Type::Scalable(element) => Ok(*element),
        Type::Tuple(inner, _) | Type::Record(_, inner) | Type::Pointer { pointee: inner, .. } => element(inner),
        Type::Void | Type::Predicate | Type::Counter => Err(format!("{ty} has no elements")),
    }
}

pub fn with_element(ty: &Type, element: Element) -> Type {
    match ty {
        Type::Vector(_, lanes) => Type::Vector(element, *lanes),
        Type::Scalable(_) => Type::Scalable(element),
        Type::Tuple(member, count) => Type::Tuple(with_element(member, element).into(), *count),
        _ => Type::Scalar(element),
    }
}

/// The type of a lane or member.
pub fn part(ty: &Type) -> Result<Type> {
    match ty {
        Type::Vector(element, _) | Type::Scalable(element) => Ok(Type::Scalar(*element)),
        Type::Tuple(member, _) => Ok((**member).clone()),
        _ => Err(format!("{ty} has no lanes or members")),
    }
}

/// In bits, if the target does not decide it.
pub fn width(ty: &Type) -> Option<u32> {
    match ty {
        Type::Scalar(element) => Some(element.bits()),
        Type::Vector(element, lanes) => Some(element.bits() * u32::from(*lanes)),
        Type::Tuple(member, count) => Some(width(member)? * u32::from(*count)),
        Type::Record(_, contents) => width(contents),
        _ => None,
    }
}
