//! Operators that scale each row by statistics of that row.

use stratir::prelude::*;

use super::formula::{Number, Operation, Takes, apply};
use super::reductions::Reduction;
use crate::data_type::element_type;
use crate::operator::{Operator, axis, broadcast, shape, sizes, tensor_type};

macro_rules! softmaxes {
    ($($(#[$doc:meta])* $op:ident $name:literal $lower:ident;)*) => {$(
        $(#[$doc])*
        #[op($name, traits(Pure), interfaces(Operator))]
        pub struct $op {
            input: Operand<AnyTensor>,
            #[default(-1)]
            axis: Property<i64>,
            output: Output<AnyTensor>,
        }

        impl Operator for $op {
            fn infer(&self, ir: &Ir) -> Result<Vec<Type>> {
                let input = self.input(ir);
                Takes::Floats.common(**self, ir, &[input])?;
                shape(ir, input).map(|sizes| axis(ir, **self, self.axis(ir), sizes.len())).transpose()?;
                Ok(vec![input.ty(ir)])
            }

            fn lower(&self, b: &mut Builder) -> Result<Vec<Value>> {
                let (input, sizes) = (self.input(b), sizes(b, self.input(b)));
                let along = axis(b, **self, self.axis(b), sizes.len())?;
                let (rows, number) = (Reduction::new(&sizes, true, |dim| dim == along), Number::of(b, input.ty(b)).working());
                // A NaN that the maximum skips still spoils its row, through the sum.
                let top = rows.total(b, &[input], Operation::MAX_NUMBER, number, &|x| x[0]);
                Ok(vec![$lower(b, &rows, number, input, top)])
            }
        }
    )*};
}

softmaxes! {
    /// The exponentials, scaled so that they add up to 1 along an axis.
    Softmax "onnx.Softmax" softmax;
    /// The logarithm of what [`Softmax`] gives, with no underflow on the way.
    LogSoftmax "onnx.LogSoftmax" log_softmax;
}

fn softmax(b: &mut Builder, rows: &Reduction, number: Number, input: Value, top: Value) -> Value {
    let (ty, per_row) = (input.ty(b), top.ty(b));
    let working = ty.with_scalar(b, number.lowered);
    let powers = apply(b, &[input, top], working, &|x| (x[0] - x[1]).exp());
    let sum = rows.total(b, &[powers], Operation::ADD, number, &|x| x[0]);
    let factor = apply(b, &[sum], per_row, &|x| x[0].reciprocal());
    apply(b, &[powers, factor], ty, &|x| x[0] * x[1])
}

fn log_softmax(b: &mut Builder, rows: &Reduction, number: Number, input: Value, top: Value) -> Value {
    let (ty, per_row) = (input.ty(b), top.ty(b));
    let sum = rows.total(b, &[input, top], Operation::ADD, number, &|x| (x[0] - x[1]).exp());
    let logarithm = apply(b, &[sum], per_row, &|x| x[0].log());
    apply(b, &[input, top, logarithm], ty, &|x| x[0] - x[1] - x[2])
}

/// Gives the elements from `axis` on a mean of 0 and a variance of 1, and then scales and shifts them.
#[op("onnx.LayerNormalization", traits(Pure), interfaces(Operator))]
pub struct LayerNormalization {
    x: Operand<AnyTensor>,
    scale: Operand<AnyTensor>,
    b: Option<Operand<AnyTensor>>,
    #[default(-1)]
    axis: Property<i64>,
    /// Is added to the variance.
    #[default(1e-5)]
    epsilon: Property<f32>,
    /// ONNX's number for the element type of the statistics. They are computed with at least 32 bits.
    #[default(1)]
    stash_type: Property<i64>,
    y: Output<AnyTensor>,
    /// The mean and then the reciprocal of the standard deviation, as far as they are wanted.
    statistics: Vec<Output<AnyTensor>>,
}

impl LayerNormalization {
    fn rows(self, ir: &Ir, sizes: &[i64]) -> Result<Reduction> {
        let first = axis(ir, *self, self.axis(ir), sizes.len())?;
        Ok(Reduction::new(sizes, true, |dim| dim >= first))
    }
}

impl Operator for LayerNormalization {
    fn infer(&self, ir: &Ir) -> Result<Vec<Type>> {
        let (op, x, code) = (**self, self.x(ir), self.stash_type(ir));
        ensure!(op.result_count(ir) <= 3, op, ir, "has at most three results");
        Takes::Floats.common(op, ir, &op.operands(ir))?;
        let stash =
            element_type(ir, code).ok_or_else(|| op.error(ir, format_args!("has the unknown `stash_type` {code}")))?;
        let mut statistic = tensor_type(ir, None, Takes::Floats.check(op, ir, stash)?);
        if let Some(sizes) = shape(ir, x) {
            statistic = self.rows(ir, sizes)?.result_type(ir, stash);
            let shapes: Vec<_> = op.operands(ir).iter().filter_map(|&operand| shape(ir, operand)).collect();
            let all = broadcast(ir, op, &shapes)?;
            let fits = all.len() == sizes.len()
                && sizes.iter().zip(all).all(|(&own, all)| own != 1 || all == 1 || all == DYNAMIC);
            ensure!(fits, op, ir, "has a scale or a bias that is larger than its input");
        }
        Ok(vec![x.ty(ir), statistic, statistic])
    }

    fn lower(&self, b: &mut Builder) -> Result<Vec<Value>> {
        let (operands, types, epsilon) = (self.operands(b).to_vec(), self.result_types(b), f64::from(self.epsilon(b)));
        let (x, number) = (self.x(b), Number::of(b, types[0]).working());
        let rows = self.rows(b, &sizes(b, x))?;
        let (per_row, count) = (rows.result_type(b, number.lowered), rows.count());

        let sum = rows.total(b, &[x], Operation::ADD, number, &|x| x[0]);
        let mean = apply(b, &[sum], per_row, &|x| x[0] / count);
        // The mean of the squares would save a pass, but loses the variance of a row that is far from zero.
        let squares = rows.total(b, &[x, mean], Operation::ADD, number, &|x| {
            let deviation = x[0] - x[1];
            deviation * deviation
        });
        let factor = apply(b, &[squares], per_row, &|x| (x[0] / count + epsilon).sqrt().reciprocal());
        let y = apply(b, &[&[mean, factor], &operands[..]].concat(), types[0], &|terms| {
            let scaled = (terms[2] - terms[0]) * terms[1] * terms[3];
            terms.get(4).map_or(scaled, |&bias| scaled + bias)
        });
        let statistics = [mean, factor].into_iter().zip(&types[1..]).map(|(it, &ty)| apply(b, &[it], ty, &|x| x[0]));
        Ok([y].into_iter().chain(statistics).collect())
    }
}

pub(crate) const TABLE: super::Table = &[Softmax::definition, LogSoftmax::definition, LayerNormalization::definition];
