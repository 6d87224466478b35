//! Reading an op by its assembly format.

use super::OpParser;
use crate::definition::Element;
use crate::{Attribute, Field, Result};

impl OpParser<'_, '_> {
    pub(super) fn elements(&mut self, elements: &[Element]) -> Result<()> {
        for element in elements {
            match *element {
                Element::Space(_) => {}
                Element::Literal(text) => self.expect(text)?,
                Element::Field(field) => self.field(field)?,
                Element::Optional { then: [Element::Space(_), Element::Literal(text), ..], otherwise: [], .. }
                    if !self.at(text) => {}
                _ => self.element(element)?,
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn element(&mut self, element: &Element) -> Result<()> {
        match *element {
            Element::Space(_) | Element::Literal(_) | Element::Field(_) => {
                self.elements(std::slice::from_ref(element))?
            }
            Element::Flag(slot) => self.set_property(Field::Property(slot), Attribute::UNIT),
            Element::Qualified(slot) => {
                let value = self.attribute()?;
                self.set_property(Field::Property(slot), value);
            }
            Element::Types(field) => self.field_types(field)?,
            Element::FunctionalType(inputs, results) => {
                let signature = self.function_type()?;
                self.add_types(inputs, signature.inputs);
                self.add_types(results, signature.results);
            }
            Element::Attributes { keyword: false, .. } => self.attributes()?,
            Element::Attributes { keyword: true, .. } => self.attributes_with_keyword()?,
            Element::Optional { then, otherwise, .. } => {
                if !self.group(then)? {
                    self.elements(otherwise)?;
                }
            }
            Element::Clauses(clauses) => {
                let mut left: Vec<_> = clauses.iter().map(|clause| clause.1).collect();
                let mut index = 0;
                while let Some(clause) = left.get(index) {
                    index = if self.group(clause)? { (left.remove(index), 0).1 } else { index + 1 };
                }
            }
            Element::Custom { parse, fields, .. } => parse(self, fields)?,
        }
        Ok(())
    }

    /// Reads a group if its first element is there, which it is if reading that consumes something.
    #[inline]
    fn group(&mut self, elements: &[Element]) -> Result<bool> {
        let Some(first) = elements.iter().position(|element| !matches!(element, Element::Space(_))) else {
            return Ok(false);
        };
        let start = self.position();
        let outcome = match elements[first] {
            Element::Literal(text) if !self.at(text) => return Ok(false),
            ref element => self.element(element),
        };
        if self.position() == start {
            return Ok(false);
        }
        outcome.and_then(|()| self.elements(&elements[first + 1..])).map(|()| true)
    }
}
