//! The instructions at which threads meet: barriers, and the operations across a warp.

use super::Result;
use super::program::{Instruction, Operand};
use super::thread::{Thread, World};

pub const WARP_SIZE: usize = 32;

fn is_block_barrier(inst: &Instruction) -> bool {
    inst.opcode.starts_with("bar") && !inst.has("warp")
}

/// Lets the block's threads past a barrier if all that are left have reached it.
pub fn pass_barrier(threads: &mut [Thread], world: &World) -> Result<()> {
    let mut alive: Vec<&mut Thread> = threads.iter_mut().filter(|thread| !thread.has_exited()).collect();
    let Some(inst) = alive.first().and_then(|thread| thread.waiting_at).filter(|inst| is_block_barrier(inst)) else {
        return Ok(());
    };
    // A barrier that was duplicated into both arms of a branch is two barriers.
    if !alive.iter().all(|thread| thread.waiting_at.is_some_and(|other| std::ptr::eq(other, inst))) {
        return Ok(());
    }
    inst.allow("sync red popc and or aligned cta")?;
    match &inst.operands[..] {
        [_] => {}
        [result, _, predicate] if inst.has("red") => {
            let count: u64 = alive.iter_mut().map(|thread| thread.read(predicate, world)).sum::<Result<_>>()?;
            let value = if inst.has("popc") {
                count
            } else {
                u64::from(if inst.has("and") { count == alive.len() as u64 } else { count > 0 })
            };
            alive.iter_mut().try_for_each(|thread| thread.write(result, value))?;
        }
        _ => return inst.unmodelled(),
    }
    alive.into_iter().for_each(|thread| thread.waiting_at = None);
    Ok(())
}

/// Carries out each warp operation that all the threads of its mask have reached.
pub fn pass_warp_operations(warp: &mut [Thread], world: &World) -> Result<()> {
    for first in 0..warp.len() {
        let Some(inst) = warp[first].waiting_at.filter(|inst| !is_block_barrier(inst)) else { continue };
        let has_arrived = |thread: &Thread| {
            thread.waiting_at.is_some_and(|other| (&other.opcode, &other.modifiers) == (&inst.opcode, &inst.modifiers))
        };
        let members: Vec<usize> = match inst.operands.last() {
            Some(mask) if inst.opcode != "activemask" => {
                let mask = warp[first].read(mask, world)?;
                (0..warp.len()).filter(|&lane| mask >> lane & 1 != 0 && !warp[lane].has_exited()).collect()
            }
            _ => (0..warp.len())
                .filter(|&lane| warp[lane].waiting_at.is_some_and(|other| std::ptr::eq(other, inst)))
                .collect(),
        };
        if !members.contains(&first) {
            return Err(format!("line {}: the thread is not in its own mask", inst.line));
        } else if members.iter().all(|&lane| has_arrived(&warp[lane])) {
            exchange(warp, &members, world).map_err(|message| format!("line {}: {message}", inst.line))?;
        }
    }
    Ok(())
}

fn exchange(warp: &mut [Thread], members: &[usize], world: &World) -> Result<()> {
    let mut arrivals = Vec::new();
    for &lane in members {
        let inst = warp[lane].waiting_at.take().expect("every member has arrived");
        arrivals.push((lane, inst, warp[lane].read_all(&inst.operands[1..], world)?));
    }
    let lanes_where = |test: &dyn Fn(&[u64]) -> bool| {
        arrivals.iter().filter(|(_, _, sources)| test(sources)).map(|(lane, ..)| 1 << lane).sum::<u64>()
    };
    let everyone = lanes_where(&|_| true);
    for (lane, inst, sources) in &arrivals {
        let modifiers: Vec<&str> = inst.modifiers.iter().map(String::as_str).collect();
        let numbers = arrivals.iter().map(|(_, inst, sources)| inst.types[0].read(sources[0]));
        let ballot = || lanes_where(&|sources| sources[0] != 0);
        let mut is_in_range = true;
        let value = match (inst.opcode.as_str(), &modifiers[..]) {
            ("bar", _) => continue,
            ("activemask", []) => everyone,
            ("vote", ["sync", "ballot"]) => ballot(),
            ("vote", ["sync", "all"]) => (ballot() == everyone).into(),
            ("vote", ["sync", "any"]) => (ballot() != 0).into(),
            ("vote", ["sync", "uni"]) => [0, everyone].contains(&ballot()).into(),
            ("match", ["any", "sync"]) => lanes_where(&|other| other[0] == sources[0]),
            ("redux", ["sync", operation]) => {
                let combine = |a: i128, b: i128| match *operation {
                    "add" => a + b,
                    "min" => a.min(b),
                    "max" => a.max(b),
                    "and" => a & b,
                    "or" => a | b,
                    _ => a ^ b,
                };
                numbers.reduce(combine).unwrap_or(0) as u64
            }
            ("shfl", ["sync", mode]) => {
                let source = shuffle_source(mode, *lane as i64, sources[1] as i64 & 31, sources[2] as i64);
                is_in_range = source.is_some();
                // A lane that takes no part gives an unspecified value.
                arrivals.iter().find(|other| other.0 == source.unwrap_or(*lane)).map_or(0xcdcd_cdcd, |other| other.2[0])
            }
            _ => return inst.unmodelled(),
        };
        match &inst.operands[0] {
            Operand::WithPredicate(both) => {
                both.iter().zip([value, is_in_range.into()]).try_for_each(|(to, value)| warp[*lane].write(to, value))?
            }
            result => warp[*lane].write(result, value)?,
        }
    }
    Ok(())
}

/// The lane that a shuffle reads, if that is within the reader's segment.
fn shuffle_source(mode: &str, lane: i64, operand: i64, control: i64) -> Option<usize> {
    let segment = control >> 8 & 31;
    let limit = lane & segment | control & 31 & !segment;
    let source = match mode {
        "up" => return (lane - operand >= limit).then_some((lane - operand) as usize),
        "down" => lane + operand,
        "bfly" => lane ^ operand,
        _ => lane & segment | operand & !segment,
    };
    (source <= limit).then_some(source as usize)
}
