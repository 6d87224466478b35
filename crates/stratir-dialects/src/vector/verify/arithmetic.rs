use stratir::prelude::*;

use super::{are_distinct_dims, dimensions, has_type, same_element, sizes};
use crate::vector::infer::{Dimension, vector_or_scalar};
use crate::vector::ops::*;
use crate::vector::transfer::dims_of;
use crate::vector::{CombiningKind, IteratorType};

fn combines(op: Op, ir: &Ir, kind: CombiningKind, value: Value) -> Result<()> {
    let element = value.ty(ir).scalar(ir);
    let keyword = stratir_ir::text::Enumeration::keyword(kind);
    ensure!(kind.for_type(ir, element).is_some(), op, ir, "cannot combine `{}` by `{keyword}`", element.display(ir));
    Ok(())
}

pub fn contraction(op: Contraction, ir: &Ir) -> Result<()> {
    let (operands, maps, iterators) = (Op::operands(*op, ir), op.indexing_maps(ir), op.iterator_types(ir));
    same_element(*op, ir, [operands[0], operands[1]])?;
    let element = operands[0].ty(ir).scalar(ir);
    let has_sign = element.integer_width(ir).is_some() && !element.is_signless_integer(ir);
    ensure!(!has_sign, op, ir, "needs signless integers, not `{}`", element.display(ir));
    ensure!(maps.len() == 3, op, ir, "needs an indexing map for each of its three operands");
    for (index, (map, &operand)) in maps.iter().zip(&operands).enumerate() {
        let (loops, rank) = (iterators.len(), dimensions(ir, operand).len());
        let fits = map.symbol_count() == 0 && map.dim_count() == loops && map.results().len() == rank;
        ensure!(fits, op, ir, "needs indexing map {index} to have {loops} dimensions, no symbols and {rank} results");
        let picks = are_distinct_dims(dims_of(map).into_iter().map(|dim| dim.map_or(-1, |dim| dim as i64)), loops);
        ensure!(picks, op, ir, "needs each result of indexing map {index} to be a different dimension");
    }

    let [lhs, rhs] = [0, 1].map(|side| loop_sizes(op, ir, side));
    let (mut contracted, mut kept) = (0, 0);
    for (dim, ((lhs, rhs), &iterator)) in lhs.iter().zip(&rhs).zip(&iterators).enumerate() {
        ensure!(lhs.or(*rhs).is_some(), op, ir, "has the loop d{dim}, which neither factor follows");
        let both = lhs.zip(*rhs);
        ensure!(both.is_none_or(|(lhs, rhs)| lhs.0 == rhs.0), op, ir, "has factors of different sizes along d{dim}");
        *if both.is_some() && iterator == IteratorType::Reduction { &mut contracted } else { &mut kept } += 1;
    }
    ensure!(contracted > 0, op, ir, "needs a reduction loop that both factors follow");
    let is_vector = operands[2].ty(ir).as_vector(ir).is_some();
    ensure!(
        is_vector == (kept > 0),
        op,
        ir,
        "needs a {} to accumulate into",
        if kept > 0 { "vector" } else { "scalar" }
    );
    for (dim, size) in loop_sizes(op, ir, 2).into_iter().enumerate() {
        let Some(((actual, _), (expected, _))) = size.zip(lhs[dim].or(rhs[dim])) else { continue };
        ensure!(actual == expected, op, ir, "needs an accumulator of size {expected} along d{dim}, not {actual}");
    }
    ensure!(is_vector || operands[2].ty(ir).element(ir).is_none(), op, ir, "needs a scalar to accumulate into");
    combines(*op, ir, op.kind(ir), operands[2])
}

/// For each loop, the dimension of an operand that follows it.
pub(super) fn loop_sizes(op: Contraction, ir: &Ir, operand: usize) -> Vec<Option<Dimension>> {
    let map = &op.indexing_maps(ir)[operand];
    let mut loops = vec![None; map.dim_count()];
    for (dim, dimension) in dims_of(map).into_iter().flatten().zip(dimensions(ir, op.operand(ir, operand))) {
        loops[dim] = Some(dimension);
    }
    loops
}

pub fn outer_product(op: OuterProduct, ir: &Ir) -> Result<()> {
    let (lhs, rhs, result) = (op.lhs(ir), op.rhs(ir), op.result(ir));
    same_element(*op, ir, [lhs, rhs])?;
    let (left, right) = (dimensions(ir, lhs), dimensions(ir, rhs));
    ensure!(left.len() == 1, op, ir, "needs a first operand with one dimension");
    let is_scalar = rhs.ty(ir).element(ir).is_none();
    ensure!(right.len() == 1 || is_scalar, op, ir, "needs a scalar, or a vector with one dimension, as second operand");
    ensure!(!left[0].1 || is_scalar || right[0].1, op, ir, "needs a scalable second operand, since the first is");
    op.acc(ir).map_or(Ok(()), |acc| has_type(*op, ir, "an accumulator", acc, result.ty(ir)))?;
    combines(*op, ir, op.kind(ir), result)
}

pub fn reduction(op: Reduction, ir: &Ir) -> Result<()> {
    let rank = sizes(ir, op.vector(ir)).len();
    ensure!(rank <= 1, op, ir, "reduces one dimension, not {rank}; `vector.multi_reduction` does more");
    combines(*op, ir, op.kind(ir), op.dest(ir))
}

pub fn multi_reduction(op: MultiDimReduction, ir: &Ir) -> Result<()> {
    let (source, reduced) = (dimensions(ir, op.source(ir)), op.reduction_dims(ir));
    let rank = source.len();
    ensure!(
        are_distinct_dims(reduced.iter().copied(), rank),
        op,
        ir,
        "needs different dimensions below {rank} to reduce"
    );
    let kept: Vec<_> = (0..).zip(source).filter(|(dim, _)| !reduced.contains(dim)).map(|(_, size)| size).collect();
    has_type(*op, ir, "a result", op.dest(ir), vector_or_scalar(ir, &kept, op.source(ir).ty(ir).scalar(ir)))
}

pub fn scan(op: Scan, ir: &Ir) -> Result<()> {
    let (mut slice, dim) = (sizes(ir, op.source(ir)).to_vec(), op.reduction_dim(ir));
    let rank = slice.len();
    ensure!((0..rank as i64).contains(&dim), op, ir, "scans dimension {dim} of a vector that has {rank}");
    slice.remove(dim as usize);
    ensure!(slice == sizes(ir, op.initial_value(ir)), op, ir, "needs an initial value of shape {slice:?}");
    same_element(*op, ir, [op.source(ir), op.initial_value(ir)])?;
    combines(*op, ir, op.kind(ir), op.dest(ir))
}
