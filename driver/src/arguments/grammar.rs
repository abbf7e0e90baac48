//! clang's command line as a clap command: which options exist, and what each takes.
//!
//! clang spells long options with one dash and never clusters short ones, so arguments are respelt before clap sees them.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};

use bstr::ByteSlice;
use clap::error::{ContextKind, ErrorKind};
use clap::{Arg, ArgAction, Command, value_parser};
use vcc_frontend::target::suggestion;

use crate::Error;

#[derive(Clone, Copy)]
enum Takes {
    Nothing,
    /// Joined to the option, after `=`, or as the next argument.
    Value(&'static str),
    /// Only as the next argument.
    Separate(&'static str),
    /// Joined to the option, and perhaps empty.
    Suffix(&'static str),
}

use Takes::{Nothing, Separate, Suffix, Value};

/// An option's usual spelling, what it takes, and its help. One without help is left out of `--help`.
type Row = (&'static str, Takes, &'static str);

const GROUPS: &[(&str, &[Row])] = &[
    (
        "What to produce",
        &[
            ("-o", Value("FILE"), "Write the output to FILE; - is standard output"),
            ("-c", Nothing, "Compile to an object file, without linking"),
            ("-S", Nothing, "Compile to assembly or PTX"),
            ("-E", Nothing, "Only preprocess; with -P, no line markers; with -dM, list the macros"),
            ("-fsyntax-only", Nothing, "Only check the source"),
            ("--emit-ir", Nothing, "Print the optimised functions in vcc's own IR"),
            ("-emit-llvm", Nothing, "With -S, print LLVM IR"),
            ("-P", Nothing, ""),
            ("-dM", Nothing, ""),
        ],
    ),
    (
        "Editing",
        &[
            ("--watch", Nothing, "Build again whenever a source or header is saved"),
            ("-p", Separate("DIR"), "Build the entries of DIR/compile_commands.json"),
            ("--run", Value("COMMAND"), "Run COMMAND after each good build"),
            ("--show-asm", Suffix("=NAME"), "Show how the assembly changed, with its figures"),
            ("-Rpass-missed", Value("regalloc"), "Explain spills in loops; see -Wloop-spill"),
            ("-Rpass", Value("PASSES"), ""),
            ("-Rpass-analysis", Value("PASSES"), ""),
            ("--message-format", Value("FORMAT"), "human, or json for one line per build on standard output"),
            ("--server-status", Nothing, "Describe the server that VCC_SERVER=1 starts for builds under make"),
            ("--server-stop", Nothing, "Stop that server"),
            ("--server-serve", Nothing, ""),
            ("--print-queries", Nothing, "List the queries that each build ran and reused"),
        ],
    ),
    (
        "Target",
        &[
            (
                "--target",
                Value("TRIPLE"),
                "x86_64-linux-gnu, aarch64-linux-gnu, arm[eb]-linux-gnueabi[hf] or nvptx64-nvidia-cuda",
            ),
            ("-march", Value("NAME"), "Architecture, such as x86-64-v3, armv9-a+sve2p1 or sm_90"),
            ("-mcpu", Value("NAME"), "Processor, such as neoverse-v2"),
            ("-mfpu", Value("NAME"), "Floating-point unit on 32-bit ARM, such as neon"),
            ("-msve-vector-bits", Value("BITS"), "The SVE vector length that arm_sve_vector_bits may assume"),
            ("-m", Suffix("FEATURE"), "Switch a feature on or off, as in -mavx2 and -mno-fma"),
            ("--sysroot", Value("DIR"), "Look for the C library under DIR"),
            ("-mprintf-kind", Value("KIND"), "Device printf: vprintf, or buffered into memory that the host reads"),
            ("-mtune", Value("NAME"), ""),
            ("-mfloat-abi", Value("NAME"), ""),
            ("--cuda-gpu-arch", Value("NAME"), ""),
            ("--cuda-device-only", Nothing, ""),
            ("-nocudainc", Nothing, ""),
            ("-nocudalib", Nothing, ""),
        ],
    ),
    (
        "Source",
        &[
            ("-x", Value("LANGUAGE"), "Read the following inputs as c, c++, cuda or assembler"),
            ("-std", Value("EDITION"), "c89 to c23, or gnu89 to gnu23"),
            ("-I", Value("DIR"), "Search DIR for headers; also -iquote, -isystem and -idirafter"),
            ("-D", Value("NAME=VALUE"), "Define a macro; -U removes one"),
            ("-include", Value("FILE"), "Read FILE before the source"),
            ("-W", Suffix("WARNING"), "Control a warning, as in -Wall and -Werror; -w hides them all"),
            ("-MD", Nothing, "Also write make dependencies; see -MMD, -MF, -MT, -MQ and -MP"),
            ("-U", Value("NAME"), ""),
            ("-iquote", Value("DIR"), ""),
            ("-isystem", Value("DIR"), ""),
            ("-idirafter", Value("DIR"), ""),
            ("-nostdinc", Nothing, ""),
            ("-nostdlibinc", Nothing, ""),
            ("-nostdinc++", Nothing, ""),
            ("-undef", Nothing, ""),
            ("-ansi", Nothing, ""),
            ("-w", Nothing, ""),
            ("-pedantic", Nothing, ""),
            ("-pedantic-errors", Nothing, ""),
            ("-M", Nothing, ""),
            ("-MM", Nothing, ""),
            ("-MMD", Nothing, ""),
            ("-MP", Nothing, ""),
            ("-MG", Nothing, ""),
            ("-MF", Value("FILE"), ""),
            ("-MT", Value("TARGET"), ""),
            ("-MQ", Value("TARGET"), ""),
        ],
    ),
    (
        "Code",
        &[
            ("-O", Suffix("LEVEL"), "Optimise: 0, 1, 2, 3 or s"),
            ("-f", Suffix("SETTING"), "Such as -fPIC, -ffreestanding and -ffp-contract=off"),
            ("-g", Suffix("LEVEL"), "Write debug information; -gline-tables-only leaves out the variables"),
            ("-fdebug-compilation-dir", Value("DIR"), ""),
        ],
    ),
    (
        "Linking",
        &[
            ("-l", Value("LIBRARY"), "Link with LIBRARY"),
            ("-L", Value("DIR"), "Search DIR for libraries"),
            ("-shared", Nothing, "Make a shared object"),
            ("-static", Nothing, "Use no shared objects"),
            ("-pthread", Nothing, ""),
            ("-pie", Nothing, ""),
            ("-no-pie", Nothing, ""),
            ("-rdynamic", Nothing, ""),
            ("-s", Nothing, ""),
            ("-nostdlib", Nothing, ""),
            ("-nostartfiles", Nothing, ""),
            ("-nodefaultlibs", Nothing, ""),
            ("-nolibc", Nothing, ""),
            ("-static-pie", Nothing, ""),
            ("-static-libgcc", Nothing, ""),
            ("-shared-libgcc", Nothing, ""),
            ("-rtlib", Value("NAME"), ""),
            ("-r", Nothing, ""),
            ("-T", Value("SCRIPT"), ""),
            ("-z", Separate("KEYWORD"), ""),
            ("-u", Separate("SYMBOL"), ""),
            ("-e", Separate("SYMBOL"), ""),
            ("-B", Value("DIR"), ""),
            ("--ld-path", Value("FILE"), ""),
            ("--gcc-toolchain", Value("DIR"), ""),
            ("-Xlinker", Value("ARGUMENT"), ""),
            ("-Xassembler", Value("ARGUMENT"), ""),
        ],
    ),
    (
        "About vcc",
        &[
            ("--decode-printf", Nothing, "Print a buffered printf's output, given the PTX or cubin and the buffer"),
            ("--help", Nothing, "Print this summary"),
            (
                "--describe",
                Value("NAME"),
                "Show an intrinsic's signature, immediates, flags and code; * and ? are wildcards",
            ),
            ("--version", Nothing, "Print the version"),
            ("-v", Nothing, "Print the version, the search paths and the commands that run"),
            ("-###", Nothing, "Print the commands, and run none"),
            ("--verbose", Nothing, ""),
            ("--autocomplete", Value("PREFIX"), ""),
            ("-dumpmachine", Nothing, ""),
            ("-dumpfullversion", Nothing, ""),
            ("-print-effective-triple", Nothing, ""),
            ("-print-resource-dir", Nothing, ""),
            ("-print-sysroot", Nothing, ""),
            ("-print-multi-lib", Nothing, ""),
            ("-print-multi-directory", Nothing, ""),
            ("-print-multi-os-directory", Nothing, ""),
            ("-dumpversion", Nothing, ""),
            ("-print-target-triple", Nothing, ""),
            ("-print-multiarch", Nothing, ""),
            ("-print-search-dirs", Nothing, ""),
            ("-print-libgcc-file-name", Nothing, ""),
            ("-print-file-name", Value("NAME"), ""),
            ("-print-prog-name", Value("NAME"), ""),
            ("--param", Value("NAME=VALUE"), ""),
            ("-pipe", Nothing, ""),
            ("-integrated-as", Nothing, ""),
            ("-no-integrated-as", Nothing, ""),
            ("-no-canonical-prefixes", Nothing, ""),
            ("-Qunused-arguments", Nothing, ""),
        ],
    ),
];

/// The options that only `-cc1` has.
const CC1: &[Row] = &[
    ("-triple", Value("TRIPLE"), ""),
    ("-target-cpu", Value("NAME"), ""),
    ("-target-feature", Value("FEATURE"), ""),
    ("-verify", Suffix("PREFIXES"), ""),
    ("-emit-obj", Nothing, ""),
    ("-disable-O0-optnone", Nothing, ""),
];

/// The name under which input files appear among the options.
pub const INPUT: &str = "FILES";

fn rows(cc1: bool) -> impl Iterator<Item = (&'static str, &'static Row)> {
    let extra = if cc1 { CC1 } else { &[] };
    GROUPS.iter().copied().chain([("", extra)]).flat_map(|(heading, rows)| rows.iter().map(move |row| (heading, row)))
}

fn bare(spelling: &str) -> &str {
    spelling.trim_start_matches('-')
}

/// A command with only these options, since building all of them would take a twentieth of a small build's time.
fn command(options: &[&Row]) -> Command {
    let each_use = |id| Arg::new(id).action(ArgAction::Append).value_parser(value_parser!(OsString));
    let options = options.iter().map(|&&(spelling, takes, _)| {
        let option = each_use(spelling).long(bare(spelling));
        match takes {
            Nothing => option.num_args(0).default_missing_value(""),
            Value(_) | Separate(_) | Suffix(_) => option.allow_hyphen_values(true),
        }
    });
    Command::new("vcc").no_binary_name(true).disable_help_flag(true).args(options).arg(each_use(INPUT))
}

/// Gives one option the two dashes and the `=` that clap wants. Also says whether the next argument is its value.
fn respell(argument: &[u8], cc1: bool) -> (Vec<u8>, bool) {
    let text = argument.trim_start_with(|c| c == '-');
    let name = text.split_once_str("=").map_or(text, |(name, _)| name);
    let whole = |spelling: &str| bare(spelling).len() > 1 && bare(spelling).as_bytes() == name;
    let prefix = |spelling: &str, takes| match takes {
        Nothing => false,
        Separate(_) => argument == spelling.as_bytes(),
        Value(_) | Suffix(_) => argument.starts_with(spelling.as_bytes()),
    };
    let rows = || rows(cc1).map(|(_, row)| row);
    let row = rows()
        .find(|row| whole(row.0))
        .or_else(|| rows().filter(|row| prefix(row.0, row.1)).max_by_key(|row| row.0.len()));
    let Some(&(spelling, takes, _)) = row else { return ([b"--", text].concat(), false) };
    let (option, rest) = text.split_at(bare(spelling).len());
    let joiner: &[u8] = match takes {
        Nothing | Separate(_) => b"",
        Value(_) if rest.is_empty() => b"",
        _ if option.len() > 1 && rest.starts_with(b"=") => b"",
        _ => b"=",
    };
    ([b"--", option, joiner, rest].concat(), matches!(takes, Value(_) | Separate(_)) && rest.is_empty())
}

/// Each option's usual spelling with its value, and each input, in the order given.
pub fn parse(arguments: &[OsString], cc1: bool) -> Result<Vec<(&'static str, OsString)>, Error> {
    let mut is_value = false;
    let respell_next = |argument: &OsString| {
        if std::mem::take(&mut is_value) || argument == "-" || !argument.as_bytes().starts_with(b"-") {
            return argument.clone();
        }
        let respelt;
        (respelt, is_value) = respell(argument.as_bytes(), cc1);
        OsString::from_vec(respelt)
    };
    let respelt: Vec<OsString> = arguments.iter().map(respell_next).collect();
    let is_named = |row: &&Row| {
        let mut names =
            respelt.iter().filter_map(|argument| argument.as_bytes().strip_prefix(b"--")?.split_str("=").next());
        names.any(|name| name == bare(row.0).as_bytes())
    };
    let options: Vec<&Row> = rows(cc1).map(|(_, row)| row).filter(is_named).collect();
    let matches = command(&options).try_get_matches_from(&respelt).map_err(|error| {
        let culprit = error.get(ContextKind::InvalidArg).map(ToString::to_string).unwrap_or_default();
        let culprit = culprit.split(' ').next().unwrap_or_default();
        let position =
            respelt.iter().rposition(|argument| argument.as_bytes().split_str("=").next() == Some(culprit.as_bytes()));
        let typed = position.map_or(culprit.into(), |position| arguments[position].to_string_lossy());
        match error.kind() {
            ErrorKind::InvalidValue => Error::new(format!("argument to '{typed}' is missing")),
            _ => unknown(&typed, []),
        }
    })?;
    let mut uses = Vec::new();
    for id in options.iter().map(|row| row.0).chain([INPUT]) {
        let values = matches.get_many::<OsString>(id).into_iter().flatten();
        uses.extend(matches.indices_of(id).into_iter().flatten().zip(values).map(|(index, value)| (index, id, value)));
    }
    uses.sort_by_key(|&(index, ..)| index);
    Ok(uses.into_iter().map(|(_, id, value)| (id, value.clone())).collect())
}

/// The error for an argument that is no option, naming the nearest among the options and `others`.
pub fn unknown(typed: &str, others: impl IntoIterator<Item = String>) -> Error {
    let others: Vec<String> = others.into_iter().collect();
    let known = rows(false)
        .map(|(_, row)| row.0)
        .filter(|spelling| spelling.len() > 2)
        .chain(others.iter().map(String::as_str));
    let (name, value) = typed.split_at(typed.find('=').unwrap_or(typed.len()));
    Error::new(match suggestion(name, known) {
        Some(nearest) if nearest != name => format!("unknown argument '{typed}'; did you mean '{nearest}{value}'?"),
        _ => format!("unknown argument: '{typed}'"),
    })
}

/// Whether an option's value usually follows it as a word of its own.
fn stands_apart(spelling: &str, takes: Takes) -> bool {
    let is_customary = spelling.len() == 2 || ["-i", "-M", "-X"].iter().any(|start| spelling.starts_with(start));
    matches!(takes, Separate(_)) || matches!(takes, Value(_)) && is_customary
}

/// The arguments that give an option this value.
pub fn spell(option: &str, value: &OsStr) -> Vec<OsString> {
    let Some((_, &(_, takes, _))) = rows(true).find(|(_, row)| row.0 == option) else { return vec![value.into()] };
    let joined = |joiner: &str| vec![OsString::from_iter([option.as_ref(), joiner.as_ref(), value])];
    match takes {
        Value(_) if ["-l", "-L", "-I", "-D", "-U"].contains(&option) && !value.is_empty() => joined(""),
        _ if stands_apart(option, takes) => vec![option.into(), value.into()],
        _ if option.len() == 2 || matches!(takes, Nothing) => joined(""),
        _ => joined("="),
    }
}

/// The start of each option that is worth completing, with its help.
pub fn offered() -> impl Iterator<Item = (String, &'static str)> {
    rows(false).map(|(_, row)| row).filter_map(|&(spelling, takes, help)| match takes {
        Suffix(_) if spelling.len() == 2 => None,
        _ if spelling.starts_with("--") && help.is_empty() => None,
        Value(_) if !stands_apart(spelling, takes) => Some((format!("{spelling}="), help)),
        _ => Some((spelling.into(), help)),
    })
}

pub fn help() -> String {
    let mut text = String::from("An incremental C compiler for SIMD and GPU kernels.\n\nUsage: vcc [OPTIONS] FILES\n");
    for (heading, rows) in GROUPS {
        text += &format!("\n{heading}:\n");
        for &(spelling, takes, help) in rows.iter().filter(|row| !row.2.is_empty()) {
            let usage = match takes {
                Nothing => spelling.into(),
                Value(name) if stands_apart(spelling, takes) => format!("{spelling} {name}"),
                Value(name) => format!("{spelling}={name}"),
                Separate(name) => format!("{spelling} {name}"),
                Suffix(name) if name.starts_with('=') => format!("{spelling}[{name}]"),
                Suffix(name) => format!("{spelling}<{}>", name.to_lowercase()),
            };
            text += &format!("  {usage:23}  {help}\n");
        }
    }
    text
}
