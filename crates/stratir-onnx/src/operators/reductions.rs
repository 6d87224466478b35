//! Operators that combine all the elements along some dimensions.

use stratir::prelude::*;
use stratir_dialects::arith;
use stratir_ir::affine::{AffineExpr, AffineMap};
use stratir_tensor::linalg::{Fill, Generic, IteratorType};

use super::formula::{Number, Operation, Takes, Term, apply, numbers, write};
use crate::operator::{Operator, axis, broadcast_map, element, empty, integers, shape, signless, sizes, tensor_type};

/// A shape, and which of its dimensions are reduced.
pub(super) struct Reduction {
    sizes: Vec<i64>,
    reduced: Vec<bool>,
    /// Whether a reduced dimension stays, with size 1.
    keeps: bool,
}

impl Reduction {
    pub fn new(sizes: &[i64], keeps: bool, is_reduced: impl Fn(usize) -> bool) -> Self {
        Self { sizes: sizes.to_vec(), reduced: (0..sizes.len()).map(is_reduced).collect(), keeps }
    }

    /// The dimensions that the result has.
    fn left(&self) -> impl Iterator<Item = usize> {
        (0..self.sizes.len()).filter(|&dim| self.keeps || !self.reduced[dim])
    }

    pub fn result_type(&self, context: &Context, element: Type) -> Type {
        let shape: Vec<_> = self.left().map(|dim| if self.reduced[dim] { 1 } else { self.sizes[dim] }).collect();
        tensor_type(context, Some(&shape), element)
    }

    /// How many elements go into each one of the result.
    pub fn count(&self) -> f64 {
        self.sizes.iter().zip(&self.reduced).filter(|(_, reduced)| **reduced).map(|(&size, _)| size as f64).product()
    }

    /// Combines the values of `formula`, as `number`s. The inputs are broadcast to the whole shape.
    pub fn total(
        &self,
        b: &mut Builder,
        inputs: &[Value],
        operation: Operation,
        number: Number,
        formula: &dyn for<'f> Fn(&[Term<'f>]) -> Term<'f>,
    ) -> Value {
        let start = number.identity(b, operation);
        let [total] =
            self.fold(b, inputs, [(start, number)], |terms, [all]| [all.combine(operation, formula(terms).to(number))]);
        total
    }

    /// Updates some running values with the elements of `inputs`, in their order.
    fn fold<const N: usize>(
        &self,
        b: &mut Builder,
        inputs: &[Value],
        starts: [(Value, Number); N],
        step: impl for<'f> FnOnce(&[Term<'f>], [Term<'f>; N]) -> [Term<'f>; N],
    ) -> [Value; N] {
        let numbers = [numbers(b, inputs), starts.map(|(_, number)| number).to_vec()].concat();
        let inputs: Vec<_> = inputs.iter().map(|&input| signless(b, input)).collect();
        let outputs = starts.map(|(start, number)| {
            let ty = self.result_type(b, number.lowered);
            let output = empty(b, ty);
            Op::result(*Fill::of(b, &[start], output), b, 0)
        });
        let subscript =
            |dim: usize| if self.reduced[dim] { AffineExpr::constant(0) } else { AffineExpr::dim(dim as u32) };
        let written = AffineMap::new(self.sizes.len() as u32, 0, self.left().map(subscript).collect());
        let read = inputs.iter().map(|&input| broadcast_map(&sizes(b, input), &self.sizes));
        let maps = read.chain(std::iter::repeat_n(written, N)).collect();
        let kind = |&reduced| if reduced { IteratorType::Reduction } else { IteratorType::Parallel };
        let op =
            Generic::with_body(b, &inputs, &outputs, maps, self.reduced.iter().map(kind).collect(), |b, elements| {
                write(b, elements, &numbers, |terms| {
                    let (terms, running) = terms.split_last_chunk().expect("there is a term for each output");
                    step(terms, *running)
                })
            });
        std::array::from_fn(|at| Op::result(*op, b, at))
    }
}

/// What a reduction makes of its elements.
#[derive(Clone, Copy)]
enum Statistic {
    Plain(Operation),
    Mean,
    SumOfMagnitudes,
    SumOfSquares,
    Length,
    LogOfSum,
}

impl Statistic {
    fn build(self, b: &mut Builder, reduction: &Reduction, data: Value) -> Value {
        let given = Number::of(b, data.ty(b));
        let is_divided = matches!(self, Self::Mean | Self::Length | Self::LogOfSum);
        // A mean fits the type even where the sum does not.
        let number = if is_divided && !given.is_float() { given.widest() } else { given.working() };
        let operation = if let Self::Plain(operation) = self { operation } else { Operation::ADD };
        let total = reduction.total(b, &[data], operation, number, &|terms| {
            let x = terms[0].to(number);
            match self {
                Self::SumOfMagnitudes => x.abs(),
                Self::SumOfSquares | Self::Length => x * x,
                _ => x,
            }
        });
        if !is_divided && number == given {
            return total;
        }
        let ty = reduction.result_type(b, element(b, data));
        apply(b, &[total], ty, &|terms| {
            let total = terms[0].to(number);
            match self {
                Self::Mean => total / reduction.count(),
                Self::Length => total.floating().sqrt(),
                Self::LogOfSum => total.floating().log(),
                _ => total,
            }
        })
    }
}

/// What the `Reduce…` operators have in common.
struct Request {
    op: Op,
    data: Value,
    axes: Option<Value>,
    keeps: bool,
    /// Whether no axes mean no dimension, and not all of them.
    is_literal: bool,
}

impl Request {
    /// `None` if the rank or the axes are not known yet.
    fn reduction(&self, ir: &Ir) -> Result<Option<Reduction>> {
        let axes = match self.axes {
            Some(axes) if axes.ty(ir).element_count(ir) != Some(0) => {
                ensure!(element(ir, axes).integer_width(ir).is_some(), self.op, ir, "needs integers as its axes");
                integers(ir, axes)
            }
            _ => Some(Vec::new()),
        };
        let (Some(sizes), Some(axes)) = (shape(ir, self.data), axes) else { return Ok(None) };
        let dims = axes.iter().map(|&it| axis(ir, self.op, it, sizes.len())).collect::<Result<Vec<_>>>()?;
        Ok(Some(Reduction::new(sizes, self.keeps, |dim| dims.contains(&dim) || dims.is_empty() && !self.is_literal)))
    }

    fn infer(&self, ir: &Ir, takes: Takes) -> Result<Vec<Type>> {
        let element = takes.common(self.op, ir, &[self.data])?;
        if let Some(reduction) = self.reduction(ir)? {
            return Ok(vec![reduction.result_type(ir, element)]);
        }
        let kept = shape(ir, self.data).filter(|_| self.keeps).map(|sizes| vec![DYNAMIC; sizes.len()]);
        Ok(vec![tensor_type(ir, kept.as_deref(), element)])
    }

    fn lower(&self, b: &mut Builder, statistic: Statistic) -> Result<Vec<Value>> {
        let reduction = self.reduction(b)?.ok_or_else(|| self.op.error(b, "needs a short, constant list of axes"))?;
        Ok(vec![statistic.build(b, &reduction, self.data)])
    }
}

/// A row is: struct, name, family, and what the family needs to know.
macro_rules! table {
    ($($(#[$doc:meta])* $op:ident $name:literal $family:ident $how:tt;)*) => {
        $(table!(@$family $(#[$doc])* $op $name $how);)*

        pub(crate) const TABLE: super::Table = &[$($op::definition),*];
    };
    (@axes $(#[$doc:meta])* $op:ident $name:literal ($takes:ident, $statistic:expr)) => {
        $(#[$doc])*
        #[op($name, traits(Pure), interfaces(Operator))]
        pub struct $op {
            data: Operand<AnyTensor>,
            /// The dimensions to reduce. None means all, unless `noop_with_empty_axes` is set.
            axes: Option<Operand<AnyTensor>>,
            #[default(1)]
            keepdims: Property<i64>,
            #[default(0)]
            noop_with_empty_axes: Property<i64>,
            reduced: Output<AnyTensor>,
        }

        impl $op {
            fn request(self, ir: &Ir) -> Request {
                let (keeps, is_literal) = (self.keepdims(ir) != 0, self.noop_with_empty_axes(ir) != 0);
                Request { op: *self, data: self.data(ir), axes: self.axes(ir), keeps, is_literal }
            }
        }

        impl Operator for $op {
            fn infer(&self, ir: &Ir) -> Result<Vec<Type>> {
                self.request(ir).infer(ir, Takes::$takes)
            }

            fn lower(&self, b: &mut Builder) -> Result<Vec<Value>> {
                self.request(b).lower(b, $statistic)
            }

            fn shape_inputs(&self, ir: &Ir) -> Vec<Value> {
                self.axes(ir).filter(|axes| axes.ty(ir).element_count(ir) != Some(0)).into_iter().collect()
            }
        }
    };
    (@pool $(#[$doc:meta])* $op:ident $name:literal ($statistic:expr)) => {
        $(#[$doc])*
        #[op($name, traits(Pure), interfaces(Operator))]
        pub struct $op {
            x: Operand<AnyTensor>,
            y: Output<AnyTensor>,
        }

        impl Operator for $op {
            fn infer(&self, ir: &Ir) -> Result<Vec<Type>> {
                let element = Takes::Floats.common(**self, ir, &[self.x(ir)])?;
                let ranked = shape(ir, self.x(ir)).map(|sizes| spatial(sizes).result_type(ir, element));
                Ok(vec![ranked.unwrap_or(self.x(ir).ty(ir))])
            }

            fn lower(&self, b: &mut Builder) -> Result<Vec<Value>> {
                let x = self.x(b);
                let reduction = spatial(&sizes(b, x));
                Ok(vec![$statistic.build(b, &reduction, x)])
            }
        }
    };
    (@search $(#[$doc:meta])* $op:ident $name:literal ($extreme:expr, $beats:ident)) => {
        $(#[$doc])*
        #[op($name, traits(Pure), interfaces(Operator))]
        pub struct $op {
            data: Operand<AnyTensor>,
            #[default(0)]
            axis: Property<i64>,
            #[default(1)]
            keepdims: Property<i64>,
            /// Whether the last of several equal elements is meant, and not the first.
            #[default(0)]
            select_last_index: Property<i64>,
            reduced: Output<AnyTensor>,
        }

        impl Operator for $op {
            fn infer(&self, ir: &Ir) -> Result<Vec<Type>> {
                Takes::Numbers.common(**self, ir, &[self.data(ir)])?;
                let Some(sizes) = shape(ir, self.data(ir)) else { return Ok(vec![tensor_type(ir, None, Type::I64)]) };
                let along = axis(ir, **self, self.axis(ir), sizes.len())?;
                ensure!(sizes[along] != 0, self, ir, "has no elements to choose from");
                Ok(vec![Reduction::new(sizes, self.keepdims(ir) != 0, |dim| dim == along).result_type(ir, Type::I64)])
            }

            fn lower(&self, b: &mut Builder) -> Result<Vec<Value>> {
                let (data, keeps, takes_last) = (self.data(b), self.keepdims(b) != 0, self.select_last_index(b) != 0);
                let along = axis(b, **self, self.axis(b), sizes(b, data).len())?;
                Ok(vec![search(b, data, along, keeps, takes_last, $extreme, |x, y| x.$beats(y))])
            }
        }
    };
}

table! {
    /// The greatest element along some axes, or NaN if one is.
    ReduceMax "onnx.ReduceMax" axes (All, Statistic::Plain(Operation::MAX));
    /// The least element along some axes, or NaN if one is.
    ReduceMin "onnx.ReduceMin" axes (All, Statistic::Plain(Operation::MIN));
    /// The sum along some axes.
    ReduceSum "onnx.ReduceSum" axes (Numbers, Statistic::Plain(Operation::ADD));
    /// The product along some axes.
    ReduceProd "onnx.ReduceProd" axes (Numbers, Statistic::Plain(Operation::MUL));
    /// The mean along some axes. That of integers is rounded toward zero.
    ReduceMean "onnx.ReduceMean" axes (Numbers, Statistic::Mean);
    /// The sum of the magnitudes along some axes.
    ReduceL1 "onnx.ReduceL1" axes (Numbers, Statistic::SumOfMagnitudes);
    /// The root of the sum of the squares along some axes.
    ReduceL2 "onnx.ReduceL2" axes (Numbers, Statistic::Length);
    /// The sum of the squares along some axes.
    ReduceSumSquare "onnx.ReduceSumSquare" axes (Numbers, Statistic::SumOfSquares);
    /// The logarithm of the sum along some axes.
    ReduceLogSum "onnx.ReduceLogSum" axes (Numbers, Statistic::LogOfSum);
    /// The mean of each channel of each image.
    GlobalAveragePool "onnx.GlobalAveragePool" pool (Statistic::Mean);
    /// The greatest element in each channel of each image.
    GlobalMaxPool "onnx.GlobalMaxPool" pool (Statistic::Plain(Operation::MAX));
    /// Where along an axis the greatest element is. A NaN beats any number.
    ArgMax "onnx.ArgMax" search (Operation::MAX, gt);
    /// Where along an axis the least element is. A NaN beats any number.
    ArgMin "onnx.ArgMin" search (Operation::MIN, lt);
}

/// Over all dimensions but the batch and the channel.
fn spatial(sizes: &[i64]) -> Reduction {
    Reduction::new(sizes, true, |dim| dim >= 2)
}

fn search(
    b: &mut Builder,
    data: Value,
    along: usize,
    keeps: bool,
    takes_last: bool,
    extreme: Operation,
    beats: for<'f> fn(Term<'f>, Term<'f>) -> Term<'f>,
) -> Value {
    let number = Number::of(b, data.ty(b)).working();
    let starts = [(number.identity(b, extreme), number), (arith::Constant::zero(b, Type::I64), Number::I64)];
    let reduction = Reduction::new(&sizes(b, data), keeps, |dim| dim == along);
    let [_, place] = reduction.fold(b, &[data], starts, |terms, [best, place]| {
        let x = terms[0];
        let wins = match takes_last {
            true => beats(x, best) | x.eq(best) | x.is_nan(),
            false => beats(x, best) | (x.is_nan() & !best.is_nan()),
        };
        [wins.select(x, best), wins.select(x.position(along), place)]
    });
    place
}
