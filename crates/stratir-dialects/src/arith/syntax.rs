use stratir::prelude::*;

use super::{Constant, MulI, Select};

pub fn constant_name(constant: Constant, ir: &Ir, namer: &mut ValueNamer) {
    let result = constant.result(ir);
    match constant.value(ir).kind(ir) {
        AttributeKind::Integer(value, Type::I1) => namer.name(result, !value.is_zero()),
        AttributeKind::Integer(value, Type::INDEX) => namer.name(result, format_args!("c{}", value.signed())),
        AttributeKind::Integer(value, ty) => match ty.is_signless_integer(ir) {
            true => namer.name(result, format_args!("c{}_i{}", value.signed(), value.width())),
            false => namer.name(result, format_args!("c{}_{}", value.signed(), ty.display(ir))),
        },
        _ => namer.name(result, "cst"),
    }
}

/// A constant multiple of the hardware's vector length is named after it, as in `%c4_vscale`.
pub fn product_name(product: MulI, ir: &Ir, namer: &mut ValueNamer) {
    let result = product.result(ir);
    if result.ty(ir) != Type::INDEX {
        return;
    }
    let (lhs, rhs) = (product.lhs(ir), product.rhs(ir));
    let multiple = |factor: Value, scale: Value| {
        scale.defining_op(ir).filter(|op| op.name(ir) == "vector.vscale").and_then(|_| factor.constant_i64(ir))
    };
    if let Some(factor) = multiple(lhs, rhs).or_else(|| multiple(rhs, lhs)) {
        namer.name(result, format_args!("c{factor}_vscale"));
    }
}

/// The type of a `select`'s result, after that of its condition unless that is `i1`.
pub struct SelectTypes;

impl Directive for SelectTypes {
    const IS_REGULAR: bool = true;

    fn parse(parser: &mut OpParser, _: &[Field]) -> Result<()> {
        let first = parser.ty()?;
        let (condition, result) = if parser.eat(",") { (first, parser.ty()?) } else { (Type::I1, first) };
        parser.add_types(Select::CONDITION, [condition]);
        parser.add_types(Select::TRUE_VALUE, [result]);
        Ok(())
    }

    fn print(op: Op, ir: &Ir, printer: &mut Printer, _: &[Field]) {
        let condition = op.operand(ir, 0).ty(ir);
        if condition != Type::I1 {
            printer.put((condition, ", "));
        }
        printer.put(op.result(ir, 0).ty(ir));
    }
}
