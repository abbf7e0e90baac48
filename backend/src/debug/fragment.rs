//! Encoded entries and lists, with holes for whatever depends on the rest of the unit or on where lines are.
//!
//! gimli's `Unit` numbers and encodes all its entries at once, which after every edit would take longer than compiling
//! the edit. A fragment is encoded once, and then only copied.

use std::ops::Range;

use gimli::constants::*;
use gimli::leb128::write::Leb128;
use gimli::{Encoding, Endianity, Format, RunTimeEndian};
use smallvec::SmallVec;
use vcc_lowering::ir::Span;
use vcc_lowering::types::Type;
use vcc_lowering::{Name, Options};

use super::expression::Expression;

/// How a unit's debug information is encoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Style {
    pub encoding: Encoding,
    pub endian: RunTimeEndian,
    /// An assembler decides the sizes of instructions, so a place in the code is a label and never a distance.
    pub is_text: bool,
}

impl Style {
    pub fn new(options: &Options, is_text: bool) -> Style {
        let (version, address_size) = (options.debug.version as u16, options.target.pointer_size());
        let endian = if options.target.big_endian { RunTimeEndian::Big } else { RunTimeEndian::Little };
        Style { encoding: Encoding { format: Format::Dwarf32, version, address_size }, endian, is_text }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fragment {
    style: Style,
    pub bytes: Vec<u8>,
    /// In order, each with the index of the byte that it goes before.
    pub holes: Vec<(u32, Hole)>,
    pub abbreviations: Vec<Abbreviation>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Abbreviation {
    pub tag: DwTag,
    pub has_children: bool,
    pub attributes: SmallVec<[(DwAt, DwForm); 8]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hole {
    /// The code of the fragment's abbreviation with this index.
    Abbreviation(u32),
    /// The address of this offset in the function.
    Code(u32),
    /// An offset among the function's own lists.
    RangeList(u32),
    LocationList(u32),
    /// The offset of the unit's line table.
    Lines,
    Reference(Shared),
    /// The values of three attributes: the file, line and column of a function's token.
    Place(Name, Span),
    /// The location of the module's object with this index.
    Object(u32),
    /// The whole entry of the function's static local with this index, which may have been left out of the module.
    Static(u32),
}

/// An entry that the unit has once, however many refer to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shared {
    /// With the function's [`LocalTypes`](super::function::LocalTypes) that it depends on.
    Type(Type, Option<u32>),
    /// The abstract instance of an inlined function.
    Function { link_name: Name, name: Name, token: Span },
}

/// The value of an attribute.
pub enum Value<'a> {
    Flag,
    Unsigned(u64),
    Signed(i64),
    Text(&'a [u8]),
    Expression(&'a Expression),
    Hole(Hole),
}

/// An entry whose attributes are being added.
pub struct Entry<'a> {
    fragment: &'a mut Fragment,
    abbreviation: Abbreviation,
    hole: usize,
}

impl Fragment {
    pub fn new(style: Style) -> Fragment {
        Fragment { style, bytes: Vec::new(), holes: Vec::new(), abbreviations: Vec::new() }
    }

    pub fn clear(&mut self) {
        self.bytes.clear();
        self.holes.clear();
        self.abbreviations.clear();
    }

    pub fn hole(&mut self, hole: Hole) {
        self.holes.push((self.bytes.len() as u32, hole));
    }

    fn unsigned(&mut self, number: u64) {
        self.bytes.extend_from_slice(Leb128::unsigned(number).bytes());
    }

    fn fixed(&mut self, number: u64, size: u8) {
        let bytes = if self.style.endian.is_big_endian() {
            &number.to_be_bytes()[8 - usize::from(size)..]
        } else {
            &number.to_le_bytes()[..size.into()]
        };
        self.bytes.extend_from_slice(bytes);
    }

    /// Starts an entry, which is complete once the result is dropped. Children must be followed by [`Fragment::close`].
    pub fn entry(&mut self, tag: DwTag, has_children: bool) -> Entry<'_> {
        let hole = self.holes.len();
        self.hole(Hole::Abbreviation(0));
        Entry { fragment: self, abbreviation: Abbreviation { tag, has_children, attributes: SmallVec::new() }, hole }
    }

    pub fn close(&mut self, has_children: bool) {
        self.bytes.extend(has_children.then_some(0));
    }

    /// Appends a list of ranges, or of locations if they have expressions, and returns its offset.
    pub fn list<'a>(&mut self, items: impl Iterator<Item = (Range<u32>, Option<&'a Expression>)>) -> u32 {
        let Style { encoding: Encoding { version, address_size, .. }, is_text, .. } = self.style;
        let offset = (self.bytes.len() + self.holes.len() * usize::from(address_size)) as u32;
        for (index, (range, expression)) in items.enumerate() {
            let [base_address, start_end, offset_pair] = match expression {
                Some(_) => [DW_LLE_base_address, DW_LLE_start_end, DW_LLE_offset_pair].map(|kind| kind.0),
                None => [DW_RLE_base_address, DW_RLE_start_end, DW_RLE_offset_pair].map(|kind| kind.0),
            };
            if index == 0 && !is_text {
                if version < 5 {
                    self.fixed(u64::MAX, address_size)
                } else {
                    self.bytes.push(base_address)
                }
                self.hole(Hole::Code(0));
            }
            self.bytes.extend((version >= 5).then_some(if is_text { start_end } else { offset_pair }));
            for bound in [range.start, range.end] {
                match version {
                    _ if is_text => self.hole(Hole::Code(bound)),
                    5.. => self.unsigned(bound.into()),
                    _ => self.fixed(bound.into(), address_size),
                }
            }
            if let Some(Expression { bytes, .. }) = expression {
                if version < 5 {
                    self.fixed(bytes.len() as u64, 2)
                } else {
                    self.unsigned(bytes.len() as u64)
                }
                self.bytes.extend_from_slice(bytes);
            }
        }
        self.bytes.resize(self.bytes.len() + if version < 5 { 2 * usize::from(address_size) } else { 1 }, 0);
        offset
    }
}

impl Entry<'_> {
    pub fn set(&mut self, attribute: DwAt, value: Value) -> &mut Self {
        let out = &mut *self.fragment;
        let form = match value {
            Value::Flag => DW_FORM_flag_present,
            // Some readers take these two only in a form of fixed size.
            Value::Unsigned(number) if [DW_AT_encoding, DW_AT_language].contains(&attribute) => {
                out.fixed(number, 1);
                DW_FORM_data1
            }
            Value::Unsigned(number) => {
                out.unsigned(number);
                DW_FORM_udata
            }
            Value::Signed(number) => {
                out.bytes.extend_from_slice(Leb128::signed(number).bytes());
                DW_FORM_sdata
            }
            Value::Text(text) => {
                out.bytes.extend(text.iter().copied().filter(|&byte| byte != 0).chain([0]));
                DW_FORM_string
            }
            Value::Expression(Expression { bytes, .. }) => {
                out.unsigned(bytes.len() as u64);
                out.bytes.extend_from_slice(bytes);
                DW_FORM_exprloc
            }
            Value::Hole(hole) => {
                out.hole(hole);
                match hole {
                    Hole::Code(_) => DW_FORM_addr,
                    Hole::RangeList(_) | Hole::LocationList(_) | Hole::Lines => DW_FORM_sec_offset,
                    Hole::Reference(_) => DW_FORM_ref4,
                    Hole::Object(_) => DW_FORM_exprloc,
                    Hole::Abbreviation(_) | Hole::Place(..) | Hole::Static(_) => unreachable!("{hole:?} is no value"),
                }
            }
        };
        self.abbreviation.attributes.push((attribute, form));
        self
    }

    pub fn set_if(&mut self, attribute: DwAt, value: Option<Value>) -> &mut Self {
        if let Some(value) = value { self.set(attribute, value) } else { self }
    }

    pub fn flag(&mut self, attribute: DwAt, holds: bool) -> &mut Self {
        self.set_if(attribute, holds.then_some(Value::Flag))
    }

    /// Nothing, for an empty name.
    pub fn name(&mut self, name: &str) -> &mut Self {
        self.set_if(DW_AT_name, (!name.is_empty()).then_some(Value::Text(name.as_bytes())))
    }

    /// Nothing, for plain `void`. `local` is what the types of block scope mean here.
    pub fn ty(&mut self, ty: Type, local: Option<u32>) -> &mut Self {
        let reference = Hole::Reference(Shared::Type(ty, local.filter(|_| super::types::is_local(ty))));
        self.set_if(DW_AT_type, (ty != Type::VOID).then_some(Value::Hole(reference)))
    }

    pub fn declared_at(&mut self, function: Name, token: Span) -> &mut Self {
        self.place([DW_AT_decl_file, DW_AT_decl_line, DW_AT_decl_column], function, token)
    }

    pub fn place(&mut self, attributes: [DwAt; 3], function: Name, token: Span) -> &mut Self {
        self.fragment.hole(Hole::Place(function, token));
        self.abbreviation.attributes.extend(attributes.map(|attribute| (attribute, DW_FORM_udata)));
        self
    }

    /// One range of the function's code.
    pub fn range(&mut self, range: Range<u32>) -> &mut Self {
        let is_text = self.fragment.style.is_text;
        let end = if is_text { Value::Hole(Hole::Code(range.end)) } else { Value::Unsigned(range.len() as u64) };
        self.set(DW_AT_low_pc, Value::Hole(Hole::Code(range.start))).set(DW_AT_high_pc, end)
    }

    /// The base of the unit's lists.
    pub fn zero_address(&mut self, attribute: DwAt) -> &mut Self {
        self.fragment.fixed(0, self.fragment.style.encoding.address_size);
        self.abbreviation.attributes.push((attribute, DW_FORM_addr));
        self
    }
}

impl Drop for Entry<'_> {
    fn drop(&mut self) {
        let known = &mut self.fragment.abbreviations;
        let index = known.iter().position(|known| *known == self.abbreviation).unwrap_or_else(|| {
            known.push(self.abbreviation.clone());
            known.len() - 1
        });
        self.fragment.holes[self.hole].1 = Hole::Abbreviation(index as u32);
    }
}
