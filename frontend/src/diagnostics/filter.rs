//! Which warnings are shown and which are errors, after `-W` flags and diagnostic pragmas.

use super::{
    DiagnosticKind, Severity, Warning,
    warnings::Default::{self, Off},
};

/// The groups of clang 22 for C and C++ for which vcc has no check. Naming one is not a mistake.
const SILENT_GROUPS: &str = include_str!("silent_groups.txt");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Setting {
    enabled: bool,
    /// What `-Werror=`, `-Wno-error=` or a pragma asked for.
    is_error: Option<bool>,
}

/// The setting of every warning group at one point of the source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WarningState {
    groups: Vec<Setting>,
    all_are_errors: bool,
    all_are_hidden: bool,
    shown_in_system_headers: bool,
}

/// Whether `-W<flag>` means anything, with or without `no-`, `error=` or `no-error=`.
pub fn is_known_warning_flag(flag: &str) -> bool {
    let flag = flag.strip_prefix("no-").unwrap_or(flag);
    let group = flag.strip_prefix("error=").or_else(|| flag.strip_prefix("error-")).unwrap_or(flag);
    let stem = group.split('=').next().unwrap_or(group);
    matches!(group, "" | "error" | "everything" | "system-headers" | "fatal-errors")
        || members(group).next().is_some()
        || SILENT_GROUPS.split_ascii_whitespace().any(|silent| silent == stem)
}

fn members(flag: &str) -> impl Iterator<Item = Warning> {
    let flag = if flag.is_empty() { "extra" } else { flag };
    Warning::ALL.iter().copied().filter(move |group| flag == "everything" || group.belongs_to(flag))
}

impl WarningState {
    /// Applies command-line flags, each without its `-W`, in order. `hide_all` is `-w`.
    pub fn new(flags: &[String], hide_all: bool) -> Self {
        let groups = Warning::ALL.iter().map(|group| Setting { enabled: group.default() != Off, is_error: None });
        let mut state = Self {
            groups: groups.collect(),
            all_are_errors: false,
            all_are_hidden: hide_all,
            shown_in_system_headers: false,
        };
        for flag in flags {
            let (flag, on) = flag.strip_prefix("no-").map_or((flag.as_str(), true), |rest| (rest, false));
            match (flag, flag.strip_prefix("error=").or_else(|| flag.strip_prefix("error-"))) {
                ("error", _) => state.all_are_errors = on,
                ("system-headers", _) => state.shown_in_system_headers = on,
                (_, Some(group)) => state.change(group, |setting| {
                    setting.enabled |= on;
                    setting.is_error = Some(on);
                }),
                (group, None) => state.change(group, |setting| setting.enabled = on),
            }
        }
        state
    }

    /// `#pragma clang diagnostic ignored|warning|error "-W<flag>"`, where no severity means `ignored`.
    pub fn apply_pragma(&mut self, flag: &str, severity: Option<Severity>) {
        let is_error = severity.map(|severity| severity >= Severity::Error);
        self.change(flag, |setting| *setting = Setting { enabled: severity.is_some(), is_error });
    }

    fn change(&mut self, flag: &str, change: impl Fn(&mut Setting)) {
        members(flag).for_each(|group| change(&mut self.groups[group as usize]));
    }

    /// The severity to report a diagnostic with, and whether that is a promotion; nothing if it is hidden.
    pub fn severity(&self, kind: DiagnosticKind, in_system_header: bool) -> Option<(Severity, bool)> {
        let group = match kind {
            DiagnosticKind::Fatal => return Some((Severity::Fatal, false)),
            DiagnosticKind::Error => return Some((Severity::Error, false)),
            DiagnosticKind::Warning(group) => group,
        };
        let setting = self.groups[group as usize];
        let is_requested = matches!(group, Warning::UserWarnings | Warning::PragmaMessages);
        if !setting.enabled || in_system_header && !self.shown_in_system_headers && !is_requested {
            return None;
        }
        if group.default() == Default::Error && setting.is_error != Some(false) {
            return Some((Severity::Error, false));
        }
        let is_error = setting.is_error.unwrap_or(self.all_are_errors && group != Warning::PragmaMessages);
        (!self.all_are_hidden).then_some((if is_error { Severity::Error } else { Severity::Warning }, is_error))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn severity(flags: &[&str], hide_all: bool, group: Warning) -> Option<Severity> {
        let flags: Vec<_> = flags.iter().map(|&flag| flag.to_owned()).collect();
        let state = WarningState::new(&flags, hide_all);
        state.severity(DiagnosticKind::Warning(group), false).map(|(severity, _)| severity)
    }

    #[test]
    fn later_flags_override_earlier_ones() {
        assert_eq!(severity(&[], false, Warning::UnusedVariable), None);
        assert_eq!(severity(&["all"], false, Warning::UnusedVariable), Some(Severity::Warning));
        assert_eq!(severity(&["all", "no-unused"], false, Warning::UnusedVariable), None);
        assert_eq!(severity(&["error=unused-variable"], false, Warning::UnusedVariable), Some(Severity::Error));
        assert_eq!(severity(&["no-error=switch", "error"], false, Warning::Switch), Some(Severity::Warning));
    }

    #[test]
    fn hiding_warnings_keeps_the_errors_by_default() {
        assert_eq!(severity(&["error"], true, Warning::Switch), None);
        assert_eq!(severity(&[], true, Warning::IntConversion), Some(Severity::Error));
        assert_eq!(severity(&["no-int-conversion"], false, Warning::IntConversion), None);
    }
}
