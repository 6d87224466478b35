//! The checks of instructions.

use stratir::prelude::*;
use stratir_dialects::cf::switch;

use crate::dialect::AtomicOrdering::*;
use crate::dialect::ops::member_at;
use crate::dialect::*;

fn cast_types(op: Op, ir: &Ir) -> (Type, Type) {
    (op.operand(ir, 0).ty(ir), op.result(ir, 0).ty(ir))
}

pub fn extension(op: Op, ir: &Ir) -> Result<()> {
    let (from, to) = cast_types(op, ir);
    let [before, after] = [from, to].map(|ty| ty.scalar(ir).integer_width(ir));
    let same_lanes = from.with_scalar(ir, to.scalar(ir)) == to;
    ensure!(same_lanes, op, ir, "cannot turn `{}` into `{}`, which has other lanes", from.display(ir), to.display(ir));
    ensure!(before < after, op, ir, "must widen, but turns `{}` into `{}`", from.display(ir), to.display(ir));
    Ok(())
}

pub fn bitcast(op: Op, ir: &Ir) -> Result<()> {
    let (from, to) = cast_types(op, ir);
    let is_vector = |ty: Type| ty.as_vector(ir).is_some();
    let fault = match [from, to].map(|ty| ty.scalar(ir).downcast::<Pointer>(ir)) {
        [None, None] => return Ok(()),
        [Some(_), Some(_)] if is_vector(from) != is_vector(to) => "cannot cast between a pointer and a vector of them",
        [Some(a), Some(b)] if a == b => return Ok(()),
        [Some(_), Some(_)] => "cannot change the address space, as `llvm.addrspacecast` does",
        _ => "cannot cast between pointers and numbers, as `llvm.ptrtoint` and `llvm.inttoptr` do",
    };
    Err(op.error(ir, fault))
}

pub fn insert_value(op: InsertValue, ir: &Ir) -> Result<()> {
    let member = member_at(ir, op.container(ir).ty(ir), op.field_attribute(ir, InsertValue::POSITION));
    let (member, given) = (member.map_err(|fault| op.error(ir, fault))?, op.value(ir).ty(ir));
    ensure!(member == given, op, ir, "inserts `{}` in place of `{}`", given.display(ir), member.display(ir));
    Ok(())
}

pub fn shuffle(op: ShuffleVector, ir: &Ir) -> Result<()> {
    let is_scalable = op.v1(ir).ty(ir).as_vector(ir).is_some_and(VectorType::is_scalable);
    ensure!(
        !is_scalable || op.mask(ir).iter().all(|&lane| lane == 0),
        op,
        ir,
        "can pick only lane 0 of a scalable vector"
    );
    Ok(())
}

pub fn gep(op: Gep, ir: &Ir) -> Result<()> {
    let raw = op.field_attribute(ir, Gep::RAW_CONSTANT_INDICES).and_then(|raw| raw.as_i32_array(ir));
    let (marked, given) =
        (raw.into_iter().flatten().filter(|&index| index == Gep::DYNAMIC).count(), op.operand_count(ir) - 1);
    ensure!(marked == given, op, ir, "has {given} dynamic indices, but `rawConstantIndices` marks {marked}");
    let flags = op.no_wrap_flags(ir);
    let is_whole = flags.contains(GepNoWrapFlags::NUSW) || !flags.contains(GepNoWrapFlags::INBOUNDS_FLAG);
    ensure!(is_whole, op, ir, "cannot have `inbounds_flag` alone; write `inbounds`");
    op.indices(ir).enumerate().skip(1).try_fold(op.elem_type(ir), |ty, (at, index)| {
        let inner = match (ty.downcast::<Array>(ir), ty.as_vector(ir), index) {
            (Some(&Array { element, .. }), ..) | (_, Some(&VectorType { element, .. }), _) => Some(element),
            (.., GepIndex::Constant(index)) => member_type(ir, ty, [index.into()]),
            _ if ty.is::<Struct>(ir) => {
                return Err(op.error(ir, format_args!("needs a constant as index #{at}, into a struct")));
            }
            _ => None,
        };
        inner.ok_or_else(|| op.error(ir, format_args!("finds no member of `{}` with index #{at}", ty.display(ir))))
    })?;
    Ok(())
}

/// Whether the processor can access a value of this type in one step.
fn is_atomic(context: &Context, ty: Type) -> bool {
    let is_whole = |bits: u32| bits >= 8 && bits.is_power_of_two();
    ty.is::<Pointer>(context) || ty.is::<PpcFp128>(context) || ty.bit_width(context).is_some_and(is_whole)
}

fn access(op: Op, ir: &Ir, ty: Type, ordering: AtomicOrdering, refused: AtomicOrdering) -> Result<()> {
    if ordering == NotAtomic {
        ensure!(op.property(ir, "syncscope").is_none(), op, ir, "is not atomic, so it cannot have a `syncscope`");
        return Ok(());
    }
    ensure!(is_atomic(ir, ty), op, ir, "cannot access `{}` atomically", ty.display(ir));
    ensure!(ordering != refused && ordering != AcqRel, op, ir, "cannot have the ordering `{}`", ordering.keyword());
    ensure!(op.property(ir, "alignment").is_some(), op, ir, "is atomic, so it needs an `alignment`");
    Ok(())
}

pub fn alloca(op: Alloca, ir: &Ir) -> Result<()> {
    let ty = op.elem_type(ir);
    let fits = ty.downcast::<TargetExtension>(ir).is_none_or(|target| target.suits_memory(ir));
    ensure!(fits, op, ir, "cannot make room for `{}`, which is never in memory", ty.display(ir));
    Ok(())
}

pub fn dereferenceable(op: Op, ir: &Ir) -> Result<()> {
    let fits = op.property(ir, "dereferenceable").is_none() || op.result(ir, 0).ty(ir).is::<Pointer>(ir);
    ensure!(fits, op, ir, "must give a pointer to be `dereferenceable`");
    Ok(())
}

pub fn load(op: Load, ir: &Ir) -> Result<()> {
    dereferenceable(*op, ir)?;
    access(*op, ir, op.res(ir).ty(ir), op.ordering(ir), Release)
}

pub fn store(op: Store, ir: &Ir) -> Result<()> {
    access(*op, ir, op.value(ir).ty(ir), op.ordering(ir), Acquire)
}

fn at_least(op: Op, ir: &Ir, ordering: AtomicOrdering, weakest: AtomicOrdering) -> Result<()> {
    let (given, wanted) = (ordering.keyword(), weakest.keyword());
    ensure!(ordering.number() >= weakest.number(), op, ir, "needs an ordering of at least `{wanted}`, not `{given}`");
    Ok(())
}

pub fn atomic_rmw(op: AtomicRmw, ir: &Ir) -> Result<()> {
    use AtomicBinOp::*;
    let (ty, kind) = (op.val(ir).ty(ir), op.bin_op(ir));
    let fits = match kind {
        Fadd | Fsub | Fmax | Fmin | Fmaximum | Fminimum => {
            ty.scalar(ir).is_float(ir) && !ty.as_vector(ir).is_some_and(VectorType::is_scalable)
        }
        Xchg => is_atomic(ir, ty),
        _ => is_atomic(ir, ty) && ty.is_signless_integer(ir),
    };
    ensure!(fits, op, ir, "cannot do `{}` on `{}`", kind.keyword(), ty.display(ir));
    at_least(*op, ir, op.ordering(ir), Monotonic)
}

pub fn compare_exchange(op: AtomicCmpXchg, ir: &Ir) -> Result<()> {
    let (ty, failure) = (op.val(ir).ty(ir), op.failure_ordering(ir));
    ensure!(is_atomic(ir, ty), op, ir, "cannot access `{}` atomically", ty.display(ir));
    at_least(*op, ir, op.success_ordering(ir), Monotonic)?;
    ensure!(!matches!(failure, Release | AcqRel), op, ir, "stores nothing when it fails, so it cannot release then");
    at_least(*op, ir, failure, Monotonic)
}

pub fn fence(op: Fence, ir: &Ir) -> Result<()> {
    at_least(*op, ir, op.ordering(ir), Acquire)
}

pub fn weights(op: Op, ir: &Ir) -> Result<()> {
    let weights = op.property(ir, "branch_weights").and_then(|weights| weights.as_i32_array(ir));
    let Some(mut weights) = weights.filter(|weights| weights.len() > 0) else { return Ok(()) };
    let (count, successors) = (weights.len(), op.successor_count(ir));
    ensure!(count == successors, op, ir, "has {successors} successors, but {count} branch weights");
    ensure!(weights.any(|weight| weight != 0), op, ir, "needs a branch weight that is not zero");
    Ok(())
}

pub fn switch(op: Op, ir: &Ir) -> Result<()> {
    switch::verify(op, ir).and_then(|()| weights(op, ir))
}

pub fn return_(op: Return, ir: &Ir) -> Result<()> {
    let Some(func) = op.parent(ir).and_then(|parent| parent.cast::<Func>(ir)) else { return Ok(()) };
    let (given, declared) = (op.arg(ir).map(|value| value.ty(ir)), func.ty(ir).returned(ir));
    if given == declared {
        return Ok(());
    }
    let (given, declared, name) = (or_nothing(ir, given), or_nothing(ir, declared), func.sym_name(ir).as_str(ir));
    let error = op.error(ir, format_args!("gives {given}, but @{name} returns {declared}"));
    Err(error.note(func.location(ir), "the function is declared here"))
}

pub(super) fn or_nothing(context: &Context, ty: Option<Type>) -> String {
    ty.map_or("nothing".to_owned(), |ty| format!("`{}`", ty.display(context)))
}

pub fn indirect_branch(op: IndirectBr, ir: &Ir) -> Result<()> {
    let (sizes, count, operands) = (op.indbr_operand_segments(ir), op.successor_count(ir), op.operand_count(ir) - 1);
    let total: Option<usize> = sizes.iter().map(|&size| usize::try_from(size).ok()).sum();
    ensure!(
        sizes.len() == count && total == Some(operands),
        op,
        ir,
        "needs {count} sizes in `indbr_operand_segments`, which add up to {operands}"
    );
    Ok(())
}

pub fn block_address(op: BlockAddress, ir: &Ir, symbols: &mut SymbolTables) -> Result<()> {
    let reference = op.block_addr(ir);
    let name = reference.function_name(ir).ok_or_else(|| op.error(ir, "needs a symbol such as `@f` as `function`"))?;
    let (target, name, id) = (symbols.require(ir, *op, name)?, name.as_str(ir), reference.tag.id);
    ensure!(target.is::<Func>(ir), op, ir, "needs a `llvm.func`, but @{name} is a `{}`", target.name(ir));
    let tag = symbols.marked::<BlockTag>(ir, target, "tag", BlockId { id }.intern(ir));
    ensure!(tag.is_some(), op, ir, "finds no `llvm.blocktag <id = {id}>` in @{name}");
    Ok(())
}

/// What the ops of one function must agree on: tags differ, and exceptions have one type.
pub fn function_body(func: Func, ir: &Ir) -> Result<()> {
    let (mut tags, mut exception) = (foldhash::HashMap::default(), None);
    for op in func.region(ir, 0).ops(ir) {
        if let Some(BlockId { id }) =
            op.cast::<BlockTag>(ir).and_then(|op| op.field_attribute(ir, BlockTag::TAG)?.downcast(ir)).cloned()
            && let Some(first) = tags.insert(id, op)
        {
            let error = op.error(ir, format_args!("has the id {id}, which another in its function has"));
            return Err(error.note(first.location(ir), "this is the other"));
        }
        let types = match op {
            _ if op.is::<Landingpad>(ir) => op.result_types(ir),
            _ if op.is::<Resume>(ir) => op.operand_types(ir),
            _ => continue,
        };
        if let Some(&ty) = types.first()
            && let first = *exception.get_or_insert(ty)
            && first != ty
        {
            let (first, ty) = (first.display(ir), ty.display(ir));
            let error = func.error(ir, format_args!("has exceptions of two types, `{first}` and `{ty}`"));
            return Err(error.note(op.location(ir), "this op has the second"));
        }
    }
    Ok(())
}
