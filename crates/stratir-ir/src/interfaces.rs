//! The interfaces that generic code needs of calls, functions and branches.
//!
//! An interface is any dyn-compatible Rust trait. An op implements it on its typed handle and lists it in
//! `interfaces(…)`, or gets it from [`Context::attach`](crate::Context::attach); [`Op::interface`] finds it.

use std::ops::Range;

use crate::verify::{Annotated, verify_annotations};
use crate::{Attribute, Block, Edit, FunctionType, Ir, Op, Result, Value, Values, ensure};

/// An op that defines a function. Its first region is the body, and is empty for a declaration.
///
/// It has the properties `sym_name`, and the optional arrays of dictionaries `arg_attrs` and `res_attrs`.
pub trait Function {
    /// The types of the arguments and results.
    fn signature(&self, ir: &Ir) -> FunctionType;

    /// Changes the declared types. The body is left as it is.
    fn set_signature(&self, ir: &mut Ir, signature: FunctionType);
}

/// What a [`Call`] calls.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Callee {
    /// A function named by a symbol reference.
    Symbol(Attribute),
    /// A function computed at run time.
    Value(Value),
}

/// An op that calls a function.
pub trait Call {
    /// What is called.
    fn callee(&self, ir: &Ir) -> Callee;

    /// The values passed to it.
    fn arguments(&self, ir: &Ir) -> Values;
}

/// A terminator that passes some of its operands to the arguments of its successors.
pub trait Branch {
    /// The positions of the operands that go to the successor at `index`.
    fn forwarded(&self, ir: &Ir, index: usize) -> Range<usize>;

    /// Replaces the operands that go to the successor at `index`; there may be more or fewer than before.
    fn set_forwarded(&self, ir: &mut Ir, index: usize, values: &[Value]);

    /// [`forwarded`](Self::forwarded) for each of the `count` successors. An op that may have very many, and takes
    /// longer to find a later one's operands, overrides this and [`set_all_forwarded`](Self::set_all_forwarded).
    fn all_forwarded(&self, ir: &Ir, count: usize) -> Vec<Range<usize>> {
        (0..count).map(|index| self.forwarded(ir, index)).collect()
    }

    /// [`set_forwarded`](Self::set_forwarded) with a list for each successor.
    fn set_all_forwarded(&self, ir: &mut Ir, lists: &[Values]) {
        lists.iter().enumerate().for_each(|(index, values)| self.set_forwarded(ir, index, values));
    }
}

impl Op {
    /// The values that a [`Branch`] passes to the successor at `index`.
    pub fn forwarded_operands(self, ir: &Ir, index: usize) -> Option<Values> {
        Some(self.operands_in(ir, self.interface::<dyn Branch>(ir)?.forwarded(ir, index)))
    }

    /// The values that a [`Branch`] passes to each of its successors. For a switch, asking edge by edge is quadratic.
    pub fn all_forwarded_operands(self, ir: &Ir) -> Option<Vec<Values>> {
        let ranges = self.interface::<dyn Branch>(ir)?.all_forwarded(ir, self.successor_count(ir));
        Some(ranges.into_iter().map(|range| self.operands_in(ir, range)).collect())
    }

    /// Replaces the values that a [`Branch`] passes, with a list for each of its successors.
    #[track_caller]
    pub fn set_all_forwarded_operands(self, ir: &mut impl Edit, lists: &[Values]) {
        let ir = ir.ir_mut();
        let Some(branch) = self.interface::<dyn Branch>(ir) else { panic!("`{}` is not a branch", self.name(ir)) };
        assert_eq!(lists.len(), self.successor_count(ir), "`{}` needs a list for each successor", self.name(ir));
        branch.set_all_forwarded(ir, lists);
    }

    /// Points an edge of a [`Branch`] at another block, with the values to pass to it.
    #[track_caller]
    pub fn redirect(self, ir: &mut impl Edit, index: usize, target: Block, values: &[Value]) {
        let ir = ir.ir_mut();
        let Some(branch) = self.interface::<dyn Branch>(ir) else { panic!("`{}` is not a branch", self.name(ir)) };
        branch.set_forwarded(ir, index, values);
        self.set_successor(ir, index, target);
    }
}

pub(crate) fn verify_branch(op: Op, ir: &Ir) -> Result<()> {
    let Some(branch) = op.interface::<dyn Branch>(ir) else { return Ok(()) };
    let ranges = branch.all_forwarded(ir, op.successor_count(ir));
    for (index, (successor, range)) in op.successors(ir).into_iter().zip(ranges).enumerate() {
        let (given, wanted) = (op.operands_in(ir, range), successor.argument_types(ir));
        let (count, needed) = (given.len(), wanted.len());
        ensure!(count == needed, op, ir, "passes {count} values to successor #{index}, which takes {needed}");
        for (position, (value, wanted)) in given.into_iter().zip(wanted).enumerate() {
            let given = value.ty(ir);
            let (a, b) = (|| given.display(ir), || wanted.display(ir));
            ensure!(
                given == wanted,
                op,
                ir,
                "passes `{}` to argument #{position} of successor #{index}, a `{}`",
                a(),
                b()
            );
        }
    }
    Ok(())
}

pub(crate) fn verify_function(op: Op, ir: &Ir) -> Result<()> {
    let Some(function) = op.interface::<dyn Function>(ir) else { return Ok(()) };
    let signature = function.signature(ir);
    let arguments = ("arg_attrs", "argument", &signature.inputs, Annotated::Argument as fn(_) -> _);
    for (property, what, types, on) in [arguments, ("res_attrs", "result", &signature.results, Annotated::Result)] {
        let Some(list) = op.property(ir, property).and_then(|list| list.as_array(ir)) else { continue };
        let count = types.len();
        ensure!(list.len() == count, op, ir, "has {count} {what}s, but `{property}` has {} entries", list.len());
        for (entry, &ty) in list.iter().zip(types) {
            let Some(attributes) = entry.as_dictionary(ir) else { continue };
            for name in attributes.entries().iter().map(|(name, _)| name.as_str(ir)) {
                ensure!(name.contains('.'), op, ir, "has the {what} attribute `{name}`, which needs a dialect prefix");
            }
            verify_annotations(op, ir, attributes, on(ty))?;
        }
    }
    if let Some(entry) = op.regions(ir).first().and_then(|body| body.entry(ir)) {
        let (actual, declared) = (entry.argument_types(ir), signature.inputs);
        let show = |types| crate::text::to_text(ir, ("(", types, ")"));
        ensure!(
            actual == declared,
            op,
            ir,
            "declares {}, but its entry block takes {}",
            show(&declared),
            show(&actual)
        );
    }
    Ok(())
}
