//! Interned strings.

use super::{Attribute, AttributeKind};
use crate::Context;
use crate::intern::hash_of;

/// An interned string: a string attribute, a symbol's name or a dictionary's key.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Name(pub(super) Attribute);

/// The content of a string attribute, which may be any bytes.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Text {
    lossy: Box<str>,
    /// Kept only when the bytes are not UTF-8.
    exact: Option<Box<[u8]>>,
}

impl Text {
    /// The text, with U+FFFD for bytes that are not UTF-8.
    pub fn as_str(&self) -> &str {
        &self.lossy
    }

    /// The exact bytes.
    pub fn as_bytes(&self) -> &[u8] {
        self.exact.as_deref().unwrap_or(self.lossy.as_bytes())
    }
}

impl Name {
    /// Interns a string.
    pub fn new(context: &Context, text: &str) -> Self {
        Self::from_bytes(context, text.as_bytes())
    }

    /// Interns any bytes.
    pub fn from_bytes(context: &Context, bytes: &[u8]) -> Self {
        let matches =
            |bytes: &&[u8], kind: &_| matches!(kind, AttributeKind::String(text) if text.as_bytes() == *bytes);
        let make = |bytes: &[u8]| {
            let lossy = String::from_utf8_lossy(bytes);
            let exact = (lossy.as_bytes() != bytes).then(|| bytes.into());
            AttributeKind::String(Text { lossy: lossy.into(), exact })
        };
        Self(Attribute::from_index(context.0.attributes.find_or_add(hash_of(bytes), bytes, matches, make)))
    }

    #[track_caller]
    fn text(self, context: &Context) -> &Text {
        let AttributeKind::String(text) = self.0.kind(context) else { panic!("this name belongs to another context") };
        text
    }

    /// The text, with U+FFFD for bytes that are not UTF-8.
    #[track_caller]
    pub fn as_str(self, context: &Context) -> &str {
        self.text(context).as_str()
    }

    /// The exact bytes.
    #[track_caller]
    pub fn as_bytes(self, context: &Context) -> &[u8] {
        self.text(context).as_bytes()
    }

    /// The string attribute.
    pub fn attribute(self) -> Attribute {
        self.0
    }
}
