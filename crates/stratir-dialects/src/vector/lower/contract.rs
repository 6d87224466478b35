//! Contractions and outer products.
//!
//! A contraction is a nest of loops, and each operand has some of them as its dimensions. Loops are unrolled one at
//! a time until what is left is a product of matrices or vectors, or has nothing to reduce.

use stratir::prelude::*;
use stratir_ir::affine::AffineMap;

use super::ContractLowering;
use super::parts::*;
use super::reduce::{accumulate, reduce};
use super::rows::Blank;
use crate::arith;
use crate::vector::{Broadcast, CombiningKind, Contraction, Fma, OuterProduct};

impl Contraction {
    /// For `lhs`, `rhs` and `acc`, the loop that runs along each dimension.
    #[doc(hidden)]
    pub fn loops(self, ir: &Ir) -> Option<[Vec<usize>; 3]> {
        let of = |map: &AffineMap| map.results().iter().map(|it| Some(it.as_dim()? as usize)).collect();
        self.indexing_maps(ir).iter().map(of).collect::<Option<Vec<_>>>()?.try_into().ok()
    }
}

/// A vector, and the loop that runs along each of its dimensions. With none, it is a scalar.
#[derive(Clone)]
struct Term {
    value: Value,
    loops: Vec<usize>,
}

impl Term {
    /// What is left when the loop `fixed` is at `index`.
    fn at(&self, rewriter: &mut Rewriter, fixed: usize, index: i64) -> Self {
        let Some(depth) = self.loops.iter().position(|&it| it == fixed) else { return self.clone() };
        let (ty, mut loops) = (type_of(rewriter, self.value), self.loops.clone());
        loops.remove(depth);
        if depth == 0 {
            return Self { value: extract(rewriter, self.value, &[index]), loops };
        }
        let rest = with_dimensions(&ty, (0..ty.shape.len()).filter(|&at| at != depth));
        let blank = Blank::Zero.build(rewriter, rest.intern(rewriter));
        let value = positions(&ty.shape[..depth]).fold(blank, |whole, position| {
            let part = extract(rewriter, self.value, &[&position[..], &[index]].concat());
            insert(rewriter, part, whole, &position)
        });
        Self { value, loops }
    }

    /// Its value with the dimensions in the order that their loops have in `order`.
    fn arranged(&self, rewriter: &mut Rewriter, order: &[usize]) -> Value {
        let places = order.iter().filter_map(|wanted| self.loops.iter().position(|it| it == wanted));
        permute(rewriter, self.value, &places.collect::<Vec<_>>())
    }

    /// Its value repeated along the loops that only `like` has, and arranged as that is.
    fn spread(&self, rewriter: &mut Rewriter, like: &Self) -> Value {
        let mut order: Vec<_> = (0..like.loops.len()).collect();
        order.sort_by_key(|&at| self.loops.iter().position(|&it| it == like.loops[at]));
        let mut wide = Self { value: self.value, loops: order.iter().map(|&at| like.loops[at]).collect() };
        if self.loops.len() < like.loops.len() {
            let ty = with_dimensions(&type_of(rewriter, like.value), order);
            let ty = VectorType { element: self.value.ty(rewriter).scalar(rewriter), ..ty }.intern(rewriter);
            wide.value = Broadcast::build(rewriter, ty, self.value);
        }
        wide.arranged(rewriter, &like.loops)
    }

    fn has_just(&self, loops: &[usize]) -> bool {
        self.loops.len() == loops.len() && loops.iter().all(|it| self.loops.contains(it))
    }
}

/// What is left of a contraction.
struct Nest<'a> {
    lhs: Term,
    rhs: Term,
    acc: Term,
    mask: Option<Term>,
    kind: CombiningKind,
    lowering: ContractLowering,
    /// How often each loop runs.
    space: &'a VectorType,
}

impl Nest<'_> {
    fn reduced(&self) -> Vec<usize> {
        let is_used = |it: &usize| self.lhs.loops.contains(it) || self.rhs.loops.contains(it);
        (0..self.space.shape.len()).filter(|it| is_used(it) && !self.acc.loops.contains(it)).collect()
    }

    /// If it multiplies a matrix by a matrix or a vector: the operand that has the result's first dimension, the
    /// other one, and the loop that is reduced.
    fn as_product(&self) -> Option<(&Term, &Term, usize)> {
        let (&[inner], (&row, column)) = (&*self.reduced(), self.acc.loops.split_first()?) else { return None };
        let (first, second) =
            if self.lhs.loops.contains(&row) { (&self.lhs, &self.rhs) } else { (&self.rhs, &self.lhs) };
        let fits = column.len() <= 1 && first.has_just(&[row, inner]) && second.has_just(&[column, &[inner]].concat());
        fits.then_some((first, second, inner))
    }

    fn is_dot(&self) -> bool {
        self.acc.loops.is_empty() && self.lhs.loops.len() == 1 && self.lhs.loops == self.rhs.loops
    }

    fn lower(&self, rewriter: &mut Rewriter) -> Value {
        let (reduced, kind, acc) = (self.reduced(), self.kind, self.acc.value);
        let is_elementwise = self.lowering == ContractLowering::ParallelArith
            && !self.space.is_scalable()
            && reduced.iter().all(|&it| self.space.shape[it] == 1);
        match (self.as_product(), self.lowering) {
            (Some((first, second, inner)), ContractLowering::OuterProduct) => {
                self.by_outer_products(rewriter, first, second, inner)
            }
            (Some((first, second, inner)), ContractLowering::Dot)
                if self.mask.is_none() && kind == CombiningKind::Add =>
            {
                self.by_dots(rewriter, first, second, inner)
            }
            _ if reduced.is_empty() => {
                let (lhs, rhs) = (self.lhs.spread(rewriter, &self.acc), self.rhs.spread(rewriter, &self.acc));
                let mask = self.mask.as_ref().map(|mask| mask.spread(rewriter, &self.acc));
                multiply_into(rewriter, kind, lhs, rhs, Some(acc), mask)
            }
            _ if self.is_dot() && !is_elementwise => {
                let products = multiply(rewriter, self.lhs.value, self.rhs.value);
                reduce(rewriter, kind, products, Some(acc), self.mask.as_ref().map(|mask| mask.value))
            }
            _ if self.acc.loops.is_empty() || is_elementwise => (0..self.space.shape[reduced[0]])
                .fold(acc, |value, index| {
                    self.lower_at(rewriter, reduced[0], index, Term { value, ..self.acc.clone() })
                }),
            _ => {
                let (outer, blank) = (self.acc.loops[0], Blank::Zero.build(rewriter, acc.ty(rewriter)));
                fill(rewriter, blank, self.space.shape[outer], |rewriter, index| {
                    let acc = self.acc.at(rewriter, outer, index);
                    self.lower_at(rewriter, outer, index, acc)
                })
            }
        }
    }

    /// Lowers one iteration of the loop `fixed`.
    fn lower_at(&self, rewriter: &mut Rewriter, fixed: usize, index: i64, acc: Term) -> Value {
        let (lhs, rhs) = (self.lhs.at(rewriter, fixed, index), self.rhs.at(rewriter, fixed, index));
        let mask = self.mask.as_ref().map(|mask| mask.at(rewriter, fixed, index));
        stratir_ir::deeper(|| Nest { lhs, rhs, acc, mask, ..*self }.lower(rewriter))
    }

    fn by_outer_products(&self, rewriter: &mut Rewriter, first: &Term, second: &Term, inner: usize) -> Value {
        let order = [&[inner], &self.acc.loops[..]].concat();
        let (first, second) = (first.arranged(rewriter, &order), second.arranged(rewriter, &order));
        let mask = self.mask.as_ref().map(|mask| mask.arranged(rewriter, &order));
        (0..self.space.shape[inner]).fold(self.acc.value, |acc, index| {
            let (lhs, rhs) = (extract(rewriter, first, &[index]), extract(rewriter, second, &[index]));
            let mask = mask.map(|mask| extract(rewriter, mask, &[index]));
            outer(rewriter, acc.ty(rewriter), self.kind, lhs, rhs, Some(acc), mask)
        })
    }

    fn by_dots(&self, rewriter: &mut Rewriter, first: &Term, second: &Term, inner: usize) -> Value {
        let (order, ty) = ([&self.acc.loops[..], &[inner]].concat(), type_of(rewriter, self.acc.value));
        let (first, second) = (first.arranged(rewriter, &order), second.arranged(rewriter, &order));
        let mut whole = Blank::Zero.build(rewriter, self.acc.value.ty(rewriter));
        let mut columns = Vec::new();
        for row in 0..ty.shape[0] {
            let lhs = extract(rewriter, first, &[row]);
            for (at, column) in positions(&ty.shape[1..]).enumerate() {
                if row == 0 {
                    columns.push(extract(rewriter, second, &column));
                }
                let products = multiply(rewriter, lhs, columns[at]);
                let sum = reduce(rewriter, self.kind, products, None, None);
                whole = insert(rewriter, sum, whole, &[&[row], &column[..]].concat());
            }
        }
        accumulate(rewriter, self.kind, whole, self.acc.value, None)
    }
}

pub fn contract(op: Contraction, rewriter: &mut Rewriter, mut lowering: ContractLowering) -> Rewrite {
    let (values, loops) = (op.operands(rewriter), op.loops(rewriter)?);
    let count = loops.iter().flatten().max()? + 1;
    let mut space = VectorType::new(&vec![1; count], Type::I1);
    for (&value, loops) in values.iter().zip(&loops) {
        let ty = type_of(rewriter, value);
        loops
            .iter()
            .enumerate()
            .for_each(|(at, &it)| (space.shape[it], space.scalable[it]) = (ty.shape[at], ty.scalable[at]));
    }
    let [lhs, rhs, acc] = [0, 1, 2].map(|at| Term { value: values[at], loops: loops[at].clone() });
    let (from, to) = (lhs.value.ty(rewriter).scalar(rewriter), acc.value.ty(rewriter).scalar(rewriter));
    let widens = from.is_float(rewriter) == to.is_float(rewriter) && from.bit_width(rewriter) < to.bit_width(rewriter);
    (super::may_unroll(&space.shape) && (from == to || widens && to != Type::INDEX)).then_some(())?;
    if space.is_scalable() {
        lowering = ContractLowering::OuterProduct;
    }
    let mut nest = Nest { lhs, rhs, acc, mask: None, kind: op.kind(rewriter), lowering, space: &space };
    // A scalable loop cannot be unrolled, so it has to be the one along the lanes.
    let lanes = if nest.is_dot() { nest.lhs.loops.last() } else { nest.as_product().and(nest.acc.loops.last()) };
    (0..count).all(|it| !space.scalable[it] || lanes == Some(&it)).then_some(())?;

    let (replaced, mask) = step_outside(rewriter, *op);
    nest.mask = mask.map(|value| Term { value, loops: (0..count).collect() });
    for term in [&mut nest.lhs, &mut nest.rhs].into_iter().filter(|_| from != to) {
        let ty = term.value.ty(rewriter).with_scalar(rewriter, to);
        let widen = if to.is_float(rewriter) { arith::ExtF::build } else { arith::ExtSI::build };
        term.value = widen(rewriter, ty, term.value);
    }
    let result = nest.lower(rewriter);
    rewriter.replace(replaced, [result])
}

pub fn outer_product(op: OuterProduct, rewriter: &mut Rewriter) -> Rewrite {
    let (lhs, rhs, result) = (op.lhs(rewriter), op.rhs(rewriter), op.result(rewriter));
    let ty = type_of(rewriter, result);
    (ty.shape.len() == 1 || !ty.scalable[0]).then_some(())?;
    let (replaced, mask) = step_outside(rewriter, *op);
    let product = outer(rewriter, result.ty(rewriter), op.kind(rewriter), lhs, rhs, op.acc(rewriter), mask);
    rewriter.replace(replaced, [product])
}

/// Each element of `lhs` times `rhs`, which is a row or a scalar, combined into `acc`.
fn outer(
    rewriter: &mut Rewriter,
    ty: Type,
    kind: CombiningKind,
    lhs: Value,
    rhs: Value,
    acc: Option<Value>,
    mask: Option<Value>,
) -> Value {
    if rhs.ty(rewriter).as_vector(rewriter).is_none() {
        let rhs = Broadcast::build(rewriter, ty, rhs);
        return multiply_into(rewriter, kind, lhs, rhs, acc, mask);
    }
    let (blank, count) = (Blank::Zero.build(rewriter, ty), type_of(rewriter, lhs).shape[0]);
    fill(rewriter, blank, count, |rewriter, index| {
        let factor = extract(rewriter, lhs, &[index]);
        let factor = Broadcast::build(rewriter, rhs.ty(rewriter), factor);
        let [acc, mask] = [acc, mask].map(|whole| whole.map(|whole| extract(rewriter, whole, &[index])));
        multiply_into(rewriter, kind, factor, rhs, acc, mask)
    })
}

fn multiply(rewriter: &mut Rewriter, lhs: Value, rhs: Value) -> Value {
    CombiningKind::Mul.combine(rewriter, lhs, rhs)
}

fn multiply_into(
    rewriter: &mut Rewriter,
    kind: CombiningKind,
    lhs: Value,
    rhs: Value,
    acc: Option<Value>,
    mask: Option<Value>,
) -> Value {
    let Some(acc) = acc else { return multiply(rewriter, lhs, rhs) };
    if kind == CombiningKind::Add
        && acc.ty(rewriter).as_vector(rewriter).is_some_and(|ty| ty.element.is_float(rewriter))
    {
        let sum = Fma::build(rewriter, lhs, rhs, acc);
        return mask.map_or(sum, |mask| arith::Select::build(rewriter, mask, sum, acc));
    }
    let product = multiply(rewriter, lhs, rhs);
    accumulate(rewriter, kind, product, acc, mask)
}
