//! Locations as `DILocation`s: a line and a column in a scope, perhaps inlined at another such place.

use foldhash::{HashMap, HashSet};
use stratir::prelude::*;
use stratir_ir::{LocationKind, deeper};

use super::Mention;
use super::debug::parent;
use crate::dialect::{DiLocalScope, DiSubprogram};
use crate::export::writer::Writer;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Place {
    line: u32,
    column: u32,
    scope: Attribute,
    inlined_at: Option<Id>,
}

/// Where a place is in [`Places::all`].
type Id = usize;

#[derive(Default)]
pub(super) struct Places {
    /// Each with the number of its node, once it has one.
    all: Vec<(Place, Option<usize>)>,
    ids: HashMap<Place, Id>,
    /// Locations share their parts, so without this a few of them could take exponential time.
    composites: HashMap<(Location, Option<Attribute>, Option<Id>), Option<Id>>,
}

/// A scope and those around it, up to its subprogram.
fn scopes(context: &Context, scope: Attribute) -> impl Iterator<Item = Attribute> {
    let outer =
        |&scope: &Attribute| parent(context, scope).filter(|_| scope.downcast::<DiSubprogram>(context).is_none());
    std::iter::successors(Some(scope), outer)
}

impl Places {
    fn id(&mut self, place: Place) -> Id {
        *self.ids.entry(place).or_insert_with(|| {
            self.all.push((place, None));
            self.all.len() - 1
        })
    }

    fn find(&mut self, context: &Context, location: Location, scope: Option<Attribute>, at: Option<Id>) -> Option<Id> {
        let kind = location.kind(context);
        if let LocationKind::File(range) = kind {
            // LLVM has 16 bits for a column, and zero for one that is not known.
            let (line, column) = (range.start.0, u16::try_from(range.start.1).map_or(0, u32::from));
            return Some(self.id(Place { line, column, scope: scope?, inlined_at: at }));
        }
        if let Some(&known) = self.composites.get(&(location, scope, at)) {
            return known;
        }
        let found = deeper(|| match kind {
            LocationKind::Named { child, .. } => self.find(context, child, scope, at),
            LocationKind::CallSite { callee, caller } => {
                // The callee is in another function, so it counts only if it brings its own scope.
                let caller = self.find(context, caller, scope, at).or(at)?;
                self.find(context, callee, None, Some(caller)).or(Some(caller))
            }
            LocationKind::Fused { locations, metadata } => {
                let scope = metadata.filter(|&node| DiLocalScope::accepts(context, node)).or(scope);
                let (&first, rest) = locations.split_first()?;
                let first = self.find(context, first, scope, at)?;
                rest.iter().try_fold(first, |merged, &next| {
                    let next = self.find(context, next, scope, at)?;
                    Some(self.merge(context, merged, next))
                })
            }
            _ => None,
        });
        self.composites.insert((location, scope, at), found);
        found
    }

    /// A place and those that it is inlined at, the outermost first.
    fn frames(&self, id: Id) -> Vec<Place> {
        let outer = |place: &Place| place.inlined_at.map(|id| self.all[id].0);
        let mut frames: Vec<_> = std::iter::successors(Some(self.all[id].0), outer).collect();
        frames.reverse();
        frames
    }

    /// What two places have in common: frames as long as they are of one function, and in each the innermost scope
    /// around both, with the line and the column if these agree.
    fn merge(&mut self, context: &Context, left: Id, right: Id) -> Id {
        let mut merged = None;
        for (left, right) in self.frames(left).into_iter().zip(self.frames(right)) {
            let around: HashSet<_> = scopes(context, left.scope).collect();
            let Some(scope) = scopes(context, right.scope).find(|scope| around.contains(scope)) else { break };
            let line = if left.line == right.line { left.line } else { 0 };
            let column = if (left.line, left.column) == (right.line, right.column) { left.column } else { 0 };
            merged = Some(self.id(Place { line, column, scope, inlined_at: merged }));
        }
        merged.unwrap_or_else(|| self.id(Place { line: 0, column: 0, scope: self.all[left].0.scope, inlined_at: None }))
    }
}

impl Writer<'_> {
    /// The number of the node for a location in the function being written, if it has a position and a scope.
    pub(super) fn place_number(&mut self, location: Location) -> Option<usize> {
        self.place_in(location, self.table.debug.subprogram)
    }

    /// The same for a location that must bring its own scope.
    pub(super) fn own_place_number(&mut self, location: Location) -> Option<usize> {
        self.place_in(location, None)
    }

    fn place_in(&mut self, location: Location, scope: Option<Attribute>) -> Option<usize> {
        if !self.table.debug.is_kept {
            return None;
        }
        let id = self.table.places.find(self.ir, location, scope, None)?;
        Some(self.define_place(id))
    }

    fn define_place(&mut self, id: Id) -> usize {
        let (place, known) = self.table.places.all[id];
        known.unwrap_or_else(|| {
            let inlined_at = place.inlined_at.map(|outer| deeper(|| self.define_place(outer)));
            let number = self.fresh_number();
            self.table.places.all[id].1 = Some(number);
            self.define(number, |writer| {
                writer.put(("!DILocation(line: ", place.line, ", column: ", place.column));
                writer.put((", scope: ", Mention(place.scope), inlined_at.map(|outer| (", inlinedAt: !", outer)), ")"));
            });
            number
        })
    }
}
