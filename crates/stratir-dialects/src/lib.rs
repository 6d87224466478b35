//! Stratir's core dialects: func, arith, math, index, cf, scf, memref, affine, ub and vector.
