//! Selects an `asm` statement: each constraint becomes an operand.
//!
//! The instruction's operands are the outputs, then the inputs, then the clobbers. Where a constraint allows a choice,
//! an immediate is preferred, and then a register.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use vcc_lowering::ir::{self, AsmConstraint, CastOp, Constant, InlineAsm, Op, Scalar, Type, ValueId};
use vcc_lowering::target::Arch;

use super::registers;
use crate::forms::FormSet;
use crate::mir::{self, Bank, Clobbers, Constraint, Inst, Kind, Opcode, Operand, Operands, Reg, Role, Units, Virtual};
use crate::select::Selector;

/// Splits a constraint into its letters and its words of several letters.
fn alternatives(arch: Arch, mut letters: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let length = match (arch, letters.chars().next()?) {
            (Arch::AArch64, 'U') => 3,
            (Arch::Arm, 'U' | 'T') | (Arch::X86_64, 'Y') => 2,
            (_, letter) => letter.len_utf8(),
        };
        let (word, rest) = letters.split_at_checked(length).unwrap_or((letters, ""));
        letters = rest;
        Some(word)
    })
}

/// The registers that a letter allows, as a bank and a set of numbers. `bytes` is the size of the operand.
fn allowed_registers(arch: Arch, letter: &str, bytes: u64) -> Option<(Bank, u32)> {
    let first = |count: u64| u32::MAX >> (32 - count);
    // ARM's letters mean the registers that overlap so many bytes of the bank.
    let overlapping = |bank_bytes: u64| (Bank::Vector, first((bank_bytes / bytes.max(4)).clamp(1, 32)));
    Some(match (arch, letter) {
        (_, "r" | "g") | (Arch::X86_64, "q" | "l" | "p") | (Arch::Arm, "l" | "p") | (Arch::AArch64, "p") => {
            (Bank::General, u32::MAX)
        }
        (Arch::X86_64, "a" | "c" | "d" | "b" | "S" | "D") => (Bank::General, 1 << "acdb__SD".find(letter)?),
        (Arch::X86_64, "A") if bytes <= 8 => (Bank::General, 1),
        (Arch::X86_64, "Q") => (Bank::General, first(4)),
        (Arch::X86_64, "R") => (Bank::General, first(8)),
        (Arch::X86_64, "x" | "v") | (Arch::AArch64 | Arch::Arm, "w") => (Bank::Vector, u32::MAX),
        (Arch::X86_64, "Yz") => (Bank::Vector, 1),
        (Arch::AArch64, "x") => (Bank::Vector, first(16)),
        (Arch::AArch64, "y") => (Bank::Vector, first(8)),
        (Arch::AArch64, "Upa") => (Bank::Predicate, first(16)),
        (Arch::AArch64, "Upl") => (Bank::Predicate, first(8)),
        (Arch::AArch64, "Uph") => (Bank::Predicate, 0xFF00),
        (Arch::AArch64, "Uci") => (Bank::General, 0x0F00),
        (Arch::AArch64, "Ucj") => (Bank::General, 0xF000),
        (Arch::Arm, "t") => overlapping(128),
        (Arch::Arm, "x") => overlapping(64),
        (Arch::Arm, "Te") => (Bank::General, 0x5555),
        (Arch::Arm, "To") => (Bank::General, 0xAAAA),
        _ => return None,
    })
}

fn allows_number(arch: Arch, letter: &str, number: i64) -> bool {
    let is_addend = |number: i64| number & !0xFFF == 0 || number & !0xFF_F000 == 0;
    let is_rotated = |number: i64| (0..16).any(|step| (number as u32).rotate_left(2 * step) < 256);
    match (arch, letter) {
        (Arch::X86_64, "g" | "e") => i32::try_from(number).is_ok(),
        (_, "i" | "n" | "g" | "X") => true,
        (Arch::X86_64, "I") => (0..32).contains(&number),
        (Arch::X86_64, "J") => (0..64).contains(&number),
        (Arch::X86_64, "K") => i8::try_from(number).is_ok(),
        (Arch::X86_64, "L") => matches!(number, 0xFF | 0xFFFF | 0xFFFF_FFFF),
        (Arch::X86_64, "M") => (0..4).contains(&number),
        (Arch::X86_64, "N") => u8::try_from(number).is_ok(),
        (Arch::X86_64, "O") => (0..128).contains(&number),
        (Arch::X86_64, "Z") => u32::try_from(number).is_ok(),
        (Arch::AArch64, "I") => is_addend(number),
        (Arch::AArch64, "J") => is_addend(number.wrapping_neg()),
        (Arch::AArch64, "K") => is_repeated_run(u64::from(number as u32) * 0x1_0000_0001),
        (Arch::AArch64, "L") => is_repeated_run(number as u64),
        (Arch::AArch64, "M" | "N") => {
            (0..4).any(|half| [number, !number].iter().any(|bits| bits & !(0xFFFF << (16 * half)) == 0))
        }
        (Arch::AArch64, "Z" | "z") => number == 0,
        (Arch::Arm, "I") => is_rotated(number),
        (Arch::Arm, "J") => (-4095..4096).contains(&number),
        (Arch::Arm, "K") => is_rotated(!number),
        (Arch::Arm, "L") => is_rotated(number.wrapping_neg()),
        (Arch::Arm, "M") => (0..=32).contains(&number) || (number as u32).is_power_of_two(),
        (Arch::Arm, "j") => u16::try_from(number).is_ok(),
        _ => false,
    }
}

/// Whether the bits are one rotated run of ones, repeated: an A64 logical immediate.
fn is_repeated_run(bits: u64) -> bool {
    let runs = (bits ^ bits.rotate_left(1)).count_ones() / 2;
    runs.is_power_of_two() && bits.rotate_left(64 / runs) == bits
}

fn natural_bank(ty: Type) -> Bank {
    match ty {
        Type::Predicate | Type::Counter => Bank::Predicate,
        Type::Scalar(scalar) if !scalar.is_float() => Bank::General,
        _ => Bank::Vector,
    }
}

/// The registers for an operand, in the type's own bank if the constraint allows that.
fn choose_registers(forms: &FormSet, asm: &InlineAsm, constraint: &AsmConstraint, ty: Type) -> Option<(Bank, u32)> {
    match constraint {
        AsmConstraint::Tied(output) => choose_registers(forms, asm, &asm.outputs[usize::from(*output)].constraint, ty),
        AsmConstraint::Register(name) => registers::find(forms, name).map(|reg| (reg.class.bank(), 1 << reg.number)),
        AsmConstraint::Letters(letters) if letters.contains('X') => Some((natural_bank(ty), u32::MAX)),
        AsmConstraint::Letters(letters) => {
            let bytes = ty.fixed_size().unwrap_or(16);
            let choices =
                || alternatives(forms.arch, letters).filter_map(|letter| allowed_registers(forms.arch, letter, bytes));
            let (bank, _) = choices().min_by_key(|&(bank, _)| bank != natural_bank(ty))?;
            Some((bank, choices().filter(|choice| choice.0 == bank).fold(0, |all, choice| all | choice.1)))
        }
    }
}

/// The type in which a value of at most a word reaches a bank that is not its own.
fn carrier(forms: &FormSet, asm: &InlineAsm, constraint: &AsmConstraint, ty: Type) -> Type {
    let word = if forms.arch == Arch::Arm { 4 } else { 8 };
    match (choose_registers(forms, asm, constraint, ty), natural_bank(ty), ty.fixed_size()) {
        (Some((Bank::General, _)), Bank::Vector, Some(bytes @ 2..)) if bytes <= word => Type::int(8 * bytes as u32),
        (Some((Bank::Vector, _)), Bank::General, Some(2)) => Scalar::F16.into(),
        (Some((Bank::Vector, _)), Bank::General, Some(4)) => Type::F32,
        (Some((Bank::Vector, _)), Bank::General, Some(8)) => Type::F64,
        _ => ty,
    }
}

/// Adds bit casts around each statement that wants an integer in a vector register, or the reverse.
/// Notes in `replacements` the results that have new names.
pub(crate) fn convert_across_banks(
    forms: &FormSet,
    function: &mut ir::Function,
    replacements: &mut FxHashMap<ValueId, ValueId>,
) {
    for block in function.blocks.indices() {
        if !function.blocks[block].insts.iter().any(|&id| matches!(function.insts[id].op, Op::InlineAsm(_))) {
            continue;
        }
        for id in std::mem::take(&mut function.blocks[block].insts) {
            let inst = function.insts[id].clone();
            let Op::InlineAsm(asm) = &inst.op else {
                function.blocks[block].insts.push(id);
                continue;
            };
            let mut cursor = function.at(block);
            let mut arguments = inst.args.clone();
            for (input, argument) in asm.inputs.iter().zip(&mut arguments).filter(|(input, _)| !input.is_address) {
                *argument = cursor.cast(
                    CastOp::Bitcast,
                    *argument,
                    carrier(forms, asm, &input.constraint, cursor.ty(*argument)),
                );
            }
            let outputs = asm.outputs.iter().zip(inst.results());
            let types: Vec<Type> =
                outputs.map(|(output, result)| carrier(forms, asm, &output.constraint, cursor.ty(result))).collect();
            let converted = cursor.inst(inst.op.clone(), &arguments, &types);
            for (old, new) in inst.results().zip(cursor.insts[converted].results()) {
                replacements.insert(old, cursor.cast(CastOp::Bitcast, new, cursor.ty(old)));
            }
        }
    }
}

pub(crate) fn select(
    selector: &mut Selector,
    forms: &FormSet,
    inst: &ir::Inst,
    asm: &Arc<InlineAsm>,
) -> Result<(), String> {
    let mut operands = Operands::new();
    let mut places = Vec::new();
    for (output, result) in asm.outputs.iter().zip(inst.results()) {
        let role = if output.early_clobber { Role::EarlyDef } else { Role::Def };
        let operand = Virtual::new(selector.register(result), role);
        places.push((operands.len() as u8, selector.ir.ty(result)));
        operands.push(constrain(forms, asm, &output.constraint, operand, selector.ir.ty(result))?.into());
    }
    for (input, &value) in asm.inputs.iter().zip(&inst.args) {
        let ty = selector.ir.ty(value);
        places.push((operands.len() as u8, ty));
        if input.is_address && forms.arch == Arch::X86_64 {
            operands.extend(selector.address(value));
        } else if input.is_address {
            operands.push(selector.register(value).read().into());
        } else if let Some(immediate) = immediate(selector, forms.arch, &input.constraint, value) {
            operands.push(immediate);
        } else {
            if let AsmConstraint::Tied(output) = input.constraint {
                let index = operands.len() as u8;
                let output = &mut operands[usize::from(output)];
                *output = output.as_virtual().map_or(*output, |output| output.tied(index).into());
            }
            operands
                .push(constrain(forms, asm, &input.constraint, selector.private_register(value).read(), ty)?.into());
        }
    }

    let mut clobbers = Clobbers::default();
    for name in asm.clobbers.iter().filter(|name| !registers::is_never_allocated(forms.arch, name)) {
        clobbers.whole |=
            registers::find(forms, name).ok_or_else(|| format!("unknown register name '{name}' in asm"))?.units();
    }
    let fixed = |operand: Virtual| match operand.constraint {
        Constraint::Fixed(number) => Reg::new(operand.class, number).units(),
        _ => Units::EMPTY,
    };
    let fixed =
        operands.iter().filter_map(|operand| operand.as_virtual()).fold(Units::EMPTY, |all, one| all | fixed(one));
    if clobbers.whole.overlaps(fixed) {
        return Err("asm-specifier for input or output variable conflicts with asm clobber list".into());
    }
    // AArch64 never allocates x29 and x30, and saves x30 only in a function that makes a call.
    let mut kind = Kind::Plain;
    if forms.arch == Arch::AArch64 && clobbers.whole.overlaps(Reg::general(29).units()) {
        return Err("inline assembly cannot clobber the frame pointer 'x29'".into());
    } else if forms.arch == Arch::AArch64 && (clobbers.whole | fixed).overlaps(Reg::general(30).units()) {
        kind = Kind::Call;
    }
    if !clobbers.whole.is_empty() {
        operands.push(selector.mir.clobbers_operand(clobbers));
    }
    let id = selector.mir.inline_asm.push(mir::InlineAsm { source: asm.clone(), operands: places });
    selector.push(Inst::new(Opcode::InlineAsm(id), operands).with_kind(kind));
    Ok(())
}

fn immediate(selector: &mut Selector, arch: Arch, constraint: &AsmConstraint, value: ValueId) -> Option<Operand> {
    let AsmConstraint::Letters(letters) = constraint else { return None };
    let mut letters = alternatives(arch, letters);
    match selector.ir.as_constant(value)? {
        Constant::Bits(bits) if natural_bank(selector.ir.ty(value)) == Bank::General => {
            let readings = [selector.ir.as_signed(value)? as i64, *bits as i64];
            letters
                .find_map(|letter| readings.into_iter().find(|&number| allows_number(arch, letter, number)))
                .map(Operand::Imm)
        }
        Constant::Address(..)
            if letters.any(|letter| matches!(letter, "i" | "s" | "X") || (arch, letter) == (Arch::AArch64, "S")) =>
        {
            Some(selector.symbol(value))
        }
        _ => None,
    }
}

fn constrain(
    forms: &FormSet,
    asm: &InlineAsm,
    constraint: &AsmConstraint,
    operand: Virtual,
    ty: Type,
) -> Result<Virtual, String> {
    match (choose_registers(forms, asm, constraint, ty), constraint) {
        (Some((bank, numbers)), _) if bank == operand.class.bank() => Ok(match numbers.count_ones() {
            1 => operand.fixed(numbers.trailing_zeros() as u8),
            _ => operand.constrained(Constraint::allowing(numbers)),
        }),
        (None, AsmConstraint::Register(name)) => Err(format!("unknown register name '{name}' in asm")),
        (None, AsmConstraint::Letters(letters)) => {
            Err(format!("invalid operand for inline asm constraint '{letters}'"))
        }
        (_, AsmConstraint::Letters(text) | AsmConstraint::Register(text)) => {
            Err(format!("couldn't allocate a register of type {ty} for asm constraint '{text}'"))
        }
        (_, AsmConstraint::Tied(output)) => {
            Err(format!("couldn't allocate a register of type {ty} for asm constraint '{output}'"))
        }
    }
}
