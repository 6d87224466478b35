//! Which calls an analysis can follow, and which functions have no other callers.

use foldhash::{HashMap, HashSet};
use stratir::prelude::*;
use stratir_ir::Visibility;
use stratir_ir::interfaces::{Call, Callee, Function};
use stratir_llvm::dialect::{self as llvm, Linkage};

#[derive(Default)]
pub struct CallGraph {
    /// The function of each call that can be followed.
    pub callees: HashMap<Op, Op>,
    /// The functions that are reached through those calls alone.
    pub enclosed: HashSet<Op>,
    /// The functions whose results are the operands of their `ReturnLike` terminators.
    pub transparent: HashSet<Op>,
}

impl CallGraph {
    /// `ops` are all that is inside `root`.
    pub fn new(ir: &Ir, root: Op, ops: &[Op]) -> Self {
        let (mut graph, mut signatures) = (Self::default(), HashMap::default());
        let is_outermost = root.parent(ir).is_none() && ir.surroundings().is_none();
        for &op in ops.iter().filter(|op| op.region_count(ir) == 1 && !op.region(ir, 0).is_empty(ir)) {
            let Some(function) = op.interface::<dyn Function>(ir).filter(|_| is_plain(ir, op)) else { continue };
            let signature = function.signature(ir);
            let is_hidden = match op.visibility(ir) {
                Visibility::Public => false,
                Visibility::Nested => is_outermost,
                Visibility::Private => true,
            };
            let is_named = op.parent(ir).is_some_and(|parent| parent.has::<SymbolScope>(ir));
            graph.enclosed.extend((is_hidden && is_named).then_some(op));
            let mut ends = op.region(ir, 0).blocks(ir).filter_map(|block| block.last_op(ir));
            let is_transparent = ends.all(|end| match end.has::<ReturnLike>(ir) {
                true => end.operand_types(ir) == signature.results,
                false => end.is_registered(ir) && (end.successor_count(ir) > 0 || end.operand_count(ir) == 0),
            });
            graph.transparent.extend(is_transparent.then_some(op));
            signatures.insert(op, signature);
        }
        if signatures.is_empty() {
            return graph;
        }
        let mut tables = SymbolTables::new();
        for &op in ops.iter().chain([&root]) {
            let call = op.interface::<dyn Call>(ir);
            let mut callee = call.as_ref().and_then(|call| match call.callee(ir) {
                Callee::Symbol(symbol) => symbol.as_symbol(ir),
                Callee::Value(_) => None,
            });
            op.symbol_references(ir, |reference| {
                let scope = if op == root && op.has::<SymbolScope>(ir) { Some(op) } else { op.symbol_scope(ir) };
                let mut names = std::iter::once(&reference.root).chain(&reference.nested);
                let target =
                    scope.and_then(|scope| names.try_fold(scope, |scope, &name| tables.of(ir, scope).get(name)));
                let Some((&target, signature)) = target.and_then(|target| signatures.get_key_value(&target)) else {
                    return;
                };
                let fits = callee.take_if(|callee| *callee == reference).and(call.as_ref()).is_some_and(|call| {
                    call.arguments(ir).iter().map(|value| value.ty(ir)).eq(signature.inputs.iter().copied())
                        && op.result_types(ir) == signature.results
                });
                if fits {
                    graph.callees.insert(op, target);
                } else {
                    graph.enclosed.remove(&target);
                }
            });
        }
        graph
    }
}

/// Whether this body is what a call runs, with the very values that it passes. The linker may pick another body for a
/// weak function, and `byval` passes a copy.
fn is_plain(ir: &Ir, function: Op) -> bool {
    let Some(function) = function.cast::<llvm::Func>(ir) else { return true };
    let attributes = function.property(ir, "arg_attrs").and_then(|list| list.as_array(ir)).unwrap_or_default();
    let mut names = attributes.iter().filter_map(|it| it.as_dictionary(ir)).flat_map(|it| it.entries());
    !matches!(function.linkage(ir), Linkage::Weak | Linkage::Linkonce)
        && names.all(|entry| entry.0.as_str(ir) != "llvm.byval")
}
