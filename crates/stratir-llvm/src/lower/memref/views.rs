//! The ops that make one descriptor from another.

use std::cmp::Ordering;

use stratir::prelude::*;
use stratir_dialects::memref::{self, Mixed};

use super::RankedOperand;
use super::allocation::number;
use super::operand::{index, pointer_as};
use super::unranked::{Stored, is_ranked, pointers, store_ranked};
use crate::dialect as llvm;
use crate::lower::descriptor::POINTER_BYTES;
use crate::lower::{Descriptor, UnrankedDescriptor, index_type, pointer_into};

/// The converted type of the op's one result.
fn result_type(op: Op, rewriter: &mut Rewriter) -> Option<Type> {
    rewriter.convert_type(op.result(rewriter, 0).ty(rewriter))
}

/// A descriptor for the op's result that has, so far, the pointers of its source.
fn over_source(op: Op, rewriter: &mut Rewriter) -> Option<Descriptor> {
    let ty = result_type(op, rewriter)?;
    let mut descriptor = Descriptor::poison(rewriter, ty);
    let [allocated, aligned] = pointers(rewriter, op.operand(rewriter, 0))?;
    descriptor.set_allocated(rewriter, allocated);
    descriptor.set_aligned(rewriter, aligned);
    Some(descriptor)
}

pub fn cast(op: memref::Cast, rewriter: &mut Rewriter) -> Rewrite {
    let (source, ty) = (rewriter.converted(op.source(rewriter))?, result_type(*op, rewriter)?);
    let result = if !is_ranked(rewriter, op.source(rewriter)) {
        let address = UnrankedDescriptor::new(source).pointer(rewriter);
        llvm::Load::build(rewriter, ty, address)
    } else if !is_ranked(rewriter, op.dest(rewriter)) {
        let address = store_ranked(rewriter, source);
        let rank = index(rewriter, Descriptor::new(source).rank(rewriter) as i64);
        UnrankedDescriptor::pack(rewriter, ty, rank, address).value()
    } else {
        source
    };
    rewriter.replace(op, [result])
}

pub fn memory_space_cast(op: memref::MemorySpaceCast, rewriter: &mut Rewriter) -> Rewrite {
    let (source, memref) = (rewriter.converted(op.source(rewriter))?, op.dest(rewriter).ty(rewriter));
    let (ty, pointer) = (rewriter.convert_type(memref)?, pointer_into(rewriter, memref)?);
    if is_ranked(rewriter, op.source(rewriter)) {
        let mut fields = Descriptor::new(source).unpack(rewriter);
        fields[..2].iter_mut().for_each(|field| *field = pointer_as(rewriter, pointer, *field));
        let result = Descriptor::pack(rewriter, ty, &fields).value();
        return rewriter.replace(op, [result]);
    }
    let (rank, old) = (UnrankedDescriptor::new(source).rank(rewriter), Stored::of(rewriter, op.source(rewriter))?);
    let (result, new, bytes) = Stored::allocate(rewriter, memref, rank)?;
    let pointers = [old.allocated(rewriter), old.aligned(rewriter)].map(|old| pointer_as(rewriter, pointer, old));
    new.set_pointers(rewriter, pointers);
    let (from, to, skipped) =
        (old.offset_address(rewriter), new.offset_address(rewriter), index(rewriter, 2 * POINTER_BYTES));
    let rest = llvm::Sub::build(rewriter, bytes, skipped);
    llvm::Memcpy::create(rewriter, to, from, rest, false);
    rewriter.replace(op, [result.value()])
}

pub fn reinterpret_cast(op: memref::ReinterpretCast, rewriter: &mut Rewriter) -> Rewrite {
    let (slice, mut result) = (op.slice(rewriter), over_source(*op, rewriter)?);
    let offset = number(rewriter, slice.offsets[0])?;
    result.set_offset(rewriter, offset);
    for (dimension, (size, stride)) in slice.sizes.into_iter().zip(slice.strides).enumerate() {
        let size = number(rewriter, size)?;
        result.set_size(rewriter, dimension, size);
        let stride = number(rewriter, stride)?;
        result.set_stride(rewriter, dimension, stride);
    }
    rewriter.replace(op, [result.value()])
}

pub fn transpose(op: memref::Transpose, rewriter: &mut Rewriter) -> Rewrite {
    let (source, permutation) = (Descriptor::new(rewriter.converted(op.input(rewriter))?), op.permutation(rewriter));
    if permutation.is_identity() {
        return rewriter.replace(op, [source.value()]);
    }
    let mut result = Descriptor::poison(rewriter, source.value().ty(rewriter));
    let allocated = source.allocated(rewriter);
    result.set_allocated(rewriter, allocated);
    let aligned = source.aligned(rewriter);
    result.set_aligned(rewriter, aligned);
    let offset = source.offset(rewriter);
    result.set_offset(rewriter, offset);
    for (to, from) in permutation.results().iter().filter_map(|from| from.as_dim()).enumerate() {
        let size = source.size(rewriter, from as usize);
        result.set_size(rewriter, to, size);
        let stride = source.stride(rewriter, from as usize);
        result.set_stride(rewriter, to, stride);
    }
    rewriter.replace(op, [result.value()])
}

/// The shape and the strides of a row-major result.
fn row_major(op: Op, ir: &Ir) -> Option<(Vec<i64>, Vec<i64>)> {
    let memref = op.result(ir, 0).ty(ir).as_memref(ir)?;
    Some((memref.shape.to_vec(), memref.strided_layout(ir)?.strides))
}

pub fn view(op: memref::View, rewriter: &mut Rewriter) -> Rewrite {
    let (source, shift) =
        (Descriptor::new(rewriter.converted(op.source(rewriter))?), rewriter.converted(op.byte_shift(rewriter))?);
    let (ty, (shape, strides)) = (result_type(*op, rewriter)?, row_major(*op, rewriter)?);
    let mut result = Descriptor::poison(rewriter, ty);
    let allocated = source.allocated(rewriter);
    result.set_allocated(rewriter, allocated);
    let aligned = source.aligned(rewriter);
    let aligned = llvm::Gep::offset(rewriter, Type::I8, aligned, shift);
    result.set_aligned(rewriter, aligned);
    let offset = index(rewriter, 0);
    result.set_offset(rewriter, offset);
    let mut inner = None;
    for (dimension, size) in Mixed::join(&shape, &op.sizes(rewriter)).into_iter().enumerate().rev() {
        let size = number(rewriter, size)?;
        result.set_size(rewriter, dimension, size);
        let stride = match (strides[dimension], inner) {
            (DYNAMIC, Some((stride, size))) => llvm::Mul::build(rewriter, stride, size),
            (known, _) => index(rewriter, known),
        };
        result.set_stride(rewriter, dimension, stride);
        inner = Some((stride, size));
    }
    rewriter.replace(op, [result.value()])
}

/// Loads a size of the integer type `ty`, and makes an index of it.
fn load_size(rewriter: &mut Rewriter, ty: Type, address: Value) -> Value {
    let (size, index) = (llvm::Load::build(rewriter, ty, address), index_type(rewriter));
    match ty.integer_width(rewriter).cmp(&index.integer_width(rewriter)) {
        Ordering::Less => llvm::SExt::build(rewriter, index, size),
        Ordering::Equal => size,
        Ordering::Greater => llvm::Trunc::build(rewriter, index, size),
    }
}

pub fn reshape(op: memref::Reshape, rewriter: &mut Rewriter) -> Rewrite {
    let sizes = RankedOperand::of(rewriter, op.shape(rewriter))?;
    let Some((shape, strides)) = row_major(*op, rewriter) else { return reshape_to_unranked(op, rewriter, &sizes) };
    let mut result = over_source(*op, rewriter)?;
    let offset = index(rewriter, 0);
    result.set_offset(rewriter, offset);
    let mut count = offset;
    for (dimension, (&size, &stride)) in shape.iter().zip(&strides).enumerate().rev() {
        let stride = if stride == DYNAMIC { count } else { index(rewriter, stride) };
        let size = if size == DYNAMIC {
            let position = index(rewriter, dimension as i64);
            let address = sizes.address_in_bounds(rewriter, &[position]);
            load_size(rewriter, sizes.element(), address)
        } else {
            index(rewriter, size)
        };
        result.set_size(rewriter, dimension, size);
        result.set_stride(rewriter, dimension, stride);
        count = llvm::Mul::build(rewriter, stride, size);
    }
    rewriter.replace(op, [result.value()])
}

/// Fills in a descriptor on the stack, in a loop from the last dimension to the first.
fn reshape_to_unranked(op: memref::Reshape, rewriter: &mut Rewriter, given: &RankedOperand) -> Rewrite {
    let may_branch = op.block(rewriter)?.allows_branches(rewriter);
    rewriter.require(may_branch, "it needs a loop, and the op around it allows one block; lower that op first")?;
    let (source, before, index_type) = (op.source(rewriter), op.block(rewriter)?, index_type(rewriter));
    let is_dense = op.shape(rewriter).ty(rewriter).as_memref(rewriter)?.layout.is_none();
    let rank = given.descriptor().size(rewriter, 0);
    let (result, stored, _) = Stored::allocate(rewriter, op.result(rewriter).ty(rewriter), rank)?;
    let (pointers, offset) = if is_ranked(rewriter, source) {
        (pointers(rewriter, source)?, Descriptor::new(rewriter.converted(source)?).offset(rewriter))
    } else {
        let old = Stored::of(rewriter, source)?;
        let (pointers, address) = ([old.allocated(rewriter), old.aligned(rewriter)], old.offset_address(rewriter));
        (pointers, llvm::Load::build(rewriter, index_type, address))
    };
    stored.set_pointers(rewriter, pointers);
    let address = stored.offset_address(rewriter);
    llvm::Store::create(rewriter, offset, address);
    let sizes = stored.index_address(rewriter, 1);
    let strides = llvm::Gep::offset(rewriter, index_type, sizes, rank);
    let (first_given, one) = (given.descriptor().aligned(rewriter), index(rewriter, 1));
    let last = llvm::Sub::build(rewriter, rank, one);

    let after = InsertionPoint::Before(*op).split_block(rewriter);
    let test = before.add_after(rewriter, &[index_type; 2]);
    let (body, dimension, stride) =
        (test.add_after(rewriter, &[]), test.argument(rewriter, 0), test.argument(rewriter, 1));
    rewriter.in_block(before, |rewriter| llvm::Br::create(rewriter, &[last, one], test));
    rewriter.in_block(test, |rewriter| {
        let zero = index(rewriter, 0);
        let is_left = llvm::ICmp::build(rewriter, llvm::ICmpPredicate::Sge, dimension, zero);
        llvm::CondBr::create(rewriter, is_left, &[], &[], body, after)
    });
    rewriter.in_block(body, |rewriter| {
        let address = match is_dense {
            true => llvm::Gep::offset(rewriter, given.element(), first_given, dimension),
            false => given.address(rewriter, &[dimension]),
        };
        let size = load_size(rewriter, given.element(), address);
        for (list, value) in [(sizes, size), (strides, stride)] {
            let address = llvm::Gep::offset(rewriter, index_type, list, dimension);
            llvm::Store::create(rewriter, value, address);
        }
        let (stride, outer) = (llvm::Mul::build(rewriter, stride, size), llvm::Sub::build(rewriter, dimension, one));
        llvm::Br::create(rewriter, &[outer, stride], test)
    });
    rewriter.replace(op, [result.value()])
}
