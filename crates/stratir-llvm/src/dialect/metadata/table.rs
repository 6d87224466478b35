//! Descriptions of nodes, which let export and import handle all of them alike.
//!
//! [`Description::of`] takes a node apart into a [`Datum`] for each [`Member`], and [`Description::build`] puts one
//! together. Debug nodes are in `DEBUG_NODES`; loop hints are reached from `LoopAnnotation::DESCRIPTION`.

use stratir::prelude::*;

use super::*;

/// How LLVM writes a field.
#[derive(Clone, Copy)]
pub(crate) enum Kind {
    /// An unsigned integer.
    Number,
    /// `true` or `false`; in a loop hint, an `i1`.
    Truth,
    Text,
    /// A word, or for flags several with `|` between; see [`Vocabulary::number`].
    Words(Vocabulary),
    /// Another node, or an expression. In a loop hint, the annotation of a loop that comes of this one.
    Node,
    /// A tuple of nodes. In a loop hint, they follow its name.
    List,
    /// A signed integer, which is an `i64` attribute here, or else a variable or an expression.
    Bound,
    /// Not at all. The member's name is the dialect's: `id`, `recId` or `isRecSelf`.
    Identity,
    /// A loop hint with no value, which is there if the field is true.
    Presence,
    /// As `Presence`, and a hint of this other name stands for false.
    Either(&'static str),
    /// A loop hint whose `i1` is the opposite of the field.
    Negated,
    /// A loop hint whose `i32` is 0 or 1.
    WideTruth,
    /// A loop hint whose `i32` is an integer attribute here.
    Count,
    /// A node whose hints stand among those of the loop. The member has no name.
    Group(&'static Description),
    /// A `DILocation` among the hints of a loop. The member has no name.
    Location,
}

/// The value of a field. Words and flags are numbers.
#[derive(Clone, PartialEq, Debug)]
pub(crate) enum Datum {
    /// Left out, or `null`.
    Absent,
    Number(u64),
    Truth(bool),
    Text(Name),
    Node(Attribute),
    List(Vec<Attribute>),
}

/// One field of a node.
pub(crate) struct Member {
    /// Its name in LLVM.
    pub name: &'static str,
    pub kind: Kind,
}

pub(crate) struct Description {
    /// The node's name in LLVM, such as `DIBasicType`; empty for one that is a plain tuple there.
    pub name: &'static str,
    pub members: &'static [Member],
    /// The members that LLVM wants even when they are zero, empty or null.
    pub required: &'static [&'static str],
    /// The value of each member, if the attribute is such a node.
    pub read: fn(&Context, Attribute) -> Option<Vec<Datum>>,
    /// Makes a node from a value for each member, in order; a missing or absent one is zero, false or empty where
    /// the field has such a value. The error is the name of a member whose value does not fit.
    pub build: fn(&Context, Vec<Datum>) -> Result<Attribute, &'static str>,
}

impl Description {
    /// The description of a node of debug information, and the values of its members.
    pub fn of(context: &Context, node: Attribute) -> Option<(&'static Self, Vec<Datum>)> {
        DEBUG_NODES.iter().find_map(|&description| Some((description, (description.read)(context, node)?)))
    }

    /// The node of debug information that LLVM calls `name`, such as `DIBasicType`.
    pub fn named(name: &str) -> Option<&'static Self> {
        DEBUG_NODES.iter().copied().find(|description| description.name == name)
    }

    /// Where a member is among the values.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.members.iter().position(|member| member.name == name)
    }
}

/// A Rust type that a described field can have.
pub(crate) trait Slot: Sized {
    const KIND: Kind;

    fn datum(&self) -> Datum;
    fn from_datum(context: &Context, datum: Datum) -> Option<Self>;
}

macro_rules! slots {
    ($value:ident $context:ident; $($ty:ty: $kind:expr, $datum:expr, $pattern:pat => $from:expr, $absent:expr;)*) => {$(
        impl Slot for $ty {
            const KIND: Kind = $kind;

            fn datum(&self) -> Datum {
                let $value = *self;
                $datum
            }
            #[allow(unused_variables, reason = "not every row needs the context")]
            fn from_datum($context: &Context, datum: Datum) -> Option<Self> {
                match datum {
                    $pattern => $from,
                    Datum::Absent => $absent,
                    _ => None,
                }
            }
        }
    )*};
    (words $($ty:ident $vocabulary:ident)*) => {
        slots! { value context; $($ty: Kind::Words(Vocabulary::$vocabulary), Datum::Number(value.0.into()),
            Datum::Number(number) => number.try_into().ok().filter(|&number| Vocabulary::$vocabulary.has(number)).map(Self),
            Some(Self(Vocabulary::$vocabulary.fallback()));)* }
    };
    (enumerations $($ty:ident $vocabulary:ident)*) => {
        slots! { value context; $($ty: Kind::Words(Vocabulary::$vocabulary), Datum::Number(value as u64),
            Datum::Number(number) => Self::from_number(number.cast_signed()), Self::from_number(0);)* }
    };
}

slots! {
    value context;
    u32: Kind::Number, Datum::Number(value.into()), Datum::Number(number) => number.try_into().ok(), Some(0);
    u64: Kind::Number, Datum::Number(value), Datum::Number(number) => Some(number), Some(0);
    bool: Kind::Truth, Datum::Truth(value), Datum::Truth(truth) => Some(truth), Some(false);
    Name: Kind::Text, Datum::Text(value), Datum::Text(text) => Some(text), Some(Name::new(context, ""));
    Attribute: Kind::Bound, Datum::Node(value), Datum::Node(node) => Some(node), None;
}
slots! {
    words DwarfTag Tag DwarfEncoding Encoding DwarfLanguage Language DwarfConvention Convention DiFlags Flags
    DiSubprogramFlags SubprogramFlags
}
slots!(enumerations DiEmissionKind Emission DiNameTableKind NameTable);

impl<K: PropertyKind> Slot for Ref<K> {
    const KIND: Kind = Kind::Node;

    fn datum(&self) -> Datum {
        Datum::Node(self.attribute())
    }
    fn from_datum(context: &Context, datum: Datum) -> Option<Self> {
        let Datum::Node(node) = datum else { return None };
        Self::new(context, node)
    }
}

impl<K: PropertyKind> Slot for Vec<Ref<K>> {
    const KIND: Kind = Kind::List;

    fn datum(&self) -> Datum {
        Datum::List(self.iter().map(|node| node.attribute()).collect())
    }
    fn from_datum(context: &Context, datum: Datum) -> Option<Self> {
        match datum {
            Datum::Absent => Some(Vec::new()),
            Datum::List(nodes) => nodes.into_iter().map(|node| Ref::new(context, node)).collect(),
            _ => None,
        }
    }
}

impl<T: Slot> Slot for Option<T> {
    const KIND: Kind = T::KIND;

    fn datum(&self) -> Datum {
        self.as_ref().map_or(Datum::Absent, T::datum)
    }
    fn from_datum(context: &Context, datum: Datum) -> Option<Self> {
        if datum == Datum::Absent { Some(None) } else { T::from_datum(context, datum).map(Some) }
    }
}

/// Defines attributes with their descriptions.
///
/// A node is its struct, the arguments of `#[attribute]`, its name in LLVM and the members that LLVM requires. A field
/// is its name here if that is not the Rust one, its type, its default if the text may leave it out, its name in LLVM,
/// and its [`Kind`] if the type does not tell.
macro_rules! nodes {
    // These rules sort the fields into those with no default, which `new` takes, and the rest.
    (@new $node:ident [$($given:tt)*] [$($rest:tt)*] $field:ident: $ty:ty = $default:expr; $($more:tt)*) => {
        nodes!(@new $node [$($given)*] [$($rest)* $field: $default,] $($more)*);
    };
    (@new $node:ident [$($given:tt)*] [$($rest:tt)*] $field:ident: $ty:ty; $($more:tt)*) => {
        nodes!(@new $node [$($given)* $field: $ty,] [$($rest)*] $($more)*);
    };
    (@new $node:ident [] [$($rest:tt)*]) => {};
    (@new $node:ident [$($field:ident: $ty:ty,)+] [$($rest:tt)*]) => {
        impl $node {
            /// A node with the fields that it must have. The others have their defaults, and can be set.
            pub fn new($($field: $ty),+) -> Self {
                Self { $($field,)+ $($rest)* }
            }
        }
    };
    ($($(#[$mark:meta])* $node:ident($($argument:tt)*) $name:literal [$($required:literal)*] {
        $($(#[$doc:meta])* $field:ident $($spelt:literal)?: $ty:ty $(= $default:expr)? => $llvm:literal $(as $kind:expr)?;)*
    })*) => {$(
        #[attribute($($argument)*)]
        $(#[$mark])*
        #[non_exhaustive]
        pub struct $node {
            $($(#[$doc])* $(#[name($spelt)])? $(#[default($default)])? pub $field: $ty,)*
        }

        nodes!(@new $node [] [] $($field: $ty $(= $default)?;)*);

        impl $node {
            pub(crate) const DESCRIPTION: &'static Description = &Description {
                name: $name,
                members: &[$(Member { name: $llvm, kind: [$($kind,)? <$ty as Slot>::KIND][0] }),*],
                required: &[$($required),*],
                read: |context, node| node.downcast::<Self>(context).map(|node| vec![$(node.$field.datum()),*]),
                build: |context, data| {
                    let mut data = data.into_iter();
                    let mut next = || data.next().unwrap_or(Datum::Absent);
                    Ok(Self { $($field: Slot::from_datum(context, next()).ok_or($llvm)?),* }.intern(context))
                },
            };
        }
    )*};
}
pub(super) use nodes;
