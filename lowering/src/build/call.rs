//! Calls, parameters and returns: moving values into and out of the pieces that the calling convention names.

use std::sync::Arc;

use smallvec::SmallVec;
use vcc_frontend::hir::{self, ExprId, Type};
use vcc_frontend::intrinsics::IntrinsicId;
use vcc_frontend::target::{Arch, Target};

use super::{Address, Builder, Operand};
use crate::abi::{self, Passing, Piece, Prototype};
use crate::ir::{self, Constant, Op, Role, Symbol, Terminator, ValueId, Values};
use crate::representation::is_signed;
use crate::{Name, exceptions, expand};

/// Arguments that have been evaluated.
pub(super) type Arguments<'a> = SmallVec<[(Operand, &'a Type); 8]>;

/// On a GPU a variadic function has one more parameter, which points to the unnamed arguments.
pub(super) fn definition_layout(function: &hir::Function, target: &Target) -> abi::Layout {
    let mut arguments: Vec<&Type> = function.parameters.iter().map(|&local| &function.locals[local].ty).collect();
    let mut named = function.is_variadic.then_some(arguments.len());
    if target.arch == Arch::Nvptx64 && named.take().is_some() {
        arguments.push(&Type::Pointer);
    }
    let prototype =
        Prototype { result: &function.result, arguments: &arguments, named, convention: function.convention };
    let mut layout = abi::layout(&prototype, target);

    let mut position = usize::from(matches!(layout.result, Passing::Indirect(_)));
    for (&local, passing) in function.parameters.iter().zip(&layout.arguments) {
        if function.locals[local].is_restrict {
            layout.signature.params[position].role = Role::NoAlias;
        }
        position += passing.params().count();
    }
    if let Some(address) = returned_address(&layout.result, target) {
        layout.signature.results.push(address);
    }
    layout
}

/// An x86-64 function gives the address of a result in memory back in rax.
fn returned_address(result: &Passing, target: &Target) -> Option<ir::Param> {
    let is_returned = target.arch == Arch::X86_64 && matches!(result, Passing::Indirect(_));
    is_returned.then(|| ir::Param {
        ty: ir::Type::pointer(target),
        location: ir::Location::Integer(0),
        role: Role::Plain,
    })
}

impl<'a> Builder<'a> {
    pub(super) fn receive_parameters(&mut self, passings: &[Passing]) {
        let params = self.function.blocks[ir::Function::ENTRY].params.clone();
        let mut values = params.into_iter().skip(matches!(self.result, Passing::Indirect(_)).into());
        for (&id, passing) in self.hir.parameters.iter().zip(passings) {
            let hir::Local { ty, align, .. } = &self.hir.locals[id];
            let values: Values = values.by_ref().take(passing.params().count()).collect();
            // A copy that the caller made belongs to the callee, so it can be the parameter's home.
            let copy_alignment = match passing {
                Passing::Indirect(_) => Some(self.alignment_of(ty)),
                Passing::Pieces(pieces) => match pieces[..] {
                    [Piece { param: ir::Param { role: Role::ByValue { align, .. }, .. }, .. }] => Some(align),
                    _ => None,
                },
                Passing::Whole(_) => None,
            };
            if matches!(ty, Type::Aggregate(_)) && copy_alignment >= Some(*align) {
                self.locals[id] = Some(values[0]);
                if self.hir.locals[id].is_named && self.target.arch != Arch::Nvptx64 {
                    let address = self.copy_of(Operand::Value(values[0]), &Type::Pointer);
                    self.name_slot(address.pointer, id, true);
                }
                continue;
            }
            let home = self.local(id);
            if let Passing::Pieces(pieces) = passing {
                self.store_pieces(home, pieces, &values, ty);
            } else {
                let operand = self.receive(passing, &values, ty);
                self.store(home, operand, ty);
            }
        }
    }

    /// Appends the IR values that carry an operand.
    fn send(&mut self, passing: &Passing, operand: Operand, ty: &Type, values: &mut Values) {
        match passing {
            Passing::Whole(param) => values.push(self.reinterpret(operand.value(), param.ty, is_signed(ty))),
            Passing::Indirect(_) => values.push(self.copy_of(operand, ty).pointer),
            Passing::Pieces(pieces) => {
                let mut address = self.in_memory(operand, ty);
                let is_copied_by_call = pieces.iter().any(|piece| matches!(piece.param.role, Role::ByValue { .. }));
                // LLVM's ARM back end copies such an argument with instructions that need whole words.
                let least_align = self.alignment_of(ty).max(if self.target.arch == Arch::Arm { 4 } else { 1 });
                if is_copied_by_call && (address.access.volatile || address.access.align < least_align) {
                    address = self.slot_for(ty, least_align);
                    self.store(address, operand, ty);
                }
                for &Piece { offset, param } in pieces {
                    let address = self.offset(address, offset);
                    values.push(match param.role {
                        Role::ByValue { .. } => address.pointer,
                        _ => self.load_partial(address, param.ty, self.size_of(ty) - u64::from(offset)),
                    });
                }
            }
        }
    }

    /// The operand that these IR values carry.
    pub(super) fn receive(&mut self, passing: &Passing, values: &[ValueId], ty: &Type) -> Operand {
        match passing {
            _ if *ty == Type::Void => Operand::Void,
            Passing::Whole(_) => Operand::Value(self.reinterpret(values[0], self.value_type(ty), false)),
            Passing::Indirect(_) => self.load(Address::new(values[0], self.alignment_of(ty)), ty),
            Passing::Pieces(pieces) => {
                let temporary = self.temporary(ty);
                self.store_pieces(temporary, pieces, values, ty);
                self.load(temporary, ty)
            }
        }
    }

    fn store_pieces(&mut self, address: Address, pieces: &[Piece], values: &[ValueId], ty: &Type) {
        for (&Piece { offset, param }, &value) in pieces.iter().zip(values) {
            let address = self.offset(address, offset);
            match param.role {
                Role::ByValue { size, align } => self.copy(address, Address::new(value, align), size.into()),
                _ => self.store_partial(address, value, self.size_of(ty) - u64::from(offset)),
            }
        }
    }

    /// Without an operand, the result is unspecified.
    pub(super) fn return_value(&mut self, operand: Option<Operand>) {
        let (ty, passing) = (&self.hir.result, self.result.clone());
        let mut values = Values::new();
        match (&passing, operand.filter(|operand| *ty != Type::Void && !matches!(operand, Operand::Void))) {
            (Passing::Indirect(_), operand) => {
                let pointer = self.function.blocks[ir::Function::ENTRY].params[0];
                self.store(Address::new(pointer, self.alignment_of(ty)), operand.unwrap_or(Operand::Void), ty);
                values.extend(returned_address(&passing, self.target).map(|_| pointer));
            }
            (_, Some(operand)) => self.send(&passing, operand, ty, &mut values),
            (_, None) => values.extend(passing.params().map(|it| self.function.constant(it.ty, Constant::Undefined))),
        }
        self.leave(Terminator::Return(values));
    }

    pub(super) fn arguments(&mut self, ids: &[ExprId]) -> Arguments<'a> {
        let mut arguments = Arguments::new();
        ids.iter().for_each(|&id| arguments.push((self.operand(id), &self.hir.exprs[id].ty)));
        arguments
    }

    pub(super) fn call(&mut self, call: &hir::Call, result: &Type) -> Operand {
        let callee = self.value(call.callee);
        let mut arguments = self.arguments(&call.arguments);
        let mut named = call.fixed_arguments.map(|count| count as usize);
        match self.target.arch {
            // The callee may be variadic, and then reads from al how many vector registers hold arguments.
            Arch::X86_64 if !call.has_prototype => named = Some(arguments.len()),
            Arch::Nvptx64 if let Some(count) = named.take() => {
                let buffer = self.pack_arguments(&arguments[count..]);
                arguments.truncate(count);
                arguments.push((Operand::Value(buffer), &Type::Pointer));
            }
            _ => {}
        }
        let types: SmallVec<[&Type; 8]> = arguments.iter().map(|&(_, ty)| ty).collect();
        let mut layout =
            abi::layout(&Prototype { result, arguments: &types, named, convention: call.convention }, self.target);
        layout.signature.returns_twice = call.returns_twice;
        let handler = self.control.handler.filter(|_| !call.returns_twice);
        let operand = self.call_with(callee, layout, &arguments, result, handler);
        if call.is_noreturn {
            self.leave(Terminator::Unreachable);
        }
        operand
    }

    /// Calls a function of the C library or the compiler's run-time library.
    pub(super) fn call_library(&mut self, name: &str, arguments: &[(ValueId, &Type)], result: &Type) -> Operand {
        let callee = self.pointer_constant(Constant::Address(Symbol::runtime_function(Name::new(name)), 0));
        let types: Vec<&Type> = arguments.iter().map(|&(_, ty)| ty).collect();
        let prototype = Prototype { result, arguments: &types, named: None, convention: hir::Convention::C };
        let arguments: Arguments = arguments.iter().map(|&(value, ty)| (Operand::Value(value), ty)).collect();
        self.call_with(callee, abi::layout(&prototype, self.target), &arguments, result, None)
    }

    /// An exception goes to the `handler`, if there is one.
    fn call_with(
        &mut self,
        callee: ValueId,
        layout: abi::Layout,
        arguments: &[(Operand, &Type)],
        ty: &Type,
        handler: Option<ir::BlockId>,
    ) -> Operand {
        let abi::Layout { mut signature, result, arguments: passings } = layout;
        signature.results.extend(returned_address(&result, self.target));
        signature.results.extend(handler.map(|_| exceptions::result(self.target)));
        let destination = matches!(result, Passing::Indirect(_)).then(|| self.temporary(ty).pointer);
        let mut values: Values = [callee].into_iter().chain(destination).collect();
        for (passing, &(operand, ty)) in passings.iter().zip(arguments) {
            self.send(passing, operand, ty, &mut values);
        }
        let types: SmallVec<[ir::Type; 4]> = signature.results.iter().map(|param| param.ty).collect();
        let call = self.cursor().inst(Op::Call(Arc::new(signature)), &values, &types);
        let values: Values = destination.into_iter().chain(self.function.insts[call].results()).collect();
        if let Some((handler, &exception)) = handler.zip(values.last()) {
            self.block = exceptions::branch_on(&mut self.function, self.block, exception, handler);
        }
        self.receive(&result, &values, ty)
    }

    /// A structure that an intrinsic takes or gives is one IR value: a tuple of vectors, or what its memory holds.
    pub(super) fn intrinsic(&mut self, intrinsic: IntrinsicId, arguments: &[ExprId], ty: &Type) -> Operand {
        let mut values = Values::new();
        for (position, (operand, ty)) in self.arguments(arguments).into_iter().enumerate() {
            values.push(match operand {
                Operand::InMemory(address) => {
                    let ty = expand::ir_type(&intrinsic.signature().parameters[position].ty, self.target);
                    self.load_value(address, ty.expect("no parameter is void"))
                }
                _ if *ty == Type::Bool => self.is_nonzero(operand),
                operand => operand.value(),
            });
        }
        let target = self.target;
        match (expand::expand_intrinsic(&mut self.cursor(), target, intrinsic, &values), ty) {
            (None, _) | (_, Type::Void) => Operand::Void,
            (Some(value), Type::Aggregate(_)) => Operand::InMemory(self.copy_of(Operand::Value(value), ty)),
            (Some(value), Type::Bool) => Operand::Value(self.resize(value, ir::Type::I8, false)),
            (Some(value), _) => Operand::Value(value),
        }
    }
}
