//! The syntax that ops which define functions share: `private @name(%a: i32 {attr}) -> f32 attributes {…} { … }`.
//!
//! An op whose type is a builtin function type uses [`parse`] and [`print()`] whole; any other puts its own
//! together from [`Signature`] and [`print_signature`].

use super::{Argument, OpParser, Parser, Printer, RegionStyle};
use crate::{Attribute, Dictionary, Field, FunctionType, Ir, Op, Result};

/// The arguments and results of a function as they were written.
#[derive(Default)]
pub struct Signature<'s> {
    /// The types.
    pub types: FunctionType,
    /// Whether the arguments end in `...`.
    pub is_variadic: bool,
    /// Empty if the arguments have no names.
    arguments: Vec<Argument<'s>>,
    argument_attributes: Vec<Dictionary>,
    result_attributes: Vec<Dictionary>,
}

impl<'s> Signature<'s> {
    /// Reads `(arguments) -> results`.
    pub fn parse(parser: &mut Parser<'s>, may_be_variadic: bool) -> Result<Self> {
        let mut this = Self::default();
        parser.list("(", ")", |parser| {
            if this.is_variadic {
                return Err(parser.error("`...` must come last"));
            }
            this.is_variadic = may_be_variadic && parser.eat("...");
            if this.is_variadic { Ok(()) } else { this.argument(parser) }
        })?;
        if !parser.eat("->") {
            return Ok(this);
        }
        let result = |parser: &mut Parser| Ok((parser.ty()?, parser.optional_dictionary()?));
        let results =
            if parser.at("(") { parser.list("(", ")", result)? } else { vec![(parser.ty()?, Dictionary::default())] };
        (this.types.results, this.result_attributes) = results.into_iter().unzip();
        Ok(this)
    }

    fn argument(&mut self, parser: &mut Parser<'s>) -> Result<()> {
        if !self.types.inputs.is_empty() && parser.at_operand() == self.arguments.is_empty() {
            return Err(parser.error("either all arguments have names, or none has"));
        }
        if parser.at_operand() {
            let mut argument = parser.argument(true)?;
            self.types.inputs.push(argument.ty);
            self.argument_attributes.push(std::mem::take(&mut argument.attributes));
            self.arguments.push(argument);
            return Ok(());
        }
        self.types.inputs.push(parser.ty()?);
        self.argument_attributes.push(parser.optional_dictionary()?);
        parser.skip_location()
    }

    /// Sets `arg_attrs` and `res_attrs`, unless all their entries would be empty.
    pub fn store_attributes(&self, parser: &mut OpParser) {
        for (name, entries) in [("arg_attrs", &self.argument_attributes), ("res_attrs", &self.result_attributes)] {
            if entries.iter().any(|entry| !entry.is_empty()) {
                let context = parser.context();
                parser.set_attribute(
                    name,
                    Attribute::array(context, entries.iter().map(|entry| entry.clone().intern(context))),
                );
            }
        }
    }

    /// Reads the body into the op's first region, if there is one.
    pub fn parse_body(&self, parser: &mut OpParser<'_, 's>) -> Result<()> {
        let position = parser.position();
        if parser.at("{") && parser.region(Field::Region(0), &self.arguments).map(|body| parser.is_empty(body))? {
            return Err(parser
                .error_at(position, "the body of a function cannot be empty")
                .help("a declaration has no braces"));
        }
        Ok(())
    }
}

/// Reads a whole function op, into `sym_name`, `sym_visibility`, `function_type`, `arg_attrs` and `res_attrs`.
pub fn parse(parser: &mut OpParser) -> Result<()> {
    let context = parser.context();
    let has_visibility = ["public", "private", "nested"].contains(&parser.peek());
    if has_visibility {
        let visibility = Attribute::string(context, parser.advance());
        parser.set_attribute("sym_visibility", visibility);
    }
    let name = parser.symbol_name()?;
    parser.set_attribute("sym_name", name.attribute());
    let signature = Signature::parse(parser, false)?;
    parser.set_attribute("function_type", Attribute::of_type(context, signature.types.clone().intern(context)));
    signature.store_attributes(parser);
    let position = parser.position();
    parser.attributes_with_keyword()?;
    let visibility = parser.definition().property_slot("sym_visibility");
    if !has_visibility && visibility.is_some_and(|slot| parser.property(Field::Property(slot as u8)).is_some()) {
        return Err(parser.error_at(position, "a function's visibility goes before its name, not among its attributes"));
    }
    signature.parse_body(parser)
}

/// Writes a whole function op; the counterpart of [`parse`].
pub fn print(op: Op, ir: &Ir, printer: &mut Printer) {
    printer.put((" ", op.property(ir, "sym_visibility").and_then(|text| Some((text.as_str(ir)?, " ")))));
    op.symbol_name(ir).into_iter().for_each(|name| printer.symbol_name(name));
    let types = op.property(ir, "function_type").and_then(|ty| ty.as_type(ir)?.as_function(ir));
    types.into_iter().for_each(|types| print_signature(op, ir, printer, types, false));
    let shown = ["sym_name", "sym_visibility", "function_type", "arg_attrs", "res_attrs"];
    let shown = shown.iter().filter_map(|name| Some(Field::Property(op.definition(ir).property_slot(name)? as u8)));
    printer.attributes_with_keyword(op, &shown.collect::<Vec<_>>());
    print_body(op, ir, printer);
}

/// Writes `(arguments) -> results` with their attributes. The arguments have names if the op has a body.
pub fn print_signature(op: Op, ir: &Ir, printer: &mut Printer, types: &FunctionType, is_variadic: bool) {
    let attributes = |property, index: usize| {
        let list = op.property(ir, property).and_then(|list| list.as_array(ir));
        list.and_then(|list| list.get(index)?.as_dictionary(ir)).unwrap_or(Dictionary::EMPTY)
    };
    let entry = op.regions(ir).first().and_then(|body| body.entry(ir));
    printer.put("(");
    printer.separated(types.inputs.iter().enumerate(), |printer, (index, ty)| match entry {
        Some(entry) => printer.argument(entry.argument(ir, index), attributes("arg_attrs", index)),
        None => {
            printer.put(ty);
            printer.optional_dictionary(attributes("arg_attrs", index));
        }
    });
    printer.put((is_variadic.then_some(if types.inputs.is_empty() { "..." } else { ", ..." }), ")"));
    let Some(first) = types.results.first() else { return };
    let bracketed =
        types.results.len() > 1 || first.as_function(ir).is_some() || !attributes("res_attrs", 0).is_empty();
    printer.put((" -> ", bracketed.then_some("(")));
    printer.separated(types.results.iter().enumerate(), |printer, (index, ty)| {
        printer.put(ty);
        printer.optional_dictionary(attributes("res_attrs", index));
    });
    printer.put(bracketed.then_some(")"));
}

/// Writes the op's first region, unless it is empty.
pub fn print_body(op: Op, ir: &Ir, printer: &mut Printer) {
    if let Some(&body) = op.regions(ir).first().filter(|body| !body.is_empty(ir)) {
        printer.put(" ");
        printer.region(body, RegionStyle::NO_ARGUMENTS);
    }
}
