//! Compiles one intrinsic alone, to show which instructions it stands for.

use vcc_lowering::expand::{IntrinsicId, sample_call_with};
use vcc_lowering::flatten::flatten_tuples;
use vcc_lowering::options::Optimization;
use vcc_lowering::target::{Arch, Target};
use vcc_lowering::{Options, opt};

use crate::{CodegenError, pipeline, ptx};

/// How the lines start that only take a function's arguments and give its result.
const PLUMBING: &[&str] = &["ret", "bx lr", "vzeroupper", "ld.param", "st.param"];
/// The moves with which the allocator brings values to the registers that an instruction needs.
const COPIES: &[&str] = &["mov", "movl", "movq", "movaps", "vmovaps", "vmov", "vmov.f64", "vorr", "movprfx"];
/// The immediates to try, by their place in the range. The ends of a range often fold to something else.
const TRIALS: [u8; 6] = [27, 7, 5, 3, 2, 1];

/// The instructions that one call becomes, for the kind of immediate that is most common.
pub fn sample_instructions(intrinsic: IntrinsicId, target: &Target) -> Result<Vec<String>, CodegenError> {
    let immediates: Vec<_> = intrinsic.signature().parameters.into_iter().filter_map(|it| it.immediate).collect();
    let mut trials = TRIALS.to_vec();
    trials.dedup_by_key(|&mut trial| immediates.iter().map(|immediate| immediate.nth(trial)).collect::<Vec<_>>());
    let samples = trials.into_iter().map(|trial| compile(intrinsic, target, trial)).collect::<Result<Vec<_>, _>>()?;
    let are_alike = |left: &[String], right: &[String]| left.iter().map(mnemonic).eq(right.iter().map(mnemonic));
    let votes = |sample: &&Vec<String>| samples.iter().filter(|other| are_alike(sample, other)).count();
    let mut instructions = samples.iter().rev().max_by_key(votes).cloned().unwrap_or_default();
    if !instructions.iter().all(|line| is_copy(line)) {
        instructions.retain(|line| !is_copy(line));
    }
    Ok(instructions)
}

fn mnemonic(line: &impl AsRef<str>) -> Option<&str> {
    line.as_ref().split(' ').next()
}

/// Whether a line moves a whole register to another of its kind.
fn is_copy(line: &str) -> bool {
    let Some((mnemonic, operands)) = line.split_once(' ') else { return false };
    let kind = |operand: &str| operand.replace(|c: char| c.is_ascii_digit(), "");
    let operands: Vec<&str> = operands.split(", ").collect();
    COPIES.contains(&mnemonic)
        && !line.contains(['[', '('])
        && operands.iter().all(|operand| kind(operand) == kind(operands[0]))
        && operands[1..].iter().all(|source| *source == operands[1])
}

fn compile(intrinsic: IntrinsicId, target: &Target, trial: u8) -> Result<Vec<String>, CodegenError> {
    let mut options = Options { target: *target, ..Options::default() };
    options.code.optimization = Optimization::Speed;
    options.target.compute_capability = intrinsic.compute_capability().unwrap_or(0).max(target.compute_capability);
    let mut function = sample_call_with(intrinsic, &options.target, |immediate| immediate.nth(trial));
    flatten_tuples(&mut function);
    opt::simplify(&mut function, &options);

    let text = if target.arch == Arch::Nvptx64 {
        let text = ptx::print_function(&function, &options, &|_, _| 0)?.text;
        text.split_once('{').map_or(text.clone(), |(_, body)| body.into())
    } else {
        let compiled = pipeline::emit(pipeline::select(function, &options)?, &options, true)?;
        String::from_utf8_lossy(&compiled.emitted.listing.unwrap_or_default().text).into_owned()
    };
    let indented = text.lines().filter(|line| line.starts_with([' ', '\t'])).map(|line| line.trim().replace('\t', " "));
    let is_instruction =
        |line: &String| !line.starts_with('.') && !PLUMBING.iter().any(|start| line.starts_with(start));
    Ok(indented.filter(is_instruction).collect())
}
