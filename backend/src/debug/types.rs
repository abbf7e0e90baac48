//! The entries that describe C types (DWARF 5, chapter 5).

use gimli::constants::*;
use vcc_lowering::description::{TagDefinition, UnitDescription};
use vcc_lowering::ir::LocalId;
use vcc_lowering::types::{
    DataModel, Enumeration, Field, FunctionType, IntKind, Length, Qualifiers, Record, ScalableElement, ScalableType,
    TagId, TagKind, TagOrigin, Type, TypeKind, VectorType,
};

use super::expression::Expression;
use super::fragment::{Fragment, Value};
use super::function::LocalTypes;

const QUALIFIERS: [(Qualifiers, DwTag); 4] = [
    (Qualifiers::CONST, DW_TAG_const_type),
    (Qualifiers::VOLATILE, DW_TAG_volatile_type),
    (Qualifiers::RESTRICT, DW_TAG_restrict_type),
    (Qualifiers::ATOMIC, DW_TAG_atomic_type),
];

/// Whether a type means something only within one function.
pub fn is_local(ty: Type) -> bool {
    match *ty.kind() {
        TypeKind::Enum(tag, _) | TypeKind::Record(tag) => matches!(tag.origin, TagOrigin::Block(_)),
        TypeKind::Array(_, Length::Variable(_)) => true,
        TypeKind::Array(inner, _) | TypeKind::Pointer(inner) | TypeKind::Reference(inner) => is_local(inner),
        TypeKind::Function(ref function) => {
            is_local(function.result) || function.parameters.iter().any(|&it| is_local(it))
        }
        _ => false,
    }
}

/// Writes the entry of one type, which refers to those that it is made of.
pub struct TypeWriter<'a> {
    pub model: &'a DataModel,
    pub version: u16,
    pub unit: &'a UnitDescription,
    /// The index and contents of the local types that it depends on.
    pub local: Option<(u32, &'a LocalTypes)>,
    pub out: &'a mut Fragment,
}

impl<'a> TypeWriter<'a> {
    fn local(&self) -> Option<u32> {
        self.local.map(|local| local.0)
    }

    fn definition(&self, tag: TagId) -> Option<&'a TagDefinition> {
        let own = self.local.and_then(|(_, local)| local.definitions.get(&tag));
        own.or_else(|| self.unit.definitions.get(&tag))
    }

    pub fn write(&mut self, mut ty: Type) {
        if self.version < 5 && !ty.is_array() {
            ty = ty.with_qualifiers(ty.qualifiers().without(Qualifiers::ATOMIC));
        }
        let local = self.local();
        // The qualifiers of an array are those of its element.
        if let Some((qualifier, tag)) =
            QUALIFIERS.into_iter().find(|row| !ty.is_array() && ty.qualifiers().contains(row.0))
        {
            self.out.entry(tag, false).ty(ty.with_qualifiers(ty.qualifiers().without(qualifier)), local);
            return;
        }
        if let Some(alias) = ty.alias() {
            self.out.entry(DW_TAG_typedef, false).name(&alias).ty(Type::new(ty.kind().clone()), local);
            return;
        }
        let word = || Value::Unsigned(self.model.target.pointer_size().into());
        match *ty.kind() {
            TypeKind::Error | TypeKind::Void | TypeKind::Nullptr => {
                self.out.entry(DW_TAG_unspecified_type, false).name(&ty.spelling());
            }
            TypeKind::Int(_) | TypeKind::Float(_) | TypeKind::Complex(_) => self.base(ty),
            TypeKind::Pointer(to) => {
                _ = self.out.entry(DW_TAG_pointer_type, false).set(DW_AT_byte_size, word()).ty(to, local)
            }
            TypeKind::Reference(to) => _ = self.out.entry(DW_TAG_reference_type, false).ty(to, local),
            TypeKind::Array(element, length) => self.array(element, length),
            TypeKind::Vector(vector) => self.vector(vector),
            TypeKind::Scalable(scalable) => self.scalable(scalable),
            TypeKind::Function(ref function) => self.function(function),
            TypeKind::Enum(tag, _) | TypeKind::Record(tag) => self.tagged(tag),
        }
    }

    /// The size of an arithmetic type.
    fn size(&self, ty: Type) -> u64 {
        match *ty.kind() {
            TypeKind::Float(kind) => self.model.float(kind).size().into(),
            TypeKind::Complex(part) => 2 * self.size(part),
            _ => ty.int_kind().map_or(0, |kind| self.model.int(kind).bits / 8).into(),
        }
    }

    fn is_signed(&self, ty: Type) -> bool {
        ty.int_kind().is_some_and(|kind| self.model.int(kind).is_signed)
    }

    fn base(&mut self, ty: Type) {
        let encoding = match (ty.kind(), self.is_signed(ty)) {
            (TypeKind::Float(_), _) => DW_ATE_float,
            (TypeKind::Complex(part), _) if part.is_float() => DW_ATE_complex_float,
            // GCC's extension for complex integers.
            (TypeKind::Complex(_), _) => DW_ATE_lo_user,
            _ if ty.is_bool() => DW_ATE_boolean,
            (_, true) if ty.is_character() => DW_ATE_signed_char,
            (_, false) if ty.is_character() => DW_ATE_unsigned_char,
            (_, true) => DW_ATE_signed,
            (_, false) => DW_ATE_unsigned,
        };
        // gdb tells the formats of one size apart by these names.
        let name = match *ty.kind() {
            TypeKind::Complex(part) => format!("complex {}", part.spelling()),
            _ => ty.canonical().spelling(),
        };
        let size = self.size(ty);
        let mut entry = self.out.entry(DW_TAG_base_type, false);
        entry
            .name(&name)
            .set(DW_AT_encoding, Value::Unsigned(encoding.0.into()))
            .set(DW_AT_byte_size, Value::Unsigned(size));
    }

    fn array(&mut self, element: Type, length: Length) {
        let local = self.local();
        self.out.entry(DW_TAG_array_type, true).ty(element, local);
        let count = match length {
            Length::Fixed(count) => Some(Value::Unsigned(count)),
            Length::Variable(length) => {
                self.local.and_then(|(_, local)| local.lengths.get(&LocalId::from_raw(length))).map(Value::Expression)
            }
            Length::Unknown | Length::Star => None,
        };
        self.dimension(count);
        self.out.close(true);
    }

    fn dimension(&mut self, count: Option<Value>) {
        self.out.entry(DW_TAG_subrange_type, false).ty(self.model.ptrdiff_type(), None).set_if(DW_AT_count, count);
    }

    fn vector(&mut self, VectorType { element, lanes, .. }: VectorType) {
        let padded = (!lanes.is_power_of_two()).then(|| self.size(element) * u64::from(lanes.next_power_of_two()));
        self.out
            .entry(DW_TAG_array_type, true)
            .flag(DW_AT_GNU_vector, true)
            .ty(element, None)
            .set_if(DW_AT_byte_size, padded.map(Value::Unsigned));
        self.dimension(Some(Value::Unsigned(lanes.into())));
        self.out.close(true);
    }

    /// A tuple is an array of vectors, and a predicate a vector of bytes with a bit for each byte of a data vector.
    fn scalable(&mut self, scalable: ScalableType) {
        if scalable.count > 1 {
            let member = ScalableType { count: 1, ..scalable };
            return self.array(Type::new(TypeKind::Scalable(member)), Length::Fixed(scalable.count.into()));
        }
        let (lane, bytes_per_granule) = match scalable.element {
            ScalableElement::Predicate | ScalableElement::Counter => (Type::int(IntKind::UnsignedChar), 1),
            ScalableElement::Int { bits, signed } => {
                (Type::int(self.model.int_of_width(bits.into(), signed).expect("lanes have standard widths")), 8)
            }
            ScalableElement::Float(kind) => (Type::float(kind), 8),
        };
        let mut last = Expression::default();
        last.per_granule(bytes_per_granule / self.size(lane) as i64).op(DW_OP_lit1).op(DW_OP_minus);
        self.out.entry(DW_TAG_array_type, true).flag(DW_AT_GNU_vector, true).ty(lane, None);
        self.out
            .entry(DW_TAG_subrange_type, false)
            .ty(self.model.ptrdiff_type(), None)
            .set(DW_AT_upper_bound, Value::Expression(&last));
        self.out.close(true);
    }

    fn function(&mut self, function: &FunctionType) {
        let (local, is_open) = (self.local(), function.variadic || !function.prototyped);
        let parameters = if function.prototyped { &function.parameters[..] } else { &[] };
        let has_children = is_open || !parameters.is_empty();
        self.out
            .entry(DW_TAG_subroutine_type, has_children)
            .flag(DW_AT_prototyped, function.prototyped)
            .ty(function.result, local);
        parameters.iter().for_each(|&ty| _ = self.out.entry(DW_TAG_formal_parameter, false).ty(ty, local));
        if is_open {
            self.out.entry(DW_TAG_unspecified_parameters, false);
        }
        self.out.close(has_children);
    }

    fn tagged(&mut self, tag: TagId) {
        let kind = match tag.kind {
            TagKind::Struct => DW_TAG_structure_type,
            TagKind::Union => DW_TAG_union_type,
            TagKind::Enum => DW_TAG_enumeration_type,
        };
        let name = tag.name.map_or("", |name| name.as_str());
        match self.definition(tag) {
            Some(TagDefinition::Record(record)) => self.record(kind, name, record),
            Some(TagDefinition::Enumeration(enumeration)) => self.enumeration(name, enumeration),
            None => _ = self.out.entry(kind, false).name(name).flag(DW_AT_declaration, true),
        }
    }

    fn record(&mut self, kind: DwTag, name: &str, record: &Record) {
        let (local, members) = (self.local(), record.fields.iter().filter(|field| !field.is_padding()));
        let has_children = members.clone().next().is_some();
        self.out.entry(kind, has_children).name(name).set(DW_AT_byte_size, Value::Unsigned(record.layout.size));
        for &Field { name, ty, offset, bits, .. } in members {
            let mut member = self.out.entry(DW_TAG_member, false);
            member.name(name.map_or("", |name| name.as_str())).ty(ty, local);
            match bits {
                Some(bits) => member
                    .set(DW_AT_bit_size, Value::Unsigned(bits.width.into()))
                    .set(DW_AT_data_bit_offset, Value::Unsigned(8 * offset + u64::from(bits.offset))),
                None => member.set(DW_AT_data_member_location, Value::Unsigned(offset)),
            };
        }
        self.out.close(has_children);
    }

    fn enumeration(&mut self, name: &str, Enumeration { ty, enumerators }: &Enumeration) {
        let underlying = Type::int(ty.int_kind().unwrap_or(IntKind::UnsignedInt));
        let (size, is_signed) = (self.size(underlying), self.is_signed(underlying));
        let has_children = !enumerators.is_empty();
        self.out
            .entry(DW_TAG_enumeration_type, has_children)
            .name(name)
            .ty(underlying, None)
            .set(DW_AT_byte_size, Value::Unsigned(size));
        for &(name, value) in enumerators {
            let value = if is_signed { Value::Signed(value as i64) } else { Value::Unsigned(value as u64) };
            self.out.entry(DW_TAG_enumerator, false).name(&name).set(DW_AT_const_value, value);
        }
        self.out.close(has_children);
    }
}
