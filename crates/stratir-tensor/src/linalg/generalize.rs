use stratir::GreedyOptions;
use stratir::prelude::*;

use super::{Generic, Structured};

/// Replaces every structured op by the `linalg.generic` that it stands for.
#[pass("linalg-generalize-named-ops")]
#[non_exhaustive]
pub struct LinalgGeneralizeNamedOps {}

impl Pass for LinalgGeneralizeNamedOps {
    fn run(&self, root: Op, ir: &mut Ir) -> Result<()> {
        rewrite_structured(root, ir, |op, nest, rewriter| {
            rewriter.require(!op.is::<Generic>(rewriter), "it is generic already")?;
            let generic = Generic::take_over(rewriter, nest);
            rewriter.replace_with(op, generic)
        })
    }
}

impl Generic {
    /// Makes the generic form of a structured op. It takes the body of that op, which must then be replaced.
    pub(crate) fn take_over(b: &mut impl Build, op: &dyn Structured) -> Self {
        let generic = Self::without_body(b, &op.inputs(b), &op.outputs(b), op.indexing_maps(b), op.iterators(b));
        let (body, region) = (op.body(b), generic.region(b));
        body.move_to(b, region, None);
        generic
    }
}

/// Applies a pattern to all structured ops, with folding and the removal of dead ops.
pub(super) fn rewrite_structured(
    root: Op,
    ir: &mut Ir,
    pattern: impl Fn(Op, &dyn Structured, &mut Rewriter) -> Rewrite + Send + Sync + 'static,
) -> Result<()> {
    let (mut patterns, mut options) = (Patterns::new(), GreedyOptions::default());
    patterns.add_for_any(move |op, rewriter| pattern(op, &*op.interface::<dyn Structured>(rewriter)?, rewriter));
    options.top_down = false;
    patterns.apply_greedily_with(ir, root, &options).map(drop)
}
