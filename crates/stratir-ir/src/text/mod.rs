//! MLIR text, both ways, and what hand-written syntax is made from.
//!
//! [`Ir::parse`](crate::Ir::parse) and [`Ir::print`](crate::Ir::print) are the way in. A [`Parser`] reads types and
//! attributes, an [`OpParser`] adds operands and regions, and a [`Printer`] writes all of them.

mod directive;
mod enumeration;
pub mod function;
mod lexer;
mod parse;
pub(crate) mod print;

pub use self::directive::{Directive, DynamicIndexList};
pub use self::enumeration::Enumeration;
pub use self::lexer::TokenKind;
pub use self::parse::{Argument, MAX_NESTING, OpParser, Parser, Position, ValueRef};
pub(crate) use self::print::to_text;
pub use self::print::{Print, PrintOptions, Printer, RegionStyle, ValueNamer, ValueNames};
