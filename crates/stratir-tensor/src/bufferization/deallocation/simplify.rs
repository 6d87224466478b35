//! Spares `bufferization.dealloc` the comparisons whose outcome is known.

use stratir::prelude::*;
use stratir_dialects::arith;

use crate::bufferization::Dealloc;
use crate::bufferization::buffers::aliases::Aliases;

/// Splits each `bufferization.dealloc` by what is known of aliasing, so that fewer addresses are compared at run time.
#[pass("buffer-deallocation-simplification")]
#[non_exhaustive]
pub struct BufferDeallocationSimplification {}

impl Pass for BufferDeallocationSimplification {
    fn run(&self, root: Op, ir: &mut Ir) -> Result<()> {
        let aliases = Aliases::new(ir, root);
        root.find_all::<Dealloc>(ir)
            .into_iter()
            .try_for_each(|op| simplify(op, &aliases, &mut Builder::before(ir, *op)))
    }
}

fn simplify(op: Dealloc, aliases: &Aliases, b: &mut Builder) -> Result<()> {
    let may_alias = |x, y| aliases.root(x).zip(aliases.root(y)).is_none_or(|(x, y)| aliases.may_alias(x, y));
    let must_alias = |x, y| aliases.root(x).is_some() && aliases.root(x) == aliases.root(y);
    let (memrefs, retained) = (op.memrefs(b), op.retained(b));
    let mut inherited = vec![None; retained.len()];
    let mut inherit = |b: &mut Builder, heir: usize, flag| {
        inherited[heir] = Some(inherited[heir].map_or(flag, |earlier| arith::OrI::build(b, earlier, flag)));
    };

    let (mut groups, mut entangled) = (Vec::new(), Vec::new());
    for (index, (&memref, condition)) in memrefs.iter().zip(op.conditions(b)).enumerate() {
        let heirs: Vec<_> = (0..retained.len()).filter(|&heir| may_alias(memref, retained[heir])).collect();
        if !heirs.is_empty() && heirs.iter().all(|&heir| must_alias(memref, retained[heir])) {
            heirs.into_iter().for_each(|heir| inherit(b, heir, condition));
        } else if (0..memrefs.len()).any(|other| other != index && may_alias(memref, memrefs[other])) {
            entangled.push((memref, condition));
        } else {
            groups.push(vec![(memref, condition)]);
        }
    }
    for group in groups.into_iter().chain([entangled]).filter(|group| !group.is_empty()) {
        let (memrefs, conditions): (Values, Values) = group.into_iter().unzip();
        let is_heir = |&(_, kept): &(usize, Value)| memrefs.iter().any(|&memref| may_alias(memref, kept));
        let (heirs, kept): (Vec<_>, Values) = retained.iter().copied().enumerate().filter(is_heir).unzip();
        let part = Dealloc::create(b, &memrefs, &conditions, &kept);
        heirs.into_iter().zip(part.updated_conditions(b)).for_each(|(heir, flag)| inherit(b, heir, flag));
    }
    let flags: Values =
        inherited.into_iter().map(|flag| flag.unwrap_or_else(|| arith::Constant::bool(b, false))).collect();
    op.replace(b, &flags)
}
