//! What a file carries beside its ops, for other tools.

use crate::{Bytes, Ir, Name};

/// An entry of a file's `external_resources`. It is kept through passes, text and bytecode.
#[derive(Clone, Debug, PartialEq)]
pub struct ExternalResource {
    /// Whose entry it is, such as `mlir_reproducer`. It must be a bare word.
    pub group: Name,
    /// The entry's name within the group.
    pub key: Name,
    /// What it holds.
    pub value: ExternalValue,
}

/// What an [`ExternalResource`] holds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ExternalValue {
    /// `true` or `false`.
    Bool(bool),
    /// A string.
    String(Name),
    /// Bytes, and the alignment that they need.
    Blob(Bytes, u32),
}

impl Ir {
    /// The entries, in the order of the file.
    pub fn external_resources(&self) -> &[ExternalResource] {
        &self.external_resources
    }

    /// The entries, to change. Those of one group should be neighbours.
    pub fn external_resources_mut(&mut self) -> &mut Vec<ExternalResource> {
        &mut self.external_resources
    }
}
