//! The syntax of functions, globals, aliases and comdats.

use stratir::prelude::*;
use stratir_ir::Constraint;
use stratir_ir::interfaces::Function as _;
use stratir_ir::text::function::{self, Signature};

use super::types::holds_foreign_type;
use super::{parse_keyword, print_keyword};
use crate::dialect::constraints::FirstClass;
use crate::dialect::{
    Alias, Array, CConv, Comdat, Func, Function, Global, IFunc, Label, Linkage, Metadata, UnnamedAddr, VScaleRange,
    Visibility,
};

fn parse_flag(parser: &mut OpParser, keyword: &str, field: Field) {
    let value = parser.eat(keyword).then_some(Attribute::UNIT);
    parser.set_property(field, value);
}

/// Reads `comdat(@groups::@name)`, if that is next.
fn parse_membership(parser: &mut OpParser, field: Field) -> Result<()> {
    if parser.eat("comdat") {
        let selector = parser.between("(", ")", Parser::attribute)?;
        parser.set_property(field, selector);
    }
    Ok(())
}

fn print_membership(printer: &mut Printer, selector: Option<Attribute>) {
    printer.put(selector.map(|selector| (" comdat(", selector, ")")));
}

/// Writes what comes before the name of a global, an alias or an ifunc.
fn print_linking(
    printer: &mut Printer,
    linkage: Linkage,
    visibility: Visibility,
    is_thread_local: bool,
    address: Option<UnnamedAddr>,
) {
    printer.put((" ", linkage.keyword()));
    print_keyword(printer, visibility, Visibility::Default);
    printer.put(is_thread_local.then_some(" thread_local"));
    print_keyword(printer, address.unwrap_or(UnnamedAddr::None), UnnamedAddr::None);
}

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
    let bad_result = results.iter().find(|&&ty| {
        holds_foreign_type(context, ty)
            || ty.is::<Function>(context)
            || ty.is::<Label>(context)
            || ty.is::<Metadata>(context)
    });
    if let Some(ty) =
        inputs.iter().find(|&&ty| !FirstClass::accepts(context, ty) || holds_foreign_type(context, ty)).or(bad_result)
    {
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
    parse_membership(parser, Func::COMDAT)?;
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
    print_membership(printer, func.comdat(ir));
    let shown = [
        Func::COMDAT,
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
    parse_keyword(parser, Global::LINKAGE, Linkage::External);
    parse_keyword(parser, Global::LINKER_VISIBILITY, Visibility::Default);
    parse_flag(parser, "thread_local", Global::THREAD_LOCAL);
    parse_keyword(parser, Global::UNNAMED_ADDR, UnnamedAddr::None);
    parse_flag(parser, "constant", Global::CONSTANT);
    parser.field(Global::SYM_NAME)?;
    let value = parser.between("(", ")", |parser| (!parser.at(")")).then(|| parser.attribute()).transpose())?;
    parser.set_property(Global::VALUE, value);
    parse_membership(parser, Global::COMDAT)?;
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
    const SHOWN: [&str; 9] = [
        "linkage",
        "visibility_",
        "thread_local_",
        "unnamed_addr",
        "constant",
        "sym_name",
        "value",
        "global_type",
        "comdat",
    ];
    print_linking(
        printer,
        global.linkage(ir),
        global.linker_visibility(ir),
        global.thread_local(ir),
        global.unnamed_addr(ir),
    );
    printer.put((global.constant(ir).then_some(" constant"), " "));
    printer.symbol_name(global.sym_name(ir));
    printer.put(("(", global.value(ir), ")"));
    print_membership(printer, global.comdat(ir));
    // Unlike `attr-dict`, this shows the address space even when it is the default.
    let mut rest = global.attributes(ir).clone();
    global.properties(ir).filter(|(name, _)| !SHOWN.contains(name)).for_each(|(name, value)| rest.set(ir, name, value));
    printer.optional_dictionary(&rest);
    if global.value(ir).and_then(|value| value.as_name(ir)).is_none() {
        printer.put((" : ", global.global_type(ir)));
        function::print_body(*global, ir, printer);
    }
}

pub fn parse_alias(parser: &mut OpParser) -> Result<()> {
    parse_keyword(parser, Alias::LINKAGE, Linkage::External);
    parse_keyword(parser, Alias::LINKER_VISIBILITY, Visibility::Default);
    parse_flag(parser, "thread_local", Alias::THREAD_LOCAL);
    parse_keyword(parser, Alias::UNNAMED_ADDR, UnnamedAddr::None);
    parser.field(Alias::SYM_NAME)?;
    parser.attributes()?;
    parser.expect(":")?;
    parser.field(Alias::ALIAS_TYPE)?;
    parser.field(Alias::INITIALIZER)
}

pub fn print_alias(alias: Alias, ir: &Ir, printer: &mut Printer) {
    print_linking(
        printer,
        alias.linkage(ir),
        alias.linker_visibility(ir),
        alias.thread_local(ir),
        alias.unnamed_addr(ir),
    );
    printer.put(" ");
    printer.symbol_name(alias.sym_name(ir));
    let shown = [
        Alias::LINKAGE,
        Alias::LINKER_VISIBILITY,
        Alias::THREAD_LOCAL,
        Alias::UNNAMED_ADDR,
        Alias::SYM_NAME,
        Alias::ALIAS_TYPE,
    ];
    printer.attributes(alias, &shown);
    printer.put((" : ", alias.alias_type(ir)));
    function::print_body(*alias, ir, printer);
}

pub fn parse_ifunc(parser: &mut OpParser) -> Result<()> {
    parse_keyword(parser, IFunc::LINKAGE, Linkage::External);
    parse_keyword(parser, IFunc::LINKER_VISIBILITY, Visibility::Default);
    parse_keyword(parser, IFunc::UNNAMED_ADDR, UnnamedAddr::None);
    parser.field(IFunc::SYM_NAME)?;
    parser.expect(":")?;
    parser.field(IFunc::I_FUNC_TYPE)?;
    parser.expect(",")?;
    parser.field(IFunc::RESOLVER_TYPE)?;
    parser.field(IFunc::RESOLVER)?;
    parser.attributes()
}

pub fn print_ifunc(ifunc: IFunc, ir: &Ir, printer: &mut Printer) {
    print_linking(printer, ifunc.linkage(ir), ifunc.linker_visibility(ir), false, Some(ifunc.unnamed_addr(ir)));
    printer.put(" ");
    printer.symbol_name(ifunc.sym_name(ir));
    printer.put((" : ", ifunc.i_func_type(ir), ", ", ifunc.resolver_type(ir), " "));
    printer.symbol_name(ifunc.resolver(ir));
    let shown = [
        IFunc::LINKAGE,
        IFunc::LINKER_VISIBILITY,
        IFunc::UNNAMED_ADDR,
        IFunc::SYM_NAME,
        IFunc::I_FUNC_TYPE,
        IFunc::RESOLVER_TYPE,
        IFunc::RESOLVER,
    ];
    printer.attributes(ifunc, &shown);
}

/// Empty braces are a block with no ops, so that a comdat whose groups were all removed reads back.
pub fn parse_comdat(parser: &mut OpParser) -> Result<()> {
    parser.field(Comdat::SYM_NAME)?;
    let body = parser.region(Comdat::BODY, &[])?;
    parser.ensure_block(body);
    parser.attributes()
}

pub fn print_comdat(comdat: Comdat, ir: &Ir, printer: &mut Printer) {
    printer.put(" ");
    printer.symbol_name(comdat.sym_name(ir));
    function::print_body(*comdat, ir, printer);
    printer.attributes(comdat, &[Comdat::SYM_NAME]);
}
