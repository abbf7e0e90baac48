//! Reads a state of the trace: what each piece of each variable is bound to.

use index_vec::{IndexVec, index_vec};
use vcc_lowering::ir::{Datum, DatumId, KeyId, Piece, State, StateId, Trace};

/// A variable that was last assigned more than this many assignments ago is given up, which bounds the work.
const STATE_LIMIT: usize = 4096;

/// How much of a piece one datum gives.
#[derive(Clone, Copy)]
pub enum Share {
    Whole,
    FirstHalf,
    SecondHalf,
}

impl Share {
    pub const ALL: [Share; 3] = [Share::Whole, Share::FirstHalf, Share::SecondHalf];

    pub fn of(self, piece: Piece) -> Piece {
        match self {
            Share::Whole => piece,
            Share::FirstHalf => Piece { size: piece.size / 2, ..piece },
            Share::SecondHalf => Piece { offset: piece.offset + piece.size / 2, size: piece.size / 2, ..piece },
        }
    }
}

pub struct Bound {
    pub key: KeyId,
    pub share: Share,
    pub size: u64,
    /// A value, a constant or a slot.
    pub datum: DatumId,
    /// All that is added to it, its own number included.
    pub addend: i64,
}

/// Lists what a state binds.
pub struct Bindings<'a> {
    source: &'a Trace,
    state: StateId,
    pieces: Vec<Bound>,
    /// An entry of these counts only if it has the number of the latest walk.
    bound: IndexVec<KeyId, (u32, DatumId)>,
    visited: IndexVec<StateId, u32>,
    walks: u32,
}

impl<'a> Bindings<'a> {
    pub fn new(source: &'a Trace) -> Bindings<'a> {
        Bindings {
            source,
            state: StateId::EMPTY,
            pieces: Vec::new(),
            bound: index_vec![(0, DatumId::UNKNOWN); source.keys.len()],
            visited: index_vec![0; source.states.len()],
            walks: 0,
        }
    }

    pub fn at(&mut self, state: StateId) -> &[Bound] {
        if std::mem::replace(&mut self.state, state) != state {
            self.pieces.clear();
            self.walk().into_iter().for_each(|key| _ = self.resolve(key));
        }
        &self.pieces
    }

    /// Visits the latest bindings first, and returns the keys.
    fn walk(&mut self) -> Vec<KeyId> {
        self.walks += 1;
        let (mut keys, mut pending) = (Vec::new(), vec![self.state]);
        for _ in 0..STATE_LIMIT {
            let Some(state) = pending.pop() else { break };
            match self.source.states[state] {
                _ if std::mem::replace(&mut self.visited[state], self.walks) == self.walks => {}
                State::Empty => {}
                State::Both(first, second) => pending.extend([first, second]),
                State::Bind { previous, key, datum } => {
                    if self.bound[key].0 != self.walks {
                        self.bound[key] = (self.walks, datum);
                        keys.push(key);
                    }
                    pending.push(previous);
                }
            }
        }
        keys
    }

    fn resolve(&mut self, key: KeyId) -> Option<()> {
        let piece = self.source.keys[key]?;
        let mut pending = smallvec::SmallVec::from_buf([(Share::Whole, self.datum(key)?, 0_i64)]);
        while let Some((share, datum, sum)) = pending.pop() {
            let bound =
                |addend| Bound { key, share, size: share.of(piece).size, datum, addend: sum.wrapping_add(addend) };
            match self.source.data[datum] {
                Datum::Latest(version, addend) => pending.push((share, self.datum(version)?, sum.wrapping_add(addend))),
                Datum::Halves([first, second], size) if sum == 0 && size == piece.size => {
                    pending.extend([(Share::FirstHalf, first, 0), (Share::SecondHalf, second, 0)]);
                }
                Datum::Value(_, addend) | Datum::Slot(_, addend) => self.pieces.push(bound(addend)),
                Datum::Constant(..) => self.pieces.push(bound(0)),
                Datum::Unknown | Datum::Halves(..) => {}
            }
        }
        Some(())
    }

    fn datum(&self, key: KeyId) -> Option<DatumId> {
        let (walk, datum) = self.bound[key];
        (walk == self.walks).then_some(datum)
    }
}
