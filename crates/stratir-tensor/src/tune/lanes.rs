//! Moving vectors between registers and flat buffers.

use stratir::prelude::*;
use stratir_dialects::memref::Mixed::{self, Static};
use stratir_dialects::{arith, memref, vector};

use super::index::{Indices, round_up};

/// Up to this stride, loading all that lies between and picking from it beats a gather.
pub(super) const DENSE_STRIDE: i64 = 4;

/// The width of a vector, and how many of its first lanes stand for something. That count may lie outside the width.
#[derive(Clone, Copy)]
pub(super) struct Lanes {
    pub width: i64,
    pub used: Mixed,
}

impl Lanes {
    pub fn all(width: i64) -> Self {
        Self { width, used: Static(width) }
    }

    pub fn ty(self, context: &Context, element: Type) -> Type {
        VectorType::new(&[self.width], element).intern(context)
    }

    pub fn is_full(self) -> bool {
        matches!(self.used, Static(used) if used >= self.width)
    }

    /// The lanes in pieces of one register, each with where it starts. LLVM keeps a vector of three in memory.
    pub fn split(self, b: &mut Builder, register: i64) -> Vec<(i64, Self)> {
        let starts = (0..self.width).step_by(register as usize);
        starts.map(|start| (start, Self { width: register, used: b.sub(self.used, start) })).collect()
    }

    pub fn mask(self, b: &mut Builder) -> Value {
        let (ty, used) = (self.ty(b, Type::I1), self.used.materialize(b));
        vector::CreateMask::build(b, ty, &[used])
    }

    pub fn splat(self, b: &mut Builder, scalar: Value) -> Value {
        let ty = self.ty(b, scalar.ty(b));
        vector::Broadcast::build(b, ty, scalar)
    }

    /// `0, stride, 2 * stride, …`
    pub fn steps(self, b: &mut Builder, stride: Mixed) -> Value {
        let (ty, stride) = (self.ty(b, Type::INDEX), stride.materialize(b));
        let (steps, stride) = (vector::Step::build(b, ty), self.splat(b, stride));
        arith::MulI::build(b, steps, stride)
    }

    /// Reads elements that are `stride` apart. The lanes that are not used read nothing, and are zero.
    pub fn load(self, b: &mut Builder, buffer: Value, offset: Mixed, stride: Mixed) -> Value {
        let (ty, at) = (self.ty(b, element(b, buffer)), [offset.materialize(b)]);
        match stride {
            Static(1) if self.is_full() => vector::Load::build(b, ty, buffer, &at),
            Static(1) => {
                let (mask, zero) = (self.mask(b), arith::Constant::zero(b, ty));
                vector::MaskedLoad::build(b, buffer, &at, mask, zero)
            }
            Static(stride @ 2..=DENSE_STRIDE) => {
                let used = b.min(self.used, self.width);
                let span = Self { width: self.width * round_up(stride, 2), used: b.advance(1 - stride, used, stride) };
                let span = span.load(b, buffer, offset, Static(1));
                let picks: Vec<i64> = (0..self.width).map(|lane| lane * stride).collect();
                vector::Shuffle::build(b, span, span, picks)
            }
            _ => {
                let (steps, mask, zero) = (self.steps(b, stride), self.mask(b), arith::Constant::zero(b, ty));
                vector::Gather::build(b, buffer, &at, steps, mask, zero)
            }
        }
    }

    /// Writes the lanes that are used, side by side.
    pub fn store(self, b: &mut Builder, value: Value, buffer: Value, offset: Mixed) {
        let at = [offset.materialize(b)];
        if self.is_full() {
            vector::Store::create(b, value, buffer, &at);
        } else {
            let mask = self.mask(b);
            vector::MaskedStore::create(b, buffer, &at, mask, value);
        }
    }
}

pub(super) fn load_one(b: &mut Builder, buffer: Value, offset: Mixed) -> Value {
    let at = offset.materialize(b);
    memref::Load::build(b, buffer, &[at])
}

pub(super) fn element(ir: &Ir, buffer: Value) -> Type {
    buffer.ty(ir).element(ir).expect("a buffer is a memref")
}
