use crate::prelude::*;

/// Makes the location of every op and block argument unknown.
#[pass("strip-debuginfo")]
#[non_exhaustive]
pub struct StripDebugInfo {}

impl Pass for StripDebugInfo {
    fn run(&self, op: Op, ir: &mut Ir) -> Result<()> {
        for op in std::iter::once(op).chain(op.descendants(ir)) {
            op.set_location(ir, Location::UNKNOWN);
            let blocks = op.regions(ir).into_iter().flat_map(|region| region.blocks(ir));
            let arguments: Vec<_> = blocks.flat_map(|block| block.arguments(ir)).collect();
            arguments.into_iter().for_each(|argument| argument.set_location(ir, Location::UNKNOWN));
        }
        Ok(())
    }
}
