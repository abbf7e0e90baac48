//! The allocator of `-O0` and of huge functions: one pass through each block, which starts with every register free.
//!
//! A value that another block needs is stored as soon as it is defined. The others stay in registers until those run
//! out or a call destroys them. Every move is made alone, before its instruction, to a register that holds nothing.
//!
//! It declines a function in which one choice of register constrains another: one with tuples, overlapping registers,
//! inline assembly or a parameter passed back to its own block. It also declines calls that return twice.

use super::parallel::{Location, Move, Source, SpillSlots};
use super::solution::{Solution, numbered};
use crate::cpu::RegisterFile;
use crate::mir::{
    BlockId, Constraint, Function, Inst, Kind, Opcode, Operand, Reg, RegClass, Role, SlotId, Units, VReg, Virtual,
};

#[derive(Clone, Copy, Default)]
struct Value {
    /// The block that last names it, and the number of the instruction that does.
    block: Option<BlockId>,
    last_use: u32,
    parameter_of: Option<BlockId>,
    /// More than one block names it, or it is a block's parameter.
    is_global: bool,
    /// The unit in which an instruction demands it.
    hint: Option<u8>,
    unit: Option<u8>,
    /// It holds the value from the moment that the value has it.
    slot: Option<SlotId>,
}

/// A virtual operand of the current instruction.
struct Site {
    index: usize,
    /// Its place in `Solution::registers`.
    position: usize,
    operand: Virtual,
    unit: Option<u8>,
}

#[derive(Default)]
struct Sites {
    inputs: Vec<Site>,
    results: Vec<Site>,
}

/// The units that the current instruction has a claim on.
#[derive(Default)]
struct Claims {
    /// They hold its inputs.
    read: Units,
    /// No value survives in them.
    destroyed: Units,
    /// A result is sure to land in them.
    results: Units,
    /// No further input may be read from them.
    exclusive: Units,
}

struct Allocator<'a> {
    function: &'a Function,
    registers: &'a RegisterFile,
    slots: SpillSlots<'a>,
    /// By class, the slots of values that have died.
    free_slots: [Vec<SlotId>; RegClass::ALL.len()],
    values: Vec<Value>,
    /// What each of the `occupied` units holds.
    holders: [Option<VReg>; Units::COUNT],
    occupied: Units,
    /// The number of the current instruction.
    number: u32,
    claims: Claims,
    solution: Solution,
}

/// Returns `None` for a function that needs the global allocator.
pub(super) fn allocate<'a>(
    function: &'a Function,
    registers: &'a RegisterFile,
    slots: SpillSlots<'a>,
) -> Option<Solution> {
    if RegClass::ALL.into_iter().any(|class| class.width() > 1 && function.has_class(class)) {
        return None;
    }
    let (values, operand_count) = survey(function);
    let mut allocator = Allocator {
        function,
        registers,
        slots,
        free_slots: Default::default(),
        values,
        holders: [None; Units::COUNT],
        occupied: Units::EMPTY,
        number: 0,
        claims: Claims::default(),
        solution: Solution { registers: Vec::with_capacity(operand_count), ..Solution::default() },
    };
    let mut sites = Sites::default();
    for block in &function.blocks {
        for inst in numbered(block) {
            if inst.opcode == Opcode::Jump {
                allocator.pass_arguments(inst)
            } else {
                allocator.allocate_inst(inst, &mut sites)
            }?;
            allocator.number += 1;
        }
        allocator.occupied.iter().for_each(|unit| allocator.vacate(unit));
    }
    Some(allocator.solution)
}

/// Finds where each value is needed, and counts the virtual operands.
fn survey(function: &Function) -> (Vec<Value>, usize) {
    let mut values = vec![Value::default(); function.vreg_count()];
    let (mut number, mut operand_count) = (0, 0);
    for (id, block) in function.blocks.iter_enumerated() {
        for param in &block.params {
            let value = &mut values[param.index()];
            (value.parameter_of, value.is_global) = (Some(id), true);
        }
        for inst in numbered(block) {
            for operand in &inst.operands {
                let Operand::Virtual(operand) = operand else { continue };
                let value = &mut values[operand.vreg.index()];
                value.is_global |= value.block.replace(id).is_some_and(|other| other != id);
                value.last_use = number;
                if let Constraint::Fixed(register) = operand.constraint {
                    value.hint = Some(Reg::new(operand.class, register).first_unit());
                }
                operand_count += 1;
            }
            number += 1;
        }
    }
    (values, operand_count)
}

impl Allocator<'_> {
    fn allocate_inst(&mut self, inst: &Inst, sites: &mut Sites) -> Option<()> {
        if matches!(inst.opcode, Opcode::InlineAsm(_) | Opcode::Combine) || inst.kind == Kind::CallReturningTwice {
            return None;
        }
        let mut is_plain = true;
        self.claims = Claims::default();
        sites.inputs.clear();
        sites.results.clear();
        for (index, operand) in inst.operands.iter().enumerate() {
            if let Operand::Virtual(operand) = *operand {
                is_plain &= matches!(operand.constraint, Constraint::Allowed(_));
                let list = if operand.is_def() { &mut sites.results } else { &mut sites.inputs };
                list.push(Site { index, position: self.solution.registers.len(), operand, unit: None });
                self.solution.registers.push(None);
            } else if let Operand::Clobbers(clobbers) = *operand {
                let clobbers = self.function.clobbers[clobbers];
                self.claims.destroyed |= clobbers.whole | clobbers.upper;
                self.solution.written |= clobbers.written(self.function.frame.convention);
            }
        }

        if !is_plain {
            self.meet_constraints(sites)?;
        }
        for site in &sites.inputs {
            let unit = match site.unit {
                Some(unit) => unit,
                None => self.fetch(site.operand.vreg, self.allowed(site.operand)? & !self.claims.exclusive)?,
            };
            self.name(site, unit);
        }
        sites.inputs.iter().for_each(|site| self.release_if_dead(site.operand.vreg));
        (self.claims.destroyed & self.occupied).iter().for_each(|unit| self.evict(unit));
        for site in &sites.results {
            let unit = site.unit.or_else(|| self.place_result(site.operand))?;
            self.hold(site.operand.vreg, unit);
            self.name(site, unit);
        }
        for site in &sites.results {
            if let Value { is_global: true, unit: Some(unit), .. } = self.values[site.operand.vreg.index()] {
                self.store(self.number + 1, site.operand.vreg, unit);
            }
            self.release_if_dead(site.operand.vreg);
        }
        Some(())
    }

    #[inline]
    fn name(&mut self, site: &Site, unit: u8) {
        let class = site.operand.class;
        self.solution.registers[site.position] = Some(Reg::new(class, unit - class.bank().first_unit()));
    }

    /// Places the operands that are fixed or tied.
    fn meet_constraints(&mut self, Sites { inputs, results }: &mut Sites) -> Option<()> {
        let is_fixed = |site: &&mut Site| matches!(site.operand.constraint, Constraint::Fixed(_));
        for site in inputs.iter_mut().chain(results.iter_mut()).filter(is_fixed) {
            let units = self.allowed(site.operand)?;
            site.unit = Some(units.iter().next()?);
            match site.operand.role {
                Role::Use => self.claims.read |= units,
                role => self.claim_for_result(units, role == Role::EarlyDef),
            }
        }
        for site in inputs.iter() {
            site.unit.into_iter().for_each(|unit| self.fetch_to(site.operand.vreg, unit));
        }
        for result in results {
            let Constraint::Tied(tied) = result.operand.constraint else { continue };
            let input = inputs.iter_mut().find(|site| site.index == usize::from(tied)).expect("a tie names an input");
            let unclaimed = self.allowed(input.operand)? & !(self.claims.read | self.claims.results);
            let unit = input.unit.or_else(|| self.fetch(input.operand.vreg, unclaimed))?;
            (input.unit, result.unit) = (Some(unit), Some(unit));
            self.claim_for_result(Units::one(unit), result.operand.role == Role::EarlyDef);
        }
        Some(())
    }

    fn claim_for_result(&mut self, units: Units, is_early: bool) {
        self.claims.results |= units;
        self.claims.destroyed |= units;
        if is_early {
            self.claims.exclusive |= units;
        }
    }

    fn place_result(&mut self, result: Virtual) -> Option<u8> {
        let inputs = if result.role == Role::EarlyDef { self.claims.read } else { Units::EMPTY };
        let unit = self.choose(result.vreg, self.allowed(result)? & !(self.claims.results | inputs))?;
        self.claim_for_result(Units::one(unit), false);
        if self.holders[usize::from(unit)].is_some() {
            self.evict(unit);
        }
        Some(unit)
    }

    /// Stores each argument of a jump in its parameter's slot.
    fn pass_arguments(&mut self, jump: &Inst) -> Option<()> {
        let [Operand::Block(target), _, ..] = jump.operands[..] else { return Some(()) };
        let params = &self.function.blocks[target].params;
        for ((_, argument), &param) in jump.virtuals().zip(params) {
            if self.values[argument.vreg.index()].parameter_of == Some(target) {
                return None;
            }
            self.claims = Claims::default();
            let unit = self.fetch(argument.vreg, self.allowed(argument)?)?;
            self.store(self.number, param, unit);
            self.solution.registers.push(None);
        }
        jump.virtuals().for_each(|(_, argument)| self.release_if_dead(argument.vreg));
        Some(())
    }

    /// The units that satisfy an operand, unless that depends on another operand.
    #[inline]
    fn allowed(&self, operand: Virtual) -> Option<Units> {
        let numbers = match operand.constraint {
            Constraint::Allowed(numbers) => numbers.bits(),
            Constraint::Fixed(number) => 1 << number,
            Constraint::Tied(_) | Constraint::Follows(_) => return None,
        };
        Some(Units(u128::from(numbers) << operand.class.bank().first_unit()) & self.registers.allocatable)
    }

    /// Brings an input to one of the `allowed` units.
    fn fetch(&mut self, vreg: VReg, allowed: Units) -> Option<u8> {
        let current = self.values[vreg.index()].unit.filter(|&unit| allowed.overlaps(Units::one(unit)));
        let unit = current.or_else(|| self.choose(vreg, allowed & !self.claims.read))?;
        self.fetch_to(vreg, unit);
        Some(unit)
    }

    fn fetch_to(&mut self, vreg: VReg, unit: u8) {
        self.claims.read |= Units::one(unit);
        if self.values[vreg.index()].unit != Some(unit) {
            self.evict(unit);
            self.transfer(vreg, unit);
        }
    }

    /// The best of `candidates` for a value. If it is not free, its holder is the one that is cheapest to evict.
    fn choose(&self, vreg: VReg, candidates: Units) -> Option<u8> {
        let cost = |&unit: &u8| {
            let holder = self.holders[usize::from(unit)].map(|holder| &self.values[holder.index()]);
            holder.map(|holder| (holder.slot.is_none(), std::cmp::Reverse(holder.last_use)))
        };
        self.choose_free(vreg, candidates).or_else(|| candidates.iter().min_by_key(cost))
    }

    #[inline]
    fn choose_free(&self, vreg: VReg, candidates: Units) -> Option<u8> {
        let free = candidates & !self.occupied;
        let hint = self.values[vreg.index()].hint.filter(|&unit| free.overlaps(Units::one(unit)));
        hint.or_else(|| (free & !self.registers.callee_saved).iter().next()).or_else(|| free.iter().next())
    }

    /// Empties a unit. Its value goes to a register that the instruction leaves alone, or else to its slot.
    fn evict(&mut self, unit: u8) {
        let Some(holder) = self.holders[usize::from(unit)] else { return };
        if self.values[holder.index()].slot.is_none() {
            let bank = self.allowed(holder.read()).unwrap_or_default();
            if let Some(refuge) = self.choose_free(holder, bank & !(self.claims.read | self.claims.destroyed)) {
                return self.transfer(holder, refuge);
            }
            self.store(self.number, holder, unit);
        }
        self.vacate(unit);
    }

    /// Moves a value from its register or its slot to a free unit.
    fn transfer(&mut self, vreg: VReg, to: u8) {
        let from = match self.values[vreg.index()].unit {
            Some(unit) => {
                self.vacate(unit);
                Location::Unit(unit)
            }
            None => self.slot_of(vreg),
        };
        let step = Move { from: Source::At(from), to: Location::Unit(to), class: vreg.class() };
        self.solution.moves.push((self.number, step));
        self.hold(vreg, to);
    }

    fn store(&mut self, before: u32, vreg: VReg, unit: u8) {
        let step = Move { from: Source::At(Location::Unit(unit)), to: self.slot_of(vreg), class: vreg.class() };
        self.solution.moves.push((before, step));
    }

    /// A global value's slot is its own, since the blocks may run in any order.
    fn slot_of(&mut self, vreg: VReg) -> Location {
        let (value, class) = (&mut self.values[vreg.index()], vreg.class());
        let slot = *value.slot.get_or_insert_with(|| {
            let reused = if value.is_global { None } else { self.free_slots[class as usize].pop() };
            reused.unwrap_or_else(|| self.slots.add(class))
        });
        Location::Slot(slot, 0)
    }

    #[inline]
    fn hold(&mut self, vreg: VReg, unit: u8) {
        self.values[vreg.index()].unit = Some(unit);
        self.holders[usize::from(unit)] = Some(vreg);
        self.occupied |= Units::one(unit);
        self.solution.written |= Units::one(unit);
    }

    #[inline]
    fn vacate(&mut self, unit: u8) {
        let holder = self.holders[usize::from(unit)].take().expect("the unit holds a value");
        self.values[holder.index()].unit = None;
        self.occupied = self.occupied & !Units::one(unit);
    }

    #[inline]
    fn release_if_dead(&mut self, vreg: VReg) {
        let value = &mut self.values[vreg.index()];
        if value.last_use == self.number {
            if let Some(slot) = value.slot.take_if(|_| !value.is_global) {
                self.free_slots[vreg.class() as usize].push(slot);
            }
            if let Some(unit) = value.unit {
                self.vacate(unit);
            }
        }
    }
}
