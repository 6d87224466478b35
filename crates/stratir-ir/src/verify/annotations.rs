//! The attributes that a dialect defines for the ops of any dialect, and for the arguments and results of functions.

use crate::{Attribute, Dictionary, Ir, Op, Result, Type};

/// A dialect's extension that checks each attribute whose name starts with the dialect's, wherever it is.
///
/// The verifier calls it for the discardable attributes of ops, and for those of the arguments and results of functions.
pub struct AttributeCheck(pub fn(Op, &Ir, Annotation) -> Result<()>);

/// An attribute that an [`AttributeCheck`] is asked about.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Annotation<'a> {
    /// The full name, such as `llvm.noalias`.
    pub name: &'a str,
    /// What it holds.
    pub value: Attribute,
    /// What it describes.
    pub on: Annotated,
}

/// What an [`Annotation`] describes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Annotated {
    /// The op itself.
    Op,
    /// An argument of the function, of this type.
    Argument(Type),
    /// A result of the function, of this type.
    Result(Type),
}

pub(crate) fn verify_annotations(op: Op, ir: &Ir, attributes: &Dictionary, on: Annotated) -> Result<()> {
    for &(name, value) in attributes.entries() {
        let name = name.as_str(ir);
        let Some(dialect) = name.split_once('.').and_then(|(prefix, _)| ir.dialect(prefix)) else { continue };
        dialect
            .extensions::<AttributeCheck>()
            .try_for_each(|check| (check.0)(op, ir, Annotation { name, value, on }))?;
    }
    Ok(())
}
