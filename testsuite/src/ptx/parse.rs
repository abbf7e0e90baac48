//! Reads PTX text into a [`Program`], placing its variables in memory. ptxas, not this, judges whether text is valid.

use std::collections::HashMap;

use super::Result;
use super::memory::{DYNAMIC_SHARED, FUNCTIONS, GARBAGE, Memory, window};
use super::program::{Function, Instruction, Operand, Program, Space, Type};

pub fn parse(text: &str, memory: &mut Memory) -> Result<Program> {
    let mut parser = Parser {
        tokens: tokens(text),
        position: 0,
        memory,
        program: Program::default(),
        scopes: Vec::new(),
        function: Function::default(),
    };
    while parser.position < parser.tokens.len() {
        parser.top_level().map_err(|message| format!("line {}: {message}", parser.line()))?;
    }
    Ok(parser.program)
}

/// Words, strings and single punctuation marks, each with its line.
fn tokens(text: &str) -> Vec<(&str, usize)> {
    let is_word = |c: char| c.is_ascii_alphanumeric() || "_$%.".contains(c);
    let mut tokens = Vec::new();
    for (mut rest, line) in text.lines().zip(1..) {
        while let Some(first) = rest.trim_start().chars().next().filter(|_| !rest.trim_start().starts_with("//")) {
            rest = rest.trim_start();
            let length = match first {
                '"' => rest[1..].find('"').map_or(rest.len(), |end| end + 2),
                _ if is_word(first) => rest.find(|c| !is_word(c)).unwrap_or(rest.len()),
                _ => first.len_utf8(),
            };
            tokens.push((&rest[..length], line));
            rest = &rest[length..];
        }
    }
    tokens
}

fn number(word: &str) -> Option<u64> {
    let hexadecimal = ["0x", "0X", "0f", "0F", "0d", "0D"].into_iter().find_map(|prefix| word.strip_prefix(prefix));
    u64::from_str_radix(hexadecimal.unwrap_or(word).trim_end_matches('U'), if hexadecimal.is_some() { 16 } else { 10 })
        .ok()
}

struct Parser<'a> {
    tokens: Vec<(&'a str, usize)>,
    position: usize,
    memory: &'a mut Memory,
    program: Program,
    scopes: Vec<HashMap<String, Operand>>,
    function: Function,
}

struct Declaration<'a> {
    name: &'a str,
    ty: Type,
    align: u64,
    /// Missing for `name[]`.
    size: Option<u64>,
}

impl<'a> Parser<'a> {
    fn line(&self) -> usize {
        self.tokens.get(self.position).or(self.tokens.last()).map_or(0, |token| token.1)
    }

    fn peek(&self) -> &'a str {
        self.tokens.get(self.position).map_or("", |token| token.0)
    }

    fn next(&mut self) -> Result<&'a str> {
        self.position += 1;
        self.tokens.get(self.position - 1).map(|token| token.0).ok_or_else(|| "the text ends early".into())
    }

    fn eat(&mut self, token: &str) -> bool {
        let is_next = self.peek() == token;
        self.position += usize::from(is_next);
        is_next
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(format!("expected '{token}', not '{}'", self.peek())) }
    }

    fn number(&mut self) -> Result<u64> {
        let is_negative = self.eat("-");
        let word = self.next()?;
        number(word)
            .map(|value| if is_negative { value.wrapping_neg() } else { value })
            .ok_or_else(|| format!("'{word}' is no number"))
    }

    fn list<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn top_level(&mut self) -> Result<()> {
        match self.next()? {
            ".version" | ".target" | ".address_size" => self.next().map(drop),
            ".file" => self.number().and_then(|_| self.next()).map(drop),
            ".visible" | ".weak" | ".extern" | ".common" => Ok(()),
            ".func" | ".entry" => self.function(),
            word => self.variable(
                word.strip_prefix('.').and_then(Space::named).ok_or_else(|| format!("'{word}' is not modelled"))?,
            ),
        }
    }

    fn declaration(&mut self) -> Result<Declaration<'a>> {
        let align = if self.eat(".align") { Some(self.number()?) } else { None };
        let ty = self.next()?.strip_prefix('.').and_then(Type::named).ok_or("expected a type")?;
        // What a kernel promises about a pointer changes nothing here.
        while self.peek().starts_with('.') || number(self.peek()).is_some() {
            self.next()?;
        }
        let name = self.next()?;
        let counts = if self.eat("[") { self.list("]", Self::number)? } else { vec![1] };
        Ok(Declaration {
            name,
            ty,
            align: align.unwrap_or(ty.bytes() as u64),
            size: counts.first().map(|count| count * ty.bytes() as u64),
        })
    }

    fn variable(&mut self, space: Space) -> Result<()> {
        let Declaration { name, ty, align, size } = self.declaration()?;
        let address = match size {
            Some(size) => {
                self.memory.region(space).allocate(size, align, if space == Space::Shared { GARBAGE } else { 0 })
            }
            None if space == Space::Shared => DYNAMIC_SHARED,
            None => return Err(format!("'{name}' is defined in another module")),
        };
        self.program.variables.insert(name.into(), (space, address));
        if self.eat("=") {
            let values = if self.eat("{") { self.list("}", Self::initial_value)? } else { vec![self.initial_value()?] };
            let bytes: Vec<u8> =
                values.iter().flat_map(|value| value.to_le_bytes().into_iter().take(ty.bytes())).collect();
            self.memory.region(space).get(address, bytes.len())?.copy_from_slice(&bytes);
        }
        self.expect(";")
    }

    fn initial_value(&mut self) -> Result<u64> {
        if self.peek() == "-" || number(self.peek()).is_some() {
            let value = self.number()?;
            if !self.eat("(") {
                return Ok(value);
            }
            let masked = (self.initial_value()? & value) >> value.trailing_zeros();
            return self.expect(")").map(|()| masked);
        }
        let is_generic = self.eat("generic") && self.eat("(");
        let name = self.next()?;
        let start = match (
            self.program.variables.get(name),
            self.program.function_names.iter().position(|known| known == name),
        ) {
            (Some(&(space, address)), _) => address + if is_generic { window(space) } else { 0 },
            (None, Some(index)) => FUNCTIONS + index as u64,
            (None, None) => return Err(format!("'{name}' is not declared")),
        };
        if is_generic {
            self.expect(")")?;
        }
        Ok(start.wrapping_add(if self.eat("+") { self.number()? } else { 0 }))
    }

    fn function(&mut self) -> Result<()> {
        self.scopes = vec![HashMap::new()];
        self.function = Function::default();
        self.function.results = self.parameters()?;
        let name = self.next()?;
        self.program.function_names.push(name.into());
        self.function.params = self.parameters()?;
        while !["{", ";"].contains(&self.peek()) {
            self.next()?;
        }
        if self.eat("{") {
            while !self.scopes.is_empty() {
                self.statement()?;
            }
            self.program.functions.insert(name.into(), std::mem::take(&mut self.function));
            return Ok(());
        }
        self.expect(";")
    }

    fn parameters(&mut self) -> Result<Vec<(u64, usize)>> {
        if self.eat("(") {
            self.list(")", |parser| parser.expect(".param").and_then(|()| parser.frame_variable(Space::Param)))
        } else {
            Ok(Vec::new())
        }
    }

    fn bind(&mut self, name: String, operand: Operand) {
        self.scopes.last_mut().expect("a function has a scope").insert(name, operand);
    }

    fn frame_variable(&mut self, space: Space) -> Result<(u64, usize)> {
        let Declaration { name, align, size, .. } = self.declaration()?;
        let (offset, size) = (self.function.frame_size.next_multiple_of(align), size.ok_or("the size is missing")?);
        self.function.frame_size = offset + size;
        self.bind(name.into(), Operand::Frame(space, offset, size as usize));
        Ok((offset, size as usize))
    }

    fn registers(&mut self) -> Result<()> {
        let ty = self.next()?.strip_prefix('.').and_then(Type::named).ok_or("expected a type")?;
        let declare = |parser: &mut Self| {
            let name = parser.next()?;
            let count = if parser.eat("<") { parser.list(">", Self::number)?.pop() } else { None };
            for name in
                count.map_or(vec![name.into()], |count| (0..count).map(|index| format!("{name}{index}")).collect())
            {
                parser.bind(name, Operand::Register(parser.function.register_count, ty.bits << u32::from(ty.is_pair)));
                parser.function.register_count += 1;
            }
            Ok(())
        };
        self.list(";", declare).map(drop)
    }

    fn statement(&mut self) -> Result<()> {
        let line = self.line();
        let guard = if self.eat("@") { Some(self.operand()?) } else { None };
        match self.next()? {
            "{" => self.scopes.push(HashMap::new()),
            "}" => _ = self.scopes.pop(),
            ".reg" => self.registers()?,
            word @ (".local" | ".param") => {
                self.frame_variable(if word == ".local" { Space::Local } else { Space::Param })?;
                self.expect(";")?;
            }
            ".shared" => self.variable(Space::Shared)?,
            ".loc" => (0..3).try_for_each(|_| self.number().map(drop))?,
            ".pragma" | ".callprototype" => while self.next()? != ";" {},
            label if self.eat(":") => _ = self.function.labels.insert(label.into(), self.function.body.len()),
            word => {
                let mut parts = word.split('.');
                let opcode = parts.next().unwrap_or_default().into();
                let types = parts.clone().filter_map(Type::named).collect();
                let space = parts.clone().find_map(Space::named).unwrap_or(Space::Generic);
                let modifiers = parts
                    .filter(|part| Type::named(part).is_none() && Space::named(part).is_none())
                    .map(String::from)
                    .collect();
                let operands = self.list(";", Self::operand)?;
                self.function.body.push(Instruction { guard, opcode, modifiers, types, space, operands, line });
            }
        }
        Ok(())
    }

    fn operand(&mut self) -> Result<Operand> {
        if self.peek() == "-" || number(self.peek()).is_some() {
            return self.number().map(Operand::Immediate);
        }
        let operand = match self.next()? {
            "!" => Operand::Not(self.operand()?.into()),
            "{" => Operand::List(self.list("}", Self::operand)?),
            "(" => Operand::List(self.list(")", Self::operand)?),
            "[" => {
                let (base, offset) = (self.operand()?, if self.eat("+") { self.number()? } else { 0 });
                self.expect("]")?;
                Operand::Address(base.into(), offset as i64)
            }
            name => {
                match (self.scopes.iter().rev().find_map(|scope| scope.get(name)), self.program.variables.get(name)) {
                    (Some(operand), _) => operand.clone(),
                    (None, Some(&(space, address))) => Operand::Variable(space, address),
                    (None, None) => name
                        .strip_prefix('%')
                        .map_or_else(|| Operand::Name(name.into()), |name| Operand::Special(name.into())),
                }
            }
        };
        Ok(if self.eat("|") { Operand::WithPredicate([operand, self.operand()?].into()) } else { operand })
    }
}
