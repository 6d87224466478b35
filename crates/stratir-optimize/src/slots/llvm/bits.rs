//! Reading and writing a value's first bytes as another type, without memory.

use stratir::prelude::*;
use stratir_ir::number::ApInt;
use stratir_llvm::dialect::{
    AddrSpaceCast, And, Bitcast, Constant, IntToPtr, LShr, Or, Pointer, PtrToInt, Shl, Trunc, ZExt,
};
use stratir_llvm::dlti::DataLayout;

/// The bits of the widest integer that LLVM has.
const WIDEST: u32 = 1 << 23;

/// The bits of a type that casts to and from an integer.
pub(super) fn width(context: &Context, layout: &DataLayout, ty: Type) -> Option<u32> {
    let bits = match ty.as_vector(context) {
        Some(vector) if vector.is_scalable() || vector.shape.len() != 1 => return None,
        Some(vector) => vector.element.bit_width(context)?.checked_mul(vector.shape[0].try_into().ok()?)?,
        None if ty.is::<Pointer>(context) => (layout.of(context, ty)?.store_size * 8).try_into().ok()?,
        None => ty.bit_width(context)?,
    };
    (1..=WIDEST).contains(&bits).then_some(bits)
}

/// A `narrow` value at the start of the memory of a `wide` one.
pub(super) struct Overlay {
    wide: Type,
    narrow: Type,
    wide_bits: u32,
    narrow_bits: u32,
    /// The position of the lowest bit of the narrow value in the wide one.
    shift: u32,
}

impl Overlay {
    /// `None` unless it fits, and casts can do the work.
    pub fn new(context: &Context, layout: &DataLayout, wide: Type, narrow: Type) -> Option<Self> {
        if wide == narrow {
            return Some(Self { wide, narrow, wide_bits: 0, narrow_bits: 0, shift: 0 });
        }
        let (wide_bits, narrow_bits) = (width(context, layout, wide)?, width(context, layout, narrow)?);
        let spare = wide_bits.checked_sub(narrow_bits)?;
        let shift = if layout.is_big_endian() { 8 * (wide_bits.div_ceil(8) - narrow_bits.div_ceil(8)) } else { 0 };
        let are_pointers = wide.is::<Pointer>(context) && narrow.is::<Pointer>(context);
        (shift <= spare && (spare == 0 || !are_pointers)).then_some(Self {
            wide,
            narrow,
            wide_bits,
            narrow_bits,
            shift,
        })
    }

    pub fn is_whole(&self) -> bool {
        self.wide_bits == self.narrow_bits
    }

    pub fn extract(&self, b: &mut Builder, whole: Value) -> Value {
        if self.is_whole() {
            return cast(b, whole, self.narrow);
        }
        let (wide, narrow) = (Type::integer(b, self.wide_bits), Type::integer(b, self.narrow_bits));
        let mut bits = cast(b, whole, wide);
        if self.shift > 0 {
            let shift = Constant::integer(b, wide, self.shift.into());
            bits = LShr::build(b, bits, shift);
        }
        let bits = Trunc::build(b, narrow, bits);
        cast(b, bits, self.narrow)
    }

    /// `whole` is needed only if `part` does not cover it.
    pub fn insert(&self, b: &mut Builder, whole: Option<Value>, part: Value) -> Value {
        let Some(whole) = whole.filter(|_| !self.is_whole()) else { return cast(b, part, self.wide) };
        let (wide, narrow) = (Type::integer(b, self.wide_bits), Type::integer(b, self.narrow_bits));
        let (old, new) = (cast(b, whole, wide), cast(b, part, narrow));
        let mut new = folded(b, |b| ZExt::build(b, wide, new));
        if self.shift > 0 {
            let shift = Constant::integer(b, wide, self.shift.into());
            new = folded(b, |b| Shl::build(b, new, shift));
        }
        let mask = constant(b, ApInt::all_ones(self.narrow_bits).zext(self.wide_bits).shl_by(self.shift).not());
        let kept = And::build(b, old, mask);
        let bits = Or::build(b, kept, new);
        cast(b, bits, self.wide)
    }
}

/// The value of `ty`, which has `bits` bits, whose every byte is `byte`.
pub(super) fn repeat(b: &mut Builder, byte: Value, ty: Type, bits: u32) -> Value {
    let integer = Type::integer(b, bits);
    let pattern = if let Some(known) = byte.constant_i64(b) {
        constant(b, ApInt::from_le_bytes(bits, &vec![known as u8; bits as usize / 8]))
    } else if bits == 8 {
        byte
    } else {
        let (mut pattern, mut covered) = (ZExt::build(b, integer, byte), 8);
        while covered < bits {
            let shift = Constant::integer(b, integer, covered.into());
            let shifted = Shl::build(b, pattern, shift);
            (pattern, covered) = (Or::build(b, pattern, shifted), covered * 2);
        }
        pattern
    };
    cast(b, pattern, ty)
}

fn constant(b: &mut Builder, value: ApInt) -> Value {
    let ty = Type::integer(b, value.width());
    let value = Attribute::new(b, AttributeKind::Integer(value, ty));
    Constant::build(b, ty, value)
}

/// The same bits as another type of the same width.
fn cast(b: &mut Builder, value: Value, to: Type) -> Value {
    let from = value.ty(b);
    // A pointer casts to and from integers alone.
    let integer_like = |b: &Builder, ty: Type| {
        let lanes = ty.as_vector(b).map_or(1, |vector| vector.shape[0] as u32);
        Type::integer(b, lanes * ty.scalar(b).bit_width(b).expect("`width` accepted the type"))
    };
    match (from.is::<Pointer>(b), to.is::<Pointer>(b)) {
        _ if from == to => value,
        (true, true) => folded(b, |b| AddrSpaceCast::build(b, to, value)),
        (false, false) => folded(b, |b| Bitcast::build(b, to, value)),
        (true, false) => {
            let integer = integer_like(b, to);
            let address = PtrToInt::build(b, integer, value);
            cast(b, address, to)
        }
        (false, true) => {
            let address = cast(b, value, integer_like(b, from));
            IntToPtr::build(b, to, address)
        }
    }
}

/// Builds one op, and gives what it folds to in its place if it does.
pub(super) fn folded(b: &mut Builder, build: impl FnOnce(&mut Builder) -> Value) -> Value {
    let value = build(b);
    let Some(op) = value.defining_op(b) else { return value };
    let simpler = match op.fold(b) {
        Some(Folded::Value(simpler)) => Some(simpler),
        Some(Folded::Constant(constant)) => b.constant_of("llvm", constant, value.ty(b)),
        _ => None,
    };
    simpler.filter(|_| op.erase(b).is_ok()).unwrap_or(value)
}
