//! The entries of one function: its scopes, its inlined calls and their variables.
//!
//! The variables of an inlined call name themselves instead of referring to an abstract tree, so that a function's
//! entries refer to nothing of another's.

use std::ops::Range;

use gimli::constants::*;
use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;
use vcc_lowering::description::{FunctionDescription, ScopeId, Storage, TagDefinition, VariableDescription};
use vcc_lowering::ir::{FrameId, Linkage, LocalId, Span, Symbol};
use vcc_lowering::options::DebugLevel;
use vcc_lowering::types::{TagId, Type};
use vcc_lowering::{Name, Options};

use super::CodeTrace;
use super::expression::Expression;
use super::fragment::{Entry, Fragment, Hole, Shared, Style, Value};
use super::types::is_local;
use crate::module::CompiledFunction;

const OUTERMOST_SCOPE: ScopeId = ScopeId::from_raw_unchecked(0);

/// A function's part of the debugging sections. Moving the function leaves it equal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FunctionEntries {
    pub(super) entries: Fragment,
    pub(super) ranges: Fragment,
    pub(super) locations: Fragment,
    pub(super) local_types: Vec<LocalTypes>,
    pub(super) statics: Vec<StaticLocal>,
}

/// What the types of block scope mean in the function or in one inlined call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct LocalTypes {
    pub definitions: FxHashMap<TagId, TagDefinition>,
    /// Computes the length of each variable-length array, where one expression can.
    pub lengths: FxHashMap<LocalId, Expression>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct StaticLocal {
    pub symbol: Symbol,
    pub name: Name,
    pub ty: Type,
    pub local_types: Option<u32>,
    pub function: Name,
    pub token: Span,
}

index_vec::define_index_type! { struct NodeId = u32; }

/// A scope that has code: of the function, of an inlined call, or of a block with variables.
struct Node {
    frame: FrameId,
    scope: ScopeId,
    parent: Option<NodeId>,
    children: Vec<NodeId>,
    ranges: Vec<Range<u32>>,
}

struct Builder<'a> {
    function: &'a CompiledFunction,
    trace: &'a CodeTrace,
    describe: &'a dyn Fn(Name) -> &'a FunctionDescription,
    has_variables: bool,
    /// The variables of each scope of the functions met so far.
    variables: FxHashMap<Name, IndexVec<ScopeId, Vec<&'a VariableDescription>>>,
    nodes: IndexVec<NodeId, Node>,
    node_ids: FxHashMap<(FrameId, ScopeId), NodeId>,
    local_types: FxHashMap<FrameId, u32>,
    out: FunctionEntries,
}

impl FunctionEntries {
    /// Nothing, for a function that a debugger is not to see into.
    pub fn new<'a>(
        function: &'a CompiledFunction,
        options: &Options,
        describe: &'a dyn Fn(Name) -> &'a FunctionDescription,
    ) -> Option<FunctionEntries> {
        let empty = || Fragment::new(Style::new(options, function.emitted.listing.is_some()));
        let (local_types, statics) = Default::default();
        let mut builder = Builder {
            function,
            trace: function.trace.as_ref().filter(|_| !function.emitted.code.is_empty())?,
            describe,
            has_variables: options.debug.level == DebugLevel::Full,
            variables: FxHashMap::default(),
            nodes: IndexVec::new(),
            node_ids: FxHashMap::default(),
            local_types: FxHashMap::default(),
            out: FunctionEntries { entries: empty(), ranges: empty(), locations: empty(), local_types, statics },
        };
        let root = builder.node(FrameId::OUTERMOST, OUTERMOST_SCOPE);
        builder.distribute_code(root);
        builder.write(root);
        Some(builder.out)
    }
}

impl<'a> Builder<'a> {
    fn description(&self, frame: FrameId) -> &'a FunctionDescription {
        (self.describe)(self.trace.frames[frame].function)
    }

    fn variables_of(&mut self, frame: FrameId, scope: ScopeId) -> &[&'a VariableDescription] {
        let function = self.trace.frames[frame].function;
        &self.variables.entry(function).or_insert_with(|| {
            let description = (self.describe)(function);
            let mut scopes = index_vec![Vec::new(); description.scopes.len()];
            let shown = description.variables.iter().filter(|variable| self.has_variables && !variable.name.is_empty());
            shown.for_each(|variable| scopes[variable.scope].push(variable));
            scopes
        })[scope]
    }

    fn node_at(&mut self, frame: FrameId, token: Span) -> NodeId {
        let scopes = &self.description(frame).scopes;
        let latest = ScopeId::new(scopes.raw.partition_point(|scope| scope.first <= token) - 1);
        let mut around = std::iter::successors(Some(latest), |&scope| scopes[scope].parent);
        self.node(frame, around.find(|&scope| token <= scopes[scope].last).unwrap_or(OUTERMOST_SCOPE))
    }

    /// The node of a scope, or of the one around it if it has no variables.
    fn node(&mut self, frame: FrameId, scope: ScopeId) -> NodeId {
        if let Some(&id) = self.node_ids.get(&(frame, scope)) {
            return id;
        }
        let parent = match self.description(frame).scopes[scope].parent {
            Some(outer) => Some(self.node(frame, outer)),
            None => self.trace.frames[frame].call.map(|(caller, token)| self.node_at(caller, token)),
        };
        let id = parent.filter(|_| scope != OUTERMOST_SCOPE && self.variables_of(frame, scope).is_empty());
        let id = id.unwrap_or_else(|| {
            let id = self.nodes.push(Node { frame, scope, parent, children: Vec::new(), ranges: Vec::new() });
            parent.into_iter().for_each(|parent| self.nodes[parent].children.push(id));
            id
        });
        self.node_ids.insert((frame, scope), id);
        id
    }

    fn distribute_code(&mut self, mut innermost: NodeId) {
        let stretches = &self.trace.stretches;
        let ends = stretches[1..].iter().map(|next| next.offset).chain([self.function.emitted.code.len() as u32]);
        for (stretch, end) in stretches.iter().zip(ends).filter(|(stretch, end)| stretch.offset < *end) {
            innermost = stretch.token.map_or(innermost, |(frame, token)| self.node_at(frame, token));
            let mut next = Some(innermost);
            while let Some(node) = next.map(|id| &mut self.nodes[id]) {
                match node.ranges.last_mut() {
                    Some(last) if last.end == stretch.offset => last.end = end,
                    _ => node.ranges.push(stretch.offset..end),
                }
                next = node.parent;
            }
        }
    }

    fn write(&mut self, id: NodeId) {
        let node = &mut self.nodes[id];
        let (frame, scope) = (node.frame, node.scope);
        let (children, ranges) = (std::mem::take(&mut node.children), std::mem::take(&mut node.ranges));
        let (description, variables) = (self.description(frame), self.variables_of(frame, scope).to_vec());
        let signature = description.ty.as_function().filter(|_| self.has_variables);
        let is_outermost = (frame, scope) == (FrameId::OUTERMOST, OUTERMOST_SCOPE);
        let is_variadic = is_outermost && signature.is_some_and(|signature| signature.variadic);
        let has_children = !children.is_empty() || !variables.is_empty() || is_variadic;
        let (link_name, name, token) = (self.trace.frames[frame].function, description.name, description.token);
        let FunctionEntries { entries, ranges: lists, .. } = &mut self.out;
        let mut cover = |entry: &mut Entry| match &ranges[..] {
            [only] => _ = entry.range(only.clone()),
            _ => {
                let list = lists.list(ranges.iter().map(|range| (range.clone(), None)));
                entry.set(DW_AT_ranges, Value::Hole(Hole::RangeList(list)));
            }
        };
        match self.trace.frames[frame].call {
            _ if scope != OUTERMOST_SCOPE => cover(&mut entries.entry(DW_TAG_lexical_block, has_children)),
            Some((caller, call)) => cover(
                entries
                    .entry(DW_TAG_inlined_subroutine, has_children)
                    .set(
                        DW_AT_abstract_origin,
                        Value::Hole(Hole::Reference(Shared::Function { link_name, name, token })),
                    )
                    .place(
                        [DW_AT_call_file, DW_AT_call_line, DW_AT_call_column],
                        self.trace.frames[caller].function,
                        call,
                    ),
            ),
            None => cover(
                entries
                    .entry(DW_TAG_subprogram, has_children)
                    .name(&name)
                    .set_if(DW_AT_linkage_name, (link_name != name).then_some(Value::Text(link_name.as_bytes())))
                    .declared_at(link_name, token)
                    .flag(DW_AT_external, self.function.symbol.linkage != Linkage::Internal)
                    .flag(DW_AT_prototyped, signature.is_some_and(|signature| signature.prototyped))
                    .ty(signature.map_or(Type::VOID, |signature| signature.result), None)
                    .set(DW_AT_frame_base, Value::Expression(Expression::default().op(DW_OP_call_frame_cfa))),
            ),
        }
        let (parameters, others): (Vec<_>, Vec<_>) =
            variables.into_iter().partition(|variable| matches!(variable.storage, Storage::Parameter(_)));
        parameters.into_iter().for_each(|variable| self.variable(DW_TAG_formal_parameter, frame, variable, &ranges));
        if is_variadic {
            self.out.entries.entry(DW_TAG_unspecified_parameters, false);
        }
        others.into_iter().for_each(|variable| self.variable(DW_TAG_variable, frame, variable, &ranges));
        children.into_iter().for_each(|child| self.write(child));
        self.out.entries.close(has_children);
    }

    fn locations(&self, frame: FrameId, local: LocalId) -> &'a [(Range<u32>, Expression)] {
        let variables = &self.trace.variables;
        let index = variables.binary_search_by_key(&(frame, local), |variable| (variable.frame, variable.local));
        index.map_or(&[], |index| &variables[index].ranges)
    }

    fn variable(&mut self, tag: DwTag, frame: FrameId, variable: &VariableDescription, scope: &[Range<u32>]) {
        let &VariableDescription { name, token, ty, storage, .. } = variable;
        let (function, local_types) =
            (self.trace.frames[frame].function, is_local(ty).then(|| self.local_types(frame)));
        let locations = match storage {
            Storage::Static(symbol) => {
                self.out.entries.hole(Hole::Static(self.out.statics.len() as u32));
                return self.out.statics.push(StaticLocal { symbol, name, ty, local_types, function, token });
            }
            Storage::Parameter(local) | Storage::Automatic(local) | Storage::Length(local) => {
                self.locations(frame, local)
            }
        };
        let is_in_scope = |range: &Range<u32>| {
            scope.get(scope.partition_point(|own| own.end <= range.start)).is_some_and(|own| own.start < range.end)
        };
        // A piece cannot be of a size that only the processor knows.
        let is_expressible = |expression: &Expression| !ty.is_sizeless() || !expression.has_pieces;
        let shown: Vec<_> = locations.iter().filter(|(range, it)| is_in_scope(range) && is_expressible(it)).collect();
        let location = match shown[..] {
            [] => None,
            [(range, expression)] if scope.iter().all(|own| range.start <= own.start && own.end <= range.end) => {
                Some(Value::Expression(expression))
            }
            _ => {
                let list = self.out.locations.list(shown.iter().map(|(range, it)| (range.clone(), Some(it))));
                Some(Value::Hole(Hole::LocationList(list)))
            }
        };
        let mut entry = self.out.entries.entry(tag, false);
        entry.name(&name).declared_at(function, token).ty(ty, local_types).set_if(DW_AT_location, location);
    }

    fn local_types(&mut self, frame: FrameId) -> u32 {
        if let Some(&index) = self.local_types.get(&frame) {
            return index;
        }
        let description = self.description(frame);
        let length = |variable: &VariableDescription| match variable.storage {
            Storage::Length(local) if let [(range, home)] = self.locations(frame, local) => {
                let is_everywhere = range.len() == self.function.emitted.code.len() && home.is_in_memory;
                is_everywhere.then(|| (local, home.clone().op(DW_OP_deref).clone()))
            }
            _ => None,
        };
        let lengths = description.variables.iter().filter_map(length).collect();
        self.out
            .local_types
            .push(LocalTypes { definitions: description.definitions.iter().cloned().collect(), lengths });
        *self.local_types.entry(frame).or_insert(self.out.local_types.len() as u32 - 1)
    }
}
