//! The layout of structs and unions, as GCC and clang do it on ELF targets.

use super::{DataModel, Layout, Type};
use crate::Name;
use crate::hir::BitField;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    /// With the anonymous structs and unions, and the unnamed bit-fields.
    pub fields: Vec<Field>,
    pub layout: Layout,
    /// The alignment that the members alone give.
    pub natural_align: u32,
    pub is_union: bool,
    pub is_transparent: bool,
    /// Whether its members may be used to read what was written as another type.
    pub may_alias: bool,
    pub has_flexible_array: bool,
    /// Whether a member, however deeply nested, is `const`.
    pub has_const_member: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    pub name: Option<Name>,
    pub ty: Type,
    /// In bytes; for a bit-field, that of the bytes through which it is accessed.
    pub offset: u64,
    pub align: u32,
    pub bits: Option<BitField>,
}

/// A member as declared.
pub struct FieldRequest {
    pub name: Option<Name>,
    pub ty: Type,
    pub layout: Layout,
    pub width: Option<u8>,
    pub aligned: Option<u32>,
    pub packed: bool,
}

/// What the attributes and pragmas on a record ask for.
#[derive(Default)]
pub struct RecordRequest {
    pub is_union: bool,
    pub packed: bool,
    pub aligned: Option<u32>,
    pub pack: Option<u32>,
    /// C++ gives an empty record one byte.
    pub never_empty: bool,
}

impl Field {
    /// Unnamed bit-fields are padding: nothing initialises them.
    pub fn is_padding(&self) -> bool {
        self.name.is_none() && self.bits.is_some()
    }
}

impl Record {
    /// Places the members, or gives up if the record is too large for the target.
    pub fn lay_out(model: &DataModel, request: &RecordRequest, members: &[FieldRequest]) -> Option<Record> {
        let (mut end, mut natural_align) = (0_u64, 1);
        let mut starts = Vec::with_capacity(members.len());
        let mut fields = Vec::with_capacity(members.len());
        for member in members {
            let free = if request.is_union { 0 } else { end };
            let (start, align) = place(request, member, free);
            if member.name.is_some() || member.width.is_none() || model.unnamed_bit_fields_align() {
                natural_align = natural_align.max(align);
            }
            end = end.max(start.checked_add(member.width.map_or(member.layout.size * 8, u64::from))?);
            if end / 8 > model.size_limit() {
                return None;
            }
            starts.push(start);
            fields.push(Field { name: member.name, ty: member.ty, offset: start / 8, align, bits: None });
        }
        let align = natural_align.max(request.aligned.unwrap_or(1));
        let size = end.div_ceil(8).max(request.never_empty.into()).next_multiple_of(align.into());
        choose_access_units(request, members, &starts, size, &mut fields);
        Some(Record {
            fields,
            layout: Layout { size, align },
            natural_align,
            is_union: request.is_union,
            is_transparent: false,
            may_alias: request.is_union || request.packed,
            has_flexible_array: false,
            has_const_member: false,
        })
    }
}

/// The member's position in bits, given the first free one, and the alignment it asks of the record.
fn place(record: &RecordRequest, member: &FieldRequest, free: u64) -> (u64, u32) {
    let limit = record.pack.unwrap_or(u32::MAX);
    let packed = record.packed || member.packed;
    let explicit = member.aligned.unwrap_or(1);
    let round = |align: u32| free.next_multiple_of(u64::from(align) * 8);
    let align = if packed { explicit } else { member.layout.align.max(explicit) }.min(limit);
    match member.width {
        None => (round(align), align),
        Some(0) => {
            let align = member.layout.align.max(explicit);
            (round(align), align)
        }
        Some(width) => {
            let straddles = free % (u64::from(align) * 8) + u64::from(width) > member.layout.size * 8;
            let start = match member.aligned {
                _ if straddles && !packed && record.pack.is_none() => round(align),
                Some(explicit) if explicit <= limit => round(explicit),
                _ => free,
            };
            // Under `#pragma pack`, `packed` does not lower a bit-field's alignment any further.
            (start, if record.pack.is_some() { member.layout.align.max(explicit).min(limit) } else { align })
        }
    }
}

/// Picks the bytes through which each bit-field is read and written. They never include part of another memory
/// location (C17 3.14): only of the same run of bit-fields, or padding.
fn choose_access_units(record: &RecordRequest, members: &[FieldRequest], starts: &[u64], size: u64, out: &mut [Field]) {
    let in_run = |member: &FieldRequest| member.width.is_some_and(|width| width > 0);
    let mut run = 0..0;
    for (index, member) in members.iter().enumerate() {
        let Some(width) = member.width else { continue };
        if record.is_union {
            run = 0..size;
        } else if index == 0 || !in_run(&members[index - 1]) {
            let next = members[index..].iter().position(|member| !in_run(member));
            run = starts[index] / 8..next.map_or(size, |distance| starts[index + distance] / 8);
        }
        let needed = starts[index] / 8..(starts[index] + u64::from(width)).div_ceil(8);
        let aligned_unit = |size: u64| needed.start / size * size..needed.start / size * size + size;
        let candidates = [member.layout.size.min(8), 4, 2, 1, 8, 16].into_iter().map(aligned_unit);
        let unit = candidates
            .chain([1, 2, 4, 8].map(|size| needed.start..needed.start + size))
            .find(|unit| run.start <= unit.start && needed.end <= unit.end && unit.end <= run.end)
            .unwrap_or(needed.clone());
        let (size, offset) = ((unit.end - unit.start) as u8, (starts[index] - unit.start * 8) as u8);
        out[index].offset = unit.start;
        out[index].bits = Some(BitField { size, offset, width });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Options;

    fn member(size: u64, width: Option<u8>) -> FieldRequest {
        let layout = Layout { size, align: size as u32 };
        FieldRequest { name: Some(Name::new("m")), ty: Type::INT, layout, width, aligned: None, packed: false }
    }

    fn lay_out(request: RecordRequest, members: &[FieldRequest]) -> Record {
        Record::lay_out(&DataModel::new(&Options::default()), &request, members).unwrap()
    }

    #[test]
    fn a_bit_field_does_not_straddle_its_type_unless_packed() {
        let members = [member(4, Some(20)), member(4, Some(20))];
        assert_eq!(lay_out(RecordRequest::default(), &members).layout, Layout { size: 8, align: 4 });
        let packed = RecordRequest { packed: true, ..RecordRequest::default() };
        assert_eq!(lay_out(packed, &members).layout, Layout { size: 5, align: 1 });
    }

    #[test]
    fn a_bit_field_is_not_accessed_through_its_neighbours() {
        let record = lay_out(RecordRequest::default(), &[member(1, None), member(4, Some(9)), member(1, None)]);
        assert_eq!(record.fields[1].offset, 1);
        assert_eq!(record.fields[1].bits, Some(BitField { size: 2, offset: 0, width: 9 }));
    }
}
