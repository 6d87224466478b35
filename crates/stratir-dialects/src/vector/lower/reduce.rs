//! Reductions over several dimensions, and scans.

use stratir::prelude::*;

use super::parts::*;
use super::rows::Blank;
use crate::arith;
use crate::vector::{
    Broadcast, CombiningKind, ExtractStridedSlice, InsertStridedSlice, Mask, MultiDimReduction, Reduction, Scan,
};

/// Combines `new` into `acc` in the lanes that `mask` picks.
pub fn accumulate(builder: &mut impl Build, kind: CombiningKind, new: Value, acc: Value, mask: Option<Value>) -> Value {
    let combined = kind.combine(builder, new, acc);
    mask.map_or(combined, |mask| arith::Select::build(builder, mask, combined, acc))
}

/// Combines the lanes of `row` that `mask` picks, starting from `acc`.
pub fn reduce(
    builder: &mut impl Build,
    kind: CombiningKind,
    row: Value,
    acc: Option<Value>,
    mask: Option<Value>,
) -> Value {
    let op = Reduction::create(builder, kind, row, acc);
    mask.map_or(*op, |mask| *Mask::around(builder, *op, mask, None)).result(builder, 0)
}

/// Which dimensions of a `vector.multi_reduction` end up along the lanes.
#[enumeration]
#[non_exhaustive]
pub enum MultiReductionLowering {
    /// Those that are kept, so that rows are combined elementwise.
    #[keyword("inner-parallel")]
    InnerParallel,
    /// Those that are reduced, so that each row gets a `vector.reduction`.
    #[keyword("inner-reduction")]
    InnerReduction,
}

/// Lowers `vector.multi_reduction` to elementwise arithmetic or to `vector.reduction`.
#[pass("lower-vector-multi-reduction")]
#[non_exhaustive]
pub struct LowerVectorMultiReduction {
    /// Which dimensions become the innermost.
    #[default(MultiReductionLowering::InnerParallel)]
    pub lowering_strategy: MultiReductionLowering,
}

impl Pass for LowerVectorMultiReduction {
    fn run(&self, op: Op, ir: &mut Ir) -> Result<()> {
        let (mut patterns, lowering) = (Patterns::new(), self.lowering_strategy);
        super::add(&mut patterns, move |op, rewriter| multi_reduction(op, rewriter, Some(lowering)));
        super::rewrite(&patterns, ir, op, |op, ir| op.dialect(ir) == "vector")
    }
}

/// With no `lowering` given, the last dimension stays along the lanes.
pub fn multi_reduction(
    op: MultiDimReduction,
    rewriter: &mut Rewriter,
    lowering: Option<MultiReductionLowering>,
) -> Rewrite {
    let (kind, source, acc, dimensions) =
        (op.kind(rewriter), op.source(rewriter), op.acc(rewriter), op.reduction_dims(rewriter));
    let (ty, acc_type) = (type_of(rewriter, source), type_of(rewriter, acc));
    let (reduced, kept): (Vec<_>, Vec<_>) = (0..ty.shape.len()).partition(|&at| dimensions.contains(&(at as i64)));
    let reduces_lanes =
        lowering.map_or(reduced.last() > kept.last(), |it| it == MultiReductionLowering::InnerReduction);
    let (outer, inner) = if reduces_lanes { (&kept, &reduced) } else { (&reduced, &kept) };
    let (rows, lanes) = (with_dimensions(&ty, outer.iter().copied()), with_dimensions(&ty, inner.iter().copied()));
    (!rows.is_scalable() && lanes.scalable.iter().filter(|&&scalable| scalable).count() <= 1).then_some(())?;
    let (count, order) = (rows.shape.iter().product(), [&outer[..], inner].concat());
    let mut matrix = VectorType::new(&[count, lanes.shape.iter().product()], ty.element);
    matrix.scalable[1] = lanes.is_scalable();

    let (replaced, mask) = step_outside(rewriter, *op);
    let row_type = with_dimensions(&matrix, [1]);
    if reduces_lanes && kept.is_empty() {
        let mask = mask.map(|mask| reshape(rewriter, mask, &row_type));
        let row = reshape(rewriter, source, &row_type);
        let total = reduce(rewriter, kind, row, Some(acc), mask);
        return rewriter.replace(replaced, [total]);
    }
    let mut arrange = |vector| {
        let vector = permute(rewriter, vector, &order);
        reshape(rewriter, vector, &matrix)
    };
    let (mask, source) = (mask.map(&mut arrange), arrange(source));
    let flat = if reduces_lanes {
        let column = with_dimensions(&matrix, [0]);
        let (acc, blank) = (reshape(rewriter, acc, &column), Blank::Zero.build(rewriter, column.intern(rewriter)));
        fill(rewriter, blank, count, |rewriter, index| {
            let (row, acc) = (extract(rewriter, source, &[index]), extract(rewriter, acc, &[index]));
            let mask = mask.map(|mask| extract(rewriter, mask, &[index]));
            reduce(rewriter, kind, row, Some(acc), mask)
        })
    } else {
        let acc = match kept.is_empty() {
            true => Broadcast::build(rewriter, row_type.intern(rewriter), acc),
            false => reshape(rewriter, acc, &row_type),
        };
        (0..count).fold(acc, |acc, index| {
            let (row, mask) = (extract(rewriter, source, &[index]), mask.map(|mask| extract(rewriter, mask, &[index])));
            accumulate(rewriter, kind, row, acc, mask)
        })
    };
    let result = if kept.is_empty() { extract(rewriter, flat, &[0]) } else { reshape(rewriter, flat, &acc_type) };
    rewriter.replace(replaced, [result])
}

pub fn scan(op: Scan, rewriter: &mut Rewriter) -> Rewrite {
    let (source, initial, along) =
        (op.source(rewriter), op.initial_value(rewriter), op.reduction_dim(rewriter) as usize);
    let (kind, is_inclusive, mut layer) = (op.kind(rewriter), op.inclusive(rewriter), type_of(rewriter, source));
    (!layer.scalable[along]).then_some(())?;
    let (count, mut offsets) = (std::mem::replace(&mut layer.shape[along], 1), vec![0; layer.shape.len()]);
    let mut layer_at = |rewriter: &mut Rewriter, index| {
        offsets[along] = index;
        ExtractStridedSlice::at(rewriter, source, &offsets, &layer.shape)
    };
    let mut running = if is_inclusive { layer_at(rewriter, 0) } else { reshape(rewriter, initial, &layer) };
    let mut whole = Blank::Zero.build(rewriter, source.ty(rewriter));
    for index in 0..count {
        if index > 0 {
            let next = layer_at(rewriter, index - i64::from(!is_inclusive));
            running = accumulate(rewriter, kind, running, next, None);
        }
        let offsets: Vec<_> = (0..layer.shape.len()).map(|at| if at == along { index } else { 0 }).collect();
        whole = InsertStridedSlice::at(rewriter, running, whole, &offsets);
    }
    let last = reshape(rewriter, running, &type_of(rewriter, initial));
    rewriter.replace(op, [whole, last])
}
