//! Buffers on the heap, on the stack and in globals.

use stratir::prelude::*;
use stratir_dialects::memref::{self, Mixed};
use stratir_ir::Visibility;

use super::operand::{bytes_of, index, pointer_as};
use super::unranked::{Stored, is_ranked};
use crate::dialect as llvm;
use crate::lower::{Descriptor, call_external, pointer_into};

/// What `malloc` guarantees, and so the least that `aligned_alloc` is asked for.
const MALLOC_ALIGNMENT: u64 = 16;

/// Stands for the allocated pointer of a global, so that freeing one fails at once.
const NOT_ALLOCATED: i64 = 0xdead_beef;

/// Which functions manage the heap.
#[derive(Clone, Copy, Default)]
pub struct Allocator {
    pub is_aligned: bool,
    pub is_generic: bool,
}

impl Allocator {
    fn allocate(self, rewriter: &mut Rewriter, arguments: &[Value]) -> Option<Value> {
        let name = match (self.is_generic, self.is_aligned) {
            (false, false) => "malloc",
            (false, true) => "aligned_alloc",
            (true, false) => "_mlir_memref_to_llvm_alloc",
            (true, true) => "_mlir_memref_to_llvm_aligned_alloc",
        };
        call_external(rewriter, name, Some(llvm::Pointer::ty(rewriter)), arguments)?.result(rewriter)
    }
}

/// The numbers of a new buffer's descriptor.
struct Extent {
    /// `None` for 0.
    offset: Option<Value>,
    sizes: Values,
    strides: Values,
    /// How many elements to make room for.
    count: Value,
    element: Type,
}

impl Extent {
    /// Declines, having made no op, for a layout that gives no plain number for each stride.
    fn of(rewriter: &mut Rewriter, ty: Type, sizes: &[Value], symbols: &[Value]) -> Option<Self> {
        let memref = ty.as_memref(rewriter)?.clone();
        let (element, layout) = (rewriter.convert_type(memref.element)?, memref.strided_layout(rewriter)?);
        let steps = [&[layout.offset], &layout.strides[..]].concat();
        let is_map = memref.layout.is_some_and(|layout| layout.as_affine_map(rewriter).is_some());
        rewriter
            .require(!(is_map && steps.contains(&DYNAMIC)), "its layout is a map with symbols; use `strided<…>`")?;
        let sizes = numbers(rewriter, &memref.shape, sizes)?;
        if memref.has_identity_layout(rewriter) {
            return Some(Self::row_major(rewriter, &memref.shape, sizes, element));
        }
        let mut strides = numbers(rewriter, &steps, symbols)?;
        let (offset, one) = (strides.remove(0), index(rewriter, 1));
        let mut count = llvm::Add::build(rewriter, offset, one);
        for ((&size, &stride), &known) in sizes.iter().zip(&strides).zip(&layout.strides) {
            if known > 0 || known == DYNAMIC {
                let span = llvm::Mul::build(rewriter, size, stride);
                count = llvm::Add::build(rewriter, count, span);
            }
        }
        Some(Self { offset: Some(offset), sizes, strides, count, element })
    }

    fn row_major(rewriter: &mut Rewriter, shape: &[i64], sizes: Values, element: Type) -> Self {
        let (mut known, mut count, mut strides) = (Some(1i64), index(rewriter, 1), sizes.clone());
        for (dimension, &size) in shape.iter().enumerate().rev() {
            strides[dimension] = count;
            let was_one = known == Some(1);
            known = known.filter(|_| size != DYNAMIC).and_then(|known| known.checked_mul(size));
            count = match known {
                _ if was_one => sizes[dimension],
                Some(known) => index(rewriter, known),
                None => llvm::Mul::build(rewriter, count, sizes[dimension]),
            };
        }
        Self { offset: None, sizes, strides, count, element }
    }

    /// Replaces the op that makes the memref by a descriptor.
    fn replace(self, op: Op, rewriter: &mut Rewriter, allocated: Value, aligned: Value) -> Rewrite {
        let ty = rewriter.convert_type(op.result(rewriter, 0).ty(rewriter))?;
        let mut descriptor = Descriptor::poison(rewriter, ty);
        descriptor.set_allocated(rewriter, allocated);
        descriptor.set_aligned(rewriter, aligned);
        let offset = self.offset.unwrap_or_else(|| index(rewriter, 0));
        descriptor.set_offset(rewriter, offset);
        self.sizes.into_iter().enumerate().for_each(|(at, size)| descriptor.set_size(rewriter, at, size));
        self.strides.into_iter().enumerate().for_each(|(at, stride)| descriptor.set_stride(rewriter, at, stride));
        rewriter.replace(op, [descriptor.value()])
    }
}

/// The converted value of an index that an op holds as a constant or an operand.
pub(super) fn number(rewriter: &mut Rewriter, number: Mixed) -> Option<Value> {
    match number {
        Mixed::Static(constant) => Some(index(rewriter, constant)),
        Mixed::Dynamic(value) => rewriter.converted(value),
    }
}

fn numbers(rewriter: &mut Rewriter, constants: &[i64], values: &[Value]) -> Option<Values> {
    Mixed::join(constants, values).into_iter().map(|item| number(rewriter, item)).collect()
}

/// The least multiple of `alignment` that is not below `value`.
fn round_up(rewriter: &mut Rewriter, value: Value, alignment: Value) -> Value {
    let one = index(rewriter, 1);
    let slack = llvm::Sub::build(rewriter, alignment, one);
    let bumped = llvm::Add::build(rewriter, value, slack);
    let excess = llvm::URem::build(rewriter, bumped, alignment);
    llvm::Sub::build(rewriter, bumped, excess)
}

pub fn alloc(op: memref::Alloc, rewriter: &mut Rewriter, allocator: Allocator) -> Rewrite {
    let ty = op.memref(rewriter).ty(rewriter);
    let (memref, pointer) = (ty.as_memref(rewriter)?.clone(), pointer_into(rewriter, ty)?);
    let extent = Extent::of(rewriter, ty, &op.dynamic_sizes(rewriter), &op.symbol_operands(rewriter))?;
    let mut bytes = bytes_of(rewriter, extent.element, extent.count);
    if allocator.is_aligned {
        let unit = crate::dlti::Layout::of(rewriter, extent.element).map_or(1, |layout| layout.size);
        let wanted =
            op.alignment(rewriter).map_or(unit.next_power_of_two().max(MALLOC_ALIGNMENT), |bytes| bytes as u64);
        let alignment = index(rewriter, wanted as i64);
        let factors = memref.shape.iter().filter(|&&size| size != DYNAMIC && memref.layout.is_none());
        // C wants a size that is a multiple of the alignment.
        if !factors.fold(unit, |bytes, &size| bytes.wrapping_mul(size as u64)).is_multiple_of(wanted) {
            bytes = round_up(rewriter, bytes, alignment);
        }
        let memory = allocator.allocate(rewriter, &[alignment, bytes])?;
        let memory = pointer_as(rewriter, pointer, memory);
        return extent.replace(*op, rewriter, memory, memory);
    }
    let is_scalar = memref.element == Type::INDEX
        || memref.element.is_signless_integer(rewriter)
        || memref.element.is_float(rewriter);
    let alignment = match op.alignment(rewriter) {
        Some(bytes) => Some(index(rewriter, bytes)),
        None => (!is_scalar).then(|| bytes_of(rewriter, extent.element, 1)),
    };
    let bytes = alignment.map_or(bytes, |alignment| llvm::Add::build(rewriter, bytes, alignment));
    let memory = allocator.allocate(rewriter, &[bytes])?;
    let allocated = pointer_as(rewriter, pointer, memory);
    let aligned = alignment.map_or(allocated, |alignment| {
        let address = llvm::PtrToInt::build(rewriter, alignment.ty(rewriter), allocated);
        let address = round_up(rewriter, address, alignment);
        llvm::IntToPtr::build(rewriter, pointer, address)
    });
    extent.replace(*op, rewriter, allocated, aligned)
}

pub fn dealloc(op: memref::Dealloc, rewriter: &mut Rewriter, allocator: Allocator) -> Rewrite {
    let memref = op.memref(rewriter);
    let allocated = match is_ranked(rewriter, memref) {
        true => Descriptor::new(rewriter.converted(memref)?).allocated(rewriter),
        false => Stored::of(rewriter, memref)?.allocated(rewriter),
    };
    let allocated = pointer_as(rewriter, llvm::Pointer::ty(rewriter), allocated);
    call_external(
        rewriter,
        if allocator.is_generic { "_mlir_memref_to_llvm_free" } else { "free" },
        None,
        &[allocated],
    )?;
    rewriter.erase(op)
}

pub fn alloca(op: memref::Alloca, rewriter: &mut Rewriter) -> Rewrite {
    let ty = op.memref(rewriter).ty(rewriter);
    let pointer = pointer_into(rewriter, ty)?;
    let extent = Extent::of(rewriter, ty, &op.dynamic_sizes(rewriter), &op.symbol_operands(rewriter))?;
    let slot = llvm::Alloca::create(rewriter, pointer, extent.count, extent.element);
    slot.set_alignment(rewriter, op.alignment(rewriter));
    let memory = slot.res(rewriter);
    extent.replace(*op, rewriter, memory, memory)
}

pub fn alloca_scope(op: memref::AllocaScope, rewriter: &mut Rewriter) -> Rewrite {
    let (region, before) = (op.body_region(rewriter), op.block(rewriter)?);
    let (entry, may_branch) = (region.entry(rewriter)?, before.allows_branches(rewriter));
    rewriter
        .require(may_branch || entry.next(rewriter).is_none(), "it has many blocks, and the op around it allows one")?;
    let ends = region.blocks(rewriter).filter_map(|block| block.last_op(rewriter)?.cast(rewriter));
    let ends: Vec<memref::AllocaScopeReturn> = ends.collect();
    let types = rewriter.convert_types(&op.result_types(rewriter))?;
    let top = llvm::StackSave::build(rewriter, llvm::Pointer::ty(rewriter));
    if !may_branch {
        let end = *ends.first()?;
        let results = end.results(rewriter);
        rewriter.erase(end)?;
        entry.inline_at(rewriter, InsertionPoint::Before(*op), &[]);
        llvm::StackRestore::create(rewriter, top);
        return rewriter.replace(op, results);
    }
    let mut after = InsertionPoint::Before(*op).split_block(rewriter);
    if !types.is_empty() {
        let rest = after;
        after = rest.add_before(rewriter, &types);
        rewriter.in_block(after, |rewriter| llvm::Br::create(rewriter, &[], rest));
    }
    rewriter.in_block(before, |rewriter| llvm::Br::create(rewriter, &[], entry));
    region.move_blocks_to(rewriter, before.region(rewriter), Some(after));
    for end in ends {
        rewriter.move_to(InsertionPoint::Before(*end));
        let results = rewriter.converted_all(&end.results(rewriter))?;
        llvm::StackRestore::create(rewriter, top);
        llvm::Br::create(rewriter, &results, after);
        rewriter.erase(end)?;
    }
    let results = if types.is_empty() { Values::new() } else { after.arguments(rewriter) };
    rewriter.replace(op, results)
}

/// The nested arrays that hold the elements of a global.
fn storage(rewriter: &mut Rewriter, ty: Type) -> Option<Type> {
    let memref = ty.as_memref(rewriter)?.clone();
    let element = rewriter.convert_type(memref.element)?;
    Some(memref.shape.iter().rev().fold(element, |inner, &size| llvm::Array::of(rewriter, size as u64, inner)))
}

/// The type of a global and that of its address. A global and its uses must be lowered together or not at all.
fn global_types(rewriter: &mut Rewriter, ty: Type) -> Option<(Type, Type)> {
    rewriter.require(ty.as_memref(rewriter)?.has_identity_layout(rewriter), "a global must have the default layout")?;
    Some((storage(rewriter, ty)?, pointer_into(rewriter, ty)?))
}

pub fn global(op: memref::Global, rewriter: &mut Rewriter) -> Rewrite {
    let ty = op.ty(rewriter);
    rewriter.convert_type(ty)?;
    let (storage, pointer) = global_types(rewriter, ty)?;
    let space = pointer.downcast::<llvm::Pointer>(rewriter)?.address_space;
    let linkage =
        if op.visibility(rewriter) == Visibility::Public { llvm::Linkage::External } else { llvm::Linkage::Private };
    let global = llvm::Global::create(rewriter, storage, op.sym_name(rewriter), linkage);
    global.set_constant(rewriter, op.constant(rewriter));
    global.set_alignment(rewriter, op.alignment(rewriter));
    global.set_addr_space(rewriter, space as i32);
    match op.initial_value(rewriter) {
        Some(value) if value == Attribute::UNIT => {
            let block = global.initializer(rewriter).add_block(rewriter, &[]);
            rewriter.in_block(block, |rewriter| {
                let undefined = llvm::Undef::build(rewriter, storage);
                llvm::Return::create(rewriter, Some(undefined))
            });
        }
        value => {
            let is_scalar = ty.shape(rewriter).is_some_and(<[i64]>::is_empty);
            let scalar = value.filter(|_| is_scalar).and_then(|value| value.as_dense(rewriter)?.scalar(rewriter, 0));
            global.set_value(rewriter, scalar.or(value));
        }
    }
    rewriter.erase(op)
}

pub fn global_use(op: memref::GetGlobal, rewriter: &mut Rewriter) -> Rewrite {
    let ty = op.result(rewriter).ty(rewriter);
    let (storage, pointer) = global_types(rewriter, ty)?;
    let extent = Extent::of(rewriter, ty, &[], &[])?;
    // Unused, but MLIR makes it too.
    bytes_of(rewriter, extent.element, extent.count);
    let global = llvm::AddressOf::build(rewriter, pointer, op.name(rewriter));
    let first = llvm::Gep::indexed(rewriter, storage, global, &vec![0.into(); extent.sizes.len() + 1]).res(rewriter);
    let marker = index(rewriter, NOT_ALLOCATED);
    let marker = llvm::IntToPtr::build(rewriter, pointer, marker);
    extent.replace(*op, rewriter, marker, first)
}
