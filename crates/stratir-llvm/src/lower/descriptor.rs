//! Memrefs as LLVM sees them. The layouts are upstream's, so C code written for that works here.

use stratir::prelude::*;
use stratir_ir::StridedLayout;

use super::{call_external, index_type};
use crate::dialect as llvm;

const ALLOCATED: i64 = 0;
const ALIGNED: i64 = 1;
const OFFSET: i64 = 2;
const SIZES: i64 = 3;
const STRIDES: i64 = 4;

/// The bytes of a pointer on the platforms that there are.
pub(super) const POINTER_BYTES: i64 = 8;

/// A ranked memref: `{ allocated pointer, aligned pointer, offset, [sizes], [strides] }`, without the arrays at rank 0.
///
/// Reading a part makes an `extractvalue`, and setting one makes an `insertvalue` and moves on to its result.
#[derive(Clone, Copy, Debug)]
pub struct Descriptor(Value);

macro_rules! parts {
    ($($read:ident $write:ident ($($index:ident)?) [$($position:expr),+] $doc:literal;)*) => {$(
        #[doc = concat!("Reads ", $doc, ".")]
        pub fn $read(self, builder: &mut impl Build $(, $index: usize)?) -> Value {
            llvm::ExtractValue::at(builder, self.0, &[$($position),+])
        }

        #[doc = concat!("Sets ", $doc, ".")]
        pub fn $write(&mut self, builder: &mut impl Build, $($index: usize,)? value: Value) {
            self.0 = llvm::InsertValue::at(builder, self.0, value, &[$($position),+]);
        }
    )*};
}

impl Descriptor {
    /// Takes a value of a converted memref type as a descriptor.
    pub fn new(value: Value) -> Self {
        Self(value)
    }

    /// A descriptor of the struct type `ty` with nothing set yet.
    pub fn poison(builder: &mut impl Build, ty: Type) -> Self {
        Self(llvm::Poison::build(builder, ty))
    }

    /// The struct as it is now.
    pub fn value(self) -> Value {
        self.0
    }

    parts! {
        allocated set_allocated () [ALLOCATED] "the pointer that is to be freed";
        aligned set_aligned () [ALIGNED] "the pointer that the offset counts from";
        offset set_offset () [OFFSET] "the offset of the first element, in elements";
        size set_size (dimension) [SIZES, dimension as i64] "the size of a dimension";
        stride set_stride (dimension) [STRIDES, dimension as i64] "the stride of a dimension, in elements";
    }

    /// Reads the array of all sizes, which a descriptor of rank 0 does not have.
    pub(super) fn sizes(self, builder: &mut impl Build) -> Value {
        llvm::ExtractValue::at(builder, self.0, &[SIZES])
    }

    /// The type of the offset, sizes and strides.
    pub fn index_type(self, ir: &Ir) -> Type {
        llvm::member_type(ir, self.0.ty(ir), [OFFSET]).expect("a descriptor has an offset")
    }

    /// The number of dimensions.
    pub fn rank(self, ir: &Ir) -> usize {
        let sizes = llvm::member_type(ir, self.0.ty(ir), [SIZES]);
        sizes.and_then(|sizes| sizes.downcast::<llvm::Array>(ir)).map_or(0, |sizes| sizes.length as usize)
    }

    /// Makes a constant for the offset, a size or a stride.
    pub fn constant(self, builder: &mut impl Build, value: i64) -> Value {
        llvm::Constant::index(builder, self.index_type(builder), value)
    }

    /// A descriptor of the struct type `ty` from its fields in a row, as [`unpack`](Self::unpack) gives them.
    pub fn pack(builder: &mut impl Build, ty: Type, fields: &[Value]) -> Self {
        let (mut this, (sizes, strides)) = (Self::poison(builder, ty), fields[3..].split_at((fields.len() - 3) / 2));
        this.set_allocated(builder, fields[0]);
        this.set_aligned(builder, fields[1]);
        this.set_offset(builder, fields[2]);
        for (dimension, (&size, &stride)) in sizes.iter().zip(strides).enumerate() {
            this.set_size(builder, dimension, size);
            this.set_stride(builder, dimension, stride);
        }
        this
    }

    /// The two pointers, the offset, the sizes and the strides, in a row. That is how a function takes a memref.
    pub fn unpack(self, builder: &mut impl Build) -> Values {
        let mut fields = Values::from_slice(&[self.allocated(builder), self.aligned(builder), self.offset(builder)]);
        fields.extend((0..self.rank(builder)).map(|dimension| self.size(builder, dimension)));
        fields.extend((0..self.rank(builder)).map(|dimension| self.stride(builder, dimension)));
        fields
    }

    /// The shape and layout of a memref type, if no part of them is dynamic.
    pub(crate) fn static_layout(context: &Context, memref: Type) -> Option<(Vec<i64>, StridedLayout)> {
        let memref = memref.as_memref(context)?;
        let layout = memref.strided_layout(context)?;
        let is_static = memref.shape.iter().chain(&layout.strides).chain([&layout.offset]).all(|&part| part != DYNAMIC);
        is_static.then(|| (memref.shape.to_vec(), layout))
    }

    /// A descriptor of the struct type `ty` for memory whose shape and layout are [static](Self::static_layout).
    pub(crate) fn from_static(
        builder: &mut impl Build,
        ty: Type,
        (shape, layout): &(Vec<i64>, StridedLayout),
        allocated: Value,
        aligned: Value,
    ) -> Self {
        let mut this = Self::poison(builder, ty);
        this.set_allocated(builder, allocated);
        this.set_aligned(builder, aligned);
        let offset = this.constant(builder, layout.offset);
        this.set_offset(builder, offset);
        for (dimension, (&size, &stride)) in shape.iter().zip(&layout.strides).enumerate() {
            let size = this.constant(builder, size);
            this.set_size(builder, dimension, size);
            let stride = this.constant(builder, stride);
            this.set_stride(builder, dimension, stride);
        }
        this
    }
}

/// An unranked memref: `{ rank, pointer to a ranked descriptor }`.
#[derive(Clone, Copy, Debug)]
pub struct UnrankedDescriptor(Value);

impl UnrankedDescriptor {
    /// Takes a value of a converted unranked memref type as a descriptor.
    pub fn new(value: Value) -> Self {
        Self(value)
    }

    /// A descriptor of the struct type `ty` with nothing set yet.
    pub fn poison(builder: &mut impl Build, ty: Type) -> Self {
        Self(llvm::Poison::build(builder, ty))
    }

    /// The struct as it is now.
    pub fn value(self) -> Value {
        self.0
    }

    parts! {
        rank set_rank () [0] "the rank";
        pointer set_pointer () [1] "the pointer to the ranked descriptor";
    }

    /// A descriptor of the struct type `ty` from its two fields.
    pub fn pack(builder: &mut impl Build, ty: Type, rank: Value, pointer: Value) -> Self {
        let mut this = Self::poison(builder, ty);
        this.set_rank(builder, rank);
        this.set_pointer(builder, pointer);
        this
    }

    /// The bytes of the ranked descriptor that this points to: two pointers and `1 + 2 * rank` indices.
    pub(crate) fn ranked_size(self, rewriter: &mut Rewriter) -> Value {
        let index = index_type(rewriter);
        let index_bytes = index.integer_width(rewriter).unwrap_or(64).div_ceil(8).into();
        let [one, two, index_bytes, pointer_bytes] =
            [1, 2, index_bytes, POINTER_BYTES].map(|n| llvm::Constant::index(rewriter, index, n));
        let pointers = llvm::Mul::build(rewriter, two, pointer_bytes);
        let rank = self.rank(rewriter);
        let twice = llvm::Mul::build(rewriter, two, rank);
        let count = llvm::Add::build(rewriter, twice, one);
        let indices = llvm::Mul::build(rewriter, count, index_bytes);
        llvm::Add::build(rewriter, pointers, indices)
    }

    /// The same memref with its ranked descriptor copied to the heap, so that it outlives the function that returns it.
    pub(super) fn copy_to_heap(self, rewriter: &mut Rewriter) -> Option<Self> {
        let size = self.ranked_size(rewriter);
        let memory = call_external(rewriter, "malloc", Some(llvm::Pointer::ty(rewriter)), &[size])?.result(rewriter)?;
        self.copy(rewriter, memory, size);
        Some(self.pointing_to(rewriter, memory))
    }

    /// The same memref with its ranked descriptor moved from the heap to the caller's stack.
    pub(super) fn move_to_stack(self, rewriter: &mut Rewriter) -> Option<Self> {
        let size = self.ranked_size(rewriter);
        let memory = llvm::Alloca::of(rewriter, Type::I8, size);
        let source = self.copy(rewriter, memory, size);
        call_external(rewriter, "free", None, &[source])?;
        Some(self.pointing_to(rewriter, memory))
    }

    fn copy(self, rewriter: &mut Rewriter, memory: Value, size: Value) -> Value {
        let source = self.pointer(rewriter);
        llvm::Memcpy::create(rewriter, memory, source, size, false);
        source
    }

    fn pointing_to(self, rewriter: &mut Rewriter, memory: Value) -> Self {
        let mut new = Self::poison(rewriter, self.0.ty(rewriter));
        let rank = self.rank(rewriter);
        new.set_rank(rewriter, rank);
        new.set_pointer(rewriter, memory);
        new
    }
}
