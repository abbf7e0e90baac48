//! What selection needs beyond the tables: register classes, addresses of symbols, calls and jumps.

use vcc_lowering::ir::{self, Constant, Location, Symbol, SymbolKind, TlsModel, Type, ValueId};
use vcc_lowering::name;

use super::address::Address;
use super::{CALL_CLOBBERS, FORMS, R11, RAX, X86, direct, forms, hooks, x87};
use crate::forms::FormSet;
use crate::inputs;
use crate::legalize::Machine;
use crate::mir::{BlockId, Inst, Kind, Operand, Operands, RegClass, Slot, VReg};
use crate::select::{self, Call, SelectTarget, Selector};

impl Machine for X86<'_> {
    fn has_register(&self, ty: Type) -> bool {
        super::vector::has_register(ty, self.features)
    }

    fn selects(&self, function: &ir::Function, inst: ir::InstId) -> bool {
        select::selects(&FORMS, self.options, function, inst)
    }

    fn expand(&self, cursor: &mut ir::Cursor, inst: ir::InstId) -> Option<ir::Values> {
        super::vector::expand(cursor, inst)
    }
}

impl SelectTarget for X86<'_> {
    fn forms(&self) -> &'static FormSet {
        &FORMS
    }

    fn class(&self, ty: Type) -> RegClass {
        if ty.is_scalar() && !ty.lane().is_float() {
            return RegClass::General;
        }
        match ty.fixed_size() {
            Some(..=8) => RegClass::Vector64,
            Some(16) => RegClass::Vector128,
            _ => RegClass::Vector256,
        }
    }

    fn select_directly(&self, selector: &mut Selector, inst: &ir::Inst) -> bool {
        direct::select(selector, inst).is_some()
    }

    fn branch_directly(&self, selector: &mut Selector, condition: ValueId, target: BlockId) -> bool {
        direct::branch(selector, condition, target).is_some()
    }

    fn build_directly(&self, selector: &mut Selector, constant: ValueId, to: VReg) -> bool {
        direct::constant(selector, constant, to).is_some()
    }

    fn constant(&self, selector: &mut Selector, value: ValueId, to: VReg) -> bool {
        match selector.ir.as_constant(value) {
            Some(&Constant::Address(symbol, addend)) => {
                let base = symbol_address(selector, symbol);
                if let Ok(addend) = i32::try_from(addend) {
                    let address = Address { displacement: Operand::Imm(addend.into()), ..Address::of_register(base) };
                    if addend == 0 {
                        selector.copy(to, base)
                    } else {
                        address.load_effective(selector, forms::LEA_Q, to)
                    }
                } else {
                    let index = selector.emit(forms::MOVABS, inputs![addend]).read().into();
                    Address { index, ..Address::of_register(base) }.load_effective(selector, forms::LEA_Q, to);
                }
            }
            Some(Constant::Line { .. }) => _ = selector.emit_to(forms::MOV_SYMBOL, &[to], inputs![value]),
            Some(Constant::Slot(_)) | None => _ = selector.emit_to(forms::LEA_Q, &[to], inputs![value]),
            Some(_) => return false,
        }
        true
    }

    fn call(&self, selector: &mut Selector, mut call: Call) {
        let params = &call.signature.params;
        if params.iter().any(|param| matches!(param.location, Location::Stack(_)) && param.ty.fixed_size() >= Some(32))
        {
            selector.mir.slots.push(Slot::Fixed { size: 0, align: 32 });
        }
        if call.signature.variadic.is_some() {
            let count = params.iter().filter(|param| matches!(param.location, Location::Vector(_))).count();
            call.operands.push(selector.emit(forms::MOV_L_IMM, inputs![count as i64]).read().fixed(RAX.number).into());
        }
        let (callee, is_tail) = (call.callee(), call.kind == Kind::Exit);
        let is_direct = matches!(selector.ir.as_constant(callee), Some(Constant::Address(symbol, 0)) if symbol.kind == SymbolKind::Function);
        let (form, callee) = match selector.foldable(callee) {
            _ if is_direct => (if is_tail { forms::JUMP_SYMBOL } else { forms::CALL_SYMBOL }, callee),
            _ if is_tail => (forms::JUMP_INDIRECT, callee),
            Some(load @ ir::Inst { op: ir::Op::Load(_), .. }) => (forms::CALL_INDIRECT_M, load.args[0]),
            _ => (forms::CALL_INDIRECT, callee),
        };
        if is_direct {
            let symbol = selector.symbol(callee);
            selector.push(Inst::form(form, [symbol]));
        } else {
            selector.emit_to(form, &[], inputs![callee]);
        }
        let clobbers = selector.mir.clobbers_operand(CALL_CLOBBERS);
        let inst = selector.last();
        if let (forms::JUMP_INDIRECT, Operand::Virtual(callee)) = (form, &mut inst.operands[0]) {
            *callee = callee.fixed(R11.number);
        }
        inst.kind = call.kind;
        inst.operands.reserve_exact(call.operands.len() + 1);
        call.operands.iter().for_each(|&operand| inst.operands.push(operand));
        if !is_tail {
            inst.operands.push(clobbers);
        }

        for (result, value) in call.signature.results.iter().zip(call.inst.results()) {
            if matches!(result.location, Location::X87(_)) {
                x87::pop(selector, value);
            }
        }
    }

    fn ret(&self, selector: &mut Selector, values: &[ValueId], operands: Operands) {
        for (result, &value) in selector.ir.signature.results.iter().zip(values).rev() {
            if matches!(result.location, Location::X87(_)) {
                x87::push(selector, value);
            }
        }
        selector.emit_to(forms::RET, &[], &[]);
        selector.last().operands.extend_from_slice(&operands);
    }

    fn jump_table(&self, selector: &mut Selector, index: VReg, table: Operand) {
        let start = selector.before_loops(|selector| selector.emit(forms::LEA_SYMBOL, inputs![table]));
        let distance = selector.emit(forms::MOVSLQ_M, inputs![start, index, 4, 0]);
        let target = selector.emit(forms::ADD_Q, inputs![start, distance]);
        let is_tracked = self.options.code.hardening.landing_pads;
        let jump = if is_tracked { forms::UNTRACKED_JUMP_THROUGH_TABLE } else { forms::JUMP_THROUGH_TABLE };
        selector.emit_to(jump, &[], inputs![target, table]);
    }

    fn indirect_jump(&self, selector: &mut Selector, address: VReg) {
        selector.emit_to(forms::JUMP_INDIRECT, &[], inputs![address]);
        selector.last().kind = Kind::IndirectJump;
    }

    fn address(&self, selector: &mut Selector, address: ValueId) -> [Operand; 4] {
        Address::of(selector, address).operands()
    }
}

fn symbol_address(selector: &mut Selector, symbol: Symbol) -> VReg {
    let operand = selector.mir.symbol_operand(symbol, 0);
    match symbol.kind {
        SymbolKind::ThreadLocal(model @ (TlsModel::LocalExec | TlsModel::InitialExec)) => {
            let form = if model == TlsModel::LocalExec { forms::ADD_LOCAL_EXEC } else { forms::ADD_INITIAL_EXEC };
            let thread = hooks::read_thread_pointer(selector);
            selector.emit(form, inputs![operand, thread])
        }
        SymbolKind::ThreadLocal(_) => {
            let resolver = selector.mir.symbol_operand(Symbol::runtime_function(name!("__tls_get_addr")), 0);
            let address = selector.emit(forms::GENERAL_DYNAMIC, inputs![operand, resolver]);
            let clobbers = selector.mir.clobbers_operand(CALL_CLOBBERS);
            selector.last().operands.push(clobbers);
            address
        }
        _ if symbol.binds_locally => selector.emit(forms::LEA_SYMBOL, inputs![operand]),
        _ => selector.emit(forms::LOAD_GOT, inputs![operand]),
    }
}
