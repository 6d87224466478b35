//! The syntax of functions and globals.

use stratir::prelude::*;
use stratir_ir::interfaces::Function as _;
use stratir_ir::text::function::{self, Signature};

use super::{parse_keyword, print_keyword};
use crate::dialect::constraints::FirstClass;
use crate::dialect::{
    Array, CConv, Func, Function, Global, Linkage, UnnamedAddr, VScaleRange, Visibility, is_compatible,
};
use stratir_ir::Constraint;

pub fn parse_func(parser: &mut OpParser) -> Result<()> {
    let context = parser.context();
    parse_keyword(parser, Func::LINKAGE, Linkage::External);
    parse_keyword(parser, Func::LINKER_VISIBILITY, Visibility::Default);
    parse_keyword(parser, Func::UNNAMED_ADDR, UnnamedAddr::None);
    parse_keyword(parser, Func::CCONV, CConv::C);
    parser.field(Func::SYM_NAME)?;
    let signature = Signature::parse(parser, true)?;
    let FunctionType { inputs, results } = &signature.types;
    if results.len() > 1 {
        return Err(parser.op_error("has at most one result").help("return a `!llvm.struct` of the values"));
    }
    let bad_result = results.iter().find(|&&ty| !is_compatible(context, ty) || ty.is::<Function>(context));
    if let Some(ty) = inputs.iter().find(|&&ty| !FirstClass::accepts(context, ty)).or(bad_result) {
        return Err(parser.op_error(format_args!("cannot take or give `{}`, as LLVM cannot", ty.display(context))));
    }
    let ty = Function::new(context, results.first().copied(), inputs, signature.is_variadic);
    parser.set::<Type>(Func::FUNCTION_TYPE, ty.intern(context));
    signature.store_attributes(parser);
    if parser.eat("vscale_range") {
        let bound = |parser: &mut Parser| Ok(Attribute::integer(context, Type::I32, parser.integer::<i32>()?.into()));
        let range = parser.between("(", ")", |parser| {
            Ok(VScaleRange { min: bound(parser)?, max: parser.expect(",").and_then(|()| bound(parser))? })
        })?;
        parser.set::<VScaleRange>(Func::VSCALE_RANGE, range);
    }
    parser.attributes_with_keyword()?;
    signature.parse_body(parser)
}

pub fn print_func(func: Func, ir: &Ir, printer: &mut Printer) {
    print_keyword(printer, func.linkage(ir), Linkage::External);
    print_keyword(printer, func.linker_visibility(ir), Visibility::Default);
    print_keyword(printer, func.unnamed_addr(ir).unwrap_or(UnnamedAddr::None), UnnamedAddr::None);
    print_keyword(printer, func.cconv(ir), CConv::C);
    printer.put(" ");
    printer.symbol_name(func.sym_name(ir));
    function::print_signature(*func, ir, printer, &func.signature(ir), func.ty(ir).is_variadic);
    if let Some(range) = func.vscale_range(ir) {
        printer.put((" vscale_range(", range.min.as_i64(ir), ", ", range.max.as_i64(ir), ")"));
    }
    let shown = [
        Func::LINKAGE,
        Func::LINKER_VISIBILITY,
        Func::UNNAMED_ADDR,
        Func::CCONV,
        Func::SYM_NAME,
        Func::FUNCTION_TYPE,
        Func::ARG_ATTRS,
        Func::RES_ATTRS,
        Func::VSCALE_RANGE,
    ];
    printer.attributes_with_keyword(func, &shown);
    function::print_body(*func, ir, printer);
}

pub fn parse_global(parser: &mut OpParser) -> Result<()> {
    let context = parser.context();
    let flag = |parser: &mut OpParser, keyword, field| {
        let value = parser.eat(keyword).then_some(Attribute::UNIT);
        parser.set_property(field, value);
    };
    parse_keyword(parser, Global::LINKAGE, Linkage::External);
    parse_keyword(parser, Global::LINKER_VISIBILITY, Visibility::Default);
    flag(parser, "thread_local", Global::THREAD_LOCAL);
    parse_keyword(parser, Global::UNNAMED_ADDR, UnnamedAddr::None);
    flag(parser, "constant", Global::CONSTANT);
    parser.field(Global::SYM_NAME)?;
    let value = parser.between("(", ")", |parser| (!parser.at(")")).then(|| parser.attribute()).transpose())?;
    parser.set_property(Global::VALUE, value);
    parser.attributes()?;
    if parser.eat(":") {
        parser.field(Global::GLOBAL_TYPE)?;
        return if parser.at("{") { parser.field(Global::INITIALIZER) } else { Ok(()) };
    }
    let Some(text) = value.and_then(|value| value.as_name(context)) else {
        return Err(parser.op_error("needs `:` and a type, unless its value is a string"));
    };
    parser.set::<Type>(Global::GLOBAL_TYPE, Array::of(context, text.as_bytes(context).len() as u64, Type::I8));
    Ok(())
}

pub fn print_global(global: Global, ir: &Ir, printer: &mut Printer) {
    const SHOWN: [&str; 8] =
        ["linkage", "visibility_", "thread_local_", "unnamed_addr", "constant", "sym_name", "value", "global_type"];
    printer.put((" ", global.linkage(ir).keyword()));
    print_keyword(printer, global.linker_visibility(ir), Visibility::Default);
    printer.put(global.thread_local(ir).then_some(" thread_local"));
    print_keyword(printer, global.unnamed_addr(ir).unwrap_or(UnnamedAddr::None), UnnamedAddr::None);
    printer.put((global.constant(ir).then_some(" constant"), " "));
    printer.symbol_name(global.sym_name(ir));
    printer.put(("(", global.value(ir), ")"));
    // Unlike `attr-dict`, this shows the address space even when it is the default.
    let mut rest = global.attributes(ir).clone();
    global.properties(ir).filter(|(name, _)| !SHOWN.contains(name)).for_each(|(name, value)| rest.set(ir, name, value));
    printer.optional_dictionary(&rest);
    if global.value(ir).and_then(|value| value.as_name(ir)).is_none() {
        printer.put((" : ", global.global_type(ir)));
        function::print_body(*global, ir, printer);
    }
}
