//! Stratir's rewriter, rewrite drivers, pass manager and dialect-independent passes.
