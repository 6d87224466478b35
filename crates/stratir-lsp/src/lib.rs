//! Stratir's language server, for whichever dialects a context has. Every driver runs it as its `lsp` command.
//!
//! A file is read in two ways. The real parser and verifier give diagnostics and the types of values. A light scan of
//! tokens gives names and scopes, so that navigation and completion go on working while the file does not parse.

mod check;
mod complete;
mod document;
mod hover;
mod index;
mod navigate;
mod protocol;
mod scan;
mod server;
mod text;
mod tokens;

pub use self::server::serve;
