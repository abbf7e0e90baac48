//! The `vcc` program: from arguments to an exit code.

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use vcc_frontend::diagnostics::Severity;
use vcc_frontend::target::Target;

use crate::arguments::Invocation;
use crate::project::Project;
use crate::questions::{answer, commands, search_paths, version};
use crate::render::{Presentation, show_lines, unplaced};
use crate::{Error, internal_error, signals, watch};

/// Runs vcc as a program, given its name and its arguments.
pub fn run(mut arguments: impl Iterator<Item = OsString>) -> ExitCode {
    signals::install();
    internal_error::capture_panics();
    let target = arguments.next().and_then(|program| target_in_name(Path::new(&program)));
    let arguments = target.into_iter().chain(arguments).collect();
    match std::panic::catch_unwind(|| Invocation::parse(arguments).and_then(execute)) {
        Ok(Ok(true)) => return ExitCode::SUCCESS,
        Ok(Ok(false)) => {}
        Ok(Err(error)) => Presentation::default().show(&[unplaced(Severity::Error, error)]),
        Err(_) => Presentation::default().show(&[internal_error::report(None, None)]),
    }
    ExitCode::FAILURE
}

/// A link named `aarch64-linux-gnu-vcc` or `aarch64-linux-gnu-cc` implies its `--target`.
fn target_in_name(program: &Path) -> Option<OsString> {
    let (triple, _) = program.file_name()?.to_str()?.rsplit_once('-')?;
    Target::from_triple(triple).is_ok().then(|| format!("--target={triple}").into())
}

fn execute(invocation: Invocation) -> Result<bool, Error> {
    let warnings: Vec<_> = invocation.warnings.iter().map(|warning| unplaced(Severity::Warning, warning)).collect();
    invocation.presentation.show(&warnings);
    if let Some(question) = &invocation.question {
        return answer(question, &invocation).map(|()| true);
    }
    if let Some(shared) = &invocation.dry_run {
        show_lines(&commands(&invocation, shared)?);
        return Ok(true);
    }
    if invocation.toolchain.verbose {
        show_lines((version(&invocation) + &search_paths(&invocation)).as_bytes());
    }
    if invocation.watch || invocation.compile_commands.is_some() || invocation.show_asm.is_some() {
        return watch::run(invocation);
    }
    // The process ends next, so freeing the memoized results would only cost time.
    std::mem::ManuallyDrop::new(Project::new(invocation)?).build_all()
}
