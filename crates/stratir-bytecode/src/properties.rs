//! How an op's properties are laid out: its attributes by name, then what upstream does not keep as an attribute.

use smallvec::SmallVec;
use stratir_ir::{Attribute, Field, Ir, Op, OpDefinition, OpState, Result, Type};

use crate::format::version;
use crate::read::Tables;
use crate::wire::{Input, Output};
use crate::write::Entries;

/// Where an unregistered op keeps its name.
pub const NAME: Field = Field::Property(0);
/// Where it keeps its properties, as one attribute.
pub const OPAQUE: Field = Field::Property(1);

/// The dialects whose ops upstream knows. Those of others are written as unregistered, which any reader can take.
const UPSTREAM_DIALECTS: [&str; 16] = [
    "affine",
    "arith",
    "bufferization",
    "builtin",
    "cf",
    "complex",
    "func",
    "index",
    "linalg",
    "llvm",
    "math",
    "memref",
    "scf",
    "tensor",
    "ub",
    "vector",
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Encoding {
    Required,
    Optional,
    /// An `i32` attribute, as its value.
    Number,
    /// Unit or not, as a byte.
    Flag,
    /// The size of each operand field.
    Segments,
}

/// The properties whose encoding does not follow from their definition: ops, property, encoding.
const EXCEPTIONS: &[(&[&str], &str, Encoding)] = &[
    (&["llvm.add", "llvm.sub", "llvm.mul", "llvm.shl", "llvm.trunc"], "overflowFlags", Encoding::Number),
    (&["llvm.getelementptr"], "noWrapFlags", Encoding::Number),
    (&["affine.linearize_index"], "disjoint", Encoding::Flag),
    (&["llvm.call", "llvm.call_intrinsic", "llvm.invoke", "llvm.intr.assume"], "op_bundle_sizes", Encoding::Required),
];

pub fn is_known_upstream(definition: &OpDefinition) -> bool {
    UPSTREAM_DIALECTS.contains(&definition.dialect())
}

/// The properties of one kind of op, in the order of the file.
pub struct Layout(Vec<(Field, Encoding)>);

impl Layout {
    pub fn new(definition: &OpDefinition, version: u64) -> Self {
        let encode = |(slot, property): (u8, &stratir_ir::__private::PropertyField)| {
            let exception =
                EXCEPTIONS.iter().find(|(ops, name, _)| *name == property.name && ops.contains(&definition.name()));
            let encoding = match exception {
                Some(&(.., encoding)) => encoding,
                None if definition.operand_segments == Some(slot) && version >= version::NATIVE_SEGMENTS => {
                    Encoding::Segments
                }
                None if definition.operand_segments == Some(slot) => Encoding::Required,
                None if property.optional || property.default.is_some() => Encoding::Optional,
                None => Encoding::Required,
            };
            (Field::Property(slot), encoding)
        };
        let mut fields: Vec<_> = (0..=u8::MAX).zip(definition.properties).map(encode).collect();
        fields.sort_by_key(|(_, encoding)| {
            (*encoding == Encoding::Segments, matches!(encoding, Encoding::Number | Encoding::Flag))
        });
        Self(fields)
    }

    pub fn read(&self, tables: &mut Tables, input: &mut Input, state: &mut OpState) -> Result<()> {
        for &(field, encoding) in &self.0 {
            let value = match encoding {
                Encoding::Required => Some(tables.attribute(input)?),
                Encoding::Optional => tables.optional_attribute(input)?,
                Encoding::Number => Some(Attribute::integer(tables.context, Type::I32, input.narrow::<i32>()?.into())),
                Encoding::Flag => (input.byte()? != 0).then_some(Attribute::UNIT),
                Encoding::Segments => {
                    let sizes = read_segments(input, state.definition().operands.len())?;
                    Some(Attribute::i32_array(tables.context, &sizes))
                }
            };
            state.set_property(field, value);
        }
        input.finish()
    }

    pub fn write(&self, entries: &mut Entries, out: &mut Output, op: Op, ir: &Ir) {
        for &(field, encoding) in &self.0 {
            let value = op.field_attribute(ir, field);
            match encoding {
                Encoding::Required => entries.attribute(out, value.unwrap_or(Attribute::UNIT)),
                Encoding::Optional => entries.optional_attribute(out, value),
                Encoding::Number => out.number(value.and_then(|value| value.as_i64(ir)).unwrap_or(0).cast_unsigned()),
                Encoding::Flag => out.byte((value == Some(Attribute::UNIT)).into()),
                Encoding::Segments => {
                    let sizes = value.and_then(|value| value.as_i32_array(ir));
                    out.flagged(sizes.as_ref().map_or(0, |sizes| sizes.len() as u64), false);
                    sizes.into_iter().flatten().for_each(|size| out.number(size.cast_unsigned().into()));
                }
            }
        }
    }
}

/// Either the sizes in order, or just those that are not zero, each with its position in its low bits.
fn read_segments(input: &mut Input, fields: usize) -> Result<SmallVec<[i32; 8]>> {
    let mut sizes = SmallVec::from_elem(0, fields);
    let (count, is_sparse) = input.flagged()?;
    let bits = if is_sparse && count > 0 { input.number()? } else { 0 };
    input.require(bits <= 8, "the positions of operand groups are too wide")?;
    for next in 0..count {
        let number = input.number()?;
        let position = if is_sparse { number & ((1 << bits) - 1) } else { next };
        input.pick(&sizes, position, "operand group")?;
        sizes[position as usize] =
            (number >> bits).try_into().map_err(|_| input.damaged("an operand group is too large"))?;
    }
    Ok(sizes)
}
