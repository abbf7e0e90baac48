//! The device's `printf`: a call of `vprintf`, or a record in the host's buffer.

use vcc_frontend::format::{Conversion, conversions};
use vcc_frontend::hir::{self, ExprId, ExprKind, PieceValue};

use super::{Address, Builder, Operand};
use crate::Name;
use crate::ir::{self, AtomicOp, BinaryOp, CastOp, Constant, Effects, IntCondition, Op, Ordering, Type, ValueId};
use crate::printf_buffer::{self as buffer, Entry};

/// Only the size of a lane's type bears on where it goes in `vprintf`'s buffer.
static FOUR_BYTES: hir::Type = hir::Type::INT;
static EIGHT_BYTES: hir::Type = hir::Type::Pointer;

/// One argument's part of a record.
enum Field {
    /// Numbers of four or eight bytes.
    Numbers(Vec<ValueId>),
    /// A string that is copied at run time, with the most bytes that may be read of it.
    String { pointer: ValueId, precision: ValueId },
}

impl Builder<'_> {
    pub(super) fn device_printf(&mut self, ids: &[ExprId], result: &hir::Type) -> Operand {
        let format = self.literal(ids[0]);
        let specifications = format.as_deref().and_then(|format| Some((format, conversions(format, false)?)));
        match (specifications, self.options.code.buffered_printf) {
            (Some((format, specifications)), true) => {
                Operand::Value(self.buffered_printf(format, &specifications, &ids[1..]))
            }
            (specifications, false) => self.vprintf(specifications.unwrap_or_default(), ids, result),
            (None, true) => {
                self.error.get_or_insert(
                    "a buffered printf needs a string literal without numbered arguments as its format".into(),
                );
                self.zero(result)
            }
        }
    }

    /// The text of an expression that is a string literal.
    fn literal(&self, id: ExprId) -> Option<Vec<u8>> {
        let ExprKind::SymbolAddress(symbol) = self.hir.exprs[id].kind else { return None };
        let data = self
            .hir
            .data
            .iter()
            .find(|data| data.symbol == symbol && data.is_constant && symbol.name.starts_with(".L"))?;
        Some(match data.initializer.first() {
            Some(hir::Piece { offset: 0, value: PieceValue::Bytes(bytes) }) => {
                bytes.iter().copied().take_while(|&byte| byte != 0).collect()
            }
            _ => Vec::new(),
        })
    }

    /// The address of new read-only bytes.
    fn add_literal(&mut self, bytes: Vec<u8>, section: Option<Name>) -> ValueId {
        let owner = self.hir.symbol.name;
        let name = Name::new(&format!(".L{owner}.printf.{}", self.literals.len()));
        let symbol = ir::Symbol { name, linkage: ir::Linkage::Internal, owner: Some(owner), ..buffer::buffer_symbol() };
        let (size, pieces) = (bytes.len() as u64, vec![(0, ir::DataPiece::Bytes(bytes))]);
        self.literals.push(ir::Data {
            symbol,
            size,
            align: 1,
            read_only: true,
            pieces,
            placement: ir::Placement { section, used: false },
        });
        self.pointer_constant(Constant::Address(symbol, 0))
    }

    /// The lanes of a vector, or a scalar, each at least as wide as `float`. Integers are extended as the conversion asks.
    fn widened_lanes(&mut self, value: ValueId, specification: &Conversion, float: Type) -> Vec<ValueId> {
        let ty = self.ty(value);
        let count = specification.lanes.unwrap_or(1) as u16;
        let widen = |lane| {
            let lane = if ty.is_vector() { self.extract(value, lane) } else { value };
            match ty.lane() {
                narrow if narrow.is_float() && narrow.bits() < float.lane().bits() => {
                    self.cast(CastOp::FExt, lane, float)
                }
                narrow if narrow.is_int() && narrow.bits() < 32 => {
                    self.resize(lane, Type::I32, !matches!(specification.letter, Some(b'x' | b'X' | b'u' | b'o')))
                }
                _ => lane,
            }
        };
        (0..count).map(widen).collect()
    }

    /// `vprintf` knows no vectors, so each becomes its lanes with commas between them, as OpenCL prints it. Nor does it
    /// know any length but `h`, `l` and `ll`: another makes it misread every later argument.
    fn vprintf(
        &mut self,
        (format, specifications): (&[u8], Vec<Conversion>),
        ids: &[ExprId],
        result: &hir::Type,
    ) -> Operand {
        let mut arguments = self.arguments(ids).into_iter();
        let mut format_address = arguments.next().expect("printf has a format").0.value();
        let mut passed = Vec::new();
        if specifications.iter().any(|it| it.lanes.is_some() || !matches!(it.length, b"" | b"h" | b"l" | b"ll")) {
            let (mut expanded, mut copied) = (Vec::new(), 0);
            for specification in &specifications {
                let stars: Vec<_> = arguments.by_ref().take(specification.stars).collect();
                let mut value = arguments.next().expect("the format was checked").0.value();
                if specification.length == b"hh" && specification.lanes.is_none() {
                    value = self.resize(value, Type::I8, false);
                }
                let lanes = self.widened_lanes(value, specification, Type::F64);
                let ty = if self.size_of_value(lanes[0]) == 4 { &FOUR_BYTES } else { &EIGHT_BYTES };
                passed.extend(lanes.iter().flat_map(|&lane| stars.iter().copied().chain([(Operand::Value(lane), ty)])));
                let is_int = self.ty(value).lane().is_int();
                let length: &[u8] = match specification.length {
                    b"z" | b"j" | b"t" => b"ll",
                    length @ (b"h" | b"l" | b"ll") if is_int => length,
                    _ => b"",
                };
                let one = [b"%", specification.options, length, specification.letter.as_slice()].concat();
                expanded
                    .extend([&format[copied..specification.range.start], &vec![one; lanes.len()].join(&b',')].concat());
                copied = specification.range.end;
            }
            format_address = self.add_literal([&expanded, &format[copied..], b"\0"].concat(), None);
        }
        passed.extend(arguments);
        let buffer = self.pack_arguments(&passed);
        self.call_library("vprintf", &[(format_address, &hir::Type::Pointer), (buffer, &hir::Type::Pointer)], result)
    }

    fn size_of_value(&self, value: ValueId) -> u32 {
        self.ty(value).lane().bytes()
    }

    /// Returns 0, or -1 if the record does not fit.
    fn buffered_printf(&mut self, format: &[u8], specifications: &[Conversion], ids: &[ExprId]) -> ValueId {
        let fields = self.fields(specifications, ids);
        let size = |field: &Field| match field {
            Field::Numbers(values) => values.iter().map(|&value| self.size_of_value(value)).sum(),
            Field::String { .. } => buffer::STRING_SIZE,
        };
        let entry = Entry { sizes: fields.iter().map(size).collect(), format: format.to_vec() };
        let done = self.new_block();
        let status = self.function.add_param(done, Type::I32);
        let mut next = self.reserve_record(entry.record_size(), done);

        let operands =
            [self.add_literal(entry.encode(), Some(Name::new(buffer::ENTRY_SECTION))), self.int(Type::I32, entry.id())];
        let id = self.emit(Op::Target(Name::new(buffer::FORMAT_ID_OPERATION), Effects::Pure), &operands, Type::I32);
        for field in [Field::Numbers(vec![id])].into_iter().chain(fields) {
            match field {
                Field::Numbers(values) => values.into_iter().for_each(|value| {
                    self.store_value(next, value);
                    next = self.offset(next, self.size_of_value(value));
                }),
                Field::String { pointer, precision } => {
                    self.copy_string(next.pointer, pointer, precision);
                    next = self.offset(next, buffer::STRING_SIZE);
                }
            }
        }
        let success = self.int(Type::I32, 0);
        self.jump(done, &[success], done);
        status
    }

    fn fields(&mut self, specifications: &[Conversion], ids: &[ExprId]) -> Vec<Field> {
        let values = self.values(ids);
        let mut arguments = ids.iter().copied().zip(values);
        let mut fields = Vec::new();
        for specification in specifications {
            let stars: Vec<ValueId> = arguments.by_ref().take(specification.stars).map(|(_, value)| value).collect();
            fields.extend(stars.iter().map(|&star| Field::Numbers(vec![star])));
            let (id, value) = arguments.next().expect("the format was checked");
            fields.push(match (specification.letter, specification.lanes, self.literal(id)) {
                (Some(b's'), _, Some(mut text)) => {
                    text.resize((text.len() + 1).next_multiple_of(4), 0);
                    Field::Numbers(
                        text.as_chunks().0.iter().map(|&word| self.int(Type::I32, u32::from_le_bytes(word))).collect(),
                    )
                }
                (Some(b's'), ..) => {
                    let precision = match specification.options.split(|&byte| byte == b'.').nth(1) {
                        Some(b"*") => stars[stars.len() - 1],
                        Some(digits) => self.int(
                            Type::I32,
                            str::from_utf8(&[b"0", digits].concat()).map_or(-1, |text| text.parse().unwrap_or(-1)),
                        ),
                        None => self.int(Type::I32, -1),
                    };
                    Field::String { pointer: value, precision }
                }
                (Some(b'f'), None, _) => Field::Numbers(vec![self.as_float_if_exact(value)]),
                _ => {
                    let mut lanes = self.widened_lanes(value, specification, Type::F32);
                    lanes.resize(lanes.len().next_power_of_two(), lanes[lanes.len() - 1]);
                    Field::Numbers(lanes)
                }
            });
        }
        fields
    }

    /// A double as a float, if it was widened from one or is a constant that one holds.
    fn as_float_if_exact(&mut self, double: ValueId) -> ValueId {
        match (self.function.defining_inst(double), self.constant_double(double)) {
            (Some(inst), _) if inst.op == Op::Cast(CastOp::FExt) => self.cast(CastOp::FExt, inst.args[0], Type::F32),
            (_, Some(number)) if f64::from(number as f32).to_bits() == number.to_bits() => {
                self.bits(Type::F32, (number as f32).to_bits().into())
            }
            _ => double,
        }
    }

    fn constant_double(&self, value: ValueId) -> Option<f64> {
        let Some(inst) = self.function.defining_inst(value) else {
            return self.function.as_bits(value).map(|bits| f64::from_bits(bits as u64));
        };
        let operand = |index: usize| self.constant_double(inst.args[index]);
        Some(match inst.op {
            Op::Unary(ir::UnaryOp::FNeg) => -operand(0)?,
            Op::Binary(BinaryOp::FAdd) => operand(0)? + operand(1)?,
            Op::Binary(BinaryOp::FSub) => operand(0)? - operand(1)?,
            Op::Binary(BinaryOp::FMul) => operand(0)? * operand(1)?,
            Op::Binary(BinaryOp::FDiv) => operand(0)? / operand(1)?,
            Op::Cast(CastOp::SToF) => self.function.as_signed(inst.args[0])? as f64,
            _ => return None,
        })
    }

    /// Goes on with the address of a record of that size, or jumps to `done` with -1.
    fn reserve_record(&mut self, size: u64, done: ir::BlockId) -> Address {
        let [has_buffer, fits, is_full, failed] = [(); 4].map(|()| self.new_block());
        let pointer = self.pointer_constant(Constant::Address(buffer::buffer_symbol(), 0));
        let header = Address::new(self.load_value(Address::new(pointer, 8), self.pointer_type()), 8);
        let is_set = self.compare_with(IntCondition::Ne, header.pointer, 0);
        self.branch(is_set, [has_buffer, failed], has_buffer);

        let add = Op::AtomicUpdate(AtomicOp::Add, Ordering::Relaxed);
        let (reserved, size) = (self.offset(header, buffer::RESERVED_OFFSET).pointer, self.int(Type::I64, size));
        let start = self.emit(add.clone(), &[reserved, size], Type::I64);
        let capacity = self.offset(header, buffer::CAPACITY_OFFSET);
        let capacity = self.load_value(capacity, Type::I32);
        let (end, capacity) = (self.binary(BinaryOp::Add, start, size), self.cast(CastOp::ZExt, capacity, Type::I64));
        let has_room = self.int_compare(IntCondition::ULe, end, capacity);
        self.branch(has_room, [fits, is_full], is_full);

        let operands = [self.offset(header, buffer::DROPPED_OFFSET).pointer, self.int(Type::I32, 1)];
        self.emit(add, &operands, Type::I32);
        self.fall_into(failed);
        let failure = self.int(Type::I32, -1);
        self.jump(done, &[failure], fits);
        let records = self.offset(header, buffer::HEADER_SIZE).pointer;
        Address::new(self.add_to_pointer(records, start), 4)
    }

    /// Copies up to a null byte or the end of the field. A negative precision is none.
    fn copy_string(&mut self, field: ValueId, string: ValueId, precision: ValueId) {
        let (null_text, nothing) = (self.add_literal(b"(null)\0".into(), None), self.add_literal(vec![0], None));
        let is_null = self.compare_with(IntCondition::Eq, string, 0);
        let string = self.select(is_null, null_text, string);
        let [head, advance, copied] = [(); 3].map(|()| self.new_block());
        let (index, zero) = (self.function.add_param(head, Type::I32), self.int(Type::I32, 0));
        self.jump(head, &[zero], head);

        let offset = self.cast(CastOp::ZExt, index, Type::I64);
        let (from, to) = (self.add_to_pointer(string, offset), self.add_to_pointer(field, offset));
        let may_read = self.int_compare(IntCondition::ULt, index, precision);
        let from = self.select(may_read, from, nothing);
        let byte = self.load_value(Address::new(from, 1), Type::I8);
        self.store_value(Address::new(to, 1), byte);
        let (has_more, has_room) = (
            self.compare_with(IntCondition::Ne, byte, 0),
            self.compare_with(IntCondition::ULt, index, buffer::STRING_SIZE - 1),
        );
        let goes_on = self.binary(BinaryOp::And, has_more, has_room);
        self.branch(goes_on, [advance, copied], advance);
        let next = self.binary_with(BinaryOp::Add, index, 1);
        self.jump(head, &[next], copied);
    }
}
