//! Runs CUDA kernels and compares their results with the host's, in the interpreter and on any GPU.
//!
//! The same kernels as nvcc compiles them must give the same results, which shows that the interpreter is right.

mod catalogue;
mod kernels;
mod mathematics;

use std::env;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};
use vcc_testsuite::cuda::{Compiler, source, toolkit};
use vcc_testsuite::device::{Device, Result};
use vcc_testsuite::gpu::{Gpu, compute_capability};
use vcc_testsuite::ptx::Interpreter;

type Check = fn(&mut dyn Device) -> Result<()>;

const KERNELS: &[(&str, Check)] = &[
    ("saxpy", kernels::saxpy),
    ("reduction", kernels::reduction),
    ("softmax", kernels::softmax),
    ("histogram", kernels::histogram),
    ("sgemm", kernels::sgemm),
    ("printf", kernels::printf),
    ("mathematics", mathematics::check::<150>),
];

/// What the kernels are compiled for. A later GPU compiles the PTX again for itself.
const COMPUTE_CAPABILITY: i32 = 80;

fn main() -> ExitCode {
    let gpu = compute_capability().filter(|&gpu| gpu >= COMPUTE_CAPABILITY);
    let lacks_nvcc = toolkit().is_none() && env::var_os("CI").is_none();
    let mut trials = Vec::new();
    for &(name, check) in KERNELS {
        for compiler in [Compiler::Vcc("-O0"), Compiler::Vcc("-O2"), Compiler::Nvcc] {
            // NVIDIA's mathematical library uses instructions beyond the interpreter's.
            if (name, compiler) == ("mathematics", Compiler::Nvcc) {
                continue;
            }
            let compile = move || compiler.compile(&source(name), COMPUTE_CAPABILITY);
            let lacks_compiler = compiler == Compiler::Nvcc && lacks_nvcc;
            let interpreted = Trial::test(format!("cuda/{name} {compiler} interpreted"), move || {
                Ok(check(&mut Interpreter::load(&compile()?)?)?)
            });
            let real = Trial::test(format!("cuda/{name} {compiler} on a GPU"), move || {
                Ok(check(&mut Gpu::load(&compile()?)?)?)
            });
            trials.extend([
                interpreted.with_ignored_flag(lacks_compiler),
                real.with_ignored_flag(lacks_compiler || gpu.is_none()),
            ]);
        }
    }
    let many_arguments = Trial::test("cuda/mathematics of many arguments on a GPU", || {
        let ptx = Compiler::Vcc("-O2").compile(&source("mathematics"), COMPUTE_CAPABILITY)?;
        Ok(mathematics::check::<1_000_000>(&mut Gpu::load(&ptx)?)?)
    });
    trials.push(many_arguments.with_ignored_flag(gpu.is_none()));
    for level in ["-O0", "-O2"] {
        let trial = Trial::test(format!("cuda/catalogue {level} beside nvcc on a GPU"), move || {
            Ok(catalogue::check(level, gpu.unwrap_or(COMPUTE_CAPABILITY))?)
        });
        trials.push(trial.with_ignored_flag(lacks_nvcc || gpu.is_none()));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
