//! `scf-for-to-while`.

use stratir::passes::for_each_scope;
use stratir::prelude::*;
use stratir_dialects::arith::{AddI, CmpI, CmpIPredicate};
use stratir_dialects::scf::{Condition, For, While};

/// Turns each `scf.for` into an `scf.while` that carries the counter before the other values.
#[pass("scf-for-to-while")]
#[non_exhaustive]
pub struct ScfForToWhile {}

impl Pass for ScfForToWhile {
    fn run(&self, op: Op, ir: &mut Ir) -> Result<()> {
        for_each_scope(ir, op, &|ir, scope| {
            for op in super::ops_within(ir, scope) {
                if let Some(op) = op.cast::<For>(ir) {
                    convert(&mut Builder::before(ir, *op), op)?;
                }
            }
            super::fold(ir, scope)
        })
    }
}

fn convert(b: &mut Builder, op: For) -> Result<()> {
    let (body, upper, step) = (op.body(b), op.upper_bound(b), op.step(b));
    let (types, inits) = (body.argument_types(b), [&[op.lower_bound(b)], &op.init_args(b)[..]].concat());
    let below = if op.unsigned_cmp(b) { CmpIPredicate::Ult } else { CmpIPredicate::Slt };
    let new = While::create(b, &types, &inits);
    new.set_attributes(b, op.attributes(b).clone());
    let test = new.before(b).add_block(b, &types);
    b.in_block(test, |b| {
        let carried = test.arguments(b);
        let goes_on = CmpI::build(b, below, carried[0], upper);
        Condition::create(b, goes_on, &carried);
    });
    let (counter, end) = (body.argument(b, 0), body.last_op(b).expect("a loop ends in a yield"));
    let next = b.at(InsertionPoint::start(b, body), |b| AddI::build(b, counter, step));
    let (yielded, after, results) = ([&[next], &end.operands(b)[..]].concat(), new.after(b), new.results(b));
    end.set_operands(b, &yielded);
    body.move_to(b, after, None);
    op.replace(b, &results[1..])
}
