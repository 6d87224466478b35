//! MLIR, rebuilt in Rust.
