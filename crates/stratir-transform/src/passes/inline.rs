//! The inliner.
//!
//! It works from the functions that must stay down to what they call, so a chain of calls costs its length and
//! not the square of it, and a function that ends up unused is never worked on.

use foldhash::{HashMap, HashSet};
use stratir_ir::interfaces::{Call, Callee, Function};
use stratir_ir::{Visibility, deeper};

use super::symbol_dce::live_symbols;
use crate::prelude::*;

/// Marks a dialect whose ops may be copied into other functions.
pub struct Inlinable;

/// The interface of an op that may be inlined at some calls and not at others.
pub trait InlineLimit {
    /// Whether this op, somewhere in a callee, may be copied to where `call` is.
    fn may_inline(&self, ir: &Ir, call: Op) -> bool;
}

/// The interface of a return that lets a function of several blocks be inlined.
pub trait InlineReturn {
    /// Makes a branch to `target` that passes this op's operands.
    fn branch_to(&self, builder: &mut Builder, target: Block);
}

/// The interface of a call that may be inlined though its types are not exactly those of the callee.
pub trait InlineCast {
    /// Whether a value of type `from` can be made into one of type `to`.
    fn can_cast(&self, ir: &Ir, from: Type, to: Type) -> bool;

    /// Makes an argument or a result into a value of type `to`, which it does not have yet.
    fn cast(&self, builder: &mut Builder, value: Value, to: Type) -> Value;
}

/// What a dialect whose calls and ops carry more than values, such as alias scopes, adds to inlining.
///
/// The inliner asks the rules of the call's dialect, and of each dialect that has an op in the callee.
#[doc(hidden)]
pub trait InlineRules: Sync {
    /// Whether `callee` may be inlined at `call`.
    fn may_inline(&self, ir: &Ir, call: Op, callee: Op) -> bool;

    /// Whether [`adjust`](Self::adjust) keeps this stack allocation from piling up if `call` runs many times.
    fn releases(&self, _ir: &Ir, _call: Op, _allocation: Op) -> bool {
        false
    }

    /// Fits a fresh copy of a callee to its new place.
    fn adjust(&self, ir: &mut Ir, copy: &mut InlinedBody);
}

/// Gives a dialect its [`InlineRules`], as in `extensions(InlineWith(&MyRules))`.
#[doc(hidden)]
pub struct InlineWith(pub &'static dyn InlineRules);

/// A copy of a callee's body, just before it takes the place of the call.
#[non_exhaustive]
#[doc(hidden)]
pub struct InlinedBody {
    /// The call, which is still there.
    pub call: Op,
    /// The function that was copied.
    pub callee: Op,
    /// The copy's first block. It still has its arguments, and its ops will go right before the call.
    pub entry: Block,
    /// What will replace the arguments of `entry`.
    pub arguments: Values,
    /// The ops that were copied, nested ones too, in the order of the text.
    pub ops: Vec<Op>,
    /// The returns among them.
    pub exits: Vec<Op>,
}

/// The rules of the dialects of a call and of the `ops` of its callee, each once.
fn rules_of(ir: &Ir, call: Op, ops: &[Op]) -> Vec<&'static dyn InlineRules> {
    let mut seen = HashSet::default();
    let names = std::iter::once(&call).chain(ops).map(|op| op.dialect(ir)).filter(|&name| seen.insert(name));
    names.filter_map(|name| Some(ir.dialect(name)?.extensions::<InlineWith>().next()?.0)).collect()
}

/// The block of a body that needs no branch: there is no other, and it ends in a return.
fn straight_line(ir: &Ir, body: Region) -> Option<Block> {
    body.single_block(ir).filter(|block| block.last_op(ir).is_some_and(|last| last.has::<ReturnLike>(ir)))
}

/// No function is grown past this many ops, which a few dozen functions that each call the next twice would reach.
const MAX_OPS: usize = 2_000_000;

/// Replaces calls by the bodies of their callees, and removes the private functions that this leaves unused.
///
/// A function that is part of a cycle of calls is not inlined, and nor is one that allocates on the stack, unless
/// the call runs at most once for each run of the caller or its dialect can release the memory, as `llvm` does.
#[pass("inline")]
#[non_exhaustive]
pub struct Inline {
    /// The passes to run on each function before and after inlining.
    #[default("canonicalize".to_owned())]
    pub default_pipeline: String,
    /// The most times to inline and simplify; simplifying can turn an indirect call into a direct one.
    #[default(4)]
    pub max_iterations: u32,
    /// The largest callee to inline, as a percentage of the size of the caller.
    #[default(u32::MAX)]
    pub inlining_threshold: u32,
}

impl Pass for Inline {
    fn run(&self, op: Op, ir: &mut Ir) -> Result<()> {
        ensure!(op.has::<SymbolScope>(ir), op, ir, "holds no functions, so `inline` cannot run on it");
        let mut simplify = Pipeline::on(None);
        simplify.add_text(ir, &format!("any({})", self.default_pipeline))?;
        simplify.run_on(op, ir, false)?;
        for _ in 0..self.max_iterations {
            let changed = Inliner::new(ir, op, self.inlining_threshold).run(ir, op)?;
            let live = live_symbols(ir, op);
            let unused = functions(ir, op)
                .into_iter()
                .filter(|function| !live.contains(function) && body_of(ir, *function).is_some());
            unused.collect::<Vec<_>>().into_iter().try_for_each(|function| function.erase(ir))?;
            if !changed {
                break;
            }
            simplify.run_on(op, ir, false)?;
        }
        Ok(())
    }
}

fn functions(ir: &Ir, root: Op) -> Vec<Op> {
    let mut functions = Vec::new();
    root.walk(ir, |op| {
        let is_function = op.interface::<dyn Function>(ir).is_some();
        functions.extend(is_function.then_some(op));
        if is_function { Walk::Skip } else { Walk::Enter }
    });
    functions
}

fn body_of(ir: &Ir, function: Op) -> Option<Region> {
    function.regions(ir).first().copied().filter(|body| !body.is_empty(ir))
}

struct Inliner {
    symbols: SymbolTables,
    recursive: HashSet<Op>,
    threshold: u32,
}

/// The state of Tarjan's search for cycles of calls.
#[derive(Default)]
struct Search {
    /// For each function seen, the lowest position on `stack` that it reaches; `usize::MAX` once it is off it.
    low: HashMap<Op, usize>,
    stack: Vec<Op>,
}

impl Inliner {
    fn new(ir: &Ir, root: Op, threshold: u32) -> Self {
        let (mut this, mut search) =
            (Self { symbols: SymbolTables::new(), recursive: HashSet::default(), threshold }, Search::default());
        functions(ir, root).into_iter().for_each(|function| _ = this.find_cycles(ir, function, &mut search));
        this
    }

    fn find_cycles(&mut self, ir: &Ir, function: Op, search: &mut Search) -> usize {
        if let Some(&low) = search.low.get(&function) {
            return low;
        }
        let position = search.stack.len();
        search.stack.push(function);
        search.low.insert(function, position);
        let callees: Vec<_> = function.descendants(ir).into_iter().filter_map(|op| self.callee(ir, op)).collect();
        let reached = callees
            .into_iter()
            .map(|callee| deeper(|| self.find_cycles(ir, callee, search)))
            .min()
            .unwrap_or(usize::MAX);
        self.recursive.extend((reached <= position).then_some(function));
        if reached < position {
            search.low.insert(function, reached);
            return reached;
        }
        search.low.extend(search.stack.drain(position..).map(|done| (done, usize::MAX)));
        usize::MAX
    }

    fn callee(&mut self, ir: &Ir, op: Op) -> Option<Op> {
        let Callee::Symbol(symbol) = op.interface::<dyn Call>(ir)?.callee(ir) else { return None };
        self.symbols
            .resolve(ir, op, symbol.as_symbol(ir)?)
            .filter(|callee| callee.interface::<dyn Function>(ir).is_some())
    }

    fn run(mut self, ir: &mut Ir, root: Op) -> Result<bool> {
        let mut pending = functions(ir, root);
        pending.retain(|function| function.visibility(ir) != Visibility::Private);
        let (mut seen, mut changed) = (pending.iter().copied().collect::<HashSet<_>>(), false);
        while let Some(caller) = pending.pop() {
            let mut ops = caller.descendants(ir);
            let mut size = ops.len();
            ops.reverse();
            while let Some(op) = ops.pop() {
                match self.callee(ir, op).filter(|&callee| self.may_inline(ir, op, callee, size)) {
                    Some(callee) => {
                        let copied = inline_call(ir, op, callee)?;
                        (size, changed) = (size + copied.len(), true);
                        ops.extend(copied.into_iter().rev().filter(|op| op.is_live(ir)));
                    }
                    None => op.symbol_references(ir, |reference| {
                        pending.extend(self.symbols.resolve(ir, op, reference).filter(|&symbol| seen.insert(symbol)));
                    }),
                }
            }
        }
        Ok(changed)
    }

    fn may_inline(&self, ir: &Ir, call: Op, callee: Op, caller_size: usize) -> bool {
        let (Some(body), Some(block)) = (body_of(ir, callee), call.block(ir)) else { return false };
        let is_barred = |op: Op| op.attribute(ir, "no_inline").is_some();
        if self.recursive.contains(&callee)
            || is_barred(call)
            || is_barred(callee)
            || !types_fit(ir, call, callee)
            || call.has::<Terminator>(ir)
        {
            return false;
        }

        let in_function = block.parent(ir).interface::<dyn Function>(ir).is_some();
        let mut returns =
            body.blocks(ir).filter_map(|block| block.last_op(ir)).filter(|last| last.has::<ReturnLike>(ir));
        let is_terminated = body.blocks(ir).all(|block| block.terminator(ir).is_some());
        let fits_region = straight_line(ir, body).is_some()
            || in_function && is_terminated && returns.all(|op| op.interface::<dyn InlineReturn>(ir).is_some());
        let ops = callee.descendants(ir);
        let rules = rules_of(ir, call, &ops);
        let (runs_once, same_scope) =
            (in_function && block.is_entry(ir), call.symbol_scope(ir) == callee.symbol_scope(ir));
        let may_copy = |op: Op| {
            let mut names_symbols = false;
            op.symbol_references(ir, |_| names_symbols = true);
            ir.dialect(op.dialect(ir)).is_some_and(|dialect| {
                dialect.name() == "builtin" || dialect.extensions::<Inlinable>().next().is_some()
            }) && (same_scope || !names_symbols)
                && (runs_once || !op.has::<StackAllocation>(ir) || rules.iter().any(|it| it.releases(ir, call, op)))
                && op.interface::<dyn InlineLimit>(ir).is_none_or(|limit| limit.may_inline(ir, call))
        };
        let is_small = caller_size + ops.len() <= MAX_OPS
            && ops.len() as u64 * 100 <= caller_size as u64 * u64::from(self.threshold);
        fits_region
            && is_small
            && rules.iter().all(|it| it.may_inline(ir, call, callee))
            && ops.into_iter().all(may_copy)
    }
}

/// Whether the arguments fit the callee and its results fit the call, as they are or through the call's casts.
fn types_fit(ir: &Ir, call: Op, callee: Op) -> bool {
    let (Some(site), Some(function)) = (call.interface::<dyn Call>(ir), callee.interface::<dyn Function>(ir)) else {
        return false;
    };
    let (declared, casts) = (function.signature(ir), call.interface::<dyn InlineCast>(ir));
    let fits = |(&from, &to): (&Type, &Type)| from == to || casts.as_ref().is_some_and(|it| it.can_cast(ir, from, to));
    let all_fit = |from: &[Type], to: &[Type]| from.len() == to.len() && from.iter().zip(to).all(fits);
    let passed: Types = site.arguments(ir).iter().map(|value| value.ty(ir)).collect();
    all_fit(&passed, &declared.inputs) && all_fit(&declared.results, &call.result_types(ir))
}

/// Gives `values` the `types`, by casts of `call` that go before `place`.
fn cast_all(ir: &mut Ir, call: Op, place: Op, mut values: Values, types: &[Type]) -> Values {
    if let Some(casts) = call.interface::<dyn InlineCast>(ir) {
        let location = call.location(ir);
        let builder = &mut Builder::new(ir, InsertionPoint::Before(place), location);
        for (value, &ty) in values.iter_mut().zip(types) {
            if value.ty(builder) != ty {
                *value = casts.cast(builder, *value, ty);
            }
        }
    }
    values
}

/// Replaces the call by a copy of the callee's body, and gives the ops of the copy.
fn inline_call(ir: &mut Ir, call: Op, callee: Op) -> Result<Vec<Op>> {
    let (body, head, call_site) = (callee.region(ir, 0), InsertionPoint::Before(call).block(ir), call.location(ir));
    let (blocks, mut mapping): (Vec<_>, _) = (body.blocks(ir).collect(), Mapping::new());
    let arguments = call.interface::<dyn Call>(ir).map(|call| call.arguments(ir)).unwrap_or_default();
    let (inputs, outputs) = (blocks[0].argument_types(ir), call.result_types(ir));
    let arguments = cast_all(ir, call, call, arguments, &inputs);
    let tail = straight_line(ir, body).is_none().then(|| InsertionPoint::after(ir, call).split_block(ir));
    body.copy_blocks_to(ir, head.region(ir), tail, &mut mapping);

    let copies: Vec<_> = blocks.iter().map(|&block| mapping.block(block)).collect();
    let mut ops = Vec::new();
    copies.iter().flat_map(|block| block.ops(ir)).for_each(|top| _ = top.walk(ir, |op| ops.push(op)));
    ops.iter().for_each(|op| op.set_location(ir, Location::call_site(ir, op.location(ir), call_site)));

    let exits = copies.iter().filter_map(|block| block.last_op(ir)).filter(|last| last.has::<ReturnLike>(ir)).collect();
    let mut copy = InlinedBody { call, callee, entry: copies[0], arguments, ops, exits };
    rules_of(ir, call, &copy.ops).into_iter().for_each(|rules| rules.adjust(ir, &mut copy));
    let InlinedBody { entry, arguments, ops, exits, .. } = copy;
    entry.inline_at(ir, InsertionPoint::Before(call), &arguments);

    let mut results = Values::new();
    if let Some(tail) = tail {
        results.extend(call.result_types(ir).into_iter().map(|ty| tail.add_argument(ir, ty, call_site)));
    }
    for exit in exits {
        let returned = exit.operands(ir);
        let returned = cast_all(ir, call, exit, returned, &outputs);
        exit.set_operands(ir, &returned);
        match tail.zip(exit.interface::<dyn InlineReturn>(ir)) {
            Some((tail, interface)) => interface.branch_to(&mut Builder::before(ir, exit), tail),
            None => results = returned,
        }
        exit.erase(ir)?;
    }
    call.replace(ir, &results).map(|()| ops)
}
