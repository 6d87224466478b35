use stratir::prelude::*;
use stratir_dialects::memref::reassociation::is_determined;
use stratir_dialects::shaped::unchanged;
use stratir_ir::{AttributeKind, DenseElements};

use super::sizes::{before_forgetting, known_size};
use super::{
    CollapseShape, Concat, Dim, ExpandShape, Extract, ExtractSlice, FromElements, Gather, Generate, Insert,
    InsertSlice, Mixed, Pad, Reshape, Slice, Splat, ranked,
};

fn take_operand(op: Op, folder: &mut Folder, index: usize, value: Value) -> Option<Folded> {
    (value != op.operand(folder, index)).then_some(())?;
    op.set_operand(folder, index, value);
    Some(Folded::InPlace)
}

fn is_static(ir: &Ir, tensor: Value) -> bool {
    tensor.ty(ir).shape(ir).is_some_and(|shape| !shape.contains(&DYNAMIC))
}

/// The one element of a constant that repeats it.
fn repeated(folder: &Folder, tensor: Value) -> Option<Attribute> {
    folder.constant(tensor)?.as_dense(folder)?.splat_value(folder)
}

fn filled(folder: &Folder, tensor: Value, element: Attribute) -> Option<Folded> {
    is_static(folder, tensor).then_some(())?;
    Attribute::splat(folder, tensor.ty(folder), element).map(Folded::from)
}

/// The constant `source` in the shape of `result`. The two share their bytes.
fn reshaped(folder: &Folder, source: Value, result: Value) -> Option<Folded> {
    let elements = folder.constant(source)?.as_dense(folder)?.reshaped(folder, result.ty(folder))?;
    Some(elements.intern(folder).into())
}

pub fn dim(op: Dim, folder: &mut Folder) -> Option<Folded> {
    let (source, index) = (op.source(folder), folder.constant(op.index(folder))?.as_i64(folder)?);
    let index = usize::try_from(index).ok()?;
    let stated = *source.ty(folder).shape(folder)?.get(index)?;
    if stated != DYNAMIC {
        return Some(Attribute::integer(folder, Type::INDEX, stated).into());
    }
    let maker = source.defining_op(folder)?;
    let keeps_rank = |part: ExtractSlice| !part.dropped_dimensions(folder).contains(&true);
    if maker.is::<Generate>(folder) || maker.cast(folder).is_some_and(keeps_rank) {
        return Some(known_size(folder, source, index)?.as_value()?.into());
    }
    take_operand(*op, folder, 0, before_forgetting(folder, source)?)
}

pub fn splat(op: Splat, folder: &mut Folder) -> Option<Folded> {
    filled(folder, op.aggregate(folder), folder.constant(op.input(folder))?)
}

pub fn from_elements(op: FromElements, folder: &mut Folder) -> Option<Folded> {
    let elements: Option<Vec<_>> = op.elements(folder).iter().map(|&element| folder.constant(element)).collect();
    let dense = DenseElements::from_scalars(folder, op.result(folder).ty(folder), elements?).ok()?;
    Some(dense.intern(folder).into())
}

/// The element of a sparse constant at these indices.
fn sparse_element(context: &Context, constant: Attribute, at: &[i64]) -> Option<Attribute> {
    let &AttributeKind::Sparse { indices, values, ty } = constant.kind(context) else { return None };
    let indices: Vec<i64> = indices.iter_elements(context).ok()?.collect();
    match indices.chunks(at.len().max(1)).position(|row| row == at) {
        Some(row) => values.as_dense(context)?.scalar(context, row),
        None => {
            let zeros = vec![0; values.as_dense(context)?.element_size()];
            DenseElements::from_bytes(context, ty, zeros[..].into()).ok()?.scalar(context, 0)
        }
    }
}

pub fn extract(op: Extract, folder: &mut Folder) -> Option<Folded> {
    let (tensor, indices) = (op.tensor(folder), op.indices(folder));
    if let Some(element) = repeated(folder, tensor) {
        return Some(element.into());
    }
    if let Some(insert) = tensor.defined_by::<Insert>(folder) {
        let mixed = |indices: Values| indices.into_iter().map(|index| Mixed::from(index).folded(folder));
        return mixed(insert.indices(folder)).eq(mixed(indices)).then(|| insert.scalar(folder).into());
    }
    let at: Vec<i64> = indices.iter().map(|&index| folder.constant(index)?.as_i64(folder)).collect::<Option<_>>()?;
    let position = at.iter().zip(&ranked(folder, tensor).shape).try_fold(0i64, |outer, (index, &size)| {
        outer.checked_mul(size)?.checked_add(*index).filter(|_| (0..size).contains(index))
    })? as usize;
    if let Some(maker) = tensor.defined_by::<FromElements>(folder) {
        return Some(maker.operand(folder, position).into());
    }
    let constant = folder.constant(tensor)?;
    let dense = constant.as_dense(folder).and_then(|dense| dense.scalar(folder, position));
    dense.or_else(|| sparse_element(folder, constant, &at)).map(Folded::from)
}

pub fn insert(op: Insert, folder: &mut Folder) -> Option<Folded> {
    let dest = op.dest(folder);
    (repeated(folder, dest)? == folder.constant(op.scalar(folder))?).then_some(dest.into())
}

pub fn gather(op: Gather, folder: &mut Folder) -> Option<Folded> {
    filled(folder, op.result(folder), repeated(folder, op.source(folder))?)
}

/// Whether `sizes` is a list of the very sizes of `tensor`.
fn holds_sizes_of(ir: &Ir, sizes: Value, tensor: Value) -> bool {
    let is_size = |(&size, (dimension, &stated)): (&Value, (i64, &i64))| {
        let asks = |dim: Dim| dim.source(ir) == tensor && dim.index(ir).constant_i64(ir) == Some(dimension);
        stated != DYNAMIC && size.constant_i64(ir) == Some(stated) || size.defined_by(ir).is_some_and(asks)
    };
    let list = sizes.defined_by::<FromElements>(ir).map(|list| list.elements(ir));
    list.is_some_and(|list| list.iter().zip((0..).zip(&ranked(ir, tensor).shape)).all(is_size))
}

pub fn reshape(op: Reshape, folder: &mut Folder) -> Option<Folded> {
    let source = op.source(folder);
    if let Some(constant) = reshaped(folder, source, op.result(folder)) {
        return Some(constant);
    }
    if let Some(inner) = source.defined_by::<Reshape>(folder) {
        let counts = [inner.source(folder), op.result(folder)].map(|tensor| tensor.ty(folder).element_count(folder));
        (counts[0] == counts[1] || counts.contains(&None)).then_some(())?;
        return take_operand(*op, folder, 0, inner.source(folder));
    }
    let (same, rank) = (unchanged(*op, folder)?, source.ty(folder).shape(folder)?.len());
    (rank <= 1 || holds_sizes_of(folder, op.shape(folder), source)).then_some(same)
}

/// The source of `inner`, if `op` undoes what that did. With one `?` at most, the same type means the same sizes.
fn undone(op: Op, ir: &Ir, inner: Op, by_groups: bool) -> Option<Folded> {
    let source = inner.operand(ir, 0);
    let unknowns = ranked(ir, source).shape.iter().filter(|&&size| size == DYNAMIC).count();
    (source.ty(ir) == op.result(ir, 0).ty(ir) && (by_groups || unknowns < 2)).then_some(source.into())
}

pub fn expand_shape(op: ExpandShape, folder: &mut Folder) -> Option<Folded> {
    let (source, result) = (op.src(folder), op.result(folder));
    unchanged(*op, folder).or_else(|| reshaped(folder, source, result)).or_else(|| {
        let (inner, groups) = (source.defined_by::<CollapseShape>(folder)?, op.reassociation(folder));
        let undoes = groups == inner.reassociation(folder) && is_determined(&ranked(folder, result).shape, &groups);
        undone(*op, folder, *inner, undoes)
    })
}

pub fn collapse_shape(op: CollapseShape, folder: &mut Folder) -> Option<Folded> {
    let (source, result) = (op.src(folder), op.result(folder));
    unchanged(*op, folder).or_else(|| reshaped(folder, source, result)).or_else(|| {
        let inner: ExpandShape = source.defined_by(folder)?;
        undone(*op, folder, *inner, op.reassociation(folder) == inner.reassociation(folder))
    })
}

/// The slice with every constant operand made static, to compare it with others.
fn normal(ir: &Ir, mut slice: Slice) -> Slice {
    let items = slice.offsets.iter_mut().chain(&mut slice.sizes).chain(&mut slice.strides);
    items.for_each(|item| *item = item.folded(ir));
    slice
}

fn whole(ir: &Ir, tensor: Value) -> Slice {
    Slice::prefix(ranked(ir, tensor).shape.iter().map(|&size| size.into()).collect())
}

/// The op that makes `tensor`, if it inserts something of the type of `part` at this slice.
fn inserted_at(ir: &Ir, tensor: Value, part: Value, slice: &Slice) -> Option<InsertSlice> {
    let insert: InsertSlice = tensor.defined_by(ir)?;
    (insert.source(ir).ty(ir) == part.ty(ir) && normal(ir, insert.slice(ir)) == *slice).then_some(insert)
}

pub fn extract_slice(op: ExtractSlice, folder: &mut Folder) -> Option<Folded> {
    let (source, result, slice) = (op.source(folder), op.result(folder), normal(folder, op.slice(folder)));
    (repeated(folder, source).and_then(|element| filled(folder, result, element)))
        .or_else(|| unchanged(*op, folder).filter(|_| slice == whole(folder, source)))
        .or_else(|| Some(inserted_at(folder, source, result, &slice)?.source(folder).into()))
}

pub fn insert_slice(op: InsertSlice, folder: &mut Folder) -> Option<Folded> {
    let (source, dest, slice) = (op.source(folder), op.dest(folder), normal(folder, op.slice(folder)));
    if let Some(all) = unchanged(*op, folder).filter(|_| slice == whole(folder, dest)) {
        return Some(all);
    }
    if let Some(overwritten) = inserted_at(folder, dest, source, &slice) {
        return take_operand(*op, folder, 1, overwritten.dest(folder));
    }
    let came_from_there =
        |part: ExtractSlice| part.source(folder) == dest && normal(folder, part.slice(folder)) == slice;
    (source.defined_by(folder).is_some_and(came_from_there) || slice.sizes.contains(&0.into())).then_some(dest.into())
}

pub fn pad(op: Pad, folder: &mut Folder) -> Option<Folded> {
    // Negative padding on one side can make up for the other, which shifts the elements.
    let mut amounts = op.low_padding(folder).into_iter().chain(op.high_padding(folder));
    let shifts = amounts.any(|amount| matches!(amount.folded(folder), Mixed::Static(1..)));
    unchanged(*op, folder).filter(|_| is_static(folder, op.result(folder)) && !op.nofold(folder) && !shifts)
}

pub fn concat(op: Concat, folder: &mut Folder) -> Option<Folded> {
    unchanged(*op, folder).filter(|_| op.operand_count(folder) == 1)
}
