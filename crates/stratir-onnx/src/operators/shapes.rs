//! Operators.

pub(crate) const TABLE: super::Table = &[];
