//! The syntax of `llvm.call`, `llvm.invoke` and `llvm.call_intrinsic`.
//!
//! All three have their arguments as the first field and one optional result, and name their properties alike.

use stratir::prelude::*;

use super::{parse_keyword, print_keyword};
use crate::dialect::ops::{CallSite, bundles};
use crate::dialect::{CConv, Call, CallIntrinsic, Invoke, TailCallKind, Void};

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
        } else if op.is::<crate::dialect::Assume>(ir) && op.property(ir, "op_bundle_tags").is_some() {
            // Upstream opens the group for an empty list of tags too.
            printer.put(" ");
        }
    }
}

/// The fields that [`Bundles`] takes, and then those for the attributes of the arguments and of the result.
macro_rules! tail_fields {
    ($op:ident) => {
        [
            $op::OP_BUNDLE_OPERANDS,
            $op::OP_BUNDLE_OPERANDS,
            $op::OP_BUNDLE_SIZES,
            $op::OP_BUNDLE_TAGS,
            $op::ARG_ATTRS,
            $op::RES_ATTRS,
        ]
    };
}

pub fn parse_call(parser: &mut OpParser) -> Result<()> {
    parse_keyword(parser, Call::CCONV, CConv::C);
    parse_keyword(parser, Call::TAIL_CALL_KIND, TailCallKind::None);
    let is_indirect = parse_callee(parser, Call::CALLEE)?;
    parse_vararg(parser, Call::VAR_CALLEE_TYPE)?;
    parse_tail(parser, tail_fields!(Call), is_indirect)
}

pub fn print_call(call: Call, ir: &Ir, printer: &mut Printer) {
    let site = CallSite::of(ir, *call);
    print_keyword(printer, site.convention, CConv::C);
    print_keyword(printer, call.tail_call_kind(ir), TailCallKind::None);
    print_callee(&site, printer);
    printer.put(site.signature.map(|signature| (" vararg(", signature, ")")));
    let [.., sizes, tags, arguments, result] = tail_fields!(Call);
    let shown =
        [Call::CCONV, Call::TAIL_CALL_KIND, Call::CALLEE, Call::VAR_CALLEE_TYPE, sizes, tags, arguments, result];
    print_tail(*call, ir, printer, &shown, site.pointer, &site.arguments);
}

pub fn parse_invoke(parser: &mut OpParser) -> Result<()> {
    parse_keyword(parser, Invoke::CCONV, CConv::C);
    let is_indirect = parse_callee(parser, Invoke::CALLEE)?;
    for (keyword, block, operands) in [
        ("to", Invoke::NORMAL_DEST, Invoke::NORMAL_DEST_OPERANDS),
        ("unwind", Invoke::UNWIND_DEST, Invoke::UNWIND_DEST_OPERANDS),
    ] {
        parser.expect(keyword)?;
        parser.successor(block)?;
        parser.successor_operands(operands)?;
    }
    parse_vararg(parser, Invoke::VAR_CALLEE_TYPE)?;
    parse_tail(parser, tail_fields!(Invoke), is_indirect)
}

pub fn print_invoke(op: Invoke, ir: &Ir, printer: &mut Printer) {
    let site = CallSite::of(ir, *op);
    print_keyword(printer, site.convention, CConv::C);
    print_callee(&site, printer);
    printer.put(" to ");
    printer.successor(op.normal_dest(ir), &op.normal_dest_operands(ir));
    printer.put(" unwind ");
    printer.successor(op.unwind_dest(ir), &op.unwind_dest_operands(ir));
    printer.put(site.signature.map(|signature| (" vararg(", signature, ")")));
    let [.., sizes, tags, arguments, result] = tail_fields!(Invoke);
    let shown = [Invoke::CCONV, Invoke::CALLEE, Invoke::VAR_CALLEE_TYPE, sizes, tags, arguments, result];
    print_tail(*op, ir, printer, &shown, site.pointer, &site.arguments);
}

pub fn parse_call_intrinsic(parser: &mut OpParser) -> Result<()> {
    parser.field(CallIntrinsic::INTRIN)?;
    let arguments = parser.between("(", ")", Parser::operands)?;
    parser.add_operands(CallIntrinsic::ARGS, arguments);
    parse_tail(parser, tail_fields!(CallIntrinsic), false)
}

pub fn print_call_intrinsic(op: CallIntrinsic, ir: &Ir, printer: &mut Printer) {
    printer.put((" ", op.intrin(ir).attribute(), "(", &op.args(ir), ")"));
    let [.., sizes, tags, arguments, result] = tail_fields!(CallIntrinsic);
    print_tail(*op, ir, printer, &[CallIntrinsic::INTRIN, sizes, tags, arguments, result], None, &op.args(ir));
}

/// Reads `@f(%x)` or `%pointer(%x)`, and tells whether it was the second.
fn parse_callee(parser: &mut OpParser, callee: Field) -> Result<bool> {
    let is_indirect = parser.at_operand();
    if is_indirect {
        let pointer = parser.operand()?;
        parser.add_operands(Call::CALLEE_OPERANDS, [pointer]);
    } else {
        let name = parser.symbol_name()?;
        parser.set::<FlatSymbol>(callee, name);
    }
    let arguments = parser.between("(", ")", Parser::operands)?;
    parser.add_operands(Call::CALLEE_OPERANDS, arguments);
    Ok(is_indirect)
}

fn print_callee(site: &CallSite, printer: &mut Printer) {
    printer.put((" ", site.pointer));
    site.name.into_iter().for_each(|name| printer.symbol_name(name));
    printer.put(("(", &site.arguments, ")"));
}

fn parse_vararg(parser: &mut OpParser, field: Field) -> Result<()> {
    if parser.eat("vararg") {
        let signature = parser.between("(", ")", Parser::ty)?;
        parser.set::<Type>(field, signature);
    }
    Ok(())
}

/// `["bundle"()] {attributes} : !llvm.ptr, (i32 {attributes}, f32) -> (i1 {attributes})`
fn parse_tail(parser: &mut OpParser, fields: [Field; 6], is_indirect: bool) -> Result<()> {
    Bundles::parse(parser, &fields)?;
    parser.attributes()?;
    parser.expect(":")?;
    if is_indirect {
        let pointer = parser.ty()?;
        parser.add_types(Call::CALLEE_OPERANDS, [pointer]);
        if !parser.eat(",") {
            return Err(parser.op_error("calls through a pointer, so its types are written `!llvm.ptr, (…) -> …`"));
        }
    }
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
        [(arguments, Call::CALLEE_OPERANDS, fields[4]), (results, Call::RESULT, fields[5])]
    {
        parser.add_types(values, entries.iter().map(|entry| entry.0));
        if entries.iter().any(|entry| !entry.1.is_empty()) {
            parser.set::<ArrayOf<Dictionary>>(property, entries.into_iter().map(|entry| entry.1).collect());
        }
    }
    Ok(())
}

fn print_tail(op: Op, ir: &Ir, printer: &mut Printer, shown: &[Field], pointer: Option<Value>, arguments: &[Value]) {
    Bundles::print(op, ir, printer, &[]);
    printer.attributes(op, shown);
    let attributes = |name, index| {
        let list = op.property(ir, name).and_then(|list| list.as_array(ir));
        list.and_then(|list: &[Attribute]| list.get(index..)?.first()?.as_dictionary(ir)).unwrap_or(Dictionary::EMPTY)
    };
    printer.put((" : ", pointer.map(|pointer| (pointer.ty(ir), ", ")), "("));
    printer.separated(arguments.iter().enumerate(), |printer, (index, argument)| {
        printer.put(argument.ty(ir));
        printer.optional_dictionary(attributes("arg_attrs", index));
    });
    printer.put(") -> ");
    match (op.result_types(ir).first(), attributes("res_attrs", 0)) {
        (None, _) => printer.put("()"),
        (Some(&ty), attributes) if attributes.is_empty() => printer.put(ty),
        (Some(&ty), attributes) => {
            printer.put(("(", ty));
            printer.optional_dictionary(attributes);
            printer.put(")");
        }
    }
}
