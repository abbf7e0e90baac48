//! Evaluates a family's expressions for one combination of its axes.
//!
//! Whatever depends only on the axes is worked out here. What depends on a call remains as a [`Formula`] or a
//! [`Meaning`], whose type is then known. Macros have dynamic scope: they see the variables of their user.

use std::collections::HashMap;

use crate::Result;
use crate::operations::{self, Operation};
use crate::properties;
use crate::shared::meaning::{Effects, Formula, Meaning, Operator};
use crate::shared::types::{ELEMENTS, Element, Parameter, Signature, Type};
use crate::syntax::{self, Call, Expr, Piece, Prototype, Template};

pub struct Macro {
    pub parameters: Vec<String>,
    pub body: Expr,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Formula(Formula),
    Word(String),
    Type(Type),
    /// The type of a constant parameter, with what it accepts.
    Immediate(Parameter),
    Computed(Meaning, Type),
}

impl Value {
    pub fn number(number: impl Into<i64>) -> Value {
        Value::Formula(Formula::Number(number.into()))
    }

    /// One value of an axis.
    pub fn from_word(word: &str) -> Value {
        match (syntax::number(word), scalar_type(word)) {
            (Some(number), _) => Value::number(number),
            (_, Some(ty)) => Value::Type(ty),
            _ => Value::Word(if word == "-" { String::new() } else { word.into() }),
        }
    }

    pub fn into_formula(self) -> Result<Formula> {
        if let Value::Formula(formula) = self { Ok(formula) } else { Err(format!("{self:?} is not a constant")) }
    }

    pub fn into_number(self) -> Result<i64> {
        if let Value::Formula(Formula::Number(number)) = self {
            Ok(number)
        } else {
            Err(format!("{self:?} is not a number"))
        }
    }

    pub fn into_type(self) -> Result<Type> {
        if let Value::Type(ty) = self { Ok(ty) } else { Err(format!("{self:?} is not a type")) }
    }

    /// A constant takes the type `fallback`.
    pub fn into_computed(self, fallback: &Type) -> Result<(Meaning, Type)> {
        match self {
            Value::Computed(meaning, ty) => Ok((meaning, ty)),
            Value::Formula(formula) => Ok((Meaning::Constant(fallback.clone(), formula), fallback.clone())),
            _ => Err(format!("{self:?} is not a value")),
        }
    }

    pub fn spelling(&self) -> Result<String> {
        match self {
            Value::Word(word) => Ok(word.clone()),
            Value::Formula(Formula::Number(number)) => Ok(number.to_string()),
            Value::Type(Type::Scalar(element)) => Ok(ELEMENTS[*element as usize].1.into()),
            _ => Err(format!("{self:?} cannot be part of a name")),
        }
    }
}

fn scalar_type(name: &str) -> Option<Type> {
    ELEMENTS.iter().find(|element| element.1 == name).map(|element| Type::Scalar(element.0))
}

/// The type that a record's value has inside a meaning.
fn contents(ty: &Type) -> Type {
    if let Type::Record(_, contents) = ty { (**contents).clone() } else { ty.clone() }
}

pub const INT: Type = Type::Scalar(Element::S32);

pub struct Evaluator<'a> {
    macros: &'a HashMap<String, Macro>,
    scope: Vec<(&'a str, Value)>,
    variable_count: u8,
}

impl<'a> Evaluator<'a> {
    pub fn new(macros: &'a HashMap<String, Macro>) -> Self {
        Evaluator { macros, scope: Vec::new(), variable_count: 0 }
    }

    pub fn bind(&mut self, name: &'a str, value: Value) {
        self.scope.push((name, value));
    }

    fn new_variable(&mut self) -> u8 {
        self.variable_count += 1;
        self.variable_count - 1
    }

    pub fn number(&mut self, expr: &'a Expr) -> Result<i64> {
        self.evaluate(expr, None)?.into_number()
    }

    pub fn spell(&mut self, template: &'a Template) -> Result<String> {
        let pieces = template.0.iter().map(|piece| match piece {
            Piece::Literal(text) => Ok(text.clone()),
            Piece::Expr(expr) => self.evaluate(expr, None)?.spelling(),
        });
        pieces.collect()
    }

    pub fn intrinsic(&mut self, prototype: &'a Prototype, meaning: &'a Expr) -> Result<(Signature, Meaning)> {
        let mut parameters = Vec::new();
        for (name, ty) in &prototype.parameters {
            let parameter = match self.evaluate(ty, None)? {
                Value::Immediate(parameter) => parameter,
                other => Parameter { ty: other.into_type()?, immediate: None },
            };
            // A parameter of type `void` is absent, which lets an axis add or drop one.
            if parameter.ty == Type::Void {
                continue;
            }
            let variable = self.new_variable();
            let value = match parameter.immediate {
                Some(_) => Value::Formula(Formula::Immediate(variable)),
                None => Value::Computed(Meaning::Variable(variable), contents(&parameter.ty)),
            };
            self.bind(name, value);
            parameters.push(parameter);
        }
        let result = self.evaluate(&prototype.result, None)?.into_type()?;
        let wanted = contents(&result);
        let (meaning, ty) = self.evaluate(meaning, Some(&wanted))?.into_computed(&wanted)?;
        Ok((Signature { parameters, result }, operations::reinterpret(meaning, &ty, &wanted)?))
    }

    /// `expected` is the row's result type, if this is the outermost operation of its meaning.
    fn evaluate(&mut self, expr: &'a Expr, expected: Option<&Type>) -> Result<Value> {
        match expr {
            Expr::Number(number) => Ok(Value::number(*number)),
            Expr::Text(text) => Ok(Value::Word(text.clone())),
            Expr::Name(name) => self.name(name, expected),
            Expr::Call(call) => self.call(call, expected),
            Expr::Property(owner, name) => properties::property(self.evaluate(owner, None)?, name),
            Expr::Index(whole, index) => {
                let (whole, ty) = self.evaluate(whole, None)?.into_computed(&INT)?;
                let part = properties::part(&ty)?;
                let index = self.evaluate(index, None)?.into_formula()?;
                Ok(Value::Computed(Meaning::Extract(part.clone(), whole.into(), index), part))
            }
            Expr::Binary(operator, left, right) => match (operator, self.evaluate(left, None)?) {
                (Operator::Both, left @ Value::Formula(Formula::Number(0))) => Ok(left),
                (Operator::Either, left @ Value::Formula(Formula::Number(1))) => Ok(left),
                (_, left) => binary(*operator, left, self.evaluate(right, None)?),
            },
            Expr::Choose(parts) => self.choose(parts, expected),
            Expr::Let(name, value, rest) => self.sequence(name.as_deref(), value, rest, expected),
        }
    }

    fn name(&mut self, name: &str, expected: Option<&Type>) -> Result<Value> {
        if let Some((_, value)) = self.scope.iter().rfind(|(bound, _)| *bound == name) {
            return Ok(value.clone());
        }
        if let Some(definition) = self.macros.get(name) {
            return self.apply(definition, Vec::new(), expected);
        }
        Ok(match name {
            "i" => Value::Formula(Formula::Lane),
            "aarch64" => Value::Formula(Formula::IsAarch64),
            "big_endian" => Value::Formula(Formula::IsBigEndian),
            "void" => Value::Type(Type::Void),
            "pred" => Value::Type(Type::Predicate),
            "counter" => Value::Type(Type::Counter),
            "pure" | "reads" | "writes" | "convergent" => Value::Word(name.into()),
            _ => Value::Type(scalar_type(name).ok_or_else(|| format!("`{name}` is not defined"))?),
        })
    }

    fn apply(&mut self, definition: &'a Macro, arguments: Vec<Value>, expected: Option<&Type>) -> Result<Value> {
        if arguments.len() != definition.parameters.len() {
            return Err(format!(
                "a macro with parameters {:?} has {} arguments",
                definition.parameters,
                arguments.len()
            ));
        }
        let depth = self.scope.len();
        self.scope.extend(definition.parameters.iter().map(String::as_str).zip(arguments));
        let value = self.evaluate(&definition.body, expected);
        self.scope.truncate(depth);
        value
    }

    fn call(&mut self, call: &'a Call, expected: Option<&Type>) -> Result<Value> {
        let name = self.spell(&call.name)?;
        let operands: Vec<Value> =
            call.arguments.iter().map(|expr| self.evaluate(expr, None)).collect::<Result<_>>()?;
        let (mut ty, mut effects) = (None, Effects::Pure);
        for annotation in &call.annotations {
            match self.evaluate(annotation, None)? {
                Value::Word(word) if word == "pure" => effects = Effects::Pure,
                Value::Word(word) if word == "reads" => effects = Effects::Reads,
                Value::Word(word) if word == "writes" => effects = Effects::Writes,
                Value::Word(word) if word == "convergent" => effects = Effects::Convergent,
                other => ty = Some(contents(&other.into_type()?)),
            }
        }
        let operation = Operation { name: &name, ty, expected, operands };
        let value = match self.macros.get(&name) {
            _ if call.is_target => operation.target(effects),
            Some(definition) => self.apply(definition, operation.operands, operation.ty.as_ref().or(expected)),
            None if properties::is_function(&name) => properties::function(&name, operation.operands),
            None => operation.generic(),
        };
        value.map_err(|error| format!("in `{name}`: {error}"))
    }

    fn choose(&mut self, [condition, yes, no]: &'a [Expr; 3], expected: Option<&Type>) -> Result<Value> {
        let condition = self.evaluate(condition, None)?.into_formula()?;
        if let Formula::Number(number) = condition {
            return self.evaluate(if number != 0 { yes } else { no }, expected);
        }
        match (self.evaluate(yes, expected)?, self.evaluate(no, expected)?) {
            (Value::Formula(yes), Value::Formula(no)) => {
                Ok(Value::Formula(Formula::Choose(condition.into(), yes.into(), no.into())))
            }
            (Value::Computed(yes, ty), no) => {
                let (no, no_type) = no.into_computed(&ty)?;
                let no = operations::reinterpret(no, &no_type, &ty)?;
                Ok(Value::Computed(Meaning::Choose(condition, yes.into(), no.into()), ty))
            }
            (yes, no) => {
                let (no, ty) = no.into_computed(&INT)?;
                Ok(Value::Computed(Meaning::Choose(condition, yes.into_computed(&ty)?.0.into(), no.into()), ty))
            }
        }
    }

    fn sequence(
        &mut self,
        name: Option<&'a str>,
        first: &'a Expr,
        rest: &'a Expr,
        expected: Option<&Type>,
    ) -> Result<Value> {
        let (value, computation) = match self.evaluate(first, name.is_none().then_some(&Type::Void))? {
            Value::Computed(meaning, ty) => {
                let variable = self.new_variable();
                (Value::Computed(Meaning::Variable(variable), ty), Some((variable, meaning)))
            }
            constant => (constant, None),
        };
        self.bind(name.unwrap_or_default(), value);
        let rest = self.evaluate(rest, expected);
        self.scope.pop();
        let Some((variable, first)) = computation else { return rest };
        let (rest, ty) = rest?.into_computed(expected.unwrap_or(&INT))?;
        Ok(Value::Computed(Meaning::Let(variable, first.into(), rest.into()), ty))
    }
}

pub fn binary(operator: Operator, left: Value, right: Value) -> Result<Value> {
    Ok(match (left, right) {
        (Value::Formula(Formula::Number(left)), Value::Formula(Formula::Number(right))) => {
            Value::number(operator.apply(left, right))
        }
        (Value::Formula(left), Value::Formula(right)) => {
            Value::Formula(Formula::Binary(operator, left.into(), right.into()))
        }
        (left @ Value::Computed(..), _) | (_, left @ Value::Computed(..)) => {
            return Err(format!("{left:?} is not a constant"));
        }
        (left, right) => match operator {
            Operator::Equal => Value::number(left == right),
            Operator::NotEqual => Value::number(left != right),
            Operator::Add => Value::from_word(&(left.spelling()? + &right.spelling()?)),
            _ => return Err(format!("{left:?} and {right:?} are not both numbers")),
        },
    })
}
