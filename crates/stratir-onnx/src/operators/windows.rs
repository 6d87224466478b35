//! Operators on images, whose dimensions are the batch, the channels, and any number of spatial ones.

use stratir::prelude::*;
use stratir_dialects::arith::{self, CmpFPredicate, CmpIPredicate};
use stratir_dialects::math;
use stratir_ir::affine::AffineExpr;
use stratir_tensor::linalg;
use stratir_tensor::tensor::{self, Mixed};

use super::products::{
    Access, add_products, agree, common_number, converted, dim, filled, nest, widened, working_type, zeros,
};
use crate::operator::{Operator, element, empty, is_unsigned, map, shape, signless, sizes, tensor_type};

/// No kernel, stride, dilation or padding is larger, so that their products fit an `i64`.
const LARGEST: i64 = 1 << 24;

/// How a window slides along one spatial dimension.
struct Slide {
    size: i64,
    kernel: i64,
    stride: i64,
    dilation: i64,
    before: i64,
    after: i64,
    /// How many places the window takes, which is the size of the result.
    places: i64,
}

impl Slide {
    fn span(&self) -> i64 {
        (self.kernel - 1) * self.dilation + 1
    }

    /// How far the last window reaches past the input. With `ceil_mode` that may be further than `after`.
    fn overhang(&self) -> i64 {
        ((self.places - 1) * self.stride + self.span() - self.before - self.size).max(0)
    }

    /// For each place, how many of the window's elements are in `from..to`, counted from the start of the input.
    fn covered(&self, from: i64, to: i64) -> Vec<i32> {
        let below = |limit, start: i64| ceil_div(limit - start, self.dilation).clamp(0, self.kernel);
        let starts = (0..self.places).map(|place| place * self.stride - self.before);
        starts.map(|start| (below(to, start) - below(from, start)) as i32).collect()
    }
}

fn ceil_div(dividend: i64, divisor: i64) -> i64 {
    -(-dividend).div_euclid(divisor)
}

/// The window that the attributes of a convolution or a pooling describe.
struct Window(Vec<Slide>);

impl Window {
    /// The window of size `kernel` over the op's first operand. Either may have dynamic sizes.
    fn of(op: Op, ir: &Ir, kernel: &[i64]) -> Result<Self> {
        let rank = kernel.len();
        let input = shape(ir, op.operand(ir, 0)).map_or(vec![DYNAMIC; rank + 2], <[i64]>::to_vec);
        ensure!(rank > 0, op, ir, "needs at least one spatial dimension");
        ensure!(input.len() == rank + 2, op, ir, "needs an input of rank {}, not {}", rank + 2, input.len());
        let is_sound = kernel.iter().all(|size| *size == DYNAMIC || (1..=LARGEST).contains(size));
        ensure!(is_sound, op, ir, "needs a kernel with sizes from 1 to {LARGEST}");
        let list = |name: &str, count: usize, least: i64| -> Result<Vec<i64>> {
            let given = op.property(ir, name).and_then(|list| list.as_i64_array(ir));
            let list = given.map_or(vec![least; count], Iterator::collect);
            let is_sound = list.len() == count && list.iter().all(|number| (least..=LARGEST).contains(number));
            ensure!(is_sound, op, ir, "needs {count} `{name}` from {least} to {LARGEST}, not {list:?}");
            Ok(list)
        };
        let (strides, dilations) = (list("strides", rank, 1)?, list("dilations", rank, 1)?);
        let pads = list("pads", 2 * rank, 0)?;
        let auto_pad = op.property(ir, "auto_pad").and_then(|it| it.as_str(ir)).unwrap_or("NOTSET");
        let is_known = matches!(auto_pad, "" | "NOTSET" | "VALID" | "SAME_UPPER" | "SAME_LOWER");
        ensure!(is_known, op, ir, "has the `auto_pad` {auto_pad:?}, not NOTSET, VALID, SAME_UPPER or SAME_LOWER");
        let rounds_up = op.property(ir, "ceil_mode").and_then(|it| it.as_i64(ir)).is_some_and(|it| it != 0);

        let slide = |at: usize| {
            let (size, kernel, stride, dilation) = (input[at + 2], kernel[at], strides[at], dilations[at]);
            let mut slide = Slide { size, kernel, stride, dilation, before: 0, after: 0, places: DYNAMIC };
            if size == DYNAMIC || kernel == DYNAMIC {
                return Ok(slide);
            }
            ensure!(size <= LARGEST * LARGEST, op, ir, "has an input of over 2^48 elements");
            if auto_pad.starts_with("SAME") {
                slide.places = ceil_div(size, stride);
                let total = slide.overhang();
                slide.before = if auto_pad == "SAME_UPPER" { total / 2 } else { total - total / 2 };
                slide.after = total - slide.before;
                return Ok(slide);
            }
            if auto_pad != "VALID" {
                (slide.before, slide.after) = (pads[at], pads[rank + at]);
            }
            let (span, padded) = (slide.span(), slide.before + size + slide.after);
            slide.places = (padded - span).div_euclid(stride) + 1;
            // Rounding up adds a window that juts out, unless it would start after the input.
            let juts = (padded - span) % stride != 0 && slide.places * stride < slide.before + size;
            slide.places += i64::from(rounds_up && auto_pad != "VALID" && juts);
            ensure!(slide.places > 0, op, ir, "has a window of {span} over only {padded} elements");
            Ok(slide)
        };
        (0..rank).map(slide).collect::<Result<_>>().map(Self)
    }

    /// The type of the result of sliding over `x`.
    fn result(&self, ir: &Ir, x: Value, channels: i64) -> Type {
        let places = self.0.iter().map(|slide| slide.places);
        let shape: Vec<i64> = [size(ir, x, 0), channels].into_iter().chain(places).collect();
        tensor_type(ir, Some(&shape), element(ir, x))
    }

    /// `x`, with as much of `value` around it as the windows cover.
    fn padded(&self, b: &mut Builder, x: Value, value: Value) -> Value {
        let amounts = |amount: fn(&Slide) -> i64| -> Vec<Mixed> {
            [0, 0].into_iter().chain(self.0.iter().map(amount)).map(Mixed::Static).collect()
        };
        let (before, after) = (amounts(|slide| slide.before), amounts(Slide::overhang));
        let is_idle = before.iter().chain(&after).all(|&amount| amount == Mixed::Static(0));
        if is_idle { x } else { tensor::Pad::of(b, x, &before, &after, value) }
    }

    /// The spatial subscripts of the padded input, given the first loop over the places and the first over the kernel.
    fn subscripts(&self, places: usize, kernel: usize) -> impl Iterator<Item = AffineExpr> {
        let slides = self.0.iter().enumerate();
        slides.map(move |(at, slide)| dim(places + at) * slide.stride + dim(kernel + at) * slide.dilation)
    }

    /// How a pooling reads `x`, padded with `value`.
    fn pooled(&self, b: &mut Builder, x: Value, value: Value) -> Access {
        (self.padded(b, x, value), [dim(0), dim(1)].into_iter().chain(self.subscripts(2, 2 + self.0.len())).collect())
    }

    /// An input of a pooling that is never read: its shape bounds the loops over the kernel.
    fn bounds(&self, b: &mut Builder) -> Access {
        let (kernel, rank): (Vec<i64>, _) = (self.0.iter().map(|slide| slide.kernel).collect(), self.0.len());
        (empty(b, tensor_type(b, Some(&kernel), Type::F32)), (rank + 2..2 * rank + 2).map(dim).collect())
    }
}

/// A size of a tensor, which is dynamic if the tensor is not known to have that dimension.
fn size(ir: &Ir, tensor: Value, dimension: usize) -> i64 {
    shape(ir, tensor).and_then(|shape| shape.get(dimension).copied()).unwrap_or(DYNAMIC)
}

fn require_per_channel(op: Op, ir: &Ir, vector: Value, channels: i64) -> Result<()> {
    let fits = shape(ir, vector).is_none_or(|shape| matches!(shape, &[size] if agree(size, channels)));
    ensure!(fits, op, ir, "needs one number for each channel, not a `{}`", vector.ty(ir).display(ir));
    Ok(())
}

/// Convolves `x` with the filters `w` and adds the bias `b`. The channels form `group` groups, which do not mix.
#[op("onnx.Conv", traits(Pure), interfaces(Operator))]
pub struct Conv {
    x: Operand<AnyTensor>,
    w: Operand<AnyTensor>,
    b: Option<Operand<AnyTensor>>,
    auto_pad: Option<Property<Name>>,
    dilations: Option<Property<Vec<i64>>>,
    #[default(1)]
    group: Property<i64>,
    kernel_shape: Option<Property<Vec<i64>>>,
    pads: Option<Property<Vec<i64>>>,
    strides: Option<Property<Vec<i64>>>,
    y: Output<AnyTensor>,
}

/// The reassociation that parts `dimension` in two.
fn parting(rank: usize, dimension: i64) -> Vec<Vec<i64>> {
    let parts = |at: i64| (at + i64::from(at > dimension)..=at + i64::from(at >= dimension)).collect();
    (0..rank as i64).map(parts).collect()
}

/// `tensor`, with a dimension for the groups before the channels that are in `dimension`.
fn grouped(b: &mut Builder, tensor: Value, dimension: usize, groups: i64) -> Value {
    let mut shape = sizes(b, tensor);
    let parting = parting(shape.len(), dimension as i64);
    shape[dimension] /= groups;
    shape.insert(dimension, groups);
    tensor::ExpandShape::of(b, tensor, parting, &shape.into_iter().map(Mixed::Static).collect::<Vec<_>>())
}

impl Operator for Conv {
    fn infer(&self, ir: &Ir) -> Result<Vec<Type>> {
        let (number, x, w, groups) = (common_number(**self, ir)?, self.x(ir), self.w(ir), self.group(ir));
        let (channels, filters, depth) = (size(ir, x, 1), size(ir, w, 0), size(ir, w, 1));
        let divides = |size: i64| size == DYNAMIC || size % groups == 0;
        let parts = groups > 0 && divides(channels) && divides(filters);
        ensure!(parts, self, ir, "cannot part its channels and filters into {groups} groups");
        let given = if channels == DYNAMIC { depth } else { channels / groups };
        ensure!(agree(given, depth), self, ir, "has filters for {depth} channels, but {given} in a group");
        self.b(ir).map_or(Ok(()), |bias| require_per_channel(**self, ir, bias, filters))?;
        let Some(weights) = shape(ir, w) else { return Ok(vec![tensor_type(ir, None, number)]) };
        let kernel = weights.get(2..).unwrap_or_default();
        if let Some(stated) = self.kernel_shape(ir) {
            let fits = stated.len() == kernel.len() && stated.iter().zip(kernel).all(|(&a, &b)| agree(a, b));
            ensure!(fits, self, ir, "has the `kernel_shape` {stated:?}, but filters `{}`", w.ty(ir).display(ir));
        }
        Ok(vec![Window::of(**self, ir, kernel)?.result(ir, x, filters)])
    }

    fn lower(&self, b: &mut Builder) -> Result<Vec<Value>> {
        let (y, groups) = (self.y(b), self.group(b));
        let (window, rank) = (Window::of(**self, b, &sizes(b, self.w(b))[2..])?, sizes(b, y).len());
        let start = match self.b(b).map(|bias| widened(b, bias)) {
            Some(bias) => {
                let output = empty(b, working_type(b, y));
                nest(b, &[(bias, vec![dim(1)])], output, |_, x| x[0])
            }
            None => zeros(b, y),
        };
        let (x, w) = (widened(b, self.x(b)), self.w(b));
        let zero = arith::Constant::zero(b, element(b, x));
        let x = window.padded(b, x, zero);

        // The loops: batch, group if there are several, filter, places; then channel and kernel.
        let group = (groups > 1).then(|| dim(1));
        let (filter, channel) = if groups > 1 { (2, rank + 1) } else { (1, rank) };
        let image = [dim(0)].into_iter().chain(group.clone()).chain([dim(channel)]);
        let image = image.chain(window.subscripts(filter + 1, channel + 1)).collect();
        let weight = group.into_iter().chain([dim(filter)]).chain((channel..channel + rank - 1).map(dim)).collect();
        let sum = if groups > 1 {
            let w = widened(b, w);
            let [x, w, start] = [(x, 1), (w, 0), (start, 1)].map(|(tensor, at)| grouped(b, tensor, at, groups));
            let sum = add_products(b, [(x, image), (w, weight)], start);
            tensor::CollapseShape::of(b, sum, parting(rank, 1))
        } else {
            add_products(b, [(x, image), (w, weight)], start)
        };
        Ok(vec![converted(b, sum, element(b, y))])
    }
}

/// The greatest element in each window, passing over NaNs, and if wanted the index of the first such in the flat input.
///
/// With a `storage_order` of 1, that index counts the spatial dimensions in column-major order.
#[op("onnx.MaxPool", traits(Pure), interfaces(Operator))]
pub struct MaxPool {
    x: Operand<AnyTensor>,
    auto_pad: Option<Property<Name>>,
    #[default(0)]
    ceil_mode: Property<i64>,
    dilations: Option<Property<Vec<i64>>>,
    kernel_shape: Property<Vec<i64>>,
    pads: Option<Property<Vec<i64>>>,
    #[default(0)]
    storage_order: Property<i64>,
    strides: Option<Property<Vec<i64>>>,
    y: Output<AnyTensor>,
    indices: Option<Output<AnyTensor>>,
}

impl MaxPool {
    /// A tensor like the input, each of whose elements is its own index.
    fn positions(self, b: &mut Builder) -> Value {
        let shape = sizes(b, self.x(b));
        let mut order: Vec<usize> = (0..shape.len()).collect();
        if self.storage_order(b) != 0 {
            order[2..].reverse();
        }
        map(b, &[], tensor_type(b, Some(&shape), Type::I64), |b, _| {
            let mut flat = arith::Constant::index(b, 0);
            for at in order {
                let (size, index) = (arith::Constant::index(b, shape[at]), linalg::Index::build(b, at as i64));
                let outer = arith::MulI::build(b, flat, size);
                flat = arith::AddI::build(b, outer, index);
            }
            arith::IndexCast::build(b, Type::I64, flat)
        })
    }
}

impl Operator for MaxPool {
    fn infer(&self, ir: &Ir) -> Result<Vec<Type>> {
        common_number(**self, ir)?;
        let y = Window::of(**self, ir, &self.kernel_shape(ir))?.result(ir, self.x(ir), size(ir, self.x(ir), 1));
        Ok([y].into_iter().chain(self.indices(ir).map(|_| y.with_scalar(ir, Type::I64))).collect())
    }

    fn lower(&self, b: &mut Builder) -> Result<Vec<Value>> {
        let window = Window::of(**self, b, &self.kernel_shape(b))?;
        let (x, is_unsigned) = (signless(b, self.x(b)), is_unsigned(b, self.x(b)));
        let (number, width) = (element(b, x), element(b, x).integer_width(b));
        let lowest = match width {
            None => arith::Constant::float(b, number, f64::NEG_INFINITY),
            Some(_) if is_unsigned => arith::Constant::zero(b, number),
            Some(width) => arith::Constant::integer(b, number, i64::MIN >> (64 - width)),
        };
        let (image, bounds) = (window.pooled(b, x, lowest), window.bounds(b));
        let start = filled(b, self.y(b).ty(b), lowest);
        let y = nest(b, &[image.clone(), bounds.clone()], start, |b, x| match width {
            None => arith::MaxNumF::build(b, x[2], x[0]),
            Some(_) if is_unsigned => arith::MaxUI::build(b, x[2], x[0]),
            Some(_) => arith::MaxSI::build(b, x[2], x[0]),
        });
        let Some(indices) = self.indices(b) else { return Ok(vec![y]) };

        // The padding is nowhere, so an element of the input that equals it is still found.
        let (nowhere, positions) = (arith::Constant::integer(b, Type::I64, -1), self.positions(b));
        let inputs =
            [image, (y, (0..sizes(b, y).len()).map(dim).collect()), window.pooled(b, positions, nowhere), bounds];
        let start = filled(b, indices.ty(b), nowhere);
        let indices = nest(b, &inputs, start, |b, x| {
            let (element, greatest, position, found) = (x[0], x[1], x[2], x[4]);
            let is_greatest = match width {
                None => arith::CmpF::build(b, CmpFPredicate::Ueq, element, greatest),
                Some(_) => arith::CmpI::build(b, CmpIPredicate::Eq, element, greatest),
            };
            let is_open = arith::CmpI::build(b, CmpIPredicate::Eq, found, nowhere);
            let is_first = arith::AndI::build(b, is_greatest, is_open);
            arith::Select::build(b, is_first, position, found)
        });
        Ok(vec![y, indices])
    }
}

/// The mean of each window. The padding counts as zeros if `count_include_pad` is set, and is left out otherwise.
#[op("onnx.AveragePool", traits(Pure), interfaces(Operator))]
pub struct AveragePool {
    x: Operand<AnyTensor>,
    auto_pad: Option<Property<Name>>,
    #[default(0)]
    ceil_mode: Property<i64>,
    #[default(0)]
    count_include_pad: Property<i64>,
    dilations: Option<Property<Vec<i64>>>,
    kernel_shape: Property<Vec<i64>>,
    pads: Option<Property<Vec<i64>>>,
    strides: Option<Property<Vec<i64>>>,
    y: Output<AnyTensor>,
}

fn require_floats(op: Op, ir: &Ir) -> Result<()> {
    match op.operand_types(ir).into_iter().find(|ty| !ty.scalar(ir).is_float(ir)) {
        Some(ty) => Err(op.error(ir, format_args!("works on floats, not on a `{}`", ty.display(ir)))),
        None => Ok(()),
    }
}

impl Operator for AveragePool {
    fn infer(&self, ir: &Ir) -> Result<Vec<Type>> {
        require_floats(**self, ir)?;
        Ok(vec![Window::of(**self, ir, &self.kernel_shape(ir))?.result(ir, self.x(ir), size(ir, self.x(ir), 1))])
    }

    fn lower(&self, b: &mut Builder) -> Result<Vec<Value>> {
        let (window, y) = (Window::of(**self, b, &self.kernel_shape(b))?, self.y(b));
        let (x, start) = (widened(b, self.x(b)), zeros(b, y));
        let number = element(b, x);
        let zero = arith::Constant::zero(b, number);
        let inputs = [window.pooled(b, x, zero), window.bounds(b)];
        let sum = nest(b, &inputs, start, |b, x| arith::AddF::build(b, x[2], x[0]));

        // A window is a box, so its count is the product of a count along each dimension.
        let mut inputs = vec![(sum, (0..window.0.len() + 2).map(dim).collect())];
        for (at, slide) in window.0.iter().enumerate() {
            let counts = match self.count_include_pad(b) {
                0 => slide.covered(0, slide.size),
                _ => slide.covered(-slide.before, slide.size + slide.after),
            };
            let counts = Attribute::dense(b, &[slide.places], &counts)?;
            inputs.push((arith::Constant::build(b, counts), vec![dim(2 + at)]));
        }
        let output = empty(b, sum.ty(b));
        let mean = nest(b, &inputs, output, |b, x| {
            let counts: Values = x[1..inputs.len()].iter().map(|&n| arith::SIToFP::build(b, number, n)).collect();
            let count = counts[1..].iter().fold(counts[0], |all, &count| arith::MulF::build(b, all, count));
            arith::DivF::build(b, x[0], count)
        });
        Ok(vec![converted(b, mean, element(b, y))])
    }
}

/// `(x - input_mean) / sqrt(input_var + epsilon) * scale + b`, with statistics for each channel. It cannot train.
#[op("onnx.BatchNormalization", traits(Pure), interfaces(Operator))]
pub struct BatchNormalization {
    x: Operand<AnyTensor>,
    scale: Operand<AnyTensor>,
    b: Operand<AnyTensor>,
    input_mean: Operand<AnyTensor>,
    input_var: Operand<AnyTensor>,
    #[default(1e-5)]
    epsilon: Property<f32>,
    #[default(0.9)]
    momentum: Property<f32>,
    #[default(0)]
    training_mode: Property<i64>,
    y: Output<AnyTensor>,
    running_statistics: Vec<Output<AnyTensor>>,
}

impl BatchNormalization {
    /// Whether it would use the statistics of its input in place of those that it is given.
    pub(crate) fn is_training(self, ir: &Ir) -> bool {
        self.training_mode(ir) != 0 || self.result_count(ir) > 1
    }
}

impl Operator for BatchNormalization {
    fn infer(&self, ir: &Ir) -> Result<Vec<Type>> {
        ensure!(!self.is_training(ir), self, ir, "is in training mode; export the model for inference");
        require_floats(**self, ir)?;
        let channels = match shape(ir, self.x(ir)) {
            Some([]) => return Err(self.error(ir, "cannot normalise a tensor of rank 0")),
            Some([_]) => 1,
            _ => size(ir, self.x(ir), 1),
        };
        self.operands(ir)[1..].iter().try_for_each(|&vector| require_per_channel(**self, ir, vector, channels))?;
        Ok(vec![self.x(ir).ty(ir)])
    }

    fn lower(&self, b: &mut Builder) -> Result<Vec<Value>> {
        let x = widened(b, self.x(b));
        let (number, rank) = (element(b, x), sizes(b, x).len());
        let vectors = [self.scale(b), self.b(b), self.input_mean(b), self.input_var(b)];
        let [scale, bias, mean, variance] = vectors.map(|vector| converted(b, vector, number));
        let factor = map(b, &[scale, variance], scale.ty(b), |b, x| {
            let epsilon = arith::Constant::float(b, number, self.epsilon(b).into());
            let variance = arith::AddF::build(b, x[1], epsilon);
            let deviation = math::Sqrt::build(b, variance);
            arith::DivF::build(b, x[0], deviation)
        });
        let per_channel = |vector| (vector, vec![if rank > 1 { dim(1) } else { AffineExpr::constant(0) }]);
        let inputs = [(x, (0..rank).map(dim).collect()), per_channel(mean), per_channel(factor), per_channel(bias)];
        let output = empty(b, x.ty(b));
        let y = nest(b, &inputs, output, |b, x| {
            let centred = arith::SubF::build(b, x[0], x[1]);
            let scaled = arith::MulF::build(b, centred, x[2]);
            arith::AddF::build(b, scaled, x[3])
        });
        Ok(vec![converted(b, y, element(b, self.y(b)))])
    }
}

pub(crate) const TABLE: super::Table =
    &[Conv::definition, MaxPool::definition, AveragePool::definition, BatchNormalization::definition];
