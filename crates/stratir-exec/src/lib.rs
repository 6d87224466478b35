//! Stratir's execution engine, its Cranelift and LLVM back ends, and its runtime.
