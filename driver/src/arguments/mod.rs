//! Turns the command line into an [`Invocation`], or into the error that says what is wrong with it.

mod complaints;
mod completion;
mod debug;
mod grammar;
mod hardening;
mod ignored;
mod inputs;
mod linking;
mod response_files;
mod settings;

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use vcc_frontend::options::{Contraction, Language, MacroOption};
use vcc_frontend::target::{Arch, FloatAbi, Target};
use vcc_frontend::{Listing, Options};

pub use self::completion::completions;
pub use self::grammar::help;
use self::inputs::SourceType;
pub use self::inputs::{Input, Source, SourceKind};
use self::settings::choose;
use crate::Error;
use crate::depfile::{self, DepfileOptions};
use crate::link::LinkOptions;
use crate::render::Presentation;
use crate::toolchain::{Toolchain, bundled_header_folder};

/// How far to take the sources. When several are asked for, the earliest wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Stage {
    /// `-M`: preprocess, and print only the dependencies.
    Dependencies,
    Preprocess,
    Check,
    Assembly,
    Object,
    #[default]
    Link,
}

/// Something that is answered in place of compiling.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Question {
    /// The intrinsics that match this pattern.
    Describe(String),
    Help,
    Version,
    VersionNumber,
    Machine,
    SearchFolders,
    /// Where the linker would find this file.
    Library(String),
    /// What this one of binutils is called for the target.
    Program(String),
    ResourceFolder,
    Sysroot,
    /// One whose answer is always this.
    Fixed(&'static str),
    /// The options that start with this.
    Completions(String),
    DecodePrintf,
    ServerStatus,
    ServerStop,
    /// Be the server. Only vcc asks this.
    Serve,
}

/// It is serialised for the server, without the fields that have no bearing on [`crate::unit::Unit::compile`].
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Invocation {
    #[serde(skip)]
    pub question: Option<Question>,
    /// With `-###`, the options that every source is compiled with.
    #[serde(skip)]
    pub dry_run: Option<Vec<OsString>>,
    pub stage: Stage,
    pub emit_llvm: bool,
    pub emit_ir: bool,
    pub listing: Listing,
    #[serde(skip)]
    pub inputs: Vec<Input>,
    #[serde(skip)]
    pub output: Option<PathBuf>,
    /// Shared by every source; see [`Invocation::options_for`].
    pub options: Options,
    #[serde(skip)]
    pub toolchain: Toolchain,
    #[serde(skip)]
    pub link: LinkOptions,
    #[serde(skip)]
    pub assembler_arguments: Vec<OsString>,
    #[serde(skip)]
    pub depfile: DepfileOptions,
    #[serde(skip)]
    pub presentation: Presentation,
    /// The whole command line, with its response files expanded.
    #[serde(skip)]
    pub arguments: Vec<OsString>,
    pub watch: bool,
    /// The compilation database, or its folder.
    pub compile_commands: Option<PathBuf>,
    pub run: Option<OsString>,
    /// The function to follow, or an empty name for every function.
    pub show_asm: Option<String>,
    /// Whether `-Rpass-missed=` matches the register allocator.
    pub spill_remarks: bool,
    #[serde(skip)]
    pub json: bool,
    pub print_queries: bool,
    pub time_report: bool,
    /// The prefixes of `-verify`'s comments.
    #[serde(skip)]
    pub verify: Option<Vec<String>>,
    /// Warnings about the command line itself.
    #[serde(skip)]
    pub warnings: Vec<String>,
}

type Uses = [(&'static str, OsString)];

/// The value of the last use of any of these options.
fn last<'a>(uses: &'a Uses, options: &[&str]) -> Option<std::borrow::Cow<'a, str>> {
    uses.iter().rfind(|(option, _)| options.contains(option)).map(|(_, value)| value.to_string_lossy())
}

impl Invocation {
    /// Reads the arguments that follow the program's name.
    pub fn parse(arguments: Vec<OsString>) -> Result<Invocation, Error> {
        let arguments = response_files::expand(arguments, 0)?;
        let cc1 = arguments.first().is_some_and(|first| first == "-cc1");
        let uses = grammar::parse(&arguments[usize::from(cc1)..], cc1)?;
        let mut invocation = Invocation { arguments, ..Invocation::default() };
        let mut forced_type = None;
        for (option, value) in &uses {
            match *option {
                "-x" => forced_type = SourceType::named(&value.to_string_lossy())?,
                grammar::INPUT => invocation.add_input(value, forced_type, cc1 || last(&uses, &["-E"]).is_some())?,
                "-###" => invocation.dry_run = Some(linking::compiler_options(&uses)),
                _ => invocation.apply(option, value)?,
            }
        }
        invocation.options.language.strict_immediates = cc1;
        if cc1 && invocation.stage == Stage::Link {
            invocation.stage = if invocation.emit_llvm { Stage::Assembly } else { Stage::Check };
        }
        invocation.select_target(&uses)?;
        debug::apply(&mut invocation.options, &uses)?;
        if invocation.sources().any(Source::is_assembly) {
            invocation.assembler_arguments.splice(..0, debug::assembler_arguments(&invocation.options.debug)?);
        }
        hardening::apply(&mut invocation.options.code.hardening, &uses, &invocation.options.target)?;
        invocation.add_default_paths(&uses);
        invocation.complain(&uses)?;
        invocation.validate()?;
        Ok(invocation)
    }

    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.inputs.iter().filter_map(|input| if let Input::Source(source) = input { Some(source) } else { None })
    }

    pub fn options_for(&self, source: &Source) -> Options {
        let mut options = self.options.clone();
        if let SourceKind::Preprocessable(language) = source.kind {
            options.language.language = language;
        }
        if source.is_preprocessed {
            // These are the predefined macros whose names a program may have taken for its own.
            options.preprocessor.macros = ["linux", "unix"].map(|name| MacroOption::Undefine(name.into())).into();
            options.preprocessor.forced_includes.clear();
        }
        options
    }

    fn add_input(&mut self, path: &OsStr, forced_type: Option<SourceType>, c_by_default: bool) -> Result<(), Error> {
        let source_type = forced_type.or(SourceType::by_extension(Path::new(path)));
        self.inputs.push(match source_type.or(c_by_default.then_some(inputs::C)) {
            Some(source_type) => Input::Source(Source::new(path.into(), source_type)),
            None if path == "-" => return Err(Error::new("-E or -x required when input is from standard input")),
            None => Input::Linker(path.into()),
        });
        Ok(())
    }

    fn stop_at(&mut self, stage: Stage) {
        self.stage = self.stage.min(stage);
    }

    fn apply(&mut self, option: &str, value: &OsStr) -> Result<(), Error> {
        let text = &*value.to_string_lossy();
        let bytes = value.as_bytes().to_vec();
        let preprocessor = &mut self.options.preprocessor;
        let warnings = &mut self.options.warnings;
        match option {
            "-o" => self.output = Some(value.into()),
            "-c" | "-emit-obj" => self.stop_at(Stage::Object),
            "-S" => self.stop_at(Stage::Assembly),
            "-E" => self.stop_at(Stage::Preprocess),
            "-fsyntax-only" => self.stop_at(Stage::Check),
            "-emit-llvm" => self.emit_llvm = true,
            "--emit-ir" => {
                self.emit_ir = true;
                self.stop_at(Stage::Assembly);
            }
            "-P" if self.listing != Listing::Macros => self.listing = Listing::Plain,
            "-dM" => self.listing = Listing::Macros,
            "-verify" if text.is_empty() => self.verify.get_or_insert_default().push("expected".into()),
            "-verify" => self.verify.get_or_insert_default().extend(text.split(',').map(String::from)),

            "--watch" => self.watch = true,
            "-p" => self.compile_commands = Some(value.into()),
            "--run" => self.run = Some(value.into()),
            "--show-asm" => self.show_asm = Some(text.into()),
            "-Rpass-missed" => {
                let invalid = |error| Error::new(format!("in pattern '{option}={text}': {error}"));
                self.spill_remarks = regex_lite::Regex::new(text).map_err(invalid)?.is_match("regalloc");
            }
            "--message-format" => self.json = choose("--message-format=", text, &[("human", false), ("json", true)])?,
            "--print-queries" => self.print_queries = true,
            "--sysroot" => self.toolchain.sysroot = Some(value.into()),

            "-std" => settings::apply_standard(&mut self.options.language, text)?,
            "-ansi" => settings::apply_standard(&mut self.options.language, "c89")?,
            "-I" => {
                preprocessor.include_paths.push(value.into());
                self.assembler_arguments.extend(["-I".into(), value.into()]);
            }
            "-iquote" => preprocessor.quote_paths.push(value.into()),
            "-isystem" => preprocessor.system_paths.push(value.into()),
            "-idirafter" => preprocessor.default_paths.push(value.into()),
            "-nostdinc" => preprocessor.no_bundled_headers = true,
            "-undef" => preprocessor.only_standard_macros = true,
            "-include" => preprocessor.forced_includes.push(value.into()),
            "-D" => preprocessor.macros.push(MacroOption::Define(bytes)),
            "-U" => preprocessor.macros.push(MacroOption::Undefine(bytes)),
            "-W" => self.apply_warning(value)?,
            "-w" => warnings.suppress_all = true,
            "-pedantic" => warnings.flags.push("pedantic".into()),
            "-pedantic-errors" => warnings.flags.push("error=pedantic".into()),

            "-M" | "-MM" | "-MD" | "-MMD" => {
                self.depfile.wanted = true;
                self.depfile.omit_system_headers = option.starts_with("-MM");
                self.stop_at(if option.ends_with('D') { Stage::Link } else { Stage::Dependencies });
            }
            "-MP" => self.depfile.phony_targets = true,
            "-MG" => preprocessor.missing_headers_are_generated = true,
            "-MF" => self.depfile.path = Some(value.into()),
            "-MT" => self.depfile.targets.push(bytes),
            "-MQ" => self.depfile.targets.push(depfile::quoted(Path::new(value))?),

            "-O" => self.options.code.optimization = settings::optimization(text)?,
            "-mprintf-kind" => {
                self.options.code.buffered_printf =
                    choose("-mprintf-kind=", text, &[("vprintf", false), ("buffered", true)])?
            }
            "-msve-vector-bits" => {
                // A least length, such as `256+`, promises nothing that vcc uses.
                let lengths =
                    ["scalable", "128", "256", "512", "1024", "2048", "128+", "256+", "512+", "1024+", "2048+"];
                let lengths = lengths.map(|length| (length, length.parse().ok()));
                self.options.language.sve_bits = choose("-msve-vector-bits=", text, &lengths)?;
            }
            "-f" => self.apply_setting(text)?,
            "--param" if let Some(size) = text.strip_prefix("ssp-buffer-size=") => {
                let invalid = |_| Error::new(format!("invalid integral value '{size}' in '--param={text}'"));
                self.options.code.hardening.large_buffer = Some(size.parse().map_err(invalid)?);
            }
            "-g" | "-fdebug-compilation-dir" => {}

            "-Xassembler" => self.assembler_arguments.push(value.into()),
            "-pthread" => {
                self.link.threads = true;
                preprocessor.macros.push(MacroOption::Define(b"_REENTRANT".into()));
            }

            "--decode-printf" => self.question = Some(Question::DecodePrintf),
            "--server-status" => self.question = Some(Question::ServerStatus),
            "--server-stop" => self.question = Some(Question::ServerStop),
            "--server-serve" => self.question = Some(Question::Serve),
            "--describe" => self.question = Some(Question::Describe(text.into())),
            "--help" => self.question = Some(Question::Help),
            "--version" => self.question = Some(Question::Version),
            "--autocomplete" => self.question = Some(Question::Completions(text.into())),
            "-dumpversion" | "-dumpfullversion" => self.question = Some(Question::VersionNumber),
            "-dumpmachine" | "-print-target-triple" | "-print-effective-triple" | "-print-multiarch" => {
                self.question = Some(Question::Machine)
            }
            "-print-resource-dir" => self.question = Some(Question::ResourceFolder),
            "-print-sysroot" => self.question = Some(Question::Sysroot),
            "-print-multi-lib" => self.question = Some(Question::Fixed(".;")),
            "-print-multi-directory" | "-print-multi-os-directory" => self.question = Some(Question::Fixed(".")),
            "-print-search-dirs" => self.question = Some(Question::SearchFolders),
            "-print-libgcc-file-name" => self.question = Some(Question::Library("libgcc.a".into())),
            "-print-file-name" => self.question = Some(Question::Library(text.into())),
            "-print-prog-name" => self.question = Some(Question::Program(text.into())),
            "-v" | "--verbose" => self.toolchain.verbose = true,
            // The rest concern the linker, or choose the target, which is settled afterwards, or change nothing.
            _ => self.apply_to_link(option, value)?,
        }
        Ok(())
    }

    /// Applies `-W<flag>`, which also spells the options for the linker, the assembler and the preprocessor.
    fn apply_warning(&mut self, flag: &OsStr) -> Result<(), Error> {
        let list = |rest: &[u8]| -> Vec<OsString> {
            rest.split(|&byte| byte == b',').map(|word| OsStr::from_bytes(word).into()).collect()
        };
        match flag.as_bytes() {
            [b'l', b',', rest @ ..] => self.inputs.extend(list(rest).into_iter().map(Input::LinkerOption)),
            [b'a', b',', rest @ ..] => self.assembler_arguments.extend(list(rest)),
            [b'p', b',', rest @ ..] => self.apply_to_preprocessor(list(rest))?,
            [] => self.options.warnings.flags.push("extra".into()),
            _ => self.options.warnings.flags.push(flag.to_string_lossy().into()),
        }
        Ok(())
    }

    /// Applies the words of `-Wp,`, where `-MD` and `-MMD` take the depfile's name.
    fn apply_to_preprocessor(&mut self, mut words: Vec<OsString>) -> Result<(), Error> {
        if let Some(position) = words.iter().position(|word| word == "-MD" || word == "-MMD") {
            words.insert(position + 1, "-MF".into());
        }
        grammar::parse(&words, false)?.iter().try_for_each(|(option, value)| {
            if !["-D", "-U", "-I", "-i", "-M"].iter().any(|start| option.starts_with(start)) {
                return Err(Error::new(format!(
                    "unsupported argument in '-Wp,{}'",
                    words.join(",".as_ref()).display()
                )));
            }
            self.apply(option, value)
        })
    }

    /// The triple, then the processor, then the FPU, then single features, wherever each stands on the command line.
    fn select_target(&mut self, uses: &Uses) -> Result<(), Error> {
        let is_cuda = self.sources().any(|source| source.kind == SourceKind::Preprocessable(Language::Cuda));
        let mut target = match last(uses, &["--target", "-triple"]) {
            Some(triple) => Target::from_triple(&triple).map_err(Error::new)?,
            None if is_cuda => Target::baseline(Arch::Nvptx64),
            None => Target::default(),
        };
        if is_cuda && target.arch != Arch::Nvptx64 {
            return Err(Error::new("vcc compiles only the device side of CUDA; use --target=nvptx64-nvidia-cuda"));
        }
        if is_cuda
            && !uses.iter().any(|(option, value)| *option == "-f" && value.as_bytes().starts_with(b"fp-contract="))
        {
            self.options.code.contraction = Contraction::Fast;
        }
        let processor = last(uses, &["-march", "--cuda-gpu-arch"]).or_else(|| last(uses, &["-mcpu", "-target-cpu"]));
        processor.map_or(Ok(()), |name| target.set_processor(&name)).map_err(Error::new)?;
        for (option, value) in uses.iter().filter(|(option, _)| ["-mfpu", "-mfloat-abi"].contains(option)) {
            let text = &*value.to_string_lossy();
            if target.arch != Arch::Arm {
                return Err(Error::new(format!("unsupported option '{option}=' for target '{}'", target.multiarch())));
            } else if *option == "-mfloat-abi" {
                target.float_abi =
                    choose("-mfloat-abi=", text, &[("hard", FloatAbi::Hard), ("softfp", FloatAbi::SoftFp)])?;
            }
        }
        last(uses, &["-mfpu"]).map_or(Ok(()), |name| target.set_fpu(&name)).map_err(Error::new)?;
        for (option, value) in uses {
            let text = &*value.to_string_lossy();
            match (*option, text.split_at_checked(1)) {
                ("-m", _) if text.starts_with(hardening::BRANCH_PROTECTION) => {}
                ("-m", _) => settings::apply_machine_setting(&mut target, text)?,
                ("-target-feature", Some((sign @ ("+" | "-"), name))) => {
                    target.set_feature(name, sign == "+").map_err(Error::new)?
                }
                ("-target-feature", _) => {
                    return Err(Error::new(format!("target feature '{text}' must start with + or -")));
                }
                _ => {}
            }
        }
        (self.options.target, self.toolchain.target) = (target, target);
        Ok(())
    }

    /// Adds the folders that the environment and the target's C library bring.
    fn add_default_paths(&mut self, uses: &Uses) {
        let folders = |variable| {
            let list = std::env::var_os(variable).filter(|list| !list.is_empty());
            list.iter().flat_map(std::env::split_paths).collect::<Vec<_>>()
        };
        let paths = &mut self.options.preprocessor;
        paths.include_paths.extend(folders("CPATH"));
        paths.system_paths.extend(folders("C_INCLUDE_PATH"));
        self.link.last_folders = folders("LIBRARY_PATH");
        if paths.no_bundled_headers {
            let bundled = bundled_header_folder();
            paths.no_bundled_headers =
                !paths.system_paths.contains(&bundled) && !paths.include_paths.contains(&bundled);
        }
        if last(uses, &["-nostdinc", "-nostdlibinc"]).is_none() {
            paths.default_paths.splice(..0, self.toolchain.header_folders());
        }
    }

    fn validate(&mut self) -> Result<(), Error> {
        let refuse = |message: &str| Err(Error::new(message));
        let source_count = self.sources().count();
        if self.question.is_some() {
            return Ok(());
        } else if self.inputs.is_empty() && (self.toolchain.verbose || self.dry_run.is_some()) {
            // With no commands to list, that prints only the version.
            self.dry_run.get_or_insert_default();
            return Ok(());
        } else if self.run.is_some() && !self.watch {
            return refuse("--run needs --watch");
        } else if self.compile_commands.is_some() && source_count == 0 {
            return Ok(());
        } else if self.inputs.is_empty() || source_count == 0 && self.stage != Stage::Link {
            return refuse("no input files");
        } else if self.output.is_some() && source_count > 1 && ![Stage::Link, Stage::Check].contains(&self.stage) {
            return refuse("cannot specify -o when generating multiple output files");
        } else if self.options.preprocessor.missing_headers_are_generated && self.stage != Stage::Dependencies {
            return refuse("option '-MG' requires '-M' or '-MM'");
        } else if self.emit_llvm && self.stage > Stage::Assembly {
            return refuse("-emit-llvm needs -S: vcc writes LLVM IR only as text");
        } else if self.options.target.arch == Arch::Nvptx64 && self.stage == Stage::Link {
            return refuse("device code cannot be linked; use -S for PTX or -c for a cubin");
        } else if self.watch && self.sources().any(|source| source.path == Path::new("-")) {
            return refuse("--watch cannot follow standard input");
        } else if self.watch && source_count == 0 {
            return refuse("--watch needs a source file");
        }
        Ok(())
    }
}
