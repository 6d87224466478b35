//! Whether two accesses can touch the same element, and in which iterations.

use foldhash::HashMap;
use stratir::prelude::*;
use stratir_dialects::affine;

use super::memory::{Access, Arguments, Base, NESTING_LIMIT, Place};
use super::solver::{Row, may_be_solvable};
use super::space::{Linear, Side, Space, Variable};

/// The most variables whose constraints are gathered.
const VARIABLE_LIMIT: usize = 96;

/// The most pairs of accesses to one object that are tested, for each access of the loops.
const PAIRS_PER_ACCESS: usize = 64;

/// The conditions under which two accesses both run, and touch the same element.
///
/// Leaving a condition out is always safe, and is what happens to one that cannot be expressed.
pub struct Meeting<'a> {
    ir: &'a Ir,
    pub space: Space,
    zero: Vec<Linear>,
    pub non_negative: Vec<Linear>,
    /// How many variables have had their constraints added.
    defined: usize,
}

impl<'a> Meeting<'a> {
    pub fn empty(ir: &'a Ir) -> Self {
        Self { ir, space: Space::default(), zero: Vec::new(), non_negative: Vec::new(), defined: 0 }
    }

    /// Each access comes with an op that is it or contains it, and ranges over all iterations of the loops in that op.
    /// The loops around those ops are at the same iteration for both.
    pub fn new(ir: &'a Ir, sides: [(Op, &Access); 2]) -> Self {
        let mut meeting = Self::empty(ir);
        for (side, (scope, access)) in sides.into_iter().enumerate() {
            let mut op = access.op;
            while op != scope {
                op = op.parent(ir).expect("the scope contains the access");
                meeting.space.private[side].push(op);
            }
        }
        let [(_, first), (_, second)] = sides;
        meeting.reach(first.op, 0);
        meeting.reach(second.op, 1);
        if let (Some(first), Some(second)) = (&first.place, &second.place)
            && first.memref == second.memref
            && !meeting.space.is_private(ir, first.memref, 0)
            && let (Some(first), Some(second)) = (meeting.element(first, 0), meeting.element(second, 1))
        {
            meeting.zero.extend(first.iter().zip(&second).filter_map(|(a, b)| a.plus(-1, b)));
        }
        meeting
    }

    /// Whether the bounds and conditions around an op let it run.
    pub fn may_run(ir: &'a Ir, op: Op) -> bool {
        let mut meeting = Self::empty(ir);
        meeting.reach(op, 0);
        meeting.is_possible(&[])
    }

    /// Whether the condition of a branch may hold.
    pub fn may_hold(ir: &'a Ir, branch: affine::If) -> bool {
        let mut meeting = Self::empty(ir);
        meeting.branch(branch, true, 0);
        meeting.admits(&[])
    }

    /// Whether the upper bound of a loop may be less than its lower bound.
    pub fn may_be_reversed(ir: &'a Ir, op: affine::For) -> bool {
        let mut meeting = Self::empty(ir);
        meeting.reach(*op, 0);
        let Some((lower, upper)) = bounds(ir, &mut meeting.space, op, 0) else { return true };
        upper.iter().any(|end| lower.iter().any(|start| gap(end, start).is_none_or(|gap| meeting.admits(&[gap]))))
    }

    /// Whether they may meet while, in each pair of `order`, the first value is less than the second.
    pub fn is_possible(&mut self, order: &[[(Value, Side); 2]]) -> bool {
        let mut gaps = Vec::new();
        for pair in order {
            let [less, greater] = pair.map(|(value, side)| self.space.value(self.ir, value, side));
            gaps.extend(gap(&less, &greater));
        }
        self.admits(&gaps)
    }

    /// Whether the conditions may hold while none of `gaps` is negative.
    pub fn admits(&mut self, gaps: &[Linear]) -> bool {
        while let Some(variable) = self.space.variables.get(self.defined).cloned() {
            if self.space.variables.len() > VARIABLE_LIMIT {
                return true;
            }
            self.defined += 1;
            self.define(&Linear::variable(self.defined), variable);
        }
        let row = |form: &Linear| {
            let mut row: Row = vec![0; self.defined + 1];
            form.0.iter().for_each(|(&variable, &coefficient)| row[variable] = coefficient);
            row
        };
        may_be_solvable(self.zero.iter().map(row).collect(), self.non_negative.iter().chain(gaps).map(row).collect())
    }

    /// The subscripts of any one element of a place.
    fn element(&mut self, place: &Place, side: Side) -> Option<Vec<Linear>> {
        let mut subscripts = self.space.map(self.ir, &place.map, &place.operands, side)?;
        for (subscript, &extent) in subscripts.iter_mut().zip(&place.extents).filter(|(_, extent)| **extent > 1) {
            let lane = self.space.fresh();
            *subscript = subscript.plus(1, &lane)?;
            self.confine(lane, extent.into());
        }
        Some(subscripts)
    }

    /// Adds `0 <= form < end`.
    fn confine(&mut self, form: Linear, end: i128) {
        self.non_negative.extend(gap(&form, &Linear::constant(end)));
        self.non_negative.push(form);
    }

    /// Adds what must hold for control to reach `op`.
    fn reach(&mut self, mut op: Op, side: Side) {
        let ir = self.ir;
        for _ in 0..NESTING_LIMIT {
            let Some(block) = op.block(ir) else { return };
            op = block.parent(ir);
            if op.has::<IsolatedFromAbove>(ir) {
                return;
            } else if let Some(branch) = op.cast::<affine::If>(ir) {
                self.branch(branch, block.region(ir) == branch.then_region(ir), side);
            } else if op.is::<affine::For>(ir) {
                self.space.value(ir, block.argument(ir, 0), side);
            } else if op.is::<affine::Parallel>(ir) {
                block.arguments(ir).into_iter().for_each(|counter| _ = self.space.value(ir, counter, side));
            }
        }
    }

    fn branch(&mut self, branch: affine::If, holds: bool, side: Side) {
        let (set, operands) = (branch.condition(self.ir), Op::operands(*branch, self.ir));
        for constraint in set.constraints() {
            let form = self.space.expr(self.ir, &constraint.expr, operands.split_at(set.dim_count()), side);
            match (holds, constraint.is_equality) {
                (true, true) => self.zero.extend(form),
                (true, false) => self.non_negative.extend(form),
                // The complement of any other set is not convex.
                (false, false) if set.constraints().len() == 1 => {
                    self.non_negative.extend(form.and_then(|form| gap(&form, &Linear::default())));
                }
                (false, _) => {}
            }
        }
    }

    /// Adds what is known of a variable, whose form is `this`.
    fn define(&mut self, this: &Linear, variable: Variable) -> Option<()> {
        let ir = self.ir;
        let (value, side) = match variable {
            Variable::Value(value, side) => (value, side),
            Variable::Quotient(dividend, divisor) => {
                self.confine(dividend.plus(-divisor, this)?, divisor);
                return Some(());
            }
            Variable::Opaque(..) | Variable::Fresh(_) => return None,
        };
        let (owner, position) = (value.argument_of(ir)?.parent(ir), value.index(ir));
        let (lower, upper, step) = if let Some(op) = owner.cast::<affine::Parallel>(ir) {
            let (lower, upper, operands) = (op.lower_bounds_map(ir), op.upper_bounds_map(ir), op.map_operands(ir));
            let operands = operands.split_at(lower.input_count());
            let group = |sizes: Vec<usize>| sizes[..position].iter().sum()..sizes[..=position].iter().sum();
            let lower = self.space.map(ir, &lower.slice(group(op.lower_bounds_groups(ir))), operands.0, side);
            let upper = self.space.map(ir, &upper.slice(group(op.upper_bounds_groups(ir))), operands.1, side);
            (lower?, upper?, op.steps(ir)[position])
        } else {
            let op = owner.cast::<affine::For>(ir).filter(|_| position == 0)?;
            let (lower, upper) = bounds(ir, &mut self.space, op, side)?;
            (lower, upper, op.step(ir))
        };
        self.count(this, &lower, &upper, step.into())
    }

    /// Adds that `this` is the counter of a loop.
    pub fn count(&mut self, this: &Linear, lower: &[Linear], upper: &[Linear], step: i128) -> Option<()> {
        self.non_negative.extend(lower.iter().filter_map(|bound| this.plus(-1, bound)));
        self.non_negative.extend(upper.iter().filter_map(|bound| gap(this, bound)));
        if let ([start], 2..) = (lower, step) {
            let trips = self.space.fresh();
            self.zero.push(start.plus(step, &trips)?.plus(-1, this)?);
        }
        Some(())
    }
}

/// A form that is not negative just when `less < greater`.
pub fn gap(less: &Linear, greater: &Linear) -> Option<Linear> {
    greater.plus(-1, less)?.plus(-1, &Linear::constant(1))
}

/// The lower and the upper bounds of a loop.
pub fn bounds(ir: &Ir, space: &mut Space, op: affine::For, side: Side) -> Option<(Vec<Linear>, Vec<Linear>)> {
    let lower = space.map(ir, &op.lower_bound_map(ir), &op.lower_bound_operands(ir), side)?;
    Some((lower, space.map(ir, &op.upper_bound_map(ir), &op.upper_bound_operands(ir), side)?))
}

/// Whether `is_harmful` holds for some pair of an access in `first` and one in `second` of which one writes.
pub fn any_conflict(
    ir: &Ir,
    first: (Op, &[Access]),
    second: (Op, &[Access]),
    arguments: Arguments,
    mut is_harmful: impl FnMut(&mut Meeting) -> bool,
) -> bool {
    let mut groups = HashMap::<(Base, bool), Vec<&Access>>::default();
    second.1.iter().for_each(|access| groups.entry((access.base, access.writes)).or_default().push(access));
    let mut pairs = Vec::new();
    for a in first.1 {
        for group in groups.values().filter(|group| a.may_conflict(group[0], arguments)) {
            pairs.extend(group.iter().map(|&b| [(first.0, a), (second.0, b)]));
        }
        if pairs.len() > PAIRS_PER_ACCESS * (first.1.len() + second.1.len()) {
            return true;
        }
    }
    pairs.into_iter().any(|pair| is_harmful(&mut Meeting::new(ir, pair)))
}
