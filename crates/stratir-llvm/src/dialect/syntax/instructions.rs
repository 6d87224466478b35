//! The hand-written syntax of instructions.

use stratir::prelude::*;
use stratir_dialects::cf::switch;

use crate::dialect::ops::member_at;
use crate::dialect::{Alloca, Array, Gep, GepIndex, IndirectBr, Landingpad};

/// A keyword in quotes.
pub struct Quoted;

impl Directive for Quoted {
    const IS_REGULAR: bool = true;

    fn parse(parser: &mut OpParser, fields: &[Field]) -> Result<()> {
        parser.field(fields[0])
    }

    fn print(op: Op, ir: &Ir, printer: &mut Printer, fields: &[Field]) {
        printer.put("\"");
        printer.field(op, ir, fields[0]);
        printer.put("\"");
    }
}

/// No text: the type of the first field is the member of the second at the position in the third.
pub struct MemberType;

impl Directive for MemberType {
    const IS_REGULAR: bool = true;

    fn parse(parser: &mut OpParser, fields: &[Field]) -> Result<()> {
        let container = parser.type_of(fields[1]).expect("the format reads the container's type first");
        let member = member_at(parser.context(), container, parser.property(fields[2]));
        // Upstream reports this at the token after the op, and tools that read its errors expect that place.
        let member = member.map_err(|fault| {
            let cause = parser.op_error(fault);
            parser.error(cause.message()).note(cause.location(), "this is the op")
        })?;
        parser.add_types(fields[0], [member]);
        Ok(())
    }

    fn print(_: Op, _: &Ir, _: &mut Printer, _: &[Field]) {}
}

/// `%i, 2, %j`
pub struct GepIndices;

impl Directive for GepIndices {
    fn parse(parser: &mut OpParser, fields: &[Field]) -> Result<()> {
        let (mut raw, mut more) = (Vec::new(), !parser.at("]"));
        while more {
            let position = parser.position();
            if parser.at_operand() {
                let name = parser.operand()?;
                parser.add_operands(fields[0], [name]);
                raw.push(Gep::DYNAMIC);
            } else {
                match parser.integer()? {
                    Gep::DYNAMIC => return Err(parser.error_at(position, "this index must be given as a value")),
                    index => raw.push(index),
                }
            }
            more = parser.eat(",");
        }
        parser.set::<Vec<i32>>(fields[1], raw);
        Ok(())
    }

    fn print(op: Op, ir: &Ir, printer: &mut Printer, _: &[Field]) {
        printer.separated(Gep::wrap(op).indices(ir), |printer, index| match index {
            GepIndex::Constant(index) => printer.put(index),
            GepIndex::Value(index) => printer.put(index),
        });
    }
}

/// `[1: ^a, 2: ^b(%x : f32)]`, a case to a line.
pub struct SwitchCases;

impl Directive for SwitchCases {
    fn parse(parser: &mut OpParser, _: &[Field]) -> Result<()> {
        parser.expect("[")?;
        switch::parse_cases(parser, !parser.at("]"))?;
        parser.expect("]")
    }

    fn print(op: Op, ir: &Ir, printer: &mut Printer, _: &[Field]) {
        printer.put("[");
        switch::print_cases(op, ir, printer, true);
        printer.newline();
        printer.put("]");
    }
}

/// `[^a, ^b(%x : f32)]`, a block to a line.
pub struct Destinations;

impl Directive for Destinations {
    fn parse(parser: &mut OpParser, _: &[Field]) -> Result<()> {
        let mut sizes = Vec::new();
        parser.each("[", "]", |parser| {
            parser.successor(IndirectBr::DESTINATIONS)?;
            parser.successor_operands(IndirectBr::SUCC_OPERANDS).map(|count| sizes.push(count as i32))
        })?;
        parser.set::<Vec<i32>>(IndirectBr::INDBR_OPERAND_SEGMENTS, sizes);
        Ok(())
    }

    fn print(op: Op, ir: &Ir, printer: &mut Printer, _: &[Field]) {
        printer.put("[");
        for (index, (block, values)) in IndirectBr::wrap(op).edges(ir).into_iter().enumerate() {
            printer.put((index > 0).then_some(","));
            printer.newline();
            printer.successor(block, &values);
        }
        if op.successor_count(ir) > 0 {
            printer.newline();
        }
        printer.put("]");
    }
}

pub fn parse_landingpad(parser: &mut OpParser) -> Result<()> {
    let cleanup = parser.eat("cleanup").then_some(Attribute::UNIT);
    parser.set_property(Landingpad::CLEANUP, cleanup);
    while parser.eat("(") {
        if !parser.eat("catch") && !parser.eat("filter") {
            return Err(parser.expected("`catch` or `filter`"));
        }
        let clause = parser.operand()?;
        let ty = parser.between(":", ")", Parser::ty)?;
        parser.add_operands(Landingpad::CLAUSES, [clause]);
        parser.add_types(Landingpad::CLAUSES, [ty]);
    }
    parser.attributes()?;
    parser.expect(":")?;
    parser.field_types(Landingpad::RES)
}

pub fn print_landingpad(op: Landingpad, ir: &Ir, printer: &mut Printer) {
    printer.put((op.cleanup(ir).then_some(" cleanup"), " "));
    for clause in op.clauses(ir) {
        let ty = clause.ty(ir);
        printer.put((if ty.is::<Array>(ir) { "(filter " } else { "(catch " }, clause, " : ", ty, ") "));
    }
    printer.attributes(op, &[Landingpad::CLEANUP]);
    printer.put((": ", op.res(ir).ty(ir)));
}

pub fn parse_alloca(parser: &mut OpParser) -> Result<()> {
    let inalloca = parser.eat("inalloca").then_some(Attribute::UNIT);
    parser.set_property(Alloca::INALLOCA, inalloca);
    parser.field(Alloca::ARRAY_SIZE)?;
    parser.expect("x")?;
    parser.field(Alloca::ELEM_TYPE)?;
    parser.attributes()?;
    if parser.property(Alloca::ALIGNMENT).and_then(|alignment| alignment.as_i64(parser.context())) == Some(0) {
        parser.set_property(Alloca::ALIGNMENT, None);
    }
    parser.expect(":")?;
    let FunctionType { inputs, results } = parser.function_type()?;
    parser.add_types(Alloca::ARRAY_SIZE, inputs);
    if results.len() != 1 {
        return Err(parser.op_error("gives one pointer"));
    }
    parser.add_types(Alloca::RES, results);
    Ok(())
}

pub fn print_alloca(op: Alloca, ir: &Ir, printer: &mut Printer) {
    printer.put((op.inalloca(ir).then_some(" inalloca"), " ", op.array_size(ir), " x ", op.elem_type(ir)));
    let shown = [Alloca::INALLOCA, Alloca::ELEM_TYPE, Alloca::ALIGNMENT];
    printer.attributes(op, if op.alignment(ir) == Some(0) { &shown } else { &shown[..2] });
    printer.put((" : (", op.array_size(ir).ty(ir), ") -> ", op.res(ir).ty(ir)));
}
