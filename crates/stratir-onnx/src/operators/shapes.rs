//! Operators that change or tell a shape and move no element, and those that make a tensor from a few numbers.

use stratir::prelude::*;
use stratir_dialects::arith;
use stratir_tensor::tensor::Mixed;
use stratir_tensor::{linalg, tensor};

use crate::operator::{
    Operator, axis, element, empty, integers, map, retyped, shape, signless, signless_type, sizes, tensor_type,
};

/// The numbers of an operand that lists axes or sizes, if it is constant.
pub(super) fn list(op: Op, ir: &Ir, what: &str, operand: Value) -> Result<Option<Vec<i64>>> {
    let (ty, numbers) = (operand.ty(ir), integers(ir, operand));
    let is_list = ty.scalar(ir).integer_width(ir).is_some() && ty.shape(ir).is_none_or(|shape| shape.len() <= 1);
    ensure!(is_list, op, ir, "needs `{what}` to be a list of integers, not a `{}`", ty.display(ir));
    ensure!(numbers.is_some() || operand.constant(ir).is_none(), op, ir, "needs `{what}` to be a short, dense list");
    Ok(numbers)
}

/// As [`list`], for sizes, which cannot be negative.
pub(super) fn size_list(op: Op, ir: &Ir, what: &str, operand: Value) -> Result<Option<Vec<i64>>> {
    let sizes = list(op, ir, what, operand)?;
    ensure!(sizes.iter().flatten().all(|&size| size >= 0), op, ir, "has a negative number in `{what}`");
    Ok(sizes)
}

/// The shape that a list of sizes stands for while only its length is known.
pub(super) fn open_shape(ir: &Ir, list: Value) -> Option<Vec<i64>> {
    /// A longer list is taken to be of unknown length, so that a type cannot ask for any amount of memory.
    const MOST: usize = 1024;
    list.ty(ir).element_count(ir).filter(|&rank| rank <= MOST).map(|rank| vec![DYNAMIC; rank])
}

/// The dimensions that `axes` mean, no two of which may be the same.
pub(super) fn dimensions(op: Op, ir: &Ir, axes: &[i64], rank: usize) -> Result<Vec<usize>> {
    let mut seen = vec![false; rank];
    let dimension = |&given: &i64| {
        let dimension = axis(ir, op, given, rank)?;
        ensure!(!std::mem::replace(&mut seen[dimension], true), op, ir, "names the axis {dimension} twice");
        Ok(dimension)
    };
    axes.iter().map(dimension).collect()
}

/// Checks that an operand has one element, as far as its type tells.
pub(super) fn require_single(op: Op, ir: &Ir, what: &str, operand: Value) -> Result<()> {
    let is_single = operand.ty(ir).element_count(ir).is_none_or(|count| count == 1);
    ensure!(is_single, op, ir, "needs `{what}` to be one number, not a `{}`", operand.ty(ir).display(ir));
    Ok(())
}

/// The product of sizes, which is dynamic if one of them is.
pub(super) fn product(op: Op, ir: &Ir, sizes: &[i64]) -> Result<i64> {
    if let Some(decisive) = [0, DYNAMIC].into_iter().find(|size| sizes.contains(size)) {
        return Ok(decisive);
    }
    sizes.iter().try_fold(1i64, |product, &size| product.checked_mul(size)).ok_or_else(|| too_large(op, ir))
}

pub(super) fn too_large(op: Op, ir: &Ir) -> Diagnostic {
    op.error(ir, "would give a size that no `i64` can hold")
}

/// What an operator infers whose one result has the elements of `source`.
pub(super) fn like(ir: &Ir, source: Value, shape: Option<Vec<i64>>) -> Result<Vec<Type>> {
    Ok(vec![tensor_type(ir, shape.as_deref(), element(ir, source))])
}

/// A signless view of a tensor's elements in another static shape.
///
/// Only the dimensions that must be merged are, so that a strided source needs a copy as seldom as can be.
pub(crate) fn reshaped(b: &mut Builder, source: Value, to: &[i64]) -> Value {
    let from = sizes(b, source);
    if from != to && to.contains(&0) {
        let ty = tensor_type(b, Some(to), element(b, source));
        return empty(b, ty);
    }
    let mut view = signless(b, source);
    if from == to {
        return view;
    }
    let running = |shape: &[i64]| -> Vec<i64> { (1..=shape.len()).map(|end| shape[..end].iter().product()).collect() };
    let (before, after) = (running(&from), running(to));
    // A group of dimensions ends wherever both shapes have had the same number of elements.
    let mut ends: Vec<i64> = before.iter().copied().filter(|count| *count > 1 && after.contains(count)).collect();
    ends.dedup();
    let groups = |counts: &[i64]| {
        let mut groups = vec![Vec::new(); ends.len()];
        for (dimension, count) in (0..).zip(counts) {
            if let Some(group) = groups.get_mut(ends.partition_point(|end| end < count)) {
                group.push(dimension);
            }
        }
        groups
    };
    if from.len() > ends.len() {
        view = tensor::CollapseShape::of(b, view, groups(&before));
    }
    if to.len() > ends.len() {
        view = tensor::ExpandShape::of(b, view, groups(&after), &mixed(to));
    }
    view
}

pub(super) fn mixed(numbers: &[i64]) -> Vec<Mixed> {
    numbers.iter().copied().map(Mixed::Static).collect()
}

/// Lowers an operator that gives its first operand in the shape of its result.
fn view(b: &mut Builder, op: Op) -> Result<Vec<Value>> {
    let (source, to) = (op.operand(b, 0), sizes(b, op.result(b, 0)));
    Ok(vec![reshaped(b, source, &to)])
}

/// The signless element of a tensor that has only one.
pub(super) fn scalar(b: &mut Builder, tensor: Value) -> Value {
    if let Some(constant) = tensor.constant(b).and_then(|constant| only_element(b, constant)) {
        return arith::Constant::build(b, constant);
    }
    let tensor = reshaped(b, tensor, &[]);
    tensor::Extract::build(b, tensor, &[])
}

fn only_element(ir: &Ir, elements: Attribute) -> Option<Attribute> {
    let signless = retyped(ir, elements, signless_type(ir, elements.ty(ir)?))?;
    signless.as_dense(ir).filter(|dense| dense.len() == 1)?.scalar(ir, 0)
}

/// A tensor of the type of `result` that has `value` everywhere.
pub(super) fn filled(b: &mut Builder, result: Value, value: Value) -> Value {
    let ty = result.ty(b);
    let output = empty(b, ty);
    Op::result(*linalg::Fill::of(b, &[value], output), b, 0)
}

/// Gives its input.
#[op("onnx.Identity", traits(Pure), interfaces(Operator))]
pub struct Identity {
    input: Operand<AnyTensor>,
    output: Output<AnyTensor>,
}

impl Operator for Identity {
    fn infer(&self, ir: &Ir) -> Result<Vec<Type>> {
        Ok(vec![self.input(ir).ty(ir)])
    }

    fn lower(&self, b: &mut Builder) -> Result<Vec<Value>> {
        view(b, **self)
    }
}

/// Gives `data` as it is, and a mask that is true everywhere. Training is refused, unless its `ratio` is zero.
#[op("onnx.Dropout", traits(Pure), interfaces(Operator))]
pub struct Dropout {
    data: Operand<AnyTensor>,
    ratio: Option<Operand<AnyTensor>>,
    training_mode: Option<Operand<AnyTensor>>,
    seed: Option<Property<i64>>,
    output: Output<AnyTensor>,
    mask: Option<Output<AnyTensor>>,
}

impl Dropout {
    fn may_train(self, ir: &Ir) -> bool {
        self.training_mode(ir).is_some_and(|mode| integers(ir, mode).is_none_or(|mode| mode != [0]))
    }
}

impl Operator for Dropout {
    fn infer(&self, ir: &Ir) -> Result<Vec<Type>> {
        let ty = self.data(ir).ty(ir);
        Ok(vec![ty, tensor_type(ir, ty.shape(ir), Type::I1)])
    }

    fn lower(&self, b: &mut Builder) -> Result<Vec<Value>> {
        let drops = self.may_train(b) && self.ratio(b).and_then(|ratio| float(b, ratio)) != Some(0.0);
        ensure!(!drops, self, b, "is in training mode, but only inference is supported");
        let mut results = view(b, **self)?;
        if let Some(mask) = self.mask(b) {
            let kept = arith::Constant::bool(b, true);
            results.push(filled(b, mask, kept));
        }
        Ok(results)
    }

    fn shape_inputs(&self, ir: &Ir) -> Vec<Value> {
        self.training_mode(ir).into_iter().chain(self.ratio(ir).filter(|_| self.may_train(ir))).collect()
    }
}

/// The same elements in the given shape. A size of -1 takes what is left, and one of 0 is that of `data` in the same
/// place, unless `allowzero` is set.
#[op("onnx.Reshape", traits(Pure), interfaces(Operator))]
pub struct Reshape {
    data: Operand<AnyTensor>,
    shape: Operand<AnyTensor>,
    #[default(0)]
    allowzero: Property<i64>,
    reshaped: Output<AnyTensor>,
}

impl Operator for Reshape {
    fn infer(&self, ir: &Ir) -> Result<Vec<Type>> {
        let (op, data) = (**self, self.data(ir));
        let Some(wanted) = list(op, ir, "shape", self.shape(ir))? else {
            return like(ir, data, open_shape(ir, self.shape(ir)));
        };
        let is_valid = wanted.iter().all(|&size| size >= -1) && wanted.iter().filter(|&&size| size == -1).count() < 2;
        ensure!(is_valid, op, ir, "has the shape {wanted:?}, but only one size may be negative, and that -1");
        let misfit = || op.error(ir, format_args!("cannot give a `{}` the shape {wanted:?}", data.ty(ir).display(ir)));
        let (mut from, mut to) = (shape(ir, data).map(<[i64]>::to_vec), wanted.clone());
        let mut stated = Vec::new();
        for (at, size) in to.iter_mut().enumerate() {
            match (*size, &mut from) {
                (-1, _) => *size = DYNAMIC,
                (0, None) if self.allowzero(ir) == 0 => *size = DYNAMIC,
                (0, Some(from)) if self.allowzero(ir) == 0 => {
                    *size = *from.get(at).ok_or_else(misfit)?;
                    // A dynamic size that is copied is on both sides, and cancels.
                    if *size == DYNAMIC { from[at] = 1 } else { stated.push(*size) }
                }
                _ => stated.push(*size),
            }
        }
        let (count, stated) = (product(op, ir, from.as_deref().unwrap_or(&[DYNAMIC]))?, product(op, ir, &stated)?);
        match wanted.iter().position(|&size| size == -1) {
            _ if count == DYNAMIC => {}
            Some(rest) if stated != 0 && count % stated == 0 => to[rest] = count / stated,
            None if count == stated => {}
            _ => return Err(misfit()),
        }
        like(ir, data, Some(to))
    }

    fn lower(&self, b: &mut Builder) -> Result<Vec<Value>> {
        view(b, **self)
    }

    fn shape_inputs(&self, ir: &Ir) -> Vec<Value> {
        vec![self.shape(ir)]
    }
}

/// The same elements as a matrix, whose rows stand for the dimensions before `axis`.
#[op("onnx.Flatten", traits(Pure), interfaces(Operator))]
pub struct Flatten {
    input: Operand<AnyTensor>,
    #[default(1)]
    axis: Property<i64>,
    output: Output<AnyTensor>,
}

impl Operator for Flatten {
    fn infer(&self, ir: &Ir) -> Result<Vec<Type>> {
        let (op, input, given) = (**self, self.input(ir), self.axis(ir));
        let Some(from) = shape(ir, input) else { return like(ir, input, Some(vec![DYNAMIC; 2])) };
        let at = if given == from.len() as i64 { from.len() } else { axis(ir, op, given, from.len())? };
        like(ir, input, Some(vec![product(op, ir, &from[..at])?, product(op, ir, &from[at..])?]))
    }

    fn lower(&self, b: &mut Builder) -> Result<Vec<Value>> {
        view(b, **self)
    }
}

/// Leaves out dimensions of size 1: those in `axes`, or else all of them.
#[op("onnx.Squeeze", traits(Pure), interfaces(Operator))]
pub struct Squeeze {
    data: Operand<AnyTensor>,
    axes: Option<Operand<AnyTensor>>,
    squeezed: Output<AnyTensor>,
}

impl Operator for Squeeze {
    fn infer(&self, ir: &Ir) -> Result<Vec<Type>> {
        let (op, data) = (**self, self.data(ir));
        let Some(from) = shape(ir, data) else { return like(ir, data, None) };
        let Some(axes) = self.axes(ir) else {
            let kept = from.iter().copied().filter(|&size| size != 1);
            return like(ir, data, (!from.contains(&DYNAMIC)).then(|| kept.collect()));
        };
        let Some(axes) = list(op, ir, "axes", axes)? else {
            let rank = axes.ty(ir).element_count(ir).and_then(|count| from.len().checked_sub(count));
            return like(ir, data, rank.map(|rank| vec![DYNAMIC; rank]));
        };
        let mut kept: Vec<_> = from.iter().copied().map(Some).collect();
        for at in dimensions(op, ir, &axes, from.len())? {
            ensure!(matches!(from[at], 1 | DYNAMIC), op, ir, "cannot leave out the axis {at}, of size {}", from[at]);
            kept[at] = None;
        }
        like(ir, data, Some(kept.into_iter().flatten().collect()))
    }

    fn lower(&self, b: &mut Builder) -> Result<Vec<Value>> {
        view(b, **self)
    }

    fn shape_inputs(&self, ir: &Ir) -> Vec<Value> {
        Vec::from_iter(self.axes(ir))
    }
}

/// Adds dimensions of size 1, which are the `axes` of the result.
#[op("onnx.Unsqueeze", traits(Pure), interfaces(Operator))]
pub struct Unsqueeze {
    data: Operand<AnyTensor>,
    axes: Operand<AnyTensor>,
    expanded: Output<AnyTensor>,
}

impl Operator for Unsqueeze {
    fn infer(&self, ir: &Ir) -> Result<Vec<Type>> {
        let (op, data) = (**self, self.data(ir));
        let Some(from) = shape(ir, data) else { return like(ir, data, None) };
        let Some(axes) = list(op, ir, "axes", self.axes(ir))? else {
            let added = open_shape(ir, self.axes(ir));
            return like(ir, data, added.map(|added| vec![DYNAMIC; from.len() + added.len()]));
        };
        let mut added = vec![None; from.len() + axes.len()];
        for at in dimensions(op, ir, &axes, added.len())? {
            added[at] = Some(1);
        }
        let mut from = from.iter().copied();
        like(ir, data, added.into_iter().map(|size| size.or_else(|| from.next())).collect())
    }

    fn lower(&self, b: &mut Builder) -> Result<Vec<Value>> {
        view(b, **self)
    }

    fn shape_inputs(&self, ir: &Ir) -> Vec<Value> {
        vec![self.axes(ir)]
    }
}

/// Lowers an operator whose result is [`known`](Operator::known) from static shapes.
fn constant(b: &mut Builder, op: Op, operator: &dyn Operator) -> Result<Vec<Value>> {
    let value = operator.known(b).ok_or_else(|| op.error(b, "needs a static shape"))?;
    Ok(vec![arith::Constant::build(b, value)])
}

/// The sizes of `data`, from dimension `start` up to `end`. Those count from the back if negative, and are clamped.
#[op("onnx.Shape", traits(Pure), interfaces(Operator))]
pub struct Shape {
    data: Operand<AnyTensor>,
    end: Option<Property<i64>>,
    #[default(0)]
    start: Property<i64>,
    shape: Output<AnyTensor>,
}

impl Shape {
    fn chosen(self, ir: &Ir) -> Option<&[i64]> {
        let all = shape(ir, self.data(ir))?;
        let rank = all.len() as i64;
        let place = |at: i64| (if at < 0 { at + rank } else { at }).clamp(0, rank) as usize;
        Some(all.get(place(self.start(ir))..place(self.end(ir).unwrap_or(rank))).unwrap_or_default())
    }
}

impl Operator for Shape {
    fn infer(&self, ir: &Ir) -> Result<Vec<Type>> {
        let length = self.chosen(ir).map_or(DYNAMIC, |sizes| sizes.len() as i64);
        Ok(vec![tensor_type(ir, Some(&[length]), Type::I64)])
    }

    fn lower(&self, b: &mut Builder) -> Result<Vec<Value>> {
        constant(b, **self, self)
    }

    fn known(&self, ir: &Ir) -> Option<Attribute> {
        let sizes = self.chosen(ir).filter(|sizes| !sizes.contains(&DYNAMIC))?;
        Attribute::dense(ir, &[sizes.len() as i64], sizes).ok()
    }
}

/// The number of elements of `data`.
#[op("onnx.Size", traits(Pure), interfaces(Operator))]
pub struct Size {
    data: Operand<AnyTensor>,
    size: Output<AnyTensor>,
}

impl Operator for Size {
    fn infer(&self, ir: &Ir) -> Result<Vec<Type>> {
        Ok(vec![tensor_type(ir, Some(&[]), Type::I64)])
    }

    fn lower(&self, b: &mut Builder) -> Result<Vec<Value>> {
        constant(b, **self, self)
    }

    fn known(&self, ir: &Ir) -> Option<Attribute> {
        let count = i64::try_from(self.data(ir).ty(ir).element_count(ir)?).ok()?;
        Attribute::dense(ir, &[], &[count]).ok()
    }
}

/// A tensor whose shape is `input`, filled with the one element of `value`, or else with an `f32` zero.
#[op("onnx.ConstantOfShape", traits(Pure), interfaces(Operator))]
pub struct ConstantOfShape {
    input: Operand<AnyTensor>,
    value: Option<Property<Elements>>,
    output: Output<AnyTensor>,
}

impl ConstantOfShape {
    fn filler(self, ir: &Ir) -> Result<Attribute> {
        let Some(value) = self.value(ir) else { return Ok(Attribute::float(ir, Type::F32, 0.0)) };
        only_element(ir, value).ok_or_else(|| self.error(ir, "needs `value` to have one element"))
    }
}

impl Operator for ConstantOfShape {
    fn infer(&self, ir: &Ir) -> Result<Vec<Type>> {
        self.filler(ir)?;
        let shape = size_list(**self, ir, "input", self.input(ir))?.or_else(|| open_shape(ir, self.input(ir)));
        let element = self.value(ir).and_then(|value| value.ty(ir)).map_or(Type::F32, |ty| ty.scalar(ir));
        Ok(vec![tensor_type(ir, shape.as_deref(), element)])
    }

    fn lower(&self, b: &mut Builder) -> Result<Vec<Value>> {
        let (filler, output) = (self.filler(b)?, self.output(b));
        let filler = arith::Constant::build(b, filler);
        Ok(vec![filled(b, output, filler)])
    }

    fn shape_inputs(&self, ir: &Ir) -> Vec<Value> {
        vec![self.input(ir)]
    }
}

/// The element of a constant tensor of one float.
fn float(ir: &Ir, tensor: Value) -> Option<f64> {
    Some(only_element(ir, tensor.constant(ir)?)?.as_float(ir)?.to_f64())
}

/// The numbers from `start` in steps of `delta`, up to but without `limit`. Floats of 16 bits are computed in the type
/// that has the number `stash_type` in ONNX.
#[op("onnx.Range", traits(Pure), interfaces(Operator))]
pub struct Range {
    start: Operand<AnyTensor>,
    limit: Operand<AnyTensor>,
    delta: Operand<AnyTensor>,
    #[default(1)]
    stash_type: Property<i64>,
    output: Output<AnyTensor>,
}

impl Operator for Range {
    fn infer(&self, ir: &Ir) -> Result<Vec<Type>> {
        let (op, operands) = (**self, [self.start(ir), self.limit(ir), self.delta(ir)]);
        let ty = element(ir, operands[0]);
        let is_number = ty.is_float(ir) || ty.integer_width(ir).is_some();
        for (what, operand) in ["start", "limit", "delta"].into_iter().zip(operands) {
            require_single(op, ir, what, operand)?;
            ensure!(is_number && element(ir, operand) == ty, op, ir, "needs three numbers of one type");
        }
        let integer = |operand| integers(ir, operand)?.first().copied().map(i128::from);
        let count = if let [Some(start), Some(limit), Some(delta)] = operands.map(integer) {
            ensure!(delta != 0, op, ir, "has a `delta` of zero");
            Some((limit - start + delta - delta.signum()) / delta)
        } else if let [Some(start), Some(limit), Some(delta)] = operands.map(|operand| float(ir, operand)) {
            let count = ((limit - start) / delta).ceil();
            ensure!(count.is_finite(), op, ir, "never gets from {start} to {limit} in steps of {delta}");
            Some(count as i128)
        } else {
            None
        };
        let count = count.map_or(Ok(DYNAMIC), |count| i64::try_from(count.max(0))).map_err(|_| too_large(op, ir))?;
        like(ir, operands[0], Some(vec![count]))
    }

    fn lower(&self, b: &mut Builder) -> Result<Vec<Value>> {
        let (ty, operands) = (self.output(b).ty(b), [self.start(b), self.delta(b)]);
        let number = signless_type(b, ty.scalar(b));
        let exact = match self.stash_type(b) {
            1 if number.bit_width(b) < Some(32) => Type::F32,
            11 if number.bit_width(b) < Some(32) => Type::F64,
            _ => number,
        };
        let [start, delta] = operands.map(|operand| match float(b, operand) {
            Some(value) => arith::Constant::float(b, exact, value),
            None => scalar(b, operand),
        });
        let numbers = map(b, &[], ty, |b, _| {
            let position = linalg::Index::build(b, 0);
            if !number.is_float(b) {
                let position = arith::IndexCast::build(b, number, position);
                let distance = arith::MulI::build(b, position, delta);
                return arith::AddI::build(b, start, distance);
            }
            let position = arith::IndexCast::build(b, Type::I64, position);
            let position = arith::SIToFP::build(b, exact, position);
            let distance = arith::MulF::build(b, position, delta);
            let value = arith::AddF::build(b, start, distance);
            if exact == number { value } else { arith::TruncF::build(b, number, value) }
        });
        Ok(vec![numbers])
    }

    fn shape_inputs(&self, ir: &Ir) -> Vec<Value> {
        self.operands(ir).to_vec()
    }
}

pub(crate) const TABLE: super::Table = &[
    ConstantOfShape::definition,
    Dropout::definition,
    Flatten::definition,
    Identity::definition,
    Range::definition,
    Reshape::definition,
    Shape::definition,
    Size::definition,
    Squeeze::definition,
    Unsqueeze::definition,
];
