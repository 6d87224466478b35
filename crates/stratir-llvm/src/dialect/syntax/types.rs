//! The syntax of structs, arrays, signatures and target types. Inside them, a type of the dialect needs no `!llvm.`.

use foldhash::HashSet;
use stratir::prelude::*;
use stratir_ir::{Parametric, deeper};

use crate::dialect::{
    Array, Function, Label, Metadata, Pointer, PpcFp128, Struct, TargetExtension, Token, Void, X86Amx, is_compatible,
};

fn any(parser: &mut Parser) -> Result<Type> {
    fn short<T: DialectType>(parser: &mut Parser) -> Option<Result<Type>> {
        let is_next = parser.eat(&T::NAME["llvm.".len()..]);
        is_next.then(|| Ok(parser.nested(Parser::parameters::<T>)?.intern(parser.context())))
    }
    let readers = [
        short::<Pointer>,
        short::<Array>,
        short::<Struct>,
        short::<Function>,
        short::<Void>,
        short::<Token>,
        short::<Label>,
        short::<Metadata>,
        short::<X86Amx>,
        short::<TargetExtension>,
        short::<PpcFp128>,
    ];
    readers.iter().find_map(|read| read(parser)).unwrap_or_else(|| parser.ty())
}

/// A type in the role of `role`, which those that `unfit` accepts cannot play.
fn member(parser: &mut Parser, role: &str, unfit: &[fn(&Context, Type) -> bool]) -> Result<Type> {
    let (context, position, ty) = (parser.context(), parser.position(), any(parser)?);
    if unfit.iter().any(|is| is(context, ty)) {
        return Err(parser.error_at(position, format!("`{}` cannot be {role}", ty.display(context))));
    }
    Ok(ty)
}

fn is<T: DialectType>(context: &Context, ty: Type) -> bool {
    ty.is::<T>(context)
}

fn stored(parser: &mut Parser, role: &str) -> Result<Type> {
    member(parser, role, &[is::<Void>, is::<Function>, is::<Token>, is::<Label>, is::<Metadata>])
}

pub fn parse_array(parser: &mut Parser) -> Result<Array> {
    parser.between("<", ">", |parser| {
        let position = parser.position();
        match parser.shape()?[..] {
            [length] if length != DYNAMIC => {
                Ok(Array { length: length.unsigned_abs(), element: stored(parser, "the element of an array")? })
            }
            _ => Err(parser.error_at(position, "an array has one fixed length, as in `array<4 x f32>`")),
        }
    })
}

pub fn parse_function(parser: &mut Parser) -> Result<Function> {
    parser.between("<", ">", |parser| {
        let result = member(parser, "the result of a function", &[is::<Function>, is::<Label>, is::<Metadata>])?;
        let mut function = Function { result, parameters: Vec::new(), is_variadic: false };
        parser.list("(", ")", |parser| {
            if function.is_variadic {
                return Err(parser.error("`...` must come last"));
            } else if parser.eat("...") {
                function.is_variadic = true;
            } else {
                function.parameters.push(member(parser, "an argument of a function", &[is::<Void>, is::<Function>])?);
            }
            Ok(())
        })?;
        Ok(function)
    })
}

fn fields(parser: &mut Parser) -> Result<(Vec<Type>, bool)> {
    let is_packed = parser.eat("packed");
    Ok((parser.list("(", ")", |parser| stored(parser, "a field of a struct"))?, is_packed))
}

/// Only a named struct that is around this place may be mentioned by its name alone.
pub fn parse_struct(parser: &mut Parser) -> Result<Struct> {
    parser.between("<", ">", |parser| {
        let (context, position) = (parser.context(), parser.position());
        let Some(name) = parser.optional(Parser::string)? else {
            if parser.at("opaque") {
                return Err(parser.error("only a struct with a name can be opaque"));
            }
            return fields(parser).map(|(fields, is_packed)| Struct::new(None, fields, is_packed));
        };
        let ty = Struct::named(context, name);
        match (parser.is_within(ty), parser.eat(",")) {
            (true, false) => {}
            (true, true) => return Err(parser.error_at(position, "a struct around this one has the same name")),
            (false, false) => return Err(parser.expected("`,` and the fields of the struct, or `opaque`")),
            (false, true) => {
                let body = parser.within(ty, |parser| (!parser.eat("opaque")).then(|| fields(parser)).transpose())?;
                Struct::settle(context, name, body).map_err(|error| error.at(context, parser.location_of(position)))?;
            }
        }
        Ok(Struct::new(Some(name), Vec::new(), false))
    })
}

pub fn parse_target(parser: &mut Parser) -> Result<TargetExtension> {
    parser.between("<", ">", |parser| {
        let mut target = TargetExtension { name: parser.string()?, types: Vec::new(), integers: Vec::new() };
        while parser.eat(",") {
            match parser.optional(Parser::integer)? {
                Some(integer) => target.integers.push(integer),
                None if target.integers.is_empty() => target.types.push(any(parser)?),
                None => return Err(parser.expected("an integer, since the types come first")),
            }
        }
        Ok(target)
    })
}

pub fn print_target(target: &TargetExtension, printer: &mut Printer) {
    printer.put(("<", target.name.attribute()));
    target.types.iter().for_each(|ty| printer.put((", ", ty)));
    target.integers.iter().for_each(|integer| printer.put((", ", integer)));
    printer.put(">");
}

/// Whether there is a type anywhere in `ty` that LLVM does not have. Upstream then keeps the `!llvm.` before it.
pub(super) fn holds_foreign_type(context: &Context, ty: Type) -> bool {
    let (mut waiting, mut named) = (Types::from_slice(&[ty]), HashSet::default());
    while let Some(ty) = waiting.pop() {
        if let Some(array) = ty.downcast::<Array>(context) {
            waiting.push(array.element);
        } else if let Some(function) = ty.downcast::<Function>(context) {
            waiting.extend(function.parameters.iter().copied().chain([function.result]));
        } else if let Some(structure) = ty.downcast::<Struct>(context) {
            let is_new = structure.name().is_none_or(|name| named.insert(name));
            waiting.extend_from_slice(if is_new { structure.fields() } else { &[] });
        } else if let Some(target) = ty.downcast::<TargetExtension>(context) {
            waiting.extend_from_slice(&target.types);
        } else if !is_compatible(context, ty) {
            return true;
        }
    }
    false
}

fn print_nested(printer: &mut Printer, ty: &Type) {
    fn short<T: DialectType>(printer: &mut Printer, ty: Type) -> bool {
        let Some(value) = ty.downcast::<T>(printer.context()) else { return false };
        printer.put(&T::NAME["llvm.".len()..]);
        deeper(|| Parametric::print(value, printer));
        true
    }
    let printers = [
        short::<Pointer>,
        short::<Array>,
        short::<Struct>,
        short::<Function>,
        short::<Void>,
        short::<Token>,
        short::<Label>,
        short::<Metadata>,
        short::<X86Amx>,
        short::<TargetExtension>,
    ];
    if holds_foreign_type(printer.context(), *ty) || !printers.iter().any(|print| print(printer, *ty)) {
        printer.put(ty);
    }
}

pub fn print_array(array: &Array, printer: &mut Printer) {
    printer.put(("<", array.length, " x "));
    print_nested(printer, &array.element);
    printer.put(">");
}

pub fn print_function(function: &Function, printer: &mut Printer) {
    printer.put("<");
    print_nested(printer, &function.result);
    printer.put(" (");
    printer.separated(&function.parameters, print_nested);
    let ellipsis = if function.parameters.is_empty() { "..." } else { ", ..." };
    printer.put((function.is_variadic.then_some(ellipsis), ")>"));
}

pub fn print_struct(structure: &Struct, printer: &mut Printer) {
    let body = |printer: &mut Printer| {
        if structure.is_opaque() {
            return printer.put("opaque");
        }
        printer.put((structure.is_packed().then_some("packed "), "("));
        printer.separated(structure.fields(), print_nested);
        printer.put(")");
    };
    printer.put("<");
    match structure.name() {
        Some(name) => {
            printer.put(name.attribute());
            printer.unless_recursing(Struct::named(printer.context(), name), |printer| {
                printer.put(", ");
                body(printer);
            });
        }
        None => body(printer),
    }
    printer.put(">");
}
