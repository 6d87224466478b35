//! What is known about tensors before any decision is taken.

use std::cell::RefCell;
use std::ops::Deref;

use foldhash::{HashMap, HashSet};
use stratir::prelude::*;
use stratir_ir::{Use, deeper};

use super::OneShotBufferize;
use super::functions::Summary;
use crate::bufferization::{Aliases, Bufferizable, Sources};

/// The part of [`Facts`] that outlives a change to the IR.
pub(super) struct Knowledge<'a> {
    pub options: &'a OneShotBufferize,
    /// The function of each call.
    pub callees: HashMap<Op, Op>,
    /// The functions that have been analysed.
    pub summaries: HashMap<Op, Summary>,
    /// The functions that callers have no summary of, because they are recursive or call one that is.
    pub recursive: HashSet<Op>,
    /// Whether the analysis is asking, rather than `copy-before-write`.
    pub is_analysing: bool,
    read: RefCell<HashMap<Value, bool>>,
    /// For a tensor that is always the same buffer as earlier ones, the first of them.
    equivalents: RefCell<HashMap<Value, Value>>,
}

impl<'a> Knowledge<'a> {
    pub fn new(options: &'a OneShotBufferize) -> Self {
        let (callees, summaries, recursive, read, equivalents) = Default::default();
        Self { options, callees, summaries, recursive, is_analysing: false, read, equivalents }
    }
}

/// The IR, to which it dereferences, and the questions that a [`Bufferizable`] op may ask about other ops.
#[derive(Clone, Copy)]
pub struct Facts<'a> {
    pub(super) ir: &'a Ir,
    pub(super) known: &'a Knowledge<'a>,
}

impl Deref for Facts<'_> {
    type Target = Ir;

    fn deref(&self) -> &Ir {
        self.ir
    }
}

/// The op that has `value` as a result, or as an argument of one of its blocks.
pub(super) fn owner(ir: &Ir, value: Value) -> Op {
    value.defining_op(ir).unwrap_or_else(|| value.block(ir).parent(ir))
}

pub(super) fn value_of(ir: &Ir, operand: Use) -> Value {
    operand.op.operand(ir, operand.index)
}

pub(super) fn is_tensor(ir: &Ir, value: Value) -> bool {
    value.ty(ir).is_tensor(ir)
}

pub(super) fn tensor_operands(ir: &Ir, op: Op) -> impl Iterator<Item = Use> {
    (0..op.operand_count(ir))
        .filter(move |&index| is_tensor(ir, op.operand(ir, index)))
        .map(move |index| Use { op, index })
}

/// The tensors among the results of `op` and the arguments of its blocks.
pub(super) fn defined_tensors(ir: &Ir, op: Op) -> impl Iterator<Item = Value> {
    let blocks = op.regions(ir).into_iter().flat_map(|region| region.blocks(ir));
    op.results(ir).into_iter().chain(blocks.flat_map(|block| block.arguments(ir))).filter(|&value| is_tensor(ir, value))
}

pub(super) fn has_tensors(ir: &Ir, op: Op) -> bool {
    tensor_operands(ir, op).next().is_some() || defined_tensors(ir, op).next().is_some()
}

impl Facts<'_> {
    /// Whether anything reads the elements that `tensor` has, directly or through a view.
    pub fn is_read(&self, tensor: Value) -> bool {
        if let Some(&known) = self.known.read.borrow().get(&tensor) {
            return known;
        }
        // A search that comes back to where it began must not wait for itself.
        self.known.read.borrow_mut().insert(tensor, true);
        let (mut pending, mut seen) = (vec![tensor], HashSet::default());
        let mut read = false;
        while !read && let Some(value) = pending.pop() {
            for operand in value.uses(self) {
                read = read || deeper(|| self.reads(operand));
                if !read && !self.writes(operand) {
                    for view in self.aliases(operand).iter().map(|alias| alias.value).filter(|&v| seen.insert(v)) {
                        match self.known.read.borrow().get(&view) {
                            Some(&known) => read |= known && view != tensor,
                            None => pending.push(view),
                        }
                    }
                }
            }
        }
        self.known.read.borrow_mut().insert(tensor, read);
        read
    }

    /// Whether two tensors are known always to be the same buffer. Little is, until all operands are decided.
    pub(super) fn are_equivalent(&self, a: Value, b: Value) -> bool {
        self.representative(a) == self.representative(b)
    }

    pub(super) fn representative(&self, tensor: Value) -> Value {
        self.known.equivalents.borrow().get(&tensor).copied().unwrap_or(tensor)
    }

    pub(super) fn record_equivalent(&self, result: Value, earlier: Value) {
        let first = self.representative(earlier);
        self.known.equivalents.borrow_mut().insert(result, first);
    }

    /// What is known of the function that `call` calls.
    pub(super) fn summary(&self, call: Op) -> Option<&Summary> {
        self.known.summaries.get(self.known.callees.get(&call)?)
    }

    /// Whether the options let the pass touch `op`.
    pub(super) fn allows(&self, op: Op) -> bool {
        let (options, dialect) = (self.known.options, op.dialect(self));
        (options.bufferize_function_boundaries || dialect != "func")
            && (options.dialect_filter.is_empty() || options.dialect_filter.iter().any(|name| name == dialect))
    }

    pub(super) fn model(&self, op: Op) -> Option<Box<dyn Bufferizable>> {
        self.allows(op).then(|| crate::bufferization::model_of(op, self))?
    }

    // An op that says nothing about itself may read and write any operand, and give it back as any result.

    pub(super) fn reads(&self, operand: Use) -> bool {
        self.model(operand.op).is_none_or(|model| model.reads(self, operand.index))
    }

    pub(super) fn writes(&self, operand: Use) -> bool {
        self.model(operand.op).is_none_or(|model| model.writes(self, operand.index))
    }

    pub(super) fn aliases(&self, operand: Use) -> Aliases {
        match self.model(operand.op) {
            Some(model) => model.aliases(self, operand.index),
            None => defined_tensors(self, operand.op).map(|value| super::Alias::part(value).maybe()).collect(),
        }
    }

    pub(super) fn sources(&self, value: Value) -> Sources {
        let op = owner(self, value);
        match self.model(op) {
            Some(model) => model.sources(self, value),
            None => tensor_operands(self, op).map(|operand| (operand, super::Alias::part(value).maybe())).collect(),
        }
    }
}
