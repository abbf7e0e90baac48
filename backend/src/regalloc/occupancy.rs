//! Which units are taken at each point. One mask for each point lets a single scan test every register at once.

use std::collections::BTreeMap;
use std::ops::Range;

use index_vec::IndexVec;

use super::bundle::{Bundle, BundleId, Segment, bits};
use super::problem::{Mask, Point, mask_of};
use super::timeline::Timeline;
use crate::mir::{Bank, Units};

/// The units that fixed operands and clobbers take.
pub(super) struct Reservations {
    whole: [Timeline; 3],
    upper: Timeline,
}

impl Reservations {
    pub fn new(length: Point) -> Reservations {
        Reservations { whole: Bank::ALL.map(|_| Timeline::new(length)), upper: Timeline::new(length) }
    }

    pub fn reserve(&mut self, points: Range<Point>, units: Units) {
        for bank in Bank::ALL.into_iter().filter(|&bank| mask_of(units, bank) != 0) {
            self.whole[bank as usize].set(points.clone(), mask_of(units, bank));
        }
    }

    pub fn reserve_upper(&mut self, point: Point, units: Units) {
        self.upper.set(point..point + 1, mask_of(units, Bank::Vector));
    }

    pub fn during(&self, bank: Bank, points: Range<Point>) -> Mask {
        self.whole[bank as usize].during(points)
    }

    /// The bases at which `segment` would meet a reservation.
    #[inline]
    pub fn blocked(&self, segment: &Segment) -> Mask {
        let upper = if segment.class.uses_upper_bits() { self.upper.during(segment.points()) } else { 0 };
        segment.bases_touching(self.during(segment.class.bank(), segment.points()) | upper)
    }
}

/// For one unit, the end and the bundle of the segment that starts at each point.
type Holders = BTreeMap<Point, (Point, BundleId)>;

/// The units that assigned bundles take.
pub(super) struct Occupancy {
    taken: [Timeline; 3],
    /// By bank and unit. Most functions never evict, so a bank's are listed only once it does.
    holders: [Vec<Holders>; 3],
}

impl Occupancy {
    pub fn new(length: Point) -> Occupancy {
        Occupancy { taken: Bank::ALL.map(|_| Timeline::new(length)), holders: Default::default() }
    }

    pub fn during(&self, bank: Bank, points: Range<Point>) -> Mask {
        self.taken[bank as usize].during(points)
    }

    /// The bases at which `segment` would meet another bundle.
    #[inline]
    pub fn blocked(&self, segment: &Segment) -> Mask {
        segment.bases_touching(self.during(segment.class.bank(), segment.points()))
    }

    pub fn insert(&mut self, id: BundleId, bundle: &Bundle, base: u8) {
        for segment in &bundle.segments {
            self.taken[bundle.bank as usize].set(segment.points(), segment.footprint() << base);
        }
        self.list(id, bundle, base);
    }

    pub fn remove(&mut self, bundle: &Bundle, base: u8) {
        for segment in &bundle.segments {
            let units = segment.footprint() << base;
            self.taken[bundle.bank as usize].clear(segment.points(), units);
            for unit in bits(units) {
                self.holders[bundle.bank as usize][usize::from(unit)].remove(&segment.from);
            }
        }
    }

    /// Prepares `holders` and `remove` for a bank.
    pub fn list_holders(&mut self, bank: Bank, bundles: &IndexVec<BundleId, Bundle>) {
        if self.holders[bank as usize].is_empty() {
            self.holders[bank as usize].resize(Mask::BITS as usize, Holders::new());
            for (id, bundle) in bundles.iter_enumerated().filter(|(_, bundle)| bundle.bank == bank) {
                bundle.base.into_iter().for_each(|base| self.list(id, bundle, base));
            }
        }
    }

    /// The bundles that `segment` would meet at `base`, some more than once.
    pub fn holders(&self, segment: Segment, base: u8) -> impl Iterator<Item = BundleId> {
        bits(segment.footprint() << base).flat_map(move |unit| {
            let earlier = self.holders[segment.class.bank() as usize][usize::from(unit)].range(..segment.to).rev();
            earlier.take_while(move |(_, (end, _))| *end > segment.from).map(|(_, (_, holder))| *holder)
        })
    }

    fn list(&mut self, id: BundleId, bundle: &Bundle, base: u8) {
        let holders = &mut self.holders[bundle.bank as usize];
        if holders.is_empty() {
            return;
        }
        for segment in &bundle.segments {
            for unit in bits(segment.footprint() << base) {
                holders[usize::from(unit)].insert(segment.from, (segment.to, id));
            }
        }
    }
}
