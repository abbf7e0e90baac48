//! Turns the command line into an [`Invocation`], or into the error that says what is wrong with it.

mod grammar;
mod hardening;
mod inputs;
mod response_files;
mod settings;

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use vcc_frontend::diagnostics::is_known_warning_flag;
use vcc_frontend::options::{Contraction, Language, MacroOption};
use vcc_frontend::target::{Arch, FloatAbi, Target};
use vcc_frontend::{Listing, Options};

pub use self::grammar::help;
pub use self::inputs::{Input, Source, SourceKind};
use self::settings::choose;
use crate::Error;
use crate::depfile::{self, DepfileOptions};
use crate::link::{LinkKind, LinkOptions};
use crate::render::Presentation;
use crate::toolchain::Toolchain;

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
        let mut forced_kind = None;
        for (option, value) in &uses {
            match *option {
                "-x" => forced_kind = inputs::kind_named(&value.to_string_lossy())?,
                grammar::INPUT => invocation.add_input(value, forced_kind, cc1 || last(&uses, &["-E"]).is_some())?,
                _ => invocation.apply(option, value)?,
            }
        }
        invocation.options.language.strict_immediates = cc1;
        if cc1 && invocation.stage == Stage::Link {
            invocation.stage = if invocation.emit_llvm { Stage::Assembly } else { Stage::Check };
        }
        invocation.select_target(&uses)?;
        hardening::apply(&mut invocation.options.code.hardening, &uses, &invocation.options.target)?;
        invocation.add_default_paths(&uses);
        invocation.validate()?;
        Ok(invocation)
    }

    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.inputs.iter().filter_map(|input| if let Input::Source(source) = input { Some(source) } else { None })
    }

    pub fn options_for(&self, language: Language) -> Options {
        let mut options = self.options.clone();
        options.language.language = language;
        options
    }

    fn add_input(&mut self, path: &OsStr, forced_kind: Option<SourceKind>, c_by_default: bool) -> Result<(), Error> {
        let default = c_by_default.then_some(SourceKind::Preprocessable(Language::C));
        self.inputs.push(match forced_kind.or(inputs::kind_by_extension(Path::new(path))).or(default) {
            Some(kind) => Input::Source(Source { path: path.into(), kind }),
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
            "-I" => preprocessor.include_paths.push(value.into()),
            "-iquote" => preprocessor.quote_paths.push(value.into()),
            "-isystem" => preprocessor.system_paths.push(value.into()),
            "-idirafter" => preprocessor.default_paths.push(value.into()),
            "-nostdinc" => preprocessor.no_bundled_headers = true,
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
            "-MF" => self.depfile.path = Some(value.into()),
            "-MT" => self.depfile.targets.push(bytes),
            "-MQ" => self.depfile.targets.push(depfile::quoted(Path::new(value))?),

            "-O" => self.options.code.optimization = settings::optimization(text)?,
            "-mprintf-kind" => {
                self.options.code.buffered_printf =
                    choose("-mprintf-kind=", text, &[("vprintf", false), ("buffered", true)])?
            }
            "-msve-vector-bits" => {
                let lengths =
                    ["scalable", "128", "256", "512", "1024", "2048"].map(|length| (length, length.parse().ok()));
                self.options.language.sve_bits = choose("-msve-vector-bits=", text, &lengths)?;
            }
            "-f" => self.apply_setting(text)?,
            "-g" => {
                let levels = ["", "0", "1", "2", "3", "gdb", "gdb3", "dwarf", "dwarf-4", "dwarf-5", "line-tables-only"];
                choose("-g", text, &levels.map(|level| (level, ())))?;
            }

            "-l" | "-L" => self.inputs.push(Input::Linker(OsString::from_vec([option.as_bytes(), &bytes].concat()))),
            "-Xlinker" => self.inputs.push(Input::Linker(value.into())),
            "-rdynamic" => self.inputs.push(Input::Linker("--export-dynamic".into())),
            "-s" => self.inputs.push(Input::Linker("-s".into())),
            "-shared" => self.link.kind = LinkKind::Shared,
            "-static" => self.link.kind = LinkKind::Static,
            "-pie" if self.link.kind == LinkKind::Fixed => self.link.kind = LinkKind::Pie,
            "-no-pie" if self.link.kind == LinkKind::Pie => self.link.kind = LinkKind::Fixed,
            "-nostartfiles" => self.link.no_start_files = true,
            "-nodefaultlibs" => self.link.no_default_libraries = true,
            "-nostdlib" => (self.link.no_start_files, self.link.no_default_libraries) = (true, true),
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
            "-dumpversion" => self.question = Some(Question::VersionNumber),
            "-dumpmachine" | "-print-target-triple" | "-print-multiarch" => self.question = Some(Question::Machine),
            "-print-search-dirs" => self.question = Some(Question::SearchFolders),
            "-print-libgcc-file-name" => self.question = Some(Question::Library("libgcc.a".into())),
            "-print-file-name" => self.question = Some(Question::Library(text.into())),
            "-print-prog-name" => self.question = Some(Question::Program(text.into())),
            "-v" => self.toolchain.verbose = true,
            // The rest choose the target, which is settled afterwards, or change nothing.
            _ => {}
        }
        Ok(())
    }

    /// Applies `-W<flag>`, which also spells the options for the linker, the assembler and the preprocessor.
    fn apply_warning(&mut self, flag: &OsStr) -> Result<(), Error> {
        let list = |rest: &[u8]| -> Vec<OsString> {
            rest.split(|&byte| byte == b',').map(|word| OsStr::from_bytes(word).into()).collect()
        };
        match flag.as_bytes() {
            [b'l', b',', rest @ ..] => self.inputs.extend(list(rest).into_iter().map(Input::Linker)),
            [b'a', b',', rest @ ..] => self.assembler_arguments.extend(list(rest)),
            [b'p', b',', b'-', b'D', rest @ ..] => self.apply("-D", OsStr::from_bytes(rest))?,
            [b'p', b',', b'-', b'U', rest @ ..] => self.apply("-U", OsStr::from_bytes(rest))?,
            [b'p', b',', ..] => return Err(grammar::unknown(&format!("-W{}", flag.display()), [])),
            [] => self.options.warnings.flags.push("extra".into()),
            _ => self.options.warnings.flags.push(flag.to_string_lossy().into()),
        }
        Ok(())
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

    fn add_default_paths(&mut self, uses: &Uses) {
        if last(uses, &["-nostdinc", "-nostdlibinc"]).is_none() {
            self.options.preprocessor.default_paths.splice(..0, self.toolchain.header_folders());
        }
    }

    fn validate(&mut self) -> Result<(), Error> {
        self.check_warning_flags()?;
        let refuse = |message: &str| Err(Error::new(message));
        let source_count = self.sources().count();
        if self.question.is_some() || self.inputs.is_empty() && self.toolchain.verbose {
            self.question.get_or_insert(Question::Version);
            return Ok(());
        } else if self.run.is_some() && !self.watch {
            return refuse("--run needs --watch");
        } else if self.compile_commands.is_some() && source_count == 0 {
            return Ok(());
        } else if self.inputs.is_empty() || source_count == 0 && self.stage != Stage::Link {
            return refuse("no input files");
        } else if self.output.is_some() && source_count > 1 && ![Stage::Link, Stage::Check].contains(&self.stage) {
            return refuse("cannot specify -o when generating multiple output files");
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

    /// Build systems probe for a warning by making an unknown one an error.
    fn check_warning_flags(&mut self) -> Result<(), Error> {
        let warnings = &self.options.warnings;
        let last_of = |choices: &[&str]| warnings.flags.iter().rfind(|flag| choices.contains(&flag.as_str()));
        let is_on = |flag: &String| !flag.starts_with("no-");
        let is_error = last_of(&["error=unknown-warning-option", "no-error=unknown-warning-option"]);
        let is_error = is_error.or(last_of(&["error", "no-error"])).is_some_and(is_on);
        if warnings.suppress_all || !last_of(&["unknown-warning-option", "no-unknown-warning-option"]).is_none_or(is_on)
        {
            return Ok(());
        }
        for flag in warnings.flags.iter().filter(|flag| !is_known_warning_flag(flag)) {
            if is_error {
                return Err(Error::new(format!(
                    "unknown warning option '-W{flag}' [-Werror,-Wunknown-warning-option]"
                )));
            }
            self.warnings.push(format!("unknown warning option '-W{flag}' [-Wunknown-warning-option]"));
        }
        Ok(())
    }
}
