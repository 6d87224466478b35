//! Extractions from a chain of `llvm.insertvalue` that is too long for each of them to search.

use std::collections::BTreeMap;

use stratir::prelude::*;

use super::fold::LONGEST_SEARCH;
use super::{ExtractValue, InsertValue};

/// Walks the chain once, and points every extraction from it at the insertion that decides it. Folding does the rest.
pub fn shorten_searches(op: ExtractValue, rewriter: &mut Rewriter) -> Rewrite {
    let (ir, position): (&Ir, _) = (rewriter, op.position(rewriter));
    let downwards = |from: Value| {
        std::iter::successors(from.defined_by::<InsertValue>(ir), |insert| insert.container(ir).defined_by(ir))
    };
    let is_apart = |insert: &InsertValue| insert.position(ir).iter().zip(&position).any(|(a, b)| a != b);
    downwards(op.container(ir)).take_while(is_apart).nth(LONGEST_SEARCH - 1)?;
    // In a graph region the chain can be a circle.
    rewriter.require(!op.parent_region(rewriter)?.is_graph(rewriter), "it is in a graph region")?;

    let ir: &Ir = rewriter;
    let next_up = |&value: &Value| {
        let mut inserts = value.uses(ir).filter(|usage| usage.index == 0).filter_map(|usage| usage.op.cast(ir));
        inserts.next().map(|insert: InsertValue| insert.res(ir))
    };
    let mut container = std::iter::successors(Some(op.container(ir)), next_up).last()?;
    let (mut searching, mut found) = (BTreeMap::<Vec<i64>, Vec<ExtractValue>>::new(), Vec::new());
    while let Some(insert) = container.defined_by::<InsertValue>(ir) {
        for extract in container.users(ir).filter_map(|user| user.cast::<ExtractValue>(ir)) {
            searching.entry(extract.position(ir)).or_default().push(extract);
        }
        let inserted = insert.position(ir);
        let inside =
            searching.range(inserted.clone()..).map(|entry| entry.0).take_while(|it| it.starts_with(&inserted));
        let around = (0..inserted.len()).map(|length| inserted[..length].to_vec());
        for position in inside.cloned().chain(around).collect::<Vec<_>>() {
            found.extend(searching.remove(&position).into_iter().flatten().map(|extract| (extract, container)));
        }
        container = insert.container(ir);
    }
    found.extend(searching.into_values().flatten().map(|extract| (extract, container)));
    for (extract, container) in found {
        if extract.container(rewriter) != container {
            extract.set_operand(rewriter, 0, container);
        }
    }
    Some(())
}
