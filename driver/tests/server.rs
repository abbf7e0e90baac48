//! `VCC_SERVER=1`: the results are a plain run's, whatever happens to the server.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixListener;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

const VCC: &str = env!("CARGO_BIN_EXE_vcc");
/// Only a bound on how long a failing test waits.
const PATIENCE: Duration = Duration::from_secs(120);

/// A folder with a server of its own.
struct Site(TempDir);

fn source(value: u32) -> String {
    format!("#include \"value.h\"\nint f(void) {{ return {value}; }}\nint g(void) {{ return VALUE; }}\n")
}

fn many_functions(count: u32) -> String {
    (0..count).map(|n| format!("int f{n}(int *p) {{ int s = 0; while (*p) s += *p++ * {n}; return s; }}\n")).collect()
}

fn wait_until(mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < PATIENCE, "it never happened");
        sleep(Duration::from_millis(5));
    }
}

impl Site {
    fn new() -> Site {
        let site = Site(tempfile::tempdir().unwrap());
        site.write("value.h", "#define VALUE 1\n");
        site.write("main.c", &source(0));
        site
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    /// A shell command, in which `$CC` goes through the server.
    fn shell(&self, script: &str) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", script]).current_dir(&self.0).stdout(Stdio::piped()).stderr(Stdio::piped());
        command.env("CC", VCC).env("VCC_SERVER", "1").env("XDG_RUNTIME_DIR", self.0.path());
        command
    }

    fn run(&self, script: &str) -> String {
        let output = self.shell(script).output().unwrap();
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Checks that a script prints the same and ends alike with the server and without.
    fn compare(&self, script: &str) -> Output {
        let served = self.shell(script).output().unwrap();
        assert_eq!(served, self.shell(script).env_remove("VCC_SERVER").output().unwrap(), "{script}");
        served
    }

    /// Builds `main.o`, checks it against a plain run's, and says which functions were compiled.
    fn recompiled(&self) -> Value {
        let line: Value = serde_json::from_str(&self.run("$CC -O2 -c -Iinclude main.c --message-format=json")).unwrap();
        self.run("VCC_SERVER=0 $CC -O2 -c -Iinclude main.c -o - | cmp - main.o");
        line["recompiled"].clone()
    }

    fn status(&self, key: &str) -> Vec<String> {
        let status = self.run("$CC --server-status");
        status.lines().filter_map(|line| Some(line.strip_prefix(key)?.strip_prefix(": ")?.into())).collect()
    }

    fn assert_no_temporary_file(&self) {
        assert_eq!(self.run("find . -name '.vcc*'"), "");
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        _ = self.shell("$CC --server-stop").output();
    }
}

#[test]
fn an_edit_recompiles_one_function_even_within_one_timestamp() {
    let site = Site::new();
    assert_eq!(site.recompiled(), json!(["f", "g"]));
    assert_eq!(site.recompiled(), json!([]));

    let stamp = fs::metadata(site.path("main.c")).unwrap().modified().unwrap();
    site.write("main.c", &source(1));
    File::options().write(true).open(site.path("main.c")).unwrap().set_modified(stamp).unwrap();
    assert_eq!(site.recompiled(), json!(["f"]));

    fs::remove_file(site.path("value.h")).unwrap();
    site.write("include/value.h", "#define VALUE 2\n");
    assert_eq!(site.recompiled(), json!(["g"]));
    site.write("value.h", "#define VALUE 3\n");
    assert_eq!(site.recompiled(), json!(["g"]));

    assert_eq!(site.run("$CC --server-stop"), "the server has stopped\n");
    assert_eq!(site.run("$CC --server-status"), "no server is running\n");
}

#[test]
fn messages_depfiles_and_exit_codes_are_a_plain_runs() {
    let site = Site::new();
    site.write("value.h", "#define VALUE (1 / 0)\nstatic int unused;\n");
    for _ in 0..2 {
        let warned = site.compare("$CC -Wall -fcolor-diagnostics -MD -MP -c main.c && cat main.d main.o");
        assert!(warned.status.success() && !warned.stderr.is_empty());
        assert_eq!(site.compare("$CC -Werror -c main.c").status.code(), Some(1));
        assert_eq!(site.compare("$CC -c absent.c").status.code(), Some(1));
        assert_eq!(site.compare("$CC -c main.c -o absent/main.o").status.code(), Some(1));
    }
    wait_until(|| site.status("builds") == ["8 done, 0 running"]);
}

#[test]
fn the_directory_environment_and_umask_are_the_clients() {
    let site = Site::new();
    site.write("other/main.c", &source(0));
    site.write("other/value.h", "#define VALUE sizeof __FILE__ + __DATE__[9] + __TIME__[7]\n");
    site.write("assembled.c", "__asm__(\".macro m\\n.long 1\\n.endm\\nm\");\n");
    let scripts = [
        "umask 077; rm -f main.o; $CC -c main.c; stat -c %a main.o",
        "umask 002; rm -f main.o; $CC -c main.c; stat -c %a main.o",
        "cd other; SOURCE_DATE_EPOCH=1 $CC -g -S main.c -o -",
        "cd other; SOURCE_DATE_EPOCH=1000000007 $CC -g -S main.c -o -",
        "echo 'int a = 1;' | $CC -xc -S - -o -",
        "echo 'int b = 2;' | $CC -xc -S /dev/stdin -o -",
        "$CC -xc -S -I. /dev/fd/7 -o - 7<main.c",
        "$CC -c assembled.c -o -",
        "! PATH=/absent $CC -c assembled.c -o -",
    ];
    for script in scripts {
        assert!(site.compare(script).status.success(), "{script}");
    }
}

#[test]
fn parallel_make_shares_one_server() {
    let site = Site::new();
    let objects: String = (0..16).map(|n| format!(" {n}.o")).collect();
    site.write("Makefile", &format!("all:{objects}\n%.o: %.c\n\t+$(CC) -O2 -c $< --message-format=json\n"));
    for (edit, recompiled) in [(0, json!(["f", "g"])), (100, json!(["f"]))] {
        (0..16).for_each(|n| site.write(&format!("{n}.c"), &source(n + edit)));
        let lines = site.run("make -s -B -j8");
        let lines: Vec<Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        assert!(lines.len() == 16 && lines.iter().all(|line| line["recompiled"] == recompiled), "{lines:?}");
        site.run("for n in $(seq 0 15); do VCC_SERVER= $CC -O2 -c $n.c -o - | cmp - $n.o || exit; done");
    }
    assert_eq!(site.status("holds").len(), 16);
}

#[test]
fn racing_first_clients_start_one_server() {
    let site = Site::new();
    let clients: Vec<_> = (0..8).map(|n| site.shell(&format!("$CC -c main.c -o {n}.o")).spawn().unwrap()).collect();
    assert!(clients.into_iter().all(|client| client.wait_with_output().unwrap().status.success()));
    site.run("for n in $(seq 0 7); do VCC_SERVER= $CC -c main.c -o - | cmp - $n.o || exit; done");
    assert!(site.status("builds")[0].starts_with("8 done"));
    assert_eq!(site.status("holds").len(), 1);
}

#[test]
fn a_server_killed_in_mid_build_loses_nothing() {
    let site = Site::new();
    site.write("large.c", &many_functions(1500));
    let client = site.shell("$CC -O2 -c large.c").spawn().unwrap();
    wait_until(|| site.status("builds") == ["0 done, 1 running"]);
    let killed = site.status("process");
    site.run(&format!("kill -9 {}", killed[0]));
    let output = client.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
    site.run("VCC_SERVER= $CC -O2 -c large.c -o - | cmp - large.o");
    site.assert_no_temporary_file();

    assert_eq!(site.recompiled(), json!(["f", "g"]));
    assert_eq!(site.recompiled(), json!([]));
    assert_ne!(site.status("process"), killed);
}

#[test]
fn a_stale_socket_is_replaced() {
    let site = Site::new();
    site.recompiled();
    let socket = site.status("socket").remove(0);
    site.run("$CC --server-stop");
    drop(UnixListener::bind(socket).unwrap());
    assert_eq!(site.recompiled(), json!(["f", "g"]));
    assert_eq!(site.recompiled(), json!([]));
}

#[test]
fn a_folder_that_others_can_enter_is_not_used() {
    let site = Site::new();
    site.recompiled();
    let folder = PathBuf::from(site.status("socket").remove(0)).parent().unwrap().to_owned();
    assert_eq!(fs::metadata(&folder).unwrap().permissions().mode() & 0o777, 0o700);
    site.run("$CC --server-stop");
    fs::set_permissions(&folder, Permissions::from_mode(0o777)).unwrap();
    assert_eq!(site.recompiled(), json!(["f", "g"]));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
    assert!(site.run("! $CC --server-status 2>&1").contains("nobody else can enter"));
}

#[test]
fn another_build_of_vcc_has_another_server() {
    let site = Site::new();
    site.recompiled();
    assert_eq!(site.run("cp $CC vcc && ./vcc --server-status"), "no server is running\n");
}

#[test]
fn the_server_evicts_and_exits_when_idle() {
    let site = Site::new();
    site.run("VCC_SERVER_MEMORY=1 $CC -c main.c");
    wait_until(|| site.status("builds") == ["1 done, 0 running"]);
    assert!(site.status("holds").is_empty());
    site.run("$CC --server-stop; VCC_SERVER_IDLE=1 $CC -c main.c");
    wait_until(|| site.run("find . -name '*.socket'").is_empty());
    assert!(site.run("! VCC_SERVER_IDLE=soon $CC -c main.c 2>&1").contains("VCC_SERVER_IDLE must be a number"));
}

#[test]
#[cfg(debug_assertions)]
fn an_internal_error_names_its_function_and_the_server_outlives_it() {
    let site = Site::new();
    assert_eq!(site.recompiled(), json!(["f", "g"]));
    let process = site.status("process");

    let faulty = "void faulty(void) { _Pragma(\"clang __debug parser_crash\") }\n";
    site.write("main.c", &format!("{}{faulty}{}", many_functions(200), source(0)));
    let ended = site.compare("unset RUST_BACKTRACE; $CC -O2 -c main.c -o faulty.o");
    let said = String::from_utf8(ended.stderr).unwrap();
    assert!(said.starts_with("vcc: error: internal error while compiling function 'faulty' of 'main.c'"), "{said}");
    assert!(said.contains("a pragma asks for a panic") && said.contains("to reproduce it"), "{said}");
    assert_eq!((ended.status.code(), site.path("faulty.o").exists()), (Some(1), false));

    site.write("main.c", &source(1));
    site.recompiled();
    assert_eq!(site.status("process"), process);
}
