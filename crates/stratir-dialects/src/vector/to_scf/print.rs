//! Printing a vector as a nest of loops that print numbers and punctuation.

use stratir::prelude::*;
use stratir_ir::Signedness;

use super::access::bounds;
use crate::arith::{AddI, CmpI, CmpIPredicate, Constant, ExtSI, ExtUI, MulI, SubI};
use crate::scf;
use crate::vector::infer::{Dimension, dimensions_of};
use crate::vector::{BitCast, Extract, Print, Punctuation, ShapeCast};

pub fn lower(op: Print, rewriter: &mut Rewriter) -> Rewrite {
    let source = op.source(rewriter)?;
    let ty = source.ty(rewriter);
    let (vector, mut dimensions) = (ty.as_vector(rewriter)?, dimensions_of(rewriter, ty));
    (dimensions.len() <= 1 || !vector.is_scalable()).then_some(())?;
    let count = i64::try_from(ty.element_count(rewriter)?).ok()?;
    let mut flat = widen(rewriter, source);
    if dimensions.len() > 1 {
        let ty = VectorType::new(&[count], flat.ty(rewriter).scalar(rewriter)).intern(rewriter);
        flat = ShapeCast::build(rewriter, ty, flat);
    }
    dimensions.extend(dimensions.is_empty().then_some((1, false)));
    print_list(rewriter, flat, &dimensions, &[]);
    print(rewriter, None, op.punctuation(rewriter));
    rewriter.erase(op)
}

fn print(rewriter: &mut Rewriter, value: Option<Value>, punctuation: Punctuation) {
    Print::create(rewriter, value).set_punctuation(rewriter, punctuation);
}

/// Rounds integers up to a power of two of bytes, since back ends pick other lanes badly at run time.
fn widen(rewriter: &mut Rewriter, vector: Value) -> Value {
    let ty = vector.ty(rewriter);
    let TypeKind::Integer { width, signedness } = *ty.scalar(rewriter).kind(rewriter) else { return vector };
    let wide = width.next_power_of_two().max(8);
    if wide == width || wide > 64 {
        return vector;
    }
    let signless = Signedness::Signless;
    let [from, to, result] = [(width, signless), (wide, signless), (wide, signedness)].map(|(width, signedness)| {
        ty.with_scalar(rewriter, Type::new(rewriter, TypeKind::Integer { width, signedness }))
    });
    let cast = |rewriter: &mut Rewriter, ty, value| {
        if signedness == signless { value } else { BitCast::build(rewriter, ty, value) }
    };
    let extend = if width == 1 || signedness == Signedness::Unsigned { ExtUI::build } else { ExtSI::build };
    let narrow = cast(rewriter, from, vector);
    let extended = extend(rewriter, to, narrow);
    cast(rewriter, result, extended)
}

/// Prints the part of `flat` that starts at `indices`, in parentheses.
fn print_list(rewriter: &mut Rewriter, flat: Value, dimensions: &[Dimension], indices: &[Value]) {
    let Some(&dimension) = dimensions.get(indices.len()) else {
        let (mut stride, mut position) = (1, None);
        for (&index, (size, _)) in indices.iter().zip(dimensions).rev() {
            let factor = Constant::index(rewriter, stride);
            let offset = MulI::build(rewriter, factor, index);
            position = Some(position.map_or(offset, |position| AddI::build(rewriter, position, offset)));
            stride *= size;
        }
        let position = position.filter(|_| !dimensions_of(rewriter, flat.ty(rewriter)).is_empty());
        let element = Extract::at(rewriter, flat, position.as_slice());
        return print(rewriter, Some(element), Punctuation::NoPunctuation);
    };
    let [lower, upper, step] = bounds(rewriter, dimension);
    let last = SubI::build(rewriter, upper, step);
    print(rewriter, None, Punctuation::Open);
    scf::For::with_body(rewriter, lower, upper, step, &[], |rewriter, index, _| {
        stratir_ir::deeper(|| print_list(rewriter, flat, dimensions, &[indices, &[index]].concat()));
        let has_more = CmpI::build(rewriter, CmpIPredicate::Ult, index, last);
        scf::If::with_then(rewriter, has_more, |rewriter| print(rewriter, None, Punctuation::Comma));
        []
    });
    print(rewriter, None, Punctuation::Close);
}
