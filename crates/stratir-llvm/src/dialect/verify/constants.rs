//! Whether the attribute of a constant fits its type.

use stratir::prelude::*;
use stratir_ir::deeper;

use crate::dialect::{Array, Constant, Struct, TargetExtension, UndefValue, Zero, ZeroValue, leaves};

pub fn constant(op: Constant, ir: &Ir) -> Result<()> {
    let ty = op.res(ir).ty(ir);
    fits(ir, op.value(ir), ty).map_err(|wanted| op.error(ir, format_args!("gives `{}`, but {wanted}", ty.display(ir))))
}

pub fn zero(op: Zero, ir: &Ir) -> Result<()> {
    let ty = op.res(ir).ty(ir);
    let has_zero = ty.downcast::<TargetExtension>(ir).is_none_or(|target| target.suits_globals(ir));
    ensure!(has_zero, op, ir, "cannot give `{}`, which has no zero", ty.display(ir));
    Ok(())
}

fn require(condition: bool, fault: impl FnOnce() -> String) -> Result<(), String> {
    if condition { Ok(()) } else { Err(fault()) }
}

fn fits(context: &Context, value: Attribute, ty: Type) -> Result<(), String> {
    match (value.kind(context), ty.downcast::<Struct>(context)) {
        (_, Some(structure)) => fields_fit(context, value, structure),
        (AttributeKind::String(text), _) => {
            let length = text.as_bytes().len() as u64;
            require(ty == Array::of(context, length, Type::I8), || {
                format!("its string is a `!llvm.array<{length} x i8>`")
            })
        }
        (AttributeKind::Integer(_, of) | AttributeKind::Float(_, of), _) => number_fits(context, *of, ty),
        (AttributeKind::Array(_), _) => {
            require(leaves(context, ty).1.is::<Struct>(context), || {
                "a list suits only structs and arrays of them".into()
            })?;
            structs_fit(context, value, ty)
        }
        _ if value.is_elements(context) => elements_fit(context, value, ty),
        _ => Err("its value is not a number, a string, elements or a list".into()),
    }
}

fn number_fits(context: &Context, of: Type, ty: Type) -> Result<(), String> {
    let fits = match of.float_kind(context) {
        Some(kind) => ty == of || ty.integer_width(context) == Some(kind.width()),
        None => ty.integer_width(context).is_some(),
    };
    require(fits, || format!("its value is of `{}`", of.display(context)))
}

fn fields_fit(context: &Context, value: Attribute, structure: &Struct) -> Result<(), String> {
    let (fields, count) = (structure.fields(), structure.fields().len());
    let items = value.as_array(context).filter(|items| items.len() == count);
    let items = items.ok_or_else(|| format!("its value is not a list of {count} numbers"))?;
    items.iter().zip(fields).enumerate().try_for_each(|(index, (item, &field))| {
        let is_number = matches!(item.kind(context), AttributeKind::Integer(..) | AttributeKind::Float(..));
        require(is_number && item.ty(context) == Some(field), || {
            format!("item #{index} is not a number of its field's type")
        })
    })
}

fn structs_fit(context: &Context, value: Attribute, ty: Type) -> Result<(), String> {
    if ZeroValue::accepts(context, value) || UndefValue::accepts(context, value) {
        return Ok(());
    }
    let Some(&Array { length, element }) = ty.downcast(context) else {
        let count = ty.downcast::<Struct>(context).map(|structure| structure.fields().len());
        return require(value.as_array(context).map(<[_]>::len) == count, || {
            "a struct in it needs an item for each field".into()
        });
    };
    let items = value.as_array(context).filter(|items| items.len() as u64 == length);
    let items = items.ok_or_else(|| format!("an array in it needs a list of {length} items"))?;
    deeper(|| items.iter().try_for_each(|&item| structs_fit(context, item, element)))
}

fn elements_fit(context: &Context, value: Attribute, ty: Type) -> Result<(), String> {
    let ((count, leaf), of) = (leaves(context, ty), value.ty(context).unwrap_or(Type::NONE));
    require(leaf != ty, || "elements suit only vectors and arrays".into())?;
    let mut innermost = ty;
    while let Some(array) = innermost.downcast::<Array>(context) {
        innermost = array.element;
    }
    if innermost.as_vector(context).is_some_and(VectorType::is_scalable) {
        let is_splat = value.as_dense(context).is_some_and(|dense| dense.is_splat());
        require(is_splat, || "a scalable vector needs one value for all lanes".into())?;
    } else {
        let given = of.element_count(context).unwrap_or_default();
        require(given as u64 == count, || format!("its value has {given} elements, not {count}"))?;
    }
    match of.scalar(context).kind(context) {
        TypeKind::Complex(_) => require(leaf.is::<Struct>(context), || "complex numbers need structs".into()),
        _ => number_fits(context, of.scalar(context), leaf),
    }
}
