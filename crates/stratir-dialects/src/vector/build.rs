//! Constructors that work out the result's type, and views of the ops' fields.

use stratir::prelude::*;

use super::infer::{dimensions_of, vector_of, vector_or_scalar};
use super::{Broadcast, Extract, ExtractStridedSlice, Insert, InsertStridedSlice, Mask, Transpose, Yield};
use crate::memref::Mixed;

fn split(position: &[impl Into<Mixed> + Copy]) -> (Vec<i64>, Values) {
    Mixed::split(&position.iter().map(|&index| index.into()).collect::<Vec<_>>())
}

impl Extract {
    /// Extracts at a position made of numbers, values or [`Mixed`].
    #[track_caller]
    pub fn at(builder: &mut impl Build, source: Value, position: &[impl Into<Mixed> + Copy]) -> Value {
        let (whole, (constants, values)) = (source.ty(builder), split(position));
        let ty = vector_or_scalar(builder, &dimensions_of(builder, whole)[position.len()..], whole.scalar(builder));
        Self::build(builder, ty, source, &values, constants)
    }

    /// The static and dynamic parts of the position, together.
    pub fn position(self, ir: &Ir) -> Vec<Mixed> {
        Mixed::join(&self.static_position(ir), &self.dynamic_position(ir))
    }
}

impl Insert {
    /// Inserts at a position made of numbers, values or [`Mixed`].
    pub fn at(builder: &mut impl Build, value: Value, dest: Value, position: &[impl Into<Mixed> + Copy]) -> Value {
        let (constants, values) = split(position);
        Self::build(builder, value, dest, &values, constants)
    }

    /// The static and dynamic parts of the position, together.
    pub fn position(self, ir: &Ir) -> Vec<Mixed> {
        Mixed::join(&self.static_position(ir), &self.dynamic_position(ir))
    }
}

impl ExtractStridedSlice {
    /// Extracts the block that has these offsets and sizes in the first dimensions.
    pub fn at(builder: &mut impl Build, source: Value, offsets: &[i64], sizes: &[i64]) -> Value {
        let whole = source.ty(builder);
        let mut dimensions = dimensions_of(builder, whole);
        dimensions.iter_mut().zip(sizes).for_each(|(dimension, &size)| dimension.0 = size);
        let ty = vector_of(builder, dimensions, whole.scalar(builder));
        Self::build(builder, ty, source, offsets.to_vec(), sizes.to_vec(), vec![1; sizes.len()])
    }
}

impl InsertStridedSlice {
    /// Inserts `value` at these offsets, of which there is one for each dimension of `dest`.
    pub fn at(builder: &mut impl Build, value: Value, dest: Value, offsets: &[i64]) -> Value {
        let rank = dimensions_of(builder, value.ty(builder)).len();
        Self::build(builder, value, dest, offsets.to_vec(), vec![1; rank])
    }
}

impl Broadcast {}

impl Transpose {
    /// Makes the vector whose dimension `i` is dimension `permutation[i]` of `vector`.
    #[track_caller]
    pub fn by(builder: &mut impl Build, vector: Value, permutation: &[i64]) -> Value {
        let source = vector.ty(builder);
        let dimensions = dimensions_of(builder, source);
        let ty = vector_of(builder, permutation.iter().map(|&dim| dimensions[dim as usize]), source.scalar(builder));
        Self::build(builder, ty, vector, permutation.to_vec())
    }
}

impl Mask {
    /// Puts `op` under a new mask, whose results take the place of the op's.
    pub fn around(builder: &mut impl Build, op: Op, mask: Value, passthru: Option<Value>) -> Self {
        let (types, results) = (op.result_types(builder), op.results(builder));
        let masking = builder.at(InsertionPoint::Before(op), |builder| Self::create(builder, &types, mask, passthru));
        let block = masking.mask_region(builder).add_block(builder, &[]);
        for (old, new) in results.iter().zip(masking.results(builder)) {
            old.replace_uses(builder, new);
        }
        if builder.cursor().point == InsertionPoint::Before(op) {
            builder.move_to(InsertionPoint::Before(*masking));
        }
        op.move_to(builder, InsertionPoint::End(block));
        builder.in_block(block, |builder| Yield::create(builder, &results));
        masking
    }

    /// The mask that `op` is under, if any.
    pub fn of(ir: &Ir, op: Op) -> Option<Self> {
        op.parent(ir)?.cast(ir)
    }

    /// The op under the mask, unless the region only yields.
    pub fn masked_op(self, ir: &Ir) -> Option<Op> {
        self.mask_region(ir).ops(ir).next().filter(|op| !op.is::<Yield>(ir))
    }
}
