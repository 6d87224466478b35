//! The hand-written syntax: here what all ops share, and in the two modules that of regions and of memory.

mod control;
mod memory;

use std::cell::RefCell;
use std::fmt;

use stratir::prelude::*;
use stratir_ir::affine::{AffineExpr, AffineMap};
use stratir_ir::text::{DynamicIndexList, Position, ValueRef};

pub use self::control::*;
pub use self::memory::*;
use super::application::is_affine;
use super::sites::{self, Site};
use super::{Apply, UnitOrFalse};

/// Expressions that are written over values, such as `%i + symbol(%n)`, and the values in order of appearance.
#[derive(Default)]
struct Expressions<'s> {
    results: Vec<AffineExpr>,
    dims: Vec<ValueRef<'s>>,
    symbols: Vec<ValueRef<'s>>,
}

impl<'s> Expressions<'s> {
    fn read_one(&mut self, parser: &mut Parser<'s>) -> Result<()> {
        parser.affine_expr_of_values(&mut self.dims, &mut self.symbols).map(|expr| self.results.push(expr))
    }

    fn read_list(parser: &mut Parser<'s>, open: &str, close: &str) -> Result<Self> {
        let mut this = Self::default();
        parser.list(open, close, |parser| this.read_one(parser))?;
        Ok(this.without_repeats())
    }

    /// A value that is written as a dimension and later as a symbol is one operand, where that stays affine.
    fn without_repeats(self) -> Self {
        if !self.symbols.iter().any(|symbol| self.dims.contains(symbol)) {
            return self;
        }
        let mut symbols = Vec::new();
        let renamed = self.symbols.iter().map(|name| match self.dims.iter().position(|dim| dim == name) {
            Some(position) => AffineExpr::dim(position as u32),
            None => AffineExpr::symbol(position_or_push(&mut symbols, *name)),
        });
        let renamed: Vec<_> = renamed.collect();
        let results: Vec<_> = self.results.iter().map(|result| result.substitute(&[], &renamed)).collect();
        if results.iter().all(is_affine) { Self { results, symbols, dims: self.dims } } else { self }
    }

    fn append(&mut self, other: Self) {
        let renumber = |names: Vec<_>, known: &mut Vec<_>, make: fn(u32) -> AffineExpr| -> Vec<_> {
            names.into_iter().map(|name| make(position_or_push(known, name))).collect()
        };
        let dims = renumber(other.dims, &mut self.dims, AffineExpr::dim);
        let symbols = renumber(other.symbols, &mut self.symbols, AffineExpr::symbol);
        self.results.extend(other.results.iter().map(|result| result.substitute(&dims, &symbols)));
    }

    /// Adds the values to an operand field, and gives the map.
    fn finish(self, parser: &mut OpParser<'_, 's>, operands: Field) -> Attribute {
        let map = AffineMap::new(self.dims.len() as u32, self.symbols.len() as u32, self.results);
        parser.add_operands(operands, self.dims.into_iter().chain(self.symbols));
        Attribute::affine_map(parser.context(), map)
    }
}

fn position_or_push<T: PartialEq>(list: &mut Vec<T>, item: T) -> u32 {
    let position = list.iter().position(|known| *known == item).unwrap_or(list.len());
    list.extend((position == list.len()).then_some(item));
    position as u32
}

/// Lets an expression write to a printer while the names of its values go to the same one.
struct Shared<'c, 'p, 'a>(&'c RefCell<&'p mut Printer<'a>>);

impl fmt::Write for Shared<'_, '_, '_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.borrow_mut().write_str(text)
    }
}

/// Writes some of a site's expressions over its values, with commas between.
fn print_expressions(printer: &mut Printer, ir: &Ir, site: &Site, expressions: &[AffineExpr]) {
    let operand = |position: usize| site.op.operand(ir, site.start + position);
    printer.separated(expressions, |printer, expr| {
        let printer = RefCell::new(printer);
        let written = expr.write(&mut Shared(&printer), &mut |_, is_symbol, position| {
            match is_symbol {
                true => printer.borrow_mut().put(("symbol(", operand(site.dims + position as usize), ")")),
                false => printer.borrow_mut().put(operand(position as usize)),
            }
            Ok(())
        });
        written.expect("writing to a printer cannot fail");
    });
}

/// Reads `(%dims)[%symbols]` into an operand field, and gives the two counts.
fn parse_inputs(parser: &mut OpParser, operands: Field) -> Result<(usize, usize)> {
    let dims = parser.list("(", ")", Parser::operand)?;
    let symbols = if parser.at("[") { parser.list("[", "]", Parser::operand)? } else { Vec::new() };
    let counts = (dims.len(), symbols.len());
    parser.add_operands(operands, dims.into_iter().chain(symbols));
    Ok(counts)
}

/// As [`parse_inputs`], for exactly the inputs that a map or a set has.
fn parse_inputs_of(parser: &mut OpParser, attribute: Attribute, operands: Field) -> Result<()> {
    let ((dims, symbols), needed) = (parse_inputs(parser, operands)?, sites::input_counts(parser.context(), attribute));
    match needed {
        Some(needed) if needed != (dims, symbols) => Err(parser.op_error(format_args!(
            "needs {} dimensions in `( )` and {} symbols in `[ ]`, but has {dims} and {symbols}",
            needed.0, needed.1
        ))),
        _ => Ok(()),
    }
}

/// Reads an attribute of kind `P` into a property field.
fn parse_property<P: PropertyKind>(parser: &mut OpParser, field: Field) -> Result<Attribute> {
    let (position, attribute) = (parser.position(), parser.attribute()?);
    if !P::accepts(parser.context(), attribute) {
        return Err(wrong_kind(parser, position, &P::describe()));
    }
    parser.set_property(field, attribute);
    Ok(attribute)
}

fn wrong_kind(parser: &Parser, position: Position, wanted: &str) -> Diagnostic {
    parser.error_at(position, format!("this must be {wanted}"))
}

/// Writes `#map(%dims)[%symbols]`.
fn print_site(printer: &mut Printer, ir: &Ir, site: &Site) {
    let operands = site.operands(ir);
    let (dims, symbols) = operands.split_at(site.dims);
    printer.put((site.attribute, "(", dims, ")", (!symbols.is_empty()).then_some(("[", symbols, "]"))));
}

pub fn parse_apply(parser: &mut OpParser) -> Result<()> {
    let map = parse_property::<AffineMap>(parser, Apply::MAP)?;
    parse_inputs_of(parser, map, Apply::MAP_OPERANDS)?;
    parser.attributes()
}

/// `affine.min` and `affine.max` have the fields of `affine.apply`, and do not mind which list an operand is in.
pub fn parse_extreme(parser: &mut OpParser) -> Result<()> {
    parse_property::<AffineMap>(parser, Apply::MAP)?;
    parse_inputs(parser, Apply::MAP_OPERANDS)?;
    parser.attributes()
}

pub fn print_application(op: Op, ir: &Ir, printer: &mut Printer) {
    printer.put(" ");
    print_site(printer, ir, &sites::of(op, ir)[0]);
    printer.attributes(op, &[Apply::MAP]);
}

/// `(4, %n)`
pub struct Basis;

impl Directive for Basis {
    fn parse(parser: &mut OpParser, fields: &[Field]) -> Result<()> {
        DynamicIndexList::parse_between(parser, "(", ")", fields)
    }

    fn print(op: Op, ir: &Ir, printer: &mut Printer, fields: &[Field]) {
        printer.put("(");
        DynamicIndexList::print_items(op, ir, printer, fields);
        printer.put(")");
    }
}

/// The keyword `disjoint`, or nothing.
pub struct Disjoint;

impl Directive for Disjoint {
    fn parse(parser: &mut OpParser, fields: &[Field]) -> Result<()> {
        let is_set = parser.eat("disjoint");
        parser.set::<UnitOrFalse>(fields[0], is_set);
        Ok(())
    }

    fn print(op: Op, ir: &Ir, printer: &mut Printer, fields: &[Field]) {
        let is_set = op.field_attribute(ir, fields[0]).and_then(|flag| UnitOrFalse::decode(ir, flag));
        printer.put((is_set == Some(true)).then_some(" disjoint"));
    }
}
