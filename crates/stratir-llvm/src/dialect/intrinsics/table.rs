//! What the tables of intrinsics are written with.

pub(super) use self::Overload::*;

/// A type that is part of the name of an overloaded intrinsic, as `f32` is of `llvm.sqrt.f32`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Overload {
    /// That of the result.
    Returned,
    /// That of a field of the result, which is a struct.
    Member(usize),
    /// That of an argument of the call, which may be an operand or an immediate.
    Argument(usize),
}

/// How LLVM names and calls an intrinsic.
#[derive(Clone, Copy)]
pub(super) struct Signature {
    pub name: &'static str,
    pub overloaded: &'static [Overload],
    pub immediates: &'static [&'static str],
    pub first_immediate: Option<usize>,
    pub aligned: Option<usize>,
}

pub(super) const PLAIN: Signature = overloaded(&[]);

pub(super) const fn overloaded(overloaded: &'static [Overload]) -> Signature {
    Signature { name: "", overloaded, immediates: &[], first_immediate: None, aligned: None }
}

impl Signature {
    /// These properties are arguments too, after the operands.
    pub const fn then(self, immediates: &'static [&'static str]) -> Self {
        Self { immediates, ..self }
    }

    /// The properties come at this position instead.
    pub const fn at(self, position: usize) -> Self {
        Self { first_immediate: Some(position), ..self }
    }

    /// This argument has an `align` attribute.
    pub const fn aligned(self, argument: usize) -> Self {
        Self { aligned: Some(argument), ..self }
    }
}

pub(super) trait Row {
    const SIGNATURE: Signature;
}

/// A group is the arguments, the fields and the [`Signature`] that its ops share. A row is a struct, its name after
/// `llvm.intr.`, its name in LLVM if that is another, and its documentation.
macro_rules! intrinsics {
    ($($shared:tt $fields:tt ($signature:expr) {
        $($op:ident $name:literal $(as $renamed:literal)? => $doc:literal;)*
    })*) => {$(
        $crate::dialect::ops::family! { "llvm.intr." $shared $fields $($op $name $doc;)* }
        $(impl Row for $op {
            const SIGNATURE: Signature = Signature { name: [$($renamed,)? $name][0], ..$signature };
        })*
    )*};
}
pub(super) use intrinsics;
