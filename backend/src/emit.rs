//! Takes selected machine IR to bytes: allocation, the frame, block order, expansion and encoding.

use index_vec::IndexVec;

use crate::CodegenError;
use crate::code::{CodeBuffer, Label, Referent, UnwindStep};
use crate::cpu::CpuTarget;
use crate::mir::{Function, Inst, Opcode, Operand, UnwindId};

/// A function's final instructions, in order, with physical registers only.
#[derive(Debug)]
pub struct Code {
    /// The constants, jump tables and inline assembly that the instructions name. Its blocks are empty.
    pub function: Function,
    pub insts: Vec<Inst>,
    unwind: IndexVec<UnwindId, UnwindStep>,
    local_label_count: u32,
}

/// Compiles `function` into `buffer`, which must be empty.
pub fn emit_function(function: Function, target: &dyn CpuTarget, buffer: &mut CodeBuffer) -> Result<(), CodegenError> {
    let _ = (function, target, buffer);
    todo!()
}

impl Code {
    /// Places labels, unwind steps and jump tables, and calls `encode` for each form and inline assembly statement.
    pub fn write(
        &self,
        buffer: &mut CodeBuffer,
        mut encode: impl FnMut(&Inst, &mut CodeBuffer) -> Result<(), CodegenError>,
    ) -> Result<(), CodegenError> {
        for _ in 0..self.first_local_label() + self.local_label_count as usize {
            buffer.new_label();
        }
        for inst in &self.insts {
            match (inst.opcode, inst.operands.first()) {
                (Opcode::Label, Some(&Operand::BlockAddress(label))) => {
                    buffer.export_label(label.raw(), self.label(inst.operands[0]));
                }
                (Opcode::Label, Some(&Operand::JumpTable(table))) => {
                    let targets = self.function.jump_tables[table].iter().map(|block| Label::new(block.index()));
                    buffer.jump_table(self.label(inst.operands[0]), &targets.collect::<Vec<_>>());
                }
                (Opcode::Label, Some(&label)) => buffer.bind(self.label(label)),
                (Opcode::Unwind(step), _) => buffer.unwind(self.unwind[step].clone()),
                _ => encode(inst, buffer)?,
            }
        }
        Ok(())
    }

    /// What a block, label, jump table, symbol, constant or line operand refers to, and the offset from it.
    pub fn referent(&self, operand: Operand, buffer: &mut CodeBuffer) -> (Referent, i64) {
        match operand {
            Operand::Symbol { symbol, addend } => (Referent::Symbol(self.function.symbols[symbol]), addend),
            Operand::Constant(constant) => {
                let constant = &self.function.constants[constant];
                (buffer.constant(&constant.bytes, constant.align), 0)
            }
            Operand::Line { function, index } => (Referent::Line { function, index }, 0),
            _ => (Referent::Label(self.label(operand)), 0),
        }
    }

    /// Labels are numbered blocks first, then jump tables, then the local labels of expansions.
    fn label(&self, operand: Operand) -> Label {
        Label::new(match operand {
            Operand::Block(block) => block.index(),
            Operand::BlockAddress(label) => self.function.address_taken[label].index(),
            Operand::JumpTable(table) => self.function.blocks.len() + table.index(),
            Operand::Label(label) => self.first_local_label() + label as usize,
            _ => panic!("{operand:?} is not a label"),
        })
    }

    fn first_local_label(&self) -> usize {
        self.function.blocks.len() + self.function.jump_tables.len()
    }
}
