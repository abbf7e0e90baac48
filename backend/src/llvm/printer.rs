//! Prints one function: its heading, its blocks with their phi nodes, and its operands.

use std::fmt::Display;

use index_vec::{IndexVec, index_vec};
use vcc_lowering::ir::{BlockId, Constant, Edge, Function, Inlining, Scalar, Size, Terminator, Type, ValueId};
use vcc_lowering::target::{Arch, Target};
use vcc_lowering::{Name, Options};

use super::calls::convention_keyword;
use super::convention::{carriers, parameters};
use super::syntax::{Ty, address, features, global, label_address, linkage, literal, quoted, result_type};
use crate::CodegenError;
use crate::printed::{LineNumbers, PrintedFunction};

pub type Printed<T = ()> = Result<T, CodegenError>;

/// A value with its type. It prints as an argument does.
#[derive(Clone)]
pub struct Operand {
    pub ty: Ty,
    pub text: String,
}

impl Operand {
    pub fn new(ty: impl Into<Ty>, text: impl ToString) -> Operand {
        Operand { ty: ty.into(), text: text.to_string() }
    }
}

impl Display for Operand {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} {}", self.ty, self.text)
    }
}

pub struct Printer<'a> {
    pub function: &'a Function,
    pub target: &'a Target,
    pub declarations: Vec<(Name, String)>,
    /// The wide vector that was formed from the results of an instruction, by the first of them.
    pub tuples: Vec<(ValueId, Operand)>,
    lines: LineNumbers<'a>,
    /// The instructions of the block being printed.
    body: String,
    /// The label of its last part, if calls have split it.
    last_part: Option<String>,
    names: IndexVec<ValueId, String>,
    temporaries: u32,
    /// For each block, the label and the arguments of each edge to it.
    incoming: IndexVec<BlockId, Vec<(String, &'a [ValueId])>>,
}

fn label(block: BlockId) -> String {
    if block == Function::ENTRY { "entry".into() } else { block.to_string() }
}

pub fn print_function(function: &Function, options: &Options, lines: LineNumbers) -> Printed<PrintedFunction> {
    let mut printer = Printer {
        function,
        target: &options.target,
        declarations: Vec::new(),
        tuples: Vec::new(),
        lines,
        body: String::new(),
        last_part: None,
        names: function.values.indices().map(|value| format!("%{value}")).collect(),
        temporaries: 0,
        incoming: index_vec![Vec::new(); function.blocks.len()],
    };
    for (id, slot) in function.slots.iter_enumerated() {
        let ty = match slot.size {
            Size::Fixed(bytes) => format!("[{bytes} x i8]"),
            Size::Scalable(bytes) => format!("<vscale x {} x i8>", bytes.next_multiple_of(16)),
        };
        printer.statement(format_args!("%{id} = alloca {ty}, align {}", slot.align));
    }
    let mut text = printer.heading(options)?;
    // Blocks follow their dominators, so every name is settled before it is used, except by a phi node.
    let mut bodies = Vec::new();
    for (id, block) in function.blocks.iter_enumerated() {
        block.insts.iter().try_for_each(|&inst| printer.inst(&function.insts[inst]))?;
        printer.terminator(id, &block.terminator);
        bodies.push(std::mem::take(&mut printer.body));
    }
    for (id, body) in function.blocks.indices().zip(bodies) {
        text += &format!(
            "{}{}:\n{}{body}",
            if id == Function::ENTRY { "" } else { "\n" },
            label(id),
            printer.phi_nodes(id)
        );
    }
    text.extend(
        function
            .address_taken
            .iter_enumerated()
            .map(|(id, &block)| format!("\nlabel{}:\n  br label %{}\n", id.index(), label(block))),
    );
    text += "}\n";
    let (symbol, declarations) = (function.symbol, printer.declarations);
    Ok(PrintedFunction { symbol, text, prototype: String::new(), declarations, marks: Vec::new() })
}

impl<'a> Printer<'a> {
    pub fn statement(&mut self, line: impl Display) {
        self.body += &format!("  {line}\n");
    }

    /// Continues the IR's block in a further one of LLVM's.
    pub fn start_block(&mut self, label: String) {
        self.body += &format!("\n{label}:\n");
        self.last_part = Some(label);
    }

    /// Prints an instruction with a result, and returns its name.
    pub fn named(&mut self, instruction: impl Display) -> String {
        self.temporaries += 1;
        let name = format!("%t{}", self.temporaries);
        self.statement(format_args!("{name} = {instruction}"));
        name
    }

    pub fn compute(&mut self, ty: impl Into<Ty>, instruction: impl Display) -> Operand {
        Operand::new(ty, self.named(instruction))
    }

    pub fn define(&mut self, value: ValueId, operand: Operand) {
        self.names[value] = operand.text;
    }

    pub fn operand(&self, value: ValueId) -> Operand {
        let ty = self.function.ty(value);
        let lane = |bits: u128| Operand::new(Type::from(ty.lane()), literal(ty.lane(), bits));
        let pointer = |text: String| {
            if ty.lane().is_pointer() { text } else { format!("ptrtoint (ptr {text} to {})", Ty::from(ty)) }
        };
        let text = match self.function.as_constant(value) {
            None => self.names[value].clone(),
            Some(Constant::Undefined) => "undef".into(),
            Some(&Constant::Bits(bits)) if ty.is_scalar() => lane(bits).text,
            Some(Constant::Bits(0)) => "zeroinitializer".into(),
            Some(&Constant::Bits(bits)) => format!("splat ({})", lane(bits)),
            Some(Constant::Lanes(lanes)) => format!("<{}>", listed(lanes.iter().map(|&bits| lane(bits.into())))),
            Some(Constant::Address(symbol, offset)) => pointer(address(symbol, *offset)),
            Some(Constant::Slot(slot)) => format!("%{slot}"),
            Some(&Constant::Label(label)) => pointer(label_address(self.function.symbol.name, label)),
            Some(&Constant::Line { function, index }) => (self.lines)(function, index).to_string(),
        };
        Operand::new(ty, text)
    }

    pub fn operands(&self, values: &[ValueId]) -> Vec<Operand> {
        values.iter().map(|&value| self.operand(value)).collect()
    }

    fn heading(&mut self, options: &Options) -> Printed<String> {
        let Function { symbol, signature, attributes, .. } = self.function;
        let values = &self.function.blocks[Function::ENTRY].params;
        let mut params = Vec::new();
        for (index, carrier) in parameters(signature, self.target)?.into_iter().enumerate() {
            let received = Operand::new(carrier.ty, format_args!("%p{index}"));
            params.push(format!("{}{} {}", carrier.ty, carrier.attributes, received.text));
            self.unpack(received, &values[carrier.pieces]);
        }
        params.extend(signature.variadic.map(|_| "...".into()));
        let results = carriers(&signature.results, self.target);
        let extension = if let [only] = &results[..] { only.attributes.as_str() } else { "" };
        let result = result_type(&results.iter().map(|carrier| carrier.ty).collect::<Vec<_>>());

        let mut traits = String::from(match attributes.inlining {
            Inlining::Never => " noinline",
            Inlining::Allowed => "",
            Inlining::Hinted => " inlinehint",
            Inlining::Always => " alwaysinline",
        });
        traits += &match self.target.arch {
            Arch::Nvptx64 => format!(" convergent nounwind \"target-cpu\"=\"sm_{}\"", self.target.compute_capability),
            arch => {
                let defences = super::hardening::function_attributes(attributes, options);
                format!("{defences} \"target-features\"=\"{}\"", features(attributes.features, arch))
            }
        };
        traits.extend(attributes.placement.section.map(|name| format!(" section {}", quoted(name.as_bytes()))));
        traits.extend(attributes.align.map(|align| format!(" align {align}")));
        traits.extend(self.personality());
        let (binding, convention) = (linkage(symbol), convention_keyword(signature.convention));
        let result = format!("{extension} {result}");
        Ok(format!(
            "\ndefine {binding}{convention}{} {}({}){traits} {{\n",
            result.trim_start(),
            global(symbol.name),
            params.join(", ")
        ))
    }

    fn phi_nodes(&self, block: BlockId) -> String {
        let params = self.function.blocks[block].params.iter().enumerate().filter(|_| block != Function::ENTRY);
        let node = |(index, &param): (usize, &ValueId)| {
            let sources = self.incoming[block]
                .iter()
                .map(|(from, args)| format!("[ {}, %{from} ]", self.operand(args[index]).text));
            format!("  %{param} = phi {} {}\n", Ty::from(self.function.ty(param)), listed(sources))
        };
        params.map(node).collect()
    }

    fn terminator(&mut self, block: BlockId, terminator: &'a Terminator) {
        // A phi node cannot tell two edges from one block apart, so such an edge gets a block of its own.
        let mut detours = String::new();
        let (edges, own_label) = (terminator.edges(), self.last_part.take().unwrap_or_else(|| label(block)));
        let destination = |(index, edge): (usize, &'a Edge)| {
            let is_ambiguous = matches!(terminator, Terminator::Switch { .. })
                || edges.len() == 2 && edges[0].target == edges[1].target;
            let is_detour = is_ambiguous && !edge.args.is_empty();
            let from = if is_detour { format!("{block}.{index}") } else { own_label.clone() };
            self.incoming[edge.target].push((from.clone(), &edge.args));
            detours.extend(is_detour.then(|| format!("\n{from}:\n  br label %{}\n", edge.target)));
            format!("label %{}", if is_detour { from } else { label(edge.target) })
        };
        let to: Vec<String> = edges.iter().enumerate().map(destination).collect();
        let line = match terminator {
            Terminator::Jump(_) => format!("br {}", to[0]),
            Terminator::Branch { condition, .. } => format!("br {}, {}, {}", self.operand(*condition), to[0], to[1]),
            Terminator::Switch { value, cases, .. } => {
                let value = self.operand(*value);
                let scalar = if let Ty::Scalar(scalar) = value.ty { scalar } else { Scalar::I64 };
                let case = |&(bits, edge): &(u128, u32)| {
                    format!("    {} {}, {}\n", value.ty, literal(scalar, bits), to[edge as usize])
                };
                format!("switch {value}, {} [\n{}  ]", to[0], cases.iter().map(case).collect::<String>())
            }
            Terminator::IndirectJump { address, .. } => {
                let labels = self
                    .function
                    .address_taken
                    .iter_enumerated()
                    .filter(|&(_, &block)| edges.iter().any(|edge| edge.target == block));
                format!(
                    "indirectbr {}, [{}]",
                    self.operand(*address),
                    listed(labels.map(|(id, _)| format!("label %label{}", id.index())))
                )
            }
            Terminator::Return(values) => format!("ret {}", self.returned(values)),
            Terminator::Unreachable => "unreachable".into(),
        };
        self.statement(line);
        self.body += &detours;
    }
}

/// The items with commas between them.
pub fn listed(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
