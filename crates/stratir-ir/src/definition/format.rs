//! An assembly format, as the macro compiles it. Spacing is settled there, so both interpreters stay simple.

use super::Syntax;
use crate::text::{OpParser, Printer};
use crate::{Ir, Op, Result};

/// Names one field of an op, for hand-written syntax. `#[op]` gives each field a constant, such as `For::STEP`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Field {
    /// An operand field, by position among them.
    Operand(u8),
    /// A result field, by position among them.
    Result(u8),
    /// A property, by slot.
    Property(u8),
    /// A region field, by position among them.
    Region(u8),
    /// A successor field, by position among them.
    Successor(u8),
    /// All operands.
    Operands,
    /// All results.
    Results,
}

pub enum Element {
    /// Printed, and ignored when reading.
    Space(&'static str),
    Literal(&'static str),
    Field(Field),
    /// A unit property that is set by the presence of its group.
    Flag(u8),
    /// A property in its full form, with any dialect prefix.
    Qualified(u8),
    Types(Field),
    FunctionalType(Field, Field),
    /// `elided` has a bit for each property that the rest of the format shows.
    Attributes {
        keyword: bool,
        elided: u128,
    },
    Optional {
        anchor: Field,
        then: &'static [Element],
        otherwise: &'static [Element],
    },
    /// Clauses in any order, each starting with a keyword and shown if any of its fields is there.
    Clauses(&'static [(&'static [Field], &'static [Element])]),
    Custom {
        parse: fn(&mut OpParser, &[Field]) -> Result<()>,
        print: fn(Op, &Ir, &mut Printer, &[Field]),
        fields: &'static [Field],
        is_regular: bool,
    },
}

impl Syntax {
    /// Whether the op's text follows from its properties, attributes and types, and they from the text, whatever the
    /// values and blocks that it names. Hand-written syntax may look at anything.
    pub(crate) fn is_regular(&self) -> bool {
        match self {
            Self::Generic => true,
            Self::Format(elements) => are_regular(elements),
            Self::Custom { .. } => false,
        }
    }
}

fn are_regular(elements: &[Element]) -> bool {
    elements.iter().all(|element| match *element {
        Element::Field(Field::Result(_) | Field::Results) => false,
        Element::Custom { is_regular, .. } => is_regular,
        Element::Optional { then, otherwise, .. } => are_regular(then) && are_regular(otherwise),
        Element::Clauses(clauses) => clauses.iter().all(|clause| are_regular(clause.1)),
        _ => true,
    })
}
