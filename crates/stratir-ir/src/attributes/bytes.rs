//! The data of dense constants, and how a large one dies with its last user.
//!
//! An attribute's handle is `Copy` and counts nothing, so the arenas count for it: an arena retains each
//! large constant that one of its ops takes, and [`Ir::free_unused_constants`](crate::Ir::free_unused_constants)
//! releases those that no op has any longer. A constant that was just interned is pinned until an op takes it.

use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{Attribute, AttributeKind};
use crate::Context;
use crate::intern::hash_of;

/// Shared, immutable bytes, aligned so that they can be read as a slice of any number type without a copy.
#[derive(Clone, Debug)]
pub struct Bytes {
    words: Arc<Vec<u128>>,
    len: usize,
}

impl Bytes {
    /// `len` bytes, zero until `fill` writes them.
    pub fn with(len: usize, fill: impl FnOnce(&mut [u8])) -> Self {
        let mut words = vec![0u128; len.div_ceil(16)];
        fill(&mut bytemuck::cast_slice_mut(&mut words)[..len]);
        Self { words: Arc::new(words), len }
    }
}

impl From<&[u8]> for Bytes {
    fn from(bytes: &[u8]) -> Self {
        Self::with(bytes.len(), |buffer| buffer.copy_from_slice(bytes))
    }
}

impl std::ops::Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.words)[..self.len]
    }
}

impl PartialEq for Bytes {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.words, &other.words) || **self == **other
    }
}

impl Eq for Bytes {}

impl Hash for Bytes {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (**self).hash(hasher);
    }
}

/// Bytes that can be freed while the interned attribute that names them stays.
#[derive(Debug)]
pub(crate) struct Payload {
    hash: u32,
    state: Mutex<State>,
}

#[derive(Debug)]
struct State {
    bytes: Option<Bytes>,
    users: usize,
    pins: usize,
}

impl Payload {
    pub fn new(bytes: Option<Bytes>) -> Self {
        Self { hash: hash_of(&bytes), state: Mutex::new(State { bytes, users: 0, pins: 0 }) }
    }

    /// The same bytes for another attribute, which has users of its own.
    pub(super) fn twin(&self) -> Self {
        Self { hash: self.hash, state: Mutex::new(State { bytes: self.bytes(), users: 0, pins: 0 }) }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn bytes(&self) -> Option<Bytes> {
        self.state().bytes.clone()
    }

    pub fn set(&self, bytes: Bytes) {
        self.state().bytes = Some(bytes);
    }

    pub(super) fn pin(&self) {
        self.state().pins += 1;
    }
}

/// By content; one that has been freed is equal only to itself.
impl PartialEq for Payload {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other) || self.hash == other.hash && self.bytes().is_some_and(|b| Some(b) == other.bytes())
    }
}

impl Eq for Payload {}

impl Hash for Payload {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.hash.hash(hasher);
    }
}

impl AttributeKind {
    pub(super) fn payload(&self) -> Option<&Payload> {
        match self {
            Self::Dense(elements) => elements.payload(),
            Self::DenseResource(resource, _) => Some(resource.payload()),
            _ => None,
        }
    }
}

impl Attribute {
    fn update_payloads(self, context: &Context, update: fn(&mut State)) {
        if self.is_large() {
            self.walk(context, |inner| inner.kind(context).payload().into_iter().for_each(|p| update(&mut p.state())));
        }
    }

    pub(crate) fn retain(self, context: &Context) {
        self.update_payloads(context, |state| {
            state.users += 1;
            state.pins = state.pins.saturating_sub(1);
        });
    }

    pub(crate) fn release(self, context: &Context) {
        self.update_payloads(context, |state| {
            state.users -= 1;
            if state.users == 0 && state.pins == 0 {
                state.bytes = None;
            }
        });
    }
}
