//! The ranked descriptor that an unranked memref points to, which can be reached only through memory.

use stratir::prelude::*;

use super::operand::spill;
use crate::dialect as llvm;
use crate::lower::{Descriptor, UnrankedDescriptor, index_type, pointer_into};

/// The address of a ranked descriptor of unknown rank.
#[derive(Clone, Copy)]
pub struct Stored {
    address: Value,
    /// The type of the two pointers that it starts with.
    pointer: Type,
}

impl Stored {
    /// The descriptor at `address`, for a memref of type `memref`.
    pub fn new(context: &Context, address: Value, memref: Type) -> Option<Self> {
        Some(Self { address, pointer: pointer_into(context, memref)? })
    }

    /// The descriptor that an unconverted, unranked `memref` points to.
    pub fn of(rewriter: &mut Rewriter, memref: Value) -> Option<Self> {
        let address = UnrankedDescriptor::new(rewriter.converted(memref)?).pointer(rewriter);
        Self::new(rewriter, address, memref.ty(rewriter))
    }

    /// Makes an unranked memref of type `memref`, with room on the stack for a descriptor of that rank.
    ///
    /// Gives the size of that room too.
    pub fn allocate(rewriter: &mut Rewriter, memref: Type, rank: Value) -> Option<(UnrankedDescriptor, Self, Value)> {
        let ty = rewriter.convert_type(memref)?;
        let mut unranked = UnrankedDescriptor::poison(rewriter, ty);
        unranked.set_rank(rewriter, rank);
        let bytes = unranked.ranked_size(rewriter);
        let address = llvm::Alloca::of(rewriter, Type::I8, bytes);
        unranked.set_pointer(rewriter, address);
        Some((unranked, Self::new(rewriter, address, memref)?, bytes))
    }

    pub fn allocated(self, rewriter: &mut Rewriter) -> Value {
        llvm::Load::build(rewriter, self.pointer, self.address)
    }

    pub fn aligned(self, rewriter: &mut Rewriter) -> Value {
        let address = llvm::Gep::offset(rewriter, self.pointer, self.address, 1);
        llvm::Load::build(rewriter, self.pointer, address)
    }

    pub fn set_pointers(self, rewriter: &mut Rewriter, [allocated, aligned]: [Value; 2]) {
        llvm::Store::create(rewriter, allocated, self.address);
        let address = llvm::Gep::offset(rewriter, self.pointer, self.address, 1);
        llvm::Store::create(rewriter, aligned, address);
    }

    /// The address of the offset, which the sizes and strides follow.
    pub fn offset_address(self, rewriter: &mut Rewriter) -> Value {
        llvm::Gep::offset(rewriter, self.pointer, self.address, 2)
    }

    /// The address of the index at `position`: the offset at 0, and the first size at 1.
    pub fn index_address(self, rewriter: &mut Rewriter, position: usize) -> Value {
        let index = index_type(rewriter);
        let prefix = llvm::Struct::literal(rewriter, &[vec![self.pointer; 2], vec![index; position + 1]].concat());
        llvm::Gep::member(rewriter, prefix, self.address, position as i32 + 2)
    }
}

/// The allocated and the aligned pointer of an unconverted memref, ranked or not.
pub fn pointers(rewriter: &mut Rewriter, memref: Value) -> Option<[Value; 2]> {
    if is_ranked(rewriter, memref) {
        let descriptor = Descriptor::new(rewriter.converted(memref)?);
        return Some([descriptor.allocated(rewriter), descriptor.aligned(rewriter)]);
    }
    let stored = Stored::of(rewriter, memref)?;
    Some([stored.allocated(rewriter), stored.aligned(rewriter)])
}

pub fn is_ranked(ir: &Ir, memref: Value) -> bool {
    memref.ty(ir).as_memref(ir).is_some()
}

/// The address of a copy of a ranked descriptor on the stack.
pub fn store_ranked(rewriter: &mut Rewriter, descriptor: Value) -> Value {
    let one = llvm::Constant::index(rewriter, Type::I64, 1);
    spill(rewriter, descriptor, one)
}
