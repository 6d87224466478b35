//! How one node of metadata holds another, and the families of nodes that a field may ask for.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use stratir::prelude::*;
use stratir_ir::{Child, LocationKind, Parameter};

use super::*;

/// An attribute that is known to be of the kind `K`: one struct, or a family such as [`DiType`].
pub struct Ref<K>(Attribute, PhantomData<fn() -> K>);

impl<K: PropertyKind> Ref<K> {
    /// The attribute, if it is of this kind.
    pub fn new(context: &Context, attribute: Attribute) -> Option<Self> {
        K::accepts(context, attribute).then_some(Self(attribute, PhantomData))
    }

    /// Interns a node.
    ///
    /// # Panics
    ///
    /// If it is not of this kind.
    #[track_caller]
    pub fn to<N: DialectAttribute>(context: &Context, node: N) -> Self {
        let Some(reference) = Self::new(context, node.intern(context)) else {
            panic!("a `#{}` is not {}", N::NAME, K::describe())
        };
        reference
    }
}

impl Ref<Distinct> {
    /// An identity that equals no other.
    pub fn fresh(context: &Context) -> Self {
        Self(Attribute::distinct(context, Attribute::UNIT), PhantomData)
    }
}

impl<K> Ref<K> {
    /// What it refers to.
    pub fn attribute(self) -> Attribute {
        self.0
    }
}

impl<K> Clone for Ref<K> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<K> Copy for Ref<K> {}

impl<K> PartialEq for Ref<K> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<K> Eq for Ref<K> {}

impl<K> Hash for Ref<K> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.hash(hasher);
    }
}

impl<K> fmt::Debug for Ref<K> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl<K: PropertyKind> Parameter for Ref<K> {
    fn parse(parser: &mut Parser) -> Result<Self> {
        let (context, position, found) = (parser.context(), parser.position(), K::parse(parser)?);
        let wrong = || format!("expected {}, found `{}`", K::describe(), found.display(context));
        Self::new(context, found).ok_or_else(|| parser.error_at(position, wrong()))
    }
    fn print(&self, printer: &mut Printer) {
        K::print(printer, self.0);
    }
    fn visit_children(&mut self, visit: &mut dyn FnMut(Child)) {
        visit(Child::Attribute(&mut self.0));
    }
}

macro_rules! families {
    ($context:ident $attribute:ident; $($family:ident $text:literal: $($member:ty)|* $(, if $test:expr)?;)*) => {$(
        #[doc = concat!("The kind of a [`Ref`] or property that is ", $text, ".")]
        #[derive(Debug)]
        pub enum $family {}

        impl PropertyKind for $family {
            type Value = Attribute;

            fn decode($context: &Context, $attribute: Attribute) -> Option<Attribute> {
                [$($attribute.downcast::<$member>($context).is_some(),)* $($test)?].contains(&true).then_some($attribute)
            }
            fn encode(_: &Context, value: Attribute) -> Attribute {
                value
            }
            fn describe() -> String {
                $text.to_owned()
            }
        }
    )*};
}

families! {
    context attribute;
    DiType "a type of debug information":
        DiNullType | DiBasicType | DiCompositeType | DiDerivedType | DiStringType | DiSubroutineType;
    DiVariable "a variable of debug information": DiLocalVariable | DiGlobalVariable;
    DiLocalScope "a subprogram or a lexical block": DiSubprogram | DiLexicalBlock | DiLexicalBlockFile;
    DiScope "a scope of debug information":
        DiCommonBlock | DiCompileUnit | DiCompositeType | DiDerivedType | DiFile | DiModule | DiNamespace,
        if DiLocalScope::accepts(context, attribute);
    DiNode "a node of debug information":
        DiAnnotation | DiGenericSubrange | DiImportedEntity | DiLabel | DiSubrange,
        if [DiType::accepts, DiScope::accepts, DiVariable::accepts].iter().any(|accepts| accepts(context, attribute));
    TbaaNode "a TBAA root or type": TbaaRoot | TbaaTypeDescriptor;
    Distinct "a distinct attribute": , if matches!(attribute.kind(context), AttributeKind::Distinct(..));
    Count "an integer": , if attribute.as_integer(context).is_some();
    FusedLocation "a fused location": ,
        if matches!(attribute.kind(context), AttributeKind::Location(LocationKind::Fused { .. }));
}
