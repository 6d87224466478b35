use stratir::prelude::*;
use stratir_ir::text::{Argument, DynamicIndexList};

use super::build::entry;
use super::{ExecuteRegion, For, Forall, If, InParallel, IndexSwitch, Parallel, While};

/// Reads `(%a = %x, %b = %y)`. The operands go to `field`, and the arguments wait for [`type_assignments`].
fn parse_assignments<'s>(parser: &mut OpParser<'_, 's>, field: Field) -> Result<Vec<Argument<'s>>> {
    let mut arguments = Vec::new();
    parser.each("(", ")", |parser| {
        arguments.push(parser.untyped_argument(Type::INDEX)?);
        parser.expect("=")?;
        parser.operand().map(|operand| parser.add_operands(field, [operand]))
    })?;
    Ok(arguments)
}

/// Gives types to both sides of the assignments.
fn type_assignments(parser: &mut OpParser, field: Field, arguments: &mut [Argument], types: &[Type]) -> Result<()> {
    let (values, count) = (arguments.len(), types.len());
    if values != count {
        return Err(parser.op_error(format_args!("carries {values} values, but gives {count} types for them")));
    }
    arguments.iter_mut().zip(types).for_each(|(argument, &ty)| argument.ty = ty);
    parser.add_types(field, types.iter().copied());
    Ok(())
}

fn print_assignments(printer: &mut Printer, prefix: &str, arguments: &[Value], values: &[Value]) {
    if !values.is_empty() {
        printer.put((prefix, "("));
        printer.separated(arguments.iter().zip(values), |printer, (name, value)| printer.put((name, " = ", value)));
        printer.put(")");
    }
}

fn parse_indices<'s>(parser: &mut OpParser<'_, 's>) -> Result<Vec<Argument<'s>>> {
    parser.list("(", ")", |parser| parser.untyped_argument(Type::INDEX))
}

/// Writes the body of an op whose terminator is left out unless the op has results.
fn print_body(printer: &mut Printer, op: Op, ir: &Ir, region: Region) {
    printer.put(" ");
    printer.region(region, RegionStyle::NO_ARGUMENTS.with_terminator(op.result_count(ir) > 0));
}

fn print_result_list(printer: &mut Printer, op: Op, ir: &Ir) {
    printer.put((op.result_count(ir) > 0).then(|| (" -> (", op.result_types(ir), ")")));
}

pub fn parse_for(parser: &mut OpParser) -> Result<()> {
    if parser.eat("unsigned") {
        parser.set::<Flag>(For::UNSIGNED_CMP, ());
    }
    let mut arguments = vec![parser.untyped_argument(Type::INDEX)?];
    for (keyword, field) in [("=", For::LOWER_BOUND), ("to", For::UPPER_BOUND), ("step", For::STEP)] {
        parser.expect(keyword)?;
        parser.field(field)?;
    }
    if parser.eat("iter_args") {
        arguments.extend(parse_assignments(parser, For::INIT_ARGS)?);
        parser.expect("->")?;
        let types = parser.result_types()?;
        type_assignments(parser, For::INIT_ARGS, &mut arguments[1..], &types)?;
        parser.add_types(For::RESULTS, types);
    }
    if parser.eat(":") {
        arguments[0].ty = parser.ty()?;
    }
    parser.add_types(For::LOWER_BOUND, [arguments[0].ty]);
    parser.region(For::REGION, &arguments)?;
    parser.attributes()
}

pub fn print_for(op: For, ir: &Ir, printer: &mut Printer) {
    let arguments = op.body(ir).arguments(ir);
    printer.put((op.unsigned_cmp(ir).then_some(" unsigned"), " ", arguments[0], " = ", op.lower_bound(ir)));
    printer.put((" to ", op.upper_bound(ir), " step ", op.step(ir)));
    print_assignments(printer, " iter_args", &arguments[1..], &op.init_args(ir));
    print_result_list(printer, *op, ir);
    printer.put(Some(arguments[0].ty(ir)).filter(|&ty| ty != Type::INDEX).map(|ty| ("  : ", ty)));
    print_body(printer, *op, ir, op.region(ir));
    printer.attributes(op, &[For::UNSIGNED_CMP]);
}

pub fn parse_if(parser: &mut OpParser) -> Result<()> {
    parser.field(If::CONDITION)?;
    let types = parser.arrow_types()?;
    parser.add_types(If::RESULTS, types);
    parser.region(If::THEN_REGION, &[])?;
    if parser.eat("else") {
        parser.region(If::ELSE_REGION, &[])?;
    }
    parser.attributes()
}

pub fn print_if(op: If, ir: &Ir, printer: &mut Printer) {
    printer.put((" ", op.condition(ir)));
    print_result_list(printer, *op, ir);
    print_body(printer, *op, ir, op.then_region(ir));
    if !op.else_region(ir).is_empty(ir) {
        printer.put(" else");
        print_body(printer, *op, ir, op.else_region(ir));
    }
    printer.attributes(op, &[]);
}

pub fn parse_while(parser: &mut OpParser) -> Result<()> {
    let mut arguments = if parser.at("(") { parse_assignments(parser, While::INITS)? } else { Vec::new() };
    parser.expect(":")?;
    let signature = parser.function_type()?;
    type_assignments(parser, While::INITS, &mut arguments, &signature.inputs)?;
    parser.add_types(While::RESULTS, signature.results);
    parser.region(While::BEFORE, &arguments)?;
    parser.expect("do")?;
    parser.region(While::AFTER, &[])?;
    parser.attributes_with_keyword()
}

pub fn print_while(op: While, ir: &Ir, printer: &mut Printer) {
    print_assignments(printer, " ", &entry(ir, op.before(ir)).arguments(ir), &op.inits(ir));
    printer.put(" : ");
    printer.function_type(&op.operand_types(ir), &op.result_types(ir));
    printer.put(" ");
    printer.region(op.before(ir), RegionStyle::NO_ARGUMENTS);
    printer.put(" do ");
    printer.region(op.after(ir), RegionStyle::FULL);
    printer.attributes_with_keyword(op, &[]);
}

pub fn parse_execute_region(parser: &mut OpParser) -> Result<()> {
    let types = parser.arrow_types()?;
    parser.add_types(ExecuteRegion::RESULTS, types);
    if parser.eat("no_inline") {
        parser.set::<Flag>(ExecuteRegion::NO_INLINE, ());
    }
    parser.region(ExecuteRegion::REGION, &[])?;
    parser.attributes()
}

pub fn print_execute_region(op: ExecuteRegion, ir: &Ir, printer: &mut Printer) {
    printer.arrow_types(&op.result_types(ir));
    printer.put(if op.no_inline(ir) { " no_inline " } else { " " });
    printer.region(op.region(ir), RegionStyle::NO_ARGUMENTS);
    printer.attributes(op, &[ExecuteRegion::NO_INLINE]);
}

/// The `case 1 { … }` clauses of `scf.index_switch`.
pub struct SwitchCases;

impl Directive for SwitchCases {
    fn parse(parser: &mut OpParser, _: &[Field]) -> Result<()> {
        let mut cases = Vec::new();
        while parser.eat("case") {
            cases.push(parser.integer()?);
            parser.region(IndexSwitch::CASE_REGIONS, &[])?;
        }
        parser.set::<Vec<i64>>(IndexSwitch::CASES, cases);
        Ok(())
    }

    fn print(op: Op, ir: &Ir, printer: &mut Printer, _: &[Field]) {
        let Some(op) = op.cast::<IndexSwitch>(ir) else { return };
        for (value, region) in op.cases(ir).into_iter().zip(op.case_regions(ir)) {
            printer.newline();
            printer.put(("case ", value, " "));
            printer.region(region, RegionStyle::NO_ARGUMENTS);
        }
    }
}

pub fn parse_parallel(parser: &mut OpParser) -> Result<()> {
    let indices = parse_indices(parser)?;
    let operand_list = |parser: &mut OpParser, field| {
        parser.expect("(").and_then(|()| parser.field(field)).and_then(|()| parser.expect(")"))
    };
    for (keyword, field) in [("=", Parallel::LOWER_BOUND), ("to", Parallel::UPPER_BOUND), ("step", Parallel::STEP)] {
        parser.expect(keyword)?;
        let position = parser.position();
        operand_list(parser, field)?;
        if parser.operand_count(field) != indices.len() {
            let message = format!("expected as many values as there are induction variables: {}", indices.len());
            return Err(parser.error_at(position, message));
        }
    }
    if parser.eat("init") {
        operand_list(parser, Parallel::INIT_VALS)?;
    }
    let (values, types) = (parser.operand_count(Parallel::INIT_VALS), parser.arrow_types()?);
    if values != types.len() {
        return Err(parser.op_error(format_args!("has {values} initial values, but {} results", types.len())));
    }
    parser.add_types(Parallel::INIT_VALS, types.iter().copied());
    parser.add_types(Parallel::RESULTS, types);
    parser.region(Parallel::REGION, &indices)?;
    parser.attributes()
}

pub fn print_parallel(op: Parallel, ir: &Ir, printer: &mut Printer) {
    printer.put((" (", op.body(ir).arguments(ir), ") = (", op.lower_bound(ir), ") to (", op.upper_bound(ir)));
    printer.put((") step (", op.step(ir), ")", (op.result_count(ir) > 0).then(|| (" init (", op.init_vals(ir), ")"))));
    printer.arrow_types(&op.result_types(ir));
    printer.put(" ");
    printer.region(op.region(ir), RegionStyle::NO_ARGUMENTS);
    printer.attributes(op, &[]);
}

pub fn parse_forall(parser: &mut OpParser) -> Result<()> {
    let mut arguments = parse_indices(parser)?;
    let rank = arguments.len();
    if parser.eat("in") {
        DynamicIndexList::parse_between(parser, "(", ")", &Forall::LISTS[1])?;
        parser.set::<Vec<i64>>(Forall::STATIC_LOWER_BOUND, vec![0; rank]);
        parser.set::<Vec<i64>>(Forall::STATIC_STEP, vec![1; rank]);
    } else {
        for (keyword, fields) in ["=", "to", "step"].into_iter().zip(Forall::LISTS) {
            parser.expect(keyword)?;
            DynamicIndexList::parse_between(parser, "(", ")", &fields)?;
        }
    }
    if parser.eat("shared_outs") {
        arguments.extend(parse_assignments(parser, Forall::OUTPUTS)?);
        let types = parser.arrow_types()?;
        type_assignments(parser, Forall::OUTPUTS, &mut arguments[rank..], &types)?;
        parser.add_types(Forall::RESULTS, types);
    }
    parser.region(Forall::REGION, &arguments)?;
    parser.attributes()
}

pub fn print_forall(op: Forall, ir: &Ir, printer: &mut Printer) {
    let arguments = op.body(ir).arguments(ir);
    let (indices, shared) = arguments.split_at(op.rank(ir));
    let all_are = |wanted: i64, fixed: Vec<i64>, values: Values| {
        fixed.iter().all(|&n| n == wanted || n == DYNAMIC)
            && values.iter().all(|it| it.constant_i64(ir) == Some(wanted))
    };
    let is_normal = all_are(0, op.static_lower_bound(ir), op.dynamic_lower_bound(ir))
        && all_are(1, op.static_step(ir), op.dynamic_step(ir));
    let keywords = if is_normal { [None, Some("in"), None] } else { ["=", "to", "step"].map(Some) };
    printer.put((" (", indices, ")"));
    for (keyword, fields) in keywords.into_iter().zip(Forall::LISTS).filter(|(keyword, _)| keyword.is_some()) {
        printer.put((" ", keyword, " ("));
        DynamicIndexList::print_items(*op, ir, printer, &fields);
        printer.put(")");
    }
    print_assignments(printer, " shared_outs", shared, &op.outputs(ir));
    print_result_list(printer, *op, ir);
    print_body(printer, *op, ir, op.region(ir));
    printer.attributes(op, &Forall::LISTS.map(|[_, constants]| constants));
}

pub fn parse_in_parallel(parser: &mut OpParser) -> Result<()> {
    let region = parser.region(InParallel::REGION, &[])?;
    parser.ensure_block(region);
    parser.attributes()
}

pub fn print_in_parallel(op: InParallel, ir: &Ir, printer: &mut Printer) {
    printer.put(" ");
    printer.region(op.region(ir), RegionStyle::NO_ARGUMENTS);
    printer.attributes(op, &[]);
}
