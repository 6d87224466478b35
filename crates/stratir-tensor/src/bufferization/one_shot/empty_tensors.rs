//! Passes that replace `tensor.empty` before bufferization gives each one a buffer.

use foldhash::HashSet;
use stratir::prelude::*;
use stratir_ir::{Dominance, Use};

use super::OneShotBufferize;
use super::facts::{Facts, Knowledge, owner};
use crate::bufferization::{AllocTensor, MaterializeInDestination, Subset, ToTensor};
use crate::tensor::{Cast, Empty, ExtractSlice, Slice};

/// Turns each `tensor.empty` into a `bufferization.alloc_tensor`.
#[pass("empty-tensor-to-alloc-tensor")]
#[non_exhaustive]
pub struct EmptyTensorToAllocTensor {}

impl Pass for EmptyTensorToAllocTensor {
    fn run(&self, op: Op, ir: &mut Ir) -> Result<()> {
        Patterns::new().add(allocate).apply_greedily(ir, op).map(drop)
    }
}

fn allocate(op: Empty, rewriter: &mut Rewriter) -> Rewrite {
    let new = AllocTensor::build(rewriter, op.result(rewriter).ty(rewriter), &op.dynamic_sizes(rewriter), None, None);
    rewriter.replace(op, [new])
}

/// Where a result is computed in a `tensor.empty` and then inserted in another tensor, computes it in that place.
///
/// The use of the empty tensor gets the part of the destination instead, which spares an allocation and a copy.
#[pass("eliminate-empty-tensors")]
#[non_exhaustive]
pub struct EliminateEmptyTensors {}

impl Pass for EliminateEmptyTensors {
    fn run(&self, root: Op, ir: &mut Ir) -> Result<()> {
        let options = OneShotBufferize::default();
        let (known, mut dominance) = (Knowledge::new(&options), Dominance::new());
        for op in root.descendants_post_order(ir) {
            let facts = Facts { ir, known: &known };
            let subset = facts.model(op).and_then(|model| model.subset(ir));
            let Some(Subset::Insert { source, destination, slice }) = subset else { continue };
            let insertion =
                Insertion { op, part: op.operand(ir, source).ty(ir), dest: op.operand(ir, destination), slice };
            for operand in empty_origins(&facts, Use { op, index: source }) {
                insertion.stand_in(operand, ir, &mut dominance);
            }
        }
        Ok(())
    }
}

/// The uses of `tensor.empty` ops whose buffers become that of `operand`, with no change of shape on the way.
fn empty_origins(facts: &Facts, operand: Use) -> Vec<Use> {
    let (mut pending, mut seen, mut found) = (vec![operand], HashSet::default(), Vec::new());
    while let Some(operand) = pending.pop() {
        let value = operand.op.operand(facts, operand.index);
        if !seen.insert(value) {
            continue;
        } else if value.defined_by::<Empty>(facts).is_some() {
            found.push(operand);
        } else if facts.model(owner(facts, value)).is_some() {
            let keeps_type = |source: Use| {
                source.op.operand(facts, source.index).ty(facts) == value.ty(facts) || source.op.is::<Cast>(facts)
            };
            let sources =
                facts.sources(value).into_iter().filter(|&(source, alias)| alias.equivalent && keeps_type(source));
            pending.extend(sources.map(|(source, _)| source));
        }
    }
    found
}

struct Insertion {
    op: Op,
    part: Type,
    dest: Value,
    slice: Option<Slice>,
}

impl Insertion {
    /// Gives an operand that is an empty tensor the place where it is going to end up, if that is known early enough.
    fn stand_in(&self, operand: Use, ir: &mut Ir, dominance: &mut Dominance) -> Option<()> {
        let empty = operand.op.operand(ir, operand.index);
        let lists = self.slice.iter().flat_map(|slice| [&slice.offsets, &slice.sizes, &slice.strides]);
        let needed: Values = lists.flatten().filter_map(|item| item.as_value()).chain([self.dest]).collect();
        let after = |&value: &Value| value.defining_op(ir).map_or(value.block(ir).first_op(ir), |op| op.next(ir));
        let before = empty.defining_op(ir).into_iter().chain(needed.iter().filter_map(after)).find(|&before| {
            needed.iter().all(|&value| dominance.is_available(ir, value, before))
                && (before == operand.op || dominance.properly_dominates(ir, before, operand.op))
        })?;
        let b = &mut Builder::new(ir, InsertionPoint::Before(before), self.op.location(ir));
        let place = match &self.slice {
            Some(slice) => ExtractSlice::from_slice(b, self.part, self.dest, slice),
            None if self.dest.ty(b).is_tensor(b) => self.dest,
            None => {
                // Only one op may make the promise, so it moves to the new one.
                let op = self.op.cast::<MaterializeInDestination>(b).filter(|op| op.restrict(b))?;
                op.set_restrict(b, false);
                let ty = TensorType::new(self.dest.ty(b).shape(b)?, self.part.scalar(b)).intern(b);
                let tensor = ToTensor::create(b, ty, self.dest);
                tensor.set_restrict(b, true);
                tensor.set_writable(b, true);
                tensor.result(b)
            }
        };
        if place != empty && place.ty(b).has_compatible_shape(b, empty.ty(b)) {
            let place = Cast::if_needed(b, empty.ty(b), place);
            operand.op.set_operand(b, operand.index, place);
        }
        Some(())
    }
}
