use stratir::prelude::*;
use stratir_ir::affine::AffineMap;

use super::{ProperVector, element_of};
use crate::arith::FastMath;
use crate::vector::canonicalize::*;
use crate::vector::{CombiningKind, IteratorType, infer, syntax, verify};

/// `lhs * rhs + acc` in each lane, rounded once.
#[op("vector.fma", traits(Pure, SameType, Elementwise), format = "$lhs `,` $rhs `,` $acc attr-dict `:` type($lhs)")]
pub struct Fma {
    lhs: Operand<Of<AnyVector, AnyFloat>>,
    rhs: Operand<Of<AnyVector, AnyFloat>>,
    acc: Operand<Of<AnyVector, AnyFloat>>,
    result: Output<Of<AnyVector, AnyFloat>>,
}

/// Multiplies elements of two vectors and combines the products into an accumulator, as a nest of loops would.
///
/// Operands narrower than the accumulator are extended first; integers keep their sign.
///
/// ```mlir
/// %c = vector.contract {
///   indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>],
///   iterator_types = ["parallel", "parallel", "reduction"]
/// } %a, %b, %acc : vector<4x2xf32>, vector<2x8xf32> into vector<4x8xf32>
/// ```
#[op(
    "vector.contract",
    traits(Pure),
    parse = syntax::parse_contraction,
    print = syntax::print_contraction,
    canonicalize(absorb_addend),
    verify = verify::contraction
)]
pub struct Contraction {
    lhs: Operand<ProperVector>,
    rhs: Operand<ProperVector>,
    acc: Operand<AnyType>,
    /// For `lhs`, `rhs` and `acc`, the loop that each dimension follows.
    indexing_maps: Property<ArrayOf<AffineMap>>,
    /// What each loop does.
    iterator_types: Property<ArrayOf<IteratorType>>,
    #[default(CombiningKind::Add)]
    kind: Property<CombiningKind>,
    #[same_type(acc)]
    result: Output<AnyType>,
}

/// Each element of a vector times each of another, or times a scalar, combined with the accumulator if there is one.
///
/// ```mlir
/// %m = vector.outerproduct %column, %row, %acc : vector<4xf32>, vector<8xf32>
/// ```
#[op(
    "vector.outerproduct",
    traits(Pure),
    parse = syntax::parse_outer_product,
    print = syntax::print_outer_product,
    infer = infer::outer_product,
    verify = verify::outer_product
)]
pub struct OuterProduct {
    lhs: Operand<ProperVector>,
    rhs: Operand<AnyType>,
    acc: Option<Operand<ProperVector>>,
    #[default(CombiningKind::Add)]
    kind: Property<CombiningKind>,
    result: Output<ProperVector>,
}

/// Combines all lanes of a vector of at most one dimension, and the accumulator if there is one, into a scalar.
///
/// ```mlir
/// %sum = vector.reduction <add>, %v : vector<8xf32> into f32
/// ```
#[op(
    "vector.reduction",
    traits(Pure),
    format = "$kind `,` $vector (`,` $acc^)? (`fastmath` `` $fastmath^)? attr-dict
        `:` type($vector) `into` type($dest)",
    canonicalize(reduce_one_lane),
    verify = verify::reduction
)]
pub struct Reduction {
    kind: Property<CombiningKind>,
    vector: Operand<AnyVector>,
    #[type_from(vector, element_of)]
    acc: Option<Operand<AnyType>>,
    #[default(FastMath::NONE)]
    fastmath: Property<FastMath>,
    #[type_from(vector, element_of)]
    dest: Output<AnyType>,
}

/// Combines a vector along some of its dimensions into an accumulator, which is a scalar if none is left.
///
/// ```mlir
/// %sums = vector.multi_reduction <add>, %m, %zeros [1] : vector<4x8xf32> to vector<4xf32>
/// ```
#[op(
    "vector.multi_reduction",
    traits(Pure),
    format = "$kind `,` $source `,` $acc attr-dict $reduction_dims `:` type($source) `to` type($acc)",
    canonicalize(reduce_unit_dimensions),
    verify = verify::multi_reduction
)]
pub struct MultiDimReduction {
    kind: Property<CombiningKind>,
    source: Operand<ProperVector>,
    acc: Operand<AnyType>,
    reduction_dims: Property<Vec<i64>>,
    #[same_type(acc)]
    dest: Output<AnyType>,
}

/// The running combination along one dimension, and the last slice of that.
///
/// An inclusive scan starts with the first element. An exclusive one starts with the initial value, and each
/// position leaves out its own element.
///
/// ```mlir
/// %sums, %last = vector.scan <add>, %m, %zeros {inclusive = true, reduction_dim = 1} : vector<4x8xf32>, vector<4xf32>
/// ```
#[op(
    "vector.scan",
    traits(Pure),
    format = "$kind `,` $source `,` $initial_value attr-dict `:` type($source) `,` type($initial_value)",
    verify = verify::scan
)]
pub struct Scan {
    kind: Property<CombiningKind>,
    source: Operand<ProperVector>,
    initial_value: Operand<AnyVector>,
    reduction_dim: Property<i64>,
    inclusive: Property<bool>,
    #[named]
    #[same_type(source)]
    dest: Output<ProperVector>,
    #[named]
    #[same_type(initial_value)]
    accumulated_value: Output<AnyVector>,
}
