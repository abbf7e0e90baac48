//! The `vcc` program: from arguments to an exit code.

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use vcc_frontend::diagnostics::Severity;
use vcc_frontend::target::{CLANG_VERSION, Target};

use crate::arguments::{self, Invocation, Question};
use crate::describe::describe;
use crate::output::{self, Mode};
use crate::project::Project;
use crate::render::{Presentation, unplaced};
use crate::{Error, internal_error, printf_decoder, server, signals, watch};

/// Runs vcc as a program, given its name and its arguments.
pub fn run(mut arguments: impl Iterator<Item = OsString>) -> ExitCode {
    signals::install();
    internal_error::capture_panics();
    let target = arguments.next().and_then(|program| target_in_name(Path::new(&program)));
    match Invocation::parse(target.into_iter().chain(arguments).collect()).and_then(execute) {
        Ok(true) => return ExitCode::SUCCESS,
        Ok(false) => {}
        Err(error) => Presentation::default().show(&[unplaced(Severity::Error, error)]),
    }
    ExitCode::FAILURE
}

/// A link named `aarch64-linux-gnu-vcc` implies its `--target`.
fn target_in_name(program: &Path) -> Option<OsString> {
    let triple = program.file_name()?.to_str()?.strip_suffix("-vcc")?;
    Target::from_triple(triple).is_ok().then(|| format!("--target={triple}").into())
}

fn execute(invocation: Invocation) -> Result<bool, Error> {
    let warnings: Vec<_> = invocation.warnings.iter().map(|warning| unplaced(Severity::Warning, warning)).collect();
    invocation.presentation.show(&warnings);
    if let Some(question) = &invocation.question {
        return answer(question, &invocation).map(|()| true);
    }
    if invocation.toolchain.verbose {
        eprint!("{}{}", version(&invocation), search_paths(&invocation));
    }
    if invocation.watch || invocation.compile_commands.is_some() {
        return watch::run(invocation);
    }
    // The process ends next, so freeing the memoized results would only cost time.
    std::mem::ManuallyDrop::new(Project::new(invocation)?).build_all()
}

fn answer(question: &Question, invocation: &Invocation) -> Result<(), Error> {
    let toolchain = &invocation.toolchain;
    let text = match question {
        Question::DecodePrintf => return printf_decoder::run(invocation),
        Question::ServerStatus => server::status()?,
        Question::ServerStop => server::stop()?,
        Question::Serve => match server::serve()? {},
        Question::Describe(pattern) => describe(pattern, &invocation.options.target)?,
        Question::SearchFolders => {
            let folders: Vec<String> =
                toolchain.library_folders().iter().map(|folder| folder.display().to_string()).collect();
            format!("programs: =\nlibraries: ={}\n", folders.join(":"))
        }
        Question::Library(name) => format!("{}\n", toolchain.find_library(name).unwrap_or(name.into()).display()),
        Question::Program(name) => format!("{}\n", toolchain.binutil(name).command.get_program().display()),
        Question::Help => arguments::help(),
        Question::Version => version(invocation),
        Question::VersionNumber => format!("{CLANG_VERSION}\n"),
        Question::Machine => format!("{}\n", invocation.options.target.multiarch()),
    };
    output::write(Path::new("-"), text.as_bytes(), Mode::Data)
}

/// Build systems take the first version number that they see.
fn version(invocation: &Invocation) -> String {
    let triple = invocation.options.target.multiarch();
    format!(
        "clang version {CLANG_VERSION} (vcc {})\nTarget: {triple}\nThread model: posix\n",
        env!("CARGO_PKG_VERSION")
    )
}

/// The include path, in the words that CMake and Meson look for.
fn search_paths(invocation: &Invocation) -> String {
    let paths = &invocation.options.preprocessor;
    let lines = |folders: &[std::path::PathBuf]| {
        folders.iter().map(|folder| format!(" {}\n", folder.display())).collect::<String>()
    };
    let angled =
        [&paths.include_paths, &paths.system_paths, &paths.default_paths].map(|folders| lines(folders)).concat();
    let quoted = lines(&paths.quote_paths);
    format!(
        "#include \"...\" search starts here:\n{quoted}#include <...> search starts here:\n{angled}End of search list.\n"
    )
}
