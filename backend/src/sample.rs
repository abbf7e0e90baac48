//! Compiles one intrinsic alone, to show which instructions it stands for.

use vcc_lowering::expand::{IntrinsicId, sample_call};
use vcc_lowering::flatten::flatten_tuples;
use vcc_lowering::options::Optimization;
use vcc_lowering::target::{Arch, Target};
use vcc_lowering::{Options, opt};

use crate::{CodegenError, pipeline, ptx};

/// How the lines start that only take a function's arguments and give its result.
const PLUMBING: &[&str] = &["ret", "bx lr", "vzeroupper", "ld.param", "st.param"];

/// The instructions of a function that makes one call, with each immediate at its highest.
pub fn sample_instructions(intrinsic: IntrinsicId, target: &Target) -> Result<Vec<String>, CodegenError> {
    let mut options = Options { target: *target, ..Options::default() };
    options.code.optimization = Optimization::Speed;
    options.target.compute_capability = intrinsic.compute_capability().unwrap_or(0).max(target.compute_capability);
    let mut function = sample_call(intrinsic, &options.target);
    flatten_tuples(&mut function);
    opt::simplify(&mut function, &options);

    let text = if target.arch == Arch::Nvptx64 {
        let text = ptx::print_function(&function, &options, &|_, _| 0)?.text;
        text.split_once('{').map_or(text.clone(), |(_, body)| body.into())
    } else {
        let compiled = pipeline::emit(&pipeline::select(&function, &options)?, &options, true)?;
        String::from_utf8_lossy(&compiled.emitted.listing.unwrap_or_default().text).into_owned()
    };
    let indented = text.lines().filter(|line| line.starts_with([' ', '\t'])).map(|line| line.trim().replace('\t', " "));
    let is_instruction =
        |line: &String| !line.starts_with('.') && !PLUMBING.iter().any(|start| line.starts_with(start));
    Ok(indented.filter(is_instruction).collect())
}
