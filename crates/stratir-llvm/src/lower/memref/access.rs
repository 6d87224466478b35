//! Loads, stores, copies and atomic updates.

use stratir::prelude::*;
use stratir_dialects::arith::AtomicRmwKind;
use stratir_dialects::memref;

use super::RankedOperand;
use super::operand::{bytes_of, index, spill};
use super::unranked::store_ranked;
use crate::dialect::{self as llvm, AtomicBinOp, AtomicOrdering};
use crate::lower::{UnrankedDescriptor, call_external, index_type};

fn element(rewriter: &mut Rewriter, memref: Value, indices: &[Value]) -> Option<(RankedOperand, Values)> {
    Some((RankedOperand::of(rewriter, memref)?, rewriter.converted_all(indices)?))
}

pub fn load(op: memref::Load, rewriter: &mut Rewriter) -> Rewrite {
    let (memref, indices) = element(rewriter, op.memref(rewriter), &op.indices(rewriter))?;
    let address = memref.address_in_bounds(rewriter, &indices);
    let load = llvm::Load::create(rewriter, memref.element(), address);
    load.set_alignment(rewriter, op.alignment(rewriter));
    load.set_nontemporal(rewriter, op.nontemporal(rewriter));
    rewriter.replace_with(op, load)
}

pub fn store(op: memref::Store, rewriter: &mut Rewriter) -> Rewrite {
    let value = rewriter.converted(op.value(rewriter))?;
    let (memref, indices) = element(rewriter, op.memref(rewriter), &op.indices(rewriter))?;
    let address = memref.address_in_bounds(rewriter, &indices);
    let store = llvm::Store::create(rewriter, value, address);
    store.set_alignment(rewriter, op.alignment(rewriter));
    store.set_nontemporal(rewriter, op.nontemporal(rewriter));
    rewriter.erase(op)
}

pub fn prefetch(op: memref::Prefetch, rewriter: &mut Rewriter) -> Rewrite {
    let (memref, indices) = element(rewriter, op.memref(rewriter), &op.indices(rewriter))?;
    let address = memref.address(rewriter, &indices);
    let (is_write, is_data) = (op.is_write(rewriter).into(), op.is_data_cache(rewriter).into());
    llvm::Prefetch::create(rewriter, address, is_write, op.locality_hint(rewriter), is_data);
    rewriter.erase(op)
}

/// Whether the elements are known to lie in row-major order with no gaps.
fn is_contiguous(context: &Context, ty: Type) -> bool {
    let Some(memref) = ty.as_memref(context) else { return false };
    if memref.has_identity_layout(context) {
        return true;
    }
    let Some(layout) = memref.strided_layout(context).filter(|_| ty.element_count(context) > Some(0)) else {
        return false;
    };
    let mut count = 1;
    let inward = memref.shape.iter().zip(layout.strides).rev();
    inward.skip_while(|&(size, stride)| (stride == count).then(|| count *= size).is_some()).all(|(&size, _)| size == 1)
}

pub fn copy(op: memref::Copy, rewriter: &mut Rewriter) -> Rewrite {
    let sides = [op.source(rewriter), op.target(rewriter)];
    if sides.iter().all(|side| is_contiguous(rewriter, side.ty(rewriter))) {
        copy_bytes(rewriter, sides)?;
    } else {
        copy_elements(rewriter, sides)?;
    }
    rewriter.erase(op)
}

fn copy_bytes(rewriter: &mut Rewriter, [source, target]: [Value; 2]) -> Option<()> {
    let (source, target) = (RankedOperand::of(rewriter, source)?, RankedOperand::of(rewriter, target)?);
    let mut count = index(rewriter, 1);
    for dimension in 0..source.descriptor().rank(rewriter) {
        let size = source.descriptor().size(rewriter, dimension);
        count = llvm::Mul::build(rewriter, count, size);
    }
    let unit = bytes_of(rewriter, source.element(), 1);
    let bytes = llvm::Mul::build(rewriter, count, unit);
    let [from, to] = [source, target].map(|side| {
        let (aligned, offset) = (side.descriptor().aligned(rewriter), side.descriptor().offset(rewriter));
        llvm::Gep::offset(rewriter, side.element(), aligned, offset)
    });
    llvm::Memcpy::create(rewriter, to, from, bytes, false);
    Some(())
}

/// Calls the runtime, which takes pointers to unranked descriptors.
fn copy_elements(rewriter: &mut Rewriter, sides: [Value; 2]) -> Option<()> {
    let (element, pointer) =
        (rewriter.convert_type(sides[0].ty(rewriter).scalar(rewriter))?, llvm::Pointer::ty(rewriter));
    let (top, index_type) = (llvm::StackSave::build(rewriter, pointer), index_type(rewriter));
    let mut unranked = Values::new();
    for side in sides {
        let mut descriptor = rewriter.converted(side)?;
        if let Some(rank) = side.ty(rewriter).shape(rewriter).map(<[i64]>::len) {
            let rank = llvm::Constant::integer(rewriter, index_type, rank as i64);
            let (address, ty) =
                (store_ranked(rewriter, descriptor), llvm::Struct::literal(rewriter, &[index_type, pointer]));
            descriptor = UnrankedDescriptor::pack(rewriter, ty, rank, address).value();
        }
        unranked.push(descriptor);
    }
    let one = index(rewriter, 1);
    let [source, target] = [unranked[0], unranked[1]].map(|descriptor| spill(rewriter, descriptor, one));
    let unit = bytes_of(rewriter, element, 1);
    call_external(rewriter, "memrefCopy", None, &[unit, source, target])?;
    llvm::StackRestore::create(rewriter, top);
    Some(())
}

/// The instruction that does this update, if there is one.
fn instruction(kind: AtomicRmwKind) -> Option<AtomicBinOp> {
    Some(match kind {
        AtomicRmwKind::AddF => AtomicBinOp::Fadd,
        AtomicRmwKind::AddI => AtomicBinOp::Add,
        AtomicRmwKind::AndI => AtomicBinOp::And,
        AtomicRmwKind::Assign => AtomicBinOp::Xchg,
        AtomicRmwKind::MaximumF => AtomicBinOp::Fmaximum,
        AtomicRmwKind::MaxNumF => AtomicBinOp::Fmax,
        AtomicRmwKind::MaxS => AtomicBinOp::Max,
        AtomicRmwKind::MaxU => AtomicBinOp::Umax,
        AtomicRmwKind::MinimumF => AtomicBinOp::Fminimum,
        AtomicRmwKind::MinNumF => AtomicBinOp::Fmin,
        AtomicRmwKind::MinS => AtomicBinOp::Min,
        AtomicRmwKind::MinU => AtomicBinOp::Umin,
        AtomicRmwKind::OrI => AtomicBinOp::Or,
        AtomicRmwKind::XOrI => AtomicBinOp::Xor,
        _ => return None,
    })
}

pub fn atomic_rmw(op: memref::AtomicRmw, rewriter: &mut Rewriter) -> Rewrite {
    let (kind, value) = (op.kind(rewriter), rewriter.converted(op.value(rewriter))?);
    rewriter
        .require(!kind.is_float() || value.ty(rewriter).is_float(rewriter), "LLVM has no arithmetic on this float")?;
    let (memref, indices) = element(rewriter, op.memref(rewriter), &op.indices(rewriter))?;
    let Some(instruction) = instruction(kind) else {
        return update_in_loop(*op, rewriter, &memref, &indices, |rewriter, old| {
            Some(if kind.is_float() {
                llvm::FMul::build(rewriter, old, value)
            } else {
                llvm::Mul::build(rewriter, old, value)
            })
        });
    };
    let address = memref.address(rewriter, &indices);
    let update = llvm::AtomicRmw::create(rewriter, instruction, address, value, AtomicOrdering::AcqRel);
    rewriter.replace_with(op, update)
}

pub fn generic_atomic_rmw(op: memref::GenericAtomicRmw, rewriter: &mut Rewriter) -> Rewrite {
    let (memref, indices) = element(rewriter, op.memref(rewriter), &op.indices(rewriter))?;
    let body = op.atomic_body(rewriter).entry(rewriter)?;
    let end = body.last_op(rewriter)?;
    update_in_loop(*op, rewriter, &memref, &indices, |rewriter, old| {
        rewriter.convert_block(body)?;
        body.inline_at(rewriter, rewriter.cursor().point, &[old]);
        let new = rewriter.converted(end.operand(rewriter, 0))?;
        rewriter.erase(end).map(|()| new)
    })
}

fn bits_as(rewriter: &mut Rewriter, ty: Type, value: Value) -> Value {
    if value.ty(rewriter) == ty { value } else { llvm::Bitcast::build(rewriter, ty, value) }
}

/// Replaces `op` by a loop that offers what `update` makes of an element until no other thread has come between.
fn update_in_loop(
    op: Op,
    rewriter: &mut Rewriter,
    memref: &RankedOperand,
    indices: &[Value],
    update: impl FnOnce(&mut Rewriter, Value) -> Option<Value>,
) -> Rewrite {
    let may_branch = op.block(rewriter)?.allows_branches(rewriter);
    rewriter.require(may_branch, "it needs a loop, and the op around it allows one block; lower that op first")?;
    // `cmpxchg` compares bits, and takes no floats.
    let (before, bits) = (op.block(rewriter)?, Type::integer(rewriter, memref.element().bit_width(rewriter)?));
    let address = memref.address(rewriter, indices);
    let first = llvm::Load::build(rewriter, bits, address);
    let after = InsertionPoint::Before(op).split_block(rewriter);
    let attempt = before.add_after(rewriter, &[bits]);
    rewriter.in_block(before, |rewriter| llvm::Br::create(rewriter, &[first], attempt));

    rewriter.move_to(InsertionPoint::End(attempt));
    let expected = attempt.argument(rewriter, 0);
    let old = bits_as(rewriter, memref.element(), expected);
    let new = update(rewriter, old)?;
    let new = bits_as(rewriter, bits, new);
    let outcome =
        llvm::AtomicCmpXchg::build(rewriter, address, expected, new, AtomicOrdering::AcqRel, AtomicOrdering::Monotonic);
    let [found, succeeded] = [0, 1].map(|position| llvm::ExtractValue::at(rewriter, outcome, &[position]));
    let result = bits_as(rewriter, memref.element(), found);
    llvm::CondBr::create(rewriter, succeeded, &[], &[found], after, attempt);
    rewriter.replace(op, [result])
}
