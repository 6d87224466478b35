//! Extractions from a chain of `llvm.insertvalue` that is too long for each of them to search.

use foldhash::{HashMap, HashSet};
use stratir::prelude::*;

use super::fold::LONGEST_SEARCH;
use super::{ExtractValue, InsertValue};

/// A position, and whether it stands for the insertions inside it and not for one at it.
type Place = (Vec<i64>, bool);

enum Step {
    /// An aggregate, and how many insertions have made it.
    Visit(Value, usize),
    Leave(Vec<Place>),
}

/// Walks all the insertions that build on one aggregate, and points every extraction from them at the insertion that
/// decides it. Folding does the rest.
pub fn shorten_searches(op: ExtractValue, rewriter: &mut Rewriter) -> Rewrite {
    let (ir, position): (&Ir, _) = (rewriter, op.position(rewriter));
    let chain = || {
        let last = op.container(ir).defined_by::<InsertValue>(ir);
        std::iter::successors(last, |insert| insert.container(ir).defined_by(ir))
    };
    let is_apart = |insert: &InsertValue| insert.position(ir).iter().zip(&position).any(|(a, b)| a != b);
    chain().take_while(is_apart).nth(LONGEST_SEARCH - 1)?;
    let mut seen = HashSet::default();
    let root = chain().take_while(|&insert| seen.insert(*insert)).last()?.container(ir);
    if root.defined_by::<InsertValue>(ir).is_some() {
        return rewriter.decline("the insertions form a circle");
    }
    for (extract, container) in deciding_insertions(ir, root) {
        if extract.container(rewriter) != container {
            extract.set_operand(rewriter, 0, container);
        }
    }
    Some(())
}

fn deciding_insertions(ir: &Ir, root: Value) -> Vec<(ExtractValue, Value)> {
    // For each place, the insertions on the way from the root that touch it, with their depth.
    let (mut touching, mut found) = (HashMap::<Place, Vec<(usize, Value)>>::default(), Vec::new());
    let mut steps = vec![Step::Visit(root, 0)];
    while let Some(step) = steps.pop() {
        let (aggregate, depth) = match step {
            Step::Visit(aggregate, depth) => (aggregate, depth),
            Step::Leave(places) => {
                places.into_iter().for_each(|place| _ = touching.entry(place).or_default().pop());
                continue;
            }
        };
        if let Some(position) = aggregate.defined_by::<InsertValue>(ir).map(|insert| insert.position(ir)) {
            let places: Vec<_> =
                (0..=position.len()).map(|end| (position[..end].to_vec(), end < position.len())).collect();
            places.iter().for_each(|place| touching.entry(place.clone()).or_default().push((depth, aggregate)));
            steps.push(Step::Leave(places));
        }
        for user in aggregate.uses(ir).filter(|usage| usage.index == 0).map(|usage| usage.op) {
            steps.extend(user.cast::<InsertValue>(ir).map(|insert| Step::Visit(insert.res(ir), depth + 1)));
            if let Some(extract) = user.cast::<ExtractValue>(ir) {
                let position = extract.position(ir);
                let around = (0..=position.len()).map(|end| (position[..end].to_vec(), false));
                let latest = around.chain([(position.clone(), true)]).filter_map(|place| touching.get(&place)?.last());
                found.push((extract, latest.max_by_key(|(depth, _)| depth).map_or(root, |&(_, value)| value)));
            }
        }
    }
    found
}
