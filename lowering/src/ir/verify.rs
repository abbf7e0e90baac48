//! Checks that a function is in SSA form and well typed. A failure is a bug in the pass that ran last.

use index_vec::index_vec;
use smallvec::SmallVec;

use super::{
    BlockId, CastOp, Cfg, Constant, Definition, Dominators, Function, Inst, Op, Param, Terminator, Type, ValueId,
};

/// Verifies in debug builds, and panics with the function's text if `pass` broke it.
pub fn debug_verify(function: &Function, pass: &str) {
    if cfg!(debug_assertions)
        && let Err(error) = verify(function)
    {
        panic!("invalid IR after {pass}: {error}\n{function}");
    }
}

/// Checks the reachable blocks.
pub fn verify(function: &Function) -> Result<(), String> {
    let cfg = Cfg::new(function);
    let dominators = Dominators::new(&cfg);
    if !cfg.predecessors(Function::ENTRY).is_empty() {
        return Err("an edge leads to the entry".into());
    }
    if !passes(function, &function.blocks[Function::ENTRY].params, &function.signature.params) {
        return Err("the entry's parameters differ from the signature's".into());
    }

    let mut defined_in = index_vec![None; function.values.len()];
    for &id in &cfg.order {
        let block = &function.blocks[id];
        let check_use = |value: ValueId, defined_in: &[Option<BlockId>]| match function.as_constant(value) {
            Some(Constant::Slot(slot)) if function.slots.get(*slot).is_none() => Err(format!("{slot} does not exist")),
            Some(_) => Ok(()),
            None if defined_in[value.index()].is_some_and(|home| dominators.dominates(home, id)) => Ok(()),
            None => Err(format!("{value} does not dominate its use in {id}")),
        };
        for &param in &block.params {
            if function.values[param].definition != Definition::Param(id) || defined_in[param].replace(id).is_some() {
                return Err(format!("{param} is not a parameter of {id} alone"));
            }
        }
        for &inst_id in &block.insts {
            let inst = &function.insts[inst_id];
            inst.args.iter().try_for_each(|&arg| check_use(arg, &defined_in.raw))?;
            if inst.results().any(|result| defined_in[result].replace(id).is_some()) {
                return Err(format!("`{}` is listed twice", function.inst_text(inst_id)));
            }
            if !is_well_typed(function, inst) {
                return Err(format!("`{}` has the wrong types", function.inst_text(inst_id)));
            }
        }
        block.terminator.uses().try_for_each(|value| check_use(value, &defined_in.raw))?;
        if !is_terminator_well_typed(function, &block.terminator) {
            return Err(format!("the terminator of {id} has the wrong types"));
        }
    }
    Ok(())
}

fn passes(function: &Function, values: &[ValueId], params: &[Param]) -> bool {
    values.iter().map(|&value| function.ty(value)).eq(params.iter().map(|param| param.ty))
}

/// Legalised code has integers for addresses.
fn is_address(ty: Type) -> bool {
    ty.is_scalar() && ty.lane().is_pointer() || ty == Type::I32 || ty == Type::I64
}

fn is_terminator_well_typed(function: &Function, terminator: &Terminator) -> bool {
    let types = |values: &'_ [ValueId]| values.iter().map(|&value| function.ty(value)).collect::<SmallVec<[_; 8]>>();
    terminator.edges().iter().all(|edge| types(&edge.args) == types(&function.blocks[edge.target].params))
        && match terminator {
            Terminator::Branch { condition, .. } => function.ty(*condition) == Type::BOOL,
            Terminator::Switch { value, cases, edges } => {
                let lane = function.ty(*value).lane();
                let is_valid = |&(bits, edge): &(u128, u32)| bits <= lane.mask() && (edge as usize) < edges.len();
                lane.is_int() && !edges.is_empty() && cases.iter().all(is_valid)
            }
            Terminator::IndirectJump { address, edges } => {
                is_address(function.ty(*address)) && edges.iter().all(|edge| edge.args.is_empty())
            }
            Terminator::Return(values) => passes(function, values, &function.signature.results),
            Terminator::Jump(_) | Terminator::Unreachable => true,
        }
}

fn is_cast_well_typed(op: CastOp, from: Type, to: Type) -> bool {
    let (source, result) = (from.lane(), to.lane());
    let same_shape =
        from.lane_count() == to.lane_count() && std::mem::discriminant(&from) == std::mem::discriminant(&to);
    match op {
        CastOp::Bitcast => from.size() == to.size() && from != Type::BOOL && to != Type::BOOL,
        _ if !same_shape => false,
        CastOp::Trunc => source.is_int() && result.is_int() && source > result,
        CastOp::ZExt | CastOp::SExt => source.is_int() && result.is_int() && source < result,
        CastOp::FTrunc => source.is_float() && result.is_float() && source.bits() > result.bits(),
        CastOp::FExt => source.is_float() && result.is_float() && source.bits() < result.bits(),
        CastOp::FToS | CastOp::FToU => source.is_float() && result.is_int(),
        CastOp::SToF | CastOp::UToF => source.is_int() && result.is_float(),
    }
}

fn is_well_typed(function: &Function, inst: &Inst) -> bool {
    let args: SmallVec<[Type; 4]> = inst.args.iter().map(|&arg| function.ty(arg)).collect();
    let results: SmallVec<[Type; 2]> = inst.results().map(|result| function.ty(result)).collect();
    match (&inst.op, &args[..], &results[..]) {
        (Op::Unary(op), &[a], &[result]) => a == result && a.lane().is_float() == op.is_float(),
        (Op::Binary(op), &[a, b], &[result]) => {
            a == result && b == result && if op.is_float() { a.lane().is_float() } else { a.lane().is_int() }
        }
        (Op::Fma | Op::MulAdd, &[a, b, c], &[result]) => [a, b, c] == [result; 3] && result.lane().is_float(),
        (Op::Cast(op), &[from], &[to]) => is_cast_well_typed(*op, from, to),
        (Op::IntCompare(_), &[a, b], &[result]) => a == b && !a.lane().is_float() && result == a.comparison(),
        (Op::FloatCompare(_), &[a, b], &[result]) => a == b && a.lane().is_float() && result == a.comparison(),
        (Op::Select, &[condition, a, b], &[result]) => condition == Type::BOOL && a == result && b == result,
        (Op::PtrAdd, &[base, offset], &[result]) => {
            base == result && base.lane().is_pointer() && offset == base.as_int()
        }
        (Op::Splat, &[scalar], &[result]) => !result.is_scalar() && scalar == result.lane().into(),
        (Op::Build, lanes, &[Type::Vector(lane, count)]) => {
            lanes.len() == usize::from(count) && lanes.iter().all(|&ty| ty == lane.into())
        }
        (Op::Extract(index), &[vector], &[result]) => has_lane(vector, *index) && result == vector.lane().into(),
        (Op::Insert(index), &[vector, scalar], &[result]) => {
            has_lane(vector, *index) && vector == result && scalar == vector.lane().into()
        }
        (Op::Shuffle(mask), &[a @ Type::Vector(lane, count), b], &[result]) => {
            a == b
                && result == Type::Vector(lane, mask.len() as u16)
                && mask.iter().flatten().all(|&index| index < 2 * count)
        }
        (Op::TupleMake, parts, &[Type::Tuple(part, count)]) => {
            parts.len() == usize::from(count) && parts.iter().all(|&ty| ty == part.into())
        }
        (Op::TupleGet(index), &[Type::Tuple(part, count)], &[result]) => *index < count && result == part.into(),
        (Op::VectorScale, [], &[result]) => result == Type::I64,
        (Op::Load(_), &[address], &[value]) | (Op::Store(_), &[address, value], []) => {
            is_address(address) && value != Type::BOOL
        }
        (Op::MemCopy(_), &[to, from, bytes], []) => is_address(to) && is_address(from) && bytes.lane().is_int(),
        (Op::MemSet(_), &[to, Type::I8, bytes], []) => is_address(to) && bytes.lane().is_int(),
        (Op::AtomicLoad(_) | Op::AtomicStore(_) | Op::AtomicUpdate(..) | Op::CompareExchange(_), [address, ..], _) => {
            is_address(*address)
        }
        (Op::Fence(_) | Op::Trap, [], []) => true,
        (Op::Prefetch { .. } | Op::StackRestore | Op::VaStart, &[address], []) => is_address(address),
        (Op::DynamicAlloc { .. }, &[bytes], &[address]) => bytes.lane().is_int() && is_address(address),
        (
            Op::StackSave | Op::StackArguments | Op::FrameAddress | Op::ReturnAddress | Op::ThreadPointer,
            [],
            &[address],
        ) => is_address(address),
        (Op::Call(signature), [callee, ..], results) => {
            is_address(*callee)
                && passes(function, &inst.args[1..], &signature.params)
                && results.iter().eq(signature.results.iter().map(|result| &result.ty))
        }
        (Op::InlineAsm(asm), inputs, outputs) => inputs.len() == asm.inputs.len() && outputs.len() == asm.outputs.len(),
        (Op::Target(..) | Op::Intrinsic { .. }, ..) => true,
        _ => false,
    }
}

fn has_lane(vector: Type, index: u16) -> bool {
    matches!(vector, Type::Vector(_, count) if index < count) || matches!(vector, Type::Scalable(_))
}
