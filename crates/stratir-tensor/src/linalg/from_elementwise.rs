//! `convert-elementwise-to-linalg`

use stratir::prelude::*;
use stratir_ir::affine::AffineMap;

use super::{Generic, IteratorType};
use crate::tensor;

/// Turns each elementwise op on ranked tensors, such as an `arith.addf`, into a `linalg.generic` around its scalar form.
#[pass("convert-elementwise-to-linalg")]
#[non_exhaustive]
pub struct ConvertElementwiseToLinalg {}

impl Pass for ConvertElementwiseToLinalg {
    fn run(&self, root: Op, ir: &mut Ir) -> Result<()> {
        Patterns::new().add_for_any(wrap_in_generic).apply_once(ir, root).map(drop)
    }
}

fn wrap_in_generic(op: Op, rewriter: &mut Rewriter) -> Rewrite {
    (op.has::<stratir_ir::traits::Elementwise>(rewriter) && op.region_count(rewriter) == 0).then_some(())?;
    let mut scalar = op.state(rewriter);
    let inputs = scalar.operands.clone();
    let model = *inputs.iter().find(|input| input.ty(rewriter).as_tensor(rewriter).is_some())?;
    let rank = model.ty(rewriter).shape(rewriter)?.len() as u32;
    let output = |&ty: &Type| {
        inputs.iter().copied().find(|input| input.ty(rewriter) == ty).unwrap_or_else(|| {
            let sizes = tensor::sizes(rewriter, model);
            tensor::Empty::of_type(rewriter, ty, &sizes)
        })
    };
    let outputs: Values = scalar.result_types.iter().map(output).collect();
    let maps = inputs.iter().chain(&outputs).map(|operand| match operand.ty(rewriter).is_tensor(rewriter) {
        true => AffineMap::identity(rank),
        false => AffineMap::new(rank, 0, Vec::new()),
    });
    let (maps, iterators) = (maps.collect(), vec![IteratorType::Parallel; rank as usize]);
    let generic = Generic::with_body(rewriter, &inputs, &outputs, maps, iterators, |rewriter, elements| {
        scalar.operands = elements[..inputs.len()].into();
        scalar.result_types = elements[inputs.len()..].iter().map(|element| element.ty(rewriter)).collect();
        rewriter.insert(&scalar).results(rewriter)
    });
    rewriter.replace_with(op, generic)
}
