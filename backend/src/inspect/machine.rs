//! Surveys a function for a CPU. `emit` calls these methods in the order in which they stand here.

use index_vec::{IndexVec, index_vec};
use rustc_hash::{FxHashMap, FxHashSet};

use super::flow::{self, Flow, Step, ValueId};
use super::survey::{Mark, Survey, frames_at};
use super::{Inspection, Line, LineKind, Spilled, Traffic};
use crate::code::Listing;
use crate::cpu::RegisterFile;
use crate::mir::{BlockId, Cfg, Function, Inst, Kind, Opcode, Operand, Reg, RegClass, SlotId, VReg};

/// How many bytes of the constant pool a line shows.
const POOL_ROW: usize = 16;

/// The virtual registers that name each value: its own and its copies'.
pub(super) type Values = FxHashMap<ValueId, Vec<VReg>>;

fn registers_of(function: &Function) -> impl Iterator<Item = VReg> {
    function.blocks.iter().flat_map(|block| {
        let operands = block.insts.iter().flat_map(Inst::virtuals).map(|(_, operand)| operand);
        operands.filter(|operand| operand.is_def()).map(|operand| operand.vreg).chain(block.params.iter().copied())
    })
}

/// The result and the source of a copy that only gives a value another name.
fn renaming(inst: &Inst) -> Option<(VReg, VReg)> {
    match (inst.opcode, &inst.operands[..]) {
        (Opcode::Copy, [Operand::Virtual(result), Operand::Virtual(source)]) => {
            (result.class.width() <= source.class.width()).then_some((result.vreg, source.vreg))
        }
        _ => None,
    }
}

impl Survey {
    /// Takes the function's trace, which would otherwise be kept for a debugger.
    pub fn of(function: &mut Function) -> Survey {
        Survey { trace: function.trace.take(), ..Survey::default() }
    }

    pub fn before_allocation(&mut self, function: &Function, cfg: &Cfg, registers: &RegisterFile) {
        self.values.clear();
        let insts = || function.blocks.iter().flat_map(|block| &block.insts);
        let sources: FxHashMap<VReg, VReg> = insts().filter_map(renaming).collect();
        let value = |vreg: VReg| {
            let original = std::iter::successors(Some(vreg), |copy| sources.get(copy).copied()).last();
            ValueId::new(original.unwrap_or(vreg).index())
        };
        let mut sizes = index_vec![None; function.vreg_count()];
        let mut widest = [RegClass::General, RegClass::Single, RegClass::ScalablePredicate];
        for vreg in registers_of(function) {
            let (class, bank) = (vreg.class(), vreg.class().bank());
            sizes[ValueId::new(vreg.index())] = Some((bank, class.width().into()));
            widest[bank as usize] = std::cmp::max_by_key(widest[bank as usize], class, |class| class.width());
            self.values.entry(value(vreg)).or_default().push(vreg);
        }
        let undefined = insts().filter(|inst| inst.opcode == Opcode::Undefined).flat_map(Inst::virtuals);
        undefined.for_each(|(_, result)| sizes[ValueId::new(result.vreg.index())] = None);
        self.banks = widest.map(|class| {
            let usable = (0..32 / class.width().div_ceil(2))
                .filter(|&number| registers.allocatable.contains(Reg::new(class, number).units()));
            (class.width().into(), Some(usable.count() as u32))
        });

        let step = |inst: &Inst| {
            let operands = |is_def| inst.virtuals().filter(move |(_, it)| it.is_def() == is_def);
            let values = |is_def| operands(is_def).map(|(_, operand)| value(operand.vreg)).collect();
            Step { origin: inst.origin, writes: values(true), reads: values(false), is_call: inst.is_call() }
        };
        let blocks = function.blocks.iter_enumerated().map(|(id, block)| flow::Block {
            params: block.params.iter().map(|&param| value(param)).collect(),
            steps: block.insts.iter().filter(|inst| renaming(inst).is_none()).map(step).collect(),
            successors: cfg.successors[id].iter().copied().collect(),
            in_loop: None,
        });
        self.flow = Flow::new(blocks.collect(), cfg.loop_bodies(), sizes);
    }

    pub fn after_allocation(&mut self, function: &Function, first_spill: SlotId) {
        let mut traffic: IndexVec<BlockId, Traffic> = index_vec![Traffic::default(); function.blocks.len()];
        let mut slots = index_vec![FxHashSet::default(); self.flow.loops.len()];
        for (id, block) in function.blocks.iter_enumerated() {
            for inst in &block.insts {
                for operand in &inst.operands {
                    if let Operand::Slot { slot, .. } = *operand
                        && slot >= first_spill
                    {
                        *(if inst.kind == Kind::Spill { &mut traffic[id].spills } else { &mut traffic[id].reloads }) +=
                            1;
                        self.flow.blocks[id].in_loop.into_iter().for_each(|found| _ = slots[found].insert(slot));
                    }
                }
            }
        }
        self.traffic = Some(traffic);
        if slots.iter().all(FxHashSet::is_empty) {
            return;
        }
        let (live_out, origins, trace) = (self.flow.live_out(), self.origins(), self.trace.as_deref());
        let mut variables = FxHashMap::default();
        for (found, slots) in self.flow.loops.iter().zip(slots) {
            let mut values = self.flow.mentioned_in(&found.blocks);
            values.extend(found.blocks.iter().flat_map(|&block| &live_out[block]));
            let home = |value: ValueId| (*function.spill_homes.get(value.index())?).filter(|slot| slots.contains(slot));
            let mut values: Vec<(SlotId, ValueId)> =
                values.into_iter().filter_map(|it| Some((home(it)?, it))).collect();
            values.sort_unstable();
            let mut spilled = Vec::new();
            for sharers in values.chunk_by(|left, right| left.0 == right.0) {
                let describe = |&(_, value): &(SlotId, ValueId)| {
                    let named = || {
                        let registers = self.values.get(&value).into_iter().flatten();
                        registers.flat_map(|&vreg| trace.map(|it| it.variables_in(vreg))).flatten().collect::<Vec<_>>()
                    };
                    Some(Spilled {
                        bank: self.flow.sizes[value]?.0,
                        variables: variables.entry(value).or_insert_with(named).clone(),
                        frames: frames_at(trace.map(|trace| &trace.source), origins[value]),
                    })
                };
                let (named, unnamed): (Vec<_>, Vec<_>) =
                    sharers.iter().filter_map(describe).partition(|value| !value.variables.is_empty());
                // Values that share a slot are mostly the steps of one variable, of which only some bear its name.
                spilled.extend(if named.is_empty() { unnamed.into_iter().take(1).collect() } else { named });
            }
            self.spilled.push(spilled);
        }
    }

    /// Says that the final instructions from `index` on are a block's.
    pub fn block_starts(&mut self, block: BlockId, index: usize) {
        self.block_starts.push((index, block));
    }

    /// Says that the `index`th final instruction is printed from `position` on.
    pub fn instruction_starts(&mut self, index: usize, inst: &Inst, position: usize) {
        let started = &self.block_starts[..self.block_starts.partition_point(|&(start, _)| start <= index)];
        let kind = match inst.kind {
            Kind::Spill => LineKind::Spill,
            Kind::Reload => LineKind::Reload,
            _ => LineKind::Instruction,
        };
        self.marks.push(Mark { position, block: started.last().map(|&(_, block)| block), origin: inst.origin, kind });
    }

    /// Takes the listing as it is before any branch is widened.
    pub fn finish_machine_code(mut self, listing: &Listing, pool: &Pool) -> Inspection {
        const LINE: &[u8] = b"__LINE__";
        let (mut text, holes) = (listing.text.clone(), &listing.line_holes);
        for hole in holes.iter().rev() {
            text.splice(hole.position as usize..hole.position as usize, LINE.iter().copied());
        }
        for mark in &mut self.marks {
            mark.position += LINE.len() * holes.partition_point(|hole| (hole.position as usize) < mark.position);
        }
        let trace = self.trace.take();
        let mut inspection = self.finish(&text, trace.as_ref().map(|trace| &trace.source));
        inspection.lines.extend(pool.lines());
        inspection
    }
}

/// A function's constants.
pub struct Pool<'a> {
    pub bytes: &'a [u8],
    pub big_endian: bool,
}

impl Pool<'_> {
    fn lines(&self) -> impl Iterator<Item = Line> {
        self.bytes.chunks(POOL_ROW).map(|row| {
            let word = |bytes: &[u8]| {
                let digits = |byte: &u8| format!("{byte:02x}");
                match self.big_endian {
                    true => bytes.iter().map(digits).collect::<String>(),
                    false => bytes.iter().rev().map(digits).collect(),
                }
            };
            let words: Vec<String> = row.chunks(4).map(word).collect();
            Line { text: format!("pool\t{}", words.join(" ")).into(), kind: LineKind::Data, frames: Default::default() }
        })
    }
}
