//! Ops folded to constants: the region of a global or an alias, and the constant parts of a function.

use foldhash::HashMap;
use stratir::prelude::*;
use stratir_ir::deeper;

use super::constants::{MOST_EXPANDED, member, member_count};
use super::instructions::mnemonic;
use super::writer::{Spelt, Writer};
use crate::dialect::{
    Array, ExtractValue, Gep, GepIndex, GepNoWrapFlags, Global, InsertValue, Linkage, Opcode, Pointer, PoisonValue,
    ShuffleVector, UndefValue, ZeroValue, evaluate, leaves,
};

/// In a function every step towards an aggregate is spelt out whole, so only one with this many parts is folded.
const MOST_FOLDED: u64 = 32;

#[derive(Clone)]
pub enum Known {
    Attribute(Attribute),
    /// Some bytes, not none, from a symbol.
    Offset(Name, i64, GepNoWrapFlags),
    /// The text of a constant expression, which depends on addresses that only the linker knows.
    Expression(String),
    Members(Vec<Known>),
}

impl Known {
    /// The members of a struct, array or vector of type `ty`.
    fn open(&mut self, context: &Context, ty: Type) -> Option<&mut Vec<Self>> {
        if let Self::Attribute(value) = *self {
            let count = member_count(context, ty).filter(|&count| count <= MOST_EXPANDED)?;
            let byte = |&byte: &u8| Self::Attribute(Attribute::integer(context, Type::I8, (byte as i8).into()));
            let is_uniform = [ZeroValue::accepts, UndefValue::accepts, PoisonValue::accepts];
            *self = match value.kind(context) {
                AttributeKind::Array(items) => Self::Members(items.iter().copied().map(Self::Attribute).collect()),
                AttributeKind::String(text) => Self::Members(text.as_bytes().iter().map(byte).collect()),
                AttributeKind::Dense(dense) if leaves(context, ty).0 <= MOST_EXPANDED => Self::nested(
                    context,
                    ty,
                    &mut (0..).map_while(|at| dense.splat_value(context).or(dense.scalar(context, at))),
                )?,
                _ if is_uniform.iter().any(|is| is(context, value)) => {
                    Self::Members(vec![self.clone(); count as usize])
                }
                _ => return None,
            };
        }
        if let Self::Members(members) = self { Some(members) } else { None }
    }

    fn nested(context: &Context, ty: Type, scalars: &mut impl Iterator<Item = Attribute>) -> Option<Self> {
        if !ty.is::<Array>(context) && ty.as_vector(context).is_none() {
            return scalars.next().map(Self::Attribute);
        }
        let members =
            (0..member_count(context, ty)?).map(|index| Self::nested(context, member(context, ty, index), scalars));
        deeper(|| members.collect::<Option<_>>().map(Self::Members))
    }

    fn at(&mut self, context: &Context, mut ty: Type, position: &[i64]) -> Option<&mut Self> {
        position.iter().try_fold(self, |known, &index| {
            let found = known.open(context, ty)?.get_mut(usize::try_from(index).ok()?)?;
            ty = member(context, ty, index as u64);
            Some(found)
        })
    }

    pub fn attribute(&self) -> Option<Attribute> {
        if let Self::Attribute(value) = *self { Some(value) } else { None }
    }
}

/// Whether a type has at most [`MOST_FOLDED`] parts, counted at all depths.
fn is_small(context: &Context, ty: Type) -> bool {
    let (mut pending, mut parts) = (vec![ty], 0u64);
    while let Some(ty) = pending.pop() {
        let count = member_count(context, ty).unwrap_or(0);
        parts = parts.saturating_add(count);
        if parts > MOST_FOLDED || ty.as_vector(context).is_some_and(|vector| vector.is_scalable()) {
            return false;
        }
        pending.extend((0..count).map(|index| member(context, ty, index)));
    }
    true
}

/// The size of a common number, or of arrays of them, which all targets agree on.
fn fixed_size(context: &Context, mut ty: Type) -> Option<i64> {
    let mut count = 1i64;
    while let Some(array) = ty.downcast::<Array>(context) {
        (count, ty) = (count.checked_mul(array.length.try_into().ok()?)?, array.element);
    }
    let width = ty.bit_width(context).filter(|width| matches!(width, 8 | 16 | 32 | 64))?;
    count.checked_mul((width / 8).into())
}

impl Writer<'_> {
    /// Writes the value that `block` returns.
    pub fn initializer(&mut self, block: Block) -> Result<()> {
        let (ir, mut known) = (self.ir, HashMap::<Value, Known>::default());
        for op in block.ops(ir) {
            let opcode = Opcode::of(ir, op).ok_or_else(|| super::foreign(op, ir))?;
            // Moving a value to its only user keeps a chain of insertions linear.
            let take =
                |value: &Value| if value.has_one_use(ir) { known.remove(value) } else { known.get(value).cloned() };
            let operands: Option<Vec<_>> = op.operands(ir).iter().map(take).collect();
            if let (Opcode::Return, Some([value])) = (opcode, operands.as_deref()) {
                self.known(op.operand(ir, 0).ty(ir), value);
                break;
            }
            let folded =
                self.checked(op, |writer| Ok(operands.and_then(|operands| writer.fold(op, opcode, operands))))?;
            let folded = folded.ok_or_else(|| op.error(ir, "cannot be computed before the program runs"))?;
            known.insert(op.result(ir, 0), folded);
        }
        Ok(())
    }

    /// Writes a value of a function where LLVM wants a constant.
    pub fn constant_value(&mut self, value: Value) {
        match self.computed(value) {
            Some(known) => self.known(value.ty(self.ir), &known),
            None => self.fail("needs a value that can be computed before the program runs"),
        }
    }

    /// What an op of a function gives if it only rearranges small constants or steps from a symbol. LLVM's own
    /// builder folds those too.
    pub fn rearranged(&mut self, op: Op, opcode: Opcode) -> Option<Known> {
        use Opcode::*;
        let ir = self.ir;
        if !matches!(opcode, InsertValue | ExtractValue | InsertElement | ExtractElement | ShuffleVector | Select | Gep)
            || self.is_typed()
        {
            return None;
        }
        let known =
            |&value: &Value| if let Spelt::Inline(known, _) = self.values.get(value)? { Some(known) } else { None };
        let values = op.operands(ir);
        let is_small = |value: &Value| is_small(ir, value.ty(ir));
        if !values.iter().all(|value| known(value).is_some()) || !values.iter().chain(&op.results(ir)).all(is_small) {
            return None;
        }
        let operands: Vec<_> = values.iter().filter_map(known).map(|known| Known::clone(known)).collect();
        if opcode == Gep { self.offset(self::Gep::wrap(op), &operands) } else { self.fold(op, opcode, operands) }
    }

    fn computed(&mut self, value: Value) -> Option<Known> {
        let (ir, mut known) = (self.ir, HashMap::<Value, Known>::default());
        // Code that cannot be reached may use its own results.
        let (mut stack, mut opened) = (vec![value], foldhash::HashSet::default());
        while let Some(&top) = stack.last() {
            let op = top.defining_op(ir)?;
            if opened.insert(top) {
                stack.extend(op.operands(ir));
                continue;
            }
            stack.pop();
            if !known.contains_key(&top) {
                let operands = op.operands(ir).iter().map(|it| known.get(it).cloned()).collect::<Option<_>>()?;
                known.insert(top, self.fold(op, Opcode::of(ir, op)?, operands)?);
            }
        }
        known.remove(&value)
    }

    fn fold(&mut self, op: Op, opcode: Opcode, mut operands: Vec<Known>) -> Option<Known> {
        let ir = self.ir;
        let index = |known: &Known| known.attribute()?.as_i64(ir);
        let first = op.operand_types(ir).first().copied().unwrap_or(Type::NONE);
        let position = match opcode {
            Opcode::Constant
            | Opcode::Undef
            | Opcode::Poison
            | Opcode::Zero
            | Opcode::AddressOf
            | Opcode::BlockAddress
            | Opcode::DsoLocalEquivalent => {
                return op.result(ir, 0).constant(ir).map(Known::Attribute);
            }
            Opcode::Select => {
                let picked = if index(&operands[0])? != 0 { 1 } else { 2 };
                return Some(operands.swap_remove(picked));
            }
            Opcode::ShuffleVector => {
                let lanes = [operands[0].open(ir, first)?.clone(), operands[1].open(ir, first)?.clone()].concat();
                let poison = Known::Attribute(PoisonValue {}.intern(ir));
                let pick =
                    |lane| usize::try_from(lane).ok().and_then(|lane| lanes.get(lane)).unwrap_or(&poison).clone();
                return Some(Known::Members(ShuffleVector::wrap(op).mask(ir).into_iter().map(pick).collect()));
            }
            Opcode::Gep if let Some(address) = self.offset(Gep::wrap(op), &operands) => return Some(address),
            Opcode::ExtractValue => ExtractValue::wrap(op).position(ir),
            Opcode::InsertValue => InsertValue::wrap(op).position(ir),
            Opcode::ExtractElement | Opcode::InsertElement => vec![index(&operands.pop()?)?],
            _ => {
                let numbers: Option<Vec<_>> = operands.iter().map(Known::attribute).collect();
                let number = numbers.and_then(|numbers| evaluate(op, ir, opcode, &numbers));
                return number.map(Known::Attribute).or_else(|| self.expression(op, opcode, &operands));
            }
        };
        let mut operands = operands.into_iter();
        let mut container = operands.next()?;
        let place = container.at(ir, first, &position)?;
        let Some(inserted) = operands.next() else { return Some(place.clone()) };
        *place = inserted;
        Some(container)
    }

    /// A step from a symbol as LLVM's own folder gives it, in bytes, if no data layout could change their number.
    fn offset(&self, gep: Gep, operands: &[Known]) -> Option<Known> {
        let ir = self.ir;
        let (base, mut bytes, mut flags) = match operands[0] {
            Known::Attribute(symbol) => (FlatSymbol::decode(ir, symbol)?, 0, gep.no_wrap_flags(ir)),
            Known::Offset(base, bytes, flags) => {
                (base, bytes, GepNoWrapFlags::from_number(flags.number() & gep.no_wrap_flags(ir).number())?)
            }
            _ => return None,
        };
        let (mut ty, mut given) = (Some(gep.elem_type(ir)).filter(|_| gep.res(ir).ty(ir).is::<Pointer>(ir)), 1..);
        for index in gep.indices(ir) {
            let index = match index {
                GepIndex::Constant(index) => index.into(),
                _ => {
                    let at = given.next()?;
                    let (known, of) = (operands[at].attribute()?, gep.operand(ir, at).ty(ir));
                    known.as_i64(ir).filter(|_| known.ty(ir) == Some(of) && of != Type::I1)?
                }
            };
            bytes = fixed_size(ir, ty?)?.checked_mul(index)?.checked_add(bytes)?;
            ty = ty?.downcast::<Array>(ir).map(|array| array.element);
        }
        let global = self.symbols.get(base).and_then(|symbol| symbol.cast::<Global>(ir));
        let global = global.filter(|global| global.linkage(ir) != Linkage::ExternWeak);
        if (0..=global.and_then(|global| fixed_size(ir, global.global_type(ir))).unwrap_or(0)).contains(&bytes) {
            flags = flags | GepNoWrapFlags::INBOUNDS;
        }
        if bytes >= 0 && flags.contains(GepNoWrapFlags::NUSW) {
            flags = flags | GepNoWrapFlags::NUW;
        }
        Some(if bytes == 0 { Known::Attribute(Attribute::symbol(ir, base)) } else { Known::Offset(base, bytes, flags) })
    }

    /// The few ops that LLVM still has as constant expressions.
    fn expression(&mut self, op: Op, opcode: Opcode, operands: &[Known]) -> Option<Known> {
        use Opcode::*;
        let ir = self.ir;
        if !matches!(opcode, Gep | Add | Sub | Xor | Trunc | PtrToInt | IntToPtr | Bitcast | AddrSpaceCast) {
            return None;
        }
        let mut operands = op.operand_types(ir).into_iter().zip(operands);
        let mut next = |writer: &mut Self| {
            if let Some((ty, known)) = operands.next() {
                writer.put((ty, " "));
                writer.known(ty, known);
            }
        };
        let text = self.aside(|writer| {
            match opcode {
                Gep if writer.is_typed() => writer.typed_constant_gep(self::Gep::wrap(op), &mut next),
                Gep => {
                    let gep = self::Gep::wrap(op);
                    writer.gep_keywords(gep.no_wrap_flags(ir));
                    writer.put(("(", gep.elem_type(ir), ", "));
                    next(writer);
                    for index in gep.indices(ir) {
                        writer.put(", ");
                        if let GepIndex::Constant(index) = index { writer.put(("i32 ", index)) } else { next(writer) }
                    }
                }
                Add | Sub | Xor => {
                    writer.put((mnemonic(op, ir), " ("));
                    writer.separated(0..2, |writer, _| next(writer));
                }
                _ => {
                    writer.cast_keyword(op, opcode);
                    writer.put(" (");
                    next(writer);
                    writer.put((" to ", op.result(ir, 0).ty(ir)));
                }
            }
            writer.put(")");
        });
        Some(Known::Expression(text))
    }

    pub fn known(&mut self, ty: Type, known: &Known) {
        match known {
            Known::Attribute(value) => self.constant(ty, *value),
            &Known::Offset(base, bytes, flags) => {
                self.gep_keywords(flags);
                self.put(("(i8, ", ty, " "));
                self.address(base);
                self.put((", i64 ", bytes, ")"));
            }
            Known::Expression(text) => self.put(&**text),
            Known::Members(members) => self.members(ty, |writer, ty, index| writer.known(ty, &members[index as usize])),
        }
    }
}
