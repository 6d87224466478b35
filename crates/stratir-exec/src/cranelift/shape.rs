//! The lanes of a type, and where they lie in memory.

use std::ops::Range;
use std::rc::Rc;

use cranelift_codegen::ir::{self as clif, types};
use foldhash::HashMap;
use stratir_ir::number::FloatKind;
use stratir_ir::{Ir, Result, Type, TypeKind, deeper};
use stratir_llvm::dialect::Pointer;

use super::emit::Lane;
use super::layout::{self, Elements};
use super::unsupported;

/// The most lanes in one value. What stays in memory may be of any size.
const MAX_LANES: usize = 1 << 16;

/// The type of a lane. A pointer is a 64-bit integer.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Scalar {
    Integer(u8),
    F16,
    BF16,
    F32,
    F64,
}

impl Scalar {
    pub const BOOL: Self = Self::Integer(1);
    pub const BYTE: Self = Self::Integer(8);
    pub const INT: Self = Self::Integer(32);
    pub const WORD: Self = Self::Integer(64);
    pub const POINTER: Self = Self::WORD;

    /// The scalar of a number or a pointer, or of the elements of a vector.
    pub fn new(ir: &Ir, ty: Type) -> Result<Self> {
        Ok(match ty.kind(ir) {
            TypeKind::Integer { width: width @ 1..=128, .. } => Self::Integer(*width as u8),
            TypeKind::Float(FloatKind::F16) => Self::F16,
            TypeKind::Float(FloatKind::BF16) => Self::BF16,
            TypeKind::Float(FloatKind::F32) => Self::F32,
            TypeKind::Float(FloatKind::F64) => Self::F64,
            TypeKind::Vector(vector) if !vector.is_scalable() => return Self::new(ir, vector.element),
            _ if ty.is::<Pointer>(ir) => Self::POINTER,
            _ => return Err(unsupported(format_args!("a value of type `{}`", ty.display(ir)))),
        })
    }

    pub fn of(self, value: clif::Value) -> Lane {
        Lane { value, scalar: self }
    }

    pub fn width(self) -> u32 {
        match self {
            Self::Integer(width) => width.into(),
            Self::F16 | Self::BF16 => 16,
            Self::F32 => 32,
            Self::F64 => 64,
        }
    }

    pub fn register(self) -> clif::Type {
        match (self, self.width()) {
            (Self::F32, _) => types::F32,
            (Self::F64, _) => types::F64,
            (_, ..=8) => types::I8,
            (_, ..=16) => types::I16,
            (_, ..=32) => types::I32,
            (_, ..=64) => types::I64,
            _ => types::I128,
        }
    }

    /// The register as an argument or a result.
    pub fn passed_in(self) -> clif::Type {
        if self.is_half() { types::F32 } else { self.register() }
    }

    pub fn is_half(self) -> bool {
        matches!(self, Self::F16 | Self::BF16)
    }

    pub fn as_integer(self) -> Self {
        Self::Integer(self.width() as u8)
    }

    /// The integer that fills this one's register.
    pub fn filled(self) -> Self {
        Self::Integer(self.register().bits() as u8)
    }

    pub fn spare_bits(self) -> u32 {
        self.register().bits() - self.width()
    }

    pub fn mask(self) -> u128 {
        u128::MAX >> (128 - self.width())
    }

    pub fn sign_bit(self) -> u128 {
        1 << (self.width() - 1)
    }

    pub fn signed(self, bits: u128) -> i128 {
        (bits ^ self.sign_bit()).wrapping_sub(self.sign_bit()) as i128
    }

    pub fn fraction_bits(self) -> u32 {
        match self {
            Self::Integer(_) => 0,
            Self::F16 => 10,
            Self::BF16 => 7,
            Self::F32 => 23,
            Self::F64 => 52,
        }
    }
}

/// A scalar at an offset, which is in bits because LLVM packs the elements of a vector without padding.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Part {
    pub scalar: Scalar,
    pub start: u64,
}

impl Part {
    pub fn end(&self) -> u64 {
        self.start + u64::from(self.scalar.width())
    }

    pub fn byte(&self) -> i32 {
        (self.start / 8) as i32
    }
}

/// How the values of a type are held.
#[derive(Default)]
pub(super) struct Shape {
    /// One for each lane.
    pub parts: Vec<Part>,
    /// The same memory in pieces that one instruction can load. They are the parts, unless those have odd widths.
    pub cells: Vec<Part>,
    /// The first lane and the shape of each element of a struct or an array.
    elements: Vec<(usize, Rc<Shape>)>,
}

impl Shape {
    pub fn scalar(scalar: Scalar) -> Self {
        Self::vector(scalar, 1)
    }

    pub fn vector(scalar: Scalar, length: u64) -> Self {
        let width = u64::from(scalar.width());
        let parts: Vec<_> = (0..length).map(|index| Part { scalar, start: index * width }).collect();
        let cells =
            if scalar.spare_bits() == 0 { parts.clone() } else { Self::bytes((length * width).div_ceil(8)).cells };
        Self { parts, cells, elements: Vec::new() }
    }

    /// Plain bytes, in as few lanes as will do.
    pub fn bytes(size: u64) -> Self {
        let (mut parts, mut done) = (Vec::new(), 0);
        while done < size {
            let piece = 1 << (size - done).min(8).ilog2();
            parts.push(Part { scalar: Scalar::Integer(piece * 8), start: done * 8 });
            done += u64::from(piece);
        }
        Self { cells: parts.clone(), parts, elements: Vec::new() }
    }

    /// The lanes of the element that the indices lead to.
    pub fn lanes_at(&self, position: impl IntoIterator<Item = i64>) -> Range<usize> {
        let (mut first, mut shape) = (0, self);
        for index in position {
            let (offset, element) = &shape.elements[index as usize];
            (first, shape) = (first + offset, element);
        }
        first..first + shape.parts.len()
    }
}

/// The shapes that one thread has met.
#[derive(Default)]
pub(super) struct Shapes(HashMap<Type, Rc<Shape>>);

impl Shapes {
    pub fn of(&mut self, ir: &Ir, ty: Type) -> Result<Rc<Shape>> {
        if let Some(shape) = self.0.get(&ty) {
            return Ok(shape.clone());
        }
        let shape = Rc::new(deeper(|| self.compute(ir, ty))?);
        self.0.insert(ty, shape.clone());
        Ok(shape)
    }

    fn compute(&mut self, ir: &Ir, ty: Type) -> Result<Shape> {
        let too_large = || unsupported(format_args!("a value of more than {MAX_LANES} numbers"));
        let Some(elements) = Elements::of(ir, ty)? else { return Ok(Shape::scalar(Scalar::new(ir, ty)?)) };
        if elements.count() > MAX_LANES as u64 || layout::of(ir, ty)?.size > i32::MAX as u64 {
            return Err(too_large());
        }
        if ty.as_vector(ir).is_some() {
            return Ok(Shape::vector(Scalar::new(ir, ty)?, elements.count()));
        }
        let mut shape = Shape::default();
        for index in 0..elements.count() {
            let (element, start) = elements.at(index);
            let element = self.of(ir, element)?;
            if shape.parts.len() + element.parts.len() > MAX_LANES {
                return Err(too_large());
            }
            let moved = |part: &Part| Part { start: start + part.start, ..*part };
            shape.elements.push((shape.parts.len(), element.clone()));
            shape.parts.extend(element.parts.iter().map(moved));
            shape.cells.extend(element.cells.iter().map(moved));
        }
        Ok(shape)
    }
}
