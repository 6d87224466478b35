//! The codes by which ONNX names element types.

use stratir::prelude::*;
use stratir_ir::Signedness;
use stratir_ir::number::FloatKind;

/// The type for a code of `TensorProto.DataType`. Strings have none.
pub(crate) fn element_type(context: &Context, code: i64) -> Option<Type> {
    let signless = |width| TypeKind::Integer { width, signedness: Signedness::Signless };
    let unsigned = |width| TypeKind::Integer { width, signedness: Signedness::Unsigned };
    let kind = match code {
        1 => TypeKind::Float(FloatKind::F32),
        2 => unsigned(8),
        3 => signless(8),
        4 => unsigned(16),
        5 => signless(16),
        6 => signless(32),
        7 => signless(64),
        9 => signless(1),
        10 => TypeKind::Float(FloatKind::F16),
        11 => TypeKind::Float(FloatKind::F64),
        12 => unsigned(32),
        13 => unsigned(64),
        14 => TypeKind::Complex(Type::F32),
        15 => TypeKind::Complex(Type::F64),
        16 => TypeKind::Float(FloatKind::BF16),
        17 => TypeKind::Float(FloatKind::F8E4M3FN),
        18 => TypeKind::Float(FloatKind::F8E4M3FNUZ),
        19 => TypeKind::Float(FloatKind::F8E5M2),
        20 => TypeKind::Float(FloatKind::F8E5M2FNUZ),
        21 => unsigned(4),
        22 => signless(4),
        23 => TypeKind::Float(FloatKind::F4E2M1FN),
        24 => TypeKind::Float(FloatKind::F8E8M0FNU),
        25 => unsigned(2),
        26 => signless(2),
        27 => TypeKind::Float(FloatKind::F6E2M3FN),
        28 => TypeKind::Float(FloatKind::F6E3M2FN),
        _ => return None,
    };
    Some(Type::new(context, kind))
}
