//! The `intrinsic-calls` program, which writes C calls from the catalogue for cases to compare with clang.
//!
//! Each call is one line, made of the macros that `cases/intrinsics/Inputs/calls.c` defines.

use vcc_frontend::intrinsics::{Catalogues, Element, Immediate, IntrinsicId, Scope, Type};
use vcc_frontend::target::Arch;

const ONE_IN: usize = 37;

/// Parts of the names whose results cannot be compared: they are unspecified, or need addresses as input.
const INCOMPARABLE: &[&str] =
    &["undef", "ffr", "gather_u32base", "gather_u64base", "scatter_u32base", "scatter_u64base"];

/// Whether the environment asks for more than a sample.
pub fn takes_every_intrinsic() -> bool {
    std::env::var_os("VCC_EVERY_INTRINSIC").is_some()
}

/// Some or all of the intrinsics in scope.
pub fn sample(scope: Scope) -> impl Iterator<Item = IntrinsicId> {
    scope.intrinsics().step_by(if takes_every_intrinsic() { 1 } else { ONE_IN })
}

/// The arguments are `aarch64` or `arm`, a catalogue, and `valid` or `invalid` for the immediates to use.
pub fn main(arguments: &[String]) -> Result<(), String> {
    let [arch, catalogue, immediates] = arguments else {
        return Err("usage: intrinsic-calls CPU CATALOGUE valid|invalid".into());
    };
    let catalogues = Catalogues::named(catalogue).ok_or("there is no such catalogue")?;
    let scope = Scope { arch: if arch == "arm" { Arch::Arm } else { Arch::AArch64 }, catalogues };
    let comparable = sample(scope).filter(|id| !INCOMPARABLE.iter().any(|part| id.name().contains(part)));
    let calls = comparable
        .flat_map(|id| immediate_choices(id, immediates == "valid").into_iter().map(move |values| (id, values)));
    for (number, (id, values)) in calls.enumerate() {
        println!("{}", call(number, id, &values));
    }
    Ok(())
}

fn ends(immediate: &Immediate) -> [i64; 2] {
    match immediate {
        Immediate::Any => [0, 0],
        Immediate::Range { low, high, .. } => [*low, *high],
        Immediate::OneOf(values) => [values[0], immediate.highest()],
    }
}

/// Values for all the immediates: all at the same end of their ranges, or one just past an end.
fn immediate_choices(id: IntrinsicId, is_valid: bool) -> Vec<Vec<i64>> {
    let ranges: Vec<[i64; 2]> =
        id.signature().parameters.iter().filter_map(|parameter| parameter.immediate.as_ref()).map(ends).collect();
    let mut choices: Vec<Vec<i64>> = [0, 1].map(|end| ranges.iter().map(|range| range[end]).collect()).into();
    if is_valid {
        choices.dedup();
        return choices;
    }
    let past = |position: usize, end: usize| {
        let mut values = choices[end].clone();
        values[position] += [-1, 1][end];
        values
    };
    (0..ranges.len()).flat_map(|position| [past(position, 0), past(position, 1)]).collect()
}

fn call(number: usize, id: IntrinsicId, immediates: &[i64]) -> String {
    let (signature, name) = (id.signature(), id.name());
    let has_address = signature.parameters.iter().any(|parameter| matches!(parameter.ty, Type::Pointer { .. }));
    let (mut immediates, mut arguments, mut inputs) = (immediates.iter(), Vec::new(), String::new());
    for (position, parameter) in signature.parameters.iter().enumerate() {
        let ty = &parameter.ty;
        arguments.push(match parameter.immediate.as_ref().and_then(|_| immediates.next()) {
            Some(value) => value.to_string(),
            None if matches!(ty, Type::Pointer { .. }) => format!("MEMORY({ty})"),
            None => format!("INPUT({position}, {ty})"),
        });
        inputs.push(input_letter(ty, name.ends_with("_x"), has_address && name.starts_with("sv")));
    }
    let store = if signature.result == Type::Void { String::new() } else { format!("OUTPUT({}) = ", signature.result) };
    format!("CALL({number}, \"{name}\", \"{inputs}\", {store}{name}({}))", arguments.join(", "))
}

/// Tells the harness how to fill an input; see `fill` there.
fn input_letter(ty: &Type, needs_every_lane: bool, may_be_offset: bool) -> char {
    match *ty {
        Type::Tuple(ref member, _) => input_letter(member, needs_every_lane, may_be_offset),
        Type::Predicate if needs_every_lane => 't',
        Type::Scalar(element) | Type::Vector(element, _) | Type::Scalable(element) => match (element, element.bits()) {
            (Element::Bool, _) => 'o',
            (Element::F16, _) => 'h',
            (Element::Bf16, _) => 'b',
            (Element::F32, _) => 's',
            (Element::F64, _) => 'd',
            (_, 32) if may_be_offset => 'w',
            (_, 64) if may_be_offset => 'x',
            (_, bits) => char::from(b'0' + (bits / 8).min(8) as u8),
        },
        _ => '1',
    }
}
