//! Calls and results. An SVE tuple crosses a call as one vector as wide as all its parts.

use vcc_lowering::ir::{Constant, Convention, Inst, Op, Signature, Type, ValueId};
use vcc_lowering::{Name, exceptions};

use super::convention::{Carrier, carriers, parameters};
use super::printer::{Operand, Printed, Printer, listed};
use super::syntax::{Ty, result_type};

pub fn convention_keyword(convention: Convention) -> &'static str {
    match convention {
        Convention::C | Convention::Sve => "",
        Convention::AArch64Vector => "aarch64_vector_pcs ",
        Convention::Kernel => "ptx_kernel ",
    }
}

fn types(carriers: &[Carrier]) -> Vec<Ty> {
    carriers.iter().map(|carrier| carrier.ty).collect()
}

impl Printer<'_> {
    /// Calls and declares `llvm.<name>`, with the overloaded types appended. Returns the name of the result, if any.
    pub(super) fn intrinsic(&mut self, name: &str, overloads: &[Ty], results: &[Ty], arguments: &[Operand]) -> String {
        let name = overloads.iter().fold(format!("llvm.{name}"), |name, ty| format!("{name}.{}", ty.mangled()));
        let result = result_type(results);
        let declaration =
            format!("declare {result} @{name}({})\n", listed(arguments.iter().map(|argument| argument.ty)));
        self.declarations.push((Name::new(&name), declaration));
        // `tail` promises that the callee does not touch the caller's stack.
        let has_pointer =
            arguments.iter().any(|argument| matches!(argument.ty, Ty::Scalar(scalar) if scalar.is_pointer()));
        let keyword = if has_pointer || name.contains("stacksave") { "call" } else { "tail call" };
        self.perform(results, format!("{keyword} {result} @{name}({})", listed(arguments)))
    }

    /// Calls an intrinsic that has one result and is overloaded on its type.
    pub(super) fn overloaded(&mut self, name: &str, result: Ty, arguments: &[Operand]) -> Operand {
        Operand::new(result, self.intrinsic(name, &[result], &[result], arguments))
    }

    pub(super) fn perform(&mut self, results: &[Ty], call: String) -> String {
        if results.is_empty() {
            self.statement(call);
            return String::new();
        }
        self.named(call)
    }

    /// One of the results of a call.
    pub(super) fn member(&mut self, results: &[Ty], whole: &str, index: usize) -> Operand {
        if let [only] = results {
            return Operand::new(*only, whole);
        }
        self.compute(results[index], format_args!("extractvalue {} {whole}, {index}", result_type(results)))
    }

    /// Puts a part into a tuple's wide vector, which starts as nothing.
    pub(super) fn insert_part(&mut self, wide: Option<Operand>, count: usize, index: usize, part: Operand) -> Operand {
        let Ty::Scalable(lane, lanes) = part.ty else { unreachable!("only scalable tuples are joined") };
        let ty = Ty::Scalable(lane, lanes * count as u32);
        let overloads = [ty, part.ty];
        let arguments =
            [wide.unwrap_or(Operand::new(ty, "poison")), part, Operand::new(Type::I64, index as u32 * lanes)];
        Operand::new(ty, self.intrinsic("vector.insert", &overloads, &[ty], &arguments))
    }

    /// Whether a return or a call passes exactly these values as one tuple.
    pub(super) fn is_passed_whole(&self, parts: &[ValueId]) -> bool {
        let passes = |pieces, values: &[ValueId]| {
            carriers(pieces, self.target).into_iter().any(|carrier| values.get(carrier.pieces) == Some(parts))
        };
        let mut insts = self.function.insts.iter();
        self.function.blocks.iter().any(|block| passes(&self.function.signature.results, block.terminator.operands()))
            || insts.any(|inst| matches!(&inst.op, Op::Call(signature) if passes(&signature.params, &inst.args[1..])))
    }

    fn pack(&mut self, ty: Ty, values: &[ValueId]) -> Operand {
        let is_formed = |first: ValueId| values.iter().zip(0..).all(|(&value, index)| value == first + index);
        match values {
            [] => Operand::new(ty, "undef"),
            &[only] => self.reinterpret(self.operand(only), ty),
            _ if let Some((_, wide)) = self.tuples.iter().find(|(first, wide)| is_formed(*first) && wide.ty == ty) => {
                wide.clone()
            }
            _ => {
                let parts = self.operands(values).into_iter().enumerate();
                parts
                    .fold(None, |wide, (index, part)| Some(self.insert_part(wide, values.len(), index, part)))
                    .expect("a tuple has parts")
            }
        }
    }

    pub(super) fn unpack(&mut self, carrier: Operand, values: &[ValueId]) {
        for (&value, index) in values.iter().zip(0..) {
            let part = match Ty::from(self.function.ty(value)) {
                ty @ Ty::Scalable(_, lanes) if values.len() > 1 => {
                    let arguments = [carrier.clone(), Operand::new(Type::I64, index * lanes)];
                    Operand::new(ty, self.intrinsic("vector.extract", &[ty, carrier.ty], &[ty], &arguments))
                }
                ty => self.reinterpret(carrier.clone(), ty),
            };
            self.define(value, part);
        }
    }

    /// The operand of `ret`.
    pub(super) fn returned(&mut self, values: &[ValueId]) -> String {
        let results = carriers(&self.function.signature.results, self.target);
        let members: Vec<Operand> =
            results.iter().map(|carrier| self.pack(carrier.ty, &values[carrier.pieces.clone()])).collect();
        let ty = result_type(&types(&results));
        match &members[..] {
            [] => ty,
            [only] => only.to_string(),
            _ => members.iter().enumerate().fold(format!("{ty} poison"), |whole, (index, member)| {
                format!("{ty} {}", self.named(format_args!("insertvalue {whole}, {member}, {index}")))
            }),
        }
    }

    pub(super) fn call(&mut self, inst: &Inst, signature: &Signature) -> Printed {
        if exceptions::resumes(self.function, inst) {
            self.resume(inst.args[1]);
            return Ok(());
        }
        let exception = inst.results().next_back().filter(|_| exceptions::is_caught(signature));
        let returned = &signature.results[..signature.results.len() - usize::from(exception.is_some())];
        let (params, results) = (parameters(signature, self.target)?, carriers(returned, self.target));
        let mut arguments = Vec::new();
        for carrier in &params {
            let argument = self.pack(carrier.ty, &inst.args[1..][carrier.pieces.clone()]);
            arguments.push(format!("{}{} {}", carrier.ty, carrier.attributes, argument.text));
        }
        let is_named = |carrier: &&Carrier| {
            signature.variadic.is_none_or(|variadic| carrier.pieces.start < variadic.named_params as usize)
        };
        let named = params.iter().filter(is_named).map(|carrier| carrier.ty.to_string());
        let param_types = listed(named.chain(signature.variadic.map(|_| "...".into())));
        let (result_types, convention) = (types(&results), convention_keyword(signature.convention));
        let result = format!("{convention}{}", result_type(&result_types));
        if let Some(Constant::Address(callee, 0)) = self.function.as_constant(inst.args[0]) {
            self.declarations.push((callee.name, super::declaration(callee, &result, &param_types)));
        }
        let ty = if signature.variadic.is_some() { format!("{result} ({param_types})") } else { result };
        let (callee, traits) =
            (self.operand(inst.args[0]).text, if signature.returns_twice { " returns_twice" } else { "" });
        let call = format!("{ty} {callee}({}){traits}", arguments.join(", "));
        let whole = match exception {
            Some(exception) => self.catching(&result_types, &call, exception),
            None => self.perform(&result_types, format!("call {call}")),
        };
        let values: Vec<ValueId> = inst.results().collect();
        for (index, carrier) in results.into_iter().enumerate() {
            let member = self.member(&result_types, &whole, index);
            self.unpack(member, &values[carrier.pieces]);
        }
        Ok(())
    }
}
