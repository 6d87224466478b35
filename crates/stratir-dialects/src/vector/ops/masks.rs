use stratir::prelude::*;

use super::MaskVector;
use crate::vector::canonicalize::*;
use crate::vector::fold;
use crate::vector::{syntax, verify};

/// A mask that is set where every index is below the given size.
///
/// A scalable dimension is set wholly or not at all.
///
/// ```mlir
/// %corner = vector.constant_mask [2, 3] : vector<4x8xi1>
/// ```
#[op(
    "vector.constant_mask",
    traits(Pure),
    format = "$mask_dim_sizes attr-dict `:` type($result)",
    fold = fold::constant_mask,
    verify = verify::constant_mask
)]
pub struct ConstantMask {
    mask_dim_sizes: Property<Vec<i64>>,
    result: Output<Of<AnyVector, I1>>,
}

/// A mask that is set where every index is below the given value, which may be negative or larger than the vector.
///
/// ```mlir
/// %tail = vector.create_mask %remaining : vector<8xi1>
/// ```
#[op(
    "vector.create_mask",
    traits(Pure),
    format = "$operands attr-dict `:` type($result)",
    canonicalize(mask_of_constants),
    verify = verify::create_mask
)]
pub struct CreateMask {
    operands: Vec<Operand<Index>>,
    result: Output<Of<AnyVector, I1>>,
}

/// Runs one op on only the lanes whose mask bit is set.
///
/// The op is a transfer, a gather, a reduction, a contraction or an outer product. For a read, the other
/// lanes of the result come from `passthru` if there is one.
///
/// ```mlir
/// %sum = vector.mask %tail { vector.reduction <add>, %v : vector<8xf32> into f32 } : vector<8xi1> -> f32
/// ```
#[op(
    "vector.mask",
    traits(RecursiveEffects, NoRegionArguments),
    parse = syntax::parse_mask,
    print = syntax::print_mask,
    canonicalize(idle_mask),
    verify_regions = verify::mask
)]
pub struct Mask {
    mask: Operand<MaskVector>,
    passthru: Option<Operand<AnyType>>,
    results: Vec<Output<AnyType>>,
    #[single_block]
    mask_region: Region,
}

/// Ends the region of a `vector.mask`, and gives its results.
#[op("vector.yield", traits(Pure, ReturnLike), format = "attr-dict ($operands^ `:` type($operands))?")]
pub struct Yield {
    operands: Vec<Operand<AnyType>>,
}
