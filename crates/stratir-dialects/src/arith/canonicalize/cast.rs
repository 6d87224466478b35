use stratir::prelude::*;
use stratir_ir::number::{ApFloat, ApInt};

use super::{Extension, known, remake};
use crate::arith::fold::{format, input_of, sides, width};
use crate::arith::*;
use crate::elementwise;

/// A zero-extended value has no sign to extend.
pub fn extend_sign_of_zeros(cast: ExtSI, rewriter: &mut Rewriter) -> Rewrite {
    let (source, ty) = (input_of::<ExtUI>(cast.input(rewriter), rewriter)?, cast.output(rewriter).ty(rewriter));
    let extended = ExtUI::build(rewriter, ty, source);
    rewriter.replace(cast, [extended])
}

/// Truncating part of an extension leaves a shorter extension.
pub fn shorten_extension(cast: TruncI, rewriter: &mut Rewriter) -> Rewrite {
    let (extension, source) = Extension::of(cast.input(rewriter), rewriter)?;
    let output = cast.output(rewriter);
    (width(source, rewriter) < width(output, rewriter)).then_some(())?;
    let extended = extension.build(rewriter, output.ty(rewriter), source);
    rewriter.replace(cast, [extended])
}

/// When exactly the bits that a shift filled in are truncated, it may as well fill with zeros.
pub fn truncate_signed_shift(cast: TruncI, rewriter: &mut Rewriter) -> Rewrite {
    let shift: ShRSI = cast.input(rewriter).defined_by(rewriter)?;
    let ((x, amount), output) = (sides(shift, rewriter), cast.output(rewriter));
    let bits = elementwise::uniform::<ApInt>(rewriter, known(amount, rewriter)?)?.to_u64()?;
    (bits == u64::from(width(x, rewriter) - width(output, rewriter))).then_some(())?;
    let (ty, exact) = (output.ty(rewriter), shift.is_exact(rewriter));
    let unsigned = ShRUI::create(rewriter, x, amount);
    unsigned.set_is_exact(rewriter, exact);
    let truncated = TruncI::build(rewriter, ty, unsigned.result(rewriter));
    rewriter.replace(cast, [truncated])
}

/// The integer that `value` is converted from, and whether it is signed, if every such integer converts exactly.
pub(super) fn exact_conversion(value: Value, ir: &Ir) -> Option<(Value, bool)> {
    let signed = input_of::<SIToFP>(value, ir);
    let (source, format) = (signed.or_else(|| input_of::<UIToFP>(value, ir))?, format(value, ir)?);
    let digits = width(source, ir).checked_sub(signed.is_some().into())?;
    let fits =
        digits <= format.precision() && digits as i32 <= format.max_exponent() && ApFloat::zero(format).is_zero();
    fits.then_some((source, signed.is_some()))
}

/// An integer goes straight to the narrow format, if the wide one holds it exactly. Otherwise it is rounded twice,
/// which can give another number than rounding once.
pub fn convert_directly(cast: TruncF, rewriter: &mut Rewriter) -> Rewrite {
    let (input, ty) = (cast.input(rewriter), cast.output(rewriter).ty(rewriter));
    let (source, _) = exact_conversion(input, rewriter).filter(|_| cast.roundingmode(rewriter).is_none())?;
    let converted = remake(input.defining_op(rewriter)?, rewriter, &[source], ty);
    rewriter.replace(cast, [converted])
}

/// A cast there and back does nothing, if the type in between is no narrower.
pub fn cancel_index_casts(outer: Op, rewriter: &mut Rewriter) -> Rewrite {
    let middle = outer.operand(rewriter, 0);
    let inner =
        middle.defining_op(rewriter).filter(|inner| inner.definition(rewriter) == outer.definition(rewriter))?;
    let source = inner.operand(rewriter, 0);
    let returns = source.ty(rewriter) == outer.result(rewriter, 0).ty(rewriter);
    (returns && width(middle, rewriter) >= width(source, rewriter)).then_some(())?;
    rewriter.replace(outer, [source])
}

/// A cast to `index` extends by itself.
pub fn absorb_extension(cast: Op, rewriter: &mut Rewriter) -> Rewrite {
    let own = if cast.is::<IndexCast>(rewriter) { Extension::Sign } else { Extension::Zero };
    let (_, source) = Extension::of(cast.operand(rewriter, 0), rewriter).filter(|&(kind, _)| kind == own)?;
    let direct = remake(cast, rewriter, &[source], cast.result(rewriter, 0).ty(rewriter));
    rewriter.replace(cast, [direct])
}

/// Two bitcasts in a row become one.
pub fn merge_bitcasts(outer: Bitcast, rewriter: &mut Rewriter) -> Rewrite {
    let input = outer.input(rewriter);
    let source = input_of::<Bitcast>(input, rewriter).filter(|&source| source != input)?;
    let direct = Bitcast::build(rewriter, outer.output(rewriter).ty(rewriter), source);
    rewriter.replace(outer, [direct])
}
