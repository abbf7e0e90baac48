//! Damaged command lines and response files.
//!
//! No argument names anything outside the trial's folder, or starts a watcher, a server or another program.

use bstr::ByteSlice;
use fastrand::Rng;

use super::tokens::{Class, NUMBERS, mutate, pick, word};
use super::trial::Trial;

const STAGES: Class = "-c -c -c -S -S -E -fsyntax-only -M -MM --emit-ir -S~-emit-llvm -shared -static -cc1";
const TARGETS: Class = "--target=x86_64-linux-gnu --target=aarch64-linux-gnu --target=arm-linux-gnueabihf \
    --target=armebv7a-linux-gnueabi --target=nvptx64-nvidia-cuda -target~thumbv7-none-linux-gnueabihf -march=x86-64-v3 \
    -march=native --target=aarch64-linux-gnu~-march=armv9-a+sve2p1+nosimd -mcpu=neoverse-v2+nosve -march=sm_90a \
    --target=arm-linux-gnueabihf~-mfpu=neon~-mfloat-abi=softfp -mavx2 -mno-sse2 -mno-sse -msve-vector-bits=256 -mthumb \
    -mbig-endian -mgeneral-regs-only -mno-red-zone -mbranch-protection=pac-ret+bti -mprintf-kind=buffered -mtune=generic";
const OPTIONS: Class = "-O0 -O2 -Os -Ofast -O -g -g3 -gdwarf-4 -std=c89 -std=gnu23 -std=c++17 -ansi -x~c -x~c++ -x~cuda \
    -x~assembler-with-cpp -x~none -DA=1 -DF(x,...)=#x -D~B -UA -U__STDC__ -I. -iquote~. -isystem~. -idirafter~a.c \
    -include~a.h -imacros~a.h -nostdinc --sysroot=. -Wall -Werror -Wno-error=unused -Werror=format=2 -Wp,-DA -w -pedantic-errors \
    -MD -MMD -MP -MF~a.d -MT~a -MQ~$a -P -dM -dD -C -H -o~a.o -o~- -o~. -fPIC -fno-pie -ffast-math -ffp-contract=off -fcommon \
    -fvisibility=hidden -ftls-model=local-exec -ferror-limit=1 -fbracket-depth=4 -ffunction-sections -ffreestanding \
    -fno-builtin-abs -fstack-protector-strong -fcf-protection=full -fstack-clash-protection -ffile-prefix-map=a=b \
    -fdebug-compilation-dir=. -ftime-report --print-queries -Rpass=spill -lm -L. -pthread -nostdlib -v -### --version --help \
    --describe=vadd*_s8 --describe~svld? --decode-printf -dumpmachine -print-search-dirs -print-file-name=a \
    -print-prog-name=ld -triple~aarch64 -target-feature~+sve -target-cpu~znver2 -verify -verify=a,b -emit-obj";
const INPUTS: Class = "a.c a.c a.c a.c a.c b.cu a.h a.S missing.c a.o - . @arguments @missing";
const PIECES: Class = "- -- = , + no- @ ' \" \\ * ? % $ # é x86_64 aarch64 arm v8 sm linux gnu sve c 0";

/// Anything that could lead out of the folder, outlive the run, or choose a program.
const FORBIDDEN: &[&str] = &[
    "/", "..", "\0", "watch", "serve", "socket", "connect", "project", "use-ld", "ld-path", "-B", "wrapper", "plugin",
    "-run",
];

fn is_confined(text: &[u8]) -> bool {
    // A response file's quotes and backslashes vanish, and could join the halves of a word.
    let joined: Vec<u8> = text.iter().copied().filter(|byte| !b"\"'\\".contains(byte)).collect();
    !FORBIDDEN.iter().any(|forbidden| joined.contains_str(forbidden))
}

fn arguments(random: &mut Rng) -> Vec<Vec<u8>> {
    let mut classes = vec![STAGES, INPUTS];
    classes
        .extend((0..random.usize(..6)).map(|_| *pick(random, &[TARGETS, OPTIONS, OPTIONS, OPTIONS, OPTIONS, INPUTS])));
    let mut arguments: Vec<Vec<u8>> =
        classes.iter().flat_map(|class| word(random, class).split(' ').map(Vec::from).collect::<Vec<_>>()).collect();
    if random.u8(..8) == 0 {
        random.shuffle(&mut arguments);
    }
    for _ in 0..random.usize(..3) {
        let (index, donor) = (random.usize(..arguments.len()), word(random, OPTIONS));
        arguments[index] = mutate(random, &arguments[index], donor.as_bytes(), &[PIECES, NUMBERS]);
    }
    // The system refuses a longer argument.
    arguments.retain(|argument| is_confined(argument) && argument.len() < 100_000);
    arguments
}

pub fn trial(random: &mut Rng) -> Trial {
    let listed = arguments(random).join(&b'\n');
    let listed = Some(mutate(random, &listed, b"", &[PIECES])).filter(|text| is_confined(text)).unwrap_or_default();
    let files = vec![
        ("arguments", listed),
        (
            "a.c",
            "#include \"a.h\"\n_Thread_local int t; double f(double x, int n) { char b[n]; g(b); return x * t + 1; }\n"
                .into(),
        ),
        ("a.h", "void g(char *);\n".into()),
        ("b.cu", "__global__ void k(float *p) { printf(\"%f\", p[threadIdx.x]); }\n".into()),
        ("a.S", "#define N nop\nN\n".into()),
    ];
    Trial { files, arguments: arguments(random), output: None }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_do_not_hide_a_forbidden_word() {
        assert!(is_confined(b"-o a.o"));
        assert!([&b"--wa'tch'"[..], b"-o .\\.", b"-o/a", b"-fuse-l\"\"d=a"].iter().all(|text| !is_confined(text)));
    }
}
