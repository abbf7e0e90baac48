//! Builds IR from the checked tree.
//!
//! The output is plain and regular: every local has a stack slot, aggregates are handled by address, and code after a
//! jump goes to a block that nothing reaches. Cleaning that up is the optimiser's job.

mod arithmetic;
mod asm;
mod atomic;
mod bit_field;
mod builtin;
mod call;
mod complex;
mod condition;
mod data;
mod emit;
mod expr;
mod float;
mod memory;
mod origins;
mod printf;
mod stmt;
mod variadic;

use std::sync::Arc;

use index_vec::{IndexVec, index_vec};
use vcc_frontend::hir;
use vcc_frontend::target::Target;

pub use self::data::lower_data;
use self::stmt::Control;
use crate::ir::{self, BlockId, ValueId};
use crate::{LoweringError, Options, abi};

/// A function with the static locals and literals that it owns.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lowered {
    pub function: ir::Function,
    pub data: Vec<ir::Data>,
}

/// The value of an expression.
#[derive(Clone, Copy, Debug)]
enum Operand {
    Void,
    Value(ValueId),
    Complex(ValueId, ValueId),
    /// An aggregate, which is never read until it is copied or passed.
    InMemory(Address),
}

impl Operand {
    fn value(self) -> ValueId {
        let Operand::Value(value) = self else { panic!("{self:?} is not one IR value") };
        value
    }
}

#[derive(Clone, Copy, Debug)]
struct Address {
    pointer: ValueId,
    access: ir::Access,
}

impl Address {
    fn new(pointer: ValueId, align: u32) -> Address {
        Address { pointer, access: ir::Access::aligned(align) }
    }
}

struct Builder<'a> {
    hir: &'a hir::Function,
    options: &'a Options,
    /// With the features of this function.
    target: &'a Target,
    function: ir::Function,
    /// Where instructions go.
    block: BlockId,
    /// The address of each local that has been mentioned.
    locals: IndexVec<hir::LocalId, Option<ValueId>>,
    result: abi::Passing,
    control: Control,
    /// The old value and the operand of each update being computed, innermost last.
    updates: Vec<expr::UpdateValues>,
    origins: rustc_hash::FxHashMap<ir::Span, ir::Origin>,
    asm_count: u32,
    /// The literals that lowering itself needed.
    literals: Vec<ir::Data>,
    /// The first reason why the function cannot be compiled.
    error: Option<String>,
}

pub fn lower_function(hir: &hir::Function, options: &Options) -> Result<Lowered, LoweringError> {
    let target = &Target { features: hir.attributes.features.unwrap_or(options.target.features), ..options.target };
    let abi::Layout { signature, result, arguments } = call::definition_layout(hir, target);
    let mut builder = Builder {
        hir,
        options,
        target,
        function: ir::Function::new(hir.symbol, Arc::new(signature), attributes(&hir.attributes, options, target)),
        block: ir::Function::ENTRY,
        locals: index_vec![None; hir.locals.len()],
        result,
        control: Control::new(hir.label_count),
        updates: Vec::new(),
        origins: Default::default(),
        asm_count: 0,
        literals: Vec::new(),
        error: None,
    };
    builder.function.reserve(hir.exprs.len() * 3 / 4 + hir.parameters.len() + 4);
    builder.function.blocks.reserve(hir.stmts.len() * 5 / 4);
    builder.function.slots.reserve(hir.locals.len());
    builder.function.trace = hir.tokens.as_ref().map(|tokens| Box::new(ir::Trace::new(hir.symbol.name, tokens.head)));
    builder.move_to(|tokens| Some(tokens.head));
    builder.receive_parameters(&arguments);
    builder.statement(hir.body);
    builder.move_to(|tokens| Some(tokens.end));
    builder.return_value(None);
    builder.function.origin = ir::Origin::NONE;
    builder.place_unused_variables();
    let mut data: Vec<_> = hir.data.iter().map(|data| builder.owned_data(data)).collect();
    data.append(&mut builder.literals);
    builder.finish_jumps();
    match builder.error {
        Some(message) => Err(LoweringError { function: hir.symbol.name, message }),
        None => Ok(Lowered { function: builder.function, data }),
    }
}

fn attributes(attributes: &hir::FunctionAttributes, options: &Options, target: &Target) -> ir::Attributes {
    ir::Attributes {
        features: target.features,
        inlining: match attributes.inlining {
            hir::Inlining::Default => ir::Inlining::Allowed,
            hir::Inlining::Hint => ir::Inlining::Hinted,
            hir::Inlining::Always => ir::Inlining::Always,
            hir::Inlining::Never => ir::Inlining::Never,
        },
        cold: attributes.is_cold,
        no_stack_protector: attributes.no_stack_protector,
        sees_aliases: false,
        align: attributes.align.or(options.code.function_alignment),
        placement: ir::Placement { section: attributes.section, used: attributes.is_used },
        launch_bounds: attributes.launch_bounds,
    }
}
