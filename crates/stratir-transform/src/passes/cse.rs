use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::fast::FixedState;
use hashbrown::HashTable;
use stratir_ir::{DominatorTree, EffectKind, deeper};

use crate::prelude::*;

/// Replaces an op by an equal one that dominates it, and removes dead ops.
///
/// Ops that read memory are merged only within a block, and only if nothing between them may write.
#[pass("cse")]
#[non_exhaustive]
pub struct Cse {}

impl Pass for Cse {
    fn run(&self, op: Op, ir: &mut Ir) -> Result<()> {
        super::for_each_scope(ir, op, &|ir, scope| {
            let mut eliminator = Eliminator::default();
            scope.regions(ir).into_iter().try_for_each(|region| eliminator.region(ir, region))?;
            // Some went with an op that was merged.
            eliminator.dead.retain(|op| op.is_live(ir));
            eliminator.dead.into_iter().rev().try_for_each(|op| op.erase(ir))
        })
    }
}

struct Known {
    hash: u32,
    op: Op,
    /// The state of memory that the op read, or 0 if it reads none.
    epoch: u32,
}

#[derive(Default)]
struct Eliminator {
    known: HashTable<Known>,
    /// What is in `known`, in order, so that leaving a scope can take its part out.
    added: Vec<(u32, Op)>,
    /// Moves on at each block and each op that may write.
    epoch: u32,
    /// Erased at the end, as upstream does, so that one run removes the same ops.
    dead: Vec<Op>,
}

impl Eliminator {
    fn forget_since(&mut self, mark: usize) {
        for (hash, op) in self.added.drain(mark..) {
            self.known
                .find_entry(spread(hash), |known| known.op == op)
                .into_iter()
                .for_each(|entry| _ = entry.remove());
        }
    }

    fn region(&mut self, ir: &mut Ir, region: Region) -> Result<()> {
        let mark = self.added.len();
        if let Some(only) = region.single_block(ir) {
            self.block(ir, only)?;
        } else if !region.is_empty(ir) {
            let (tree, mut open) = (DominatorTree::new(ir, region), Vec::<(Block, usize)>::new());
            for block in tree.pre_order() {
                while let Some((_, mark)) = open.pop_if(|(above, _)| !tree.dominates(*above, block)) {
                    self.forget_since(mark);
                }
                open.push((block, self.added.len()));
                self.block(ir, block)?;
            }
        }
        self.forget_since(mark);
        Ok(())
    }

    fn block(&mut self, ir: &mut Ir, block: Block) -> Result<()> {
        let (mut next, mut epoch) = (block.first_op(ir), self.next_epoch());
        while let Some(op) = next {
            next = op.next(ir);
            if op.is_dead(ir) {
                self.dead.push(op);
                continue;
            }
            let mut reads = false;
            let only_reads = op.has::<NoMemoryEffect>(ir)
                || op.all_effects(ir, |effect| {
                    reads = true;
                    effect.kind == EffectKind::Read
                });
            if !only_reads
                && !op.all_effects(ir, |effect| matches!(effect.kind, EffectKind::Read | EffectKind::Allocate))
            {
                epoch = self.next_epoch();
            }
            if op.region_count(ir) > 0 {
                if op.has::<IsolatedFromAbove>(ir) {
                    continue;
                }
                // An unregistered op may be isolated for all that is known, so nothing from outside is offered.
                let outer = (!op.is_registered(ir)).then(|| std::mem::take(&mut self.known));
                op.regions(ir).into_iter().try_for_each(|region| deeper(|| self.region(ir, region)))?;
                self.known = outer.unwrap_or_else(|| std::mem::take(&mut self.known));
            }
            if only_reads && !op.has::<Terminator>(ir) {
                self.merge(ir, op, if reads { epoch } else { 0 })?;
            }
        }
        Ok(())
    }

    fn next_epoch(&mut self) -> u32 {
        self.epoch += 1;
        self.epoch
    }

    fn merge(&mut self, ir: &mut Ir, op: Op, epoch: u32) -> Result<()> {
        let hash = hash_of(ir, op, epoch);
        if let Some(first) = self
            .known
            .find(spread(hash), |known| known.hash == hash && known.epoch == epoch && are_equal(ir, known.op, op))
        {
            return op.replace(ir, &first.op.results(ir));
        }
        self.known.insert_unique(spread(hash), Known { hash, op, epoch }, |known| spread(known.hash));
        self.added.push((hash, op));
        Ok(())
    }
}

/// The table wants bits at both ends.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

fn hash_of(ir: &Ir, op: Op, epoch: u32) -> u32 {
    let (state, mut hasher) = (FixedState::default(), FixedState::default().build_hasher());
    // A sum, so that the order of a commutative op's operands does not count.
    let operands = op.operands(ir).iter().fold(0u64, |sum, operand| sum.wrapping_add(state.hash_one(operand)));
    (op.definition(ir), operands, op.result_types(ir), op.attributes(ir), epoch).hash(&mut hasher);
    op.properties(ir).for_each(|(_, value)| value.hash(&mut hasher));
    if op.region_count(ir) > 0 {
        hash_regions(ir, op, &mut hasher);
    }
    hasher.finish() as u32
}

/// Hashes the first ops inside `op`, and what they use from outside. The limit keeps deep nests linear.
fn hash_regions(ir: &Ir, op: Op, hasher: &mut impl Hasher) {
    let (mut inside, mut budget) = (Vec::new(), 64);
    op.walk(ir, |inner| {
        if inner != op {
            inside.extend(inner.block(ir));
            inner.definition(ir).hash(hasher);
            inner.properties(ir).for_each(|(_, value)| value.hash(hasher));
            inner.operands(ir).iter().filter(|value| !inside.contains(&value.block(ir))).for_each(|v| v.hash(hasher));
        }
        budget -= 1;
        if budget == 0 { Walk::Stop } else { Walk::Enter }
    });
}

/// Whether two ops agree in all but their regions, once `mapping` is applied to the operands of the first.
fn are_alike(ir: &Ir, a: Op, b: Op, mapping: impl Fn(Value) -> Value) -> bool {
    let (left, right): (Values, _) = (a.operands(ir).into_iter().map(mapping).collect(), b.operands(ir));
    let swapped = || a.has::<Commutative>(ir) && left.iter().eq(right.iter().rev());
    a.definition(ir) == b.definition(ir)
        && (left == right || swapped())
        && a.result_types(ir) == b.result_types(ir)
        && a.properties(ir).eq(b.properties(ir))
        && a.attributes(ir) == b.attributes(ir)
        && a.region_count(ir) == b.region_count(ir)
}

/// Whether the regions of two ops do the same. Those with several blocks never count as equal.
fn have_equal_regions(ir: &Ir, a: Op, b: Op, mapping: &mut Mapping) -> bool {
    a.regions(ir).into_iter().zip(b.regions(ir)).all(|(a, b)| {
        let Some((a, b)) = a.single_block(ir).zip(b.single_block(ir)) else { return a.is_empty(ir) && b.is_empty(ir) };
        if a.argument_types(ir) != b.argument_types(ir) || a.ops(ir).count() != b.ops(ir).count() {
            return false;
        }
        mapping.map(&a.arguments(ir), &b.arguments(ir));
        a.ops(ir).zip(b.ops(ir)).all(|(a, b)| {
            let equal =
                are_alike(ir, a, b, |value| mapping.value(value)) && deeper(|| have_equal_regions(ir, a, b, mapping));
            equal.then(|| mapping.map(&a.results(ir), &b.results(ir))).is_some()
        })
    })
}

fn are_equal(ir: &Ir, a: Op, b: Op) -> bool {
    are_alike(ir, a, b, |value| value) && (a.region_count(ir) == 0 || have_equal_regions(ir, a, b, &mut Mapping::new()))
}
