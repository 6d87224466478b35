//! Patterns for `linearize_index` and `delinearize_index`, which join and split the digits of a mixed radix.

use stratir::prelude::*;
use stratir_ir::affine::{AffineExpr, AffineExprKind, AffineOperator};

use super::application::{Application, Inputs};
use super::{Apply, DelinearizeIndex, LinearizeIndex};
use crate::arith;
use crate::memref::Mixed;

/// The size of a digit, which the outermost need not have.
type Size = Option<Mixed>;

/// A size for each of `count` digits.
fn padded(count: usize, basis: Vec<Mixed>) -> Vec<Size> {
    std::iter::repeat_n(None, count - basis.len()).chain(basis.into_iter().map(Some)).collect()
}

fn split_sizes(ir: &Ir, op: DelinearizeIndex) -> Vec<Size> {
    padded(op.result_count(ir), op.basis(ir))
}

fn joined_sizes(ir: &Ir, op: LinearizeIndex) -> Vec<Size> {
    padded(op.multi_index(ir).len(), op.basis(ir))
}

fn basis_of(sizes: &[Size]) -> (Vec<i64>, Values) {
    Mixed::split(&sizes.iter().flatten().copied().collect::<Vec<_>>())
}

/// The digits of `linear`, one for each size.
fn split(rewriter: &mut Rewriter, linear: Value, sizes: &[Size]) -> Values {
    if sizes.is_empty() {
        return Values::new();
    }
    let (fixed, values) = basis_of(sizes);
    DelinearizeIndex::create(rewriter, &vec![Type::INDEX; sizes.len()], linear, &values, fixed).results(rewriter)
}

fn set_digits(op: LinearizeIndex, rewriter: &mut Rewriter, digits: &[Value], sizes: &[Size]) {
    let (fixed, values) = basis_of(sizes);
    op.set_values(rewriter, LinearizeIndex::MULTI_INDEX, digits);
    op.set_values(rewriter, LinearizeIndex::DYNAMIC_BASIS, &values);
    op.set_static_basis(rewriter, fixed);
}

/// A digit whose size is one is zero.
pub fn drop_unit_results(op: DelinearizeIndex, rewriter: &mut Rewriter) -> Rewrite {
    let (sizes, is_unit) = (split_sizes(rewriter, op), |size: &Size| *size == Some(Mixed::Static(1)));
    sizes.iter().any(is_unit).then_some(())?;
    let (zero, linear) = (arith::Constant::index(rewriter, 0), op.linear_index(rewriter));
    let kept: Vec<_> = sizes.iter().copied().filter(|size| !is_unit(size)).collect();
    let mut new = split(rewriter, linear, &kept).into_iter();
    let results: Values = sizes.iter().filter_map(|size| if is_unit(size) { Some(zero) } else { new.next() }).collect();
    rewriter.replace(op, results)
}

/// Digits that are within their sizes come back unchanged from being joined and split by the same sizes. That goes
/// for any number of innermost digits, and the innermost one can also be split by itself into several.
pub fn cancel_linearize(op: DelinearizeIndex, rewriter: &mut Rewriter) -> Rewrite {
    let inner = op.linear_index(rewriter).defined_by::<LinearizeIndex>(rewriter).filter(|it| it.disjoint(rewriter))?;
    let (digits, joined, sizes) =
        (inner.multi_index(rewriter), joined_sizes(rewriter, inner), split_sizes(rewriter, op));
    if digits.len() == sizes.len() && joined.get(1..) == sizes.get(1..) {
        return rewriter.replace(op, digits);
    }
    let common = joined.iter().rev().zip(sizes.iter().rev()).take_while(|(a, b)| a.is_some() && a == b).count();
    let (taken, given) = if common > 0 { (common, common) } else { (1, spanning(&sizes, (*joined.last()?)?)?) };
    let (kept, left) = (digits.len() - taken, sizes.len() - given);
    // The outermost result is never reduced, so it also holds whatever digits are left.
    (left > 0 || kept == 0).then_some(())?;

    let head = rewriter.copy(*inner, &mut Mapping::new()).cast::<LinearizeIndex>(rewriter)?;
    set_digits(head, rewriter, &digits[..kept], &joined[..kept]);
    let head = head.linear_index(rewriter);
    let mut results = split(rewriter, head, &sizes[..left]);
    results.extend(if common > 0 { digits[kept..].into() } else { split(rewriter, digits[kept], &sizes[left..]) });
    rewriter.replace(op, results)
}

/// How many of the innermost sizes have the product `whole`.
fn spanning(sizes: &[Size], whole: Mixed) -> Option<usize> {
    let mut product = 1i64;
    for (count, size) in (1..).zip(sizes.iter().rev()) {
        let Some(Mixed::Static(size)) = *size else { return None };
        product = product.checked_mul(size)?;
        if whole == Mixed::Static(product) {
            return Some(count);
        }
    }
    None
}

/// Neighbouring digits that were split off an index, and are joined again by the same sizes, are one digit.
pub fn cancel_delinearize(op: LinearizeIndex, rewriter: &mut Rewriter) -> Rewrite {
    let (mut digits, mut joined) = (op.multi_index(rewriter), joined_sizes(rewriter, op));
    let (inner, at, from, count) = (0..digits.len()).find_map(|at| {
        let (inner, from) = (digits[at].defined_by::<DelinearizeIndex>(rewriter)?, digits[at].index(rewriter));
        let (results, sizes) = (inner.results(rewriter), split_sizes(rewriter, inner));
        let is_unbounded = from == 0 && (at == 0 || sizes[0].is_none() && op.disjoint(rewriter));
        (is_unbounded || sizes[from] == joined[at]).then_some(())?;
        let (ours, theirs) = (digits.iter().zip(&joined).skip(at + 1), results.iter().zip(&sizes).skip(from + 1));
        let count = 1 + ours.zip(theirs).take_while(|(a, b)| a == b).count();
        let mut fixed = joined[at..at + count].iter().flatten().map(|size| size.or_dynamic().max(1));
        fixed.try_fold(1, i64::checked_mul)?;
        (count > 1).then_some((inner, at, from, count))
    })?;

    let (linear, mut sizes) = (inner.linear_index(rewriter), split_sizes(rewriter, inner));
    let (mut digit, mut shared) = (linear, None);
    if count < sizes.len() {
        rewriter.move_to(InsertionPoint::Before(*inner));
        let mut run = joined[at..at + count].to_vec();
        if matches!(run[0], Some(Mixed::Dynamic(_))) {
            // That size may be computed after the split, whose own will do.
            run[0] = sizes[from];
        }
        let merged = product(rewriter, &run);
        shared = merged.filter(|_| run[0] == joined[at]);
        sizes.splice(from..from + count, [merged]);
        let mut results = split(rewriter, linear, &sizes).to_vec();
        digit = results[from];
        results.splice(from..=from, split(rewriter, digit, &run));
        rewriter.replace(inner, results)?;
        rewriter.move_to(InsertionPoint::Before(*op));
        (digits, joined) = (op.multi_index(rewriter), joined_sizes(rewriter, op));
    }
    let size = shared.or_else(|| product(rewriter, &joined[at..at + count]));
    joined.splice(at..at + count, [size]);
    let digits = [&digits[..at], &[digit], &digits[at + count..]].concat();
    set_digits(op, rewriter, &digits, &joined);
    Some(())
}

fn product(rewriter: &mut Rewriter, sizes: &[Size]) -> Size {
    let sizes: Vec<_> = sizes.iter().copied().collect::<Option<_>>()?;
    let expr = (0..sizes.len() as u32).map(AffineExpr::symbol).reduce(|a, b| a * b)?;
    Some(Apply::folded(rewriter, expr, &[], &sizes))
}

/// Drops the digits that add nothing and shift nothing: a zero that leads, or whose size is one.
pub fn drop_zero_digits(op: LinearizeIndex, rewriter: &mut Rewriter) -> Rewrite {
    let digits: Vec<_> = op.multi_index(rewriter).into_iter().zip(joined_sizes(rewriter, op)).collect();
    let is_needed = |&(position, &(digit, size)): &(usize, &(Value, Size))| {
        let (is_zero, is_unit) = (digit.constant_i64(rewriter) == Some(0), size == Some(Mixed::Static(1)));
        !(is_zero && position == 0 || is_unit && (is_zero || op.disjoint(rewriter)))
    };
    let (kept, sizes): (Values, Vec<_>) = digits.iter().enumerate().filter(is_needed).map(|entry| *entry.1).unzip();
    (kept.len() < digits.len()).then(|| set_digits(op, rewriter, &kept, &sizes))
}

/// Puts an index in place of each sum that weighs all of its digits by their strides.
pub fn rejoined(ir: &Ir, application: Application) -> Application {
    let firsts = application.operands.iter().filter_map(|&digit| {
        digit.defined_by::<DelinearizeIndex>(ir).filter(|op| digit.index(ir) == 0 && op.result_count(ir) > 1)
    });
    firsts.collect::<Vec<_>>().into_iter().fold(application, |it, op| rejoin(ir, &it, op).unwrap_or(it))
}

fn rejoin(ir: &Ir, application: &Application, op: DelinearizeIndex) -> Option<Application> {
    let mut inputs = Inputs::default();
    let results = inputs.include(application);
    let (mut wanted, mut stride, mut all_symbols) = (Vec::new(), Some(1i64), true);
    for (digit, size) in op.results(ir).into_iter().zip(split_sizes(ir, op)).rev() {
        let position = application.operands.iter().position(|&operand| operand == digit)? as u32;
        let symbol = position.checked_sub(application.map.dim_count() as u32);
        wanted.push(symbol.map_or(AffineExpr::dim(position), AffineExpr::symbol) * AffineExpr::constant(stride?));
        all_symbols &= symbol.is_some();
        stride = if let Some(Mixed::Static(size)) = size { stride?.checked_mul(size) } else { None };
    }
    let (linear, mut is_changed) = (inputs.add(op.linear_index(ir), all_symbols), false);
    let mut shorten = |sum: &AffineExpr| {
        let mut rest = terms(sum);
        for term in &wanted {
            rest.remove(rest.iter().position(|it| it == term)?);
        }
        is_changed = true;
        Some(rest.into_iter().fold(linear.clone(), |sum, term| sum + term))
    };
    let results = results.iter().map(|result| result.replace(&mut shorten)).collect();
    is_changed.then(|| inputs.finish(results))
}

fn terms(sum: &AffineExpr) -> Vec<AffineExpr> {
    /// Every part of a sum is looked at, so one of any length would cost its square.
    const MOST: usize = 32;
    let (mut pending, mut terms) = (vec![sum.clone()], Vec::new());
    while let Some(part) = pending.pop() {
        match part.kind() {
            AffineExprKind::Binary(AffineOperator::Add, lhs, rhs) if terms.len() + pending.len() < MOST => {
                pending.extend([rhs.clone(), lhs.clone()]);
            }
            _ => terms.push(part),
        }
    }
    terms
}
