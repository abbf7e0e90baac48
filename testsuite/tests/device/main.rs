//! Runs CUDA kernels and compares their results with the host's, in the interpreter and on any GPU.
//!
//! The same kernels as nvcc compiles them must give the same results, which shows that the interpreter is right.

mod kernels;
mod mathematics;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::Instant;
use std::{env, fs};

use libtest_mimic::{Arguments, Trial};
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
    ("mathematics", mathematics::check),
];

/// What the kernels are compiled for. A later GPU compiles the PTX again for itself.
const COMPUTE_CAPABILITY: i32 = 80;

fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("cases/cuda/Inputs/{name}.cu"))
}

fn vcc(name: &str, level: &str) -> Result<String> {
    let arguments = [&format!("-march=sm_{COMPUTE_CAPABILITY}"), level, "-S"].map(PathBuf::from);
    let mut compilation =
        vcc::Compilation::open(arguments.into_iter().chain([source(name)])).map_err(|error| error.to_string())?;
    let build = compilation.build();
    build.output().map(|ptx| String::from_utf8_lossy(ptx).into_owned()).ok_or_else(|| build.diagnostics())
}

/// The conda-forge installation that has nvcc.
fn toolkit() -> Option<PathBuf> {
    let mut prefixes = env::split_paths(&env::var_os("PATH")?)
        .filter_map(|folder| Some(folder.parent()?.to_owned()))
        .collect::<Vec<_>>();
    prefixes
        .retain(|prefix| prefix.join("bin/nvcc").exists() && prefix.join("targets/x86_64-linux/include/crt").exists());
    prefixes.pop()
}

fn nvcc(name: &str) -> Result<String> {
    let prefix = toolkit().ok_or("nvcc is missing; run `cargo xtask test --install-tools`")?;
    let (include, ptx) = (
        prefix.join("targets/x86_64-linux/include"),
        tempfile::NamedTempFile::new().map_err(|error| error.to_string())?,
    );
    let mut nvcc = Command::new(prefix.join("bin/nvcc"));
    nvcc.env("CICC_PATH", prefix.join("nvvm/bin")).args([
        "--dont-use-profile",
        "-ptx",
        &format!("-arch=sm_{COMPUTE_CAPABILITY}"),
    ]);
    nvcc.arg("-ldir").arg(prefix.join("nvvm/libdevice")).arg("-I").arg(&include).arg("-I").arg(include.join("cccl"));
    nvcc.args(["-include", "stdio.h", "-include", "cuda_fp16.h", "-include", "cuda_bf16.h", "-o"])
        .arg(ptx.path())
        .arg(source(name));
    let output = nvcc.output().map_err(|error| error.to_string())?;
    if output.status.success() {
        fs::read_to_string(ptx).map_err(|error| error.to_string())
    } else {
        Err(String::from_utf8_lossy(&output.stderr).into())
    }
}

fn on_gpu(name: &str, compiler: &str, ptx: &str, check: Check) -> Result<()> {
    let (mut gpu, start) = (Gpu::load(ptx)?, Instant::now());
    check(&mut gpu).inspect(|()| {
        println!("{name} from {compiler}: {:?} in kernels, {:?} in all", gpu.kernel_time, start.elapsed())
    })
}

fn main() -> ExitCode {
    let has_gpu = compute_capability() >= Some(COMPUTE_CAPABILITY);
    let mut trials = Vec::new();
    for &(name, check) in KERNELS {
        // NVIDIA's mathematical library uses instructions beyond the interpreter's.
        for compiler in
            ["-O0", "-O2", "nvcc"].into_iter().filter(|&compiler| (name, compiler) != ("mathematics", "nvcc"))
        {
            let compile = move || if compiler == "nvcc" { nvcc(name) } else { vcc(name, compiler) };
            let lacks_compiler = compiler == "nvcc" && toolkit().is_none() && env::var_os("CI").is_none();
            let interpreted = Trial::test(format!("cuda/{name} {compiler} interpreted"), move || {
                Ok(check(&mut Interpreter::load(&compile()?)?)?)
            });
            let real = Trial::test(format!("cuda/{name} {compiler} on a GPU"), move || {
                Ok(on_gpu(name, compiler, &compile()?, check)?)
            });
            trials.extend([
                interpreted.with_ignored_flag(lacks_compiler),
                real.with_ignored_flag(lacks_compiler || !has_gpu),
            ]);
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
