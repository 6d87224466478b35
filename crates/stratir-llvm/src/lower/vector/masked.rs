//! Reading and writing the lanes that a mask picks.

use stratir::prelude::*;
use stratir_dialects::vector;

use super::memory::is_padded;
use super::{require_unmasked, row_type};
use crate::dialect as llvm;
use crate::dlti::Layout;
use crate::lower::{RankedOperand, index_type};

/// The converted operands that all these ops have.
struct Access {
    memref: RankedOperand,
    indices: Values,
    mask: Value,
    /// The lanes to write, or those to give where the mask is clear.
    data: Value,
    row: Type,
}

impl Access {
    fn new(rewriter: &mut Rewriter, base: Value, indices: &[Value], mask: Value, data: Value) -> Option<Self> {
        rewriter.require(base.ty(rewriter).as_memref(rewriter).is_some(), "it works on a tensor; bufferize first")?;
        let (row, memref) = (row_type(rewriter, data)?, RankedOperand::of(rewriter, base)?);
        let (indices, mask) = (rewriter.converted_all(indices)?, rewriter.converted(mask)?);
        Some(Self { memref, indices, mask, data: rewriter.converted(data)?, row })
    }

    fn alignment(&self, context: &Context, stated: Option<i64>, aligns_vectors: bool) -> i32 {
        let layout = Layout::of(context, self.row).filter(|_| aligns_vectors);
        let natural = layout.or(Layout::of(context, self.memref.element())).map_or(1, |layout| layout.alignment as i64);
        stated.unwrap_or(natural).min(1 << 30) as i32
    }

    fn address(&self, rewriter: &mut Rewriter) -> Value {
        self.memref.address(rewriter, &self.indices)
    }

    /// The addresses that are `distances` elements past the indexed one.
    fn addresses(&self, rewriter: &mut Rewriter, distances: Value) -> Value {
        let first = self.address(rewriter);
        let ty = self.row.with_scalar(rewriter, first.ty(rewriter));
        llvm::Gep::build(rewriter, ty, first, &[distances], vec![i32::MIN], self.memref.element())
    }

    /// An address for each lane, if the elements do not lie in memory as they do in a vector.
    fn padded_addresses(&self, rewriter: &mut Rewriter) -> Option<Value> {
        is_padded(rewriter, self.memref.element()).then(|| {
            let steps = llvm::StepVector::build(rewriter, self.row.with_scalar(rewriter, Type::I64));
            self.addresses(rewriter, steps)
        })
    }

    /// The addresses that are `steps` indices further along the last dimension of `base`.
    fn indexed_addresses(&self, rewriter: &mut Rewriter, base: Value, steps: Value) -> Option<Value> {
        let strides = base.ty(rewriter).as_memref(rewriter)?.strided_layout(rewriter)?.strides;
        let mut distances = rewriter.converted(steps)?;
        if strides.last().is_some_and(|&stride| stride != 1) {
            let index = index_type(rewriter);
            let wide = self.row.with_scalar(rewriter, index);
            distances =
                match distances.ty(rewriter).scalar(rewriter).bit_width(rewriter).cmp(&index.bit_width(rewriter)) {
                    std::cmp::Ordering::Less => llvm::SExt::build(rewriter, wide, distances),
                    std::cmp::Ordering::Equal => distances,
                    std::cmp::Ordering::Greater => llvm::Trunc::build(rewriter, wide, distances),
                };
            let stride = self.memref.descriptor().stride(rewriter, strides.len() - 1);
            let stride = vector::Broadcast::build(rewriter, wide, stride);
            distances = llvm::Mul::build(rewriter, distances, stride);
        }
        Some(self.addresses(rewriter, distances))
    }
}

pub fn lower_masked_load(op: vector::MaskedLoad, rewriter: &mut Rewriter, aligns_vectors: bool) -> Rewrite {
    let access =
        Access::new(rewriter, op.base(rewriter), &op.indices(rewriter), op.mask(rewriter), op.pass_thru(rewriter))?;
    let (Access { mask, data, row, .. }, alignment) =
        (&access, access.alignment(rewriter, op.alignment(rewriter), aligns_vectors));
    let loaded = if let Some(addresses) = access.padded_addresses(rewriter) {
        llvm::MaskedGather::build(rewriter, *row, addresses, *mask, Some(*data), 1)
    } else {
        let address = access.address(rewriter);
        llvm::MaskedLoad::build(rewriter, *row, address, *mask, Some(*data), alignment)
    };
    rewriter.replace(op, [loaded])
}

pub fn lower_masked_store(op: vector::MaskedStore, rewriter: &mut Rewriter, aligns_vectors: bool) -> Rewrite {
    let (mask, data) = (op.mask(rewriter), op.value_to_store(rewriter));
    let access = Access::new(rewriter, op.base(rewriter), &op.indices(rewriter), mask, data)?;
    let alignment = access.alignment(rewriter, op.alignment(rewriter), aligns_vectors);
    if let Some(addresses) = access.padded_addresses(rewriter) {
        llvm::MaskedScatter::create(rewriter, access.data, addresses, access.mask, 1);
    } else {
        let address = access.address(rewriter);
        llvm::MaskedStore::create(rewriter, access.data, address, access.mask, alignment);
    }
    rewriter.erase(op)
}

pub fn lower_gather(op: vector::Gather, rewriter: &mut Rewriter, aligns_vectors: bool) -> Rewrite {
    require_unmasked(rewriter, *op)?;
    let base = op.base(rewriter);
    let access = Access::new(rewriter, base, &op.offsets(rewriter), op.mask(rewriter), op.pass_thru(rewriter))?;
    let alignment = access.alignment(rewriter, op.alignment(rewriter), aligns_vectors);
    let addresses = access.indexed_addresses(rewriter, base, op.indices(rewriter))?;
    let loaded = llvm::MaskedGather::build(rewriter, access.row, addresses, access.mask, Some(access.data), alignment);
    rewriter.replace(op, [loaded])
}

pub fn lower_scatter(op: vector::Scatter, rewriter: &mut Rewriter, aligns_vectors: bool) -> Rewrite {
    let base = op.base(rewriter);
    let access = Access::new(rewriter, base, &op.offsets(rewriter), op.mask(rewriter), op.value_to_store(rewriter))?;
    let alignment = access.alignment(rewriter, op.alignment(rewriter), aligns_vectors);
    let addresses = access.indexed_addresses(rewriter, base, op.indices(rewriter))?;
    llvm::MaskedScatter::create(rewriter, access.data, addresses, access.mask, alignment);
    rewriter.erase(op)
}

pub fn lower_expand_load(op: vector::ExpandLoad, rewriter: &mut Rewriter) -> Rewrite {
    let access =
        Access::new(rewriter, op.base(rewriter), &op.indices(rewriter), op.mask(rewriter), op.pass_thru(rewriter))?;
    let address = access.address(rewriter);
    let load = llvm::MaskedExpandLoad::create(rewriter, address, access.mask, access.data);
    align_argument(rewriter, *load, 0, op.alignment(rewriter));
    rewriter.replace_with(op, load)
}

pub fn lower_compress_store(op: vector::CompressStore, rewriter: &mut Rewriter) -> Rewrite {
    let (mask, data) = (op.mask(rewriter), op.value_to_store(rewriter));
    let access = Access::new(rewriter, op.base(rewriter), &op.indices(rewriter), mask, data)?;
    let address = access.address(rewriter);
    let store = llvm::MaskedCompressStore::create(rewriter, access.data, address, access.mask);
    align_argument(rewriter, *store, 1, op.alignment(rewriter));
    rewriter.erase(op)
}

fn align_argument(rewriter: &mut Rewriter, call: Op, pointer: usize, alignment: Option<i64>) {
    let Some(alignment) = alignment.filter(|&alignment| alignment > 1) else { return };
    let mut each = vec![Dictionary::default(); call.operand_count(rewriter)];
    each[pointer].set(rewriter, "llvm.align", Attribute::integer(rewriter, Type::I64, alignment));
    let each = Attribute::array(rewriter, each.into_iter().map(|attributes| attributes.intern(rewriter)));
    call.set_attribute(rewriter, "arg_attrs", each);
}
