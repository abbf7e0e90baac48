//! Checks that the family tables and the form tables meet: each intrinsic must become instructions.

use vcc_backend::sample_instructions;
use vcc_frontend::intrinsics::{Catalogues, Scope};
use vcc_frontend::target::{Arch, Target};
use vcc_testsuite::intrinsic_calls::sample;

fn check(arch: Arch) {
    let intrinsics = sample(Scope { arch, catalogues: Catalogues::of(arch) });
    let fault = |id| sample_instructions(id, &Target::baseline(arch)).err().map(|error| format!("{id:?}: {error}"));
    let faults: Vec<String> = intrinsics.filter_map(fault).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn aarch64_intrinsics_are_selected() {
    check(Arch::AArch64);
}

#[test]
fn arm_intrinsics_are_selected() {
    check(Arch::Arm);
}

#[test]
fn x86_intrinsics_are_selected() {
    check(Arch::X86_64);
}

#[test]
fn cuda_intrinsics_are_printed() {
    check(Arch::Nvptx64);
}
