//! Finds the scalar loads and stores of a block that one aligned vector access can replace.

use rustc_hash::FxHashMap;
use vcc_lowering::ir::{Block, Effects, Function, InstId, Op, Scalar, Type};

use super::folding::Address;

/// How many accesses are compared with each other at once.
const WINDOW: usize = 64;

struct Candidate {
    inst: InstId,
    is_store: bool,
    address: Address,
    lane: Scalar,
    align: u32,
}

/// For the instruction that stands for a group, its members in order of address; for the other members, nothing.
/// Loads happen at the first member and stores at the last.
pub fn group(function: &Function, block: &Block) -> FxHashMap<InstId, Vec<InstId>> {
    let mut groups = FxHashMap::default();
    let mut run: Vec<Candidate> = Vec::new();
    for &id in &block.insts {
        let inst = &function.insts[id];
        let accessed = match inst.op {
            Op::Load(access) if !access.volatile => Some((false, access.align, function.ty(inst.result()))),
            Op::Store(access) if !access.volatile => Some((true, access.align, function.ty(inst.args[1]))),
            _ if inst.op.effects() == Effects::Pure => continue,
            _ => None,
        };
        let candidate = match accessed {
            Some((is_store, align, Type::Scalar(lane))) if !lane.is_pointer() => {
                Some(Candidate { inst: id, is_store, address: Address::of(function, inst.args[0]), lane, align })
            }
            _ => None,
        };
        if !candidate.as_ref().is_some_and(|new| run.len() < WINDOW && run.iter().all(|old| commutes(old, new))) {
            group_run(&mut run, &mut groups);
        }
        run.extend(candidate);
    }
    group_run(&mut run, &mut groups);
    groups
}

fn commutes(old: &Candidate, new: &Candidate) -> bool {
    let ends_before = |first: &Candidate, second: &Candidate| {
        first.address.offset + i64::from(first.lane.bytes()) <= second.address.offset
    };
    match (old.is_store, new.is_store) {
        (false, false) => true,
        (true, true) => old.address.base == new.address.base && (ends_before(old, new) || ends_before(new, old)),
        _ => false,
    }
}

fn group_run(run: &mut Vec<Candidate>, groups: &mut FxHashMap<InstId, Vec<InstId>>) {
    for count in [4, 2] {
        for first in run.iter().filter(|first| first.lane.bytes() * count <= first.align.min(16)) {
            let member = |index: u32| {
                let address =
                    Address { offset: first.address.offset + i64::from(index * first.lane.bytes()), ..first.address };
                run.iter().position(|other| {
                    other.address == address && other.lane == first.lane && !groups.contains_key(&other.inst)
                })
            };
            let Some(members) = (0..count).map(member).collect::<Option<Vec<usize>>>() else { continue };
            let leader = if first.is_store { members.iter().max() } else { members.iter().min() };
            groups.extend(members.iter().map(|&member| (run[member].inst, Vec::new())));
            groups.insert(
                run[*leader.expect("a group has members")].inst,
                members.iter().map(|&member| run[member].inst).collect(),
            );
        }
    }
    run.clear();
}
