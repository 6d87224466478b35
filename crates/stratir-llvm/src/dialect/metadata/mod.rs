//! LLVM's metadata as attributes: debug information, what accesses may alias, and hints for loops.
//!
//! A node holds others by [`Ref`], so a graph costs no more than its nodes. Debug nodes and loop hints each have a
//! description, which names their fields as LLVM does; export and import interpret these.

mod aliasing;
mod debug;
mod dwarf;
mod expression;
mod loops;
mod ops;
mod reference;
mod scopes;
pub(crate) mod table;
mod words;

pub use self::aliasing::*;
pub use self::debug::*;
pub use self::expression::*;
pub use self::loops::*;
pub use self::ops::*;
pub use self::reference::*;
pub use self::scopes::EnsureDebugInfoScopeOnLlvmFunc;
pub(crate) use self::scopes::attached;
pub use self::words::*;
