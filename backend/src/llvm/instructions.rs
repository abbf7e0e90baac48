//! The generic operations as LLVM instructions and target-independent intrinsics.

use vcc_lowering::ir::{AtomicOp, BinaryOp, CastOp, FloatCondition, Inst, Op, Ordering, Scalar, Type, UnaryOp};

use super::printer::{Operand, Printed, Printer, listed};
use super::syntax::Ty;
use crate::CodegenError;

fn ordering(ordering: Ordering) -> &'static str {
    match ordering {
        Ordering::Relaxed => "monotonic",
        Ordering::Acquire => "acquire",
        Ordering::Release => "release",
        Ordering::AcquireRelease => "acq_rel",
        Ordering::Sequential => "seq_cst",
    }
}

/// LLVM names conditions and atomic operations as the IR does.
fn lower_case(name: impl std::fmt::Debug) -> String {
    format!("{name:?}").to_lowercase()
}

fn int(number: impl ToString) -> Operand {
    Operand::new(Type::I32, number)
}

fn flag(is_set: bool) -> Operand {
    Operand::new(Type::BOOL, is_set)
}

impl Printer<'_> {
    pub(super) fn inst(&mut self, inst: &Inst) -> Printed {
        let args = self.operands(&inst.args);
        match (&inst.op, inst.results().next()) {
            (Op::Call(signature), _) => self.call(inst, signature)?,
            (Op::InlineAsm(asm), _) => self.inline_asm(inst, asm),
            (Op::Target(name, _), _) => self.target_operation(inst, name)?,
            (op, None) => self.effect(op, args),
            (_, Some(result)) => {
                let computed = self.value(inst, self.function.ty(result).into(), args)?;
                self.define(result, computed);
            }
        }
        Ok(())
    }

    fn effect(&mut self, op: &Op, mut args: Vec<Operand>) {
        let (name, overloads) = match *op {
            Op::Store(access) => {
                let volatile = if access.volatile { "volatile " } else { "" };
                return self
                    .statement(format_args!("store {volatile}{}, {}, align {}", args[1], args[0], access.align));
            }
            Op::AtomicStore(order) => {
                return self.statement(format_args!(
                    "store atomic {}, {} {}, align {}",
                    args[1],
                    args[0],
                    ordering(order),
                    size(&args[1])
                ));
            }
            Op::Fence(Ordering::Relaxed) => return,
            Op::Fence(order) => return self.statement(format_args!("fence {}", ordering(order))),
            Op::MemCopy(access) | Op::MemSet(access) => {
                args.push(flag(access.volatile));
                match op {
                    Op::MemCopy(_) => ("memcpy", vec![Ty::POINTER, Ty::POINTER, args[2].ty]),
                    _ => ("memset", vec![Ty::POINTER, args[2].ty]),
                }
            }
            Op::Prefetch { write, locality } => {
                args.extend([u8::from(write), locality, 1].map(int));
                ("prefetch", vec![Ty::POINTER])
            }
            Op::StackRestore => ("stackrestore", vec![Ty::POINTER]),
            Op::VaStart => ("va_start", vec![Ty::POINTER]),
            Op::Trap => ("trap", Vec::new()),
            _ => unreachable!("{op:?} has a result"),
        };
        self.intrinsic(name, &overloads, &[], &args);
    }

    fn value(&mut self, inst: &Inst, ty: Ty, args: Vec<Operand>) -> Printed<Operand> {
        let instruction = match inst.op {
            Op::Unary(op) => return Ok(self.unary(op, args)),
            Op::Binary(op) => return Ok(self.binary(op, inst.no_signed_wrap, args)),
            Op::Fma => return Ok(self.overloaded("fma", ty, &args)),
            Op::MulAdd => return Ok(self.overloaded("fmuladd", ty, &args)),
            Op::Cast(CastOp::Bitcast) => return Ok(self.reinterpret(args[0].clone(), ty)),
            Op::IntCompare(_) | Op::FloatCompare(_) => return Ok(self.compare(&inst.op, ty, &args)),
            Op::Cast(op) => {
                let names = ["trunc", "zext", "sext", "fptrunc", "fpext", "fptosi", "fptoui", "sitofp", "uitofp"];
                format!("{} {} to {ty}", names[op as usize], args[0])
            }
            Op::Select => format!("select {}", listed(&args)),
            Op::PtrAdd => format!("getelementptr i8, {}", listed(&args)),
            Op::Splat => {
                let first = self.compute(ty, format_args!("insertelement {ty} poison, {}, i64 0", args[0]));
                format!("shufflevector {first}, {ty} poison, {} zeroinitializer", ty.with_lane(Scalar::I32))
            }
            Op::Build => {
                let insert =
                    |whole, (lane, index)| self.compute(ty, format_args!("insertelement {whole}, {lane}, i64 {index}"));
                return Ok(args.iter().zip(0..).fold(Operand::new(ty, "poison"), insert));
            }
            Op::Extract(lane) => format!("extractelement {}, i64 {lane}", args[0]),
            Op::Insert(lane) => format!("insertelement {}, i64 {lane}", listed(&args)),
            Op::Shuffle(ref mask) => {
                let lanes = mask.iter().map(|lane| int(lane.unwrap_or(0)));
                format!("shufflevector {}, {} <{}>", listed(&args), ty.with_lane(Scalar::I32), listed(lanes))
            }
            Op::Load(access) => format!(
                "load {}{ty}, {}, align {}",
                if access.volatile { "volatile " } else { "" },
                args[0],
                access.align
            ),
            Op::AtomicLoad(order) => {
                format!("load atomic {ty}, {} {}, align {}", args[0], ordering(order), size(&Operand::new(ty, "")))
            }
            Op::AtomicUpdate(AtomicOp::Exchange, order) => {
                format!("atomicrmw xchg {} {}", listed(&args), ordering(order))
            }
            Op::AtomicUpdate(op, order) => {
                format!("atomicrmw {} {} {}", lower_case(op), listed(&args), ordering(order))
            }
            Op::CompareExchange(order) => {
                let on_failure = match order {
                    Ordering::Release => Ordering::Relaxed,
                    Ordering::AcquireRelease => Ordering::Acquire,
                    other => other,
                };
                let pair =
                    self.named(format_args!("cmpxchg {} {} {}", listed(&args), ordering(order), ordering(on_failure)));
                return Ok(self.member(&[ty, Type::BOOL.into()], &pair, 0));
            }
            Op::DynamicAlloc { align } => format!("alloca i8, {}, align {align}", args[0]),
            Op::VectorScale => return Ok(self.overloaded("vscale", ty, &[])),
            Op::StackSave => return Ok(self.overloaded("stacksave", ty, &[])),
            Op::FrameAddress => return Ok(self.overloaded("frameaddress", ty, &[int(0)])),
            Op::ThreadPointer => return Ok(self.overloaded("thread.pointer", ty, &[])),
            Op::ReturnAddress => return Ok(Operand::new(ty, self.intrinsic("returnaddress", &[], &[ty], &[int(0)]))),
            ref other => return Err(CodegenError::new(format!("LLVM IR has no counterpart of {other:?}"))),
        };
        Ok(self.compute(ty, instruction))
    }

    /// The same bits as another type.
    pub(super) fn reinterpret(&mut self, operand: Operand, to: Ty) -> Operand {
        let pointer =
            |ty| if let Ty::Scalar(scalar) = ty { Some(scalar).filter(|scalar| scalar.is_pointer()) } else { None };
        let as_int = |scalar: Scalar| Ty::Scalar(Scalar::int(scalar.bits()));
        match (pointer(operand.ty), pointer(to)) {
            _ if operand.ty == to => operand,
            (Some(from), _) => {
                let number = self.compute(as_int(from), format_args!("ptrtoint {operand} to {}", as_int(from)));
                self.reinterpret(number, to)
            }
            (_, Some(pointer)) => {
                let number = self.reinterpret(operand, as_int(pointer));
                self.compute(to, format_args!("inttoptr {number} to ptr"))
            }
            _ if to == Ty::Counter => {
                Operand::new(to, self.intrinsic("aarch64.sve.convert.from.svbool", &[to], &[to], &[operand]))
            }
            _ if operand.ty == Ty::Counter => self.widen_predicate(operand),
            _ => self.compute(to, format_args!("bitcast {operand} to {to}")),
        }
    }

    fn unary(&mut self, op: UnaryOp, mut args: Vec<Operand>) -> Operand {
        let (ty, operand) = (args[0].ty, args[0].text.clone());
        let name = match op {
            UnaryOp::Neg => return self.compute(ty, format_args!("sub {ty} zeroinitializer, {operand}")),
            UnaryOp::Not => return self.compute(ty, format_args!("xor {ty} {operand}, {}", uniform(ty, -1))),
            UnaryOp::FNeg => return self.compute(ty, format_args!("fneg {ty} {operand}")),
            UnaryOp::Abs => "abs",
            UnaryOp::Clz => "ctlz",
            UnaryOp::Ctz => "cttz",
            UnaryOp::Popcount => "ctpop",
            UnaryOp::ByteSwap => "bswap",
            UnaryOp::BitReverse => "bitreverse",
            UnaryOp::FAbs => "fabs",
            UnaryOp::Sqrt => "sqrt",
            UnaryOp::Floor => "floor",
            UnaryOp::Ceil => "ceil",
            UnaryOp::RoundToZero => "trunc",
            UnaryOp::RoundToEven => "roundeven",
        };
        args.extend(matches!(op, UnaryOp::Abs | UnaryOp::Clz | UnaryOp::Ctz).then(|| flag(false)));
        self.overloaded(name, ty, &args)
    }

    fn binary(&mut self, op: BinaryOp, no_signed_wrap: bool, mut args: Vec<Operand>) -> Operand {
        use BinaryOp::*;
        let ty = args[0].ty;
        let name = match op {
            SMin | SMax | UMin | UMax | CopySign => lower_case(op),
            SAddSat | UAddSat | SSubSat | USubSat => lower_case(op).replace("sat", ".sat"),
            RotateRight => {
                args.insert(0, args[0].clone());
                "fshr".into()
            }
            SMulHigh | UMulHigh => {
                let (Ty::Scalar(lane) | Ty::Vector(lane, _) | Ty::Scalable(lane, _)) = ty else {
                    unreachable!("{ty} is no number")
                };
                let (wide, extension) =
                    (ty.with_lane(Scalar::int(lane.bits() * 2)), if op == SMulHigh { "sext" } else { "zext" });
                let [left, right] =
                    [0, 1].map(|index| self.named(format_args!("{extension} {} to {wide}", args[index])));
                let product = self.compute(wide, format_args!("mul {wide} {left}, {right}"));
                let high = self.compute(wide, format_args!("lshr {product}, {}", uniform(wide, lane.bits().into())));
                return self.compute(ty, format_args!("trunc {high} to {ty}"));
            }
            _ => {
                let promise = if no_signed_wrap && matches!(op, Add | Sub | Mul) { " nsw" } else { "" };
                return self.compute(ty, format_args!("{}{promise} {}, {}", lower_case(op), args[0], args[1].text));
            }
        };
        self.overloaded(&name, ty, &args)
    }

    fn compare(&mut self, op: &Op, ty: Ty, args: &[Operand]) -> Operand {
        let test = match *op {
            Op::FloatCompare(FloatCondition::Ordered) => "fcmp ord".into(),
            Op::FloatCompare(FloatCondition::Unordered) => "fcmp uno".into(),
            Op::FloatCompare(condition) => format!("fcmp {}", lower_case(condition)),
            Op::IntCompare(condition) => format!("icmp {}", lower_case(condition)),
            _ => unreachable!("{op:?} is not a comparison"),
        };
        let flags =
            self.compute(args[0].ty.with_lane(Scalar::Bool), format_args!("{test} {}, {}", args[0], args[1].text));
        match ty {
            Ty::Vector(..) => self.compute(ty, format_args!("sext {flags} to {ty}")),
            Ty::Scalable(..) => self.widen_predicate(flags),
            _ => flags,
        }
    }
}

/// An integer constant in every lane.
fn uniform(ty: Ty, number: i64) -> String {
    match ty {
        Ty::Vector(lane, _) | Ty::Scalable(lane, _) => format!("splat ({} {number})", Ty::Scalar(lane)),
        Ty::Scalar(_) | Ty::Counter => number.to_string(),
    }
}

/// The size of an atomic object, which is also its alignment.
fn size(operand: &Operand) -> u32 {
    let Ty::Scalar(scalar) = operand.ty else { unreachable!("atomic accesses are scalar") };
    scalar.bytes()
}
