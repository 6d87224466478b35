//! MLIR bytecode, both ways.
