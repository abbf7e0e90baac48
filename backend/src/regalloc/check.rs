//! Proves an allocation right, by following which values each unit and slot holds along every path.
//!
//! It takes its constraints from the instructions themselves, and trusts nothing that the allocator derived from them.

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::parallel::{Location, Move, Source};
use super::solution::{Solution, numbered};
use crate::cpu::RegisterFile;
use crate::mir::{BlockId, Constraint, Function, Inst, Kind, Opcode, Operand, Reg, RegClass, Role, Units, Virtual};

/// One unit of a virtual register, of which this much is intact.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Fact {
    vreg: usize,
    part: u8,
    extent: RegClass,
}

/// The part of a single unit that a class covers. ARM's classes differ in units instead.
fn extent(class: RegClass) -> RegClass {
    class.min(RegClass::Single)
}

#[derive(Clone, Default)]
struct State(FxHashMap<Location, SmallVec<[Fact; 2]>>);

impl State {
    /// Keeps what is also true in `other`, and returns whether anything was lost.
    fn meet(&mut self, other: &State) -> bool {
        let mut changed = false;
        self.0.retain(|location, facts| {
            let others = other.0.get(location).map_or(&[][..], |facts| facts);
            facts.retain_mut(|fact| {
                let same = others.iter().find(|other| (other.vreg, other.part) == (fact.vreg, fact.part));
                changed |= same.is_none_or(|same| same.extent < fact.extent);
                same.inspect(|same| fact.extent = fact.extent.min(same.extent)).is_some()
            });
            !facts.is_empty()
        });
        changed
    }

    fn define(&mut self, location: Location, vreg: usize, class: RegClass) {
        for part in 0..class.width() {
            self.0.insert(location.plus(part), smallvec::smallvec![Fact { vreg, part, extent: extent(class) }]);
        }
    }

    fn holds(&self, location: Location, operand: Virtual) -> bool {
        (0..operand.class.width()).all(|unit| {
            let needed = extent(operand.class.min(operand.vreg.class()));
            let is_it = |fact: &Fact| fact.vreg == operand.vreg.index() && fact.part == operand.part + unit;
            self.0
                .get(&location.plus(unit))
                .is_some_and(|facts| facts.iter().any(|fact| is_it(fact) && fact.extent >= needed))
        })
    }

    fn clobber(&mut self, whole: Units, upper: Units) {
        for unit in whole.iter() {
            self.0.remove(&Location::Unit(unit));
        }
        for unit in upper.iter() {
            let facts = self.0.get_mut(&Location::Unit(unit)).into_iter().flatten();
            facts.for_each(|fact| fact.extent = RegClass::Vector64);
        }
    }
}

struct Checker<'a> {
    function: &'a Function,
    registers: &'a RegisterFile,
    solution: &'a Solution,
    /// The class of each virtual register that an instruction defines, unless that is `Opcode::Undefined`.
    classes: Vec<Option<RegClass>>,
    /// Whether each virtual register comes from `Opcode::Undefined`.
    undefined: Vec<bool>,
    /// For each block, the number of its first instruction and the index of its first virtual operand.
    starts: IndexVec<BlockId, (u32, usize)>,
}

/// Panics unless every operand is in a register that meets its constraint and, if it is read, holds its value.
pub(super) fn check(function: &Function, registers: &RegisterFile, solution: &Solution) {
    let checker = Checker::new(function, registers, solution);
    let mut entries: IndexVec<BlockId, Option<State>> = index_vec![None; function.blocks.len()];
    entries[Function::ENTRY] = Some(State::default());
    let mut pending = std::collections::BTreeSet::from([Function::ENTRY]);
    while let Some(block) = pending.pop_first() {
        let state = entries[block].clone().expect("a pending block has been reached");
        checker.run_block(block, state, |successor, state| {
            let changed = match &mut entries[successor] {
                Some(entry) => entry.meet(state),
                unreached => unreached.replace(state.clone()).is_none(),
            };
            if changed {
                pending.insert(successor);
            }
        });
    }
}

impl<'a> Checker<'a> {
    fn new(function: &'a Function, registers: &'a RegisterFile, solution: &'a Solution) -> Self {
        let (mut classes, mut undefined) = (vec![None; function.vreg_count()], vec![false; function.vreg_count()]);
        let (mut starts, mut number, mut site) = (IndexVec::new(), 0, 0);
        for block in &function.blocks {
            starts.push((number, site));
            for inst in numbered(block) {
                for (_, result) in inst.virtuals().filter(|(_, operand)| operand.is_def()) {
                    undefined[result.vreg.index()] = inst.opcode == Opcode::Undefined;
                    classes[result.vreg.index()] = (inst.opcode != Opcode::Undefined).then_some(result.vreg.class());
                }
                (number, site) = (number + 1, site + inst.virtuals().count());
            }
        }
        Checker { function, registers, solution, classes, undefined, starts }
    }

    /// Calls `leave` with the state on each edge out of the block.
    fn run_block(&self, id: BlockId, mut state: State, mut leave: impl FnMut(BlockId, &State)) {
        let (block, (first, mut site)) = (&self.function.blocks[id], self.starts[id]);
        let moves = &self.solution.moves;
        let mut moves = moves[moves.partition_point(|(inst, _)| *inst < first)..].iter().peekable();
        for (number, inst) in (first..).zip(numbered(block)) {
            while let Some((_, step)) = moves.next_if(|(before, _)| *before == number) {
                self.run_move(*step, &mut state);
            }
            let registers = &self.solution.registers[site..site + inst.virtuals().count()];
            site += registers.len();
            let is_dropped = matches!(registers, [None]) && inst.virtuals().all(|(_, operand)| operand.is_def());
            if inst.opcode == Opcode::Jump {
                self.pass_arguments(inst, &mut state);
            } else if !is_dropped {
                let registers = registers.iter().map(|reg| reg.expect("an operand has a register"));
                let operands: Vec<_> =
                    inst.virtuals().zip(registers).map(|((index, operand), reg)| (index, operand, reg)).collect();
                if let Err(fault) = self.run_inst(inst, &operands, &mut state) {
                    panic!("register allocation is wrong in {id:?}: {fault}\n{inst:?}\n{operands:?}");
                }
            }
            inst.target().into_iter().for_each(|target| leave(target, &state));
        }
        let last = block.insts.last().expect("a block is not empty");
        let listed = match block.jump_table() {
            _ if last.kind == Kind::IndirectJump => &self.function.address_taken.raw[..],
            Some(table) => &self.function.jump_tables[table],
            None => &[],
        };
        let otherwise = block.branch().and(last.target());
        listed.iter().copied().chain(otherwise).for_each(|target| leave(target, &state));
    }

    fn run_move(&self, step: Move, state: &mut State) {
        let from = match step.from {
            Source::At(from) => from,
            Source::Recomputed(value) => {
                let class = self.classes[value.index()].unwrap_or(step.class);
                return state.define(step.to, value.index(), class);
            }
        };
        for part in 0..step.class.width() {
            let mut facts = state.0.get(&from.plus(part)).cloned().unwrap_or_default();
            facts.iter_mut().for_each(|fact| fact.extent = fact.extent.min(extent(step.class)));
            state.0.insert(step.to.plus(part), facts);
        }
    }

    fn pass_arguments(&self, jump: &Inst, state: &mut State) {
        let params = &self.function.blocks[jump.target().expect("a jump has a target")].params;
        if params.is_empty() {
            return;
        }
        let mut receivers: FxHashMap<usize, SmallVec<[_; 1]>> = FxHashMap::default();
        for ((_, argument), &param) in jump.virtuals().zip(params) {
            receivers.entry(argument.vreg.index()).or_default().push((argument, param));
        }
        for facts in state.0.values_mut() {
            let mut renamed: SmallVec<[Fact; 2]> = SmallVec::new();
            for fact in facts.iter() {
                for (argument, param) in receivers.get(&fact.vreg).into_iter().flatten() {
                    let first = if self.undefined[fact.vreg] { 0 } else { argument.part };
                    let Some(part) = fact.part.checked_sub(first).filter(|&part| part < param.class().width()) else {
                        continue;
                    };
                    let is_whole = fact.extent >= extent(argument.class.min(argument.vreg.class()));
                    let extent = if is_whole { extent(param.class()) } else { fact.extent };
                    renamed.push(Fact { vreg: param.index(), part, extent });
                }
            }
            facts.retain(|fact| params.iter().all(|param| param.index() != fact.vreg));
            facts.extend(renamed);
        }
    }

    fn run_inst(&self, inst: &Inst, operands: &[(usize, Virtual, Reg)], state: &mut State) -> Result<(), String> {
        let mut previous: [Option<Reg>; 2] = [None; 2];
        for &(index, operand, reg) in operands {
            let before = previous[usize::from(operand.is_def())].replace(reg);
            let is_allocatable = self.registers.allocatable.contains(reg.units());
            let fits = match operand.constraint {
                _ if inst.opcode == Opcode::Combine && index > 0 => {
                    reg.first_unit() == operands[0].2.first_unit() + (index as u8 - 1) * reg.class.width()
                }
                Constraint::Allowed(numbers) => is_allocatable && numbers.bits() >> reg.number & 1 != 0,
                Constraint::Fixed(number) => reg.number == number,
                Constraint::Follows(stride) => before.is_some_and(|before| before.number + stride == reg.number),
                Constraint::Tied(tied) => operands.iter().any(|&(other, _, input)| {
                    other == usize::from(tied) && input.first_unit() + operand.part == reg.first_unit()
                }),
            };
            let collides = |&(other_index, other, other_reg): &(usize, Virtual, Reg)| {
                let is_apart = other.is_def()
                    || operand.role == Role::EarlyDef && operand.constraint != Constraint::Tied(other_index as u8);
                other_index != index && is_apart && reg.units().overlaps(other_reg.units())
            };
            if !fits || operand.is_def() && operands.iter().any(collides) {
                return Err(format!("operand {index} breaks its constraint"));
            }
            if !operand.is_def()
                && !self.undefined[operand.vreg.index()]
                && !state.holds(Location::Unit(reg.first_unit()), operand)
            {
                return Err(format!("operand {index} does not hold its value"));
            }
        }
        for operand in &inst.operands {
            if let Operand::Clobbers(clobbers) = *operand {
                state.clobber(self.function.clobbers[clobbers].whole, self.function.clobbers[clobbers].upper);
            }
        }
        if inst.kind == Kind::CallReturningTwice {
            state.clobber(self.registers.allocatable, Units::EMPTY);
        }
        for &(_, operand, reg) in operands.iter().filter(|(_, operand, _)| operand.is_def()) {
            state.define(Location::Unit(reg.first_unit() - operand.part), operand.vreg.index(), operand.vreg.class());
        }
        Ok(())
    }
}
