//! Builders that work out the types, and accessors that give constants and operands together.

use stratir::prelude::*;
use stratir_dialects::memref::{reassociation, slice};

use super::{
    Cast, CollapseShape, Concat, Empty, ExpandShape, ExtractSlice, Generate, InsertSlice, Mixed, Pad,
    ParallelInsertSlice, Slice, Yield, ranked, sizes, with_shape,
};

impl Empty {
    /// Makes a tensor of these sizes, and gives it.
    pub fn of(builder: &mut impl Build, sizes: &[Mixed], element: Type) -> Value {
        let (shape, dynamic) = Mixed::split(sizes);
        Self::build(builder, TensorType::new(&shape, element).intern(builder), &dynamic)
    }

    /// Makes a tensor of the type and sizes of a ranked one, and gives it.
    #[track_caller]
    pub fn like(builder: &mut impl Build, tensor: Value) -> Value {
        let sizes = sizes(builder, tensor);
        Self::of_type(builder, tensor.ty(builder), &sizes)
    }

    /// Makes a tensor of type `ty`, whose `?` are taken from the full list of `sizes`, and gives it.
    #[track_caller]
    pub fn of_type(builder: &mut impl Build, ty: Type, sizes: &[Mixed]) -> Value {
        let dynamic = dynamic_sizes(builder, ty, sizes);
        Self::build(builder, ty, &dynamic)
    }
}

/// A value for each of the `sizes` that `ty` has as `?`.
#[track_caller]
pub(crate) fn dynamic_sizes(builder: &mut impl Build, ty: Type, sizes: &[Mixed]) -> Values {
    let shape = ty.shape(builder).expect("the type has a rank").to_vec();
    shape.iter().zip(sizes).filter(|(size, _)| **size == DYNAMIC).map(|(_, size)| size.materialize(builder)).collect()
}

impl Cast {
    /// `source` as a `ty`, through a cast unless it is one already.
    pub fn if_needed(builder: &mut impl Build, ty: Type, source: Value) -> Value {
        if source.ty(builder) == ty { source } else { Self::build(builder, ty, source) }
    }
}

/// Gives an op that makes a tensor its region, in which `body` computes an element from its indices.
fn fill<B: Build>(builder: &mut B, op: Op, body: impl FnOnce(&mut B, &[Value]) -> Value) -> Value {
    let result = op.result(builder, 0);
    let types = vec![Type::INDEX; ranked(builder, result).shape.len()];
    let block = op.region(builder, 0).add_block(builder, &types);
    let indices = block.arguments(builder);
    builder.in_block(block, |builder| {
        let element = body(builder, &indices);
        Yield::create(builder, element);
    });
    result
}

/// The block in which a `tensor.generate` or a `tensor.pad` computes an element, and that element.
#[track_caller]
pub(crate) fn element_body(ir: &Ir, op: Op) -> (Block, Value) {
    let block = op.region(ir, 0).entry(ir).expect("the region has its block");
    (block, block.last_op(ir).expect("the region has its terminator").operand(ir, 0))
}

impl Generate {
    /// Makes a tensor of these sizes, and gives it. `body` gets the indices of an element, and gives that.
    pub fn with_body<B: Build>(
        builder: &mut B,
        sizes: &[Mixed],
        element: Type,
        body: impl FnOnce(&mut B, &[Value]) -> Value,
    ) -> Value {
        let (shape, dynamic) = Mixed::split(sizes);
        let op = Self::create(builder, TensorType::new(&shape, element).intern(builder), &dynamic);
        fill(builder, *op, body)
    }
}

/// The sum of sizes, which is dynamic if one of them is.
pub(super) fn sum(sizes: impl IntoIterator<Item = i64>) -> i64 {
    sizes.into_iter().try_fold(0, |sum: i64, size| sum.checked_add(size).filter(|_| size != DYNAMIC)).unwrap_or(DYNAMIC)
}

pub(super) fn padded_shape(shape: &[i64], low: &[i64], high: &[i64]) -> Vec<i64> {
    shape.iter().zip(low).zip(high).map(|((&size, &low), &high)| sum([size, low, high])).collect()
}

impl Pad {
    /// Pads a ranked tensor with `value`, and gives the result.
    #[track_caller]
    pub fn of(builder: &mut impl Build, source: Value, low: &[Mixed], high: &[Mixed], value: Value) -> Value {
        let (low, high) = (Mixed::split(low), Mixed::split(high));
        let ty = with_shape(builder, source, &padded_shape(&ranked(builder, source).shape, &low.0, &high.0));
        let op = Self::create(builder, ty, source, &low.1, &high.1, low.0, high.0);
        fill(builder, *op, |_, _| value)
    }

    /// How many elements go before the source in each dimension.
    pub fn low_padding(self, ir: &Ir) -> Vec<Mixed> {
        Mixed::join(&self.static_low(ir), &self.low(ir))
    }

    /// How many elements go after the source in each dimension.
    pub fn high_padding(self, ir: &Ir) -> Vec<Mixed> {
        Mixed::join(&self.static_high(ir), &self.high(ir))
    }

    /// The value of all the new elements, if it is from outside the region or a constant, which may be inside.
    #[track_caller]
    pub fn padding_value(self, ir: &Ir) -> Option<Value> {
        let (block, value) = element_body(ir, *self);
        (value.block(ir) != block || value.constant(ir).is_some()).then_some(value)
    }
}

/// The most that the shapes of the inputs say about that of their concatenation.
pub(super) fn joined_shape(ir: &Ir, inputs: &[Value], along: usize) -> Vec<i64> {
    let size = |dimension: usize| {
        let mut sizes = inputs.iter().map(|&input| ranked(ir, input).shape[dimension]);
        if dimension == along { sum(sizes) } else { sizes.find(|&size| size != DYNAMIC).unwrap_or(DYNAMIC) }
    };
    (0..ranked(ir, inputs[0]).shape.len()).map(size).collect()
}

impl Concat {
    /// Joins one or more tensors of the same rank along a dimension, and gives the result.
    #[track_caller]
    pub fn of(builder: &mut impl Build, dimension: usize, inputs: &[Value]) -> Value {
        let ty = with_shape(builder, inputs[0], &joined_shape(builder, inputs, dimension));
        Self::build(builder, ty, dimension as i64, inputs)
    }
}

impl CollapseShape {
    /// Merges each of the `groups` of dimensions of a ranked tensor, and gives the result.
    #[track_caller]
    pub fn of(builder: &mut impl Build, source: Value, groups: Vec<Vec<i64>>) -> Value {
        let ty = with_shape(builder, source, &reassociation::collapse(&ranked(builder, source).shape, &groups));
        Self::build(builder, ty, source, groups)
    }
}

impl ExpandShape {
    /// Splits each dimension of a ranked tensor into one of the `groups` of the new `sizes`, and gives the result.
    #[track_caller]
    pub fn of(builder: &mut impl Build, source: Value, groups: Vec<Vec<i64>>, sizes: &[Mixed]) -> Value {
        let (shape, dynamic) = Mixed::split(sizes);
        let collapsed = with_shape(builder, source, &reassociation::collapse(&shape, &groups));
        let source = Cast::if_needed(builder, collapsed, source);
        Self::build(builder, with_shape(builder, source, &shape), source, groups, &dynamic, shape)
    }

    /// The sizes of the result, with constants and operands together.
    pub fn sizes(self, ir: &Ir) -> Vec<Mixed> {
        Mixed::join(&self.static_output_shape(ir), &self.output_shape(ir))
    }
}

fn split(slice: &Slice) -> [(Vec<i64>, Values); 3] {
    [&slice.offsets, &slice.sizes, &slice.strides].map(|list| Mixed::split(list))
}

impl ExtractSlice {
    /// Takes a part of a ranked tensor that keeps all its dimensions, and gives it.
    #[track_caller]
    pub fn of(builder: &mut impl Build, source: Value, slice: &Slice) -> Value {
        Self::from_slice(builder, with_shape(builder, source, &Mixed::split(&slice.sizes).0), source, slice)
    }

    /// Takes a part as a `ty`, which may leave out dimensions of size 1, and gives it.
    pub fn from_slice(builder: &mut impl Build, ty: Type, source: Value, slice: &Slice) -> Value {
        let [offsets, sizes, strides] = split(slice);
        Self::build(builder, ty, source, &offsets.1, &sizes.1, &strides.1, offsets.0, sizes.0, strides.0)
    }
}

impl InsertSlice {
    /// Puts `source` in the place of a part of `dest`, and gives the result.
    pub fn of(builder: &mut impl Build, source: Value, dest: Value, slice: &Slice) -> Value {
        let [offsets, sizes, strides] = split(slice);
        Self::build(builder, source, dest, &offsets.1, &sizes.1, &strides.1, offsets.0, sizes.0, strides.0)
    }
}

impl ParallelInsertSlice {
    /// Writes `source` to a part of `dest`.
    pub fn of(builder: &mut impl Build, source: Value, dest: Value, slice: &Slice) -> Self {
        let [offsets, sizes, strides] = split(slice);
        Self::create(builder, source, dest, &offsets.1, &sizes.1, &strides.1, offsets.0, sizes.0, strides.0)
    }
}

/// Which of the sizes of a slice a part of this shape leaves out. Where there is a choice, the outermost.
pub(super) fn dropped(sizes: &[i64], part: &[i64]) -> Option<Vec<bool>> {
    slice::dropped(sizes, part, |&size| size == 1)
}

/// The slice and the dropped dimensions of an `insert_slice` or a `parallel_insert_slice`.
pub(super) fn insertion(ir: &Ir, op: Op) -> Option<(Slice, Vec<bool>)> {
    (op.cast::<InsertSlice>(ir).map(|op| (op.slice(ir), op.dropped_dimensions(ir))))
        .or_else(|| op.cast::<ParallelInsertSlice>(ir).map(|op| (op.slice(ir), op.dropped_dimensions(ir))))
}

macro_rules! sliced {
    ($($op:ident $part:ident $whole:ident;)*) => {$(
        impl $op {
            /// The offsets, sizes and strides, with constants and operands together.
            pub fn slice(self, ir: &Ir) -> Slice {
                Slice {
                    offsets: Mixed::join(&self.static_offsets(ir), &self.offsets(ir)),
                    sizes: Mixed::join(&self.static_sizes(ir), &self.sizes(ir)),
                    strides: Mixed::join(&self.static_strides(ir), &self.strides(ir)),
                }
            }

            /// For each dimension of the whole tensor, whether the type of the part leaves it out.
            #[track_caller]
            pub fn dropped_dimensions(self, ir: &Ir) -> Vec<bool> {
                dropped(&self.static_sizes(ir), &ranked(ir, self.$part(ir)).shape).expect("the op is valid")
            }

            pub(super) fn verify_slice(self, ir: &Ir) -> Result<()> {
                let lists = [
                    (&self.static_offsets(ir)[..], &self.offsets(ir)[..]),
                    (&self.static_sizes(ir)[..], &self.sizes(ir)[..]),
                    (&self.static_strides(ir)[..], &self.strides(ir)[..]),
                ];
                slice::verify(*self, ir, lists, [ranked(ir, self.$whole(ir)).shape.len(); 3])?;
                super::verify::part(*self, ir, self.$part(ir), self.$whole(ir), &self.slice(ir))
            }
        }
    )*};
}
sliced! {
    ExtractSlice result source;
    InsertSlice source dest;
    ParallelInsertSlice source dest;
}
