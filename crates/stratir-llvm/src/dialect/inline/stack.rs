//! The callee's frame: its allocas, and the copies of its `byval` arguments.
//!
//! What has a fixed size goes to the caller's entry block, where it is made once. The rest is released at each return.

use stratir::passes::InlinedBody;
use stratir::prelude::*;
use stratir_ir::EffectKind;

use super::argument_attribute;
use crate::dialect::{
    AddressOf, Alloca, Constant, Func, LifetimeEnd, LifetimeStart, Memcpy, ModRef, Pointer, StackRestore, StackSave,
};
use crate::dlti::DataLayout;
use crate::dlti::Layout;

pub(super) fn adjust(ir: &mut Ir, copy: &mut InlinedBody, callee: Func) {
    let (call, location, frame) = (copy.call, copy.call.location(ir), frame_of(ir, copy.call));
    let copied: Vec<_> = (0..copy.arguments.len()).filter_map(|index| by_value(ir, copy, callee, index)).collect();
    let is_fixed = |alloca: &Alloca| {
        frame.is_some()
            && alloca.block(ir) == Some(copy.entry)
            && !alloca.inalloca(ir)
            && alloca.array_size(ir).defined_by::<Constant>(ir).is_some()
    };
    let (fixed, dynamic): (Vec<Alloca>, Vec<_>) = copy.ops.iter().filter_map(|op| op.cast(ir)).partition(is_fixed);

    let is_guarded = !dynamic.is_empty() || frame.is_none() && !copied.is_empty();
    let point = if frame.is_some() { InsertionPoint::start(ir, copy.entry) } else { InsertionPoint::Before(call) };
    let pointer = Pointer::ty(ir);
    let top = is_guarded.then(|| StackSave::build(&mut Builder::new(ir, point, location), pointer));

    for ByValue { index, ty, size, alignment } in copied {
        let source = copy.arguments[index];
        let point = frame.map_or(InsertionPoint::Before(call), |frame| InsertionPoint::start(ir, frame));
        let (pointer, builder) = (source.ty(ir), &mut Builder::new(ir, point, location));
        let one = Constant::integer(builder, Type::I64, 1);
        let slot = Alloca::create(builder, pointer, one, ty);
        slot.set_alignment(builder, Some(alignment));
        let (slot, builder) = (slot.res(ir), &mut Builder::before(ir, call));
        let size = Constant::integer(builder, Type::I64, size);
        Memcpy::create(builder, slot, source, size, false);
        copy.arguments[index] = slot;
    }

    let marked: Values = fixed.into_iter().filter_map(|alloca| hoist(ir, alloca, frame?)).collect();
    for &exit in &copy.exits {
        let builder = &mut Builder::before(ir, exit);
        if let Some(top) = top {
            StackRestore::create(builder, top);
        }
        marked.iter().for_each(|&slot| _ = LifetimeEnd::create(builder, slot));
    }
}

/// The entry block of the function around `call`, unless an op between them may run its body on several threads.
fn frame_of(ir: &Ir, call: Op) -> Option<Block> {
    let is_scope = |op: &Op| op.has::<AllocationScope>(ir) || op.has::<IsolatedFromAbove>(ir) || !op.is_registered(ir);
    let scope = call.ancestors(ir).find(is_scope)?;
    scope.interface::<dyn stratir_ir::interfaces::Function>(ir)?;
    scope.region(ir, 0).entry(ir)
}

/// Moves an alloca to the start of `frame`. Gives its result if that began a lifetime, which the returns must end.
fn hoist(ir: &mut Ir, alloca: Alloca, frame: Block) -> Option<Value> {
    let (slot, count) = (alloca.res(ir), alloca.array_size(ir));
    let (ty, value) = (count.ty(ir), count.constant(ir)?);
    let is_marked = slot.users(ir).any(|user| user.is::<LifetimeStart>(ir) || user.is::<LifetimeEnd>(ir));
    let needs_marks = !is_marked && value.as_i64(ir) != Some(0);
    if needs_marks {
        LifetimeStart::create(&mut Builder::before(ir, *alloca), slot);
    }
    let start = InsertionPoint::start(ir, frame);
    alloca.move_to(ir, start);
    let count = Constant::build(&mut Builder::before(ir, *alloca), ty, value);
    alloca.set_operands(ir, &[count]);
    needs_marks.then_some(slot)
}

/// An argument that the callee must get a copy of.
struct ByValue {
    index: usize,
    ty: Type,
    size: i64,
    alignment: i64,
}

/// The layout of the type that a `byval` attribute of `func` holds.
pub(super) fn layout_in(ir: &Ir, func: Func, ty: Attribute) -> Option<Layout> {
    DataLayout::at(ir, *func).of(ir, ty.as_type(ir)?)
}

fn by_value(ir: &mut Ir, copy: &InlinedBody, callee: Func, index: usize) -> Option<ByValue> {
    let ty = argument_attribute(ir, callee, index, "llvm.byval")?;
    let layout = layout_in(ir, callee, ty)?;
    let (natural, wanted) = (layout.alignment.cast_signed(), stated_alignment(ir, callee, index).unwrap_or(1));
    if only_reads(ir, callee, &copy.ops) && (wanted <= natural || align(ir, copy.arguments[index], wanted)) {
        return None;
    }
    Some(ByValue { index, ty: ty.as_type(ir)?, size: layout.size.cast_signed(), alignment: wanted.max(natural) })
}

fn stated_alignment(ir: &Ir, func: Func, index: usize) -> Option<i64> {
    argument_attribute(ir, func, index, "llvm.align")?.as_i64(ir)
}

/// Whether the callee says that it leaves its arguments' memory alone, and cannot write it under another name.
fn only_reads(ir: &Ir, callee: Func, ops: &[Op]) -> bool {
    let reads = |access| matches!(access, ModRef::None | ModRef::Read);
    let never_writes = |op: &Op| op.effects(ir).is_some_and(|all| all.iter().all(|it| it.kind != EffectKind::Write));
    callee.memory_effects(ir).is_some_and(|it| reads(it.arguments) && (reads(it.other) || ops.iter().all(never_writes)))
}

/// Whether `pointer` has the `wanted` alignment, after giving it to an alloca where that costs nothing.
fn align(ir: &mut Ir, pointer: Value, wanted: i64) -> bool {
    if let Some(alloca) = pointer.defined_by::<Alloca>(ir) {
        let present = alloca.alignment(ir).unwrap_or(1);
        if present >= wanted {
            return true;
        }
        // Past the stack's own alignment the function must realign its frame, unless it does so already.
        let stack = DataLayout::at(ir, *alloca).stack_alignment().map(u64::cast_signed);
        let is_free = stack.is_none_or(|stack| wanted <= stack || present > stack);
        if is_free {
            alloca.set_alignment(ir, Some(wanted));
        }
        return is_free;
    }
    let known = || match pointer.defined_by::<AddressOf>(ir) {
        Some(address) => {
            let global = address.find_symbol(ir, address.global_name(ir).as_str(ir))?;
            global.property(ir, "alignment")?.as_i64(ir)
        }
        None => {
            let entry = pointer.argument_of(ir).filter(|block| block.is_entry(ir))?;
            stated_alignment(ir, entry.parent(ir).cast(ir)?, pointer.index(ir))
        }
    };
    known().is_some_and(|known| known >= wanted)
}
