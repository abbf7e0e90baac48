//! The kinds of register and immediate that a CPU's tables declare.

use std::fmt::Write;

use crate::arithmetic::number;
use crate::source::words;
use crate::tables::Interner;

pub struct RegisterKind {
    name: String,
    class: String,
    zero: Option<i64>,
    scale: i64,
    names: Vec<String>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum ImmediateKind {
    Range { min: i64, max: i64, step: i64 },
    Names { names: Vec<(i64, String)>, opposites: bool },
    Codec(String),
}

#[derive(Default)]
pub struct Kinds {
    pub registers: Vec<RegisterKind>,
    pub immediates: Interner<ImmediateKind>,
    immediate_names: Vec<(String, u16)>,
    pub fixups: Interner<String>,
}

impl Kinds {
    /// Reads a declaration, or returns false if `keyword` starts none.
    pub fn declare(&mut self, keyword: &str, rest: &str) -> Result<bool, String> {
        if !matches!(keyword, "registers" | "immediate" | "names" | "conditions" | "codec") {
            return Ok(false);
        }
        let words = words(rest);
        let [name, rest @ ..] = words.as_slice() else { return Err("expected a name".into()) };
        if self.register(name).is_some() || self.immediate(name).is_some() {
            return Err(format!("the kind `{name}` is declared twice"));
        }
        let kind = match keyword {
            "registers" => {
                self.registers.push(register_kind(name, rest)?);
                return Ok(true);
            }
            "immediate" => rest.first().and_then(|text| range(text)).ok_or("expected a range such as `0..255`")?,
            "codec" => ImmediateKind::Codec(name.to_uppercase()),
            _ => ImmediateKind::Names {
                names: numbered(rest),
                opposites: keyword == "conditions" || name == "condition",
            },
        };
        let index = self.immediates.intern(&kind);
        self.immediate_names.push((name.clone(), index));
        Ok(true)
    }

    pub fn register(&self, name: &str) -> Option<u16> {
        self.registers.iter().position(|kind| kind.name == name).map(|index| index as u16)
    }

    /// The kind and number of the register with this name.
    pub fn physical_register(&self, name: &str) -> Option<(u16, u8)> {
        self.registers.iter().enumerate().find_map(|(index, kind)| {
            let number = kind.names.iter().position(|known| known.trim_start_matches('%') == name)?;
            Some((index as u16, number as u8))
        })
    }

    /// A declared immediate kind, or a range.
    pub fn immediate(&mut self, text: &str) -> Option<u16> {
        match range(text) {
            Some(kind) => Some(self.immediates.intern(&kind)),
            None => self.immediate_names.iter().find(|(name, _)| name == text).map(|&(_, index)| index),
        }
    }

    /// The value that `name` has in an enumeration.
    pub fn named_value(&self, kind: u16, name: &str) -> Option<i64> {
        let ImmediateKind::Names { names, .. } = &self.immediates.items[usize::from(kind)] else { return None };
        names.iter().find(|(_, known)| known == name).map(|&(value, _)| value)
    }

    /// The fields of a `FormSet` that describe the kinds.
    pub fn to_rust(&self) -> String {
        let mut out = String::from("registers: &[\n");
        for RegisterKind { class, zero, scale, names, .. } in &self.registers {
            let _ = writeln!(
                out,
                "RegisterKind {{ class: RegClass::{class}, zero: {zero:?}, scale: {scale}, names: {:?} }},",
                names.iter().map(|name| format!("{name:8}")).collect::<String>(),
            );
        }
        out.push_str("],\nimmediates: &[\n");
        for kind in &self.immediates.items {
            let _ = match kind {
                ImmediateKind::Range { min, max, step } => {
                    writeln!(out, "ImmediateKind::Range {{ min: {min}, max: {max}, step: {step} }},")
                }
                ImmediateKind::Names { names, opposites } => {
                    writeln!(out, "ImmediateKind::Names {{ names: &{names:?}, opposites: {opposites} }},")
                }
                ImmediateKind::Codec(name) => writeln!(out, "ImmediateKind::Codec(super::codecs::{name}),"),
            };
        }
        let fixups: String = self.fixups.items.iter().map(|name| format!("crate::code::FixupKind::{name}, ")).collect();
        out + &format!("],\nfixups: &[{fixups}],\n")
    }
}

fn register_kind(name: &str, words: &[String]) -> Result<RegisterKind, String> {
    let split = words.iter().position(|word| word == "names").ok_or("expected `names`")?;
    let setting = |key: &str| words[..split].iter().find_map(|word| word.strip_prefix(key));
    let names: Vec<String> = words[split + 1..].iter().flat_map(|word| name_range(word)).collect();
    if names.iter().any(|name| name.len() > 8) {
        return Err("a register's name has at most eight characters".into());
    }
    Ok(RegisterKind {
        name: name.into(),
        class: setting("class=").ok_or("expected `class=` and a `RegClass`")?.into(),
        zero: setting("zero=").and_then(number),
        scale: setting("scale=").and_then(number).unwrap_or(1),
        names,
    })
}

/// Spells out `r8..15d` as `r8d` to `r15d`.
fn name_range(word: &str) -> Vec<String> {
    let Some((left, right)) = word.split_once("..") else { return vec![word.into()] };
    let prefix = left.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let suffix = right.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let first = number(&left[prefix.len()..]).unwrap_or(0);
    let last = number(&right[..right.len() - suffix.len()]).unwrap_or(0);
    (first..=last).map(|index| format!("{prefix}{index}{suffix}")).collect()
}

/// Numbers an enumeration's names from zero, or from where `29=name` says.
fn numbered(words: &[String]) -> Vec<(i64, String)> {
    let mut names = Vec::new();
    let mut next = 0;
    for word in words {
        let (value, word) =
            word.split_once('=').and_then(|(value, name)| Some((number(value)?, name))).unwrap_or((next, word));
        next = value;
        for name in name_range(word) {
            names.push((next, name));
            next += 1;
        }
    }
    names
}

fn range(text: &str) -> Option<ImmediateKind> {
    let (min, rest) = text.split_once("..")?;
    let (max, step) = rest.split_once('/').unwrap_or((rest, "1"));
    Some(ImmediateKind::Range { min: number(min)?, max: number(max)?, step: number(step).filter(|&step| step > 0)? })
}
