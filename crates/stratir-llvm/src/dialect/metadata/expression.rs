//! DWARF expressions.

use stratir::prelude::*;
use stratir_ir::Parameter;

use super::{DwarfEncoding, DwarfOpcode, Vocabulary};

/// A program for a debugger that finds a variable from a value: `#llvm.di_expression<[DW_OP_plus_uconst(8)]>`.
#[attribute("llvm.di_expression", format = "`<` (`[` $operations^ `]`)? `>`")]
#[derive(Default)]
pub struct DiExpression {
    /// Its steps. With none, the variable is the value itself.
    pub operations: Vec<DiOperation>,
}

/// One step of a [`DiExpression`].
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct DiOperation {
    /// What it does.
    pub opcode: DwarfOpcode,
    /// Its immediate operands.
    pub arguments: Vec<u64>,
}

impl Parameter for DiOperation {
    fn parse(parser: &mut Parser) -> Result<Self> {
        let opcode = DwarfOpcode::parse(parser)?;
        let argument = |parser: &mut Parser| {
            if opcode == DwarfOpcode::CONVERT && parser.peek().starts_with("DW_") {
                Ok(DwarfEncoding::parse(parser)?.0.into())
            } else if parser.at("-") {
                parser.integer().map(i64::cast_unsigned)
            } else {
                parser.integer()
            }
        };
        Ok(Self { opcode, arguments: if parser.at("(") { parser.list("(", ")", argument)? } else { Vec::new() } })
    }

    fn print(&self, printer: &mut Printer) {
        self.opcode.print(printer);
        for (index, &argument) in self.arguments.iter().enumerate() {
            printer.put(if index == 0 { "(" } else { ", " });
            match self.encoding(index) {
                Some(encoding) => encoding.print(printer),
                None => printer.put(argument),
            }
        }
        printer.put((!self.arguments.is_empty()).then_some(")"));
    }
}

impl DiOperation {
    /// The argument at `index`, if it is an encoding that has a name.
    pub(crate) fn encoding(&self, index: usize) -> Option<DwarfEncoding> {
        let number = u32::try_from(self.arguments[index]).ok()?;
        (self.opcode == DwarfOpcode::CONVERT && index == 1 && number != 0 && Vocabulary::Encoding.has(number))
            .then_some(DwarfEncoding(number))
    }
}

impl DiExpression {
    /// The same with each row of fragments as one, since LLVM allows only one. The first of a row is the innermost.
    pub(crate) fn with_merged_fragments(&self) -> Self {
        let mut operations = self.operations.clone();
        operations.dedup_by(|outer, inner| {
            let is_fragment = |step: &DiOperation| step.opcode == DwarfOpcode::FRAGMENT && step.arguments.len() == 2;
            let merges = is_fragment(outer) && is_fragment(inner);
            if merges {
                inner.arguments[0] = inner.arguments[0].wrapping_add(outer.arguments[0]);
            }
            merges
        });
        Self { operations }
    }
}
