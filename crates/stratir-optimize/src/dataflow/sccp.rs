//! `sccp`.

use foldhash::HashMap;
use stratir::prelude::*;
use stratir_ir::OpDefinition;
use stratir_ir::number::ApInt;

use super::{Analysis, Facts, Lattice, Step};

/// Replaces each value that is the same constant whenever it is computed, counting only the code that can run.
///
/// Constants pass along branches, through loops and conditionals, out of functions, and into private ones. Branches
/// stay as they are, for `canonicalize` to remove.
#[pass("sccp")]
#[non_exhaustive]
pub struct Sccp {}

#[derive(Clone, Copy)]
enum Constant {
    /// With the op that gave it, whose dialect can make it again.
    Known(Attribute, &'static OpDefinition),
    Varying,
}

impl Constant {
    fn attribute(&self) -> Option<Attribute> {
        if let Self::Known(attribute, _) = *self { Some(attribute) } else { None }
    }
}

impl PartialEq for Constant {
    fn eq(&self, other: &Self) -> bool {
        self.attribute() == other.attribute()
    }
}

impl Lattice for Constant {
    fn unknown(_: &Ir, _: Value) -> Self {
        Self::Varying
    }

    fn join(&self, other: &Self) -> Self {
        if self == other { *self } else { Self::Varying }
    }

    fn as_integer(&self, context: &Context) -> Option<ApInt> {
        self.attribute()?.as_integer(context).cloned()
    }
}

struct Folding;

impl Analysis for Folding {
    type Fact = Constant;

    fn transfer(&self, op: Op, operands: &[Constant], step: &mut Step<Constant>) -> Option<Vec<Constant>> {
        let definition = op.definition(step);
        if let Some(constant) = op.result(step, 0).constant(step) {
            // A constant of another width than its value, which LLVM's dialect allows, must not decide a switch.
            let width = op.result(step, 0).ty(step).integer_width(step);
            let fits = constant.as_integer(step).zip(width).is_none_or(|(number, width)| number.width() == width);
            return fits.then(|| vec![Constant::Known(constant, definition)]);
        }
        let known = op.operands(step).into_iter().zip(operands);
        let assumed: Vec<_> = known.filter_map(|(value, fact)| Some((value, fact.attribute()?))).collect();
        let facts = step.fold(op, &assumed)?.into_iter().map(|folded| match folded {
            Folded::Constant(constant) => Constant::Known(constant, definition),
            Folded::Value(value) if value.defining_op(step) != Some(op) => step.fact(value),
            _ => Constant::Varying,
        });
        Some(facts.collect())
    }
}

impl Pass for Sccp {
    fn run(&self, root: Op, ir: &mut Ir) -> Result<()> {
        let facts = Facts::compute(&Folding, ir, root);
        let mut pool = Pool::default();
        let mut replace = |ir: &mut Ir, value: Value, home: Block| {
            let Some(&Constant::Known(constant, source)) = facts.get(value) else { return false };
            let new = pool.constant(ir, (home, source.dialect(), constant, value.ty(ir)), value.location(ir));
            new.inspect(|&new| value.replace_uses(ir, new)).is_some()
        };
        // Each block with the one that its constants go in. The order is upstream's, since it shows in theirs.
        let mut pending = Vec::new();
        add_blocks(ir, root, None, &mut pending);
        while let Some((block, home)) = pending.pop() {
            for op in block.ops(ir).collect::<Vec<_>>() {
                let replaced = op.results(ir).into_iter().filter(|&result| replace(ir, result, home)).count();
                if replaced > 0 && replaced == op.result_count(ir) && op.is_dead(ir) {
                    op.erase(ir)?;
                } else {
                    let is_open = op.is_registered(ir) && !op.has::<IsolatedFromAbove>(ir);
                    add_blocks(ir, op, is_open.then_some(home), &mut pending);
                }
            }
            for argument in block.arguments(ir) {
                replace(ir, argument, home);
            }
        }
        Ok(())
    }
}

/// The block that a constant is in, the dialect that is asked for it, its value and its type.
type Key = (Block, &'static str, Attribute, Type);

/// The constants that have been made.
#[derive(Default)]
struct Pool(HashMap<Key, Value>);

impl Pool {
    fn constant(&mut self, ir: &mut Ir, key @ (home, dialect, constant, ty): Key, location: Location) -> Option<Value> {
        if let Some(&known) = self.0.get(&key) {
            return Some(known);
        }
        let point = InsertionPoint::start(ir, home);
        let new = Builder::new(ir, point, location).constant_of(dialect, constant, ty)?;
        // One dialect may use another's op, as `affine` uses `arith.constant`.
        let op = new.defining_op(ir)?;
        let first = *self.0.entry((home, op.definition(ir).dialect(), constant, ty)).or_insert(new);
        if first != new {
            op.erase(ir).expect("nothing uses the new constant");
        }
        self.0.insert(key, first);
        Some(first)
    }
}

fn add_blocks(ir: &Ir, op: Op, home: Option<Block>, pending: &mut Vec<(Block, Block)>) {
    for region in op.regions(ir) {
        let (start, Some(home)) = (pending.len(), home.or(region.entry(ir))) else { continue };
        pending.extend(region.blocks(ir).map(|block| (block, home)));
        pending[start..].reverse();
    }
}
