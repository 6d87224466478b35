//! Running parallel loops on the runtime's thread pool.

use stratir::prelude::*;
use stratir_dialects::{arith, func, scf, vector};
use stratir_ir::builtin::{Module, UnrealizedCast};
use stratir_ir::{DYNAMIC, Mapping, SymbolTable, Visibility, Walk, interfaces, traits};

use super::LlvmOptions;
use crate::dialect as llvm;
use crate::dlti::DataLayout;

const RUN: &str = "__stratir_parallel";
const JOIN: &str = "__stratir_join_workers";
const MAX_THREADS: u32 = 1 << 16;

/// With this many rounds for each thread, further dimensions of a loop are not worth sharing out.
const ROUNDS_PER_THREAD: i64 = 8;

/// The dialects whose ops, calls and printing apart, touch only the memory that they are given.
const QUIET_DIALECTS: [&str; 10] =
    ["affine", "arith", "builtin", "cf", "linalg", "llvm", "memref", "scf", "ub", "vector"];

/// Shares out the rounds of each outermost `scf.parallel` and `scf.forall` among threads.
///
/// The body becomes a function, and the loop a call of the thread pool in Stratir's runtime. A loop is left as it is
/// if it has results, calls or prints anything, or uses a value whose type has no lowering of its own to LLVM.
#[pass("convert-scf-parallel-to-threads", on = Module)]
#[non_exhaustive]
pub struct ConvertScfParallelToThreads {
    /// How many threads run a loop, the one that reaches it included.
    #[default(1)]
    pub threads: u32,
}

impl Pass for ConvertScfParallelToThreads {
    fn run(&self, module: Op, ir: &mut Ir) -> Result<()> {
        if !(1..=MAX_THREADS).contains(&self.threads) {
            return Err(Diagnostic::error(format!("`threads` must be from 1 to {MAX_THREADS}")));
        }
        let Some(top) = module.region(ir, 0).entry(ir).filter(|_| self.threads > 1) else { return Ok(()) };
        let types = LlvmOptions::with_index_bitwidth(DataLayout::at(ir, module).index_width()).conversion().types;
        let mut outliner = Outliner { threads: self.threads.into(), types, symbols: SymbolTable::new(ir, module), top };
        for function in top.ops(ir).filter(|op| op.is::<func::Func>(ir)).collect::<Vec<_>>() {
            for op in outliner.loops(function, ir) {
                outliner.outline(&mut Builder::before(ir, op), function, op)?;
            }
        }
        Ok(())
    }
}

struct Outliner {
    threads: i64,
    types: TypeConverter,
    symbols: SymbolTable,
    /// The module's block.
    top: Block,
}

/// One dimension of a loop.
#[derive(Clone, Copy)]
struct Range {
    start: Value,
    end: Value,
    step: Value,
}

impl Outliner {
    fn loops(&self, function: Op, ir: &Ir) -> Vec<Op> {
        let can_pass = |value: &Value| constant(*value, ir).is_some() || self.types.convert(ir, value.ty(ir)).is_some();
        let mut loops = Vec::new();
        function.walk(ir, |op| {
            let is_shared = (op.is::<scf::Parallel>(ir) || op.is::<scf::Forall>(ir))
                && op.result_count(ir) == 0
                && op.walk(ir, |op| if is_quiet(op, ir) { Walk::Enter } else { Walk::Stop }).is_none()
                && op.region(ir, 0).captured_values(ir).iter().all(can_pass);
            loops.extend(is_shared.then_some(op));
            if is_shared || (op != function && op.has::<traits::IsolatedFromAbove>(ir)) {
                Walk::Skip
            } else {
                Walk::Enter
            }
        });
        loops
    }

    fn outline(&mut self, b: &mut Builder, function: Op, op: Op) -> Result<()> {
        let run = self.declare_pool(b)?;
        let ranges = ranges(b, op);
        let (shared, inner) = ranges.split_at(self.shared_dimensions(b, &ranges));
        let lengths: Vec<Value> = shared.iter().map(|range| range.length(b)).collect();
        let count = lengths.iter().copied().reduce(|x, y| arith::MulI::build(b, x, y));
        let count = count.unwrap_or_else(|| arith::Constant::index(b, 1));

        let mut used = op.region(b, 0).captured_values(b);
        used.extend(ranges.iter().flat_map(|range| [range.start, range.step]));
        used.extend(inner.iter().map(|range| range.end).chain(lengths.iter().skip(1).copied()));
        let mut seen = foldhash::HashSet::default();
        used.retain(|&value| seen.insert(value));
        let (constants, passed): (Vec<Value>, Vec<Value>) = used.iter().partition(|&&it| constant(it, b).is_some());
        let fields: Types = passed.iter().filter_map(|value| self.types.convert(b, value.ty(b))).collect();
        let (record, pointer) = (llvm::Struct::literal(b, &fields), llvm::Pointer::ty(b));

        let inputs = [pointer, Type::I64, Type::I64];
        let name = self.unique_name(b, &format!("{}.parallel", function.symbol_name(b).map_or("", |it| it.as_str(b))));
        let (body, entry) = b.in_block(self.top, |b| func::Func::define(b, &name, &inputs, &[]));
        body.set_visibility(b, Visibility::Private);
        self.symbols.insert(b, *body);
        b.in_block(entry, |b| {
            let mut mapping = Mapping::new();
            for op in constants.iter().filter_map(|&value| constant(value, b)).collect::<Vec<_>>() {
                b.copy(op, &mut mapping);
            }
            for (index, (&value, &ty)) in passed.iter().zip(&fields).enumerate() {
                let (captures, written) = (entry.argument(b, 0), value.ty(b));
                let address = llvm::Gep::member(b, record, captures, index as i32);
                let field = llvm::Load::build(b, ty, address);
                mapping.map(&[value], &[cast(b, written, field)]);
            }
            let [start, end] = [1, 2].map(|index| {
                let bound = entry.argument(b, index);
                arith::IndexCast::build(b, Type::INDEX, bound)
            });
            let one = arith::Constant::index(b, 1);
            scf::For::with_body(b, start, end, one, &[], |b, round, _| {
                let indices = indices_of_round(b, round, shared, &lengths, &mapping);
                copy_body(b, op, inner, indices, &mut mapping);
                []
            });
            func::Return::create(b, &[]);
        });

        // Anywhere but in the entry block, a loop around this one would grow the stack.
        let start = InsertionPoint::start(b, function.region(b, 0).entry(b).expect("the function holds the loop"));
        let captures = b.at(start, |b| {
            let one = llvm::Constant::integer(b, Type::I64, 1);
            llvm::Alloca::of(b, record, one)
        });
        for (index, (&value, &ty)) in passed.iter().zip(&fields).enumerate() {
            let (field, address) = (cast(b, ty, value), llvm::Gep::member(b, record, captures, index as i32));
            llvm::Store::create(b, field, address);
        }
        let (ty, name) = (Type::function(b, &inputs, &[]), Name::new(b, &name));
        let body = func::Constant::build(b, ty, name);
        let (body, count) = (cast(b, pointer, body), arith::IndexCast::build(b, Type::I64, count));
        let threads = llvm::Constant::integer(b, Type::I64, self.threads);
        llvm::Call::to(b, run, &[body, captures, count, threads]);
        op.erase(b)
    }

    /// How many of the leading dimensions are counted through as one, which costs a division a round for each.
    fn shared_dimensions(&self, ir: &Ir, ranges: &[Range]) -> usize {
        let mut rounds = 1i64;
        let is_enough = |range: &Range| {
            rounds = rounds.saturating_mul(range.known_length(ir).unwrap_or(1));
            rounds >= ROUNDS_PER_THREAD * self.threads
        };
        ranges.iter().position(is_enough).map_or(ranges.len(), |last| last + 1)
    }

    /// Gives the runtime's function that runs a loop. With it comes a destructor, since no worker may outlive its code.
    fn declare_pool(&mut self, b: &mut Builder) -> Result<llvm::Func> {
        let pointer = llvm::Pointer::ty(b);
        let ty = llvm::Function::of(b, None, &[pointer, pointer, Type::I64, Type::I64]);
        let [run, join] = [RUN, JOIN].map(|name| self.symbols.get(Name::new(b, name)));
        if let Some(run) = run.and_then(|op| op.cast::<llvm::Func>(b)).filter(|run| run.function_type(b) == ty) {
            return Ok(run);
        } else if let Some(other) = run.or(join) {
            return Err(other.error(b, "has a name that the thread pool needs"));
        }
        let (name, plain) = (self.unique_name(b, "__stratir_leave_pool"), llvm::Function::of(b, None, &[]));
        Ok(b.in_block(self.top, |b| {
            let (run, join) = (llvm::Func::declare(b, RUN, ty), llvm::Func::declare(b, JOIN, plain));
            let (destructor, entry) = llvm::Func::define(b, &name, plain);
            destructor.set_linkage(b, llvm::Linkage::Internal);
            b.in_block(entry, |b| {
                llvm::Call::to(b, join, &[]);
                llvm::Return::create(b, None);
            });
            // The lowest priority runs last, after any destructor with a loop of its own.
            let (name, nothing) = (Name::new(b, &name), llvm::ZeroValue {}.intern(b));
            llvm::GlobalDtors::create(b, vec![name], vec![0], vec![nothing]);
            [run, join, destructor].into_iter().for_each(|function| self.symbols.insert(b, *function));
            run
        }))
    }

    fn unique_name(&mut self, context: &Context, stem: &str) -> String {
        self.symbols.unique_name(context, Name::new(context, stem)).as_str(context).to_owned()
    }
}

impl Range {
    fn known_length(self, ir: &Ir) -> Option<i64> {
        let [start, end, step] = [self.start, self.end, self.step]
            .map(|bound| bound.defined_by::<arith::Constant>(ir)?.value(ir).as_i64(ir));
        end?.checked_sub(start?)?.checked_div(step?)
    }

    fn length(self, b: &mut Builder) -> Value {
        let end = arith::MaxSI::build(b, self.start, self.end);
        let distance = arith::SubI::build(b, end, self.start);
        arith::CeilDivUI::build(b, distance, self.step)
    }
}

fn is_quiet(op: Op, ir: &Ir) -> bool {
    let is_known = QUIET_DIALECTS.contains(&op.dialect(ir)) || op.has::<traits::Pure>(ir);
    is_known && !op.is::<vector::Print>(ir) && op.interface::<dyn interfaces::Call>(ir).is_none()
}

fn constant(value: Value, ir: &Ir) -> Option<Op> {
    value.defining_op(ir).filter(|op| op.has::<traits::ConstantLike>(ir))
}

fn cast(b: &mut Builder, ty: Type, value: Value) -> Value {
    if value.ty(b) == ty { value } else { UnrealizedCast::create(b, &[ty], &[value]).result(b, 0) }
}

fn ranges(b: &mut Builder, op: Op) -> Vec<Range> {
    let [starts, ends, steps] = match op.cast::<scf::Forall>(b) {
        Some(op) => [
            (op.static_lower_bound(b), op.dynamic_lower_bound(b)),
            (op.static_upper_bound(b), op.dynamic_upper_bound(b)),
            (op.static_step(b), op.dynamic_step(b)),
        ]
        .map(|(numbers, values)| {
            let mut values = values.into_iter();
            let bound =
                |number| if number == DYNAMIC { values.next() } else { Some(arith::Constant::index(b, number)) };
            numbers.into_iter().filter_map(bound).collect::<Values>()
        }),
        None => {
            let op: scf::Parallel = op.cast(b).expect("it is one of the two loops");
            [op.lower_bound(b), op.upper_bound(b), op.step(b)]
        }
    };
    (0..starts.len()).map(|at| Range { start: starts[at], end: ends[at], step: steps[at] }).collect()
}

fn indices_of_round(
    b: &mut Builder,
    mut round: Value,
    ranges: &[Range],
    lengths: &[Value],
    mapping: &Mapping,
) -> Values {
    let mut indices = Values::new();
    for (at, range) in ranges.iter().enumerate().rev() {
        let mut position = round;
        if at > 0 {
            position = arith::RemUI::build(b, round, mapping.value(lengths[at]));
            round = arith::DivUI::build(b, round, mapping.value(lengths[at]));
        }
        let distance = arith::MulI::build(b, position, mapping.value(range.step));
        indices.insert(0, arith::AddI::build(b, mapping.value(range.start), distance));
    }
    indices
}

/// Copies the body of `op` into plain loops over `inner`, the dimensions that `indices` lacks.
fn copy_body(b: &mut Builder, op: Op, inner: &[Range], mut indices: Values, mapping: &mut Mapping) {
    let cursor = b.cursor();
    for range in inner {
        let [start, end, step] = [range.start, range.end, range.step].map(|bound| mapping.value(bound));
        let nested = scf::For::with_body(b, start, end, step, &[], |_, _, _| []);
        indices.push(nested.induction_variable(b));
        b.move_to(InsertionPoint::start(b, nested.body(b)));
    }
    let body = op.region(b, 0).entry(b).expect("a loop has a body");
    mapping.map(&body.arguments(b), &indices);
    for op in body.ops(b).filter(|op| op.next(b).is_some()).collect::<Vec<_>>() {
        b.copy(op, mapping);
    }
    b.set_cursor(cursor);
}
