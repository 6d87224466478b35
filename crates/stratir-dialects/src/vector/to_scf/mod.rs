//! `convert-vector-to-scf`: transfers become loops and conditions around transfers of single rows.

mod access;
mod buffered;
mod elements;
mod permutation;
mod print;
mod unrolled;

use stratir::GreedyOptions;
use stratir::prelude::*;

use self::access::Access;
use super::{Transfer, TransferRead, TransferWrite};

/// Lowers transfers of several dimensions to transfers of rows, and printing of vectors to loops.
///
/// A row whose elements are not next to each other in memory is moved one element at a time.
#[pass(
    "convert-vector-to-scf",
    consumes("vector.transfer_read", "vector.transfer_write"),
    produces("scf", "affine", "arith", "memref", "ub", "vector.broadcast", "vector.extract", "vector.transpose")
)]
#[non_exhaustive]
pub struct ConvertVectorToScf {
    /// Writes out each row, in place of a loop over a buffer on the stack.
    pub full_unroll: bool,
    /// The rank at which transfers are left alone.
    #[default(1)]
    pub target_rank: u32,
    /// Lowers transfers on tensors too.
    pub lower_tensors: bool,
    /// Writes a transposed vector with a loop, if it has a scalable number of rows.
    pub lower_scalable: bool,
    /// Leaves only rows that a vector load or store can move, and uses no stack. Printing is left alone.
    pub contiguous_only: bool,
}

impl Pass for ConvertVectorToScf {
    fn run(&self, root: Op, ir: &mut Ir) -> Result<()> {
        let (mut ordering, mut lowering) = (Patterns::new(), Patterns::new());
        if self.contiguous_only {
            add(&mut lowering, permutation::put_contiguous_last);
            add(&mut lowering, unrolled::by_rows);
            add(&mut lowering, |access, rewriter| elements::lower(access, rewriter, true));
        } else {
            let (full_unroll, rank, tensors) = (self.full_unroll, self.target_rank as usize, self.lower_tensors);
            add(&mut ordering, permutation::simplify);
            add(&mut lowering, move |access, rewriter| {
                (access.has_fixed_rows(rewriter, rank) && access.has_plain_elements(rewriter)).then_some(())?;
                (tensors || access.is_on_memref(rewriter)).then_some(())?;
                (if full_unroll { unrolled::lower } else { buffered::lower })(access, rewriter, rank)
            });
            if rank == 1 {
                add(&mut lowering, |access, rewriter| elements::lower(access, rewriter, false));
            }
            if self.lower_scalable {
                add(&mut lowering, move |access, rewriter| {
                    (tensors || access.is_on_memref(rewriter)).then_some(())?;
                    elements::write_transposed(access, rewriter)
                });
            }
            lowering.add(print::lower);
        }

        let mut options = GreedyOptions::default();
        (options.enter_isolated, options.top_down) = (false, false);
        stratir::passes::for_each_scope(ir, root, &|ir, scope| {
            if !self.contiguous_only {
                ordering.apply_greedily_with(ir, scope, &options)?;
            } else if scope
                .walk(ir, |op| if Transfer::of(ir, op).is_some() { Walk::Stop } else { Walk::Enter })
                .is_none()
            {
                return Ok(());
            }
            lowering.apply_greedily_with(ir, scope, &options).map(drop)
        })
    }

    fn keep_to_consumed(&mut self) {
        self.contiguous_only = true;
    }
}

/// Adds one pattern for both kinds of transfer.
fn add(patterns: &mut Patterns, pattern: impl Fn(&Access, &mut Rewriter) -> Rewrite + Copy + Send + Sync + 'static) {
    patterns.add(move |op: TransferRead, rewriter| pattern(&Access::of(rewriter, *op)?, rewriter));
    patterns.add(move |op: TransferWrite, rewriter| pattern(&Access::of(rewriter, *op)?, rewriter));
}
