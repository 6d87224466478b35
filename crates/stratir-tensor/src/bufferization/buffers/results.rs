//! Passes that take memrefs out of the results of functions.

use foldhash::HashMap;
use stratir::prelude::*;
use stratir_dialects::func::{self, Call, Func, Return};
use stratir_dialects::memref;
use stratir_ir::Visibility;
use stratir_ir::builtin::Module;
use stratir_ir::interfaces::Function;

use super::{allocate, is_castable};

/// A function with the ops that call it and return from it.
struct Uses {
    function: Func,
    calls: Vec<Call>,
    returns: Vec<Return>,
}

/// The functions in `module` whose signature can change, which it cannot if they are used as values.
fn functions(module: Op, ir: &Ir) -> Vec<Uses> {
    let (mut symbols, mut calls, mut values) = (SymbolTables::new(), HashMap::<_, Vec<_>>::default(), Vec::new());
    module.walk(ir, |op| {
        if let Some(call) = op.cast::<Call>(ir) {
            calls.entry(symbols.find(ir, op, call.callee(ir))).or_default().push(call);
        } else if let Some(constant) = op.cast::<func::Constant>(ir) {
            values.extend(symbols.find(ir, op, constant.value(ir)));
        }
    });
    let uses = |function: Func| Uses {
        function,
        calls: calls.remove(&Some(*function)).unwrap_or_default(),
        returns: function.body(ir).blocks(ir).filter_map(|block| block.terminator(ir)?.cast(ir)).collect(),
    };
    let values = foldhash::HashSet::from_iter(values);
    module.find_all::<Func>(ir).into_iter().filter(|function| !values.contains(&**function)).map(uses).collect()
}

fn kept<T: Clone, C: FromIterator<T>>(list: &[T], dropped: &[bool]) -> C {
    list.iter().zip(dropped).filter(|(_, dropped)| !**dropped).map(|(item, _)| item.clone()).collect()
}

fn unless_empty(list: Vec<Dictionary>) -> Option<Vec<Dictionary>> {
    list.iter().any(|entry| !entry.is_empty()).then_some(list)
}

impl Uses {
    /// Takes results out of the signature and the returns.
    fn drop_results(&self, ir: &mut Ir, dropped: &[bool]) {
        let mut signature = self.function.signature(ir);
        signature.results = kept(&signature.results, dropped);
        self.function.set_signature(ir, signature);
        let attributes = self.function.res_attrs(ir).and_then(|list| unless_empty(kept(&list, dropped)));
        self.function.set_res_attrs(ir, attributes);
        for end in &self.returns {
            let operands: Values = kept(&end.operands(ir), dropped);
            end.set_operands(ir, &operands);
        }
    }
}

/// Makes a call again with `more` operands, and without the results that are `dropped`.
fn shorten(b: &mut Builder, call: Call, dropped: &[bool], more: &[Value]) -> Call {
    let types: Types = kept(&call.result_types(b), dropped);
    let new = Call::create(b, &types, call.callee(b), &[&call.operands(b), more].concat());
    new.set_no_inline(b, call.no_inline(b));
    let old: Values = kept(&call.results(b), dropped);
    old.into_iter().zip(new.results(b)).for_each(|(old, new)| old.replace_uses(b, new));
    new
}

/// Removes each result of a private function that is always one of its memref arguments, but for casts.
#[pass("drop-equivalent-buffer-results", on = Module)]
#[non_exhaustive]
pub struct DropEquivalentBufferResults {}

impl Pass for DropEquivalentBufferResults {
    fn run(&self, module: Op, ir: &mut Ir) -> Result<()> {
        for uses in functions(module, ir) {
            let entry = uses.function.body(ir).entry(ir);
            if entry.is_none() || uses.function.visibility(ir) == Visibility::Public {
                continue;
            }
            let argument = |end: &Return, result| {
                let uncast = |value: &Value| Some(value.defined_by::<memref::Cast>(ir)?.source(ir));
                let value = std::iter::successors(Some(end.operand(ir, result)), uncast).last()?;
                (value.argument_of(ir) == entry).then(|| value.index(ir))
            };
            let common = |result| {
                let first = argument(uses.returns.first()?, result);
                first.filter(|_| uses.returns.iter().all(|end| argument(end, result) == first))
            };
            let arguments: Vec<_> = (0..uses.function.signature(ir).results.len()).map(common).collect();
            let dropped: Vec<_> = arguments.iter().map(Option::is_some).collect();
            if !dropped.contains(&true) {
                continue;
            }
            uses.drop_results(ir, &dropped);
            for call in uses.calls {
                let b = &mut Builder::before(ir, *call);
                shorten(b, call, &dropped, &[]);
                for (result, argument) in call.results(b).into_iter().zip(&arguments) {
                    let Some(argument) = *argument else { continue };
                    let same = memref::Cast::if_needed(b, result.ty(b), call.operand(b, argument));
                    result.replace_uses(b, same);
                }
                call.erase(ir)?;
            }
        }
        Ok(())
    }
}

/// Turns the memref results of functions into arguments, which the caller allocates and the function fills.
#[pass("buffer-results-to-out-params", on = Module)]
#[non_exhaustive]
pub struct BufferResultsToOutParams {
    /// Whether the new arguments get the attribute `bufferize.result`.
    pub add_result_attr: bool,
    /// Whether a returned allocation of static shape is replaced by the argument, rather than copied to it.
    pub hoist_static_allocs: bool,
    /// The same for an allocation whose dynamic sizes are arguments of the function.
    pub hoist_dynamic_allocs: bool,
    /// Whether public functions change too.
    pub modify_public_functions: bool,
}

impl Pass for BufferResultsToOutParams {
    fn run(&self, module: Op, ir: &mut Ir) -> Result<()> {
        for uses in functions(module, ir) {
            let is_public = uses.function.visibility(ir) == Visibility::Public;
            if !uses.function.body(ir).is_empty(ir) && (self.modify_public_functions || !is_public) {
                self.convert(uses, ir)?;
            }
        }
        Ok(())
    }
}

impl BufferResultsToOutParams {
    fn convert(&self, uses: Uses, ir: &mut Ir) -> Result<()> {
        let (function, mut signature) = (uses.function, uses.function.signature(ir));
        let moved: Vec<_> = signature.results.iter().map(|ty| ty.as_memref(ir).is_some()).collect();
        let Some(entry) = function.body(ir).entry(ir).filter(|_| moved.contains(&true)) else { return Ok(()) };
        let mut arg_attrs =
            function.arg_attrs(ir).unwrap_or_else(|| vec![Dictionary::default(); signature.inputs.len()]);
        let mut outputs = Vec::new();
        for (result, ty) in signature.results.clone().into_iter().enumerate() {
            let Some(plain) = ty.as_memref(ir).map(|ty| MemRefType { layout: None, ..ty.clone() }) else { continue };
            let fits = is_castable(ir, plain.clone().intern(ir), ty);
            ensure!(fits, function, ir, "returns `{}`, whose layout no caller can allocate", ty.display(ir));
            let mut attributes = function.res_attrs(ir).map(|mut list| list.swap_remove(result)).unwrap_or_default();
            if self.add_result_attr {
                attributes.set(ir, "bufferize.result", Attribute::UNIT);
            }
            arg_attrs.push(attributes);
            signature.inputs.push(ty);
            let parameter = entry.add_argument(ir, ty, function.location(ir));
            outputs.push((result, plain, self.fill(&uses, result, parameter, ir)?));
        }
        function.set_signature(ir, signature);
        function.set_arg_attrs(ir, unless_empty(arg_attrs));
        uses.drop_results(ir, &moved);

        for call in uses.calls {
            let (b, mut buffers) = (&mut Builder::before(ir, *call), Values::new());
            for (result, plain, sizes) in &outputs {
                let (result, is_static) = (call.results(b)[*result], !plain.shape.contains(&DYNAMIC));
                let ty = result.ty(b);
                ensure!(
                    is_static || !sizes.is_empty(),
                    call,
                    b,
                    "cannot allocate `{}`, whose sizes it does not know",
                    ty.display(b)
                );
                let sizes: Values = sizes.iter().map(|&argument| call.operand(b, argument)).collect();
                let buffer = allocate(b, plain.clone(), &sizes);
                buffers.push(memref::Cast::if_needed(b, ty, buffer));
                result.replace_uses(b, buffers[buffers.len() - 1]);
            }
            shorten(b, call, &moved, &buffers);
            call.erase(ir)?;
        }
        Ok(())
    }

    /// Has each return leave a result in `parameter`. Gives the arguments that are its dynamic sizes, if all agree.
    fn fill(&self, uses: &Uses, result: usize, parameter: Value, ir: &mut Ir) -> Result<Vec<usize>> {
        let mut all_sizes = Vec::new();
        for &end in &uses.returns {
            let returned = end.operand(ir, result);
            let alloc = returned.defined_by::<memref::Alloc>(ir);
            let position = |size: Value| (size.argument_of(ir) == parameter.argument_of(ir)).then(|| size.index(ir));
            let sizes =
                alloc.and_then(|alloc| alloc.dynamic_sizes(ir).into_iter().map(position).collect::<Option<Vec<_>>>());
            let sizes = sizes
                .filter(|sizes| if sizes.is_empty() { self.hoist_static_allocs } else { self.hoist_dynamic_allocs });
            // With several returns, two buffers that are both live could come to share the parameter.
            match alloc.filter(|_| sizes.is_some() && uses.returns.len() == 1) {
                Some(alloc) => alloc.replace(ir, &[parameter])?,
                None => _ = memref::Copy::create(&mut Builder::before(ir, *end), returned, parameter),
            }
            all_sizes.push(sizes.unwrap_or_default());
        }
        all_sizes.dedup();
        Ok(if all_sizes.len() == 1 { all_sizes.remove(0) } else { Vec::new() })
    }
}
