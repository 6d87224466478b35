//! Patterns for `linalg.pack` and `linalg.unpack`. Both have the source first and the destination second.

use stratir::prelude::*;

use super::shapes::{retype, uncast_operands};
use crate::linalg::structured::shape;
use crate::linalg::{Pack, Tiling, UnPack};
use crate::tensor::sizes::{destination, known_size};
use crate::tensor::{Cast, ExtractSlice, Mixed, with_shape};

/// The tiling, with constant sizes made static, and the positions of the plain and the packed operand.
fn layout(ir: &Ir, op: Op) -> Option<(Tiling, usize, usize)> {
    let (mut tiling, plain) = match op.cast::<Pack>(ir) {
        Some(pack) => (pack.tiling(ir), 0),
        None => (op.cast::<UnPack>(ir)?.tiling(ir), 1),
    };
    tiling.tiles.iter_mut().for_each(|tile| *tile = tile.folded(ir));
    Some((tiling, plain, 1 - plain))
}

fn is_alike(ir: &Ir, a: Op, b: Op) -> bool {
    layout(ir, a).map(|it| it.0) == layout(ir, b).map(|it| it.0)
}

/// For each outer dimension: the plain one that it stands for, and the size of its tiles in the packed shape.
fn outer_dimensions(tiling: &Tiling, packed: &[i64]) -> Vec<(usize, Option<i64>)> {
    let tile = |at: &i64| tiling.inner.iter().position(|inner| inner == at).map(|it| packed[tiling.outer.len() + it]);
    tiling.outer.iter().map(|at| (*at as usize, tile(at))).collect()
}

/// Whether the op would be valid with these shapes, as far as they are known.
fn fits(ir: &Ir, op: Op, tiling: &Tiling, plain: &[i64], packed: &[i64]) -> bool {
    let needs_whole = op.cast::<Pack>(ir).is_some_and(|pack| pack.padding_value(ir).is_none());
    outer_dimensions(tiling, packed).into_iter().zip(packed).all(|((at, tile), &count)| match (plain[at], tile) {
        (DYNAMIC, _) => tile != Some(0),
        (size, Some(DYNAMIC)) => !needs_whole || count <= 0 || size % count == 0,
        (size, tile) => {
            let tile = tile.unwrap_or(1);
            tile > 0
                && (!needs_whole || size % tile == 0)
                && [DYNAMIC, size / tile + i64::from(size % tile > 0)].contains(&count)
        }
    })
}

pub fn pack_of_unpack(op: Pack, rewriter: &mut Rewriter) -> Rewrite {
    let inner = op.source(rewriter).defined_by::<UnPack>(rewriter)?;
    let source = inner.source(rewriter);
    let is_undone = source.ty(rewriter) == op.dest(rewriter).ty(rewriter) && is_alike(rewriter, *op, *inner);
    (is_undone && op.padding_value(rewriter).is_none()).then(|| rewriter.replace(op, [source]))?
}

pub fn unpack_of_pack(op: UnPack, rewriter: &mut Rewriter) -> Rewrite {
    let inner = op.source(rewriter).defined_by::<Pack>(rewriter)?;
    let (source, dest) = (inner.source(rewriter), op.dest(rewriter));
    (source.ty(rewriter) == dest.ty(rewriter) && is_alike(rewriter, *op, *inner)).then_some(())?;
    // The destination may end anywhere within the last tile.
    let is_as_long = |&at: &i64| {
        let [a, b] = [source, dest].map(|tensor| known_size(rewriter, tensor, at as usize));
        let is_measured = |size: Value| {
            size.defined_by::<crate::tensor::Dim>(rewriter).is_some_and(|dim| {
                dim.source(rewriter) == source && dim.index(rewriter).constant_i64(rewriter) == Some(at)
            })
        };
        source == dest || b.is_some_and(|size| a == b || size.as_value().is_some_and(is_measured))
    };
    let is_undone = inner.padding_value(rewriter).is_none() && op.inner_dims_pos(rewriter).iter().all(is_as_long);
    is_undone.then(|| rewriter.replace(op, [source]))?
}

pub fn idle_padding(op: Pack, rewriter: &mut Rewriter) -> Rewrite {
    op.padding_value(rewriter)?;
    let sizes = shape(rewriter, op.source(rewriter));
    let mut tiles = op.inner_dims_pos(rewriter).into_iter().zip(op.static_inner_tiles(rewriter));
    let is_whole = tiles.all(|(at, tile)| tile > 0 && sizes[at as usize] != DYNAMIC && sizes[at as usize] % tile == 0);
    is_whole.then(|| op.set_values(rewriter, Field::Operand(2), &[]))
}

/// An unpack overwrites all of its destination, so it needs nothing that was computed into that.
pub fn overwritten_dest(op: UnPack, rewriter: &mut Rewriter) -> Rewrite {
    let dest = op.dest(rewriter);
    let before = destination(rewriter, dest).filter(|&it| it != dest && it.ty(rewriter) == dest.ty(rewriter))?;
    op.set_operand(rewriter, 1, before);
    Some(())
}

/// Unpacks into a smaller destination, if the only user cuts off no more than a part of the last tiles.
pub fn slice_of_unpack(op: UnPack, rewriter: &mut Rewriter) -> Rewrite {
    let (result, dest) = (op.result(rewriter), op.dest(rewriter));
    let user =
        result.users(rewriter).next().filter(|_| result.has_one_use(rewriter))?.cast::<ExtractSlice>(rewriter)?;
    let (mut slice, tiling, part) = (user.slice(rewriter), op.tiling(rewriter), user.result(rewriter));
    let (sizes, packed) = (shape(rewriter, part), shape(rewriter, op.source(rewriter)));
    for (list, wanted) in [(&mut slice.offsets, 0), (&mut slice.strides, 1)] {
        list.iter().all(|it| it.folded(rewriter) == Mixed::Static(wanted)).then_some(())?;
        list.fill(Mixed::Static(wanted));
    }
    let is_static = sizes.len() == slice.sizes.len() && !sizes.contains(&DYNAMIC) && !packed.contains(&DYNAMIC);
    (is_static && fits(rewriter, *op, &tiling, sizes, packed)).then_some(())?;
    let ty = part.ty(rewriter);
    let smaller = ExtractSlice::from_slice(rewriter, ty, dest, &slice);
    op.set_operand(rewriter, 1, smaller);
    result.set_type(rewriter, ty);
    rewriter.replace(user, [result])
}

/// A dimension that is not tiled has the same size on both sides.
pub fn infer(op: Op, rewriter: &mut Rewriter) -> Rewrite {
    let (tiling, plain, packed) = layout(rewriter, op)?;
    let old = [0, 1].map(|at| shape(rewriter, op.operand(rewriter, at)).to_vec());
    let mut new = old.clone();
    for (outer, (at, tile)) in outer_dimensions(&tiling, &old[packed]).into_iter().enumerate() {
        if tile.is_none() {
            let size = old[plain][at].max(old[packed][outer]);
            (new[plain][at], new[packed][outer]) = (size, size);
        }
    }
    (new != old).then_some(())?;
    for (at, shape) in new.iter().enumerate() {
        let operand = op.operand(rewriter, at);
        let ty = with_shape(rewriter, operand, shape);
        let cast = Cast::if_needed(rewriter, ty, operand);
        op.set_operand(rewriter, at, cast);
    }
    let dest = op.operand(rewriter, 1);
    retype(rewriter, op, 0, dest);
    Some(())
}

/// Takes the tensors from before casts that forget sizes, which may tell the sizes of tiles too.
pub fn of_casts(op: Op, rewriter: &mut Rewriter) -> Rewrite {
    let (operands, (tiling, plain, packed)) = (uncast_operands(rewriter, op)?, layout(rewriter, op)?);
    let (sizes, packed) = (shape(rewriter, operands[plain]), shape(rewriter, operands[packed]));
    fits(rewriter, op, &tiling, sizes, packed).then_some(())?;
    let given = op.cast::<Pack>(rewriter).map(|op| op.tiling(rewriter));
    let given = given.or_else(|| Some(op.cast::<UnPack>(rewriter)?.tiling(rewriter)))?.tiles;
    let tile = |(&given, &size): (&Mixed, &i64)| match (given.folded(rewriter), size) {
        (Mixed::Static(tile), DYNAMIC) => (tile > 0).then_some(given),
        (_, DYNAMIC) => Some(given),
        (tile, size) => [DYNAMIC, size].contains(&tile.or_dynamic()).then_some(Mixed::Static(size)),
    };
    let tiles: Vec<_> = given.iter().zip(&packed[tiling.outer.len()..]).map(tile).collect::<Option<_>>()?;
    let (constants, values) = Mixed::split(&tiles);
    let constants = <Vec<i64>>::encode(rewriter, constants);
    let field = Field::Operand(if op.is::<Pack>(rewriter) { 3 } else { 2 });
    op.set_operands(rewriter, &operands);
    op.set_values(rewriter, field, &values);
    op.set_attribute(rewriter, "static_inner_tiles", constants);
    retype(rewriter, op, 0, operands[1]);
    Some(())
}
