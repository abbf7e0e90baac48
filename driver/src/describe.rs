//! `--describe`: what the catalogue knows of the intrinsics that a pattern names.

use std::fmt::Write;

use rustc_hash::FxHashSet;
use vcc_backend::sample_instructions;
use vcc_frontend::intrinsics::{Catalogues, IntrinsicId, Scope};
use vcc_frontend::target::{Arch, Target};

use crate::Error;

/// Describes the matches on the chosen target, or failing that on the first other target that has any.
pub fn describe(pattern: &str, chosen: &Target) -> Result<String, Error> {
    let others =
        [Arch::AArch64, Arch::X86_64, Arch::Nvptx64, Arch::Arm].into_iter().filter(|&arch| arch != chosen.arch);
    let targets: Vec<Target> = [*chosen].into_iter().chain(others.map(Target::baseline)).collect();
    let scope = |target: &Target| Scope { arch: target.arch, catalogues: Catalogues::of(target.arch) };
    for target in &targets {
        let mut seen = FxHashSet::default();
        let matches =
            scope(target).spellings().filter(|&(spelling, id)| matches_glob(pattern, spelling) && seen.insert(id));
        let entries: Vec<String> = matches.map(|(_, id)| entry(id, target)).collect();
        if !entries.is_empty() {
            return Ok(entries.join("\n"));
        }
    }
    let suggestion = targets.iter().find_map(|target| scope(target).suggest(pattern));
    let hint = suggestion.map_or(String::new(), |name| format!("; did you mean '{name}'?"));
    Err(Error::new(format!("no intrinsic matches '{pattern}'{hint}")))
}

/// `*` stands for any text and `?` for one character.
fn matches_glob(pattern: &str, name: &str) -> bool {
    let fits =
        |piece: &str, text: &[u8]| piece.bytes().zip(text).all(|(wanted, &found)| wanted == b'?' || wanted == found);
    let (name, mut pieces) = (name.as_bytes(), pattern.split('*'));
    let first = pieces.next().unwrap_or_default();
    let Some(last) = pieces.next_back() else { return first.len() == name.len() && fits(first, name) };
    let Some(end) = name.len().checked_sub(last.len()).filter(|&end| end >= first.len()) else { return false };
    let mut middle = pieces.filter(|piece| !piece.is_empty());
    let after = |start: usize, piece: &str| {
        name[start..end].windows(piece.len()).position(|text| fits(piece, text)).map(|at| start + at + piece.len())
    };
    fits(first, name) && fits(last, &name[end..]) && middle.try_fold(first.len(), after).is_some()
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
        Ok(instructions) if instructions.is_empty() => row("code", "none"),
        Ok(instructions) => {
            instructions.iter().enumerate().for_each(|(index, line)| row(if index == 0 { "code" } else { "" }, line))
        }
        Err(error) => row("code", &format!("unknown: {error}")),
    }
    text
}

#[cfg(test)]
mod tests {
    use super::matches_glob;

    #[test]
    fn a_glob_covers_the_whole_name() {
        for (pattern, expected) in
            [("svadd", false), ("svadd*", true), ("*_s?2_*", true), ("*a*d*x", true), ("sv*_x*x", false)]
        {
            assert_eq!(matches_glob(pattern, "svadd_s32_x"), expected, "{pattern}");
        }
    }
}
