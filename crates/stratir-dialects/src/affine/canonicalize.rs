use stratir::prelude::*;
use stratir_ir::affine::{AffineExpr, Flattener, Variable};

use super::application::Inputs;
use super::expand::expand;
use super::fold::without_repeated_results;
use super::{Apply, If, Load, digits, sites};
use crate::memref;

/// Composes and simplifies the op's one map.
pub fn simplify_map(op: Op, rewriter: &mut Rewriter) -> Rewrite {
    let (block, site) = (op.block(rewriter)?, sites::of(op, rewriter)[0]);
    let simpler =
        digits::rejoined(rewriter, site.application(rewriter)).composed(rewriter, block).canonical(rewriter, block);
    let simpler = simpler.without_redundant_divisions(rewriter);
    site.update(rewriter, simpler).then_some(())
}

/// Folding other ops can turn a symbol into an induction variable. If the map would not be affine with that as a
/// dimension, no `affine.apply` can compute it.
pub fn expand_non_affine(op: Apply, rewriter: &mut Rewriter) -> Rewrite {
    let application = sites::of(*op, rewriter)[0].application(rewriter);
    application.has_varying_symbol(rewriter, op.block(rewriter)?).then_some(())?;
    let value = expand(rewriter, &application, &application.map.results()[0]);
    rewriter.replace(op, [value])
}

pub fn load_constant(op: Load, rewriter: &mut Rewriter) -> Rewrite {
    let name = op.memref(rewriter).defined_by::<memref::GetGlobal>(rewriter)?.name(rewriter);
    let near = rewriter.find_symbol(op, name);
    let (home, global) = near.map(|global| (&**rewriter, global)).or_else(|| rewriter.surrounding_symbol(*op, name))?;
    let global = global.cast::<memref::Global>(home).filter(|global| global.constant(home))?;
    let elements = global.initial_value(home)?.as_dense(home)?;
    let position = || {
        let (map, shape) = (op.map(rewriter), global.ty(home).shape(home)?);
        map.results().iter().zip(shape).try_fold(0, |position, (subscript, &size)| {
            Some(position * size + subscript.as_constant().filter(|subscript| (0..size).contains(subscript))?)
        })
    };
    let element = elements.splat_value(rewriter).or_else(|| elements.scalar(rewriter, position()? as usize))?;
    let ty = op.result(rewriter).ty(rewriter);
    let value = rewriter.constant_of("arith", element, ty)?;
    rewriter.replace(op, [value])
}

/// The least or greatest of one result is that result.
pub fn apply_only_result(op: Op, rewriter: &mut Rewriter) -> Rewrite {
    let application = sites::of(op, rewriter)[0].application(rewriter);
    (application.map.results().len() == 1).then_some(())?;
    let value = Apply::build(rewriter, application.map, &application.operands);
    rewriter.replace(op, [value])
}

pub fn drop_repeated_results(op: Op, rewriter: &mut Rewriter) -> Rewrite {
    let site = sites::of(op, rewriter)[0];
    let unique = without_repeated_results(&site.application(rewriter));
    site.update(rewriter, unique).then_some(())
}

/// Merging stops at this many results, since each op of a chain would copy those of all the ops before it.
const MAX_MERGED: usize = 32;

/// `min(a, min(b, c))` is `min(a, b, c)`, and so for `max`.
pub fn merge_extremes(op: Op, rewriter: &mut Rewriter) -> Rewrite {
    let site = sites::of(op, rewriter)[0];
    let outer = site.application(rewriter);
    let producer = |result: &AffineExpr| {
        let inner = outer.operand(result)?.defining_op(rewriter)?;
        let is_alike = inner != op && inner.definition(rewriter) == op.definition(rewriter);
        is_alike.then(|| sites::of(inner, rewriter)[0].application(rewriter))
    };
    let producers: Vec<_> = outer.map.results().iter().filter_map(producer).collect();
    let count: usize = producers.iter().map(|inner| inner.map.results().len()).sum();
    (1..=MAX_MERGED).contains(&count).then_some(())?;
    let mut inputs = Inputs::default();
    let mut results = inputs.include(&outer);
    results = (results.into_iter().zip(outer.map.results()))
        .filter_map(|(result, written)| producer(written).is_none().then_some(result))
        .collect();
    results.extend(producers.iter().flat_map(|inner| inputs.include(inner)));
    site.update(rewriter, inputs.finish(results)).then_some(())
}

/// Sorts linear results by their coefficients, so that equal ops look equal.
pub fn sort_results(op: Op, rewriter: &mut Rewriter) -> Rewrite {
    let site = sites::of(op, rewriter)[0];
    let application = site.application(rewriter);
    let (dims, inputs) = (application.map.dim_count(), application.operands.len());
    let keyed = |result: &AffineExpr| {
        let form = Flattener::default().flatten(result).filter(|_| result.is_pure_affine())?;
        let mut coefficients = vec![0; inputs];
        for (variable, coefficient) in form.terms() {
            match variable {
                Variable::Dim(position) => coefficients[position as usize] = coefficient,
                Variable::Symbol(position) => coefficients[dims + position as usize] = coefficient,
                Variable::Local(_) => return None,
            }
        }
        Some(((coefficients, form.constant()), result.clone()))
    };
    let results = Some(application.map.results()).filter(|results| results.len() <= MAX_MERGED)?;
    let mut results = results.iter().map(keyed).collect::<Option<Vec<_>>>()?;
    results.sort_by(|a, b| a.0.cmp(&b.0));
    site.update(rewriter, application.with_results(results.into_iter().map(|entry| entry.1).collect())).then_some(())
}

pub fn drop_empty_else(op: If, rewriter: &mut Rewriter) -> Rewrite {
    let block = op.else_region(rewriter).entry(rewriter)?;
    (op.result_count(rewriter) == 0 && block.first_op(rewriter) == block.last_op(rewriter)).then_some(())?;
    let erased = block.erase(rewriter);
    rewriter.check(erased)
}

pub fn take_known_branch(op: If, rewriter: &mut Rewriter) -> Rewrite {
    let set = op.condition(rewriter);
    let outcomes = set.constraints().iter().map(|constraint| {
        constraint.expr.as_constant().map(|value| if constraint.is_equality { value == 0 } else { value >= 0 })
    });
    let region = match outcomes.clone().any(|holds| holds == Some(false)) {
        true => op.else_region(rewriter),
        false => outcomes.collect::<Option<Vec<_>>>().map(|_| op.then_region(rewriter))?,
    };
    let results = region.entry(rewriter).map_or(Ok(Values::new()), |block| splice(rewriter, *op, block));
    let results = rewriter.check(results)?;
    rewriter.replace(op, results)
}

/// Moves the ops of a block without arguments to just before `op`, and gives what the block yielded.
pub fn splice(ir: &mut impl Edit, op: Op, block: Block) -> Result<Values> {
    let ir = ir.ir_mut();
    let end = block.last_op(ir).expect("a block ends in a terminator");
    let yielded = end.operands(ir);
    end.erase(ir)?;
    block.inline_at(ir, InsertionPoint::Before(op), &[]);
    Ok(yielded)
}
