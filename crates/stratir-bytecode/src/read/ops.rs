//! Reading ops, blocks and regions.
//!
//! Values are numbered from the nearest isolated op. A region announces how many its own blocks define, and those of
//! the regions inside it come after them, so the values in scope form a stack.

use foldhash::HashMap;
use smallvec::SmallVec;
use stratir_ir::builtin::Module;
use stratir_ir::text::MAX_NESTING;
use stratir_ir::traits::IsolatedFromAbove;
use stratir_ir::{
    Attribute, Block, Context, Diagnostic, Dictionary, Field, InsertionPoint, Ir, Location, Op, OpKind, OpState,
    Region, Result, Value, deeper,
};

use super::Tables;
use super::tables::too_deep;
use crate::format::{has, section, version};
use crate::properties::{Layout, NAME, OPAQUE};
use crate::wire::Input;

pub(super) struct OpName {
    name: String,
    blank: OpState,
    is_registered: bool,
    /// Set if the writer knew the op. If it did not, the properties are one attribute.
    layout: Option<Layout>,
}

impl OpName {
    pub fn new(context: &Context, dialect: &str, name: &str, was_registered: bool, version: u64) -> Result<Self> {
        let name = if name.is_empty() { dialect.to_owned() } else { format!("{dialect}.{name}") };
        let is_registered = context.op_definition(&name).is_some();
        if name.is_empty() || name.contains('\0') {
            return Err(Diagnostic::error("an op's name cannot be empty or hold a null byte"));
        } else if !is_registered && name.contains('.') && context.dialect(dialect).is_some() {
            return Err(Diagnostic::error(format!("the dialect `{dialect}` has no op `{name}`")));
        } else if !is_registered && !context.allows_unregistered_dialects() {
            return Err(Diagnostic::error(format!("the dialect of `{name}` is not registered"))
                .help("with `--allow-unregistered-dialect`, ops of unknown dialects are accepted"));
        }
        let blank = OpState::named(context, &name, Location::UNKNOWN);
        let layout = was_registered.then(|| Layout::new(blank.definition(), version));
        Ok(Self { name, blank, is_registered, layout })
    }
}

/// Where the values and blocks of the region that is being read are.
#[derive(Clone, Copy, Default)]
struct Scope<'s> {
    blocks: &'s [Block],
    /// The position on the stack of value number zero.
    base: usize,
    /// The first position that may be used. It is above `base` only if the file leaves an isolated op unmarked.
    floor: usize,
    depth: usize,
}

/// An op that is made without its operands, since some are defined after it.
type Incomplete = (Op, SmallVec<[Option<Value>; 4]>);

struct Reader<'a> {
    ir: Ir,
    tables: Tables<'a>,
    names: &'a [OpName],
    properties: &'a [Input<'a>],
    version: u64,
    values: Vec<Option<Value>>,
    incomplete: Vec<Incomplete>,
    /// For a position on the stack, the incomplete ops and the operands of theirs that wait for it.
    waiting: HashMap<usize, Vec<(usize, usize)>>,
    /// How many more regions, blocks and values may be announced. Each takes a byte of the section at least.
    budget: u64,
}

/// Fills `ir`, which is an empty module.
pub(super) fn read<'a>(
    ir: Ir,
    tables: Tables<'a>,
    names: &'a [OpName],
    properties: &'a [Input<'a>],
    version: u64,
    mut input: Input,
) -> Result<Ir> {
    let (values, incomplete, waiting) = Default::default();
    let budget = input.rest.len() as u64;
    let mut reader = Reader { ir, tables, names, properties, version, values, incomplete, waiting, budget };
    let mut ahead = input;
    if ahead.flagged()? == (1, false) && ahead.item(names, "op name")?.blank.definition() == Module::definition() {
        input.number()?;
        reader.op(&mut input, None, Scope::default(), &mut 0)?;
    } else {
        reader.block(&mut input, reader.ir.body(), Scope::default(), &mut 0)?;
    }
    for (op, operands) in reader.incomplete {
        op.set_operands(&mut reader.ir, &operands.into_iter().flatten().collect::<Vec<_>>());
    }
    input.finish().map(|()| reader.ir)
}

impl Reader<'_> {
    fn announce(&mut self, input: &Input, count: u64) -> Result<usize> {
        input.require(count <= self.budget, "a count is larger than the data that is left")?;
        self.budget -= count;
        Ok(count as usize)
    }

    /// `next` is the position on the stack of the region's next value.
    #[inline(always)]
    fn define(&mut self, input: &Input, value: Value, next: &mut usize) -> Result<()> {
        *self.values.get_mut(*next).ok_or_else(|| input.damaged("a region has more values than it says"))? =
            Some(value);
        if !self.waiting.is_empty() {
            for (user, operand) in self.waiting.remove(next).unwrap_or_default() {
                self.incomplete[user].1[operand] = Some(value);
            }
        }
        *next += 1;
        Ok(())
    }

    fn region(&mut self, input: &mut Input, region: Region, scope: Scope) -> Result<()> {
        let count = input.number().and_then(|count| self.announce(input, count))?;
        if count == 0 {
            return Ok(());
        }
        let values = input.number().and_then(|count| self.announce(input, count))?;
        let first = self.values.len();
        self.values.resize(first + values, None);
        let blocks: SmallVec<[Block; 4]> = (0..count).map(|_| region.add_block(&mut self.ir, &[])).collect();
        let mut next = first;
        for &block in &blocks {
            self.block(input, block, Scope { blocks: &blocks, ..scope }, &mut next)?;
        }
        self.values.truncate(first);
        input.require(next == first + values, "a region has fewer values than it says")
    }

    fn block(&mut self, input: &mut Input, block: Block, scope: Scope, next: &mut usize) -> Result<()> {
        let (ops, has_arguments) = input.flagged()?;
        if has_arguments {
            let count = input.count()?;
            for _ in 0..count {
                let (ty, has_location) =
                    input.flagged_if(self.version >= version::OPTIONAL_ARGUMENT_LOCATIONS, true)?;
                let ty = self.tables.type_at(input, ty)?;
                let location = if has_location { self.tables.location(input)? } else { Location::UNKNOWN };
                let argument = block.add_argument(&mut self.ir, ty, location);
                self.define(input, argument, next)?;
            }
            if self.version >= version::USE_ORDERS && input.byte()? != 0 {
                skip_use_orders(input, count)?;
            }
        }
        (0..ops).try_for_each(|_| self.op(input, Some(block), scope, next))
    }

    /// With no block, the op is the module at the root.
    fn op(&mut self, input: &mut Input, block: Option<Block>, scope: Scope, next: &mut usize) -> Result<()> {
        let (name, parts) = (input.item(self.names, "op name")?, input.byte()?);
        let mut state = OpState::new(name.blank.definition(), self.tables.location(input)?);
        if !name.is_registered {
            state.set_property(NAME, name.blank.property(NAME));
        }
        if parts & has::ATTRIBUTES != 0 {
            let attributes = self.tables.attribute_as(input, "a dictionary", Attribute::as_dictionary)?;
            self.set_all(&mut state, attributes);
        }
        if parts & has::PROPERTIES != 0 {
            self.read_properties(*input.item(self.properties, "set of properties")?, name, &mut state)?;
        }
        if parts & has::RESULTS != 0 {
            let count = input.count()?;
            input.require(count <= OpState::MAX_RESULTS, "an op has too many results")?;
            for _ in 0..count {
                state.result_types.push(self.tables.ty(input)?);
            }
        }
        let later = if parts & has::OPERANDS != 0 { self.operands(input, scope, &mut state)? } else { None };
        if parts & has::SUCCESSORS != 0 {
            state.successors = input.list(|input| input.item(scope.blocks, "block").copied())?;
        }
        if parts & has::USE_ORDERS != 0 {
            skip_use_orders(input, state.result_types.len())?;
        }
        let (regions, is_isolated) = if parts & has::REGIONS != 0 { input.flagged()? } else { (0, false) };
        state.regions = self.announce(input, regions)?;

        let op = match block {
            Some(block) => self.ir.create(InsertionPoint::End(block), &state),
            None => self.become_root(input, &state)?,
        };
        self.incomplete.extend(later.map(|operands| (op, operands)));
        for index in 0..state.result_types.len() {
            self.define(input, op.result(&self.ir, index), next)?;
        }
        if regions == 0 { Ok(()) } else { deeper(|| self.regions(input, op, is_isolated, scope)) }
    }

    fn regions(&mut self, input: &mut Input, op: Op, is_isolated: bool, outer: Scope) -> Result<()> {
        if outer.depth > MAX_NESTING {
            return Err(too_deep());
        }
        let top = self.values.len();
        let scope = Scope {
            blocks: &[],
            base: if is_isolated { top } else { outer.base },
            floor: if is_isolated || op.has::<IsolatedFromAbove>(&self.ir) { top } else { outer.floor },
            depth: outer.depth + 1,
        };
        let (regions, has_section) = (op.regions(&self.ir), is_isolated && self.version >= version::NESTED_SECTIONS);
        let mut read = |input: &mut Input| regions.iter().try_for_each(|&region| self.region(input, region, scope));
        if !has_section {
            return read(input);
        }
        let (id, mut contents) = input.section()?;
        contents.require(id == section::IR, "expected a section of ops")?;
        read(&mut contents)?;
        regions.first().filter(|_| op.has::<IsolatedFromAbove>(&self.ir)).inspect(|&&body| self.ir.trim(body));
        contents.finish()
    }

    /// Puts the operands into `state` if all are defined by now, and gives them if not.
    #[inline(always)]
    fn operands(
        &mut self,
        input: &mut Input,
        scope: Scope,
        state: &mut OpState,
    ) -> Result<Option<SmallVec<[Option<Value>; 4]>>> {
        let mut incomplete = None;
        for operand in 0..input.count()? {
            let position = scope.base.saturating_add(input.narrow()?);
            input.require((scope.floor..self.values.len()).contains(&position), "an operand is not in scope")?;
            match (self.values[position], &mut incomplete) {
                (Some(value), None) => state.operands.push(value),
                (value, operands) => {
                    operands
                        .get_or_insert_with(|| state.operands.drain(..).map(Some).collect::<SmallVec<_>>())
                        .push(value);
                    if value.is_none() {
                        self.waiting.entry(position).or_default().push((self.incomplete.len(), operand));
                    }
                }
            }
        }
        Ok(incomplete)
    }

    /// Sets each entry as a property if the op has one of that name, as old versions and generic text allow.
    fn set_all(&self, state: &mut OpState, entries: &Dictionary) {
        let context = self.tables.context;
        let mut discardable = entries.clone();
        discardable.retain(|name, value| {
            let name = match name.as_str(context) {
                "operand_segment_sizes" => "operandSegmentSizes",
                name => name,
            };
            let is_property = state.definition().has_property(name);
            if is_property {
                state.set(context, name, value);
            }
            !is_property
        });
        if !discardable.is_empty() {
            let all = state.attributes.entries().iter().chain(discardable.entries());
            state.attributes = Dictionary::new(context, all.copied());
        }
    }

    fn read_properties(&mut self, mut input: Input, name: &OpName, state: &mut OpState) -> Result<()> {
        match (&name.layout, name.is_registered) {
            (Some(layout), true) => return layout.read(&mut self.tables, &mut input, state),
            (Some(_), false) => {
                let message =
                    format!("`{}` is not registered, and only its dialect can decode its properties", name.name);
                return Err(Diagnostic::error(message).help("have the program that made this file write generic text"));
            }
            (None, true) => {
                let properties = self.tables.attribute_as(&mut input, "a dictionary", Attribute::as_dictionary)?;
                self.set_all(state, properties);
            }
            (None, false) => state.set_property(OPAQUE, self.tables.attribute(&mut input)?),
        }
        input.finish()
    }

    /// Makes the root what `state` describes, with an empty region.
    fn become_root(&mut self, input: &Input, state: &OpState) -> Result<Op> {
        input.require(state.regions == 1 && state.result_types.is_empty(), "a module has one region and no results")?;
        let (root, ir) = (self.ir.root(), &mut self.ir);
        ir.body().erase(ir)?;
        root.set_location(ir, state.location);
        root.set_attributes(ir, state.attributes.clone());
        for field in (0..state.definition().properties.len() as u8).map(Field::Property) {
            root.set_field_attribute(ir, field, state.property(field));
        }
        Ok(root)
    }
}

/// The order of a value's uses means nothing here.
fn skip_use_orders(input: &mut Input, values: usize) -> Result<()> {
    for _ in 0..if values > 1 { input.count()? } else { 1 } {
        if values > 1 {
            input.number()?;
        }
        (0..input.flagged()?.0).try_for_each(|_| input.number().map(drop))?;
    }
    Ok(())
}
