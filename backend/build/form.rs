//! A form's text and operands, and the variants that one x86 row stands for.

use crate::arithmetic::number;
use crate::kinds::Kinds;
use crate::records::{Direction, NONE, OperandRecord, OperandTag, PLACEHOLDER, Placement, X86Encoding};

#[derive(Clone)]
pub struct Operand {
    /// Members of a tuple are `d.0`, `d.1`…
    pub name: String,
    pub record: OperandRecord,
}

#[derive(Clone)]
pub enum Piece {
    Literal(String),
    Operand { index: usize, kind: u16 },
}

/// An operand that is memory in this variant, where the row's patterns name a register.
#[derive(Clone)]
pub struct FoldedLoad {
    pub name: String,
    pub bytes: u16,
    /// Whether the instruction faults on a misaligned address when it has no VEX prefix.
    pub legacy_needs_alignment: bool,
}

#[derive(Clone, Default)]
pub struct Form {
    pub operands: Vec<Operand>,
    pub text: Vec<Piece>,
    pub folded_load: Option<FoldedLoad>,
    /// Whether some operand is `register|memory`.
    pub has_alternative: bool,
    take_memory: bool,
}

impl Form {
    /// Reads a row's text. Of `register|memory`, `take_memory` picks the second.
    pub fn parse(text: &str, take_memory: bool, kinds: &mut Kinds) -> Result<Form, String> {
        let mut form = Form { take_memory, ..Form::default() };
        let bytes = text.as_bytes();
        let (mut copied, mut at) = (0, 0);
        while at + 1 < bytes.len() {
            if bytes[at] == b'{' && matches!(bytes[at + 1], b'a'..=b'z' | b'=' | b'+') {
                let end = at + text[at..].find('}').ok_or("`{` is not closed")?;
                form.text.push(Piece::Literal(text[copied..at].into()));
                let piece = form.mention(&text[at + 1..end], kinds)?;
                form.text.push(piece);
                (copied, at) = (end + 1, end);
            }
            at += 1;
        }
        form.text.push(Piece::Literal(text[copied..].into()));
        Ok(form)
    }

    /// The first operand with this name, or the first member of such a tuple.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.operands.iter().position(|operand| matches!(operand.name.strip_prefix(name), Some("" | ".0")))
    }

    /// The operands that a pattern or a call supplies, in order.
    pub fn inputs(&self) -> impl Iterator<Item = (usize, &Operand)> {
        self.operands.iter().enumerate().filter(|(_, operand)| {
            operand.record.direction == Direction::Read && operand.record.tag != OperandTag::AddressPart
        })
    }

    pub fn result_count(&self) -> usize {
        self.operands.iter().filter(|operand| operand.record.direction != Direction::Read).count()
    }

    pub fn is_tied(&self, input: usize) -> bool {
        let ties = |record: OperandRecord| record.placement == Placement::Tied && record.argument == input as u32;
        self.operands.iter().any(|operand| ties(operand.record))
    }

    /// Reads what is between a placeholder's braces, and declares the operand if it is new.
    pub fn mention(&mut self, text: &str, kinds: &mut Kinds) -> Result<Piece, String> {
        let body = text.trim_start_matches(['=', '&', '+']);
        let role = &text[..text.len() - body.len()];
        let (name, kind) = body.split_once(':').map_or((body, None), |(name, kind)| (name, Some(kind)));
        let name = name.replace('+', ".");
        if let Some(index) = self.find(&name) {
            let record = self.operands[index].record;
            let kind = match (kind, record.tag) {
                (None, _) => Some(record.kind),
                (Some(kind), OperandTag::Register) => kinds.register(kind),
                (Some(kind), OperandTag::Immediate) => kinds.immediate(kind),
                (Some(kind), _) => fixup(kind, kinds).map(|(_, kind)| kind),
            };
            return Ok(Piece::Operand { index, kind: kind.ok_or_else(|| format!("unknown kind in `{{{text}}}`"))? });
        }
        let index = self.operands.len();
        self.declare(role, &name, kind.ok_or_else(|| format!("the operand `{name}` needs a kind"))?, kinds)?;
        Ok(Piece::Operand { index, kind: self.operands[index].record.kind })
    }

    fn declare(&mut self, role: &str, name: &str, mut kind: &str, kinds: &mut Kinds) -> Result<(), String> {
        if let Some((register, memory)) = kind.split_once('|') {
            self.has_alternative = true;
            kind = if self.take_memory { memory } else { register };
            if self.take_memory {
                let bytes = memory_bytes(memory).ok_or_else(|| format!("`{memory}` is not a memory kind"))?;
                let legacy_needs_alignment = memory == "m128";
                self.folded_load =
                    role.is_empty().then(|| FoldedLoad { name: name.into(), bytes, legacy_needs_alignment });
            }
        }
        if let Some((record, count, stride)) = register(kind, kinds)? {
            return self.declare_registers(role, name, record, count, stride);
        }
        let (kind, argument) =
            match kind.split_once('/').and_then(|(memory, index)| Some((memory, kinds.register(index)?))) {
                Some((memory, index)) => (memory, index.into()),
                None => (kind, NONE.into()),
            };
        let (tag, kind) = (fixup(kind, kinds).or_else(|| Some((OperandTag::Immediate, kinds.immediate(kind)?))))
            .or_else(|| Some((OperandTag::Memory, memory_bytes(kind)?)))
            .ok_or_else(|| format!("unknown operand kind `{kind}`"))?;
        let record = OperandRecord { tag, kind, argument, ..OperandRecord::default() };
        self.operands.push(Operand { name: name.into(), record });
        if tag == OperandTag::Memory {
            let record = OperandRecord { tag: OperandTag::AddressPart, ..record };
            self.operands.extend(std::iter::repeat_n(Operand { name: String::new(), record }, 3));
        }
        Ok(())
    }

    fn declare_registers(
        &mut self,
        role: &str,
        name: &str,
        first: OperandRecord,
        count: u32,
        stride: u32,
    ) -> Result<(), String> {
        let direction = match role {
            "" => Direction::Read,
            "=" | "+" => Direction::Written,
            "=&" | "+&" => Direction::WrittenEarly,
            _ => return Err(format!("unknown role `{role}`")),
        };
        let member = |index: u32, direction| {
            let name = if count == 1 { name.into() } else { format!("{name}.{index}") };
            let later = OperandRecord { placement: Placement::Follows, argument: stride, ..first };
            Operand { name, record: OperandRecord { direction, ..if index == 0 { first } else { later } } }
        };
        if role.starts_with('+') {
            let inputs = self.operands.len() as u32 + count;
            for index in 0..count {
                let mut result = member(index, direction);
                (result.record.placement, result.record.argument) = (Placement::Tied, inputs + index);
                self.operands.push(result);
            }
            self.operands.extend((0..count).map(|index| member(index, Direction::Read)));
        } else {
            self.operands.extend((0..count).map(|index| member(index, direction)));
        }
        Ok(())
    }

    /// Turns a `VEX128` form into its two-operand twin. Returns false if there is none, as for a shift of memory.
    pub fn make_legacy(&mut self, encoding: &mut X86Encoding) -> Result<bool, String> {
        let Some(Piece::Literal(mnemonic)) = self.text.first_mut().filter(|_| encoding.vex == 1) else {
            return Ok(false);
        };
        *mnemonic = mnemonic.strip_prefix('v').ok_or("a VEX mnemonic starts with `v`")?.into();
        encoding.vex = 0;
        let vvvv = std::mem::replace(&mut encoding.vvvv, NONE);
        if vvvv == NONE {
            return Ok(true);
        }
        let writes = |index: u8| {
            self.operands.get(usize::from(index)).is_some_and(|operand| operand.record.direction != Direction::Read)
        };
        let (result, dropped) = match () {
            () if writes(vvvv) => (vvvv, encoding.rm),
            () if writes(encoding.reg) => (encoding.reg, vvvv),
            () => (encoding.rm, vvvv),
        };
        let (result, dropped) = (usize::from(result), usize::from(dropped));
        if self.operands[dropped].record.tag != OperandTag::Register {
            return Ok(false);
        }
        if dropped == usize::from(encoding.rm) {
            encoding.rm = result as u8;
        }
        let record = &mut self.operands[result].record;
        (record.placement, record.argument) = (Placement::Tied, dropped as u32);
        let at = self.text.iter().position(|piece| matches!(piece, Piece::Operand { index, .. } if *index == dropped));
        let at = at.ok_or("the vvvv operand is not in the text")?;
        self.text.drain(at..at + 2);
        Ok(true)
    }

    /// The text as the printer reads it: one instruction to a line, with a tab after the mnemonic.
    pub fn stored_text(&self) -> Vec<u8> {
        let mut out = Vec::new();
        let mut in_mnemonic = true;
        for piece in &self.text {
            match piece {
                Piece::Operand { index, kind } => {
                    out.extend([PLACEHOLDER, *index as u8, *kind as u8, (kind >> 8) as u8])
                }
                Piece::Literal(text) => {
                    let mut after_separator = false;
                    for &byte in text.as_bytes() {
                        match byte {
                            b' ' if after_separator => {}
                            b' ' if in_mnemonic => out.push(b'\t'),
                            b';' => out.push(b'\n'),
                            _ => out.push(byte),
                        }
                        in_mnemonic = byte == b';' || after_separator || (in_mnemonic && byte != b' ');
                        after_separator = byte == b';';
                    }
                }
            }
        }
        out
    }

    /// The label and symbol operands that the text's `line`th instruction mentions, each with its fixup.
    pub fn fixups_of_line(&self, line: usize) -> Vec<(u8, u16)> {
        let mut current = 0;
        let mut fixups = Vec::new();
        for piece in &self.text {
            match *piece {
                Piece::Literal(ref text) => current += text.bytes().filter(|&byte| byte == b';').count(),
                Piece::Operand { index, kind } => {
                    if current == line
                        && matches!(self.operands[index].record.tag, OperandTag::Label | OperandTag::Symbol)
                    {
                        fixups.push((index as u8, kind));
                    }
                }
            }
        }
        fixups
    }
}

fn fixup(kind: &str, kinds: &mut Kinds) -> Option<(OperandTag, u16)> {
    let (tag, fixup) = kind.strip_suffix(')')?.split_once('(')?;
    let tag = match tag {
        "label" => OperandTag::Label,
        "symbol" => OperandTag::Symbol,
        _ => return None,
    };
    Some((tag, kinds.fixups.intern(&fixup.to_owned())))
}

fn memory_bytes(kind: &str) -> Option<u16> {
    Some(kind.strip_prefix('m')?.trim_end_matches('u').parse::<u16>().ok()? / 8)
}

/// Reads `v`, `eax`, `v[0..15]` or `v*2/2+1`: the first register's record, how many there are, and how far apart.
fn register(text: &str, kinds: &Kinds) -> Result<Option<(OperandRecord, u32, u32)>, String> {
    let name = &text[..text.find(['[', '*', '/']).unwrap_or(text.len())];
    let Some(kind) = kinds.register(name) else {
        let fixed = |(kind, number): (u16, u8)| OperandRecord {
            kind,
            placement: Placement::Fixed,
            argument: number.into(),
            ..Default::default()
        };
        return Ok(if text.contains("..") {
            None
        } else {
            kinds.physical_register(text).map(|found| (fixed(found), 1, 1))
        });
    };
    let after = |sign: &str| -> Result<Option<u32>, String> {
        let Some((_, rest)) = text.split_once(sign) else { return Ok(None) };
        let digits = &rest[..rest.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(rest.len())];
        number(digits).map(|value| Some(value as u32)).ok_or_else(|| format!("cannot read the register kind `{text}`"))
    };
    let mut allowed = u32::MAX;
    let (mut count, mut stride) = (1, 1);
    if name.len() < text.len() {
        let (low, high, alignment) = (after("[")?.unwrap_or(0), after("..")?.unwrap_or(31), after("/")?.unwrap_or(1));
        allowed = (low..=high).filter(|number| number % alignment == 0).map(|number| 1 << number).sum();
        (count, stride) = (after("*")?.unwrap_or(1), after("+")?.unwrap_or(1));
    }
    Ok(Some((OperandRecord { kind, argument: allowed, ..OperandRecord::default() }, count, stride)))
}
