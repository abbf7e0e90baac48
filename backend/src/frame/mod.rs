//! The layout of a stack frame, shared by the CPU targets. From high addresses to low:
//!
//! ```text
//! incoming arguments                                   <- the CFA is at their bottom
//! save area: return address, callee-saved registers    <- the frame pointer is inside
//! scalable saves, then scalable slots
//! padding, if the frame is realigned
//! the stack protector's guard, then arrays and other slots that might overflow
//! the other fixed slots, the smallest lowest
//! outgoing arguments                                   <- stack pointer after the prologue; base pointer
//! dynamic allocations, with the outgoing arguments moved below them
//! ```

mod placement;
mod stack;

use index_vec::IndexVec;
use vcc_lowering::ir::Exposure;

pub use self::placement::Frameless;
pub use self::stack::{StackPointer, allocate_slots, release_slots};
use crate::mir::{Function, Inst, Reg, RegClass, Slot, SlotId, Units};

/// The prologue must touch the stack at least once in this many bytes, so that it cannot step over a guard page.
pub const PROBE_INTERVAL: u64 = 4096;

/// The size of the slots that are neither scalable nor the caller's, without padding.
pub fn fixed_slot_bytes(function: &Function) -> u64 {
    let sizes = function.slots.iter().map(|slot| if let Slot::Fixed { size, .. } = slot { *size } else { 0 });
    sizes.fold(0, u64::saturating_add)
}

/// What is known about a frame before registers are allocated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FrameShape {
    pub has_calls: bool,
    /// The body moves the stack pointer.
    pub dynamic: bool,
    pub frame_pointer: bool,
    /// The alignment to which the prologue rounds the stack pointer down, if a slot needs more than the ABI gives.
    pub realign: Option<u32>,
}

impl FrameShape {
    pub fn of(function: &Function, stack_alignment: u32) -> FrameShape {
        let alignments = function.slots.iter().filter_map(|slot| match slot {
            Slot::Fixed { align, .. } => Some(*align),
            _ => None,
        });
        let realign = alignments.max().filter(|&align| align > stack_alignment);
        let dynamic = function.frame.dynamic;
        FrameShape {
            has_calls: function.blocks.iter().flat_map(|block| &block.insts).any(Inst::is_call),
            dynamic,
            frame_pointer: function.frame.frame_pointer || dynamic || realign.is_some(),
            realign,
        }
    }

    /// Whether to keep the registers of a realigned frame free in case a 256-bit register is spilled, which would cross
    /// a cache line every other time at the stack's own alignment. Inline assembly keeps its claim to the base pointer.
    pub fn may_realign_for_spills(self, function: &Function) -> bool {
        (!self.dynamic || self.base_pointer() || function.inline_asm.is_empty())
            && function.uses_class(RegClass::Vector256)
    }

    /// The shape once a 256-bit register is spilled.
    pub fn with_aligned_spills(self) -> FrameShape {
        FrameShape { frame_pointer: true, realign: self.realign.max(Some(32)), ..self }
    }

    /// Aligns the slots of 256-bit registers, and gives the shape that this needs.
    pub fn align_spills(mut self, spills: &mut [Slot]) -> FrameShape {
        for slot in spills {
            if let Slot::Fixed { size: 32, align } = slot {
                *align = 32;
                self = self.with_aligned_spills();
            }
        }
        self
    }

    /// Whether the prologue must keep its final stack pointer in a register, as neither other pointer reaches the slots.
    pub fn base_pointer(self) -> bool {
        self.dynamic && self.realign.is_some()
    }
}

/// A target's plan for the top of the frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SaveArea {
    /// The registers that the prologue saves.
    pub saved: Units,
    /// The distance from the CFA down to the end of the saves, counting any return address that the call pushed and
    /// `FrameNeeds::pushed_argument_bytes`.
    pub bytes: u32,
    /// The scalable saves that follow, in bytes per 128 bits of vector length.
    pub scalable_bytes: u32,
    /// How far below the CFA the frame pointer points, if there is one. A frame with scalable parts must have one.
    pub frame_pointer: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Pointer {
    Stack,
    Frame,
    Base,
}

/// The registers from which a CPU reaches its frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FrameRegisters {
    pub stack: Reg,
    pub frame: Reg,
    pub base: Reg,
}

/// `base + offset`, plus `scalable` bytes per 128 bits of vector length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FrameAddress<B = Reg> {
    pub base: B,
    pub offset: i64,
    pub scalable: i64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    pub shape: FrameShape,
    pub saves: SaveArea,
    /// The size of the scalable saves and slots, per 128 bits of vector length: a multiple of 16.
    pub scalable_bytes: u32,
    /// How much further the prologue lowers the stack pointer, before realigning it.
    pub fixed_bytes: u64,
    /// `-fstack-clash-protection`.
    pub probes_stack: bool,
    addresses: IndexVec<SlotId, FrameAddress<Pointer>>,
}

impl Frame {
    pub fn new(function: &Function, shape: FrameShape, saves: SaveArea, stack_alignment: u32) -> Frame {
        let dynamic_alignment = if shape.dynamic { stack_alignment } else { 1 };
        let outgoing_bytes = u64::from(function.frame.outgoing_bytes.next_multiple_of(dynamic_alignment));

        // Small slots go nearest the stack pointer, where short offsets reach them. Scalable vectors go above
        // predicates, which keeps both at multiples of their own size.
        let mut order: Vec<SlotId> = function.slots.indices().collect();
        let exposure = |slot| function.exposures.get(slot).copied().unwrap_or(Exposure::None);
        order.sort_by_key(|&slot: &SlotId| match function.slots[slot] {
            Slot::Fixed { size, .. } => (exposure(slot), size),
            Slot::Scalable { size } if exposure(slot) != Exposure::Guard => {
                (Exposure::None, 1 + u64::from(size % 16 != 0))
            }
            _ => (Exposure::None, 0),
        });
        let mut positions = index_vec::index_vec![0; function.slots.len()];
        let mut fixed_bytes = outgoing_bytes;
        let mut scalable_bytes = saves.scalable_bytes.next_multiple_of(16);
        for slot in order {
            match function.slots[slot] {
                Slot::Fixed { size, align } => {
                    positions[slot] = fixed_bytes.next_multiple_of(u64::from(align));
                    fixed_bytes = positions[slot] + size;
                }
                Slot::Scalable { size } => {
                    scalable_bytes += size;
                    positions[slot] = u64::from(scalable_bytes);
                }
                Slot::Dynamic => positions[slot] = outgoing_bytes,
                Slot::Incoming | Slot::Outgoing => {}
            }
        }
        if fixed_bytes > 0 || shape.has_calls || shape.dynamic {
            let above = u64::from(saves.bytes);
            fixed_bytes = (above + fixed_bytes).next_multiple_of(u64::from(stack_alignment)) - above;
        }

        let scalable_bytes = scalable_bytes.next_multiple_of(16);
        let probes_stack = function.frame.hardening.probes_stack;
        let mut frame = Frame { shape, saves, scalable_bytes, fixed_bytes, probes_stack, addresses: IndexVec::new() };
        frame.addresses =
            function.slots.iter().zip(positions).map(|(slot, position)| frame.locate(*slot, position as i64)).collect();
        frame
    }

    pub fn address(&self, slot: SlotId, offset: i32, registers: FrameRegisters) -> FrameAddress {
        let address = self.addresses[slot];
        let base = match address.base {
            Pointer::Stack => registers.stack,
            Pointer::Frame => registers.frame,
            Pointer::Base => registers.base,
        };
        FrameAddress { base, offset: address.offset + i64::from(offset), scalable: address.scalable }
    }

    fn locate(&self, slot: Slot, position: i64) -> FrameAddress<Pointer> {
        let from = |base, offset| FrameAddress { base, offset, scalable: 0 };
        let below_cfa = |offset: i64, scalable: i64| match self.saves.frame_pointer {
            Some(depth) => FrameAddress { base: Pointer::Frame, offset: i64::from(depth) - offset, scalable },
            None => from(Pointer::Stack, i64::from(self.saves.bytes) + self.fixed_bytes as i64 - offset),
        };
        let saved = i64::from(self.saves.bytes);
        match slot {
            Slot::Incoming => below_cfa(0, 0),
            Slot::Outgoing | Slot::Dynamic => from(Pointer::Stack, position),
            Slot::Scalable { .. } => below_cfa(saved, -position),
            Slot::Fixed { .. } if self.shape.base_pointer() => from(Pointer::Base, position),
            Slot::Fixed { .. } if self.shape.dynamic => {
                below_cfa(saved + self.fixed_bytes as i64 - position, -i64::from(self.scalable_bytes))
            }
            Slot::Fixed { .. } => from(Pointer::Stack, position),
        }
    }
}
