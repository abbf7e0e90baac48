//! Lists an intrinsic catalogue, for people who write tables.
//!
//!     cargo run -p vcc-lowering --example catalogue -- aarch64 neon signatures
//!     cargo run -p vcc-lowering --example catalogue -- arm neon operations
//!
//! `operations` gives each target operation that the catalogue's meanings use, with the types that a back end must
//! select it for; `#` marks a constant operand.

use std::collections::{BTreeMap, BTreeSet};
use std::process::ExitCode;

use vcc_frontend::intrinsics::{Catalogues, Scope};
use vcc_lowering::expand::sample_call;
use vcc_lowering::flatten::flatten_tuples;
use vcc_lowering::ir::{Function, Op, ValueId};
use vcc_lowering::target::{Arch, Target};

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    if list(&arguments).is_none() {
        eprintln!("usage: catalogue aarch64|arm|x86_64|nvptx64 CATALOGUE signatures|operations");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn list(arguments: &[String]) -> Option<()> {
    let [arch, catalogue, listing] = arguments else { return None };
    let arches = [Arch::AArch64, Arch::Arm, Arch::X86_64, Arch::Nvptx64];
    let arch = arches.into_iter().find(|known| format!("{known:?}").eq_ignore_ascii_case(arch))?;
    let scope = Scope { arch, catalogues: Catalogues::named(catalogue)? };
    match listing.as_str() {
        "signatures" => list_signatures(scope),
        "operations" => list_operations(scope),
        _ => return None,
    }
    Some(())
}

fn list_signatures(scope: Scope) {
    for (spelling, id) in scope.spellings() {
        let features: Vec<_> = id.features(scope.arch).map(|feature| feature.name()).collect();
        let parameters = id.signature().parameters.into_iter().enumerate();
        let immediates: Vec<_> =
            parameters.filter_map(|(at, parameter)| Some(format!("{at}={}", parameter.immediate?))).collect();
        println!("{spelling}\t{}\t{}\t{}", id.prototype(), features.join(","), immediates.join("; "));
    }
}

fn list_operations(scope: Scope) {
    let mut operations: BTreeMap<_, BTreeSet<String>> = BTreeMap::new();
    for id in scope.intrinsics() {
        let mut function = sample_call(id, &Target::baseline(scope.arch));
        flatten_tuples(&mut function);
        for inst in function.blocks[Function::ENTRY].insts.iter().map(|&inst| &function.insts[inst]) {
            let Op::Target(name, _) = inst.op else { continue };
            let (arguments, results) = (types(&function, inst.args.iter().copied()), types(&function, inst.results()));
            operations.entry(name).or_default().insert(format!("({arguments})->{results}"));
        }
    }
    for (name, uses) in operations {
        println!("@{name} {}", Vec::from_iter(uses).join(" "));
    }
}

fn types(function: &Function, values: impl Iterator<Item = ValueId>) -> String {
    let spell = |value| match function.ty(value) {
        ty if ty.is_scalar() && function.as_constant(value).is_some() => "#".into(),
        ty => ty.to_string(),
    };
    values.map(spell).collect::<Vec<_>>().join(",")
}
