use stratir::prelude::*;
use stratir_ir::text::DynamicIndexList;
use stratir_ir::{Effect, EffectKind, Effects, MemoryEffects};

use super::verify;

/// Reads a vector from a memref, starting at the given indices.
///
/// The vector covers the memref's last dimensions, the very last of which must have stride one. Reading past the
/// end of a dimension is not masked, and what it gives depends on the target.
///
/// ```mlir
/// %v = vector.load %matrix[%i, %j] : memref<?x?xf32>, vector<8xf32>
/// ```
#[op("vector.load", format = "$base `[` $indices `]` attr-dict `:` type($base) `,` type($result)", verify = verify::load)]
pub struct Load {
    #[reads]
    base: Operand<RankedMemRef>,
    indices: Vec<Operand<Index>>,
    /// Says that the data will not be needed again soon, so it need not be cached.
    #[default(false)]
    nontemporal: Option<Property<bool>>,
    /// A power of two that divides the address, in bytes.
    alignment: Option<Property<i64>>,
    result: Output<AnyVector>,
}

/// Writes a vector to a memref, where `vector.load` with the same indices would read it.
///
/// ```mlir
/// vector.store %v, %matrix[%i, %j] : memref<?x?xf32>, vector<8xf32>
/// ```
#[op(
    "vector.store",
    format = "$value_to_store `,` $base `[` $indices `]` attr-dict `:` type($base) `,` type($value_to_store)",
    verify = verify::store
)]
pub struct Store {
    value_to_store: Operand<AnyVector>,
    #[writes]
    base: Operand<RankedMemRef>,
    indices: Vec<Operand<Index>>,
    /// Says that the data will not be needed again soon, so it need not be cached.
    #[default(false)]
    nontemporal: Option<Property<bool>>,
    /// A power of two that divides the address, in bytes.
    alignment: Option<Property<i64>>,
}

/// The element of a vector at a position or, if the position is shorter than the rank, the smaller vector there.
///
/// A position of -1, or a dynamic one that is out of bounds, gives poison.
///
/// ```mlir
/// %x = vector.extract %m[1, %j] : f32 from vector<2x4xf32>
/// %row = vector.extract %m[1] : vector<4xf32> from vector<2x4xf32>
/// ```
#[op(
    "vector.extract",
    traits(Pure),
    format = "$source `` custom<DynamicIndexList>($dynamic_position, $static_position) attr-dict
        `:` type($result) `from` type($source)",
    verify = verify::extract
)]
pub struct Extract {
    source: Operand<AnyVector>,
    dynamic_position: Vec<Operand<Index>>,
    static_position: Property<Vec<i64>>,
    result: Output<AnyType>,
}

/// A copy of a vector with a new element or smaller vector at a position, which is given as for `vector.extract`.
///
/// ```mlir
/// %n = vector.insert %x, %m [1, %j] : f32 into vector<2x4xf32>
/// ```
#[op(
    "vector.insert",
    traits(Pure),
    format = "$value_to_store `,` $dest custom<DynamicIndexList>($dynamic_position, $static_position) attr-dict
        `:` type($value_to_store) `into` type($dest)",
    verify = verify::insert
)]
pub struct Insert {
    value_to_store: Operand<AnyType>,
    dest: Operand<AnyVector>,
    dynamic_position: Vec<Operand<Index>>,
    static_position: Property<Vec<i64>>,
    #[same_type(dest)]
    result: Output<AnyVector>,
}

/// What `vector.print` writes after its value.
#[enumeration("vector.punctuation")]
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
        Some([Effect { kind: EffectKind::Write, on: None }].into_iter().collect())
    }
}
