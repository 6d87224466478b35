//! The ops that move the lanes of structs, arrays and vectors about, or reduce them.

use cranelift_codegen::ir::condcodes::IntCC;
use smallvec::smallvec;
use stratir_ir::{Op, Result};
use stratir_llvm::dialect::{ExtractValue, InsertValue, Intrinsic, Opcode, ShuffleVector};

use super::emit::{Lane, Lanes, Rule};
use super::function::{self, Translator};
use super::shape::Scalar;

impl Translator<'_, '_> {
    pub fn extract_value(&mut self, op: ExtractValue) -> Result<Lanes> {
        let container = op.container(self.ir);
        let range = self.shape(container.ty(self.ir))?.lanes_at(op.position(self.ir));
        Ok(Lanes::from_slice(&self.lanes(container)[range]))
    }

    pub fn insert_value(&mut self, op: InsertValue) -> Result<Lanes> {
        let container = op.container(self.ir);
        let range = self.shape(container.ty(self.ir))?.lanes_at(op.position(self.ir));
        let mut lanes = self.take(container);
        lanes[range].copy_from_slice(self.lanes(op.value(self.ir)));
        Ok(lanes)
    }

    pub fn extract_element(&mut self, op: Op) -> Lanes {
        let (lanes, index) = (self.lanes(op.operand(self.ir, 0)), self.lane(op, 1));
        if let Some(index) = self.e.known(index) {
            return smallvec![*lanes.get(index as usize).unwrap_or(&lanes[0])];
        }
        let lanes = Lanes::from_slice(lanes);
        let choices = lanes.iter().enumerate().skip(1);
        smallvec![choices.fold(lanes[0], |other, (place, &lane)| self.if_at(index, place, lane, other))]
    }

    pub fn insert_element(&mut self, op: Op) -> Lanes {
        let (new, index) = (self.lane(op, 1), self.lane(op, 2));
        let mut lanes = self.take(op.operand(self.ir, 0));
        match self.e.known(index) {
            Some(index) => lanes.get_mut(index as usize).into_iter().for_each(|lane| *lane = new),
            None => lanes.iter_mut().enumerate().for_each(|(place, lane)| *lane = self.if_at(index, place, new, *lane)),
        }
        lanes
    }

    fn if_at(&mut self, index: Lane, place: usize, yes: Lane, no: Lane) -> Lane {
        let index = self.e.resize(index, Scalar::WORD);
        let is_there = self.e.compare_with(IntCC::Equal, index, place as u128);
        self.e.select(is_there, yes, no)
    }

    pub fn shuffle(&mut self, op: ShuffleVector) -> Lanes {
        let (first, second) = (self.lanes(op.v1(self.ir)), self.lanes(op.v2(self.ir)));
        let lane = |index: usize| first.get(index).or_else(|| second.get(index - first.len()));
        op.mask(self.ir).into_iter().map(|index| *lane(index as usize).unwrap_or(&first[0])).collect()
    }

    /// Combines lanes from first to last, after the start value if there is one. That is LLVM's order for floats.
    pub fn reduce(&mut self, op: Op, combine: Rule) -> Lanes {
        let lanes: Lanes = op.operands(self.ir).iter().flat_map(|&value| self.lanes(value)).copied().collect();
        lanes.into_iter().reduce(|x, y| combine(&mut self.e, &[x, y], x.scalar)).into_iter().collect()
    }
}

/// How a reduction combines two lanes.
pub(super) fn reduction(intrinsic: Intrinsic) -> Option<Rule> {
    function::rule(match intrinsic {
        Intrinsic::VectorReduceAdd => Opcode::Add,
        Intrinsic::VectorReduceMul => Opcode::Mul,
        Intrinsic::VectorReduceAnd => Opcode::And,
        Intrinsic::VectorReduceOr => Opcode::Or,
        Intrinsic::VectorReduceXor => Opcode::Xor,
        Intrinsic::VectorReduceFAdd => Opcode::FAdd,
        Intrinsic::VectorReduceFMul => Opcode::FMul,
        Intrinsic::VectorReduceSMax => Opcode::Intrinsic(Intrinsic::SMax),
        Intrinsic::VectorReduceSMin => Opcode::Intrinsic(Intrinsic::SMin),
        Intrinsic::VectorReduceUMax => Opcode::Intrinsic(Intrinsic::UMax),
        Intrinsic::VectorReduceUMin => Opcode::Intrinsic(Intrinsic::UMin),
        Intrinsic::VectorReduceFMax => Opcode::Intrinsic(Intrinsic::MaxNum),
        Intrinsic::VectorReduceFMin => Opcode::Intrinsic(Intrinsic::MinNum),
        Intrinsic::VectorReduceFMaximum => Opcode::Intrinsic(Intrinsic::Maximum),
        Intrinsic::VectorReduceFMinimum => Opcode::Intrinsic(Intrinsic::Minimum),
        _ => return None,
    })
}
