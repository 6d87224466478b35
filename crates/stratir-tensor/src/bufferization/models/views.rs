//! The tensor ops that become views of a buffer, or copies into one.

use smallvec::smallvec;
use stratir::prelude::*;
use stratir_dialects::memref::{self, Mixed, Slice, layout};
use stratir_dialects::scf::Forall;

use super::{buffer_type_beside, copy_of, model_of};
use crate::bufferization::{Alias, Aliases, Bufferizable, Bufferizer, Facts, Subset, dynamic_buffer, identity_buffer};
use crate::tensor::{Cast, CollapseShape, Dim, ExpandShape, ExtractSlice, InsertSlice, ParallelInsertSlice, Reshape};

/// The type of a view that `derive` works out from that of a buffer, which must be strided for that.
fn view_type(op: Op, ir: &Ir, buffer: Type, derive: impl FnOnce(&MemRefType) -> Option<MemRefType>) -> Result<Type> {
    let ty = buffer.as_memref(ir).and_then(derive).map(|ty| ty.intern(ir));
    ty.ok_or_else(|| op.error(ir, format_args!("cannot be a view of `{}`, which is not strided", buffer.display(ir))))
}

/// The type of a slice of `whole` that has the shape of the tensor `part`.
fn slice_type(op: Op, ir: &Ir, whole: Type, slice: &Slice, part: Value) -> Result<Type> {
    view_type(op, ir, whole, |whole| {
        let (full, shape) = (layout::sliced(ir, whole, slice)?, part.ty(ir).shape(ir)?);
        let mut wanted = shape.iter().peekable();
        let dropped: Vec<_> = full.shape.iter().map(|size| wanted.next_if_eq(&size).is_none()).collect();
        layout::reduced(ir, &full, &dropped)
    })
}

/// Copies a tensor to a slice of another, and gives the buffer of that one.
fn copy_to_slice(op: Op, b: &mut Bufferizer, source: Value, dest: Value, slice: &Slice) -> Result<Value> {
    let whole = b.buffer(dest)?;
    let ty = slice_type(op, b, whole.ty(b), slice, source)?;
    let (part, source) = (memref::SubView::from_slice(b, ty, whole, slice), b.buffer(source)?);
    memref::Copy::create(b, source, part);
    Ok(whole)
}

/// How far back the origin of a size is sought, so that a long chain of insertions costs linear time.
const MAX_SHAPE_STEPS: usize = 16;

/// The tensor from which `tensor` starts, and which therefore has its sizes.
fn started_from(ir: &Ir, tensor: Value) -> Option<Value> {
    let Some(op) = tensor.defining_op(ir) else {
        let threads = tensor.block(ir).parent(ir).cast::<Forall>(ir)?;
        return Some(threads.outputs(ir)[tensor.index(ir) - threads.rank(ir)]);
    };
    Some(op.operand(ir, model_of(op, ir)?.destination(ir, tensor.index(ir))?))
}

/// Whether `slice` is all of `tensor`, in order.
fn is_whole(ir: &Ir, slice: &Slice, tensor: Value) -> bool {
    let all = |items: &[Mixed], constant| items.iter().all(|item| item.folded(ir) == Mixed::Static(constant));
    let is_full = |(axis, (size, &extent)): (usize, (&Mixed, &i64))| match size.folded(ir) {
        Mixed::Static(size) => size == extent,
        Mixed::Dynamic(size) => size.defined_by::<Dim>(ir).is_some_and(|dim| {
            let earlier = std::iter::successors(Some(tensor), |&tensor| started_from(ir, tensor));
            Dim::index(dim, ir).constant_i64(ir) == Some(axis as i64)
                && earlier.take(MAX_SHAPE_STEPS).any(|tensor| tensor == dim.source(ir))
        }),
    };
    let shape = tensor.ty(ir).shape(ir).unwrap_or_default();
    all(&slice.offsets, 0) && all(&slice.strides, 1) && slice.sizes.iter().zip(shape).enumerate().all(is_full)
}

impl Bufferizable for Cast {
    fn reads(&self, _: &Facts, _: usize) -> bool {
        false
    }

    fn aliases(&self, facts: &Facts, _: usize) -> Aliases {
        smallvec![Alias::same(self.dest(facts))]
    }

    fn buffer_type(&self, b: &mut Bufferizer, value: Value) -> Result<Type> {
        let (source, ty) = (b.buffer_type(self.source(b))?, value.ty(b));
        Ok(match source.as_memref(b).zip(ty.shape(b)) {
            Some((source, shape)) => MemRefType { shape: shape.into(), ..*source }.intern(b),
            None => dynamic_buffer(b, ty, source.memory_space(b)),
        })
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<()> {
        let (source, ty) = (b.buffer(self.source(b))?, self.buffer_type(b, self.dest(b))?);
        let cast = memref::Cast::if_needed(b, ty, source);
        b.replace(*self, &[cast])
    }
}

impl Bufferizable for ExpandShape {
    fn reads(&self, _: &Facts, _: usize) -> bool {
        false
    }

    fn aliases(&self, facts: &Facts, _: usize) -> Aliases {
        smallvec![Alias::same(self.result(facts))]
    }

    fn buffer_type(&self, b: &mut Bufferizer, value: Value) -> Result<Type> {
        let source = b.buffer_type(self.src(b))?;
        view_type(**self, b, source, |source| {
            layout::expanded(b, source, value.ty(b).shape(b)?, &self.reassociation(b))
        })
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<()> {
        let (source, ty) = (b.buffer(self.src(b))?, self.buffer_type(b, self.result(b))?);
        let (groups, dynamic, sizes) = (self.reassociation(b), self.output_shape(b), self.static_output_shape(b));
        let view = memref::ExpandShape::build(b, ty, source, groups, &dynamic, sizes);
        b.replace(*self, &[view])
    }
}

/// Whether the elements of each group are evenly spaced, whatever the dynamic sizes and strides turn out to be.
fn always_collapses(context: &Context, buffer: Type, groups: &[Vec<i64>]) -> bool {
    let Some(ty) = buffer.as_memref(context) else { return false };
    let is_known = |strides: &[i64], group: &[i64]| match group {
        [_, inner @ ..] if !inner.is_empty() => {
            group.iter().all(|&at| strides[at as usize] != DYNAMIC)
                && inner.iter().all(|&at| ty.shape[at as usize] != DYNAMIC)
        }
        _ => true,
    };
    ty.has_identity_layout(context)
        || ty.strided_layout(context).is_some_and(|layout| groups.iter().all(|group| is_known(&layout.strides, group)))
            && layout::collapsed(context, ty, groups).is_some()
}

// This and `Reshape` count as reads because they copy a buffer whose layout does not allow the view.
impl Bufferizable for CollapseShape {
    fn aliases(&self, facts: &Facts, _: usize) -> Aliases {
        smallvec![Alias::same(self.result(facts))]
    }

    fn buffer_type(&self, b: &mut Bufferizer, value: Value) -> Result<Type> {
        let (source, groups) = (b.buffer_type(self.src(b))?, self.reassociation(b));
        if !always_collapses(b, source, &groups) {
            return Ok(identity_buffer(b, value.ty(b), source.memory_space(b)));
        }
        view_type(**self, b, source, |source| layout::collapsed(b, source, &groups))
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<()> {
        let (mut source, groups) = (b.buffer(self.src(b))?, self.reassociation(b));
        let ty = self.buffer_type(b, self.result(b))?;
        if !always_collapses(b, source.ty(b), &groups) {
            source = copy_of(b, source, identity_buffer(b, source.ty(b), ty.memory_space(b)));
        }
        let view = memref::CollapseShape::build(b, ty, source, groups);
        b.replace(*self, &[view])
    }
}

impl Bufferizable for Reshape {
    fn aliases(&self, facts: &Facts, operand: usize) -> Aliases {
        (operand == 0).then(|| Alias::same(self.result(facts))).into_iter().collect()
    }

    fn buffer_type(&self, b: &mut Bufferizer, value: Value) -> Result<Type> {
        buffer_type_beside(b, value, self.source(b))
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<()> {
        let (mut source, shape) = (b.buffer(self.source(b))?, b.buffer(self.shape(b))?);
        let ty = self.buffer_type(b, self.result(b))?;
        if source.ty(b).as_memref(b).is_some_and(|source| !source.has_identity_layout(b)) {
            source = copy_of(b, source, identity_buffer(b, source.ty(b), ty.memory_space(b)));
        }
        let view = memref::Reshape::build(b, ty, source, shape);
        b.replace(*self, &[view])
    }
}

impl Bufferizable for ExtractSlice {
    fn reads(&self, _: &Facts, _: usize) -> bool {
        false
    }

    fn aliases(&self, facts: &Facts, _: usize) -> Aliases {
        smallvec![Alias::part(self.result(facts))]
    }

    fn subset(&self, ir: &Ir) -> Option<Subset> {
        Some(Subset::Extract { source: 0, slice: self.slice(ir) })
    }

    fn dynamic_sizes_of(&self, b: &mut Bufferizer, _: usize) -> Option<Values> {
        Some(self.sizes(b))
    }

    fn buffer_type(&self, b: &mut Bufferizer, value: Value) -> Result<Type> {
        let whole = b.buffer_type(self.source(b))?;
        slice_type(**self, b, whole, &self.slice(b), value)
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<()> {
        let (whole, ty) = (b.buffer(self.source(b))?, self.buffer_type(b, self.result(b))?);
        let view = memref::SubView::from_slice(b, ty, whole, &self.slice(b));
        b.replace(*self, &[view])
    }
}

impl Bufferizable for InsertSlice {
    fn destination(&self, _: &Ir, _: usize) -> Option<usize> {
        Some(1)
    }

    fn reads(&self, facts: &Facts, operand: usize) -> bool {
        operand == 0 || !is_whole(facts, &self.slice(facts), self.dest(facts))
    }

    fn subset(&self, ir: &Ir) -> Option<Subset> {
        Some(Subset::Insert { source: 0, destination: 1, slice: Some(self.slice(ir)) })
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<()> {
        let whole = copy_to_slice(**self, b, self.source(b), self.dest(b), &self.slice(b))?;
        b.replace(*self, &[whole])
    }
}

impl Bufferizable for ParallelInsertSlice {
    fn reads(&self, facts: &Facts, operand: usize) -> bool {
        operand == 0 || !is_whole(facts, &self.slice(facts), self.dest(facts))
    }

    fn writes(&self, _: &Facts, operand: usize) -> bool {
        operand == 1
    }

    fn must_be_in_place(&self, _: &Ir, _: usize) -> bool {
        true
    }

    fn subset(&self, ir: &Ir) -> Option<Subset> {
        Some(Subset::Insert { source: 0, destination: 1, slice: Some(self.slice(ir)) })
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<()> {
        let terminator = InsertionPoint::Before(**self).block(b).parent(b);
        b.move_to(InsertionPoint::Before(terminator));
        copy_to_slice(**self, b, self.source(b), self.dest(b), &self.slice(b))?;
        b.replace(*self, &[])
    }
}
