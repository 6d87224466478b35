//! Aliases, in one pass over the IR.
//!
//! The number of an alias depends on all the others, so the text gets a hole where each is used, and the holes
//! are filled as it is written out. Large constants are holes too, so their text is never held in memory.

use std::io;

use foldhash::HashMap;

use super::Printer;
use super::metadata::ResourceNames;
use crate::{Attribute, Bytes, Type};

/// Text with holes, in the order of their offsets.
#[derive(Default)]
pub(super) struct Text {
    pub text: Vec<u8>,
    pub holes: Vec<(usize, Hole)>,
}

/// Adds the first `length` of `bytes`, of which there are at least `N`. A copy of a fixed size is a few instructions,
/// where any other is a call.
#[inline(always)]
pub(super) fn append<const N: usize>(out: &mut Vec<u8>, bytes: &[u8], length: usize) {
    let end = out.len() + length;
    if length <= N {
        out.extend_from_slice(&bytes[..N]);
        out.truncate(end);
    } else {
        out.extend_from_slice(&bytes[..length]);
    }
}

pub(super) enum Hole {
    Alias(usize),
    /// The number of a distinct attribute; they count up in the order of the final text.
    Distinct(u64),
    Hex(Bytes),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Aliased {
    Type(Type),
    Attribute(Attribute),
}

pub(super) struct Alias {
    key: Aliased,
    pub stem: &'static str,
    /// Empty for one that was never sighted, whose body is written in its place.
    pub name: String,
    pub body: Text,
    /// One more than that of the deepest thing inside that holds an alias. Definitions are sorted by it.
    pub depth: u32,
    pub inner: Vec<Sighting>,
    /// Whether only the locations of ops use it, so that it can be defined after them.
    pub deferred: bool,
}

impl Alias {
    fn is_type(&self) -> bool {
        matches!(self.key, Aliased::Type(_))
    }
}

/// A use of an alias. Aliases are numbered in the order of their first sightings.
#[derive(Clone, Copy)]
pub(super) struct Sighting {
    pub alias: usize,
    pub deferrable: bool,
}

#[derive(Default)]
pub(super) struct Aliases {
    pub all: Vec<Alias>,
    by_key: HashMap<Aliased, usize>,
    pub sightings: Vec<Sighting>,
    /// The greatest depth among the parts, so far, of what is being printed.
    pub depth: u32,
    distinct_numbers: HashMap<u64, usize>,
    pub resources: ResourceNames,
}

impl Printer<'_> {
    pub(super) fn hole(&mut self, hole: Hole) {
        self.out.holes.push((self.out.text.len(), hole));
    }

    /// Prints a type or attribute that may have others inside, under an alias if it has a `stem` for one.
    pub(super) fn composite(&mut self, key: Aliased, stem: Option<&'static str>, print: impl FnOnce(&mut Self)) {
        match stem.filter(|_| !self.options.local_scope) {
            Some(stem) => {
                let alias = self.sight(key, stem, false, print);
                self.hole(Hole::Alias(alias));
            }
            None if stem.is_some() && self.elides_alias() => {}
            None => {
                let outer = std::mem::take(&mut self.aliases.depth);
                crate::deeper(|| print(self));
                let inner = self.aliases.depth;
                self.aliases.depth = outer.max(if inner > 0 { inner + 1 } else { 0 });
            }
        }
    }

    /// Counts an alias that is to be written in place. If there have been too many, writes `…` for it.
    pub(super) fn elides_alias(&mut self) -> bool {
        let elides = self.aliases_left == 0;
        self.aliases_left = self.aliases_left.saturating_sub(1);
        self.put(elides.then_some("…"));
        elides
    }

    /// Notes a use of an alias, and defines it with `print` if it is new.
    pub(super) fn sight(
        &mut self,
        key: Aliased,
        stem: &'static str,
        deferrable: bool,
        print: impl FnOnce(&mut Self),
    ) -> usize {
        let alias = self.aliases.by_key.get(&key).copied().unwrap_or_else(|| {
            let mut outer = Default::default();
            let swap = |this: &mut Self, (text, sightings, depth): &mut (Text, Vec<Sighting>, u32)| {
                std::mem::swap(&mut this.out, text);
                std::mem::swap(&mut this.aliases.sightings, sightings);
                std::mem::swap(&mut this.aliases.depth, depth);
            };
            swap(self, &mut outer);
            crate::deeper(|| print(self));
            swap(self, &mut outer);
            let (body, inner, depth) = outer;
            self.aliases.by_key.insert(key, self.aliases.all.len());
            self.aliases.all.push(Alias {
                key,
                stem,
                name: String::new(),
                body,
                depth: depth + 1,
                inner,
                deferred: true,
            });
            self.aliases.all.len() - 1
        });
        self.aliases.depth = self.aliases.depth.max(self.aliases.all[alias].depth);
        self.aliases.sightings.push(Sighting { alias, deferrable });
        alias
    }

    /// Only between ops: whatever prints a type or attribute may hold offsets into the chunk.
    #[inline]
    pub(super) fn start_chunk_if_full(&mut self) {
        const CHUNK: usize = 32 << 10;
        if self.out.text.len() > CHUNK - 512 {
            let empty = Text { text: Vec::with_capacity(CHUNK), holes: Vec::new() };
            self.full_chunks.push(std::mem::replace(&mut self.out, empty));
        }
    }

    /// Takes all that has been printed.
    pub(super) fn take_chunks(&mut self) -> Vec<Text> {
        self.full_chunks.push(std::mem::take(&mut self.out));
        std::mem::take(&mut self.full_chunks)
    }

    /// Writes out all that has been printed. It must need no alias.
    pub(super) fn flush(&mut self, out: &mut dyn io::Write) -> io::Result<()> {
        self.full_chunks.drain(..).try_for_each(|chunk| self.aliases.write(&chunk, out))?;
        self.aliases.write(&self.out, out)?;
        self.out.text.clear();
        self.out.holes.clear();
        Ok(())
    }

    pub(super) fn into_string(mut self) -> String {
        let mut bytes = Vec::new();
        self.flush(&mut bytes).expect("writing to a vector cannot fail");
        String::from_utf8(bytes).expect("holes are filled with ASCII")
    }
}

impl Text {
    fn renumber(&mut self, new_index: &[usize]) {
        for (_, hole) in &mut self.holes {
            if let Hole::Alias(alias) = hole {
                *alias = new_index[*alias];
            }
        }
    }
}

impl Aliases {
    /// Takes over the aliases of `chunks`, which another printer wrote and which come next in the text.
    pub fn absorb(&mut self, other: Self, chunks: &mut [Text]) {
        // An alias comes after those inside it, so their new indices are known by then.
        let mut new_index = Vec::new();
        for mut alias in other.all {
            let index = *self.by_key.entry(alias.key).or_insert(self.all.len());
            if index == self.all.len() {
                alias.body.renumber(&new_index);
                alias.inner.iter_mut().for_each(|inner| inner.alias = new_index[inner.alias]);
                self.all.push(alias);
            }
            new_index.push(index);
        }
        self.sightings
            .extend(other.sightings.into_iter().map(|seen| Sighting { alias: new_index[seen.alias], ..seen }));
        chunks.iter_mut().for_each(|chunk| chunk.renumber(&new_index));
    }

    /// Names every alias, and gives them in the order of their definitions.
    pub fn settle(&mut self) -> Vec<usize> {
        let (mut order, mut seen) = (Vec::new(), vec![false; self.all.len()]);
        let mut pending: Vec<Sighting> = self.sightings.drain(..).rev().collect();
        while let Some(Sighting { alias, deferrable }) = pending.pop() {
            let is_new = !std::mem::replace(&mut seen[alias], true);
            let entry = &mut self.all[alias];
            if is_new || entry.deferred && !deferrable {
                entry.deferred &= deferrable;
                order.extend(is_new.then_some(alias));
                pending.extend(entry.inner.iter().rev().map(|inner| Sighting { alias: inner.alias, deferrable }));
            }
        }
        order.sort_by_key(|&alias| (self.all[alias].depth, !self.all[alias].is_type(), self.all[alias].stem));
        let mut counts = HashMap::<&str, usize>::default();
        for &alias in &order {
            let entry = &mut self.all[alias];
            let count = counts.entry(entry.stem).or_default();
            let sigil = if entry.is_type() { '!' } else { '#' };
            let joint = if entry.stem.ends_with(|c: char| c.is_ascii_digit()) { "_" } else { "" };
            entry.name = if *count == 0 {
                format!("{sigil}{}", entry.stem)
            } else {
                format!("{sigil}{}{joint}{count}", entry.stem)
            };
            *count += 1;
        }
        order
    }

    pub fn write(&mut self, text: &Text, out: &mut dyn io::Write) -> io::Result<()> {
        let mut written = 0;
        for (offset, hole) in &text.holes {
            out.write_all(&text.text[written..*offset])?;
            written = *offset;
            match hole {
                Hole::Alias(alias) if self.all[*alias].name.is_empty() => {
                    let body = std::mem::take(&mut self.all[*alias].body);
                    crate::deeper(|| self.write(&body, out))?;
                    self.all[*alias].body = body;
                }
                Hole::Alias(alias) => out.write_all(self.all[*alias].name.as_bytes())?,
                Hole::Distinct(id) => {
                    let next = self.distinct_numbers.len();
                    write!(out, "{}", self.distinct_numbers.entry(*id).or_insert(next))?;
                }
                Hole::Hex(bytes) => {
                    bytes
                        .chunks(1 << 16)
                        .try_for_each(|chunk| out.write_all(const_hex::encode_upper(chunk).as_bytes()))?;
                }
            }
        }
        out.write_all(&text.text[written..])
    }
}
