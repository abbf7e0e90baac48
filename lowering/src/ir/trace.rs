//! Where instructions come from in the source, and what its variables hold there.
//!
//! A trace lies beside the code and no pass consults it, so keeping one cannot change the code. An instruction's
//! [`Origin`] names a token and the *state* of the source program just before that instruction: the value that each
//! variable has. The state travels with the instruction, so deleting code and merging blocks need no repair. A pass
//! that forgets to report a replaced value leaves a state that names a dead one, which reads as optimised out.

use index_vec::{IndexVec, define_index_type, index_vec};
pub use vcc_frontend::hir::LocalId;
pub use vcc_frontend::source::Span;

use super::{BinaryOp, CastOp, Constant, Function, Op, Replacements, SlotId, Type, ValueId};
use crate::Name;

define_index_type! {
    /// The [`Site`] of an instruction.
    pub struct Origin = u32;
    DEFAULT = Origin::NONE;
}
define_index_type! { pub struct FrameId = u32; }
define_index_type! { pub struct StateId = u32; }
define_index_type! { pub struct KeyId = u32; }
define_index_type! { pub struct DatumId = u32; }

impl Origin {
    /// The instruction belongs with the next one of its block that has an origin.
    pub const NONE: Origin = Origin::from_raw_unchecked(0);
}

impl FrameId {
    /// That of the function itself.
    pub const OUTERMOST: FrameId = FrameId::from_raw_unchecked(0);
}

impl StateId {
    pub const EMPTY: StateId = StateId::from_raw_unchecked(0);
}

impl DatumId {
    pub const UNKNOWN: DatumId = DatumId::from_raw_unchecked(0);
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trace {
    /// The first stands for [`Origin::NONE`].
    pub sites: IndexVec<Origin, Site>,
    /// Each comes after its caller's.
    pub frames: IndexVec<FrameId, SourceFrame>,
    pub states: IndexVec<StateId, State>,
    /// What states give values to: a piece of a variable, or whichever copy of a value ran last.
    pub keys: IndexVec<KeyId, Option<Piece>>,
    pub data: IndexVec<DatumId, Datum>,
    /// The variables that are in memory.
    pub homes: Vec<(SlotId, Piece)>,
    /// The homes that have lost a store. What they or their keys hold is the variable's, but at times out of date.
    stale: Vec<Piece>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Site {
    pub frame: FrameId,
    /// A token of the frame's function.
    pub token: Span,
    pub state: StateId,
}

/// The function itself, or one inlined call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SourceFrame {
    pub function: Name,
    /// The token of the instructions that receive its parameters.
    pub head: Span,
    /// The caller's frame, and the token of the call.
    pub call: Option<(FrameId, Span)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Empty,
    /// The previous state, except for one key.
    Bind {
        previous: StateId,
        key: KeyId,
        datum: DatumId,
    },
    /// Two states with no key in common.
    Both(StateId, StateId),
}

/// Some bytes of a variable. In a scalable one, they are counted for each 128 bits of the vector length.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Piece {
    pub frame: FrameId,
    pub local: LocalId,
    pub offset: u64,
    pub size: u64,
    /// The size of the whole.
    pub extent: u64,
    /// It holds the variable's address instead.
    pub is_address: bool,
}

/// What a key is bound to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Datum {
    Unknown,
    /// The low bits of a value plus a number.
    Value(ValueId, i64),
    /// Numbers only.
    Constant(Type, Constant),
    /// An address in the frame.
    Slot(SlotId, i64),
    /// What the same state binds this key to, plus a number.
    Latest(KeyId, i64),
    /// A value that takes two registers: its halves in the order of memory, and its size.
    Halves([DatumId; 2], u64),
}

impl Trace {
    pub fn new(function: Name, head: Span) -> Trace {
        Trace {
            sites: index_vec![Site { frame: FrameId::OUTERMOST, token: head, state: StateId::EMPTY }],
            frames: index_vec![SourceFrame { function, head, call: None }],
            states: index_vec![State::Empty],
            keys: IndexVec::new(),
            data: index_vec![Datum::Unknown],
            homes: Vec::new(),
            stale: Vec::new(),
        }
    }

    /// The function and token of an origin, and then of each inlined call that it is inside.
    pub fn frames_at(&self, origin: Origin) -> impl Iterator<Item = (Name, Span)> {
        let Site { frame, token, .. } = self.sites[origin];
        let innermost = (origin != Origin::NONE).then_some((frame, token));
        std::iter::successors(innermost, |&(frame, _)| self.frames[frame].call)
            .map(|(frame, token)| (self.frames[frame].function, token))
    }

    pub fn bind(&mut self, previous: StateId, key: KeyId, value: Option<ValueId>) -> StateId {
        let datum = value.map_or(DatumId::UNKNOWN, |value| self.data.push(Datum::Value(value, 0)));
        self.states.push(State::Bind { previous, key, datum })
    }

    pub fn join(&mut self, first: StateId, second: StateId) -> StateId {
        match (first, second) {
            (StateId::EMPTY, other) | (other, StateId::EMPTY) => other,
            _ => self.states.push(State::Both(first, second)),
        }
    }

    /// The variable whose home is a slot.
    pub fn home(&self, slot: SlotId) -> Option<Piece> {
        self.homes.iter().find(|home| home.0 == slot).map(|home| home.1)
    }

    /// Whether the trace follows every write to a piece.
    pub fn is_current(&self, piece: Piece) -> bool {
        let holds = |home: &Piece| (home.offset..home.offset + home.size).contains(&piece.offset);
        !self.stale.iter().any(|home| (home.frame, home.local) == (piece.frame, piece.local) && holds(home))
    }

    /// Follows a renumbering, in which whatever has no new number is gone.
    pub fn renumber(&mut self, value: impl Fn(ValueId) -> Option<ValueId>, slot: impl Fn(SlotId) -> Option<SlotId>) {
        for datum in &mut self.data {
            match *datum {
                Datum::Value(old, addend) => *datum = value(old).map_or(Datum::Unknown, |it| Datum::Value(it, addend)),
                Datum::Slot(old, addend) => *datum = slot(old).map_or(Datum::Unknown, |it| Datum::Slot(it, addend)),
                Datum::Unknown | Datum::Constant(..) | Datum::Latest(..) | Datum::Halves(..) => {}
            }
        }
        self.homes.retain_mut(|(home, _)| slot(*home).map(|new| *home = new).is_some());
    }

    /// Expresses each datum by a constant or by a value that `is_computed`, or else gives it up.
    pub fn settle(&mut self, function: &Function, is_computed: impl Fn(ValueId) -> bool) {
        for datum in &mut self.data {
            if let Datum::Value(value, addend) = *datum {
                *datum = Datum::recover(function, value, addend, &is_computed).unwrap_or(Datum::Unknown);
            }
        }
    }

    /// Replaces each value that has halves by them.
    pub fn halve(&mut self, function: &Function, halves: impl Fn(ValueId) -> Option<[ValueId; 2]>) {
        for id in self.data.indices() {
            if let Datum::Value(value, 0) = self.data[id]
                && let Some(halves) = halves(value)
                && let Some(size) = function.ty(value).fixed_size()
            {
                self.data[id] = Datum::Halves(halves.map(|half| self.data.push(Datum::Value(half, 0))), size);
            }
        }
    }

    /// Adds the trace of a body that is inlined at `call`, with its values and slots already numbered as in this
    /// function. Returns what each of its origins becomes.
    pub fn absorb(&mut self, body: Trace, call: Origin) -> impl Fn(Origin) -> Origin + use<> {
        let call = self.sites[call];
        let (sites, frames, states) = (self.sites.len(), self.frames.len(), self.states.len());
        let (keys, data) = (self.keys.len(), self.data.len());
        let state = |id: StateId| if id == StateId::EMPTY { call.state } else { id + states };
        let piece = |piece: Piece| Piece { frame: piece.frame + frames, ..piece };
        // Storing the parameters is part of the call, so that a breakpoint on the body finds them in place.
        let head = (FrameId::OUTERMOST, body.frames[FrameId::OUTERMOST].head);
        self.sites.extend(body.sites.into_iter().map(|site| match (site.frame, site.token) == head {
            true => Site { state: state(site.state), ..call },
            false => Site { frame: site.frame + frames, state: state(site.state), ..site },
        }));
        self.frames.extend(body.frames.into_iter().map(|frame| {
            let caller = frame.call.map_or((call.frame, call.token), |(caller, token)| (caller + frames, token));
            SourceFrame { call: Some(caller), ..frame }
        }));
        self.states.extend(body.states.into_iter().map(|old| match old {
            State::Empty => State::Empty,
            State::Bind { previous, key, datum } => {
                State::Bind { previous: state(previous), key: key + keys, datum: datum + data }
            }
            State::Both(first, second) => State::Both(state(first), state(second)),
        }));
        self.keys.extend(body.keys.into_iter().map(|key| key.map(piece)));
        self.data.extend(body.data.into_iter().map(|datum| match datum {
            Datum::Latest(key, addend) => Datum::Latest(key + keys, addend),
            Datum::Halves(halves, size) => Datum::Halves(halves.map(|half| half + data), size),
            other => other,
        }));
        self.stale.extend(body.stale.into_iter().map(piece));
        self.homes.extend(body.homes.into_iter().map(|(slot, home)| (slot, piece(home))));
        move |origin| if origin == Origin::NONE { origin } else { origin + sites }
    }
}

impl Datum {
    /// Looks through the cheap instructions that lead to a value, which are often folded into its users.
    pub fn recover(
        function: &Function,
        mut value: ValueId,
        mut addend: i64,
        is_computed: impl Fn(ValueId) -> bool,
    ) -> Option<Datum> {
        loop {
            match function.as_constant(value) {
                Some(&Constant::Bits(bits)) => {
                    let bits = Constant::Bits(bits.wrapping_add_signed(addend.into()));
                    return Some(Datum::Constant(function.ty(value), bits));
                }
                Some(lanes @ Constant::Lanes(_)) if addend == 0 => {
                    return Some(Datum::Constant(function.ty(value), lanes.clone()));
                }
                Some(&Constant::Slot(slot)) => return Some(Datum::Slot(slot, addend)),
                Some(_) => return None,
                None if is_computed(value) => return Some(Datum::Value(value, addend)),
                None => {}
            }
            let (inst, ty) = (function.defining_inst(value)?, function.ty(value));
            match inst.op {
                Op::Cast(CastOp::Trunc) if ty.is_scalar() => {}
                Op::Cast(CastOp::Bitcast) if addend == 0 || function.ty(inst.args[0]).is_scalar() => {}
                Op::PtrAdd | Op::Binary(BinaryOp::Add) if ty.is_scalar() && ty.lane().bits() <= 64 => {
                    addend = addend.wrapping_add(function.as_signed(inst.args[1])? as i64);
                }
                _ => return None,
            }
            value = inst.args[0];
        }
    }
}

impl Function {
    /// Tells the trace of values that a pass has replaced.
    pub fn trace_replacements(&mut self, replacements: &mut Replacements) {
        self.trace_values(|value| replacements.resolve(value));
    }

    /// As [`Function::trace_replacements`], for a pass with a table of its own.
    pub fn trace_values(&mut self, mut replacement: impl FnMut(ValueId) -> ValueId) {
        for datum in self.trace.iter_mut().flat_map(|trace| &mut trace.data) {
            if let Datum::Value(value, _) = datum {
                *value = replacement(*value);
            }
        }
    }

    /// Tells the trace that a store to this address was dropped, so that the slot is at times out of date.
    pub fn disown_memory(&mut self, mut address: ValueId) {
        while let Some(sum) = self.defining_inst(address).filter(|inst| inst.op == Op::PtrAdd) {
            address = sum.args[0];
        }
        if let Some(&Constant::Slot(slot)) = self.as_constant(address)
            && let Some(trace) = &mut self.trace
        {
            trace.stale.extend(trace.home(slot).filter(|&home| trace.is_current(home)));
        }
    }

    /// Makes the trace mention only values that the blocks define.
    pub fn settle_trace(&mut self) {
        let Some(mut trace) = self.trace.take() else { return };
        let mut is_defined = index_vec![false; self.values.len()];
        self.blocks.indices().flat_map(|block| self.definitions_in(block)).for_each(|value| is_defined[value] = true);
        trace.settle(self, |value| is_defined[value]);
        self.trace = Some(trace);
    }
}
