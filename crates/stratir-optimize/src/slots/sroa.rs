//! `sroa`.

use stratir::prelude::*;
use stratir_ir::Use;

use super::worklist::{Markers, Worklist, markers, takes_once};
use super::{Aggregate, PartAccess, Slot};

/// Splits stack slots of structs and small arrays into a slot for each part that is used, to any depth.
///
/// A slot stays whole if its address escapes, or if an access might cross from one part into another.
#[pass("sroa")]
#[non_exhaustive]
pub struct Sroa {}

impl Pass for Sroa {
    fn run(&self, root: Op, ir: &mut Ir) -> Result<()> {
        let mut list = Worklist::new(root, ir);
        while let Some((op, layout)) = list.pop() {
            let Some(aggregate) = op.interface::<dyn Aggregate>(ir).filter(|_| !op.is_unused(ir)) else { continue };
            let Some((ty, count)) = aggregate.parts(ir) else { continue };
            let slot = Slot { pointer: op.result(ir, 0), ty, layout: &layout };
            let plan = match Plan::new(ir, slot) {
                Ok(plan) => plan,
                Err(obstacle) => {
                    list.wait_for(obstacle, (op, layout));
                    continue;
                }
            };
            let mut parts = vec![None; count];
            for index in plan.needed {
                if parts[index].is_none() {
                    let part = aggregate.allocate_part(&mut Builder::before(ir, op), slot, index);
                    parts[index] = Some(part);
                    part.defining_op(ir).into_iter().for_each(|part| list.push((part, layout.clone())));
                }
            }
            list.erase_markers(ir, &plan.markers)?;
            for (user, access) in plan.accesses {
                let results = access.rewire(&mut Builder::before(ir, user), slot, &parts);
                user.results(ir).into_iter().zip(results).for_each(|(old, new)| old.replace_uses(ir, new));
                list.erase(ir, &[user])?;
            }
            list.erase(ir, &[op])?;
        }
        Ok(())
    }
}

/// All that is needed to split a slot, found without changing anything.
struct Plan {
    accesses: Vec<(Op, Box<dyn PartAccess>)>,
    needed: Vec<usize>,
    markers: Markers,
}

impl Plan {
    /// Fails with the op that keeps the slot whole.
    fn new(ir: &Ir, slot: Slot) -> Result<Self, Op> {
        let (mut accesses, mut needed, mut unknown) = (Vec::new(), Vec::new(), Vec::new());
        for usage @ Use { op, .. } in slot.pointer.uses(ir) {
            let access = op.interface::<dyn PartAccess>(ir).filter(|_| takes_once(ir, op, slot.pointer));
            match access.and_then(|access| Some((access.reach(ir, slot, &mut unknown)?, access))) {
                Some((parts, access)) => {
                    needed.extend(parts);
                    accesses.push((op, access));
                }
                None => unknown.push(usage),
            }
        }
        Ok(Self { accesses, needed, markers: markers(ir, unknown)? })
    }
}
