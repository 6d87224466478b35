// RUN: mlir-opt %s --verify-roundtrip | mlir-opt | FileCheck %s
// RUN: mlir-opt %s --mlir-print-op-generic | mlir-opt | FileCheck %s
// RUN: mlir-opt %s --emit-bytecode -o %t.mlirbc && mlir-opt %t.mlirbc | FileCheck %s
// RUN: mlir-opt %s --mlir-print-local-scope --mlir-print-debuginfo | FileCheck %s --check-prefix=LOCAL
// RUN: mlir-opt %s --strip-debuginfo --mlir-print-local-scope --mlir-print-debuginfo | FileCheck %s --check-prefix=BARE
// RUN: mlir-opt %s --mlir-elide-elementsattrs-if-larger=2 --mlir-elide-resource-strings-if-larger=8 \
// RUN:   | FileCheck %s --check-prefix=ELIDED
// RUN: mlir-opt %s --mlir-print-elementsattrs-with-hex-if-larger=2 | FileCheck %s --check-prefix=HEX

// CHECK: #[[NEXT:.*]] = affine_map<(d0) -> (d0 + 1)>
// CHECK: dense<[1, 2, 3]>
// CHECK: affine.apply #[[NEXT]]
// CHECK: weights: "0x0100000001020304"

// LOCAL: affine.apply affine_map<(d0) -> (d0 + 1)>(%arg0) loc("model.py":3:7)
// BARE: affine.apply {{.*}} loc(unknown)

//      ELIDED: dense_resource<__elided__> : tensor<3xi8>
// ELIDED-NEXT: dense<7> : tensor<9xi8>
//  ELIDED-NOT: 0x01

// HEX: dense<"0x010203">
func.func @f(%i: index) -> index {
  %listed = arith.constant dense<[1, 2, 3]> : tensor<3xi8>
  %splat = arith.constant dense<7> : tensor<9xi8>
  %blob = arith.constant dense_resource<weights> : tensor<4xi8>
  %next = affine.apply affine_map<(i) -> (i + 1)>(%i) loc("model.py":3:7)
  return %next : index
}

{-# dialect_resources: { builtin: { weights: "0x0100000001020304" } } #-}
