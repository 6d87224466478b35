//! Arithmetic. Nearly every op has a counterpart with the same operands.

use stratir::prelude::*;
use stratir_dialects::arith;
use stratir_ir::OpDefinition;

use super::elementwise::by_rows;
use super::{LlvmOptions, elementwise};
use crate::dialect as llvm;

/// Lowers the `arith` dialect to the LLVM dialect. Ops on tensors, and arithmetic on floats of 8 bits and fewer, stay.
#[pass("convert-arith-to-llvm", consumes("arith"), produces("llvm"))]
#[non_exhaustive]
pub struct ConvertArithToLlvm {
    /// The width of `index`; 0 for what the data layout says, which is 64 by default.
    pub index_bitwidth: u32,
}

impl Pass for ConvertArithToLlvm {
    fn run(&self, op: Op, ir: &mut Ir) -> Result<()> {
        LlvmOptions::with_index_bitwidth(self.index_bitwidth).lower(op, ir, populate)
    }
}

type Kind = &'static OpDefinition;

macro_rules! counterparts {
    ($($source:ident => $target:ident),* $(,)?) => {
        [$((arith::$source::definition(), llvm::$target::definition())),*]
    };
}

pub(super) fn populate(conversion: &mut Conversion, _: LlvmOptions) {
    let on_bits = counterparts! {
        AddI => Add, SubI => Sub, MulI => Mul, DivUI => UDiv, DivSI => SDiv, RemUI => URem, RemSI => SRem,
        AndI => And, OrI => Or, XOrI => Xor, ShLI => Shl, ShRUI => LShr, ShRSI => AShr,
        MaxSI => SMax, MaxUI => UMax, MinSI => SMin, MinUI => UMin,
        ExtUI => ZExt, ExtSI => SExt, TruncI => Trunc, CmpI => ICmp,
    };
    let on_floats = counterparts! {
        AddF => FAdd, SubF => FSub, MulF => FMul, DivF => FDiv, RemF => FRem, NegF => FNeg,
        MaximumF => Maximum, MinimumF => Minimum, MaxNumF => MaxNum, MinNumF => MinNum,
        ExtF => FPExt, UIToFP => UIToFP, SIToFP => SIToFP, FPToUI => FPToUI, FPToSI => FPToSI, CmpF => FCmp,
    };
    let patterns = &mut conversion.patterns;
    for (source, target) in on_bits {
        patterns.add_for(source, move |op, rewriter| lower_to(op, rewriter, target));
    }
    for (source, target) in on_floats {
        patterns.add_for(source, move |op, rewriter| lower_float_op(op, rewriter, target));
    }
    for (source, extension) in counterparts!(IndexCast => SExt, IndexCastUI => ZExt) {
        patterns.add_for(source, move |op, rewriter| lower_index_cast(op, rewriter, extension));
    }
    for (source, extension) in counterparts!(MulSIExtended => SExt, MulUIExtended => ZExt) {
        patterns.add_for(source, move |op, rewriter| lower_wide_product(op, rewriter, extension));
    }
    patterns.add(lower_constant).add(lower_select).add(lower_truncation).add(lower_bitcast).add(lower_add_with_carry);
    arith::expand_divisions(patterns);
}

/// Translates the properties of `op`. The many that are at their defaults cost no interning.
pub(super) fn counterpart(op: Op, ir: &Ir, target: Kind) -> OpState {
    let mut state = OpState::new(target, op.location(ir));
    if !op.is::<arith::CmpI>(ir) && !op.is::<arith::CmpF>(ir) {
        state.attributes = op.attributes(ir).clone();
    }
    for (name, value) in op.properties(ir) {
        match name {
            // Both dialects number overflow flags alike, and predicates too.
            "overflowFlags" => {
                let flags = arith::Overflow::decode(ir, value).filter(|&flags| flags != arith::Overflow::NONE);
                if let Some(flags) = flags.and_then(|flags| llvm::IntegerOverflowFlags::from_number(flags.number())) {
                    state.set(ir, name, llvm::IntegerOverflowFlags::encode(ir, flags));
                }
            }
            // LLVM's casts have no such flags, and carry arith's as a discardable attribute.
            "fastmath" if !op.is::<arith::ExtF>(ir) && !op.is::<arith::TruncF>(ir) => {
                if let Some(flags) = arith::FastMath::decode(ir, value).filter(|&flags| flags != arith::FastMath::NONE)
                {
                    state.set(ir, "fastmathFlags", llvm::FastmathFlags::encode(ir, flags.into()));
                }
            }
            _ => state.set(ir, name, value),
        }
    }
    state
}

pub(super) fn emit(rewriter: &mut Rewriter, state: &mut OpState, ty: Type, operands: &[Value]) -> Value {
    (state.operands, state.result_types) = (Values::from_slice(operands), Types::from_elem(ty, 1));
    rewriter.insert(state).result(rewriter, 0)
}

fn lower_as(op: Op, rewriter: &mut Rewriter, mut state: OpState) -> Rewrite {
    elementwise(rewriter, op, |rewriter, ty, operands| emit(rewriter, &mut state, ty, operands))
}

pub(super) fn lower_to(op: Op, rewriter: &mut Rewriter, target: Kind) -> Rewrite {
    lower_as(op, rewriter, counterpart(op, rewriter, target))
}

/// The small formats convert to integers, on which a float instruction would compute nonsense.
pub(super) fn require_native_floats(op: Op, rewriter: &mut Rewriter) -> Option<()> {
    let is_small =
        |value: Value| value.ty(rewriter).scalar(rewriter).float_kind(rewriter).is_some_and(|kind| kind.width() <= 8);
    let is_native = !is_small(op.operand(rewriter, 0)) && !is_small(op.result(rewriter, 0));
    rewriter.require(is_native, "LLVM cannot compute with floats of 8 bits or fewer")
}

fn lower_float_op(op: Op, rewriter: &mut Rewriter, target: Kind) -> Rewrite {
    require_native_floats(op, rewriter)?;
    lower_to(op, rewriter, target)
}

fn lower_constant(op: arith::Constant, rewriter: &mut Rewriter) -> Rewrite {
    let original = op.result(rewriter).ty(rewriter);
    rewriter.require(!original.is_memref(rewriter), "a constant memref needs a `memref.global`")?;
    let ty = rewriter.convert_type(original)?;
    let constant = llvm::Constant::create(rewriter, ty, op.value(rewriter));
    if !op.attributes(rewriter).is_empty() {
        constant.set_attributes(rewriter, op.attributes(rewriter).clone());
    }
    rewriter.replace(op, [constant.res(rewriter)])
}

fn lower_select(op: arith::Select, rewriter: &mut Rewriter) -> Rewrite {
    let mut state = counterpart(*op, rewriter, llvm::Select::definition());
    if op.condition(rewriter).ty(rewriter) != Type::I1 {
        return lower_as(*op, rewriter, state);
    }
    let ty = rewriter.convert_type(op.result(rewriter).ty(rewriter))?;
    let operands = rewriter.converted_all(&op.operands(rewriter))?;
    let whole = emit(rewriter, &mut state, ty, &operands);
    rewriter.replace(op, [whole])
}

fn lower_truncation(op: arith::TruncF, rewriter: &mut Rewriter) -> Rewrite {
    use llvm::{ConstrainedFPTrunc as Constrained, FpExceptionBehavior as Exceptions, RoundingMode as Mode};
    let mode = match op.roundingmode(rewriter) {
        None => return lower_float_op(*op, rewriter, llvm::FPTrunc::definition()),
        Some(arith::RoundingMode::ToNearestEven) => Mode::NearestTiesToEven,
        Some(arith::RoundingMode::Downward) => Mode::Downward,
        Some(arith::RoundingMode::Upward) => Mode::Upward,
        Some(arith::RoundingMode::TowardZero) => Mode::TowardZero,
        Some(arith::RoundingMode::ToNearestAway) => Mode::NearestTiesToAway,
    };
    require_native_floats(*op, rewriter)?;
    let mut state = counterpart(*op, rewriter, Constrained::definition());
    state.set_property(Constrained::ROUNDINGMODE, Mode::encode(rewriter, mode));
    state.set_property(Constrained::FP_EXCEPTION_BEHAVIOR, Exceptions::encode(rewriter, Exceptions::Ignore));
    lower_as(*op, rewriter, state)
}

/// Lowers a cast that may have nothing left to do once the types are converted, and otherwise is made by `state`.
fn lower_cast(op: Op, rewriter: &mut Rewriter, state: OpState) -> Rewrite {
    let (input, ty) = (op.operand(rewriter, 0), op.result(rewriter, 0).ty(rewriter));
    if rewriter.convert_type(input.ty(rewriter))? == rewriter.convert_type(ty)? {
        let same = rewriter.converted(input)?;
        return rewriter.replace(op, [same]);
    }
    rewriter.require(!ty.is_memref(rewriter), "the two memrefs have different descriptors")?;
    lower_as(op, rewriter, state)
}

fn lower_bitcast(op: arith::Bitcast, rewriter: &mut Rewriter) -> Rewrite {
    lower_cast(*op, rewriter, counterpart(*op, rewriter, llvm::Bitcast::definition()))
}

/// The bits in an element of `value`, once its type is converted.
fn converted_width(value: Value, rewriter: &mut Rewriter) -> Option<u32> {
    rewriter.convert_type(value.ty(rewriter).scalar(rewriter))?.bit_width(rewriter)
}

fn lower_index_cast(op: Op, rewriter: &mut Rewriter, extension: Kind) -> Rewrite {
    let (input, output) = (op.operand(rewriter, 0), op.result(rewriter, 0));
    let (from, to) = (converted_width(input, rewriter)?, converted_width(output, rewriter)?);
    let changes_memory = from != to && input.ty(rewriter).is_memref(rewriter);
    rewriter.require(!changes_memory, "the elements of a memref cannot change their width in place")?;
    let target = if to < from { llvm::Trunc::definition() } else { extension };
    lower_cast(op, rewriter, OpState::new(target, rewriter.location()))
}

/// Lowers an op with two results, which `build` makes of two scalars or two vectors of one dimension.
fn lower_pair(op: Op, rewriter: &mut Rewriter, build: impl Fn(&mut Rewriter, Value, Value) -> [Value; 2]) -> Rewrite {
    let operands = rewriter.converted_all(&op.operands(rewriter))?;
    if !operands[0].ty(rewriter).is::<llvm::Array>(rewriter) {
        let results = build(rewriter, operands[0], operands[1]);
        return rewriter.replace(op, results);
    }
    let mut part = |index: usize| {
        let ty = op.result(rewriter, index).ty(rewriter);
        by_rows(rewriter, ty, &operands, &mut |rewriter, _, rows| build(rewriter, rows[0], rows[1])[index])
    };
    let results = [part(0)?, part(1)?];
    rewriter.replace(op, results)
}

fn lower_add_with_carry(op: arith::AddUIExtended, rewriter: &mut Rewriter) -> Rewrite {
    lower_pair(*op, rewriter, |rewriter, lhs, rhs| {
        let both = llvm::UAddWithOverflow::build(rewriter, lhs, rhs);
        [0, 1].map(|field| llvm::ExtractValue::at(rewriter, both, &[field]))
    })
}

fn lower_wide_product(op: Op, rewriter: &mut Rewriter, extension: Kind) -> Rewrite {
    let width = converted_width(op.operand(rewriter, 0), rewriter)?;
    rewriter.require(2 * width <= Type::MAX_INTEGER_WIDTH, "no integer type is twice as wide")?;
    lower_pair(op, rewriter, |rewriter, lhs, rhs| {
        let narrow = lhs.ty(rewriter);
        let wide = narrow.with_scalar(rewriter, Type::integer(rewriter, 2 * width));
        let mut extend = OpState::new(extension, rewriter.location());
        let [lhs, rhs] = [lhs, rhs].map(|side| emit(rewriter, &mut extend, wide, &[side]));
        let product = llvm::Mul::build(rewriter, lhs, rhs);
        let low = llvm::Trunc::build(rewriter, narrow, product);
        let shift = llvm::Constant::integer(rewriter, wide, width.into());
        let high = llvm::LShr::build(rewriter, product, shift);
        [low, llvm::Trunc::build(rewriter, narrow, high)]
    })
}

impl From<arith::FastMath> for llvm::FastmathFlags {
    fn from(flags: arith::FastMath) -> Self {
        use arith::FastMath as Arith;
        let pairs = [
            (Arith::REASSOC, Self::REASSOC),
            (Arith::NNAN, Self::NNAN),
            (Arith::NINF, Self::NINF),
            (Arith::NSZ, Self::NSZ),
            (Arith::ARCP, Self::ARCP),
            (Arith::CONTRACT, Self::CONTRACT),
            (Arith::AFN, Self::AFN),
        ];
        pairs.into_iter().filter(|pair| flags.contains(pair.0)).fold(Self::NONE, |all, pair| all | pair.1)
    }
}
