//! Collects a function's bytes, labels and fixups, and optionally the same code as text.
//!
//! Callers always supply bytes, also for `-S`: sizes decide which branches are widened, and so the text and the
//! object file hold the same instructions. Print an instruction first, then encode it.

use std::io::Write;

use rustc_hash::FxHashMap;
use vcc_lowering::Name;
use vcc_lowering::ir::Origin;
use vcc_lowering::target::Arch;

use super::listing::LineHole;
use super::{EmittedFunction, FixupKind, Listing, Mark, Referent, Relocation, UnwindStep, UnwindTables, write_symbol};
use crate::debug::Tracker;
use crate::inspect::{Inspection, Pool, Survey};

index_vec::define_index_type! {
    /// A place in a function's code.
    pub struct Label = u32;
}

/// A place before layout: a byte offset, and the number of [`Stretch`]es that precede it.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub offset: u32,
    pub stretches: u32,
}

/// Something whose size only layout decides. It sits at `offset` of the bytes so far.
pub(super) struct Stretch {
    pub offset: u32,
    pub kind: StretchKind,
}

pub(super) enum StretchKind {
    Padding {
        alignment: u32,
    },
    /// A short branch with its field at the stretch's offset; `operand` is where the text names its label.
    Branch {
        kind: FixupKind,
        label: Label,
        operand: u32,
    },
}

pub struct CodeBuffer {
    function: Name,
    pub(super) arch: Arch,
    pub(super) big_endian: bool,
    tables: UnwindTables,
    /// The result so far. Its `relocations`, `unwind`, `data_runs` and `exported_labels` are set by layout.
    pub(super) emitted: EmittedFunction,
    pub(super) labels: index_vec::IndexVec<Label, Option<Place>>,
    pub(super) stretches: Vec<Stretch>,
    pub(super) fixups: Vec<(Place, Relocation)>,
    pub(super) unwind: Vec<(Place, UnwindStep)>,
    pub(super) data_runs: Vec<(Place, u32)>,
    pub(super) exported_labels: Vec<(u32, Label)>,
    pub(super) pooled_tables: Vec<(Label, Vec<Label>)>,
    pub(super) marks: Vec<(Place, Mark)>,
    /// What the marks' origins mean.
    pub tracker: Option<Tracker>,
    pub(crate) survey: Option<Box<Survey>>,
    constants: FxHashMap<Box<[u8]>, u32>,
    last_printed_label: u32,
}

impl CodeBuffer {
    /// An empty buffer for the function with the link name `function`.
    pub fn new(function: Name, arch: Arch, big_endian: bool, tables: UnwindTables, with_listing: bool) -> Self {
        let listing = with_listing.then(Listing::default);
        CodeBuffer {
            function,
            arch,
            big_endian,
            tables,
            emitted: EmittedFunction { listing, alignment: 1, pool_alignment: 1, ..EmittedFunction::default() },
            labels: Default::default(),
            stretches: Vec::new(),
            fixups: Vec::new(),
            unwind: Vec::new(),
            data_runs: Vec::new(),
            exported_labels: Vec::new(),
            pooled_tables: Vec::new(),
            marks: Vec::new(),
            tracker: None,
            survey: None,
            constants: FxHashMap::default(),
            last_printed_label: 0,
        }
    }

    /// The link name of the function.
    pub fn function(&self) -> Name {
        self.function
    }

    /// The number of bytes so far, not counting padding and the growth of branches.
    pub fn offset(&self) -> u32 {
        self.emitted.code.len() as u32
    }

    fn here(&self) -> Place {
        Place { offset: self.offset(), stretches: self.stretches.len() as u32 }
    }

    pub fn put(&mut self, bytes: &[u8]) {
        self.emitted.code.extend_from_slice(bytes);
    }

    /// Appends the first `count` of `bytes`, which is quicker than copying a slice of that length.
    #[inline]
    pub fn put_prefix<const N: usize>(&mut self, bytes: &[u8; N], count: usize) {
        let code = &mut self.emitted.code;
        code.extend_from_slice(bytes);
        code.truncate(code.len() - bytes.len() + count);
    }

    pub fn put_u8(&mut self, byte: u8) {
        self.emitted.code.push(byte);
    }

    /// Appends a word in the target's byte order.
    pub fn put_u32(&mut self, word: u32) {
        self.put(&if self.big_endian { word.to_be_bytes() } else { word.to_le_bytes() });
    }

    /// Appends and prints data that is a whole number of words.
    pub fn put_words(&mut self, bytes: &[u8]) {
        for &word in bytes.as_chunks().0 {
            let word = if self.big_endian { u32::from_be_bytes(word) } else { u32::from_le_bytes(word) };
            self.print(format_args!("\t.long\t{word:#010x}\n"));
        }
        self.put(bytes);
    }

    /// Appends the low `size` bytes of a number, in the target's byte order, as data.
    pub fn put_data(&mut self, value: u64, size: u32) {
        self.mark_data(size);
        let (little, big) = (value.to_le_bytes(), value.to_be_bytes());
        self.put(if self.big_endian { &big[8 - size as usize..] } else { &little[..size as usize] });
    }

    /// Creates the labels that are numbered from zero, and makes room for about this many instructions.
    pub fn start(&mut self, label_count: usize, inst_count: usize) {
        self.labels.resize(label_count, None);
        self.emitted.code.reserve(5 * inst_count + 16);
        self.stretches.reserve(label_count);
        self.fixups.reserve(inst_count / 8);
        self.unwind.reserve(16);
    }

    pub fn new_label(&mut self) -> Label {
        self.labels.push(None)
    }

    /// Places `label` here, and prints it.
    pub fn bind(&mut self, label: Label) {
        self.labels[label] = Some(self.here());
        if self.has_listing() {
            self.print_label(label);
            self.print(format_args!(":\n"));
        }
    }

    /// Lets static data refer to `label` as the function's label `number`. Call it next to [`CodeBuffer::bind`].
    pub fn export_label(&mut self, number: u32, label: Label) {
        self.exported_labels.push((number, label));
        self.print_local_symbol(&format!(".address{number}"));
        self.print(format_args!(":\n"));
    }

    /// Marks the field that the next bytes put will start with: call it before putting the instruction on Arm, and
    /// before putting the (zero) displacement or immediate on x86-64.
    pub fn fixup(&mut self, kind: FixupKind, referent: Referent, addend: i64) {
        let place = self.here();
        match (kind, referent) {
            (FixupKind::X86Jump8 | FixupKind::A64Branch14 | FixupKind::A64Branch19, Referent::Label(label)) => {
                let kind = StretchKind::Branch { kind, label, operand: self.last_printed_label };
                self.stretches.push(Stretch { offset: place.offset, kind });
            }
            _ => self.fixups.push((place, Relocation { offset: 0, kind, referent, addend })),
        }
    }

    /// Pads with no-ops to a multiple of `alignment` bytes, and prints the directive.
    pub fn align(&mut self, alignment: u32) {
        self.emitted.alignment = self.emitted.alignment.max(alignment);
        self.stretches.push(Stretch { offset: self.offset(), kind: StretchKind::Padding { alignment } });
        self.print(format_args!("\t.p2align\t{}\n", alignment.trailing_zeros()));
    }

    /// Adds `bytes` to the constant pool, unless they are there.
    pub fn constant(&mut self, bytes: &[u8], alignment: u32) -> Referent {
        self.emitted.pool_alignment = self.emitted.pool_alignment.max(alignment);
        if let Some(&offset) = self.constants.get(bytes).filter(|&&offset| offset.is_multiple_of(alignment)) {
            return Referent::Pool(offset);
        }
        let pool = &mut self.emitted.pool;
        let offset = (pool.len() as u32).next_multiple_of(alignment);
        pool.resize(offset as usize, 0);
        pool.extend_from_slice(bytes);
        self.constants.insert(bytes.into(), offset);
        Referent::Pool(offset)
    }

    /// Declares the next `size` bytes to be data, so that disassemblers and big-endian linkers leave them alone.
    pub fn mark_data(&mut self, size: u32) {
        self.data_runs.push((self.here(), size));
    }

    /// Binds `table` here and emits, as bytes and text, each target's signed 32-bit distance from the table's start.
    /// Control must not fall into it. On x86-64, where data would confuse decoders, the table goes in the pool instead.
    pub fn jump_table(&mut self, table: Label, targets: &[Label]) {
        let kind = match self.arch {
            Arch::X86_64 => return self.pooled_tables.push((table, targets.to_vec())),
            Arch::AArch64 => FixupKind::A64Relative32,
            _ => FixupKind::ArmRelative32,
        };
        self.bind(table);
        self.mark_data(4 * targets.len() as u32);
        for (index, &target) in targets.iter().enumerate() {
            self.print(format_args!("\t.long\t"));
            self.print_label(target);
            self.print(format_args!("-"));
            self.print_label(table);
            self.print(format_args!("\n"));
            self.fixup(kind, Referent::Label(target), 4 * index as i64);
            self.put_u32(0);
        }
    }

    /// Tells the survey something, if one is looking on.
    pub(crate) fn survey(&mut self, tell: impl FnOnce(&mut Survey)) {
        self.survey.as_deref_mut().map(tell);
    }

    /// What the survey found, in place of the code.
    pub(crate) fn finish_survey(self) -> Inspection {
        let pool = Pool { bytes: &self.emitted.pool, big_endian: self.big_endian };
        self.survey.unwrap_or_default().finish_machine_code(&self.emitted.listing.unwrap_or_default(), &pool)
    }

    /// Says where the instructions from here on come from, if that is news.
    #[inline]
    pub fn mark(&mut self, origin: Origin) {
        if origin != Origin::NONE && self.marks.last().is_none_or(|(_, last)| last.origin != origin) {
            let position = self.text().map_or(0, |text| text.len() as u32);
            self.marks.push((self.here(), Mark { offset: 0, position, origin }));
        }
    }

    /// Records and prints a step that holds from here on, if a table is to have it.
    pub fn unwind(&mut self, step: UnwindStep) {
        if step == UnwindStep::CallSite {
            let label = self.new_label();
            self.bind(label);
            self.emitted.call_sites.push((label, 0));
        } else if self.tables.wants(&step) {
            self.print(format_args!("\t{step}\n"));
            self.unwind.push((self.here(), step));
        }
    }

    /// Stands for inline assembly that was printed but could not be encoded, and is at most about `size` bytes long.
    pub fn put_unassembled(&mut self, line: String, size: u32) {
        self.emitted.unassembled.get_or_insert(line);
        self.emitted.code.resize((self.offset() + size) as usize, 0);
    }

    /// The text so far, if there is a listing. An instruction is `\tmnemonic\toperands\n`.
    pub fn text(&mut self) -> Option<&mut Vec<u8>> {
        self.emitted.listing.as_mut().map(|listing| &mut listing.text)
    }

    /// Runs `emit` without printing, for code whose text is in the listing already.
    pub fn unlisted<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> T {
        let listing = self.emitted.listing.take();
        let result = emit(self);
        self.emitted.listing = listing;
        result
    }

    pub fn has_listing(&self) -> bool {
        self.emitted.listing.is_some()
    }

    /// Appends to the listing, if there is one.
    pub fn print(&mut self, arguments: std::fmt::Arguments<'_>) {
        if let Some(text) = self.text() {
            let _ = text.write_fmt(arguments);
        }
    }

    pub fn print_label(&mut self, label: Label) {
        if let Some(text) = self.text() {
            self.last_printed_label = text.len() as u32;
            self.print_local_symbol(&format!(".{}", label.raw()));
        }
    }

    fn print_local_symbol(&mut self, suffix: &str) {
        let function = self.function;
        if let Some(text) = self.text() {
            write_symbol(text, &[b".L", function.as_bytes(), suffix.as_bytes()]);
        }
    }

    /// Prints the operand that assembles to a `kind` fixup: `:lo12:table+8`, `puts@PLT`, a label, or a line number.
    /// `offset` is the distance from the referent, without the bias that a relative fixup's addend has.
    pub fn print_referent(&mut self, kind: FixupKind, referent: Referent, mut offset: i64) {
        let Some(listing) = &mut self.emitted.listing else { return };
        let (prefix, suffix) = kind.syntax();
        listing.text.extend_from_slice(prefix.as_bytes());
        match referent {
            Referent::Line { function, index } => {
                let (shift, mask) = match kind {
                    FixupKind::A64MoveLow16 | FixupKind::ArmMoveLow16 => (0, 0xffff),
                    FixupKind::A64MoveHigh16 | FixupKind::ArmMoveHigh16 => (16, 0xffff),
                    _ => (0, u32::MAX),
                };
                let position = listing.text.len() as u32;
                return listing.line_holes.push(LineHole { position, function, index, shift, mask });
            }
            Referent::Label(label) => self.print_label(label),
            Referent::Symbol(symbol) => {
                write_symbol(&mut listing.text, &[symbol.name.as_bytes()]);
                listing.text.extend_from_slice(suffix.as_bytes());
            }
            Referent::Pool(start) => {
                self.print_local_symbol(".pool");
                offset += i64::from(start);
            }
        }
        if offset != 0 {
            self.print(format_args!("{offset:+}"));
        }
    }
}
