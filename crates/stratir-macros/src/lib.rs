//! The macros that define Stratir dialects, ops, types, attributes and passes.
//!
//! Use them through the `stratir` crate, whose name the generated code refers to.

mod arguments;
mod dialect;
mod enumeration;
mod format;
mod op;
mod parametric;
mod pass;

use proc_macro::TokenStream;

use self::arguments::Arguments;

fn expand<T: syn::parse::Parse>(
    arguments: TokenStream,
    item: TokenStream,
    generate: impl FnOnce(&mut Arguments, T) -> syn::Result<proc_macro2::TokenStream>,
) -> TokenStream {
    let run = || {
        let mut arguments: Arguments = syn::parse(arguments)?;
        let code = generate(&mut arguments, syn::parse(item)?)?;
        arguments.finish().map(|()| code)
    };
    run().unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Defines an op. The struct becomes a `Copy` handle that dereferences to `Op`.
///
/// ```ignore
/// /// Swaps the two dimensions of a matrix.
/// #[op("toy.transpose", traits(Pure), format = "`(` $input `:` type($input) `)` attr-dict `to` type($output)")]
/// pub struct Transpose {
///     input: Operand<Of<AnyTensor, F64>>,
///     output: Output<Of<AnyTensor, F64>>,
/// }
/// ```
///
/// # Fields
///
/// | type | is | accessor gives |
/// | --- | --- | --- |
/// | `Operand<C>`, `Output<C>` | an operand or result whose type meets the constraint `C` | `Value` |
/// | `Property<P>` | an inherent attribute of kind `P` | `P::Value`; `bool` for `Flag` |
/// | `Region`, `Successor` | a region, a block to branch to | `Region`, `Block` |
/// | `Option<…>` | an operand, result or property that may be absent | `Option` |
/// | `Vec<…>` | any number of operands, results, regions or successors | a list |
///
/// The modules `stratir::constraints`, `stratir::properties` and `stratir::traits` list what `C`, `P` and a trait can be.
///
/// Each field gets an accessor, a `Field` constant in upper case and, if it is a property, a `set_…` method.
///
/// | mark | on | means |
/// | --- | --- | --- |
/// | `#[name("overflowFlags")]` | property | its name in the text, if not that of the field |
/// | `#[default(value)]` | property | left out of the text at this value; filled in unless the field is an `Option` |
/// | `#[same_type(field)]` | operand, result | has the type of that field or typed property |
/// | `#[type_from(field, f)]` | operand, result | has the type `f(&Context, Type) -> Option<Type>` of that field's |
/// | `#[inferred]` | result | has the one type that its constraint allows, so builders do not ask for it |
/// | `#[named]`, `#[named("cst")]` | result | prints under its own name or that one |
/// | `#[reads]`, `#[writes]`, `#[frees]`, `#[allocates]` | operand, result | the op's effects on memory |
/// | `#[single_block]` | region | has exactly one block |
///
/// # Builders
///
/// `create(builder, …)` makes the op. It takes the result types that cannot be inferred and then, in the order
/// of the fields, the operands, successors, and properties that are neither optional nor defaulted. Regions
/// start out empty. An op with one result also has `build`, which gives that result.
///
/// # Arguments
///
/// | argument | is |
/// | --- | --- |
/// | `traits(A, B)` | its traits |
/// | `interfaces(A, B)` | Rust traits that the struct implements, for `Op::interface` |
/// | `format = "…"` | its syntax, in MLIR's assembly-format language, with the fields' Rust names |
/// | `parse = f, print = g` | its syntax by hand: `fn(&mut OpParser) -> Result<()>`, `fn(Self, &Ir, &mut Printer)` |
/// | `verify = f`, `verify_regions = f` | `fn(Self, &Ir) -> Result<()>`, before and after the ops inside are checked |
/// | `verify_symbols = f` | `fn(Self, &Ir, &mut SymbolTables) -> Result<()>` |
/// | `infer = f` | `fn(&OpState, &Ir) -> Result<Types>`, the types of all results |
/// | `fold = f` | `fn(Self, &mut Folder) -> Option<Folded>` |
/// | `canonicalize(f, g)` | patterns: `fn(Self, &mut Rewriter) -> Rewrite` |
/// | `names = f` | `fn(Self, &Ir, &mut ValueNamer)`, names for the results and block arguments |
/// | `default_dialect = "func"` | the prefix that ops directly inside may leave out |
/// | `equal_lists` | its operand lists are equally long, so it needs no `operandSegmentSizes`; so are its result lists |
///
/// A hook may also take the op as a plain `Op`, so that one function serves many ops.
#[proc_macro_attribute]
pub fn op(arguments: TokenStream, item: TokenStream) -> TokenStream {
    expand(arguments, item, op::generate)
}

/// Defines a type of a dialect. The struct stays as written, and `intern` turns a value of it into a `Type`.
///
/// ```ignore
/// /// A pointer into some address space.
/// #[ty("toy.ptr", format = "(`<` $address_space^ `>`)?")]
/// pub struct Pointer {
///     #[default(0)]
///     pub address_space: u32,
/// }
/// ```
///
/// Each field implements `Parameter`. A format has literals, `$field`, optional groups anchored on an `Option`,
/// a `Vec` or a field with a `#[default(value)]`, `params` for all fields, and `struct(params)` or
/// `struct($a, $b)` for `name = value` pairs; `#[name("…")]` changes the name there. With no format, the syntax is
/// `<` params `>`, or nothing if there are no fields. The struct is also a constraint for operands and results.
///
/// | argument | is |
/// | --- | --- |
/// | `parse = f, print = g` | the syntax by hand: `fn(&mut Parser) -> Result<Self>`, `fn(&Self, &mut Printer)` |
/// | `verify = f` | `fn(&Self, &Context) -> Result<()>`, which the parser calls |
/// | `alias = "name"` | the printer defines it once at the top of the file, under this name |
///
/// With hand-written syntax, a field marked `#[opaque]` need not implement `Parameter`.
#[proc_macro_attribute]
pub fn ty(arguments: TokenStream, item: TokenStream) -> TokenStream {
    expand(arguments, item, |arguments, item| parametric::generate(arguments, item, parametric::Role::Type))
}

/// Defines an attribute of a dialect, as [`macro@ty`] defines a type.
///
/// The struct is also a kind for `Property<…>`, and can be a field of other types and attributes.
/// A `Type` field marked `#[value_type]` makes it a typed attribute.
#[proc_macro_attribute]
pub fn attribute(arguments: TokenStream, item: TokenStream) -> TokenStream {
    expand(arguments, item, |arguments, item| parametric::generate(arguments, item, parametric::Role::Attribute))
}

/// Defines an enum that is written as keywords, for `Property<…>` and as a field of types and attributes.
///
/// ```ignore
/// /// How to round.
/// #[enumeration(stored = i32)]
/// pub enum Rounding { Nearest, #[keyword("to_zero")] TowardZero = 3 }
/// ```
///
/// A keyword is the variant's name in snake case, unless `#[keyword("…")]` gives another. With a name such as
/// `"arith.fastmath"` the enum is an attribute of that dialect, written `<keyword>` unless `format` says
/// otherwise (`$value` is the keyword). Without one it is stored as an `i64` attribute, or as `stored` says.
/// `flags = ", "` makes it a set: a struct with a constant for each variant, written with that separator.
#[proc_macro_attribute]
pub fn enumeration(arguments: TokenStream, item: TokenStream) -> TokenStream {
    expand(arguments, item, enumeration::generate)
}

/// Defines a dialect on a unit struct, which `Context::register` takes.
///
/// ```ignore
/// /// The language of the tutorial.
/// #[dialect("toy", ops(Transpose, Print), types(Pointer), passes(LowerToy), inlinable)]
/// pub struct Toy;
/// ```
///
/// | argument | is |
/// | --- | --- |
/// | `ops(A, B, ..LIST)` | its ops; `LIST` is a constant slice of `OpKind::definition` functions, for tables |
/// | `types(…)`, `attributes(…)`, `passes(…)` | the rest that it holds |
/// | `constant = f` | `fn(&mut Builder, Attribute, Type) -> Option<Value>`, which makes the constants that ops fold to |
/// | `inlinable` | its ops may be copied into other functions |
/// | `extensions(a, b)` | constants that other crates look for, such as a lowering to LLVM |
#[proc_macro_attribute]
pub fn dialect(arguments: TokenStream, item: TokenStream) -> TokenStream {
    expand(arguments, item, dialect::generate)
}

/// Defines a pass. The struct's fields are its options, and it must implement `Pass`.
///
/// ```ignore
/// /// Lowers the toy dialect to loops.
/// #[pass("lower-toy", on = Module, consumes("toy"), produces("affine", "arith"))]
/// pub struct LowerToy {
///     /// How many iterations to unroll.
///     #[default(4)]
///     pub unroll_factor: u32,
/// }
/// ```
///
/// An option's name is that of its field with dashes, unless `#[name("…")]` gives another. `on` is the one kind of
/// op that the pass can run on; without it, any will do. A lowering lists the dialects or single ops that it
/// `consumes` and `produces`, from which pipelines are derived. It runs before the passes that consume what it
/// produces, so one that only converts the types in signatures says `produces("func")`.
#[proc_macro_attribute]
pub fn pass(arguments: TokenStream, item: TokenStream) -> TokenStream {
    expand(arguments, item, pass::generate)
}

#[cfg(test)]
mod tests;
