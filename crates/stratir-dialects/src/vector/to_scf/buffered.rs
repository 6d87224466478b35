//! A loop over the rows of a transfer. A loop cannot pick a row of a vector, so the vector is kept on the stack.

use stratir::prelude::*;

use super::access::{Access, Direction, bounds, guarded};
use crate::vector::infer::{dimensions_of, vector_of};
use crate::vector::{Broadcast, TypeCast};
use crate::{memref, scf};

/// A vector in a memref of vectors.
#[derive(Clone)]
struct Slot {
    memref: Value,
    indices: Values,
}

impl Slot {
    fn allocate(builder: &mut impl Build, ty: Type) -> Self {
        let ty = MemRefType::new(&[], ty).intern(builder);
        Self { memref: memref::Alloca::build(builder, ty, &[], &[]), indices: Values::new() }
    }

    fn load(&self, builder: &mut impl Build) -> Value {
        memref::Load::build(builder, self.memref, &self.indices)
    }

    fn store(&self, builder: &mut impl Build, vector: Value) {
        memref::Store::create(builder, vector, self.memref, &self.indices);
    }

    /// The same memory as a memref of rows, which takes one more index.
    fn rows(&self, builder: &mut impl Build) -> Self {
        let ty = self.memref.ty(builder);
        let (vector, mut shape) = (ty.scalar(builder), ty.shape(builder).unwrap_or_default().to_vec());
        let mut dimensions = dimensions_of(builder, vector).into_iter();
        shape.extend(dimensions.next().map(|(size, _)| size));
        let ty = MemRefType::new(&shape, vector_of(builder, dimensions, vector.scalar(builder))).intern(builder);
        Self { memref: TypeCast::build(builder, ty, self.memref), indices: self.indices.clone() }
    }

    fn at(&self, index: Value) -> Self {
        Self { memref: self.memref, indices: self.indices.iter().copied().chain([index]).collect() }
    }
}

pub fn lower(access: &Access, rewriter: &mut Rewriter, rank: usize) -> Rewrite {
    let is_scope = |op: &Op| op.has::<AllocationScope>(rewriter) || op.has::<IsolatedFromAbove>(rewriter);
    let mut enclosing = std::iter::successors(Some(access.op), |op| op.parent(rewriter));
    let outermost = enclosing.find(|op| op.parent(rewriter).is_some_and(|parent| is_scope(&parent)))?;
    let start = InsertionPoint::start(rewriter, outermost.parent_region(rewriter)?.entry(rewriter)?);
    let (data, mask) = rewriter.at(start, |rewriter| {
        let data = Slot::allocate(rewriter, access.ty);
        (data, access.place.mask.map(|mask| Slot::allocate(rewriter, mask.ty(rewriter))))
    });
    let mut access = access.clone();
    if let Some((slot, bits)) = mask.as_ref().zip(access.place.mask.as_mut()) {
        slot.store(rewriter, *bits);
        *bits = slot.load(rewriter);
    }
    if let Direction::Write(vector) = access.direction {
        data.store(rewriter, vector);
    }
    let mut results = each_row(rewriter, &access, &data, mask.as_ref(), rank);
    if let Direction::Read(_) = access.direction {
        results.push(data.load(rewriter));
    }
    rewriter.replace(access.op, results)
}

/// Moves the rows between `data` and the base, and gives the new tensor if there is one.
fn each_row(rewriter: &mut Rewriter, access: &Access, data: &Slot, mask: Option<&Slot>, rank: usize) -> Values {
    let data = data.rows(rewriter);
    let mask_rows = mask.filter(|_| access.mask_of_rows(rewriter).is_some()).map(|mask| mask.rows(rewriter));
    let (first, tensor) = (access.dimensions(rewriter)[0], access.tensor(rewriter));
    let types: Types = tensor.iter().map(|tensor| tensor.ty(rewriter)).collect();
    let [lower, upper, step] = bounds(rewriter, first);
    let rows = scf::For::with_body(rewriter, lower, upper, step, &tensor, |rewriter, index, tensor| {
        let (condition, data) = (access.row_condition(rewriter, index), data.at(index));
        let inside = |rewriter: &mut Rewriter| {
            let mut row = access.on(tensor).row(rewriter, index);
            if let Direction::Write(vector) = &mut row.direction {
                *vector = data.load(rewriter);
            }
            let mask = mask_rows.map(|rows| rows.at(index)).or(row.place.mask.and(mask.cloned()));
            row.place.mask = mask.as_ref().map(|mask| mask.load(rewriter));
            if row.has_fixed_rows(rewriter, rank) {
                return stratir_ir::deeper(|| each_row(rewriter, &row, &data, mask.as_ref(), rank));
            }
            let mut results = row.create(rewriter);
            if let Direction::Read(_) = row.direction {
                data.store(rewriter, results.remove(0));
            }
            results
        };
        guarded(rewriter, condition, &types, inside, |rewriter| {
            if let Direction::Read(padding) = access.direction {
                let padding = Broadcast::build(rewriter, access.row_type(rewriter), padding);
                data.store(rewriter, padding);
            }
            tensor.into()
        })
    });
    rows.results(rewriter)
}
