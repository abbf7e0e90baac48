//! The SVE operations that do not touch memory.
//!
//! An operation's name with dots for underscores is LLVM's, but for the exceptions here. LLVM's predicates have one
//! bit for each lane, so they are narrowed on the way in and widened on the way out.

use vcc_lowering::ir::{Scalar, Type};

use super::Naming::{Overloaded, Plain};
use super::{Operation, Results, int, is_among, lane_of};
use crate::llvm::printer::{Operand, Printer};
use crate::llvm::syntax::Ty;

const PREFIX: &str = "aarch64.sve.";
/// LLVM marks these with `.x`, as having no predicate.
const UNPREDICATED: &str =
    "bdep bext bgrp cadd cmla cmla_lane fexpa frecpe frecps frsqrte frsqrts ftmad ftsmul ftssel sqcadd
    sqrdcmlah sqrdcmlah_lane";
const NOT_OVERLOADED: &str =
    "aesd aese aesimc aesmc bfdot bfmlalb bfmlalt bfmlslb bfmlslb_lane bfmlslt bfmlslt_lane bfmmla cntb
    cntd cnth cntw rax1 rdffr rdffr_z setffr sm4e sm4ekey wrffr";
const REDUCTIONS: &str = "andv eorv orv saddv smaxv sminv uaddv umaxv uminv";
/// Comparisons that LLVM has only with their operands exchanged.
const MIRRORS: [(&str, &str); 8] = [
    ("cmple", "cmpge"),
    ("cmplt", "cmpgt"),
    ("cmpls", "cmphs"),
    ("cmplo", "cmphi"),
    ("fcmle", "fcmge"),
    ("fcmlt", "fcmgt"),
    ("facle", "facge"),
    ("faclt", "facgt"),
];

impl Printer<'_> {
    /// A predicate with one bit for each lane, or a counter, as an `svbool_t`. Any other operand stays as it is.
    pub(in crate::llvm) fn widen_predicate(&mut self, operand: Operand) -> Operand {
        if !matches!(operand.ty, Ty::Scalable(Scalar::Bool, ..16) | Ty::Counter) {
            return operand;
        }
        let wide = self.intrinsic("aarch64.sve.convert.to.svbool", &[operand.ty], &[Ty::PREDICATE], &[operand]);
        Operand::new(Ty::PREDICATE, wide)
    }

    /// Turns an `svbool_t` into `ty`, and leaves any other operand alone.
    pub(super) fn narrow_predicate(&mut self, operand: Operand, ty: Ty) -> Operand {
        if operand.ty != Ty::PREDICATE || ty == Ty::PREDICATE {
            return operand;
        }
        self.overloaded("aarch64.sve.convert.from.svbool", ty, &[operand])
    }

    pub(super) fn sve(&mut self, mut operation: Operation) -> Option<Results> {
        if ["ld", "st", "prf"].iter().any(|prefix| operation.name.starts_with(prefix)) {
            return self.sve_memory(operation);
        }
        if let Some(results) = self.sve_without_target_intrinsic(&operation) {
            return Some(results);
        }
        let mut sizes = ["_b", "_h", "_s", "_d"].into_iter().zip([16, 8, 4, 2]);
        let sized = sizes.find_map(|(suffix, lanes)| Some((operation.name.strip_suffix(suffix)?, lanes)));
        let data = operation.types().filter_map(|ty| match ty {
            Ty::Scalable(lane, lanes) if lane != Scalar::Bool => Some(lanes),
            _ => None,
        });
        let data_lanes = if operation.name.contains("_wide") { data.max() } else { data.min() };
        let (mut stem, mut lanes) = sized.unwrap_or((operation.name, data_lanes.unwrap_or(16)));
        if let Some(&(_, mirror)) = MIRRORS.iter().find(|(name, _)| *name == stem) {
            stem = mirror;
            operation.arguments.swap(1, 2);
        }

        let (mut name, mut naming) = (stem.replace('_', "."), Overloaded);
        let (result, source) =
            (operation.results.first().copied(), operation.arguments.last().map(|argument| argument.ty));
        match stem {
            _ if is_among(stem, NOT_OVERLOADED) || stem.contains("_c") => naming = Plain,
            _ if is_among(stem, UNPREDICATED) => name += ".x",
            _ if stem.ends_with("_wide_x") => name.truncate(name.len() - 2),
            _ if stem.ends_with("_x") => name.replace_range(name.len() - 1.., "u"),
            _ if is_among(stem, REDUCTIONS) => operation.results[0] = Ty::Scalar(lane_of(result?)),
            "bfdot_lane" | "bfmlalb_lane" | "bfmlalt_lane" => (name, naming) = (name + ".v2", Plain),
            "fcmeq" | "fcmne" | "fcmge" | "fcmgt" | "fcmuo" => name.insert(3, 'p'),
            "adr" => name.push(['b', 'h', 'w', 'd'][operation.take_last_number() as usize]),
            "ext" | "extq" => {
                let elements = operation.take_last_number() / i64::from(lane_of(result?).bytes());
                operation.arguments.push(int(elements));
            }
            "pmov_to_pred_lane" if operation.arguments[1].text == "0" => {
                operation.take_last_number();
                name += ".zero";
            }
            "whilerw" | "whilewr" => name = operation.name.replace('_', "."),
            "punpkhi" | "punpklo" => operation.results[0] = Ty::Scalable(Scalar::Bool, 8),
            "rev" | "trn1" | "trn2" | "uzp1" | "uzp2" | "zip1" | "zip2" if sized.is_some() && lanes < 16 => {
                (name, naming, lanes) = (format!("{stem}.b{}", 128 / lanes), Plain, 16);
            }
            _ if stem.contains("cvt") && !stem.ends_with("_x2") => {
                let (to, from) = (lane_of(result?), lane_of(source?));
                let version = if to == Scalar::Bf16 { ".v2" } else { "" };
                if to.bits() != from.bits() {
                    let [to, from] = [to, from].map(|lane| Ty::Scalar(lane).mangled());
                    (name, naming) = (format!("{}.{to}{from}{version}", stem.trim_start_matches('b')), Plain);
                }
            }
            _ if let (true, Some(Ty::Scalar(count))) = (stem.contains("qinc") || stem.contains("qdec"), result) => {
                name += &format!(".n{}", count.bits());
                naming = if sized.is_some() { Overloaded } else { Plain };
            }
            _ => {}
        }

        // `psel` copies a whole predicate, chosen by one lane of another.
        let predicate = Ty::Scalable(Scalar::Bool, lanes);
        let whole_count = usize::from(stem == "psel");
        for argument in &mut operation.arguments[whole_count..] {
            *argument = self.narrow_predicate(argument.clone(), predicate);
        }
        operation.results[whole_count..].iter_mut().filter(|ty| **ty == Ty::PREDICATE).for_each(|ty| *ty = predicate);
        let results = self.call_intrinsic(&format!("{PREFIX}{name}"), naming, &operation.results, &operation.arguments);
        Some(if is_among(stem, REDUCTIONS) { self.in_first_lane(results.only(), result?) } else { results })
    }

    fn sve_without_target_intrinsic(&mut self, operation: &Operation) -> Option<Results> {
        let (&ty, start) = (operation.results.first()?, Operand::new(Type::I64, 0));
        Some(match (operation.name, &operation.arguments[..]) {
            ("to_counter", [predicate]) => self.narrow_predicate(predicate.clone(), ty).into(),
            ("to_predicate", [counter]) => counter.clone().into(),
            ("rev" | "rev_b", source) => self.call_intrinsic("vector.reverse", Overloaded, &[ty], source),
            ("to_neon", [source]) => self.call_intrinsic("vector.extract", Overloaded, &[ty], &[source.clone(), start]),
            ("from_neon", [source]) => self.call_intrinsic(
                "vector.insert",
                Overloaded,
                &[ty],
                &[Operand::new(ty, "undef"), source.clone(), start],
            ),
            ("sel", [choice, yes, no]) if ty == Ty::PREDICATE => {
                self.compute(ty, format_args!("select {choice}, {yes}, {no}")).into()
            }
            _ => return None,
        })
    }
}
