//! ONNX models as IR: the `onnx` dialect, its import, graph rewrites, and the lowering to `linalg`.

// The macros name everything through `stratir`, which is the crate that users depend on.
extern crate stratir_transform as stratir;

mod data_type;
mod evaluate;
mod import;
mod infer;
mod lower;
pub mod operator;
mod operators;
mod rewrites;
mod specialize;

use stratir::prelude::*;
use stratir::{Recipe, Tuning};
use stratir_ir::LocationKind;

pub use self::import::{import, import_bytes};
pub use self::infer::OnnxInferShapes;
pub use self::lower::ConvertOnnxToLinalg;
pub use self::operator::Operator;
pub use self::operators::*;
pub use self::rewrites::OnnxSimplify;
pub use self::specialize::{Sample, specialize};

/// The operators of ONNX, each with the signature that its newest version has.
#[dialect(
    "onnx",
    ops(
        ..operators::constant::TABLE,
        ..operators::elementwise::TABLE,
        ..operators::movement::TABLE,
        ..operators::normalization::TABLE,
        ..operators::products::TABLE,
        ..operators::reductions::TABLE,
        ..operators::selection::TABLE,
        ..operators::shapes::TABLE,
        ..operators::windows::TABLE
    ),
    passes(OnnxInferShapes, OnnxSimplify, ConvertOnnxToLinalg),
    extensions(Recipe::new(&["onnx"], &["linalg", "tensor", "arith", "math", "math.erf"], is_operator, recipe)),
    constant = constant,
    inlinable
)]
pub struct OnnxDialect;

fn constant(builder: &mut Builder, value: Attribute, ty: Type) -> Option<Value> {
    (value.is_elements(builder) && value.ty(builder) == Some(ty)).then(|| Constant::build(builder, value))
}

/// An op of another dialect is lowered along with ONNX's own if it has their interface.
fn is_operator(op: Op, ir: &Ir) -> bool {
    op.interface::<dyn Operator>(ir).is_some()
}

fn recipe(pipeline: &mut Pipeline, tuning: &Tuning) {
    pipeline.add(OnnxInferShapes::default());
    if tuning.level > 0 {
        pipeline.add(OnnxSimplify::default());
    }
    pipeline.add(ConvertOnnxToLinalg::default());
}

/// The name of the node or initialiser that an op was imported from.
///
/// An op that a pattern builds has the name of the op that the pattern matched.
pub fn node_name(ir: &Ir, op: impl Into<Op>) -> Option<&str> {
    match op.into().location(ir).interned(ir)? {
        LocationKind::Named { name, .. } => Some(name.as_str(ir)),
        _ => None,
    }
}

/// Registers the dialect, and those that it is lowered to.
pub fn register(context: &Context) {
    stratir_dialects::register(context);
    stratir_tensor::register(context);
    context.register::<OnnxDialect>();
}
