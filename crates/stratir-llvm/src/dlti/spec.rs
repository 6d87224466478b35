//! Between the entries of a `#dlti.dl_spec` and rules, and so between a spec and LLVM's data layout string.

use stratir::prelude::*;
use stratir_ir::number::FloatKind;

use super::rules::{self, Alignment, PointerRule, Rule, Space};
use super::{Entry, FunctionPointerAlignment, Spec};
use crate::dialect::{Pointer, Struct};

/// The name under which an op has its spec.
pub const SPEC: &str = "dlti.dl_spec";
/// The name under which an op has LLVM's string, which counts before a spec.
pub const STRING: &str = "llvm.data_layout";

pub const ENDIANNESS: &str = "dlti.endianness";
const MANGLING: &str = "dlti.mangling_mode";
const STACK: &str = "dlti.stack_alignment";
const FUNCTION_POINTER: &str = "dlti.function_pointer_alignment";
const LEGAL_WIDTHS: &str = "dlti.legal_int_widths";

/// What an imported spec states where the string is silent.
const IMPLIED: &str = "e-p:64:64:64-i1:8-i8:8-i16:16-i32:32-i64:32:64-f16:16-f64:64-f128:128";

const FLOATS: [FloatKind; 5] = [FloatKind::F16, FloatKind::F32, FloatKind::F64, FloatKind::F80, FloatKind::F128];

/// The keys that start with `dlti.`.
pub fn keys<'a>() -> impl Iterator<Item = &'a str> {
    let spaces = Space::ALL.into_iter().map(|space| space.2);
    [ENDIANNESS, MANGLING, STACK, FUNCTION_POINTER, LEGAL_WIDTHS, "dlti.default_memory_space"].into_iter().chain(spaces)
}

pub fn of(ir: &Ir, op: Op) -> Option<&Spec> {
    op.attribute(ir, SPEC)?.downcast(ir)
}

/// The rule that an entry states. It is `None` if the key is one that bears on no layout.
pub fn rule(context: &Context, &Entry { key, value }: &Entry) -> Result<Option<Rule>, String> {
    let needs = |what: &str| format!("needs {what} for `{}` in its data layout", key.display(context));
    let integer = || value.as_i64(context).and_then(|n| u32::try_from(n).ok()).ok_or_else(|| needs("an integer"));
    let Some(ty) = key.as_type(context) else {
        return Ok(Some(match key.as_str(context).unwrap_or_default() {
            ENDIANNESS => match value.as_str(context) {
                Some(order @ ("big" | "little")) => Rule::BigEndian(order == "big"),
                _ => return Err(needs(r#""big" or "little""#)),
            },
            MANGLING => Rule::Mangling(value.as_str(context).ok_or_else(|| needs("a string"))?.into()),
            STACK => Rule::Stack(integer()?.into()),
            FUNCTION_POINTER => {
                let given = value.downcast::<FunctionPointerAlignment>(context);
                let given = given.ok_or_else(|| needs("a `#dlti.function_pointer_alignment`"))?;
                Rule::FunctionPointer { bits: given.alignment, is_dependent: given.function_dependent }
            }
            LEGAL_WIDTHS => {
                let widths = value.as_i32_array(context).ok_or_else(|| needs("an `array<i32>`"))?;
                Rule::LegalWidths(widths.map(|width| width as u64).collect())
            }
            name => match Space::ALL.iter().find(|space| space.2 == name) {
                Some(space) => Rule::Space(space.0, integer()?),
                None => return Ok(None),
            },
        }));
    };
    let numbers = |least: usize, what: &str| {
        let dense = value.as_dense(context).filter(|dense| (least..least + 2).contains(&dense.len()));
        let found = dense.filter(|dense| dense.ty().scalar(context) == Type::I64).and_then(|d| d.integers(context));
        let found = found.and_then(|found| found.map(|number| number.to_u64()).collect::<Option<Vec<_>>>());
        found.ok_or_else(|| needs(&format!("{least} or {} dense elements of type `i64` ({what})", least + 1)))
    };
    let ordered = |abi, preferred| {
        let alignment = (abi <= preferred).then_some(Alignment { abi, preferred });
        alignment.ok_or_else(|| needs("a preferred alignment that is no less than the required one"))
    };
    let alignment = || numbers(1, "alignment, preferred alignment").and_then(|n| ordered(n[0], n[n.len() - 1]));
    Ok(Some(match ty.kind(context) {
        TypeKind::Index => Rule::Index(integer()?),
        TypeKind::Integer { width, .. } => Rule::Integer((*width).into(), alignment()?),
        TypeKind::Float(kind) => Rule::Float(kind.width().into(), alignment()?),
        _ if let Some(&Pointer { address_space: space }) = ty.downcast(context) => {
            let n = numbers(3, "size, alignment, preferred alignment, width of offsets")?;
            let offset_bits = *n.get(3).unwrap_or(&n[0]);
            Rule::Pointer(PointerRule { space, bits: n[0], alignment: ordered(n[1], n[2])?, offset_bits })
        }
        _ if ty == Struct::literal(context, &[]) => Rule::Aggregate(alignment()?),
        _ => return Ok(None),
    }))
}

/// LLVM's string for a spec. What LLVM has no word for, such as the width of `index`, is left out.
pub fn to_string(context: &Context, spec: &Spec) -> Result<String, String> {
    let (types, names): (Vec<_>, Vec<_>) = spec.entries.iter().partition(|entry| entry.key.as_type(context).is_some());
    let mut parts = Vec::new();
    for entry in names.into_iter().chain(types) {
        let is_foreign = |ty: &Type| match ty.kind(context) {
            TypeKind::Integer { .. } => !ty.is_signless_integer(context),
            TypeKind::Float(kind) => !FLOATS.contains(kind),
            _ => false,
        };
        if let Some(ty) = entry.key.as_type(context).filter(is_foreign) {
            return Err(format!("has a data layout for `{}`, which LLVM cannot state", ty.display(context)));
        }
        parts.extend(rule(context, entry)?.map(|rule| rule.to_string()).filter(|part| !part.is_empty()));
    }
    let text = parts.join("-");
    rules::parse(&text).map_err(|fault| format!("cannot be exported: {fault}"))?;
    Ok(text)
}

/// The spec for one of LLVM's strings, and the parts of the string that a spec cannot state.
pub fn from_string(context: &Context, text: &str) -> Result<(Attribute, Vec<String>), String> {
    let (mut entries, mut dropped) = (Vec::<Entry>::new(), Vec::new());
    for (rule, part) in rules::parse(text)?.into_iter().zip(text.split('-')) {
        match entry(context, &rule) {
            _ if matches!(rule, Rule::Space(_, 0)) => {}
            Some(new) if let Some(old) = entries.iter_mut().find(|old| old.key == new.key) => *old = new,
            Some(new) => entries.push(new),
            None => dropped.push(part.into()),
        }
    }
    for implied in rules::parse(IMPLIED)?.iter().filter_map(|rule| entry(context, rule)) {
        if entries.iter().all(|stated| stated.key != implied.key) {
            entries.push(implied);
        }
    }
    entries.sort_by_key(|entry| entry.key.as_type(context).is_none());
    Ok((Spec { entries }.intern(context), dropped))
}

fn entry(context: &Context, rule: &Rule) -> Option<Entry> {
    let named = |key, value| Some(Entry { key: Attribute::string(context, key), value });
    let typed = |ty, numbers: &[u64]| {
        let numbers: Vec<_> = numbers.iter().map(|&number| number as i64).collect();
        let vector = VectorType::new(&[numbers.len() as i64], Type::I64).intern(context);
        Some(Entry {
            key: Attribute::of_type(context, ty),
            value: Attribute::dense_of_type(context, vector, &numbers).ok()?,
        })
    };
    match *rule {
        Rule::BigEndian(is_big) => named(ENDIANNESS, Attribute::string(context, if is_big { "big" } else { "little" })),
        Rule::Mangling(ref mode) => named(MANGLING, Attribute::string(context, mode)),
        Rule::Space(kind, space) => {
            let ty = Type::new(context, TypeKind::Integer { width: 64, signedness: stratir_ir::Signedness::Unsigned });
            named(Space::ALL[kind as usize].2, Attribute::integer(context, ty, space.into()))
        }
        Rule::Stack(bits) => named(STACK, Attribute::integer(context, Type::I64, bits as i64)),
        Rule::FunctionPointer { bits: alignment, is_dependent: function_dependent } => {
            named(FUNCTION_POINTER, FunctionPointerAlignment { alignment, function_dependent }.intern(context))
        }
        Rule::LegalWidths(ref widths) => {
            let widths: Vec<_> = widths.iter().map(|&width| width as i32).collect();
            named(LEGAL_WIDTHS, Attribute::i32_array(context, &widths))
        }
        Rule::Integer(bits, Alignment { abi, preferred }) => {
            typed(Type::integer(context, bits as u32), &[abi, preferred])
        }
        Rule::Float(bits, Alignment { abi, preferred }) => {
            let kind = FLOATS.into_iter().find(|kind| u64::from(kind.width()) == bits)?;
            typed(Type::float(context, kind), &[abi, preferred])
        }
        Rule::Pointer(PointerRule { space, bits, alignment, offset_bits }) => {
            typed(Pointer::in_space(context, space), &[bits, alignment.abi, alignment.preferred, offset_bits])
        }
        _ => None,
    }
}
