//! A map from handles that is an array when it can be.
//!
//! The keys of one function index a vector by their slots, so a lookup needs no hash and neighbours stay together in
//! memory. Keys of other functions, and slots that are far beyond the rest, go to a hash table, so the cost still follows
//! the number of entries. The entry of an erased key may vanish once its slot is in use again.

#![allow(missing_docs, reason = "reachable only through `__private`")]

use std::hash::Hash;

use foldhash::HashMap;

/// A handle, as its arena, slot and generation.
pub trait SlotKey: Copy + Eq + Hash {
    fn parts(self) -> (u32, u32, u32);
}

pub struct SlotMap<K, T> {
    arena: u32,
    by_slot: Vec<Option<(u32, T)>>,
    rest: HashMap<K, T>,
    insertions: usize,
}

impl<K, T> Default for SlotMap<K, T> {
    fn default() -> Self {
        Self { arena: u32::MAX, by_slot: Vec::new(), rest: HashMap::default(), insertions: 0 }
    }
}

impl<K: SlotKey, T> SlotMap<K, T> {
    /// For about that many keys, which may come in any order.
    pub fn with_room_for(keys: usize) -> Self {
        Self { insertions: keys, ..Self::default() }
    }

    #[inline]
    pub fn get(&self, key: K) -> Option<&T> {
        let (arena, slot, generation) = key.parts();
        match self.by_slot.get(slot as usize) {
            Some(Some((known, value))) if arena == self.arena && *known == generation => Some(value),
            _ if self.rest.is_empty() => None,
            _ => self.rest.get(&key),
        }
    }

    #[inline]
    pub fn contains(&self, key: K) -> bool {
        self.get(key).is_some()
    }

    #[inline]
    pub fn remove(&mut self, key: K) -> Option<T> {
        let (arena, slot, generation) = key.parts();
        match self.by_slot.get_mut(slot as usize) {
            Some(entry @ Some(_)) if arena == self.arena && entry.as_ref()?.0 == generation => Some(entry.take()?.1),
            _ if self.rest.is_empty() => None,
            _ => self.rest.remove(&key),
        }
    }

    /// Says whether the key is new.
    #[inline]
    pub fn insert(&mut self, key: K, value: T) -> bool {
        let ((arena, slot, generation), is_new) = (key.parts(), self.remove(key).is_none());
        self.insertions += 1;
        if (arena == self.arena && (slot as usize) < self.by_slot.len()) || self.make_room(arena, slot as usize) {
            self.by_slot[slot as usize] = Some((generation, value));
        } else {
            self.rest.insert(key, value);
        }
        is_new
    }

    #[inline(never)]
    fn make_room(&mut self, arena: u32, slot: usize) -> bool {
        let fits = (self.by_slot.is_empty() || arena == self.arena) && slot < 4 * self.insertions + 512;
        if fits {
            self.arena = arena;
            self.by_slot.resize_with((slot + 1).next_power_of_two().max(32), || None);
        }
        fits
    }
}

impl<K: SlotKey, T> FromIterator<(K, T)> for SlotMap<K, T> {
    fn from_iter<I: IntoIterator<Item = (K, T)>>(entries: I) -> Self {
        let mut map = Self::default();
        entries.into_iter().for_each(|(key, value)| _ = map.insert(key, value));
        map
    }
}
