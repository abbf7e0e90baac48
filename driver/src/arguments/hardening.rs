//! The options that protect indirect branches and returns, which each belong to one CPU.

use vcc_frontend::options::{Hardening, ReturnSigning};
use vcc_frontend::target::{Arch, Target};

use super::Uses;
use super::settings::choose;
use crate::Error;

/// What follows `-m` in AArch64's option.
pub const BRANCH_PROTECTION: &str = "branch-protection=";

/// Applies the last `-fcf-protection` and the last `-mbranch-protection=`.
pub fn apply(hardening: &mut Hardening, uses: &Uses, target: &Target) -> Result<(), Error> {
    let last = |option: &str, name: &str| {
        let values = uses.iter().rev().filter(|(used, _)| *used == option);
        values.filter_map(|(_, value)| value.to_str()?.strip_prefix(name)).next()
    };
    let unsupported =
        |option| Err(Error::new(format!("unsupported option '{option}' for target '{}'", target.multiarch())));
    if let Some(rest) = last("-f", "cf-protection").filter(|&rest| rest != "=none") {
        if target.arch != Arch::X86_64 {
            return unsupported(format!("-fcf-protection{rest}"));
        }
        let choices = [("full", (true, true)), ("branch", (true, false)), ("return", (false, true))];
        (hardening.landing_pads, hardening.shadow_stack) =
            choose("-fcf-protection=", rest.strip_prefix('=').unwrap_or("full"), &choices)?;
    }
    if let Some(kinds) = last("-m", BRANCH_PROTECTION).filter(|&kinds| kinds != "none") {
        if target.arch != Arch::AArch64 {
            return unsupported(format!("-m{BRANCH_PROTECTION}{kinds}"));
        }
        protect_branches(hardening, kinds)?;
    }
    // Device code has no return addresses in memory, and clang leaves these options to the host's half.
    if target.arch == Arch::Nvptx64 {
        *hardening = Hardening::default();
    }
    Ok(())
}

fn protect_branches(hardening: &mut Hardening, kinds: &str) -> Result<(), Error> {
    for kind in if kinds == "standard" { "bti+pac-ret+gcs" } else { kinds }.split('+') {
        match (kind, &mut hardening.return_signing) {
            ("bti", _) => hardening.landing_pads = true,
            ("gcs", _) => hardening.shadow_stack = true,
            ("pac-ret", signing) => *signing = Some(ReturnSigning::default()),
            ("leaf", Some(signing)) => signing.in_leaves = true,
            ("b-key", Some(signing)) => signing.with_b_key = true,
            _ => return Err(Error::new(format!("unsupported argument '{kind}' to option '-m{BRANCH_PROTECTION}'"))),
        }
    }
    Ok(())
}
