//! Which queries an edit runs, and which it must not. Every build here is also compared with a cold one.

use vcc_testsuite::edits::Fuzzer;
use vcc_testsuite::session::{Rebuild, Session};

const NONE: [&str; 0] = [];
const MAIN: &str = "memory/main.c";

/// Two sessions in step: one lists its queries, and so asks about every function; the other takes the short cuts.
struct Editor([Session; 2]);

impl Editor {
    fn with(flags: &str, headers: &[(&str, &str)], source: &str) -> Editor {
        let open = |extra| Session::new(flags.split(' ').chain(["-ffreestanding", MAIN]).chain(extra));
        let mut editor = Editor([Some("--print-queries"), None].map(open));
        headers.iter().chain(&[(MAIN, source)]).for_each(|(path, text)| editor.set(path, text));
        let first = editor.build();
        assert!(first.output.is_some(), "{}", first.diagnostics);
        editor
    }

    fn new(source: &str) -> Editor {
        Editor::with("--target=aarch64-linux-gnu -O2 -c", &[], source)
    }

    fn build(&mut self) -> Rebuild {
        let [listed, plain] =
            self.0.each_mut().map(|session| session.build().unwrap_or_else(|fault| panic!("{fault}")));
        assert_eq!(listed.recompiled, plain.recompiled);
        listed
    }

    fn set(&mut self, path: &str, text: &str) {
        self.0.iter_mut().for_each(|session| session.set(path, text));
    }

    fn edit_in(&mut self, path: &str, old: &str, new: &str) -> Rebuild {
        let text = String::from_utf8_lossy(&self.0[0].files()[path]).into_owned();
        assert!(text.contains(old), "{path} has no '{old}'");
        self.set(path, &text.replacen(old, new, 1));
        self.build()
    }

    fn edit(&mut self, old: &str, new: &str) -> Rebuild {
        self.edit_in(MAIN, old, new)
    }
}

const THREE: &str = "#define STEP 4
struct pair { int a, b; };
int twice(int x) { int local = x * 2; return local; }
int stepped(int x) { return x + STEP; }
int second(struct pair *p) { return p->b; }
";

#[test]
fn a_body_edit_reaches_only_that_function() {
    let rebuild = Editor::new(THREE).edit("x * 2", "x * 3");
    for query in ["parse_function", "check_function", "select_instructions", "emit_function"] {
        assert_eq!(rebuild.ran(query), ["twice"], "{query}");
    }
    assert_eq!(rebuild.why("twice"), Some("its body changed"));
}

#[test]
fn a_pragma_reveals_a_warning_in_a_body_that_is_not_checked_again() {
    let mut editor = Editor::new("int x;\nvoid f(void) { int unused; }\n");
    let rebuild = editor.edit("int x;", "#pragma clang diagnostic warning \"-Wunused-variable\"\nint x;");
    assert!(rebuild.diagnostics.contains("unused variable 'unused'"), "{}", rebuild.diagnostics);
    assert_eq!(rebuild.ran("check_function"), NONE);
}

#[test]
fn comments_and_layout_run_no_query() {
    let mut editor = Editor::new(THREE);
    for (old, new) in [("#define", "/* top */\n\n#define"), ("{ int local", "{\n  // note\n  int   local")] {
        assert_eq!(editor.edit(old, new).ran("parse_function"), NONE);
    }
}

#[test]
fn debug_information_follows_moves_and_renames_without_compiling() {
    let source = "int object;\nstatic int inner(int x) { int local = x * 2; return object = local; }\nint outer(int x) { return inner(x) + object; }\n";
    for flags in [
        "--target=aarch64-linux-gnu -O2 -g -c",
        "--target=x86_64-linux-gnu -O0 -g -S",
        "--target=nvptx64-nvidia-cuda -g -S",
    ] {
        let mut editor = Editor::with(flags, &[], source);
        let moves =
            [("int object", "\n// top\nint object"), ("{ int local", "{\n\n  int local"), ("int outer", " int\nouter")];
        let renames = [("local = x * 2; return object = local", "renamed = x * 2; return object = renamed")];
        for (old, new) in moves.into_iter().chain(renames) {
            let (before, rebuild) = (editor.build().output, editor.edit(old, new));
            assert_eq!(rebuild.ran("select_instructions"), NONE, "{flags}: {new}");
            assert_eq!(rebuild.recompiled, NONE, "{flags}: {new}");
            assert_ne!(rebuild.output, before, "{flags}: {new}");
        }
    }
}

#[test]
fn renaming_a_local_stops_at_the_checker() {
    let rebuild = Editor::new(THREE).edit("local = x * 2; return local", "other = x * 2; return other");
    assert_eq!(rebuild.ran("check_function"), ["twice"]);
    assert_eq!(rebuild.ran("select_instructions"), NONE);
}

#[test]
fn a_declaration_edit_reaches_only_its_users() {
    let mut editor = Editor::new(THREE);
    let rebuild = editor.edit("STEP 4", "STEP 5");
    assert_eq!(rebuild.ran("check_function"), ["stepped"]);
    assert_eq!(rebuild.why("stepped"), Some("macro 'STEP' changed"));
    let rebuild = editor.edit("int a, b", "short a, b");
    assert_eq!(rebuild.ran("check_function"), ["second"]);
    assert_eq!(rebuild.why("second"), Some("type 'struct pair' changed"));
    let rebuild = editor.edit("int twice", "int added(void) { return 1; }\nint twice");
    assert_eq!(rebuild.ran("check_function"), ["added"]);
    assert_eq!(editor.edit("int added(void) { return 1; }\n", "").ran("check_function"), NONE);
}

#[test]
fn an_inlined_body_reaches_its_callers_without_checking_them() {
    let source = "static int inner(int x) { return x + 1; }\nint outer(int x) { return inner(x); }\nint other(void) { return 0; }\n";
    let rebuild = Editor::new(source).edit("x + 1", "x + 2");
    assert_eq!(rebuild.ran("check_function"), ["inner"]);
    assert_eq!(rebuild.recompiled, ["outer"]);
    assert_eq!(rebuild.why("outer"), Some("callee 'inner' changed"));
}

#[test]
fn a_body_edit_that_changes_what_the_module_holds_is_followed() {
    let source = "__attribute__((noinline)) static int spare(int x) { return x * x; }\nint outside(const char *);
static int inner(void) { return 1; }\nint f(int x) { static int seed = 4; return inner() + seed++ + outside(\"a\"); }\n";
    let mut editor = Editor::new(source);
    for (old, new) in
        [("\"a\"", "\"b\""), ("seed = 4", "seed = 5"), ("return 1;", "return spare(outside(0));"), ("x * x", "x / 3")]
    {
        let before = editor.build().output;
        assert_ne!(editor.edit(old, new).output, before, "{new}");
    }
}

#[test]
fn other_calls_keep_their_resolution_and_immediate_checks() {
    let source = "#include <arm_sve.h>
        svbool_t f(svcount_t c, int first) { return first ? svpext_lane_c8(c, 0) : svpext_lane_c16(c, 1); }";
    let mut editor = Editor::with("--target=aarch64-linux-gnu -march=armv9-a+sve2p1 -O2 -S", &[], source);
    let rebuild = editor.edit("(c, 1)", "(c, 2)");
    assert_eq!((rebuild.runs("resolve_intrinsic"), rebuild.runs("check_immediates")), (0, 1));
    for line in ["resolve_intrinsic: ran 0, reused 2", "check_immediates: ran 1, reused 1"] {
        assert!(rebuild.queries.contains(line), "{}", rebuild.queries);
    }
}

#[test]
fn directives_inside_bodies_and_functions_made_by_macros() {
    let source =
        "int f(void) {\n#define N 1\n#if N\n return 10;\n#else\n return 20;\n#endif\n}\nint g(void) { return N; }
#define MAKE(name, value) int name(void) { return value; }\nMAKE(h, 5)\nMAKE(i, 6)\n";
    let mut editor = Editor::new(source);
    assert_eq!(editor.edit("10", "11").ran("parse_function"), ["f"]);
    assert_eq!(editor.edit("20", "21").ran("parse_function"), NONE);
    assert_eq!(editor.edit("N 1", "N 0").recompiled, ["f", "g"]);
    assert_eq!(editor.edit("h, 5", "h, 7").ran("parse_function"), ["h"]);
}

const PASSAGES: &str = include_str!("../cases/programs/passages.c");
const STEPS: (&str, &str) = ("memory/steps.h", "#define STEPS 2\ntotal += STEPS;\n");

fn passages() -> String {
    PASSAGES.replace("/* steps */", "\n#include \"steps.h\"\n")
}

#[test]
fn only_the_edited_passage_is_preprocessed_again() {
    let mut editor = Editor::with("--target=aarch64-linux-gnu -O0 -c -Wall", &[STEPS], &passages());
    for (old, new, function) in [
        ("one, 101", "one, 100 + 1", "one"),
        ("102, 103", "102, 51 +\n52", "right"),
        ("return 104", "return 52 * 2", "framed"),
        ("return 105", "return 100 + 5", "wrapped"),
        ("LOCAL 106", "LOCAL (100 + 6)", "with_local_macro"),
        ("UNSEEN 107", "UNSEEN 100 + 7\n#define OTHER", "with_unseen_macro"),
        ("SHARED + 100", "SHARED + 50 * 2", "with_shared_macro"),
        ("total = 109", "total = 100 + 9", "with_pragmas"),
        ("total = 110", "total = 100 +\n10", "with_lines"),
        ("return 111", "return 100 + 11", "with_two_heads"),
    ] {
        let rebuild = editor.edit(old, new);
        assert_eq!(rebuild.ran("parse_function"), [function]);
        assert_eq!(rebuild.runs("skeleton_pass"), 0, "{function}");
    }
}

#[test]
fn an_edit_that_outlasts_its_passage_is_followed() {
    let mut editor = Editor::with("--target=aarch64-linux-gnu -O0 -c -Wall", &[STEPS], &passages());
    for (old, new) in [
        ("SHARED 8", "SHARED 9"),
        ("left, right", "left, other"),
        ("#undef LOCAL\n", ""),
        ("#pragma GCC diagnostic pop\n", ""),
        ("pack(2)", "pack(1)"),
        ("#line 900", "#line 901"),
        ("#include \"steps.h\"", ""),
    ] {
        assert_eq!(editor.edit(old, new).runs("skeleton_pass"), 1, "{old}");
    }
    // A definition that nothing had asked about is in force once something does.
    editor.edit("UNSEEN 107", "UNSEEN 7");
    assert_eq!(editor.edit("return 111", "return UNSEEN").runs("skeleton_pass"), 0);
    assert_eq!(editor.edit("UNSEEN 7", "UNSEEN 8").ran("parse_function"), ["with_two_heads", "with_unseen_macro"]);
}

#[test]
fn a_built_in_cuda_declaration_is_read_once_it_is_named() {
    let source = "#include \"more.h\"\n__global__ void k(float *p) { *p = 1; }\n";
    let mut editor = Editor::with("-xcuda -O2 -S", &[("memory/more.h", "#define JOIN(a, b) a##b\n")], source);
    for (old, new) in
        [("1;", "expf(*p);"), ("expf(*p)", "JOIN(make_, int3)(1, 2, 3).y"), ("JOIN(m", "JOIN(lo, gf)(*p) + JOIN(m")]
    {
        let rebuild = editor.edit(old, new);
        assert!(rebuild.output.is_some(), "{}", rebuild.diagnostics);
    }
}

#[test]
fn what_a_body_leaves_behind_reaches_later_code() {
    let source = "int f(void) { return 0; }\nstruct s { char c; int i; };\nint size(void) { return sizeof(struct s); }
int count(void) { return __COUNTER__; }\n";
    let mut editor = Editor::new(source);
    assert_eq!(editor.edit("return 0;", "return __COUNTER__;").recompiled, ["count"]);
    assert_eq!(editor.edit("{ return", "{ _Pragma(\"pack(1)\") return").ran("check_function"), ["count", "f", "size"]);
}

#[test]
fn moved_lines_are_patched_in_where_they_are_only_data() {
    let source = "#define QUOTE(x) #x\n#define TEXT(x) QUOTE(x)\nint first(void) { return 0; }\nvoid note(int);
void data(void) { note(__LINE__); }\nint constant(void) { char room[__LINE__]; return sizeof room; }
const char *text(void) { return TEXT(__LINE__); }\n";
    for flags in
        ["--target=aarch64-linux-gnu -O2 -c", "--target=x86_64-linux-gnu -O0 -S", "--target=arm-linux-gnueabihf -O2 -c"]
    {
        let mut editor = Editor::with(flags, &[], source);
        for (old, new) in [("return 0;", "return 0;\n"), ("#define", "\n#define")] {
            let rebuild = editor.edit(old, new);
            assert_eq!(rebuild.ran("parse_function"), ["text"]);
            assert!(
                rebuild.recompiled.iter().all(|name| name != "data") && rebuild.recompiled.contains(&"constant".into())
            );
        }
    }
}

#[test]
fn diagnostics_follow_their_lines() {
    let mut editor = Editor::new("int f(void) { return 0; }\nint *g(long *p) { return p; }\n");
    let rebuild = editor.edit("return 0;", "\n\nreturn 0;");
    assert_eq!(rebuild.ran("check_function"), NONE);
    assert!(rebuild.diagnostics.starts_with("memory/main.c:4:26: warning"), "{}", rebuild.diagnostics);
}

#[test]
fn mending_broken_code_recompiles_nothing() {
    let mut editor = Editor::new(THREE);
    for broken in ["x * ;", "x * 2; {", "x * 2; /*", "x * \"2;", "x * 2; }"] {
        assert!(editor.edit("x * 2;", broken).output.is_none());
        let mended = editor.edit(broken, "x * 2;");
        assert_eq!(mended.ran("parse_function"), ["twice"], "{broken}");
        assert_eq!(mended.recompiled, NONE);
    }
}

#[test]
fn headers_that_change_appear_or_go_are_noticed() {
    let source = "#include <value.h>\nint f(void) { return VALUE; }
#if __has_include(\"extra.h\")\nint extra(void) { return 1; }\n#endif\n";
    let flags = "--target=aarch64-linux-gnu -O2 -c -Imemory/first -Imemory/second";
    let mut editor = Editor::with(flags, &[("memory/second/value.h", "#define VALUE 1\n")], source);
    assert_eq!(editor.edit_in("memory/second/value.h", "1", "2").recompiled, ["f"]);
    editor.set("memory/first/value.h", "#define VALUE 3\n");
    assert_eq!(editor.build().recompiled, ["f"]);
    editor.set("memory/extra.h", "");
    assert_eq!(editor.build().recompiled, ["extra"]);
    editor.0.iter_mut().for_each(|session| session.remove("memory/first/value.h"));
    assert_eq!(editor.build().recompiled, ["f"]);
}

#[test]
fn a_long_run_of_edits_to_one_body_stays_right() {
    let mut editor = Editor::new(THREE);
    for value in 3..530 {
        editor.set(MAIN, &THREE.replace("x * 2", &format!("x *{}{value}", "\n".repeat(value % 3))));
        editor.0.iter_mut().for_each(|session| assert_eq!(session.build_warm().unwrap().recompiled, ["twice"]));
    }
    editor.build();
}

#[test]
fn random_edits_are_never_stale() {
    let sources = [
        ("--target=aarch64-linux-gnu -O2 -c", include_str!("../cases/programs/gnu-expressions.c")),
        ("--target=x86_64-linux-gnu -O0 -S", include_str!("../cases/programs/preprocessor.c")),
        ("--target=arm-linux-gnueabihf -O1 -c", THREE),
        ("--target=nvptx64-nvidia-cuda -O2 -S", THREE),
        ("--target=x86_64-linux-gnu -O2 -g -c", include_str!("../cases/debug/optimised-values.c")),
        ("--target=arm-linux-gnueabihf -O0 -gdwarf-4 -S", include_str!("../cases/programs/preprocessor.c")),
        ("--target=nvptx64-nvidia-cuda -O2 -g -S", THREE),
    ];
    for (seed, (flags, source)) in (0..).zip(sources) {
        let mut session = Session::new(flags.split(' ').chain(["-Wall", MAIN]));
        session.set(MAIN, source);
        match Fuzzer::new(&mut session, MAIN, seed).run(&mut session, 40, 1) {
            Ok(tally) => assert!(tally.invalid > 0, "{flags}: {tally:?}"),
            Err(finding) => panic!("{flags}: edit {}: {}", finding.edit, finding.fault),
        }
    }
}

#[test]
fn random_edits_of_unusual_passages_are_never_stale() {
    for seed in 0..2 {
        let mut session = Session::new(["--target=aarch64-linux-gnu", "-O0", "-c", "-Wall", MAIN]);
        session.set(MAIN, passages());
        session.set(STEPS.0, STEPS.1);
        if let Err(finding) = Fuzzer::new(&mut session, MAIN, seed).run(&mut session, 60, 1) {
            panic!("seed {seed}: edit {}: {}", finding.edit, finding.fault);
        }
    }
}

#[test]
fn noise_never_crashes_the_preprocessor_or_the_parser() {
    let sources = [
        ("-E", include_str!("../cases/pp/expansion.c")),
        ("-fsyntax-only", include_str!("../cases/parse/grammar.c")),
        ("-fsyntax-only -xc++", include_str!("../cases/parse/cxx-features.cpp")),
    ];
    for (seed, (flags, source)) in (0..).zip(sources) {
        let mut session = Session::new(flags.split(' ').chain([MAIN]));
        session.set(MAIN, source);
        let mut fuzzer = Fuzzer::new(&mut session, MAIN, seed);
        fuzzer.burst = 30;
        match fuzzer.run(&mut session, 80, 10) {
            Ok(tally) => assert!(tally.invalid > 0, "{flags}: {tally:?}"),
            Err(finding) => panic!("{flags}: edit {}: {}", finding.edit, finding.fault),
        }
    }
}
