//! Which memrefs may be views of one buffer. The analysis takes near linear time, and each question constant time.
//!
//! A memref's *root* is the outermost value that it is sure to share its buffer with: views lead to their source,
//! and so does a value that a loop or a conditional only hands through. Roots that control flow or a `select` may
//! bring together are in one *class*.

use foldhash::HashMap;
use smallvec::SmallVec;
use stratir::prelude::*;
use stratir_dialects::memref;
use stratir_ir::EffectKind;
use stratir_ir::interfaces::{Call, Callee};

use super::flow;
use crate::bufferization::MANUAL_DEALLOCATION;

/// The number of a memref value in an [`Aliases`]. Numbers follow the order of the IR.
pub type Id = usize;

/// Where a memref's buffer comes from.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Origin {
    /// An allocation, or a call that hands a buffer over: it is like no buffer that there was before.
    Fresh,
    /// It is that of one of the sources.
    Sources,
    /// One of the sources, or anywhere else.
    Unknown,
}

pub struct Node {
    pub value: Value,
    pub origin: Origin,
    /// The memrefs that flow into this one.
    pub sources: SmallVec<[Id; 2]>,
    /// The memrefs that this one flows into.
    pub targets: SmallVec<[Id; 2]>,
    pub root: Id,
    pub class: Id,
    /// On the node that names a class: whether some member's origin is unknown.
    is_open: bool,
}

#[derive(Default)]
pub struct Aliases {
    ids: HashMap<Value, Id>,
    pub nodes: Vec<Node>,
}

impl Aliases {
    /// Analyses all that is in `scope`.
    pub fn new(ir: &Ir, scope: Op) -> Self {
        let (mut this, mut symbols) = (Self::default(), SymbolTables::new());
        for op in scope.descendants_post_order(ir).into_iter().filter(|&op| op != scope).chain([scope]) {
            this.visit(op, ir, &mut symbols);
        }
        for id in 0..this.nodes.len() {
            this.nodes[id].root = this.find(id, |node| &mut node.root);
            for source in this.nodes[id].sources.clone() {
                this.nodes[source].targets.push(id);
                if this.nodes[id].origin != Origin::Fresh {
                    let [a, b] = [id, source].map(|id| this.find(id, |node| &mut node.class));
                    this.nodes[a.max(b)].class = a.min(b);
                }
            }
        }
        for id in 0..this.nodes.len() {
            let class = this.find(id, |node| &mut node.class);
            this.nodes[id].class = class;
            this.nodes[class].is_open |= this.nodes[id].origin == Origin::Unknown;
        }
        this
    }

    pub fn id(&self, value: Value) -> Option<Id> {
        self.ids.get(&value).copied()
    }

    pub fn root(&self, value: Value) -> Option<Id> {
        Some(self.nodes[self.id(value)?].root)
    }

    /// Whether two roots can ever be views of one buffer.
    pub fn may_alias(&self, a: Id, b: Id) -> bool {
        let (x, y) = (&self.nodes[a], &self.nodes[b]);
        let both_fresh = x.origin == Origin::Fresh && y.origin == Origin::Fresh;
        a == b || !both_fresh && (x.class == y.class || self.nodes[x.class].is_open && self.nodes[y.class].is_open)
    }

    /// The value, and all that its buffer may flow into.
    pub fn downstream(&self, value: Value) -> Vec<Value> {
        let mut found = Vec::from_iter(self.id(value));
        let (mut seen, mut next) = (foldhash::HashSet::from_iter(found.clone()), 0);
        while let Some(&id) = found.get(next) {
            found.extend(self.nodes[id].targets.iter().filter(|&&target| seen.insert(target)));
            next += 1;
        }
        found.into_iter().map(|id| self.nodes[id].value).collect()
    }

    /// Records that `new` has taken the place of `old`.
    pub fn rename(&mut self, old: Value, new: Value) {
        if let Some(id) = self.ids.remove(&old) {
            self.ids.insert(new, id);
            self.nodes[id].value = new;
        }
    }

    fn add(&mut self, value: Value) -> Id {
        *self.ids.entry(value).or_insert_with(|| {
            let (id, sources, targets) = (self.nodes.len(), SmallVec::new(), SmallVec::new());
            self.nodes.push(Node {
                value,
                origin: Origin::Unknown,
                sources,
                targets,
                root: id,
                class: id,
                is_open: false,
            });
            id
        })
    }

    fn define(
        &mut self,
        ir: &Ir,
        value: Value,
        origin: Origin,
        sources: impl IntoIterator<Item = Value>,
    ) -> Option<Id> {
        value.ty(ir).is_memref(ir).then_some(())?;
        let sources = sources.into_iter().filter(|source| source.ty(ir).is_memref(ir)).map(|source| self.add(source));
        let (sources, id) = (sources.collect(), self.add(value));
        (self.nodes[id].origin, self.nodes[id].sources) = (origin, sources);
        Some(id)
    }

    fn find(&mut self, mut id: Id, link: fn(&mut Node) -> &mut Id) -> Id {
        while let parent = *link(&mut self.nodes[id])
            && parent != id
        {
            let grandparent = *link(&mut self.nodes[parent]);
            *link(&mut self.nodes[id]) = grandparent;
            id = grandparent;
        }
        id
    }

    fn visit(&mut self, op: Op, ir: &Ir, symbols: &mut SymbolTables) {
        let blocks = || op.regions(ir).into_iter().flat_map(|region| region.blocks(ir));
        for block in blocks().filter(|block| !block.is_entry(ir) && block.argument_count(ir) > 0) {
            let edges: Option<Vec<_>> = block.uses(ir).map(|edge| edge.op.forwarded_operands(ir, edge.index)).collect();
            let origin = if edges.is_some() { Origin::Sources } else { Origin::Unknown };
            for (position, argument) in block.arguments(ir).into_iter().enumerate() {
                self.define(ir, argument, origin, edges.iter().flatten().map(|edge| edge[position]));
            }
        }
        if let Some(channels) = flow::channels(op, ir) {
            let mut received = Vec::new();
            for channel in channels {
                let sent: Vec<_> = channel.senders.iter().map(|&(sender, field)| sender.values(ir, field)).collect();
                for (position, value) in
                    channel.receivers(op, ir).into_iter().flat_map(|list| list.into_iter().enumerate())
                {
                    received.extend(self.define(ir, value, Origin::Sources, sent.iter().map(|list| list[position])));
                }
            }
            return received.iter().for_each(|&id| self.settle(id, &received, op, ir));
        }
        for argument in blocks().filter(|block| block.is_entry(ir)).flat_map(|block| block.arguments(ir)) {
            self.define(ir, argument, Origin::Unknown, op.operands(ir));
        }
        for result in op.results(ir).into_iter().filter(|result| result.ty(ir).is_memref(ir)) {
            let (mut sources, effects) = (op.operands(ir), op.effects(ir));
            let origin = if op.interface::<dyn Call>(ir).is_some() {
                let is_manual = [Some(op), callee(op, ir, symbols)]
                    .into_iter()
                    .flatten()
                    .any(|op| is_manual_result(op, ir, result.index(ir)));
                if is_manual { Origin::Unknown } else { Origin::Fresh }
            } else if effects
                .iter()
                .flatten()
                .any(|effect| effect.kind == EffectKind::Allocate && effect.on == Some(result))
            {
                sources.clear();
                Origin::Fresh
            } else if op.is::<memref::Reshape>(ir) {
                sources.truncate(1);
                Origin::Sources
            } else if op.is::<memref::DistinctObjects>(ir) {
                sources = [sources[result.index(ir)]].into_iter().collect();
                Origin::Sources
            } else if op.region_count(ir) == 0
                && op.is_effect_free(ir)
                && sources.iter().any(|source| source.ty(ir).is_memref(ir))
            {
                Origin::Sources
            } else {
                sources.extend(blocks().filter_map(|block| block.terminator(ir)).flat_map(|end| end.operands(ir)));
                Origin::Unknown
            };
            if let Some(id) = self.define(ir, result, origin, sources).filter(|_| origin == Origin::Sources) {
                self.settle(id, &[id], op, ir);
            }
        }
    }

    /// Gives `id`, one of the values `own` that `op` defines, a root outside `op` if only one can reach it.
    fn settle(&mut self, id: Id, own: &[Id], op: Op, ir: &Ir) {
        let (mut reached, mut next, mut outside) = (SmallVec::<[Id; 4]>::from_slice(&[id]), 0, None);
        while let Some(&inner) = reached.get(next) {
            next += 1;
            for source in self.nodes[inner].sources.clone() {
                let root = self.find(source, |node| &mut node.root);
                if !own.contains(&root) {
                    if *outside.get_or_insert(root) != root {
                        return;
                    }
                } else if !reached.contains(&root) {
                    reached.push(root);
                }
            }
        }
        let is_visible =
            |&root: &Id| op.region_count(ir) == 0 || !op.contains(ir, self.nodes[root].value.block(ir).parent(ir));
        self.nodes[id].root = outside.filter(is_visible).unwrap_or(id);
    }
}

/// The function that `call` names.
pub fn callee(call: Op, ir: &Ir, symbols: &mut SymbolTables) -> Option<Op> {
    let Callee::Symbol(name) = call.interface::<dyn Call>(ir)?.callee(ir) else { return None };
    symbols.resolve(ir, call, name.as_symbol(ir)?)
}

/// Whether a function or a call marks a result as one whose buffer does not pass to the caller.
pub fn is_manual_result(op: Op, ir: &Ir, index: usize) -> bool {
    let attributes = || op.property(ir, "res_attrs")?.as_array(ir)?.get(index)?.as_dictionary(ir);
    attributes()
        .is_some_and(|attributes| attributes.entries().iter().any(|(name, _)| name.as_str(ir) == MANUAL_DEALLOCATION))
}
