//! What the builtin types become.

use stratir::prelude::*;
use stratir_ir::builtin::UnrealizedCast;

use super::{Descriptor, LlvmOptions, UnrankedDescriptor};
use crate::dialect as llvm;

pub(super) fn converter(options: LlvmOptions) -> TypeConverter {
    let index_width = if options.index_bitwidth == 0 { 64 } else { options.index_bitwidth };
    let mut converter = TypeConverter::new();
    converter.add_rule(move |converter, context, ty| {
        convert(converter, context, ty, index_width).map_or(Converted::Never, Into::into)
    });
    converter.add_materialization(move |builder, inputs, wanted, original| {
        materialize(builder, inputs, wanted, original, index_width)
    });
    converter
}

fn convert(converter: &TypeConverter, context: &Context, ty: Type, index_width: u32) -> Option<Type> {
    let inner = |ty| converter.convert(context, ty);
    let all = |types: &[Type]| types.iter().map(|&ty| inner(ty)).collect::<Option<Types>>();
    Some(match ty.kind(context) {
        TypeKind::Index => Type::integer(context, index_width),
        TypeKind::Integer { width, .. } => Type::integer(context, *width),
        // LLVM has no arithmetic on the small formats, so they are carried as their bits.
        TypeKind::Float(kind) if kind.width() <= 8 => Type::integer(context, kind.width()),
        TypeKind::Float(kind) if kind.width() == 19 => return None,
        TypeKind::Float(_) => ty,
        TypeKind::Complex(part) => llvm::Struct::literal(context, &all(&[*part, *part])?),
        TypeKind::Function(_) => llvm::Pointer::ty(context),
        TypeKind::Vector(vector) => {
            let (&last, outer) = vector.shape.split_last().unwrap_or((&1, &[]));
            (!vector.scalable[..outer.len()].contains(&true)).then_some(())?;
            let mut row = VectorType::new(&[last], inner(vector.element)?);
            row.scalable[0] = vector.is_scalable();
            outer
                .iter()
                .rev()
                .fold(row.intern(context), |element, &size| llvm::Array::of(context, size as u64, element))
        }
        TypeKind::MemRef(memref) => {
            memref.strided_layout(context).and(inner(memref.element))?;
            descriptor_type(context, ty, index_width)?
        }
        TypeKind::UnrankedMemRef { element, .. } => {
            inner(*element).and(pointer_into(context, ty))?;
            descriptor_type(context, ty, index_width)?
        }
        TypeKind::Dialect(instance) if instance.name().starts_with("llvm.") => {
            convert_members(converter, context, ty, &mut Vec::new())?
        }
        _ => return None,
    })
}

/// The types directly inside a type of the LLVM dialect.
fn members(context: &Context, ty: Type) -> Types {
    let mut members: Types = ty.downcast::<llvm::Struct>(context).map(|it| it.fields().into()).unwrap_or_default();
    members.extend(ty.downcast::<llvm::Array>(context).map(|array| array.element));
    members.extend(
        ty.downcast::<llvm::Function>(context)
            .into_iter()
            .flat_map(|it| it.parameters.iter().copied().chain([it.result])),
    );
    members
}

fn holds_foreign_type(context: &Context, ty: Type) -> bool {
    let (mut pending, mut seen) = (members(context, ty), std::collections::HashSet::new());
    while let Some(member) = pending.pop() {
        if !llvm::is_compatible(context, member) {
            return true;
        }
        pending.extend(members(context, member).into_iter().filter(|&inner| seen.insert(inner)));
    }
    false
}

/// Converts what an LLVM type holds, such as the `index` in `!llvm.array<4 x index>`. A named struct that changes
/// needs another name; `open` lists those being converted, since they may hold themselves.
fn convert_members(converter: &TypeConverter, context: &Context, ty: Type, open: &mut Vec<Type>) -> Option<Type> {
    if !llvm::is_compatible(context, ty) {
        return converter.convert(context, ty);
    } else if !holds_foreign_type(context, ty) {
        return Some(ty);
    }
    let as_struct = ty.downcast::<llvm::Struct>(context);
    let name = as_struct
        .and_then(llvm::Struct::name)
        .map(|name| Name::new(context, &format!("_Converted.{}", name.as_str(context))));
    if let Some(name) = name.filter(|_| open.contains(&ty)) {
        return Some(llvm::Struct::named(context, name));
    }
    open.push(ty);
    let convert = |member| stratir_ir::deeper(|| convert_members(converter, context, member, open));
    let mut members = members(context, ty).into_iter().map(convert).collect::<Option<Vec<_>>>()?;
    open.pop();
    Some(match (as_struct, name, ty.downcast::<llvm::Array>(context)) {
        (Some(old), Some(name), _) => llvm::Struct::define(context, name, &members, old.is_packed()).ok()?,
        (Some(old), ..) if old.is_packed() => llvm::Struct::packed(context, &members),
        (Some(_), ..) => llvm::Struct::literal(context, &members),
        (.., Some(array)) => llvm::Array::of(context, array.length, members[0]),
        _ => {
            let (result, is_variadic) = (members.pop()?, ty.downcast::<llvm::Function>(context)?.is_variadic);
            llvm::Function { result, parameters: members, is_variadic }.intern(context)
        }
    })
}

/// The type of a pointer to the elements of a memref, ranked or not; `None` if its memory space is not a number.
pub(crate) fn pointer_into(context: &Context, memref: Type) -> Option<Type> {
    let space = memref.memory_space(context).map_or(Some(0), |space| space.as_i64(context)?.try_into().ok())?;
    Some(llvm::Pointer::in_space(context, space))
}

fn descriptor_type(context: &Context, memref: Type, index_width: u32) -> Option<Type> {
    let index = Type::integer(context, index_width);
    let Some(shape) = memref.shape(context) else {
        return Some(llvm::Struct::literal(context, &[index, llvm::Pointer::ty(context)]));
    };
    let (pointer, list) = (pointer_into(context, memref)?, llvm::Array::of(context, shape.len() as u64, index));
    Some(llvm::Struct::literal(context, &[pointer, pointer, index, list, list][..if shape.is_empty() { 3 } else { 5 }]))
}

/// Packs a memref that arrived in pieces, or as a bare pointer, into its descriptor.
fn materialize(
    builder: &mut Builder,
    inputs: &[Value],
    wanted: &[Type],
    original: Type,
    index_width: u32,
) -> Option<Values> {
    let ty = original.is_memref(builder).then(|| descriptor_type(builder, original, index_width))??;
    let descriptor = match (original.shape(builder).map(<[i64]>::len), inputs) {
        (None, &[rank, pointer]) => UnrankedDescriptor::pack(builder, ty, rank, pointer).value(),
        (Some(rank), _) if inputs.len() == 3 + 2 * rank => Descriptor::pack(builder, ty, inputs).value(),
        (Some(_), &[pointer]) if pointer.ty(builder).is::<llvm::Pointer>(builder) => {
            let layout = Descriptor::static_layout(builder, original)?;
            Descriptor::from_static(builder, ty, &layout, pointer, pointer).value()
        }
        _ => return None,
    };
    Some(if *wanted == [ty] {
        Values::from_elem(descriptor, 1)
    } else {
        UnrealizedCast::create(builder, wanted, &[descriptor]).outputs(builder)
    })
}
