//! The cost of compiling, and the speed and size of the code, beside clang and GCC on this machine.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use crate::conformance::{Library, sources};
use crate::cpu::Cpu;
use crate::crates;
use crate::process::{output, workspace};

const CLANG: &str = "clang-22";
const RUNS: usize = 9;

/// What compiling some files took and gave.
#[derive(Default)]
struct Build {
    objects: Vec<PathBuf>,
    seconds: f64,
    megabytes: f64,
    code_bytes: f64,
}

fn numbers(text: &[u8]) -> Vec<f64> {
    String::from_utf8_lossy(text).split_whitespace().filter_map(|word| word.parse().ok()).collect()
}

/// Leaves the objects in `folder`, with names that start with `prefix`.
fn build(compiler: &Path, flags: &[String], files: &[PathBuf], folder: &Path, prefix: &str) -> Result<Build> {
    let (mut build, usage) = (Build::default(), folder.join("usage"));
    for (index, file) in files.iter().enumerate() {
        let object = folder.join(format!("{prefix}{index}.o"));
        let mut command = Command::new("time");
        command.args(["--format=%U %S %M", "--output"]).arg(&usage).arg(compiler).args(["-O2", "-w", "-c"]);
        output(command.args(flags).arg(file).arg("-o").arg(&object))?;
        let [user, system, kilobytes] =
            numbers(&fs::read(&usage)?).try_into().ok().context("GNU time gave no figures")?;
        build.seconds += user + system;
        build.megabytes = build.megabytes.max(kilobytes / 1024.0);
        build.code_bytes +=
            numbers(&output(Command::new("size").arg(&object))?).first().context("size gave no figure")?;
        build.objects.push(object);
    }
    Ok(build)
}

fn link(objects: &[PathBuf], program: &Path) -> Result<()> {
    output(Command::new(CLANG).args(objects).args(["-lm", "-o"]).arg(program)).map(drop)
}

fn geometric_mean(ratios: &[f64]) -> f64 {
    (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
}

/// Each library's workload is its driver in `testsuite/libraries`.
pub fn libraries(vcc: &Path) -> Result<()> {
    let (folder, mut ratios) = (tempfile::tempdir()?, Vec::new());
    println!("\n| Library | Compiler | Compile, CPU s | Peak MB | Code kB | Run ms |\n|---|---|---|---|---|---|");
    for name in ["sqlite", "lua", "zstd", "xxhash"] {
        let library = Library::read(&workspace().join(format!("testsuite/libraries/{name}.c")), Cpu::X86_64)?;
        let mut rows = Vec::new();
        for (label, compiler) in [("vcc", vcc), ("clang", Path::new(CLANG)), ("gcc", Path::new("gcc"))] {
            let build = build(compiler, &library.flags, &library.files(), folder.path(), label)?;
            link(&build.objects, &folder.path().join(label))?;
            rows.push((label, build, f64::INFINITY));
        }
        // In turns, so that a busy spell slows all three.
        for _ in 0..RUNS {
            for (label, _, fastest) in &mut rows {
                let start = Instant::now();
                output(&mut Command::new(folder.path().join(label)))?;
                *fastest = fastest.min(1e3 * start.elapsed().as_secs_f64());
            }
        }
        for (label, Build { seconds, megabytes, code_bytes, .. }, run) in &rows {
            println!("| {name} | {label} | {seconds:.2} | {megabytes:.0} | {:.0} | {run:.1} |", code_bytes / 1e3);
        }
        ratios.push(rows[0].2 / rows[1].2);
    }
    println!("\nRun time against clang, geometric mean: {:.2}", geometric_mean(&ratios));
    Ok(())
}

/// `sqlite3.c` at `-O0`: the least time of several, taken in turns.
pub fn unoptimised(vcc: &Path) -> Result<()> {
    let (folder, source) = (tempfile::tempdir()?, [crates::sqlite()?]);
    let mut rows = [("vcc", vcc), ("clang", Path::new(CLANG))].map(|compiler| (compiler, f64::INFINITY, 0.0));
    for _ in 0..RUNS {
        for ((label, compiler), fastest, megabytes) in &mut rows {
            let build = build(compiler, &["-O0".into()], &source, folder.path(), label)?;
            (*fastest, *megabytes) = (build.seconds.min(*fastest), build.megabytes);
        }
    }
    println!("\n| sqlite3.c at -O0 | CPU s | Peak MB |\n|---|---|---|");
    rows.iter().for_each(|((label, _), seconds, megabytes)| println!("| {label} | {seconds:.2} | {megabytes:.0} |"));
    Ok(())
}

/// The kernels in `testsuite/kernels`, each raced against clang's build by the harness there.
pub fn kernels(vcc: &Path) -> Result<()> {
    let (folder, root) = (tempfile::tempdir()?, workspace().join("testsuite/kernels"));
    let harness = build(Path::new(CLANG), &[], &[root.join("harness.c")], folder.path(), "harness")?;
    let mut ratios = [Vec::new(), Vec::new()];
    println!(
        "\n| Kernel | vcc's time / clang's | gcc's time / clang's | Code bytes: vcc, clang, gcc |\n|---|---|---|---|"
    );
    for kernel in [sources(&root, "x86/*.c")?, sources(&root, "scalar/*.c")?].concat() {
        let text = fs::read_to_string(&kernel)?;
        let setting =
            |key: &str| text.lines().find_map(|line| line.strip_prefix(key)).unwrap_or_default().split_whitespace();
        let compile = |compiler: &Path, label: &str, extra: &[&str]| {
            let flags = setting("// flags:")
                .chain(["-ffp-contract=off", "-fno-tree-vectorize", "-fno-tree-slp-vectorize"])
                .map(String::from);
            let flags: Vec<String> = flags.chain(extra.iter().map(ToString::to_string)).collect();
            build(compiler, &flags, std::slice::from_ref(&kernel), folder.path(), label)
        };
        let baseline = compile(Path::new(CLANG), "clang", &["-Dkernel=baseline_kernel"])?;
        let rivals = [compile(vcc, "vcc", &[])?, compile(Path::new("gcc"), "gcc", &[])?];
        print!("| {} |", kernel.strip_prefix(&root)?.with_extension("").display());
        for (rival, ratios) in rivals.iter().zip(&mut ratios) {
            let program = folder.path().join("race");
            link(&[&harness.objects[..], &baseline.objects, &rival.objects].concat(), &program)?;
            let run = |mode: &str, build: &str| {
                output(
                    Command::new(&program)
                        .args([mode, build, "16384"])
                        .args(setting("// input:").chain(["none"; 2]).take(2)),
                )
            };
            ensure!(
                run("check", "candidate")? == run("check", "baseline")?,
                "{} gives a wrong result",
                kernel.display()
            );
            let [own, clang] =
                numbers(&run("time", "candidate")?).try_into().ok().context("the harness gave no times")?;
            print!(" {:.2} |", own / clang);
            ratios.push(own / clang);
        }
        println!(" {}, {}, {} |", rivals[0].code_bytes, baseline.code_bytes, rivals[1].code_bytes);
    }
    println!("| geometric mean | {:.2} | {:.2} | |", geometric_mean(&ratios[0]), geometric_mean(&ratios[1]));
    Ok(())
}
