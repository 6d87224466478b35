//! Makers of fold hooks, for the table of ops.
//!
//! What has an exact answer folds in every format. The rest folds for `f32` and `f64`, with the host's function of
//! that same width, so that folding gives what running would. Those that `std` lacks, or works out by a formula
//! of its own, come from the `libm` crate.

use stratir::prelude::*;
use stratir_ir::number::{ApFloat, ApInt, FloatKind, RoundingMode};

use crate::elementwise::{self, Number, Scalar};

pub trait Hook: Fn(Op, &mut Folder) -> Option<Folded> {}

impl<F: Fn(Op, &mut Folder) -> Option<Folded>> Hook for F {}

pub fn exact<N: Number, R: Into<Scalar>>(f: fn(&N) -> R) -> impl Hook {
    move |op, folder| elementwise::unary(op, folder, |x| Some(f(x)))
}

pub fn float<R: Into<Scalar>>(f: fn(ApFloat) -> R) -> impl Hook {
    move |op, folder| elementwise::unary(op, folder, |&x| Some(f(x)))
}

pub fn count(f: fn(&ApInt) -> u32) -> impl Hook {
    move |op, folder| elementwise::unary(op, folder, |x| Some(ApInt::from_u64(ApInt::width(x), f(x).into())))
}

pub fn round(mode: RoundingMode) -> impl Hook {
    move |op, folder| elementwise::unary(op, folder, |x: &ApFloat| Some(x.round_to_integral(mode)))
}

fn on_host(x: ApFloat, single: impl Fn(f32) -> f32, double: impl Fn(f64) -> f64) -> Option<ApFloat> {
    match x.kind() {
        FloatKind::F32 => Some(single(x.to_f32()).into()),
        FloatKind::F64 => Some(double(x.to_f64()).into()),
        _ => None,
    }
}

pub fn host(single: fn(f32) -> f32, double: fn(f64) -> f64) -> impl Hook {
    host_from(f64::NEG_INFINITY, single, double)
}

/// [`host`] for a function that is not defined below `least`. Which NaN it gives there is left to the target.
pub fn host_from(least: f64, single: fn(f32) -> f32, double: fn(f64) -> f64) -> impl Hook {
    move |op, folder| {
        elementwise::unary(
            op,
            folder,
            |&x: &ApFloat| if x.to_f64() < least { None } else { on_host(x, single, double) },
        )
    }
}

pub fn host_binary(single: fn(f32, f32) -> f32, double: fn(f64, f64) -> f64) -> impl Hook {
    move |op, folder| {
        elementwise::binary(op, folder, |&a: &ApFloat, b: &ApFloat| {
            on_host(a, |a| single(a, b.to_f32()), |a| double(a, b.to_f64()))
        })
    }
}

pub fn copysign(op: Op, folder: &mut Folder) -> Option<Folded> {
    elementwise::binary(op, folder, |a: &ApFloat, &b: &ApFloat| Some(a.copysign(b)))
}

pub fn ipowi(op: Op, folder: &mut Folder) -> Option<Folded> {
    elementwise::binary(op, folder, |base: &ApInt, power: &ApInt| {
        if !power.is_negative() || base.is_one() || base.is_all_ones() {
            // The powers of 1 and -1 depend only on the lowest bit, so a negative one may be read as unsigned.
            return Some(base.wrapping_pow(power));
        }
        (!base.is_zero()).then(|| ApInt::zero(base.width()))
    })
}
