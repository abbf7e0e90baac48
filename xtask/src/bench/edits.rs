//! The time from a save to the new output, by kind of edit.

use std::fs;
use std::ops::Range;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::watcher::Watcher;
use crate::crates;
use crate::process::run;

const KERNEL_FLAGS: &[&str] = &["-O2", "-c", "--target=aarch64-linux-gnu", "-march=armv9-a+sve2p1"];

fn kernel_file(count: usize) -> String {
    let kernel = |n| {
        format!(
            "void kernel_{n}(int32_t *restrict out, const int32_t *in, int64_t size) {{
  for (int64_t i = 0; i < size; i += svcntw()) {{
    svbool_t part = svpext_lane_c32(svwhilelt_c32(i, size, 4), 0);
    svint32_t v = svld1(part, in + i);
    svst1(part, out + i, svclamp(svmla_x(part, v, v, {}), svdup_s32(-{n}), svdup_s32({n})));
  }}
}}
",
            if n % 250 == 0 { "RARE" } else { "7" }
        )
    };
    format!("#include <arm_sve.h>\n#define RARE 100\n{}", (0..count).map(kernel).collect::<String>())
}

/// The offset of the last argument of each call statement that ends in `, 0);` or `, 1);`.
pub fn call_sites(text: &str, range: Range<usize>) -> Vec<usize> {
    let ends = text[range.clone()].match_indices(");\n").map(|(offset, _)| range.start + offset);
    let is_plain = |end: usize| {
        let line = text[..end].rsplit('\n').next().unwrap_or_default();
        (line.ends_with(", 0") || line.ends_with(", 1")) && line.starts_with(' ') && !line.contains(['"', '*', '\\'])
    };
    ends.filter(|&end| is_plain(end)).map(|end| end - 1).collect()
}

pub fn flip_digit(text: &mut String, at: usize) {
    let flipped = char::from(text.as_bytes()[at] ^ 1);
    text.replace_range(at..=at, flipped.encode_utf8(&mut [0; 4]));
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1000.0
}

pub const HEADING: &str =
    "| Edit | Median, ms | 95th percentile, ms | Median, times clang's speed |\n|---|---|---|---|";

pub fn print_row(kind: &str, mut times: Vec<Duration>, clang: Duration) -> Result<()> {
    times.sort();
    let median = *times.get(times.len() / 2).with_context(|| format!("no edit of the kind '{kind}' took effect"))?;
    let (slow, speedup) = (times[times.len() * 95 / 100], clang.div_duration_f64(median));
    println!("| {kind} | {:.1} | {:.1} | {speedup:.0} |", milliseconds(median), milliseconds(slow));
    Ok(())
}

struct Run {
    watcher: Watcher,
    text: String,
    clang: Duration,
    edits: usize,
}

impl Run {
    fn start(title: &str, vcc: &Path, flags: &[&str], text: String, edits: usize) -> Result<Run> {
        let watcher = Watcher::start(vcc, flags, &text)?;
        let start = Instant::now();
        run(Command::new("clang-22")
            .args(flags)
            .args(["-w", "input.c", "-o", "clang.o"])
            .current_dir(watcher.path("")))?;
        let clang = start.elapsed();
        let copy = |_| -> Result<Duration> {
            let (output, start) = (fs::read(watcher.path("input.o"))?, Instant::now());
            fs::read(watcher.path("input.c"))?;
            fs::write(watcher.path("copy.tmp"), output)?;
            fs::rename(watcher.path("copy.tmp"), watcher.path("copy.o"))?;
            Ok(start.elapsed())
        };
        let mut copies = (0..9).map(copy).collect::<Result<Vec<_>>>()?;
        copies.sort();
        let (cold, floor) = (milliseconds(watcher.cold), milliseconds(copies[4]));
        println!(
            "\n{title}: clang {:.0} ms, a cold vcc {cold:.0} ms, reading the source and writing the output {floor:.1} ms.\n",
            milliseconds(clang)
        );
        println!("{HEADING}");
        Ok(Run { watcher, text, clang, edits })
    }

    /// Times one kind of edit. If it must `recompile`, edits that turn out to lie in dead code are not counted.
    fn measure(
        &mut self,
        kind: &str,
        recompile: bool,
        mut edit: impl FnMut(&mut Run, usize) -> Result<()>,
    ) -> Result<()> {
        let mut times = Vec::new();
        for attempt in 0..self.edits * 10 {
            let before = self.text.clone();
            edit(self, attempt)?;
            let rebuild = self.watcher.save(&self.text)?;
            if !rebuild.is_ok {
                // The argument was a null pointer.
                self.text = before;
                self.watcher.save(&self.text)?;
            }
            times.extend((rebuild.is_ok && (rebuild.recompiled > 0 || !recompile)).then_some(rebuild.time));
            if times.len() == self.edits {
                break;
            }
        }
        print_row(kind, times, self.clang)
    }

    /// One of the call sites in a range, in an order that jumps about.
    fn site(&self, range: Range<usize>, attempt: usize) -> Result<usize> {
        let sites = call_sites(&self.text, range);
        sites.get(attempt * 7919 % sites.len().max(1)).copied().context("there is no call to edit")
    }

    /// `definition` is a `#define` that ends in a digit.
    fn measure_common_edits(&mut self, definition: &str) -> Result<()> {
        let anywhere = |run: &Run, attempt| run.site(0..run.text.len(), attempt);
        self.measure("One call's argument", true, |run, attempt| {
            anywhere(run, attempt).map(|at| flip_digit(&mut run.text, at))
        })?;
        self.measure("The same, with a new line", true, |run, attempt| {
            let at = anywhere(run, attempt)?;
            flip_digit(&mut run.text, at);
            run.text.insert(at + 3, '\n');
            Ok(())
        })?;
        self.measure("Mending a syntax error", true, |run, attempt| {
            let at = anywhere(run, attempt)?;
            run.watcher.save(&format!("{}+{}", &run.text[..at], &run.text[at + 1..]))?;
            flip_digit(&mut run.text, at);
            Ok(())
        })?;
        self.measure("Mending an unclosed brace", true, |run, attempt| {
            let at = anywhere(run, attempt)?;
            run.watcher.save(&format!("{}{{{}", &run.text[..at + 3], &run.text[at + 3..]))?;
            flip_digit(&mut run.text, at);
            Ok(())
        })?;
        let digit = self.text.find(definition).context("the macro is missing")? + definition.len() - 1;
        self.measure("A macro that few functions use", true, |run, _| {
            flip_digit(&mut run.text, digit);
            Ok(())
        })?;
        self.measure("A new function", true, |run, attempt| {
            run.text += &format!("int added_{attempt}(void) {{ return 1; }}\n");
            Ok(())
        })?;
        self.measure("A comment at the top", false, |run, _| {
            run.text.insert_str(0, "/* moved */\n");
            Ok(())
        })?;
        println!("\nThe watcher holds {:.0} MB.", self.watcher.resident_megabytes()?);
        Ok(())
    }
}

pub fn sqlite(vcc: &Path, flags: &[&str], edits: usize) -> Result<()> {
    let title = format!("sqlite3.c with `{}`", flags.join(" "));
    let mut run = Run::start(&title, vcc, flags, fs::read_to_string(crates::sqlite()?)?, edits)?;
    let start = run.text.find("SQLITE_PRIVATE int sqlite3VdbeExec(\n").context("sqlite3VdbeExec is missing")?;
    let end = start + run.text[start..].find("End of vdbe.c").context("the end of sqlite3VdbeExec is missing")?;
    run.measure("A call in the 277 KB `sqlite3VdbeExec`", true, |run, attempt| {
        run.site(start..end, attempt).map(|at| flip_digit(&mut run.text, at))
    })?;
    run.measure_common_edits("define SQLITE_DEFAULT_WAL_AUTOCHECKPOINT  1000")
}

pub fn kernels(vcc: &Path, edits: usize) -> Result<()> {
    Run::start("1,000 SVE kernels", vcc, KERNEL_FLAGS, kernel_file(1000), edits)?
        .measure_common_edits("define RARE 100")
}

/// Gives a constant a new value with each edit, and now and then renames a function or changes a macro.
pub fn memory(vcc: &Path) -> Result<()> {
    let original = kernel_file(1000);
    let mut watcher = Watcher::start(vcc, KERNEL_FLAGS, &original)?;
    println!("\n| Different edits to 1,000 kernels | Resident MB |\n|---|---|");
    let mut text = original.clone();
    for edit in 0..=10_000_usize {
        let kernel = edit * 7919 % 1000;
        if edit % 50 == 49 {
            text = original.replacen("RARE 100", &format!("RARE {edit}"), 1).replacen(
                &format!("kernel_{kernel}("),
                &format!("new_{edit}("),
                1,
            );
        }
        let name = text.match_indices("svdup_s32(-").nth(kernel).context("a kernel is missing")?;
        let digits = name.0 + name.1.len();
        let length = text[digits..].find(')').context("a call is not closed")?;
        text.replace_range(digits..digits + length, &(1000 + edit).to_string());
        watcher.save(&text)?;
        if [0, 100, 1000, 5000, 10_000].contains(&edit) {
            println!("| {edit} | {:.1} |", watcher.resident_megabytes()?);
        }
    }
    Ok(())
}
