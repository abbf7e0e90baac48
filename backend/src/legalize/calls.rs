//! Makes every parameter and result one legal value in one place, and implements `va_start`.

use std::sync::Arc;

use smallvec::smallvec;
use vcc_lowering::ir::{
    Access, BinaryOp, CastOp, Function, InstId, Location, Op, Param, Role, Scalar, Signature, Terminator, Type,
    ValueId, Values, Variadic,
};
use vcc_lowering::target::Arch;

use super::narrow::is_narrow;
use super::rewriter::{Legalizer, Outcome, Types};

/// The numbers of the argument registers of System V x86-64.
const X86_ARGUMENT_REGISTERS: [u8; 6] = [7, 6, 2, 1, 8, 9];

fn plain(ty: Type, location: Location) -> Param {
    Param { ty, location, role: Role::Plain }
}

impl Legalizer<'_> {
    /// The type in which a parameter travels, before it is split.
    fn carrier(&self, param: &Param) -> Type {
        if param.ty.lane().is_pointer() {
            return self.word;
        }
        let bytes = param.ty.fixed_size().unwrap_or(0) as u32;
        match param.location {
            _ if param.ty == Type::BOOL || bytes < 4 && matches!(param.role, Role::SignExtend | Role::ZeroExtend) => {
                Type::I32
            }
            Location::Integer(_) | Location::IntegerPair(..) => Type::int(8 * bytes),
            // ARM without NEON still passes vectors in the floating-point registers.
            Location::Vector(_) if self.target.arch == Arch::Arm && bytes >= 8 && self.is_split(param.ty) => {
                Type::Vector(Scalar::F64, (bytes / 8) as u16)
            }
            _ => param.ty,
        }
    }

    /// Appends the legal parameters that carry one, in the order of [`Legalizer::push_leaves`].
    fn push_parameter(&self, param: &Param, pieces: &mut Vec<Param>) {
        let start = pieces.len();
        if !matches!(param.role, Role::ByValue { .. }) {
            self.push_pieces(self.carrier(param), param.location, pieces);
        }
        if let ([piece], Role::ResultAddress { .. } | Role::TupleStart(_) | Role::Exception) =
            (&mut pieces[start..], param.role)
        {
            piece.role = param.role;
        }
    }

    fn push_pieces(&self, ty: Type, location: Location, pieces: &mut Vec<Param>) {
        if !self.is_split(ty) {
            return pieces.push(plain(ty, location));
        }
        let (part, count) = self.part_layout(ty);
        for index in 0..count {
            let place = if ty.is_scalar() && self.target.big_endian { count - 1 - index } else { index };
            let location = match location {
                Location::IntegerPair(first, second) => Location::Integer([first, second][place]),
                Location::Stack(offset) => {
                    Location::Stack(offset + place as u32 * part.lane().bytes() * part.lane_count())
                }
                Location::Vector(first) if self.target.arch == Arch::Arm => {
                    Location::Vector(first * count as u8 + place as u8)
                }
                Location::Vector(first) => Location::Vector(first + place as u8),
                other => other,
            };
            self.push_pieces(part, location, pieces);
        }
    }

    fn legal_signature(&self, signature: &Signature) -> Signature {
        let split = |params: &[Param]| {
            let mut pieces = Vec::with_capacity(params.len());
            params.iter().for_each(|param| self.push_parameter(param, &mut pieces));
            pieces
        };
        let variadic = signature.variadic.map(|used| {
            let named = &signature.params[..signature.params.len().min(used.named_params as usize)];
            Variadic { named_params: split(named).len() as u32, ..used }
        });
        Signature { params: split(&signature.params), results: split(&signature.results), variadic, ..*signature }
    }

    fn send(&mut self, param: &Param, mut value: ValueId, leaves: &mut Values) {
        let carrier = self.carrier(param);
        if carrier == Type::I32 && param.ty.lane().bits() < 32 && param.ty.is_scalar() {
            value = if is_narrow(param.ty) { value } else { self.bitcast(value, param.ty.as_int()) };
            value = self.cast(if param.role == Role::SignExtend { CastOp::SExt } else { CastOp::ZExt }, value, carrier);
        }
        let value = self.bitcast(value, carrier);
        self.push_leaves(value, leaves);
    }

    fn receive(&mut self, param: &Param, leaves: &mut impl Iterator<Item = ValueId>) -> ValueId {
        let carrier = self.carrier(param);
        let mut value = self.assemble(carrier, &mut |_, _| leaves.next().expect("one value for each piece"));
        if carrier == Type::I32 && param.ty.lane().bits() < 32 && param.ty.is_scalar() {
            value = self.cast(CastOp::Trunc, value, param.ty.as_int());
        }
        if param.ty.lane().is_pointer() { value } else { self.bitcast(value, param.ty) }
    }

    /// Replaces the function's parameters, and returns the values of the former ones. The signature keeps its former
    /// results until [`Legalizer::finish_signature`].
    pub fn enter_function(&mut self, starts_arguments: bool) -> Values {
        let original = self.function.signature.clone();
        let mut signature = Signature { results: original.results.clone(), ..self.legal_signature(&original) };
        self.function.blocks[Function::ENTRY].params.clear();
        let leaves: Values =
            signature.params.iter().map(|param| self.function.add_param(Function::ENTRY, param.ty)).collect();
        if starts_arguments {
            self.save_unnamed_registers(&mut signature);
        }
        self.function.signature = Arc::new(signature);

        let mut leaves = leaves.into_iter();
        let mut receive = |param: &Param| match (param.role, param.location) {
            (Role::ByValue { .. }, Location::Stack(offset)) => self.stack_argument(offset),
            _ => self.receive(param, &mut leaves),
        };
        original.params.iter().map(&mut receive).collect()
    }

    pub fn finish_signature(&mut self) {
        self.function.signature = Arc::new(self.legal_signature(&self.function.signature));
    }

    pub fn leave_function(&mut self, values: &[ValueId]) {
        let mut leaves = Values::new();
        for (result, &value) in self.function.signature.clone().results.iter().zip(values) {
            self.send(result, value, &mut leaves);
        }
        self.terminate(Terminator::Return(leaves));
    }

    /// If the instruction is a call that passes and returns only words, makes its signature legal.
    pub fn adapt_plain_call(&mut self, id: InstId) -> bool {
        let (Op::Call(signature), word) = (&mut self.function.insts[id].op, self.word) else { return false };
        let is_word = |param: &Param| {
            (param.ty.lane().is_pointer() || param.ty == Type::I32 || param.ty == word)
                && matches!(param.location, Location::Integer(_) | Location::Stack(_))
                && matches!(param.role, Role::Plain | Role::SignExtend | Role::ZeroExtend | Role::NoAlias)
        };
        if !signature.params.iter().all(is_word) || !signature.results.iter().all(is_word) {
            return false;
        }
        let Signature { params, results, .. } = Arc::make_mut(signature);
        for param in params.iter_mut().chain(results) {
            *param = plain(if param.ty.lane().is_pointer() { word } else { param.ty }, param.location);
        }
        true
    }

    pub fn call(&mut self, signature: &Signature, callee: ValueId, args: &[ValueId]) -> Values {
        let mut leaves = smallvec![callee];
        for (param, &arg) in signature.params.iter().zip(args) {
            if !matches!(param.role, Role::ByValue { .. }) {
                self.send(param, arg, &mut leaves);
            }
        }
        for (param, &source) in signature.params.iter().zip(args) {
            if let (Role::ByValue { size, .. }, Location::Stack(offset)) = (param.role, param.location) {
                let (stack, bytes) = (self.value(Op::StackSave, &[], self.word), self.int(self.word, size));
                let destination = self.offset_address(stack, offset.into());
                self.copy_memory(Access::aligned(1), destination, source, bytes);
            }
        }

        let legal = self.legal_signature(signature);
        let types: Types = legal.results.iter().map(|result| result.ty).collect();
        let call = self.function.create_inst(Op::Call(Arc::new(legal)), &leaves, &types);
        self.place(call);
        let mut results = self.function.insts[call].results();
        signature.results.iter().map(|result| self.receive(result, &mut results)).collect()
    }

    /// An operand must stay in one register, which a vector that is only padded does.
    pub fn inline_asm(&mut self, op: &Op, args: &[ValueId], types: &[Type]) -> Outcome {
        let mut all_types = args.iter().map(|&arg| self.ty(arg)).chain(types.iter().copied());
        if all_types.clone().all(|ty| !self.is_split(ty)) {
            return Outcome::Keep;
        }
        if all_types.any(|ty| self.is_split(ty) && self.part_layout(ty).1 > 1) {
            return Outcome::Impossible;
        }
        self.emit_on_leaves(op, args, types, false).map_or(Outcome::Impossible, Outcome::Replace)
    }

    /// Lowers the stack pointer by enough that an aligned block of the size fits.
    pub fn allocate_stack(&mut self, size: ValueId, align: u32) -> ValueId {
        let stack_alignment = 2 * u32::from(self.target.pointer_size());
        let align = align.max(stack_alignment);
        let pad_and_round = |legalizer: &mut Self, value, multiple: u32| {
            let (padded, mask) =
                (legalizer.with(BinaryOp::Add, value, align - 1), legalizer.int(legalizer.word, -i64::from(multiple)));
            legalizer.binary(BinaryOp::And, padded, mask)
        };
        let bytes = pad_and_round(self, size, stack_alignment);
        let allocation = self.function.create_inst(Op::DynamicAlloc { align: stack_alignment }, &[bytes], &[self.word]);
        self.place(allocation);
        let start = self.function.insts[allocation].result();
        if align > stack_alignment { pad_and_round(self, start, align) } else { start }
    }

    fn stack_argument(&mut self, offset: u32) -> ValueId {
        let start = self.value(Op::StackArguments, &[], self.word);
        self.offset_address(start, offset.into())
    }

    /// The save area holds every integer argument register, and then the eight vector ones.
    fn save_unnamed_registers(&mut self, signature: &mut Signature) {
        let integers: &[u8] = match self.target.arch {
            Arch::X86_64 => &X86_ARGUMENT_REGISTERS,
            Arch::AArch64 => &[0, 1, 2, 3, 4, 5, 6, 7],
            _ => return,
        };
        let Some(used) = signature.variadic else { return };
        let vectors_start = 8 * integers.len() as u64;
        let (area, access) = self.temporary(vectors_start + 8 * 16);
        self.register_save_area = Some(area);
        let integers = (0..).zip(integers).skip(used.integer_registers.into());
        let integers = integers.map(|(index, &number)| (8 * index, plain(Type::I64, Location::Integer(number))));
        let vectors = (used.vector_registers..8)
            .map(|number| (vectors_start + 16 * u64::from(number), plain(Type::F128, Location::Vector(number))));
        for (offset, param) in integers.chain(vectors) {
            signature.params.push(param);
            let value = self.function.add_param(Function::ENTRY, param.ty);
            self.store_at(access, area, offset, value);
        }
    }

    /// Fills in the `va_list` of the System V psABI (3.5.7), AAPCS64 (appendix B) or AAPCS.
    pub fn va_start(&mut self, list: ValueId) -> Outcome {
        let Some(used) = self.function.signature.variadic else { return Outcome::Impossible };
        let (integers, vectors) = (i32::from(used.integer_registers), i32::from(used.vector_registers));
        let stack = self.stack_argument(used.stack_bytes);
        let fields = match (self.target.arch, self.register_save_area) {
            (Arch::X86_64, Some(area)) => {
                vec![self.int(Type::I32, 8 * integers), self.int(Type::I32, 48 + 16 * vectors), stack, area]
            }
            (Arch::AArch64, Some(area)) => {
                let tops = [64, 192].map(|offset| self.offset_address(area, offset));
                vec![
                    stack,
                    tops[0],
                    tops[1],
                    self.int(Type::I32, 8 * (integers - 8)),
                    self.int(Type::I32, 16 * (vectors - 8)),
                ]
            }
            _ if integers >= 4 => vec![stack],
            _ => vec![self.stack_argument((4 * (integers - 4)).cast_unsigned())],
        };
        let mut offset = 0;
        for field in fields {
            self.store_at(Access::aligned(4), list, offset, field);
            offset += u64::from(self.ty(field).lane().bytes());
        }
        Outcome::Done
    }
}
