//! Works out which virtual registers each physical register and spill slot is sure to hold, on every path.
//!
//! This looks only at what instructions write, so a value stays visible after its last use until it is overwritten.

use std::ops::Range;

use index_vec::{IndexVec, index_vec};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use vcc_lowering::ir::Origin;

use super::tracker::Step;
use crate::mir::{BlockId, Clobbers, Function, Reg, RegClass, SlotId, Units, VReg};

/// With more values in known places at once, none is followed: each step would look at them all.
const MOST_ENTRIES: usize = 1024;

/// Where a value starts, counted in register units.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Unit(u8),
    Slot(SlotId, u8),
    /// The value is undefined on the paths so far, so they agree with any place.
    Anywhere,
}

/// A virtual register from some unit on.
#[derive(Clone, Copy, Debug)]
pub struct View {
    pub vreg: VReg,
    pub part: u8,
}

#[derive(Clone)]
pub enum Effect {
    Compute {
        results: SmallVec<[(VReg, Reg); 1]>,
        destroyed: Clobbers,
    },
    /// Computes a constant, which other places may hold too.
    Repeat(VReg, Reg),
    Move {
        to: Place,
        from: Place,
        class: RegClass,
    },
    /// Gives each parameter of the next block its argument.
    Pass(Vec<(VReg, View)>),
}

#[derive(Default)]
pub struct Flow {
    /// The steps and successors of each block.
    pub blocks: IndexVec<BlockId, (Range<Origin>, SmallVec<[BlockId; 2]>)>,
    pub parameters: Vec<(VReg, Reg)>,
    pub undefined: FxHashSet<VReg>,
}

/// Sorted.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Contents(Vec<(VReg, Place)>);

/// Follows only the registers that someone will ask about.
pub struct Analysis<'a> {
    flow: &'a Flow,
    wanted: FxHashSet<VReg>,
}

impl Place {
    pub fn plus(self, units: u8) -> Place {
        match self {
            Place::Unit(unit) => Place::Unit(unit + units),
            Place::Slot(slot, unit) => Place::Slot(slot, unit + units),
            Place::Anywhere => Place::Anywhere,
        }
    }

    /// How many units after `start` this is.
    fn distance_from(self, start: Place) -> Option<u8> {
        match (self, start) {
            (Place::Unit(unit), Place::Unit(start)) => unit.checked_sub(start),
            (Place::Slot(slot, unit), Place::Slot(other, start)) if slot == other => unit.checked_sub(start),
            _ => None,
        }
    }

    /// The registers that a value of this class takes up here.
    pub fn units(self, class: RegClass) -> Units {
        if let Place::Unit(unit) = self { Units(((1 << class.width()) - 1) << unit) } else { Units::EMPTY }
    }

    pub fn survives(self, class: RegClass, destroyed: Clobbers) -> bool {
        let upper = if class.uses_upper_bits() { destroyed.upper } else { Units::EMPTY };
        !self.units(class).overlaps(destroyed.whole | upper)
    }
}

impl Default for Effect {
    fn default() -> Effect {
        Effect::destroying(Units::EMPTY)
    }
}

impl Effect {
    pub fn destroying(units: Units) -> Effect {
        Effect::Compute { results: SmallVec::new(), destroyed: Clobbers::whole(units) }
    }

    pub fn written(&self) -> Clobbers {
        match *self {
            Effect::Compute { destroyed, .. } => destroyed,
            Effect::Repeat(_, reg) => Clobbers::whole(reg.units()),
            Effect::Move { to, class, .. } => Clobbers::whole(to.units(class)),
            Effect::Pass(_) => Clobbers::default(),
        }
    }
}

impl Contents {
    fn entries(&self, vreg: VReg) -> impl Iterator<Item = Place> + Clone {
        let start = self.0.partition_point(|entry| entry.0 < vreg);
        self.0[start..].iter().take_while(move |entry| entry.0 == vreg).map(|entry| entry.1)
    }

    /// Registers first.
    pub fn places(&self, view: View) -> impl Iterator<Item = Place> + Clone {
        self.entries(view.vreg).filter(|&place| place != Place::Anywhere).map(move |place| place.plus(view.part))
    }

    fn insert(&mut self, entry: (VReg, Place)) {
        if let Err(index) = self.0.binary_search(&entry) {
            self.0.insert(index, entry);
        }
    }

    fn holds(&self, (vreg, place): (VReg, Place)) -> bool {
        self.entries(vreg).any(|held| held == place || held == Place::Anywhere)
    }

    /// What holds after either.
    fn meet(&self, other: &Contents) -> Contents {
        let mut both: Vec<_> = self.0.iter().copied().filter(|&entry| other.holds(entry)).collect();
        both.extend(other.0.iter().filter(|&&entry| self.holds(entry)));
        both.sort();
        both.dedup();
        Contents(both)
    }
}

impl<'a> Analysis<'a> {
    pub fn new(flow: &'a Flow, steps: &IndexVec<Origin, Step>, asked: impl Iterator<Item = VReg>) -> Analysis<'a> {
        let mut arguments: FxHashMap<VReg, SmallVec<[VReg; 2]>> = FxHashMap::default();
        for step in steps {
            if let Effect::Pass(passed) = &step.effect {
                passed.iter().for_each(|(param, view)| arguments.entry(*param).or_default().push(view.vreg));
            }
        }
        let (mut wanted, mut pending) = (FxHashSet::default(), Vec::from_iter(asked));
        while let Some(vreg) = pending.pop() {
            wanted.insert(vreg);
            pending.extend(arguments.remove(&vreg).unwrap_or_default());
        }
        Analysis { flow, wanted }
    }

    /// The contents on entry to each block that can be reached, or to none if they grow too large.
    pub fn solve(&self, steps: &IndexVec<Origin, Step>) -> IndexVec<BlockId, Option<Contents>> {
        let mut on_entry = index_vec![None; self.flow.blocks.len()];
        let start = on_entry[Function::ENTRY].insert(Contents::default());
        self.flow.parameters.iter().for_each(|&(vreg, reg)| self.define(start, vreg, reg));
        let mut pending = std::collections::BTreeSet::from([Function::ENTRY]);
        while let Some(block) = pending.pop_first() {
            let (own, successors) = &self.flow.blocks[block];
            let mut contents = on_entry[block].clone().expect("a pending block has been reached");
            for step in &steps[own.clone()] {
                self.apply(&mut contents, &step.effect);
                if contents.0.len() > MOST_ENTRIES {
                    return index_vec![None; on_entry.len()];
                }
            }
            for &next in successors {
                let met = on_entry[next].as_ref().map_or_else(|| contents.clone(), |known| known.meet(&contents));
                if on_entry[next].as_ref() != Some(&met) {
                    on_entry[next] = Some(met);
                    pending.insert(next);
                }
            }
        }
        on_entry
    }

    fn define(&self, contents: &mut Contents, vreg: VReg, reg: Reg) {
        if self.wanted.contains(&vreg) {
            contents.insert((vreg, Place::Unit(reg.first_unit())));
        }
    }

    pub fn apply(&self, contents: &mut Contents, effect: &Effect) {
        let destroyed = effect.written();
        let survives = |&(vreg, place): &(VReg, Place)| place.survives(vreg.class(), destroyed);
        match *effect {
            Effect::Compute { ref results, .. } => {
                // What an earlier iteration computed is another value.
                contents.0.retain(|entry| survives(entry) && results.iter().all(|result| result.0 != entry.0));
                results.iter().for_each(|&(vreg, reg)| self.define(contents, vreg, reg));
            }
            Effect::Repeat(vreg, reg) => {
                contents.0.retain(survives);
                self.define(contents, vreg, reg);
            }
            Effect::Move { to, from, class } => {
                let carried = |&(vreg, place): &(VReg, Place)| {
                    let (distance, own) = (place.distance_from(from)?, vreg.class());
                    let fits = own.bank() == class.bank() && own <= class && distance + own.width() <= class.width();
                    fits.then(|| (vreg, to.plus(distance)))
                };
                let copies: SmallVec<[_; 4]> = contents.0.iter().filter_map(carried).collect();
                let is_overwritten = |place| matches!((place, to), (Place::Slot(a, _), Place::Slot(b, _)) if a == b);
                contents.0.retain(|entry| survives(entry) && !is_overwritten(entry.1));
                copies.into_iter().for_each(|entry| contents.insert(entry));
            }
            Effect::Pass(ref passed) => {
                let (mut params, mut received) = (FxHashSet::default(), Vec::new());
                for &(param, argument) in passed.iter().filter(|(param, _)| self.wanted.contains(param)) {
                    params.insert(param);
                    received.extend(contents.entries(argument.vreg).map(|place| (param, place.plus(argument.part))));
                    received.extend(self.flow.undefined.contains(&argument.vreg).then_some((param, Place::Anywhere)));
                }
                contents.0.retain(|entry| !params.contains(&entry.0));
                contents.0.append(&mut received);
                contents.0.sort();
            }
        }
    }
}
