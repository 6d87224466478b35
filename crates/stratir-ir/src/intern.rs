//! The append-only table behind types and attributes.
//!
//! Reading an entry takes no lock. Adding or finding one locks a single shard, chosen by hash.
//! Indices depend on thread timing, so nothing may be sorted or iterated by them.

use std::hash::{BuildHasher, Hash};
use std::sync::{Mutex, PoisonError};

use hashbrown::HashTable;

const SHARDS: usize = 16;

pub(crate) struct Interner<T> {
    entries: boxcar::Vec<T>,
    /// Pairs of a hash and an index; the hash is kept so that a growing shard never reads the entries.
    shards: [Mutex<HashTable<(u32, u32)>>; SHARDS],
}

pub(crate) fn hash_of(key: &(impl Hash + ?Sized)) -> u32 {
    let hash = foldhash::fast::FixedState::default().hash_one(key);
    (hash >> 32) as u32 ^ hash as u32
}

fn spread(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(26)
}

impl<T> Interner<T> {
    pub fn new() -> Self {
        Self { entries: boxcar::Vec::new(), shards: Default::default() }
    }

    #[inline]
    #[track_caller]
    pub fn get(&self, index: u32) -> &T {
        self.entries.get(index as usize).expect("this type or attribute belongs to another context")
    }

    /// The index of the entry that `matches` the key, which `make` builds if there is none.
    pub fn find_or_add<K>(
        &self,
        hash: u32,
        key: K,
        matches: impl Fn(&K, &T) -> bool,
        make: impl FnOnce(K) -> T,
    ) -> u32 {
        let mut shard = self.shards[hash as usize % SHARDS].lock().unwrap_or_else(PoisonError::into_inner);
        let found = shard.find(spread(hash), |&(other, index)| other == hash && matches(&key, self.get(index)));
        if let Some(&(_, index)) = found {
            return index;
        }
        let index = self.entries.push(make(key));
        assert!(index < (1 << 30) - 1, "a context holds at most 2^30 types and 2^30 attributes");
        shard.insert_unique(spread(hash), (hash, index as u32), |&(hash, _)| spread(hash));
        index as u32
    }
}

impl<T: Hash + Eq> Interner<T> {
    pub fn intern(&self, value: T) -> u32 {
        self.find_or_add(hash_of(&value), value, T::eq, |value| value)
    }
}
