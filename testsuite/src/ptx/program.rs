//! A parsed module, with every name resolved.

use std::collections::HashMap;

use super::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Generic,
    Global,
    Shared,
    Const,
    Local,
    Param,
}

impl Space {
    pub fn named(word: &str) -> Option<Space> {
        let spaces = [
            ("global", Space::Global),
            ("shared", Space::Shared),
            ("const", Space::Const),
            ("local", Space::Local),
            ("param", Space::Param),
        ];
        spaces.into_iter().find(|space| space.0 == word).map(|space| space.1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Bits,
    Signed,
    Unsigned,
    Float,
    BrainFloat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    pub kind: Kind,
    pub bits: u32,
    /// Two 16-bit floats in one register.
    pub is_pair: bool,
}

impl Type {
    pub fn named(word: &str) -> Option<Type> {
        let (word, is_pair) = word.strip_suffix("x2").map_or((word, false), |word| (word, true));
        let kinds = [
            ("bf", Kind::BrainFloat),
            ("b", Kind::Bits),
            ("s", Kind::Signed),
            ("u", Kind::Unsigned),
            ("f", Kind::Float),
        ];
        let sized = kinds
            .into_iter()
            .find_map(|(prefix, kind)| Some(Type { kind, bits: word.strip_prefix(prefix)?.parse().ok()?, is_pair }));
        if word == "pred" {
            Some(Type { kind: Kind::Bits, bits: 1, is_pair })
        } else {
            sized.filter(|ty| ty.bits <= 64)
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self.kind, Kind::Float | Kind::BrainFloat)
    }

    pub fn bytes(self) -> usize {
        self.bits as usize / 8 * (1 + usize::from(self.is_pair))
    }

    /// The number that a register's low bits stand for in this type.
    pub fn read(self, bits: u64) -> i128 {
        let unused = 64 - self.bits * (1 + u32::from(self.is_pair));
        if self.kind == Kind::Signed {
            ((bits << unused) as i64 >> unused).into()
        } else {
            (bits << unused >> unused).into()
        }
    }
}

#[derive(Clone, Debug)]
pub enum Operand {
    /// Its index in the frame, and its width.
    Register(usize, u32),
    Immediate(u64),
    /// The address of a module's variable within its space.
    Variable(Space, u64),
    /// A local variable or parameter: its space, its offset in the frame and its size.
    Frame(Space, u64, usize),
    Special(String),
    /// A label or a function.
    Name(String),
    Not(Box<Operand>),
    Address(Box<Operand>, i64),
    /// `{a, b}` or `(a, b)`.
    List(Vec<Operand>),
    /// `value|predicate`.
    WithPredicate(Box<[Operand; 2]>),
}

#[derive(Debug)]
pub struct Instruction {
    pub guard: Option<Operand>,
    pub opcode: String,
    /// The parts of the opcode that are neither types nor a state space.
    pub modifiers: Vec<String>,
    pub types: Vec<Type>,
    pub space: Space,
    pub operands: Vec<Operand>,
    pub line: usize,
}

impl Instruction {
    pub fn has(&self, modifier: &str) -> bool {
        self.modifiers.iter().any(|known| known == modifier)
    }

    /// Refuses any modifier but these.
    pub fn allow(&self, modelled: &str) -> Result<()> {
        let unknown = self.modifiers.iter().find(|modifier| !modelled.split(' ').any(|known| known == *modifier));
        unknown.map_or(Ok(()), |modifier| Err(format!("'.{modifier}' is not modelled for '{}'", self.opcode)))
    }

    pub fn unmodelled<T>(&self) -> Result<T> {
        Err(format!("this form of '{}' is not modelled", self.opcode))
    }
}

#[derive(Debug, Default)]
pub struct Function {
    /// The offset in the frame and the size of each.
    pub params: Vec<(u64, usize)>,
    pub results: Vec<(u64, usize)>,
    pub register_count: usize,
    pub frame_size: u64,
    pub body: Vec<Instruction>,
    pub labels: HashMap<String, usize>,
}

#[derive(Debug, Default)]
pub struct Program {
    pub functions: HashMap<String, Function>,
    /// Every function that is declared. Its address is made from its index here.
    pub function_names: Vec<String>,
    pub variables: HashMap<String, (Space, u64)>,
}
