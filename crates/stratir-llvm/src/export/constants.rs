//! Attributes as LLVM's constants. Nothing here writes the type of the whole constant, only those of its members.

use foldhash::HashMap;
use stratir::prelude::*;
use stratir_ir::number::{ApFloat, ApInt, FloatKind, RoundingMode};
use stratir_ir::{Bytes, deeper};

use super::writer::{Quoted, Writer};
use crate::dialect::{
    Array, DsoLocalEquivalentValue, PoisonValue, Struct, Token, UndefValue, ZeroValue, leaves, resize,
};

/// How many elements a constant may have that is written out in full, but not stored so.
pub const MOST_EXPANDED: u64 = 1 << 28;

/// The numbers of dense, resource or sparse elements, in row-major order.
struct Numbers {
    element: Type,
    size: usize,
    bytes: Bytes,
    /// For sparse elements, which of the stored numbers is at each place that is not zero.
    sparse: Option<HashMap<u64, usize>>,
}

impl Numbers {
    fn of(context: &Context, attribute: Attribute) -> Result<Self, String> {
        let malformed = || "has elements that are not numbers".to_owned();
        match attribute.kind(context) {
            AttributeKind::Dense(dense) => {
                let element = dense.ty().scalar(context);
                Ok(Self { element, size: dense.element_size(), bytes: dense.bytes(), sparse: None })
            }
            AttributeKind::DenseResource(resource, ty) => {
                let (name, element) = (resource.name(), ty.scalar(context));
                let bytes = resource.bytes().ok_or_else(|| format!("uses the resource `{name}`, which has no data"))?;
                let size = size_of(context, element).ok_or_else(malformed)?;
                if ty.element_count(context).and_then(|count| count.checked_mul(size)) != Some(bytes.len()) {
                    let (length, ty) = (bytes.len(), ty.display(context));
                    return Err(format!("uses the resource `{name}`, whose {length} bytes do not make a `{ty}`"));
                }
                Ok(Self { element, size, bytes, sparse: None })
            }
            AttributeKind::Sparse { indices, values, ty } => {
                let shape = ty.shape(context).unwrap_or_default();
                let indices = indices.as_dense(context).and_then(|indices| indices.integers(context));
                let indices: Vec<_> = indices.ok_or_else(malformed)?.filter_map(|index| index.to_u64()).collect();
                let flat = |row: &[u64]| {
                    row.iter()
                        .zip(shape)
                        .fold(0u64, |at, (&index, &size)| at.wrapping_mul(size as u64).wrapping_add(index))
                };
                let places = indices.chunks(shape.len().max(1)).map(flat).enumerate().rev();
                Ok(Self {
                    sparse: Some(places.map(|(index, at)| (at, index)).collect()),
                    ..Self::of(context, *values)?
                })
            }
            _ => Err(malformed()),
        }
    }

    fn is_splat(&self) -> bool {
        self.bytes.len() == self.size && self.sparse.is_none()
    }

    /// The bytes of a number, unless it is one of the zeros that sparse elements leave out.
    fn at(&self, index: u64) -> Option<&[u8]> {
        let index = self.sparse.as_ref().map_or(Some(index as usize), |places| places.get(&index).copied())?;
        Some(if self.bytes.len() == self.size { &self.bytes } else { &self.bytes[index * self.size..][..self.size] })
    }
}

fn size_of(context: &Context, element: Type) -> Option<usize> {
    match element.kind(context) {
        TypeKind::Complex(part) => Some(2 * size_of(context, *part)?),
        _ => Some(element.bit_width(context)?.div_ceil(8).max(1) as usize),
    }
}

/// How many members a struct, array or fixed vector has.
pub fn member_count(context: &Context, ty: Type) -> Option<u64> {
    let vector = || Some(*ty.as_vector(context).filter(|vector| !vector.is_scalable())?.shape.first()? as u64);
    let structure = || Some(ty.downcast::<Struct>(context)?.fields().len() as u64);
    ty.downcast::<Array>(context).map(|array| array.length).or_else(structure).or_else(vector)
}

/// The type of a member, which must be one of those that [`member_count`] counts.
pub fn member(context: &Context, ty: Type, index: u64) -> Type {
    crate::dialect::member_type(context, ty, [index as i64]).unwrap_or_else(|| ty.scalar(context))
}

impl Writer<'_> {
    pub fn constant(&mut self, ty: Type, value: Attribute) {
        let ir = self.ir;
        match value.kind(ir) {
            AttributeKind::Integer(..) | AttributeKind::Float(..) if ty.as_vector(ir).is_some() => {
                self.splat(ty, |writer, lane| writer.constant(lane, value));
            }
            AttributeKind::Integer(number, of) => self.integer(ty, number, *of),
            AttributeKind::Float(number, _) => self.float(ty, *number),
            AttributeKind::String(text) if ty == Array::of(ir, text.as_bytes().len() as u64, Type::I8) => {
                self.put(("c", Quoted(text.as_bytes())));
            }
            AttributeKind::SymbolRef(symbol) if symbol.nested.is_empty() => self.address(symbol.root),
            AttributeKind::Array(items) if member_count(ir, ty) == Some(items.len() as u64) => {
                self.members(ty, |writer, ty, index| writer.constant(ty, items[index as usize]));
            }
            AttributeKind::Dialect(_) if ZeroValue::accepts(ir, value) => {
                self.put(if ty.is::<Token>(ir) { "none" } else { "zeroinitializer" })
            }
            AttributeKind::Dialect(instance) if let Some(&DsoLocalEquivalentValue { symbol }) = instance.downcast() => {
                // LLVM 14 crashes on one that comes before its function; the plain address calls the same code.
                self.put((!self.is_typed()).then_some("dso_local_equivalent "));
                self.constant(ty, symbol);
            }
            AttributeKind::Dialect(instance) if let Some(reference) = instance.downcast() => {
                self.block_address(reference)
            }
            AttributeKind::Dialect(_) if UndefValue::accepts(ir, value) => self.put("undef"),
            AttributeKind::Dialect(_) if PoisonValue::accepts(ir, value) => self.put("poison"),
            _ if value.is_elements(ir) => self.elements(ty, value),
            _ => self.mismatch(ty),
        }
    }

    fn mismatch(&mut self, ty: Type) {
        self.fail(format!("has a value that does not fit the type `{}`", ty.display(self.ir)));
    }

    /// Writes the brackets of a struct, array or vector, and in them each member's type and what `write` makes.
    pub fn members(&mut self, ty: Type, mut write: impl FnMut(&mut Self, Type, u64)) {
        let ir = self.ir;
        let Some(count) = member_count(ir, ty) else { return self.mismatch(ty) };
        let (open, close) = match ty.downcast::<Struct>(ir) {
            Some(structure) if structure.is_packed() => ("<{ ", " }>"),
            Some(_) => ("{ ", " }"),
            None if ty.is::<Array>(ir) => ("[", "]"),
            None => ("<", ">"),
        };
        let uniform = (!ty.is::<Struct>(ir) && count > 0).then(|| member(ir, ty, 0));
        // LLVM reads `[]` as poison.
        if count == 0 {
            return self.put("zeroinitializer");
        }
        self.put(open);
        deeper(|| {
            for index in 0..count {
                if self.has_failed() {
                    return;
                }
                let member = uniform.unwrap_or_else(|| member(ir, ty, index));
                self.put(((index > 0).then_some(", "), member, " "));
                write(self, member, index);
            }
        });
        self.put(close);
    }

    fn splat(&mut self, vector: Type, write: impl FnOnce(&mut Self, Type)) {
        let lane = vector.scalar(self.ir);
        if self.is_typed() {
            let text = self.aside(|writer| {
                writer.put((lane, " "));
                write(writer, lane);
            });
            return self.old_splat(vector, &text);
        }
        self.put(("splat (", lane, " "));
        write(self, lane);
        self.put(")");
    }

    pub fn integer(&mut self, ty: Type, number: &ApInt, of: Type) {
        let Some(width) = ty.integer_width(self.ir) else { return self.mismatch(ty) };
        let number = resize(self.ir, number, of, width);
        match number.to_i64() {
            _ if width == 1 => self.put(if number.is_zero() { "false" } else { "true" }),
            Some(small) => self.put(small),
            None => self.put(&*number.signed().to_string()),
        }
    }

    /// Hexadecimal keeps every bit, those of a NaN too.
    fn float(&mut self, ty: Type, number: ApFloat) {
        let Some(kind) = ty.float_kind(self.ir) else {
            let width = number.kind().width();
            if ty.integer_width(self.ir) != Some(width) {
                return self.mismatch(ty);
            }
            return self.integer(ty, &ApInt::from_u128(width, number.bits()), ty);
        };
        let bits =
            if kind == number.kind() { number } else { number.convert(kind, RoundingMode::NearestEven).0 }.bits();
        let (high, low) = ((bits >> 64) as u64, bits as u64);
        let (prefix, words) = match kind {
            FloatKind::F16 => ("0xH", [(low, 4), (0, 0)]),
            FloatKind::BF16 => ("0xR", [(low, 4), (0, 0)]),
            FloatKind::F32 => ("0x", [(widen(low as u32), 16), (0, 0)]),
            FloatKind::F80 => ("0xK", [(high, 4), (low, 16)]),
            FloatKind::F128 => ("0xL", [(low, 16), (high, 16)]),
            _ => ("0x", [(low, 16), (0, 0)]),
        };
        self.put(prefix);
        words.into_iter().for_each(|(word, digits)| self.hex(word, digits));
    }

    fn elements(&mut self, ty: Type, value: Attribute) {
        let ir = self.ir;
        let numbers = match Numbers::of(ir, value) {
            Ok(numbers) => numbers,
            Err(fault) => return self.fail(fault),
        };
        let (count, _) = leaves(ir, ty);
        let stored = value.ty(ir).and_then(|ty| ty.element_count(ir)).map(|count| count as u64);
        if stored != Some(count) && !numbers.is_splat() {
            return self.mismatch(ty);
        } else if count == 0 || numbers.bytes.iter().all(|&byte| byte == 0) {
            return self.put("zeroinitializer");
        } else if count > MOST_EXPANDED && (numbers.is_splat() || numbers.sparse.is_some()) {
            return self.fail(format!("would be written out as {count} elements; the limit is {MOST_EXPANDED}"));
        }
        self.run_of_numbers(ty, &numbers, &mut 0);
    }

    fn run_of_numbers(&mut self, ty: Type, numbers: &Numbers, next: &mut u64) {
        let ir = self.ir;
        match ty.kind(ir) {
            TypeKind::Vector(_) if numbers.is_splat() => {
                self.splat(ty, |writer, lane| writer.number(lane, numbers.element, &numbers.bytes));
            }
            TypeKind::Vector(_) => self.members(ty, |writer, lane, _| writer.run_of_numbers(lane, numbers, next)),
            TypeKind::Dialect(instance) if let Some(array) = instance.downcast::<Array>() => {
                if array.element != Type::I8 || numbers.element != Type::I8 {
                    return self.members(ty, |writer, element, _| writer.run_of_numbers(element, numbers, next));
                }
                let bytes = (*next..*next + array.length).map(|index| numbers.at(index).map_or(0, |byte| byte[0]));
                self.put(("c", Quoted(&bytes.collect::<Vec<_>>())));
                *next += array.length;
            }
            _ => {
                match numbers.at(*next) {
                    Some(bytes) => self.number(ty, numbers.element, bytes),
                    None => self.put("zeroinitializer"),
                }
                *next += 1;
            }
        }
    }

    /// Writes the number of type `of` that is in `bytes`. A complex one becomes a struct of its two parts.
    fn number(&mut self, ty: Type, of: Type, bytes: &[u8]) {
        match *of.kind(self.ir) {
            TypeKind::Complex(part) if member_count(self.ir, ty) == Some(2) => {
                let (real, imaginary) = bytes.split_at(bytes.len() / 2);
                self.members(ty, |writer, ty, index| {
                    writer.number(ty, part, if index == 0 { real } else { imaginary })
                });
            }
            TypeKind::Complex(_) => self.mismatch(ty),
            TypeKind::Float(kind) => {
                let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte));
                self.float(ty, ApFloat::from_bits(kind, bits & u128::MAX >> (128 - kind.width())));
            }
            _ => self.integer(ty, &ApInt::from_le_bytes(of.bit_width(self.ir).unwrap_or(64), bytes), of),
        }
    }
}

/// LLVM writes a `float` as the `double` of equal value. The processor's conversion would quiet a signalling NaN.
fn widen(bits: u32) -> u64 {
    match f32::from_bits(bits) {
        number if number.is_nan() => u64::from(bits >> 31) << 63 | 0x7FF << 52 | u64::from(bits & 0x7F_FFFF) << 29,
        number => f64::from(number).to_bits(),
    }
}
