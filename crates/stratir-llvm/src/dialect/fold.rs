//! The folds of the dialect. They tidy what lowerings leave; optimising is LLVM's job.

use smallvec::SmallVec;
use stratir::prelude::*;

use super::{
    Alloca, ExtractValue, Gep, GepIndex, ICmp, ICmpPredicate, InsertValue, Opcode, PoisonValue, ShuffleVector,
    UndefValue, Zero, ZeroValue, evaluate,
};

/// How far back a fold searches a chain of insertions. Longer ones are for [`chains`](super::chains).
pub const LONGEST_SEARCH: usize = 64;

/// Unlike [`Folder::constant`], this also gives an integer of another type than the value's, for the caller to resize.
fn constant(ir: &Folder, value: Value) -> Option<Attribute> {
    ir.constant(value).or_else(|| value.constant(ir))
}

pub fn constants(op: Op, ir: &mut Folder) -> Option<Folded> {
    let operands: Option<SmallVec<[_; 2]>> = op.operands(ir).into_iter().map(|value| constant(ir, value)).collect();
    evaluate(op, ir, Opcode::of(ir, op)?, &operands?).map(Folded::from)
}

pub fn compare(op: ICmp, ir: &mut Folder) -> Option<Folded> {
    let (lhs, rhs, predicate) = (op.lhs(ir), op.rhs(ir), op.predicate(ir));
    let is_slot = |value: Value| value.defined_by::<Alloca>(ir).is_some();
    let is_null = |value: Value| value.defined_by::<Zero>(ir).is_some();
    if !matches!(predicate, ICmpPredicate::Eq | ICmpPredicate::Ne) {
        return None;
    }
    // In other address spaces, a slot on the stack may well be at address 0.
    let differ = (is_slot(lhs) && is_null(rhs) || is_null(lhs) && is_slot(rhs)) && lhs.ty(ir) == super::Pointer::ty(ir);
    let (truth, ty) = (Attribute::bool(differ == (predicate == ICmpPredicate::Ne)), op.res(ir).ty(ir));
    let constant = if ty == Type::I1 { Some(truth) } else { Attribute::splat(ir, ty, truth) };
    constant.filter(|_| differ || lhs == rhs).map(Folded::from)
}

/// A cast to the same type does nothing, and two of one kind in a row are one.
pub fn cast(op: Op, ir: &mut Folder) -> Option<Folded> {
    let (source, ty) = (op.operand(ir, 0), op.result(ir, 0).ty(ir));
    if source.ty(ir) == ty {
        return Some(source.into());
    }
    let inner = source.defining_op(ir).filter(|&inner| inner != op && inner.definition(ir) == op.definition(ir))?;
    let origin = inner.operand(ir, 0);
    if origin.ty(ir) == ty {
        return Some(origin.into());
    }
    (origin != source).then(|| {
        op.set_operand(ir, 0, origin);
        Folded::InPlace
    })
}

pub fn gep(op: Gep, ir: &mut Folder) -> Option<Folded> {
    let known = |index: Value| {
        let (constant, width) = (constant(ir, index)?, index.ty(ir).integer_width(ir)?);
        let number = super::resize(ir, constant.as_integer(ir)?, constant.ty(ir)?, width).to_i64()?;
        i32::try_from(number).ok().filter(|number| number.unsigned_abs() < 1 << 28)
    };
    let indices: SmallVec<[_; 4]> =
        op.indices(ir)
            .map(|index| {
                if let GepIndex::Value(value) = index { known(value).map_or(index, GepIndex::Constant) } else { index }
            })
            .collect();
    if indices[..] == [GepIndex::Constant(0)] && op.base(ir).ty(ir) == op.res(ir).ty(ir) {
        return Some(op.base(ir).into());
    }
    let (dynamic, raw) = Gep::split(&indices);
    (dynamic.len() + 1 < op.operand_count(ir)).then(|| {
        op.set_values(ir, Gep::DYNAMIC_INDICES, &dynamic);
        op.set_raw_constant_indices(ir, raw);
        Folded::InPlace
    })
}

pub fn extract_value(op: ExtractValue, ir: &mut Folder) -> Option<Folded> {
    let (mut container, mut position) = (op.container(ir), op.position(ir));
    for steps in 0.. {
        if steps == LONGEST_SEARCH && position == op.position(ir) {
            return None;
        } else if steps == 2 * LONGEST_SEARCH {
            break;
        }
        if let Some(inner) = container.defined_by::<ExtractValue>(ir) {
            (container, position) = (inner.container(ir), [inner.position(ir), position].concat());
            continue;
        }
        let Some(insert) = container.defined_by::<InsertValue>(ir) else { break };
        let inserted = insert.position(ir);
        match position.strip_prefix(&inserted[..]) {
            Some([]) => return Some(insert.value(ir).into()),
            Some(rest) => (container, position) = (insert.value(ir), rest.to_vec()),
            None if inserted.starts_with(&position) => break,
            None => container = insert.container(ir),
        }
    }
    if let Some(member) = constant(ir, container).and_then(|whole| member_of(ir, whole, &position, op.res(ir).ty(ir))) {
        return Some(member.into());
    }
    (container != op.container(ir)).then(|| {
        op.set_operand(ir, 0, container);
        op.set_position(ir, position);
        Folded::InPlace
    })
}

fn member_of(context: &Context, whole: Attribute, position: &[i64], ty: Type) -> Option<Attribute> {
    if [ZeroValue::accepts, UndefValue::accepts, PoisonValue::accepts].iter().any(|is| is(context, whole)) {
        return Some(whole);
    }
    let member = match (whole.as_dense(context), position) {
        (Some(dense), _) if dense.is_splat() => dense.splat_value(context)?,
        (Some(dense), &[index]) => dense.scalar(context, index as usize)?,
        _ => position.iter().try_fold(whole, |list, &index| list.as_array(context)?.get(index as usize).copied())?,
    };
    (member.ty(context) == Some(ty)).then_some(member)
}

pub fn shuffle(op: ShuffleVector, ir: &mut Folder) -> Option<Folded> {
    let ty = op.v1(ir).ty(ir);
    let is_single = ty.as_vector(ir).is_some_and(|vector| vector.shape[..] == [1] && !vector.is_scalable());
    match op.mask(ir)[..] {
        [lane @ (0 | 1)] if is_single => Some(op.operand(ir, lane as usize).into()),
        _ => None,
    }
}
