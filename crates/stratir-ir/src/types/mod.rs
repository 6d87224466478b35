//! Types: the four-byte handle and the builtin kinds behind it.

mod shaped;

use std::fmt::Display;
use std::num::NonZeroU32;

use smallvec::SmallVec;

pub use self::shaped::{DYNAMIC, MemRefType, Shape, TensorType, VectorType};
use crate::number::FloatKind;
use crate::{Attribute, Child, Context, DialectType, Instance, Name, Parameter};

/// An interned type. Two types of one context are equal exactly when their handles are.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Type(NonZeroU32);

/// A short list of types.
pub type Types = SmallVec<[Type; 4]>;

/// What a [`Type`] is; match on [`Type::kind`].
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub enum TypeKind {
    /// `i32`, `si8`, `ui64`
    Integer {
        /// The number of bits.
        width: u32,
        /// Whether the type says how to read the top bit.
        signedness: Signedness,
    },
    /// `index`
    Index,
    /// `f32`, `bf16`, `f8E5M2` and the other float formats.
    Float(FloatKind),
    /// `none`
    None,
    /// `complex<f32>`
    Complex(Type),
    /// `tuple<i32, f32>`
    Tuple(Types),
    /// `(i32, i32) -> f32`
    Function(FunctionType),
    /// `vector<4x[8]xf32>`
    Vector(VectorType),
    /// `tensor<4x?xf32>`
    Tensor(TensorType),
    /// `tensor<*xf32>`
    UnrankedTensor(Type),
    /// `memref<4x?xf32>`
    MemRef(MemRefType),
    /// `memref<*xf32>`
    UnrankedMemRef {
        /// The type of an element.
        element: Type,
        /// The memory space; `None` is the default one.
        memory_space: Option<Attribute>,
    },
    /// A type of an unregistered dialect, kept as text.
    Opaque {
        /// The dialect's name.
        dialect: Name,
        /// The text after it.
        body: Name,
    },
    /// A type of a registered dialect; see [`Type::downcast`].
    Dialect(Instance),
}

/// How an integer type reads its top bit.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Signedness {
    /// `i32`: each op decides.
    Signless,
    /// `si32`
    Signed,
    /// `ui32`
    Unsigned,
}

/// The inputs and results of a function.
#[derive(Clone, PartialEq, Eq, Hash, Debug, Default)]
pub struct FunctionType {
    /// The types of the arguments.
    pub inputs: Types,
    /// The types of the results.
    pub results: Types,
}

impl FunctionType {
    /// The [`Type`] that stands for this signature.
    pub fn intern(self, context: &Context) -> Type {
        Type::new(context, TypeKind::Function(self))
    }
}

const fn signless(width: u32) -> TypeKind {
    TypeKind::Integer { width, signedness: Signedness::Signless }
}

macro_rules! well_known {
    ($($id:literal $name:ident $text:literal $kind:expr;)*) => {
        impl Type {
            $(#[doc = concat!("`", $text, "`, in any context.")]
            pub const $name: Self = Self(NonZeroU32::new($id).unwrap());)*

            #[inline]
            pub(crate) fn well_known(text: &str) -> Option<Self> {
                match text {
                    $($text => Some(Self::$name),)*
                    _ => None,
                }
            }
        }

        pub(crate) fn intern_well_known(context: &Context) {
            $(assert_eq!(Type::new(context, $kind), Type::$name);)*
        }
    };
}

well_known! {
    1 I1 "i1" signless(1);
    2 I8 "i8" signless(8);
    3 I16 "i16" signless(16);
    4 I32 "i32" signless(32);
    5 I64 "i64" signless(64);
    6 INDEX "index" TypeKind::Index;
    7 F16 "f16" TypeKind::Float(FloatKind::F16);
    8 BF16 "bf16" TypeKind::Float(FloatKind::BF16);
    9 F32 "f32" TypeKind::Float(FloatKind::F32);
    10 F64 "f64" TypeKind::Float(FloatKind::F64);
    11 NONE "none" TypeKind::None;
}

impl Type {
    /// The widest integer type.
    pub const MAX_INTEGER_WIDTH: u32 = (1 << 24) - 1;

    /// Interns a type. A memref's identity layout and zero memory space are dropped, being the defaults.
    pub fn new(context: &Context, mut kind: TypeKind) -> Self {
        shaped::drop_defaults(context, &mut kind);
        // Types live as long as the context, so the large constants in them must too.
        kind.visit_children(&mut |child| {
            if let Child::Attribute(attribute) = child {
                attribute.retain(context);
            }
        });
        Self(NonZeroU32::MIN.saturating_add(context.0.types.intern(kind)))
    }

    /// The signless integer type of that width.
    pub fn integer(context: &Context, width: u32) -> Self {
        match width {
            1 => Self::I1,
            32 => Self::I32,
            64 => Self::I64,
            _ => Self::new(context, signless(width)),
        }
    }

    /// The float type of that format.
    pub fn float(context: &Context, kind: FloatKind) -> Self {
        Self::new(context, TypeKind::Float(kind))
    }

    /// The function type with those inputs and results.
    pub fn function(context: &Context, inputs: &[Self], results: &[Self]) -> Self {
        FunctionType { inputs: inputs.into(), results: results.into() }.intern(context)
    }

    #[inline]
    pub(crate) fn bits(self) -> u32 {
        self.0.get()
    }

    #[inline]
    pub(crate) fn index(self) -> usize {
        self.0.get() as usize - 1
    }

    /// Whether this is one of the constants, all of which are scalars; that spares hot checks a lookup.
    #[inline]
    pub(crate) fn is_scalar_constant(self) -> bool {
        self.0 <= Self::NONE.0
    }

    /// What the type is.
    #[inline]
    #[track_caller]
    pub fn kind(self, context: &Context) -> &TypeKind {
        context.0.types.get(self.index() as u32)
    }

    /// The parameters of a dialect's type, if this is a `T`.
    pub fn downcast<T: DialectType>(self, context: &Context) -> Option<&T> {
        if let TypeKind::Dialect(instance) = self.kind(context) { instance.downcast() } else { None }
    }

    /// Whether this is the dialect type `T`.
    pub fn is<T: DialectType>(self, context: &Context) -> bool {
        self.downcast::<T>(context).is_some()
    }

    /// The width of an integer type of any signedness. `index` has none.
    pub fn integer_width(self, context: &Context) -> Option<u32> {
        if let TypeKind::Integer { width, .. } = self.kind(context) { Some(*width) } else { None }
    }

    /// The signedness of an integer type.
    pub fn signedness(self, context: &Context) -> Option<Signedness> {
        if let TypeKind::Integer { signedness, .. } = self.kind(context) { Some(*signedness) } else { None }
    }

    /// Whether this is an integer type such as `i32`, as opposed to `si32`, `ui32` and `index`.
    pub fn is_signless_integer(self, context: &Context) -> bool {
        self.signedness(context) == Some(Signedness::Signless)
    }

    /// The format of a float type.
    pub fn float_kind(self, context: &Context) -> Option<FloatKind> {
        if let TypeKind::Float(kind) = self.kind(context) { Some(*kind) } else { None }
    }

    /// Whether this is a float type of any format.
    pub fn is_float(self, context: &Context) -> bool {
        self.float_kind(context).is_some()
    }

    /// The bits in a constant of an integer, float or index type. Constants of `index` have 64.
    pub fn bit_width(self, context: &Context) -> Option<u32> {
        match self.kind(context) {
            TypeKind::Integer { width, .. } => Some(*width),
            TypeKind::Index => Some(64),
            TypeKind::Float(kind) => Some(kind.width()),
            _ => None,
        }
    }

    /// The inputs and results of a function type.
    pub fn as_function(self, context: &Context) -> Option<&FunctionType> {
        if let TypeKind::Function(function) = self.kind(context) { Some(function) } else { None }
    }

    /// This type with `visit` applied to each type and attribute directly inside it.
    pub fn map_children(self, context: &Context, mut visit: impl FnMut(Child)) -> Self {
        let mut kind = self.kind(context).clone();
        kind.visit_children(&mut visit);
        if kind == *self.kind(context) { self } else { Self::new(context, kind) }
    }

    /// The type's text, for messages.
    pub fn display(self, context: &Context) -> impl Display + use<> {
        crate::text::to_text(context, self)
    }

    /// The text of several types with commas between, for messages.
    pub fn list(context: &Context, types: &[Self]) -> String {
        crate::text::to_text(context, types)
    }
}

impl TypeKind {
    fn visit_children(&mut self, visit: &mut dyn FnMut(Child)) {
        let (mut types, mut attributes): ([&mut [Type]; 2], [Option<&mut Attribute>; 2]) = Default::default();
        let one = std::slice::from_mut;
        match self {
            Self::Integer { .. } | Self::Index | Self::Float(_) | Self::None | Self::Opaque { .. } => {}
            Self::Complex(element) | Self::UnrankedTensor(element) | Self::Vector(VectorType { element, .. }) => {
                types[0] = one(element);
            }
            Self::Tuple(members) => types[0] = members,
            Self::Function(function) => types = [&mut function.inputs, &mut function.results],
            Self::Tensor(TensorType { element, encoding: attribute, .. })
            | Self::UnrankedMemRef { element, memory_space: attribute } => {
                (types[0], attributes[0]) = (one(element), attribute.as_mut());
            }
            Self::MemRef(memref) => {
                types[0] = one(&mut memref.element);
                attributes = [memref.layout.as_mut(), memref.memory_space.as_mut()];
            }
            Self::Dialect(instance) => instance.0.visit_children(visit),
        }
        types.into_iter().flatten().for_each(|ty| ty.visit_children(visit));
        attributes.into_iter().flatten().for_each(|attribute| attribute.visit_children(visit));
    }
}
