use crate::GreedyOptions;
use crate::merge_blocks::merge_blocks;
use crate::prelude::*;

/// How much `canonicalize` does to regions.
#[enumeration]
#[non_exhaustive]
pub enum RegionSimplify {
    /// Nothing.
    Disabled,
    /// Removes unreachable blocks and dead block arguments.
    Normal,
    /// Also merges blocks that do the same, and drops block arguments that always receive one value.
    Aggressive,
}

/// Folds constants, removes dead code, and applies each op's canonicalisation patterns until nothing changes.
#[pass("canonicalize")]
#[non_exhaustive]
pub struct Canonicalize {
    /// Whether to start from the first op and not the last.
    #[default(true)]
    pub top_down: bool,
    /// How much to do to regions.
    #[default(RegionSimplify::Normal)]
    pub region_simplify: RegionSimplify,
    /// The most rounds over all ops; -1 for no limit.
    #[default(10)]
    pub max_iterations: i64,
    /// The most rewrites in one round; -1 for no limit.
    #[default(-1)]
    pub max_num_rewrites: i64,
    /// Whether it is an error to run out of rounds.
    pub test_convergence: bool,
}

impl Pass for Canonicalize {
    fn run(&self, op: Op, ir: &mut Ir) -> Result<()> {
        let options = GreedyOptions {
            top_down: self.top_down,
            simplify_regions: self.region_simplify != RegionSimplify::Disabled,
            max_rounds: self.max_iterations.try_into().unwrap_or(usize::MAX),
            max_rewrites: self.max_num_rewrites.try_into().ok(),
            enter_isolated: false,
        };
        let patterns = Patterns::canonical();
        super::for_each_scope(ir, op, &|ir, scope| {
            patterns.apply_greedily_with(ir, scope, &options)?;
            if self.region_simplify == RegionSimplify::Aggressive {
                for _ in 0..options.max_rounds {
                    if !merge_blocks(ir, scope)? {
                        break;
                    }
                    patterns.apply_greedily_with(ir, scope, &options)?;
                }
            }
            let unsettled = self.test_convergence && patterns.apply_greedily_with(ir, scope, &options)?;
            ensure!(!unsettled, scope, ir, "is still changing after {} rounds", self.max_iterations);
            Ok(())
        })
    }
}
