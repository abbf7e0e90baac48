//! Puts numbers and addresses in registers.

use vcc_lowering::ir::{Constant, Symbol, SymbolKind, TlsModel, ValueId};
use vcc_lowering::name;
use vcc_lowering::options::Relocation;
use vcc_lowering::target::Feature;

use super::codecs::{self, rotated};
use super::forms;
use super::hooks::add_constant;
use super::select::CALLER_SAVED;
use crate::inputs;
use crate::mir::{Clobbers, FormId, Inst, Kind, Operand, RegClass, VReg};
use crate::select::{Input, Selector};

/// A form with its one input.
type Recipe = (FormId, Operand);

pub fn build(selector: &mut Selector, value: ValueId, to: VReg) -> bool {
    let (form, operand) = match (selector.ir.as_constant(value), to.class()) {
        (Some(&Constant::Address(symbol, addend)), _) => {
            let address = address(selector, symbol, addend);
            selector.copy(to, address);
            return true;
        }
        (Some(Constant::Label(_)), _) => (forms::RELATIVE_ADDRESS, selector.symbol(value)),
        (Some(Constant::Line { .. }), _) => (forms::LINE_NUMBER, selector.symbol(value)),
        (Some(&Constant::Bits(bits)), RegClass::General) => {
            word(selector, bits as u32, to);
            return true;
        }
        (Some(&Constant::Bits(bits)), RegClass::Single) => single(selector, bits as u32),
        (Some(Constant::Bits(_) | Constant::Lanes(_)), _) => {
            vector(selector, value, to);
            return true;
        }
        _ => return false,
    };
    selector.emit_to(form, &[to], inputs![operand]);
    true
}

fn word(selector: &mut Selector, bits: u32, to: VReg) {
    let (low, high) = (i64::from(bits & 0xffff), i64::from(bits >> 16));
    match () {
        () if rotated(bits).is_some() => selector.emit_to(forms::MOV_IMMEDIATE, &[to], inputs![i64::from(bits)]),
        () if rotated(!bits).is_some() => selector.emit_to(forms::MVN_IMMEDIATE, &[to], inputs![i64::from(!bits)]),
        () if high == 0 => selector.emit_to(forms::MOVW, &[to], inputs![low]),
        () => selector.emit_to(forms::MOV_WORD, &[to], inputs![low, high]),
    };
}

/// A half-precision number is built as the word that holds it, which no single-precision immediate is.
fn single(selector: &mut Selector, bits: u32) -> Recipe {
    if (codecs::FLOAT32.encode)(bits.into()).is_some() {
        return (forms::VMOV_F32_IMMEDIATE, Operand::Imm(bits.into()));
    }
    let bytes = if selector.options.target.big_endian { bits.to_be_bytes() } else { bits.to_le_bytes() };
    (forms::VLDR_S_LITERAL, selector.pool_bytes(&bytes))
}

/// Builds the contents of a D or Q register.
fn vector(selector: &mut Selector, value: ValueId, to: VReg) {
    let ty = selector.ir.ty(value);
    let lane = |index: u32| match selector.ir.as_constant(value) {
        Some(Constant::Lanes(lanes)) => lanes[index as usize].into(),
        _ => selector.ir.as_bits(value).unwrap_or(0),
    };
    let image: u128 = (0..ty.lane_count()).map(|index| lane(index) << (index * ty.lane().bits())).sum();
    let (low, high, is_quad) = (image as u64, (image >> 64) as u64, to.class() == RegClass::Quad);
    let is_uniform = selector.has(Feature::Neon) && (!is_quad || low == high);
    let mut immediate = is_uniform.then(|| modified_immediate(low, is_quad)).flatten();
    if !is_quad && (codecs::FLOAT64.encode)(low.cast_signed()).is_some() {
        immediate = Some((forms::VMOV_F64_IMMEDIATE, Operand::Imm(low.cast_signed())));
    }
    let mut literal = |half: u64| {
        let bytes = if selector.options.target.big_endian { half.to_be_bytes() } else { half.to_le_bytes() };
        Input::from(selector.pool_bytes(&bytes))
    };
    let (form, inputs) = match immediate {
        Some((form, operand)) => (form, vec![operand.into()]),
        None if is_quad => (forms::VLDR_Q_LITERAL, vec![literal(low), literal(high)]),
        None => (forms::VLDR_D_LITERAL, vec![literal(low)]),
    };
    selector.emit_to(form, &[to], &inputs);
}

/// The `vmov` or `vmvn` that fills each D register with `image`.
fn modified_immediate(image: u64, is_quad: bool) -> Option<Recipe> {
    use forms::*;
    /// The lane width, whether the immediate is inverted, and the forms for D and Q.
    const CHOICES: [(u32, bool, [FormId; 2]); 9] = [
        (32, false, [VMOV_SHIFTED32_D, VMOV_SHIFTED32_Q]),
        (8, false, [VMOV_BYTE_D, VMOV_BYTE_Q]),
        (16, false, [VMOV_SHIFTED16_D, VMOV_SHIFTED16_Q]),
        (16, true, [VMVN_SHIFTED16_D, VMVN_SHIFTED16_Q]),
        (32, false, [VMOV_SHIFTED_ONES_D, VMOV_SHIFTED_ONES_Q]),
        (32, true, [VMVN_SHIFTED32_D, VMVN_SHIFTED32_Q]),
        (32, true, [VMVN_SHIFTED_ONES_D, VMVN_SHIFTED_ONES_Q]),
        (32, false, [VMOV_FLOAT32_D, VMOV_FLOAT32_Q]),
        (64, false, [VMOV_BYTE_MASK_D, VMOV_BYTE_MASK_Q]),
    ];
    CHOICES.into_iter().find_map(|(width, is_inverted, forms)| {
        let lane = (if is_inverted { !image } else { image } & u64::MAX >> (64 - width)).cast_signed();
        let form = forms[usize::from(is_quad)];
        (image.rotate_left(width) == image && FORMS.fits(form, 1, lane)).then_some((form, Operand::Imm(lane)))
    })
}

fn address(selector: &mut Selector, symbol: Symbol, addend: i64) -> VReg {
    let is_static = selector.options.code.relocation == Relocation::Static;
    let is_direct = (is_static || symbol.binds_locally) && !matches!(symbol.kind, SymbolKind::ThreadLocal(_));
    // A relocation's addend must fit the sixteen signed bits of `movw`, with the bias for the program counter.
    let folded = if is_direct && addend.abs() < 32_000 { addend } else { 0 };
    let operand = selector.mir.symbol_operand(symbol, folded);
    let base = match symbol.kind {
        SymbolKind::ThreadLocal(model) => thread_local(selector, model, operand),
        _ if is_static => selector.emit(forms::ABSOLUTE_ADDRESS, inputs![operand]),
        _ if is_direct => selector.emit(forms::RELATIVE_ADDRESS, inputs![operand]),
        _ => selector.emit(forms::GOT_ENTRY, inputs![operand]),
    };
    add_constant(selector, base, (addend - folded) as u32)
}

fn thread_local(selector: &mut Selector, model: TlsModel, symbol: Operand) -> VReg {
    if model >= TlsModel::InitialExec {
        let form = if model == TlsModel::LocalExec { forms::LDR_LITERAL } else { forms::GOT_ENTRY };
        let (offset, thread) = (selector.emit(form, inputs![symbol]), selector.emit(forms::THREAD_POINTER, &[]));
        return selector.emit(forms::ADD_REGISTER, inputs![thread, offset]);
    }
    let (descriptor, address) =
        (selector.emit(forms::GOT_ADDRESS, inputs![symbol]), selector.temporary(RegClass::General));
    let resolver = selector.mir.symbol_operand(Symbol::runtime_function(name!("__tls_get_addr")), 0);
    let clobbers = selector.mir.clobbers_operand(Clobbers::whole(CALLER_SAVED));
    let operands = [resolver, descriptor.read().fixed(0).into(), address.def().fixed(0).into(), clobbers];
    selector.push(Inst::form(forms::BL, operands).with_kind(Kind::Call));
    address
}
