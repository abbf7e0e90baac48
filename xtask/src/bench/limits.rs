//! Generated inputs of a size that people do not write, each at a tenth of its size and in full.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};

fn repeat(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect()
}

/// Each input's description, its full size, and its text at a given size.
type Input = (&'static str, usize, fn(usize) -> String);

const INPUTS: &[Input] = &[
    ("terms in one expression", 100_000, |n| {
        format!("int f(int *p) {{ return 0{}; }}", repeat(n, |i| format!(" + p[{}]", i % 97)))
    }),
    ("`else if` arms", 10_000, |n| {
        format!(
            "int g(int); int f(int x) {{ {} return 0; }}",
            repeat(n, |i| format!("if (x == {}) return g({i}); else\n", i * 3))
        )
    }),
    ("cases in one switch", 100_000, |n| {
        format!(
            "int g(int); int f(int x) {{ switch (x) {{ {} }} return 0; }}",
            repeat(n, |i| format!("case {i}: return g({});\n", i * 7))
        )
    }),
    ("elements in an initialiser", 1_000_000, |n| format!("int a[] = {{ {} }};", repeat(n, |i| format!("{i},")))),
    ("bytes in an array with only its last set", 64 << 20, |n| format!("char a[{n}] = {{ [{n} - 1] = 1 }};")),
    ("elements from one macro", 1_000_000, |n| {
        let levels = n.ilog10() as usize;
        let (tenfold, open, close) = (["__VA_ARGS__"; 10].join(","), "M(".repeat(levels), ")".repeat(levels));
        format!("#define M(...) {tenfold}\nint a[] = {{ {open}1{close} }};")
    }),
    ("functions", 100_000, |n| repeat(n, |i| format!("int f{i}(int x) {{ return x * {i} + 1; }}\n"))),
    ("values live at once", 10_000, |n| {
        let (loads, stores) =
            (repeat(n, |i| format!("int v{i} = p[{i}];\n")), repeat(n, |i| format!("p[{i}] = v{};\n", n - 1 - i)));
        format!("void g(void); void f(volatile int *p) {{ {loads} g(); {stores} }}")
    }),
];

/// The seconds and peak megabytes of one build, by GNU time.
fn build(vcc: &Path, folder: &Path, text: &str) -> Result<String> {
    fs::write(folder.join("input.c"), text)?;
    let mut command = Command::new("time");
    command.args(["--format=%e %M", "--output=usage", "timeout", "100"]).arg(vcc).args(["-O2", "-c", "input.c"]);
    if !command.current_dir(folder).stderr(Stdio::null()).status().context("cannot run GNU time")?.success() {
        return Ok("failed".into());
    }
    let usage = fs::read_to_string(folder.join("usage"))?;
    let (seconds, kilobytes) = usage.trim().split_once(' ').context("GNU time gave no figures")?;
    Ok(format!("{seconds} s, {} MB", kilobytes.parse::<u64>()? / 1024))
}

pub fn measure(vcc: &Path) -> Result<()> {
    let folder = tempfile::tempdir()?;
    println!("\n| Input at `-O2` | A tenth of it | In full |\n|---|---|---|");
    for &(description, size, generate) in INPUTS {
        let [tenth, full] = [size / 10, size].map(|size| build(vcc, folder.path(), &generate(size)));
        println!("| {size} {description} | {} | {} |", tenth?, full?);
    }
    Ok(())
}
