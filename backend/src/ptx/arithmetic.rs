//! The generic operations that touch no memory, lane by lane.

use vcc_lowering::ir::{BinaryOp, CastOp, FloatCondition, Inst, IntCondition, Op, Scalar, UnaryOp};
use vcc_lowering::options::Contraction;

use super::folding::WideProduct;
use super::printer::{Printed, Printer, emit, unsupported};
use super::syntax::{Class, float_type, int_type, literal};

/// Which 16-bit floats an instruction takes.
#[derive(Clone, Copy)]
enum Halves {
    Missing,
    /// `f16` everywhere, and `bf16` from this compute capability on.
    Bf16From(u16),
}

impl Printer<'_> {
    pub(super) fn arithmetic(&mut self, inst: &Inst) -> Printed {
        let result = inst.result();
        let ty = self.function.ty(result);
        if inst.op == Op::Cast(CastOp::Bitcast) && self.function.ty(inst.args[0]).lane_count() != ty.lane_count() {
            self.regroup_lanes(inst.args[0], result);
            return Ok(());
        }
        let lanes = (0..ty.lane_count()).map(|lane| self.one_lane(inst, lane)).collect::<Printed<_>>()?;
        self.define(result, lanes);
        Ok(())
    }

    fn one_lane(&mut self, inst: &Inst, lane: u32) -> Printed<String> {
        let (args, ty) = (&inst.args, self.function.ty(inst.result()));
        let space = self.spaces.of(inst.result());
        let source = args.first().map_or(ty, |&first| self.function.ty(first));
        let operands =
            |printer: &mut Self| args.iter().map(|&arg| printer.lane_in(arg, lane, space)).collect::<Vec<_>>();
        Ok(match &inst.op {
            Op::Splat => self.lane(args[0], 0),
            Op::Build => self.lane(args[lane as usize], 0),
            Op::Extract(index) => self.lane(args[0], (*index).into()),
            Op::Insert(index) if u32::from(*index) == lane => self.lane(args[1], 0),
            Op::Insert(_) => self.lane(args[0], lane),
            Op::Shuffle(mask) => {
                let index = u32::from(mask[lane as usize].unwrap_or(0));
                self.lane(args[(index / source.lane_count()) as usize], index % source.lane_count())
            }
            Op::PtrAdd => {
                let (base, offset) = (self.lane_in(args[0], 0, space), self.lane(args[1], 0));
                self.compute(ty.lane(), "add.s64", &[&base, &offset])
            }
            Op::Select => {
                let (yes, no) = (self.lane_in(args[1], lane, space), self.lane_in(args[2], lane, space));
                let condition = self.lane(args[0], 0);
                self.select(ty.lane(), &condition, &yes, &no)
            }
            _ if let Some(WideProduct { index, is_signed, factor }) = WideProduct::of(self.function, inst) => {
                let index = self.lane(index, 0);
                self.compute(
                    ty.lane(),
                    format_args!("mul.wide.{}", int_type(Scalar::I32, is_signed)),
                    &[&index, &factor.to_string()],
                )
            }
            Op::Unary(_) | Op::Binary(_) | Op::Fma | Op::MulAdd if ty.lane().is_float() => {
                let operands = operands(self);
                self.float_operation(&inst.op, ty.lane(), operands)
            }
            Op::Unary(op) => {
                let operand = self.lane(args[0], lane);
                self.int_unary(*op, ty.lane(), operand)
            }
            Op::Binary(op) => {
                let (left, right) = (self.lane(args[0], lane), self.lane(args[1], lane));
                self.int_binary(*op, ty.lane(), left, right)
            }
            Op::Cast(op) => {
                let operand = self.lane_in(args[0], lane, space);
                self.cast(*op, source.lane(), ty.lane(), operand)
            }
            Op::IntCompare(_) | Op::FloatCompare(_) => {
                let operands = operands(self);
                let predicate = self.compare(&inst.op, source.lane(), operands);
                if ty.is_vector() { self.select(ty.lane(), &predicate, "-1", "0") } else { predicate }
            }
            other => return unsupported(format_args!("the operation {other:?}")),
        })
    }

    fn select(&mut self, scalar: Scalar, condition: &str, yes: &str, no: &str) -> String {
        if scalar != Scalar::Bool {
            return self.compute(scalar, format_args!("selp.{}", Class::of(scalar).ty()), &[yes, no, condition]);
        }
        let result = self.compute(scalar, "mov.pred", &[no]);
        emit!(self, "@{condition} mov.pred {result}, {yes}");
        result
    }

    /// An integer as one of at least 32 bits whose upper bits are known.
    pub(super) fn widened(&mut self, operand: String, scalar: Scalar, signed: bool) -> (String, Scalar) {
        let op = if signed { CastOp::SExt } else { CastOp::ZExt };
        if scalar.bits() < 32 { (self.cast(op, scalar, Scalar::I32, operand), Scalar::I32) } else { (operand, scalar) }
    }

    fn int_unary(&mut self, op: UnaryOp, scalar: Scalar, operand: String) -> String {
        if op == UnaryOp::Not {
            return self.compute(scalar, format_args!("not.{}", Class::of(scalar).ty()), &[&operand]);
        }
        let (value, wide) = self.widened(operand, scalar, op == UnaryOp::Abs);
        let (bits, spare) = (wide.bits(), (wide.bits() - scalar.bits()).to_string());
        let (result, result_type) = match op {
            UnaryOp::Neg => (self.compute(wide, format_args!("neg.s{bits}"), &[&value]), wide),
            UnaryOp::Abs => (self.compute(wide, format_args!("abs.s{bits}"), &[&value]), wide),
            UnaryOp::Popcount => (self.compute(Scalar::I32, format_args!("popc.b{bits}"), &[&value]), Scalar::I32),
            UnaryOp::Clz => {
                let zeros = self.compute(Scalar::I32, format_args!("clz.b{bits}"), &[&value]);
                (if wide == scalar { zeros } else { self.compute(wide, "sub.s32", &[&zeros, &spare]) }, Scalar::I32)
            }
            UnaryOp::Ctz => {
                let reversed = self.compute(wide, format_args!("brev.b{bits}"), &[&value]);
                let zeros = self.compute(Scalar::I32, format_args!("clz.b{bits}"), &[&reversed]);
                (self.compute(Scalar::I32, "min.u32", &[&zeros, &scalar.bits().to_string()]), Scalar::I32)
            }
            UnaryOp::BitReverse => {
                let reversed = self.compute(wide, format_args!("brev.b{bits}"), &[&value]);
                (self.compute(wide, format_args!("shr.u{bits}"), &[&reversed, &spare]), wide)
            }
            _ if scalar == Scalar::I64 => {
                let halves = self.split(value, Scalar::I32).map(|half| self.int_unary(op, Scalar::I32, half));
                (self.compute(wide, "mov.b64", &[&format!("{{{}, {}}}", halves[1], halves[0])]), wide)
            }
            _ => (
                self.compute(wide, "prmt.b32", &[&value, "0", if scalar == Scalar::I16 { "0x0001" } else { "0x0123" }]),
                wide,
            ),
        };
        self.cast(CastOp::ZExt, result_type, scalar, result)
    }

    fn int_binary(&mut self, op: BinaryOp, scalar: Scalar, left: String, right: String) -> String {
        use BinaryOp::*;
        let class = Class::of(scalar).ty();
        let wrapping = match op {
            And => Some(format!("and.{class}")),
            Or => Some(format!("or.{class}")),
            Xor => Some(format!("xor.{class}")),
            Add | Sub | Mul if scalar != Scalar::Bool => Some(format!(
                "{}.s{}",
                if op == Add {
                    "add"
                } else if op == Sub {
                    "sub"
                } else {
                    "mul.lo"
                },
                &class[1..]
            )),
            _ => None,
        };
        if let Some(opcode) = wrapping {
            return self.compute(scalar, opcode, &[&left, &right]);
        }
        let signed = matches!(op, SMulHigh | SDiv | SRem | AShr | SMin | SMax | SAddSat | SSubSat);
        let ((left, wide), (right, _)) = (self.widened(left, scalar, signed), self.widened(right, scalar, signed));
        let ty = int_type(wide, signed);
        let simple =
            |printer: &mut Self, name: &str| printer.compute(wide, format_args!("{name}.{ty}"), &[&left, &right]);
        let result = match op {
            SDiv | UDiv => simple(self, "div"),
            SRem | URem => simple(self, "rem"),
            SMin | UMin => simple(self, "min"),
            SMax | UMax => simple(self, "max"),
            SMulHigh | UMulHigh if wide == scalar => simple(self, "mul.hi"),
            SMulHigh | UMulHigh => {
                let product = simple(self, "mul.lo");
                self.compute(wide, "shr.u32", &[&product, &scalar.bits().to_string()])
            }
            Shl | LShr | AShr => {
                let count = self.cast(CastOp::Trunc, wide, Scalar::I32, right);
                self.compute(
                    wide,
                    if op == Shl { format!("shl.b{}", wide.bits()) } else { format!("shr.{ty}") },
                    &[&left, &count],
                )
            }
            RotateRight if scalar == Scalar::I32 => self.compute(wide, "shf.r.wrap.b32", &[&left, &left, &right]),
            RotateRight => {
                let count = self.int_binary(And, wide, right, (scalar.bits() - 1).to_string());
                let rest = self.int_binary(Sub, wide, scalar.bits().to_string(), count.clone());
                let (low, high) =
                    (self.int_binary(LShr, wide, left.clone(), count), self.int_binary(Shl, wide, left, rest));
                self.int_binary(Or, wide, low, high)
            }
            SAddSat | SSubSat | UAddSat | USubSat => self.saturating(op, scalar, wide, left, right),
            _ => self.int_binary(op, wide, left, right),
        };
        self.cast(CastOp::Trunc, wide, scalar, result)
    }

    /// Limits the right operand to what the left leaves room for, so that the plain operation cannot overflow.
    fn saturating(&mut self, op: BinaryOp, scalar: Scalar, wide: Scalar, left: String, right: String) -> String {
        use BinaryOp::*;
        let (largest, smallest) = ((scalar.mask() / 2).to_string(), scalar.signed(scalar.mask() / 2 + 1).to_string());
        let mut apply = |op, left: &str, right: &str| self.int_binary(op, wide, left.into(), right.into());
        let (low, high) = match op {
            UAddSat => (None, apply(Sub, &literal(wide, scalar.mask()), &left)),
            USubSat => (None, left.clone()),
            SAddSat => {
                let (negative, positive) = (apply(SMin, &left, "0"), apply(SMax, &left, "0"));
                (Some(apply(Sub, &smallest, &negative)), apply(Sub, &largest, &positive))
            }
            _ => {
                let (positive, negative) = (apply(SMax, &left, "-1"), apply(SMin, &left, "-1"));
                (Some(apply(Sub, &positive, &largest)), apply(Sub, &negative, &smallest))
            }
        };
        let limited = apply(if low.is_some() { SMin } else { UMin }, &right, &high);
        let limited = low.map(|low| apply(SMax, &limited, &low)).unwrap_or(limited);
        apply(if matches!(op, SAddSat | UAddSat) { Add } else { Sub }, &left, &limited)
    }

    fn float_operation(&mut self, op: &Op, scalar: Scalar, operands: Vec<String>) -> String {
        // ptxas may fuse an operation that names no rounding.
        let rounding = if self.options.code.contraction == Contraction::Fast { "" } else { ".rn" };
        let ty = float_type(scalar);
        let (opcode, halves) = match op {
            Op::Binary(BinaryOp::FAdd) => (format!("add{rounding}"), Halves::Bf16From(90)),
            Op::Binary(BinaryOp::FSub) => (format!("sub{rounding}"), Halves::Bf16From(90)),
            Op::Binary(BinaryOp::FMul) => (format!("mul{rounding}"), Halves::Bf16From(90)),
            Op::Binary(BinaryOp::FDiv) => ("div.rn".into(), Halves::Missing),
            Op::Binary(_) => ("copysign".into(), Halves::Missing),
            Op::Unary(UnaryOp::FNeg) => ("neg".into(), Halves::Bf16From(80)),
            Op::Unary(UnaryOp::FAbs) => ("abs".into(), Halves::Bf16From(80)),
            Op::Unary(UnaryOp::Sqrt) => ("sqrt.rn".into(), Halves::Missing),
            Op::Unary(UnaryOp::Floor) => (format!("cvt.rmi.{ty}"), Halves::Missing),
            Op::Unary(UnaryOp::Ceil) => (format!("cvt.rpi.{ty}"), Halves::Missing),
            Op::Unary(UnaryOp::RoundToZero) => (format!("cvt.rzi.{ty}"), Halves::Missing),
            Op::Unary(_) => (format!("cvt.rni.{ty}"), Halves::Missing),
            _ => ("fma.rn".into(), Halves::Bf16From(80)),
        };
        if !self.computes_in(scalar, halves) {
            let operands: Vec<_> =
                operands.into_iter().map(|operand| self.cast(CastOp::FExt, scalar, Scalar::F32, operand)).collect();
            // Rounding to a float first is harmless, unless a tiny addend is to break a product's tie.
            let result = match &operands[..] {
                [a, b, c] => self.rounded_to_odd("fma", "f32", &[a, b, c]),
                _ => self.float_operation(op, Scalar::F32, operands),
            };
            return self.cast(CastOp::FTrunc, Scalar::F32, scalar, result);
        }
        let mut operands: Vec<&str> = operands.iter().map(String::as_str).collect();
        if opcode == "copysign" {
            operands.reverse();
        }
        self.compute(scalar, format_args!("{opcode}.{ty}"), &operands)
    }

    /// Whether an operation has an instruction for this type.
    fn computes_in(&self, scalar: Scalar, halves: Halves) -> bool {
        match (scalar, halves) {
            (Scalar::F16 | Scalar::Bf16, Halves::Missing) => false,
            (Scalar::Bf16, Halves::Bf16From(first)) => self.options.target.compute_capability >= first,
            _ => true,
        }
    }

    fn compare(&mut self, op: &Op, scalar: Scalar, operands: Vec<String>) -> String {
        let (test, operands): (String, Vec<String>) = match *op {
            Op::FloatCompare(condition) => {
                use FloatCondition::*;
                let name = match condition {
                    Ordered => "num",
                    Unordered => "nan",
                    OEq => "eq",
                    ONe => "ne",
                    OLt => "lt",
                    OLe => "le",
                    OGt => "gt",
                    OGe => "ge",
                    UEq => "equ",
                    UNe => "neu",
                    ULt => "ltu",
                    ULe => "leu",
                    UGt => "gtu",
                    UGe => "geu",
                };
                let wide = if self.computes_in(scalar, Halves::Bf16From(90)) { scalar } else { Scalar::F32 };
                let widened = operands.into_iter().map(|operand| self.cast(CastOp::FExt, scalar, wide, operand));
                (format!("{name}.{}", float_type(wide)), widened.collect())
            }
            Op::IntCompare(condition) => {
                use IntCondition::*;
                let name = match condition {
                    Eq => "eq",
                    Ne => "ne",
                    SLt | ULt => "lt",
                    SLe | ULe => "le",
                    SGt | UGt => "gt",
                    SGe | UGe => "ge",
                };
                let widened =
                    operands.into_iter().map(|operand| self.widened(operand, scalar, condition.is_signed()).0);
                (format!("{name}.{}", int_type(scalar.max(Scalar::I32), condition.is_signed())), widened.collect())
            }
            _ => unreachable!("{op:?} is not a comparison"),
        };
        self.compute(Scalar::Bool, format_args!("setp.{test}"), &[&operands[0], &operands[1]])
    }
}
