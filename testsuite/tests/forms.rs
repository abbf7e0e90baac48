//! Checks every row of the form tables against an outside assembler: its text must assemble to its bits.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::process::Command;

use vcc_backend::code::CodeBuffer;
use vcc_backend::forms::records::Placement;
use vcc_backend::forms::{FormSet, ImmediateKind, OperandRecord, OperandTag, Property};
use vcc_backend::mir::{FormId, Operand, Reg, RegClass};
use vcc_lowering::Name;
use vcc_lowering::target::Arch;

const SAMPLES_PER_FORM: usize = 4;
/// The share of the samples that also go through the inline assembler, which searches every form for each.
const PARSED_ONE_IN: u64 = 16;

#[test]
fn aarch64_forms_match_llvm() {
    let features = "+v9.4a,+aes,+sha3,+sm4,+fp16fml,+f32mm,+f64mm,+sve2-aes,+sve2-sha3,+sve2-sm4,+sve2-bitperm,+sve2p1,+sve-b16b16";
    check(&vcc_backend::aarch64::forms::FORMS, "aarch64", features);
}

#[test]
fn arm_forms_match_llvm() {
    let features = "+v8.6a,+neon,+fp-armv8,+crypto,+crc,+fullfp16,+fp16fml,+dotprod,+i8mm,+bf16,+mp";
    check(&vcc_backend::arm::forms::FORMS, "armv8a", features);
}

#[test]
fn x86_forms_match_llvm() {
    check(&vcc_backend::x86_64::forms::FORMS, "x86_64", "");
}

fn check(forms: &FormSet, triple: &str, features: &str) {
    if Command::new("llvm-mc").arg("--version").output().is_err() {
        assert!(std::env::var_os("CI").is_none(), "llvm-mc is missing; run `cargo xtask test --install-tools`");
        return eprintln!("skipped: llvm-mc is missing");
    }
    let mut random = Random(1);
    let (mut texts, mut printed, mut encoded) = (Vec::new(), String::new(), String::new());
    for form in forms.all().filter(|&form| is_self_contained(forms, form)) {
        for round in 0..SAMPLES_PER_FORM {
            let mut buffer = CodeBuffer::new(Name::new("sample"), forms.arch, false, Default::default(), true);
            let operands = sample(forms, form, round, &mut random);
            forms.write_form(form, &operands, &|_, _| unreachable!("the form names no symbol"), &mut buffer).unwrap();
            let emitted = buffer.finish().unwrap();
            let text = String::from_utf8(emitted.listing.unwrap().text).unwrap();
            let is_parsed = random.below(PARSED_ONE_IN) == 0;
            for code in is_parsed.then(|| reassemble(forms, &text)).flatten().into_iter().chain([emitted.code]) {
                write!(printed, "sample{}:\n{text}", texts.len()).unwrap();
                write!(encoded, "sample{}:\n{}", texts.len(), directives(forms.arch, &code)).unwrap();
                texts.push(text.clone());
            }
        }
    }
    let [expected, actual] = [printed, encoded].map(|source| round_trip(&source, forms.arch, triple, features));
    assert_eq!((expected.len(), actual.len()), (texts.len(), texts.len()));
    let pairs = texts.iter().zip(expected.iter().zip(&actual)).filter(|(_, (expected, actual))| expected != actual);
    let faults: Vec<String> =
        pairs.map(|(text, (expected, actual))| format!("{text}LLVM:{expected}\nvcc: {actual}")).collect();
    assert!(faults.is_empty(), "{} samples differ:\n{}", faults.len(), faults.join("\n"));
}

/// What the inline assembler makes of the text, unless it leaves that to the system's.
fn reassemble(forms: &FormSet, text: &str) -> Option<Vec<u8>> {
    let (form, operands) = forms.parse(text)?;
    let mut buffer = CodeBuffer::new(Name::new("sample"), forms.arch, false, Default::default(), false);
    forms.encode(form, &operands, &|_, _| unreachable!("the text names no symbol"), &mut buffer).unwrap();
    Some(buffer.finish().unwrap().code)
}

/// Whether a form has bits, all of which its operands decide, and is more than a prefix.
fn is_self_contained(forms: &FormSet, form: FormId) -> bool {
    let is_symbolic = |operand: OperandRecord| matches!(operand.tag, OperandTag::Label | OperandTag::Symbol);
    let is_prefix = forms.describe(form) == "movprfx …, …";
    !forms.has(form, Property::Pseudo) && !is_prefix && !forms.operands(form).iter().any(is_symbolic)
}

fn directives(arch: Arch, code: &[u8]) -> String {
    if arch == Arch::X86_64 {
        return code.iter().map(|byte| format!(".byte {byte}\n")).collect();
    }
    code.as_chunks().0.iter().map(|&word| format!(".inst {}\n", u32::from_le_bytes(word))).collect()
}

/// Assembles and disassembles, giving each sample's instructions. Arm's keep their bits, while x86-64 may have several
/// encodings of one instruction.
fn round_trip(source: &str, arch: Arch, triple: &str, features: &str) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("samples.s"), source).unwrap();
    let run = |program: &str, arguments: &[&str]| {
        let mut command = Command::new(program);
        command.args([format!("--triple={triple}"), format!("--mattr={features}")]).args(arguments);
        let output = command.current_dir(&folder).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    };
    run("llvm-mc", &["-filetype=obj", "-o", "samples.o", "samples.s"]);
    let bits = if arch == Arch::X86_64 { "--no-show-raw-insn" } else { "--disassemble" };
    let listing =
        run("llvm-objdump", &["--disassemble", "--disassemble-zeroes", "--no-leading-addr", bits, "samples.o"]);
    listing.split("\n<sample").skip(1).map(|sample| sample.lines().skip(1).map(canonical).collect()).collect()
}

/// Puts the operands that an assembler may encode either way round in one order: those of `xchg`, and the sources of a
/// comparison whose numbered predicate is symmetric.
fn canonical(line: &str) -> String {
    let line = line.split_once("# ").map_or(line, |(instruction, _comment)| instruction);
    let mut words: Vec<&str> = line.split([' ', '\t', ',']).filter(|word| !word.is_empty()).collect();
    if line.contains("xchg") {
        words.sort_unstable();
    } else if let ["vcmpps" | "vcmppd", predicate, sources @ .., _] = &mut words[..]
        && predicate.ends_with(['0', '3', '4', '7', '8', 'b', 'c', 'f'])
    {
        sources.sort_unstable();
    }
    format!(" {};", words.join(" "))
}

struct Random(u64);

impl Random {
    fn below(&mut self, limit: u64) -> u64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 24) % limit
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> Option<T> {
        choices.get(self.below(choices.len().max(1) as u64) as usize).copied()
    }
}

/// Operands for a form. Registers differ, and one range at a time leaves its least value, since some instructions
/// restrict how their operands combine.
fn sample(forms: &FormSet, form: FormId, round: usize, random: &mut Random) -> Vec<Operand> {
    let records: Vec<OperandRecord> = forms.operands(form).iter().collect();
    let is_range = |record: &&OperandRecord| {
        record.tag == OperandTag::Immediate && matches!(forms.immediate_kind(record.kind), ImmediateKind::Range { .. })
    };
    let varied = round % records.iter().filter(is_range).count().max(1);
    let fixed =
        records.iter().filter(|record| record.tag == OperandTag::Register && record.placement == Placement::Fixed);
    let mut taken: BTreeSet<u8> = fixed.map(|record| record.argument as u8).collect();
    let mut operands: Vec<Operand> = Vec::new();
    for (index, record) in records.iter().enumerate() {
        match record.tag {
            OperandTag::Register => {
                operands.push(register(forms, &records[index..], operands.last(), &mut taken, random))
            }
            OperandTag::Immediate => {
                let is_varied = records[..index].iter().filter(is_range).count() == varied;
                operands.push(immediate(forms.immediate_kind(record.kind), is_varied, random).into());
            }
            OperandTag::Memory => {
                let class = forms.index_kind(*record).class;
                let number = (9..16).find(|&number| taken.insert(number)).unwrap_or(9);
                let has_index = round % 2 == 1 || class != RegClass::General;
                let index = if has_index { Reg::new(class, number).into() } else { Operand::None };
                let base = Reg::general(random.below(16) as u8).into();
                operands.extend([base, index, Operand::Imm(4), Operand::Imm([0, 16, -4096][round % 3])]);
            }
            _ => {}
        }
    }
    for (index, record) in records.iter().enumerate().filter(|(_, record)| record.placement == Placement::Tied) {
        operands[index] = operands[record.argument as usize];
    }
    operands
}

/// The register for the first of `records`. A tied result is filled in afterwards.
fn register(
    forms: &FormSet,
    records: &[OperandRecord],
    previous: Option<&Operand>,
    taken: &mut BTreeSet<u8>,
    random: &mut Random,
) -> Operand {
    let (record, kind) = (records[0], forms.register_kind(records[0].kind));
    let number = match record.placement {
        Placement::Tied => return Operand::None,
        Placement::Fixed => record.argument as u8,
        Placement::Follows => previous.expect("a tuple has a first member").reg().number + record.argument as u8,
        Placement::Allowed => {
            let span: u32 = records[1..]
                .iter()
                .take_while(|next| next.placement == Placement::Follows)
                .map(|next| next.argument)
                .sum();
            let is_special = |number| {
                kind.class == RegClass::General && matches!((forms.arch, number), (Arch::Arm, 13..) | (_, 16 | 31))
            };
            let members = |first: u8| first..=first + span as u8;
            let is_valid = |&first: &u8| {
                record.argument >> first & 1 != 0
                    && members(first).all(|number| kind.name(number).is_some() && !is_special(number))
            };
            let valid: Vec<u8> = (0..32).filter(is_valid).collect();
            let free: Vec<u8> =
                valid.iter().copied().filter(|&first| members(first).all(|number| !taken.contains(&number))).collect();
            random.pick(&free).or(random.pick(&valid)).unwrap_or(record.argument.trailing_zeros() as u8)
        }
    };
    taken.insert(number);
    Reg::new(kind.class, number).into()
}

fn immediate(kind: &ImmediateKind, is_varied: bool, random: &mut Random) -> i64 {
    let candidates: Vec<i64> = match *kind {
        ImmediateKind::Range { min, .. } if !is_varied => vec![min],
        ImmediateKind::Range { min, max, step } => {
            // A range that takes both readings of its bits is sampled as signed, which is how they disassemble.
            let max = if min < 0 { max.min(-(min + step)) } else { max };
            let inside = min + step * random.below((max.abs_diff(min) / step as u64).max(1)) as i64;
            vec![min, max, inside, inside]
        }
        ImmediateKind::Names { names, .. } => names.iter().map(|name| name.0).collect(),
        ImmediateKind::Codec(_) => {
            let floats = [0xc180, 0x3fc0_0000, 0xc1f8_0000, 0x3ff8 << 48];
            let masks = [0x00ff_00ff_00ff_00ff, 0x0f0f_0f0f, 0x00ff_ff00_0000_00ff, 0x3f0, 0x5a_ffff, 0x5aff];
            let bytes = [0, 8, 16, 24, 12].map(|shift| 0x5a << shift);
            [1, 2, 4, 8, 16, 32, 90, 104, 180, 270, -8, -200, 1020]
                .into_iter()
                .chain(floats)
                .chain(masks)
                .chain(bytes)
                .collect()
        }
    };
    let valid: Vec<i64> = candidates.into_iter().filter(|&value| kind.field(value).is_some()).collect();
    random.pick(&valid).expect("some candidate suits each kind of immediate")
}
