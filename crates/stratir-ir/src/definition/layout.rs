//! Which of an op's flat operands, results, regions and successors belong to which field.

use std::ops::Range;

use super::{Arity, Field, ListField, OpDefinition, ValueField};
use crate::{Attribute, Context};

/// Without explicit sizes, the fields that may vary share equally what the others leave.
fn shared_range(fields: &[ValueField], field: usize, total: usize) -> Range<usize> {
    if let [ValueField { arity: Arity::Many | Arity::Optional, .. }] = fields {
        return 0..total;
    }
    let varies = |field: &&ValueField| field.arity != Arity::One;
    let varying = fields.iter().filter(varies).count();
    if varying == 0 {
        return field.min(total)..(field + 1).min(total);
    }
    let each = total.saturating_sub(fields.len() - varying) / varying;
    let before = fields[..field].iter().filter(varies).count();
    let start = field - before + before * each;
    start.min(total)..(start + if varies(&&fields[field]) { each } else { 1 }).min(total)
}

impl OpDefinition {
    /// The operand fields in order, each with whether it is a list.
    #[doc(hidden)]
    pub fn operand_fields(&self) -> impl Iterator<Item = (Field, bool)> + use<> {
        (0..).map(Field::Operand).zip(self.operands.iter().map(|field| field.arity == Arity::Many))
    }

    /// Never out of bounds, even for an op that would not verify.
    pub(crate) fn operand_range(
        &self,
        context: &Context,
        field: usize,
        total: usize,
        segments: Option<Attribute>,
    ) -> Range<usize> {
        let Some(sizes) = segments.and_then(|sizes| sizes.as_i32_array(context)) else {
            return shared_range(self.operands, field, total);
        };
        let mut sizes = sizes.map(|size| size.max(0) as usize);
        let start: usize = sizes.by_ref().take(field).sum();
        start.min(total)..(start + sizes.next().unwrap_or(0)).min(total)
    }

    pub(crate) fn result_range(&self, field: usize, total: usize) -> Range<usize> {
        shared_range(self.results, field, total)
    }

    pub(crate) fn list_range(fields: &[ListField], field: usize, total: usize) -> Range<usize> {
        field.min(total)..if fields[field].variadic { total } else { (field + 1).min(total) }
    }

    pub(crate) fn field_name(&self, field: Field) -> &'static str {
        match field {
            Field::Operand(index) => self.operands[index as usize].name,
            Field::Result(index) => self.results[index as usize].name,
            Field::Property(index) => self.properties[index as usize].name,
            Field::Region(index) => self.regions[index as usize].name,
            Field::Successor(index) => self.successors[index as usize].name,
            Field::Operands => "operands",
            Field::Results => "results",
        }
    }

    pub(crate) fn value_field(&self, field: Field) -> Option<&'static ValueField> {
        match field {
            Field::Operand(index) => Some(&self.operands[index as usize]),
            Field::Result(index) => Some(&self.results[index as usize]),
            _ => None,
        }
    }

    pub(crate) fn arity(&self, field: Field) -> Arity {
        let list =
            |fields: &[ListField], index: u8| if fields[index as usize].variadic { Arity::Many } else { Arity::One };
        match field {
            Field::Operand(index) => self.operands[index as usize].arity,
            Field::Result(index) => self.results[index as usize].arity,
            Field::Property(index) if self.properties[index as usize].optional => Arity::Optional,
            Field::Property(_) => Arity::One,
            Field::Region(index) => list(self.regions, index),
            Field::Successor(index) => list(self.successors, index),
            Field::Operands | Field::Results => Arity::Many,
        }
    }
}
