//! Stratir's IR: the context, types, attributes and ops, the verifier, and MLIR text both ways.
//!
//! ```
//! use stratir_ir::{Context, Ir};
//!
//! let context = Context::new();
//! context.set_allows_unregistered_dialects(true);
//! let ir = Ir::parse(&context, "example.mlir", r#"%x = "my.number"() : () -> i32"#)?;
//! let op = ir.body().first_op(&ir).unwrap();
//! assert_eq!(op.result(&ir, 0).ty(&ir), stratir_ir::Type::I32);
//! # Ok::<(), stratir_ir::Diagnostic>(())
//! ```

// The macros name everything through `stratir`, which is the crate that users depend on.
extern crate self as stratir;

mod access;
pub mod affine;
mod attached;
mod attributes;
mod builder;
pub mod builtin;
pub mod constraints;
mod context;
mod definition;
mod diagnostic;
mod dominance;
mod effects;
mod external;
mod fold;
pub mod interfaces;
mod intern;
mod limits;
mod location;
pub mod number;
mod parametric;
pub mod properties;
mod source;
mod storage;
mod symbols;
pub mod text;
pub mod traits;
mod types;
mod verify;

pub use stratir_macros::{attribute, dialect, enumeration, op, ty};

pub use self::attributes::{
    Attribute, AttributeKind, Bytes, DenseArray, DenseElements, Dictionary, ElementSlice, ElementType, Name, Resource,
    StridedLayout, SymbolRef, Text,
};
pub use self::builder::{Build, Builder, Cursor, InsertionPoint};
pub use self::constraints::Constraint;
pub use self::context::Context;
pub use self::definition::{Dialect, DialectDefinition, Field, OpDefinition, OpKind, Page, TypeAdvice};
pub use self::diagnostic::{Diagnostic, Result};
pub use self::dominance::{Dominance, DominatorTree};
pub use self::effects::{Effect, EffectKind, Effects, MemoryEffects};
pub use self::external::{ExternalResource, ExternalValue};
pub use self::fold::{ConstantValue, Folded, Folder};
pub use self::location::{FileRange, Location, LocationKind};
pub use self::parametric::{Child, DialectAttribute, DialectType, Instance, Parameter, Parametric};
pub use self::properties::PropertyKind;
pub use self::source::Source;
pub use self::storage::{Block, Change, Edit, Ir, Mapping, Op, OpState, Region, Use, Value, Values, Walk};
pub use self::symbols::{SymbolTable, SymbolTables, Visibility};
pub use self::traits::{Trait, TraitInfo};
pub use self::types::{
    DYNAMIC, FunctionType, MemRefType, Shape, Signedness, TensorType, Type, TypeKind, Types, VectorType,
};
pub use self::verify::{Annotated, Annotation, AttributeCheck, Findings};

/// All that a file which defines or rewrites ops usually needs.
pub mod prelude {
    pub use crate::constraints::*;
    pub use crate::properties::*;
    pub use crate::text::{Directive, Enumeration, OpParser, Parser, Printer, RegionStyle, ValueNamer};
    pub use crate::traits::*;
    pub use crate::{
        Attribute, AttributeKind, Block, Build, Builder, Context, DYNAMIC, Diagnostic, DialectAttribute, DialectType,
        Dictionary, Edit, Field, Folded, Folder, FunctionType, InsertionPoint, Ir, Location, Mapping, MemRefType, Name,
        Op, OpKind, OpState, PropertyKind, Region, Result, SymbolTables, TensorType, Type, TypeKind, Types, Value,
        Values, VectorType, Walk, attribute, constraint, dialect, ensure, enumeration, match_op, op, ty,
    };
}

/// Runs one level of a recursion whose depth follows the input, on more stack if little is left.
#[inline]
pub fn deeper<T>(step: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(192 << 10, 4 << 20, step)
}

/// What generated code refers to. Not part of the API.
#[doc(hidden)]
pub mod __private {
    pub use crate::access::*;
    pub use crate::definition::{
        Arity, DefaultValue, Element, Extension, Hooks, ListField, PropertyField, Syntax, TypeDefinition, TypeRule,
        ValueField, Written,
    };
    pub use crate::limits::{MAX_FOLDED_WIDTH, check_expansion};
    pub use crate::source::Points;
    pub use crate::storage::{Revision, SlotMap};
    pub use crate::text::print::{alias_stem, whole_text};
    pub use crate::text::{Directive, Enumeration, Parser, Printer};
    pub use crate::{
        Attribute, Block, Build, Child, Constraint, Context, Dialect, DialectAttribute, DialectDefinition, DialectType,
        Edit, EffectKind, Field, Ir, Op, OpDefinition, OpKind, OpState, Parameter, Parametric, PropertyKind, Region,
        Result, Trait, TraitInfo, Type, Value, Values,
    };
}
