//! Reads expanded lines as declarations, rows and rules.

use std::rc::Rc;

use crate::bits;
use crate::expand::Expanded;
use crate::form::Form;
use crate::kinds::ImmediateKind;
use crate::pattern::Left;
use crate::records::{FormRecord, OperandRecord, OperandTag, Property};
use crate::rule::{KnownForm, add_rule, add_select};
use crate::source::{Error, Place, Result};
use crate::tables::Tables;

const ERROR_LIMIT: usize = 25;

const PROPERTIES: [(&str, Property); 12] = [
    ("load", Property::Load),
    ("store", Property::Store),
    ("effect", Property::Effect),
    ("call", Property::Call),
    ("jump", Property::Jump),
    ("branch", Property::Branch),
    ("return", Property::Return),
    ("cheap", Property::Cheap),
    ("sets_flags", Property::SetsFlags),
    ("reads_flags", Property::ReadsFlags),
    ("unprefixable", Property::Unprefixable),
    ("pseudo", Property::Pseudo),
];

/// A line with its first word split off.
#[derive(Clone, Copy)]
struct Clause<'a> {
    keyword: &'a str,
    rest: &'a str,
    line: &'a Expanded,
}

impl Clause<'_> {
    fn locate<T>(&self, result: Result<T, String>) -> Result<T> {
        result.map_err(|message| self.line.place.error(format!("{message} (in `{}`)", self.line.text)))
    }
}

/// Which of the forms that a row stands for.
#[derive(Clone, Copy)]
struct Variant {
    memory: bool,
    legacy: bool,
}

pub fn compile(lines: &[Expanded], is_x86: bool) -> Result<Tables> {
    let mut tables = Tables::default();
    let mut clauses = Vec::new();
    for line in lines {
        let (keyword, rest) = line.text.split_once(' ').unwrap_or((&line.text, ""));
        let clause = Clause { keyword, rest: rest.trim_ascii_start(), line };
        if !clause.locate(tables.kinds.declare(keyword, rest))? {
            clauses.push(clause);
        }
    }
    let items = || clauses.chunk_by(|_, next| !matches!(next.keyword, "form" | "rule"));
    // Rules come last, as they may name any form.
    let (rules, rows): (Vec<_>, Vec<_>) = items().enumerate().partition(|(_, item)| item[0].keyword == "rule");
    let mut errors: Vec<(&Place, String)> = Vec::new();
    for (order, item) in rows.into_iter().chain(rules) {
        let place = &item[0].line.place;
        let result = if item[0].keyword == "rule" {
            add_rule_item(item, &mut tables)
        } else {
            add_row(item, is_x86, &mut tables)
        };
        if let (Err(Error(message)), false) = (result, errors.iter().any(|(known, _)| *known == place)) {
            errors.push((place, message));
        }
        tables.order.resize(tables.patterns.len(), order);
    }
    let messages: Vec<String> = errors.into_iter().take(ERROR_LIMIT).map(|(_, message)| message).collect();
    if messages.is_empty() { Ok(tables) } else { Err(Error(messages.join("\n"))) }
}

fn add_rule_item(item: &[Clause], tables: &mut Tables) -> Result<()> {
    let mut needs = item[0].line.needs.clone();
    for clause in &item[1..] {
        clause.locate(if clause.keyword == "needs" { Ok(()) } else { Err("only `needs` can follow a rule".into()) })?;
        needs.push(clause.rest.into());
    }
    item[0].locate(add_rule(item[0].rest, &needs, tables))
}

fn add_row(row: &[Clause], is_x86: bool, tables: &mut Tables) -> Result<()> {
    let has_legacy = row.iter().any(|clause| clause.keyword == "legacy");
    for legacy in [false, true].into_iter().take(1 + usize::from(has_legacy)) {
        if add_form(row, Variant { memory: false, legacy }, is_x86, tables)? {
            add_form(row, Variant { memory: true, legacy }, is_x86, tables)?;
        }
    }
    Ok(())
}

/// Adds one variant of a row, and returns whether the row also has a memory variant.
fn add_form(row: &[Clause], variant: Variant, is_x86: bool, tables: &mut Tables) -> Result<bool> {
    let (header, clauses) = (row[0], &row[1..]);
    let parts =
        header.rest.strip_suffix('"').and_then(|rest| rest.split_once('"')).filter(|_| header.keyword == "form");
    let (name, text) = header.locate(parts.ok_or_else(|| "expected `form [name] \"text\"`".into()))?;
    let mut form = header.locate(Form::parse(text, variant.memory, &mut tables.kinds))?;
    let mut needs = header.line.needs.clone();
    let mut record = FormRecord::default();
    for clause in clauses {
        let words = || clause.rest.split_ascii_whitespace();
        clause.locate(match clause.keyword {
            "needs" => {
                needs.push(clause.rest.into());
                Ok(())
            }
            "is" => words().try_for_each(|word| property(word).map(|bit| record.properties |= bit)),
            "implicit" => words().try_for_each(|word| form.mention(word, &mut tables.kinds).map(drop)),
            "advances" => {
                clause.rest.parse().map(|bytes| record.advance = bytes).map_err(|_| "expected a number of bytes".into())
            }
            "tests" => property("sets_flags").map(|bit| record.properties |= bit),
            "bits" | "legacy" | "select" => Ok(()),
            other => Err(format!("unknown clause `{other}`")),
        })?;
    }
    if let Some(clause) = clauses.iter().find(|clause| clause.keyword == "legacy" && variant.legacy) {
        needs = vec![clause.rest.into(), "!avx".into()];
    }
    if !add_bits(row, &mut form, &mut record, variant, is_x86, tables)? {
        return Ok(false);
    }

    let has_alternative = form.has_alternative;
    if form.folded_load.is_some() && clauses.iter().any(|clause| matches!(clause.keyword, "select" | "tests")) {
        record.properties |= 1 << Property::FoldsLoad as u16;
    }
    let known = KnownForm {
        id: header.locate(store_form(&form, record, &needs, tables))?,
        form,
        needs,
        is_legacy: variant.legacy,
    };
    let needs = tables.forms[usize::from(known.id)].needs;
    // With memory for a result, the instruction is no longer what the row's patterns describe.
    let selects = !variant.memory || known.form.folded_load.is_some();
    for clause in clauses.iter().filter(|clause| selects && matches!(clause.keyword, "select" | "tests")) {
        let text = if clause.keyword == "select" { clause.rest } else { &clause.line.text };
        clause.locate(Left::parse(text, tables).and_then(|left| add_select(&left, &known, needs, tables)))?;
    }

    let name = name.trim();
    if !name.is_empty() {
        let name = if variant.legacy { name.strip_prefix('v').unwrap_or(name) } else { name };
        let name = format!("{name}{}", if variant.memory { "_m" } else { "" });
        if tables.named_forms.insert(name.clone(), Rc::new(known)).is_some() {
            return header.locate(Err(format!("another form is named `{name}`")));
        }
    }
    Ok(has_alternative)
}

fn property(word: &str) -> Result<u16, String> {
    let found = PROPERTIES.iter().find(|(name, _)| *name == word);
    found.map(|&(_, property)| 1 << property as u16).ok_or_else(|| format!("unknown property `{word}`"))
}

/// Compiles the row's `bits`. Returns false if the variant does not exist.
fn add_bits(
    row: &[Clause],
    form: &mut Form,
    record: &mut FormRecord,
    variant: Variant,
    is_x86: bool,
    tables: &mut Tables,
) -> Result<bool> {
    let mut clauses = row.iter().filter(|clause| clause.keyword == "bits");
    let clause = match (clauses.next(), clauses.next()) {
        (Some(clause), None) => clause,
        (None, _) if record.properties & 1 << Property::Pseudo as u16 != 0 => return Ok(true),
        _ => return row[0].locate(Err("a form needs exactly one `bits` clause".into())),
    };
    if is_x86 {
        let mut encodings = clause.locate(bits::x86(clause.rest, form))?;
        if variant.legacy && !clause.locate(form.make_legacy(&mut encodings[0]))? {
            return Ok(false);
        }
        (record.bits, record.bits_count) = (tables.x86_encodings.len() as u32, encodings.len() as u8);
        tables.x86_encodings.extend(encodings);
    } else {
        let pieces = clause.locate(bits::arm(clause.rest, form))?;
        (record.bits, record.bits_count) = (tables.arm_pieces.len() as u32, pieces.len() as u8);
        tables.arm_pieces.extend(pieces);
    }
    Ok(true)
}

fn store_form(form: &Form, mut record: FormRecord, needs: &[String], tables: &mut Tables) -> Result<u16, String> {
    let operands: Vec<OperandRecord> = form.operands.iter().map(|operand| operand.record).collect();
    let is_condition = |operand: &OperandRecord| {
        operand.tag == OperandTag::Immediate
            && matches!(
                tables.kinds.immediates.items[usize::from(operand.kind)],
                ImmediateKind::Names { opposites: true, .. }
            )
    };
    if operands.iter().any(is_condition) {
        record.properties |= 1 << Property::ReadsFlags as u16;
    }
    let text = form.stored_text();
    (record.text, record.text_length) = (tables.text.len() as u32, text.len() as u16);
    tables.text.extend(text);
    (record.operands, record.operand_count) = (tables.operands.add(&operands), operands.len() as u8);
    record.needs = tables.needs_index(needs);
    tables.forms.push(record);
    u16::try_from(tables.forms.len() - 1).map_err(|_| "too many forms".into())
}
