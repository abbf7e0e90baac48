//! The options that change nothing, because a correct program cannot tell that they are ignored.

use std::borrow::Cow;
use std::ffi::OsString;

/// Hints and permissions, in both their `-f` and `-fno-` forms.
pub const HINTS: &str = "vectorize slp-vectorize tree-vectorize tree-slp-vectorize unroll-loops inline inline-functions \
    align-loops optimize-sibling-calls merge-all-constants strict-enums semantic-interposition plt openmp-simd \
    direct-access-external-data ident addrsig integrated-as fat-lto-objects visibility-inlines-hidden verbose-asm \
    minimize-whitespace pch-preprocess working-directory diagnostics-show-option diagnostics-fixit-info caret-diagnostics \
    show-column ansi-escape-codes crash-diagnostics standalone-debug limit-debug-info \
    approx-func spell-checking split-lto-unit debug-types-section eliminate-unused-debug-types dwarf2-cfi-asm \
    unique-section-names lax-vector-conversions autolink diagnostics-show-note-include-stack";

/// What vcc never does, so that only the `-fno-` form is accepted.
const NEVER_DONE: &str = "lto rtti threadsafe-statics trapping-math rounding-math trapv short-enums short-wchar pack-struct \
    ms-extensions blocks modules openmp split-stack stack-check profile-arcs test-coverage profile-instr-generate \
    coverage-mapping emulated-tls";

/// What vcc always does, so that only the `-f` form is accepted.
const ALWAYS_DONE: &str =
    "asm dollars-in-identifiers signed-bitfields jump-tables zero-initialized-in-bss use-init-array";

/// Whole options. One that ends in `=` takes any value.
const OTHERS: &str = "-fno-sanitize= -fno-sanitize-recover= -fno-sanitize-trap= -falign-loops= -frandom-seed= -fmessage-length= \
    -fmacro-backtrace-limit= -ftemplate-depth= -fdiagnostics-format=clang -finput-charset=UTF-8 -fexec-charset=UTF-8 \
    -fexcess-precision=standard -fexcess-precision=fast -ffp-exception-behavior=ignore -fstrict-flex-arrays= \
    -ftrivial-auto-var-init=uninitialized -momit-leaf-frame-pointer -mno-omit-leaf-frame-pointer -mred-zone -mno-red-zone \
    -mfpmath=sse -mcmodel=small -mtls-dialect= -moutline-atomics -mno-outline-atomics -mno-outline -mvzeroupper \
    -mprefer-vector-width= -flax-vector-conversions= -fno-sanitize-coverage= -ftabstop= \
    -ffinite-loops -fdenormal-fp-math=ieee -masm=att -mieee-fp -m80387 -mfxsr -mno-ms-bitfields -mno-3dnow -mno-sse4a \
    -mno-xop -mno-fma4 -mno-gfni";

/// Switches of GCC's optimiser, which clang ignores with a warning.
const GCC_PASSES: &str = "align-jumps align-labels branch-count-reg caller-saves defer-pop expensive-optimizations gcse \
    gcse-after-reload inline-limit inline-small-functions ipa-cp ivopts modulo-sched peel-loops prefetch-loop-arrays \
    rename-registers reorder-blocks schedule-insns schedule-insns2 strength-reduce tracer tree-dce tree-ter tree-vrp \
    unroll-all-loops unswitch-loops variable-expansion-in-unroller vect-cost-model web";

/// What may follow `-g`: vcc does so anyway, or a debugger does not need it.
pub const DEBUG_DETAILS: &str = "column-info no-column-info record-command-line no-record-command-line record-gcc-switches \
    no-record-gcc-switches strict-dwarf no-strict-dwarf no-split-dwarf dwarf32 dwarf-aranges pubnames no-pubnames \
    gnu-pubnames no-gnu-pubnames z=none";

/// The starts of the assembler's options that an object written by vcc already obeys, or that concern only assembly text.
const ASSEMBLER_OPTIONS: &str = "--noexecstack --fatal-warnings --no-warn -W -I --defsym -defsym -march= -mcpu= -mfpu= -mthumb \
    -mimplicit-it= -mrelax-relocations= -mbranches-within-32B-boundaries -gdwarf --gdwarf --compress-debug-sections";

/// The first of the assembler's arguments that may not go unused.
pub fn needed_by_assembler(arguments: &[OsString]) -> Option<Cow<'_, str>> {
    let mut is_value = false;
    arguments.iter().map(|word| word.to_string_lossy()).find(|word| {
        let is_harmless = is_value || ASSEMBLER_OPTIONS.split(' ').any(|start| word.starts_with(start));
        is_value = !is_value && listed("-I --defsym -defsym", word);
        !is_harmless
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Harmless,
    /// Harmless too, but worth a warning.
    OnlyInGcc,
    /// Known, and the opposite of what vcc does.
    NotImplemented,
}

pub fn listed(list: &str, name: &str) -> bool {
    list.split(' ').any(|item| item == name)
}

/// What to do about an option, given whole, if it is one of this module's.
pub fn verdict(option: &str) -> Option<Verdict> {
    let with_any_value = option.split_inclusive('=').next().unwrap_or(option);
    if OTHERS.split(' ').any(|other| other == with_any_value || other.eq_ignore_ascii_case(option)) {
        return Some(Verdict::Harmless);
    }
    let setting = option.strip_prefix("-f")?;
    let (setting, on) = setting.strip_prefix("no-").map_or((setting, true), |rest| (rest, false));
    let name = setting.split('=').next().unwrap_or(setting);
    let (agreeing, opposed) = if on { (ALWAYS_DONE, NEVER_DONE) } else { (NEVER_DONE, ALWAYS_DONE) };
    if listed(HINTS, setting) || listed(agreeing, setting) {
        Some(Verdict::Harmless)
    } else if listed(GCC_PASSES, name) {
        Some(Verdict::OnlyInGcc)
    } else {
        let has_other_value = name != setting && OTHERS.split(' ').any(|other| other.starts_with(with_any_value));
        (listed(opposed, name) || name == "sanitize" || has_other_value).then_some(Verdict::NotImplemented)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_lists_every_ignored_option() {
        let manual = include_str!("../../../docs/ignored-options.md");
        for name in [HINTS, NEVER_DONE, ALWAYS_DONE, OTHERS, GCC_PASSES, DEBUG_DETAILS, ASSEMBLER_OPTIONS]
            .iter()
            .flat_map(|list| list.split(' '))
        {
            assert!(manual.contains(&format!("`{name}`")), "{name}");
        }
    }
}
