use stratir::prelude::*;
use stratir_dialects::arith::FastMath;
use stratir_ir::affine::AffineMap;

use super::body::{Body, add_block};
use super::build::default_maps;
use super::form::{Form, MEMOIZED_MAPS};
use super::structured::{self, element};
use super::{Broadcast, Contract, Elementwise, ElementwiseKind, Generic, IteratorType, Map, Reduce, Transpose, Yield};

// Every structured op has these fields.
const INPUTS: Field = Field::Operand(0);
const OUTPUTS: Field = Field::Operand(1);
const RESULTS: Field = Field::Result(0);
const BODY: Field = Field::Region(0);

/// Reads `keyword(%a, %b : t, u)` if it is next, and gives the types.
fn parse_group(parser: &mut OpParser, keyword: &str, field: Field) -> Result<Types> {
    if !parser.eat(keyword) {
        return Ok(Types::new());
    }
    parser.expect("(")?;
    let names = parser.operands()?;
    parser.expect(":")?;
    let types = parser.types()?;
    parser.expect(")")?;
    if names.len() != types.len() {
        return Err(parser.op_error(format_args!(
            "has {} values in `{keyword}`, but {} types",
            names.len(),
            types.len()
        )));
    }
    parser.add_operands(field, names);
    parser.add_types(field, types.iter().copied());
    Ok(types)
}

/// Reads properties, attributes, `ins(…)` and `outs(…)`, each if it is there, and gives the types of the outputs.
fn parse_operands(parser: &mut OpParser) -> Result<Types> {
    if parser.eat("<") {
        parser.attributes()?;
        parser.expect(">")?;
    }
    parser.attributes()?;
    parse_group(parser, "ins", INPUTS)?;
    parse_group(parser, "outs", OUTPUTS)
}

fn print_operands(op: Op, ir: &Ir, printer: &mut Printer) {
    for (open, field) in [(" ins(", INPUTS), (" outs(", OUTPUTS)] {
        let values = op.values(ir, field);
        if !values.is_empty() {
            printer.put((open, &values, " : "));
            printer.types_of(&values);
            printer.put(")");
        }
    }
}

fn parse_results(parser: &mut OpParser) -> Result<()> {
    let types = parser.arrow_types()?;
    parser.add_types(RESULTS, types);
    Ok(())
}

fn print_results(op: Op, ir: &Ir, printer: &mut Printer) {
    if op.result_count(ir) > 0 {
        printer.put(" -> ");
        printer.result_types(&op.result_types(ir));
    }
}

/// The properties and discardable attributes of an op, as far as `is_shown`.
fn attributes(op: Op, ir: &Ir, is_shown: impl Fn(&str, Attribute) -> bool) -> Dictionary {
    let properties = op.properties(ir).map(|(name, value)| (Name::new(ir, name), value));
    let all = properties.chain(op.attributes(ir).entries().iter().copied());
    Dictionary::new(ir, all.filter(|&(name, value)| is_shown(name.as_str(ir), value)))
}

/// Reads `indexing_maps = […]` if it is next, and says whether it was.
fn parse_maps(parser: &mut OpParser) -> Result<bool> {
    if !parser.eat("indexing_maps") {
        return Ok(false);
    }
    parser.expect("=")?;
    let (position, maps) = (parser.position(), parser.attribute()?);
    if !ArrayOf::<AffineMap>::accepts(parser.context(), maps) {
        return Err(parser.error_at(position, "expected a list of affine maps"));
    }
    parser.set_attribute("indexing_maps", maps);
    Ok(true)
}

pub fn parse_named(parser: &mut OpParser, form: Form) -> Result<()> {
    parse_operands(parser)?;
    parser.attributes()?;
    parse_results(parser)?;
    parser.finish_with(move |op, ir| {
        default_maps(ir, op, form);
        if !form.nest.is_empty() && !op.definition(ir).has_property("indexing_maps") {
            let maps = ArrayOf::<AffineMap>::encode(ir, form.usual_maps(op, ir));
            op.set_attribute(ir, MEMOIZED_MAPS, maps);
        }
        form.body.fill(op, ir)
    });
    Ok(())
}

pub fn print_named(op: Op, ir: &Ir, printer: &mut Printer) {
    let is_implied = |name: &str| match name {
        "indexing_maps" | "kind" => op.definition(ir).has_property(name),
        _ => name == "operandSegmentSizes" || name == MEMOIZED_MAPS,
    };
    printer.optional_dictionary(&attributes(op, ir, |name, _| !is_implied(name)));
    print_operands(op, ir, printer);
    print_results(op, ir, printer);
}

pub fn parse_with_maps(parser: &mut OpParser, form: Form) -> Result<()> {
    parse_maps(parser)?;
    parse_named(parser, form)
}

pub fn print_with_maps(op: Op, ir: &Ir, printer: &mut Printer, form: Form) {
    if form.maps(op, ir) != form.usual_maps(op, ir) {
        printer.put((" indexing_maps = ", op.property(ir, "indexing_maps")));
    }
    print_named(op, ir, printer);
}

pub fn parse_elementwise(parser: &mut OpParser) -> Result<()> {
    ["kind", "="].into_iter().try_for_each(|token| parser.expect(token))?;
    let (position, attribute) = (parser.position(), parser.attribute()?);
    let Some(kind) = ElementwiseKind::decode(parser.context(), attribute) else {
        return Err(parser.error_at(position, "expected `#linalg.elementwise_kind<…>`"));
    };
    parser.set_property(Elementwise::KIND, attribute);
    parse_with_maps(parser, Form { nest: "", body: Body::Apply(kind) })
}

pub fn print_elementwise(op: Elementwise, ir: &Ir, printer: &mut Printer) {
    printer.put((" kind=", op.field_attribute(ir, Elementwise::KIND)));
    print_with_maps(*op, ir, printer, op.form(ir));
}

pub fn parse_contract(parser: &mut OpParser) -> Result<()> {
    if !parse_maps(parser)? {
        return Err(parser.error("expected `indexing_maps = […]` before the operands"));
    }
    parse_named(parser, Form { nest: "", body: Body::MultiplyAdd })
}

pub fn print_contract(op: Contract, ir: &Ir, printer: &mut Printer) {
    printer.put((" indexing_maps = ", op.field_attribute(ir, Contract::INDEXING_MAPS)));
    print_named(*op, ir, printer);
}

pub fn parse_generic(parser: &mut OpParser) -> Result<()> {
    let (context, position) = (parser.context(), parser.position());
    let Some(traits) = parser.attribute()?.as_dictionary(context) else {
        return Err(parser.error_at(position, "expected a dictionary with `indexing_maps` and `iterator_types`"));
    };
    traits.entries().iter().for_each(|&(name, value)| parser.set_attribute(name.as_str(context), value));
    let iterator = |&item: &Attribute| match item.as_str(context) {
        Some("parallel") => Some(IteratorType::Parallel),
        Some("reduction") => Some(IteratorType::Reduction),
        _ => IteratorType::decode(context, item),
    };
    let listed = traits.get(context, "iterator_types").and_then(|list| list.as_array(context));
    let Some(iterators) = listed.and_then(|list| list.iter().map(iterator).collect()) else {
        return Err(parser.error_at(position, r#"expected `iterator_types`, a list of "parallel" and "reduction""#));
    };
    parser.set::<ArrayOf<IteratorType>>(Generic::ITERATOR_TYPES, iterators);
    parse_operands(parser)?;
    if parser.eat("attrs") {
        parser.expect("=")?;
        parser.attributes()?;
    }
    parser.region(BODY, &[])?;
    parse_results(parser)
}

pub fn print_generic(op: Generic, ir: &Ir, printer: &mut Printer) {
    let mut traits = attributes(*op, ir, |name, _| matches!(name, "doc" | "indexing_maps" | "library_call"));
    let iterators = op.iterator_types(ir).into_iter().map(|kind| Attribute::string(ir, kind.keyword()));
    traits.set(ir, "iterator_types", Attribute::array(ir, iterators));
    printer.optional_dictionary(&traits);
    print_operands(*op, ir, printer);
    if !op.attributes(ir).is_empty() {
        printer.put(" attrs = ");
        printer.optional_dictionary(op.attributes(ir));
    }
    printer.put(" ");
    printer.region(op.region(ir), RegionStyle::FULL);
    print_results(*op, ir, printer);
}

fn name_arguments(op: Op, ir: &Ir, namer: &mut ValueNamer, output: &str) {
    let Some(body) = op.region(ir, 0).entry(ir) else { return };
    let inputs = op.field_range(ir, INPUTS).len();
    for (position, argument) in body.arguments(ir).into_iter().enumerate() {
        namer.name(argument, if position < inputs { "in" } else { output });
    }
}

pub fn name_generic(op: Op, ir: &Ir, namer: &mut ValueNamer) {
    name_arguments(op, ir, namer, "out");
}

pub fn name_in_and_init(op: Op, ir: &Ir, namer: &mut ValueNamer) {
    name_arguments(op, ir, namer, "init");
}

/// A property that is written as `keyword = […]` after the operands.
type List = (&'static str, Field);

/// Reads an op whose results have the types of its tensor outputs, as far as its body.
fn parse_head(parser: &mut OpParser, list: Option<List>) -> Result<()> {
    let (context, outputs) = (parser.context(), parse_operands(parser)?);
    parser.add_types(RESULTS, outputs.into_iter().filter(|ty| ty.is_tensor(context)));
    if let Some((keyword, field)) = list {
        [keyword, "="].into_iter().try_for_each(|token| parser.expect(token))?;
        parser.field(field)?;
    }
    parser.attributes()
}

fn print_head(op: Op, ir: &Ir, printer: &mut Printer, list: Option<List>) {
    print_operands(op, ir, printer);
    if let Some((keyword, field)) = list {
        let items = op.field_attribute(ir, field).and_then(|items| Vec::<i64>::decode(ir, items));
        printer.put((" ", keyword, " = [", items, "] "));
    }
    printer.optional_dictionary(op.attributes(ir));
}

/// Checks what the fields of an op take for granted: one output, and for some ops one input.
fn require_one(parser: &OpParser, fields: &[Field]) -> Result<()> {
    let Some(&field) = fields.iter().find(|&&field| parser.operand_count(field) != 1) else { return Ok(()) };
    Err(parser.op_error(format_args!("needs one value in `{}`", if field == INPUTS { "ins" } else { "outs" })))
}

fn parse_moving(parser: &mut OpParser, list: List) -> Result<()> {
    parse_head(parser, Some(list))?;
    parser.finish_with(|op, ir| Body::Move.fill(op, ir));
    require_one(parser, &[INPUTS, OUTPUTS])
}

pub fn parse_transpose(parser: &mut OpParser) -> Result<()> {
    parse_moving(parser, ("permutation", Transpose::PERMUTATION))
}

pub fn print_transpose(op: Op, ir: &Ir, printer: &mut Printer) {
    print_head(op, ir, printer, Some(("permutation", Transpose::PERMUTATION)));
}

pub fn parse_broadcast(parser: &mut OpParser) -> Result<()> {
    parse_moving(parser, ("dimensions", Broadcast::DIMENSIONS))
}

pub fn print_broadcast(op: Op, ir: &Ir, printer: &mut Printer) {
    print_head(op, ir, printer, Some(("dimensions", Broadcast::DIMENSIONS)));
}

/// What the one op of a body in short form takes: the inputs, after the total in a reduction.
fn short_operands(op: Op, ir: &Ir, body: Block) -> Values {
    let mut arguments = body.arguments(ir);
    if let Some(init) = arguments.pop().filter(|_| !op.is::<Map>(ir)) {
        arguments.insert(0, init);
    }
    arguments
}

/// Reads an op whose body is one op's name before the operands, or is written in full after them.
fn parse_with_body(parser: &mut OpParser, list: Option<List>) -> Result<()> {
    if !parser.eat("{") {
        parse_head(parser, list)?;
        let arguments = parser.list("(", ")", |parser| parser.argument(true))?;
        return parser.region(BODY, &arguments).map(drop);
    }
    let (context, position, name) = (parser.context(), parser.position(), parser.word()?);
    let Some(definition) = context.op_definition(name) else {
        return Err(parser.error_at(position, format!("there is no op `{name}`")));
    };
    let mut state = OpState::new(definition, parser.location_of(position));
    for &(name, value) in parser.optional_dictionary()?.entries() {
        state.set(context, name.as_str(context), value);
    }
    parser.expect("}")?;
    parser.finish_with(move |op, ir| {
        let Some(&init) = op.operands(ir).last() else { return Err(op.error(ir, "needs a value in `outs`")) };
        let body = add_block(op, ir);
        (state.operands, state.result_types) = (short_operands(op, ir, body), [element(ir, init)][..].into());
        let b = &mut Builder::at_end(ir, body);
        let results = b.insert(&state).results(b);
        Yield::create(b, &results);
        Ok(())
    });
    parse_head(parser, list)
}

fn print_with_body(op: Op, ir: &Ir, printer: &mut Printer, list: Option<List>) {
    let body = structured::body(op, ir);
    let short = body.first_op(ir).filter(|first| {
        let yields_it = |end: Op| end.operands(ir) == first.results(ir) && end.attributes(ir).is_empty();
        first.next(ir).is_some_and(|end| end.next(ir).is_none() && yields_it(end))
            && (first.result_count(ir), first.region_count(ir)) == (1, 0)
            && first.is_registered(ir)
            && first.operand_count(ir) > 0
            && first.operands(ir) == short_operands(op, ir, body)
    });
    if let Some(only) = short {
        let is_default = |value| FastMath::decode(ir, value) == Some(FastMath::NONE);
        printer.put((" { ", only.name(ir)));
        printer.optional_dictionary(&attributes(only, ir, |_, value| !is_default(value)));
        printer.put(" }");
        return print_head(op, ir, printer, list);
    }
    print_head(op, ir, printer, list);
    printer.indented(|printer| {
        printer.newline();
        printer.put("(");
        printer.separated(body.arguments(ir), |printer, argument| printer.argument(argument, &Dictionary::default()));
        printer.put(") ");
        printer.region(body.region(ir), RegionStyle::NO_ARGUMENTS);
    });
}

pub fn parse_map(parser: &mut OpParser) -> Result<()> {
    parse_with_body(parser, None)?;
    require_one(parser, &[OUTPUTS])
}

pub fn print_map(op: Op, ir: &Ir, printer: &mut Printer) {
    print_with_body(op, ir, printer, None);
}

pub fn parse_reduce(parser: &mut OpParser) -> Result<()> {
    parse_with_body(parser, Some(("dimensions", Reduce::DIMENSIONS)))?;
    if parser.operand_count(INPUTS) != parser.operand_count(OUTPUTS) {
        return Err(parser.op_error("needs as many values in `outs` as in `ins`"));
    }
    Ok(())
}

pub fn print_reduce(op: Op, ir: &Ir, printer: &mut Printer) {
    print_with_body(op, ir, printer, Some(("dimensions", Reduce::DIMENSIONS)));
}

pub fn parse_yield(parser: &mut OpParser) -> Result<()> {
    parser.field(Yield::VALUES)?;
    parser.attributes()?;
    if parser.operand_count(Yield::VALUES) > 0 {
        parser.expect(":")?;
        parser.field_types(Yield::VALUES)?;
    }
    Ok(())
}

pub fn print_yield(op: Op, ir: &Ir, printer: &mut Printer) {
    let values = op.operands(ir);
    printer.put((!values.is_empty()).then_some((" ", &values)));
    printer.attributes(op, &[]);
    if !values.is_empty() {
        printer.put(" : ");
        printer.types_of(&values);
    }
}
