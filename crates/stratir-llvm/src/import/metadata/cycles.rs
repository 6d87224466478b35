//! Turning a graph with cycles into attributes, which cannot have any.
//!
//! A node that is met inside itself becomes a stand-in that names it. What holds such a stand-in is valid only inside
//! that node, so it is forgotten when the node is finished, and made anew if it is met elsewhere.

use std::collections::BTreeSet;

use foldhash::HashMap;
use smallvec::SmallVec;
use stratir::prelude::*;

use crate::import::nodes::NodeId;

/// A node that is being converted.
#[derive(Default)]
struct Frame {
    /// The depths of the frames whose stand-ins it holds.
    needs: BTreeSet<usize>,
    /// The results that are valid only until it is finished.
    dependents: Vec<NodeId>,
    /// How many of the frames up to and including this one can have a stand-in.
    breakers: usize,
}

#[derive(Default)]
pub(super) struct Cycles {
    /// Each result, and the depth of the innermost frame that it needs.
    results: HashMap<NodeId, (Option<Attribute>, Option<usize>)>,
    frames: Vec<Frame>,
    open: HashMap<NodeId, SmallVec<[usize; 1]>>,
}

pub(super) enum Visit {
    Known(Option<Attribute>),
    /// The node is around this place, and its stand-in is wanted.
    Inside,
    /// The node is on a cycle with no node that can have a stand-in.
    Endless,
    New,
}

impl Cycles {
    pub fn visit(&mut self, node: NodeId, can_stand_in: bool) -> Visit {
        if let Some(&(result, needs)) = self.results.get(&node) {
            self.need(needs);
            return Visit::Known(result);
        }
        match self.open.get(&node).and_then(|depths| depths.last().copied()) {
            Some(depth) if can_stand_in => {
                self.need(Some(depth));
                Visit::Inside
            }
            Some(depth) if self.frames[depth].breakers == self.breakers() => Visit::Endless,
            _ => Visit::New,
        }
    }

    fn need(&mut self, depth: Option<usize>) {
        if let Some(frame) = self.frames.last_mut() {
            frame.needs.extend(depth);
        }
    }

    fn breakers(&self) -> usize {
        self.frames.last().map_or(0, |frame| frame.breakers)
    }

    pub fn enter(&mut self, node: NodeId, can_stand_in: bool) {
        self.open.entry(node).or_default().push(self.frames.len());
        self.frames.push(Frame { breakers: self.breakers() + usize::from(can_stand_in), ..Frame::default() });
    }

    /// Whether the stand-in of the innermost node has been used.
    pub fn is_recursive(&self) -> bool {
        self.frames.last().is_some_and(|frame| frame.needs.contains(&(self.frames.len() - 1)))
    }

    pub fn leave(&mut self, node: NodeId, result: Option<Attribute>) {
        let Frame { mut needs, dependents, .. } = self.frames.pop().expect("the node has been entered");
        self.open.entry(node).or_default().pop();
        needs.remove(&self.frames.len());
        for dependent in dependents {
            self.results.remove(&dependent);
        }
        let innermost = needs.last().copied();
        self.results.insert(node, (result, innermost));
        if let Some(depth) = innermost {
            self.frames[depth].dependents.push(node);
        }
        if let Some(outer) = self.frames.last_mut() {
            // Moving the smaller set keeps a long path from costing its square.
            if outer.needs.len() < needs.len() {
                std::mem::swap(&mut outer.needs, &mut needs);
            }
            outer.needs.extend(needs);
        }
    }
}
