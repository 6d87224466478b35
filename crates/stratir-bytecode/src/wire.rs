//! Numbers of variable length, blobs and sections, as bytes.
//!
//! A number takes one byte more than its first byte has trailing zeros; the bits after the first one hold the value.

use std::fmt::Display;

use stratir_ir::number::ApInt;
use stratir_ir::{Diagnostic, Result};

use crate::format::{PADDING, section};

/// What is left to read of a part of the file.
#[derive(Clone, Copy, Default)]
pub struct Input<'a> {
    pub rest: &'a [u8],
    /// The offset in the file at which `rest` ends.
    end: usize,
}

impl<'a> Input<'a> {
    pub fn new(file: &'a [u8]) -> Self {
        Self { rest: file, end: file.len() }
    }

    fn offset(&self) -> usize {
        self.end - self.rest.len()
    }

    #[cold]
    pub fn damaged(&self, what: impl Display) -> Diagnostic {
        Diagnostic::error(format!("the bytecode is damaged at byte {}: {what}", self.offset()))
    }

    #[inline]
    pub fn require(&self, holds: bool, otherwise: &str) -> Result<()> {
        if holds { Ok(()) } else { Err(self.damaged(otherwise)) }
    }

    #[inline]
    pub fn finish(&self) -> Result<()> {
        self.require(self.rest.is_empty(), "bytes are left over")
    }

    #[inline]
    pub fn take(&mut self, length: u64) -> Result<Self> {
        let parts = usize::try_from(length).ok().and_then(|length| self.rest.split_at_checked(length));
        let (taken, rest) = parts.ok_or_else(|| self.damaged("the data is cut short"))?;
        self.rest = rest;
        Ok(Self { rest: taken, end: self.offset() })
    }

    /// A range of what is left, which must be that long.
    #[inline]
    pub fn part(&self, range: std::ops::Range<usize>) -> Self {
        Self { end: self.offset() + range.end, rest: &self.rest[range] }
    }

    #[inline(always)]
    pub fn byte(&mut self) -> Result<u8> {
        self.rest.split_off_first().copied().ok_or_else(|| self.damaged("the data is cut short"))
    }

    #[inline(always)]
    pub fn number(&mut self) -> Result<u64> {
        match self.rest.first_chunk().map(|bytes| u64::from_le_bytes(*bytes)) {
            Some(word) if word as u8 != 0 => {
                let size = word.trailing_zeros() + 1;
                self.rest = &self.rest[size as usize..];
                Ok(word << (64 - 8 * size) >> (64 - 7 * size))
            }
            _ => self.last_number(),
        }
    }

    /// One that may be too near the end, or too large, to be read as a word.
    #[inline(never)]
    fn last_number(&mut self) -> Result<u64> {
        let first = self.byte()?;
        let more = first.trailing_zeros();
        let high = self.take(more.into())?.rest.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
        Ok(if first == 0 { high } else { (high << 8 | u64::from(first)) >> (more + 1) })
    }

    #[inline]
    pub fn narrow<T: TryFrom<u64>>(&mut self) -> Result<T> {
        self.number()?.try_into().map_err(|_| self.damaged("a number is out of range"))
    }

    pub fn signed(&mut self) -> Result<i64> {
        self.number().map(|zigzag| (zigzag >> 1).cast_signed() ^ -(zigzag & 1).cast_signed())
    }

    #[inline]
    pub fn flagged(&mut self) -> Result<(u64, bool)> {
        self.number().map(|number| (number >> 1, number & 1 == 1))
    }

    /// A number that has had a flag only since some version.
    pub fn flagged_if(&mut self, has_flag: bool, otherwise: bool) -> Result<(u64, bool)> {
        if has_flag { self.flagged() } else { Ok((self.number()?, otherwise)) }
    }

    /// The number of items that follow. Each takes a byte at least, so it is safe to allocate for them.
    #[inline]
    pub fn count(&mut self) -> Result<usize> {
        let count = self.number()?;
        self.require(count <= self.rest.len() as u64, "a count is larger than the data that is left")?;
        Ok(count as usize)
    }

    #[inline]
    pub fn list<T, C: FromIterator<T>>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<C> {
        (0..self.count()?).map(|_| item(self)).collect()
    }

    /// Checks a reference to an item of a table.
    #[inline]
    pub fn pick<'t, T>(&self, table: &'t [T], index: u64, what: &str) -> Result<&'t T> {
        let item = usize::try_from(index).ok().and_then(|index| table.get(index));
        item.ok_or_else(|| self.damaged(format_args!("there is no {what} #{index}")))
    }

    #[inline]
    pub fn item<'t, T>(&mut self, table: &'t [T], what: &str) -> Result<&'t T> {
        let index = self.number()?;
        self.pick(table, index, what)
    }

    pub fn blob(&mut self) -> Result<Self> {
        let length = self.number()?;
        self.take(length)
    }

    pub fn align(&mut self, alignment: u32) -> Result<()> {
        self.require(alignment.is_power_of_two(), "an alignment is not a power of two")?;
        let padding = self.take((self.offset() as u64).wrapping_neg() % u64::from(alignment))?;
        padding.require(padding.rest.iter().all(|&byte| byte == PADDING), "padding holds data")
    }

    pub fn section(&mut self) -> Result<(u8, Self)> {
        let (id, length) = (self.byte()?, self.number()?);
        if id & section::ALIGNED != 0 {
            let alignment = self.narrow()?;
            self.align(alignment)?;
        }
        Ok((id & !section::ALIGNED, self.take(length)?))
    }

    pub fn integer(&mut self, width: u32) -> Result<ApInt> {
        Ok(match width {
            0..=8 => ApInt::from_u64(width, self.byte()?.into()),
            9..=64 => ApInt::from_u64(width, self.signed()?.cast_unsigned()),
            _ => {
                let words: Vec<_> = self.list(|input| input.signed().map(i64::to_le_bytes))?;
                ApInt::from_le_bytes(width, words.as_flattened())
            }
        })
    }
}

/// The counterpart of [`Input`].
#[derive(Default)]
pub struct Output(pub Vec<u8>);

/// The size of a length that is filled in later. A number may take more bytes than it needs.
const RESERVED_BYTES: usize = 5;

impl Output {
    #[inline]
    pub fn byte(&mut self, byte: u8) {
        self.0.push(byte);
    }

    #[inline]
    pub fn bytes(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    #[inline]
    pub fn number(&mut self, number: u64) {
        match (u64::BITS - number.leading_zeros()).div_ceil(7) {
            0 | 1 => self.byte((number as u8) << 1 | 1),
            size @ 2..=8 => {
                let end = self.0.len() + size as usize;
                self.0.extend_from_slice(&((number << 1 | 1) << (size - 1)).to_le_bytes());
                self.0.truncate(end);
            }
            _ => {
                self.byte(0);
                self.bytes(&number.to_le_bytes());
            }
        }
    }

    #[inline]
    pub fn count(&mut self, count: usize) {
        self.number(count as u64);
    }

    pub fn signed(&mut self, number: i64) {
        self.number((number << 1 ^ number >> 63).cast_unsigned());
    }

    #[inline]
    pub fn flagged(&mut self, number: u64, flag: bool) {
        self.number(number << 1 | u64::from(flag));
    }

    #[inline]
    pub fn list<T: Copy>(&mut self, items: &[T], mut item: impl FnMut(&mut Self, T)) {
        self.count(items.len());
        items.iter().for_each(|&each| item(self, each));
    }

    pub fn blob(&mut self, bytes: &[u8]) {
        self.count(bytes.len());
        self.bytes(bytes);
    }

    pub fn align(&mut self, alignment: u32) {
        self.0.resize(self.0.len().next_multiple_of(alignment as usize), PADDING);
    }

    pub fn section(&mut self, id: u8, contents: &Self) {
        self.byte(id);
        self.blob(&contents.0);
    }

    /// Writes a section in place, so that nested ones are not copied once for each level.
    pub fn section_with(&mut self, id: u8, alignment: u32, contents: impl FnOnce(&mut Self)) {
        self.byte(if alignment > 1 { id | section::ALIGNED } else { id });
        let reserved = self.0.len();
        self.bytes(&[0; RESERVED_BYTES]);
        if alignment > 1 {
            self.number(alignment.into());
            self.align(alignment);
        }
        let start = self.0.len();
        contents(self);
        let length = (self.0.len() - start) as u64;
        assert!(length >> (7 * RESERVED_BYTES) == 0, "a section of bytecode holds less than 32 GiB");
        let encoded = ((length << 1 | 1) << (RESERVED_BYTES - 1)).to_le_bytes();
        self.0[reserved..][..RESERVED_BYTES].copy_from_slice(&encoded[..RESERVED_BYTES]);
    }

    pub fn integer(&mut self, value: &ApInt) {
        let mut words =
            smallvec::SmallVec::<[[u8; 8]; 2]>::from_elem([0; 8], value.active_bits().div_ceil(64).max(1) as usize);
        value.write_le_bytes(words.as_flattened_mut());
        match value.width() {
            0..=8 => self.byte(words[0][0]),
            9..=64 => self.signed(i64::from_le_bytes(words[0])),
            _ => self.list(&words, |out, word| out.signed(i64::from_le_bytes(word))),
        }
    }
}
