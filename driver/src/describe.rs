//! `--describe`: what the catalogue knows of the intrinsics that a pattern names.

use std::fmt::Write;

use rustc_hash::FxHashSet;
use vcc_backend::sample_instructions;
use vcc_frontend::intrinsics::{Catalogues, IntrinsicId, Scope};
use vcc_frontend::target::{Arch, Target};

use crate::Error;

/// Describes the matches on the chosen target, or failing that on the first other target that has any.
pub fn describe(pattern: &str, chosen: &Target) -> Result<String, Error> {
    let glob = glob::Pattern::new(pattern).map_err(|error| Error::new(format!("in '{pattern}': {}", error.msg)))?;
    let others =
        [Arch::AArch64, Arch::X86_64, Arch::Nvptx64, Arch::Arm].into_iter().filter(|&arch| arch != chosen.arch);
    let targets: Vec<Target> = [*chosen].into_iter().chain(others.map(Target::baseline)).collect();
    let scope = |target: &Target| Scope { arch: target.arch, catalogues: Catalogues::of(target.arch) };
    for target in &targets {
        let mut seen = FxHashSet::default();
        let matches = scope(target).spellings().filter(|&(spelling, id)| glob.matches(spelling) && seen.insert(id));
        let entries: Vec<String> = matches.map(|(_, id)| entry(id, target)).collect();
        if !entries.is_empty() {
            return Ok(entries.join("\n"));
        }
    }
    let suggestion = targets.iter().find_map(|target| scope(target).suggest(pattern));
    let hint = suggestion.map_or(String::new(), |name| format!("; did you mean '{name}'?"));
    Err(Error::new(format!("no intrinsic matches '{pattern}'{hint}")))
}

fn entry(id: IntrinsicId, target: &Target) -> String {
    let mut text = format!("{}\n", id.prototype());
    let mut row = |label: &str, value: &str| _ = writeln!(text, "  {label:<11} {value}");
    for (position, parameter) in id.signature().parameters.iter().enumerate() {
        parameter
            .immediate
            .iter()
            .for_each(|values| row(&format!("argument {}", position + 1), &format!("a constant: {values}")));
    }
    let baseline = Target::baseline(target.arch);
    let mut flags = vec![format!("--target={}", target.multiarch())];
    flags.extend(id.enabling_flags(&baseline));
    row("flags", &flags.join(" "));
    match sample_instructions(id, target) {
        Ok(instructions) if instructions.is_empty() => row("instruction", "none"),
        Ok(instructions) => {
            let labels = ["instruction"].into_iter().chain(std::iter::repeat(""));
            labels.zip(&instructions).for_each(|(label, line)| row(label, line));
        }
        Err(error) => row("instruction", &format!("unknown: {error}")),
    }
    text
}
