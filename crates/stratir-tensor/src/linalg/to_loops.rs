//! Lowering structured ops on memrefs to loops. Those on tensors stay as they are.

use stratir::prelude::*;
use stratir_dialects::memref::Mixed;
use stratir_dialects::{affine, arith, memref, scf};
use stratir_ir::affine::{AffineExpr, AffineMap};

use super::generalize::rewrite_structured;
use super::{Index, IteratorType, Structured};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Loops {
    For,
    Affine,
    Parallel,
}

macro_rules! passes {
    ($($(#[$doc:meta])* $pass:ident $name:literal $loops:ident;)*) => {$(
        $(#[$doc])*
        #[pass($name)]
        #[non_exhaustive]
        pub struct $pass {}

        impl Pass for $pass {
            fn run(&self, root: Op, ir: &mut Ir) -> Result<()> {
                rewrite_structured(root, ir, |op, nest, rewriter| lower(op, nest, rewriter, Loops::$loops))
            }
        }
    )*};
}

passes! {
    /// Lowers the structured ops on memrefs to `scf.for`.
    ConvertLinalgToLoops "convert-linalg-to-loops" For;
    /// Lowers the structured ops on memrefs to `affine.for`. Their sizes must be valid affine symbols.
    ConvertLinalgToAffineLoops "convert-linalg-to-affine-loops" Affine;
    /// Lowers the structured ops on memrefs to `scf.parallel`, and their reductions to `scf.for`.
    ConvertLinalgToParallelLoops "convert-linalg-to-parallel-loops" Parallel;
}

fn lower(op: Op, nest: &dyn Structured, b: &mut Rewriter, loops: Loops) -> Rewrite {
    let (inputs, outputs) = (nest.inputs(b), nest.outputs(b));
    let operands = [&inputs[..], &outputs[..]].concat();
    b.require(!operands.iter().any(|operand| operand.ty(b).is_tensor(b)), "it works on tensors")?;
    let (sizes, iterators, maps, body) = (nest.loop_sizes(b), nest.iterators(b), nest.indexing_maps(b), nest.body(b));
    let indices = enter_loops(b, loops, &sizes, &iterators);

    let mut elements = Values::new();
    for (&operand, map) in operands.iter().zip(&maps) {
        elements.push(if operand.ty(b).is_memref(b) {
            let subscripts = subscripts(b, map, &indices);
            match loops {
                Loops::Affine => affine::Load::at(b, operand, &subscripts),
                _ => memref::Load::build(b, operand, &subscripts),
            }
        } else {
            operand
        });
    }
    let asking: Vec<Index> = body.ops(b).filter_map(|inner| inner.cast(b)).collect();
    for index in asking {
        let value = indices[index.dim(b) as usize].materialize(b);
        b.replace(index, [value])?;
    }
    let (end, point) = (body.last_op(b)?, b.cursor().point);
    body.inline_at(b, point, &elements);
    for ((value, output), map) in end.operands(b).into_iter().zip(outputs).zip(&maps[inputs.len()..]) {
        let subscripts = subscripts(b, map, &indices);
        match loops {
            Loops::Affine => _ = affine::Store::at(b, value, output, &subscripts),
            _ => _ = memref::Store::create(b, value, output, &subscripts),
        }
    }
    b.erase(end)?;
    b.erase(op)
}

/// Makes an empty nest of loops, moves the builder into it, and gives its indices.
fn enter_loops(b: &mut Rewriter, loops: Loops, sizes: &[Mixed], iterators: &[IteratorType]) -> Vec<Mixed> {
    let mut indices = Vec::new();
    let mut enter = |b: &mut Rewriter, body: Block| {
        indices.extend(body.arguments(b).into_iter().map(Mixed::from));
        b.move_to(InsertionPoint::start(b, body));
    };
    if loops == Loops::Affine {
        for size in sizes {
            let bound = match *size {
                Mixed::Static(size) => AffineMap::constant(size),
                Mixed::Dynamic(_) => AffineMap::new(0, 1, vec![AffineExpr::symbol(0)]),
            };
            let operand = size.as_value();
            let (lower, upper) = ((AffineMap::constant(0), &[][..]), (bound, operand.as_slice()));
            let body = affine::For::between(b, lower, upper, 1, &[], |_, _, _| Values::new()).body(b);
            enter(b, body);
        }
        return indices;
    }
    let sizes: Values = sizes.iter().map(|size| size.materialize(b)).collect();
    let (zero, one) = (arith::Constant::index(b, 0), arith::Constant::index(b, 1));
    let is_parallel = |kind: IteratorType| loops == Loops::Parallel && kind == IteratorType::Parallel;
    let mut rest = &sizes[..];
    for group in iterators.chunk_by(|&outer, &inner| is_parallel(outer) && is_parallel(inner)) {
        let (count, sizes) = (group.len(), &rest[..group.len()]);
        let body = if is_parallel(group[0]) {
            scf::Parallel::with_body(b, &vec![zero; count], sizes, &vec![one; count], |_, _| {}).body(b)
        } else {
            scf::For::with_body(b, zero, sizes[0], one, &[], |_, _, _| []).body(b)
        };
        enter(b, body);
        rest = &rest[count..];
    }
    indices
}

fn subscripts(b: &mut Rewriter, map: &AffineMap, indices: &[Mixed]) -> Values {
    let subscript = |expr: &AffineExpr| match expr.as_dim() {
        Some(position) => indices[position as usize].materialize(b),
        None => affine::Apply::folded(b, expr.clone(), indices, &[]).materialize(b),
    };
    map.results().iter().map(subscript).collect()
}
