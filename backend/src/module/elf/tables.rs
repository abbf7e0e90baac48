//! Tables that describe the module's definitions. They are built before anything has its place.

use vcc_lowering::ir::Symbol;

use super::symbols::{Place, Reference};
use super::{Places, Writer};
use crate::CodegenError;
use crate::code::FixupKind;
use crate::module::section::SectionId;

/// The whole contents of one section.
pub struct Table {
    pub section: SectionId,
    pub alignment: u32,
    pub bytes: Vec<u8>,
    pub fields: Vec<Field>,
}

/// A field of a table that the linker fills in.
pub struct Field {
    pub offset: u32,
    pub kind: FixupKind,
    pub referent: Referent,
    pub addend: i64,
}

#[derive(Clone, Copy)]
pub enum Referent {
    /// The code of the module's function with this index.
    Function(usize),
    /// The start of a section.
    Section(SectionId),
    Symbol(Symbol),
}

impl Table {
    pub fn new(section: SectionId, alignment: u32) -> Table {
        Table { section, alignment, bytes: Vec::new(), fields: Vec::new() }
    }

    /// Marks a field that starts at the next byte.
    pub fn refer(&mut self, kind: FixupKind, referent: Referent, addend: i64) {
        self.fields.push(Field { offset: self.bytes.len() as u32, kind, referent, addend });
    }
}

impl Writer<'_> {
    pub(super) fn copy_table(&mut self, table: &Table, places: &Places) -> Result<(), CodegenError> {
        let start = Place { section: table.section, offset: 0 };
        self.copy(start, &table.bytes);
        for field in &table.fields {
            let reference = match field.referent {
                Referent::Function(index) => Reference::in_section(places.functions[index].0),
                Referent::Section(section) => Reference::in_section(Place { section, offset: 0 }),
                Referent::Symbol(symbol) => self.symbols.reference(&symbol),
            };
            self.relocate(start.plus(field.offset.into()), field.kind, reference, field.addend)?;
        }
        Ok(())
    }
}
