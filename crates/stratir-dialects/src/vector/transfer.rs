//! What `vector.transfer_read` and `vector.transfer_write` have in common.

use stratir::prelude::*;
use stratir_ir::affine::{AffineExpr, AffineMap};

use super::infer::{dimensions_of, vector_of};
use super::{Broadcast, TransferRead, TransferWrite, Transpose};

/// The place that a transfer reads or writes: a copy of the op's fields, to be changed and built anew.
///
/// ```
/// # use stratir_dialects::vector::Transfer;
/// # use stratir_ir::{Builder, Type, Value};
/// # fn example(builder: &mut Builder, ty: Type, [matrix, i, j, zero]: [Value; 4]) {
/// let tile = Transfer::new(matrix, &[i, j], 2).within_bounds();
/// let value = tile.read(builder, ty, zero);
/// tile.write(builder, value);
/// # }
/// ```
#[derive(Clone, PartialEq, Debug)]
#[non_exhaustive]
pub struct Transfer {
    /// The memref or tensor.
    pub base: Value,
    /// Where in it the first lane is.
    pub indices: Values,
    /// For each dimension of the vector, the dimension of the base that it runs along, or `None` if it repeats.
    pub dims: Vec<Option<usize>>,
    /// Which lanes take part. Its dimensions are in the order of the base's.
    pub mask: Option<Value>,
    /// For each dimension of the vector, the promise that it stays within the base.
    pub in_bounds: Vec<bool>,
}

impl Transfer {
    /// The block along the last `rank` dimensions of `base`, which may reach past their ends.
    ///
    /// # Panics
    /// If there are fewer than `rank` indices.
    #[track_caller]
    pub fn new(base: Value, indices: &[Value], rank: usize) -> Self {
        let first = indices.len().checked_sub(rank).expect("a vector has no more dimensions than its base");
        let dims = (first..indices.len()).map(Some).collect();
        Self { base, indices: indices.into(), dims, mask: None, in_bounds: vec![false; rank] }
    }

    /// The place of a transfer op.
    pub fn of(ir: &Ir, op: Op) -> Option<Self> {
        op.cast(ir).map(|read: TransferRead| read.place(ir)).or_else(|| Some(op.cast::<TransferWrite>(ir)?.place(ir)))
    }

    /// The same place, with the promise that no dimension reaches past its end.
    pub fn within_bounds(mut self) -> Self {
        self.in_bounds.fill(true);
        self
    }

    /// Whether the vector runs along the last dimensions of the base, in their order.
    pub fn is_minor_identity(&self) -> bool {
        let first = self.indices.len().checked_sub(self.dims.len());
        first.is_some_and(|first| self.dims.iter().copied().eq((first..self.indices.len()).map(Some)))
    }

    /// `dims` as the op holds it.
    pub fn permutation_map(&self) -> AffineMap {
        map_of(self.indices.len(), &self.dims)
    }

    /// The type that the mask must have, for a vector of type `vector`.
    pub fn mask_type(&self, context: &Context, vector: Type) -> Type {
        mask_type(context, &self.dims, vector)
    }

    /// A mask of this transfer, rearranged to have a bit for each lane of a vector of type `vector`.
    pub(super) fn lanes_of(&self, builder: &mut impl Build, mask: Value, vector: Type) -> Value {
        let (order, dimensions) = (sorted(&self.dims), dimensions_of(builder, vector));
        let ty = vector_of(builder, order.iter().map(|&dim| dimensions[dim]), Type::I1);
        let repeated = if ty == mask.ty(builder) { mask } else { Broadcast::build(builder, ty, mask) };
        if order.is_sorted() { repeated } else { Transpose::by(builder, repeated, &inverse(&order)) }
    }

    /// Makes the op that reads a vector of type `ty` from here.
    pub fn read(&self, builder: &mut impl Build, ty: Type, padding: Value) -> Value {
        let (map, in_bounds) = (self.permutation_map(), self.in_bounds.clone());
        TransferRead::build(builder, ty, self.base, &self.indices, map, padding, self.mask, in_bounds)
    }

    /// Makes the op that writes `value` here. It has a result if the base is a tensor.
    pub fn write(&self, builder: &mut impl Build, value: Value) -> TransferWrite {
        let (map, in_bounds) = (self.permutation_map(), self.in_bounds.clone());
        let result = Some(self.base.ty(builder)).filter(|ty| ty.is_tensor(builder));
        TransferWrite::create(builder, result, value, self.base, &self.indices, map, self.mask, in_bounds)
    }
}

macro_rules! places {
    ($($op:ident)*) => {$(
        impl $op {
            /// The place that it transfers.
            pub fn place(self, ir: &Ir) -> Transfer {
                let (dims, in_bounds) = (dims_of(&self.permutation_map(ir)), self.in_bounds(ir));
                Transfer { base: self.base(ir), indices: self.indices(ir), dims, mask: self.mask(ir), in_bounds }
            }
        }
    )*};
}
places!(TransferRead TransferWrite);

/// The vector's dimensions in the order of the base's, after those that repeat.
pub(super) fn sorted(dims: &[Option<usize>]) -> Vec<usize> {
    let mut order: Vec<_> = (0..dims.len()).collect();
    order.sort_by_key(|&dim| dims[dim]);
    order
}

pub(super) fn inverse(order: &[usize]) -> Vec<i64> {
    let mut inverse = vec![0; order.len()];
    (0..).zip(order).for_each(|(place, &dim)| inverse[dim] = place);
    inverse
}

pub(super) fn dims_of(map: &AffineMap) -> Vec<Option<usize>> {
    map.results().iter().map(|result| result.as_dim().map(|dim| dim as usize)).collect()
}

pub(super) fn map_of(rank: usize, dims: &[Option<usize>]) -> AffineMap {
    let results = dims.iter().map(|dim| dim.map_or(AffineExpr::constant(0), |dim| AffineExpr::dim(dim as u32)));
    AffineMap::new(rank as u32, 0, results.collect())
}

/// A mask always has a dimension, so that of a single element is `vector<1xi1>`.
pub(super) fn mask_type(context: &Context, dims: &[Option<usize>], vector: Type) -> Type {
    let mut used: Vec<_> = dims.iter().zip(dimensions_of(context, vector)).filter(|(dim, _)| dim.is_some()).collect();
    used.sort_by_key(|&(dim, _)| dim);
    let only = used.is_empty().then_some((1, false));
    vector_of(context, used.into_iter().map(|(_, dimension)| dimension).chain(only), Type::I1)
}
