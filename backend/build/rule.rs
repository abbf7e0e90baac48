//! Compiles what a pattern selects into steps: one form for a `select`, any number for a `rule`.

use crate::arithmetic::linear;
use crate::form::Form;
use crate::kinds::ImmediateKind;
use crate::pattern::{Left, Usage, Variables};
use crate::records::{Argument, ArgumentTag, NONE, OperandRecord, OperandTag, Pattern, Step, StepTag};
use crate::tables::{PendingPattern, Tables};
use crate::tree::Tree;

/// A form that is in the tables, with what its row said of it.
pub struct KnownForm {
    pub id: u16,
    pub form: Form,
    pub needs: Vec<String>,
    pub is_legacy: bool,
}

/// Adds the patterns of a `select` or `tests` clause.
pub fn add_select(left: &Left, known: &KnownForm, needs: u16, tables: &mut Tables) -> Result<(), String> {
    let form = &known.form;
    let mut variables = Variables::default();
    for (index, operand) in form.inputs() {
        let usage = match &form.folded_load {
            Some(load) if load.name == operand.name => Usage::folding(load, known.is_legacy),
            _ => Usage::of(operand.record.tag, operand.record.kind, form.is_tied(index), tables),
        };
        variables.add(operand.name.clone(), usage)?;
    }
    let mut bound = Variables::default();
    bound.collect(&left.tree, tables)?;
    let mask_variable = Left::mask_variable(&left.tree);

    let mut arguments = Vec::new();
    for (position, (_, operand)) in form.inputs().enumerate() {
        let name = operand.name.as_str();
        let given = left.with.split_ascii_whitespace().find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='));
        arguments.push(match given {
            Some(_) if operand.record.tag == OperandTag::Memory && form.has_alternative => return Ok(()),
            Some(text) => leaf_argument(text, Some(operand.record), &variables, tables)?,
            None if mask_variable == Some(name) || bound.find(name.trim_end_matches(".0")).is_some() => {
                variable(position as u8)
            }
            None => return Err(format!("the pattern does not give the operand `{name}`; add `with {name}=…`")),
        });
    }
    // A register that is also passed to another operand cannot be memory.
    let folded = form.folded_load.as_ref().and_then(|load| variables.find(&load.name));
    let is_folded = |argument: &&Argument| argument.tag == ArgumentTag::Variable && Some(argument.variable) == folded;
    if arguments.iter().filter(is_folded).count() > 1 {
        return Ok(());
    }

    let mask_operand = mask_variable
        .map(|name| variables.find(name).ok_or(format!("`{name}` is not an input operand")))
        .transpose()?;
    let mask_values = match mask_operand.map(|index| variables.list[usize::from(index)].1) {
        None => vec![0],
        Some(Usage::Immediate(kind)) => match tables.kinds.immediates.items[usize::from(kind)] {
            ImmediateKind::Range { min, max, step } => (min..=max).step_by(step as usize).collect(),
            _ => return Err("a mask's operand must be a range".into()),
        },
        Some(_) => return Err("a mask's operand must be an immediate".into()),
    };
    for value in mask_values {
        if let Some(index) = mask_operand {
            arguments[usize::from(index)] = literal(value, tables);
        }
        let steps = [step(StepTag::Form, known.id, NONE, &arguments, tables)];
        left.add(&variables, value, &pending(&steps, needs, tables), tables)?;
    }
    Ok(())
}

/// Adds the patterns of a `rule` line, without its keyword.
pub fn add_rule(text: &str, needs: &[String], tables: &mut Tables) -> Result<(), String> {
    let (left, right) = text.split_once("=>").ok_or("a rule needs `=>`")?;
    let left = Left::parse(left, tables)?;
    if Left::mask_variable(&left.tree).is_some() {
        return Err("a rule's mask cannot use an operand; use an axis".into());
    }
    let mut rule = Rule { variables: Variables::default(), steps: Vec::new(), needs: needs.to_vec(), tables };
    rule.variables.collect(&left.tree, rule.tables)?;
    match right.trim().strip_prefix("hook ") {
        Some(name) => {
            let hook = rule.tables.hooks.intern(&name.trim().to_owned());
            rule.steps.push(step(StepTag::Hook, hook, NONE, &[], rule.tables));
        }
        None => rule.statements(right)?,
    }
    let Rule { variables, steps, needs, .. } = rule;
    let needs = tables.needs_index(&needs);
    left.add(&variables, 0, &pending(&steps, needs, tables), tables)
}

fn pending(steps: &[Step], needs: u16, tables: &mut Tables) -> PendingPattern {
    let record =
        Pattern { needs, steps: tables.steps.len() as u32, step_count: steps.len() as u8, ..Pattern::default() };
    tables.steps.extend_from_slice(steps);
    PendingPattern { record, operation: 0, ty: 0, is_exchanged: false }
}

fn step(tag: StepTag, subject: u16, results: u8, arguments: &[Argument], tables: &mut Tables) -> Step {
    Step { tag, subject, results, arguments: tables.arguments.add(arguments), argument_count: arguments.len() as u8 }
}

fn variable(variable: u8) -> Argument {
    Argument { variable, ..Argument::default() }
}

fn literal(value: i64, tables: &mut Tables) -> Argument {
    Argument { tag: ArgumentTag::Linear, variable: NONE, factor: 0, value: tables.literals.add(&[value]) as u16 }
}

/// Reads a variable, `!c`, `undef`, a register, an enumeration's name, or a sum such as `32-i`.
fn leaf_argument(
    text: &str,
    operand: Option<OperandRecord>,
    variables: &Variables,
    tables: &mut Tables,
) -> Result<Argument, String> {
    let enumeration = operand.filter(|operand| operand.tag == OperandTag::Immediate);
    if let Some(index) = variables.find(text) {
        return Ok(variable(index));
    } else if let Some(index) = text.strip_prefix('!').and_then(|name| variables.find(name)) {
        return Ok(Argument { tag: ArgumentTag::Opposite, ..variable(index) });
    } else if let Some(value) = enumeration.and_then(|operand| tables.kinds.named_value(operand.kind, text)) {
        return Ok(literal(value, tables));
    } else if let Some((kind, number)) = tables.kinds.physical_register(text) {
        return Ok(Argument { tag: ArgumentTag::Register, variable: number, factor: 0, value: kind });
    } else if text == "undef" {
        return Ok(Argument { tag: ArgumentTag::Undefined, ..Argument::default() });
    }
    let (constant, terms) = linear(text)?;
    let argument = literal(constant, tables);
    match terms.as_slice() {
        [] => Ok(argument),
        [(name, factor)] => match variables.find(name) {
            Some(index) if matches!(variables.list[usize::from(index)].1, Usage::Immediate(_)) => {
                Ok(Argument { variable: index, factor: *factor as i16, ..argument })
            }
            Some(_) => Err(format!("`{name}` is computed with, so give its range: `{name}:0..31`")),
            None => Err(format!("`{name}` is not a variable, register or enumerator")),
        },
        _ => Err(format!("`{text}` uses more than one variable")),
    }
}

struct Rule<'a> {
    variables: Variables,
    steps: Vec<Step>,
    needs: Vec<String>,
    tables: &'a mut Tables,
}

/// Where a call leaves its results.
#[derive(Clone, Copy)]
enum Destination<'a> {
    Root,
    Variable(&'a str),
}

impl Rule<'_> {
    fn statements(&mut self, text: &str) -> Result<(), String> {
        let mut statements = text.split(';').peekable();
        while let Some(statement) = statements.next() {
            let (name, expression) = statement.split_once(" = ").unwrap_or(("", statement));
            let tree = Tree::parse(expression)?;
            if statements.peek().is_some() {
                self.call(&tree, Destination::Variable(name.trim()))?;
            } else if tree.label.is_call && tree.label.head != "results" {
                self.call(&tree, Destination::Root)?;
            } else {
                let results = if tree.label.is_call { tree.children.as_slice() } else { std::slice::from_ref(&tree) };
                let arguments =
                    results.iter().map(|result| self.argument(result, None)).collect::<Result<Vec<_>, _>>()?;
                self.steps.push(step(StepTag::Yield, 0, NONE, &arguments, self.tables));
            }
        }
        Ok(())
    }

    /// Adds the steps of a call, and returns the variable of its first result.
    fn call(&mut self, tree: &Tree, destination: Destination) -> Result<u8, String> {
        let head = tree.label.head;
        let mut arguments = Vec::new();
        let (tag, subject, result_count) = match head {
            "part" | "combine" | "undefined" => {
                let kind = tree.children.first().and_then(|kind| self.tables.kinds.register(kind.label.head));
                let kind = kind.ok_or_else(|| format!("`{head}` takes a register kind first"))?;
                for child in &tree.children[1..] {
                    arguments.push(self.argument(child, None)?);
                }
                let tag = match head {
                    "part" if arguments.len() != 2 => return Err("expected `part(kind, register, index)`".into()),
                    "part" => StepTag::Part,
                    "combine" => StepTag::Combine,
                    _ => StepTag::Undefined,
                };
                (tag, kind, 1)
            }
            _ => {
                let known =
                    self.tables.named_forms.get(head).ok_or_else(|| format!("no form is named `{head}`"))?.clone();
                let count = known.form.inputs().count();
                if count != tree.children.len() {
                    return Err(format!("`{head}` takes {count} inputs, not {}", tree.children.len()));
                }
                for ((index, operand), child) in known.form.inputs().zip(&tree.children) {
                    self.infer_usage(child, operand.record, known.form.is_tied(index));
                    arguments.push(self.argument(child, Some(operand.record))?);
                }
                self.needs.extend_from_slice(&known.needs);
                (StepTag::Form, known.id, known.form.result_count())
            }
        };
        let mut results = NONE;
        if let Destination::Variable(name) = destination {
            results = self.variables.list.len() as u8;
            for index in 0..result_count {
                self.variables.add(format!("{name}.{index}"), Usage::Value)?;
            }
        }
        self.steps.push(step(tag, subject, results, &arguments, self.tables));
        Ok(results)
    }

    /// A variable that is passed straight to an operand matches what that operand takes.
    fn infer_usage(&mut self, tree: &Tree, operand: OperandRecord, is_tied: bool) {
        let Some(index) = self.variables.find(tree.label.head).filter(|_| !tree.label.is_call) else { return };
        let usage = &mut self.variables.list[usize::from(index)].1;
        if *usage == Usage::Value {
            *usage = Usage::of(operand.tag, operand.kind, is_tied, self.tables);
        }
    }

    fn argument(&mut self, tree: &Tree, operand: Option<OperandRecord>) -> Result<Argument, String> {
        if tree.label.is_call {
            self.call(tree, Destination::Variable("")).map(variable)
        } else {
            leaf_argument(tree.label.head, operand, &self.variables, self.tables)
        }
    }
}
