//! The named ops: each is a `linalg.generic` whose loops, maps and body follow from its name.

use stratir::prelude::*;
use stratir_ir::affine::AffineMap;
use stratir_ir::{Effects, MemoryEffects, OpDefinition};

use super::body::Body::{self, *};
use super::canonicalize::{fills, moves, shapes};
use super::form::{Form, Steps};
use super::ops::Container;
use super::structured::{self, structured_op};
use super::{ElementwiseKind as F, IteratorType, Structured, TypeFn, build, fold, syntax, verify};
use crate::tensor::{Mixed, ResultSizes};

/// A row is: struct, name, the properties in brackets, the loops and maps as [`Form::nest`] has them, and the body.
/// A number of properties is that of the dimensions with `strides` and `dilations`.
macro_rules! table {
    ($($(#[$doc:meta])* $op:ident $name:literal [$($properties:tt)?] $nest:literal $body:expr;)*) => {
        $(
            table!(@[$($properties)?] $(#[$doc])* $op $name);

            impl $op {
                const FORM: Form = Form { nest: $nest, body: $body };

                /// Makes the op with its body. It has a result if `output` is a tensor.
                ///
                /// # Panics
                /// If the number of the inputs or the types of the elements do not suit the op.
                #[track_caller]
                pub fn of(builder: &mut impl Build, inputs: &[Value], output: Value) -> Self {
                    let op = build::named(builder, Self::definition(), Self::FORM, inputs, output);
                    op.cast(builder).expect("the op is of the kind that was asked for")
                }
            }
        )*

        pub(super) const TABLE: &[fn() -> &'static OpDefinition] = &[$($op::definition),*];
    };
    (@[] $($row:tt)*) => {
        table!(@plain {} $($row)*);
    };
    (@[copy] $($row:tt)*) => {
        table!(@plain moves::self_copy fills::copy { cast: Option<Property<TypeFn>>, } $($row)*);
    };
    (@[maps] $(#[$doc:meta])* $op:ident $name:literal) => {
        table!(@define [
            parse = (|parser| syntax::parse_with_maps(parser, $op::FORM)),
            print = (|op: Op, ir, printer| syntax::print_with_maps(op, ir, printer, $op::FORM)),
            verify = (|op: Op, ir| verify::matmul(op, ir, $op::FORM))
        ] {
            indexing_maps: Option<Property<ArrayOf<AffineMap>>>,
            cast: Option<Property<TypeFn>>,
        } $(#[$doc])* $op $name);
    };
    (@[$rank:literal] $($row:tt)*) => {
        table!(@plain { strides: Option<Property<Steps<$rank>>>, dilations: Option<Property<Steps<$rank>>>, } $($row)*);
    };
    (@plain $($patterns:ident::$pattern:ident)* { $($properties:tt)* } $(#[$doc:meta])* $op:ident $name:literal) => {
        table!(@define [
            parse = (|parser| syntax::parse_named(parser, $op::FORM)),
            print = syntax::print_named,
            verify = (|op: Op, ir| verify::named(op, ir, $op::FORM))
        ] $($patterns::$pattern)* { $($properties)* } $(#[$doc])* $op $name);
    };
    (@define [$($hooks:tt)*] $($patterns:ident::$pattern:ident)* { $($properties:tt)* } $(#[$doc:meta])* $op:ident $name:literal) => {
        structured_op! {
            $(#[$doc])* $op $name [fold = fold::buffer_casts, $($hooks)*] ($($patterns::$pattern),*) {
                inputs: Vec<Operand<AnyType>>,
                outputs: Vec<Operand<Container>>,
                $($properties)*
                result_tensors: Vec<Output<RankedTensor>>,
                #[single_block]
                region: Region,
            }
            |op, ir| Self::FORM.maps(*op, ir),
            |op, ir| Self::FORM.iterators(*op, ir)
        }
    };
}

table! {
    /// Copies the input to the output, converting the elements.
    Copy "linalg.copy" [copy] "" Convert;
    /// Sets every element of the output to a scalar.
    Fill "linalg.fill" [] "" Body::Fill;
    /// Fills a matrix with pseudo-random numbers, given their bounds as `f64` and a seed as `i32`.
    FillRng2D "linalg.fill_rng_2d" [] "ij: , , , i j" Random;

    /// e to the power of each element.
    Exp "linalg.exp" [] "" Apply(F::Exp);
    /// The natural logarithm of each element.
    Log "linalg.log" [] "" Apply(F::Log);
    /// The magnitude of each float.
    Abs "linalg.abs" [] "" Apply(F::Abs);
    /// Rounds each element up.
    Ceil "linalg.ceil" [] "" Apply(F::Ceil);
    /// Rounds each element down.
    Floor "linalg.floor" [] "" Apply(F::Floor);
    /// Negates each float.
    NegF "linalg.negf" [] "" Apply(F::Negf);
    /// One over each element.
    Reciprocal "linalg.reciprocal" [] "" Apply(F::Reciprocal);
    /// Rounds each element to the nearest integer, and halves away from zero.
    Round "linalg.round" [] "" Apply(F::Round);
    /// The square root of each element.
    Sqrt "linalg.sqrt" [] "" Apply(F::Sqrt);
    /// One over the square root of each element.
    Rsqrt "linalg.rsqrt" [] "" Apply(F::Rsqrt);
    /// The square of each float.
    Square "linalg.square" [] "" Apply(F::Square);
    /// The hyperbolic tangent of each element.
    Tanh "linalg.tanh" [] "" Apply(F::Tanh);
    /// The error function of each element.
    Erf "linalg.erf" [] "" Apply(F::Erf);
    /// Adds element by element.
    Add "linalg.add" [] "" Apply(F::Add);
    /// Subtracts element by element.
    Sub "linalg.sub" [] "" Apply(F::Sub);
    /// Multiplies element by element.
    Mul "linalg.mul" [] "" Apply(F::Mul);
    /// Divides element by element, with integers signed.
    Div "linalg.div" [] "" Apply(F::Div);
    /// Divides unsigned integers element by element.
    DivUnsigned "linalg.div_unsigned" [] "" Apply(F::DivUnsigned);
    /// The greater of each pair of elements, with integers signed.
    Max "linalg.max" [] "" Apply(F::MaxSigned);
    /// The lesser of each pair of elements, with integers signed.
    Min "linalg.min" [] "" Apply(F::MinSigned);
    /// Each float of the first input to the power of that of the second.
    PowF "linalg.powf" [] "" Apply(F::Powf);
    /// The element of the second input where the first is true, and of the third elsewhere.
    Select "linalg.select" [] "" Apply(F::Select);

    /// Adds the inner product of two vectors to the output.
    Dot "linalg.dot" [] "K: K, K," MultiplyAdd;
    /// Adds the product of a matrix and a vector to the output.
    Matvec "linalg.matvec" [] "mK: m K, K, m" MultiplyAdd;
    /// Adds the product of a vector and a matrix to the output.
    Vecmat "linalg.vecmat" [] "nK: K, K n, n" MultiplyAdd;
    /// Adds the product of two matrices to the output. `indexing_maps` may transpose or broadcast the inputs.
    Matmul "linalg.matmul" [maps] "mnK: m K, K n, m n" MultiplyAdd;
    /// A `linalg.matvec` for each index of the first dimension.
    BatchMatvec "linalg.batch_matvec" [] "bmK: b m K, b K, b m" MultiplyAdd;
    /// A `linalg.vecmat` for each index of the first dimension.
    BatchVecmat "linalg.batch_vecmat" [] "bnK: b K, b K n, b n" MultiplyAdd;
    /// A `linalg.matmul` for each index of the first dimension.
    BatchMatmul "linalg.batch_matmul" [maps] "bmnK: b m K, b K n, b m n" MultiplyAdd;
    /// Adds the products of a batch of pairs of matrices to one output.
    BatchReduceMatmul "linalg.batch_reduce_matmul" [maps] "BmnK: B m K, B K n, m n" MultiplyAdd;
    /// A product of matrices of tiles, the second of which is transposed, as are its tiles.
    Mmt4D "linalg.mmt4d" [] "mnKijL: m K i L, n K j L, m n i j" MultiplyAdd;
    /// A `linalg.mmt4d` for each index of the first dimension.
    BatchMmt4D "linalg.batch_mmt4d" [] "bmnKijL: b m K i L, b n K j L, b m n i j" MultiplyAdd;
    /// A `linalg.matmul` that first subtracts a zero point from each input.
    QuantizedMatmul "linalg.quantized_matmul" [] "mnK: m K, K n, , , m n" Quantized;
    /// A `linalg.batch_matmul` that first subtracts a zero point from each input.
    QuantizedBatchMatmul "linalg.quantized_batch_matmul" [] "bmnK: b m K, b K n, , , b m n" Quantized;

    /// Slides a filter along a vector, and adds the sums of products to the output.
    Conv1D "linalg.conv_1d" [] "wW: w+W, W, w" MultiplyAdd;
    /// Slides a filter over a matrix, and adds the sums of products to the output.
    Conv2D "linalg.conv_2d" [] "hwHW: h+H w+W, H W, h w" MultiplyAdd;
    /// Slides a filter through a volume, and adds the sums of products to the output.
    Conv3D "linalg.conv_3d" [] "dhwDHW: d+D h+H w+W, D H W, d h w" MultiplyAdd;
    /// Convolves an NWC image with a filter laid out as WCF.
    Conv1DNwcWcf "linalg.conv_1d_nwc_wcf" [1] "nwfWC: n w+W C, W C f, n w f" MultiplyAdd;
    /// Convolves an NCW image with a filter laid out as FCW.
    Conv1DNcwFcw "linalg.conv_1d_ncw_fcw" [1] "nfwCW: n C w+W, f C W, n f w" MultiplyAdd;
    /// Convolves an NHWC image with a filter laid out as HWCF.
    Conv2DNhwcHwcf "linalg.conv_2d_nhwc_hwcf" [2] "nhwfHWC: n h+H w+W C, H W C f, n h w f" MultiplyAdd;
    /// Convolves an NHWC image with a filter laid out as FHWC.
    Conv2DNhwcFhwc "linalg.conv_2d_nhwc_fhwc" [2] "nhwfHWC: n h+H w+W C, f H W C, n h w f" MultiplyAdd;
    /// Convolves an NHWC image with a filter laid out as HWCF, less their zero points.
    Conv2DNhwcHwcfQ "linalg.conv_2d_nhwc_hwcf_q" [2] "nhwfHWC: n h+H w+W C, H W C f, , , n h w f" Quantized;
    /// Convolves an NHWC image with a filter laid out as FHWC, less their zero points.
    Conv2DNhwcFhwcQ "linalg.conv_2d_nhwc_fhwc_q" [2] "nhwfHWC: n h+H w+W C, f H W C, , , n h w f" Quantized;
    /// Convolves an NCHW image with a filter laid out as FCHW, less their zero points.
    Conv2DNchwFchwQ "linalg.conv_2d_nchw_fchw_q" [2] "nfhwCHW: n C h+H w+W, f C H W, , , n f h w" Quantized;
    /// Convolves an NCHW image with a filter laid out as FCHW.
    Conv2DNchwFchw "linalg.conv_2d_nchw_fchw" [2] "nfhwCHW: n C h+H w+W, f C H W, n f h w" MultiplyAdd;
    /// Convolves each group of channels of an NGCHW image with a filter laid out as FGCHW.
    Conv2DNgchwFgchw "linalg.conv_2d_ngchw_fgchw" [2] "ngfhwCHW: n g C h+H w+W, f g C H W, n g f h w" MultiplyAdd;
    /// Convolves each group of channels of an NGCHW image with a filter laid out as GFCHW.
    Conv2DNgchwGfchw "linalg.conv_2d_ngchw_gfchw" [2] "ngfhwCHW: n g C h+H w+W, g f C H W, n g f h w" MultiplyAdd;
    /// Convolves each group of channels of an NHWGC image with a filter laid out as GFHWC.
    Conv2DNhwgcGfhwc "linalg.conv_2d_nhwgc_gfhwc" [2] "nhwgfHWC: n h+H w+W g C, g f H W C, n h w g f" MultiplyAdd;
    /// Convolves each group of channels of an NHWGC image with a filter laid out as GFHWC, less their zero points.
    Conv2DNhwgcGfhwcQ "linalg.conv_2d_nhwgc_gfhwc_q" [2] "nhwgfHWC: n h+H w+W g C, g f H W C, , , n h w g f" Quantized;
    /// Convolves each group of channels of an NGCHW image with a filter laid out as GFCHW, less their zero points.
    Conv2DNgchwGfchwQ "linalg.conv_2d_ngchw_gfchw_q" [2] "ngfhwCHW: n g C h+H w+W, g f C H W, , , n g f h w" Quantized;
    /// Convolves an NDHWC image with a filter laid out as DHWCF.
    Conv3DNdhwcDhwcf "linalg.conv_3d_ndhwc_dhwcf" [3] "ndhwfDHWC: n d+D h+H w+W C, D H W C f, n d h w f" MultiplyAdd;
    /// Convolves an NDHWC image with a filter laid out as DHWCF, less their zero points.
    Conv3DNdhwcDhwcfQ "linalg.conv_3d_ndhwc_dhwcf_q" [3]
        "ndhwfDHWC: n d+D h+H w+W C, D H W C f, , , n d h w f" Quantized;
    /// Convolves an NCDHW image with a filter laid out as FCDHW.
    Conv3DNcdhwFcdhw "linalg.conv_3d_ncdhw_fcdhw" [3] "nfdhwCDHW: n C d+D h+H w+W, f C D H W, n f d h w" MultiplyAdd;

    /// Convolves each channel of an NWC image with a filter laid out as WC.
    DepthwiseConv1DNwcWc "linalg.depthwise_conv_1d_nwc_wc" [1] "nwcW: n w+W c, W c, n w c" MultiplyAdd;
    /// Convolves each channel of an NCW image with a filter laid out as CW.
    DepthwiseConv1DNcwCw "linalg.depthwise_conv_1d_ncw_cw" [1] "nwcW: n c w+W, c W, n c w" MultiplyAdd;
    /// Convolves each channel of an NWC image with a filter laid out as WCM.
    DepthwiseConv1DNwcWcm "linalg.depthwise_conv_1d_nwc_wcm" [1] "nwcmW: n w+W c, W c m, n w c m" MultiplyAdd;
    /// Convolves each channel of an NHWC image with a filter laid out as HWC.
    DepthwiseConv2DNhwcHwc "linalg.depthwise_conv_2d_nhwc_hwc" [2] "nhwcHW: n h+H w+W c, H W c, n h w c" MultiplyAdd;
    /// Convolves each channel of an NCHW image with a filter laid out as CHW.
    DepthwiseConv2DNchwChw "linalg.depthwise_conv_2d_nchw_chw" [2] "nhwcHW: n c h+H w+W, c H W, n c h w" MultiplyAdd;
    /// Convolves each channel of an NHWC image with a filter laid out as HWC, less their zero points.
    DepthwiseConv2DNhwcHwcQ "linalg.depthwise_conv_2d_nhwc_hwc_q" [2]
        "nhwcHW: n h+H w+W c, H W c, , , n h w c" Quantized;
    /// Convolves each channel of an NHWC image with a filter laid out as HWCM.
    DepthwiseConv2DNhwcHwcm "linalg.depthwise_conv_2d_nhwc_hwcm" [2]
        "nhwcmHW: n h+H w+W c, H W c m, n h w c m" MultiplyAdd;
    /// Convolves each channel of an NHWC image with a filter laid out as HWCM, less their zero points.
    DepthwiseConv2DNhwcHwcmQ "linalg.depthwise_conv_2d_nhwc_hwcm_q" [2]
        "nhwcmHW: n h+H w+W c, H W c m, , , n h w c m" Quantized;
    /// Convolves each channel of an NDHWC image with a filter laid out as DHWC.
    DepthwiseConv3DNdhwcDhwc "linalg.depthwise_conv_3d_ndhwc_dhwc" [3]
        "ndhwDHWc: n d+D h+H w+W c, D H W c, n d h w c" MultiplyAdd;
    /// Convolves each channel of an NCDHW image with a filter laid out as CDHW.
    DepthwiseConv3DNcdhwCdhw "linalg.depthwise_conv_3d_ncdhw_cdhw" [3]
        "ndhwDHWc: n c d+D h+H w+W, c D H W, n c d h w" MultiplyAdd;
    /// Convolves each channel of an NDHWC image with a filter laid out as DHWCM.
    DepthwiseConv3DNdhwcDhwcm "linalg.depthwise_conv_3d_ndhwc_dhwcm" [3]
        "ndhwmDHWc: n d+D h+H w+W c, D H W c m, n d h w c m" MultiplyAdd;

    /// The sum of each window of an NHWC image. The second input gives the shape of the window.
    PoolingNhwcSum "linalg.pooling_nhwc_sum" [2] "nhwcHW: n h+H w+W c, H W, n h w c" Pool(F::Add);
    /// The sum of each window of an NCHW image. The second input gives the shape of the window.
    PoolingNchwSum "linalg.pooling_nchw_sum" [2] "nchwHW: n c h+H w+W, H W, n c h w" Pool(F::Add);
    /// The greatest of each window of an NHWC image. The second input gives the shape of the window.
    PoolingNhwcMax "linalg.pooling_nhwc_max" [2] "nhwcHW: n h+H w+W c, H W, n h w c" Pool(F::MaxSigned);
    /// The greatest of each window of an NHWC image of unsigned integers. The second input gives the shape of the window.
    PoolingNhwcMaxUnsigned "linalg.pooling_nhwc_max_unsigned" [2]
        "nhwcHW: n h+H w+W c, H W, n h w c" Pool(F::MaxUnsigned);
    /// The greatest of each window of an NCHW image. The second input gives the shape of the window.
    PoolingNchwMax "linalg.pooling_nchw_max" [2] "nchwHW: n c h+H w+W, H W, n c h w" Pool(F::MaxSigned);
    /// The least of each window of an NHWC image. The second input gives the shape of the window.
    PoolingNhwcMin "linalg.pooling_nhwc_min" [2] "nhwcHW: n h+H w+W c, H W, n h w c" Pool(F::MinSigned);
    /// The least of each window of an NHWC image of unsigned integers. The second input gives the shape of the window.
    PoolingNhwcMinUnsigned "linalg.pooling_nhwc_min_unsigned" [2]
        "nhwcHW: n h+H w+W c, H W, n h w c" Pool(F::MinUnsigned);
    /// The sum of each window of an NWC image. The second input gives the shape of the window.
    PoolingNwcSum "linalg.pooling_nwc_sum" [1] "nwcW: n w+W c, W, n w c" Pool(F::Add);
    /// The sum of each window of an NCW image. The second input gives the shape of the window.
    PoolingNcwSum "linalg.pooling_ncw_sum" [1] "ncwW: n c w+W, W, n c w" Pool(F::Add);
    /// The greatest of each window of an NWC image. The second input gives the shape of the window.
    PoolingNwcMax "linalg.pooling_nwc_max" [1] "nwcW: n w+W c, W, n w c" Pool(F::MaxSigned);
    /// The greatest of each window of an NWC image of unsigned integers. The second input gives the shape of the window.
    PoolingNwcMaxUnsigned "linalg.pooling_nwc_max_unsigned" [1] "nwcW: n w+W c, W, n w c" Pool(F::MaxUnsigned);
    /// The greatest of each window of an NCW image. The second input gives the shape of the window.
    PoolingNcwMax "linalg.pooling_ncw_max" [1] "ncwW: n c w+W, W, n c w" Pool(F::MaxSigned);
    /// The least of each window of an NWC image. The second input gives the shape of the window.
    PoolingNwcMin "linalg.pooling_nwc_min" [1] "nwcW: n w+W c, W, n w c" Pool(F::MinSigned);
    /// The least of each window of an NWC image of unsigned integers. The second input gives the shape of the window.
    PoolingNwcMinUnsigned "linalg.pooling_nwc_min_unsigned" [1] "nwcW: n w+W c, W, n w c" Pool(F::MinUnsigned);
    /// The sum of each window of an NDHWC image. The second input gives the shape of the window.
    PoolingNdhwcSum "linalg.pooling_ndhwc_sum" [3] "ndhwcDHW: n d+D h+H w+W c, D H W, n d h w c" Pool(F::Add);
    /// The greatest of each window of an NDHWC image. The second input gives the shape of the window.
    PoolingNdhwcMax "linalg.pooling_ndhwc_max" [3] "ndhwcDHW: n d+D h+H w+W c, D H W, n d h w c" Pool(F::MaxSigned);
    /// The least of each window of an NDHWC image. The second input gives the shape of the window.
    PoolingNdhwcMin "linalg.pooling_ndhwc_min" [3] "ndhwcDHW: n d+D h+H w+W c, D H W, n d h w c" Pool(F::MinSigned);
}
