//! The `lower-affine` pass.
//!
//! Each op is folded and then lowered, outermost first. Results are replaced only at the end, so that the fold of a
//! later op still sees the `affine.apply` that makes its operand, and can compose the two maps.

use foldhash::HashMap;
use stratir::prelude::*;
use stratir_ir::affine::AffineExpr;

use super::application::Application;
use super::canonicalize::splice;
use super::expand::expand;
use super::expand_index_ops::{delinearize, linearize};
use super::fold::has_bad_divisor;
use super::*;
use crate::arith::{self, AndI, AtomicRmwKind, CmpI, CmpIPredicate, MaxSI, MinSI};
use crate::{memref, scf, ub, vector};

/// Lowers all affine ops: loops and conditions to `scf`, accesses to `memref` and `vector`, and maps to `arith`.
#[pass("lower-affine", consumes("affine"), produces("arith", "memref", "scf", "ub", "vector"))]
#[non_exhaustive]
pub struct LowerAffine {}

/// Each in-place fold makes an op simpler, and a few reach its simplest form.
const MAX_FOLDS: usize = 8;

impl Pass for LowerAffine {
    fn run(&self, root: Op, ir: &mut Ir) -> Result<()> {
        fold_bystanders(root, ir)?;
        let mut ops = Vec::new();
        root.walk(ir, |op| ops.extend((op != root && op.dialect(ir) == "affine" && !op.is::<Yield>(ir)).then_some(op)));
        let mut replacements = HashMap::default();
        for &op in &ops {
            let mut builder = Builder::before(ir, op);
            let values = fold(&mut builder, op).map_or_else(|| lower(&mut builder, op), Ok)?;
            for (old, new) in op.results(ir).into_iter().zip(values) {
                replacements.insert(old, replacements.get(&new).copied().unwrap_or(new));
            }
        }
        for old in ops.iter().flat_map(|op| op.results(ir)).collect::<Vec<_>>() {
            // A fold may give the result of an op that comes later in the text. The bound ends a cycle of those.
            let chain = std::iter::successors(Some(old), |value| replacements.get(value).copied());
            old.replace_uses(ir, chain.take(replacements.len() + 1).last().unwrap_or(old));
        }
        ops.into_iter().rev().try_for_each(|op| op.erase(ir))
    }
}

/// Replaces the ops of dialects that the pass neither lowers nor lowers to, where they fold to values that exist.
///
/// Pipelines written for MLIR count on this to drop the descriptors that `finalize-memref-to-llvm` builds only to
/// take them apart again.
fn fold_bystanders(root: Op, ir: &mut Ir) -> Result<()> {
    let is_bystander = |op: Op| {
        op != root
            && op.result_count(ir) > 0
            && op.region_count(ir) == 0
            && !matches!(op.dialect(ir), "affine" | "arith" | "memref" | "scf" | "vector")
    };
    let mut ops = Vec::new();
    root.walk(ir, |op| ops.extend(is_bystander(op).then_some(op)));
    for op in ops {
        let Some(each) = final_folds(ir, op) else { continue };
        let existing = |(folded, ty)| match folded {
            Folded::Value(value) if value.ty(ir) == ty => Some(value),
            _ => None,
        };
        if let Some(values) = each.into_iter().zip(op.result_types(ir)).map(existing).collect::<Option<Values>>() {
            op.replace(ir, &values)?;
        }
    }
    Ok(())
}

/// Folds the op in place as far as it goes, and gives what each result then folds to.
fn final_folds(ir: &mut impl Edit, op: Op) -> Option<Vec<Folded>> {
    let folded = (0..MAX_FOLDS).map_while(|_| op.fold(ir)).find(|folded| *folded != Folded::InPlace)?;
    Some(if let Folded::Each(each) = folded { each } else { vec![folded] })
}

/// The values of the op's results, if folding makes them known.
fn fold(builder: &mut Builder, op: Op) -> Option<Values> {
    let each = final_folds(builder, op)?;
    let value = |folded| match folded {
        Folded::Value(value) => Some(value),
        Folded::Constant(constant) => builder.constant_of("arith", constant, Type::INDEX),
        _ => None,
    };
    each.into_iter().map(value).collect()
}

/// Makes the ops that do what `op` does, and gives their values for its results.
fn lower(builder: &mut Builder, op: Op) -> Result<Values> {
    let one = |value| Ok(Values::from_elem(value, 1));
    if let Some(op) = op.cast::<DelinearizeIndex>(builder) {
        return Ok(delinearize(builder, op));
    } else if let Some(op) = op.cast::<LinearizeIndex>(builder) {
        return one(linearize(builder, op));
    }
    let maps: Vec<_> = sites::of(op, builder).iter().map(|site| site.application(builder)).collect();
    let mut parts = maps.iter().flat_map(|each| each.map.results()).flat_map(AffineExpr::walk);
    if let Some(part) = parts.find(|part| has_bad_divisor(part, 1)) {
        return Err(op.error(builder, format_args!("cannot be lowered: the divisor in `{part}` is not positive")));
    }
    if let Some(op) = op.cast::<For>(builder) {
        lower_for(builder, op, &maps)
    } else if let Some(op) = op.cast::<Parallel>(builder) {
        lower_parallel(builder, op, &maps)
    } else if let Some(op) = op.cast::<If>(builder) {
        lower_if(builder, op, &maps[0])
    } else if op.is::<Apply>(builder) || op.is::<Min>(builder) || op.is::<Max>(builder) {
        let is_max = op.is::<Max>(builder);
        one(extreme(builder, &maps[0], maps[0].map.results(), is_max))
    } else {
        Ok(lower_access(builder, op, &maps).results(builder))
    }
}

fn expand_all(builder: &mut Builder, application: &Application, results: &[AffineExpr]) -> Values {
    results.iter().map(|result| expand(builder, application, result)).collect()
}

fn extreme(builder: &mut Builder, application: &Application, results: &[AffineExpr], is_max: bool) -> Value {
    let (values, pick) = (expand_all(builder, application, results), if is_max { MaxSI::build } else { MinSI::build });
    values.into_iter().reduce(|best, value| pick(builder, best, value)).expect("a bound has at least one result")
}

fn lower_access(builder: &mut Builder, op: Op, maps: &[Application]) -> Op {
    let sites = sites::of(op, builder);
    let subscripts: Vec<_> = maps.iter().map(|each| expand_all(builder, each, each.map.results())).collect();
    let (first, memref, indices) = (op.operand(builder, 0), sites[0].memref(builder), &subscripts[0]);
    let counts = op.operands_in(builder, sites[sites.len() - 1].range().end..op.operand_count(builder));
    if op.is::<Load>(builder) {
        *memref::Load::create(builder, memref, indices)
    } else if op.is::<Store>(builder) {
        *memref::Store::create(builder, first, memref, indices)
    } else if op.is::<VectorLoad>(builder) {
        let ty = op.result(builder, 0).ty(builder);
        *vector::Load::create(builder, ty, memref, indices)
    } else if op.is::<VectorStore>(builder) {
        *vector::Store::create(builder, first, memref, indices)
    } else if let Some(op) = op.cast::<Prefetch>(builder) {
        let (is_write, locality, is_data) =
            (op.is_write(builder), op.locality_hint(builder), op.is_data_cache(builder));
        *memref::Prefetch::create(builder, memref, indices, is_write, locality, is_data)
    } else if op.is::<DmaWait>(builder) {
        *memref::DmaWait::create(builder, memref, indices, counts[0])
    } else {
        let [source, target, tag] = [0, 1, 2].map(|at| [&[sites[at].memref(builder)], &subscripts[at][..]].concat());
        *memref::DmaStart::create(builder, &[&source, &target, &counts[..1], &tag, &counts[1..]].concat())
    }
}

/// Moves the block of a region, if it has one, to that of a new op. `end` makes its terminator from what it yielded.
fn move_body(builder: &mut Builder, from: Region, to: Region, end: impl FnOnce(&mut Builder, &[Value])) -> Result<()> {
    from.move_blocks_to(builder, to, None);
    let Some(old) = to.entry(builder).and_then(|block| block.last_op(builder)) else { return Ok(()) };
    let yielded = old.operands(builder);
    end(&mut Builder::before(builder.ir_mut(), old), &yielded);
    old.erase(builder)
}

fn yield_(builder: &mut Builder, values: &[Value]) {
    scf::Yield::create(builder, values);
}

fn step(builder: &mut Builder, op: Op, step: i64) -> Result<Value> {
    ensure!(step > 0, op, builder, "cannot be lowered: its step {step} is not positive");
    Ok(arith::Constant::index(builder, step))
}

fn lower_for(builder: &mut Builder, op: For, bounds: &[Application]) -> Result<Values> {
    let lower = extreme(builder, &bounds[0], bounds[0].map.results(), true);
    let upper = extreme(builder, &bounds[1], bounds[1].map.results(), false);
    let (types, inits, by) = (op.result_types(builder), op.inits(builder), op.step(builder));
    let step = step(builder, *op, by)?;
    let new = scf::For::create(builder, &types, lower, upper, step, &inits);
    let (from, to) = (op.region(builder), new.region(builder));
    move_body(builder, from, to, yield_).map(|()| new.results(builder))
}

fn lower_if(builder: &mut Builder, op: If, sides: &Application) -> Result<Values> {
    let (zero, mut condition) = (arith::Constant::index(builder, 0), None);
    for constraint in op.condition(builder).constraints() {
        let predicate = if constraint.is_equality { CmpIPredicate::Eq } else { CmpIPredicate::Sge };
        let side = expand(builder, sides, &constraint.expr);
        let holds = CmpI::build(builder, predicate, side, zero);
        condition = Some(condition.map_or(holds, |before| AndI::build(builder, before, holds)));
    }
    let types = op.result_types(builder);
    let new = scf::If::create(builder, &types, condition.expect("a set has at least one constraint"));
    for (from, to) in op.regions(builder).into_iter().zip(new.regions(builder)) {
        move_body(builder, from, to, yield_)?;
    }
    Ok(new.results(builder))
}

fn lower_parallel(builder: &mut Builder, op: Parallel, bounds: &[Application]) -> Result<Values> {
    let (from, steps) = (op.region(builder), op.steps(builder));
    // `scf.parallel` needs a loop, and with none the body runs just once.
    if let Some(body) = from.entry(builder).filter(|_| steps.is_empty()) {
        return splice(builder, *op, body);
    }
    let (mut lowers, mut uppers) = (Values::new(), Values::new());
    let (mut low, mut high) = (bounds[0].map.results(), bounds[1].map.results());
    for (below, above) in op.lower_bounds_groups(builder).into_iter().zip(op.upper_bounds_groups(builder)) {
        lowers.push(extreme(builder, &bounds[0], low.split_off(..below).unwrap_or_default(), true));
        uppers.push(extreme(builder, &bounds[1], high.split_off(..above).unwrap_or_default(), false));
    }
    let steps = steps.into_iter().map(|by| step(builder, *op, by)).collect::<Result<Values>>()?;
    let (kinds, types) = (op.reductions(builder), op.result_types(builder));
    let inits =
        kinds.iter().zip(&types).map(|(&kind, &ty)| start_of(builder, op, kind, ty)).collect::<Result<Values>>()?;
    let new = scf::Parallel::create(builder, &types, &lowers, &uppers, &steps, &inits);
    let to = new.region(builder);
    move_body(builder, from, to, |builder, values| {
        let reduce = scf::Reduce::create(builder, values, values.len());
        for ((region, kind), &ty) in reduce.regions(builder).into_iter().zip(kinds).zip(&types) {
            let block = region.add_block(builder, &[ty, ty]);
            let (old, new) = (block.argument(builder, 0), block.argument(builder, 1));
            builder.in_block(block, |builder| {
                let combined = kind.combine(builder, old, new);
                scf::ReduceReturn::create(builder, combined);
            });
        }
    })?;
    Ok(new.results(builder))
}

/// The value that a reduction has before any iteration.
fn start_of(builder: &mut Builder, op: Parallel, kind: AtomicRmwKind, ty: Type) -> Result<Value> {
    if kind == AtomicRmwKind::Assign {
        return Ok(ub::Poison::build(builder, ty));
    }
    let identity = kind.identity(builder, ty).and_then(|identity| builder.constant_of("arith", identity, ty));
    identity.ok_or_else(|| {
        op.error(builder, format_args!("cannot be lowered: `arith` has no ops for `{}`", ty.display(builder)))
            .help("reduce a signless integer; the kind of reduction says whether it is signed")
    })
}
