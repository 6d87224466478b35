//! What an op tells bufferization about its tensors.

use std::ops::Deref;

use smallvec::SmallVec;
use stratir::prelude::*;
use stratir_dialects::memref::Slice;
use stratir_ir::Use;

use super::one_shot::{Bufferizer, Facts};

/// A value that shares memory with an operand, unless the operand gets a copy.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Alias {
    /// A result of the op, an argument of one of its blocks or, for a terminator, a result of the op around it.
    pub value: Value,
    /// Whether the two are the very same buffer, rather than overlapping ones.
    pub equivalent: bool,
    /// Whether they share memory whatever happens at run time.
    pub definite: bool,
}

impl Alias {
    /// `value` is the operand's buffer.
    pub fn same(value: Value) -> Self {
        Self { value, equivalent: true, definite: true }
    }

    /// `value` is a view of a part of the operand's buffer.
    pub fn part(value: Value) -> Self {
        Self { value, equivalent: false, definite: true }
    }

    /// The same relation, but one that may or may not come about at run time.
    pub fn maybe(self) -> Self {
        Self { definite: false, ..self }
    }
}

/// The aliases of one operand.
pub type Aliases = SmallVec<[Alias; 2]>;

/// The operands that a value shares memory with, each with its alias that is this value.
pub type Sources = SmallVec<[(Use, Alias); 2]>;

/// How an op moves a part of a tensor. A part that is taken out, changed and put back needs no copy.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Subset {
    /// The result is a part of an operand.
    Extract {
        /// The position of the whole among the operands.
        source: usize,
        /// The part.
        slice: Slice,
    },
    /// One operand replaces a part of another.
    Insert {
        /// The position of the new contents among the operands.
        source: usize,
        /// The position of the whole.
        destination: usize,
        /// The part; `None` is all of it.
        slice: Option<Slice>,
    },
}

/// An op on tensors that `one-shot-bufferize` can turn into ops on buffers.
///
/// By default an op reads each tensor operand, writes none, and gives results that share memory with nothing. One
/// in destination style names its destinations and says what replaces it:
///
/// ```
/// # extern crate stratir_transform as stratir;
/// # use stratir::prelude::*;
/// # use stratir_tensor::bufferization::{Bufferizable, Bufferizer};
/// # #[op("toy.scale")]
/// # struct Scale { input: Operand<AnyTensor>, factor: Operand<F32>, output: Output<AnyTensor> }
/// # #[op("toy.scale_buffer")]
/// # struct ScaleBuffer { buffer: Operand<AnyMemRef>, factor: Operand<F32> }
/// impl Bufferizable for Scale {
///     fn destination(&self, _: &Ir, _result: usize) -> Option<usize> {
///         Some(0)
///     }
///
///     fn bufferize(&self, b: &mut Bufferizer) -> Result<()> {
///         let buffer = b.buffer(self.input(b))?;
///         ScaleBuffer::create(b, buffer, self.factor(b));
///         b.replace(*self, &[buffer])
///     }
/// }
/// # fn main() {}
/// ```
///
/// Operands and results are given by position, and only tensors are asked about. Where writing in place would spoil
/// a later read, the operand has become a copy by the time of [`bufferize`](Self::bufferize).
#[allow(unused_variables)]
pub trait Bufferizable: Deref<Target = Op> {
    /// Replaces the op by ops on buffers, which go before it. The ops inside it have had their turn.
    fn bufferize(&self, b: &mut Bufferizer) -> Result<()>;

    /// The operand into whose buffer a result is written.
    fn destination(&self, ir: &Ir, result: usize) -> Option<usize> {
        None
    }

    /// Whether the op looks at the operand's elements, or leaves some that it does not overwrite in a result.
    fn reads(&self, facts: &Facts, operand: usize) -> bool {
        true
    }

    /// Whether the op changes the operand's buffer. By default it changes its destinations.
    fn writes(&self, facts: &Facts, operand: usize) -> bool {
        (0..self.result_count(facts)).any(|result| self.destination(facts, result) == Some(operand))
    }

    /// The values that share memory with the operand. By default a destination is its result's buffer.
    fn aliases(&self, facts: &Facts, operand: usize) -> Aliases {
        let tied = (0..self.result_count(facts)).filter(|&result| self.destination(facts, result) == Some(operand));
        tied.map(|result| Alias::same(Op::result(**self, facts, result))).collect()
    }

    /// The inverse of [`aliases`](Self::aliases). Only an op whose results come out of its regions need give it.
    fn sources(&self, facts: &Facts, value: Value) -> Sources {
        let op: Op = **self;
        let operands =
            (0..op.operand_count(facts)).filter(|&index| op.operand(facts, index).ty(facts).is_tensor(facts));
        let all =
            operands.flat_map(|index| self.aliases(facts, index).into_iter().map(move |a| (Use { op, index }, a)));
        all.filter(|(_, alias)| alias.value == value).collect()
    }

    /// Whether a result's elements are left undefined, so that nothing is lost by overwriting or not copying them.
    fn is_undefined(&self, ir: &Ir, result: usize) -> bool {
        false
    }

    /// Whether later ops may write into the buffer of a result or block argument of this op.
    fn is_writable(&self, facts: &Facts, value: Value) -> bool {
        true
    }

    /// Whether a copy must never stand in for the operand.
    fn must_be_in_place(&self, ir: &Ir, operand: usize) -> bool {
        false
    }

    /// Whether the op visits both operands position by position and reads before it writes, so one buffer can be both.
    fn is_elementwise(&self, ir: &Ir, operands: [usize; 2]) -> bool {
        false
    }

    /// The part of a tensor that the op takes or replaces, if that is all that it does.
    fn subset(&self, ir: &Ir) -> Option<Subset> {
        None
    }

    /// Whether a region may run more than once.
    fn is_repetitive(&self, ir: &Ir, region: usize) -> bool {
        false
    }

    /// Whether several runs of a region may overlap in time.
    fn is_parallel(&self, ir: &Ir, region: usize) -> bool {
        false
    }

    /// The dynamic sizes of a result, if they can be had without the result itself.
    fn dynamic_sizes_of(&self, b: &mut Bufferizer, result: usize) -> Option<Values> {
        None
    }

    /// The type that [`bufferize`](Self::bufferize) is going to give the buffer of a result or block argument.
    ///
    /// By default it is that of an equivalent operand, and otherwise one whose layout is unknown.
    fn buffer_type(&self, b: &mut Bufferizer, value: Value) -> Result<Type> {
        b.default_buffer_type(value)
    }
}
