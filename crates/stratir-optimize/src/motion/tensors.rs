//! What moving code must know of the tensor and linalg dialects.

use stratir::prelude::*;
use stratir_tensor::{linalg, tensor};

use super::Speculate;
use super::speculation::{Rule, dimension_exists, is_below};

pub fn register(context: &Context) {
    rules! { context:
        tensor::Dim => dimension_exists;
        tensor::Extract => |ir, op| element_exists(ir, &op.operands(ir));
        tensor::Insert => |ir, op| element_exists(ir, &op.operands(ir)[1..]);
        linalg::Pack, linalg::UnPack => tiles_fit;
    }
}

pub fn is_structured(ir: &Ir, op: Op) -> bool {
    op.interface::<dyn linalg::Structured>(ir).is_some()
}

pub fn is_loop_index(ir: &Ir, op: Op) -> bool {
    op.is::<linalg::Index>(ir)
}

/// `place` is a tensor and then indices.
fn element_exists(ir: &Ir, place: &[Value]) -> bool {
    let shape = place[0].ty(ir).shape(ir);
    shape.is_some_and(|shape| shape.iter().zip(&place[1..]).all(|(&size, &index)| is_below(ir, index, size)))
}

/// Without padding, a tile that does not divide its dimension is undefined, and only static ones are verified.
fn tiles_fit(ir: &Ir, op: Op) -> bool {
    let pack = op.cast::<linalg::Pack>(ir);
    if pack.is_some_and(|pack| pack.padding_value(ir).is_some()) {
        return true;
    }
    let packed = op.operand(ir, usize::from(pack.is_some())).ty(ir);
    let plain = op.operand(ir, usize::from(pack.is_none())).ty(ir);
    let (Some(packed), Some(plain)) = (packed.shape(ir), plain.shape(ir)) else { return false };
    !packed[plain.len()..].contains(&DYNAMIC) && op.operands(ir)[2..].iter().all(|tile| tile.constant_i64(ir).is_some())
}
