//! Addresses and sizes of the elements of a memref.

use stratir::prelude::*;
use stratir_ir::StridedLayout;

use crate::dialect::{self as llvm, GepNoWrapFlags, IntegerOverflowFlags};
use crate::lower::{Descriptor, index_type};

/// A ranked memref that an op uses: its descriptor, and what its type says.
#[derive(Clone, Debug)]
pub struct RankedOperand {
    descriptor: Descriptor,
    element: Type,
    layout: StridedLayout,
}

impl RankedOperand {
    /// Converts a value of ranked memref type. Declines, having made no op, if that cannot be done.
    pub fn of(rewriter: &mut Rewriter, memref: Value) -> Option<Self> {
        let descriptor = Descriptor::new(rewriter.converted(memref)?);
        let ty = memref.ty(rewriter).as_memref(rewriter)?;
        let (element, layout) = (ty.element, ty.strided_layout(rewriter)?);
        Some(Self { descriptor, element: rewriter.convert_type(element)?, layout })
    }

    /// The descriptor.
    pub fn descriptor(&self) -> Descriptor {
        self.descriptor
    }

    /// The converted type of an element.
    pub fn element(&self) -> Type {
        self.element
    }

    /// The address of the element at these converted indices; with none, that of the first element.
    pub fn address(&self, builder: &mut impl Build, indices: &[Value]) -> Value {
        self.address_with(builder, indices, IntegerOverflowFlags::NONE, GepNoWrapFlags::NONE)
    }

    /// As [`address`](Self::address), telling LLVM that the element is inside the buffer.
    pub(crate) fn address_in_bounds(&self, builder: &mut impl Build, indices: &[Value]) -> Value {
        let (mut overflow, mut wrap) = (IntegerOverflowFlags::NSW, GepNoWrapFlags::INBOUNDS);
        if self.layout.strides.iter().all(|&stride| stride >= 0 || stride == DYNAMIC) {
            (overflow, wrap) = (overflow | IntegerOverflowFlags::NUW, wrap | GepNoWrapFlags::NUW);
        }
        self.address_with(builder, indices, overflow, wrap)
    }

    fn address_with(
        &self,
        builder: &mut impl Build,
        indices: &[Value],
        overflow: IntegerOverflowFlags,
        wrap: GepNoWrapFlags,
    ) -> Value {
        let (descriptor, mut first) = (self.descriptor, self.descriptor.aligned(builder));
        if self.layout.offset != 0 {
            let offset = match self.layout.offset {
                DYNAMIC => descriptor.offset(builder),
                known => descriptor.constant(builder, known),
            };
            first = llvm::Gep::offset(builder, self.element, first, offset);
        }
        let mut distance = None;
        for (dimension, (&index, &stride)) in indices.iter().zip(&self.layout.strides).enumerate() {
            let mut term = index;
            if stride != 1 {
                let stride = if stride == DYNAMIC {
                    descriptor.stride(builder, dimension)
                } else {
                    descriptor.constant(builder, stride)
                };
                let product = llvm::Mul::create(builder, index, stride);
                product.set_overflow_flags(builder, overflow);
                term = product.res(builder);
            }
            if let Some(before) = distance {
                let sum = llvm::Add::create(builder, before, term);
                sum.set_overflow_flags(builder, overflow);
                term = sum.res(builder);
            }
            distance = Some(term);
        }
        let Some(distance) = distance else { return first };
        let address = llvm::Gep::indexed(builder, self.element, first, &[distance.into()]);
        address.set_no_wrap_flags(builder, wrap);
        address.res(builder)
    }
}

/// Makes a constant of the type that `index` becomes.
pub(super) fn index(rewriter: &mut Rewriter, value: i64) -> Value {
    let ty = index_type(rewriter);
    llvm::Constant::index(rewriter, ty, value)
}

/// The bytes that `count` elements take, left to LLVM to work out for the target.
pub(super) fn bytes_of(rewriter: &mut Rewriter, element: Type, count: impl Into<llvm::GepIndex>) -> Value {
    let (null, index) = (llvm::Zero::build(rewriter, llvm::Pointer::ty(rewriter)), index_type(rewriter));
    let end = llvm::Gep::offset(rewriter, element, null, count);
    llvm::PtrToInt::build(rewriter, index, end)
}

/// `pointer` as a pointer of type `ty`, which may be in another address space.
pub(super) fn pointer_as(rewriter: &mut Rewriter, ty: Type, pointer: Value) -> Value {
    if pointer.ty(rewriter) == ty { pointer } else { llvm::AddrSpaceCast::build(rewriter, ty, pointer) }
}

/// The address of a copy of `value` on the stack. `one` is the constant 1.
pub(super) fn spill(rewriter: &mut Rewriter, value: Value, one: Value) -> Value {
    let slot = llvm::Alloca::of(rewriter, value.ty(rewriter), one);
    llvm::Store::create(rewriter, value, slot);
    slot
}
