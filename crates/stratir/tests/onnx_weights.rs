//! What becomes of the weights that a graph rewrite replaces.

use stratir::onnx;
use stratir::prelude::*;

const MODEL: &str = r#"
func.func @f(%x: tensor<1x1x4xf32>) -> (tensor<1x1x4xf32>, tensor<1x1x4xf32>, tensor<1x1x4xf32>) {
  %own = onnx.Constant dense_resource<own> : tensor<1x1x1xf32>
  %shared = onnx.Constant dense_resource<shared> : tensor<1x1x1xf32>
  %four = onnx.Constant dense<4.0> : tensor<1xf32>
  %a = "onnx.Conv"(%x, %own) : (tensor<1x1x4xf32>, tensor<1x1x1xf32>) -> tensor<1x1x4xf32>
  %b = "onnx.Conv"(%x, %shared) : (tensor<1x1x4xf32>, tensor<1x1x1xf32>) -> tensor<1x1x4xf32>
  %c = "onnx.Conv"(%x, %shared) : (tensor<1x1x4xf32>, tensor<1x1x1xf32>) -> tensor<1x1x4xf32>
  %y = "onnx.BatchNormalization"(%a, %four, %four, %four, %four) <{epsilon = 0.0 : f32}>
    : (tensor<1x1x4xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x4xf32>
  %z = "onnx.BatchNormalization"(%b, %four, %four, %four, %four) <{epsilon = 0.0 : f32}>
    : (tensor<1x1x4xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x4xf32>
  return %y, %z, %c : tensor<1x1x4xf32>, tensor<1x1x4xf32>, tensor<1x1x4xf32>
}
{-# dialect_resources: { builtin: { own: "0x040000000000803F", shared: "0x0400000000004040" } } #-}
"#;

fn weights(ir: &Ir) -> Vec<Attribute> {
    ir.root().find_all::<onnx::Conv>(ir).into_iter().map(|conv| conv.w(ir).constant(ir).unwrap()).collect()
}

/// The one number in each weight, or `None` for a weight whose memory is gone.
fn read(ir: &Ir, weights: &[Attribute]) -> Vec<Option<f32>> {
    weights.iter().map(|weight| weight.elements::<f32>(ir).ok().map(|numbers| numbers[0])).collect()
}

#[test]
fn a_replaced_weight_is_freed_unless_another_op_shares_it() -> Result<()> {
    let ir = &mut Ir::parse(&stratir::context(), "model.mlir", MODEL)?;
    let old = weights(ir);
    assert_eq!(read(ir, &old), [Some(1.0), Some(3.0), Some(3.0)]);

    Pipeline::new().add(onnx::OnnxSimplify::default()).run(ir)?;
    assert_eq!(read(ir, &weights(ir)), [Some(2.0), Some(6.0), Some(3.0)]);
    assert_eq!(read(ir, &old), [None, Some(3.0), Some(3.0)]);
    Ok(())
}
