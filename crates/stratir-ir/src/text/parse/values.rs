//! The table of the value names that are in scope.
//!
//! Scopes end in the opposite order of their start, so the names are a stack, with chains through it by their hash.
//! Most names have eight bytes or fewer after the `%`, and are compared as one number.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;

use super::{Position, ValueRef};
use crate::Value;
use crate::storage::pool::NONE;

/// Marks the key of a longer name, which is its length and hash. No ASCII byte has this bit.
const LONG: u64 = 1 << 63;

struct Entry {
    key: u64,
    number: u32,
    next: u32,
    value: Value,
    position: u32,
}

pub(super) struct ValueTable<'s> {
    text: &'s [u8],
    entries: Vec<Entry>,
    /// The newest entry of each chain. There are a power of two of them, and at least twice as many as entries.
    heads: Vec<u32>,
    hasher: RandomState,
}

/// The `length` bytes at `start` as a number, if that is at most eight.
#[inline(always)]
pub(super) fn packed(text: &[u8], start: usize, length: usize) -> u64 {
    match text[start..].first_chunk() {
        Some(bytes) => u64::from_le_bytes(*bytes) & u64::MAX >> (64 - 8 * length),
        None => text[start..][..length].iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)),
    }
}

impl<'s> ValueTable<'s> {
    pub fn new(text: &'s str) -> Self {
        Self { text: text.as_bytes(), entries: Vec::new(), heads: vec![NONE; 1024], hasher: RandomState::default() }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    #[inline(always)]
    fn key(&self, name: &ValueRef) -> u64 {
        match name.name.len() - 1 {
            length @ 1..=8 => packed(self.text, name.position.0 + 1, length),
            length => LONG | (length as u64) << 32 | self.hasher.hash_one(name.name) >> 32,
        }
    }

    #[inline(always)]
    fn chain(&self, key: u64, number: u32) -> usize {
        (self.hasher.hash_one(key) as usize).wrapping_add(number as usize) & (self.heads.len() - 1)
    }

    #[inline(always)]
    fn search(&self, name: &ValueRef, key: u64, mut at: u32) -> Option<(Value, Position)> {
        while let Some(entry) = self.entries.get(at as usize) {
            let is_spelt_alike = || self.text[entry.position as usize..].starts_with(name.name.as_bytes());
            if entry.key == key && entry.number == name.number && (key & LONG == 0 || is_spelt_alike()) {
                return Some((entry.value, Position(entry.position as usize)));
            }
            at = entry.next;
        }
        None
    }

    /// The value, and where it is defined.
    #[inline(always)]
    pub fn get(&self, name: &ValueRef) -> Option<(Value, Position)> {
        let key = self.key(name);
        self.search(name, key, self.heads[self.chain(key, name.number)])
    }

    /// If the name is taken, nothing is added, and this gives where it is defined.
    #[inline(always)]
    pub fn add(&mut self, name: &ValueRef, value: Value) -> Option<Position> {
        if self.entries.len() * 2 == self.heads.len() {
            self.grow();
        }
        let (key, number) = (self.key(name), name.number);
        let chain = self.chain(key, number);
        if let Some((_, earlier)) = self.search(name, key, self.heads[chain]) {
            return Some(earlier);
        }
        let next = std::mem::replace(&mut self.heads[chain], self.entries.len() as u32);
        self.entries.push(Entry { key, number, next, value, position: name.position.0 as u32 });
        None
    }

    #[cold]
    fn grow(&mut self) {
        self.heads = vec![NONE; 4 * self.heads.len()];
        for index in 0..self.entries.len() {
            let chain = self.chain(self.entries[index].key, self.entries[index].number);
            self.entries[index].next = std::mem::replace(&mut self.heads[chain], index as u32);
        }
    }

    /// Forgets all but the oldest `count` names.
    pub fn truncate(&mut self, count: usize) {
        if count == 0 && self.heads.len() < 16 * self.entries.len() {
            self.heads.fill(NONE);
        } else {
            for index in (count..self.entries.len()).rev() {
                let chain = self.chain(self.entries[index].key, self.entries[index].number);
                self.heads[chain] = self.entries[index].next;
            }
        }
        self.entries.truncate(count);
    }
}
