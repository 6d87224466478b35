//! The names of values and blocks, as upstream chooses them.
//!
//! A region's values are all named before any of the regions inside it, and those then go last to first. In the
//! custom form each starts from the counters of the region around it; in the generic form they run on. So in the custom
//! form a function with no values around it is named by itself, when its turn comes to be printed.

use std::fmt::{Display, Write};
use std::ops::Range;

use hashbrown::HashTable;
use smallvec::SmallVec;

use super::aliases::append;
use super::labels::{Label, Names};
use super::{Print, Printer};
use crate::intern::hash_of;
use crate::traits::IsolatedFromAbove;
use crate::{Block, Field, Ir, Op, Region, Value};

/// Takes the names that an op would like its results and block arguments to have; see the `names` hook of [`#[op]`](macro@crate::op).
#[derive(Default)]
pub struct ValueNamer {
    asked: Vec<(Value, Range<usize>)>,
    text: String,
}

impl ValueNamer {
    /// Asks for a name. It gets a suffix if it is taken, and the unnamed results after this one are grouped with it.
    pub fn name(&mut self, result: Value, name: impl Display) {
        let start = self.text.len();
        _ = write!(self.text, "{name}");
        self.asked.push((result, start..self.text.len()));
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Counters {
    value: u32,
    argument: u32,
    conflict: u32,
    /// How many names are taken by the regions around.
    taken: usize,
}

struct Numbering<'a> {
    ir: &'a Ir,
    names: Names,
    generic: bool,
    next: Counters,
    /// Ranges of [`Names::text`].
    taken: HashTable<Range<usize>>,
    taken_in_order: Vec<Range<usize>>,
    namer: ValueNamer,
}

fn hash(name: &str) -> u64 {
    u64::from(hash_of(name)).wrapping_mul(0x1_0000_0001)
}

impl Names {
    /// Names what is in `root`. With `lazily`, the functions that can be named by themselves are left out.
    pub fn of(ir: &Ir, root: Op, generic: bool, lazily: bool) -> Self {
        let (next, taken, taken_in_order, namer) = Default::default();
        let names = Self::new(root.regions(ir).first().map_or(root.0.arena, |region| region.0.arena));
        let mut numbering = Numbering { ir, names, generic, next, taken, taken_in_order, namer };
        numbering.op(root);
        let mut pending: Vec<_> = root.regions(ir).into_iter().map(|region| (region, numbering.next)).collect();
        let mut inner = Vec::new();
        while let Some((region, counters)) = pending.pop() {
            if !generic {
                numbering.return_to(counters);
            }
            numbering.region(region, &mut inner);
            let may_wait = lazily && !generic && numbering.next == Counters::default();
            let now = inner.drain(..).filter(|op| !may_wait || !op.has::<IsolatedFromAbove>(ir));
            pending.extend(now.flat_map(|op| op.regions(ir)).map(|region| (region, numbering.next)));
        }
        numbering.names
    }
}

impl Numbering<'_> {
    fn return_to(&mut self, counters: Counters) {
        self.next = counters;
        for name in self.taken_in_order.drain(counters.taken..) {
            let entry = self.taken.find_entry(hash(&self.names.text[name.clone()]), |known| *known == name);
            entry.into_iter().for_each(|entry| _ = entry.remove());
        }
    }

    #[inline]
    fn number(&mut self) -> Label {
        self.next.value += 1;
        self.names.numbered("%", self.next.value - 1)
    }

    fn region(&mut self, region: Region, inner: &mut Vec<Op>) {
        let (ir, arena) = (self.ir, self.ir.region_data(region).0);
        self.names.make_room(arena);
        self.name_arguments(region);
        for (number, block) in (0..).zip(arena.blocks_of(region.0.slot)) {
            self.names.set_block(arena.id, block, number);
            for &argument in &arena.blocks[block].arguments {
                if self.names.label(arena.id, argument) == Label::UNKNOWN {
                    let label =
                        if number == 0 { self.names.numbered("%arg", self.next.argument) } else { self.number() };
                    self.next.argument += u32::from(number == 0);
                    self.names.set(arena.id, argument, label);
                }
            }
            for slot in arena.ops_of(block) {
                let (data, definition) = (&arena.ops[slot], arena.ops[slot].definition);
                let is_unnamed = || definition.results.iter().all(|result| result.printed_name.is_empty());
                if data.result_count == 1 && definition.hooks.names.is_none() && is_unnamed() {
                    let label = self.number();
                    self.names.set(arena.id, data.results, label);
                } else if data.result_count > 0 {
                    self.op(arena.op(slot));
                }
                if data.has_structure && arena.op(slot).region_count(ir) > 0 {
                    inner.push(arena.op(slot));
                }
            }
        }
    }

    /// Names the block arguments that the op around `region` asks to.
    fn name_arguments(&mut self, region: Region) {
        let (ir, parent) = (self.ir, region.parent(self.ir));
        let Some(names) = parent.definition(ir).hooks.names.filter(|_| !self.generic) else { return };
        self.namer.text.clear();
        names(parent, ir, &mut self.namer);
        for (value, name) in std::mem::take(&mut self.namer.asked) {
            if value.argument_of(ir).is_some_and(|block| block.region(ir) == region) {
                let label = self.unique(name);
                self.names.set(value.0.arena, value.0.slot, label);
            }
        }
    }

    fn op(&mut self, op: Op) {
        let (ir, definition, count) = (self.ir, op.definition(self.ir), op.result_count(self.ir));
        if count == 0 {
            return;
        }
        self.names.make_room(ir.op_data(op).0);
        self.namer.text.clear();
        if !self.generic {
            for (field, info) in
                (0..).map(Field::Result).zip(definition.results).filter(|(_, info)| !info.printed_name.is_empty())
            {
                op.values(ir, field).first().into_iter().for_each(|&first| self.namer.name(first, info.printed_name));
            }
            definition.hooks.names.into_iter().for_each(|names| names(op, ir, &mut self.namer));
        }
        let (mut asked, mut starts) = (std::mem::take(&mut self.namer.asked), SmallVec::<[(usize, Label); 2]>::new());
        for (result, name) in asked.drain(..).filter(|(value, _)| value.argument_of(ir).is_none()) {
            starts.push((result.index(ir), self.unique(name)));
        }
        self.namer.asked = asked;
        if count == 1 {
            let label = starts.pop().map_or_else(|| self.number(), |start| start.1);
            return self.names.set(op.0.arena, op.result(ir, 0).0.slot, label);
        }
        if starts.iter().all(|start| start.0 != 0) {
            starts.push((0, self.number()));
        }
        starts.sort_by_key(|start| start.0);
        for (index, &(start, stem)) in starts.iter().enumerate() {
            let group = start..starts.get(index + 1).map_or(count, |next| next.0);
            for position in group.clone() {
                let label = if group.len() > 1 { self.names.member_of(stem, (position - start) as u16) } else { stem };
                self.names.set(op.0.arena, op.result(ir, position).0.slot, label);
            }
        }
    }

    /// The name that is nearest to one of the namer's, and free.
    fn unique(&mut self, wanted: Range<usize>) -> Label {
        if wanted.is_empty() {
            return self.number();
        }
        let (wanted, text) = (&self.namer.text[wanted], &mut self.names.text);
        let start = text.len();
        text.push_str(if wanted.starts_with(|c: char| c.is_ascii_digit()) { "%_" } else { "%" });
        for byte in wanted.bytes() {
            match byte {
                b' ' => text.push('_'),
                b'$' | b'.' | b'_' | b'-' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' => text.push(byte as char),
                _ => _ = write!(text, "{byte:X}"),
            }
        }
        let stem = text.len();
        // A block argument may have this name already, or get it later.
        let is_reserved = |name: &str| name.strip_prefix("%arg").is_some_and(|rest| rest.parse::<u32>().is_ok());
        while is_reserved(&text[start..])
            || self.taken.find(hash(&text[start..]), |known| text[known.clone()] == text[start..]).is_some()
        {
            text.truncate(stem);
            text.push('_');
            text.push_str(itoa::Buffer::new().format(self.next.conflict));
            self.next.conflict += 1;
        }
        let name = start..text.len();
        self.taken.insert_unique(hash(&text[start..]), name.clone(), |known| hash(&text[known.clone()]));
        self.taken_in_order.push(name.clone());
        self.next.taken = self.taken_in_order.len();
        self.names.spelt(name, None)
    }
}

impl Printer<'_> {
    /// Writes `%0:2, %name = `.
    #[inline(always)]
    pub(super) fn result_names(&mut self, arena: u32, first: u32, count: u32) {
        if count == 1 {
            self.names.write_value(&mut self.out.text, arena, first);
            return append::<4>(&mut self.out.text, b" =  ", 3);
        }
        let (mut slot, end) = (first, first + count);
        while slot < end {
            let is_later_member = |&at: &u32| self.names.member(arena, at).is_some_and(|member| member > 0);
            let size = 1 + (slot + 1..end).take_while(is_later_member).count() as u32;
            self.names.write_stem(&mut self.out.text, self.names.label(arena, slot));
            slot += size;
            self.put(((size > 1).then_some((":", size)), if slot < end { ", " } else { " = " }));
        }
    }
}

impl Print for Value {
    #[inline]
    fn print_to(&self, printer: &mut Printer) {
        printer.names.write_value(&mut printer.out.text, self.0.arena, self.0.slot);
    }
}

impl Print for Block {
    fn print_to(&self, printer: &mut Printer) {
        printer.names.write_block(&mut printer.out.text, self.0.arena, self.0.slot);
    }
}
