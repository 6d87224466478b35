//! A transfer of either direction, and the step from it to one of its rows.

use stratir::prelude::*;
use stratir_ir::affine::AffineExpr;

use crate::arith::{AndI, CmpI, CmpIPredicate, Constant, MulI};
use crate::vector::infer::{Dimension, dimensions_of, vector_of};
use crate::vector::{Extract, Mask, Transfer, TransferRead, TransferWrite, VectorScale};
use crate::{affine, memref, scf};

#[derive(Clone, Copy)]
pub enum Direction {
    /// With this padding.
    Read(Value),
    /// Of this vector.
    Write(Value),
}

/// A transfer op, or a part of one that has no op yet.
#[derive(Clone)]
pub struct Access {
    pub op: Op,
    pub place: Transfer,
    pub ty: Type,
    pub direction: Direction,
}

impl Access {
    /// A transfer under `vector.mask` has to stay one op.
    pub fn of(ir: &Ir, op: Op) -> Option<Self> {
        let place = Transfer::of(ir, op).filter(|_| Mask::of(ir, op).is_none())?;
        let (vector, direction) = match op.cast::<TransferRead>(ir) {
            Some(read) => (read.vector(ir), Direction::Read(read.padding(ir))),
            None => {
                op.cast(ir).map(|write: TransferWrite| write.value_to_store(ir)).map(|it| (it, Direction::Write(it)))?
            }
        };
        Some(Self { op, place, ty: vector.ty(ir), direction })
    }

    pub fn rank(&self) -> usize {
        self.place.dims.len()
    }

    pub fn dimensions(&self, ir: &Ir) -> Vec<Dimension> {
        dimensions_of(ir, self.ty)
    }

    pub fn is_on_memref(&self, ir: &Ir) -> bool {
        self.place.base.ty(ir).is_memref(ir)
    }

    /// Whether each lane is one element of the base.
    pub fn has_plain_elements(&self, ir: &Ir) -> bool {
        self.place.base.ty(ir).scalar(ir) == self.ty.scalar(ir)
    }

    /// Whether there is a first dimension of fixed size to take off, on the way to `rank`.
    pub fn has_fixed_rows(&self, ir: &Ir, rank: usize) -> bool {
        self.rank() > rank && !self.dimensions(ir)[0].1
    }

    /// The tensor that a write passes on from row to row, if there is one.
    pub fn tensor(&self, ir: &Ir) -> Values {
        let is_written = matches!(self.direction, Direction::Write(_)) && !self.is_on_memref(ir);
        is_written.then_some(self.place.base).into_iter().collect()
    }

    /// The same access to the latest version of [`tensor`](Self::tensor).
    pub fn on(&self, tensor: &[Value]) -> Self {
        let mut access = self.clone();
        access.place.base = tensor.first().copied().unwrap_or(self.place.base);
        access
    }

    pub fn row_type(&self, ir: &Ir) -> Type {
        vector_of(ir, self.dimensions(ir).into_iter().skip(1), self.ty.scalar(ir))
    }

    /// The mask, if its first dimension is the vector's and it has more, so that each row has a mask of its own.
    pub fn mask_of_rows(&self, ir: &Ir) -> Option<Value> {
        self.place.mask.filter(|mask| self.place.dims[0].is_some() && dimensions_of(ir, mask.ty(ir)).len() > 1)
    }

    /// The row at `index`. The caller gives it its part of [`mask_of_rows`](Self::mask_of_rows) and of the vector.
    pub fn row(&self, builder: &mut impl Build, index: Value) -> Self {
        let mut row = Self { ty: self.row_type(builder), ..self.clone() };
        row.place.in_bounds.remove(0);
        if let Some(dim) = row.place.dims.remove(0) {
            row.place.indices[dim] = sum(builder, self.place.indices[dim], index);
            row.place.mask = None;
        }
        row
    }

    /// The condition for the row at `index` to be transferred, unless it always is.
    ///
    /// The vector's dimensions must be in the order of the mask's.
    pub fn row_condition(&self, builder: &mut impl Build, index: Value) -> Option<Value> {
        let dim = self.place.dims[0]?;
        let is_inside = (!self.place.in_bounds[0]).then(|| {
            let size = size(builder, self.place.base, dim);
            let position = sum(builder, self.place.indices[dim], index);
            CmpI::build(builder, CmpIPredicate::Sgt, size, position)
        });
        let bits = self.place.mask.filter(|_| self.mask_of_rows(builder).is_none());
        let is_set = bits.map(|bits| Extract::at(builder, bits, &[index]));
        is_inside.into_iter().chain(is_set).reduce(|is_inside, is_set| AndI::build(builder, is_inside, is_set))
    }

    /// Makes the transfer op, and gives its results.
    pub fn create(&self, builder: &mut impl Build) -> Values {
        match self.direction {
            Direction::Read(padding) => Values::from_elem(self.place.read(builder, self.ty, padding), 1),
            Direction::Write(vector) => self.place.write(builder, vector).results(builder),
        }
    }
}

/// Runs `then` if there is no condition, or else branches on it.
pub fn guarded<B: Build>(
    builder: &mut B,
    condition: Option<Value>,
    types: &[Type],
    then: impl FnOnce(&mut B) -> Values,
    otherwise: impl FnOnce(&mut B) -> Values,
) -> Values {
    match condition {
        Some(condition) => scf::If::with_branches(builder, types, condition, then, otherwise).results(builder),
        None => then(builder),
    }
}

/// As [`guarded`], where `then` updates `state` and the other branch leaves it.
pub fn updated<B: Build>(
    builder: &mut B,
    condition: Option<Value>,
    state: &[Value],
    then: impl FnOnce(&mut B) -> Values,
) -> Values {
    let types: Types = state.iter().map(|value| value.ty(builder)).collect();
    guarded(builder, condition, &types, then, |_| state.into())
}

/// Zero, the number of lanes in a dimension, and one.
pub fn bounds(builder: &mut impl Build, (size, is_scalable): Dimension) -> [Value; 3] {
    let (lower, mut upper) = (Constant::index(builder, 0), Constant::index(builder, size));
    if is_scalable {
        let scale = VectorScale::build(builder);
        upper = MulI::build(builder, upper, scale);
    }
    [lower, upper, Constant::index(builder, 1)]
}

fn sum(builder: &mut impl Build, start: Value, index: Value) -> Value {
    let dims = [start, index].map(|value| memref::Mixed::from(value).folded(builder));
    affine::Apply::folded(builder, AffineExpr::dim(0) + AffineExpr::dim(1), &dims, &[]).materialize(builder)
}

fn size(builder: &mut impl Build, base: Value, dim: usize) -> Value {
    let (ty, index) = (base.ty(builder), Constant::index(builder, dim as i64));
    match ty.shape(builder).map_or(DYNAMIC, |shape| shape[dim]) {
        DYNAMIC if ty.is_memref(builder) => memref::Dim::build(builder, base, index),
        DYNAMIC => {
            // The tensor dialect is in a crate that depends on this one.
            let mut state = OpState::named(builder, "tensor.dim", builder.location());
            state.operands.extend([base, index]);
            state.result_types.push(Type::INDEX);
            builder.insert(&state).result(builder, 0)
        }
        size => Constant::index(builder, size),
    }
}
