//! Making ops together with their bodies, and finding the parts of those bodies.

use stratir::prelude::*;

use super::{Condition, For, Forall, If, Parallel, Reduce, While, Yield};

/// The block of a region that must have one.
#[track_caller]
pub(super) fn entry(ir: &Ir, region: Region) -> Block {
    region.entry(ir).expect("the region has not been given its block yet")
}

/// The last op of a region that must have one block.
#[track_caller]
pub(super) fn terminator(ir: &Ir, region: Region) -> Op {
    entry(ir, region).last_op(ir).expect("the region has not been given its terminator yet")
}

pub(super) fn types_of(ir: &Ir, values: &[Value]) -> Types {
    values.iter().map(|value| value.ty(ir)).collect()
}

/// Adds a block to `region`, and runs `fill` at its end with its arguments.
fn fill<B: Build>(builder: &mut B, region: Region, arguments: &[Type], fill: impl FnOnce(&mut B, &[Value])) {
    let block = region.add_block(builder, arguments);
    let arguments = block.arguments(builder);
    builder.in_block(block, |builder| fill(builder, &arguments));
}

/// As [`fill`], ending the block with a yield of what `body` gives.
fn fill_and_yield<B: Build, R: AsRef<[Value]>>(
    builder: &mut B,
    region: Region,
    arguments: &[Type],
    body: impl FnOnce(&mut B, &[Value]) -> R,
) {
    fill(builder, region, arguments, |builder, arguments| {
        let values = body(builder, arguments);
        Yield::create(builder, values.as_ref());
    });
}

impl For {
    /// Makes a loop. `body` gets the induction variable and the carried values, and gives the next carried values.
    ///
    /// ```
    /// # use stratir_dialects::{arith::*, scf::For};
    /// # use stratir_ir::prelude::*;
    /// fn sum_below(b: &mut Builder, n: Value) -> Value {
    ///     let (zero, one) = (Constant::index(b, 0), Constant::index(b, 1));
    ///     For::with_body(b, zero, n, one, &[zero], |b, i, sum| [AddI::build(b, sum[0], i)]).result(b, 0)
    /// }
    /// ```
    pub fn with_body<B: Build, R: AsRef<[Value]>>(
        builder: &mut B,
        lower_bound: Value,
        upper_bound: Value,
        step: Value,
        init_args: &[Value],
        body: impl FnOnce(&mut B, Value, &[Value]) -> R,
    ) -> Self {
        let mut types = types_of(builder, init_args);
        let op = Self::create(builder, &types, lower_bound, upper_bound, step, init_args);
        types.insert(0, lower_bound.ty(builder));
        let region = op.region(builder);
        fill_and_yield(builder, region, &types, |builder, arguments| body(builder, arguments[0], &arguments[1..]));
        op
    }

    /// The block of the body.
    #[track_caller]
    pub fn body(self, ir: &Ir) -> Block {
        entry(ir, self.region(ir))
    }

    /// The value that counts from the lower bound.
    #[track_caller]
    pub fn induction_variable(self, ir: &Ir) -> Value {
        self.body(ir).argument(ir, 0)
    }

    /// The carried values, as the body sees them.
    #[track_caller]
    pub fn iter_args(self, ir: &Ir) -> Values {
        Values::from_slice(&self.body(ir).arguments(ir)[1..])
    }
}

impl If {
    /// Makes a conditional with no results and no `else`.
    pub fn with_then<B: Build>(builder: &mut B, condition: Value, then: impl FnOnce(&mut B)) -> Self {
        let op = Self::create(builder, &[], condition);
        let region = op.then_region(builder);
        fill(builder, region, &[], |builder, _| {
            then(builder);
            Yield::create(builder, &[]);
        });
        op
    }

    /// Makes a conditional. `then` and `otherwise` each give values of the types in `results`.
    pub fn with_branches<B: Build, R: AsRef<[Value]>, S: AsRef<[Value]>>(
        builder: &mut B,
        results: &[Type],
        condition: Value,
        then: impl FnOnce(&mut B) -> R,
        otherwise: impl FnOnce(&mut B) -> S,
    ) -> Self {
        let op = Self::create(builder, results, condition);
        let (then_region, else_region) = (op.then_region(builder), op.else_region(builder));
        fill_and_yield(builder, then_region, &[], |builder, _| then(builder));
        fill_and_yield(builder, else_region, &[], |builder, _| otherwise(builder));
        op
    }
}

impl While {
    /// Makes a loop. `before` gives the condition and values of the types in `results`; `after` takes those values,
    /// and gives the next ones for `before`.
    pub fn with_bodies<B: Build, R: AsRef<[Value]>, S: AsRef<[Value]>>(
        builder: &mut B,
        results: &[Type],
        inits: &[Value],
        before: impl FnOnce(&mut B, &[Value]) -> (Value, R),
        after: impl FnOnce(&mut B, &[Value]) -> S,
    ) -> Self {
        let op = Self::create(builder, results, inits);
        let (first, second, types) = (op.before(builder), op.after(builder), types_of(builder, inits));
        fill(builder, first, &types, |builder, arguments| {
            let (condition, values) = before(builder, arguments);
            Condition::create(builder, condition, values.as_ref());
        });
        fill_and_yield(builder, second, results, after);
        op
    }
}

impl Parallel {
    /// Makes a parallel loop with no reductions. `body` gets the induction variables.
    pub fn with_body<B: Build>(
        builder: &mut B,
        lower_bounds: &[Value],
        upper_bounds: &[Value],
        steps: &[Value],
        body: impl FnOnce(&mut B, &[Value]),
    ) -> Self {
        let op = Self::create(builder, &[], lower_bounds, upper_bounds, steps, &[]);
        let region = op.region(builder);
        fill(builder, region, &Types::from_elem(Type::INDEX, steps.len()), |builder, indices| {
            body(builder, indices);
            Reduce::create(builder, &[], 0);
        });
        op
    }

    /// The block of the body, whose arguments are the induction variables.
    #[track_caller]
    pub fn body(self, ir: &Ir) -> Block {
        entry(ir, self.region(ir))
    }
}

impl Forall {
    /// The number of dimensions.
    pub fn rank(self, ir: &Ir) -> usize {
        self.static_lower_bound(ir).len()
    }

    /// The block of the body, whose arguments are the induction variables and then the shared tensors.
    #[track_caller]
    pub fn body(self, ir: &Ir) -> Block {
        entry(ir, self.region(ir))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arith::{AddI, CmpI, CmpIPredicate};
    use crate::cf::Assert;
    use crate::func::{Func, Return};

    #[test]
    fn bodies_get_their_arguments_and_terminators() {
        let context = Context::new();
        crate::register(&context);
        let mut ir = Ir::new(&context);
        let module = ir.body();
        let b = &mut Builder::at_end(&mut ir, module);
        let (_, body) = Func::define(b, "f", &[Type::INDEX, Type::I1], &[Type::INDEX]);
        let (n, c) = (body.argument(b, 0), body.argument(b, 1));
        b.move_to(InsertionPoint::End(body));
        Parallel::with_body(b, &[n], &[n], &[n], |b, _| {
            If::with_then(b, c, |b| _ = Assert::create(b, c, Name::new(b, "holds")));
        });
        let sum = For::with_body(b, n, n, n, &[n], |b, i, carried| {
            If::with_branches(b, &[Type::INDEX], c, |b| [AddI::build(b, carried[0], i)], |_| [i]).results(b)
        });
        let inits = sum.results(b);
        let test = |b: &mut Builder, x: &[Value]| (CmpI::build(b, CmpIPredicate::Ne, x[0], n), [x[0]]);
        let results = While::with_bodies(b, &[Type::INDEX], &inits, test, |_, _| [n]).results(b);
        Return::create(b, &results);

        let expected = r#"func.func @f(%n: index, %c: i1) -> index {
            scf.parallel (%i) = (%n) to (%n) step (%n) { scf.if %c { cf.assert %c, "holds" } }
            %sum = scf.for %i = %n to %n step %n iter_args(%carried = %n) -> index {
              %next = scf.if %c -> index {
                %more = arith.addi %carried, %i : index
                scf.yield %more : index
              } else {
                scf.yield %i : index
              }
              scf.yield %next : index
            }
            %last = scf.while (%x = %sum) : (index) -> index {
              %differs = arith.cmpi ne, %x, %n : index
              scf.condition(%differs) %x : index
            } do {
            ^bb0(%x: index):
              scf.yield %n : index
            }
            return %last : index
        }"#;
        assert_eq!(ir.to_string(), Ir::parse(&context, "expected", expected).unwrap().to_string());
    }
}
