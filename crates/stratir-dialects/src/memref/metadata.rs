//! A strided memref, taken apart.

use stratir::prelude::*;

use super::layout::ranked;
use super::{ExtractStridedMetadata, Mixed, ReinterpretCast, Slice};

/// What `memref.extract_strided_metadata` gives, with constants where they are known.
pub(super) struct Metadata {
    /// A memref over the same buffer.
    pub base: Value,
    pub offset: Mixed,
    pub sizes: Vec<Mixed>,
    pub strides: Vec<Mixed>,
}

impl Metadata {
    /// Takes `memref` apart with a new op.
    pub fn extract(builder: &mut impl Build, memref: Value) -> Self {
        let op = ExtractStridedMetadata::create(builder, memref);
        Self::of_results(builder, op).sharpened(builder, memref)
    }

    pub fn of_results(ir: &Ir, op: ExtractStridedMetadata) -> Self {
        let [sizes, strides] = [op.sizes(ir), op.strides(ir)].map(|list| list.into_iter().map(Mixed::from).collect());
        Self { base: op.base_buffer(ir), offset: op.offset(ir).into(), sizes, strides }
    }

    pub fn of_cast(ir: &Ir, op: ReinterpretCast) -> Self {
        let Slice { offsets, sizes, strides } = op.slice(ir);
        Self { base: op.source(ir), offset: offsets[0], sizes, strides }
    }

    /// Takes the constants from the type of `memref`, which this describes, and from constant ops.
    pub fn sharpened(mut self, ir: &Ir, memref: Value) -> Self {
        let ty = ranked(ir, memref);
        let Some(layout) = ty.strided_layout(ir) else { return self };
        let stated = [layout.offset].into_iter().chain(ty.shape.iter().copied()).chain(layout.strides);
        for (item, stated) in [&mut self.offset].into_iter().chain(&mut self.sizes).chain(&mut self.strides).zip(stated)
        {
            *item = match item.folded(ir) {
                _ if stated != DYNAMIC => stated.into(),
                // An op cannot hold a negative offset or size as a constant.
                Mixed::Static(..0) => *item,
                folded => folded,
            };
        }
        self
    }

    /// The offset, the sizes and the strides.
    pub fn numbers(self) -> impl Iterator<Item = Mixed> {
        [self.offset].into_iter().chain(self.sizes).chain(self.strides)
    }

    pub fn into_slice(self) -> Slice {
        Slice { offsets: vec![self.offset], sizes: self.sizes, strides: self.strides }
    }
}
