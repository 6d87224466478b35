use stratir::prelude::*;
use stratir_ir::affine::AffineExpr;

use super::canonicalize::views::constant_metadata;
use super::layout::{self, kept, ranked};
use super::metadata::Metadata;
use super::{
    Alloc, Alloca, AssumeAlignment, Cast, CollapseShape, ExpandShape, ExtractAlignedPointerAsIndex,
    ExtractStridedMetadata, GetGlobal, MemorySpaceCast, Mixed, ReinterpretCast, SubView,
};
use crate::{affine, arith};

/// Spells out the arithmetic that views do on offsets, sizes and strides.
///
/// Each `memref.subview`, `memref.expand_shape` and `memref.collapse_shape` becomes a `memref.reinterpret_cast` of
/// the underlying buffer, and a `memref.extract_strided_metadata` takes its numbers from where they were computed.
#[pass(
    "expand-strided-metadata",
    consumes("memref.subview", "memref.expand_shape", "memref.collapse_shape"),
    produces("affine.apply", "arith", "memref.extract_strided_metadata", "memref.reinterpret_cast")
)]
#[non_exhaustive]
pub struct ExpandStridedMetadata {}

impl Pass for ExpandStridedMetadata {
    fn run(&self, op: Op, ir: &mut Ir) -> Result<()> {
        let mut patterns = Patterns::new();
        patterns.add(subview).add(expand_shape).add(collapse_shape);
        patterns.add(constant_metadata).add(metadata_of_known).add(pointer_of_view);
        let mut options = stratir::GreedyOptions::default();
        options.top_down = false;
        patterns.apply_greedily_with(ir, op, &options).map(drop)
    }
}

fn product(rewriter: &mut Rewriter, factors: &[Mixed]) -> Mixed {
    let product =
        (0..factors.len() as u32).fold(AffineExpr::constant(1), |product, at| product * AffineExpr::symbol(at));
    affine::Apply::folded(rewriter, product, &[], factors)
}

fn reinterpret(op: Op, rewriter: &mut Rewriter, metadata: Metadata) -> Rewrite {
    let result = op.result(rewriter, 0);
    let (base, mut slice) = (metadata.base, metadata.sharpened(rewriter, result).into_slice());
    if let Mixed::Static(..0) = slice.offsets[0] {
        slice.offsets[0] = slice.offsets[0].materialize(rewriter).into();
    }
    let view = ReinterpretCast::from_slice(rewriter, result.ty(rewriter), base, &slice);
    rewriter.replace(op, [view])
}

fn subview(op: SubView, rewriter: &mut Rewriter) -> Rewrite {
    let (slice, dropped) = (op.slice(rewriter), op.dropped_dimensions(rewriter));
    let source = Metadata::extract(rewriter, op.source(rewriter));
    let steps = slice.strides.iter().zip(&source.strides);
    let strides: Vec<_> = steps.map(|(&step, &stride)| product(rewriter, &[step, stride])).collect();
    let (mut sum, mut operands) = (AffineExpr::symbol(0), vec![source.offset]);
    for (&index, &stride) in slice.offsets.iter().zip(&source.strides) {
        sum = sum + AffineExpr::symbol(operands.len() as u32) * AffineExpr::symbol(operands.len() as u32 + 1);
        operands.extend([index, stride]);
    }
    let offset = affine::Apply::folded(rewriter, sum, &[], &operands);
    let (sizes, strides) = (kept(&slice.sizes, &dropped), kept(&strides, &dropped));
    reinterpret(*op, rewriter, Metadata { base: source.base, offset, sizes, strides })
}

fn expand_shape(op: ExpandShape, rewriter: &mut Rewriter) -> Rewrite {
    let source = Metadata::extract(rewriter, op.src(rewriter));
    let shape = ranked(rewriter, op.result(rewriter)).shape.iter().zip(op.sizes(rewriter));
    let mut sizes: Vec<_> =
        shape.map(|(&stated, given)| if stated == DYNAMIC { given } else { stated.into() }).collect();
    let (shape, mut strides) =
        (ranked(rewriter, op.result(rewriter)).shape.clone(), vec![Mixed::Static(1); sizes.len()]);
    for ((group, &whole), &stride) in op.reassociation(rewriter).iter().zip(&source.sizes).zip(&source.strides) {
        let group = group.iter().map(|&dimension| dimension as usize);
        let (unknown, known): (Vec<_>, Vec<_>) = group.clone().partition(|&dimension| shape[dimension] == DYNAMIC);
        let known = known.into_iter().map(|dimension| shape[dimension]).fold(1, layout::product);
        // As in MLIR, a lone dynamic size follows from the source, so that the operand is not needed.
        let lone = if let ([only], 1..) = (&unknown[..], known) { Some(*only) } else { None };
        let [s0, s1] = [0, 1].map(AffineExpr::symbol);
        if let Some(lone) = lone {
            sizes[lone] = affine::Apply::folded(rewriter, s0.floor_div(known), &[], &[whole]);
        }
        for dimension in group.clone() {
            let inner = group.clone().filter(|&inner| inner > dimension);
            strides[dimension] = if lone > Some(dimension) {
                let inner = inner.map(|inner| shape[inner]).filter(|&size| size != DYNAMIC).fold(1, layout::product);
                affine::Apply::folded(rewriter, (&s0 * inner).floor_div(known) * &s1, &[], &[whole, stride])
            } else {
                product(rewriter, &inner.map(|inner| sizes[inner]).chain([stride]).collect::<Vec<_>>())
            };
        }
    }
    reinterpret(*op, rewriter, Metadata { sizes, strides, ..source })
}

fn collapse_shape(op: CollapseShape, rewriter: &mut Rewriter) -> Rewrite {
    let source = Metadata::extract(rewriter, op.src(rewriter));
    let stated = ranked(rewriter, op.result(rewriter)).strided_layout(rewriter).map(|layout| layout.strides);
    let (mut sizes, mut strides) = (Vec::new(), Vec::new());
    for (group, stated) in op.reassociation(rewriter).iter().zip(stated.unwrap_or_default()) {
        let members = || group.iter().map(|&at| (source.sizes[at as usize], source.strides[at as usize]));
        sizes.push(product(rewriter, &members().map(|(size, _)| size).collect::<Vec<_>>()));
        strides.push(if stated == DYNAMIC { merged_stride(op, rewriter, members().collect()) } else { stated.into() });
    }
    reinterpret(*op, rewriter, Metadata { sizes, strides, ..source })
}

/// The stride of the innermost dimension whose size is not 1; the strides of the others can be anything.
fn merged_stride(op: CollapseShape, rewriter: &mut Rewriter, mut members: Vec<(Mixed, Mixed)>) -> Mixed {
    let innermost = members[members.len() - 1].1;
    members.retain(|&(size, _)| size != 1.into());
    if ranked(rewriter, op.src(rewriter)).layout.is_none() {
        return members.last().map_or(innermost, |&(_, stride)| stride);
    }
    let deciding = &members[members.iter().rposition(|(size, _)| size.as_value().is_none()).unwrap_or(0)..];
    let Some((&(_, outer), inner)) = deciding.split_first() else { return innermost };
    inner.iter().fold(outer, |outer, &(size, stride)| {
        let [size, one, outer, stride] = [size, 1.into(), outer, stride].map(|item| item.materialize(rewriter));
        let is_unit = arith::CmpI::build(rewriter, arith::CmpIPredicate::Eq, size, one);
        arith::Select::build(rewriter, is_unit, outer, stride).into()
    })
}

/// The metadata of a row-major buffer with these sizes.
fn row_major(rewriter: &mut Rewriter, memref: Value, dynamic_sizes: &[Value]) -> Option<Metadata> {
    let ty = Some(ranked(rewriter, memref)).filter(|ty| ty.layout.is_none())?;
    let sizes = Mixed::join(&ty.shape, dynamic_sizes);
    let mut strides = vec![Mixed::Static(1); sizes.len()];
    for inner in (1..sizes.len()).rev() {
        strides[inner - 1] = product(rewriter, &[sizes[inner], strides[inner]]);
    }
    Some(Metadata { base: memref, offset: 0.into(), sizes, strides })
}

/// Answers from the op that made the memref.
fn metadata_of_known(op: ExtractStridedMetadata, rewriter: &mut Rewriter) -> Rewrite {
    let source = op.source(rewriter);
    let maker = source.defining_op(rewriter)?;
    let mut metadata = if let Some(cast) = maker.cast::<ReinterpretCast>(rewriter) {
        let inner = cast.source(rewriter);
        inner.ty(rewriter).as_memref(rewriter)?.strided_layout(rewriter)?;
        let base = ExtractStridedMetadata::create(rewriter, inner).base_buffer(rewriter);
        Metadata { base, ..Metadata::of_cast(rewriter, cast) }
    } else if maker.is::<Alloc>(rewriter) || maker.is::<Alloca>(rewriter) || maker.is::<GetGlobal>(rewriter) {
        row_major(rewriter, source, &maker.operands(rewriter))?
    } else if let Some(cast) = maker.cast::<MemorySpaceCast>(rewriter) {
        let (base, inner) = (op.base_buffer(rewriter), Metadata::extract(rewriter, cast.source(rewriter)));
        Metadata { base: MemorySpaceCast::build(rewriter, base.ty(rewriter), inner.base), ..inner }
    } else if maker.is::<ExtractStridedMetadata>(rewriter) {
        row_major(rewriter, source, &[])?
    } else {
        op.set_operand(rewriter, 0, maker.cast::<AssumeAlignment>(rewriter)?.memref(rewriter));
        return Some(());
    };
    let (base, base_type) = (op.base_buffer(rewriter), op.base_buffer(rewriter).ty(rewriter));
    if metadata.base.ty(rewriter) != base_type {
        let start = super::Slice { offsets: vec![0.into()], sizes: Vec::new(), strides: Vec::new() };
        let is_needed = !base.is_unused(rewriter);
        metadata.base = if is_needed { ReinterpretCast::from_slice(rewriter, base_type, source, &start) } else { base };
    }
    if metadata.base != base {
        base.replace_uses(rewriter, metadata.base);
    }
    for (&result, number) in op.results(rewriter)[1..].iter().zip(metadata.numbers()) {
        let value = number.materialize(rewriter);
        result.replace_uses(rewriter, value);
    }
    rewriter.erase(op)
}

/// A view has the buffer of its source. `memref.view` is not one of those: it moves the pointer.
fn pointer_of_view(op: ExtractAlignedPointerAsIndex, rewriter: &mut Rewriter) -> Rewrite {
    let view = op.source(rewriter).defining_op(rewriter)?;
    let kinds = [
        Op::is::<ReinterpretCast>,
        Op::is::<SubView>,
        Op::is::<Cast>,
        Op::is::<ExpandShape>,
        Op::is::<CollapseShape>,
        Op::is::<ExtractStridedMetadata>,
        Op::is::<AssumeAlignment>,
    ];
    kinds.iter().any(|is| is(view, rewriter)).then(|| op.set_operand(rewriter, 0, view.operand(rewriter, 0)))
}
