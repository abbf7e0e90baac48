//! Times the tests' CUDA kernels on a GPU at realistic sizes, as vcc and as nvcc compile them.

use std::time::Duration;

use vcc_testsuite::cuda::{Compiler, source};
use vcc_testsuite::device::{Device, Launch, Result};
use vcc_testsuite::gpu::{Gpu, compute_capability};
use vcc_testsuite::launch;

const RUNS: usize = 21;
/// How many floats each of the three buffers holds.
const COUNT: u32 = 1 << 26;

/// A source, and a launch of one of its kernels on the buffers.
type Row = (&'static str, fn([u64; 3]) -> Launch<'static>);

const KERNELS: &[Row] = &[
    ("saxpy", |[x, y, _]| launch!("saxpy", 4096, 256; COUNT, 0.5_f32, x, y)),
    ("saxpy", |[x, y, _]| launch!("saxpy_vector", 4096, 256; u64::from(COUNT), 0.5_f32, x, y)),
    ("saxpy", |[x, y, _]| launch!("saxpy_mixed", COUNT / 256, 256; COUNT, x, y)),
    ("reduction", |[x, ..]| launch!("sum", 4096, 256; x, COUNT / 4)),
    ("reduction", |[x, y, z]| launch!("arg_max", 32, 32; x, COUNT / 16, y, z)),
    ("softmax", |[x, y, _]| Launch {
        block: [32, 8, 1],
        ..launch!("softmax_short", COUNT / 2048, 1; y, x, COUNT / 256, 256, 0.5_f32)
    }),
    ("softmax", |[x, y, _]| launch!("softmax_long", COUNT / 4096, 32; y, x, 4096, 64)),
    ("histogram", |[x, y, _]| launch!("luma_histogram", 2048, 256; x, COUNT, y)),
    ("histogram", |[x, y, z]| Launch {
        shared_bytes: 64,
        ..launch!("range_histogram", COUNT / 256, 256; x, COUNT, [0, 1_f32.to_bits(), 16], y, z)
    }),
    ("sgemm", |[a, b, c]| Launch { grid: [32, 32, 1], ..launch!("sgemm", 1, 256; 4096, 4096, 1_f32, a, b, 0_f32, c) }),
];

fn median_time(ptx: &str, launch: fn([u64; 3]) -> Launch<'static>, numbers: &[f32]) -> Result<Duration> {
    let mut gpu = Gpu::load(ptx)?;
    let device: &mut dyn Device = &mut gpu;
    let launch = launch([device.upload(numbers)?, device.upload(numbers)?, device.upload(numbers)?]);
    let mut times = (0..RUNS).map(|_| gpu.time(&launch)).collect::<Result<Vec<_>>>()?;
    times.sort_unstable();
    Ok(times[RUNS / 2])
}

fn main() -> Result<()> {
    let Some(gpu) = compute_capability() else {
        println!("The GPU kernels are skipped: there is no GPU.");
        return Ok(());
    };
    let mut random = fastrand::Rng::with_seed(0);
    let numbers: Vec<f32> = (0..COUNT).map(|_| random.f32()).collect();
    println!("| Kernel, on sm_{gpu} | vcc, µs | nvcc, µs | vcc / nvcc |\n|---|---|---|---|");
    for &(name, launch) in KERNELS {
        let time = |compiler: Compiler| median_time(&compiler.compile(&source(name), gpu)?, launch, &numbers);
        let (ours, theirs) = (time(Compiler::Vcc("-O2"))?, time(Compiler::Nvcc)?);
        let (kernel, ratio) = (launch([0; 3]).kernel, ours.div_duration_f64(theirs));
        println!("| `{kernel}` | {} | {} | {ratio:.2} |", ours.as_micros(), theirs.as_micros());
    }
    Ok(())
}
