//! The intrinsics on whole vectors, and on the matrices that they hold column by column.

use stratir::prelude::*;

use super::syntax::VectorKind;
use super::table::*;
use super::verify;
use crate::dialect::constraints::*;
use crate::dialect::{FastmathFlags, Pointer};

intrinsics! {
    [traits(Pure)]
    { input: Operand<VectorOf<SignlessInteger>>, #[type_from(input, lane_of)] res: Output<SignlessInteger> }
    (overloaded(&[Argument(0)])) {
        VectorReduceAdd "vector.reduce.add" => "The sum of all lanes.";
        VectorReduceMul "vector.reduce.mul" => "The product of all lanes.";
        VectorReduceAnd "vector.reduce.and" => "The bits that are set in all lanes.";
        VectorReduceOr "vector.reduce.or" => "The bits that are set in any lane.";
        VectorReduceXor "vector.reduce.xor" => "The bits that are set in an odd number of lanes.";
        VectorReduceSMax "vector.reduce.smax" => "The greatest lane, read as signed.";
        VectorReduceSMin "vector.reduce.smin" => "The least lane, read as signed.";
        VectorReduceUMax "vector.reduce.umax" => "The greatest lane, read as unsigned.";
        VectorReduceUMin "vector.reduce.umin" => "The least lane, read as unsigned.";
    }

    [traits(Pure), format = "`(` operands `)` attr-dict `:` functional-type(operands, results)"]
    {
        input: Operand<VectorOf<Float>>,
        #[name("fastmathFlags")] #[default(FastmathFlags::NONE)] fastmath_flags: Property<FastmathFlags>,
        #[type_from(input, lane_of)] res: Output<Float>,
    }
    (overloaded(&[Argument(0)])) {
        VectorReduceFMax "vector.reduce.fmax" => "The greatest lane, as `llvm.intr.maxnum` picks it.";
        VectorReduceFMin "vector.reduce.fmin" => "The least lane, as `llvm.intr.minnum` picks it.";
        VectorReduceFMaximum "vector.reduce.fmaximum" => "The greatest lane, as `llvm.intr.maximum` picks it.";
        VectorReduceFMinimum "vector.reduce.fminimum" => "The least lane, as `llvm.intr.minimum` picks it.";
    }

    [traits(Pure)]
    {
        #[type_from(input, lane_of)] start_value: Operand<Float>,
        input: Operand<VectorOf<Float>>,
        #[name("fastmathFlags")] #[default(FastmathFlags::NONE)] fastmath_flags: Property<FastmathFlags>,
        #[type_from(input, lane_of)] res: Output<Float>,
    }
    (overloaded(&[Argument(1)])) {
        VectorReduceFAdd "vector.reduce.fadd" => "Adds each lane to a start value; in order, unless `reassoc` is set.";
        VectorReduceFMul "vector.reduce.fmul"
            => "Multiplies a start value by each lane; in order, unless `reassoc` is set.";
    }

    [traits(Pure)]
    { res: Output<SignlessInteger> }
    (overloaded(&[Returned])) {
        VScale "vscale" => "The factor by which scalable vectors are longer than their type says.";
    }

    [traits(Pure), format = "attr-dict `:` type($res)"]
    { res: Output<VectorOf<SignlessInteger>> }
    (overloaded(&[Returned])) {
        StepVector "stepvector" => "The vector 0, 1, 2 and so on.";
    }

    [traits(Pure), format = "$base `,` $n attr-dict `:` type($base) `,` type($n) `to` type($res)"]
    { base: Operand<SignlessInteger>, #[same_type(base)] n: Operand<SignlessInteger>, res: Output<VectorOf<I1>> }
    (overloaded(&[Returned, Argument(0)])) {
        GetActiveLaneMask "get.active.lane.mask" => "For each lane, whether `base` plus its index is less than `n`.";
    }

    [traits(Pure), verify = verify::inserted,
        format = "$srcvec `,` $dstvec `[` $pos `]` attr-dict `:` type($srcvec) `into` type($res)"]
    { dstvec: Operand<Vector>, srcvec: Operand<Vector>, pos: Property<i64>, #[same_type(dstvec)] res: Output<Vector> }
    (overloaded(&[Returned, Argument(1)]).then(&["pos"])) {
        VectorInsert "vector.insert" => "`dstvec` with the lanes from `pos` on replaced by `srcvec`.";
    }

    [traits(Pure), verify = verify::extracted,
        format = "$srcvec `[` $pos `]` attr-dict `:` type($res) `from` type($srcvec)"]
    { srcvec: Operand<Vector>, pos: Property<i64>, res: Output<Vector> }
    (overloaded(&[Returned, Argument(0)]).then(&["pos"])) {
        VectorExtract "vector.extract" => "The lanes from `pos` on, as a shorter vector.";
    }

    [traits(Pure)]
    {
        vec1: Operand<Vector>,
        #[same_type(vec1)] vec2: Operand<Vector>,
        #[type_from(vec1, verify::doubled)] res: Output<Vector>,
    }
    (overloaded(&[Returned])) {
        VectorInterleave2 "vector.interleave2" => "The lanes of two vectors, taken by turns.";
    }

    [traits(Pure)]
    { vec: Operand<Vector>, #[type_from(vec, verify::halves)] res: Output<AnyType> }
    (overloaded(&[Argument(0)])) {
        VectorDeinterleave2 "vector.deinterleave2" => "A struct of the even lanes and the odd lanes.";
    }

    [verify = verify::matrix,
        format = "$data `,` `<` `stride` `=` $stride `>` attr-dict
        `:` custom<VectorKind>(type($res)) `from` type($data) `stride` type($stride)"]
    {
        data: Operand<Pointer>,
        stride: Operand<SignlessInteger>,
        #[name("isVolatile")] is_volatile: Property<bool>,
        rows: Property<i32>,
        columns: Property<i32>,
        res: Output<Vector>,
    }
    (overloaded(&[Returned, Argument(1)]).then(&["isVolatile", "rows", "columns"]).aligned(0)) {
        MatrixColumnMajorLoad "matrix.column.major.load"
            => "Reads a matrix whose columns start `stride` elements apart.";
    }

    [verify = verify::matrix,
        format = "$matrix `,` $data `,` `<` `stride` `=` $stride `>` attr-dict
        `:` custom<VectorKind>(type($matrix)) `to` type($data) `stride` type($stride)"]
    {
        matrix: Operand<Vector>,
        data: Operand<Pointer>,
        stride: Operand<SignlessInteger>,
        #[name("isVolatile")] is_volatile: Property<bool>,
        rows: Property<i32>,
        columns: Property<i32>,
    }
    (overloaded(&[Argument(0), Argument(2)]).then(&["isVolatile", "rows", "columns"]).aligned(1)) {
        MatrixColumnMajorStore "matrix.column.major.store"
            => "Writes a matrix so that its columns start `stride` elements apart.";
    }

    [traits(Pure), verify = verify::product,
        format = "$lhs `,` $rhs attr-dict `:` `(` `` custom<VectorKind>(type($lhs))
        `,` custom<VectorKind>(type($rhs)) `)` `->` custom<VectorKind>(type($res))"]
    {
        lhs: Operand<Vector>,
        rhs: Operand<Vector>,
        lhs_rows: Property<i32>,
        lhs_columns: Property<i32>,
        rhs_columns: Property<i32>,
        res: Output<Vector>,
    }
    (overloaded(&[Returned, Argument(0), Argument(1)]).then(&["lhs_rows", "lhs_columns", "rhs_columns"])) {
        MatrixMultiply "matrix.multiply" => "The product of two matrices.";
    }

    [traits(Pure), verify = verify::matrix, format = "$matrix attr-dict `:` type($matrix) `into` type($res)"]
    { matrix: Operand<Vector>, rows: Property<i32>, columns: Property<i32>, #[same_type(matrix)] res: Output<Vector> }
    (overloaded(&[Returned]).then(&["rows", "columns"])) {
        MatrixTranspose "matrix.transpose" => "Swaps the rows and the columns of a matrix.";
    }

    [verify = verify::same_vectors, format = "operands attr-dict `:` functional-type(operands, results)"]
    {
        data: Operand<Pointer>,
        mask: Operand<VectorOf<I1>>,
        #[same_type(res)] pass_thru: Option<Operand<Vector>>,
        alignment: Property<i32>,
        nontemporal: Property<Flag>,
        res: Output<Vector>,
    }
    (overloaded(&[Returned, Argument(0)]).aligned(0)) {
        MaskedLoad "masked.load" => "Reads the lanes that the mask picks, and takes the others from `pass_thru`.";
    }

    [verify = verify::same_vectors, format = "operands attr-dict `:` functional-type(operands, results)"]
    {
        ptrs: Operand<VectorOf<Pointer>>,
        mask: Operand<VectorOf<I1>>,
        #[same_type(res)] pass_thru: Option<Operand<Vector>>,
        alignment: Property<i32>,
        res: Output<Vector>,
    }
    (overloaded(&[Returned, Argument(0)]).aligned(0)) {
        MaskedGather "masked.gather" => "As `llvm.intr.masked.load`, with an address for each lane.";
    }

    [verify = verify::same_vectors,
        format = "$value `,` $data `,` $mask attr-dict `:` type($value) `,` type($mask) `into` type($data)"]
    { value: Operand<Vector>, data: Operand<Pointer>, mask: Operand<VectorOf<I1>>, alignment: Property<i32> }
    (overloaded(&[Argument(0), Argument(1)]).aligned(1)) {
        MaskedStore "masked.store" => "Writes the lanes that the mask picks.";
    }

    [verify = verify::same_vectors,
        format = "$value `,` $ptrs `,` $mask attr-dict `:` type($value) `,` type($mask) `into` type($ptrs)"]
    { value: Operand<Vector>, ptrs: Operand<VectorOf<Pointer>>, mask: Operand<VectorOf<I1>>, alignment: Property<i32> }
    (overloaded(&[Argument(0), Argument(1)]).aligned(1)) {
        MaskedScatter "masked.scatter" => "As `llvm.intr.masked.store`, with an address for each lane.";
    }

    [verify = verify::same_vectors]
    {
        ptr: Operand<Pointer>,
        mask: Operand<VectorOf<I1>>,
        passthru: Operand<Vector>,
        arg_attrs: Option<Property<ArrayOf<Dictionary>>>,
        res_attrs: Option<Property<ArrayOf<Dictionary>>>,
        #[same_type(passthru)] res: Output<Vector>,
    }
    (overloaded(&[Returned])) {
        MaskedExpandLoad "masked.expandload" => "Reads consecutive elements into the lanes that the mask picks.";
    }

    [verify = verify::same_vectors]
    {
        value: Operand<Vector>,
        ptr: Operand<Pointer>,
        mask: Operand<VectorOf<I1>>,
        arg_attrs: Option<Property<ArrayOf<Dictionary>>>,
        res_attrs: Option<Property<ArrayOf<Dictionary>>>,
    }
    (overloaded(&[Argument(0)])) {
        MaskedCompressStore "masked.compressstore" => "Writes the lanes that the mask picks as consecutive elements.";
    }
}
