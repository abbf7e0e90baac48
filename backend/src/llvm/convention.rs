//! Finds LLVM parameters that its own calling-convention code puts where the signature says.
//!
//! LLVM gives each parameter the next free register of its class. Where the C convention skips one, padding takes it.

use std::ops::Range;

use vcc_lowering::ir::{Location, Param, Role, Scalar, Signature, Type};
use vcc_lowering::target::{Arch, FloatAbi, Target};

use super::syntax::Ty;
use crate::CodegenError;

/// One LLVM parameter or result.
pub struct Carrier {
    pub ty: Ty,
    /// With a leading space.
    pub attributes: String,
    /// The signature's pieces that it carries: none for padding, and several for an SVE tuple.
    pub pieces: Range<usize>,
}

/// The carriers of these pieces, without padding.
pub fn carriers(pieces: &[Param], target: &Target) -> Vec<Carrier> {
    let mut carriers: Vec<Carrier> = Vec::new();
    while let start = carriers.last().map_or(0, |carrier| carrier.pieces.end)
        && let Some(piece) = pieces.get(start)
    {
        let in_integer_register = matches!(piece.location, Location::Integer(_) | Location::IntegerPair(..));
        let (ty, count) = match (Ty::from(piece.ty), piece.role, piece.ty.fixed_size()) {
            (Ty::Scalable(lane, lanes), Role::TupleStart(count), _) => {
                (Ty::Scalable(lane, lanes * u32::from(count)), count.into())
            }
            (_, _, Some(size)) if in_integer_register && (piece.ty.is_vector() || piece.ty.lane().is_float()) => {
                (Ty::Scalar(Scalar::int(size as u32 * 8)), 1)
            }
            (ty, ..) => (ty, 1),
        };
        let attributes = match piece.role {
            Role::SignExtend => " signext".into(),
            Role::ZeroExtend => " zeroext".into(),
            Role::NoAlias => " noalias".into(),
            Role::ByValue { size, align } => format!(" byval([{size} x i8]) align {align}"),
            Role::ResultAddress { size, align } if target.arch == Arch::AArch64 => {
                format!(" sret([{size} x i8]) align {align}")
            }
            _ => String::new(),
        };
        carriers.push(Carrier { ty, attributes, pieces: start..start + count });
    }
    carriers
}

/// The carriers of a signature's parameters, with padding. They keep their order if they can; otherwise they take that
/// of their locations, since LLVM cannot go back to a register that it has passed.
pub fn parameters(signature: &Signature, target: &Target) -> Result<Vec<Carrier>, CodegenError> {
    let has_vectors = target.arch != Arch::Arm || target.float_abi == FloatAbi::Hard && signature.variadic.is_none();
    let assign = |list: Vec<Carrier>| {
        let mut state =
            Assignment { target, list: Vec::new(), position: 0, integers: 0, vectors: 0, stack: 0, has_vectors };
        for carrier in list {
            state.position = carrier.pieces.start;
            signature.params[carrier.pieces.clone()].iter().try_for_each(|piece| state.place(piece))?;
            state.list.push(carrier);
        }
        Some(state.list)
    };
    let by_location = || {
        let mut list = carriers(&signature.params, target);
        list.sort_by_key(|carrier| match signature.params[carrier.pieces.start] {
            Param { location: Location::Vector(number), ty, .. } if target.arch == Arch::Arm => {
                (1, u64::from(number) * ty.fixed_size().unwrap_or(0).max(4))
            }
            Param { location: Location::Stack(_), .. } => (2, 0),
            _ => (0, 0),
        });
        signature.variadic.map_or_else(|| assign(list), |_| None)
    };
    assign(carriers(&signature.params, target))
        .or_else(by_location)
        .ok_or_else(|| CodegenError::new("LLVM IR cannot express how these arguments are passed"))
}

/// What LLVM has handed out so far.
struct Assignment<'a> {
    target: &'a Target,
    list: Vec<Carrier>,
    position: usize,
    integers: usize,
    /// A bit for each vector register; on 32-bit ARM, for each `s` register.
    vectors: u32,
    stack: u32,
    /// ARM's base convention passes everything in integer registers.
    has_vectors: bool,
}

impl Assignment<'_> {
    fn integer_registers(&self) -> &'static [u8] {
        match self.target.arch {
            Arch::X86_64 => &[7, 6, 2, 1, 8, 9],
            Arch::Arm => &[0, 1, 2, 3],
            _ => &[0, 1, 2, 3, 4, 5, 6, 7],
        }
    }

    fn pad(&mut self, ty: Ty) {
        self.list.push(Carrier { ty, attributes: String::new(), pieces: self.position..self.position });
    }

    fn word(&self) -> Scalar {
        Scalar::int(u32::from(self.target.pointer_size()) * 8)
    }

    fn skip_integers_to(&mut self, index: usize) -> Option<()> {
        (0..index.checked_sub(self.integers)?).for_each(|_| self.pad(Ty::Scalar(self.word())));
        self.integers = index;
        Some(())
    }

    /// Takes the first free vector register that suits the type, and returns its number.
    fn take_vector(&mut self, ty: Type) -> Option<u8> {
        let (width, count) =
            if self.target.arch == Arch::Arm { (ty.fixed_size()?.div_ceil(4) as u32, 16) } else { (1, 8) };
        let mask = |number: u32| ((1 << width) - 1) << (number * width);
        let number = (0..count / width).find(|&number| self.vectors & mask(number) == 0)?;
        self.vectors |= mask(number);
        Some(number as u8)
    }

    /// Adds the padding that goes before a piece. Returns nothing if no padding would do.
    fn place(&mut self, piece: &Param) -> Option<()> {
        match piece.location {
            Location::Integer(8) if self.target.arch == Arch::AArch64 => {}
            Location::Integer(first) | Location::IntegerPair(first, _) => {
                self.skip_integers_to(self.integer_registers().iter().position(|&register| register == first)?)?;
                self.integers += if matches!(piece.location, Location::Integer(_)) { 1 } else { 2 };
            }
            Location::Vector(wanted) => {
                while self.take_vector(piece.ty)? != wanted {
                    self.pad(piece.ty.into());
                }
            }
            Location::Stack(offset) => self.place_on_stack(piece, offset)?,
            Location::Predicate(_) | Location::X87(_) | Location::Parameter => {}
        }
        Some(())
    }

    fn place_on_stack(&mut self, piece: &Param, offset: u32) -> Option<()> {
        let (arch, word) = (self.target.arch, self.word().bytes());
        let natural = piece.ty.fixed_size()? as u32;
        let (size, align) = match piece.role {
            Role::ByValue { size, align } => (size, align),
            _ => (natural, self.target.vector_alignment(natural.into()) as u32),
        };
        let may_take_integers = match piece.role {
            Role::ByValue { .. } => arch == Arch::Arm,
            _ if self.has_vectors && (piece.ty.is_vector() || piece.ty.lane().is_float()) => {
                while piece.ty != Type::F80 && self.take_vector(piece.ty).is_some() {
                    self.pad(piece.ty.into());
                }
                false
            }
            _ => arch != Arch::X86_64 || piece.ty != Type::I128,
        };
        if may_take_integers {
            self.skip_integers_to(self.integer_registers().len())?;
        }
        while self.stack.next_multiple_of(align.max(word)) < offset - offset % word {
            self.skip_integers_to(self.integer_registers().len())?;
            self.pad(Ty::Scalar(self.word()));
            self.stack += word;
        }
        let start = self.stack.next_multiple_of(align.max(word));
        self.stack = start + size.next_multiple_of(word);
        (start == offset - offset % word).then_some(())
    }
}
