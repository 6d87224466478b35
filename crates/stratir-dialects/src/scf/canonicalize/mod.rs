//! Canonicalisation patterns. None looks deeper than the blocks of the op itself, so deep nests cost no more than
//! long chains.

mod branches;
mod forall;
mod loops;
mod whiles;

use std::hash::Hash;

use stratir::prelude::*;

pub use self::branches::*;
pub use self::forall::*;
pub use self::loops::*;
pub use self::whiles::*;
use super::inline::inline_region;

/// Puts the ops of one of its regions in the place of `op`.
fn replace_with_region(op: Op, rewriter: &mut Rewriter, region: Region, arguments: &[Value]) -> Rewrite {
    let values = inline_region(rewriter, region, arguments);
    let values = rewriter.check(values)?;
    rewriter.replace(op, values)
}

/// The items that are not marked in `dropped`.
fn without<T: Copy>(items: &[T], dropped: &[bool]) -> impl Iterator<Item = T> {
    items.iter().zip(dropped).filter(|(_, dropped)| !**dropped).map(|(item, _)| *item)
}

/// Removes the marked ones of the operands from position `first` on.
fn drop_operands(op: Op, rewriter: &mut Rewriter, first: usize, dropped: &[bool]) {
    let operands = op.operands(rewriter);
    let kept: Values = operands[..first].iter().copied().chain(without(&operands[first..], dropped)).collect();
    op.set_operands(rewriter, &kept);
}

/// Removes the marked ones of the arguments from position `first` on. They must be unused.
fn drop_arguments(block: Block, rewriter: &mut Rewriter, first: usize, dropped: &[bool]) -> Rewrite {
    let outcome = block.erase_arguments(rewriter, |index| index >= first && dropped[index - first]);
    rewriter.check(outcome)
}

/// Replaces `op` with one that takes over its regions, and lacks the marked results. They must be unused.
fn drop_results(op: Op, rewriter: &mut Rewriter, dropped: &[bool]) -> Rewrite {
    let (mut state, results) = (op.state(rewriter), op.results(rewriter));
    state.result_types = without(&state.result_types, dropped).collect();
    let new = rewriter.insert(&state);
    new.swap_regions(rewriter, op);
    without(&results, dropped).zip(new.results(rewriter)).for_each(|(old, new)| old.replace_uses(rewriter, new));
    rewriter.erase(op)
}

/// Gives the uses of each value to its partner. Declines if there were none.
fn forward(rewriter: &mut Rewriter, pairs: impl IntoIterator<Item = (Value, Value)>) -> Rewrite {
    let mut changed = None;
    for (copy, original) in pairs {
        if copy != original && !copy.is_unused(rewriter) {
            copy.replace_uses(rewriter, original);
            changed = Some(());
        }
    }
    changed
}

/// For each key, the position of the first that equals it.
fn first_alike<K: Hash + Eq>(keys: impl Iterator<Item = K>) -> Vec<usize> {
    let mut first = foldhash::HashMap::default();
    keys.enumerate().map(|(position, key)| *first.entry(key).or_insert(position)).collect()
}

/// The marks, if any is set.
fn any_marked(marks: impl Iterator<Item = bool>) -> Option<Vec<bool>> {
    Some(marks.collect::<Vec<_>>()).filter(|marks| marks.contains(&true))
}
