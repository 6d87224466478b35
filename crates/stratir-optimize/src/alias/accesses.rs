//! Pointing an access at the source of its view. Each pattern is given the fields of the memref and the indices.

use stratir::prelude::*;
use stratir_dialects::memref::Mixed;
use stratir_dialects::{affine, vector};
use stratir_ir::Field;
use stratir_ir::affine::AffineMap;

use super::view::{View, has_unit_steps, ranked};

fn view(ir: &Ir, op: Op, memref: Field) -> Option<(View, Value)> {
    View::of(ir, op.values(ir, memref)[0])
}

fn redirect(op: Op, rewriter: &mut Rewriter, memref: Field, indices: Field, in_bounds: bool) -> Rewrite {
    let (view, source) = view(rewriter, op, memref)?;
    // A `vector.mask` holds one op only.
    if let Some(mask) = op.parent(rewriter).filter(|parent| parent.is::<vector::Mask>(rewriter)) {
        rewriter.move_to(InsertionPoint::Before(mask));
    }
    let old = op.values(rewriter, indices);
    let new = view.resolve(rewriter, &old, in_bounds);
    op.set_values(rewriter, memref, &[source]);
    op.set_values(rewriter, indices, &new);
    Some(())
}

fn set_map(op: Op, rewriter: &mut Rewriter, name: &str, map: AffineMap) {
    let map = Attribute::affine_map(rewriter, map);
    op.set_attribute(rewriter, name, map);
}

pub fn element(op: Op, rewriter: &mut Rewriter, memref: Field, indices: Field) -> Rewrite {
    redirect(op, rewriter, memref, indices, true)
}

/// For the ops that take a vector from the last dimensions, whose innermost stride must be 1.
pub fn block(op: Op, rewriter: &mut Rewriter, memref: Field, indices: Field) -> Rewrite {
    let (view, source) = view(rewriter, op, memref)?;
    let source = ranked(rewriter, source);
    let mut types = op.result_types(rewriter).into_iter().chain(op.operand_types(rewriter));
    let vector = types.find(|ty| ty.as_vector(rewriter).is_some())?;
    let rank = if vector == source.element { 0 } else { vector.shape(rewriter)?.len() };
    let is_dense = source.strided_layout(rewriter)?.strides.last().is_none_or(|&stride| stride == 1);
    let fits = is_dense && view.keeps_last(rewriter, rank);
    rewriter.require(fits, "the lanes are not next to each other in the source")?;
    redirect(op, rewriter, memref, indices, false)
}

pub fn transfer(op: Op, rewriter: &mut Rewriter, memref: Field, indices: Field) -> Rewrite {
    let (view, source) = view(rewriter, op, memref)?;
    let place = vector::Transfer::of(rewriter, op)?;
    rewriter.require(!place.in_bounds.contains(&false), "the source does not end where the view does")?;
    let rank = ranked(rewriter, source).shape.len();
    let dims = match view {
        View::Part(part) if has_unit_steps(rewriter, part) => {
            let dropped = part.dropped_dimensions(rewriter);
            let kept: Vec<usize> = (0..rank).filter(|&dimension| !dropped[dimension]).collect();
            place.dims.iter().map(|dim| dim.map(|dim| kept[dim])).collect()
        }
        View::Expanded(_)
            if op.is::<vector::TransferRead>(rewriter)
                && place.is_minor_identity()
                && view.keeps_last(rewriter, place.dims.len()) =>
        {
            (rank - place.dims.len()..rank).map(Some).collect()
        }
        _ => return rewriter.decline("the vector does not run along dimensions of the source"),
    };
    redirect(op, rewriter, memref, indices, false)?;
    let mut moved = place;
    (moved.indices, moved.dims) = (op.values(rewriter, indices), dims);
    set_map(op, rewriter, "permutation_map", moved.permutation_map());
    Some(())
}

pub fn affine(op: Op, rewriter: &mut Rewriter, memref: Field, indices: Field) -> Rewrite {
    let (view, source) = view(rewriter, op, memref)?;
    let fits = is_affine(rewriter, view);
    rewriter.require(fits, "the indices in the source would not be affine")?;
    let map = op.property(rewriter, "map")?.as_affine_map(rewriter)?.clone();
    let inputs: Vec<Mixed> = op.values(rewriter, indices).into_iter().map(Mixed::from).collect();
    let (dims, symbols) = inputs.split_at(map.dim_count());
    let apply = |expr| affine::Apply::folded(rewriter, expr, dims, symbols).materialize(rewriter);
    let plain: Values = map.results().iter().cloned().map(apply).collect();
    op.set_values(rewriter, indices, &plain);
    redirect(op, rewriter, memref, indices, true)?;
    let rank = ranked(rewriter, source).shape.len();
    set_map(op, rewriter, "map", AffineMap::identity(rank as u32));
    Some(())
}

/// Whether the numbers that turn the view's indices into its source's are sure to be symbols, or added dimensions.
fn is_affine(ir: &Ir, view: View) -> bool {
    let is_symbol = |value: Value| value.constant(ir).is_some() || value.block(ir).parent(ir).has::<AffineScope>(ir);
    let is_counter = |value: Value| {
        value.argument_of(ir).map(|body| body.parent(ir)).is_some_and(|owner| {
            owner.is::<affine::Parallel>(ir) || owner.is::<affine::For>(ir) && value.index(ir) == 0
        })
    };
    let is_input = |value: Value| is_symbol(value) || is_counter(value);
    let is_dimension = |value: Value| {
        let apply = value.defined_by::<affine::Apply>(ir);
        is_input(value) || apply.is_some_and(|apply| apply.map_operands(ir).into_iter().all(is_input))
    };
    match view {
        View::Part(op) => op.offsets(ir).into_iter().all(is_dimension) && op.strides(ir).into_iter().all(is_symbol),
        View::Expanded(op) => op.output_shape(ir).into_iter().all(is_symbol),
        View::Collapsed(op) => {
            let (shape, groups) = (&ranked(ir, op.src(ir)).shape, op.reassociation(ir));
            groups.iter().filter(|group| group.len() > 1).flatten().all(|&at| shape[at as usize] != DYNAMIC)
        }
    }
}
