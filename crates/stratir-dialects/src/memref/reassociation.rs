//! Reassociations: for each dimension of a collapsed shape, the run of expanded dimensions that it stands for.

use stratir::prelude::*;

use super::Mixed;
use super::layout::product;
use crate::arith::MulI;

/// The size of each group of `expanded`.
pub fn collapse(expanded: &[i64], groups: &[Vec<i64>]) -> Vec<i64> {
    let size = |group: &Vec<i64>| {
        let sizes = group.iter().map(|&dimension| expanded[dimension as usize]);
        if sizes.clone().any(|size| size == DYNAMIC) { DYNAMIC } else { sizes.fold(1, product) }
    };
    groups.iter().map(size).collect()
}

/// The product of each group of `sizes` for which the `collapsed` shape has `?`.
pub fn merged_sizes(builder: &mut impl Build, sizes: &[Mixed], groups: &[Vec<i64>], collapsed: &[i64]) -> Values {
    let product = |(group, _): (&Vec<i64>, _)| {
        let factors: Values = group.iter().map(|&at| sizes[at as usize].materialize(builder)).collect();
        factors.into_iter().reduce(|a, b| MulI::build(builder, a, b))
    };
    groups.iter().zip(collapsed).filter(|&(_, &size)| size == DYNAMIC).filter_map(product).collect()
}

/// Checks that `groups` relates the two shapes.
pub fn verify(op: Op, ir: &Ir, collapsed: &[i64], expanded: &[i64], groups: &[Vec<i64>]) -> Result<()> {
    let (low, high, count) = (collapsed.len(), expanded.len(), groups.len());
    ensure!(low <= high, op, ir, "has rank {low} on its collapsed side, but only {high} on its expanded side");
    ensure!(count == low, op, ir, "needs a group for each of the {low} collapsed dimensions, but has {count}");
    if groups.is_empty() {
        ensure!(expanded.iter().all(|&size| size == 1), op, ir, "can relate rank 0 only to sizes that are all 1");
        return Ok(());
    }
    let in_order = groups.iter().flatten().copied().eq(0..high as i64) && !groups.iter().any(Vec::is_empty);
    ensure!(in_order, op, ir, "needs groups that list the {high} expanded dimensions in order, each once");
    let show = |size: i64| if size == DYNAMIC { "?".to_owned() } else { size.to_string() };
    for (dimension, (&size, needed)) in collapsed.iter().zip(collapse(expanded, groups)).enumerate() {
        let (a, b) = (|| show(size), || show(needed));
        ensure!(
            size == needed,
            op,
            ir,
            "has size {} in collapsed dimension {dimension}, but its group makes {}",
            a(),
            b()
        );
    }
    Ok(())
}

/// The groups that have the effect of `outer`, which groups the groups of `inner`.
pub fn compose(outer: &[Vec<i64>], inner: &[Vec<i64>]) -> Vec<Vec<i64>> {
    outer.iter().map(|group| group.iter().flat_map(|&at| &inner[at as usize]).copied().collect()).collect()
}

/// For each of the `coarse` groups, the `fine` ones that make it up; `None` if one of those straddles two.
pub fn regroup(coarse: &[Vec<i64>], fine: &[Vec<i64>]) -> Option<Vec<Vec<i64>>> {
    let mut next = 0;
    let members = |group: &Vec<i64>| {
        let count = fine[next..].iter().position(|part| part.last() == group.last())? + 1;
        next += count;
        Some((next - count..next).map(|part| part as i64).collect())
    };
    coarse.iter().map(members).collect()
}

/// Whether a shape has only one way to take the sizes of its groups.
pub fn is_determined(shape: &[i64], groups: &[Vec<i64>]) -> bool {
    groups.iter().all(|group| group.iter().filter(|&&dimension| shape[dimension as usize] == DYNAMIC).count() < 2)
}

/// The groups that collapse `long` to `short`, given the groups that collapse each to one and the same shape.
pub fn between(
    long: &[i64],
    long_groups: &[Vec<i64>],
    short: &[i64],
    short_groups: &[Vec<i64>],
) -> Option<Vec<Vec<i64>>> {
    let (mut groups, mut next) = (Vec::new(), 0);
    // Rank 0 has no groups, and stands for all the dimensions at once.
    let [all_long, all_short] = [long, short].map(|shape| (0..shape.len() as i64).collect::<Vec<_>>());
    let whole = long_groups.is_empty().then_some((&all_long, &all_short));
    for (many, few) in long_groups.iter().zip(short_groups).chain(whole) {
        let sizes = |shape: &[i64], group: &[i64]| group.iter().map(|&at| shape[at as usize]).collect::<Vec<_>>();
        for length in run_lengths(&sizes(long, many), &sizes(short, few))? {
            groups.push((next..next + length as i64).collect());
            next += length as i64;
        }
    }
    (groups.len() == short.len() && collapse(long, &groups) == short).then_some(groups)
}

/// How many of `many` go into each of `few`, which have the same product. One size takes what the others leave: the
/// only `?`, or else the last.
fn run_lengths(many: &[i64], few: &[i64]) -> Option<Vec<usize>> {
    let open = few.iter().position(|&size| size == DYNAMIC).unwrap_or(few.len().checked_sub(1)?);
    let take = |sizes: &mut dyn Iterator<Item = &i64>, wanted: i64| {
        let mut so_far = 1i64;
        for (count, &size) in (1..).zip(sizes) {
            so_far = so_far.checked_mul(size).filter(|_| size > 0)?;
            if so_far == wanted {
                return Some(count);
            }
        }
        None
    };
    let (mut rest, mut lengths) = (many.iter(), vec![0; few.len()]);
    for at in 0..open {
        lengths[at] = take(&mut rest, few[at])?;
    }
    for at in (open + 1..few.len()).rev() {
        lengths[at] = take(&mut rest.by_ref().rev(), few[at])?;
    }
    lengths[open] = rest.len();
    (lengths[open] > 0).then_some(lengths)
}
