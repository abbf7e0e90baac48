//! Calling conventions: which register or stack offset carries each piece of each argument and result.
//!
//! These are pure functions of representations. Moving values in and out of the pieces is the IR builder's job.

mod aarch64;
mod arm;
mod homogeneous;
mod ptx;
mod x86_64;

use smallvec::{SmallVec, smallvec};
use vcc_frontend::hir;
use vcc_frontend::target::{Arch, Target};

use crate::ir::{self, Location, Param, Role};
use crate::representation::{natural_alignment, size_of, value_type};

/// How one C value crosses a call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Passing {
    /// As one IR value, which is the value itself, its bits in another type, or those bits extended.
    Whole(Param),
    /// As parts of its image in memory. A value without bytes has none.
    Pieces(Pieces),
    /// By the address of a copy, or of the place for a result.
    Indirect(Param),
}

pub type Pieces = SmallVec<[Piece; 2]>;

/// The bytes from `offset` on, as if loaded. Only an integer piece reaches past the value's end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    pub offset: u32,
    pub param: Param,
}

impl Passing {
    const NOTHING: Passing = Passing::Pieces(Pieces::new_const());

    pub fn params(&self) -> impl Iterator<Item = Param> {
        let (whole, pieces) = match self {
            Passing::Whole(param) | Passing::Indirect(param) => (Some(*param), &[][..]),
            Passing::Pieces(pieces) => (None, &pieces[..]),
        };
        whole.into_iter().chain(pieces.iter().map(|piece| piece.param))
    }
}

/// The types of a definition or of a call.
pub struct Prototype<'a> {
    pub result: &'a hir::Type,
    pub arguments: &'a [&'a hir::Type],
    /// For a variadic function, how many of the arguments it names.
    pub named: Option<usize>,
    pub convention: hir::Convention,
}

/// An indirect result's address is the signature's first parameter; the arguments' pieces follow in order.
pub struct Layout {
    pub signature: ir::Signature,
    pub result: Passing,
    pub arguments: Vec<Passing>,
}

/// Hands out one convention's registers and stack space, first to the result and then to each argument in turn.
trait Allocator {
    fn result(&mut self, ty: &hir::Type) -> Passing;
    fn argument(&mut self, ty: &hir::Type, is_named: bool) -> Passing;
    fn usage(&self) -> Usage;
}

#[derive(Clone, Copy, Debug, Default)]
struct Usage {
    integer_registers: u8,
    vector_registers: u8,
    stack_bytes: u32,
}

impl Usage {
    /// Takes `size` bytes of stack, in whole slots of `slot` bytes.
    fn take_stack(&mut self, size: u32, align: u32, slot: u32) -> u32 {
        let offset = self.stack_bytes.next_multiple_of(align.max(slot));
        self.stack_bytes = offset + size.next_multiple_of(slot);
        offset
    }
}

/// `target` carries the features of the function that is being compiled.
pub fn layout(prototype: &Prototype, target: &Target) -> Layout {
    match target.arch {
        Arch::X86_64 => allocate(x86_64::SystemV::new(target), prototype),
        Arch::AArch64 => allocate(aarch64::Aapcs64::new(target), prototype),
        Arch::Arm => allocate(arm::Aapcs::new(target, prototype), prototype),
        Arch::Nvptx64 => allocate(ptx::Parameters::new(target), prototype),
    }
}

/// How an unnamed argument is passed while every register is free, which tells `va_arg` where to look.
pub fn unnamed_argument(ty: &hir::Type, target: &Target) -> Passing {
    let prototype =
        Prototype { result: &hir::Type::Void, arguments: &[ty], named: Some(0), convention: hir::Convention::C };
    layout(&prototype, target).arguments.remove(0)
}

fn allocate(mut allocator: impl Allocator, prototype: &Prototype) -> Layout {
    let mut signature = ir::Signature { params: Vec::with_capacity(prototype.arguments.len()), ..Default::default() };
    let result =
        if *prototype.result == hir::Type::Void { Passing::NOTHING } else { allocator.result(prototype.result) };
    match result {
        Passing::Indirect(address) => signature.params.push(address),
        _ => signature.results.extend(result.params()),
    }

    let (named, unnamed) = prototype.arguments.split_at(prototype.named.unwrap_or(prototype.arguments.len()));
    let mut arguments: Vec<Passing> = named.iter().map(|ty| allocator.argument(ty, true)).collect();
    arguments.iter().for_each(|passing| signature.params.extend(passing.params()));
    let Usage { integer_registers, vector_registers, stack_bytes } = allocator.usage();
    let named_params = signature.params.len() as u32;
    signature.variadic =
        prototype.named.map(|_| ir::Variadic { named_params, integer_registers, vector_registers, stack_bytes });
    for ty in unnamed {
        let passing = allocator.argument(ty, false);
        signature.params.extend(passing.params());
        arguments.push(passing);
    }

    signature.stack_size = allocator.usage().stack_bytes;
    let is_scalable = signature.params.iter().chain(&signature.results).any(|param| param.ty.fixed_size().is_none());
    signature.convention = match prototype.convention {
        hir::Convention::Kernel => ir::Convention::Kernel,
        _ if is_scalable => ir::Convention::Sve,
        hir::Convention::VectorPcs => ir::Convention::AArch64Vector,
        hir::Convention::C | hir::Convention::SoftFloat => ir::Convention::C,
    };
    Layout { signature, result, arguments }
}

fn plain(ty: ir::Type, location: Location) -> Param {
    Param { ty, location, role: Role::Plain }
}

/// A scalar for a convention whose senders extend narrow integers. On the stack it fills a word, in either byte order.
fn extended(ty: &hir::Type, location: Location, target: &Target) -> Param {
    let role = match ty {
        hir::Type::Int(int) if int.bits < 32 && int.is_signed => Role::SignExtend,
        hir::Type::Int(hir::IntType { bits: ..32, .. }) | hir::Type::Bool => Role::ZeroExtend,
        _ => Role::Plain,
    };
    if role != Role::Plain && matches!(location, Location::Stack(_)) {
        return plain(ir::Type::I32, location);
    }
    Param { ty: value_type(ty, target), location, role }
}

/// The size of an argument, which is far below 4 GB if the call can ever run.
fn passed_size(ty: &hir::Type, target: &Target) -> u32 {
    size_of(ty, target).min(1 << 24) as u32
}

fn result_address(ty: &hir::Type, location: Location, target: &Target) -> Passing {
    let align = match ty {
        hir::Type::Aggregate(aggregate) => aggregate.align,
        _ => natural_alignment(ty, target),
    };
    let role = Role::ResultAddress { size: passed_size(ty, target), align };
    Passing::Indirect(Param { ty: ir::Type::pointer(target), location, role })
}

/// The word of `ty` at `offset` in an integer register or a stack slot. It stays a pointer if that is what it holds.
fn integer_piece(ty: &hir::Type, offset: u32, location: Location, target: &Target) -> Piece {
    let is_pointer = |leaf: &hir::Leaf| leaf.offset == offset && leaf.ty == hir::Type::Pointer;
    let word = u32::from(target.pointer_size());
    let bytes =
        if target.big_endian { word } else { (passed_size(ty, target) - offset).clamp(4, word).next_power_of_two() };
    let ty = match ty {
        hir::Type::Aggregate(aggregate) if aggregate.leaves.iter().any(is_pointer) => ir::Type::pointer(target),
        _ => ir::Type::int(bytes * 8),
    };
    Piece { offset, param: plain(ty, location) }
}

/// The bytes of `ty` from `start` on, at `stack_offset`. A few go as words, which the optimiser sees through.
fn stack_pieces(ty: &hir::Type, start: u32, stack_offset: u32, align: u32, target: &Target) -> Pieces {
    let (end, word) = (passed_size(ty, target), u32::from(target.pointer_size()));
    if end - start > 4 * word || align > target.biggest_alignment() {
        let role = Role::ByValue { size: end - start, align: align.max(word) };
        let param = Param { ty: ir::Type::pointer(target), location: Location::Stack(stack_offset), role };
        return smallvec![Piece { offset: start, param }];
    }
    let piece = |offset| integer_piece(ty, offset, Location::Stack(stack_offset + offset - start), target);
    (start..end).step_by(word as usize).map(piece).collect()
}
