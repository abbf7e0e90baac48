//! The mathematical functions against the host's C library, within the CUDA programming guide's error bounds.

use vcc_testsuite::device::{Device, Result};
use vcc_testsuite::launch;

use crate::kernels::random;

unsafe extern "C" {
    safe fn erf(x: f64) -> f64;
}

/// A name, the reference, and the most units in the last place by which the float and the double may differ from it.
type Row = (&'static str, fn(f64, f64) -> f64, u64, Option<u64>);

const FUNCTIONS: &[Row] = &[
    ("exp", |x, _| x.exp(), 2, Some(1)),
    ("exp2", |x, _| x.exp2(), 2, Some(1)),
    ("exp10", |x, _| 10_f64.powf(x), 2, Some(1)),
    ("expm1", |x, _| x.exp_m1(), 1, Some(1)),
    ("log", |x, _| x.ln(), 1, Some(1)),
    ("log2", |x, _| x.log2(), 1, Some(1)),
    // The C library's own log10 may be two units out, and CUDA allows one more.
    ("log10", |x, _| x.log10(), 2, Some(3)),
    ("log1p", |x, _| x.ln_1p(), 1, Some(1)),
    ("sin", |x, _| x.sin(), 2, Some(2)),
    ("cos", |x, _| x.cos(), 2, Some(2)),
    ("tan", |x, _| x.tan(), 4, Some(2)),
    ("asin", |x, _| x.asin(), 2, Some(2)),
    ("acos", |x, _| x.acos(), 2, Some(2)),
    ("atan", |x, _| x.atan(), 2, Some(2)),
    ("sinh", |x, _| x.sinh(), 3, Some(2)),
    ("cosh", |x, _| x.cosh(), 2, Some(1)),
    // The C library's own tanh may be two units out, and CUDA allows one more.
    ("tanh", |x, _| x.tanh(), 2, Some(3)),
    ("sqrt", |x, _| x.sqrt(), 0, Some(0)),
    ("cbrt", |x, _| x.cbrt(), 1, Some(1)),
    ("round", |x, _| x.round(), 0, Some(0)),
    ("pow", f64::powf, 4, Some(2)),
    ("atan2", f64::atan2, 3, Some(2)),
    ("hypot", f64::hypot, 3, Some(2)),
    ("fmod", |x, y| x % y, 0, Some(0)),
    ("erf", |x, _| erf(x), 2, None),
];

const SPECIAL: [f64; 14] =
    [0.0, -0.0, 1.0, -1.0, 0.5, 2.0, -3.0, 1e-310, 1e-41, 1e300, 710.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
const BLOCK_SIZE: usize = 512;
const FAULTS_SHOWN: usize = 100;

/// Every pair of special values for a function that reads both, then numbers near 1 and of any size.
fn arguments(seed: u64, is_binary: bool, random_count: usize) -> Vec<(f64, f64)> {
    let number = |bits: u64| {
        let spread = [2, 6, 12, 200][bits as usize % 4];
        (bits as i64 as f64 / i64::MAX as f64) * 2_f64.powi((bits >> 8) as i32 % spread / 2)
    };
    let special =
        SPECIAL.iter().flat_map(|&x| SPECIAL[..if is_binary { SPECIAL.len() } else { 1 }].iter().map(move |&y| (x, y)));
    special.chain(random(seed).map(number).zip(random(!seed).map(number)).take(random_count)).collect()
}

/// How many numbers lie between two of the same sign.
fn distance(bits: [u64; 2], values: [f64; 2]) -> u64 {
    if values.iter().all(|value| value.is_nan()) { 0 } else { bits[0].abs_diff(bits[1]) }
}

pub fn check<const RANDOM_COUNT: usize>(device: &mut dyn Device) -> Result<()> {
    let mut faults = Vec::new();
    for (&(name, reference, float_bound, double_bound), seed) in FUNCTIONS.iter().zip(1..) {
        let (x, y): (Vec<f64>, Vec<f64>) =
            arguments(seed, reference(0.5, 2.0) != reference(0.5, 0.3), RANDOM_COUNT).into_iter().unzip();
        let [narrow_x, narrow_y] = [&x, &y].map(|values| values.iter().map(|&value| value as f32).collect::<Vec<_>>());
        for (index, got) in apply(device, &format!("test_{name}f"), &narrow_x, &narrow_y)?.into_iter().enumerate() {
            let expected = reference(narrow_x[index].into(), narrow_y[index].into()) as f32;
            if distance([got, expected].map(|value| value.to_bits().into()), [got.into(), expected.into()])
                > float_bound
            {
                faults.push(format!(
                    "{name}f({:e}, {:e}) is {got:e}, not {expected:e}",
                    narrow_x[index], narrow_y[index]
                ));
            }
        }
        let Some(bound) = double_bound else { continue };
        for (index, got) in apply(device, &format!("test_{name}"), &x, &y)?.into_iter().enumerate() {
            let expected = reference(x[index], y[index]);
            if distance([got, expected].map(f64::to_bits), [got, expected]) > bound {
                faults.push(format!("{name}({:e}, {:e}) is {got:e}, not {expected:e}", x[index], y[index]));
            }
        }
    }
    faults.truncate(FAULTS_SHOWN);
    if faults.is_empty() { Ok(()) } else { Err(faults.join("\n")) }
}

fn apply<T: bytemuck::Pod>(device: &mut dyn Device, kernel: &str, x: &[T], y: &[T]) -> Result<Vec<T>> {
    let (first, second) = (device.upload(x)?, device.upload(y)?);
    device.launch(
        &launch!(kernel, x.len().div_ceil(BLOCK_SIZE) as u32, BLOCK_SIZE as u32; first, second, x.len() as u32),
    )?;
    device.download(first, x.len())
}
