//! The lowerings into the LLVM dialect.
