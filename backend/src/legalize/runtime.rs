//! Calls of libgcc, the ARM run-time ABI and the C library.

use vcc_lowering::Name;
use vcc_lowering::ir::{
    BinaryOp, CastOp, Constant, FloatCondition, IntCondition, Location, Op, Param, Role, Scalar, Signature, Symbol,
    Type, UnaryOp, ValueId, Values,
};
use vcc_lowering::target::{Arch, FloatAbi, LongDouble};

use super::rewriter::Legalizer;

/// GCC's name for a type in the names of its support functions.
fn mode(ty: Type) -> &'static str {
    match ty.lane() {
        Scalar::I32 => "si",
        Scalar::I64 => "di",
        Scalar::I128 => "ti",
        Scalar::F16 => "hf",
        Scalar::F32 => "sf",
        Scalar::F64 => "df",
        Scalar::F80 => "xf",
        Scalar::F128 => "tf",
        other => panic!("{other} is widened before any call"),
    }
}

impl Legalizer<'_> {
    /// Calls a function whose few scalar arguments, but for x87 values, all fit in registers.
    pub fn call_runtime(&mut self, name: &str, args: &[ValueId], types: &[Type]) -> Values {
        // ARM's support functions keep to the base standard, whatever the float ABI.
        let is_soft =
            self.target.arch == Arch::Arm && (name.starts_with("__") || self.target.float_abi == FloatAbi::SoftFp);
        let arg_types: Vec<Type> = args.iter().map(|&arg| self.ty(arg)).collect();
        let params = self.assign_locations(&arg_types, is_soft, false);
        let stack_size = 16 * params.iter().filter(|param| matches!(param.location, Location::Stack(_))).count() as u32;
        let signature = Signature {
            params,
            results: self.assign_locations(types, is_soft, true),
            stack_size,
            ..Signature::default()
        };
        let callee = self.function.constant(self.word, Constant::Address(Symbol::runtime_function(Name::new(name)), 0));
        self.call(&signature, callee, args)
    }

    fn assign_locations(&self, types: &[Type], is_soft: bool, are_results: bool) -> Vec<Param> {
        let registers: &[u8] = match self.target.arch {
            Arch::X86_64 if are_results => &[0, 2],
            Arch::X86_64 => &[7, 6, 2, 1, 8, 9],
            _ => &[0, 1, 2, 3, 4, 5, 6, 7],
        };
        let mut next_integer: usize = 0;
        let locate = |(index, &ty): (u8, &Type)| {
            let location = if ty == Type::F80 {
                if are_results { Location::X87(0) } else { Location::Stack(16 * u32::from(index)) }
            } else if ty.lane().is_float() && !is_soft {
                // No function here takes both floats and integers.
                Location::Vector(index)
            } else if ty.lane().bits() > self.word.lane().bits() {
                next_integer =
                    2 + if self.target.arch == Arch::X86_64 { next_integer } else { next_integer.next_multiple_of(2) };
                Location::IntegerPair(registers[next_integer - 2], registers[next_integer - 1])
            } else {
                next_integer += 1;
                Location::Integer(registers[next_integer - 1])
            };
            Param { ty, location, role: if ty.lane().bits() < 32 && is_soft { Role::ZeroExtend } else { Role::Plain } }
        };
        (0..).zip(types).map(locate).collect()
    }

    pub fn divide_at_run_time(&mut self, op: BinaryOp, a: ValueId, b: ValueId) -> ValueId {
        let ty = self.ty(a);
        let (sign, is_remainder) =
            (if op.is_signed() { "" } else { "u" }, matches!(op, BinaryOp::SRem | BinaryOp::URem));
        if self.target.arch != Arch::Arm {
            let name = format!("__{sign}{}{}3", if is_remainder { "mod" } else { "div" }, mode(ty));
            return self.call_runtime(&name, &[a, b], &[ty])[0];
        }
        let operation = if ty == Type::I64 {
            "ldivmod"
        } else if is_remainder {
            "idivmod"
        } else {
            "idiv"
        };
        let results =
            self.call_runtime(&format!("__aeabi_{sign}{operation}"), &[a, b], &[ty; 2][..=usize::from(is_remainder)]);
        results[usize::from(is_remainder)]
    }

    pub fn compute_at_run_time(&mut self, op: &Op, args: &[ValueId]) -> Option<ValueId> {
        let ty = self.ty(args[0]);
        let suffix = match ty.lane() {
            Scalar::F32 => "f",
            Scalar::F64 => "",
            Scalar::F128 if self.target.long_double() != LongDouble::Binary128 => "f128",
            _ => "l",
        };
        let name = match op {
            Op::Binary(BinaryOp::FAdd) => format!("__add{}3", mode(ty)),
            Op::Binary(BinaryOp::FSub) => format!("__sub{}3", mode(ty)),
            Op::Binary(BinaryOp::FMul) => format!("__mul{}3", mode(ty)),
            Op::Binary(BinaryOp::FDiv) => format!("__div{}3", mode(ty)),
            Op::Unary(UnaryOp::Sqrt) => format!("sqrt{suffix}"),
            Op::Unary(UnaryOp::Floor) => format!("floor{suffix}"),
            Op::Unary(UnaryOp::Ceil) => format!("ceil{suffix}"),
            Op::Unary(UnaryOp::RoundToZero) => format!("trunc{suffix}"),
            Op::Unary(UnaryOp::RoundToEven) => format!("rint{suffix}"),
            Op::Fma => format!("fma{suffix}"),
            _ => return None,
        };
        Some(self.call_runtime(&name, args, &[ty])[0])
    }

    /// Each function's result for a NaN makes its own relation false, and so the opposite one true.
    pub fn compare_at_run_time(&mut self, condition: FloatCondition, a: ValueId, b: ValueId) -> ValueId {
        use FloatCondition::*;
        let (relation, test) = match condition {
            OEq => ("eq", IntCondition::Eq),
            OLt => ("lt", IntCondition::SLt),
            OLe => ("le", IntCondition::SLe),
            OGt => ("gt", IntCondition::SGt),
            OGe => ("ge", IntCondition::SGe),
            Ordered => ("unord", IntCondition::Eq),
            UNe | UGe | UGt | ULe | ULt | Unordered => {
                let opposite = self.compare_at_run_time(condition.negated(), a, b);
                return self.unary(UnaryOp::Not, opposite);
            }
            ONe | UEq => panic!("{condition:?} takes two comparisons"),
        };
        let order = self.call_runtime(&format!("__{relation}{}2", mode(self.ty(a))), &[a, b], &[Type::I32])[0];
        self.compare_with(test, order, 0u8)
    }

    pub fn convert_at_run_time(&mut self, op: CastOp, x: ValueId, ty: Type) -> ValueId {
        let (from, to) = (mode(self.ty(x)), mode(ty));
        let name = match (self.target.arch, op) {
            (Arch::Arm, CastOp::FExt) => "__gnu_h2f_ieee".into(),
            (Arch::Arm, CastOp::FTrunc) => format!("__gnu_{}2h_ieee", if from == "sf" { 'f' } else { 'd' }),
            (_, CastOp::FExt) => format!("__extend{from}{to}2"),
            (_, CastOp::FTrunc) => format!("__trunc{from}{to}2"),
            (Arch::Arm, _) => {
                let float = if from == "sf" || to == "sf" { 'f' } else { 'd' };
                let long = if matches!(op, CastOp::FToU | CastOp::UToF) { "ul" } else { "l" };
                if ty.lane().is_int() { format!("__aeabi_{float}2{long}z") } else { format!("__aeabi_{long}2{float}") }
            }
            (_, CastOp::FToS) => format!("__fix{from}{to}"),
            (_, CastOp::FToU) => format!("__fixuns{from}{to}"),
            (_, CastOp::SToF) => format!("__float{from}{to}"),
            _ => format!("__floatun{from}{to}"),
        };
        self.call_runtime(&name, &[x], &[ty])[0]
    }
}
