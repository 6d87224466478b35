//! A vector with free lists, which hands out runs of neighbouring slots.

use std::ops::{Index, IndexMut};

/// The link that leads nowhere.
pub(crate) const NONE: u32 = u32::MAX;

/// From about this many slots on, growing by doubling leaves much memory behind that is of no use for anything else.
pub(crate) const LARGE: u32 = 1 << 13;

/// Freed slots keep their contents, so that generations survive reuse.
pub(crate) struct Pool<T> {
    items: Vec<T>,
    /// The starts of free runs, by size class.
    free: Vec<Vec<u32>>,
}

/// Short runs are exact; longer ones round up to a power of two, so that a growing list can reuse them.
#[inline(always)]
fn class_and_size(len: usize) -> (usize, usize) {
    if len <= 8 { (len - 1, len) } else { (len.next_power_of_two().ilog2() as usize + 4, len.next_power_of_two()) }
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self { items: Vec::new(), free: Vec::new() }
    }
}

impl<T> Pool<T> {
    /// An empty pool in a buffer that another has left.
    pub fn in_buffer(items: Vec<T>) -> Self {
        Self { items, free: Vec::new() }
    }

    /// The start of `len` slots. Those that were never used before are made by `blank`.
    #[inline(always)]
    pub fn allocate(&mut self, len: usize, mut blank: impl FnMut() -> T) -> u32 {
        if len == 0 {
            return 0;
        }
        let (class, size) = class_and_size(len);
        if let Some(start) = self.free.get_mut(class).and_then(Vec::pop) {
            return start;
        }
        let start = self.items.len();
        assert!(start + size < 1 << 31, "one function holds at most 2^31 ops, values or uses");
        for _ in 0..size {
            self.items.push(blank());
        }
        start as u32
    }

    /// Whether nothing has ever been released, as while a function is being read.
    #[inline(always)]
    pub fn only_grows(&self) -> bool {
        self.free.is_empty() && self.items.len() < 1 << 30
    }

    /// The slot that the next [`push`](Self::push) fills.
    #[inline(always)]
    pub fn end(&self) -> u32 {
        self.items.len() as u32
    }

    #[inline(always)]
    pub fn push(&mut self, item: T) {
        self.items.push(item);
    }

    #[inline]
    pub fn release(&mut self, start: u32, len: usize) {
        if len > 0 {
            let (class, _) = class_and_size(len);
            if self.free.len() <= class {
                self.free.resize_with(class + 1, Vec::new);
            }
            self.free[class].push(start);
        }
    }

    #[inline]
    pub fn get(&self, slot: u32) -> Option<&T> {
        self.items.get(slot as usize)
    }

    #[inline]
    pub fn run(&self, start: u32, len: u32) -> &[T] {
        &self.items[start as usize..][..len as usize]
    }

    /// Every slot, free ones included.
    pub fn slots(&self) -> &[T] {
        &self.items
    }

    /// Moves to a new allocation, since an allocator may keep the spare room when it is asked to shrink in place, and
    /// gives the old one. A large pool that is not mostly empty stays: the pages that it has not touched cost nothing.
    pub fn shrink(&mut self) -> Vec<T> {
        let is_large = self.items.capacity() > 2 * LARGE as usize;
        if is_large && self.items.len() > self.items.capacity() / 4 {
            return Vec::new();
        }
        let mut exact = Vec::with_capacity(self.items.len());
        exact.append(&mut self.items);
        Some(std::mem::replace(&mut self.items, exact)).filter(|_| !is_large).unwrap_or_default()
    }

    /// Makes room to grow by about that factor more, if the system can spare it.
    pub fn reserve_times(&mut self, factor: usize) {
        _ = self.items.try_reserve_exact(self.items.len().saturating_mul(factor) / 4 * 5);
    }
}

impl<T> Index<u32> for Pool<T> {
    type Output = T;

    #[inline]
    fn index(&self, slot: u32) -> &T {
        &self.items[slot as usize]
    }
}

impl<T> IndexMut<u32> for Pool<T> {
    #[inline]
    fn index_mut(&mut self, slot: u32) -> &mut T {
        &mut self.items[slot as usize]
    }
}
