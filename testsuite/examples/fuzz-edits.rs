//! Runs the edit fuzzer on the given sources. `cargo xtask fuzz edits` builds and starts this.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{fs, io};

use clap::Parser;
use vcc_testsuite::edits::Fuzzer;
use vcc_testsuite::session::Session;

#[global_allocator]
static HEAP: vcc::Heap = vcc::Heap;

/// Edits each source and the headers beside it at random, in memory, and compares each rebuild with a cold build.
#[derive(Parser)]
#[command(bin_name = "cargo xtask fuzz edits")]
struct Arguments {
    #[arg(required = true)]
    sources: Vec<PathBuf>,
    /// How many edits to make to each source.
    #[arg(long, default_value_t = 500)]
    edits: usize,
    /// Compare only after every this many edits, which suits a source whose cold build is slow.
    #[arg(long, default_value = "1")]
    stride: std::num::NonZeroUsize,
    /// The most edits in one save. With 30 or so, this is a mutation fuzzer for the preprocessor and the parser.
    #[arg(long, default_value = "1")]
    burst: std::num::NonZeroU32,
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// vcc's flags.
    #[arg(long, default_value = "-O2 -g -c -Wall", allow_hyphen_values = true)]
    flags: String,
    /// Where the files before and after a faulty edit are kept.
    #[arg(long, default_value = "target/fuzz/edits")]
    findings: PathBuf,
}

/// Loads a source and, recursively, the headers beside it that it includes by a quoted name.
fn load(session: &mut Session, path: &Path) -> io::Result<()> {
    let text = fs::read(path)?;
    let lines = String::from_utf8_lossy(&text).into_owned();
    session.set(&path.to_string_lossy(), text);
    for name in lines.lines().filter_map(|line| line.strip_prefix("#include \"")?.split('"').next()) {
        let header = path.with_file_name(name);
        if !name.contains("..") && header.is_file() && !session.files().contains_key(&*header.to_string_lossy()) {
            load(session, &header)?;
        }
    }
    Ok(())
}

fn keep(folder: &Path, files: &BTreeMap<String, Vec<u8>>) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    files
        .iter()
        .try_for_each(|(path, text)| fs::write(folder.join(Path::new(path).file_name().unwrap_or_default()), text))
}

fn main() -> io::Result<ExitCode> {
    let arguments = Arguments::parse();
    let mut code = ExitCode::SUCCESS;
    for source in &arguments.sources {
        let main = source.to_string_lossy();
        let mut session = Session::new(arguments.flags.split_whitespace().chain([&*main]));
        load(&mut session, source)?;
        let mut fuzzer = Fuzzer::new(&mut session, &main, arguments.seed);
        fuzzer.burst = arguments.burst.get();
        match fuzzer.run(&mut session, arguments.edits, arguments.stride.get()) {
            Ok(tally) => {
                println!("{main}: no difference in {} valid and {} invalid builds", tally.valid, tally.invalid)
            }
            Err(finding) => {
                let folder = arguments.findings.join(source.file_stem().unwrap_or_default());
                keep(&folder.join("before"), &finding.before)?;
                keep(&folder.join("after"), session.files())?;
                println!("{main}: edit {}, kept in {}: {}", finding.edit, folder.display(), finding.fault);
                code = ExitCode::FAILURE;
            }
        }
    }
    Ok(code)
}
