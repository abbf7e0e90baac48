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
    /// A register that gives the same value with a number added, for where that is yet to be computed.
    pub alternatives: IndexVec<DatumId, Option<(VReg, i64)>>,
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
        let register = |value| register(value).filter(|_| !(big_endian && function.ty(value).is_vector()));
        source.settle(function, |value| register(value).is_some());
        let values =
            source.data.iter().map(|datum| if let Datum::Value(value, _) = *datum { Some(value) } else { None });
        let alternative = |value| {
            let is_other = |other| other != value && register(other).is_some();
            let Datum::Value(other, addend) = Datum::recover(function, value, 0, is_other)? else { return None };
            Some((register(other)?, addend))
        };
        let registers = values.clone().map(|value| register(value?)).collect();
        Trace { registers, alternatives: values.map(|value| alternative(value?)).collect(), source }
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
