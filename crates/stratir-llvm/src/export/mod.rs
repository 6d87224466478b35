//! Export to LLVM IR text.
