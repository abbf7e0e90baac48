//! Prints one function: its registers and its blocks.

use std::fmt;

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashSet;
use vcc_lowering::ir::{
    BlockId, Constant, Convention, Effects, FrameId, Function, Inst, Op, Origin, Scalar, Size, SourceFrame, SymbolKind,
    Unroll, ValueId,
};
use vcc_lowering::{Name, Options};

use super::spaces::{Space, Spaces};
use super::syntax::{Class, identifier, literal};
use super::{accesses, folding};
use crate::CodegenError;
use crate::inspect::{Inspection, Survey};
use crate::printed::{LineNumbers, PrintedFunction, SourceMark};

pub type Printed<T = ()> = Result<T, CodegenError>;

/// Prints one instruction.
macro_rules! emit {
    ($printer:expr, $($format:tt)*) => {{
        let line = format!($($format)*);
        $printer.statement(&line)
    }};
}
pub(super) use emit;

pub struct Printer<'a> {
    pub function: &'a Function,
    pub options: &'a Options,
    pub spaces: Spaces,
    pub declarations: Vec<(Name, String)>,
    /// The body, without the declarations of its registers.
    pub text: String,
    lines: LineNumbers<'a>,
    register_counts: [u32; Class::ALL.len()],
    /// The register of each lane of each value, from when it is first defined or used.
    registers: IndexVec<ValueId, Vec<String>>,
    /// The registers of block parameters, which are the only ones that change while a value still needs them.
    mutable_registers: FxHashSet<String>,
    is_read: IndexVec<ValueId, bool>,
    label_count: u32,
    /// Their positions are in `text`.
    marks: Vec<SourceMark>,
    survey: Option<Survey>,
}

pub fn unsupported<T>(what: impl fmt::Display) -> Printed<T> {
    Err(CodegenError::new(format!("{what} cannot be used in device code")))
}

pub fn inspect_function(function: &Function, options: &Options, lines: LineNumbers) -> Printed<Inspection> {
    let Printer { survey, text, .. } = print_body(function, options, lines, Some(Survey::default()))?;
    Ok(survey.unwrap_or_default().finish_ptx(function, &text))
}

fn print_body<'a>(
    function: &'a Function,
    options: &'a Options,
    lines: LineNumbers<'a>,
    survey: Option<Survey>,
) -> Printed<Printer<'a>> {
    check_values(function)?;
    let mut printer = Printer {
        function,
        options,
        spaces: Spaces::infer(function),
        declarations: Vec::new(),
        text: String::new(),
        lines,
        register_counts: Default::default(),
        registers: index_vec![Vec::new(); function.values.len()],
        mutable_registers: FxHashSet::default(),
        is_read: folding::values_read(function),
        label_count: 0,
        marks: Vec::new(),
        survey,
    };
    printer.mark(Function::ENTRY, Origin::NONE);
    for (id, slot) in function.slots.iter_enumerated() {
        let Size::Fixed(size) = slot.size else { return unsupported("a scalable object") };
        emit!(printer, ".local .align {} .b8 $slot{}[{}]", slot.align, id.index(), size.max(1));
    }
    function.trace.iter().for_each(|trace| {
        let SourceFrame { function, head: token, .. } = trace.frames[FrameId::OUTERMOST];
        printer.marks.push(SourceMark { position: printer.text.len(), function, token });
    });
    printer.receive_parameters();
    function.blocks.indices().try_for_each(|block| printer.block(block))?;
    Ok(printer)
}

pub fn print_function(function: &Function, options: &Options, lines: LineNumbers) -> Printed<PrintedFunction> {
    let mut printer = print_body(function, options, lines, None)?;
    let heading = super::calls::heading(function);
    let mut text = format!("\n{heading}\n");
    if let Some((threads, blocks)) = function.attributes.launch_bounds {
        text += &format!(".maxntid {threads}, 1, 1\n");
        text.extend(blocks.map(|blocks| format!(".minnctapersm {blocks}\n")));
    }
    text += "{\n";
    for (class, count) in Class::ALL.into_iter().zip(printer.register_counts).filter(|&(_, count)| count > 0) {
        text += &format!("\t.reg .{} {}<{count}>;\n", class.ty(), class.prefix());
    }
    printer.marks.iter_mut().for_each(|mark| mark.position += text.len());
    text += &format!("{}}}\n", printer.text);
    let prototype =
        if function.signature.convention == Convention::Kernel { String::new() } else { format!("{heading};\n") };
    let Printer { declarations, marks, .. } = printer;
    Ok(PrintedFunction { symbol: function.symbol, text, prototype, declarations, marks })
}

fn check_values(function: &Function) -> Printed {
    if function.signature.variadic.is_some() {
        return unsupported("a definition with a variable number of arguments");
    }
    for (value, info) in function.values.iter_enumerated() {
        match function.as_constant(value) {
            _ if info.ty.lane().bits() > 64 => return unsupported("a 128-bit number"),
            Some(Constant::Label(_)) => return unsupported("the address of a label"),
            Some(Constant::Address(symbol, _)) if matches!(symbol.kind, SymbolKind::ThreadLocal(_)) => {
                return unsupported("a thread-local variable");
            }
            _ => {}
        }
    }
    Ok(())
}

impl Printer<'_> {
    pub fn statement(&mut self, line: &str) {
        self.text.extend(["\t", line, ";\n"]);
    }

    pub fn new_label(&mut self) -> String {
        self.label_count += 1;
        format!("$L{}", self.label_count)
    }

    pub fn place_label(&mut self, label: &str) {
        self.text += &format!("{label}:\n");
    }

    pub fn temporary(&mut self, scalar: Scalar) -> String {
        let class = Class::of(scalar);
        self.register_counts[class as usize] += 1;
        format!("{}{}", class.prefix(), self.register_counts[class as usize] - 1)
    }

    /// Prints `opcode` with a new register as its destination, and returns that register.
    pub fn compute(&mut self, scalar: Scalar, opcode: impl fmt::Display, operands: &[&str]) -> String {
        let result = self.temporary(scalar);
        emit!(self, "{opcode} {result}, {}", operands.join(", "));
        result
    }

    pub fn copy(&mut self, scalar: Scalar, to: &str, from: &str) {
        emit!(self, "mov.{} {to}, {from}", Class::of(scalar).ty());
    }

    /// Makes these the lanes of a value, sharing their registers where that is safe.
    pub fn define(&mut self, value: ValueId, lanes: Vec<String>) {
        let scalar = self.function.ty(value).lane();
        let is_of_class =
            |lane: &str| lane.trim_end_matches(|digit: char| digit.is_ascii_digit()) == Class::of(scalar).prefix();
        let can_share = |lane: &String| is_of_class(lane) && !self.mutable_registers.contains(lane);
        if self.registers[value].is_empty() && lanes.iter().all(can_share) {
            self.registers[value] = lanes;
            return;
        }
        for (source, lane) in lanes.iter().zip(0..) {
            let register = self.lane(value, lane);
            self.copy(scalar, &register, source);
        }
    }

    /// For the places where PTX takes no literal.
    pub fn in_register(&mut self, scalar: Scalar, operand: String) -> String {
        if operand.starts_with('%') {
            operand
        } else {
            self.compute(scalar, format_args!("mov.{}", Class::of(scalar).ty()), &[&operand])
        }
    }

    /// A lane of a value as a register or a literal. A pointer is an address within its own space.
    pub fn lane(&mut self, value: ValueId, lane: u32) -> String {
        let ty = self.function.ty(value);
        let bits = match self.function.as_constant(value) {
            None => {
                if self.registers[value].is_empty() {
                    self.registers[value] = (0..ty.lane_count()).map(|_| self.temporary(ty.lane())).collect();
                }
                return self.registers[value][lane as usize].clone();
            }
            Some(Constant::Address(symbol, offset)) => {
                let start = self.compute(Scalar::Ptr64, "mov.u64", &[&identifier(symbol.name)]);
                return if *offset == 0 {
                    start
                } else {
                    self.compute(Scalar::Ptr64, "add.s64", &[&start, &offset.to_string()])
                };
            }
            Some(Constant::Slot(slot)) => {
                return self.compute(Scalar::Ptr64, "mov.u64", &[&format!("$slot{}", slot.index())]);
            }
            Some(Constant::Bits(bits)) => *bits,
            Some(Constant::Lanes(lanes)) => lanes[lane as usize].into(),
            Some(&Constant::Line { function, index }) => (self.lines)(function, index).into(),
            Some(Constant::Undefined | Constant::Label(_)) => 0,
        };
        match (ty.lane(), literal(ty.lane(), bits)) {
            (scalar @ (Scalar::Bool | Scalar::F16 | Scalar::Bf16), text) => self.in_register(scalar, text),
            (_, text) => text,
        }
    }

    /// As [`Self::lane`], with a pointer made generic unless it is wanted in the space that it is in.
    pub fn lane_in(&mut self, value: ValueId, lane: u32, wanted: Space) -> String {
        let (operand, space) = (self.lane(value, lane), self.spaces.of(value));
        if space == wanted {
            operand
        } else {
            self.compute(Scalar::Ptr64, format_args!("cvta{}.u64", space.suffix()), &[&operand])
        }
    }

    /// Every lane of a value, as any other function would see it.
    pub fn lanes(&mut self, value: ValueId) -> Vec<String> {
        (0..self.function.ty(value).lane_count()).map(|lane| self.lane_in(value, lane, Space::Generic)).collect()
    }

    /// Says where the statements that follow come from.
    fn mark(&mut self, block: BlockId, origin: Origin) {
        if let Some(survey) = &mut self.survey {
            survey.statement_starts(block, origin, self.text.len());
        }
        if let Some((function, token)) = self.function.trace.as_ref().and_then(|trace| trace.frames_at(origin).next()) {
            let position = self.text.len();
            self.marks.pop_if(|unused| unused.position == position);
            self.marks.push(SourceMark { position, function, token });
        }
    }

    fn block(&mut self, id: BlockId) -> Printed {
        let block = &self.function.blocks[id];
        if id != Function::ENTRY {
            for &param in &block.params {
                self.lane(param, 0);
                self.mutable_registers.extend(self.registers[param].iter().cloned());
            }
            self.place_label(&format!("$B{}", id.index()));
        }
        if block.unroll == Some(Unroll::Times(1)) {
            emit!(self, ".pragma \"nounroll\"");
        }
        let groups = accesses::group(self.function, block);
        // What has moved here from another block belongs with what follows it.
        let origins = block.insts.iter().map(|&inst| self.function.insts[inst].origin);
        self.mark(id, origins.chain([block.exit]).find(|&origin| origin != Origin::NONE).unwrap_or_default());
        for inst in &block.insts {
            let (members, inst) = (groups.get(inst), &self.function.insts[*inst]);
            self.mark(id, inst.origin);
            match members {
                Some(members) => self.grouped_access(members),
                None if inst.op.effects() == Effects::Pure && !inst.results().any(|result| self.is_read[result]) => {}
                None => self.inst(inst)?,
            }
        }
        self.mark(id, block.exit);
        self.terminator(id)
    }

    fn inst(&mut self, inst: &Inst) -> Printed {
        match &inst.op {
            Op::Load(_) | Op::Store(_) | Op::MemCopy(_) | Op::MemSet(_) => self.memory(inst),
            Op::AtomicLoad(_) | Op::AtomicStore(_) | Op::AtomicUpdate(..) | Op::CompareExchange(_) | Op::Fence(_) => {
                self.atomic(inst)?
            }
            Op::Call(signature) => self.call(inst, signature),
            Op::InlineAsm(asm) => self.inline_asm(inst, asm)?,
            Op::Target(name, _) => self.target_operation(inst, name),
            Op::Trap => emit!(self, "trap"),
            Op::Prefetch { .. } => {}
            Op::DynamicAlloc { .. } | Op::StackSave | Op::StackRestore => {
                return unsupported("a variable-length array or alloca");
            }
            Op::VaStart | Op::StackArguments | Op::FrameAddress | Op::ReturnAddress | Op::ThreadPointer => {
                return unsupported("a builtin that reads the call stack");
            }
            _ => self.arithmetic(inst)?,
        }
        Ok(())
    }
}
