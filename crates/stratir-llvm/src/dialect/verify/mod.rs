//! The checks that the fields of ops cannot state.

mod calls;
mod constants;
mod instructions;
mod symbols;

pub use self::calls::*;
pub use self::constants::*;
pub use self::instructions::*;
pub use self::symbols::*;
