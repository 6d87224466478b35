//! The ops that address, reserve, read and write memory.
//!
//! Cranelift's frames are of a fixed size. An `alloca` that is dynamic, outside the entry block or very large comes
//! from `malloc` instead, and joins a list that is freed on return, or as far as `stackrestore` says.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I64, I128};
use cranelift_codegen::ir::{self as clif, AtomicRmwOp, BlockArg, InstBuilder, MemFlagsData};
use foldhash::HashMap;
use smallvec::smallvec;
use stratir_ir::text::Enumeration;
use stratir_ir::{Block, Op, Result};
use stratir_llvm::dialect::{self as llvm, AtomicBinOp, Intrinsic, Opcode};

use super::emit::{Lane, Lanes, Rule, STACK_ALIGNMENT};
use super::function::{self, TRAP, Translator};
use super::integer::Sign;
use super::layout::{self, Address};
use super::shape::{Part, Scalar, Shape};
use super::unsupported;

/// The most bytes that the allocas of one function take from the stack, which on other threads may be small.
const MAX_FRAME: u64 = 256 << 10;

/// Up to this many bytes, a copy of a known size is made with loads and stores.
const MAX_INLINE_COPY: u64 = 64;

const FLAGS: MemFlagsData = MemFlagsData::new();

/// Where a function's allocas are.
#[derive(Default)]
pub(super) struct Frame {
    /// The size of each that is on the stack.
    on_stack: HashMap<Op, u64>,
    /// If there are others, the address of a pointer to the newest. Each starts with a pointer to the one before.
    newest: Option<clif::Value>,
    /// See [`Translator::spare_slot`].
    pub spare: Option<clif::StackSlot>,
}

impl Translator<'_, '_> {
    pub fn element_address(&mut self, gep: llvm::Gep) -> Result<Lanes> {
        let (Address { offset, strides }, op) = (Address::of(self.ir, gep)?, *gep);
        Ok(self.lanewise(op, |e, operands| {
            let (mut address, mut offset) = (operands[0], offset);
            for (&index, &stride) in operands[1..].iter().zip(&strides) {
                let index = e.extend(Sign::Signed, index, Scalar::WORD);
                if let Some(index) = e.known(index) {
                    offset = offset.wrapping_add(index.wrapping_mul(stride));
                } else {
                    let bytes = e.scale(index, stride);
                    address = e.add(address, bytes);
                }
            }
            Scalar::POINTER.of(e.offset(address.value, offset))
        }))
    }

    pub fn load(&mut self, load: llvm::Load) -> Result<Lanes> {
        let op = *load;
        let (shape, address) = (self.result_shape(op)?, self.lane(op, 0).value);
        let cells = match load.ordering(self.ir) {
            llvm::AtomicOrdering::NotAtomic if !load.volatile(self.ir) => return Ok(self.e.load(&shape, address)),
            llvm::AtomicOrdering::NotAtomic => words(&shape),
            _ => Shape::scalar(self.atomic_scalar(&shape)?).cells,
        };
        let mut lanes = Lanes::new();
        for cell in &cells {
            let address = self.e.offset(address, cell.start / 8);
            lanes.push(cell.scalar.of(self.e.ins().atomic_load(cell.scalar.register(), FLAGS, address)));
        }
        Ok(self.e.repack(&lanes, &cells, &shape.parts))
    }

    pub fn store(&mut self, store: llvm::Store) -> Result<()> {
        let op = *store;
        let shape = self.shape(op.operand(self.ir, 0).ty(self.ir))?;
        let (lanes, address) = (self.operand(op, 0), self.lane(op, 1).value);
        let cells = match store.ordering(self.ir) {
            llvm::AtomicOrdering::NotAtomic if !store.volatile(self.ir) => {
                self.e.store(&shape, &lanes, address);
                return Ok(());
            }
            llvm::AtomicOrdering::NotAtomic => words(&shape),
            _ => Shape::scalar(self.atomic_scalar(&shape)?).cells,
        };
        for (lane, cell) in self.e.repack(&lanes, &shape.parts, &cells).into_iter().zip(&cells) {
            let address = self.e.offset(address, cell.start / 8);
            self.e.ins().atomic_store(FLAGS, lane.value, address);
        }
        Ok(())
    }

    /// The integer that holds all of a value, if the processor can access one so wide atomically.
    fn atomic_scalar(&self, shape: &Shape) -> Result<Scalar> {
        let width = shape.parts.last().map_or(0, |part| part.end());
        let has_wide =
            || self.e.isa.isa_flags().iter().any(|it| it.name == "has_cmpxchg16b" && it.as_bool() == Some(true));
        match width {
            8 | 16 | 32 | 64 => Ok(Scalar::Integer(width as u8)),
            128 if has_wide() => Ok(Scalar::Integer(128)),
            _ => Err(unsupported(format_args!("an atomic access of {width} bits"))),
        }
    }

    pub fn compare_and_swap(&mut self, op: Op) -> Result<Lanes> {
        let [address, expected, new] = [0, 1, 2].map(|index| self.lane(op, index));
        let scalar = self.atomic_scalar(&Shape::scalar(new.scalar))?;
        let found = scalar.of(self.e.ins().atomic_cas(FLAGS, address.value, expected.value, new.value));
        Ok(smallvec![found, self.e.compare(IntCC::Equal, found, expected)])
    }

    /// Every ordering is served by the strongest, which is the only one that Cranelift has.
    pub fn read_modify_write(&mut self, rmw: llvm::AtomicRmw) -> Result<Lanes> {
        let (op, kind) = (*rmw, rmw.bin_op(self.ir));
        let (shape, address, operand) = (self.result_shape(op)?, self.lane(op, 0).value, self.operand(op, 1));
        let scalar = self.atomic_scalar(&shape)?;
        let whole = Shape::scalar(scalar).parts;
        let old = if let Some(operation) = atomic_instruction(kind) {
            let operand = self.e.repack(&operand, &shape.parts, &whole)[0];
            self.e.ins().atomic_rmw(scalar.register(), FLAGS, operation, address, operand.value)
        } else {
            let update =
                atomic_update(kind).ok_or_else(|| unsupported(format_args!("an atomic `{}`", kind.keyword())))?;
            let (attempt, done) = (self.e.builder.create_block(), self.e.builder.create_block());
            let old = self.e.builder.append_block_param(attempt, scalar.register());
            let guess = self.e.ins().atomic_load(scalar.register(), FLAGS, address);
            self.e.ins().jump(attempt, &[BlockArg::Value(guess)]);

            self.e.builder.switch_to_block(attempt);
            let lanes = self.e.repack(&[scalar.of(old)], &whole, &shape.parts);
            let lanes: Lanes =
                lanes.iter().zip(operand).map(|(&x, y)| update(&mut self.e, &[x, y], x.scalar)).collect();
            let new = self.e.repack(&lanes, &shape.parts, &whole)[0];
            let found = self.e.ins().atomic_cas(FLAGS, address, old, new.value);
            let swapped = self.e.ins().icmp(IntCC::Equal, found, old);
            self.e.ins().brif(swapped, done, &[], attempt, &[BlockArg::Value(found)]);
            self.e.builder.switch_to_block(done);
            old
        };
        Ok(self.e.repack(&[scalar.of(old)], &whole, &shape.parts))
    }

    /// The length of a copy or a fill, which is a property of the inline ones.
    fn length(&mut self, op: Op) -> Lane {
        match op.property(self.ir, "len").and_then(|length| length.as_integer(self.ir)) {
            Some(length) => self.e.constant(Scalar::WORD, length.to_u128().unwrap_or(u128::MAX)),
            None => self.e.resize(self.lane(op, 2), Scalar::WORD),
        }
    }

    pub fn fill(&mut self, op: Op) {
        let (byte, length) = (self.e.resize(self.lane(op, 1), Scalar::INT), self.length(op));
        self.e.library_call("memset", &[self.lane(op, 0), byte, length], None);
    }

    pub fn copy(&mut self, op: Op, function: &'static str) {
        let (to, from, length) = (self.lane(op, 0), self.lane(op, 1), self.length(op));
        let is_volatile = op.property(self.ir, "isVolatile").and_then(|it| it.as_bool()) == Some(true);
        if let Some(length) = self.e.known(length).filter(|&length| length <= MAX_INLINE_COPY && !is_volatile) {
            self.e.copy(to.value, from.value, length);
        } else {
            self.e.library_call(function, &[to, from, length], None);
        }
    }

    /// Decides where each alloca goes. That must be known first, because a return may be translated before one.
    pub fn plan_frame(&mut self, blocks: &[Block]) {
        let (ir, mut total, mut uses_heap) = (self.ir, 0u64, false);
        for op in blocks.iter().flat_map(|block| block.ops(ir)).filter_map(|op| op.cast::<llvm::Alloca>(ir)) {
            let count = layout::constant_number(ir, op.array_size(ir)).filter(|_| op.block(ir) == Some(blocks[0]));
            let sizes = count.zip(self.allocated(op).ok()).and_then(|(count, (size, alignment))| {
                let size = size.checked_mul(count)?;
                Some((size, total.checked_add(size)?.checked_add(alignment)?))
            });
            match sizes {
                Some((size, new_total @ ..=MAX_FRAME)) => {
                    self.frame.on_stack.insert(*op, size);
                    total = new_total;
                }
                _ => uses_heap = true,
            }
        }
        if uses_heap {
            let (newest, null) = (self.e.slot(8, 8), self.e.constant(Scalar::POINTER, 0));
            self.e.ins().store(FLAGS, null.value, newest, 0);
            self.frame.newest = Some(newest);
        }
    }

    /// The size of one element of an alloca, and the alignment of the whole.
    fn allocated(&self, op: llvm::Alloca) -> Result<(u64, u64)> {
        let (ir, ty) = (self.ir, op.elem_type(self.ir));
        Ok((layout::of(ir, ty)?.size, layout::alignment(ir, *op, ty, op.alignment(ir))?))
    }

    pub fn alloca(&mut self, op: llvm::Alloca) -> Result<clif::Value> {
        let (size, alignment) = self.allocated(op)?;
        if let Some(&size) = self.frame.on_stack.get(&*op) {
            return Ok(self.e.slot(size, alignment));
        }
        let newest = self.frame.newest.expect("the frame was planned with this alloca");
        let count = self.e.resize(self.lane(*op, 0), Scalar::WORD);
        let bytes = self.e.scale(count, size);
        // `malloc` aligns as the stack does, so the link takes one such step, and more alignment takes more.
        let bytes = Scalar::WORD.of(self.e.offset(bytes.value, alignment.max(STACK_ALIGNMENT)));
        let memory = self.e.library("malloc", &[bytes], Scalar::POINTER).value;
        self.e.ins().trapz(memory, TRAP);
        let previous = self.e.ins().load(I64, FLAGS, newest, 0);
        self.e.ins().store(FLAGS, previous, memory, 0);
        self.e.ins().store(FLAGS, memory, newest, 0);
        let start = self.e.offset(memory, STACK_ALIGNMENT);
        Ok(self.e.align(start, alignment))
    }

    /// What stands for the stack pointer in `stacksave`.
    pub fn newest_alloca(&mut self) -> Lane {
        match self.frame.newest {
            Some(newest) => Scalar::POINTER.of(self.e.ins().load(I64, FLAGS, newest, 0)),
            None => self.e.constant(Scalar::POINTER, 0),
        }
    }

    pub fn release_frame(&mut self) {
        if self.frame.newest.is_some() {
            let null = self.e.constant(Scalar::POINTER, 0);
            self.release_down_to(null.value);
        }
    }

    /// Frees the allocas that are newer than `mark`.
    pub fn release_down_to(&mut self, mark: clif::Value) {
        let Some(newest) = self.frame.newest else { return };
        let [test, release, done] = [(); 3].map(|()| self.e.builder.create_block());
        self.e.ins().jump(test, &[]);

        self.e.builder.switch_to_block(test);
        let memory = self.e.ins().load(I64, FLAGS, newest, 0);
        let reached = self.e.ins().icmp(IntCC::Equal, memory, mark);
        self.e.ins().brif(reached, done, &[], release, &[]);

        self.e.builder.switch_to_block(release);
        let previous = self.e.ins().load(I64, FLAGS, memory, 0);
        self.e.ins().store(FLAGS, previous, newest, 0);
        self.e.library_call("free", &[Scalar::POINTER.of(memory)], None);
        self.e.ins().jump(test, &[]);
        self.e.builder.switch_to_block(done);
    }
}

/// The integers in which to make a volatile access. Only atomic instructions are safe from Cranelift's optimiser.
fn words(shape: &Shape) -> Vec<Part> {
    let split = |cell: &Part| {
        let (scalar, count) =
            if cell.scalar.register() == I128 { (Scalar::WORD, 2) } else { (cell.scalar.as_integer(), 1) };
        let start = cell.start;
        (0..count).map(move |index| Part { scalar, start: start + 64 * index })
    };
    shape.cells.iter().flat_map(split).collect()
}

fn atomic_instruction(kind: AtomicBinOp) -> Option<AtomicRmwOp> {
    Some(match kind {
        AtomicBinOp::Xchg => AtomicRmwOp::Xchg,
        AtomicBinOp::Add => AtomicRmwOp::Add,
        AtomicBinOp::Sub => AtomicRmwOp::Sub,
        AtomicBinOp::And => AtomicRmwOp::And,
        AtomicBinOp::Nand => AtomicRmwOp::Nand,
        AtomicBinOp::Or => AtomicRmwOp::Or,
        AtomicBinOp::Xor => AtomicRmwOp::Xor,
        AtomicBinOp::Max => AtomicRmwOp::Smax,
        AtomicBinOp::Min => AtomicRmwOp::Smin,
        AtomicBinOp::Umax => AtomicRmwOp::Umax,
        AtomicBinOp::Umin => AtomicRmwOp::Umin,
        _ => return None,
    })
}

/// The new value, from the old one and the operand, of the operations that need a loop.
fn atomic_update(kind: AtomicBinOp) -> Option<Rule> {
    match kind {
        AtomicBinOp::Fadd => function::rule(Opcode::FAdd),
        AtomicBinOp::Fsub => function::rule(Opcode::FSub),
        AtomicBinOp::Fmax => function::rule(Opcode::Intrinsic(Intrinsic::MaxNum)),
        AtomicBinOp::Fmin => function::rule(Opcode::Intrinsic(Intrinsic::MinNum)),
        AtomicBinOp::Fmaximum => function::rule(Opcode::Intrinsic(Intrinsic::Maximum)),
        AtomicBinOp::Fminimum => function::rule(Opcode::Intrinsic(Intrinsic::Minimum)),
        AtomicBinOp::UsubSat => function::rule(Opcode::Intrinsic(Intrinsic::USubSat)),
        AtomicBinOp::UsubCond => Some(|e, x, _| {
            let (fits, difference) = (e.compare(IntCC::UnsignedGreaterThanOrEqual, x[0], x[1]), e.sub(x[0], x[1]));
            e.select(fits, difference, x[0])
        }),
        AtomicBinOp::UincWrap => Some(|e, x, scalar| {
            let [zero, one] = [0, 1].map(|bits| e.constant(scalar, bits));
            let (fits, next) = (e.compare(IntCC::UnsignedLessThan, x[0], x[1]), e.add(x[0], one));
            e.select(fits, next, zero)
        }),
        AtomicBinOp::UdecWrap => Some(|e, x, scalar| {
            let one = e.constant(scalar, 1);
            let previous = e.sub(x[0], one);
            e.pick(IntCC::UnsignedLessThan, previous, x[1])
        }),
        _ => None,
    }
}
