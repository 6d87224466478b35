//! An analysis of a user's own, on the dataflow framework. `docs/how-to.md` quotes it.

use stratir::dialects::{arith, func};
use stratir::optimize::dataflow::{Analysis, Facts, Lattice, Step};
use stratir::prelude::*;

/// How many of an integer's lowest bits are known to be zero.
#[derive(Clone, PartialEq, Debug)]
struct LowZeros(u32);

impl Lattice for LowZeros {
    fn unknown(_: &Ir, _: Value) -> Self {
        Self(0)
    }

    fn join(&self, other: &Self) -> Self {
        Self(self.0.min(other.0))
    }
}

struct Alignment;

impl Analysis for Alignment {
    type Fact = LowZeros;

    fn transfer(&self, op: Op, operands: &[LowZeros], step: &mut Step<LowZeros>) -> Option<Vec<LowZeros>> {
        let zeros = match operands {
            [a, b] if op.is::<arith::AddI>(step) => a.0.min(b.0),
            [a, b] if op.is::<arith::MulI>(step) => (a.0 + b.0).min(64),
            _ => op.result(step, 0).constant_i64(step)?.trailing_zeros(),
        };
        Some(vec![LowZeros(zeros)])
    }
}

const PROGRAM: &str = "
func.func private @row(%i: index) -> index {
  %c16 = arith.constant 16 : index
  %offset = arith.muli %i, %c16 : index
  return %offset : index
}
func.func private @unused(%i: index) -> index {
  return %i : index
}
func.func @main(%n: index, %c: i1) -> (index, index) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %sum = scf.for %i = %c0 to %n step %c4 iter_args(%sum = %c0) -> index {
    %row = func.call @row(%i) : (index) -> index
    %next = arith.addi %sum, %row : index
    scf.yield %next : index
  }
  cf.cond_br %c, ^end(%sum : index), ^end(%c4 : index)
^end(%either: index):
  return %sum, %either : index, index
}";

#[test]
fn facts_pass_through_loops_calls_and_branches() {
    let mut ir = Ir::parse(&stratir::context(), "program.mlir", PROGRAM).unwrap();
    let root = ir.root();
    let facts = Facts::compute(&Alignment, &mut ir, root);
    let returns = root.find_all::<func::Return>(&ir);
    assert_eq!(facts.get(returns[2].operand(&ir, 0)), Some(&LowZeros(4)));
    assert_eq!(facts.get(returns[2].operand(&ir, 1)), Some(&LowZeros(2)));
    assert_eq!(facts.get(returns[1].operand(&ir, 0)), None);
    assert!(!facts.is_reachable(returns[1].block(&ir).unwrap()));
}

#[derive(Clone, PartialEq, Debug)]
struct Depth(u64);

impl Lattice for Depth {
    fn unknown(_: &Ir, _: Value) -> Self {
        Self(u64::MAX)
    }

    fn join(&self, other: &Self) -> Self {
        Self(self.0.max(other.0))
    }
}

struct LongestChain;

impl Analysis for LongestChain {
    type Fact = Depth;

    fn transfer(&self, _: Op, operands: &[Depth], _: &mut Step<Depth>) -> Option<Vec<Depth>> {
        Some(vec![Depth(operands.iter().map(|depth| depth.0.saturating_add(1)).max().unwrap_or(0))])
    }

    fn argument(&self, _: Value, _: &mut Step<Depth>) -> Option<Depth> {
        Some(Depth(0))
    }
}

#[test]
fn a_lattice_without_widening_still_settles() {
    let mut ir = Ir::parse(&stratir::context(), "program.mlir", PROGRAM).unwrap();
    let root = ir.root();
    let facts = Facts::compute(&LongestChain, &mut ir, root);
    let returns = root.find_all::<func::Return>(&ir);
    assert_eq!(facts.get(returns[0].operand(&ir, 0)), Some(&Depth(1)));
    assert_eq!(facts.get(returns[2].operand(&ir, 0)), Some(&Depth(u64::MAX)));
}
