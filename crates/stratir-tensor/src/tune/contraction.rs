//! Matrix products and convolutions as one blocked kernel.
//!
//! The parallel loops fall into *columns*, which move one factor and along which the output is dense; *rows*, which
//! move the other; and the rest, which are batches. A block of the column factor is packed into panels, each as wide
//! as the register tile, and stays in the cache while strips of the row factor pass over it. Packing follows the
//! strides, whatever they are, so for a convolution it gathers the patches. The row factor is read where it lies.

use stratir::prelude::*;
use stratir_dialects::memref::Mixed::{self, Static};
use stratir_dialects::{arith, memref, vector};

use super::index::{Indices, known, round_up};
use super::lanes::{self, Lanes};
use super::nest::{self, Loop, Nest};
use super::widen::{Widener, can_widen};

/// The streams, once the factors are in order.
const ROW: usize = 0;
const COLUMN: usize = 1;
const OUTPUT: usize = 2;

/// The most terms of the sum in one block, which keeps a strip of the row factor in the first-level cache.
const DEPTH: i64 = 384;
/// Each row of a tile needs a general register for its address.
const MAX_ROWS: i64 = 8;
/// How many panels are packed side by side.
const PANELS_AT_ONCE: i64 = 8;
/// With fewer rows, packing a column costs more than using it.
const MIN_ROWS: i64 = 4;
/// With fewer multiplications than this for each, a thread costs more than it saves.
const PRODUCTS_PER_THREAD: i64 = 1 << 20;

/// Turns sums of products on buffers into loops that are tiled for the cache and for the registers, over a packed
/// copy of one factor.
///
/// It takes any structured op whose body adds the product of two inputs, each perhaps cast, to its output: matrix
/// products with any batches and transpositions, and convolutions. Each sum keeps its order, but a product and its
/// addition may be rounded once. An op with too few rows for a tile, as a product with a vector has, stays as it is.
#[pass("linalg-tile-contractions")]
#[non_exhaustive]
pub struct LinalgTileContractions {
    /// The width of a vector register.
    #[default(128)]
    pub vector_bits: u32,
    /// How many vector registers there are.
    #[default(16)]
    pub vector_registers: u32,
    /// The size of the cache that a packed block should take half of.
    #[default(524288)]
    pub cache_bytes: u32,
    /// How many rounds of an `scf.parallel` a large op should have at least.
    #[default(1)]
    pub threads: u32,
}

impl Pass for LinalgTileContractions {
    fn run(&self, root: Op, ir: &mut Ir) -> Result<()> {
        super::check_range("vector-bits", self.vector_bits, 8..=4096)?;
        super::check_range("vector-registers", self.vector_registers, 4..=256)?;
        super::check_range("threads", self.threads, 1..=1 << 16)?;
        super::replace_nests(root, ir, |b, nest| Contraction::of(b, nest, self).map(|it| it.emit(b, self)))
    }
}

#[derive(Clone, Copy)]
struct Factor {
    buffer: Value,
    /// What the body does to an element before it multiplies.
    cast: Option<Op>,
}

struct Contraction {
    factors: [Factor; 2],
    output: Value,
    offsets: Vec<Mixed>,
    batches: Vec<Loop>,
    rows: Vec<Loop>,
    columns: Vec<Loop>,
    /// The reductions, of which the first is cut into blocks.
    terms: Vec<Loop>,
    row_count: Mixed,
    column_count: Mixed,
    /// The lanes of a register, and the rows and columns of the tile that is held in them.
    register: i64,
    height: i64,
    width: i64,
}

/// The part of the columns and of the sum that is packed at one time.
struct Block {
    packed: Value,
    /// Where its sum starts.
    offsets: Vec<Mixed>,
    terms: Vec<Loop>,
    /// The first column and the end of them, and the width of a panel.
    panels: (Mixed, Mixed, Mixed),
    /// How many terms a panel has room for.
    depth: Mixed,
}

impl Contraction {
    fn of(b: &mut Builder, mut nest: Nest, pass: &LinalgTileContractions) -> Option<Self> {
        let (mut factors, output) = (factors(b, &nest)?, nest.buffer(OUTPUT)?);
        let dense = nest.loops.iter().position(|it| it.strides[OUTPUT] == Static(1))?;
        if nest.loops[dense].strides[COLUMN] == Static(0) {
            factors.swap(ROW, COLUMN);
            nest.offsets.swap(ROW, COLUMN);
            nest.loops.iter_mut().for_each(|it| it.strides.swap(ROW, COLUMN));
        }
        let is_column = |it: &Loop| it.strides[ROW] == Static(0) && !it.reduces;
        let mut columns = vec![Some(nest.loops.remove(dense)).filter(is_column)?];
        while let Some(next) = nest.loops.iter().position(|it| is_column(it) && it.continues(&columns[0], OUTPUT)) {
            columns.insert(0, nest.loops.remove(next));
        }
        let (terms, parallel): (Vec<_>, Vec<_>) = nest.loops.into_iter().partition(|it| it.reduces);
        let (rows, batches): (Vec<_>, Vec<_>) = parallel.into_iter().partition(|it| it.strides[COLUMN] == Static(0));
        let [rows, columns, terms] = [rows, columns, terms].map(|loops| nest::merged(b, loops));
        let (row_count, column_count) = (nest::volume(b, &rows), nest::volume(b, &columns));
        if terms.is_empty() || matches!(row_count, Static(..MIN_ROWS)) {
            return None;
        }
        let register = i64::from(pass.vector_bits / lanes::element(b, output).bit_width(b)?).max(1);
        let (height, width) = tile(known(row_count), known(column_count), register, pass.vector_registers.into());
        let offsets = nest.offsets;
        Some(Self {
            factors,
            output,
            offsets,
            batches,
            rows,
            columns,
            terms,
            row_count,
            column_count,
            register,
            height,
            width,
        })
    }

    fn emit(&self, b: &mut Builder, pass: &LinalgTileContractions) {
        // Sizes of zero leave the loops empty, but must not be divided by.
        let at_least_one = |b: &mut Builder, number: Mixed| b.max(number, 1);
        let (first, inner) = (&self.terms[0], nest::volume(b, &self.terms[1..]));
        let (length, inner) = (at_least_one(b, first.size), at_least_one(b, inner));
        let longest = b.div(DEPTH, inner);
        let longest = at_least_one(b, longest);
        let cuts = b.div_ceil(length, longest);
        let step = b.div_ceil(length, cuts);
        let depth = b.mul(step, inner);

        let element = lanes::element(b, self.output);
        let room = i64::from(pass.cache_bytes) * 4 / i64::from(element.bit_width(b).unwrap_or(64)) / self.width;
        let most = b.div(room, depth);
        let most = at_least_one(b, most);
        let (panels, strips) = (b.div_ceil(self.column_count, self.width), b.div_ceil(self.row_count, self.height));
        let batches = nest::volume(b, &self.batches);

        // Threads share out the batches, then the columns, and last the rows, for which each must pack the same.
        let work = b.product([batches, self.row_count, self.column_count, length, inner]);
        let threads = if pass.threads == 1 { Static(1) } else { b.div(work, PRODUCTS_PER_THREAD) };
        let threads = b.min(threads, i64::from(pass.threads));
        let (threads, some_batches) = (at_least_one(b, threads), at_least_one(b, batches));
        let wanted = if threads == Static(1) { threads } else { b.div_ceil(threads, some_batches) };
        let blocks = b.div_ceil(panels, most);
        let blocks = b.div_ceil(blocks, wanted);
        let blocks = b.mul(blocks, wanted);
        let blocks = b.min(blocks, panels);
        let some_blocks = at_least_one(b, blocks);
        let bands = if wanted == Static(1) { wanted } else { b.div_ceil(wanted, some_blocks) };
        let panels_each = b.div_ceil(panels, some_blocks);
        let (size, tasks) = (b.product([panels_each, depth, Static(self.width)]), b.product([batches, blocks, bands]));

        b.tasks(tasks, threads != Static(1), &mut |b, task| {
            let (band, task) = (b.rem(task, bands), b.div(task, bands));
            let (block, batch) = (b.rem(task, blocks), b.div(task, blocks));
            let offsets = nest::locate(b, &self.batches, &self.offsets, batch);
            let [panels, strips] = [(panels, block, blocks, self.width), (strips, band, bands, self.height)].map(
                |(total, index, parts, unit)| {
                    let (start, end) = b.share(total, index, parts);
                    (b.mul(start, unit), b.mul(end, unit), Static(unit))
                },
            );
            let (ty, size) = (MemRefType::new(&[DYNAMIC], element).intern(b), size.materialize(b));
            let allocation = memref::Alloc::create(b, ty, &[size], &[]);
            allocation.set_alignment(b, Some(64));
            let packed = allocation.memref(b);
            b.each((Static(0), first.size, step), &mut |b, start| {
                let mut terms = self.terms.clone();
                terms[0].size = up_to(b, step, start, first.size);
                let block = Block { packed, offsets: first.at(b, &offsets, start), terms, panels, depth };
                self.pack(b, &block);
                b.each(strips, &mut |b, row| self.multiply(b, &block, row));
            });
            memref::Dealloc::create(b, packed);
        });
    }

    /// The block's reductions, moving `stream` and then a place in a panel.
    fn terms_of(&self, b: &mut Builder, block: &Block, stream: usize) -> Vec<Loop> {
        let (mut terms, mut stride) = (block.terms.clone(), Static(self.width));
        for it in terms.iter_mut().rev() {
            it.strides = vec![it.strides[stream], stride];
            stride = b.mul(stride, it.size);
        }
        nest::merged(b, terms)
    }

    /// Where the panel that starts at `column` is in the packed block, and how many of its lanes are columns.
    fn panel(&self, b: &mut Builder, block: &Block, column: Mixed) -> (Mixed, Lanes) {
        let before = b.sub(column, block.panels.0);
        let used = up_to(b, Static(self.width), column, self.column_count);
        (b.mul(before, block.depth), Lanes { width: self.width, used })
    }

    /// The innermost column loop, and those around it.
    fn runs(&self) -> (&Loop, &[Loop]) {
        self.columns.split_last().expect("there is a column loop")
    }

    /// Copies neighbouring columns of one term into the packed block.
    fn copy(&self, b: &mut Builder, block: &Block, (from, read): (Mixed, Lanes), (to, written): (Mixed, Lanes)) {
        let (Factor { buffer, cast }, stride) = (self.factors[COLUMN], self.runs().0.strides[COLUMN]);
        let [read, written] = [read, written].map(|lanes| lanes.split(b, self.register));
        for ((start, read), (_, written)) in read.into_iter().zip(written) {
            let (from, to) = (b.advance(from, start, stride), b.add(to, start));
            let loaded = read.load(b, buffer, from, stride);
            let value = convert(b, cast, loaded, read);
            written.store(b, value, block.packed, to);
        }
    }

    /// Fills all panels. What lies past the last column is zero, since garbage can be slow to multiply.
    fn pack(&self, b: &mut Builder, block: &Block) {
        let ((run, outer), terms) = (self.runs(), self.terms_of(b, block, COLUMN));
        if !outer.is_empty() {
            return b.each(block.panels, &mut |b, column| self.pack_patches(b, block, &terms, column));
        }
        // A few panels at a time: enough for the processor to see a stream, and few enough to keep a transposed
        // factor's cache lines from one term to the next.
        let (first, end, width) = block.panels;
        let step = if run.strides[COLUMN] == Static(1) { Static(self.width * PANELS_AT_ONCE) } else { width };
        b.each((first, end, step), &mut |b, start| {
            let limit = b.add(start, step);
            let panels = (start, b.min(limit, end), width);
            nest::walk(b, &terms, &[block.offsets[COLUMN], Static(0)], Vec::new(), &mut |b, offsets, nothing| {
                b.each(panels, &mut |b, column| {
                    let (panel, lanes) = self.panel(b, block, column);
                    let (from, to) = (b.advance(offsets[0], column, run.strides[COLUMN]), b.add(offsets[1], panel));
                    self.copy(b, block, (from, lanes), (to, Lanes::all(self.width)));
                });
                nothing
            });
        });
    }

    /// Fills the panel that starts at `column`, where the columns are evenly spaced only within each round of their
    /// outer loops, such as a row of an image.
    fn pack_patches(&self, b: &mut Builder, block: &Block, terms: &[Loop], column: Mixed) {
        let ((run, outer), (panel, lanes)) = (self.runs(), self.panel(b, block, column));
        b.if_less(lanes.used, Static(self.width), Vec::new(), &mut |b, nothing| {
            let (register, end) = (Lanes::all(self.register), b.advance(panel, block.depth, self.width));
            let zero = arith::Constant::zero(b, register.ty(b, lanes::element(b, block.packed)));
            b.each((panel, end, register.used), &mut |b, at| register.store(b, zero, block.packed, at));
            nothing
        });
        let width = known(run.size).map_or(self.width, |size| round_up(size.max(1), self.register).min(self.width));
        let end = b.add(column, lanes.used);
        let rounds = (b.div(column, run.size), b.div_ceil(end, run.size), Static(1));
        b.each(rounds, &mut |b, round| {
            let run_start = b.mul(round, run.size);
            let run_end = b.add(run_start, run.size);
            let (start, end) = (b.max(run_start, column), b.min(run_end, end));
            let (skipped, lane) = (b.sub(start, run_start), b.sub(start, column));
            let from = nest::locate(b, outer, &block.offsets, round)[COLUMN];
            let (from, to) = (b.advance(from, skipped, run.strides[COLUMN]), b.add(panel, lane));
            let lanes = Lanes { width, used: b.sub(end, start) };
            nest::walk(b, terms, &[from, to], Vec::new(), &mut |b, offsets, nothing| {
                self.copy(b, block, (offsets[0], lanes), (offsets[1], lanes));
                nothing
            });
        });
    }

    /// Adds the products of the strip that starts at `row` with every panel.
    fn multiply(&self, b: &mut Builder, block: &Block, row: Mixed) {
        // Rows past the end repeat the last. They compute and store the same values, so the kernel needs no edge.
        let (last, is_even) = (b.sub(self.row_count, 1), known(self.row_count).is_some_and(|n| n % self.height == 0));
        let rows = (0..self.height).map(|below| {
            let row = b.add(row, below);
            let row = if is_even { row } else { b.min(row, last) };
            nest::locate(b, &self.rows, &block.offsets, row)
        });
        let rows: Vec<_> = rows.collect();
        let (Factor { buffer, cast }, terms) = (self.factors[ROW], self.terms_of(b, block, ROW));
        b.each(block.panels, &mut |b, column| {
            let ((panel, lanes), register) = (self.panel(b, block, column), Lanes::all(self.register));
            let (pieces, mut places) = (lanes.split(b, self.register), Vec::new());
            for row in &rows {
                let first = b.add(row[OUTPUT], column);
                places.extend(pieces.iter().map(|&(start, lanes)| (b.add(first, start), lanes)));
            }
            let sums = places.iter().map(|&(place, lanes)| lanes.load(b, self.output, place, Static(1))).collect();
            let sums = nest::walk(b, &terms, &[Static(0), panel], sums, &mut |b, offsets, mut sums| {
                let columns = pieces.iter().map(|&(start, _)| {
                    let place = b.add(offsets[1], start);
                    register.load(b, block.packed, place, Static(1))
                });
                let columns: Vec<_> = columns.collect();
                for (row, sums) in rows.iter().zip(sums.chunks_mut(columns.len())) {
                    let place = b.add(row[ROW], offsets[0]);
                    let element = lanes::load_one(b, buffer, place);
                    let factor = convert(b, cast, element, register);
                    for (sum, &columns) in sums.iter_mut().zip(&columns) {
                        *sum = multiply_add(b, factor, columns, *sum);
                    }
                }
                sums
            });
            places.into_iter().zip(sums).for_each(|((place, lanes), sum)| lanes.store(b, sum, self.output, place));
        });
    }
}

/// The two inputs, if the body adds their product to the output and does nothing else.
fn factors(ir: &Ir, nest: &Nest) -> Option<[Factor; 2]> {
    (nest.streams.len() == 3 && nest.outputs == (OUTPUT..3)).then_some(())?;
    let (old, new) = (nest.names[OUTPUT], nest.yielded(ir)[0]);
    let sum = new.defining_op(ir).filter(|sum| sum.is::<arith::AddF>(ir) || sum.is::<arith::AddI>(ir))?;
    let product = sum.operand(ir, 1 - sum.operands(ir).iter().position(|&addend| addend == old)?).defining_op(ir)?;
    let is_product = product.is::<arith::MulF>(ir) || product.is::<arith::MulI>(ir);
    let is_pure = nest.body.ops(ir).all(|op| can_widen(op, ir) || op.has::<Terminator>(ir));
    (is_product && is_pure && ![Type::F16, Type::BF16].contains(&old.ty(ir))).then_some(())?;
    let factor = |stream: usize| {
        let is_cast = |op: &Op| *op.operands(ir) == [nest.names[stream]] && op.result_count(ir) == 1;
        let cast = product.operands(ir).into_iter().find_map(|side| {
            if side == nest.names[stream] { Some(None) } else { side.defining_op(ir).filter(is_cast).map(Some) }
        });
        Some(Factor { buffer: nest.buffer(stream)?, cast: cast? })
    };
    Some([factor(ROW)?, factor(COLUMN)?])
}

/// The rows and columns of the tile that fits the registers and wastes least, on loads and past the edges.
fn tile(rows: Option<i64>, columns: Option<i64>, register: i64, registers: i64) -> (i64, i64) {
    let filled =
        |size: Option<i64>, unit| size.map_or(1.0, |size| size.max(1) as f64 / round_up(size.max(1), unit) as f64);
    let merit = |&(height, vectors): &(i64, i64)| {
        // Fewer than eight sums leave the multipliers waiting for their own results.
        let (products, loads) = ((height * vectors) as f64, (height + vectors) as f64);
        let busy = products / (products.max(8.0) + loads / 4.0);
        busy * filled(rows, height) * filled(columns, vectors * register)
    };
    let shapes = (1..=4).flat_map(|vectors| (1..=MAX_ROWS).map(move |height| (height, vectors)));
    let shapes = shapes.filter(|&(height, vectors)| (height + 1) * vectors < registers);
    let (height, vectors) = shapes.max_by(|x, y| merit(x).total_cmp(&merit(y))).unwrap_or((1, 1));
    (height, vectors * register)
}

/// The length of the piece at `start`, a multiple of `step`, of something that ends at `end`.
fn up_to(b: &mut Builder, step: Mixed, start: Mixed, end: Mixed) -> Mixed {
    if known(end).zip(known(step)).is_some_and(|(end, step)| end % step == 0) {
        return step;
    }
    let left = b.sub(end, start);
    b.min(left, step)
}

/// A scalar or vector of a factor, cast as the body does, as a vector.
fn convert(b: &mut Builder, cast: Option<Op>, value: Value, lanes: Lanes) -> Value {
    let mut widener = Widener::new(lanes, false);
    let Some(cast) = cast else { return widener.vector(b, value) };
    widener.set(cast.operand(b, 0), value);
    widener.replay(b, cast);
    widener.vector(b, cast.result(b, 0))
}

fn multiply_add(b: &mut Builder, x: Value, y: Value, sum: Value) -> Value {
    if sum.ty(b).scalar(b).is_float(b) {
        return vector::Fma::build(b, x, y, sum);
    }
    let product = arith::MulI::build(b, x, y);
    arith::AddI::build(b, sum, product)
}
