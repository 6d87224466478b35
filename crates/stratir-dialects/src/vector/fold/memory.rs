//! Transfers: what is known of their bounds and masks, and the values that go through a tensor.

use stratir::prelude::*;
use stratir_ir::DYNAMIC;

use crate::memref;
use crate::vector::lanes::{dims, uniform_mask};
use crate::vector::*;

/// The most writes that are looked past for the one that a read or a write matches.
const MAX_WRITES: usize = 256;

/// A transfer op that has no `vector.mask` around it.
pub struct Access {
    pub place: Transfer,
    pub vector: Value,
}

impl Access {
    pub fn of(ir: &Ir, op: Op) -> Option<Self> {
        let place = Transfer::of(ir, op).filter(|_| Mask::of(ir, op).is_none())?;
        Some(Self { place, vector: vector_of(ir, op) })
    }

    /// Whether every lane takes part.
    pub fn is_whole(&self) -> bool {
        self.place.mask.is_none() && !self.place.in_bounds.contains(&false)
    }

    /// Whether both have the same lanes at the same indices.
    pub fn coincides(&self, ir: &Ir, other: &Self) -> bool {
        self.vector.ty(ir) == other.vector.ty(ir)
            && self.place.indices == other.place.indices
            && self.place.dims == other.place.dims
    }

    /// The indices in one dimension of the base that it may touch, if they are known.
    fn span(&self, ir: &Ir, axis: usize) -> Option<std::ops::Range<i64>> {
        let along = self.place.dims.iter().position(|&dim| dim == Some(axis));
        let (size, is_scalable) = along.map_or((1, false), |along| dims(ir, self.vector)[along]);
        let start = self.place.indices[axis].constant_i64(ir).filter(|_| !is_scalable)?;
        Some(start..start.checked_add(size)?)
    }

    fn is_apart_from(&self, ir: &Ir, other: &Self) -> bool {
        (0..self.place.indices.len()).any(|axis| match (self.span(ir, axis), other.span(ir, axis)) {
            (Some(this), Some(that)) => this.end <= that.start || that.end <= this.start,
            _ => false,
        })
    }

    /// The last write that went into its tensor and may touch the same elements. All on the way must be `passable`.
    pub fn last_write(&self, ir: &Ir, passable: impl Fn(Value) -> bool) -> Option<(TransferWrite, Self)> {
        let mut tensor = self.place.base;
        for _ in 0..MAX_WRITES {
            let op = tensor.defined_by::<TransferWrite>(ir)?;
            let write = Self::of(ir, *op)?;
            if !write.is_apart_from(ir, self) {
                return Some((op, write));
            }
            tensor = passable(tensor).then_some(write.place.base)?;
        }
        None
    }
}

fn vector_of(ir: &Ir, transfer: Op) -> Value {
    if transfer.is::<TransferRead>(ir) { transfer.result(ir, 0) } else { transfer.operand(ir, 0) }
}

pub fn transfer_read(op: TransferRead, folder: &mut Folder) -> Option<Folded> {
    let stored = || {
        let read = Access::of(folder, *op).filter(|read| read.place.mask.is_none())?;
        let (_, write) = read.last_write(folder, |_| true)?;
        (write.is_whole() && write.coincides(folder, &read)).then_some(write.vector.into())
    };
    stored().or_else(|| sharpen(*op, folder, TransferRead::MASK)).or_else(|| {
        let source = before_tensor_cast(folder, op.base(folder))?;
        op.set_operand(folder, 0, source);
        Some(Folded::InPlace)
    })
}

pub fn transfer_write(op: TransferWrite, folder: &mut Folder) -> Option<Folded> {
    written_back(op, folder).map(Folded::from).or_else(|| sharpen(*op, folder, TransferWrite::MASK))
}

/// The tensor that the vector was read from, if writing it gives that tensor again.
fn written_back(op: TransferWrite, ir: &Ir) -> Option<Value> {
    let (ty, write) = (op.result(ir)?.ty(ir), Access::of(ir, *op)?);
    let read = Access::of(ir, *write.vector.defined_by::<TransferRead>(ir)?)?;
    let is_unmasked = read.place.mask.is_none() && write.place.mask.is_none();
    (is_unmasked && read.place.base.ty(ir) == ty && read.coincides(ir, &write)).then_some(())?;
    (read.place.base == write.place.base || write.covers_base(ir)).then_some(read.place.base)
}

impl Access {
    /// Whether its lanes are exactly the elements of the base.
    pub fn covers_base(&self, ir: &Ir) -> bool {
        let shape = self.place.base.ty(ir).shape(ir).unwrap_or_default();
        let covers = |(axis, &size): (usize, &i64)| self.span(ir, axis) == Some(0..size);
        self.place.mask.is_none() && shape.iter().enumerate().all(covers)
    }
}

/// The tensor that `value` is a cast of, if the cast only forgets sizes. That dialect is built on this one, so its
/// op is known here by name alone.
fn before_tensor_cast(ir: &Ir, value: Value) -> Option<Value> {
    let source = value.defining_op(ir).filter(|op| op.name(ir) == "tensor.cast")?.operand(ir, 0);
    let (from, to) = (source.ty(ir).as_tensor(ir)?, value.ty(ir).as_tensor(ir)?);
    let forgets = from.shape.iter().zip(&to.shape).all(|(&from, &to)| from == to || to == DYNAMIC);
    (forgets && source != value).then_some(source)
}

/// Marks the dimensions that are in bounds, drops a mask that lets all through, and looks through memref casts.
fn sharpen(op: Op, folder: &mut Folder, mask: Field) -> Option<Folded> {
    let access = Access { place: Transfer::of(folder, op)?, vector: vector_of(folder, op) };
    let (place, shape) = (&access.place, access.place.base.ty(folder).shape(folder)?);
    let fits = |axis: usize| access.span(folder, axis).is_some_and(|span| span.start >= 0 && span.end <= shape[axis]);
    let mut in_bounds: Vec<_> =
        place.dims.iter().zip(&place.in_bounds).map(|(dim, &is)| is || dim.is_some_and(fits)).collect();
    // A dimension that repeats is in bounds when all that it repeats is.
    if place.dims.iter().zip(&in_bounds).all(|(dim, &is)| is || dim.is_none()) {
        in_bounds.fill(true);
    }
    if in_bounds != place.in_bounds {
        op.set_attribute(folder, "in_bounds", Attribute::array(folder, in_bounds.into_iter().map(Attribute::bool)));
        return Some(Folded::InPlace);
    }
    if place.mask.is_some_and(|mask| uniform_mask(folder, mask) == Some(true)) {
        op.set_values(folder, mask, &[]);
        return Some(Folded::InPlace);
    }
    memref::fold::casts(op, folder)
}
