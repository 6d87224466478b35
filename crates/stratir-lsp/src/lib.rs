//! Stratir's language server.
