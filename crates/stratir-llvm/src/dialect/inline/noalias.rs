//! Keeping what `noalias` arguments promise, as alias scopes, once they are arguments no more.

use foldhash::HashMap;
use stratir::passes::InlinedBody;
use stratir::prelude::*;

use super::argument_attribute;
use super::metadata::append;
use crate::dialect::{AliasScope, AliasScopeDomain, Call, Func, Intrinsic, NoAliasScopeDecl, Opcode, Pointer, Ref};

/// What a pointer may be based on: a bit for each `noalias` argument, and the two below.
type Origins = u128;
/// Another argument, an alloca or a global.
const OTHER: Origins = 1 << 126;
/// Anything, such as a pointer that was loaded.
const UNKNOWN: Origins = 1 << 127;

pub(super) fn add_scopes(ir: &mut Ir, copy: &InlinedBody, callee: Func) {
    let mut arguments = copy.entry.arguments(ir);
    arguments.retain(|argument| argument_attribute(ir, callee, argument.index(ir), "llvm.noalias").is_some());
    arguments.truncate(OTHER.trailing_zeros() as usize);
    if arguments.is_empty() {
        return;
    }
    let id = |ir: &Ir| Attribute::distinct(ir, Attribute::UNIT);
    let domain = Ref::to(ir, AliasScopeDomain { id: id(ir), description: Some(callee.sym_name(ir)) });
    let mut scopes = Vec::new();
    for _ in &arguments {
        let scope = AliasScope { id: id(ir), domain, description: None };
        scopes.push(scope.clone().intern(ir));
        NoAliasScopeDecl::create(&mut Builder::before(ir, copy.call), scope);
    }
    let scopes_of = |origins: Origins| -> Vec<_> {
        scopes.iter().enumerate().filter(|(bit, _)| origins >> bit & 1 == 1).map(|(_, &scope)| scope).collect()
    };

    let origins = trace(ir, copy, &arguments);
    let union = |values: Values| values.iter().filter_map(|value| origins.get(value)).fold(0, |all, one| all | one);
    let ever_leaked = copy.ops.iter().fold(0, |all, &op| all | union(leaked(ir, op)));
    let mut leaked_so_far = 0;
    for &op in &copy.ops {
        let (is_call, mut reached) = (op.is::<Call>(ir), union(addresses(ir, op)));
        if is_call {
            // A callee finds a pointer that was put away earlier. Only the entry block cannot come round again.
            reached |= !UNKNOWN & if op.block(ir) == Some(copy.entry) { leaked_so_far } else { ever_leaked };
        }
        leaked_so_far |= union(leaked(ir, op));
        if reached & UNKNOWN == 0 && op.definition(ir).has_property("alias_scopes") {
            append(ir, op, "noalias_scopes", &scopes_of(!reached));
            if !is_call && reached & OTHER == 0 {
                append(ir, op, "alias_scopes", &scopes_of(reached));
            }
        }
    }
}

/// The operands that an access may go through.
fn addresses(ir: &Ir, op: Op) -> Values {
    match Opcode::of(ir, op) {
        Some(Opcode::Store) => op.operands_in(ir, 1..2),
        Some(Opcode::AtomicRmw | Opcode::AtomicCmpXchg) => op.operands_in(ir, 0..1),
        _ => op.operands(ir),
    }
}

/// The operands that go where [`trace`] does not follow them.
fn leaked(ir: &Ir, op: Op) -> Values {
    use {Intrinsic as I, Opcode as O};
    match Opcode::of(ir, op) {
        Some(O::Store) => op.operands_in(ir, 0..1),
        Some(O::AtomicRmw | O::AtomicCmpXchg) => op.operands_in(ir, 1..op.operand_count(ir)),
        Some(O::Gep | O::AddrSpaceCast | O::Select) if is_pointer(ir, op.result(ir, 0)) => Values::new(),
        Some(
            O::Load
            | O::ICmp
            | O::Br
            | O::CondBr
            | O::Switch
            | O::Return
            | O::DbgValue
            | O::DbgDeclare
            | O::Intrinsic(I::Memcpy | I::Memmove | I::MemcpyInline | I::Memset | I::MemsetInline),
        ) => Values::new(),
        _ => op.operands(ir),
    }
}

fn is_pointer(ir: &Ir, value: Value) -> bool {
    value.ty(ir).downcast::<Pointer>(ir).is_some()
}

/// The origins of each pointer in the copy. They flow forwards, so a chain of pointers is followed once.
fn trace(ir: &Ir, copy: &InlinedBody, noalias: &[Value]) -> HashMap<Value, Origins> {
    let (mut pending, mut flows) = (Vec::new(), HashMap::<Value, Values>::default());
    let bit = |argument| noalias.iter().position(|&it| it == argument).map_or(OTHER, |bit| 1 << bit);
    pending.extend(copy.entry.arguments(ir).into_iter().map(|argument| (argument, bit(argument))));
    for &op in &copy.ops {
        let mut flow = |from: Value, to: Value| {
            if is_pointer(ir, from) {
                flows.entry(from).or_default().push(to);
            }
        };
        let mut begin = |values: Values, origins| pending.extend(values.into_iter().map(|value| (value, origins)));
        match Opcode::of(ir, op) {
            Some(Opcode::Gep | Opcode::AddrSpaceCast | Opcode::Select) => {
                op.operands(ir).into_iter().for_each(|from| flow(from, op.result(ir, 0)));
            }
            Some(Opcode::Alloca | Opcode::AddressOf) => begin(op.results(ir), OTHER),
            _ if op.has::<ConstantLike>(ir) => {}
            _ => begin(op.results(ir), UNKNOWN),
        }
        for (index, target) in op.successors(ir).into_iter().enumerate() {
            match op.forwarded_operands(ir, index) {
                Some(values) => values.into_iter().zip(target.arguments(ir)).for_each(|(from, to)| flow(from, to)),
                None => begin(target.arguments(ir), UNKNOWN),
            }
        }
        op.regions(ir).iter().filter_map(|it| it.entry(ir)).for_each(|entry| begin(entry.arguments(ir), UNKNOWN));
    }
    let mut origins = HashMap::<Value, Origins>::default();
    while let Some((value, more)) = pending.pop() {
        if !is_pointer(ir, value) {
            continue;
        }
        let known = origins.entry(value).or_default();
        if more & !*known != 0 {
            *known |= more;
            pending.extend(flows.get(&value).into_iter().flatten().map(|&next| (next, *known)));
        }
    }
    origins
}
