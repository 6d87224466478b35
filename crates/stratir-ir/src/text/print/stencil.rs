//! Printing an op from the text of an earlier one of its [shape](crate::storage::shape), with other names filled in.
//!
//! Hand-written syntax may look at anything, so it is always run.

use smallvec::SmallVec;

use super::Printer;
use super::aliases::append;
use crate::Op;
use crate::storage::arena::{Arena, OpData};

const LONGEST: usize = 96;
/// Pieces are copied this many bytes at a time.
const PIECE: usize = 32;

/// What goes into a gap, by its position in the op.
#[derive(Clone, Copy)]
pub(super) enum Gap {
    Operand(u8),
    Successor(u8),
}

pub(super) struct Stencil {
    /// The op's dialect, and whether that was the default one, which shortens the name.
    dialect: (&'static str, bool),
    text: [u8; LONGEST + PIECE],
    length: u8,
    gaps: SmallVec<[(u8, Gap); 5]>,
}

impl Printer<'_> {
    /// As [`op_without_results`](Self::op_without_results).
    #[inline(always)]
    pub(super) fn op_by_shape(&mut self, op: Op, arena: &Arena, data: &OpData) {
        let Some(shape) = arena.shape(data) else { return self.op_without_results(op) };
        let stencil = match self.stencils.get(&shape) {
            Some(Some(stencil)) if (stencil.dialect.0 == self.default_dialect) == stencil.dialect.1 => stencil,
            Some(None) => return self.op_without_results(op),
            _ => {
                let stencil = self.cut_stencil(op);
                return self.stencils.insert(shape, stencil);
            }
        };
        let (out, names, mut start) = (&mut self.out.text, &*self.names, 0);
        for &(end, gap) in &stencil.gaps {
            append::<PIECE>(out, &stencil.text[start..], usize::from(end) - start);
            start = end.into();
            match gap {
                Gap::Operand(index) => {
                    names.write_value(out, arena.id, arena.uses[data.operands + u32::from(index)].target)
                }
                Gap::Successor(index) => {
                    let edge = arena.structures[data.extra].successors + u32::from(index);
                    names.write_block(out, arena.id, arena.uses[edge].target);
                }
            }
        }
        append::<PIECE>(out, &stencil.text[start..], usize::from(stencil.length) - start);
    }

    /// Prints the op, and gives a stencil if its text can serve as one.
    #[inline(never)]
    fn cut_stencil(&mut self, op: Op) -> Option<Stencil> {
        let (start, holes) = (self.out.text.len(), self.out.holes.len());
        self.gaps = Some(Vec::new());
        self.op_without_results(op);
        let (printed, found) = (&self.out.text[start..], self.gaps.take()?);
        let definition = op.definition(self.ir());
        let is_regular = self.options.generic || definition.syntax.is_regular();
        let length = printed.len() - found.iter().map(|(range, _)| range.len()).sum::<usize>();
        if !is_regular || length > LONGEST || self.out.holes.len() > holes || printed.contains(&b'\n') {
            return None;
        }
        let (mut text, mut gaps, mut copied, mut from) = ([0; LONGEST + PIECE], SmallVec::new(), 0, start);
        let end = self.out.text.len();
        for (range, gap) in found.into_iter().map(|(range, gap)| (range, Some(gap))).chain([(end..end, None)]) {
            let piece = &self.out.text[from..range.start];
            text[copied..][..piece.len()].copy_from_slice(piece);
            (copied, from) = (copied + piece.len(), range.end);
            gaps.extend(gap.map(|gap| (copied as u8, gap)));
        }
        let dialect = (definition.dialect(), definition.dialect() == self.default_dialect);
        Some(Stencil { dialect, text, length: length as u8, gaps })
    }

    /// Writes the name of an operand of the op being printed.
    #[inline]
    pub(super) fn operand_at(&mut self, op: Op, index: usize) {
        self.gap(Gap::Operand(index as u8), op.operand(self.ir(), index));
    }

    pub(super) fn successor_at(&mut self, op: Op, index: usize) {
        self.gap(Gap::Successor(index as u8), op.successor(self.ir(), index));
    }

    #[inline]
    fn gap(&mut self, gap: Gap, name: impl super::Print) {
        let start = self.out.text.len();
        self.put(name);
        if let Some(gaps) = &mut self.gaps {
            gaps.push((start..self.out.text.len(), gap));
        }
    }
}
