//! Rewrites of random expressions keep their values, and long chains neither overflow the stack nor blow up.

use std::fmt::Write;

use stratir::prelude::*;
use stratir_ir::affine::AffineExpr;

use super::application::Application;
use super::{Apply, LowerAffine};
use crate::func;
use crate::memref::Mixed;

struct Random(u64);

impl Random {
    fn within(&mut self, range: std::ops::Range<i64>) -> i64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        range.start + (self.0 >> 33) as i64 % (range.end - range.start)
    }

    /// An expression over `d0` and `d1`.
    fn expr(&mut self, depth: u32) -> AffineExpr {
        match self.within(if depth == 0 { 0..3 } else { 2..9 }) {
            0 | 2 => AffineExpr::dim(self.within(0..2) as u32),
            1 => self.within(-9..10).into(),
            3 | 4 => self.expr(depth - 1) + self.expr(depth - 1),
            5 => self.expr(depth - 1) * self.within(-4..5),
            6 => self.expr(depth - 1).floor_div(self.within(1..9)),
            7 => self.expr(depth - 1).ceil_div(self.within(1..9)),
            _ => self.expr(depth - 1).modulo(self.within(1..9)),
        }
    }
}

fn context() -> Context {
    let context = Context::new();
    context.set_allows_unregistered_dialects(true);
    crate::register(&context);
    context
}

fn parse(context: &Context, text: &str) -> Ir {
    let ir = Ir::parse(context, "test.mlir", text).unwrap();
    ir.verify().unwrap();
    ir
}

fn canonicalize(ir: &mut Ir) {
    let root = ir.root();
    Patterns::canonical().apply_greedily(ir, root).unwrap();
    ir.verify().unwrap();
}

fn lower(ir: &mut Ir) {
    LowerAffine::default().run(ir.root(), ir).unwrap();
    ir.verify().unwrap();
}

fn used_value(ir: &Ir) -> Value {
    ir.root().walk(ir, |op| if op.is_registered(ir) { Walk::Enter } else { Walk::Stop }).unwrap().operand(ir, 0)
}

#[test]
fn lowering_computes_the_value_of_the_map() {
    let (context, mut random) = (context(), Random(1));
    for _ in 0..300 {
        let (expr, point) = (random.expr(3), [random.within(-40..40), random.within(-40..40)]);
        // The sums hide the constants from the fold, so that the ops for the expression are made.
        let text = format!(
            "%zero = arith.constant 0 : index\n%x = arith.constant {} : index\n%y = arith.constant {} : index
             %a = arith.addi %x, %zero : index\n%b = arith.addi %y, %zero : index
             %r = affine.apply affine_map<(d0, d1) -> ({expr})>(%a, %b)\n\"test.use\"(%r) : (index) -> ()",
            point[0], point[1]
        );
        let mut ir = parse(&context, &text);
        lower(&mut ir);
        canonicalize(&mut ir);
        assert_eq!(used_value(&ir).constant_i64(&ir), expr.evaluate(&point, &[]), "{text}");
    }
}

#[test]
fn composing_within_loop_bounds_keeps_every_value() {
    let (context, mut random) = (context(), Random(2));
    for _ in 0..500 {
        let (inner, outer) = (random.expr(2), random.expr(2));
        let [(i0, i1, di), (j0, j1, dj)] = [(); 2].map(|()| {
            let (step, start) = (random.within(1..5), random.within(-2..3));
            let start = if random.within(0..2) == 0 { start * step } else { start };
            (start, start + random.within(1..12), step)
        });
        let text = format!(
            "affine.for %i = {i0} to {i1} step {di} {{ affine.for %j = {j0} to {j1} step {dj} {{
               %a = affine.apply affine_map<(d0, d1) -> ({inner})>(%i, %j)
               %r = affine.apply affine_map<(d0, d1) -> ({outer})>(%a, %j)
               \"test.use\"(%r, %i) : (index, index) -> () }} }}"
        );
        let mut ir = parse(&context, &text);
        canonicalize(&mut ir);
        let result = used_value(&ir);
        let outer_variable = ir.root().find_all::<super::For>(&ir)[0].induction_variable(&ir);
        for (i, j) in (i0..i1).step_by(di as usize).flat_map(|i| (j0..j1).step_by(dj as usize).map(move |j| (i, j))) {
            let leaf = |value: Value| value.constant_i64(&ir).unwrap_or(if value == outer_variable { i } else { j });
            let actual = result.defined_by::<Apply>(&ir).map_or(Some(leaf(result)), |apply| {
                let Application { map, operands } = Application::of(apply, &ir);
                map.results()[0].evaluate(&operands.into_iter().map(leaf).collect::<Vec<_>>(), &[])
            });
            assert_eq!(actual, outer.evaluate(&[inner.evaluate(&[i, j], &[]).unwrap(), j], &[]), "{i}, {j}: {text}");
        }
    }
}

#[test]
fn a_chain_that_would_double_at_each_link_stays_small() {
    let mut text = "func.func @f(%m: memref<?xf32>, %x: f32) { affine.for %v0 = 0 to 1000 {\n".to_owned();
    for link in 1..=50 {
        let map = "affine_map<(d0) -> (d0 floordiv 3 + d0 mod 7)>";
        writeln!(text, "%v{link} = affine.apply {map}(%v{})", link - 1).unwrap();
    }
    let mut ir = parse(&context(), &(text + "affine.store %x, %m[%v50] : memref<?xf32> } return }"));
    canonicalize(&mut ir);
    lower(&mut ir);
    assert!(ir.root().descendants(&ir).len() < 20_000);
}

#[test]
fn the_end_of_a_long_chain_is_judged_by_its_start() {
    let verdict = |start: &str| {
        let mut text = format!("func.func @f(%m: memref<?xf32>, %n: index) {{ affine.for %i = 0 to 8 {{ {start}\n");
        for link in 1..=10_000 {
            writeln!(text, "%v{link} = affine.apply affine_map<(d0) -> (d0 + 1)>(%v{})", link - 1).unwrap();
        }
        text += "%x = affine.load %m[%v10000] : memref<?xf32> } return }";
        Ir::parse(&context(), "test.mlir", text).and_then(|ir| ir.verify()).is_ok()
    };
    assert!(verdict("%v0 = affine.apply affine_map<(d0) -> (d0 * 2)>(%i)"));
    assert!(!verdict("%v0 = arith.muli %i, %n : index"));
}

#[test]
fn folded_makes_an_op_only_where_one_is_needed() {
    let mut ir = parse(&context(), "func.func @f(%n: index) { affine.for %i = 0 to %n {} return }");
    let (function, loop_) = (ir.root().find_all::<func::Func>(&ir)[0], ir.root().find_all::<super::For>(&ir)[0]);
    let n = Mixed::from(function.body(&ir).entry(&ir).unwrap().argument(&ir, 0));
    let (i, end) = (Mixed::from(loop_.induction_variable(&ir)), loop_.body(&ir).last_op(&ir).unwrap());
    let builder = &mut Builder::before(&mut ir, end);
    let [s0, s1, s2] = [0, 1, 2].map(AffineExpr::symbol);
    let mut offset = |operands: [Mixed; 3]| Apply::folded(builder, &s0 + &s1 * &s2, &[], &operands);

    assert_eq!(offset([1.into(), 2.into(), 3.into()]), Mixed::Static(7));
    assert_eq!(offset([0.into(), n, 1.into()]), n);
    let first = offset([n, i, 4.into()]);
    let [composed, square] = [offset([first, i, 2.into()]), offset([0.into(), i, i])].map(|it| it.as_value().unwrap());
    assert_eq!(composed.defined_by::<Apply>(&ir).unwrap().map(&ir).to_string(), "(d0)[s0] -> (d0 * 6 + s0)");
    assert_eq!(square.defining_op(&ir).unwrap().name(&ir), "arith.muli");
    ir.verify().unwrap();
}
