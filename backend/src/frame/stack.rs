//! Moves the stack pointer over a frame's fixed slots, so that it never steps over a guard page and an unwinder can
//! follow it at every instruction.

use std::marker::PhantomData;

use super::{Frame, PROBE_INTERVAL};
use crate::code::UnwindStep;
use crate::cpu::Expansion;
use crate::mir::{Inst, Operand};

/// Up to this many pages are probed without a loop.
const UNROLLED_PAGES: u64 = 2;

/// A CPU's instructions on its stack pointer. The *limit* is a scratch register that holds nothing on entry.
pub trait StackPointer {
    const DWARF_NUMBER: u16;
    const LIMIT_DWARF_NUMBER: u16;
    /// Under `-fstack-clash-protection`, how many bytes above the stack pointer a caller may leave untouched.
    const MOST_UNTOUCHED: u64;

    /// One instruction that adds all or part of `bytes`, and how much it adds.
    fn step(bytes: i64) -> (Inst, i64);

    /// Writes to the word at the stack pointer.
    fn touch() -> Inst;

    fn set_limit(bytes_below: u64, out: &mut Expansion);

    fn branch_unless_at_limit(label: Operand, out: &mut Expansion);

    fn round_down(alignment: u32, out: &mut Expansion);

    fn set_base_pointer() -> Inst;
}

/// Ends a prologue, once the registers are saved.
pub fn allocate_slots<S: StackPointer>(frame: &Frame, out: &mut Expansion) {
    let mut stack = Mover::<S>::new(frame, 0, out);
    // Realigning may skip this much more, so it is probed as well and then given back.
    let slack = frame.shape.realign.map_or(0, u64::from);
    let probes_all = frame.probes_stack && frame.fixed_bytes + slack > S::MOST_UNTOUCHED;
    let slack = if probes_all { slack } else { 0 };
    let mut bytes = frame.fixed_bytes + slack;
    if probes_all && frame.saves.bytes == 0 {
        stack.lower_and_touch(S::MOST_UNTOUCHED);
        bytes -= S::MOST_UNTOUCHED;
    }
    stack.lower_by_pages(bytes / PROBE_INTERVAL);
    match bytes % PROBE_INTERVAL {
        rest if probes_all && rest > S::MOST_UNTOUCHED => stack.lower_and_touch(rest),
        rest => stack.add(-rest.cast_signed()),
    }
    stack.add(slack.cast_signed());
    if let Some(alignment) = frame.shape.realign {
        S::round_down(alignment, out);
    }
    if frame.shape.base_pointer() {
        out.push(S::set_base_pointer());
    }
}

/// Starts an epilogue, where only [`allocate_slots`] has moved the stack pointer and has not realigned it.
pub fn release_slots<S: StackPointer>(frame: &Frame, out: &mut Expansion) {
    Mover::<S>::new(frame, frame.fixed_bytes, out).add(frame.fixed_bytes.cast_signed());
}

struct Mover<'a, S> {
    /// How far the stack pointer is below the CFA, while the unwinder goes by it rather than by a frame pointer.
    depth: Option<u32>,
    out: &'a mut Expansion,
    cpu: PhantomData<S>,
}

impl<'a, S: StackPointer> Mover<'a, S> {
    fn new(frame: &Frame, below_saves: u64, out: &'a mut Expansion) -> Self {
        let depth = frame.saves.frame_pointer.is_none().then_some(frame.saves.bytes + below_saves as u32);
        Mover { depth, out, cpu: PhantomData }
    }

    fn add(&mut self, mut bytes: i64) {
        while bytes != 0 {
            let (inst, added) = S::step(bytes);
            self.out.push(inst);
            bytes -= added;
            if let Some(depth) = &mut self.depth {
                *depth = (i64::from(*depth) - added) as u32;
                self.out.unwind(UnwindStep::FrameOffset(*depth));
            }
        }
    }

    fn lower_and_touch(&mut self, bytes: u64) {
        self.add(-bytes.cast_signed());
        self.out.push(S::touch());
    }

    fn lower_by_pages(&mut self, pages: u64) {
        if pages <= UNROLLED_PAGES {
            return (0..pages).for_each(|_| self.lower_and_touch(PROBE_INTERVAL));
        }
        let bytes = pages * PROBE_INTERVAL;
        let depth = self.depth.take().map(|depth| depth + bytes as u32);
        let go_by = |register, out: &mut Expansion| {
            depth.into_iter().for_each(|offset| out.unwind(UnwindStep::FrameAddress { register, offset }));
        };
        S::set_limit(bytes, self.out);
        go_by(S::LIMIT_DWARF_NUMBER, self.out);
        let again = self.out.new_label();
        self.out.place(again);
        self.lower_and_touch(PROBE_INTERVAL);
        S::branch_unless_at_limit(again, self.out);
        go_by(S::DWARF_NUMBER, self.out);
        self.depth = depth;
    }
}
