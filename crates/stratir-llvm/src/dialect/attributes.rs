//! The attributes of the dialect, and the keywords that its ops carry.

use stratir::prelude::*;
use stratir_ir::number::ApInt;

/// What may be assumed of floats, at the price of exact results: `#llvm.fastmath<nnan, contract>`.
#[enumeration("llvm.fastmath", flags = ", ")]
pub enum FastmathFlags {
    /// Nothing.
    None = 0,
    /// No operand or result is a NaN.
    Nnan = 1,
    /// No operand or result is infinite.
    Ninf = 2,
    /// The sign of a zero does not matter.
    Nsz = 4,
    /// A division may become a multiplication by the reciprocal.
    Arcp = 8,
    /// Operations may be fused, with one rounding.
    Contract = 16,
    /// Functions may be approximated.
    Afn = 32,
    /// Operations may be regrouped.
    Reassoc = 64,
    /// All of these.
    Fast = 127,
}

impl FastmathFlags {
    /// The flags of any op; none if it cannot have them.
    pub fn of(ir: &Ir, op: Op) -> Self {
        op.property(ir, "fastmathFlags").and_then(|flags| Self::decode(ir, flags)).unwrap_or(Self::NONE)
    }
}

/// Which kinds of overflow make the result of an integer op poison.
#[enumeration(stored = i32, flags = ", ")]
pub enum IntegerOverflowFlags {
    /// Neither: the result wraps.
    None = 0,
    /// Signed overflow.
    Nsw = 1,
    /// Unsigned overflow.
    Nuw = 2,
}

/// What makes the result of a `llvm.getelementptr` poison.
#[enumeration(stored = i32, flags = "|")]
pub enum GepNoWrapFlags {
    /// Nothing.
    None = 0,
    /// The bit that `inbounds` has beyond `nusw`; not valid alone.
    InboundsFlag = 1,
    /// Adding the signed offset wraps.
    Nusw = 2,
    /// Adding the unsigned offset wraps.
    Nuw = 4,
    /// Leaving the object that the base points into.
    Inbounds = 3,
}

/// How to compare integers: `s` reads them as signed, and `u` as unsigned.
#[enumeration]
pub enum ICmpPredicate {
    Eq,
    Ne,
    Slt,
    Sle,
    Sgt,
    Sge,
    Ult,
    Ule,
    Ugt,
    Uge,
}

/// How to compare floats: with a NaN, an `o` predicate is false and a `u` predicate is true.
#[enumeration]
pub enum FCmpPredicate {
    #[keyword("_false")]
    False,
    Oeq,
    Ogt,
    Oge,
    Olt,
    Ole,
    One,
    Ord,
    Ueq,
    Ugt,
    Uge,
    Ult,
    Ule,
    Une,
    Uno,
    #[keyword("_true")]
    True,
}

/// How an access to memory is ordered against those of other threads, weakest first.
#[enumeration]
pub enum AtomicOrdering {
    NotAtomic,
    Unordered,
    Monotonic,
    Acquire = 4,
    Release,
    AcqRel,
    SeqCst,
}

/// How `llvm.atomicrmw` combines the value in memory with its operand.
#[enumeration]
#[non_exhaustive]
pub enum AtomicBinOp {
    Xchg,
    Add,
    Sub,
    #[keyword("_and")]
    And,
    Nand,
    #[keyword("_or")]
    Or,
    #[keyword("_xor")]
    Xor,
    Max,
    Min,
    Umax,
    Umin,
    Fadd,
    Fsub,
    Fmax,
    Fmin,
    UincWrap,
    UdecWrap,
    UsubCond,
    UsubSat,
    Fmaximum,
    Fminimum,
}

/// How a constrained float op rounds.
#[enumeration]
#[non_exhaustive]
pub enum RoundingMode {
    #[keyword("towardzero")]
    TowardZero,
    #[keyword("tonearest")]
    NearestTiesToEven,
    Upward,
    Downward,
    #[keyword("tonearestaway")]
    NearestTiesToAway,
    /// As the processor is set to when the op runs.
    Dynamic = 7,
}

/// Whether a constrained float op must raise the exceptions that IEEE 754 asks for.
#[enumeration]
#[non_exhaustive]
pub enum FpExceptionBehavior {
    Ignore,
    #[keyword("maytrap")]
    MayTrap,
    Strict,
}

/// Who sees a symbol, and what the linker does with several of one name.
#[enumeration("llvm.linkage")]
#[non_exhaustive]
pub enum Linkage {
    External,
    AvailableExternally,
    Linkonce,
    LinkonceOdr,
    Weak,
    WeakOdr,
    Appending,
    Internal,
    Private,
    ExternWeak,
    Common,
}

/// Whether other shared objects see a symbol.
#[enumeration]
pub enum Visibility {
    /// They do, and may override it.
    #[keyword("")]
    Default,
    /// They do not.
    Hidden,
    /// They do, but cannot override it.
    Protected,
}

/// Whether the address of a symbol matters, or it may be merged with an equal one.
#[enumeration]
pub enum UnnamedAddr {
    /// It matters.
    #[keyword("")]
    None,
    /// It does not matter in this module.
    #[keyword("local_unnamed_addr")]
    Local,
    /// It matters nowhere.
    #[keyword("unnamed_addr")]
    Global,
}

/// Which of several groups of symbols with one name the linker keeps.
#[enumeration]
#[non_exhaustive]
pub enum ComdatKind {
    /// Any one.
    Any,
    /// Any one; all must hold the same bytes.
    #[keyword("exactmatch")]
    ExactMatch,
    /// The largest.
    Largest,
    /// All of them.
    #[keyword("nodeduplicate")]
    NoDeduplicate,
    /// Any one; all must be of one size.
    #[keyword("samesize")]
    SameSize,
}

/// A [`ComdatKind`] by itself: `#llvm<comdat any>`.
#[attribute("llvm.comdat", format = "$kind")]
pub struct ComdatValue {
    /// Which.
    pub kind: ComdatKind,
}

/// An address space, as the memory space of another dialect's type: `#llvm.address_space<3>`.
#[attribute("llvm.address_space")]
pub struct AddressSpace {
    /// Its number.
    pub number: u32,
}

/// The type that an OpenCL kernel mostly computes with.
#[attribute("llvm.vec_type_hint", format = "`<` struct(params) `>`")]
pub struct VecTypeHint {
    /// A number or a vector.
    pub hint: Type,
    /// Whether its integers are signed.
    #[default(false)]
    pub is_signed: bool,
}

/// The buffer that an argument of a GPU kernel shares with its work group.
#[attribute("llvm.mlir.workgroup_attribution")]
pub struct WorkgroupAttribution {
    /// How many elements it has, an integer.
    pub num_elements: Attribute,
    /// The type of each.
    pub element_type: Type,
}

/// A calling convention, with LLVM's number for it.
#[enumeration("llvm.cconv")]
#[non_exhaustive]
pub enum CConv {
    #[keyword("ccc")]
    C = 0,
    #[keyword("fastcc")]
    Fast = 8,
    #[keyword("coldcc")]
    Cold = 9,
    #[keyword("cc_10")]
    Ghc = 10,
    #[keyword("cc_11")]
    HiPe = 11,
    #[keyword("anyregcc")]
    Anyreg = 13,
    #[keyword("preserve_mostcc")]
    PreserveMost = 14,
    #[keyword("preserve_allcc")]
    PreserveAll = 15,
    #[keyword("swiftcc")]
    Swift = 16,
    #[keyword("cxx_fast_tlscc")]
    CxxFastTls = 17,
    #[keyword("tailcc")]
    Tail = 18,
    #[keyword("cfguard_checkcc")]
    CfguardCheck = 19,
    #[keyword("swifttailcc")]
    Swifttail = 20,
    #[keyword("x86_stdcallcc")]
    X86Stdcall = 64,
    #[keyword("x86_fastcallcc")]
    X86Fastcall = 65,
    #[keyword("arm_apcscc")]
    ArmApcs = 66,
    #[keyword("arm_aapcscc")]
    ArmAapcs = 67,
    #[keyword("arm_aapcs_vfpcc")]
    ArmAapcsVfp = 68,
    #[keyword("msp430_intrcc")]
    Msp430Intr = 69,
    #[keyword("x86_thiscallcc")]
    X86Thiscall = 70,
    #[keyword("ptx_kernelcc")]
    PtxKernel = 71,
    #[keyword("ptx_devicecc")]
    PtxDevice = 72,
    #[keyword("spir_funccc")]
    SpirFunc = 75,
    #[keyword("spir_kernelcc")]
    SpirKernel = 76,
    #[keyword("intel_ocl_bicc")]
    IntelOclBi = 77,
    #[keyword("x86_64_sysvcc")]
    X8664Sysv = 78,
    #[keyword("win64cc")]
    Win64 = 79,
    #[keyword("x86_vectorcallcc")]
    X86Vectorcall = 80,
    #[keyword("hhvmcc")]
    Hhvm = 81,
    #[keyword("hhvm_ccc")]
    HhvmC = 82,
    #[keyword("x86_intrcc")]
    X86Intr = 83,
    #[keyword("avr_intrcc")]
    AvrIntr = 84,
    #[keyword("avr_builtincc")]
    AvrBuiltin = 86,
    #[keyword("amdgpu_vscc")]
    AmdgpuVs = 87,
    #[keyword("amdgpu_gscc")]
    AmdgpuGs = 88,
    #[keyword("amdgpu_cscc")]
    AmdgpuCs = 90,
    #[keyword("amdgpu_kernelcc")]
    AmdgpuKernel = 91,
    #[keyword("x86_regcallcc")]
    X86Regcall = 92,
    #[keyword("amdgpu_hscc")]
    AmdgpuHs = 93,
    #[keyword("msp430_builtincc")]
    Msp430Builtin = 94,
    #[keyword("amdgpu_lscc")]
    AmdgpuLs = 95,
    #[keyword("amdgpu_escc")]
    AmdgpuEs = 96,
    #[keyword("aarch64_vectorcallcc")]
    Aarch64Vectorcall = 97,
    #[keyword("aarch64_sve_vectorcallcc")]
    Aarch64SveVectorcall = 98,
    #[keyword("wasm_emscripten_invokecc")]
    WasmEmscriptenInvoke = 99,
    #[keyword("amdgpu_gfxcc")]
    AmdgpuGfx = 100,
    #[keyword("m68k_intrcc")]
    M68kIntr = 101,
}

/// Whether a call may, must or must not reuse the caller's frame.
#[enumeration("llvm.tailcallkind")]
#[non_exhaustive]
pub enum TailCallKind {
    None,
    Tail,
    #[keyword("musttail")]
    MustTail,
    #[keyword("notail")]
    NoTail,
}

/// When a function keeps a frame pointer.
#[enumeration("llvm.framePointerKind")]
#[non_exhaustive]
pub enum FramePointerKind {
    None,
    #[keyword("non-leaf")]
    NonLeaf,
    All,
    Reserved,
    #[keyword("non-leaf-no-reserve")]
    NonLeafNoReserve,
}

/// Which unwind tables a function gets.
#[enumeration("llvm.uwtableKind")]
#[non_exhaustive]
pub enum UnwindTableKind {
    None,
    Sync,
    Async,
}

/// What may be done to some kind of memory.
#[enumeration]
pub enum ModRef {
    None,
    Read,
    Write,
    #[keyword("readwrite")]
    ReadWrite,
}

/// What a function or call may do to each kind of memory.
#[attribute("llvm.memory_effects", format = "`<` struct(params) `>`")]
pub struct MemoryAccess {
    /// All memory not named below.
    pub other: ModRef,
    /// What the arguments point to.
    #[name("argMem")]
    pub arguments: ModRef,
    /// Memory that the module cannot reach.
    #[name("inaccessibleMem")]
    pub inaccessible: ModRef,
    /// `errno`.
    #[name("errnoMem")]
    pub errno: ModRef,
    /// The first kind of state that the target defines.
    #[name("targetMem0")]
    pub target0: ModRef,
    /// The second kind of state that the target defines.
    #[name("targetMem1")]
    pub target1: ModRef,
}

impl MemoryAccess {
    /// Touches no memory.
    pub const NONE: Self = Self {
        other: ModRef::None,
        arguments: ModRef::None,
        inaccessible: ModRef::None,
        errno: ModRef::None,
        target0: ModRef::None,
        target1: ModRef::None,
    };
}

/// The features of the processor that a function may or may not use: `#llvm.target_features<["+avx2", "-sse4a"]>`.
#[attribute("llvm.target_features", format = "`<` `[` $features `]` `>`", verify = TargetFeatures::check)]
pub struct TargetFeatures {
    /// Each starts with `+` or `-`.
    pub features: Vec<String>,
}

impl TargetFeatures {
    fn check(&self, _: &Context) -> Result<()> {
        match self.features.iter().find(|feature| !feature.starts_with(['+', '-']) || feature.contains(',')) {
            Some(bad) => {
                Err(Diagnostic::error(format!("the feature {bad:?} must start with `+` or `-`, and have no comma")))
            }
            None => Ok(()),
        }
    }
}

/// The bounds of the factor by which scalable vectors are longer than their type says.
#[attribute("llvm.vscale_range", format = "`<` struct(params) `>`")]
pub struct VScaleRange {
    /// The least, an integer.
    #[name("minRange")]
    pub min: Attribute,
    /// The greatest, an integer.
    #[name("maxRange")]
    pub max: Attribute,
}

/// Says that some bytes can be read through a pointer.
#[attribute("llvm.dereferenceable", format = "`<` struct(params) `>`")]
pub struct Dereferenceable {
    /// How many.
    pub bytes: u64,
    /// Whether the pointer may be null instead.
    #[name("mayBeNull")]
    #[default(false)]
    pub may_be_null: bool,
}

/// The integers from `lower` up to, but without, `upper`; it may wrap: `#llvm.constant_range<i32, 0, 10>`.
#[attribute("llvm.constant_range", parse = ConstantRange::read, print = ConstantRange::write)]
pub struct ConstantRange {
    /// The first in the range.
    #[opaque]
    pub lower: ApInt,
    /// The first after the range.
    #[opaque]
    pub upper: ApInt,
}

impl ConstantRange {
    fn read(parser: &mut Parser) -> Result<Self> {
        parser.between("<", ">", |parser| {
            let (position, ty) = (parser.position(), parser.ty()?);
            if !ty.is_signless_integer(parser.context()) {
                return Err(parser.error_at(position, "a range is of a signless integer type"));
            }
            let mut bound = || parser.expect(",").and_then(|()| parser.integer_of(ty));
            Ok(Self { lower: bound()?, upper: bound()? })
        })
    }

    fn write(&self, printer: &mut Printer) {
        printer.display(format_args!("<i{}, {}, {}>", self.lower.width(), self.lower.signed(), self.upper.signed()));
    }
}

/// The constant that a `llvm.dso_local_equivalent` gives: `#llvm<dso_local_equivalent @f>`.
#[attribute("llvm.dso_local_equivalent", format = "$symbol", verify = DsoLocalEquivalentValue::check)]
pub struct DsoLocalEquivalentValue {
    /// The function, a symbol reference.
    pub symbol: Attribute,
}

impl DsoLocalEquivalentValue {
    fn check(&self, context: &Context) -> Result<()> {
        super::module::require::<FlatSymbol>(context, "the function", self.symbol)
    }
}

/// The constant whose bits are all zero, of any type.
#[attribute("llvm.zero")]
pub struct ZeroValue {}

/// The constant that may be any value of its type, and another at each use.
#[attribute("llvm.undef")]
pub struct UndefValue {}

/// The constant that makes whatever depends on it poison too.
#[attribute("llvm.poison")]
pub struct PoisonValue {}
