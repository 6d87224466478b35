use stratir::prelude::*;

/// The constant of a value that is poison in every bit. It has no type of its own.
#[attribute("ub.poison")]
pub struct PoisonValue;

/// A value that taints whatever is computed from it. Behaviour is undefined only once such a value decides
/// something, as a branch condition or an address does.
///
/// ```mlir
/// %x = ub.poison : vector<4xf32>
/// ```
#[op("ub.poison", traits(Pure, ConstantLike), format = "attr-dict (`<` qualified($value)^ `>`)? `:` type($result)")]
pub struct Poison {
    #[default(PoisonValue)]
    value: Property<PoisonValue>,
    result: Output<AnyType>,
}

/// Ends a block that control never reaches.
#[op("ub.unreachable", traits(Terminator), format = "attr-dict")]
pub struct Unreachable {}
