//! The checks of the ops that have no body.

use stratir::prelude::*;

use super::{dimensions, permutation, results, show};
use crate::linalg::structured::{element, shape};
use crate::linalg::{
    Pack, Softmax, Tiling, UnPack, WinogradFilterTransform, WinogradInputTransform, WinogradOutputTransform,
};

/// Checks that an operand has the elements of the first, and a shape that may be `wanted` at run time.
fn may_have_shape(op: Op, ir: &Ir, operand: Value, what: &str, wanted: &[i64]) -> Result<()> {
    let found = shape(ir, operand);
    let fits = found.len() == wanted.len() && found.iter().zip(wanted).all(|(&a, &b)| a == b || a.min(b) == DYNAMIC);
    ensure!(fits, op, ir, "needs its {what} to have shape {}, not {}", show(wanted), show(found));
    let [from, to] = [0, 1].map(|position| element(ir, op.operand(ir, position)));
    ensure!(from == to, op, ir, "cannot change the element type from `{}` to `{}`", from.display(ir), to.display(ir));
    Ok(())
}

/// Checks the output, which is the second operand, and the result that goes with it.
fn output(op: Op, ir: &Ir, wanted: &[i64]) -> Result<()> {
    may_have_shape(op, ir, op.operand(ir, 1), "output", wanted)?;
    results(op, ir, &[op.operand(ir, 1)])
}

pub fn softmax(op: Softmax, ir: &Ir) -> Result<()> {
    let input = shape(ir, op.input(ir));
    dimensions(*op, ir, "dimension", &[op.dimension(ir)], input.len())?;
    output(*op, ir, input)
}

fn tiling(op: Op, ir: &Ir, tiling: &Tiling, plain: Value, packed: Value) -> Result<()> {
    let Tiling { outer, inner, tiles } = tiling;
    let mut counts = shape(ir, plain).to_vec();
    dimensions(op, ir, "inner_dims_pos", inner, counts.len())?;
    permutation(op, ir, "outer_dims_perm", outer, counts.len())?;
    ensure!(tiles.len() == inner.len(), op, ir, "tiles {} dimensions, but has {} sizes", inner.len(), tiles.len());
    let tiles: Vec<_> = tiles.iter().map(|tile| tile.or_dynamic()).collect();
    for (&at, &tile) in inner.iter().zip(&tiles) {
        ensure!(tile > 0 || tile == DYNAMIC, op, ir, "cannot have tiles of size {tile}");
        let count = &mut counts[at as usize];
        *count = if tile.min(*count) == DYNAMIC { DYNAMIC } else { *count / tile + i64::from(*count % tile > 0) };
    }
    let wanted: Vec<_> = outer.iter().map(|&at| counts[at as usize]).chain(tiles.iter().copied()).collect();
    may_have_shape(op, ir, packed, "packed tensor", &wanted)?;
    let found = &shape(ir, packed)[outer.len()..];
    ensure!(found == tiles, op, ir, "has tiles of shape {}, but {} in the packed type", show(&tiles), show(found));
    Ok(())
}

fn tile_operands(op: Op, ir: &Ir, sizes: &[i64], operands: &[Value]) -> Result<()> {
    let (needed, given) = (sizes.iter().filter(|&&size| size == DYNAMIC).count(), operands.len());
    ensure!(given == needed, op, ir, "has {needed} dynamic tile sizes, but {given} operands for them");
    Ok(())
}

pub fn pack(op: Pack, ir: &Ir) -> Result<()> {
    tile_operands(*op, ir, &op.static_inner_tiles(ir), &op.inner_tiles(ir))?;
    let (layout, source, dest) = (op.tiling(ir), op.source(ir), op.dest(ir));
    tiling(*op, ir, &layout, source, dest)?;
    if let Some(padding) = op.padding_value(ir) {
        let (wanted, found) = (element(ir, source), padding.ty(ir));
        ensure!(wanted == found, op, ir, "needs padding of type `{}`, not `{}`", wanted.display(ir), found.display(ir));
        return Ok(());
    }
    for (&count, at) in shape(ir, dest).iter().zip(&layout.outer) {
        let Some(position) = layout.inner.iter().position(|inner| inner == at) else { continue };
        let (size, tile) = (shape(ir, source)[*at as usize], layout.tiles[position].folded(ir).or_dynamic());
        let divisor = if tile == DYNAMIC { count } else { tile };
        let is_whole = size == DYNAMIC || divisor <= 0 || size % divisor == 0;
        ensure!(
            is_whole,
            op,
            ir,
            "needs a `padding_value`, since its tiles do not divide dimension {at}, of size {size}"
        );
    }
    Ok(())
}

pub fn unpack(op: UnPack, ir: &Ir) -> Result<()> {
    tile_operands(*op, ir, &op.static_inner_tiles(ir), &op.inner_tiles(ir))?;
    tiling(*op, ir, &op.tiling(ir), op.dest(ir), op.source(ir))
}

pub fn winograd_filter(op: WinogradFilterTransform, ir: &Ir) -> Result<()> {
    let ((m, r), filter) = (op.fmr(ir).sizes(), shape(ir, op.filter(ir)));
    let window = &filter[1..3];
    let fits = window == [r, r] || window == [r, 1] || window == [1, r];
    ensure!(fits, op, ir, "needs a window of {r}x{r}, {r}x1 or 1x{r}, not {}", show(window));
    let side = |size| if size == r { m + r - 1 } else { 1 };
    output(*op, ir, &[side(window[0]), side(window[1]), filter[3], filter[0]])
}

pub fn winograd_input(op: WinogradInputTransform, ir: &Ir) -> Result<()> {
    let ((m, r), input, tiled) = (op.fmr(ir).sizes(), shape(ir, op.input(ir)), shape(ir, op.output(ir)));
    let [(height, rows), (width, columns)] = [0, 1].map(|axis| match input[axis + 1] {
        DYNAMIC => (m + r - 1, DYNAMIC),
        size if tiled[axis] == 1 => (1, size),
        size => (m + r - 1, (size - (r - 1)) / m),
    });
    output(*op, ir, &[height, width, rows, columns, input[0], input[3]])
}

pub fn winograd_output(op: WinogradOutputTransform, ir: &Ir) -> Result<()> {
    let ((m, r), value) = (op.fmr(ir).sizes(), shape(ir, op.value(ir)));
    let size = |axis: usize| match (value[axis], value[axis + 2]) {
        (DYNAMIC, _) | (_, DYNAMIC) => Ok(DYNAMIC),
        (1, count) => Ok(count),
        (side, count) if side == m + r - 1 => Ok(count.saturating_mul(m)),
        (side, _) => Err(op.error(ir, format_args!("needs tiles whose sides are {} or 1, not {side}", m + r - 1))),
    };
    output(*op, ir, &[value[4], size(0)?, size(1)?, value[5]])
}
