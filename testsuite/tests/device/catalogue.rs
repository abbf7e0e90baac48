//! Calls each built-in function of the CUDA catalogue on a GPU, as vcc and as nvcc compile it, and compares the results.

use std::fs;

use rustc_apfloat::ieee::{BFloat, Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert};
use vcc_frontend::intrinsics::{Catalogues, Element, IntrinsicId, Scope, Type};
use vcc_frontend::target::Arch;
use vcc_testsuite::cuda::Compiler;
use vcc_testsuite::device::{Device, Result};
use vcc_testsuite::gpu::Gpu;
use vcc_testsuite::launch;

use crate::kernels::random;

const THREADS: usize = 1024;
/// Each thread has a slot for each argument, and the last for the result.
type Slot = [u8; 32];
const SLOTS: usize = 5;

const TYPES: &str = "#include <stdint.h>\n#define float16_t __half\n#define bfloat16_t __nv_bfloat16\n";
/// Parts of the prototypes that have no result to compare, and then of those that nvcc lacks.
const INCOMPARABLE: &[&str] = &[
    "clock",
    "__trap",
    "__nanosleep",
    "__vcc_",
    "__exp2f",
    "int2double_rd",
    "int2double_ru",
    "int2double_rz",
    " ulong2 *",
    "(ulong2 *",
    " long2 *",
    "(long2 *",
    "CAS_block(unsigned short",
    "CAS_system(unsigned short",
];
/// The names whose results CUDA only bounds, with the units in the last place by which two compilers may differ.
const APPROXIMATE: &[(&str, u64)] =
    &[("exp2f", 2), ("hrcp", 1), ("hrsqrt", 1), ("hexp", 1), ("hexp2", 1), ("hlog", 1), ("hlog2", 1)];

pub fn check(level: &'static str, compute_capability: i32) -> Result<()> {
    let catalogues = Catalogues::named("cuda").ok_or("there is no CUDA catalogue")?;
    let functions: Vec<IntrinsicId> = Scope { arch: Arch::Nvptx64, catalogues }
        .intrinsics()
        .filter(|id| !INCOMPARABLE.iter().any(|part| id.prototype().contains(part)))
        .filter(|id| id.compute_capability().is_none_or(|needed| i32::from(needed) <= compute_capability))
        .collect();
    let source = tempfile::Builder::new().suffix(".cu").tempfile().map_err(|error| error.to_string())?;
    let kernels: String = functions.iter().enumerate().map(|(number, &id)| kernel(number, id)).collect();
    fs::write(&source, format!("{TYPES}{kernels}")).map_err(|error| error.to_string())?;
    let compile = |compiler: Compiler| compiler.compile(source.path(), compute_capability);
    let (ours, theirs) = (compile(Compiler::Vcc(level))?, compile(Compiler::Nvcc)?);
    let (mut ours, mut theirs) = (Gpu::load(&ours)?, Gpu::load(&theirs)?);

    let mut faults = Vec::new();
    for (number, &id) in functions.iter().enumerate() {
        let signature = id.signature();
        let mut elements = [Element::U8; SLOTS];
        for (slot, parameter) in signature.parameters.iter().enumerate() {
            elements[slot] = element_of(&parameter.ty);
        }
        elements[SLOTS - 1] = element_of(&signature.result);
        let mut bits = random(number as u64);
        let before: Vec<[Slot; SLOTS]> = (0..THREADS).map(|_| elements.map(|it| fill(it, &mut bits))).collect();
        let (got, expected) = (run(&mut ours, number, &before)?, run(&mut theirs, number, &before)?);
        let tolerance = APPROXIMATE.iter().find(|(name, _)| *name == id.name()).map_or(0, |row| row.1);
        let differs = |&(thread, slot): &(usize, usize)| {
            let [got, expected] = [&got, &expected].map(|slots| lanes(elements[slot], &slots[thread][slot]));
            !got.iter().zip(expected).all(|(&got, expected)| is_close(elements[slot], got, expected, tolerance))
        };
        let places = (0..THREADS).flat_map(|thread| (0..SLOTS).map(move |slot| (thread, slot)));
        faults.extend(places.filter(differs).take(3).map(|(thread, slot)| {
            let start = |slot: &Slot| u64::from_le_bytes(*slot.first_chunk().expect("a slot holds a word"));
            let arguments: Vec<u64> = before[thread][..signature.parameters.len()].iter().map(start).collect();
            let (got, expected) = (start(&got[thread][slot]), start(&expected[thread][slot]));
            format!("{} of {arguments:x?} gives {got:x}, and nvcc {expected:x}", id.prototype())
        }));
    }
    if faults.is_empty() { Ok(()) } else { Err(faults.join("\n")) }
}

fn kernel(number: usize, id: IntrinsicId) -> String {
    let (name, signature) = (id.name(), id.signature());
    let is_shuffle = name.starts_with("__shfl");
    let arguments = signature.parameters.iter().enumerate().map(|(slot, parameter)| match (slot, &parameter.ty) {
        (0, _) if name.ends_with("_sync") || name == "__syncwarp" => "0xffffffffu".into(),
        (2, ty) if is_shuffle => format!("({ty})(slots[2][0] & 31)"),
        (3, _) if is_shuffle => "8".into(),
        (_, ty @ Type::Pointer { .. }) => format!("({ty})slots[{slot}]"),
        (_, ty) => format!("*({ty} *)slots[{slot}]"),
    });
    let call = format!("{name}({})", arguments.collect::<Vec<_>>().join(", "));
    let store = match signature.result {
        Type::Void => String::new(),
        ty => format!("*({ty} *)slots[{}] = ", SLOTS - 1),
    };
    let parameter = format!("char (*slots)[{}]", size_of::<Slot>());
    format!(
        "extern \"C\" __global__ void call{number}({parameter}) {{ slots += threadIdx.x * {SLOTS}; {store}{call}; }}\n"
    )
}

fn run(device: &mut dyn Device, number: usize, before: &[[Slot; SLOTS]]) -> Result<Vec<[Slot; SLOTS]>> {
    let slots = device.upload(before)?;
    device.launch(&launch!(&format!("call{number}"), 1, THREADS as u32; slots))?;
    device.download(slots, THREADS)
}

fn element_of(ty: &Type) -> Element {
    match ty {
        Type::Scalar(element) | Type::Vector(element, _) => *element,
        Type::Record(tag, _) if &**tag == "__half2" => Element::F16,
        Type::Record(tag, _) if &**tag == "__nv_bfloat162" => Element::Bf16,
        Type::Record(_, inner) | Type::Pointer { pointee: inner, .. } => element_of(inner),
        _ => Element::U8,
    }
}

/// Lanes of random bits, of special values and of ordinary numbers.
fn fill(element: Element, random: &mut impl Iterator<Item = u64>) -> Slot {
    const SPECIAL: [f64; 8] = [0.0, -0.0, 1.0, -1.5, 2.5, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
    let size = element.bits() as usize / 8;
    let mut slot = Slot::default();
    for (lane, bits) in slot.chunks_mut(size).zip(random) {
        let (sign, small) = (1 << (element.bits() - 1), (bits >> 8) % 70);
        let value = match (element.is_float(), bits >> 62) {
            (_, 0 | 1) => bits,
            (true, 2) => float_bits(element, SPECIAL[bits as usize % 8]),
            (true, _) => float_bits(element, f64::from(bits as i32) / f64::from(1 << 27)),
            (false, 2) => [0, u64::MAX, sign, sign - 1][bits as usize % 4],
            (false, _) => small,
        };
        lane.copy_from_slice(&value.to_le_bytes()[..size]);
    }
    slot
}

fn float_bits(element: Element, value: f64) -> u64 {
    fn convert<T: Float>(value: f64) -> u64
    where
        Double: FloatConvert<T>,
    {
        Double::from_bits(value.to_bits().into()).convert(&mut false).value.to_bits() as u64
    }
    match element {
        Element::F16 => convert::<Half>(value),
        Element::Bf16 => convert::<BFloat>(value),
        Element::F32 => convert::<Single>(value),
        _ => value.to_bits(),
    }
}

fn lanes(element: Element, slot: &Slot) -> Vec<u64> {
    let lane = |bytes: &[u8]| bytes.iter().rev().fold(0, |lane, &byte| lane << 8 | u64::from(byte));
    slot.chunks(element.bits() as usize / 8).map(lane).collect()
}

/// One NaN is as good as another.
fn is_close(element: Element, got: u64, expected: u64, tolerance: u64) -> bool {
    let is_nan = |bits: u64| bits & !float_bits(element, -0.0) > float_bits(element, f64::INFINITY);
    got.abs_diff(expected) <= tolerance || element.is_float() && is_nan(got) && is_nan(expected)
}
