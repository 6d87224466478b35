//! Types, as LLVM spells them.

use std::ops::Range;

use foldhash::HashMap;
use stratir::prelude::*;
use stratir_ir::number::FloatKind;
use stratir_ir::{Parametric, Signedness, deeper};

use super::typed::Star;
use super::writer::{Piece, Quoted, Writer};
use crate::dialect::{
    Array, Function, Label, Metadata, Pointer, PpcFp128, Struct, TargetExtension, Token, Void, X86Amx,
};

const WIDEST_INTEGER: u32 = 1 << 23;
const ADDRESS_SPACES: u32 = 1 << 24;

/// The types that LLVM spells as the dialect does, after `llvm.`.
const KEYWORDS: [&str; 6] = [Void::NAME, Token::NAME, Label::NAME, Metadata::NAME, PpcFp128::NAME, X86Amx::NAME];

/// The width of a number, or of a tile, which casts treat as one.
pub fn bit_width(context: &Context, ty: Type) -> Option<u32> {
    let own = || ty.is::<PpcFp128>(context).then_some(128).or(ty.is::<X86Amx>(context).then_some(8192));
    ty.bit_width(context).or_else(own)
}

#[derive(Default)]
pub struct Spellings {
    known: HashMap<Type, Range<usize>>,
    text: String,
    /// The named structs met so far, and whether each is fully defined yet.
    named: HashMap<Name, bool>,
    pub definitions: String,
}

impl Piece for Type {
    #[inline]
    fn write(self, writer: &mut Writer) {
        if let Some(range) = writer.types.known.get(&self) {
            return writer.out.push_str(&writer.types.text[range.clone()]);
        }
        let (start, kept) = (writer.out.len(), writer.types.text.len());
        writer.spell(self);
        writer.types.text.push_str(&writer.out[start..]);
        if !writer.has_failed() {
            writer.types.known.insert(self, kept..writer.types.text.len());
        }
    }
}

impl Writer<'_> {
    /// Nested types are not remembered, since their texts would add up to a square.
    fn spell(&mut self, ty: Type) {
        let ir = self.ir;
        match *ty.kind(ir) {
            TypeKind::Integer { width: width @ 1..=WIDEST_INTEGER, signedness: Signedness::Signless } => {
                self.put(("i", width));
            }
            TypeKind::Float(FloatKind::F16) => self.put("half"),
            TypeKind::Float(FloatKind::BF16) => self.put("bfloat"),
            TypeKind::Float(FloatKind::F32) => self.put("float"),
            TypeKind::Float(FloatKind::F64) => self.put("double"),
            TypeKind::Float(FloatKind::F80) => self.put("x86_fp80"),
            TypeKind::Float(FloatKind::F128) => self.put("fp128"),
            TypeKind::Vector(ref vector) if matches!(vector.shape[..], [1..=0xFFFF_FFFF]) => {
                self.put(("<", vector.is_scalable().then_some("vscale x "), vector.shape[0], " x "));
                self.spell(vector.element);
                self.put(">");
            }
            _ => deeper(|| self.spell_dialect_type(ty)),
        }
    }

    fn spell_dialect_type(&mut self, ty: Type) {
        let ir = self.ir;
        if let Some(&Pointer { address_space: space @ ..ADDRESS_SPACES }) = ty.downcast(ir) {
            if self.is_typed() {
                return self.put(("i8", Star(space)));
            }
            self.put(("ptr", (space != 0).then_some((" addrspace(", space, ")"))));
        } else if let Some(array) = ty.downcast::<Array>(ir) {
            self.put(("[", array.length, " x "));
            self.spell(array.element);
            self.put("]");
        } else if let Some(structure) = ty.downcast::<Struct>(ir) {
            match structure.name() {
                Some(name) => self.named_struct(name, structure),
                None => self.fields(structure),
            }
        } else if let Some(function) = ty.downcast::<Function>(ir) {
            self.spell(function.result);
            self.put(" (");
            self.separated(&function.parameters, |writer, &ty| writer.spell(ty));
            self.end_parameters(function);
        } else if let Some(target) = ty.downcast::<TargetExtension>(ir) {
            self.put(("target(", Quoted(target.name.as_bytes(ir))));
            for &ty in &target.types {
                self.put(", ");
                self.spell(ty);
            }
            target.integers.iter().for_each(|&integer| self.put((", ", integer)));
            self.put(")");
        } else if let TypeKind::Dialect(instance) = ty.kind(ir)
            && KEYWORDS.contains(&instance.name())
        {
            self.put(instance.name().trim_start_matches("llvm."));
        } else {
            self.fail(format!("uses the type `{}`, which LLVM does not have", ty.display(ir)));
        }
    }

    pub fn end_parameters(&mut self, function: &Function) {
        self.put((function.is_variadic.then_some(if function.parameters.is_empty() { "..." } else { ", ..." }), ")"));
    }

    fn fields(&mut self, structure: &Struct) {
        if structure.is_opaque() {
            return self.put("opaque");
        }
        self.put(if structure.is_packed() { "<{ " } else { "{ " });
        self.separated(structure.fields(), |writer, &ty| writer.spell(ty));
        self.put(if structure.is_packed() { " }>" } else { " }" });
    }

    fn named_struct(&mut self, name: Name, structure: &Struct) {
        let start = self.out.len();
        match name.as_bytes(self.ir) {
            [] => self.put("%0"),
            bytes => self.name("%", bytes),
        }
        match self.types.named.get(&name) {
            Some(true) => {}
            Some(false) => self.fail(format!("uses the struct {}, which holds itself", &self.out[start..])),
            None => {
                self.types.named.insert(name, false);
                let fields = self.aside(|writer| writer.fields(structure));
                self.types.definitions.extend([&self.out[start..], " = type ", &fields, "\n"]);
                self.types.named.insert(name, true);
            }
        }
    }

    /// Writes a type as it appears in the name of an intrinsic.
    pub fn mangle(&mut self, ty: Type) {
        let ir = self.ir;
        if let Some(vector) = ty.as_vector(ir) {
            self.put((if vector.is_scalable() { "nxv" } else { "v" }, vector.shape.first().copied()));
        }
        let scalar = ty.scalar(ir);
        match (scalar.downcast::<Pointer>(ir), scalar.float_kind(ir)) {
            (Some(pointer), _) => self.put(("p", pointer.address_space, self.is_typed().then_some("i8"))),
            (_, Some(kind)) => self.put(kind.name()),
            _ if scalar.is::<PpcFp128>(ir) => self.put("ppcf128"),
            _ => self.spell(scalar),
        }
    }
}
