//! Reads back what the printer writes, so that a pass can be tested on exactly the code it is meant for.
//!
//! Blocks, values and slots may have any numbers. A value must be defined before its first use in the text. Inline
//! assembly cannot be read, and attributes other than those for inlining are not part of the text.

use std::str::FromStr;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::spelling::Spelled;
use super::{
    Access, Attributes, BlockId, Constant, Edge, Effects, Function, LabelId, Linkage, Location, Op, Param, Role,
    Scalar, Signature, Size, Slot, SlotId, Symbol, Terminator, TuplePart, Type, Unroll, ValueId, Values, Variadic,
};
use crate::Name;

type Parsed<T> = Result<T, String>;

/// The functions in a text. `;` starts a comment.
pub fn parse(text: &str) -> Result<Vec<Function>, String> {
    let mut tokens = Tokens::new(text);
    let mut functions = Vec::new();
    while !tokens.peek().is_empty() {
        let function = tokens.header().and_then(|function| Body::new(&mut tokens, function).read());
        functions.push(function.map_err(|error| format!("line {}: {error}", tokens.line()))?);
    }
    Ok(functions)
}

struct Tokens<'a> {
    /// Each with its line.
    tokens: Vec<(&'a str, usize)>,
    position: usize,
}

impl<'a> Tokens<'a> {
    fn new(text: &'a str) -> Tokens<'a> {
        let is_punctuation = |character: char| "()[]{},:=+".contains(character);
        let mut tokens = Vec::new();
        for (line, number) in text.lines().zip(1..) {
            for piece in line
                .split(';')
                .take(1)
                .flat_map(str::split_whitespace)
                .flat_map(|word| word.split_inclusive(is_punctuation))
            {
                let word = piece.trim_end_matches(is_punctuation);
                tokens.extend(
                    [word, &piece[word.len()..]]
                        .into_iter()
                        .filter(|token| !token.is_empty())
                        .map(|token| (token, number)),
                );
            }
        }
        Tokens { tokens, position: 0 }
    }

    fn line(&self) -> usize {
        self.tokens[..self.position.min(self.tokens.len())].last().map_or(1, |token| token.1)
    }

    fn peek(&self) -> &'a str {
        self.tokens.get(self.position).map_or("", |token| token.0)
    }

    fn is_at_line_end(&self) -> bool {
        self.tokens.get(self.position).is_none_or(|token| token.1 != self.line())
    }

    fn next(&mut self) -> &'a str {
        let token = self.peek();
        self.position += 1;
        token
    }

    fn eat(&mut self, token: &str) -> bool {
        let is_there = self.peek() == token;
        self.position += usize::from(is_there);
        is_there
    }

    fn expect(&mut self, token: &str) -> Parsed<()> {
        self.take(token, |found| (found == token).then_some(()))
    }

    fn take<T>(&mut self, what: &str, read: impl FnOnce(&'a str) -> Option<T>) -> Parsed<T> {
        let token = self.next();
        read(token).ok_or_else(|| format!("expected {what}, found '{token}'"))
    }

    fn number<T: FromStr>(&mut self) -> Parsed<T> {
        self.take("a number", |token| token.parse().ok())
    }

    fn word<T: Spelled>(&mut self) -> Parsed<T> {
        self.take("a keyword", T::from_word)
    }

    fn optional_word<T: Spelled>(&mut self) -> Option<T> {
        T::from_word(self.peek()).inspect(|_| self.position += 1)
    }

    fn bracketed<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.expect("[")?;
        let value = read(self)?;
        self.expect("]").map(|()| value)
    }

    /// Items up to `end`, perhaps with commas between them.
    fn until<T>(&mut self, end: &str, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(end) {
            items.push(item(self)?);
            self.eat(",");
        }
        Ok(items)
    }

    fn ty(&mut self) -> Parsed<Type> {
        self.take("a type", ty)
    }

    fn symbol(&mut self) -> Parsed<Symbol> {
        let mut symbol = Symbol::runtime_function(Name::new(self.take("a symbol", |token| token.strip_prefix('$'))?));
        if self.eat("[") {
            symbol.kind = self.optional_word().unwrap_or(symbol.kind);
            symbol.linkage = self.optional_word().unwrap_or(symbol.linkage);
            symbol.visibility = self.optional_word().unwrap_or(symbol.visibility);
            symbol.binds_locally = self.eat("local") || symbol.linkage == Linkage::Internal;
            self.expect("]")?;
        }
        Ok(symbol)
    }

    fn pair<T: FromStr>(&mut self) -> Parsed<(T, T)> {
        self.bracketed(|tokens| Ok((tokens.number()?, tokens.number()?)))
    }

    fn param(&mut self) -> Parsed<Param> {
        let ty = self.ty()?;
        let location = match self.eat("pair") {
            true => self.pair().map(|(first, second)| Location::IntegerPair(first, second))?,
            false => self.take("a location", location)?,
        };
        let role = match if matches!(self.peek(), "," | ")") { "" } else { self.next() } {
            "" => Role::Plain,
            "sext" => Role::SignExtend,
            "zext" => Role::ZeroExtend,
            "exception" => Role::Exception,
            "noalias" => Role::NoAlias,
            "result" => self.pair().map(|(size, align)| Role::ResultAddress { size, align })?,
            "byvalue" => self.pair().map(|(size, align)| Role::ByValue { size, align })?,
            "tuple" => Role::TupleStart(self.bracketed(Self::number)?),
            other => return Err(format!("'{other}' is not a role")),
        };
        Ok(Param { ty, location, role })
    }

    fn signature(&mut self) -> Parsed<Signature> {
        let params = self.expect("(").and_then(|()| self.until(")", Self::param))?;
        let results = self.expect("->").and_then(|()| self.expect("(")).and_then(|()| self.until(")", Self::param))?;
        let convention = self.optional_word().unwrap_or_default();
        let used = |tokens: &mut Self| {
            let (named_params, integer_registers, vector_registers) =
                (tokens.number()?, tokens.number()?, tokens.number()?);
            Ok(Variadic { named_params, integer_registers, vector_registers, stack_bytes: tokens.number()? })
        };
        let variadic = self.eat("variadic").then(|| self.bracketed(used)).transpose()?;
        let stack_size = if self.eat("stack") { self.bracketed(Self::number)? } else { 0 };
        Ok(Signature { params, results, convention, variadic, stack_size, returns_twice: self.eat("returnstwice") })
    }

    fn header(&mut self) -> Parsed<Function> {
        self.expect("function")?;
        let (symbol, signature) = (self.symbol()?, self.signature()?);
        let attributes = Attributes {
            inlining: self.optional_word().unwrap_or_default(),
            cold: self.eat("cold"),
            ..Attributes::default()
        };
        self.expect("{").map(|()| Function::new(symbol, Arc::new(signature), attributes))
    }

    fn access(&mut self) -> Parsed<Access> {
        self.bracketed(|tokens| {
            Ok(Access {
                align: tokens.number()?,
                volatile: tokens.eat("volatile"),
                effective_type: tokens.optional_word(),
            })
        })
    }

    fn op(&mut self) -> Parsed<Op> {
        let word = self.next();
        if let Some(name) = word.strip_prefix('@') {
            let effects = if self.peek() == "[" { self.bracketed(Self::word)? } else { Effects::Pure };
            return Ok(Op::Target(Name::new(name), effects));
        }
        Ok(match word {
            "extract" => Op::Extract(self.bracketed(Self::number)?),
            "insert" => Op::Insert(self.bracketed(Self::number)?),
            "tupleget" => Op::TupleGet(self.bracketed(Self::number)?),
            "shuffle" => {
                self.expect("[")?;
                Op::Shuffle(self.until("]", |tokens| (!tokens.eat("_")).then(|| tokens.number()).transpose())?.into())
            }
            "load" => Op::Load(self.access()?),
            "store" => Op::Store(self.access()?),
            "memcopy" => Op::MemCopy(self.access()?),
            "memset" => Op::MemSet(self.access()?),
            "atomicload" => Op::AtomicLoad(self.bracketed(Self::word)?),
            "atomicstore" => Op::AtomicStore(self.bracketed(Self::word)?),
            "atomicupdate" => self.bracketed(|tokens| Ok(Op::AtomicUpdate(tokens.word()?, tokens.word()?)))?,
            "compareexchange" => Op::CompareExchange(self.bracketed(Self::word)?),
            "fence" => Op::Fence(self.bracketed(Self::word)?),
            "prefetch" => {
                self.pair().map(|(write, locality): (u8, u8)| Op::Prefetch { write: write != 0, locality })?
            }
            "dynamicalloc" => Op::DynamicAlloc { align: self.bracketed(Self::number)? },
            "call" => Op::Call(Arc::new(self.bracketed(Self::signature)?)),
            _ => plain_op(word).ok_or_else(|| format!("'{word}' is not an operation"))?,
        })
    }

    fn bits(&mut self) -> Parsed<u128> {
        self.take("a constant", |token| match token.strip_prefix("0x") {
            Some(digits) => u128::from_str_radix(digits, 16).ok(),
            None => token.parse().ok().or(token.parse::<i128>().ok().map(i128::cast_unsigned)),
        })
    }
}

fn plain_op(word: &str) -> Option<Op> {
    let arithmetic = Spelled::from_word(word).map(Op::Unary).or(Spelled::from_word(word).map(Op::Binary));
    let comparison = Spelled::from_word(word).map(Op::IntCompare).or(Spelled::from_word(word).map(Op::FloatCompare));
    arithmetic.or(comparison).or(Spelled::from_word(word).map(Op::Cast)).or(Op::from_word(word))
}

fn ty(word: &str) -> Option<Type> {
    if let Some((part, count)) = word.split_once('*') {
        let part = match ty(part)? {
            Type::Vector(lane, lanes) => TuplePart::Vector(lane, lanes.try_into().ok()?),
            Type::Scalable(lane) => TuplePart::Scalable(lane),
            other => (other == Type::Predicate).then_some(TuplePart::Predicate)?,
        };
        return Some(Type::Tuple(part, count.parse().ok()?));
    }
    match word.split_once('x') {
        Some(("n", lane)) => Scalar::from_word(lane).map(Type::Scalable),
        Some((lane, count)) => Some(Type::Vector(Scalar::from_word(lane)?, count.parse().ok()?)),
        None if word == "pred" => Some(Type::Predicate),
        None if word == "count" => Some(Type::Counter),
        None => Scalar::from_word(word).map(Type::Scalar),
    }
}

fn location(word: &str) -> Option<Location> {
    let Some(digits) = word.find(|character: char| character.is_ascii_digit()) else {
        return (word == "param").then_some(Location::Parameter);
    };
    let (kind, number) = word.split_at(digits);
    let register = match kind {
        "stack" => return number.parse().ok().map(Location::Stack),
        "r" => Location::Integer,
        "q" => Location::Vector,
        "p" => Location::Predicate,
        "st" => Location::X87,
        _ => return None,
    };
    number.parse().ok().map(register)
}

/// Whether a token is the letter followed by a number.
fn is_numbered(token: &str, letter: char) -> bool {
    token.strip_prefix(letter).is_some_and(|number| number.parse::<u32>().is_ok())
}

struct Body<'t, 'a> {
    tokens: &'t mut Tokens<'a>,
    function: Function,
    blocks: FxHashMap<&'a str, BlockId>,
    values: FxHashMap<&'a str, ValueId>,
    slots: FxHashMap<&'a str, SlotId>,
}

impl<'t, 'a> Body<'t, 'a> {
    fn new(tokens: &'t mut Tokens<'a>, function: Function) -> Self {
        let blocks = FxHashMap::from_iter([("b0", Function::ENTRY)]);
        Body { tokens, function, blocks, values: FxHashMap::default(), slots: FxHashMap::default() }
    }

    fn read(mut self) -> Parsed<Function> {
        while self.tokens.eat("slot") {
            let name = self.tokens.next();
            let slot = self.tokens.bracketed(|tokens| {
                let (bytes, align) = (tokens.number()?, tokens.number()?);
                Ok(Slot::new(if tokens.eat("scalable") { Size::Scalable(bytes) } else { Size::Fixed(bytes) }, align))
            })?;
            self.slots.insert(name, self.function.slots.push(slot));
        }
        while self.tokens.eat("label") {
            let block = self.block_name()?;
            self.function.address_taken.push(block);
        }
        while !self.tokens.eat("}") {
            self.block()?;
        }
        Ok(self.function)
    }

    fn block_name(&mut self) -> Parsed<BlockId> {
        let name = self.tokens.take("a block", |token| is_numbered(token, 'b').then_some(token))?;
        Ok(*self.blocks.entry(name).or_insert_with(|| self.function.add_block()))
    }

    fn definitions(&mut self, end: &str) -> Parsed<Vec<(&'a str, Type)>> {
        self.tokens.until(end, |tokens| {
            let name = tokens.next();
            tokens.expect(":").and_then(|()| tokens.ty()).map(|ty| (name, ty))
        })
    }

    fn block(&mut self) -> Parsed<()> {
        let block = self.block_name()?;
        self.function.blocks[block].params.clear();
        for (name, ty) in if self.tokens.eat("(") { self.definitions(")")? } else { Vec::new() } {
            self.values.insert(name, self.function.add_param(block, ty));
        }
        if self.tokens.eat("unroll") {
            let count = (self.tokens.peek() == "[").then(|| self.tokens.bracketed(Tokens::number)).transpose()?;
            self.function.blocks[block].unroll = Some(count.map_or(Unroll::Full, Unroll::Times));
        }
        self.tokens.expect(":")?;
        loop {
            if let Some(terminator) = self.terminator()? {
                self.function.blocks[block].terminator = terminator;
                return Ok(());
            }
            let (names, types): (Vec<_>, Vec<_>) =
                if is_numbered(self.tokens.peek(), 'v') { self.definitions("=")? } else { Vec::new() }
                    .into_iter()
                    .unzip();
            let (op, no_signed_wrap) = (self.tokens.op()?, self.flag("nsw"));
            let args = self.rest_of_line(Self::value)?;
            let inst = self.function.at(block).inst(op, &args, &types);
            self.function.insts[inst].no_signed_wrap = no_signed_wrap;
            self.values.extend(names.into_iter().zip(self.function.insts[inst].results()));
        }
    }

    /// Takes `[word]` if it comes next.
    fn flag(&mut self, word: &str) -> bool {
        let start = self.tokens.position;
        let is_there = ["[", word, "]"].into_iter().all(|token| self.tokens.eat(token));
        if !is_there {
            self.tokens.position = start;
        }
        is_there
    }

    fn rest_of_line<T>(&mut self, item: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.tokens.is_at_line_end() {
            self.tokens.eat(",");
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn terminator(&mut self) -> Parsed<Option<Terminator>> {
        Ok(Some(match self.tokens.next() {
            "jump" => Terminator::Jump(self.edge()?),
            "branch" => {
                let expected = self.flag("likely").then_some(true).or_else(|| self.flag("unlikely").then_some(false));
                let (condition, edges) = (self.value()?, self.rest_of_line(Self::edge)?);
                Terminator::Branch {
                    condition,
                    edges: edges.try_into().map_err(|_| "a branch has two edges")?,
                    expected,
                }
            }
            "switch" => {
                self.tokens.expect("[")?;
                let cases = self
                    .tokens
                    .until("]", |tokens| Ok((tokens.bits()?, tokens.expect(":").and_then(|()| tokens.number())?)))?;
                Terminator::Switch { cases, value: self.value()?, edges: self.rest_of_line(Self::edge)? }
            }
            "indirectjump" => {
                Terminator::IndirectJump { address: self.value()?, edges: self.rest_of_line(Self::edge)? }
            }
            "return" => Terminator::Return(self.rest_of_line(Self::value)?.into()),
            "unreachable" => Terminator::Unreachable,
            _ => {
                self.tokens.position -= 1;
                return Ok(None);
            }
        }))
    }

    fn edge(&mut self) -> Parsed<Edge> {
        let (target, mut args) = (self.block_name()?, Values::new());
        if self.tokens.eat("(") {
            while !self.tokens.eat(")") {
                args.push(self.value()?);
                self.tokens.eat(",");
            }
        }
        Ok(Edge { target, args })
    }

    fn value(&mut self) -> Parsed<ValueId> {
        let tokens = &mut *self.tokens;
        let constant = match tokens.peek() {
            name if is_numbered(name, 'v') => {
                return tokens.take("a defined value", |name| self.values.get(name).copied());
            }
            name if is_numbered(name, 's') => {
                Constant::Slot(tokens.take("a slot", |name| self.slots.get(name).copied())?)
            }
            name if name.starts_with('$') => {
                Constant::Address(tokens.symbol()?, if tokens.eat("+") { tokens.number()? } else { 0 })
            }
            _ if tokens.eat("undef") => Constant::Undefined,
            _ if tokens.eat("label") => Constant::Label(LabelId::new(tokens.bracketed(Tokens::number)?)),
            _ if tokens.eat("line") => tokens.bracketed(|tokens| {
                Ok(Constant::Line { function: Name::new(tokens.next()), index: tokens.number()? })
            })?,
            _ if tokens.eat("[") => {
                Constant::Lanes(tokens.until("]", |tokens| tokens.bits().map(|bits| bits as u64))?.into())
            }
            _ => Constant::Bits(tokens.bits()?),
        };
        let ty = tokens.expect(":").and_then(|()| tokens.ty())?;
        Ok(self.function.constant(
            ty,
            match constant {
                Constant::Lanes(lanes) => {
                    Constant::Lanes(lanes.iter().map(|lane| lane & ty.lane().mask() as u64).collect())
                }
                other => other,
            },
        ))
    }
}
