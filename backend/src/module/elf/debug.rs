//! Turns the debugging sections into tables of an object file.

use object::elf;
use vcc_lowering::target::Arch;

use super::encoding::Encoding;
use super::tables::{Field, Referent, Table};
use crate::code::FixupKind;
use crate::debug;
use crate::module::Module;
use crate::module::section::Sections;

pub fn tables(module: &Module, sections: &mut Sections, encoding: Encoding) -> Vec<Table> {
    let Some(source) = &module.source else { return Vec::new() };
    let written = debug::sections(module, source, &mut module.files(source), false);
    let ids: Vec<_> = written.iter().map(|it| (it.id, sections.add(it.id.name(), elf::SHT_PROGBITS, 0))).collect();
    let (offset, thread_local) = match encoding.arch {
        Arch::X86_64 => (FixupKind::X86Absolute32, Some(FixupKind::X86TlsModuleOffset)),
        Arch::AArch64 => (FixupKind::A64Absolute32, None),
        _ => (FixupKind::ArmAbsolute32, Some(FixupKind::ArmTlsModuleOffset)),
    };
    let object = |index: u32| Referent::Symbol(module.data[index as usize].symbol);
    let field = |field: debug::Field| {
        let (kind, referent) = match field.referent {
            debug::Referent::Code(index) => (encoding.pointer_kind(), Referent::Function(index as usize)),
            debug::Referent::Object(index) => (encoding.pointer_kind(), object(index)),
            debug::Referent::ThreadLocal(index) => {
                (thread_local.expect("AArch64 locates no such object"), object(index))
            }
            debug::Referent::Section(id) => {
                (offset, Referent::Section(ids.iter().find(|it| it.0 == id).expect("the section is not empty").1))
            }
        };
        Field { offset: field.offset, kind, referent, addend: field.addend.into() }
    };
    let table = |(it, &(_, section)): (debug::Section, _)| Table {
        bytes: it.bytes.into_vec(),
        fields: it.fields.into_iter().map(field).collect(),
        ..Table::new(section, 1)
    };
    written.into_iter().zip(&ids).map(table).collect()
}
