//! The pass that merges slices into the ops that read or write them.

use stratir::prelude::*;
use stratir_dialects::affine::Apply;
use stratir_dialects::memref::slice::kept;
use stratir_dialects::vector::{Mask, Transfer, TransferRead, TransferWrite};
use stratir_ir::affine::AffineExpr;

use super::build::insertion;
use super::canonicalize::slices::{before_insertion, reinsert};
use super::{ExtractSlice, InsertSlice, Mixed, ParallelInsertSlice, Slice, ranked};

/// Lets vector transfers read and write a whole tensor in place of a slice of it, and merges nested insertions.
#[pass("fold-tensor-subset-ops")]
#[non_exhaustive]
pub struct FoldTensorSubsetOps {}

impl Pass for FoldTensorSubsetOps {
    fn run(&self, op: Op, ir: &mut Ir) -> Result<()> {
        let mut patterns = Patterns::new();
        patterns.add(read_of_slice).add(insert_of_write);
        patterns.add_for(InsertSlice::definition(), insert_of_insert);
        patterns.add_for(ParallelInsertSlice::definition(), insert_of_insert);
        patterns.apply_greedily(ir, op).map(drop)
    }
}

fn is_dense(ir: &Ir, slice: &Slice) -> bool {
    slice.strides.iter().all(|stride| stride.folded(ir) == 1.into())
}

/// The indices in the whole tensor of the element that is at `indices` in a dense slice of it.
fn resolve(rewriter: &mut Rewriter, slice: &Slice, dropped: &[bool], indices: &[Mixed]) -> Vec<Mixed> {
    let mut indices = indices.iter().copied();
    let index = |(&offset, &dropped): (&Mixed, &bool)| {
        let index = if dropped { None } else { indices.next() };
        let sum = AffineExpr::symbol(0) + AffineExpr::symbol(1);
        Apply::folded(rewriter, sum, &[], &[offset, index.unwrap_or(0.into())])
    };
    slice.offsets.iter().zip(dropped).map(index).collect()
}

/// The place in `whole` of a transfer on a slice of it, if that is sure to touch nothing but the slice.
fn widen(rewriter: &mut Rewriter, op: Op, whole: Value, slice: &Slice, dropped: &[bool]) -> Option<Transfer> {
    let mut place = Transfer::of(rewriter, op)?;
    (place.mask.is_none() && !place.in_bounds.contains(&false) && is_dense(rewriter, slice)).then_some(())?;
    let indices: Vec<_> = place.indices.iter().map(|&index| index.into()).collect();
    place.indices = resolve(rewriter, slice, dropped, &indices).iter().map(|at| at.materialize(rewriter)).collect();
    let dimensions = kept(&(0..dropped.len()).collect::<Vec<_>>(), dropped);
    place.dims.iter_mut().flatten().for_each(|dimension| *dimension = dimensions[*dimension]);
    place.base = whole;
    Some(place)
}

fn read_of_slice(op: TransferRead, rewriter: &mut Rewriter) -> Rewrite {
    let part: ExtractSlice = op.base(rewriter).defined_by(rewriter)?;
    let (slice, dropped) = (part.slice(rewriter), part.dropped_dimensions(rewriter));
    // A `vector.mask` has room for the read alone.
    let outermost = op.parent(rewriter).filter(|parent| parent.is::<Mask>(rewriter)).unwrap_or(*op);
    let place = rewriter.at(InsertionPoint::Before(outermost), |rewriter| {
        widen(rewriter, *op, part.source(rewriter), &slice, &dropped)
    })?;
    let vector = place.read(rewriter, op.vector(rewriter).ty(rewriter), op.padding(rewriter));
    rewriter.replace(op, [vector])
}

fn insert_of_write(op: InsertSlice, rewriter: &mut Rewriter) -> Rewrite {
    let write: TransferWrite = op.source(rewriter).defined_by(rewriter)?;
    let vector = write.value_to_store(rewriter);
    let covers = vector.ty(rewriter).shape(rewriter)? == &ranked(rewriter, op.source(rewriter)).shape[..];
    rewriter.require(covers, "the write leaves some of the slice as it was")?;
    let place = widen(rewriter, *write, op.dest(rewriter), &op.slice(rewriter), &op.dropped_dimensions(rewriter))?;
    let new = place.write(rewriter, vector);
    rewriter.replace_with(op, new)
}

fn insert_of_insert(op: Op, rewriter: &mut Rewriter) -> Rewrite {
    let inner: InsertSlice = op.operand(rewriter, 0).defined_by(rewriter)?;
    let ((mut slice, dropped), within) = (insertion(rewriter, op)?, inner.slice(rewriter));
    let covers = kept(&slice.sizes, &dropped) == within.sizes;
    rewriter.require(covers && is_dense(rewriter, &slice) && is_dense(rewriter, &within), "a copy is needed")?;
    let point = before_insertion(rewriter, op);
    slice.offsets = rewriter.at(point, |rewriter| resolve(rewriter, &slice, &dropped, &within.offsets));
    reinsert(op, rewriter, inner.source(rewriter), op.operand(rewriter, 1), &slice)
}
