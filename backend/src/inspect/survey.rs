//! Gathers what the stages of code generation know, and turns it into an [`Inspection`].

use std::sync::Arc;

use index_vec::{IndexVec, index_vec};
use vcc_lowering::ir::{self, Origin};

use super::flow::{Flow, LiveOut, ValueId};
use super::{Figures, Frames, Inspection, Line, LineKind, Loop, Pressure, Spilled, Traffic};
use crate::mir::{self, Bank, BlockId, LoopId};

#[derive(Default)]
pub struct Survey {
    pub(super) flow: Flow,
    /// For each bank, the units of the register in which it is counted, and how many such registers there are.
    pub(super) banks: [(u32, Option<u32>); Bank::ALL.len()],
    /// For each block, unless the registers are left to another program.
    pub(super) traffic: Option<IndexVec<BlockId, Traffic>>,
    pub(super) spilled: IndexVec<LoopId, Vec<Spilled>>,
    /// The index of each block's first instruction, in the order of the code.
    pub(super) block_starts: Vec<(usize, BlockId)>,
    pub(super) marks: Vec<Mark>,
    pub(super) values: super::machine::Values,
    pub(super) trace: Option<Arc<mir::Trace>>,
}

/// Where the text of an instruction starts.
pub(super) struct Mark {
    pub position: usize,
    pub block: Option<BlockId>,
    pub origin: Origin,
    pub kind: LineKind,
}

pub(super) fn frames_at(trace: Option<&ir::Trace>, origin: Origin) -> Frames {
    trace.into_iter().flat_map(|trace| trace.frames_at(origin)).collect()
}

impl Survey {
    /// `text` is what the marks point into.
    pub(super) fn finish(mut self, text: &[u8], trace: Option<&ir::Trace>) -> Inspection {
        // Code without an origin belongs with what follows it in its block, or else with what precedes it.
        for block in self.marks.chunk_by_mut(|left, right| left.block == right.block) {
            let mut origin = block.iter().map(|mark| mark.origin).rfind(|&it| it != Origin::NONE).unwrap_or_default();
            for mark in block.iter_mut().rev() {
                origin = if mark.origin == Origin::NONE { origin } else { mark.origin };
                mark.origin = origin;
            }
        }

        let (mut lines, mut instructions) = (Vec::new(), index_vec![0; self.flow.blocks.len()]);
        let ends = self.marks.iter().skip(1).map(|mark| mark.position).chain([text.len()]);
        for (mark, end) in self.marks.iter().zip(ends) {
            for line in text[mark.position..end].split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii) {
                let Some(kind) = kind_of(line, mark.kind) else { continue };
                let is_code = ![LineKind::Label, LineKind::Data].contains(&kind);
                instructions[mark.block.unwrap_or(BlockId::new(0))] += u32::from(is_code);
                let frames = frames_at(trace.filter(|_| is_code), mark.origin);
                lines.push(Line { text: line.to_vec(), kind, frames });
            }
        }

        let census = Census { survey: &self, trace, live_out: self.flow.live_out(), instructions };
        let blocks: Vec<BlockId> = self.flow.blocks.indices().collect();
        let mut figures = census.figures(&blocks, &blocks);
        let mut loops: Vec<Loop> = self.flow.loops.indices().map(|id| census.describe_loop(id)).collect();
        figures.pressure.retain(|pressure| pressure.peak > 0);
        for found in &mut loops {
            found.figures.pressure.retain(|it| figures.pressure.iter().any(|used| used.bank == it.bank));
        }
        Inspection { lines, figures, loops }
    }

    /// Where a value is computed.
    pub(super) fn origins(&self) -> IndexVec<ValueId, Origin> {
        let mut origins = index_vec![Origin::NONE; self.flow.sizes.len()];
        for step in self.flow.blocks.iter().flat_map(|block| &block.steps) {
            step.writes.iter().for_each(|&value| origins[value] = step.origin);
        }
        origins
    }
}

/// Nothing for a line that only serves the assembler or a debugger.
fn kind_of(line: &[u8], of_instruction: LineKind) -> Option<LineKind> {
    const DATA: [&[u8]; 6] = [b".byte", b".short", b".long", b".word", b".quad", b".local"];
    match line {
        [] | [b'#' | b'{' | b'}', ..] | [b'/', b'/', ..] | [b'@', b' ', ..] | b"@APP" | b"@NO_APP" => None,
        [.., b':'] => Some(LineKind::Label),
        [b'.', ..] if line.starts_with(b".inst") => Some(of_instruction),
        [b'.', ..] => DATA.iter().any(|directive| line.starts_with(directive)).then_some(LineKind::Data),
        _ => Some(of_instruction),
    }
}

struct Census<'a> {
    survey: &'a Survey,
    trace: Option<&'a ir::Trace>,
    live_out: LiveOut,
    instructions: IndexVec<BlockId, u32>,
}

impl Census<'_> {
    /// Counts the code of the `own` blocks, and the pressure in all of `blocks`.
    fn figures(&self, own: &[BlockId], blocks: &[BlockId]) -> Figures {
        let Survey { flow, banks, traffic, .. } = self.survey;
        let peaks = flow.peaks(blocks, &self.live_out);
        let pressure = Bank::ALL.into_iter().zip(peaks).zip(banks).map(|((bank, peak), &(width, available))| {
            Pressure { bank, peak: peak.units.div_ceil(width), available, frames: frames_at(self.trace, peak.origin) }
        });
        let traffic = traffic.as_ref().map(|traffic| Traffic {
            spills: own.iter().map(|&block| traffic[block].spills).sum(),
            reloads: own.iter().map(|&block| traffic[block].reloads).sum(),
        });
        let instructions = own.iter().map(|&block| self.instructions[block]).sum();
        Figures { instructions, traffic, pressure: pressure.collect() }
    }

    fn describe_loop(&self, id: LoopId) -> Loop {
        let flow = &self.survey.flow;
        let blocks = &flow.loops[id].blocks;
        let own: Vec<BlockId> = blocks.iter().copied().filter(|&it| flow.blocks[it].in_loop == Some(id)).collect();
        let leaves = |&block: &BlockId| flow.blocks[block].successors.iter().any(|next| !blocks.contains(next));
        let last_origin = |block: BlockId| {
            flow.blocks[block].steps.iter().map(|step| step.origin).rfind(|&origin| origin != Origin::NONE)
        };
        // A loop's condition is written before any `break`, and outside whatever was inlined into its body.
        let earliest = |origins: &mut dyn Iterator<Item = Origin>| {
            let frames = origins.map(|origin| frames_at(self.trace, origin)).filter(|frames| !frames.is_empty());
            frames.min_by_key(|frames| (frames.len(), frames[0].1))
        };
        let frames = earliest(&mut own.iter().copied().filter(leaves).filter_map(last_origin))
            .or_else(|| earliest(&mut flow.steps(blocks).map(|step| step.origin)));
        Loop {
            frames: frames.unwrap_or_default(),
            is_innermost: flow.loops[id].is_innermost,
            figures: self.figures(&own, blocks),
            spilled: self.survey.spilled.get(id).cloned().unwrap_or_default(),
            call: flow.steps(&own).find(|step| step.is_call).map(|step| frames_at(self.trace, step.origin)),
        }
    }
}
