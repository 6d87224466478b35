//! `lower-affine-with-tensors`

use stratir::prelude::*;
use stratir_dialects::affine::LowerAffine;
use stratir_dialects::func::Func;

/// Runs `lower-affine` on each function in which an affine op gives a tensor, since only `scf` can be bufferized.
///
/// All of such a function is lowered, because an affine op may not be indexed by the counter of an `scf` loop.
#[pass("lower-affine-with-tensors")]
#[non_exhaustive]
pub struct LowerAffineWithTensors {}

impl Pass for LowerAffineWithTensors {
    fn run(&self, root: Op, ir: &mut Ir) -> Result<()> {
        let gives_tensor = |op: Op| op.dialect(ir) == "affine" && op.result_types(ir).iter().any(|ty| ty.is_tensor(ir));
        let mut functions = root.find_all::<Func>(ir);
        functions.retain(|function| function.descendants(ir).into_iter().any(gives_tensor));
        functions.into_iter().try_for_each(|function| LowerAffine::default().run(*function, ir))
    }
}
