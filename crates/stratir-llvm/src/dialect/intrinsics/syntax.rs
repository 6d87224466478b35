//! The kinds of property and the pieces of syntax that only intrinsics have.

use stratir::prelude::*;
use stratir_ir::text::Directive;

/// An integer attribute of any type.
pub struct AnyWidth;

impl PropertyKind for AnyWidth {
    type Value = Attribute;

    fn decode(context: &Context, attribute: Attribute) -> Option<Attribute> {
        attribute.as_integer(context).map(|_| attribute)
    }

    fn encode(_: &Context, value: Attribute) -> Attribute {
        value
    }

    fn describe() -> String {
        "an integer".to_owned()
    }
}

/// An `f64`, written without its type.
pub struct Double;

impl PropertyKind for Double {
    type Value = f64;

    fn decode(context: &Context, attribute: Attribute) -> Option<f64> {
        attribute.as_float(context).filter(|_| attribute.ty(context) == Some(Type::F64)).map(|value| value.to_f64())
    }

    fn encode(context: &Context, value: f64) -> Attribute {
        Attribute::float(context, Type::F64, value)
    }

    fn describe() -> String {
        "an f64".to_owned()
    }

    fn parse(parser: &mut Parser) -> Result<Attribute> {
        parser.attribute_of(Some(Type::F64))
    }

    fn print(printer: &mut Printer, attribute: Attribute) {
        printer.attribute_without_type(attribute);
    }
}

/// All properties, as the generic form has them: `<{name = value}>`.
pub struct Properties;

impl Directive for Properties {
    fn parse(parser: &mut OpParser, _: &[Field]) -> Result<()> {
        if parser.eat("<") {
            parser.attributes()?;
            parser.expect(">")?;
        }
        Ok(())
    }

    fn print(op: Op, ir: &Ir, printer: &mut Printer, _: &[Field]) {
        printer.put(" <{");
        printer.separated(op.properties(ir), |printer, (name, value)| printer.put((name, " = ", value)));
        printer.put("}>");
    }
}

/// The type of a matrix. Its op takes several lines, so a type that is no vector is reported where it stands.
pub struct VectorKind;

impl Directive for VectorKind {
    fn parse(parser: &mut OpParser, fields: &[Field]) -> Result<()> {
        let position = parser.position();
        let ty = parser.ty()?;
        if ty.as_vector(parser.context()).is_none() {
            return Err(parser.error_at(position, "expected a vector type"));
        }
        parser.add_types(fields[0], [ty]);
        Ok(())
    }

    fn print(op: Op, ir: &Ir, printer: &mut Printer, fields: &[Field]) {
        printer.types_of(&op.values(ir, fields[0]));
    }
}
