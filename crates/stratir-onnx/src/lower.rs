//! `convert-onnx-to-linalg`

use stratir::passes::ReconcileUnrealizedCasts;
use stratir::prelude::*;
use stratir_dialects::func::Func;
use stratir_ir::interfaces::Function;
use stratir_ir::{Dictionary, Signedness};

use crate::operator::{Operator, cast, signless_type};

/// Lowers each [`Operator`] to `linalg` and `tensor` ops. Shapes must be static, as `onnx-infer-shapes` leaves them.
///
/// Unsigned integers become signless, and a function's result that was unsigned gets the attribute `stratir.unsigned`.
#[pass("convert-onnx-to-linalg")]
#[non_exhaustive]
pub struct ConvertOnnxToLinalg {}

impl Pass for ConvertOnnxToLinalg {
    fn run(&self, root: Op, ir: &mut Ir) -> Result<()> {
        let ops = root.descendants(ir);
        let operators: Vec<_> =
            ops.into_iter().filter_map(|op| Some((op, op.interface::<dyn Operator>(ir)?))).collect();
        // The first op that is open is the cause of the others.
        operators.iter().try_for_each(|(op, operator)| require_settled(*op, &**operator, ir))?;
        // Users first, so that each op sees its operands as they were written.
        for (op, operator) in operators.into_iter().rev() {
            if op.is_dead(ir) {
                op.erase(ir)?;
                continue;
            }
            let values = build(op, &*operator, ir)?;
            let (types, b) = (op.result_types(ir), &mut Builder::before(ir, op));
            let values: Values = values.into_iter().zip(types).map(|(value, ty)| cast(b, value, ty)).collect();
            op.replace(ir, &values)?;
        }
        drop_signs(root, ir)?;
        ReconcileUnrealizedCasts::default().run(root, ir)
    }
}

fn require_settled(op: Op, operator: &dyn Operator, ir: &Ir) -> Result<()> {
    let advice =
        "a model is compiled for fixed shapes; `--input` gives it samples, and `onnx-infer-shapes` spreads them";
    if let Some(open) = operator.shape_inputs(ir).into_iter().find(|input| input.constant(ir).is_none()) {
        let position = op.operands(ir).iter().position(|&operand| operand == open).unwrap_or_default();
        return Err(op.error(ir, format_args!("needs operand #{position} to be a constant")).help(advice));
    }
    match op.operand_types(ir).into_iter().chain(op.result_types(ir)).find(|ty| ty.element_count(ir).is_none()) {
        Some(open) => {
            Err(op.error(ir, format_args!("needs static shapes, but has a `{}`", open.display(ir))).help(advice))
        }
        None => Ok(()),
    }
}

/// Builds the signless results before the op, which stays.
pub(crate) fn build(op: Op, operator: &dyn Operator, ir: &mut Ir) -> Result<Vec<Value>> {
    for (stated, inferred) in op.result_types(ir).into_iter().zip(operator.infer(ir)?) {
        ensure!(stated == inferred, op, ir, "gives a `{}`, not a `{}`", inferred.display(ir), stated.display(ir));
    }
    let mut values = operator.lower(&mut Builder::before(ir, op))?;
    values.truncate(op.result_count(ir));
    let (built, wanted) = (values.iter().map(|value| value.ty(ir)), op.result_types(ir));
    let fits = built.eq(wanted.iter().map(|&ty| signless_type(ir, ty)));
    ensure!(fits, op, ir, "was lowered to values of other types than its results have");
    Ok(values)
}

fn drop_signs(root: Op, ir: &mut Ir) -> Result<()> {
    let is_unsigned =
        |ty: &Type, ir: &Ir| ty.is_tensor(ir) && ty.scalar(ir).signedness(ir) == Some(Signedness::Unsigned);
    let mut has_signs = false;
    for function in root.find_all::<Func>(ir) {
        let FunctionType { inputs, results } = function.signature(ir);
        has_signs |= inputs.iter().chain(&results).any(|ty| is_unsigned(ty, ir));
        if results.iter().any(|ty| is_unsigned(ty, ir)) {
            let old = function.property(ir, "res_attrs").and_then(|it| it.as_array(ir)).unwrap_or_default();
            let marked = results.iter().enumerate().map(|(at, ty)| {
                let mut marks = old.get(at).and_then(|it| it.as_dictionary(ir)).unwrap_or(Dictionary::EMPTY).clone();
                marks.set(ir, "stratir.unsigned", is_unsigned(ty, ir).then_some(Attribute::UNIT));
                marks.intern(ir)
            });
            let marked = Attribute::array(ir, marked.collect::<Vec<_>>());
            function.set_attribute(ir, "res_attrs", marked);
        }
    }
    if !has_signs {
        return Ok(());
    }
    let mut conversion = Conversion::new();
    conversion
        .types
        .add_rule(|_, context, ty| if ty.is_tensor(context) { signless_type(context, ty) } else { ty }.into());
    conversion.convert_structure().apply(ir, root)
}
