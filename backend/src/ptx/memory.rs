//! Loads, stores, block copies and atomic operations.

use vcc_lowering::ir::{AtomicOp, Inst, InstId, Op, Ordering, Scalar, ValueId};

use super::folding::{Address, Base};
use super::printer::{Printed, Printer, emit, unsupported};
use super::spaces::Space;
use super::syntax::{identifier, memory_type};

/// The most accesses that a copy is written out as, in place of a loop.
const UNROLLED_CHUNKS: u64 = 16;

/// What stands between the brackets of an access, with how it is reached.
#[derive(Clone)]
pub struct Place {
    /// The state space, with `.volatile` or `.nc`.
    pub qualifiers: String,
    pub base: String,
    pub offset: i64,
}

impl Place {
    pub fn named(space: Space, base: impl Into<String>) -> Place {
        Place { qualifiers: space.suffix().into(), base: base.into(), offset: 0 }
    }

    fn after(&self, bytes: u64) -> Place {
        Place { offset: self.offset.wrapping_add_unsigned(bytes), ..self.clone() }
    }

    pub fn operand(&self) -> String {
        if self.offset == 0 { format!("[{}]", self.base) } else { format!("[{}+{}]", self.base, self.offset) }
    }
}

/// The widest lane that an alignment allows.
fn widest_lane(align: u32) -> Scalar {
    Scalar::int(align.min(8) * 8)
}

impl Printer<'_> {
    pub(super) fn place(&mut self, pointer: ValueId, volatile: bool) -> Place {
        let (address, space) = (Address::of(self.function, pointer), self.spaces.of(pointer));
        let base = match address.base {
            Base::Symbol(symbol) => identifier(symbol.name),
            Base::Slot(slot) => format!("$slot{}", slot.index()),
            Base::Value(base) => {
                let base = self.lane(base, 0);
                self.in_register(Scalar::Ptr64, base)
            }
        };
        let qualifiers = match space {
            Space::Generic | Space::Global | Space::Shared if volatile => format!(".volatile{}", space.suffix()),
            _ if self.spaces.is_invariant(self.function, pointer) => ".global.nc".into(),
            _ => space.suffix().into(),
        };
        Place { qualifiers, base, offset: address.offset }
    }

    /// Accesses lanes with as few instructions as the alignment allows, which is at least that of a lane.
    fn transfer(&mut self, is_store: bool, place: &Place, scalar: Scalar, lanes: &[String], align: u32) {
        let mut done = 0;
        while done < lanes.len() {
            let fits = |&count: &usize| count <= lanes.len() - done && count as u32 * scalar.bytes() <= align.min(16);
            let count = [4, 2].into_iter().find(fits).unwrap_or(1);
            let (address, part) =
                (place.after(done as u64 * u64::from(scalar.bytes())).operand(), lanes[done..done + count].join(", "));
            let (shape, part) =
                if count == 1 { (String::new(), part) } else { (format!(".v{count}"), format!("{{{part}}}")) };
            let suffix = format!("{}{shape}.{}", place.qualifiers, memory_type(scalar));
            if is_store {
                emit!(self, "st{suffix} {address}, {part}")
            } else {
                emit!(self, "ld{suffix} {part}, {address}")
            }
            done += count;
        }
    }

    /// Memory faults on an access that is not naturally aligned, and more than four lanes are best moved as words.
    fn carrier(scalar: Scalar, count: u32, align: u32) -> Scalar {
        match align {
            _ if align < scalar.bytes() => widest_lane(align),
            4.. if count > 4 && scalar.bytes() < 4 && count.is_multiple_of(4) => Scalar::I32,
            _ => scalar,
        }
    }

    pub(super) fn load(&mut self, place: &Place, scalar: Scalar, count: u32, align: u32) -> Vec<String> {
        let carrier = Self::carrier(scalar, count, align);
        let lanes: Vec<String> =
            (0..count * scalar.bytes() / carrier.bytes()).map(|_| self.temporary(carrier)).collect();
        self.transfer(false, place, carrier, &lanes, align);
        self.regrouped(lanes, carrier, scalar)
    }

    pub(super) fn store(&mut self, place: &Place, scalar: Scalar, lanes: Vec<String>, align: u32) {
        let carrier = Self::carrier(scalar, lanes.len() as u32, align);
        let lanes = self.regrouped(lanes, scalar, carrier);
        let lanes: Vec<String> = lanes.into_iter().map(|lane| self.in_register(carrier, lane)).collect();
        self.transfer(true, place, carrier, &lanes, align);
    }

    pub(super) fn memory(&mut self, inst: &Inst) {
        let (Op::Load(access) | Op::Store(access) | Op::MemCopy(access) | Op::MemSet(access)) = inst.op else {
            unreachable!("{:?} is not a plain access", inst.op)
        };
        let place = self.place(inst.args[0], access.volatile);
        match inst.op {
            Op::Load(_) => {
                let ty = self.function.ty(inst.result());
                let lanes = self.load(&place, ty.lane(), ty.lane_count(), access.align);
                self.define(inst.result(), lanes);
            }
            Op::Store(_) => {
                let lanes = self.lanes(inst.args[1]);
                self.store(&place, self.function.ty(inst.args[1]).lane(), lanes, access.align);
            }
            _ => {
                let source = match inst.op {
                    Op::MemCopy(_) => Source::Memory(self.place(inst.args[1], access.volatile)),
                    _ => Source::Byte(self.lane(inst.args[1], 0)),
                };
                match self.function.as_bits(inst.args[2]) {
                    Some(size) => self.fill(&place, &source, size as u64, access.align),
                    None => {
                        let size = self.lane(inst.args[2], 0);
                        self.fill_in_loop(&place, &source, &size, 1);
                    }
                }
            }
        }
    }

    /// The members are in order of address; an empty list stands for an access that another instruction makes.
    pub(super) fn grouped_access(&mut self, members: &[InstId]) {
        let members: Vec<&Inst> = members.iter().map(|&member| &self.function.insts[member]).collect();
        let Some(first) = members.first() else { return };
        let place = self.place(first.args[0], false);
        let is_store = matches!(first.op, Op::Store(_));
        let values: Vec<ValueId> =
            members.iter().map(|member| if is_store { member.args[1] } else { member.result() }).collect();
        let scalar = self.function.ty(values[0]).lane();
        let in_register = |&value: &ValueId| {
            let lane = self.lane(value, 0);
            self.in_register(scalar, lane)
        };
        let lanes: Vec<String> = values.iter().map(in_register).collect();
        self.transfer(is_store, &place, scalar, &lanes, 16);
    }

    /// Writes a known number of bytes.
    pub(super) fn fill(&mut self, place: &Place, source: &Source, size: u64, align: u32) {
        let mut chunk = align.min(16);
        let mut done = 0;
        // Parameter space has no addresses to step through.
        let is_named = |place: &Place| place.qualifiers == Space::Parameter.suffix();
        if size / u64::from(chunk) > UNROLLED_CHUNKS
            && !is_named(place)
            && !matches!(source, Source::Memory(from) if is_named(from))
        {
            done = size - size % u64::from(chunk);
            self.fill_in_loop(place, source, &done.to_string(), chunk);
        }
        while done < size {
            chunk = chunk.min(1 << (size - done).min(16).ilog2());
            self.fill_chunk(place, source, done, chunk);
            done += u64::from(chunk);
        }
    }

    fn fill_chunk(&mut self, place: &Place, source: &Source, offset: u64, size: u32) {
        let scalar = widest_lane(size.min(4));
        let count = size / scalar.bytes();
        let lanes = match source {
            Source::Memory(from) => self.load(&from.after(offset), scalar, count, size),
            Source::Byte(byte) => {
                let word = self.regrouped(vec![byte.clone(); scalar.bytes() as usize], Scalar::I8, scalar);
                vec![word[0].clone(); count as usize]
            }
        };
        self.store(&place.after(offset), scalar, lanes, size);
    }

    fn fill_in_loop(&mut self, place: &Place, source: &Source, size: &str, chunk: u32) {
        let (again, end) = (self.new_label(), self.new_label());
        let done = self.compute(Scalar::I64, "mov.b64", &["0"]);
        self.place_label(&again);
        let is_finished = self.compute(Scalar::Bool, "setp.ge.u64", &[&done, size]);
        emit!(self, "@{is_finished} bra {end}");
        let mut advanced = |place: &Place| {
            let start = self.compute(Scalar::Ptr64, "mov.u64", &[&place.base]);
            Place { base: self.compute(Scalar::Ptr64, "add.s64", &[&start, &done]), ..place.clone() }
        };
        let source = match source {
            Source::Memory(from) => Source::Memory(advanced(from)),
            Source::Byte(byte) => Source::Byte(byte.clone()),
        };
        let place = advanced(place);
        self.fill_chunk(&place, &source, 0, chunk);
        emit!(self, "add.s64 {done}, {done}, {chunk}");
        emit!(self, "bra {again}");
        self.place_label(&end);
    }

    /// C's atomics, which order memory for the whole system.
    pub(super) fn atomic(&mut self, inst: &Inst) -> Printed {
        let (Op::AtomicLoad(order)
        | Op::AtomicStore(order)
        | Op::AtomicUpdate(_, order)
        | Op::CompareExchange(order)
        | Op::Fence(order)) = inst.op
        else {
            unreachable!("{:?} is not atomic", inst.op)
        };
        let fence = if order == Ordering::Sequential { "fence.sc.sys" } else { "fence.acq_rel.sys" };
        if !matches!(order, Ordering::Relaxed | Ordering::Acquire) {
            emit!(self, "{fence}");
        }
        if let Some(&pointer) = inst.args.first() {
            self.relaxed_atomic(inst, pointer)?;
        }
        if !matches!(order, Ordering::Relaxed | Ordering::Release) {
            emit!(self, "{fence}");
        }
        Ok(())
    }

    fn relaxed_atomic(&mut self, inst: &Inst, pointer: ValueId) -> Printed {
        let place = self.place(pointer, false);
        let scalar = self.function.ty(inst.results().next().unwrap_or_else(|| inst.args[1])).lane();
        let mut operands: Vec<String> = inst.args[1..].iter().flat_map(|&value| self.lanes(value)).collect();
        let is_shared = matches!(self.spaces.of(pointer), Space::Generic | Space::Global | Space::Shared);
        let qualifiers = format!("{}{}", if is_shared { ".relaxed.sys" } else { "" }, place.qualifiers);
        let name = match inst.op {
            Op::AtomicLoad(_) => {
                let lanes = self.load(&Place { qualifiers, ..place }, scalar, 1, scalar.bytes());
                self.define(inst.result(), lanes);
                return Ok(());
            }
            Op::AtomicStore(_) => {
                self.store(&Place { qualifiers, ..place }, scalar, operands, scalar.bytes());
                return Ok(());
            }
            _ if !is_shared => return unsupported("an atomic update of a local or constant object"),
            _ if scalar.bits() < 32 => return unsupported("an atomic update of fewer than 32 bits"),
            Op::AtomicUpdate(AtomicOp::Exchange, _) => "exch.b",
            Op::AtomicUpdate(AtomicOp::Add, _) => "add.u",
            Op::AtomicUpdate(AtomicOp::And, _) => "and.b",
            Op::AtomicUpdate(AtomicOp::Or, _) => "or.b",
            Op::AtomicUpdate(AtomicOp::Xor, _) => "xor.b",
            Op::AtomicUpdate(AtomicOp::Nand, _) => return unsupported("an atomic nand"),
            Op::AtomicUpdate(AtomicOp::Sub, _) => {
                operands[0] = self.compute(scalar, format_args!("neg.s{}", scalar.bits()), &[&operands[0]]);
                "add.u"
            }
            _ => "cas.b",
        };
        let result = self.lane(inst.result(), 0);
        emit!(self, "atom{qualifiers}.{name}{} {result}, {}, {}", scalar.bits(), place.operand(), operands.join(", "));
        Ok(())
    }
}

/// What a block of memory is filled from.
pub enum Source {
    Memory(Place),
    Byte(String),
}
