//! Operators that pick elements by their positions, and compute none.

use stratir::prelude::*;
use stratir_dialects::arith::{self, CmpIPredicate};
use stratir_ir::affine::AffineExpr;
use stratir_tensor::linalg;
use stratir_tensor::tensor;

use super::movement::read;
use super::shapes::{
    dimensions, filled, like, list, mixed, open_shape, require_single, reshaped, scalar, size_list, too_large,
};
use crate::operator::{
    Operator, axis, element, empty, integers, map, shape, signless, signless_type, sizes, tensor_type,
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
        let (along, mut to) = (axis(ir, **self, self.axis(ir), from.len())?, from.to_vec());
        let ty = |length| {
            to[along] = length;
            tensor_type(ir, Some(&to), element(ir, input))
        };
        Ok(self.lengths(ir, from[along])?.into_iter().map(ty).collect())
    }

    fn lower(&self, b: &mut Builder) -> Result<Vec<Value>> {
        let (input, from) = (self.input(b), sizes(b, self.input(b)));
        let along = axis(b, **self, self.axis(b), from.len())?;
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
        let along = axis(ir, op, self.axis(ir), from.len())?;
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
        let along = axis(b, **self, self.axis(b), from.len())?;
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
    pub(crate) fn mode_name(self, ir: &Ir) -> &str {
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

pub(crate) const TABLE: super::Table =
    &[Gather::definition, Pad::definition, Slice::definition, Split::definition, Trilu::definition];
