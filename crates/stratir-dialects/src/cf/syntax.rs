use stratir::prelude::*;

use super::{Switch, switch};

/// What is between the brackets of a `cf.switch`.
pub struct Targets;

impl Directive for Targets {
    fn parse(parser: &mut OpParser, _: &[Field]) -> Result<()> {
        if !parser.eat("default") {
            return Err(parser.error("expected `default`, which comes before the cases"));
        }
        parser.expect(":")?;
        parser.successor(Switch::DEFAULT_DESTINATION)?;
        parser.successor_operands(Switch::DEFAULT_OPERANDS)?;
        let any = parser.eat(",");
        switch::parse_cases(parser, any)
    }

    fn print(op: Op, ir: &Ir, printer: &mut Printer, _: &[Field]) {
        printer.put("  default: ");
        printer.successor(op.successor(ir, 0), &op.values(ir, Switch::DEFAULT_OPERANDS));
        if op.successor_count(ir) > 1 {
            printer.put(",");
            switch::print_cases(op, ir, printer, false);
            printer.newline();
        }
    }
}
