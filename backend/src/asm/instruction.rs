//! Finds the form whose template spells an instruction, and its operands: the printer run backwards.

use smallvec::smallvec;
use vcc_lowering::target::Arch;

use super::expression::{Scope, integer, is_word_character, split_word};
use super::registers;
use crate::code::FixupKind;
use crate::forms::records::{PLACEHOLDER, Placement};
use crate::forms::{FormSet, ImmediateKind, OperandRecord, OperandTag, Property, RegisterKind, Table};
use crate::mir::{FormId, Operand, Operands, Reg, RegClass};

/// `line` is the instruction's position among the statement's lines.
pub(super) fn parse(forms: &FormSet, text: &str, scope: &Scope, line: usize) -> Option<(FormId, Operands)> {
    let find = |text: &str| forms.all().find_map(|form| Some((form, Attempt::run(forms, form, text, scope, line)?)));
    find(text).or_else(|| {
        let mut found = longer_spellings(forms.arch, text).into_iter().filter_map(|text| find(&text));
        found.next().filter(|_| found.next().is_none())
    })
}

/// What the text may be short for: AT&T syntax leaves out a size that the registers give, Arm's an offset of zero,
/// and A32's a destination that is also the first source.
fn longer_spellings(arch: Arch, text: &str) -> Vec<String> {
    let (mnemonic, operands) = split_word(text);
    match (arch, text.strip_suffix(']'), operands.split_once(',')) {
        (Arch::X86_64, ..) => "bwlq".chars().map(|suffix| format!("{mnemonic}{suffix}{operands}")).collect(),
        (_, Some(open), _) => vec![format!("{open}, #0]")],
        (Arch::Arm, _, Some((first, rest))) if !rest.contains(',') => vec![format!("{mnemonic}{first},{first},{rest}")],
        _ => Vec::new(),
    }
}

fn strip_prefix_ignoring_case<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    text.split_at_checked(prefix.len()).filter(|(start, _)| start.eq_ignore_ascii_case(prefix)).map(|(_, rest)| rest)
}

/// Laying one form's template over the text.
struct Attempt<'a> {
    forms: &'a FormSet,
    records: Table<OperandRecord>,
    scope: &'a Scope,
    line: usize,
    operands: smallvec::SmallVec<[Option<Operand>; 8]>,
}

impl<'a> Attempt<'a> {
    fn run(forms: &'a FormSet, form: FormId, text: &str, scope: &'a Scope, line: usize) -> Option<Operands> {
        let template = forms.template(form);
        let may_match = |(expected, found): (&u8, u8)| *expected == found.to_ascii_lowercase();
        let starts_alike =
            template.iter().take_while(|byte| byte.is_ascii_alphanumeric()).zip(text.bytes()).all(may_match);
        if !starts_alike || forms.has(form, Property::Pseudo) {
            return None;
        }
        let records = forms.operands(form);
        let mut attempt = Attempt { forms, records, scope, line, operands: smallvec![None; records.count()] };
        attempt.rest(template, text, false).then(|| attempt.finish())?
    }

    /// Whether the rest of the template matches the rest of the text. `in_word` says that they continue a word, so
    /// that no space may come first.
    fn rest(&mut self, template: &[u8], text: &str, in_word: bool) -> bool {
        let trimmed = text.trim_start();
        match *template {
            [] => trimmed.is_empty(),
            [b'\n', ..] => false,
            [b'\t' | b' ', ref template @ ..] => {
                !(in_word && text.starts_with(is_word_character)) && self.rest(template, trimmed, false)
            }
            [b'#', ref template @ ..] => self.rest(template, trimmed.strip_prefix('#').unwrap_or(trimmed), false),
            [PLACEHOLDER, index, low, high, ref template @ ..] => self.operand(
                index.into(),
                u16::from_le_bytes([low, high]),
                template,
                if in_word { text } else { trimmed },
            ),
            [byte, ref template @ ..] => {
                let is_word = is_word_character(byte.into());
                let text = if in_word && is_word { text } else { trimmed };
                text.as_bytes().first().is_some_and(|first| first.eq_ignore_ascii_case(&byte))
                    && self.rest(template, &text[1..], is_word)
            }
        }
    }

    /// Tries the operand with this value, and the rest.
    fn with(&mut self, index: usize, found: Option<(Operand, &str)>, template: &[u8]) -> bool {
        let Some((operand, text)) = found else { return false };
        let earlier = self.operands[index].replace(operand);
        let matches = earlier.is_none_or(|earlier| earlier == operand) && self.rest(template, text, true);
        if !matches {
            self.operands[index] = earlier;
        }
        matches
    }

    fn operand(&mut self, index: usize, kind: u16, template: &[u8], text: &str) -> bool {
        let record = self.records.get(index);
        match record.tag {
            OperandTag::Register => {
                let class = self.forms.register_kind(record.kind).class;
                let (word, rest) =
                    text.split_at(text.find(|next: char| !next.is_ascii_alphanumeric()).unwrap_or(text.len()));
                let text = format!("{}{rest}", registers::canonical(self.forms.arch, word));
                self.forms.register_kind(kind).names().enumerate().any(|(number, name)| {
                    let rest = strip_prefix_ignoring_case(&text, name).filter(|_| name != "_");
                    self.with(index, rest.map(|rest| (Reg::new(class, number as u8).into(), rest)), template)
                })
            }
            OperandTag::Immediate => self.immediate(index, kind, template, text),
            OperandTag::Label => self.with(index, self.scope.label(text, self.line), template),
            OperandTag::Symbol => self.with(index, self.symbol(self.forms.fixups[usize::from(kind)], text), template),
            OperandTag::Memory | OperandTag::AddressPart => self.memory(record, text).is_some_and(|(parts, rest)| {
                self.operands[index..index + 4].copy_from_slice(&parts.map(Some));
                self.rest(template, rest, true)
            }),
        }
    }

    fn immediate(&mut self, index: usize, kind: u16, template: &[u8], text: &str) -> bool {
        let (own_kind, printed_kind) =
            (self.forms.immediate_kind(self.records.get(index).kind), self.forms.immediate_kind(kind));
        let mut attempt = |found: Option<(i64, &str)>| {
            self.with(
                index,
                found.filter(|(value, _)| own_kind.field(*value).is_some()).map(|(value, rest)| (value.into(), rest)),
                template,
            )
        };
        match printed_kind {
            ImmediateKind::Range { .. } => attempt(integer(text)),
            ImmediateKind::Names { names, .. } => names
                .iter()
                .any(|&(value, name)| attempt(strip_prefix_ignoring_case(text, name).map(|rest| (value, rest)))),
            ImmediateKind::Codec(codec) => match codec.parse {
                Some(parse) => {
                    let mut ends = text.match_indices([',', ']', '}']).map(|(end, _)| end).chain([text.len()]);
                    ends.any(|end| attempt(parse(text[..end].trim_end()).map(|value| (value, &text[end..]))))
                }
                None => attempt(integer(text).filter(|&(value, _)| {
                    // A codec that prints something else than its value needs a parser of its own.
                    let mut printed = Vec::new();
                    (codec.encode)(value).inspect(|_| (codec.print)(value, &mut printed));
                    str::from_utf8(&printed)
                        .ok()
                        .and_then(integer)
                        .is_some_and(|(read, rest)| rest.is_empty() && read as u32 == value as u32)
                })),
            },
        }
    }

    fn symbol<'t>(&self, kind: FixupKind, text: &'t str) -> Option<(Operand, &'t str)> {
        let (prefix, suffix) = kind.syntax();
        let text = strip_prefix_ignoring_case(text, prefix)?;
        // On Arm, an operand that reads as a register is one.
        let is_register = self.forms.arch != Arch::X86_64 && registers::find(self.forms, split_word(text).0).is_some();
        // The fixups for the halves of a line number have no spelling that takes a symbol.
        let is_spelt =
            kind.is_distance() || kind == FixupKind::A64Page || self.forms.arch == Arch::X86_64 || !prefix.is_empty();
        let label = self.scope.label(text, self.line).filter(|_| kind.is_distance());
        label.or_else(|| self.scope.symbol(text, suffix)).filter(|_| is_spelt && !is_register)
    }

    /// `displacement(base, index, scale)`, of which any part may be missing.
    fn memory<'t>(&self, record: OperandRecord, text: &'t str) -> Option<([Operand; 4], &'t str)> {
        let number = || {
            integer(text)
                .filter(|&(value, _)| i32::try_from(value).is_ok())
                .map(|(value, rest)| (Operand::Imm(value), rest))
        };
        let displacement = self.scope.label(text, self.line).or_else(number).or_else(|| self.scope.symbol(text, ""));
        let is_number = matches!(displacement, Some((Operand::Imm(_), _)));
        let (displacement, rest) = displacement.unwrap_or((Operand::Imm(0), text));
        let index_kind = self.forms.index_kind(record);
        if index_kind.class != RegClass::General && !rest.contains("mm") {
            return None;
        }
        let Some((inside, rest)) = rest.trim_start().strip_prefix('(').and_then(|inside| inside.split_once(')')) else {
            return is_number.then_some(([Operand::None, Operand::None, Operand::Imm(1), displacement], rest));
        };
        if inside.trim() == "%rip" {
            return (!matches!(displacement, Operand::Imm(_)))
                .then_some(([Operand::None, Operand::None, Operand::Imm(1), displacement], rest));
        }
        let mut parts = inside.split(',').map(str::trim);
        let mut register = |kind: &RegisterKind| match parts.next() {
            None | Some("") => Some(Operand::None),
            Some(name) => {
                kind.names().position(|known| known == name).map(|number| Reg::new(kind.class, number as u8).into())
            }
        };
        let (base, index) = (register(self.forms.register_kind(0))?, register(index_kind)?);
        let scale =
            parts.next().map_or(Some(1), |scale| scale.parse().ok()).filter(|scale| matches!(scale, 1 | 2 | 4 | 8))?;
        let is_valid = index != Reg::general(4).into()
            && (base, index) != (Operand::None, Operand::None)
            && parts.next().is_none();
        (is_valid && !matches!(displacement, Operand::Label(_)))
            .then_some(([base, index, Operand::Imm(scale), displacement], rest))
    }

    /// Supplies the operands that the text leaves out, and checks the registers against the form's limits.
    fn finish(&mut self) -> Option<Operands> {
        let mut result = Operands::new();
        for (index, record) in self.records.iter().enumerate() {
            if record.tag != OperandTag::Register {
                result.push(self.operands[index]?);
                continue;
            }
            let written = self.operands[index].map(|operand| operand.reg().number);
            let number = match record.placement {
                Placement::Allowed => {
                    written.map_or(Some(0), |number| (record.argument >> number & 1 != 0).then_some(number))?
                }
                Placement::Fixed => record.argument as u8,
                Placement::Follows => (result[index - 1].reg().number + record.argument as u8) % 32,
                Placement::Tied => {
                    let input = &mut self.operands[record.argument as usize];
                    *input = input.or(written.map(|number| Reg::general(number).into()));
                    input.map_or(0, |input| input.reg().number)
                }
            };
            if written.is_some_and(|written| written != number) {
                return None;
            }
            result.push(Reg::new(self.forms.register_kind(record.kind).class, number).into());
        }
        Some(result)
    }
}
