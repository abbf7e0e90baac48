//! What vcc prints in place of compiling, in the words that build systems expect of clang.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use vcc_frontend::target::CLANG_VERSION;

use crate::arguments::{self, Input, Invocation, Question, Stage};
use crate::describe::describe;
use crate::output::{self, Mode};
use crate::toolchain::{self, bundled_header_folder, command_line, find_file};
use crate::{Error, link, printf_decoder, server};

pub fn answer(question: &Question, invocation: &Invocation) -> Result<(), Error> {
    let toolchain = &invocation.toolchain;
    let line = |text: &OsStr| [text.as_bytes(), b"\n"].concat();
    let list =
        |folders: &[PathBuf]| folders.iter().map(|folder| folder.as_os_str()).collect::<Vec<_>>().join(":".as_ref());
    let text = match question {
        Question::DecodePrintf => return printf_decoder::run(invocation),
        Question::ServerStatus => server::status()?.into(),
        Question::ServerStop => server::stop()?.into(),
        Question::Serve => match server::serve()? {},
        Question::Describe(pattern) => describe(pattern, &invocation.options.target)?.into(),
        Question::SearchFolders => {
            let (programs, libraries) = (list(&toolchain.first_folders), list(&toolchain.library_folders()));
            [b"programs: =", &line(&programs)[..], b"libraries: =", &line(&libraries)].concat()
        }
        Question::Library(name) if name == "include" => line(bundled_header_folder().as_ref()),
        Question::Library(name) => line(find_file(&toolchain.library_folders(), name).unwrap_or(name.into()).as_ref()),
        Question::Program(name) => line(toolchain.binutil(name).command.get_program()),
        Question::ResourceFolder => line(toolchain::program().as_ref()),
        Question::Sysroot => line(toolchain.sysroot.clone().unwrap_or_default().as_ref()),
        Question::Fixed(text) => line(text.as_ref()),
        Question::Completions(prefix) => arguments::completions(prefix).into(),
        Question::Help => arguments::help().into(),
        Question::Version => version(invocation).into(),
        Question::VersionNumber => line(CLANG_VERSION.as_ref()),
        Question::Machine => line(invocation.options.target.multiarch().as_ref()),
    };
    output::write(Path::new("-"), &text, Mode::Data)
}

/// Build systems take the first version number that they see.
pub fn version(invocation: &Invocation) -> String {
    let (release, triple) = (env!("CARGO_PKG_VERSION"), invocation.options.target.multiarch());
    format!("clang version {CLANG_VERSION} (vcc {release})\nTarget: {triple}\nThread model: posix\n")
}

/// The include path, as `-v` prints it for CMake and Meson.
pub fn search_paths(invocation: &Invocation) -> String {
    let paths = &invocation.options.preprocessor;
    let lines =
        |folders: &[PathBuf]| folders.iter().map(|folder| format!(" {}\n", folder.display())).collect::<String>();
    let angled =
        [&paths.include_paths, &paths.system_paths, &paths.default_paths].map(|folders| lines(folders)).concat();
    let quoted = lines(&paths.quote_paths);
    format!(
        "#include \"...\" search starts here:\n{quoted}#include <...> search starts here:\n{angled}End of search list.\n"
    )
}

/// `-###`: a command that compiles each source alone, given the options that they share, then the linker's.
pub fn commands(invocation: &Invocation, shared: &[OsString]) -> Result<Vec<u8>, Error> {
    let (program, links) = (toolchain::program(), invocation.stage == Stage::Link);
    let target = OsString::from(format!("--target={}", invocation.options.target.multiarch()));
    let (mut text, mut objects) = (version(invocation).into_bytes(), Vec::new());
    for (index, input) in invocation.inputs.iter().enumerate() {
        let source = match input {
            Input::Source(source) => source,
            Input::Linker(argument) | Input::LinkerOption(argument) => {
                objects.push(argument.clone());
                continue;
            }
        };
        let object = std::env::temp_dir().join(source.with_extension(&format!("{index}.o")));
        let mut words = vec![program.as_os_str(), &target];
        words.extend(shared.iter().map(OsString::as_os_str).chain(links.then_some("-c".as_ref())));
        words.extend(["-x".as_ref(), source.language_name().as_ref(), source.path.as_os_str()]);
        let output = if links { Some(&object) } else { invocation.output.as_ref() };
        words.extend(output.into_iter().flat_map(|output| ["-o".as_ref(), output.as_os_str()]));
        text.extend(command_line(words));
        objects.push(object.into());
    }
    if links && !objects.is_empty() {
        let output = invocation.output.as_deref().unwrap_or(Path::new("a.out"));
        text.extend(link::linker(&invocation.toolchain, &invocation.link, &objects)?.line(output));
    }
    Ok(text)
}
