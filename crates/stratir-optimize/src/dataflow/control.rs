//! How control passes through branches and regions.

use stratir::prelude::*;
use stratir_dialects::{affine, cf, memref, scf};
use stratir_ir::number::ApInt;
use stratir_llvm::dialect as llvm;

/// A terminator that picks its successor by an integer. Any successor of a terminator without this may run.
pub trait ConditionalBranch {
    /// The integer.
    fn selector(&self, ir: &Ir) -> Value;

    /// The position of the successor that runs when the selector is `value`.
    fn successor_for(&self, ir: &Ir, value: &ApInt) -> usize;
}

/// A way for control to go on within an op that has regions.
#[derive(Clone, Debug)]
pub struct Edge {
    pub(super) region: Option<Region>,
    pub(super) values: Values,
}

impl Edge {
    /// Into a region, whose last arguments receive `values`. Those before them are the op's own, like a counter.
    pub fn enter(region: Region, values: &[Value]) -> Self {
        Self { region: Some(region), values: values.into() }
    }

    /// Out of the op, whose last results receive `values`. Nothing is known of those before them.
    pub fn leave(values: &[Value]) -> Self {
        Self { region: None, values: values.into() }
    }
}

/// Gives the integer that a value is so far known to be.
pub type KnownInteger<'a> = &'a mut dyn FnMut(Value) -> Option<ApInt>;

/// An op that passes control and values among its regions.
///
/// All regions of an op without this may run, with any arguments.
pub trait RegionFlow {
    /// Where control may go from the terminator `from` of one of the regions, or from the op's start if that is `None`.
    ///
    /// There is at most one edge to each place, and its values do not depend on what is `known`.
    fn edges(&self, ir: &Ir, from: Option<Op>, known: KnownInteger) -> Vec<Edge>;
}

macro_rules! conditional_branches {
    ($($two_way:ty, $switch:ty;)*) => {$(
        impl ConditionalBranch for $two_way {
            fn selector(&self, ir: &Ir) -> Value {
                self.condition(ir)
            }

            fn successor_for(&self, _: &Ir, value: &ApInt) -> usize {
                value.is_zero().into()
            }
        }

        impl ConditionalBranch for $switch {
            fn selector(&self, ir: &Ir) -> Value {
                self.operand(ir, 0)
            }

            fn successor_for(&self, ir: &Ir, value: &ApInt) -> usize {
                self.cases(ir).iter().position(|case| case.value == *value).map_or(0, |case| case + 1)
            }
        }
    )*};
}

conditional_branches! {
    cf::CondBr, cf::Switch;
    llvm::CondBr, llvm::Switch;
}

/// What a terminator hands on. A foreign one may hand on anything, which an empty list stands for.
fn yielded(ir: &Ir, end: Op) -> Values {
    if end.has::<ReturnLike>(ir) { end.operands(ir) } else { Values::new() }
}

/// An op that runs one of its regions once.
struct Choice {
    op: Op,
    choose: fn(Op, &Ir, KnownInteger) -> Option<usize>,
}

impl RegionFlow for Choice {
    fn edges(&self, ir: &Ir, from: Option<Op>, known: KnownInteger) -> Vec<Edge> {
        if let Some(end) = from {
            return vec![Edge::leave(&yielded(ir, end))];
        }
        match (self.choose)(self.op, ir, known) {
            Some(index) => vec![Edge::enter(self.op.region(ir, index), &[])],
            None => self.op.regions(ir).into_iter().map(|region| Edge::enter(region, &[])).collect(),
        }
    }
}

fn choose_case(op: Op, ir: &Ir, known: KnownInteger) -> Option<usize> {
    let value = known(op.operand(ir, 0))?.to_i64()?;
    let cases = op.cast::<scf::IndexSwitch>(ir)?.cases(ir);
    Some(cases.iter().position(|&case| case == value).map_or(0, |case| case + 1))
}

/// The edges of a loop that carries values. `span` is its upper bound less its lower, and its step, where known.
fn loop_edges(ir: &Ir, op: Op, from: Option<Op>, inits: &[Value], span: Option<(i128, i128)>) -> Vec<Edge> {
    let values = from.map_or_else(|| inits.into(), |end| yielded(ir, end));
    let (enter, leave) = (Edge::enter(op.region(ir, 0), &values), Edge::leave(&values));
    match (from, span) {
        (None, Some((span, _))) if span > 0 => vec![enter],
        (None, Some(_)) => vec![leave],
        (Some(_), Some((span, step))) if span <= step => vec![leave],
        _ => vec![enter, leave],
    }
}

impl RegionFlow for scf::For {
    fn edges(&self, ir: &Ir, from: Option<Op>, _: KnownInteger) -> Vec<Edge> {
        let number = |index| {
            let number = self.operand(ir, index).constant(ir)?.as_integer(ir)?.to_i64()?;
            (number >= 0 || !self.unsigned_cmp(ir)).then_some(i128::from(number))
        };
        let span = || Some((number(1)? - number(0)?, number(2)?));
        loop_edges(ir, **self, from, &self.init_args(ir), span())
    }
}

impl RegionFlow for affine::For {
    fn edges(&self, ir: &Ir, from: Option<Op>, _: KnownInteger) -> Vec<Edge> {
        let bounds = self.lower_bound_map(ir).as_constant().zip(self.upper_bound_map(ir).as_constant());
        let span = bounds.map(|(lower, upper)| (i128::from(upper) - i128::from(lower), self.step(ir).into()));
        loop_edges(ir, **self, from, &self.inits(ir), span)
    }
}

impl RegionFlow for scf::While {
    fn edges(&self, ir: &Ir, from: Option<Op>, known: KnownInteger) -> Vec<Edge> {
        let (before, after) = (self.region(ir, 0), self.region(ir, 1));
        let Some(end) = from else { return vec![Edge::enter(before, &self.inits(ir))] };
        let Some(test) = end.cast::<scf::Condition>(ir) else { return vec![Edge::enter(before, &yielded(ir, end))] };
        let (enter, leave) = (Edge::enter(after, &test.args(ir)), Edge::leave(&test.args(ir)));
        match known(test.condition(ir)) {
            Some(condition) if condition.is_zero() => vec![leave],
            Some(_) => vec![enter],
            None => vec![enter, leave],
        }
    }
}

pub(super) fn register(context: &Context) {
    context.attach::<cf::CondBr, dyn ConditionalBranch>(|op| Box::new(op));
    context.attach::<cf::Switch, dyn ConditionalBranch>(|op| Box::new(op));
    context.attach::<llvm::CondBr, dyn ConditionalBranch>(|op| Box::new(op));
    context.attach::<llvm::Switch, dyn ConditionalBranch>(|op| Box::new(op));
    context.attach::<scf::For, dyn RegionFlow>(|op| Box::new(op));
    context.attach::<scf::While, dyn RegionFlow>(|op| Box::new(op));
    context.attach::<affine::For, dyn RegionFlow>(|op| Box::new(op));
    macro_rules! choices {
        ($($op:ty => $choose:expr,)*) => {
            $(context.attach::<$op, dyn RegionFlow>(|op| Box::new(Choice { op: *op, choose: $choose }));)*
        };
    }
    choices! {
        scf::If => |op, ir, known| Some(known(op.operand(ir, 0))?.is_zero().into()),
        scf::IndexSwitch => choose_case,
        scf::ExecuteRegion => |_, _, _| None,
        affine::If => |_, _, _| None,
        memref::AllocaScope => |_, _, _| None,
    }
}
