use foldhash::HashMap;
use stratir::passes::for_each_scope;
use stratir::prelude::*;
use stratir_dialects::affine::{For, If, Yield};
use stratir_ir::affine::{Constraint, IntegerSet};

use super::bound::{Bound, Composer, Trips};
use super::dependence::{any_conflict, bounds};
use super::memory::{Arguments, Footprint, Place};
use super::space::{Linear, Space, Variable};

/// The tile size of a loop for which nothing suggests another.
const DEFAULT_SIZE: u64 = 4;

/// Splits each outermost perfect nest of `affine.for` loops into loops over tiles and loops within a tile.
///
/// The nest must be rectangular, carry no values, and have no dependence that tiling would reverse. Different
/// arguments of a function are taken to be different memory, and an unregistered op that is given no memref to touch
/// none.
#[pass("affine-loop-tile")]
#[non_exhaustive]
pub struct AffineLoopTile {
    /// The KiB of cache from which tile sizes are chosen, if none are given.
    #[default(512)]
    pub cache_size: u64,
    /// Gives full tiles loops of their own, which have a constant number of iterations.
    pub separate: bool,
    /// The iterations of a tile in every loop; 0 leaves that to the other options.
    pub tile_size: u32,
    /// The iterations of a tile in each loop, from the outermost. Loops past the end of the list get 4.
    pub tile_sizes: Vec<u32>,
}

impl Pass for AffineLoopTile {
    fn run(&self, op: Op, ir: &mut Ir) -> Result<()> {
        ensure!(!self.tile_sizes.contains(&0), op, ir, "cannot be tiled with a tile size below 1");
        for_each_scope(ir, op, &|ir, scope| {
            let ops = scope.regions(ir).into_iter().flat_map(|region| region.ops(ir));
            for outer in ops.filter_map(|op| op.cast::<For>(ir)).collect::<Vec<_>>() {
                let Some(levels) = self.plan(ir, outer) else { continue };
                tile(ir, &levels);
                if self.separate {
                    separate(ir, &levels);
                }
            }
            Ok(())
        })
    }
}

/// A loop of the nest, and how it is tiled.
struct Level {
    op: For,
    /// From one tile to the next.
    stride: i64,
    /// From the start of a full tile to its end.
    extent: i64,
    /// The last tile may not be full.
    is_ragged: bool,
}

impl AffineLoopTile {
    fn plan(&self, ir: &Ir, outer: For) -> Option<Vec<Level>> {
        let only_child = |op: &For| {
            let first = op.body(ir).first_op(ir)?;
            first.cast::<For>(ir).filter(|_| first.next(ir) == op.body(ir).last_op(ir))
        };
        let band: Vec<For> = std::iter::successors(Some(outer), only_child).collect();
        let footprint = Footprint::of(ir, *outer);
        if !is_fully_permutable(ir, &band, &footprint) {
            return None;
        }
        let trips = band.iter().map(|&op| Trips::of(ir, op)).collect::<Option<Vec<_>>>()?;
        let sizes = self.sizes(ir, &footprint, &trips);
        let level = |((op, trips), size): ((For, Trips), u64)| {
            let short = trips.count().filter(|&count| count < size);
            let is_ragged = short.is_none() && !trips.is_multiple_of(size);
            Some(Level { op, stride: trips.stride(size)?, extent: trips.stride(short.unwrap_or(size))?, is_ragged })
        };
        band.into_iter().zip(trips).zip(sizes).map(level).collect()
    }

    fn sizes(&self, ir: &Ir, footprint: &Footprint, trips: &[Trips]) -> Vec<u64> {
        let depth = trips.len();
        if self.tile_size > 0 {
            return vec![self.tile_size.into(); depth];
        } else if !self.tile_sizes.is_empty() {
            return (0..depth).map(|level| self.tile_sizes.get(level).map_or(DEFAULT_SIZE, |&it| it.into())).collect();
        } else if self.cache_size == 0 {
            return vec![1; depth];
        }
        let mut sizes = vec![DEFAULT_SIZE; depth];
        if let Some(bytes) = bytes_touched(ir, footprint) {
            // The factor by which the nest exceeds the cache is shared out evenly among its loops.
            let excess = bytes.div_ceil(self.cache_size.saturating_mul(1024)).clamp(1, 1 << 20);
            let fits = |side: &u64| side.checked_pow(depth as u32).is_some_and(|volume| volume <= excess);
            let side = (1..).take_while(fits).last().unwrap_or(1);
            sizes.fill(side);
            sizes[depth - 1] = excess / side.pow(depth as u32 - 1);
        }
        // A size that divides the number of iterations spares the loop a second bound.
        for (size, trips) in sizes.iter_mut().zip(trips) {
            if let Some(count @ 1..) = trips.count() {
                *size = (1..=(*size).min(count / 2)).rfind(|&size| count.is_multiple_of(size)).unwrap_or(1);
            }
        }
        sizes
    }
}

/// Whether the loops of a perfect nest, the outermost first, may be put in any order.
fn is_fully_permutable(ir: &Ir, band: &[For], footprint: &Footprint) -> bool {
    if band.iter().any(|level| level.result_count(ir) > 0) || band.len() > 1 && footprint.is_unknown {
        return false;
    }
    let counters: Values = band.iter().map(|level| level.induction_variable(ir)).collect();
    let is_rectangular = band.iter().all(|level| level.operands(ir).iter().all(|operand| !counters.contains(operand)));
    let side = (*band[0], &footprint.accesses[..]);
    let is_reversible = || {
        any_conflict(ir, side, side, Arguments::Distinct, |meeting| {
            counters.iter().enumerate().any(|(level, &ahead)| {
                let mut inner = counters[level + 1..].iter();
                inner.any(|&behind| meeting.is_possible(&[[(ahead, 0), (ahead, 1)], [(behind, 1), (behind, 0)]]))
            })
        })
    };
    band.len() == 1 || is_rectangular && !is_reversible()
}

/// An estimate of the memory that a nest uses: for each memref, the box around the elements that are accessed.
fn bytes_touched(ir: &Ir, footprint: &Footprint) -> Option<u64> {
    let mut boxes = HashMap::<Value, Vec<(i128, i128)>>::default();
    for place in footprint.accesses.iter().filter_map(|access| access.place.as_ref()) {
        let new = bounding_box(ir, place)?;
        let known = boxes.entry(place.memref).or_insert_with(|| new.clone());
        known.iter_mut().zip(new).for_each(|(known, new)| *known = (known.0.min(new.0), known.1.max(new.1)));
    }
    boxes.into_iter().try_fold(0_u64, |total, (memref, sides)| {
        let element = memref.ty(ir).as_memref(ir)?.element;
        let (scalar, lanes) = element.as_vector(ir).map_or((element, &[][..]), |it| (it.element, &it.shape[..]));
        let bits = lanes.iter().try_fold(u64::from(scalar.bit_width(ir)?), |bits, &n| bits.checked_mul(n as u64))?;
        let mut lengths = sides.iter().map(|&(first, last)| u64::try_from(last - first + 1).unwrap_or(0));
        total.checked_add(lengths.try_fold(bits.div_ceil(8), u64::checked_mul)?)
    })
}

/// The first and last value of each subscript, or else of the memref's dimension.
fn bounding_box(ir: &Ir, place: &Place) -> Option<Vec<(i128, i128)>> {
    let mut space = Space::default();
    let subscripts = space.map(ir, &place.map, &place.operands, 0)?;
    let range_of = |variable: usize| {
        let Some(position) = variable.checked_sub(1) else { return Some((1, 1)) };
        let Variable::Value(value, _) = space.variables[position] else { return None };
        let op = value.argument_of(ir)?.parent(ir).cast::<For>(ir)?;
        let (lower, upper) = bounds(ir, &mut Space::default(), op, 0)?;
        let first = lower.iter().filter_map(Linear::as_constant).max()?;
        Some((first, upper.iter().filter_map(Linear::as_constant).min()?.checked_sub(1)?))
    };
    let side = |(subscript, &size): (&Linear, &i64)| {
        let range = subscript.0.iter().try_fold((0_i128, 0_i128), |sum, (&variable, &times)| {
            let (first, last) = range_of(variable)?;
            let (a, b) = (first.checked_mul(times)?, last.checked_mul(times)?);
            Some((sum.0.checked_add(a.min(b))?, sum.1.checked_add(a.max(b))?))
        });
        let end = i128::from(if size == DYNAMIC { i64::MAX } else { size });
        let (first, last) = range.or((size != DYNAMIC).then_some((0, end)))?;
        Some((first.clamp(0, end), last.clamp(-1, end - 1)))
    };
    subscripts.iter().zip(place.memref.ty(ir).shape(ir)?).map(side).collect()
}

/// Puts loops over tiles around the nest, whose own loops then run within a tile.
fn tile(ir: &mut Ir, levels: &[Level]) {
    let outer = *levels[0].op;
    for &Level { op, stride, extent, is_ragged } in levels {
        let (lower, upper) = (Bound::lower(ir, op), Bound::upper(ir, op));
        let (from, to) = ((lower.map, &lower.operands[..]), (upper.map.clone(), &upper.operands[..]));
        let tiles = For::between(&mut Builder::before(ir, outer), from, to, stride, &[], |_, _, _| Values::new());
        let (origin, point) = (tiles.induction_variable(ir), InsertionPoint::start(ir, tiles.body(ir)));
        outer.move_to(ir, point);
        Bound::shifted(origin, 0).set_as_lower(ir, op);
        let end = match is_ragged {
            true => upper.with_dimension(origin, |origin| [&[origin + extent], upper.map.results()].concat()),
            false => Bound::shifted(origin, extent),
        };
        end.set_as_upper(ir, op);
    }
}

/// Runs full tiles in a copy of the nest whose loops have one upper bound each.
fn separate(ir: &mut Ir, levels: &[Level]) {
    let (outer, mut composer, mut slack) = (*levels[0].op, Composer::default(), Vec::new());
    for level in levels {
        let ends = composer.include(ir, &Bound::upper(ir, level.op));
        slack.extend(ends[1..].iter().map(|end| end - &ends[0]));
    }
    let Bound { map, operands } = composer.finish(slack);
    let constraints = map.results().iter().map(|expr| Constraint { expr: expr.clone(), is_equality: false });
    let is_full = IntegerSet::new(map.dim_count() as u32, map.symbol_count() as u32, constraints.collect());
    let builder = &mut Builder::before(ir, outer);
    let branch = If::create(builder, &[], &operands, is_full);
    let [full, partial] = [branch.then_region(builder), branch.else_region(builder)].map(|region| {
        let block = region.add_block(builder, &[]);
        InsertionPoint::Before(*builder.in_block(block, |builder| Yield::create(builder, &[])))
    });
    let mut mapping = Mapping::new();
    builder.at(full, |builder| builder.copy(outer, &mut mapping));
    outer.move_to(ir, partial);
    for level in levels {
        let copy = mapping.block(level.op.body(ir)).parent(ir).cast::<For>(ir).expect("a copy of a loop");
        Bound::shifted(copy.lower_bound_operands(ir)[0], level.extent).set_as_upper(ir, copy);
    }
}
