//! How a type of the IR holds an array, and moving arrays into and out of compiled code.

use std::{ptr, slice};

use half::bf16;
use stratir_ir::{Context, DYNAMIC, Signedness, StridedLayout, Type, TypeKind};

use super::array::{Array, Class, Element, for_each_run};
use crate::Scalar;
use crate::engine::Slot;

/// As the default pipeline aligns its own buffers.
const ALIGNMENT: usize = 64;

/// A scalar, tensor or memref type whose elements a file can hold.
#[derive(Clone)]
pub(super) struct Form {
    pub ty: Type,
    /// As a file has it. NumPy has no `bf16`, so that is a `float32` there.
    pub element: Element,
    is_signless: bool,
    is_bf16: bool,
    holder: Holder,
}

#[derive(Clone)]
enum Holder {
    Scalar,
    Ranked(Vec<i64>, StridedLayout),
    Unranked,
}

impl Form {
    pub fn of(context: &Context, ty: Type) -> Option<Self> {
        let holder = match ty.kind(context) {
            TypeKind::MemRef(memref) => Holder::Ranked(memref.shape.to_vec(), memref.strided_layout(context)?),
            TypeKind::Tensor(tensor) => Holder::Ranked(tensor.shape.to_vec(), StridedLayout::row_major(&tensor.shape)),
            TypeKind::UnrankedMemRef { .. } | TypeKind::UnrankedTensor(_) => Holder::Unranked,
            _ => Holder::Scalar,
        };
        let scalar = if matches!(holder, Holder::Scalar) { ty } else { ty.element(context)? };
        let signedness = scalar.signedness(context);
        let (class, size) = match *scalar.kind(context) {
            TypeKind::Integer { width: 1, .. } => (Class::Bool, 1),
            TypeKind::Integer { width, .. } if width % 8 == 0 => {
                (if signedness == Some(Signedness::Unsigned) { Class::Unsigned } else { Class::Signed }, width / 8)
            }
            TypeKind::Index => (Class::Signed, 8),
            TypeKind::Complex(Type::F32) => (Class::Complex, 8),
            TypeKind::Complex(Type::F64) => (Class::Complex, 16),
            _ if scalar == Type::F16 => (Class::Float, 2),
            _ if scalar == Type::F32 || scalar == Type::BF16 => (Class::Float, 4),
            _ if scalar == Type::F64 => (Class::Float, 8),
            _ => return None,
        };
        let is_signless = class == Class::Signed && signedness != Some(Signedness::Signed);
        Some(Self {
            ty,
            element: Element::new(class, size as usize)?,
            is_signless,
            is_bf16: scalar == Type::BF16,
            holder,
        })
    }

    /// Reads a signless integer as unsigned.
    pub fn unsigned(self) -> Self {
        let unsigned = Element::new(Class::Unsigned, self.element.size()).filter(|_| self.is_signless);
        Self { element: unsigned.unwrap_or(self.element), ..self }
    }

    pub fn is_scalar(&self) -> bool {
        matches!(self.holder, Holder::Scalar)
    }

    pub fn takes_element(&self, element: Element) -> bool {
        element == self.element || element == self.clone().unsigned().element
    }

    pub fn takes_shape(&self, shape: &[usize]) -> bool {
        let agrees = |(&wanted, &size): (&i64, &usize)| wanted == DYNAMIC || wanted as usize == size;
        match &self.holder {
            Holder::Scalar => shape.is_empty(),
            Holder::Ranked(wanted, _) => wanted.len() == shape.len() && wanted.iter().zip(shape).all(agrees),
            Holder::Unranked => true,
        }
    }

    /// How many slots it takes as an argument or as a result.
    pub fn slots(&self) -> usize {
        match &self.holder {
            Holder::Scalar => self.element.size() / self.element.part_size(),
            Holder::Ranked(shape, _) => 3 + 2 * shape.len(),
            Holder::Unranked => 2,
        }
    }

    /// The bytes of an element in the program's memory.
    fn size(&self) -> usize {
        if self.is_bf16 { 2 } else { self.element.size() }
    }

    /// The descriptor of a returned tensor or memref.
    ///
    /// # Safety
    ///
    /// `slots` must hold a valid value of this type, which stays so while the descriptor is used.
    pub unsafe fn descriptor<'a>(&self, slots: &'a [Slot]) -> Option<&'a [Slot]> {
        match self.holder {
            Holder::Scalar => None,
            Holder::Ranked(..) => Some(slots),
            Holder::Unranked => {
                // SAFETY: an unranked memref is a rank, and the address of a descriptor of that rank.
                Some(unsafe { slice::from_raw_parts(Scalar::from_slot(slots[1]), 3 + 2 * usize::from_slot(slots[0])) })
            }
        }
    }

    /// The addresses of what a returned value owns: its elements, and an unranked one's descriptor.
    ///
    /// # Safety
    ///
    /// As for [`Self::descriptor`].
    pub unsafe fn allocations(&self, slots: &[Slot]) -> [Option<usize>; 2] {
        // SAFETY: the caller vouches for the slots.
        let elements = unsafe { self.descriptor(slots) }.map(|descriptor| descriptor[0]);
        [elements, matches!(self.holder, Holder::Unranked).then(|| slots[1])].map(|slot| slot.map(usize::from_slot))
    }

    /// Copies a value out of the program.
    ///
    /// # Safety
    ///
    /// `slots` must hold a valid value of this type.
    pub unsafe fn read(&self, slots: &[Slot]) -> Array {
        let (mut shape, mut bytes, size) = (Vec::new(), Vec::new(), self.size());
        // SAFETY: the caller vouches for the slots.
        if let Some(descriptor) = unsafe { self.descriptor(slots) } {
            let (base, offset) = (<*const u8>::from_slot(descriptor[1]), i64::from_slot(descriptor[2]));
            let (sizes, strides) = descriptor[3..].split_at((descriptor.len() - 3) / 2);
            shape.extend(sizes.iter().map(|&size| i64::from_slot(size).max(0) as usize));
            let strides: Vec<_> = strides.iter().map(|&stride| i64::from_slot(stride)).collect();
            for_each_run(&shape, &strides, |start, length| {
                let first = base.wrapping_offset((offset + start) as isize * size as isize);
                // SAFETY: the elements of a valid descriptor can be read.
                bytes.extend_from_slice(unsafe { slice::from_raw_parts(first, length * size) });
            });
        } else {
            slots.iter().for_each(|slot| bytes.extend(&u64::from_slot(*slot).to_ne_bytes()[..size / slots.len()]));
        }
        if self.is_bf16 {
            let widen = |&half: &[u8; 2]| bf16::from_ne_bytes(half).to_f32().to_ne_bytes();
            bytes = bytes.as_chunks().0.iter().flat_map(widen).collect();
        } else if self.element.class() == Class::Bool {
            // LLVM leaves the other bits of a stored `i1` unspecified.
            bytes.iter_mut().for_each(|byte| *byte &= 1);
        }
        Array { element: self.element, shape, bytes }
    }
}

/// An input, with the memory in which the program gets it.
pub(super) struct Argument {
    pub form: Form,
    /// In the program's encoding.
    original: Array,
    strides: Vec<i64>,
    memory: Vec<u8>,
    /// Where in `memory` the first element is.
    first: usize,
    descriptor: Vec<Slot>,
}

impl Argument {
    /// `array` must fit `form`. Gives `None` if the layout takes more memory than there is.
    pub fn new(mut form: Form, mut array: Array) -> Option<Self> {
        form.element = array.element;
        if form.is_bf16 {
            let narrow = |&float: &[u8; 4]| bf16::from_f32(f32::from_ne_bytes(float)).to_ne_bytes();
            array.bytes = array.bytes.as_chunks().0.iter().flat_map(narrow).collect();
        }
        let (shape, size) = (&array.shape, form.size() as i64);
        let (mut strides, offset) = match &form.holder {
            Holder::Ranked(_, layout) => (layout.strides.to_vec(), layout.offset),
            _ => (vec![DYNAMIC; shape.len()], 0),
        };
        let offset = if offset == DYNAMIC { 0 } else { offset };
        // The strides that the type leaves open step over all that the others reach.
        let (mut before, mut after) = (0i64, 0i64);
        let (open, fixed): (Vec<_>, Vec<_>) = (0..shape.len()).rev().partition(|&at| strides[at] == DYNAMIC);
        for at in fixed.into_iter().chain(open) {
            if strides[at] == DYNAMIC {
                strides[at] = before.checked_add(after)?.checked_add(1)?;
            }
            let reach = if strides[at] < 0 { &mut before } else { &mut after };
            let steps = i64::try_from(shape[at].saturating_sub(1)).ok()?;
            *reach = reach.checked_add(strides[at].abs().checked_mul(steps)?)?;
        }
        let (before, after) = if array.bytes.is_empty() { (0, 0) } else { (before, after) };
        let length = usize::try_from(before.checked_add(after)?.checked_add(1)?.checked_mul(size)?).ok()? + ALIGNMENT;
        let mut memory = Vec::new();
        memory.try_reserve_exact(length).ok()?;
        memory.resize(length, 0u8);

        let (start, before) = (memory.as_mut_ptr(), (before * size) as usize);
        let base = start.wrapping_add(before).wrapping_offset(offset.wrapping_mul(-size) as isize);
        let padding = base.addr().wrapping_neg() % ALIGNMENT;
        let numbers = [offset].into_iter().chain(shape.iter().map(|&size| size as i64)).chain(strides.iter().copied());
        let pointers = [start, base.wrapping_add(padding)].map(Scalar::to_slot);
        let descriptor = pointers.into_iter().chain(numbers.map(Scalar::to_slot)).collect();
        Some(Self { form, original: array, strides, memory, first: before + padding, descriptor })
    }

    /// What the program sees as this buffer's allocation.
    pub fn address(&self) -> usize {
        self.memory.as_ptr().addr()
    }

    /// Puts the original elements in place, whatever an earlier run did to them.
    pub fn restore(&mut self) {
        let (mut source, size) = (&self.original.bytes[..], self.form.size());
        for_each_run(&self.original.shape, &self.strides, |start, length| {
            let (run, at) = (source.split_off(..length * size), self.first as isize + start as isize * size as isize);
            let run = run.expect("an array has all its elements");
            // SAFETY: `new` made room for all that the strides reach. A reference to the memory would void the
            // pointers in the descriptor.
            unsafe { ptr::copy_nonoverlapping(run.as_ptr(), self.memory.as_mut_ptr().offset(at), run.len()) };
        });
    }

    /// What is passed for it.
    pub fn slots(&self) -> Vec<Slot> {
        let Array { shape, bytes, .. } = &self.original;
        let slot = |part: &[u8]| u64::from_ne_bytes(std::array::from_fn(|at| part.get(at).copied().unwrap_or(0)));
        match self.form.holder {
            Holder::Scalar => bytes.chunks(bytes.len() / self.form.slots()).map(|part| slot(part).to_slot()).collect(),
            Holder::Ranked(..) => self.descriptor.clone(),
            Holder::Unranked => vec![shape.len().to_slot(), self.descriptor.as_ptr().to_slot()],
        }
    }

    /// The elements as they are now.
    pub fn read(&self) -> Array {
        // SAFETY: these slots describe memory that `self` owns.
        unsafe { self.form.read(&self.slots()) }
    }
}
