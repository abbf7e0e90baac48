//! Measures the demand for registers in each block, and names the values that were spilled there.

use index_vec::IndexVec;

use super::bundle::Segment;
use super::problem::{POINTS, Point, Problem, Recovery, mask_of};
use crate::mir::{Bank, BlockId, Function, RegClass};
use crate::code::statistics::{Figures, Pressure};

/// Fills in `pressure` and `spilled` for each block, from every piece with its unit, or `None` on the stack.
pub(super) fn measure(function: &Function, problem: &Problem, pieces: &[(Segment, Option<u8>)]) -> IndexVec<BlockId, Figures> {
    let origin_at = |point: Point| {
        let block = problem.block_at(point);
        let (earlier, later) = function.blocks[block].insts.split_at((point / POINTS - problem.insts_of(block).start) as usize);
        later.iter().chain(earlier.iter().rev()).find_map(|inst| inst.known_origin())
    };
    let mut figures: IndexVec<BlockId, Figures> = function.blocks.iter().map(|_| Figures::default()).collect();
    for bank in Bank::ALL {
        // A temporary only stands in for a value, and a value that is recomputed needs no register between its uses.
        let counted = pieces.iter().filter(|(segment, unit)| {
            let value = &problem.values[segment.value];
            segment.class.bank() == bank && value.recovery != Recovery::Never && (unit.is_some() || !value.is_recomputed())
        });
        let mut changes = vec![0i32; (problem.inst_count() * POINTS + 1) as usize];
        let available = mask_of(problem.registers.allocatable, bank).count_ones();
        let mut units_per_register = 1;
        for (segment, _) in counted {
            changes[segment.from as usize] += i32::from(segment.class.width());
            changes[segment.to as usize] -= i32::from(segment.class.width());
            units_per_register = if segment.class >= RegClass::Single { 2 } else { 1 };
        }
        let mut live = 0;
        for (block, figures) in figures.iter_mut_enumerated() {
            let (mut peak, mut peak_point) = (0, None);
            for point in problem.points_of(block) {
                live += changes[point as usize];
                if live > peak {
                    (peak, peak_point) = (live, Some(point));
                }
            }
            figures.pressure[bank as usize] = Pressure {
                peak: (peak as u32).div_ceil(units_per_register),
                available: available / units_per_register,
                origin: peak_point.and_then(origin_at),
            };
        }
    }

    for (segment, _) in pieces.iter().filter(|(_, unit)| unit.is_none()) {
        let value = &problem.values[segment.value];
        let sites = problem.sites_of(segment.value).iter().map(|&site| problem.sites[site].inst * POINTS);
        let Some(origin) = sites.clone().next().filter(|_| !value.is_recomputed()).and_then(origin_at) else { continue };
        for block in sites.map(|point| problem.block_at(point)) {
            let around = problem.cfg.loop_of[block].map_or(block..block + 1, |id| problem.cfg.loops[id].blocks.clone());
            if segment.clipped(problem.points_of_all(around)).is_some() && figures[block].spilled.last() != Some(&origin) {
                figures[block].spilled.push(origin);
            }
        }
    }
    figures
}
