//! Reads the lines of a table file and expands each family along its axes.

use std::collections::HashMap;

use crate::Result;
use crate::evaluate::{Evaluator, Macro, Value};
use crate::index::Index;
use crate::shared::codec::Availability;
use crate::syntax::{Expr, Parser, Piece, Prototype, Template};

/// What the files of one folder share.
#[derive(Default)]
pub struct Definitions {
    sets: HashMap<String, Vec<String>>,
    axes: Vec<Axis>,
    macros: HashMap<String, Macro>,
    shapes: HashMap<String, Prototype>,
}

/// Variables that take their values in lockstep.
#[derive(Clone)]
struct Axis {
    variables: Vec<String>,
    points: Vec<Vec<Value>>,
}

/// What holds for the rest of a file.
#[derive(Default)]
struct Section {
    catalogue: Option<u8>,
    features: Option<Template>,
    restriction: Option<Restriction>,
}

/// `only ARCHITECTURE`, perhaps `if CONDITION`.
struct Restriction {
    architecture: Box<str>,
    condition: Expr,
}

impl Restriction {
    fn parse(parser: &mut Parser) -> Result<Restriction> {
        let architecture @ ("aarch64" | "arm") = parser.field() else {
            return Err("`only` takes `aarch64` or `arm`".into());
        };
        let condition = if parser.eat("if ") { parser.choice()? } else { Expr::Number(1) };
        Ok(Restriction { architecture: architecture.into(), condition })
    }
}

struct Family<'a> {
    name: Template,
    axes: Vec<Axis>,
    features: Option<Template>,
    restriction: Option<Restriction>,
    condition: Option<Expr>,
    refusal: Option<Template>,
    prototype: &'a Prototype,
    meaning: Expr,
}

/// Returns the mistakes, each with its line number.
pub fn compile_file(text: &str, definitions: &mut Definitions, index: &mut Index) -> Vec<(usize, String)> {
    let mut section = Section::default();
    let lines = logical_lines(text).into_iter();
    lines.filter_map(|(number, line)| Some((number, definitions.line(&line, &mut section, index).err()?))).collect()
}

/// Drops comments and joins indented lines to the one above.
fn logical_lines(text: &str) -> Vec<(usize, String)> {
    let mut lines: Vec<(usize, String)> = Vec::new();
    for (index, line) in text.lines().enumerate() {
        let line = line.split_once('#').map_or(line, |(code, _)| code);
        match lines.last_mut() {
            _ if line.trim().is_empty() => {}
            Some((_, above)) if line.starts_with(' ') => above.push_str(line),
            _ => lines.push((index + 1, line.into())),
        }
    }
    lines
}

impl Definitions {
    fn line(&mut self, line: &str, section: &mut Section, index: &mut Index) -> Result<()> {
        let mut parser = Parser::new(line);
        match parser.field() {
            "catalogue" => section.catalogue = Some(index.catalogue(parser.field())),
            "needs" => section.features = parser.pattern().ok(),
            "only" => section.restriction = Some(Restriction::parse(&mut parser)?),
            "set" => {
                let name = parser.word()?;
                parser.expect("=")?;
                let values = self.values(&mut parser);
                self.sets.insert(name, values);
            }
            "axis" => {
                let variables = parser.field();
                parser.expect("=")?;
                let axis = self.axis(variables, &mut parser)?;
                self.axes.retain(|old| old.variables[0] != axis.variables[0]);
                self.axes.push(axis);
            }
            "def" => {
                let name = parser.word()?;
                let parameters = if parser.eat("(") { parser.list(")", Parser::word)? } else { Vec::new() };
                parser.expect("=")?;
                self.macros.insert(name, Macro { parameters, body: parser.expression()? });
            }
            "shape" => {
                let name = parser.word()?;
                parser.expect("=")?;
                self.shapes.insert(name, parser.prototype()?);
            }
            _ => return self.family(Parser::new(line), section, index),
        }
        parser.finish()
    }

    /// A list with commas, which a space ends unless it follows one. The names of sets are replaced by their members.
    fn values(&self, parser: &mut Parser) -> Vec<String> {
        let mut list = parser.field().to_string();
        while list.ends_with(',') && parser.finish().is_err() {
            list += parser.field();
        }
        list.split(',').flat_map(|item| self.sets.get(item).cloned().unwrap_or_else(|| vec![item.into()])).collect()
    }

    fn axis(&self, variables: &str, parser: &mut Parser) -> Result<Axis> {
        let variables: Vec<String> = variables.split('/').map(String::from).collect();
        let point = |text: &String| {
            let values: Vec<Value> = text.split('/').map(Value::from_word).collect();
            if values.len() == variables.len() { Ok(values) } else { Err(format!("`{text}` does not fit its axis")) }
        };
        Ok(Axis { points: self.values(parser).iter().map(point).collect::<Result<_>>()?, variables })
    }

    fn family(&self, mut parser: Parser, section: &Section, index: &mut Index) -> Result<()> {
        let name = parser.pattern()?;
        let (mut axes, mut features, mut restriction, mut condition) = (Vec::new(), None, None, None);
        let mut refusal = None;
        let own_prototype;
        let prototype = loop {
            if parser.at("(") {
                own_prototype = parser.prototype()?;
                break &own_prototype;
            }
            let mut after = parser;
            match after.field() {
                "needs" => features = Some(after.pattern()?),
                "only" => restriction = Some(Restriction::parse(&mut after)?),
                "refused" => refusal = Some(Template(vec![Piece::Expr(after.choice()?)])),
                "where" => condition = Some(after.choice()?),
                field => match field.split_once('=') {
                    Some((variables, _)) => {
                        after = parser;
                        after.expect(&format!("{variables}="))?;
                        axes.push(self.axis(variables, &mut after)?);
                    }
                    None => {
                        parser = after;
                        break self.shapes.get(field).ok_or_else(|| format!("no shape is called `{field}`"))?;
                    }
                },
            }
            parser = after;
        };
        parser.expect("=")?;
        let meaning = parser.expression()?;
        parser.finish()?;

        for shared in &self.axes {
            let variable = &shared.variables[0];
            let is_named =
                name.0.iter().any(|piece| matches!(piece, Piece::Expr(Expr::Name(name)) if name == variable));
            if is_named && !axes.iter().any(|axis| axis.variables.contains(variable)) {
                axes.push(shared.clone());
            }
        }
        self.expand(
            &Family { name, axes, features, restriction, condition, refusal, prototype, meaning },
            section,
            index,
        )
    }

    fn expand(&self, family: &Family, section: &Section, index: &mut Index) -> Result<()> {
        let catalogue = section.catalogue.ok_or("a `catalogue` line must come first")?;
        for combination in 0..family.axes.iter().map(|axis| axis.points.len()).product() {
            let mut evaluator = Evaluator::new(&self.macros);
            let mut rest = combination;
            for axis in &family.axes {
                for (variable, value) in axis.variables.iter().zip(&axis.points[rest % axis.points.len()]) {
                    evaluator.bind(variable, value.clone());
                }
                rest /= axis.points.len();
            }
            if let Some(condition) = &family.condition
                && evaluator.number(condition)? == 0
            {
                continue;
            }
            let names = evaluator.spell(&family.name)?;
            let refusal = family.refusal.as_ref().map(|reason| evaluator.spell(reason)).transpose()?.map(Box::from);
            let mut availability = Availability { catalogue, architecture: None, features: Vec::new(), refusal };
            for pattern in section.features.iter().chain(&family.features) {
                let features = evaluator.spell(pattern)?;
                availability.features.extend(features.split('+').filter(|name| !name.is_empty()).map(Box::from));
            }
            for restriction in section.restriction.iter().chain(&family.restriction) {
                if evaluator.number(&restriction.condition)? != 0 {
                    availability.architecture = Some(restriction.architecture.clone());
                }
            }
            let (signature, meaning) =
                evaluator.intrinsic(family.prototype, &family.meaning).map_err(|error| format!("{names}: {error}"))?;
            for name in names.split('|') {
                let full = name.replace(['[', ']'], "");
                let overloaded: String = name.split(['[', ']']).step_by(2).collect();
                index.add([full.into(), overloaded.into()], &availability, &signature, &meaning)?;
            }
        }
        Ok(())
    }
}
