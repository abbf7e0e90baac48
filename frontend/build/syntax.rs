//! Parses the expressions of the family notation. Types, constants and meanings all share this one grammar.

use crate::Result;
use crate::shared::meaning::{OPERATORS, Operator};

pub enum Expr {
    Number(i64),
    Text(String),
    Name(String),
    Call(Call),
    Property(Box<Expr>, String),
    Index(Box<Expr>, Box<Expr>),
    Binary(Operator, Box<Expr>, Box<Expr>),
    Choose(Box<[Expr; 3]>),
    /// `let name = value; rest`, or with no name, `value; rest`.
    Let(Option<String>, Box<Expr>, Box<Expr>),
}

/// `name<annotations>(arguments)`, with `@` in front for a target operation.
pub struct Call {
    pub is_target: bool,
    pub name: Template,
    pub annotations: Vec<Expr>,
    pub arguments: Vec<Expr>,
}

/// Text with `{expressions}` in it.
pub struct Template(pub Vec<Piece>);

pub enum Piece {
    Literal(String),
    Expr(Expr),
}

pub struct Prototype {
    pub parameters: Vec<(String, Expr)>,
    pub result: Expr,
}

#[derive(Clone, Copy)]
pub struct Parser<'a> {
    rest: &'a str,
}

fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str) -> Self {
        Parser { rest: text }
    }

    fn unexpected<T>(&self, wanted: &str) -> Result<T> {
        Err(format!("expected {wanted} before `{:.30}`", self.rest.trim_start()))
    }

    pub fn finish(&self) -> Result<()> {
        if self.rest.trim().is_empty() { Ok(()) } else { self.unexpected("the end of the line") }
    }

    pub fn at(&self, token: &str) -> bool {
        self.rest.trim_start().starts_with(token)
    }

    pub fn eat(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    /// Like `eat`, but with no space in front of the token.
    fn eat_adjacent(&mut self, token: &str) -> bool {
        self.rest.starts_with(token) && self.eat(token)
    }

    pub fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { self.unexpected(&format!("`{token}`")) }
    }

    fn take_while(&mut self, accept: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.find(|c| !accept(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    pub fn word(&mut self) -> Result<String> {
        self.rest = self.rest.trim_start();
        match self.take_while(is_word_character) {
            "" => self.unexpected("a name"),
            word => Ok(word.into()),
        }
    }

    /// Everything up to the next space.
    pub fn field(&mut self) -> &'a str {
        self.rest = self.rest.trim_start();
        self.take_while(|character| character != ' ')
    }

    /// Everything up to the next space outside braces.
    pub fn pattern(&mut self) -> Result<Template> {
        self.template(|character| character != ' ')
    }

    fn template(&mut self, accept: fn(char) -> bool) -> Result<Template> {
        self.rest = self.rest.trim_start();
        let mut pieces = Vec::new();
        loop {
            if self.eat_adjacent("{") {
                pieces.push(Piece::Expr(self.expression()?));
                self.expect("}")?;
                continue;
            }
            match self.take_while(|character| character != '{' && accept(character)) {
                "" if pieces.is_empty() => return self.unexpected("a name"),
                "" => return Ok(Template(pieces)),
                literal => pieces.push(Piece::Literal(literal.into())),
            }
        }
    }

    /// Items separated by commas, up to and including `close`.
    pub fn list<T>(&mut self, close: &str, item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    pub fn prototype(&mut self) -> Result<Prototype> {
        self.expect("(")?;
        let parameters = self.list(")", |parser| {
            let name = parser.word()?;
            parser.expect(":")?;
            Ok((name, parser.choice()?))
        })?;
        self.expect("->")?;
        Ok(Prototype { parameters, result: self.choice()? })
    }

    pub fn expression(&mut self) -> Result<Expr> {
        let name = if self.eat("let ") {
            let name = self.word()?;
            self.expect("=")?;
            Some(name)
        } else {
            None
        };
        let value = self.choice()?;
        if self.eat(";") {
            Ok(Expr::Let(name, value.into(), self.expression()?.into()))
        } else if name.is_some() {
            self.unexpected("`;`")
        } else {
            Ok(value)
        }
    }

    pub fn choice(&mut self) -> Result<Expr> {
        let condition = self.binary(1)?;
        if !self.eat("?") {
            return Ok(condition);
        }
        let yes = self.expression()?;
        self.expect(":")?;
        Ok(Expr::Choose([condition, yes, self.choice()?].into()))
    }

    fn binary(&mut self, least_precedence: u8) -> Result<Expr> {
        let mut left = self.unary()?;
        loop {
            let next = OPERATORS.iter().filter(|(_, text, _)| self.at(text)).max_by_key(|(_, text, _)| text.len());
            let Some(&(operator, text, precedence)) = next.filter(|next| next.2 >= least_precedence) else {
                return Ok(left);
            };
            self.expect(text)?;
            left = Expr::Binary(operator, left.into(), self.binary(precedence + 1)?.into());
        }
    }

    fn unary(&mut self) -> Result<Expr> {
        for (text, number, operator) in
            [("-", 0, Operator::Subtract), ("!", 0, Operator::Equal), ("~", -1, Operator::Xor)]
        {
            if self.eat(text) {
                return Ok(Expr::Binary(operator, Expr::Number(number).into(), self.unary()?.into()));
            }
        }
        self.postfix()
    }

    fn postfix(&mut self) -> Result<Expr> {
        let mut expr = self.primary()?;
        loop {
            if self.eat_adjacent(".") {
                expr = Expr::Property(expr.into(), self.word()?);
            } else if self.eat_adjacent("[") {
                expr = Expr::Index(expr.into(), self.expression()?.into());
                self.expect("]")?;
            } else {
                return Ok(expr);
            }
        }
    }

    fn primary(&mut self) -> Result<Expr> {
        if self.eat("(") {
            let inner = self.expression()?;
            return self.expect(")").map(|()| inner);
        }
        if self.eat("\"") {
            let text = self.take_while(|character| character != '"');
            return self.expect("\"").map(|()| Expr::Text(text.into()));
        }
        let is_target = self.eat("@");
        // A target operation's name may have dots, as PTX's do.
        let name = self.template(if is_target { |c| c == '.' || is_word_character(c) } else { is_word_character })?;
        let annotations = if self.eat_adjacent("<") { self.list(">", Self::postfix)? } else { Vec::new() };
        if self.eat_adjacent("(") {
            let arguments = self.list(")", Self::expression)?;
            return Ok(Expr::Call(Call { is_target, name, annotations, arguments }));
        }
        match &name.0[..] {
            [Piece::Literal(word)] if !is_target && annotations.is_empty() => {
                Ok(number(word).map_or_else(|| Expr::Name(word.clone()), Expr::Number))
            }
            _ => self.unexpected("`(`"),
        }
    }
}

pub fn number(word: &str) -> Option<i64> {
    match word.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok().map(u64::cast_signed),
        None => word.parse().ok(),
    }
}
