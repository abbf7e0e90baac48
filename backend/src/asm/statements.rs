//! Splits assembly text into labels, directives and instructions.

use std::cell::RefCell;

use vcc_lowering::target::Arch;

use super::expression::{Scope, integer, split_word};
use super::instruction;
use super::template::Filled;
use crate::forms::FormSet;
use crate::mir::{FormId, Operands};

/// Few enough that every branch between a statement's own labels is in reach.
const LINE_LIMIT: usize = 2000;

pub(super) enum Statement {
    Label(usize),
    Instruction(FormId, Operands),
    /// An Arm instruction given as a number.
    Word(u32),
    Data {
        value: i64,
        bytes: u32,
    },
    Align(u32),
}

pub(super) struct Program {
    pub statements: Vec<Statement>,
    pub scope: Scope,
}

impl Program {
    /// Fails with the first line that is beyond the tables.
    pub(super) fn parse(forms: &FormSet, filled: &Filled) -> Result<Program, String> {
        let text = without_comments(&String::from_utf8_lossy(&filled.text), forms.arch)?;
        let mut scope = Scope { labels: Vec::new(), symbols: RefCell::new(filled.symbols.clone()) };
        let mut lines = Vec::new();
        for line in text.split(['\n', ';']) {
            let mut line = line.trim();
            while let (name, rest) = split_word(line)
                && let Some(rest) = rest.strip_prefix(':')
            {
                // Any other label is a symbol, which other statements may refer to.
                let is_private = name.parse::<u32>().is_ok()
                    || filled.unique_number.as_ref().is_some_and(|number| name.contains(number))
                    || name.starts_with(".L");
                if !is_private {
                    return Err(line.into());
                }
                scope.labels.push((name.into(), lines.len()));
                line = rest.trim_start();
            }
            lines.push(line);
        }

        let mut statements = Vec::new();
        let mut labels = scope.labels.iter().enumerate().peekable();
        for (number, &line) in lines.iter().enumerate() {
            while let Some((index, _)) = labels.next_if(|(_, label)| label.1 == number) {
                statements.push(Statement::Label(index));
            }
            parse_line(forms, line, &scope, number, &mut statements).filter(|()| number < LINE_LIMIT).ok_or(line)?;
        }
        Ok(Program { statements, scope })
    }
}

fn parse_line(
    forms: &FormSet,
    mut line: &str,
    scope: &Scope,
    number: usize,
    statements: &mut Vec<Statement>,
) -> Option<()> {
    while !line.is_empty() {
        let (word, rest) = split_word(line);
        if word.starts_with('.') {
            return directive(forms.arch, word, rest.trim(), statements);
        }
        let is_prefix = forms.arch == Arch::X86_64 && (word == "lock" || word.starts_with("rep"));
        let (form, operands) = instruction::parse(forms, if is_prefix { word } else { line }, scope, number)?;
        statements.push(Statement::Instruction(form, operands));
        line = if is_prefix { rest.trim_start() } else { "" };
    }
    Some(())
}

/// Fails at a string or an open comment, with the line that has it.
fn without_comments(mut text: &str, arch: Arch) -> Result<String, String> {
    let line_comment = match arch {
        Arch::X86_64 => "#",
        Arch::Arm => "@",
        _ => "//",
    };
    let mut result = String::with_capacity(text.len());
    while let Some(character) = text.chars().next() {
        let starts_line = || result.trim_end_matches([' ', '\t']).chars().next_back().is_none_or(|last| last == '\n');
        let this_line = || {
            [result.rsplit('\n').next(), text.lines().next()]
                .into_iter()
                .flatten()
                .collect::<String>()
                .trim()
                .to_owned()
        };
        if let Some(inside) = text.strip_prefix("/*") {
            text = inside.split_once("*/").ok_or_else(this_line)?.1;
            result.push(' ');
        } else if text.starts_with(line_comment) || text.starts_with("//") || (character == '#' && starts_line()) {
            text = &text[text.find('\n').unwrap_or(text.len())..];
        } else if matches!(character, '"' | '\'') || !character.is_ascii() {
            return Err(this_line());
        } else {
            result.push(character);
            text = &text[1..];
        }
    }
    Ok(result)
}

fn directive(arch: Arch, name: &str, arguments: &str, statements: &mut Vec<Statement>) -> Option<()> {
    let number = |text: &str| integer(text).filter(|(_, rest)| rest.trim().is_empty()).map(|(value, _)| value);
    let is_x86 = arch == Arch::X86_64;
    let bytes = match name {
        ".byte" => 1,
        ".short" | ".hword" | ".2byte" => 2,
        ".word" if is_x86 => 2,
        ".long" | ".int" | ".word" | ".4byte" => 4,
        ".quad" | ".xword" | ".8byte" => 8,
        ".inst" if !is_x86 => 4,
        ".p2align" | ".balign" | ".align" => {
            let mut arguments = arguments.split(',');
            let amount = u32::try_from(number(arguments.next()?)?).ok()?;
            let alignment =
                if name == ".balign" || (name == ".align" && is_x86) { amount } else { 1u32.checked_shl(amount)? };
            statements.push(Statement::Align(alignment));
            // A fill value or a limit makes it more than padding with no-ops.
            return (arguments.next().is_none() && alignment.is_power_of_two() && alignment <= 256).then_some(());
        }
        // The tables' instructions are accepted whatever the features.
        ".arch" | ".arch_extension" | ".cpu" | ".fpu" | ".arm" => return Some(()),
        ".syntax" => return (arguments == "unified").then_some(()),
        _ => return None,
    };
    for argument in arguments.split(',') {
        let value =
            number(argument).filter(|value| bytes == 8 || (-1 << (8 * bytes - 1)..1 << (8 * bytes)).contains(value))?;
        statements.push(if name == ".inst" { Statement::Word(value as u32) } else { Statement::Data { value, bytes } });
    }
    // Arm's instructions must stay aligned.
    (is_x86 || (arguments.split(',').count() as u32 * bytes).is_multiple_of(4)).then_some(())
}
