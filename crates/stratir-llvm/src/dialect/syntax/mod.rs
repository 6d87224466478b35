//! The syntax that formats cannot state.

mod calls;
mod instructions;
mod symbols;
pub mod types;

use stratir::prelude::*;
use stratir_ir::text::TokenKind;

pub use self::calls::*;
pub use self::instructions::*;
pub use self::symbols::*;

/// Reads a keyword of `E` into a property if one is next, and sets it to `default` if not.
fn parse_keyword<E: Enumeration + PropertyKind<Value = E>>(parser: &mut OpParser, field: Field, default: E) {
    let written = E::from_keyword(parser.peek()).filter(|_| parser.kind() == TokenKind::Word);
    if written.is_some() {
        parser.advance();
    }
    parser.set::<E>(field, written.unwrap_or(default));
}

fn print_keyword<E: Enumeration + PartialEq>(printer: &mut Printer, value: E, default: E) {
    printer.put((value != default).then(|| (" ", value.keyword())));
}
