//! Canonicalisation patterns, including those of tensor ops whose operand a linalg op makes.

pub mod fills;
pub mod moves;
pub mod packing;
pub mod shapes;
