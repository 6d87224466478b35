//! Complex numbers as structs of two floats.

use stratir::prelude::*;
use stratir_llvm::dialect as llvm;
use stratir_llvm::lower::LlvmOptions;

use super::division::{ComplexRange, divide};
use super::formula::{Formula, Target, Term};
use super::ops::*;

/// Lowers complex numbers, their parts and the four basic operations to the LLVM dialect.
///
/// Any other op is an error: `convert-complex-to-standard` comes first for those.
#[pass("convert-complex-to-llvm", produces("llvm"))]
#[non_exhaustive]
pub struct ConvertComplexToLlvm {
    /// How divisions are computed.
    #[default(ComplexRange::Basic)]
    pub complex_range: ComplexRange,
}

impl Pass for ConvertComplexToLlvm {
    fn run(&self, op: Op, ir: &mut Ir) -> Result<()> {
        LlvmOptions::default().lower(op, ir, |conversion, _| {
            populate(conversion, self.complex_range);
            conversion.forbid_dialect("complex");
        })
    }
}

type Parts<'f, 'a> = (Term<'f, 'a>, Term<'f, 'a>);

pub(super) fn populate(conversion: &mut Conversion, range: ComplexRange) {
    let patterns = &mut conversion.patterns;
    patterns.add(lower_constant).add(lower_create).add(lower_abs).add(lower_bitcast);
    patterns.add_for(Re::definition(), |op, rewriter| lower_part(op, rewriter, 0));
    patterns.add_for(Im::definition(), |op, rewriter| lower_part(op, rewriter, 1));
    patterns.add_for(Add::definition(), |op, rewriter| lower_binary(op, rewriter, |(a, b), (c, d)| (a + c, b + d)));
    patterns.add_for(Sub::definition(), |op, rewriter| lower_binary(op, rewriter, |(a, b), (c, d)| (a - c, b - d)));
    patterns.add_for(Mul::definition(), |op, rewriter| {
        lower_binary(op, rewriter, |(a, b), (c, d)| (c * a - d * b, b * c + a * d))
    });
    patterns.add_for(Div::definition(), move |op, rewriter| lower_binary(op, rewriter, |x, y| divide(range, x, y)));
}

fn fill(builder: &mut impl Build, blank: Value, re: Value, im: Value) -> Value {
    let half = llvm::InsertValue::at(builder, blank, re, &[0]);
    llvm::InsertValue::at(builder, half, im, &[1])
}

fn lower_constant(op: Constant, rewriter: &mut Rewriter) -> Rewrite {
    let ty = rewriter.convert_type(op.complex(rewriter).ty(rewriter))?;
    let result = llvm::Constant::build(rewriter, ty, op.value(rewriter));
    rewriter.replace(op, [result])
}

fn lower_create(op: Create, rewriter: &mut Rewriter) -> Rewrite {
    let ty = rewriter.convert_type(op.complex(rewriter).ty(rewriter))?;
    let parts = rewriter.converted_all(&op.operands(rewriter))?;
    let blank = llvm::Poison::build(rewriter, ty);
    let result = fill(rewriter, blank, parts[0], parts[1]);
    rewriter.replace(op, [result])
}

fn lower_part(op: Op, rewriter: &mut Rewriter, index: i64) -> Rewrite {
    let whole = rewriter.converted(op.operand(rewriter, 0))?;
    let part = llvm::ExtractValue::at(rewriter, whole, &[index]);
    rewriter.replace(op, [part])
}

/// The converted operands of an op that computes, which floats that LLVM holds as integers cannot.
fn float_operands(op: Op, rewriter: &mut Rewriter) -> Option<Values> {
    let part = part_of(rewriter, op.operand(rewriter, 0).ty(rewriter))?;
    let is_native = rewriter.convert_type(part) == Some(part);
    rewriter.require(is_native, "LLVM has no arithmetic on these floats")?;
    rewriter.converted_all(&op.operands(rewriter))
}

fn lower_abs(op: Abs, rewriter: &mut Rewriter) -> Rewrite {
    let operands = float_operands(*op, rewriter)?;
    let f = &Formula::replacing(*op, rewriter.ir_mut(), Target::Llvm)?;
    let (re, im) = f.term(operands[0]).parts();
    let norm = re * re + im * im;
    let result = f.strictly(|| norm.sqrt()).value;
    rewriter.replace(op, [result])
}

fn lower_binary(
    op: Op,
    rewriter: &mut Rewriter,
    compute: impl for<'f, 'a> Fn(Parts<'f, 'a>, Parts<'f, 'a>) -> Parts<'f, 'a>,
) -> Rewrite {
    let operands = float_operands(op, rewriter)?;
    let ty = operands[0].ty(rewriter);
    let f = &Formula::replacing(op, rewriter.ir_mut(), Target::Llvm)?;
    let (lhs, rhs) = (f.term(operands[0]).parts(), f.term(operands[1]).parts());
    let blank = f.build(|builder, _| llvm::Poison::build(builder, ty));
    let (re, im) = compute(lhs, rhs);
    let result = f.build(|builder, _| fill(builder, blank.value, re.value, im.value)).value;
    rewriter.replace(op, [result])
}

/// Goes by way of a vector of the two parts, which lies in memory as the struct does.
fn lower_bitcast(op: Bitcast, rewriter: &mut Rewriter) -> Rewrite {
    let (from, to) = (op.operand(rewriter).ty(rewriter), op.result(rewriter).ty(rewriter));
    let (source, ty) = (rewriter.converted(op.operand(rewriter))?, rewriter.convert_type(to)?);
    if from == to {
        return rewriter.replace(op, [source]);
    }
    let part = rewriter.convert_type(part_of(rewriter, from).or(part_of(rewriter, to))?)?;
    let pair = VectorType::new(&[2], part).intern(rewriter);
    let lanes = [0, 1].map(|lane| llvm::Constant::integer(rewriter, Type::I32, lane));
    let result = if part_of(rewriter, from).is_some() {
        let mut vector = llvm::Poison::build(rewriter, pair);
        for (index, lane) in (0..).zip(lanes) {
            let part = llvm::ExtractValue::at(rewriter, source, &[index]);
            vector = llvm::InsertElement::build(rewriter, vector, part, lane);
        }
        llvm::Bitcast::build(rewriter, ty, vector)
    } else {
        let vector = llvm::Bitcast::build(rewriter, pair, source);
        let [re, im] = lanes.map(|lane| llvm::ExtractElement::build(rewriter, vector, lane));
        let blank = llvm::Poison::build(rewriter, ty);
        fill(rewriter, blank, re, im)
    };
    rewriter.replace(op, [result])
}
