//! Each pass on the functions in `cases/PASS.ir`, against `cases/PASS.expected`. `UPDATE_EXPECT=1` rewrites those.

use super::*;
use crate::ir::{parse, verify};
use crate::target::Target;

struct Functions(Vec<Function>, Options);

impl Unit for Functions {
    fn summary(&self, symbol: Symbol) -> Option<Summary> {
        Some(summarize(self.simplified(symbol)?, &self.1))
    }

    fn simplified(&self, symbol: Symbol) -> Option<&Function> {
        self.0.iter().find(|function| function.symbol.name == symbol.name)
    }

    fn read_only_data(&self, _: Symbol) -> Option<&Data> {
        None
    }
}

fn check(name: &str, pass: fn(&mut Function, &Context)) {
    let path = format!("{}/src/opt/cases/{name}", env!("CARGO_MANIFEST_DIR"));
    let mut options = Options { target: Target::baseline(Arch::AArch64), ..Options::default() };
    options.code.optimization = Optimization::Speed;
    let unit = Functions(parse(&std::fs::read_to_string(format!("{path}.ir")).unwrap()).unwrap(), options);
    let mut text = String::new();
    for mut function in unit.0.iter().cloned() {
        verify(&function).unwrap();
        let context = Context::new(&function, &unit.1, Some(&unit));
        pass(&mut function, &context);
        let cfg = tidy(&mut function, &context);
        function.reorder(&cfg.order);
        verify(&function).unwrap();
        let mut read_back = parse(&function.to_string()).unwrap().remove(0);
        read_back.compact();
        assert_eq!(read_back.to_string(), function.to_string());
        text += &format!("{function}\n\n");
    }
    expect_test::expect_file![format!("{path}.expected")].assert_eq(&text);
}

fn with_preheaders(
    function: &mut Function,
    context: &Context,
    pass: fn(&mut Function, &loops::LoopForest, &Context) -> bool,
) {
    loops::add_preheaders(function, &Cfg::new(function));
    let cfg = Cfg::new(function);
    let forest = loops::LoopForest::new(function, &cfg).expect("each case has a loop");
    pass(function, &forest, context);
}

#[test]
fn promotes_slots() {
    check("promote", |function, context| _ = clean(function, context));
}

#[test]
fn combines_instructions() {
    check("combine", |function, context| combine::combine(function, &Cfg::new(function), context));
}

#[test]
fn reuses_values() {
    check("numbering", |function, context| combine::combine(function, &Cfg::new(function), context));
}

#[test]
fn keeps_floating_point_results_exact() {
    check("floats", |function, context| combine::combine(function, &Cfg::new(function), context));
}

#[test]
fn follows_lanes() {
    check("vectors", |function, context| combine::combine(function, &Cfg::new(function), context));
}

#[test]
fn forwards_memory() {
    check("memory", |function, context| combine::combine(function, &Cfg::new(function), context));
}

#[test]
fn removes_dead_code_and_blocks() {
    check("tidy", |_, _| ());
}

#[test]
fn inlines_calls() {
    check("inline", |function, context| _ = inline::inline_calls(function, context, context.unit.unwrap(), &mut 0));
}

#[test]
fn threads_jumps() {
    check("thread", |function, context| _ = thread::thread_jumps(function, &Cfg::new(function), context));
}

#[test]
fn removes_branches() {
    check("branches", |function, context| _ = branches::remove_branches(function, &Cfg::new(function), context));
}

#[test]
fn unrolls_loops() {
    check("unroll", |function, context| {
        unroll::unroll_loops(function, &Cfg::new(function), context);
        clean(function, context);
    });
}

#[test]
fn rotates_loops() {
    check("rotate", |function, context| _ = rotate::rotate_loops(function, &Cfg::new(function), context));
}

#[test]
fn hoists_invariants() {
    check("hoist", |function, context| with_preheaders(function, context, hoist::hoist_invariants));
}

#[test]
fn reduces_inductions() {
    check("induction", |function, context| with_preheaders(function, context, induction::reduce_inductions));
}

#[test]
fn sinks_instructions() {
    check("sink", |function, context| sink::sink_instructions(function, &Cfg::new(function), context));
}

/// Most of these graphs have loops with several ways in.
fn random_graphs() -> impl Iterator<Item = Function> {
    const COUNT: usize = 9;
    let mut state = 1_u64;
    let mut later_block = move || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        1 + (state >> 33) as usize % (COUNT - 1)
    };
    (0..200).map(move |_| {
        let block = |id| match (later_block(), later_block()) {
            (only, 1..=3) => format!("b{id}:\nstore[4 volatile] $g:ptr, 0:i32\njump b{only}\n"),
            (first, second) => format!("b{id}:\nbranch v0, b{first}, b{second}\n"),
        };
        let blocks: String = (1..COUNT).map(block).collect();
        parse(&format!("function $f (i1 r0) -> () {{\nb0(v0: i1):\nbranch v0, b1, b2\n{blocks}}}")).unwrap().remove(0)
    })
}

#[test]
fn a_graph_whose_blocks_were_joined_is_as_a_new_one() {
    for mut function in random_graphs() {
        let (joined, _) = control_flow::simplify_control_flow(&mut function);
        let new = Cfg::new(&function);
        assert_eq!(joined.order, new.order, "{function}");
        for block in function.blocks.indices() {
            assert_eq!(joined.position(block), new.position(block), "{function}");
            assert_eq!(joined.predecessors(block), new.predecessors(block), "{function}");
        }
    }
}

#[test]
fn a_dominator_lies_on_every_path() {
    for function in random_graphs() {
        let cfg = Cfg::new(&function);
        for &cut in &cfg.order {
            let mut without = function.clone();
            without.blocks[cut] = Default::default();
            let rest = Cfg::new(&without);
            for &block in &cfg.order {
                let is_cut_off = block == cut || !rest.is_reachable(block);
                assert_eq!(cfg.dominators().dominates(cut, block), is_cut_off, "{function}");
            }
        }
    }
}

#[test]
fn the_verifier_refuses_a_use_that_is_not_dominated() {
    let text = "function $f (i32 r0) -> (i32 r0) {
        b0(v0: i32):
          v1: i1 = eq v0, 0:i32
          branch v1, b1, b2
        b1:
          v2: i32 = add v0, v0
          jump b2
        b2:
          return v2
        }";
    assert!(verify(&parse(text).unwrap()[0]).unwrap_err().contains("does not dominate"));
}
