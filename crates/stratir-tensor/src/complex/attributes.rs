use stratir::prelude::*;
use stratir_ir::TypeKind;

/// A complex number as an attribute: `#complex.number<:f64 1.0, -2.0>`.
#[attribute("complex.number", parse = Number::read, print = Number::write)]
pub struct Number {
    /// The real part, a float attribute.
    pub real: Attribute,
    /// The imaginary part, of the same type.
    pub imag: Attribute,
    /// The complex type.
    #[value_type]
    pub ty: Type,
}

impl Number {
    fn read(parser: &mut Parser) -> Result<Self> {
        parser.expect("<")?;
        let part = parser.colon_type()?;
        if !part.is_float(parser.context()) {
            return Err(parser.error("the parts of a `#complex.number` must be floats"));
        }
        let read_part = |parser: &mut Parser, end| {
            let value = parser.attribute_of(Some(part))?;
            if value.as_float(parser.context()).is_none() {
                return Err(parser.error("the parts of a `#complex.number` must be floats"));
            }
            parser.expect(end).map(|()| value)
        };
        let (real, imag) = (read_part(parser, ",")?, read_part(parser, ">")?);
        Ok(Self { real, imag, ty: Type::new(parser.context(), TypeKind::Complex(part)) })
    }

    fn write(&self, printer: &mut Printer) {
        printer.put(("<:", super::ops::part_of(printer.context(), self.ty).unwrap_or(self.ty), " "));
        printer.attribute_without_type(self.real);
        printer.put(", ");
        printer.attribute_without_type(self.imag);
        printer.put(">");
    }
}
