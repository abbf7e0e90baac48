//! `vcc --watch` as a process, under the ways in which editors and version control save files.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;

const FLAGS: [&str; 6] = ["--target=aarch64-linux-gnu", "-O1", "-c", "-Ifirst", "-Isecond", "main.c"];
/// Only a bound on how long a failing test waits.
const PATIENCE: Duration = Duration::from_secs(120);

struct Watcher {
    folder: TempDir,
    process: Child,
    lines: Receiver<Value>,
}

fn source(value: u32) -> String {
    format!("#include <value.h>\nint f(void) {{ return {value}; }}\nint g(void) {{ return VALUE; }}\n")
}

impl Watcher {
    fn start() -> Watcher {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("second")).unwrap();
        fs::write(folder.path().join("second/value.h"), "#define VALUE 1\n").unwrap();
        fs::write(folder.path().join("main.c"), source(0)).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_vcc"));
        command.args(["--watch", "--message-format=json"]).args(FLAGS).current_dir(&folder);
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let (output, (sender, lines)) = (BufReader::new(process.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            output.lines().try_for_each(|line| sender.send(serde_json::from_str(&line.unwrap()).unwrap()))
        });
        let watcher = Watcher { folder, process, lines };
        assert_eq!(watcher.settle()["recompiled"], json!(["f", "g"]));
        watcher
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    fn rename(&self, from: &str, to: &str) {
        fs::rename(self.path(from), self.path(to)).unwrap();
    }

    /// Waits for a build that agrees with a cold one of the files as they are now.
    fn settle(&self) -> Value {
        let cold =
            Command::new(env!("CARGO_BIN_EXE_vcc")).args(FLAGS).arg("-o-").current_dir(&self.folder).output().unwrap();
        loop {
            let line = self.lines.recv_timeout(PATIENCE).expect("the watcher never caught up");
            if line["ok"] == cold.status.success()
                && (line["ok"] == false || fs::read(self.path("main.o")).unwrap() == cold.stdout)
            {
                return line;
            }
        }
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

#[test]
fn every_style_of_save_is_followed() {
    let watcher = Watcher::start();
    watcher.write("main.c", &source(1));
    assert_eq!(watcher.settle()["recompiled"], json!(["f"]));

    for value in [2, 3] {
        watcher.write("main.tmp", &source(value));
        watcher.rename("main.tmp", "main.c");
        assert_eq!(watcher.settle()["recompiled"], json!(["f"]));
    }

    watcher.rename("main.c", "main.c~");
    watcher.write("main.c", &source(4));
    assert_eq!(watcher.settle()["recompiled"], json!(["f"]));
}

#[test]
fn a_failed_build_keeps_the_last_good_output() {
    let watcher = Watcher::start();
    let good = fs::read(watcher.path("main.o")).unwrap();
    watcher.write("main.c", "int f(void) {");
    assert_eq!(watcher.settle()["ok"], false);
    fs::remove_file(watcher.path("main.c")).unwrap();
    assert_eq!(watcher.settle()["ok"], false);
    assert_eq!(fs::read(watcher.path("main.o")).unwrap(), good);
    watcher.write("main.c", &source(0));
    assert_eq!(watcher.settle()["recompiled"], json!([]));
}

#[test]
fn folders_and_links_on_the_include_path_are_followed() {
    let watcher = Watcher::start();
    fs::create_dir(watcher.path("first")).unwrap();
    watcher.write("first/value.h", "#define VALUE 2\n");
    assert_eq!(watcher.settle()["recompiled"], json!(["g"]));

    fs::create_dir(watcher.path("real")).unwrap();
    watcher.write("real/value.h", "#define VALUE 3\n");
    fs::remove_dir_all(watcher.path("first")).unwrap();
    symlink("real", watcher.path("first")).unwrap();
    watcher.settle();
    watcher.write("real/value.h", "#define VALUE 4\n");
    watcher.settle();

    fs::remove_file(watcher.path("first")).unwrap();
    watcher.settle();
}

#[test]
fn saves_during_a_build_end_in_the_last_one() {
    let watcher = Watcher::start();
    for save in 0..20 {
        let functions: String = (0..300).map(|n| format!("int h{n}(int x) {{ return x * {save} + {n}; }}\n")).collect();
        watcher.write("main.c", &(source(save) + &functions));
        watcher.write("second/value.h", &format!("#define VALUE {save}\n"));
    }
    assert_eq!(watcher.settle()["ok"], true);
}

#[test]
#[cfg(debug_assertions)]
fn the_watcher_outlives_an_internal_error() {
    let watcher = Watcher::start();
    watcher.write("main.c", &source(0).replace("return 0;", "_Pragma(\"clang __debug parser_crash\")"));
    assert_eq!(watcher.settle()["errors"], 1);
    watcher.write("second/value.h", "#define VALUE 2\n");
    watcher.write("main.c", &source(1));
    assert_eq!(watcher.settle()["ok"], true);
}
