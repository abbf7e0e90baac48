//! Instruction forms: the static tables that `docs/forms.md` describes, and the printer and encoders that read them.
//!
//! The build script compiles each CPU's tables to packed records, so they cost nothing at start-up. A CPU's module
//! includes its [`FormSet`] and its named [`FormId`]s with [`include_forms!`](crate::include_forms).

/// Declares enumerations that are stored as one byte.
macro_rules! tags {
    ($($(#[$comment:meta])* $name:ident { $($variant:ident),* })*) => {$(
        $(#[$comment])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name { $($variant),* }

        impl super::Record for $name {
            const SIZE: usize = 1;

            /// It cannot fail, so a field that is not used is not read either.
            #[inline(always)]
            fn read(bytes: &[u8]) -> Self {
                match bytes[0] {
                    $(byte if byte == $name::$variant as u8 => $name::$variant,)*
                    _ => const { [$($name::$variant),*][0] },
                }
            }
        }
    )*};
}

/// Declares structures that are stored as their fields, packed.
macro_rules! records {
    ($($(#[$comment:meta])* $name:ident { $($(#[$field_comment:meta])* $field:ident: $ty:ty,)* })*) => {$(
        $(#[$comment])*
        #[derive(Clone, Copy, Debug)]
        pub struct $name { $($(#[$field_comment])* pub $field: $ty,)* }

        impl super::Record for $name {
            const SIZE: usize = 0 $(+ <$ty>::SIZE)*;

            #[inline(always)]
            fn read(bytes: &[u8]) -> Self {
                let mut rest = &bytes[..Self::SIZE];
                $name { $($field: super::take(&mut rest),)* }
            }
        }
    )*};
}

mod encode;
mod encode_x86;
mod kinds;
mod print;
pub mod records;

use std::marker::PhantomData;

use vcc_lowering::ir;
use vcc_lowering::target::Arch;

pub use self::encode::Resolver;
pub use self::kinds::{Codec, Configuration, ImmediateKind, Needs, RegisterKind};
use self::records::{Argument, ArmPiece, FormRecord, Node, Pattern, PatternGroup, Step, X86Encoding};
pub use self::records::{Direction, OperandRecord, OperandTag, Property};
use crate::code::FixupKind;
use crate::mir::{FormId, Inst, Opcode, Operand, Units};
use crate::select::Selector;

/// Defines the module `forms` with `FORMS` and the named forms of the tables in `backend/tables/$cpu`. The tables'
/// `codecs`, `hooks` and `predicates` are looked for in modules of those names beside it.
#[macro_export]
macro_rules! include_forms {
    ($cpu:literal) => {
        pub mod forms {
            include!(concat!(env!("OUT_DIR"), "/", $cpu, ".rs"));
        }
    };
}

/// Something that the build script stores in a fixed number of bytes.
pub trait Record {
    const SIZE: usize;

    fn read(bytes: &[u8]) -> Self;
}

macro_rules! integer_records {
    ($($ty:ty)*) => {$(
        impl Record for $ty {
            const SIZE: usize = size_of::<$ty>();

            #[inline]
            fn read(bytes: &[u8]) -> Self {
                <$ty>::from_le_bytes(*bytes.first_chunk().expect("tables hold whole records"))
            }
        }
    )*};
}
integer_records!(u8 u16 i16 u32 i64);

#[inline(always)]
fn take<T: Record>(rest: &mut &[u8]) -> T {
    let field = T::read(rest);
    *rest = &rest[T::SIZE..];
    field
}

/// An array of packed records.
#[derive(Clone, Copy)]
pub struct Table<T>(&'static [u8], PhantomData<T>);

impl<T: Record> Table<T> {
    pub const fn new(bytes: &'static [u8]) -> Self {
        Table(bytes, PhantomData)
    }

    #[inline]
    pub fn count(&self) -> usize {
        self.0.len() / T::SIZE
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> T {
        T::read(&self.0[index * T::SIZE..(index + 1) * T::SIZE])
    }

    #[inline(always)]
    pub fn slice(&self, start: u32, count: impl Into<usize>) -> Table<T> {
        Table::new(&self.0[start as usize * T::SIZE..(start as usize + count.into()) * T::SIZE])
    }

    #[inline]
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = T> + use<T> {
        self.0.chunks_exact(T::SIZE).map(T::read)
    }
}

/// Selects an instruction in Rust, or returns false having emitted nothing.
pub type Hook = fn(&mut Selector<'_>, &ir::Inst) -> bool;

/// A further condition on the root of a pattern.
pub type Predicate = fn(&ir::Function, &ir::Inst) -> bool;

/// One CPU's forms and patterns.
pub struct FormSet {
    pub arch: Arch,
    pub(crate) forms: Table<FormRecord>,
    pub(crate) text: Table<u8>,
    pub(crate) operands: Table<OperandRecord>,
    pub(crate) arm_pieces: Table<ArmPiece>,
    pub(crate) x86_encodings: Table<X86Encoding>,
    pub(crate) patterns: Table<Pattern>,
    pub(crate) groups: Table<PatternGroup>,
    /// For each operation, the index of its first group.
    pub(crate) first_groups: Table<u32>,
    pub(crate) nodes: Table<Node>,
    pub(crate) steps: Table<Step>,
    pub(crate) arguments: Table<Argument>,
    pub(crate) literals: Table<i64>,
    pub(crate) operation_names: Table<u8>,
    /// For each target operation, in the order of their names: the start and end of its name, and its code.
    pub(crate) operation_index: Table<u32>,
    pub(crate) needs: &'static [Needs],
    pub(crate) hooks: &'static [Hook],
    pub(crate) predicates: &'static [Predicate],
    pub(crate) registers: &'static [RegisterKind],
    pub(crate) immediates: &'static [ImmediateKind],
    pub(crate) fixups: &'static [FixupKind],
}

impl FormSet {
    pub fn all(&self) -> impl Iterator<Item = FormId> + use<> {
        (0..self.forms.count() as u16).map(FormId)
    }

    #[inline(always)]
    fn record(&self, form: FormId) -> FormRecord {
        self.forms.get(form.0.into())
    }

    /// The form's operands, in the order of a machine instruction's.
    #[inline(always)]
    pub fn operands(&self, form: FormId) -> Table<OperandRecord> {
        let record = self.record(form);
        self.operands.slice(record.operands, record.operand_count)
    }

    #[inline(always)]
    pub fn has(&self, form: FormId, property: Property) -> bool {
        self.record(form).properties >> property as u16 & 1 != 0
    }

    /// The form that does what this load or store does and then steps past the bytes, with their number.
    pub fn advancing_twin(&self, form: FormId) -> Option<(FormId, u8)> {
        let twin = Some(FormId(form.0 + 1)).filter(|twin| usize::from(twin.0) < self.forms.count())?;
        Some((twin, self.record(twin).advance)).filter(|&(_, bytes)| bytes != 0)
    }

    /// The template, with [`records::PLACEHOLDER`]s.
    pub(crate) fn template(&self, form: FormId) -> &'static [u8] {
        let record = self.record(form);
        self.text.slice(record.text, record.text_length).0
    }

    #[inline]
    pub fn register_kind(&self, kind: u16) -> &'static RegisterKind {
        &self.registers[usize::from(kind)]
    }

    #[inline]
    pub fn immediate_kind(&self, kind: u16) -> &'static ImmediateKind {
        &self.immediates[usize::from(kind)]
    }

    /// The form that reads x86 memory in place of one of this form's registers, with that operand's index and the bytes read.
    pub fn memory_twin(&self, form: FormId) -> Option<(FormId, usize, u16)> {
        let twin = Some(FormId(form.0 + 1))
            .filter(|twin| usize::from(twin.0) < self.forms.count() && self.has(*twin, Property::FoldsLoad))?;
        let (index, memory) =
            self.operands(twin).iter().enumerate().find(|(_, operand)| operand.tag == OperandTag::Memory)?;
        Some((twin, index, memory.kind))
    }

    /// The kind of register that indexes a memory operand: a general one, except in a gather.
    pub fn index_kind(&self, memory: OperandRecord) -> &'static RegisterKind {
        self.registers.get(memory.argument as usize).unwrap_or(&self.registers[0])
    }

    /// Whether the form's immediate operand with this index can hold `value`.
    pub fn fits(&self, form: FormId, operand: usize, value: i64) -> bool {
        self.immediate_kind(self.operands(form).get(operand).kind).field(value).is_some()
    }

    /// The registers that an allocated instruction of this form writes, and those that it reads.
    pub fn written_and_read(&self, form: FormId, inst: &Inst) -> (Units, Units) {
        let mut directions = self.operands(form).iter().map(|record| record.direction);
        let (mut written, mut read) = (Units::EMPTY, Units::EMPTY);
        for operand in &inst.operands {
            match (operand, directions.next()) {
                (Operand::Reg(reg), Some(Direction::Written | Direction::WrittenEarly)) => written |= reg.units(),
                (Operand::Reg(reg), _) => read |= reg.units(),
                _ => {}
            }
        }
        (written, read)
    }

    /// Makes a branch test the opposite condition, if it has an operand that names one.
    pub fn invert_branch(&self, branch: &mut Inst) -> bool {
        let Opcode::Form(form) = branch.opcode else { return false };
        let is_condition = |operand: OperandRecord| {
            operand.tag == OperandTag::Immediate && self.immediate_kind(operand.kind).is_condition()
        };
        let Some(index) = self.operands(form).iter().position(is_condition) else { return false };
        branch.operands[index] = Operand::Imm(branch.operands[index].imm() ^ 1);
        true
    }

    /// The patterns of an operation that are for this type alone, and those that are for any.
    #[inline]
    pub(crate) fn pattern_groups(&self, operation: u16, ty: u16) -> [Option<PatternGroup>; 2] {
        let start = |operation: u16| self.first_groups.get(operation.into());
        let groups = self.groups.slice(start(operation), (start(operation + 1) - start(operation)) as usize);
        let exact =
            groups.iter().find(|group| group.ty >= ty).filter(|group| group.ty == ty && ty != records::ANY_TYPE);
        [exact, groups.iter().next_back().filter(|group| group.ty == records::ANY_TYPE)]
    }

    /// The code under which patterns know a target operation.
    pub(crate) fn target_operation(&self, name: &str) -> Option<u16> {
        let (mut low, mut high) = (0, self.operation_index.count() / 3);
        while low < high {
            let middle = (low + high) / 2;
            let field = |index| self.operation_index.get(3 * middle + index) as usize;
            match self.operation_names.0[field(0)..field(1)].cmp(name.as_bytes()) {
                std::cmp::Ordering::Less => low = middle + 1,
                std::cmp::Ordering::Equal => return Some(field(2) as u16),
                std::cmp::Ordering::Greater => high = middle,
            }
        }
        None
    }
}
