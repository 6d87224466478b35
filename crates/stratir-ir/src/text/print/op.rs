//! Writing ops, blocks and regions: all that the generic form has, and what every custom form shares.

use smallvec::SmallVec;

use super::Printer;
use super::aliases::{Aliased, Hole, Sighting};
use super::labels::Names;
use crate::definition::Syntax;
use crate::traits::{SymbolScope, Terminator};
use crate::{Attribute, Block, Dictionary, Field, Ir, Location, Op, Region, Value, deeper};

/// What of a region is written. Start from a constant, and change it with the methods.
#[derive(Clone, Copy, Debug)]
pub struct RegionStyle {
    arguments: bool,
    terminator: bool,
    empty_block: bool,
}

impl RegionStyle {
    /// Everything.
    pub const FULL: Self = Self { arguments: true, terminator: true, empty_block: false };
    /// All but the label and arguments of the entry block, which the op's own syntax has named.
    pub const NO_ARGUMENTS: Self = Self { arguments: false, ..Self::FULL };

    /// Whether the terminator of the entry block is written.
    pub fn with_terminator(self, terminator: bool) -> Self {
        Self { terminator, ..self }
    }
}

type Entries<'a> = SmallVec<[(&'a [u8], Attribute); 8]>;

impl<'a> Printer<'a> {
    #[inline]
    pub(super) fn ir(&self) -> &'a Ir {
        self.ir.expect("ops and regions can only be printed from an op's syntax")
    }

    pub(super) fn op(&mut self, op: Op) {
        let ir = self.ir();
        let location = self.options.locations.then(|| self.sight_location(op.location(ir), true));
        let (arena, data) = ir.op_data(op);
        self.result_names(arena.id, data.results, data.result_count.into());
        match arena.structure(data).filter(|structure| structure.body != arena.id && !self.names.covers(structure.body))
        {
            Some(_) => {
                let outer = std::mem::replace(&mut self.names, Names::of(ir, op, false, true).into());
                self.op_without_results(op);
                self.names = outer;
            }
            None => self.op_by_shape(op, arena, data),
        }
        if let Some(alias) = location {
            self.put(" ");
            let Some(alias) = alias else { return self.location_in_full(&op.location(ir).kind(ir)) };
            self.put("loc(");
            self.hole(Hole::Alias(alias));
            self.put(")");
        }
    }

    /// Writes an op from its name on, with no location: for syntax that shows the one op of a region in line.
    #[inline]
    #[doc(hidden)]
    pub fn op_without_results(&mut self, op: Op) {
        let (ir, definition) = (self.ir(), op.definition(self.ir()));
        let could_be_short = definition.name.as_bytes().get(self.default_dialect.len()) == Some(&b'.');
        let short =
            could_be_short.then(|| definition.name.strip_prefix(self.default_dialect)?.strip_prefix('.')).flatten();
        let name = short.filter(|short| !short.contains('.')).unwrap_or(definition.name);
        match definition.syntax {
            _ if self.options.generic => self.generic_op(op),
            Syntax::Generic => self.generic_op(op),
            Syntax::Format(elements) => {
                self.put(name);
                self.elements(op, ir, elements);
            }
            Syntax::Custom { print, .. } => {
                self.put(name);
                print(op, ir, self);
            }
        }
    }

    fn sight_location(&mut self, location: Location, deferrable: bool) -> Option<usize> {
        let key = (!self.options.local_scope).then(|| Aliased::Attribute(location.to_attribute(self.context)))?;
        Some(self.sight(key, "loc", deferrable, |printer| printer.location_in_full(&location.kind(printer.context))))
    }

    /// Upstream numbers the aliases of a generic op's attributes after those of its regions and types, and by
    /// name with the properties mixed in, so their sightings are held back.
    fn generic_op(&mut self, op: Op) {
        let (ir, mut held) = (self.ir(), Vec::new());
        self.string(op.name(ir).as_bytes());
        self.put("(");
        self.separated(0..op.operand_count(ir), |printer, index| printer.operand_at(op, index));
        self.put(")");
        if op.successor_count(ir) > 0 {
            self.put("[");
            self.separated(0..op.successor_count(ir), |printer, index| printer.successor_at(op, index));
            self.put("]");
        }
        if op.is_registered(ir) {
            let properties: Entries = op.properties(ir).map(|(name, value)| (name.as_bytes(), value)).collect();
            self.held_entries(" <{", &properties, "}>", &mut held);
        } else {
            self.put(op.field_attribute(ir, Field::Property(1)).map(|properties| (" <", properties, ">")));
        }
        if op.region_count(ir) > 0 {
            self.put(" (");
            self.separated(op.regions(ir), |printer, region| {
                printer.region(region, RegionStyle { empty_block: true, ..RegionStyle::FULL })
            });
            self.put(")");
        }
        let attributes: Entries =
            op.attributes(ir).entries().iter().map(|(name, value)| (name.as_bytes(ir), *value)).collect();
        self.held_entries(" {", &attributes, "}", &mut held);
        self.put(" : ");
        self.function_type(&op.operand_types(ir), &op.result_types(ir));
        held.sort_by_key(|entry| entry.0);
        self.aliases.sightings.extend(held.into_iter().map(|entry| entry.1));
    }

    fn held_entries(&mut self, open: &str, entries: &Entries<'a>, close: &str, held: &mut Vec<(&'a [u8], Sighting)>) {
        if !entries.is_empty() {
            self.put(open);
            self.separated(entries, |printer, &(name, value)| {
                let before = printer.aliases.sightings.len();
                printer.entry(name, value);
                held.extend(printer.aliases.sightings.drain(before..).map(|sighting| (name, sighting)));
            });
            self.put(close);
        }
    }

    /// Writes ` {name = value}` for the discardable attributes, and for properties that are neither `shown`
    /// elsewhere nor at their default, as `attr-dict` in a format would.
    pub fn attributes(&mut self, op: impl Into<Op>, shown: &[Field]) {
        self.attribute_dictionary(op.into(), " {", mask(shown));
    }

    /// As [`attributes`](Self::attributes), with ` attributes` before the dictionary.
    pub fn attributes_with_keyword(&mut self, op: impl Into<Op>, shown: &[Field]) {
        self.attribute_dictionary(op.into(), " attributes {", mask(shown));
    }

    #[inline]
    pub(super) fn attribute_dictionary(&mut self, op: Op, open: &str, elided: u128) {
        let ir = self.ir();
        let (arena, data) = ir.op_data(op);
        let mut entries = Entries::new();
        for (slot, field) in data.definition.properties.iter().enumerate() {
            if elided >> slot & 1 == 0 && data.definition.operand_segments != Some(slot as u8) {
                let value = arena.property(data, slot).filter(|&value| field.is_notable(ir, value));
                entries.extend(value.map(|value| (field.name.as_bytes(), value)));
            }
        }
        if data.attributes.is_some() {
            entries.extend(op.attributes(ir).entries().iter().map(|(name, value)| (name.as_bytes(ir), *value)));
            entries.sort_by_key(|entry| entry.0);
        }
        if !entries.is_empty() {
            self.put(open);
            self.separated(entries, |printer, (name, value)| printer.entry(name, value));
            self.put("}");
        }
    }

    /// Writes `%name: type`, its attributes, and its location if those are asked for.
    pub fn argument(&mut self, argument: Value, attributes: &Dictionary) {
        self.put((argument, ": ", argument.ty(self.ir())));
        // As upstream, these attributes use the aliases that there are, and give rise to none.
        let sighted = self.aliases.sightings.len();
        self.optional_dictionary(attributes);
        self.aliases.sightings.truncate(sighted);
        if self.options.locations {
            let location = argument.location(self.ir());
            self.sight_location(location, false);
            self.put(" ");
            self.location_in_full(&location.kind(self.context));
        }
    }

    /// Writes `^block`, with `(%a, %b : t, u)` if there are operands.
    pub fn successor(&mut self, block: Block, operands: &[Value]) {
        self.put(block);
        if !operands.is_empty() {
            self.put(("(", operands, " : "));
            self.types_of(operands);
            self.put(")");
        }
    }

    /// Writes the types of values, with commas between.
    pub fn types_of(&mut self, values: &[Value]) {
        self.separated(values, |printer, value| printer.put(value.ty(printer.ir())));
    }

    /// Writes `{ … }`.
    pub fn region(&mut self, region: Region, style: RegionStyle) {
        let ir = self.ir();
        let outer = std::mem::replace(&mut self.default_dialect, region.parent(ir).definition(ir).default_dialect);
        self.put("{");
        for block in region.blocks(ir) {
            let is_entry = block.is_entry(ir);
            if !is_entry
                || style.arguments && block.argument_count(ir) > 0
                || style.empty_block && block.first_op(ir).is_none()
            {
                self.block_header(block);
            }
            let hidden = block.last_op(ir).filter(|last| is_entry && !style.terminator && last.has::<Terminator>(ir));
            self.indent += 2;
            let ops = block.ops(ir).filter(|&op| Some(op) != hidden);
            deeper(|| {
                if region.parent(ir).has::<SymbolScope>(ir) { self.symbols(ops.collect()) } else { self.lines(ops) }
            });
            self.indent -= 2;
        }
        self.newline();
        self.put("}");
        self.default_dialect = outer;
    }

    fn block_header(&mut self, block: Block) {
        let ir = self.ir();
        self.newline();
        self.put(block);
        if block.argument_count(ir) > 0 {
            self.put("(");
            self.separated(block.arguments(ir), |printer, argument| printer.argument(argument, Dictionary::EMPTY));
            self.put(")");
        }
        let mut predecessors: SmallVec<[Block; 4]> = block.predecessors(ir).collect();
        predecessors.sort_by_key(|block| self.names.block_order(block.0.arena, block.0.slot));
        match predecessors.len() {
            0 => self.put(if block.is_entry(ir) { ":" } else { ":  // no predecessors" }),
            1 => self.put((":  // pred: ", predecessors)),
            count => self.put((":  // ", count, " preds: ", predecessors)),
        }
    }
}

fn mask(fields: &[Field]) -> u128 {
    fields.iter().fold(0, |mask, field| mask | 1 << field.property_slot())
}
