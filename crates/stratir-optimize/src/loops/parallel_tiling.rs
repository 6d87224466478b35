//! `scf-parallel-loop-tiling`.

use stratir::prelude::*;
use stratir_dialects::affine::Min;
use stratir_dialects::arith::{AddI, AndI, CmpI, CmpIPredicate, Constant, MulI};
use stratir_dialects::scf::{If, Parallel};
use stratir_ir::affine::AffineMap;

/// Splits each innermost `scf.parallel` that has no reductions into a loop over tiles and a loop within a tile.
#[pass("scf-parallel-loop-tiling")]
#[non_exhaustive]
pub struct ScfParallelLoopTiling {
    /// The iterations of a tile in each dimension. Dimensions past the end of the list get 1.
    pub parallel_loop_tile_sizes: Vec<i64>,
    /// Gives every tile its full size, and skips the iterations past the end with an `scf.if`.
    pub no_min_max_bounds: bool,
}

impl Pass for ScfParallelLoopTiling {
    fn run(&self, root: Op, ir: &mut Ir) -> Result<()> {
        if self.parallel_loop_tile_sizes.iter().any(|&size| size < 1) {
            return Err(root.error(ir, "cannot be tiled with a tile size below 1"));
        }
        let mut loops = root.find_all::<Parallel>(ir);
        loops.retain(|op| op.result_count(ir) == 0 && is_innermost(ir, **op));
        loops.into_iter().try_for_each(|op| self.tile(&mut Builder::before(ir, *op), op))
    }
}

fn is_innermost(ir: &Ir, root: Op) -> bool {
    let mut innermost = true;
    root.walk(ir, |op| {
        innermost &= op == root || op.cast::<Parallel>(ir).is_none();
        if innermost { Walk::Enter } else { Walk::Skip }
    });
    innermost
}

impl ScfParallelLoopTiling {
    fn tile(&self, b: &mut Builder, op: Parallel) -> Result<()> {
        let (operands, body) = (op.operands(b), op.body(b));
        let rank = operands.len() / 3;
        let (lower, upper, steps) = (&operands[..rank], &operands[rank..2 * rank], &operands[2 * rank..]);
        let size = |i: usize| self.parallel_loop_tile_sizes.get(i).copied().unwrap_or(1);
        // Stepping over the last tile must not wrap around.
        let wraps = |i: usize| {
            let stride = steps[i].constant_i64(b).unwrap_or(1).checked_mul(size(i));
            stride.and_then(|stride| upper[i].constant_i64(b).unwrap_or(0).checked_add(stride)).is_none()
        };
        if (0..rank).any(wraps) {
            return Ok(());
        }
        let zero = Constant::index(b, 0);
        let sizes: Values = (0..rank).map(|i| Constant::index(b, size(i))).collect();
        let strides: Values = (0..rank).map(|i| MulI::build(b, steps[i], sizes[i])).collect();
        let mut indices = Values::new();
        let mut point = b.cursor().point;
        Parallel::with_body(b, lower, upper, &strides, |b, origins| {
            let (mut extents, mut is_ragged) = (Values::new(), false);
            for i in 0..rank {
                let span = || upper[i].constant_i64(b)?.checked_sub(lower[i].constant_i64(b)?);
                let whole = span()
                    .zip(steps[i].constant_i64(b))
                    .is_some_and(|(span, step)| span > 0 && step > 0 && ((span - 1) / step + 1) % size(i) == 0);
                is_ragged |= !whole;
                extents.push(if whole || self.no_min_max_bounds {
                    strides[i]
                } else {
                    let d = AffineMap::identity(3).results().to_vec();
                    let map = AffineMap::new(3, 0, vec![d[0].clone(), &d[1] - &d[2]]);
                    Min::build(b, map, &[strides[i], upper[i], origins[i]])
                });
            }
            let mut home = None;
            Parallel::with_body(b, &Values::from_elem(zero, rank), &extents, steps, |b, offsets| {
                indices.extend((0..rank).map(|i| AddI::build(b, offsets[i], origins[i])));
                home = Some(b.cursor().point.block(b));
                if is_ragged && self.no_min_max_bounds {
                    // Signed, since an index may be negative.
                    let all = indices.iter().zip(upper).fold(Constant::bool(b, true), |all, (&index, &end)| {
                        let inside = CmpI::build(b, CmpIPredicate::Slt, index, end);
                        AndI::build(b, all, inside)
                    });
                    If::with_then(b, all, |b| home = Some(b.cursor().point.block(b)));
                }
            });
            point = InsertionPoint::Before(home.and_then(|it| it.last_op(b)).expect("the body has a terminator"));
        });
        body.last_op(b).expect("the body has a terminator").erase(b)?;
        body.inline_at(b, point, &indices);
        op.erase(b)
    }
}
