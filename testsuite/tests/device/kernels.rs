//! For each file of `cases/cuda/Inputs`, launches of its kernels and what the host says they must give.

use rustc_apfloat::ieee::{BFloat, Half, Single};
use rustc_apfloat::{Float, FloatConvert};
use vcc_testsuite::device::{Device, Launch, Result};
use vcc_testsuite::launch;

/// The same numbers on every run.
pub fn random(seed: u64) -> impl Iterator<Item = u64> {
    let next = |state: &u64| Some(state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407));
    std::iter::successors(Some(seed), next).skip(2).map(|state| state ^ state >> 32)
}

/// In [-1, 1).
fn floats(seed: u64, count: usize) -> Vec<f32> {
    random(seed).take(count).map(|bits| (bits >> 40) as f32 / (1 << 23) as f32 - 1.0).collect()
}

fn narrow<T: Float>(values: &[f32]) -> Vec<u16>
where
    Single: FloatConvert<T>,
{
    values
        .iter()
        .map(|value| Single::from_bits(value.to_bits().into()).convert(&mut false).value.to_bits() as u16)
        .collect()
}

fn widen<T: FloatConvert<Single>>(values: &[u16]) -> Vec<f32> {
    values
        .iter()
        .map(|&bits| f32::from_bits(T::from_bits(bits.into()).convert(&mut false).value.to_bits() as u32))
        .collect()
}

fn equal<T: PartialEq + std::fmt::Debug>(what: &str, got: T, expected: T) -> Result<()> {
    if got == expected { Ok(()) } else { Err(format!("{what}: got {got:?}, expected {expected:?}")) }
}

fn close(what: &str, got: &[f32], expected: &[f32], tolerance: f32) -> Result<()> {
    let is_close = |index: &usize| (got[*index] - expected[*index]).abs() <= tolerance;
    (0..expected.len())
        .find(|index| !is_close(index))
        .map_or(Ok(()), |index| equal(&format!("{what}[{index}]"), got[index], expected[index]))
}

pub fn saxpy(device: &mut dyn Device) -> Result<()> {
    const COUNT: usize = 203;
    let (x, y) = (floats(1, COUNT), floats(2, COUNT));
    let expected: Vec<f32> = x.iter().zip(&y).map(|(x, &y)| x.mul_add(1.7, y)).collect();
    let (input, plain, vector) = (device.upload(&x)?, device.upload(&y)?, device.upload(&y)?);
    device.launch(&launch!("saxpy", 2, 32; COUNT as i32, 1.7_f32, input, plain))?;
    device.launch(&launch!("saxpy_vector", 2, 16; COUNT, 1.7_f32, input, vector))?;
    equal("saxpy", &device.download(plain, COUNT)?, &expected)?;
    equal("saxpy_vector", &device.download(vector, COUNT)?, &expected)?;

    let (x, y) = (narrow::<Half>(&x), narrow::<BFloat>(&y));
    device.set("half_gains", [narrow::<Half>(&[1.5])[0], 0, 0, 0])?;
    device.set("bfloat_bias", narrow::<BFloat>(&[0.25])[0])?;
    let (input, output) = (device.upload(&x)?, device.upload(&y)?);
    device.launch(&launch!("saxpy_mixed", 4, 64; COUNT as i32, input, output))?;
    let expected: Vec<f32> =
        widen::<Half>(&x).iter().zip(widen::<BFloat>(&y)).map(|(x, y)| x.mul_add(1.5, y + 0.25)).collect();
    equal("saxpy_mixed", device.download(output, COUNT)?, narrow::<BFloat>(&expected))
}

pub fn reduction(device: &mut dyn Device) -> Result<()> {
    let x = floats(3, 1200);
    let (input, per_block, answer) = (device.upload(&x)?, device.allocate(3 * 8)?, device.allocate(4)?);
    device.launch(&launch!("sum", 2, 96; input, 300_u32))?;
    let total = device.variable("total")?;
    close("sum", &device.download(total, 1)?, &[x.iter().map(|&x| f64::from(x)).sum::<f64>() as f32], 1e-4)?;
    device.launch(&launch!("arg_max", 3, 32; input, 1200, per_block, answer))?;
    let best = (0..x.len()).rev().max_by(|&a, &b| x[a].total_cmp(&x[b]));
    equal("arg_max", Some(device.download::<i32>(answer, 1)?[0] as usize), best)
}

fn softmax_rows(x: &[f32], columns: usize, gain: f32) -> Vec<f32> {
    let exponential = |&x: &f32| f64::from(x * gain).exp();
    x.chunks(columns)
        .flat_map(|row| row.iter().map(|x| (exponential(x) / row.iter().map(exponential).sum::<f64>()) as f32))
        .collect()
}

pub fn softmax(device: &mut dyn Device) -> Result<()> {
    let (x, halves) = (floats(4, 300), narrow::<Half>(&floats(5, 300)));
    let (input, output) = (device.upload(&halves)?, device.allocate(600)?);
    device.launch(&Launch { block: [32, 2, 1], ..launch!("softmax_short", 2, 1; output, input, 3, 100, 4.0_f32) })?;
    close(
        "softmax_short",
        &widen::<Half>(&device.download(output, 300)?),
        &softmax_rows(&widen::<Half>(&halves), 100, 4.0),
        1e-4,
    )?;
    let (input, output) = (device.upload(&x)?, device.allocate(1200)?);
    device.launch(&launch!("softmax_long", 2, 32; output, input, 150, 4))?;
    close("softmax_long", &device.download(output, 300)?, &softmax_rows(&x, 150, 0.5), 1e-7)
}

pub fn histogram(device: &mut dyn Device) -> Result<()> {
    let pixels: Vec<[u8; 4]> = random(6).take(500).map(|bits| (bits as u32 & 0x03ff_ffff).to_le_bytes()).collect();
    let mut expected = vec![0_u32; 256];
    for [red, green, blue, _] in pixels.iter().filter(|pixel| pixel[3] != 0).map(|pixel| pixel.map(usize::from)) {
        expected[(red * 77 + green * 150 + blue * 29) >> 8] += 1;
    }
    let (input, output) = (device.upload(&pixels)?, device.upload(&[0_u32; 256])?);
    device.launch(&launch!("luma_histogram", 2, 64; input, 500_u32, output))?;
    equal("luma_histogram", device.download(output, 256)?, expected)?;

    let samples = floats(7, 150);
    let inside = || samples.iter().filter(|x| (-0.5..0.5).contains(*x));
    let mut expected = vec![0; 16];
    inside().for_each(|x| expected[((x + 0.5) * 16.0) as usize] += 1);
    let (input, output, top) = (device.upload(&samples)?, device.upload(&[0; 16])?, device.upload(&[-1])?);
    let range = [(-0.5_f32).to_bits(), 0.5_f32.to_bits(), 16];
    device.launch(&Launch { shared_bytes: 64, ..launch!("range_histogram", 3, 64; input, 150, range, output, top) })?;
    equal("top_bin", Some(device.download::<i32>(top, 1)?[0] as usize), expected.iter().rposition(|&count| count > 0))?;
    equal("range_histogram", device.download(output, 16)?, expected)?;
    let outliers = device.variable("outliers")?;
    equal("outliers", device.download::<usize>(outliers, 1)?[0], samples.len() - inside().count())
}

pub fn sgemm(device: &mut dyn Device) -> Result<()> {
    const SIZE: usize = 128;
    const DEPTH: usize = 16;
    let (a, b, c) = (floats(8, SIZE * DEPTH), floats(9, DEPTH * SIZE), floats(10, SIZE * SIZE));
    let product =
        |index: usize| (0..DEPTH).map(|k| a[index / SIZE * DEPTH + k] * b[k * SIZE + index % SIZE]).sum::<f32>();
    let expected: Vec<f32> = (0..c.len()).map(|index| 1.5 * product(index) - 0.5 * c[index]).collect();
    let (a, b, c) = (device.upload(&a)?, device.upload(&b)?, device.upload(&c)?);
    device.launch(&launch!("sgemm", 1, 256; SIZE as i32, DEPTH as i32, 1.5_f32, a, b, -0.5_f32, c))?;
    close("sgemm", &device.download(c, SIZE * SIZE)?, &expected, 1e-5)
}

pub fn printf(device: &mut dyn Device) -> Result<()> {
    let input = device.upload(&[1.0_f32, -7.5, 2.0])?;
    device.launch(&launch!("check_limits", 1, 4; input, 3_i64, 2_u8))?;
    device.launch(&launch!("hello", 1, 2; -3_i16, 1234.56_f64))?;
    let (counters, launches) = (device.variable("counters")?, device.variable("launches")?);
    equal("counters", device.download(counters, 3)?, vec![0, 11, 20])?;
    let expected = format!(
        "activations[1] = -7.5 exceeds 6.000000 (-, #10)\nhello\nprobe -3: block (0, 0) of 1, launch 0 at {launches:#x}, scale 1.235e+03\n"
    );
    device.take_output().map_or(Ok(()), |text| equal("the text", String::from_utf8_lossy(&text), expected.into()))
}
