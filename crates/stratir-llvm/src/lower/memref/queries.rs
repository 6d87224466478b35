//! The ops that read a descriptor, or make promises about one.

use stratir::prelude::*;
use stratir_dialects::memref;

use super::RankedOperand;
use super::operand::{index, spill};
use super::unranked::{Stored, is_ranked};
use crate::dialect as llvm;
use crate::lower::{Descriptor, UnrankedDescriptor, index_type};

pub fn dim(op: memref::Dim, rewriter: &mut Rewriter) -> Rewrite {
    let (source, index_type) = (op.source(rewriter), index_type(rewriter));
    let (descriptor, dimension) =
        (Descriptor::new(rewriter.converted(source)?), rewriter.converted(op.index(rewriter))?);
    let constant = op.index(rewriter).constant_i64(rewriter).or(dimension.constant_i64(rewriter));
    let known = constant.and_then(|at| Some((at as usize, *source.ty(rewriter).shape(rewriter)?.get(at as usize)?)));
    let size = match known {
        Some((at, DYNAMIC)) => descriptor.size(rewriter, at),
        Some((_, size)) => index(rewriter, size),
        None if is_ranked(rewriter, source) => {
            // Only memory can be indexed by a value.
            let (one, sizes) = (index(rewriter, 1), descriptor.sizes(rewriter));
            let slot = spill(rewriter, sizes, one);
            let address = llvm::Gep::member(rewriter, sizes.ty(rewriter), slot, dimension);
            llvm::Load::build(rewriter, index_type, address)
        }
        None => {
            let (offset, one) = (Stored::of(rewriter, source)?.index_address(rewriter, 0), index(rewriter, 1));
            let position = llvm::Add::build(rewriter, one, dimension);
            let address = llvm::Gep::offset(rewriter, index_type, offset, position);
            llvm::Load::build(rewriter, index_type, address)
        }
    };
    rewriter.replace(op, [size])
}

pub fn rank(op: memref::Rank, rewriter: &mut Rewriter) -> Rewrite {
    let memref = op.memref(rewriter);
    let rank = match memref.ty(rewriter).shape(rewriter).map(<[i64]>::len) {
        Some(rank) => index(rewriter, rank as i64),
        None => UnrankedDescriptor::new(rewriter.converted(memref)?).rank(rewriter),
    };
    rewriter.replace(op, [rank])
}

pub fn aligned_pointer(op: memref::ExtractAlignedPointerAsIndex, rewriter: &mut Rewriter) -> Rewrite {
    let (source, index_type) = (op.source(rewriter), index_type(rewriter));
    let aligned = match is_ranked(rewriter, source) {
        true => Descriptor::new(rewriter.converted(source)?).aligned(rewriter),
        false => Stored::of(rewriter, source)?.aligned(rewriter),
    };
    let address = llvm::PtrToInt::build(rewriter, index_type, aligned);
    rewriter.replace(op, [address])
}

pub fn strided_metadata(op: memref::ExtractStridedMetadata, rewriter: &mut Rewriter) -> Rewrite {
    let (source, base) =
        (Descriptor::new(rewriter.converted(op.source(rewriter))?), op.base_buffer(rewriter).ty(rewriter));
    let (ty, layout) = (rewriter.convert_type(base)?, Descriptor::static_layout(rewriter, base)?);
    let (allocated, aligned) = (source.allocated(rewriter), source.aligned(rewriter));
    let mut results =
        vec![Descriptor::from_static(rewriter, ty, &layout, allocated, aligned).value(), source.offset(rewriter)];
    results.extend((0..source.rank(rewriter)).map(|dimension| source.size(rewriter, dimension)));
    results.extend((0..source.rank(rewriter)).map(|dimension| source.stride(rewriter, dimension)));
    rewriter.replace(op, results)
}

fn truth(rewriter: &mut Rewriter) -> Value {
    llvm::Constant::build(rewriter, Type::I1, Attribute::bool(true))
}

pub fn assume_alignment(op: memref::AssumeAlignment, rewriter: &mut Rewriter) -> Rewrite {
    let memref = RankedOperand::of(rewriter, op.memref(rewriter))?;
    let (first, truth) = (memref.address(rewriter, &[]), truth(rewriter));
    let alignment = index(rewriter, op.alignment(rewriter).into());
    llvm::Assume::with_bundle(rewriter, truth, "align", &[first, alignment]);
    rewriter.replace(op, [memref.descriptor().value()])
}

pub fn distinct_objects(op: memref::DistinctObjects, rewriter: &mut Rewriter) -> Rewrite {
    let memrefs = op.operands(rewriter).into_iter().map(|memref| RankedOperand::of(rewriter, memref));
    let memrefs = memrefs.collect::<Option<Vec<_>>>()?;
    if memrefs.len() > 1 {
        let firsts: Values = memrefs.iter().map(|memref| memref.address(rewriter, &[])).collect();
        let truth = truth(rewriter);
        for (position, &first) in firsts.iter().enumerate() {
            for &other in &firsts[position + 1..] {
                llvm::Assume::with_bundle(rewriter, truth, "separate_storage", &[first, other]);
            }
        }
    }
    rewriter.replace(op, memrefs.iter().map(|memref| memref.descriptor().value()).collect::<Values>())
}
