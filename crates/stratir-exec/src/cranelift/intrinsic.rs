//! The intrinsics that are more than one rule for each lane.

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;
use smallvec::smallvec;
use stratir_ir::traits::ConstantLike;
use stratir_ir::{Op, Result};
use stratir_llvm::dialect::{self as llvm, Intrinsic, RoundingMode};

use super::call::Convention;
use super::emit::{Emitter, Lane, Lanes};
use super::function::{TRAP, Translator, refusal, typed};
use super::integer::{Checked, Sign};
use super::masked::Placement;
use super::shape::Scalar;
use super::{unsupported, vector};

impl Translator<'_, '_> {
    /// The intrinsics that have no result.
    pub fn intrinsic_effect(&mut self, op: Op, intrinsic: Intrinsic, convention: &Convention) -> Result<()> {
        use Intrinsic as I;
        match intrinsic {
            I::Assume | I::Prefetch | I::LifetimeStart | I::LifetimeEnd | I::InvariantEnd | I::VarAnnotation => {}
            I::Memcpy | I::MemcpyInline => self.copy(op, "memcpy"),
            I::Memmove => self.copy(op, "memmove"),
            I::Memset | I::MemsetInline => self.fill(op),
            I::MaskedStore => self.masked_store(op, Placement::Consecutive)?,
            I::MaskedScatter => self.masked_store(op, Placement::Scattered)?,
            I::MaskedCompressStore => self.masked_store(op, Placement::Packed)?,
            I::StackRestore => self.release_down_to(self.lane(op, 0).value),
            I::VaStart => {
                let list = convention.variadic;
                let list = list.ok_or_else(|| op.error(self.ir, "is in a function that is not variadic"))?;
                self.e.start_list(self.lane(op, 0).value, list);
            }
            I::VaCopy => self.e.copy_list(self.lane(op, 0).value, self.lane(op, 1).value)?,
            I::VaEnd => {}
            I::DebugTrap => _ = self.e.ins().debugtrap(),
            I::Trap | I::UBSanTrap => {
                let always = self.e.constant(Scalar::BOOL, 1);
                self.e.ins().trapnz(always.value, TRAP);
            }
            _ => return Err(refusal(self.ir, op)),
        }
        Ok(())
    }

    pub fn intrinsic_result(&mut self, op: Op, intrinsic: Intrinsic) -> Result<Lanes> {
        use Intrinsic as I;
        let ir = self.ir;
        let scalar = || Scalar::new(ir, op.result(ir, 0).ty(ir));
        Ok(match intrinsic {
            I::Expect | I::ExpectWithProbability | I::Annotation | I::PtrAnnotation => self.operand(op, 0),
            I::LaunderInvariantGroup | I::StripInvariantGroup | I::ThreadlocalAddress => self.operand(op, 0),
            I::InvariantStart => smallvec![self.e.constant(Scalar::POINTER, 0)],
            I::IsConstant => {
                let definition = op.operand(ir, 0).defining_op(ir);
                let is_number =
                    definition.is_some_and(|op| op.has::<ConstantLike>(ir) && !op.is::<llvm::AddressOf>(ir));
                smallvec![self.e.constant(Scalar::BOOL, is_number.into())]
            }
            I::StackSave => smallvec![self.newest_alloca()],
            I::SAddWithOverflow => self.checked(op, Sign::Signed, Checked::Add),
            I::UAddWithOverflow => self.checked(op, Sign::Unsigned, Checked::Add),
            I::SSubWithOverflow => self.checked(op, Sign::Signed, Checked::Sub),
            I::USubWithOverflow => self.checked(op, Sign::Unsigned, Checked::Sub),
            I::SMulWithOverflow => self.checked(op, Sign::Signed, Checked::Mul),
            I::UMulWithOverflow => self.checked(op, Sign::Unsigned, Checked::Mul),
            I::Sincos => self.pairs(op, |e, x| e.sine_and_cosine(x[0])),
            I::FractionExp => {
                let (shape, slot) = (self.result_shape(op)?, self.spare_slot());
                let exponent = shape.parts[shape.parts.len() - 1].scalar;
                self.pairs(op, |e, x| e.fraction_and_exponent(x[0], exponent, slot))
            }
            I::IsFPClass => {
                let classes = typed::<llvm::IsFPClass>(ir, op).bit(ir);
                self.lanewise(op, |e, x| e.is_in_class(x[0], classes))
            }
            I::ConstrainedFPTrunc => {
                let (mode, to) = (typed::<llvm::ConstrainedFPTrunc>(ir, op).roundingmode(ir), scalar()?);
                self.lanewise(op, |e, x| e.narrow(x[0], to, mode))
            }
            I::ConstrainedSIToFP => {
                self.round_integer(op, Sign::Signed, typed::<llvm::ConstrainedSIToFP>(ir, op).roundingmode(ir))?
            }
            I::ConstrainedUIToFP => {
                self.round_integer(op, Sign::Unsigned, typed::<llvm::ConstrainedUIToFP>(ir, op).roundingmode(ir))?
            }
            I::MaskedLoad => self.masked_load(op, Placement::Consecutive)?,
            I::MaskedGather => self.masked_load(op, Placement::Scattered)?,
            I::MaskedExpandLoad => self.masked_load(op, Placement::Packed)?,
            I::StepVector => {
                let shape = self.result_shape(op)?;
                shape.parts.iter().zip(0..).map(|(part, index)| self.e.constant(part.scalar, index)).collect()
            }
            I::GetActiveLaneMask => self.active_lanes(op)?,
            I::VectorInterleave2 => {
                self.result_shape(op)?;
                self.operand(op, 0).into_iter().zip(self.operand(op, 1)).flat_map(<[Lane; 2]>::from).collect()
            }
            I::VectorDeinterleave2 => {
                let lanes = self.operand(op, 0);
                [0, 1].into_iter().flat_map(|first| lanes[first..].iter().step_by(2)).copied().collect()
            }
            _ => self.reduce(op, vector::reduction(intrinsic).ok_or_else(|| refusal(ir, op))?),
        })
    }

    /// [`Self::lanewise`] for a result that is a struct of two.
    fn pairs(&mut self, op: Op, map: impl FnMut(&mut Emitter, &[Lane]) -> (Lane, Lane)) -> Lanes {
        let (mut first, second): (Lanes, Lanes) = self.lanewise(op, map);
        first.extend(second);
        first
    }

    fn checked(&mut self, op: Op, sign: Sign, operation: Checked) -> Lanes {
        self.pairs(op, |e, x| e.checked(sign, operation, x[0], x[1]))
    }

    fn round_integer(&mut self, op: Op, sign: Sign, mode: RoundingMode) -> Result<Lanes> {
        let (from, to) = (self.lane(op, 0).scalar, Scalar::new(self.ir, op.result(self.ir, 0).ty(self.ir))?);
        let is_exact = to == Scalar::F64 && from.width() <= f64::MANTISSA_DIGITS;
        if is_exact || matches!(mode, RoundingMode::NearestTiesToEven | RoundingMode::Dynamic) {
            Ok(self.lanewise(op, |e, x| e.integer_to_float(sign, x[0], to)))
        } else if to == Scalar::F64 {
            Err(unsupported("rounding a wide integer to `f64` in any mode but `tonearest`"))
        } else {
            Ok(self.lanewise(op, |e, x| {
                let wide = e.integer_to_odd_double(sign, x[0]);
                e.narrow(wide, to, mode)
            }))
        }
    }

    /// Counts from the number of lanes that are left, since the sum of the base and an index must not wrap.
    fn active_lanes(&mut self, op: Op) -> Result<Lanes> {
        let (count, base, end) = (self.result_shape(op)?.parts.len(), self.lane(op, 0), self.lane(op, 1));
        let left = self.e.saturating(Sign::Unsigned, Checked::Sub, end, base);
        let lane = |index: u128| self.e.compare_with(IntCC::UnsignedGreaterThan, left, index.min(left.scalar.mask()));
        Ok((0..count as u128).map(lane).collect())
    }
}
