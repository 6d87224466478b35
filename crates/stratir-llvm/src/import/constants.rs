//! Reads constants into a table in which equal ones are one, in the canonical forms that LLVM gives them.

use std::borrow::Cow;
use std::rc::Rc;

use foldhash::HashMap;
use stratir::prelude::*;
use stratir_ir::number::{ApFloat, ApInt, FloatKind};

use super::Importer;
use super::instructions::{Form, Operand, Operation};
use super::lexer::{Kind, Lexer, Parsed, Token, fault};
use super::outline::SymbolId;
use crate::dialect::{self, Array, Pointer, Struct};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) struct ConstantId(u32);

#[derive(PartialEq, Eq, Hash)]
pub(super) enum Constant<'s> {
    /// An integer or a float.
    Scalar(Attribute),
    /// The zero of any other type.
    Zero,
    Undef,
    Poison,
    Address(SymbolId),
    LocalEquivalent(SymbolId),
    BlockAddress(SymbolId, u32),
    /// An array of `i8` that is not all zero.
    String(Cow<'s, [u8]>),
    Aggregate(Box<[ConstantId]>),
    Expression(Box<Operation>),
}

type Typed<'s> = Rc<(Type, Constant<'s>)>;

#[derive(Default)]
pub(super) struct Constants<'s> {
    all: Vec<Typed<'s>>,
    ids: HashMap<Typed<'s>, ConstantId>,
    /// Short literals by their text, which spares most of them being converted.
    literals: HashMap<(Type, &'s [u8]), ConstantId>,
    /// About the bytes that the members of all splats, masks and aggregates take.
    spelt_out: usize,
}

impl<'s> Constants<'s> {
    pub fn intern(&mut self, ty: Type, constant: Constant<'s>) -> ConstantId {
        let typed = (ty, constant);
        if let Some(&id) = self.ids.get(&typed) {
            return id;
        }
        let (typed, id) = (Rc::new(typed), ConstantId(self.all.len() as u32));
        self.all.push(typed.clone());
        self.ids.insert(typed, id);
        id
    }

    pub fn ty(&self, id: ConstantId) -> Type {
        self.all[id.0 as usize].0
    }

    pub fn shared(&self, id: ConstantId) -> Typed<'s> {
        self.all[id.0 as usize].clone()
    }

    pub fn scalar(&self, id: ConstantId) -> Option<Attribute> {
        if let Constant::Scalar(value) = self[id] { Some(value) } else { None }
    }

    pub fn symbol(&self, id: ConstantId) -> Option<SymbolId> {
        if let Constant::Address(symbol) = self[id] { Some(symbol) } else { None }
    }
}

impl<'s> std::ops::Index<ConstantId> for Constants<'s> {
    type Output = Constant<'s>;

    fn index(&self, id: ConstantId) -> &Constant<'s> {
        &self.all[id.0 as usize].1
    }
}

/// The most lanes that `splat` and the mask of a shuffle may stand for.
pub(super) const MAX_LANES: i64 = 1 << 20;

fn integer(text: &str, width: u32) -> Option<ApInt> {
    let digits = text.strip_prefix(['-', '+', 'u', 's']).unwrap_or(text);
    if digits.starts_with("0x") != text.starts_with(['u', 's']) {
        return None;
    }
    // LLVM keeps the low bits of a number that is too wide.
    let wide = width.max(u32::try_from(digits.len() * 4).ok().filter(|&bits| bits < 1 << 24)?);
    let mut value = ApInt::from_literal(digits, wide)?;
    if text.starts_with('s') && (1..wide).contains(&value.active_bits()) {
        value = value.trunc(value.active_bits()).sext(wide);
    }
    let value = if wide > width { value.trunc(width) } else { value };
    Some(if text.starts_with('-') { value.wrapping_neg() } else { value })
}

fn float(text: &str, kind: FloatKind) -> Option<ApFloat> {
    let Some(hex) = text.strip_prefix("0x") else {
        return Some(ApFloat::from_f64(kind, text.parse().ok().filter(|_| text.contains('.'))?));
    };
    let own = [('H', FloatKind::F16), ('R', FloatKind::BF16), ('K', FloatKind::F80), ('L', FloatKind::F128)];
    if let Some(&(_, written)) = own.iter().find(|(letter, _)| hex.starts_with(*letter)) {
        let bits =
            u128::from_str_radix(&hex[1..], 16).ok().filter(|bits| 128 - bits.leading_zeros() <= kind.width())?;
        let is_swapped = kind == FloatKind::F128 && hex.len() > 16;
        let bits = if is_swapped { bits.rotate_right(4 * (hex.len() as u32 - 17)) } else { bits };
        return (written == kind).then(|| ApFloat::from_bits(kind, bits));
    }
    let bits = u64::from_str_radix(hex, 16).ok()?;
    // Conversion would quieten a signalling NaN.
    Some(match kind {
        FloatKind::F64 => ApFloat::from_bits(kind, bits.into()),
        FloatKind::F32 if f64::from_bits(bits).is_nan() && bits << 12 >> 41 != 0 => {
            ApFloat::from_bits(kind, (bits >> 63 << 31 | 0x7F80_0000 | bits << 12 >> 41).into())
        }
        _ => ApFloat::from_f64(kind, f64::from_bits(bits)),
    })
}

/// The number of members of an array, a struct or a vector, and the type of the one at `index`.
pub(super) fn members(context: &Context, ty: Type, index: usize) -> Option<(u64, Option<Type>)> {
    if let Some(structure) = ty.downcast::<Struct>(context) {
        return Some((structure.fields().len() as u64, structure.fields().get(index).copied()));
    }
    let array = ty.downcast::<Array>(context).map(|array| (array.length, Some(array.element)));
    array.or_else(|| ty.as_vector(context).map(|vector| (vector.shape[0] as u64, Some(vector.element))))
}

impl<'s> Importer<'s> {
    pub(super) fn typed_constant(&mut self, lexer: &mut Lexer<'s>) -> Parsed<ConstantId> {
        let ty = self.ty(lexer)?;
        self.constant(lexer, ty)
    }

    pub(super) fn integer_constant(&mut self, ty: Type, value: i64) -> ConstantId {
        self.constants.intern(ty, Constant::Scalar(Attribute::integer(self.context, ty, value)))
    }

    pub(super) fn zero(&mut self, ty: Type) -> ConstantId {
        match ty.kind(self.context) {
            _ if ty.integer_width(self.context).is_some() => self.integer_constant(ty, 0),
            TypeKind::Float(_) => self.constants.intern(ty, Constant::Scalar(Attribute::float(self.context, ty, 0.0))),
            _ => self.constants.intern(ty, Constant::Zero),
        }
    }

    pub(super) fn is_zero(&self, id: ConstantId) -> bool {
        match self.constants[id] {
            Constant::Scalar(value) => match value.as_float(self.context) {
                Some(float) => float.bits() == 0,
                None => value.as_integer(self.context).is_some_and(ApInt::is_zero),
            },
            ref other => *other == Constant::Zero,
        }
    }

    /// Counts members before they are made, since a few bytes of text can ask for very many or very wide ones.
    pub(super) fn spell_out(&mut self, at: u32, count: usize, bytes_each: usize) -> Parsed {
        self.constants.spelt_out = self.constants.spelt_out.saturating_add(count.saturating_mul(bytes_each));
        self.check_expansion(at, self.constants.spelt_out)
    }

    fn number_size(&self, constant: ConstantId) -> usize {
        self.constants.ty(constant).bit_width(self.context).map_or(0, |width| width.div_ceil(8) as usize)
    }

    fn mismatch<T>(&self, at: u32, ty: Type) -> Parsed<T> {
        fault(at, format!("this is not a constant of type `{}`", ty.display(self.context)))
    }

    fn literal_constant(&mut self, token: Token<'s>, ty: Type) -> Parsed<ConstantId> {
        if let Some(&id) = self.constants.literals.get(&(ty, token.text)) {
            return Ok(id);
        }
        let kind = match (token.word(), ty.integer_width(self.context), ty.float_kind(self.context)) {
            (word @ ("true" | "false"), Some(1), _) => {
                Some(AttributeKind::Integer(ApInt::from_bool(word == "true"), ty))
            }
            (text, Some(width), _) => integer(text, width).map(|value| AttributeKind::Integer(value, ty)),
            (text, _, Some(kind)) => float(text, kind).map(|value| AttributeKind::Float(value, ty)),
            _ if ty.is::<dialect::PpcFp128>(self.context) => {
                return fault(token.at, "the LLVM dialect has no constants of type `ppc_fp128`");
            }
            _ => None,
        };
        let Some(kind) = kind else { return self.mismatch(token.at, ty) };
        let id = self.constants.intern(ty, Constant::Scalar(Attribute::new(self.context, kind)));
        if token.text.len() <= 4 {
            self.constants.literals.insert((ty, token.text), id);
        }
        Ok(id)
    }

    pub(super) fn constant(&mut self, lexer: &mut Lexer<'s>, ty: Type) -> Parsed<ConstantId> {
        let (at, context) = (lexer.at(), self.context);
        let is_pointer = ty == self.types.pointer || ty.is::<Pointer>(context);
        let (kind, word) = (lexer.token.kind, lexer.keyword());
        let (constant, fits) = match (kind, word) {
            (Kind::Number, _) | (_, b"true" | b"false" | [b'u' | b's', b'0', b'x', ..]) => {
                return self.literal_constant(lexer.advance(), ty);
            }
            (Kind::Global, _) => (Constant::Address(self.symbol(lexer)?), is_pointer),
            (Kind::Punctuation(b'[' | b'{' | b'<'), _) => return lexer.nested(|lexer| self.aggregate(lexer, ty)),
            (Kind::Word, _) if lexer.eat_word("null") => (Constant::Zero, is_pointer),
            (Kind::Word, _) if lexer.eat_word("zeroinitializer") => return Ok(self.zero(ty)),
            (Kind::Word, _) if lexer.eat_word("undef") => (Constant::Undef, true),
            (Kind::Word, _) if lexer.eat_word("poison") => (Constant::Poison, true),
            (Kind::Word, _) if lexer.eat_word("none") => (Constant::Zero, ty.is::<dialect::Token>(context)),
            (Kind::Word, _) if lexer.eat_word("c") => {
                let bytes = lexer.quoted()?.bytes();
                let fits = ty == Array::of(context, bytes.len() as u64, Type::I8);
                (if bytes.iter().all(|&byte| byte == 0) { Constant::Zero } else { Constant::String(bytes) }, fits)
            }
            (Kind::Word, _) if lexer.eat_word("splat") => return lexer.nested(|lexer| self.splat(lexer, ty)),
            (Kind::Word, _) if lexer.eat_word("dso_local_equivalent") => {
                (Constant::LocalEquivalent(self.symbol(lexer)?), is_pointer)
            }
            (Kind::Word, _) if lexer.eat_word("blockaddress") => {
                let (function, block) = self.block_reference(lexer)?;
                (Constant::BlockAddress(function, self.outline.tags[&function][&block.key()]), is_pointer)
            }
            (_, b"no_cfi" | b"ptrauth") => {
                return fault(at, format!("the LLVM dialect has nothing for `{}`", lexer.token.word()));
            }
            (Kind::Word, _) => {
                let id = self.expression(lexer)?;
                return if self.constants.ty(id) == ty { Ok(id) } else { self.mismatch(at, ty) };
            }
            _ => return lexer.expected("a constant"),
        };
        if fits { Ok(self.constants.intern(ty, constant)) } else { self.mismatch(at, ty) }
    }

    fn aggregate(&mut self, lexer: &mut Lexer<'s>, ty: Type) -> Parsed<ConstantId> {
        let (at, context) = (lexer.at(), self.context);
        let structure = ty.downcast::<Struct>(context);
        let brackets = match structure {
            Some(structure) if structure.is_packed() => &b"<{}>"[..],
            Some(_) => b"{}",
            None if ty.is::<Array>(context) => b"[]",
            None if ty.as_vector(context).is_some_and(|vector| !vector.is_scalable()) => b"<>",
            None => return self.mismatch(at, ty),
        };
        let (open, close) = brackets.split_at(brackets.len() / 2);
        open.iter().try_for_each(|&bracket| lexer.expect(bracket))?;
        let mut items = Vec::new();
        lexer.list(close[0], |lexer| {
            let (at, item) = (lexer.at(), self.typed_constant(lexer)?);
            match members(context, ty, items.len()).and_then(|members| members.1) {
                Some(wanted) if wanted != self.constants.ty(item) => return self.mismatch(at, wanted),
                _ => items.push(item),
            }
            self.spell_out(at, 1, self.number_size(item))
        })?;
        close[1..].iter().try_for_each(|&bracket| lexer.expect(bracket))?;
        match members(context, ty, 0) {
            Some((count, _)) if count != items.len() as u64 => {
                fault(at, format!("`{}` has {count} members, but {} are given", ty.display(context), items.len()))
            }
            _ if items.is_empty() && structure.is_none() => Ok(self.constants.intern(ty, Constant::Poison)),
            _ => Ok(self.canonical(ty, items)),
        }
    }

    fn canonical(&mut self, ty: Type, items: Vec<ConstantId>) -> ConstantId {
        let context = self.context;
        let all = |constant: Constant<'s>| items.iter().all(|&item| self.constants[item] == constant);
        let byte = |&item: &ConstantId| Some(self.constants.scalar(item)?.as_i64(context)? as u8);
        let holds_bytes = ty.downcast::<Array>(context).is_some_and(|array| array.element == Type::I8);
        let constant = if items.iter().all(|&item| self.is_zero(item)) {
            Constant::Zero
        } else if all(Constant::Poison) {
            Constant::Poison
        } else if all(Constant::Undef) {
            Constant::Undef
        } else if holds_bytes && let Some(bytes) = items.iter().map(byte).collect::<Option<Vec<_>>>() {
            Constant::String(bytes.into())
        } else {
            Constant::Aggregate(items.into())
        };
        self.constants.intern(ty, constant)
    }

    fn splat(&mut self, lexer: &mut Lexer<'s>, ty: Type) -> Parsed<ConstantId> {
        let (at, context) = (lexer.at(), self.context);
        lexer.expect(b'(')?;
        let lane = self.typed_constant(lexer)?;
        lexer.expect(b')')?;
        let vector = ty.as_vector(context).filter(|vector| vector.element == self.constants.ty(lane));
        let Some(vector) = vector else { return self.mismatch(at, ty) };
        if vector.shape[0] > MAX_LANES {
            return fault(at, format!("a splat can have at most {MAX_LANES} lanes"));
        }
        let lanes = vector.shape[0] as usize;
        // A lane that is no number is put in place by two ops.
        let is_number = self.constants.scalar(lane).is_some();
        self.spell_out(at, lanes, if is_number { self.number_size(lane).max(4) } else { 200 })?;
        if !vector.is_scalable() || self.is_zero(lane) {
            return Ok(self.canonical(ty, vec![lane; lanes]));
        }
        let (poison, first) = (self.constants.intern(ty, Constant::Poison), self.integer_constant(Type::I64, 0));
        let mut insert = Operation::new::<dialect::InsertElement>(Some(ty));
        insert.operands.extend([poison, lane, first].map(Operand::Constant));
        let inserted = self.constants.intern(ty, Constant::Expression(Box::new(insert)));
        let mut shuffle = Operation::new::<dialect::ShuffleVector>(Some(ty));
        shuffle.operands.extend([inserted, poison].map(Operand::Constant));
        shuffle.set("mask", Attribute::i32_array(context, &vec![0; lanes]));
        Ok(self.constants.intern(ty, Constant::Expression(Box::new(shuffle))))
    }

    pub(super) fn expression(&mut self, lexer: &mut Lexer<'s>) -> Parsed<ConstantId> {
        let start = lexer.clone();
        let operation = lexer.nested(|lexer| self.computation(lexer, true))?;
        let Some((ty, operation)) = operation.and_then(|operation| Some((operation.ty?, operation))) else {
            return start.expected("a value");
        };
        let folded = self.fold(&operation, ty);
        Ok(folded.unwrap_or_else(|| self.constants.intern(ty, Constant::Expression(Box::new(operation)))))
    }

    /// What LLVM makes of an expression as it reads it, if that is something simpler.
    fn fold(&mut self, operation: &Operation, ty: Type) -> Option<ConstantId> {
        let context = self.context;
        let operands: Vec<_> = operation.operands.iter().map(|operand| operand.constant()).collect::<Option<_>>()?;
        let (&first, rest) = operands.split_first()?;
        let name = operation.definition.name().strip_prefix("llvm.")?;
        let keeps_type = self.constants.ty(first) == ty;
        let ignores_zero = operation.form == Form::Gep || matches!(name, "bitcast" | "add" | "sub" | "xor");
        if ignores_zero && keeps_type && rest.iter().all(|&operand| self.is_zero(operand)) {
            return Some(first);
        }
        let is_cast = matches!(name, "bitcast" | "trunc" | "ptrtoint" | "inttoptr");
        match &self.constants[first] {
            Constant::Poison if is_cast => return Some(self.constants.intern(ty, Constant::Poison)),
            Constant::Undef if is_cast => return Some(self.constants.intern(ty, Constant::Undef)),
            _ if is_cast && self.is_zero(first) => return Some(self.zero(ty)),
            _ => {}
        }
        let integer = |index: usize| self.constants.scalar(*operands.get(index)?)?.as_integer(context);
        let width = ty.bit_width(context)?;
        let value = match (name, integer(0), integer(1)) {
            ("add", Some(a), Some(b)) => a.wrapping_add(b),
            ("sub", Some(a), Some(b)) => a.wrapping_sub(b),
            ("xor", Some(a), Some(b)) => a.xor(b),
            ("trunc", Some(a), _) if width < a.width() => a.trunc(width),
            ("bitcast", Some(a), _) if width == a.width() => {
                let value = AttributeKind::Float(ApFloat::from_bits(ty.float_kind(context)?, a.to_u128()?), ty);
                return Some(self.constants.intern(ty, Constant::Scalar(Attribute::new(context, value))));
            }
            ("bitcast", None, _) => {
                let float = self.constants.scalar(first)?.as_float(context)?;
                (float.kind().width() == width).then(|| ApInt::from_u128(width, float.bits()))?
            }
            _ => return None,
        };
        ty.integer_width(context)?;
        Some(self.constants.intern(ty, Constant::Scalar(Attribute::new(context, AttributeKind::Integer(value, ty)))))
    }
}
