//! Joins the functions' fragments into one compilation unit, and adds its objects and the types that anything mentions.
//!
//! This runs after every edit. It copies bytes and fills holes, and encodes nothing of a function.

use gimli::SectionId;
use gimli::constants::*;
use gimli::leb128::write::Leb128;
use gimli::write::Writer;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;
use vcc_lowering::Name;
use vcc_lowering::description::UnitDescription;
use vcc_lowering::ir::{Data, DataPiece, Linkage, Symbol, SymbolKind};
use vcc_lowering::options::{DebugLevel, Standard};
use vcc_lowering::source::{Places, TokenPlace};
use vcc_lowering::target::Arch;
use vcc_lowering::types::DataModel;

use super::expression::Expression;
use super::fragment::{Abbreviation, Entry, Fragment, Hole, Shared, Style, Value};
use super::function::{LocalTypes, StaticLocal};
use super::types::TypeWriter;
use super::{Files, FunctionEntries, Referent, Section, lines};
use crate::module::Module;

/// What a module's debug information is made from.
pub struct Source<'a> {
    pub unit: &'a UnitDescription,
    pub places: &'a Places,
    /// The static objects that the module leaves out.
    pub omitted: &'a [Data],
    /// One for each of the module's functions.
    pub functions: Vec<Option<&'a FunctionEntries>>,
}

struct Joiner<'a, 'f> {
    module: &'a Module<'a>,
    source: &'a Source<'a>,
    files: &'f mut Files<'a>,
    style: Style,
    info: Section,
    ranges: Section,
    locations: Section,
    abbreviations: IndexSet<Abbreviation, FxBuildHasher>,
    /// In the order of first mention. Local types are numbered through the whole unit here.
    shared: IndexSet<Shared, FxBuildHasher>,
    local_types: Vec<&'a LocalTypes>,
    /// Each reference's offset, with the index of what it refers to.
    references: Vec<(u32, u32)>,
    /// The index of each of the module's objects.
    objects: FxHashMap<Name, u32>,
    omitted: FxHashMap<Name, &'a Data>,
}

/// What the holes of a fragment are relative to.
#[derive(Clone, Copy, Default)]
struct Bases<'a> {
    function: u32,
    ranges: u32,
    locations: u32,
    local_types: u32,
    statics: &'a [StaticLocal],
}

/// The debugging sections that are not empty. In text, the assembler makes the line table.
pub fn sections<'a>(module: &'a Module, source: &'a Source, files: &mut Files<'a>, is_text: bool) -> Vec<Section> {
    let style = Style::new(module.options, is_text);
    let section = |id| Section::new(id, style.endian);
    let has_list_headers = style.encoding.version >= 5;
    let mut joiner = Joiner {
        module,
        source,
        files,
        style,
        info: section(SectionId::DebugInfo),
        ranges: section(if has_list_headers { SectionId::DebugRngLists } else { SectionId::DebugRanges }),
        locations: section(if has_list_headers { SectionId::DebugLocLists } else { SectionId::DebugLoc }),
        abbreviations: IndexSet::default(),
        shared: IndexSet::default(),
        local_types: Vec::new(),
        references: Vec::new(),
        objects: module.data.iter().map(|data| data.symbol.name).zip(0..).collect(),
        omitted: source.omitted.iter().map(|data| (data.symbol.name, data)).collect(),
    };
    let has_lists = |lists: fn(&FunctionEntries) -> bool| source.functions.iter().flatten().any(|it| lists(it));
    let (has_code, has_locations) = (has_lists(|_| true), has_lists(|it| !it.locations.bytes.is_empty()));
    let written = joiner.write(has_code, has_locations && has_list_headers);
    let abbreviations = written.and_then(|()| joiner.abbreviation_table()).expect("each section is under 4 GiB");
    let mut sections = vec![abbreviations, joiner.info, joiner.ranges, joiner.locations];
    sections.retain(|section| section.size() != 0);
    let table = section(SectionId::DebugLine);
    sections.push(if is_text {
        table
    } else {
        lines::write(&module.functions, source.places, files, style.encoding, table)
    });
    sections
}

/// What an object that no code refers to holds for good, unless that includes an address.
fn initial_value(data: &Data) -> Option<Vec<u8>> {
    let mut bytes = vec![0; data.size as usize];
    for (offset, piece) in &data.pieces {
        let DataPiece::Bytes(piece) = piece else { return None };
        bytes[*offset as usize..][..piece.len()].copy_from_slice(piece);
    }
    Some(bytes)
}

impl<'a> Joiner<'a, '_> {
    fn write(&mut self, has_code: bool, has_location_header: bool) -> gimli::write::Result<()> {
        let gimli::Encoding { version, address_size, .. } = self.style.encoding;
        self.info.write_u32(0)?;
        self.info.write_u16(version)?;
        if version >= 5 {
            self.info.put(&[DW_UT_compile.0, address_size]);
        }
        self.info.refer(Referent::Section(SectionId::DebugAbbrev), 0, 4);
        if version < 5 {
            self.info.put(&[address_size]);
        }
        let has_headers = [has_code && version >= 5, has_location_header];
        for (lists, _) in [&mut self.ranges, &mut self.locations].into_iter().zip(has_headers).filter(|it| it.1) {
            lists.write_u32(0)?;
            lists.write_u16(version)?;
            lists.put(&[address_size, 0, 0, 0, 0, 0]);
        }

        let has_variables = self.module.options.debug.level == DebugLevel::Full;
        let UnitDescription { objects, enumerations, .. } = self.source.unit;
        let has_objects = self.symbols().any(|symbol| objects.contains_key(&symbol.name));
        let has_children = has_code || has_variables && (has_objects || !enumerations.is_empty());
        self.unit_entry(has_code, has_children)?;
        if has_variables {
            self.objects();
            self.shared.extend(enumerations.iter().map(|&ty| Shared::Type(ty, None)));
        }
        for (function, entries) in (0..).zip(&self.source.functions) {
            entries.iter().for_each(|entries| self.function(function, entries));
        }
        let offsets = self.shared_entries();
        self.info.put(&[0][..has_children.into()]);
        self.references
            .iter()
            .try_for_each(|&(at, index)| self.info.write_u32_at(at as usize, offsets[index as usize]))?;

        let sections = [&mut self.info, &mut self.ranges, &mut self.locations].into_iter();
        let mut with_length = sections.zip([true, has_headers[0], has_headers[1]]).filter(|it| it.1);
        with_length.try_for_each(|(section, _)| section.write_u32_at(0, section.size() - 4))
    }

    fn unit_entry(&mut self, has_code: bool, has_children: bool) -> gimli::write::Result<()> {
        let (options, version) = (&self.module.options.language, self.style.encoding.version);
        let language = match options.standard {
            _ if options.language.is_cxx() => DW_LANG_C_plus_plus,
            Standard::C89 => DW_LANG_C89,
            standard if standard == Standard::C99 || version < 5 => DW_LANG_C99,
            _ => DW_LANG_C11,
        };
        let mut fragment = Fragment::new(self.style);
        let mut entry = fragment.entry(DW_TAG_compile_unit, has_children);
        entry
            .set(DW_AT_producer, Value::Text(concat!("vcc ", env!("CARGO_PKG_VERSION")).as_bytes()))
            .set(DW_AT_language, Value::Unsigned(language.0.into()))
            .set(DW_AT_name, Value::Text(&self.files.paths[0]))
            .set(DW_AT_comp_dir, Value::Text(&self.files.directory()))
            .set(DW_AT_stmt_list, Value::Hole(Hole::Lines));
        if has_code {
            entry.zero_address(DW_AT_low_pc).set(DW_AT_ranges, Value::Hole(Hole::RangeList(self.ranges.size())));
        }
        drop(entry);
        self.append(&fragment, Bases::default());
        if !has_code {
            return Ok(());
        }
        let address_size = self.style.encoding.address_size;
        for ((index, function), _) in
            (0..).zip(&self.module.functions).zip(&self.source.functions).filter(|it| it.1.is_some())
        {
            self.ranges.put(&[DW_RLE_start_end.0][..usize::from(version >= 5)]);
            self.ranges.refer(Referent::Code(index), 0, address_size);
            self.ranges.refer(Referent::Code(index), function.emitted.code.len() as u32, address_size);
        }
        self.ranges.write(&[0; 16][..if version >= 5 { 1 } else { 2 * usize::from(address_size) }])
    }

    /// Says where an object is if the linker can tell, or else what it holds if it was left out.
    fn locate(&self, entry: &mut Entry, name: Name) {
        if let Some(&index) = self.objects.get(&name) {
            let is_thread_local = matches!(self.module.data[index as usize].symbol.kind, SymbolKind::ThreadLocal(_));
            if !is_thread_local || self.module.options.target.arch != Arch::AArch64 {
                entry.set(DW_AT_location, Value::Hole(Hole::Object(index)));
            }
        } else if let Some(bytes) = self.omitted.get(&name).and_then(|data| initial_value(data)) {
            // gdb would not list it among the locals if it had `DW_AT_const_value`.
            entry.set(DW_AT_location, Value::Expression(Expression::default().implicit(&bytes)));
        }
    }

    fn symbols(&self) -> impl Iterator<Item = Symbol> + use<'a> {
        self.module.data.iter().chain(self.source.omitted).map(|data| data.symbol)
    }

    fn objects(&mut self) {
        let mut fragment = Fragment::new(self.style);
        for symbol in self.symbols() {
            let Some(&(name, ty)) = self.source.unit.objects.get(&symbol.name) else { continue };
            let mut entry = fragment.entry(DW_TAG_variable, false);
            entry
                .name(&name)
                .set_if(DW_AT_linkage_name, (symbol.name != name).then_some(Value::Text(symbol.name.as_bytes())))
                .ty(ty, None)
                .flag(DW_AT_external, symbol.linkage != Linkage::Internal);
            self.locate(&mut entry, symbol.name);
            if let Some(&place) = self.source.places.objects.get(&name) {
                let attributes = [DW_AT_decl_file, DW_AT_decl_line, DW_AT_decl_column].into_iter();
                attributes
                    .zip(self.numbers(place))
                    .for_each(|(at, number)| _ = entry.set(at, Value::Unsigned(number.into())));
            }
        }
        self.append(&fragment, Bases::default());
    }

    /// A file's number, a line and a column.
    fn numbers(&mut self, place: TokenPlace) -> [u32; 3] {
        [self.files.first_number() + self.files.index(place.file), place.line, place.column]
    }

    fn function(&mut self, function: u32, entries: &'a FunctionEntries) {
        let (ranges, locations, local_types) =
            (self.ranges.size(), self.locations.size(), self.local_types.len() as u32);
        self.local_types.extend(&entries.local_types);
        for (section, lists) in [(&mut self.ranges, &entries.ranges), (&mut self.locations, &entries.locations)] {
            let mut copied = 0;
            for &(position, hole) in &lists.holes {
                let Hole::Code(offset) = hole else { unreachable!("a list holds only addresses") };
                section.put(&lists.bytes[std::mem::replace(&mut copied, position as usize)..position as usize]);
                section.refer(Referent::Code(function), offset, self.style.encoding.address_size);
            }
            section.put(&lists.bytes[copied..]);
        }
        self.append(&entries.entries, Bases { function, ranges, locations, local_types, statics: &entries.statics });
    }

    /// Writes what has been referred to, and what that refers to in turn. Returns the offset of each.
    fn shared_entries(&mut self) -> Vec<u32> {
        let (model, mut out) = (DataModel::new(self.module.options), Fragment::new(self.style));
        let mut offsets = Vec::new();
        while let Some(&shared) = self.shared.get_index(offsets.len()) {
            match shared {
                Shared::Type(ty, local) => {
                    let (version, unit) = (self.style.encoding.version, self.source.unit);
                    let local = local.map(|index| (index, self.local_types[index as usize]));
                    TypeWriter { model: &model, version, unit, local, out: &mut out }.write(ty);
                }
                Shared::Function { link_name, name, token } => {
                    let mut entry = out.entry(DW_TAG_subprogram, false);
                    entry
                        .name(&name)
                        .declared_at(link_name, token)
                        .set(DW_AT_inline, Value::Unsigned(DW_INL_inlined.0.into()));
                }
            }
            offsets.push(self.info.size());
            self.append(&out, Bases::default());
            out.clear();
        }
        offsets
    }

    fn append(&mut self, fragment: &Fragment, bases: Bases) {
        let code = |abbreviation: &Abbreviation| {
            let known = self.abbreviations.get_index_of(abbreviation);
            known.unwrap_or_else(|| self.abbreviations.insert_full(abbreviation.clone()).0) as u64 + 1
        };
        let codes: SmallVec<[u64; 16]> = fragment.abbreviations.iter().map(code).collect();
        let mut copied = 0;
        for &(position, hole) in &fragment.holes {
            self.info.put(&fragment.bytes[std::mem::replace(&mut copied, position as usize)..position as usize]);
            self.fill(hole, &codes, bases);
        }
        self.info.put(&fragment.bytes[copied..]);
    }

    fn fill(&mut self, hole: Hole, codes: &[u64], bases: Bases) {
        let address_size = self.style.encoding.address_size;
        match hole {
            Hole::Abbreviation(index) => self.info.put(Leb128::unsigned(codes[index as usize]).bytes()),
            Hole::Code(offset) => self.info.refer(Referent::Code(bases.function), offset, address_size),
            Hole::RangeList(offset) => self.info.refer(Referent::Section(self.ranges.id), bases.ranges + offset, 4),
            Hole::LocationList(offset) => {
                self.info.refer(Referent::Section(self.locations.id), bases.locations + offset, 4)
            }
            Hole::Lines => self.info.refer(Referent::Section(SectionId::DebugLine), 0, 4),
            Hole::Reference(mut shared) => {
                if let Shared::Type(_, Some(local)) = &mut shared {
                    *local += bases.local_types;
                }
                self.references.push((self.info.size(), self.shared.insert_full(shared).0 as u32));
                self.info.put(&[0; 4]);
            }
            Hole::Place(function, token) => {
                let numbers = self.numbers(self.source.places.functions[&function].of(token));
                numbers.into_iter().for_each(|number| self.info.put(Leb128::unsigned(number.into()).bytes()));
            }
            Hole::Object(index)
                if matches!(self.module.data[index as usize].symbol.kind, SymbolKind::ThreadLocal(_)) =>
            {
                self.info.put(&[6, DW_OP_const4u.0]);
                self.info.refer(Referent::ThreadLocal(index), 0, 4);
                self.info.put(&[DW_OP_GNU_push_tls_address.0]);
            }
            Hole::Object(index) => {
                self.info.put(&[1 + address_size, DW_OP_addr.0]);
                self.info.refer(Referent::Object(index), 0, address_size);
            }
            Hole::Static(index) => {
                let StaticLocal { symbol, name, ty, local_types, function, token } = bases.statics[index as usize];
                let mut fragment = Fragment::new(self.style);
                self.locate(
                    fragment.entry(DW_TAG_variable, false).name(&name).declared_at(function, token).ty(ty, local_types),
                    symbol.name,
                );
                self.append(&fragment, bases);
            }
        }
    }

    fn abbreviation_table(&self) -> gimli::write::Result<Section> {
        let mut table = Section::new(SectionId::DebugAbbrev, self.style.endian);
        for (code, Abbreviation { tag, has_children, attributes }) in (1..).zip(&self.abbreviations) {
            let attributes = attributes.iter().flat_map(|(name, form)| [name.0, form.0]);
            let mut numbers = [tag.0, (*has_children).into()].into_iter().chain(attributes).chain([0, 0]);
            table.write_uleb128(code)?;
            numbers.try_for_each(|number| table.write_uleb128(number.into()))?;
        }
        table.write_u8(0)?;
        Ok(table)
    }
}
