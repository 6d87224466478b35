//! Functions that are written on tensors, from Rust and from C.

use stratir::Ir;
use stratir::exec::{Emit, Options, Standalone, Tensor, View};

use crate::{assert_error, engines};

const MARK: &str =
    "func.func @mark(%t: tensor<?x2xf32>, %x: f32) -> (tensor<?x2xf32>, f32, tensor<?x2xf32>, tensor<2xi1>) {
  %c1 = arith.constant 1 : index
  %old = tensor.extract %t[%c1, %c1] : tensor<?x2xf32>
  %new = tensor.insert %x into %t[%c1, %c1] : tensor<?x2xf32>
  %constant = arith.constant dense<[true, false]> : tensor<2xi1>
  return %new, %old, %new, %constant : tensor<?x2xf32>, f32, tensor<?x2xf32>, tensor<2xi1>
}";

#[test]
fn a_tensor_argument_stays_as_it_is_and_results_are_owned() {
    for engine in engines(MARK, Options::new()) {
        let mark = engine.function::<(View<f32>, f32), (Tensor<f32>, f32, Tensor<f32>, Tensor<bool>)>("mark").unwrap();
        let numbers = vec![1.0, 2.0, 3.0, 4.0];
        let (new, old, again, constant) = unsafe { mark.call(View::new(&numbers, &[2, 2]), 9.0) }.unwrap();
        assert_eq!((&new.shape[..], &new.elements[..], old), (&[2, 2][..], &[1.0, 2.0, 3.0, 9.0][..], 4.0));
        assert_eq!((again, constant.elements, numbers[3]), (new, vec![true, false], 4.0));
        assert_error(unsafe { mark.call(View::new(&numbers, &[1, 4]), 9.0) }, &["`tensor<?x2xf32>`", "[1, 4]"]);
        let wrong = engine.function::<(View<f32>, f32), (Tensor<f64>, f32, Tensor<f32>, Tensor<bool>)>("mark");
        assert_error(wrong, &["result #0 is `tensor<?x2xf32>` in the IR and `Tensor<f64>` in Rust"]);
    }
}

#[test]
fn the_header_has_descriptors_for_tensors() {
    let ir = Ir::parse(&stratir::context(), "mark.mlir", MARK).unwrap();
    let header = String::from_utf8(Standalone::new(Emit::Header).build(ir, &Options::new()).unwrap().bytes).unwrap();
    assert!(
        header.contains("_mlir_ciface_mark(StratirResults_mark *result, StratirMemRef2DF32 *, float);"),
        "{header}"
    );
    assert!(header.contains("StratirMemRef1DI1 result3;"), "{header}");
}
