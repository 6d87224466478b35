//! Addresses, and reading and writing memory.

use stratir::prelude::*;
use stratir_ir::{Effect, EffectKind, Effects, MemoryEffects};

use crate::dialect::constraints::*;
use crate::dialect::syntax::{self, GepIndices};
use crate::dialect::{
    AccessGroup, AliasScope, AtomicBinOp, AtomicOrdering, Dereferenceable, GepNoWrapFlags, Pointer, TbaaTag, fold,
    verify,
};

/// Room on the stack for some values of one type, until the function returns.
///
/// ```mlir
/// %buffer = llvm.alloca %count x f32 {alignment = 16 : i64} : (i64) -> !llvm.ptr
/// ```
#[op("llvm.alloca", traits(StackAllocation), parse = syntax::parse_alloca, print = syntax::print_alloca, verify = verify::alloca)]
pub struct Alloca {
    array_size: Operand<SignlessInteger>,
    alignment: Option<Property<i64>>,
    elem_type: Property<TypeOf<NotForeign>>,
    /// Marks the memory as the arguments of a call.
    inalloca: Property<Flag>,
    #[allocates]
    res: Output<Pointer>,
}

impl Alloca {
    /// Room for `count` values of type `element`.
    #[track_caller]
    pub fn of(builder: &mut impl Build, element: Type, count: Value) -> Value {
        Self::build(builder, Pointer::ty(builder), count, element)
    }
}

/// Reads memory.
///
/// ```mlir
/// %x = llvm.load %p : !llvm.ptr -> f32
/// %flag = llvm.load %q atomic acquire {alignment = 4 : i64} : !llvm.ptr -> i32
/// ```
#[op(
    "llvm.load",
    interfaces(MemoryEffects),
    format = "(`volatile` $volatile^)? $addr (`atomic` (`syncscope` `(` $syncscope^ `)`)? $ordering^)?
        (`invariant` $invariant^)? (`invariant_group` $invariant_group^)? (`dereferenceable` `` $dereferenceable^)?
        attr-dict `:` type($addr) `->` type($res)",
    verify = verify::load
)]
pub struct Load {
    addr: Operand<Pointer>,
    /// What the address is a multiple of; without it, the alignment of the type.
    alignment: Option<Property<i64>>,
    /// Keeps the access as it is, however useless it seems.
    #[name("volatile_")]
    volatile: Property<Flag>,
    /// Says that the memory is not worth caching.
    nontemporal: Property<Flag>,
    /// Says that the memory never changes.
    invariant: Property<Flag>,
    #[name("invariantGroup")]
    invariant_group: Property<Flag>,
    #[default(AtomicOrdering::NotAtomic)]
    ordering: Property<AtomicOrdering>,
    syncscope: Option<Property<Name>>,
    dereferenceable: Option<Property<Dereferenceable>>,
    access_groups: Option<Property<ArrayOf<AccessGroup>>>,
    alias_scopes: Option<Property<ArrayOf<AliasScope>>>,
    noalias_scopes: Option<Property<ArrayOf<AliasScope>>>,
    tbaa: Option<Property<ArrayOf<TbaaTag>>>,
    res: Output<Loadable>,
}

/// Writes memory.
#[op(
    "llvm.store",
    interfaces(MemoryEffects),
    format = "(`volatile` $volatile^)? $value `,` $addr (`atomic` (`syncscope` `(` $syncscope^ `)`)? $ordering^)?
        (`invariant_group` $invariant_group^)? attr-dict `:` type($value) `,` type($addr)",
    verify = verify::store
)]
pub struct Store {
    value: Operand<Loadable>,
    addr: Operand<Pointer>,
    /// What the address is a multiple of; without it, the alignment of the type.
    alignment: Option<Property<i64>>,
    /// Keeps the access as it is, however useless it seems.
    #[name("volatile_")]
    volatile: Property<Flag>,
    /// Says that the memory is not worth caching.
    nontemporal: Property<Flag>,
    #[name("invariantGroup")]
    invariant_group: Property<Flag>,
    #[default(AtomicOrdering::NotAtomic)]
    ordering: Property<AtomicOrdering>,
    syncscope: Option<Property<Name>>,
    access_groups: Option<Property<ArrayOf<AccessGroup>>>,
    alias_scopes: Option<Property<ArrayOf<AliasScope>>>,
    noalias_scopes: Option<Property<ArrayOf<AliasScope>>>,
    tbaa: Option<Property<ArrayOf<TbaaTag>>>,
}

/// An access that is volatile or orders others may be seen to do anything.
fn access(kind: EffectKind, address: Value, volatile: bool, ordering: AtomicOrdering) -> Option<Effects> {
    let is_plain = !volatile && matches!(ordering, AtomicOrdering::NotAtomic | AtomicOrdering::Unordered);
    is_plain.then(|| Effects::from_slice(&[Effect::new(kind, address)]))
}

impl MemoryEffects for Load {
    fn effects(&self, ir: &Ir) -> Option<Effects> {
        access(EffectKind::Read, self.addr(ir), self.volatile(ir), self.ordering(ir))
    }
}

impl MemoryEffects for Store {
    fn effects(&self, ir: &Ir) -> Option<Effects> {
        access(EffectKind::Write, self.addr(ir), self.volatile(ir), self.ordering(ir))
    }
}

/// The address of an element or field. The first index steps over whole values of `elem_type`, and each later
/// one goes into an array, a vector or, if it is a constant, a struct.
///
/// ```mlir
/// %y = llvm.getelementptr inbounds %points[%i, 1] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.struct<(f32, f32)>
/// ```
#[op(
    "llvm.getelementptr",
    traits(Pure),
    format = "($no_wrap_flags^)? $base `[` custom<GepIndices>($dynamic_indices, $raw_constant_indices) `]` attr-dict
        `:` functional-type(operands, results) `,` $elem_type",
    verify = verify::gep,
    fold = fold::gep
)]
pub struct Gep {
    base: Operand<Pointers>,
    dynamic_indices: Vec<Operand<Integers>>,
    /// All indices, with `i32::MIN` wherever the next dynamic one goes; see [`indices`](Self::indices).
    #[name("rawConstantIndices")]
    raw_constant_indices: Property<Vec<i32>>,
    elem_type: Property<TypeOf<NotForeign>>,
    #[name("noWrapFlags")]
    #[default(GepNoWrapFlags::NONE)]
    no_wrap_flags: Property<GepNoWrapFlags>,
    res: Output<Pointers>,
}

/// One index of a [`Gep`]. Both an `i32` and a `Value` convert to it.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum GepIndex {
    /// Known in advance; anything but `i32::MIN`.
    Constant(i32),
    /// Computed at run time, and read as signed.
    Value(Value),
}

impl From<i32> for GepIndex {
    fn from(index: i32) -> Self {
        Self::Constant(index)
    }
}

impl From<Value> for GepIndex {
    fn from(index: Value) -> Self {
        Self::Value(index)
    }
}

impl Gep {
    pub(crate) const DYNAMIC: i32 = i32::MIN;

    /// Makes the op from constant and dynamic indices. The result has the type of `base`.
    #[track_caller]
    pub fn indexed(builder: &mut impl Build, element: Type, base: Value, indices: &[GepIndex]) -> Self {
        let (dynamic, raw) = Self::split(indices);
        Self::create(builder, base.ty(builder), base, &dynamic, raw, element)
    }

    /// The address that is `count` values of type `element` past `base`.
    #[track_caller]
    pub fn offset(builder: &mut impl Build, element: Type, base: Value, count: impl Into<GepIndex>) -> Value {
        Self::indexed(builder, element, base, &[count.into()]).res(builder)
    }

    /// The address of a field of the struct or array that `base` points to.
    #[track_caller]
    pub fn member(builder: &mut impl Build, aggregate: Type, base: Value, index: impl Into<GepIndex>) -> Value {
        Self::indexed(builder, aggregate, base, &[0.into(), index.into()]).res(builder)
    }

    /// All indices, in order.
    pub fn indices(self, ir: &Ir) -> impl Iterator<Item = GepIndex> {
        let mut dynamic = self.dynamic_indices(ir).into_iter();
        let raw = self.field_attribute(ir, Self::RAW_CONSTANT_INDICES).and_then(|raw| raw.as_i32_array(ir));
        raw.into_iter().flatten().filter_map(move |index| match index {
            Self::DYNAMIC => dynamic.next().map(GepIndex::Value),
            _ => Some(GepIndex::Constant(index)),
        })
    }

    #[track_caller]
    pub(crate) fn split(indices: &[GepIndex]) -> (Values, Vec<i32>) {
        assert!(!indices.contains(&GepIndex::Constant(Self::DYNAMIC)), "`i32::MIN` cannot be a constant index");
        let mut dynamic = Values::new();
        let raw = indices.iter().map(|index| match *index {
            GepIndex::Constant(index) => index,
            GepIndex::Value(index) => {
                dynamic.push(index);
                Self::DYNAMIC
            }
        });
        let raw = raw.collect();
        (dynamic, raw)
    }
}

/// Combines a value in memory with another in one indivisible step, and gives what was there before.
///
/// ```mlir
/// %old = llvm.atomicrmw add %counter, %one acq_rel : !llvm.ptr, i32
/// ```
#[op(
    "llvm.atomicrmw",
    format = "(`volatile` $volatile^)? $bin_op $ptr `,` $val (`syncscope` `(` $syncscope^ `)`)? $ordering attr-dict
        `:` type($ptr) `,` type($val)",
    verify = verify::atomic_rmw
)]
pub struct AtomicRmw {
    bin_op: Property<AtomicBinOp>,
    ptr: Operand<Pointer>,
    val: Operand<Lanes<Scalar>>,
    ordering: Property<AtomicOrdering>,
    syncscope: Option<Property<Name>>,
    alignment: Option<Property<i64>>,
    #[name("volatile_")]
    volatile: Property<Flag>,
    access_groups: Option<Property<ArrayOf<AccessGroup>>>,
    alias_scopes: Option<Property<ArrayOf<AliasScope>>>,
    noalias_scopes: Option<Property<ArrayOf<AliasScope>>>,
    tbaa: Option<Property<ArrayOf<TbaaTag>>>,
    #[same_type(val)]
    res: Output<AnyType>,
}

/// Stores `val` if memory holds `cmp`, in one indivisible step. Gives a struct of what was there and whether it did.
#[op(
    "llvm.cmpxchg",
    format = "(`weak` $weak^)? (`volatile` $volatile^)? $ptr `,` $cmp `,` $val (`syncscope` `(` $syncscope^ `)`)?
        $success_ordering $failure_ordering attr-dict `:` type($ptr) `,` type($val)",
    verify = verify::compare_exchange
)]
pub struct AtomicCmpXchg {
    ptr: Operand<Pointer>,
    #[same_type(val)]
    cmp: Operand<AnyType>,
    val: Operand<Either<SignlessInteger, Pointer>>,
    success_ordering: Property<AtomicOrdering>,
    failure_ordering: Property<AtomicOrdering>,
    syncscope: Option<Property<Name>>,
    alignment: Option<Property<i64>>,
    /// Lets it fail even when the values are equal.
    weak: Property<Flag>,
    #[name("volatile_")]
    volatile: Property<Flag>,
    access_groups: Option<Property<ArrayOf<AccessGroup>>>,
    alias_scopes: Option<Property<ArrayOf<AliasScope>>>,
    noalias_scopes: Option<Property<ArrayOf<AliasScope>>>,
    tbaa: Option<Property<ArrayOf<TbaaTag>>>,
    #[type_from(val, with_flag)]
    res: Output<AnyType>,
}

/// Orders the accesses to memory before it against those after it.
#[op("llvm.fence", format = "(`syncscope` `(` $syncscope^ `)`)? $ordering attr-dict", verify = verify::fence)]
pub struct Fence {
    ordering: Property<AtomicOrdering>,
    syncscope: Option<Property<Name>>,
}

/// Takes the next argument from a list that `llvm.intr.vastart` began.
#[op("llvm.va_arg", format = "$arg attr-dict `:` functional-type($arg, $res)")]
pub struct VaArg {
    arg: Operand<Pointer>,
    res: Output<FirstClass>,
}
