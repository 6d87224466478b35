//! Accesses to the lanes that a mask picks. There are no branches: a lane that is not picked goes to a spare slot.

use cranelift_codegen::ir::{self as clif, InstBuilder, StackSlotData, StackSlotKind};
use stratir_ir::{Op, Result, Value};

use super::emit::{Lane, Lanes, STACK_ALIGNMENT};
use super::function::Translator;
use super::layout;
use super::shape::{Scalar, Shape};

/// Where the lanes lie in memory, given the op's pointer operand.
#[derive(Clone, Copy)]
pub(super) enum Placement {
    /// As in an array.
    Consecutive,
    /// Each at its own address.
    Scattered,
    /// As in an array of only those that are picked.
    Packed,
}

impl Translator<'_, '_> {
    /// The operands are the pointer, the mask, and perhaps the lanes to give where the mask is clear.
    pub fn masked_load(&mut self, op: Op, placement: Placement) -> Result<Lanes> {
        let (ir, whole) = (self.ir, self.result_shape(op)?);
        let mut lanes = if op.operand_count(ir) > 2 { self.operand(op, 2) } else { self.e.zeros(&whole) };
        let shape = Shape::scalar(lanes[0].scalar);
        for (index, picked, address) in self.places(op, 0, op.result(ir, 0), placement)? {
            let loaded = self.e.load(&shape, address)[0];
            lanes[index] = self.e.select(picked, loaded, lanes[index]);
        }
        Ok(lanes)
    }

    /// The operands are the lanes, the pointer and the mask.
    pub fn masked_store(&mut self, op: Op, placement: Placement) -> Result<()> {
        let lanes = self.operand(op, 0);
        let shape = Shape::scalar(lanes[0].scalar);
        for (index, _, address) in self.places(op, 1, op.operand(self.ir, 0), placement)? {
            self.e.store(&shape, &lanes[index..=index], address);
        }
        Ok(())
    }

    /// Each lane of `data` that may be picked: its index, its bit of the mask, and an address that is safe to use.
    fn places(
        &mut self,
        op: Op,
        pointer: usize,
        data: Value,
        placement: Placement,
    ) -> Result<Vec<(usize, Lane, clif::Value)>> {
        let size = layout::of(self.ir, data.ty(self.ir).scalar(self.ir))?.size;
        let (pointers, mask) = (self.operand(op, pointer), self.operand(op, pointer + 1));
        let spare = Scalar::POINTER.of(self.spare_slot());
        let (mut places, mut next) = (Vec::new(), pointers[0]);
        for (index, picked) in mask.into_iter().enumerate() {
            if self.e.known(picked) == Some(0) {
                continue;
            }
            let address = match placement {
                Placement::Consecutive => Scalar::POINTER.of(self.e.offset(next.value, index as u64 * size)),
                Placement::Scattered => pointers[index],
                Placement::Packed => {
                    let count = self.e.resize(picked, Scalar::WORD);
                    let step = self.e.scale(count, size);
                    let after = self.e.add(next, step);
                    std::mem::replace(&mut next, after)
                }
            };
            places.push((index, picked, self.e.select(picked, address, spare).value));
        }
        Ok(places)
    }

    /// Room for any one lane, which all ops of the function share.
    pub fn spare_slot(&mut self) -> clif::Value {
        let data = StackSlotData::new(StackSlotKind::ExplicitSlot, 16, STACK_ALIGNMENT.ilog2() as u8);
        let slot = *self.frame.spare.get_or_insert_with(|| self.e.builder.create_sized_stack_slot(data));
        self.e.ins().stack_addr(clif::types::I64, slot, 0)
    }
}
