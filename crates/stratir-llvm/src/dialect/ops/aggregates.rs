//! Taking structs, arrays and vectors apart, and putting them together.

use stratir::prelude::*;

use crate::dialect::constraints::*;
use crate::dialect::syntax::MemberType;
use crate::dialect::{fold, member_type, verify};

/// A member of a struct or array, however deeply nested.
///
/// ```mlir
/// %size = llvm.extractvalue %pair[1, 0] : !llvm.struct<(ptr, array<2 x i64>)>
/// ```
#[op(
    "llvm.extractvalue",
    traits(Pure),
    format = "$container `` $position attr-dict `:` type($container)
        custom<MemberType>(type($res), ref(type($container)), ref($position))",
    infer = ExtractValue::infer,
    fold = fold::extract_value,
    canonicalize(crate::dialect::chains::shorten_searches)
)]
pub struct ExtractValue {
    container: Operand<Aggregate>,
    position: Property<Vec<i64>>,
    res: Output<Compatible>,
}

impl ExtractValue {
    /// The member of `container` at `position`.
    #[track_caller]
    pub fn at(builder: &mut impl Build, container: Value, position: &[i64]) -> Value {
        Self::build(builder, container, position.to_vec())
    }

    fn infer(state: &OpState, ir: &Ir) -> Result<Types> {
        let member = member_at(ir, state.operands[0].ty(ir), state.property(Self::POSITION));
        Ok(Types::from_slice(&[member.map_err(|fault| state.error(ir, fault))?]))
    }
}

/// The type at the `position` of an op that extracts or inserts, or what is wrong with that op.
pub(crate) fn member_at(context: &Context, container: Type, position: Option<Attribute>) -> Result<Type, String> {
    let position = position.and_then(|position| position.as_i64_array(context)).filter(|position| position.len() > 0);
    let position = position.ok_or("needs a position of at least one index")?;
    member_type(context, container, position.clone()).ok_or_else(|| {
        format!("has the position {:?}, where `{}` has no member", Vec::from_iter(position), container.display(context))
    })
}

/// A copy of a struct or array with one member replaced.
///
/// ```mlir
/// %new = llvm.insertvalue %size, %pair[1, 0] : !llvm.struct<(ptr, array<2 x i64>)>
/// ```
#[op(
    "llvm.insertvalue",
    traits(Pure),
    format = "$value `,` $container `` $position attr-dict `:` type($container)
        custom<MemberType>(type($value), ref(type($container)), ref($position))",
    verify = verify::insert_value
)]
pub struct InsertValue {
    container: Operand<Aggregate>,
    value: Operand<FirstClass>,
    position: Property<Vec<i64>>,
    #[same_type(container)]
    res: Output<Aggregate>,
}

impl InsertValue {
    /// `container` with `value` at `position`.
    #[track_caller]
    pub fn at(builder: &mut impl Build, container: Value, value: Value, position: &[i64]) -> Value {
        Self::build(builder, container, value, position.to_vec())
    }
}

/// One lane of a vector; poison if there is no such lane.
#[op(
    "llvm.extractelement",
    traits(Pure),
    format = "$vector `[` $position `:` type($position) `]` attr-dict `:` type($vector)"
)]
pub struct ExtractElement {
    vector: Operand<Vector>,
    position: Operand<SignlessInteger>,
    #[type_from(vector, lane_of)]
    res: Output<Scalar>,
}

/// A copy of a vector with one lane replaced; poison if there is no such lane.
#[op(
    "llvm.insertelement",
    traits(Pure),
    format = "$value `,` $vector `[` $position `:` type($position) `]` attr-dict `:` type($vector)"
)]
pub struct InsertElement {
    vector: Operand<Vector>,
    #[type_from(vector, lane_of)]
    value: Operand<Scalar>,
    position: Operand<SignlessInteger>,
    #[same_type(vector)]
    res: Output<Vector>,
}

/// A vector of lanes picked from two others, which are numbered in a row. A lane picked as -1 is poison.
///
/// ```mlir
/// %even = llvm.shufflevector %a, %b [0, 2, 4, 6] : vector<4xf32>
/// ```
#[op(
    "llvm.shufflevector",
    traits(Pure),
    format = "$v1 `,` $v2 $mask attr-dict `:` type($v1) ` `",
    infer = ShuffleVector::infer,
    verify = verify::shuffle,
    fold = fold::shuffle
)]
pub struct ShuffleVector {
    v1: Operand<Vector>,
    #[same_type(v1)]
    v2: Operand<Vector>,
    mask: Property<Vec<i32>>,
    res: Output<Vector>,
}

impl ShuffleVector {
    fn infer(state: &OpState, ir: &Ir) -> Result<Types> {
        let lanes = state.property(Self::MASK).and_then(|mask| mask.as_i32_array(ir)).map_or(0, |mask| mask.len());
        match state.operands[0].ty(ir).as_vector(ir) {
            Some(vector) if vector.shape.len() == 1 && lanes > 0 => {
                let shape = [lanes as i64].into_iter().collect();
                Ok(Types::from_slice(&[VectorType { shape, ..vector.clone() }.intern(ir)]))
            }
            _ => Err(state.error(ir, "needs 1-D vectors, and a mask of at least one lane")),
        }
    }
}
