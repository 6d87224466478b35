//! Vectors, tensors and memrefs: what they hold, and questions that apply to all three.

use smallvec::SmallVec;

use super::{Type, TypeKind};
use crate::{Attribute, AttributeKind, Context, StridedLayout};

/// Stands for a size, stride or offset that is known only at run time, written `?`.
pub const DYNAMIC: i64 = i64::MIN;

/// The sizes of a shaped type, outermost first.
pub type Shape = SmallVec<[i64; 4]>;

/// `vector<4x[8]xf32>`
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct VectorType {
    /// The sizes, all positive.
    pub shape: Shape,
    /// For each size, whether the hardware multiplies it.
    pub scalable: SmallVec<[bool; 8]>,
    /// The type of an element.
    pub element: Type,
}

/// `tensor<4x?xf32, encoding>`
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct TensorType {
    /// The sizes, some of which may be [`DYNAMIC`].
    pub shape: Shape,
    /// The type of an element.
    pub element: Type,
    /// Anything else that a dialect says about the tensor.
    pub encoding: Option<Attribute>,
}

/// `memref<4x?xf32, layout, memory space>`
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct MemRefType {
    /// The sizes, some of which may be [`DYNAMIC`].
    pub shape: Shape,
    /// The type of an element.
    pub element: Type,
    /// An affine map or a [`StridedLayout`]; `None` is row-major with no gaps.
    pub layout: Option<Attribute>,
    /// The memory space; `None` is the default one.
    pub memory_space: Option<Attribute>,
}

impl VectorType {
    /// A vector of fixed size.
    pub fn new(shape: &[i64], element: Type) -> Self {
        Self { shape: shape.into(), scalable: smallvec::smallvec![false; shape.len()], element }
    }

    /// Whether any size is scalable.
    pub fn is_scalable(&self) -> bool {
        self.scalable.contains(&true)
    }

    /// The [`Type`] that stands for this vector.
    pub fn intern(self, context: &Context) -> Type {
        Type::new(context, TypeKind::Vector(self))
    }
}

impl TensorType {
    /// A tensor with no encoding.
    pub fn new(shape: &[i64], element: Type) -> Self {
        Self { shape: shape.into(), element, encoding: None }
    }

    /// The [`Type`] that stands for this tensor.
    pub fn intern(self, context: &Context) -> Type {
        Type::new(context, TypeKind::Tensor(self))
    }
}

impl MemRefType {
    /// A row-major memref in the default memory space.
    pub fn new(shape: &[i64], element: Type) -> Self {
        Self { shape: shape.into(), element, layout: None, memory_space: None }
    }

    /// The [`Type`] that stands for this memref.
    pub fn intern(self, context: &Context) -> Type {
        Type::new(context, TypeKind::MemRef(self))
    }

    /// Whether the layout maps each index to itself, as the default one does. At rank 1, `strided<[1]>` does too.
    pub fn has_identity_layout(&self, context: &Context) -> bool {
        self.layout.is_none_or(|layout| match layout.kind(context) {
            AttributeKind::Strided(layout) => layout.strides == [1] && layout.offset == 0,
            _ => false,
        })
    }

    /// The layout as strides and an offset, in elements, if it can be put that way.
    pub fn strided_layout(&self, context: &Context) -> Option<StridedLayout> {
        match self.layout.map(|layout| layout.kind(context)) {
            None => Some(StridedLayout::row_major(&self.shape)),
            Some(AttributeKind::Strided(layout)) => Some(layout.clone()),
            Some(AttributeKind::AffineMap(map)) => {
                let (strides, offset) = crate::affine::strides_and_offset(map, &self.shape)?;
                Some(StridedLayout { strides, offset })
            }
            Some(_) => None,
        }
    }
}

pub(super) fn drop_defaults(context: &Context, kind: &mut TypeKind) {
    if let TypeKind::MemRef(memref) = kind {
        memref.layout.take_if(|layout| layout.as_affine_map(context).is_some_and(|map| map.is_identity()));
    }
    if let TypeKind::MemRef(MemRefType { memory_space, .. }) | TypeKind::UnrankedMemRef { memory_space, .. } = kind {
        memory_space.take_if(|space| space.as_i64(context) == Some(0));
    }
}

impl Type {
    /// The parameters of a vector type.
    pub fn as_vector(self, context: &Context) -> Option<&VectorType> {
        if let TypeKind::Vector(vector) = self.kind(context) { Some(vector) } else { None }
    }

    /// The parameters of a ranked tensor type.
    pub fn as_tensor(self, context: &Context) -> Option<&TensorType> {
        if let TypeKind::Tensor(tensor) = self.kind(context) { Some(tensor) } else { None }
    }

    /// The parameters of a ranked memref type.
    pub fn as_memref(self, context: &Context) -> Option<&MemRefType> {
        if let TypeKind::MemRef(memref) = self.kind(context) { Some(memref) } else { None }
    }

    /// Whether this is a tensor, ranked or not.
    pub fn is_tensor(self, context: &Context) -> bool {
        matches!(self.kind(context), TypeKind::Tensor(_) | TypeKind::UnrankedTensor(_))
    }

    /// Whether this is a memref, ranked or not.
    pub fn is_memref(self, context: &Context) -> bool {
        matches!(self.kind(context), TypeKind::MemRef(_) | TypeKind::UnrankedMemRef { .. })
    }

    /// The memory space of a memref, ranked or not, unless it is the default one.
    pub fn memory_space(self, context: &Context) -> Option<Attribute> {
        match self.kind(context) {
            TypeKind::MemRef(MemRefType { memory_space, .. }) | TypeKind::UnrankedMemRef { memory_space, .. } => {
                *memory_space
            }
            _ => None,
        }
    }

    /// The sizes of a vector, ranked tensor or ranked memref.
    pub fn shape(self, context: &Context) -> Option<&[i64]> {
        match self.kind(context) {
            TypeKind::Vector(VectorType { shape, .. })
            | TypeKind::Tensor(TensorType { shape, .. })
            | TypeKind::MemRef(MemRefType { shape, .. }) => Some(shape),
            _ => None,
        }
    }

    /// The number of elements, if the shape is static and the product fits an `i64`.
    pub fn element_count(self, context: &Context) -> Option<usize> {
        let shape = self.shape(context).filter(|shape| !shape.contains(&DYNAMIC))?;
        if shape.contains(&0) {
            return Some(0);
        }
        shape.iter().try_fold(1i64, |count, &size| count.checked_mul(size))?.try_into().ok()
    }

    /// The element type of a vector, tensor or memref.
    pub fn element(self, context: &Context) -> Option<Self> {
        match self.kind(context) {
            TypeKind::Vector(VectorType { element, .. })
            | TypeKind::Tensor(TensorType { element, .. })
            | TypeKind::MemRef(MemRefType { element, .. })
            | TypeKind::UnrankedTensor(element)
            | TypeKind::UnrankedMemRef { element, .. } => Some(*element),
            _ => None,
        }
    }

    /// The element type of a shaped type, and any other type itself.
    pub fn scalar(self, context: &Context) -> Self {
        self.element(context).unwrap_or(self)
    }

    /// The same shaped type with other elements; for any other type, `scalar` itself.
    pub fn with_scalar(self, context: &Context, scalar: Self) -> Self {
        if self.element(context).is_none() {
            return scalar;
        }
        self.map_children(context, |child| {
            if let crate::Child::Type(element) = child {
                *element = scalar;
            }
        })
    }

    /// Whether values of the two types can have the same shape at run time. Two scalars can.
    pub fn has_compatible_shape(self, context: &Context, other: Self) -> bool {
        let scalable = |ty: Self| ty.as_vector(context).filter(|vector| vector.is_scalable()).map(|v| &v.scalable);
        let agree = |(&a, &b): (&i64, &i64)| a == b || a == DYNAMIC || b == DYNAMIC;
        match (self.shape(context), other.shape(context)) {
            (Some(a), Some(b)) => a.len() == b.len() && a.iter().zip(b).all(agree) && scalable(self) == scalable(other),
            _ => self.element(context).is_some() == other.element(context).is_some(),
        }
    }
}
