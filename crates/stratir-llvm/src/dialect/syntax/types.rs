//! The syntax of structs, arrays and signatures. Inside them, a type of the dialect needs no `!llvm.`.

use foldhash::HashSet;
use stratir::prelude::*;
use stratir_ir::{Parametric, deeper};

use crate::dialect::{Array, Function, Pointer, Struct, Void, is_compatible};

/// Reads nested types, and knows the named structs around them: only those may be mentioned by name alone.
#[derive(Default)]
struct Reader {
    open: Vec<Name>,
}

pub fn parse_array(parser: &mut Parser) -> Result<Array> {
    Reader::default().array(parser)
}

pub fn parse_function(parser: &mut Parser) -> Result<Function> {
    Reader::default().function(parser)
}

pub fn parse_struct(parser: &mut Parser) -> Result<Struct> {
    Reader::default().structure(parser)
}

impl Reader {
    fn any(&mut self, parser: &mut Parser) -> Result<Type> {
        let (context, word) = (parser.context(), parser.peek());
        let word = word.strip_prefix("!llvm.").unwrap_or(word);
        if !["ptr", "void", "array", "func", "struct"].contains(&word) {
            return parser.ty();
        }
        parser.advance();
        parser.nested(|parser| match word {
            "ptr" => Ok(parser.parameters::<Pointer>()?.intern(context)),
            "void" => Ok(Void::ty(context)),
            "array" => Ok(self.array(parser)?.intern(context)),
            "func" => Ok(self.function(parser)?.intern(context)),
            _ => Ok(self.structure(parser)?.intern(context)),
        })
    }

    /// A type that values can have, as what `role` says.
    fn value(&mut self, parser: &mut Parser, role: &str) -> Result<Type> {
        let (context, position, ty) = (parser.context(), parser.position(), self.any(parser)?);
        if ty.is::<Void>(context) || ty.is::<Function>(context) {
            return Err(parser.error_at(position, format!("`{}` cannot be {role}", ty.display(context))));
        }
        Ok(ty)
    }

    fn array(&mut self, parser: &mut Parser) -> Result<Array> {
        parser.between("<", ">", |parser| {
            let position = parser.position();
            match parser.shape()?[..] {
                [length] if length != DYNAMIC => {
                    Ok(Array { length: length.unsigned_abs(), element: self.value(parser, "the element of an array")? })
                }
                _ => Err(parser.error_at(position, "an array has one fixed length, as in `array<4 x f32>`")),
            }
        })
    }

    fn function(&mut self, parser: &mut Parser) -> Result<Function> {
        parser.between("<", ">", |parser| {
            let (position, result) = (parser.position(), self.any(parser)?);
            if result.is::<Function>(parser.context()) {
                return Err(parser.error_at(position, "a function cannot give a function, only a pointer to one"));
            }
            let mut function = Function { result, parameters: Vec::new(), is_variadic: false };
            parser.list("(", ")", |parser| {
                if function.is_variadic {
                    return Err(parser.error("`...` must come last"));
                } else if parser.eat("...") {
                    function.is_variadic = true;
                } else {
                    function.parameters.push(self.value(parser, "an argument of a function")?);
                }
                Ok(())
            })?;
            Ok(function)
        })
    }

    fn fields(&mut self, parser: &mut Parser) -> Result<(Vec<Type>, bool)> {
        let is_packed = parser.eat("packed");
        Ok((parser.list("(", ")", |parser| self.value(parser, "a field of a struct"))?, is_packed))
    }

    fn structure(&mut self, parser: &mut Parser) -> Result<Struct> {
        parser.between("<", ">", |parser| {
            let (context, position) = (parser.context(), parser.position());
            let Some(name) = parser.optional(Parser::string)? else {
                if parser.at("opaque") {
                    return Err(parser.error("only a struct with a name can be opaque"));
                }
                return self.fields(parser).map(|(fields, is_packed)| Struct::new(None, fields, is_packed));
            };
            match (self.open.contains(&name), parser.eat(",")) {
                (true, false) => {}
                (true, true) => return Err(parser.error_at(position, "a struct around this one has the same name")),
                (false, false) => return Err(parser.expected("`,` and the fields of the struct, or `opaque`")),
                (false, true) => {
                    self.open.push(name);
                    let body = if parser.eat("opaque") { None } else { Some(self.fields(parser)?) };
                    self.open.pop();
                    Struct::settle(context, name, body)
                        .map_err(|error| error.at(context, parser.location_of(position)))?;
                }
            }
            Ok(Struct::new(Some(name), Vec::new(), false))
        })
    }
}

/// Whether there is a type anywhere in `ty` that LLVM does not have. Upstream then keeps the `!llvm.` before it.
fn holds_foreign_type(context: &Context, ty: Type) -> bool {
    let (mut waiting, mut named) = (Types::from_slice(&[ty]), HashSet::default());
    while let Some(ty) = waiting.pop() {
        if let Some(array) = ty.downcast::<Array>(context) {
            waiting.push(array.element);
        } else if let Some(function) = ty.downcast::<Function>(context) {
            waiting.extend(function.parameters.iter().copied().chain([function.result]));
        } else if let Some(structure) = ty.downcast::<Struct>(context) {
            let is_new = structure.name().is_none_or(|name| named.insert(name));
            waiting.extend_from_slice(if is_new { structure.fields() } else { &[] });
        } else if !is_compatible(context, ty) {
            return true;
        }
    }
    false
}

fn print_nested(printer: &mut Printer, ty: &Type) {
    fn short<T: DialectType>(printer: &mut Printer, ty: Type) -> bool {
        let Some(value) = ty.downcast::<T>(printer.context()) else { return false };
        printer.put(T::NAME.trim_start_matches("llvm."));
        deeper(|| Parametric::print(value, printer));
        true
    }
    let printers = [short::<Pointer>, short::<Array>, short::<Struct>, short::<Function>, short::<Void>];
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
