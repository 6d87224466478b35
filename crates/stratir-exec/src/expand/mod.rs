//! Rewriting, for both back ends at once, the intrinsics that LLVM's code generators leave to passes or to a few
//! processors. What is left are plain instructions, shuffles and masked accesses.

mod matrix;
mod predicated;
mod scalable;
mod shuffles;

use stratir_ir::{Builder, Ir, Op, OpKind, Result, Value};
use stratir_llvm::dialect::{CallIntrinsic, Constant, Intrinsic, Struct};

/// Expands all of them, and gives scalable vectors their least length.
pub(crate) fn all(ir: &mut Ir) -> Result<()> {
    scalable::fix_lengths(ir);
    rewrite(ir, true)
}

/// Expands only those that no processor has, and leaves the rest to one that may.
pub(crate) fn portable(ir: &mut Ir) -> Result<()> {
    rewrite(ir, false)
}

fn rewrite(ir: &mut Ir, fixed_lengths: bool) -> Result<()> {
    let (mut calls, mut found) = (Vec::new(), Vec::new());
    ir.root().walk(ir, |op| calls.extend(op.cast::<CallIntrinsic>(ir)));
    calls.into_iter().for_each(|call| _ = call.specialize(ir));
    ir.root().walk(ir, |op| found.extend(Intrinsic::of(ir, op).map(|intrinsic| (op, intrinsic))));
    for (op, intrinsic) in found {
        let builder = &mut Builder::before(ir, op);
        let result: Option<Value> = match intrinsic {
            Intrinsic::SsaCopy => Some(op.operand(builder, 0)),
            Intrinsic::FractionExp if lacks_exponents(builder, op) => {
                return Err(op.error(builder, "must give an exponent for each lane to be compiled"));
            }
            Intrinsic::MatrixColumnMajorLoad => Some(matrix::load(builder, OpKind::wrap(op))),
            Intrinsic::MatrixMultiply => Some(matrix::multiply(builder, OpKind::wrap(op))),
            Intrinsic::MatrixTranspose => Some(matrix::transpose(builder, OpKind::wrap(op))),
            Intrinsic::MatrixColumnMajorStore => {
                matrix::store(builder, OpKind::wrap(op));
                None
            }
            _ if !fixed_lengths => continue,
            Intrinsic::VScale => Some(integer(builder, op, 1)),
            Intrinsic::VectorInsert | Intrinsic::VectorExtract => Some(subvector(builder, op)),
            Intrinsic::LoadExp => {
                spread_power(builder, op);
                continue;
            }
            _ if intrinsic.name().contains("vp.") => predicated::expand(builder, op, intrinsic),
            _ => continue,
        };
        op.replace(ir, result.as_slice())?;
    }
    Ok(())
}

/// LLVM's verifier lets a vector have a single exponent, but that has no meaning.
fn lacks_exponents(ir: &Ir, op: Op) -> bool {
    let fields = op.result(ir, 0).ty(ir).downcast::<Struct>(ir).map_or(&[][..], Struct::fields);
    fields.iter().filter(|field| field.as_vector(ir).is_some()).count() == 1
}

fn subvector(builder: &mut Builder, op: Op) -> Value {
    let start = op.property(builder, "pos").and_then(|start| start.as_i64(builder)).unwrap_or(0) as usize;
    let count = shuffles::lane_count(builder, op.result(builder, 0).ty(builder));
    match op.operands(builder)[..] {
        [whole, part] => shuffles::insert(builder, whole, part, start),
        ref whole => shuffles::extract(builder, whole[0], start, count),
    }
}

/// LLVM's verifier lets a vector have a single power, but its code generators do not.
fn spread_power(builder: &mut Builder, op: Op) {
    let [value, power] = [0, 1].map(|index| op.operand(builder, index));
    if value.ty(builder).as_vector(builder).is_some() && power.ty(builder).as_vector(builder).is_none() {
        let count = shuffles::lane_count(builder, value.ty(builder));
        let powers = shuffles::splat(builder, power, count);
        op.set_operand(builder, 1, powers);
    }
}

fn integer(builder: &mut Builder, op: Op, value: i64) -> Value {
    let ty = op.result(builder, 0).ty(builder);
    Constant::integer(builder, ty, value)
}
