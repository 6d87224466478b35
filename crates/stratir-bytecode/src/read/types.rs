//! Decoding the builtin types, with the checks that their text gets.

use stratir_ir::{
    Attribute, AttributeKind, DYNAMIC, FunctionType, MemRefType, Result, Shape, Signedness, TensorType, Type, TypeKind,
    VectorType,
};

use super::Tables;
use crate::format::{FLOATS, ty};
use crate::wire::Input;

impl Tables<'_> {
    pub(super) fn builtin_type(&mut self, input: &mut Input) -> Result<Type> {
        use TypeKind::*;
        let code = input.number()?;
        let kind = match code {
            ty::INTEGER => {
                let bits: u32 = input.narrow()?;
                let all = [Signedness::Signless, Signedness::Signed, Signedness::Unsigned];
                input.require(bits >> 2 <= Type::MAX_INTEGER_WIDTH, "an integer type is too wide")?;
                Integer { width: bits >> 2, signedness: *input.pick(&all, (bits & 3).into(), "signedness")? }
            }
            ty::INDEX => Index,
            ty::NONE => None,
            ty::FIRST_FLOAT..=ty::LAST_FLOAT => Float(FLOATS[(code - ty::FIRST_FLOAT) as usize]),
            ty::FUNCTION => Function(FunctionType {
                inputs: input.list(|input| self.ty(input))?,
                results: input.list(|input| self.ty(input))?,
            }),
            ty::TUPLE => Tuple(input.list(|input| self.ty(input))?),
            ty::COMPLEX => Complex(self.element(input, |kind| matches!(kind, Integer { .. } | Float(_)))?),
            ty::TENSOR | ty::ENCODED_TENSOR => {
                let encoding = (code == ty::ENCODED_TENSOR).then(|| self.attribute(input)).transpose()?;
                Tensor(TensorType { encoding, shape: shape(input)?, element: self.element(input, fits_tensor)? })
            }
            ty::UNRANKED_TENSOR => UnrankedTensor(self.element(input, fits_tensor)?),
            ty::MEMREF | ty::MEMREF_IN_SPACE => {
                let memory_space = self.memory_space(input, code == ty::MEMREF_IN_SPACE)?;
                let (shape, element) = (shape(input)?, self.element(input, fits_memref)?);
                let layout = self.attribute_as(input, "a layout of the memref's rank", |layout, context| {
                    let rank = match layout.kind(context) {
                        AttributeKind::AffineMap(map) => map.dim_count(),
                        AttributeKind::Strided(layout) => layout.strides.len(),
                        _ => return Option::None,
                    };
                    (rank == shape.len()).then_some(layout)
                })?;
                MemRef(MemRefType { shape, element, layout: Some(layout), memory_space })
            }
            ty::UNRANKED_MEMREF | ty::UNRANKED_MEMREF_IN_SPACE => UnrankedMemRef {
                memory_space: self.memory_space(input, code == ty::UNRANKED_MEMREF_IN_SPACE)?,
                element: self.element(input, fits_memref)?,
            },
            ty::VECTOR | ty::SCALABLE_VECTOR => {
                let scalable =
                    (code == ty::SCALABLE_VECTOR).then(|| input.list(|input| Ok(input.byte()? != 0))).transpose()?;
                let mut vector = VectorType::new(&shape(input)?, self.element(input, fits_vector)?);
                vector.scalable = scalable.unwrap_or(vector.scalable);
                let is_valid = vector.scalable.len() == vector.shape.len() && vector.shape.iter().all(|&size| size > 0);
                input.require(is_valid, "a vector has a bad shape")?;
                Vector(vector)
            }
            _ => return Err(input.damaged(format_args!("no builtin type has the code {code}"))),
        };
        Ok(Type::new(self.context, kind))
    }

    fn element(&mut self, input: &mut Input, fits: fn(&TypeKind) -> bool) -> Result<Type> {
        let element = self.ty(input)?;
        input.require(fits(element.kind(self.context)), "a type cannot hold its elements").map(|()| element)
    }

    fn memory_space(&mut self, input: &mut Input, is_present: bool) -> Result<Option<Attribute>> {
        use AttributeKind::*;
        let read = || {
            self.attribute_as(input, "a memory space", |space, context| {
                matches!(space.kind(context), Integer(..) | String(_) | Dictionary(_) | Dialect(_) | Opaque { .. })
                    .then_some(space)
            })
        };
        is_present.then(read).transpose()
    }
}

fn shape(input: &mut Input) -> Result<Shape> {
    let shape: Shape = input.list(Input::signed)?;
    input.require(shape.iter().all(|&size| size >= 0 || size == DYNAMIC), "a size is negative").map(|()| shape)
}

fn fits_vector(kind: &TypeKind) -> bool {
    matches!(kind, TypeKind::Integer { .. } | TypeKind::Index | TypeKind::Float(_) | TypeKind::Dialect(_))
}

fn fits_tensor(kind: &TypeKind) -> bool {
    fits_vector(kind) || matches!(kind, TypeKind::Complex(_) | TypeKind::Vector(_) | TypeKind::Opaque { .. })
}

fn fits_memref(kind: &TypeKind) -> bool {
    use TypeKind::*;
    fits_vector(kind) || matches!(kind, Complex(_) | Vector(_) | MemRef(_) | UnrankedMemRef { .. })
}
