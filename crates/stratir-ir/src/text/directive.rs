//! Hand-written pieces of syntax inside a declarative format.

use super::{OpParser, Printer};
use crate::{DYNAMIC, Field, Ir, Op, Result};

/// What `custom<Name>($a, type($b))` in a format calls. `fields` are those that it names, in order.
pub trait Directive {
    /// Whether the piece names no value or block, and stands for nothing but the op's own properties and types. An op
    /// whose pieces all do is read and printed faster, from the text of an earlier one like it.
    const IS_REGULAR: bool = false;

    /// Reads the piece, and hands what it finds to the parser.
    fn parse(parser: &mut OpParser, fields: &[Field]) -> Result<()>;

    /// Writes the piece.
    fn print(op: Op, ir: &Ir, printer: &mut Printer, fields: &[Field]);
}

/// `custom<DynamicIndexList>($values, $constants)`: a list such as `[1, %n, 4]`.
///
/// `$constants` is an `array<i64>` that has [`DYNAMIC`] wherever the next of `$values` goes.
pub struct DynamicIndexList;

impl DynamicIndexList {
    /// Reads the list between other brackets than `[` and `]`.
    #[doc(hidden)]
    pub fn parse_between(parser: &mut OpParser, open: &str, close: &str, fields: &[Field]) -> Result<()> {
        let mut constants = Vec::new();
        parser.each(open, close, |parser| {
            if !parser.at_operand() {
                return parser.integer().map(|constant| constants.push(constant));
            }
            constants.push(DYNAMIC);
            parser.operand().map(|name| parser.add_operands(fields[0], [name]))
        })?;
        parser.set::<Vec<i64>>(fields[1], constants);
        Ok(())
    }

    /// Writes the items of the list, with no brackets.
    #[doc(hidden)]
    pub fn print_items(op: Op, ir: &Ir, printer: &mut Printer, fields: &[Field]) {
        let mut values = op.values(ir, fields[0]).into_iter();
        let constants = op.field_attribute(ir, fields[1]).and_then(|constants| constants.as_i64_array(ir));
        printer.separated(constants.into_iter().flatten(), |printer, constant| match constant {
            DYNAMIC => printer.put(values.next()),
            _ => printer.put(constant),
        });
    }
}

impl Directive for DynamicIndexList {
    fn parse(parser: &mut OpParser, fields: &[Field]) -> Result<()> {
        Self::parse_between(parser, "[", "]", fields)
    }

    fn print(op: Op, ir: &Ir, printer: &mut Printer, fields: &[Field]) {
        printer.put("[");
        Self::print_items(op, ir, printer, fields);
        printer.put("]");
    }
}
