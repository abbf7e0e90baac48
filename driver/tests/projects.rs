//! `-p`, `--run` and `--show-asm` as a process: whole projects, the command after a build, and what a save shows.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::os::fd::{FromRawFd, OwnedFd};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::ptr::null_mut;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

const VCC: &str = env!("CARGO_BIN_EXE_vcc");
/// Only a bound on how long a failing test waits.
const PATIENCE: Duration = Duration::from_secs(120);

struct Site(TempDir);

struct Watcher {
    process: Child,
    output: Lines,
    messages: Lines,
}

struct Lines(Receiver<String>);

impl Site {
    fn new(files: &[(&str, &str)]) -> Site {
        let site = Site(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| site.write(name, text));
        site
    }

    fn with_example() -> Site {
        let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/examples/four-targets");
        let text = |name| fs::read_to_string(example.join(name)).unwrap();
        Site::new(&[("filter.c", &text("filter.c")), ("compile_commands.json", &text("compile_commands.json"))])
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    fn edit(&self, name: &str, from: &str, to: &str) {
        let text = fs::read_to_string(self.path(name)).unwrap();
        assert!(text.contains(from));
        self.write(name, &text.replace(from, to));
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(VCC);
        command.args(arguments).current_dir(&self.0).env_remove("NO_COLOR").env("TERM", "xterm");
        command
    }

    fn watch(&self, arguments: &[&str]) -> Watcher {
        let mut command = self.command(arguments);
        let mut process = command.arg("--watch").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (output, messages) = (Lines::of(process.stdout.take().unwrap()), Lines::of(process.stderr.take().unwrap()));
        Watcher { process, output, messages }
    }

    /// Watches with both streams on one terminal of 80 columns.
    fn watch_in_terminal(&self, command: &mut Command) -> Watcher {
        let (mut master, mut slave) = (0, 0);
        let size = libc::winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 };
        // SAFETY: the pointers are valid or null, and the descriptors are new.
        let (master, slave) = unsafe {
            assert_eq!(libc::openpty(&mut master, &mut slave, null_mut(), null_mut(), &size), 0);
            (File::from_raw_fd(master), OwnedFd::from_raw_fd(slave))
        };
        let process = command.arg("--watch").stdout(slave.try_clone().unwrap()).stderr(slave).spawn().unwrap();
        Watcher { process, output: Lines::of(master), messages: Lines::of(std::io::empty()) }
    }
}

impl Lines {
    fn of(stream: impl Read + Send + 'static) -> Lines {
        let (sender, lines) = channel();
        std::thread::spawn(move || {
            BufReader::new(stream).lines().map_while(Result::ok).try_for_each(|it| sender.send(it))
        });
        Lines(lines)
    }

    /// The lines up to and with the next one that holds `text`.
    fn through(&self, text: &str) -> Vec<String> {
        let mut lines: Vec<String> = Vec::new();
        while !lines.last().is_some_and(|line| line.contains(text)) {
            lines.push(self.0.recv_timeout(PATIENCE).unwrap_or_else(|_| panic!("no '{text}' after {lines:#?}")));
        }
        lines
    }

    fn json<const COUNT: usize>(&self) -> [Value; COUNT] {
        std::array::from_fn(|_| serde_json::from_str(&self.through("")[0]).unwrap())
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

fn entry(directory: &str, file: &str, command: &str) -> Value {
    json!({ "directory": directory, "file": file, "command": command })
}

fn count(lines: &[String], text: &str) -> usize {
    lines.iter().filter(|line| line.contains(text)).count()
}

#[test]
fn one_save_updates_four_targets() {
    let site = Site::with_example();
    let watcher = site.watch(&["-p", ".", "--message-format=json", "--show-asm"]);
    let first: [Value; 4] = watcher.output.json();
    assert!(first.iter().all(|line| line["ok"] == true && line["functions"][0]["change"].is_null()), "{first:?}");

    site.edit("filter.c", "out[i] = sum;", "out[i] = sum * sum;");
    let lines: [Value; 4] = watcher.output.json();
    let entries: Vec<Value> = serde_json::from_slice(&fs::read(site.path("compile_commands.json")).unwrap()).unwrap();
    for (line, entry) in lines.iter().zip(entries) {
        let words: Vec<&str> = entry["command"].as_str().unwrap().split(' ').skip(1).collect();
        let output = words[words.len() - 1];
        assert_eq!((&line["file"], &line["output"]), (&json!("filter.c"), &json!(output)));
        assert_eq!(line["recompiled"], json!(["filter"]));
        assert_eq!(fs::read(site.path(output)).unwrap(), site.command(&words).arg("-o-").output().unwrap().stdout);

        // A GPU multiplies each lane alone.
        let added = if output.ends_with("ptx") { 4 } else { 1 };
        let function = &line["functions"][0];
        assert!(function["change"]["instructions"].as_i64() >= Some(added), "{line}");
        assert_eq!(function["loops"][0]["change"]["instructions"], added, "{line}");
        assert_eq!(function["loops"][0]["line"], 28, "{line}");
    }
}

#[test]
fn each_entry_has_its_own_directory_and_others_are_left_alone() {
    let source = "#include \"value.h\"\nconst char *f(void) { return VALUE TEXT; }\n";
    let database = json!([
        entry("../one", "../k.c", r#"ccache gcc -I. -Werror -Wlogical-op "-DTEXT=\"a b\"" -MD -MF deps/k.d -S ../k.c -o k.s"#),
        { "directory": "../two", "file": "../k.c", "output": "new/k.s", "arguments": ["aarch64-linux-gnu-gcc", "@flags", "-S", "../k.c"] },
        entry("..", "k.cpp", "c++ -c k.cpp -o cpp.o"),
        entry("..", "k.cu", "nvcc -c k.cu -o cu.o"),
    ]);
    let site = Site::new(&[
        ("k.c", source),
        ("k.cpp", "int f() { return 1; }"),
        ("one/value.h", "#define VALUE \"one\""),
        ("two/value.h", "#define VALUE \"two\""),
        ("two/flags", "-I. -DTEXT="),
        ("build/compile_commands.json", &format!("\u{feff}{database:#}").replace('\n', "\r\n")),
    ]);
    let holds = |name: &str, text: &str| fs::read_to_string(site.path(name)).unwrap().contains(text);
    let watcher = site.watch(&["-p", "build"]);
    let messages = watcher.messages.through("built 2 entries");
    assert_eq!(messages[..2], ["skipped k.cpp: C++", "skipped k.cu: CUDA with a host side"]);
    assert!(holds("one/k.s", "onea b") && holds("one/deps/k.d", "value.h") && holds("two/new/k.s", "adrp"));

    site.write("two/value.h", "#define VALUE \"three\"");
    assert_eq!(watcher.messages.through("k.c [aarch64]").len(), 1);
    assert!(holds("two/new/k.s", "three"));

    site.write("two/flags", "-I. '-DTEXT=\"four\"'");
    assert_eq!(count(&watcher.messages.through("built 1 entry"), "skipped"), 0);
    assert!(holds("two/new/k.s", "threefour") && !site.path("cpp.o").exists() && !site.path("cu.o").exists());
}

#[test]
fn a_changed_database_is_read_again() {
    let (first, second) = (entry(".", "a.c", "cc -c a.c"), entry(".", "b.c", "cc -c b.c"));
    let site = Site::new(&[("a.c", "int a(void) { return 1; }"), ("b.c", "int b(void) { return 1; }")]);
    site.write("compile_commands.json", &json!([first]).to_string());
    let watcher = site.watch(&["-p", ".", "--message-format=json"]);
    let next = || watcher.output.json::<1>()[0].clone();
    assert_eq!(next()["file"], "a.c");

    site.write("compile_commands.json", "[{");
    watcher.messages.through("is not a compilation database");
    site.edit("a.c", "1", "2");
    assert_eq!(next()["recompiled"], json!(["a"]));

    site.write("compile_commands.json", &json!([first, second]).to_string());
    assert_eq!(next()["file"], "b.c");

    site.write("compile_commands.json", &json!([entry(".", "a.c", "cc -fsanitize=thread -c a.c"), second]).to_string());
    let refused = next();
    assert_eq!((&refused["file"], &refused["ok"]), (&json!("a.c"), &json!(false)));
    site.edit("a.c", "2", "3");
    site.edit("b.c", "1", "x");
    let diagnostic = &next()["diagnostics"][0];
    assert_eq!(
        [&diagnostic["file"], &diagnostic["severity"], &diagnostic["column"]],
        [&json!("b.c"), &json!("error"), &json!(22)]
    );
}

fn wait_for_end_of(process: &str) {
    let start = Instant::now();
    while fs::read_to_string(format!("/proc/{process}/stat")).is_ok_and(|status| !status.contains(") Z")) {
        assert!(start.elapsed() < PATIENCE, "process {process} is still running");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn the_command_runs_after_good_builds_and_ends_with_its_children() {
    let site = Site::new(&[("k.c", "int main(void) { return 1; }")]);
    let watcher = site.watch(&["-c", "k.c", "--run", "trap '' TERM; sleep 200 & echo $!; wait"]);
    let child = watcher.output.through("").remove(0);

    site.edit("k.c", "1", "x");
    watcher.messages.through("run: stopped by a newer save");
    wait_for_end_of(&child);
    site.edit("k.c", "x", "2");
    assert_eq!(count(&watcher.messages.through("recompiled main"), "run:"), 0);

    let child = watcher.output.through("").remove(0);
    drop(watcher);
    wait_for_end_of(&child);

    let watcher = site.watch(&["-c", "k.c", "--message-format=json", "--run", "test -f k.o && echo said && exit 3"]);
    assert_eq!(count(&watcher.messages.through("run: failed with exit status: 3"), "said"), 2);
}

const KERNEL: &str = "\
int other(int x) { return x + 1; }
void kernel(int *out, const int *in, int size) {
  // first
  for (int i = 0; in[i]; i++)
    out[i] = in[i] * size;
}
";

#[test]
fn a_save_shows_only_what_changed_beside_its_source() {
    let site = Site::new(&[("k.c", KERNEL)]);
    let watcher = site.watch(&["--target=aarch64-linux-gnu", "-O2", "-c", "k.c", "--show-asm=kernel"]);
    let first = watcher.output.through("loop, line 4");
    assert_eq!((count(&first, "-- kernel"), count(&first, "other")), (1, 0));

    site.write("k.c", &KERNEL.replace("+ 1", "+ 2").replace("* size", "/ size"));
    let lines = watcher.output.through("loop, line 4");
    let changed: Vec<&String> = lines.iter().filter(|line| line.starts_with("- ") || line.starts_with("+ ")).collect();
    assert!(matches!(changed[..], [old, new] if old.contains("mul") && new.contains("sdiv")), "{lines:#?}");
    assert!(changed[1].ends_with("| 5 out[i] = in[i] / size;"), "{lines:#?}");
    assert_eq!((count(&lines, "other"), count(&lines, "\x1b")), (0, 0));

    // The blocks in front give the loop's label another number.
    site.edit("k.c", "// first", "if (size == 9) { out[9] = 0; return; }");
    let lines = watcher.output.through("loop, line 4");
    assert!(count(&lines, "#9") > 0 && count(&lines, "-.L") == 0 && count(&lines, "-  cbnz") == 0, "{lines:#?}");
}

#[test]
fn a_terminal_gets_a_progress_bar_and_colours_within_its_width() {
    for no_color in ["", "1"] {
        let site = Site::with_example();
        let watcher = site.watch_in_terminal(site.command(&["-p", ".", "--show-asm"]).env("NO_COLOR", no_color));
        assert!(watcher.output.through("watching for saves").concat().contains("0/4"));
        site.edit("filter.c", "TAPS 4", "TAPS 20");
        let mut lines = watcher.output.through("[nvptx64]");
        lines.extend(watcher.output.through("loop, line"));
        assert_eq!(count(&lines, "\x1b") > 0, no_color.is_empty());
        assert!(count(&lines, "(reload)") > 0);
        assert!(lines.iter().all(|line| console::measure_text_width(line) <= 80), "{lines:#?}");
    }
}

#[test]
fn diagnostics_about_code_follow_edits_as_a_single_build_gives_them() {
    const WRAPPER: &str = "#include <immintrin.h>\nstatic inline __m128i turn(__m128i v, int n) { return _mm_shuffle_epi32(v, n); }\n\
        __m128i user(__m128i v) { return turn(v, 27); }\n";
    let site = Site::with_example();
    site.edit("filter.c", "#ifndef TAPS", &format!("{WRAPPER}#ifndef TAPS"));
    site.edit("filter.c", "TAPS 4", "TAPS 18");
    let arguments = ["--target=x86_64-linux-gnu", "-O2", "-c", "filter.c", "--message-format=json"];
    let watcher = site.watch(&arguments);
    watcher.output.json::<1>();
    for (from, to, expected) in [
        ("typedef", "#pragma clang diagnostic warning \"-Wloop-spill\"\ntypedef", "loop spills 'w["),
        ("typedef", "\n\ntypedef", "loop spills 'w["),
        ("w[", "held[", "loop spills 'held["),
        ("v, 27", "v, 270", "270 is outside"),
        ("__m128i user", "\n__m128i user", "270 is outside"),
        ("v, 270", "v, 1", "loop spills 'held["),
    ] {
        site.edit("filter.c", from, to);
        let [watched] = watcher.output.json();
        let single: Value = serde_json::from_slice(&site.command(&arguments).output().unwrap().stdout).unwrap();
        assert_eq!((&watched["ok"], &watched["diagnostics"]), (&single["ok"], &single["diagnostics"]));
        assert!(single["diagnostics"][0]["message"].as_str().unwrap().contains(expected), "{single}");
    }
}

#[test]
fn a_header_that_reaches_many_functions_does_not_flood_the_terminal() {
    let functions =
        |file| (0..12).map(move |it| format!("void long_name_{file}_{it}(int *p) {{ scale(p + {it}); }}\n"));
    let site = Site::new(&[("scale.h", "static inline void scale(int *p) {\n  while (*p) *p++ *= 7;\n}\n")]);
    let files = (0..8).map(|file| {
        site.write(&format!("{file}.c"), &format!("#include \"scale.h\"\n{}", String::from_iter(functions(file))));
        entry(".", &format!("{file}.c"), &format!("cc --target=aarch64-linux-gnu -O2 -c {file}.c"))
    });
    site.write("compile_commands.json", &Value::from_iter(files).to_string());
    let watcher = site.watch_in_terminal(&mut site.command(&["-p", ".", "--show-asm"]));
    watcher.output.through("watching for saves");

    site.edit("scale.h", "*= 7", "^= 7");
    let lines = watcher.output.through("not shown");
    let drawn = count(&lines, "loop, line 2");
    assert!(drawn > 8 && lines.len() < 550 && count(&lines, "inlined at") == drawn, "{lines:#?}");
    assert_eq!(count(&lines, &format!("{} more functions", 96 - drawn)), 1);
    assert!(lines.iter().all(|line| console::measure_text_width(line) <= 80), "{lines:#?}");
}
