//! What metadata means: from the nodes of the text to the dialect's attributes and locations.

mod aliasing;
mod attachments;
mod cycles;
mod debug;
mod loops;
mod module;
mod records;

use std::fmt::Display;

use foldhash::{HashMap, HashSet};
use stratir::prelude::*;
use stratir_ir::deeper;

use super::nodes::{Metadata, Node, NodeId, Nodes};
use super::{Importer, Options};

/// What has been converted so far.
#[derive(Default)]
pub(super) struct State {
    /// Whether the module states the version of its debug info. LLVM ignores all of it otherwise.
    has_debug_info: bool,
    debug: debug::DebugState,
    converted: HashMap<(NodeId, Role), Option<Attribute>>,
    used_groups: Option<HashSet<NodeId>>,
    dropped: Vec<(u32, String)>,
    records: Vec<records::Pending>,
}

/// What a tuple is taken for, which only its user tells.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Role {
    Tag,
    Type,
    Scopes,
    Scope,
    Domain,
    Group,
    Loop,
}

/// The part of the importer that makes attributes. A conversion that gives `None` has lost the node.
struct Converter<'a, 's> {
    context: &'s Context,
    text: &'s str,
    options: &'s Options,
    nodes: &'a Nodes<'s>,
    state: &'a mut State,
}

impl<'s> Importer<'s> {
    fn convert<T>(&mut self, work: impl FnOnce(&mut Converter<'_, 's>) -> T) -> T {
        let (context, text, options) = (self.context, self.source.text(), self.options);
        let result = work(&mut Converter { context, text, options, nodes: &self.nodes, state: &mut self.metadata });
        for (at, what) in std::mem::take(&mut self.metadata.dropped) {
            self.dropped(at, what);
        }
        result
    }
}

impl Converter<'_, '_> {
    fn dropped<T>(&mut self, node: &Node, what: impl Display) -> Option<T> {
        self.state.dropped.push((node.at, what.to_string()));
        None
    }

    /// Converts a tuple the first time that it is asked for. One that is met inside itself is lost.
    fn once(&mut self, id: NodeId, role: Role, work: impl FnOnce(&mut Self) -> Option<Attribute>) -> Option<Attribute> {
        if let Some(&known) = self.state.converted.get(&(id, role)) {
            return known;
        }
        self.state.converted.insert((id, role), None);
        let result = deeper(|| work(self));
        self.state.converted.insert((id, role), result);
        result
    }
}

impl Metadata<'_> {
    fn node(&self) -> Option<NodeId> {
        if let Self::Node(id) = *self { Some(id) } else { None }
    }

    fn text(&self) -> Option<&str> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    fn integer(&self) -> Option<i128> {
        if let Self::Number(value) | Self::Integer { value, .. } = *self { Some(value) } else { None }
    }
}

impl<'s> Node<'s> {
    fn operands(&self) -> impl Iterator<Item = &Metadata<'s>> {
        self.fields.iter().map(|field| &field.1)
    }

    fn child(&self, name: &str) -> Option<NodeId> {
        self.field(name)?.node()
    }

    fn strings(&self) -> Option<Vec<&str>> {
        self.operands().map(Metadata::text).collect()
    }

    /// The operands from `first` on, if all are integers.
    fn integers(&self, first: usize) -> Option<Vec<i128>> {
        self.operands().skip(first).map(Metadata::integer).collect()
    }
}
