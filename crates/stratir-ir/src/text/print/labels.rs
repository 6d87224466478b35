//! Where the names of values and blocks are kept: by slot, and ready to be copied into the text.

use std::ops::Range;

use super::aliases::append;
use crate::storage::arena::Arena;

/// A name of up to seven bytes, with its length in the eighth. Without a length, one more than an index into the long ones.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Label(u64);

const SHORT: usize = 7;

impl Label {
    pub const UNKNOWN: Self = Self(0);

    fn short(text: u64, length: usize) -> Self {
        Self(text | (length as u64) << (8 * SHORT))
    }

    #[inline]
    fn length(self) -> usize {
        (self.0 >> (8 * SHORT)) as usize
    }
}

/// A range of [`Names::text`], and the position in a group of results that share it.
struct Long(Range<u32>, Option<u16>);

#[derive(Default)]
struct Tables {
    values: Vec<Label>,
    blocks: Vec<Label>,
}

#[derive(Default)]
pub(super) struct Names {
    /// Nearly always there is one arena, that of a function.
    arena: u32,
    own: Tables,
    others: Vec<Tables>,
    long: Vec<Long>,
    pub text: String,
}

impl Names {
    pub fn new(arena: u32) -> Self {
        Self { arena, ..Self::default() }
    }

    #[inline(always)]
    fn tables(&self, arena: u32) -> Option<&Tables> {
        if arena == self.arena { Some(&self.own) } else { self.others.get(arena as usize) }
    }

    #[inline(always)]
    fn tables_mut(&mut self, arena: u32) -> &mut Tables {
        if arena == self.arena { &mut self.own } else { &mut self.others[arena as usize] }
    }

    pub fn make_room(&mut self, arena: &Arena) {
        if arena.id != self.arena && self.others.len() <= arena.id as usize {
            self.others.resize_with(arena.id as usize + 1, Tables::default);
        }
        let tables = self.tables_mut(arena.id);
        tables.values.resize(arena.values.slots().len(), Label::UNKNOWN);
        tables.blocks.resize(arena.blocks.slots().len(), Label::UNKNOWN);
    }

    /// Whether what is in an arena has been named.
    pub fn covers(&self, arena: u32) -> bool {
        arena == self.arena || self.tables(arena).is_some_and(|tables| !tables.blocks.is_empty())
    }

    #[inline]
    pub fn set(&mut self, arena: u32, value: u32, label: Label) {
        self.tables_mut(arena).values[value as usize] = label;
    }

    pub fn set_block(&mut self, arena: u32, block: u32, number: u32) {
        self.tables_mut(arena).blocks[block as usize] = self.numbered("^bb", number);
    }

    #[inline(always)]
    pub fn label(&self, arena: u32, value: u32) -> Label {
        self.tables(arena).and_then(|tables| tables.values.get(value as usize)).map_or(Label::UNKNOWN, |label| *label)
    }

    #[inline(always)]
    pub fn numbered(&mut self, prefix: &'static str, number: u32) -> Label {
        if number >= 10u32.pow((SHORT - prefix.len()) as u32) {
            let start = self.text.len();
            self.text.extend([prefix, itoa::Buffer::new().format(number)]);
            return self.spelt(start..self.text.len(), None);
        }
        let (mut text, mut length, mut rest) = (u64::from(b'0') + u64::from(number % 10), 1, number / 10);
        while rest > 0 {
            (text, length, rest) = (text << 8 | (u64::from(b'0') + u64::from(rest % 10)), length + 1, rest / 10);
        }
        Label::short(prefix.bytes().rfold(text, |text, byte| text << 8 | u64::from(byte)), length + prefix.len())
    }

    /// The label for a range of [`text`](Self::text).
    pub fn spelt(&mut self, range: Range<usize>, member: Option<u16>) -> Label {
        if range.len() <= SHORT && member.is_none() {
            return Label::short(
                self.text[range.clone()].bytes().rfold(0, |text, byte| text << 8 | u64::from(byte)),
                range.len(),
            );
        }
        self.long.push(Long(range.start as u32..range.end as u32, member));
        Label(self.long.len() as u64)
    }

    /// The label of a result that shares `stem` with others.
    pub fn member_of(&mut self, stem: Label, member: u16) -> Label {
        let range = self.long(stem).map(|long| long.0.start as usize..long.0.end as usize).unwrap_or_else(|| {
            let start = self.text.len();
            self.text.extend(stem.0.to_le_bytes()[..stem.length()].iter().map(|&byte| char::from(byte)));
            start..self.text.len()
        });
        self.spelt(range, Some(member))
    }

    fn long(&self, label: Label) -> Option<&Long> {
        self.long.get((label.0 as usize).checked_sub(1).filter(|_| label.length() == 0)?)
    }

    pub fn member(&self, arena: u32, value: u32) -> Option<u16> {
        self.long(self.label(arena, value))?.1
    }

    pub fn write_stem(&self, out: &mut Vec<u8>, label: Label) {
        match self.long(label) {
            Some(Long(range, _)) => {
                out.extend_from_slice(&self.text.as_bytes()[range.start as usize..range.end as usize])
            }
            None if label == Label::UNKNOWN => out.extend_from_slice(b"<<unknown value>>"),
            None => append::<8>(out, &label.0.to_le_bytes(), label.length()),
        }
    }

    #[inline(always)]
    pub fn write_value(&self, out: &mut Vec<u8>, arena: u32, value: u32) {
        let label = self.label(arena, value);
        if label.length() > 0 {
            append::<8>(out, &label.0.to_le_bytes(), label.length())
        } else {
            self.write_long(out, label)
        }
    }

    #[inline(never)]
    fn write_long(&self, out: &mut Vec<u8>, label: Label) {
        self.write_stem(out, label);
        if let Some(member) = self.long(label).and_then(|long| long.1) {
            out.push(b'#');
            out.extend_from_slice(itoa::Buffer::new().format(member).as_bytes());
        }
    }

    fn block_label(&self, arena: u32, block: u32) -> Label {
        self.tables(arena).and_then(|tables| tables.blocks.get(block as usize)).map_or(Label::UNKNOWN, |label| *label)
    }

    /// A key that sorts the blocks of a region by their numbers.
    pub fn block_order(&self, arena: u32, block: u32) -> (usize, u64) {
        let label = self.block_label(arena, block);
        if label.length() > 0 { (label.length(), label.0.swap_bytes()) } else { (SHORT + 1, label.0) }
    }

    pub fn write_block(&self, out: &mut Vec<u8>, arena: u32, block: u32) {
        match self.block_label(arena, block) {
            Label::UNKNOWN => out.extend_from_slice(b"^<<unknown block>>"),
            label => self.write_stem(out, label),
        }
    }
}
