//! How values pass into, around and out of the regions of structured control flow.

use smallvec::{SmallVec, smallvec};
use stratir::prelude::*;
use stratir_dialects::{affine, memref, scf};
use stratir_ir::Block;

/// A list of values that several places send and several receive, such as the values that a loop carries.
///
/// The list ends each sender's operands and each receiver's arguments or results, so it can grow at its end.
pub struct Channel {
    pub senders: SmallVec<[(Op, Field); 2]>,
    /// The entry block that receives the list.
    pub block: Option<Block>,
    /// Whether the op's results do.
    pub results: bool,
}

impl Channel {
    /// For each receiver, the values by which it knows the list.
    pub fn receivers(&self, op: Op, ir: &Ir) -> SmallVec<[Values; 2]> {
        let width = self.senders.first().map_or(0, |&(sender, field)| sender.field_range(ir, field).len());
        let lists = self.block.map(|block| block.arguments(ir)).into_iter().chain(self.results.then(|| op.results(ir)));
        lists.map(|list| list[list.len() - width..].into()).collect()
    }
}

/// The channels of an op, or `None` if it is not known to be control flow.
pub fn channels(op: Op, ir: &Ir) -> Option<SmallVec<[Channel; 2]>> {
    let entry = |region| op.region(ir, region).entry(ir);
    let exits = |region: Region| {
        let ends = region.blocks(ir).filter_map(|block| block.terminator(ir));
        ends.filter(|end| end.has::<ReturnLike>(ir)).map(|end| (end, Field::Operand(0)))
    };
    let carried = |inits, region, results| Channel {
        senders: [(op, inits)].into_iter().chain(exits(op.region(ir, region))).collect(),
        block: entry(0),
        results,
    };
    if op.region_count(ir) == 0 {
        None
    } else if op.is::<scf::For>(ir) {
        Some(smallvec![carried(scf::For::INIT_ARGS, 0, true)])
    } else if op.is::<affine::For>(ir) {
        Some(smallvec![carried(affine::For::INITS, 0, true)])
    } else if op.is::<scf::While>(ir) {
        let senders = smallvec![(entry(0)?.terminator(ir)?, scf::Condition::ARGS)];
        Some(smallvec![carried(scf::While::INITS, 1, false), Channel { senders, block: entry(1), results: true }])
    } else if runs_once(op, ir) {
        let senders = op.regions(ir).into_iter().flat_map(exits).collect();
        Some(smallvec![Channel { senders, block: None, results: true }])
    } else {
        None
    }
}

/// Whether the op runs one of its regions at most once, and gives what that yields.
pub fn runs_once(op: Op, ir: &Ir) -> bool {
    op.is::<scf::If>(ir)
        || op.is::<scf::IndexSwitch>(ir)
        || op.is::<scf::ExecuteRegion>(ir)
        || op.is::<affine::If>(ir)
        || op.is::<memref::AllocaScope>(ir)
}

/// Whether the op is a loop whose iterations follow one another.
pub fn is_sequential_loop(op: Op, ir: &Ir) -> bool {
    op.is::<scf::For>(ir) || op.is::<scf::While>(ir) || op.is::<affine::For>(ir)
}

/// The op in `region` that is `op` or holds it.
pub fn ancestor_in(region: Region, op: Op, ir: &Ir) -> Option<Op> {
    std::iter::successors(Some(op), |op| op.parent(ir)).find(|op| op.parent_region(ir) == Some(region))
}
