//! Orders moves that happen at once, so that none overwrites what another has yet to read.

use std::ops::Range;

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

    /// The indices in `Sequencer::cells` of a value here. A slot is one cell, whichever part of it is meant.
    fn cells(self, class: RegClass) -> Range<usize> {
        match self {
            Location::Unit(unit) => usize::from(unit)..usize::from(unit + class.width()),
            Location::Slot(slot, _) => Units::COUNT + slot.index()..Units::COUNT + slot.index() + 1,
        }
    }
}

impl Move {
    fn cells_read(&self) -> Range<usize> {
        if let Source::At(from) = self.from { from.cells(self.class) } else { 0..0 }
    }
}

/// What the pending moves do with a unit or a slot.
#[derive(Clone, Copy, Default)]
struct Cell {
    readers: u32,
    /// An index in `Sequencer::pending`.
    writer: Option<u32>,
}

#[derive(Clone, Copy)]
struct Pending {
    step: Move,
    /// Its source has been copied to a place that no move writes, which it reads instead.
    is_set_aside: bool,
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
    /// Slots that hold a register during a parallel move, and whether each does now.
    scratch_slots: Vec<(SlotId, RegClass, bool)>,
    /// The registers that hold a source which was set aside.
    borrowed: Units,
    /// The moves that happen at once; `None` for those already made.
    pending: Vec<Option<Pending>>,
    cells: Vec<Cell>,
    /// Pending moves that may have stopped being blocked.
    woken: Vec<u32>,
    pub ordered: Vec<(u32, Move)>,
}

impl<'a> Sequencer<'a> {
    pub fn new(problem: &'a Problem<'a>, slots: SpillSlots<'a>) -> Self {
        Sequencer {
            problem,
            cells: vec![Cell::default(); Units::COUNT + slots.slots.len()],
            slots,
            scratch_slots: Vec::new(),
            borrowed: Units::EMPTY,
            pending: Vec::new(),
            woken: Vec::new(),
            ordered: Vec::with_capacity(problem.inst_count() as usize / 2),
        }
    }

    /// Adds `moves`, some perhaps repeated, to `ordered` before instruction `inst`. Nothing lives in the `spare` units.
    pub fn sequence(&mut self, inst: u32, moves: impl Iterator<Item = Move>, spare: &dyn Fn() -> Units) {
        self.pending.clear();
        moves.for_each(|step| self.add(step));
        let count = self.pending.len() as u32;
        (0..count).for_each(|index| self.make_if_ready(inst, index, index, spare));

        // Only cycles remain. Setting one source aside opens one of them.
        for index in 0..count {
            let Some(Pending { step: step @ Move { from: Source::At(_), class, .. }, .. }) =
                self.pending[index as usize]
            else {
                continue;
            };
            let aside = match self.register_among(spare() & !self.borrowed, class) {
                Some(unit) => Location::Unit(unit),
                None => self.scratch_slot(class),
            };
            self.borrowed |= aside.units(class);
            self.emit(inst, Move { to: aside, ..step }, spare);
            self.pending[index as usize] =
                Some(Pending { step: Move { from: Source::At(aside), ..step }, is_set_aside: true });
            self.finish_reading(step, count);
            self.make_if_ready(inst, index, count, spare);
        }
        (0..count).for_each(|index| self.make_if_ready(inst, index, count, spare));
    }

    fn add(&mut self, step: Move) {
        let written = step.to.cells(step.class);
        let writer = self.cells[written.start].writer.and_then(|writer| self.pending[writer as usize]);
        if writer.is_none_or(|writer| writer.step != step) {
            self.cells[written].iter_mut().for_each(|cell| cell.writer = Some(self.pending.len() as u32));
            self.cells[step.cells_read()].iter_mut().for_each(|cell| cell.readers += 1);
            self.pending.push(Some(Pending { step, is_set_aside: false }));
        }
    }

    /// Makes a move unless another has yet to read its destination, and then those below `limit` that waited for it.
    fn make_if_ready(&mut self, inst: u32, index: u32, limit: u32, spare: &dyn Fn() -> Units) {
        self.woken.push(index);
        while let Some(index) = self.woken.pop() {
            let Some(Pending { step, is_set_aside }) = self.pending[index as usize] else { continue };
            let written = &mut self.cells[step.to.cells(step.class)];
            if written.iter().any(|cell| cell.readers > 0) {
                continue;
            }
            written.fill(Cell::default());
            self.pending[index as usize] = None;
            self.emit(inst, step, spare);
            match step.from {
                Source::At(aside) if is_set_aside => self.give_back(aside, step.class),
                _ => self.finish_reading(step, limit),
            }
        }
    }

    fn finish_reading(&mut self, step: Move, limit: u32) {
        for cell in &mut self.cells[step.cells_read()] {
            cell.readers -= 1;
            self.woken.extend(cell.writer.filter(|&writer| cell.readers == 0 && writer < limit));
        }
    }

    /// Frees a borrowed register or a scratch slot.
    fn give_back(&mut self, location: Location, class: RegClass) {
        self.borrowed = self.borrowed & !location.units(class);
        let slots = self.scratch_slots.iter_mut().filter(|(slot, ..)| Location::Slot(*slot, 0) == location);
        slots.for_each(|(_, _, is_taken)| *is_taken = false);
    }

    fn emit(&mut self, inst: u32, step: Move, spare: &dyn Fn() -> Units) {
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
        if let Some(unit) = self.register_among(spare() & !self.borrowed, class) {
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
        self.give_back(shelter, lent);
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
