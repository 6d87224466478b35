//! The vector-predicated intrinsics. A lane is active if the mask picks it and its index is less than `evl`; the
//! other lanes of a result are poison.

use stratir::prelude::*;

use super::table::*;
use super::verify;
use crate::dialect::Pointer;
use crate::dialect::constraints::*;

intrinsics! {
    [traits(Pure), verify = verify::same_vectors]
    {
        lhs: Operand<VectorOf<SignlessInteger>>,
        #[same_type(lhs)] rhs: Operand<VectorOf<SignlessInteger>>,
        mask: Operand<VectorOf<I1>>,
        evl: Operand<I32>,
        #[same_type(lhs)] res: Output<VectorOf<SignlessInteger>>,
    }
    (overloaded(&[Returned])) {
        VPAdd "vp.add" => "`llvm.add` on the active lanes.";
        VPSub "vp.sub" => "`llvm.sub` on the active lanes.";
        VPMul "vp.mul" => "`llvm.mul` on the active lanes.";
        VPSDiv "vp.sdiv" => "`llvm.sdiv` on the active lanes.";
        VPUDiv "vp.udiv" => "`llvm.udiv` on the active lanes.";
        VPSRem "vp.srem" => "`llvm.srem` on the active lanes.";
        VPURem "vp.urem" => "`llvm.urem` on the active lanes.";
        VPAShr "vp.ashr" => "`llvm.ashr` on the active lanes.";
        VPLShr "vp.lshr" => "`llvm.lshr` on the active lanes.";
        VPShl "vp.shl" => "`llvm.shl` on the active lanes.";
        VPOr "vp.or" => "`llvm.or` on the active lanes.";
        VPAnd "vp.and" => "`llvm.and` on the active lanes.";
        VPXor "vp.xor" => "`llvm.xor` on the active lanes.";
        VPSMax "vp.smax" => "`llvm.intr.smax` on the active lanes.";
        VPSMin "vp.smin" => "`llvm.intr.smin` on the active lanes.";
        VPUMax "vp.umax" => "`llvm.intr.umax` on the active lanes.";
        VPUMin "vp.umin" => "`llvm.intr.umin` on the active lanes.";
    }

    [traits(Pure), verify = verify::same_vectors]
    {
        lhs: Operand<VectorOf<Float>>,
        #[same_type(lhs)] rhs: Operand<VectorOf<Float>>,
        mask: Operand<VectorOf<I1>>,
        evl: Operand<I32>,
        #[same_type(lhs)] res: Output<VectorOf<Float>>,
    }
    (overloaded(&[Returned])) {
        VPFAdd "vp.fadd" => "`llvm.fadd` on the active lanes.";
        VPFSub "vp.fsub" => "`llvm.fsub` on the active lanes.";
        VPFMul "vp.fmul" => "`llvm.fmul` on the active lanes.";
        VPFDiv "vp.fdiv" => "`llvm.fdiv` on the active lanes.";
        VPFRem "vp.frem" => "`llvm.frem` on the active lanes.";
    }

    [traits(Pure), verify = verify::same_vectors]
    {
        input: Operand<VectorOf<Float>>,
        mask: Operand<VectorOf<I1>>,
        evl: Operand<I32>,
        #[same_type(input)] res: Output<VectorOf<Float>>,
    }
    (overloaded(&[Returned])) {
        VPFNeg "vp.fneg" => "`llvm.fneg` on the active lanes.";
    }

    [traits(Pure), verify = verify::same_vectors]
    {
        op1: Operand<VectorOf<Float>>,
        #[same_type(op1)] op2: Operand<VectorOf<Float>>,
        #[same_type(op1)] op3: Operand<VectorOf<Float>>,
        mask: Operand<VectorOf<I1>>,
        evl: Operand<I32>,
        #[same_type(op1)] res: Output<VectorOf<Float>>,
    }
    (overloaded(&[Returned])) {
        VPFMulAdd "vp.fmuladd" => "`llvm.intr.fmuladd` on the active lanes.";
        VPFma "vp.fma" => "`llvm.intr.fma` on the active lanes.";
    }

    [traits(Pure), verify = verify::same_vectors]
    {
        #[type_from(val, lane_of)] start_value: Operand<SignlessInteger>,
        val: Operand<VectorOf<SignlessInteger>>,
        mask: Operand<VectorOf<I1>>,
        evl: Operand<I32>,
        #[type_from(val, lane_of)] res: Output<SignlessInteger>,
    }
    (overloaded(&[Argument(1)])) {
        VPReduceAdd "vp.reduce.add" => "`llvm.intr.vector.reduce.add` of a start value and the active lanes.";
        VPReduceMul "vp.reduce.mul" => "`llvm.intr.vector.reduce.mul` of a start value and the active lanes.";
        VPReduceAnd "vp.reduce.and" => "`llvm.intr.vector.reduce.and` of a start value and the active lanes.";
        VPReduceOr "vp.reduce.or" => "`llvm.intr.vector.reduce.or` of a start value and the active lanes.";
        VPReduceXor "vp.reduce.xor" => "`llvm.intr.vector.reduce.xor` of a start value and the active lanes.";
        VPReduceSMax "vp.reduce.smax" => "`llvm.intr.vector.reduce.smax` of a start value and the active lanes.";
        VPReduceSMin "vp.reduce.smin" => "`llvm.intr.vector.reduce.smin` of a start value and the active lanes.";
        VPReduceUMax "vp.reduce.umax" => "`llvm.intr.vector.reduce.umax` of a start value and the active lanes.";
        VPReduceUMin "vp.reduce.umin" => "`llvm.intr.vector.reduce.umin` of a start value and the active lanes.";
    }

    [traits(Pure), verify = verify::same_vectors]
    {
        #[type_from(val, lane_of)] start_value: Operand<Float>,
        val: Operand<VectorOf<Float>>,
        mask: Operand<VectorOf<I1>>,
        evl: Operand<I32>,
        #[type_from(val, lane_of)] res: Output<Float>,
    }
    (overloaded(&[Argument(1)])) {
        VPReduceFAdd "vp.reduce.fadd" => "`llvm.intr.vector.reduce.fadd` of a start value and the active lanes.";
        VPReduceFMul "vp.reduce.fmul" => "`llvm.intr.vector.reduce.fmul` of a start value and the active lanes.";
        VPReduceFMax "vp.reduce.fmax" => "`llvm.intr.vector.reduce.fmax` of a start value and the active lanes.";
        VPReduceFMin "vp.reduce.fmin" => "`llvm.intr.vector.reduce.fmin` of a start value and the active lanes.";
    }

    [traits(Pure), verify = verify::same_vectors]
    {
        cond: Operand<VectorOf<I1>>,
        true_val: Operand<Vector>,
        #[same_type(true_val)] false_val: Operand<Vector>,
        evl: Operand<I32>,
        #[same_type(true_val)] res: Output<Vector>,
    }
    (overloaded(&[Argument(1)])) {
        VPSelect "vp.select" => "`llvm.select` on the first `evl` lanes.";
        VPMerge "vp.merge" => "`llvm.select` on the first `evl` lanes, and `false_val` in the rest.";
    }

    [traits(Pure), verify = verify::same_vectors]
    {
        src: Operand<VectorOf<SignlessInteger>>,
        mask: Operand<VectorOf<I1>>,
        evl: Operand<I32>,
        res: Output<VectorOf<SignlessInteger>>,
    }
    (overloaded(&[Returned, Argument(0)])) {
        VPTrunc "vp.trunc" => "`llvm.trunc` on the active lanes.";
        VPZExt "vp.zext" => "`llvm.zext` on the active lanes.";
        VPSExt "vp.sext" => "`llvm.sext` on the active lanes.";
    }

    [traits(Pure), verify = verify::same_vectors]
    { src: Operand<VectorOf<Float>>, mask: Operand<VectorOf<I1>>, evl: Operand<I32>, res: Output<VectorOf<Float>> }
    (overloaded(&[Returned, Argument(0)])) {
        VPFPTrunc "vp.fptrunc" => "`llvm.fptrunc` on the active lanes.";
        VPFPExt "vp.fpext" => "`llvm.fpext` on the active lanes.";
    }

    [traits(Pure), verify = verify::same_vectors]
    {
        src: Operand<VectorOf<Float>>,
        mask: Operand<VectorOf<I1>>,
        evl: Operand<I32>,
        res: Output<VectorOf<SignlessInteger>>,
    }
    (overloaded(&[Returned, Argument(0)])) {
        VPFPToUI "vp.fptoui" => "`llvm.fptoui` on the active lanes.";
        VPFPToSI "vp.fptosi" => "`llvm.fptosi` on the active lanes.";
    }

    [traits(Pure), verify = verify::same_vectors]
    {
        src: Operand<VectorOf<SignlessInteger>>,
        mask: Operand<VectorOf<I1>>,
        evl: Operand<I32>,
        res: Output<VectorOf<Float>>,
    }
    (overloaded(&[Returned, Argument(0)])) {
        VPUIToFP "vp.uitofp" => "`llvm.uitofp` on the active lanes.";
        VPSIToFP "vp.sitofp" => "`llvm.sitofp` on the active lanes.";
    }

    [traits(Pure), verify = verify::same_vectors]
    {
        src: Operand<VectorOf<Pointer>>,
        mask: Operand<VectorOf<I1>>,
        evl: Operand<I32>,
        res: Output<VectorOf<SignlessInteger>>,
    }
    (overloaded(&[Returned, Argument(0)])) {
        VPPtrToInt "vp.ptrtoint" => "`llvm.ptrtoint` on the active lanes.";
    }

    [traits(Pure), verify = verify::same_vectors]
    {
        src: Operand<VectorOf<SignlessInteger>>,
        mask: Operand<VectorOf<I1>>,
        evl: Operand<I32>,
        res: Output<VectorOf<Pointer>>,
    }
    (overloaded(&[Returned, Argument(0)])) {
        VPIntToPtr "vp.inttoptr" => "`llvm.inttoptr` on the active lanes.";
    }

    [verify = verify::same_vectors]
    { ptr: Operand<Pointer>, mask: Operand<VectorOf<I1>>, evl: Operand<I32>, res: Output<Vector> }
    (overloaded(&[Returned, Argument(0)])) {
        VPLoad "vp.load" => "Reads the active lanes.";
    }

    [verify = verify::same_vectors]
    { val: Operand<Vector>, ptr: Operand<Pointer>, mask: Operand<VectorOf<I1>>, evl: Operand<I32> }
    (overloaded(&[Argument(0), Argument(1)])) {
        VPStore "vp.store" => "Writes the active lanes.";
    }

    [verify = verify::same_vectors]
    {
        ptr: Operand<Pointer>,
        stride: Operand<SignlessInteger>,
        mask: Operand<VectorOf<I1>>,
        evl: Operand<I32>,
        res: Output<Vector>,
    }
    (overloaded(&[Returned, Argument(0), Argument(1)])) {
        VPStridedLoad "experimental.vp.strided.load" => "Reads the active lanes from places `stride` bytes apart.";
    }

    [verify = verify::same_vectors]
    {
        val: Operand<Vector>,
        ptr: Operand<Pointer>,
        stride: Operand<SignlessInteger>,
        mask: Operand<VectorOf<I1>>,
        evl: Operand<I32>,
    }
    (overloaded(&[Argument(0), Argument(1), Argument(2)])) {
        VPStridedStore "experimental.vp.strided.store" => "Writes the active lanes to places `stride` bytes apart.";
    }
}
