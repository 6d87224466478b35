//! Making structured ops together with their bodies. The types of the results follow from the outputs.

use stratir::prelude::*;
use stratir_ir::OpDefinition;
use stratir_ir::affine::AffineMap;

use super::body::{Body, add_block};
use super::form::Form;
use super::structured::result_types;
use super::{Broadcast, Contract, Elementwise, ElementwiseKind, Generic, IteratorType, Map, Reduce, Transpose, Yield};

/// Gives `op` a body that yields what `body` gives.
fn fill<B: Build, R: AsRef<[Value]>>(builder: &mut B, op: Op, body: impl FnOnce(&mut B, &[Value]) -> R) {
    let block = add_block(op, builder.ir_mut());
    let arguments = block.arguments(builder);
    builder.in_block(block, |builder| {
        let values = body(builder, &arguments);
        Yield::create(builder, values.as_ref());
    });
}

#[track_caller]
fn imply(ir: &mut Ir, op: Op, body: Body) {
    if let Err(error) = body.fill(op, ir) {
        panic!("{error}");
    }
}

/// Sets the maps of an op that keeps them in a property, unless it has some.
pub fn default_maps(ir: &mut Ir, op: Op, form: Form) {
    if op.definition(ir).has_property("indexing_maps") && op.property(ir, "indexing_maps").is_none() {
        let maps = ArrayOf::<AffineMap>::encode(ir, form.usual_maps(op, ir));
        op.set_attribute(ir, "indexing_maps", maps);
    }
}

#[track_caller]
pub fn named(b: &mut impl Build, kind: &'static OpDefinition, form: Form, inputs: &[Value], output: Value) -> Op {
    let mut state = OpState::new(kind, b.location());
    state.operands = inputs.iter().copied().chain([output]).collect();
    state.result_types = result_types(b, &[output]);
    state.set_operand_counts(b, &[inputs.len(), 1]);
    let op = b.insert(&state);
    default_maps(b.ir_mut(), op, form);
    imply(b.ir_mut(), op, form.body);
    op
}

impl Generic {
    /// Makes the op. `body` gets an element of each input and output, and gives the new element of each output.
    pub fn with_body<B: Build, R: AsRef<[Value]>>(
        builder: &mut B,
        inputs: &[Value],
        outputs: &[Value],
        maps: Vec<AffineMap>,
        iterators: Vec<IteratorType>,
        body: impl FnOnce(&mut B, &[Value]) -> R,
    ) -> Self {
        let op = Self::without_body(builder, inputs, outputs, maps, iterators);
        fill(builder, *op, body);
        op
    }

    /// Makes the op with an empty region, for a body that comes from another op.
    pub(crate) fn without_body(
        builder: &mut impl Build,
        inputs: &[Value],
        outputs: &[Value],
        maps: Vec<AffineMap>,
        iterators: Vec<IteratorType>,
    ) -> Self {
        Self::create(builder, &result_types(builder, outputs), inputs, outputs, maps, iterators)
    }
}

impl Map {
    /// Makes the op. `body` gets an element of each input and of `init`, and gives the new element.
    pub fn with_body<B: Build>(
        builder: &mut B,
        inputs: &[Value],
        init: Value,
        body: impl FnOnce(&mut B, &[Value]) -> Value,
    ) -> Self {
        let op = Self::create(builder, &result_types(builder, &[init]), inputs, init);
        fill(builder, *op, |builder, arguments| [body(builder, arguments)]);
        op
    }
}

impl Reduce {
    /// Makes the op. `body` gets an element of each input and the totals so far, and gives the new totals.
    pub fn with_body<B: Build, R: AsRef<[Value]>>(
        builder: &mut B,
        inputs: &[Value],
        inits: &[Value],
        dimensions: Vec<i64>,
        body: impl FnOnce(&mut B, &[Value]) -> R,
    ) -> Self {
        let op = Self::create(builder, &result_types(builder, inits), inputs, inits, dimensions);
        fill(builder, *op, body);
        op
    }
}

impl Transpose {
    /// Makes the op with its body.
    pub fn of(builder: &mut impl Build, input: Value, init: Value, permutation: Vec<i64>) -> Self {
        let op = Self::create(builder, &result_types(builder, &[init]), input, init, permutation);
        imply(builder.ir_mut(), *op, Body::Move);
        op
    }
}

impl Broadcast {
    /// Makes the op with its body.
    pub fn of(builder: &mut impl Build, input: Value, init: Value, dimensions: Vec<i64>) -> Self {
        let op = Self::create(builder, &result_types(builder, &[init]), input, init, dimensions);
        imply(builder.ir_mut(), *op, Body::Move);
        op
    }
}

impl Contract {
    /// Makes the op with its body.
    ///
    /// # Panics
    /// Unless there are two inputs, whose elements convert to those of the output.
    #[track_caller]
    pub fn of(builder: &mut impl Build, inputs: &[Value], output: Value, maps: Vec<AffineMap>) -> Self {
        let op = Self::create(builder, &result_types(builder, &[output]), inputs, &[output], maps);
        imply(builder.ir_mut(), *op, Body::MultiplyAdd);
        op
    }
}

impl Elementwise {
    /// Makes the op with its body, and with maps that are identities.
    ///
    /// # Panics
    /// If the function does not take such inputs.
    #[track_caller]
    pub fn of(builder: &mut impl Build, kind: ElementwiseKind, inputs: &[Value], output: Value) -> Self {
        let op = Self::create(builder, &result_types(builder, &[output]), inputs, &[output], kind);
        let form = op.form(builder);
        default_maps(builder.ir_mut(), *op, form);
        imply(builder.ir_mut(), *op, form.body);
        op
    }

    pub(super) fn form(self, ir: &Ir) -> Form {
        Form { nest: "", body: Body::Apply(self.kind(ir)) }
    }
}
