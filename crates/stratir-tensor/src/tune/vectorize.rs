//! Loops over vectors for elementwise ops and reductions.

use stratir::prelude::*;
use stratir_dialects::arith::{self, AtomicRmwKind};
use stratir_dialects::memref::Mixed::{self, Static};
use stratir_dialects::memref::Store;
use stratir_dialects::vector;

use super::index::{Carried, Indices, known, round_up};
use super::lanes::{self, DENSE_STRIDE, Lanes};
use super::nest::{self, Loop, Nest, Stream};
use super::widen::{Widener, can_widen};

/// With fewer rounds of the body than this for each, a thread costs more than it saves.
const ROUNDS_PER_THREAD: i64 = 1 << 16;
/// How many registers a reduction adds into side by side, so that no addition waits for the last.
const ACCUMULATORS: i64 = 4;

/// Turns structured ops on buffers into loops over vectors, with a mask for what is left at the end of a row.
///
/// The loop whose accesses are cheapest supplies the lanes. If that is a reduction, floats are added in another
/// order than was written. In a reduction a product and its sum may be rounded once, and `exp`, `log`, `tanh` and
/// `erf` of `f32` become polynomials. An op stays as it is if its body holds more than `arith` and `math` ops that
/// cannot trap, or if it would gain nothing.
#[pass("linalg-vectorize")]
#[non_exhaustive]
pub struct LinalgVectorize {
    /// The width of a vector register.
    #[default(128)]
    pub vector_bits: u32,
    /// How many rounds of an `scf.parallel` to cut a large op into.
    #[default(1)]
    pub threads: u32,
}

impl Pass for LinalgVectorize {
    fn run(&self, root: Op, ir: &mut Ir) -> Result<()> {
        super::check_range("vector-bits", self.vector_bits, 8..=4096)?;
        super::check_range("threads", self.threads, 1..=1 << 16)?;
        super::replace_nests(root, ir, |b, nest| {
            Plan::choose(b, nest, self.vector_bits).map(|plan| plan.emit(b, self.threads))
        })
    }
}

struct Plan {
    nest: Nest,
    /// The loop that supplies the lanes.
    along: usize,
    width: i64,
    /// How each output takes in a value; empty unless the loop of the lanes reduces.
    combiners: Vec<AtomicRmwKind>,
}

impl Plan {
    fn choose(b: &mut Builder, mut nest: Nest, vector_bits: u32) -> Option<Self> {
        let ops = nest.body.ops(b).filter(|op| !op.has::<Terminator>(b));
        ops.clone().all(|op| can_widen(op, b)).then_some(())?;
        let computed = ops.flat_map(|op| op.results(b)).chain(nest.body.arguments(b)).map(|value| value.ty(b));
        // An index takes two registers sooner than all else takes half of one.
        let widest = computed.map(|ty| if ty == Type::INDEX { 32 } else { ty.bit_width(b).unwrap_or(64) }).max()?;
        let register = i64::from(vector_bits / widest.max(8));

        // The output is written in the order of its addresses, and each element's reduction keeps its own.
        let output = nest.outputs.start;
        let reach = |it: &Loop| known(it.strides[output]).map_or(u64::MAX, i64::unsigned_abs);
        nest.loops.sort_by_key(|it| (it.reduces, std::cmp::Reverse(reach(it))));
        nest.loops = nest::merged(b, nest.loops);

        let combiners: Option<Vec<_>> = nest.outputs.clone().map(|stream| combiner(b, &nest, stream)).collect();
        let serves = |it: &Loop| match it.reduces {
            true => combiners.is_some(),
            false => it.strides[nest.outputs.clone()].iter().all(|&stride| stride == Static(1)),
        };
        let candidates = nest.loops.iter().enumerate().filter(|(_, it)| register > 1 && serves(it));
        let (along, it) = candidates.min_by_key(|(_, it)| cost(&nest, it, register))?;
        let reduces = nest.loops.iter().any(|it| it.reduces);
        let widest = if reduces { register * ACCUMULATORS } else { register };
        let width = known(it.size).map_or(widest, |size| {
            let fitting = [register, 2 * register].into_iter().find(|&width| size <= width);
            fitting.unwrap_or(widest).min(widest)
        });
        let combiners = combiners.filter(|_| it.reduces).unwrap_or_default();
        Some(Self { nest, along, width, combiners })
    }

    fn emit(self, b: &mut Builder, threads: u32) {
        let loops = &self.nest.loops;
        let length = |it: &Loop| known(it.size).unwrap_or(i64::MAX).min(8 * i64::from(threads));
        let longest = (0..loops.len()).rev().filter(|&at| !loops[at].reduces).max_by_key(|&at| length(&loops[at]));
        let rounds = nest::volume(b, loops);
        let worth = b.div(rounds, ROUNDS_PER_THREAD);
        let Some(cut) = longest.filter(|_| threads > 1 && !matches!(worth, Static(..=1))) else {
            return self.emit_loops(b, loops, &self.nest.offsets);
        };
        let tasks = b.min(worth, i64::from(threads));
        let tasks = b.max(tasks, 1);
        b.tasks(tasks, true, &mut |b, task| {
            let (start, end) = b.share(loops[cut].size, task, tasks);
            let (offsets, mut loops) = (loops[cut].at(b, &self.nest.offsets, start), loops.clone());
            loops[cut].size = b.sub(end, start);
            self.emit_loops(b, &loops, &offsets);
        });
    }

    fn emit_loops(&self, b: &mut Builder, loops: &[Loop], offsets: &[Mixed]) {
        let (along, outputs) = (&loops[self.along], self.nest.outputs.clone());
        let others = loops.iter().enumerate().filter(|&(at, _)| at != self.along).map(|(_, it)| it.clone());
        let (reductions, parallel): (Vec<_>, Vec<_>) = others.partition(|it| it.reduces);
        let buffers: Vec<_> = outputs.clone().filter_map(|stream| Some((stream, self.nest.buffer(stream)?))).collect();
        nest::walk(b, &parallel, offsets, Vec::new(), &mut |b, offsets, nothing| {
            if !along.reduces {
                return self.strips(b, along, offsets, nothing, &mut |b, lanes, offsets, nothing| {
                    let old = buffers.iter().map(|&(stream, buffer)| lanes.load(b, buffer, offsets[stream], Static(1)));
                    let old = old.collect();
                    let new = nest::walk(b, &reductions, offsets, old, &mut |b, offsets, old| {
                        self.body(b, lanes, offsets, &old)
                    });
                    for (&(stream, buffer), value) in buffers.iter().zip(new) {
                        lanes.store(b, value, buffer, offsets[stream]);
                    }
                    nothing
                });
            }
            let starts = buffers.iter().zip(&self.combiners).map(|(&(_, buffer), &kind)| {
                let ty = Lanes::all(self.width).ty(b, lanes::element(b, buffer));
                neutral(b, kind, ty)
            });
            let starts = starts.collect();
            let partial = nest::walk(b, &reductions, offsets, starts, &mut |b, offsets, old| {
                self.strips(b, along, offsets, old, &mut |b, lanes, offsets, old| {
                    let new = self.body(b, lanes, offsets, &old);
                    let Some(mask) = (!lanes.is_full()).then(|| lanes.mask(b)) else { return new };
                    new.into_iter().zip(old).map(|(new, old)| arith::Select::build(b, mask, new, old)).collect()
                })
            });
            for ((&(stream, buffer), &kind), partial) in buffers.iter().zip(&self.combiners).zip(partial) {
                let (old, total) = (lanes::load_one(b, buffer, offsets[stream]), reduce(b, partial, self.width, kind));
                let (new, at) = (kind.combine(b, old, total), offsets[stream].materialize(b));
                Store::create(b, new, buffer, &[at]);
            }
            nothing
        });
    }

    /// Runs `body` on each whole vector along a loop, and then on what is left.
    fn strips<'a>(
        &self,
        b: &mut Builder<'a>,
        along: &Loop,
        offsets: &[Mixed],
        carried: Carried,
        body: &mut impl FnMut(&mut Builder<'a>, Lanes, &[Mixed], Carried) -> Carried,
    ) -> Carried {
        let left = b.rem(along.size, self.width);
        let whole = b.sub(along.size, left);
        let carried = b.count((Static(0), whole, Static(self.width)), carried, &mut |b, index, carried| {
            let offsets = along.at(b, offsets, index);
            body(b, Lanes::all(self.width), &offsets, carried)
        });
        b.if_less(Static(0), left, carried, &mut |b, carried| {
            let offsets = along.at(b, offsets, whole);
            body(b, Lanes { width: self.width, used: left }, &offsets, carried)
        })
    }

    /// The outputs' new values, from their `old` ones and the inputs at `offsets`.
    fn body(&self, b: &mut Builder, lanes: Lanes, offsets: &[Mixed], old: &[Value]) -> Carried {
        let nest = &self.nest;
        let mut widener = Widener::new(lanes, nest.loops.iter().any(|it| it.reduces));
        for (stream, (&name, &offset)) in nest.names.iter().zip(offsets).enumerate() {
            let value = match (nest.streams[stream], nest.loops[self.along].strides[stream]) {
                _ if nest.outputs.contains(&stream) => old[stream - nest.outputs.start],
                _ if name.is_unused(b) => continue,
                (Stream::Uniform(value), _) => value,
                (Stream::Buffer(buffer), Static(0)) => lanes::load_one(b, buffer, offset),
                (Stream::Buffer(buffer), stride) => lanes.load(b, buffer, offset, stride),
                (Stream::Offset, Static(0)) => offset.materialize(b),
                (Stream::Offset, stride) => {
                    let first = offset.materialize(b);
                    let (first, steps) = (lanes.splat(b, first), lanes.steps(b, stride));
                    arith::AddI::build(b, first, steps)
                }
            };
            widener.set(name, value);
        }
        for op in nest.body.ops(b).collect::<Vec<_>>() {
            widener.replay(b, op);
        }
        nest.yielded(b).into_iter().map(|value| widener.vector(b, value)).collect()
    }
}

/// The time for a thousand rounds of the body, in no unit, if the lanes go along this loop.
fn cost(nest: &Nest, along: &Loop, register: i64) -> i64 {
    let access = |stream: usize| match (nest.streams[stream], along.strides[stream]) {
        (Stream::Buffer(_), Static(stride @ 0..=DENSE_STRIDE)) => stride.max(1),
        (Stream::Buffer(_), _) => 2 * register,
        _ => 0,
    };
    let size = known(along.size).unwrap_or(1 << 10).clamp(1, 1 << 20);
    let per_vector = 1 + (0..nest.streams.len()).map(access).sum::<i64>();
    let across_lanes = if along.reduces { register } else { 0 };
    1000 * (per_vector * round_up(size, register) / register + across_lanes) / size
}

/// The operation by which the body adds to an output, if its old value is used for nothing else.
fn combiner(ir: &Ir, nest: &Nest, stream: usize) -> Option<AtomicRmwKind> {
    let (old, new) = (nest.names[stream], nest.yielded(ir)[stream - nest.outputs.start]);
    let op = new.defining_op(ir).filter(|op| op.operands(ir).contains(&old))?;
    (old.has_one_use(ir) && new.has_one_use(ir)).then_some(())?;
    AtomicRmwKind::of(ir, op)
}

/// What leaves any value as it is, even the sign of a zero.
fn neutral(b: &mut Builder, kind: AtomicRmwKind, ty: Type) -> Value {
    match kind {
        AtomicRmwKind::AddF => arith::Constant::float(b, ty, -0.0),
        _ => arith::Constant::build(b, kind.identity(b, ty).expect("the body has this operation on this type")),
    }
}

/// Combines all lanes, by halves. `vector.reduction` would add floats one after another, and start from +0.
fn reduce(b: &mut Builder, mut lanes: Value, mut width: i64, kind: AtomicRmwKind) -> Value {
    while width % 2 == 0 && width > 2 {
        width /= 2;
        let [low, high] =
            [0, width].map(|from| vector::Shuffle::build(b, lanes, lanes, (from..from + width).collect()));
        lanes = kind.combine(b, low, high);
    }
    (1..width).fold(vector::Extract::at(b, lanes, &[0]), |total, lane| {
        let next = vector::Extract::at(b, lanes, &[lane]);
        kind.combine(b, total, next)
    })
}
