//! The static descriptors that the macros emit, and that the parser, printer and verifier interpret.
//!
//! Their fields are public only so that the macros can fill them in; they are not part of the API.

#![allow(missing_docs, reason = "what lacks a doc comment here is reachable only through `__private`")]

mod format;
mod layout;
mod reference;

use std::any::Any;

pub use self::format::{Element, Field};
pub use self::reference::Page;
use crate::text::{OpParser, Parser, Printer, ValueNamer};
use crate::{
    Attribute, Builder, Context, DialectAttribute, DialectType, EffectKind, Folded, Folder, Ir, Op, OpState,
    PropertyKind, Result, SymbolTables, TraitInfo, Type, Types, Value,
};

/// Anything else that a crate hangs on a definition: an interface, patterns, a pass.
pub type Extension = &'static (dyn Any + Send + Sync);

/// Everything that is known about one kind of op. Two definitions are equal only if they are the same one.
pub struct OpDefinition {
    #[doc(hidden)]
    pub name: &'static str,
    #[doc(hidden)]
    pub doc: &'static str,
    #[doc(hidden)]
    pub operands: &'static [ValueField],
    #[doc(hidden)]
    pub results: &'static [ValueField],
    /// Sorted by name, which is the order that they print in.
    #[doc(hidden)]
    pub properties: &'static [PropertyField],
    #[doc(hidden)]
    pub regions: &'static [ListField],
    #[doc(hidden)]
    pub successors: &'static [ListField],
    /// The property that holds the size of each operand field, where the count alone cannot tell.
    #[doc(hidden)]
    pub operand_segments: Option<u8>,
    /// Whether every operand and result field holds exactly one value, so that a field's index is its position.
    #[doc(hidden)]
    pub is_fixed: bool,
    #[doc(hidden)]
    pub type_rules: &'static [TypeRule],
    #[doc(hidden)]
    pub traits: &'static [TraitInfo],
    /// The flags of all `traits`.
    #[doc(hidden)]
    pub flags: u32,
    #[doc(hidden)]
    pub syntax: Syntax,
    /// The dialect whose prefix may be left out inside the op's regions.
    #[doc(hidden)]
    pub default_dialect: &'static str,
    #[doc(hidden)]
    pub hooks: Hooks,
    #[doc(hidden)]
    pub extensions: &'static [Extension],
    #[doc(hidden)]
    pub written: Written,
}

/// Parts of a definition as its author wrote them, for the reference page.
pub struct Written {
    pub format: &'static str,
    pub traits: &'static [&'static str],
    pub interfaces: &'static [&'static str],
}

/// A dialect's extension that says what to do about a type which its ops cannot take.
///
/// When one of them fails to verify, the function is asked about the op's types, and the first answer is added as advice.
#[doc(hidden)]
pub struct TypeAdvice(pub fn(&Context, Type) -> Option<String>);

pub enum Syntax {
    Generic,
    Format(&'static [Element]),
    Custom { parse: fn(&mut OpParser) -> Result<()>, print: fn(Op, &Ir, &mut Printer) },
}

type Check = fn(Op, &Ir) -> Result<()>;
type SymbolCheck = fn(Op, &Ir, &mut SymbolTables) -> Result<()>;
type Inference = fn(&OpState, &Ir) -> Result<Types>;

pub struct Hooks {
    pub verify: Option<Check>,
    pub verify_regions: Option<Check>,
    pub verify_symbols: Option<SymbolCheck>,
    pub infer: Option<Inference>,
    pub fold: Option<fn(Op, &mut Folder) -> Option<Folded>>,
    pub names: Option<fn(Op, &Ir, &mut ValueNamer)>,
}

impl Hooks {
    pub const NONE: Self =
        Self { verify: None, verify_regions: None, verify_symbols: None, infer: None, fold: None, names: None };
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Arity {
    One,
    Optional,
    Many,
}

pub struct ValueField {
    pub name: &'static str,
    pub arity: Arity,
    pub accepts: fn(&Context, Type) -> bool,
    pub describe: fn() -> String,
    pub exact: Option<fn(&Context) -> Type>,
    pub effects: &'static [EffectKind],
    /// What the printer calls a result; empty for a number.
    pub printed_name: &'static str,
}

impl ValueField {
    pub const fn of<C: crate::Constraint>(
        name: &'static str,
        arity: Arity,
        effects: &'static [EffectKind],
        printed_name: &'static str,
    ) -> Self {
        Self { name, arity, accepts: C::accepts, describe: C::describe, exact: C::EXACT, effects, printed_name }
    }
}

pub struct PropertyField {
    pub name: &'static str,
    pub optional: bool,
    pub default: Option<DefaultValue>,
    pub accepts: fn(&Context, Attribute) -> bool,
    pub describe: fn() -> String,
    pub parse: fn(&mut Parser) -> Result<Attribute>,
    pub print: fn(&mut Printer, Attribute),
}

pub struct DefaultValue {
    pub make: fn(&Context) -> Attribute,
    pub matches: fn(&Context, Attribute) -> bool,
}

impl PropertyField {
    pub const fn of<P: PropertyKind>(name: &'static str, optional: bool, default: Option<DefaultValue>) -> Self {
        Self { name, optional, default, accepts: P::accepts, describe: P::describe, parse: P::parse, print: P::print }
    }

    /// Whether the value says more than leaving the property out would.
    pub(crate) fn is_notable(&self, context: &Context, value: Attribute) -> bool {
        !self.default.as_ref().is_some_and(|default| (default.matches)(context, value))
    }
}

/// A region or successor, or any number of them if it is the last.
pub struct ListField {
    pub name: &'static str,
    pub variadic: bool,
    pub single_block: bool,
}

/// The type of `target` follows from that of `source`: the same one, unless there is a `derive`.
pub struct TypeRule {
    pub target: Field,
    pub source: Field,
    pub derive: Option<fn(&Context, Type) -> Option<Type>>,
}

impl OpDefinition {
    /// The full name, such as `arith.addi`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The name of the op's dialect.
    pub fn dialect(&self) -> &'static str {
        self.name.split_once('.').map_or("", |(dialect, _)| dialect)
    }

    /// The doc comment.
    pub fn doc(&self) -> &'static str {
        self.doc
    }

    /// Whether the op has a trait.
    #[inline]
    pub fn has<T: crate::Trait>(&self) -> bool {
        match const { T::INFO.flags } {
            0 => self.traits.iter().any(|info| info.id == T::INFO.id),
            flags => self.flags & flags == flags,
        }
    }

    #[doc(hidden)]
    pub fn extensions<T: Any>(&self) -> impl Iterator<Item = &'static T> + use<T> {
        self.extensions.iter().filter_map(|extension| extension.downcast_ref())
    }

    /// Whether the op has a property of this name, as it is in the text.
    pub fn has_property(&self, name: &str) -> bool {
        self.property_slot(name).is_some()
    }

    pub(crate) fn property_slot(&self, name: &str) -> Option<usize> {
        self.properties.iter().position(|property| property.name == name)
    }

    #[inline]
    pub(crate) fn is_unregistered(&self) -> bool {
        *self == UNREGISTERED
    }
}

impl PartialEq for OpDefinition {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for OpDefinition {}

impl std::hash::Hash for OpDefinition {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        std::ptr::hash(self, hasher);
    }
}

impl std::fmt::Debug for OpDefinition {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name)
    }
}

/// Shared by all unregistered ops, which keep their name and their `<properties>` in two unnamed slots.
pub(crate) static UNREGISTERED: OpDefinition = OpDefinition {
    name: "",
    doc: "",
    operands: &[],
    results: &[],
    properties: &[PropertyField::of::<Attribute>("", true, None), PropertyField::of::<Attribute>("", true, None)],
    regions: &[],
    successors: &[],
    operand_segments: None,
    is_fixed: false,
    type_rules: &[],
    traits: &[],
    flags: 0,
    syntax: Syntax::Generic,
    default_dialect: "",
    hooks: Hooks::NONE,
    extensions: &[],
    written: Written { format: "", traits: &[], interfaces: &[] },
};

/// A typed handle to one kind of op; [`#[op]`](macro@crate::op) implements this.
pub trait OpKind: Copy + Into<Op> + 'static {
    /// The descriptor.
    fn definition() -> &'static OpDefinition;

    /// Takes the op to be of this kind; [`Op::cast`] checks first.
    #[doc(hidden)]
    fn wrap(op: Op) -> Self;
}

/// A dialect; [`#[dialect]`](macro@crate::dialect) implements this.
pub trait Dialect {
    /// The descriptor.
    fn definition() -> &'static DialectDefinition;
}

type Materialize = fn(&mut Builder, Attribute, Type) -> Option<Value>;

/// What a dialect holds.
pub struct DialectDefinition {
    #[doc(hidden)]
    pub name: &'static str,
    #[doc(hidden)]
    pub doc: &'static str,
    #[doc(hidden)]
    pub ops: &'static [&'static [fn() -> &'static OpDefinition]],
    #[doc(hidden)]
    pub types: &'static [TypeDefinition<Type>],
    #[doc(hidden)]
    pub attributes: &'static [TypeDefinition<Attribute>],
    #[doc(hidden)]
    pub constant: Option<Materialize>,
    #[doc(hidden)]
    pub extensions: &'static [Extension],
}

impl DialectDefinition {
    /// The prefix of the dialect's ops.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The doc comment.
    pub fn doc(&self) -> &'static str {
        self.doc
    }

    /// The dialect's ops.
    pub fn ops(&self) -> impl Iterator<Item = &'static OpDefinition> + use<> {
        self.ops.iter().copied().flatten().map(|definition| definition())
    }

    #[doc(hidden)]
    pub fn extensions<T: Any>(&self) -> impl Iterator<Item = &'static T> + use<T> {
        self.extensions.iter().filter_map(|extension| extension.downcast_ref())
    }
}

/// A dialect's type or attribute, as the parser needs it; `T` is the handle that it makes.
pub struct TypeDefinition<T> {
    pub name: &'static str,
    pub doc: &'static str,
    pub parse: fn(&mut Parser) -> Result<T>,
}

impl<T> TypeDefinition<T> {
    pub(crate) fn mnemonic(&self) -> &'static str {
        self.name.split_once('.').map_or(self.name, |(_, mnemonic)| mnemonic)
    }
}

impl TypeDefinition<Type> {
    pub const fn of_type<P: DialectType>() -> Self {
        Self { name: P::NAME, doc: P::DOC, parse: |parser| Ok(parser.parameters::<P>()?.intern(parser.context())) }
    }
}

impl TypeDefinition<Attribute> {
    pub const fn of_attribute<P: DialectAttribute>() -> Self {
        Self { name: P::NAME, doc: P::DOC, parse: |parser| Ok(parser.parameters::<P>()?.intern(parser.context())) }
    }
}
