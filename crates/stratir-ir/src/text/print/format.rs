//! Writing an op by its assembly format.

use super::{Printer, RegionStyle};
use crate::definition::Element;
use crate::{Field, Ir, Op, Types};

/// Whether the field has anything to show.
#[inline]
fn is_present(op: Op, ir: &Ir, field: Field) -> bool {
    match field {
        Field::Property(slot) => op
            .field_attribute(ir, field)
            .is_some_and(|value| op.definition(ir).properties[slot as usize].is_notable(ir, value)),
        Field::Region(_) => op.field_range(ir, field).any(|index| !op.region(ir, index).is_empty(ir)),
        _ => !op.field_range(ir, field).is_empty(),
    }
}

fn types(op: Op, ir: &Ir, field: Field) -> Types {
    op.values(ir, field).iter().map(|value| value.ty(ir)).collect()
}

impl Printer<'_> {
    pub(super) fn elements(&mut self, op: Op, ir: &Ir, elements: &[Element]) {
        let is_fixed = op.definition(ir).is_fixed;
        for element in elements {
            match *element {
                Element::Space("\n") => self.newline(),
                Element::Space(text) | Element::Literal(text) => self.put(text),
                Element::Field(Field::Operand(index)) if is_fixed => self.operand_at(op, index.into()),
                Element::Types(Field::Result(index)) if is_fixed => self.put(op.result(ir, index.into()).ty(ir)),
                Element::Field(field) => self.field(op, ir, field),
                Element::Flag(_) => {}
                Element::Qualified(slot) => self.put(op.field_attribute(ir, Field::Property(slot))),
                Element::Types(field @ (Field::Operand(_) | Field::Operands)) => {
                    self.separated(op.field_range(ir, field), |printer, index| {
                        printer.put(op.operand(ir, index).ty(ir))
                    });
                }
                Element::Types(field) => {
                    self.separated(op.field_range(ir, field), |printer, index| {
                        printer.put(op.result(ir, index).ty(ir))
                    });
                }
                Element::FunctionalType(inputs, results) => {
                    self.function_type(&types(op, ir, inputs), &types(op, ir, results))
                }
                Element::Attributes { keyword, elided } => {
                    self.attribute_dictionary(op, if keyword { " attributes {" } else { " {" }, elided);
                }
                Element::Optional { anchor, then, otherwise } => {
                    self.elements(op, ir, if is_present(op, ir, anchor) { then } else { otherwise });
                }
                Element::Clauses(clauses) => {
                    let present =
                        clauses.iter().filter(|(fields, _)| fields.iter().any(|&field| is_present(op, ir, field)));
                    present.for_each(|(_, elements)| self.elements(op, ir, elements));
                }
                Element::Custom { print, fields, .. } => print(op, ir, self, fields),
            }
        }
    }

    /// Writes a field as `$field` in a format would.
    pub fn field(&mut self, op: impl Into<Op>, ir: &Ir, field: Field) {
        self.any_field(op.into(), ir, field);
    }

    fn any_field(&mut self, op: Op, ir: &Ir, field: Field) {
        let definition = op.definition(ir);
        match field {
            Field::Property(slot) => {
                op.field_attribute(ir, field)
                    .into_iter()
                    .for_each(|value| (definition.properties[slot as usize].print)(self, value));
            }
            Field::Region(_) => self.separated(op.field_range(ir, field), |printer, index| {
                let region = op.region(ir, index);
                let is_implicit = |last: Op| {
                    let is_plain =
                        last.operand_count(ir) + last.result_count(ir) == 0 && last.attributes(ir).is_empty();
                    is_plain
                        && last.properties(ir).next().is_none()
                        && definition.traits.iter().any(|info| info.terminator.is_some())
                };
                let hidden = region.entry(ir).and_then(|block| block.last_op(ir)).is_some_and(is_implicit);
                printer.region(region, RegionStyle::FULL.with_terminator(!hidden));
            }),
            Field::Successor(_) => {
                self.separated(op.field_range(ir, field), |printer, index| printer.successor_at(op, index))
            }
            Field::Operand(_) | Field::Operands => {
                self.separated(op.field_range(ir, field), |printer, index| printer.operand_at(op, index))
            }
            Field::Result(_) | Field::Results => self.put(op.values(ir, field)),
        }
    }
}
