//! Parameters, results and calls, which all pass through PTX's parameter space.

use vcc_lowering::ir::{CastOp, Constant, Convention, Function, Inst, Param, Role, Scalar, Signature, ValueId};

use super::memory::{Place, Source};
use super::printer::{Printer, emit};
use super::spaces::Space;
use super::syntax::{identifier, linkage, memory_type};

/// The type in which a scalar travels: only a kernel takes narrow integers as they are.
fn carrier(param: &Param, convention: Convention) -> Scalar {
    match param.ty.lane() {
        narrow if narrow.is_int() => {
            narrow.max(if convention == Convention::Kernel { Scalar::I8 } else { Scalar::I32 })
        }
        other => other,
    }
}

fn declaration(param: &Param, convention: Convention, name: &str) -> String {
    match (param.role, carrier(param, convention)) {
        (Role::ByValue { size, align }, _) => format!(".param .align {align} .b8 {name}[{size}]"),
        (_, Scalar::F16 | Scalar::Bf16) => format!(".param .align 2 .b8 {name}[2]"),
        (_, scalar) => format!(".param .{} {name}", memory_type(scalar)),
    }
}

/// A function's result, name and parameters.
fn prototype(signature: &Signature, name: &str) -> String {
    let result =
        signature.results.first().map(|result| format!("({}) ", declaration(result, signature.convention, "$result")));
    let each = |(index, param)| format!("\n\t{}", declaration(param, signature.convention, &format!("$param{index}")));
    let params: Vec<String> = signature.params.iter().enumerate().map(each).collect();
    format!("{}{name}({}\n)", result.unwrap_or_default(), params.join(","))
}

pub fn heading(function: &Function) -> String {
    let kind = if function.signature.convention == Convention::Kernel { ".entry" } else { ".func" };
    format!(
        "{}{kind} {}",
        linkage(function.symbol.linkage),
        prototype(&function.signature, &identifier(function.symbol.name))
    )
}

impl Printer<'_> {
    pub(super) fn receive_parameters(&mut self) {
        let signature = &self.function.signature;
        for (index, (param, &value)) in
            signature.params.iter().zip(&self.function.blocks[Function::ENTRY].params).enumerate()
        {
            let name = format!("$param{index}");
            if param.ty.is_vector() {
                // C passes vectors as bytes; only the sample call of an intrinsic takes one as a value.
                let (place, lane) = (Place::named(Space::Parameter, name), param.ty.lane());
                let lanes = self.load(&place, lane, param.ty.lane_count(), lane.bytes());
                self.define(value, lanes);
                continue;
            }
            let received = match (param.role, self.spaces.of(value)) {
                (_, Space::Parameter) => self.compute(Scalar::Ptr64, "mov.u64", &[&name]),
                (Role::ByValue { size, align }, _) => {
                    let copy = format!("$copy{index}");
                    emit!(self, ".local .align {align} .b8 {copy}[{size}]");
                    let source = Source::Memory(Place::named(Space::Parameter, name));
                    self.fill(&Place::named(Space::Local, &copy), &source, size.into(), align);
                    self.compute(Scalar::Ptr64, "mov.u64", &[&copy])
                }
                (_, Space::Global) => {
                    let generic = self.receive(param, signature.convention, &name);
                    self.compute(Scalar::Ptr64, "cvta.to.global.u64", &[&generic])
                }
                _ => self.receive(param, signature.convention, &name),
            };
            self.define(value, vec![received]);
        }
    }

    fn receive(&mut self, param: &Param, convention: Convention, name: &str) -> String {
        let carrier = carrier(param, convention);
        let loaded = self.load(&Place::named(Space::Parameter, name), carrier, 1, carrier.bytes()).remove(0);
        self.cast(CastOp::Trunc, carrier, param.ty.lane(), loaded)
    }

    fn send(&mut self, param: &Param, value: ValueId, name: &str) {
        let place = Place::named(Space::Parameter, name);
        if let Role::ByValue { size, align } = param.role {
            let source = Source::Memory(self.place(value, false));
            return self.fill(&place, &source, size.into(), align);
        }
        let (carrier, operand) = (carrier(param, Convention::C), self.lanes(value).remove(0));
        let extension = if param.role == Role::SignExtend { CastOp::SExt } else { CastOp::ZExt };
        let extended = self.cast(extension, param.ty.lane(), carrier, operand);
        self.store(&place, carrier, vec![extended], carrier.bytes());
    }

    pub(super) fn return_values(&mut self, values: &[ValueId]) {
        for (result, &value) in self.function.signature.results.iter().zip(values) {
            self.send(result, value, "$result");
        }
        emit!(self, "ret");
    }

    pub(super) fn call(&mut self, inst: &Inst, signature: &Signature) {
        self.text += "\t{\n";
        let names: Vec<String> = (0..signature.params.len()).map(|index| format!("$argument{index}")).collect();
        for ((param, &value), name) in signature.params.iter().zip(&inst.args[1..]).zip(&names) {
            emit!(self, "{}", declaration(param, Convention::C, name));
            self.send(param, value, name);
        }
        let result = signature.results.first();
        if let Some(result) = result {
            emit!(self, "{}", declaration(result, Convention::C, "$returned"));
        }
        let (returned, arguments) = (if result.is_some() { "($returned), " } else { "" }, names.join(", "));
        if let Some(Constant::Address(callee, 0)) = self.function.as_constant(inst.args[0]) {
            let name = identifier(callee.name);
            self.declarations.push((callee.name, format!(".extern .func {};\n", prototype(signature, &name))));
            emit!(self, "call {returned}{name}, ({arguments})");
        } else {
            let (callee, label) = (self.lane(inst.args[0], 0), self.new_label());
            let callee = self.in_register(Scalar::Ptr64, callee);
            emit!(self, "{label}: .callprototype {}", prototype(signature, "_ "));
            emit!(self, "call {returned}{callee}, ({arguments}), {label}");
        }
        if let Some(result) = result {
            let received = self.receive(result, Convention::C, "$returned");
            self.define(inst.result(), vec![received]);
        }
        self.text += "\t}\n";
    }
}
