use stratir::prelude::*;
use stratir_dialects::arith;
use stratir_dialects::memref::{self, Mixed, slice::sharpened};
use stratir_ir::EffectKind;

use super::buffers::is_castable;
use super::{AllocTensor, CloneBuffer, Dealloc, ToBuffer, ToTensor, cast_or_copy};
use crate::tensor;

/// Replaces each user of `value` of the kind `O` for which `replacement` builds a value.
fn replace_users<O: OpKind + Into<Op> + Copy>(
    rewriter: &mut Rewriter,
    value: Value,
    replacement: impl Fn(O, &mut Rewriter) -> Option<Value>,
) -> Rewrite {
    let users: Vec<O> = value.users(rewriter).filter_map(|user| user.cast(rewriter)).collect();
    let mut outcome = None;
    for user in users {
        let op: Op = user.into();
        rewriter.set_location(op.location(rewriter));
        rewriter.move_to(InsertionPoint::Before(op));
        outcome = replacement(user, rewriter).and_then(|new| rewriter.replace(op, [new])).or(outcome);
    }
    outcome
}

/// Moves the constant sizes into the type.
pub fn constant_sizes(op: AllocTensor, rewriter: &mut Rewriter) -> Rewrite {
    op.copy(rewriter).is_none().then_some(())?;
    let result = op.result(rewriter);
    let (shape, sizes) = sharpened(rewriter, result.ty(rewriter).shape(rewriter)?, &op.dynamic_sizes(rewriter))?;
    let ty = tensor::with_shape(rewriter, result, &shape);
    let new = AllocTensor::create(rewriter, ty, &sizes, None, op.size_hint(rewriter));
    new.set_memory_space(rewriter, op.memory_space(rewriter));
    let cast = tensor::Cast::build(rewriter, result.ty(rewriter), new.result(rewriter));
    rewriter.replace(op, [cast])
}

/// Takes a dynamic size from the operands.
pub fn dim_of_alloc(op: AllocTensor, rewriter: &mut Rewriter) -> Rewrite {
    replace_users(rewriter, op.result(rewriter), |dim: tensor::Dim, rewriter| {
        let dimension = usize::try_from(dim.index(rewriter).constant_i64(rewriter)?).ok()?;
        let shape = op.result(rewriter).ty(rewriter).shape(rewriter)?;
        (*shape.get(dimension)? == DYNAMIC).then_some(())?;
        match op.copy(rewriter) {
            Some(original) => Some(tensor::Dim::build(rewriter, original, dim.index(rewriter))),
            None => Mixed::join(shape, &op.dynamic_sizes(rewriter))[dimension].as_value(),
        }
    })
}

/// Asks the buffer for a size.
pub fn dim_of_to_tensor(op: ToTensor, rewriter: &mut Rewriter) -> Rewrite {
    replace_users(rewriter, op.result(rewriter), |dim: tensor::Dim, rewriter| {
        Some(memref::Dim::build(rewriter, op.buffer(rewriter), dim.index(rewriter)))
    })
}

/// Asks the tensor for a size.
pub fn dim_of_to_buffer(op: ToBuffer, rewriter: &mut Rewriter) -> Rewrite {
    replace_users(rewriter, op.buffer(rewriter), |dim: memref::Dim, rewriter| {
        Some(tensor::Dim::build(rewriter, op.tensor(rewriter), dim.index(rewriter)))
    })
}

/// Reads the tensor, if nothing writes to its buffer.
pub fn load_of_to_buffer(op: ToBuffer, rewriter: &mut Rewriter) -> Rewrite {
    let only_reads = |user: Op| user.is::<memref::Load>(rewriter) || user.is::<memref::Dim>(rewriter);
    (op.read_only(rewriter) || op.buffer(rewriter).users(rewriter).all(only_reads)).then_some(())?;
    replace_users(rewriter, op.buffer(rewriter), |load: memref::Load, rewriter| {
        Some(tensor::Extract::build(rewriter, op.tensor(rewriter), &load.indices(rewriter)))
    })
}

/// Casts the buffer rather than the tensor.
pub fn to_buffer_of_cast(op: ToBuffer, rewriter: &mut Rewriter) -> Rewrite {
    let (source, ty) =
        (op.tensor(rewriter).defined_by::<tensor::Cast>(rewriter)?.source(rewriter), op.buffer(rewriter).ty(rewriter));
    let (shape, layout) = (source.ty(rewriter).shape(rewriter)?, ty.as_memref(rewriter).and_then(|ty| ty.layout));
    let sharper =
        MemRefType { layout, memory_space: ty.memory_space(rewriter), ..MemRefType::new(shape, ty.scalar(rewriter)) };
    let new = ToBuffer::create(rewriter, sharper.intern(rewriter), source);
    new.set_read_only(rewriter, op.read_only(rewriter));
    let cast = memref::Cast::if_needed(rewriter, ty, new.buffer(rewriter));
    rewriter.replace(op, [cast])
}

/// Goes from buffer to buffer by a cast, or by a copy if the layouts may differ.
pub fn to_buffer_of_to_tensor(op: ToBuffer, rewriter: &mut Rewriter) -> Rewrite {
    let source = op.tensor(rewriter).defined_by::<ToTensor>(rewriter)?.buffer(rewriter);
    let buffer = cast_or_copy(rewriter, source, op.buffer(rewriter).ty(rewriter), 0)?;
    rewriter.replace(op, [buffer])
}

fn frees(op: Op, ir: &Ir, memref: Option<Value>) -> bool {
    op.effects(ir)
        .into_iter()
        .flatten()
        .any(|effect| effect.kind == EffectKind::Free && (memref.is_none() || effect.on == memref))
}

/// Removes a clone along with the op that frees it or its source, if just one of those is in the same block.
pub fn needless_clone(op: CloneBuffer, rewriter: &mut Rewriter) -> Rewrite {
    if op.is_unused(rewriter) {
        return rewriter.erase(op);
    }
    let ir: &Ir = rewriter;
    let (source, ty) = (op.input(ir), op.output(ir).ty(ir));
    is_castable(ir, source.ty(ir), ty).then_some(())?;
    let viewed = |view: &Value| {
        let maker = view.defining_op(ir).filter(|maker| {
            maker.is::<memref::Reshape>(ir) || maker.dialect(ir) == "memref" && maker.is_effect_free(ir)
        })?;
        maker
            .operands(ir)
            .first()
            .copied()
            .filter(|source| source.ty(ir).is_memref(ir) && maker.result_count(ir) == 1 && source != view)
    };
    let mut candidates = Vec::new();
    for buffer in [op.output(ir), std::iter::successors(Some(source), viewed).last()?] {
        let mut all = buffer.users(ir).filter(|&user| frees(user, ir, Some(buffer)));
        candidates.extend(all.next().filter(|free| free.block(ir) == op.block(ir) && free.result_count(ir) == 0));
        all.next().is_none().then_some(())?;
    }
    let [free] = candidates[..] else { return None };
    // Another free on the way may be of the source, under another name.
    let next_free = std::iter::successors(op.next(ir), |op| op.next(ir)).find(|&op| frees(op, ir, None));
    (next_free == Some(free)).then_some(())?;
    let source = memref::Cast::if_needed(rewriter, ty, source);
    rewriter.replace(op, [source])?;
    rewriter.erase(free)
}

fn entries(op: Dealloc, ir: &Ir) -> Vec<(Value, Value)> {
    op.memrefs(ir).into_iter().zip(op.conditions(ir)).collect()
}

fn set_entries(op: Dealloc, rewriter: &mut Rewriter, new: Vec<(Value, Value)>) -> Rewrite {
    (new != entries(op, rewriter)).then_some(())?;
    let (memrefs, conditions): (Values, Values) = new.into_iter().unzip();
    op.set_values(rewriter, Dealloc::MEMREFS, &memrefs);
    op.set_values(rewriter, Dealloc::CONDITIONS, &conditions);
    Some(())
}

/// Lists each memref to free once, under any of its conditions.
pub fn repeated_memrefs(op: Dealloc, rewriter: &mut Rewriter) -> Rewrite {
    let (mut merged, mut positions) = (Vec::<(Value, Value)>::new(), foldhash::HashMap::default());
    for (memref, condition) in entries(op, rewriter) {
        let position = *positions.entry(memref).or_insert(merged.len());
        match merged.get_mut(position) {
            None => merged.push((memref, condition)),
            Some((_, earlier)) if *earlier != condition => *earlier = arith::OrI::build(rewriter, *earlier, condition),
            Some(_) => {}
        }
    }
    set_entries(op, rewriter, merged)
}

/// Lists each retained memref once.
pub fn repeated_retained(op: Dealloc, rewriter: &mut Rewriter) -> Rewrite {
    let (mut distinct, mut positions) = (Values::new(), foldhash::HashMap::default());
    let position = |memref| {
        *positions.entry(memref).or_insert_with(|| {
            distinct.push(memref);
            distinct.len() - 1
        })
    };
    let positions: Vec<_> = op.retained(rewriter).into_iter().map(position).collect();
    (distinct.len() < positions.len()).then_some(())?;
    let new = Dealloc::create(rewriter, &op.memrefs(rewriter), &op.conditions(rewriter), &distinct).results(rewriter);
    rewriter.replace(op, positions.into_iter().map(|position| new[position]).collect::<Values>())
}

/// Removes an op that has nothing to free.
pub fn empty_dealloc(op: Dealloc, rewriter: &mut Rewriter) -> Rewrite {
    op.memrefs(rewriter).is_empty().then_some(())?;
    let no = arith::Constant::bool(rewriter, false);
    rewriter.replace(op, vec![no; op.result_count(rewriter)])
}

/// Leaves out the memrefs whose condition is false.
pub fn never_freed(op: Dealloc, rewriter: &mut Rewriter) -> Rewrite {
    let mut entries = entries(op, rewriter);
    entries.retain(|(_, condition)| condition.constant(rewriter) != Some(Attribute::bool(false)));
    set_entries(op, rewriter, entries)
}

/// The effects of the op that allocates `memref`, if one does.
fn allocation_effects(ir: &Ir, memref: Value) -> Option<stratir_ir::Effects> {
    let effects = memref.defining_op(ir)?.effects(ir)?;
    effects.iter().any(|effect| effect.kind == EffectKind::Allocate && effect.on == Some(memref)).then_some(effects)
}

/// Frees an allocation itself, rather than its base buffer.
pub fn base_of_allocation(op: Dealloc, rewriter: &mut Rewriter) -> Rewrite {
    let mut entries = entries(op, rewriter);
    for (memref, _) in &mut entries {
        let source = memref.defined_by::<memref::ExtractStridedMetadata>(rewriter).map(|op| op.source(rewriter));
        *memref = source.filter(|&source| allocation_effects(rewriter, source).is_some()).unwrap_or(*memref);
    }
    set_entries(op, rewriter, entries)
}

/// Removes the allocations that are only freed.
pub fn unused_allocations(op: Dealloc, rewriter: &mut Rewriter) -> Rewrite {
    let (unused, used): (Vec<_>, Vec<_>) = entries(op, rewriter).into_iter().partition(|&(memref, _)| {
        memref.has_one_use(rewriter) && allocation_effects(rewriter, memref).is_some_and(|effects| effects.len() == 1)
    });
    set_entries(op, rewriter, used)?;
    unused.into_iter().try_for_each(|(memref, _)| rewriter.erase(memref.defining_op(rewriter)?))
}
