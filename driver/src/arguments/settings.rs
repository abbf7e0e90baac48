//! The `-f`, `-m`, `-O` and `-std=` settings. Each is implemented, listed as harmless to ignore, or refused.

use vcc_frontend::options::{Contraction, LanguageOptions, Optimization, Relocation, StackProtector, Standard};
use vcc_frontend::symbol::{TlsModel, Visibility};
use vcc_frontend::target::{Arch, Feature, FloatAbi, Target, suggestion};

use super::Invocation;
use super::grammar::unknown;
use super::ignored::{self, Verdict, listed};
use crate::Error;

/// Applies `-f<name>` (true) or `-fno-<name>` (false).
type Switch = fn(&mut Invocation, bool);

const SWITCHES: &[(&str, Switch)] = &[
    ("PIC pic", |it, on| it.options.code.relocation = if on { Relocation::Pic } else { Relocation::Static }),
    ("PIE pie", |it, on| it.options.code.relocation = if on { Relocation::Pie } else { Relocation::Static }),
    ("freestanding", |it, on| it.options.language.freestanding = on),
    ("hosted", |it, on| it.options.language.freestanding = !on),
    ("builtin", |it, on| it.options.language.no_builtins = !on),
    ("gnu89-inline", |it, on| it.options.language.gnu89_inline = on),
    ("signed-char", |it, on| it.options.language.signed_char = Some(on)),
    ("unsigned-char", |it, on| it.options.language.signed_char = Some(!on)),
    ("wrapv", |it, on| it.options.code.signed_overflow_wraps = on),
    ("strict-overflow", |it, on| it.options.code.signed_overflow_wraps = !on),
    ("strict-aliasing", |it, on| it.options.code.no_strict_aliasing = !on),
    ("delete-null-pointer-checks", |it, on| it.options.code.keeps_null_checks = !on),
    ("math-errno", |it, on| it.options.code.no_math_errno = !on),
    ("fast-math", |it, on| (it.options.code.fast_math, it.options.code.no_math_errno) = (on, on)),
    // vcc takes the liberties of `-ffast-math` together, so that refusing one refuses all.
    ("finite-math-only unsafe-math-optimizations associative-math reciprocal-math", |it, on| {
        it.options.code.fast_math &= on
    }),
    ("signed-zeros honor-nans honor-infinities", |it, on| it.options.code.fast_math &= !on),
    ("omit-frame-pointer", |it, on| it.options.code.keep_frame_pointer = !on),
    ("align-functions", |it, _| it.options.code.function_alignment = None),
    ("function-sections", |it, on| it.options.code.function_sections = on),
    ("data-sections", |it, on| it.options.code.data_sections = on),
    ("common", |it, on| it.options.code.common_symbols = on),
    ("stack-protector", |it, on| it.protect_stack(on, StackProtector::Buffers)),
    ("stack-protector-strong", |it, on| it.protect_stack(on, StackProtector::Strong)),
    ("stack-protector-all", |it, on| it.protect_stack(on, StackProtector::All)),
    ("stack-clash-protection", |it, on| it.options.code.hardening.probes_stack = on),
    ("exceptions", |it, on| it.options.code.unwinding.exceptions = on),
    ("unwind-tables", |it, on| it.options.code.unwinding.tables = on),
    ("asynchronous-unwind-tables", |it, on| it.options.code.unwinding.asynchronous_tables = Some(on)),
    ("time-report", |it, on| it.time_report = on),
    ("color-diagnostics diagnostics-color", |it, on| it.presentation.color = Some(on)),
];

/// The `-f` options that are offered as corrections and completions.
pub fn spellings() -> impl Iterator<Item = String> {
    let names = SWITCHES.iter().map(|switch| switch.0).chain([ignored::HINTS]).flat_map(|list| list.split(' '));
    let valued = ["fp-contract", "visibility", "tls-model", "error-limit", "bracket-depth", "use-ld"]
        .map(|name| format!("-f{name}="));
    names.flat_map(|name| [format!("-f{name}"), format!("-fno-{name}")]).chain(valued)
}

fn integer(option: &str, value: &str) -> Result<usize, Error> {
    value.parse().map_err(|_| Error::new(format!("invalid integral value '{value}' in '{option}{value}'")))
}

/// Accepts an `-f` option that vcc does not act on, if that is harmless.
fn ignore(option: &str) -> Result<(), Error> {
    match ignored::verdict(option) {
        Some(Verdict::Harmless | Verdict::OnlyInGcc) => Ok(()),
        Some(Verdict::NotImplemented) => Err(Error::new(format!("vcc does not implement '{option}'"))),
        None => Err(unknown(option, spellings().map(|spelling| spelling.trim_end_matches('=').into()))),
    }
}

/// The value that `text` names among the choices of `option`.
pub fn choose<T: Copy>(option: &str, text: &str, choices: &[(&str, T)]) -> Result<T, Error> {
    let names = || choices.iter().map(|choice| choice.0);
    choices.iter().find(|choice| choice.0 == text).map(|choice| choice.1).ok_or_else(|| {
        let advice = match suggestion(text, names()) {
            Some(nearest) => format!("did you mean '{nearest}'?"),
            None => format!("use one of {}", names().collect::<Vec<_>>().join(", ")),
        };
        Error::new(format!("invalid value '{text}' in '{option}{text}'; {advice}"))
    })
}

impl Invocation {
    /// Applies `-f<setting>`.
    pub(super) fn apply_setting(&mut self, setting: &str) -> Result<(), Error> {
        // These are settled once all the options are known.
        if setting.split('=').next() == Some("cf-protection") || super::debug::is_setting(setting) {
            return Ok(());
        }
        if let Some((name, value)) = setting.split_once('=') {
            return self.apply_valued_setting(name, value);
        }
        let (name, on) = setting.strip_prefix("no-").map_or((setting, true), |name| (name, false));
        if let Some((_, switch)) = SWITCHES.iter().find(|(names, _)| listed(names, name)) {
            switch(self, on);
        } else if !on && name.starts_with("builtin-") {
            self.options.language.no_builtins = true;
        } else {
            ignore(&format!("-f{setting}"))?;
        }
        Ok(())
    }

    fn protect_stack(&mut self, on: bool, level: StackProtector) {
        self.options.code.hardening.stack_protector = if on { level } else { StackProtector::None };
    }

    fn apply_valued_setting(&mut self, name: &str, value: &str) -> Result<(), Error> {
        let option = &format!("-f{name}=");
        let code = &mut self.options.code;
        match name {
            "fp-contract" => {
                use Contraction::*;
                code.contraction = choose(option, value, &[("off", Off), ("on", On), ("fast", Fast)])?;
            }
            "fp-model" => {
                let is_fast = choose(option, value, &[("precise", false), ("fast", true), ("aggressive", true)])?;
                (code.fast_math, code.no_math_errno) = (is_fast, is_fast);
                code.contraction = if is_fast { Contraction::Fast } else { Contraction::On };
            }
            "visibility" => {
                use Visibility::*;
                let choices =
                    [("default", Default), ("protected", Protected), ("hidden", Hidden), ("internal", Hidden)];
                code.visibility = choose(option, value, &choices)?;
            }
            "tls-model" => {
                use TlsModel::*;
                let dynamic = [("global-dynamic", GeneralDynamic), ("local-dynamic", LocalDynamic)];
                let choices = [dynamic, [("initial-exec", InitialExec), ("local-exec", LocalExec)]].concat();
                code.tls_model = Some(choose(option, value, &choices)?);
            }
            "align-functions" => {
                let bytes = value.parse().ok().filter(|&bytes: &u32| bytes <= 1 << 16);
                let invalid = || Error::new(format!("invalid integral value '{value}' in '{option}{value}'"));
                code.function_alignment = Some(bytes.ok_or_else(invalid)?.next_power_of_two());
            }
            "diagnostics-color" => {
                let choices = [("auto", None), ("always", Some(true)), ("never", Some(false))];
                self.presentation.color = choose(option, value, &choices)?;
            }
            "error-limit" => self.presentation.error_limit = std::num::NonZero::new(integer(option, value)?),
            "bracket-depth" => self.options.language.bracket_depth = integer(option, value)?,
            "use-ld" => self.link.linker = Some(value.into()),
            _ => ignore(&format!("{option}{value}"))?,
        }
        Ok(())
    }
}

/// Applies `-m<setting>`.
pub fn apply_machine_setting(target: &mut Target, setting: &str) -> Result<(), Error> {
    let (name, on) = setting.strip_prefix("no-").map_or((setting, true), |name| (name, false));
    match (target.arch, name) {
        (Arch::X86_64 | Arch::AArch64 | Arch::Nvptx64, "64") => {}
        _ if ignored::verdict(&format!("-m{setting}")).is_some() => {}
        (Arch::AArch64, "little-endian") | (Arch::Arm | Arch::AArch64, "unaligned-access") if on => {}
        (Arch::AArch64, "abi=lp64" | "abi=aapcs") | (Arch::Arm, "abi=aapcs-linux") => {}
        (Arch::Arm, "hard-float") if on => target.float_abi = FloatAbi::Hard,
        // A32 code interworks with Thumb.
        (Arch::Arm, "arm" | "thumb" | "thumb-interwork") => {}
        (Arch::Arm, "big-endian" | "little-endian") if on => target.big_endian = name == "big-endian",
        (Arch::X86_64, _)
            if name.starts_with("avx512") || name == "sse4" || Feature::from_name(name, Arch::X86_64).is_some() =>
        {
            target.set_feature(name, on).map_err(Error::new)?;
        }
        (Arch::Arm | Arch::AArch64, "crc" | "nocrc") => {
            target.set_feature("crc", on && name == "crc").map_err(Error::new)?
        }
        (arch, _) if arch != Arch::X86_64 && Feature::from_name(name, Arch::X86_64).is_some() => {
            return Err(Error::new(format!("unsupported option '-m{setting}' for target '{}'", target.multiarch())));
        }
        _ => {
            let features = Feature::all(Arch::X86_64).map(Feature::name);
            return Err(unknown(
                &format!("-m{setting}"),
                features.flat_map(|name| [format!("-m{name}"), format!("-mno-{name}")]),
            ));
        }
    }
    Ok(())
}

pub fn optimization(level: &str) -> Result<Optimization, Error> {
    use Optimization::*;
    let choices = [
        ("0", None),
        ("1", Light),
        ("2", Speed),
        ("3", Speed),
        ("4", Speed),
        ("s", Size),
        ("z", Size),
        ("g", Light),
        ("fast", Speed),
    ];
    choose("-O", if level.is_empty() { "1" } else { level }, &choices)
}

/// What `-std=` takes, each with its edition of C and its value of `__cplusplus`.
pub fn editions() -> Vec<(String, (Standard, Option<u32>))> {
    use Standard::*;
    const C: [(&str, Standard); 5] = [("89 90", C89), ("99 9x", C99), ("11 1x", C11), ("17 18", C17), ("23 2x", C23)];
    const CXX: [(&str, u32); 5] = [("11", 201103), ("14", 201402), ("17", 201703), ("20", 202002), ("23", 202302)];
    const ISO: [(u32, Standard); 6] = [(1990, C89), (1999, C99), (2011, C11), (2017, C17), (2018, C17), (2024, C23)];
    let mut editions = Vec::new();
    for prefix in ["c", "gnu"] {
        let years = C.iter().flat_map(|&(years, standard)| years.split(' ').map(move |year| (year, standard)));
        editions.extend(years.map(|(year, standard)| (format!("{prefix}{year}"), (standard, None))));
        editions.extend(CXX.map(|(year, value)| (format!("{prefix}++{year}"), (C17, Some(value)))));
    }
    editions.extend(ISO.map(|(year, standard)| (format!("iso9899:{year}"), (standard, None))));
    editions
}

/// Applies `-std=<edition>`.
pub fn apply_standard(language: &mut LanguageOptions, edition: &str) -> Result<(), Error> {
    let editions = editions();
    let choices: Vec<_> = editions.iter().map(|(name, meaning)| (name.as_str(), *meaning)).collect();
    (language.standard, language.cxx_edition) = choose("-std=", edition, &choices)?;
    language.strict_iso = !edition.starts_with("gnu");
    Ok(())
}
