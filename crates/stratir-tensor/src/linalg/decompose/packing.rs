//! Packing is padding, splitting each tiled dimension in two, and a transposition. Unpacking is the reverse.

use stratir::prelude::*;
use stratir_dialects::affine::Apply;
use stratir_ir::affine::AffineExpr;

use crate::linalg::structured::{element, shape};
use crate::linalg::{Copy, Pack, Tiling, Transpose, UnPack};
use crate::tensor::{self, Cast, CollapseShape, Empty, ExpandShape, ExtractSlice, Mixed, Pad, Slice};

/// The plain tensor with each tiled dimension split into the number of tiles and their size.
struct Split {
    /// The dimensions that each plain one becomes.
    groups: Vec<Vec<i64>>,
    /// Where each dimension is in the packed tensor.
    places: Vec<i64>,
    sizes: Vec<Mixed>,
}

impl Split {
    fn new(b: &mut Rewriter, Tiling { outer, inner, .. }: &Tiling, packed: Value) -> Self {
        let (mut groups, mut places) = (Vec::new(), Vec::new());
        for dimension in 0..outer.len() as i64 {
            let start = places.len() as i64;
            places.extend((0..).zip(outer.iter().chain(inner)).filter(|(_, of)| **of == dimension).map(|(at, _)| at));
            groups.push((start..places.len() as i64).collect());
        }
        let sizes = places.iter().map(|&at| tensor::size(b, packed, at as usize)).collect();
        Self { groups, places, sizes }
    }

    fn expand(&self, b: &mut Rewriter, plain: Value) -> Value {
        if self.groups.len() < self.sizes.len() {
            return ExpandShape::of(b, plain, self.groups.clone(), &self.sizes);
        }
        Cast::if_needed(b, tensor::with_shape(b, plain, &Mixed::split(&self.sizes).0), plain)
    }

    fn collapse(&self, b: &mut Rewriter, split: Value) -> Value {
        if self.groups.len() < self.sizes.len() { CollapseShape::of(b, split, self.groups.clone()) } else { split }
    }

    /// By how much the tiles overhang each dimension of the plain tensor.
    fn overhang(&self, b: &mut Rewriter, plain: Value) -> Vec<Mixed> {
        let overhang = |(dimension, group): (usize, &Vec<i64>)| {
            let [count, tile] = group[..] else { return Mixed::Static(0) };
            let sizes = [self.sizes[count as usize], self.sizes[tile as usize], tensor::size(b, plain, dimension)];
            let [count, tile, size] = [0, 1, 2].map(AffineExpr::symbol);
            Apply::folded(b, count * tile - size, &[], &sizes)
        };
        self.groups.iter().enumerate().map(overhang).collect()
    }

    /// Whether the types tell that the tiles cover the plain tensor exactly.
    fn is_exact(&self, shape: &[i64]) -> bool {
        self.groups.iter().zip(shape).all(|(group, &size)| {
            let [_, tile] = group[..] else { return true };
            matches!(self.sizes[tile as usize], Mixed::Static(tile) if size != DYNAMIC && size % tile == 0)
        })
    }
}

pub fn pack(op: Pack, b: &mut Rewriter) -> Rewrite {
    let (mut source, dest, tiling) = (op.source(b), op.dest(b), op.tiling(b));
    let split = Split::new(b, &tiling, dest);
    if let Some(padding) = op.padding_value(b).filter(|_| !split.is_exact(shape(b, source))) {
        let high = split.overhang(b, source);
        source = Pad::of(b, source, &vec![Mixed::Static(0); high.len()], &high, padding);
    }
    let mut order: Vec<_> = (0..split.places.len() as i64).collect();
    order.sort_by_key(|&at| split.places[at as usize]);
    let expanded = split.expand(b, source);
    let transposed = Transpose::of(b, expanded, dest, order);
    b.replace_with(op, transposed)
}

pub fn unpack(op: UnPack, b: &mut Rewriter) -> Rewrite {
    let (source, dest, tiling) = (op.source(b), op.dest(b), op.tiling(b));
    let split = Split::new(b, &tiling, source);
    let is_exact = split.is_exact(shape(b, dest));
    let init = if is_exact { split.expand(b, dest) } else { Empty::of(b, &split.sizes, element(b, dest)) };
    let transposed = Transpose::of(b, source, init, split.places.clone()).result(b)[0];
    let whole = split.collapse(b, transposed);
    if is_exact {
        let result = Cast::if_needed(b, dest.ty(b), whole);
        return b.replace(op, [result]);
    }
    let slice = Slice::prefix(tensor::sizes(b, dest));
    let part = ExtractSlice::of(b, whole, &slice);
    let copy = Copy::of(b, &[part], dest);
    b.replace_with(op, copy)
}
