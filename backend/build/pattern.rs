//! Compiles the tree of a `select`, `tests` or `rule` line into the nodes that the matcher walks.

use crate::arithmetic::{evaluate, number};
use crate::form::FoldedLoad;
use crate::kinds::ImmediateKind;
use crate::records::{ANY_TYPE, NONE, Node, NodeTag, OperandTag, VARIABLE_LIMIT, operation, traits};
use crate::tables::{PendingPattern, Tables};
use crate::tree::{Tree, type_code};

/// The orderings of atomic operations, as `ir::Ordering` numbers them.
const ORDERINGS: [&str; 5] = ["relaxed", "acquire", "release", "acquirerelease", "sequential"];

/// What a variable stands for, which decides what it matches.
#[derive(Clone, Copy, PartialEq)]
pub enum Usage {
    Value,
    /// A register that the instruction overwrites, so best a value that is not needed again.
    TiedValue,
    Immediate(u16),
    Symbol,
    Memory,
    FoldedLoad {
        bytes: u16,
        aligned: bool,
    },
}

impl Usage {
    pub fn of(tag: OperandTag, kind: u16, is_tied: bool, tables: &Tables) -> Usage {
        match tag {
            OperandTag::Immediate
                if !matches!(
                    tables.kinds.immediates.items[usize::from(kind)],
                    ImmediateKind::Names { opposites: true, .. }
                ) =>
            {
                Usage::Immediate(kind)
            }
            OperandTag::Symbol => Usage::Symbol,
            OperandTag::Memory => Usage::Memory,
            _ if is_tied => Usage::TiedValue,
            _ => Usage::Value,
        }
    }

    pub fn folding(load: &FoldedLoad, is_legacy: bool) -> Usage {
        Usage::FoldedLoad { bytes: load.bytes, aligned: is_legacy && load.legacy_needs_alignment }
    }
}

#[derive(Default)]
pub struct Variables {
    pub list: Vec<(String, Usage)>,
}

impl Variables {
    pub fn find(&self, name: &str) -> Option<u8> {
        self.list
            .iter()
            .position(|(known, _)| matches!(known.strip_prefix(name), Some("" | ".0")))
            .map(|index| index as u8)
    }

    pub fn add(&mut self, name: String, usage: Usage) -> Result<u8, String> {
        self.list.push((name, usage));
        if self.list.len() > VARIABLE_LIMIT { Err("too many variables".into()) } else { Ok(self.list.len() as u8 - 1) }
    }

    fn usage(&self, tree: &Tree) -> Option<Usage> {
        let name = variable_name(tree.label.head).filter(|_| !tree.label.is_call)?;
        self.find(name).map(|index| self.list[usize::from(index)].1)
    }

    /// Declares every variable that `tree` binds.
    pub fn collect(&mut self, tree: &Tree, tables: &mut Tables) -> Result<(), String> {
        if let Some(name) = variable_name(tree.label.head).filter(|_| !tree.label.is_call) {
            let kind = tree.label.annotation.filter(|text| type_code(text).is_none());
            let kind = kind.map(|text| {
                tables.kinds.immediate(text).ok_or(format!("`{text}` is neither a type nor an immediate kind"))
            });
            if self.find(name).is_none() {
                self.add(name.into(), kind.transpose()?.map_or(Usage::Value, Usage::Immediate))?;
            }
        }
        tree.children.iter().try_for_each(|child| self.collect(child, tables))
    }
}

/// The variable that a leaf such as `n`, `-i` or `2^i` binds.
fn variable_name(head: &str) -> Option<&str> {
    let name = head.strip_prefix("2^").unwrap_or(head).trim_start_matches(['-', '~']);
    (name.starts_with(|letter: char| letter.is_ascii_lowercase()) && name != "undef" && !ORDERINGS.contains(&name))
        .then_some(name)
}

/// The left side of a pattern: `[tests CONDITION | TYPE:] TREE [with …] [when PREDICATE] [weight N]`.
pub struct Left<'a> {
    pub tree: Tree<'a>,
    pub with: &'a str,
    predicate: Option<&'a str>,
    weight: i16,
    condition: u8,
}

impl<'a> Left<'a> {
    pub fn parse(text: &'a str, tables: &mut Tables) -> Result<Left<'a>, String> {
        let mut text = text.trim();
        let mut suffix = |keyword: &str| {
            let (before, after) = text.split_once(keyword)?;
            text = before;
            Some(after.trim())
        };
        let weight = 2 * suffix(" weight ").map_or(Some(0), number).ok_or("expected a number after `weight`")? as i16;
        let (predicate, with) = (suffix(" when "), suffix(" with ").unwrap_or(""));
        let (prefix, tree) = text.split_once(": ").map_or((None, text), |(prefix, tree)| (Some(prefix), tree));
        let mut left = Left { tree: Tree::parse(tree)?, with, predicate, weight, condition: NONE };
        match prefix.and_then(|prefix| prefix.strip_prefix("tests ")) {
            Some(name) => {
                let value =
                    tables.kinds.immediate("condition").and_then(|kind| tables.kinds.named_value(kind, name.trim()));
                left.condition = value.ok_or_else(|| format!("`{name}` is not in `names condition`"))? as u8;
                left.tree.label.annotation = Some("i1");
            }
            None => left.tree.label.annotation = prefix.or(left.tree.label.annotation),
        }
        Ok(left)
    }

    /// The immediate variable that a shuffle's mask uses and that nothing else binds, if any.
    pub fn mask_variable(tree: &Tree<'a>) -> Option<&'a str> {
        let names = tree.label.mask.unwrap_or("").split(|letter: char| !letter.is_ascii_alphabetic());
        let own = names.into_iter().find(|name| !matches!(*name, "" | "k" | "N"));
        own.or_else(|| tree.children.iter().find_map(Left::mask_variable))
    }

    /// Adds one pattern for each order of the operands. `mask_value` is that of the mask's variable.
    pub fn add(
        &self,
        variables: &Variables,
        mask_value: i64,
        common: &PendingPattern,
        tables: &mut Tables,
    ) -> Result<(), String> {
        let is_plain = |tree: &Tree| variables.usage(tree) == Some(Usage::Value) && tree.label.annotation.is_none();
        let is_constant = |tree: &Tree| {
            matches!(variables.usage(tree), Some(Usage::Immediate(_))) || tree.label.head.parse::<f64>().is_ok()
        };
        for (index, tree) in self.tree.variants(&is_plain, &is_constant).iter().enumerate() {
            let mut compiler = Compiler { variables, mask_value, nodes: Vec::new(), tables };
            compiler.node(tree)?;
            let nodes = compiler.nodes;
            let mut pattern = PendingPattern { is_exchanged: index > 0, ..common.clone() };
            pattern.operation = match nodes[0].tag {
                NodeTag::Operation => nodes[0].value,
                NodeTag::Shuffle => tables.operation("shuffle")?,
                NodeTag::Pool => tables.operation("pool")?,
                _ => tables.operation("constant")?,
            };
            pattern.ty = key_type(tree);
            [pattern.record.first_demand, pattern.record.second_demand] = demands(&nodes);
            pattern.record.weight = self.weight;
            pattern.record.score = self.weight + nodes.iter().map(|node| node.tag.score()).sum::<i16>();
            pattern.record.condition = self.condition;
            pattern.record.predicate =
                self.predicate.map_or(NONE, |name| tables.predicates.intern(&name.to_owned()) as u8);
            pattern.record.nodes = tables.nodes.len() as u32;
            tables.nodes.extend(nodes);
            tables.patterns.push(pattern);
        }
        Ok(())
    }
}

/// The type under which the matcher looks a pattern up: what is stored or compared, or else the result's.
fn key_type(tree: &Tree) -> u16 {
    let ty = |tree: &Tree| tree.label.annotation.and_then(type_code);
    let key = match tree.label {
        label if label.head == "store" => tree.children.get(1).and_then(ty),
        label if label.annotation != Some("i1") => ty(tree),
        label if label.head.starts_with('@') => None,
        _ => tree.children.iter().find_map(ty),
    };
    key.unwrap_or(ANY_TYPE)
}

/// The traits without which the first two arguments of the root cannot match.
fn demands(nodes: &[Node]) -> [u32; 2] {
    let mut demands = [0; 2];
    if !matches!(nodes[0].tag, NodeTag::Operation | NodeTag::Shuffle) {
        return demands;
    }
    let mut next = 1;
    for demand in demands.iter_mut().take(nodes[0].arity.into()) {
        let child = nodes[next];
        *demand = match child.tag {
            NodeTag::Value | NodeTag::TiedValue | NodeTag::Any | NodeTag::At => 0,
            NodeTag::Operation => traits::of_operation(child.value),
            NodeTag::Shuffle => traits::of_operation(operation("shuffle")),
            NodeTag::FoldedLoad | NodeTag::AlignedFoldedLoad => traits::IN_MEMORY,
            _ => traits::CONSTANT,
        };
        if child.ty != ANY_TYPE {
            *demand |= traits::of_type(child.ty);
        }
        let mut unread = 1;
        while unread > 0 {
            (unread, next) = (unread - 1 + nodes[next].arity, next + 1);
        }
    }
    demands
}

struct Compiler<'a> {
    variables: &'a Variables,
    mask_value: i64,
    nodes: Vec<Node>,
    tables: &'a mut Tables,
}

impl Compiler<'_> {
    fn node(&mut self, tree: &Tree) -> Result<(), String> {
        let label = tree.label;
        let ty = match label.annotation {
            Some(text) if self.variables.usage(tree).is_some_and(|usage| matches!(usage, Usage::Immediate(_))) => {
                type_code(text).unwrap_or(ANY_TYPE)
            }
            Some(text) => type_code(text).ok_or_else(|| format!("unknown type `{text}`"))?,
            None => ANY_TYPE,
        };
        let mut node = Node { ty, arity: tree.children.len() as u8, variable: NONE, ..Node::default() };
        match label.head {
            _ if !label.is_call => self.leaf(label.head, &mut node)?,
            "got" | "pool" => {
                node.tag = if label.head == "got" { NodeTag::GotSymbol } else { NodeTag::Pool };
                let variable = tree.children.first().and_then(|child| self.variables.find(child.label.head));
                self.nodes.push(Node { arity: 0, variable: variable.ok_or("expected a symbol operand")?, ..node });
                return Ok(());
            }
            "at" if node.arity == 2 => node.tag = NodeTag::At,
            "shuffle" if label.mask.is_some() => (node.tag, node.value) = (NodeTag::Shuffle, self.mask(tree, ty)?),
            name => (node.tag, node.value) = (NodeTag::Operation, self.tables.operation(name.trim_end_matches('*'))?),
        }
        self.nodes.push(node);
        tree.children.iter().try_for_each(|child| self.node(child))
    }

    fn leaf(&mut self, head: &str, node: &mut Node) -> Result<(), String> {
        let Some(name) = variable_name(head) else {
            let ordering = ORDERINGS.iter().position(|name| *name == head).map(|index| index as i64);
            (node.tag, node.value) = match (head, number(head).or(ordering), head.parse::<f64>()) {
                ("_", ..) => (NodeTag::Any, 0),
                ("undef", ..) => (NodeTag::Undefined, 0),
                (_, Some(integer), _) => (NodeTag::Integer, self.tables.literals.add(&[integer]) as u16),
                (_, _, Ok(float)) => (NodeTag::Float, self.tables.literals.add(&[float.to_bits() as i64]) as u16),
                _ => return Err(format!("cannot read `{head}`")),
            };
            return Ok(());
        };
        node.variable = self.variables.find(name).ok_or_else(|| format!("`{name}` is not an input operand"))?;
        (node.tag, node.value) =
            match (self.variables.list[usize::from(node.variable)].1, &head[..head.len() - name.len()]) {
                (Usage::Immediate(kind), "") => (NodeTag::Immediate, kind),
                (Usage::Immediate(kind), "-") => (NodeTag::Negated, kind),
                (Usage::Immediate(kind), "~") => (NodeTag::Inverted, kind),
                (Usage::Immediate(kind), "2^") => (NodeTag::PowerOfTwo, kind),
                (Usage::Value | Usage::Memory, "") => (NodeTag::Value, 0),
                (Usage::TiedValue, "") => (NodeTag::TiedValue, 0),
                (Usage::Symbol, "") => (NodeTag::Symbol, 0),
                (Usage::FoldedLoad { bytes, aligned: false }, "") => (NodeTag::FoldedLoad, bytes),
                (Usage::FoldedLoad { bytes, aligned: true }, "") => (NodeTag::AlignedFoldedLoad, bytes),
                _ => return Err(format!("`{head}` needs an immediate operand")),
            };
        Ok(())
    }

    /// Stores a shuffle's mask, with -1 for a lane that the pattern leaves open.
    fn mask(&mut self, tree: &Tree, ty: u16) -> Result<u16, String> {
        let text = tree.label.mask.unwrap_or_default().trim();
        let formulas: Vec<&str> = text.split_ascii_whitespace().collect();
        let count = if formulas.len() > 1 { formulas.len() as i64 } else { i64::from(ty >> 4) };
        if count > 64 {
            return Err("a shuffle with a formula needs a vector type".into());
        }
        let mut mask = vec![count];
        for lane in 0..count {
            let lookup = |name: &str| {
                Ok(match name {
                    "k" => lane,
                    "N" => count,
                    "_" => -1,
                    _ => self.mask_value,
                })
            };
            mask.push(evaluate(formulas.get(lane as usize).unwrap_or(&text), &lookup)?);
        }
        u16::try_from(self.tables.literals.add(&mask)).map_err(|_| "too many distinct masks".into())
    }
}
