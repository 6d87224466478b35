//! The attributes of the LLVM dialect that have an encoding of their own: debug information and loop annotations.

use stratir_ir::text::Enumeration;
use stratir_ir::{Attribute, Context, DialectAttribute, Name, PropertyKind, Result};
use stratir_llvm::dialect::{
    DiBasicType, DiCompileUnit, DiCompositeType, DiDerivedType, DiEmissionKind, DiExpression, DiFile, DiFlags,
    DiGlobalVariable, DiGlobalVariableExpression, DiImportedEntity, DiLabel, DiLexicalBlock, DiLexicalBlockFile,
    DiLocalVariable, DiNameTableKind, DiNamespace, DiOperation, DiSubprogram, DiSubprogramFlags, DiSubrange,
    DiSubroutineType, DwarfConvention, DwarfEncoding, DwarfLanguage, DwarfOpcode, DwarfTag, LoopAnnotation, Ref,
};

use crate::read::Tables;
use crate::wire::{Input, Output};
use crate::write::Entries;

pub const DIALECT: &str = "llvm";

/// The code of one step of an expression, which upstream keeps as an attribute of its own.
const OPERATION: u64 = 4;

/// A field of an attribute.
trait Member: Sized {
    fn read(tables: &mut Tables, input: &mut Input) -> Result<Self>;
    fn write(&self, entries: &mut Entries, out: &mut Output);
}

/// A field that is stored as a reference to an attribute, where it is optional.
trait Node: Copy {
    fn from_attribute(context: &Context, attribute: Attribute) -> Option<Self>;
    fn to_attribute(self) -> Attribute;

    fn checked(context: &Context, input: &Input, attribute: Option<Attribute>) -> Result<Self> {
        let node = attribute.and_then(|attribute| Self::from_attribute(context, attribute));
        node.ok_or_else(|| input.damaged("a field of an `llvm` attribute is of the wrong kind"))
    }
}

macro_rules! nodes {
    ($($(for<$kind:ident>)? ($ty:ty) $from:expr, $to:expr;)*) => {$(
        impl$(<$kind: PropertyKind>)? Node for $ty {
            fn from_attribute(context: &Context, attribute: Attribute) -> Option<Self> {
                $from(context, attribute)
            }
            fn to_attribute(self) -> Attribute {
                $to(self)
            }
        }
    )*};
}

nodes! {
    for<K> (Ref<K>) Ref::new, Ref::attribute;
    (Name) <Name as PropertyKind>::decode, Name::attribute;
    (bool) <bool as PropertyKind>::decode, Attribute::bool;
    (Attribute) <Attribute as PropertyKind>::decode, std::convert::identity;
}

macro_rules! members {
    ($tables:ident $input:ident $value:ident $entries:ident $out:ident;
     $([$($generics:tt)*] $ty:ty: $read:expr, $write:expr;)*) => {$(
        #[allow(unused_variables, reason = "not every row needs every argument")]
        impl<$($generics)*> Member for $ty {
            fn read($tables: &mut Tables, $input: &mut Input) -> Result<Self> {
                $read
            }
            fn write(&self, $entries: &mut Entries, $out: &mut Output) {
                let $value = self;
                $write
            }
        }
    )*};
    (words $($ty:ty)*) => {
        members! { tables input value entries out; $([] $ty:
            Self::from_number(input.narrow()?).ok_or_else(|| input.damaged("a DWARF constant is not known")),
            out.number(value.number() as u64);)* }
    };
}

members! { tables input value entries out;
    [] u64: input.number(), out.number(*value);
    [] u32: input.narrow(), out.number((*value).into());
    [] bool: Ok(input.byte()? != 0), out.byte((*value).into());
    [] Name: tables.string(input), entries.string(out, value.as_bytes(entries.context));
    [] Option<u32>: input.flagged().map(|(number, present)| present.then_some(number as u32)),
        out.flagged(value.unwrap_or(0).into(), value.is_some());
    [K: PropertyKind] Ref<K>: tables.attribute(input).and_then(|node| Self::checked(tables.context, input, Some(node))),
        entries.attribute(out, value.attribute());
    [N: Node] Option<N>: tables.optional_attribute(input)?.map(|node| N::checked(tables.context, input, Some(node))).transpose(),
        entries.optional_attribute(out, value.map(N::to_attribute));
    [K: PropertyKind] Vec<Ref<K>>:
        read_list(input, |input| tables.optional_attribute(input).and_then(|node| Ref::checked(tables.context, input, node))),
        write_list(out, value, |out, node| entries.optional_attribute(out, Some(node.attribute())));
    [] Vec<DiOperation>: read_list(input, |input| read_operation(tables, input)),
        write_list(out, value, |out, operation| write_operation(entries, out, operation));
}

members! {
    words DwarfTag DwarfEncoding DwarfLanguage DwarfConvention DwarfOpcode DiFlags DiSubprogramFlags DiEmissionKind
    DiNameTableKind
}

fn read_list<'a, T>(input: &mut Input<'a>, item: impl FnMut(&mut Input<'a>) -> Result<T>) -> Result<Vec<T>> {
    if input.byte()? == 0 { Ok(Vec::new()) } else { input.list(item) }
}

fn write_list<T>(out: &mut Output, items: &[T], mut item: impl FnMut(&mut Output, &T)) {
    out.byte((!items.is_empty()).into());
    if !items.is_empty() {
        out.count(items.len());
        items.iter().for_each(|each| item(out, each));
    }
}

fn read_operation(tables: &mut Tables, input: &mut Input) -> Result<DiOperation> {
    let (index, _) = input.flagged()?;
    let input = &mut tables.attribute_bytes(input, index)?;
    let code = input.number()?;
    input.require(code == OPERATION, "an expression holds something other than an operation")?;
    Ok(DiOperation { opcode: Member::read(tables, input)?, arguments: read_list(input, Input::number)? })
}

fn write_operation(entries: &mut Entries, out: &mut Output, operation: &DiOperation) {
    let mut entry = Output::default();
    entry.number(OPERATION);
    operation.opcode.write(entries, &mut entry);
    write_list(&mut entry, &operation.arguments, |out, &argument| out.number(argument));
    out.flagged(entries.attributes.add(DIALECT, true, &entry), true);
}

/// Each row is a code, a struct's constructor and its fields in the order of the file. `without` names a field that
/// the encoding has no room for, so that a node which has it is written as text.
macro_rules! attributes {
    ($($code:literal $node:ident::$new:ident($($given:ident),*) { $($field:ident)* } $(without $lost:ident)?;)*) => {
        pub fn read(tables: &mut Tables, input: &mut Input) -> Result<Attribute> {
            match input.number()? {
                $($code => {
                    $(let $field = Member::read(tables, input)?;)*
                    let mut node = $node::$new($($given),*);
                    $(node.$field = $field;)*
                    Ok(node.intern(tables.context))
                })*
                code => Err(input.damaged(format_args!("the `llvm` dialect has no attribute of code {code}"))),
            }
        }

        /// Says whether the attribute has an encoding.
        pub fn write(entries: &mut Entries, out: &mut Output, attribute: Attribute) -> bool {
            $(if let Some(node) = attribute.downcast::<$node>(entries.context) {
                $(if node.$lost.is_some() {
                    return false;
                })?
                out.number($code);
                $(node.$field.write(entries, out);)*
                return true;
            })*
            false
        }
    };
}

attributes! {
    0 DiBasicType::new(name) { tag name size_in_bits encoding };
    1 DiCompileUnit::new(id, source_language, file, is_optimized, emission_kind) {
        id source_language file producer is_optimized emission_kind name_table_kind
    } without split_debug_filename;
    2 DiCompositeType::default() {
        rec_id is_rec_self tag name file line scope base_type flags size_in_bits align_in_bits data_location rank
        allocated associated elements
    };
    3 DiDerivedType::default() {
        tag name base_type size_in_bits align_in_bits offset_in_bits dwarf_address_space extra_data
    };
    5 DiExpression::default() { operations };
    6 DiFile::new(name, directory) { name directory };
    7 DiGlobalVariable::new(file, line, ty) {
        scope name linkage_name file line ty is_local_to_unit is_defined align_in_bits
    };
    8 DiGlobalVariableExpression::new(var) { var expr };
    9 DiImportedEntity::new(scope, entity) { tag scope entity file line name elements };
    10 DiLabel::new(scope) { scope name file line };
    11 DiLexicalBlock::new(scope) { scope file line column };
    12 DiLexicalBlockFile::new(scope, discriminator) { scope file discriminator };
    13 DiLocalVariable::new(scope) { scope name file line arg align_in_bits ty flags };
    14 DiNamespace::new(export_symbols) { name scope export_symbols };
    15 DiSubprogram::default() {
        rec_id is_rec_self id compile_unit scope name linkage_name file line scope_line subprogram_flags ty
        retained_nodes annotations
    };
    16 DiSubrange::default() { count lower_bound upper_bound stride };
    17 DiSubroutineType::default() { calling_convention types };
    18 LoopAnnotation::default() {
        disable_nonforced vectorize interleave unroll unroll_and_jam licm distribute pipeline peeled unswitch
        must_progress is_vectorized start_loc end_loc parallel_accesses
    };
}
