//! The x86 operations.
//!
//! A few rows name an intrinsic that LLVM has since replaced with plain instructions; its reader still expands those.

use vcc_lowering::ir::{Scalar, Type};

use super::Naming::Plain;
use super::{Operation, Results, is_among, lane_of};
use crate::llvm::printer::{Operand, Printer};
use crate::llvm::syntax::Ty;

/// Operations; their intrinsic; the one for 256-bit vectors or 64-bit integers; and a letter for the type of the result
/// and of each operand, where it may differ from the operation's.
///
/// In a name, `*` is the operation's and `%` the same with a dot before its last two letters, as in `max.ps`; `#` puts the
/// dot before the last one. The types are vectors of `b`ytes, `w`ords, `d`oublewords or `q`uadwords, `I` for an `i8`
/// immediate, `F` for a flag in an `i32`, and `.` for no change.
const ROWS: &[(&str, &str, &str, &str)] = &[
    ("addss subss mulss divss minss maxss rcpss rsqrtss sqrtss", "sse.%", "", ""),
    ("addsd subsd mulsd divsd minsd maxsd sqrtsd", "sse2.%", "", ""),
    ("minps maxps rcpps rsqrtps movmskps", "sse.%", "avx.%.256", ""),
    ("minpd maxpd movmskpd", "sse2.%", "avx.%.256", ""),
    ("cmpps cmpss", "sse.%", "avx.%.256", "...I"),
    ("cmppd cmpsd", "sse2.%", "avx.%.256", "...I"),
    ("addsubps addsubpd haddps haddpd hsubps hsubpd", "sse3.%", "avx.%.256", ""),
    ("roundps roundpd roundss roundsd", "sse41.%", "avx.%.256", ""),
    ("blendvps blendvpd", "sse41.*", "avx.%.256", ""),
    ("dpps dppd insertps", "sse41.*", "avx.%.256", "...I"),
    ("fmaddss fmaddsd fmsubss fmsubsd fnmaddss fnmaddsd fnmsubss fnmsubsd", "fma.v%", "", ""),
    ("fmaddsubps fmaddsubpd fmsubaddps fmsubaddpd", "fma.v%", "fma.v%.256", ""),
    ("cvtss2si cvttss2si", "sse.*", "sse.*64", ""),
    ("cvtsd2si cvttsd2si cvtsd2ss cvtss2sd", "sse2.*", "sse2.*64", ""),
    ("cvtsi2ss", "sse.*", "sse.cvtsi642ss", ""),
    ("cvtsi2sd", "sse2.*", "sse2.cvtsi642sd", ""),
    ("cvtdq2pd", "sse2.*", "avx.cvtdq2.pd.256", ".d"),
    ("cvtps2pd", "sse2.*", "avx.cvt.ps2.pd.256", ""),
    ("cvtpd2ps", "sse2.*", "avx.cvt.pd2.ps.256", ""),
    ("cvtpd2dq", "sse2.*", "avx.cvt.pd2dq.256", "d"),
    ("cvtps2dq", "sse2.*", "avx.cvt.ps2dq.256", "d"),
    ("cvttpd2dq", "sse2.*", "avx.cvtt.pd2dq.256", "d"),
    ("cvttps2dq", "sse2.*", "avx.cvtt.ps2dq.256", "d"),
    ("cvtph2ps", "v*.128", "v*.256", ".w"),
    ("cvtps2ph", "v*.128", "v*.256", "w"),
    ("packsswb packuswb", "sse2.*.128", "avx2.*", "bww"),
    ("packssdw", "sse2.*.128", "avx2.*", "wdd"),
    ("packusdw", "sse41.*", "avx2.*", "wdd"),
    ("pavgb", "sse2.#", "avx2.#", "bbb"),
    ("pavgw psllw psrlw psraw", "sse2.#", "avx2.#", "www"),
    ("pslld psrld psrad", "sse2.#", "avx2.#", "ddd"),
    ("psllq psrlq", "sse2.#", "avx2.#", "qqq"),
    ("psllvd psrlvd psravd", "avx2.#", "avx2.#.256", "ddd"),
    ("psllvq psrlvq", "avx2.#", "avx2.#.256", "qqq"),
    ("pshufb psignb", "ssse3.#.128", "avx2.#", "bbb"),
    ("phaddw phsubw psignw", "ssse3.#.128", "avx2.#", "www"),
    ("phaddd phsubd psignd", "ssse3.#.128", "avx2.#", "ddd"),
    ("phaddsw phsubsw", "ssse3.%.128", "avx2.%", "www"),
    ("pmaddubsw", "ssse3.pmadd.ub.sw.128", "avx2.pmadd.ub.sw", "wbb"),
    ("pmulhrsw", "ssse3.pmul.hr.sw.128", "avx2.pmul.hr.sw", "www"),
    ("pmaddwd", "sse2.%", "avx2.%", "dww"),
    ("psadbw", "sse2.%", "avx2.%", "qbb"),
    ("pmuludq", "sse2.%", "avx2.%", "qdd"),
    ("pmuldq", "sse41.*", "avx2.%", "qdd"),
    ("mpsadbw", "sse41.*", "avx2.*", "wbbI"),
    ("phminposuw", "sse41.*", "", "ww"),
    ("pblendvb", "sse41.*", "avx2.*", "bbbb"),
    ("pmovmskb", "sse2.*.128", "avx2.*", ".b"),
    ("pmovsxbw pmovzxbw", "sse41.*", "avx2.*", "wb"),
    ("pmovsxbd pmovzxbd", "sse41.*", "avx2.*", "db"),
    ("pmovsxbq pmovzxbq", "sse41.*", "avx2.*", "qb"),
    ("pmovsxwd pmovzxwd", "sse41.*", "avx2.*", "dw"),
    ("pmovsxwq pmovzxwq", "sse41.*", "avx2.*", "qw"),
    ("pmovsxdq pmovzxdq", "sse41.*", "avx2.*", "qd"),
    ("pdpbusd pdpbusds pdpwssd pdpwssds", "avx512.v*.128", "avx512.v*.256", "dddd"),
    ("permd", "", "avx2.*", "ddd"),
    ("permps", "", "avx2.*", "..d"),
    ("permilps", "avx.vpermilvar.ps", "avx.vpermilvar.ps.256", "..d"),
    ("permilpd", "avx.vpermilvar.pd", "avx.vpermilvar.pd.256", "..q"),
    ("ptestc ptestz ptestnzc", "sse41.*", "avx.*.256", "Fqq"),
    ("testcps testzps testnzcps testcpd testzpd testnzcpd", "avx.v%", "avx.v%.256", "F"),
    ("pcmpistri", "sse42.*128", "", ".bbI"),
    ("pcmpistrm", "sse42.*128", "", "bbbI"),
    ("pcmpistria pcmpistric pcmpistrio pcmpistris pcmpistriz", "sse42.*128", "", "FbbI"),
    ("pcmpestri", "sse42.*128", "", ".b.b.I"),
    ("pcmpestrm", "sse42.*128", "", "bb.b.I"),
    ("pcmpestria pcmpestric pcmpestrio pcmpestris pcmpestriz", "sse42.*128", "", "Fb.b.I"),
    ("aesenc aesenclast aesdec aesdeclast aesimc", "aesni.*", "aesni.*.256", "qqq"),
    ("aeskeygenassist", "aesni.*", "", "qqI"),
    ("pclmulqdq", "*", "*.256", "qqqI"),
    ("sha1msg1 sha1msg2 sha1nexte sha256msg1 sha256msg2 sha256rnds2", "*", "", "dddd"),
    ("sha1rnds4", "*", "", "dddI"),
    ("bextr bzhi pdep pext", "bmi.*.32", "bmi.*.64", ""),
    ("add_with_carry", "addcarry.32", "addcarry.64", ""),
    ("sub_with_carry", "subborrow.32", "subborrow.64", ""),
    ("gatherdps", "avx2.gather.d.ps", "avx2.gather.d.ps.256", "...d.I"),
    ("gatherdpd", "avx2.gather.d.pd", "avx2.gather.d.pd.256", "...d.I"),
    ("gatherqps", "avx2.gather.q.ps", "avx2.gather.q.ps.256", "...q.I"),
    ("gatherqpd", "avx2.gather.q.pd", "avx2.gather.q.pd.256", "...q.I"),
    ("pgatherdd", "avx2.gather.d.d", "avx2.gather.d.d.256", "dd.ddI"),
    ("pgatherdq", "avx2.gather.d.q", "avx2.gather.d.q.256", "qq.dqI"),
    ("pgatherqd", "avx2.gather.q.d", "avx2.gather.q.d.256", "dd.qdI"),
    ("pgatherqq", "avx2.gather.q.q", "avx2.gather.q.q.256", "qq.qqI"),
    ("maskloadps maskstoreps", "avx.%", "avx.%.256", "..d"),
    ("maskloadpd maskstorepd", "avx.%", "avx.%.256", "..q"),
    ("maskloadd maskstored", "avx2.#", "avx2.#.256", "d.dd"),
    ("maskloadq maskstoreq", "avx2.#", "avx2.#.256", "q.qq"),
    ("maskmovdqu", "sse2.maskmov.dqu", "", ".bb"),
    ("sfence", "sse.*", "", ""),
    ("clflush lfence mfence pause", "sse2.*", "", ""),
    ("monitor mwait", "sse3.*", "", ""),
    ("zeroall zeroupper", "avx.v*", "", ""),
    ("rdtsc xgetbv", "", "*", ""),
];

/// These compute lane 0 from their second operand, and take the other lanes from their first.
const MERGING: &str = "rcpss rsqrtss sqrtss sqrtsd";
const NON_TEMPORAL: &str = "!nontemporal !{i32 1}";
/// MXCSR moves only through memory, for which this steps over the red zone.
const READ_MXCSR: &str = "lea -136(%rsp), %rsp; stmxcsr (%rsp); mov (%rsp), $0; lea 136(%rsp), %rsp";

/// Moves the word after an operation's `_` to where LLVM has it.
fn respelt(name: &str) -> String {
    match name.split_once('_') {
        Some(("ptest", flag)) => format!("ptest{flag}"),
        Some((stem @ ("pcmpistr" | "pcmpestr"), flag)) => format!("{stem}i{flag}"),
        Some((stem, flag)) if let Some(lanes) = stem.strip_prefix("test") => format!("test{flag}{lanes}"),
        Some((stem, direction)) if let Some((_, lanes)) = stem.split_once("maskmov") => {
            format!("mask{direction}{lanes}")
        }
        _ => name.into(),
    }
}

fn bits(ty: Ty) -> u32 {
    lane_of(ty).bits() * if let Ty::Vector(_, lanes) = ty { lanes } else { 1 }
}

fn retyped(ty: Ty, letter: Option<char>) -> Ty {
    match letter {
        Some('I') => Type::I8.into(),
        Some('F') => Type::I32.into(),
        Some(letter) if let Some(shift) = "bwdq".find(letter) => {
            Ty::Vector(Scalar::int(8 << shift), bits(ty) / (8 << shift))
        }
        _ => ty,
    }
}

impl Printer<'_> {
    pub(super) fn x86(&mut self, mut operation: Operation) -> Option<Results> {
        if let Some(results) = self.x86_outside_the_rows(&operation) {
            return Some(results);
        }
        let stem = respelt(operation.name);
        let &(_, narrow, wide, letters) = ROWS.iter().find(|row| is_among(&stem, row.0))?;
        let is_wide = operation.types().any(|ty| bits(ty) == 256 || ty == Type::I64.into());
        let dotted = |count: usize| format!("{}.{}", &stem[..stem.len() - count], &stem[stem.len() - count..]);
        let name =
            if is_wide { wide } else { narrow }.replace('*', &stem).replace('%', &dotted(2)).replace('#', &dotted(1));
        let name = format!("x86.{name}");

        let kept = is_among(&stem, MERGING).then(|| operation.arguments.remove(0));
        if stem == "maskmovdqu" {
            operation.arguments.rotate_left(1);
        }
        let mut arguments = Vec::new();
        for (position, argument) in operation.arguments.into_iter().enumerate() {
            arguments.push(match retyped(argument.ty, letters.chars().nth(position + 1)) {
                ty @ Ty::Scalar(Scalar::I8) if ty != argument.ty => {
                    Operand::new(ty, argument.text.parse::<i64>().ok()? as i8)
                }
                ty => self.convert("bitcast", argument, ty),
            });
        }
        let Some(&wanted) = operation.results.first() else {
            return Some(self.call_intrinsic(&name, Plain, &[], &arguments));
        };
        if stem.ends_with("_with_carry") {
            return Some(self.sum_below_carry(&name, &arguments).into());
        }
        let result = self.call_intrinsic(&name, Plain, &[retyped(wanted, letters.chars().next())], &arguments).only();
        let Some(kept) = kept else {
            return Some(
                self.convert(if letters.starts_with('F') { "trunc" } else { "bitcast" }, result, wanted).into(),
            );
        };
        let lane = self.compute(Ty::Scalar(lane_of(wanted)), format_args!("extractelement {result}, i64 0"));
        Some(self.compute(wanted, format_args!("insertelement {kept}, {lane}, i64 0")).into())
    }

    /// The operation gives an `i128` with the carry in its upper half.
    fn sum_below_carry(&mut self, name: &str, arguments: &[Operand]) -> Operand {
        let both = self.call_intrinsic(name, Plain, &[Type::I8.into(), arguments[1].ty], arguments);
        let [carry, sum] = [0, 1].map(|index| {
            let part = self.member(&both.types, &both.whole, index);
            self.convert("zext", part, Type::I128.into())
        });
        let upper = self.named(format_args!("shl {carry}, 64"));
        self.compute(Type::I128, format_args!("or {sum}, {upper}"))
    }

    fn x86_outside_the_rows(&mut self, operation: &Operation) -> Option<Results> {
        match (operation.name, &operation.arguments[..], &operation.results[..]) {
            ("crc32", arguments @ [sum, data], results) => {
                let name = format!("x86.sse42.crc32.{}.{}", bits(sum.ty), bits(data.ty));
                return Some(self.call_intrinsic(&name, Plain, results, arguments));
            }
            ("movntdqa", [address], &[ty]) => {
                return Some(self.compute(ty, format_args!("load {ty}, {address}, {NON_TEMPORAL}")).into());
            }
            ("stmxcsr", [], &[ty]) => {
                return Some(
                    self.compute(ty, format_args!("call i32 asm sideeffect \"{READ_MXCSR}\", \"=r\"()")).into(),
                );
            }
            ("ldmxcsr", [control], []) => {
                self.statement(format_args!("call void asm sideeffect \"ldmxcsr $0\", \"m\"({control})"))
            }
            ("movnt", [address, value], []) => self.statement(format_args!("store {value}, {address}, {NON_TEMPORAL}")),
            ("movnti", [address, value], []) => {
                self.statement(format_args!("store {value}, {address}, align 1, {NON_TEMPORAL}"))
            }
            _ => return None,
        }
        Some(Results { whole: String::new(), types: Vec::new() })
    }
}
