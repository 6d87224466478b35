//! A predicated op is the op that it is named after, with care that its inactive lanes do no harm.

use stratir_ir::{Build, Builder, Op, OpState, Type, Value};
use stratir_llvm::dialect::{
    And, Constant, Gep, GepIndex, GetActiveLaneMask, Intrinsic, MaskedGather, MaskedLoad, MaskedScatter, MaskedStore,
    Mul, SExt, Select, ShuffleVector, StepVector,
};
use stratir_llvm::dlti::Layout;

use super::shuffles::{lane_count, splat};

/// Gives what replaces the result, if there is one.
pub(super) fn expand(builder: &mut Builder, op: Op, intrinsic: Intrinsic) -> Option<Value> {
    let (operands, result) = (op.operands(builder), op.result_types(builder).first().copied());
    let (x, mask, length) = match (intrinsic, &operands[..]) {
        (Intrinsic::VPSelect | Intrinsic::VPMerge, [mask, x @ .., length]) | (_, [x @ .., mask, length]) => {
            (x, *mask, *length)
        }
        _ => unreachable!("a predicated op has a mask and a length"),
    };
    let (booleans, zero) = (mask.ty(builder), Constant::integer(builder, Type::I32, 0));
    let within = GetActiveLaneMask::build(builder, booleans, zero, length);
    let active = And::build(builder, mask, within);

    let data = result.unwrap_or_else(|| x[0].ty(builder));
    let alignment = Layout::of(builder, data.scalar(builder)).map_or(1, |layout| layout.alignment as i32);
    let name = intrinsic.name().trim_start_matches("vp.");
    Some(match intrinsic {
        Intrinsic::VPSelect | Intrinsic::VPMerge => Select::build(builder, active, x[0], x[1]),
        Intrinsic::VPLoad => MaskedLoad::build(builder, data, x[0], active, None, alignment),
        Intrinsic::VPStore => {
            MaskedStore::create(builder, x[0], x[1], active, alignment);
            return None;
        }
        Intrinsic::VPStridedLoad => {
            let addresses = strided(builder, data, x[0], x[1]);
            MaskedGather::build(builder, data, addresses, active, None, 1)
        }
        Intrinsic::VPStridedStore => {
            let addresses = strided(builder, data, x[1], x[2]);
            MaskedScatter::create(builder, x[0], addresses, active, 1);
            return None;
        }
        Intrinsic::VPSDiv | Intrinsic::VPUDiv | Intrinsic::VPSRem | Intrinsic::VPURem => {
            let one = Constant::integer(builder, data, 1);
            let divisor = Select::build(builder, active, x[1], one);
            plain(builder, name, data, &[x[0], divisor])
        }
        _ if name.starts_with("reduce.") => reduce(builder, intrinsic, x[0], x[1], active),
        _ => plain(builder, name, data, x),
    })
}

/// The instruction or the intrinsic of that name.
fn plain(builder: &mut Builder, name: &str, result: Type, operands: &[Value]) -> Value {
    let definition =
        ["llvm.", "llvm.intr."].iter().find_map(|prefix| builder.op_definition(&format!("{prefix}{name}")));
    let mut state = OpState::new(definition.expect("each predicated op has a plain one"), builder.location());
    state.operands.extend_from_slice(operands);
    state.result_types.push(result);
    builder.insert(&state).result(builder, 0)
}

/// An address for each lane of `data`, `stride` bytes apart.
fn strided(builder: &mut Builder, data: Type, base: Value, mut stride: Value) -> Value {
    if stride.ty(builder).integer_width(builder) < Some(64) {
        stride = SExt::build(builder, Type::I64, stride);
    }
    let count = lane_count(builder, data);
    let (bases, strides) = (splat(builder, base, count), splat(builder, stride, count));
    let integers = strides.ty(builder);
    let steps = StepVector::build(builder, integers);
    let offsets = Mul::build(builder, steps, strides);
    Gep::offset(builder, Type::I8, bases, GepIndex::Value(offsets))
}

fn reduce(builder: &mut Builder, intrinsic: Intrinsic, start: Value, vector: Value, active: Value) -> Value {
    let (ty, scalar) = (vector.ty(builder), start.ty(builder));
    let count = lane_count(builder, ty);
    let starts = splat(builder, start, count);
    let neutral = match intrinsic {
        Intrinsic::VPReduceAdd | Intrinsic::VPReduceXor => Constant::integer(builder, ty, 0),
        Intrinsic::VPReduceMul => Constant::integer(builder, ty, 1),
        Intrinsic::VPReduceFAdd => Constant::float(builder, ty, -0.0),
        Intrinsic::VPReduceFMul => Constant::float(builder, ty, 1.0),
        // The others give the same however often they meet the start value.
        _ => starts,
    };
    let lanes = Select::build(builder, active, vector, neutral);
    let name = intrinsic.name().replace("vp.", "vector.");
    if matches!(intrinsic, Intrinsic::VPReduceFAdd | Intrinsic::VPReduceFMul) {
        return plain(builder, &name, scalar, &[start, lanes]);
    }
    let all = ShuffleVector::build(builder, lanes, starts, (0..=count as i32).collect());
    plain(builder, &name, scalar, &[all])
}
