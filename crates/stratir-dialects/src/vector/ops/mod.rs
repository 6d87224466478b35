mod arithmetic;
mod elements;
mod masks;
mod memory;

use stratir::prelude::*;
use stratir_ir::{Effect, EffectKind, Effects, MemoryEffects, constraint};

pub use self::arithmetic::*;
pub use self::elements::*;
pub use self::masks::*;
pub use self::memory::*;
use super::verify;

constraint! {
    ProperVector = "a vector with at least one dimension", |context, ty| {
        ty.as_vector(context).is_some_and(|vector| !vector.shape.is_empty())
    };
    FlatVector = "a vector with one dimension", |context, ty| {
        ty.as_vector(context).is_some_and(|vector| vector.shape.len() == 1)
    };
    FixedVector = "a vector of fixed length", |context, ty| {
        ty.as_vector(context).is_some_and(|vector| !vector.is_scalable())
    };
}

type MaskVector = Of<ProperVector, I1>;

fn element_of(context: &Context, ty: Type) -> Option<Type> {
    ty.element(context)
}

/// What `vector.print` writes after its value.
#[enumeration("vector.punctuation")]
#[non_exhaustive]
pub enum Punctuation {
    /// Nothing.
    NoPunctuation,
    /// The end of a line.
    #[keyword("newline")]
    NewLine,
    /// A comma and a space.
    Comma,
    /// An opening parenthesis and a space.
    Open,
    /// A space and a closing parenthesis.
    Close,
}

/// Writes a value, a string or punctuation to standard output.
///
/// A value is followed by a newline unless other punctuation is given. A string is written as it is.
///
/// ```mlir
/// vector.print %x : f32
/// vector.print %i : index punctuation <comma>
/// vector.print str "done\n"
/// ```
#[op(
    "vector.print",
    interfaces(MemoryEffects),
    format = "($source^ `:` type($source))? oilist(`str` $string_literal | `punctuation` $punctuation) attr-dict",
    verify = verify::print
)]
pub struct Print {
    source: Option<Operand<Printable>>,
    #[default(Punctuation::NewLine)]
    punctuation: Property<Punctuation>,
    #[name("stringLiteral")]
    string_literal: Option<Property<Name>>,
}

type Number = Either<Either<AnyInteger, Index>, AnyFloat>;
type Printable = Either<Number, AnyVector>;

impl MemoryEffects for Print {
    fn effects(&self, _: &Ir) -> Option<Effects> {
        Some([Effect::new(EffectKind::Write, None)].into_iter().collect())
    }
}
