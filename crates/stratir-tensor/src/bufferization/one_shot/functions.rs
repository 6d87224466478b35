//! Bufferization across functions: a callee goes first, and its callers rely on a summary of it.

use foldhash::{HashMap, HashSet};
use stratir::prelude::*;
use stratir_dialects::{func, memref};
use stratir_ir::interfaces::Function;

use super::analysis::Analysis;
use super::facts::{Knowledge, is_tensor, tensor_operands, value_of};
use super::rewrite::passes_tensors;

pub(super) const ACCESS: &str = "bufferization.access";
pub(super) const LAYOUT: &str = "bufferization.buffer_layout";
pub(super) const WRITABLE: &str = "bufferization.writable";

/// What a function does with one argument.
#[derive(Default)]
pub(super) struct Parameter {
    pub is_read: bool,
    pub is_written: bool,
    /// The results that may share its memory, and whether each is always the same buffer.
    pub results: Vec<(usize, bool)>,
}

/// What the callers of a function need to know.
#[derive(Default)]
pub(super) struct Summary {
    pub parameters: Vec<Parameter>,
    /// The results that may be constants, or are read-only for another reason.
    pub read_only_results: HashSet<usize>,
    pub overlapping_results: Vec<[usize; 2]>,
}

pub(super) fn argument_attribute(ir: &Ir, function: Op, index: usize, name: &str) -> Option<Attribute> {
    function.property(ir, "arg_attrs")?.as_array(ir)?.get(index)?.as_dictionary(ir)?.get(ir, name)
}

/// Changes the attributes of each argument.
pub(super) fn edit_arguments(ir: &mut Ir, function: func::Func, edit: impl Fn(&Context, usize, &mut Dictionary)) {
    let old = function.property(ir, "arg_attrs").and_then(|list| list.as_array(ir)).unwrap_or_default();
    let lists = (0..function.signature(ir).inputs.len()).map(|index| {
        let mut attributes = old.get(index).and_then(|entry| entry.as_dictionary(ir)).cloned().unwrap_or_default();
        edit(ir, index, &mut attributes);
        attributes
    });
    let lists: Vec<Dictionary> = lists.collect();
    let is_needed = lists.iter().any(|attributes| !attributes.is_empty());
    let list = is_needed.then(|| Attribute::array(ir, lists.into_iter().map(|attributes| attributes.intern(ir))));
    function.set_field_attribute(ir, func::Func::ARG_ATTRS, list);
}

pub(super) fn returns(ir: &Ir, function: func::Func) -> Vec<Op> {
    let ends = function.body(ir).blocks(ir).filter_map(|block| block.terminator(ir));
    ends.filter(|end| end.is::<func::Return>(ir)).collect()
}

/// The functions of `module`, each after those to which it passes tensors, as far as recursion allows.
///
/// Records the callee of each call, and the functions that come after one of their callers or are their own.
pub(super) fn callees_first(ir: &Ir, module: Op, known: &mut Knowledge) -> Vec<func::Func> {
    let functions: Vec<func::Func> = module.region(ir, 0).ops(ir).filter_map(|op| op.cast(ir)).collect();
    let (mut symbols, mut callers) = (SymbolTables::new(), HashMap::<Op, Vec<usize>>::default());
    let mut waiting = vec![0; functions.len()];
    for (index, function) in functions.iter().enumerate() {
        for call in function.find_all::<func::Call>(ir) {
            let callee = symbols.find(ir, *call, call.callee(ir)).filter(|&callee| passes_tensors(ir, callee));
            let Some(callee) = callee else { continue };
            known.callees.insert(*call, callee);
            callers.entry(callee).or_default().push(index);
            waiting[index] += 1;
        }
    }
    let mut ready: Vec<usize> = (0..functions.len()).filter(|&index| waiting[index] == 0).collect();
    let mut ordered = Vec::new();
    while let Some(index) = ready.pop() {
        ordered.push(functions[index]);
        for &caller in callers.get(&*functions[index]).into_iter().flatten() {
            waiting[caller] -= 1;
            ready.extend((waiting[caller] == 0).then_some(caller));
        }
    }
    for (&function, _) in functions.iter().zip(waiting).filter(|&(_, calls)| calls > 0) {
        known.recursive.extend(callers.contains_key(&*function).then_some(*function));
        ordered.push(function);
    }
    ordered
}

/// The argument whose buffer `tensor` always is.
pub(super) fn equivalent_argument(analysis: &Analysis, function: func::Func, tensor: Value) -> Option<usize> {
    let (facts, first) = (analysis.facts, analysis.facts.representative(tensor));
    (first.argument_of(&facts)? == function.body(&facts).entry(&facts)?).then(|| first.index(&facts))
}

pub(super) fn summarize(analysis: &mut Analysis, function: func::Func) -> Summary {
    let (facts, ir) = (analysis.facts, analysis.facts.ir);
    let (signature, ends, mut summary) = (function.signature(ir), returns(ir, function), Summary::default());
    let mut results_of_set = HashMap::<usize, Vec<usize>>::default();
    for operand in ends.iter().flat_map(|&end| tensor_operands(ir, end)) {
        let id = analysis.sets.find(value_of(ir, operand));
        summary.read_only_results.extend(analysis.sets.sets[id].read_only.map(|_| operand.index));
        let results = results_of_set.entry(id).or_default();
        if !results.contains(&operand.index) {
            summary.overlapping_results.extend(results.first().map(|&first| [first, operand.index]));
            results.push(operand.index);
        }
    }
    for (index, ty) in signature.inputs.iter().enumerate() {
        let mut parameter = match function.body(ir).entry(ir).map(|entry| entry.argument(ir, index)) {
            _ if !ty.is_tensor(ir) => Parameter::default(),
            Some(argument) => {
                let results = results_of_set.get(&analysis.sets.find(argument)).map_or(&[][..], Vec::as_slice);
                let is_it = |value| equivalent_argument(analysis, function, value) == Some(index);
                let is_always = |result| results.len() == 1 && ends.iter().all(|end| is_it(end.operand(ir, result)));
                let results = results.iter().map(|&result| (result, is_always(result))).collect();
                Parameter {
                    is_read: facts.is_read(argument),
                    is_written: analysis.sets.of(argument).is_written(),
                    results,
                }
            }
            None => {
                let results = (0..signature.results.len()).filter(|&result| signature.results[result].is_tensor(ir));
                Parameter { is_read: true, is_written: true, results: results.map(|result| (result, false)).collect() }
            }
        };
        if let Some(access) = argument_attribute(ir, *function, index, ACCESS).and_then(|access| access.as_str(ir)) {
            (parameter.is_read, parameter.is_written) = (access.starts_with("read"), access.ends_with("write"));
        }
        summary.parameters.push(parameter);
    }
    summary
}

/// Gives each result that was a tensor in `old` the type that it has before it is cast for returning.
pub(super) fn infer_result_layouts(ir: &mut Ir, function: func::Func, old: &[Type]) {
    let (mut signature, ends) = (function.signature(ir), returns(ir, function));
    for (index, was) in old.iter().enumerate() {
        let uncast = |end: &Op| {
            let value = end.operand(ir, index);
            value.defined_by::<memref::Cast>(ir).map_or(value, |cast| cast.source(ir))
        };
        let values: Values = ends.iter().map(uncast).collect();
        let Some(&first) = values.first().filter(|&&first| was.is_tensor(ir) && !is_tensor(ir, first)) else {
            continue;
        };
        if values.iter().all(|value| value.ty(ir) == first.ty(ir)) {
            signature.results[index] = first.ty(ir);
            ends.iter().zip(values).for_each(|(end, value)| end.set_operand(ir, index, value));
        }
    }
    function.set_signature(ir, signature);
}
