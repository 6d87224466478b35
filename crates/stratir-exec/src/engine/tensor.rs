//! Functions that were written on tensors.
//!
//! Lowering passes a tensor as a memref with the default layout. A returned one is a new allocation of the caller's.

use std::ffi::c_void;

use smallvec::SmallVec;
use stratir_ir::{Attribute, Context, Dictionary, Ir, MemRefType, Op, Type, TypeKind};

use super::Engine;
use super::signature::Header;
use super::value::{Kind, Returned, Scalar, Slot};

/// A tensor that a compiled function returned.
#[derive(Clone, PartialEq, Debug)]
#[non_exhaustive]
pub struct Tensor<T> {
    /// The size of each dimension.
    pub shape: Vec<usize>,
    /// The elements, in row-major order.
    pub elements: Vec<T>,
}

impl<T: Scalar> Returned for Tensor<T> {
    const KIND: Kind = Kind::Tensor(T::KIND);

    fn unpack(results: &mut Unpacker) -> Self {
        let rank = results.types[results.result].shape(&results.engine.context).map_or(0, <[_]>::len);
        let descriptor = results.take(3 + 2 * rank);
        let shape: Vec<_> = descriptor[3..][..rank].iter().map(|&size| usize::from_slot(size)).collect();
        let first = <*const T>::from_slot(descriptor[1]);
        // Through a slot, since not every byte is a valid `bool`.
        let element = |index| {
            let mut slot = Slot::default();
            // SAFETY: look-up checked that this is a tensor of `T`, whose elements lie in a row; a slot holds a `T`.
            unsafe { (&raw mut slot).cast::<T>().copy_from_nonoverlapping(first.add(index), 1) };
            T::from_slot(slot)
        };
        let elements = (0..shape.iter().product()).map(element).collect();
        results.allocations.push(usize::from_slot(descriptor[0]));
        Self { shape, elements }
    }
}

/// The results of one call, which are taken in order. Dropping it frees the tensors among them.
pub struct Unpacker<'a> {
    engine: &'a Engine,
    types: &'a [Type],
    slots: &'a [Slot],
    result: usize,
    allocations: SmallVec<[usize; 4]>,
}

impl<'a> Unpacker<'a> {
    /// # Safety
    ///
    /// `slots` must be what a function of `engine` has just returned, whose results were written as `types`; and
    /// they must be unpacked as the Rust types that look-up checked.
    #[inline]
    pub(super) unsafe fn new(engine: &'a Engine, types: &'a [Type], slots: &'a [Slot]) -> Self {
        Self { engine, types, slots, result: 0, allocations: SmallVec::new() }
    }

    /// The next result, which takes `count` slots.
    #[inline]
    pub(super) fn take(&mut self, count: usize) -> &'a [Slot] {
        self.result += 1;
        self.slots.split_off(..count).expect("look-up has counted the slots")
    }
}

impl Drop for Unpacker<'_> {
    #[inline]
    fn drop(&mut self) {
        if !self.allocations.is_empty() {
            // SAFETY: the caller of a function owns the tensors that it returns, and they have been copied.
            unsafe { self.engine.free(&mut self.allocations) };
        }
    }
}

pub(super) type Free = unsafe extern "C" fn(*mut c_void);

impl Engine {
    /// Frees what compiled code allocated. Several results may be one buffer, or a global, which is left alone.
    ///
    /// # Safety
    ///
    /// Each must be the first pointer of a descriptor that this engine's code made, to memory that nothing uses.
    pub(crate) unsafe fn free(&self, allocations: &mut [usize]) {
        /// What the lowering of `memref.get_global` puts in place of an allocation.
        const GLOBAL: usize = 0xdead_beef;
        allocations.sort_unstable();
        for same in allocations.chunk_by(PartialEq::eq).filter(|same| same[0] != GLOBAL) {
            // SAFETY: this is the `free` that the code itself would call, and the caller vouches for the memory.
            unsafe { (self.free)(std::ptr::with_exposed_provenance_mut(same[0])) };
        }
    }
}

/// The memref that a tensor is passed as. Any other type is itself.
pub(super) fn as_passed(context: &Context, ty: Type) -> Type {
    match *ty.kind(context) {
        TypeKind::Tensor(ref tensor) => MemRefType::new(&tensor.shape, tensor.element).intern(context),
        TypeKind::UnrankedTensor(element) => {
            Type::new(context, TypeKind::UnrankedMemRef { element, memory_space: None })
        }
        _ => ty,
    }
}

/// Says whether a function may use the memory of its tensor arguments for its own ends, where it does not say itself.
pub(crate) fn set_writable(ir: &mut Ir, function: Op, header: &Header, is_writable: bool) {
    const WRITABLE: &str = "bufferization.writable";
    if !header.ty.inputs.iter().any(|ty| ty.is_tensor(ir)) {
        return;
    }
    let given = function.property(ir, "arg_attrs").and_then(|list| list.as_array(ir)).unwrap_or_default();
    let attributes = header.ty.inputs.iter().enumerate().map(|(index, ty)| {
        let mut attributes: Dictionary =
            given.get(index).and_then(|it| it.as_dictionary(ir)).cloned().unwrap_or_default();
        if ty.is_tensor(ir) && attributes.get(ir, WRITABLE).is_none() {
            attributes.set(ir, WRITABLE, Attribute::bool(is_writable));
        }
        attributes.intern(ir)
    });
    let attributes = Attribute::array(ir, attributes);
    function.set_attribute(ir, "arg_attrs", attributes);
}
