//! The ops that stand for LLVM's instructions, constants and symbols.

mod aggregates;
mod arithmetic;
mod calls;
mod constants;
mod control;
mod exceptions;
mod labels;
mod memory;
mod symbols;

pub use self::aggregates::*;
pub use self::arithmetic::*;
pub use self::calls::*;
pub use self::constants::*;
pub use self::control::*;
pub use self::exceptions::*;
pub use self::labels::*;
pub use self::memory::*;
pub use self::symbols::*;

/// Defines ops that share their arguments and fields. A row is a struct, its name after the prefix, its
/// documentation, and any arguments of its own.
macro_rules! family {
    ($prefix:literal $shared:tt $fields:tt $($op:ident $name:literal $doc:literal $(($($own:tt)*))?;)*) => {
        $($crate::dialect::ops::family!(@one $prefix $shared $fields $op $name $doc [$($($own)*)?]);)*
    };
    (@one $prefix:literal [$($shared:tt)*] $fields:tt $op:ident $name:literal $doc:literal [$($own:tt)*]) => {
        #[doc = $doc]
        #[op(concat!($prefix, $name), $($shared)*, $($own)*)]
        pub struct $op $fields
    };
}
pub(super) use family;
