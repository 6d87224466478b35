//! `convert-strided-copies-to-linalg`

use stratir::prelude::*;
use stratir_dialects::memref;

/// Turns each `memref.copy` that is not of one block of memory into a `linalg.copy`, which can be vectorised.
#[pass("convert-strided-copies-to-linalg")]
#[non_exhaustive]
pub struct ConvertStridedCopiesToLinalg {}

impl Pass for ConvertStridedCopiesToLinalg {
    fn run(&self, root: Op, ir: &mut Ir) -> Result<()> {
        Patterns::new().add(to_linalg).apply_once(ir, root).map(drop)
    }
}

fn to_linalg(copy: memref::Copy, rewriter: &mut Rewriter) -> Rewrite {
    let (source, target) = (copy.source(rewriter), copy.target(rewriter));
    let is_block = |value: Value| Some(value.ty(rewriter).as_memref(rewriter)?.has_identity_layout(rewriter));
    (!(is_block(source)? & is_block(target)?)).then_some(())?;
    super::Copy::of(rewriter, &[source], target);
    rewriter.erase(copy)
}
