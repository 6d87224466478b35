// RUN: opt --mlir-print-local-scope --scf-for-loop-peeling
// RUN: opt --mlir-print-local-scope --scf-for-loop-peeling=peel-front
// RUN: opt --mlir-print-local-scope --scf-for-loop-canonicalization --scf-for-to-while

func.func @sizes(%t: tensor<?xindex>) -> tensor<?xindex> {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c18 = arith.constant 18 : index
  %r = scf.for %i = %c0 to %c18 step %c4 iter_args(%a = %t) -> tensor<?xindex> {
    %ragged = affine.min affine_map<(d0) -> (4, 18 - d0)>(%i)
    %whole = affine.max affine_map<(d0) -> (-4, d0 - 20)>(%i)
    %size = tensor.dim %a, %c0 : tensor<?xindex>
    %sum = arith.addi %whole, %size : index
    %b = tensor.insert %sum into %a[%ragged] : tensor<?xindex>
    scf.yield %b : tensor<?xindex>
  }
  return %r : tensor<?xindex>
}
