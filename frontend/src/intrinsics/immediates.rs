//! Checks the constant arguments of an intrinsic call, in clang's words.

use super::{Class, Immediate, IntrinsicId, Parameter, Type};

/// All that the check depends on.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ImmediateCall {
    pub intrinsic: IntrinsicId,
    /// One entry for each parameter that has an [`Immediate`], in order: the value of the argument, or `None` if it
    /// is not an integer constant expression.
    pub values: Vec<Option<i128>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ImmediateError {
    /// The position of the argument among all those of the call.
    pub argument: usize,
    pub message: String,
}

/// Finds the first argument that its parameter does not accept.
pub fn check_immediates(call: &ImmediateCall) -> Result<(), ImmediateError> {
    let signature = call.intrinsic.signature();
    let constants = signature.parameters.iter().enumerate().filter(|(_, parameter)| parameter.immediate.is_some());
    for ((argument, parameter), value) in constants.zip(&call.values) {
        let message = match value {
            Some(value) => complaint(parameter, *value),
            None => Some(format!("argument to '{}' must be a constant integer", call.intrinsic.name())),
        };
        if let Some(message) = message {
            return Err(ImmediateError { argument, message });
        }
    }
    Ok(())
}

fn complaint(parameter: &Parameter, value: i128) -> Option<String> {
    let value = converted(value, &parameter.ty);
    match parameter.immediate.as_ref()? {
        Immediate::Any => None,
        &Immediate::Range { low, high, .. } if value < low.into() || value > high.into() => {
            Some(format!("argument value {value} is outside the valid range [{low}, {high}]"))
        }
        &Immediate::Range { step, .. } => {
            (value % i128::from(step) != 0).then(|| format!("argument should be a multiple of {step}"))
        }
        Immediate::OneOf(values) if values.iter().any(|&allowed| value == allowed.into()) => None,
        // SVE's enumerations have gaps, but clang reports their range.
        Immediate::OneOf(values)
            if let [low, _, _, _, .., high] = values[..]
                && (value < low.into() || value > high.into()) =>
        {
            Some(format!("argument value {value} is outside the valid range [{low}, {high}]"))
        }
        immediate @ Immediate::OneOf(_) => Some(format!("argument should be the value {immediate}")),
    }
}

/// The argument after its conversion to the parameter's type, which is the value that the message shows.
fn converted(value: i128, ty: &Type) -> i128 {
    let Type::Scalar(element) = ty else { return value };
    let spare = 128 - element.bits();
    match element.class() {
        Class::Signed => value << spare >> spare,
        _ => ((value << spare).cast_unsigned() >> spare).cast_signed(),
    }
}

impl Immediate {
    /// The accepted value that is `index` places above the lowest, or else the highest.
    pub fn nth(&self, index: u8) -> i64 {
        match self {
            Immediate::Any => 0,
            Immediate::Range { low, high, step } => (low + step * i64::from(index)).min(*high),
            Immediate::OneOf(values) => values[usize::from(index).min(values.len() - 1)],
        }
    }

    /// The highest value that is accepted, or zero if all are.
    pub fn highest(&self) -> i64 {
        match self {
            Immediate::Any => 0,
            Immediate::Range { high, .. } => *high,
            Immediate::OneOf(values) => values[values.len() - 1],
        }
    }
}

impl std::fmt::Display for Immediate {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Immediate::Any => f.write_str("any constant"),
            Immediate::Range { low, high, step: 1 } => write!(f, "{low} to {high}"),
            Immediate::Range { low, high, step } => write!(f, "a multiple of {step} from {low} to {high}"),
            Immediate::OneOf(values) => values.iter().enumerate().try_for_each(|(index, value)| match index {
                0 => write!(f, "{value}"),
                _ if index + 1 == values.len() => write!(f, " or {value}"),
                _ => write!(f, ", {value}"),
            }),
        }
    }
}
