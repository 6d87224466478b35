//! Tells the buffers that deallocation manages from those that the program looks after itself.

use foldhash::{HashMap, HashSet};
use stratir::prelude::*;
use stratir_dialects::memref;
use stratir_ir::interfaces::{Call, Function};
use stratir_ir::{EffectKind, Visibility};

use crate::bufferization::buffers::aliases::{Aliases, Id, Origin, callee, is_manual_result};
use crate::bufferization::buffers::flow;
use crate::bufferization::{Dealloc, MANUAL_DEALLOCATION};

/// Marks the allocations, frees and memref results that a program has, so that deallocation leaves them alone.
///
/// Run before `one-shot-bufferize`, it makes `buffer-deallocation-pipeline` manage only the buffers of tensors.
#[pass("mark-manual-deallocation")]
#[non_exhaustive]
pub struct MarkManualDeallocation {}

impl Pass for MarkManualDeallocation {
    fn run(&self, root: Op, ir: &mut Ir) -> Result<()> {
        for op in root.descendants(ir).into_iter().chain([root]) {
            if let Some(function) = op.interface::<dyn Function>(ir) {
                let types = function.signature(ir).results;
                mark_results(op, ir, &types, true);
            } else if op.is::<stratir_dialects::func::CallIndirect>(ir) {
                let types = op.result_types(ir);
                mark_results(op, ir, &types, true);
            } else if !op.has::<StackAllocation>(ir)
                && op.effects(ir).into_iter().flatten().any(|effect| {
                    matches!(effect.kind, EffectKind::Allocate | EffectKind::Free)
                        && effect.on.is_some_and(|value| value.ty(ir).is_memref(ir))
                })
            {
                op.set_attribute(ir, MANUAL_DEALLOCATION, Attribute::UNIT);
            }
        }
        Ok(())
    }
}

/// Sets or clears the mark on each memref among the results of a function or a call, which have these types.
fn mark_results(op: Op, ir: &mut Ir, types: &[Type], is_manual: bool) {
    if !types.iter().any(|ty| ty.is_memref(ir)) {
        return;
    }
    let old = op.property(ir, "res_attrs").and_then(|list| list.as_array(ir)).unwrap_or_default();
    let entry = |(index, ty): (usize, &Type)| {
        let mut entry = old.get(index).and_then(|entry| entry.as_dictionary(ir)).cloned().unwrap_or_default();
        entry.set(ir, MANUAL_DEALLOCATION, (is_manual && ty.is_memref(ir)).then_some(Attribute::UNIT));
        entry
    };
    let entries: Vec<_> = types.iter().enumerate().map(entry).collect();
    let entries = entries.iter().any(|entry| !entry.is_empty()).then_some(entries);
    if let Some(function) = op.cast::<stratir_dialects::func::Func>(ir) {
        function.set_res_attrs(ir, entries);
    } else if let Some(call) = op.cast::<stratir_dialects::func::CallIndirect>(ir) {
        call.set_res_attrs(ir, entries);
    }
}

/// What deallocation may do with each memref of an [`Aliases`].
pub struct Custody {
    /// By memref: it is a new heap buffer, which nothing else frees or keeps.
    pub managed: Vec<bool>,
    /// The classes whose address is taken, so that their last use cannot be seen.
    pub pinned: HashSet<Id>,
    /// The frees that can only ever get a managed buffer, and so must go.
    pub needless_frees: Vec<Op>,
}

/// A fact that spreads along the flow of buffers, also from calls into functions.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Fact {
    /// The memref may be of a buffer that is not managed. This spreads forwards.
    Foreign(Id),
    /// The program frees or keeps the memref's buffer. This spreads backwards.
    Claimed(Id),
}

impl Custody {
    pub fn new(ir: &Ir, scope: Op, aliases: &Aliases) -> Self {
        let mut survey = Survey { ir, aliases, symbols: SymbolTables::new(), found: Findings::default() };
        scope.walk(ir, |op| survey.visit(op));
        let Findings { mut facts, frees, pinned, parameters, arguments } = survey.found;

        let mut managed = vec![false; aliases.nodes.len()];
        for (id, node) in aliases.nodes.iter().enumerate() {
            let op = node.value.defining_op(ir);
            match node.origin {
                Origin::Fresh if op.is_some_and(|op| op.has::<StackAllocation>(ir)) => facts.push(Fact::Foreign(id)),
                Origin::Fresh if op.is_some_and(|op| op.attribute(ir, MANUAL_DEALLOCATION).is_none()) => {
                    managed[id] = true
                }
                // A tensor that the program frees may turn out to be a constant.
                Origin::Unknown if op.is_some_and(|op| op.is::<memref::GetGlobal>(ir)) => {}
                Origin::Unknown if arguments.contains_key(&id) && is_private_parameter(node.value, ir) => {}
                Origin::Sources => {}
                _ => facts.push(Fact::Foreign(id)),
            }
        }

        let (mut known, freed) = (HashSet::default(), frees.iter().map(|free| free.1).collect::<HashSet<_>>());
        while let Some(fact) = facts.pop() {
            match fact {
                _ if !known.insert(fact) => {}
                Fact::Foreign(id) => {
                    let targets =
                        aliases.nodes[id].targets.iter().filter(|&&id| aliases.nodes[id].origin != Origin::Fresh);
                    facts.extend(targets.chain(parameters.get(&id).into_iter().flatten()).copied().map(Fact::Foreign));
                    facts.extend(freed.contains(&id).then_some(Fact::Claimed(id)));
                }
                Fact::Claimed(id) if aliases.nodes[id].origin == Origin::Fresh => {
                    managed[id] = false;
                    facts.push(Fact::Foreign(id));
                }
                Fact::Claimed(id) => {
                    let sources = aliases.nodes[id].sources.iter().chain(arguments.get(&id).into_iter().flatten());
                    facts.extend(sources.copied().map(Fact::Claimed));
                }
            }
        }
        let needless = frees.into_iter().filter(|&(_, id)| !known.contains(&Fact::Foreign(id)));
        Self { managed, pinned, needless_frees: needless.map(|free| free.0).collect() }
    }
}

fn is_private_parameter(value: Value, ir: &Ir) -> bool {
    value.block(ir).parent(ir).visibility(ir) == Visibility::Private
}

#[derive(Default)]
struct Findings {
    facts: Vec<Fact>,
    frees: Vec<(Op, Id)>,
    pinned: HashSet<Id>,
    /// For a memref, the parameters that it is passed to.
    parameters: HashMap<Id, Vec<Id>>,
    /// For a parameter, the memrefs that are passed to it.
    arguments: HashMap<Id, Vec<Id>>,
}

struct Survey<'a> {
    ir: &'a Ir,
    aliases: &'a Aliases,
    symbols: SymbolTables,
    found: Findings,
}

impl Survey<'_> {
    fn visit(&mut self, op: Op) {
        let (ir, aliases, found) = (self.ir, self.aliases, &mut self.found);
        if let Some(constant) = op.cast::<stratir_dialects::func::Constant>(ir) {
            // Indirect calls can pass the function anything.
            let entry = self.symbols.find(ir, op, constant.value(ir)).and_then(|callee| callee.region(ir, 0).entry(ir));
            let parameters = entry.into_iter().flat_map(|entry| entry.arguments(ir));
            found.facts.extend(parameters.filter_map(|parameter| aliases.id(parameter)).map(Fact::Foreign));
        }
        let operands = op.operands(ir);
        if !operands.iter().any(|operand| operand.ty(ir).is_memref(ir)) {
            return;
        }
        if let Some(call) = op.interface::<dyn Call>(ir) {
            let entry = callee(op, ir, &mut self.symbols).and_then(|callee| callee.regions(ir).first()?.entry(ir));
            for (argument, parameter) in
                call.arguments(ir).into_iter().zip(entry.into_iter().flat_map(|entry| entry.arguments(ir)))
            {
                if let Some((argument, parameter)) = aliases.id(argument).zip(aliases.id(parameter)) {
                    found.parameters.entry(argument).or_default().push(parameter);
                    found.arguments.entry(parameter).or_default().push(argument);
                }
            }
            return;
        }
        let effects = op.effects(ir).unwrap_or_default();
        let elements: Types = operands.iter().filter_map(|operand| operand.ty(ir).element(ir)).collect();
        let hides_address = op.is::<memref::ExtractAlignedPointerAsIndex>(ir)
            || op.result_types(ir).iter().any(|ty| ty.is_tensor(ir) || matches!(ty.kind(ir), TypeKind::Dialect(_)));
        for (index, &operand) in operands.iter().enumerate() {
            let Some(id) = aliases.id(operand) else { continue };
            if op.is::<memref::Dealloc>(ir) {
                found.frees.push((op, id));
            } else if op.is::<Dealloc>(ir)
                || effects.iter().any(|effect| effect.kind == EffectKind::Free && effect.on == Some(operand))
                || elements.contains(&operand.ty(ir))
                || leaves_unseen(op, ir, index)
            {
                found.facts.push(Fact::Claimed(id));
            } else if hides_address && op.region_count(ir) == 0 {
                found.pinned.insert(aliases.nodes[id].class);
            }
        }
    }
}

/// Whether the op is a terminator that takes an operand where its ownership cannot follow.
fn leaves_unseen(op: Op, ir: &Ir, operand: usize) -> bool {
    let Some(parent) = op.parent(ir).filter(|_| op.has::<Terminator>(ir) && op.successor_count(ir) == 0) else {
        return false;
    };
    if parent.interface::<dyn Function>(ir).is_some() {
        return !op.has::<ReturnLike>(ir) || is_manual_result(parent, ir, operand);
    }
    flow::channels(parent, ir).is_none()
}

/// Takes the marks off the results of functions and calls, for which no later pass has a use.
pub fn unmark_results(root: Op, ir: &mut Ir) {
    for op in root.descendants(ir).into_iter().chain([root]) {
        if op.property(ir, "res_attrs").is_some() {
            let types = op
                .interface::<dyn Function>(ir)
                .map_or_else(|| op.result_types(ir), |function| function.signature(ir).results);
            mark_results(op, ir, &types, false);
        }
    }
}
