use stratir::prelude::*;
use stratir_ir::EffectKind;

use crate::memref::fold::before_cast;
use crate::memref::layout::ranked;
use crate::memref::slice::sharpened;
use crate::memref::{Alloc, Alloca, AllocaScope, Cast, Copy, Dealloc, Realloc, Store};

/// Moves the constant sizes of an `alloc` or `alloca` into its type.
pub fn constant_sizes(op: Op, rewriter: &mut Rewriter) -> Rewrite {
    let (memref, symbols) = (op.result(rewriter, 0), op.values(rewriter, Alloc::SYMBOL_OPERANDS));
    let ty = ranked(rewriter, memref);
    let (shape, sizes) = sharpened(rewriter, &ty.shape, &op.values(rewriter, Alloc::DYNAMIC_SIZES))?;
    let mut state = op.state(rewriter);
    state.result_types[0] = MemRefType { shape: shape.into(), ..*ty }.intern(rewriter);
    state.operands = sizes.iter().chain(&symbols).copied().collect();
    state.set_operand_counts(rewriter, &[sizes.len(), symbols.len()]);
    let new = rewriter.insert(&state).result(rewriter, 0);
    let cast = Cast::build(rewriter, memref.ty(rewriter), new);
    rewriter.replace(op, [cast])
}

/// Removes a buffer that is only written to and freed.
pub fn never_read(op: Op, rewriter: &mut Rewriter) -> Rewrite {
    let memref = op.result(rewriter, 0);
    let is_blind = |user: Op| {
        user.is::<Dealloc>(rewriter)
            || user.cast::<Store>(rewriter).is_some_and(|store| store.value(rewriter) != memref)
    };
    memref.users(rewriter).all(is_blind).then_some(())?;
    memref.users(rewriter).collect::<Vec<_>>().into_iter().try_for_each(|user| rewriter.erase(user))?;
    if let Some(realloc) = op.cast::<Realloc>(rewriter) {
        // It was the end of its source's life too.
        Dealloc::create(rewriter, realloc.source(rewriter));
    }
    rewriter.erase(op)
}

/// Whether nothing but a terminator follows `op` in its region.
fn is_last(ir: &Ir, op: Op) -> bool {
    let end = op.parent_region(ir).and_then(|region| region.single_block(ir)?.last_op(ir));
    end.is_some_and(|end| op.next(ir) == Some(end) && (end.has::<Terminator>(ir) || !end.is_registered(ir)))
}

/// Moves the buffers of a scope out to the scope around it, if that ends right after it anyway.
pub fn hoist_allocas(op: AllocaScope, rewriter: &mut Rewriter) -> Rewrite {
    let ir: &Ir = rewriter;
    let (mut top, mut may_guard) = (*op, false);
    loop {
        let parent = top.parent(ir).filter(|_| is_last(ir, top))?;
        if parent.has::<AllocationScope>(ir) {
            break;
        }
        (!parent.has::<IsolatedFromAbove>(ir)).then_some(())?;
        (top, may_guard) = (parent, may_guard || parent.is_registered(ir));
    }
    // A size may fit the stack only under the condition of an `scf.if` on the way.
    let is_known = |size: &Value| !may_guard && !top.contains(ir, size.block(ir).parent(ir));
    let allocas = op.body_region(ir).ops(ir).filter(|inner| inner.is::<Alloca>(ir));
    let hoisted: Vec<_> = allocas.filter(|alloca| alloca.operands(ir).iter().all(is_known)).collect();
    rewriter.require(top != *op && !hoisted.is_empty(), "no buffer can leave")?;
    hoisted.into_iter().for_each(|alloca| alloca.move_to(rewriter, InsertionPoint::Before(top)));
    Some(())
}

/// Dissolves a scope that releases nothing, or nothing sooner than the scope around it would.
pub fn needless_scope(op: AllocaScope, rewriter: &mut Rewriter) -> Rewrite {
    let ir: &Ir = rewriter;
    let may_allocate = |inner: Op| match inner.effects(ir) {
        _ if inner.is::<Alloc>(ir) => false,
        Some(effects) => effects.iter().any(|effect| effect.kind == EffectKind::Allocate),
        None => true,
    };
    let allocation = op.walk(ir, |inner| match inner {
        _ if inner == *op => Walk::Enter,
        _ if may_allocate(inner) => Walk::Stop,
        _ if inner.has::<AllocationScope>(ir) => Walk::Skip,
        _ => Walk::Enter,
    });
    (allocation.is_none() || is_last(ir, *op) && op.parent(ir)?.has::<AllocationScope>(ir)).then_some(())?;
    let body = op.body_region(ir).single_block(ir)?;
    let end = body.last_op(ir).filter(|end| end.successor_count(ir) == 0)?;
    let results = end.operands(ir);
    rewriter.erase(end)?;
    body.inline_at(rewriter, InsertionPoint::Before(*op), &[]);
    rewriter.replace(op, results)
}

/// Removes a copy of a buffer onto itself, or of no elements.
pub fn idle_copy(op: Copy, rewriter: &mut Rewriter) -> Rewrite {
    let sides = [op.source(rewriter), op.target(rewriter)];
    let is_empty = sides.iter().any(|side| side.ty(rewriter).shape(rewriter).is_some_and(|shape| shape.contains(&0)));
    (sides[0] == sides[1] || is_empty).then_some(())?;
    rewriter.erase(op)
}

/// Copies past a cast that changes only the layout.
pub fn copy_of_cast(op: Copy, rewriter: &mut Rewriter) -> Rewrite {
    let sides = [op.source(rewriter), op.target(rewriter)];
    let new = sides.map(|side| {
        let same_shape = |source: &Value| source.ty(rewriter).shape(rewriter) == side.ty(rewriter).shape(rewriter);
        before_cast(rewriter, side).filter(same_shape).unwrap_or(side)
    });
    (new != sides).then(|| op.set_operands(rewriter, &new))
}
