//! Operators that pick, repeat and rearrange elements, and compute none.

use stratir::prelude::*;
use stratir_dialects::arith::{self, CmpIPredicate};
use stratir_ir::affine::{AffineExpr, AffineMap};
use stratir_tensor::linalg::{self, Generic, IteratorType};
use stratir_tensor::tensor;

use super::shapes::{
    dimensions, filled, like, list, mixed, open_shape, product, require_single, reshaped, scalar, size_list, too_large,
};
use crate::operator::{
    Operator, axis, broadcast, element, empty, integers, map, shape, signless, signless_type, sizes, tensor_type,
};

/// The positions that are taken along one dimension.
#[derive(Clone, Copy, PartialEq)]
struct Run {
    first: i64,
    count: i64,
    step: i64,
}

impl Run {
    fn new(first: i64, count: i64) -> Self {
        Self { first, count, step: 1 }
    }

    fn whole(shape: &[i64]) -> Vec<Self> {
        shape.iter().map(|&size| Self::new(0, size)).collect()
    }

    fn counts(runs: &[Self]) -> Vec<i64> {
        runs.iter().map(|run| run.count).collect()
    }
}

/// A signless part of a tensor, which is a view unless a run goes backwards.
fn part(b: &mut Builder, source: Value, runs: &[Run]) -> Value {
    let counts = Run::counts(runs);
    let ty = tensor_type(b, Some(&counts), element(b, source));
    if counts.contains(&0) {
        return empty(b, ty);
    }
    let mut view = signless(b, source);
    if counts != sizes(b, source) {
        let offsets = runs.iter().map(|run| run.first.min(run.first + (run.count - 1) * run.step).into()).collect();
        let strides = runs.iter().map(|run| run.step.abs().into()).collect();
        view = tensor::ExtractSlice::of(b, view, &tensor::Slice { offsets, sizes: mixed(&counts), strides });
    }
    if runs.iter().all(|run| run.step > 0) {
        return view;
    }
    let subscript = |(at, run): (u32, &Run)| match run.step > 0 {
        true => AffineExpr::dim(at),
        false => AffineExpr::constant(run.count - 1) - AffineExpr::dim(at),
    };
    read(b, view, (0..).zip(runs).map(subscript).collect(), ty, |_, element| element)
}

/// A tensor of type `ty`, each of whose elements `body` makes from that of the signless `input` at `subscripts`.
fn read(
    b: &mut Builder,
    input: Value,
    subscripts: Vec<AffineExpr>,
    ty: Type,
    body: impl FnOnce(&mut Builder, Value) -> Value,
) -> Value {
    let output = empty(b, ty);
    let rank = sizes(b, output).len();
    let maps = vec![AffineMap::new(rank as u32, 0, subscripts), AffineMap::identity(rank as u32)];
    let loops = vec![IteratorType::Parallel; rank];
    Op::result(*Generic::with_body(b, &[input], &[output], maps, loops, |b, x| [body(b, x[0])]), b, 0)
}

fn position(b: &mut Builder, dimension: usize) -> Value {
    linalg::Index::build(b, dimension as i64)
}

/// The nearest index that a dimension of this size has.
fn clamped(b: &mut Builder, index: Value, size: i64) -> Value {
    let (first, last) = (arith::Constant::index(b, 0), arith::Constant::index(b, size - 1));
    let index = arith::MaxSI::build(b, index, first);
    arith::MinSI::build(b, index, last)
}

fn shifted(b: &mut Builder, index: Value, distance: i64) -> Value {
    let distance = arith::Constant::index(b, distance);
    arith::AddI::build(b, index, distance)
}

/// Reorders the dimensions: the result's `i`th is the `perm[i]`th of `data`. With no `perm`, they are reversed.
#[op("onnx.Transpose", traits(Pure), interfaces(Operator))]
pub struct Transpose {
    data: Operand<AnyTensor>,
    perm: Option<Property<Vec<i64>>>,
    transposed: Output<AnyTensor>,
}

impl Transpose {
    fn order(self, ir: &Ir, rank: usize) -> Result<Vec<usize>> {
        let Some(perm) = self.perm(ir) else { return Ok((0..rank).rev().collect()) };
        ensure!(perm.len() == rank, self, ir, "has {} axes in `perm`, but the rank is {rank}", perm.len());
        dimensions(*self, ir, &perm, rank)
    }
}

impl Operator for Transpose {
    fn infer(&self, ir: &Ir) -> Result<Vec<Type>> {
        let data = self.data(ir);
        let Some(from) = shape(ir, data) else {
            return like(ir, data, self.perm(ir).map(|perm| vec![DYNAMIC; perm.len()]));
        };
        like(ir, data, Some(self.order(ir, from.len())?.into_iter().map(|at| from[at]).collect()))
    }

    fn lower(&self, b: &mut Builder) -> Result<Vec<Value>> {
        let (data, result) = (self.data(b), self.transposed(b));
        let (from, to, ty) = (sizes(b, data), sizes(b, result), result.ty(b));
        let order = self.order(b, from.len())?;
        if order.iter().filter(|&&at| from[at] != 1).is_sorted() {
            return Ok(vec![reshaped(b, data, &to)]);
        }
        let (data, output) = (signless(b, data), empty(b, ty));
        let transpose = linalg::Transpose::of(b, data, output, order.into_iter().map(|at| at as i64).collect());
        Ok(transpose.results(b).to_vec())
    }
}

/// Broadcasts `input` together with a tensor of the given shape.
#[op("onnx.Expand", traits(Pure), interfaces(Operator))]
pub struct Expand {
    input: Operand<AnyTensor>,
    shape: Operand<AnyTensor>,
    output: Output<AnyTensor>,
}

impl Operator for Expand {
    fn infer(&self, ir: &Ir) -> Result<Vec<Type>> {
        let (op, input) = (**self, self.input(ir));
        let wanted = size_list(op, ir, "shape", self.shape(ir))?.or_else(|| open_shape(ir, self.shape(ir)));
        let to = shape(ir, input).zip(wanted).map(|(from, wanted)| broadcast(op, ir, &[from, &wanted]));
        like(ir, input, to.transpose()?)
    }

    fn lower(&self, b: &mut Builder) -> Result<Vec<Value>> {
        let (input, ty, to) = (self.input(b), self.output(b).ty(b), sizes(b, self.output(b)));
        let repeats = input.ty(b).element_count(b) != ty.element_count(b);
        Ok(vec![if repeats { map(b, &[input], ty, |_, x| x[0]) } else { reshaped(b, input, &to) }])
    }

    fn shape_inputs(&self, ir: &Ir) -> Vec<Value> {
        vec![self.shape(ir)]
    }
}

/// Repeats the whole of `input` along each dimension.
#[op("onnx.Tile", traits(Pure), interfaces(Operator))]
pub struct Tile {
    input: Operand<AnyTensor>,
    repeats: Operand<AnyTensor>,
    output: Output<AnyTensor>,
}

impl Operator for Tile {
    fn infer(&self, ir: &Ir) -> Result<Vec<Type>> {
        let (op, input) = (**self, self.input(ir));
        let repeats = size_list(op, ir, "repeats", self.repeats(ir))?.or_else(|| open_shape(ir, self.repeats(ir)));
        let (Some(from), Some(repeats)) = (shape(ir, input), repeats) else {
            return like(ir, input, shape(ir, input).map(|from| vec![DYNAMIC; from.len()]));
        };
        ensure!(repeats.len() == from.len(), op, ir, "has {} repeats, but the rank is {}", repeats.len(), from.len());
        let to = from.iter().zip(repeats).map(|(&size, times)| product(op, ir, &[size, times]));
        like(ir, input, Some(to.collect::<Result<_>>()?))
    }

    fn lower(&self, b: &mut Builder) -> Result<Vec<Value>> {
        let (input, to) = (self.input(b), sizes(b, self.output(b)));
        let from = sizes(b, input);
        if from == to || to.contains(&0) {
            return Ok(vec![reshaped(b, input, &to)]);
        }
        // A dimension that is repeated gets a loop over the copies outside its own.
        let (mut loops, mut subscripts) = (Vec::new(), Vec::new());
        for (&size, &total) in from.iter().zip(&to) {
            loops.extend((total != size).then_some(total / size));
            subscripts.push(AffineExpr::dim(loops.len() as u32));
            loops.push(size);
        }
        let (ty, input) = (tensor_type(b, Some(&loops), element(b, input)), signless(b, input));
        let copies = read(b, input, subscripts, ty, |_, element| element);
        Ok(vec![reshaped(b, copies, &to)])
    }

    fn shape_inputs(&self, ir: &Ir) -> Vec<Value> {
        vec![self.repeats(ir)]
    }
}

/// Joins tensors along `axis`. Their other sizes are the same.
#[op("onnx.Concat", traits(Pure), interfaces(Operator))]
pub struct Concat {
    inputs: Vec<Operand<AnyTensor>>,
    axis: Property<i64>,
    concat_result: Output<AnyTensor>,
}

impl Operator for Concat {
    fn infer(&self, ir: &Ir) -> Result<Vec<Type>> {
        let (op, inputs) = (**self, self.inputs(ir));
        ensure!(!inputs.is_empty(), op, ir, "needs at least one input");
        let first = inputs.iter().copied().find(|&input| shape(ir, input).is_some()).unwrap_or(inputs[0]);
        let Some(mut to) = shape(ir, first).map(<[i64]>::to_vec) else { return like(ir, first, None) };
        let (along, open) = (axis(op, ir, self.axis(ir), to.len())?, vec![DYNAMIC; to.len()]);
        to[along] = 0;
        for &input in inputs.iter() {
            let misfit = || {
                let (first, other) = (first.ty(ir).display(ir), input.ty(ir).display(ir));
                op.error(ir, format_args!("cannot join a `{first}` and a `{other}` along the axis {along}"))
            };
            let from = shape(ir, input).unwrap_or(&open);
            if from.len() != to.len() || element(ir, input) != element(ir, first) {
                return Err(misfit());
            }
            for (at, (joined, &size)) in to.iter_mut().zip(from).enumerate() {
                *joined = match (*joined, size) {
                    (DYNAMIC, _) | (_, DYNAMIC) if at == along => DYNAMIC,
                    (sum, size) if at == along => sum.checked_add(size).ok_or_else(|| too_large(op, ir))?,
                    (DYNAMIC, known) | (known, DYNAMIC) => known,
                    (known, size) if known == size => size,
                    _ => return Err(misfit()),
                };
            }
        }
        like(ir, first, Some(to))
    }

    fn lower(&self, b: &mut Builder) -> Result<Vec<Value>> {
        let result = self.concat_result(b);
        let (ty, along) = (result.ty(b), axis(**self, b, self.axis(b), sizes(b, result).len())?);
        let mut inputs = self.inputs(b).to_vec();
        inputs.retain(|&input| !sizes(b, input).contains(&0));
        let inputs: Vec<_> = inputs.into_iter().map(|input| signless(b, input)).collect();
        Ok(vec![match inputs[..] {
            [] => empty(b, ty),
            [only] => only,
            _ => tensor::Concat::of(b, along, &inputs),
        }])
    }
}

/// Cuts `input` along `axis` into parts of the sizes in `split`, or else into equal ones, of which the last may be
/// smaller.
#[op("onnx.Split", traits(Pure), interfaces(Operator))]
pub struct Split {
    input: Operand<AnyTensor>,
    split: Option<Operand<AnyTensor>>,
    #[default(0)]
    axis: Property<i64>,
    num_outputs: Option<Property<i64>>,
    outputs: Vec<Output<AnyTensor>>,
}

impl Split {
    fn lengths(self, ir: &Ir, size: i64) -> Result<Vec<i64>> {
        let count = self.result_count(ir);
        ensure!(count > 0, self, ir, "needs at least one result");
        let stated = self.num_outputs(ir).unwrap_or(count as i64);
        ensure!(stated == count as i64, self, ir, "has {count} results, but `num_outputs` is {stated}");
        let given = self.split(ir).map(|split| size_list(*self, ir, "split", split)).transpose()?;
        match given {
            Some(Some(lengths)) => {
                ensure!(lengths.len() == count, self, ir, "has {count} results, but {} sizes", lengths.len());
                let sum = lengths.iter().try_fold(0i64, |sum, &length| sum.checked_add(length));
                ensure!(size == DYNAMIC || sum == Some(size), self, ir, "cannot cut the size {size} into {lengths:?}");
                Ok(lengths)
            }
            None if size != DYNAMIC => {
                let each = (size as u64).div_ceil(count as u64) as i64;
                Ok((0..stated).map(|before| (size - before.saturating_mul(each)).clamp(0, each)).collect())
            }
            _ => Ok(vec![DYNAMIC; count]),
        }
    }
}

impl Operator for Split {
    fn infer(&self, ir: &Ir) -> Result<Vec<Type>> {
        let input = self.input(ir);
        let Some(from) = shape(ir, input) else { return Ok(vec![input.ty(ir); self.result_count(ir)]) };
        let (along, mut to) = (axis(**self, ir, self.axis(ir), from.len())?, from.to_vec());
        let ty = |length| {
            to[along] = length;
            tensor_type(ir, Some(&to), element(ir, input))
        };
        Ok(self.lengths(ir, from[along])?.into_iter().map(ty).collect())
    }

    fn lower(&self, b: &mut Builder) -> Result<Vec<Value>> {
        let (input, from) = (self.input(b), sizes(b, self.input(b)));
        let along = axis(**self, b, self.axis(b), from.len())?;
        let (lengths, mut runs, mut first) = (self.lengths(b, from[along])?, Run::whole(&from), 0);
        let next = |length| {
            runs[along] = Run::new(first, length);
            first += length;
            part(b, input, &runs)
        };
        Ok(lengths.into_iter().map(next).collect())
    }

    fn shape_inputs(&self, ir: &Ir) -> Vec<Value> {
        Vec::from_iter(self.split(ir))
    }
}

/// Takes every `steps`th element from `starts` up to `ends`, along each of `axes`. A negative position counts from
/// the back, one that is outside is clamped, and a negative step goes backwards.
#[op("onnx.Slice", traits(Pure), interfaces(Operator))]
pub struct Slice {
    data: Operand<AnyTensor>,
    starts: Operand<AnyTensor>,
    ends: Operand<AnyTensor>,
    axes: Option<Operand<AnyTensor>>,
    steps: Option<Operand<AnyTensor>>,
    output: Output<AnyTensor>,
}

impl Slice {
    /// A run that is not known yet has a dynamic count.
    fn runs(self, ir: &Ir, from: &[i64]) -> Result<Vec<Run>> {
        let (op, open) = (*self, Run::new(0, DYNAMIC));
        let (starts, ends) = (list(op, ir, "starts", self.starts(ir))?, list(op, ir, "ends", self.ends(ir))?);
        let axes = match self.axes(ir) {
            Some(axes) => list(op, ir, "axes", axes)?,
            None => open_shape(ir, self.starts(ir)).map(|starts| (0..starts.len() as i64).collect()),
        };
        let Some(axes) = axes else { return Ok(vec![open; from.len()]) };
        let steps = self.steps(ir).map_or(Ok(Some(vec![1; axes.len()])), |steps| list(op, ir, "steps", steps))?;
        let agree = [&starts, &ends, &steps].into_iter().flatten().all(|list| list.len() == axes.len());
        ensure!(agree, op, ir, "needs `starts`, `ends`, `axes` and `steps` to be equally long");
        ensure!(!steps.iter().flatten().any(|&step| step == 0), op, ir, "has a step of zero");
        let mut runs = Run::whole(from);
        for (nth, at) in dimensions(op, ir, &axes, from.len())?.into_iter().enumerate() {
            runs[at] = match (&starts, &ends, &steps, from[at]) {
                (.., 0) => Run::new(0, 0),
                (Some(starts), Some(ends), Some(steps), size @ 1..) => {
                    Self::run(starts[nth], ends[nth], steps[nth], size)
                }
                _ => open,
            };
        }
        Ok(runs)
    }

    fn run(start: i64, end: i64, step: i64, size: i64) -> Run {
        let [start, end] = [start, end].map(|at| if at < 0 { at + size } else { at });
        let (first, distance) = match step > 0 {
            true => (start.clamp(0, size), end.clamp(0, size) - start.clamp(0, size)),
            false => (start.clamp(0, size - 1), start.clamp(0, size - 1) - end.clamp(-1, size - 1)),
        };
        let count = (distance.max(0) as u64).div_ceil(step.unsigned_abs()) as i64;
        // A step that is never taken may be too large to multiply.
        Run { first, count, step: if count > 1 { step } else { 1 } }
    }
}

impl Operator for Slice {
    fn infer(&self, ir: &Ir) -> Result<Vec<Type>> {
        let runs = shape(ir, self.data(ir)).map(|from| self.runs(ir, from)).transpose()?;
        like(ir, self.data(ir), runs.as_deref().map(Run::counts))
    }

    fn lower(&self, b: &mut Builder) -> Result<Vec<Value>> {
        let (data, runs) = (self.data(b), self.runs(b, &sizes(b, self.data(b)))?);
        Ok(vec![part(b, data, &runs)])
    }

    fn shape_inputs(&self, ir: &Ir) -> Vec<Value> {
        self.operands(ir)[1..].to_vec()
    }
}

/// Picks the entries of `data` along `axis` that `indices` name, counting from the back where they are negative.
///
/// An index that is out of range is an error if it is constant, and is clamped otherwise.
#[op("onnx.Gather", traits(Pure), interfaces(Operator))]
pub struct Gather {
    data: Operand<AnyTensor>,
    indices: Operand<AnyTensor>,
    #[default(0)]
    axis: Property<i64>,
    output: Output<AnyTensor>,
}

impl Operator for Gather {
    fn infer(&self, ir: &Ir) -> Result<Vec<Type>> {
        let (op, data, indices) = (**self, self.data(ir), self.indices(ir));
        let ty = element(ir, indices);
        ensure!(
            ty == Type::I32 || ty == Type::I64,
            op,
            ir,
            "needs indices of `i32` or `i64`, not `{}`",
            ty.display(ir)
        );
        let (Some(from), Some(picks)) = (shape(ir, data), shape(ir, indices)) else { return like(ir, data, None) };
        let along = axis(op, ir, self.axis(ir), from.len())?;
        let size = from[along];
        let is_outside = |index: &i64| size != DYNAMIC && !(-size..size).contains(index);
        if let Some(index) = integers(ir, indices).into_iter().flatten().find(is_outside) {
            return Err(op.error(ir, format_args!("has the index {index}, but the axis {along} has the size {size}")));
        }
        ensure!(size != 0 || picks.iter().any(|&count| count <= 0), op, ir, "cannot pick from an empty axis");
        like(ir, data, Some([&from[..along], picks, &from[along + 1..]].concat()))
    }

    fn lower(&self, b: &mut Builder) -> Result<Vec<Value>> {
        let (data, indices, ty) = (self.data(b), self.indices(b), self.output(b).ty(b));
        let (from, to) = (sizes(b, data), sizes(b, self.output(b)));
        let along = axis(**self, b, self.axis(b), from.len())?;
        if to.contains(&0) {
            return Ok(vec![empty(b, ty)]);
        }
        if let Some(known) = integers(b, indices)
            && known.windows(2).all(|pair| pair[1] == pair[0] + 1 && pair[1] != 0)
        {
            let mut runs = Run::whole(&from);
            runs[along] = Run::new(known[0].rem_euclid(from[along]), known.len() as i64);
            let entries = part(b, data, &runs);
            return Ok(vec![reshaped(b, entries, &to)]);
        }
        let picking = along..along + sizes(b, indices).len();
        let (data, indices) = (signless(b, data), signless(b, indices));
        let subscripts = picking.clone().map(|at| AffineExpr::dim(at as u32)).collect();
        let picked = read(b, indices, subscripts, ty, |b, index| {
            let (index, zero) = (arith::IndexCast::build(b, Type::INDEX, index), arith::Constant::index(b, 0));
            let is_negative = arith::CmpI::build(b, CmpIPredicate::Slt, index, zero);
            let from_back = shifted(b, index, from[along]);
            let index = arith::Select::build(b, is_negative, from_back, index);
            let mut place: Vec<_> = (0..along).chain(picking.end..to.len()).map(|at| position(b, at)).collect();
            place.insert(along, clamped(b, index, from[along]));
            tensor::Extract::build(b, data, &place)
        });
        Ok(vec![picked])
    }
}

/// Adds elements before and after each of `axes`, or removes them where an amount is negative. `pads` has all the
/// amounts before, and then all those after.
///
/// The `mode` says what is added: `constant` (`constant_value`, or zero), `edge`, `reflect` or `wrap`. The last three
/// repeat what is left after the removals.
#[op("onnx.Pad", traits(Pure), interfaces(Operator))]
pub struct Pad {
    data: Operand<AnyTensor>,
    pads: Operand<AnyTensor>,
    constant_value: Option<Operand<AnyTensor>>,
    axes: Option<Operand<AnyTensor>>,
    mode: Option<Property<Name>>,
    output: Output<AnyTensor>,
}

impl Pad {
    /// How many elements are added before and after each dimension of `data`, with zeros for those not in `axes`.
    ///
    /// `None` if `pads` or `axes` is not constant or does not fit, or if there are `axes` and the rank is unknown.
    pub fn amounts(self, ir: &Ir) -> Option<Vec<(i64, i64)>> {
        self.checked_amounts(ir).ok()?
    }

    /// The `mode`, which is `constant` if none is given.
    pub fn mode_name(self, ir: &Ir) -> &str {
        self.mode(ir).map_or("constant", |mode| mode.as_str(ir))
    }

    fn checked_amounts(self, ir: &Ir) -> Result<Option<Vec<(i64, i64)>>> {
        let Some(pads) = list(*self, ir, "pads", self.pads(ir))? else { return Ok(None) };
        let known_rank = shape(ir, self.data(ir)).map(<[i64]>::len);
        let rank = known_rank.unwrap_or(pads.len() / 2);
        let padded = match self.axes(ir).map(|axes| list(*self, ir, "axes", axes)).transpose()? {
            None => (0..rank).collect(),
            Some(Some(axes)) if known_rank.is_some() => dimensions(*self, ir, &axes, rank)?,
            Some(_) => return Ok(None),
        };
        let count = padded.len();
        ensure!(pads.len() == 2 * count, self, ir, "needs {} pads for {count} axes, but has {}", 2 * count, pads.len());
        let mut amounts = vec![(0, 0); rank];
        for (nth, at) in padded.into_iter().enumerate() {
            amounts[at] = (pads[nth], pads[count + nth]);
        }
        Ok(Some(amounts))
    }

    /// What the negative amounts leave of a dimension.
    fn kept(size: i64, (before, after): (i64, i64)) -> Run {
        Run::new(before.min(0).saturating_neg(), (size + before.min(0)).saturating_add(after.min(0)).max(0))
    }

    /// The index in a dimension of this size whose element is repeated at `index`, when `before` elements are added.
    fn origin(b: &mut Builder, mode: &str, index: Value, before: i64, size: i64) -> Value {
        if mode == "edge" || size == 1 {
            let index = shifted(b, index, -before);
            return clamped(b, index, size);
        }
        let period = if mode == "wrap" { size } else { 2 * size - 2 };
        let (index, period) = (shifted(b, index, (-before).rem_euclid(period)), arith::Constant::index(b, period));
        let phase = arith::RemUI::build(b, index, period);
        if mode == "wrap" {
            return phase;
        }
        let mirrored = arith::SubI::build(b, period, phase);
        arith::MinSI::build(b, phase, mirrored)
    }
}

impl Operator for Pad {
    fn infer(&self, ir: &Ir) -> Result<Vec<Type>> {
        let (op, data, mode) = (**self, self.data(ir), self.mode_name(ir));
        let is_known = matches!(mode, "constant" | "edge" | "reflect" | "wrap");
        ensure!(is_known, op, ir, "has the mode `{mode}`, which is none of `constant`, `edge`, `reflect` and `wrap`");
        if let Some(value) = self.constant_value(ir).filter(|_| mode == "constant") {
            require_single(op, ir, "constant_value", value)?;
            ensure!(element(ir, value) == element(ir, data), op, ir, "needs `constant_value` to be of the data's type");
        }
        let Some(amounts) = self.checked_amounts(ir)? else {
            return like(ir, data, shape(ir, data).map(|from| vec![DYNAMIC; from.len()]));
        };
        let mut to = shape(ir, data).map_or_else(|| vec![DYNAMIC; amounts.len()], <[i64]>::to_vec);
        let mut has_nothing_left = false;
        for (size, (before, after)) in to.iter_mut().zip(amounts).filter(|(size, _)| **size != DYNAMIC) {
            let padded = i128::from(*size) + i128::from(before) + i128::from(after);
            ensure!(padded >= 0, op, ir, "cannot pad the size {size} by {before} and {after}");
            has_nothing_left |= Self::kept(*size, (before, after)).count == 0;
            *size = padded.try_into().map_err(|_| too_large(op, ir))?;
        }
        let is_possible = mode == "constant" || !has_nothing_left || to.contains(&0);
        ensure!(is_possible, op, ir, "has no elements to repeat in the mode `{mode}`");
        like(ir, data, Some(to))
    }

    fn lower(&self, b: &mut Builder) -> Result<Vec<Value>> {
        let (data, output, mode) = (self.data(b), self.output(b), self.mode_name(b).to_owned());
        let (ty, to) = (output.ty(b), sizes(b, output));
        if to.contains(&0) {
            return Ok(vec![empty(b, ty)]);
        }
        let amounts = self.amounts(b).ok_or_else(|| self.error(b, "needs constant amounts"))?;
        let runs: Vec<_> = sizes(b, data).into_iter().zip(&amounts).map(|(size, &by)| Self::kept(size, by)).collect();
        let (low, high): (Vec<_>, Vec<_>) = amounts.iter().map(|&(low, high)| (low.max(0), high.max(0))).unzip();
        let from = Run::counts(&runs);
        let filler = |b: &mut Builder| match (self.constant_value(b), signless_type(b, ty.scalar(b))) {
            (Some(value), _) => scalar(b, value),
            (None, element) => arith::Constant::zero(b, element),
        };
        if from.contains(&0) {
            let value = filler(b);
            return Ok(vec![filled(b, output, value)]);
        }
        let kept = part(b, data, &runs);
        let padded = if from == to {
            kept
        } else if mode == "constant" {
            let value = filler(b);
            tensor::Pad::of(b, kept, &mixed(&low), &mixed(&high), value)
        } else {
            map(b, &[], ty, |b, _| {
                let origin = |at| match position(b, at) {
                    index if from[at] == to[at] => index,
                    index => Self::origin(b, &mode, index, low[at], from[at]),
                };
                let place: Vec<_> = (0..to.len()).map(origin).collect();
                tensor::Extract::build(b, kept, &place)
            })
        };
        Ok(vec![padded])
    }

    fn shape_inputs(&self, ir: &Ir) -> Vec<Value> {
        [self.pads(ir)].into_iter().chain(self.axes(ir)).collect()
    }
}

/// Keeps the upper or the lower triangle of each matrix, and makes the rest zero. The triangle ends at the diagonal
/// that is `k` above the main one, and includes it.
#[op("onnx.Trilu", traits(Pure), interfaces(Operator))]
pub struct Trilu {
    input: Operand<AnyTensor>,
    k: Option<Operand<AnyTensor>>,
    #[default(1)]
    upper: Property<i64>,
    output: Output<AnyTensor>,
}

impl Operator for Trilu {
    fn infer(&self, ir: &Ir) -> Result<Vec<Type>> {
        let ty = self.input(ir).ty(ir);
        ensure!(ty.shape(ir).is_none_or(|shape| shape.len() >= 2), self, ir, "needs a rank of at least 2");
        if let Some(k) = self.k(ir) {
            require_single(**self, ir, "k", k)?;
            ensure!(element(ir, k) == Type::I64, self, ir, "needs `k` to be an `i64`");
        }
        Ok(vec![ty])
    }

    fn lower(&self, b: &mut Builder) -> Result<Vec<Value>> {
        let input = self.input(b);
        let (ty, rank, element) = (input.ty(b), sizes(b, input).len(), signless_type(b, element(b, input)));
        let side = if self.upper(b) != 0 { CmpIPredicate::Sge } else { CmpIPredicate::Sle };
        let k = match self.k(b) {
            Some(k) => scalar(b, k),
            None => arith::Constant::zero(b, Type::I64),
        };
        let (k, zero) = (arith::IndexCast::build(b, Type::INDEX, k), arith::Constant::zero(b, element));
        let triangle = map(b, &[input], ty, |b, x| {
            let (row, column) = (position(b, rank - 2), position(b, rank - 1));
            let diagonal = arith::SubI::build(b, column, row);
            let is_kept = arith::CmpI::build(b, side, diagonal, k);
            arith::Select::build(b, is_kept, x[0], zero)
        });
        Ok(vec![triangle])
    }
}

pub(crate) const TABLE: super::Table = &[
    Concat::definition,
    Expand::definition,
    Gather::definition,
    Pad::definition,
    Slice::definition,
    Split::definition,
    Tile::definition,
    Transpose::definition,
    Trilu::definition,
];
