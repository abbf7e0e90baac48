//! Damaged `asm` statements: those of the test cases, and new ones around instructions that vcc itself prints.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use bstr::ByteSlice;
use fastrand::Rng;

use super::corpus::{Corpus, Sample, flags_with_every_feature};
use super::tokens::{Class, NUMBERS, mutate, pick, word};
use super::trial::Trial;
use crate::cpu::Cpu;
use crate::process::output;

const SYNTAX: Class =
    "# $ , [ ] ( ) { } ! : ; + - * / << >> | & ^ % . @ // /* */ = ' 1: 1b 1f .La .La: .+4 lsl lsr sxtw mul~vl";
const DIRECTIVES: Class = ".byte .short .hword .word .long .quad .inst .p2align .balign .align .ltorg .text .rept";
const OPERANDS: Class = "%0 %1 %2 %3 %9 %= %% %[a] %[ %l2 %l[out] %c1 %n1 %a1 %b0 %h0 %w0 %k0 %q0 %x0 %t0 %z0 %s0 %d0 %H0 \
    %P1 %Q0 %R0 %e0 %f0 %y0 %B1 %L1 %m1 %V0 %{ %| %}";
const CONSTRAINTS: Class = "r r r r m m i n g X o V p s 0 1 rm ri r,m a b c d S D A q Q R l x v Yz t u w y z Z I J K L M N O e j \
    Upa Upl Uci Uv Te @ccz @cceq [a]";
const VALUES: Class = "i i l l c d f v wide big *p p[1] record record.field (int){0}";
const CONSTANTS: Class = "&global &global+1 f~+~1 function 1.5 \"text\"";
const DECLARATIONS: &str = "int global; void function(int i, long long l, char c, double d, float f, int *p) {
    int __attribute__((vector_size(16))) v = {i}, __attribute__((vector_size(32))) wide = {i};
    long double big = d; struct { char bytes[3]; int field : 3; } record = {{c}};";

fn registers(cpu: Cpu) -> Class {
    match cpu {
        Cpu::X86_64 => {
            "rax eax ax al ah rbx rcx cl rdx rsi sil rsp rbp r8 r12d r13 r15b rip fs xmm0 xmm15 xmm16 ymm1 st"
        }
        Cpu::AArch64 => "x0 w0 x8 x16 x18 x29 x30 x31 sp wsp xzr wzr v0 v31 q0 d0 s0 h0 b0 z0 z31 p0 p8 pn8 16b 4s 2d",
        Cpu::Arm => "r0 r1 r7 r11 r12 r16 fp ip sp lr pc s0 s31 d0 d16 d31 q0 q15 q16 i32 f32 s8 u64",
    }
}

/// The instructions that vcc prints for each sample and CPU.
pub struct Instructions<'a> {
    vcc: &'a Path,
    known: HashMap<(PathBuf, &'static str), Vec<String>>,
}

impl Instructions<'_> {
    pub fn new(vcc: &Path) -> Instructions<'_> {
        Instructions { vcc, known: HashMap::new() }
    }

    fn of(&mut self, sample: &Sample, cpu: Cpu) -> &[String] {
        self.known.entry((sample.path.clone(), cpu.name())).or_insert_with(|| {
            let mut command = Command::new(self.vcc);
            command.args(sample.flags(cpu).split_whitespace()).args(["-O2", "-S", "-o", "-"]).arg(&sample.path);
            // Some cases are meant not to compile.
            let text = output(&mut command).unwrap_or_default();
            let indented = text.lines().filter_map(|line| line.strip_prefix(b"\t")?.to_str().ok());
            let mut lines: Vec<_> =
                indented.filter(|line| !line.starts_with('.')).chain(["nop"]).map(String::from).collect();
            lines.sort();
            lines.dedup_by(|a, b| a.split_whitespace().next() == b.split_whitespace().next());
            lines
        })
    }
}

pub fn trial(corpus: &Corpus, instructions: &mut Instructions, random: &mut Rng) -> Trial {
    let is_old = random.u8(..4) == 0;
    let sample = corpus.pick(random, |sample| !sample.is_cuda() && (!is_old || sample.text.contains_str("__asm__")));
    let cpu = sample.cpu(random);
    let classes = [SYNTAX, DIRECTIVES, OPERANDS, NUMBERS, NUMBERS, registers(cpu), registers(cpu)];
    let text = if is_old {
        let mut lines: Vec<Vec<u8>> = sample.text.lines_with_terminator().map(Vec::from).collect();
        let is_assembly = |line: &[u8]| line.contains_str("asm") || line.contains_str("\"");
        let line = random.choice(lines.iter_mut().filter(|line| is_assembly(line)).collect::<Vec<_>>());
        let line = line.expect("the sample was chosen for its asm");
        *line = mutate(random, line, b"", &[&classes[..], &[CONSTRAINTS; 3]].concat());
        lines.concat()
    } else {
        let template = template(random, instructions.of(sample, cpu), &classes);
        statement(random, &template, cpu).into()
    };
    let flags = format!("{} {}", flags_with_every_feature(cpu), word(random, "-c~-O0 -c~-O2 -c~-O2~-fPIC -S~-O2"));
    Trial::compile("input.c", text, &flags)
}

/// The text of a statement, as it stands between the quotes.
fn template(random: &mut Rng, instructions: &[String], classes: &[Class]) -> String {
    let line = |random: &mut Rng| match random.u8(..8) {
        0 => format!("{} {}", word(random, DIRECTIVES), word(random, NUMBERS)),
        1 => {
            format!("1: {} ({} {} 2)", word(random, DIRECTIVES), word(random, NUMBERS), word(random, "+ - * / << >> |"))
        }
        2 => format!("/* {} */", word(random, OPERANDS)),
        _ => pick(random, instructions).replace('%', "%%").replace('{', "%{").replace('}', "%}"),
    };
    let text = (0..random.usize(1..3)).map(|_| line(random)).collect::<Vec<_>>().join("\n");
    let donor = line(random);
    let text =
        if random.u8(..4) == 0 { text.into() } else { mutate(random, text.as_bytes(), donor.as_bytes(), classes) };
    let escaped = |&byte: &u8| match byte {
        b' '..=b'~' if !b"\"\\".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    text.iter().map(escaped).collect()
}

fn statement(random: &mut Rng, template: &str, cpu: Cpu) -> String {
    let list = |random: &mut Rng, item: &dyn Fn(&mut Rng) -> String| {
        (0..*pick(random, &[0, 0, 1, 1, 2])).map(|_| item(random)).collect::<Vec<_>>().join(", ")
    };
    let constraint = |random: &mut Rng| {
        let class = if random.bool() { "r m" } else { CONSTRAINTS };
        word(random, class)
    };
    let outputs = list(random, &|random| {
        format!("\"{}{}\"({})", word(random, "= = + =& +&"), constraint(random), word(random, VALUES))
    });
    let inputs = list(random, &|random| {
        let values = *pick(random, &[VALUES, VALUES, NUMBERS, CONSTANTS]);
        format!("\"{}\"({})", constraint(random), word(random, values))
    });
    let clobbers = list(random, &|random| {
        let names = *pick(random, &["cc memory", "cc memory", registers(cpu)]);
        format!("\"{}\"", word(random, names))
    });
    let pinned = match random.u8(..6) {
        0 => format!(
            "register {} l asm(\"{}\") = i;",
            word(random, "int long~long double"),
            word(random, registers(cpu))
        ),
        _ => String::new(),
    };
    let (keyword, labels) = if random.u8(..6) == 0 { ("goto", ": out") } else { ("volatile", "") };
    format!(
        "{DECLARATIONS}\n{{ {pinned}\nasm {keyword}(\"{template}\" : {outputs} : {inputs} : {clobbers} {labels}); }}\n\
         global = i + l + c + d + f + v[0];\nout:; }}\n"
    )
}
