//! The defences that are spelt out in IR just before it is legalised: the stack protector's guard, and the probes of
//! dynamic allocations. Nothing optimises the IR afterwards, so no check can be merged or removed.

use std::sync::Arc;

use index_vec::{IndexVec, index_vec};
use vcc_lowering::ir::{
    Access, AddressSpace, BinaryOp, BlockId, Cfg, Constant, Cursor, Edge, Effects, Exposure, Function, InstId,
    IntCondition, Op, Signature, Size, Slot, SlotId, Symbol, SymbolKind, Terminator, Type, ValueId, Values,
};
use vcc_lowering::options::StackProtector;
use vcc_lowering::target::Arch;
use vcc_lowering::{Options, name};

use crate::frame::PROBE_INTERVAL;

pub fn harden(function: &mut Function, options: &Options) {
    let hardening = options.code.hardening;
    let level = if function.attributes.no_stack_protector { StackProtector::None } else { hardening.stack_protector };
    if level == StackProtector::None && !hardening.probes_stack {
        return;
    }
    let is_dynamic = function.listed_insts().any(|inst| matches!(inst.op, Op::DynamicAlloc { .. }));
    if level >= StackProtector::Strong {
        for slot in slots_with_address_taken(function) {
            let exposure = &mut function.slots[slot].exposure;
            *exposure = Exposure::AddressTaken.max(*exposure);
        }
    }
    let is_exposed = is_dynamic || function.slots.iter().any(|slot| slot.exposure != Exposure::None);
    if level == StackProtector::All || level != StackProtector::None && is_exposed {
        guard_frame(function, options);
    }
    if hardening.probes_stack && is_dynamic {
        probe_allocations(function, Type::pointer(&options.target));
    }
}

fn volatile(word: Type) -> Access {
    Access { volatile: true, ..Access::aligned(word.lane().bytes()) }
}

/// The slots whose address is used for more than accesses that plainly stay inside them. Some may be repeated.
fn slots_with_address_taken(function: &Function) -> Vec<SlotId> {
    // For an address at a known place, its slot and the bytes from there to the slot's end.
    let mut places: IndexVec<ValueId, Option<(SlotId, u128)>> = index_vec![None; function.values.len()];
    for (value, constant) in function.constants() {
        if let &Constant::Slot(slot) = constant {
            let (Size::Fixed(bytes) | Size::Scalable(bytes)) = function.slots[slot].size;
            places[value] = Some((slot, bytes.into()));
        }
    }
    let mut taken = Vec::new();
    for block in Cfg::new(function).order.iter().map(|&block| &function.blocks[block]) {
        for inst in block.insts.iter().map(|&inst| &function.insts[inst]) {
            let bytes_of = |value| {
                let (Size::Fixed(bytes) | Size::Scalable(bytes)) = function.ty(value).size();
                Some(bytes.into())
            };
            for (position, &argument) in inst.args.iter().enumerate() {
                let Some((slot, room)) = places[argument] else { continue };
                let reach = match (&inst.op, position) {
                    (Op::PtrAdd, 0) => function.as_bits(inst.args[1]),
                    (Op::Load(_), 0) => bytes_of(inst.result()),
                    (Op::Store(_), 0) => bytes_of(inst.args[1]),
                    (Op::MemCopy(_) | Op::MemSet(_), _) => function.as_bits(inst.args[2]),
                    _ => None,
                };
                match reach.and_then(|reach| room.checked_sub(reach)) {
                    None => taken.push(slot),
                    Some(rest) if inst.op == Op::PtrAdd => places[inst.result()] = Some((slot, rest)),
                    Some(_) => {}
                }
            }
        }
        taken.extend(block.terminator.uses().filter_map(|value| Some(places[value]?.0)));
    }
    taken
}

/// Copies the C library's secret into the frame on entry, and compares the two before each return.
fn guard_frame(function: &mut Function, options: &Options) {
    let pointer = Type::pointer(&options.target);
    let word = pointer.as_int();
    // Scalable slots lie above all others, so only another one can stand between them and the return address.
    let is_above_all = |slot: &Slot| matches!(slot.size, Size::Scalable(_)) && slot.exposure != Exposure::None;
    let size = if function.slots.iter().any(is_above_all) { Size::Scalable(16) } else { word.size() };
    let slot = function.slots.push(Slot { exposure: Exposure::Guard, ..Slot::new(size, word.lane().bytes()) });
    let guard = function.constant(pointer, Constant::Slot(slot));

    let body = std::mem::take(&mut function.blocks[Function::ENTRY].insts);
    let mut entry = function.at(Function::ENTRY);
    let secret = load_secret(&mut entry, options);
    entry.inst(Op::Store(volatile(word)), &[guard, secret], &[]);
    function.blocks[Function::ENTRY].insts.extend(body);

    let returns =
        function.blocks.iter_enumerated().filter(|(_, block)| matches!(block.terminator, Terminator::Return(_)));
    let returns: Vec<BlockId> = returns.map(|(id, _)| id).collect();
    let smashed = function.add_block();
    let report = Constant::Address(Symbol::runtime_function(name!("__stack_chk_fail")), 0);
    let report = function.constant(pointer, report);
    function.at(smashed).inst(Op::Call(Arc::new(Signature::default())), &[report], &[]);
    for block in returns {
        // The epilogue frees the last arrays anyway, and an overflow may have reached the saved stack pointer.
        function.blocks[block].insts.pop_if(|&mut last| function.insts[last].op == Op::StackRestore);
        let mut cursor = function.at(block);
        let secret = load_secret(&mut cursor, options);
        let copy = cursor.value(Op::Load(volatile(word)), &[guard], word);
        let condition = cursor.value(Op::IntCompare(IntCondition::Eq), &[secret, copy], Type::BOOL);
        let intact = function.add_block();
        let check = Terminator::Branch { condition, edges: [intact.into(), smashed.into()], expected: Some(true) };
        function.blocks[intact].exit = function.blocks[block].exit;
        function.blocks[intact].terminator = std::mem::replace(&mut function.blocks[block].terminator, check);
    }
}

/// The secret is in the thread's control block on x86-64, and in a variable on the Arm targets. Selection keeps no
/// constant across a call, so an overflow cannot change the address that is read.
fn load_secret(cursor: &mut Cursor, options: &Options) -> ValueId {
    let pointer = Type::pointer(&options.target);
    let word = pointer.as_int();
    if options.target.arch == Arch::X86_64 {
        return cursor.value(Op::Target(name!("stack_secret"), Effects::Writes), &[], word);
    }
    let kind = SymbolKind::Data(AddressSpace::Global);
    let variable = Symbol { kind, ..Symbol::runtime_function(name!("__stack_chk_guard")) };
    let address = cursor.constant(pointer, Constant::Address(variable, 0));
    cursor.value(Op::Load(volatile(word)), &[address], word)
}

/// Makes each dynamic allocation first walk the stack pointer over its pages, so that it cannot skip a guard page.
fn probe_allocations(function: &mut Function, pointer: Type) {
    for first in function.blocks.indices() {
        let terminator = std::mem::take(&mut function.blocks[first].terminator);
        let mut block = first;
        for inst in std::mem::take(&mut function.blocks[first].insts) {
            match function.insts[inst].op {
                Op::DynamicAlloc { align } => block = probe_allocation(function, block, inst, align, pointer),
                _ => function.blocks[block].insts.push(inst),
            }
        }
        function.blocks[block].terminator = terminator;
    }
}

/// Returns the block in which the function goes on.
fn probe_allocation(function: &mut Function, block: BlockId, allocation: InstId, align: u32, pointer: Type) -> BlockId {
    let word = pointer.as_int();
    let touch = |cursor: &mut Cursor| {
        let stack = cursor.value(Op::StackSave, &[], pointer);
        cursor.value(Op::Load(volatile(word)), &[stack], word);
        stack
    };
    let [test, step, after] = [(); 3].map(|()| function.add_block());
    let remaining = function.add_param(test, word);
    let [page, downwards] = [1, -1].map(|sign| function.int(word, sign * i128::from(PROBE_INTERVAL)));
    let to_test = |bytes| Terminator::Jump(Edge { target: test, args: Values::from_slice(&[bytes]) });

    // The allocation is padded for its own alignment, and the stack pointer may be rounded down for the frame's.
    let padding = align + function.slots.iter().map(|slot| slot.align).fold(32, u32::max);
    let (bytes, padding) = (function.insts[allocation].args[0], function.int(word, padding));
    let mut cursor = function.at(block);
    let top = cursor.value(Op::StackSave, &[], pointer);
    let padded = cursor.binary(BinaryOp::Add, bytes, padding);
    function.blocks[block].terminator = to_test(padded);

    let mut cursor = function.at(test);
    let reached = touch(&mut cursor);
    let condition = cursor.value(Op::IntCompare(IntCondition::ULe), &[remaining, page], Type::BOOL);
    function.blocks[test].terminator =
        Terminator::Branch { condition, edges: [after.into(), step.into()], expected: None };

    let mut cursor = function.at(step);
    let lower = cursor.value(Op::PtrAdd, &[reached, downwards], pointer);
    cursor.inst(Op::StackRestore, &[lower], &[]);
    let rest = cursor.binary(BinaryOp::Sub, remaining, page);
    function.blocks[step].terminator = to_test(rest);

    function.at(after).inst(Op::StackRestore, &[top], &[]);
    function.blocks[after].insts.push(allocation);
    touch(&mut function.at(after));
    after
}
