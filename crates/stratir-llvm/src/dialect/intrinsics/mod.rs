//! LLVM's intrinsic functions as ops. A row of a table gives the op, its name in LLVM and how it is called, which is
//! all that export and import need.

mod control;
mod floats;
mod integers;
mod memory;
mod predicated;
mod syntax;
mod table;
mod vectors;
mod verify;

use std::sync::LazyLock;

use foldhash::HashMap;
use stratir::prelude::*;
use stratir_ir::OpDefinition;
use stratir_ir::text::Enumeration;

pub use self::control::*;
pub use self::floats::*;
pub use self::integers::*;
pub use self::memory::*;
pub use self::predicated::*;
pub(crate) use self::table::Overload;
use self::table::{Row, Signature};
pub use self::vectors::*;
use super::{FpExceptionBehavior, Opcode, RoundingMode};

macro_rules! list {
    ($($op:ident)*) => {
        /// Which of the `llvm.intr.` ops something is. Each variant is named after the op's struct.
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        #[non_exhaustive]
        pub enum Intrinsic {
            $(#[doc = concat!("[`", stringify!($op), "`]")] $op,)*
        }

        pub(super) const DEFINITIONS: &[fn() -> &'static OpDefinition] = &[$($op::definition),*];
        static SIGNATURES: &[Signature] = &[$($op::SIGNATURE),*];

        impl Intrinsic {
            pub(super) const ALL: &[Self] = &[$(Self::$op),*];
        }
    };
}

list! {
    FAbs Sqrt Exp Exp2 Exp10 Log Log2 Log10 Sin Cos Tan ASin ACos ATan Sinh Cosh Tanh FCeil FFloor FTrunc Round
    RoundEven Rint Nearbyint Pow ATan2 CopySign MaxNum MinNum Maximum Minimum Fma FMulAdd PowI LoadExp FractionExp
    Sincos IsFPClass Lround Lrint Llrint Llround ConstrainedFPTrunc ConstrainedFPExt ConstrainedSIToFP
    ConstrainedUIToFP

    CtPop BitReverse ByteSwap CountLeadingZeros CountTrailingZeros Abs SMax SMin UMax UMin SAddSat UAddSat SSubSat
    USubSat SShlSat UShlSat Fshl Fshr SAddWithOverflow UAddWithOverflow SSubWithOverflow USubWithOverflow
    SMulWithOverflow UMulWithOverflow SCmp UCmp

    VectorReduceAdd VectorReduceMul VectorReduceAnd VectorReduceOr VectorReduceXor VectorReduceSMax VectorReduceSMin
    VectorReduceUMax VectorReduceUMin VectorReduceFMax VectorReduceFMin VectorReduceFMaximum VectorReduceFMinimum
    VectorReduceFAdd VectorReduceFMul VScale StepVector GetActiveLaneMask VectorInsert VectorExtract VectorInterleave2
    VectorDeinterleave2 MatrixColumnMajorLoad MatrixColumnMajorStore MatrixMultiply MatrixTranspose MaskedLoad
    MaskedGather MaskedStore MaskedScatter MaskedExpandLoad MaskedCompressStore

    VPAdd VPSub VPMul VPSDiv VPUDiv VPSRem VPURem VPAShr VPLShr VPShl VPOr VPAnd VPXor VPSMax VPSMin VPUMax VPUMin
    VPFAdd VPFSub VPFMul VPFDiv VPFRem VPFNeg VPFMulAdd VPFma VPReduceAdd VPReduceMul VPReduceAnd VPReduceOr
    VPReduceXor VPReduceSMax VPReduceSMin VPReduceUMax VPReduceUMin VPReduceFAdd VPReduceFMul VPReduceFMax
    VPReduceFMin VPSelect VPMerge VPTrunc VPZExt VPSExt VPFPTrunc VPFPExt VPFPToUI VPFPToSI VPUIToFP VPSIToFP
    VPPtrToInt VPIntToPtr VPLoad VPStore VPStridedLoad VPStridedStore

    Memcpy Memmove MemcpyInline Memset MemsetInline Prefetch StackSave StackRestore LifetimeStart LifetimeEnd
    InvariantStart InvariantEnd LaunderInvariantGroup StripInvariantGroup PtrMask ThreadlocalAddress VaStart VaEnd
    VaCopy

    Assume Expect ExpectWithProbability SsaCopy IsConstant VarAnnotation PtrAnnotation Annotation Trap DebugTrap
    UBSanTrap EhTypeidFor CoroId CoroBegin CoroSize CoroAlign CoroSave CoroSuspend CoroEnd CoroFree CoroResume
    CoroPromise
}

/// What an argument of a call in LLVM is to the op.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Passed {
    /// Its next operand.
    Operand,
    /// The property of this name: an integer or float attribute of the argument's type.
    Immediate(&'static str),
    /// The property of this name, as a metadata string; see [`Intrinsic::keyword_attribute`].
    Keyword(&'static str),
    /// Nothing: it is the size that older versions of LLVM give a lifetime.
    Unused,
}

static BY_NAME: LazyLock<HashMap<&str, Intrinsic>> =
    LazyLock::new(|| Intrinsic::ALL.iter().map(|&intrinsic| (intrinsic.name(), intrinsic)).collect());

/// Whether a part of an intrinsic's name begins a mangled type.
fn is_mangled(part: &str) -> bool {
    let numbered = |prefix: &&str| part.strip_prefix(prefix).is_some_and(|rest| rest.starts_with(char::is_numeric));
    ["i", "f", "bf", "ppcf", "p", "v", "nxv", "a"].iter().any(numbered)
        || part.starts_with("s_")
        || part.starts_with("sl_")
}

impl Intrinsic {
    /// Which intrinsic `op` is, if any.
    pub fn of(ir: &Ir, op: Op) -> Option<Self> {
        match Opcode::of(ir, op)? {
            Opcode::Intrinsic(intrinsic) => Some(intrinsic),
            _ => None,
        }
    }

    /// The intrinsic that LLVM 14 or later calls `function`, such as `llvm.memcpy.p0.p0.i64`, if it has an op.
    pub fn named(function: &str) -> Option<Self> {
        let name = function.strip_prefix("llvm.")?;
        let types = name.match_indices('.').map(|(dot, _)| dot).find(|&dot| is_mangled(&name[dot + 1..]));
        let name = &name[..types.unwrap_or(name.len())];
        BY_NAME.get(name).or_else(|| BY_NAME.get(name.strip_prefix("experimental.")?)).copied()
    }

    /// Its name in LLVM, between `llvm.` and the overloaded types: `sqrt`, `uadd.with.overflow`.
    pub fn name(self) -> &'static str {
        SIGNATURES[self as usize].name
    }

    /// The definition of its op.
    pub fn definition(self) -> &'static OpDefinition {
        DEFINITIONS[self as usize]()
    }

    /// The types that follow its name in LLVM, in order.
    pub(crate) fn overloaded(self) -> &'static [Overload] {
        SIGNATURES[self as usize].overloaded
    }

    /// The argument whose `align` attribute the op keeps as its `alignment`, or leaves out if it has no such property.
    pub(crate) fn aligned_argument(self) -> Option<usize> {
        SIGNATURES[self as usize].aligned
    }

    /// The arguments of a call in LLVM 22.
    pub(crate) fn arguments(self) -> Vec<Passed> {
        let Signature { immediates, first_immediate, .. } = SIGNATURES[self as usize];
        let bundles = usize::from(self == Self::Assume);
        let mut arguments = vec![Passed::Operand; self.definition().operands.len() - bundles];
        let at = first_immediate.unwrap_or(arguments.len());
        let passed = |&name: &&'static str| match name {
            "roundingmode" | "fpExceptionBehavior" => Passed::Keyword(name),
            _ => Passed::Immediate(name),
        };
        arguments.splice(at..at, immediates.iter().map(passed));
        arguments
    }

    /// The arguments of a call before LLVM 22, which still reads those.
    pub(crate) fn older_arguments(self) -> Vec<Passed> {
        let mut arguments = self.arguments();
        match self {
            Self::LifetimeStart | Self::LifetimeEnd => arguments.insert(0, Passed::Unused),
            Self::MaskedLoad | Self::MaskedGather => arguments.insert(1, Passed::Immediate("alignment")),
            Self::MaskedStore | Self::MaskedScatter => arguments.insert(2, Passed::Immediate("alignment")),
            _ => {}
        }
        arguments
    }

    /// The arguments of a call that has `count` of them, if some version of LLVM has such a call and the op can
    /// stand for it.
    pub(crate) fn arguments_among(self, count: usize) -> Option<Vec<Passed>> {
        [Self::arguments, Self::older_arguments].into_iter().map(|list| list(self)).find(|list| list.len() == count)
    }

    /// The property for a metadata string such as `round.tonearest` or `fpexcept.strict`.
    pub(crate) fn keyword_attribute(context: &Context, metadata: &str) -> Option<Attribute> {
        Some(match metadata.split_once('.')? {
            ("round", word) => RoundingMode::encode(context, RoundingMode::from_keyword(word)?),
            ("fpexcept", word) => FpExceptionBehavior::encode(context, FpExceptionBehavior::from_keyword(word)?),
            _ => return None,
        })
    }
}
