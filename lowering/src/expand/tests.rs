use vcc_frontend::intrinsics::{Catalogues, Scope};

use super::sample_call;
use crate::flatten::flatten_tuples;
use crate::ir::{Function, Op, Type, verify};
use crate::target::{Arch, Target};

fn check_catalogues(target: Target) {
    let scope = Scope { arch: target.arch, catalogues: Catalogues::of(target.arch) };
    let mut faults = Vec::new();
    for id in scope.intrinsics() {
        let mut function = sample_call(id, &target);
        let checked = verify(&function).and_then(|()| {
            flatten_tuples(&mut function);
            verify(&function)
        });
        faults.extend(checked.err().map(|fault| format!("{id:?}: {fault}")));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_aarch64_intrinsic_gives_valid_ir() {
    check_catalogues(Target::baseline(Arch::AArch64));
}

#[test]
fn every_arm_intrinsic_gives_valid_ir_in_both_byte_orders() {
    for big_endian in [false, true] {
        check_catalogues(Target { big_endian, ..Target::baseline(Arch::Arm) });
    }
}

fn flattened(name: &str) -> Function {
    let scope = Scope { arch: Arch::AArch64, catalogues: Catalogues::ALL };
    let id = scope.candidates(name).next().expect("the intrinsic exists");
    let mut function = sample_call(id, &Target::baseline(Arch::AArch64));
    flatten_tuples(&mut function);
    function
}

#[test]
fn a_pair_of_predicates_becomes_two_results() {
    let function = flattened("svpext_lane_c16_x2");
    let [pext] = function.blocks[Function::ENTRY].insts[..] else { panic!("not one instruction:\n{function}") };
    assert!(matches!(function.insts[pext].op, Op::Target(..)));
    assert!(function.insts[pext].results().map(|result| function.ty(result)).eq([Type::Predicate; 2]));
    assert_eq!(function.signature.results.len(), 2);
}

#[test]
fn tuple_plumbing_costs_no_instruction() {
    for name in ["svcreate3_f32", "svget4_b", "svset2_u8", "svundef4_s64", "svreinterpret_s8_u8_x2"] {
        let function = flattened(name);
        assert!(function.blocks[Function::ENTRY].insts.is_empty(), "{function}");
    }
}
