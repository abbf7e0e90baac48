//! Operands in places that no back end allocates: the x87 stack, and a pair of ARM registers for 64 bits.
//!
//! Each is kept in memory, and instructions added around the user's move it to its place and back.

use vcc_frontend::hir::{self, AsmValue, Type};
use vcc_frontend::target::Arch;

use super::super::memory::Location;
use super::super::{Address, Builder};
use super::{Statement, letters, text};
use crate::ir::{self, AsmConstraint, AsmPiece};
use crate::representation::is_one_value;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Place {
    /// By depth.
    X87(u8),
    /// By the number of the first register, which is even and holds the word at the lower address.
    Pair(u8),
}

pub(super) struct Staged<'a> {
    /// The operand's number.
    pub number: usize,
    pub place: Place,
    is_read: bool,
    /// What the template calls `copy`.
    memory: AsmPiece,
    pub copy: Address,
    pub ty: &'a Type,
    pub destination: Option<Location>,
}

impl Place {
    pub(super) fn name(self, modifier: Option<char>, big_endian: bool) -> String {
        match self {
            Place::X87(depth) => format!("%st({depth})"),
            Place::Pair(first) => {
                let is_second = modifier == Some('H') || modifier == Some(if big_endian { 'Q' } else { 'R' });
                format!("r{}", first + u8::from(is_second))
            }
        }
    }
}

impl<'a> Builder<'a> {
    /// Stages the next operand if it has to be, and says whether it did.
    pub(super) fn stage_asm_operand(
        &mut self,
        statement: &mut Statement<'a>,
        source: &'a hir::Asm,
    ) -> Result<bool, String> {
        let number = statement.operands.len();
        let operand = &source.operands[number];
        let ty = self.asm_operand_type(operand);
        let letters = letters(&operand.constraint);
        let tied = statement.staged.iter().find(|output| letters.parse() == Ok(output.number));
        let is_float = is_one_value(ty) && matches!(self.value_type(ty), ir::Type::F32 | ir::Type::F64 | ir::Type::F80);
        let place = match (self.target.arch, letters.as_str(), tied) {
            (_, _, Some(output)) if self.size_of(output.ty) == self.size_of(ty) || is_float => output.place,
            (_, _, Some(_)) => {
                return Err("unsupported inline asm: an input's type does not match that of its output".into());
            }
            (Arch::X86_64, "t" | "u", _) if is_float => Place::X87(u8::from(letters == "u")),
            (Arch::Arm, "r" | "l", _) if self.size_of(ty) == 8 => free_pair(statement, source, operand)?,
            _ => return Ok(false),
        };

        let is_read = !operand.constraint.contains('=');
        let (value, destination) = match &operand.value {
            AsmValue::Value(id) => (Some(self.operand(*id)), None),
            AsmValue::Place(place, _) => {
                let location = self.locate(place, ty);
                (is_read.then(|| self.read(location, ty)), operand.constraint.contains(['=', '+']).then_some(location))
            }
        };
        let copy = match value {
            Some(value) => self.copy_of(value, ty),
            None => self.temporary(ty),
        };
        let memory = statement.input(
            AsmConstraint::Letters(if self.target.arch == Arch::Arm { "Q" } else { "m" }.into()),
            copy.pointer,
            true,
        );
        statement.staged.push(Staged { number, place, is_read, memory, copy, ty, destination });
        Ok(true)
    }

    /// Adds the instructions that move the staged operands.
    pub(super) fn surround_with_staging(&self, statement: &mut Statement) {
        let Statement { asm, staged, .. } = statement;
        staged.sort_by_key(|operand| operand.place);
        let moving = |operand: &Staged, x87: &str, pair: &str| {
            let instruction = match (operand.place, self.size_of(operand.ty)) {
                (Place::Pair(first), _) => format!("\n\t{pair} r{first}, r{}, ", first + 1),
                (Place::X87(_), 4) => format!("\n\t{x87}s "),
                (Place::X87(_), 8) => format!("\n\t{x87}l "),
                (Place::X87(_), _) => format!("\n\t{x87}t "),
            };
            [text(instruction), operand.memory.clone(), text("\n")]
        };
        let (inputs, outputs) = (
            || staged.iter().filter(|operand| operand.is_read),
            || staged.iter().filter(|operand| operand.destination.is_some()),
        );
        asm.template.splice(0..0, inputs().rev().flat_map(|input| moving(input, "fld", "ldrd")));
        asm.template.extend(outputs().flat_map(|output| moving(output, "fstp", "strd")));
        for input in inputs() {
            // The user's text pops an input that it replaces or lists as clobbered.
            let name = input.place.name(None, false);
            let names_it = |clobber: &String| {
                name.ends_with(clobber.as_str()) || (clobber.ends_with("st") && input.place == Place::X87(0))
            };
            if matches!(input.place, Place::X87(_))
                && !asm.clobbers.iter().any(names_it)
                && !outputs().any(|output| output.place == input.place)
            {
                asm.template.push(text("\tfstp %st(0)\n"));
            }
        }
        for operand in staged.iter() {
            if let Place::Pair(first) = operand.place {
                asm.clobbers.extend([first, first + 1].map(|number| format!("r{number}")));
            }
            // The copies' addresses are needed to the end.
            asm.outputs.iter_mut().for_each(|output| output.early_clobber = true);
        }
    }
}

/// The pair of a register variable, or else one that the statement does not mention.
fn free_pair(statement: &Statement, source: &hir::Asm, operand: &hir::AsmOperand) -> Result<Place, String> {
    let firsts = || [0, 2, 4, 6, 8].into_iter();
    if let Some(register) = operand.register {
        let first = firsts().find(|first| *register == format!("r{first}"));
        return first
            .map(Place::Pair)
            .ok_or_else(|| format!("a 64-bit asm operand cannot start in register '{register}'"));
    }
    let variables = source.operands.iter().filter_map(|other| other.register);
    let mentioned: Vec<String> =
        variables.chain(source.clobbers.iter().copied()).map(|name| name.replace("sb", "r9")).collect();
    let is_free = |&first: &u8| {
        statement.staged.iter().all(|other| other.place != Place::Pair(first))
            && [first, first + 1].iter().all(|number| !mentioned.contains(&format!("r{number}")))
    };
    firsts()
        .find(is_free)
        .map(Place::Pair)
        .ok_or_else(|| "inline assembly requires more registers than available".into())
}
