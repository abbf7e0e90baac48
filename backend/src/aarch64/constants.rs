//! Builds integers, addresses and vectors that are known at compile time.

use vcc_lowering::ir::{Constant, Scalar, Symbol, SymbolKind, TlsModel, Type, ValueId};
use vcc_lowering::target::Feature;

use super::forms::{self, FORMS};
use super::registers;
use crate::cpu::Expansion;
use crate::inputs;
use crate::mir::{FormId, Inst, Operand, Reg, RegClass, VReg};
use crate::select::Selector;

/// Builds a constant that no pattern matches, or declines so that it is loaded from the pool.
pub fn select(selector: &mut Selector, value: ValueId, to: VReg) -> bool {
    let ty = selector.ir.ty(value);
    match selector.ir.as_constant(value) {
        Some(&Constant::Address(symbol, addend)) => address(selector, symbol, addend, to),
        Some(Constant::Line { .. }) => _ = selector.emit_to(forms::LINE_NUMBER, &[to], inputs![value]),
        Some(&Constant::Bits(bits)) if to.class() == RegClass::General => {
            let form = if bits >> 32 == 0 { forms::CONSTANT_W } else { forms::CONSTANT_X };
            selector.emit_to(form, &[to], inputs![bits as i64]);
        }
        Some(Constant::Bits(_) | Constant::Lanes(_)) if matches!(ty, Type::Scalar(_) | Type::Vector(..)) => {
            let Some((form, operands)) = vector_immediate(&selector.constant_bytes(value)) else { return false };
            let inputs: Vec<_> = operands.into_iter().flatten().map(Into::into).collect();
            selector.emit_to(form, &[to], &inputs);
        }
        Some(&Constant::Bits(bits)) if matches!(ty, Type::Scalable(_)) => splat(selector, ty.lane(), bits, to),
        _ => return false,
    }
    true
}

/// Fills an SVE vector with a lane that no immediate holds.
fn splat(selector: &mut Selector, lane: Scalar, bits: u128, to: VReg) {
    let scalar =
        selector.emit(if bits >> 32 == 0 { forms::CONSTANT_W } else { forms::CONSTANT_X }, inputs![bits as i64]);
    let form = [forms::SVE_DUP_B, forms::SVE_DUP_H, forms::SVE_DUP_S, forms::SVE_DUP_D][lane.bytes().ilog2() as usize];
    selector.emit_to(form, &[to], inputs![scalar]);
}

/// An address that is thread-local, or too far from its symbol for a relocation to carry the offset.
fn address(selector: &mut Selector, symbol: Symbol, addend: i64, to: VReg) {
    let start = selector.mir.symbol_operand(symbol, 0);
    let mut base = match symbol.kind {
        SymbolKind::ThreadLocal(model) => thread_local(selector, start, model),
        _ => selector.emit(if symbol.binds_locally { forms::ADDRESS } else { forms::GOT_ENTRY }, inputs![start]),
    };
    if FORMS.fits(forms::ADD_X_IMMEDIATE, 2, addend) && addend != 0 {
        base = selector.emit(forms::ADD_X_IMMEDIATE, inputs![base, addend]);
    } else if addend != 0 {
        let addend = selector.emit(forms::CONSTANT_X, inputs![addend]);
        base = selector.emit(forms::ADD_X, inputs![base, addend]);
    }
    selector.copy(to, base);
}

fn thread_local(selector: &mut Selector, symbol: Operand, model: TlsModel) -> VReg {
    let offset = match model {
        TlsModel::LocalExec => return selector.emit(forms::LOCAL_EXEC, inputs![symbol]),
        TlsModel::InitialExec => selector.emit(forms::INITIAL_EXEC, inputs![symbol]),
        TlsModel::GeneralDynamic | TlsModel::LocalDynamic => {
            let offset = selector.emit(forms::TLS_DESCRIPTOR, inputs![symbol]);
            if selector.has(Feature::Sve) {
                let clobbers = selector.mir.clobbers_operand(registers::resolver_clobbers());
                selector.last().operands.push(clobbers);
            }
            offset
        }
    };
    let thread = selector.emit(forms::THREAD_POINTER, &[]);
    selector.emit(forms::ADD_X, inputs![thread, offset])
}

/// The one instruction that fills a vector register with `bytes` repeated, and its immediates.
fn vector_immediate(bytes: &[u8]) -> Option<(FormId, [Option<i64>; 2])> {
    let unit = |size: usize| {
        let repeats = bytes.iter().enumerate().all(|(index, &byte)| byte == bytes[index % size]);
        repeats.then(|| (0..size).rev().fold(0, |value, index| value << 8 | i64::from(bytes[index % bytes.len()])))
    };
    if let Some(mask) = unit(8).filter(|&mask| FORMS.fits(forms::MOVI_2D, 1, mask)) {
        return Some((forms::MOVI_2D, [Some(mask), None]));
    } else if let Some(byte) = unit(1) {
        return Some((forms::MOVI_16B, [Some(byte), None]));
    }
    let shifted = [
        (2, 0, forms::MOVI_8H_BYTE, forms::MOVI_8H_SHIFTED, None),
        (2, 0xffff, forms::MVNI_8H_BYTE, forms::MVNI_8H_SHIFTED, None),
        (4, 0, forms::MOVI_4S_BYTE, forms::MOVI_4S_SHIFTED, Some(forms::MOVI_4S_ONES)),
        (4, 0xffff_ffff, forms::MVNI_4S_BYTE, forms::MVNI_4S_SHIFTED, Some(forms::MVNI_4S_ONES)),
    ];
    shifted.into_iter().find_map(|(size, inversion, plain, zeros_below, ones_below)| {
        let lane = unit(size)? ^ inversion;
        let shift = i64::from(lane.checked_ilog2()? / 8 * 8);
        let (byte, below) = (lane >> shift, (1 << shift) - 1);
        match lane & below {
            _ if shift == 0 => Some((plain, [Some(byte), None])),
            0 => Some((zeros_below, [Some(byte), Some(shift)])),
            rest => ones_below.filter(|_| rest == below && shift <= 16).map(|form| (form, [Some(byte), Some(shift)])),
        }
    })
}

/// Appends the shortest sequence that leaves `value` in the X register `to`, or in its W register.
pub fn load_integer(to: Reg, value: i64, is_long: bool, out: &mut Expansion) {
    let (starts, keep, count) = if is_long {
        ([forms::MOV_X_WIDE, forms::MOV_X_INVERTED, forms::MOV_X_LOGICAL], forms::MOVK_X, 4)
    } else {
        ([forms::MOV_W_WIDE, forms::MOV_W_INVERTED, forms::MOV_W_LOGICAL], forms::MOVK_W, 2)
    };
    let value = if is_long { value } else { i64::from(value as i32) };
    let form_for = |start: i64| starts.into_iter().find(|&form| FORMS.fits(form, 1, start));
    if let Some(form) = form_for(value) {
        return out.push(Inst::form(form, [to.into(), value.into()]));
    }

    // Start from a value that one instruction gives, and patch the halfwords that differ.
    let differing =
        |start: i64| (0..count).map(|index| 16 * index).filter(move |shift| (start ^ value) >> shift & 0xffff != 0);
    let candidates = (0..count).flat_map(|index| {
        let (halfword, word) = (0xffff << (16 * index), value >> (index / 2 * 32) & 0xffff_ffff);
        [value & halfword, value | !halfword, word << 32 | word]
    });
    let candidates = candidates.filter_map(|start| Some((form_for(start)?, start)));
    let (form, start) = candidates.min_by_key(|&(_, start)| differing(start).count()).expect("a halfword fits `movz`");
    out.push(Inst::form(form, [to.into(), start.into()]));
    for shift in differing(start) {
        out.push(Inst::form(keep, [to.into(), to.into(), (value >> shift & 0xffff).into(), shift.into()]));
    }
}
