//! Encoding ops, blocks and regions.

use foldhash::HashMap;
use stratir_ir::__private::SlotMap;
use stratir_ir::traits::IsolatedFromAbove;
use stratir_ir::{Attribute, Block, Dictionary, Field, Ir, Location, Name, Op, OpDefinition, Region, Value, deeper};

use super::Entries;
use super::entries::Numbered;
use crate::format::{has, section, version};
use crate::properties::{Layout, OPAQUE, is_known_upstream};
use crate::wire::Output;

pub(super) struct Encoded<'a> {
    pub entries: Entries<'a>,
    /// The name of each kind of op, and whether it is marked as registered.
    pub names: Vec<(&'a str, bool)>,
    pub properties: Vec<Vec<u8>>,
    pub ops: Output,
}

/// The numbers of the values and blocks inside one isolated op.
#[derive(Default)]
struct Scope {
    values: SlotMap<Value, u32>,
    blocks: SlotMap<Block, u32>,
    next_value: u32,
}

/// The numbers of an op's name and of its properties.
type Kind = (usize, Option<u64>);

struct Writer<'a> {
    ir: &'a Ir,
    entries: Entries<'a>,
    names: Numbered<&'a str>,
    /// For each name, its layout if the op is marked as registered.
    layouts: Vec<Option<Layout>>,
    properties: HashMap<Vec<u8>, u64>,
    scratch: Output,
    /// For the ops with one property at most.
    simple: HashMap<(&'static OpDefinition, Option<Attribute>), Kind>,
}

pub(super) fn encode(ir: &Ir) -> Encoded<'_> {
    let (names, layouts, properties, scratch, simple) = Default::default();
    let mut writer = Writer { ir, entries: Entries::new(ir), names, layouts, properties, scratch, simple };
    let mut ops = Output::default();
    ops.flagged(1, false);
    writer.op(&mut ops, ir.root(), &mut Scope::default());
    let names = writer.names.items.into_iter().zip(writer.layouts.iter().map(Option::is_some)).collect();
    let mut properties = vec![Vec::new(); writer.properties.len()];
    writer.properties.into_iter().for_each(|(bytes, number)| properties[number as usize] = bytes);
    Encoded { entries: writer.entries, names, properties, ops }
}

impl Writer<'_> {
    fn op(&mut self, out: &mut Output, op: Op, scope: &mut Scope) {
        let ir = self.ir;
        let (name, properties) = self.kind(op);
        out.count(name);
        let mask = out.0.len();
        out.byte(0);
        let starts = |out: &mut Output, part: u8, is_present: bool| {
            out.0[mask] |= if is_present { part } else { 0 };
            is_present
        };
        self.entries.location(out, op.location(ir));
        if starts(out, has::ATTRIBUTES, !op.attributes(ir).is_empty()) {
            self.entries.attribute(out, op.attributes(ir).clone().intern(ir));
        }
        if let Some(number) = properties {
            starts(out, has::PROPERTIES, true);
            out.number(number);
        }
        if starts(out, has::RESULTS, op.result_count(ir) > 0) {
            out.count(op.result_count(ir));
            (0..op.result_count(ir)).for_each(|index| self.entries.ty(out, op.result(ir, index).ty(ir)));
        }
        // Only IR that does not verify uses what is out of scope, and reading refuses the number that it gets.
        let number = |out: &mut Output, number: Option<&u32>| out.number(number.copied().unwrap_or(u32::MAX).into());
        if starts(out, has::OPERANDS, op.operand_count(ir) > 0) {
            out.count(op.operand_count(ir));
            (0..op.operand_count(ir)).for_each(|index| number(out, scope.values.get(op.operand(ir, index))));
        }
        if starts(out, has::SUCCESSORS, op.successor_count(ir) > 0) {
            out.list(&op.successors(ir), |out, block| number(out, scope.blocks.get(block)));
        }
        if starts(out, has::REGIONS, op.region_count(ir) > 0) {
            let is_isolated = op.has::<IsolatedFromAbove>(ir);
            out.flagged(op.region_count(ir) as u64, is_isolated);
            let mut regions = |out: &mut Output, scope: &mut Scope| {
                deeper(|| op.regions(ir).into_iter().for_each(|region| self.region(out, region, scope)));
            };
            if is_isolated {
                out.section_with(section::IR, 1, |out| regions(out, &mut Scope::default()));
                self.entries.points.clear();
                self.entries.points.shrink_to(1024);
            } else {
                regions(out, scope);
            }
        }
    }

    #[inline]
    fn kind(&mut self, op: Op) -> Kind {
        let (ir, definition) = (self.ir, op.definition(self.ir));
        let key = match definition.properties {
            [] => Some((definition, None)),
            [_] => Some((definition, op.field_attribute(ir, Field::Property(0)))),
            _ => None,
        };
        if let Some(&known) = key.and_then(|key| self.simple.get(&key)) {
            return known;
        }
        let name = self.names.number(op.name(ir)) as usize;
        if name == self.layouts.len() {
            self.layouts.push(is_known_upstream(definition).then(|| Layout::new(definition, version::CURRENT)));
        }
        let numbers = (name, self.properties(op, name));
        self.simple.extend(key.map(|key| (key, numbers)));
        numbers
    }

    /// The number of the op's properties, if it has any. Ops with equal ones share it.
    fn properties(&mut self, op: Op, name: usize) -> Option<u64> {
        let ir = self.ir;
        self.scratch.0.clear();
        match &self.layouts[name] {
            Some(layout) => layout.write(&mut self.entries, &mut self.scratch, op, ir),
            None => self.entries.attribute(&mut self.scratch, properties_as_attribute(op, ir)?),
        }
        let (bytes, next) = (&self.scratch.0, self.properties.len() as u64);
        if bytes.is_empty() {
            return None;
        }
        self.properties.get(bytes).copied().or_else(|| Some(*self.properties.entry(bytes.clone()).or_insert(next)))
    }

    fn region(&mut self, out: &mut Output, region: Region, scope: &mut Scope) {
        let (ir, first) = (self.ir, scope.next_value);
        out.count(region.blocks(ir).count());
        if region.is_empty(ir) {
            return;
        }
        for (number, block) in (0..).zip(region.blocks(ir)) {
            scope.blocks.insert(block, number);
            let mut define = |value| {
                scope.values.insert(value, scope.next_value);
                scope.next_value += 1;
            };
            block.arguments(ir).into_iter().for_each(&mut define);
            block.ops(ir).for_each(|op| (0..op.result_count(ir)).for_each(|index| define(op.result(ir, index))));
        }
        out.number((scope.next_value - first).into());
        region.blocks(ir).for_each(|block| self.block(out, block, scope));
        scope.next_value = first;
    }

    fn block(&mut self, out: &mut Output, block: Block, scope: &mut Scope) {
        let (ir, arguments) = (self.ir, block.arguments(self.ir));
        out.flagged(block.ops(ir).count() as u64, !arguments.is_empty());
        if !arguments.is_empty() {
            out.list(&arguments, |out, argument| {
                let location = argument.location(ir);
                out.flagged(self.entries.type_number(argument.ty(ir)), location != Location::UNKNOWN);
                if location != Location::UNKNOWN {
                    self.entries.location(out, location);
                }
            });
            let has_use_orders = false;
            out.byte(has_use_orders.into());
        }
        block.ops(ir).for_each(|op| self.op(out, op, scope));
    }
}

fn properties_as_attribute(op: Op, ir: &Ir) -> Option<Attribute> {
    if !op.is_registered(ir) {
        return op.field_attribute(ir, OPAQUE);
    }
    let properties = Dictionary::new(ir, op.properties(ir).map(|(name, value)| (Name::new(ir, name), value)));
    (!properties.is_empty()).then(|| properties.intern(ir))
}
