//! The types that LLVM has and the builtin dialect lacks.

use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use stratir::prelude::*;

use super::syntax::types as syntax;

/// A pointer. It does not say what it points to: `!llvm.ptr`, or `!llvm.ptr<3>` in another address space.
#[ty("llvm.ptr", format = "(`<` $address_space^ `>`)?")]
pub struct Pointer {
    /// The address space; 0 is ordinary memory.
    #[default(0)]
    pub address_space: u32,
}

impl Pointer {
    /// `!llvm.ptr`
    pub fn ty(context: &Context) -> Type {
        Self::in_space(context, 0)
    }

    /// `!llvm.ptr<address_space>`
    pub fn in_space(context: &Context, address_space: u32) -> Type {
        Self { address_space }.intern(context)
    }
}

macro_rules! plain_types {
    ($($ty:ident $name:literal $doc:literal;)*) => {$(
        #[doc = $doc]
        #[ty($name)]
        pub struct $ty {}

        impl $ty {
            #[doc = concat!("`!", $name, "`")]
            pub fn ty(context: &Context) -> Type {
                Self {}.intern(context)
            }
        }
    )*};
}

plain_types! {
    Void "llvm.void" "The result of a function that gives nothing.";
    Token "llvm.token" "A value that ties ops together. It cannot be stored, selected or passed to a block.";
    Label "llvm.label" "A block, as the argument of an intrinsic.";
    Metadata "llvm.metadata" "Metadata, as the argument of an intrinsic.";
    PpcFp128 "llvm.ppc_fp128" "PowerPC's float of 128 bits, which is the sum of two `f64`.";
    X86Amx "llvm.x86_amx" "A tile of x86's matrix unit.";
}

/// A type that only some target understands: `!llvm.target<"spirv.Image", f32, 0, 1>`.
#[ty("llvm.target", parse = syntax::parse_target, print = syntax::print_target)]
pub struct TargetExtension {
    /// The name that the target knows it by.
    pub name: Name,
    /// Its parameters that are types.
    pub types: Vec<Type>,
    /// Its parameters that are numbers.
    pub integers: Vec<u32>,
}

impl TargetExtension {
    /// Whether it has a zero, and a global may be of this type.
    pub(crate) fn suits_globals(&self, context: &Context) -> bool {
        self.name.as_bytes(context).starts_with(b"spirv.")
    }

    /// Whether it can be allocated, loaded and stored.
    pub(crate) fn suits_memory(&self, context: &Context) -> bool {
        self.suits_globals(context) || self.name.as_bytes(context) == b"aarch64.svcount"
    }
}

/// A fixed number of values of one type: `!llvm.array<4 x f32>`.
#[ty("llvm.array", parse = syntax::parse_array, print = syntax::print_array)]
pub struct Array {
    /// How many elements there are.
    pub length: u64,
    /// The type of each.
    pub element: Type,
}

impl Array {
    /// `!llvm.array<length x element>`
    pub fn of(context: &Context, length: u64, element: Type) -> Type {
        Self { length, element }.intern(context)
    }
}

/// The signature of a function, which has exactly one result: `!llvm.func<i32 (ptr, ...)>`.
#[ty("llvm.func", parse = syntax::parse_function, print = syntax::print_function)]
pub struct Function {
    /// What it gives; [`Void`] for nothing.
    pub result: Type,
    /// What it takes.
    pub parameters: Vec<Type>,
    /// Whether it takes any arguments after those.
    pub is_variadic: bool,
}

impl Function {
    /// `!llvm.func<result (parameters)>`, where no result means `void`.
    pub fn of(context: &Context, result: impl Into<Option<Type>>, parameters: &[Type]) -> Type {
        Self::new(context, result.into(), parameters, false).intern(context)
    }

    /// `!llvm.func<result (parameters, ...)>`, where no result means `void`.
    pub fn variadic(context: &Context, result: impl Into<Option<Type>>, parameters: &[Type]) -> Type {
        Self::new(context, result.into(), parameters, true).intern(context)
    }

    pub(super) fn new(context: &Context, result: Option<Type>, parameters: &[Type], is_variadic: bool) -> Self {
        Self { result: result.unwrap_or_else(|| Void::ty(context)), parameters: parameters.to_vec(), is_variadic }
    }

    /// The type of the value that a call gives, unless that is `void`.
    pub fn returned(&self, context: &Context) -> Option<Type> {
        Some(self.result).filter(|result| !result.is::<Void>(context))
    }
}

/// Values of several types in a row: `!llvm.struct<(i32, ptr)>`, or `!llvm.struct<packed (i8, i32)>` with no padding.
///
/// A named struct, `!llvm.struct<"node", (i32, ptr)>`, is told apart from others by its name alone. Its fields
/// are set once for the whole context, and until then it is opaque: `!llvm.struct<"file", opaque>`.
#[ty("llvm.struct", parse = syntax::parse_struct, print = syntax::print_struct)]
pub struct Struct {
    name: Option<Name>,
    literal_fields: Vec<Type>,
    literal_is_packed: bool,
    #[opaque]
    named_body: NamedBody,
}

/// The fields of a named struct and whether they are packed, or `None` if it is declared opaque for good.
///
/// It is no part of the struct's identity, which lets it be set after the struct has been interned.
#[derive(Clone, Default, Debug)]
struct NamedBody(OnceLock<Option<(Vec<Type>, bool)>>);

impl PartialEq for NamedBody {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for NamedBody {}

impl Hash for NamedBody {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl Struct {
    /// `!llvm.struct<(fields)>`
    pub fn literal(context: &Context, fields: &[Type]) -> Type {
        Self::new(None, fields.to_vec(), false).intern(context)
    }

    /// `!llvm.struct<packed (fields)>`
    pub fn packed(context: &Context, fields: &[Type]) -> Type {
        Self::new(None, fields.to_vec(), true).intern(context)
    }

    /// The struct of that name, which is opaque until it is [defined](Self::define).
    pub fn named(context: &Context, name: Name) -> Type {
        Self::new(Some(name), Vec::new(), false).intern(context)
    }

    /// Gives the struct of that name its fields. It is an error if it has others already.
    pub fn define(context: &Context, name: Name, fields: &[Type], is_packed: bool) -> Result<Type> {
        Self::settle(context, name, Some((fields.to_vec(), is_packed)))
    }

    /// Says that the struct of that name will never have fields. It is an error if it has some already.
    pub fn opaque(context: &Context, name: Name) -> Result<Type> {
        Self::settle(context, name, None)
    }

    pub(super) fn settle(context: &Context, name: Name, body: Option<(Vec<Type>, bool)>) -> Result<Type> {
        let ty = Self::named(context, name);
        let interned = ty.downcast::<Self>(context).expect("it was interned as a struct");
        if *interned.named_body.0.get_or_init(|| body.clone()) == body {
            return Ok(ty);
        }
        Err(Diagnostic::error(format!("a struct of this name is already defined, as `{}`", ty.display(context))))
    }

    pub(super) fn new(name: Option<Name>, literal_fields: Vec<Type>, literal_is_packed: bool) -> Self {
        Self { name, literal_fields, literal_is_packed, named_body: NamedBody::default() }
    }

    fn body(&self) -> Option<(&[Type], bool)> {
        match self.name {
            None => Some((&self.literal_fields, self.literal_is_packed)),
            Some(_) => self.named_body.0.get()?.as_ref().map(|(fields, is_packed)| (&fields[..], *is_packed)),
        }
    }

    /// The name, unless it is a literal struct.
    pub fn name(&self) -> Option<Name> {
        self.name
    }

    /// The types of the fields; none if it is opaque.
    pub fn fields(&self) -> &[Type] {
        self.body().map_or(&[], |body| body.0)
    }

    /// Whether the fields follow each other with no padding.
    pub fn is_packed(&self) -> bool {
        self.body().is_some_and(|body| body.1)
    }

    /// Whether the fields are unknown.
    pub fn is_opaque(&self) -> bool {
        self.body().is_none()
    }
}

/// The type of the member at `position` in nested structs and arrays, if there is one.
pub fn member_type(context: &Context, aggregate: Type, position: impl IntoIterator<Item = i64>) -> Option<Type> {
    position.into_iter().try_fold(aggregate, |ty, index| match ty.downcast::<Array>(context) {
        Some(array) => (u64::try_from(index).ok()? < array.length).then_some(array.element),
        None => ty.downcast::<Struct>(context)?.fields().get(usize::try_from(index).ok()?).copied(),
    })
}

/// How many values nested arrays and vectors hold in all, and their type.
pub(crate) fn leaves(context: &Context, mut ty: Type) -> (u64, Type) {
    let mut count = 1u64;
    while let Some(array) = ty.downcast::<Array>(context) {
        (count, ty) = (count.saturating_mul(array.length), array.element);
    }
    let lanes = ty.as_vector(context).into_iter().flat_map(|vector| &vector.shape);
    (lanes.fold(count, |count, &lanes| count.saturating_mul(lanes as u64)), ty.scalar(context))
}
