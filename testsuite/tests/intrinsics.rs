//! Checks that the family tables and the form tables meet: each intrinsic must become instructions.
//!
//! A run takes one intrinsic in [`ONE_IN`]; with `VCC_EVERY_INTRINSIC` set, it takes them all.

use vcc_backend::sample_instructions;
use vcc_frontend::intrinsics::{Catalogues, Scope};
use vcc_frontend::target::{Arch, Target};

const ONE_IN: usize = 13;

fn check(arch: Arch) {
    let step = if std::env::var_os("VCC_EVERY_INTRINSIC").is_some() { 1 } else { ONE_IN };
    let intrinsics = Scope { arch, catalogues: Catalogues::of(arch) }.intrinsics().step_by(step);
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
