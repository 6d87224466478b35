//! Telling which functions have changed, so that only those are verified again.

use super::{Ir, Op};
use crate::traits::SymbolScope;

/// The arena of an op and those inside it, each with how often it has been opened for a change.
#[doc(hidden)]
pub struct Revision(Vec<(u32, u32)>);

impl Ir {
    /// An arena and all that are nested in it, but for those that are lent out.
    pub(crate) fn arenas_from(&self, id: u32) -> Vec<u32> {
        let (mut ids, mut done) = (vec![id], 0);
        while let Some(&id) = ids.get(done) {
            ids.extend(self.arena(id).children().filter(|&child| self.find_arena(child).is_some()));
            done += 1;
        }
        ids
    }

    /// The functions in `op` whose bodies have changed, unless anything else has.
    pub(crate) fn changed_functions(&self, op: Op, since: &Revision) -> Option<Vec<Op>> {
        let (now, mut functions) = (op.revision(self), Vec::new());
        if now.0.len() != since.0.len() {
            return None;
        }
        for (&(id, _), old) in now.0.iter().zip(&since.0).filter(|(new, old)| new != old) {
            let arena = self.arena(id);
            let is_leaf = id == old.0 && id != op.0.arena && arena.children().next().is_none();
            let function = arena.owner.filter(|owner| is_leaf && !owner.has::<SymbolScope>(self))?;
            // The check of an op around it may look inside.
            if function.ancestors(self).any(|outer| outer.definition(self).hooks.verify_regions.is_some()) {
                return None;
            }
            functions.push(function);
        }
        Some(functions)
    }
}

impl Op {
    /// No fewer than the ops in a function, but for those of other functions inside it; 0 for any other op.
    #[doc(hidden)]
    pub fn rough_size(self, ir: &Ir) -> usize {
        ir.size_of(self)
    }

    /// False if it is known without a walk that nothing inside is isolated from above.
    #[doc(hidden)]
    pub fn may_hold_isolated(self, ir: &Ir) -> bool {
        ir.body_of(self).is_none_or(|(id, _)| ir.arena(id).children().next().is_some())
    }

    #[doc(hidden)]
    pub fn revision(self, ir: &Ir) -> Revision {
        let body = ir.body_of(self).map(|(id, _)| ir.arenas_from(id));
        let ids = body.map_or_else(|| ir.arenas_from(self.0.arena), |inner| [vec![self.0.arena], inner].concat());
        Revision(ids.into_iter().map(|id| (id, ir.arena(id).edits)).collect())
    }
}
