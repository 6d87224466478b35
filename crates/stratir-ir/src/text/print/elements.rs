//! Writing dense and sparse elements, and dense arrays.

use super::Printer;
use super::aliases::Hole;
use crate::attributes::{decode_float, element_size};
use crate::number::ApInt;
use crate::{Attribute, AttributeKind, Bytes, DenseArray, DenseElements, Type, TypeKind};

/// More elements than this are written as one hexadecimal string.
const MOST_LISTED: usize = 100;

impl Printer<'_> {
    fn number(&mut self, ty: Type, bytes: &[u8]) {
        match ty.kind(self.context) {
            TypeKind::Complex(part) => {
                let (real, imaginary) = bytes.split_at(bytes.len() / 2);
                self.put("(");
                self.number(*part, real);
                self.put(",");
                self.number(*part, imaginary);
                self.put(")");
            }
            TypeKind::Float(kind) => self.display(decode_float(*kind, bytes)),
            _ => match ty.bit_width(self.context).unwrap_or(64) {
                1 => self.integer(&ApInt::from_le_bytes(1, bytes), Type::I1),
                width => self.integer(&ApInt::from_le_bytes(width, bytes), ty),
            },
        }
    }

    /// Writes `count` elements in the brackets that the shape of `ty` asks for.
    fn nested_lists(&mut self, ty: Type, count: usize, mut element: impl FnMut(&mut Self, usize)) {
        let shape = ty.shape(self.context).unwrap_or_default();
        let extend = |run: &mut usize, &size: &i64| {
            *run *= size as usize;
            Some(*run)
        };
        let run_lengths: Vec<usize> = shape.iter().rev().scan(1, extend).collect();
        self.separated(0..count, |printer, index| {
            let boundaries = |at: usize| run_lengths.iter().take_while(move |&&run| at.is_multiple_of(run));
            boundaries(index).for_each(|_| printer.put("["));
            element(printer, index);
            boundaries(index + 1).for_each(|_| printer.put("]"));
        });
    }

    fn dense(&mut self, elements: &DenseElements, allow_hex: bool) {
        let (element, size, bytes) = (elements.ty().scalar(self.context), elements.element_size(), elements.bytes());
        if elements.is_splat() {
            self.number(element, &bytes);
        } else if allow_hex && elements.len() > self.options.hex_elements_above.unwrap_or(MOST_LISTED) {
            let pack = |packed: &mut [u8]| {
                bytes.iter().enumerate().for_each(|(at, bit)| packed[at / 8] |= (bit & 1) << (at % 8))
            };
            let is_bits = element.bit_width(self.context) == Some(1);
            self.put("\"0x");
            self.hole(Hole::Hex(if is_bits { Bytes::with(bytes.len().div_ceil(8), pack) } else { bytes.clone() }));
            self.put("\"");
        } else if !elements.is_empty() {
            self.nested_lists(elements.ty(), elements.len(), |printer, index| {
                printer.number(element, &bytes[index * size..][..size])
            });
        }
    }

    pub(super) fn is_elided(&self, attribute: Attribute) -> bool {
        let Some(most) = self.options.elide_elements_above else { return false };
        match attribute.kind(self.context) {
            AttributeKind::Dense(elements) => !elements.is_splat() && elements.len() > most,
            AttributeKind::DenseStrings(strings, _) => strings.len() > most.max(1),
            AttributeKind::Sparse { indices, values, .. } => self.is_elided(*indices) || self.is_elided(*values),
            _ => false,
        }
    }

    pub(super) fn elements_literal(&mut self, attribute: Attribute, allow_hex: bool) {
        match attribute.kind(self.context) {
            AttributeKind::Dense(elements) => self.dense(elements, allow_hex),
            AttributeKind::DenseStrings(strings, _) if strings.len() <= 1 => {
                self.put(strings.first().map(|only| only.attribute()))
            }
            AttributeKind::DenseStrings(strings, ty) => {
                self.nested_lists(*ty, strings.len(), |printer, index| printer.put(strings[index].attribute()));
            }
            _ => self.put(attribute),
        }
    }

    pub(super) fn sparse(&mut self, indices: Attribute, values: Attribute) {
        self.put("sparse<");
        if let Some(dense) = indices.as_dense(self.context).filter(|indices| !indices.is_empty()) {
            // A lone number reads as one row.
            if dense.is_splat() && dense.ty().shape(self.context).is_some_and(|shape| shape.first() > Some(&1)) {
                self.nested_lists(dense.ty(), dense.len(), |printer, _| printer.dense(dense, false));
            } else {
                self.dense(dense, false);
            }
            self.put(", ");
            self.elements_literal(values, true);
        }
        self.put(">");
    }

    pub(super) fn dense_array(&mut self, array: &DenseArray) {
        self.put(("array<", array.element, (!array.bytes.is_empty()).then_some(": ")));
        let size = element_size(self.context, array.element).unwrap_or(1);
        self.separated(array.bytes.chunks(size), |printer, bytes| printer.number(array.element, bytes));
        self.put(">");
    }
}
