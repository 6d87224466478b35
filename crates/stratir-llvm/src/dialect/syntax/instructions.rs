//! The hand-written syntax of instructions.

use stratir::prelude::*;
use stratir_dialects::cf::switch;

use super::{parse_keyword, print_keyword};
use crate::dialect::ops::{bundles, member_at};
use crate::dialect::{Alloca, CConv, Call, Gep, GepIndex, TailCallKind, Void};

/// A keyword in quotes.
pub struct Quoted;

impl Directive for Quoted {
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

/// `["tag"(%a, %b : t, u), "other"()]`, if there are any; the fields are the operands, their types, the sizes and
/// the tags.
pub struct Bundles;

impl Directive for Bundles {
    fn parse(parser: &mut OpParser, fields: &[Field]) -> Result<()> {
        let (mut tags, mut sizes) = (Vec::new(), Vec::new());
        if parser.at("[") {
            parser.each("[", "]", |parser| {
                tags.push(parser.string()?);
                if !parser.at("(") {
                    return Err(parser.expected("`(`"));
                }
                parser.successor_operands(fields[0]).map(|count| sizes.push(count as i32))
            })?;
        }
        parser.set::<Vec<i32>>(fields[2], sizes);
        if !tags.is_empty() {
            parser.set::<ArrayOf<Name>>(fields[3], tags);
        }
        Ok(())
    }

    fn print(op: Op, ir: &Ir, printer: &mut Printer, _: &[Field]) {
        let bundles = bundles(op, ir);
        if !bundles.is_empty() {
            printer.put(" [");
            printer.separated(bundles, |printer, (tag, operands)| {
                printer.put((tag.attribute(), "(", &operands, (!operands.is_empty()).then_some(" : ")));
                printer.types_of(&operands);
                printer.put(")");
            });
            printer.put("]");
        }
    }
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

const CALL_BUNDLES: [Field; 4] =
    [Call::OP_BUNDLE_OPERANDS, Call::OP_BUNDLE_OPERANDS, Call::OP_BUNDLE_SIZES, Call::OP_BUNDLE_TAGS];

pub fn parse_call(parser: &mut OpParser) -> Result<()> {
    parse_keyword(parser, Call::CCONV, CConv::C);
    parse_keyword(parser, Call::TAIL_CALL_KIND, TailCallKind::None);
    let is_indirect = parser.at_operand();
    if is_indirect {
        let pointer = parser.operand()?;
        parser.add_operands(Call::CALLEE_OPERANDS, [pointer]);
    } else {
        let name = parser.symbol_name()?;
        parser.set::<FlatSymbol>(Call::CALLEE, name);
    }
    let arguments = parser.between("(", ")", Parser::operands)?;
    parser.add_operands(Call::CALLEE_OPERANDS, arguments);
    if parser.eat("vararg") {
        let signature = parser.between("(", ")", Parser::ty)?;
        parser.set::<Type>(Call::VAR_CALLEE_TYPE, signature);
    }
    Bundles::parse(parser, &CALL_BUNDLES)?;
    parser.attributes()?;
    parser.expect(":")?;
    if is_indirect {
        let pointer = parser.ty()?;
        parser.add_types(Call::CALLEE_OPERANDS, [pointer]);
        if !parser.eat(",") {
            return Err(parser.op_error("calls through a pointer, so its types are written `!llvm.ptr, (…) -> …`"));
        }
    }
    parse_call_types(parser)
}

/// `(i32 {attributes}, f32) -> (i1 {attributes})`
fn parse_call_types(parser: &mut OpParser) -> Result<()> {
    let context = parser.context();
    let entry = |parser: &mut Parser| Ok((parser.ty()?, parser.optional_dictionary()?));
    let arguments = parser.list("(", ")", entry)?;
    parser.expect("->")?;
    let results =
        if parser.at("(") { parser.list("(", ")", entry)? } else { vec![(parser.ty()?, Dictionary::default())] };
    if results.len() > 1 || results.iter().any(|result| result.0.is::<Void>(context)) {
        return Err(parser.op_error("gives one value or none, which is written `-> ()`"));
    }
    for (entries, values, property) in
        [(arguments, Call::CALLEE_OPERANDS, Call::ARG_ATTRS), (results, Call::RESULT, Call::RES_ATTRS)]
    {
        parser.add_types(values, entries.iter().map(|entry| entry.0));
        if entries.iter().any(|entry| !entry.1.is_empty()) {
            parser.set::<ArrayOf<Dictionary>>(property, entries.into_iter().map(|entry| entry.1).collect());
        }
    }
    Ok(())
}

pub fn print_call(call: Call, ir: &Ir, printer: &mut Printer) {
    print_keyword(printer, call.cconv(ir), CConv::C);
    print_keyword(printer, call.tail_call_kind(ir), TailCallKind::None);
    let (arguments, pointer) = (call.arguments(ir), call.callee(ir).is_none().then(|| call.operand(ir, 0)));
    printer.put((" ", pointer));
    call.callee(ir).into_iter().for_each(|name| printer.symbol_name(name));
    printer.put(("(", &arguments, ")", call.var_callee_type(ir).map(|signature| (" vararg(", signature, ")"))));
    Bundles::print(*call, ir, printer, &CALL_BUNDLES);
    let shown = [
        Call::CCONV,
        Call::TAIL_CALL_KIND,
        Call::CALLEE,
        Call::VAR_CALLEE_TYPE,
        Call::OP_BUNDLE_SIZES,
        Call::OP_BUNDLE_TAGS,
        Call::ARG_ATTRS,
        Call::RES_ATTRS,
    ];
    printer.attributes(call, &shown);
    printer.put((" : ", pointer.map(|pointer| (pointer.ty(ir), ", ")), "("));
    let argument_attributes = call.arg_attrs(ir).unwrap_or_default();
    printer.separated(arguments.iter().enumerate(), |printer, (index, argument)| {
        printer.put(argument.ty(ir));
        printer.optional_dictionary(argument_attributes.get(index).unwrap_or(Dictionary::EMPTY));
    });
    printer.put(") -> ");
    match (call.result(ir), call.res_attrs(ir).unwrap_or_default().first()) {
        (None, _) => printer.put("()"),
        (Some(result), Some(attributes)) if !attributes.is_empty() => {
            printer.put(("(", result.ty(ir)));
            printer.optional_dictionary(attributes);
            printer.put(")");
        }
        (Some(result), _) => printer.put(result.ty(ir)),
    }
}
