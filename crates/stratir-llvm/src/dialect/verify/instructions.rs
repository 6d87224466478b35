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
    ty.is::<Pointer>(context) || ty.bit_width(context).is_some_and(|bits| bits >= 8 && bits.is_power_of_two())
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

pub fn load(op: Load, ir: &Ir) -> Result<()> {
    let ty = op.res(ir).ty(ir);
    ensure!(
        op.dereferenceable(ir).is_none() || ty.is::<Pointer>(ir),
        op,
        ir,
        "must give a pointer to be `dereferenceable`"
    );
    access(*op, ir, ty, op.ordering(ir), Release)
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
    let (weights, successors) = (op.property(ir, "branch_weights"), op.successor_count(ir));
    let count = weights.and_then(|weights| weights.as_i32_array(ir)).map_or(successors, |weights| weights.len());
    ensure!(count == successors, op, ir, "has {successors} successors, but {count} branch weights");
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

fn or_nothing(context: &Context, ty: Option<Type>) -> String {
    ty.map_or("nothing".to_owned(), |ty| format!("`{}`", ty.display(context)))
}

pub fn bundles(op: Op, ir: &Ir) -> Result<()> {
    let sizes = op.property(ir, "op_bundle_sizes").and_then(|sizes| sizes.as_i32_array(ir)).into_iter().flatten();
    let tags = op.property(ir, "op_bundle_tags").and_then(|tags| tags.as_array(ir)).map_or(0, <[_]>::len);
    let (count, operands) = (sizes.clone().count(), op.field_range(ir, Field::Operand(1)).len());
    let total: Option<usize> = sizes.map(|size| usize::try_from(size).ok()).sum();
    ensure!(total == Some(operands), op, ir, "needs `op_bundle_sizes` to add up to {operands}");
    ensure!(tags == count, op, ir, "has {count} operand bundles, but {tags} tags");
    Ok(())
}

fn call_fits(call: Call, ir: &Ir, function: &Function) -> Result<()> {
    let arguments = call.arguments(ir);
    let (given, wanted, more) = (arguments.len(), function.parameters.len(), function.is_variadic);
    let at_least = if more { "at least " } else { "" };
    ensure!(
        given == wanted || more && given > wanted,
        call,
        ir,
        "passes {given} arguments, but the callee takes {at_least}{wanted}"
    );
    for (index, (argument, &wanted)) in arguments.iter().zip(&function.parameters).enumerate() {
        let given = argument.ty(ir);
        ensure!(
            given == wanted,
            call,
            ir,
            "passes `{}` as argument #{index}, a `{}`",
            given.display(ir),
            wanted.display(ir)
        );
    }
    let (taken, returned) = (call.result(ir).map(|value| value.ty(ir)), function.returned(ir));
    ensure!(
        taken == returned,
        call,
        ir,
        "gives {}, but the callee returns {}",
        or_nothing(ir, taken),
        or_nothing(ir, returned)
    );
    Ok(())
}

pub fn call(call: Call, ir: &Ir) -> Result<()> {
    if call.callee(ir).is_none() {
        let has_pointer = call.callee_operands(ir).first().is_some_and(|callee| callee.ty(ir).is::<Pointer>(ir));
        ensure!(has_pointer, call, ir, "needs the name of a function, or a pointer to one as its first operand");
    }
    if let Some(function) = call.var_callee_type(ir).and_then(|ty| ty.downcast::<Function>(ir)) {
        ensure!(function.is_variadic, call, ir, "needs a variadic type in `vararg(…)`");
        call_fits(call, ir, function)?;
    }
    bundles(*call, ir)
}

pub fn callee(call: Call, ir: &Ir, symbols: &mut SymbolTables) -> Result<()> {
    let Some(name) = call.callee(ir) else { return Ok(()) };
    let (target, name) = (symbols.require(ir, *call, name)?, name.as_str(ir));
    let check = || {
        let Some(func) = target.cast::<Func>(ir) else {
            return Err(call.error(ir, format_args!("needs a `llvm.func`, but @{name} is a `{}`", target.name(ir))));
        };
        let is_stated = !func.ty(ir).is_variadic || call.var_callee_type(ir).is_some();
        ensure!(
            is_stated,
            call,
            ir,
            "calls a variadic function, so it needs `vararg({})`",
            func.function_type(ir).display(ir)
        );
        call_fits(call, ir, func.ty(ir))
    };
    check().map_err(|error| error.note(target.location(ir), "the callee is declared here"))
}
