//! The macros that define Stratir dialects, ops, types, attributes and passes.
