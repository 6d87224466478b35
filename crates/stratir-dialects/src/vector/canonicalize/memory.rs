//! Loads and stores whose masks or offsets are known, and transfers through tensors.

use stratir::prelude::*;

use crate::vector::fold::Access;
use crate::vector::lanes::*;
use crate::vector::*;

/// Gives `new` the alignment of `old`, and its place.
fn succeed(old: Op, rewriter: &mut Rewriter, new: Op) -> Rewrite {
    new.set_attribute(rewriter, "alignment", old.property(rewriter, "alignment"));
    rewriter.replace_with(old, new)
}

/// Whether the elements along the last dimension of `base` are next to each other in memory.
fn is_contiguous(ir: &Ir, base: Value) -> bool {
    let layout = base.ty(ir).as_memref(ir).and_then(|memref| memref.strided_layout(ir));
    layout.is_some_and(|layout| layout.strides.last().is_none_or(|&stride| stride == 1))
}

/// For an op whose operands are a base, its indices, a mask and the lanes to keep.
pub fn load_with_uniform_mask(op: Op, rewriter: &mut Rewriter) -> Rewrite {
    let operands = op.operands(rewriter);
    let &[base, ref indices @ .., mask, pass_thru] = operands.as_slice() else { return None };
    if !uniform_mask(rewriter, mask)? {
        return rewriter.replace(op, [pass_thru]);
    }
    (!op.is::<Gather>(rewriter) && is_contiguous(rewriter, base)).then_some(())?;
    let load = Load::create(rewriter, pass_thru.ty(rewriter), base, indices);
    succeed(op, rewriter, *load)
}

/// For an op whose operands are a base, its indices, a mask and the lanes to store.
pub fn store_with_uniform_mask(op: Op, rewriter: &mut Rewriter) -> Rewrite {
    let operands = op.operands(rewriter);
    let &[base, ref indices @ .., mask, value] = operands.as_slice() else { return None };
    if !uniform_mask(rewriter, mask)? {
        return rewriter.replace(op, vec![base; op.result_count(rewriter)]);
    }
    (!op.is::<Scatter>(rewriter) && is_contiguous(rewriter, base)).then_some(())?;
    let store = Store::create(rewriter, value, base, indices);
    succeed(op, rewriter, *store)
}

/// Whether `offsets` are 0, 1, 2 and so on.
fn counts_up(ir: &Ir, offsets: Value) -> bool {
    let listed = || {
        let mut numbers = offsets.constant(ir)?.as_dense(ir)?.integers(ir)?.zip(0..);
        Some(fixed_shape(ir, offsets)?.len() == 1 && numbers.all(|(number, lane)| number.to_i64() == Some(lane)))
    };
    offsets.defined_by::<Step>(ir).is_some() || listed() == Some(true)
}

pub fn contiguous_gather(op: Gather, rewriter: &mut Rewriter) -> Rewrite {
    let (base, offsets) = (op.base(rewriter), op.offsets(rewriter));
    (is_contiguous(rewriter, base) && counts_up(rewriter, op.indices(rewriter))).then_some(())?;
    let load = MaskedLoad::create(rewriter, base, &offsets, op.mask(rewriter), op.pass_thru(rewriter));
    succeed(*op, rewriter, *load)
}

pub fn contiguous_scatter(op: Scatter, rewriter: &mut Rewriter) -> Rewrite {
    let (base, offsets) = (op.base(rewriter), op.offsets(rewriter));
    (is_contiguous(rewriter, base) && counts_up(rewriter, op.indices(rewriter))).then_some(())?;
    let store = MaskedStore::create(rewriter, base, &offsets, op.mask(rewriter), op.value_to_store(rewriter));
    succeed(*op, rewriter, *store)
}

/// For a read of just the elements that were last written, in another order or with repeats.
pub fn read_of_write(op: TransferRead, rewriter: &mut Rewriter) -> Rewrite {
    let read = Access::of(rewriter, *op).filter(Access::is_whole)?;
    let write =
        Access::of(rewriter, *read.place.base.defined_by::<TransferWrite>(rewriter)?).filter(Access::is_whole)?;
    let (from, to) = (dims(rewriter, write.vector), dims(rewriter, read.vector));
    let is_plain = from.len() == write.place.dims.len() && to.len() == read.place.dims.len();
    let repeats = read.place.dims.iter().filter(|dim| dim.is_none()).count();
    (is_plain && read.place.indices == write.place.indices && repeats + from.len() == to.len()).then_some(())?;
    // The repeats come first in the broadcast, in their order, and the transpose puts all in place.
    let (mut leading, mut permutation) = (Vec::new(), Vec::new());
    for (&dim, &size) in read.place.dims.iter().zip(&to) {
        if dim.is_none() {
            permutation.push(leading.len() as i64);
            leading.push(size);
        } else {
            let axis =
                write.place.dims.iter().position(|&written| written == dim).filter(|&axis| from[axis] == size)?;
            permutation.push((repeats + axis) as i64);
        }
    }
    let ty = infer::vector_of(rewriter, [leading, from].concat(), read.vector.ty(rewriter).scalar(rewriter));
    let repeated = Broadcast::build(rewriter, ty, write.vector);
    let result = Transpose::by(rewriter, repeated, &permutation);
    rewriter.replace(op, [result])
}

/// Leaves out an earlier write to a tensor, all of which this one hides.
pub fn write_over_write(op: TransferWrite, rewriter: &mut Rewriter) -> Rewrite {
    let write = Access::of(rewriter, *op)?;
    let (hidden, earlier) = write.last_write(rewriter, |tensor| tensor.has_one_use(rewriter))?;
    (hidden != op && write.coincides(rewriter, &earlier) && write.place.mask == earlier.place.mask).then_some(())?;
    let (mut next, result) = (op, hidden.result(rewriter)?);
    while next.base(rewriter) != result {
        next = next.base(rewriter).defined_by(rewriter)?;
    }
    next.set_operand(rewriter, 1, earlier.place.base);
    Some(())
}
