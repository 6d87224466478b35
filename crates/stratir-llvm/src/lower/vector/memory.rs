use stratir::prelude::*;
use stratir_dialects::vector;

use super::elements::Place;
use crate::dialect as llvm;
use crate::dlti::Layout;
use crate::lower::elementwise::{may_unroll, positions};
use crate::lower::{Descriptor, RankedOperand};

/// A load or store, as the pieces that lie together in memory: the whole vector, its rows, or its elements.
struct Access {
    memref: RankedOperand,
    indices: Values,
    /// The rank of the vector.
    rank: usize,
    /// The dimensions of the vector that are taken one index at a time.
    unrolled: Vec<i64>,
    is_whole: bool,
    piece: Type,
    /// Holds for every piece.
    alignment: Option<i64>,
}

impl Access {
    fn new(rewriter: &mut Rewriter, base: Value, indices: &[Value], ty: Type, aligns_vectors: bool) -> Option<Self> {
        let (memref, indices) = (RankedOperand::of(rewriter, base)?, rewriter.converted_all(indices)?);
        let (element, vector) = (memref.element(), ty.as_vector(rewriter)?.clone());
        let (whole, layout, rank) = (rewriter.convert_type(ty)?, Layout::of(rewriter, element), vector.shape.len());
        let (depth, piece, is_whole) = if element == whole {
            (0, whole, true)
        } else if is_padded(rewriter, element) {
            rewriter.require(!vector.is_scalable(), "a scalable vector cannot be moved an element at a time")?;
            (rank, element, false)
        } else {
            let depth = rank.saturating_sub(1);
            let row = llvm::member_type(rewriter, whole, std::iter::repeat_n(0, depth))?;
            (depth, row, depth == 0)
        };
        let aligned = if aligns_vectors { Layout::of(rewriter, piece).or(layout) } else { layout };
        let (unrolled, alignment) = (vector.shape[..depth].to_vec(), aligned.map(|layout| layout.alignment as i64));
        Some(Self { memref, indices, rank, unrolled, is_whole, piece, alignment })
    }

    /// What an op says of its address is true of the first piece alone.
    fn alignment_at(&self, position: &[i64], stated: Option<i64>) -> Option<i64> {
        match stated {
            Some(_) if position.iter().all(|&index| index == 0) => stated,
            Some(stated) => self.alignment.map(|natural| natural.min(stated)),
            None => self.alignment,
        }
    }

    fn address_at(&self, rewriter: &mut Rewriter, position: &[i64]) -> Value {
        let mut indices = self.indices.clone();
        let first = indices.len() - self.rank;
        for (index, &step) in indices[first..].iter_mut().zip(position).filter(|&(_, &step)| step != 0) {
            let step = self.memref.descriptor().constant(rewriter, step);
            *index = llvm::Add::build(rewriter, *index, step);
        }
        self.memref.address(rewriter, &indices)
    }
}

pub fn lower_load(op: vector::Load, rewriter: &mut Rewriter, aligns_vectors: bool) -> Rewrite {
    let ty = op.result(rewriter).ty(rewriter);
    let access = Access::new(rewriter, op.base(rewriter), &op.indices(rewriter), ty, aligns_vectors)?;
    may_unroll(rewriter, &access.unrolled)?;
    let (ty, stated, nontemporal) = (rewriter.convert_type(ty)?, op.alignment(rewriter), op.nontemporal(rewriter));
    let mut whole = (!access.is_whole).then(|| llvm::Poison::build(rewriter, ty));
    for position in positions(&access.unrolled) {
        let address = access.address_at(rewriter, &position);
        let load = llvm::Load::create(rewriter, access.piece, address);
        load.set_alignment(rewriter, access.alignment_at(&position, stated));
        load.set_nontemporal(rewriter, nontemporal);
        let piece = load.res(rewriter);
        whole = Some(whole.map_or(piece, |whole| Place::new(&position, access.rank).insert(rewriter, whole, piece)));
    }
    rewriter.replace(op, [whole?])
}

pub fn lower_store(op: vector::Store, rewriter: &mut Rewriter, aligns_vectors: bool) -> Rewrite {
    let (ty, whole) = (op.value_to_store(rewriter).ty(rewriter), rewriter.converted(op.value_to_store(rewriter))?);
    let access = Access::new(rewriter, op.base(rewriter), &op.indices(rewriter), ty, aligns_vectors)?;
    may_unroll(rewriter, &access.unrolled)?;
    let (stated, nontemporal) = (op.alignment(rewriter), op.nontemporal(rewriter));
    for position in positions(&access.unrolled) {
        let piece = if access.is_whole { whole } else { Place::new(&position, access.rank).extract(rewriter, whole) };
        let address = access.address_at(rewriter, &position);
        let store = llvm::Store::create(rewriter, piece, address);
        store.set_alignment(rewriter, access.alignment_at(&position, stated));
        store.set_nontemporal(rewriter, nontemporal);
    }
    rewriter.erase(op)
}

pub fn lower_type_cast(op: vector::TypeCast, rewriter: &mut Rewriter) -> Rewrite {
    let original = op.result(rewriter).ty(rewriter);
    let (source, ty) = (Descriptor::new(rewriter.converted(op.memref(rewriter))?), rewriter.convert_type(original)?);
    let (shape, layout) = Descriptor::static_layout(rewriter, original)?;
    let mut cast = Descriptor::poison(rewriter, ty);
    let allocated = source.allocated(rewriter);
    cast.set_allocated(rewriter, allocated);
    let aligned = source.aligned(rewriter);
    cast.set_aligned(rewriter, aligned);
    let offset = cast.constant(rewriter, 0);
    cast.set_offset(rewriter, offset);
    for (dimension, (size, stride)) in shape.into_iter().zip(layout.strides).enumerate() {
        let size = cast.constant(rewriter, size);
        cast.set_size(rewriter, dimension, size);
        let stride = cast.constant(rewriter, stride);
        cast.set_stride(rewriter, dimension, stride);
    }
    rewriter.replace(op, [cast.value()])
}

/// LLVM packs the lanes of a vector, whereas a memref pads each `i1` or `i24` to a size of its own.
pub fn is_padded(context: &Context, element: Type) -> bool {
    let sizes = element.bit_width(context).zip(Layout::of(context, element));
    sizes.is_some_and(|(bits, layout)| u64::from(bits) != layout.size * 8)
}
