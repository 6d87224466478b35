//! Attributes by name.

use super::{Attribute, AttributeKind, Name};
use crate::Context;

/// Named attributes, sorted by name, with no name twice.
#[derive(Clone, PartialEq, Eq, Hash, Debug, Default)]
pub struct Dictionary(Vec<(Name, Attribute)>);

impl Dictionary {
    /// The dictionary with no entries.
    pub const EMPTY: &Self = &Self(Vec::new());

    /// Sorts the entries; of two with one name, the later stays.
    pub fn new(context: &Context, entries: impl IntoIterator<Item = (Name, Attribute)>) -> Self {
        let mut entries: Vec<_> = entries.into_iter().collect();
        entries.reverse();
        entries.sort_by_key(|(name, _)| name.as_bytes(context));
        entries.dedup_by_key(|(name, _)| *name);
        Self(entries)
    }

    /// The entries, sorted by name.
    pub fn entries(&self) -> &[(Name, Attribute)] {
        &self.0
    }

    /// Whether there are no entries.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn position(&self, context: &Context, name: &str) -> Result<usize, usize> {
        self.0.binary_search_by_key(&name.as_bytes(), |(key, _)| key.as_bytes(context))
    }

    /// The attribute of that name.
    pub fn get(&self, context: &Context, name: &str) -> Option<Attribute> {
        self.position(context, name).ok().map(|at| self.0[at].1)
    }

    /// Adds or replaces an entry, or removes it if `value` is `None`.
    pub fn set(&mut self, context: &Context, name: &str, value: impl Into<Option<Attribute>>) {
        match (self.position(context, name), value.into()) {
            (Ok(at), Some(value)) => self.0[at].1 = value,
            (Ok(at), None) => drop(self.0.remove(at)),
            (Err(at), Some(value)) => self.0.insert(at, (Name::new(context, name), value)),
            (Err(_), None) => {}
        }
    }

    /// Keeps the entries that `keep` accepts.
    pub fn retain(&mut self, mut keep: impl FnMut(Name, Attribute) -> bool) {
        self.0.retain(|&(name, value)| keep(name, value));
    }

    pub(super) fn values_mut(&mut self) -> impl Iterator<Item = &mut Attribute> {
        self.0.iter_mut().map(|(_, value)| value)
    }

    /// The [`Attribute`] that stands for this dictionary.
    pub fn intern(self, context: &Context) -> Attribute {
        Attribute::new(context, AttributeKind::Dictionary(self))
    }
}
