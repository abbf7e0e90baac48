//! `--autocomplete=`, which the scripts in `driver/completions` ask.

use vcc_frontend::target::{self, Arch, Feature};

use super::{grammar, settings};

/// A line for each option that starts with `prefix`, with its help after a tab.
pub fn completions(prefix: &str) -> String {
    let both_forms = |option: &str, name: &str| [format!("{option}{name}"), format!("{option}no-{name}")];
    let mut words: Vec<String> = settings::spellings().collect();
    words.extend(Feature::all(Arch::X86_64).flat_map(|feature| both_forms("-m", feature.name())));
    words.extend(["-Wall", "-Wextra", "-Werror", "-O0", "-O1", "-O2", "-O3", "-Os", "-g"].map(String::from));
    if prefix.contains('=') {
        words.extend(target::TRIPLES.map(|triple| format!("--target={triple}")));
        words.extend(target::processor_names().flat_map(|name| [format!("-march={name}"), format!("-mcpu={name}")]));
        words.extend(target::fpu_names().map(|name| format!("-mfpu={name}")));
        words.extend(settings::editions().iter().map(|(name, _)| format!("-std={name}")));
    }
    let described =
        grammar::offered().map(|(word, help)| if help.is_empty() { word } else { format!("{word}\t{help}") });
    words.extend(described.filter(|_| !prefix.contains('=')));
    words.retain(|word| word.starts_with(prefix));
    words.sort();
    words.dedup();
    words.iter().map(|word| format!("{word}\n")).collect()
}
