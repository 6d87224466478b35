//! Stratir's LLVM dialect, the lowerings into it, and export to LLVM IR.
