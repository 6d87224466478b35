//! The ops that are not rows of the table of named ops.

use stratir::prelude::*;
use stratir_dialects::memref::Mixed;
use stratir_ir::affine::{AffineExpr, AffineMap};
use stratir_ir::constraints::Index as IndexType;
use stratir_ir::text::DynamicIndexList;
use stratir_ir::{Effect, EffectKind, Effects, MemoryEffects};

use super::canonicalize::{fills, moves, packing, shapes};
use super::structured::{self, shape, structured_op};
use super::{ElementwiseKind, IteratorType, Structured, TypeFn, WinogradConv2DFmr, fold, syntax, verify};
use crate::tensor::ResultSizes;

pub(super) type Container = Either<RankedTensor, RankedMemRef>;

constraint! {
    Tensor4 = "a tensor of rank 4", |context, ty| ty.as_tensor(context).is_some_and(|tensor| tensor.shape.len() == 4);
    Tensor6 = "a tensor of rank 6", |context, ty| ty.as_tensor(context).is_some_and(|tensor| tensor.shape.len() == 6);
}

fn parallel(ir: &Ir, operand: Value) -> Vec<IteratorType> {
    vec![IteratorType::Parallel; shape(ir, operand).len()]
}

fn identity(ir: &Ir, operand: Value) -> AffineMap {
    AffineMap::identity(shape(ir, operand).len() as u32)
}

/// The map to the dimensions of `operand` other than those `left_out`.
fn without(ir: &Ir, operand: Value, left_out: &[i64]) -> AffineMap {
    let rank = shape(ir, operand).len() as u32;
    AffineMap::new(rank, 0, (0..rank).filter(|&at| !left_out.contains(&at.into())).map(AffineExpr::dim).collect())
}

fn reducing(loops: usize, is_reduced: impl Fn(u32) -> bool) -> Vec<IteratorType> {
    (0..loops as u32).map(|at| if is_reduced(at) { IteratorType::Reduction } else { IteratorType::Parallel }).collect()
}

structured_op! {
    /// Runs its body at every point of a nest of loops, on the element of each operand that its map picks.
    ///
    /// ```mlir
    /// %sums = linalg.generic {
    ///   indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
    ///   iterator_types = ["parallel", "reduction"]
    /// } ins(%matrix : tensor<4x?xf32>) outs(%zeros : tensor<4xf32>) {
    /// ^bb0(%in: f32, %out: f32):
    ///   %sum = arith.addf %in, %out : f32
    ///   linalg.yield %sum : f32
    /// } -> tensor<4xf32>
    /// ```
    Generic "linalg.generic" [
        parse = syntax::parse_generic, print = syntax::print_generic, names = syntax::name_generic,
        fold = fold::buffer_casts
    ] (moves::identity) {
        inputs: Vec<Operand<AnyType>>,
        outputs: Vec<Operand<Container>>,
        indexing_maps: Property<ArrayOf<AffineMap>>,
        iterator_types: Property<ArrayOf<IteratorType>>,
        doc: Option<Property<Name>>,
        library_call: Option<Property<Name>>,
        result_tensors: Vec<Output<RankedTensor>>,
        #[single_block]
        region: Region,
    }
    |op, ir| op.indexing_maps(ir),
    |op, ir| op.iterator_types(ir)
}

structured_op! {
    /// Computes each element from those at the same place in the inputs, which have the shape of `init`.
    ///
    /// ```mlir
    /// %sum = linalg.map { arith.addf } ins(%a, %b : tensor<8xf32>, tensor<8xf32>) outs(%empty : tensor<8xf32>)
    /// ```
    Map "linalg.map" [
        parse = syntax::parse_map, print = syntax::print_map, verify = verify::map, names = syntax::name_in_and_init
    ] {
        inputs: Vec<Operand<Container>>,
        init: Operand<Container>,
        #[named("mapped")]
        result: Vec<Output<RankedTensor>>,
        #[single_block]
        mapper: Region,
    }
    |op, ir| vec![identity(ir, op.init(ir)); op.operand_count(ir)],
    |op, ir| parallel(ir, op.init(ir))
}

structured_op! {
    /// Combines the elements along some dimensions of the inputs into `inits`, which lack those dimensions.
    ///
    /// ```mlir
    /// %sums = linalg.reduce { arith.addf } ins(%a : tensor<4x8xf32>) outs(%zeros : tensor<4xf32>) dimensions = [1]
    /// ```
    Reduce "linalg.reduce" [
        equal_lists, parse = syntax::parse_reduce, print = syntax::print_reduce, verify = verify::reduce,
        names = syntax::name_in_and_init
    ] {
        inputs: Vec<Operand<Container>>,
        inits: Vec<Operand<Container>>,
        dimensions: Property<Vec<i64>>,
        #[named("reduced")]
        results: Vec<Output<RankedTensor>>,
        #[single_block]
        combiner: Region,
    }
    |op, ir| {
        let (first, count) = (op.operand(ir, 0), op.operand_count(ir) / 2);
        [vec![identity(ir, first); count], vec![without(ir, first, &op.dimensions(ir)); count]].concat()
    },
    |op, ir| {
        let dimensions = op.dimensions(ir);
        reducing(shape(ir, op.operand(ir, 0)).len(), |at| dimensions.contains(&at.into()))
    }
}

structured_op! {
    /// Copies the input with its dimensions reordered: dimension `i` of `init` is `permutation[i]` of the input.
    Transpose "linalg.transpose" [
        parse = syntax::parse_transpose, print = syntax::print_transpose, verify = verify::transpose,
        fold = fold::transpose
    ] (moves::transpose_twice, moves::transpose_of_broadcast, fills::transpose) {
        input: Operand<Container>,
        init: Operand<Container>,
        permutation: Property<Vec<i64>>,
        #[named("transposed")]
        result: Vec<Output<RankedTensor>>,
        #[single_block]
        region: Region,
    }
    |op, ir| {
        let order: Vec<_> = op.permutation(ir).into_iter().map(|at| at as u32).collect();
        let inverse = AffineMap::permutation(&order).and_then(|map| map.inverse_permutation());
        vec![inverse.expect("the permutation has been verified"), identity(ir, op.init(ir))]
    },
    |op, ir| parallel(ir, op.init(ir))
}

structured_op! {
    /// Repeats the input along the listed dimensions of `init`, which are those that the input lacks.
    Broadcast "linalg.broadcast" [
        parse = syntax::parse_broadcast, print = syntax::print_broadcast, verify = verify::broadcast
    ] (moves::identity, moves::broadcast_twice) {
        input: Operand<Container>,
        init: Operand<Container>,
        dimensions: Property<Vec<i64>>,
        #[named("broadcasted")]
        result: Vec<Output<RankedTensor>>,
        #[single_block]
        region: Region,
    }
    |op, ir| vec![without(ir, op.init(ir), &op.dimensions(ir)), identity(ir, op.init(ir))],
    |op, ir| parallel(ir, op.init(ir))
}

structured_op! {
    /// Applies the function `kind` to elements of the inputs. Its maps, if it has any, may transpose and broadcast.
    Elementwise "linalg.elementwise" [
        parse = syntax::parse_elementwise, print = syntax::print_elementwise, verify = verify::elementwise,
        fold = fold::buffer_casts
    ] {
        inputs: Vec<Operand<AnyType>>,
        outputs: Vec<Operand<Container>>,
        kind: Property<ElementwiseKind>,
        indexing_maps: Option<Property<ArrayOf<AffineMap>>>,
        result_tensors: Vec<Output<RankedTensor>>,
        #[single_block]
        region: Region,
    }
    |op, ir| op.form(ir).maps(*op, ir),
    |op, ir| op.form(ir).iterators(*op, ir)
}

structured_op! {
    /// Adds products of two inputs to the output, summing over the loops that the output's map leaves out.
    Contract "linalg.contract" [
        parse = syntax::parse_contract, print = syntax::print_contract, verify = verify::contract,
        fold = fold::buffer_casts
    ] {
        inputs: Vec<Operand<AnyType>>,
        outputs: Vec<Operand<Container>>,
        indexing_maps: Property<ArrayOf<AffineMap>>,
        cast: Option<Property<TypeFn>>,
        result_tensors: Vec<Output<RankedTensor>>,
        #[single_block]
        combiner: Region,
    }
    |op, ir| op.indexing_maps(ir),
    |op, ir| {
        let Some(output) = op.indexing_maps(ir).pop() else { return Vec::new() };
        reducing(output.dim_count(), |at| !output.results().iter().any(|expr| expr.uses_dim(at)))
    }
}

/// The index of loop `dim` of the structured op that it is directly inside.
#[op("linalg.index", traits(Pure), format = "$dim attr-dict `:` type($result)", verify = verify::index, fold = fold::index)]
pub struct Index {
    dim: Property<i64>,
    #[inferred]
    result: Output<IndexType>,
}

/// Ends the body of a structured op with the new element of each output.
#[op(
    "linalg.yield",
    traits(Pure, ReturnLike),
    parse = syntax::parse_yield,
    print = syntax::print_yield,
    verify = verify::yield_
)]
pub struct Yield {
    values: Vec<Operand<AnyType>>,
}

/// The exponentials of the input, scaled so that they sum to one along `dimension`.
#[op(
    "linalg.softmax",
    interfaces(MemoryEffects, ResultSizes),
    format = "attr-dict `dimension` `(` $dimension `)` `ins` `(` $input `:` type($input) `)`
        `outs` `(` $output `:` type($output) `)` (`->` type($result)^)?",
    verify = verify::softmax,
    fold = fold::buffer_casts,
    canonicalize(shapes::of_casts)
)]
pub struct Softmax {
    input: Operand<Container>,
    output: Operand<Container>,
    dimension: Property<i64>,
    result: Vec<Output<RankedTensor>>,
}

impl MemoryEffects for Softmax {
    fn effects(&self, ir: &Ir) -> Option<Effects> {
        let (input, output) = (self.input(ir), self.output(ir));
        let all = [(EffectKind::Read, input), (EffectKind::Read, output), (EffectKind::Write, output)].into_iter();
        Some(all.filter(|(_, on)| on.ty(ir).is_memref(ir)).map(|(kind, on)| Effect::new(kind, on)).collect())
    }
}

/// Cuts the dimensions `inner_dims_pos` into tiles, which become the innermost dimensions.
///
/// The outer dimensions count tiles, in the order of `outer_dims_perm`. Without a `padding_value` to fill up the last
/// tiles, the sizes of the tiles must divide those of the source.
///
/// ```mlir
/// %tiled = linalg.pack %a inner_dims_pos = [0, 1] inner_tiles = [8, 4] into %empty
///   : tensor<16x12xf32> -> tensor<2x3x8x4xf32>
/// ```
#[op(
    "linalg.pack",
    traits(NoMemoryEffect),
    format = "$source (`padding_value` `(` $padding_value^ `:` type($padding_value) `)`)?
        (`outer_dims_perm` `=` $outer_dims_perm^)? `inner_dims_pos` `=` $inner_dims_pos
        `inner_tiles` `=` custom<DynamicIndexList>($inner_tiles, $static_inner_tiles)
        `into` $dest attr-dict `:` type($source) `->` type($dest)",
    verify = verify::pack,
    interfaces(ResultSizes),
    fold = fold::pack,
    canonicalize(fills::pack, packing::of_casts, packing::pack_of_unpack, packing::idle_padding, packing::infer)
)]
pub struct Pack {
    source: Operand<RankedTensor>,
    dest: Operand<RankedTensor>,
    padding_value: Option<Operand<AnyType>>,
    #[default(Vec::new())]
    outer_dims_perm: Option<Property<Vec<i64>>>,
    inner_dims_pos: Property<Vec<i64>>,
    inner_tiles: Vec<Operand<IndexType>>,
    static_inner_tiles: Property<Vec<i64>>,
    #[named("pack")]
    #[same_type(dest)]
    result: Output<RankedTensor>,
}

/// Undoes a `linalg.pack` with the same tiles, and drops what does not fit into the shape of `dest`.
#[op(
    "linalg.unpack",
    traits(NoMemoryEffect),
    format = "$source (`outer_dims_perm` `=` $outer_dims_perm^)? `inner_dims_pos` `=` $inner_dims_pos
        `inner_tiles` `=` custom<DynamicIndexList>($inner_tiles, $static_inner_tiles)
        `into` $dest attr-dict `:` type($source) `->` type($dest)",
    verify = verify::unpack,
    interfaces(ResultSizes),
    fold = fold::unpack,
    canonicalize(
        packing::of_casts,
        packing::unpack_of_pack,
        packing::overwritten_dest,
        packing::slice_of_unpack,
        packing::infer
    )
)]
pub struct UnPack {
    source: Operand<RankedTensor>,
    dest: Operand<RankedTensor>,
    #[default(Vec::new())]
    outer_dims_perm: Option<Property<Vec<i64>>>,
    inner_dims_pos: Property<Vec<i64>>,
    inner_tiles: Vec<Operand<IndexType>>,
    static_inner_tiles: Property<Vec<i64>>,
    #[named("unpack")]
    #[same_type(dest)]
    result: Output<RankedTensor>,
}

/// How a `linalg.pack` or `linalg.unpack` lays out the packed tensor.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Tiling {
    /// For each outer dimension, the dimension of the plain tensor whose tiles it counts.
    pub outer: Vec<i64>,
    /// For each inner dimension, the dimension of the plain tensor that it is cut from.
    pub inner: Vec<i64>,
    /// The size of each inner dimension.
    pub tiles: Vec<Mixed>,
}

macro_rules! tilings {
    ($($op:ident $plain:ident)*) => {$(
        impl $op {
            /// The layout of the packed tensor.
            pub fn tiling(self, ir: &Ir) -> Tiling {
                let outer = Op::property(*self, ir, "outer_dims_perm").and_then(|order| Vec::<i64>::decode(ir, order));
                let in_order = || (0..shape(ir, self.$plain(ir)).len() as i64).collect();
                Tiling {
                    outer: outer.filter(|order| !order.is_empty()).unwrap_or_else(in_order),
                    inner: self.inner_dims_pos(ir),
                    tiles: Mixed::join(&self.static_inner_tiles(ir), &self.inner_tiles(ir)),
                }
            }
        }
    )*};
}
tilings!(Pack source UnPack dest);

/// The first step of a Winograd convolution: takes a filter from F×H×W×C to A×A×C×F, where A is `m + r - 1`.
///
/// Here and in the other two steps, a height or width of 1 is not transformed.
#[op(
    "linalg.winograd_filter_transform",
    traits(NoMemoryEffect),
    format = "attr-dict `fmr` `(` $fmr `)` `ins` `(` $filter `:` type($filter) `)`
        `outs` `(` $output `:` type($output) `)` `->` type($result)",
    verify = verify::winograd_filter
)]
pub struct WinogradFilterTransform {
    filter: Operand<Tensor4>,
    output: Operand<Tensor4>,
    fmr: Property<WinogradConv2DFmr>,
    result: Output<Tensor4>,
}

/// The second step of a Winograd convolution: takes an image from N×H×W×C to overlapping tiles, A×A×TH×TW×N×C.
#[op(
    "linalg.winograd_input_transform",
    traits(NoMemoryEffect),
    format = "attr-dict `fmr` `(` $fmr `)` `ins` `(` $input `:` type($input) `)`
        `outs` `(` $output `:` type($output) `)` `->` type($result)",
    verify = verify::winograd_input
)]
pub struct WinogradInputTransform {
    input: Operand<Tensor4>,
    output: Operand<Tensor6>,
    fmr: Property<WinogradConv2DFmr>,
    result: Output<Tensor6>,
}

/// The last step of a Winograd convolution: adds the products of the other two, A×A×TH×TW×N×F, to an image N×H×W×F.
#[op(
    "linalg.winograd_output_transform",
    traits(NoMemoryEffect),
    format = "attr-dict `fmr` `(` $fmr `)` `ins` `(` $value `:` type($value) `)`
        `outs` `(` $output `:` type($output) `)` `->` type($result)",
    verify = verify::winograd_output
)]
pub struct WinogradOutputTransform {
    value: Operand<Tensor6>,
    output: Operand<Tensor4>,
    fmr: Property<WinogradConv2DFmr>,
    result: Output<Tensor4>,
}
