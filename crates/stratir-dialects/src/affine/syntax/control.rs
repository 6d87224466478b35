//! The syntax of loops and conditions.

use stratir::prelude::*;
use stratir_ir::affine::{AffineExpr, AffineMap, IntegerSet};
use stratir_ir::text::{Argument, TokenKind};

use super::{Expressions, parse_inputs_of, parse_property, print_expressions, print_site, wrong_kind};
use crate::affine::sites::{self, Site};
use crate::affine::{For, GroupSizes, If, Parallel};
use crate::arith::AtomicRmwKind;

fn print_body(printer: &mut Printer, ir: &Ir, op: Op, region: Region) {
    printer.put(" ");
    printer.region(region, RegionStyle::NO_ARGUMENTS.with_terminator(op.result_count(ir) > 0));
}

/// An integer, a value, or a map with its operands. `combiner` must come first if the map has several results.
fn parse_bound(parser: &mut OpParser, combiner: &str, map: Field, operands: Field) -> Result<()> {
    let is_combined = parser.eat(combiner);
    if parser.at_operand() {
        parser.operand().map(|symbol| parser.add_operands(operands, [symbol]))?;
        parser.set::<AffineMap>(map, AffineMap::new(0, 1, vec![AffineExpr::symbol(0)]));
        return Ok(());
    }
    let (context, position, bound) = (parser.context(), parser.position(), parser.attribute_of(Some(Type::INDEX))?);
    if let Some(constant) = bound.as_i64(context) {
        parser.set::<AffineMap>(map, AffineMap::constant(constant));
        return Ok(());
    }
    let Some(results) = bound.as_affine_map(context).map(|map| map.results().len()) else {
        return Err(wrong_kind(parser, position, "an integer, a value or an affine map"));
    };
    parse_inputs_of(parser, bound, operands)?;
    if results > 1 && !is_combined {
        return Err(parser.error_at(position, format!("a bound with {results} results needs `{combiner}` before it")));
    }
    parser.set_property(map, bound);
    Ok(())
}

fn print_bound(printer: &mut Printer, ir: &Ir, site: &Site, combiner: &str) {
    match (site.map(ir).results(), site.dims, site.symbols) {
        ([only], 0, 0) if only.as_constant().is_some() => printer.put(only.as_constant()),
        ([only], 0, 1) if only.as_symbol().is_some() => printer.put(site.operands(ir)),
        (results, ..) => {
            printer.put((results.len() != 1).then_some(combiner));
            print_site(printer, ir, site);
        }
    }
}

pub fn parse_for(parser: &mut OpParser) -> Result<()> {
    let mut arguments = vec![parser.untyped_argument(Type::INDEX)?];
    parser.expect("=")?;
    parse_bound(parser, "max", For::LOWER_BOUND_MAP, For::LOWER_BOUND_OPERANDS)?;
    parser.expect("to")?;
    parse_bound(parser, "min", For::UPPER_BOUND_MAP, For::UPPER_BOUND_OPERANDS)?;
    let (has_step, position) = (parser.eat("step"), parser.position());
    let step = if has_step { parser.integer()? } else { 1 };
    if step < 0 {
        return Err(parser.error_at(position, "the step of an affine loop cannot be negative"));
    }
    parser.set::<IndexValue>(For::STEP, step);
    if parser.eat("iter_args") {
        let carried = parser.list("(", ")", |parser| {
            Ok((parser.untyped_argument(Type::INDEX)?, parser.expect("=").and_then(|()| parser.operand())?))
        })?;
        let types = parser.expect("->").and_then(|()| parser.result_types())?;
        if types.len() != carried.len() {
            return Err(parser.op_error(format_args!(
                "carries {} values, but has {} types",
                carried.len(),
                types.len()
            )));
        }
        for ((mut argument, init), &ty) in carried.into_iter().zip(&types) {
            argument.ty = ty;
            arguments.push(argument);
            parser.add_operands(For::INITS, [init]);
        }
        parser.add_types(For::INITS, types.iter().copied());
        parser.add_types(For::RESULTS, types);
    }
    parser.region(For::REGION, &arguments)?;
    parser.attributes()
}

pub fn print_for(op: For, ir: &Ir, printer: &mut Printer) {
    let (sites, arguments) = (sites::of(*op, ir), op.body(ir).arguments(ir));
    printer.put((" ", arguments[0], " = "));
    print_bound(printer, ir, &sites[0], "max ");
    printer.put(" to ");
    print_bound(printer, ir, &sites[1], "min ");
    printer.put(Some(op.step(ir)).filter(|&step| step != 1).map(|step| (" step ", step)));
    if arguments.len() > 1 {
        printer.put(" iter_args(");
        printer.separated(arguments[1..].iter().zip(op.inits(ir)), |printer, (argument, init)| {
            printer.put((argument, " = ", init));
        });
        printer.put((") -> (", op.result_types(ir), ")"));
    }
    print_body(printer, ir, *op, op.region(ir));
    printer.attributes(op, &[For::LOWER_BOUND_MAP, For::UPPER_BOUND_MAP, For::STEP]);
}

/// `(0, max(%i, 4))`
fn parse_bounds(parser: &mut OpParser, combiner: &str, map: Field, groups: Field) -> Result<()> {
    let mut all = Expressions::default();
    let sizes = parser.list("(", ")", |parser| {
        let mut group = Expressions::default();
        match parser.eat(combiner) {
            true => group = Expressions::read_list(parser, "(", ")")?,
            false => group.read_one(parser)?,
        }
        let size = group.results.len();
        all.append(group.without_repeats());
        Ok(size)
    })?;
    let bounds = all.finish(parser, Parallel::MAP_OPERANDS);
    parser.set_property(map, bounds);
    parser.set::<GroupSizes>(groups, sizes);
    Ok(())
}

fn print_bounds(printer: &mut Printer, ir: &Ir, site: &Site, groups: Vec<usize>, combiner: &str) {
    let map = site.map(ir);
    let mut rest = map.results();
    printer.separated(groups, |printer, size| {
        printer.put((size != 1).then_some((combiner, "(")));
        print_expressions(printer, ir, site, rest.split_off(..size).unwrap_or_default());
        printer.put((size != 1).then_some(")"));
    });
}

fn parse_step(parser: &mut Parser) -> Result<i64> {
    let (position, step) = (parser.position(), parser.affine_expr_of_values(&mut Vec::new(), &mut Vec::new())?);
    step.as_constant().ok_or_else(|| wrong_kind(parser, position, "a constant"))
}

fn parse_reduction(parser: &mut Parser) -> Result<AtomicRmwKind> {
    if parser.kind() != TokenKind::String {
        return Err(parser.expected("a reduction in quotes, such as \"addf\""));
    }
    AtomicRmwKind::parse_keywords(parser)
}

pub fn parse_parallel(parser: &mut OpParser) -> Result<()> {
    let arguments: Vec<Argument> = parser.list("(", ")", |parser| parser.untyped_argument(Type::INDEX))?;
    parser.expect("=")?;
    parse_bounds(parser, "max", Parallel::LOWER_BOUNDS_MAP, Parallel::LOWER_BOUNDS_GROUPS)?;
    parser.expect("to")?;
    parse_bounds(parser, "min", Parallel::UPPER_BOUNDS_MAP, Parallel::UPPER_BOUNDS_GROUPS)?;
    let steps = if parser.eat("step") { parser.list("(", ")", parse_step)? } else { vec![1; arguments.len()] };
    parser.set::<ArrayOf<i64>>(Parallel::STEPS, steps);
    let reductions = if parser.eat("reduce") { parser.list("(", ")", parse_reduction)? } else { Vec::new() };
    parser.set::<ArrayOf<AtomicRmwKind>>(Parallel::REDUCTIONS, reductions);
    parser.arrow_types().map(|types| parser.add_types(Parallel::RESULTS, types))?;
    parser.region(Parallel::REGION, &arguments)?;
    parser.attributes()
}

pub fn print_parallel(op: Parallel, ir: &Ir, printer: &mut Printer) {
    let (sites, steps) = (sites::of(*op, ir), op.steps(ir));
    printer.put((" (", op.region(ir).entry(ir).map(|body| body.arguments(ir)), ") = ("));
    print_bounds(printer, ir, &sites[0], op.lower_bounds_groups(ir), "max");
    printer.put(") to (");
    print_bounds(printer, ir, &sites[1], op.upper_bounds_groups(ir), "min");
    printer.put((")", steps.iter().any(|&step| step != 1).then_some((" step (", &steps, ")"))));
    if op.result_count(ir) > 0 {
        printer.put(" reduce (");
        printer.separated(op.reductions(ir), |printer, kind| printer.string(kind.keyword().as_bytes()));
        printer.put((") -> (", op.result_types(ir), ")"));
    }
    print_body(printer, ir, *op, op.region(ir));
    let (lower, upper) = (Parallel::LOWER_BOUNDS_MAP, Parallel::UPPER_BOUNDS_MAP);
    let (lower_groups, upper_groups) = (Parallel::LOWER_BOUNDS_GROUPS, Parallel::UPPER_BOUNDS_GROUPS);
    printer.attributes(op, &[Parallel::REDUCTIONS, lower, lower_groups, upper, upper_groups, Parallel::STEPS]);
}

pub fn parse_if(parser: &mut OpParser) -> Result<()> {
    let set = parse_property::<IntegerSet>(parser, If::CONDITION)?;
    parse_inputs_of(parser, set, If::OPERANDS)?;
    parser.arrow_types().map(|types| parser.add_types(If::RESULTS, types))?;
    parser.region(If::THEN_REGION, &[])?;
    if parser.eat("else") {
        parser.region(If::ELSE_REGION, &[])?;
    }
    parser.attributes()
}

pub fn print_if(op: If, ir: &Ir, printer: &mut Printer) {
    printer.put(" ");
    print_site(printer, ir, &sites::of(*op, ir)[0]);
    printer.arrow_types(&op.result_types(ir));
    print_body(printer, ir, *op, op.then_region(ir));
    if !op.else_region(ir).is_empty(ir) {
        printer.put(" else");
        print_body(printer, ir, *op, op.else_region(ir));
    }
    printer.attributes(op, &[If::CONDITION]);
}
