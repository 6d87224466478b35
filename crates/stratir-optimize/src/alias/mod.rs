//! Making accesses to views of memrefs go to the memrefs themselves.

mod accesses;
mod view;

use stratir::passes::for_each_scope;
use stratir::prelude::*;
use stratir_dialects::{affine, memref, vector};

/// Makes the loads, stores and transfers of `memref` and `vector` skip `memref.subview`, `memref.expand_shape` and
/// `memref.collapse_shape`, and joins a subview of a subview into one.
#[pass("fold-memref-alias-ops")]
#[non_exhaustive]
pub struct FoldMemRefAliasOps {}

/// Makes `affine.load` and `affine.store` skip `memref.subview`, `memref.expand_shape` and `memref.collapse_shape`.
#[pass("affine-fold-memref-alias-ops")]
#[non_exhaustive]
pub struct AffineFoldMemRefAliasOps {}

impl Pass for FoldMemRefAliasOps {
    fn run(&self, root: Op, ir: &mut Ir) -> Result<()> {
        let mut patterns = Patterns::new();
        macro_rules! add {
            ($pattern:ident: $($op:ty => $memref:ident),*) => {$(
                patterns.add(|op: $op, rewriter| accesses::$pattern(*op, rewriter, <$op>::$memref, <$op>::INDICES));
            )*};
        }
        add!(element: memref::Load => MEMREF, memref::Store => MEMREF);
        add!(block: vector::Load => BASE, vector::Store => BASE);
        add!(block: vector::MaskedLoad => BASE, vector::MaskedStore => BASE);
        add!(transfer: vector::TransferRead => BASE, vector::TransferWrite => BASE);
        patterns.add(view::subview_of_subview);
        apply(&patterns, root, ir)
    }
}

impl Pass for AffineFoldMemRefAliasOps {
    fn run(&self, root: Op, ir: &mut Ir) -> Result<()> {
        use affine::{Load, Store};
        let mut patterns = Patterns::new();
        patterns.add(|op: Load, rewriter| accesses::affine(*op, rewriter, Load::MEMREF, Load::INDICES));
        patterns.add(|op: Store, rewriter| accesses::affine(*op, rewriter, Store::MEMREF, Store::INDICES));
        apply(&patterns, root, ir)
    }
}

fn apply(patterns: &Patterns, root: Op, ir: &mut Ir) -> Result<()> {
    let mut options = stratir::GreedyOptions::default();
    (options.top_down, options.enter_isolated) = (false, false);
    for_each_scope(ir, root, &|ir, scope| patterns.apply_greedily_with(ir, scope, &options).map(drop))
}
