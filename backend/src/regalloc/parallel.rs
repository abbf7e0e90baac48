//! Orders moves that happen at once, so that none overwrites what another has yet to read.

use index_vec::IndexVec;

use super::problem::{Mask, Problem, Recovery, ValueId, mask_of};
use crate::mir::{Reg, RegClass, Slot, SlotId, Units};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Location {
    /// The register that starts at this unit.
    Unit(u8),
    /// A spill slot, from this many units into the register that it holds.
    Slot(SlotId, u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Source {
    At(Location),
    Recomputed(ValueId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Move {
    pub from: Source,
    pub to: Location,
    pub class: RegClass,
}

impl Location {
    pub fn plus(self, units: u8) -> Location {
        match self {
            Location::Unit(unit) => Location::Unit(unit + units),
            Location::Slot(slot, part) => Location::Slot(slot, part + units),
        }
    }

    fn units(self, class: RegClass) -> Units {
        if let Location::Unit(unit) = self { Reg::at_unit(class, unit).units() } else { Units::EMPTY }
    }
}

impl Move {
    fn overwrites_source_of(&self, other: &Move) -> bool {
        match (self.to, other.from) {
            (Location::Slot(slot, _), Source::At(Location::Slot(other, _))) => slot == other,
            (to, Source::At(from)) => to.units(self.class).overlaps(from.units(other.class)),
            (_, Source::Recomputed(_)) => false,
        }
    }
}

/// Makes the frame's spill slots.
pub(super) struct SpillSlots<'a> {
    pub slots: &'a mut IndexVec<SlotId, Slot>,
    pub word_bytes: u32,
    pub stack_alignment: u32,
}

impl SpillSlots<'_> {
    pub fn add(&mut self, class: RegClass) -> SlotId {
        let size = class.bytes(self.word_bytes);
        self.slots.push(if class.is_scalable() {
            Slot::Scalable { size }
        } else {
            Slot::Fixed { size: size.into(), align: size.min(self.stack_alignment) }
        })
    }
}

pub(super) struct Sequencer<'a> {
    problem: &'a Problem<'a>,
    slots: SpillSlots<'a>,
    /// Slots that hold a register for the length of one parallel move, and whether the current one has taken them.
    scratch_slots: Vec<(SlotId, RegClass, bool)>,
    pub ordered: Vec<(u32, Move)>,
}

impl<'a> Sequencer<'a> {
    pub fn new(problem: &'a Problem<'a>, slots: SpillSlots<'a>) -> Self {
        Sequencer { problem, slots, scratch_slots: Vec::new(), ordered: Vec::new() }
    }

    /// Empties `pending` into `ordered`, before instruction `inst`. Nothing lives in the `spare` units.
    pub fn sequence(&mut self, inst: u32, pending: &mut Vec<Move>, spare: impl Fn() -> Units) {
        self.scratch_slots.iter_mut().for_each(|(_, _, is_taken)| *is_taken = false);
        let mut borrowed = Units::EMPTY;
        while !pending.is_empty() {
            let count = pending.len();
            let mut index = 0;
            while let Some(&step) = pending.get(index) {
                if pending.iter().any(|other| step.overwrites_source_of(other)) {
                    index += 1;
                } else {
                    self.emit(inst, pending.remove(index), || spare() & !borrowed);
                }
            }
            if pending.len() < count {
                continue;
            }

            // Only cycles remain. Setting one source aside opens one of them.
            let blocker = pending.iter().position(|other| pending[0].overwrites_source_of(other));
            let Move { from, class, .. } = pending[blocker.expect("the first move is blocked")];
            let aside = match self.register_among(spare() & !borrowed, class) {
                Some(unit) => Location::Unit(unit),
                None => self.scratch_slot(class),
            };
            borrowed |= aside.units(class);
            self.emit(inst, Move { from, to: aside, class }, || spare() & !borrowed);
            for step in pending.iter_mut().filter(|step| step.from == from && step.class == class) {
                step.from = Source::At(aside);
            }
        }
    }

    fn emit(&mut self, inst: u32, step: Move, spare: impl Fn() -> Units) {
        let Move { from, to, class } = step;
        let is_direct = match from {
            Source::At(from) => matches!(from, Location::Unit(_)),
            Source::Recomputed(value) => self.problem.values[value].recovery == Recovery::Undefined,
        };
        if is_direct || matches!(to, Location::Unit(_)) {
            return self.ordered.push((inst, step));
        }
        let through = |unit| {
            let via = Location::Unit(unit);
            [(inst, Move { from, to: via, class }), (inst, Move { from: Source::At(via), to, class })]
        };
        if let Some(unit) = self.register_among(spare(), class) {
            return self.ordered.extend(through(unit));
        }

        // No register is free, so one is lent. Whatever it holds may be wider than the value that passes through.
        let registers = self.problem.registers;
        let unit = self.register_among(registers.allocatable, class).expect("every class in use has a register");
        let (register, lent) = (Location::Unit(unit), self.widest_like(class));
        let shelter = self.scratch_slot(lent);
        self.ordered.push((inst, Move { from: Source::At(register), to: shelter, class: lent }));
        self.ordered.extend(through(unit));
        self.ordered.push((inst, Move { from: Source::At(shelter), to: register, class: lent }));
        self.scratch_slots
            .iter_mut()
            .filter(|(slot, ..)| Location::Slot(*slot, 0) == shelter)
            .for_each(|slot| slot.2 = false);
    }

    fn widest_like(&self, class: RegClass) -> RegClass {
        if class.bank() != RegClass::Vector128.bank() || class >= RegClass::Single {
            return class;
        }
        let classes = self.problem.values.iter().map(|value| value.class);
        classes.filter(|other| other.bank() == class.bank() && *other < RegClass::Single).fold(class, Ord::max)
    }

    fn register_among(&self, units: Units, class: RegClass) -> Option<u8> {
        let units = mask_of(units, class.bank());
        let starts: Mask = (0..class.width()).fold(self.problem.usable(class), |starts, unit| starts & units >> unit);
        (starts != 0).then(|| class.bank().first_unit() + starts.trailing_zeros() as u8)
    }

    fn scratch_slot(&mut self, class: RegClass) -> Location {
        let known = self.scratch_slots.iter().position(|&(_, known, is_taken)| known == class && !is_taken);
        let index = known.unwrap_or_else(|| {
            self.scratch_slots.push((self.slots.add(class), class, false));
            self.scratch_slots.len() - 1
        });
        self.scratch_slots[index].2 = true;
        Location::Slot(self.scratch_slots[index].0, 0)
    }
}
