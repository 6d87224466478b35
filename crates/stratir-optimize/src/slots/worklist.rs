//! What both passes do: find the allocations, try each until none can change, and clear away markers.

use std::collections::VecDeque;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use stratir::prelude::*;
use stratir_ir::Use;
use stratir_llvm::dlti::DataLayout;

use super::{Allocation, Marker};

/// An allocation, and the data layout in force at it.
pub(super) type Candidate = (Op, Rc<DataLayout>);

/// The allocations yet to try. One that a user holds back is tried again when that user is erased, and only then.
#[derive(Default)]
pub(super) struct Worklist {
    ready: VecDeque<Candidate>,
    waiting: HashMap<Op, Vec<Candidate>>,
}

impl Worklist {
    /// The allocations under `root`, but for those in graph regions, where accesses have no order.
    pub fn new(root: Op, ir: &Ir) -> Self {
        let mut list = Self::default();
        let mut layouts = HashMap::default();
        layouts.insert(root, Rc::new(layout_at(root, ir)));
        root.walk(ir, |op| {
            let Some(region) = op.parent_region(ir).filter(|_| op != root) else { return };
            if op.region_count(ir) > 0 {
                let states_one = |name: &str| name.starts_with("dlti.") || name == "llvm.data_layout";
                let has_own = op.attributes(ir).entries().iter().any(|(name, _)| states_one(name.as_str(ir)));
                let layout =
                    if has_own { Rc::new(DataLayout::at(ir, op)) } else { layouts[&region.parent(ir)].clone() };
                layouts.insert(op, layout);
            }
            if op.result_count(ir) == 1 && op.interface::<dyn Allocation>(ir).is_some() && !region.is_graph(ir) {
                list.push((op, layouts[&region.parent(ir)].clone()));
            }
        });
        list
    }

    pub fn push(&mut self, candidate: Candidate) {
        self.ready.push_back(candidate);
    }

    pub fn pop(&mut self) -> Option<Candidate> {
        self.ready.pop_front()
    }

    pub fn wait_for(&mut self, obstacle: Op, candidate: Candidate) {
        self.waiting.entry(obstacle).or_default().push(candidate);
    }

    /// Erases ops that may use each other.
    pub fn erase(&mut self, ir: &mut Ir, ops: &[Op]) -> Result<()> {
        self.ready.extend(ops.iter().filter_map(|op| self.waiting.remove(op)).flatten());
        ir.erase(ops, &[])
    }

    /// Erases what [`markers`] found.
    pub fn erase_markers(&mut self, ir: &mut Ir, markers: &Markers) -> Result<()> {
        for (op, marker) in markers {
            marker.leave(&mut Builder::before(ir, *op));
        }
        self.erase(ir, &markers.iter().map(|(op, _)| *op).collect::<Vec<_>>())
    }
}

/// A function that a pass has to itself is cut off from the module that states the layout.
fn layout_at(op: Op, ir: &Ir) -> DataLayout {
    match ir.surroundings() {
        Some((outer, op)) => layout_at(op, outer),
        None => DataLayout::at(ir, op),
    }
}

pub(super) type Markers = Vec<(Op, Box<dyn Marker>)>;

/// The ops of `uses` and all that depends on them, or else one of these that is no dispensable marker.
pub(super) fn markers(ir: &Ir, mut uses: Vec<Use>) -> Result<Markers, Op> {
    let (mut found, mut seen) = (Markers::new(), HashSet::default());
    while let Some(Use { op, .. }) = uses.pop() {
        if seen.insert(op) {
            found.push((op, op.interface::<dyn Marker>(ir).filter(|marker| marker.is_dispensable(ir)).ok_or(op)?));
            uses.extend(op.results(ir).into_iter().flat_map(|result| result.uses(ir)));
        }
    }
    Ok(found)
}

/// Whether `pointer` is just one of the operands of `op`.
pub(super) fn takes_once(ir: &Ir, op: Op, pointer: Value) -> bool {
    op.operands(ir).iter().filter(|&&operand| operand == pointer).count() == 1
}
