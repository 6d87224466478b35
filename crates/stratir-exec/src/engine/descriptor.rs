//! Memrefs as host functions receive them.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::ptr::{self, NonNull};

/// A ranked memref, laid out as MLIR's C interface lays it out. A host function takes it by reference.
#[derive(Debug)]
#[repr(C)]
pub struct MemRefDescriptor<T, const RANK: usize> {
    /// What the allocator returned; only for freeing the memory.
    pub allocated: *mut T,
    /// Where `offset` counts from.
    pub aligned: *mut T,
    /// The position of the first element, in elements.
    pub offset: i64,
    /// The number of elements along each dimension.
    pub sizes: [i64; RANK],
    /// The step along each dimension, in elements.
    pub strides: [i64; RANK],
}

impl<T, const RANK: usize> MemRefDescriptor<T, RANK> {
    /// The address of an element, or `None` if the index is out of bounds.
    pub fn element(&self, index: [usize; RANK]) -> Option<*mut T> {
        let mut position = self.offset;
        for ((index, size), stride) in index.into_iter().zip(self.sizes).zip(self.strides) {
            let index = i64::try_from(index).ok().filter(|&index| index < size)?;
            position = position.wrapping_add(index.wrapping_mul(stride));
        }
        Some(self.aligned.wrapping_offset(position as isize))
    }

    /// All the elements, if they lie in row-major order with no gaps.
    ///
    /// Making a reference of it is up to the caller, who knows whether anything else uses the memory.
    pub fn contiguous(&self) -> Option<*mut [T]> {
        let Some(first) = self.element([0; RANK]) else {
            // An empty memref may have a null pointer, which no Rust slice may.
            return Some(ptr::slice_from_raw_parts_mut(NonNull::dangling().as_ptr(), 0));
        };
        let mut dimensions = self.sizes.into_iter().zip(self.strides).rev();
        let count = dimensions
            .try_fold(1i64, |count, (size, stride)| count.checked_mul(size).filter(|_| size == 1 || stride == count))?;
        Some(ptr::slice_from_raw_parts_mut(first, count as usize))
    }
}

/// A `memref<*xT>`, laid out as MLIR's C interface lays it out. A host function takes it by reference.
#[derive(Debug)]
#[repr(C)]
pub struct UnrankedMemRefDescriptor<T> {
    rank: i64,
    ranked: *const c_void,
    element: PhantomData<*mut T>,
}

impl<T> UnrankedMemRefDescriptor<T> {
    /// The number of dimensions.
    pub fn rank(&self) -> usize {
        self.rank as usize
    }

    /// The ranked descriptor, if `RANK` is the rank.
    pub fn ranked<const RANK: usize>(&self) -> Option<&MemRefDescriptor<T, RANK>> {
        // SAFETY: only compiled code makes this type, and it keeps the ranked descriptor for as long as it lends this.
        (self.rank() == RANK).then(|| unsafe { &*self.ranked.cast() })
    }
}
