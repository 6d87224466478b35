//! Types and attributes that dialects define: plain Rust structs, interned by value.

use std::any::Any;
use std::fmt::Debug;
use std::hash::{Hash, Hasher};

use crate::text::{Parser, Printer};
use crate::{Attribute, AttributeKind, Context, Result, Type, TypeKind};

/// A type or attribute directly inside another, as generic code sees it. Assigning to it replaces it.
#[derive(Debug)]
pub enum Child<'a> {
    /// A nested type.
    Type(&'a mut Type),
    /// A nested attribute.
    Attribute(&'a mut Attribute),
}

/// What [`#[ty]`](macro@crate::ty) and [`#[attribute]`](macro@crate::attribute) implement for a struct.
pub trait Parametric: Any + Clone + Eq + Hash + Debug + Send + Sync {
    /// The full name, such as `llvm.ptr`.
    const NAME: &'static str;
    /// The doc comment.
    const DOC: &'static str;

    /// Reads what follows the name.
    fn parse(parser: &mut Parser) -> Result<Self>;

    /// Writes what follows the name.
    fn print(&self, printer: &mut Printer);

    /// Calls `visit` on every nested type and attribute.
    fn visit_children(&mut self, visit: &mut dyn FnMut(Child));

    /// Checks the parameters. The parser calls this, and adds the place to an error.
    fn verify(&self, _context: &Context) -> Result<()> {
        Ok(())
    }

    /// The name under which the printer lifts this out to the top of the file, if it should.
    fn alias(&self) -> Option<&'static str> {
        None
    }

    /// The type of a typed attribute.
    fn value_type(&self) -> Option<Type> {
        None
    }
}

/// A struct that is a type of some dialect.
pub trait DialectType: Parametric {
    /// The [`Type`] that stands for this value.
    fn intern(self, context: &Context) -> Type {
        Type::new(context, TypeKind::Dialect(Instance(Box::new(self))))
    }
}

/// A struct or enum that is an attribute of some dialect.
pub trait DialectAttribute: Parametric {
    /// The [`Attribute`] that stands for this value.
    fn intern(self, context: &Context) -> Attribute {
        Attribute::new(context, AttributeKind::Dialect(Instance(Box::new(self))))
    }
}

/// A value of any [`Parametric`] struct.
#[derive(Debug)]
pub struct Instance(pub(crate) Box<dyn Erased>);

impl Instance {
    /// The full name, such as `llvm.ptr`.
    pub fn name(&self) -> &'static str {
        self.0.name()
    }

    /// The struct, if it is a `T`.
    pub fn downcast<T: Parametric>(&self) -> Option<&T> {
        (&*self.0 as &dyn Any).downcast_ref()
    }
}

pub(crate) trait Erased: Any + Debug + Send + Sync {
    fn name(&self) -> &'static str;
    fn print(&self, printer: &mut Printer);
    fn visit_children(&mut self, visit: &mut dyn FnMut(Child));
    fn alias(&self) -> Option<&'static str>;
    fn value_type(&self) -> Option<Type>;
    fn duplicate(&self) -> Instance;
    fn equals(&self, other: &Instance) -> bool;
    fn hash_into(&self, hasher: &mut dyn Hasher);
}

impl<T: Parametric> Erased for T {
    fn name(&self) -> &'static str {
        T::NAME
    }
    fn print(&self, printer: &mut Printer) {
        Parametric::print(self, printer);
    }
    fn visit_children(&mut self, visit: &mut dyn FnMut(Child)) {
        Parametric::visit_children(self, visit);
    }
    fn alias(&self) -> Option<&'static str> {
        Parametric::alias(self)
    }
    fn value_type(&self) -> Option<Type> {
        Parametric::value_type(self)
    }
    fn duplicate(&self) -> Instance {
        Instance(Box::new(self.clone()))
    }
    fn equals(&self, other: &Instance) -> bool {
        other.downcast() == Some(self)
    }
    fn hash_into(&self, mut hasher: &mut dyn Hasher) {
        (self.type_id(), self).hash(&mut hasher);
    }
}

impl Clone for Instance {
    fn clone(&self) -> Self {
        self.0.duplicate()
    }
}

impl PartialEq for Instance {
    fn eq(&self, other: &Self) -> bool {
        self.0.equals(other)
    }
}

impl Eq for Instance {}

impl Hash for Instance {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.hash_into(hasher);
    }
}

/// A Rust type that can be a field of a dialect's type or attribute.
pub trait Parameter: Sized {
    /// Reads the field.
    fn parse(parser: &mut Parser) -> Result<Self>;

    /// Writes the field.
    fn print(&self, printer: &mut Printer);

    /// Calls `visit` on the types and attributes that the field holds.
    fn visit_children(&mut self, _visit: &mut dyn FnMut(Child)) {}
}

impl Parameter for Type {
    fn parse(parser: &mut Parser) -> Result<Self> {
        parser.ty()
    }
    fn print(&self, printer: &mut Printer) {
        printer.put(self);
    }
    fn visit_children(&mut self, visit: &mut dyn FnMut(Child)) {
        visit(Child::Type(self));
    }
}

impl Parameter for Attribute {
    fn parse(parser: &mut Parser) -> Result<Self> {
        parser.attribute()
    }
    fn print(&self, printer: &mut Printer) {
        printer.put(self);
    }
    fn visit_children(&mut self, visit: &mut dyn FnMut(Child)) {
        visit(Child::Attribute(self));
    }
}

impl Parameter for crate::Name {
    fn parse(parser: &mut Parser) -> Result<Self> {
        parser.string()
    }
    fn print(&self, printer: &mut Printer) {
        printer.put(self.attribute());
    }
}

impl Parameter for String {
    fn parse(parser: &mut Parser) -> Result<Self> {
        Ok(parser.string()?.as_str(parser.context()).to_owned())
    }
    fn print(&self, printer: &mut Printer) {
        printer.string(self.as_bytes());
    }
}

impl Parameter for bool {
    fn parse(parser: &mut Parser) -> Result<Self> {
        Ok(parser.one_of(&["false", "true"])? == 1)
    }
    fn print(&self, printer: &mut Printer) {
        printer.put(if *self { "true" } else { "false" });
    }
}

macro_rules! integer_parameters {
    ($($integer:ty)*) => {$(
        impl Parameter for $integer {
            fn parse(parser: &mut Parser) -> Result<Self> {
                parser.integer()
            }
            fn print(&self, printer: &mut Printer) {
                printer.put(self);
            }
        }
    )*};
}
integer_parameters!(i8 i16 i32 i64 u8 u16 u32 u64 usize);

/// Absent when the next token cannot start a `T`.
impl<T: Parameter> Parameter for Option<T> {
    fn parse(parser: &mut Parser) -> Result<Self> {
        parser.optional(T::parse)
    }
    fn print(&self, printer: &mut Printer) {
        self.iter().for_each(|value| value.print(printer));
    }
    fn visit_children(&mut self, visit: &mut dyn FnMut(Child)) {
        self.iter_mut().for_each(|value| value.visit_children(visit));
    }
}

/// Separated by commas, with no brackets.
impl<T: Parameter> Parameter for Vec<T> {
    fn parse(parser: &mut Parser) -> Result<Self> {
        let mut items = Vec::from_iter(parser.optional(T::parse)?);
        while !items.is_empty() && parser.eat_comma_in_value() {
            items.push(T::parse(parser)?);
        }
        Ok(items)
    }
    fn print(&self, printer: &mut Printer) {
        printer.separated(self, |printer, value| value.print(printer));
    }
    fn visit_children(&mut self, visit: &mut dyn FnMut(Child)) {
        self.iter_mut().for_each(|value| value.visit_children(visit));
    }
}
