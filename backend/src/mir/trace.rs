//! A function's trace once its instructions are selected, with the virtual register of each value that it names.

use index_vec::IndexVec;
use vcc_lowering::Name;
use vcc_lowering::ir::{self, Datum, DatumId, LocalId, State, ValueId};

use super::VReg;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trace {
    /// Its slots are numbered as the machine function's.
    pub source: ir::Trace,
    /// Present for each [`Datum::Value`].
    pub registers: IndexVec<DatumId, Option<VReg>>,
}

impl Trace {
    pub fn new(
        source: &ir::Trace,
        function: &ir::Function,
        big_endian: bool,
        register: impl Fn(ValueId) -> Option<VReg>,
    ) -> Trace {
        let mut source = source.clone();
        // Big-endian ARM keeps lanes in another order than memory does.
        for datum in source.data.iter_mut().filter(|_| big_endian) {
            if matches!(*datum, Datum::Value(value, _) if function.ty(value).is_vector()) {
                *datum = Datum::Unknown;
            }
        }
        source.settle(function, |value| register(value).is_some() && !(big_endian && function.ty(value).is_vector()));
        let register = |datum: &Datum| if let Datum::Value(value, _) = *datum { register(value) } else { None };
        Trace { registers: source.data.iter().map(register).collect(), source }
    }

    /// The variables that a register holds at some time, perhaps more than once: each as its function, its local there
    /// and the offset of the bytes held.
    pub fn variables_in(&self, vreg: VReg) -> Vec<(Name, LocalId, u64)> {
        let (mut holds, mut variables) = (index_vec::index_vec![false; self.source.keys.len()], Vec::new());
        // The versions of a value are bound after whatever refers to them.
        for state in self.source.states.iter().rev() {
            let &State::Bind { key, datum, .. } = state else { continue };
            let is_held = match self.source.data[datum] {
                Datum::Value(_, 0) => self.registers[datum] == Some(vreg),
                Datum::Latest(version, 0) => holds[version],
                _ => false,
            };
            holds[key] |= is_held;
            if let Some(piece) = self.source.keys[key].filter(|piece| is_held && !piece.is_address) {
                variables.push((self.source.frames[piece.frame].function, piece.local, piece.offset));
            }
        }
        variables.reverse();
        variables
    }
}
