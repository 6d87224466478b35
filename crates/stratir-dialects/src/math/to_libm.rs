use stratir::PassKind;
use stratir::prelude::*;
use stratir_ir::builtin::Module;
use stratir_ir::number::FloatKind;

use super::calls::{self, Callee};
use crate::func::Func;

/// Replaces float ops by calls of the C library's functions, and declares those.
///
/// Vectors of fixed size are taken an element at a time, and floats narrower than `f32` are widened to it. An op
/// for which C has no function stays as it is.
#[pass(
    "convert-math-to-libm",
    on = Module,
    consumes("math.acosh", "math.asinh", "math.atanh", "math.cbrt", "math.erf", "math.erfc", "math.expm1", "math.log1p"),
    produces("func", "arith", "vector")
)]
#[non_exhaustive]
pub struct ConvertMathToLibm {
    /// Leaves alone the ops that LLVM has an exact counterpart of, which it can optimise better than a call.
    pub keep_intrinsics: bool,
}

impl Pass for ConvertMathToLibm {
    fn run(&self, module: Op, ir: &mut Ir) -> Result<()> {
        let is_wanted = |op: Op, ir: &Ir| !self.keep_intrinsics || Self::DEFINITION.consumes.contains(&op.name(ir));
        calls::replace(ir, module, |op, ir| is_wanted(op, ir).then(|| choose(op, ir))?, declare)
    }

    fn keep_to_consumed(&mut self) {
        self.keep_intrinsics = true;
    }
}

/// The ops whose C function for `double` has their own name.
const SAME_NAME: &[&str] = &[
    "acos",
    "acosh",
    "asin",
    "asinh",
    "atan",
    "atan2",
    "atanh",
    "cbrt",
    "ceil",
    "cos",
    "cosh",
    "erf",
    "erfc",
    "exp",
    "exp2",
    "expm1",
    "floor",
    "fma",
    "log",
    "log10",
    "log1p",
    "log2",
    "round",
    "roundeven",
    "rsqrt",
    "sin",
    "sinh",
    "sqrt",
    "tan",
    "tanh",
    "trunc",
];

fn choose(op: Op, ir: &Ir) -> Option<Callee> {
    let stem = match op.name(ir).strip_prefix("math.")? {
        "absf" => "fabs",
        "powf" => "pow",
        name => SAME_NAME.contains(&name).then_some(name)?,
    };
    let element = op.result(ir, 0).ty(ir).scalar(ir);
    let (suffix, ty) = match element.float_kind(ir)? {
        FloatKind::F64 => ("", element),
        FloatKind::F80 => ("l", element),
        FloatKind::F128 => ("f128", element),
        _ => ("f", Type::F32),
    };
    Some(Callee { name: format!("{stem}{suffix}"), inputs: Types::from_elem(ty, op.operand_count(ir)) })
}

fn declare(builder: &mut Builder, body: Block, _: Op, Callee { name, inputs }: &Callee) -> Result<Op> {
    let start = InsertionPoint::start(builder, body);
    let func = builder.at(start, |builder| Func::declare(builder, name, inputs, &inputs[..1]));
    // Math ops do not promise to set `errno`, and saying so lets LLVM hoist and merge the calls.
    func.set_attribute(builder, "llvm.readnone", Attribute::UNIT);
    Ok(*func)
}
