//! Stratir's IR: context, types, attributes, ops, verifier and text.

pub mod affine;
pub mod number;
