//! Fits the arithmetic that computes an address into `displacement(base, index, scale)`.

use vcc_lowering::ir::{self, BinaryOp, Constant, Op, SymbolKind, ValueId};
use vcc_lowering::options::Relocation;

use crate::mir::{FormId, Operand, VReg};
use crate::select::{Input, Selector};

/// Keeps the sum of a displacement and a frame offset, or a symbol's address, within 32 bits.
const DISPLACEMENT_LIMIT: i64 = 1 << 24;

#[derive(Clone, Copy)]
pub(super) struct Address {
    pub base: Operand,
    pub index: Operand,
    pub scale: i64,
    pub displacement: Operand,
}

/// A sum of at most two values, one of them perhaps scaled, and a number.
#[derive(Clone, Copy, Default)]
struct Sum {
    terms: [Option<(ValueId, u8)>; 2],
    number: i64,
}

impl Address {
    pub(super) const ABSOLUTE: Address =
        Address { base: Operand::None, index: Operand::None, scale: 1, displacement: Operand::Imm(0) };

    pub(super) fn of_register(base: VReg) -> Address {
        Address { base: base.read().into(), ..Address::ABSOLUTE }
    }

    pub(super) fn of_slot(slot: Operand) -> Address {
        Address { base: slot, ..Address::ABSOLUTE }
    }

    #[inline(always)]
    pub(super) fn of(selector: &mut Selector, value: ValueId) -> Address {
        selector.frame_address(value).map_or_else(|| Address::computed(selector, value), Address::of_slot)
    }

    fn computed(selector: &mut Selector, value: ValueId) -> Address {
        // A member through a pointer that was just loaded, which has nothing more to take apart.
        let function = selector.ir;
        let member = function.with_constant(BinaryOp::Add, value).filter(|_| !selector.is_needed(value));
        if let (pointer, offset @ ..0x1_0000) = member.unwrap_or((value, 0))
            && matches!(function.defining_inst(pointer), Some(ir::Inst { op: Op::Load(_), .. }))
        {
            return Address {
                displacement: Operand::Imm(offset as i64),
                ..Address::of_register(selector.register(pointer))
            };
        }
        Sum::default().plus(selector, value, 0).expect("one term always fits").address(selector)
    }

    /// The address that is the sum of an addition's operands.
    pub(super) fn of_sum(selector: &mut Selector, addition: &ir::Inst) -> Address {
        let plain = || Sum { terms: [0, 1].map(|index| Some((addition.args[index], 1))), number: 0 };
        Sum::default().plus_operands(selector, addition, 0).unwrap_or_else(plain).address(selector)
    }

    pub(super) fn operands(self) -> [Operand; 4] {
        [self.base, self.index, Operand::Imm(self.scale), self.displacement]
    }

    pub(super) fn inputs(self) -> [Input; 4] {
        self.operands().map(Input::from)
    }

    pub(super) fn load_effective(self, selector: &mut Selector, lea: FormId, to: VReg) {
        selector.emit_to(lea, &[to], &self.inputs());
    }
}

impl Sum {
    /// This sum with `value` added, taken apart as far as it fits.
    fn plus(&self, selector: &Selector, value: ValueId, depth: u32) -> Option<Sum> {
        let function = selector.ir;
        let number = function.as_signed(value).and_then(|number| self.number.checked_add(number as i64));
        if let Some(number) = number.filter(|number| (-DISPLACEMENT_LIMIT..DISPLACEMENT_LIMIT).contains(number)) {
            return Some(Sum { number, ..*self });
        }
        // What is in a register anyway is used as it is, so that its operands need not stay alive beside it.
        let inst = function.defining_inst(value).filter(|_| depth < 4 && !selector.is_needed(value));
        let parts = inst.filter(|_| selector.frame_address(value).is_none()).and_then(|inst| match inst.op {
            Op::Binary(BinaryOp::Add) if selector.is_local(value) || function.as_bits(inst.args[1]).is_some() => {
                self.plus_operands(selector, inst, depth + 1)
            }
            Op::Binary(BinaryOp::Shl) if selector.is_local(value) => function
                .as_bits(inst.args[1])
                .filter(|shift| (1..=3).contains(shift))
                .and_then(|shift| self.with(inst.args[0], 1 << shift)),
            _ => None,
        });
        parts.or_else(|| self.with(value, 1))
    }

    fn plus_operands(&self, selector: &Selector, addition: &ir::Inst, depth: u32) -> Option<Sum> {
        let (left, right) = (addition.args[0], addition.args[1]);
        let whole_left = || self.with(left, 1)?.plus(selector, right, depth);
        self.plus(selector, left, depth).and_then(|sum| sum.plus(selector, right, depth)).or_else(whole_left)
    }

    fn with(&self, value: ValueId, scale: u8) -> Option<Sum> {
        let terms = match self.terms {
            [None, _] => [Some((value, scale)), None],
            [first @ Some((_, other)), None] if scale == 1 || other == 1 => [first, Some((value, scale))],
            _ => return None,
        };
        Some(Sum { terms, ..*self })
    }

    fn address(mut self, selector: &mut Selector) -> Address {
        let mut address = Address { displacement: Operand::Imm(self.number), ..Address::ABSOLUTE };
        // Only position-dependent code can add registers to a symbol.
        let allows_symbol = self.terms[1].is_none() || selector.options.code.relocation == Relocation::Static;
        for term in &mut self.terms {
            let Some((value, scale)) = *term else { continue };
            match (selector.frame_address(value), selector.ir.as_constant(value), address.displacement) {
                (Some(slot), ..) if scale == 1 && address.base == Operand::None => address.base = slot,
                (_, Some(&Constant::Address(symbol, addend)), Operand::Imm(number))
                    if scale == 1 && allows_symbol && is_near(symbol, addend) && address.base == Operand::None =>
                {
                    address.displacement = selector.mir.symbol_operand(symbol, addend + number);
                }
                _ => continue,
            }
            *term = None;
        }
        for (value, scale) in self.terms.into_iter().flatten() {
            let register = selector.register(value).read().into();
            if scale == 1 && address.base == Operand::None {
                address.base = register;
            } else {
                (address.index, address.scale) = (register, scale.into());
            }
        }
        address
    }
}

fn is_near(symbol: ir::Symbol, addend: i64) -> bool {
    symbol.binds_locally
        && !matches!(symbol.kind, SymbolKind::ThreadLocal(_))
        && (-DISPLACEMENT_LIMIT..DISPLACEMENT_LIMIT).contains(&addend)
}
