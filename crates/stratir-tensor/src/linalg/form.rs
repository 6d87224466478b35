//! What a row of the table of named ops means.

use stratir::prelude::*;
use stratir_ir::affine::{AffineExpr, AffineMap};

use super::IteratorType;
use super::body::Body;
use super::structured::shape;

/// The attribute in which upstream keeps the maps of a named op. The generic form shows it, and nothing here uses it.
pub const MEMOIZED_MAPS: &str = "linalg.memoized_indexing_maps";

/// The loops, maps and body that an op's name stands for.
#[derive(Clone, Copy)]
pub struct Form {
    /// A letter for each loop, in upper case for a reduction; a colon; then each operand's subscripts, as in
    /// `mnK: m K, K n, m n`. The nth `w+W` is `w * strides[n] + W * dilations[n]`.
    ///
    /// It is empty for an op of any rank, which has a parallel loop for each dimension of its output.
    pub nest: &'static str,
    pub body: Body,
}

impl Form {
    pub fn iterators(self, op: Op, ir: &Ir) -> Vec<IteratorType> {
        let kind = |letter: char| if letter.is_uppercase() { IteratorType::Reduction } else { IteratorType::Parallel };
        match self.nest.split_once(':') {
            Some((loops, _)) => loops.chars().map(kind).collect(),
            None => vec![IteratorType::Parallel; output_rank(op, ir)],
        }
    }

    /// The maps that the op has been given, or else its usual ones.
    pub fn maps(self, op: Op, ir: &Ir) -> Vec<AffineMap> {
        let given = op.property(ir, "indexing_maps").and_then(|maps| ArrayOf::<AffineMap>::decode(ir, maps));
        given.unwrap_or_else(|| self.usual_maps(op, ir))
    }

    pub fn usual_maps(self, op: Op, ir: &Ir) -> Vec<AffineMap> {
        let Some((loops, operands)) = self.nest.split_once(':') else {
            let rank = output_rank(op, ir) as u32;
            let (all, none) = (AffineMap::identity(rank), AffineMap::new(rank, 0, Vec::new()));
            let input = if self.body == Body::Fill { none } else { all.clone() };
            return std::iter::repeat_n(input, self.body.input_count()).chain([all]).collect();
        };
        let dim = |letter: &str| AffineExpr::dim(loops.find(letter).expect("a subscript names a loop") as u32);
        let factor = |name: &str, window: usize| {
            let factors = op.property(ir, name).and_then(|factors| factors.as_dense(ir));
            factors.and_then(|factors| factors.scalar(ir, window)?.as_i64(ir)).unwrap_or(1)
        };
        let mut windows = 0;
        let mut subscript = |text: &str| {
            let Some((outer, inner)) = text.split_once('+') else { return dim(text) };
            windows += 1;
            dim(outer) * factor("strides", windows - 1) + dim(inner) * factor("dilations", windows - 1)
        };
        let map =
            |text: &str| AffineMap::new(loops.len() as u32, 0, text.split_whitespace().map(&mut subscript).collect());
        operands.split(',').map(map).collect()
    }
}

fn output_rank(op: Op, ir: &Ir) -> usize {
    op.operands(ir).last().map_or(0, |&output| shape(ir, output).len())
}

/// A vector or tensor of `N` 64-bit integers, one for each dimension that a window slides along.
pub struct Steps<const N: usize>;

impl<const N: usize> PropertyKind for Steps<N> {
    type Value = [i64; N];

    fn decode(context: &Context, attribute: Attribute) -> Option<[i64; N]> {
        let dense = attribute.as_dense(context)?;
        let fits = dense.ty().shape(context)? == [N as i64] && dense.ty().element(context)? == Type::I64;
        let steps: Option<Vec<_>> = fits.then(|| dense.scalars(context).map(|step| step.as_i64(context)).collect())?;
        steps?.try_into().ok()
    }

    fn encode(context: &Context, steps: [i64; N]) -> Attribute {
        Attribute::dense(context, &[N as i64], &steps).expect("the shape is that of the array")
    }

    fn describe() -> String {
        format!("dense elements of `tensor<{N}xi64>` or `vector<{N}xi64>`")
    }
}
