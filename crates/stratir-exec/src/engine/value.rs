//! The Rust types that cross into compiled code, and which IR types each can stand for.
//!
//! The traits here are sealed: each has a constant of a type that other crates cannot name.

use std::fmt;

use stratir_ir::{Context, Result, Signedness, Type, TypeKind};
use stratir_llvm::dialect::Pointer;

use super::function::Frame;
use super::tensor::Unpacker;

/// What a scalar is once it is lowered.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Machine {
    Integer(u32),
    F32,
    F64,
    Pointer,
}

impl Machine {
    pub fn of(context: &Context, ty: Type) -> Option<Self> {
        match *ty.kind(context) {
            TypeKind::Integer { width: width @ (1 | 8 | 16 | 32 | 64), .. } => Some(Self::Integer(width)),
            TypeKind::Index => Some(Self::Integer(64)),
            _ if ty == Type::F32 => Some(Self::F32),
            _ if ty == Type::F64 => Some(Self::F64),
            _ => ty.is::<Pointer>(context).then_some(Self::Pointer),
        }
    }
}

/// A Rust scalar.
#[derive(Clone, Copy)]
pub struct ScalarKind {
    pub name: &'static str,
    pub machine: Machine,
    pub signed: bool,
}

impl ScalarKind {
    pub fn stands_for(self, context: &Context, ty: Type) -> bool {
        let opposite = if self.signed { Signedness::Unsigned } else { Signedness::Signed };
        Machine::of(context, ty) == Some(self.machine) && ty.signedness(context) != Some(opposite)
    }
}

/// A Rust argument or result.
#[derive(Clone, Copy)]
pub enum Kind {
    Scalar(ScalarKind),
    Slice(ScalarKind),
    SliceMut(ScalarKind),
    View(ScalarKind),
    Tensor(ScalarKind),
    /// A reference to a descriptor, with its rank if it has one.
    Descriptor(ScalarKind, Option<usize>),
}

impl Kind {
    /// Whether this can stand for a type of the IR as it was before lowering.
    ///
    /// Only lowering tells what a dialect's own type is, so any scalar passes for it here.
    pub fn stands_for(self, context: &Context, ty: Type) -> bool {
        let rank = ty.shape(context).map(<[_]>::len);
        let (element, rank_fits) = match self {
            Self::Scalar(scalar) => {
                let is_foreign = matches!(ty.kind(context), TypeKind::Dialect(_) | TypeKind::Function(_));
                return is_foreign || scalar.stands_for(context, ty);
            }
            Self::Slice(element) | Self::SliceMut(element) => (element, rank.is_none_or(|rank| rank == 1)),
            Self::View(element) => (element, true),
            Self::Tensor(element) => (element, ty.as_tensor(context).is_some()),
            Self::Descriptor(element, own) => (element, own == rank),
        };
        let is_buffer = ty.is_memref(context) || ty.is_tensor(context);
        is_buffer && rank_fits && ty.element(context).is_some_and(|ty| element.stands_for(context, ty))
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scalar(scalar) => f.write_str(scalar.name),
            Self::Slice(element) => write!(f, "&[{}]", element.name),
            Self::SliceMut(element) => write!(f, "&mut [{}]", element.name),
            Self::View(element) => write!(f, "View<{}>", element.name),
            Self::Tensor(element) => write!(f, "Tensor<{}>", element.name),
            Self::Descriptor(element, Some(rank)) => write!(f, "&MemRefDescriptor<{}, {rank}>", element.name),
            Self::Descriptor(element, None) => write!(f, "&UnrankedMemRefDescriptor<{}>", element.name),
        }
    }
}

/// A Rust type that is one value to compiled code, and can be the element of a memref.
///
/// | Rust | IR |
/// | --- | --- |
/// | `bool` | `i1` |
/// | `i8` to `i64`, `u8` to `u64` | the integer of that width, if it is signless or of the same sign |
/// | `isize`, `usize`, `i64`, `u64` | `index`, `i64` |
/// | `f32`, `f64` | `f32`, `f64` |
/// | `*const T`, `*mut T` | `!llvm.ptr` |
///
/// As an argument or a result, each also stands for a dialect's own type that lowers to one of those on the right.
pub trait Scalar: Copy {
    #[doc(hidden)]
    const KIND: ScalarKind;

    /// The value in the first bytes of a slot, where a load of its own width finds it.
    #[doc(hidden)]
    fn to_slot(self) -> Slot;

    #[doc(hidden)]
    fn from_slot(slot: Slot) -> Self;
}

/// Room for one scalar, on its way into or out of compiled code.
#[derive(Clone, Copy, Default)]
#[repr(C, align(8))]
pub struct Slot([u8; 8]);

macro_rules! numbers {
    ($($ty:ident $machine:expr, $signed:literal;)*) => {$(
        impl Scalar for $ty {
            const KIND: ScalarKind = ScalarKind { name: stringify!($ty), machine: $machine, signed: $signed };

            #[inline]
            fn to_slot(self) -> Slot {
                let mut slot = Slot::default();
                slot.0[..size_of::<Self>()].copy_from_slice(&self.to_ne_bytes());
                slot
            }

            #[inline]
            fn from_slot(slot: Slot) -> Self {
                Self::from_ne_bytes(std::array::from_fn(|index| slot.0[index]))
            }
        }
    )*};
}

numbers! {
    i8 Machine::Integer(8), true;
    i16 Machine::Integer(16), true;
    i32 Machine::Integer(32), true;
    i64 Machine::Integer(64), true;
    isize Machine::Integer(isize::BITS), true;
    u8 Machine::Integer(8), false;
    u16 Machine::Integer(16), false;
    u32 Machine::Integer(32), false;
    u64 Machine::Integer(64), false;
    usize Machine::Integer(usize::BITS), false;
    f32 Machine::F32, true;
    f64 Machine::F64, true;
}

impl Scalar for bool {
    const KIND: ScalarKind = ScalarKind { name: "bool", machine: Machine::Integer(1), signed: false };

    #[inline]
    fn to_slot(self) -> Slot {
        u8::from(self).to_slot()
    }

    /// LLVM leaves the other bits of a stored `i1` unspecified.
    #[inline]
    fn from_slot(slot: Slot) -> Self {
        u8::from_slot(slot) & 1 == 1
    }
}

macro_rules! pointers {
    ($($ty:ty, $name:literal;)*) => {$(
        impl<T> Scalar for $ty {
            const KIND: ScalarKind = ScalarKind { name: $name, machine: Machine::Pointer, signed: false };

            fn to_slot(self) -> Slot {
                self.expose_provenance().to_slot()
            }

            fn from_slot(slot: Slot) -> Self {
                std::ptr::with_exposed_provenance_mut::<T>(usize::from_slot(slot))
            }
        }
    )*};
}

pointers! {
    *const T, "*const _";
    *mut T, "*mut _";
}

/// An argument of a compiled function: a [`Scalar`], a slice for a memref or tensor of rank 1, or a
/// [`View`](super::View) for one of any rank.
pub trait Argument {
    /// The same type with another lifetime, so that each call borrows afresh.
    type Borrowed<'a>;

    #[doc(hidden)]
    const KIND: Kind;

    #[doc(hidden)]
    fn pack(value: Self::Borrowed<'_>, frame: &mut Frame) -> Result<()>;
}

impl<T: Scalar> Argument for T {
    type Borrowed<'a> = T;

    const KIND: Kind = Kind::Scalar(T::KIND);

    fn pack(value: T, frame: &mut Frame) -> Result<()> {
        frame.push_scalar(value.to_slot());
        Ok(())
    }
}

/// The arguments of a compiled function: a tuple of up to 16 [`Argument`]s.
pub trait Arguments {
    #[doc(hidden)]
    const KINDS: &'static [Kind];
}

/// One result of a compiled function: a [`Scalar`], or a [`Tensor`](super::Tensor) for a ranked tensor.
pub trait Returned {
    #[doc(hidden)]
    const KIND: Kind;

    #[doc(hidden)]
    fn unpack(results: &mut Unpacker) -> Self;
}

impl<T: Scalar> Returned for T {
    const KIND: Kind = Kind::Scalar(T::KIND);

    fn unpack(results: &mut Unpacker) -> Self {
        T::from_slot(results.take(1)[0])
    }
}

/// The results of a compiled function: `()`, one that is [`Returned`], or a tuple of up to 16.
pub trait Results {
    #[doc(hidden)]
    const KINDS: &'static [Kind];

    #[doc(hidden)]
    fn unpack(results: &mut Unpacker) -> Self;
}

impl<T: Returned> Results for T {
    const KINDS: &'static [Kind] = &[T::KIND];

    fn unpack(results: &mut Unpacker) -> Self {
        <T as Returned>::unpack(results)
    }
}

/// Calls a macro for each length of tuple, with a type parameter, a variable and a position for each member.
macro_rules! each_arity {
    ($implement:ident) => {
        each_arity!($implement [] A a 0 B b 1 C c 2 D d 3 E e 4 F f 5 G g 6 H h 7
            I i 8 J j 9 K k 10 L l 11 M m 12 N n 13 O o 14 P p 15);
    };
    ($implement:ident [$($done:tt)*]) => {
        $implement!($($done)*);
    };
    ($implement:ident [$($done:tt)*] $ty:ident $value:ident $index:tt $($rest:tt)*) => {
        $implement!($($done)*);
        each_arity!($implement [$($done)* $ty $value $index] $($rest)*);
    };
}
pub(super) use each_arity;

macro_rules! tuple {
    ($($ty:ident $value:ident $index:tt)*) => {
        impl<$($ty: Argument),*> Arguments for ($($ty,)*) {
            const KINDS: &'static [Kind] = &[$($ty::KIND),*];
        }

        impl<$($ty: Returned),*> Results for ($($ty,)*) {
            const KINDS: &'static [Kind] = &[$($ty::KIND),*];

            #[allow(unused_variables, clippy::unused_unit, reason = "the empty tuple is one of these")]
            fn unpack(results: &mut Unpacker) -> Self {
                ($(<$ty as Returned>::unpack(results),)*)
            }
        }
    };
}

each_arity!(tuple);
