//! Sizes and offsets from the dialect's data layout, with a refusal for each type that has none.

use smallvec::SmallVec;
use stratir_ir::{Ir, Op, Result, Type, Value};
use stratir_llvm::dialect::{Array, Constant, Gep, GepIndex, Struct};
use stratir_llvm::dlti::DataLayout;
use stratir_llvm::dlti::Layout;

use super::unsupported;

/// No address space is larger, and offsets within this can be counted in bits.
const MAX_SIZE: u64 = 1 << 56;

/// The JIT's memory is aligned to a page, and no further.
const MAX_SYMBOL_ALIGNMENT: u64 = 4096;

pub(super) fn of(ir: &Ir, ty: Type) -> Result<Layout> {
    let layout = Layout::of(ir, ty).filter(|layout| layout.size <= MAX_SIZE);
    layout.ok_or_else(|| unsupported(format_args!("the type `{}`, which has no size on this machine", ty.display(ir))))
}

/// The bits of a value, without the padding after a number or a vector.
pub(super) fn bits(ir: &Ir, ty: Type) -> Result<u64> {
    let lanes = ty.as_vector(ir).and_then(|_| ty.element_count(ir)).unwrap_or(1) as u64;
    match ty.scalar(ir).bit_width(ir) {
        Some(width) => Ok(lanes.saturating_mul(width.into())),
        None => Ok(of(ir, ty)?.size * 8),
    }
}

/// The alignment of memory for a `ty` that `op` reserves, having asked for `wanted`.
pub(super) fn alignment(ir: &Ir, op: Op, ty: Type, wanted: Option<i64>) -> Result<u64> {
    let wanted = wanted.filter(|&wanted| wanted != 0).unwrap_or(1) as u64;
    if !wanted.is_power_of_two() {
        return Err(op.error(ir, "has an alignment that is not a power of two"));
    }
    Ok(of(ir, ty)?.alignment.max(wanted))
}

/// [`alignment`] for a function or a global.
pub(super) fn symbol_alignment(ir: &Ir, op: Op, ty: Type, wanted: Option<i64>) -> Result<u64> {
    match alignment(ir, op, ty, wanted)? {
        alignment @ ..=MAX_SYMBOL_ALIGNMENT => Ok(alignment),
        _ => Err(unsupported(format_args!("a symbol that is aligned to more than {MAX_SYMBOL_ALIGNMENT} bytes"))),
    }
}

/// The number that a constant op gave this value.
pub(super) fn constant_number(ir: &Ir, value: Value) -> Option<u64> {
    value.defined_by::<Constant>(ir)?.value(ir).as_integer(ir)?.to_u64()
}

/// What is in an array, a vector or a struct. Offsets are in bits.
pub(super) enum Elements<'a> {
    Repeated { element: Type, stride: u64, count: u64 },
    Fields(&'a [Type], Vec<u64>),
}

impl<'a> Elements<'a> {
    /// `None` for a number or a pointer.
    pub fn of(ir: &'a Ir, ty: Type) -> Result<Option<Self>> {
        if ty.as_vector(ir).is_none() && !ty.is::<Array>(ir) && !ty.is::<Struct>(ir) {
            return Ok(None);
        }
        of(ir, ty)?;
        Ok(if let Some(vector) = ty.as_vector(ir) {
            let element = vector.element;
            Some(Self::Repeated { element, stride: bits(ir, element)?, count: vector.shape[0] as u64 })
        } else if let Some(&Array { length, element }) = ty.downcast(ir) {
            Some(Self::Repeated { element, stride: of(ir, element)?.size * 8, count: length })
        } else {
            let fields = ty.downcast(ir).map(Struct::fields);
            fields.zip(DataLayout::HOST.field_offsets(ir, ty)).map(|(fields, offsets)| Self::Fields(fields, offsets))
        })
    }

    pub fn count(&self) -> u64 {
        match self {
            Self::Repeated { count, .. } => *count,
            Self::Fields(fields, _) => fields.len() as u64,
        }
    }

    /// The type of an element, and its offset.
    pub fn at(&self, index: u64) -> (Type, u64) {
        match self {
            Self::Repeated { element, stride, .. } => (*element, index * stride),
            Self::Fields(fields, offsets) => (fields[index as usize], offsets[index as usize] * 8),
        }
    }
}

/// What a `getelementptr` adds to its base, in bytes: an offset, and each operand after the base times its stride.
pub(super) struct Address {
    pub offset: u64,
    pub strides: SmallVec<[u64; 2]>,
}

impl Address {
    pub fn of(ir: &Ir, gep: Gep) -> Result<Self> {
        let (mut address, mut ty) = (Self { offset: 0, strides: SmallVec::new() }, gep.elem_type(ir));
        let misfit = || gep.error(ir, "has an index that leads to no element");
        for (depth, index) in gep.indices(ir).enumerate() {
            let (mut start, mut stride) = (0, 0);
            match if depth == 0 { None } else { Some(Elements::of(ir, ty)?.ok_or_else(misfit)?) } {
                None => stride = of(ir, ty)?.size,
                Some(Elements::Repeated { element, .. }) => (ty, stride) = (element, of(ir, element)?.size),
                Some(fields) => {
                    let field = match index {
                        GepIndex::Constant(field) => u64::try_from(field).ok(),
                        GepIndex::Value(field) => constant_number(ir, field),
                    };
                    (ty, start) = fields.at(field.filter(|&field| field < fields.count()).ok_or_else(misfit)?);
                }
            }
            address.offset = address.offset.wrapping_add(start / 8);
            match index {
                GepIndex::Constant(index) => {
                    address.offset = address.offset.wrapping_add(stride.wrapping_mul(i64::from(index) as u64));
                }
                GepIndex::Value(_) => address.strides.push(stride),
            }
        }
        Ok(address)
    }
}
