//! A function as the allocator sees it: values, and the sites that read and write them.
//!
//! Each instruction has four points. Moves go between the first two, between the last two, and between instructions.

use std::ops::Range;

use index_vec::{IndexVec, index_vec};
use smallvec::SmallVec;

use super::occupancy::Reservations;
use super::solution::numbered;
use crate::CodegenError;
use crate::cpu::RegisterFile;
use crate::frame::Frameless;
use crate::mir::{
    Bank, BlockId, Cfg, Constraint, Function, Inst, Kind, Opcode, Operand, Reg, RegClass, Role, Units, VReg, Virtual,
};

index_vec::define_index_type! {
    /// A virtual register, under its own index, or a temporary.
    pub(super) struct ValueId = u32;
}
index_vec::define_index_type! { pub(super) struct SiteId = u32; }

pub(super) type Point = u32;
pub(super) const POINTS: u32 = 4;
/// Values are where their bundles put them.
pub(super) const ENTER: u32 = 0;
/// Inputs are where the instruction needs them.
pub(super) const READ: u32 = 1;
/// Results are where the instruction leaves them.
pub(super) const WRITE: u32 = 2;
/// Results are where their bundles put them.
pub(super) const LEAVE: u32 = 3;

/// A set of units of one bank, counted from the bank's first.
pub(super) type Mask = u64;

pub(super) fn mask_of(units: Units, bank: Bank) -> Mask {
    let mask = (units.0 >> bank.first_unit()) as Mask;
    if bank == Bank::Vector { mask } else { mask & Mask::from(u32::MAX) }
}

/// The first units of the registers of `class` whose numbers are the set bits of `numbers`.
pub(super) fn first_units(class: RegClass, numbers: u32) -> Mask {
    match class.width() {
        1 => numbers.into(),
        width if numbers == u32::MAX => Mask::MAX / ((1 << width) - 1),
        width => (0..64 / width).fold(0, |mask, number| mask | Mask::from(numbers >> number & 1) << (number * width)),
    }
}

/// How a value that is not in a register comes back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Recovery {
    Reload,
    /// By repeating this one of `Problem::recipes`.
    Recompute(u32),
    /// Any bits will do.
    Undefined,
    /// It is a temporary, which has to be in a register.
    Never,
}

#[derive(Clone, Debug)]
pub(super) struct Value {
    pub class: RegClass,
    pub recovery: Recovery,
    /// The units at which it may start anywhere in its life.
    pub allowed: Mask,
    /// Where its life starts. Only a block's parameter starts at an `ENTER` point.
    pub defined: Point,
    /// Its part of `Problem::sites_by_value`.
    sites: Range<u32>,
}

impl Value {
    pub fn is_recomputed(&self) -> bool {
        matches!(self.recovery, Recovery::Recompute(_) | Recovery::Undefined)
    }
}

/// The register that an operand names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    /// Part of the register of the site's own value, or of a temporary that stands in for it.
    Held { holder: ValueId, part: u8 },
    /// The register at this unit. The value itself may be anywhere.
    Fixed(u8),
    /// Part of a result's register, to which the input is first copied.
    Into { result: SiteId, part: u8 },
    /// None: the value is passed to this block parameter.
    Argument(ValueId),
}

/// A virtual register operand.
#[derive(Clone, Debug)]
pub(super) struct Site {
    pub inst: u32,
    pub operand: u32,
    pub value: ValueId,
    pub class: RegClass,
    pub part: u8,
    /// A result that an input is copied into counts as an `EarlyDef`.
    pub role: Role,
    pub place: Place,
    /// The units at which the named register may start.
    pub allowed: Mask,
    /// The index in `Problem::tuples`.
    pub tuple: Option<u32>,
    /// What it costs if the value is not in a register here.
    pub weight: f32,
}

impl Site {
    /// The points at which the named register is taken.
    pub fn points(&self) -> Range<Point> {
        let start = self.inst * POINTS;
        match self.role {
            Role::Use => start + READ..start + WRITE,
            Role::Def => start + WRITE..start + LEAVE,
            Role::EarlyDef => start + READ..start + LEAVE,
        }
    }

    /// If `value`'s register is the one named, the units at which that may start.
    pub fn demand_on(&self, value: ValueId) -> Option<Mask> {
        match self.place {
            Place::Held { holder, part } if holder == value => Some(self.allowed >> part),
            _ => None,
        }
    }
}

/// The members of a tuple, each with its distance in units from the first.
pub(super) type Tuple = SmallVec<[(SiteId, u8); 4]>;

pub(super) struct Problem<'a> {
    pub cfg: &'a Cfg,
    /// The blocks that should use neither slots nor callee-saved registers.
    pub frameless: &'a Frameless,
    pub registers: &'a RegisterFile,
    pub values: IndexVec<ValueId, Value>,
    /// In order of instruction and operand.
    pub sites: IndexVec<SiteId, Site>,
    pub tuples: Vec<Tuple>,
    pub reservations: Reservations,
    /// The units that fixed operands and clobbers write.
    pub written: Units,
    pub returns_twice: bool,
    /// For each block, whether it can leave by more than a final jump.
    pub forks: IndexVec<BlockId, bool>,
    recipes: Vec<Inst>,
    sites_by_value: Vec<SiteId>,
    /// The number of each block's first instruction, and then the count. The jump after a branch has no number.
    first_inst: Vec<u32>,
    block_of: Vec<BlockId>,
    /// By class, the units at which an allocatable register starts.
    usable: [Mask; RegClass::ALL.len()],
}

impl<'a> Problem<'a> {
    pub fn new(
        function: &Function,
        cfg: &'a Cfg,
        frameless: &'a Frameless,
        registers: &'a RegisterFile,
    ) -> Result<Self, CodegenError> {
        let mut first_inst = Vec::with_capacity(function.blocks.len() + 1);
        let mut block_of = Vec::with_capacity(function.blocks.iter().map(|block| block.insts.len()).sum());
        for (id, block) in function.blocks.iter_enumerated() {
            first_inst.push(block_of.len() as u32);
            block_of.resize(block_of.len() + numbered(block).len(), id);
        }
        first_inst.push(block_of.len() as u32);

        let usable = RegClass::ALL.map(|class| {
            let units = mask_of(registers.allocatable, class.bank());
            (0..class.width()).fold(first_units(class, u32::MAX), |starts, unit| starts & units >> unit)
        });
        let unused = Value {
            class: RegClass::General,
            recovery: Recovery::Undefined,
            allowed: 0,
            defined: Point::MAX,
            sites: 0..0,
        };
        let mut problem = Problem {
            cfg,
            frameless,
            registers,
            values: index_vec![unused; function.vreg_count()],
            sites: IndexVec::with_capacity(block_of.len() * 5 / 2),
            tuples: Vec::new(),
            reservations: Reservations::new(block_of.len() as u32 * POINTS),
            written: Units::EMPTY,
            returns_twice: false,
            forks: function.blocks.iter().map(|block| block.only_jump().is_none()).collect(),
            recipes: Vec::with_capacity(block_of.len() / 8),
            sites_by_value: Vec::new(),
            first_inst,
            block_of,
            usable,
        };
        for (id, block) in function.blocks.iter_enumerated() {
            for &param in &block.params {
                problem.define(param, problem.points_of(id).start, Recovery::Reload);
            }
            for (number, inst) in problem.insts_of(id).zip(&block.insts) {
                problem.add_inst(function, number, inst, cfg.frequency[id])?;
            }
        }
        for block in frameless.blocks() {
            problem.reservations.reserve(problem.points_of(block), registers.callee_saved);
        }
        problem.index_sites();
        Ok(problem)
    }

    pub fn inst_count(&self) -> u32 {
        self.block_of.len() as u32
    }

    pub fn insts_of(&self, block: BlockId) -> Range<u32> {
        self.first_inst[block.index()]..self.first_inst[block.index() + 1]
    }

    #[inline]
    pub fn points_of(&self, block: BlockId) -> Range<Point> {
        self.points_of_all(block..block + 1)
    }

    #[inline]
    pub fn points_of_all(&self, blocks: Range<BlockId>) -> Range<Point> {
        self.first_inst[blocks.start.index()] * POINTS..self.first_inst[blocks.end.index()] * POINTS
    }

    #[inline]
    pub fn block_at(&self, point: Point) -> BlockId {
        self.block_of[(point / POINTS) as usize]
    }

    pub fn usable(&self, class: RegClass) -> Mask {
        self.usable[class as usize]
    }

    /// The sites of a value, or those that a temporary stands in for, in order.
    #[inline]
    pub fn sites_of(&self, value: ValueId) -> &[SiteId] {
        let sites = &self.values[value].sites;
        &self.sites_by_value[sites.start as usize..sites.end as usize]
    }

    /// The sites of `value` in the instructions that `points` touch.
    pub fn sites_within(&self, value: ValueId, points: Range<Point>) -> &[SiteId] {
        let sites = self.sites_of(value);
        let ends =
            sites.first().zip(sites.last()).map(|(&first, &last)| (self.sites[first].inst, self.sites[last].inst));
        if ends.is_none_or(|(first, last)| first >= points.start / POINTS && last * POINTS < points.end) {
            return sites;
        }
        let sites = &sites[sites.partition_point(|&site| self.sites[site].inst < points.start / POINTS)..];
        &sites[..sites.partition_point(|&site| self.sites[site].inst * POINTS < points.end)]
    }

    /// The instruction that recomputes a value, unless any bits will do.
    pub fn recipe(&self, value: ValueId) -> Option<&Inst> {
        let Recovery::Recompute(recipe) = self.values[value].recovery else { return None };
        Some(&self.recipes[recipe as usize])
    }

    /// The class in which a site's value is moved to or from the named register: a result whole, an input as viewed.
    pub fn moved_class(&self, site: &Site) -> RegClass {
        let class = self.values[site.value].class;
        if site.role == Role::Use && site.class.width() != class.width() { site.class } else { class }
    }

    /// Makes a new temporary hold the register of `sites`, which name the same part of one value in one instruction.
    pub fn hold_in_temporary(&mut self, sites: &[SiteId]) -> ValueId {
        let first = &self.sites[sites[0]];
        let class = self.moved_class(first);
        let part = if first.role == Role::Use { 0 } else { first.part };
        let start = self.sites_by_value.len() as u32;
        self.sites_by_value.extend(sites);
        let holder = self.values.push(Value {
            class,
            recovery: Recovery::Never,
            allowed: self.usable[class as usize],
            defined: first.points().start,
            sites: start..start + sites.len() as u32,
        });
        for &site in sites {
            self.sites[site].place = Place::Held { holder, part };
        }
        holder
    }

    fn define(&mut self, vreg: VReg, defined: Point, recovery: Recovery) {
        let value = &mut self.values[vreg.index()];
        debug_assert_eq!(value.defined, Point::MAX, "{vreg:?} is defined twice");
        *value =
            Value { class: vreg.class(), recovery, allowed: self.usable[vreg.class() as usize], defined, sites: 0..0 };
    }

    fn add_inst(&mut self, function: &Function, number: u32, inst: &Inst, frequency: f32) -> Result<(), CodegenError> {
        let first_site = self.sites.next_idx();
        let (mut has_fixed, mut has_tie, mut has_tuple) = (false, false, false);
        for (index, operand) in inst.operands.iter().enumerate() {
            match *operand {
                Operand::Virtual(operand) => {
                    has_fixed |= matches!(operand.constraint, Constraint::Fixed(_));
                    has_tie |= matches!(operand.constraint, Constraint::Tied(_));
                    has_tuple |= matches!(operand.constraint, Constraint::Follows(_));
                    self.add_site(number, index, operand, frequency);
                }
                Operand::Clobbers(clobbers) => {
                    let clobbers = function.clobbers[clobbers];
                    // Inline assembly may destroy a register before it has read all of its inputs.
                    let from = if matches!(inst.opcode, Opcode::InlineAsm(_)) { READ } else { WRITE };
                    self.reservations.reserve(number * POINTS + from..number * POINTS + LEAVE, clobbers.whole);
                    self.reservations.reserve_upper(number * POINTS + WRITE, clobbers.upper);
                    self.written |= clobbers.written(function.frame.convention);
                }
                _ => {}
            }
        }
        if inst.kind == Kind::CallReturningTwice {
            // A second return finds the registers as `longjmp` left them, so only the frame can be trusted.
            self.returns_twice = true;
            self.reservations.reserve(number * POINTS + WRITE..number * POINTS + LEAVE, self.registers.allocatable);
        }

        let sites = first_site..self.sites.next_idx();
        match inst.opcode {
            Opcode::Jump => {
                let params = &function.blocks[inst.target().expect("a jump has a target")].params;
                debug_assert_eq!(
                    params.len(),
                    inst.operands.len() - 1,
                    "a jump passes one argument for each parameter"
                );
                for (site, param) in self.sites[sites.clone()].iter_mut().zip(params) {
                    site.place = Place::Argument(ValueId::new(param.index()));
                }
            }
            Opcode::Combine => {
                self.sites[first_site].role = Role::EarlyDef;
                for site in &mut self.sites[first_site + 1..] {
                    site.place =
                        Place::Into { result: first_site, part: (site.operand as u8 - 1) * site.class.width() };
                }
            }
            _ => {
                if has_tie {
                    self.tie(inst, first_site, has_tuple);
                }
                if has_tuple {
                    self.link_tuples(inst, first_site);
                }
                if has_fixed {
                    self.reserve_fixed(first_site)?;
                }
            }
        }

        let has_one_site = sites.end == first_site + 1;
        for site in sites.start.index()..sites.end.index() {
            let site = &self.sites[site];
            if site.role == Role::Use {
                continue;
            }
            let Operand::Virtual(operand) = inst.operands[site.operand as usize] else { continue };
            let defined = if let Place::Fixed(_) = site.place { site.points().end } else { site.points().start };
            let fits_anywhere =
                !(has_fixed || has_tie || has_tuple) && site.allowed == self.usable(operand.vreg.class());
            let recovery = if inst.opcode == Opcode::Undefined {
                Recovery::Undefined
            } else if inst.kind == Kind::Rematerializable && has_one_site && fits_anywhere {
                self.recipes.push(inst.clone());
                Recovery::Recompute(self.recipes.len() as u32 - 1)
            } else {
                Recovery::Reload
            };
            self.define(operand.vreg, defined, recovery);
        }
        Ok(())
    }

    #[inline]
    fn add_site(&mut self, inst: u32, index: usize, operand: Virtual, weight: f32) {
        let Virtual { vreg, class, part, role, constraint } = operand;
        let value = ValueId::new(vreg.index());
        let mut allowed = self.usable(class);
        let mut place = Place::Held { holder: value, part };
        match constraint {
            Constraint::ANY | Constraint::Tied(_) | Constraint::Follows(_) => {}
            Constraint::Allowed(numbers) => allowed &= first_units(class, numbers.bits()),
            Constraint::Fixed(number) => place = Place::Fixed(Reg::new(class, number).first_unit()),
        }
        self.sites.push(Site {
            inst,
            operand: index as u32,
            value,
            class,
            part,
            role,
            place,
            allowed,
            tuple: None,
            weight,
        });
    }

    /// Turns each tie into a copy of the input to the result's register, which takes over the input's constraint.
    fn tie(&mut self, inst: &Inst, first_site: SiteId, has_tuple: bool) {
        let sites = || (first_site.index()..).map(SiteId::new).zip(inst.virtuals());
        for (result, (_, operand)) in sites() {
            let Constraint::Tied(tied) = operand.constraint else { continue };
            let (input, _) =
                sites().find(|(_, (index, _))| *index == usize::from(tied)).expect("a tie names a register");
            let tied = self.sites[input].clone();
            if let Place::Fixed(unit) = tied.place {
                self.sites[result].place = Place::Fixed(unit + operand.part);
                continue;
            }
            self.sites[result].role = Role::EarlyDef;
            self.sites[result].allowed &= tied.allowed << operand.part;
            self.sites[input].place = Place::Into { result, part: 0 };

            // Another operand that reads the same value can read the copy, which lets the original die here.
            let is_tied = |index| inst.virtuals().any(|(_, other)| other.constraint == Constraint::Tied(index as u8));
            for (other, (index, _)) in sites().filter(|_| operand.role == Role::Def && !has_tuple) {
                let other = &mut self.sites[other];
                let is_same = other.role == Role::Use && other.class == tied.class && other.place == tied.place;
                if is_same && tied.allowed & !other.allowed == 0 && !is_tied(index) {
                    other.place = Place::Into { result, part: 0 };
                }
            }
        }
    }

    fn link_tuples(&mut self, inst: &Inst, first_site: SiteId) {
        let mut previous = [None; 2];
        for (site, (_, operand)) in (first_site.index()..).map(SiteId::new).zip(inst.virtuals()) {
            let member = if let Place::Into { result, .. } = self.sites[site].place { result } else { site };
            let before = previous[usize::from(operand.is_def())].replace(member);
            let Constraint::Follows(stride) = operand.constraint else { continue };
            let before = before.expect("a tuple has a first member");
            let distance = stride * operand.class.width();
            if let Place::Fixed(unit) = self.sites[before].place {
                self.sites[member].place = Place::Fixed(unit + distance);
                continue;
            }
            let tuple = *self.sites[before].tuple.get_or_insert_with(|| {
                self.tuples.push(smallvec::smallvec![(before, 0)]);
                self.tuples.len() as u32 - 1
            });
            self.sites[member].tuple = Some(tuple);
            let members = &mut self.tuples[tuple as usize];
            members.push((member, members[members.len() - 1].1 + distance));
        }
    }

    fn reserve_fixed(&mut self, first_site: SiteId) -> Result<(), CodegenError> {
        let sites = &self.sites[first_site..].raw;
        let mut taken = [Units::EMPTY; 2];
        for (index, site) in sites.iter().enumerate() {
            let Place::Fixed(unit) = site.place else { continue };
            let units = Reg::at_unit(site.class, unit).units();
            let taken = &mut taken[usize::from(site.role != Role::Use)];
            let is_repeat =
                |other: &Site| (other.place, other.value, other.part) == (site.place, site.value, site.part);
            if taken.overlaps(units) && !sites[..index].iter().any(is_repeat) {
                return Err(CodegenError::new("two operands of one instruction require the same register"));
            }
            *taken |= units;
            self.reservations.reserve(site.points(), units);
            self.written |= units;
        }
        Ok(())
    }

    /// Lists each value's sites, and applies what they imply for its whole life.
    fn index_sites(&mut self) {
        for site in &self.sites {
            let value = &mut self.values[site.value];
            debug_assert_ne!(value.defined, Point::MAX, "{:?} is used but never defined", site.value);
            value.sites.end += 1;
            if site.class.width() != value.class.width() {
                debug_assert!(
                    site.class.width() < value.class.width(),
                    "{:?} is viewed as a wider register",
                    site.value
                );
                // The part must have a name wherever it is moved from, and cannot be recomputed alone.
                value.allowed &= self.usable[site.class as usize] >> site.part;
                if value.recovery != Recovery::Undefined {
                    value.recovery = Recovery::Reload;
                }
            }
        }
        let mut total = 0;
        for value in &mut self.values {
            let count = value.sites.end;
            value.sites = total..total;
            total += count;
        }
        self.sites_by_value = vec![SiteId::new(0); total as usize];
        for (id, site) in self.sites.iter_mut_enumerated() {
            let value = &mut self.values[site.value];
            self.sites_by_value[value.sites.end as usize] = id;
            value.sites.end += 1;
            let is_hoisted =
                || self.cfg.frequency[self.block_of[(value.defined / POINTS) as usize]] * 2.0 < site.weight;
            site.weight *= match site.place {
                // A constant that was built before a loop may be dearer to build again than to copy.
                Place::Into { .. } if matches!(value.recovery, Recovery::Recompute(_)) && is_hoisted() => 0.25,
                Place::Held { .. } if value.is_recomputed() => f32::from(site.role == Role::Use) * 0.5,
                _ if value.is_recomputed() => 0.0,
                Place::Held { .. } | Place::Into { .. } => 1.0,
                Place::Fixed(_) | Place::Argument(_) => 0.75,
            };
        }
    }
}
