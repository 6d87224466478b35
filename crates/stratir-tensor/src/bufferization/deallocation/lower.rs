//! Lowers `bufferization.dealloc` and `bufferization.clone` to the memref dialect.

use stratir::prelude::*;
use stratir_dialects::arith::{self, CmpIPredicate};
use stratir_dialects::memref::{self, Mixed, Slice};
use stratir_dialects::scf;

use crate::bufferization::buffers::{allocate, is_castable};
use crate::bufferization::{CloneBuffer, Dealloc};

/// Lowers `bufferization.dealloc` to `memref.dealloc`, under conditions that compare the buffers' addresses.
#[pass("bufferization-lower-deallocations")]
#[non_exhaustive]
pub struct BufferizationLowerDeallocations {}

impl Pass for BufferizationLowerDeallocations {
    fn run(&self, op: Op, ir: &mut Ir) -> Result<()> {
        Patterns::new().add(dealloc).apply_once(ir, op).map(drop)
    }
}

/// Lowers `bufferization.clone` to an allocation and a copy, and `bufferization.dealloc` to `memref.dealloc`.
#[pass(
    "convert-bufferization-to-memref",
    consumes("bufferization.clone", "bufferization.dealloc"),
    produces("arith", "memref", "scf")
)]
#[non_exhaustive]
pub struct ConvertBufferizationToMemRef {}

impl Pass for ConvertBufferizationToMemRef {
    fn run(&self, op: Op, ir: &mut Ir) -> Result<()> {
        Patterns::new().add(dealloc).add(clone).apply_once(ir, op).map(drop)
    }
}

/// A number that is the same for all views of a buffer, and for no other live one.
pub fn address(b: &mut impl Build, memref: Value) -> Value {
    memref::ExtractAlignedPointerAsIndex::build(b, memref)
}

fn is_true(ir: &Ir, flag: Value) -> bool {
    flag.constant(ir) == Some(Attribute::bool(true))
}

fn and(b: &mut Rewriter, x: Value, y: Value) -> Value {
    match (is_true(b, x), is_true(b, y)) {
        (true, _) => y,
        (_, true) => x,
        _ => arith::AndI::build(b, x, y),
    }
}

fn dealloc(op: Dealloc, b: &mut Rewriter) -> Rewrite {
    let (memrefs, conditions, retained) = (op.memrefs(b), op.conditions(b), op.retained(b));
    let is_compared = !memrefs.is_empty() && memrefs.len() + retained.len() > 1;
    let [addresses, kept] = [&memrefs, &retained]
        .map(|list| list.iter().filter(|_| is_compared).map(|&memref| address(b, memref)).collect::<Values>());
    let (mut inherited, mut frees) = (vec![None; retained.len()], Values::new());
    for (index, &condition) in conditions.iter().enumerate() {
        let mut free = condition;
        for (&kept, inherited) in kept.iter().zip(&mut inherited) {
            let differs = arith::CmpI::build(b, CmpIPredicate::Ne, addresses[index], kept);
            free = and(b, free, differs);
            let same = arith::CmpI::build(b, CmpIPredicate::Eq, addresses[index], kept);
            let passes = and(b, same, condition);
            *inherited = Some(inherited.map_or(passes, |earlier| arith::OrI::build(b, earlier, passes)));
        }
        // An earlier entry for the same buffer has seen to it, but only if its own condition held.
        for earlier in 0..index {
            let mut is_left = arith::CmpI::build(b, CmpIPredicate::Ne, addresses[index], addresses[earlier]);
            if !is_true(b, conditions[earlier]) {
                let yes = arith::Constant::bool(b, true);
                is_left = arith::Select::build(b, conditions[earlier], is_left, yes);
            }
            free = and(b, free, is_left);
        }
        frees.push(free);
    }
    for (&memref, free) in memrefs.iter().zip(frees) {
        if is_true(b, free) {
            memref::Dealloc::create(b, memref);
        } else {
            scf::If::with_then(b, free, |b| _ = memref::Dealloc::create(b, memref));
        }
    }
    let inherited: Values =
        inherited.into_iter().map(|flag| flag.unwrap_or_else(|| arith::Constant::bool(b, false))).collect();
    b.replace(op, inherited)?;
    for condition in conditions {
        if condition.is_live(b)
            && condition.is_unused(b)
            && let Some(constant) = condition.defined_by::<arith::Constant>(b)
        {
            b.erase(constant)?;
        }
    }
    Some(())
}

fn clone(op: CloneBuffer, b: &mut Rewriter) -> Rewrite {
    let (input, ty) = (op.input(b), op.output(b).ty(b));
    let buffer = match ty.as_memref(b).cloned() {
        None => unranked_like(b, input, ty)?,
        Some(ranked) => {
            let plain = MemRefType { layout: None, ..ranked.clone() };
            if is_castable(b, plain.clone().intern(b), ty) {
                let dynamic = (0..).zip(&ranked.shape).filter(|&(_, &size)| size == DYNAMIC);
                let sizes: Values = dynamic.map(|(dimension, _)| size_of(b, input, dimension)).collect();
                let buffer = allocate(b, plain, &sizes);
                memref::Cast::if_needed(b, ty, buffer)
            } else if ranked.strided_layout(b).is_some() && is_castable(b, input.ty(b), ty) {
                strided_like(b, input, ranked)
            } else {
                return b.fail(
                    op.error(b, format_args!("cannot allocate a buffer with the layout of `{}`", ty.display(b))),
                );
            }
        }
    };
    memref::Copy::create(b, input, buffer);
    b.replace(op, [buffer])
}

fn size_of(b: &mut Rewriter, memref: Value, dimension: i64) -> Value {
    let index = arith::Constant::index(b, dimension);
    memref::Dim::build(b, memref, index)
}

fn unranked_like(b: &mut Rewriter, input: Value, ty: Type) -> Option<Value> {
    let flat = MemRefType { memory_space: ty.memory_space(b), ..MemRefType::new(&[DYNAMIC], ty.element(b)?) };
    let [zero, one] = [0, 1].map(|value| arith::Constant::index(b, value));
    let rank = memref::Rank::build(b, input);
    let shape = memref::Alloca::build(b, MemRefType::new(&[DYNAMIC], Type::INDEX).intern(b), &[rank], &[]);
    let count = scf::For::with_body(b, zero, rank, one, &[one], |b, dimension, count| {
        let size = memref::Dim::build(b, input, dimension);
        memref::Store::create(b, size, shape, &[dimension]);
        [arith::MulI::build(b, count[0], size)]
    });
    let buffer = allocate(b, flat, &count.results(b));
    Some(memref::Reshape::build(b, ty, buffer, shape))
}

/// A new buffer with the very offset and strides of `input`, for a type that a dense one cannot be cast to.
fn strided_like(b: &mut Rewriter, input: Value, ty: MemRefType) -> Value {
    let (layout, typed) = (ty.strided_layout(b).expect("the type is strided"), ty.clone().intern(b));
    let input = memref::Cast::if_needed(b, typed, input);
    let metadata = memref::ExtractStridedMetadata::create(b, input);
    let (offset, sizes, strides) = (metadata.offset(b), metadata.sizes(b), metadata.strides(b));
    let [zero, one] = [0, 1].map(|value| arith::Constant::index(b, value));
    let mut count = arith::AddI::build(b, offset, one);
    for (&size, &stride) in sizes.iter().zip(&strides) {
        let last = arith::SubI::build(b, size, one);
        let reach = arith::MulI::build(b, last, stride);
        let reach = arith::MaxSI::build(b, reach, zero);
        count = arith::AddI::build(b, count, reach);
    }
    let buffer = allocate(b, MemRefType { shape: [DYNAMIC][..].into(), layout: None, ..ty }, &[count]);
    let mixed = |known: &[i64], values: &[Value]| {
        known
            .iter()
            .zip(values)
            .map(|(&known, &value)| if known == DYNAMIC { Mixed::from(value) } else { known.into() })
            .collect()
    };
    let slice = Slice {
        offsets: mixed(&[layout.offset], &[offset]),
        sizes: mixed(&ty.shape, &sizes),
        strides: mixed(&layout.strides, &strides),
    };
    memref::ReinterpretCast::from_slice(b, typed, buffer, &slice)
}
