//! A structured op on buffers, seen as loops that each move every operand by a fixed stride.
//!
//! In this view a matrix product, a convolution and a transposed or sliced form of either differ only in numbers.

use stratir::prelude::*;
use stratir_dialects::memref::Mixed::{self, Static};
use stratir_dialects::memref::{ExtractStridedMetadata, ReinterpretCast, Slice};
use stratir_ir::affine::{AffineExpr, AffineExprKind, AffineOperator};

use super::index::{Carried, Indices};
use crate::linalg::{self, IteratorType, Structured};

#[derive(Clone)]
pub(super) struct Loop {
    pub size: Mixed,
    pub reduces: bool,
    /// How far one round moves each stream.
    pub strides: Vec<Mixed>,
}

/// Where the body gets a value from.
#[derive(Clone, Copy)]
pub(super) enum Stream {
    /// The elements of a `memref<?xT>`.
    Buffer(Value),
    /// A scalar operand.
    Uniform(Value),
    /// The stream's own offset, which is how `linalg.index` fits in.
    Offset,
}

pub(super) struct Nest {
    /// Outermost first, and none of size one.
    pub loops: Vec<Loop>,
    /// The inputs, the outputs, and then one for each `linalg.index`.
    pub streams: Vec<Stream>,
    pub offsets: Vec<Mixed>,
    /// What the body calls each stream's value.
    pub names: Vec<Value>,
    pub outputs: std::ops::Range<usize>,
    pub body: Block,
}

impl Nest {
    /// Fails unless all operands are scalars or strided buffers of machine numbers, all subscripts are linear, and each
    /// round of the parallel loops has output elements of its own. Only pure ops are made.
    pub fn of(b: &mut Builder, op: &dyn Structured) -> Option<Self> {
        let (inputs, outputs, body) = (op.inputs(b), op.outputs(b), op.body(b));
        let (maps, iterators) = (op.indexing_maps(b), op.iterators(b));
        let is_parallel = |dim: usize| iterators[dim] == IteratorType::Parallel;
        for (map, output) in maps[inputs.len()..].iter().zip(&outputs) {
            let uses = |dim: usize| map.results().iter().filter(|result| result.uses_dim(dim as u32)).count();
            let is_plain =
                map.results().iter().all(|result| result.as_dim().is_some() || result.as_constant().is_some());
            output.ty(b).as_memref(b).filter(|_| is_plain)?;
            (0..iterators.len()).all(|dim| uses(dim) == usize::from(is_parallel(dim))).then_some(())?;
        }
        let sizes = op.loop_sizes(b).into_iter().enumerate();
        let loops = sizes.map(|(dim, size)| Loop { size, reduces: !is_parallel(dim), strides: Vec::new() }).collect();
        let (names, range) = (body.arguments(b).to_vec(), inputs.len()..inputs.len() + outputs.len());
        let mut nest = Self { loops, streams: Vec::new(), offsets: Vec::new(), names, outputs: range, body };
        for (&operand, map) in inputs.iter().chain(&outputs).zip(&maps) {
            nest.add_operand(b, operand, map.results())?;
        }
        for index in body.ops(b).filter_map(|op| op.cast::<linalg::Index>(b)) {
            nest.add_stream(Stream::Offset, Static(0));
            *nest.loops[index.dim(b) as usize].strides.last_mut()? = Static(1);
            nest.names.push(index.result(b));
        }
        nest.loops.retain(|it| it.size != Static(1));
        Some(nest)
    }

    fn add_stream(&mut self, stream: Stream, offset: Mixed) {
        self.streams.push(stream);
        self.offsets.push(offset);
        self.loops.iter_mut().for_each(|it| it.strides.push(Static(0)));
    }

    fn add_operand(&mut self, b: &mut Builder, operand: Value, subscripts: &[AffineExpr]) -> Option<()> {
        let (ty, stream) = (operand.ty(b), self.streams.len());
        if ty.shape(b).is_none() {
            self.add_stream(Stream::Uniform(operand), Static(0));
            return is_lane(b, ty).then_some(());
        }
        let memref = ty.as_memref(b).filter(|it| is_lane(b, it.element) && it.element != Type::I1)?;
        let (layout, element) = (memref.strided_layout(b)?, memref.element);
        ty.memory_space(b).is_none().then_some(())?;

        let parts = ExtractStridedMetadata::create(b, operand);
        let pick = |stated: i64, value: Value| if stated == DYNAMIC { value.into() } else { Static(stated) };
        // The size is never read, and the true one would take a maximum over all corners.
        let unbounded = Static(i64::MAX).materialize(b);
        let (flat, base) = (MemRefType::new(&[DYNAMIC], element).intern(b), parts.base_buffer(b));
        let flat = ReinterpretCast::from_slice(b, flat, base, &Slice::prefix(vec![unbounded.into()]));
        self.add_stream(Stream::Buffer(flat), pick(layout.offset, parts.offset(b)));
        for ((subscript, &stated), value) in subscripts.iter().zip(&layout.strides).zip(parts.strides(b)) {
            for (dim, factor) in terms(subscript, 1)? {
                let sum = dim.map_or(&mut self.offsets[stream], |dim| &mut self.loops[dim].strides[stream]);
                *sum = b.advance(*sum, factor, pick(stated, value));
            }
        }
        Some(())
    }

    pub fn buffer(&self, stream: usize) -> Option<Value> {
        if let Stream::Buffer(buffer) = self.streams[stream] { Some(buffer) } else { None }
    }

    /// What the body yields for each output.
    pub fn yielded(&self, ir: &Ir) -> Values {
        self.body.last_op(ir).map(|op| op.operands(ir)).unwrap_or_default()
    }
}

/// Whether processors have vectors of this type.
pub(super) fn is_lane(context: &Context, ty: Type) -> bool {
    [Type::F16, Type::BF16, Type::F32, Type::F64, Type::INDEX].contains(&ty)
        || ty.is_signless_integer(context) && matches!(ty.integer_width(context), Some(1 | 8 | 16 | 32 | 64))
}

/// `scale * expr` as a sum of multiples of dimensions and of one.
fn terms(expr: &AffineExpr, scale: i64) -> Option<Vec<(Option<usize>, i64)>> {
    match expr.kind() {
        AffineExprKind::Dim(dim) => Some(vec![(Some(dim as usize), scale)]),
        AffineExprKind::Constant(constant) => Some(vec![(None, constant.checked_mul(scale)?)]),
        _ => stratir_ir::deeper(|| match expr.as_binary(AffineOperator::Add) {
            Some((x, y)) => Some([terms(x, scale)?, terms(y, scale)?].concat()),
            None => {
                let (x, factor) = expr.as_binary(AffineOperator::Mul)?;
                terms(x, scale.checked_mul(factor.as_constant()?)?)
            }
        }),
    }
}

impl Loop {
    /// Whether one round of this moves `stream` as far as all rounds of `inner` do.
    pub fn continues(&self, inner: &Self, stream: usize) -> bool {
        match (self.strides[stream], inner.size, inner.strides[stream]) {
            (Static(0), _, Static(0)) => true,
            (Static(stride), Static(size), Static(step)) => size.checked_mul(step) == Some(stride),
            _ => false,
        }
    }

    /// The offsets in round `index`.
    pub fn at(&self, b: &mut Builder, offsets: &[Mixed], index: Mixed) -> Vec<Mixed> {
        offsets.iter().zip(&self.strides).map(|(&offset, &stride)| b.advance(offset, index, stride)).collect()
    }
}

/// Makes one loop of neighbours that visit the same places in the same order.
pub(super) fn merged(b: &mut Builder, loops: impl IntoIterator<Item = Loop>) -> Vec<Loop> {
    let mut merged: Vec<Loop> = Vec::new();
    for mut inner in loops {
        let fits = |outer: &mut Loop| {
            outer.reduces == inner.reduces && (0..inner.strides.len()).all(|stream| outer.continues(&inner, stream))
        };
        if let Some(outer) = merged.pop_if(fits) {
            inner.size = b.mul(outer.size, inner.size);
        }
        merged.push(inner);
    }
    merged
}

/// The number of rounds of the innermost body.
pub(super) fn volume(b: &mut Builder, loops: &[Loop]) -> Mixed {
    b.product(loops.iter().map(|it| it.size))
}

/// The offsets in round `index` of all of `loops` together. They must have such a round.
pub(super) fn locate(b: &mut Builder, loops: &[Loop], offsets: &[Mixed], mut index: Mixed) -> Vec<Mixed> {
    let mut offsets = offsets.to_vec();
    for (depth, it) in loops.iter().enumerate().rev() {
        let own = if depth == 0 { index } else { b.rem(index, it.size) };
        index = if depth == 0 { index } else { b.div(index, it.size) };
        offsets = it.at(b, &offsets, own);
    }
    offsets
}

/// Builds the loops around `body`, which gets the offsets.
pub(super) fn walk<'a>(
    b: &mut Builder<'a>,
    loops: &[Loop],
    offsets: &[Mixed],
    carried: Carried,
    body: &mut dyn FnMut(&mut Builder<'a>, &[Mixed], Carried) -> Carried,
) -> Carried {
    let Some((outer, inner)) = loops.split_first() else { return body(b, offsets, carried) };
    b.count((Static(0), outer.size, Static(1)), carried, &mut |b, index, carried| {
        let offsets = outer.at(b, offsets, index);
        stratir_ir::deeper(|| walk(b, inner, &offsets, carried, body))
    })
}
