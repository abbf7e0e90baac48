//! The Advanced SIMD operations, for both Arm targets.

use vcc_lowering::ir::{Scalar, Type};
use vcc_lowering::target::Arch;

use super::Naming::{self, Overloaded, Plain};
use super::{Operation, Results, int, is_among, lane_of};
use crate::llvm::printer::{Operand, Printer};
use crate::llvm::syntax::Ty;

/// How an intrinsic's operands differ from the operation's.
#[derive(Clone, Copy, PartialEq)]
enum Operands {
    Same,
    /// The shift count is a vector, which counts leftwards.
    LeftCount,
    RightCount,
    /// The rotation is part of the name.
    Rotation,
    /// The immediate is an `i64`.
    LongImmediate,
    /// The result is a scalar.
    Reduction,
    /// The hash value `e` is a scalar, as an operand or a result.
    ScalarHash,
    AddressLast,
    /// An alignment follows.
    Aligned,
}

use Operands::*;

/// Operations, then their intrinsics one for one; a single one stands for all, with `*` for the operation's name.
type Row = (&'static str, &'static str, Naming, Operands);

const AARCH64: &[Row] = &[
    (
        "addp bfdot cls fabd faddp fcvtas fcvtau fcvtms fcvtmu fcvtns fcvtnu fcvtps fcvtpu fcvtxn fcvtzs fcvtzu fmax fmaxnm
        fmaxnmp fmaxp fmin fminnm fminnmp fminp fmlal fmlal2 fmlsl fmlsl2 fmulx frecpe frecps frecpx frint32x frint32z frint64x
        frint64z frsqrte frsqrts ld2 ld3 ld4 pmul pmull raddhn rshrn rsubhn sabd saddlp sdot shadd shsub smaxp sminp smmla
        sqabs sqdmulh sqdmull sqneg sqrdmlah sqrdmlsh sqrdmulh sqrshl sqrshrn sqrshrun sqshl sqshrn sqshrun sqxtn sqxtun srhadd
        srshl sshl suqadd tbl1 tbl2 tbl3 tbl4 tbx1 tbx2 tbx3 tbx4 uabd uaddlp udot uhadd uhsub umaxp uminp ummla uqrshl uqrshrn
        uqshl uqshrn uqxtn urecpe urhadd urshl ursqrte usdot ushl usmmla usqadd",
        "neon.*",
        Overloaded,
        Same,
    ),
    ("bfmlalb bfmlalt bfmmla", "neon.*", Plain, Same),
    ("sli sri", "neon.v*", Overloaded, Same),
    ("fcvtzs_n fcvtzu_n scvtf_n ucvtf_n", "neon.vcvtfp2fxs neon.vcvtfp2fxu neon.vcvtfxs2fp neon.vcvtfxu2fp", Overloaded, Same),
    ("sqshl_n uqshl_n sqshlu", "neon.sqshl neon.uqshl neon.sqshlu", Overloaded, LeftCount),
    ("srshr urshr", "neon.srshl neon.urshl", Overloaded, RightCount),
    ("fcadd fcmla", "neon.vcadd neon.vcmla", Overloaded, Rotation),
    ("fmaxnmv fmaxv fminnmv fminv saddlv smaxv sminv uaddlv umaxv uminv", "neon.*", Overloaded, Reduction),
    ("addv", "neon.uaddv", Overloaded, Reduction),
    ("st2 st3 st4", "neon.*", Overloaded, AddressLast),
    (
        "aesd aese aesimc aesmc rax1 sha1su0 sha1su1 sha256h sha256h2 sha256su0 sha256su1 sha512h sha512h2 sha512su0 sha512su1
        sm3partw1 sm3partw2 sm3ss1 sm4e sm4ekey",
        "crypto.*",
        Plain,
        Same,
    ),
    ("sha1c sha1h sha1m sha1p", "crypto.*", Plain, ScalarHash),
    ("sm3tt1a sm3tt1b sm3tt2a sm3tt2b xar", "crypto.*", Plain, LongImmediate),
    ("crc32b crc32h crc32w crc32x crc32cb crc32ch crc32cw crc32cx", "*", Plain, Same),
];

const ARM: &[Row] = &[
    ("bfdot sdot smmla udot ummla usdot usmmla", "*", Overloaded, Same),
    (
        "aesd aese aesimc aesmc bfmlalb bfmlalt bfmmla sha1su0 sha1su1 sha256h sha256h2 sha256su0 sha256su1",
        "*",
        Plain,
        Same,
    ),
    ("sha1c sha1h sha1m sha1p", "*", Plain, ScalarHash),
    ("cls raddhn rsubhn", "v*", Overloaded, Same),
    ("tbl1 tbl2 tbl3 tbl4 tbx1 tbx2 tbx3 tbx4", "v*", Plain, Same),
    ("ld2 ld3 ld4 st2 st3 st4", "v*", Overloaded, Aligned),
    ("ld2r ld3r ld4r", "vld2dup vld3dup vld4dup", Overloaded, Aligned),
    ("ld2_lane ld3_lane ld4_lane", "vld2lane vld3lane vld4lane", Overloaded, Aligned),
    ("st2_lane st3_lane st4_lane", "vst2lane vst3lane vst4lane", Overloaded, Aligned),
    ("bfcvt", "vcvtbfp2bf", Plain, Same),
    ("addp faddp saddlp uaddlp pmul pmull", "vpadd vpadd vpaddls vpaddlu vmulp vmullp", Overloaded, Same),
    ("sabd uabd fabd fmax fmin fmaxnm fminnm", "vabds vabdu vabds vmaxs vmins vmaxnm vminnm", Overloaded, Same),
    ("smaxp umaxp fmaxp sminp uminp fminp", "vpmaxs vpmaxu vpmaxs vpmins vpminu vpmins", Overloaded, Same),
    ("shadd uhadd shsub uhsub srhadd urhadd", "vhadds vhaddu vhsubs vhsubu vrhadds vrhaddu", Overloaded, Same),
    ("frecpe urecpe frecps frsqrte ursqrte frsqrts", "vrecpe vrecpe vrecps vrsqrte vrsqrte vrsqrts", Overloaded, Same),
    ("sqabs sqneg sqxtn uqxtn sqxtun", "vqabs vqneg vqmovns vqmovnu vqmovnsu", Overloaded, Same),
    ("sqdmulh sqdmull sqrdmulh sqrdmlah sqrdmlsh", "vqdmulh vqdmull vqrdmulh vqrdmlah vqrdmlsh", Overloaded, Same),
    ("fcvtas fcvtau fcvtms fcvtmu", "vcvtas vcvtau vcvtms vcvtmu", Overloaded, Same),
    ("fcvtns fcvtnu fcvtps fcvtpu bfcvtn", "vcvtns vcvtnu vcvtps vcvtpu vcvtfp2bf", Overloaded, Same),
    ("fcvtzs_n fcvtzu_n scvtf_n ucvtf_n", "vcvtfp2fxs vcvtfp2fxu vcvtfxs2fp vcvtfxu2fp", Overloaded, Same),
    ("sshl ushl srshl urshl", "vshifts vshiftu vrshifts vrshiftu", Overloaded, Same),
    ("sqshl uqshl sqrshl uqrshl", "vqshifts vqshiftu vqrshifts vqrshiftu", Overloaded, Same),
    ("sqshl_n uqshl_n sqshlu sli", "vqshifts vqshiftu vqshiftsu vshiftins", Overloaded, LeftCount),
    ("srshr urshr sri rshrn", "vrshifts vrshiftu vshiftins vrshiftn", Overloaded, RightCount),
    ("sqshrn uqshrn sqshrun", "vqshiftns vqshiftnu vqshiftnsu", Overloaded, RightCount),
    ("sqrshrn uqrshrn sqrshrun", "vqrshiftns vqrshiftnu vqrshiftnsu", Overloaded, RightCount),
    ("fcadd", "vcadd", Overloaded, Rotation),
];

/// What neither target has an intrinsic of its own for.
const GENERIC: &[Row] = &[
    ("frinta frinti frintx fcvtzs fcvtzu", "round nearbyint rint fptosi.sat fptoui.sat", Overloaded, Same),
    ("crc32b crc32h crc32w crc32cb crc32ch crc32cw", "arm.*", Plain, Same),
];

fn look_up(rows: &[Row], prefix: &str, operation: &str) -> Option<(String, Naming, Operands)> {
    let &(operations, intrinsics, naming, operands) = rows.iter().find(|row| is_among(operation, row.0))?;
    let mut pairs = operations.split_ascii_whitespace().zip(intrinsics.split(' ').cycle());
    let (_, intrinsic) = pairs.find(|&(listed, _)| listed == operation)?;
    Some((format!("{prefix}{}", intrinsic.replace('*', operation)), naming, operands))
}

impl Printer<'_> {
    pub(super) fn neon(&mut self, operation: &Operation) -> Option<Results> {
        let mut operation =
            Operation { arguments: operation.arguments.clone(), results: operation.results.clone(), ..*operation };
        let (rows, prefix) = if self.target.arch == Arch::Arm { (ARM, "arm.neon.") } else { (AARCH64, "aarch64.") };
        match (operation.name, &operation.results[..], &operation.arguments[..]) {
            ("bfcvtn", &[ty], [source]) if self.target.arch == Arch::AArch64 => {
                return Some(self.convert("fptrunc", source.clone(), ty).into());
            }
            ("fabd", [Ty::Scalar(_)], arguments) => {
                return Some(self.call_intrinsic("aarch64.sisd.fabd", Overloaded, &operation.results, arguments));
            }
            ("pmull", &[ty @ Ty::Vector(Scalar::I64, _)], [left, right]) => {
                let halves = [left, right].map(|half| self.convert("bitcast", half.clone(), Type::I64.into()));
                let product =
                    self.call_intrinsic("aarch64.neon.pmull64", Plain, &[Ty::Vector(Scalar::I8, 16)], &halves);
                return Some(self.convert("bitcast", product.only(), ty).into());
            }
            _ => {}
        }
        let (mut name, naming, operands) =
            look_up(rows, prefix, operation.name).or_else(|| look_up(GENERIC, "", operation.name))?;
        let mut scalar_result = None;
        match operands {
            Same => {}
            LeftCount | RightCount => {
                let (count, ty) = (operation.take_last_number(), operation.arguments[0].ty);
                let lane = Operand::new(Ty::Scalar(lane_of(ty)), if operands == LeftCount { count } else { -count });
                operation.arguments.push(Operand::new(ty, format_args!("splat ({lane})")));
            }
            Rotation => name = format!("{name}.rot{}", operation.take_last_number()),
            LongImmediate => operation.arguments.last_mut()?.ty = Type::I64.into(),
            Reduction => {
                let lane = lane_of(operation.results[0]);
                scalar_result = Some(Ty::Scalar(if lane.is_float() { lane } else { lane.max(Scalar::I32) }));
            }
            ScalarHash => {
                let position = usize::from(operation.arguments.len() > 1);
                let vector = &operation.arguments[position];
                operation.arguments[position] = self.compute(Type::I32, format_args!("extractelement {vector}, i64 0"));
                scalar_result = (position == 0).then_some(Type::I32.into());
            }
            AddressLast => operation.arguments.rotate_left(1),
            Aligned => operation.arguments.push(int(1)),
        }
        let Some(scalar) = scalar_result else {
            return Some(self.call_intrinsic(&name, naming, &operation.results, &operation.arguments));
        };
        let result = self.call_intrinsic(&name, naming, &[scalar], &operation.arguments).only();
        Some(self.in_first_lane(result, operation.results[0]))
    }
}
