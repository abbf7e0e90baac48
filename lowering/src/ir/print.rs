//! The IR as text. Brackets hold what belongs to the word before them, and constants are written where they are used:
//!
//! ```text
//! function $twice[internal] (i32 r7) -> (i32 r0) {
//! b0(v0: i32):
//!   v1: i32 = mul[nsw] v0, 2:i32
//!   return v1
//! }
//! ```

use std::fmt::{self, Display, Formatter, Write};

use super::spelling::Spelled;
use super::{
    Access, AsmPiece, BlockId, Constant, Convention, Edge, Effects, Function, Inlining, Inst, InstId, Linkage,
    Location, Op, Param, Role, Scalar, Signature, Size, Symbol, SymbolKind, Terminator, Type, Unroll, ValueId,
    Visibility,
};

fn list<T: Display>(separator: &str, items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

fn bracketed(words: &[String]) -> String {
    if words.is_empty() { String::new() } else { format!("[{}]", words.join(" ")) }
}

impl Display for Scalar {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(self.word())
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match *self {
            Type::Scalar(scalar) => write!(f, "{scalar}"),
            Type::Vector(lane, count) => write!(f, "{lane}x{count}"),
            Type::Scalable(lane) => write!(f, "nx{lane}"),
            Type::Predicate => f.write_str("pred"),
            Type::Counter => f.write_str("count"),
            Type::Tuple(part, count) => write!(f, "{}*{count}", Type::from(part)),
        }
    }
}

impl Display for Param {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{} ", self.ty)?;
        match self.location {
            Location::Integer(number) => write!(f, "r{number}"),
            Location::IntegerPair(first, second) => write!(f, "pair[{first} {second}]"),
            Location::Vector(number) => write!(f, "q{number}"),
            Location::Predicate(number) => write!(f, "p{number}"),
            Location::X87(depth) => write!(f, "st{depth}"),
            Location::Stack(offset) => write!(f, "stack{offset}"),
            Location::Parameter => f.write_str("param"),
        }?;
        match self.role {
            Role::Plain => Ok(()),
            Role::SignExtend => f.write_str(" sext"),
            Role::ZeroExtend => f.write_str(" zext"),
            Role::Exception => f.write_str(" exception"),
            Role::NoAlias => f.write_str(" noalias"),
            Role::ResultAddress { size, align } => write!(f, " result[{size} {align}]"),
            Role::ByValue { size, align } => write!(f, " byvalue[{size} {align}]"),
            Role::TupleStart(count) => write!(f, " tuple[{count}]"),
        }
    }
}

impl Display for Signature {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "({}) -> ({})", list(", ", &self.params), list(", ", &self.results))?;
        if self.convention != Convention::C {
            write!(f, " {}", self.convention.word())?;
        }
        if let Some(used) = self.variadic {
            let numbers =
                [used.named_params, used.integer_registers.into(), used.vector_registers.into(), used.stack_bytes];
            write!(f, " variadic[{}]", list(" ", numbers))?;
        }
        if self.stack_size != 0 {
            write!(f, " stack[{}]", self.stack_size)?;
        }
        if self.returns_twice { f.write_str(" returnstwice") } else { Ok(()) }
    }
}

fn symbol(symbol: &Symbol) -> String {
    let words = [
        (symbol.kind != SymbolKind::Function).then(|| symbol.kind.word()),
        (symbol.linkage != Linkage::External).then(|| symbol.linkage.word()),
        (symbol.visibility != Visibility::Default).then(|| symbol.visibility.word()),
        (symbol.binds_locally && symbol.linkage != Linkage::Internal).then_some("local"),
    ];
    let words: Vec<String> = words.into_iter().flatten().map(String::from).collect();
    format!("${}{}", symbol.name.escape_debug(), bracketed(&words))
}

fn access_words(access: &Access) -> Vec<String> {
    let flags =
        access.volatile.then_some("volatile").into_iter().chain(access.effective_type.as_ref().map(Scalar::word));
    std::iter::once(access.align.to_string()).chain(flags.map(String::from)).collect()
}

impl Display for Op {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Op::Unary(op) => f.write_str(op.word()),
            Op::Binary(op) => f.write_str(op.word()),
            Op::Cast(op) => f.write_str(op.word()),
            Op::IntCompare(condition) => f.write_str(condition.word()),
            Op::FloatCompare(condition) => f.write_str(condition.word()),
            Op::Extract(lane) => write!(f, "extract[{lane}]"),
            Op::Insert(lane) => write!(f, "insert[{lane}]"),
            Op::Shuffle(mask) => {
                write!(
                    f,
                    "shuffle[{}]",
                    list(" ", mask.iter().map(|lane| lane.map_or("_".into(), |lane| lane.to_string())))
                )
            }
            Op::TupleGet(index) => write!(f, "tupleget[{index}]"),
            Op::Load(access) => write!(f, "load{}", bracketed(&access_words(access))),
            Op::Store(access) => write!(f, "store{}", bracketed(&access_words(access))),
            Op::MemCopy(access) => write!(f, "memcopy{}", bracketed(&access_words(access))),
            Op::MemSet(access) => write!(f, "memset{}", bracketed(&access_words(access))),
            Op::AtomicLoad(ordering) => write!(f, "atomicload[{}]", ordering.word()),
            Op::AtomicStore(ordering) => write!(f, "atomicstore[{}]", ordering.word()),
            Op::AtomicUpdate(op, ordering) => write!(f, "atomicupdate[{} {}]", op.word(), ordering.word()),
            Op::CompareExchange(ordering) => write!(f, "compareexchange[{}]", ordering.word()),
            Op::Fence(ordering) => write!(f, "fence[{}]", ordering.word()),
            Op::Prefetch { write, locality } => write!(f, "prefetch[{} {locality}]", u8::from(*write)),
            Op::DynamicAlloc { align } => write!(f, "dynamicalloc[{align}]"),
            Op::Call(signature) => write!(f, "call[{signature}]"),
            Op::InlineAsm(asm) => {
                let pieces = asm.template.iter().map(|piece| match piece {
                    AsmPiece::Text(text) => text.escape_ascii().to_string(),
                    other => format!("{{{other:?}}}"),
                });
                write!(f, "asm[\"{}\"]", list("", pieces))
            }
            Op::Target(name, Effects::Pure) => write!(f, "@{name}"),
            Op::Target(name, effects) => write!(f, "@{name}[{}]", effects.word()),
            Op::Intrinsic { id, origin } => write!(f, "intrinsic[{} {origin}]", id.name()),
            plain => f.write_str(plain.word()),
        }
    }
}

/// Integers in decimal, and floating-point numbers as their bits.
fn number(lane: Scalar, bits: u128) -> String {
    match lane {
        Scalar::Bool => bits.to_string(),
        _ if lane.is_float() => format!("{bits:#x}"),
        _ => lane.signed(bits).to_string(),
    }
}

impl Function {
    fn value_text(&self, value: ValueId) -> String {
        let Some(constant) = self.as_constant(value) else { return value.to_string() };
        let ty = self.ty(value);
        let text = match constant {
            Constant::Undefined => "undef".into(),
            Constant::Bits(bits) => number(ty.lane(), *bits),
            Constant::Lanes(lanes) => {
                format!("[{}]", list(" ", lanes.iter().map(|&bits| number(ty.lane(), bits.into()))))
            }
            Constant::Address(target, 0) => symbol(target),
            Constant::Address(target, offset) => format!("{} + {offset}", symbol(target)),
            Constant::Slot(slot) => slot.to_string(),
            Constant::Label(label) => format!("label[{}]", label.index()),
            Constant::Line { function, index } => format!("line[{function} {index}]"),
        };
        format!("{text}:{ty}")
    }

    fn values_text(&self, values: &[ValueId]) -> String {
        list(", ", values.iter().map(|&value| self.value_text(value)))
    }

    fn definitions_text(&self, values: impl Iterator<Item = ValueId>) -> String {
        list(", ", values.map(|value| format!("{value}: {}", self.ty(value))))
    }

    fn edge_text(&self, edge: &Edge) -> String {
        if edge.args.is_empty() {
            edge.target.to_string()
        } else {
            format!("{}({})", edge.target, self.values_text(&edge.args))
        }
    }

    /// One instruction, as it is printed.
    pub fn inst_text(&self, inst: InstId) -> String {
        let inst @ Inst { op, args, no_signed_wrap, .. } = &self.insts[inst];
        let results = self.definitions_text(inst.results());
        let equals = if results.is_empty() { "" } else { " = " };
        let flag = if *no_signed_wrap { "[nsw]" } else { "" };
        format!("{results}{equals}{op}{flag} {}", self.values_text(args)).trim_end().into()
    }

    fn terminator_text(&self, terminator: &Terminator) -> String {
        let edges = list(", ", terminator.edges().iter().map(|edge| self.edge_text(edge)));
        let operands = self.values_text(terminator.operands());
        match terminator {
            Terminator::Jump(_) => format!("jump {edges}"),
            Terminator::Branch { expected, .. } => {
                let hint = expected.map_or("", |expected| if expected { "[likely]" } else { "[unlikely]" });
                format!("branch{hint} {operands}, {edges}")
            }
            Terminator::Switch { cases, .. } => {
                format!(
                    "switch[{}] {operands}, {edges}",
                    list(" ", cases.iter().map(|(bits, edge)| format!("{bits}:{edge}")))
                )
            }
            Terminator::IndirectJump { .. } if edges.is_empty() => format!("indirectjump {operands}"),
            Terminator::IndirectJump { .. } => format!("indirectjump {operands}, {edges}"),
            Terminator::Return(_) => format!("return {operands}").trim_end().into(),
            Terminator::Unreachable => "unreachable".into(),
        }
    }

    fn write_block(&self, f: &mut Formatter, id: BlockId) -> fmt::Result {
        let block = &self.blocks[id];
        write!(f, "{id}")?;
        if !block.params.is_empty() {
            write!(f, "({})", self.definitions_text(block.params.iter().copied()))?;
        }
        match block.unroll {
            Some(Unroll::Full) => f.write_str(" unroll")?,
            Some(Unroll::Times(count)) => write!(f, " unroll[{count}]")?,
            None => {}
        }
        f.write_str(":\n")?;
        for &inst in &block.insts {
            writeln!(f, "  {}", self.inst_text(inst))?;
        }
        writeln!(f, "  {}", self.terminator_text(&block.terminator))
    }
}

impl Display for Function {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "function {} {}", symbol(&self.symbol), self.signature)?;
        if self.attributes.inlining != Inlining::Allowed {
            write!(f, " {}", self.attributes.inlining.word())?;
        }
        f.write_str(if self.attributes.cold { " cold {\n" } else { " {\n" })?;
        for (id, slot) in self.slots.iter_enumerated() {
            match slot.size {
                Size::Fixed(bytes) => writeln!(f, "  slot {id} [{bytes} {}]", slot.align),
                Size::Scalable(bytes) => writeln!(f, "  slot {id} [{bytes} {} scalable]", slot.align),
            }?;
        }
        for block in &self.address_taken {
            writeln!(f, "  label {block}")?;
        }
        self.blocks.indices().try_for_each(|block| self.write_block(f, block))?;
        f.write_char('}')
    }
}
