//! The names of values and blocks, as upstream chooses them.
//!
//! A region's values are all named before any of the regions inside it, and those then go last to first. In the
//! custom form each starts from the counters of the region around it; in the generic form they run on.

use std::fmt::{Display, Write};
use std::num::NonZeroU16;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::{Print, Printer};
use crate::{Block, Field, Ir, Op, Region, Value};

/// What follows the `%`. It is packed, since there is one for every value of the module.
#[derive(Clone, Copy, Default)]
#[repr(Rust, packed)]
struct Stem(StemKind, u32);

#[derive(Clone, Copy, Default)]
enum StemKind {
    #[default]
    Unknown,
    Number,
    Argument,
    /// The number is an index into the texts.
    Text,
}

#[derive(Clone, Copy, Default)]
struct Label {
    stem: Stem,
    /// One more than the position in a group of results that share the stem; `None` for a value that has it alone.
    member: Option<NonZeroU16>,
}

#[derive(Default)]
pub(super) struct Names {
    /// By arena and slot.
    values: Vec<Vec<Label>>,
    blocks: HashMap<Block, u32>,
    texts: Vec<Arc<str>>,
}

/// Takes the names that an op would like its results and block arguments to have; see the `names` hook of [`#[op]`](macro@crate::op).
#[derive(Default)]
pub struct ValueNamer(Vec<(Value, String)>);

impl ValueNamer {
    /// Asks for a name. It gets a suffix if it is taken, and the unnamed results after this one are grouped with it.
    pub fn name(&mut self, result: Value, name: impl Display) {
        self.0.push((result, name.to_string()));
    }
}

#[derive(Clone, Copy, Default)]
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
    taken: HashSet<Arc<str>>,
    taken_in_order: Vec<Arc<str>>,
    namer: ValueNamer,
}

impl Names {
    pub fn of(ir: &Ir, root: Op, generic: bool) -> Self {
        let (names, next, taken, taken_in_order, namer) = Default::default();
        let mut numbering = Numbering { ir, names, generic, next, taken, taken_in_order, namer };
        numbering.op(root);
        let mut pending: Vec<_> = root.regions(ir).into_iter().map(|region| (region, numbering.next)).collect();
        let mut inner = Vec::new();
        while let Some((region, counters)) = pending.pop() {
            if !generic {
                numbering.next = counters;
                numbering.taken_in_order.drain(counters.taken..).for_each(|name| _ = numbering.taken.remove(&name));
            }
            numbering.region(region, &mut inner);
            pending.extend(inner.drain(..).map(|region| (region, numbering.next)));
        }
        numbering.names
    }

    #[inline]
    fn label(&self, value: Value) -> Label {
        self.values
            .get(value.0.arena as usize)
            .and_then(|arena| arena.get(value.0.slot as usize))
            .copied()
            .unwrap_or_default()
    }

    pub fn block_number(&self, block: Block) -> Option<u32> {
        self.blocks.get(&block).copied()
    }
}

impl Numbering<'_> {
    #[inline]
    fn set(&mut self, value: Value, label: Label) {
        let (arena, slot) = (value.0.arena as usize, value.0.slot as usize);
        if self.names.values.len() <= arena {
            self.names.values.resize_with(arena + 1, Vec::new);
        }
        if self.names.values[arena].is_empty() {
            self.names.values[arena].resize(self.ir.arena(value.0.arena).values.slots().len(), Label::default());
        }
        self.names.values[arena][slot] = label;
    }

    fn number(&mut self) -> Stem {
        self.next.value += 1;
        Stem(StemKind::Number, self.next.value - 1)
    }

    fn region(&mut self, region: Region, inner: &mut Vec<Region>) {
        let ir = self.ir;
        let named = self.name_arguments(region);
        for (number, block) in (0..).zip(region.blocks(ir)) {
            self.names.blocks.insert(block, number);
            for argument in block.arguments(ir).into_iter().filter(|argument| !named.contains(argument)) {
                let stem = if number == 0 { Stem(StemKind::Argument, self.next.argument) } else { self.number() };
                self.next.argument += u32::from(number == 0);
                self.set(argument, Label { stem, member: None });
            }
            for op in block.ops(ir) {
                self.op(op);
                (0..op.region_count(ir)).for_each(|index| inner.push(op.region(ir, index)));
            }
        }
    }

    /// Names the block arguments that the op around `region` asks to, and gives them.
    fn name_arguments(&mut self, region: Region) -> HashSet<Value> {
        let (ir, parent, mut named) = (self.ir, region.parent(self.ir), HashSet::default());
        let Some(names) = parent.definition(ir).hooks.names.filter(|_| !self.generic) else { return named };
        names(parent, ir, &mut self.namer);
        for (value, name) in std::mem::take(&mut self.namer.0) {
            if value.argument_of(ir).is_some_and(|block| block.region(ir) == region) {
                let stem = self.unique(&name);
                self.set(value, Label { stem, member: None });
                named.insert(value);
            }
        }
        named
    }

    #[inline]
    fn op(&mut self, op: Op) {
        let (ir, definition, count) = (self.ir, op.definition(self.ir), op.result_count(self.ir));
        if !self.generic {
            for (field, info) in
                (0..).map(Field::Result).zip(definition.results).filter(|(_, info)| !info.printed_name.is_empty())
            {
                op.values(ir, field).first().into_iter().for_each(|&first| self.namer.name(first, info.printed_name));
            }
            definition.hooks.names.into_iter().for_each(|names| names(op, ir, &mut self.namer));
            self.namer.0.retain(|(value, _)| value.argument_of(ir).is_none());
        }
        if self.namer.0.is_empty() {
            if count > 0 {
                let stem = self.number();
                self.group(op, 0..count, stem);
            }
            return;
        }
        let mut asked = std::mem::take(&mut self.namer.0);
        let mut starts: Vec<_> = asked.drain(..).map(|(result, name)| (result.index(ir), self.unique(&name))).collect();
        self.namer.0 = asked;
        if starts.iter().all(|start| start.0 != 0) {
            starts.push((0, self.number()));
        }
        starts.sort_by_key(|start| start.0);
        for (index, &(start, stem)) in starts.iter().enumerate() {
            self.group(op, start..starts.get(index + 1).map_or(count, |next| next.0), stem);
        }
    }

    #[inline]
    fn group(&mut self, op: Op, results: std::ops::Range<usize>, stem: Stem) {
        for index in results.clone() {
            let member = NonZeroU16::new((index - results.start + 1) as u16).filter(|_| results.len() > 1);
            self.set(op.result(self.ir, index), Label { stem, member });
        }
    }

    fn unique(&mut self, wanted: &str) -> Stem {
        if wanted.is_empty() {
            return self.number();
        }
        let mut name = String::from(if wanted.starts_with(|c: char| c.is_ascii_digit()) { "_" } else { "" });
        for byte in wanted.bytes() {
            match byte {
                b' ' => name.push('_'),
                _ if byte.is_ascii_alphanumeric() || b"$._-".contains(&byte) => name.push(byte as char),
                _ => _ = write!(name, "{byte:X}"),
            }
        }
        let stem = name.len();
        // A block argument may have this name already, or get it later.
        let is_reserved = |name: &str| name.strip_prefix("arg").is_some_and(|rest| rest.parse::<u32>().is_ok());
        while self.taken.contains(name.as_str()) || is_reserved(&name) {
            name.truncate(stem);
            _ = write!(name, "_{}", self.next.conflict);
            self.next.conflict += 1;
        }
        let name = Arc::<str>::from(name);
        self.taken.insert(name.clone());
        self.taken_in_order.push(name.clone());
        self.next.taken = self.taken_in_order.len();
        self.names.texts.push(name);
        Stem(StemKind::Text, self.names.texts.len() as u32 - 1)
    }
}

impl Printer<'_> {
    #[inline]
    fn stem(&mut self, stem: Stem) {
        let Stem(kind, number) = stem;
        match kind {
            StemKind::Number => self.put(("%", number)),
            StemKind::Argument => self.put(("%arg", number)),
            StemKind::Text => {
                self.out.text.push('%');
                self.out.text.push_str(&self.names.texts[number as usize]);
            }
            StemKind::Unknown => self.put("<<unknown value>>"),
        }
    }

    /// Writes `%0:2, %name = `.
    #[inline]
    pub(super) fn result_names(&mut self, op: Op, ir: &Ir) {
        let (mut index, count) = (0, op.result_count(ir));
        if count == 1 {
            return self.put((op.result(ir, 0), " = "));
        }
        while index < count {
            let label = |at| self.names.label(op.result(ir, at));
            let first = label(index);
            let size = 1
                + (index + 1..count).take_while(|&at| label(at).member.is_some_and(|member| member.get() > 1)).count();
            self.stem(first.stem);
            index += size;
            self.put(((size > 1).then_some((":", size)), if index < count { ", " } else { " = " }));
        }
    }
}

impl Print for Value {
    #[inline]
    fn print_to(&self, printer: &mut Printer) {
        let label = printer.names.label(*self);
        printer.stem(label.stem);
        printer.put(label.member.map(|member| ("#", member.get() - 1)));
    }
}

impl Print for Block {
    fn print_to(&self, printer: &mut Printer) {
        match printer.names.block_number(*self) {
            Some(number) => printer.put(("^bb", number)),
            None => printer.put("^<<unknown block>>"),
        }
    }
}
