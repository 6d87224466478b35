//! What a property of an op may hold, and the Rust value that its accessor gives.
//!
//! | in `Property<…>` | attribute | accessor gives |
//! | --- | --- | --- |
//! | `i64`, `i32`, `i8`, [`IndexValue`] | an integer of that type | the number |
//! | `f32`, `f64` | a float of that type, shown with it | the number |
//! | `bool` | `true` or `false` | `bool` |
//! | [`Flag`] | `unit`, or absent | `bool` |
//! | `Name`, [`SymbolName`] | a string, shown as `"text"` or `@text` | [`Name`] |
//! | [`FlatSymbol`] | `@name` | [`Name`] |
//! | `Type`, [`TypeOf<C>`] | a type | [`Type`] |
//! | `Vec<i64>`, `Vec<i32>` | `array<i64: …>`, shown as `[…]` | a `Vec` |
//! | [`ArrayOf<P>`] | `[…]` | a `Vec` |
//! | `AffineMap`, `IntegerSet`, `Dictionary` | the like | the like |
//! | `Attribute`, [`Typed`], [`Elements`], [`Symbol`] | any such attribute | [`Attribute`] |
//! | an `#[attribute]` or `#[enumeration]` | that | the struct or enum |

use std::marker::PhantomData;

use crate::affine::{AffineMap, IntegerSet};
use crate::number::ApFloat;
use crate::text::{Parser, Printer};
use crate::{Attribute, AttributeKind, Constraint, Context, Dictionary, Name, Result, Type};

/// A kind of attribute that an op can hold as a property.
pub trait PropertyKind {
    /// What the accessor gives and the builder takes.
    type Value;

    /// The value, if the attribute is of this kind.
    fn decode(context: &Context, attribute: Attribute) -> Option<Self::Value>;

    /// The attribute for a value.
    fn encode(context: &Context, value: Self::Value) -> Attribute;

    /// The kind in words that can follow "must be".
    fn describe() -> String;

    /// Whether the attribute is of this kind.
    fn accepts(context: &Context, attribute: Attribute) -> bool {
        Self::decode(context, attribute).is_some()
    }

    /// Reads the property where a format names it. On text that cannot start one, this must fail without consuming any.
    fn parse(parser: &mut Parser) -> Result<Attribute> {
        parser.attribute()
    }

    /// Writes the property where a format names it.
    fn print(printer: &mut Printer, attribute: Attribute) {
        printer.put(attribute);
    }
}

/// A property that is either there, as `unit`, or not.
pub struct Flag;
/// An integer of type `index`.
pub struct IndexValue;
/// A string that names the symbol which the op defines.
pub struct SymbolName;
/// A reference to a symbol of the nearest symbol table.
pub struct FlatSymbol;
/// A reference to a symbol, perhaps a nested one.
pub struct Symbol;
/// Any attribute that has a type.
pub struct Typed;
/// Dense, sparse or resource elements.
pub struct Elements;
/// A type that meets the constraint `C`.
pub struct TypeOf<C>(PhantomData<C>);
/// An array whose items are all of kind `P`.
pub struct ArrayOf<P>(PhantomData<P>);

macro_rules! kinds {
    ($context:ident $attribute:ident $value:ident;
     $($kind:ty => $type:ty, $text:literal, $decode:expr, $encode:expr $(, $parse:expr, $print:expr)?;)*) => {$(
        #[allow(unused_variables, reason = "not every row needs every argument")]
        impl PropertyKind for $kind {
            type Value = $type;

            fn decode($context: &Context, $attribute: Attribute) -> Option<$type> {
                $decode
            }
            fn encode($context: &Context, $value: $type) -> Attribute {
                $encode
            }
            fn describe() -> String {
                $text.to_owned()
            }
            $(fn parse(parser: &mut Parser) -> Result<Attribute> {
                let parse: fn(&mut Parser) -> Result<$type> = $parse;
                let value = parse(parser)?;
                Ok(Self::encode(parser.context(), value))
            }
            fn print(printer: &mut Printer, attribute: Attribute) {
                let print: fn(&mut Printer, $type) = $print;
                match Self::decode(printer.context(), attribute) {
                    Some(value) => print(printer, value),
                    None => printer.put(attribute),
                }
            })?
        }
    )*};
}

fn integer(context: &Context, attribute: Attribute, ty: Type) -> Option<i64> {
    attribute.as_i64(context).filter(|_| attribute.ty(context) == Some(ty))
}

fn float(context: &Context, attribute: Attribute, ty: Type) -> Option<f64> {
    attribute.as_float(context).filter(|_| attribute.ty(context) == Some(ty)).map(ApFloat::to_f64)
}

/// Takes the bit pattern of a literal that is too large for a signed `T`, as an attribute would.
fn literal(parser: &mut Parser, ty: Type) -> Result<i64> {
    Ok(parser.integer_of(ty)?.to_i64().unwrap_or_default())
}

kinds! { context attribute value;
    Attribute => Attribute, "an attribute", Some(attribute), value;
    Typed => Attribute, "an attribute that has a type", attribute.ty(context).map(|_| attribute), value;
    Elements => Attribute, "dense, sparse or resource elements", attribute.is_elements(context).then_some(attribute), value;
    Symbol => Attribute, "a symbol reference", attribute.as_symbol(context).map(|_| attribute), value;
    Flag => (), "unit", (attribute == Attribute::UNIT).then_some(()), Attribute::UNIT;
    bool => bool, "true or false", attribute.as_bool(), Attribute::bool(value);
    i64 => i64, "an i64", integer(context, attribute, Type::I64), Attribute::integer(context, Type::I64, value),
        |parser| literal(parser, Type::I64), |printer, value| printer.put(value);
    i32 => i32, "an i32", integer(context, attribute, Type::I32).map(|value| value as i32),
        Attribute::integer(context, Type::I32, value.into()),
        |parser| Ok(literal(parser, Type::I32)? as i32), |printer, value| printer.put(value);
    i8 => i8, "an i8", integer(context, attribute, Type::I8).map(|value| value as i8),
        Attribute::integer(context, Type::I8, value.into()),
        |parser| Ok(literal(parser, Type::I8)? as i8), |printer, value| printer.put(value);
    f32 => f32, "an `f32`", float(context, attribute, Type::F32).map(|value| value as f32),
        Attribute::float(context, Type::F32, value.into());
    f64 => f64, "an `f64`", float(context, attribute, Type::F64), Attribute::float(context, Type::F64, value);
    IndexValue => i64, "an index", integer(context, attribute, Type::INDEX), Attribute::integer(context, Type::INDEX, value),
        |parser| literal(parser, Type::INDEX), |printer, value| printer.put(value);
    Name => Name, "a string", attribute.as_name(context), value.attribute(),
        |parser| parser.string(), |printer, value| printer.put(value.attribute());
    SymbolName => Name, "a string", attribute.as_name(context), value.attribute(),
        |parser| parser.symbol_name(), |printer, value| printer.symbol_name(value);
    FlatSymbol => Name, "a symbol reference with one name",
        attribute.as_symbol(context).filter(|symbol| symbol.nested.is_empty()).map(|symbol| symbol.root),
        Attribute::symbol(context, value),
        |parser| parser.symbol_name(), |printer, value| printer.symbol_name(value);
    Type => Type, "a type", attribute.as_type(context), Attribute::of_type(context, value),
        |parser| parser.ty(), |printer, value| printer.put(value);
    Vec<i64> => Vec<i64>, "an `array<i64>`", attribute.as_i64_array(context).map(Iterator::collect),
        Attribute::i64_array(context, &value),
        |parser| parser.list("[", "]", Parser::integer), |printer, value| printer.put(("[", value, "]"));
    Vec<i32> => Vec<i32>, "an `array<i32>`", attribute.as_i32_array(context).map(Iterator::collect),
        Attribute::i32_array(context, &value),
        |parser| parser.list("[", "]", Parser::integer), |printer, value| printer.put(("[", value, "]"));
    AffineMap => AffineMap, "an affine map", attribute.as_affine_map(context).cloned(), Attribute::affine_map(context, value);
    IntegerSet => IntegerSet, "an integer set",
        if let AttributeKind::IntegerSet(set) = attribute.kind(context) { Some(set.clone()) } else { None },
        Attribute::new(context, AttributeKind::IntegerSet(value));
    Dictionary => Dictionary, "a dictionary", attribute.as_dictionary(context).cloned(), value.intern(context);
}

impl<C: Constraint> PropertyKind for TypeOf<C> {
    type Value = Type;

    fn decode(context: &Context, attribute: Attribute) -> Option<Type> {
        attribute.as_type(context).filter(|&ty| C::accepts(context, ty))
    }
    fn encode(context: &Context, value: Type) -> Attribute {
        Attribute::of_type(context, value)
    }
    fn describe() -> String {
        format!("a type: {}", C::describe())
    }
}

impl<P: PropertyKind> PropertyKind for ArrayOf<P> {
    type Value = Vec<P::Value>;

    fn decode(context: &Context, attribute: Attribute) -> Option<Self::Value> {
        attribute.as_array(context)?.iter().map(|&item| P::decode(context, item)).collect()
    }
    fn encode(context: &Context, value: Self::Value) -> Attribute {
        Attribute::array(context, value.into_iter().map(|item| P::encode(context, item)))
    }
    fn describe() -> String {
        format!("an array in which each item is {}", P::describe())
    }
    fn parse(parser: &mut Parser) -> Result<Attribute> {
        if parser.at("[") || parser.at_alias() { parser.attribute() } else { Err(parser.expected("`[`")) }
    }
}
