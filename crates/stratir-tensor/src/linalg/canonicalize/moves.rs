//! Patterns for ops that only move elements: copies, transpositions and broadcasts.

use stratir::prelude::*;

use crate::linalg::structured::{element, shape};
use crate::linalg::{Broadcast, Copy, Structured, Transpose};
use crate::tensor::{self, Cast, Empty};

/// Removes an op that yields elements of its operands, each at the place where it was.
pub fn identity(op: Op, rewriter: &mut Rewriter) -> Rewrite {
    let structured = op.interface::<dyn Structured>(rewriter)?;
    let body = structured.body(rewriter);
    let end = body.first_op(rewriter).filter(|op| op.has::<Terminator>(rewriter))?;
    let maps = structured.indexing_maps(rewriter);
    maps.iter().all(|map| *map == maps[0] && map.is_permutation()).then_some(())?;
    let source = |&value: &Value| {
        (value.argument_of(rewriter) == Some(body)).then(|| op.operand(rewriter, value.index(rewriter)))
    };
    let sources: Values = end.operands(rewriter).iter().map(source).collect::<Option<_>>()?;
    if op.result_count(rewriter) == 0 {
        return (sources == structured.outputs(rewriter)).then(|| rewriter.erase(op))?;
    }
    let types = op.result_types(rewriter);
    let encoding = |ty: Type| ty.as_tensor(rewriter).map(|tensor| tensor.encoding);
    sources.iter().zip(&types).all(|(source, &ty)| encoding(source.ty(rewriter)) == encoding(ty)).then_some(())?;
    let results: Values =
        sources.iter().zip(types).map(|(&source, ty)| Cast::if_needed(rewriter, ty, source)).collect();
    rewriter.replace(op, results)
}

pub fn self_copy(op: Op, rewriter: &mut Rewriter) -> Rewrite {
    let input = op.cast::<Copy>(rewriter)?.operand(rewriter, 0);
    (input == op.operand(rewriter, 1)).then_some(())?;
    if op.result_count(rewriter) == 0 { rewriter.erase(op) } else { rewriter.replace(op, [input]) }
}

pub fn transpose_twice(op: Transpose, rewriter: &mut Rewriter) -> Rewrite {
    let inner = op.input(rewriter).defined_by::<Transpose>(rewriter).filter(|&inner| inner != op)?;
    let first = inner.permutation(rewriter);
    let order = op.permutation(rewriter).iter().map(|&at| first[at as usize]).collect();
    let (input, init) = (inner.input(rewriter), op.init(rewriter));
    let new = Transpose::of(rewriter, input, init, order);
    rewriter.replace_with(op, new)
}

/// The dimensions of a broadcast's output that come from its input.
fn kept(ir: &Ir, op: Broadcast) -> Vec<i64> {
    let added = op.dimensions(ir);
    (0..shape(ir, op.init(ir)).len() as i64).filter(|at| !added.contains(at)).collect()
}

pub fn broadcast_twice(op: Broadcast, rewriter: &mut Rewriter) -> Rewrite {
    let inner = op.input(rewriter).defined_by::<Broadcast>(rewriter).filter(|&inner| inner != op)?;
    let (places, mut added) = (kept(rewriter, op), op.dimensions(rewriter));
    added.extend(inner.dimensions(rewriter).iter().map(|&at| places[at as usize]));
    added.sort_unstable();
    let (input, init) = (inner.input(rewriter), op.init(rewriter));
    let new = Broadcast::of(rewriter, input, init, added);
    rewriter.replace_with(op, new)
}

/// Transposes before broadcasting, when there are fewer elements.
pub fn transpose_of_broadcast(op: Transpose, rewriter: &mut Rewriter) -> Rewrite {
    let wide = op.input(rewriter);
    let inner = wide.defined_by::<Broadcast>(rewriter).filter(|_| wide.has_one_use(rewriter))?;
    let (input, init, order) = (inner.input(rewriter), op.init(rewriter), op.permutation(rewriter));
    let positions = |of: &[i64], within: &[i64]| -> Vec<i64> {
        of.iter().filter_map(|at| within.iter().position(|other| other == at)).map(|at| at as i64).collect()
    };
    let added = positions(&inner.dimensions(rewriter), &order);
    let order = positions(&order, &kept(rewriter, inner));
    let (sizes, element) = (tensor::sizes(rewriter, input), element(rewriter, input));
    let empty = Empty::of(rewriter, &order.iter().map(|&at| sizes[at as usize]).collect::<Vec<_>>(), element);
    let transposed = Transpose::of(rewriter, input, empty, order).result(rewriter)[0];
    let new = Broadcast::of(rewriter, transposed, init, added);
    rewriter.replace_with(op, new)
}
