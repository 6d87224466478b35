//! The passes that put `memref.reshape` and `memref.realloc` in terms of simpler ops.

use stratir::prelude::*;

use super::layout::{self, ranked};
use super::{Alloc, Copy, Dealloc, Dim, Load, Mixed, Realloc, ReinterpretCast, Reshape, Slice, SubView};
use crate::{arith, scf};

/// Turns each `memref.reshape` with a ranked result into loads of its sizes and a `memref.reinterpret_cast`.
#[pass("memref-expand")]
#[non_exhaustive]
pub struct MemRefExpand {}

impl Pass for MemRefExpand {
    fn run(&self, op: Op, ir: &mut Ir) -> Result<()> {
        Patterns::new().add(reshape).apply_once(ir, op).map(drop)
    }
}

fn reshape(op: Reshape, rewriter: &mut Rewriter) -> Rewrite {
    let ty = op.result(rewriter).ty(rewriter);
    let shape = ty.shape(rewriter)?.to_vec();
    let mut slice = Slice { offsets: vec![0.into()], sizes: Vec::new(), strides: Vec::new() };
    let mut stride = Mixed::Static(1);
    for (dimension, &stated) in shape.iter().enumerate().rev() {
        let index = arith::Constant::index(rewriter, if stated == DYNAMIC { dimension as i64 } else { stated });
        let mut size = if stated == DYNAMIC { Load::build(rewriter, op.shape(rewriter), &[index]) } else { index };
        if size.ty(rewriter) != Type::INDEX {
            size = arith::IndexCast::build(rewriter, Type::INDEX, size);
        }
        slice.sizes.push(if stated == DYNAMIC { size.into() } else { stated.into() });
        slice.strides.push(stride);
        stride = match layout::product(stride.or_dynamic(), stated) {
            DYNAMIC if dimension > 0 => {
                let stride = stride.materialize(rewriter);
                arith::MulI::build(rewriter, stride, size).into()
            }
            known => known.into(),
        };
    }
    slice.sizes.reverse();
    slice.strides.reverse();
    let view = ReinterpretCast::from_slice(rewriter, ty, op.source(rewriter), &slice);
    rewriter.replace(op, [view])
}

/// Turns each `memref.realloc` into a new buffer and a copy if it grows, and a view of the old buffer if not.
#[pass(
    "expand-realloc",
    consumes("memref.realloc"),
    produces("arith", "scf.if", "memref.alloc", "memref.subview", "memref.copy", "memref.reinterpret_cast")
)]
#[non_exhaustive]
pub struct ExpandRealloc {
    /// Whether the old buffer is freed once it has been copied.
    #[default(true)]
    pub emit_deallocs: bool,
}

impl Pass for ExpandRealloc {
    fn run(&self, op: Op, ir: &mut Ir) -> Result<()> {
        let frees = self.emit_deallocs;
        Patterns::new().add(move |op, rewriter| realloc(op, rewriter, frees)).apply_once(ir, op).map(drop)
    }
}

fn realloc(op: Realloc, rewriter: &mut Rewriter, frees: bool) -> Rewrite {
    let (source, ty, given) = (op.source(rewriter), op.result(rewriter).ty(rewriter), op.dynamic_result_size(rewriter));
    let old_size = match ranked(rewriter, source).shape[0] {
        DYNAMIC => {
            let zero = arith::Constant::index(rewriter, 0);
            Dim::build(rewriter, source, zero).into()
        }
        size => Mixed::Static(size),
    };
    let new_size = given.map_or(ranked(rewriter, op.result(rewriter)).shape[0].into(), Mixed::Dynamic);
    let [old, new] = [old_size, new_size].map(|size| size.materialize(rewriter));
    let grows = arith::CmpI::build(rewriter, arith::CmpIPredicate::Ult, old, new);
    let grow = |rewriter: &mut Rewriter| {
        let alloc = Alloc::create(rewriter, ty, given.as_slice(), &[]);
        alloc.set_alignment(rewriter, op.alignment(rewriter));
        let start = SubView::of(rewriter, alloc.memref(rewriter), &Slice::prefix(vec![old_size]));
        Copy::create(rewriter, source, start);
        if frees {
            Dealloc::create(rewriter, source);
        }
        [alloc.memref(rewriter)]
    };
    let shrink =
        |rewriter: &mut Rewriter| [ReinterpretCast::from_slice(rewriter, ty, source, &Slice::prefix(vec![new_size]))];
    let choice = scf::If::with_branches(rewriter, &[ty], grows, grow, shrink);
    rewriter.replace_with(op, choice)
}
