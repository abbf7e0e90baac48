//! Warnings about the command line itself. Build systems probe for an option by making them errors.

use vcc_frontend::diagnostics::is_known_warning_flag;

use super::ignored::{self, Verdict};
use super::linking::{LinkerRole, linker_role};
use super::{Invocation, Source, Stage, Uses, grammar};
use crate::Error;

const UNUSED: &str = "unused-command-line-argument";

impl Invocation {
    pub(super) fn complain(&mut self, uses: &Uses) -> Result<(), Error> {
        for flag in self.options.warnings.flags.clone().iter().filter(|flag| !is_known_warning_flag(flag)) {
            self.warn("unknown-warning-option", format!("unknown warning option '-W{flag}'"))?;
        }
        self.check_assembler_arguments()?;
        let reports_unused =
            self.stage != Stage::Link && !uses.iter().any(|(option, _)| *option == "-Qunused-arguments");
        for (option, value) in uses {
            let typed = grammar::spell(option, value).join(" ".as_ref()).to_string_lossy().into_owned();
            if ignored::verdict(&typed) == Some(Verdict::OnlyInGcc) {
                self.warn("ignored-optimization-argument", format!("optimization flag '{typed}' is not supported"))?;
            }
            if !reports_unused {
                continue;
            }
            let is_object = *option == grammar::INPUT && self.sources().all(|source| source.path != *value);
            match linker_role(option, value).or(is_object.then_some(LinkerRole::Input)) {
                Some(LinkerRole::Input) => self.warn(UNUSED, format!("{typed}: 'linker' input unused"))?,
                Some(LinkerRole::Setting) => {
                    self.warn(UNUSED, format!("argument unused during compilation: '{typed}'"))?
                }
                None => {}
            }
        }
        Ok(())
    }

    /// C becomes an object without the assembler, which must not lose an option that matters.
    fn check_assembler_arguments(&self) -> Result<(), Error> {
        let only_compiles = self.sources().next().is_some() && !self.sources().any(Source::is_assembly);
        match ignored::needed_by_assembler(&self.assembler_arguments) {
            Some(word) if only_compiles && self.stage >= Stage::Object => {
                Err(Error::new(format!("unsupported argument '{word}' to option '-Wa,'")))
            }
            _ => Ok(()),
        }
    }

    /// Hides the warning, records it or makes it an error, as the `-W` options say of its group.
    fn warn(&mut self, group: &str, message: String) -> Result<(), Error> {
        let warnings = &self.options.warnings;
        let switched_on = |names: &[&str]| {
            let last = warnings.flags.iter().rfind(|flag| names.contains(&flag.strip_prefix("no-").unwrap_or(flag)));
            last.map(|flag| !flag.starts_with("no-"))
        };
        if warnings.suppress_all || switched_on(&[group, "everything"]) == Some(false) {
            return Ok(());
        }
        if switched_on(&[&format!("error={group}")]).or(switched_on(&["error"])) == Some(true) {
            return Err(Error::new(format!("{message} [-Werror,-W{group}]")));
        }
        self.warnings.push(format!("{message} [-W{group}]"));
        Ok(())
    }
}
