use foldhash::HashSet;
use stratir::prelude::*;
use stratir_ir::affine::{AffineExpr, AffineExprKind, AffineMap, AffineOperator};

use super::application::Application;
use super::{Apply, DelinearizeIndex, For, If, LinearizeIndex, Max, Parallel, sites};
use crate::memref::{self, Mixed};
use crate::ub::PoisonValue;

fn index(context: &Context, value: i64) -> Folded {
    Attribute::integer(context, Type::INDEX, value).into()
}

fn constant(folder: &Folder, value: Value) -> Option<i64> {
    folder.constant(value)?.as_i64(folder)
}

/// `expr` with constants for its operands, if all that it uses are constant. It is a number unless it has no value.
fn substituted(folder: &Folder, application: &Application, expr: &AffineExpr) -> Option<AffineExpr> {
    let known = |part: &AffineExpr| application.operand(part).map(|operand| constant(folder, operand));
    let is_known = expr.walk().all(|part| known(part) != Some(None));
    is_known.then(|| expr.replace(&mut |part| known(part).flatten().map(Into::into)))
}

/// The application with each result that is a constant written as one.
fn evaluated(folder: &Folder, application: &Application) -> Application {
    let value = |result: &AffineExpr| {
        substituted(folder, application, result).filter(|value| value.as_constant().is_some()).unwrap_or(result.clone())
    };
    application.with_results(application.map.results().iter().map(value).collect())
}

/// The greatest or least result, if all are constants.
fn extreme_result(map: &AffineMap, is_max: bool) -> Option<i64> {
    let values = map.results().iter().map(AffineExpr::as_constant).collect::<Option<Vec<_>>>()?.into_iter();
    if is_max { values.max() } else { values.min() }
}

/// Whether `expr` itself divides by a constant for which that means nothing.
pub fn has_bad_divisor(expr: &AffineExpr, least: i64) -> bool {
    let AffineExprKind::Binary(operator, _, rhs) = expr.kind() else { return false };
    rhs.as_constant().is_some_and(|divisor| match operator {
        AffineOperator::Add | AffineOperator::Mul => false,
        AffineOperator::Mod => divisor < 1,
        _ => divisor == 0 || divisor < least,
    })
}

pub fn apply(op: Apply, folder: &mut Folder) -> Option<Folded> {
    let application = Application::of(op, folder);
    let result = &application.map.results()[0];
    if let Some(operand) = application.operand(result) {
        return Some(operand.into());
    }
    let value = substituted(folder, &application, result)?;
    let is_poison = || value.walk().any(|part| has_bad_divisor(part, i64::MIN));
    match value.as_constant() {
        Some(value) => Some(index(folder, value)),
        None => is_poison().then(|| PoisonValue.intern(folder).into()),
    }
}

pub fn extreme(op: Op, folder: &mut Folder) -> Option<Folded> {
    let site = sites::of(op, folder)[0];
    let application = evaluated(folder, &site.application(folder));
    if let Some(value) = extreme_result(&application.map, op.is::<Max>(folder)) {
        return Some(index(folder, value));
    }
    match application.map.results() {
        [only] if application.operand(only).is_some() => application.operand(only).map(Folded::Value),
        _ => site.update(folder, application).then_some(Folded::InPlace),
    }
}

pub fn without_repeated_results(application: &Application) -> Application {
    let mut seen = HashSet::default();
    application.with_results(application.map.results().iter().filter(|&result| seen.insert(result)).cloned().collect())
}

impl For {
    /// The number of iterations, if both bounds are constants.
    pub fn trip_count(self, ir: &Ir) -> Option<u64> {
        let (lower, upper) = (self.lower_bound_map(ir).as_constant()?, self.upper_bound_map(ir).as_constant()?);
        let step = u64::try_from(self.step(ir)).ok().filter(|&step| step > 0)?;
        Some(if upper > lower { upper.abs_diff(lower).div_ceil(step) } else { 0 })
    }
}

pub fn for_(op: For, folder: &mut Folder) -> Option<Folded> {
    let (block, mut changed) = (op.block(folder)?, false);
    for (position, is_max) in [(0, true), (1, false)] {
        let site = sites::of(*op, folder)[position];
        let bound = site.application(folder);
        let bound = match extreme_result(&evaluated(folder, &bound).map, is_max) {
            Some(_) if bound.operands.is_empty() && bound.map.as_constant().is_some() => continue,
            Some(value) => Application { map: AffineMap::constant(value), operands: Values::new() },
            None => {
                let bound = bound.composed(folder, block).canonical(folder, block);
                without_repeated_results(&bound.without_redundant_results(folder, is_max))
            }
        };
        changed |= site.update(folder, bound);
    }
    let results = known_results(op, folder).map(|values| Folded::Each(values.into_iter().map(Folded::Value).collect()));
    results.or(changed.then_some(Folded::InPlace))
}

/// The results of a loop that never runs, or whose body only yields.
fn known_results(op: For, ir: &Ir) -> Option<Values> {
    let (body, inits, trips) = (op.body(ir), op.inits(ir), op.trip_count(ir));
    if inits.is_empty() || trips == Some(0) {
        return Some(inits).filter(|inits| !inits.is_empty());
    }
    let only = body.first_op(ir).filter(|first| first.next(ir).is_none())?;
    let result = |(position, value): (usize, Value)| match value.argument_of(ir).filter(|&block| block == body) {
        None => trips.map(|_| value),
        Some(_) => {
            let carried = value.index(ir).checked_sub(1)?;
            (carried == position || trips == Some(1)).then(|| inits[carried])
        }
    };
    only.operands(ir).into_iter().enumerate().map(result).collect()
}

pub fn parallel(op: Parallel, folder: &mut Folder) -> Option<Folded> {
    let (block, mut changed) = (op.block(folder)?, false);
    for position in 0..2 {
        let site = sites::of(*op, folder)[position];
        let bounds = site.application(folder).composed(folder, block);
        changed |= site.update(folder, bounds);
    }
    changed.then_some(Folded::InPlace)
}

pub fn if_(op: If, folder: &mut Folder) -> Option<Folded> {
    let (block, site) = (op.block(folder)?, sites::of(*op, folder)[0]);
    let mut condition = site.application(folder);
    if condition.operands.iter().any(|operand| operand.defined_by::<Apply>(folder).is_some()) {
        condition = condition.composed(folder, block);
    }
    let condition = condition.canonical(folder, block);
    site.update(folder, condition).then_some(Folded::InPlace)
}

/// Accesses the source of a cast, which says at least as much about where the element is.
pub fn access(op: Op, folder: &mut Folder) -> Option<Folded> {
    let mut changed = false;
    for site in sites::of(op, folder) {
        let source = site.memref(folder).defined_by::<memref::Cast>(folder).map(|cast| cast.source(folder));
        if let Some(source) = source.filter(|source| source.ty(folder).as_memref(folder).is_some()) {
            op.set_operand(folder, site.start - 1, source);
            changed = true;
        }
    }
    changed.then_some(Folded::InPlace)
}

/// Moves the constant sizes among the operands of a basis into its array, and gives the operands that are left.
fn static_basis(folder: &Folder, sizes: &[i64], values: &[Value]) -> Option<(Vec<i64>, Values)> {
    let known = |size: Mixed| size.as_value().and_then(|value| constant(folder, value)).filter(|&size| size > 0);
    let basis: Vec<_> =
        Mixed::join(sizes, values).into_iter().map(|size| known(size).map_or(size, Into::into)).collect();
    Some(Mixed::split(&basis)).filter(|(_, left)| left.len() < values.len())
}

pub fn delinearize(op: DelinearizeIndex, folder: &mut Folder) -> Option<Folded> {
    if let Some((sizes, values)) = static_basis(folder, &op.static_basis(folder), &op.dynamic_basis(folder)) {
        op.set_static_basis(folder, sizes);
        op.set_values(folder, DelinearizeIndex::DYNAMIC_BASIS, &values);
        return Some(Folded::InPlace);
    }
    if op.result_count(folder) < 2 {
        return op.results(folder).first().map(|_| op.linear_index(folder).into());
    }
    let (mut rest, mut digits) = (constant(folder, op.linear_index(folder))?, Vec::new());
    for size in op.inner_sizes(folder).into_iter().rev() {
        let Mixed::Static(size) = size else { return None };
        digits.push(rest.rem_euclid(size));
        rest = rest.div_euclid(size);
    }
    Some(Folded::Each([rest].into_iter().chain(digits.into_iter().rev()).map(|digit| index(folder, digit)).collect()))
}

pub fn linearize(op: LinearizeIndex, folder: &mut Folder) -> Option<Folded> {
    if let Some((sizes, values)) = static_basis(folder, &op.static_basis(folder), &op.dynamic_basis(folder)) {
        op.set_static_basis(folder, sizes);
        op.set_values(folder, LinearizeIndex::DYNAMIC_BASIS, &values);
        return Some(Folded::InPlace);
    }
    match *op.multi_index(folder) {
        [] => Some(index(folder, 0)),
        [only] => Some(only.into()),
        [first, ref rest @ ..] => {
            let shift_in = |sum: i64, (&digit, size)| match size {
                Mixed::Static(size) => sum.checked_mul(size)?.checked_add(constant(folder, digit)?),
                Mixed::Dynamic(_) => None,
            };
            let first = constant(folder, first)?;
            rest.iter().zip(op.inner_sizes(folder)).try_fold(first, shift_in).map(|sum| index(folder, sum))
        }
    }
}
