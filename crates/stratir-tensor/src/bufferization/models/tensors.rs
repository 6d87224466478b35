//! The tensor ops that touch single elements, or fill a new buffer.

use stratir::prelude::*;
use stratir_dialects::affine::Apply;
use stratir_dialects::memref::{self, Mixed, Slice, slice::kept};
use stratir_dialects::{arith, scf};
use stratir_ir::affine::AffineExpr;

use super::{buffer_type_beside, new_buffer_type, sizes};
use crate::bufferization::{Bufferizable, Bufferizer, Facts, ToTensor};
use crate::linalg;
use crate::tensor::{
    Bitcast, Concat, Dim, Empty, Extract, FromElements, Gather, Generate, Insert, Pad, Rank, Scatter, Splat,
};

/// Allocates the buffer of an op's one result, which has these sizes.
fn allocate(model: &dyn Bufferizable, b: &mut Bufferizer, sizes: &[Mixed]) -> Result<Value> {
    let ty = model.buffer_type(b, Op::result(**model, b, 0))?;
    let shape = ty.shape(b).unwrap_or_default().to_vec();
    let dynamic = sizes.iter().zip(shape).filter(|&(_, size)| size == DYNAMIC);
    let dynamic: Values = dynamic.map(|(size, _)| size.materialize(b)).collect();
    Ok(b.allocate(ty, &dynamic))
}

/// Sets each element of a new buffer for `tensor` to what `element` gives for its first `rank` indices.
///
/// Gives what stands for the tensor then: the buffer, or a tensor again if the pass is to leave linalg alone.
fn fill(
    b: &mut Bufferizer,
    tensor: Value,
    buffer: Value,
    rank: usize,
    element: impl FnOnce(&mut Bufferizer, &[Value]) -> Value,
) -> Value {
    let filter = &b.options().dialect_filter;
    let on_buffers = filter.is_empty() || filter.iter().any(|dialect| dialect == "linalg");
    let init = if on_buffers { buffer } else { ToTensor::build(b, tensor.ty(b), buffer) };
    let map = linalg::Map::with_body(b, &[], init, |b, _| {
        let indices: Values = (0..rank as i64).map(|dimension| linalg::Index::build(b, dimension)).collect();
        element(b, &indices)
    });
    map.results(b).first().copied().unwrap_or(buffer)
}

/// [`fill`] from the body of a `tensor.generate` or `tensor.pad`, which is used up.
fn fill_from_body(op: Op, b: &mut Bufferizer, buffer: Value) -> Result<Value> {
    let (body, _) = crate::tensor::element_body(b, op);
    let (end, rank) = (body.last_op(b).expect("the body yields"), body.argument_count(b));
    let filled = fill(b, op.result(b, 0), buffer, rank, |b, indices| {
        let point = b.cursor().point;
        body.inline_at(b, point, indices);
        end.operand(b, 0)
    });
    end.erase(b).map(|()| filled)
}

fn sum(b: &mut Bufferizer, terms: &[Mixed]) -> Mixed {
    let expr = (0..terms.len() as u32).map(AffineExpr::symbol).reduce(|a, b| a + b).expect("there is a term");
    Apply::folded(b, expr, &[], terms)
}

fn size(b: &mut Bufferizer, tensor: Value, dimension: usize) -> Result<Mixed> {
    Ok(match crate::tensor::ranked(b, tensor).shape[dimension] {
        DYNAMIC => {
            let (buffer, index) = (b.buffer(tensor)?, arith::Constant::index(b, dimension as i64));
            memref::Dim::build(b, buffer, index).into()
        }
        size => size.into(),
    })
}

fn shape(ir: &Ir, tensor: Value) -> Vec<i64> {
    crate::tensor::ranked(ir, tensor).shape.to_vec()
}

impl Bufferizable for Dim {
    fn reads(&self, _: &Facts, _: usize) -> bool {
        false
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<()> {
        let buffer = b.buffer(self.source(b))?;
        let size = memref::Dim::build(b, buffer, self.index(b));
        b.replace(*self, &[size])
    }
}

impl Bufferizable for Rank {
    fn reads(&self, _: &Facts, _: usize) -> bool {
        false
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<()> {
        let buffer = b.buffer(self.tensor(b))?;
        let rank = memref::Rank::build(b, buffer);
        b.replace(*self, &[rank])
    }
}

impl Bufferizable for Extract {
    fn bufferize(&self, b: &mut Bufferizer) -> Result<()> {
        let buffer = b.buffer(self.tensor(b))?;
        let element = memref::Load::build(b, buffer, &self.indices(b));
        b.replace(*self, &[element])
    }
}

impl Bufferizable for Insert {
    fn destination(&self, _: &Ir, _: usize) -> Option<usize> {
        Some(1)
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<()> {
        let buffer = b.buffer(self.dest(b))?;
        memref::Store::create(b, self.scalar(b), buffer, &self.indices(b));
        b.replace(*self, &[buffer])
    }
}

impl Bufferizable for Empty {
    fn is_undefined(&self, _: &Ir, _: usize) -> bool {
        true
    }

    fn dynamic_sizes_of(&self, b: &mut Bufferizer, _: usize) -> Option<Values> {
        Some(self.dynamic_sizes(b))
    }

    fn buffer_type(&self, b: &mut Bufferizer, value: Value) -> Result<Type> {
        new_buffer_type(b, value)
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<()> {
        if self.is_unused(b) {
            return self.erase(b);
        }
        let ty = self.buffer_type(b, self.result(b))?;
        let buffer = b.allocate(ty, &self.dynamic_sizes(b));
        b.replace(*self, &[buffer])
    }
}

impl Bufferizable for FromElements {
    fn buffer_type(&self, b: &mut Bufferizer, value: Value) -> Result<Type> {
        new_buffer_type(b, value)
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<()> {
        let (buffer, shape, elements) = (allocate(self, b, &[])?, shape(b, self.result(b)), self.elements(b));
        let longest = shape.iter().copied().max().filter(|_| !elements.is_empty()).unwrap_or(0);
        let constants: Values = (0..longest).map(|index| arith::Constant::index(b, index)).collect();
        for (mut position, element) in elements.into_iter().enumerate() {
            let mut indices = Values::new();
            for &size in shape.iter().rev() {
                indices.insert(0, constants[position % size as usize]);
                position /= size as usize;
            }
            memref::Store::create(b, element, buffer, &indices);
        }
        b.replace(*self, &[buffer])
    }
}

impl Bufferizable for Splat {
    fn dynamic_sizes_of(&self, b: &mut Bufferizer, _: usize) -> Option<Values> {
        Some(self.dynamic_sizes(b))
    }

    fn buffer_type(&self, b: &mut Bufferizer, value: Value) -> Result<Type> {
        new_buffer_type(b, value)
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<()> {
        let (result, input) = (self.aggregate(b), self.input(b));
        let buffer = allocate(self, b, &Mixed::join(&shape(b, result), &self.dynamic_sizes(b)))?;
        let filled = fill(b, result, buffer, 0, |_, _| input);
        b.replace(*self, &[filled])
    }
}

impl Bufferizable for Generate {
    fn is_repetitive(&self, _: &Ir, _: usize) -> bool {
        true
    }

    fn dynamic_sizes_of(&self, b: &mut Bufferizer, _: usize) -> Option<Values> {
        Some(self.dynamic_extents(b))
    }

    fn buffer_type(&self, b: &mut Bufferizer, value: Value) -> Result<Type> {
        new_buffer_type(b, value)
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<()> {
        let buffer = allocate(self, b, &Mixed::join(&shape(b, self.result(b)), &self.dynamic_extents(b)))?;
        let filled = fill_from_body(**self, b, buffer)?;
        b.replace(*self, &[filled])
    }
}

impl Bufferizable for Pad {
    fn is_repetitive(&self, _: &Ir, _: usize) -> bool {
        true
    }

    fn buffer_type(&self, b: &mut Bufferizer, value: Value) -> Result<Type> {
        buffer_type_beside(b, value, self.source(b))
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<()> {
        let (source, low, high) = (self.source(b), self.low_padding(b), self.high_padding(b));
        let mut padded = Vec::new();
        for (dimension, stated) in shape(b, self.result(b)).into_iter().enumerate() {
            let inner = if stated == DYNAMIC { Some(size(b, source, dimension)?) } else { None };
            padded.push(inner.map_or(stated.into(), |inner| sum(b, &[inner, low[dimension], high[dimension]])));
        }
        let buffer = allocate(self, b, &padded)?;
        let filled = fill_from_body(**self, b, buffer)?;
        let (whole, source) = (b.buffer(filled)?, b.buffer(source)?);
        let slice = Slice { offsets: low, ..Slice::prefix(sizes(b, source)) };
        let middle = memref::SubView::of(b, whole, &slice);
        memref::Copy::create(b, source, middle);
        b.replace(*self, &[whole])
    }
}

impl Bufferizable for Concat {
    fn buffer_type(&self, b: &mut Bufferizer, value: Value) -> Result<Type> {
        new_buffer_type(b, value)
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<()> {
        let (inputs, along, mut joined) = (self.inputs(b), self.dim(b) as usize, Vec::new());
        for (dimension, stated) in shape(b, self.result(b)).into_iter().enumerate() {
            joined.push(match stated {
                DYNAMIC if dimension == along => {
                    let terms = inputs.iter().map(|&input| size(b, input, along)).collect::<Result<Vec<_>>>()?;
                    sum(b, &terms)
                }
                DYNAMIC => size(b, inputs[0], dimension)?,
                _ => stated.into(),
            });
        }
        let whole = allocate(self, b, &joined)?;
        let mut slice = Slice::prefix(sizes(b, whole));
        for (position, input) in b.buffers(&inputs)?.into_iter().enumerate() {
            if position > 0 {
                slice.offsets[along] = sum(b, &[slice.offsets[along], slice.sizes[along]]);
            }
            slice.sizes[along] = size(b, inputs[position], along)?;
            let part = memref::SubView::of(b, whole, &slice);
            memref::Copy::create(b, input, part);
        }
        b.replace(*self, &[whole])
    }
}

impl Bufferizable for Bitcast {
    fn buffer_type(&self, b: &mut Bufferizer, value: Value) -> Result<Type> {
        buffer_type_beside(b, value, self.source(b))
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<()> {
        let (source, result) = (b.buffer(self.source(b))?, self.dest(b));
        let is_ranked = [source, result].iter().all(|value| value.ty(b).shape(b).is_some());
        ensure!(is_ranked, self, b, "can be bufferized only between ranked tensors");
        let (sizes, element) = (sizes(b, source), result.ty(b).scalar(b));
        let buffer = allocate(self, b, &sizes)?;
        let filled = fill(b, result, buffer, sizes.len(), |b, indices| {
            let signless = |b: &Bufferizer, ty: Type| ty.integer_width(b).map_or(ty, |width| Type::integer(b, width));
            let loaded = memref::Load::build(b, source, indices);
            let bits = with_sign(b, signless(b, loaded.ty(b)), loaded);
            let bits = arith::Bitcast::build(b, signless(b, element), bits);
            with_sign(b, element, bits)
        });
        b.replace(*self, &[filled])
    }
}

/// An integer as one of the same width and another signedness, which arith has no op for.
fn with_sign(b: &mut Bufferizer, ty: Type, value: Value) -> Value {
    if value.ty(b) == ty {
        value
    } else {
        stratir_ir::builtin::UnrealizedCast::create(b, &[ty], &[value]).results(b)[0]
    }
}

/// For an element of the slices of a gather or scatter, its indices in the whole tensor, which has `rank` dimensions.
fn scattered(b: &mut Bufferizer, element: &[Value], coordinates: Value, dimensions: &[i64], rank: usize) -> Values {
    let (batch, within) = element.split_at(coordinates.ty(b).shape(b).map_or(0, |shape| shape.len() - 1));
    let is_picked: Vec<_> = (0..rank as i64).map(|dimension| dimensions.contains(&dimension)).collect();
    let mut indices = if within.len() == rank { kept(within, &is_picked) } else { within.to_vec() };
    for (position, &dimension) in (0..).zip(dimensions) {
        let position = arith::Constant::index(b, position);
        let index = memref::Load::build(b, coordinates, &[batch, &[position]].concat());
        let index = if index.ty(b) == Type::INDEX { index } else { arith::IndexCast::build(b, Type::INDEX, index) };
        indices.insert(dimension as usize, index);
    }
    indices.into()
}

impl Bufferizable for Gather {
    fn buffer_type(&self, b: &mut Bufferizer, value: Value) -> Result<Type> {
        buffer_type_beside(b, value, self.source(b))
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<()> {
        let (source, coordinates) = (b.buffer(self.source(b))?, b.buffer(self.indices(b))?);
        let (result, dimensions, whole) = (self.result(b), self.gather_dims(b), sizes(b, source));
        let mut gathered = sizes(b, coordinates);
        gathered.pop();
        let keeps_rank = gathered.len() + whole.len() == shape(b, result).len();
        for (dimension, &size) in (0..).zip(&whole) {
            gathered.extend(if dimensions.contains(&dimension) { keeps_rank.then_some(1.into()) } else { Some(size) });
        }
        let buffer = allocate(self, b, &gathered)?;
        let filled = fill(b, result, buffer, gathered.len(), |b, element| {
            let indices = scattered(b, element, coordinates, &dimensions, whole.len());
            memref::Load::build(b, source, &indices)
        });
        b.replace(*self, &[filled])
    }
}

impl Bufferizable for Scatter {
    fn destination(&self, _: &Ir, _: usize) -> Option<usize> {
        Some(1)
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<()> {
        let [source, dest, coordinates] = b.buffers(&self.operands(b))?[..] else {
            unreachable!("it has three operands")
        };
        let ([zero, one], mut element) = ([0, 1].map(|value| arith::Constant::index(b, value)), Values::new());
        for size in sizes(b, source) {
            let end = size.materialize(b);
            let body = scf::For::with_body(b, zero, end, one, &[], |_, _, _| []).body(b);
            element.push(body.argument(b, 0));
            b.move_to(InsertionPoint::start(b, body));
        }
        let indices = scattered(b, &element, coordinates, &self.scatter_dims(b), shape(b, self.dest(b)).len());
        let value = memref::Load::build(b, source, &element);
        memref::Store::create(b, value, dest, &indices);
        b.replace(*self, &[dest])
    }
}
