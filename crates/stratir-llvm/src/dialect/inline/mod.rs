//! What inlining must know of LLVM's functions: which must stay calls, and what a call means beyond passing values.

mod metadata;
mod noalias;
mod stack;

use stratir::passes::{InlineRules, InlinedBody};
use stratir::prelude::*;

use super::{Alloca, BlockTag, Call, Func, Linkage, TailCallKind, VaStart};

/// The attributes in `passthrough` that tie code to its own function.
const BARRING: [&str; 6] = ["noduplicate", "noinline", "optnone", "presplitcoroutine", "returns_twice", "strictfp"];

pub(super) struct Rules;

impl InlineRules for Rules {
    fn may_inline(&self, ir: &Ir, call: Op, callee: Op) -> bool {
        let says_more = |call: Call| {
            call.tail_call_kind(ir) == TailCallKind::MustTail
                || call
                    .property(ir, "op_bundle_tags")
                    .and_then(|tags| tags.as_array(ir))
                    .is_some_and(|it| !it.is_empty())
        };
        let needs_its_frame = |op: Op| op.is::<VaStart>(ir) || op.is::<BlockTag>(ir);
        !call.cast(ir).is_some_and(says_more)
            && callee.cast(ir).is_none_or(|func| is_inlinable(ir, func))
            && callee.walk(ir, |op| if needs_its_frame(op) { Walk::Stop } else { Walk::Enter }).is_none()
    }

    fn releases(&self, ir: &Ir, call: Op, allocation: Op) -> bool {
        call.is::<Call>(ir) && allocation.is::<Alloca>(ir)
    }

    fn adjust(&self, ir: &mut Ir, copy: &mut InlinedBody) {
        metadata::renew_scopes(ir, &copy.ops);
        if let Some(callee) = copy.callee.cast(ir).filter(|_| copy.call.is::<Call>(ir)) {
            stack::adjust(ir, copy, callee);
            noalias::add_scopes(ir, copy, callee);
        }
        metadata::inherit(ir, copy);
        metadata::relocate_loops(ir, copy);

        // `tail` promises to leave the frame alone, and the frame now has the caller's allocas too.
        for &op in &copy.ops {
            let is_tail = |call: &Call| matches!(call.tail_call_kind(ir), TailCallKind::Tail | TailCallKind::MustTail);
            if let Some(call) = op.cast(ir).filter(is_tail) {
                call.set_tail_call_kind(ir, TailCallKind::None);
            }
        }
    }
}

fn is_inlinable(ir: &Ir, func: Func) -> bool {
    let passthrough = func.property(ir, "passthrough").and_then(|list| list.as_array(ir)).unwrap_or_default();
    let is_barred = passthrough.iter().filter_map(|word| word.as_str(ir)).any(|word| BARRING.contains(&word));
    // The linker may choose another body for these.
    let is_replaceable = matches!(func.linkage(ir), Linkage::Weak | Linkage::Linkonce);
    let can_pass = |index| {
        argument_attribute(ir, func, index, "llvm.inalloca").is_none()
            && argument_attribute(ir, func, index, "llvm.byval")
                .is_none_or(|ty| stack::layout_in(ir, func, ty).is_some())
    };
    !(is_barred || is_replaceable || func.ty(ir).is_variadic || func.personality(ir).is_some())
        && (0..func.ty(ir).parameters.len()).all(can_pass)
}

fn argument_attribute(ir: &Ir, func: Func, index: usize, name: &str) -> Option<Attribute> {
    func.property(ir, "arg_attrs")?.as_array(ir)?.get(index)?.as_dictionary(ir)?.get(ir, name)
}
