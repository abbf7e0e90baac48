//! The contents of a debugging section, for either writer of modules.

use gimli::write::{EndianVec, RelocateWriter, Relocation, RelocationTarget};
use gimli::{RunTimeEndian, SectionId};

pub struct Section {
    pub id: SectionId,
    pub bytes: EndianVec<RunTimeEndian>,
    /// In order.
    pub fields: Vec<Field>,
}

/// Zero bytes that the linker fills in.
#[derive(Clone, Copy)]
pub struct Field {
    pub offset: u32,
    pub referent: Referent,
    pub addend: u32,
}

#[derive(Clone, Copy)]
pub enum Referent {
    /// The address of the module's function with this index.
    Code(u32),
    /// The address of the module's object with this index.
    Object(u32),
    /// Four bytes: that object's offset in the module's block of thread-local storage.
    ThreadLocal(u32),
    /// Four bytes: an offset in another debugging section.
    Section(SectionId),
}

impl Section {
    pub fn new(id: SectionId, endian: RunTimeEndian) -> Section {
        Section { id, bytes: EndianVec::new(endian), fields: Vec::new() }
    }

    pub fn size(&self) -> u32 {
        self.bytes.slice().len() as u32
    }

    pub fn put(&mut self, bytes: &[u8]) {
        gimli::write::Writer::write(&mut self.bytes, bytes).expect("a vector has room");
    }

    pub fn refer(&mut self, referent: Referent, addend: u32, size: u8) {
        self.fields.push(Field { offset: self.size(), referent, addend });
        self.put(&[0; 8][..size.into()]);
    }
}

/// gimli's symbols are the indices of functions.
impl RelocateWriter for Section {
    type Writer = EndianVec<RunTimeEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, Relocation { offset, target, addend, .. }: Relocation) {
        let referent = match target {
            RelocationTarget::Symbol(index) => Referent::Code(index as u32),
            RelocationTarget::Section(section) => Referent::Section(section),
        };
        self.fields.push(Field { offset: offset as u32, referent, addend: addend as u32 });
    }
}
