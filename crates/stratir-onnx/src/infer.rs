//! `onnx-infer-shapes`

use stratir::prelude::*;
use stratir_dialects::func;
use stratir_ir::interfaces::{Call, Function};
use stratir_tensor::tensor;

use crate::operator::{Operator, retyped, tensor_type};
use crate::{Constant, evaluate, lower};

/// A larger result is computed when the model runs, or folded by the passes on `linalg`.
const MOST_FOLDED: usize = 4096;
/// Sizes are multiplied freely later on, so a tensor has at most this many elements.
pub(crate) const MOST_ELEMENTS: i64 = 1 << 48;

/// Gives each result of an [`Operator`] the most exact type that follows from the operands, in one sweep.
///
/// Operators whose results are unused are erased. A function that nothing calls gets the types that it returns.
#[pass("onnx-infer-shapes")]
#[non_exhaustive]
pub struct OnnxInferShapes {
    /// Also replaces small results that are constant by `onnx.Constant`, as shapes that a model computes need.
    #[default(true)]
    pub fold: bool,
}

impl Pass for OnnxInferShapes {
    fn run(&self, root: Op, ir: &mut Ir) -> Result<()> {
        let ops = root.descendants(ir);
        let has_calls = ops.iter().any(|op| op.interface::<dyn Call>(ir).is_some());
        let is_free_return = |op: Op, ir: &Ir| {
            op.is::<func::Return>(ir) && !has_calls && op.parent_region(ir).and_then(|it| it.single_block(ir)).is_some()
        };
        for &op in &ops {
            if let Some(operator) = op.interface::<dyn Operator>(ir) {
                for (result, inferred) in op.results(ir).into_iter().zip(operator.infer(ir)?) {
                    let (old, new) = (result.ty(ir), refined(op, ir, result.ty(ir), inferred)?);
                    let adapts = |op: Op, ir: &Ir| op.interface::<dyn Operator>(ir).is_some() || is_free_return(op, ir);
                    retype(ir, result, old, new, adapts)?;
                }
                if self.fold && !op.is::<Constant>(ir) {
                    fold(op, &*operator, ir)?;
                }
            } else if let Some(function) = op.parent(ir).and_then(|it| it.interface::<dyn Function>(ir))
                && is_free_return(op, ir)
            {
                let signature = FunctionType { results: op.operand_types(ir)[..].into(), ..function.signature(ir) };
                function.set_signature(ir, signature);
            }
        }
        for op in root.descendants(ir).into_iter().rev() {
            if self.fold && op.interface::<dyn Operator>(ir).is_some() && op.is_dead(ir) {
                op.erase(ir)?;
            }
        }
        Ok(())
    }
}

/// `inferred`, with the sizes that only `stated` knows.
pub(crate) fn refined(op: Op, ir: &Ir, stated: Type, inferred: Type) -> Result<Type> {
    let shape = match (stated.shape(ir), inferred.shape(ir)) {
        (Some(stated), Some(inferred)) if stated.len() == inferred.len() => {
            Some(stated.iter().zip(inferred).map(|(&old, &new)| if new == DYNAMIC { old } else { new }).collect())
        }
        (stated, inferred) => inferred.or(stated).map(<[i64]>::to_vec),
    };
    let mut known = shape.iter().flatten().filter(|&&size| size != DYNAMIC);
    let count = known.try_fold(1i64, |count, &size| count.checked_mul(size.max(1)).filter(|_| size >= 0));
    ensure!(count.is_some_and(|it| it <= MOST_ELEMENTS), op, ir, "would give a negative size, or over 2^48 elements");
    Ok(tensor_type(ir, shape.as_deref(), inferred.scalar(ir)))
}

/// The users that cannot adapt keep the old type, through a cast.
fn retype(ir: &mut Ir, result: Value, old: Type, new: Type, adapts: impl Fn(Op, &Ir) -> bool) -> Result<()> {
    if old == new {
        return Ok(());
    }
    let fixed: Vec<_> = result.uses(ir).filter(|it| !adapts(it.op, ir)).collect();
    result.set_type(ir, new);
    for it in fixed {
        let agrees = old.scalar(ir) == new.scalar(ir) && old.has_compatible_shape(ir, new);
        ensure!(agrees, it.op, ir, "takes a `{}`, but is given a `{}`", old.display(ir), new.display(ir));
        let cast = tensor::Cast::build(&mut Builder::before(ir, it.op), old, result);
        it.op.set_operand(ir, it.index, cast);
    }
    Ok(())
}

fn fold(op: Op, operator: &dyn Operator, ir: &mut Ir) -> Result<()> {
    let is_small = |ty: &Type| ty.element_count(ir).is_some_and(|count| count <= MOST_FOLDED);
    let is_constant = |operand: &Value| operand.constant(ir).is_some();
    let constants = match operator.known(ir) {
        Some(known) => Some(vec![known]),
        None if op.result_types(ir).iter().all(is_small) && op.operands(ir).iter().all(is_constant) => {
            let before = op.previous(ir);
            let values = lower::build(op, operator, ir)?;
            let made = std::iter::successors(op.previous(ir), |it| it.previous(ir));
            let mut made: Vec<Op> = made.take_while(|&it| Some(it) != before).collect();
            made.reverse();
            let constants = evaluate::evaluate(ir, &made, &values);
            op.erase_made_since(ir, before)?;
            constants
        }
        None => None,
    };
    let typed =
        |all: Vec<Attribute>| all.into_iter().zip(op.result_types(ir)).map(|(it, ty)| retyped(ir, it, ty)).collect();
    let Some(constants): Option<Vec<_>> = constants.and_then(typed) else { return Ok(()) };
    let b = &mut Builder::before(ir, op);
    let values: Values = constants.into_iter().map(|constant| Constant::build(b, constant)).collect();
    op.replace(ir, &values)
}
